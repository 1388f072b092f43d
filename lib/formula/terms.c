/* The margins of a formula's terms, and the formulas of smaller models. */
#include "formula/terms.h"

bool vri_formula_has_margin(const vri_formula *formula, const vri_term *term, size_t variable)
{
    const vri_term margin = vri_term_without(term, variable);
    if (!margin.order)
        return true;

    for (size_t t = 0; t < formula->term_count; t++)
        if (vri_term_equals(&formula->terms[t], &margin))
            return true;
    return false;
}

vr_status vri_formula_with_terms(vr_context *ctx, const vri_formula *formula, const vri_term *terms,
                                 size_t count, vri_formula *out)
{
    const size_t known = formula->variable_count;
    vri_formula smaller = *formula;
    smaller.terms = VRI_COPY(ctx, &ctx->scratch, terms, count);
    smaller.term_count = count;
    smaller.variables = VRI_SCRATCH(ctx, vri_variable, known);
    smaller.variable_count = 0;

    bool *is_in_a_term = VRI_SCRATCH(ctx, bool, known);
    uint32_t *places = VRI_SCRATCH(ctx, uint32_t, known); /* in the smaller formula */
    VRI_ALLOCATED(smaller.terms && smaller.variables && is_in_a_term && places);

    for (size_t t = 0; t < count; t++)
        for (uint32_t k = 0; k < terms[t].order; k++)
            is_in_a_term[terms[t].variables[k]] = true;

    for (size_t v = 0; v < known; v++) {
        if (v < formula->response_count || is_in_a_term[v]) {
            places[v] = (uint32_t)smaller.variable_count;
            smaller.variables[smaller.variable_count++] = formula->variables[v];
        }
    }

    for (size_t t = 0; t < count; t++)
        for (uint32_t k = 0; k < terms[t].order; k++)
            smaller.terms[t].variables[k] = places[terms[t].variables[k]];

    *out = smaller;
    return VR_OK;
}
