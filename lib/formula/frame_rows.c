/* Chooses a frame's rows. Each variable is bound and screened in turn, and a row is left out for a
 * missing value, a filter or a weight of zero. */
#include "core/parallel.h"
#include "formula/frame.h"
#include "formula/timing.h"

/* What becomes of a row. A later verdict overrides an earlier, so an undefined value is an error
 * only in a row that would otherwise be used. */
enum {
    USED,
    INCOMPLETE, /* used, though a value is missing */
    UNDEFINED,
    UNWEIGHTED,
    MISSING,
    FILTERED,
    VERDICTS
};
typedef unsigned char verdict;

static bool is_kept(verdict row)
{
    return row <= INCOMPLETE;
}

/* The extras come first, so that the frequencies are known when the formula is bound. */
static size_t variable_count(const vri_frame *frame)
{
    return frame->extra_count + frame->formula.variable_count;
}

static vri_variable *variable_at(const vri_frame *frame, size_t v)
{
    if (v < frame->extra_count)
        return &frame->extras[v];
    return &frame->formula.variables[v - frame->extra_count];
}

/* Screening */

static bool is_weight(vri_role role)
{
    return role == VRI_ROLE_WEIGHTS || role == VRI_ROLE_FREQUENCIES || role == VRI_ROLE_TRIALS;
}

static verdict judge(const vri_variable *variable, double value, size_t row, bool keep_missing)
{
    const vri_role role = variable->role;
    if (role == VRI_ROLE_FILTER)
        return fabs(value) > 0 ? USED : FILTERED;
    if (role == VRI_ROLE_LABEL)
        return USED;

    if (isnan(value) && vri_reads_missing_value(&variable->program, row))
        return keep_missing && role == VRI_ROLE_FORMULA ? INCOMPLETE : MISSING;

    /* The value is the base of any power, so an even power of it is not negative. */
    const bool is_negative_weight = is_weight(role) && value < 0 && variable->highest_power % 2;
    const bool is_fractional_count = role == VRI_ROLE_FREQUENCIES && value != floor(value);
    if (!isfinite(value) || is_negative_weight || is_fractional_count)
        return UNDEFINED;

    return is_weight(role) && value == 0 ? UNWEIGHTED : USED;
}

/* Records this variable's verdicts on the rows in *verdicts, which is made when first needed. */
static vr_status screen(vr_context *ctx, const vri_variable *variable, size_t rows,
                        bool keep_missing, verdict **verdicts)
{
    const vri_program *program = &variable->program;
    const vri_operand *column = vri_program_column(program);
    const bool acts_on_rows = is_weight(variable->role) || variable->role == VRI_ROLE_FILTER;

    if (column && column->is_text && acts_on_rows)
        return vri_fail(ctx, VR_ERROR_DATA, "the option '%s' needs numbers, but '%.120s' is text",
                        variable->option, column->name);

    const bool is_plain_column = column && !acts_on_rows;
    if (is_plain_column &&
        (column->complete || VRI_BEST(ctx, vri_all_finite)(column->values, rows))) {
        program->steps->operand.complete = true; /* for a second selection */
        return VR_OK;
    }

    if (!*verdicts)
        *verdicts = VRI_SCRATCH(ctx, verdict, rows);
    const size_t room_size = program->depth * VRI_STRIP;
    double *room = VRI_SCRATCH(ctx, double, room_size);
    VRI_ALLOCATED(*verdicts && room);

    for (size_t first = 0; first < rows; first += VRI_BLOCK) {
        const size_t count = vri_min_size(VRI_BLOCK, rows - first);
        const double *values = vri_evaluate(program, NULL, NULL, first, count, room);
        verdict *so_far = *verdicts + first;

        for (size_t i = 0; i < count; i++) {
            if (!acts_on_rows && isfinite(values[i]))
                continue;

            const verdict own = judge(variable, values[i], first + i, keep_missing);
            if (own > so_far[i])
                so_far[i] = own;
        }
    }

    vri_free(&ctx->scratch, room);
    return VR_OK;
}

typedef struct finite_search {
    const vr_context *ctx;
    const vri_frame *frame;
    bool *is_finite; /* by variable */
} finite_search;

static void search_variable(void *user, size_t v, size_t slot)
{
    const finite_search *search = user;
    const vri_variable *variable = variable_at(search->frame, v);
    (void)slot;

    const bool is_bound = variable->program.steps;
    const vri_column *column = variable->column;
    if (is_bound || !column || column->complete || column->missing_count)
        return;

    const size_t rows = search->frame->data->rows;
    search->is_finite[v] = VRI_BEST(search->ctx, vri_all_finite)(column->values, rows);
}

/* Borrowed arrays must be read through on each call, which threads can share. Leaves *is_finite
 * NULL where that would not pay. */
static vr_status find_finite_columns(vr_context *ctx, const vri_frame *frame, bool **is_finite)
{
    const double fewest_values = 1e6;
    const size_t count = variable_count(frame);
    if (ctx->threads == 1 || (double)count * (double)frame->data->rows < fewest_values)
        return VR_OK;

    *is_finite = VRI_SCRATCH(ctx, bool, count);
    VRI_ALLOCATED(*is_finite);

    finite_search search = {.ctx = ctx, .frame = frame, .is_finite = *is_finite};
    const vri_job job = {
        .stage = "looking for missing values",
        .tasks = count,
        .slots = vri_slots(ctx, count, 0),
        .user = &search,
        .work = search_variable,
    };
    return vri_run_job(ctx, &job);
}

/* Keeping the rows */

/* Names the first variable that is undefined in the row. */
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
                            variable->option, *value < 0 ? "not be negative" : "be whole numbers",
                            variable->name, *value, number);
        return vri_fail(ctx, VR_ERROR_DATA,
                        "'%.120s' is %s in row %zu; correct the row, or leave it out with a filter",
                        variable->name, isnan(*value) ? "undefined" : "infinite", number);
    }
    return VR_ERROR_DATA;
}

vr_status vri_check_row_count(vr_context *ctx, const vri_row_counts *counts)
{
    if (counts->used > 0x1p53)
        return vri_fail(ctx, VR_ERROR_LIMIT, "the frequencies sum to more than 2^53");
    return VR_OK;
}

/* `frequencies` is NULL, or has one for each row of the data. A row with none counts once. */
static vr_status count_rows(vr_context *ctx, vri_frame *frame, const verdict *verdicts,
                            const double *frequencies)
{
    double counts[VERDICTS] = {0};
    frame->n = 0;

    for (size_t row = 0; row < frame->data->rows; row++) {
        if (verdicts[row] == UNDEFINED)
            return refuse_row(ctx, frame, row);

        const bool has_frequency =
            frequencies && frequencies[row] >= 0 && isfinite(frequencies[row]);
        counts[verdicts[row]] += has_frequency ? frequencies[row] : 1;
        frame->n += is_kept(verdicts[row]);
    }

    frame->incomplete = counts[INCOMPLETE];
    frame->counts = (vri_row_counts){
        .used = counts[USED] + counts[INCOMPLETE],
        .missing = counts[MISSING],
        .filtered = counts[FILTERED],
        .unweighted = counts[UNWEIGHTED],
    };
    return vri_check_row_count(ctx, &frame->counts);
}

static vr_status list_rows(vr_context *ctx, vri_frame *frame, const verdict *verdicts)
{
    if (frame->n == frame->data->rows)
        return VR_OK;

    size_t *rows = VRI_SCRATCH(ctx, size_t, frame->n);
    VRI_ALLOCATED(rows);

    size_t kept = 0;
    for (size_t row = 0; row < frame->data->rows; row++)
        if (is_kept(verdicts[row]))
            rows[kept++] = row;

    frame->rows = rows;
    return VR_OK;
}

/* In the frame's rows; NULL if no variable has the role. */
static vr_status values_in_role(vr_context *ctx, const vri_frame *frame, vri_role role,
                                const double **values)
{
    const vri_variable *variable = vri_frame_role(frame, role);
    vri_sample sample = {0};
    if (variable)
        VRI_TRY(vri_frame_sample(ctx, frame, variable, &sample));

    *values = sample.values;
    return VR_OK;
}

/* Binding */

/* What the lags of a variable follow. The time and the filter cannot depend on themselves. */
static vri_timing timing_for(const vri_frame *frame, vri_role role)
{
    return (vri_timing){
        .data = frame->data,
        .time = role == VRI_ROLE_TIME ? NULL : vri_frame_role(frame, VRI_ROLE_TIME),
        .filter = role == VRI_ROLE_FILTER ? NULL : vri_frame_role(frame, VRI_ROLE_FILTER),
        .clock = frame->clock,
    };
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

vr_status vri_frame_select(vr_context *ctx, vri_frame *frame, bool keep_missing)
{
    const vr_dataset *data = frame->data;
    frame->n = data->rows;
    frame->rows = NULL;
    frame->incomplete = 0;
    frame->counts = (vri_row_counts){.used = (double)data->rows};

    bool *is_finite = NULL;
    VRI_TRY(find_finite_columns(ctx, frame, &is_finite));

    vri_timing formula_timing = timing_for(frame, VRI_ROLE_FORMULA);
    const double *frequencies = NULL;
    verdict *verdicts = NULL;
    for (size_t v = 0; v < variable_count(frame); v++) {
        vri_variable *variable = variable_at(frame, v);

        if (!variable->program.steps) {
            const bool is_extra = variable->role != VRI_ROLE_FORMULA;
            vri_timing own_timing = timing_for(frame, variable->role);
            vri_scope scope = vri_timed_scope(is_extra ? &own_timing : &formula_timing);
            scope.frequencies = frequencies;
            VRI_TRY(bind_variable(ctx, data, &scope, variable));
        }

        if (is_finite && is_finite[v] && vri_program_column(&variable->program))
            variable->program.steps->operand.complete = true;
        VRI_TRY(screen(ctx, variable, data->rows, keep_missing, &verdicts));

        if (variable->role == VRI_ROLE_FREQUENCIES)
            VRI_TRY(values_in_role(ctx, frame, VRI_ROLE_FREQUENCIES, &frequencies));
    }

    if (verdicts) {
        VRI_TRY(count_rows(ctx, frame, verdicts, frequencies));
        VRI_TRY(list_rows(ctx, frame, verdicts));
    }
    VRI_TRY(values_in_role(ctx, frame, VRI_ROLE_WEIGHTS, &frame->weights));
    return values_in_role(ctx, frame, VRI_ROLE_FREQUENCIES, &frame->frequencies);
}

vr_status vri_weights_of_new_rows(vr_context *ctx, const char *expression, const vr_dataset *data,
                                  double *weights)
{
    vri_frame frame = {.data = data};
    if (expression) {
        vr_status status = vri_frame_add_extra(ctx, &frame, "weights", expression);
        if (status == VR_OK)
            status = vri_frame_select(ctx, &frame, false);

        const bool data_lack_the_weights = status == VR_ERROR_FORMULA;
        if (!data_lack_the_weights)
            VRI_TRY(status);
    }

    for (size_t i = 0; i < data->rows; i++)
        weights[i] = frame.weights ? NAN : 1;
    for (size_t i = 0; frame.weights && i < frame.n; i++)
        weights[vri_frame_row(&frame, i)] = frame.weights[i];
    return VR_OK;
}
