/* Expected values: R 4.2.2, car::Anova(lm(cbind(mpg, qsec) ~ ...)) on sum-to-zero contrasts. */
#include "regression/anova/sums_of_squares.h"
#include "support.h"

static void fit(const char *formula, int32_t type, vri_sums_of_squares *out)
{
    vri_frame frame = {.data = file("examples/data/mtcars.csv")};
    assert_ok(vri_frame_parse(ctx, &frame, formula, NULL));
    assert_ok(vri_frame_select(ctx, &frame, false));
    assert_ok(vri_sums_of_squares_of(ctx, &frame, type, out));
}

TEST(products_of_two_responses_agree_with_r)
{
    vri_sums_of_squares m;
    fit("mpg + qsec ~ factor(cyl) * wt", 0, &m);
    assert_int_equal(m.type, 3);
    assert_relative(VRI_AT(m.terms[0].sums, 0, 1), 47.033893986855837, 1e-11);
    assert_relative(VRI_AT(m.terms[1].sums, 1, 0), -41.63627476963751, 1e-11);
    assert_relative(VRI_AT(m.constant.sums, 1, 0), 4787.8639199827903, 1e-11);
    assert_relative(VRI_AT(m.error.sums, 0, 1), 28.911518612648177, 1e-11);
    assert_near(m.error.df, 26, 0);
}

TEST(an_empty_cell_gives_type_2)
{
    vri_sums_of_squares m;
    fit("mpg + qsec ~ factor(cyl) * factor(gear) + wt", 0, &m);
    assert_int_equal(m.type, 2);
    /* Differences of crossprod(resid(lm(...))) between nested models. */
    assert_relative(VRI_AT(m.terms[0].sums, 0, 1), 40.830801539858584, 1e-11);
    assert_relative(VRI_AT(m.terms[2].sums, 0, 1), -27.855755606032282, 1e-11);
    assert_near(m.terms[0].df, 2, 0);
    assert_near(m.terms[3].df, 3, 0);
}

RUN_TESTS(CASE(products_of_two_responses_agree_with_r), CASE(an_empty_cell_gives_type_2))
