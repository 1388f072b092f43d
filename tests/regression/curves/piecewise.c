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

/* R 4.2.2: uniroot() on deviance(lm(mpg ~ hp + pmax(hp - b, 0))), less its minimum times
 * 1 + qt(0.975, 28)^2 / 28. */
TEST(a_break_has_its_profile_interval)
{
    const vr_report *r = run("piecewise", MTCARS, "mpg ~ hp");
    assert_relative(cell(r, "coefficients", "break 1", "conf_low"), 100.314581901247, 1e-11);
    assert_relative(cell(r, "coefficients", "break 1", "conf_high"), 233.885971477943, 1e-11);
    require(!has_note(r, "unbounded"));

    vr_curve *curve;
    vr_coefficient join = {.size = sizeof join};
    assert_ok(vr_piecewise_fit(ctx, MTCARS, "mpg ~ hp", NULL, &curve));
    assert_ok(vr_curve_get_coefficient(ctx, curve, 4, &join));
    vr_curve_free(curve);
    assert_relative(join.conf_low, 100.314581901247, 1e-11);
    assert_relative(join.conf_high, 233.885971477943, 1e-11);
}

/* R 4.2.2: as above, with optimize() over the other break. */
TEST(each_of_two_breaks_is_profiled_over_the_other)
{
    const vr_dataset *data =
        csv("x,y\n1,1.3\n2,1.6\n3,3.4\n4,3.7\n5,5.5\n6,5.6\n7,7.4\n8,7.7\n"
            "9,7.4\n10,5.6\n11,5.3\n12,3.5\n13,3.4\n14,1.7\n15,0.6\n16,0.4\n"
            "17,1.3\n18,1.5\n19,3.6\n20,3.5\n21,5.2\n22,6.4\n23,6.6\n24,8.3\n");

    const vr_report *r = run("piecewise", data, "y ~ x", "count=2");

    assert_relative(cell(r, "coefficients", "break 1", "conf_low"), 7.48619951344414, 1e-10);
    assert_relative(cell(r, "coefficients", "break 1", "conf_high"), 8.60338812326978, 1e-10);
    assert_relative(cell(r, "coefficients", "break 2", "conf_low"), 15.28900379029673, 1e-10);
    assert_relative(cell(r, "coefficients", "break 2", "conf_high"), 16.38321319729114, 1e-10);
}

TEST(a_break_in_a_straight_line_may_be_anywhere)
{
    const vr_dataset *data = csv("x,y\n1,1.3\n2,1.6\n3,3.4\n4,3.7\n5,5.5\n6,5.6\n7,7.4\n8,7.7\n");

    const vr_report *r = run("piecewise", data, "y ~ x");

    assert_near(cell(r, "coefficients", "break 1", "conf_low"), 1, 0);
    assert_near(cell(r, "coefficients", "break 1", "conf_high"), 8, 0);
    require(has_note(r, "unbounded"));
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
        double x[N];
        double y[N];
        for (size_t i = 0; i < N; i++) {
            x[i] = (double)i;
            y[i] = vri_random_normal(&random);
        }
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
          CASE(a_break_has_its_profile_interval),
          CASE(each_of_two_breaks_is_profiled_over_the_other),
          CASE(a_break_in_a_straight_line_may_be_anywhere),
          CASE(no_pair_of_breaks_beats_the_estimates), CASE(a_shift_moves_only_the_breaks),
          CASE(bad_breaks_are_refused), CASE(faults_are_survived))
