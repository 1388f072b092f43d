#ifndef VRI_LM_H
#define VRI_LM_H

#include <variate/regression.h>

#include "analysis/analysis.h"
#include "analysis/handle.h"
#include "analysis/inference.h"
#include "analysis/matrix_input.h"
#include "formula/design.h"
#include "kernel/linalg/cursor.h"
#include "kernel/linalg/least_squares.h"

extern const vri_procedure vri_lm_procedure, vri_ridge_procedure;

typedef struct vri_selection vri_selection;

typedef struct vri_lm_check {
    const char *name;
    vri_test test;
} vri_lm_check;

/* Columns are numbered as in the design, so the intercept has place 0 even if it is not used. */
struct vr_lm {
    vr_model model;
    vr_lm_options options;          /* how it was fitted, even by another procedure */
    const vri_selection *selection; /* NULL unless stepwise chose it */
    vri_design design;
    vri_crossprod sums;
    vri_least_squares fit;
    vr_lm_summary summary;
    bool lacks_means;       /* so the intercept is unknown, though the fit holds it as 0 */
    bool has_weighted_sums; /* the weights came with the sums, and have no name */
    double *std_errors;
    double critical_t;
    vri_dd *sandwich; /* the robust covariance of the effects; NULL if classical */
    /* With the sandwich: the p orthonormal coordinates of each row that has leverage 1. */
    double *lone_rows;
    size_t lone_row_count;

    vri_lm_check *checks; /* with diagnostics */
    size_t check_count;
    size_t farthest_row; /* the number of the row that Grubbs' test is of; or 0 */
    double press;
};

/* The rows of an options table that every procedure which gives a vr_lm has. */
#define VRI_LM_OPTIONS(T)                                                                          \
    VRI_CHOICE(                                                                                    \
        T, covariance, "classical|hc0|hc1|hc2|hc3|hac",                                            \
        "standard errors: hc allows for unequal variances, and hac for autocorrelation too"),      \
        VRI_FLAG(T, diagnostics, "add shares of R-squared, collinearity and residual tests"),      \
        VRI_MATRIX_ROWS(T), VRI_CONF_LEVEL(T), VRI_WEIGHTS(T), VRI_FREQUENCIES(T), VRI_FILTER(T),  \
        VRI_REFERENCE(T)

const char *vri_lm_needs_rows(const vr_lm_options *options);

/* Each completes a model that has its counts, options, design and sums. The first is for sums
 * alone, so the options must not need rows; the second does all that the frame allows. */
vr_status vri_lm_finish(vr_context *ctx, vr_lm *lm, const vri_regression *problem,
                        double sum_log_weights);
vr_status vri_lm_fit_sums(vr_context *ctx, vr_lm *lm, const vri_design_rows *rows);

/* Cuts a frame of the model's formula down to the terms that were chosen, if any were. */
vr_status vri_lm_narrow_frame(vr_context *ctx, const vr_lm *lm, vri_frame *frame);

/* Solves, and refuses what no linear model can answer, or what sums with no source cannot. n counts
 * the rows with their frequencies. */
vr_status vri_lm_solve(vr_context *ctx, vri_pool *pool, const vri_regression *problem,
                       const char *const *names, double n, vri_least_squares *fit);

/* The part of that which follows the solution. */
vr_status vri_lm_check_fit(vr_context *ctx, const vri_regression *problem, const char *const *names,
                           double n, const vri_least_squares *fit);

/* Refuses a model that was fitted to a matrix. */
vr_status vri_lm_require_means(vr_context *ctx, const vr_lm *lm);

vr_lm_summary vri_lm_summarise(const vri_least_squares *fit, double n, double sum_log_weights);
vr_lm_summary vri_lm_summary_of(double explained, double rss, size_t rank, bool intercept, double n,
                                double sum_log_weights);
double vri_sum_log_weights(const vri_frame *frame);

/* Fills a caller's arrays from a fit to n rows, with NaN where aliased. `std_errors` may be NULL.
 */
void vri_lm_copy_estimates(const vri_least_squares *fit, bool intercept, double n,
                           double *estimates, double *std_errors);

/* The sum of products of two columns: about their means if there is an intercept. */
double vri_lm_products(const vr_lm *lm, size_t i, size_t j);

vr_lm_coefficient vri_lm_coefficient(const vr_lm *lm, size_t j);

/* A cursor that also gives residuals and leverages. */
typedef struct vri_lm_cursor {
    vri_cursor at;
    const vr_lm *lm;
    vri_design_rows rows;
    double *residual; /* not weighted; 0 without a response */
    double *q; /* strip j: column j of X W. Times the root of the weight, it is orthonormal. */
    double *variance; /* the sum of q^2; times the weight, it is the leverage */
    vri_dd *residual_combination;
} vri_lm_cursor;

vr_status vri_lm_cursor_open(vr_context *ctx, const vr_lm *lm, const vri_frame *frame,
                             vri_lm_cursor *cursor);
bool vri_lm_cursor_next(vri_lm_cursor *cursor);

/* Of row i of the current block. */
double vri_lm_weight(const vri_lm_cursor *cursor, size_t i);
double vri_lm_frequency(const vri_lm_cursor *cursor, size_t i);

/* 1 - leverage; NaN for a row that the model fits whatever its response. */
double vri_lm_freedom(const vri_lm_cursor *cursor, size_t i);

vr_status vri_lm_find_sandwich(vr_context *ctx, vr_lm *lm, const vri_frame *frame);

/* a' S b for the sandwich S, where a and b are p apart by `stride`. */
double vri_lm_sandwich_form(const vr_lm *lm, const double *a, const double *b, size_t stride);

/* The root of a' S a, or NaN where the residuals hold no measure of that error. */
double vri_lm_robust_error(const vr_lm *lm, const double *a, size_t stride);

/* Row j of W, with 0 for aliased columns: the coefficient as a combination of the effects. */
void vri_lm_basis_row(const vr_lm *lm, size_t j, double *row);

vr_status vri_lm_run_checks(vr_context *ctx, vr_lm *lm, const vri_frame *frame);

/* The Durbin-Watson test, from the weighted residuals. */
vr_status vri_lm_durbin_watson(vr_context *ctx, const vr_lm *lm, const vri_frame *frame,
                               vri_test *out);

vr_status vri_lm_report(vr_context *ctx, const vr_model *model, vr_report *report);
vr_status vri_lm_store(vri_store *store, vr_model *model);
vr_status vri_lm_report_diagnostics(vr_context *ctx, const vr_lm *lm, vr_report *report);
vr_status vri_lm_predict(vr_context *ctx, const vr_model *model, const vr_dataset *data,
                         vr_dataset *out);
vr_status vri_lm_cases(vr_context *ctx, const vr_model *model, const vri_frame *frame,
                       vr_dataset *out);

#endif
