/* Places a chart's plot between its labels and its legend, and chooses ticks whose labels fit. */
#include "report/canvas.h"

enum {
    USUAL_HEIGHT = 420, /* or more, to give each category on y a row */
    TOP_MARGIN = 44,
    BOTTOM_MARGIN = 48,
    Y_TITLE_WIDTH = 36,
    MAP_LEFT_MARGIN = 100, /* fixed, since a map's ticks depend on the size of its plot */
    LEGEND_KEY_WIDTH = 30,

    CATEGORY_HEIGHT = 14,
    CATEGORY_WIDTH = 20,
    GAP_BETWEEN_LABELS = 10,
    MOST_X_TICKS = 9,
    MOST_Y_TICKS = 8,
    FEWEST_TICKS = 2,
};

#define SLANT_SINE 0.72 /* of 45 degrees, rounded up */

static double widest_tick(const vri_scale *scale)
{
    double widest = 0;
    for (size_t i = 0; i < scale->tick_count; i++) {
        const vri_tick *tick = &scale->ticks[i];
        widest = fmax(widest, vri_svg_text_width(vri_tick_label(tick), vri_tick_columns(tick)));
    }
    return widest;
}

static double legend_width(const vri_string_set *series)
{
    double widest = 0;
    for (size_t i = 0; i < vri_min_size(series->count, VRI_LEGEND_ROWS); i++) {
        const double name_width = vri_svg_text_width(series->items[i], VRI_LABEL_COLUMNS);
        widest = fmax(widest, LEGEND_KEY_WIDTH + name_width);
    }
    return widest;
}

static double half_span_of(const vri_scale *scale)
{
    return scale->high / 2 - scale->low / 2;
}

/* Keeps the middle; and does nothing if the ends would overflow. */
static void set_half_span(vri_scale *scale, double half_span)
{
    const double middle = scale->low / 2 + scale->high / 2;
    const double low = middle - half_span;
    const double high = middle + half_span;

    if (isfinite(low) && isfinite(high)) {
        scale->low = low;
        scale->high = high;
    }
}

/* Widens one axis until a unit is as long on it as on the other. */
static void equalise_scales(vri_canvas *canvas)
{
    const double width = canvas->plot.right - canvas->plot.left;
    const double height = canvas->plot.bottom - canvas->plot.top;
    const double per_pixel =
        fmax(half_span_of(&canvas->x) / width, half_span_of(&canvas->y) / height);

    set_half_span(&canvas->x, per_pixel * width);
    set_half_span(&canvas->y, per_pixel * height);
}

static void lay_out_y_axis(vri_canvas *canvas)
{
    const vr_chart *chart = canvas->chart;

    if (chart->equal_scales) {
        canvas->plot.left = MAP_LEFT_MARGIN;
        equalise_scales(canvas);
        vri_scale_choose_ticks(&canvas->y, &chart->y, MOST_Y_TICKS);
    } else {
        const size_t most = chart->y.categories ? VRI_MAX_TICKS : MOST_Y_TICKS;
        vri_scale_choose_ticks(&canvas->y, &chart->y, most);
        canvas->plot.left = Y_TITLE_WIDTH + widest_tick(&canvas->y);
    }
}

static bool labels_fit(const vri_scale *scale, double width)
{
    return (widest_tick(scale) + GAP_BETWEEN_LABELS) * (double)scale->tick_count <= width;
}

/* Numbers get fewer ticks until their labels fit. Labels that still do not are slanted. */
static void lay_out_x_axis(vri_canvas *canvas)
{
    const vri_axis *axis = &canvas->chart->x;
    const double width = canvas->plot.right - canvas->plot.left;

    size_t most = axis->categories ? (size_t)(width / CATEGORY_WIDTH) : MOST_X_TICKS;
    vri_scale_choose_ticks(&canvas->x, axis, most);

    while (!axis->categories && most > FEWEST_TICKS && !labels_fit(&canvas->x, width)) {
        most--;
        vri_scale_choose_ticks(&canvas->x, axis, most);
    }
    canvas->x_labels_slant = !labels_fit(&canvas->x, width);
}

/* A slanted label reaches as far to the left as it does down. */
static void make_room_for_labels(vri_canvas *canvas)
{
    const double reach = canvas->x_labels_slant ? ceil(SLANT_SINE * widest_tick(&canvas->x)) : 0;
    const double least_bottom = TOP_MARGIN + CATEGORY_HEIGHT * (double)canvas->y.tick_count;

    canvas->plot.left = fmax(canvas->plot.left, reach);
    canvas->plot.bottom = fmax(canvas->plot.bottom - reach, least_bottom);
    canvas->height = canvas->plot.bottom + reach + BOTTOM_MARGIN;
}

void vri_svg_lay_out(vri_canvas *canvas)
{
    const vr_chart *chart = canvas->chart;
    vri_box *plot = &canvas->plot;

    vri_scale_fit(&canvas->x, chart, VR_AXIS_X);
    vri_scale_fit(&canvas->y, chart, VR_AXIS_Y);

    plot->top = TOP_MARGIN;
    plot->bottom = USUAL_HEIGHT - BOTTOM_MARGIN;
    plot->right = VRI_CANVAS_WIDTH - VRI_CANVAS_EDGE - legend_width(&canvas->series);

    lay_out_y_axis(canvas);
    lay_out_x_axis(canvas);
    make_room_for_labels(canvas);

    /* Numbers rise up the page, and categories are read down it. */
    canvas->x.from = plot->left;
    canvas->x.to = plot->right;
    canvas->y.from = chart->y.categories ? plot->top : plot->bottom;
    canvas->y.to = chart->y.categories ? plot->bottom : plot->top;
}
