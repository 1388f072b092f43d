/* A chart as an SVG document: its background, axes and titles, then its layers, then its legend. */
#include "report/canvas.h"

enum {
    TITLE_BASELINE = 26,
    TITLE_COLUMNS = 64,
    X_TITLE_RISE = 10, /* from the foot of the chart */
    Y_TITLE_BASELINE = 18,

    /* From the edge of the plot. */
    X_LABEL_BASELINE = 16,
    X_LABEL_PIVOT = 12,
    Y_LABEL_GAP = 6,
    LEGEND_KEY_GAP = 12,
    LEGEND_TEXT_GAP = 28,

    /* Within a line of the legend. */
    LEGEND_LINE_HEIGHT = 16,
    LEGEND_KEY_TOP = 2,
    LEGEND_BASELINE = 11,
};

static void open_document(const vri_canvas *canvas)
{
    vri_writer *out = canvas->out;
    const vri_box *plot = &canvas->plot;

    vri_write_format(out,
                     "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 %d %g\" width=\"%d\" "
                     "height=\"%g\" role=\"img\" font-family=\"Helvetica, Arial, sans-serif\" "
                     "font-size=\"12\" fill=\"#444\">\n",
                     VRI_CANVAS_WIDTH, canvas->height, VRI_CANVAS_WIDTH, canvas->height);

    vri_write(out, "<title>");
    vri_write_markup_text(out, vri_span_of(canvas->chart->title));
    vri_write(out, "</title>\n");

    vri_write(out, "<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n");
    vri_write_format(
        out, "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" fill=\"#f4f5f7\"/>\n",
        plot->left, plot->top, plot->right - plot->left, plot->bottom - plot->top);
}

/* A tick is a label, with a grid line unless it is a category. */
static void put_x_tick(const vri_canvas *canvas, const vri_tick *tick)
{
    vri_writer *out = canvas->out;
    const vri_box *plot = &canvas->plot;
    const double x = vri_scale_pixel(&canvas->x, tick->value);

    if (!tick->category)
        vri_write_format(out, "<path d=\"M%.1f %.1fV%.1f\" stroke=\"#fff\"/>", x, plot->top,
                         plot->bottom);

    const char *label = vri_tick_label(tick);
    const double right_end = x + vri_svg_text_width(label, SIZE_MAX) / 2;
    const bool would_be_cut_off = !tick->category && right_end > VRI_CANVAS_WIDTH;
    const char *anchor = canvas->x_labels_slant || would_be_cut_off ? "end" : "middle";

    vri_write_format(out, "<text class=\"x\" x=\"%.1f\" y=\"%.1f\" text-anchor=\"%s\"", x,
                     plot->bottom + X_LABEL_BASELINE, anchor);
    if (canvas->x_labels_slant)
        vri_write_format(out, " transform=\"rotate(-45 %.1f %.1f)\"", x,
                         plot->bottom + X_LABEL_PIVOT);
    vri_svg_finish_text(out, label, vri_tick_columns(tick));
}

static void put_y_tick(const vri_canvas *canvas, const vri_tick *tick)
{
    vri_writer *out = canvas->out;
    const vri_box *plot = &canvas->plot;
    const double y = vri_scale_pixel(&canvas->y, tick->value);

    if (!tick->category)
        vri_write_format(out, "<path d=\"M%.1f %.1fH%.1f\" stroke=\"#fff\"/>", plot->left, y,
                         plot->right);

    vri_svg_put_text(out, plot->left - Y_LABEL_GAP, y, "class=\"y\" dy=\"4\" text-anchor=\"end\"",
                     vri_tick_label(tick), vri_tick_columns(tick));
}

static void put_titles(const vri_canvas *canvas)
{
    vri_writer *out = canvas->out;
    const vr_chart *chart = canvas->chart;
    const vri_box *plot = &canvas->plot;

    vri_svg_put_text(out, VRI_CANVAS_EDGE, TITLE_BASELINE,
                     "font-size=\"14\" font-weight=\"bold\" fill=\"#111\"", chart->title,
                     TITLE_COLUMNS);

    vri_svg_put_text(out, (plot->left + plot->right) / 2, canvas->height - X_TITLE_RISE,
                     "text-anchor=\"middle\" fill=\"#111\"", chart->x.title,
                     vri_svg_columns_in(plot->right - plot->left));

    /* The rotation turns the coordinates too, so that x runs up the page. */
    vri_svg_put_text(out, -(plot->top + plot->bottom) / 2, Y_TITLE_BASELINE,
                     "transform=\"rotate(-90)\" text-anchor=\"middle\" fill=\"#111\"",
                     chart->y.title, vri_svg_columns_in(plot->bottom - plot->top));
}

/* An ellipsis stands for the series that there is no room for. */
static void put_legend(const vri_canvas *canvas)
{
    const vri_box *plot = &canvas->plot;
    const size_t lines = vri_min_size(canvas->series.count, VRI_LEGEND_ROWS + 1);

    for (size_t i = 0; i < lines; i++) {
        const double top = plot->top + LEGEND_LINE_HEIGHT * (double)i;
        const bool is_listed = i < VRI_LEGEND_ROWS;

        if (is_listed)
            vri_write_format(canvas->out,
                             "<rect x=\"%.1f\" y=\"%.1f\" width=\"10\" height=\"10\" fill=\"%s\"/>",
                             plot->right + LEGEND_KEY_GAP, top + LEGEND_KEY_TOP, vri_svg_colour(i));
        vri_svg_put_text(canvas->out, plot->right + LEGEND_TEXT_GAP, top + LEGEND_BASELINE,
                         "class=\"legend\"", is_listed ? canvas->series.items[i] : "…",
                         VRI_LABEL_COLUMNS);
    }
}

static vr_status list_series(vr_context *ctx, const vr_chart *chart, vri_string_set *series)
{
    for (size_t k = 0; k < chart->layer_count; k++) {
        const char *name = chart->layers[k].series;
        size_t number;
        if (name)
            VRI_TRY(vri_string_set_add(ctx, &ctx->scratch, series, vri_span_of(name), &number));
    }
    return VR_OK;
}

static void draw(vri_canvas *canvas)
{
    open_document(canvas);

    for (size_t i = 0; i < canvas->x.tick_count; i++)
        put_x_tick(canvas, &canvas->x.ticks[i]);
    for (size_t i = 0; i < canvas->y.tick_count; i++)
        put_y_tick(canvas, &canvas->y.ticks[i]);
    put_titles(canvas);

    for (size_t k = 0; k < canvas->chart->layer_count; k++)
        vri_svg_put_layer(canvas, &canvas->chart->layers[k]);

    put_legend(canvas);
    vri_write(canvas->out, "</svg>\n");
}

vr_status vri_render_svg(vr_context *ctx, const vr_chart *chart, vri_writer *out)
{
    const vri_mark mark = vri_scratch_mark(ctx);
    vri_canvas *canvas = VRI_SCRATCH(ctx, vri_canvas, 1);
    VRI_ALLOCATED(canvas);
    canvas->out = out;
    canvas->chart = chart;

    VRI_TRY(list_series(ctx, chart, &canvas->series));
    vri_svg_lay_out(canvas);
    VRI_TRY(vri_svg_choose_points(ctx, canvas));
    draw(canvas);

    vri_scratch_release(ctx, mark);
    return VR_OK;
}

static vr_status write_svg(vr_context *ctx, const vr_chart *chart, vr_write_fn write, void *user)
{
    VRI_REQUIRE(ctx, chart);
    VRI_REQUIRE(ctx, write);

    vri_writer out = {.ctx = ctx, .write = write, .user = user};
    VRI_TRY(vri_render_svg(ctx, chart, &out));
    return vri_writer_close(ctx, &out);
}

vr_status vr_chart_write_svg(vr_context *ctx, const vr_chart *chart, vr_write_fn write, void *user)
{
    VRI_RETURN_SCOPED(ctx, write_svg(ctx, chart, write, user));
}
