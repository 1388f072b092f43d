/* The peers in C. This links GSL, so none of it belongs in the library.
 * usage: peers PATH COLUMNS COPIES WORKLOAD */
#include <cblas.h>
#include <lapacke.h>
#define __GSL_CBLAS_H__ /* NOLINT: use the declarations in cblas.h */
#include <gsl/gsl_multifit_nlinear.h>
#include <gsl/gsl_multilarge.h>
#include <gsl/gsl_version.h>

#include "curves.h"

enum { BLOCK = 2000, LAPACK_WORK = 8192 };

/* Each peer gets the design in the order that suits it, and room that it may overwrite. */
static double *by_columns, *by_rows, *a, *b;

static void prepare_design(const input *in)
{
    const size_t n = in->rows;
    const size_t p = in->columns;
    by_columns = doubles(n * p);
    by_rows = doubles(n * p);
    a = doubles(n * p);
    b = doubles(n);
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < p; j++)
            by_columns[j * n + i] = by_rows[i * p + j] = j ? in->values[(j - 1) * n + i] : 1;
}

/* The copy is timed, because dgels destroys its input. */
static double lapack_qr(vr_context *ctx, const input *in)
{
    const size_t n = in->rows;
    const size_t p = in->columns;
    const int rows = (int)n;
    const int columns = (int)p;
    double work[LAPACK_WORK];
    double rss = 0;
    (void)ctx;
    memcpy(a, by_columns, n * p * sizeof *a);
    memcpy(b, in->last, n * sizeof *b);
    LAPACKE_dgels_work(LAPACK_COL_MAJOR, 'N', rows, columns, 1, a, rows, b, rows, work,
                       LAPACK_WORK);
    LAPACKE_dpotri_work(LAPACK_COL_MAJOR, 'U', columns, a, rows);
    for (size_t i = p; i < n; i++)
        rss += b[i] * b[i];
    for (size_t j = 0; j < p; j++)
        a[j] = sqrt(a[j * n + j] * rss / (double)(n - p));
    return b[1];
}

static double gsl_tsqr(vr_context *ctx, const input *in)
{
    const size_t n = in->rows;
    const size_t p = in->columns;
    (void)ctx;
    gsl_multilarge_linear_workspace *w = gsl_multilarge_linear_alloc(gsl_multilarge_linear_tsqr, p);
    for (size_t i = 0; i < n; i += BLOCK) {
        const size_t rows = n - i < BLOCK ? n - i : BLOCK;
        gsl_matrix_view block =
            gsl_matrix_view_array(memcpy(a, by_rows + i * p, rows * p * sizeof *a), rows, p);
        gsl_vector_view response =
            gsl_vector_view_array(memcpy(b, in->last + i, rows * sizeof *b), rows);
        gsl_multilarge_linear_accumulate(&block.matrix, &response.vector, w);
    }
    gsl_vector_view estimates = gsl_vector_view_array(b, p);
    double residual_norm;
    double solution_norm;
    gsl_multilarge_linear_solve(0, &estimates.vector, &residual_norm, &solution_norm, w);
    gsl_multilarge_linear_free(w);
    return b[1];
}

static const curve *shape;

static int residuals(const gsl_vector *at, void *user, gsl_vector *out)
{
    const input *in = user;
    for (size_t i = 0; i < in->rows; i++)
        out->data[i * out->stride] =
            shape->function(NULL, in->values[i], at->data, NULL) - in->last[i];
    return GSL_SUCCESS;
}

static int jacobian(const gsl_vector *at, void *user, gsl_matrix *out)
{
    const input *in = user;
    for (size_t i = 0; i < in->rows; i++)
        shape->function(NULL, in->values[i], at->data, out->data + i * out->tda);
    return GSL_SUCCESS;
}

/* The tolerances are those of the examples in GSL's manual. */
static double gsl_curve(vr_context *ctx, const input *in)
{
    const size_t n = in->rows;
    const size_t p = shape->parameters;
    const gsl_multifit_nlinear_parameters settings = gsl_multifit_nlinear_default_parameters();
    gsl_multifit_nlinear_workspace *w =
        gsl_multifit_nlinear_alloc(gsl_multifit_nlinear_trust, &settings, n, p);
    gsl_multifit_nlinear_fdf problem = {
        .f = residuals, .df = jacobian, .n = n, .p = p, .params = (void *)in};
    const gsl_vector_const_view start = gsl_vector_const_view_array(shape->start, p);
    double covariance[16];
    gsl_matrix_view view = gsl_matrix_view_array(covariance, p, p);
    int reason;
    (void)ctx;
    gsl_multifit_nlinear_init(&start.vector, &problem, w);
    gsl_multifit_nlinear_driver(200, 1e-8, 1e-8, 0, NULL, NULL, &reason, w);
    gsl_multifit_nlinear_covar(gsl_multifit_nlinear_jac(w), 0, &view.matrix);
    const double third = gsl_vector_get(gsl_multifit_nlinear_position(w), 2);
    gsl_multifit_nlinear_free(w);
    return third;
}

int main(int argc, char **argv)
{
    require(argc == 5, "usage: peers PATH COLUMNS COPIES WORKLOAD");
    const char *workload = argv[4];
    if (strcmp(workload, "blas") == 0)
        return puts(openblas_get_config()) < 0;

    const input in = load(argv + 1);
    if (strcmp(workload, "lm") == 0 || strcmp(workload, "lm-small") == 0) {
        prepare_design(&in);
        measure("GSL " GSL_VERSION " TSQR (no SEs)", gsl_tsqr, &in);
        measure("LAPACK dgels + dpotri", lapack_qr, &in);
    } else if (strcmp(workload, "4pl") == 0 || strcmp(workload, "nls-large") == 0) {
        shape = strcmp(workload, "4pl") == 0 ? &four_pl : &decay;
        measure("GSL " GSL_VERSION " multifit_nlinear", gsl_curve, &in);
    }
    return 0;
}
