#include "samples.h"

#define CARS "mpg + disp + hp + wt"

enum { N = 30 };

/* R 4.2.2: cmdscale(dist(scale(mtcars[c(1, 3, 4, 6)]), method)) */
TEST(classical_scaling_agrees_with_r)
{
    const vr_report *r = run("mds", file(MTCARS), CARS, "standardize");
    assert_relative(fabs(cell(r, "coordinates", "7", "D2")), 0.76681075288295708, 1e-12);
    r = run("mds", file(MTCARS), CARS, "standardize", "metric=manhattan");
    assert_relative(cell(r, "eigenvalues", "D2", "eigenvalue"), 23.392311611225747, 1e-12);
    assert_relative(cell(r, "fit", NULL, "stress"), 0.070881207235124019, 1e-12);
    assert_relative(cell(r, "fit", NULL, "s_stress"), 0.037137717192929257, 1e-12);
}

static double distance(const double *x, const double *y, size_t i, size_t j)
{
    return hypot(x[i] - x[j], y[i] - y[j]);
}

static vr_dataset *distorted(const double *x, const double *y, double (*distort)(double))
{
    vr_dataset *matrix = empty_dataset();
    for (size_t j = 0; j < N; j++) {
        double column[N];
        for (size_t i = 0; i < N; i++)
            column[i] = distort(distance(x, y, i, j));
        const char name[] = {(char)('a' + j / 10), (char)('0' + j % 10), 0};
        assert_ok(vr_dataset_add_numbers(ctx, matrix, name, column, N));
    }
    return matrix;
}

/* Kruskal's stress of a map, against disparities proportional to the distances of x and y. */
static double misfit(const vr_mds *model, const double *x, const double *y,
                     double (*distort)(double))
{
    const double *map = vr_mds_coordinates(model).values;
    double dd = 0;
    double dt = 0;
    double tt = 0;
    for (size_t j = 0; j < N; j++)
        for (size_t i = 0; i < j; i++) {
            const double d = distance(map, map + N, i, j);
            const double target = distort(distance(x, y, i, j));
            dd += d * d;
            dt += d * target;
            tt += target * target;
        }
    return sqrt(1 - dt * dt / (dd * tt));
}

TEST(nonmetric_scaling_recovers_a_planted_map)
{
    const vr_dataset *points = three_classes(N, 0, 1, false);
    const double *x = vr_dataset_numbers(points, 0);
    const double *y = vr_dataset_numbers(points, 1);
    const vr_dataset *matrix = distorted(x, y, expm1);
    vr_mds *ordinal;
    vr_mds *metric;
    assert_ok(vr_mds_fit(ctx, matrix, ".",
                         VR_OPTIONS(vr_mds_options, .distances = 1, .method = VR_MDS_NONMETRIC),
                         &ordinal));
    assert_ok(vr_mds_fit(ctx, matrix, ".",
                         VR_OPTIONS(vr_mds_options, .distances = 1, .method = VR_MDS_METRIC),
                         &metric));
    require(vr_mds_stress(ordinal) < 1e-4);
    require(misfit(ordinal, x, y, fabs) < 0.02);
    require(misfit(metric, x, y, fabs) > 0.2);
    assert_relative(vr_mds_stress(metric), misfit(metric, x, y, expm1), 1e-10);
    vr_mds_free(ordinal);
    vr_mds_free(metric);
}

/* Rounded distances are in the order of the true ones only if ties may be broken. */
TEST(ties_are_broken_or_kept)
{
    const vr_dataset *points = three_classes(N, 0, 1, false);
    const vr_dataset *matrix =
        distorted(vr_dataset_numbers(points, 0), vr_dataset_numbers(points, 1), ceil);
    const vr_report *r = run("mds", matrix, ".", "distances", "method=nonmetric");
    require(cell(r, "fit", NULL, "stress") < 1e-3);
    r = run("mds", matrix, ".", "distances", "method=nonmetric", "ties=secondary");
    require(cell(r, "fit", NULL, "stress") > 0.03);
}

TEST(bad_input_and_faults)
{
    assert_refused(attempt("mds", csv(SMALL), "a + I(2 * a)"), VR_ERROR_DATA, "span only 1");
    assert_refused(attempt("mds", csv("a,b\n0,-1\n-1,0\n"), ".", "distances"), VR_ERROR_DATA,
                   "positive");
    assert_refused(attempt("mds", three_classes(5001, 0, 1, false), "a + b"), VR_ERROR_LIMIT,
                   "5000");
    assert_survives_faults("mds", csv(SMALL), "a + b", "metric=mahalanobis");
    assert_survives_faults("mds", csv(SMALL), "a + b", "metric=manhattan", "method=nonmetric",
                           "dimensions=1");
}

/* Two tight groups far apart, whose stress creeps down without end. */
TEST(a_stress_that_does_not_settle_is_an_error)
{
    const vr_dataset *data = csv("x0,x1,x2,x3,x4,x5\n"
                                 "8.24,6.34,8.66,9.14,7.55,8.43\n"
                                 "8.25,7.61,7.14,5.97,9.41,7.95\n"
                                 "10.52,8.83,8.28,7.34,9.39,7.49\n"
                                 "9.57,7.6,8.19,6.48,10.34,7.91\n"
                                 "7.61,8.81,7.11,8.77,6.83,8.55\n"
                                 "-1.04,-1.84,-0.59,-1.46,0.55,0.02\n"
                                 "0.51,0.09,-0.35,0.03,1.05,-0.18\n"
                                 "-0.76,-0.97,-0.22,-0.75,1.88,-1.18\n"
                                 "-1.08,-0.31,0.65,-0.27,-0.96,-0.81\n"
                                 "-0.35,0.97,-0.98,-0.09,-0.61,0.32\n");

    assert_refused(attempt("mds", data, ".", "method=nonmetric", "dimensions=3"),
                   VR_ERROR_CONVERGENCE, "still falling");
}

RUN_TESTS(CASE(a_stress_that_does_not_settle_is_an_error), CASE(classical_scaling_agrees_with_r),
          CASE(nonmetric_scaling_recovers_a_planted_map), CASE(ties_are_broken_or_kept),
          CASE(bad_input_and_faults))
