/* The tail, quantile, density and random draw of each family of distributions, and the table of
 * them all. The definitions are those of Johnson, Kotz and Balakrishnan, "Continuous univariate
 * distributions", and Johnson, Kemp and Kotz, "Univariate discrete distributions".
 *
 * In a far tail, the rounding of an argument is magnified as much as the log of the tail is large.
 * So arguments are formed in double-double. */
#include "probability/draws.h"
#include "probability/family.h"

/* The places of the parameters, in the families that have them. */
enum { MEAN = 0, SD = 1 };
enum { DF = 0 };
enum { DF1 = 0, DF2 = 1 };
enum { SHAPE1 = 0, SHAPE2 = 1 };
enum { SHAPE = 0, GAMMA_RATE = 1, WEIBULL_SCALE = 1 };
enum { RATE = 0 };
enum { MINIMUM = 0, MAXIMUM = 1 };
enum { SIZE = 0, PROBABILITY = 1 };
enum { GROUPS = 0, RANGE_DF = 1 };
enum { T_NCP = 1, F_NCP = 2 };

/* Double-double operations give NaN where plain ones overflow. These two give infinity. */

static vri_dd product(double x, double y)
{
    return isinf(x * y) ? vri_dd_of(x * y) : vri_two_product(x, y);
}

static vri_dd standardise(vri_dd x, const double *parameters)
{
    const double mean = parameters[MEAN];
    const double sd = parameters[SD];

    const double rough = (x.hi - mean) / sd;
    if (isinf(rough))
        return vri_dd_of(rough);

    return vri_dd_div(vri_dd_sub(x, vri_dd_of(mean)), vri_dd_of(sd));
}

static vri_dd log_of(double x)
{
    return vri_log_ratio(vri_dd_of(x), vri_dd_of(1));
}

/* One Newton step gives the digits that exp() leaves out. */
static vri_dd exp_of(vri_dd x)
{
    const double rounded = exp(x.hi);
    if (rounded == 0 || isinf(rounded))
        return vri_dd_of(rounded);

    const double relative_error = vri_dd_sub(x, log_of(rounded)).hi;
    return vri_fast_two_sum(rounded, rounded * relative_error);
}

/* For x <= 0, a density that behaves as x^(shape - 1) just above 0. */
static vri_scaled density_at_edge(double x, double shape, double if_shape_is_1)
{
    if (x < 0 || shape > 1)
        return vri_scaled_of(0);

    return vri_scaled_of(shape < 1 ? INFINITY : if_shape_is_1);
}

/* Normal. */

static vri_tail normal_tail(double x, const double *parameters)
{
    return vri_normal_tail(standardise(vri_dd_of(x), parameters));
}

static double normal_quantile(double p, vri_side side, const double *parameters)
{
    return parameters[MEAN] + parameters[SD] * vri_normal_quantile(p, side);
}

static vri_scaled normal_density_at(vri_dd x, const double *parameters)
{
    return vri_scaled_over(vri_normal_density(standardise(x, parameters)), parameters[SD]);
}

static vri_scaled normal_density(double x, const double *parameters)
{
    return normal_density_at(vri_dd_of(x), parameters);
}

/* Student's t: Z / sqrt(V / df), for a normal Z and a chi-square V. */

static double t_quantile(double p, vri_side side, const double *parameters)
{
    return vri_t_quantile(p, parameters[DF], side);
}

static vri_scaled t_density(double x, const double *parameters)
{
    const double flat_within = 1e-70;
    const double df = parameters[DF];
    if (df > VRI_EFFECTIVELY_INFINITE_DF)
        return vri_normal_density(vri_dd_of(x));

    const double t = fmin(fmax(fabs(x), flat_within), VRI_T_POWER_LAW_FROM);
    vri_scaled density = vri_scaled_over(vri_t_times_density(t, df), t);

    /* Beyond the cap, it falls as x^-(df + 1). */
    if (t < fabs(x)) {
        const vri_dd log_ratio = vri_log_ratio(vri_dd_of(t), vri_dd_of(fabs(x)));
        density.exponent = vri_dd_add(density.exponent, vri_dd_mul(log_ratio, vri_two_sum(df, 1)));
    }
    return density;
}

static double t_draw(vri_random *random, const double *parameters)
{
    const double df = parameters[DF];
    const double z = vri_random_normal(random);
    if (df > VRI_EFFECTIVELY_INFINITE_DF)
        return z;

    const double log_half_chisq = vri_random_log_gamma(random, df / 2);
    return z * exp((log(df / 2) - log_half_chisq) / 2);
}

/* Gamma: the density is (rate x)^shape exp(-rate x) / (x Gamma(shape)). */

static vri_tail gamma_tail(double x, const double *parameters)
{
    return vri_gamma_tail(parameters[SHAPE], product(x, parameters[GAMMA_RATE]));
}

static double gamma_quantile(double p, vri_side side, const double *parameters)
{
    const double mean = parameters[SHAPE] / parameters[GAMMA_RATE];
    return vri_positive_quantile(gamma_tail, parameters, p, side, mean);
}

static vri_scaled gamma_density(double x, const double *parameters)
{
    const double shape = parameters[SHAPE];
    const double rate = parameters[GAMMA_RATE];

    if (x * rate <= 0)
        return density_at_edge(x, shape, rate);
    if (isinf(x * rate))
        return vri_scaled_of(0);

    return vri_scaled_over(vri_gamma_term(shape, product(x, rate)), x);
}

static double gamma_draw(vri_random *random, const double *parameters)
{
    return exp(vri_random_log_gamma(random, parameters[SHAPE])) / parameters[GAMMA_RATE];
}

/* Chi-square: the gamma with a shape of df / 2 and a rate of 1 / 2. */

static double chisq_quantile(double p, vri_side side, const double *parameters)
{
    return vri_chisq_quantile(p, parameters[DF], side);
}

static vri_scaled chisq_density(double x, const double *parameters)
{
    const double as_gamma[] = {[SHAPE] = parameters[DF] / 2, [GAMMA_RATE] = 0.5};
    return gamma_density(x, as_gamma);
}

static double chisq_draw(vri_random *random, const double *parameters)
{
    const double as_gamma[] = {[SHAPE] = parameters[DF] / 2, [GAMMA_RATE] = 0.5};
    return gamma_draw(random, as_gamma);
}

/* F: the ratio of two chi-squares, each over its degrees of freedom. */

static double f_quantile(double p, vri_side side, const double *parameters)
{
    return vri_f_quantile(p, parameters[DF1], parameters[DF2], side);
}

static vri_scaled f_density(double x, const double *parameters)
{
    const double a = parameters[DF1] / 2;
    const double b = parameters[DF2] / 2;
    if (x <= 0)
        return density_at_edge(x, a, 1);

    const vri_odds odds = vri_f_odds(x, parameters);
    return vri_scaled_over(vri_beta_term(a, b, odds.u, odds.v), x);
}

static double f_draw(vri_random *random, const double *parameters)
{
    const double df1 = parameters[DF1];
    const double df2 = parameters[DF2];

    const double log_numerator = vri_random_log_gamma(random, df1 / 2);
    const double log_denominator = vri_random_log_gamma(random, df2 / 2);
    return exp(log_numerator - log_denominator) * df2 / df1;
}

/* Beta: the density is x^(a - 1) (1 - x)^(b - 1) / B(a, b). */

static double beta_quantile(double p, vri_side side, const double *parameters)
{
    return vri_beta_quantile(p, parameters[SHAPE1], parameters[SHAPE2], side);
}

static vri_scaled beta_density(double x, const double *parameters)
{
    const double a = parameters[SHAPE1];
    const double b = parameters[SHAPE2];

    if (x <= 0)
        return density_at_edge(x, a, b);
    if (x >= 1)
        return density_at_edge(1 - x, b, a);

    return vri_scaled_over(vri_beta_term(a, b, vri_dd_of(x), vri_two_sum(1, -x)), x * (1 - x));
}

static double beta_draw(vri_random *random, const double *parameters)
{
    return vri_random_beta(random, parameters[SHAPE1], parameters[SHAPE2]);
}

/* Exponential: P(X > x) = exp(-rate x). */

static vri_tail exponential_tail(double x, const double *parameters)
{
    return vri_tail_from_log(VRI_UPPER, product(fmax(x, 0), -parameters[RATE]));
}

/* Minus the log of the upper tail, which is the quantile at a rate of 1. It is never -0. */
static double cumulative_hazard(double p, vri_side side)
{
    return fabs(side == VRI_LOWER ? log1p(-p) : log(p));
}

static double exponential_quantile(double p, vri_side side, const double *parameters)
{
    return cumulative_hazard(p, side) / parameters[RATE];
}

static vri_scaled exponential_density(double x, const double *parameters)
{
    const double rate = parameters[RATE];
    if (x < 0)
        return vri_scaled_of(0);

    return (vri_scaled){.factor = rate, .exponent = product(x, -rate)};
}

/* Lognormal: log X is normal, with this mean and SD. */

static vri_tail lognormal_tail(double x, const double *parameters)
{
    if (x <= 0)
        return vri_tail_outside(false);

    return vri_normal_tail(standardise(log_of(x), parameters));
}

static double lognormal_quantile(double p, vri_side side, const double *parameters)
{
    return exp(normal_quantile(p, side, parameters));
}

static vri_scaled lognormal_density(double x, const double *parameters)
{
    if (x <= 0)
        return vri_scaled_of(0);

    return vri_scaled_over(normal_density_at(log_of(x), parameters), x);
}

/* Weibull: P(X > x) = exp(-H), where H = (x / scale)^shape is the cumulative hazard. */

static vri_dd weibull_log_hazard(double x, const double *parameters)
{
    const vri_dd log_ratio = vri_log_ratio(vri_dd_of(x), vri_dd_of(parameters[WEIBULL_SCALE]));
    return vri_dd_scale(log_ratio, parameters[SHAPE]);
}

static vri_tail weibull_tail(double x, const double *parameters)
{
    if (x <= 0)
        return vri_tail_outside(false);

    /* A tiny H is the lower tail itself, and its log goes on where it underflows. */
    const vri_dd log_hazard = weibull_log_hazard(x, parameters);
    const bool hazard_is_tiny = log_hazard.hi < -50;
    if (hazard_is_tiny)
        return vri_tail_from_log(VRI_LOWER, log_hazard);

    return vri_tail_from_log(VRI_UPPER, vri_dd_negate(exp_of(log_hazard)));
}

static double weibull_quantile(double p, vri_side side, const double *parameters)
{
    return parameters[WEIBULL_SCALE] * pow(cumulative_hazard(p, side), 1 / parameters[SHAPE]);
}

/* shape H exp(-H) / x */
static vri_scaled weibull_density(double x, const double *parameters)
{
    const double shape = parameters[SHAPE];
    if (x <= 0)
        return density_at_edge(x, shape, 1 / parameters[WEIBULL_SCALE]);

    const vri_dd log_hazard = weibull_log_hazard(x, parameters);
    const vri_dd hazard = exp_of(log_hazard);
    if (isinf(hazard.hi))
        return vri_scaled_of(0);

    const vri_scaled numerator = {.factor = shape, .exponent = vri_dd_sub(log_hazard, hazard)};
    return vri_scaled_over(numerator, x);
}

/* Uniform. Distances are taken from the nearer end, where they have their digits. */

static double uniform_width(const double *parameters)
{
    return parameters[MAXIMUM] - parameters[MINIMUM];
}

static vri_tail uniform_tail(double x, const double *parameters)
{
    const double below = x - parameters[MINIMUM];
    const double above = parameters[MAXIMUM] - x;

    const vri_side nearer_side = below < above ? VRI_LOWER : VRI_UPPER;
    const double distance = fmax(fmin(below, above), 0);
    return vri_tail_of(nearer_side, distance / uniform_width(parameters));
}

static double uniform_quantile(double p, vri_side side, const double *parameters)
{
    const double distance = fmin(p, 1 - p) * uniform_width(parameters);
    const bool is_nearer_minimum = (p < 0.5) == (side == VRI_LOWER);

    return is_nearer_minimum ? parameters[MINIMUM] + distance : parameters[MAXIMUM] - distance;
}

static vri_scaled uniform_density(double x, const double *parameters)
{
    const bool is_outside = x < parameters[MINIMUM] || x > parameters[MAXIMUM];
    return vri_scaled_of(is_outside ? 0 : 1 / uniform_width(parameters));
}

/* Binomial: P(X = x) = p^x (1 - p)^(n - x) / ((n + 1) B(x + 1, n - x + 1)). */

static double binomial_quantile(double p, vri_side side, const double *parameters)
{
    const double most = parameters[PROBABILITY] > 0 ? parameters[SIZE] : 0;
    return vri_whole_quantile(vri_binomial_tail, parameters, p, side, most);
}

static vri_scaled binomial_density(double x, const double *parameters)
{
    const double n = parameters[SIZE];
    const double p = parameters[PROBABILITY];

    if (x < 0 || x > n || x != floor(x))
        return vri_scaled_of(0);

    const bool is_constant = n * p == 0 || p == 1;
    if (is_constant)
        return vri_scaled_of(x == n * p ? 1 : 0);

    const vri_scaled term = vri_beta_term(x + 1, n - x + 1, vri_dd_of(p), vri_two_sum(1, -p));
    return vri_scaled_over(term, p * (1 - p) * (n + 1));
}

static double binomial_draw(vri_random *random, const double *parameters)
{
    return vri_random_binomial(random, parameters[SIZE], parameters[PROBABILITY]);
}

/* Poisson: P(X = x) = mean^x exp(-mean) / x!. */

static const double impossible_count = 1e100; /* at any mean that is allowed */

/* There are at most x arrivals if the wait for the next one, a gamma variable, exceeds the mean. */
static vri_tail poisson_tail(double x, const double *parameters)
{
    if (x < 0 || x > impossible_count)
        return vri_tail_outside(x > 0);

    const vri_tail wait = vri_gamma_tail(floor(x) + 1, vri_dd_of(parameters[MEAN]));
    return (vri_tail){.side = vri_other_side(wait.side), .size = wait.size};
}

static double poisson_quantile(double p, vri_side side, const double *parameters)
{
    const double most = parameters[MEAN] > 0 ? INFINITY : 0;
    return vri_whole_quantile(poisson_tail, parameters, p, side, most);
}

static vri_scaled poisson_density(double x, const double *parameters)
{
    const double mean = parameters[MEAN];

    if (x < 0 || x > impossible_count || x != floor(x))
        return vri_scaled_of(0);
    if (mean == 0)
        return vri_scaled_of(x == 0 ? 1 : 0);

    return vri_scaled_over(vri_gamma_term(x + 1, vri_dd_of(mean)), mean);
}

static double poisson_draw(vri_random *random, const double *parameters)
{
    return vri_random_poisson(random, parameters[MEAN]);
}

/* The studentised range, and the noncentral t and F. */

static double range_quantile(double p, vri_side side, const double *parameters)
{
    return vri_range_quantile(p, parameters[GROUPS], parameters[RANGE_DF], side);
}

static double noncentral_t_quantile(double p, vri_side side, const double *parameters)
{
    if (p == 0 || p == 1)
        return vri_normal_quantile(p, side); /* an infinity */

    const double ncp = parameters[T_NCP];
    const double guess = fabs(ncp) + 1;

    const vri_tails at_zero = vri_normal_tails(-ncp);
    const bool is_positive = side == VRI_LOWER ? p >= at_zero.lower : p <= at_zero.upper;
    if (is_positive)
        return vri_positive_quantile(vri_noncentral_t_tail, parameters, p, side, guess);

    /* -T has the opposite ncp. */
    const double mirrored[] = {[DF] = parameters[DF], [T_NCP] = -ncp};
    return -vri_positive_quantile(vri_noncentral_t_tail, mirrored, p, vri_other_side(side), guess);
}

static double noncentral_f_quantile(double p, vri_side side, const double *parameters)
{
    const double numerator_mean = 1 + parameters[F_NCP] / parameters[DF1];
    return vri_positive_quantile(vri_noncentral_f_tail, parameters, p, side, numerator_mean);
}

/* The table. The ranges are those over which the functions keep their accuracy. */

/* clang-format off */
#define REQUIRED(title, low, high) {.name = (title), .range = VRI_BETWEEN(low, high), .preset = NAN}
#define COUNT(title, low, high) \
    {.name = (title), .range = VRI_BETWEEN(low, high), .preset = NAN, .whole = true}
#define LOCATION(title, value) \
    {.name = (title), .range = VRI_BETWEEN(-1e300, 1e300), .preset = (value)}
#define ANY_SCALE(title) {.name = (title), .range = VRI_POSITIVE, .preset = 1}
#define ANY_SHAPE(title) REQUIRED(title, 1e-100, 1e15)

const vri_family vri_families[] = {
    [VR_DIST_NORMAL] = {
        .title = "normal",
        .parameters = {LOCATION("mean", 0), ANY_SCALE("sd")},
        .tail = normal_tail,
        .quantile = normal_quantile,
        .density = normal_density,
    },
    [VR_DIST_T] = {
        .title = "t",
        .parameters = {REQUIRED("df", 1e-100, INFINITY)},
        .tail = vri_t_tail,
        .quantile = t_quantile,
        .density = t_density,
        .draw = t_draw,
    },
    [VR_DIST_CHISQ] = {
        .title = "chi-square",
        .parameters = {ANY_SHAPE("df")},
        .tail = vri_chisq_tail,
        .quantile = chisq_quantile,
        .density = chisq_density,
        .draw = chisq_draw,
    },
    [VR_DIST_F] = {
        .title = "F",
        .parameters = {ANY_SHAPE("df1"), ANY_SHAPE("df2")},
        .tail = vri_f_tail,
        .quantile = f_quantile,
        .density = f_density,
        .draw = f_draw,
    },
    [VR_DIST_BETA] = {
        .title = "beta",
        .parameters = {ANY_SHAPE("shape1"), ANY_SHAPE("shape2")},
        .tail = vri_unit_beta_tail,
        .quantile = beta_quantile,
        .density = beta_density,
        .draw = beta_draw,
    },
    [VR_DIST_GAMMA] = {
        .title = "gamma",
        .parameters = {ANY_SHAPE("shape"), ANY_SCALE("rate")},
        .tail = gamma_tail,
        .quantile = gamma_quantile,
        .density = gamma_density,
        .draw = gamma_draw,
    },
    [VR_DIST_EXPONENTIAL] = {
        .title = "exponential",
        .parameters = {ANY_SCALE("rate")},
        .tail = exponential_tail,
        .quantile = exponential_quantile,
        .density = exponential_density,
    },
    [VR_DIST_LOGNORMAL] = {
        .title = "lognormal",
        .parameters = {LOCATION("meanlog", 0), ANY_SCALE("sdlog")},
        .tail = lognormal_tail,
        .quantile = lognormal_quantile,
        .density = lognormal_density,
    },
    [VR_DIST_WEIBULL] = {
        .title = "Weibull",
        .parameters = {ANY_SHAPE("shape"), ANY_SCALE("scale")},
        .tail = weibull_tail,
        .quantile = weibull_quantile,
        .density = weibull_density,
    },
    [VR_DIST_UNIFORM] = {
        .title = "uniform",
        .parameters = {LOCATION("min", 0), LOCATION("max", 1)},
        .tail = uniform_tail,
        .quantile = uniform_quantile,
        .density = uniform_density,
    },
    [VR_DIST_BINOMIAL] = {
        .title = "binomial",
        .parameters = {COUNT("size", 0, 1e15), REQUIRED("prob", 0, 1)},
        .tail = vri_binomial_tail,
        .quantile = binomial_quantile,
        .density = binomial_density,
        .draw = binomial_draw,
        .discrete = true,
    },
    [VR_DIST_POISSON] = {
        .title = "Poisson",
        .parameters = {REQUIRED("mean", 0, 1e15)},
        .tail = poisson_tail,
        .quantile = poisson_quantile,
        .density = poisson_density,
        .draw = poisson_draw,
        .discrete = true,
    },
    [VR_DIST_RANGE] = {
        .title = "studentised range",
        .parameters = {COUNT("groups", 2, 1e6), REQUIRED("df", 0.1, INFINITY)},
        .tail = vri_range_tail,
        .quantile = range_quantile,
    },
    [VR_DIST_NONCENTRAL_T] = {
        .title = "noncentral t",
        .parameters = {REQUIRED("df", 0.1, INFINITY), REQUIRED("ncp", -1e4, 1e4)},
        .tail = vri_noncentral_t_tail,
        .quantile = noncentral_t_quantile,
    },
    [VR_DIST_NONCENTRAL_F] = {
        .title = "noncentral F",
        .parameters = {REQUIRED("df1", 0.1, 1e9), REQUIRED("df2", 0.1, 1e9),
                       REQUIRED("ncp", 0, 1e9)},
        .tail = vri_noncentral_f_tail,
        .quantile = noncentral_f_quantile,
    },
};
/* clang-format on */
