/* A forward pass finds the value of every node. A reverse pass then finds the derivative of the
 * whole expression by each node, which is called its adjoint. Both work on many rows at once. */
#include "expression/tape.h"

#include <string.h>

/* The derivative of v = f(a, b) by one operand. */
typedef double (*partial)(double a, double b, double v);

/* How a node is differentiated. Arithmetic comes first, and has vector loops of its own. */
typedef enum rule {
    ADD = VRI_ADD,
    SUBTRACT = VRI_SUBTRACT,
    MULTIPLY = VRI_MULTIPLY,
    DIVIDE = VRI_DIVIDE,
    NEGATE = VRI_NEGATE,
    EXP,
    CHOOSE,
    TABLED, /* by its partials */
    FLAT    /* its derivative is 0 wherever it has one */
} rule;

typedef struct vri_tape_node {
    vri_step_kind kind;
    rule rule;
    bool varies; /* with the parameters */
    double number;
    size_t place; /* among the parameters or inputs */
    size_t operands[VRI_MAX_ARITY];
    const vri_operation *operation;
    const partial *partials;
} node;

/* The rules */

/* The derivative of a^b by a. It is b v / a, which saves a power, unless v has left the range. */
static double d_base(double a, double b, double v)
{
    if (b == 0)
        return 0;
    if (b == 2)
        return 2 * a;
    return isnormal(v) ? b * v / a : b * pow(a, b - 1);
}

/* clang-format off */
#define UNUSED __attribute__((unused))
#define PARTIAL(name, result) \
    static double name(UNUSED double a, UNUSED double b, UNUSED double v) { return result; }

PARTIAL(d_one, 1)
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

typedef struct operation_rule {
    const char *name;
    size_t arity;
    rule rule;
    partial partials[2];
} operation_rule;

#define RULE(word, count, kind) {.name = (word), .arity = (count), .rule = (kind)}
#define ONE(word, by_a) {.name = (word), .arity = 1, .rule = TABLED, .partials = {by_a}}
#define TWO(word, by_a, by_b) {.name = (word), .arity = 2, .rule = TABLED, .partials = {by_a, by_b}}

static const operation_rule rules[] = {
    RULE("+", 2, ADD), RULE("-", 2, SUBTRACT), RULE("*", 2, MULTIPLY), RULE("/", 2, DIVIDE),
    RULE("-", 1, NEGATE), RULE("exp", 1, EXP), RULE("ifelse", 3, CHOOSE),

    TWO("^", d_base, d_exponent), TWO("%%", d_one, d_modulus),
    ONE("+", d_one), ONE("I", d_one), ONE("abs", d_abs), ONE("sqrt", d_sqrt),
    TWO("pmin", d_first_chosen, d_second_chosen), TWO("pmax", d_first_chosen, d_second_chosen),

    ONE("expm1", d_expm1), ONE("log", d_log), ONE("ln", d_log),
    TWO("log", d_log_in_base, d_log_by_base),
    ONE("log2", d_log2), ONE("log10", d_log10), ONE("log1p", d_log1p),

    ONE("sin", d_sin), ONE("cos", d_cos), ONE("tan", d_tan),
    ONE("asin", d_asin), ONE("acos", d_acos), ONE("atan", d_atan),
    TWO("atan2", d_atan2_first, d_atan2_second),
    ONE("sinh", d_sinh), ONE("cosh", d_cosh), ONE("tanh", d_tanh),

    /* Comparisons, logic and rounding are flat between their steps. */
    RULE("==", 2, FLAT), RULE("!=", 2, FLAT),
    RULE("<", 2, FLAT), RULE(">", 2, FLAT), RULE("<=", 2, FLAT), RULE(">=", 2, FLAT),
    RULE("&", 2, FLAT), RULE("|", 2, FLAT), RULE("!", 1, FLAT),
    RULE("sign", 1, FLAT), RULE("floor", 1, FLAT), RULE("ceiling", 1, FLAT), RULE("trunc", 1, FLAT),
    RULE("round", 1, FLAT), RULE("round", 2, FLAT),
    RULE("is.na", 1, FLAT), RULE("missing", 1, FLAT),
};
/* clang-format on */

/* Recording */

/* An operation that has no rule, such as year(), may be used only on the data. */
static vr_status find_rule(vr_context *ctx, node *n)
{
    const vri_operation *operation = n->operation;

    for (size_t r = 0; r < VRI_COUNT_OF(rules); r++) {
        if (rules[r].arity != operation->arity || strcmp(rules[r].name, operation->name) != 0)
            continue;

        n->rule = rules[r].rule;
        n->partials = rules[r].partials;
        n->varies = n->varies && n->rule != FLAT;
        return VR_OK;
    }

    if (n->varies)
        return vri_fail(ctx, VR_ERROR_FORMULA, "'%s' cannot hold a parameter", operation->name);
    n->rule = FLAT;
    return VR_OK;
}

/* The place of a column in a list that ends in NULL, to which it is added if it is new. */
static size_t place_among(const double **columns, const double *column)
{
    size_t place = 0;
    while (columns[place] && columns[place] != column)
        place++;

    columns[place] = column;
    return place;
}

vr_status vri_tape_new(vr_context *ctx, vri_pool *pool, const vri_program *program,
                       size_t parameters, vri_tape *out, const double ***inputs)
{
    if (program->count > VRI_MAX_TAPE)
        return vri_fail(ctx, VR_ERROR_LIMIT, "a model may have at most %d operands and operators",
                        VRI_MAX_TAPE);

    node *nodes = VRI_NEW(ctx, pool, node, program->count);
    size_t *stack = VRI_SCRATCH(ctx, size_t, program->count);
    const double **columns = VRI_SCRATCH(ctx, const double *, program->count + 1);
    VRI_ALLOCATED(nodes && stack && columns);

    /* Run the program on a stack of nodes in place of values. */
    size_t height = 0;
    for (size_t k = 0; k < program->count; k++) {
        const vri_step *step = &program->steps[k];
        node *n = &nodes[k];
        *n = (node){.kind = step->kind, .number = step->number, .operation = step->operation};

        if (step->kind == VRI_STEP_PARAMETER) {
            n->varies = true;
            n->place = step->operand.parameter;
        } else if (step->kind == VRI_STEP_COLUMN) {
            n->place = place_among(columns, step->operand.values);
        } else if (step->kind == VRI_STEP_OPERATION) {
            height -= step->operation->arity;
            for (size_t j = 0; j < step->operation->arity; j++) {
                n->operands[j] = stack[height + j];
                n->varies = n->varies || nodes[n->operands[j]].varies;
            }
            VRI_TRY(find_rule(ctx, n));
        }
        stack[height++] = k;
    }

    *out = (vri_tape){
        .nodes = nodes,
        .count = program->count,
        .parameters = parameters,
        .calculate = VRI_BEST(ctx, vri_calculate),
    };
    *inputs = columns;
    return VR_OK;
}

/* Playing back */

/* One evaluation. Each array has a run of `rows` numbers for each node in turn. */
typedef struct pass {
    const vri_tape *tape;
    size_t rows;
    double *values;
    double *adjoints;
} pass;

static double *values_of(const pass *p, size_t k)
{
    return p->values + k * p->rows;
}

static double *adjoints_of(const pass *p, size_t k)
{
    return p->adjoints + k * p->rows;
}

static void fill(const pass *p, double constant, double *out)
{
    p->tape->calculate(VRI_FILL, &constant, &constant, p->rows, out);
}

/* Finds the values of node k, which is an operation. */
static void apply(const pass *p, size_t k)
{
    const node *n = &p->tape->nodes[k];
    const vri_operation *operation = n->operation;
    const size_t rows = p->rows;
    const double *a = values_of(p, n->operands[0]);
    const double *b = values_of(p, n->operands[1]);
    double *out = values_of(p, k);

    const bool is_arithmetic = n->rule <= NEGATE;
    if (is_arithmetic) {
        p->tape->calculate((vri_arithmetic)n->rule, a, b, rows, out);
    } else if (operation->one) {
        for (size_t i = 0; i < rows; i++)
            out[i] = operation->one(a[i]);
    } else if (operation->two) {
        for (size_t i = 0; i < rows; i++)
            out[i] = operation->two(a[i], b[i]);
    } else {
        const double *c = values_of(p, n->operands[2]);
        for (size_t i = 0; i < rows; i++)
            out[i] = operation->three(a[i], b[i], c[i]);
    }
}

/* From the adjoint of node k, whose value is v = f(a, b), finds that of its operand j. In the chain
 * rule zero wins over infinity, which gives the limit for (x / c)^b at x = 0, or for
 * 1 / (1 + exp(800)). */
static void pass_back(const pass *p, size_t k, size_t j)
{
    const vri_tape *tape = p->tape;
    const node *n = &tape->nodes[k];
    const size_t rows = p->rows;
    const double *a = values_of(p, n->operands[0]);
    const double *b = values_of(p, n->operands[1]);
    const double *v = values_of(p, k);
    const double *adjoint = adjoints_of(p, k);
    double *out = adjoints_of(p, n->operands[j]);

    if (n->rule == ADD || (n->rule == SUBTRACT && j == 0)) {
        memcpy(out, adjoint, rows * sizeof *out);
    } else if (n->rule == SUBTRACT || n->rule == NEGATE) {
        tape->calculate(VRI_NEGATE, adjoint, adjoint, rows, out);
    } else if (n->rule == MULTIPLY) {
        tape->calculate(VRI_CHAIN, adjoint, j == 0 ? b : a, rows, out);
    } else if (n->rule == EXP) {
        tape->calculate(VRI_CHAIN, adjoint, v, rows, out);
    } else if (n->rule == DIVIDE) {
        /* The partials are 1 / b and -v / b. */
        if (j == 0)
            fill(p, 1, out);
        else
            tape->calculate(VRI_NEGATE, v, v, rows, out);
        tape->calculate(VRI_DIVIDE, out, b, rows, out);
        tape->calculate(VRI_CHAIN, adjoint, out, rows, out);
    } else if (n->rule == CHOOSE) {
        for (size_t i = 0; i < rows; i++) {
            const size_t chosen = a[i] != 0 ? 1 : 2;
            out[i] = j == chosen ? adjoint[i] : 0;
        }
    } else {
        for (size_t i = 0; i < rows; i++)
            out[i] = n->partials[j](a[i], b[i], v[i]);
        tape->calculate(VRI_CHAIN, adjoint, out, rows, out);
    }
}

/* Sets the adjoints of those operands of node k that depend on a parameter. */
static void pass_to_operands(const pass *p, size_t k)
{
    const node *n = &p->tape->nodes[k];

    for (size_t j = 0; j < n->operation->arity; j++) {
        if (!p->tape->nodes[n->operands[j]].varies)
            continue;

        if (n->varies)
            pass_back(p, k, j);
        else
            fill(p, 0, adjoints_of(p, n->operands[j]));
    }
}

/* Each node has one user, so its adjoint is set once. Only a parameter, which may be named in
 * several nodes, needs a sum. */
static void differentiate(const pass *p, double *gradient)
{
    const vri_tape *tape = p->tape;
    memset(gradient, 0, tape->parameters * p->rows * sizeof *gradient);
    fill(p, 1, adjoints_of(p, tape->count - 1));

    for (size_t k = tape->count; k-- > 0;) {
        const node *n = &tape->nodes[k];

        if (n->kind == VRI_STEP_OPERATION) {
            pass_to_operands(p, k);
        } else if (n->kind == VRI_STEP_PARAMETER) {
            double *sum = gradient + n->place * p->rows;
            tape->calculate(VRI_ADD, sum, adjoints_of(p, k), p->rows, sum);
        }
    }
}

const double *vri_tape_evaluate(const vri_tape *tape, const double *parameters,
                                const double *const *inputs, size_t first, size_t rows,
                                double *room, double *gradient)
{
    const pass p = {
        .tape = tape,
        .rows = rows,
        .values = room,
        .adjoints = room + tape->count * rows,
    };

    for (size_t k = 0; k < tape->count; k++) {
        const node *n = &tape->nodes[k];
        double *out = values_of(&p, k);

        if (n->kind == VRI_STEP_OPERATION)
            apply(&p, k);
        else if (n->kind == VRI_STEP_COLUMN)
            memcpy(out, inputs[n->place] + first, rows * sizeof *out);
        else if (n->kind == VRI_STEP_PARAMETER)
            fill(&p, parameters[n->place], out);
        else
            fill(&p, n->number, out);
    }

    if (gradient)
        differentiate(&p, gradient);
    return values_of(&p, tape->count - 1);
}
