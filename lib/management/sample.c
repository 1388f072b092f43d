/* The procedure `sample`, which reports a random sample and its design; and the same sample as a
 * dataset. The drawing itself is in dataset/sampling.c. */
#include "dataset/sampling.h"
#include "management/management.h"

/* One stratum. A unit is a row, or a cluster of them. */
typedef struct design_row {
    double population;
    double drawn;
    double probability;
    double n;
} design_row;

#define COLUMN(field, heading, kind) VRI_COLUMN(design_row, field, heading, kind)
static const vri_table design_table = VRI_TABLE(
    "design", "Design", COLUMN(population, "Units", VRI_COUNT), COLUMN(drawn, "Drawn", VRI_COUNT),
    COLUMN(probability, "Probability", VRI_REAL), COLUMN(n, "Rows", VRI_COUNT));

static void report_method(const vr_sample_options *options, vr_report *report)
{
    const char *units = "rows";
    if (options->cluster)
        units = vri_report_text(report, "clusters of %s", options->cluster);

    const char *strata = "";
    if (options->strata) {
        const char *allocation =
            options->allocation == VR_ALLOCATE_EQUAL ? "equal" : "proportional";
        strata = vri_report_text(report, ", in strata of %s with %s allocation", options->strata,
                                 allocation);
    }

    const char *second_stage = "";
    if (options->stage2)
        second_stage =
            vri_report_text(report, "; then up to %d rows from each", (int)options->stage2);

    vri_report_lead(report, "method", "Drawn: %s, %s replacement%s%s", units,
                    options->replace ? "with" : "without", strata, second_stage);
    vri_report_lead(report, "seed", "Seed: %llu", (unsigned long long)options->seed);
}

static vr_status report_design(vr_context *ctx, const vri_drawn_sample *sample, vr_report *report)
{
    for (size_t h = 0; h < sample->stratum_count; h++) {
        const vri_stratum *stratum = &sample->strata[h];
        const char *name = vri_stratum_name(ctx, sample, stratum);
        VRI_ALLOCATED(name);

        const design_row row = {
            .population = (double)stratum->units,
            .drawn = (double)stratum->drawn,
            .probability = stratum->probability,
            .n = (double)stratum->rows_drawn,
        };
        vri_report_add_row(report, &design_table, name, &row);
    }
    return VR_OK;
}

static vr_status run(vr_context *ctx, const vri_frame *frame, const void *resolved,
                     vr_report *report)
{
    const vr_sample_options *options = resolved;
    const vr_dataset *data = frame->data;

    const vr_dataset *selection;
    VRI_TRY(vri_select_variables(ctx, data, frame->text, &selection));

    vri_drawn_sample sample;
    VRI_TRY(vri_draw_sample(ctx, data, selection, options, &sample));

    report_method(options, report);
    if (options->filter)
        vri_report_lead(report, "rows", "Rows left out by the filter: %zu of %zu",
                        data->rows - sample.population, data->rows);
    VRI_TRY(report_design(ctx, &sample, report));

    return vri_deliver(ctx, sample.rows, options->output, NULL, report);
}

const vri_procedure vri_sample_procedure = {
    .name = "sample",
    .title = "Sample",
    .summary = "a random sample with its inclusion probabilities",
    .usage = VRI_SELECTION_USAGE,
    .options = &vri_sample_option_rows,
    .shapes = VRI_OWN_FORMULA,
    .is_utility = true,
    .run = run,
};

vr_status vr_sample(vr_context *ctx, const vr_dataset *data, const char *variables,
                    const vr_sample_options *options, vr_report **report)
{
    return vri_analyse(ctx, &vri_sample_procedure, data, variables, options, report);
}

static vr_status give_sample(vr_context *ctx, const vr_dataset *data,
                             const vr_sample_options *given, vr_dataset **sample)
{
    VRI_REQUIRE_OUT(ctx, sample);
    VRI_REQUIRE(ctx, data);

    vr_sample_options options;
    VRI_TRY(vri_options_resolve(ctx, &vri_sample_option_rows, given, &options));

    vri_drawn_sample drawn;
    VRI_TRY(vri_draw_sample(ctx, data, data, &options, &drawn));
    if (options.output)
        VRI_TRY(vri_write_unless_ambiguous(ctx, drawn.rows, options.output, NULL));

    *sample = vri_keep(ctx, drawn.rows);
    return VR_OK;
}

vr_status vr_dataset_sample(vr_context *ctx, const vr_dataset *data,
                            const vr_sample_options *options, vr_dataset **sample)
{
    VRI_RETURN_SCOPED(ctx, give_sample(ctx, data, options, sample));
}
