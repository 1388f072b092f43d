#include <string.h>

#include "formula/formula.h"

vr_status vri_variable_of_column(vr_context *ctx, const vri_column *column, vri_variable *out)
{
    *out = (vri_variable){.name = column->name,
                          .base_name = column->name,
                          .source = vri_quote_name(ctx, column->name),
                          .column = column,
                          .lowest_power = 1,
                          .highest_power = 1};
    VRI_ALLOCATED(out->source);
    return VR_OK;
}

static vr_status of_expression(vr_context *ctx, const vr_dataset *data, const vri_node *node,
                               vri_variable *out)
{
    if (node->kind == VRI_NODE_NAME) {
        const vri_column *column;
        VRI_TRY(vri_dataset_column(ctx, data, node->word, &column));
        return vri_variable_of_column(ctx, column, out);
    }
    const char *text = vri_span_copy(ctx, &ctx->scratch, node->source);
    VRI_ALLOCATED(text);
    *out = (vri_variable){text, text, text, .lowest_power = 1, .highest_power = 1};
    return VR_OK;
}

/* The node's value if it is a whole number fit to be a power, else 0. */
static int power_in(const vri_node *node)
{
    const bool whole = node->kind == VRI_NODE_NUMBER && node->number == floor(node->number);
    return whole && node->number <= VRI_MAX_POWER ? (int)node->number : 0;
}

/* R users add raw = TRUE, which is what poly() always means here. */
static bool says_raw(const vri_node *argument)
{
    return vri_node_is(argument, "==", 2) && !strcmp(argument[-2].word, "raw") &&
           argument[-1].word[0] == 'T';
}

static bool squares_a_name(const vri_node *node)
{
    return vri_node_is(node, "*", 2) && node[-1].kind == VRI_NODE_NAME &&
           node[-2].kind == VRI_NODE_NAME && !strcmp(node[-1].word, node[-2].word);
}

vr_status vri_variable_of_node(vr_context *ctx, const vr_dataset *data, const vri_syntax *syntax,
                               size_t node, vri_variable *out)
{
    const vri_node *nodes = syntax->nodes, *top = &nodes[node];
    if (top->kind != VRI_NODE_CALL)
        return of_expression(ctx, data, top, out);
    const size_t inner = vri_operand_at(syntax, node, 0);
    if (vri_node_is(top, "factor", 1) || vri_node_is(top, "as.factor", 1)) {
        VRI_TRY(of_expression(ctx, data, &nodes[inner], out));
        out->is_factor = true;
        return VR_OK;
    }
    if (!strcmp(top->word, "offset") || !strcmp(top->word, "cbind"))
        return vri_fail_at(
            ctx, syntax->text, top->source.start,
            "for offset() and cbind(), use the options offset and trials, or write y1 + y2 ~ x");
    if (!strcmp(top->word, "poly")) {
        const bool fits = top->arity == 2 || (top->arity == 3 && says_raw(top - 1));
        const int degree = fits ? power_in(&nodes[vri_operand_at(syntax, node, 1)]) : 0;
        if (!degree)
            return vri_fail_at(ctx, syntax->text, top->source.start,
                               "poly() takes a variable and a degree from 1 to 30");
        VRI_TRY(of_expression(ctx, data, &nodes[inner], out));
        out->highest_power = degree;
    } else if (vri_node_is(top, "I", 1) && vri_node_is(&nodes[inner], "^", 2) &&
               power_in(&nodes[inner - 1])) {
        /* Kept as a power, so that a design can hold it to more digits than a double has. */
        VRI_TRY(of_expression(ctx, data, &nodes[vri_operand_at(syntax, inner, 0)], out));
        out->lowest_power = out->highest_power = power_in(&nodes[inner - 1]);
    } else if (vri_node_is(top, "I", 1) && squares_a_name(&nodes[inner])) {
        VRI_TRY(of_expression(ctx, data, &nodes[inner - 1], out));
        out->lowest_power = out->highest_power = 2;
    } else {
        return of_expression(ctx, data, top, out);
    }
    if (out->column && out->column->is_text && !out->column->doubt)
        return vri_fail(ctx, VR_ERROR_FORMULA, "'%.120s' is text, but '%.*s' needs numbers",
                        out->name, VRI_QUOTED(top->source));
    out->column = NULL;
    out->name = vri_span_copy(ctx, &ctx->scratch, top->source);
    VRI_ALLOCATED(out->name);
    return VR_OK;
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
