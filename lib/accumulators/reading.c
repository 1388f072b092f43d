/* Reads results straight from the sums, with no allocation. */
#include <string.h>

#include "accumulators/accumulator.h"
#include "regression/linear/lm.h"

static vr_status require_rows(vr_context *ctx, const vr_accumulator *a, double least)
{
    if (a->sums.counts.used < least)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "too few rows: the accumulator has %.0f, and this needs %.0f",
                        a->sums.counts.used, least);
    return VR_OK;
}

static vr_status get_rows(vr_context *ctx, const vr_accumulator *accumulator,
                          vr_accumulator_rows *rows)
{
    VRI_REQUIRE(ctx, accumulator);

    const vri_row_counts *counts = &accumulator->sums.counts;
    const vr_accumulator_rows full = {
        .size = sizeof full,
        .used = counts->used,
        .missing = counts->missing,
        .unweighted = counts->unweighted,
    };
    return vri_result_store(ctx, rows, &full, sizeof full);
}

static vr_status get_moments(vr_context *ctx, vr_accumulator *a, vr_moments_result *result)
{
    VRI_TRY(vri_accumulator_open(ctx, a, VRI_MOMENTS));
    VRI_TRY(require_rows(ctx, a, 1));

    const vri_moments moments = vri_moments_from(a->moments);
    const vr_moments_result full = vri_moments_result(&moments, a->sums.counts.missing);
    return vri_result_store(ctx, result, &full, sizeof full);
}

static vr_status get_covariance(vr_context *ctx, vr_accumulator *a, double *means,
                                double *covariances)
{
    VRI_TRY(vri_accumulator_open(ctx, a, VRI_COVARIANCE));
    if (a->sums.weighted)
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "covariances take no weights, but these rows had them");
    VRI_TRY(require_rows(ctx, a, covariances ? 2 : 1));

    const vri_crossprod *products = &a->sums.products;
    VRI_TRY(vri_crossprod_check(ctx, products, a->names));

    for (size_t j = 0; means && j < a->count; j++)
        means[j] = vri_crossprod_mean(products, j + 1).hi;

    const double df = a->sums.counts.used - 1;
    for (size_t j = 0; covariances && j < a->count; j++) {
        for (size_t i = 0; i <= j; i++) {
            const double covariance = vri_crossprod_centred(products, i + 1, j + 1).hi / df;
            covariances[j * a->count + i] = covariance;
            covariances[i * a->count + j] = covariance;
        }
    }
    return VR_OK;
}

static vr_status get_regression(vr_context *ctx, vr_accumulator *a, double *estimates,
                                double *std_errors, vr_lm_summary *summary)
{
    VRI_TRY(vri_accumulator_open(ctx, a, VRI_REGRESSION));
    VRI_REQUIRE(ctx, estimates);
    VRI_TRY(require_rows(ctx, a, 2));

    const double n = a->sums.counts.used;
    const vri_regression problem = {.sums = &a->sums.products, .intercept = true};
    vri_least_squares *fit = &a->fit;
    VRI_TRY(vri_crossprod_check(ctx, problem.sums, a->names));
    VRI_TRY(vri_least_squares_solve_in(ctx, &problem, &a->room, fit));

    /* If only the residuals are in doubt, the estimates can still be given. */
    const bool wants_only_estimates = !std_errors && !summary;
    if (fit->unsettled == fit->p && wants_only_estimates)
        fit->unsettled = 0;
    VRI_TRY(vri_lm_check_fit(ctx, &problem, a->names, n, fit));

    const vr_lm_summary full = vri_lm_summarise(fit, n, a->sums.sum_log_weights);
    if (summary)
        VRI_TRY(vri_result_store(ctx, summary, &full, sizeof full));
    vri_lm_copy_estimates(fit, true, n, estimates, std_errors);
    return VR_OK;
}

static vr_status get_counts(vr_context *ctx, vr_accumulator *a, double *counts)
{
    VRI_TRY(vri_accumulator_open(ctx, a, VRI_CONTINGENCY));
    VRI_REQUIRE(ctx, counts);

    memcpy(counts, a->cells, vri_accumulator_cells(a) * sizeof *counts);
    return VR_OK;
}

vr_status vr_accumulator_get_rows(vr_context *ctx, const vr_accumulator *accumulator,
                                  vr_accumulator_rows *rows)
{
    VRI_RETURN_SCOPED(ctx, get_rows(ctx, accumulator, rows));
}

vr_status vr_accumulator_get_moments(vr_context *ctx, vr_accumulator *accumulator,
                                     vr_moments_result *result)
{
    VRI_RETURN_SCOPED(ctx, get_moments(ctx, accumulator, result));
}

vr_status vr_accumulator_get_covariance(vr_context *ctx, vr_accumulator *accumulator, double *means,
                                        double *covariances)
{
    VRI_RETURN_SCOPED(ctx, get_covariance(ctx, accumulator, means, covariances));
}

vr_status vr_accumulator_get_regression(vr_context *ctx, vr_accumulator *accumulator,
                                        double *estimates, double *std_errors,
                                        vr_lm_summary *summary)
{
    VRI_RETURN_SCOPED(ctx, get_regression(ctx, accumulator, estimates, std_errors, summary));
}

vr_status vr_accumulator_get_counts(vr_context *ctx, vr_accumulator *accumulator, double *counts)
{
    VRI_RETURN_SCOPED(ctx, get_counts(ctx, accumulator, counts));
}
