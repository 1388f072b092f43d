/* Means, and sums of products about them: of all rows, or within groups. */
#ifndef VRI_SCATTER_H
#define VRI_SCATTER_H

#include "kernel/linalg/triangle.h"
#include "multivariate/common.h"

enum { VRI_MAX_GROUPS = 1000 };

typedef struct vri_scatter {
    size_t p;
    double n;
    double df;
    const char **names;
    vri_dd *means;    /* NULL if it came from a matrix */
    vri_dd *products; /* see vri_upper() */
    double *noise;    /* the sum of squares that rounding alone could give each variable */
} vri_scatter;

static inline double vri_scatter_covariance(const vri_scatter *scatter, size_t i, size_t j)
{
    return scatter->products[vri_upper(i, j)].hi / scatter->df;
}

static inline double vri_scatter_sd(const vri_scatter *scatter, size_t j)
{
    return sqrt(vri_scatter_covariance(scatter, j, j));
}

static inline double vri_scatter_correlation(const vri_scatter *scatter, size_t i, size_t j)
{
    const double sd_product = vri_scatter_sd(scatter, i) * vri_scatter_sd(scatter, j);
    const double r = vri_scatter_covariance(scatter, i, j) / sd_product;
    return i == j && !isnan(r) ? 1 : r;
}

/* Of every column of a design but the constant. Needs two rows. A frame of a covariance or
 * correlation matrix gives no means. */
vr_status vri_scatter_of(vr_context *ctx, vri_pool *pool, const vri_design *design,
                         const vri_frame *frame, vri_precision precision, vri_scatter *out);

/* Only the variables at `places`. `out` may be `whole`. */
vr_status vri_scatter_part(vr_context *ctx, vri_pool *pool, const vri_scatter *whole,
                           const size_t *places, size_t count, vri_scatter *out);

/* The whole symmetric matrix of vri_scatter_covariance or vri_scatter_correlation, in scratch. */
vr_status vri_scatter_matrix(vr_context *ctx, const vri_scatter *scatter,
                             double (*element)(const vri_scatter *, size_t, size_t),
                             vri_matrix *out);

/* Refuses a constant variable by name. `where` continues the message: "" or " within
 * classes". */
vr_status vri_scatter_require_spread(vr_context *ctx, const vri_scatter *scatter,
                                     const char *where);

typedef struct vri_grouped_scatter {
    size_t count;
    vri_scatter *groups;
    vri_scatter within; /* pooled over the groups; its means are zero */
    vri_scatter total;
} vri_grouped_scatter;

/* One threaded pass. `names` leaves out the source's constant, and no code may be negative. */
vr_status vri_scatter_by_group(vr_context *ctx, vri_pool *pool, const vri_source *source,
                               const char **names, const vri_factor *factor,
                               vri_grouped_scatter *out);

#endif
