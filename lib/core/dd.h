/* Double-double numbers: about 32 digits as the unevaluated sum of two doubles.
 * Dekker (1971), "A floating-point technique for extending the available precision". */
#ifndef VRI_DD_H
#define VRI_DD_H

#include <math.h>

typedef struct vri_dd {
    double hi, lo; /* hi is the value rounded to double */
} vri_dd;

static inline vri_dd vri_dd_of(double x)
{
    return (vri_dd){x, 0};
}

/* a + b, exactly. */
static inline vri_dd vri_two_sum(double a, double b)
{
    const double sum = a + b, b_part = sum - a;
    return (vri_dd){sum, (a - (sum - b_part)) + (b - b_part)};
}

/* a + b, exactly, where |a| >= |b|. */
static inline vri_dd vri_fast_two_sum(double a, double b)
{
    const double sum = a + b;
    return (vri_dd){sum, b - (sum - a)};
}

/* a b, exactly. Where the processor has the instruction, the C library's fma() uses it. */
static inline vri_dd vri_two_product(double a, double b)
{
    const double product = a * b;
    return (vri_dd){product, fma(a, b, -product)};
}

static inline vri_dd vri_dd_negate(vri_dd a)
{
    return (vri_dd){-a.hi, -a.lo};
}

/* The error is about 1e-32 of the larger operand. */
static inline vri_dd vri_dd_add(vri_dd a, vri_dd b)
{
    const vri_dd sum = vri_two_sum(a.hi, b.hi);
    return vri_fast_two_sum(sum.hi, sum.lo + (a.lo + b.lo));
}

static inline vri_dd vri_dd_sub(vri_dd a, vri_dd b)
{
    return vri_dd_add(a, vri_dd_negate(b));
}

static inline vri_dd vri_dd_mul(vri_dd a, vri_dd b)
{
    const vri_dd product = vri_two_product(a.hi, b.hi);
    return vri_fast_two_sum(product.hi, product.lo + (a.hi * b.lo + a.lo * b.hi));
}

static inline vri_dd vri_dd_scale(vri_dd a, double b)
{
    return vri_dd_mul(a, vri_dd_of(b));
}

static inline vri_dd vri_dd_div(vri_dd a, vri_dd b)
{
    const double quotient = a.hi / b.hi;
    return vri_fast_two_sum(quotient, vri_dd_sub(a, vri_dd_scale(b, quotient)).hi / b.hi);
}

static inline vri_dd vri_dd_sqrt(vri_dd a)
{
    const double root = sqrt(a.hi);
    if (!(root > 0))
        return vri_dd_of(root);
    return vri_fast_two_sum(root, vri_dd_sub(a, vri_two_product(root, root)).hi / (2 * root));
}

#endif
