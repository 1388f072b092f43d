/* Running and fitting by name. */
#include <string.h>

#include "analysis/file_input.h"
#include "io/file.h"
#include "procedure/procedure.h"

/* A call that is being answered. */
typedef struct answer {
    vr_context *ctx;
    const vri_call *call;
    vri_settings settings;
    vri_request request;

    vr_report *report; /* these are freed with scratch until they are given to the caller */
    vr_model *model;
} answer;

/* New rows are read as the data are, though only an SPSS file has a weight to do without. */
static vr_status read_newdata(answer *a)
{
    const char *path = a->settings.run.newdata;
    if (!path)
        return VR_OK;

    vr_read_options options = a->settings.read;
    if (!vri_is_spss(vri_file_format_of(path)))
        options.unweighted = false;
    return vri_read_named(a->ctx, path, &options, &a->request.newdata);
}

/* Gives the call's input to `analyse`, or else its file. */
static vr_status analyse_input(answer *a, vr_status (*analyse)(void *, vri_analysis_input))
{
    if (!a->call->path)
        return analyse(a, a->call->input);

    const vri_file_analysis job = {
        .path = a->call->path,
        .reading = &a->settings.read,
        .window = a->call->window,
        .procedure = a->request.procedure,
        .options = a->request.options,
        .needs_rows = a->settings.run.by ? "by" : vri_request_needs_rows(&a->request),
        .analyse = analyse,
        .user = a,
    };
    return vri_analyse_file(a->ctx, &job);
}

static vr_status save_if_asked(const answer *a)
{
    const char *path = a->settings.run.save;
    return path ? vr_model_save(a->ctx, a->model, path) : VR_OK;
}

/* Reports */

static vr_status report_on_groups(const answer *a, vri_analysis_input input)
{
    if (input.sums)
        return vri_refuse_without_rows(a->ctx, input.sums, "by");
    VRI_TRY(vri_report_by(a->ctx, &a->request, input.data, a->settings.run.by, a->report));

    if (a->request.charts.paint_groups)
        a->request.charts.paint_groups(a->report);
    return a->report->status;
}

static vr_status report_on_input(void *user, vri_analysis_input input)
{
    answer *a = user;
    const vri_procedure *procedure = a->request.procedure;
    VRI_TRY(vri_report_new(a->ctx, procedure->name, procedure->title, &a->report));

    if (a->settings.run.by && input.data)
        return report_on_groups(a, input);
    return vri_report_on(a->ctx, &a->request, input, a->report);
}

static bool is_standard_input(const char *path)
{
    return path && !strcmp(path, "-");
}

static vr_status report_on_data(answer *a)
{
    const vri_run_options *run = &a->settings.run;
    if (run->by && run->save)
        return vri_fail(a->ctx, VR_ERROR_ARGUMENT,
                        "a file holds one model, and 'by' fits several; save each with a filter");
    if (is_standard_input(a->call->path) && is_standard_input(run->newdata))
        return vri_fail(a->ctx, VR_ERROR_ARGUMENT,
                        "standard input cannot give both the data and newdata; put one in a file");

    a->request.cases = run->cases;
    if (run->charts)
        a->request.charts = vri_painting_of(a->request.procedure);
    VRI_TRY(read_newdata(a));

    VRI_TRY(analyse_input(a, report_on_input));
    return save_if_asked(a);
}

static vr_status report_on_saved_model(answer *a)
{
    if (!a->call->path || a->call->formula)
        return vri_fail(a->ctx, VR_ERROR_ARGUMENT,
                        "%s takes the file of a saved model, and new rows as newdata=FILE",
                        a->request.procedure->name);

    VRI_TRY(vr_model_load(a->ctx, a->call->path, &a->model));
    VRI_TRY(vri_defer(a->ctx, vri_handle_free, a->model));

    VRI_TRY(read_newdata(a));
    return vri_report_saved_model(a->ctx, a->model, a->request.newdata, &a->report);
}

static vr_status give_report(answer *a)
{
    if (a->request.procedure->shapes == VRI_SAVED_MODEL)
        VRI_TRY(report_on_saved_model(a));
    else
        VRI_TRY(report_on_data(a));

    *a->call->report = vri_keep(a->ctx, a->report);
    return VR_OK;
}

/* Models */

static vr_status fit_to_input(void *user, vri_analysis_input input)
{
    answer *a = user;
    const vri_request *request = &a->request;
    return vri_model_fit(a->ctx, request->procedure, input, request->formula, request->options,
                         &a->model);
}

static vr_status give_model(answer *a)
{
    const vri_run_options *run = &a->settings.run;
    if (!a->request.procedure->model)
        return vri_fail(a->ctx, VR_ERROR_ARGUMENT, "%s fits no model; run it for its report",
                        a->request.procedure->name);
    if (run->by || run->newdata || run->cases || run->charts)
        return vri_fail(a->ctx, VR_ERROR_UNKNOWN,
                        "the options by, newdata, cases and charts are for a report, not a fit");

    VRI_TRY(analyse_input(a, fit_to_input));
    VRI_TRY(save_if_asked(a));

    *a->call->model = vri_keep(a->ctx, a->model);
    return VR_OK;
}

/* Calls */

static vr_status check_reading_options(vr_context *ctx, const vri_call *call,
                                       const vri_settings *settings)
{
    const bool file_is_data = call->path && settings->procedure->shapes != VRI_SAVED_MODEL;
    const bool reads_data = file_is_data || settings->run.newdata;

    if (settings->read_option && !reads_data)
        return vri_fail(ctx, VR_ERROR_UNKNOWN,
                        "the option '%s' is for reading a file, and none is read",
                        settings->read_option);
    return VR_OK;
}

static vr_status answer_call(vr_context *ctx, const vri_call *call)
{
    answer a = {.ctx = ctx, .call = call};
    const vri_procedure *procedure;
    VRI_TRY(vri_procedure_find(ctx, call->procedure, &procedure));
    VRI_TRY(vri_settings_parse(ctx, procedure, call->options, &a.settings));
    VRI_TRY(check_reading_options(ctx, call, &a.settings));

    a.request = (vri_request){
        .procedure = procedure,
        .formula = call->formula,
        .options = a.settings.own,
        .model = &a.model,
    };

    const size_t usual_threads = ctx->threads;
    if (a.settings.run.threads)
        ctx->threads = (size_t)a.settings.run.threads;

    const vr_status status = call->model ? give_model(&a) : give_report(&a);
    ctx->threads = usual_threads;
    return status;
}

vr_status vri_call_by_name(vr_context *ctx, const vri_call *call)
{
    VRI_RETURN_SCOPED(ctx, answer_call(ctx, call));
}

vr_status vr_run(vr_context *ctx, const char *procedure, const vr_dataset *data,
                 const char *formula, const char *const *options, vr_report **report)
{
    VRI_REQUIRE_OUT(ctx, report);
    const vri_call call = {
        .procedure = procedure,
        .input = vri_input_of_rows(data),
        .formula = formula,
        .options = options,
        .report = report,
    };
    return vri_call_by_name(ctx, &call);
}

vr_status vr_run_file(vr_context *ctx, const char *procedure, const char *path, const char *formula,
                      const char *const *options, vr_report **report)
{
    VRI_REQUIRE_OUT(ctx, report);
    const vri_call call = {
        .procedure = procedure,
        .path = path,
        .formula = formula,
        .options = options,
        .report = report,
    };
    return vri_call_by_name(ctx, &call);
}

vr_status vr_fit(vr_context *ctx, const char *procedure, const vr_dataset *data,
                 const char *formula, const char *const *options, vr_model **model)
{
    VRI_REQUIRE_OUT(ctx, model);
    const vri_call call = {
        .procedure = procedure,
        .input = vri_input_of_rows(data),
        .formula = formula,
        .options = options,
        .model = model,
    };
    return vri_call_by_name(ctx, &call);
}

vr_status vr_fit_file(vr_context *ctx, const char *procedure, const char *path, const char *formula,
                      const char *const *options, vr_model **model)
{
    VRI_REQUIRE_OUT(ctx, model);
    const vri_call call = {
        .procedure = procedure,
        .path = path,
        .formula = formula,
        .options = options,
        .model = model,
    };
    return vri_call_by_name(ctx, &call);
}

static vr_status read_file(vr_context *ctx, const char *path, const char *const *options,
                           vr_dataset **data)
{
    VRI_REQUIRE_OUT(ctx, data);

    vr_read_options reading;
    VRI_TRY(vri_read_options_parse(ctx, options, &reading));
    return vr_dataset_read(ctx, path, &reading, data);
}

vr_status vr_read_file(vr_context *ctx, const char *path, const char *const *options,
                       vr_dataset **data)
{
    VRI_RETURN_SCOPED(ctx, read_file(ctx, path, options, data));
}
