/* Expected values are from R 4.2.2, with car 3.1. */
#include "hypothesis/assumptions.h"
#include "analysis/adjust.h"
#include "support.h"

static const double values[] = {2.1, 3.4, 1.9, 5.6, 4.4, 3.3, 9.8, 2.7, 3.9, 4.1, 0.2, 6.5, 3.3};

/* shapiro.test(), at each size where Royston's formulas change */
TEST(shapiro_wilk_agrees_with_r)
{
    static const struct {
        size_t n;
        double w, p;
    } cases[] = {{3, 0.84798994974874398, 0.23508923424204678},
                 {4, 0.87603183393998441, 0.32196480117232057},
                 {5, 0.93208493960152361, 0.61065590505509537},
                 {6, 0.94136721154676062, 0.67023386449704203},
                 {11, 0.89268470602501848, 0.15020222461059204},
                 {12, 0.93814392015244152, 0.47440795070699682},
                 {13, 0.92332870680910162, 0.27808177135371032}};
    const vri_mark mark = vri_scratch_mark(ctx);
    vri_test test;
    for (size_t i = 0; i < VRI_COUNT_OF(cases); i++) {
        assert_ok(vri_shapiro_wilk(ctx, (vri_sample){"x", values, NULL, cases[i].n}, &test));
        assert_relative(test.statistic, cases[i].w, 1e-12);
        assert_relative(test.p_value, cases[i].p, 1e-10);
    }
    assert_ok(vri_shapiro_wilk(ctx, (vri_sample){"x", values, NULL, 2}, &test));
    require(isnan(test.p_value));
    vri_scratch_release(ctx, mark);
}

/* bartlett.test() and leveneTest() */
TEST(variance_tests_agree_with_r)
{
    const vri_sample groups[] = {
        {"a", values, NULL, 4}, {"b", values + 4, NULL, 4}, {"c", values + 8, NULL, 5}};
    const vri_mark mark = vri_scratch_mark(ctx);
    vri_test test;
    assert_ok(vri_bartlett(ctx, groups, 3, 0.95, &test));
    assert_relative(test.p_value, 0.574708880758523, 1e-12);
    assert_ok(vri_levene(ctx, groups, 3, VRI_ABOUT_MEAN, 0.95, &test));
    assert_relative(test.p_value, 0.52528988188283487, 1e-12);
    assert_ok(vri_levene(ctx, groups, 3, VRI_ABOUT_MEDIAN, 0.95, &test));
    assert_relative(test.p_value, 0.81584966572597806, 1e-12);

    /* Both of two values are equally far from their centre, whatever rounding says. */
    const vri_sample pairs[] = {{"a", values, NULL, 2}, {"b", values + 2, NULL, 2}};
    assert_ok(vri_levene(ctx, pairs, 2, VRI_ABOUT_MEDIAN, 0.95, &test));
    require(isnan(test.statistic));
    vri_scratch_release(ctx, mark);
}

/* p.adjust(c(0.04, NA, 0.01, 0.03, 0.6), "holm") */
TEST(holm_agrees_with_r)
{
    double p[] = {0.04, NAN, 0.01, 0.03, 0.6};
    assert_ok(vri_holm(ctx, p, 5, p));
    assert_relative(p[0], 0.09, 1e-15);
    require(isnan(p[1]));
    assert_relative(p[2], 0.04, 1e-15);
    assert_relative(p[3], 0.09, 1e-15);
    assert_relative(p[4], 0.6, 1e-15);
}

RUN_TESTS(CASE(shapiro_wilk_agrees_with_r), CASE(variance_tests_agree_with_r),
          CASE(holm_agrees_with_r))
