/* Turning syntax into a program. The nodes are walked as a stack machine would run them, but each
 * value on the stack is the run of steps that will give it. What cannot be done a block at a time
 * (text, lags and summaries) is worked out here, and becomes a column or a number. */
#include <string.h>

#include "expression/dates.h"

typedef struct binder {
    vr_context *ctx;
    const vri_syntax *syntax;
    const vri_scope *scope;
    vri_program *out;
    size_t *starts; /* for each value on the stack, the first of the steps that give it */
    size_t height;
} binder;

/* The stack */

/* Replaces the top `arity` values by the result of one step. An operation keeps their steps, and
 * any other step takes their place. */
static void push(binder *b, size_t arity, vri_step step)
{
    vri_program *program = b->out;

    b->height -= arity;
    if (!arity)
        b->starts[b->height] = program->count;
    else if (step.kind != VRI_STEP_OPERATION)
        program->count = b->starts[b->height];

    program->steps[program->count++] = step;
    b->height++;
    program->depth = vri_max_size(program->depth, b->height);
}

static vri_step number_step(double number)
{
    return (vri_step){.kind = VRI_STEP_NUMBER, .number = number};
}

static vri_step column_step(const double *values)
{
    return (vri_step){.kind = VRI_STEP_COLUMN, .operand = {.name = "", .values = values}};
}

static vri_step operation_step(const vri_operation *operation)
{
    return (vri_step){.kind = VRI_STEP_OPERATION, .operation = operation};
}

/* Quoted text is a missing number whose operand has the text as its name. */
static vri_step literal_step(const char *text)
{
    return (vri_step){
        .kind = VRI_STEP_NUMBER,
        .number = NAN,
        .operand = {.name = text, .is_text = true},
    };
}

/* The k-th of the top `arity` values, as a program of its own. */
static vri_program argument(const binder *b, size_t arity, size_t k)
{
    const size_t place = b->height - arity + k;
    const size_t start = b->starts[place];
    const size_t end = k + 1 < arity ? b->starts[place + 1] : b->out->count;

    return (vri_program){
        .steps = b->out->steps + start,
        .count = end - start,
        .depth = b->out->depth,
    };
}

/* Of the first of the top `arity` values. */
static vri_meaning meaning_of(const binder *b, size_t arity)
{
    const vri_program value = argument(b, arity, 0);
    return vri_program_meaning(&value);
}

/* Names */

/* Dates as midnights, or midnights as dates, which is how pandas holds them. Any other time of day
 * leaves the operand as it was. */
static vr_status convert_dates(const binder *b, vri_operand *operand)
{
    const bool to_days = operand->meaning == VRI_DATE_TIME;
    double *values = VRI_SCRATCH(b->ctx, double, b->scope->rows);
    VRI_ALLOCATED(values);

    for (size_t row = 0; row < b->scope->rows; row++) {
        const double x = operand->values[row];
        const bool has_time_of_day = to_days && fabs(fmod(x, VRI_SECONDS_IN_DAY)) > 0;
        if (has_time_of_day)
            return VR_OK;

        values[row] = to_days ? x / VRI_SECONDS_IN_DAY : x * VRI_SECONDS_IN_DAY;
    }

    *operand = (vri_operand){
        .name = operand->name,
        .values = values,
        .meaning = to_days ? VRI_DATE : VRI_DATE_TIME,
    };
    return VR_OK;
}

/* Records the meaning of the next name, and holds new rows to the one that it had in the fit: days
 * taken for seconds would give wrong predictions. Plain numbers are taken to be in the units of the
 * fit, as a caller's arrays have no meaning. */
static vr_status keep_meaning(const binder *b, vri_operand *operand)
{
    static const char *const words[] = {"plain numbers", "dates", "times", "dates with times"};
    char *meanings = b->out->binding.meanings;
    const size_t place = strlen(meanings);

    const char *fitted = b->scope->fitted ? b->scope->fitted->meanings : "";
    const size_t in_fit = place < strlen(fitted) ? (size_t)(fitted[place] - '0') : operand->meaning;

    const bool is_convertible = (in_fit == VRI_DATE && operand->meaning == VRI_DATE_TIME) ||
                                (in_fit == VRI_DATE_TIME && operand->meaning == VRI_DATE);
    if (operand->values && is_convertible)
        VRI_TRY(convert_dates(b, operand));
    meanings[place] = (char)('0' + operand->meaning);

    const bool conflicts = operand->meaning != VRI_PLAIN_NUMBER && operand->meaning != in_fit;
    if (conflicts && in_fit < VRI_COUNT_OF(words))
        return vri_fail(b->ctx, VR_ERROR_DATA, "'%.120s' holds %s, but the model was fitted to %s",
                        operand->name, words[operand->meaning], words[in_fit]);
    return VR_OK;
}

/* NULL unless the name is that of a constant. */
static const vri_label *find_constant(const char *name)
{
    static const vri_label constants[] = {
        {M_PI, "pi"}, {1, "TRUE"}, {0, "FALSE"}, {NAN, "NA"}, {INFINITY, "Inf"}};

    for (size_t i = 0; i < VRI_COUNT_OF(constants); i++)
        if (!strcmp(name, constants[i].text))
            return &constants[i];
    return NULL;
}

static vr_status bind_name(binder *b, const char *name)
{
    vri_step step = {.number = NAN};
    const vr_status status = b->scope->find(b->ctx, b->scope, name, &step.operand);

    /* A variable hides a constant only if it has exactly that name, in the same letter case. */
    const bool is_unknown = status == VR_ERROR_FORMULA;
    const bool is_inexact = status == VR_OK && strcmp(step.operand.name, name) != 0;
    const vri_label *constant = is_unknown || is_inexact ? find_constant(name) : NULL;
    if (constant) {
        push(b, 0, number_step(constant->value));
        return VR_OK;
    }
    VRI_TRY(status);

    step.kind = step.operand.values ? VRI_STEP_COLUMN : VRI_STEP_PARAMETER;
    VRI_TRY(keep_meaning(b, &step.operand));
    push(b, 0, step);
    return VR_OK;
}

/* Text */

/* Text is always a single step: a column or a literal. NULL if the value is not text. */
static vri_step *text_of(vri_program value)
{
    return value.count == 1 && value.steps->operand.is_text ? value.steps : NULL;
}

/* NULL where it is missing. */
static const char *text_at(const vri_step *step, size_t row)
{
    const vri_operand *text = &step->operand;
    if (!text->values)
        return text->name;

    const double code = text->values[row];
    return isnan(code) ? NULL : text->texts[(size_t)code];
}

/* A literal that is a value label of the other side stands for the value. */
static void resolve_label(vri_step *literal, vri_program other)
{
    const vri_operand *column = vri_program_column(&other);
    if (!literal || literal->operand.values || !column)
        return;

    for (size_t i = 0; i < column->label_count; i++) {
        const vri_label *label = &column->labels[i];
        if (strcmp(label->text, literal->operand.name) != 0)
            continue;

        if (column->is_text)
            literal->operand.name = column->texts[(size_t)label->value];
        else
            *literal = number_step(label->value);
        return;
    }
}

static vr_status find_category(const binder *b, const vri_operand *ordered, const char *text,
                               size_t *place)
{
    *place = vri_string_set_find(ordered->order, vri_span_of(text));
    if (*place == VRI_NOT_FOUND)
        return vri_fail(b->ctx, VR_ERROR_DATA, "'%.120s' has no category '%.120s'", ordered->name,
                        text);
    return VR_OK;
}

/* Texts compare by their bytes, unless a side has categories in an order of its own. */
static vr_status compare_texts(binder *b, const vri_operation *comparison, const vri_step *left,
                               const vri_step *right)
{
    double *results = VRI_SCRATCH(b->ctx, double, b->scope->rows);
    VRI_ALLOCATED(results);

    const vri_operand *ordered = left->operand.order ? &left->operand : &right->operand;
    const bool by_category = ordered->order && strpbrk(comparison->name, "<>");

    for (size_t row = 0; row < b->scope->rows; row++) {
        const char *x = text_at(left, row);
        const char *y = text_at(right, row);
        if (!x || !y) {
            results[row] = NAN;
            continue;
        }

        int order = strcmp(x, y);
        if (order != 0 && by_category) {
            size_t x_place;
            size_t y_place;
            VRI_TRY(find_category(b, ordered, x, &x_place));
            VRI_TRY(find_category(b, ordered, y, &y_place));
            order = x_place < y_place ? -1 : 1;
        }
        results[row] = comparison->two(order, 0);
    }

    push(b, 2, column_step(results));
    return VR_OK;
}

/* Fails if any operand of the node is text. */
static vr_status refuse_text(const binder *b, const vri_node *node)
{
    for (size_t k = 0; k < node->arity; k++) {
        const vri_step *text = text_of(argument(b, node->arity, k));
        if (text)
            return vri_fail(b->ctx, VR_ERROR_FORMULA, "'%.120s' is text, but '%.*s' needs numbers",
                            text->operand.name, VRI_QUOTED(node->source));
    }
    return VR_OK;
}

/* Operations on one row at a time */

enum { STEPS_OF_DIVISION = 2 };

/* Calendar functions work on days, and a date-time is in seconds. */
static vr_status push_division_into_days(binder *b)
{
    const vri_operation *divide;
    VRI_TRY(vri_operation_find(b->ctx, "/", 2, &divide));

    push(b, 0, number_step(VRI_SECONDS_IN_DAY));
    push(b, 2, operation_step(divide));
    return VR_OK;
}

static bool is_comparison(const vri_node *node)
{
    return node->kind == VRI_NODE_OPERATOR && node->arity == 2 && strchr("=!<>", *node->word);
}

static bool accepts_text(const vri_operation *operation)
{
    return !strcmp(operation->name, "is.na") || !strcmp(operation->name, "missing");
}

static vr_status bind_operation(binder *b, const vri_node *node)
{
    if (node->kind == VRI_NODE_OPERATOR && strchr("~:", *node->word))
        return vri_fail_at(b->ctx, b->syntax->text, node->source.start,
                           "'~' and ':' have no meaning inside an expression");

    const vri_operation *operation;
    VRI_TRY(vri_operation_find(b->ctx, node->word, node->arity, &operation));

    if (is_comparison(node)) {
        const vri_program left = argument(b, 2, 0);
        const vri_program right = argument(b, 2, 1);
        resolve_label(text_of(left), right);
        resolve_label(text_of(right), left);

        if (text_of(left) && text_of(right))
            return compare_texts(b, operation, left.steps, right.steps);
    }

    vri_program operands[VRI_MAX_ARITY];
    for (size_t k = 0; k < node->arity; k++)
        operands[k] = argument(b, node->arity, k);

    /* Quoted dates become numbers here, so text is refused only afterwards. */
    vri_step step = operation_step(operation);
    VRI_TRY(vri_resolve_dates(b->ctx, node, operation, operands, &step.operand.meaning));
    if (!accepts_text(operation))
        VRI_TRY(refuse_text(b, node));

    if (vri_takes_days(operation) && meaning_of(b, 1) == VRI_DATE_TIME)
        VRI_TRY(push_division_into_days(b));
    push(b, node->arity, step);
    return VR_OK;
}

/* Functions that look across rows */

/* The first argument of such a function, in every row. */
static vr_status whole_column(const binder *b, const vri_node *node, const double **values)
{
    VRI_TRY(refuse_text(b, node));

    const vri_program value = argument(b, node->arity, 0);
    for (size_t i = 0; i < value.count; i++)
        if (value.steps[i].kind == VRI_STEP_PARAMETER)
            return vri_fail(b->ctx, VR_ERROR_FORMULA, "'%.*s' cannot hold a parameter",
                            VRI_QUOTED(node->source));

    VRI_TRY(vri_evaluate_all(b->ctx, &value, NULL, b->scope->rows, values));

    for (size_t row = 0; row < b->scope->rows; row++) {
        const double x = (*values)[row];
        const bool is_undefined = isnan(x) && !vri_reads_missing_value(&value, row);

        if (is_undefined || isinf(x))
            return vri_fail(b->ctx, VR_ERROR_DATA,
                            "the argument of '%.*s' is undefined or infinite in row %zu",
                            VRI_QUOTED(node->source), row + 1);
    }
    return VR_OK;
}

/* The k of lag(x, k) or diff(x, k). */
static vr_status read_distance(const binder *b, const vri_node *node, double *distance)
{
    *distance = 1;
    if (node->arity == 2) {
        const vri_program given = argument(b, 2, 1);
        const bool is_number = given.count == 1 && given.steps->kind == VRI_STEP_NUMBER;
        *distance = is_number ? given.steps->number : NAN;
    }

    const bool is_whole = *distance >= 1 && *distance == floor(*distance);
    if (node->arity > 2 || !is_whole)
        return vri_fail(b->ctx, VR_ERROR_FORMULA,
                        "'%.*s' takes a variable and then, if not 1, a whole number of rows",
                        VRI_QUOTED(node->source));
    return VR_OK;
}

/* Gives each row the x of the row `distance` above it, if there is one. */
static vr_status lag_by_row(const binder *b, const double *x, double distance, double *lagged)
{
    const vri_scope *scope = b->scope;
    if (scope->check_steps)
        VRI_TRY(scope->check_steps(b->ctx, scope->source));

    const size_t shift = (size_t)fmin(distance, (double)scope->rows);
    for (size_t row = shift; row < scope->rows; row++)
        lagged[row] = x[row - shift];
    return VR_OK;
}

/* Gives each row the x of the row `distance` steps before it in time, if there is one. */
static vr_status lag_by_time(const binder *b, const double *x, double distance, double *lagged)
{
    vri_time_order order;
    VRI_TRY(b->scope->order_in_time(b->ctx, b->scope->timing, &order));

    size_t earlier = 0;
    for (size_t k = 0; k < order.count; k++) {
        while (order.steps[k] - order.steps[earlier] > distance)
            earlier++;
        if (order.steps[k] - order.steps[earlier] == distance)
            lagged[order.rows[k]] = x[order.rows[earlier]];
    }
    return VR_OK;
}

/* lag() and diff() become columns of their own, missing where there is no earlier value. */
static vr_status bind_lag(binder *b, const vri_node *node)
{
    const size_t rows = b->scope->rows;
    double distance;
    const double *x;
    VRI_TRY(read_distance(b, node, &distance));
    VRI_TRY(whole_column(b, node, &x));

    double *values = VRI_SCRATCH(b->ctx, double, rows);
    VRI_ALLOCATED(values);
    for (size_t row = 0; row < rows; row++)
        values[row] = NAN;

    if (b->scope->order_in_time)
        VRI_TRY(lag_by_time(b, x, distance, values));
    else
        VRI_TRY(lag_by_row(b, x, distance, values));

    vri_step step = column_step(values);
    if (!strcmp(node->word, "diff")) {
        for (size_t row = 0; row < rows; row++)
            values[row] = x[row] - values[row];
    } else {
        step.operand.meaning = meaning_of(b, node->arity);
    }

    push(b, node->arity, step);
    return VR_OK;
}

/* The mean of (x - centre)^power, for a power of 1 or 2, over the rows that have a value. `count`
 * gets the sum of their frequencies. */
static double moment(const vri_scope *scope, const double *x, double centre, int power,
                     double *count)
{
    vri_dd sum = vri_dd_of(0);
    *count = 0;

    for (size_t row = 0; row < scope->rows; row++) {
        const double frequency = scope->frequencies ? scope->frequencies[row] : 1;
        const double deviation = x[row] - centre;
        if (isnan(deviation) || !(frequency > 0))
            continue;

        const double term = power == 2 ? deviation * deviation : deviation;
        sum = vri_dd_add(sum, vri_two_product(term, frequency));
        *count += frequency;
    }
    return vri_dd_div(sum, vri_dd_of(*count)).hi;
}

static bool is_sd(const vri_node *node)
{
    return !strcmp(node->word, "sd");
}

/* The value of mean() or sd(): in new rows, the one that it had in the fit. */
static vr_status find_summary(const binder *b, const vri_node *node, double *value)
{
    const vri_binding *fitted = b->scope->fitted;
    if (fitted) {
        const size_t place = b->out->binding.summary_count;
        if (place >= fitted->summary_count)
            return vri_fail(b->ctx, VR_ERROR_FILE, "the model lacks the value of %s()", node->word);

        *value = fitted->summaries[place];
        return VR_OK;
    }

    const double *x;
    VRI_TRY(whole_column(b, node, &x));

    double n;
    const double mean = moment(b->scope, x, 0, 1, &n);
    if (!is_sd(node)) {
        *value = mean;
        return VR_OK;
    }

    const double mean_square = moment(b->scope, x, mean, 2, &n);
    *value = sqrt(mean_square * n / (n - 1));
    return VR_OK;
}

/* mean() and sd() become numbers, which the binding remembers. */
static vr_status bind_summary(binder *b, const vri_node *node)
{
    vri_binding *binding = &b->out->binding;
    VRI_TRY(VRI_GROW(b->ctx, &b->ctx->scratch, binding->summaries, binding->summary_count + 1));

    double value;
    VRI_TRY(find_summary(b, node, &value));
    binding->summaries[binding->summary_count++] = value;

    vri_step step = number_step(value);
    step.operand.meaning = is_sd(node) ? VRI_PLAIN_NUMBER : meaning_of(b, 1);
    push(b, 1, step);
    return VR_OK;
}

static bool is_lag(const vri_node *node)
{
    return !strcmp(node->word, "lag") || !strcmp(node->word, "diff");
}

bool vri_looks_across_rows(const vri_node *node)
{
    return node->kind == VRI_NODE_CALL &&
           (is_lag(node) || vri_node_is(node, "mean", 1) || vri_node_is(node, "sd", 1));
}

/* The whole expression */

static vr_status bind_node(binder *b, const vri_node *node)
{
    switch (node->kind) {
    case VRI_NODE_NUMBER:
        push(b, 0, number_step(node->number));
        return VR_OK;
    case VRI_NODE_TEXT:
        push(b, 0, literal_step(node->word));
        return VR_OK;
    case VRI_NODE_NAME:
        return bind_name(b, node->word);
    case VRI_NODE_DOT:
        return vri_fail_at(b->ctx, b->syntax->text, node->source.start,
                           "'.' has no meaning inside an expression");
    default:
        if (vri_looks_across_rows(node))
            return is_lag(node) ? bind_lag(b, node) : bind_summary(b, node);
        return bind_operation(b, node);
    }
}

vr_status vri_bind(vr_context *ctx, const vri_syntax *syntax, size_t node, const vri_scope *scope,
                   vri_program *out)
{
    const size_t first = syntax->nodes[node].first;
    const size_t node_count = node - first + 1;

    /* Each node makes a step, and any call may need push_division_into_days() too. */
    size_t most_steps = node_count;
    for (size_t i = first; i <= node; i++)
        if (syntax->nodes[i].kind == VRI_NODE_CALL)
            most_steps += STEPS_OF_DIVISION;

    *out = (vri_program){
        .steps = VRI_SCRATCH(ctx, vri_step, most_steps),
        .binding.meanings = VRI_SCRATCH(ctx, char, node_count + 1),
    };
    binder b = {
        .ctx = ctx,
        .syntax = syntax,
        .scope = scope,
        .out = out,
        .starts = VRI_SCRATCH(ctx, size_t, node_count),
    };
    VRI_ALLOCATED(out->steps && out->binding.meanings && b.starts);

    for (size_t i = first; i <= node; i++)
        VRI_TRY(bind_node(&b, &syntax->nodes[i]));

    const bool is_only_a_literal = text_of(*out) && !vri_program_column(out);
    if (is_only_a_literal)
        return vri_fail(ctx, VR_ERROR_FORMULA,
                        "%.*s is quoted text; to name a variable, put it in `backticks`",
                        VRI_QUOTED(syntax->nodes[node].source));
    return VR_OK;
}

vr_status vri_binding_copy(vr_context *ctx, vri_pool *pool, const vri_binding *binding,
                           vri_binding *out)
{
    *out = (vri_binding){
        .summaries = VRI_COPY(ctx, pool, binding->summaries, binding->summary_count),
        .summary_count = binding->summary_count,
        .meanings = vri_text_copy(ctx, pool, binding->meanings ? binding->meanings : ""),
    };
    return out->summaries && out->meanings ? VR_OK : VR_ERROR_MEMORY;
}
