/* A generalised linear model's likelihood over its rows, as a function of the coefficients. */
#ifndef VRI_GLM_PROBLEM_H
#define VRI_GLM_PROBLEM_H

#include "kernel/linalg/row_pass.h"
#include "kernel/optimise/newton.h"
#include "regression/glm/response.h"

/* The totals of a pass over the rows. */
enum {
    VRI_DEVIANCE,
    VRI_PEARSON,
    VRI_MAGNITUDE,    /* the weighted squares of eta, whose rounding limits the fit */
    VRI_FAINT_ROWS,   /* rows of less than VRI_FAINT_WEIGHT */
    VRI_CONVEX_ROWS,  /* rows whose log-likelihood does not curve downwards */
    VRI_OUTSIDE_ROWS, /* rows whose eta is outside the problem's `inner` range */
    VRI_PRIOR_WEIGHT,
    VRI_HIGH_LEVERAGE_ROWS /* counted only with Firth's penalty */
};

typedef struct vri_glm_problem {
    vr_context *ctx;
    const vri_glm_rows *rows;
    const vri_glm_family *family;
    const vri_link *link;
    bool firth;
    size_t p; /* the design's columns, with the constant whether or not it is used */

    /* Blocks of the design: all of them, or one in every `stride`. */
    vri_source source;
    size_t stride;

    size_t *families;
    double *spreads;  /* by column: its standard deviation, to a common factor */
    bool *is_aliased; /* by column; an unused constant is too */
    bool *is_held;    /* those, and any that a restriction holds */
    bool exact;       /* plain doubles would lose too many digits */

    /* Outside this, a row's log-likelihood is continued as a parabola of at least this
     * curvature: see climb.c. */
    vri_eta_range inner;
    double outer_curvature;

    bool wants_curvature; /* Firth's steps have crawled without his whole information */

    /* From the last expansion; in scratch. */
    vri_row_sums sums;
    vri_least_squares factor;
} vri_glm_problem;

/* The problem must not be moved afterwards. Nothing is aliased or held yet. */
vr_status vri_glm_problem_open(vr_context *ctx, const vri_glm_rows *rows, bool firth,
                               vri_glm_problem *out);

/* The same problem, on one block of rows in every `stride`. */
void vri_glm_problem_sample(const vri_glm_problem *whole, size_t stride, vri_glm_problem *out);

/* Whether the link can give a mean that the family cannot have. */
static inline bool vri_glm_has_edge(const vri_glm_problem *q)
{
    const vri_eta_range range = vri_family_range(q->family, q->link);
    return isfinite(range.low) || isfinite(range.high);
}

/* The place among all the rows of a block's first. */
static inline size_t vri_first_row(const vri_glm_problem *q, size_t first)
{
    return first * q->stride;
}

/* A pass of one score and one weight, with two strips of room for vri_glm_block_eta(). */
vri_row_pass vri_glm_pass(const vri_glm_problem *q, const void *user,
                          void (*visit)(const void *user, size_t first, vri_block *block,
                                        const vri_row_terms *terms));

/* Makes such a pass and factors its products, leaving out the columns that are flagged. */
vr_status vri_glm_factor(vri_glm_problem *q, vri_row_pass *pass, const bool *left_out,
                         vri_row_sums *sums, vri_least_squares *factor);

/* The block's linear predictor, with its offset, in the first of two strips of room. */
const double *vri_glm_block_eta(const vri_glm_problem *q, const vri_dd *beta, size_t first,
                                const vri_block *block, double *room);

/* The deviance and the score, in a pass of O(rows columns). The sums are in scratch. */
vr_status vri_glm_score(const vri_glm_problem *q, const vri_dd *beta, vri_row_sums *out);

/* The same with the expected information, and its factor over the columns that are not left out.
 * The factor has p = 0 if it cannot keep all of those. */
vr_status vri_glm_expected_information(vri_glm_problem *q, const vri_dd *beta, const bool *left_out,
                                       vri_row_sums *sums, vri_least_squares *factor);

/* These are for a vri_newton whose `user` is the problem. Neither knows of Firth's penalty. */
vr_status vri_glm_expand(void *problem, const vri_dd *beta, vri_quadratic *out);
vr_status vri_glm_deviance(void *problem, const vri_dd *beta, double *deviance);

/* The quadratic that the problem's sums and factor give, with an information of the identity. Its
 * value is NaN if they overflowed, or if weights have faded so far that a column is lost. */
vr_status vri_glm_quadratic(const vri_glm_problem *q, vri_quadratic *out);

/* The identity less the pass's products: the information that is left in orthonormal coordinates.
 */
vr_status vri_identity_less(vr_context *ctx, const vri_crossprod *products, double **out);

#endif
