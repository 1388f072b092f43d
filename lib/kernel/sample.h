/* The values of one variable, as the methods for a single sample take them. */
#ifndef VRI_SAMPLE_H
#define VRI_SAMPLE_H

#include <math.h>

#include "core/context.h"

/* Numbers, in the form that plain arrays and frames share. */
typedef struct vri_sample {
    const char *name; /* for messages */
    const double *values;
    const double *frequencies; /* NULL if each counts once */
    size_t n;
} vri_sample;

#endif
