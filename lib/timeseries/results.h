/* The results of acf and spectrum, as their charts read them. They live in the report's pool. */
#ifndef VRI_SERIES_RESULTS_H
#define VRI_SERIES_RESULTS_H

#include <stddef.h>

typedef struct vri_correlogram {
    double first_lag; /* 1; or for two series, minus the last */
    size_t count;
    double *correlations;
    double *partials; /* NULL for two series */
    double band;      /* for white noise, at the first lag */
} vri_correlogram;

enum { VRI_MOST_PEAKS = 5 };

typedef struct vri_periodogram {
    size_t steps;                 /* in the series: n */
    double *power;                /* at the n / 2 frequencies 1/n, 2/n and so on */
    size_t peaks[VRI_MOST_PEAKS]; /* places in `power`, the highest first */
    size_t peak_count;
} vri_periodogram;

static inline double vri_frequency_at(const vri_periodogram *periodogram, size_t place)
{
    return (double)(place + 1) / (double)periodogram->steps;
}

#endif
