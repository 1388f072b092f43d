/* The discrete Fourier transform, in O(n log n) time for every n. */
#ifndef VRI_FOURIER_H
#define VRI_FOURIER_H

#include "core/context.h"

typedef struct vri_complex {
    double re;
    double im;
} vri_complex;

static inline vri_complex vri_complex_mul(vri_complex a, vri_complex b)
{
    return (vri_complex){
        .re = a.re * b.re - a.im * b.im,
        .im = a.re * b.im + a.im * b.re,
    };
}

static inline vri_complex vri_conjugate(vri_complex a)
{
    return (vri_complex){.re = a.re, .im = -a.im};
}

/* The least power of two that is at least n. Such lengths are the quickest. */
size_t vri_fourier_length(size_t n);

/* Replaces z[k] by the sum of z[t] exp(-2 pi i k t / n). */
vr_status vri_fourier(vr_context *ctx, vri_complex *z, size_t n);

#endif
