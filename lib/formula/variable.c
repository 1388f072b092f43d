/* Turns a piece of a formula into a variable. Most pieces are plain expressions; factor(), poly()
 * and powers in I() also say how the variable enters a model. */
#include "formula/variable.h"

#include <string.h>

vr_status vri_variable_of_column(vr_context *ctx, const vri_column *column, vri_variable *out)
{
    *out = (vri_variable){
        .name = column->name,
        .base_name = column->name,
        .source = vri_quote_name(ctx, column->name),
        .column = column,
        .lowest_power = 1,
        .highest_power = 1,
    };
    VRI_ALLOCATED(out->source);
    return VR_OK;
}

static vr_status variable_of_expression(vr_context *ctx, const vr_dataset *data,
                                        const vri_node *node, vri_variable *out)
{
    if (node->kind == VRI_NODE_NAME) {
        const vri_column *column;
        VRI_TRY(vri_dataset_column(ctx, data, node->word, &column));
        return vri_variable_of_column(ctx, column, out);
    }

    const char *text = vri_span_copy(ctx, &ctx->scratch, node->source);
    VRI_ALLOCATED(text);

    *out = (vri_variable){
        .name = text,
        .base_name = text,
        .source = text,
        .lowest_power = 1,
        .highest_power = 1,
    };
    return VR_OK;
}

static const vri_node *operand_of(const vri_syntax *syntax, const vri_node *node, size_t k)
{
    const size_t place = (size_t)(node - syntax->nodes);
    return &syntax->nodes[vri_operand_at(syntax, place, k)];
}

/* A run of powers of one expression. They are kept apart from it, so that a design can hold them
 * to more digits than a double has. */
typedef struct powers {
    const vri_node *base; /* NULL if the call is no such run */
    int lowest;
    int highest;
} powers;

/* The node's value if it is a whole number fit to be a power, else 0. */
static int exponent_in(const vri_node *node)
{
    const bool is_whole = node->kind == VRI_NODE_NUMBER && node->number == floor(node->number);
    return is_whole && node->number <= VRI_MAX_POWER ? (int)node->number : 0;
}

/* R users add raw = TRUE, which is what poly() always means here. */
static bool says_raw(const vri_syntax *syntax, const vri_node *argument)
{
    if (!vri_node_is(argument, "==", 2))
        return false;

    const vri_node *name = operand_of(syntax, argument, 0);
    const vri_node *value = operand_of(syntax, argument, 1);
    return !strcmp(name->word, "raw") && value->word[0] == 'T';
}

/* poly(x, 3). */
static vr_status read_poly(vr_context *ctx, const vri_syntax *syntax, const vri_node *call,
                           powers *out)
{
    const bool has_right_arguments =
        call->arity == 2 || (call->arity == 3 && says_raw(syntax, operand_of(syntax, call, 2)));
    const int degree = has_right_arguments ? exponent_in(operand_of(syntax, call, 1)) : 0;
    if (!degree)
        return vri_fail_at(ctx, syntax->text, call->source.start,
                           "poly() takes a variable and a degree from 1 to 30");

    *out = (powers){.base = operand_of(syntax, call, 0), .lowest = 1, .highest = degree};
    return VR_OK;
}

/* The x^3 of I(x^3), or the x * x of I(x * x). */
static powers read_single_power(const vri_syntax *syntax, const vri_node *node)
{
    const bool is_power = vri_node_is(node, "^", 2);
    if (!is_power && !vri_node_is(node, "*", 2))
        return (powers){0};

    const vri_node *left = operand_of(syntax, node, 0);
    const vri_node *right = operand_of(syntax, node, 1);

    int exponent = 0;
    if (is_power)
        exponent = exponent_in(right);
    else if (left->kind == VRI_NODE_NAME && right->kind == VRI_NODE_NAME)
        exponent = strcmp(left->word, right->word) == 0 ? 2 : 0;

    return (powers){.base = exponent ? left : NULL, .lowest = exponent, .highest = exponent};
}

static vr_status variable_of_powers(vr_context *ctx, const vr_dataset *data, const vri_node *call,
                                    powers run, vri_variable *out)
{
    VRI_TRY(variable_of_expression(ctx, data, run.base, out));

    /* A column that may have been misread is refused when it is bound, with a better reason. */
    const vri_column *column = out->column;
    if (column && column->is_text && !column->read_problem)
        return vri_fail(ctx, VR_ERROR_FORMULA, "'%.120s' is text, but '%.*s' needs numbers",
                        out->name, VRI_QUOTED(call->source));

    out->lowest_power = run.lowest;
    out->highest_power = run.highest;
    out->column = NULL;
    out->name = vri_span_copy(ctx, &ctx->scratch, call->source);
    VRI_ALLOCATED(out->name);
    return VR_OK;
}

vr_status vri_variable_of_node(vr_context *ctx, const vr_dataset *data, const vri_syntax *syntax,
                               size_t node, vri_variable *out)
{
    const vri_node *top = &syntax->nodes[node];
    if (top->kind != VRI_NODE_CALL)
        return variable_of_expression(ctx, data, top, out);

    if (!strcmp(top->word, "offset") || !strcmp(top->word, "cbind"))
        return vri_fail_at(
            ctx, syntax->text, top->source.start,
            "for offset() and cbind(), use the options offset and trials, or write y1 + y2 ~ x");

    if (vri_node_is(top, "factor", 1) || vri_node_is(top, "as.factor", 1)) {
        VRI_TRY(variable_of_expression(ctx, data, operand_of(syntax, top, 0), out));
        out->is_factor = true;
        return VR_OK;
    }

    powers run = {0};
    if (!strcmp(top->word, "poly"))
        VRI_TRY(read_poly(ctx, syntax, top, &run));
    else if (vri_node_is(top, "I", 1))
        run = read_single_power(syntax, operand_of(syntax, top, 0));

    if (run.base)
        return variable_of_powers(ctx, data, top, run, out);
    return variable_of_expression(ctx, data, top, out);
}

vr_status vri_variable_of_text(vr_context *ctx, const vr_dataset *data, const char *text,
                               vri_variable *out)
{
    const vri_column *column;
    if (vri_dataset_column(ctx, data, text, &column) == VR_OK)
        return vri_variable_of_column(ctx, column, out);

    vri_syntax syntax;
    VRI_TRY(vri_parse(ctx, text, &syntax));
    return vri_variable_of_node(ctx, data, &syntax, syntax.root, out);
}

vr_status vri_variable_bind(vr_context *ctx, const vri_scope *scope, vri_variable *variable)
{
    vri_syntax syntax;
    VRI_TRY(vri_parse(ctx, variable->source, &syntax));
    return vri_bind(ctx, &syntax, syntax.root, scope, &variable->program);
}
