/* From an axis's values to pixels and ticks. */
#ifndef VRI_SCALE_H
#define VRI_SCALE_H

#include "report/chart.h"

enum { VRI_MAX_TICKS = 50 };

typedef struct vri_tick {
    double value;
    const char *category; /* else the number is the label */
    vri_number_text number;
} vri_tick;

typedef struct vri_scale {
    double low; /* the values at its ends */
    double high;
    double from; /* the pixel of `low` */
    double to;   /* and of `high` */
    vri_tick ticks[VRI_MAX_TICKS];
    size_t tick_count;
} vri_scale;

/* Sets the values that the axis must span, with a margin. */
void vri_scale_fit(vri_scale *scale, const vr_chart *chart, vr_axis axis);

/* Chooses round ticks, at most `most` of them. */
void vri_scale_choose_ticks(vri_scale *scale, const vri_axis *axis, size_t most);

double vri_scale_pixel(const vri_scale *scale, double value);

static inline const char *vri_tick_label(const vri_tick *tick)
{
    return tick->category ? tick->category : tick->number.text;
}

#endif
