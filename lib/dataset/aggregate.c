/* Makes a dataset with a row for each group of another's rows: the values of the group's keys, and
 * then summaries such as mean(x). Each summary skips the missing values of its variable. */
#include "core/options.h"
#include "dataset/row_groups.h"
#include "kernel/moments.h"
#include "kernel/quantiles.h"

/* In the order of their names. */
typedef enum summary_kind {
    SUMMARY_N,
    SUMMARY_MISSING,
    SUMMARY_FIRST,
    SUMMARY_LAST,
    SUMMARY_SUM,
    SUMMARY_SD,
    SUMMARY_MEAN,
    SUMMARY_MEDIAN,
    SUMMARY_MIN,
    SUMMARY_MAX,
    SUMMARY_KIND_COUNT
} summary_kind;

static const char summary_names[] = "n|missing|first|last|sum|sd|mean|median|min|max";

/* One clause, such as "average = mean(x)". */
typedef struct summary {
    const char *name; /* of the new variable */
    summary_kind kind;
    const char *source; /* what is in the brackets */
} summary;

static bool is_count(summary_kind kind)
{
    return kind == SUMMARY_N || kind == SUMMARY_MISSING;
}

static bool is_end_value(summary_kind kind)
{
    return kind == SUMMARY_FIRST || kind == SUMMARY_LAST;
}

/* The mean of dates is a date, but their sum or spread is not. */
static bool keeps_meaning(summary_kind kind)
{
    return kind == SUMMARY_MEAN || kind == SUMMARY_MEDIAN || kind == SUMMARY_MIN ||
           kind == SUMMARY_MAX;
}

/* Reading a clause */

/* SUMMARY_KIND_COUNT if there is none of that name. */
static summary_kind kind_named(vri_span name)
{
    for (int32_t kind = 0; kind < SUMMARY_KIND_COUNT; kind++)
        if (vri_equal_ignoring_case(name, vri_choice_name(summary_names, kind)))
            return (summary_kind)kind;
    return SUMMARY_KIND_COUNT;
}

static vr_status read_summary(vr_context *ctx, vri_span clause, summary *out)
{
    const char *name;
    const char *call;
    VRI_TRY(vri_split_assignment(ctx, clause, &name, &call));

    vri_span rest = vri_span_of(call);
    vri_span function;
    vri_next_item(&rest, '(', &function);

    const summary_kind kind = kind_named(function);
    const bool is_closed = rest.length > 0 && rest.start[rest.length - 1] == ')';
    if (kind == SUMMARY_KIND_COUNT || !is_closed)
        return vri_fail(ctx, VR_ERROR_FORMULA,
                        "a summary is like 'mean(x)', with one of %s; not '%.120s'", summary_names,
                        call);

    /* n() counts the values of 1, which every row has. */
    const vri_span argument = vri_trim((vri_span){.start = rest.start, .length = rest.length - 1});
    const bool counts_rows = kind == SUMMARY_N && argument.length == 0;
    const char *source = counts_rows ? "1" : vri_span_copy(ctx, &ctx->scratch, argument);
    VRI_ALLOCATED(source);

    *out = (summary){.name = name ? name : call, .kind = kind, .source = source};
    return VR_OK;
}

/* First and last values */

/* The group's first or last row with a valid value; or its first row, if it has none. */
static size_t end_row(const vri_key_index *groups, size_t group, const double *x, summary_kind end)
{
    const size_t *members = vri_group_members(groups, group);
    const size_t size = vri_group_size(groups, group);

    for (size_t i = 0; i < size; i++) {
        const size_t row = members[end == SUMMARY_LAST ? size - 1 - i : i];
        if (!isnan(x[row]))
            return row;
    }
    return members[0];
}

/* The new variable has the dictionary of the old. */
static vr_status add_end_values(vr_context *ctx, const vri_key_index *groups, const char *name,
                                const vri_values *values, summary_kind end, vr_dataset *result)
{
    size_t *rows = VRI_SCRATCH(ctx, size_t, groups->group_count);
    VRI_ALLOCATED(rows);
    for (size_t group = 0; group < groups->group_count; group++)
        rows[group] = end_row(groups, group, values->x, end);

    VRI_TRY(vri_dataset_add_values(ctx, result, name, values, rows));
    vri_column *column = result->columns[result->count - 1];

    /* One row's missing code should not speak for the others. */
    column->complete = false;
    for (size_t group = 0; group < groups->group_count; group++)
        if (isnan(values->x[rows[group]]))
            column->owned[group] = NAN;
    return VR_OK;
}

/* Counts and statistics */

static double moment_summary(const vri_moments *moments, summary_kind kind)
{
    const double by_kind[SUMMARY_KIND_COUNT] = {
        [SUMMARY_SUM] = moments->sum, [SUMMARY_SD] = moments->sd,   [SUMMARY_MEAN] = moments->mean,
        [SUMMARY_MIN] = moments->min, [SUMMARY_MAX] = moments->max,
    };
    return by_kind[kind];
}

static vr_status summarise(vr_context *ctx, summary_kind kind, vri_sample valid, size_t group_size,
                           double *out)
{
    if (is_count(kind)) {
        *out = (double)(kind == SUMMARY_N ? valid.n : group_size - valid.n);
        return VR_OK;
    }
    if (valid.n == 0) {
        *out = NAN;
        return VR_OK;
    }
    if (kind == SUMMARY_MEDIAN) {
        const double half = 0.5;
        return vri_quantiles(ctx, valid, &half, 1, VRI_DEFAULT_QUANTILE, out);
    }

    const vri_moments moments = vri_moments_of(ctx, valid);
    *out = moment_summary(&moments, kind);
    return VR_OK;
}

/* Copies the group's valid values to `out`, and counts them. */
static size_t gather_valid(const vri_key_index *groups, size_t group, const double *x, double *out)
{
    const size_t *members = vri_group_members(groups, group);
    const size_t size = vri_group_size(groups, group);

    size_t count = 0;
    for (size_t i = 0; i < size; i++)
        if (!isnan(x[members[i]]))
            out[count++] = x[members[i]];
    return count;
}

static vr_status add_summary(vr_context *ctx, const vr_dataset *data, const vri_key_index *groups,
                             vri_span clause, vr_dataset *result)
{
    summary wanted;
    VRI_TRY(read_summary(ctx, clause, &wanted));

    vri_values values;
    VRI_TRY(vri_dataset_values(ctx, data, wanted.source, &values));

    const bool needs_numbers = !is_count(wanted.kind) && !is_end_value(wanted.kind);
    if (needs_numbers)
        VRI_TRY(vri_require_finite(ctx, data, &values));
    if (is_end_value(wanted.kind) && data->rows > 0)
        return add_end_values(ctx, groups, wanted.name, &values, wanted.kind, result);

    vri_column *column;
    VRI_TRY(vri_dataset_add(ctx, result, wanted.name, NULL, &column));
    column->meaning = keeps_meaning(wanted.kind) ? values.meaning : VRI_PLAIN_NUMBER;

    double *room = VRI_SCRATCH(ctx, double, data->rows);
    VRI_ALLOCATED(room);

    for (size_t group = 0; group < groups->group_count; group++) {
        const vri_sample valid = {
            .name = wanted.source,
            .values = room,
            .n = gather_valid(groups, group, values.x, room),
        };
        const size_t size = vri_group_size(groups, group);
        VRI_TRY(summarise(ctx, wanted.kind, valid, size, &column->owned[group]));
    }
    return VR_OK;
}

static vr_status aggregate(vr_context *ctx, const vr_dataset *data, const char *by,
                           const char *summaries, vr_dataset **result)
{
    VRI_REQUIRE_OUT(ctx, result);
    VRI_REQUIRE(ctx, summaries);

    vri_row_groups groups;
    VRI_TRY(vri_group_rows(ctx, data, by, &groups));
    VRI_TRY(vri_require_unweighted(ctx, data, NULL));

    vr_dataset *out;
    VRI_TRY(vri_dataset_new(ctx, groups.index.group_count, &out));

    for (size_t k = 0; k < groups.key_count; k++) {
        const vri_values *key = &groups.keys[k];
        VRI_TRY(add_end_values(ctx, &groups.index, key->name, key, SUMMARY_FIRST, out));
    }

    vri_span rest = vri_span_of(summaries);
    vri_span clause;
    while (vri_next_clause(&rest, ",;", &clause)) {
        const vri_mark mark = vri_scratch_mark(ctx);
        VRI_TRY(add_summary(ctx, data, &groups.index, clause, out));
        vri_scratch_release(ctx, mark);
    }

    *result = vri_keep(ctx, out);
    return VR_OK;
}

vr_status vr_dataset_aggregate(vr_context *ctx, const vr_dataset *data, const char *by,
                               const char *summaries, vr_dataset **result)
{
    VRI_RETURN_SCOPED(ctx, aggregate(ctx, data, by, summaries, result));
}
