#include "probability/family.h"

#include "core/number.h"
#include "kernel/sort/sort.h"

enum { PROGRESS_STEP = 4096 };

static size_t parameter_count(const vri_family *family)
{
    size_t count = 0;
    while (count < VRI_MAX_PARAMETERS && family->parameters[count].name)
        count++;
    return count;
}

static vr_status check_name(vr_context *ctx, int32_t name)
{
    if (name < 0 || (size_t)name >= VRI_COUNT_OF(vri_families))
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "%d is not a vr_distribution_name", (int)name);
    return VR_OK;
}

static vr_status refuse_count(vr_context *ctx, const vri_family *family, size_t given)
{
    char names[64] = "";
    for (size_t i = 0, used = 0; i < parameter_count(family); i++)
        used += vri_format(names + used, sizeof names - used, "%s%s", i ? "," : "",
                           family->parameters[i].name);
    return vri_fail(ctx, VR_ERROR_ARGUMENT,
                    "the %s distribution takes the parameters '%s', but %zu %s given",
                    family->title, names, given, given == 1 ? "was" : "were");
}

static vr_status check_parameter(vr_context *ctx, const vri_family *family, size_t i, double value)
{
    const vri_parameter *parameter = &family->parameters[i];
    const vri_range r = parameter->range;
    if ((r.open ? value > r.low && value < r.high : value >= r.low && value <= r.high) &&
        (!parameter->whole || value == floor(value)))
        return VR_OK;
    char rule[64] = "positive and finite";
    if (value <= 0 && r.low > 0 && r.low < 1e-50)
        vri_format(rule, sizeof rule, "positive");
    else if (!r.open)
        vri_format(rule, sizeof rule, "%sfrom %g to %g", parameter->whole ? "a whole number " : "",
                   r.low, r.high);
    return vri_fail(ctx, VR_ERROR_ARGUMENT,
                    "among the parameters of the %s distribution, '%s' must be %s, not %s",
                    family->title, parameter->name, rule, vri_number_exact(value).text);
}

vr_status vri_distribution_of(vr_context *ctx, int32_t name, vr_numbers parameters,
                              vri_distribution *out)
{
    VRI_TRY(check_name(ctx, name));
    const vri_family *family = &vri_families[name];
    const size_t count = parameter_count(family);
    *out = (vri_distribution){.family = family};
    if (parameters.count > count)
        return refuse_count(ctx, family, parameters.count);
    for (size_t i = 0; i < count; i++) {
        if (i >= parameters.count && isnan(family->parameters[i].preset))
            return refuse_count(ctx, family, parameters.count);
        out->parameters[i] =
            i < parameters.count ? parameters.values[i] : family->parameters[i].preset;
        VRI_TRY(check_parameter(ctx, family, i, out->parameters[i]));
    }
    if (name == VR_DIST_UNIFORM && out->parameters[0] >= out->parameters[1])
        return vri_fail(
            ctx, VR_ERROR_ARGUMENT,
            "among the parameters of the uniform distribution, 'min' must be below 'max'");
    return VR_OK;
}

vri_distribution_text vri_distribution_name(const vri_distribution *distribution)
{
    const vri_family *family = distribution->family;
    const size_t count = parameter_count(family);
    vri_distribution_text name;
    size_t used = vri_format(name.text, sizeof name.text, "%s (", family->title);
    for (size_t i = 0; i < count; i++)
        used += vri_format(name.text + used, sizeof name.text - used, "%s = %.10g%s",
                           family->parameters[i].name, distribution->parameters[i],
                           i + 1 < count ? ", " : ")");
    return name;
}

static vri_tail tail_at(const vri_distribution *d, double x)
{
    return isfinite(x) ? d->family->tail(x, d->parameters)
                       : vri_tail_of(VRI_LOWER, isnan(x) ? NAN : x > 0);
}

static vri_scaled density_at(const vri_distribution *d, double x)
{
    if (isnan(x) || !d->family->density)
        return vri_scaled_of(NAN);
    return isinf(x) ? vri_scaled_of(0) : d->family->density(x, d->parameters);
}

vri_tails vri_distribution_tails(const vri_distribution *distribution, double x)
{
    return vri_tails_of(tail_at(distribution, x));
}

double vri_distribution_apply(const vri_distribution *distribution,
                              vr_distribution_function function, double x)
{
    const vri_side side = function % 2 ? VRI_UPPER : VRI_LOWER;
    switch (function) {
    case VR_DENSITY:
        return vri_scaled_value(density_at(distribution, x));
    case VR_LOG_DENSITY:
        return vri_scaled_log(density_at(distribution, x));
    case VR_LOWER_TAIL:
    case VR_UPPER_TAIL:
        return vri_scaled_value(vri_tail_on(tail_at(distribution, x), side));
    case VR_LOG_LOWER_TAIL:
    case VR_LOG_UPPER_TAIL:
        return vri_tail_log(tail_at(distribution, x), side);
    default:
        return x >= 0 && x <= 1 ? distribution->family->quantile(x, side, distribution->parameters)
                                : NAN;
    }
}

/* Blom's (1958) positions for ten values or fewer, and Hazen's (1914) for more. */
double vri_qq_quantile(const vri_distribution *distribution, double rank, double n)
{
    const double offset = n <= 10 ? 0.375 : 0.5, from_end = fmin(rank, n + 1 - rank);
    return vri_distribution_apply(distribution,
                                  from_end == rank ? VR_LOWER_QUANTILE : VR_UPPER_QUANTILE,
                                  (from_end - offset) / (n + 1 - 2 * offset));
}

static vr_status resolve(vr_context *ctx, const vr_distribution *given, vri_distribution *out)
{
    vr_distribution d = {0};
    VRI_TRY(vri_struct_accept(ctx, &d, sizeof d, given, &d.reserved, sizeof d.reserved));
    VRI_TRY(check_name(ctx, d.name));
    size_t count = given ? parameter_count(&vri_families[d.name]) : 0;
    for (size_t i = count; i < VRI_MAX_PARAMETERS; i++)
        if (d.parameters[i] != 0)
            count = i + 1;
    return vri_distribution_of(ctx, d.name, (vr_numbers){d.parameters, count}, out);
}

static vr_status pace(vr_context *ctx, size_t done, size_t n)
{
    return (done + 1) % PROGRESS_STEP
               ? VR_OK
               : vri_progress(ctx, "evaluating the distribution", (double)done / (double)n);
}

static vr_status apply(vr_context *ctx, const vr_distribution *given, int32_t function,
                       const double *in, size_t n, double *out)
{
    vri_distribution d;
    VRI_REQUIRE(ctx, in);
    VRI_REQUIRE(ctx, out);
    VRI_TRY(resolve(ctx, given, &d));
    if (function < VR_DENSITY || function > VR_UPPER_QUANTILE)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "%d is not a vr_distribution_function",
                        (int)function);
    if (function <= VR_LOG_DENSITY && !d.family->density)
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "the %s distribution has tails and quantiles, but no density",
                        d.family->title);
    for (size_t i = 0; function >= VR_LOWER_QUANTILE && i < n; i++)
        if (in[i] < 0 || in[i] > 1)
            return vri_fail(ctx, VR_ERROR_ARGUMENT, "'p' must be from 0 to 1, not %s",
                            vri_number_exact(in[i]).text);
    for (size_t i = 0; i < n; i++) {
        VRI_TRY(pace(ctx, i, n));
        out[i] = vri_distribution_apply(&d, (vr_distribution_function)function, in[i]);
    }
    return VR_OK;
}

static vr_status draw(vr_context *ctx, const vr_distribution *given, uint64_t seed, size_t n,
                      double *out)
{
    vri_distribution d;
    vri_random random = vri_random_seeded(seed);
    VRI_REQUIRE(ctx, out);
    VRI_TRY(resolve(ctx, given, &d));
    for (size_t i = 0; i < n; i++) {
        VRI_TRY(pace(ctx, i, n));
        out[i] = d.family->draw
                     ? d.family->draw(&random, d.parameters)
                     : d.family->quantile(vri_random_uniform(&random), VRI_LOWER, d.parameters);
    }
    return VR_OK;
}

static vr_status qq_points(vr_context *ctx, const vr_distribution *given, const double *x, size_t n,
                           double *theoretical, double *observed)
{
    vri_distribution d;
    double *sorted;
    VRI_REQUIRE(ctx, x);
    VRI_REQUIRE(ctx, theoretical);
    VRI_REQUIRE(ctx, observed);
    VRI_TRY(resolve(ctx, given, &d));
    VRI_TRY(vri_sorted(ctx, x, n, &sorted));
    size_t valid = n;
    while (valid > 0 && isnan(sorted[valid - 1]))
        valid--;
    if (valid == 0 || isinf(sorted[0]) || isinf(sorted[valid - 1]))
        return vri_fail(ctx, VR_ERROR_DATA, "'x' has %s",
                        valid ? "an infinite value" : "no values");
    for (size_t i = 0; i < n; i++) {
        VRI_TRY(pace(ctx, i, n));
        theoretical[i] = i < valid ? vri_qq_quantile(&d, (double)i + 1, (double)valid) : NAN;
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
