/* The getters and the comparison that all models share, on lm, stepwise and ridge: as they are
 * fitted, and once saved and loaded. Expected values are from R 4.2.2. */
#include "support.h"

#define MTCARS "examples/data/mtcars.csv"

enum { FITTED, LOADED, FORMS };

/* One model, in each of its forms. */
typedef struct model_forms {
    vr_model *form[FORMS];
} model_forms;

static model_forms with_loaded_copy(void *fitted)
{
    static char bytes[1 << 16];
    size_t size;
    model_forms model = {.form[FITTED] = fitted};

    assert_ok(vr_model_save_bytes(ctx, model.form[FITTED], bytes, sizeof bytes, &size));
    assert_ok(vr_model_load_bytes(ctx, bytes, size, &model.form[LOADED]));
    return model;
}

static void free_forms(model_forms model)
{
    vr_model_free(model.form[FITTED]);
    vr_model_free(model.form[LOADED]);
}

static model_forms fit_lm(const vr_dataset *data, const char *formula, const vr_lm_options *options)
{
    vr_lm *lm;
    assert_ok(vr_lm_fit(ctx, data, formula, options, &lm));
    return with_loaded_copy(lm);
}

static vr_coefficient coefficient_of(const vr_model *model, size_t place)
{
    vr_coefficient coefficient = {.size = sizeof coefficient};
    assert_ok(vr_model_get_coefficient(ctx, model, place, &coefficient));
    return coefficient;
}

static vr_likelihood likelihood_of(const vr_model *model)
{
    vr_likelihood likelihood = {.size = sizeof likelihood};
    assert_ok(vr_model_get_likelihood(ctx, model, &likelihood));
    return likelihood;
}

static vr_model_comparison comparison_of(const vr_model *smaller, const vr_model *larger)
{
    vr_model_comparison test = {.size = sizeof test};
    assert_ok(vr_model_compare(ctx, smaller, larger, &test));
    return test;
}

/* Frees both models. */
static void assert_not_compared(model_forms smaller, model_forms larger, vr_status status,
                                const char *words)
{
    vr_model_comparison test = {.size = sizeof test};
    for (int k = 0; k < FORMS; k++)
        assert_refused(vr_model_compare(ctx, smaller.form[k], larger.form[k], &test), status,
                       words);

    free_forms(smaller);
    free_forms(larger);
}

/* m <- lm(mpg ~ wt + hp + qsec, mtcars, weights = carb): summary(), confint(level = 0.9), vcov(),
 * logLik(), AIC() and BIC() */
TEST(a_weighted_model_agrees_with_r)
{
    const vr_lm_options *options = VR_OPTIONS(vr_lm_options, .weights = "carb", .conf_level = 0.9);
    const model_forms model = fit_lm(file(MTCARS), "mpg ~ wt + hp + qsec", options);

    for (int k = 0; k < FORMS; k++) {
        assert_int_equal(vr_model_coefficient_count(model.form[k]), 4);
        assert_string_equal(vr_model_coefficient_name(model.form[k], 2), "hp");

        const vr_coefficient hp = coefficient_of(model.form[k], 2);
        assert_relative(hp.estimate, -0.012028723290412798, 1e-12);
        assert_relative(hp.std_error, 0.010584721866718971, 1e-12);
        assert_relative(hp.p_value, 0.26541259071254508, 1e-12);
        assert_relative(hp.conf_low, -0.030034721088489473, 1e-12);

        double covariance[4][4];
        assert_ok(vr_model_get_covariance(ctx, model.form[k], &covariance[0][0]));
        assert_relative(covariance[2][1], -0.0044425486911613965, 1e-12);

        const vr_likelihood likelihood = likelihood_of(model.form[k]);
        require(likelihood.n == 32 && likelihood.parameters == 5);
        assert_relative(likelihood.log_likelihood, -70.496239119999359, 1e-13);
        assert_relative(likelihood.aic, 150.99247823999872, 1e-13);
        assert_relative(likelihood.bic, 158.32115775399734, 1e-13);
    }
    free_forms(model);
}

/* For the same m: u <- model.matrix(m) * carb * resid(m) / (1 - hatvalues(m)), and then
 * B %*% crossprod(u) %*% B, where B is the inverse of X'WX. */
TEST(the_covariance_is_robust_if_the_model_is)
{
    const vr_lm_options *options =
        VR_OPTIONS(vr_lm_options, .weights = "carb", .covariance = VR_COVARIANCE_HC3);
    const model_forms model = fit_lm(file(MTCARS), "mpg ~ wt + hp + qsec", options);

    for (int k = 0; k < FORMS; k++) {
        double covariance[4][4];
        assert_ok(vr_model_get_covariance(ctx, model.form[k], &covariance[0][0]));

        assert_relative(covariance[1][2], -0.01063586924774379, 1e-11);
        assert_relative(coefficient_of(model.form[k], 2).std_error, 0.015050943612727144, 1e-11);
    }
    free_forms(model);
}

/* m <- lm(mpg ~ 0 + wt + I(2 * wt) + hp, mtcars): summary() and logLik() */
TEST(places_skip_a_missing_intercept_but_not_an_aliased_column)
{
    const model_forms model = fit_lm(file(MTCARS), "mpg ~ 0 + wt + I(2 * wt) + hp", NULL);

    for (int k = 0; k < FORMS; k++) {
        assert_int_equal(vr_model_coefficient_count(model.form[k]), 3);
        assert_relative(coefficient_of(model.form[k], 0).estimate, 6.8404499708353015, 1e-12);
        require(isnan(coefficient_of(model.form[k], 1).estimate));

        double covariance[3][3];
        assert_ok(vr_model_get_covariance(ctx, model.form[k], &covariance[0][0]));
        require(isnan(covariance[0][1]));
        assert_relative(sqrt(covariance[2][2]), 0.039398115004847807, 1e-12);

        const vr_likelihood likelihood = likelihood_of(model.form[k]);
        require(likelihood.parameters == 3);
        assert_relative(likelihood.log_likelihood, -122.01261481267696, 1e-13);
    }
    free_forms(model);
}

/* anova(lm(mpg ~ wt, mtcars, weights = carb), lm(mpg ~ wt + hp + qsec, mtcars, weights = carb)) */
TEST(nested_models_are_compared_by_f)
{
    const vr_lm_options *options = VR_OPTIONS(vr_lm_options, .weights = "carb");
    const model_forms smaller = fit_lm(file(MTCARS), "mpg ~ wt", options);
    const model_forms larger = fit_lm(file(MTCARS), "mpg ~ qsec + hp + wt", options);

    for (int k = 0; k < FORMS; k++) {
        const vr_model_comparison test = comparison_of(smaller.form[k], larger.form[LOADED]);

        require(test.df == 2 && test.df_residual == 28);
        assert_relative(test.statistic / test.df, 11.470267236735269, 1e-12);
        assert_relative(test.p_value, 0.00022978595299299329, 1e-11);
    }
    free_forms(smaller);
    free_forms(larger);
}

TEST(frequencies_and_repeated_rows_are_the_same_data)
{
    const vr_dataset *counted = csv("y,x,z,f\n1.1,1,2,2\n2.3,2,7,1\n2.9,3,1,2\n5.2,4,3,1\n");
    const vr_dataset *repeated =
        csv("y,x,z\n5.2,4,3\n2.9,3,1\n1.1,1,2\n2.3,2,7\n2.9,3,1\n1.1,1,2\n");
    const model_forms a = fit_lm(counted, "y ~ x", VR_OPTIONS(vr_lm_options, .frequencies = "f"));
    const model_forms b = fit_lm(repeated, "y ~ x", NULL);
    const model_forms larger = fit_lm(repeated, "y ~ x + z", NULL);

    assert_relative(comparison_of(a.form[FITTED], larger.form[FITTED]).statistic,
                    comparison_of(b.form[FITTED], larger.form[FITTED]).statistic, 1e-12);
    free_forms(a);
    free_forms(b);
    free_forms(larger);
}

TEST(models_of_different_data_are_not_compared)
{
    const vr_dataset *cars = file(MTCARS);
    const vr_lm_options *weighted = VR_OPTIONS(vr_lm_options, .weights = "carb");
    const vr_lm_options *filtered = VR_OPTIONS(vr_lm_options, .filter = "hp < 300");
    const char *const differ = "differ in their rows, response or weights";

    assert_not_compared(fit_lm(cars, "qsec ~ wt", NULL), fit_lm(cars, "mpg ~ wt + hp", NULL),
                        VR_ERROR_DATA, differ);
    assert_not_compared(fit_lm(cars, "mpg ~ wt", weighted), fit_lm(cars, "mpg ~ wt + hp", NULL),
                        VR_ERROR_DATA, differ);
    assert_not_compared(fit_lm(cars, "mpg ~ wt", filtered), fit_lm(cars, "mpg ~ wt + hp", NULL),
                        VR_ERROR_DATA, differ);

    /* The first two cars have the same mpg, so only their predictors tell these rows apart. */
    const vr_lm_options *without_first = VR_OPTIONS(vr_lm_options, .filter = "wt != 2.62");
    const vr_lm_options *without_second = VR_OPTIONS(vr_lm_options, .filter = "wt != 2.875");
    assert_not_compared(fit_lm(cars, "mpg ~ wt", without_first),
                        fit_lm(cars, "mpg ~ wt + hp", without_second), VR_ERROR_DATA, differ);
}

TEST(models_that_are_robust_or_not_nested_are_not_compared)
{
    const vr_dataset *cars = file(MTCARS);
    const vr_lm_options *robust = VR_OPTIONS(vr_lm_options, .covariance = VR_COVARIANCE_HC1);

    assert_not_compared(fit_lm(cars, "mpg ~ wt", NULL), fit_lm(cars, "mpg ~ wt + hp", robust),
                        VR_ERROR_ARGUMENT, "classical");
    assert_not_compared(fit_lm(cars, "mpg ~ qsec", NULL), fit_lm(cars, "mpg ~ wt + hp", NULL),
                        VR_ERROR_DATA, "not nested");
}

/* m <- step(lm(mpg ~ 1, mtcars), ~ wt + hp + drat + disp, k = log(32)): confint(level = 0.8),
 * vcov(), BIC() and anova(lm(mpg ~ wt, mtcars), m) */
TEST(a_chosen_model_agrees_with_r)
{
    const vr_stepwise_options *options =
        VR_OPTIONS(vr_stepwise_options, .criterion = VR_CRITERION_BIC, .conf_level = 0.8);
    vr_lm *lm;
    assert_ok(vr_stepwise_fit(ctx, file(MTCARS), "mpg ~ wt + hp + drat + disp", options, &lm));

    const model_forms chosen = with_loaded_copy(lm);
    const model_forms smaller = fit_lm(file(MTCARS), "mpg ~ wt", NULL);

    for (int k = 0; k < FORMS; k++) {
        assert_int_equal(vr_model_coefficient_count(chosen.form[k]), 3);
        assert_relative(coefficient_of(chosen.form[k], 1).conf_high, -3.0480427481034789, 1e-12);
        assert_relative(likelihood_of(chosen.form[k]).bic, 162.51528243684024, 1e-13);

        double covariance[3][3];
        assert_ok(vr_model_get_covariance(ctx, chosen.form[k], &covariance[0][0]));
        assert_relative(covariance[1][2], -0.0037636900190961336, 1e-12);

        const vr_model_comparison test = comparison_of(smaller.form[k], chosen.form[k]);
        assert_relative(test.statistic, 12.381333507045127, 1e-12);
        assert_relative(test.p_value, 0.0014512285315694238, 1e-11);
    }
    free_forms(chosen);
    free_forms(smaller);
}

/* coef(MASS::lm.ridge(mpg ~ wt + hp, mtcars, lambda = 2)) */
TEST(ridge_has_estimates_and_no_inference)
{
    const double lambda = 2;
    const vr_ridge_options *options =
        VR_OPTIONS(vr_ridge_options, .lambda = {.values = &lambda, .count = 1});
    vr_ridge *ridge;
    assert_ok(vr_ridge_fit(ctx, file(MTCARS), "mpg ~ wt + hp", options, &ridge));
    const model_forms model = with_loaded_copy(ridge);

    for (int k = 0; k < FORMS; k++) {
        assert_int_equal(vr_model_coefficient_count(model.form[k]), 3);
        assert_string_equal(vr_model_coefficient_name(model.form[k], 1), "wt");

        const vr_coefficient wt = coefficient_of(model.form[k], 1);
        assert_relative(wt.estimate, -3.6391871522815822, 1e-12);
        require(isnan(wt.std_error) && isnan(wt.p_value) && isnan(wt.conf_low));

        double covariance[3 * 3];
        vr_likelihood likelihood = {.size = sizeof likelihood};
        assert_refused(vr_model_get_covariance(ctx, model.form[k], covariance), VR_ERROR_ARGUMENT,
                       "no covariance");
        assert_refused(vr_model_get_likelihood(ctx, model.form[k], &likelihood), VR_ERROR_ARGUMENT,
                       "no likelihood");
    }
    assert_not_compared(model, fit_lm(file(MTCARS), "mpg ~ wt + hp + qsec", NULL),
                        VR_ERROR_ARGUMENT, "no test");
}

RUN_TESTS(CASE(a_weighted_model_agrees_with_r), CASE(the_covariance_is_robust_if_the_model_is),
          CASE(places_skip_a_missing_intercept_but_not_an_aliased_column),
          CASE(nested_models_are_compared_by_f),
          CASE(frequencies_and_repeated_rows_are_the_same_data),
          CASE(models_of_different_data_are_not_compared),
          CASE(models_that_are_robust_or_not_nested_are_not_compared),
          CASE(a_chosen_model_agrees_with_r), CASE(ridge_has_estimates_and_no_inference))
