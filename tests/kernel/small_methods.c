#include "kernel/linalg/matrix.h"
#include "kernel/logistic.h"
#include "kernel/optimise/search.h"
#include "kernel/sort/sort.h"
#include "support.h"

/* [2 1; 1 2] has eigenvalues 3 and 1, by hand. */
TEST(lapack_answers_and_never_sees_bad_input)
{
    vri_matrix a = {(double[]){2, 1, 1, 2}, 2, 2};
    vri_matrix u;
    vri_matrix v;
    vri_matrix x;
    double *values;
    assert_ok(vri_eigen(ctx, a, &values, &u));
    assert_relative(values[0], 3, 1e-15);
    assert_relative(VRI_AT(u, 1, 1), -M_SQRT1_2, 1e-15);
    assert_ok(vri_svd(ctx, a, &values, &u, &v));
    assert_relative(values[1], 1, 1e-15);
    assert_ok(vri_solve(ctx, a, (vri_matrix){(double[]){4, 5}, 2, 1}, &x));
    assert_relative(x.values[1], 2, 1e-15);
    a.values[3] = INFINITY;
    assert_refused(vri_svd(ctx, a, &values, NULL, NULL), VR_ERROR_DATA, "overflow");
    assert_refused(vri_eigen(ctx, (vri_matrix){a.values, 0, 0}, &values, NULL), VR_ERROR_DATA,
                   "empty");
}

TEST(ordering_is_stable_over_every_magnitude)
{
    enum { N = 50000 };
    vri_random random = vri_random_seeded(3);
    double *x = doubles(N);
    size_t *order;
    for (int i = 0; i < N; i++)
        x[i] = ldexp(round(20 * vri_random_normal(&random)), i % 2 ? i % 2000 - 1000 : 0);
    x[7] = NAN;
    assert_ok(vri_order(ctx, x, N, &order));
    require(order[N - 1] == 7);
    for (size_t i = 1; i < N - 1; i++)
        require(x[order[i - 1]] < x[order[i]] ||
                (x[order[i - 1]] == x[order[i]] && order[i - 1] < order[i]));
}

static double cosine(double x, void *user)
{
    (void)user;
    return cos(x);
}

TEST(searches_find_the_cosines_root_and_minimum)
{
    assert_relative(vri_find_root(cosine, NULL, 0, 3), M_PI / 2, 4e-16);
    require(isnan(vri_find_root(cosine, NULL, 0, 1)));
    assert_near(vri_find_minimum(cosine, NULL, 1, 6, 1e-9), M_PI, 1e-7);
}

/* Against the C library's exp() and log1p(). */
TEST(logistic_rows_are_weighed_to_the_last_bits)
{
    enum { N = 253 };
    double y[N];
    double eta[N];
    double scores[N + 8];
    double weights[N + 8];
    vri_random random = vri_random_seeded(5);
    for (int round = 0; round < 40; round++) {
        double deviance = 0;
        for (int i = 0; i < N; i++) {
            y[i] = i % 3 == 0;
            eta[i] = (round < 20 ? 4 : 699) * (2 * vri_random_uniform(&random) - 1);
            deviance += 2 * log1p(exp((1 - 2 * y[i]) * eta[i]));
        }
        ctx->portable = round % 2;
        const vri_logistic_sums sums =
            VRI_BEST(ctx, vri_weigh_logistic)(y, eta, N, scores, weights);
        assert_relative(sums.deviance, deviance, 1e-14);
        for (int i = 0; i < N; i++) {
            const double sign = 2 * y[i] - 1;
            const double miss = 1 / (1 + exp(sign * eta[i]));
            const double variance = 1 / (exp(eta[i]) + 2 + exp(-eta[i]));
            assert_relative(scores[i], sign * miss, 1e-15);
            assert_relative(weights[i], fmax(variance, VRI_LEAST_WEIGHT_SHARE * miss), 1e-15);
        }
    }
}

RUN_TESTS(CASE(logistic_rows_are_weighed_to_the_last_bits),
          CASE(lapack_answers_and_never_sees_bad_input),
          CASE(ordering_is_stable_over_every_magnitude),
          CASE(searches_find_the_cosines_root_and_minimum))
