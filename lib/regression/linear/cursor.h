/* Walks rows through a fitted linear model, a block at a time, giving residuals and leverages. */
#ifndef VRI_LM_CURSOR_H
#define VRI_LM_CURSOR_H

#include "regression/linear/lm.h"

typedef struct vri_lm_cursor {
    vri_cursor at; /* has the block, its fitted values and the status */
    const vr_lm *lm;
    vri_design_rows rows;

    /* By row of the block. */
    double *residual;      /* not weighted; 0 without a response */
    double *q;             /* strip j is column j of X W, orthonormal once weighted */
    double *unit_variance; /* x' (X'X)^-1 x, which is the sum of the row's q^2 */

    vri_dd *residual_combination; /* the negated coefficients, and 1 for the response */
} vri_lm_cursor;

/* The cursor lives in scratch. */
vr_status vri_lm_cursor_open(vr_context *ctx, const vr_lm *lm, const vri_frame *frame,
                             vri_lm_cursor *cursor);

/* False at the end, or if the caller has cancelled: check cursor->at.status. */
bool vri_lm_cursor_next(vri_lm_cursor *cursor);

/* Whether a walk whose residuals gave this sum of squares was through the model's own data. */
bool vri_lm_has_rss(const vr_lm *lm, double rss);

/* The rest are of row i of the current block. */

static inline double vri_lm_q(const vri_lm_cursor *cursor, size_t i, size_t column)
{
    return cursor->q[column * VRI_STRIP + i];
}

static inline double vri_lm_weight(const vri_lm_cursor *cursor, size_t i)
{
    const double *weights = cursor->rows.frame->weights;
    return weights ? weights[cursor->at.first + i] : 1;
}

static inline double vri_lm_frequency(const vri_lm_cursor *cursor, size_t i)
{
    const double *frequencies = cursor->rows.frame->frequencies;
    return frequencies ? frequencies[cursor->at.first + i] : 1;
}

static inline double vri_lm_leverage(const vri_lm_cursor *cursor, size_t i)
{
    return vri_lm_weight(cursor, i) * cursor->unit_variance[i];
}

/* NaN for a row with leverage 1, which the model fits whatever its response. */
double vri_lm_one_minus_leverage(const vri_lm_cursor *cursor, size_t i);

#endif
