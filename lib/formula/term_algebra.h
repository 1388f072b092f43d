/* Terms as sets of variables, and lists of them: the sums, differences and products by which a
 * formula is expanded. */
#ifndef VRI_TERM_ALGEBRA_H
#define VRI_TERM_ALGEBRA_H

#include "core/context.h"

enum { VRI_MAX_ORDER = 10, VRI_MAX_TERMS = 20000 };

/* A main effect, an interaction or, with no variables, the intercept. */
typedef struct vri_term {
    uint32_t order;                    /* how many variables it has */
    uint32_t variables[VRI_MAX_ORDER]; /* ascending */
} vri_term;

static inline vri_term vri_main_effect(size_t variable)
{
    return (vri_term){.order = 1, .variables = {(uint32_t)variable}};
}

/* Whether every variable of `part` is in `whole`. */
bool vri_term_contains(const vri_term *whole, const vri_term *part);

bool vri_term_equals(const vri_term *a, const vri_term *b);
bool vri_term_has(const vri_term *term, size_t variable);

/* The margin of a term: what is left of it without that variable. */
vri_term vri_term_without(const vri_term *term, size_t variable);

/* Adds the variables of `other` to `term`. Fails if that makes more than VRI_MAX_ORDER. */
vr_status vri_term_join(vr_context *ctx, vri_term *term, const vri_term *other);

/* Terms in the order in which they came. A list starts as zeros, and grows in scratch. */
typedef struct vri_term_list {
    vri_term *items;
    size_t count;
} vri_term_list;

/* Adds a term that is known to be new. */
vr_status vri_term_list_append(vr_context *ctx, vri_term_list *list, vri_term term);

/* list + more. */
vr_status vri_term_list_add(vr_context *ctx, vri_term_list *list, const vri_term_list *more);

/* list - unwanted. */
void vri_term_list_remove(vri_term_list *list, const vri_term_list *unwanted);

/* list + left:right. `left` may be the list itself. */
vr_status vri_term_list_add_products(vr_context *ctx, vri_term_list *list,
                                     const vri_term_list *left, const vri_term_list *right);

/* Fails because a formula has more than VRI_MAX_TERMS. */
vr_status vri_refuse_many_terms(vr_context *ctx);

#endif
