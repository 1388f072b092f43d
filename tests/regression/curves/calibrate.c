#include "support.h"

#define LINE csv("x,y\n1,2.1\n2,3.9\n5,10.4\n10,19.5\n20,41.2\n50,97\n")
#define ASSAY                                                                                      \
    csv("x,y\n0,0.052\n0.3,0.071\n1,0.149\n3,0.378\n10,0.991\n30,1.702\n100,2.174\n300,2.331\n")

/* R 4.2.2: lm(y ~ x, weights = 1 / x^2), and Miller and Miller's weighted interval. */
TEST(a_weighted_line_agrees_with_r)
{
    const vr_report *r =
        run("calibrate", LINE, "y ~ x", "weighting=1/x^2", "response=30", "replicates=3");
    assert_relative(cell(r, "unknowns", NULL, "estimate"), 15.060844563704704, 1e-12);
    assert_relative(cell(r, "unknowns", NULL, "std_error"), 0.43003315961565397, 1e-12);
    assert_relative(cell(r, "limits", NULL, "detection_limit"), 0.12334756508016685, 1e-12);
    assert_same_table(
        r, run("calibrate", LINE, "y ~ x", "weights=1/x^2", "response=30", "replicates=3"),
        "unknowns", 1e-12);
}

/* R 4.2.2: nls(), and car's deltaMethod() on the 4PL's inverse with the response as a parameter. */
TEST(a_4pl_agrees_with_r_and_inverts_with_no_memory)
{
    vr_curve *curve;
    vr_curve_inverse x = {.size = sizeof x};
    assert_ok(vr_calibrate_fit(ctx, ASSAY, "y ~ x",
                               VR_OPTIONS(vr_calibrate_options, .model = "4pl"), &curve));
    const size_t allocations = ctx->scratch.serial;
    assert_ok(vr_curve_invert(ctx, curve, 1.2, 1, 0, &x));
    assert_int_equal(ctx->scratch.serial, allocations);
    assert_relative(x.estimate, 13.711400927433573, 1e-7);
    assert_relative(x.std_error, 0.091855614702265595, 1e-6);
    require(!x.extrapolated);
    assert_ok(vr_curve_invert(ctx, curve, 2.36, 1, 0, &x));
    require(x.extrapolated && x.estimate > 300);
    assert_refused(vr_curve_invert(ctx, curve, 2.9, 1, 0, &x), VR_ERROR_DATA, "2.9 is outside");
    assert_refused(vr_curve_invert(ctx, curve, 0.01, 1, 0, &x), VR_ERROR_DATA, "0.01 is outside");
    vr_curve_free(curve);
}

/* The 4PL above levels off at 2.39. */
TEST(a_reading_off_the_curve_leaves_the_others_alone)
{
    enum { RESPONSE, ESTIMATE, STD_ERROR, CONF_LOW, CONF_HIGH };
    const vr_report *r = run("calibrate", ASSAY, "y ~ x", "model=4pl", "response=2.9,1.2");
    const vr_table *unknowns = vr_report_table(r, "unknowns");

    assert_near(vr_table_number(unknowns, 0, RESPONSE), 2.9, 0);
    for (size_t column = ESTIMATE; column <= CONF_HIGH; column++)
        require(isnan(vr_table_number(unknowns, 0, column)));
    require(has_note(r, "off-curve"));

    assert_relative(vr_table_number(unknowns, 1, ESTIMATE), 13.711400927433573, 1e-7);
}

TEST(a_falling_curve_mirrors_a_rising_one)
{
    assert_same_table(run("calibrate", ASSAY, "y ~ x", "model=5pl"),
                      run("calibrate", ASSAY, "I(9 - 1000*y) ~ x", "model=5pl"), "limits", 1e-7);
}

TEST(a_turning_curve_is_inverted_only_where_it_can_be)
{
    const vr_dataset *arch = csv("x,y\n0,0\n1,5\n2,8\n3,9\n4,8\n"); /* y = x (6 - x) */
    const vr_report *r = run("calibrate", arch, "y ~ x", "model=quadratic", "response=2.75");
    assert_near(cell(r, "unknowns", NULL, "estimate"), 0.5, 1e-14);

    r = run("calibrate", arch, "y ~ x", "model=quadratic", "response=8.5");
    require(isnan(cell(r, "unknowns", NULL, "estimate")));
    assert_contains(rendered(r, VR_FORMAT_JSON), "not monotone");

    r = run("calibrate", arch, "y ~ x", "model=quadratic", "filter=x < 4", "response=9.5");
    require(isnan(cell(r, "unknowns", NULL, "estimate")));
    assert_contains(rendered(r, VR_FORMAT_JSON), "outside");

    assert_refused(attempt("calibrate", arch, "y ~ x", "weighting=1/x"), VR_ERROR_DATA, "above 0");
}

TEST(a_blank_that_is_filtered_out_needs_no_weight)
{
    const vr_report *r = run("calibrate", ASSAY, "y ~ x", "weighting=1/x", "filter=x > 0", "cases");
    assert_near(cell(r, "cases", "2", "fitted") + cell(r, "cases", "2", "residual"), 0.071, 1e-15);
}

TEST(faults_are_survived)
{
    assert_survives_faults("calibrate", LINE, "y ~ x", "weighting=1/x", "response=5", "cases");
    assert_survives_faults("calibrate", ASSAY, "y ~ x", "model=4pl", "response=1");
}

/* R 4.2.2: logLik(lm(dist ~ speed, cars, weights = 1 / speed)) */
TEST(the_likelihood_allows_for_the_weighting)
{
    const char *const options[] = {"weighting=1/x", NULL};
    vr_model *model;
    vr_likelihood likelihood = {.size = sizeof likelihood};
    assert_ok(
        vr_fit(ctx, "calibrate", file("examples/data/cars.csv"), "dist ~ speed", options, &model));
    assert_ok(vr_model_get_likelihood(ctx, model, &likelihood));
    assert_near(likelihood.log_likelihood, -203.39716, 1e-5);
    vr_model_free(model);
}

RUN_TESTS(CASE(the_likelihood_allows_for_the_weighting), CASE(a_weighted_line_agrees_with_r),
          CASE(a_4pl_agrees_with_r_and_inverts_with_no_memory),
          CASE(a_reading_off_the_curve_leaves_the_others_alone),
          CASE(a_falling_curve_mirrors_a_rising_one),
          CASE(a_turning_curve_is_inverted_only_where_it_can_be),
          CASE(a_blank_that_is_filtered_out_needs_no_weight), CASE(faults_are_survived))
