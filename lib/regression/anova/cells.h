/* The cells of a design: the combinations of its factors' levels that occur. */
#ifndef VRI_CELLS_H
#define VRI_CELLS_H

#include "formula/design.h"
#include "kernel/linalg/crossprod.h"
#include "kernel/linalg/matrix.h"

/* Numbers from 0 the cells of some factors, which are given by their places among the design's
 * variables. `cells` has a number for each row. */
vr_status vri_design_cells(vr_context *ctx, const vri_design_rows *rows, const uint32_t *variables,
                           size_t count, int32_t **cells, size_t *cell_count);

typedef struct vri_cells {
    uint32_t *factors;
    size_t factor_count, count;
    int32_t *codes;  /* by row */
    size_t *members; /* by cell: one of its rows */
} vri_cells;

/* The cells of all the design's factors, in scratch. */
vr_status vri_cells_of(vr_context *ctx, const vri_design_rows *rows, vri_cells *out);

/* A source of predictors, and after them responses that are held in memory. */
typedef struct vri_given_responses {
    vri_source source;
    const vri_source *predictors;
    vri_matrix hi, lo; /* lo may have no values */
} vri_given_responses;

vri_given_responses vri_with_responses(const vri_source *predictors, vri_matrix hi, vri_matrix lo);

/* The design's products, in scratch. If it has only factors, they come from a row for each cell, in
 * O(rows + cells columns^2) time. */
vr_status vri_sum_by_cells(vr_context *ctx, const vri_design_rows *rows, vri_crossprod *out);

#endif
