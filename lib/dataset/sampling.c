#include "dataset/sampling.h"

#include "kernel/random.h"
#include "kernel/sort/sort.h"

enum { MAX_ROWS_WITH_REPLACEMENT = 100000000 };

const vri_options vri_sample_option_rows = VRI_OPTION_ROWS(
    vr_sample_options,
    {.name = "size",
     .offset = offsetof(vr_sample_options, n),
     .type = VRI_OPTION_INTEGER,
     .help = "how many rows or clusters to draw, over all strata",
     .range = VRI_AT_LEAST(1)},
    VRI_FLAG(vr_sample_options, replace, "a row or cluster may be drawn again"),
    VRI_TEXT(vr_sample_options, strata, "variables whose groups are each sampled"),
    VRI_CHOICE(vr_sample_options, allocation, "proportional|equal",
               "how the strata share the size"),
    VRI_TEXT(vr_sample_options, cluster, "variables whose groups are drawn instead of rows"),
    VRI_INTEGER(vr_sample_options, stage2, 0, VRI_AT_LEAST(1),
                "how many rows to draw from each cluster"),
    VRI_TEXT(vr_sample_options, filter, "draw only from the rows where this is true"),
    VRI_SEED(vr_sample_options),
    VRI_TEXT(vr_sample_options, output, "the file to write; without one, the rows are listed"));

typedef struct drawn_row {
    size_t row;
    double inclusion_probability, sampling_weight, population_units, draw;
} drawn_row;

typedef struct sampler {
    const vr_sample_options *opt;
    const vr_dataset *population;
    vri_row_groups units; /* in the order of their strata */
    vri_drawn_sample *out;
    vri_random random;
    size_t *draws; /* units, stratum by stratum */
    drawn_row *rows;
    size_t row_count;
} sampler;

const char *vri_stratum_name(vr_context *ctx, const vri_drawn_sample *sample,
                             const vri_stratum *stratum)
{
    const char *name = sample->key_count ? "" : "All";
    for (size_t k = 0; name && k < sample->key_count; k++) {
        const vri_values *key = &sample->keys[k];
        const double value = key->x[stratum->example];
        vri_number_text room = vri_format_moment(value, key->meaning);
        name = vri_print(ctx, &ctx->scratch, "%s%s%s", name, k ? ", " : "",
                         key->column ? vri_value_name(key->column, value, &room) : room.text);
    }
    return name;
}

static vr_status find_units(vr_context *ctx, sampler *s, const vri_row_groups *strata)
{
    const vr_sample_options *opt = s->opt;
    const size_t n = s->population->rows;
    if (opt->cluster) {
        const char *keys = opt->strata
                               ? vri_print(ctx, &ctx->scratch, "%s, %s", opt->strata, opt->cluster)
                               : opt->cluster;
        VRI_ALLOCATED(keys);
        VRI_TRY(vri_group_rows(ctx, s->population, keys, &s->units));
    } else {
        s->units = *strata;
        s->units.count = n;
        s->units.starts = VRI_SCRATCH(ctx, size_t, n + 1);
        VRI_ALLOCATED(s->units.starts);
        for (size_t i = 0; i <= n; i++)
            s->units.starts[i] = i;
    }
    for (size_t k = 0; k < s->units.key_count; k++)
        for (size_t row = 0; row < n; row++)
            if (isnan(s->units.keys[k].x[row]))
                return vri_fail(ctx, VR_ERROR_DATA,
                                "'%.120s' is missing in row %zu, which could then never be drawn; "
                                "recode it, or leave it out with a filter",
                                s->units.keys[k].name, vri_row_number(s->population, row));
    return VR_OK;
}

static vr_status find_strata(vr_context *ctx, sampler *s)
{
    vri_row_groups groups;
    VRI_TRY(vri_group_rows(ctx, s->population, s->opt->strata, &groups));
    VRI_TRY(find_units(ctx, s, &groups));
    *s->out = (vri_drawn_sample){.strata = VRI_SCRATCH(ctx, vri_stratum, groups.count),
                                 .stratum_count = groups.count,
                                 .population = s->population->rows,
                                 .keys = groups.keys,
                                 .key_count = groups.key_count};
    VRI_ALLOCATED(s->out->strata);
    for (size_t h = 0, unit = 0; h < groups.count; h++) {
        const size_t first = unit;
        while (s->units.starts[unit] < groups.starts[h + 1])
            unit++;
        s->out->strata[h] = (vri_stratum){
            .first_unit = first, .units = unit - first, .example = groups.order[groups.starts[h]]};
    }
    return VR_OK;
}

/* Largest remainders, in whole numbers. Each stratum gets `least`, and the rest is shared equally,
 * the larger strata first; or in proportion to the units that are left. */
static vr_status apportion(vr_context *ctx, const sampler *s, size_t least)
{
    vri_stratum *strata = s->out->strata;
    const size_t count = s->out->stratum_count;
    const bool equal = s->opt->allocation == VR_ALLOCATE_EQUAL;
    const uint64_t shared = (uint64_t)s->opt->n - least * count;
    const uint64_t whole = equal ? count : s->units.count - least * count;
    double *priority = VRI_SCRATCH(ctx, double, count);
    VRI_ALLOCATED(priority);
    size_t left = (size_t)s->opt->n, *order;
    for (size_t h = 0; h < count; h++) {
        const uint64_t claim = shared * (equal ? 1 : strata[h].units - least);
        strata[h].drawn = least + (size_t)(claim / whole);
        priority[h] = -(double)(equal ? strata[h].units : claim % whole);
        left -= strata[h].drawn;
    }
    VRI_TRY(vri_order(ctx, priority, count, &order));
    for (size_t k = 0; k < left; k++)
        strata[order[k]].drawn++;
    return VR_OK;
}

static vr_status allocate(vr_context *ctx, const sampler *s)
{
    const size_t n = (size_t)s->opt->n, count = s->out->stratum_count;
    const vri_stratum *strata = s->out->strata;
    const char *units = s->opt->cluster ? "clusters" : "rows";
    if (!s->opt->replace && n > s->units.count)
        return vri_fail(ctx, VR_ERROR_DATA, "cannot draw %zu of %zu %s without replacement", n,
                        s->units.count, units);
    if (n < count)
        return vri_fail(ctx, VR_ERROR_DATA, "a size of %zu leaves some of the %zu strata unsampled",
                        n, count);
    VRI_TRY(apportion(ctx, s, 0));
    /* A stratum with no draw would bias every estimate. */
    for (size_t h = 0; h < count; h++)
        if (!strata[h].drawn)
            VRI_TRY(apportion(ctx, s, 1));
    for (size_t h = 0; !s->opt->replace && h < count; h++)
        if (strata[h].drawn > strata[h].units) {
            const char *name = vri_stratum_name(ctx, s->out, &strata[h]);
            VRI_ALLOCATED(name);
            return vri_fail(
                ctx, VR_ERROR_DATA,
                "cannot draw %zu of the %zu %s in the stratum '%.120s'; lower 'size', or "
                "allocate in proportion",
                strata[h].drawn, strata[h].units, units, name);
        }
    return VR_OK;
}

/* A step of Fisher and Yates's shuffle: the k-th draw without replacement. */
static size_t draw_next(vri_random *random, size_t *items, size_t count, size_t k)
{
    const size_t pick = k + (size_t)vri_random_below(random, count - k), item = items[pick];
    items[pick] = items[k];
    return items[k] = item;
}

static size_t rows_in(const sampler *s, size_t unit)
{
    return s->units.starts[unit + 1] - s->units.starts[unit];
}

static size_t rows_drawn_from(const sampler *s, size_t unit)
{
    return vri_min_size(rows_in(s, unit), s->opt->stage2 ? (size_t)s->opt->stage2 : SIZE_MAX);
}

/* That a row is in the sample, if `share` of its unit is taken each time that the unit is. */
static double inclusion(const sampler *s, const vri_stratum *stratum, double share)
{
    const double n = (double)stratum->drawn, units = (double)stratum->units;
    return s->opt->replace ? -expm1(n * log1p(-share / units)) : share * n / units;
}

static vr_status draw_units(vr_context *ctx, sampler *s)
{
    const bool replace = s->opt->replace;
    uint64_t rows = 0;
    if (!replace || s->opt->n <= MAX_ROWS_WITH_REPLACEMENT) {
        size_t *units = VRI_SCRATCH(ctx, size_t, s->units.count);
        size_t *next = s->draws = VRI_SCRATCH(ctx, size_t, (size_t)s->opt->n);
        VRI_ALLOCATED(units && next);
        for (size_t u = 0; u < s->units.count; u++)
            units[u] = u;
        for (vri_stratum *h = s->out->strata; h < s->out->strata + s->out->stratum_count; h++)
            for (size_t k = 0, *own = units + h->first_unit; k < h->drawn; k++, next++) {
                *next = replace ? own[vri_random_below(&s->random, h->units)]
                                : draw_next(&s->random, own, h->units, k);
                rows += rows_drawn_from(s, *next);
            }
    }
    if (!s->draws || (replace && rows > MAX_ROWS_WITH_REPLACEMENT))
        return vri_fail(ctx, VR_ERROR_LIMIT, "a sample with replacement has at most %d rows",
                        MAX_ROWS_WITH_REPLACEMENT);
    s->rows = VRI_SCRATCH(ctx, drawn_row, (size_t)rows);
    VRI_ALLOCATED(s->rows);
    return VR_OK;
}

/* The weight is 1 over the times that a row is expected: Horvitz and Thompson's without
 * replacement, and Hansen and Hurwitz's with it. */
static void draw_rows(sampler *s)
{
    size_t draw = 0;
    for (vri_stratum *h = s->out->strata; h < s->out->strata + s->out->stratum_count; h++) {
        h->probability = inclusion(s, h, 1);
        for (size_t k = 0; k < h->drawn; k++) {
            const size_t unit = s->draws[draw++];
            const size_t size = rows_in(s, unit), taken = rows_drawn_from(s, unit);
            size_t *members = s->units.order + s->units.starts[unit];
            const drawn_row shared = {.inclusion_probability =
                                          inclusion(s, h, (double)taken / (double)size),
                                      .sampling_weight = (double)h->units * (double)size /
                                                         ((double)h->drawn * (double)taken),
                                      .population_units = (double)h->units,
                                      .draw = (double)draw};
            for (size_t i = 0; i < taken; i++) {
                s->rows[s->row_count] = shared;
                s->rows[s->row_count++].row =
                    taken < size ? draw_next(&s->random, members, size, i) : members[i];
            }
            h->rows_drawn += taken;
        }
    }
}

/* Puts the drawn rows in the order of the data, with the design beside them. */
static vr_status assemble(vr_context *ctx, const sampler *s, const vr_dataset *shown,
                          const size_t *eligible)
{
    const size_t n = s->row_count;
    double *places = VRI_SCRATCH(ctx, double, n);
    size_t *rows = VRI_SCRATCH(ctx, size_t, n), *order;
    VRI_ALLOCATED(places && rows);
    for (size_t i = 0; i < n; i++)
        places[i] = (double)(eligible ? eligible[s->rows[i].row] : s->rows[i].row);
    VRI_TRY(vri_order(ctx, places, n, &order));
    for (size_t i = 0; i < n; i++)
        rows[i] = (size_t)places[order[i]];
    VRI_TRY(vri_dataset_take(ctx, shown, rows, n, &s->out->rows));

    const char *const names[] = {"source_row", "inclusion_probability", "sampling_weight",
                                 "population_units", "draw"};
    const size_t count = VRI_COUNT_OF(names) - !(s->opt->cluster && s->opt->replace);
    for (size_t j = 0; j < count; j++) {
        if (vri_check_new_name(ctx, s->out->rows, names[j]) != VR_OK)
            return vri_fail(ctx, VR_ERROR_DATA,
                            "the sample adds '%s', which the data have; rename it or leave it out",
                            names[j]);
        double *column = vri_dataset_add_result(ctx, s->out->rows, names[j], NULL);
        VRI_ALLOCATED(column);
        for (size_t i = 0; i < n; i++) {
            const drawn_row *r = &s->rows[order[i]];
            const double fields[] = {(double)rows[i] + 1, r->inclusion_probability,
                                     r->sampling_weight, r->population_units, r->draw};
            column[i] = fields[j];
        }
    }
    return VR_OK;
}

vr_status vri_draw_sample(vr_context *ctx, const vr_dataset *data, const vr_dataset *shown,
                          const vr_sample_options *options, vri_drawn_sample *out)
{
    sampler s = {
        .opt = options, .population = data, .out = out, .random = vri_random_seeded(options->seed)};
    size_t *eligible = NULL, count;
    if (!options->n)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "a sample needs the option 'size'");
    if (options->stage2 && !options->cluster)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "the option 'stage2' needs 'cluster'");
    if (options->allocation && !options->strata)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "the option 'allocation' needs 'strata'");
    if (options->filter) {
        VRI_TRY(vri_rows_where(ctx, data, options->filter, &eligible, &count));
        VRI_TRY(vri_dataset_view(ctx, data, eligible, count, &s.population));
    }
    if (!s.population->rows)
        return vri_fail(ctx, VR_ERROR_DATA, "there are no rows to draw from");
    VRI_TRY(find_strata(ctx, &s));
    VRI_TRY(allocate(ctx, &s));
    VRI_TRY(draw_units(ctx, &s));
    draw_rows(&s);
    return assemble(ctx, &s, shown, eligible);
}
