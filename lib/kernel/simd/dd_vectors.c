/* y += a x and x'y in double-double: the inner loops of linalg/triangle.c, built here to get an
 * inline multiply-add. Each product is a.hi b.hi, exactly, plus a.hi b.lo + a.lo b.hi. */
#include "kernel/linalg/triangle.h"
#include "kernel/simd/vector.h"

void VRI_BUILD(vri_dd_axpy)(vri_dd *y, vri_dd a, const vri_dd *x, size_t count)
{
    if (a.hi == 0)
        return;

    size_t i = 0;
#ifdef FUSED
    for (; i + LANES <= count; i += LANES) {
        const dd_vec b = load_dd(x + i);
        const vec product = a.hi * b.hi;
        const vec cross_terms = a.hi * b.lo + a.lo * b.hi;
        const vec low = product_error(splat(a.hi), b.hi, product) + cross_terms;

        add_dd(y + i, fast_two_sum(product, low));
    }
#endif
    for (; i < count; i++)
        y[i] = vri_dd_add(y[i], vri_dd_mul(a, x[i]));
}

/* Ogita, Rump and Oishi (2005), "Accurate sum and dot product", algorithm Dot2. */
vri_dd VRI_BUILD(vri_dd_dot)(const vri_dd *x, const vri_dd *y, size_t count)
{
    double sum = 0;
    double lost = 0;

    for (size_t i = 0; i < count; i++) {
        const vri_dd product = vri_two_product(x[i].hi, y[i].hi);
        const vri_dd next = vri_two_sum(sum, product.hi);
        const double cross_terms = x[i].hi * y[i].lo + x[i].lo * y[i].hi;

        sum = next.hi;
        lost += next.lo + (product.lo + cross_terms);
    }
    return vri_two_sum(sum, lost);
}
