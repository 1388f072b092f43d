/* New variables from old: expressions, standard scores, ranks and dummies. */
#include "dataset/transform.h"

#include "dataset/row_groups.h"
#include "kernel/quantiles.h"
#include "kernel/ranks.h"

enum { MAX_DUMMIES = 1000 };

vr_status vri_transform_begin(vr_context *ctx, const vr_dataset *data, const char *into,
                              const char *source, vri_transform *out)
{
    VRI_TRY(vri_changes_new(ctx, data, into, &out->changes));
    VRI_TRY(vri_dataset_values(ctx, data, source, &out->source));
    VRI_TRY(vri_require_finite(ctx, data, &out->source));

    out->x = (vri_sample){.name = source, .values = out->source.x, .n = data->rows};
    return vri_dataset_add(ctx, out->changes, into, NULL, &out->result);
}

vr_status vri_transform_finish(vr_context *ctx, vr_dataset *data, const vri_transform *transform,
                               const char *done)
{
    const vri_column *source = transform->source.column;
    vri_column *result = transform->result;

    if (source && source->label) {
        result->label = vri_print(ctx, &result->pool, "%s (%s)", source->label, done);
        VRI_ALLOCATED(result->label);
    }
    return vri_dataset_merge(ctx, data, transform->changes);
}

size_t vri_count_below(const double *ascending, size_t count, double value)
{
    size_t low = 0;
    size_t high = count;

    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (ascending[middle] < value)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Expressions */

static vr_status compute(vr_context *ctx, vr_dataset *data, const char *into, const char *source)
{
    vr_dataset *changes;
    vri_values values;
    VRI_TRY(vri_changes_new(ctx, data, into, &changes));
    VRI_TRY(vri_dataset_values(ctx, data, source, &values));

    /* A plain variable is copied, whatever it holds. */
    if (!values.column)
        VRI_TRY(vri_require_finite(ctx, data, &values));

    VRI_TRY(vri_dataset_add_values(ctx, changes, into, &values, NULL));
    return vri_dataset_merge(ctx, data, changes);
}

vr_status vr_dataset_compute(vr_context *ctx, vr_dataset *data, const char *into,
                             const char *source)
{
    VRI_RETURN_SCOPED(ctx, compute(ctx, data, into, source));
}

/* Standard scores */

static vr_status center(vr_context *ctx, vr_dataset *data, const char *into, const char *source,
                        bool standardizes)
{
    vri_transform transform;
    VRI_TRY(vri_transform_begin(ctx, data, into, source, &transform));
    VRI_TRY(vri_require_unweighted(ctx, data, NULL));

    const vri_moments moments = vri_moments_of(ctx, transform.x);
    if (standardizes && !(moments.sd > 0))
        return vri_fail(ctx, VR_ERROR_DATA, "'%.120s' must vary to be standardized", source);
    if (isinf(moments.max - moments.min))
        return vri_fail(ctx, VR_ERROR_DATA, "the range of '%.120s' is too wide for a double",
                        source);

    /* The mean's low part matters where the spread is small beside the mean. */
    const double scale = standardizes ? moments.sd : 1;
    for (size_t row = 0; row < data->rows; row++) {
        const double deviation = transform.x.values[row] - moments.mean - moments.mean_lo;
        transform.result->owned[row] = deviation / scale;
    }
    return vri_transform_finish(ctx, data, &transform, standardizes ? "standardized" : "centered");
}

vr_status vr_dataset_center(vr_context *ctx, vr_dataset *data, const char *into, const char *source)
{
    VRI_RETURN_SCOPED(ctx, center(ctx, data, into, source, false));
}

vr_status vr_dataset_standardize(vr_context *ctx, vr_dataset *data, const char *into,
                                 const char *source)
{
    VRI_RETURN_SCOPED(ctx, center(ctx, data, into, source, true));
}

/* Ranks */

/* The rank of each distinct value, whose ties would take the ranks from `lowest` to `highest`. */
static void rank_distinct_values(vri_sample distinct, vr_rank_ties ties, double *ranks)
{
    double highest = 0;

    for (size_t k = 0; k < distinct.n; k++) {
        const double lowest = highest + 1;
        highest += vri_frequency(distinct, k);

        const double by_rule[] = {
            [VR_RANK_AVERAGE] = (lowest + highest) / 2,
            [VR_RANK_LOWEST] = lowest,
            [VR_RANK_HIGHEST] = highest,
            [VR_RANK_DENSE] = (double)k + 1,
        };
        ranks[k] = by_rule[ties];
    }
}

static vr_status rank(vr_context *ctx, vr_dataset *data, const char *into, const char *source,
                      vr_rank_ties ties)
{
    if ((unsigned)ties > VR_RANK_DENSE)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "%d is not a rule for ties", (int)ties);

    vri_transform transform;
    VRI_TRY(vri_transform_begin(ctx, data, into, source, &transform));
    VRI_TRY(vri_require_unweighted(ctx, data, NULL));

    vri_sample distinct;
    VRI_TRY(vri_tally(ctx, transform.x, &distinct));
    double *ranks = VRI_SCRATCH(ctx, double, distinct.n);
    VRI_ALLOCATED(ranks);
    rank_distinct_values(distinct, ties, ranks);

    for (size_t row = 0; row < data->rows; row++) {
        const double x = transform.x.values[row];
        transform.result->owned[row] =
            isnan(x) ? NAN : ranks[vri_count_below(distinct.values, distinct.n, x)];
    }
    return vri_transform_finish(ctx, data, &transform, "rank");
}

vr_status vr_dataset_rank(vr_context *ctx, vr_dataset *data, const char *into, const char *source,
                          vr_rank_ties ties)
{
    VRI_RETURN_SCOPED(ctx, rank(ctx, data, into, source, ties));
}

/* Dummies */

static vr_status add_dummy(vr_context *ctx, const vr_dataset *data, const vri_values *source,
                           double level, vr_dataset *changes)
{
    const vri_column *column = source->column;
    const char *title = column->label ? column->label : column->name;
    vri_number_text room;

    const char *name =
        vri_print(ctx, &ctx->scratch, "%s_%s", column->name, vri_value_text(column, level, &room));
    const char *label =
        vri_print(ctx, &ctx->scratch, "%s: %s", title, vri_value_name(column, level, &room));
    VRI_ALLOCATED(name && label);

    vri_column *dummy;
    VRI_TRY(vri_check_new_name(ctx, data, name));
    VRI_TRY(vri_dataset_add(ctx, changes, name, label, &dummy));

    for (size_t row = 0; row < data->rows; row++) {
        const double value = source->x[row];
        dummy->owned[row] = isnan(value) ? NAN : (double)(value == level);
    }
    return VR_OK;
}

/* The value that the rows of a group share in their one key. */
static double level_of(const vri_row_groups *groups, size_t group)
{
    const size_t first_row = vri_group_first_row(&groups->index, group);
    return groups->keys[0].x[first_row];
}

static vr_status add_dummies(vr_context *ctx, vr_dataset *data, const char *name)
{
    const vri_column *column;
    VRI_TRY(vri_dataset_column(ctx, data, name, &column));
    const char *quoted_name = vri_quote_name(ctx, column->name);
    VRI_ALLOCATED(quoted_name);

    vri_row_groups groups;
    VRI_TRY(vri_group_rows(ctx, data, quoted_name, &groups));

    /* Missing values are the last group, and get no dummy. */
    const size_t count = groups.index.group_count;
    const bool has_missing = count > 0 && isnan(level_of(&groups, count - 1));
    const size_t levels = has_missing ? count - 1 : count;
    if (levels > MAX_DUMMIES)
        return vri_fail(ctx, VR_ERROR_LIMIT,
                        "'%.120s' has %zu values, and the limit for dummies is %d", name, levels,
                        MAX_DUMMIES);

    vr_dataset *changes;
    VRI_TRY(vri_dataset_new(ctx, data->rows, &changes));
    for (size_t k = 0; k < levels; k++)
        VRI_TRY(add_dummy(ctx, data, &groups.keys[0], level_of(&groups, k), changes));
    return vri_dataset_merge(ctx, data, changes);
}

vr_status vr_dataset_add_dummies(vr_context *ctx, vr_dataset *data, const char *name)
{
    VRI_RETURN_SCOPED(ctx, add_dummies(ctx, data, name));
}
