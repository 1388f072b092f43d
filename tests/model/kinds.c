/* A typed call that is given another kind of model says so, and reads nothing of it. */
#include "support.h"

#define assert_wrong_kind(call) assert_refused(call, VR_ERROR_ARGUMENT, "another kind of model")

static void *fitted(const char *procedure, const vr_dataset *data, const char *formula)
{
    vr_model *model;
    assert_ok(vr_fit(ctx, procedure, data, formula, NULL, &model));
    assert_ok(vri_defer(ctx, vri_handle_free, model));
    return model;
}

TEST(every_typed_call_with_a_status_refuses_it)
{
    const vr_dataset *data = file("examples/data/cars.csv");
    void *lm = fitted("lm", data, "dist ~ speed");
    void *not_lm = fitted("pca", data, "dist + speed");
    void *room = doubles(100);
    vr_report *report;
    vr_dataset *rows;

    assert_wrong_kind(vr_curve_invert(ctx, lm, 1, 1, 1, room));
    assert_wrong_kind(vr_curve_report(ctx, lm, &report));
    assert_wrong_kind(vr_curve_get_summary(ctx, lm, room));
    assert_wrong_kind(vr_curve_get_coefficient(ctx, lm, 1, room));
    assert_wrong_kind(vr_curve_get_estimates(ctx, lm, room));
    assert_wrong_kind(vr_curve_get_covariance(ctx, lm, room));
    assert_wrong_kind(vr_curve_evaluate(ctx, lm, 1, room));
    assert_wrong_kind(vr_curve_predict(ctx, lm, data, &rows));
    assert_wrong_kind(vr_curve_cases(ctx, lm, data, &rows));
    assert_wrong_kind(vr_glm_report(ctx, lm, &report));
    assert_wrong_kind(vr_glm_get_summary(ctx, lm, room));
    assert_wrong_kind(vr_glm_get_coefficient(ctx, lm, 1, room));
    assert_wrong_kind(vr_glm_get_covariance(ctx, lm, room));
    assert_wrong_kind(vr_glm_predict(ctx, lm, data, &rows));
    assert_wrong_kind(vr_glm_cases(ctx, lm, data, &rows));
    assert_wrong_kind(vr_glm_compare(ctx, lm, lm, room));
    assert_wrong_kind(vr_multinomial_report(ctx, lm, &report));
    assert_wrong_kind(vr_multinomial_get_summary(ctx, lm, room));
    assert_wrong_kind(vr_multinomial_get_coefficient(ctx, lm, 1, room));
    assert_wrong_kind(vr_multinomial_get_covariance(ctx, lm, room));
    assert_wrong_kind(vr_multinomial_predict(ctx, lm, data, &rows));
    assert_wrong_kind(vr_discriminant_report(ctx, lm, &report));
    assert_wrong_kind(vr_discriminant_predict(ctx, lm, data, &rows));
    assert_wrong_kind(vr_discriminant_cases(ctx, lm, data, &rows));
    assert_wrong_kind(vr_canonical_report(ctx, lm, &report));
    assert_wrong_kind(vr_canonical_predict(ctx, lm, data, &rows));
    assert_wrong_kind(vr_canonical_cases(ctx, lm, data, &rows));
    assert_wrong_kind(vr_pca_report(ctx, lm, &report));
    assert_wrong_kind(vr_pca_predict(ctx, lm, data, &rows));
    assert_wrong_kind(vr_pca_cases(ctx, lm, data, &rows));
    assert_wrong_kind(vr_factor_analysis_report(ctx, lm, &report));
    assert_wrong_kind(vr_factor_analysis_predict(ctx, lm, data, &rows));
    assert_wrong_kind(vr_factor_analysis_cases(ctx, lm, data, &rows));
    assert_wrong_kind(vr_hclust_report(ctx, lm, &report));
    assert_wrong_kind(vr_hclust_cases(ctx, lm, data, &rows));
    assert_wrong_kind(vr_hclust_cut(ctx, lm, 1, room));
    assert_wrong_kind(vr_kmeans_report(ctx, lm, &report));
    assert_wrong_kind(vr_kmeans_predict(ctx, lm, data, &rows));
    assert_wrong_kind(vr_kmeans_cases(ctx, lm, data, &rows));
    assert_wrong_kind(vr_mds_report(ctx, lm, &report));
    assert_wrong_kind(vr_lm_report(ctx, not_lm, &report));
    assert_wrong_kind(vr_lm_get_summary(ctx, not_lm, room));
    assert_wrong_kind(vr_lm_get_coefficient(ctx, not_lm, 1, room));
    assert_wrong_kind(vr_lm_get_covariance(ctx, not_lm, room));
    assert_wrong_kind(vr_lm_predict(ctx, not_lm, data, &rows));
    assert_wrong_kind(vr_lm_cases(ctx, not_lm, data, &rows));
    assert_wrong_kind(vr_lm_compare(ctx, not_lm, not_lm, data, room));
    assert_wrong_kind(vr_ridge_report(ctx, lm, &report));
    assert_wrong_kind(vr_ridge_get_estimates(ctx, lm, room));
    assert_wrong_kind(vr_ridge_predict(ctx, lm, data, &rows));
    assert_wrong_kind(vr_trend_report(ctx, lm, &report));
    assert_wrong_kind(vr_trend_cases(ctx, lm, data, &rows));
    assert_wrong_kind(vr_trend_predict(ctx, lm, data, &rows));
    assert_wrong_kind(vr_trend_forecast(ctx, lm, 1, room));
    assert_wrong_kind(vr_decompose_report(ctx, lm, &report));
    assert_wrong_kind(vr_decompose_cases(ctx, lm, data, &rows));
    assert_wrong_kind(vr_holt_winters_report(ctx, lm, &report));
    assert_wrong_kind(vr_holt_winters_cases(ctx, lm, data, &rows));
    assert_wrong_kind(vr_holt_winters_predict(ctx, lm, data, &rows));
    assert_wrong_kind(vr_holt_winters_update(ctx, lm, 1));
    assert_wrong_kind(vr_holt_winters_forecast(ctx, lm, 1, room));
    assert_wrong_kind(vr_arima_report(ctx, lm, &report));
    assert_wrong_kind(vr_arima_cases(ctx, lm, data, &rows));
    assert_wrong_kind(vr_arima_get_summary(ctx, lm, room));
    assert_wrong_kind(vr_arima_get_coefficient(ctx, lm, 1, room));
    assert_wrong_kind(vr_arima_predict(ctx, lm, data, &rows));
    assert_wrong_kind(vr_arima_update(ctx, lm, 1, room));
    assert_wrong_kind(vr_arima_forecast(ctx, lm, 1, room, room));
    assert_wrong_kind(vr_control_chart_report(ctx, lm, &report));
    assert_wrong_kind(vr_control_chart_cases(ctx, lm, data, &rows));
    assert_wrong_kind(vr_control_chart_predict(ctx, lm, data, &rows));
    assert_wrong_kind(vr_control_chart_update(ctx, lm, room, 1, room));
    require(!report && !rows);
}

TEST(every_other_typed_call_takes_it_for_null)
{
    const vr_dataset *data = file("examples/data/cars.csv");
    void *lm = fitted("lm", data, "dist ~ speed");
    void *not_lm = fitted("pca", data, "dist + speed");

    require(vr_curve_coefficient_count(lm) == 0);
    require(!vr_curve_coefficient_name(lm, 1));
    require(vr_glm_coefficient_count(lm) == 0);
    require(!vr_glm_coefficient_name(lm, 1));
    require(vr_multinomial_coefficient_count(lm) == 0);
    require(!vr_multinomial_coefficient_name(lm, 1));
    require(vr_discriminant_eigenvalues(lm).count == 0);
    require(vr_canonical_correlations(lm).count == 0);
    require(vr_pca_eigenvalues(lm).count == 0);
    require(vr_pca_eigenvectors(lm).count == 0);
    require(vr_factor_analysis_loadings(lm).count == 0);
    require(vr_hclust_merges(lm).count == 0);
    require(vr_kmeans_centers(lm).count == 0);
    require(vr_kmeans_sums_of_squares(lm).count == 0);
    require(vr_mds_coordinates(lm).count == 0);
    require(isnan(vr_mds_stress(lm)));
    require(vr_lm_coefficient_count(not_lm) == 0);
    require(!vr_lm_coefficient_name(not_lm, 1));
    require(vr_ridge_coefficient_count(lm) == 0);
    require(!vr_ridge_coefficient_name(lm, 1));
    require(vr_arima_coefficient_count(lm) == 0);
    require(!vr_arima_coefficient_name(lm, 1));
}

TEST(a_model_becomes_a_handle_only_of_its_own_kind)
{
    const vr_dataset *data = file("examples/data/cars.csv");
    const vr_model *stepwise = fitted("stepwise", data, "dist ~ speed");
    const vr_model *smooth = fitted("smooth", data, "dist ~ speed");

    assert_ptr_equal(vr_model_as_lm(stepwise), stepwise);
    assert_ptr_equal(vr_model_as_curve(smooth), smooth);
    require(!vr_model_as_lm(smooth) && !vr_model_as_glm(stepwise) && !vr_model_as_lm(NULL));
}

/* R 4.2.2: coef(lm(mpg ~ wt, mtcars)). The model that is refitted was loaded, and saw other cars.
 */
TEST(a_model_is_refitted_to_other_data)
{
    const vr_model *first = fitted("lm", csv("mpg,wt\n30,2\n22,3\n17,4\n"), "mpg ~ wt");
    char bytes[8192];
    size_t size;
    vr_model *loaded;
    assert_ok(vr_model_save_bytes(ctx, first, bytes, sizeof bytes, &size));
    assert_ok(vr_model_load_bytes(ctx, bytes, size, &loaded));

    vr_model *refitted;
    vr_coefficient slope = {.size = sizeof slope};
    assert_ok(vr_model_refit(ctx, loaded, file("examples/data/mtcars.csv"), &refitted));
    vr_model_free(loaded);
    assert_ok(vr_model_get_coefficient(ctx, refitted, 1, &slope));
    assert_relative(slope.estimate, -5.34447157272268, 1e-13);
    vr_model_free(refitted);

    assert_refused(vr_model_refit(ctx, first, csv("a\n1\n"), &refitted), VR_ERROR_FORMULA, "mpg");
}

RUN_TESTS(CASE(every_typed_call_with_a_status_refuses_it),
          CASE(every_other_typed_call_takes_it_for_null),
          CASE(a_model_becomes_a_handle_only_of_its_own_kind),
          CASE(a_model_is_refitted_to_other_data))
