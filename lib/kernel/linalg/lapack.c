/* Products, linear systems, eigenvalues and singular values, by BLAS and LAPACK: with checked
 * input, and one call at a time. */
#include "kernel/linalg/matrix.h"

#include <limits.h>
#include <pthread.h>

#include "kernel/linalg/block.h"

/* Fortran symbols: each character argument adds a length at the end. */
void dgemm_(const char *, const char *, const int *, const int *, const int *, const double *,
            const double *, const int *, const double *, const int *, const double *, double *,
            const int *, size_t, size_t);
void dgesv_(const int *, const int *, double *, const int *, int *, double *, const int *, int *);
void dsyevd_(const char *, const char *, const int *, double *, const int *, double *, double *,
             const int *, int *, const int *, int *, size_t, size_t);
void dgesvd_(const char *, const char *, const int *, const int *, double *, const int *, double *,
             double *, const int *, double *, const int *, double *, const int *, int *, size_t,
             size_t);

/* The library's only global state: a lock, because some builds of LAPACK are not thread-safe. */
static pthread_mutex_t lapack_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_once_t first_use = PTHREAD_ONCE_INIT;

static void lock_lapack(void)
{
    pthread_mutex_lock(&lapack_lock);
}

static void unlock_lapack(void)
{
    pthread_mutex_unlock(&lapack_lock);
}

static void renew_lock(void)
{
    pthread_mutex_init(&lapack_lock, NULL);
}

/* The child of a fork lacks the thread that may hold the lock, so it gets a new lock. This is
 * arranged on loading, so that no fork can come first. On dlclose(), the C library drops the fork
 * handlers of the object that it unloads. */
__attribute__((constructor)) static void renew_lock_in_children(void)
{
    pthread_atfork(NULL, NULL, renew_lock);
}

/* OpenBLAS stops its threads before a fork, which strands any call that is using them. So a fork
 * waits for the call to end. The last handler to be registered runs first, and only by the first
 * use is that of OpenBLAS sure to be in place, however the program was linked. */
static void make_forks_wait(void)
{
    pthread_atfork(lock_lapack, unlock_lapack, NULL);
}

#define LOCKED(call)                                                                               \
    do {                                                                                           \
        pthread_once(&first_use, make_forks_wait);                                                 \
        lock_lapack();                                                                             \
        (call);                                                                                    \
        unlock_lapack();                                                                           \
    } while (0)

/* Workspaces are a few times larger than their matrix, and are counted in int. */
enum { MOST_ELEMENTS = INT_MAX / 8 };

/* For each row or column, room for LAPACK's blocked algorithms beyond the least that it needs. */
enum { BLOCK_SIZE = 64 };

static vr_status check_matrix(vr_context *ctx, vri_matrix a)
{
    if (!a.rows || !a.columns)
        return vri_fail(ctx, VR_ERROR_DATA, "there is nothing to compute: a matrix is empty");
    if (a.rows > MOST_ELEMENTS / a.columns)
        return vri_fail(ctx, VR_ERROR_LIMIT, "a matrix of %zu x %zu is too large for LAPACK",
                        a.rows, a.columns);
    if (!VRI_BEST(ctx, vri_all_finite)(a.values, a.rows * a.columns))
        return vri_fail(ctx, VR_ERROR_DATA,
                        "the computation overflowed; use units that bring the data nearer to 1");
    return VR_OK;
}

static vr_status check_sizes(vr_context *ctx, bool sizes_agree)
{
    return sizes_agree ? VR_OK : vri_fail(ctx, VR_ERROR_ARGUMENT, "matrix sizes do not agree");
}

static int rows_of(vri_matrix a, vri_transpose form)
{
    return (int)(form == VRI_TRANSPOSED ? a.columns : a.rows);
}

static int columns_of(vri_matrix a, vri_transpose form)
{
    return (int)(form == VRI_TRANSPOSED ? a.rows : a.columns);
}

static const char *letter_of(vri_transpose form)
{
    return form == VRI_TRANSPOSED ? "T" : "N";
}

vr_status vri_multiply(vr_context *ctx, vri_matrix a, vri_transpose a_form, vri_matrix b,
                       vri_transpose b_form, vri_matrix *product)
{
    VRI_TRY(check_matrix(ctx, a));
    VRI_TRY(check_matrix(ctx, b));

    /* An m x k matrix times a k x n one. */
    const int m = rows_of(a, a_form);
    const int k = columns_of(a, a_form);
    const int n = columns_of(b, b_form);
    VRI_TRY(check_sizes(ctx, k == rows_of(b, b_form)));
    VRI_TRY(vri_matrix_new(ctx, &ctx->scratch, (size_t)m, (size_t)n, product));

    const int a_stride = (int)a.rows;
    const int b_stride = (int)b.rows;
    const double one = 1;
    const double zero = 0;
    LOCKED(dgemm_(letter_of(a_form), letter_of(b_form), &m, &n, &k, &one, a.values, &a_stride,
                  b.values, &b_stride, &zero, product->values, &m, 1, 1));
    return VR_OK;
}

vr_status vri_solve(vr_context *ctx, vri_matrix a, vri_matrix b, vri_matrix *x)
{
    VRI_TRY(check_matrix(ctx, a));
    VRI_TRY(check_matrix(ctx, b));
    VRI_TRY(check_sizes(ctx, a.rows == a.columns && a.rows == b.rows));

    /* LAPACK overwrites A with its LU factors, and B with the solution. */
    vri_matrix factors;
    VRI_TRY(vri_matrix_copy(ctx, a, &factors));
    VRI_TRY(vri_matrix_copy(ctx, b, x));
    int *pivots = VRI_SCRATCH(ctx, int, a.rows);
    VRI_ALLOCATED(pivots);

    const int n = (int)a.rows;
    const int right_sides = (int)b.columns;
    int info;
    LOCKED(dgesv_(&n, &right_sides, factors.values, &n, pivots, x->values, &n, &info));
    if (info)
        return vri_fail(ctx, VR_ERROR_DATA, "a matrix is singular");

    return check_matrix(ctx, *x);
}

static void reverse_columns(vri_matrix a)
{
    for (size_t j = 0; j < a.columns / 2; j++) {
        const size_t mirror = a.columns - 1 - j;
        for (size_t i = 0; i < a.rows; i++) {
            const double held = VRI_AT(a, i, j);
            VRI_AT(a, i, j) = VRI_AT(a, i, mirror);
            VRI_AT(a, i, mirror) = held;
        }
    }
}

static void make_largest_positive(double *vector, size_t n)
{
    /* The margin lets the first of a tie win on every platform. */
    const double margin = 1 + 1e-12;
    double largest = 0;
    for (size_t i = 0; i < n; i++)
        if (fabs(vector[i]) > fabs(largest) * margin)
            largest = vector[i];

    if (largest < 0)
        for (size_t i = 0; i < n; i++)
            vector[i] = -vector[i];
}

/* Gives the eigenvalues in ascending order, and overwrites A: with the eigenvectors, if asked. */
static vr_status eigen_in_place(vr_context *ctx, vri_matrix a, bool with_vectors, double *values)
{
    const int n = (int)a.rows;
    const int work_size = 1 + (2 + BLOCK_SIZE) * n + (with_vectors ? 2 * n * n : 0);
    const int int_work_size = 3 + 5 * n;

    double *work = VRI_SCRATCH(ctx, double, (size_t)work_size);
    int *int_work = VRI_SCRATCH(ctx, int, (size_t)int_work_size);
    VRI_ALLOCATED(work && int_work);

    int info;
    LOCKED(dsyevd_(with_vectors ? "V" : "N", "U", &n, a.values, &n, values, work, &work_size,
                   int_work, &int_work_size, &info, 1, 1));
    vri_free(&ctx->scratch, work);

    if (info)
        return vri_fail(ctx, VR_ERROR_CONVERGENCE, "the eigenvalues did not converge");
    return VR_OK;
}

vr_status vri_eigen(vr_context *ctx, vri_matrix a, double **values, vri_matrix *vectors)
{
    VRI_TRY(check_matrix(ctx, a));
    VRI_TRY(check_sizes(ctx, a.rows == a.columns));

    const size_t n = a.rows;
    vri_matrix copy;
    VRI_TRY(vri_matrix_copy(ctx, a, &copy));
    *values = VRI_SCRATCH(ctx, double, n);
    VRI_ALLOCATED(*values);

    VRI_TRY(eigen_in_place(ctx, copy, vectors != NULL, *values));
    reverse_columns((vri_matrix){.values = *values, .rows = 1, .columns = n});
    if (!vectors)
        return VR_OK;

    reverse_columns(copy);
    for (size_t j = 0; j < n; j++)
        make_largest_positive(&VRI_AT(copy, 0, j), n);
    *vectors = copy;
    return VR_OK;
}

static vr_status transpose(vr_context *ctx, vri_matrix a, vri_matrix *out)
{
    VRI_TRY(vri_matrix_new(ctx, &ctx->scratch, a.columns, a.rows, out));

    for (size_t j = 0; j < a.rows; j++)
        for (size_t i = 0; i < a.columns; i++)
            VRI_AT(*out, i, j) = VRI_AT(a, j, i);
    return VR_OK;
}

vr_status vri_svd(vr_context *ctx, vri_matrix a, double **values, vri_matrix *u, vri_matrix *v)
{
    VRI_TRY(check_matrix(ctx, a));

    const size_t count = vri_min_size(a.rows, a.columns);
    const int m = (int)a.rows;
    const int n = (int)a.columns;
    const int k = (int)count;
    const int work_size = 3 * (m + n) + BLOCK_SIZE * k;

    /* A factor that is not wanted has no columns. */
    vri_matrix copy;
    vri_matrix left;
    vri_matrix right_transposed;
    VRI_TRY(vri_matrix_copy(ctx, a, &copy));
    VRI_TRY(vri_matrix_new(ctx, &ctx->scratch, a.rows, u ? count : 0, &left));
    VRI_TRY(vri_matrix_new(ctx, &ctx->scratch, count, v ? a.columns : 0, &right_transposed));

    *values = VRI_SCRATCH(ctx, double, count);
    double *work = VRI_SCRATCH(ctx, double, (size_t)work_size);
    VRI_ALLOCATED(*values && work);

    int info;
    LOCKED(dgesvd_(u ? "S" : "N", v ? "S" : "N", &m, &n, copy.values, &m, *values, left.values, &m,
                   right_transposed.values, &k, work, &work_size, &info, 1, 1));
    if (info)
        return vri_fail(ctx, VR_ERROR_CONVERGENCE, "the singular values did not converge");

    if (u)
        *u = left;
    return v ? transpose(ctx, right_transposed, v) : VR_OK;
}
