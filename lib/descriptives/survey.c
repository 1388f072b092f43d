/* Reads and checks the design of a survey: its strata, first-stage units and sampling weights. */
#include "descriptives/survey.h"

#include <math.h>

#include "dataset/key_index.h"

static const double weight_limit = 1e30;

static vr_status open_whole_sample(vr_context *ctx, const vr_dataset *data,
                                   const vr_estimate_options *options, vri_frame *frame)
{
    const struct {
        const char *role;
        const char *variable;
    } extras[] = {
        {.role = "strata", .variable = options->strata},
        {.role = "cluster", .variable = options->cluster},
        {.role = "population", .variable = options->population},
        {.role = "sampling_weights", .variable = options->sampling_weights},
        {.role = "frequencies", .variable = options->frequencies},
    };

    while (data->whole)
        data = data->whole;
    *frame = (vri_frame){.data = data};

    for (size_t i = 0; i < VRI_COUNT_OF(extras); i++)
        if (extras[i].variable)
            VRI_TRY(vri_frame_add_extra(ctx, frame, extras[i].role, extras[i].variable));
    return vri_frame_select(ctx, frame, false);
}

static vr_status map_data_rows(vr_context *ctx, vri_survey *survey)
{
    const vri_frame *frame = &survey->frame;
    size_t *rows = VRI_SCRATCH(ctx, size_t, frame->data->rows);
    VRI_ALLOCATED(rows);

    for (size_t i = 0; i < frame->data->rows; i++)
        rows[i] = VRI_NOT_FOUND;
    for (size_t row = 0; row < frame->n; row++)
        rows[vri_frame_row(frame, row)] = row;

    survey->row_of_data_row = rows;
    return VR_OK;
}

static vr_status find_strata(vr_context *ctx, vri_survey *survey)
{
    const vri_variable *strata = vri_frame_extra(&survey->frame, "strata");

    survey->stratum_count = 1;
    if (strata) {
        VRI_TRY(vri_frame_factor(ctx, &survey->frame, strata, &survey->stratification));
        survey->stratum_count = survey->stratification.levels.count;
    }

    survey->strata = VRI_SCRATCH(ctx, vri_survey_stratum, survey->stratum_count);
    VRI_ALLOCATED(survey->strata);
    return VR_OK;
}

/* Numbers the units, and counts those of each stratum. Two strata never share a cluster, even if
 * they use the same name. */
static vr_status find_units(vr_context *ctx, vri_survey *survey)
{
    const size_t n = survey->frame.n;
    const vri_variable *cluster = vri_frame_extra(&survey->frame, "cluster");
    survey->is_clustered = cluster != NULL;

    vri_key keys[2];
    size_t key_count = 0;
    if (survey->stratification.codes)
        keys[key_count++] = (vri_key){.codes = survey->stratification.codes,
                                      .level_count = survey->stratification.levels.count};
    if (cluster) {
        vri_factor clusters;
        VRI_TRY(vri_frame_factor(ctx, &survey->frame, cluster, &clusters));
        keys[key_count++] =
            (vri_key){.codes = clusters.codes, .level_count = clusters.levels.count};
    }

    vri_key_index index;
    VRI_TRY(vri_key_index_new(ctx, &ctx->scratch, keys, key_count, n, &index));
    survey->units = VRI_SCRATCH(ctx, size_t, n);
    VRI_ALLOCATED(survey->units);

    size_t unit = 0;
    for (size_t group = 0; group < index.group_count; group++) {
        for (size_t i = 0; i < vri_group_size(&index, group); i++) {
            const size_t row = vri_group_members(&index, group)[i];
            const bool starts_unit = !cluster || i == 0;
            if (starts_unit) {
                vri_survey_stratum *stratum = &survey->strata[vri_survey_stratum_of(survey, row)];
                stratum->sampled += vri_survey_unit_copies(survey, row);
                unit++;
            }
            survey->units[row] = unit;
        }
    }
    return VR_OK;
}

static vr_status refuse_stratum(vr_context *ctx, const vri_survey *survey, size_t h,
                                const char *fault)
{
    const vri_factor *strata = &survey->stratification;
    if (!strata->codes)
        return vri_fail(ctx, VR_ERROR_DATA, "the sample has %s", fault);
    return vri_fail(ctx, VR_ERROR_DATA, "the stratum '%.120s' has %s", strata->levels.names[h],
                    fault);
}

static vr_status read_populations(vr_context *ctx, vri_survey *survey)
{
    const vri_variable *variable = vri_frame_extra(&survey->frame, "population");
    if (!variable) {
        for (size_t h = 0; h < survey->stratum_count; h++)
            survey->strata[h].population = INFINITY;
        return VR_OK;
    }

    vri_sample sizes;
    VRI_TRY(vri_frame_sample(ctx, &survey->frame, variable, &sizes));

    for (size_t row = 0; row < sizes.n; row++) {
        const size_t h = vri_survey_stratum_of(survey, row);
        vri_survey_stratum *stratum = &survey->strata[h];
        const double size = sizes.values[row];

        if (size < stratum->sampled)
            return refuse_stratum(ctx, survey, h,
                                  "more units than its 'population', which must be a count");
        if (stratum->population > 0 && stratum->population != size)
            return refuse_stratum(ctx, survey, h,
                                  "more than one value of 'population'; check the option 'strata'");
        stratum->population = size;
    }
    return VR_OK;
}

static vr_status count_degrees_of_freedom(vr_context *ctx, vri_survey *survey)
{
    for (size_t h = 0; h < survey->stratum_count; h++) {
        const vri_survey_stratum *stratum = &survey->strata[h];

        /* A unit that is a whole stratum was certain to be drawn, and adds no variance. */
        const bool is_certainty_unit = stratum->population <= 1 && survey->stratum_count > 1;
        if (stratum->sampled < 2 && !is_certainty_unit)
            return refuse_stratum(ctx, survey, h,
                                  "too few units for a variance: it needs 2 rows or clusters");

        survey->df += stratum->sampled - 1;
    }
    return VR_OK;
}

/* A weight that is not given is population / sampled, of the row's stratum; or else 1. */
static vr_status weigh_rows(vr_context *ctx, vri_survey *survey)
{
    const vri_frame *frame = &survey->frame;
    const vri_variable *variable = vri_frame_extra(frame, "sampling_weights");
    const bool has_populations = vri_frame_extra(frame, "population") != NULL;
    survey->has_totals = variable || has_populations;

    vri_sample given = {0};
    if (variable)
        VRI_TRY(vri_frame_sample(ctx, frame, variable, &given));

    survey->weights = VRI_SCRATCH(ctx, double, frame->n);
    VRI_ALLOCATED(survey->weights);

    for (size_t row = 0; row < frame->n; row++) {
        const vri_survey_stratum *stratum = &survey->strata[vri_survey_stratum_of(survey, row)];

        double weight = 1;
        if (variable)
            weight = given.values[row];
        else if (has_populations)
            weight = stratum->population / stratum->sampled;

        const bool is_valid = weight >= 0 && weight < weight_limit;
        if (!is_valid)
            return vri_fail(
                ctx, VR_ERROR_DATA,
                "sampling weights must not be negative or reach 1e30, but row %zu has %g",
                vri_frame_row_number(frame, row), weight);

        const double frequency = frame->frequencies ? frame->frequencies[row] : 1;
        survey->weights[row] = weight * frequency;
    }
    return VR_OK;
}

vr_status vri_survey_open(vr_context *ctx, const vr_dataset *data,
                          const vr_estimate_options *options, vri_survey *out)
{
    *out = (vri_survey){0};
    VRI_TRY(open_whole_sample(ctx, data, options, &out->frame));
    VRI_TRY(map_data_rows(ctx, out));

    VRI_TRY(find_strata(ctx, out));
    VRI_TRY(find_units(ctx, out));
    VRI_TRY(read_populations(ctx, out));
    VRI_TRY(count_degrees_of_freedom(ctx, out));
    return weigh_rows(ctx, out);
}
