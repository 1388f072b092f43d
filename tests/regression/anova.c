/* Expected values are from R 4.2.2 with car 3.1 and emmeans 1.8, on sum-to-zero contrasts. */
#include "core/text.h"
#include "probability/distributions.h"
#include "probability/dunnett.h"
#include "support.h"

#define MTCARS "examples/data/mtcars.csv"
#define WARPBREAKS "examples/data/warpbreaks.csv"
#define ORTHODONT "examples/data/orthodont.csv"
#define SMALL                                                                                      \
    "y,a,b,x,s\n1,p,u,2,1\n3,p,v,2,1\n4,p,w,2,1\n2,p,u,5,2\n7,p,v,5,2\n6,p,w,5,2\n5,q,u,1,3\n9,q," \
    "v,1,3\n8,q,w,1,3\n3,q,u,7,4\n4,q,v,7,4\n12,q,w,7,4\n"

TEST(three_types_agree_with_r_whatever_the_reference)
{
    const double wanted[] = {36.766919492544403, 2.178484375827793, 2.595705067944067};
    const char *const types[] = {"type=1", "type=2", "type=3"};
    const char *formula = "mpg ~ factor(cyl) * factor(am) + factor(cyl) * wt";
    for (size_t i = 0; i < 3; i++) {
        const vr_report *r = run("anova", file(MTCARS), formula, types[i]);
        assert_relative(cell(r, "anova", "am", "sum_sq"), wanted[i], 1e-11);
        assert_same_table(r, run("anova", file(MTCARS), formula, types[i], "reference=cyl=8,am=1"),
                          "anova", 1e-13);
    }
    const vr_report *r = run("anova", file(MTCARS), formula);
    assert_relative(cell(r, "anova", "cyl", "p_value"), 0.06868302169014906, 1e-11);
    assert_relative(cell(r, "means", "cyl: 8", "estimate"), 16.489940214894425, 1e-12);
    assert_relative(cell(r, "means", "cyl: 8", "conf_low"), 14.19915088018883, 1e-12);
}

TEST(only_a_covariate_whose_origin_does_not_matter_is_centred)
{
    const vr_report *r = run("anova", file(MTCARS), "mpg ~ wt + factor(am):wt");
    assert_relative(cell(r, "anova", "Residual", "sum_sq"), 269.75776833115884, 1e-13);
    r = run("anova", file(MTCARS), "mpg ~ factor(am) * I(wt^2)");
    assert_relative(cell(r, "anova", "am", "sum_sq"), 16.755267937499923, 1e-12);
}

TEST(an_empty_cell_leaves_what_can_be_estimated)
{
    const char *formula = "mpg ~ factor(cyl) * factor(gear)";
    const vr_report *r = run("anova", file(MTCARS), formula, "post_hoc=bonferroni");
    assert_contains(rendered(r, VR_FORMAT_TEXT), "type 2");
    assert_relative(cell(r, "anova", "cyl", "sum_sq"), 349.79325724637675, 1e-12);
    assert_relative(cell(r, "means", "cyl: 6", "std_error"), 1.4766077239302149, 1e-12);
    assert_true(isnan(cell(r, "means", "cyl: 8", "estimate")));
    assert_true(isnan(cell(r, "post_hoc", "cyl: 4 - 8", "p_value")));
    assert_refused(attempt("anova", file(MTCARS), formula, "type=3"), VR_ERROR_DATA, "empty cell");
}

/* drop1(lm(mpg ~ wt + drat + I(wt + drat) + factor(am))), and anova() of that fit. */
TEST(terms_that_determine_one_another_are_not_tested)
{
    const char *formula = "mpg ~ wt + drat + I(wt + drat) + factor(am)";
    const char *const types[] = {"type=2", "type=3"};

    for (size_t i = 0; i < VRI_COUNT_OF(types); i++) {
        const vr_report *r = run("anova", file(MTCARS), formula, types[i]);
        assert_true(has_note(r, "aliased"));
        assert_near(cell(r, "anova", "wt", "df"), 0, 0);
        assert_near(cell(r, "anova", "drat", "df"), 0, 0);
        assert_relative(cell(r, "anova", "am", "sum_sq"), 2.2537230075404295, 1e-11);
        assert_relative(cell(r, "means", "am: 1", "estimate"), 19.59717574842459, 1e-12);
    }

    const vr_report *sequential = run("anova", file(MTCARS), formula, "type=1");
    assert_relative(cell(sequential, "anova", "drat", "sum_sq"), 9.0806432554904628, 1e-11);
}

/* Each a has one row at b = v, so b:z is confounded with a:b. car::Anova(lm(y ~ (a + b + z)^2)). */
TEST(type_2_tests_a_term_after_those_confounded_with_it)
{
    const vr_dataset *data = csv("y,a,b,z\n3,p,u,1\n5,p,u,2\n4,p,u,4\n9,p,u,7\n8,p,v,2\n"
                                 "2,q,u,1\n7,q,u,3\n6,q,u,4\n5,q,u,8\n1,q,v,5\n");
    const char *const formulas[] = {"y ~ a + b + z + a:b + a:z + b:z",
                                    "y ~ a + b + z + b:z + a:z + a:b"};

    for (size_t i = 0; i < VRI_COUNT_OF(formulas); i++) {
        const vr_report *r = run("anova", data, formulas[i], "type=2");
        assert_near(cell(r, "anova", "a:b", "df"), 0, 0);
        assert_near(cell(r, "anova", "b:z", "df"), 0, 0);
        assert_relative(cell(r, "anova", "a", "sum_sq"), 0.53773796192609424, 1e-11);
        assert_relative(cell(r, "anova", "b", "sum_sq"), 0.06493234760775124, 1e-11);
        assert_relative(cell(r, "anova", "a:z", "sum_sq"), 4.347128049255705, 1e-11);
    }
}

TEST(checks_agree_with_r)
{
    const vr_report *r = run("anova", file(WARPBREAKS), "breaks ~ wool * tension");
    assert_relative(cell(r, "checks", "Levene (equal variance)", "p_value"), 0.00073513127149850985,
                    1e-11);
    assert_relative(cell(r, "checks", "Brown-Forsythe (equal variance)", "statistic"),
                    2.8909805588016573, 1e-11);
    assert_relative(cell(r, "checks", "Bartlett (equal variance)", "statistic"), 12.976586354520919,
                    1e-11);
    assert_relative(cell(r, "checks", "Shapiro-Wilk (normality)", "statistic"), 0.9868607601019056,
                    1e-8);
    r = run("anova", file(MTCARS), "mpg ~ wt + factor(cyl) + hp");
    assert_relative(cell(r, "checks", "Equal slopes", "p_value"), 0.076559282142206919, 1e-11);
    r = run("anova", file(MTCARS), "mpg ~ factor(cyl)");
    assert_relative(cell(r, "welch", "F", "p_value"), 1.2708093712447895e-06, 1e-11);
}

/* R's studentised range is good to about eight digits. */
TEST(comparisons_agree_with_r)
{
    const char *const methods[] = {"post_hoc=tukey", "post_hoc=scheffe", "post_hoc=bonferroni",
                                   "post_hoc=holm"};
    const double p[] = {0.014753312567223564, 0.019813588491945165, 0.016544090277812073,
                        0.011029393518541382};
    const double low[] = {0.75826662167159098, 0.60216446713137195, 0.65518812095677204, NAN};
    for (size_t i = 0; i < 4; i++) {
        const vr_report *r =
            run("anova", file(MTCARS), "mpg ~ factor(cyl) + factor(am) + wt", methods[i]);
        const double bound = cell(r, "post_hoc", "cyl: 4 - 6", "conf_low");
        assert_relative(cell(r, "post_hoc", "cyl: 4 - 6", "p_value"), p[i], 1e-7);
        assert_true(isnan(low[i]) ? isnan(bound) : fabs(bound - low[i]) < 1e-6);
    }
    /* ptukey() at Welch's t and df. */
    const vr_report *r = run("anova", file(MTCARS), "qsec ~ factor(cyl)", "post_hoc=games-howell");
    assert_relative(cell(r, "post_hoc", "cyl: 4 - 6", "p_value"), 0.36326827890670377, 1e-7);
}

/* Nested integrate() of Dunnett's formula, with rel.tol = 1e-12. */
TEST(dunnett_agrees_with_quadrature)
{
    const double loadings[] = {0.3, 0.7, 0.7, 0.95};
    assert_relative(vri_dunnett_upper(&(vri_dunnett){loadings, 4, 3}, 2.5), 0.2084702665726185,
                    1e-9);
    assert_relative(vri_dunnett_upper(&(vri_dunnett){loadings, 4, 60}, 7), 9.9015317433321587e-09,
                    1e-9);
    double *equal = doubles(60);
    for (size_t i = 0; i < 60; i++)
        equal[i] = M_SQRT1_2;
    assert_relative(vri_dunnett_upper(&(vri_dunnett){equal, 60, 10}, 3), 0.19973113166530243, 1e-9);
    for (int df = 1; df < 1000000; df *= 30) /* one comparison is a t-test */
        assert_relative(vri_dunnett_upper(&(vri_dunnett){loadings, 1, df}, 20),
                        2 * vri_t_tails(20, df).upper, 1e-9);

    const vr_report *r = run("anova", file(MTCARS), "qsec ~ factor(carb)", "post_hoc=dunnett");
    assert_false(has_note(r, "dunnett-hsu"));
    assert_relative(cell(r, "post_hoc", "carb: 3 - 1", "p_value"), 0.28912575046922256, 1e-9);
    assert_relative(cell(r, "post_hoc", "carb: 3 - 1", "conf_high"), 0.88372603171068165, 1e-8);
}

/* Nine subjects in two groups, each measured at 2 x 3 conditions, in shuffled rows. */
static vr_dataset *two_within(void)
{
    enum { ROOM = 2000 };
    char text[ROOM] = "s,g,x,a,b,y\n";
    for (int k = 0; k < 54; k++) {
        const int i = k * 7 % 54;
        const int s = i / 6;
        const size_t used = strlen(text);
        vri_format(text + used, ROOM - used, "%d,g%d,%d,a%d,b%d,%d\n", s, s > 3, s * s % 7,
                   i / 3 % 2, i % 3, i * i * i % 23 + i % 3 * s);
    }
    return csv(text);
}

/* car::Anova() on the wide data, with idesign = ~ a * b. */
TEST(repeated_measures_agree_with_r)
{
    const vr_report *r =
        run("anova", two_within(), "y ~ (g + x) * a * b", "subject=s", "post_hoc=bonferroni");
    assert_relative(cell(r, "anova", "g", "statistic"), 4.0614387163474888, 1e-12);
    assert_relative(cell(r, "anova", "a", "sum_sq"), 50.361657528490611, 1e-12);
    assert_relative(cell(r, "anova", "x:b", "statistic"), 0.94614492882634205, 1e-12);
    assert_relative(cell(r, "anova", "g:a:b", "p_value"), 0.95755628166435192, 1e-12);
    assert_relative(cell(r, "sphericity", "a:b", "p_value"), 0.43772706535633782, 1e-12);
    assert_relative(cell(r, "corrected", "b", "gg_p_value"), 0.023246858380244168, 1e-12);
    assert_relative(cell(r, "corrected", "g:a:b", "hf_p_value"), 0.95755628166435192, 1e-12);
    assert_relative(cell(r, "means", "g:a: g1, a0", "std_error"), 2.423580761812131, 1e-12);
    assert_relative(cell(r, "post_hoc", "b: b0 - b2", "p_value"), 0.054770953938104244, 1e-12);
}

TEST(how_much_subjects_differ_does_not_touch_the_tests_within_them)
{
    const vr_report *near = run("anova", csv(SMALL), "y ~ b", "subject=s", "post_hoc=holm");
    const vr_report *far =
        run("anova", csv(SMALL), "I(y + 1e11 * s) ~ b", "subject=s", "post_hoc=holm");
    assert_same_table(near, far, "corrected", 1e-13);
    assert_same_table(near, far, "post_hoc", 1e-13);
}

/* There are 16 boys and 11 girls. mean(tapply(distance, Sex, mean)) at age 8. */
TEST(repeated_levels_weight_the_groups_equally_without_an_interaction)
{
    const vr_report *r =
        run("anova", file(ORTHODONT), "distance ~ Sex + factor(age)", "subject=Subject");
    assert_relative(cell(r, "means", "age: 8", "estimate"), 22.028409090909093, 1e-14);
    require(!strstr(rendered(r, VR_FORMAT_TEXT), "Sex:age"));
}

TEST(a_subject_that_lacks_a_measure_is_left_out)
{
    const char *formula = "distance ~ Sex * factor(age)";
    const vr_report *r = run("anova", file(ORTHODONT), formula, "subject=Subject",
                             "filter=Subject != 'M03' | age != 10");
    assert_true(has_note(r, "incomplete"));

    /* Of 108 rows, the filter takes one, and M03's other three go with it. */
    assert_near(cell(r, "rows", NULL, "used"), 104, 0);
    assert_near(cell(r, "rows", NULL, "missing"), 3, 0);
    assert_near(cell(r, "rows", NULL, "filtered"), 1, 0);
    assert_contains(rendered(r, VR_FORMAT_TEXT), "Rows: 104 used; left out: 3");

    assert_same_table(
        r, run("anova", file(ORTHODONT), formula, "subject=Subject", "filter=Subject != 'M03'"),
        "anova", 1e-14);
}

TEST(repeated_factors_are_named)
{
    const vr_report *r = run("anova", two_within(), "y ~ g * a * b", "subject=s");

    assert_contains(rendered(r, VR_FORMAT_TEXT), "Repeated within subjects: a, b\n");
    assert_true(has_note(r, "subject-names"));
}

/* The one subject of group q lacks a measure. By hand, the means of p and r are 4 and 7. */
TEST(a_chart_has_only_the_groups_that_were_analysed)
{
    const vr_dataset *data = csv("s,g,t,y\n1,p,u,1\n1,p,v,4\n2,p,u,3\n2,p,v,8\n3,q,u,5\n"
                                 "4,r,u,6\n4,r,v,7\n5,r,u,4\n5,r,v,11\n");
    const vr_report *report = run("anova", data, "y ~ g * t", "subject=s", "charts");
    const vr_chart *chart = vr_report_chart(report, 0);

    vr_chart_layer points = {.size = sizeof points};
    assert_ok(vr_chart_get_layer(ctx, chart, 0, &points));

    assert_int_equal(points.count, 2);
    assert_string_equal(vr_chart_category(chart, VR_AXIS_X, 1), "r");
    assert_relative(points.y[0], 4, 1e-14);
    assert_relative(points.y[1], 7, 1e-14);
}

/* Enough columns that the rows are summed by cells; lm sums them one by one. */
TEST(many_groups_agree_with_regression)
{
    enum { N = 900 };
    vri_random random = vri_random_seeded(5);
    double *y = doubles(N);
    double *g = doubles(N);
    double *w = doubles(N);
    for (size_t i = 0; i < N; i++) {
        g[i] = (double)vri_random_below(&random, 40);
        y[i] = 1e9 + g[i] / 20 + vri_random_normal(&random);
        w[i] = vri_random_uniform(&random);
    }
    vr_dataset *data = empty_dataset();
    assert_ok(vr_dataset_add_numbers(ctx, data, "y", y, N));
    assert_ok(vr_dataset_add_numbers(ctx, data, "g", g, N));
    assert_ok(vr_dataset_add_numbers(ctx, data, "w", w, N));
    assert_relative(
        cell(run("anova", data, "y ~ factor(g)", "weights=w"), "anova", "g", "statistic"),
        cell(run("lm", data, "y ~ factor(g)", "weights=w"), "anova", "Regression", "statistic"),
        1e-13);
    assert_true(has_note(run("anova", data, "I(g / 10) ~ factor(g)"), "perfect-fit"));
}

TEST(frequencies_shifts_and_scales_change_nothing)
{
    const vr_report *counted =
        run("anova", csv("y,g,f\n1,a,2\n4,a,1\n2,a,1\n5,b,1\n9,b,3\n3,c,2\n8,c,1\n"), "y ~ g",
            "frequencies=f", "post_hoc=games-howell");
    vr_dataset *rows = csv("y,g\n9,b\n1,a\n3,c\n4,a\n9,b\n2,a\n5,b\n8,c\n9,b\n3,c\n1,a\n");
    const vr_report *listed = run("anova", rows, "y ~ g", "post_hoc=games-howell");
    const vr_report *moved = run("anova", rows, "I(3 * y + 1e14) ~ g");
    const char *const tables[] = {"effect_sizes", "welch", "checks", "anova", "means", "post_hoc"};
    for (size_t i = 0; i < VRI_COUNT_OF(tables); i++)
        assert_same_table(counted, listed, tables[i], 1e-11);
    for (size_t i = 0; i < 3; i++)
        assert_same_table(moved, listed, tables[i], 1e-11);
}

TEST(bad_designs_are_refused_with_the_cause)
{
    const vr_dataset *d = csv(SMALL);
    assert_refused(attempt("anova", d, "y ~ a", "filter=s < 3"), VR_ERROR_DATA, "one level");
    assert_refused(attempt("anova", d, "I(0 * y + 0.1) ~ a"), VR_ERROR_DATA, "constant");
    assert_refused(attempt("anova", d, "y ~ factor(s) * b"), VR_ERROR_DATA, "too few rows");
    assert_refused(attempt("anova", d, "y ~ 0 + a"), VR_ERROR_FORMULA, "intercept");
    assert_refused(attempt("anova", d, "y ~ s", "post_hoc=tukey"), VR_ERROR_FORMULA, "factor(g)");
    assert_refused(attempt("anova", d, "y ~ a + b", "post_hoc=games-howell"), VR_ERROR_ARGUMENT,
                   "one factor");
    assert_refused(attempt("anova", d, "y ~ a", "subject=s"), VR_ERROR_DATA, "no factor varies");
    assert_refused(attempt("anova", d, "y ~ b", "subject=a"), VR_ERROR_DATA, "rows 1 and 4");
    assert_refused(attempt("anova", d, "x ~ b + y", "subject=s"), VR_ERROR_DATA, "varies within");
    assert_refused(attempt("anova", d, "y ~ b + a:b", "subject=s"), VR_ERROR_FORMULA, "'*'");
    assert_refused(attempt("anova", d, "y ~ b", "subject=s", "weights=x"), VR_ERROR_ARGUMENT,
                   "weights");
}

TEST(faults_leave_nothing_behind)
{
    assert_survives_faults("anova", csv(SMALL), "y ~ a + b + x", "post_hoc=holm");
    assert_survives_faults("anova", csv(SMALL), "y ~ a * b", "subject=s");
}

RUN_TESTS(CASE(three_types_agree_with_r_whatever_the_reference),
          CASE(only_a_covariate_whose_origin_does_not_matter_is_centred),
          CASE(an_empty_cell_leaves_what_can_be_estimated),
          CASE(terms_that_determine_one_another_are_not_tested),
          CASE(type_2_tests_a_term_after_those_confounded_with_it),
          CASE(repeated_factors_are_named), CASE(a_chart_has_only_the_groups_that_were_analysed),
          CASE(checks_agree_with_r), CASE(comparisons_agree_with_r),
          CASE(dunnett_agrees_with_quadrature), CASE(repeated_measures_agree_with_r),
          CASE(how_much_subjects_differ_does_not_touch_the_tests_within_them),
          CASE(repeated_levels_weight_the_groups_equally_without_an_interaction),
          CASE(a_subject_that_lacks_a_measure_is_left_out), CASE(many_groups_agree_with_regression),
          CASE(frequencies_shifts_and_scales_change_nothing),
          CASE(bad_designs_are_refused_with_the_cause), CASE(faults_leave_nothing_behind))
