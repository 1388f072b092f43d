/* Writes a report, in the form that is asked for, to a callback or a file. */
#include "report/render.h"

typedef vr_status (*renderer)(vr_context *ctx, const vr_report *report, vri_writer *out);

static const renderer renderers[] = {
    [VR_FORMAT_TEXT] = vri_render_text, [VR_FORMAT_MARKDOWN] = vri_render_markdown,
    [VR_FORMAT_JSON] = vri_render_json, [VR_FORMAT_CSV] = vri_render_csv,
    [VR_FORMAT_HTML] = vri_render_html,
};

static vr_status render(vr_context *ctx, const vr_report *report, vr_format format,
                        vr_write_fn write, void *user)
{
    VRI_REQUIRE(ctx, report);
    VRI_REQUIRE(ctx, write);
    if ((size_t)format >= VRI_COUNT_OF(renderers))
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "%d is not a vr_format", (int)format);

    vri_writer out = {.ctx = ctx, .write = write, .user = user};
    VRI_TRY(renderers[format](ctx, report, &out));
    return vri_writer_close(ctx, &out);
}

vr_status vr_report_write(vr_context *ctx, const vr_report *report, vr_format format,
                          vr_write_fn write, void *user)
{
    VRI_RETURN_SCOPED(ctx, render(ctx, report, format, write, user));
}

/* It flushes, so that a full disk is an error of this call. */
static int write_to_file(void *file, const char *bytes, size_t count)
{
    return fwrite(bytes, 1, count, file) != count || fflush(file) != 0;
}

vr_status vr_report_print(vr_context *ctx, const vr_report *report, vr_format format, FILE *file)
{
    VRI_REQUIRE(ctx, file);
    return vr_report_write(ctx, report, format, write_to_file, file);
}
