#include "expression/functions.h"

#include <math.h>

#include "expression/calendar.h"

/* Missing if either operand is, even where the result alone would hide that. */
static double if_known(double a, double b, double result)
{
    return isnan(a) || isnan(b) ? NAN : result;
}

/* Arithmetic */

static double same(double a)
{
    return a;
}

static double negative(double a)
{
    return -a;
}

static double sign(double a)
{
    return isnan(a) ? a : (a > 0) - (a < 0);
}

static double add(double a, double b)
{
    return a + b;
}

static double subtract(double a, double b)
{
    return a - b;
}

static double multiply(double a, double b)
{
    return a * b;
}

static double divide(double a, double b)
{
    return a / b;
}

static double power(double a, double b)
{
    return if_known(a, b, b == 2 ? a * a : pow(a, b));
}

/* The result has the sign of b, as in R. */
static double modulo(double a, double b)
{
    const double rest = fmod(a, b);
    const bool signs_differ = (a < 0) != (b < 0);

    return rest != 0 && signs_differ ? rest + b : rest;
}

/* The common bases have functions that are exact at their powers. */
static double log_base(double a, double base)
{
    if (base == 10)
        return log10(a);
    if (base == 2)
        return log2(a);
    return log(a) / log(base);
}

static double round_to(double a, double decimals)
{
    const double scale = pow(10, decimals);
    return nearbyint(a * scale) / scale;
}

static double least(double a, double b)
{
    return if_known(a, b, fmin(a, b));
}

static double most(double a, double b)
{
    return if_known(a, b, fmax(a, b));
}

/* Comparisons and logic, where 0 is false */

static double equal(double a, double b)
{
    return if_known(a, b, a == b);
}

static double unequal(double a, double b)
{
    return if_known(a, b, a != b);
}

static double below(double a, double b)
{
    return if_known(a, b, a < b);
}

static double above(double a, double b)
{
    return if_known(a, b, a > b);
}

static double at_most(double a, double b)
{
    return if_known(a, b, a <= b);
}

static double at_least(double a, double b)
{
    return if_known(a, b, a >= b);
}

static double is_missing(double a)
{
    return isnan(a) ? 1 : 0;
}

static double negation(double a)
{
    return isnan(a) ? a : a == 0;
}

/* One false side settles this, even if the other is missing. */
static double both(double a, double b)
{
    return a == 0 || b == 0 ? 0 : if_known(a, b, 1);
}

/* And one true side settles this. */
static double either(double a, double b)
{
    return fabs(a) > 0 || fabs(b) > 0 ? 1 : if_known(a, b, 0);
}

static double choose(double test, double yes, double no)
{
    if (isnan(test))
        return NAN;
    return test != 0 ? yes : no;
}

/* Dates, as days since 1970 */

enum { YEAR, MONTH, DAY, PARTS_OF_DATE };
enum { LAST_YEAR = 9999 };

static double part_of_date(double days, int part)
{
    if (!vri_is_calendar_day(days))
        return NAN;

    int parts[PARTS_OF_DATE];
    vri_civil_from_days((int64_t)floor(days), &parts[YEAR], &parts[MONTH], &parts[DAY]);
    return parts[part];
}

static double year_of(double days)
{
    return part_of_date(days, YEAR);
}

static double quarter_of(double days)
{
    return ceil(part_of_date(days, MONTH) / 3);
}

static double month_of(double days)
{
    return part_of_date(days, MONTH);
}

static double day_of(double days)
{
    return part_of_date(days, DAY);
}

/* Monday is 1, and day 0 was a Thursday. */
static double weekday_of(double days)
{
    return modulo(floor(days) + 3, 7) + 1;
}

static bool could_be_part_of_date(double part)
{
    return part >= 0 && part <= LAST_YEAR && part == floor(part);
}

static double date_of(double year, double month, double day)
{
    if (!could_be_part_of_date(year) || !could_be_part_of_date(month) ||
        !could_be_part_of_date(day))
        return NAN;
    if (!vri_is_valid_date((int)year, (int)month, (int)day))
        return NAN;

    return (double)vri_days_from_civil((int)year, (int)month, (int)day);
}

/* clang-format off */
#define ONE(word, function) {.name = (word), .arity = 1, .one = (function)}
#define TWO(word, function) {.name = (word), .arity = 2, .two = (function)}
#define THREE(word, function) {.name = (word), .arity = 3, .three = (function)}

/* Each one that a model may apply to a parameter also has a rule in tape.c. */
static const vri_operation operations[] = {
    TWO("+", add), TWO("-", subtract), TWO("*", multiply), TWO("/", divide),
    TWO("^", power), TWO("%%", modulo),
    ONE("+", same), ONE("-", negative), ONE("I", same),

    TWO("==", equal), TWO("!=", unequal),
    TWO("<", below), TWO(">", above), TWO("<=", at_most), TWO(">=", at_least),
    TWO("&", both), TWO("|", either), ONE("!", negation),

    ONE("exp", exp), ONE("expm1", expm1),
    ONE("log", log), ONE("ln", log), TWO("log", log_base),
    ONE("log2", log2), ONE("log10", log10), ONE("log1p", log1p),
    ONE("sqrt", sqrt),

    ONE("sin", sin), ONE("cos", cos), ONE("tan", tan),
    ONE("asin", asin), ONE("acos", acos), ONE("atan", atan), TWO("atan2", atan2),
    ONE("sinh", sinh), ONE("cosh", cosh), ONE("tanh", tanh),

    ONE("abs", fabs), ONE("sign", sign),
    ONE("floor", floor), ONE("ceiling", ceil), ONE("trunc", trunc),
    ONE("round", nearbyint), TWO("round", round_to),
    TWO("pmin", least), TWO("pmax", most),
    ONE("is.na", is_missing), ONE("missing", is_missing),

    ONE("year", year_of), ONE("quarter", quarter_of), ONE("month", month_of),
    ONE("day", day_of), ONE("weekday", weekday_of),
    ONE("date", floor), THREE("date", date_of),

    THREE("ifelse", choose),
};
/* clang-format on */

vr_status vri_operation_find(vr_context *ctx, const char *name, size_t arity,
                             const vri_operation **out)
{
    const vri_span wanted = vri_span_of(name);

    bool is_known = false;
    for (size_t i = 0; i < VRI_COUNT_OF(operations); i++) {
        if (!vri_equal_ignoring_case(wanted, vri_span_of(operations[i].name)))
            continue;

        if (operations[i].arity == arity) {
            *out = &operations[i];
            return VR_OK;
        }
        is_known = true;
    }

    if (is_known)
        return vri_fail(ctx, VR_ERROR_FORMULA, "'%s' does not take %zu argument%s", name, arity,
                        arity == 1 ? "" : "s");

    vri_suggestion suggestion = {.wanted = wanted};
    for (size_t i = 0; i < VRI_COUNT_OF(operations); i++)
        vri_suggestion_offer(&suggestion, operations[i].name);
    return vri_fail(ctx, VR_ERROR_FORMULA, "an expression has no function '%.120s'%s", name,
                    vri_suggestion_phrase(&suggestion));
}
