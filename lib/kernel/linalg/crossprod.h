/* Weighted sums of squares and cross-products: the start of every linear method. */
#ifndef VRI_CROSSPROD_H
#define VRI_CROSSPROD_H

#include "kernel/linalg/block.h"

enum { VRI_CROSSPROD_CHUNK = 32 * VRI_BLOCK }; /* the rows of one task */

typedef enum vri_precision {
    VRI_DOUBLE_DOUBLE, /* about 29 digits: for whatever is then solved or swept */
    VRI_PLAIN          /* about 15 digits, and twice as fast */
} vri_precision;

/* Sums of w (x[i] - origin[i]) (x[j] - origin[j]). Column 0 is the constant and has origin 0, so
 * row 0 holds the total weight and the column sums. It takes rows as they come, in fixed memory. */
typedef struct vri_crossprod {
    size_t columns;
    uint64_t rows;
    double *origin; /* chosen from the first block; it keeps a large mean from costing digits */
    vri_dd *sums;   /* the upper triangle: see vri_upper() */
    bool *nonzero;  /* whether a column ever left its origin, which its squares may not show */
} vri_crossprod;

/* Where element (i, j) of a triangular or symmetric matrix is kept: by columns, down to i = j. */
static inline size_t vri_upper(size_t i, size_t j)
{
    return i <= j ? j * (j + 1) / 2 + i : i * (i + 1) / 2 + j;
}

static inline size_t vri_triangle_size(size_t order)
{
    return vri_upper(0, order);
}

/* Room for one thread to add blocks in. The kernels multiply a packed copy of the block, in which
 * each column is shifted to its origin, scaled by the roots of the weights and padded with zeros.
 */
typedef struct vri_packing {
    vri_precision precision;
    size_t rows;   /* the most in a block */
    size_t stride; /* between packed columns */

    double *roots; /* of the weights: a column of high parts, then one of low parts */
    double *hi;    /* the packed columns */

    /* Only the double-double kernel uses these. */
    double *lo;       /* what `hi` lost to rounding */
    bool *has_lo;     /* by column: whether that is anything */
    double *norms;    /* by column */
    vri_dd *products; /* of two columns with all the others */

    /* The kernel for this precision and this processor. */
    void (*add)(vri_crossprod *total, const vri_block *block, const struct vri_packing *packing);
} vri_packing;

vr_status vri_crossprod_new(vr_context *ctx, vri_pool *pool, size_t columns, vri_crossprod *out);
void vri_crossprod_reset(vri_crossprod *total);

/* For blocks of up to `rows` rows; any larger number means VRI_BLOCK. */
vr_status vri_packing_new(vr_context *ctx, vri_pool *pool, size_t columns, size_t rows,
                          vri_precision precision, vri_packing *out);

/* Adds a block whose weights are not negative. Allocates nothing. */
void vri_crossprod_add(vri_crossprod *total, const vri_block *block, const vri_packing *packing);

/* Adds the rows of another total, whatever its origin. */
void vri_crossprod_merge(vri_crossprod *total, const vri_crossprod *part);

/* One threaded pass over a source. O(rows columns^2) time, O(columns^2) memory. */
vr_status vri_crossprod_of(vr_context *ctx, vri_pool *pool, const vri_source *source,
                           vri_precision precision, vri_crossprod *out);

/* Reading a total. */

/* The first column that is not finite or whose size is beyond 1e-100 to 1e100, where products
 * overflow or vanish; or 0 if all are usable. */
size_t vri_crossprod_find_extreme(const vri_crossprod *total);

/* Refuses such a column by its name. */
vr_status vri_crossprod_check(vr_context *ctx, const vri_crossprod *total,
                              const char *const *names);

static inline double vri_crossprod_weight(const vri_crossprod *total)
{
    return total->sums[0].hi;
}

vri_dd vri_crossprod_mean(const vri_crossprod *total, size_t j);

/* The sum of products about the means, and about zero. */
vri_dd vri_crossprod_centred(const vri_crossprod *total, size_t i, size_t j);
vri_dd vri_crossprod_raw(const vri_crossprod *total, size_t i, size_t j);

/* Whether a column's sums are those of large whole numbers lying close together, such as
 * timestamps, which were never rounded. */
bool vri_crossprod_is_whole(const vri_crossprod *total, size_t j);

/* The kernels of vri_crossprod_add(), in simd/exact_products.c and simd/plain_products.c. */
VRI_KERNEL(void, vri_add_exact, vri_crossprod *total, const vri_block *block,
           const vri_packing *packing);
VRI_KERNEL(void, vri_add_plain, vri_crossprod *total, const vri_block *block,
           const vri_packing *packing);

#endif
