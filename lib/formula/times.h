/* The values of a variable that gives each row's time. */
#ifndef VRI_TIMES_H
#define VRI_TIMES_H

#include "formula/formula.h"
#include "kernel/sample.h"

/* Some rows of a dataset, each of which has a value of the variable that gives the time. */
typedef struct vri_timed_rows {
    const vr_dataset *data;
    const vri_variable *time; /* bound to the data */
    const size_t *rows;       /* their places in the data; NULL for the first n */
    size_t n;
} vri_timed_rows;

/* The rows' times. Text is months or quarters, and gives dates. */
vr_status vri_read_times(vr_context *ctx, const vri_timed_rows *source, vri_sample *out);

bool vri_time_is_text(const vri_variable *time);

/* What the numbers from vri_read_times() stand for. */
vri_meaning vri_time_meaning(const vri_variable *time);

#endif
