/* A row of summaries for each group of rows. */
#include "core/options.h"
#include "dataset/edit.h"
#include "kernel/moments.h"
#include "kernel/quantiles.h"

typedef enum summary_kind {
    N,
    MISSING,
    FIRST,
    LAST,
    SUM,
    SD,
    MEAN,
    MEDIAN,
    MIN,
    MAX,
    KINDS
} summary_kind;
static const char summary_names[] = "n|missing|first|last|sum|sd|mean|median|min|max";

/* `x` holds the group's valid values. */
static vr_status summarise(vr_context *ctx, summary_kind kind, vri_sample x, size_t rows,
                           double *out)
{
    if (kind == N || kind == MISSING) {
        *out = (double)(kind == N ? x.n : rows - x.n);
    } else if (!x.n) {
        *out = NAN;
    } else if (kind == MEDIAN) {
        return vri_quantiles(ctx, x, &(double){0.5}, 1, VRI_DEFAULT_QUANTILE, out);
    } else {
        const vri_moments m = vri_moments_of(ctx, x);
        const double all[] = {
            [SUM] = m.sum, [SD] = m.sd, [MEAN] = m.mean, [MIN] = m.min, [MAX] = m.max};
        *out = all[kind];
    }
    return VR_OK;
}

/* Reads "mean(x)". The source of "n()" is 1, which every row has. */
static vr_status read_summary(vr_context *ctx, const char *text, summary_kind *kind,
                              const char **source)
{
    vri_span inside = vri_span_of(text), function;
    vri_next_item(&inside, '(', &function);
    for (*kind = N; *kind < KINDS; ++*kind)
        if (vri_equal_ignoring_case(function, vri_choice_name(summary_names, (int32_t)*kind)))
            break;
    if (*kind == KINDS || !inside.length || inside.start[inside.length - 1] != ')')
        return vri_fail(ctx, VR_ERROR_FORMULA,
                        "a summary is like 'mean(x)', with one of %s; not '%.120s'", summary_names,
                        text);
    inside = vri_trim((vri_span){inside.start, inside.length - 1});
    *source = *kind == N && !inside.length ? "1" : vri_span_copy(ctx, &ctx->scratch, inside);
    VRI_ALLOCATED(*source);
    return VR_OK;
}

/* The first or last valid value of each group, with the dictionary of its variable. */
static vr_status add_end_values(vr_context *ctx, const vri_row_groups *groups, const char *name,
                                const vri_values *values, bool last, vr_dataset *result)
{
    size_t *rows = VRI_SCRATCH(ctx, size_t, groups->count);
    VRI_ALLOCATED(rows);
    for (size_t g = 0; g < groups->count; g++) {
        rows[g] = groups->order[groups->starts[g]];
        for (size_t i = groups->starts[g]; i < groups->starts[g + 1]; i++)
            if (!isnan(values->x[groups->order[i]]) && (last || isnan(values->x[rows[g]])))
                rows[g] = groups->order[i];
    }
    VRI_TRY(vri_dataset_add_values(ctx, result, name, values, rows));
    vri_column *column = result->columns[result->count - 1];
    column->complete = false;
    for (size_t g = 0; g < groups->count; g++)
        if (isnan(values->x[rows[g]])) /* one missing code should not speak for the others */
            column->owned[g] = NAN;
    return VR_OK;
}

static vr_status add_summary(vr_context *ctx, const vr_dataset *data, const vri_row_groups *groups,
                             vri_span clause, vr_dataset *result)
{
    const char *name, *text, *source;
    summary_kind kind;
    vri_values values;
    vri_column *column;
    VRI_TRY(vri_split_assignment(ctx, clause, &name, &text));
    name = name ? name : text;
    VRI_TRY(read_summary(ctx, text, &kind, &source));
    VRI_TRY(vri_dataset_values(ctx, data, source, &values));
    if (kind >= SUM)
        VRI_TRY(vri_require_finite(ctx, data, &values));
    if ((kind == FIRST || kind == LAST) && data->rows)
        return add_end_values(ctx, groups, name, &values, kind == LAST, result);
    VRI_TRY(vri_dataset_add(ctx, result, name, NULL, &column));
    column->meaning = kind >= MEAN ? values.meaning : VRI_PLAIN_NUMBER;
    double *valid = VRI_SCRATCH(ctx, double, data->rows);
    VRI_ALLOCATED(valid);
    for (size_t g = 0; g < groups->count; g++) {
        const size_t start = groups->starts[g], end = groups->starts[g + 1];
        vri_sample x = {.name = source, .values = valid};
        for (size_t i = start; i < end; i++)
            if (!isnan(values.x[groups->order[i]]))
                valid[x.n++] = values.x[groups->order[i]];
        VRI_TRY(summarise(ctx, kind, x, end - start, &column->owned[g]));
    }
    return VR_OK;
}

static vr_status aggregate(vr_context *ctx, const vr_dataset *data, const char *by,
                           const char *summaries, vr_dataset **result)
{
    vri_row_groups groups;
    vr_dataset *out;
    VRI_REQUIRE_OUT(ctx, result);
    VRI_REQUIRE(ctx, summaries);
    VRI_TRY(vri_group_rows(ctx, data, by, &groups));
    VRI_TRY(vri_require_unweighted(ctx, data, NULL));
    VRI_TRY(vri_dataset_new(ctx, groups.count, &out));
    for (const vri_values *key = groups.keys; out->count < groups.key_count; key++)
        VRI_TRY(add_end_values(ctx, &groups, key->name, key, false, out));
    for (vri_span rest = vri_span_of(summaries), clause; vri_next_clause(&rest, ",;", &clause);) {
        const vri_mark mark = vri_scratch_mark(ctx);
        VRI_TRY(add_summary(ctx, data, &groups, clause, out));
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
