#include "expression/dates.h"

#include <string.h>

/* Whether the operation has one of these names, which spaces separate. */
static bool is_among(const vri_operation *operation, const char *names)
{
    vri_span rest = vri_span_of(names);
    vri_span name;

    while (vri_next_item(&rest, ' ', &name))
        if (vri_span_is(name, operation->name))
            return true;
    return false;
}

bool vri_takes_days(const vri_operation *operation)
{
    return operation->arity == 1 && is_among(operation, "year quarter month day weekday date");
}

/* A point on the calendar, unlike a time of day or a length of time. */
static bool is_instant(vri_meaning meaning)
{
    return meaning == VRI_DATE || meaning == VRI_DATE_TIME;
}

/* If the value is quoted text where a date or time is expected, makes it the one that it spells. */
static vr_status read_literal(vr_context *ctx, const vri_program *value, vri_meaning expected)
{
    vri_step *step = value->steps;
    const bool is_quoted = value->count == 1 && step->operand.is_text && !step->operand.values;
    if (!is_quoted || expected == VRI_PLAIN_NUMBER)
        return VR_OK;

    double moment;
    if (!vri_parse_iso_moment(vri_span_of(step->operand.name), expected, &moment))
        return vri_fail(ctx, VR_ERROR_FORMULA, "\"%.120s\" is not a %s", step->operand.name,
                        expected == VRI_TIME ? "time like \"14:30:00\""
                                             : "date like \"2020-01-31\"");

    *step = (vri_step){.kind = VRI_STEP_NUMBER, .number = moment, .operand.meaning = expected};
    return VR_OK;
}

/* Whether the value is arithmetic on plain numbers alone. Unquoted, 2020-01-31 is that: 1988. */
static bool is_typed_number(const vri_program *value)
{
    for (size_t k = 0; k < value->count; k++) {
        const vri_step *step = &value->steps[k];
        const bool is_number = step->kind == VRI_STEP_NUMBER && !isnan(step->number);
        const bool is_arithmetic = is_number || step->kind == VRI_STEP_OPERATION;

        if (!is_arithmetic || step->operand.meaning != VRI_PLAIN_NUMBER)
            return false;
    }
    return true;
}

/* For two values that are added, subtracted, compared or chosen between. */
static vr_status resolve_pair(vr_context *ctx, const vri_node *node, const vri_operation *operation,
                              const vri_program *pair, vri_meaning *result)
{
    VRI_TRY(read_literal(ctx, &pair[0], vri_program_meaning(&pair[1])));
    VRI_TRY(read_literal(ctx, &pair[1], vri_program_meaning(&pair[0])));

    const vri_meaning left = vri_program_meaning(&pair[0]);
    const vri_meaning right = vri_program_meaning(&pair[1]);
    const bool is_sum = is_among(operation, "+ -");

    /* A time and a date-time are both in seconds, so they may be added. */
    const bool kinds_differ =
        left != VRI_PLAIN_NUMBER && right != VRI_PLAIN_NUMBER && left != right;
    const bool is_sum_of_seconds = is_sum && left != VRI_DATE && right != VRI_DATE;
    if (kinds_differ && !is_sum_of_seconds)
        return vri_fail(ctx, VR_ERROR_FORMULA,
                        "'%.*s' mixes kinds of date and time; date(x) gives the day of a date-time",
                        VRI_QUOTED(node->source));

    const bool meets_number = (is_instant(left) && is_typed_number(&pair[1])) ||
                              (is_instant(right) && is_typed_number(&pair[0]));
    if (meets_number && !is_sum)
        return vri_fail(ctx, VR_ERROR_FORMULA,
                        "'%.*s' sets a date against a number; quote a date, like \"2020-01-31\"",
                        VRI_QUOTED(node->source));

    const bool subtracts_instant = is_instant(right) && is_among(operation, "-");
    const bool adds_instants = is_sum && is_instant(left) && is_instant(right);
    const bool is_comparison = !is_among(operation, "+ - pmin pmax ifelse");
    if (subtracts_instant || adds_instants || is_comparison)
        return VR_OK; /* it gives a plain number */

    /* A date-time outranks a time, and anything outranks a plain number. */
    *result = left > right ? left : right;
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
        return VR_OK;
    }

    const bool has_pair =
        operation->arity > 1 && is_among(operation, "+ - == != < > <= >= pmin pmax ifelse");
    if (!has_pair)
        return VR_OK;

    /* They are the last two operands, since ifelse() has its test before them. */
    return resolve_pair(ctx, node, operation, operands + operation->arity - 2, result);
}
