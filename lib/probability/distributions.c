/* The tails of the normal, t, chi-square, F, beta and binomial distributions. All but the first are
 * cases of the incomplete gamma function P(a, x) or the incomplete beta function I_x(a, b). Numbers
 * such as 26.2.12 are those of formulas in Abramowitz and Stegun (1964), "Handbook of mathematical
 * functions". */
#include "probability/distributions.h"

/* exp(-z^2 / 2) / sqrt(2 pi) */
vri_scaled vri_normal_density(vri_dd z)
{
    /* A double-double square would overflow into NaN, and a plain one into infinity. */
    const bool is_vast = fabs(z.hi) > 1e150;

    return (vri_scaled){
        .factor = M_2_SQRTPI * M_SQRT1_2 / 2,
        .exponent = is_vast ? vri_dd_of(-z.hi / 2 * z.hi) : vri_dd_scale(vri_dd_mul(z, z), -0.5),
    };
}

/* The asymptotic series 26.2.12: density(z) / |z| * (1 - 1 / z^2 + 1 * 3 / z^4 - ...) */
static vri_scaled far_normal_tail(vri_dd z)
{
    enum { LAST_ODD_FACTOR = 15 };

    double series = 1;
    for (int k = LAST_ODD_FACTOR; k > 0; k -= 2)
        series = 1 - k * series / (z.hi * z.hi);

    vri_scaled size = vri_normal_density(z);
    size.factor *= series / fabs(z.hi);
    return size;
}

/* The smaller tail is erfc(x) / 2 at x = |z| / sqrt(2). */
vri_tail vri_normal_tail(vri_dd z)
{
    const double series_from = 30; /* well before erfc() underflows */
    const vri_dd root_half = {.hi = M_SQRT1_2, .lo = -4.833646656726457e-17};

    const vri_side side = z.hi < 0 ? VRI_LOWER : VRI_UPPER;
    if (fabs(z.hi) > series_from)
        return (vri_tail){.side = side, .size = far_normal_tail(z)};

    /* The rounding of x is magnified z^2 times; a first-order term undoes it. */
    const vri_dd x = vri_dd_mul(root_half, z.hi < 0 ? vri_dd_negate(z) : z);
    const double correction = x.lo * M_2_SQRTPI * exp(-x.hi * x.hi);
    return vri_tail_of(side, (erfc(x.hi) - correction) / 2);
}

vri_scaled vri_t_times_density(double t, double df)
{
    return vri_beta_term(df / 2, 0.5, vri_dd_of(df), vri_two_product(t, t));
}

/* P(|T| > t) = I_x(df / 2, 1 / 2) at x = df / (df + t^2): 26.5.27. */
vri_tail vri_t_tail(double t, const double *df)
{
    if (isnan(t) || !(*df > 0))
        return vri_undefined_tail();
    if (*df > VRI_EFFECTIVELY_INFINITE_DF || isinf(t) || t == 0)
        return vri_normal_tail(vri_dd_of(t));

    const double capped = fmin(fabs(t), VRI_T_POWER_LAW_FROM);
    const vri_tail beta =
        vri_beta_tail(*df / 2, 0.5, vri_dd_of(*df), vri_two_product(capped, capped));
    vri_scaled size = vri_tail_on(beta, VRI_LOWER);

    /* Beyond the cap, the tail falls as t^-df. */
    if (capped < fabs(t)) {
        const vri_dd log_ratio = vri_log_ratio(vri_dd_of(capped), vri_dd_of(fabs(t)));
        size.exponent = vri_dd_add(size.exponent, vri_dd_scale(log_ratio, *df));
    }

    size.factor /= 2; /* from both tails to one */
    return (vri_tail){.side = t < 0 ? VRI_LOWER : VRI_UPPER, .size = size};
}

/* P(X <= x) = P(df / 2, x / 2): 26.4.19. */
vri_tail vri_chisq_tail(double x, const double *df)
{
    if (!(*df > 0) || isinf(*df))
        return vri_undefined_tail();

    return vri_gamma_tail(*df / 2, vri_dd_of(x / 2));
}

vri_odds vri_f_odds(double f, const double *df)
{
    const double scale = f > 1 ? 0x1p-64 : 1; /* exact, and keeps df1 f finite */

    return (vri_odds){.u = vri_two_product(df[0], f * scale), .v = vri_dd_of(df[1] * scale)};
}

/* P(F <= f) = I_x(df1 / 2, df2 / 2) at x = df1 f / (df1 f + df2): 26.6.2. */
vri_tail vri_f_tail(double f, const double *df)
{
    const double df1 = df[0];
    const double df2 = df[1];

    if (isnan(f) || !(df1 > 0 && df2 > 0) || isinf(df1 + df2))
        return vri_undefined_tail();
    if (f <= 0 || isinf(f))
        return vri_tail_outside(f > 0);

    const vri_odds odds = vri_f_odds(f, df);
    return vri_beta_tail(df1 / 2, df2 / 2, odds.u, odds.v);
}

vri_tail vri_unit_beta_tail(double x, const double *shapes)
{
    const double a = shapes[0];
    const double b = shapes[1];

    if (isnan(x) || !(a > 0 && b > 0))
        return vri_undefined_tail();
    if (x <= 0 || x >= 1)
        return vri_tail_outside(x > 0);

    return vri_beta_tail(a, b, vri_dd_of(x), vri_two_sum(1, -x));
}

/* P(X <= k) = I_q(n - k, k + 1) at q = 1 - p: 26.5.24. */
vri_tail vri_binomial_tail(double k, const double *size_and_p)
{
    const double n = size_and_p[0];
    const double p = size_and_p[1];

    if (isnan(k) || !(n >= 0 && p >= 0 && p <= 1))
        return vri_undefined_tail();
    if (k < 0 || k >= n)
        return vri_tail_outside(k >= 0);

    return vri_beta_tail(n - floor(k), floor(k) + 1, vri_two_sum(1, -p), vri_dd_of(p));
}

vri_tails vri_normal_tails(double z)
{
    return vri_tails_of(vri_normal_tail(vri_dd_of(z)));
}

vri_tails vri_t_tails(double t, double df)
{
    return vri_tails_of(vri_t_tail(t, &df));
}

vri_tails vri_chisq_tails(double x, double df)
{
    return vri_tails_of(vri_chisq_tail(x, &df));
}

vri_tails vri_f_tails(double f, double df1, double df2)
{
    const double df[] = {df1, df2};
    return vri_tails_of(vri_f_tail(f, df));
}

vri_tails vri_binomial_tails(double k, double n, double p)
{
    const double size_and_p[] = {n, p};
    return vri_tails_of(vri_binomial_tail(k, size_and_p));
}
