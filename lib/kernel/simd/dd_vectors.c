/* The inner loops of the small factorisations, built here to get an inline multiply-add. */
#include "kernel/linalg/triangle.h"
#include "kernel/simd/vector.h"

void VRI_BUILD(vri_dd_axpy)(vri_dd *y, vri_dd a, const vri_dd *x, size_t count)
{
    size_t i = 0;
#ifdef FUSED
    for (; a.hi != 0 && i + LANES <= count; i += LANES) {
        const dd_vec b = load_dd(x + i);
        const vec product = a.hi * b.hi;
        const vec low = product_error(splat(a.hi), b.hi, product) + (a.hi * b.lo + a.lo * b.hi);
        const vec hi = product + low;
        add_dd(y + i, (dd_vec){hi, low - (hi - product)});
    }
#endif
    for (; a.hi != 0 && i < count; i++)

        y[i] = vri_dd_add(y[i], vri_dd_mul(a, x[i]));
}

vri_dd VRI_BUILD(vri_dd_dot)(const vri_dd *x, const vri_dd *y, size_t count)
{
    double sum = 0, lost = 0;
    for (size_t i = 0; i < count; i++) {
        const vri_dd product = vri_two_product(x[i].hi, y[i].hi);
        const vri_dd next = vri_two_sum(sum, product.hi);
        sum = next.hi;
        lost += next.lo + (product.lo + (x[i].hi * y[i].lo + x[i].lo * y[i].hi));
    }
    return vri_two_sum(sum, lost);
}
