#include "support.h"

#include "core/text.h"

#define MTCARS file("examples/data/mtcars.csv")

/* R 4.2.2: lm(mpg ~ hp + pmax(hp - 120, 0)), and lm(mpg ~ 0 + (hp > 120) / hp). */
TEST(given_breaks_agree_with_r)
{
    const vr_report *r = run("piecewise", MTCARS, "mpg ~ hp", "breaks=120");
    assert_relative(cell(r, "coefficients", "slope 2", "std_error"), 0.012210800919388219, 1e-11);
    r = run("piecewise", MTCARS, "mpg ~ hp", "breaks=120", "continuous=false");
    assert_relative(cell(r, "coefficients", "intercept 2", "std_error"), 2.9602587365783108, 1e-11);
}

/* nls differentiates the same model by itself. */
TEST(standard_errors_allow_for_the_break)
{
    const vr_report *r = run("piecewise", MTCARS, "mpg ~ hp");
    char start[80];
    vri_format(start, sizeof start, "start=a=20,b=0,k=0,c=%.17g",
               cell(r, "coefficients", "break 1", "estimate"));
    const vr_report *n = run("nls", MTCARS, "mpg ~ a + k*hp + b*pmin(hp - c, 0)", start);
    assert_relative(cell(r, "coefficients", "break 1", "std_error"),
                    cell(n, "coefficients", "c", "std_error"), 1e-8);
    assert_relative(cell(r, "coefficients", "intercept 2", "std_error"),
                    cell(n, "coefficients", "a", "std_error"), 1e-8);
    assert_relative(cell(r, "coefficients", "slope 2", "conf_low"),
                    cell(n, "coefficients", "k", "conf_low"), 1e-8);
}

static double rss_of(const vr_dataset *data, const vr_piecewise_options *options)
{
    vr_curve *curve;
    vr_curve_summary summary = {.size = sizeof summary};
    assert_ok(vr_piecewise_fit(ctx, data, "y ~ x", options, &curve));
    assert_ok(vr_curve_get_summary(ctx, curve, &summary));
    vr_curve_free(curve);
    return summary.rss;
}

TEST(no_pair_of_breaks_beats_the_estimates)
{
    enum { N = 14 };
    vri_random random = vri_random_seeded(3);
    for (int draw = 0; draw < 20; draw++) {
        double x[N], y[N];
        for (size_t i = 0; i < N; i++)
            x[i] = (double)i, y[i] = vri_random_normal(&random);
        vr_dataset *data = empty_dataset();
        assert_ok(vr_dataset_add_numbers(ctx, data, "x", x, N));
        assert_ok(vr_dataset_add_numbers(ctx, data, "y", y, N));
        const int32_t joined = draw % 4 ? VR_YES : VR_NO;
        const double least =
            rss_of(data, VR_OPTIONS(vr_piecewise_options, .count = 2, .continuous = joined));
        for (int a = 3; a < 3 * N; a++)
            for (int b = a + 6; b < 3 * (N - 2); b++)
                require(least <=
                        (1 + 1e-12) *
                            rss_of(data, VR_OPTIONS(vr_piecewise_options,
                                                    .breaks = {(double[]){a / 3.0, b / 3.0}, 2},
                                                    .continuous = joined)));
    }
}

TEST(a_shift_moves_only_the_breaks)
{
    assert_same_table(run("piecewise", MTCARS, "mpg ~ hp", "count=3"),
                      run("piecewise", MTCARS, "mpg ~ I(hp + 1e9)", "count=3"), "fit", 1e-7);
}

TEST(bad_breaks_are_refused)
{
    assert_refused(attempt("piecewise", MTCARS, "mpg ~ hp", "breaks=400"), VR_ERROR_DATA, "400");
    assert_refused(attempt("piecewise", MTCARS, "mpg ~ hp", "breaks=200,100"), VR_ERROR_ARGUMENT,
                   "ascend");
    assert_refused(attempt("piecewise", MTCARS, "mpg ~ cyl"), VR_ERROR_DATA, "distinct");
    assert_refused(attempt("piecewise", MTCARS, "I(2*hp) ~ hp"), VR_ERROR_DATA, "'break 1'");
}

TEST(faults_are_survived)
{
    assert_survives_faults("piecewise", MTCARS, "mpg ~ hp", "count=2", "cases");
}

RUN_TESTS(CASE(given_breaks_agree_with_r), CASE(standard_errors_allow_for_the_break),
          CASE(no_pair_of_breaks_beats_the_estimates), CASE(a_shift_moves_only_the_breaks),
          CASE(bad_breaks_are_refused), CASE(faults_are_survived))
