#include "support.h"

#define MTCARS file("examples/data/mtcars.csv")

/* R 4.2.2: lm() on the transformed variables, with the RSS on the scale of mpg; car's
 * deltaMethod() for the SE. */
TEST(every_curve_agrees_with_r)
{
    static const struct {
        const char *name;
        double rss;
    } curves[] = {
        {"linear", 447.67431354460183},
        {"quadratic", 274.63166147424715},
        {"cubic", 269.60557543234859},
        {"logarithmic", 314.82953593883821},
        {"inverse", 294.90274689901156},
        {"exponential", 383.80373869944526},
        {"growth", 383.80373869944526},
        {"compound", 383.80373869944526},
        {"power", 291.17055155019955},
        {"arrhenius", 350.33561001715714},
        {"reciprocal", 362.96459155780929},
        {"rational", 678.41208623990815},
        {"homogeneous-quadratic", 2333.2199309910634},
    };
    const vr_report *r = run("curves", MTCARS, "mpg ~ hp");
    for (size_t k = 0; k < VRI_COUNT_OF(curves); k++)
        assert_relative(cell(r, "curves", curves[k].name, "rss"), curves[k].rss, 1e-10);
    assert_relative(cell(r, "coefficients", "rational b1", "std_error"), 0.0026598005509420619,
                    1e-10);
    assert_relative(cell(r, "coefficients", "compound b1", "estimate"), 0.99657713693342653, 1e-12);
    assert_relative(cell(r, "coefficients", "arrhenius b1", "estimate"), -60.614940063965477,
                    1e-12);
}

/* R 4.2.2: exp(predict(lm(log(mpg) ~ log(hp)), data.frame(hp = 400), interval = "prediction")) */
TEST(intervals_are_carried_back)
{
    vr_curve *curve;
    vr_dataset *p;
    assert_ok(vr_curves_fit(ctx, MTCARS, "mpg ~ hp",
                            VR_OPTIONS(vr_curves_options, .models = "linear,power"), &curve));
    assert_ok(vr_curve_predict(ctx, curve, csv("hp\n400\n-1\n"), &p));
    assert_relative(vr_dataset_numbers(p, 4)[0], 7.4426568552670567, 1e-12);
    require(isnan(vr_dataset_numbers(p, 0)[1]) && vr_dataset_numbers(p, 6)[0] == 1);
    vr_dataset_free(p);
    vr_curve_free(curve);
}

/* R 4.2.2: glm(mpg ~ log(hp), gaussian("log")) is least squares for the power curve. */
TEST(refining_gives_least_squares)
{
    assert_relative(cell(run("curves", MTCARS, "mpg ~ hp", "refine"), "curves", "power", "rss"),
                    288.65330504470603, 1e-11);
}

TEST(signs_rule_curves_out)
{
    require(has_note(run("curves", MTCARS, "mpg ~ I(hp - 100)"), "left-out"));
    assert_refused(attempt("curves", MTCARS, "I(-mpg) ~ hp", "models=power"), VR_ERROR_DATA,
                   "positive");
    assert_refused(attempt("curves", MTCARS, "mpg ~ am", "models=cubic"), VR_ERROR_DATA,
                   "distinct");
    assert_refused(attempt("curves", MTCARS, "mpg ~ hp", "models=powr"), VR_ERROR_ARGUMENT,
                   "'power'");
}

TEST(a_shift_leaves_a_cubic_alone)
{
    assert_same_table(run("curves", MTCARS, "mpg ~ hp", "models=cubic"),
                      run("curves", MTCARS, "mpg ~ I(hp + 1e6)", "models=cubic"), "fit", 1e-10);
}

static vr_status list_cases(const vr_model *model, const char *rows)
{
    vr_dataset *cases;
    const vr_status status = vr_model_cases(ctx, model, csv(rows), &cases);
    vr_dataset_free(cases);
    return status;
}

TEST(cases_refuse_other_data_of_the_same_length)
{
#define FIRST_ROWS "x,y,w\n1,2.1,1\n2,3.4,2\n3,4.1,1\n4,4.7,3\n5,4.9,1\n"
    static const struct {
        const char *procedure;
        const char *formula;
        const char *options[3];
    } fits[] = {
        {"curves", "y ~ x", {"weights=w"}},
        {"nls", "y ~ x", {"weights=w", "model=michaelis-menten"}},
        {"nls", "y ~ a*x^b", {"weights=w", "start=a=2,b=0.5"}},
        {"piecewise", "y ~ x", {"weights=w"}},
        {"smooth", "y ~ x", {"weights=w"}},
        {"smooth", "I(x + y)", {"weights=w"}},
        {"calibrate", "y ~ x", {"weights=w"}},
    };

    for (size_t k = 0; k < VRI_COUNT_OF(fits); k++) {
        vr_model *model;
        assert_ok(vr_fit(ctx, fits[k].procedure, csv(FIRST_ROWS "6,5.3,2\n"), fits[k].formula,
                         fits[k].options, &model));

        assert_ok(list_cases(model, FIRST_ROWS "6,5.3,2\n"));
        assert_refused(list_cases(model, FIRST_ROWS "7,5.3,2\n"), VR_ERROR_DATA, "not the data");
        assert_refused(list_cases(model, FIRST_ROWS "6,5.4,2\n"), VR_ERROR_DATA, "not the data");
        assert_refused(list_cases(model, FIRST_ROWS "6,5.3,1\n"), VR_ERROR_DATA, "not the data");
        vr_model_free(model);
    }
}

TEST(faults_are_survived)
{
    assert_survives_faults("curves", csv("x,y\n1,2\n2,3\n3,5\n4,9\n"), "y ~ x",
                           "models=cubic,power", "refine", "cases");
}

RUN_TESTS(CASE(every_curve_agrees_with_r), CASE(intervals_are_carried_back),
          CASE(refining_gives_least_squares), CASE(signs_rule_curves_out),
          CASE(a_shift_leaves_a_cubic_alone), CASE(cases_refuse_other_data_of_the_same_length),
          CASE(faults_are_survived))
