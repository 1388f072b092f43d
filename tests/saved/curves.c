#include "saved.h"

#define CARS "examples/data/cars.csv"
#define ASSAY "examples/data/assay.csv"
#define SPEEDS "speed\n10.5\n22\n30\nNA\n"

static double first_fitted(const saved_case *c)
{
    return value_of(predicted(assert_saves(c), c->newdata), "fitted", 0);
}

/* R 4.2.2, at speed 10.5: lm(log(dist) ~ log(speed), cars); nls(dist ~ a * speed^b, cars) */
TEST(the_best_curve_is_kept)
{
    const saved_case line = {"curves",       "curves", CARS,
                             "dist ~ speed", SPEEDS,   {"models=power,reciprocal"}};
    const saved_case refined = {"curves-refined", "curves", CARS,
                                "dist ~ speed",   SPEEDS,   {"models=power", "refine"}};
    assert_relative(first_fitted(&line), 20.866693703845506, 1e-12);
    assert_relative(first_fitted(&refined), 22.528428990278787, 1e-7);
}

static double proportion(void *user, double x, const double *b, double *gradient)
{
    (void)user;
    if (gradient)
        gradient[0] = x;
    return b[0] * x;
}

/* R 4.2.2: as above; and nls(signal ~ d + (a - d) / (1 + (amount / c)^b), assay) */
TEST(an_expression_and_a_named_model_are_kept_but_not_a_function)
{
    const saved_case typed = {
        "nls", "nls", CARS, "dist ~ a * (speed / mean(speed))^b", SPEEDS, {"start=a=40,b=1"}};
    const saved_case named = {"nls-named",       "nls",        ASSAY, "signal ~ amount",
                              "amount\n3\n40\n", {"model=4pl"}};
    assert_relative(first_fitted(&typed), 22.528428990278787, 1e-7);
    assert_relative(first_fitted(&named), 0.37979015144599915, 1e-6);

    vr_curve *curve;
    size_t size;
    assert_ok(vr_nls_fit(ctx, file(CARS), "dist ~ speed",
                         VR_OPTIONS(vr_nls_options, .start = "b=1", .function = proportion),
                         &curve));
    assert_refused(vr_model_save_bytes(ctx, VR_MODEL(curve), NULL, 0, &size), VR_ERROR_ARGUMENT,
                   "C function");
    vr_curve_free(curve);
}

/* R 4.2.2: lm(dist ~ speed, cars, speed <= 15); and with the least RSS over joins on a fine grid */
TEST(segments_are_kept)
{
    const saved_case apart = {"piecewise",    "piecewise", CARS,
                              "dist ~ speed", SPEEDS,      {"breaks=15", "continuous=false"}};
    const saved_case joined = {"piecewise-joined", "piecewise", CARS, "dist ~ speed", SPEEDS};
    assert_relative(first_fitted(&apart), 24.933941831683171, 1e-12);
    assert_relative(first_fitted(&joined), 24.84566009265464, 1e-4);
}

static vr_coefficient first_break(const vr_model *model)
{
    vr_coefficient join = {.size = sizeof join};
    assert_ok(vr_curve_get_coefficient(ctx, (const vr_curve *)model, 4, &join));
    return join;
}

TEST(a_loaded_break_has_the_interval_of_its_report)
{
    const saved_case joined = {"piecewise-joined", "piecewise", CARS, "dist ~ speed", SPEEDS};
    const vr_model *original = fitted(&joined);
    const saved_bytes bytes = saved(original);
    vr_model *copy;
    held_model(vr_model_load_bytes(ctx, bytes.bytes, bytes.size, &copy), &copy);

    assert_near(first_break(copy).conf_low, first_break(original).conf_low, 0);
    assert_near(first_break(copy).conf_high, first_break(original).conf_high, 0);

    const vr_model *fixture = loaded_fixture(&joined, original);
    assert_near(first_break(fixture).conf_low,
                cell(reported(fixture), "coefficients", "break 1", "conf_low"), 0);
}

/* R 4.2.2: lm(dist ~ speed, cars, weights = dnorm(speed, 10.5, 2)); mean(dnorm(10.5, speed, 2)) */
TEST(a_smoother_keeps_its_points)
{
    const saved_case local = {"smooth", "smooth", CARS, "dist ~ speed", SPEEDS, {"bandwidth=2"}};
    const saved_case density = {"smooth-density", "smooth", CARS, "speed", SPEEDS, {"bandwidth=2"}};
    assert_relative(first_fitted(&local), 22.934786989070226, 1e-12);
    assert_relative(first_fitted(&density), 0.049950671195764365, 1e-12);
}

/* R 4.2.2: (40 - b[1]) / b[2] for lm(dist ~ speed, cars, weights = 1 / speed); and the root of the
 * 4PL above at 1.2 */
TEST(a_calibration_turns_new_responses_into_amounts)
{
    const saved_case line = {"calibrate",    "calibrate",       CARS,
                             "dist ~ speed", "dist\n40\n200\n", {"weighting=1/x"}};
    const saved_case curved = {"calibrate-4pl",   "calibrate",         ASSAY,
                               "signal ~ amount", "signal\n1.2\n99\n", {"model=4pl"}};
    const vr_model *straight = assert_saves(&line);
    assert_relative(value_of(predicted(straight, line.newdata), "estimate", 0), 14.579727953818775,
                    1e-12);
    require(value_of(predicted(straight, line.newdata), "extrapolated", 1) == 1);
    assert_relative(value_of(predicted(straight, "speed,dist\n10,1\n"), "fitted", 0),
                    23.362118255868502, 1e-12);
    require(isnan(value_of(predicted(assert_saves(&curved), curved.newdata), "estimate", 1)));

    vr_curve *curve;
    vr_dataset *rows;
    vr_curve_inverse x = {.size = sizeof x};
    assert_ok(vr_curve_load(ctx, "tests/saved/v1/calibrate-4pl.variate", &curve));
    assert_ok(vr_curve_invert(ctx, curve, 1.2, 1, 0, &x));
    assert_relative(x.estimate, 13.711400924235857, 1e-6);
    assert_refused(vr_curve_predict(ctx, curve, csv("z\n1\n"), &rows), VR_ERROR_FORMULA, "neither");
    vr_curve_free(curve);
}

TEST(dates_are_not_taken_for_seconds)
{
    const vr_dataset *days = csv("day,y\n2020-01-01,1\n2020-01-02,3\n2020-01-04,4\n2020-01-08,9\n");
    const char *const procedures[] = {"lm", "curves"};
    for (size_t i = 0; i < VRI_COUNT_OF(procedures); i++) {
        vr_model *model;
        vr_dataset *rows;
        held_model(vr_fit(ctx, procedures[i], days, "y ~ day", NULL, &model), &model);
        const saved_bytes s = saved(model);
        held_model(vr_model_load_bytes(ctx, s.bytes, s.size, &model), &model);
        assert_near(value_of(predicted(model, "day\n2020-01-04\n"), "fitted", 0), 4.5, 0.6);
        assert_refused(vr_model_predict(ctx, model, csv("day\n2020-01-04 12:00:00\n"), &rows),
                       VR_ERROR_DATA, "'day' holds dates with times");
        require(value_of(predicted(model, "day\n2020-01-04 00:00:00\n"), "fitted", 0) ==
                value_of(predicted(model, "day\n2020-01-04\n"), "fitted", 0));
    }
}

TEST(a_date_is_its_midnight)
{
    const vr_dataset *moments = csv("at,y\n2020-01-01 00:00,1\n2020-01-01 12:00,3\n"
                                    "2020-01-02 00:00,4\n2020-01-02 00:00,6\n");
    const char *const formulas[] = {"y ~ at", "y ~ factor(at)"};
    for (size_t i = 0; i < VRI_COUNT_OF(formulas); i++) {
        vr_model *model;
        held_model(vr_fit(ctx, "lm", moments, formulas[i], NULL, &model), &model);
        assert_near(value_of(predicted(model, "at\n2020-01-02\n"), "fitted", 0), 5, 1e-9);
    }
}

TEST(a_loaded_curve_with_weights_has_no_likelihood)
{
    const saved_case line = {"calibrate",    "calibrate", CARS,
                             "dist ~ speed", SPEEDS,      {"weighting=1/x"}};
    const saved_bytes bytes = saved(fitted(&line));
    vr_model *copy;
    held_model(vr_model_load_bytes(ctx, bytes.bytes, bytes.size, &copy), &copy);

    vr_likelihood likelihood = {.size = sizeof likelihood};
    assert_refused(vr_model_get_likelihood(ctx, copy, &likelihood), VR_ERROR_ARGUMENT,
                   "no likelihood");
}

RUN_TESTS(CASE(a_loaded_curve_with_weights_has_no_likelihood), CASE(a_date_is_its_midnight),
          CASE(the_best_curve_is_kept),
          CASE(an_expression_and_a_named_model_are_kept_but_not_a_function),
          CASE(segments_are_kept), CASE(a_loaded_break_has_the_interval_of_its_report),
          CASE(a_smoother_keeps_its_points), CASE(a_calibration_turns_new_responses_into_amounts),
          CASE(dates_are_not_taken_for_seconds))
