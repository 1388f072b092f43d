/* The tails of the noncentral t and F distributions, which give the power of tests.
 *
 * The noncentral t is (Z + ncp) / S: a shifted normal, studentised (mixture.h). The noncentral F is
 * a Poisson mixture of betas (Abramowitz and Stegun 26.6.20):
 *
 *     P(F <= f) = sum over j of Poisson(j; ncp / 2) I_x(df1 / 2 + j, df2 / 2)
 *
 * where I is the incomplete beta function, and x = df1 f / (df1 f + df2). */
#include "kernel/optimise/peak.h"
#include "probability/distributions.h"
#include "probability/mixture.h"

static vri_tail shifted_normal_tail(double x, const double *shift)
{
    return vri_normal_tail(vri_dd_of(x - *shift));
}

vri_tail vri_noncentral_t_tail(double t, const double *df_and_ncp)
{
    const double df = df_and_ncp[0];
    const double ncp = df_and_ncp[1];

    if (isnan(ncp))
        return vri_undefined_tail();
    if (isinf(ncp))
        return isfinite(t) ? vri_tail_outside(ncp < 0) : vri_undefined_tail();

    return vri_studentised_tail(shifted_normal_tail, t, &ncp, df);
}

vri_tails vri_noncentral_t_tails(double t, double df, double ncp)
{
    const double df_and_ncp[] = {df, ncp};
    return vri_tails_of(vri_noncentral_t_tail(t, df_and_ncp));
}

typedef struct poisson_mixture {
    double df1;
    double df2;
    double mean; /* of the Poisson weights */
    vri_odds odds;
    vri_side side;
} poisson_mixture;

/* The log of term j of the sum. It is smooth in j, which need not be whole. */
static double log_term(const poisson_mixture *mixture, double j)
{
    const vri_scaled weight =
        vri_scaled_over(vri_gamma_term(j + 1, vri_dd_of(mixture->mean)), mixture->mean);
    const vri_tail beta =
        vri_beta_tail(mixture->df1 / 2 + j, mixture->df2 / 2, mixture->odds.u, mixture->odds.v);

    return vri_scaled_log(weight) + vri_tail_log(beta, mixture->side);
}

/* The search for the largest term is on the scale u = log(j / (mean + 1)). */
static double index_at(const poisson_mixture *mixture, double u)
{
    const double largest_index = 1e15;
    return fmin((mixture->mean + 1) * exp(u), largest_index);
}

static double log_term_at(double u, void *mixture)
{
    return log_term(mixture, index_at(mixture, u));
}

/* Sums outward from the largest term, which in a far tail lies far from the Poisson mean. */
static double log_poisson_mixture(void *user, vri_side side)
{
    enum { MOST_TERMS_A_SIDE = 1000 };
    const double negligible = 1e-17;
    const double least_log_worth_summing = -1e12;

    poisson_mixture *mixture = user;
    mixture->side = side;

    const double peak_width = 1 / sqrt(mixture->mean + 1);
    const double mode = round(index_at(mixture, vri_find_peak(log_term_at, mixture, peak_width)));
    const double log_largest = log_term(mixture, mode);
    if (!(log_largest > least_log_worth_summing))
        return log_largest;

    /* Under a wide peak, four terms to a standard deviation give the sum as well as all do. */
    const double stride = fmax(floor(sqrt(mode) / 4), 1);
    double sum = 1; /* in units of the largest term */

    for (int direction = -1; direction <= 1; direction += 2) {
        for (int i = 1; i < MOST_TERMS_A_SIDE; i++) {
            const double j = mode + direction * i * stride;
            if (!(j >= 0))
                break;

            const double term = exp(log_term(mixture, j) - log_largest);
            sum += term;
            if (!(term > negligible))
                break;
        }
    }
    return log_largest + log(sum * stride);
}

vri_tail vri_noncentral_f_tail(double f, const double *dfs_and_ncp)
{
    const double negligible_ncp = 1e-300;
    const double vast_ncp = 1e15;

    const double df1 = dfs_and_ncp[0];
    const double df2 = dfs_and_ncp[1];
    const double ncp = dfs_and_ncp[2];

    const vri_tail central = vri_f_tail(f, dfs_and_ncp);
    if (isnan(central.size.factor) || !(ncp >= 0))
        return vri_undefined_tail();
    if (ncp < negligible_ncp || f <= 0 || isinf(f))
        return central;

    /* With a vast ncp, only the denominator of F varies. */
    const double numerator_mean = 1 + ncp / df1;
    if (ncp > vast_ncp)
        return vri_tail_of(VRI_LOWER, vri_chisq_tails(df2 * numerator_mean / f, df2).upper);

    poisson_mixture mixture = {
        .df1 = df1,
        .df2 = df2,
        .mean = ncp / 2,
        .odds = vri_f_odds(f, dfs_and_ncp),
    };
    const vri_side likely_side = f < numerator_mean ? VRI_LOWER : VRI_UPPER;
    return vri_smaller_tail(log_poisson_mixture, &mixture, likely_side);
}

vri_tails vri_noncentral_f_tails(double f, double df1, double df2, double ncp)
{
    const double dfs_and_ncp[] = {df1, df2, ncp};
    return vri_tails_of(vri_noncentral_f_tail(f, dfs_and_ncp));
}
