/* Making matrices. This stands apart from lapack.c, so that a static program which only holds a
 * matrix links neither LAPACK nor the Fortran runtime. */
#include "kernel/linalg/matrix.h"

vr_status vri_matrix_new(vr_context *ctx, vri_pool *pool, size_t rows, size_t columns,
                         vri_matrix *out)
{
    const size_t column_bytes = rows < SIZE_MAX / sizeof(double) ? rows * sizeof(double) : SIZE_MAX;

    *out = (vri_matrix){
        .values = vri_alloc(ctx, pool, columns, column_bytes),
        .rows = rows,
        .columns = columns,
    };
    VRI_ALLOCATED(out->values);
    return VR_OK;
}

vr_status vri_matrix_copy(vr_context *ctx, vri_matrix a, vri_matrix *out)
{
    *out = a;
    out->values = VRI_COPY(ctx, &ctx->scratch, a.values, a.rows * a.columns);
    VRI_ALLOCATED(out->values);
    return VR_OK;
}
