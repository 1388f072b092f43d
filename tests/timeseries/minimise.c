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

TEST(the_floor_of_a_curved_valley_is_found_with_or_without_a_gradient)
{
    for (int given = 0; given < 2; given++) {
        const vri_objective f = {2, valley, .gradient = given ? valley_slope : NULL};
        double x[] = {-1.2, 1};
        vri_minimum found;
        assert_ok(vri_minimise(ctx, &f, x, &found));
        require(found.converged);
        assert_near(x[0], 1, 1e-6);
        assert_near(x[1], 1, 1e-6);
    }
}

TEST(a_bound_holds_one_variable_while_the_other_settles)
{
    const vri_objective f = {2, valley, .upper = (const double[]){0.5, INFINITY}};
    double x[] = {-1.2, 1};
    vri_minimum found;
    assert_ok(vri_minimise(ctx, &f, x, &found));
    require(found.converged && x[0] == 0.5);
    assert_near(x[1], 0.25, 1e-7);
}

TEST(running_out_of_steps_is_not_convergence)
{
    const vri_objective f = {2, valley, .max_steps = 3};
    double x[] = {-1.2, 1};
    vri_minimum found;
    assert_ok(vri_minimise(ctx, &f, x, &found));
    require(!found.converged);
}

RUN_TESTS(CASE(the_floor_of_a_curved_valley_is_found_with_or_without_a_gradient),
          CASE(a_bound_holds_one_variable_while_the_other_settles),
          CASE(running_out_of_steps_is_not_convergence))
