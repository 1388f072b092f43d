#include "kernel/arithmetic.h"
#include "kernel/simd/vector.h"

#define EACH(vector, scalar)                                                                       \
    for (; i + LANES <= n; i += LANES)                                                             \
        store(out + i, vector);                                                                    \
    for (; i < n; i++)                                                                             \
        out[i] = (scalar);                                                                         \
    break

static inline vec chain(vec a, vec b)
{
    return (vec)((mask)(a * b) & (mask)(a != splat(0)) & (mask)(b != splat(0)));
}

void VRI_BUILD(vri_calculate)(vri_arithmetic what, const double *a, const double *b, size_t n,
                              double *out)
{
    size_t i = 0;
    switch (what) {
    case VRI_ADD:
        EACH(load(a + i) + load(b + i), a[i] + b[i]);
    case VRI_SUBTRACT:
        EACH(load(a + i) - load(b + i), a[i] - b[i]);
    case VRI_MULTIPLY:
        EACH(load(a + i) * load(b + i), a[i] * b[i]);
    case VRI_DIVIDE:
        EACH(load(a + i) / load(b + i), a[i] / b[i]);
    case VRI_NEGATE:
        EACH(-load(a + i), -a[i]);
    case VRI_FILL:
        EACH(splat(a[0]), a[0]);
    case VRI_CHAIN:
        EACH(chain(load(a + i), load(b + i)), a[i] == 0 || b[i] == 0 ? 0 : a[i] * b[i]);
    }
}
