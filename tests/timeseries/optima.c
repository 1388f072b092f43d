/* The fitters beside a plain, slow search of objectives that are written out here. */
#include "series_support.h"

enum { N = 32, PERIOD = 4, MOST_VARIABLES = 3 };

/* A function of a series and of some variables that each lie from `lower` to `upper`. */
typedef struct plain_problem {
    double (*value)(const double *y, const double *x);
    const double *y;
    size_t count;
    double lower;
    double upper;
} plain_problem;

/* Tries a move of each variable both ways, and halves the move when none helps. */
static double compass_search(const plain_problem *p, double *x, double move)
{
    double least = p->value(p->y, x);

    while (move > 1e-6) {
        const double before = least;
        for (size_t k = 0; k < 2 * p->count; k++) {
            const double home = x[k / 2];
            x[k / 2] = fmax(p->lower, fmin(home + (k % 2 ? move : -move), p->upper));

            const double value = p->value(p->y, x);
            if (value < least)
                least = value;
            else
                x[k / 2] = home;
        }
        if (least == before)
            move /= 2;
    }
    return least;
}

/* The compass search from the lowest point of a grid. */
static double plain_minimum(const plain_problem *p)
{
    const size_t levels = 13;
    const size_t points = (size_t)pow((double)levels, (double)p->count);
    const double spacing = (p->upper - p->lower) / (double)(levels - 1);

    double best[MOST_VARIABLES] = {0};
    double least = INFINITY;
    for (size_t point = 0; point < points; point++) {
        double x[MOST_VARIABLES] = {0};
        size_t digits = point;
        for (size_t j = 0; j < p->count; j++) {
            x[j] = p->lower + spacing * (double)(digits % levels);
            digits /= levels;
        }

        const double value = p->value(p->y, x);
        if (value < least) {
            least = value;
            memcpy(best, x, sizeof best);
        }
    }
    return compass_search(p, best, spacing);
}

/* By the seed, a wild value comes first, in the middle, last or not at all. */
static double *series_with_bad_row(uint64_t seed, double ar, double ma)
{
    const size_t places[] = {0, N / 2, N - 1};
    double *y = simulate(seed, N, ar, ma);

    if (seed % 4 < VRI_COUNT_OF(places))
        y[places[seed % 4]] += 25;
    return y;
}

/* -2 log L of ARMA(1, 1) about 0, by the innovations algorithm: Brockwell and Davis (1991),
 * "Time Series: Theory and Methods", example 5.3.3. */
static double arma_deviance(const double *y, const double *x)
{
    const double ar = x[0];
    const double ma = x[1];

    double variance = (1 + 2 * ar * ma + ma * ma) / (1 - ar * ar);
    double expected = 0;
    double squares = 0;
    double log_determinant = 0;
    for (size_t t = 0; t < N; t++) {
        const double error = y[t] - expected;
        squares += error * error / variance;
        log_determinant += log(variance);

        expected = ar * y[t] + ma * error / variance;
        variance = 1 + ma * ma - ma * ma / variance;
    }
    return N * (log(2 * M_PI * squares / N) + 1) + log_determinant;
}

TEST(arima_reaches_the_maximum_wherever_a_bad_row_is)
{
    const double models[][2] = {{0.5, 0.4}, {0.97, 0}, {0, -1}, {0, 0}};

    for (uint64_t seed = 0; seed < 32; seed++) {
        const double *model = models[seed / 4 % VRI_COUNT_OF(models)];
        const double *y = series_with_bad_row(seed, model[0], model[1]);
        const plain_problem p = {
            .value = arma_deviance, .y = y, .count = 2, .lower = -0.9999, .upper = 0.9999};

        const vr_report *r = run("arima", series_of(y, N), "x ~ 0", "order=1,0,1");
        const double estimates[] = {cell(r, "coefficients", "ar1", "estimate"),
                                    cell(r, "coefficients", "ma1", "estimate")};
        const double deviance = arma_deviance(y, estimates);

        assert_near(-2 * cell(r, "fit", NULL, "log_likelihood"), deviance, 1e-8);
        require(deviance <= plain_minimum(&p) + 1e-6);
    }
}

/* The squared one-step errors of additive smoothing in its usual form, from the start of R's
 * HoltWinters: a line through the moving means of two cycles, and the seasons about them. */
static double smoothing_errors(const double *y, const double *x)
{
    double means[PERIOD];
    double seasons[PERIOD];
    double mean_season = 0;
    for (size_t k = 0; k < PERIOD; k++) {
        means[k] = (y[k] / 2 + y[k + 1] + y[k + 2] + y[k + 3] + y[k + 4] / 2) / PERIOD;
        seasons[(k + 2) % PERIOD] = y[k + 2] - means[k];
        mean_season += (y[k + 2] - means[k]) / PERIOD;
    }
    for (size_t k = 0; k < PERIOD; k++)
        seasons[k] -= mean_season;

    double slope = (3 * (means[3] - means[0]) + means[2] - means[1]) / 10;
    double level = (means[0] + means[1] + means[2] + means[3]) / PERIOD - 2.5 * slope;
    double squares = 0;
    for (size_t t = PERIOD; t < N; t++) {
        double *season = &seasons[t % PERIOD];
        squares += pow(y[t] - level - slope - *season, 2);

        const double next_level = x[0] * (y[t] - *season) + (1 - x[0]) * (level + slope);
        slope = x[1] * (next_level - level) + (1 - x[1]) * slope;
        *season = x[2] * (y[t] - next_level) + (1 - x[2]) * *season;
        level = next_level;
    }
    return squares;
}

TEST(smoothing_reaches_the_minimum_wherever_a_bad_row_is)
{
    for (uint64_t seed = 0; seed < 16; seed++) {
        const double *y = series_with_bad_row(seed, seed < 8 ? 1 : 0.3, 0);
        const plain_problem p = {.value = smoothing_errors, .y = y, .count = 3, .upper = 1};

        const vr_report *r =
            run("holt-winters", series_of(y, N), "x", "trend", "seasonal=additive", "period=4");
        const double estimates[] = {cell(r, "coefficients", "alpha", "estimate"),
                                    cell(r, "coefficients", "beta", "estimate"),
                                    cell(r, "coefficients", "gamma", "estimate")};
        const double squares = smoothing_errors(y, estimates);

        assert_relative(cell(r, "fit", NULL, "rss"), squares, 1e-11);
        require(squares <= plain_minimum(&p) * (1 + 1e-9));
    }
}

/* Smoothing with the weight alpha is best for a series whose changes are MA(1) with the coefficient
 * alpha - 1: Muth (1960). The SE of the estimate is sqrt((1 - 0.7^2) / n), or 0.0023. */
TEST(smoothing_converges_on_a_long_series)
{
    const size_t n = 100000;
    const vr_report *r = run("holt-winters", series_of(simulate(1, n, 1, -0.7), n), "x", "trend");

    assert_near(cell(r, "coefficients", "alpha", "estimate"), 0.3, 0.02);
    require(cell(r, "coefficients", "beta", "estimate") < 0.02);
}

TEST(an_exact_line_is_a_minimum_too)
{
    double y[N];
    for (size_t t = 0; t < N; t++)
        y[t] = 1e6 + 0.1 * (double)t;

    const vr_report *r = run("holt-winters", series_of(y, N), "x", "horizon=1");
    assert_near(cell(r, "forecasts", "1", "forecast"), 1e6 + 0.1 * N, 1e-8);
}

RUN_TESTS(CASE(arima_reaches_the_maximum_wherever_a_bad_row_is),
          CASE(smoothing_reaches_the_minimum_wherever_a_bad_row_is),
          CASE(smoothing_converges_on_a_long_series), CASE(an_exact_line_is_a_minimum_too))
