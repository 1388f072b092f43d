#include "kernel/moments.h"
#include "kernel/quantiles.h"
#include "kernel/ranks.h"
#include "support.h"

static const double digits[] = {3, 1, 4, 1, 5, NAN, 9, 2, 6, 5, 3.5};
static const double counts[] = {2, 1, 3, 1, 1, 4, 2, 1, 5, 1, 1};

/* R 4.2.2, on rep(digits, counts): mean, sd, and mean((x - mean(x))^k). */
TEST(moments_agree_with_r)
{
    const vri_moments m = vri_moments_of(ctx, (vri_sample){"x", digits, counts, 11});
    assert_relative(m.mean, 4.6388888888888893, 1e-15);
    assert_relative(m.sd, 2.2868264392818909, 1e-15);
    assert_relative(m.m3, 2.9324417009602133, 1e-14);
    assert_relative(m.m4, 64.246761759830818, 1e-14);
    require(m.n == 18 && m.min == 1 && m.max == 9);
}

/* The squares of 0..n-1, whose moments R 4.2.2 gave. Each shift and scale here is exact. */
TEST(moments_survive_any_shift_and_scale)
{
    enum { N = 5003 };
    double *x = doubles(N + 1);
    const double shifts[] = {0, 4e15, 0, 0};
    const double scales[] = {1, 1, 0x1p900, 0x1p-900};
    for (size_t k = 0; k < 8; k++) {
        ctx->portable = k >= 4;
        for (size_t i = 0; i < N; i++)
            x[i] = ((double)(i * i) + shifts[k % 4]) * scales[k % 4];
        x[N] = NAN;
        const vri_moments m = vri_moments_of(ctx, (vri_sample){"x", x, NULL, N + 1});
        assert_relative(m.sd / scales[k % 4], 7461854.096832837, 1e-15);
        assert_relative(m.g1, 0.63898424076858318, 1e-14);
        assert_relative(m.g2, -0.85702262049250599, 1e-14);
    }
    const double cancelling[] = {1e18, 1, -1e18, 1, 1, 1, 1, 1, 1, 3};
    require(vri_moments_of(ctx, (vri_sample){"x", cancelling, NULL, 10}).mean == 1);
}

/* R 4.2.2: quantile(x, c(0.25, 0.5, 0.97), type = 1..9), on rep(digits, counts) and on digits. */
TEST(the_nine_quantiles_agree_with_r)
{
    const double p[] = {0.25, 0.5, 0.97};
    const double wanted[2][27] = {{3,
                                   4,
                                   9,
                                   3,
                                   4.5,
                                   9,
                                   3,
                                   4,
                                   9,
                                   3,
                                   4,
                                   9,
                                   3,
                                   4.5,
                                   9,
                                   3,
                                   4.5,
                                   9,
                                   3.125,
                                   4.5,
                                   9,
                                   3,
                                   4.5000000000000018,
                                   9,
                                   3,
                                   4.5,
                                   9},
                                  {2,
                                   3.5,
                                   9,
                                   2,
                                   3.75,
                                   9,
                                   1,
                                   3.5,
                                   9,
                                   1.5,
                                   3.5,
                                   8.0999999999999979,
                                   2,
                                   3.75,
                                   9,
                                   1.75,
                                   3.75,
                                   9,
                                   2.25,
                                   3.75,
                                   8.1900000000000013,
                                   1.9166666666666665,
                                   3.7499999999999996,
                                   9,
                                   1.9375,
                                   3.75,
                                   9}};
    double got[3];
    for (size_t plain = 0; plain < 2; plain++)
        for (size_t k = 0; k < 27; k++) {
            const vri_sample x = {"x", digits, plain ? NULL : counts, 11};
            assert_ok(vri_quantiles(ctx, x, p, 3, (int)k / 3 + 1, got));
            assert_relative(got[k % 3], wanted[plain][k], 1e-15);
        }
}

TEST(sifting_a_long_sample_gives_what_sorting_does)
{
    enum { N = 60001 };
    double *values = doubles(N);
    double fast[3];
    double slow[3];
    vri_random random = vri_random_seeded(1);
    for (int trial = 0; trial < 6; trial++) {
        const double p[] = {trial % 2 ? 0 : 0.25, 0.5, trial % 2 ? 0.501 : 1};
        const double levels = trial < 2 ? 1e15 : trial < 4 ? 300 : 2;
        for (size_t i = 0; i < N; i++)
            values[i] = i % 7 ? floor(levels * vri_random_uniform(&random)) : NAN;
        vri_sample x = {"x", values, NULL, N};
        vri_sample distinct;
        ctx->portable = trial % 3 == 0;
        assert_ok(vri_quantiles(ctx, x, p, 3, 8, fast));
        assert_ok(vri_tally(ctx, x, &distinct));
        assert_ok(vri_ascending_quantiles(ctx, distinct, p, 3, 8, slow));
        require(fast[0] == slow[0] && fast[1] == slow[1] && fast[2] == slow[2]);
    }
}

TEST(ties_share_their_mean_rank)
{
    double *ranks;
    double ties;
    assert_ok(vri_ranks(ctx, (vri_sample){"x", digits, counts, 11}, &ranks, &ties));
    require(ranks[1] == 1.5 && ranks[3] == 1.5 && ranks[2] == 8 && isnan(ranks[5]));
    require(ties == 4 * (8 - 2) + (27 - 3) + (125 - 5));
}

RUN_TESTS(CASE(moments_agree_with_r), CASE(moments_survive_any_shift_and_scale),
          CASE(the_nine_quantiles_agree_with_r),
          CASE(sifting_a_long_sample_gives_what_sorting_does), CASE(ties_share_their_mean_rank))
