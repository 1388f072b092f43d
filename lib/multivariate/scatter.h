/* Means, and sums of products about them: of all rows, or within groups. */
#ifndef VRI_SCATTER_H
#define VRI_SCATTER_H

#include "kernel/linalg/triangle.h"
#include "multivariate/common.h"

enum { VRI_MAX_GROUPS = 1000 };

typedef struct vri_scatter {
    size_t p;
    double n, df;
    const char **names;
    vri_dd *means;    /* NULL if it came from a matrix */
    vri_dd *products; /* see vri_upper() */
    double *noise;    /* the sum of squares that rounding alone could give each variable */
} vri_scatter;

static inline double vri_scatter_covariance(const vri_scatter *s, size_t i, size_t j)
{
    return s->products[vri_upper(i, j)].hi / s->df;
}

static inline double vri_scatter_sd(const vri_scatter *s, size_t j)
{
    return sqrt(vri_scatter_covariance(s, j, j));
}

static inline double vri_scatter_correlation(const vri_scatter *s, size_t i, size_t j)
{
    const double r =
        vri_scatter_covariance(s, i, j) / (vri_scatter_sd(s, i) * vri_scatter_sd(s, j));
    return i == j && !isnan(r) ? 1 : r;
}

/* All zero. `names` is borrowed. */
vr_status vri_scatter_new(vr_context *ctx, vri_pool *pool, size_t p, const char **names,
                          vri_scatter *out);

/* Of every column of a design but the constant. Needs two rows. */
vr_status vri_scatter_of(vr_context *ctx, vri_pool *pool, const vri_design *design,
                         const vri_frame *frame, vri_precision precision, vri_scatter *out);

/* From data that are the covariance or correlation matrix of n rows. The design may take any of
 * their variables, in any order. */
vr_status vri_scatter_of_matrix(vr_context *ctx, vri_pool *pool, const vri_design *design,
                                const vri_frame *frame, double n, vri_scatter *out);

/* Some of the variables: those at `places`, or if that is NULL, `count` from `first`. */
vr_status vri_scatter_part(vr_context *ctx, vri_pool *pool, const vri_scatter *whole,
                           const size_t *places, size_t first, size_t count, vri_scatter *out);

/* The whole symmetric matrix of vri_scatter_covariance or vri_scatter_correlation, in scratch. */
vr_status vri_scatter_matrix(vr_context *ctx, const vri_scatter *s,
                             double (*element)(const vri_scatter *, size_t, size_t),
                             vri_matrix *out);

/* This and whitening refuse a variable by name. `where` continues the message: "" or " within
 * classes". */
vr_status vri_scatter_require_spread(vr_context *ctx, const vri_scatter *s, const char *where);

typedef struct vri_whitening {
    vri_dd *root;       /* R, where R'R is the sums of products */
    vri_matrix weights; /* upper triangular; x' weights has the identity as its covariance */
    double log_det;     /* of the covariance matrix */
} vri_whitening;

vr_status vri_scatter_whiten(vr_context *ctx, vri_pool *pool, const vri_scatter *s,
                             const char *where, vri_whitening *out);

/* y = weights' x, for triangular weights. */
void vri_whiten_row(const vri_whitening *whitening, const double *x, double *y);

typedef struct vri_grouped_scatter {
    size_t count;
    vri_scatter *groups;
    vri_scatter within, total;
} vri_grouped_scatter;

/* One threaded pass. `names` leaves out the source's constant, and no code may be negative. */
vr_status vri_scatter_by_group(vr_context *ctx, vri_pool *pool, const vri_source *source,
                               const char **names, const vri_factor *factor,
                               vri_grouped_scatter *out);

/* Adds Box's test that the groups share a covariance matrix, or a note if one is singular. */
vr_status vri_report_box_m(vr_context *ctx, const vri_grouped_scatter *s, double conf_level,
                           vr_report *report);

#endif
