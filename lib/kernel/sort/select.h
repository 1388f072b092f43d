/* Finding one order statistic without sorting. The values may not be NaN. */
#ifndef VRI_SELECT_H
#define VRI_SELECT_H

#include <stdbool.h>
#include <stddef.h>

/* Moves the values below `limit` to the front, and counts them. */
size_t vri_partition_below(double *values, size_t n, double limit);

/* The same for the values that are at most `limit`, which leaves out +infinity. */
size_t vri_partition_up_to(double *values, size_t n, double limit);

/* Rearranges the values so that values[rank] is what a sort would put there, and none after it is
 * less. O(n) time. False if the pivots were so unlucky that it is better to sort. */
bool vri_select_rank(double *values, size_t n, size_t rank);

#endif
