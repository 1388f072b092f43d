#include "expression/functions.h"

#include <math.h>

#include "expression/calendar.h"

enum { YEAR, MONTH, DAY };

static double part_of_date(double days, int part)
{
    int parts[3];
    if (!vri_is_calendar_day(days))
        return NAN;
    vri_civil_from_days((int64_t)floor(days), &parts[YEAR], &parts[MONTH], &parts[DAY]);
    return parts[part];
}

static double date_of(double year, double month, double day)
{
    const double parts[] = {year, month, day};
    for (size_t i = 0; i < VRI_COUNT_OF(parts); i++)
        if (!(parts[i] >= 0 && parts[i] <= 9999 && parts[i] == floor(parts[i])))
            return NAN;
    return vri_is_valid_date((int)year, (int)month, (int)day)
               ? (double)vri_days_from_civil((int)year, (int)month, (int)day)
               : NAN;
}

/* clang-format off */
#define UNARY(name, result) static double name(double a) { return result; }
#define BINARY(name, result) static double name(double a, double b) { return result; }
#define KNOWN(result) (isnan(a) || isnan(b) ? NAN : (double)(result))

UNARY(same, a)
UNARY(negative, -a)
UNARY(sign, isnan(a) ? a : (a > 0) - (a < 0))
UNARY(is_missing, isnan(a) ? 1 : 0)
UNARY(negation, isnan(a) ? a : a == 0)
BINARY(add, a + b)
BINARY(subtract, a - b)
BINARY(multiply, a * b)
BINARY(divide, a / b)
BINARY(power, KNOWN(b == 2 ? a * a : pow(a, b)))
BINARY(modulo, fmod(a, b) != 0 && (a < 0) != (b < 0) ? fmod(a, b) + b : fmod(a, b))
BINARY(log_base, b == 10 ? log10(a) : b == 2 ? log2(a) : log(a) / log(b))
BINARY(round_to, nearbyint(a * pow(10, b)) / pow(10, b))
BINARY(least, KNOWN(fmin(a, b)))
BINARY(most, KNOWN(fmax(a, b)))
BINARY(equal, KNOWN(a == b))
BINARY(unequal, KNOWN(a != b))
BINARY(below, KNOWN(a < b))
BINARY(above, KNOWN(a > b))
BINARY(at_most, KNOWN(a <= b))
BINARY(at_least, KNOWN(a >= b))
/* One side can settle these even if the other is missing. */
BINARY(both, a == 0 || b == 0 ? 0 : KNOWN(1))
BINARY(either, fabs(a) > 0 || fabs(b) > 0 ? 1 : KNOWN(0))
UNARY(year_of, part_of_date(a, YEAR))
UNARY(quarter_of, ceil(part_of_date(a, MONTH) / 3))
UNARY(month_of, part_of_date(a, MONTH))
UNARY(day_of, part_of_date(a, DAY))
UNARY(weekday_of, modulo(floor(a) + 3, 7) + 1) /* Monday is 1, and day 0 was a Thursday */

static double choose(double test, double yes, double no)
{
    return isnan(test) ? NAN : test != 0 ? yes : no;
}

#define ONE(name, function) {name, 1, .one = (function)}
#define TWO(name, function) {name, 2, .two = (function)}
static const vri_operation operations[] = {
    TWO("+", add), TWO("-", subtract), TWO("*", multiply), TWO("/", divide), TWO("^", power),
    TWO("%%", modulo), ONE("+", same), ONE("-", negative), ONE("I", same),
    TWO("==", equal), TWO("!=", unequal), TWO("<", below), TWO(">", above),
    TWO("<=", at_most), TWO(">=", at_least), TWO("&", both), TWO("|", either), ONE("!", negation),
    ONE("exp", exp), ONE("expm1", expm1), ONE("log", log), ONE("ln", log), TWO("log", log_base),
    ONE("log2", log2), ONE("log10", log10), ONE("log1p", log1p), ONE("sqrt", sqrt),
    ONE("sin", sin), ONE("cos", cos), ONE("tan", tan), ONE("asin", asin), ONE("acos", acos),
    ONE("atan", atan), TWO("atan2", atan2), ONE("sinh", sinh), ONE("cosh", cosh), ONE("tanh", tanh),
    ONE("abs", fabs), ONE("sign", sign), ONE("floor", floor), ONE("ceiling", ceil),
    ONE("trunc", trunc), ONE("round", nearbyint), TWO("round", round_to),
    TWO("pmin", least), TWO("pmax", most), ONE("is.na", is_missing), ONE("missing", is_missing),
    ONE("year", year_of), ONE("quarter", quarter_of), ONE("month", month_of), ONE("day", day_of),
    ONE("weekday", weekday_of), ONE("date", floor), {"date", 3, .three = date_of},
    {"ifelse", 3, .three = choose},
};
/* clang-format on */

vr_status vri_operation_find(vr_context *ctx, const char *name, size_t arity,
                             const vri_operation **out)
{
    vri_suggestion suggestion = {.wanted = vri_span_of(name)};
    bool known = false;
    for (*out = operations; *out < operations + VRI_COUNT_OF(operations); ++*out)
        if (vri_equal_ignoring_case(suggestion.wanted, vri_span_of((*out)->name))) {
            if ((*out)->arity == arity)
                return VR_OK;
            known = true;
        }
    if (known)
        return vri_fail(ctx, VR_ERROR_FORMULA, "'%s' does not take %zu argument%s", name, arity,
                        arity == 1 ? "" : "s");
    for (size_t i = 0; i < VRI_COUNT_OF(operations); i++)
        vri_suggestion_offer(&suggestion, operations[i].name);
    return vri_fail(ctx, VR_ERROR_FORMULA, "an expression has no function '%.120s'%s", name,
                    vri_suggestion_phrase(&suggestion));
}
