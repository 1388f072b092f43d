#include "formula/formula.h"

#include <string.h>

typedef struct term_list {
    vri_term *items;
    size_t count;
    vr_switch intercept; /* what a 0 or 1 among the terms asked for */
} term_list;

typedef struct expander {
    vr_context *ctx;
    const vr_dataset *data;
    vri_syntax syntax;
    bool *reserved;
    vri_variable *variables; /* all that are mentioned, in order */
    vri_string_set keys;     /* numbered as those are */
} expander;

bool vri_term_contains(const vri_term *whole, const vri_term *part)
{
    uint32_t found = 0;
    for (uint32_t i = 0; i < whole->order && found < part->order; i++)
        found += whole->variables[i] == part->variables[found];
    return found == part->order;
}

static bool has_term(const term_list *list, const vri_term *term)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i].order == term->order && vri_term_contains(&list->items[i], term))
            return true;
    return false;
}

static vr_status append(const expander *e, term_list *list, vri_term term)
{
    VRI_TRY(VRI_GROW(e->ctx, &e->ctx->scratch, list->items, list->count + 1));
    list->items[list->count++] = term;
    return VR_OK;
}

static vr_status refuse_size(const expander *e)
{
    return vri_fail(e->ctx, VR_ERROR_LIMIT, "the formula expands to more than %d terms",
                    VRI_MAX_TERMS);
}

static vr_status add_all(const expander *e, term_list *list, const vri_term *terms, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (list->count >= VRI_MAX_TERMS)
            return refuse_size(e);
        if (!has_term(list, &terms[i]))
            VRI_TRY(append(e, list, terms[i]));
    }
    return VR_OK;
}

static void remove_all(term_list *list, const term_list *unwanted)
{
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++)
        if (!has_term(unwanted, &list->items[i]))
            list->items[kept++] = list->items[i];
    list->count = kept;
}

static vr_status join(const expander *e, vri_term *term, const vri_term *other)
{
    for (uint32_t k = 0; k < other->order; k++) {
        if (vri_term_contains(term, &(vri_term){1, {other->variables[k]}}))
            continue;
        if (term->order == VRI_MAX_ORDER)
            return vri_fail(e->ctx, VR_ERROR_LIMIT, "an interaction joins at most %d variables",
                            VRI_MAX_ORDER);
        uint32_t i = term->order++;
        for (; i > 0 && term->variables[i - 1] > other->variables[k]; i--)
            term->variables[i] = term->variables[i - 1];
        term->variables[i] = other->variables[k];
    }
    return VR_OK;
}

/* Adds a:b to `list`. */
static vr_status add_products(const expander *e, term_list *list, const term_list *a,
                              const term_list *b)
{
    if ((double)a->count * (double)b->count > 4.0 * VRI_MAX_TERMS)
        return refuse_size(e);
    for (size_t i = 0, count = a->count; i < count; i++)
        for (size_t j = 0; j < b->count; j++) {
            vri_term term = a->items[i];
            VRI_TRY(join(e, &term, &b->items[j]));
            VRI_TRY(add_all(e, list, &term, 1));
        }
    return VR_OK;
}

/* Adds a variable as a term. One that was mentioned before keeps its number. */
static vr_status append_variable(expander *e, const vri_variable *v, term_list *list)
{
    vri_pool *scratch = &e->ctx->scratch;
    const char *key = vri_print(e->ctx, scratch, "%d %d %d %s", v->is_factor, v->lowest_power,
                                v->highest_power, v->source);
    size_t number;
    VRI_ALLOCATED(key);
    VRI_TRY(vri_string_set_add(e->ctx, scratch, &e->keys, vri_span_of(key), &number));
    VRI_TRY(VRI_GROW(e->ctx, scratch, e->variables, e->keys.count));
    e->variables[number] = *v;
    return append(e, list, (vri_term){1, {(uint32_t)number}});
}

static vr_status expand_leaf(expander *e, size_t at, term_list *out)
{
    const vri_node *node = &e->syntax.nodes[at];
    vri_variable variable;
    if (node->kind == VRI_NODE_NUMBER) {
        if (node->number != 0 && node->number != 1)
            return vri_fail_at(e->ctx, e->syntax.text, node->source.start,
                               "the only numbers among terms are 0 and 1; put arithmetic in I()");
        out->intercept = node->number == 1 ? VR_YES : VR_NO;
        return VR_OK;
    }
    if (node->kind != VRI_NODE_DOT) {
        VRI_TRY(vri_variable_of_node(e->ctx, e->data, &e->syntax, at, &variable));
        return append_variable(e, &variable, out);
    }
    for (size_t j = 0; j < e->data->count; j++)
        if (!e->reserved[j] && !e->data->columns[j]->is_passed_over) {
            VRI_TRY(vri_variable_of_column(e->ctx, e->data->columns[j], &variable));
            VRI_TRY(append_variable(e, &variable, out));
        }
    return VR_OK;
}

static vr_status expand_power(const expander *e, const vri_node *node, term_list *list)
{
    const vri_node *power = node - 1;
    if (list->count == 1 || power->kind != VRI_NODE_NUMBER || power->number < 1 ||
        power->number != floor(power->number))
        return vri_fail_at(
            e->ctx, e->syntax.text, node->source.start,
            "among terms '^' crosses a sum, as in (a + b)^2; for a power write I(x^2)");
    term_list base = {0};
    VRI_TRY(add_all(e, &base, list->items, list->count));
    for (int k = 1; k < fmin(power->number, VRI_MAX_ORDER + 1); k++)
        VRI_TRY(add_products(e, list, list, &base));
    return VR_OK;
}

/* a = a op b. */
static vr_status combine(const expander *e, const vri_node *node, term_list *a, const term_list *b)
{
    const char op = node->word[0];
    if (op == '^')
        return expand_power(e, node, a);
    if (op != '+' && op != '-' && (!a->count || !b->count))
        return vri_fail_at(e->ctx, e->syntax.text, node->source.start,
                           "a number cannot be crossed with a term; put arithmetic in I()");
    if (b->intercept)
        a->intercept = (op == '-') == (b->intercept == VR_YES) ? VR_NO : VR_YES;
    if (op == '-') {
        remove_all(a, b);
        return VR_OK;
    }
    term_list products = {0};
    vri_term outer = {0};
    for (size_t i = 0; op == '/' && i < a->count; i++)
        VRI_TRY(join(e, &outer, &a->items[i]));
    const term_list nest = {&outer, 1, VR_AUTO};
    if (op != '+')
        VRI_TRY(add_products(e, &products, op == '/' ? &nest : a, b));
    if (op == ':')
        a->count = 0;
    if (op == '+' || op == '*')
        VRI_TRY(add_all(e, a, b->items, b->count));
    return add_all(e, a, products.items, products.count);
}

/* In a list of variables only '+' joins, and '-' after a '.'; the rest is arithmetic. */
static bool joins_terms(const expander *e, size_t at, bool is_list)
{
    const vri_node *node = &e->syntax.nodes[at];
    if (node->kind != VRI_NODE_OPERATOR)
        return false;
    if (is_list)
        return vri_node_is(node, "+", 2) ||
               (vri_node_is(node, "-", 2) && e->syntax.nodes[node->first].kind == VRI_NODE_DOT);
    return strchr("+-*/:^", node->word[0]);
}

static vr_status expand(expander *e, size_t root, bool is_list, term_list *out)
{
    enum { INSIDE_A_VARIABLE, LEAF, JOIN };
    const vri_node *nodes = e->syntax.nodes;
    char *roles = VRI_SCRATCH(e->ctx, char, root + 1);
    term_list *lists = VRI_SCRATCH(e->ctx, term_list, root + 1);
    VRI_ALLOCATED(roles && lists);
    roles[root] = LEAF;
    for (size_t at = root + 1; at-- > nodes[root].first;) {
        if (roles[at] != LEAF || !joins_terms(e, at, is_list))
            continue;
        roles[at] = JOIN;
        roles[at - 1] = nodes[at].word[0] == '^' ? INSIDE_A_VARIABLE : LEAF;
        roles[vri_operand_at(&e->syntax, at, 0)] = LEAF;
    }
    for (size_t at = nodes[root].first; at <= root; at++) {
        if (roles[at] == LEAF)
            VRI_TRY(expand_leaf(e, at, &lists[at]));
        if (roles[at] != JOIN)
            continue;
        if (nodes[at].arity == 2)
            lists[at] = lists[vri_operand_at(&e->syntax, at, 0)];
        VRI_TRY(combine(e, &nodes[at], &lists[at], &lists[at - 1]));
    }
    *out = lists[root];
    return VR_OK;
}

/* Keeps the columns named on one side of '~' out of a '.' on the other. */
static void reserve_names(const expander *e, size_t side)
{
    size_t j;
    for (size_t at = e->syntax.nodes[side].first; at <= side; at++)
        if (e->syntax.nodes[at].kind == VRI_NODE_NAME &&
            vr_dataset_find(e->ctx, e->data, e->syntax.nodes[at].word, &j) == VR_OK)
            e->reserved[j] = true;
}

/* Numbers the variables that are still in use, and puts the terms in order. */
static vr_status assemble(const expander *e, const term_list *responses, const term_list *terms,
                          vri_formula *out)
{
    uint32_t *numbers = VRI_SCRATCH(e->ctx, uint32_t, e->keys.count); /* from 1 */
    bool *in_terms = VRI_SCRATCH(e->ctx, bool, e->keys.count);
    out->variables = VRI_SCRATCH(e->ctx, vri_variable, e->keys.count);
    out->terms = VRI_SCRATCH(e->ctx, vri_term, terms->count);
    VRI_ALLOCATED(numbers && in_terms && out->variables && out->terms);
    for (size_t i = 0; i < responses->count; i++) {
        out->variables[out->variable_count++] = e->variables[responses->items[i].variables[0]];
        numbers[responses->items[i].variables[0]] = (uint32_t)out->variable_count;
    }
    out->response_count = responses->count;
    for (size_t t = 0; t < terms->count; t++)
        for (uint32_t k = 0; k < terms->items[t].order; k++)
            in_terms[terms->items[t].variables[k]] = true;
    for (size_t v = 0; v < e->keys.count; v++) {
        if (!in_terms[v])
            continue;
        if (numbers[v])
            return vri_fail(e->ctx, VR_ERROR_FORMULA, "'%.120s' is on both sides of the formula",
                            e->variables[v].name);
        out->variables[out->variable_count++] = e->variables[v];
        numbers[v] = (uint32_t)out->variable_count;
    }
    for (uint32_t order = 1; order <= VRI_MAX_ORDER; order++)
        for (size_t t = 0; t < terms->count; t++) {
            vri_term term = terms->items[t];
            for (uint32_t k = 0; k < term.order; k++)
                term.variables[k] = numbers[term.variables[k]] - 1;
            if (term.order == order)
                out->terms[out->term_count++] = term;
        }
    return VR_OK;
}

/* Other programs write a random effect as (x | g). Read as a logical or, that would be fitted
 * without complaint, so '|' is allowed only among a function's arguments. */
static vr_status refuse_random_effects(vr_context *ctx, const vri_syntax *syntax)
{
    for (size_t at = syntax->root + 1; at-- > 0;) {
        const vri_node *node = &syntax->nodes[at];
        if (node->kind == VRI_NODE_CALL)
            at = node->first; /* passes over its arguments */
        else if (vri_node_is(node, "|", 2))
            return vri_fail(ctx, VR_ERROR_FORMULA,
                            "'%.*s' looks like a random effect of a mixed model, which this "
                            "analysis does not fit; for a logical or, write I(a | b)",
                            VRI_QUOTED(node->source));
    }
    return VR_OK;
}

vr_status vri_formula_parse(vr_context *ctx, const vr_dataset *data, const char *text,
                            const bool *reserved, vri_formula *out)
{
    expander e = {.ctx = ctx, .data = data};
    e.reserved = reserved ? VRI_COPY(ctx, &ctx->scratch, reserved, data->count)
                          : VRI_SCRATCH(ctx, bool, data->count);
    VRI_ALLOCATED(e.reserved);
    VRI_TRY(vri_parse(ctx, text, &e.syntax));
    const size_t root = e.syntax.root;
    const bool has_tilde = vri_node_is(&e.syntax.nodes[root], "~", 2);
    const size_t left = has_tilde ? vri_operand_at(&e.syntax, root, 0) : root;
    if (has_tilde)
        VRI_TRY(refuse_random_effects(ctx, &e.syntax));

    term_list responses, terms = {0};
    if (has_tilde)
        reserve_names(&e, e.syntax.nodes[0].kind == VRI_NODE_DOT ? root - 1 : left);
    VRI_TRY(expand(&e, left, true, &responses));
    if (!responses.count || responses.intercept)
        return vri_fail_at(ctx, text, text, "the formula must begin with variables, not numbers");
    if (has_tilde)
        VRI_TRY(expand(&e, root - 1, false, &terms));
    if (terms.count > VRI_MAX_TERMS)
        return refuse_size(&e);
    *out = (vri_formula){.has_tilde = has_tilde, .intercept = terms.intercept != VR_NO};
    return assemble(&e, &responses, &terms, out);
}
