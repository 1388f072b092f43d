/* A difference such as after - before carries the rounding of its larger operands. */
#include <string.h>

#include "formula/design.h"

typedef struct bounded {
    double value;
    double size; /* the value is uncertain by this much times the rounding unit */
} bounded;

static bounded apply(const vri_operation *op, const bounded *operands)
{
    const bounded a = operands[0], b = operands[op->arity > 1];
    const double value = op->one   ? op->one(a.value)
                         : op->two ? op->two(a.value, b.value)
                                   : op->three(a.value, b.value, operands[2].value);
    const char symbol = op->name[1] ? '\0' : op->name[0];
    if (symbol == '+' || symbol == '-' || symbol == 'I' || !strcmp(op->name, "abs"))
        return (bounded){value, a.size + (op->two ? b.size : 0)};
    if (symbol == '*')
        return (bounded){value, a.size * fabs(b.value) + b.size * fabs(a.value)};
    if (symbol == '/')
        return (bounded){value, (a.size + b.size * fabs(value)) / fabs(b.value)};
    return (bounded){value, value == floor(value) ? 0 : fabs(value)};
}

/* Wilkinson's running error analysis, on the first rows. Whole numbers were never rounded. */
static double amplification_of(const vri_frame *frame, const vri_program *program, bounded *stack)
{
    double values = 0, sizes = 0;
    for (size_t i = 0; i < vri_min_size(frame->n, VRI_BLOCK); i++) {
        bounded *top = stack;
        for (const vri_step *s = program->steps; s < program->steps + program->count; s++, top++) {
            const double x =
                s->kind == VRI_STEP_COLUMN ? s->operand.values[vri_frame_row(frame, i)] : s->number;
            top -= s->kind == VRI_STEP_OPERATION ? s->operation->arity : 0;
            *top = s->kind == VRI_STEP_OPERATION ? apply(s->operation, top)
                                                 : (bounded){x, x == floor(x) ? 0 : fabs(x)};
        }
        values += fabs(stack->value), sizes += stack->size;
    }
    return isfinite(sizes / values) ? fmax(sizes / values, 1) : 1;
}

vr_status vri_design_find_rounding(vr_context *ctx, vri_design_rows *rows)
{
    const vri_design *design = rows->design;
    double *amplifications = VRI_SCRATCH(ctx, double, rows->source.columns);
    bounded *stack = VRI_SCRATCH(ctx, bounded, rows->first_product);
    VRI_ALLOCATED(amplifications && stack);
    for (size_t j = 0; j < rows->source.columns; j++) {
        amplifications[j] = 1;
        for (size_t k = 0; k < design->columns[j].part_count; k++) {
            const uint32_t v = design->columns[j].parts[k].variable;
            const vri_program *program = &rows->frame->formula.variables[v].program;
            if (!design->variables[v].is_factor && program->count > 1)
                amplifications[j] =
                    fmax(amplifications[j], amplification_of(rows->frame, program, stack));
        }
    }
    rows->source.amplifications = (vr_numbers){amplifications, rows->source.columns};
    return VR_OK;
}
