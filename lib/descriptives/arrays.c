/* Descriptive statistics of a caller's arrays, with no dataset, formula or report. */
#include "analysis/analysis.h"
#include "descriptives/correlation.h"
#include "kernel/moments.h"
#include "kernel/quantiles.h"

enum { MAX_COLUMNS = 30000 };

static vr_status moments(vr_context *ctx, const double *x, size_t n, vr_moments_result *result)
{
    VRI_REQUIRE(ctx, x);
    vri_moments m;
    VRI_TRY(vri_moments_on_threads(ctx, (vri_sample){"x", x, NULL, n}, &m));
    if (isnan(m.mean))
        return vri_fail(ctx, VR_ERROR_DATA, "'x' has %s",
                        m.n > 0 ? "an infinite value" : "no values");
    const vr_moments_result full = vri_moments_result(&m, (double)n - m.n);
    return vri_result_store(ctx, result, &full, sizeof full);
}

static vr_status quantiles(vr_context *ctx, const double *x, size_t n, const double *p,
                           size_t count, int32_t type, double *out)
{
    VRI_REQUIRE(ctx, x);
    VRI_REQUIRE(ctx, p);
    VRI_REQUIRE(ctx, out);
    if (type < 0 || type > 9)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "'type' must be from 1 to 9, not %d", (int)type);
    for (size_t k = 0; k < count; k++)
        if (!(p[k] >= 0 && p[k] <= 1))
            return vri_fail(ctx, VR_ERROR_ARGUMENT, "'p' must be from 0 to 1, not %g", p[k]);
    const double *own_p = VRI_COPY(ctx, &ctx->scratch, p, count); /* `out` may be p */
    VRI_ALLOCATED(own_p);
    VRI_TRY(vri_quantiles(ctx, (vri_sample){"x", x, NULL, n}, own_p, count,
                          type ? type : VRI_DEFAULT_QUANTILE, out));
    return count && isnan(out[0]) ? vri_fail(ctx, VR_ERROR_DATA, "'x' has no values") : VR_OK;
}

#define T vr_correlation_options
static const vri_options option_rows =
    VRI_OPTION_ROWS(T, VRI_CHOICE(T, method, VRI_CORRELATION_METHODS, "the kind of correlation"),
                    VRI_CONF_LEVEL(T), VRI_ALTERNATIVE(T));

static vr_status correlation(vr_context *ctx, const double *x, const double *y, size_t n,
                             const vr_correlation_options *options, vr_correlation_result *result)
{
    vri_correlation_tester tester = {0};
    vri_association *pairs;
    VRI_REQUIRE(ctx, x);
    VRI_REQUIRE(ctx, y);
    VRI_TRY(vri_options_resolve(ctx, &option_rows, options, &tester.options));
    if (n == 0)
        return vri_fail(ctx, VR_ERROR_DATA, "too few rows: there are none");
    const vri_sample samples[] = {{"x", x, NULL, n}, {"y", y, NULL, n}};
    VRI_TRY(vri_associations(
        ctx, &(vri_correlation_problem){samples, 0, 2, tester.options.method, VRI_DOUBLE_DOUBLE},
        &pairs));
    const vri_association *pair = &pairs[vri_upper(0, 1)];
    if (!vri_association_is_testable(pair))
        return vri_refuse_association(ctx, pair, "x", "y");

    vr_correlation_result full;
    VRI_TRY(vri_correlation_test(ctx, &tester, pair, &full));
    return vri_result_store(ctx, result, &full, sizeof full);
}

static vr_status correlation_matrix(vr_context *ctx, const double *x, size_t n, size_t k,
                                    int32_t method, double *r)
{
    vr_correlation_options opt;
    VRI_REQUIRE(ctx, x);
    VRI_REQUIRE(ctx, r);
    VRI_TRY(vri_options_resolve(ctx, &option_rows, VR_OPTIONS(T, .method = method), &opt));
    if (n < 2 || k < 1)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "too few rows or columns: a correlation matrix needs 2 and 1");
    if (k > MAX_COLUMNS)
        return vri_fail(ctx, VR_ERROR_LIMIT, "%zu columns are too many; the limit is %d", k,
                        MAX_COLUMNS);
    vri_sample *samples = VRI_SCRATCH(ctx, vri_sample, k);
    VRI_ALLOCATED(samples);
    for (size_t j = 0; j < k; j++) {
        samples[j] =
            (vri_sample){vri_print(ctx, &ctx->scratch, "column %zu", j + 1), x + j * n, NULL, n};
        VRI_ALLOCATED(samples[j].name);
    }
    vri_association *pairs;
    VRI_TRY(vri_associations(ctx, &(vri_correlation_problem){samples, 0, k, method, VRI_PLAIN},
                             &pairs));
    for (size_t j = 0; j < k; j++)
        for (size_t i = 0; i < k; i++)
            r[j * k + i] = pairs[vri_upper(i, j)].r;
    return VR_OK;
}

vr_status vr_moments(vr_context *ctx, const double *x, size_t n, vr_moments_result *result)
{
    VRI_RETURN_SCOPED(ctx, moments(ctx, x, n, result));
}

vr_status vr_quantiles(vr_context *ctx, const double *x, size_t n, const double *p, size_t count,
                       int32_t type, double *out)
{
    VRI_RETURN_SCOPED(ctx, quantiles(ctx, x, n, p, count, type, out));
}

vr_status vr_correlation(vr_context *ctx, const double *x, const double *y, size_t n,
                         const vr_correlation_options *options, vr_correlation_result *result)
{
    VRI_RETURN_SCOPED(ctx, correlation(ctx, x, y, n, options, result));
}

vr_status vr_correlation_matrix(vr_context *ctx, const double *x, size_t n, size_t k,
                                int32_t method, double *r)
{
    VRI_RETURN_SCOPED(ctx, correlation_matrix(ctx, x, n, k, method, r));
}
