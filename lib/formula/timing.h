/* What makes lag() and diff() follow a variable of time, and not the order of the rows.
 *
 * The steps are those of the series, which is the rows that the filter keeps. A row that it removes
 * still lends its value to a later step, unless rows share a step: then the data hold several
 * series, and only the chosen one is looked at. */
#ifndef VRI_TIMING_H
#define VRI_TIMING_H

#include "formula/clock.h"

typedef struct vri_timing {
    const vr_dataset *data;
    const vri_variable *time;   /* NULL to follow the order of the rows */
    const vri_variable *filter; /* optional */
    const vri_clock *clock;     /* optional: these are new rows, of a series that had this */
    vri_time_order order;       /* leave it zero: it is found when first needed */
} vri_timing;

/* A scope over the timing's data. It points to the timing. The variables need not be bound. */
vri_scope vri_timed_scope(vri_timing *timing);

#endif
