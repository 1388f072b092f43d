/* Whether a file is streamed or read whole. */
#include "procedure/stream.h"

#include <string.h>

#include "descriptives/correlation.h"
#include "io/file.h"
#include "regression/linear/lm.h"

static const char *option_needing_rows(const vri_stream *s)
{
    const vri_request *request = s->request;
    return s->has_groups    ? "by"
           : request->cases ? "cases"
           : request->paint ? "charts"
                            : request->procedure->needs_rows(request->options);
}

static bool may_stream(vri_stream *s, bool is_text)
{
    const vri_procedure *procedure = s->request->procedure;
    if (procedure != &vri_lm_procedure && procedure != &vri_correlate_procedure)
        vri_stream_give_up(s, "only lm and correlate take them in batches");
    else if (!is_text)
        vri_stream_give_up(s, "only CSV files are read in batches");
    else if (option_needing_rows(s))
        vri_stream_give_up(s, "the option '%s' needs them", option_needing_rows(s));
    return !*s->obstacle;
}

static vr_status is_large(const vri_stream *s, bool *large)
{
    *large = s->input->size > s->window;
    if (s->input->size)
        return VR_OK;
    VRI_TRY(vri_input_fill(s->ctx, s->input, s->window));
    *large = !s->input->has_ended;
    return VR_OK;
}

static bool is_csv(const char *path)
{
    return vri_file_format_of(path) < VRI_FILE_XLS;
}

static vr_status open_csv(vr_context *ctx, const char *path, const vr_read_options *options,
                          vri_input **input)
{
    return vri_open_csv(ctx, strcmp(path, "-") ? path : NULL, options, input);
}

vr_status vri_read_named(vr_context *ctx, const char *path, const vr_read_options *options,
                         const vr_dataset **data)
{
    vr_dataset *whole;
    vri_input *input;
    if (is_csv(path)) {
        VRI_TRY(open_csv(ctx, path, options, &input));
        return vri_read_csv(ctx, input, options, data);
    }
    VRI_TRY(vr_dataset_read(ctx, path, options, &whole));
    *data = whole;
    return vri_dataset_defer(ctx, whole);
}

static vr_status stream_or_read(vri_stream *s, vr_report *report, const vr_dataset **data)
{
    vr_context *ctx = s->ctx;
    bool streams = may_stream(s, is_csv(s->path));
    if (!streams)
        return vri_read_named(ctx, s->path, s->reading, data);
    VRI_TRY(open_csv(ctx, s->path, s->reading, &s->input));
    s->window = s->window ? s->window : vri_batch_bytes(ctx);
    VRI_TRY(is_large(s, &streams));
    if (streams) {
        const vri_mark mark = vri_scratch_mark(ctx);
        const vr_status status = s->request->procedure == &vri_lm_procedure
                                     ? vri_stream_lm(s, s->request->model)
                                     : vri_stream_correlate(s, report);
        if (!*s->obstacle)
            return status;
        if (!vri_input_can_rewind(s->input))
            return vri_fail(ctx, VR_ERROR_DATA,
                            "a pipe cannot be read twice, so give a file; all the rows are needed "
                            "at once because %s",
                            s->obstacle);
        vri_scratch_release(ctx, mark);
    }
    return vri_read_csv(ctx, s->input, s->reading, data);
}

vr_status vri_stream_or_read(vri_stream *stream, vr_report *report, const vr_dataset **data)
{
    *data = NULL;
    return vri_stream_explain(stream, stream_or_read(stream, report, data));
}

vr_status vri_stream_explain(const vri_stream *stream, vr_status status)
{
    if (status != VR_ERROR_MEMORY || !*stream->obstacle)
        return status;
    return vri_fail(stream->ctx, status, "%s; all the rows are held at once because %s",
                    stream->ctx->error, stream->obstacle);
}
