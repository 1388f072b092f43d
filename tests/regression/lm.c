/* Expected values are from R 4.2.2, with lmtest 0.9 and sandwich 3.0, unless they say otherwise. */
#include "support.h"

#define MTCARS "examples/data/mtcars.csv"

/* summary(lm(mpg ~ wt + factor(cyl), mtcars)), confint(), vcov() and predict() */
TEST(the_handle_agrees_with_r)
{
    vr_lm *lm;
    vr_lm_coefficient c = {.size = sizeof c};
    vr_lm_summary s = {.size = sizeof s};
    vr_dataset *predictions;
    double covariance[16];
    assert_ok(vr_lm_fit(ctx, file(MTCARS), "mpg ~ wt + factor(cyl)", NULL, &lm));
    assert_ok(vr_lm_get_coefficient(ctx, lm, 3, &c));
    assert_ok(vr_lm_get_summary(ctx, lm, &s));
    assert_ok(vr_lm_get_covariance(ctx, lm, covariance));
    assert_string_equal(vr_lm_coefficient_name(lm, 3), "cyl[8]");
    assert_relative(c.estimate, -6.070859680490881, 1e-13);
    assert_relative(c.p_value, 0.00099918932367540738, 1e-12);
    assert_relative(c.conf_high, -2.6863014860727099, 1e-13);
    assert_relative(s.adjusted_r_squared, 0.82001458157873564, 1e-14);
    assert_relative(s.bic, 163.95100732746317, 1e-14);
    assert_relative(covariance[7], -0.97387518016497565, 1e-13);

    assert_ok(vr_lm_predict(ctx, lm, csv("cyl,wt\n8,\n6,3\n"), &predictions));
    require(isnan(vr_dataset_numbers(predictions, 0)[0]));
    assert_relative(vr_dataset_numbers(predictions, 5)[1], 25.720524129812855, 1e-13);
    vr_dataset_free(predictions);
    assert_refused(vr_lm_predict(ctx, lm, csv("cyl,wt\n5,3\n"), &predictions), VR_ERROR_DATA,
                   "no level '5'");
    vr_lm_free(lm);
}

/* m <- lm(mpg ~ wt + hp, mtcars, weights = carb): vcovHC(), NeweyWest() and the influence measures
 */
TEST(weighted_errors_and_influence_agree_with_r)
{
    const vr_report *r =
        run("lm", file(MTCARS), "mpg ~ wt + hp", "weights=carb", "covariance=hc3", "cases");
    assert_relative(cell(r, "coefficients", "hp", "std_error"), 0.012162640527458331, 1e-12);
    assert_relative(cell(r, "robust_test", NULL, "statistic"), 27.109385098784834, 1e-12);
    assert_relative(cell(r, "fit", NULL, "log_likelihood"), -71.979671065175779, 1e-13);
    assert_relative(cell(r, "cases", "31", "leverage"), 0.59799037983276593, 1e-13);
    assert_relative(cell(r, "cases", "31", "externally_studentized"), 1.7523891728806529, 1e-12);
    assert_relative(cell(r, "cases", "31", "cooks_d"), 1.4211575731154504, 1e-12);
    assert_relative(cell(r, "cases", "31", "dfbetas wt"), -0.92162536319783239, 1e-12);
    r = run("lm", file(MTCARS), "mpg ~ wt + hp", "weights=carb", "covariance=hac");
    assert_relative(cell(r, "coefficients", "wt", "std_error"), 0.44333907653979898, 1e-12);
}

/* dwtest(), bgtest(), bptest(), resettest(), and anova() against the saturated model */
TEST(checks_agree_with_r)
{
    const vr_report *r =
        run("lm", file("examples/data/iris.csv"), "sepal_length ~ petal_width", "diagnostics");
    assert_relative(cell(r, "checks", "Durbin-Watson (independence)", "p_value"),
                    0.27759784011774635, 1e-10);
    assert_relative(cell(r, "checks", "Breusch-Godfrey (independence)", "statistic"),
                    0.2177939555131205, 1e-10);
    assert_relative(cell(r, "checks", "Breusch-Pagan (equal variance)", "p_value"),
                    0.00043929701308989495, 1e-10);
    assert_relative(cell(r, "checks", "RESET (linearity)", "statistic"), 1.7818287080324617, 1e-9);
    assert_relative(cell(r, "checks", "Lack of fit (against pure error)", "statistic"),
                    1.0582342430270699, 1e-11);
    r = run("lm", file(MTCARS), "mpg ~ wt + hp", "diagnostics");
    assert_relative(cell(r, "checks", "Durbin-Watson (independence)", "p_value"),
                    0.020612549019672313, 1e-7);
    assert_relative(cell(r, "validity", NULL, "press"), 246.50625903577185, 1e-13);
    assert_relative(cell(r, "collinearity", "3", "condition_index"), 9.6751428652691072, 1e-12);
    assert_relative(cell(r, "shares", "wt", "share") + cell(r, "shares", "hp", "share"),
                    0.82678545188279129, 1e-14);
}

/* The leading coefficient of a polynomial, and the residuals, do not depend on the origin. */
TEST(timestamps_and_their_powers_lose_nothing)
{
    enum { N = 700 };
    vri_random random = vri_random_seeded(5);
    double *t = doubles(N);
    double *y = doubles(N);
    for (int i = 0; i < N; i++) {
        t[i] = i;
        y[i] = 1e-7 * i * i * i + vri_random_normal(&random);
    }
    vr_dataset *data = empty_dataset();
    assert_ok(vr_dataset_add_numbers_borrow(ctx, data, "t", t, N));
    assert_ok(vr_dataset_add_numbers(ctx, data, "y", y, N));
    const vr_report *near = run("lm", data, "y ~ poly(t, 3)");
    const vr_report *line = run("lm", data, "y ~ t");
    assert_same_table(line, run("lm", data, "y ~ I(t + 1.7e15)"), "fit", 1e-14);
    for (int i = 0; i < N; i++)
        t[i] += 1.7e9;
    const vr_report *far = run("lm", data, "y ~ poly(t, 3)");
    assert_same_table(near, far, "fit", 1e-11);
    require(!has_note(run("lm", data, "t ~ y"), "perfect-fit"));
    require(!has_note(run("lm", data, "sin(t) ~ poly(t, 3) + y"), "aliased"));
    assert_relative(cell(far, "coefficients", "t^3", "statistic"),
                    cell(near, "coefficients", "t^3", "statistic"), 1e-10);
}

TEST(aliased_columns_are_named_and_perfect_fits_are_results)
{
    const vr_dataset *data = csv(
        "a,b,sum,y\n0.1,0.2,0.3,1\n0.7,0.1,0.8,4\n1.3,2.2,3.5,2\n0.4,0.9,1.3,8\n2.6,0.3,2.9,5\n");
    const vr_report *r = run("lm", data, "y ~ a + b + sum");
    require(has_note(r, "aliased") && isnan(cell(r, "coefficients", "sum", "estimate")));
    assert_same_table(r, run("lm", data, "y ~ a + b"), "fit", 1e-15);
    r = run("lm", data, "sum ~ a + b", "diagnostics", "cases");
    require(has_note(r, "perfect-fit") && cell(r, "fit", NULL, "rss") == 0);
    require(cell(r, "coefficients", "(Intercept)", "estimate") == 0);

    vr_lm *lm;
    vr_dataset *predictions;
    assert_ok(vr_lm_fit(ctx, data, "y ~ a + b + sum", NULL, &lm));
    assert_ok(vr_lm_predict(ctx, lm, csv("a,b,sum\n1.1,2.2,3.3\n1,2,4\n"), &predictions));
    require(isfinite(vr_dataset_numbers(predictions, 0)[0]) &&
            isnan(vr_dataset_numbers(predictions, 0)[1]));
    vr_dataset_free(predictions);
    vr_lm_free(lm);
}

/* By hand: the residuals are -d, d, d, -d for d = 2^-40, so RSS = 4 d^2, and the line explains 5.
 */
TEST(a_nearly_perfect_fit_keeps_both_sums_of_squares)
{
    const vr_report *r = run("lm", csv("x,e\n1,-1\n2,1\n3,1\n4,-1\n"), "I(x + e / 2^40) ~ x");
    assert_relative(cell(r, "anova", "Regression", "sum_sq"), 5, 1e-15);
    assert_relative(cell(r, "anova", "Residual", "sum_sq"), 0x1p-78, 1e-15);
}

#define LONE_LEVELS "g,y,x\na,1,1\na,2,5\na,4,2\nb,3,7\nc,9,3\n"

/* sqrt(diag(vcovHC(m, "HC1"))) for the estimates that do not rest on a single row */
TEST(rows_that_are_fitted_exactly_measure_no_error)
{
    const vr_dataset *data = csv(LONE_LEVELS);
    const vr_report *r = run("lm", data, "y ~ 0 + g", "covariance=hc1");
    assert_relative(cell(r, "coefficients", "g[a]", "std_error"), sqrt(35.0 / 27), 1e-14);
    require(isnan(cell(r, "coefficients", "g[b]", "p_value")) && has_note(r, "no-robust-error"));
    r = run("lm", data, "y ~ g + x", "covariance=hc1");
    assert_relative(cell(r, "coefficients", "x", "std_error"), 0.66894335118946513, 1e-13);
    require(isnan(cell(r, "coefficients", "g[c]", "std_error")));
    require(!strstr(rendered(r, VR_FORMAT_TEXT), "Wald"));
    r = run("lm", csv("g,y\na,0.1\na,0.1\na,0.1\nb,3\nb,9\nb,4\n"), "y ~ g", "covariance=hc3");
    require(isnan(cell(r, "coefficients", "(Intercept)", "std_error")));
    require(!strstr(rendered(run("lm", data, "y ~ g", "diagnostics"), VR_FORMAT_TEXT),
                    "Bartlett (equal"));
    assert_survives_faults("lm", data, "y ~ g", "covariance=hc0");
}

/* 100 * expm1(coef(lm(log(mpg) ~ 0 + factor(cyl) + am, mtcars))) */
TEST(only_a_dummy_with_a_reference_has_a_percent_effect)
{
    const vr_report *r = run("lm", file(MTCARS), "log(mpg) ~ 0 + factor(cyl) + am", "diagnostics");
    require(isnan(cell(r, "shares", "cyl[6]", "percent_effect")));
    assert_relative(cell(r, "shares", "am", "percent_effect"), 11.645416830649079, 1e-12);
    r = run("lm", file(MTCARS), "log(mpg) ~ 0 + am + I(1 - am) + wt", "diagnostics");
    require(isnan(cell(r, "shares", "am", "percent_effect")));
}

/* The finite value is the row's error of prediction, over its SE, from lm() on the other rows. */
TEST(a_row_that_holds_all_the_error_is_studentised_by_the_others)
{
    const vr_dataset *data = csv("x,y,z\n1,2,2\n2,4,5\n3,6,6\n4,8,7\n5,10,11\n6,20,1e9\n");
    const char *column = "externally_studentized";
    require(cell(run("lm", data, "y ~ x", "cases"), "cases", "6", column) == INFINITY);
    require(cell(run("lm", data, "I(7 - y / 10) ~ x", "cases", "weights=x"), "cases", "6",
                 column) == -INFINITY);
    assert_relative(cell(run("lm", data, "z ~ x", "cases"), "cases", "6", column),
                    714285705.57142866, 1e-6);
    assert_survives_faults("lm", data, "y ~ x", "cases");
}

TEST(frequencies_are_repeated_rows_in_any_order)
{
    const vr_report *counted =
        run("lm", csv("x,y,n\n1,2,2\n2,1,1\n3,7,3\n9,9,0\n5,6,1\n5,8,1\n"), "y ~ I(x - mean(x))",
            "frequencies=n", "covariance=hc2", "diagnostics");
    const vr_report *repeated = run("lm", csv("x,y\n3,7\n5,8\n1,2\n3,7\n2,1\n5,6\n3,7\n1,2\n"),
                                    "y ~ I(x - mean(x))", "covariance=hc2", "diagnostics");
    assert_same_table(counted, repeated, "coefficients", 1e-13);
    assert_same_table(counted, repeated, "fit", 1e-14);
    assert_same_table(counted, repeated, "validity", 1e-13);
}

/* lm(y ~ a + b, weights = w) on the complete rows */
TEST(arrays_agree_with_r_in_both_layouts)
{
    const double by_columns[] = {1, 2, 3, 4, NAN, 6, 2, 1, 5, 3, 1, 9};
    const double by_rows[] = {1, 2, 2, 1, 3, 5, 4, 3, NAN, 1, 6, 9};
    double y[] = {3, 1, 4, 1, 5, 9};
    double w[] = {1, 2, 3, 1, 1, 2};
    double b[3];
    double se[3];
    double again[3];
    assert_ok(vr_lm_arrays(ctx, by_columns, y, w, 6, 2, NULL, b, se, NULL));
    assert_ok(vr_lm_arrays(ctx, by_rows, y, w, 6, 2, VR_OPTIONS(vr_lm_arrays_options, .by_rows = 1),
                           again, NULL, NULL));
    assert_memory_equal(b, again, sizeof b);
    assert_relative(b[2], 1.1961385228317503, 1e-13);
    assert_relative(se[1], 0.73965534493021834, 1e-13);
    y[1] = INFINITY;
    assert_refused(vr_lm_arrays(ctx, by_columns, y, NULL, 6, 2, NULL, b, se, NULL), VR_ERROR_DATA,
                   "row 2 has an infinite");
}

TEST(bad_data_are_refused_with_the_cause)
{
    const vr_dataset *data = csv("x,y,k,w,big,g\n1,1,0.1,1,1,a\n2,3,0.1,-1,Inf,a\n4,4,0.1,1,2,a\n");
    assert_refused(attempt("lm", data, "k ~ x"), VR_ERROR_DATA, "'k' is constant");
    assert_refused(attempt("lm", data, "y ~ x + w"), VR_ERROR_DATA, "too few rows");
    assert_refused(attempt("lm", data, "y ~ big"), VR_ERROR_DATA, "'big' is infinite in row 2");
    assert_refused(attempt("lm", data, "y ~ x", "weights=w"), VR_ERROR_DATA, "negative");
    assert_refused(attempt("lm", data, "y ~ x", "frequencies=k"), VR_ERROR_DATA, "whole");
    assert_refused(attempt("lm", data, "y ~ g"), VR_ERROR_DATA, "one level");
    assert_refused(attempt("lm", data, "y ~ I(x * 1e-200)"), VR_ERROR_DATA, "too small");
    assert_survives_faults("lm", file(MTCARS), "mpg ~ log(wt) * factor(am)", "weights=hp",
                           "diagnostics", "covariance=hac", "newdata=examples/data/mtcars.csv");
}

RUN_TESTS(CASE(the_handle_agrees_with_r), CASE(weighted_errors_and_influence_agree_with_r),
          CASE(checks_agree_with_r), CASE(timestamps_and_their_powers_lose_nothing),
          CASE(aliased_columns_are_named_and_perfect_fits_are_results),
          CASE(a_nearly_perfect_fit_keeps_both_sums_of_squares),
          CASE(rows_that_are_fitted_exactly_measure_no_error),
          CASE(only_a_dummy_with_a_reference_has_a_percent_effect),
          CASE(a_row_that_holds_all_the_error_is_studentised_by_the_others),
          CASE(frequencies_are_repeated_rows_in_any_order),
          CASE(arrays_agree_with_r_in_both_layouts), CASE(bad_data_are_refused_with_the_cause))
