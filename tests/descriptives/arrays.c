#include "support.h"

static vr_correlation_result correlate(const double *x, const double *y, size_t n, int32_t method)
{
    vr_correlation_result r = {.size = sizeof r};
    assert_ok(
        vr_correlation(ctx, x, y, n, VR_OPTIONS(vr_correlation_options, .method = method), &r));
    return r;
}

/* R 4.2.2, with psych::describe(type = 2). */
TEST(moments_and_quantiles_skip_missing_values)
{
    const double x[] = {2, 7, NAN, 1, 8, 2, 8, 18};
    vr_moments_result m = {.size = sizeof m};
    double q = 0.3;
    assert_ok(vr_moments(ctx, x, 8, &m));
    require(m.n == 7 && m.missing == 1 && m.sum == 46);
    assert_relative(m.kurtosis, 1.9612407266204865, 1e-14);
    assert_ok(vr_quantiles(ctx, x, 8, &q, 1, 0, &q));
    require(q == 2);
}

/* R 4.2.2: cor.test(method = "kendall"); one order of 49 is as likely as 1 / factorial(49). */
TEST(small_kendall_tests_are_exact)
{
    double x[49];
    double y[49];
    for (int i = 0; i < 49; i++) {
        x[i] = i;
        y[i] = i * 19 % 49;
    }
    assert_relative(correlate(x, y, 49, VR_KENDALL).p_value, 0.84368791501238594, 1e-12);
    assert_relative(correlate(x, x, 49, VR_KENDALL).p_value, 3.2879494166331581e-63, 1e-12);
    assert_relative(correlate(x, y, 10, VR_KENDALL).critical, 23.0 / 45,
                    1e-15); /* Kendall's table */
}

TEST(the_tree_counts_what_comparing_all_pairs_does)
{
    enum { N = 700 };
    double x[N];
    double y[N];
    vri_random random = vri_random_seeded(6);
    for (int trial = 0; trial < 8; trial++) {
        ctx->portable = trial % 3 == 0;
        double score = 0;
        double x_pairs = 0;
        double y_pairs = 0;
        for (size_t i = 0; i < N; i++) {
            x[i] = floor(vri_random_normal(&random) * (trial % 2 ? 3 : 1e9));
            y[i] = floor((vri_random_normal(&random) + (x[i] > 0)) * (trial & 2 ? 20 : 1e9));
            x[i] += trial & 4 && i == 0 ? 1e16 : 0; /* which leaves floats few digits of the rest */
            for (size_t j = 0; j < i; j++) {
                const int a = (x[i] > x[j]) - (x[i] < x[j]);
                const int b = (y[i] > y[j]) - (y[i] < y[j]);
                score += a * b;
                x_pairs += a * a;
                y_pairs += b * b;
            }
        }
        assert_relative(correlate(x, y, N, VR_KENDALL).estimate, score / sqrt(x_pairs * y_pairs),
                        1e-15);
    }
}

TEST(a_matrix_holds_its_pairs_whatever_the_shift_or_threads)
{
    enum { N = 9000, K = 4 };
    double *x = doubles((size_t)N * K);
    double r[K * K];
    double again[K * K];
    vri_random random = vri_random_seeded(7);
    for (size_t i = 0; i < (size_t)N * K; i++)
        x[i] = floor(1000 * vri_random_normal(&random)) + (i >= N ? x[i - N] : 0);
    for (int32_t method = VR_PEARSON; method <= VR_KENDALL; method++) {
        x[N + 5000] = NAN;
        ctx->threads = 1;
        assert_ok(vr_correlation_matrix(ctx, x, N, K, method, r));
        ctx->threads = 2;
        assert_ok(vr_correlation_matrix(ctx, x, N, K, method, again));
        for (size_t i = 0; i < N; i++)
            x[i] += 1e14;
        for (size_t j = 0; j < K; j++) {
            require(r[j] == again[j] && r[j] == r[j * K]);
            assert_relative(r[j], correlate(x, x + j * N, N, method).estimate, 1e-14);
        }
    }
}

/* Within 3.5 standard errors of 5%; the exact test's true rate at n = 20 is a little under. */
TEST(independent_samples_are_rejected_at_the_nominal_rate)
{
    enum { TRIALS = 1500, N = 60 };
    const int32_t methods[] = {VR_PEARSON, VR_SPEARMAN, VR_KENDALL, VR_KENDALL};
    double x[2 * N];
    double rejected[4] = {0};
    for (uint64_t trial = 0; trial < TRIALS; trial++) {
        assert_ok(vr_distribution_draw(ctx, NULL, trial, VRI_COUNT_OF(x), x));
        for (size_t k = 0; k < 4; k++) {
            const vr_correlation_result r = correlate(x, x + N, k < 3 ? N : 20, methods[k]);
            rejected[k] += r.p_value <= 0.05;
            require((r.p_value <= 0.05) == (fabs(r.estimate) >= r.critical - 1e-15));
        }
    }
    for (size_t k = 0; k < 4; k++)
        assert_near(rejected[k] / TRIALS, 0.05, 3.5 * sqrt(0.05 * 0.95 / TRIALS));
}

TEST(bad_arrays_are_refused)
{
    enum { N = 60000 };
    double *x = doubles(N);
    double half = 0.5;
    double out[4];
    vr_moments_result m = {.size = sizeof m};
    vr_correlation_result r = {.size = sizeof r};
    for (size_t i = 0; i < N; i++)
        x[i] = i < 10 ? 1 : i == 4000 ? -INFINITY : (double)i;
    assert_refused(vr_moments(ctx, x, N, &m), VR_ERROR_DATA, "infinite");
    assert_refused(vr_moments(ctx, x, 0, &m), VR_ERROR_DATA, "no values");
    assert_refused(vr_quantiles(ctx, x, N, &half, 1, 7, out), VR_ERROR_DATA, "row 4001");
    assert_refused(vr_quantiles(ctx, x, 0, &half, 1, 7, out), VR_ERROR_DATA, "no values");
    assert_refused(vr_quantiles(ctx, x, 5, x + 10, 1, 7, out), VR_ERROR_ARGUMENT, "'p'");
    assert_refused(vr_correlation_matrix(ctx, x, N / 2, 2, VR_PEARSON, out), VR_ERROR_DATA,
                   "'column 1' is infinite");
    assert_refused(vr_correlation(ctx, x, x + 10, 10, NULL, &r), VR_ERROR_DATA, "constant");
}

/* 1 to n have variance n (n + 1) / 12 and G2 = -1.2. The second sum is exact by construction. */
TEST(long_samples_keep_their_moments_through_trends_jumps_and_gaps)
{
    enum { N = 1100003 };
    double *x = doubles(N);
    vr_moments_result one = {.size = sizeof one};
    vr_moments_result two = one;
    for (int i = 0; i < N; i++)
        x[i] = i < N - 2 ? 1e9 + i : NAN;
    assert_ok(vr_moments(ctx, x, N, &one));
    assert_relative(one.variance, (N - 2.0) * (N - 1) / 12, 1e-15);
    assert_relative(one.kurtosis, -1.2, 1e-14);
    assert_near(one.skewness, 0, 1e-14);
    ctx->threads = 3;
    assert_ok(vr_moments(ctx, x, N, &two));
    require(one.variance == two.variance && one.kurtosis == two.kurtosis && two.missing == 2);

    for (int i = 0; i < N; i++)
        x[i] = 1 + 0x1p-40 * (i % 2);
    x[5000] = 1e9;
    x[700000] = -1e9;
    x[9000] = NAN;
    assert_ok(vr_moments(ctx, x, N, &one));
    assert_relative(one.sum, (N - 3) + 0x1p-40 * (N - 1) / 2, 1e-16);
    require(one.min == -1e9 && one.max == 1e9);
}

RUN_TESTS(CASE(long_samples_keep_their_moments_through_trends_jumps_and_gaps),
          CASE(moments_and_quantiles_skip_missing_values), CASE(small_kendall_tests_are_exact),
          CASE(the_tree_counts_what_comparing_all_pairs_does),
          CASE(a_matrix_holds_its_pairs_whatever_the_shift_or_threads),
          CASE(independent_samples_are_rejected_at_the_nominal_rate), CASE(bad_arrays_are_refused))
