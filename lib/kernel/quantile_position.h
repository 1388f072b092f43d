/* Where a quantile lies among the order statistics. */
#ifndef VRI_QUANTILE_POSITION_H
#define VRI_QUANTILE_POSITION_H

/* The quantile lies `share` of the way from one order statistic to the next. Ranks count from 0,
 * and are doubles because a sum of frequencies may not fit in a size_t. */
typedef struct vri_quantile_position {
    double rank;
    double next_rank; /* the same as `rank` if only one is needed */
    double share;
} vri_quantile_position;

/* For probability p among n values, by the definition `type`, from 1 to 9. */
vri_quantile_position vri_quantile_position_of(double p, double n, int type);

/* The point `share` of the way from a to b. It does not overflow, and is exact if they are equal.
 */
double vri_between_values(double a, double b, double share);

#endif
