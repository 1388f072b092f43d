#include "regression/glm/family.h"

#include "probability/distributions.h"

static double clamp(double x, double low, double high)
{
    return x < low ? low : x > high ? high : x;
}

/* Probabilities stop at about 1e-88, so that weights and residuals stay finite. */
vri_mean vri_link_mean(vr_link link, double eta)
{
    switch (link) {
    case VR_LINK_LOGIT: {
        const double odds = exp(clamp(eta, -200, 200)), complement = 1 / (1 + odds);
        return (vri_mean){odds * complement, complement, odds * complement * complement};
    }
    case VR_LINK_PROBIT: {
        const double z = clamp(eta, -20, 20);
        const vri_tails tails = vri_normal_tails(z);
        return (vri_mean){tails.lower, tails.upper, exp(-z * z / 2) / sqrt(2 * M_PI)};
    }
    case VR_LINK_CLOGLOG: {
        const double hazard = exp(clamp(eta, -200, 5.3));
        return (vri_mean){-expm1(-hazard), exp(-hazard), hazard * exp(-hazard)};
    }
    case VR_LINK_CAUCHIT:
        return (vri_mean){atan2(1, -eta) / M_PI, atan2(1, eta) / M_PI,
                          1 / (M_PI * (1 + eta * eta))};
    case VR_LINK_LOG: {
        const double mu = exp(clamp(eta, -200, INFINITY));
        return (vri_mean){mu, -expm1(eta), mu};
    }
    case VR_LINK_SQRT:
        return (vri_mean){eta > 0 ? eta * eta : NAN, 1 - eta * eta, 2 * eta};
    case VR_LINK_INVERSE:
        return (vri_mean){1 / eta, 1 - 1 / eta, -1 / (eta * eta)};
    case VR_LINK_INVERSE_SQUARE:
        return (vri_mean){1 / sqrt(eta), 1 - 1 / sqrt(eta), -0.5 / (eta * sqrt(eta))};
    default:
        return (vri_mean){eta, 1 - eta, 1};
    }
}

double vri_link_of(vr_link link, double mu)
{
    switch (link) {
    case VR_LINK_LOGIT:
        return log(mu / (1 - mu));
    case VR_LINK_PROBIT:
        return vri_normal_quantile(mu, VRI_LOWER);
    case VR_LINK_CLOGLOG:
        return log(-log1p(-mu));
    case VR_LINK_CAUCHIT:
        return tan(M_PI * (mu - 0.5));
    case VR_LINK_LOG:
        return log(mu);
    case VR_LINK_SQRT:
        return sqrt(mu);
    case VR_LINK_INVERSE:
        return 1 / mu;
    case VR_LINK_INVERSE_SQUARE:
        return 1 / (mu * mu);
    default:
        return mu;
    }
}

vr_link vri_canonical_link(vr_family family)
{
    static const vr_link links[] = {VR_LINK_LOGIT, VR_LINK_LOG, VR_LINK_INVERSE, VR_LINK_IDENTITY,
                                    VR_LINK_INVERSE_SQUARE};
    return links[family];
}

double vri_family_variance(vr_family family, vri_mean mean)
{
    const double mu = mean.mu;
    if (family == VR_FAMILY_GAUSSIAN)
        return isfinite(mu) ? 1 : NAN;
    if (!(mu > 0))
        return NAN;
    if (family == VR_FAMILY_BINOMIAL)
        return mean.complement > 0 ? mu * mean.complement : NAN;
    return family == VR_FAMILY_POISSON ? mu : family == VR_FAMILY_GAMMA ? mu * mu : mu * mu * mu;
}

/* a log(a/b) - (a - b), which is never negative. */
static double divergence(double a, double b)
{
    const double gap = a - b;
    return a == 0 ? b : a * (fabs(gap) < b / 2 ? log1p(gap / b) : log(a / b)) - gap;
}

double vri_family_deviance(vr_family family, double y, vri_mean mean)
{
    const double mu = mean.mu, gap = y - mu;
    switch (family) {
    case VR_FAMILY_BINOMIAL:
        if (y == 0 || y == 1)
            return -2 * log(y == 1 ? mu : mean.complement);
        return 2 * (divergence(y, mu) + divergence(1 - y, mean.complement));
    case VR_FAMILY_POISSON:
        return 2 * divergence(y, mu);
    case VR_FAMILY_GAMMA:
        return 2 * divergence(mu, y) / mu;
    case VR_FAMILY_GAUSSIAN:
        return gap * gap;
    default:
        return gap * gap / (y * mu * mu);
    }
}
