/* Double-double numbers: about 32 digits as the unevaluated sum of two doubles.
 * Dekker (1971), "A floating-point technique for extending the available precision". */
#ifndef VRI_DD_H
#define VRI_DD_H

#include <math.h>

typedef struct vri_dd {
    double hi; /* the value rounded to double */
    double lo; /* what that rounding left out */
} vri_dd;

static inline vri_dd vri_dd_of(double x)
{
    return (vri_dd){.hi = x, .lo = 0};
}

/* a + b, exactly: Knuth's TwoSum. */
static inline vri_dd vri_two_sum(double a, double b)
{
    const double sum = a + b;
    const double b_part = sum - a;
    const double a_part = sum - b_part;
    return (vri_dd){.hi = sum, .lo = (a - a_part) + (b - b_part)};
}

/* a + b, exactly, where |a| >= |b|. */
static inline vri_dd vri_fast_two_sum(double a, double b)
{
    const double sum = a + b;
    return (vri_dd){.hi = sum, .lo = b - (sum - a)};
}

/* a b, exactly. Where the processor has the instruction, the C library's fma() uses it. */
static inline vri_dd vri_two_product(double a, double b)
{
    const double product = a * b;
    return (vri_dd){.hi = product, .lo = fma(a, b, -product)};
}

static inline vri_dd vri_dd_negate(vri_dd a)
{
    return (vri_dd){.hi = -a.hi, .lo = -a.lo};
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

/* Long division, with a double for each of two digits. */
static inline vri_dd vri_dd_div(vri_dd a, vri_dd b)
{
    const double quotient = a.hi / b.hi;
    const vri_dd rest = vri_dd_sub(a, vri_dd_scale(b, quotient));
    return vri_fast_two_sum(quotient, rest.hi / b.hi);
}

/* One step of Newton's method from the root of a.hi. */
static inline vri_dd vri_dd_sqrt(vri_dd a)
{
    const double root = sqrt(a.hi);
    if (!(root > 0))
        return vri_dd_of(root);

    const vri_dd rest = vri_dd_sub(a, vri_two_product(root, root));
    return vri_fast_two_sum(root, rest.hi / (2 * root));
}

#endif
