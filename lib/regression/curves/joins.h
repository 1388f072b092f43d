/* Straight lines that were fitted apart, and the least-squares cost of making them meet.
 * Hudson (1966), "Fitting segmented curves whose join points have to be estimated", JASA 61. */
#ifndef VRI_JOINS_H
#define VRI_JOINS_H

#include "analysis/inference.h"

enum { VRI_MAX_ESTIMATED_BREAKS = 6 };

/* The weighted least-squares line through the points so far. Zeroed, it has none. */
typedef struct vri_line {
    double weight;
    double mean_x;
    double mean_y;
    double sxx; /* the weighted sum of squares of x about its mean */
    double slope;
    double rss;
} vri_line;

static inline double vri_line_height(const vri_line *line, double x)
{
    return line->mean_y + line->slope * (x - line->mean_x);
}

/* Of the line's heights at a and b, if a point of weight 1 has variance 1. */
static inline double vri_line_covariance(const vri_line *line, double a, double b)
{
    return 1 / line->weight + (a - line->mean_x) * (b - line->mean_x) / line->sxx;
}

/* Adds a point of weight w. The RSS grows by the square of its recursive residual (Brown, Durbin
 * and Evans 1975), so nothing cancels. */
static inline void vri_line_extend(vri_line *line, double x, double y, double w)
{
    const double error = y - vri_line_height(line, x);
    if (line->sxx > 0)
        line->rss += error * error / (1 / w + vri_line_covariance(line, x, x));

    const double dx = x - line->mean_x;
    const double share = w / (line->weight + w);
    const double gain = share * line->weight * dx;
    line->sxx += gain * dx;
    if (line->sxx > 0)
        line->slope += gain * error / line->sxx;

    line->weight += w;
    line->mean_x += share * dx;
    line->mean_y += share * (y - line->mean_y);
}

/* Lines k and k + 1 must meet within ranges[k], which lies in the gap between their points. */
typedef struct vri_join_problem {
    size_t count; /* of joins */
    vri_line lines[VRI_MAX_ESTIMATED_BREAKS + 1];
    vri_interval ranges[VRI_MAX_ESTIMATED_BREAKS];
    double separate_rss; /* of the lines as they are */
} vri_join_problem;

typedef struct vri_joins {
    double rss;
    double at[VRI_MAX_ESTIMATED_BREAKS];
} vri_joins;

/* Replaces *best by the joins of least RSS, if that is below best->rss. Returns how many sets of
 * joins were tried, which is at most 3^count. */
size_t vri_improve_joins(const vri_join_problem *problem, vri_joins *best);

#endif
