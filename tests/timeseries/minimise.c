#include "kernel/optimise/bfgs.h"
#include "support.h"

/* Rosenbrock (1960): the minimum is 0, at (1, 1). */
static double valley(const double *x, __attribute__((unused)) void *user)
{
    return 100 * pow(x[1] - x[0] * x[0], 2) + pow(1 - x[0], 2);
}

static void valley_slope(const double *x, double *slope, __attribute__((unused)) void *user)
{
    slope[1] = 200 * (x[1] - x[0] * x[0]);
    slope[0] = -2 * x[0] * slope[1] - 2 * (1 - x[0]);
}

static vri_objective in_two_variables(double (*value)(const double *, void *))
{
    return (vri_objective){.count = 2, .value = value, .deviance_scale = 100};
}

static bool converges(const vri_objective *f, double *x)
{
    vri_minimum found;
    assert_ok(vri_minimise(ctx, f, x, &found));
    return found.converged;
}

TEST(the_floor_of_a_curved_valley_is_found_with_or_without_a_gradient)
{
    for (int given = 0; given < 2; given++) {
        vri_objective f = in_two_variables(valley);
        f.gradient = given ? valley_slope : NULL;
        double x[] = {-1.2, 1};

        require(converges(&f, x));
        assert_near(x[0], 1, 1e-6);
        assert_near(x[1], 1, 1e-6);
    }
}

TEST(a_bound_holds_one_variable_while_the_other_settles)
{
    vri_objective f = in_two_variables(valley);
    f.upper = (const double[]){0.5, INFINITY};
    double x[] = {-1.2, 1};

    require(converges(&f, x) && x[0] == 0.5);
    assert_near(x[1], 0.25, 1e-7);
}

TEST(running_out_of_steps_is_not_convergence)
{
    vri_objective f = in_two_variables(valley);
    f.max_steps = 3;

    require(!converges(&f, (double[]){-1.2, 1}));
}

/* So shallow in x[1] that a guess of 1 for its curvature promises nothing. It is least at (0, 3).
 */
static double trough(const double *x, __attribute__((unused)) void *user)
{
    return x[0] * x[0] + 1e-6 * pow(x[1] - 3, 2);
}

TEST(a_guess_at_the_curvature_does_not_end_the_search)
{
    vri_objective f = in_two_variables(trough);
    f.deviance_scale = 1e7;
    double x[] = {0, 0};

    require(converges(&f, x));
    assert_near(x[1], 3, 1e-5);
}

/* Level at the origin and curved up along each axis, but least at (1, 1) and (-1, -1). */
static double saddle(const double *x, __attribute__((unused)) void *user)
{
    return pow(x[0] - x[1], 2) + pow(x[0] * x[1] - 1, 2) / 2;
}

TEST(a_saddle_is_not_a_minimum)
{
    const vri_objective f = in_two_variables(saddle);
    double x[] = {0, 0};

    require(converges(&f, x));
    assert_near(fabs(x[0]), 1, 1e-6);
    assert_near(x[1], x[0], 1e-6);
}

/* It falls all the way to the edge of where it has a value. */
static double cliff(const double *x, __attribute__((unused)) void *user)
{
    return x[0] < 1 ? x[1] * x[1] - x[0] : NAN;
}

TEST(a_search_that_stalls_on_a_slope_has_not_converged)
{
    const vri_objective f = in_two_variables(cliff);
    require(!converges(&f, (double[]){0, 1}));
}

RUN_TESTS(CASE(the_floor_of_a_curved_valley_is_found_with_or_without_a_gradient),
          CASE(a_bound_holds_one_variable_while_the_other_settles),
          CASE(running_out_of_steps_is_not_convergence),
          CASE(a_guess_at_the_curvature_does_not_end_the_search), CASE(a_saddle_is_not_a_minimum),
          CASE(a_search_that_stalls_on_a_slope_has_not_converged))
