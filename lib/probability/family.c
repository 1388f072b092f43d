/* A distribution as a family and its parameters: checking them, and applying its functions. */
#include "probability/family.h"

#include "core/number.h"

vr_status vri_family_named(vr_context *ctx, int32_t name, const vri_family **out)
{
    if (name < 0 || (size_t)name >= VRI_COUNT_OF(vri_families))
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "%d is not a vr_distribution_name", (int)name);

    *out = &vri_families[name];
    return VR_OK;
}

size_t vri_parameter_count(const vri_family *family)
{
    size_t count = 0;
    while (count < VRI_MAX_PARAMETERS && family->parameters[count].name)
        count++;

    return count;
}

static vr_status refuse_count(vr_context *ctx, const vri_family *family, size_t given)
{
    char names[64] = "";
    size_t used = 0;
    for (size_t i = 0; i < vri_parameter_count(family); i++)
        used += vri_format(names + used, sizeof names - used, "%s%s", i > 0 ? "," : "",
                           family->parameters[i].name);

    return vri_fail(ctx, VR_ERROR_ARGUMENT,
                    "the %s distribution takes the parameters '%s', but %zu %s given",
                    family->title, names, given, given == 1 ? "was" : "were");
}

static bool is_allowed(const vri_parameter *parameter, double value)
{
    const vri_range range = parameter->range;
    if (parameter->whole && value != floor(value))
        return false;

    if (range.open)
        return value > range.low && value < range.high;
    return value >= range.low && value <= range.high;
}

static vr_status refuse_value(vr_context *ctx, const vri_family *family,
                              const vri_parameter *parameter, double value)
{
    /* Whoever gives a shape of 0 needs to hear "positive", not "from 1e-100". */
    const vri_range range = parameter->range;
    const bool starts_just_above_zero = range.low > 0 && range.low < 1e-50;

    char rule[64];
    if (value <= 0 && starts_just_above_zero)
        vri_format(rule, sizeof rule, "positive");
    else if (range.open) /* only scales are */
        vri_format(rule, sizeof rule, "positive and finite");
    else
        vri_format(rule, sizeof rule, "%sfrom %g to %g", parameter->whole ? "a whole number " : "",
                   range.low, range.high);

    return vri_fail(ctx, VR_ERROR_ARGUMENT,
                    "among the parameters of the %s distribution, '%s' must be %s, not %s",
                    family->title, parameter->name, rule, vri_number_exact(value).text);
}

vr_status vri_distribution_of(vr_context *ctx, int32_t name, vr_numbers parameters,
                              vri_distribution *out)
{
    const vri_family *family;
    VRI_TRY(vri_family_named(ctx, name, &family));
    *out = (vri_distribution){.family = family};

    const size_t count = vri_parameter_count(family);
    if (parameters.count > count)
        return refuse_count(ctx, family, parameters.count);

    for (size_t i = 0; i < count; i++) {
        const vri_parameter *parameter = &family->parameters[i];
        const bool is_given = i < parameters.count;
        if (!is_given && isnan(parameter->preset))
            return refuse_count(ctx, family, parameters.count);

        const double value = is_given ? parameters.values[i] : parameter->preset;
        if (!is_allowed(parameter, value))
            return refuse_value(ctx, family, parameter, value);
        out->parameters[i] = value;
    }

    if (name == VR_DIST_UNIFORM && out->parameters[0] >= out->parameters[1])
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "among the parameters of the uniform distribution, 'min' must be below "
                        "'max'");
    return VR_OK;
}

vri_distribution_text vri_distribution_name(const vri_distribution *distribution)
{
    const vri_family *family = distribution->family;
    const size_t count = vri_parameter_count(family);

    vri_distribution_text name;
    size_t used = vri_format(name.text, sizeof name.text, "%s (", family->title);

    for (size_t i = 0; i < count; i++) {
        const char *ending = i + 1 < count ? ", " : ")";
        used += vri_format(name.text + used, sizeof name.text - used, "%s = %.10g%s",
                           family->parameters[i].name, distribution->parameters[i], ending);
    }
    return name;
}

static vri_tail tail_at(const vri_distribution *distribution, double x)
{
    if (isnan(x))
        return vri_undefined_tail();
    if (isinf(x))
        return vri_tail_outside(x > 0);

    return distribution->family->tail(x, distribution->parameters);
}

static vri_scaled density_at(const vri_distribution *distribution, double x)
{
    if (isnan(x) || !distribution->family->density)
        return vri_scaled_of(NAN);
    if (isinf(x))
        return vri_scaled_of(0);

    return distribution->family->density(x, distribution->parameters);
}

static double quantile_at(const vri_distribution *distribution, double p, vri_side side)
{
    if (!(p >= 0 && p <= 1))
        return NAN;

    return distribution->family->quantile(p, side, distribution->parameters);
}

vri_tails vri_distribution_tails(const vri_distribution *distribution, double x)
{
    return vri_tails_of(tail_at(distribution, x));
}

double vri_distribution_apply(const vri_distribution *distribution,
                              vr_distribution_function function, double x)
{
    switch (function) {
    case VR_DENSITY:
        return vri_scaled_value(density_at(distribution, x));
    case VR_LOG_DENSITY:
        return vri_scaled_log(density_at(distribution, x));
    case VR_LOWER_TAIL:
        return vri_scaled_value(vri_tail_on(tail_at(distribution, x), VRI_LOWER));
    case VR_UPPER_TAIL:
        return vri_scaled_value(vri_tail_on(tail_at(distribution, x), VRI_UPPER));
    case VR_LOG_LOWER_TAIL:
        return vri_tail_log(tail_at(distribution, x), VRI_LOWER);
    case VR_LOG_UPPER_TAIL:
        return vri_tail_log(tail_at(distribution, x), VRI_UPPER);
    case VR_LOWER_QUANTILE:
        return quantile_at(distribution, x, VRI_LOWER);
    case VR_UPPER_QUANTILE:
        return quantile_at(distribution, x, VRI_UPPER);
    }
    return NAN;
}

double vri_distribution_draw(const vri_distribution *distribution, vri_random *random)
{
    const vri_family *family = distribution->family;
    if (family->draw)
        return family->draw(random, distribution->parameters);

    return family->quantile(vri_random_uniform(random), VRI_LOWER, distribution->parameters);
}

/* The plotting position is (rank - a) / (n + 1 - 2 a). The offset a is Blom's (1958) 3/8 for ten
 * values or fewer, and Hazen's (1914) 1/2 for more. */
double vri_qq_quantile(const vri_distribution *distribution, double rank, double n)
{
    const double offset = n <= 10 ? 0.375 : 0.5;

    /* Counting from the nearer end keeps the digits of the small tail. */
    const double rank_from_end = fmin(rank, n + 1 - rank);
    const vri_side side = rank_from_end == rank ? VRI_LOWER : VRI_UPPER;

    return quantile_at(distribution, (rank_from_end - offset) / (n + 1 - 2 * offset), side);
}
