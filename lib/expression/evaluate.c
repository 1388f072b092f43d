#include <string.h>

#include "expression/program.h"

const vri_operand *vri_program_column(const vri_program *program)
{
    const bool bare = program->count == 1 && program->steps[0].kind == VRI_STEP_COLUMN;
    return bare ? &program->steps[0].operand : NULL;
}

vri_meaning vri_program_meaning(const vri_program *program)
{
    return program->steps[program->count - 1].operand.meaning;
}

/* The operands are in consecutive strips, and the result replaces the first. */
static void apply(const vri_operation *operation, double *a, size_t count)
{
    const double *b = a + VRI_STRIP;
    if (operation->one)
        for (size_t i = 0; i < count; i++)
            a[i] = operation->one(a[i]);
    else if (operation->two)
        for (size_t i = 0; i < count; i++)
            a[i] = operation->two(a[i], b[i]);
    else
        for (size_t i = 0; i < count; i++)
            a[i] = operation->three(a[i], b[i], b[VRI_STRIP + i]);
}

const double *vri_evaluate(const vri_program *program, const double *parameters, const size_t *rows,
                           size_t first, size_t count, double *room)
{
    const vri_operand *column = vri_program_column(program);
    if (column)
        return vri_gather(column->values, rows, first, count, room);

    size_t height = 0;
    for (const vri_step *step = program->steps; step < program->steps + program->count; step++) {
        height -= step->kind == VRI_STEP_OPERATION ? step->operation->arity : 0;
        double *top = vri_strip_at(room, height++);
        if (step->kind == VRI_STEP_OPERATION) {
            apply(step->operation, top, count);
        } else if (step->kind == VRI_STEP_COLUMN) {
            memmove(top, vri_gather(step->operand.values, rows, first, count, top),
                    count * sizeof *top);
        } else {
            const bool fixed = step->kind == VRI_STEP_NUMBER || !parameters;
            for (size_t i = 0; i < count; i++)
                top[i] = fixed ? step->number : parameters[step->operand.parameter];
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
        memcpy(all + first, vri_evaluate(program, NULL, rows, first, size, room),
               size * sizeof *all);
    }
    vri_free(&ctx->scratch, room);
    *values = all;
    return VR_OK;
}

bool vri_reads_missing_value(const vri_program *program, size_t row)
{
    for (const vri_step *step = program->steps; step < program->steps + program->count; step++)
        if ((step->kind == VRI_STEP_COLUMN && isnan(step->operand.values[row])) ||
            (step->kind == VRI_STEP_NUMBER && isnan(step->number)))
            return true;
    return false;
}
