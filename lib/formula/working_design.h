/* While rows pass in batches, a factor's levels and its reference are not yet known. Products are
 * therefore summed in a working design that has a column for every level so far: its reference is
 * a placeholder that no row can have. However the model is coded in the end, its columns are among
 * those. */
#ifndef VRI_WORKING_DESIGN_H
#define VRI_WORKING_DESIGN_H

#include "formula/design.h"

/* Whether variable v of the formula enters a design as a factor. */
static inline bool vri_is_coded_factor(const vri_formula *formula, size_t v)
{
    return formula->variables[v].is_factor && v >= formula->response_count;
}

/* The levels in `known` and those that a variable has in a batch, in scratch and without names.
 * They begin with the placeholder. `known` is NULL at the first batch. */
vr_status vri_unite_levels(vr_context *ctx, const vri_levels *known, const vri_frame *batch,
                           const vri_variable *variable, vri_levels *out);

vri_levels vri_without_placeholder(const vri_levels *levels);

/* Sorts and names a variable's levels, as vri_frame_factor() would if rows had them. The variable
 * then has them, in scratch, in place of its reference. */
vr_status vri_give_levels(vr_context *ctx, const vri_levels *levels, vri_variable *variable);

/* The design of a batch's formula, if its factors had these levels, by variable. */
vr_status vri_working_design_new(vr_context *ctx, vri_pool *pool, const vri_frame *batch,
                                 const vri_levels *levels, vri_design *out);

/* Where each column of a design is in a working design that has all its terms and levels; in
 * scratch. Its variable v is variable summed_as[v] there; NULL means that they are the same. */
vr_status vri_find_working_columns(vr_context *ctx, const vri_design *design,
                                   const size_t *summed_as, const vri_design *working,
                                   size_t **places);

#endif
