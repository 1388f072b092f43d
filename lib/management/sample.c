/* A sample as a report, or as a dataset. */
#include "dataset/sampling.h"
#include "management/management.h"

typedef struct design_row {
    double population, drawn, probability, n;
} design_row;

#define COLUMN(field, heading, kind) VRI_COLUMN(design_row, field, heading, kind)
static const vri_table design_table = VRI_TABLE(
    "design", "Design", COLUMN(population, "Units", VRI_COUNT), COLUMN(drawn, "Drawn", VRI_COUNT),
    COLUMN(probability, "Probability", VRI_REAL), COLUMN(n, "Rows", VRI_COUNT));

static void describe_method(const vr_sample_options *opt, vr_report *report)
{
    const char *strata = "", *stage2 = "";
    if (opt->strata)
        strata = vri_report_text(report, ", in strata of %s with %s allocation", opt->strata,
                                 opt->allocation == VR_ALLOCATE_EQUAL ? "equal" : "proportional");
    if (opt->stage2)
        stage2 = vri_report_text(report, "; then up to %d rows from each", (int)opt->stage2);
    vri_report_lead(report, "method", "Drawn: %s%s, %s replacement%s%s",
                    opt->cluster ? "clusters of " : "rows", opt->cluster ? opt->cluster : "",
                    opt->replace ? "with" : "without", strata, stage2);
    vri_report_lead(report, "seed", "Seed: %llu", (unsigned long long)opt->seed);
}

static vr_status run(vr_context *ctx, const vri_frame *frame, const void *options,
                     vr_report *report)
{
    const vr_sample_options *opt = options;
    const vr_dataset *shown;
    vri_drawn_sample sample;
    VRI_TRY(vri_select_variables(ctx, frame->data, frame->text, &shown));
    VRI_TRY(vri_draw_sample(ctx, frame->data, shown, opt, &sample));
    describe_method(opt, report);
    if (opt->filter)
        vri_report_lead(report, "rows", "Rows left out by the filter: %zu of %zu",
                        frame->data->rows - sample.population, frame->data->rows);
    for (const vri_stratum *h = sample.strata; h < sample.strata + sample.stratum_count; h++) {
        const char *name = vri_stratum_name(ctx, &sample, h);
        VRI_ALLOCATED(name);
        vri_report_add_row(report, &design_table, name,
                           &(design_row){(double)h->units, (double)h->drawn, h->probability,
                                         (double)h->rows_drawn});
    }
    return vri_deliver(ctx, sample.rows, opt->output, NULL, report);
}

const vri_procedure vri_sample_procedure = {.name = "sample",
                                            .title = "Sample",
                                            .summary =
                                                "a random sample with its inclusion probabilities",
                                            .usage = VRI_SELECTION_USAGE,
                                            .options = &vri_sample_option_rows,
                                            .shapes = VRI_OWN_FORMULA,
                                            .is_utility = true,
                                            .run = run};

vr_status vr_sample(vr_context *ctx, const vr_dataset *data, const char *variables,
                    const vr_sample_options *options, vr_report **report)
{
    return vri_analyse(ctx, &vri_sample_procedure, data, variables, options, report);
}

static vr_status give_sample(vr_context *ctx, const vr_dataset *data,
                             const vr_sample_options *options, vr_dataset **sample)
{
    vr_sample_options opt;
    vri_drawn_sample drawn;
    VRI_REQUIRE_OUT(ctx, sample);
    VRI_REQUIRE(ctx, data);
    VRI_TRY(vri_options_resolve(ctx, &vri_sample_option_rows, options, &opt));
    VRI_TRY(vri_draw_sample(ctx, data, data, &opt, &drawn));
    if (opt.output)
        VRI_TRY(vri_write_unless_doubtful(ctx, drawn.rows, opt.output, NULL));
    *sample = vri_keep(ctx, drawn.rows);
    return VR_OK;
}

vr_status vr_dataset_sample(vr_context *ctx, const vr_dataset *data,
                            const vr_sample_options *options, vr_dataset **sample)
{
    VRI_RETURN_SCOPED(ctx, give_sample(ctx, data, options, sample));
}
