/* lm with standard errors at 1e6 x 50, and 100 x 3 a call, beside the QR peers in C.
 * usage: lm DIR. It links GSL, so none of it belongs in the library. */
#include <cblas.h>
#include <lapacke.h>
#define __GSL_CBLAS_H__ /* NOLINT: use the declarations in cblas.h */
#include <gsl/gsl_multilarge.h>

#include "harness.h"

enum { BLOCK = 2000 }; /* divides the rows */

static size_t n, p; /* p counts the intercept */
static double *x, *y, *by_rows, *a, *b;
static vr_dataset *data;

static double variate_formula(vr_context *ctx)
{
    vr_lm *lm;
    vr_lm_coefficient slope = {.size = sizeof slope};
    must(ctx, vr_lm_fit(ctx, data, "y ~ .", NULL, &lm));
    must(ctx, vr_lm_get_coefficient(ctx, lm, 1, &slope));
    vr_lm_free(lm);
    return slope.estimate;
}

static double variate_arrays(vr_context *ctx)
{
    must(ctx, vr_lm_arrays(ctx, x + n, y, NULL, n, p - 1, NULL, b, a, NULL));
    return b[1];
}

/* The copy is timed, because dgels destroys its input. */
static double lapack(vr_context *ctx)
{
    double work[8192], rss = 0;
    const int rows = (int)n, columns = (int)p;
    (void)ctx;
    memcpy(a, x, n * p * sizeof *a);
    memcpy(b, y, n * sizeof *b);
    LAPACKE_dgels_work(LAPACK_COL_MAJOR, 'N', rows, columns, 1, a, rows, b, rows, work, 8192);
    LAPACKE_dpotri_work(LAPACK_COL_MAJOR, 'U', columns, a, rows);
    for (size_t i = p; i < n; i++)
        rss += b[i] * b[i];
    for (size_t j = 0; j < p; j++)
        a[j] = sqrt(a[j * n + j] * rss / (double)(n - p));
    return b[1];
}

static double gsl_tsqr(vr_context *ctx)
{
    (void)ctx;
    gsl_multilarge_linear_workspace *w = gsl_multilarge_linear_alloc(gsl_multilarge_linear_tsqr, p);
    for (size_t i = 0; i < n; i += BLOCK) {
        gsl_matrix_view block =
            gsl_matrix_view_array(memcpy(a, by_rows + i * p, BLOCK * p * sizeof *a), BLOCK, p);
        gsl_vector_view response =
            gsl_vector_view_array(memcpy(b, y + i, BLOCK * sizeof *b), BLOCK);
        gsl_multilarge_linear_accumulate(&block.matrix, &response.vector, w);
    }
    gsl_vector_view estimates = gsl_vector_view_array(b, p);
    double residual_norm, solution_norm;
    gsl_multilarge_linear_solve(0, &estimates.vector, &residual_norm, &solution_norm, w);
    gsl_multilarge_linear_free(w);
    return b[1];
}

static void load_regression(const char *folder, const char *name, size_t rows, size_t columns)
{
    n = rows, p = columns;
    x = doubles(n * (p + 1)), y = x + n * p;
    a = doubles(n * p), b = doubles(n), by_rows = doubles(n * p);
    load(folder, name, x + n, n * p);
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < p; j++)
            by_rows[i * p + j] = x[j * n + i];
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    load_regression(argv[1], "lm", 1000000, 51);
    data = dataset_of(x + n, n, p);
    time_variate("lm", "formula", variate_formula, 1);
    time_variate("lm", "arrays", variate_arrays, 1);
    time_peer("lm", "LAPACK dgels + dpotri", lapack, 1);
    time_peer("lm", "GSL TSQR (no SE)", gsl_tsqr, 1);

    load_regression(argv[1], "lm-small", 100, 4);
    time_variate("lm-small", "arrays", variate_arrays, 2000);
    time_peer("lm-small", "LAPACK dgels + dpotri", lapack, 2000);
    return 0;
}
