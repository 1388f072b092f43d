#include "support.h"

#include "regression/curves/local.h"

#define MTCARS file("examples/data/mtcars.csv")

/* R 4.2.2, from the whole smoother matrix S: df = n - 2 tr(S) + tr(S'S). */
TEST(a_local_line_agrees_with_r)
{
    const vr_report *r = run("smooth", MTCARS, "mpg ~ hp", "bandwidth=30", "at=150");
    assert_relative(cell(r, "curve", NULL, "fitted"), 18.395468330043165, 1e-12);
    assert_relative(cell(r, "curve", NULL, "std_error"), 0.77582749487392622, 1e-11);
    assert_relative(cell(r, "curve", NULL, "density"), 0.004487207605316422, 1e-12);
    assert_relative(cell(r, "bandwidth", NULL, "cv_error"), 11.957865501863992, 1e-9);
}

/* R 4.2.2: bw.nrd0(mtcars$hp); and optimize() on the leave-one-out error. */
TEST(bandwidths_agree_with_r)
{
    assert_relative(cell(run("smooth", MTCARS, "hp"), "bandwidth", NULL, "bandwidth"),
                    28.041044776119403, 1e-12);
    assert_relative(
        cell(run("smooth", MTCARS, "mpg ~ hp", "degree=0"), "bandwidth", NULL, "bandwidth"),
        4.3870924029472205, 1e-4);
}

static double kernel(int32_t which, double u)
{
    const double shapes[] = {exp(-u * u / 2) / sqrt(2 * M_PI),
                             0.75 * (1 - u * u),
                             0.5,
                             1 - u,
                             15 * pow(1 - u * u, 2) / 16,
                             70 * pow(1 - u * u * u, 3) / 81};
    return which && u > 1 ? 0 : shapes[which];
}

TEST(the_tree_agrees_with_direct_sums)
{
    enum { N = 5000 };
    double *x = doubles(N);
    double *y = doubles(N);
    double *w = doubles(N);
    vri_random random = vri_random_seeded(2);
    for (size_t i = 0; i < N; i++) {
        x[i] = (i ? x[i - 1] : 0) + vri_random_uniform(&random) / 250;
        y[i] = 5 + sin(x[i]) + vri_random_normal(&random);
        w[i] = 1;
    }
    vri_smoother s = {.points = {N, x, y, w, N}, .linear = true};
    assert_ok(vri_smoother_index(ctx, &ctx->scratch, &s));
    for (int round = 0; round < 60; round++) {
        const double at = 10 * vri_random_uniform(&random);
        double k[3] = {0};
        double ky[2] = {0};
        s.kernel = round % 6;
        s.bandwidth = 0.05 * pow(100, vri_random_uniform(&random));
        for (size_t i = 0; i < N; i++) {
            const double d = x[i] - at;
            const double weight = kernel(s.kernel, fabs(d) / s.bandwidth);
            k[0] += weight;
            k[1] += weight * d;
            k[2] += weight * d * d;
            ky[0] += weight * y[i];
            ky[1] += weight * d * y[i];
        }
        const vri_local got = vri_local_fit(&s, at, SIZE_MAX);
        assert_relative(got.fitted, (k[2] * ky[0] - k[1] * ky[1]) / (k[0] * k[2] - k[1] * k[1]),
                        1e-11);
        assert_relative(got.density, k[0] / N / s.bandwidth, 1e-11);
    }
}

TEST(far_points_are_never_a_silent_nan)
{
    const vr_report *r = run("smooth", MTCARS, "mpg ~ hp", "bandwidth=1", "degree=0", "at=1e5");
    assert_near(cell(r, "curve", NULL, "fitted"), 15, 1e-12);
    require(has_note(r, "extrapolated"));
    require(has_note(run("smooth", MTCARS, "mpg ~ hp", "bandwidth=9", "kernel=biweight", "at=300"),
                     "undefined"));
}

TEST(a_wide_kernel_gives_the_straight_line)
{
    assert_relative(cell(run("smooth", MTCARS, "mpg ~ hp", "bandwidth=1e30"), "fit", NULL, "rss"),
                    cell(run("lm", MTCARS, "mpg ~ hp"), "fit", NULL, "rss"), 1e-12);
    assert_refused(attempt("smooth", MTCARS, "mpg ~ hp", "bandwidth=1e300"), VR_ERROR_DATA,
                   "scale");
}

/* For sin(x) with noise of SD 0.3, the best bandwidth for 5000 rows on (0, 10) is near 0.16
 * (Wand and Jones 1995, section 5.3). */
TEST(many_rows_get_a_good_bandwidth)
{
    enum { N = 5000 };
    double *x = doubles(N);
    double *y = doubles(N);
    vri_random random = vri_random_seeded(4);
    for (size_t i = 0; i < N; i++) {
        x[i] = 10 * vri_random_uniform(&random);
        y[i] = sin(x[i]) + 0.3 * vri_random_normal(&random);
    }
    vr_dataset *data = empty_dataset();
    assert_ok(vr_dataset_add_numbers(ctx, data, "x", x, N));
    assert_ok(vr_dataset_add_numbers(ctx, data, "y", y, N));
    const vr_report *r = run("smooth", data, "y ~ x");
    assert_relative(cell(r, "bandwidth", NULL, "bandwidth"), 0.16, 0.3);
    assert_relative(cell(r, "fit", NULL, "residual_sd"), 0.3, 0.03);
}

TEST(frequencies_repeat_rows)
{
    const vr_dataset *counted = csv("x,y,f\n1,1,2\n2,4,1\n3,5,3\n5,2,1\n6,0,1\n");
    const vr_dataset *listed = csv("x,y\n6,0\n3,5\n1,1\n2,4\n3,5\n3,5\n5,2\n1,1\n");
    assert_same_table(run("smooth", counted, "y ~ x", "bandwidth=1", "frequencies=f"),
                      run("smooth", listed, "y ~ x", "bandwidth=1"), "curve", 1e-12);
    assert_survives_faults("smooth", listed, "y ~ x", "cases");
}

/* R 4.2.2, from the whole smoother matrix, and by leaving out each row in turn. */
TEST(weights_agree_with_r)
{
    const vr_report *r = run("smooth", MTCARS, "mpg ~ hp", "bandwidth=30", "at=150", "weights=wt");
    assert_relative(cell(r, "curve", NULL, "fitted"), 18.060638776000342, 1e-12);
    assert_relative(cell(r, "curve", NULL, "std_error"), 0.6718747215353692, 1e-11);
    assert_relative(cell(r, "bandwidth", NULL, "cv_error"), 10.30418845730672, 1e-9);
    assert_relative(
        cell(run("smooth", MTCARS, "hp", "at=150", "weights=wt"), "curve", NULL, "density"),
        0.004561829636984917, 1e-12);
}

RUN_TESTS(CASE(weights_agree_with_r), CASE(a_local_line_agrees_with_r),
          CASE(bandwidths_agree_with_r), CASE(the_tree_agrees_with_direct_sums),
          CASE(far_points_are_never_a_silent_nan), CASE(a_wide_kernel_gives_the_straight_line),
          CASE(many_rows_get_a_good_bandwidth), CASE(frequencies_repeat_rows))
