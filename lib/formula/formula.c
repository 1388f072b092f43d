/* Expands a formula's syntax tree into variables and terms, by the rules of Wilkinson and Rogers
 * (1973). With A and B for lists of terms:
 *
 *     A + B   the terms of both            A:B     each term of A joined to each of B
 *     A - B   those of A not in B          A * B   A + B + A:B
 *     A^k     A * A * ..., k times         A / B   A + (all of A's variables):B
 *
 * The tree's nodes come after their operands, so loops walk it and nothing recurses. */
#include "formula/formula.h"

#include <string.h>

/* What a piece of a formula expands to. */
typedef struct expansion {
    vri_term_list terms;
    vr_switch intercept; /* what a 0 or 1 among the terms asked for */
} expansion;

typedef struct expander {
    vr_context *ctx;
    const vr_dataset *data;
    vri_syntax syntax;
    bool *reserved;          /* by column: '.' passes over it */
    vri_variable *variables; /* all that are mentioned, in order */
    vri_string_set keys;     /* which tell them apart; numbered as they are */
} expander;

/* The left of '~' is a list of variables, and so is a formula that has none. */
typedef enum side_kind { LIST_OF_VARIABLES, MODEL_TERMS } side_kind;

typedef enum node_role {
    INSIDE_A_VARIABLE, /* such as the x of log(x); or an exponent */
    LEAF,              /* a variable, '.', 0 or 1 */
    TERM_OPERATOR
} node_role;

static vr_status refuse_node(const expander *e, const vri_node *node, const char *problem)
{
    return vri_fail_at(e->ctx, e->syntax.text, node->source.start, problem);
}

/* Leaves */

/* Adds a variable as a term. One that was mentioned before keeps its number. */
static vr_status append_variable(expander *e, const vri_variable *variable, vri_term_list *list)
{
    vr_context *ctx = e->ctx;
    const char *key = vri_print(ctx, &ctx->scratch, "%d %d %d %s", variable->is_factor,
                                variable->lowest_power, variable->highest_power, variable->source);
    VRI_ALLOCATED(key);

    size_t number;
    VRI_TRY(vri_string_set_add(ctx, &ctx->scratch, &e->keys, vri_span_of(key), &number));
    VRI_TRY(VRI_GROW(ctx, &ctx->scratch, e->variables, e->keys.count));
    e->variables[number] = *variable;

    return vri_term_list_append(ctx, list, vri_main_effect(number));
}

static vr_status expand_dot(expander *e, vri_term_list *list)
{
    for (size_t j = 0; j < e->data->count; j++) {
        const vri_column *column = e->data->columns[j];
        if (e->reserved[j] || column->is_passed_over)
            continue;

        vri_variable variable;
        VRI_TRY(vri_variable_of_column(e->ctx, column, &variable));
        VRI_TRY(append_variable(e, &variable, list));
    }
    return VR_OK;
}

static vr_status expand_leaf(expander *e, size_t at, expansion *out)
{
    const vri_node *node = &e->syntax.nodes[at];
    if (node->kind == VRI_NODE_DOT)
        return expand_dot(e, &out->terms);

    if (node->kind == VRI_NODE_NUMBER) {
        if (node->number != 0 && node->number != 1)
            return refuse_node(e, node,
                               "the only numbers among terms are 0 and 1; put arithmetic in I()");
        out->intercept = node->number == 1 ? VR_YES : VR_NO;
        return VR_OK;
    }

    vri_variable variable;
    VRI_TRY(vri_variable_of_node(e->ctx, e->data, &e->syntax, at, &variable));
    return append_variable(e, &variable, &out->terms);
}

/* Operators. Each leaves its result in its left operand. */

static vr_status apply_power(const expander *e, const vri_node *node, vri_term_list *list)
{
    const vri_node *exponent = node - 1;
    const bool is_whole = exponent->kind == VRI_NODE_NUMBER && exponent->number >= 1 &&
                          exponent->number == floor(exponent->number);
    if (list->count == 1 || !is_whole)
        return refuse_node(
            e, node, "among terms '^' crosses a sum, as in (a + b)^2; for a power write I(x^2)");

    vri_term_list base = {0};
    VRI_TRY(vri_term_list_add(e->ctx, &base, list));

    /* Any higher power adds nothing, or has already been refused for its order. */
    const int power = (int)fmin(exponent->number, VRI_MAX_ORDER + 1);
    for (int k = 1; k < power; k++)
        VRI_TRY(vri_term_list_add_products(e->ctx, list, list, &base));
    return VR_OK;
}

static vr_status apply_interaction(vr_context *ctx, vri_term_list *left, const vri_term_list *right)
{
    vri_term_list products = {0};
    VRI_TRY(vri_term_list_add_products(ctx, &products, left, right));

    left->count = 0;
    return vri_term_list_add(ctx, left, &products);
}

static vr_status apply_crossing(vr_context *ctx, vri_term_list *left, const vri_term_list *right)
{
    vri_term_list products = {0};
    VRI_TRY(vri_term_list_add_products(ctx, &products, left, right));

    VRI_TRY(vri_term_list_add(ctx, left, right));
    return vri_term_list_add(ctx, left, &products);
}

static vr_status apply_nesting(vr_context *ctx, vri_term_list *left, const vri_term_list *right)
{
    vri_term outer = {0};
    for (size_t i = 0; i < left->count; i++)
        VRI_TRY(vri_term_join(ctx, &outer, &left->items[i]));

    const vri_term_list nest = {.items = &outer, .count = 1};
    vri_term_list products = {0};
    VRI_TRY(vri_term_list_add_products(ctx, &products, &nest, right));

    return vri_term_list_add(ctx, left, &products);
}

static vr_status apply_operator(const expander *e, const vri_node *node, expansion *left,
                                const expansion *right)
{
    const char symbol = node->word[0];
    if (symbol == '^')
        return apply_power(e, node, &left->terms);

    const bool multiplies = symbol != '+' && symbol != '-';
    if (multiplies && (!left->terms.count || !right->terms.count))
        return refuse_node(e, node,
                           "a number cannot be crossed with a term; put arithmetic in I()");

    /* '+ 1' and '- 0' ask for the intercept; '+ 0' and '- 1' take it away. */
    if (right->intercept != VR_AUTO) {
        const bool is_one = right->intercept == VR_YES;
        const bool is_wanted = symbol == '-' ? !is_one : is_one;
        left->intercept = is_wanted ? VR_YES : VR_NO;
    }

    switch (symbol) {
    case '+':
        return vri_term_list_add(e->ctx, &left->terms, &right->terms);
    case '-':
        vri_term_list_remove(&left->terms, &right->terms);
        return VR_OK;
    case ':':
        return apply_interaction(e->ctx, &left->terms, &right->terms);
    case '*':
        return apply_crossing(e->ctx, &left->terms, &right->terms);
    default:
        return apply_nesting(e->ctx, &left->terms, &right->terms);
    }
}

/* One side of a formula */

/* In a list of variables only '+' joins, and '-' after a '.'; the rest is arithmetic. */
static bool is_term_operator(const vri_syntax *syntax, size_t at, side_kind kind)
{
    const vri_node *node = &syntax->nodes[at];
    if (node->kind != VRI_NODE_OPERATOR)
        return false;
    if (kind == MODEL_TERMS)
        return strchr("+-*/:^", node->word[0]);

    const bool starts_with_dot = syntax->nodes[node->first].kind == VRI_NODE_DOT;
    return vri_node_is(node, "+", 2) || (vri_node_is(node, "-", 2) && starts_with_dot);
}

/* From the root down, takes each node for a leaf until it proves to be an operator on terms. */
static void assign_roles(const vri_syntax *syntax, size_t root, side_kind kind, node_role *roles)
{
    roles[root] = LEAF;
    for (size_t at = root + 1; at-- > syntax->nodes[root].first;) {
        if (roles[at] != LEAF || !is_term_operator(syntax, at, kind))
            continue;

        const size_t first_operand = vri_operand_at(syntax, at, 0);
        const size_t last_operand = at - 1;
        const bool is_power = syntax->nodes[at].word[0] == '^';
        roles[at] = TERM_OPERATOR;
        roles[last_operand] = is_power ? INSIDE_A_VARIABLE : LEAF;
        roles[first_operand] = LEAF;
    }
}

static vr_status expand_side(expander *e, size_t root, side_kind kind, expansion *out)
{
    const vri_node *nodes = e->syntax.nodes;
    node_role *roles = VRI_SCRATCH(e->ctx, node_role, root + 1);
    expansion *by_node = VRI_SCRATCH(e->ctx, expansion, root + 1);
    VRI_ALLOCATED(roles && by_node);

    assign_roles(&e->syntax, root, kind, roles);

    for (size_t at = nodes[root].first; at <= root; at++) {
        if (roles[at] == LEAF) {
            VRI_TRY(expand_leaf(e, at, &by_node[at]));
        } else if (roles[at] == TERM_OPERATOR) {
            /* A sign, as in '~ -1 + x', has nothing on its left. */
            if (nodes[at].arity == 2)
                by_node[at] = by_node[vri_operand_at(&e->syntax, at, 0)];
            VRI_TRY(apply_operator(e, &nodes[at], &by_node[at], &by_node[at - 1]));
        }
    }

    *out = by_node[root];
    return VR_OK;
}

/* The whole formula */

/* Keeps the columns named on one side of '~' out of a '.' on the other. */
static void reserve_names(const expander *e, size_t side)
{
    const vri_node *nodes = e->syntax.nodes;
    for (size_t at = nodes[side].first; at <= side; at++) {
        size_t column;
        if (nodes[at].kind == VRI_NODE_NAME &&
            vr_dataset_find(e->ctx, e->data, nodes[at].word, &column) == VR_OK)
            e->reserved[column] = true;
    }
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

/* Lists the responses, and then the variables that some term still has. `places` gets the place in
 * that list of each variable mentioned. */
static vr_status list_variables(const expander *e, const vri_term_list *responses,
                                const vri_term_list *terms, uint32_t *places, vri_formula *out)
{
    const size_t mentioned = e->keys.count;
    bool *is_response = VRI_SCRATCH(e->ctx, bool, mentioned);
    bool *is_in_a_term = VRI_SCRATCH(e->ctx, bool, mentioned);
    out->variables = VRI_SCRATCH(e->ctx, vri_variable, mentioned);
    VRI_ALLOCATED(is_response && is_in_a_term && out->variables);

    for (size_t i = 0; i < responses->count; i++) {
        const uint32_t v = responses->items[i].variables[0];
        is_response[v] = true;
        out->variables[out->variable_count++] = e->variables[v];
    }
    out->response_count = responses->count;

    for (size_t t = 0; t < terms->count; t++)
        for (uint32_t k = 0; k < terms->items[t].order; k++)
            is_in_a_term[terms->items[t].variables[k]] = true;

    for (size_t v = 0; v < mentioned; v++) {
        if (!is_in_a_term[v])
            continue;
        if (is_response[v])
            return vri_fail(e->ctx, VR_ERROR_FORMULA, "'%.120s' is on both sides of the formula",
                            e->variables[v].name);

        places[v] = (uint32_t)out->variable_count;
        out->variables[out->variable_count++] = e->variables[v];
    }
    return VR_OK;
}

/* Lists the terms by their order, and otherwise as they were written. */
static vr_status list_terms(vr_context *ctx, const vri_term_list *terms, const uint32_t *places,
                            vri_formula *out)
{
    out->terms = VRI_SCRATCH(ctx, vri_term, terms->count);
    VRI_ALLOCATED(out->terms);

    for (uint32_t order = 1; order <= VRI_MAX_ORDER; order++) {
        for (size_t t = 0; t < terms->count; t++) {
            if (terms->items[t].order != order)
                continue;

            vri_term term = terms->items[t];
            for (uint32_t k = 0; k < order; k++)
                term.variables[k] = places[term.variables[k]];
            out->terms[out->term_count++] = term;
        }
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
    const size_t right = root - 1;
    if (has_tilde) {
        VRI_TRY(refuse_random_effects(ctx, &e.syntax));
        const bool starts_with_dot = e.syntax.nodes[0].kind == VRI_NODE_DOT;
        reserve_names(&e, starts_with_dot ? right : left);
    }

    expansion responses;
    VRI_TRY(expand_side(&e, left, LIST_OF_VARIABLES, &responses));
    if (!responses.terms.count || responses.intercept != VR_AUTO)
        return vri_fail_at(ctx, text, text, "the formula must begin with variables, not numbers");

    expansion model = {0};
    if (has_tilde)
        VRI_TRY(expand_side(&e, right, MODEL_TERMS, &model));
    if (model.terms.count > VRI_MAX_TERMS)
        return vri_refuse_many_terms(ctx);

    uint32_t *places = VRI_SCRATCH(ctx, uint32_t, e.keys.count);
    VRI_ALLOCATED(places);
    *out = (vri_formula){.has_tilde = has_tilde, .intercept = model.intercept != VR_NO};
    VRI_TRY(list_variables(&e, &responses.terms, &model.terms, places, out));
    return list_terms(ctx, &model.terms, places, out);
}
