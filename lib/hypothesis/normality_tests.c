/* Tests of normality from the distribution function (Lilliefors, Anderson-Darling) and from
 * moments (Geary, skewness, kurtosis, Jarque-Bera). The coefficients are from the papers cited. */
#include "hypothesis/normality_tests.h"

#include "analysis/inference.h"

/* The value of sqrt(n) D with this upper tail is a + b / sqrt(n) + c / n. */
typedef struct lilliefors_quantile {
    double tail;
    double a;
    double b;
    double c;
} lilliefors_quantile;

/* The output of lilliefors_table.py. */
static const lilliefors_quantile lilliefors_table[] = {
    {.tail = 0.999, .a = 0.3269, .b = -0.1171, .c = -0.0611},
    {.tail = 0.99, .a = 0.3741, .b = -0.1139, .c = -0.0698},
    {.tail = 0.95, .a = 0.4303, .b = -0.1536, .c = 0.0046},
    {.tail = 0.9, .a = 0.4654, .b = -0.1737, .c = 0.0323},
    {.tail = 0.8, .a = 0.5112, .b = -0.1677, .c = -0.0096},
    {.tail = 0.7, .a = 0.5482, .b = -0.1566, .c = -0.0646},
    {.tail = 0.6, .a = 0.5819, .b = -0.1379, .c = -0.1290},
    {.tail = 0.5, .a = 0.6158, .b = -0.1213, .c = -0.1857},
    {.tail = 0.4, .a = 0.6535, .b = -0.1189, .c = -0.2122},
    {.tail = 0.3, .a = 0.6982, .b = -0.1388, .c = -0.1901},
    {.tail = 0.25, .a = 0.7244, .b = -0.1511, .c = -0.1776},
    {.tail = 0.2, .a = 0.7545, .b = -0.1597, .c = -0.1818},
    {.tail = 0.15, .a = 0.7896, .b = -0.1559, .c = -0.2172},
    {.tail = 0.125, .a = 0.8101, .b = -0.1454, .c = -0.2568},
    {.tail = 0.1, .a = 0.8346, .b = -0.1399, .c = -0.2918},
    {.tail = 0.075, .a = 0.8645, .b = -0.1271, .c = -0.3442},
    {.tail = 0.05, .a = 0.9040, .b = -0.1048, .c = -0.4288},
    {.tail = 0.025, .a = 0.9738, .b = -0.1303, .c = -0.4480},
    {.tail = 0.01, .a = 1.0592, .b = -0.1636, .c = -0.4863},
};

static double interpolate_lilliefors_p(double d, double n)
{
    const double root_n = sqrt(n);
    const double scaled = d * root_n;
    double last_quantile = 0;
    double last_tail = 1;

    for (size_t i = 0; i < VRI_COUNT_OF(lilliefors_table); i++) {
        const lilliefors_quantile *row = &lilliefors_table[i];
        const double quantile = row->a + row->b / root_n + row->c / n;
        if (scaled <= quantile)
            return row->tail +
                   (last_tail - row->tail) * (quantile - scaled) / (quantile - last_quantile);

        last_quantile = quantile;
        last_tail = row->tail;
    }
    return last_tail;
}

/* Dallal and Wilkinson (1986), "An analytic approximation to the distribution of Lilliefors's test
 * statistic for normality". It holds for p up to 0.1. Above 100 values, D is scaled to 100. */
static vri_normality_test lilliefors_test(double d, double n)
{
    const double m = fmin(n, 100);
    const double x = d * pow(n / m, 0.49) * sqrt(m + 2.78019);
    const double p = exp(x * (2.99587 - 7.01256 * x) - 0.122119 + 0.974598 / sqrt(m) + 1.67997 / m);

    return (vri_normality_test){
        .statistic = d,
        .z = NAN,
        .p_value = p <= 0.1 ? p : interpolate_lilliefors_p(d, n),
    };
}

/* Far out, the last of Stephens' formulas turns upwards, so it stops at this adjusted statistic. */
static const double anderson_darling_end = 10;

/* Stephens' formulas, in D'Agostino and Stephens (1986), "Goodness-of-fit techniques". */
static double anderson_darling_p(double adjusted)
{
    const double a = fmin(adjusted, anderson_darling_end);
    if (a < 0.2)
        return -expm1(-13.436 + a * (101.14 - 223.73 * a));
    if (a < 0.34)
        return -expm1(-8.318 + a * (42.796 - 59.938 * a));
    if (a < 0.6)
        return exp(0.9177 - a * (4.279 + 1.38 * a));
    return exp(1.2937 - a * (5.709 - 0.0186 * a));
}

static vri_normality_test test_by_deviate(double statistic, double z)
{
    return (vri_normality_test){
        .statistic = statistic,
        .z = z,
        .p_value = vri_p_value(vri_normal_tails(z), VR_TWO_SIDED),
    };
}

/* D'Agostino (1970), "Transformation to normality of the null distribution of g1": Johnson's SU
 * curve, whose shape W is fitted to the variance and excess kurtosis of g1 in normal samples. */
static vri_normality_test skewness_test(double g1, double n)
{
    const double variance = 6 * (n - 2) / ((n + 1) * (n + 3));
    const double kurtosis =
        36 * (n - 7) * (n * n + 2 * n - 5) / ((n - 2) * (n + 5) * (n + 7) * (n + 9));
    const double w_squared_less_1 = 2 * kurtosis / (sqrt(4 + 2 * kurtosis) + 2);

    const double scaled = g1 * sqrt(w_squared_less_1 / (2 * variance));
    const double log_w = log1p(w_squared_less_1) / 2;
    return test_by_deviate(g1, asinh(scaled) / sqrt(log_w));
}

/* Anscombe and Glynn (1983), "Distribution of the kurtosis statistic b2 for normal samples". The
 * standardised g2 is taken as linear in the reciprocal of a chi-square, whose df gives it the right
 * skewness. The cube root of that chi-square is nearly normal. */
static vri_normality_test kurtosis_test(double g2, double n)
{
    const double variance = 24 * n * (n - 2) * (n - 3) / ((n + 1) * (n + 1) * (n + 3) * (n + 5));
    const double skewness = 6 * (n * n - 5 * n + 2) / ((n + 7) * (n + 9)) *
                            sqrt(6 * (n + 3) * (n + 5) / (n * (n - 2) * (n - 3)));
    const double df = 6 + 8 / skewness * (2 / skewness + sqrt(1 + 4 / (skewness * skewness)));

    const double standardised = (g2 + 6 / (n + 1)) / sqrt(variance);
    const double reciprocal = 1 + standardised * sqrt(2 / (df - 4));
    if (!(reciprocal > 0))
        return test_by_deviate(g2, NAN);

    const double cube_root = cbrt((1 - 2 / df) / reciprocal);
    const double root_variance = 2 / (9 * df); /* the variance of that cube root */
    return test_by_deviate(g2, (1 - root_variance - cube_root) / sqrt(root_variance));
}

/* Geary's ratio is the mean absolute deviation over the population SD. Its deviate is from Bonett
 * and Seier (2002), "A test of normality with high uniform power". */
static vri_normality_test geary_test(double ratio, double n)
{
    const double omega = -13.29 * log(ratio); /* 3 for a normal distribution */
    return test_by_deviate(ratio, sqrt(n + 2) * (omega - 3) / 3.54);
}

/* Jarque and Bera (1980), "Efficient tests for normality, homoscedasticity and serial independence
 * of regression residuals". */
static vri_normality_test jarque_bera_test(double g1, double g2, double n)
{
    const double chisq = n * (g1 * g1 / 6 + g2 * g2 / 24);
    return (vri_normality_test){
        .statistic = chisq,
        .z = NAN,
        .p_value = vri_chisq_tails(chisq, 2).upper,
    };
}

typedef struct normal_distances {
    double d;              /* the largest gap between the distribution functions */
    double a_squared;      /* Anderson and Darling's */
    double mean_deviation; /* in SDs */
} normal_distances;

/* With F the fitted normal distribution function at the ith smallest value,
 *
 *     A^2 = -n - sum of ((2i - 1) log F + (2n - 2i + 1) log(1 - F)) / n.
 *
 * That is a small difference of large numbers, so it is summed in double-double. */
static normal_distances distances_from_normal(vri_sample tally, const vri_moments *moments)
{
    const double n = moments->n;
    normal_distances distances = {0};
    vri_dd a_squared = vri_dd_of(-n);
    double before = 0;

    for (size_t i = 0; i < tally.n; i++) {
        const double count = tally.frequencies[i];
        const double z = (tally.values[i] - moments->mean - moments->mean_lo) / moments->sd;
        const vri_tail tail = vri_normal_tail(vri_dd_of(z));

        const double fitted = vri_tails_of(tail).lower;
        const double gap = fmax(fitted - before / n, (before + count) / n - fitted);
        distances.d = fmax(distances.d, gap);
        distances.mean_deviation += count * fabs(z) / n;

        const double lower_weight = 2 * before + count; /* the mean of 2i - 1 over these ties */
        const double logs = lower_weight * vri_tail_log(tail, VRI_LOWER) +
                            (2 * n - lower_weight) * vri_tail_log(tail, VRI_UPPER);
        a_squared = vri_dd_sub(a_squared, vri_dd_of(count * logs / n));

        before += count;
    }

    distances.a_squared = a_squared.hi;
    return distances;
}

vri_normality_tests vri_test_normality(vri_sample tally, const vri_moments *moments)
{
    const double n = moments->n;
    const normal_distances distances = distances_from_normal(tally, moments);
    const double adjusted_a_squared = distances.a_squared * (1 + 0.75 / n + 2.25 / (n * n));
    const vri_normality_test anderson_darling = {
        .statistic = distances.a_squared,
        .z = NAN,
        .p_value = anderson_darling_p(adjusted_a_squared),
    };

    return (vri_normality_tests){
        .lilliefors = lilliefors_test(distances.d, n),
        .anderson_darling = anderson_darling,
        .geary = geary_test(distances.mean_deviation * sqrt(n / (n - 1)), n),
        .skewness = skewness_test(moments->g1, n),
        .kurtosis = kurtosis_test(moments->g2, n),
        .jarque_bera = jarque_bera_test(moments->g1, moments->g2, n),
        .anderson_darling_p_is_bound = adjusted_a_squared > anderson_darling_end,
    };
}
