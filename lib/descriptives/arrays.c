/* Descriptive statistics of a caller's arrays, with no dataset, formula or report. */
#include "analysis/analysis.h"
#include "descriptives/correlation.h"
#include "kernel/moments.h"
#include "kernel/quantiles.h"

enum { MAX_COLUMNS = 30000, QUANTILE_TYPES = 9 };

static vr_status moments_of_array(vr_context *ctx, const double *x, size_t n,
                                  vr_moments_result *result)
{
    VRI_REQUIRE(ctx, x);

    const vri_sample sample = {.name = "x", .values = x, .n = n};
    vri_moments moments;
    VRI_TRY(vri_moments_on_threads(ctx, sample, &moments));
    if (isnan(moments.mean))
        return vri_fail(ctx, VR_ERROR_DATA, "'x' has %s",
                        moments.n > 0 ? "an infinite value" : "no values");

    const double missing = (double)n - moments.n;
    const vr_moments_result full = vri_moments_result(&moments, missing);
    return vri_result_store(ctx, result, &full, sizeof full);
}

static vr_status check_probabilities(vr_context *ctx, const double *p, size_t count)
{
    for (size_t k = 0; k < count; k++) {
        const bool is_probability = p[k] >= 0 && p[k] <= 1;
        if (!is_probability)
            return vri_fail(ctx, VR_ERROR_ARGUMENT, "'p' must be from 0 to 1, not %g", p[k]);
    }
    return VR_OK;
}

/* The types are those of Hyndman and Fan (1996), "Sample quantiles in statistical packages". */
static vr_status quantiles_of_array(vr_context *ctx, const double *x, size_t n, const double *p,
                                    size_t count, int32_t type, double *out)
{
    VRI_REQUIRE(ctx, x);
    VRI_REQUIRE(ctx, p);
    VRI_REQUIRE(ctx, out);

    if (type == 0)
        type = VRI_DEFAULT_QUANTILE;
    if (type < 1 || type > QUANTILE_TYPES)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "'type' must be from 1 to %d, not %d",
                        QUANTILE_TYPES, (int)type);
    VRI_TRY(check_probabilities(ctx, p, count));

    const double *probabilities = VRI_COPY(ctx, &ctx->scratch, p, count); /* `out` may be p */
    VRI_ALLOCATED(probabilities);

    const vri_sample sample = {.name = "x", .values = x, .n = n};
    VRI_TRY(vri_quantiles(ctx, sample, probabilities, count, type, out));
    if (count > 0 && isnan(out[0]))
        return vri_fail(ctx, VR_ERROR_DATA, "'x' has no values");
    return VR_OK;
}

#define T vr_correlation_options
static const vri_options option_rows =
    VRI_OPTION_ROWS(T, VRI_CHOICE(T, method, VRI_CORRELATION_METHODS, "the kind of correlation"),
                    VRI_CONF_LEVEL(T), VRI_ALTERNATIVE(T));

static vr_status correlation(vr_context *ctx, const double *x, const double *y, size_t n,
                             const vr_correlation_options *options, vr_correlation_result *result)
{
    VRI_REQUIRE(ctx, x);
    VRI_REQUIRE(ctx, y);

    vri_correlation_tester tester = {0};
    VRI_TRY(vri_options_resolve(ctx, &option_rows, options, &tester.options));
    if (n == 0)
        return vri_fail(ctx, VR_ERROR_DATA, "too few rows: there are none");

    const vri_sample samples[] = {
        {.name = "x", .values = x, .n = n},
        {.name = "y", .values = y, .n = n},
    };
    const vri_correlation_problem problem = {
        .samples = samples,
        .variables = VRI_COUNT_OF(samples),
        .method = tester.options.method,
        .precision = VRI_DOUBLE_DOUBLE,
    };
    vri_association *pairs;
    VRI_TRY(vri_associations(ctx, &problem, &pairs));

    const vri_association *pair = &pairs[vri_upper(0, 1)];
    if (!vri_association_is_testable(pair))
        return vri_refuse_association(ctx, pair, "x", "y");

    vr_correlation_result full;
    VRI_TRY(vri_correlation_test(ctx, &tester, pair, &full));
    return vri_result_store(ctx, result, &full, sizeof full);
}

/* A sample for each of the k columns of x, which has n rows and is stored by columns. */
static vr_status column_samples(vr_context *ctx, const double *x, size_t n, size_t k,
                                const vri_sample **out)
{
    vri_sample *samples = VRI_SCRATCH(ctx, vri_sample, k);
    VRI_ALLOCATED(samples);

    for (size_t j = 0; j < k; j++) {
        const char *name = vri_print(ctx, &ctx->scratch, "column %zu", j + 1);
        VRI_ALLOCATED(name);
        samples[j] = (vri_sample){.name = name, .values = x + j * n, .n = n};
    }

    *out = samples;
    return VR_OK;
}

static vr_status check_method(vr_context *ctx, int32_t method)
{
    const vr_correlation_options *given = VR_OPTIONS(vr_correlation_options, .method = method);
    vr_correlation_options resolved;
    return vri_options_resolve(ctx, &option_rows, given, &resolved);
}

static vr_status correlation_matrix(vr_context *ctx, const double *x, size_t n, size_t k,
                                    int32_t method, double *r)
{
    VRI_REQUIRE(ctx, x);
    VRI_REQUIRE(ctx, r);
    VRI_TRY(check_method(ctx, method));

    if (n < 2 || k < 1)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "too few rows or columns: a correlation matrix needs 2 and 1");
    if (k > MAX_COLUMNS)
        return vri_fail(ctx, VR_ERROR_LIMIT, "%zu columns are too many; the limit is %d", k,
                        MAX_COLUMNS);

    vri_correlation_problem problem = {.variables = k, .method = method, .precision = VRI_PLAIN};
    vri_association *pairs;
    VRI_TRY(column_samples(ctx, x, n, k, &problem.samples));
    VRI_TRY(vri_associations(ctx, &problem, &pairs));

    for (size_t j = 0; j < k; j++)
        for (size_t i = 0; i < k; i++)
            r[j * k + i] = pairs[vri_upper(i, j)].r;
    return VR_OK;
}

vr_status vr_moments(vr_context *ctx, const double *x, size_t n, vr_moments_result *result)
{
    VRI_RETURN_SCOPED(ctx, moments_of_array(ctx, x, n, result));
}

vr_status vr_quantiles(vr_context *ctx, const double *x, size_t n, const double *p, size_t count,
                       int32_t type, double *out)
{
    VRI_RETURN_SCOPED(ctx, quantiles_of_array(ctx, x, n, p, count, type, out));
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
