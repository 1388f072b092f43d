/* A factor with a level for nearly every row, such as a name or a case number, explains nothing,
 * and would make a design with as many columns as rows. */
#ifndef VRI_IDENTIFIER_H
#define VRI_IDENTIFIER_H

#include "formula/frame.h"

/* Fails, naming the factor, if it has a level for nearly every observation. */
vr_status vri_refuse_identifier(vr_context *ctx, const char *factor, size_t levels,
                                double observations);

/* The same for a factor among a frame's terms. If each row is a cell of a table of counts, a small
 * model may be saturated. */
vr_status vri_check_not_identifier(vr_context *ctx, const vri_frame *frame,
                                   const vri_factor *factor, bool rows_are_cells);

#endif
