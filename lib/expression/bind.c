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

/* Replaces the top `arity` values by the result of one step. */
static void push(binder *b, size_t arity, vri_step step)
{
    vri_program *p = b->out;
    b->height -= arity;
    if (!arity)
        b->starts[b->height] = p->count;
    else if (step.kind != VRI_STEP_OPERATION)
        p->count = b->starts[b->height];
    p->steps[p->count++] = step;
    p->depth = vri_max_size(p->depth, ++b->height);
}

static vri_step number_step(double number)
{
    return (vri_step){.kind = VRI_STEP_NUMBER, .number = number};
}

static vri_step column_step(const double *values)
{
    return (vri_step){.kind = VRI_STEP_COLUMN, .operand = {.name = "", .values = values}};
}

/* The k-th of the top `arity` values, as a program of its own. */
static vri_program argument(const binder *b, size_t arity, size_t k)
{
    const size_t at = b->height - arity + k, start = b->starts[at];
    const size_t end = k + 1 < arity ? b->starts[at + 1] : b->out->count;
    return (vri_program){b->out->steps + start, end - start, b->out->depth};
}

/* Of the first of the top `arity` values. */
static vri_meaning meaning_of(const binder *b, size_t arity)
{
    const vri_program value = argument(b, arity, 0);
    return vri_program_meaning(&value);
}

/* Text is always a single step: a column, or a literal whose operand has only a name. */
static vri_step *text_of(vri_program value)
{
    return value.count == 1 && value.steps->operand.is_text ? value.steps : NULL;
}

/* Dates as midnights, or midnights as dates, which is how pandas holds them. Any other time of day
 * leaves the operand as it was. */
static vr_status convert_dates(const binder *b, vri_operand *operand)
{
    const bool to_days = operand->meaning == VRI_DATE_TIME;
    double *values = VRI_SCRATCH(b->ctx, double, b->scope->rows);
    VRI_ALLOCATED(values);
    for (size_t row = 0; row < b->scope->rows; row++) {
        const double x = operand->values[row];
        if (to_days && fabs(fmod(x, VRI_SECONDS_IN_DAY)) > 0)
            return VR_OK;
        values[row] = to_days ? x / VRI_SECONDS_IN_DAY : x * VRI_SECONDS_IN_DAY;
    }
    *operand = (vri_operand){operand->name, values, .meaning = to_days ? VRI_DATE : VRI_DATE_TIME};
    return VR_OK;
}

/* Days taken for seconds would give wrong predictions. Plain numbers are taken to be in the units
 * of the fit, as a caller's arrays have no meaning. */
static vr_status keep_meaning(const binder *b, vri_operand *operand)
{
    static const char *const words[] = {"plain numbers", "dates", "times", "dates with times"};
    char *meanings = b->out->binding.meanings;
    const size_t k = strlen(meanings);
    const char *fitted = b->scope->fitted ? b->scope->fitted->meanings : "";
    const size_t was = k < strlen(fitted) ? (size_t)(fitted[k] - '0') : operand->meaning;
    if (operand->values && ((was == VRI_DATE && operand->meaning == VRI_DATE_TIME) ||
                            (was == VRI_DATE_TIME && operand->meaning == VRI_DATE)))
        VRI_TRY(convert_dates(b, operand));
    meanings[k] = (char)('0' + operand->meaning);
    if (operand->meaning && operand->meaning != was && was < VRI_COUNT_OF(words))
        return vri_fail(b->ctx, VR_ERROR_DATA, "'%.120s' holds %s, but the model was fitted to %s",
                        operand->name, words[operand->meaning], words[was]);
    return VR_OK;
}

/* A variable hides a constant only if it has exactly that name. */
static vr_status bind_name(binder *b, const char *name)
{
    static const vri_label constants[] = {
        {M_PI, "pi"}, {1, "TRUE"}, {0, "FALSE"}, {NAN, "NA"}, {INFINITY, "Inf"}};
    vri_step step = {.number = NAN};
    const vr_status status = b->scope->find(b->ctx, b->scope, name, &step.operand);
    const bool unclaimed =
        status == VR_ERROR_FORMULA || (status == VR_OK && strcmp(step.operand.name, name) != 0);
    for (size_t i = 0; unclaimed && i < VRI_COUNT_OF(constants); i++)
        if (!strcmp(name, constants[i].text)) {
            push(b, 0, number_step(constants[i].value));
            return VR_OK;
        }
    VRI_TRY(status);
    step.kind = step.operand.values ? VRI_STEP_COLUMN : VRI_STEP_PARAMETER;
    VRI_TRY(keep_meaning(b, &step.operand));
    push(b, 0, step);
    return VR_OK;
}

static const char *text_at(const vri_step *step, size_t row)
{
    const vri_operand *text = &step->operand;
    if (!text->values)
        return text->name;
    return isnan(text->values[row]) ? NULL : text->texts[(size_t)text->values[row]];
}

/* A literal that is a value label of the other side stands for the value. */
static void resolve_label(vri_step *literal, vri_program other)
{
    const vri_operand *column = vri_program_column(&other);
    if (!literal || literal->operand.values || !column)
        return;
    for (size_t i = 0; i < column->label_count; i++)
        if (!strcmp(column->labels[i].text, literal->operand.name)) {
            if (column->is_text)
                literal->operand.name = column->texts[(size_t)column->labels[i].value];
            else
                *literal = number_step(column->labels[i].value);
            return;
        }
}

static vr_status compare_texts(binder *b, const vri_operation *comparison, const vri_step *left,
                               const vri_step *right)
{
    double *results = VRI_SCRATCH(b->ctx, double, b->scope->rows);
    VRI_ALLOCATED(results);
    const vri_operand *ordered = left->operand.order ? &left->operand : &right->operand;
    const bool by_place = ordered->order && strpbrk(comparison->name, "<>");
    for (size_t row = 0; row < b->scope->rows; row++) {
        const char *x = text_at(left, row), *y = text_at(right, row);
        int order = x && y ? strcmp(x, y) : 0;
        if (order && by_place) {
            const size_t i = vri_string_set_find(ordered->order, vri_span_of(x));
            const size_t j = vri_string_set_find(ordered->order, vri_span_of(y));
            if (i == VRI_NOT_FOUND || j == VRI_NOT_FOUND)
                return vri_fail(b->ctx, VR_ERROR_DATA, "'%.120s' has no category '%.120s'",
                                ordered->name, i == VRI_NOT_FOUND ? x : y);
            order = i < j ? -1 : 1;
        }

        results[row] = x && y ? comparison->two(order, 0) : NAN;
    }
    push(b, 2, column_step(results));
    return VR_OK;
}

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

/* Calendar functions work on days, and a date-time is in seconds. */
static vr_status push_division_into_days(binder *b)
{
    const vri_operation *divide;
    VRI_TRY(vri_operation_find(b->ctx, "/", 2, &divide));
    push(b, 0, number_step(VRI_SECONDS_IN_DAY));
    push(b, 2, (vri_step){.kind = VRI_STEP_OPERATION, .operation = divide});
    return VR_OK;
}

static vr_status bind_operation(binder *b, const vri_node *node)
{
    const vri_operation *operation;
    if (node->kind == VRI_NODE_OPERATOR && strchr("~:", *node->word))
        return vri_fail_at(b->ctx, b->syntax->text, node->source.start,
                           "'~' and ':' have no meaning inside an expression");
    VRI_TRY(vri_operation_find(b->ctx, node->word, node->arity, &operation));
    if (node->kind == VRI_NODE_OPERATOR && node->arity == 2 && strchr("=!<>", *node->word)) {
        const vri_program left = argument(b, 2, 0), right = argument(b, 2, 1);
        resolve_label(text_of(left), right);
        resolve_label(text_of(right), left);
        if (text_of(left) && text_of(right))
            return compare_texts(b, operation, left.steps, right.steps);
    }
    vri_program operands[3];
    vri_step step = {.kind = VRI_STEP_OPERATION, .operation = operation};
    for (size_t k = 0; k < node->arity; k++)
        operands[k] = argument(b, node->arity, k);
    VRI_TRY(vri_resolve_dates(b->ctx, node, operation, operands, &step.operand.meaning));
    if (strcmp(operation->name, "is.na") != 0 && strcmp(operation->name, "missing") != 0)
        VRI_TRY(refuse_text(b, node));
    if (vri_takes_days(operation) && meaning_of(b, 1) == VRI_DATE_TIME)
        VRI_TRY(push_division_into_days(b));
    push(b, node->arity, step);
    return VR_OK;
}

/* The first argument of a function that looks across rows, in every row. */
static vr_status whole_column(const binder *b, const vri_node *node, const double **values)
{
    const vri_program value = argument(b, node->arity, 0);
    VRI_TRY(refuse_text(b, node));
    for (size_t i = 0; i < value.count; i++)
        if (value.steps[i].kind == VRI_STEP_PARAMETER)
            return vri_fail(b->ctx, VR_ERROR_FORMULA, "'%.*s' cannot hold a parameter",
                            VRI_QUOTED(node->source));
    VRI_TRY(vri_evaluate_all(b->ctx, &value, NULL, b->scope->rows, values));
    for (size_t row = 0; row < b->scope->rows; row++)
        if (isinf((*values)[row]) ||
            (isnan((*values)[row]) && !vri_reads_missing_value(&value, row)))
            return vri_fail(b->ctx, VR_ERROR_DATA,
                            "the argument of '%.*s' is undefined or infinite in row %zu",
                            VRI_QUOTED(node->source), row + 1);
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

/* The mean of (x - centre)^power over the rows that have a value. */
static double moment(const vri_scope *scope, const double *x, double centre, int power,
                     double *count)
{
    vri_dd sum = vri_dd_of(0);
    *count = 0;
    for (size_t row = 0; row < scope->rows; row++) {
        const double times = scope->frequencies ? scope->frequencies[row] : 1, d = x[row] - centre;
        if (!isnan(d) && times > 0) {
            sum = vri_dd_add(sum, vri_two_product(power == 2 ? d * d : d, times));
            *count += times;
        }
    }
    return vri_dd_div(sum, vri_dd_of(*count)).hi;
}

static vr_status bind_summary(binder *b, const vri_node *node)
{
    vri_binding *p = &b->out->binding;
    VRI_TRY(VRI_GROW(b->ctx, &b->ctx->scratch, p->summaries, p->summary_count + 1));
    double value, n;
    if (b->scope->fitted) {
        if (p->summary_count >= b->scope->fitted->summary_count)
            return vri_fail(b->ctx, VR_ERROR_FILE, "the model lacks the value of %s()", node->word);
        value = b->scope->fitted->summaries[p->summary_count];
    } else {
        const double *x;
        VRI_TRY(whole_column(b, node, &x));
        value = moment(b->scope, x, 0, 1, &n);
        if (!strcmp(node->word, "sd")) {
            const double variance = moment(b->scope, x, value, 2, &n);
            value = sqrt(variance * n / (n - 1));
        }
    }
    p->summaries[p->summary_count++] = value;
    vri_step step = number_step(value);
    step.operand.meaning = !strcmp(node->word, "sd") ? VRI_PLAIN_NUMBER : meaning_of(b, 1);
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

static vr_status bind_node(binder *b, const vri_node *node)
{
    switch (node->kind) {
    case VRI_NODE_NUMBER:
        push(b, 0, number_step(node->number));
        return VR_OK;
    case VRI_NODE_TEXT:
        push(b, 0, (vri_step){.number = NAN, .operand = {.name = node->word, .is_text = true}});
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
    const size_t first = syntax->nodes[node].first, most = node - first + 1;
    size_t steps = most;
    for (size_t i = first; i <= node; i++) /* a call may need push_division_into_days() */
        steps += syntax->nodes[i].kind == VRI_NODE_CALL ? 2 : 0;
    *out = (vri_program){.steps = VRI_SCRATCH(ctx, vri_step, steps),
                         .binding.meanings = VRI_SCRATCH(ctx, char, most + 1)};
    binder b = {ctx, syntax, scope, out, VRI_SCRATCH(ctx, size_t, most), 0};
    VRI_ALLOCATED(out->steps && out->binding.meanings && b.starts);
    for (size_t i = first; i <= node; i++)
        VRI_TRY(bind_node(&b, &syntax->nodes[i]));
    if (text_of(*out) && !vri_program_column(out))
        return vri_fail(ctx, VR_ERROR_FORMULA,
                        "%.*s is quoted text; to name a variable, put it in `backticks`",
                        VRI_QUOTED(syntax->nodes[node].source));
    return VR_OK;
}

vr_status vri_binding_copy(vr_context *ctx, vri_pool *pool, const vri_binding *binding,
                           vri_binding *out)
{
    *out = (vri_binding){VRI_COPY(ctx, pool, binding->summaries, binding->summary_count),
                         binding->summary_count,
                         vri_text_copy(ctx, pool, binding->meanings ? binding->meanings : "")};
    return out->summaries && out->meanings ? VR_OK : VR_ERROR_MEMORY;
}
