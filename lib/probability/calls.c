/* The public calls that apply a distribution to arrays: its functions, draws and Q-Q points. */
#include "core/number.h"
#include "kernel/sort/sort.h"
#include "probability/family.h"

enum { VALUES_BETWEEN_PROGRESS = 4096 };

/* NULL is the standard normal. */
static vr_status accept_distribution(vr_context *ctx, const vr_distribution *given,
                                     vri_distribution *out)
{
    vr_distribution accepted = {0};
    VRI_TRY(vri_struct_accept(ctx, &accepted, sizeof accepted, given, &accepted.reserved,
                              sizeof accepted.reserved));

    const vri_family *family;
    VRI_TRY(vri_family_named(ctx, accepted.name, &family));

    /* A caller gives every parameter. Any beyond them that is not 0 is counted, and so refused. */
    size_t count = given ? vri_parameter_count(family) : 0;
    for (size_t i = count; i < VRI_MAX_PARAMETERS; i++)
        if (accepted.parameters[i] != 0)
            count = i + 1;

    const vr_numbers parameters = {.values = accepted.parameters, .count = count};
    return vri_distribution_of(ctx, accepted.name, parameters, out);
}

static vr_status report_progress(vr_context *ctx, size_t done, size_t n)
{
    if ((done + 1) % VALUES_BETWEEN_PROGRESS != 0)
        return VR_OK;

    return vri_progress(ctx, "evaluating the distribution", (double)done / (double)n);
}

static vr_status check_function(vr_context *ctx, const vri_family *family, int32_t function)
{
    if (function < VR_DENSITY || function > VR_UPPER_QUANTILE)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "%d is not a vr_distribution_function",
                        (int)function);

    const bool is_density = function == VR_DENSITY || function == VR_LOG_DENSITY;
    if (is_density && !family->density)
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "the %s distribution has tails and quantiles, but no density",
                        family->title);
    return VR_OK;
}

/* NaN passes, and gives NaN. */
static vr_status check_probabilities(vr_context *ctx, const double *p, size_t n)
{
    for (size_t i = 0; i < n; i++)
        if (p[i] < 0 || p[i] > 1)
            return vri_fail(ctx, VR_ERROR_ARGUMENT, "'p' must be from 0 to 1, not %s",
                            vri_number_exact(p[i]).text);
    return VR_OK;
}

static vr_status apply(vr_context *ctx, const vr_distribution *given, int32_t function,
                       const double *in, size_t n, double *out)
{
    VRI_REQUIRE(ctx, in);
    VRI_REQUIRE(ctx, out);

    vri_distribution distribution;
    VRI_TRY(accept_distribution(ctx, given, &distribution));
    VRI_TRY(check_function(ctx, distribution.family, function));
    if (function == VR_LOWER_QUANTILE || function == VR_UPPER_QUANTILE)
        VRI_TRY(check_probabilities(ctx, in, n));

    for (size_t i = 0; i < n; i++) {
        VRI_TRY(report_progress(ctx, i, n));
        out[i] = vri_distribution_apply(&distribution, (vr_distribution_function)function, in[i]);
    }
    return VR_OK;
}

static vr_status draw(vr_context *ctx, const vr_distribution *given, uint64_t seed, size_t n,
                      double *out)
{
    VRI_REQUIRE(ctx, out);

    vri_distribution distribution;
    VRI_TRY(accept_distribution(ctx, given, &distribution));

    vri_random random = vri_random_seeded(seed);
    for (size_t i = 0; i < n; i++) {
        VRI_TRY(report_progress(ctx, i, n));
        out[i] = vri_distribution_draw(&distribution, &random);
    }
    return VR_OK;
}

static vr_status qq_points(vr_context *ctx, const vr_distribution *given, const double *x, size_t n,
                           double *theoretical, double *observed)
{
    VRI_REQUIRE(ctx, x);
    VRI_REQUIRE(ctx, theoretical);
    VRI_REQUIRE(ctx, observed);

    vri_distribution distribution;
    VRI_TRY(accept_distribution(ctx, given, &distribution));

    double *sorted; /* with NaNs last */
    VRI_TRY(vri_sorted(ctx, x, n, &sorted));
    size_t valid = n;
    while (valid > 0 && isnan(sorted[valid - 1]))
        valid--;

    if (valid == 0)
        return vri_fail(ctx, VR_ERROR_DATA, "'x' has no values");
    if (isinf(sorted[0]) || isinf(sorted[valid - 1]))
        return vri_fail(ctx, VR_ERROR_DATA, "'x' has an infinite value");

    for (size_t i = 0; i < n; i++) {
        VRI_TRY(report_progress(ctx, i, n));

        const double rank = (double)i + 1;
        theoretical[i] = i < valid ? vri_qq_quantile(&distribution, rank, (double)valid) : NAN;
        observed[i] = sorted[i];
    }
    return VR_OK;
}

vr_status vr_distribution_apply(vr_context *ctx, const vr_distribution *distribution,
                                int32_t function, const double *in, size_t n, double *out)
{
    VRI_RETURN_SCOPED(ctx, apply(ctx, distribution, function, in, n, out));
}

vr_status vr_distribution_draw(vr_context *ctx, const vr_distribution *distribution, uint64_t seed,
                               size_t n, double *out)
{
    VRI_RETURN_SCOPED(ctx, draw(ctx, distribution, seed, n, out));
}

vr_status vr_qq_points(vr_context *ctx, const vr_distribution *distribution, const double *x,
                       size_t n, double *theoretical, double *observed)
{
    VRI_RETURN_SCOPED(ctx, qq_points(ctx, distribution, x, n, theoretical, observed));
}
