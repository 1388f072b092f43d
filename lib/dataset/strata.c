/* Divides a population into strata, and allocates the sample size among them equally or in
 * proportion: Cochran (1977), "Sampling Techniques", chapter 5. */
#include "dataset/strata.h"

#include "kernel/sort/sort.h"

const char *vri_stratum_name(vr_context *ctx, const vri_drawn_sample *sample,
                             const vri_stratum *stratum)
{
    if (!sample->key_count)
        return "All";

    const char *name = "";
    for (size_t k = 0; name && k < sample->key_count; k++) {
        const vri_values *key = &sample->keys[k];
        const double value = key->x[stratum->example];

        vri_number_text room = vri_format_moment(value, key->meaning);
        const char *part = key->column ? vri_value_name(key->column, value, &room) : room.text;
        name = vri_print(ctx, &ctx->scratch, "%s%s%s", name, k ? ", " : "", part);
    }
    return name;
}

/* Units and strata */

/* Clusters with the same name in two strata are two clusters. */
static vr_status units_of_clusters(vr_context *ctx, const vr_dataset *population,
                                   const vr_sample_options *options, vri_row_groups *units)
{
    const char *keys = options->cluster;
    if (options->strata)
        keys = vri_print(ctx, &ctx->scratch, "%s, %s", options->strata, options->cluster);
    VRI_ALLOCATED(keys);

    return vri_group_rows(ctx, population, keys, units);
}

static vr_status units_of_single_rows(vr_context *ctx, const vri_row_groups *strata, size_t rows,
                                      vri_row_groups *units)
{
    size_t *starts = VRI_SCRATCH(ctx, size_t, rows + 1);
    VRI_ALLOCATED(starts);
    for (size_t i = 0; i <= rows; i++)
        starts[i] = i;

    *units = *strata;
    units->index.starts = starts;
    units->index.group_count = rows;
    return VR_OK;
}

static vr_status require_complete_keys(vr_context *ctx, const vr_dataset *population,
                                       const vri_row_groups *units)
{
    for (size_t k = 0; k < units->key_count; k++) {
        const vri_values *key = &units->keys[k];

        for (size_t row = 0; row < population->rows; row++)
            if (isnan(key->x[row]))
                return vri_fail(ctx, VR_ERROR_DATA,
                                "'%.120s' is missing in row %zu, which could then never be drawn; "
                                "recode it, or leave it out with a filter",
                                key->name, vri_row_number(population, row));
    }
    return VR_OK;
}

/* Both groupings are sorted by stratum first, so each stratum is a run of whole units. */
static void assign_units_to_strata(const vri_key_index *groups, const vri_key_index *units,
                                   vri_stratum *strata)
{
    size_t unit = 0;

    for (size_t h = 0; h < groups->group_count; h++) {
        const size_t first_unit = unit;
        while (units->starts[unit] < groups->starts[h + 1])
            unit++;

        strata[h] = (vri_stratum){
            .first_unit = first_unit,
            .units = unit - first_unit,
            .example = vri_group_first_row(groups, h),
        };
    }
}

/* Allocation */

/* The method of largest remainders, in whole numbers. Each stratum gets `least`. The rest is shared
 * equally, with any left over going to the larger strata; or in proportion to the units that the
 * strata have left. */
static vr_status apportion(vr_context *ctx, const vr_sample_options *options, size_t unit_count,
                           size_t least, const vri_drawn_sample *sample)
{
    const size_t count = sample->stratum_count;
    const bool is_equal = options->allocation == VR_ALLOCATE_EQUAL;
    const uint64_t to_share = (uint64_t)options->n - least * count;
    const uint64_t total_weight = is_equal ? count : unit_count - least * count;

    double *sort_keys = VRI_SCRATCH(ctx, double, count);
    VRI_ALLOCATED(sort_keys);

    size_t left_over = (size_t)options->n;
    for (size_t h = 0; h < count; h++) {
        vri_stratum *stratum = &sample->strata[h];
        const uint64_t weight = is_equal ? 1 : stratum->units - least;
        const uint64_t quota = to_share * weight / total_weight;
        const uint64_t remainder = to_share * weight % total_weight;

        stratum->drawn = least + (size_t)quota;
        left_over -= stratum->drawn;
        sort_keys[h] = -(double)(is_equal ? stratum->units : remainder); /* the largest first */
    }

    size_t *order;
    VRI_TRY(vri_order(ctx, sort_keys, count, &order));
    for (size_t k = 0; k < left_over; k++)
        sample->strata[order[k]].drawn++;
    return VR_OK;
}

static bool leaves_a_stratum_out(const vri_drawn_sample *sample)
{
    for (size_t h = 0; h < sample->stratum_count; h++)
        if (!sample->strata[h].drawn)
            return true;
    return false;
}

static vr_status require_enough_units(vr_context *ctx, const vri_drawn_sample *sample,
                                      const char *unit_name)
{
    for (size_t h = 0; h < sample->stratum_count; h++) {
        const vri_stratum *stratum = &sample->strata[h];
        if (stratum->drawn <= stratum->units)
            continue;

        const char *name = vri_stratum_name(ctx, sample, stratum);
        VRI_ALLOCATED(name);
        return vri_fail(ctx, VR_ERROR_DATA,
                        "cannot draw %zu of the %zu %s in the stratum '%.120s'; lower 'size', or "
                        "allocate in proportion",
                        stratum->drawn, stratum->units, unit_name, name);
    }
    return VR_OK;
}

static vr_status allocate(vr_context *ctx, const vr_sample_options *options, size_t unit_count,
                          const vri_drawn_sample *sample)
{
    const size_t size = (size_t)options->n;
    const char *unit_name = options->cluster ? "clusters" : "rows";

    if (!options->replace && size > unit_count)
        return vri_fail(ctx, VR_ERROR_DATA, "cannot draw %zu of %zu %s without replacement", size,
                        unit_count, unit_name);
    if (size < sample->stratum_count)
        return vri_fail(ctx, VR_ERROR_DATA, "a size of %zu leaves some of the %zu strata unsampled",
                        size, sample->stratum_count);

    /* A stratum with no draw would bias every estimate. */
    VRI_TRY(apportion(ctx, options, unit_count, 0, sample));
    if (leaves_a_stratum_out(sample))
        VRI_TRY(apportion(ctx, options, unit_count, 1, sample));

    return options->replace ? VR_OK : require_enough_units(ctx, sample, unit_name);
}

vr_status vri_plan_strata(vr_context *ctx, const vr_dataset *population,
                          const vr_sample_options *options, vri_row_groups *units,
                          vri_drawn_sample *out)
{
    vri_row_groups groups;
    VRI_TRY(vri_group_rows(ctx, population, options->strata, &groups));

    if (options->cluster)
        VRI_TRY(units_of_clusters(ctx, population, options, units));
    else
        VRI_TRY(units_of_single_rows(ctx, &groups, population->rows, units));
    VRI_TRY(require_complete_keys(ctx, population, units));

    vri_stratum *strata = VRI_SCRATCH(ctx, vri_stratum, groups.index.group_count);
    VRI_ALLOCATED(strata);
    assign_units_to_strata(&groups.index, &units->index, strata);

    *out = (vri_drawn_sample){
        .strata = strata,
        .stratum_count = groups.index.group_count,
        .population = population->rows,
        .keys = groups.keys,
        .key_count = groups.key_count,
    };
    return allocate(ctx, options, units->index.group_count, out);
}
