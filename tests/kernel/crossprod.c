#include "kernel/linalg/triangle.h"
#include "support.h"

enum { ROWS = 20011, COLUMNS = 8 };

static double x[COLUMNS][ROWS], weights[ROWS];
static const double *weights_in_use;

static void read_rows(const vri_source *self, size_t first, vri_block *block)
{
    for (size_t j = 1; j < self->columns; j++)
        block->columns[j] = (vri_strip){x[j] + first, NULL};
    block->weights = weights_in_use ? weights_in_use + first : NULL;
}

/* Columns of every kind: centred, far from zero, and one that leaves its origin behind. */
static vri_crossprod sums_of(vri_precision precision, const double *w)
{
    vri_random random = vri_random_seeded(2);
    for (size_t i = 0; i < ROWS; i++) {
        weights[i] = vri_random_uniform(&random);
        for (size_t j = 0; j < COLUMNS; j++)
            x[j][i] = j ? vri_random_uniform(&random) + (j % 3 == 0) * 1e9 : 1;
        x[1][i] += i % 8192 < 300 ? 100 : 0;
    }
    weights_in_use = w;
    vri_crossprod sums;
    assert_ok(vri_crossprod_of(ctx, &ctx->scratch, &(vri_source){ROWS, COLUMNS, 0, read_rows},
                               precision, &sums));
    return sums;
}

/* The oracle is the textbook double-double dot product. */
static void assert_matches_oracle(vri_precision precision, const double *w, double tolerance)
{
    const vri_crossprod sums = sums_of(precision, w);
    for (size_t j = 0; j < COLUMNS; j++)
        for (size_t i = 0; i <= j; i++) {
            vri_dd sum = {0, 0};
            for (size_t r = 0; r < ROWS; r++)
                sum =
                    vri_dd_add(sum, vri_dd_scale(vri_two_product(x[i][r], x[j][r]), w ? w[r] : 1));
            assert_near(vri_dd_sub(vri_crossprod_raw(&sums, i, j), sum).hi, 0, tolerance * sum.hi);
        }
}

TEST(every_kernel_matches_the_oracle)
{
    for (int variant = 0; variant < 4; variant++) {
        ctx->portable = variant & 1;
        assert_matches_oracle(VRI_DOUBLE_DOUBLE, variant & 2 ? weights : NULL, 1e-27);
        assert_matches_oracle(VRI_PLAIN, variant & 2 ? weights : NULL, 1e-11);
    }
}

TEST(threads_change_no_bit)
{
    const vri_crossprod one = sums_of(VRI_DOUBLE_DOUBLE, weights);
    ctx->threads = 3;
    const vri_crossprod three = sums_of(VRI_DOUBLE_DOUBLE, weights);
    assert_memory_equal(one.sums, three.sums, vri_triangle_size(COLUMNS) * sizeof(vri_dd));
}

/* For [4 2; 2 3], by hand: sweeping the first gives -1/4, the slope 1/2 and the residual 2. */
TEST(sweeps_regress_and_undo_themselves)
{
    vri_dd a[] = {{4, 0}, {2, 0}, {3, 0}};
    vri_dd work[2];
    vri_sweep(ctx, a, 2, 0, work);
    require(a[0].hi == -0.25 && a[1].hi == 0.5 && a[2].hi == 2);
    vri_sweep(ctx, a, 2, 0, work);
    require(a[0].hi == 4 && a[1].hi == 2 && a[2].hi == 3);
    require(vri_cholesky(ctx, a, 2, 0) == 2 && a[0].hi == 2 && a[1].hi == 1 && a[2].hi == sqrt(2));
}

RUN_TESTS(CASE(every_kernel_matches_the_oracle), CASE(threads_change_no_bit),
          CASE(sweeps_regress_and_undo_themselves))
