/* Distributions whose tails are averages of simpler tails. Every term is positive and is kept as a
 * log, so a small tail keeps its digits. */
#include "kernel/optimise/peak.h"
#include "probability/distributions.h"

typedef struct mixture {
    double x;
    const double *parameters;
    vri_side side;
    double df;                  /* of the estimated SD that x is in units of */
    vri_tail_function known_sd; /* the tail if that estimate were exact */
} mixture;

static vri_tail tail_from_log(vri_side side, double log_p)
{
    return (vri_tail){side, {1, {log_p > 0 ? 0 : log_p, 0}}};
}

/* Tries the side that the caller expects to be smaller, and then the other if it was not. */
static vri_tail smaller_tail(double (*log_tail)(mixture *), mixture m)
{
    double log_p = log_tail(&m);
    if (!(log_p < -0.1)) {
        m.side = vri_other_side(m.side);
        log_p = log_tail(&m);
    }
    return tail_from_log(m.side, log_p);
}

/* exp(x) - 1 - x */
static double exp_remainder(double x)
{
    if (fabs(x) > 0.25)
        return expm1(x) - x;
    double series = 1;
    for (int k = 13; k > 2; k--)
        series = 1 + series * x / k;
    return series * x * x / 2;
}

/* At u = log(s / sigma), less a constant. For a vast x, the origin moves to where the log of the
 * tail is still finite. */
static double studentised_term(double u, void *user)
{
    const mixture *m = user;
    if (fabs(m->x) > 1e100)
        u += log(1e100 / fabs(m->x));
    const double x = copysign(fmin(fabs(m->x) * exp(u), 1e150), m->x);
    return vri_tail_log(m->known_sd(x, m->parameters), m->side) - m->df / 2 * exp_remainder(2 * u);
}

static double log_studentised_tail(mixture *m)
{
    return log(2 * vri_gamma_term(m->df / 2, vri_dd_of(m->df / 2)).factor) +
           vri_integrate_peak(studentised_term, m, fmin(1 / sqrt(m->df), 1));
}

static vri_tail studentised_tail(vri_tail_function known_sd, double x, const double *parameters,
                                 double df)
{
    if (isnan(x) || !(df > 0))
        return vri_tail_of(VRI_LOWER, NAN);
    const vri_tail limit = known_sd(x, parameters);
    if (df > 1e22 || x == 0 || isinf(x))
        return limit;
    return smaller_tail(log_studentised_tail, (mixture){x, parameters, limit.side, df, known_sd});
}

static vri_tail shifted_normal_tail(double x, const double *shift)
{
    return vri_normal_tail(vri_dd_of(x - *shift));
}

vri_tail vri_noncentral_t_tail(double t, const double *df_and_ncp)
{
    if (!isfinite(df_and_ncp[1]))
        return vri_tail_of(VRI_LOWER,
                           isfinite(t) && !isnan(df_and_ncp[1]) ? df_and_ncp[1] < 0 : NAN);
    return studentised_tail(shifted_normal_tail, t, df_and_ncp + 1, df_and_ncp[0]);
}

static double normal_upper(double z)
{
    return erfc(z * M_SQRT1_2) / 2;
}

/* The normal probability of an interval. A narrow one needs the series about its middle. */
static double normal_interval(double middle, double width)
{
    if (width > 0.05)
        return normal_upper(fabs(middle) - width / 2) - normal_upper(fabs(middle) + width / 2);
    const double m = middle * middle, w = width * width;
    const double series =
        (m - 1) / 24 + w * ((m * (m - 6) + 3) / 1920 + w * (m * (m * (m - 15) + 45) - 15) / 322560);
    return width * exp(-m / 2) / sqrt(2 * M_PI) * (1 + w * series);
}

/* The chance that `others` normal values all exceed z, and are not all within w of it. */
static double spills_over(double z, double w, double others)
{
    const double above = normal_upper(z);
    return above > 0 ? pow(above, others) * -expm1(others * log1p(-normal_upper(z + w) / above))
                     : 0;
}

/* The range of normal values, as an integral over the least of them: David and Nagaraja (2003),
 * "Order statistics", section 2.3. */
static vri_tail normal_range_tail(double w, const double *groups)
{
    const double k = *groups;
    if (w <= 0)
        return vri_tail_of(VRI_LOWER, 0);
    if (w > 30) { /* two pairs are never both so far apart */
        vri_tail tail = vri_normal_tail(vri_dd_of(w * M_SQRT1_2));
        tail.size.factor *= k * (k - 1);
        return tail;
    }
    const double central = normal_interval(0, w);
    if (central == 0)
        return vri_tail_of(VRI_LOWER, 0);
    const bool narrow = k * log(central) < -2 * M_LN2; /* roughly, below the median */
    /* The step follows the width of the peak, which narrows as the groups grow. */
    const double bend = narrow ? (k - 1) * w * exp(-w * w / 8) / (sqrt(2 * M_PI) * central) : 0;
    const double step = fmin(0.3 / sqrt(2 * log(k)), 0.5 / sqrt(1 + bend));
    double sum = 0;
    for (int sign = -1; sign <= 1; sign += 2)
        for (int i = 0;; i++) {
            const double middle = sign * (i + 0.5) * step, z = middle - w / 2;
            const double term =
                exp(-z * z / 2) * (narrow ? pow(normal_interval(middle, w) / central, k - 1)
                                          : spills_over(z, w, k - 1));
            sum += term;
            if (!(term > 1e-17 * sum))
                break;
        }
    return (vri_tail){narrow ? VRI_LOWER : VRI_UPPER,
                      {k * sum * step / sqrt(2 * M_PI), {narrow ? (k - 1) * log(central) : 0, 0}}};
}

vri_tail vri_range_tail(double q, const double *groups_and_df)
{
    if (!(groups_and_df[0] >= 2 && groups_and_df[0] <= 1e7))
        return vri_tail_of(VRI_LOWER, NAN);
    return studentised_tail(normal_range_tail, q < 0 ? 0 : q, groups_and_df, groups_and_df[1]);
}

/* The noncentral F is a Poisson mixture of betas: Abramowitz and Stegun 26.6.20. */
static double poisson_term(double j, const mixture *m)
{
    const double *df = m->parameters, mean = df[2] / 2;
    const vri_odds odds = vri_f_odds(m->x, df);
    return vri_scaled_log(vri_scaled_over(vri_gamma_term(j + 1, vri_dd_of(mean)), mean)) +
           vri_tail_log(vri_beta_tail(df[0] / 2 + j, df[1] / 2, odds.u, odds.v), m->side);
}

static double poisson_index(double u, const mixture *m)
{
    return fmin((m->parameters[2] / 2 + 1) * exp(u), 1e15);
}

static double poisson_term_at_log(double u, void *user)
{
    return poisson_term(poisson_index(u, user), user);
}

static double log_poisson_mixture(mixture *m)
{
    const double width = 1 / sqrt(m->parameters[2] / 2 + 1);
    const double mode = round(poisson_index(vri_find_peak(poisson_term_at_log, m, width), m));
    const double top = poisson_term(mode, m);
    if (!(top > -1e12))
        return top;
    /* Under a wide peak, every few terms give the sum as well as all do. */
    const double stride = fmax(floor(sqrt(mode) / 4), 1);
    double sum = 1;
    for (int sign = -1; sign <= 1; sign += 2)
        for (int i = 1; i < 1000 && mode + sign * i * stride >= 0; i++) {
            const double term = exp(poisson_term(mode + sign * i * stride, m) - top);
            sum += term;
            if (!(term > 1e-17))
                break;
        }
    return top + log(sum * stride);
}

vri_tail vri_noncentral_f_tail(double f, const double *dfs_and_ncp)
{
    const double ncp = dfs_and_ncp[2];
    const vri_tail central = vri_f_tail(f, dfs_and_ncp);
    if (isnan(central.size.factor) || !(ncp >= 0))
        return vri_tail_of(VRI_LOWER, NAN);
    if (ncp < 1e-300 || f <= 0 || isinf(f))
        return central;
    if (ncp > 1e15) /* the numerator no longer varies */
        return vri_tail_of(
            VRI_LOWER,
            vri_chisq_tails(dfs_and_ncp[1] * (1 + ncp / dfs_and_ncp[0]) / f, dfs_and_ncp[1]).upper);
    const vri_side side = f < 1 + ncp / dfs_and_ncp[0] ? VRI_LOWER : VRI_UPPER;
    return smaller_tail(log_poisson_mixture,
                        (mixture){.x = f, .parameters = dfs_and_ncp, .side = side});
}

vri_tails vri_range_tails(double q, double groups, double df)
{
    return vri_tails_of(vri_range_tail(q, (const double[]){groups, df}));
}

double vri_range_quantile(double p, double groups, double df, vri_side side)
{
    /* Bonferroni's bound is a close guess in the upper tail. */
    const double upper = side == VRI_UPPER ? p : 1 - p;
    const double guess = M_SQRT2 * vri_t_quantile(upper / (groups * (groups - 1)), df, VRI_UPPER);
    if (!(groups >= 2 && df > 0))
        return NAN;
    return vri_positive_quantile(vri_range_tail, (const double[]){groups, df}, p, side,
                                 fmax(guess, 0.1));
}

vri_tails vri_noncentral_t_tails(double t, double df, double ncp)
{
    return vri_tails_of(vri_noncentral_t_tail(t, (const double[]){df, ncp}));
}

vri_tails vri_noncentral_f_tails(double f, double df1, double df2, double ncp)
{
    return vri_tails_of(vri_noncentral_f_tail(f, (const double[]){df1, df2, ncp}));
}
