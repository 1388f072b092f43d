/* The calls on plain arrays, against R 4.2.2 and against counting by brute force. */
#include "kernel/sort/sort.h"
#include "support.h"

static const double xs[] = {1.83, 0.5, 1.62, 2.48, NAN, 1.68, 1.88, 1.55, 3.06, 1.3};
static const double ys[] = {0.878, 0.647, 0.598, 2.05, 1.5, 1.06, 1.29, NAN, 3.14, 1.291};

TEST(arrays_agree_with_r)
{
    vr_test_result r = {.size = sizeof r};
    assert_ok(vr_t_test_one_sample(ctx, xs, 10, VR_OPTIONS(vr_t_test_options, .mu = 1), &r));
    assert_relative(r.p_value, 0.012347824973349058, 1e-12);
    assert_ok(vr_t_test_paired(ctx, xs, ys, 10, NULL, &r));
    assert_relative(r.conf_low, 0.043389194158744711, 1e-12);
    assert_near(r.n, 8, 0);
    assert_ok(vr_t_test_two_sample(ctx, xs, 10, ys, 9, NULL, &r));
    assert_relative(r.df, 13.795264619033304, 1e-13);
    const vr_z_test_options *known = VR_OPTIONS(vr_z_test_options, .sigma = {(double[]){2}, 1});
    assert_ok(vr_z_test_one_sample(ctx, xs, 10, known, &r));
    assert_relative(r.statistic, 2.6499999999999999, 1e-14);
    assert_ok(vr_z_test_two_sample(ctx, xs, 10, ys, 10, known, &r));
    assert_relative(r.std_error, sqrt(8.0 / 9), 1e-14);
    assert_ok(vr_variance_test_two_sample(ctx, xs, 10, ys, 10, NULL, &r));
    assert_relative(r.conf_high, 3.5750508465408526, 1e-12);
    assert_ok(vr_wilcoxon_one_sample(ctx, xs, 10, NULL, &r));
    assert_relative(r.conf_low, 1.165, 1e-14);
    assert_ok(vr_wilcoxon_paired(ctx, xs, ys, 10, NULL, &r));
    assert_relative(r.p_value, 0.078125000000000028, 1e-14);
    assert_ok(vr_mann_whitney_two_sample(ctx, xs, 10, ys, 10, NULL, &r));
    assert_relative(r.conf_low, -0.36999999999999988, 1e-14);
    assert_relative(r.conf_high, 1.0819999999999999, 1e-14);
    assert_ok(vr_shapiro_wilk(ctx, xs, 10, &r));
    assert_relative(r.p_value, 0.71385204725099705, 1e-10);
    assert_ok(vr_grubbs_one_sample(ctx, xs, 10,
                                   VR_OPTIONS(vr_grubbs_options, .alternative = VR_LESS), &r));
    assert_near(r.estimate, 0.5, 0);
    const double bits[] = {1, 0, 1, 1, 1, 1, 0, 0, 0, 1};
    assert_ok(vr_proportion_test_one_sample(ctx, bits, 6, NULL, &r));
    assert_relative(r.p_value, 14.0 / 64, 1e-14);
    assert_ok(vr_proportion_test_two_sample(ctx, bits, 6, bits + 6, 4, NULL, &r));
    assert_relative(r.p_value, 0.065086726492766797, 1e-12);
}

TEST(bad_arrays_are_refused)
{
    vr_test_result r = {.size = sizeof r};
    assert_refused(vr_t_test_one_sample(ctx, NULL, 3, NULL, &r), VR_ERROR_ARGUMENT, "NULL");
    assert_refused(vr_t_test_one_sample(ctx, xs, 3, NULL, NULL), VR_ERROR_ARGUMENT, "NULL");
    assert_refused(vr_t_test_one_sample(ctx, xs + 4, 1, NULL, &r), VR_ERROR_DATA, "too few");
    assert_refused(vr_ks_test_two_sample(ctx, xs, 3, NULL, 0, NULL, &r), VR_ERROR_DATA, "too few");
    assert_refused(vr_t_test_paired(ctx, xs, (double[]){1, INFINITY}, 2, NULL, &r), VR_ERROR_DATA,
                   "infinite");
    assert_refused(
        vr_t_test_one_sample(ctx, xs, 3, VR_OPTIONS(vr_t_test_options, .filter = "x"), &r),
        VR_ERROR_ARGUMENT, "dataset");
    assert_refused(vr_mann_whitney_two_sample(ctx, doubles(200), 200, doubles(200), 200,
                                              VR_OPTIONS(vr_rank_test_options, .exact = VR_YES),
                                              &r),
                   VR_ERROR_LIMIT, "20000");
}

enum { POOLED = 11 };

/* Twice U, and m n D, where the set bits mark the first group. */
static void split_statistics(const double *z, unsigned first, int32_t alternative, int *u, int *d)
{
    const int m = __builtin_popcount(first);
    *u = *d = 0;
    for (int j = 0; j < POOLED; j++) {
        int gap = 0;
        for (int i = 0; i < POOLED; i++) {
            const bool is_first = first >> i & 1;
            gap += z[i] > z[j] ? 0 : is_first ? POOLED - m : -m;
            *u += is_first && !(first >> j & 1) ? (z[i] > z[j]) + (z[i] >= z[j]) : 0;
        }
        gap = alternative == VR_TWO_SIDED ? abs(gap) : alternative == VR_LESS ? -gap : gap;
        *d = gap > *d ? gap : *d;
    }
}

TEST(exact_tests_with_ties_agree_with_every_split)
{
    vri_random random = vri_random_seeded(1);
    vr_test_result r = {.size = sizeof r};
    for (int trial = 0; trial < 24; trial++) {
        const int32_t alternative = trial % 3;
        const size_t m = 2 + (size_t)trial / 3;
        double z[POOLED];
        double splits = 0;
        double lower = 0;
        double upper = 0;
        double as_far = 0;
        int seen_u;
        int seen_d;
        int u;
        int d;
        for (size_t i = 0; i < POOLED; i++)
            z[i] = (double)vri_random_below(&random, 6);
        split_statistics(z, (1U << m) - 1, alternative, &seen_u, &seen_d);
        for (unsigned first = 0; first < 1U << POOLED; first++)
            if ((size_t)__builtin_popcount(first) == m) {
                split_statistics(z, first, alternative, &u, &d);
                splits++;
                lower += u <= seen_u;
                upper += u >= seen_u;
                as_far += d >= seen_d;
            }
        const double counts[] = {fmin(2 * fmin(lower, upper), splits), lower, upper};
        assert_ok(vr_mann_whitney_two_sample(
            ctx, z, m, z + m, POOLED - m,
            VR_OPTIONS(vr_rank_test_options, .alternative = alternative), &r));
        assert_relative(r.p_value, counts[alternative] / splits, 1e-13);
        assert_ok(vr_ks_test_two_sample(ctx, z, m, z + m, POOLED - m,
                                        VR_OPTIONS(vr_ks_test_options, .alternative = alternative),
                                        &r));
        assert_relative(r.p_value, as_far / splits, 1e-13);
    }
}

enum { SHAPES = 6 };

/* Smooth, tied, heavy-tailed, spread over all magnitudes, clustered, and nearly overflowing. */
static double *awkward_sample(vri_random *random, int shape, size_t n)
{
    double *values = doubles(n);
    for (size_t i = 0; i < n; i++) {
        const double z = vri_random_normal(random);
        const double u = vri_random_uniform(random);
        const double shapes[SHAPES] = {z,
                                       round(3 * z),
                                       z / (u * u),
                                       z * exp(1200 * (u - 0.5)),
                                       round(z) + 1e-9 * u,
                                       8e307 * (2 * u - 1)};
        values[i] = shapes[shape];
    }
    return values;
}

static int compare(const void *a, const void *b)
{
    const double x = *(const double *)a;
    const double y = *(const double *)b;
    return (x > y) - (x < y);
}

static double median(double *values, size_t n)
{
    qsort(values, n, sizeof *values, compare);
    return values[(n - 1) / 2] / 2 + values[n / 2] / 2;
}

TEST(estimates_are_the_medians_of_all_pairs)
{
    vri_random random = vri_random_seeded(2);
    vr_test_result r = {.size = sizeof r};
    for (int trial = 0; trial < 3 * SHAPES; trial++) {
        const size_t n = 52 + (size_t)trial;
        const double *x = awkward_sample(&random, trial % SHAPES, 2 * n);
        const double *y = x + n;
        double *differences = doubles(n * n);
        double *averages = doubles(n * n);
        double u = 0;
        size_t count = 0;
        for (size_t i = 0; i < n; i++)
            for (size_t j = 0; j < n; j++) {
                differences[i * n + j] = x[i] - y[j];
                u += x[i] > y[j] ? 1 : x[i] == y[j] ? 0.5 : 0;
                if (i <= j)
                    averages[count++] = (x[i] + x[j]) / 2;
            }
        assert_ok(vr_mann_whitney_two_sample(ctx, x, n, y, n, NULL, &r));
        assert_near(r.statistic, u, 0);
        assert_near(r.estimate, median(differences, n * n), 0);
        assert_ok(vr_wilcoxon_one_sample(ctx, x, n, NULL, &r));
        assert_near(r.estimate, median(averages, count), 0);
    }
}

/* Samples this large are searched by rough passes and a listing. */
TEST(large_estimates_have_half_of_the_pairs_on_each_side)
{
    const size_t m = 5000;
    const size_t n = 701;
    vri_random random = vri_random_seeded(4);
    vr_test_result shift = {.size = sizeof shift};
    vr_test_result centre = shift;
    for (int shape = 0; shape < SHAPES; shape++) {
        const double *x = awkward_sample(&random, shape, m + n);
        const double *y = x + m;
        assert_ok(vr_mann_whitney_two_sample(ctx, x, m - 1, y, n, NULL, &shift));
        assert_ok(vr_wilcoxon_one_sample(ctx, x, m - 2, NULL, &centre));
        size_t below = 0;
        size_t above = 0;
        for (size_t i = 0; i < m - 1; i++)
            for (size_t j = 0; j < n; j++) {
                below += x[i] - y[j] < shift.estimate;
                above += x[i] - y[j] > shift.estimate;
            }
        require(vri_max_size(below, above) <= (m - 1) * n / 2);
        below = above = 0;
        for (size_t i = 0; i < m - 2; i++)
            for (size_t j = 0; j <= i; j++) {
                const double average = (x[i] + x[j]) / 2;
                below += average < centre.estimate;
                above += average > centre.estimate;
            }
        require(vri_max_size(below, above) <= (m - 2) * (m - 1) / 4);
    }
}

TEST(large_samples_sort_as_qsort_does)
{
    const size_t n = 20000;
    vri_random random = vri_random_seeded(3);
    const vri_mark mark = vri_scratch_mark(ctx);
    for (int shape = 0; shape < SHAPES; shape++) {
        double *values = awkward_sample(&random, shape, n);
        double *sorted;
        values[0] = values[1] = NAN;
        assert_ok(vri_sorted(ctx, values, n, &sorted));
        qsort(values + 2, n - 2, sizeof *values, compare);
        for (size_t i = 0; i < n; i++)
            require(i + 2 < n ? sorted[i] == values[i + 2] : isnan(sorted[i]));
    }
    vri_scratch_release(ctx, mark);
}

RUN_TESTS(CASE(arrays_agree_with_r), CASE(bad_arrays_are_refused),
          CASE(exact_tests_with_ties_agree_with_every_split),
          CASE(estimates_are_the_medians_of_all_pairs),
          CASE(large_estimates_have_half_of_the_pairs_on_each_side),
          CASE(large_samples_sort_as_qsort_does))
