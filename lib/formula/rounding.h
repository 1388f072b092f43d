/* How much rounding the columns of a design take on from the data that they are computed from. */
#ifndef VRI_ROUNDING_H
#define VRI_ROUNDING_H

#include "formula/design.h"

/* Sets the amplifications of the rows' source, in scratch. Their room must have been laid out. */
vr_status vri_design_find_rounding(vr_context *ctx, vri_design_rows *rows);

#endif
