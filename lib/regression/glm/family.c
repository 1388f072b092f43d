/* Each family's likelihood is worked out from the logarithm of the mean, so that a row which lies
 * hundreds of units out on the link's scale still gives its true deviance and score. */
#include "regression/glm/family.h"

#include "probability/special.h"

static double x_log_x(double x)
{
    return x > 0 && x != 1 ? x * log(x) : 0;
}

double vri_negative_entropy(double p)
{
    return p > 0 && p < 1 ? p * log(p) + (1 - p) * log1p(-p) : 0;
}

bool vri_is_count(double x)
{
    return x >= 0 && fabs(x - nearbyint(x)) <= 1e-9 * (1 + x);
}

static bool is_positive(double y)
{
    return y > 0;
}

/* log(y / mu) for a positive y, with its digits both where mu is near y and where it underflows. */
static double log_ratio(double y, double mu, double log_mu)
{
    if (fabs(y - mu) < mu / 2)
        return log1p((y - mu) / mu);
    return isnormal(y / mu) && isnormal(mu) ? log(y / mu) : log(y) - log_mu;
}

/* y log(y / mu) - (y - mu), which is never negative. */
static double divergence(double y, double mu, double log_mu)
{
    return y == 0 ? mu : y * log_ratio(y, mu, log_mu) - (y - mu);
}

/* The chain rule, from derivatives with respect to some function of eta to those in eta itself. */
static vri_row_likelihood in_terms_of_eta(vri_row_likelihood row, vri_derivatives f)
{
    return (vri_row_likelihood){
        .deviance = row.deviance,
        .score = row.score * f.slope,
        .observed = row.observed * f.slope * f.slope - row.score * f.curvature,
        .expected = row.expected * f.slope * f.slope,
    };
}

/* Binomial: the log-likelihood is y log(mu) + (1 - y) log(1 - mu). */

static vri_row_likelihood binomial_likelihood(const vri_link *link, double y, double eta)
{
    const vri_log_chances chances = link->log_chances(eta);
    const vri_derivatives yes = chances.event;
    const vri_derivatives no = chances.no_event;
    const double expected = yes.slope == 0 ? 0 : -yes.slope * no.slope;

    /* What did not happen takes no part, even if its logarithm is infinite. */
    if (y == 0 || y == 1) {
        const vri_derivatives outcome = y == 1 ? yes : no;
        return (vri_row_likelihood){
            .deviance = -2 * outcome.value,
            .score = outcome.slope,
            .observed = -outcome.curvature,
            .expected = expected,
        };
    }

    const double events = divergence(y, exp(yes.value), yes.value);
    const double others = divergence(1 - y, exp(no.value), no.value);
    return (vri_row_likelihood){
        .deviance = 2 * (events + others),
        .score = y * yes.slope + (1 - y) * no.slope,
        .observed = -y * yes.curvature - (1 - y) * no.curvature,
        .expected = expected,
    };
}

static double binomial_constant(vri_response row)
{
    if (row.y == 0 || row.y == 1)
        return 0;

    const double successes = row.trials * row.y;
    const double log_choices = vri_log_gamma(row.trials + 1) - vri_log_gamma(successes + 1) -
                               vri_log_gamma(row.trials - successes + 1);
    return row.weight * (log_choices / row.trials + vri_negative_entropy(row.y));
}

/* For a family that has no dispersion. */
static double minus_half_deviance(double deviance, double n, double weight)
{
    (void)n;
    (void)weight;
    return -deviance / 2;
}

/* Poisson: y log(mu) - mu. Here and below, derivatives are first taken in log(mu). */

static vri_row_likelihood poisson_likelihood(const vri_link *link, double y, double eta)
{
    const double mu = link->mean(eta).value;
    const vri_derivatives log_mu = link->log_mean(eta);

    const vri_row_likelihood row = {
        .deviance = 2 * divergence(y, mu, log_mu.value),
        .score = y - mu,
        .observed = mu,
        .expected = mu,
    };
    return in_terms_of_eta(row, log_mu);
}

static double poisson_constant(vri_response row)
{
    return row.weight * (x_log_x(row.y) - row.y - vri_log_gamma(row.y + 1));
}

/* Gaussian: -(y - mu)^2 / 2. Its mean may be negative, so derivatives are taken in mu. */

static vri_row_likelihood gaussian_likelihood(const vri_link *link, double y, double eta)
{
    const vri_derivatives mu = link->mean(eta);
    const double residual = y - mu.value;

    const vri_row_likelihood row = {
        .deviance = residual * residual,
        .score = residual,
        .observed = 1,
        .expected = 1,
    };
    return in_terms_of_eta(row, mu);
}

static double gaussian_constant(vri_response row)
{
    return row.weight == 1 ? 0 : log(row.weight) / 2;
}

static double normal_kernel(double deviance, double n)
{
    return -n * (log(2 * M_PI * deviance / n) + 1) / 2;
}

static double gaussian_kernel(double deviance, double n, double weight)
{
    (void)weight;
    return normal_kernel(deviance, n);
}

/* Gamma: -y / mu - log(mu). */

static double relative_residual(double y, double mu)
{
    return isinf(mu) ? -1 : (y - mu) / mu;
}

static vri_row_likelihood gamma_likelihood(const vri_link *link, double y, double eta)
{
    const double mu = link->mean(eta).value;
    const vri_derivatives log_mu = link->log_mean(eta);
    const double residual = relative_residual(y, mu);

    const vri_row_likelihood row = {
        .deviance = 2 * (residual - log_ratio(y, mu, log_mu.value)),
        .score = residual,
        .observed = y / mu,
        .expected = 1,
    };
    return in_terms_of_eta(row, log_mu);
}

static double gamma_constant(vri_response row)
{
    return -row.weight * log(row.y);
}

static double gamma_kernel(double deviance, double n, double weight)
{
    const double shape = weight / deviance;
    (void)n;

    /* At a large shape the terms below cancel, and the normal form is the more accurate. */
    if (!(shape < 1e6))
        return normal_kernel(deviance, weight);
    return weight * (shape * log(shape) - shape - vri_log_gamma(shape)) - weight / 2;
}

/* Inverse Gaussian: -y / (2 mu^2) + 1 / mu. */

static vri_row_likelihood inverse_gaussian_likelihood(const vri_link *link, double y, double eta)
{
    const double mu = link->mean(eta).value;
    const double residual = relative_residual(y, mu);

    const vri_row_likelihood row = {
        .deviance = residual * residual / y,
        .score = residual / mu,
        .observed = (2 * y / mu - 1) / mu,
        .expected = 1 / mu,
    };
    return in_terms_of_eta(row, link->log_mean(eta));
}

static double inverse_gaussian_constant(vri_response row)
{
    return -1.5 * row.weight * log(row.y);
}

static double inverse_gaussian_kernel(double deviance, double n, double weight)
{
    (void)n;
    return normal_kernel(deviance, weight);
}

static const vri_glm_family families[] = {
    [VR_FAMILY_BINOMIAL] = {.canonical_link = VR_LINK_LOGIT,
                            .is_binomial = true,
                            .has_positive_mean = true,
                            .likelihood = binomial_likelihood,
                            .log_constant = binomial_constant,
                            .log_kernel = minus_half_deviance},
    [VR_FAMILY_POISSON] = {.canonical_link = VR_LINK_LOG,
                           .has_positive_mean = true,
                           .variance_power = 1,
                           .likelihood = poisson_likelihood,
                           .log_constant = poisson_constant,
                           .log_kernel = minus_half_deviance,
                           .allows = vri_is_count,
                           .what_it_needs =
                               "whole counts, not negative (for rates, use an offset)"},
    [VR_FAMILY_GAMMA] = {.canonical_link = VR_LINK_INVERSE,
                         .has_dispersion = true,
                         .has_positive_mean = true,
                         .variance_power = 2,
                         .likelihood = gamma_likelihood,
                         .log_constant = gamma_constant,
                         .log_kernel = gamma_kernel,
                         .allows = is_positive,
                         .what_it_needs = "positive values"},
    [VR_FAMILY_GAUSSIAN] = {.canonical_link = VR_LINK_IDENTITY,
                            .has_dispersion = true,
                            .likelihood = gaussian_likelihood,
                            .log_constant = gaussian_constant,
                            .log_kernel = gaussian_kernel},
    [VR_FAMILY_INVERSE_GAUSSIAN] = {.canonical_link = VR_LINK_INVERSE_SQUARE,
                                    .has_dispersion = true,
                                    .has_positive_mean = true,
                                    .variance_power = 3,
                                    .likelihood = inverse_gaussian_likelihood,
                                    .log_constant = inverse_gaussian_constant,
                                    .log_kernel = inverse_gaussian_kernel,
                                    .allows = is_positive,
                                    .what_it_needs = "positive values"},
};

const vri_glm_family *vri_glm_family_of(vr_family family)
{
    return &families[family];
}

bool vri_family_takes_link(const vri_glm_family *family, const vri_link *link)
{
    return family->is_binomial ? link->log_chances != NULL : link->log_mean != NULL;
}

/* Wedderburn (1976), "On the existence and uniqueness of the maximum likelihood estimates for
 * certain generalized linear models". */
bool vri_family_is_concave(const vri_glm_family *family, const vri_link *link)
{
    if (family->is_binomial)
        return !link->has_heavy_tails;

    const double canonical_power = 1 - family->variance_power;
    if (!family->has_positive_mean)
        return link->power == canonical_power;
    return link->power >= canonical_power && link->power <= canonical_power + 1;
}

vri_eta_range vri_family_range(const vri_glm_family *family, const vri_link *link)
{
    vri_eta_range range = {.low = -INFINITY, .high = INFINITY};

    if (link->power != 0 && (family->has_positive_mean || link->needs_positive_eta))
        range.low = 0;

    /* A link that serves other families too can pass a chance of 1. */
    if (family->is_binomial && link->log_mean)
        range.high = link->eta_of(1);
    return range;
}

double vri_family_residual(const vri_glm_family *family, const vri_link *link, double y, double eta)
{
    if (family->is_binomial && y == 1)
        return exp(link->log_chances(eta).no_event.value);
    return y - link->mean(eta).value;
}
