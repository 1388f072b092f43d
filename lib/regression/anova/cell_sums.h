/* The cross-products of a design, by way of its cells where that is quicker. */
#ifndef VRI_CELL_SUMS_H
#define VRI_CELL_SUMS_H

#include "formula/design.h"
#include "kernel/linalg/crossprod.h"

/* The design's products, in scratch. If it has only factors, they come from a row for each cell, in
 * O(rows + cells columns^2) time. */
vr_status vri_sum_by_cells(vr_context *ctx, const vri_design_rows *rows, vri_crossprod *out);

#endif
