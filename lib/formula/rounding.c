/* A difference such as after - before carries the rounding of its larger operands, and the solver
 * must know that to tell an aliased column from a small one. This is running error analysis:
 * Wilkinson (1963), "Rounding Errors in Algebraic Processes". With e(x) for a bound on the error
 * of x, in rounding units,
 *
 *     e(a + b) = e(a - b) = e(a) + e(b)
 *     e(a b)   = e(a) |b| + e(b) |a|
 *     e(a / b) = (e(a) + e(b) |a / b|) / |b|
 *
 * A column's amplification is the sum of e(x) over the sum of |x|. */
#include "formula/rounding.h"

#include <string.h>

typedef struct bounded {
    double value;
    double error; /* e(value) */
} bounded;

/* A number that has only its own rounding. Whole numbers were never rounded. */
static bounded rounded_once(double value)
{
    return (bounded){.value = value, .error = value == floor(value) ? 0 : fabs(value)};
}

static double result_of(const vri_operation *operation, const bounded *operands)
{
    if (operation->one)
        return operation->one(operands[0].value);
    if (operation->two)
        return operation->two(operands[0].value, operands[1].value);
    return operation->three(operands[0].value, operands[1].value, operands[2].value);
}

static bool is_named(const vri_operation *operation, const char *name)
{
    return !strcmp(operation->name, name);
}

static bounded apply(const vri_operation *operation, const bounded *operands)
{
    const bounded a = operands[0];
    const bounded b = operation->two ? operands[1] : (bounded){0};
    const double value = result_of(operation, operands);

    const bool is_sum = is_named(operation, "+") || is_named(operation, "-");
    const bool keeps_size = is_named(operation, "I") || is_named(operation, "abs");

    bounded result = rounded_once(value);
    if (is_sum || keeps_size)
        result.error = a.error + b.error;
    else if (is_named(operation, "*"))
        result.error = a.error * fabs(b.value) + b.error * fabs(a.value);
    else if (is_named(operation, "/"))
        result.error = (a.error + b.error * fabs(value)) / fabs(b.value);
    return result;
}

/* Runs a program on one row of the data. `stack` has room for its depth. */
static bounded evaluate_row(const vri_program *program, size_t row, bounded *stack)
{
    size_t height = 0;
    for (size_t s = 0; s < program->count; s++) {
        const vri_step *step = &program->steps[s];

        if (step->kind == VRI_STEP_OPERATION) {
            height -= step->operation->arity;
            stack[height] = apply(step->operation, &stack[height]);
        } else if (step->kind == VRI_STEP_COLUMN) {
            stack[height] = rounded_once(step->operand.values[row]);
        } else {
            stack[height] = rounded_once(step->number);
        }
        height++;
    }
    return stack[0];
}

/* Judged from the first block of rows, and at least 1. */
static double amplification_of(const vri_frame *frame, const vri_program *program, bounded *stack)
{
    double total_size = 0;
    double total_error = 0;
    for (size_t i = 0; i < vri_min_size(frame->n, VRI_BLOCK); i++) {
        const bounded x = evaluate_row(program, vri_frame_row(frame, i), stack);
        total_size += fabs(x.value);
        total_error += x.error;
    }

    const double ratio = total_error / total_size;
    return isfinite(ratio) ? fmax(ratio, 1) : 1;
}

/* The largest among the column's parts. */
static double amplification_of_column(const vri_design_rows *rows, const vri_design_column *column,
                                      bounded *stack)
{
    double largest = 1;
    for (size_t k = 0; k < column->part_count; k++) {
        const uint32_t v = column->parts[k].variable;
        const vri_program *program = &rows->frame->formula.variables[v].program;

        const bool is_computed = program->count > 1;
        if (is_computed && !rows->design->variables[v].is_factor)
            largest = fmax(largest, amplification_of(rows->frame, program, stack));
    }
    return largest;
}

vr_status vri_design_find_rounding(vr_context *ctx, vri_design_rows *rows)
{
    const size_t columns = rows->source.columns;
    const size_t deepest_stack = rows->first_product;
    double *amplifications = VRI_SCRATCH(ctx, double, columns);
    bounded *stack = VRI_SCRATCH(ctx, bounded, deepest_stack);
    VRI_ALLOCATED(amplifications && stack);

    for (size_t j = 0; j < columns; j++)
        amplifications[j] = amplification_of_column(rows, &rows->design->columns[j], stack);

    rows->source.amplifications = (vr_numbers){.values = amplifications, .count = columns};
    return VR_OK;
}
