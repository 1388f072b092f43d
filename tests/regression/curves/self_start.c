/* A named model, left to start itself, must do as well as one started at the truth. */
#include "support.h"

#include "core/text.h"
#include "regression/curves/equation.h"
#include "regression/curves/models.h"

enum { ROWS = 24, DRAWS = 50 };

/* The truth is drawn between these, for x from 0.25 to 6. Draws alternate between the two sets,
 * one rising and one falling. */
typedef struct ranges {
    const char *name;
    double low[2][5], high[2][5];
} ranges;

/* clang-format off */
static const ranges models[] = {
    {"asymptotic", {{1, -5, -1.2}, {1, 1, -1.2}}, {{5, -1, -0.3}, {5, 5, -0.3}}},
    {"asymptotic-power", {{1, 1, 0.3}, {1, -5, 1.2}}, {{5, 5, 0.8}, {5, -1, 1.8}}},
    {"density", {{0.5, 0.5, 0.5}, {0.5, 0.5, -3}}, {{2, 2, 2}, {2, 2, -1.5}}},
    {"gauss", {{1, 0.05, 0.5}, {1, 0.05, -3}}, {{5, 0.5, 1}, {5, 0.5, -1}}},
    {"gompertz", {{1, 2, 0.6}, {1, 0.03, -0.9}}, {{5, 12, 1.5}, {5, 0.2, -0.5}}},
    {"johnson-schumacher", {{1, 1, 0.2}, {1, -3, 0.8}}, {{5, 4, 1.5}, {5, -1, 2}}},
    {"log-modified", {{0.5, 0.3, 1}, {0.5, -2, 0.5}}, {{2, 0.6, 3}, {2, -0.5, 2}}},
    {"log-logistic", {{1, 3, 0.6}, {1, 0.02, -1.3}}, {{5, 30, 1.5}, {5, 0.2, -0.7}}},
    {"mitscherlich", {{1, -5, 0.3}, {1, 1, 0.3}}, {{5, -1, 1.2}, {5, 5, 1.2}}},
    {"michaelis-menten", {{1, 0.3}, {-5, 0.3}}, {{5, 4}, {-1, 4}}},
    {"morgan-mercer-flodin", {{0, 4, 3, 2}, {3, 4, 0, 2}}, {{1, 20, 5, 3}, {5, 20, 1, 3}}},
    {"pearl-reed", {{1, 5, 0.5, 0, 0}, {1, 0.02, -1, -0.05, -0.01}},
                   {{5, 30, 1.2, 0.1, 0.02}, {5, 0.1, -0.6, 0, 0}}},
    {"cubic-ratio", {{0, 0, 1, 1}, {-0.1, -1, -3, 1}}, {{0.1, 1, 3, 3}, {0, 0, -1, 3}}},
    {"quadratic-ratio", {{0, 1, 1}, {-1, -3, 1}}, {{1, 3, 3}, {0, -1, 3}}},
    {"richards", {{1, 1.2, 15, 0.7}, {1, -2, 0.005, 0.7}}, {{5, 2, 100, 2}, {5, -1.2, 0.03, 2}}},
    {"verhulst", {{1, 0.8, 5}, {1, -2, 0.005}}, {{5, 2, 100}, {5, -0.8, 0.1}}},
    {"von-bertalanffy", {{2, 0.8, 0.5, 0.3}, {1, -3, 0.5, 0.3}},
                        {{4, 1.2, 1, 0.6}, {2, -1.5, 1, 0.6}}},
    {"weibull", {{3, 1, 0.08, 1.5}, {1, -3, 0.08, 1.5}}, {{5, 3, 0.3, 2.5}, {2, -1, 0.3, 2.5}}},
    {"yield-density", {{0.5, 0.1, 0.02}, {2, -0.5, 0.05}}, {{2, 1, 0.2}, {3, -0.3, 0.08}}},
    {"logistic4", {{0, 3, 2, 0.3}, {3, 0, 2, 0.3}}, {{1, 5, 4, 1}, {5, 1, 4, 1}}},
    {"4pl", {{0, 3, 1, 1.5}, {3, 0, 1, 1.5}}, {{1, 5, 3, 4}, {5, 1, 3, 4}}},
    {"5pl", {{0, 3, 1.2, 3, 0.5}, {3, 0, 1.2, 3, 0.5}}, {{1, 5, 2.5, 5, 1.5}, {5, 1, 2.5, 5, 1.5}}},
};
/* clang-format on */

static double rss_of(const double *x, const double *y, const char *model, const char *start)
{
    vr_dataset *data;
    vr_curve *curve;
    assert_ok(vr_dataset_new(ctx, &data));
    assert_ok(vr_dataset_add_numbers_borrow(ctx, data, "x", x, ROWS));
    assert_ok(vr_dataset_add_numbers_borrow(ctx, data, "y", y, ROWS));
    const vr_status status = vr_nls_fit(
        ctx, data, "y ~ x", VR_OPTIONS(vr_nls_options, .model = model, .start = start), &curve);
    const double rss = status == VR_OK ? curve->summary.rss : NAN;
    vr_curve_free(curve);
    vr_dataset_free(data);
    return rss;
}

static void draw(const ranges *r, size_t side, vri_random *random, double *x, double *y,
                 char *start)
{
    const vri_named_model *named;
    vr_curve *truth = vri_handle_new(ctx, sizeof *truth);
    vri_nonlinear model = {.points = {.n = ROWS, .x = x, .count = ROWS}};
    require(truth);
    assert_ok(vri_named_model_find(ctx, r->name, &named));
    assert_ok(vri_named_model_open(ctx, named, &model, truth));
    for (size_t j = 0, used = 0; j < truth->p; j++) {
        truth->estimates[j] =
            r->low[side][j] + (r->high[side][j] - r->low[side][j]) * vri_random_uniform(random);
        used +=
            vri_format(start + used, 40, "%sb%zu=%.17g", j ? "," : "", j + 1, truth->estimates[j]);
    }
    double low = INFINITY;
    double high = -INFINITY;
    for (size_t i = 0; i < ROWS; i++) {
        x[i] = 0.25 * (double)(i + 1);
        y[i] = vri_equation_value(truth, x[i], NULL);
        low = fmin(low, y[i]);
        high = fmax(high, y[i]);
    }
    for (size_t i = 0; i < ROWS; i++)
        y[i] += 0.02 * (high - low) * vri_random_normal(random);
}

/* Each model keeps its form when x changes units, and all but log-logistic when y does. */
TEST(self_started_fits_reach_the_rss_of_the_truth)
{
    vri_random random = vri_random_seeded(6);
    for (const ranges *r = models; r < models + VRI_COUNT_OF(models); r++) {
        size_t reached = 0;
        for (size_t fitted = 0, tried = 0; fitted < DRAWS; tried++) {
            double x[ROWS];
            double y[ROWS];
            char start[200];
            require(tried < 2 * (size_t)DRAWS);
            const vri_mark mark = vri_scratch_mark(ctx);
            draw(r, tried % 2, &random, x, y, start);
            vri_scratch_release(ctx, mark);
            const double wanted = rss_of(x, y, r->name, start);
            if (isnan(wanted))
                continue; /* the noise has left no minimum near the truth */
            const double x_unit = pow(10, 6 * vri_random_uniform(&random) - 2);
            const double y_unit =
                strcmp(r->name, "log-logistic") ? pow(10, 8 * vri_random_uniform(&random) - 4) : 1;
            for (size_t i = 0; i < ROWS; i++) {
                x[i] *= x_unit;
                y[i] *= y_unit;
            }
            reached += rss_of(x, y, r->name, NULL) <= wanted * y_unit * y_unit * (1 + 1e-6);
            fitted++;
        }
        if (100 * reached < 98 * (size_t)DRAWS)
            fail_at(__FILE__, __LINE__, "%s: %zu of %d", r->name, reached, DRAWS);
    }
}

RUN_TESTS(CASE(self_started_fits_reach_the_rss_of_the_truth))
