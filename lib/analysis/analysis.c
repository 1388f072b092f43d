/* From an input to a report: opens the frame, adds what every report says, and runs the analysis.
 */
#include "analysis/analysis.h"

#include "analysis/binding.h"
#include "formula/batch_sums.h"

const char *vri_never_needs_rows(const void *options)
{
    (void)options;
    return NULL;
}

vr_status vri_resolve(vr_context *ctx, const vri_procedure *procedure, const void **options)
{
    void *resolved = VRI_SCRATCH(ctx, char, procedure->options->size);
    VRI_ALLOCATED(resolved);

    VRI_TRY(vri_options_resolve(ctx, procedure->options, *options, resolved));
    *options = resolved;
    return VR_OK;
}

/* Tells an unread frame's reader how to open the frame of each batch. */
static vri_batch_reader *reader_for(const vri_frame *unread, const vri_procedure *rules,
                                    const void *options)
{
    vri_batch_reader *reader = unread->input.batches;
    reader->procedure = rules;
    reader->formula = unread->text;
    reader->options = options;
    return reader;
}

vr_status vri_frame_each_batch(const vri_frame *unread, const vri_procedure *rules,
                               const void *options, vri_batch_visitor visit, void *user,
                               vri_frame *whole)
{
    vri_batch_reader *reader = reader_for(unread, rules, options);
    return reader->pass(reader, visit, user, whole);
}

vr_status vri_frame_open(vr_context *ctx, const vri_procedure *procedure, vri_analysis_input input,
                         const char *formula, const void *options, vri_frame *frame)
{
    const bool chooses_its_rows = procedure->shapes == VRI_OWN_FORMULA;
    *frame = (vri_frame){.input = input, .text = formula, .shape = procedure->shapes};

    if (input.kind == VRI_INPUT_BATCHES) {
        if (chooses_its_rows)
            return VR_OK;
        return vri_sum_batches(ctx, reader_for(frame, procedure, options), frame);
    }

    if (procedure->shapes == VRI_NO_DATA) {
        if (input.data || formula)
            return vri_fail(ctx, VR_ERROR_ARGUMENT, "%s takes no data or formula", procedure->name);
        return VR_OK;
    }
    if (!input.data)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "%s needs data", procedure->name);

    VRI_TRY(vri_frame_bind(ctx, procedure, input, formula, options, frame));
    if (chooses_its_rows)
        return VR_OK;

    if (frame->input.kind == VRI_INPUT_ROWS && !frame->data->rows)
        return vri_fail(ctx, VR_ERROR_DATA, "too few rows: the data have none");
    return vri_require_rows_in_use(ctx, &frame->counts);
}

vr_status vri_run_on_frame(vr_context *ctx, const vri_procedure *procedure, const vri_frame *frame,
                           const void *options, vr_report *report)
{
    const char *labels = vri_labels_of(ctx, &ctx->scratch, &frame->formula);
    VRI_ALLOCATED(labels);

    if (frame->counts.used > 0)
        vri_report_rows(report, frame->text, &frame->counts, frame->incomplete);
    vri_report_labels(report, labels);
    VRI_TRY(vri_report_reading(ctx, frame, procedure->is_utility, report));

    VRI_TRY(procedure->run(ctx, frame, options, report));
    return report->status;
}

static vr_status give_report(vr_context *ctx, const vri_procedure *procedure,
                             vri_analysis_input input, const char *formula, const void *options,
                             vr_report **report)
{
    VRI_REQUIRE_OUT(ctx, report);
    VRI_TRY(vri_resolve(ctx, procedure, &options));

    vr_report *result;
    vri_frame frame;
    VRI_TRY(vri_report_new(ctx, procedure->name, procedure->title, &result));
    VRI_TRY(vri_frame_open(ctx, procedure, input, formula, options, &frame));
    VRI_TRY(vri_run_on_frame(ctx, procedure, &frame, options, result));

    *report = vri_keep(ctx, result);
    return VR_OK;
}

vr_status vri_analyse_input(vr_context *ctx, const vri_procedure *procedure,
                            vri_analysis_input input, const char *formula, const void *options,
                            vr_report **report)
{
    VRI_RETURN_SCOPED(ctx, give_report(ctx, procedure, input, formula, options, report));
}

vr_status vri_analyse(vr_context *ctx, const vri_procedure *procedure, const vr_dataset *data,
                      const char *formula, const void *options, vr_report **report)
{
    return vri_analyse_input(ctx, procedure, vri_input_of_rows(data), formula, options, report);
}
