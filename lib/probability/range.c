/* The studentised range, which Tukey's comparisons use.
 *
 * The range W of k standard normal values is found by integrating over the least of them, z: David
 * and Nagaraja (2003), "Order statistics", section 2.3. With phi the density, Q the upper tail, and
 * D(z) = Q(z) - Q(z + w) the chance of a value within w above z,
 *
 *     P(W <= w) = k * integral of phi(z) D(z)^(k - 1)
 *     P(W > w)  = k * integral of phi(z) (Q(z)^(k - 1) - D(z)^(k - 1))
 *
 * Both integrands are smooth and vanish fast, so the midpoint rule converges geometrically. The
 * result is then averaged over the estimated SD (mixture.h). */
#include "probability/distributions.h"
#include "probability/mixture.h"

typedef struct normal_range {
    double w;
    double groups;  /* k */
    double central; /* the largest D, which is at z = -w / 2 */
    vri_side side;
} normal_range;

static double normal_upper(double z)
{
    return erfc(z * M_SQRT1_2) / 2;
}

/* The normal probability of an interval. For a narrow one the two tails would cancel, so the
 * density is expanded about the middle, in Hermite polynomials. */
static double normal_interval(double middle, double width)
{
    const double series_within = 0.05;
    if (width > series_within)
        return normal_upper(fabs(middle) - width / 2) - normal_upper(fabs(middle) + width / 2);

    const double m2 = middle * middle;
    const double hermite_2 = m2 - 1;
    const double hermite_4 = m2 * (m2 - 6) + 3;
    const double hermite_6 = m2 * (m2 * (m2 - 15) + 45) - 15;

    /* The divisor of polynomial n is 2^n (n + 1)!. */
    const double w2 = width * width;
    const double series = hermite_2 / 24 + w2 * (hermite_4 / 1920 + w2 * hermite_6 / 322560);
    return width * exp(-m2 / 2) / sqrt(2 * M_PI) * (1 + w2 * series);
}

/* Q(z)^others - D(z)^others: the chance that the other values all exceed z, and are not all within
 * w of it. */
static double chance_of_wider_range(double z, double w, double others)
{
    const double above = normal_upper(z);
    if (!(above > 0))
        return 0;

    const double log_all_within = others * log1p(-normal_upper(z + w) / above);
    return pow(above, others) * -expm1(log_all_within);
}

/* Without the constant of phi, where `middle` is z + w / 2. In the lower tail D is divided by its
 * largest value, so that its power does not underflow. */
static double integrand(const normal_range *range, double middle)
{
    const double z = middle - range->w / 2;
    const double others = range->groups - 1;

    const double chance = range->side == VRI_LOWER
                              ? pow(normal_interval(middle, range->w) / range->central, others)
                              : chance_of_wider_range(z, range->w, others);
    return exp(-z * z / 2) * chance;
}

/* The step follows the width of the integrand's peak, which narrows as the groups grow. */
static double integration_step(const normal_range *range)
{
    const double k = range->groups;
    const double w = range->w;

    /* Minus the second derivative of (k - 1) log D, at its peak. */
    double curvature = 0;
    if (range->side == VRI_LOWER)
        curvature = (k - 1) * w * exp(-w * w / 8) / (sqrt(2 * M_PI) * range->central);

    /* The least of k normal values varies by about 1 / sqrt(2 log k). */
    return fmin(0.3 / sqrt(2 * log(k)), 0.5 / sqrt(1 + curvature));
}

/* Outward from the centre in each direction, until the terms no longer count. */
static double sum_at_midpoints(const normal_range *range, double step)
{
    const double negligible = 1e-17;
    double sum = 0;

    for (int direction = -1; direction <= 1; direction += 2) {
        for (int i = 0;; i++) {
            const double term = integrand(range, direction * (i + 0.5) * step);
            sum += term;
            if (!(term > negligible * sum))
                break;
        }
    }
    return sum;
}

static vri_tail normal_range_tail(double w, const double *groups)
{
    const double k = *groups;
    if (w <= 0)
        return vri_tail_outside(false);

    /* Two pairs are never both this far apart, so Bonferroni's bound is exact. */
    const double bonferroni_from = 30;
    if (w > bonferroni_from) {
        vri_tail tail = vri_normal_tail(vri_dd_of(w * M_SQRT1_2));
        tail.size.factor *= k * (k - 1);
        return tail;
    }

    const double central = normal_interval(0, w);
    if (central == 0)
        return vri_tail_outside(false);

    const bool is_below_median = k * log(central) < -2 * M_LN2; /* roughly */
    const normal_range range = {
        .w = w,
        .groups = k,
        .central = central,
        .side = is_below_median ? VRI_LOWER : VRI_UPPER,
    };

    const double step = integration_step(&range);
    const vri_scaled size = {
        .factor = k * sum_at_midpoints(&range, step) * step / sqrt(2 * M_PI),
        .exponent = vri_dd_of(is_below_median ? (k - 1) * log(central) : 0),
    };
    return (vri_tail){.side = range.side, .size = size};
}

vri_tail vri_range_tail(double q, const double *groups_and_df)
{
    const double most_groups = 1e7;
    const double groups = groups_and_df[0];
    const double df = groups_and_df[1];

    if (!(groups >= 2 && groups <= most_groups))
        return vri_undefined_tail();

    return vri_studentised_tail(normal_range_tail, q < 0 ? 0 : q, &groups, df);
}

vri_tails vri_range_tails(double q, double groups, double df)
{
    const double groups_and_df[] = {groups, df};
    return vri_tails_of(vri_range_tail(q, groups_and_df));
}

double vri_range_quantile(double p, double groups, double df, vri_side side)
{
    const double least_guess = 0.1;
    if (!(groups >= 2 && df > 0))
        return NAN;

    /* Bonferroni's bound over the ordered pairs is a close guess in the upper tail. */
    const double upper = side == VRI_UPPER ? p : 1 - p;
    const double ordered_pairs = groups * (groups - 1);
    const double guess = M_SQRT2 * vri_t_quantile(upper / ordered_pairs, df, VRI_UPPER);

    const double groups_and_df[] = {groups, df};
    return vri_positive_quantile(vri_range_tail, groups_and_df, p, side, fmax(guess, least_guess));
}
