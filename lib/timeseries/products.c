/* Sums of products of a series with a later part of itself, or of another. */
#include "kernel/fourier.h"
#include "timeseries/series.h"

enum { MOST_DIRECT_LAGS = 100 };

/* The correlation theorem: the products' transform is conj(X) Y, where X and Y are those of the
 * series. Transforming it forwards again reverses the lags, and multiplies by the length. */
static vr_status products_by_fourier(vr_context *ctx, const double *x, const double *y, size_t n,
                                     size_t lags, double *out)
{
    const size_t m = vri_fourier_length(n + lags); /* so that no product wraps round */
    vri_complex *a = VRI_SCRATCH(ctx, vri_complex, m);
    vri_complex *b = x == y ? a : VRI_SCRATCH(ctx, vri_complex, m);
    VRI_ALLOCATED(a && b);

    for (size_t t = 0; t < n; t++) {
        a[t].re = x[t];
        b[t].re = y[t];
    }
    VRI_TRY(vri_fourier(ctx, a, m));
    if (b != a)
        VRI_TRY(vri_fourier(ctx, b, m));

    for (size_t k = 0; k < m; k++)
        a[k] = vri_complex_mul(vri_conjugate(a[k]), b[k]);
    VRI_TRY(vri_fourier(ctx, a, m));

    for (size_t k = 0; k <= lags; k++)
        out[k] = a[k].re / (double)m;
    return VR_OK;
}

/* Pairwise summation: a long sum is that of its two halves. */
double vri_strided_dot(const double *x, const double *y, size_t n, size_t step)
{
    enum { LONGEST_PLAIN_SUM = 128 };
    if (n > LONGEST_PLAIN_SUM) {
        const size_t half = n / 2 * step;
        return vri_strided_dot(x, y, n / 2, step) +
               vri_strided_dot(x + half, y + half, n - n / 2, step);
    }

    /* Four sums, so that no addition waits for the one before it. */
    double a = 0;
    double b = 0;
    double c = 0;
    double d = 0;

    size_t i = 0;
    for (; i + 3 * step < n * step; i += 4 * step) {
        a += x[i] * y[i];
        b += x[i + step] * y[i + step];
        c += x[i + 2 * step] * y[i + 2 * step];
        d += x[i + 3 * step] * y[i + 3 * step];
    }
    for (; i < n * step; i += step)
        a += x[i] * y[i];

    return (a + b) + (c + d);
}

vr_status vri_lagged_products(vr_context *ctx, const double *x, const double *y, size_t n,
                              size_t lags, double *out)
{
    if (lags > MOST_DIRECT_LAGS)
        VRI_RETURN_SCOPED(ctx, products_by_fourier(ctx, x, y, n, lags, out));
    for (size_t k = 0; k <= lags; k++)
        out[k] = vri_strided_dot(x + k, y, n - k, 1);
    return VR_OK;
}
