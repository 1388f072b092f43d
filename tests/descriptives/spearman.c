/* The exact test of Spearman's rho. */
#include "support.h"

static vr_correlation_result spearman(const double *x, const double *y, size_t n,
                                      int32_t alternative)
{
    const vr_correlation_options *options =
        VR_OPTIONS(vr_correlation_options, .method = VR_SPEARMAN, .alternative = alternative);
    vr_correlation_result result = {.size = sizeof result};
    assert_ok(vr_correlation(ctx, x, y, n, options, &result));
    return result;
}

/* R 4.2.2: cor.test(1:9, y, method = "spearman") */
TEST(without_ties_it_agrees_with_r)
{
    const double x[] = {1, 2, 3, 4, 5, 6, 7, 8, 9};
    const double y[] = {2, 1, 4, 3, 7, 9, 5, 6, 8};

    assert_relative(spearman(x, y, 9, VR_TWO_SIDED).p_value, 0.017223324514991183, 1e-14);
}

/* Two of the 24 orders are perfect. */
TEST(four_rows_are_never_significant)
{
    const double x[] = {1, 2, 3, 4};
    const vr_correlation_result result = spearman(x, x, 4, VR_TWO_SIDED);

    assert_relative(result.p_value, 2.0 / 24, 1e-15);
    require(isnan(result.critical));
}

/* R 4.2.2: cor() of the ranks, in each of the 40,320 orders of y. */
static const double tied_p = 0.013392857142857142;

TEST(with_ties_it_agrees_with_every_permutation)
{
    const double x[] = {1, 1, 2, 3, 3, 3, 5, 8};
    const double y[] = {2, 1, 2, 2, 7, 4, 9, 7};

    assert_relative(spearman(x, y, 8, VR_TWO_SIDED).p_value, tied_p, 1e-14);
    assert_relative(spearman(x, y, 8, VR_LESS).p_value, 0.99642857142857144, 1e-14);
    assert_relative(spearman(x, y, 8, VR_GREATER).p_value, 0.0071428571428571426, 1e-14);
    assert_relative(spearman(x, y, 8, VR_TWO_SIDED).critical, 0.721518987342, 1e-11);
}

TEST(a_pair_is_tested_on_the_rows_that_it_shares)
{
    const vr_dataset *data = csv("z,x,y\n1,1,2\n2,1,1\n3,2,2\n4,3,2\n5,3,7\n6,3,4\n7,5,9\n8,8,7\n"
                                 "9,,1\n10,4,\n11,6,\n");
    const vr_report *report = run("correlate", data, "z + x + y", "method=spearman");

    assert_relative(cell(report, "tests", "x, y", "p_value"), tied_p, 1e-14);
}

TEST(frequencies_repeat_rows)
{
    const vr_dataset *counted = csv("x,y,f\n1,1,2\n2,3,1\n3,2,3\n4,5,1\n");
    const vr_dataset *repeated = csv("x,y\n1,1\n1,1\n2,3\n3,2\n3,2\n3,2\n4,5\n");

    assert_same_table(run("correlate", counted, "x + y", "method=spearman", "frequencies=f"),
                      run("correlate", repeated, "x + y", "method=spearman"), "tests", 1e-14);
    assert_survives_faults("correlate", repeated, "x + y", "method=spearman");
}

TEST(the_critical_value_agrees_with_p)
{
    enum { ROWS = 7, TRIALS = 200 };
    vri_random random = vri_random_seeded(3);
    int rejections = 0;

    for (int trial = 0; trial < TRIALS; trial++) {
        double x[ROWS] = {0, 1};
        double y[ROWS] = {0, trial % 2 ? 1 : -1};
        for (size_t i = 2; i < ROWS; i++) {
            x[i] = (double)vri_random_below(&random, 4);
            y[i] = y[1] * x[i] + (double)vri_random_below(&random, 3);
        }

        const vr_correlation_result both = spearman(x, y, ROWS, VR_TWO_SIDED);
        const vr_correlation_result less = spearman(x, y, ROWS, VR_LESS);
        const vr_correlation_result greater = spearman(x, y, ROWS, VR_GREATER);
        require((both.p_value <= 0.05) == (fabs(both.estimate) >= both.critical));
        require((less.p_value <= 0.05) == (-less.estimate >= less.critical));
        require((greater.p_value <= 0.05) == (greater.estimate >= greater.critical));
        rejections += both.p_value <= 0.05;
    }

    require(rejections > 0 && rejections < TRIALS);
}

RUN_TESTS(CASE(without_ties_it_agrees_with_r), CASE(four_rows_are_never_significant),
          CASE(with_ties_it_agrees_with_every_permutation),
          CASE(a_pair_is_tested_on_the_rows_that_it_shares), CASE(frequencies_repeat_rows),
          CASE(the_critical_value_agrees_with_p))
