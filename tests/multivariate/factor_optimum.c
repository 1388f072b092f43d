/* Maximum-likelihood factors reach their optimum, on awkward data and in any order of the rows.
 *
 * The reference is the EM algorithm of Rubin and Thayer (1982), "EM algorithms for ML factor
 * analysis", for one factor, from several starts. It shares no code with the library. */
#include "support.h"

enum { P = 5, N = 40, EM_STEPS = 1000, SEEDS = 6 };

#define LEAST_UNIQUENESS 0.005

typedef struct sample {
    double x[P][N];
} sample;

typedef struct one_factor {
    double loadings[P];
    double uniquenesses[P];
} one_factor;

/* With one miscoded value, in the first row. Odd seeds give a nearly noiseless variable. */
static sample draw_sample(uint64_t seed)
{
    vri_random random = vri_random_seeded(seed);
    sample drawn;

    for (size_t i = 0; i < N; i++) {
        const double factor = vri_random_normal(&random);
        for (size_t j = 0; j < P; j++) {
            const double noise = j == 0 && seed % 2 ? 0.01 : 0.5 + (double)j / 2;
            drawn.x[j][i] = factor + noise * vri_random_normal(&random);
        }
    }

    drawn.x[seed % P][0] = 99;
    return drawn;
}

/* The first row moves to `place`, and the others follow it round. */
static vr_dataset *with_first_row_at(const sample *drawn, size_t place)
{
    const char *const names[P] = {"a", "b", "c", "d", "e"};
    vr_dataset *data = empty_dataset();

    for (size_t j = 0; j < P; j++) {
        double values[N];
        for (size_t i = 0; i < N; i++)
            values[(i + place) % N] = drawn->x[j][i];
        assert_ok(vr_dataset_add_numbers(ctx, data, names[j], values, N));
    }
    return data;
}

static double centred_product(const double *x, const double *y)
{
    double sum_x = 0;
    double sum_y = 0;
    double sum_xy = 0;
    for (size_t i = 0; i < N; i++) {
        sum_x += x[i];
        sum_y += y[i];
        sum_xy += x[i] * y[i];
    }
    return sum_xy - sum_x * sum_y / N;
}

static void correlate(const sample *drawn, double r[P][P])
{
    for (size_t i = 0; i < P; i++) {
        for (size_t j = 0; j < P; j++) {
            const double *x = drawn->x[i];
            const double *y = drawn->x[j];
            r[i][j] = centred_product(x, y) / sqrt(centred_product(x, x) * centred_product(y, y));
        }
    }
}

/* The regression of the factor on the variables. */
typedef struct regression {
    double residual_variance;
    double covariances[P]; /* of its fitted values with the variables */
    double fitted_variance;
} regression;

static regression regress_factor(double r[P][P], const one_factor *model)
{
    double precision = 1;
    for (size_t j = 0; j < P; j++)
        precision += pow(model->loadings[j], 2) / model->uniquenesses[j];

    double slopes[P];
    for (size_t j = 0; j < P; j++)
        slopes[j] = model->loadings[j] / model->uniquenesses[j] / precision;

    regression fit = {.residual_variance = 1 / precision};
    for (size_t i = 0; i < P; i++) {
        for (size_t j = 0; j < P; j++)
            fit.covariances[i] += r[i][j] * slopes[j];
        fit.fitted_variance += slopes[i] * fit.covariances[i];
    }
    return fit;
}

/* log|Sigma| + tr(Sigma^-1 R), for Sigma = l l' + Psi, by the Sherman-Morrison formula. */
static double objective(double r[P][P], const one_factor *model)
{
    const regression fit = regress_factor(r, model);

    double sum = -log(fit.residual_variance) - fit.fitted_variance / fit.residual_variance;
    for (size_t j = 0; j < P; j++)
        sum += log(model->uniquenesses[j]) + 1 / model->uniquenesses[j];
    return sum;
}

static double objective_after_em(double r[P][P], one_factor model)
{
    for (int step = 0; step < EM_STEPS; step++) {
        const regression fit = regress_factor(r, &model);
        for (size_t j = 0; j < P; j++) {
            model.loadings[j] = fit.covariances[j] / (fit.residual_variance + fit.fitted_variance);
            model.uniquenesses[j] =
                fmax(1 - model.loadings[j] * fit.covariances[j], LEAST_UNIQUENESS);
        }
    }
    return objective(r, &model);
}

/* Each start takes one of the variables to be nearly the factor. */
static double least_by_em(double r[P][P])
{
    double least = INFINITY;
    for (size_t leader = 0; leader < P; leader++) {
        one_factor start;
        for (size_t j = 0; j < P; j++) {
            start.loadings[j] = 0.95 * r[j][leader];
            start.uniquenesses[j] = 1 - pow(start.loadings[j], 2);
        }
        least = fmin(least, objective_after_em(r, start));
    }
    return least;
}

static one_factor fit_one_factor(const vr_dataset *data)
{
    const char *const names[P] = {"a", "b", "c", "d", "e"};
    const vr_report *report = run("factor", data, ".", "factors=1", "parallel=no");

    one_factor model;
    for (size_t j = 0; j < P; j++) {
        model.loadings[j] = cell(report, "loadings", names[j], "F1");
        model.uniquenesses[j] = cell(report, "communalities", names[j], "uniqueness");
    }
    return model;
}

TEST(a_bad_row_anywhere_gives_the_optimum)
{
    const size_t places[] = {0, N / 2, N - 1};

    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        const sample drawn = draw_sample(seed);
        double r[P][P];
        correlate(&drawn, r);
        const double by_em = least_by_em(r);
        const one_factor first = fit_one_factor(with_first_row_at(&drawn, 0));

        for (size_t k = 0; k < VRI_COUNT_OF(places); k++) {
            const one_factor model = fit_one_factor(with_first_row_at(&drawn, places[k]));
            const double ours = objective(r, &model);

            /* EM crawls towards a bound, so it may end a little short; and it gains nothing by
             * starting from our answer. */
            require(ours <= by_em + 1e-10);
            assert_near(ours, by_em, 1e-3);
            assert_near(objective_after_em(r, model), ours, 1e-10);
            for (size_t j = 0; j < P; j++)
                assert_near(model.uniquenesses[j], first.uniquenesses[j], 1e-9);
        }
    }
}

RUN_TESTS(CASE(a_bad_row_anywhere_gives_the_optimum))
