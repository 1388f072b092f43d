/* Draws a chart's layers: points, lines, bands, segments, bars and labels. */
#include "kernel/random.h"
#include "report/canvas.h"

enum {
    /* In a chart with more points than this, one is drawn in each cell of a few pixels. */
    CROWD = 4000,
    CELL_SIZE = 3,

    /* Counts of a layer's items, past which it is drawn more finely. */
    FEW_POINTS = 100, /* so few are all drawn, even in a crowd */
    SOME_POINTS = 200,
    MANY_POINTS = 1000,
    LONG_LINE = 600,

    LABEL_HEIGHT = 13,
    LABEL_GAP = 5,     /* from its point, to either side */
    LABEL_SHIFT = 11,  /* of its middle, above or below */
    BASELINE_DROP = 4, /* below the middle of the text */
};

#define BAR_OPACITY 0.65
#define FULL_SHADE_OPACITY 0.75

/* Okabe and Ito's (2008) colours, which the colour-blind can tell apart. */
static const char *const palette[] = {"#0072B2", "#D55E00", "#009E73", "#CC79A7",
                                      "#E69F00", "#56B4E9", "#000000", "#8C7B00"};

enum { BLUE, VERMILION };

typedef struct point {
    double x;
    double y;
} point;

const char *vri_svg_colour(size_t series)
{
    return palette[series % VRI_COUNT_OF(palette)];
}

static const char *colour_of(const vri_canvas *canvas, const vri_layer *layer)
{
    if (layer->series)
        return vri_svg_colour(vri_string_set_find(&canvas->series, vri_span_of(layer->series)));
    if (layer->tone == VRI_GUIDE)
        return "#777";
    return palette[layer->tone == VRI_ACCENT ? VERMILION : BLUE];
}

/* An infinite end of an interval runs to the edge. */
static double pixel_within(const vri_scale *scale, double value)
{
    if (!isnan(value))
        value = fmin(fmax(value, scale->low), scale->high);
    return vri_scale_pixel(scale, value);
}

static point position_of(const vri_canvas *canvas, double x, double y)
{
    return (point){.x = pixel_within(&canvas->x, x), .y = pixel_within(&canvas->y, y)};
}

static bool is_drawable(const vri_layer *layer, size_t i)
{
    if (!isfinite(layer->x[i]) || (layer->x2 && isnan(layer->x2[i])))
        return false;

    const bool is_interval = layer->y2 != NULL;
    return is_interval ? !isnan(layer->y[i]) && !isnan(layer->y2[i]) : isfinite(layer->y[i]);
}

static size_t cell_at(point at)
{
    const size_t cells_in_row = VRI_CANVAS_WIDTH / CELL_SIZE;
    return (size_t)(at.y / CELL_SIZE) * cells_in_row + (size_t)(at.x / CELL_SIZE);
}

/* Of the layers that meet in a cell, the one of top priority is drawn there. Priorities are random,
 * so that no layer hides another, but an accent's is above the rest. None is 0. */
static uint32_t priority_in(const vri_canvas *canvas, const vri_layer *layer, size_t cell)
{
    const size_t layer_number = (size_t)(layer - canvas->chart->layers);
    vri_random random = vri_random_seeded(cell * canvas->chart->layer_count + layer_number);

    const double rank = vri_random_uniform(&random) + (layer->tone == VRI_ACCENT ? 1 : 0);
    return 1 + (uint32_t)(0x1p30 * rank);
}

static bool shares_cells(const vri_canvas *canvas, const vri_layer *layer)
{
    return canvas->top_priorities && layer->mark == VR_MARK_POINTS && layer->count > FEW_POINTS;
}

static size_t count_points(const vr_chart *chart)
{
    size_t count = 0;
    for (size_t k = 0; k < chart->layer_count; k++)
        if (chart->layers[k].mark == VR_MARK_POINTS)
            count += chart->layers[k].count;
    return count;
}

static void raise_priorities(vri_canvas *canvas, const vri_layer *layer)
{
    for (size_t i = 0; i < layer->count; i++) {
        if (!is_drawable(layer, i))
            continue;

        const size_t cell = cell_at(position_of(canvas, layer->x[i], layer->y[i]));
        const uint32_t priority = priority_in(canvas, layer, cell);
        if (priority > canvas->top_priorities[cell])
            canvas->top_priorities[cell] = priority;
    }
}

vr_status vri_svg_choose_points(vr_context *ctx, vri_canvas *canvas)
{
    const vr_chart *chart = canvas->chart;
    if (count_points(chart) <= CROWD)
        return VR_OK;

    const point far_corner = {.x = VRI_CANVAS_WIDTH, .y = canvas->height};
    canvas->top_priorities = VRI_SCRATCH(ctx, uint32_t, cell_at(far_corner));
    VRI_ALLOCATED(canvas->top_priorities);

    for (size_t k = 0; k < chart->layer_count; k++)
        if (shares_cells(canvas, &chart->layers[k]))
            raise_priorities(canvas, &chart->layers[k]);
    return VR_OK;
}

/* True for just one of the points in a cell. */
static bool take_cell(vri_canvas *canvas, const vri_layer *layer, size_t cell)
{
    if (canvas->top_priorities[cell] != priority_in(canvas, layer, cell))
        return false;

    canvas->top_priorities[cell] = 0;
    return true;
}

static double point_diameter(const vri_canvas *canvas, const vri_layer *layer)
{
    double diameter = 6.5;
    if (layer->count > MANY_POINTS || shares_cells(canvas, layer))
        diameter = 3;
    else if (layer->count > SOME_POINTS)
        diameter = 4.5;

    return layer->tone == VRI_ACCENT ? diameter + 3 : diameter;
}

/* So that an accent stands out with no colour, as in print. */
static void put_rings(const vri_canvas *canvas, const vri_layer *layer, double diameter)
{
    for (size_t i = 0; i < layer->count; i++) {
        if (!is_drawable(layer, i))
            continue;

        const point at = position_of(canvas, layer->x[i], layer->y[i]);
        vri_write_format(
            canvas->out,
            "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"%g\" fill=\"none\" stroke=\"#111\"/>\n", at.x,
            at.y, diameter / 2);
    }
}

/* A point is a stroke of no length with round ends, which takes the fewest bytes. */
static void put_points(vri_canvas *canvas, const vri_layer *layer)
{
    const double diameter = point_diameter(canvas, layer);
    vri_write_format(canvas->out,
                     "<path class=\"points\" stroke=\"%s\" stroke-width=\"%g\" "
                     "stroke-linecap=\"round\" stroke-opacity=\".75\" d=\"",
                     colour_of(canvas, layer), diameter);

    for (size_t i = 0; i < layer->count; i++) {
        if (!is_drawable(layer, i))
            continue;

        const point at = position_of(canvas, layer->x[i], layer->y[i]);
        if (!shares_cells(canvas, layer))
            vri_write_format(canvas->out, "M%.1f %.1fh0", at.x, at.y);
        else if (take_cell(canvas, layer, cell_at(at)))
            vri_write_format(canvas->out, "M%.0f %.0fh0", at.x, at.y);
    }
    vri_write(canvas->out, "\"/>\n");

    if (layer->tone == VRI_ACCENT && layer->count <= FEW_POINTS)
        put_rings(canvas, layer, diameter);
}

static double stroke_width(const vri_layer *layer)
{
    if (layer->tone == VRI_GUIDE || layer->count > LONG_LINE)
        return 1;
    return layer->mark == VR_MARK_LINE ? 1.8 : 1.4;
}

static void open_stroke(const vri_canvas *canvas, const vri_layer *layer)
{
    const char *dashes = layer->tone == VRI_GUIDE ? " stroke-dasharray=\"5 4\"" : "";
    vri_write_format(
        canvas->out,
        "<path fill=\"none\" stroke=\"%s\" stroke-width=\"%g\" stroke-linejoin=\"round\"%s d=\"",
        colour_of(canvas, layer), stroke_width(layer), dashes);
}

/* The command is 'M' to move there, or 'L' to draw a line. */
static void put_vertex(const vri_canvas *canvas, char command, double x, double y)
{
    const point at = position_of(canvas, x, y);
    vri_write_format(canvas->out, "%c%.1f %.1f", command, at.x, at.y);
}

/* An unbroken piece of a line; or of a band, out along its lower edge and back along its upper. */
static void put_run(const vri_canvas *canvas, const vri_layer *layer, size_t start, size_t end)
{
    for (size_t i = start; i < end; i++)
        put_vertex(canvas, i == start ? 'M' : 'L', layer->x[i], layer->y[i]);

    if (layer->y2)
        for (size_t i = end; i > start; i--)
            put_vertex(canvas, 'L', layer->x[i - 1], layer->y2[i - 1]);
}

static void put_line_or_band(const vri_canvas *canvas, const vri_layer *layer)
{
    if (layer->y2)
        vri_write_format(canvas->out, "<path fill=\"%s\" fill-opacity=\".2\" d=\"",
                         colour_of(canvas, layer));
    else
        open_stroke(canvas, layer);

    size_t start = 0;
    while (start < layer->count) {
        size_t end = start;
        while (end < layer->count && is_drawable(layer, end))
            end++;

        put_run(canvas, layer, start, end);
        start = end + 1;
    }
    vri_write(canvas->out, "\"/>\n");
}

/* Rules across the plot are drawn as segments are. */
static void put_segments(const vri_canvas *canvas, const vri_layer *layer)
{
    const vri_box *plot = &canvas->plot;
    open_stroke(canvas, layer);

    for (size_t i = 0; i < layer->count; i++) {
        if (layer->mark == VR_MARK_HORIZONTAL && isfinite(layer->y[i])) {
            const double y = pixel_within(&canvas->y, layer->y[i]);
            vri_write_format(canvas->out, "M%.1f %.1fH%.1f", plot->left, y, plot->right);
        } else if (layer->mark == VR_MARK_VERTICAL && isfinite(layer->x[i])) {
            const double x = pixel_within(&canvas->x, layer->x[i]);
            vri_write_format(canvas->out, "M%.1f %.1fV%.1f", x, plot->top, plot->bottom);
        } else if (layer->mark == VR_MARK_SEGMENTS && is_drawable(layer, i)) {
            put_vertex(canvas, 'M', layer->x[i], layer->y[i]);
            put_vertex(canvas, 'L', layer->x2[i], layer->y2[i]);
        }
    }
    vri_write(canvas->out, "\"/>\n");
}

static void put_bar(const vri_canvas *canvas, const vri_layer *layer, size_t i, const char *colour,
                    double opacity)
{
    const point from = position_of(canvas, layer->x[i], layer->y[i]);
    const point to = position_of(canvas, layer->x2[i], layer->y2[i]);

    vri_write_format(canvas->out,
                     "<path d=\"M%.1f %.1fH%.1fV%.1fH%.1fz\" fill=\"%s\" fill-opacity=\"%.2f\" "
                     "stroke=\"#fff\" stroke-width=\".5\"/>\n",
                     from.x, from.y, to.x, to.y, from.x, colour, opacity);
}

/* A shade's sign is shown by the colour, and its size by the opacity. */
static void put_bars(const vri_canvas *canvas, const vri_layer *layer)
{
    for (size_t i = 0; i < layer->count; i++) {
        if (!is_drawable(layer, i))
            continue;

        if (!layer->shades) {
            put_bar(canvas, layer, i, colour_of(canvas, layer), BAR_OPACITY);
        } else if (!isnan(layer->shades[i])) {
            const char *colour = palette[layer->shades[i] < 0 ? VERMILION : BLUE];
            const double strength = fmin(fabs(layer->shades[i]), 1);
            put_bar(canvas, layer, i, colour, FULL_SHADE_OPACITY * strength);
        }
    }
}

static bool sticks_out(vri_box inner, vri_box outer)
{
    return inner.left < outer.left || inner.right > outer.right || inner.top < outer.top ||
           inner.bottom > outer.bottom;
}

static bool overlap(vri_box a, vri_box b)
{
    return a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
}

/* Draws the label, unless it would leave the plot or overlap another. */
static bool try_label(vri_canvas *canvas, const char *text, point middle, double half_width)
{
    const vri_box box = {
        .left = middle.x - half_width,
        .right = middle.x + half_width,
        .top = middle.y - LABEL_HEIGHT / 2.0,
        .bottom = middle.y + LABEL_HEIGHT / 2.0,
    };

    if (canvas->label_count == VRI_MOST_LABELS || sticks_out(box, canvas->plot))
        return false;
    for (size_t i = 0; i < canvas->label_count; i++)
        if (overlap(box, canvas->labels[i]))
            return false;

    canvas->labels[canvas->label_count++] = box;
    vri_svg_put_text(canvas->out, middle.x, middle.y + BASELINE_DROP,
                     "text-anchor=\"middle\" font-size=\"11\" fill=\"#111\"", text,
                     VRI_LABEL_COLUMNS);
    return true;
}

/* A label takes the first free place around its point, or none; in a grid of cells, the middle. */
static void put_label(vri_canvas *canvas, const char *text, point at)
{
    const double half_width = vri_svg_text_width(text, VRI_LABEL_COLUMNS) / 2;

    const bool is_grid = canvas->chart->x.categories && canvas->chart->y.categories;
    if (is_grid) {
        try_label(canvas, text, at, half_width);
        return;
    }

    const double sideways = half_width + LABEL_GAP;
    const point places[] = {
        {.x = at.x, .y = at.y - LABEL_SHIFT},
        {.x = at.x + sideways, .y = at.y},
        {.x = at.x - sideways, .y = at.y},
        {.x = at.x, .y = at.y + LABEL_SHIFT},
    };
    for (size_t i = 0; i < VRI_COUNT_OF(places); i++)
        if (try_label(canvas, text, places[i], half_width))
            return;
}

static void put_labels(vri_canvas *canvas, const vri_layer *layer)
{
    for (size_t i = 0; i < layer->count; i++)
        if (is_drawable(layer, i))
            put_label(canvas, layer->texts[i], position_of(canvas, layer->x[i], layer->y[i]));
}

void vri_svg_put_layer(vri_canvas *canvas, const vri_layer *layer)
{
    switch (layer->mark) {
    case VR_MARK_POINTS:
        put_points(canvas, layer);
        break;
    case VR_MARK_LINE:
    case VR_MARK_BAND:
        put_line_or_band(canvas, layer);
        break;
    case VR_MARK_BARS:
        put_bars(canvas, layer);
        break;
    case VR_MARK_LABELS:
        put_labels(canvas, layer);
        break;
    case VR_MARK_SEGMENTS:
    case VR_MARK_HORIZONTAL:
    case VR_MARK_VERTICAL:
        put_segments(canvas, layer);
        break;
    }
}
