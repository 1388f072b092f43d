/* Arithmetic on arrays, element by element, for the evaluator of expressions. */
#include "kernel/arithmetic.h"

#include "kernel/simd/vector.h"

/* Sets out[0..n) by two forms of one expression in i: the first for whole vectors, and the second
 * for the elements that are left. */
#define SET_EACH(of_vector, of_element)                                                            \
    do {                                                                                           \
        size_t i = 0;                                                                              \
        for (; i + LANES <= n; i += LANES)                                                         \
            store(out + i, of_vector);                                                             \
        for (; i < n; i++)                                                                         \
            out[i] = (of_element);                                                                 \
    } while (0)

/* A product in the chain rule, where a factor of 0 outweighs an infinite one. */
static inline vec chain_product(vec a, vec b)
{
    const mask neither_is_zero = (mask)(a != splat(0)) & (mask)(b != splat(0));
    return (vec)((mask)(a * b) & neither_is_zero);
}

void VRI_BUILD(vri_calculate)(vri_arithmetic what, const double *a, const double *b, size_t n,
                              double *out)
{
    switch (what) {
    case VRI_ADD:
        SET_EACH(load(a + i) + load(b + i), a[i] + b[i]);
        break;
    case VRI_SUBTRACT:
        SET_EACH(load(a + i) - load(b + i), a[i] - b[i]);
        break;
    case VRI_MULTIPLY:
        SET_EACH(load(a + i) * load(b + i), a[i] * b[i]);
        break;
    case VRI_DIVIDE:
        SET_EACH(load(a + i) / load(b + i), a[i] / b[i]);
        break;
    case VRI_NEGATE:
        SET_EACH(-load(a + i), -a[i]);
        break;
    case VRI_FILL:
        SET_EACH(splat(a[0]), a[0]);
        break;
    case VRI_CHAIN:
        SET_EACH(chain_product(load(a + i), load(b + i)), a[i] == 0 || b[i] == 0 ? 0 : a[i] * b[i]);
        break;
    }
}
