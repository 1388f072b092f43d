#include "expression/tape.h"

#include <string.h>

/* The derivative of v = f(a, b) by one operand. */
typedef double (*partial)(double a, double b, double v);

/* Those of arithmetic have loops of their own. */
typedef enum rule {
    ADD = VRI_ADD,
    SUBTRACT = VRI_SUBTRACT,
    MULTIPLY = VRI_MULTIPLY,
    DIVIDE = VRI_DIVIDE,
    NEGATE = VRI_NEGATE,
    EXP,
    CHOOSE,
    TABLED,
    FLAT
} rule;

typedef struct vri_tape_node {
    vri_step_kind kind;
    rule rule;
    bool varies; /* with the parameters */
    double number;
    size_t place; /* among the parameters or inputs */
    size_t operands[3];
    const vri_operation *operation;
    const partial *partials;
} node;

/* clang-format off */
#define PARTIAL(name, result) \
    static double name(double a, double b, double v) { (void)a, (void)b, (void)v; return result; }
PARTIAL(d_one, 1)
PARTIAL(d_base, b == 0 ? 0 : b == 2 ? 2 * a : isnormal(v) ? b * v / a : b * pow(a, b - 1))
PARTIAL(d_exponent, v == 0 ? 0 : v * log(a))
PARTIAL(d_modulus, -nearbyint((a - v) / b))
PARTIAL(d_expm1, exp(a))
PARTIAL(d_log, 1 / a)
PARTIAL(d_log_in_base, 1 / (a * log(b)))
PARTIAL(d_log_by_base, -v / (b * log(b)))
PARTIAL(d_log2, 1 / (a * M_LN2))
PARTIAL(d_log10, 1 / (a * M_LN10))
PARTIAL(d_log1p, 1 / (1 + a))
PARTIAL(d_sqrt, 0.5 / v)
PARTIAL(d_sin, cos(a))
PARTIAL(d_cos, -sin(a))
PARTIAL(d_tan, 1 + v * v)
PARTIAL(d_asin, 1 / sqrt((1 - a) * (1 + a)))
PARTIAL(d_acos, -d_asin(a, b, v))
PARTIAL(d_atan, 1 / (1 + a * a))
PARTIAL(d_atan2_first, b / (a * a + b * b))
PARTIAL(d_atan2_second, -a / (a * a + b * b))
PARTIAL(d_sinh, cosh(a))
PARTIAL(d_cosh, sinh(a))
PARTIAL(d_tanh, 1 / (cosh(a) * cosh(a)))
PARTIAL(d_abs, a < 0 ? -1 : 1)
PARTIAL(d_first_chosen, v == a)
PARTIAL(d_second_chosen, v != a)

/* Comparisons, logic and rounding are flat between their steps. */
static const struct { const char *name; size_t arity; rule rule; partial partials[2]; } rules[] = {
    {"+", 2, ADD}, {"-", 2, SUBTRACT}, {"*", 2, MULTIPLY}, {"/", 2, DIVIDE}, {"-", 1, NEGATE},
    {"exp", 1, EXP}, {"ifelse", 3, CHOOSE},
#define ONE(name, by_a) {name, 1, TABLED, {by_a}}
#define TWO(name, by_a, by_b) {name, 2, TABLED, {by_a, by_b}}
    TWO("^", d_base, d_exponent), TWO("%%", d_one, d_modulus), ONE("+", d_one), ONE("I", d_one),
    ONE("expm1", d_expm1), ONE("log", d_log), ONE("ln", d_log), ONE("log2", d_log2),
    TWO("log", d_log_in_base, d_log_by_base), ONE("log10", d_log10), ONE("log1p", d_log1p),
    ONE("sqrt", d_sqrt), ONE("sin", d_sin), ONE("cos", d_cos), ONE("tan", d_tan),
    ONE("asin", d_asin), ONE("acos", d_acos), ONE("atan", d_atan), ONE("abs", d_abs),
    TWO("atan2", d_atan2_first, d_atan2_second), ONE("sinh", d_sinh), ONE("cosh", d_cosh),
    ONE("tanh", d_tanh), TWO("pmin", d_first_chosen, d_second_chosen),
    TWO("pmax", d_first_chosen, d_second_chosen),
    {"==", 2, FLAT}, {"!=", 2, FLAT}, {"<", 2, FLAT}, {">", 2, FLAT}, {"<=", 2, FLAT},
    {">=", 2, FLAT}, {"&", 2, FLAT}, {"|", 2, FLAT}, {"!", 1, FLAT}, {"sign", 1, FLAT},
    {"floor", 1, FLAT}, {"ceiling", 1, FLAT}, {"trunc", 1, FLAT}, {"round", 1, FLAT},
    {"round", 2, FLAT}, {"is.na", 1, FLAT}, {"missing", 1, FLAT},
};
/* clang-format on */

static vr_status find_rule(vr_context *ctx, node *n)
{
    for (size_t r = 0; r < VRI_COUNT_OF(rules); r++)
        if (rules[r].arity == n->operation->arity && !strcmp(rules[r].name, n->operation->name)) {
            n->rule = rules[r].rule;
            n->partials = rules[r].partials;
            n->varies = n->varies && n->rule != FLAT;
            return VR_OK;
        }
    n->rule = FLAT;
    return n->varies
               ? vri_fail(ctx, VR_ERROR_FORMULA, "'%s' cannot hold a parameter", n->operation->name)
               : VR_OK;
}

vr_status vri_tape_new(vr_context *ctx, vri_pool *pool, const vri_program *program,
                       size_t parameters, vri_tape *out, const double ***inputs)
{
    if (program->count > VRI_MAX_TAPE)
        return vri_fail(ctx, VR_ERROR_LIMIT, "a model may have at most %d operands and operators",
                        VRI_MAX_TAPE);
    node *nodes = VRI_NEW(ctx, pool, node, program->count);
    size_t *stack = VRI_SCRATCH(ctx, size_t, program->count), height = 0;
    const double **columns = VRI_SCRATCH(ctx, const double *, program->count + 1);
    VRI_ALLOCATED(nodes && stack && columns);
    for (size_t k = 0; k < program->count; k++) {
        const vri_step *step = &program->steps[k];
        node *n = &nodes[k];
        *n = (node){.kind = step->kind, .number = step->number, .operation = step->operation};
        if (step->kind == VRI_STEP_PARAMETER) {
            n->varies = true;
            n->place = step->operand.parameter;
        } else if (step->kind == VRI_STEP_COLUMN) {
            while (columns[n->place] && columns[n->place] != step->operand.values)
                n->place++;
            columns[n->place] = step->operand.values;
        } else if (step->kind == VRI_STEP_OPERATION) {
            for (size_t j = step->operation->arity; j--;) {
                n->operands[j] = stack[--height];
                n->varies |= nodes[n->operands[j]].varies;
            }
            VRI_TRY(find_rule(ctx, n));
        }
        stack[height++] = k;
    }
    *out = (vri_tape){nodes, program->count, parameters, VRI_BEST(ctx, vri_calculate)};
    *inputs = columns;
    return VR_OK;
}

static const double one = 1;

#define EACH_ROW(value)                                                                            \
    for (size_t i = 0; i < rows; i++)                                                              \
    out[i] = (value)

static void apply(const vri_tape *tape, const node *n, const double *values, size_t rows,
                  double *out)
{
    const double *a = values + n->operands[0] * rows, *b = values + n->operands[1] * rows;
    if (n->rule <= NEGATE)
        tape->calculate((vri_arithmetic)n->rule, a, b, rows, out);
    else if (n->operation->one)
        EACH_ROW(n->operation->one(a[i]));
    else if (n->operation->two)
        EACH_ROW(n->operation->two(a[i], b[i]));
    else
        EACH_ROW(n->operation->three(a[i], b[i], values[n->operands[2] * rows + i]));
}

/* From the model's derivative d by a node of value v, that by its operand j. In the chain rule zero
 * wins over infinity, which gives the limit for (x / c)^b at x = 0, or 1 / (1 + exp(800)). */
static void pass_back(const vri_tape *tape, const node *n, size_t j, const double *values,
                      const double *v, const double *d, size_t rows, double *out)
{
    const double *a = values + n->operands[0] * rows, *b = values + n->operands[1] * rows;
    if (n->rule == ADD || (n->rule == SUBTRACT && !j)) {
        memcpy(out, d, rows * sizeof *d);
    } else if (n->rule == SUBTRACT || n->rule == NEGATE) {
        tape->calculate(VRI_NEGATE, d, d, rows, out);
    } else if (n->rule == MULTIPLY || n->rule == EXP) {
        tape->calculate(VRI_CHAIN, d, n->rule == EXP ? v : j ? a : b, rows, out);
    } else if (n->rule == DIVIDE) {
        tape->calculate(j ? VRI_NEGATE : VRI_FILL, j ? v : &one, b, rows, out);
        tape->calculate(VRI_DIVIDE, out, b, rows, out);
        tape->calculate(VRI_CHAIN, d, out, rows, out);
    } else if (n->rule == CHOOSE) {
        EACH_ROW(j == (a[i] != 0 ? 1U : 2U) ? d[i] : 0);
    } else {
        EACH_ROW(n->partials[j](a[i], b[i], v[i]));
        tape->calculate(VRI_CHAIN, d, out, rows, out);
    }
}

/* Each node has one user, so its derivative is set once and needs no sum. */
static void differentiate(const vri_tape *tape, const double *values, size_t rows, double *by_node,
                          double *gradient)
{
    memset(gradient, 0, tape->parameters * rows * sizeof *gradient);
    double *out = by_node + (tape->count - 1) * rows;
    tape->calculate(VRI_FILL, &one, &one, rows, out);
    for (size_t k = tape->count; k--;) {
        const node *n = &tape->nodes[k];
        const double *d = by_node + k * rows;
        if (n->kind == VRI_STEP_PARAMETER && n->varies) {
            out = gradient + n->place * rows;
            tape->calculate(VRI_ADD, out, d, rows, out);
        }
        for (size_t j = 0; n->kind == VRI_STEP_OPERATION && j < n->operation->arity; j++) {
            out = by_node + n->operands[j] * rows;
            if (tape->nodes[n->operands[j]].varies && n->varies)
                pass_back(tape, n, j, values, values + k * rows, d, rows, out);
            else if (tape->nodes[n->operands[j]].varies)
                EACH_ROW(0);
        }
    }
}

const double *vri_tape_evaluate(const vri_tape *tape, const double *parameters,
                                const double *const *inputs, size_t first, size_t rows,
                                double *room, double *gradient)
{
    double *out = room;
    for (size_t k = 0; k < tape->count; k++) {
        const node *n = &tape->nodes[k];
        const double constant = n->kind == VRI_STEP_PARAMETER ? parameters[n->place] : n->number;
        out = room + k * rows;
        if (n->kind == VRI_STEP_OPERATION)
            apply(tape, n, room, rows, out);
        else if (n->kind == VRI_STEP_COLUMN)
            memcpy(out, inputs[n->place] + first, rows * sizeof *out);
        else
            tape->calculate(VRI_FILL, &constant, &constant, rows, out);
    }
    if (gradient)
        differentiate(tape, room, rows, room + tape->count * rows, gradient);
    return out;
}
