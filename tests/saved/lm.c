#include "saved.h"

#define MTCARS "examples/data/mtcars.csv"
#define NEW_CARS "wt,hp,cyl,qsec,carb\n2.5,120,6,17,4\n3.9,200,8,16,2\n,100,4,18,1\n"

/* R 4.2.2: predict(lm(mpg ~ poly(wt, 2) + I(hp - mean(hp)) * factor(cyl), mtcars), ...), with hp
 * centred on its mean in mtcars. */
TEST(a_linear_model_keeps_its_levels_powers_and_means)
{
    const saved_case c = {"lm",     "lm",
                          MTCARS,   "mpg ~ poly(wt, 2) + I(hp - mean(hp)) * factor(cyl)",
                          NEW_CARS, {"conf_level=0.9", "diagnostics"}};
    const vr_dataset *rows = predicted(assert_saves(&c), NEW_CARS);
    assert_relative(value_of(rows, "fitted", 0), 22.39806954426011, 1e-12);
    assert_relative(value_of(rows, "pred_high", 1), 19.043896537802098, 1e-12);
}

/* R 4.2.2: sandwich::vcovHC(lm(mpg ~ wt + factor(carb), mtcars, weights = qsec), "HC1") */
TEST(robust_errors_and_getters_survive)
{
    const saved_case c = {"lm-robust", "lm",
                          MTCARS,      "mpg ~ wt + factor(carb)",
                          NEW_CARS,    {"covariance=hc1", "weights=qsec"}};
    const vr_lm *lm = (vr_lm *)assert_saves(&c);
    vr_lm_coefficient wt = {.size = sizeof wt};
    vr_lm_summary summary = {.size = sizeof summary};
    double covariance[7 * 7];
    assert_ok(vr_lm_get_coefficient(ctx, lm, 1, &wt));
    assert_ok(vr_lm_get_summary(ctx, lm, &summary));
    assert_ok(vr_lm_get_covariance(ctx, lm, covariance));
    assert_string_equal(vr_lm_coefficient_name(lm, 1), "wt");
    assert_relative(wt.std_error, 0.70387378988036264, 1e-12);
    assert_relative(covariance[1], -1.5086408435959102, 1e-12);
    assert_relative(summary.r_squared, 0.79345143443678745, 1e-13);
}

/* R 4.2.2: predict(lm(mpg ~ wt + cyl, mtcars), data.frame(wt = 2.5, cyl = 6)) */
TEST(a_chosen_model_needs_only_its_own_terms)
{
    const saved_case c = {"stepwise", "stepwise", MTCARS, "mpg ~ . - model", "wt,cyl\n2.5,6\n"};
    const vr_model *model = assert_saves(&c);
    assert_relative(value_of(predicted(model, c.newdata), "fitted", 0), 22.662061323234798, 1e-13);
    require(vr_report_table(reported(model), "steps"));

    vr_lm *lm;
    vr_dataset *cases;
    assert_ok(vr_lm_load(ctx, "tests/saved/v1/stepwise.variate", &lm));
    assert_refused(vr_lm_cases(ctx, lm, file(MTCARS), &cases), VR_ERROR_ARGUMENT, "loaded");
    vr_lm_free(lm);
}

RUN_TESTS(CASE(a_linear_model_keeps_its_levels_powers_and_means),
          CASE(robust_errors_and_getters_survive), CASE(a_chosen_model_needs_only_its_own_terms))
