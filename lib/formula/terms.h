/* The terms of a model's formula, and formulas made from some of them. */
#ifndef VRI_TERMS_H
#define VRI_TERMS_H

#include "formula/formula.h"

/* Whether the formula holds what is left of the term without that variable. */
bool vri_formula_has_margin(const vri_formula *formula, const vri_term *term, size_t variable);

/* The formula with these terms and only the variables that they use, in scratch. */
vr_status vri_formula_with_terms(vr_context *ctx, const vri_formula *formula, const vri_term *terms,
                                 size_t count, vri_formula *out);

/* The x of poly(x, 3) or I(x^2). */
static inline vri_variable vri_without_powers(vri_variable variable)
{
    variable.lowest_power = 1;
    variable.highest_power = 1;
    return variable;
}

#define vri_refuse_constant(ctx, response)                                                         \
    vri_fail(ctx, VR_ERROR_DATA,                                                                   \
             "the response '%.120s' is constant in the rows used, so there is nothing to explain", \
             response)

#endif
