/* Dates and times in expressions: which operations take them, and which give them. */
#ifndef VRI_DATES_H
#define VRI_DATES_H

#include "expression/program.h"

/* True for year() and the other functions of one date. */
bool vri_takes_days(const vri_operation *operation);

/* Turns quoted operands into the dates that they spell, refuses to mix days with seconds, and
 * finds the meaning of the result. */
vr_status vri_resolve_dates(vr_context *ctx, const vri_node *node, const vri_operation *operation,
                            const vri_program *operands, vri_meaning *result);

#endif
