/* With one bad row, wherever it stands, nls and piecewise reach the optimum of a plain, slow
 * search. Each model here is linear but for one parameter, which that search scans. */
#include "support.h"

enum { MOST_ROWS = 160, SCAN_STEPS = 240, GOLDEN_STEPS = 50 };

typedef struct sample {
    size_t n;
    double x[MOST_ROWS];
    double y[MOST_ROWS];
} sample;

/* The least RSS at one value of the nonlinear parameter. */
typedef double (*profile)(const sample *data, double parameter);

static double dot(const double *a, const double *b, size_t n)
{
    double sum = 0;
    for (size_t i = 0; i < n; i++)
        sum += a[i] * b[i];
    return sum;
}

/* The RSS of the last column on the others, by Gram-Schmidt. */
static double residual_squares(double columns[][MOST_ROWS], size_t count, size_t n)
{
    for (size_t j = 0; j + 1 < count; j++) {
        const double squares = dot(columns[j], columns[j], n);

        for (size_t k = j + 1; k < count; k++) {
            const double along = dot(columns[j], columns[k], n) / squares;
            for (size_t i = 0; i < n; i++)
                columns[k][i] -= along * columns[j][i];
        }
    }
    return dot(columns[count - 1], columns[count - 1], n);
}

/* y = a + b exp(rate x) */
static double exponential_rss(const sample *data, double rate)
{
    double columns[3][MOST_ROWS];
    for (size_t i = 0; i < data->n; i++) {
        columns[0][i] = 1;
        columns[1][i] = exp(rate * data->x[i]);
        columns[2][i] = data->y[i];
    }
    return residual_squares(columns, 3, data->n);
}

/* y = a + b x + c max(x - join, 0) */
static double broken_line_rss(const sample *data, double join)
{
    double columns[4][MOST_ROWS];
    for (size_t i = 0; i < data->n; i++) {
        columns[0][i] = 1;
        columns[1][i] = data->x[i];
        columns[2][i] = fmax(data->x[i] - join, 0);
        columns[3][i] = data->y[i];
    }
    return residual_squares(columns, 4, data->n);
}

/* A scan, and then golden sections about its lowest point. */
static double least_rss(profile rss, const sample *data, double low, double high)
{
    const double step = (high - low) / SCAN_STEPS;
    double best = low;
    double least = INFINITY;
    for (int k = 0; k <= SCAN_STEPS; k++) {
        const double value = rss(data, low + step * k);
        if (value < least) {
            least = value;
            best = low + step * k;
        }
    }

    double left = fmax(best - step, low);
    double right = fmin(best + step, high);
    for (int k = 0; k < GOLDEN_STEPS; k++) {
        const double inset = 0.382 * (right - left);
        if (rss(data, left + inset) < rss(data, right - inset))
            right -= inset;
        else
            left += inset;
    }
    return rss(data, left);
}

/* The sample, with its first row moved to `place`. */
static const vr_dataset *with_first_row_at(const sample *data, size_t place)
{
    sample moved = *data;
    moved.x[0] = data->x[place];
    moved.y[0] = data->y[place];
    moved.x[place] = data->x[0];
    moved.y[place] = data->y[0];

    vr_dataset *rows = empty_dataset();
    assert_ok(vr_dataset_add_numbers(ctx, rows, "x", moved.x, moved.n));
    assert_ok(vr_dataset_add_numbers(ctx, rows, "y", moved.y, moved.n));
    return rows;
}

static void assert_reaches(double rss, const sample *data, const char *procedure,
                           const char *formula, const char *option)
{
    const vr_report *first = run(procedure, with_first_row_at(data, 0), formula, option);
    const vr_report *middle = run(procedure, with_first_row_at(data, data->n / 2), formula, option);
    const vr_report *last = run(procedure, with_first_row_at(data, data->n - 1), formula, option);

    assert_relative(cell(first, "fit", NULL, "rss"), rss, 1e-9);
    assert_same_table(first, middle, "coefficients", 1e-6);
    assert_same_table(first, last, "coefficients", 1e-6);
}

TEST(nls_reaches_the_optimum_despite_a_bad_row)
{
    vri_random random = vri_random_seeded(15);

    for (int draw = 0; draw < 24; draw++) {
        /* Past 128 distinct x, the search for a start averages them. */
        sample data = {.n = draw % 8 < 2 ? MOST_ROWS : 30};
        for (size_t i = 0; i < data.n; i++) {
            data.x[i] = 6 * vri_random_uniform(&random);
            data.y[i] = 2 + 10 * exp(-0.7 * data.x[i]) + 0.3 * vri_random_normal(&random);
        }
        if (draw % 2)
            data.x[0] = 99;
        else
            data.y[0] += 6;

        const double rss = least_rss(exponential_rss, &data, -6, -0.01);
        assert_reaches(rss, &data, "nls", "y ~ x", "model=asymptotic");
        assert_reaches(rss, &data, "nls", "y ~ a + b*exp(k*x)", "start=a=1,b=5,k=-1");
    }
}

/* x is 0, 1, 2, ..., but for the first row, which has a wild x or a wild y. */
static sample broken_line(vri_random *random, bool has_wild_x)
{
    sample data = {.n = 22};
    for (size_t i = 0; i < data.n; i++) {
        data.x[i] = i == 0 ? 7.5 : (double)(i - 1);
        data.y[i] = fabs(data.x[i] - 11.3) + vri_random_normal(random);
    }

    if (has_wild_x)
        data.x[0] = 99;
    else
        data.y[0] += 15;
    return data;
}

TEST(piecewise_reaches_the_optimum_despite_a_bad_row)
{
    vri_random random = vri_random_seeded(16);

    for (int draw = 0; draw < 24; draw++) {
        const bool has_wild_x = draw % 2;
        const sample data = broken_line(&random, has_wild_x);
        const double last_join = has_wild_x ? 20 : 19; /* which leaves two x beyond it */

        assert_reaches(least_rss(broken_line_rss, &data, 1, last_join), &data, "piecewise", "y ~ x",
                       "count=1");
    }
}

RUN_TESTS(CASE(nls_reaches_the_optimum_despite_a_bad_row),
          CASE(piecewise_reaches_the_optimum_despite_a_bad_row))
