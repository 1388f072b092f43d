/* The algebra of terms: Wilkinson and Rogers (1973), "Symbolic description of factorial models for
 * analysis of variance". A term is a set, so a:a is a; and so is a list, so a + a is a. */
#include "formula/term_algebra.h"

bool vri_term_contains(const vri_term *whole, const vri_term *part)
{
    /* Both are in ascending order, so one walk along `whole` meets all that it has of `part`. */
    uint32_t found = 0;
    for (uint32_t k = 0; k < whole->order && found < part->order; k++)
        if (whole->variables[k] == part->variables[found])
            found++;
    return found == part->order;
}

bool vri_term_equals(const vri_term *a, const vri_term *b)
{
    return a->order == b->order && vri_term_contains(a, b);
}

bool vri_term_has(const vri_term *term, size_t variable)
{
    for (uint32_t k = 0; k < term->order; k++)
        if (term->variables[k] == variable)
            return true;
    return false;
}

vri_term vri_term_without(const vri_term *term, size_t variable)
{
    vri_term margin = {0};
    for (uint32_t k = 0; k < term->order; k++)
        if (term->variables[k] != variable)
            margin.variables[margin.order++] = term->variables[k];
    return margin;
}

static void insert_in_order(vri_term *term, uint32_t variable)
{
    uint32_t place = term->order;
    while (place > 0 && term->variables[place - 1] > variable) {
        term->variables[place] = term->variables[place - 1];
        place--;
    }

    term->variables[place] = variable;
    term->order++;
}

vr_status vri_term_join(vr_context *ctx, vri_term *term, const vri_term *other)
{
    for (uint32_t k = 0; k < other->order; k++) {
        if (vri_term_has(term, other->variables[k]))
            continue;
        if (term->order == VRI_MAX_ORDER)
            return vri_fail(ctx, VR_ERROR_LIMIT, "an interaction joins at most %d variables",
                            VRI_MAX_ORDER);
        insert_in_order(term, other->variables[k]);
    }
    return VR_OK;
}

vr_status vri_refuse_many_terms(vr_context *ctx)
{
    return vri_fail(ctx, VR_ERROR_LIMIT, "the formula expands to more than %d terms",
                    VRI_MAX_TERMS);
}

static bool is_listed(const vri_term_list *list, const vri_term *term)
{
    for (size_t i = 0; i < list->count; i++)
        if (vri_term_equals(&list->items[i], term))
            return true;
    return false;
}

vr_status vri_term_list_append(vr_context *ctx, vri_term_list *list, vri_term term)
{
    VRI_TRY(VRI_GROW(ctx, &ctx->scratch, list->items, list->count + 1));
    list->items[list->count++] = term;
    return VR_OK;
}

static vr_status add_if_new(vr_context *ctx, vri_term_list *list, vri_term term)
{
    if (list->count >= VRI_MAX_TERMS)
        return vri_refuse_many_terms(ctx);
    if (is_listed(list, &term))
        return VR_OK;
    return vri_term_list_append(ctx, list, term);
}

vr_status vri_term_list_add(vr_context *ctx, vri_term_list *list, const vri_term_list *more)
{
    for (size_t i = 0; i < more->count; i++)
        VRI_TRY(add_if_new(ctx, list, more->items[i]));
    return VR_OK;
}

void vri_term_list_remove(vri_term_list *list, const vri_term_list *unwanted)
{
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++)
        if (!is_listed(unwanted, &list->items[i]))
            list->items[kept++] = list->items[i];
    list->count = kept;
}

vr_status vri_term_list_add_products(vr_context *ctx, vri_term_list *list,
                                     const vri_term_list *left, const vri_term_list *right)
{
    /* Products repeat, as a:b and b:a do, so there may be more of them than of terms. */
    const double most_products = 4.0 * VRI_MAX_TERMS;
    if ((double)left->count * (double)right->count > most_products)
        return vri_refuse_many_terms(ctx);

    const size_t left_count = left->count; /* which grows, if `left` is the list */
    for (size_t i = 0; i < left_count; i++) {
        for (size_t j = 0; j < right->count; j++) {
            vri_term product = left->items[i];
            VRI_TRY(vri_term_join(ctx, &product, &right->items[j]));
            VRI_TRY(add_if_new(ctx, list, product));
        }
    }
    return VR_OK;
}
