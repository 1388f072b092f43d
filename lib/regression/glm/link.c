#include "regression/glm/link.h"

#include "probability/distributions.h"

#define LOG_ROOT_2_PI 0.91893853320467274178

/* The derivatives of f(-eta), from those of f. */
static vri_derivatives mirrored(vri_derivatives f)
{
    f.slope = -f.slope;
    return f;
}

/* For a link that is symmetric about eta = 0, from log(mu) at |eta| and at -|eta|. */
static vri_log_chances symmetric_chances(double eta, vri_derivatives high, vri_derivatives low)
{
    if (eta >= 0)
        return (vri_log_chances){.event = high, .no_event = mirrored(low)};
    return (vri_log_chances){.event = low, .no_event = mirrored(high)};
}

/* The derivatives of log(f), from those of f. */
static vri_derivatives log_of(vri_derivatives f)
{
    const double slope = f.slope / f.value;
    return (vri_derivatives){
        .value = log(f.value),
        .slope = slope,
        .curvature = f.curvature / f.value - slope * slope,
    };
}

/* Logit: mu = 1 / (1 + exp(-eta)). */

static double logit(double mu)
{
    return log(mu / (1 - mu));
}

static vri_derivatives logit_mean(double eta)
{
    const double odds = exp(-fabs(eta));
    const double larger = 1 / (1 + odds);
    const double smaller = odds * larger;
    const double mu = eta >= 0 ? larger : smaller;

    return (vri_derivatives){
        .value = mu,
        .slope = larger * smaller,
        .curvature = larger * smaller * (1 - 2 * mu),
    };
}

static vri_log_chances logit_chances(double eta)
{
    const double odds = exp(-fabs(eta));
    const double larger = 1 / (1 + odds);
    const double smaller = odds * larger;

    const vri_derivatives high = {
        .value = -log1p(odds),
        .slope = smaller,
        .curvature = -larger * smaller,
    };
    const vri_derivatives low = {
        .value = high.value - fabs(eta),
        .slope = larger,
        .curvature = high.curvature,
    };
    return symmetric_chances(eta, high, low);
}

/* Probit: mu is the normal distribution function. */

static double probit(double mu)
{
    return vri_normal_quantile(mu, VRI_LOWER);
}

static double normal_density(double z)
{
    return exp(-z * z / 2 - LOG_ROOT_2_PI);
}

static vri_derivatives probit_mean(double eta)
{
    const double density = normal_density(eta);
    return (vri_derivatives){
        .value = vri_normal_tails(eta).lower,
        .slope = density,
        .curvature = -eta * density,
    };
}

/* How far the normal hazard, density over upper tail, exceeds a large z: Laplace's continued
 * fraction 1 / (z + 2 / (z + 3 / ...)). */
static double excess_of_normal_hazard(double z)
{
    double denominator = z;
    for (int k = 16; k >= 2; k--)
        denominator = z + k / denominator;
    return 1 / denominator;
}

static vri_log_chances probit_chances(double eta)
{
    const double z = fabs(eta);
    const double density = normal_density(z);
    const double tail = erfc(z * M_SQRT1_2) / 2;

    vri_derivatives high = {.value = log1p(-tail), .slope = density / (1 - tail)};
    high.curvature = -high.slope * (high.slope + z);

    const bool is_far = z > 10;
    const double excess = is_far ? excess_of_normal_hazard(z) : density / tail - z;
    const double hazard = z + excess;
    const vri_derivatives low = {
        .value = is_far ? -z * z / 2 - LOG_ROOT_2_PI - log(hazard) : log(tail),
        .slope = hazard,
        .curvature = -hazard * excess,
    };
    return symmetric_chances(eta, high, low);
}

/* Complementary log-log: mu = 1 - exp(-h), where h = exp(eta) is a cumulative hazard. */

static double cloglog(double mu)
{
    return log(-log1p(-mu));
}

static vri_derivatives cloglog_mean(double eta)
{
    const double hazard = exp(eta);
    const double slope = exp(eta - hazard);

    return (vri_derivatives){
        .value = -expm1(-hazard),
        .slope = slope,
        .curvature = slope > 0 ? slope * (1 - hazard) : 0,
    };
}

/* log(1 - exp(-x)), for positive x: Maechler (2012), "Accurately computing log(1 - exp(-|a|))". */
static double log_one_minus_exp(double x)
{
    return x < M_LN2 ? log(-expm1(-x)) : log1p(-exp(-x));
}

static vri_derivatives cloglog_log_mean(double eta, double hazard)
{
    /* The series, where the curvature would cancel and the hazard may underflow. */
    if (hazard < 1e-5)
        return (vri_derivatives){
            .value = eta - hazard / 2 + hazard * hazard / 24,
            .slope = 1 - hazard / 2 + hazard * hazard / 12,
            .curvature = -hazard / 2 + hazard * hazard / 6,
        };

    const bool is_certain = hazard > 700;
    if (is_certain)
        return (vri_derivatives){0};

    const double slope = hazard / expm1(hazard);
    return (vri_derivatives){
        .value = log_one_minus_exp(hazard),
        .slope = slope,
        .curvature = slope * (1 - hazard - slope),
    };
}

static vri_log_chances cloglog_chances(double eta)
{
    const double hazard = exp(eta);
    return (vri_log_chances){
        .event = cloglog_log_mean(eta, hazard),
        .no_event = {.value = -hazard, .slope = -hazard, .curvature = -hazard},
    };
}

/* Cauchit: mu is Cauchy's distribution function. */

static double cauchit(double mu)
{
    /* The rounding of pi would leave the ends finite. */
    return mu > 0 && mu < 1 ? tan(M_PI * (mu - 0.5)) : NAN;
}

static vri_derivatives cauchit_mean(double eta)
{
    const double density = 1 / (M_PI * (1 + eta * eta));
    return (vri_derivatives){
        .value = atan2(1, -eta) / M_PI,
        .slope = density,
        .curvature = -2 * M_PI * eta * density * density,
    };
}

static vri_log_chances cauchit_chances(double eta)
{
    const vri_derivatives tail = cauchit_mean(-fabs(eta));
    const vri_derivatives rest = {
        .value = 1 - tail.value,
        .slope = tail.slope,
        .curvature = -tail.curvature,
    };

    vri_derivatives high = log_of(rest);
    high.value = log1p(-tail.value);
    return symmetric_chances(eta, high, log_of(tail));
}

/* Log: mu = exp(eta). */

static vri_derivatives exponential_mean(double eta)
{
    const double mu = exp(eta);
    return (vri_derivatives){.value = mu, .slope = mu, .curvature = mu};
}

/* Eta itself, which is the log link's log(mu) and the identity link's mu. */
static vri_derivatives eta_itself(double eta)
{
    return (vri_derivatives){.value = eta, .slope = 1};
}

static vri_log_chances log_chances(double eta)
{
    const double odds = 1 / expm1(-eta);
    return (vri_log_chances){
        .event = eta_itself(eta),
        .no_event = {.value = log_one_minus_exp(-eta),
                     .slope = -odds,
                     .curvature = -odds * (1 + odds)},
    };
}

/* The powers: mu = eta^exponent. */

static vri_derivatives log_of_power(double eta, double exponent)
{
    return (vri_derivatives){
        .value = exponent * log(eta),
        .slope = exponent / eta,
        .curvature = -exponent / (eta * eta),
    };
}

static double identity(double mu)
{
    return mu;
}

static vri_derivatives identity_log_mean(double eta)
{
    return log_of_power(eta, 1);
}

static vri_log_chances identity_chances(double eta)
{
    return (vri_log_chances){
        .event = log_of_power(eta, 1),
        .no_event = mirrored(log_of_power(1 - eta, 1)),
    };
}

static vri_derivatives sqrt_mean(double eta)
{
    return (vri_derivatives){.value = eta * eta, .slope = 2 * eta, .curvature = 2};
}

static vri_derivatives sqrt_log_mean(double eta)
{
    return log_of_power(eta, 2);
}

static double inverse(double mu)
{
    return 1 / mu;
}

static vri_derivatives inverse_mean(double eta)
{
    const double mu = 1 / eta;
    return (vri_derivatives){.value = mu, .slope = -mu * mu, .curvature = 2 * mu * mu * mu};
}

static vri_derivatives inverse_log_mean(double eta)
{
    return log_of_power(eta, -1);
}

static double inverse_square(double mu)
{
    return mu > 0 ? 1 / (mu * mu) : NAN;
}

static vri_derivatives inverse_square_mean(double eta)
{
    const double mu = 1 / sqrt(eta);
    return (vri_derivatives){
        .value = mu,
        .slope = -0.5 * mu / eta,
        .curvature = 0.75 * mu / (eta * eta),
    };
}

static vri_derivatives inverse_square_log_mean(double eta)
{
    return log_of_power(eta, -0.5);
}

static const vri_link links[] = {
    [VR_LINK_LOGIT] = {.eta_of = logit,
                       .mean = logit_mean,
                       .log_chances = logit_chances,
                       .ratios = "Odds ratios"},
    [VR_LINK_PROBIT] = {.eta_of = probit, .mean = probit_mean, .log_chances = probit_chances},
    [VR_LINK_CLOGLOG] = {.eta_of = cloglog, .mean = cloglog_mean, .log_chances = cloglog_chances},
    [VR_LINK_CAUCHIT] = {.eta_of = cauchit,
                         .mean = cauchit_mean,
                         .log_chances = cauchit_chances,
                         .has_heavy_tails = true},
    [VR_LINK_LOG] = {.eta_of = log,
                     .mean = exponential_mean,
                     .log_chances = log_chances,
                     .log_mean = eta_itself,
                     .ratios = "Ratios of means"},
    [VR_LINK_IDENTITY] = {.eta_of = identity,
                          .mean = eta_itself,
                          .log_chances = identity_chances,
                          .log_mean = identity_log_mean,
                          .power = 1},
    [VR_LINK_SQRT] = {.eta_of = sqrt,
                      .mean = sqrt_mean,
                      .log_mean = sqrt_log_mean,
                      .power = 0.5,
                      .needs_positive_eta = true},
    [VR_LINK_INVERSE] = {.eta_of = inverse,
                         .mean = inverse_mean,
                         .log_mean = inverse_log_mean,
                         .power = -1},
    [VR_LINK_INVERSE_SQUARE] = {.eta_of = inverse_square,
                                .mean = inverse_square_mean,
                                .log_mean = inverse_square_log_mean,
                                .power = -2,
                                .needs_positive_eta = true},
};

const vri_link *vri_link_of(vr_link link)
{
    return &links[link];
}
