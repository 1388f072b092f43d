/* A fitted ridge regression. */
#ifndef VRI_RIDGE_H
#define VRI_RIDGE_H

#include <variate/regression.h>

#include "formula/design.h"
#include "kernel/linalg/matrix.h"
#include "model/model.h"

extern const vri_procedure vri_ridge_procedure;

/* The fit at one penalty. */
typedef struct vri_ridge_point {
    double lambda;
    double df; /* effective, without the intercept */
    double gcv;
    double rss;
    double r_squared;
    double residual_sd;
    double n;
} vri_ridge_point;

/* Columns are numbered as in the design: the intercept is column 0 even if it is not used. */
struct vr_ridge {
    vr_model model;
    vri_design design;
    vri_dd *coefficients; /* at the chosen point; 0 for a constant column */

    /* A loaded model has none of the rest. */
    vri_ridge_point *trace;
    size_t point_count;
    size_t chosen;   /* the point of least GCV */
    vri_matrix path; /* points x columns, in the original units; NaN for a constant column */
    double *betas;   /* the standardised coefficients at the chosen point; NaN for the intercept */
};

/* The design's column for the coefficient at place 0. */
static inline size_t vri_ridge_first_column(const vr_ridge *ridge)
{
    return ridge->design.intercept ? 0 : 1;
}

vr_status vri_ridge_fit(vr_context *ctx, const vri_frame *frame, vr_model *model);

#endif
