/* The one renderer of charts. Text is measured by its terminal width, with room to spare. */
#include <string.h>

#include "core/string_set.h"
#include "kernel/random.h"
#include "report/scale.h"

enum {
    WIDTH = 640,
    HEIGHT = 420, /* or more, to give each category on y a row */
    ROW_HEIGHT = 14,
    BOTTOM = 48,
    TOP = 44,
    EDGE = 14,
    LINE_HEIGHT = 16,
    LABEL_COLUMNS = 20,
    LEGEND_ROWS = 18,
    MAX_LABELS = 400
};
/* Past a crowd, one point is drawn in each cell of pixels; but a layer of a few is drawn whole. */
enum { CROWD = 4000, CELL = 3, FEW = 100 };
#define COLUMN_WIDTH 7.4

/* Okabe and Ito's (2008) colours, which the colour-blind can tell apart. */
static const char *const palette[] = {"#0072B2", "#D55E00", "#009E73", "#CC79A7",
                                      "#E69F00", "#56B4E9", "#000000", "#8C7B00"};

typedef struct box {
    double left, right, top, bottom;
} box;

typedef struct canvas {
    vri_writer *out;
    const vr_chart *chart;
    vri_scale x, y;
    box plot;
    double height;
    bool slanted; /* the x labels */
    vri_string_set series;
    uint32_t *bids; /* the highest for each cell; NULL unless there is a crowd */
    box labels[MAX_LABELS];
    size_t label_count;
} canvas;

static double width_of(const char *text, size_t most_columns)
{
    return COLUMN_WIDTH * (double)vri_min_size(vri_display_width(vri_span_of(text)), most_columns);
}

/* Takes as much as fits in the columns from the start of the text. */
static vri_span take_columns(vri_span *text, size_t columns)
{
    const char *start = text->start;
    for (vri_span rest = *text; rest.length; *text = rest) {
        vri_next_code_point(&rest);
        const size_t width = vri_display_width((vri_span){text->start, text->length - rest.length});
        if (width > columns)
            break;
        columns -= width;
    }
    return (vri_span){start, (size_t)(text->start - start)};
}

/* Ends a <text> tag. A text that is too wide loses its middle, for long names often differ only at
 * the end, and is given whole as a tooltip. */
static void put_content(const canvas *c, const char *text, size_t most_columns)
{
    vri_span rest = vri_span_of(text);
    const size_t width = vri_display_width(rest), tail = most_columns / 3;
    vri_write(c->out, ">");
    if (width > most_columns) {
        vri_write_markup_text(c->out, take_columns(&rest, most_columns - tail - 1));
        vri_write(c->out, "…");
        take_columns(&rest, vri_display_width(rest) - tail + 1);
        vri_write_markup_text(c->out, rest);
        vri_write(c->out, "<title>");
    }
    vri_write_markup_text(c->out, vri_span_of(text));
    vri_write(c->out, width > most_columns ? "</title></text>\n" : "</text>\n");
}

static void put_text(const canvas *c, double x, double y, const char *attributes, const char *text,
                     size_t most_columns)
{
    vri_write_format(c->out, "<text x=\"%.1f\" y=\"%.1f\" %s", x, y, attributes);
    put_content(c, text, most_columns);
}

static double widest_tick(const vri_scale *scale)
{
    double widest = 0;
    for (size_t i = 0; i < scale->tick_count; i++)
        widest = fmax(widest, width_of(vri_tick_label(&scale->ticks[i]),
                                       scale->ticks[i].category ? LABEL_COLUMNS : SIZE_MAX));
    return widest;
}

static void widen(vri_scale *scale, double half_span)
{
    const double middle = scale->low / 2 + scale->high / 2;
    if (isfinite(middle - half_span) && isfinite(middle + half_span))
        scale->low = middle - half_span, scale->high = middle + half_span;
}

static void lay_out(canvas *c)
{
    const vr_chart *chart = c->chart;
    double legend = 0;
    for (size_t i = 0; i < vri_min_size(c->series.count, LEGEND_ROWS); i++)
        legend = fmax(legend, 30 + width_of(c->series.items[i], LABEL_COLUMNS));
    vri_scale_fit(&c->x, chart, VR_AXIS_X);
    vri_scale_fit(&c->y, chart, VR_AXIS_Y);
    c->plot = (box){80, WIDTH - EDGE - legend, TOP, HEIGHT - BOTTOM};
    vri_scale_choose_ticks(&c->y, &chart->y, chart->y.categories ? VRI_MAX_TICKS : 8);
    c->plot.left = chart->equal_scales ? 100 : 36 + widest_tick(&c->y);
    if (chart->equal_scales) {
        const double width = c->plot.right - c->plot.left, height = c->plot.bottom - c->plot.top;
        const double unit =
            fmax((c->x.high / 2 - c->x.low / 2) / width, (c->y.high / 2 - c->y.low / 2) / height);
        widen(&c->x, unit * width);
        widen(&c->y, unit * height);
        vri_scale_choose_ticks(&c->y, &chart->y, 8);
    }
    const double width = c->plot.right - c->plot.left;
    for (size_t most = chart->x.categories ? (size_t)(width / 20) : 9;; most--) {
        vri_scale_choose_ticks(&c->x, &chart->x, most);
        c->slanted = (widest_tick(&c->x) + 10) * (double)c->x.tick_count > width;
        if (!c->slanted || chart->x.categories || most <= 2)
            break;
    }
    const double slant = c->slanted ? ceil(0.72 * widest_tick(&c->x)) : 0;
    c->plot.left = fmax(c->plot.left, slant);
    c->plot.bottom = fmax(c->plot.bottom - slant, TOP + ROW_HEIGHT * (double)c->y.tick_count);
    c->height = c->plot.bottom + slant + BOTTOM;
    c->x.from = c->plot.left, c->x.to = c->plot.right;
    c->y.from = chart->y.categories ? c->plot.top : c->plot.bottom;
    c->y.to = chart->y.categories ? c->plot.bottom : c->plot.top;
}

static void put_axes(const canvas *c)
{
    const box p = c->plot;
    vri_write_format(
        c->out, "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" fill=\"#f4f5f7\"/>\n",
        p.left, p.top, p.right - p.left, p.bottom - p.top);
    for (const vri_tick *t = c->x.ticks; t < c->x.ticks + c->x.tick_count; t++) {
        const double x = vri_scale_pixel(&c->x, t->value),
                     half = width_of(vri_tick_label(t), SIZE_MAX) / 2;
        if (!t->category)
            vri_write_format(c->out, "<path d=\"M%.1f %.1fV%.1f\" stroke=\"#fff\"/>", x, p.top,
                             p.bottom);
        vri_write_format(c->out, "<text class=\"x\" x=\"%.1f\" y=\"%.1f\" text-anchor=\"%s\"", x,
                         p.bottom + 16,
                         c->slanted || (!t->category && x + half > WIDTH) ? "end" : "middle");
        if (c->slanted)
            vri_write_format(c->out, " transform=\"rotate(-45 %.1f %.1f)\"", x, p.bottom + 12);
        put_content(c, vri_tick_label(t), t->category ? LABEL_COLUMNS : SIZE_MAX);
    }
    for (const vri_tick *t = c->y.ticks; t < c->y.ticks + c->y.tick_count; t++) {
        const double y = vri_scale_pixel(&c->y, t->value);
        if (!t->category)
            vri_write_format(c->out, "<path d=\"M%.1f %.1fH%.1f\" stroke=\"#fff\"/>", p.left, y,
                             p.right);
        put_text(c, p.left - 6, y, "class=\"y\" dy=\"4\" text-anchor=\"end\"", vri_tick_label(t),
                 t->category ? LABEL_COLUMNS : SIZE_MAX);
    }
    put_text(c, EDGE, 26, "font-size=\"14\" font-weight=\"bold\" fill=\"#111\"", c->chart->title,
             64);
    put_text(c, (p.left + p.right) / 2, c->height - 10, "text-anchor=\"middle\" fill=\"#111\"",
             c->chart->x.title, (size_t)((p.right - p.left) / COLUMN_WIDTH));
    put_text(c, -(p.top + p.bottom) / 2, 18,
             "transform=\"rotate(-90)\" text-anchor=\"middle\" fill=\"#111\"", c->chart->y.title,
             (size_t)((p.bottom - p.top) / COLUMN_WIDTH));
}

static const char *colour_of(const canvas *c, const vri_layer *layer)
{
    if (layer->series)
        return palette[vri_string_set_find(&c->series, vri_span_of(layer->series)) %
                       VRI_COUNT_OF(palette)];
    return layer->tone == VRI_GUIDE ? "#777" : palette[layer->tone];
}

/* An infinite end of an interval runs to the edge. */
static double place(const vri_scale *scale, double value)
{
    return vri_scale_pixel(scale,
                           isnan(value) ? value : fmin(fmax(value, scale->low), scale->high));
}

static bool is_drawable(const vri_layer *l, size_t i)
{
    const bool ranged = l->y2 != NULL;
    return isfinite(l->x[i]) &&
           (ranged ? !isnan(l->y[i]) && !isnan(l->y2[i]) : isfinite(l->y[i])) &&
           !(l->x2 && isnan(l->x2[i]));
}

static size_t cell_at(double x, double y)
{
    return (size_t)(y / CELL) * (WIDTH / CELL) + (size_t)(x / CELL);
}

/* Layers that meet in a cell draw lots for it, so that none hides another. An accent always wins.
 */
static uint32_t bid_for(const canvas *c, const vri_layer *l, size_t cell)
{
    vri_random lots =
        vri_random_seeded(cell * c->chart->layer_count + (size_t)(l - c->chart->layers));
    return 1 + (uint32_t)(0x1p30 * (vri_random_uniform(&lots) + (l->tone == VRI_ACCENT)));
}

static vr_status share_cells(vr_context *ctx, canvas *c)
{
    c->bids = VRI_SCRATCH(ctx, uint32_t, cell_at(WIDTH, c->height));
    VRI_ALLOCATED(c->bids);
    for (const vri_layer *l = c->chart->layers; l < c->chart->layers + c->chart->layer_count; l++)
        for (size_t i = 0; l->mark == VR_MARK_POINTS && l->count > FEW && i < l->count; i++) {
            if (!is_drawable(l, i))
                continue;
            const size_t cell = cell_at(place(&c->x, l->x[i]), place(&c->y, l->y[i]));
            const uint32_t bid = bid_for(c, l, cell);
            c->bids[cell] = bid > c->bids[cell] ? bid : c->bids[cell];
        }
    return VR_OK;
}

static void put_points(canvas *c, const vri_layer *l)
{
    const double size = (l->count > 1000 || (c->bids && l->count > FEW) ? 3
                         : l->count > 200                               ? 4.5
                                                                        : 6.5) +
                        (l->tone == VRI_ACCENT ? 3 : 0);
    vri_write_format(c->out,
                     "<path class=\"points\" stroke=\"%s\" stroke-width=\"%g\" "
                     "stroke-linecap=\"round\" stroke-opacity=\".75\" d=\"",
                     colour_of(c, l), size);
    for (size_t i = 0; i < l->count; i++) {
        if (!is_drawable(l, i))
            continue;
        const double x = place(&c->x, l->x[i]), y = place(&c->y, l->y[i]);
        const size_t cell = cell_at(x, y);
        if (!c->bids || l->count <= FEW) {
            vri_write_format(c->out, "M%.1f %.1fh0", x, y);
        } else if (c->bids[cell] == bid_for(c, l, cell)) {
            vri_write_format(c->out, "M%.0f %.0fh0", x, y);
            c->bids[cell] = 0;
        }
    }
    vri_write(c->out, "\"/>\n");
    for (size_t i = 0; l->tone == VRI_ACCENT && l->count <= FEW && i < l->count; i++)
        if (is_drawable(l, i))
            vri_write_format(
                c->out,
                "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"%g\" fill=\"none\" stroke=\"#111\"/>\n",
                place(&c->x, l->x[i]), place(&c->y, l->y[i]), size / 2);
}

static void open_stroke(const canvas *c, const vri_layer *l)
{
    const double width = l->tone == VRI_GUIDE || l->count > 600 ? 1
                         : l->mark == VR_MARK_LINE              ? 1.8
                                                                : 1.4;
    vri_write_format(
        c->out,
        "<path fill=\"none\" stroke=\"%s\" stroke-width=\"%g\" stroke-linejoin=\"round\"%s d=\"",
        colour_of(c, l), width, l->tone == VRI_GUIDE ? " stroke-dasharray=\"5 4\"" : "");
}

/* A line, or a band out along its lower edge and back along its upper. */
static void put_runs(const canvas *c, const vri_layer *l)
{
    if (l->y2)
        vri_write_format(c->out, "<path fill=\"%s\" fill-opacity=\".2\" d=\"", colour_of(c, l));
    else
        open_stroke(c, l);
    for (size_t start = 0, end; start < l->count; start = end + 1) {
        for (end = start; end < l->count && is_drawable(l, end); end++)
            vri_write_format(c->out, "%c%.1f %.1f", end == start ? 'M' : 'L',
                             place(&c->x, l->x[end]), place(&c->y, l->y[end]));
        for (size_t i = end; l->y2 && i-- > start;)
            vri_write_format(c->out, "L%.1f %.1f", place(&c->x, l->x[i]), place(&c->y, l->y2[i]));
    }
    vri_write(c->out, "\"/>\n");
}

static void put_segments(const canvas *c, const vri_layer *l)
{
    open_stroke(c, l);
    for (size_t i = 0; i < l->count; i++)
        if (l->mark == VR_MARK_HORIZONTAL && isfinite(l->y[i]))
            vri_write_format(c->out, "M%.1f %.1fH%.1f", c->plot.left, place(&c->y, l->y[i]),
                             c->plot.right);
        else if (l->mark == VR_MARK_VERTICAL && isfinite(l->x[i]))
            vri_write_format(c->out, "M%.1f %.1fV%.1f", place(&c->x, l->x[i]), c->plot.top,
                             c->plot.bottom);
        else if (l->mark == VR_MARK_SEGMENTS && is_drawable(l, i))
            vri_write_format(c->out, "M%.1f %.1fL%.1f %.1f", place(&c->x, l->x[i]),
                             place(&c->y, l->y[i]), place(&c->x, l->x2[i]), place(&c->y, l->y2[i]));
    vri_write(c->out, "\"/>\n");
}

static void put_bars(const canvas *c, const vri_layer *l)
{
    for (size_t i = 0; i < l->count; i++) {
        const double shade = l->shades ? l->shades[i] : 0.65;
        if (!is_drawable(l, i) || isnan(shade))
            continue;
        vri_write_format(c->out,
                         "<path d=\"M%.1f %.1fH%.1fV%.1fH%.1fz\" fill=\"%s\" fill-opacity=\"%.2f\" "
                         "stroke=\"#fff\" stroke-width=\".5\"/>\n",
                         place(&c->x, l->x[i]), place(&c->y, l->y[i]), place(&c->x, l->x2[i]),
                         place(&c->y, l->y2[i]), place(&c->x, l->x[i]),
                         l->shades ? palette[shade < 0] : colour_of(c, l),
                         l->shades ? 0.75 * fmin(fabs(shade), 1) : shade);
    }
}

static bool claim(canvas *c, box b)
{
    if (c->label_count == MAX_LABELS || b.left < c->plot.left || b.right > c->plot.right ||
        b.top < c->plot.top || b.bottom > c->plot.bottom)
        return false;
    for (const box *o = c->labels; o < c->labels + c->label_count; o++)
        if (b.left < o->right && o->left < b.right && b.top < o->bottom && o->top < b.bottom)
            return false;
    c->labels[c->label_count++] = b;
    return true;
}

/* A label takes the first free place around its point, or none; in a grid of cells, the middle. */
static void put_labels(canvas *c, const vri_layer *l)
{
    static const double sides[][2] = {{0, 0}, {0, -1}, {1, 0}, {-1, 0}, {0, 1}};
    const bool centred = c->chart->x.categories && c->chart->y.categories;
    for (size_t i = 0; i < l->count; i++) {
        const double half = width_of(l->texts[i], LABEL_COLUMNS) / 2;
        for (size_t s = !centred; is_drawable(l, i) && s < (centred ? 1 : VRI_COUNT_OF(sides));
             s++) {
            const double x = place(&c->x, l->x[i]) + sides[s][0] * (half + 5),
                         y = place(&c->y, l->y[i]) + sides[s][1] * 11;
            if (claim(c, (box){x - half, x + half, y - 6.5, y + 6.5})) {
                put_text(c, x, y + 4, "text-anchor=\"middle\" font-size=\"11\" fill=\"#111\"",
                         l->texts[i], LABEL_COLUMNS);
                break;
            }
        }
    }
}

static void put_legend(const canvas *c)
{
    for (size_t i = 0; i < vri_min_size(c->series.count, LEGEND_ROWS + 1); i++) {
        const double y = TOP + LINE_HEIGHT * (double)i;
        if (i < LEGEND_ROWS)
            vri_write_format(c->out,
                             "<rect x=\"%.1f\" y=\"%.1f\" width=\"10\" height=\"10\" fill=\"%s\"/>",
                             c->plot.right + 12, y + 2, palette[i % VRI_COUNT_OF(palette)]);
        put_text(c, c->plot.right + 28, y + 11, "class=\"legend\"",
                 i < LEGEND_ROWS ? c->series.items[i] : "…", LABEL_COLUMNS);
    }
}

vr_status vri_render_svg(vr_context *ctx, const vr_chart *chart, vri_writer *out)
{
    const vri_mark mark = vri_scratch_mark(ctx);
    canvas *c = VRI_SCRATCH(ctx, canvas, 1);
    VRI_ALLOCATED(c);
    c->out = out, c->chart = chart;
    size_t points = 0, number;
    for (size_t k = 0; k < chart->layer_count; k++) {
        const vri_layer *l = &chart->layers[k];
        points += l->mark == VR_MARK_POINTS ? l->count : 0;
        if (l->series)
            VRI_TRY(vri_string_set_add(ctx, &ctx->scratch, &c->series, vri_span_of(l->series),
                                       &number));
    }
    lay_out(c);
    if (points > CROWD)
        VRI_TRY(share_cells(ctx, c));

    vri_write_format(out,
                     "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 %d %g\" width=\"%d\" "
                     "height=\"%g\" role=\"img\" font-family=\"Helvetica, Arial, sans-serif\" "
                     "font-size=\"12\" fill=\"#444\">\n<title>",
                     WIDTH, c->height, WIDTH, c->height);
    vri_write_markup_text(out, vri_span_of(chart->title));
    vri_write(out, "</title>\n<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n");
    put_axes(c);
    for (size_t k = 0; k < chart->layer_count; k++) {
        const vri_layer *l = &chart->layers[k];
        if (l->mark == VR_MARK_POINTS)
            put_points(c, l);
        else if (l->mark == VR_MARK_LINE || l->mark == VR_MARK_BAND)
            put_runs(c, l);
        else if (l->mark == VR_MARK_BARS)
            put_bars(c, l);
        else if (l->mark == VR_MARK_LABELS)
            put_labels(c, l);
        else
            put_segments(c, l);
    }
    put_legend(c);
    vri_write(out, "</svg>\n");
    vri_scratch_release(ctx, mark);
    return VR_OK;
}
