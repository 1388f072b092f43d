#include "kernel/fourier.h"

#include <math.h>

size_t vri_fourier_length(size_t n)
{
    size_t length = 1;
    while (length < n)
        length *= 2;
    return length;
}

static vri_complex turn(double angle)
{
    return (vri_complex){cos(angle), sin(angle)};
}

/* Cooley and Tukey (1965). Element half + k of `turns` is exp(-pi i k / half). */
static void transform_power_of_two(vri_complex *z, size_t n, const vri_complex *turns)
{
    for (size_t i = 1, j = 0; i < n; i++) {
        for (size_t bit = n / 2; !((j ^= bit) & bit);) /* j counts with its bits reversed */
            bit /= 2;
        if (i < j) {
            const vri_complex held = z[i];
            z[i] = z[j], z[j] = held;
        }
    }
    for (size_t half = 1; half < n; half *= 2)
        for (vri_complex *pair = z; pair < z + n; pair += 2 * half)
            for (size_t k = 0; k < half; k++) {
                const vri_complex a = pair[k], b = vri_complex_mul(pair[half + k], turns[half + k]);
                pair[k] = (vri_complex){a.re + b.re, a.im + b.im};
                pair[half + k] = (vri_complex){a.re - b.re, a.im - b.im};
            }
}

static vr_status transform(vr_context *ctx, vri_complex *z, size_t n)
{
    const size_t m = vri_fourier_length(n) == n ? n : vri_fourier_length(2 * n);
    vri_complex *turns = VRI_SCRATCH(ctx, vri_complex, m);
    VRI_ALLOCATED(turns);
    for (size_t half = m / 2; half; half /= 2)
        for (size_t k = 0; k < half; k++)
            turns[half + k] =
                2 * half == m ? turn(-M_PI * (double)k / (double)half) : turns[2 * (half + k)];
    if (m == n) {
        transform_power_of_two(z, n, turns);
        return VR_OK;
    }

    /* Bluestein (1970): 2 k t = k^2 + t^2 - (k - t)^2 makes the transform a convolution. */
    vri_complex *a = VRI_SCRATCH(ctx, vri_complex, m), *b = VRI_SCRATCH(ctx, vri_complex, m);
    VRI_ALLOCATED(a && b);
    for (size_t t = 0; t < n; t++) {
        const uint64_t phase = (uint64_t)t * t % (2 * (uint64_t)n);
        const vri_complex chirp = turn(-M_PI * (double)phase / (double)n);
        a[t] = vri_complex_mul(z[t], chirp);
        b[t] = b[t ? m - t : 0] = vri_conjugate(chirp);
        z[t] = (vri_complex){chirp.re / (double)m, chirp.im / (double)m};
    }
    transform_power_of_two(a, m, turns);
    transform_power_of_two(b, m, turns);
    for (size_t k = 0; k < m; k++)
        a[k] = vri_conjugate(vri_complex_mul(a[k], b[k]));
    transform_power_of_two(a, m, turns);
    for (size_t k = 0; k < n; k++)
        z[k] = vri_complex_mul(z[k], vri_conjugate(a[k]));
    return VR_OK;
}

vr_status vri_fourier(vr_context *ctx, vri_complex *z, size_t n)
{
    VRI_RETURN_SCOPED(ctx, transform(ctx, z, n));
}
