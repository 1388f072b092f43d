#include "expression/dates.h"

#include <string.h>

static bool is_among(const vri_operation *operation, const char *names)
{
    for (vri_span rest = vri_span_of(names), name; vri_next_item(&rest, ' ', &name);)
        if (vri_span_is(name, operation->name))
            return true;
    return false;
}

bool vri_takes_days(const vri_operation *operation)
{
    return operation->arity == 1 && is_among(operation, "year quarter month day weekday date");
}

static bool is_instant(vri_meaning meaning)
{
    return meaning == VRI_DATE || meaning == VRI_DATE_TIME;
}

static vr_status read_literal(vr_context *ctx, const vri_program *value, vri_meaning meaning)
{
    vri_step *step = value->steps;
    double moment;
    if (!meaning || value->count != 1 || !step->operand.is_text || step->operand.values)
        return VR_OK;
    if (!vri_parse_iso_moment(vri_span_of(step->operand.name), meaning, &moment))
        return vri_fail(ctx, VR_ERROR_FORMULA, "\"%.120s\" is not a %s", step->operand.name,
                        meaning == VRI_TIME ? "time like \"14:30:00\""
                                            : "date like \"2020-01-31\"");
    *step = (vri_step){.kind = VRI_STEP_NUMBER, .number = moment, .operand.meaning = meaning};
    return VR_OK;
}

/* Unquoted, 2020-01-31 is such a number: 1988. */
static bool is_typed_number(const vri_program *value)
{
    for (const vri_step *step = value->steps; step < value->steps + value->count; step++)
        if (step->operand.meaning || (step->kind != VRI_STEP_OPERATION &&
                                      (step->kind != VRI_STEP_NUMBER || isnan(step->number))))
            return false;
    return true;
}

static vr_status resolve_pair(vr_context *ctx, const vri_node *node, const vri_operation *operation,
                              const vri_program *pair, vri_meaning *result)
{
    VRI_TRY(read_literal(ctx, &pair[0], vri_program_meaning(&pair[1])));
    VRI_TRY(read_literal(ctx, &pair[1], vri_program_meaning(&pair[0])));
    const vri_meaning a = vri_program_meaning(&pair[0]), b = vri_program_meaning(&pair[1]);
    const bool is_sum = is_among(operation, "+ -");
    if (a && b && a != b && (a == VRI_DATE || b == VRI_DATE || !is_sum))
        return vri_fail(ctx, VR_ERROR_FORMULA,
                        "'%.*s' mixes kinds of date and time; date(x) gives the day of a date-time",
                        VRI_QUOTED(node->source));
    if (!is_sum && ((is_instant(a) && is_typed_number(&pair[1])) ||
                    (is_instant(b) && is_typed_number(&pair[0]))))
        return vri_fail(ctx, VR_ERROR_FORMULA,
                        "'%.*s' sets a date against a number; quote a date, like \"2020-01-31\"",
                        VRI_QUOTED(node->source));
    const bool is_length =
        (is_instant(b) && is_among(operation, "-")) || (is_sum && is_instant(a) && is_instant(b));
    if (!is_length && is_among(operation, "+ - pmin pmax ifelse"))
        *result = a > b ? a : b; /* a date-time outranks a time, and anything a plain number */
    return VR_OK;
}

vr_status vri_resolve_dates(vr_context *ctx, const vri_node *node, const vri_operation *operation,
                            const vri_program *operands, vri_meaning *result)
{
    *result = is_among(operation, "date") ? VRI_DATE : VRI_PLAIN_NUMBER;
    if (vri_takes_days(operation)) {
        VRI_TRY(read_literal(ctx, operands, VRI_DATE));
        if (!is_instant(vri_program_meaning(operands)))
            return vri_fail(ctx, VR_ERROR_FORMULA, "'%.*s' needs a date or a date-time",
                            VRI_QUOTED(node->source));
    } else if (operation->arity > 1 &&
               is_among(operation, "+ - == != < > <= >= pmin pmax ifelse")) {
        return resolve_pair(ctx, node, operation, operands + operation->arity - 2, result);
    }
    return VR_OK;
}
