/* Running and fitting by name. */
#include <string.h>

#include "analysis/charts.h"
#include "io/file.h"
#include "procedure/procedure.h"
#include "procedure/stream.h"

/* A caller's arguments. It gives a path or data, and wants a report or a model. */
typedef struct call {
    const char *procedure, *path;
    const vr_dataset *data;
    const char *formula;
    const char *const *options;
    vr_report **report;
    vr_model **model;
    size_t window; /* of a streamed file; 0 for the usual */
} call;

/* New rows are read as the data are, though only an SPSS file has a weight to do without. */
static vr_status read_newdata(vr_context *ctx, const vri_settings *s, const vr_dataset **out)
{
    if (!s->run.newdata)
        return VR_OK;
    vr_read_options options = s->read;
    options.unweighted &= vri_is_spss(vri_file_format_of(s->run.newdata));
    return vri_read_named(ctx, s->run.newdata, &options, out);
}

static vri_stream stream_of(vr_context *ctx, const vri_settings *s, const call *c,
                            const vri_request *request)
{
    return (vri_stream){ctx, request, &s->read, c->path, s->run.by, c->window};
}

static vr_status apply_saved_model(vr_context *ctx, const vri_settings *s, const call *c,
                                   vr_report **out)
{
    const vr_dataset *newdata = NULL;
    if (!c->path || c->formula)
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "predict takes the file of a saved model, and new rows as newdata=FILE");
    vr_model *model;
    VRI_TRY(vr_model_load(ctx, c->path, &model));
    VRI_TRY(vri_defer(ctx, vri_handle_free, model));
    VRI_TRY(read_newdata(ctx, s, &newdata));
    return vri_report_saved_model(ctx, model, newdata, out);
}

static vr_status report_on_rows(vr_context *ctx, const vri_request *request, const vr_dataset *data,
                                const char *by, vr_report *report)
{
    if (!by || !data)
        return vri_report_on(ctx, request, data, report);
    if (data->sums)
        return vri_refuse_without_rows(ctx, data->sums, "by");
    VRI_TRY(vri_report_by(ctx, request, data, by, report));
    const vri_painting painting = vri_painting_of(request->procedure);
    if (request->paint && painting.paint_groups)
        painting.paint_groups(report);
    return report->status;
}

static vr_status analyse(vr_context *ctx, const vri_settings *s, const call *c, vr_report **out)
{
    const vr_dataset *data = c->data;
    vr_model *model = NULL;
    vri_request request = {.procedure = s->procedure,
                           .formula = c->formula,
                           .options = s->own,
                           .cases = s->run.cases,
                           .paint = s->run.charts ? vri_painting_of(s->procedure).paint : NULL,
                           .model = &model};
    if (s->run.by && s->run.save)
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "a file holds one model, and 'by' fits several; save each with a filter");
    if (c->path && s->run.newdata && !strcmp(c->path, "-") && !strcmp(s->run.newdata, "-"))
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "standard input cannot give both the data and newdata; put one in a file");
    vri_stream stream = stream_of(ctx, s, c, &request);
    VRI_TRY(read_newdata(ctx, s, &request.newdata));
    VRI_TRY(vri_report_new(ctx, s->procedure->name, s->procedure->title, out));
    if (c->path)
        VRI_TRY(vri_stream_or_read(&stream, *out, &data));
    if (data || !c->path) {
        VRI_TRY(vri_stream_explain(&stream, report_on_rows(ctx, &request, data, s->run.by, *out)));
    } else if (model) {
        VRI_TRY(vri_model_describe(ctx, model, *out));
        if (request.newdata)
            VRI_TRY(vri_report_predictions(ctx, model, request.newdata, *out));
        VRI_TRY((*out)->status);
    }
    return s->run.save ? vr_model_save(ctx, model, s->run.save) : VR_OK;
}

static vr_status give_report(vr_context *ctx, const vri_settings *s, const call *c)
{
    vr_report *report;
    VRI_TRY(
        (s->procedure == &vri_predict_procedure ? apply_saved_model : analyse)(ctx, s, c, &report));
    *c->report = vri_keep(ctx, report);
    return VR_OK;
}

static vr_status give_model(vr_context *ctx, const vri_settings *s, const call *c)
{
    const vri_run_options *run = &s->run;
    const vr_dataset *data = c->data;
    vr_model *model = NULL;
    if (!s->procedure->model)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "%s fits no model; run it for its report",
                        s->procedure->name);
    if (run->by || run->newdata || run->cases || run->charts)
        return vri_fail(ctx, VR_ERROR_UNKNOWN,
                        "the options by, newdata, cases and charts are for a report, not a fit");
    const vri_request request = {s->procedure, c->formula, s->own, .model = &model};
    vri_stream stream = stream_of(ctx, s, c, &request);
    if (c->path)
        VRI_TRY(vri_stream_or_read(&stream, NULL, &data));
    if (!model)
        VRI_TRY(vri_stream_explain(
            &stream, vri_model_fit(ctx, s->procedure, data, c->formula, s->own, &model)));
    if (run->save)
        VRI_TRY(vr_model_save(ctx, model, run->save));
    *c->model = vri_keep(ctx, model);
    return VR_OK;
}

static vr_status serve(vr_context *ctx, const call *c)
{
    const vri_procedure *procedure;
    vri_settings s;
    VRI_TRY(vri_procedure_find(ctx, c->procedure, &procedure));
    VRI_TRY(vri_settings_parse(ctx, procedure, c->options, &s));
    if (s.read_option && !s.run.newdata && (!c->path || procedure == &vri_predict_procedure))
        return vri_fail(ctx, VR_ERROR_UNKNOWN,
                        "the option '%s' is for reading a file, and none is read", s.read_option);
    const size_t threads = ctx->threads;
    ctx->threads = s.run.threads ? (size_t)s.run.threads : threads;
    const vr_status status = (c->model ? give_model : give_report)(ctx, &s, c);
    ctx->threads = threads;
    return status;
}

static vr_status read_file(vr_context *ctx, const char *path, const char *const *options,
                           vr_dataset **data)
{
    static const vri_procedure reading = {
        .name = "reading", .options = &vri_read_option_rows, .shapes = VRI_NO_DATA};
    vri_settings s;
    VRI_REQUIRE_OUT(ctx, data);
    VRI_TRY(vri_settings_parse(ctx, &reading, options, &s));
    if (s.run.charts || s.run.threads)
        return vri_fail(ctx, VR_ERROR_UNKNOWN, "reading has no option 'charts' or 'threads'");
    return vr_dataset_read(ctx, path, s.own, data);
}

vr_status vr_run(vr_context *ctx, const char *procedure, const vr_dataset *data,
                 const char *formula, const char *const *options, vr_report **report)
{
    VRI_REQUIRE_OUT(ctx, report);
    VRI_RETURN_SCOPED(ctx, serve(ctx, &(call){procedure, NULL, data, formula, options, report}));
}

vr_status vri_run_in_batches(vr_context *ctx, const char *procedure, const char *path,
                             const char *formula, const char *const *options, size_t window,
                             vr_report **report)
{
    VRI_REQUIRE_OUT(ctx, report);
    VRI_RETURN_SCOPED(
        ctx, serve(ctx, &(call){procedure, path, NULL, formula, options, report, NULL, window}));
}

vr_status vr_run_file(vr_context *ctx, const char *procedure, const char *path, const char *formula,
                      const char *const *options, vr_report **report)
{
    return vri_run_in_batches(ctx, procedure, path, formula, options, 0, report);
}

vr_status vr_fit(vr_context *ctx, const char *procedure, const vr_dataset *data,
                 const char *formula, const char *const *options, vr_model **model)
{
    VRI_REQUIRE_OUT(ctx, model);
    VRI_RETURN_SCOPED(ctx,
                      serve(ctx, &(call){procedure, NULL, data, formula, options, NULL, model}));
}

vr_status vr_fit_file(vr_context *ctx, const char *procedure, const char *path, const char *formula,
                      const char *const *options, vr_model **model)
{
    VRI_REQUIRE_OUT(ctx, model);
    VRI_RETURN_SCOPED(ctx,
                      serve(ctx, &(call){procedure, path, NULL, formula, options, NULL, model}));
}

vr_status vr_read_file(vr_context *ctx, const char *path, const char *const *options,
                       vr_dataset **data)
{
    VRI_RETURN_SCOPED(ctx, read_file(ctx, path, options, data));
}
