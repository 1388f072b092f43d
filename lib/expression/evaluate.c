/* The stack machine that runs a program. Each value on its stack is a strip, which holds a block of
 * rows. */
#include <string.h>

#include "expression/program.h"

const vri_operand *vri_program_column(const vri_program *program)
{
    const bool is_bare = program->count == 1 && program->steps[0].kind == VRI_STEP_COLUMN;
    return is_bare ? &program->steps[0].operand : NULL;
}

vri_meaning vri_program_meaning(const vri_program *program)
{
    return program->steps[program->count - 1].operand.meaning;
}

/* The operands are in consecutive strips, and the result replaces the first. */
static void apply(const vri_operation *operation, double *strips, size_t count)
{
    double *a = strips;
    const double *b = a + VRI_STRIP;

    if (operation->one) {
        for (size_t i = 0; i < count; i++)
            a[i] = operation->one(a[i]);
    } else if (operation->two) {
        for (size_t i = 0; i < count; i++)
            a[i] = operation->two(a[i], b[i]);
    } else {
        const double *c = b + VRI_STRIP;
        for (size_t i = 0; i < count; i++)
            a[i] = operation->three(a[i], b[i], c[i]);
    }
}

/* The value of a number or a parameter. With no parameters, it is the step's own NaN. */
static double constant_of(const vri_step *step, const double *parameters)
{
    const bool is_parameter = step->kind == VRI_STEP_PARAMETER && parameters;
    return is_parameter ? parameters[step->operand.parameter] : step->number;
}

const double *vri_evaluate(const vri_program *program, const double *parameters, const size_t *rows,
                           size_t first, size_t count, double *room)
{
    const vri_operand *column = vri_program_column(program);
    if (column)
        return vri_gather(column->values, rows, first, count, room);

    size_t height = 0;
    for (size_t k = 0; k < program->count; k++) {
        const vri_step *step = &program->steps[k];
        if (step->kind == VRI_STEP_OPERATION)
            height -= step->operation->arity;
        double *top = vri_strip_at(room, height++);

        if (step->kind == VRI_STEP_OPERATION) {
            apply(step->operation, top, count);
        } else if (step->kind == VRI_STEP_COLUMN) {
            /* Gathering lends the column's own memory when it can, which must not be written. */
            const double *values = vri_gather(step->operand.values, rows, first, count, top);
            memmove(top, values, count * sizeof *top);
        } else {
            const double constant = constant_of(step, parameters);
            for (size_t i = 0; i < count; i++)
                top[i] = constant;
        }
    }
    return room;
}

vr_status vri_evaluate_all(vr_context *ctx, const vri_program *program, const size_t *rows,
                           size_t count, const double **values)
{
    const vri_operand *column = vri_program_column(program);
    if (!rows && column) {
        *values = column->values;
        return VR_OK;
    }

    double *all = VRI_SCRATCH(ctx, double, count);
    double *room = VRI_SCRATCH(ctx, double, program->depth *VRI_STRIP);
    VRI_ALLOCATED(all && room);

    for (size_t first = 0; first < count; first += VRI_BLOCK) {
        const size_t size = vri_min_size(VRI_BLOCK, count - first);
        const double *block = vri_evaluate(program, NULL, rows, first, size, room);
        memcpy(all + first, block, size * sizeof *all);
    }

    vri_free(&ctx->scratch, room);
    *values = all;
    return VR_OK;
}

bool vri_reads_missing_value(const vri_program *program, size_t row)
{
    for (size_t k = 0; k < program->count; k++) {
        const vri_step *step = &program->steps[k];

        if (step->kind == VRI_STEP_COLUMN && isnan(step->operand.values[row]))
            return true;
        if (step->kind == VRI_STEP_NUMBER && isnan(step->number))
            return true;
    }
    return false;
}
