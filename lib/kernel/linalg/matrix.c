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

static vr_status guard(vr_context *ctx, vri_matrix a)
{
    if (!a.rows || !a.columns)
        return vri_fail(ctx, VR_ERROR_DATA, "there is nothing to compute: a matrix is empty");
    if (a.rows >
        INT_MAX / 8 / a.columns) /* workspaces are a few times larger, and counted in int */
        return vri_fail(ctx, VR_ERROR_LIMIT, "a matrix of %zu x %zu is too large for LAPACK",
                        a.rows, a.columns);
    if (!VRI_BEST(ctx, vri_all_finite)(a.values, a.rows * a.columns))
        return vri_fail(ctx, VR_ERROR_DATA,
                        "the computation overflowed; use units that bring the data nearer to 1");
    return VR_OK;
}

static vr_status require_fit(vr_context *ctx, bool sizes_agree)
{
    return sizes_agree ? VR_OK : vri_fail(ctx, VR_ERROR_ARGUMENT, "matrix sizes do not agree");
}

vr_status vri_matrix_new(vr_context *ctx, vri_pool *pool, size_t rows, size_t columns,
                         vri_matrix *out)
{
    const size_t column_bytes = rows < SIZE_MAX / sizeof(double) ? rows * sizeof(double) : SIZE_MAX;
    *out = (vri_matrix){vri_alloc(ctx, pool, columns, column_bytes), rows, columns};
    VRI_ALLOCATED(out->values);
    return VR_OK;
}

vr_status vri_matrix_copy(vr_context *ctx, vri_matrix a, vri_matrix *out)
{
    *out = a;
    out->values = VRI_COPY(ctx, &ctx->scratch, a.values, a.rows * a.columns);
    VRI_ALLOCATED(out->values);
    return VR_OK;
}

vr_status vri_multiply(vr_context *ctx, vri_matrix a, vri_transpose a_form, vri_matrix b,
                       vri_transpose b_form, vri_matrix *product)
{
    VRI_TRY(guard(ctx, a));
    VRI_TRY(guard(ctx, b));
    const int lda = (int)a.rows, ldb = (int)b.rows;
    const int m = a_form ? (int)a.columns : lda, k = a_form ? lda : (int)a.columns;
    const int n = b_form ? ldb : (int)b.columns;
    const double one = 1, zero = 0;
    VRI_TRY(require_fit(ctx, k == (b_form ? (int)b.columns : ldb)));
    VRI_TRY(vri_matrix_new(ctx, &ctx->scratch, (size_t)m, (size_t)n, product));
    LOCKED(dgemm_(a_form ? "T" : "N", b_form ? "T" : "N", &m, &n, &k, &one, a.values, &lda,
                  b.values, &ldb, &zero, product->values, &m, 1, 1));
    return VR_OK;
}

vr_status vri_solve(vr_context *ctx, vri_matrix a, vri_matrix b, vri_matrix *x)
{
    VRI_TRY(guard(ctx, a));
    VRI_TRY(guard(ctx, b));
    VRI_TRY(require_fit(ctx, a.rows == a.columns && a.rows == b.rows));
    VRI_TRY(vri_matrix_copy(ctx, a, &a));
    VRI_TRY(vri_matrix_copy(ctx, b, x));
    int *pivots = VRI_SCRATCH(ctx, int, a.rows), info;
    VRI_ALLOCATED(pivots);
    const int n = (int)a.rows, count = (int)b.columns;
    LOCKED(dgesv_(&n, &count, a.values, &n, pivots, x->values, &n, &info));
    return info ? vri_fail(ctx, VR_ERROR_DATA, "a matrix is singular") : guard(ctx, *x);
}

static void swap(double *a, double *b)
{
    const double held = *a;
    *a = *b;
    *b = held;
}

static void make_largest_positive(double *vector, size_t n)
{
    double largest = 0;
    for (size_t i = 0; i < n; i++) /* the margin lets the first of a tie win on every platform */
        if (fabs(vector[i]) > fabs(largest) * (1 + 1e-12))
            largest = vector[i];
    for (size_t i = 0; largest < 0 && i < n; i++)
        vector[i] = -vector[i];
}

vr_status vri_eigen(vr_context *ctx, vri_matrix a, double **values, vri_matrix *vectors)
{
    VRI_TRY(guard(ctx, a));
    VRI_TRY(require_fit(ctx, a.rows == a.columns));
    VRI_TRY(vri_matrix_copy(ctx, a, &a));
    const int n = (int)a.rows, size = 1 + 66 * n + (vectors ? 2 * n * n : 0), int_size = 3 + 5 * n;
    *values = VRI_SCRATCH(ctx, double, a.rows);
    double *work = VRI_SCRATCH(ctx, double, (size_t)size);
    int *int_work = VRI_SCRATCH(ctx, int, (size_t)int_size), info;
    VRI_ALLOCATED(*values && work && int_work);
    LOCKED(dsyevd_(vectors ? "V" : "N", "U", &n, a.values, &n, *values, work, &size, int_work,
                   &int_size, &info, 1, 1));
    vri_free(&ctx->scratch, work);
    if (info)
        return vri_fail(ctx, VR_ERROR_CONVERGENCE, "the eigenvalues did not converge");

    for (size_t j = 0, mirror = a.rows - 1; j < mirror; j++, mirror--) {
        swap(&(*values)[j], &(*values)[mirror]);
        for (size_t i = 0; vectors && i < a.rows; i++)
            swap(&VRI_AT(a, i, j), &VRI_AT(a, i, mirror));
    }
    for (size_t j = 0; vectors && j < a.rows; j++)
        make_largest_positive(&VRI_AT(a, 0, j), a.rows);
    if (vectors)
        *vectors = a;
    return VR_OK;
}

vr_status vri_svd(vr_context *ctx, vri_matrix a, double **values, vri_matrix *u, vri_matrix *v)
{
    VRI_TRY(guard(ctx, a));
    VRI_TRY(vri_matrix_copy(ctx, a, &a));
    const size_t rank = vri_min_size(a.rows, a.columns);
    const int m = (int)a.rows, n = (int)a.columns, k = (int)rank, size = 3 * (m + n) + 64 * k;
    vri_matrix left, right;
    VRI_TRY(vri_matrix_new(ctx, &ctx->scratch, a.rows, u ? rank : 0, &left));
    VRI_TRY(vri_matrix_new(ctx, &ctx->scratch, rank, v ? a.columns : 0, &right));
    *values = VRI_SCRATCH(ctx, double, rank);
    double *work = VRI_SCRATCH(ctx, double, (size_t)size);
    VRI_ALLOCATED(*values && work);
    int info;
    LOCKED(dgesvd_(u ? "S" : "N", v ? "S" : "N", &m, &n, a.values, &m, *values, left.values, &m,
                   right.values, &k, work, &size, &info, 1, 1));
    if (info)
        return vri_fail(ctx, VR_ERROR_CONVERGENCE, "the singular values did not converge");
    if (u)
        *u = left;
    if (v)
        VRI_TRY(vri_matrix_new(ctx, &ctx->scratch, a.columns, rank, v));
    for (size_t j = 0; v && j < rank; j++)
        for (size_t i = 0; i < a.columns; i++)
            VRI_AT(*v, i, j) = VRI_AT(right, j, i);
    return VR_OK;
}
