#include "formula/frame.h"
#include "support.h"

static void assert_columns(const char *formula, const char *wanted)
{
    const vr_table *table =
        vr_report_table(run("lm", file("examples/data/mtcars.csv"), formula), "coefficients");
    const char *names = "";
    for (size_t i = 0; vr_table_row_label(table, i); i++)
        names = vri_print(ctx, &ctx->scratch, "%s %s", names, vr_table_row_label(table, i));
    assert_string_equal(names + 1, wanted);
}

/* The columns of R 4.2.2's model.matrix(), in our spelling. */
TEST(terms_expand_as_in_r)
{
    assert_columns("mpg ~ wt:hp + qsec", "(Intercept) qsec wt:hp");
    assert_columns("mpg ~ (wt + hp + qsec)^2 - hp:wt - 1", "wt hp qsec wt:qsec hp:qsec");
    assert_columns("MPG ~ 0 + factor(am) * factor(vs)", "am[0] am[1] vs[1] am[1]:vs[1]");
    assert_columns("mpg ~ factor(am) / wt", "(Intercept) am[1] am[0]:wt am[1]:wt");
    assert_columns("mpg ~ poly(wt, 2, raw = TRUE) + I(`hp`^2)", "(Intercept) wt wt^2 I(`hp`^2)");
    assert_columns("log(mpg) ~ . - model - (cyl + disp + hp + drat + wt + qsec + vs + am)",
                   "(Intercept) gear carb");
}

static double last_value(const char *text)
{
    vri_frame frame = {.data = csv("x,g,gap\n1,a,1\n2,b,1\n6,b,\n")};
    vri_sample sample;
    assert_ok(vri_frame_parse(ctx, &frame, text, NULL));
    assert_ok(vri_frame_select(ctx, &frame, true));
    assert_ok(vri_frame_sample(ctx, &frame, frame.formula.variables, &sample));
    return sample.values[2];
}

/* By hand, with R's precedence. */
TEST(expressions_evaluate)
{
    require(last_value("I(-x^2 + 2^-1 * 2^3^2)") == 220);
    require(last_value("I(x > 2 & !g == 'a' | gap > 0)") == 1);
    require(last_value("ifelse(x > 1, sqrt(x - 2), -x %% 4)") == 2);
    require(last_value("I(x - mean(x) + lag(x, 2) * diff(x))") == 7);
    require(last_value("I(cos(pi * x))") == 1 && isnan(last_value("I(gap^0)")));
}

TEST(mistakes_are_pointed_out)
{
    const vr_dataset *data = file("examples/data/mtcars.csv");
    assert_refused(attempt("lm", data, "mpg ~ qesc"), VR_ERROR_FORMULA, "did you mean 'qsec'");
    assert_refused(attempt("lm", data, "mpg ~ wt + * hp"), VR_ERROR_FORMULA, "wt + <HERE>* hp");
    assert_refused(attempt("lm", data, "mpg ~ rear axle"), VR_ERROR_FORMULA, "backticks");
    assert_refused(attempt("lm", data, "mpg ~ wt^2"), VR_ERROR_FORMULA, "I(x^2)");
    assert_refused(attempt("lm", data, "mpg ~ lgo(wt)"), VR_ERROR_FORMULA, "'log'");
    assert_refused(attempt("lm", data, "mpg ~ log(model)"), VR_ERROR_FORMULA, "is text");
    assert_refused(attempt("lm", data, "mpg ~ log(wt - 3)"), VR_ERROR_DATA, "undefined in row 1");
    assert_refused(attempt("lm", data, "mpg + wt"), VR_ERROR_FORMULA, "y ~");
    char deep[1000] = {0};
    assert_refused(attempt("lm", data, memset(deep, '(', 999)), VR_ERROR_LIMIT, "nested");
}

TEST(random_effects_are_refused)
{
    const vr_dataset *data = file("examples/data/mtcars.csv");
    const char *const procedures[] = {"lm", "anova", "glm"};
    const char *const formulas[] = {
        "am ~ wt + (1 | cyl)",     "am ~ wt + (wt | cyl)",  "am ~ (wt || cyl) + log(hp)",
        "am ~ wt | cyl",           "am ~ (1 | gear / cyl)", "am ~ wt * (0 + hp | model)",
        "am ~ wt + (!(vs | cyl))", "am | cyl ~ wt",
    };

    for (size_t i = 0; i < VRI_COUNT_OF(procedures); i++)
        for (size_t j = 0; j < VRI_COUNT_OF(formulas); j++)
            assert_refused(attempt(procedures[i], data, formulas[j]), VR_ERROR_FORMULA,
                           "mixed model");
}

TEST(a_function_may_hold_a_logical_or)
{
    assert_columns("mpg ~ I(vs | am) + ifelse(vs | am, wt, 0)",
                   "(Intercept) I(vs | am) ifelse(vs | am, wt, 0)");
}

RUN_TESTS(CASE(random_effects_are_refused), CASE(a_function_may_hold_a_logical_or),
          CASE(terms_expand_as_in_r), CASE(expressions_evaluate), CASE(mistakes_are_pointed_out))
