/* The fitted linear model, and the steps of fitting one that other analyses share.
 *
 * Throughout this folder X is the design, and W is the triangular matrix for which X W has
 * orthonormal columns. The "effects" are the response's coordinates on those columns. */
#ifndef VRI_LM_H
#define VRI_LM_H

#include <variate/regression.h>

#include "analysis/inference.h"
#include "analysis/matrix_input.h"
#include "formula/design.h"
#include "kernel/linalg/cursor.h"
#include "kernel/linalg/least_squares.h"
#include "model/handle.h"
#include "model/model.h"

extern const vri_procedure vri_lm_procedure;

/* A test of one of the model's assumptions. */
typedef struct vri_lm_check {
    const char *name;
    vri_test test;
} vri_lm_check;

/* Columns are numbered as in the design: the intercept is column 0 even if it is not used, and the
 * response is column fit.p. */
struct vr_lm {
    vr_model model;
    vr_lm_options options; /* how it was fitted, even by another procedure; loaded, only weights */

    /* By term of the formula, whether the model has it. NULL if it has them all. */
    const bool *has_term;
    size_t formula_term_count;

    vri_design design;
    vri_crossprod sums;
    bool lacks_means;       /* so the intercept is unknown, though the fit holds it as 0 */
    bool has_weighted_sums; /* the weights came with the sums, and have no name */

    vri_least_squares fit;
    vr_lm_summary summary;
    double *std_errors;
    double critical_t;

    /* With a robust covariance; otherwise NULL. */
    vri_dd *sandwich;          /* the covariance of the effects */
    double *leverage_one_rows; /* the p orthonormal coordinates of each row with leverage 1 */
    size_t leverage_one_count;

    /* With diagnostics. */
    vri_lm_check *checks;
    size_t check_count;
    size_t outlier_row; /* the number of the row that Grubbs' test is of; or 0 */
    double press;       /* the sum of squares of the leave-one-out residuals */
};

/* The rows of an options table that every procedure which gives a vr_lm has. */
#define VRI_LM_OPTIONS(T)                                                                          \
    VRI_CHOICE(                                                                                    \
        T, covariance, "classical|hc0|hc1|hc2|hc3|hac",                                            \
        "standard errors: hc allows for unequal variances, and hac for autocorrelation too"),      \
        VRI_FLAG(T, diagnostics, "add shares of R-squared, collinearity and residual tests"),      \
        VRI_MATRIX_ROWS(T), VRI_CONF_LEVEL(T), VRI_WEIGHTS(T), VRI_FREQUENCIES(T), VRI_FILTER(T),  \
        VRI_REFERENCE(T)

/* A sum of products of two columns: about their means if there is an intercept, else about zero. */
static inline vri_dd vri_lm_product(const vri_crossprod *sums, bool intercept, size_t i, size_t j)
{
    return intercept ? vri_crossprod_centred(sums, i, j) : vri_crossprod_raw(sums, i, j);
}

/* Least squares with no model (solve.c). n counts the rows with their frequencies. */

/* Solves, and then checks the fit. */
vr_status vri_lm_solve(vr_context *ctx, vri_pool *pool, const vri_regression *problem,
                       const char *const *names, double n, vri_least_squares *fit);

/* Refuses what no linear model can answer, or what sums with no rows behind them cannot. */
vr_status vri_lm_check_fit(vr_context *ctx, const vri_regression *problem, const char *const *names,
                           double n, const vri_least_squares *fit);

/* The measures of fit: from a solution, and from the explained and residual sums of squares. */
vr_lm_summary vri_lm_summarise(const vri_least_squares *fit, double n, double sum_log_weights);
vr_lm_summary vri_lm_summary_of(double explained, double rss, size_t rank, bool intercept, double n,
                                double sum_log_weights);

/* Fills a caller's arrays, with NaN where aliased. `std_errors` may be NULL. */
void vri_lm_copy_estimates(const vri_least_squares *fit, bool intercept, double n,
                           double *estimates, double *std_errors);

/* Fitting a model (fit.c). */

/* The name of an option that sums alone cannot serve; or NULL. */
const char *vri_lm_needs_rows(const vr_lm_options *options);

/* Completes a model that has its counts, options, design and sums. */
vr_status vri_lm_fit_sums(vr_context *ctx, vr_lm *lm, const vri_frame *frame);

/* Cuts a frame of the model's formula down to the terms that the model has. */
vr_status vri_lm_narrow_frame(vr_context *ctx, const vr_lm *lm, vri_frame *frame);

/* Refuses a model that was fitted to a matrix. */
vr_status vri_lm_require_means(vr_context *ctx, const vr_lm *lm);

/* Reading a model (estimates.c). */

/* The row of the table of coefficients for a column of the design that is in use. */
vr_lm_coefficient vri_lm_coefficient(const vr_lm *lm, size_t column);

/* For the vri_model_type of any model that begins with a vr_lm. */

vr_status vri_lm_report(vr_context *ctx, const vr_model *model, vr_report *report);
vr_status vri_lm_predict(vr_context *ctx, const vr_model *model, const vr_dataset *data,
                         vr_dataset *out);
vr_status vri_lm_cases(vr_context *ctx, const vr_model *model, const vri_frame *frame,
                       vr_dataset *out);
vr_status vri_lm_require_comparable(vr_context *ctx, const vr_model *a, const vr_model *b);
vr_status vri_lm_store(vri_store *store, vr_model *model);

/* The level comes from the procedure's own options, which a loaded model has too. */
void vri_lm_estimates(const vr_model *model, double conf_level, struct vri_estimates *out);

#endif
