/* The mathematics of each distribution, and the table of them. `a` holds the parameters. */
#include "probability/draws.h"
#include "probability/family.h"

/* The double-double operations give NaN where a plain one overflows. */
static vri_dd product(double x, double y)
{
    return isinf(x * y) ? vri_dd_of(x * y) : vri_two_product(x, y);
}

static vri_dd standardise(vri_dd x, const double *a)
{
    const double rough = (x.hi - a[0]) / a[1];
    return isinf(rough) ? vri_dd_of(rough)
                        : vri_dd_div(vri_dd_sub(x, vri_dd_of(a[0])), vri_dd_of(a[1]));
}

static vri_dd log_of(double x)
{
    return vri_log_ratio(vri_dd_of(x), vri_dd_of(1));
}

/* A density that behaves as x^(shape - 1) near 0, for x <= 0. */
static vri_scaled density_at_edge(double x, double shape, double if_flat)
{
    return vri_scaled_of(x < 0 || shape > 1 ? 0 : shape < 1 ? INFINITY : if_flat);
}

static double exponential_quantile_at_rate_1(double p, vri_side side)
{
    return fabs(side == VRI_LOWER ? log1p(-p) : log(p));
}

static vri_tail normal_tail(double x, const double *a)
{
    return vri_normal_tail(standardise(vri_dd_of(x), a));
}

static double normal_quantile(double p, vri_side side, const double *a)
{
    return a[0] + a[1] * vri_normal_quantile(p, side);
}

static vri_scaled normal_density(double x, const double *a)
{
    return vri_scaled_over(vri_normal_density(standardise(vri_dd_of(x), a)), a[1]);
}

static double t_quantile(double p, vri_side side, const double *a)
{
    return vri_t_quantile(p, a[0], side);
}

static vri_scaled t_density(double x, const double *a)
{
    if (a[0] > 1e22)
        return vri_normal_density(vri_dd_of(x));
    /* It is flat inside the first bound, and a pure power beyond the second. */
    const double t = fmin(fmax(fabs(x), 1e-70), 1e100);
    vri_scaled density =
        vri_scaled_over(vri_beta_term(a[0] / 2, 0.5, vri_dd_of(a[0]), vri_two_product(t, t)), t);
    if (t < fabs(x))
        density.exponent =
            vri_dd_add(density.exponent, vri_dd_mul(vri_log_ratio(vri_dd_of(t), vri_dd_of(fabs(x))),
                                                    vri_two_sum(a[0], 1)));
    return density;
}

static double t_draw(vri_random *random, const double *a)
{
    const double z = vri_random_normal(random);
    return a[0] > 1e22 ? z : z * exp((log(a[0] / 2) - vri_random_log_gamma(random, a[0] / 2)) / 2);
}

static vri_tail gamma_tail(double x, const double *a)
{
    return vri_gamma_tail(a[0], product(x, a[1]));
}

static double gamma_quantile(double p, vri_side side, const double *a)
{
    return vri_positive_quantile(gamma_tail, a, p, side, a[0] / a[1]);
}

static vri_scaled gamma_density(double x, const double *a)
{
    if (x * a[1] <= 0)
        return density_at_edge(x, a[0], a[1]);
    return isinf(x * a[1]) ? vri_scaled_of(0)
                           : vri_scaled_over(vri_gamma_term(a[0], product(x, a[1])), x);
}

static double gamma_draw(vri_random *random, const double *a)
{
    return exp(vri_random_log_gamma(random, a[0])) / a[1];
}

static double chisq_quantile(double p, vri_side side, const double *a)
{
    return vri_chisq_quantile(p, a[0], side);
}

static vri_scaled chisq_density(double x, const double *a)
{
    return gamma_density(x, (const double[]){a[0] / 2, 0.5});
}

static double chisq_draw(vri_random *random, const double *a)
{
    return gamma_draw(random, (const double[]){a[0] / 2, 0.5});
}

static double f_quantile(double p, vri_side side, const double *a)
{
    return vri_f_quantile(p, a[0], a[1], side);
}

static vri_scaled f_density(double x, const double *a)
{
    if (x <= 0)
        return density_at_edge(x, a[0] / 2, 1);
    const vri_odds odds = vri_f_odds(x, a);
    return vri_scaled_over(vri_beta_term(a[0] / 2, a[1] / 2, odds.u, odds.v), x);
}

static double f_draw(vri_random *random, const double *a)
{
    const double numerator = vri_random_log_gamma(random, a[0] / 2);
    return exp(numerator - vri_random_log_gamma(random, a[1] / 2)) * a[1] / a[0];
}

static double beta_quantile(double p, vri_side side, const double *a)
{
    return vri_beta_quantile(p, a[0], a[1], side);
}

static vri_scaled beta_density(double x, const double *a)
{
    if (x <= 0 || x >= 1)
        return x <= 0 ? density_at_edge(x, a[0], a[1]) : density_at_edge(1 - x, a[1], a[0]);
    return vri_scaled_over(vri_beta_term(a[0], a[1], vri_dd_of(x), vri_two_sum(1, -x)),
                           x * (1 - x));
}

static double beta_draw(vri_random *random, const double *a)
{
    return vri_random_beta(random, a[0], a[1]);
}

static vri_tail exponential_tail(double x, const double *a)
{
    return (vri_tail){VRI_UPPER, {1, product(fmax(x, 0), -a[0])}};
}

static double exponential_quantile(double p, vri_side side, const double *a)
{
    return exponential_quantile_at_rate_1(p, side) / a[0];
}

static vri_scaled exponential_density(double x, const double *a)
{
    return x < 0 ? vri_scaled_of(0) : (vri_scaled){a[0], product(x, -a[0])};
}

static vri_tail lognormal_tail(double x, const double *a)
{
    return x > 0 ? vri_normal_tail(standardise(log_of(x), a)) : vri_tail_of(VRI_LOWER, 0);
}

static double lognormal_quantile(double p, vri_side side, const double *a)
{
    return exp(normal_quantile(p, side, a));
}

static vri_scaled lognormal_density(double x, const double *a)
{
    if (x <= 0)
        return vri_scaled_of(0);
    return vri_scaled_over(vri_scaled_over(vri_normal_density(standardise(log_of(x), a)), a[1]), x);
}

static vri_dd weibull_log_hazard(double x, const double *a)
{
    return vri_dd_scale(vri_log_ratio(vri_dd_of(x), vri_dd_of(a[1])), a[0]);
}

/* One Newton step gives the digits that exp() leaves out. */
static vri_dd exp_of(vri_dd x)
{
    const double y = exp(x.hi);
    return y == 0 || isinf(y) ? vri_dd_of(y) : vri_fast_two_sum(y, y * vri_dd_sub(x, log_of(y)).hi);
}

static vri_tail weibull_tail(double x, const double *a)
{
    if (x <= 0)
        return vri_tail_of(VRI_LOWER, 0);
    const vri_dd log_hazard = weibull_log_hazard(x, a);
    return log_hazard.hi < -50 ? (vri_tail){VRI_LOWER, {1, log_hazard}}
                               : (vri_tail){VRI_UPPER, {1, vri_dd_negate(exp_of(log_hazard))}};
}

static double weibull_quantile(double p, vri_side side, const double *a)
{
    return a[1] * pow(exponential_quantile_at_rate_1(p, side), 1 / a[0]);
}

static vri_scaled weibull_density(double x, const double *a)
{
    if (x <= 0)
        return density_at_edge(x, a[0], 1 / a[1]);
    const vri_dd log_hazard = weibull_log_hazard(x, a), hazard = exp_of(log_hazard);
    return isinf(hazard.hi)
               ? vri_scaled_of(0)
               : vri_scaled_over((vri_scaled){a[0], vri_dd_sub(log_hazard, hazard)}, x);
}

static vri_tail uniform_tail(double x, const double *a)
{
    const double below = x - a[0], above = a[1] - x;
    return vri_tail_of(below < above ? VRI_LOWER : VRI_UPPER,
                       fmax(fmin(below, above), 0) / (a[1] - a[0]));
}

static double uniform_quantile(double p, vri_side side, const double *a)
{
    const double distance = fmin(p, 1 - p) * (a[1] - a[0]);
    return (p < 0.5) == (side == VRI_LOWER) ? a[0] + distance : a[1] - distance;
}

static vri_scaled uniform_density(double x, const double *a)
{
    return vri_scaled_of(x < a[0] || x > a[1] ? 0 : 1 / (a[1] - a[0]));
}

static double binomial_quantile(double p, vri_side side, const double *a)
{
    return vri_whole_quantile(vri_binomial_tail, a, p, side, a[1] > 0 ? a[0] : 0);
}

static vri_scaled binomial_density(double x, const double *a)
{
    const double n = a[0], p = a[1];
    if (x < 0 || x > n || x != floor(x) || n * p == 0 || p == 1)
        return vri_scaled_of(x == n * p && x == floor(x));
    return vri_scaled_over(vri_beta_term(x + 1, n - x + 1, vri_dd_of(p), vri_two_sum(1, -p)),
                           p * (1 - p) * (n + 1));
}

static double binomial_draw(vri_random *random, const double *a)
{
    return vri_random_binomial(random, a[0], a[1]);
}

static vri_tail poisson_tail(double x, const double *a)
{
    if (x < 0 || x > 1e100)
        return vri_tail_of(VRI_LOWER, x > 0);
    const vri_tail waiting = vri_gamma_tail(floor(x) + 1, vri_dd_of(a[0]));
    return (vri_tail){vri_other_side(waiting.side), waiting.size};
}

static double poisson_quantile(double p, vri_side side, const double *a)
{
    return vri_whole_quantile(poisson_tail, a, p, side, a[0] > 0 ? INFINITY : 0);
}

static vri_scaled poisson_density(double x, const double *a)
{
    if (x < 0 || x > 1e100 || x != floor(x) || a[0] == 0)
        return vri_scaled_of(x == 0);
    return vri_scaled_over(vri_gamma_term(x + 1, vri_dd_of(a[0])), a[0]);
}

static double poisson_draw(vri_random *random, const double *a)
{
    return vri_random_poisson(random, a[0]);
}

static double range_quantile(double p, vri_side side, const double *a)
{
    return vri_range_quantile(p, a[0], a[1], side);
}

/* A negative quantile is the positive one of the mirror image. */
static double noncentral_t_quantile(double p, vri_side side, const double *a)
{
    const vri_tails at_zero = vri_normal_tails(-a[1]);
    const double guess = fabs(a[1]) + 1;
    if (p == 0 || p == 1)
        return vri_normal_quantile(p, side);
    if (side == VRI_LOWER ? p >= at_zero.lower : p <= at_zero.upper)
        return vri_positive_quantile(vri_noncentral_t_tail, a, p, side, guess);
    return -vri_positive_quantile(vri_noncentral_t_tail, (const double[]){a[0], -a[1]}, p,
                                  vri_other_side(side), guess);
}

static double noncentral_f_quantile(double p, vri_side side, const double *a)
{
    return vri_positive_quantile(vri_noncentral_f_tail, a, p, side, 1 + a[2] / a[0]);
}

/* clang-format off */
#define LOCATION(name, preset) {name, VRI_BETWEEN(-1e300, 1e300), preset, false}
#define SCALE(name) {name, VRI_POSITIVE, 1, false}
#define SHAPE(name) {name, VRI_BETWEEN(1e-100, 1e15), NAN, false}
#define T_DF(least) {"df", VRI_BETWEEN(least, INFINITY), NAN, false}

const vri_family vri_families[] = {
    {"normal", normal_tail, normal_quantile, normal_density, NULL,
     {LOCATION("mean", 0), SCALE("sd")}, false},
    {"t", vri_t_tail, t_quantile, t_density, t_draw, {T_DF(1e-100)}, false},
    {"chi-square", vri_chisq_tail, chisq_quantile, chisq_density, chisq_draw, {SHAPE("df")}, false},
    {"F", vri_f_tail, f_quantile, f_density, f_draw, {SHAPE("df1"), SHAPE("df2")}, false},
    {"beta", vri_unit_beta_tail, beta_quantile, beta_density, beta_draw,
     {SHAPE("shape1"), SHAPE("shape2")}, false},
    {"gamma", gamma_tail, gamma_quantile, gamma_density, gamma_draw,
     {SHAPE("shape"), SCALE("rate")}, false},
    {"exponential", exponential_tail, exponential_quantile, exponential_density, NULL,
     {SCALE("rate")}, false},
    {"lognormal", lognormal_tail, lognormal_quantile, lognormal_density, NULL,
     {LOCATION("meanlog", 0), SCALE("sdlog")}, false},
    {"Weibull", weibull_tail, weibull_quantile, weibull_density, NULL,
     {SHAPE("shape"), SCALE("scale")}, false},
    {"uniform", uniform_tail, uniform_quantile, uniform_density, NULL,
     {LOCATION("min", 0), LOCATION("max", 1)}, false},
    {"binomial", vri_binomial_tail, binomial_quantile, binomial_density, binomial_draw,
     {{"size", VRI_BETWEEN(0, 1e15), NAN, true}, {"prob", VRI_BETWEEN(0, 1), NAN, false}}, true},
    {"Poisson", poisson_tail, poisson_quantile, poisson_density, poisson_draw,
     {{"mean", VRI_BETWEEN(0, 1e15), NAN, false}}, true},
    {"studentised range", vri_range_tail, range_quantile, NULL, NULL,
     {{"groups", VRI_BETWEEN(2, 1e6), NAN, true}, T_DF(0.1)}, false},
    {"noncentral t", vri_noncentral_t_tail, noncentral_t_quantile, NULL, NULL,
     {T_DF(0.1), {"ncp", VRI_BETWEEN(-1e4, 1e4), NAN, false}}, false},
    {"noncentral F", vri_noncentral_f_tail, noncentral_f_quantile, NULL, NULL,
     {{"df1", VRI_BETWEEN(0.1, 1e9), NAN, false}, {"df2", VRI_BETWEEN(0.1, 1e9), NAN, false},
      {"ncp", VRI_BETWEEN(0, 1e9), NAN, false}}, false},
};
/* clang-format on */
