/* The interval of Cohen's d, from that of the noncentrality of t. Steiger and Fouladi (1997),
 * "Noncentrality interval estimation and the evaluation of statistical models". */
#include "hypothesis/hypothesis.h"
#include "kernel/optimise/search.h"

typedef struct pivot {
    double t, df, z;
} pivot;

/* On the normal scale the tail is nearly straight in the noncentrality, so few steps are needed. */
static double surplus_z(double noncentrality, void *user)
{
    const pivot *p = user;
    const vri_tails tails = vri_noncentral_t_tails(p->t, p->df, noncentrality);
    const double surplus = (tails.upper < 0.5 ? vri_normal_quantile(tails.upper, VRI_LOWER)
                                              : vri_normal_quantile(tails.lower, VRI_UPPER)) -
                           p->z;
    return fabs(surplus) < 1e-11 ? 0 : surplus; /* the tails have no more digits */
}

/* The noncentrality under which t is exceeded with probability `tail`. */
static double least_noncentrality(double t, double df, double tail)
{
    pivot p = {t, df, vri_normal_quantile(tail, VRI_LOWER)};
    if (isnan(df))
        return t + p.z;
    if (fabs(t) > 1e5 * sqrt(df)) /* only the SD's error counts, to ten digits */
        return t * sqrt(vri_chisq_quantile(tail, df, t > 0 ? VRI_LOWER : VRI_UPPER) / df);
    const double spread = hypot(1, t / sqrt(2 * df)), guess = t + p.z * spread;
    double root = NAN;
    for (int widening = 0; widening < 4 && isnan(root); widening++) {
        const double reach = ldexp(spread, 2 * widening - 1);
        root = vri_find_root(surplus_z, &p, guess - reach, guess + reach);
    }
    return root;
}

void vri_report_cohens_d(vr_report *report, const vr_test_result *test, double unit,
                         double conf_level, int32_t alternative)
{
    typedef struct row {
        double estimate, conf_low, conf_high;
    } row;
    const vri_table layout =
        VRI_TABLE("effect", "Effect size", VRI_COLUMN(row, estimate, "Estimate", VRI_REAL),
                  VRI_COLUMN(row, conf_low, "Lower", VRI_REAL),
                  VRI_COLUMN(row, conf_high, "Upper", VRI_REAL));
    const double tail = (1 - conf_level) / (alternative == VR_TWO_SIDED ? 2 : 1);
    row d = {test->effect_size, -INFINITY, INFINITY};
    if (alternative != VR_LESS)
        d.conf_low = unit * least_noncentrality(test->statistic, test->df, tail);
    if (alternative != VR_GREATER)
        d.conf_high = -unit * least_noncentrality(-test->statistic, test->df, tail);
    vri_report_add_row(report, &layout, "Cohen's d", &d);
    vri_report_interval_level(report, "effect", conf_level);
    if (isnan(d.conf_low) || isnan(d.conf_high))
        vri_report_note(report, "undefined", "Cohen's d is too large to be given an interval.");
}
