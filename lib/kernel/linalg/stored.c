/* Saves and loads cross-products, fits and matrices. One list of records serves both ways, and is
 * part of the file format: see core/store.h before changing it. */
#include "kernel/linalg/stored.h"

vr_status vri_store_crossprod(vri_store *store, vri_crossprod *sums, size_t columns)
{
    VRI_TRY(vri_store_count(store, "sum_columns", &sums->columns, columns, columns));
    VRI_TRY(vri_store_tally(store, "sum_rows", &sums->rows));
    VRI_TRY(vri_store_numbers(store, "origin", &sums->origin, columns));
    VRI_TRY(vri_store_precise(store, "sums", &sums->sums, vri_triangle_size(columns)));
    return vri_store_flags(store, "nonzero", &sums->nonzero, columns);
}

vr_status vri_store_least_squares(vri_store *store, vri_least_squares *fit, size_t p)
{
    VRI_TRY(vri_store_count(store, "p", &fit->p, p, p));
    VRI_TRY(vri_store_count(store, "rank", &fit->rank, 0, p));
    VRI_TRY(vri_store_flags(store, "kept", &fit->kept, p));
    VRI_TRY(vri_store_precise(store, "coefficients", &fit->coefficients, p));
    VRI_TRY(vri_store_precise(store, "basis", &fit->basis, vri_triangle_size(p)));
    VRI_TRY(vri_store_numbers(store, "effects", &fit->effects, p));
    return vri_store_number(store, "rss", &fit->rss);
}

vr_status vri_store_matrix(vri_store *store, const char *name, vri_matrix *matrix, size_t rows,
                           size_t columns)
{
    if (store->loading)
        *matrix = (vri_matrix){.rows = rows, .columns = columns};

    const bool has_that_shape = matrix->rows == rows && matrix->columns == columns;
    const bool size_overflows = columns > 0 && rows > SIZE_MAX / columns;
    VRI_TRY(vri_store_require(store, name, has_that_shape && !size_overflows));

    return vri_store_numbers(store, name, &matrix->values, rows * columns);
}
