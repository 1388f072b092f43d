/* The interval of Cohen's d, from that of the noncentrality of t. Steiger and Fouladi (1997),
 * "Noncentrality interval estimation and the evaluation of statistical models". */
#include "hypothesis/cohens_d.h"

#include "kernel/optimise/search.h"

/* The equation P(T > t) = tail, with the tail given as its normal quantile z. */
typedef struct tail_equation {
    double t;
    double df;
    double z;
} tail_equation;

/* On the normal scale the tail is nearly straight in the noncentrality, so few steps are needed. */
static double error_in_z(double noncentrality, void *user)
{
    const tail_equation *equation = user;
    const vri_tails tails = vri_noncentral_t_tails(equation->t, equation->df, noncentrality);
    const double z = tails.upper < 0.5 ? vri_normal_quantile(tails.upper, VRI_LOWER)
                                       : vri_normal_quantile(tails.lower, VRI_UPPER);

    const double accuracy_of_tails = 1e-11;
    const double error = z - equation->z;
    return fabs(error) < accuracy_of_tails ? 0 : error;
}

/* The noncentrality under which t is exceeded with probability `tail`. A z-test has a NaN df. */
static double least_noncentrality(double t, double df, double tail)
{
    tail_equation equation = {.t = t, .df = df, .z = vri_normal_quantile(tail, VRI_LOWER)};
    if (isnan(df))
        return t + equation.z;

    const bool only_the_sd_is_uncertain = fabs(t) > 1e5 * sqrt(df); /* to ten digits */
    if (only_the_sd_is_uncertain)
        return t * sqrt(vri_chisq_quantile(tail, df, t > 0 ? VRI_LOWER : VRI_UPPER) / df);

    /* Search about the normal approximation: within half an SD, then 4 times as far each time. */
    enum { MOST_SEARCHES = 4 };
    const double sd = hypot(1, t / sqrt(2 * df));
    const double guess = t + equation.z * sd;

    double root = NAN;
    for (int search = 0; search < MOST_SEARCHES && isnan(root); search++) {
        const double reach = ldexp(sd, 2 * search - 1);
        root = vri_find_root(error_in_z, &equation, guess - reach, guess + reach);
    }
    return root;
}

vri_interval vri_cohens_d_interval(const vr_test_result *test, double std_error_in_sds,
                                   double conf_level, int32_t alternative)
{
    const double tail = vri_tail_share(conf_level, alternative);
    vri_interval interval = {.low = -INFINITY, .high = INFINITY};

    if (alternative != VR_LESS)
        interval.low = std_error_in_sds * least_noncentrality(test->statistic, test->df, tail);
    if (alternative != VR_GREATER)
        interval.high = -std_error_in_sds * least_noncentrality(-test->statistic, test->df, tail);
    return interval;
}
