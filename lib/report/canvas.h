/* A chart while it is drawn as SVG. Lengths are in pixels, and y grows downwards. */
#ifndef VRI_CANVAS_H
#define VRI_CANVAS_H

#include "core/string_set.h"
#include "report/scale.h"

enum {
    VRI_CANVAS_WIDTH = 640,
    VRI_CANVAS_EDGE = 14,   /* left clear at the sides */
    VRI_LABEL_COLUMNS = 20, /* a longer category, series or label is shortened */
    VRI_LEGEND_ROWS = 18,   /* further series are not listed */
    VRI_MOST_LABELS = 400,
};

typedef struct vri_box {
    double left;
    double right;
    double top;
    double bottom;
} vri_box;

typedef struct vri_canvas {
    vri_writer *out;
    const vr_chart *chart;
    vri_string_set series; /* numbered as their colours are */

    /* The layout. */
    double height;
    vri_box plot;
    vri_scale x;
    vri_scale y;
    bool x_labels_slant;

    /* What the marks have taken. */
    uint32_t *top_priorities; /* of the points in each small cell; NULL unless they are crowded */
    vri_box labels[VRI_MOST_LABELS];
    size_t label_count;
} vri_canvas;

/* svg_text.c. Text is measured by its width in a terminal, with room to spare. */

double vri_svg_text_width(const char *text, size_t most_columns);
size_t vri_svg_columns_in(double width);

/* Ends a <text> tag whose attributes have been written. */
void vri_svg_finish_text(vri_writer *out, const char *text, size_t most_columns);

void vri_svg_put_text(vri_writer *out, double x, double y, const char *attributes, const char *text,
                      size_t most_columns);

/* A number is never shortened. */
static inline size_t vri_tick_columns(const vri_tick *tick)
{
    return tick->category ? VRI_LABEL_COLUMNS : SIZE_MAX;
}

/* svg_layout.c */

/* Sets the layout from the chart and its series. */
void vri_svg_lay_out(vri_canvas *canvas);

/* svg_marks.c */

const char *vri_svg_colour(size_t series);

/* If the points are crowded, decides which to draw. It comes after the layout. */
vr_status vri_svg_choose_points(vr_context *ctx, vri_canvas *canvas);

void vri_svg_put_layer(vri_canvas *canvas, const vri_layer *layer);

#endif
