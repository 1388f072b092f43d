#include "support.h"

#include "expression/tape.h"
#include "regression/curves/equation.h"

#define MTCARS file("examples/data/mtcars.csv")
#define DECAY "mpg ~ a + b*exp(-k*wt)", "start=a=5,b=40,k=0.3"

/* NIST's BoxBOD, from its hard start, with the certified values. */
#define BOX_BOD csv("x,y\n1,109\n2,149\n3,149\n5,191\n7,213\n10,224\n")

TEST(box_bod_has_its_certified_digits)
{
    const vr_report *r = run("nls", BOX_BOD, "y ~ b1*(1-exp(-b2*x))", "start=b1=1,b2=1");
    assert_relative(cell(r, "coefficients", "b1", "estimate"), 2.1380940889E+02, 1e-10);
    assert_relative(cell(r, "coefficients", "b2", "estimate"), 5.4723748542E-01, 1e-10);
    assert_relative(cell(r, "coefficients", "b2", "std_error"), 1.0455993237E-01, 1e-10);
    assert_relative(cell(r, "fit", NULL, "rss"), 1.1680088766E+03, 1e-10);
}

static double saturating(void *user, double x, const double *b, double *gradient)
{
    (void)user;
    if (gradient) {
        gradient[0] = -expm1(-b[1] * x);
        gradient[1] = b[0] * x * exp(-b[1] * x);
    }
    return -b[0] * expm1(-b[1] * x);
}

TEST(a_callback_works_with_or_without_its_gradient)
{
    for (int32_t exact = 0; exact < 2; exact++) {
        vr_curve *curve;
        vr_curve_point at = {.size = sizeof at};
        double covariance[4];
        assert_ok(vr_nls_fit(ctx, BOX_BOD, "y ~ x",
                             VR_OPTIONS(vr_nls_options, .start = "b1=100,b2=0.75",
                                        .function = saturating, .has_gradient = exact),
                             &curve));
        assert_ok(vr_curve_get_covariance(ctx, curve, covariance));
        assert_relative(sqrt(covariance[0]), 1.2354515176E+01, 1e-8);
        assert_ok(vr_curve_evaluate(ctx, curve, 1000, &at));
        assert_relative(at.fitted, 2.1380940889E+02, 1e-8);
        assert_relative(at.std_error, 1.2354515176E+01, 1e-8);
        vr_curve_free(curve);
    }
}

TEST(derivatives_agree_with_differences)
{
    static const char *const texts[] = {
        "a^b + a %% b - (-a) * (+b) / I(a + 2)",
        "exp(a) + expm1(b) + log(a) + ln(b) + log(a, b) + log2(a) + log10(b) + log1p(a) + sqrt(b)",
        "sin(a) + cos(b) + tan(a) + asin(a) + acos(b) + atan(a) + atan2(a, b)",
        "sinh(a) + cosh(b) + tanh(a) + abs(b - a) + pmin(a, b) + 3 * pmax(a, b)",
        "ifelse(a > b, a * b, log(-a)) + floor(a * b) + (a < b)"};
    for (size_t k = 0; k < VRI_COUNT_OF(texts); k++) {
        const vri_scope scope = vri_dataset_scope(empty_dataset());
        vri_program program;
        vri_tape tape;
        const double **inputs;
        double room[200];
        double gradient[2];
        vri_syntax syntax;
        assert_ok(vri_parse(ctx, texts[k], &syntax));
        assert_ok(vri_bind_model(ctx, &syntax, syntax.root, (const char *[]){"a", "b"}, 2, &scope,
                                 &program));
        assert_ok(vri_tape_new(ctx, &ctx->scratch, &program, 2, &tape, &inputs));
        vri_tape_evaluate(&tape, (double[]){0.7, 0.3}, inputs, 0, 1, room, gradient);
        for (size_t j = 0; j < 2; j++) {
            double b[] = {0.7, 0.3};
            b[j] += 1e-6;
            const double above = *vri_tape_evaluate(&tape, b, inputs, 0, 1, room, NULL);
            b[j] -= 2e-6;
            const double below = *vri_tape_evaluate(&tape, b, inputs, 0, 1, room, NULL);
            assert_relative(gradient[j], (above - below) / 2e-6, 1e-7);
        }
    }
}

/* A model that is linear must agree with lm, in its weights, missing rows and predictions too. */
TEST(a_linear_model_agrees_with_lm)
{
    const vr_dataset *data = csv("x,y,w\n1,2,1\n2,3.5,2\n,4,1\n4,4.2,3\n5,7,0\n6,8,1\n7,8.3,2\n");
    vr_lm *lm;
    vr_curve *curve;
    vr_dataset *wanted;
    vr_dataset *got;
    vr_dataset *cases;
    assert_ok(vr_lm_fit(ctx, data, "y ~ x", VR_OPTIONS(vr_lm_options, .weights = "w"), &lm));
    assert_ok(vr_nls_fit(ctx, data, "y ~ a + b*(x - mean(x))",
                         VR_OPTIONS(vr_nls_options, .start = "a=0,b=0", .weights = "w"), &curve));
    assert_ok(vr_curve_cases(ctx, curve, data, &cases));
    assert_int_equal(vr_dataset_rows(cases), 5);
    assert_near(vr_dataset_numbers(cases, 0)[2], 4, 0);
    data = csv("x,w\n10,4\n");
    assert_ok(vr_lm_predict(ctx, lm, data, &wanted));
    assert_ok(vr_curve_predict(ctx, curve, data, &got));
    for (size_t k = 0; k < 6; k++)
        assert_relative(*vr_dataset_numbers(got, k), *vr_dataset_numbers(wanted, k), 1e-11);
    vr_dataset_free(cases);
    vr_dataset_free(got);
    vr_dataset_free(wanted);
    vr_curve_free(curve);
    vr_lm_free(lm);
}

TEST(a_bound_acts_as_a_fixed_value)
{
    const vr_report *bounded = run("nls", MTCARS, DECAY, "upper=k=0.3");
    const vr_report *fixed = run("lm", MTCARS, "mpg ~ exp(-0.3*wt)");
    assert_relative(cell(bounded, "fit", NULL, "rss"), cell(fixed, "fit", NULL, "rss"), 1e-12);
    require(has_note(bounded, "bound") && isnan(cell(bounded, "coefficients", "k", "std_error")));
}

TEST(frequencies_repeat_rows)
{
    const vr_dataset *counted = csv("x,y,f\n1,109,2\n2,149,1\n5,191,3\n");
    const vr_dataset *listed = csv("x,y\n5,191\n1,109\n2,149\n5,191\n5,191\n1,109\n");
    assert_same_table(run("nls", counted, "y ~ x", "model=michaelis-menten", "frequencies=f"),
                      run("nls", listed, "y ~ x", "model=michaelis-menten"), "coefficients", 1e-9);
}

TEST(a_start_is_found_far_from_the_origin)
{
    const vr_report *near = run("nls", MTCARS, "mpg ~ wt", "model=asymptotic");
    const vr_report *far = run("nls", MTCARS, "mpg ~ I(wt + 200)", "model=asymptotic");
    assert_relative(cell(far, "fit", NULL, "rss"), cell(near, "fit", NULL, "rss"), 1e-10);
}

TEST(bad_input_is_refused)
{
    assert_refused(attempt("nls", MTCARS, "mpg ~ a*log(b - wt)", "start=a=1,b=2"), VR_ERROR_DATA,
                   "not finite in row 1 at the start a=1, b=2");
    assert_refused(attempt("nls", MTCARS, "mpg ~ a*wt^power", "start=a=1"), VR_ERROR_FORMULA,
                   "'power'");
    assert_refused(attempt("nls", MTCARS, "mpg ~ a*wt", "start=a=1,z=1"), VR_ERROR_FORMULA, "'z'");
    assert_refused(attempt("nls", MTCARS, "mpg ~ a*wt", "start=a"), VR_ERROR_ARGUMENT,
                   "name=number");
    assert_refused(attempt("nls", MTCARS, "mpg ~ a*wt"), VR_ERROR_ARGUMENT, "needs 'start'");
    assert_refused(attempt("nls", MTCARS, DECAY, "lower=k=1"), VR_ERROR_ARGUMENT, "'k'");
    assert_refused(attempt("nls", MTCARS, DECAY, "filter=wt > 5.3"), VR_ERROR_DATA, "too few rows");
    assert_refused(attempt("nls", MTCARS, DECAY, "filter=wt > 9"), VR_ERROR_DATA, "too few rows");
    assert_refused(attempt("nls", MTCARS, DECAY, "max_iterations=1"), VR_ERROR_CONVERGENCE,
                   "did not converge");
    assert_refused(attempt("nls", MTCARS, "mpg ~ a*b*wt", "start=a=1,b=1"), VR_ERROR_DATA,
                   "identify");
    require(attempt("nls", BOX_BOD, "x ~ 1 - exp(-b*y)", "start=b=0.01") != VR_OK);
}

TEST(a_4pl_on_flat_data_is_refused)
{
    vri_random random = vri_random_seeded(1);
    for (int draw = 0; draw < 20; draw++) {
        double x[16];
        double y[16];
        for (size_t i = 0; i < 16; i++) {
            x[i] = pow(3, (double)(i % 8));
            y[i] = 1 + 0.001 * draw * vri_random_normal(&random);
        }
        vr_dataset *data = empty_dataset();
        assert_ok(vr_dataset_add_numbers(ctx, data, "x", x, 16));
        assert_ok(vr_dataset_add_numbers(ctx, data, "y", y, 16));
        require(attempt("nls", data, "y ~ x", "model=4pl") != VR_OK);
        assert_contains(vr_context_error(ctx), "'b");
    }
}

/* Chick 5 of Crowder and Hand (1990), where a negative power gives a second, worse minimum.
 * R 4.2.2: deviance(nls(y ~ SSweibull(x, a, b, c, d))). */
TEST(the_lower_of_two_minima_is_found)
{
    const vr_dataset *data = csv("x,y\n2,42\n4,48\n6,60\n8,79\n10,106\n12,141\n14,164\n16,197\n"
                                 "18,199\n20,220\n21,223\n");
    assert_relative(cell(run("nls", data, "y ~ x", "model=weibull"), "fit", NULL, "rss"),
                    145.1418316, 1e-8);
}

/* Chick 24 of Crowder and Hand (1990). R 4.2.2, by nlminb(). As b4 grows without end, the RSS falls
 * to about 85, at a curve with a corner. */
TEST(a_minimum_stands_unless_running_off_is_clearly_better)
{
    const vr_dataset *chick = csv("x,y\n0,42\n2,52\n4,58\n6,74\n8,66\n10,68\n12,70\n14,71\n"
                                  "16,72\n18,72\n20,76\n21,74\n");

    const vr_report *r = run("nls", chick, "y ~ x", "model=richards");
    assert_relative(cell(r, "fit", NULL, "rss"), 106.99719853925, 1e-10);
    require(has_note(r, "local-minimum"));

    /* With each row three times, the likelihood ratio is 36 log(107 / 85) = 8. */
    require(attempt("nls", chick, "y ~ x", "model=richards", "frequencies=3 + 0*x") != VR_OK);

    require(!has_note(run("nls", chick, "y ~ x", "model=richards", "upper=b4=4"), "local-minimum"));
}

/* R 4.2.2: nls() from b1 = -7, b2 = 0.055 and b3 = -28. */
TEST(a_minimum_beyond_an_infinite_ceiling_is_found)
{
    const double y[] = {0.6,  0.45, 0.24, 0.33, 0.53, -0.01, 0.59, 0.04, 0.37, 0.06,
                        0.32, 0.47, 0.92, 0.68, 0.59, 0.51,  0.76, 0.81, 0.5,  0.95,
                        0.96, 0.98, 0.48, 1.23, 1.2,  1.36,  1.24, 1.16, 1.63, 1.39};
    double x[VRI_COUNT_OF(y)];
    for (size_t i = 0; i < VRI_COUNT_OF(y); i++)
        x[i] = (double)(i + 1);

    vr_dataset *data = empty_dataset();
    assert_ok(vr_dataset_add_numbers(ctx, data, "x", x, VRI_COUNT_OF(y)));
    assert_ok(vr_dataset_add_numbers(ctx, data, "y", y, VRI_COUNT_OF(y)));

    assert_relative(cell(run("nls", data, "y ~ x", "model=verhulst"), "fit", NULL, "rss"),
                    1.37752221359833, 1e-10);
}

/* The US census, in millions. R 4.2.2, by nls() from b3 = 1800, b4 = 130 and b5 = -0.13. */
TEST(years_are_fitted_or_the_remedy_is_named)
{
    const vr_dataset *data =
        csv("x,y\n1790,3.93\n1800,5.31\n1810,7.24\n1820,9.64\n1830,12.9\n"
            "1840,17.1\n1850,23.2\n1860,31.4\n1870,39.8\n1880,50.2\n1890,62.9\n"
            "1900,76\n1910,92\n1920,105.7\n1930,122.8\n1940,131.7\n1950,151.3\n"
            "1960,179.3\n1970,203.2\n");
    assert_relative(cell(run("nls", data, "y ~ x", "model=5pl"), "fit", NULL, "rss"),
                    103.95224407816249, 1e-8);
    assert_refused(attempt("nls", data, "y ~ x", "model=pearl-reed"), VR_ERROR_DATA, "I(x - 1790)");
    run("nls", data, "y ~ I(x - 1790)", "model=pearl-reed");

    /* By nls() from a negative b2, which lies beyond b2 = infinity. */
    assert_relative(
        cell(run("nls", data, "y ~ I(x - 1790)", "model=morgan-mercer-flodin"), "fit", NULL, "rss"),
        118.04570501863853, 1e-8);
}

static const vr_dataset *doses(double noise)
{
    static const double means[] = {10, 10, 9, 6, 3, 1, 0, 0};
    double x[16];
    double y[16];
    for (size_t i = 0; i < 16; i++) {
        x[i] = pow(3, (double)(i % 8));
        y[i] = means[i % 8] + (i < 8 ? noise : -noise);
    }
    vr_dataset *data = empty_dataset();
    assert_ok(vr_dataset_add_numbers(ctx, data, "x", x, 16));
    assert_ok(vr_dataset_add_numbers(ctx, data, "y", y, 16));
    return data;
}

/* R 4.2.2: deviance(nls(y ~ SSfpl(log(x), a, b, c, d))). */
TEST(a_noisy_response_to_a_dose_is_fitted)
{
    const char *const model = "model=4pl";
    const vr_dataset *noisy = doses(4);
    const vr_dataset *worse = doses(5);
    const vr_report *r = run("nls", noisy, "y ~ x", model);
    assert_relative(cell(r, "fit", NULL, "rss"), 256.38988802880101, 1e-8);
    require(!has_note(r, "weak"));
    assert_refused(attempt("nls", worse, "y ~ x", model), VR_ERROR_DATA, "flat line");
    require(has_note(run("nls", worse, "y ~ x", model, "start=b1=9,b2=0,b3=30,b4=1"), "weak"));
}

/* NIST's certified values. */
TEST(estimates_come_without_intervals)
{
    vr_curve *curve;
    double b[2];
    assert_ok(vr_nls_fit(ctx, BOX_BOD, "y ~ a*(1-exp(-b*x))",
                         VR_OPTIONS(vr_nls_options, .start = "a=200,b=0.5"), &curve));
    assert_ok(vr_curve_get_estimates(ctx, curve, b));
    vr_curve_free(curve);
    assert_relative(b[0], 213.80940889, 1e-10);
    assert_relative(b[1], 0.54723748542, 1e-10);
}

TEST(faults_are_survived)
{
    assert_survives_faults("nls", BOX_BOD, "y ~ a*(1-exp(-b*x))", "start=a=200,b=0.5", "cases");
    assert_survives_faults("nls", BOX_BOD, "y ~ x", "model=michaelis-menten", "cases");
}

/* R 4.2.2: logLik() and AIC() of nls(mpg ~ a * exp(b * wt), mtcars, weights = gear). */
TEST(a_weighted_curve_has_the_likelihood_that_r_gives)
{
    const char *const options[] = {"start=a=50,b=-0.3", "weights=gear", NULL};
    vr_model *model;
    vr_likelihood likelihood = {.size = sizeof likelihood};
    assert_ok(vr_fit(ctx, "nls", file("examples/data/mtcars.csv"), "mpg ~ a * exp(b * wt)", options,
                     &model));
    assert_ok(vr_model_get_likelihood(ctx, model, &likelihood));

    assert_relative(likelihood.log_likelihood, -76.45924847192, 1e-11);
    assert_relative(likelihood.aic, 158.91849694383, 1e-11);
    assert_string_equal(vr_model_coefficient_name(model, 1), "b");
    vr_model_free(model);
}

RUN_TESTS(CASE(a_weighted_curve_has_the_likelihood_that_r_gives),
          CASE(box_bod_has_its_certified_digits),
          CASE(a_callback_works_with_or_without_its_gradient),
          CASE(derivatives_agree_with_differences), CASE(a_linear_model_agrees_with_lm),
          CASE(a_bound_acts_as_a_fixed_value), CASE(frequencies_repeat_rows),
          CASE(a_start_is_found_far_from_the_origin), CASE(bad_input_is_refused),
          CASE(a_4pl_on_flat_data_is_refused), CASE(the_lower_of_two_minima_is_found),
          CASE(a_minimum_stands_unless_running_off_is_clearly_better),
          CASE(a_minimum_beyond_an_infinite_ceiling_is_found),
          CASE(years_are_fitted_or_the_remedy_is_named), CASE(a_noisy_response_to_a_dose_is_fitted),
          CASE(estimates_come_without_intervals), CASE(faults_are_survived))
