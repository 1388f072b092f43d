/* The cells of a design: the combinations of its factors' levels that occur. */
#ifndef VRI_CELLS_H
#define VRI_CELLS_H

#include "formula/design.h"

/* Numbers from 0 the cells of some factors, which are given by their places among the design's
 * variables. `cells` has a number for each row. */
vr_status vri_design_cells(vr_context *ctx, const vri_design_rows *rows, const uint32_t *variables,
                           size_t count, int32_t **cells, size_t *cell_count);

typedef struct vri_cells {
    uint32_t *factors;
    size_t factor_count;
    size_t count;
    int32_t *codes;  /* by row */
    size_t *members; /* by cell: one of its rows */
} vri_cells;

/* The cells of all the design's factors, in scratch. */
vr_status vri_cells_of(vr_context *ctx, const vri_design_rows *rows, vri_cells *out);

#endif
