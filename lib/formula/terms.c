#include "formula/terms.h"

bool vri_term_has(const vri_term *term, size_t variable)
{
    return vri_term_contains(term, &(vri_term){1, {(uint32_t)variable}});
}

bool vri_formula_has_margin(const vri_formula *formula, const vri_term *term, size_t variable)
{
    vri_term rest = {0};
    for (uint32_t k = 0; k < term->order; k++)
        if (term->variables[k] != variable)
            rest.variables[rest.order++] = term->variables[k];
    for (size_t t = 0; rest.order && t < formula->term_count; t++)
        if (formula->terms[t].order == rest.order && vri_term_contains(&formula->terms[t], &rest))
            return true;
    return !rest.order;
}

vr_status vri_formula_with_terms(vr_context *ctx, const vri_formula *formula, const vri_term *terms,
                                 size_t count, vri_formula *out)
{
    const size_t known = formula->variable_count;
    vri_formula part = *formula;
    part.terms = VRI_COPY(ctx, &ctx->scratch, terms, count);
    part.term_count = count;
    part.variables = VRI_SCRATCH(ctx, vri_variable, known);
    part.variable_count = 0;
    uint32_t *numbers = VRI_SCRATCH(ctx, uint32_t, known); /* from 1; 0 if it is not used */
    VRI_ALLOCATED(part.terms && part.variables && numbers);
    for (size_t t = 0; t < count; t++)
        for (uint32_t k = 0; k < terms[t].order; k++)
            numbers[terms[t].variables[k]] = 1;
    for (size_t v = 0; v < known; v++)
        if (numbers[v] || v < formula->response_count) {
            part.variables[part.variable_count++] = formula->variables[v];
            numbers[v] = (uint32_t)part.variable_count;
        }
    for (size_t t = 0; t < count; t++)
        for (uint32_t k = 0; k < terms[t].order; k++)
            part.terms[t].variables[k] = numbers[terms[t].variables[k]] - 1;
    *out = part;
    return VR_OK;
}
