/* Draws a simple, stratified, cluster or two-stage sample, with the inclusion probability and
 * weight of each row: Cochran (1977), "Sampling Techniques", chapters 2, 9 and 11. */
#include "dataset/sampling.h"

#include "dataset/strata.h"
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

/* The variables that a sample adds to those of the data. */
typedef enum design_variable {
    SOURCE_ROW,
    INCLUSION_PROBABILITY,
    SAMPLING_WEIGHT,
    POPULATION_UNITS,
    DRAW, /* only for clusters with replacement, to tell repeats apart */
    DESIGN_VARIABLES
} design_variable;

typedef struct drawn_row {
    size_t row; /* in the data, before any filter */
    double design[DESIGN_VARIABLES];
} drawn_row;

typedef struct sampler {
    const vr_sample_options *options;
    vri_random random;

    const size_t *eligible; /* the data's rows that form the population; NULL for all */
    vri_row_groups units;   /* of the population's rows, stratum after stratum */
    vri_drawn_sample *sample;

    size_t *draws; /* the units that were drawn, stratum after stratum */
    drawn_row *rows;
    size_t row_count;
} sampler;

/* A step of Fisher and Yates's shuffle: the k-th draw without replacement from items[0..count). */
static size_t draw_without_replacement(vri_random *random, size_t *items, size_t count, size_t k)
{
    const size_t pick = k + (size_t)vri_random_below(random, count - k);
    const size_t item = items[pick];

    items[pick] = items[k];
    items[k] = item;
    return item;
}

static size_t rows_in(const sampler *s, size_t unit)
{
    return vri_group_size(&s->units.index, unit);
}

static size_t rows_to_draw_from(const sampler *s, size_t unit)
{
    const size_t most = s->options->stage2 ? (size_t)s->options->stage2 : SIZE_MAX;
    return vri_min_size(rows_in(s, unit), most);
}

/* The first stage */

static vr_status draw_units(vr_context *ctx, sampler *s)
{
    size_t *units = VRI_SCRATCH(ctx, size_t, s->units.index.group_count);
    s->draws = VRI_SCRATCH(ctx, size_t, (size_t)s->options->n);
    VRI_ALLOCATED(units && s->draws);

    for (size_t unit = 0; unit < s->units.index.group_count; unit++)
        units[unit] = unit;

    size_t draw = 0;
    for (size_t h = 0; h < s->sample->stratum_count; h++) {
        const vri_stratum *stratum = &s->sample->strata[h];
        size_t *candidates = units + stratum->first_unit;

        for (size_t k = 0; k < stratum->drawn; k++) {
            if (s->options->replace)
                s->draws[draw] = candidates[vri_random_below(&s->random, stratum->units)];
            else
                s->draws[draw] =
                    draw_without_replacement(&s->random, candidates, stratum->units, k);
            draw++;
        }
    }
    return VR_OK;
}

static vr_status check_row_limit(vr_context *ctx, const vr_sample_options *options, uint64_t rows)
{
    if (options->replace && rows > MAX_ROWS_WITH_REPLACEMENT)
        return vri_fail(ctx, VR_ERROR_LIMIT, "a sample with replacement has at most %d rows",
                        MAX_ROWS_WITH_REPLACEMENT);
    return VR_OK;
}

/* The second stage */

/* The probability that a row is in the sample, when n of its stratum's N units are drawn and a
 * share f of its unit is taken each time: f n / N, or 1 - (1 - f / N)^n with replacement. */
static double inclusion_probability(const sampler *s, const vri_stratum *stratum, double share)
{
    const double drawn = (double)stratum->drawn;
    const double units = (double)stratum->units;

    if (s->options->replace)
        return -expm1(drawn * log1p(-share / units));
    return share * drawn / units;
}

/* The weight is 1 over the times that a row is expected: Horvitz and Thompson's without
 * replacement, and Hansen and Hurwitz's with it. */
static void draw_rows_of_unit(sampler *s, vri_stratum *stratum, size_t draw)
{
    const size_t unit = s->draws[draw];
    const size_t size = rows_in(s, unit);
    const size_t taken = rows_to_draw_from(s, unit);
    size_t *members = s->units.index.rows + s->units.index.starts[unit];

    const double probability = inclusion_probability(s, stratum, (double)taken / (double)size);
    const double weight =
        (double)stratum->units * (double)size / ((double)stratum->drawn * (double)taken);

    for (size_t i = 0; i < taken; i++) {
        const size_t member =
            taken < size ? draw_without_replacement(&s->random, members, size, i) : members[i];
        const size_t row = s->eligible ? s->eligible[member] : member;

        drawn_row *drawn = &s->rows[s->row_count++];
        drawn->row = row;
        drawn->design[SOURCE_ROW] = (double)row + 1;
        drawn->design[INCLUSION_PROBABILITY] = probability;
        drawn->design[SAMPLING_WEIGHT] = weight;
        drawn->design[POPULATION_UNITS] = (double)stratum->units;
        drawn->design[DRAW] = (double)draw + 1;
    }
    stratum->rows_drawn += taken;
}

static vr_status draw_rows(vr_context *ctx, sampler *s)
{
    uint64_t total = 0;
    for (size_t draw = 0; draw < (size_t)s->options->n; draw++)
        total += rows_to_draw_from(s, s->draws[draw]);

    VRI_TRY(check_row_limit(ctx, s->options, total));
    s->rows = VRI_SCRATCH(ctx, drawn_row, (size_t)total);
    VRI_ALLOCATED(s->rows);

    size_t draw = 0;
    for (size_t h = 0; h < s->sample->stratum_count; h++) {
        vri_stratum *stratum = &s->sample->strata[h];
        stratum->probability = inclusion_probability(s, stratum, 1);

        for (size_t k = 0; k < stratum->drawn; k++)
            draw_rows_of_unit(s, stratum, draw++);
    }
    return VR_OK;
}

/* The sample as a dataset */

static vr_status add_design_variable(vr_context *ctx, const sampler *s, const size_t *order,
                                     design_variable variable)
{
    static const char *const names[] = {
        [SOURCE_ROW] = "source_row",
        [INCLUSION_PROBABILITY] = "inclusion_probability",
        [SAMPLING_WEIGHT] = "sampling_weight",
        [POPULATION_UNITS] = "population_units",
        [DRAW] = "draw",
    };
    const char *name = names[variable];

    if (vri_check_new_name(ctx, s->sample->rows, name) != VR_OK)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "the sample adds '%s', which the data have; rename it or leave it out",
                        name);

    double *values = vri_dataset_add_result(ctx, s->sample->rows, name, NULL);
    VRI_ALLOCATED(values);
    for (size_t i = 0; i < s->row_count; i++)
        values[i] = s->rows[order[i]].design[variable];
    return VR_OK;
}

/* Puts the drawn rows in the order of the data, with the design beside them. */
static vr_status assemble(vr_context *ctx, const sampler *s, const vr_dataset *shown)
{
    const size_t count = s->row_count;
    double *sort_keys = VRI_SCRATCH(ctx, double, count);
    size_t *sorted_rows = VRI_SCRATCH(ctx, size_t, count);
    VRI_ALLOCATED(sort_keys && sorted_rows);

    size_t *order;
    for (size_t i = 0; i < count; i++)
        sort_keys[i] = (double)s->rows[i].row;
    VRI_TRY(vri_order(ctx, sort_keys, count, &order));

    for (size_t i = 0; i < count; i++)
        sorted_rows[i] = s->rows[order[i]].row;
    VRI_TRY(vri_dataset_take(ctx, shown, sorted_rows, count, &s->sample->rows));

    const bool clusters_may_repeat = s->options->cluster && s->options->replace;
    for (design_variable variable = SOURCE_ROW; variable < DESIGN_VARIABLES; variable++)
        if (variable != DRAW || clusters_may_repeat)
            VRI_TRY(add_design_variable(ctx, s, order, variable));
    return VR_OK;
}

static vr_status check_options(vr_context *ctx, const vr_sample_options *options)
{
    if (!options->n)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "a sample needs the option 'size'");
    if (options->stage2 && !options->cluster)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "the option 'stage2' needs 'cluster'");
    if (options->allocation && !options->strata)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "the option 'allocation' needs 'strata'");
    return VR_OK;
}

vr_status vri_draw_sample(vr_context *ctx, const vr_dataset *data, const vr_dataset *shown,
                          const vr_sample_options *options, vri_drawn_sample *out)
{
    VRI_TRY(check_options(ctx, options));

    const vr_dataset *population = data;
    size_t *eligible = NULL;
    if (options->filter) {
        size_t count;
        VRI_TRY(vri_rows_where(ctx, data, options->filter, &eligible, &count));
        VRI_TRY(vri_dataset_view(ctx, data, eligible, count, &population));
    }
    if (!population->rows)
        return vri_fail(ctx, VR_ERROR_DATA, "there are no rows to draw from");

    sampler s = {
        .options = options,
        .random = vri_random_seeded(options->seed),
        .eligible = eligible,
        .sample = out,
    };
    VRI_TRY(vri_plan_strata(ctx, population, options, &s.units, out));
    VRI_TRY(check_row_limit(ctx, options, (uint64_t)options->n)); /* each unit has a row or more */

    VRI_TRY(draw_units(ctx, &s));
    VRI_TRY(draw_rows(ctx, &s));
    return assemble(ctx, &s, shown);
}
