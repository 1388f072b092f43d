#include "expression/functions.h"

#include <math.h>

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
