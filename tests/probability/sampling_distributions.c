/* The sampling distributions, as the analyses call them. */
#include "probability/distributions.h"
#include "probability/quadratic_form.h"
#include "support.h"

/* R 4.2.2: pnorm, pt, pchisq and pf. */
TEST(tails_agree_with_r)
{
    assert_relative(vri_normal_tails(-37).lower, 5.7255712225245771e-300, 1e-14);

    assert_relative(vri_t_tails(2.5, 7).upper, 0.020496109292876437, 1e-14);
    assert_relative(vri_t_tails(-20, 1e7).lower, 2.7647156034787924e-89, 1e-12);
    assert_relative(vri_t_tails(1e200, 1).upper, 3.183098861837795e-201, 1e-13);

    assert_relative(vri_chisq_tails(900, 10).upper, 6.367822044752746e-187, 1e-12);
    assert_relative(vri_chisq_tails(9.99e6, 1e7).lower, 0.012654131885775528, 1e-12);

    assert_relative(vri_f_tails(7.2, 6, 73).upper, 4.670105355441967e-06, 1e-13);
}

TEST(invalid_arguments_give_nan)
{
    require(isnan(vri_t_tails(1, 0).upper));
    require(isnan(vri_f_quantile(2, 1, 1, VRI_LOWER)));
}

TEST(quantiles_invert_their_tails)
{
    vri_random random = vri_random_seeded(4);

    for (int trial = 0; trial < 300; trial++) {
        const double p = pow(10, -40 * pow(vri_random_uniform(&random), 3));
        const double df = pow(10, 5 * vri_random_uniform(&random));
        const double df2 = 1 + trial;

        const double z = vri_normal_quantile(p, VRI_LOWER);
        const double t = vri_t_quantile(p, df, VRI_UPPER);
        const double chisq = vri_chisq_quantile(p, df, VRI_LOWER);
        const double f = vri_f_quantile(p, df, df2, VRI_UPPER);

        assert_relative(vri_normal_tails(z).lower, p, 1e-13);
        assert_relative(vri_t_tails(t, df).upper, p, 1e-12);
        assert_relative(vri_chisq_tails(chisq, df).lower, p, 1e-11);
        assert_relative(vri_f_tails(f, df, df2).upper, p, 1e-11);
    }
}

TEST(t_quantiles_agree_with_a_bracketed_search)
{
    const double dfs[] = {0.5, 1, 1.5, 2, 3, 5, 10, 30.5, 200, 1e4, 1e7, 1e15, 1e23};
    const double tails[] = {0.4, 0.25, 0.05, 0.025, 1e-3, 1e-6, 1e-12, 1e-40, 1e-140};

    for (size_t i = 0; i < VRI_COUNT_OF(dfs); i++) {
        for (size_t j = 0; j < VRI_COUNT_OF(tails); j++) {
            const double df = dfs[i];
            const double searched = vri_positive_quantile(vri_t_tail, &df, tails[j], VRI_UPPER, 1);
            assert_relative(vri_t_quantile(tails[j], df, VRI_UPPER), searched, 1e-14);
        }
    }
}

/* Three weights of 1 and two of -c make an F. R 4.2.2: pf(2 * 1e-6 / 3, 3, 2) */
TEST(a_quadratic_form_keeps_a_small_tail)
{
    const double weights[] = {1, 1, 1, -1e-6, -1e-6};
    const double tail = vri_quadratic_form_negative(weights, VRI_COUNT_OF(weights));

    assert_relative(tail, 9.999985000018748e-10, 1e-9);
}

RUN_TESTS(CASE(tails_agree_with_r), CASE(invalid_arguments_give_nan),
          CASE(quantiles_invert_their_tails), CASE(t_quantiles_agree_with_a_bracketed_search),
          CASE(a_quadratic_form_keeps_a_small_tail))
