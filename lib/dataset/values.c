/* Evaluates what the user typed, a variable or an expression, in every row of a dataset. */
#include <string.h>

#include "dataset/edit.h"

/* Whether the '=' between these assigns, and is not part of ==, <=, >= or !=. */
static bool is_assignment(vri_span left, vri_span right)
{
    if (!left.length || !right.length)
        return false;

    const char before = left.start[left.length - 1];
    const char after = right.start[0];
    return after != '=' && !strchr("<>!", before);
}

static vr_status remove_backticks(vr_context *ctx, const char **name)
{
    if (**name != '`')
        return VR_OK;

    vri_syntax syntax;
    VRI_TRY(vri_parse(ctx, *name, &syntax));
    if (syntax.count > 1)
        return vri_fail(ctx, VR_ERROR_FORMULA, "%.120s is not one name", *name);

    *name = syntax.nodes[0].word;
    return VR_OK;
}

vr_status vri_split_assignment(vr_context *ctx, vri_span clause, const char **name,
                               const char **source)
{
    vri_span left = clause;
    vri_span right = clause;
    vri_next_clause(&right, "=", &left);

    if (!is_assignment(left, right)) {
        *name = NULL;
        *source = vri_span_copy(ctx, &ctx->scratch, clause);
        VRI_ALLOCATED(*source);
        return VR_OK;
    }

    *name = vri_span_copy(ctx, &ctx->scratch, left);
    *source = vri_span_copy(ctx, &ctx->scratch, vri_trim(right));
    VRI_ALLOCATED(*name && *source);
    return remove_backticks(ctx, name);
}

/* The exact name of a variable means that variable, even if it could be read as an expression. */
static vr_status parse_source(vr_context *ctx, const vr_dataset *data, const char *source,
                              vri_syntax *syntax)
{
    size_t place;
    const bool is_a_name = vr_dataset_find(ctx, data, source, &place) == VR_OK;

    const char *expression = is_a_name ? vri_quote_name(ctx, source) : source;
    VRI_ALLOCATED(expression);
    return vri_parse(ctx, expression, syntax);
}

vr_status vri_dataset_values(vr_context *ctx, const vr_dataset *data, const char *source,
                             vri_values *out)
{
    VRI_REQUIRE(ctx, data);
    VRI_REQUIRE(ctx, source);
    *out = (vri_values){.name = source};

    const vri_scope scope = vri_dataset_scope(data);
    vri_syntax syntax;
    VRI_TRY(parse_source(ctx, data, source, &syntax));
    VRI_TRY(vri_bind(ctx, &syntax, syntax.root, &scope, &out->program));

    /* A summary such as mean(x) would count each row once. */
    if (out->program.binding.summary_count)
        VRI_TRY(vri_require_unweighted(ctx, data, NULL));

    const vri_operand *operand = vri_program_column(&out->program);
    const bool is_just_a_variable = operand && syntax.count == 1;
    if (is_just_a_variable) {
        VRI_TRY(vri_dataset_column(ctx, data, operand->name, &out->column));
        out->name = out->column->name;
    }

    out->meaning = vri_program_meaning(&out->program);
    return vri_evaluate_all(ctx, &out->program, NULL, data->rows, &out->x);
}

vr_status vri_require_finite(vr_context *ctx, const vr_dataset *data, const vri_values *values)
{
    if (values->column && values->column->is_text)
        return vri_fail(ctx, VR_ERROR_DATA, "'%.120s' is text, but numbers are needed",
                        values->name);

    for (size_t row = 0; row < data->rows; row++) {
        const double x = values->x[row];

        /* NaN from a missing operand is only missing; from others, as in log(-1), it is a fault. */
        const bool is_undefined = isnan(x) && !vri_reads_missing_value(&values->program, row);
        if (is_undefined || isinf(x))
            return vri_fail(ctx, VR_ERROR_DATA,
                            "'%.120s' is %s in row %zu; to make such rows missing, write "
                            "ifelse(condition, value, NA)",
                            values->name, is_undefined ? "undefined" : "infinite",
                            vri_row_number(data, row));
    }
    return VR_OK;
}

vr_status vri_dataset_add_values(vr_context *ctx, vr_dataset *data, const char *name,
                                 const vri_values *values, const size_t *rows)
{
    if (values->column)
        return vri_dataset_add_copy(ctx, data, name, values->column, rows);

    const vri_column computed = {.values = values->x, .meaning = values->meaning};
    return vri_dataset_add_copy(ctx, data, name, &computed, rows);
}
