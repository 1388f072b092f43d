/* stepwise, subsets, ridge and the partial F. Expected values are from R 4.2.2, with leaps 3.1 and
 * MASS 7.3. */
#include "support.h"

#define MTCARS "examples/data/mtcars.csv"
#define EVERY_TERM "mpg ~ cyl + disp + hp + drat + wt + qsec + vs + am + gear + carb"
#define CEMENT "examples/data/cement.csv"
#define FEW                                                                                        \
    "y,a,b,c,d,e,f\n1,1,5,2,7,1,2\n4,2,3,9,1,1,1\n5,3,8,4,4,2,3\n9,4,1,1,3,8,1\n10,5,2,6,9,3,2\n"

static const char *words(const vr_report *report, const char *table, size_t row, size_t column)
{
    const char *text = vr_table_text(vr_report_table(report, table), row, column);
    return text ? text : "";
}

/* anova() of the nested models. */
TEST(a_term_that_entered_first_can_leave)
{
    const vr_report *r = run("stepwise", file(CEMENT), "y ~ .", "p_in=0.1", "p_out=0.15");
    assert_string_equal(words(r, "steps", 0, 1), "x4");
    assert_string_equal(words(r, "steps", 3, 0), "remove");
    assert_string_equal(words(r, "steps", 3, 1), "x4");
    assert_relative(cell(r, "steps", "4", "p_value"), 0.20539543810168512, 1e-12);
    assert_relative(cell(r, "steps", "4", "aic"), 64.312392762190612, 1e-13);
    assert_relative(cell(r, "excluded", "x4", "partial"), -0.41414924810876197, 1e-12);
    assert_relative(cell(r, "excluded", "x4", "tolerance"), 0.052798095671565126, 1e-12);
    assert_relative(cell(r, "excluded", "x4", "beta"), -0.26318304238906143, 1e-12);
}

TEST(the_chosen_model_is_an_ordinary_one)
{
    const vr_dataset *data = file(MTCARS);
    const char *newdata = "newdata=" MTCARS;
    const char *candidates = "mpg ~ drat + factor(cyl) * wt + factor(gear)";
    const vr_report *chosen =
        run("stepwise", data, candidates, "method=backward", "criterion=aic", "weights=carb",
            "covariance=hc1", "diagnostics", "cases", newdata);
    /* This is where step() ends. */
    const vr_report *direct = run("lm", data, "mpg ~ factor(cyl) * wt", "weights=carb",
                                  "covariance=hc1", "diagnostics", "cases", newdata);
    const char *const tables[] = {"coefficients", "fit", "checks", "cases", "predictions"};
    for (size_t i = 0; i < VRI_COUNT_OF(tables); i++)
        assert_same_table(chosen, direct, tables[i], 1e-11);
}

TEST(an_interaction_moves_only_with_its_margins)
{
    const vr_dataset *data = csv("y,a,b\n1.1,1,1\n-0.9,1,-1\n-1.2,-1,1\n1,-1,-1\n0.9,1,1\n-1.1,1,-"
                                 "1\n-0.8,-1,1\n1.1,-1,-1\n");
    const vr_report *r = run("stepwise", data, "y ~ a * b");
    assert_true(has_note(r, "no-steps") && has_note(r, "margins"));
    assert_true(has_note(run("stepwise", data, "y ~ a * b", "method=backward"), "no-steps"));
    assert_true(isfinite(
        cell(run("stepwise", data, "y ~ a * b", "force=b:a"), "coefficients", "a", "estimate")));
    assert_string_equal(words(run("subsets", data, "y ~ a * b"), "subsets", 1, 7), "a + b");
}

TEST(redundant_candidates_change_nothing)
{
    const vr_dataset *data = file(MTCARS);
    const char *redundant = "mpg ~ wt + qsec + drat + I(wt + qsec) + I(0 * wt)";
    assert_same_table(run("stepwise", data, redundant, "method=backward"),
                      run("stepwise", data, "mpg ~ wt + qsec + drat", "method=backward"),
                      "coefficients", 1e-13);
    const vr_report *r = run("stepwise", data, "mpg ~ wt + I(wt / 3)");
    assert_string_equal(words(r, "steps", 0, 1), "wt");
    assert_true(has_note(r, "aliased"));

    /* The factor's column for 8 cylinders comes back when the dummy that repeats it leaves. */
    r = run("stepwise", data, "mpg ~ I(cyl == 8) + factor(cyl)", "method=backward");
    assert_near(cell(r, "steps", "1", "df"), 0, 0);
    assert_relative(cell(r, "steps", "1", "r_squared"), 0.73246005962552319, 1e-13);
}

TEST(selection_stops_at_a_perfect_fit_or_the_last_df)
{
    const vr_report *r =
        run("stepwise", file(MTCARS), "I(0.1 * wt + 0.3 * qsec) ~ drat + wt + qsec + hp");
    assert_true(has_note(r, "perfect-fit"));
    assert_near(cell(r, "fit", NULL, "df_residual"), 29, 0);
    r = run("stepwise", csv(FEW), "y ~ .", "method=forward", "p_in=0.999");
    assert_near(cell(r, "fit", NULL, "df_residual"), 1, 0);
    assert_refused(attempt("stepwise", csv(FEW), "y ~ .", "method=backward"), VR_ERROR_DATA,
                   "select forward");
}

/* A separate search in NumPy goes round for ever on these rows. */
TEST(selection_cannot_cycle)
{
    const vr_dataset *data = csv("y,a,b,c,g\n8,4,1,6,0\n5,3,4,3,0\n5,0,0,2,3\n4,0,3,7,2\n0,9,9,9,"
                                 "3\n4,3,3,5,3\n8,3,6,6,0\n3,1,4,0,2\n0,0,3,8,0\n6,5,4,4,0\n");
    const vr_report *r =
        run("stepwise", data, "y ~ a + b + c + factor(g)", "p_in=0.55", "p_out=0.551");
    assert_true(has_note(r, "cycle"));
}

TEST(bad_requests_are_refused_with_the_cause)
{
    const vr_dataset *d = file(MTCARS);
    assert_refused(attempt("stepwise", d, EVERY_TERM, "p_in=0.1"), VR_ERROR_ARGUMENT, "p_out");
    assert_refused(attempt("stepwise", d, EVERY_TERM, "p_in=0.01", "criterion=aic"),
                   VR_ERROR_ARGUMENT, "criterion=p");
    assert_refused(attempt("stepwise", d, "mpg ~ wt", "force=hp"), VR_ERROR_ARGUMENT, "not a term");
    assert_refused(attempt("stepwise", d, "mpg ~ wt", "blocks=1"), VR_ERROR_ARGUMENT,
                   "method=enter");
    assert_refused(attempt("stepwise", d, "mpg ~ wt + hp", "method=enter", "blocks=1,2"),
                   VR_ERROR_ARGUMENT, "only 2");
    assert_refused(attempt("stepwise", d, "mpg ~ 0 + factor(am) + factor(cyl)"), VR_ERROR_FORMULA,
                   "force");
    assert_refused(attempt("stepwise", d, "am ~ wt", "filter=am == 1"), VR_ERROR_DATA, "constant");
    assert_refused(attempt("subsets", d, "mpg ~ (. - model)^2"), VR_ERROR_LIMIT, "40 terms");
    assert_refused(attempt("subsets", csv(FEW), "y ~ ."), VR_ERROR_DATA, "too few rows");
    assert_refused(attempt("ridge", csv(FEW), "y ~ ."), VR_ERROR_DATA, "give lambda");
    assert_refused(attempt("ridge", d, "mpg ~ wt + I(2 * wt)", "lambda=0"), VR_ERROR_DATA,
                   "above 0");
}

/* regsubsets(mpg ~ ., mtcars, nbest = 2, nvmax = 10) */
TEST(subsets_agree_with_leaps)
{
    const double cp[] = {11.626992610842308,
                         15.900091259867466,
                         1.2187315203834821,
                         1.7705595330508004,
                         0.10263573946057747,
                         1.1469219804201352,
                         0.78998375482886374,
                         0.9584920434017512,
                         1.8462075902655037,
                         2.3180694598792719,
                         3.3700162208876314,
                         3.4222913635926773,
                         5.147198443569021,
                         5.2271540313350222,
                         7.0496037327539725,
                         7.085428806002394,
                         9.0113719235742664,
                         9.0227984191600967,
                         11};
    const vr_report *r = run("subsets", file(MTCARS), EVERY_TERM, "best=2");
    for (size_t i = 0; i < VRI_COUNT_OF(cp); i++)
        assert_near(vr_table_number(vr_report_table(r, "subsets"), i, 3), cp[i], 1e-10);
}

/* Every model with wt in which each interaction has its margins, fitted by lm(). */
TEST(subsets_of_factors_and_interactions_agree_with_a_full_search)
{
    const double r_squared[] = {0.75283279365826439, 0.83743252529692258, 0.82678545188279129,
                                0.85721945246219755, 0.84966355636170721, 0.89585137111605451,
                                0.88257399266361591, 0.89649857115203824, 0.89588053330029271,
                                0.91127012767946647, 0.90361646729745626, 0.91159160352046908,
                                0.9115230218351813,  0.91302810204546458};
    const vr_report *r =
        run("subsets", file(MTCARS), "mpg ~ factor(cyl) * hp + hp * qsec + wt * factor(am)",
            "force=wt", "best=2");
    for (size_t i = 0; i < VRI_COUNT_OF(r_squared); i++)
        assert_relative(vr_table_number(vr_report_table(r, "subsets"), i, 1), r_squared[i], 1e-12);
}

/* lm.ridge(), with optimize() on its GCV. */
TEST(ridge_agrees_with_mass)
{
    const vr_report *r = run("ridge", file(MTCARS), EVERY_TERM);
    assert_relative(cell(r, "fit", NULL, "lambda"), 14.92395492470099, 1e-6);
    r = run("ridge", csv(FEW), "y ~ .", "lambda=2");
    assert_relative(cell(r, "coefficients", "c", "estimate"), 0.12019839562147025, 1e-12);
    r = run("ridge", file(MTCARS), "mpg ~ 0 + wt + hp + I(0 * hp)", "lambda=2");
    assert_relative(cell(r, "coefficients", "hp", "estimate"), 0.013013444319968828, 1e-12);

    vr_ridge *ridge;
    vr_dataset *predictions;
    const vr_ridge_options *options = VR_OPTIONS(vr_ridge_options, .lambda = {(double[]){3}, 1});
    assert_ok(vr_ridge_fit(ctx, file(MTCARS), "mpg ~ wt + factor(cyl)", options, &ridge));
    assert_ok(vr_ridge_predict(ctx, ridge, csv("wt,cyl\n3,8\n"), &predictions));
    assert_relative(vr_dataset_numbers(predictions, 0)[0], 18.538880869945501, 1e-13);
    vr_dataset_free(predictions);
    vr_ridge_free(ridge);
}

TEST(frequencies_shifts_and_scales_change_nothing)
{
    const vr_dataset *counted = csv("y,a,b,f\n1,1,5,2\n4,2,3,1\n5,3,8,3\n9,4,1,1\n");
    const vr_dataset *listed = csv("y,a,b\n5,3,8\n1,1,5\n9,4,1\n5,3,8\n4,2,3\n5,3,8\n1,1,5\n");
    const char *const runs[][2] = {
        {"stepwise", "steps"}, {"subsets", "subsets"}, {"ridge", "trace"}};
    for (size_t i = 0; i < VRI_COUNT_OF(runs); i++) {
        const char *procedure = runs[i][0];
        const char *table = runs[i][1];
        const char *option = i == 2 ? "lambda=0.1,1" : NULL;
        const vr_report *plain = run(procedure, listed, "y ~ a + b", option);
        assert_same_table(plain, run(procedure, counted, "y ~ a + b", "frequencies=f", option),
                          table, 1e-12);
        assert_same_table(plain,
                          run(procedure, listed, "I(y + 1e9) ~ I(a + 1e12) + I(b / 1e20)", option),
                          table, 1e-12);
    }
}

static vr_status compare(const char *smaller, const char *larger, vr_lm_comparison *out)
{
    const vr_dataset *data = file(MTCARS);
    vr_lm *a;
    vr_lm *b;
    assert_ok(vr_stepwise_fit(ctx, data, smaller,
                              VR_OPTIONS(vr_stepwise_options, .weights = "gear"), &a));
    assert_ok(vr_lm_fit(ctx, data, larger, VR_OPTIONS(vr_lm_options, .weights = "gear"), &b));
    const vr_status status = vr_lm_compare(ctx, a, b, data, out);
    vr_lm_free(a);
    vr_lm_free(b);
    return status;
}

/* anova(lm(mpg ~ cyl + wt, weights = gear), lm(mpg ~ factor(cyl) + wt + hp, weights = gear)) */
TEST(only_nested_models_are_compared)
{
    vr_lm_comparison c = {.size = sizeof c};
    assert_ok(compare("mpg ~ cyl + drat + wt", "mpg ~ factor(cyl) + wt + hp", &c));
    assert_near(c.df, 2, 0);
    assert_relative(c.sum_sq, 124.09767211035273, 1e-12);
    assert_relative(c.p_value, 0.071542697279454837, 1e-12);
    assert_refused(compare("mpg ~ wt", "mpg ~ hp + log(wt)", &c), VR_ERROR_DATA, "not nested");
    assert_refused(compare("mpg ~ wt", "log(mpg) ~ hp + wt", &c), VR_ERROR_DATA, "response");
    assert_refused(compare("mpg ~ wt + hp", "mpg ~ wt", &c), VR_ERROR_DATA, "more coefficients");
}

/* shapiro.test(), bartlett.test() and car::leveneTest() on the residuals, split by fitted value. */
TEST(residual_tests_agree_with_r)
{
    const vr_report *r = run("lm", file(MTCARS), "mpg ~ wt + hp", "weights=gear", "diagnostics");
    assert_relative(cell(r, "checks", "Shapiro-Wilk (normality)", "statistic"), 0.91843350644830024,
                    1e-8);
    assert_relative(cell(r, "checks", "Grubbs (no outlier)", "statistic"), 2.3717386229732815,
                    1e-12);
    assert_relative(cell(r, "checks", "Bartlett (equal variance)", "p_value"), 0.38051306748390379,
                    1e-11);
    assert_relative(cell(r, "checks", "Levene (equal variance)", "p_value"), 0.40805417529140686,
                    1e-11);
}

TEST(faults_leave_nothing_behind)
{
    assert_survives_faults("stepwise", csv(FEW), "y ~ a + b + c", "force=b", "cases");
    assert_survives_faults("subsets", csv(FEW), "y ~ a + b + c");
    assert_survives_faults("ridge", csv(FEW), "y ~ a + b");
}

/* x and y are uncorrelated, so GCV has no minimum. */
TEST(ridge_says_when_no_penalty_is_enough)
{
    require(has_note(run("ridge", csv("x,y\n1,1\n2,5\n3,5\n4,1\n"), "y ~ x"), "no-signal"));
    require(!has_note(run("ridge", csv("x,y\n1,1\n2,3\n3,4\n4,7\n"), "y ~ x"), "no-signal"));
}

/* R: coef(MASS::lm.ridge(mpg ~ wt + hp, mtcars, lambda = 2)) */
TEST(ridge_gives_its_estimates_by_place)
{
    vr_ridge *ridge;
    double b[3];
    const vr_ridge_options options = {.size = sizeof options, .lambda = {(double[]){2}, 1}};
    assert_ok(
        vr_ridge_fit(ctx, file("examples/data/mtcars.csv"), "mpg ~ wt + hp", &options, &ridge));
    require(vr_ridge_coefficient_count(ridge) == 3 && !vr_ridge_coefficient_name(ridge, 3));
    assert_string_equal(vr_ridge_coefficient_name(ridge, 2), "hp");
    assert_ok(vr_ridge_get_estimates(ctx, ridge, b));
    assert_relative(b[0], 36.495067590897008, 1e-12);
    assert_relative(b[2], -0.032015459566896179, 1e-12);
    vr_ridge_free(ridge);
}

RUN_TESTS(CASE(ridge_gives_its_estimates_by_place), CASE(ridge_says_when_no_penalty_is_enough),
          CASE(a_term_that_entered_first_can_leave), CASE(the_chosen_model_is_an_ordinary_one),
          CASE(an_interaction_moves_only_with_its_margins),
          CASE(redundant_candidates_change_nothing),
          CASE(selection_stops_at_a_perfect_fit_or_the_last_df), CASE(selection_cannot_cycle),
          CASE(bad_requests_are_refused_with_the_cause), CASE(subsets_agree_with_leaps),
          CASE(subsets_of_factors_and_interactions_agree_with_a_full_search),
          CASE(ridge_agrees_with_mass), CASE(frequencies_shifts_and_scales_change_nothing),
          CASE(only_nested_models_are_compared), CASE(residual_tests_agree_with_r),
          CASE(faults_leave_nothing_behind))
