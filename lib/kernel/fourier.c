/* The fast Fourier transform. A length that is a power of two is halved again and again: Cooley and
 * Tukey (1965), "An algorithm for the machine calculation of complex Fourier series". Any other is
 * turned into a convolution of such a length: Bluestein (1970), "A linear filtering approach to the
 * computation of discrete Fourier transform". */
#include "kernel/fourier.h"

#include <math.h>

size_t vri_fourier_length(size_t n)
{
    size_t length = 1;
    while (length < n)
        length *= 2;
    return length;
}

/* exp(-pi i k / n). */
static vri_complex half_turn_times(double k, double n)
{
    const double angle = -M_PI * k / n;
    return (vri_complex){.re = cos(angle), .im = sin(angle)};
}

/* Lengths that are powers of two */

/* The twiddle factors for length n, in scratch; or NULL. For each power of two `half` below n,
 * element half + k is exp(-pi i k / half). */
static vri_complex *new_twiddles(vr_context *ctx, size_t n)
{
    vri_complex *twiddles = VRI_SCRATCH(ctx, vri_complex, n);
    if (!twiddles)
        return NULL;

    const size_t longest = n / 2;
    for (size_t k = 0; k < longest; k++)
        twiddles[longest + k] = half_turn_times((double)k, (double)longest);

    /* Each shorter table is every second element of the one above it. */
    for (size_t half = longest / 2; half > 0; half /= 2)
        for (size_t k = 0; k < half; k++)
            twiddles[half + k] = twiddles[2 * (half + k)];
    return twiddles;
}

/* Adds 1 to a number whose bits are reversed, so that the carry runs downwards from `top_bit`. */
static inline size_t next_reversed(size_t reversed, size_t top_bit)
{
    size_t bit = top_bit;
    while (reversed & bit) {
        reversed ^= bit;
        bit /= 2;
    }
    return reversed | bit;
}

static void put_in_bit_reversed_order(vri_complex *z, size_t n)
{
    size_t reversed = 0;

    for (size_t i = 1; i < n; i++) {
        reversed = next_reversed(reversed, n / 2);

        if (i < reversed) {
            const vri_complex held = z[i];
            z[i] = z[reversed];
            z[reversed] = held;
        }
    }
}

/* The transforms E and O of the even and odd elements, each of length `half`, give that of them
 * all: E[k] + w O[k] and then E[k] - w O[k], where w is the twiddle factor. */
static void transform_power_of_two(vri_complex *z, size_t n, const vri_complex *twiddles)
{
    put_in_bit_reversed_order(z, n);

    for (size_t half = 1; half < n; half *= 2) {
        for (vri_complex *pair = z; pair < z + n; pair += 2 * half) {
            for (size_t k = 0; k < half; k++) {
                const vri_complex even = pair[k];
                const vri_complex odd = vri_complex_mul(pair[half + k], twiddles[half + k]);

                pair[k] = (vri_complex){.re = even.re + odd.re, .im = even.im + odd.im};
                pair[half + k] = (vri_complex){.re = even.re - odd.re, .im = even.im - odd.im};
            }
        }
    }
}

/* Other lengths */

/* Let c(t) = exp(-pi i t^2 / n), the chirp. Since 2 k t = k^2 + t^2 - (k - t)^2, element k of the
 * transform is c(k) times the sum over t of z[t] c(t) conj(c(k - t)). That is a convolution, which
 * transforms of a length m >= 2 n turn into a product. */
static vr_status transform_by_convolution(vr_context *ctx, vri_complex *z, size_t n)
{
    const size_t m = vri_fourier_length(2 * n);
    const vri_complex *twiddles = new_twiddles(ctx, m);
    VRI_ALLOCATED(twiddles);

    vri_complex *signal = VRI_SCRATCH(ctx, vri_complex, m);
    vri_complex *filter = VRI_SCRATCH(ctx, vri_complex, m);
    VRI_ALLOCATED(signal && filter);

    for (size_t t = 0; t < n; t++) {
        /* Whole turns are taken off in integers, which keeps the angle's digits. */
        const uint64_t phase = (uint64_t)t * t % (2 * (uint64_t)n);
        const vri_complex chirp = half_turn_times((double)phase, (double)n);
        signal[t] = vri_complex_mul(z[t], chirp);

        const size_t minus_t = t > 0 ? m - t : 0;
        filter[t] = vri_conjugate(chirp);
        filter[minus_t] = filter[t];

        /* The factor for the end, with the 1 / m of the inverse transform. */
        z[t] = (vri_complex){.re = chirp.re / (double)m, .im = chirp.im / (double)m};
    }

    transform_power_of_two(signal, m, twiddles);
    transform_power_of_two(filter, m, twiddles);

    /* The inverse transform is the forward one between two conjugations. */
    for (size_t k = 0; k < m; k++)
        signal[k] = vri_conjugate(vri_complex_mul(signal[k], filter[k]));
    transform_power_of_two(signal, m, twiddles);
    for (size_t k = 0; k < n; k++)
        z[k] = vri_complex_mul(z[k], vri_conjugate(signal[k]));
    return VR_OK;
}

static vr_status transform(vr_context *ctx, vri_complex *z, size_t n)
{
    if (vri_fourier_length(n) != n)
        return transform_by_convolution(ctx, z, n);

    const vri_complex *twiddles = new_twiddles(ctx, n);
    VRI_ALLOCATED(twiddles);

    transform_power_of_two(z, n, twiddles);
    return VR_OK;
}

vr_status vri_fourier(vr_context *ctx, vri_complex *z, size_t n)
{
    VRI_RETURN_SCOPED(ctx, transform(ctx, z, n));
}
