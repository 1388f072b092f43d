/* Statistics of rows that come one at a time, or from many places, in fixed memory. */
#ifndef VARIATE_ACCUMULATORS_H
#define VARIATE_ACCUMULATORS_H

#include <variate/descriptives.h>
#include <variate/hypothesis.h>
#include <variate/multivariate.h>
#include <variate/regression.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Sums over the rows that it has been given. Adding, merging, resetting, the _get functions and
 *  _save_bytes allocate nothing, and a call that fails leaves it as it was. Even reading changes
 *  its buffer, so only one thread may use it at a time: give each its own, and merge them. */
typedef struct vr_accumulator vr_accumulator;

/* The four kinds. Names are copied. Free *accumulator with vr_accumulator_free(). */

/** Of one variable. */
VR_API vr_status vr_accumulator_new_moments(vr_context *ctx, const char *name,
                                            vr_accumulator **accumulator);

/** Of up to 5,000 variables, whose values lie within 1e100 of zero. O(count^2) memory, and time a
 *  row. For regression the last is the response, and rows may have weights. */
VR_API vr_status vr_accumulator_new_covariance(vr_context *ctx, const char *const *names,
                                               size_t count, vr_accumulator **accumulator);
VR_API vr_status vr_accumulator_new_regression(vr_context *ctx, const char *const *names,
                                               size_t count, vr_accumulator **accumulator);

/** A table of up to 1,000,000 cells. A row of data is two whole numbers, each from 0 to one less
 *  than its variable's levels. */
VR_API vr_status vr_accumulator_new_contingency(vr_context *ctx, const char *first,
                                                size_t first_levels, const char *second,
                                                size_t second_levels, vr_accumulator **accumulator);

/** Models and reports that were made from it stay valid. */
VR_API void vr_accumulator_free(vr_accumulator *accumulator);

/** Forgets every row. */
VR_API void vr_accumulator_reset(vr_accumulator *accumulator);

/** The variables' names in turn; NULL past the last. */
VR_API const char *vr_accumulator_name(const vr_accumulator *accumulator, size_t variable);

/* A row with any NaN is left out, and counted as missing. An infinite value fails with
 * VR_ERROR_DATA. Weights and frequencies mean what they do in variate/analysis.h. */

/** Adds a row: a value for each variable. */
VR_API vr_status vr_accumulator_add(vr_context *ctx, vr_accumulator *accumulator,
                                    const double *row);

/** The weight must be 1, except for regression. */
VR_API vr_status vr_accumulator_add_weighted(vr_context *ctx, vr_accumulator *accumulator,
                                             const double *row, double weight, double frequency);

/** Adds n rows, or none: columns[j][i] is row i of variable j. `weights` and `frequencies` may be
 *  NULL. The result is that of adding the rows one at a time, bit for bit. */
VR_API vr_status vr_accumulator_add_block(vr_context *ctx, vr_accumulator *accumulator,
                                          const double *const *columns, size_t n,
                                          const double *weights, const double *frequencies);

/** Adds the rows of `part`, which keeps them. Fails with VR_ERROR_ARGUMENT unless the two have the
 *  same kind, names and levels. */
VR_API vr_status vr_accumulator_merge(vr_context *ctx, vr_accumulator *total, vr_accumulator *part);

/* Reading. Each fails with VR_ERROR_ARGUMENT for a kind that lacks what it gives. */

typedef struct vr_accumulator_rows {
    uint64_t size; /* set this to sizeof the struct first */
    double used;
    double missing;
    double unweighted; /* they had a weight of 0 */
} vr_accumulator_rows;

/** How many rows it has been given, for any kind. */
VR_API vr_status vr_accumulator_get_rows(vr_context *ctx, const vr_accumulator *accumulator,
                                         vr_accumulator_rows *rows);

/** As vr_moments() gives. */
VR_API vr_status vr_accumulator_get_moments(vr_context *ctx, vr_accumulator *accumulator,
                                            vr_moments_result *result);

/** Fills count means and count x count covariances, divided by n - 1. Either may be NULL. */
VR_API vr_status vr_accumulator_get_covariance(vr_context *ctx, vr_accumulator *accumulator,
                                               double *means, double *covariances);

/** Regresses the last variable on the others, as vr_accumulator_lm() would. `estimates` and
 *  `std_errors` take count values, the intercept first. `std_errors` and `summary` may be NULL; if
 *  both are, a residual too small to measure is no error. O(count^3) time. */
VR_API vr_status vr_accumulator_get_regression(vr_context *ctx, vr_accumulator *accumulator,
                                               double *estimates, double *std_errors,
                                               vr_lm_summary *summary);

/** counts[j * first_levels + i] is the count of the row (i, j). */
VR_API vr_status vr_accumulator_get_counts(vr_context *ctx, vr_accumulator *accumulator,
                                           double *counts);

/* Analyses. These are vr_lm_fit(), vr_stepwise_fit(), vr_pca_fit() and vr_correlate() on a
 * covariance or regression accumulator. The formula names any of its variables, with no functions
 * or interactions. An option that needs the rows fails with VR_ERROR_ARGUMENT. A regression in
 * which between 10 and 14 digits cancel fails with VR_ERROR_DATA; with more, it counts as exact. */

VR_API vr_status vr_accumulator_lm(vr_context *ctx, vr_accumulator *accumulator,
                                   const char *formula, const vr_lm_options *options, vr_lm **lm);
VR_API vr_status vr_accumulator_stepwise(vr_context *ctx, vr_accumulator *accumulator,
                                         const char *formula, const vr_stepwise_options *options,
                                         vr_lm **lm);
VR_API vr_status vr_accumulator_pca(vr_context *ctx, vr_accumulator *accumulator,
                                    const char *formula, const vr_pca_options *options,
                                    vr_pca **model);
VR_API vr_status vr_accumulator_correlate(vr_context *ctx, vr_accumulator *accumulator,
                                          const char *formula, const vr_correlate_options *options,
                                          vr_report **report);

/** vr_crosstab() on a contingency accumulator. */
VR_API vr_status vr_accumulator_crosstab(vr_context *ctx, vr_accumulator *accumulator,
                                         const vr_crosstab_options *options, vr_report **report);

/** vr_run() on an accumulator: those analyses by name, and all others that run from sums. A
 *  contingency accumulator serves as rows with frequencies. */
VR_API vr_status vr_run_accumulator(vr_context *ctx, const char *procedure,
                                    vr_accumulator *accumulator, const char *formula,
                                    const char *const *options, vr_report **report);

/* Saving, as variate/model.h describes it. The size depends only on the kind, names and levels. A
 * loaded accumulator takes more rows like any other. */

VR_API vr_status vr_accumulator_save(vr_context *ctx, vr_accumulator *accumulator,
                                     const char *path);
VR_API vr_status vr_accumulator_save_bytes(vr_context *ctx, vr_accumulator *accumulator,
                                           void *buffer, size_t capacity, size_t *size);
VR_API vr_status vr_accumulator_load(vr_context *ctx, const char *path,
                                     vr_accumulator **accumulator);
VR_API vr_status vr_accumulator_load_bytes(vr_context *ctx, const void *bytes, size_t size,
                                           vr_accumulator **accumulator);

#ifdef __cplusplus
}
#endif
#endif
