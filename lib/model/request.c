/* Answers a request, from any kind of input. */
#include "model/request.h"

const char *vri_request_needs_rows(const vri_request *request)
{
    if (request->cases)
        return "cases";
    return request->charts.paint ? "charts" : NULL;
}

static vr_status check_sums(vr_context *ctx, const vri_request *request, const vri_frame *frame)
{
    const vri_sums *sums = frame->input.sums;
    if (request->cases)
        return vri_refuse_without_rows(ctx, sums, "cases");

    const bool can_draw = request->charts.takes_matrix && vri_frame_lacks_means(frame);
    if (request->charts.paint && !can_draw)
        return vri_refuse_without_rows(ctx, sums, "charts");
    return VR_OK;
}

static vr_status fit_and_report(vr_context *ctx, const vri_request *request, const vri_frame *frame,
                                vr_report *report, vr_model **out)
{
    const vri_procedure *procedure = request->procedure;
    vr_model *model;
    VRI_TRY(vri_model_new(ctx, procedure, frame, request->options, &model));
    model->has_newdata = request->newdata;

    VRI_TRY(procedure->model->fit(ctx, frame, model));
    VRI_TRY(vri_model_describe(ctx, model, report));

    if (request->cases) {
        vr_dataset *cases;
        VRI_TRY(vri_list_cases(ctx, model, frame, &cases));
        vri_report_add_dataset(report, "cases", "Cases", cases);
    }
    if (request->newdata)
        VRI_TRY(vri_report_predictions(ctx, model, request->newdata, report));

    *out = model;
    return report->status;
}

vr_status vri_report_on(vr_context *ctx, const vri_request *request, vri_analysis_input input,
                        vr_report *report)
{
    const vri_procedure *procedure = request->procedure;
    vri_frame frame;
    VRI_TRY(vri_frame_open(ctx, procedure, input, request->formula, request->options, &frame));
    frame.shared = request->shared;
    if (frame.input.kind == VRI_INPUT_SUMS)
        VRI_TRY(check_sums(ctx, request, &frame));

    vr_model *model = NULL;
    if (procedure->run)
        VRI_TRY(vri_run_on_frame(ctx, procedure, &frame, request->options, report));
    else
        VRI_TRY(fit_and_report(ctx, request, &frame, report, &model));
    if (request->model)
        *request->model = model;

    const vri_subject subject = {.frame = &frame, .options = request->options, .model = model};
    if (request->charts.paint)
        VRI_TRY(request->charts.paint(ctx, &subject, report));
    return report->status;
}
