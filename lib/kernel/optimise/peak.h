/* Positive functions on the whole line that have one peak, given by their logs. */
#ifndef VRI_PEAK_H
#define VRI_PEAK_H

#include "kernel/optimise/search.h"

/* Where the peak is. `width` is a guess at its scale, and the search starts from 0. */
double vri_find_peak(vri_function log_f, void *user, double width);

/* The log of the integral of a smooth f, to about 13 digits; NaN if it does not settle. */
double vri_integrate_peak(vri_function log_f, void *user, double width);

#endif
