#include "formula/frame.h"

#include <string.h>

#include "core/parallel.h"
#include "formula/timing.h"

/* Why a row is left out, from UNDEFINED on. A later reason overrides an earlier, so an undefined
 * value is an error only in a row that would otherwise be used. */
enum { USED, INCOMPLETE, UNDEFINED, UNWEIGHTED, MISSING, FILTERED };

vr_status vri_frame_add_extra(vr_context *ctx, vri_frame *frame, const char *role, const char *text)
{
    VRI_TRY(VRI_GROW(ctx, &ctx->scratch, frame->extras, frame->extra_count + 1));
    vri_variable *extra = &frame->extras[frame->extra_count];
    const vr_status status = vri_variable_of_text(ctx, frame->data, text, extra);
    if (status != VR_OK)
        return vri_fail(ctx, status, "in the option '%s': %s", role, ctx->error);
    extra->role = role;
    frame->extra_count++;
    return VR_OK;
}

vr_status vri_frame_add_extras(vr_context *ctx, vri_frame *frame, const char *role,
                               const char *list)
{
    for (vri_span rest = vri_span_of(list), item; vri_next_item(&rest, ',', &item);) {
        const char *text = vri_span_copy(ctx, &ctx->scratch, item);
        VRI_ALLOCATED(text);
        VRI_TRY(vri_frame_add_extra(ctx, frame, role, text));
    }
    return VR_OK;
}

const vri_variable *vri_frame_extra(const vri_frame *frame, const char *role)
{
    for (size_t i = 0; i < frame->extra_count; i++)
        if (!strcmp(frame->extras[i].role, role))
            return &frame->extras[i];
    return NULL;
}

static vr_status set_reference(vr_context *ctx, const vri_formula *formula, vri_span setting)
{
    vri_span name;
    bool found = false;
    vri_next_item(&setting, '=', &name);
    for (size_t v = 0; setting.start && v < formula->variable_count; v++)
        if (vri_equal_ignoring_case(name, vri_span_of(formula->variables[v].name))) {
            formula->variables[v].reference = vri_span_copy(ctx, &ctx->scratch, vri_trim(setting));
            VRI_ALLOCATED(formula->variables[v].reference);
            found = true;
        }
    if (!found)
        return vri_fail(
            ctx, VR_ERROR_ARGUMENT,
            "the option 'reference' takes variable=level for a variable of the formula, not '%.*s'",
            VRI_QUOTED(name));
    return VR_OK;
}

/* A comma starts a new setting only if an '=' follows, so a level may hold commas. */
static vr_status set_references(vr_context *ctx, const vri_formula *formula, const char *text)
{
    while (text) {
        const char *equals = strchr(text, '='), *end = equals ? strchr(equals + 1, '=') : NULL;
        while (end && *end != ',')
            end = end > equals ? end - 1 : NULL;
        VRI_TRY(set_reference(ctx, formula,
                              (vri_span){text, end ? (size_t)(end - text) : strlen(text)}));
        text = end ? end + 1 : NULL;
    }
    return VR_OK;
}

vr_status vri_frame_parse(vr_context *ctx, vri_frame *frame, const char *text,
                          const char *reference)
{
    const vr_dataset *data = frame->data;
    bool *reserved = VRI_SCRATCH(ctx, bool, data->count);
    VRI_ALLOCATED(reserved);
    for (size_t j = 0; j < data->count; j++) {
        const vri_column *column = data->columns[j];
        reserved[j] =
            column->is_weight || (frame->is_matrix && column->is_text && !column->read_problem);
    }
    for (size_t i = 0; i < frame->extra_count; i++) {
        const vri_column *column = frame->extras[i].column;
        if (column)
            reserved[vri_string_set_find(&data->names, vri_span_of(column->name))] = true;
    }
    frame->text = text;
    VRI_TRY(vri_formula_parse(ctx, data, text, reserved, &frame->formula));
    return set_references(ctx, &frame->formula, reference);
}

size_t vri_frame_row(const vri_frame *frame, size_t i)
{
    return frame->rows ? frame->rows[i] : i;
}

size_t vri_frame_row_number(const vri_frame *frame, size_t i)
{
    return vri_row_number(frame->data, vri_frame_row(frame, i));
}

vr_status vri_frame_sample(vr_context *ctx, const vri_frame *frame, const vri_variable *variable,
                           vri_sample *out)
{
    const vri_operand *column = vri_program_column(&variable->program);
    if (column && column->is_text)
        return vri_fail(ctx, VR_ERROR_DATA, "'%.120s' is text, but numbers are needed",
                        column->name);
    if (variable->lowest_power != variable->highest_power)
        return vri_fail(ctx, VR_ERROR_FORMULA, "'%.120s' can only be a term of a model",
                        variable->name);
    *out = (vri_sample){.name = variable->name, .frequencies = frame->frequencies, .n = frame->n};
    VRI_TRY(vri_evaluate_all(ctx, &variable->program, frame->rows, frame->n, &out->values));
    if (variable->highest_power == 1)
        return VR_OK;
    double *powers = VRI_SCRATCH(ctx, double, frame->n);
    VRI_ALLOCATED(powers);
    for (size_t i = 0; i < frame->n; i++) {
        powers[i] = pow(out->values[i], variable->highest_power);
        if (isinf(powers[i]))
            return vri_fail(ctx, VR_ERROR_DATA, "'%.120s' is infinite in row %zu", variable->name,
                            vri_frame_row_number(frame, i));
    }
    out->values = powers;
    return VR_OK;
}

static bool has_role(const vri_variable *variable, const char *role)
{
    return variable->role && !strcmp(variable->role, role);
}

static bool is_weight(const vri_variable *variable)
{
    return has_role(variable, "weights") || has_role(variable, "frequencies") ||
           has_role(variable, "trials");
}

static unsigned char judge(const vri_variable *variable, double value, size_t row,
                           bool keep_missing)
{
    if (has_role(variable, "filter"))
        return fabs(value) > 0 ? USED : FILTERED;
    if (has_role(variable, "label"))
        return USED;
    if (isnan(value) && vri_reads_missing_value(&variable->program, row))
        return keep_missing && !variable->role ? INCOMPLETE : MISSING;
    if (!isfinite(value) || (value < 0 && is_weight(variable) && variable->highest_power % 2) ||
        (value != floor(value) && has_role(variable, "frequencies")))
        return UNDEFINED;
    return value == 0 && is_weight(variable) ? UNWEIGHTED : USED;
}

/* Records in *reasons, which is made when first needed, why this variable rules rows out. */
static vr_status screen(vr_context *ctx, const vri_variable *variable, size_t rows,
                        bool keep_missing, unsigned char **reasons)
{
    const vri_operand *column = vri_program_column(&variable->program);
    const bool acts_on_rows = is_weight(variable) || has_role(variable, "filter");
    if (column && column->is_text && acts_on_rows)
        return vri_fail(ctx, VR_ERROR_DATA, "the option '%s' needs numbers, but '%.120s' is text",
                        variable->role, column->name);
    if (column && !acts_on_rows &&
        (column->complete || VRI_BEST(ctx, vri_all_finite)(column->values, rows))) {
        variable->program.steps->operand.complete = true; /* for a second selection */
        return VR_OK;
    }
    if (!*reasons)
        *reasons = VRI_SCRATCH(ctx, unsigned char, rows);
    double *room = VRI_SCRATCH(ctx, double, variable->program.depth *VRI_STRIP);
    VRI_ALLOCATED(*reasons && room);
    for (size_t first = 0; first < rows; first += VRI_BLOCK) {
        const size_t count = vri_min_size(VRI_BLOCK, rows - first);
        const double *values = vri_evaluate(&variable->program, NULL, NULL, first, count, room);
        for (size_t i = 0; i < count; i++) {
            if (!acts_on_rows && isfinite(values[i]))
                continue;
            const unsigned char reason = judge(variable, values[i], first + i, keep_missing);
            if (reason > (*reasons)[first + i])
                (*reasons)[first + i] = reason;
        }
    }
    vri_free(&ctx->scratch, room);
    return VR_OK;
}

static size_t variable_count(const vri_frame *frame)
{
    return frame->extra_count + frame->formula.variable_count;
}

static vri_variable *variable_at(const vri_frame *frame, size_t v)
{
    return v < frame->extra_count ? &frame->extras[v]
                                  : &frame->formula.variables[v - frame->extra_count];
}

static vr_status refuse_row(vr_context *ctx, const vri_frame *frame, size_t row)
{
    const size_t number = vri_row_number(frame->data, row);
    for (size_t v = 0; v < variable_count(frame); v++) {
        const vri_variable *variable = variable_at(frame, v);
        const double *value;
        VRI_TRY(vri_evaluate_all(ctx, &variable->program, &row, 1, &value));
        if (judge(variable, *value, row, true) != UNDEFINED)
            continue;
        if (isfinite(*value))
            return vri_fail(ctx, VR_ERROR_DATA, "%s must %s, but '%.120s' is %g in row %zu",
                            variable->role, *value < 0 ? "not be negative" : "be whole numbers",
                            variable->name, *value, number);
        return vri_fail(ctx, VR_ERROR_DATA,
                        "'%.120s' is %s in row %zu; correct the row, or leave it out with a filter",
                        variable->name, isnan(*value) ? "undefined" : "infinite", number);
    }
    return VR_ERROR_DATA;
}

static vr_status keep_rows(vr_context *ctx, vri_frame *frame, const unsigned char *reasons,
                           const double *frequencies)
{
    double counts[FILTERED + 1] = {0};
    const size_t total = frame->data->rows;
    frame->n = 0;
    for (size_t row = 0; row < total; row++) {
        if (reasons[row] == UNDEFINED)
            return refuse_row(ctx, frame, row);
        const bool counted = frequencies && frequencies[row] >= 0 && isfinite(frequencies[row]);
        counts[reasons[row]] += counted ? frequencies[row] : 1;
        frame->n += reasons[row] <= INCOMPLETE;
    }
    counts[USED] += counts[INCOMPLETE];
    frame->incomplete = counts[INCOMPLETE];
    frame->counts =
        (vri_row_counts){counts[USED], counts[MISSING], counts[FILTERED], counts[UNWEIGHTED]};
    if (counts[USED] > 0x1p53)
        return vri_fail(ctx, VR_ERROR_LIMIT, "the frequencies sum to more than 2^53");
    if (frame->n == total)
        return VR_OK;
    size_t *rows = VRI_SCRATCH(ctx, size_t, frame->n);
    VRI_ALLOCATED(rows);
    for (size_t row = 0, i = 0; row < total; row++)
        if (reasons[row] <= INCOMPLETE)
            rows[i++] = row;
    frame->rows = rows;
    return VR_OK;
}

static vr_status values_in_role(vr_context *ctx, const vri_frame *frame, const char *role,
                                const double **values)
{
    const vri_variable *variable = vri_frame_extra(frame, role);
    vri_sample sample = {0};
    if (variable)
        VRI_TRY(vri_frame_sample(ctx, frame, variable, &sample));
    *values = sample.values;
    return VR_OK;
}

typedef struct survey {
    const vr_context *ctx;
    const vri_frame *frame;
    bool *is_finite; /* by variable */
} survey;

static void survey_variable(void *user, size_t v, size_t slot)
{
    const survey *s = user;
    const vri_variable *variable = variable_at(s->frame, v);
    const vri_column *column = variable->program.steps ? NULL : variable->column;
    (void)slot;
    s->is_finite[v] = column && !column->complete && !column->missing_count &&
                      VRI_BEST(s->ctx, vri_all_finite)(column->values, s->frame->data->rows);
}

/* Borrowed arrays must be read through on each call, which threads can share. */
static vr_status survey_on_threads(vr_context *ctx, const vri_frame *frame, bool **is_finite)
{
    const size_t count = variable_count(frame);
    if (ctx->threads == 1 || (double)count * (double)frame->data->rows < 1e6)
        return VR_OK;
    survey s = {ctx, frame, *is_finite = VRI_SCRATCH(ctx, bool, count)};
    VRI_ALLOCATED(s.is_finite);
    return vri_run_job(ctx, &(vri_job){"looking for missing values", count,
                                       vri_slots(ctx, count, 0), &s, survey_variable});
}

/* Binds a variable, and decides whether a bare column is a factor. */
static vr_status bind_variable(vr_context *ctx, const vr_dataset *data, const vri_scope *scope,
                               vri_variable *variable)
{
    VRI_TRY(vri_variable_bind(ctx, scope, variable));
    if (!variable->column || variable->is_factor)
        return VR_OK;

    /* Every group of `by` must decide alike. */
    const vr_dataset *whole = data->whole ? data->whole : data;
    const vri_column *column;
    VRI_TRY(vri_dataset_column(ctx, whole, variable->column->name, &column));

    variable->is_factor = vri_column_is_factor(column, whole->rows);
    return VR_OK;
}

/* What the lags of a variable follow. The time and the filter cannot depend on themselves. */
static vri_timing timing_for(const vri_frame *frame, const char *role)
{
    return (vri_timing){
        .data = frame->data,
        .time = !strcmp(role, "time") ? NULL : vri_frame_extra(frame, "time"),
        .filter = !strcmp(role, "filter") ? NULL : vri_frame_extra(frame, "filter"),
        .clock = frame->clock,
    };
}

vr_status vri_frame_select(vr_context *ctx, vri_frame *frame, bool keep_missing)
{
    const vr_dataset *data = frame->data;
    frame->n = data->rows;
    frame->rows = NULL;
    frame->incomplete = 0;
    frame->counts = (vri_row_counts){.used = (double)data->rows};

    bool *is_finite = NULL;
    VRI_TRY(survey_on_threads(ctx, frame, &is_finite));

    vri_timing formula_timing = timing_for(frame, "");
    const double *frequencies = NULL;
    unsigned char *reasons = NULL;
    for (size_t v = 0; v < variable_count(frame); v++) {
        vri_variable *variable = variable_at(frame, v);

        if (!variable->program.steps) {
            vri_timing own_timing = timing_for(frame, variable->role ? variable->role : "");
            vri_scope scope = vri_timed_scope(variable->role ? &own_timing : &formula_timing);
            scope.frequencies = frequencies;
            VRI_TRY(bind_variable(ctx, data, &scope, variable));
        }

        if (is_finite && is_finite[v] && vri_program_column(&variable->program))
            variable->program.steps->operand.complete = true;
        VRI_TRY(screen(ctx, variable, data->rows, keep_missing, &reasons));

        if (has_role(variable, "frequencies"))
            VRI_TRY(values_in_role(ctx, frame, "frequencies", &frequencies));
    }

    if (reasons)
        VRI_TRY(keep_rows(ctx, frame, reasons, frequencies));
    VRI_TRY(values_in_role(ctx, frame, "weights", &frame->weights));
    return values_in_role(ctx, frame, "frequencies", &frame->frequencies);
}

vr_status vri_frame_total_weights(vr_context *ctx, const vri_frame *frame, const double **weights)
{
    *weights = frame->weights ? frame->weights : frame->frequencies;
    if (!frame->weights || !frame->frequencies)
        return VR_OK;
    double *products = VRI_SCRATCH(ctx, double, frame->n);
    VRI_ALLOCATED(products);
    for (size_t i = 0; i < frame->n; i++)
        products[i] = frame->weights[i] * frame->frequencies[i];
    *weights = products;
    return VR_OK;
}

vr_status vri_weights_of_new_rows(vr_context *ctx, const char *expression, const vr_dataset *data,
                                  double *weights)
{
    vri_frame frame = {.data = data};
    if (expression) {
        vr_status status = vri_frame_add_extra(ctx, &frame, "weights", expression);
        status = status == VR_OK ? vri_frame_select(ctx, &frame, false) : status;
        if (status != VR_OK && status != VR_ERROR_FORMULA)
            return status;
    }
    for (size_t i = 0; i < data->rows; i++)
        weights[i] = frame.weights ? NAN : 1;
    for (size_t i = 0; frame.weights && i < frame.n; i++)
        weights[vri_frame_row(&frame, i)] = frame.weights[i];
    return VR_OK;
}
