/* A regression from batches. A factor's reference level is not known until the end, so products
 * are summed in a working design that has a column for every level so far; its reference is a level
 * that no row can have. The model's columns are among those. */
#include <string.h>

#include "formula/identifier.h"
#include "procedure/stream.h"
#include "regression/linear/lm.h"

/* The sums so far. A new level calls for a new one. */
typedef struct tally {
    vri_pool pool;
    vri_design design;
    vri_crossprod sums;
} tally;

typedef struct streamed_lm {
    vri_stream *stream;
    tally *tally;           /* NULL until a row has been used */
    double *amplifications; /* from the first rows: of each term, and then of the response */
    vri_pool *pool;         /* for those */
    vri_dd sum_log_weights;
    vr_lm *lm;
} streamed_lm;

static void free_tally(void *object)
{
    vri_handle_free(((streamed_lm *)object)->tally);
}

/* Where level k of `these` is among `those`; or VRI_NOT_FOUND. Both are mostly in one order. */
static size_t find_level(const vri_levels *these, size_t k, const vri_levels *those)
{
    for (size_t step = 0; step < those->count; step++) {
        const size_t i = (k + step) % those->count;
        if (these->texts ? !strcmp(these->texts[k], those->texts[i])
                         : these->values[k] == those->values[i])
            return i;
    }
    return VRI_NOT_FOUND;
}

static bool is_factor(const vri_frame *frame, size_t v)
{
    return frame->formula.variables[v].is_factor && v >= frame->formula.response_count;
}

/* Makes a variable run through these levels, over and over, for `rows` rows. */
static vr_status show_levels(vr_context *ctx, const vri_levels *levels, size_t rows,
                             vri_variable *variable)
{
    vri_step *step = VRI_SCRATCH(ctx, vri_step, 1);
    vri_column *column = VRI_SCRATCH(ctx, vri_column, 1);
    double *values = VRI_SCRATCH(ctx, double, rows);
    VRI_ALLOCATED(step && column && values);
    for (size_t i = 0; i < rows; i++)
        values[i] = levels->texts ? (double)(i % levels->count) : levels->values[i % levels->count];
    *step = (vri_step){.kind = VRI_STEP_COLUMN,
                       .operand = {.name = variable->name,
                                   .values = values,
                                   .texts = levels->texts,
                                   .is_text = levels->texts,
                                   .meaning = vri_program_meaning(&variable->program)}};
    variable->program = (vri_program){step, .count = 1, .depth = 1, variable->program.binding};
    if (levels->texts) {
        *column = (vri_column){.is_text = true, .texts = {levels->texts, levels->count}};
        variable->column = column;
    }
    return VR_OK;
}

/* The design that a frame would have if its factors had these levels. */
static vr_status design_with(vr_context *ctx, vri_pool *pool, const vri_frame *frame,
                             const vri_levels *levels, bool is_working, vri_design *out)
{
    const size_t count = frame->formula.variable_count;
    vri_frame shown = {.data = frame->data, .formula = frame->formula};
    vri_variable *variables = VRI_COPY(ctx, &ctx->scratch, frame->formula.variables, count);
    VRI_ALLOCATED(variables);
    shown.formula.variables = variables;
    for (size_t v = 0; v < count; v++)
        shown.n = vri_max_size(shown.n, levels[v].count);
    for (size_t v = 0; v < count; v++) {
        if (is_factor(frame, v) && is_working)
            variables[v].column = NULL;
        if (is_factor(frame, v))
            VRI_TRY(show_levels(ctx, &levels[v], shown.n, &variables[v]));
    }
    return vri_design_new(ctx, pool, &shown, 0, out);
}

/* The column of a term that has the same levels and powers as one of another design. */
static size_t find_column(const vri_design *these, size_t j, const vri_design *those, size_t term)
{
    const vri_part *first = those->columns[those->terms[term].first].parts;
    size_t place = those->terms[term].first, stride = 1;
    for (size_t k = 0; k < these->columns[j].part_count; k++) {
        const vri_part part = these->columns[j].parts[k];
        const vri_coding *coding = &those->variables[part.variable];
        const size_t index = coding->is_factor ? find_level(&these->variables[part.variable].levels,
                                                            (size_t)part.index, &coding->levels)
                                               : (size_t)part.index;
        const size_t end =
            coding->is_factor ? coding->levels.count : (size_t)coding->highest_power + 1;
        place += stride * (index - (size_t)first[k].index);
        stride *= end - (size_t)first[k].index;
    }
    return place;
}

/* Where each column of a design is in a working design that has all its levels; in scratch. */
static size_t *find_columns(vr_context *ctx, const vri_design *these, const vri_design *those)
{
    size_t *places = VRI_SCRATCH(ctx, size_t, these->column_count);
    for (size_t t = 0; places && t < these->term_count; t++)
        for (size_t j = these->terms[t].first, left = these->terms[t].count; left; j++, left--)
            places[j] = find_column(these, j, those, t);
    if (places)
        places[these->p] = those->p;
    return places;
}

/* The columns of new levels were zero in all the rows so far. */
static vr_status carry_over(vr_context *ctx, const tally *old, tally *new)
{
    const size_t *places = find_columns(ctx, &old->design, &new->design);
    VRI_ALLOCATED(places);
    new->sums.rows = old->sums.rows;
    for (size_t j = 0; j < old->sums.columns; j++) {
        new->sums.origin[places[j]] = old->sums.origin[j];
        new->sums.nonzero[places[j]] = old->sums.nonzero[j];
        for (size_t i = 0; i <= j; i++)
            new->sums.sums[vri_upper(places[i], places[j])] = old->sums.sums[vri_upper(i, j)];
    }
    return VR_OK;
}

/* The levels so far and those of this batch, after one that sorts first and is never used. */
static vr_status unite_levels(const streamed_lm *s, const vri_frame *frame, size_t v,
                              vri_levels *all, bool *has_grown)
{
    vr_context *ctx = s->stream->ctx;
    const vri_levels first = {1, NULL, &(double){-INFINITY}, &(const char *){""}};
    const vri_levels *known = s->tally ? &s->tally->design.variables[v].levels : &first;
    vri_factor factor;
    VRI_TRY(vri_frame_factor(ctx, frame, &frame->formula.variables[v], &factor));
    vri_free(&ctx->scratch, factor.codes);
    const vri_levels *seen = &factor.levels;
    const size_t most = known->count + seen->count;
    *all = (vri_levels){.values = seen->texts ? NULL : VRI_SCRATCH(ctx, double, most),
                        .texts = seen->texts ? VRI_SCRATCH(ctx, const char *, most) : NULL};
    VRI_ALLOCATED(all->values || all->texts);
    for (size_t i = 0; i < most; i++) {
        const vri_levels *from = i < known->count ? known : seen;
        const size_t k = i < known->count ? i : i - known->count;
        if (from == seen && seen->count <= VRI_MAX_DESIGN_COLUMNS &&
            find_level(seen, k, known) != VRI_NOT_FOUND)
            continue;
        if (all->texts)
            all->texts[all->count++] = from->texts[k];
        else
            all->values[all->count++] = from->values[k];
    }
    *has_grown |= all->count > known->count;
    return VR_OK;
}

static void drop_unused_level(vri_levels *levels, size_t count)
{
    for (vri_levels *l = levels; l < levels + count; l++)
        if (l->count)
            *l = (vri_levels){l->count - 1, NULL, l->values ? l->values + 1 : NULL,
                              l->texts ? l->texts + 1 : NULL};
}

static vr_status refuse_width(const streamed_lm *s, const vri_frame *frame, vri_levels *levels)
{
    vr_context *ctx = s->stream->ctx;
    vri_design design;
    drop_unused_level(levels, frame->formula.variable_count);
    const vr_status status = design_with(ctx, &ctx->scratch, frame, levels, true, &design);
    return status == VR_OK || status == VR_ERROR_DATA
               ? vri_stream_give_up(s->stream, "the factors have so many levels")
               : status;
}

/* Only the last batch can show an ID: until then, the levels so far may yet come again. */
static vr_status check_not_identifiers(const streamed_lm *s, const vri_frame *frame,
                                       const vri_levels *levels)
{
    const vri_stream *stream = s->stream;
    for (size_t v = 0; v < frame->formula.variable_count; v++) {
        const size_t used_levels = levels[v].count - 1;
        if (is_factor(frame, v) && used_levels > 1)
            VRI_TRY(vri_refuse_identifier(stream->ctx, frame->formula.variables[v].name,
                                          used_levels, stream->counts.used));
    }
    return VR_OK;
}

static vr_status admit_levels(streamed_lm *s, const vri_frame *frame)
{
    vr_context *ctx = s->stream->ctx;
    bool has_grown = !s->tally;
    vri_levels *levels = VRI_SCRATCH(ctx, vri_levels, frame->formula.variable_count);
    VRI_ALLOCATED(levels);
    for (size_t v = 0; v < frame->formula.variable_count; v++)
        if (is_factor(frame, v))
            VRI_TRY(unite_levels(s, frame, v, &levels[v], &has_grown));
    if (!vri_batches_go_on(&s->stream->batches))
        VRI_TRY(check_not_identifiers(s, frame, levels));
    if (!has_grown)
        return VR_OK;
    tally *new = vri_handle_new(ctx, sizeof *new);
    VRI_ALLOCATED(new);
    const vr_status status = design_with(ctx, &new->pool, frame, levels, true, &new->design);
    VRI_TRY(status == VR_ERROR_LIMIT ? refuse_width(s, frame, levels) : status);
    VRI_TRY(vri_crossprod_new(ctx, &new->pool, new->design.column_count, &new->sums));
    if (s->tally)
        VRI_TRY(carry_over(ctx, s->tally, new));
    vri_handle_free(s->tally);
    s->tally = vri_keep(ctx, new);
    return VR_OK;
}

/* A batch may lack the reference level, and has no need of it. */
static const vri_frame *without_references(vr_context *ctx, const vri_frame *frame)
{
    const size_t count = frame->formula.variable_count;
    vri_frame *copy = VRI_COPY(ctx, &ctx->scratch, frame, 1);
    vri_variable *variables = VRI_COPY(ctx, &ctx->scratch, frame->formula.variables, count);
    if (!copy || !variables)
        return NULL;
    for (size_t v = 0; v < count; v++)
        variables[v].reference = is_factor(frame, v) ? NULL : variables[v].reference;
    copy->formula.variables = variables;
    return copy;
}

static vr_status note_amplifications(streamed_lm *s, const vri_design_rows *rows)
{
    const vri_design *design = rows->design;
    const double *by_column = rows->source.amplifications.values;
    s->amplifications = VRI_NEW(s->stream->ctx, s->pool, double, design->term_count + 1);
    VRI_ALLOCATED(s->amplifications);
    for (size_t t = 0; t <= design->term_count; t++)
        s->amplifications[t] =
            by_column[t < design->term_count ? design->terms[t].first : design->p];
    return VR_OK;
}

static vr_status add_batch(void *user, const vri_frame *frame)
{
    streamed_lm *s = user;
    vr_context *ctx = s->stream->ctx;
    vri_design_rows rows;
    frame = without_references(ctx, frame);
    VRI_ALLOCATED(frame);
    VRI_TRY(admit_levels(s, frame));
    VRI_TRY(vri_design_rows_open(ctx, &s->tally->design, frame, &rows));
    if (!s->amplifications)
        VRI_TRY(note_amplifications(s, &rows));
    s->sum_log_weights = vri_dd_add(s->sum_log_weights, vri_dd_of(vri_sum_log_weights(frame)));
    return vri_crossprod_add_batch(ctx, &s->tally->sums, &rows.source);
}

typedef struct rereading {
    const streamed_lm *s;
    vri_batch_taker take;
    void *taker;
} rereading;

static vr_status reread_batch(void *user, const vri_frame *frame)
{
    const rereading *r = user;
    vri_design_rows rows;
    frame = without_references(r->s->stream->ctx, frame);
    VRI_ALLOCATED(frame);
    VRI_TRY(vri_design_rows_open(r->s->stream->ctx, &r->s->lm->design, frame, &rows));
    return r->take(r->taker, &rows.source);
}

static vr_status reread(void *user, vri_batch_taker take, void *taker)
{
    const streamed_lm *s = user;
    vri_stream *stream = s->stream;
    const vri_mark mark = vri_scratch_mark(stream->ctx);
    VRI_TRY(vri_stream_pass(stream, &vri_lm_procedure, reread_batch, &(rereading){s, take, taker}));
    vri_scratch_release(stream->ctx, mark);
    if (stream->counts.used != s->lm->model.counts.used)
        return vri_fail(stream->ctx, VR_ERROR_FILE, "the file changed while it was being read");
    return VR_OK;
}

/* Gives the model its design and sums. */
static vr_status start_model(streamed_lm *s)
{
    vr_context *ctx = s->stream->ctx;
    const vri_request *request = s->stream->request;
    const vri_frame *frame = &s->stream->frame;
    const vri_design *working = &s->tally->design;
    vr_model *model;
    VRI_TRY(vri_model_new(ctx, &vri_lm_procedure, frame, request->options, &model));
    vr_lm *lm = s->lm = (vr_lm *)model;
    model->has_newdata = request->newdata;
    lm->options = *(const vr_lm_options *)model->options;

    vri_levels *levels = VRI_SCRATCH(ctx, vri_levels, working->variable_count);
    VRI_ALLOCATED(levels);
    for (size_t v = 0; v < working->variable_count; v++)
        levels[v] = working->variables[v].levels;
    VRI_TRY(check_not_identifiers(s, frame, levels));
    drop_unused_level(levels, working->variable_count);
    VRI_TRY(design_with(ctx, &model->pool, frame, levels, false, &lm->design));
    const size_t *places = find_columns(ctx, &lm->design, working);
    VRI_ALLOCATED(places);
    return vri_crossprod_part(ctx, &model->pool, &s->tally->sums, places, lm->design.column_count,
                              &lm->sums);
}

static vr_status solve(streamed_lm *s)
{
    vr_context *ctx = s->stream->ctx;
    const vri_design *design = &s->lm->design;
    double *amplifications = VRI_SCRATCH(ctx, double, design->column_count);
    VRI_ALLOCATED(amplifications);
    for (size_t t = 0; t < design->term_count; t++)
        for (size_t k = 0; k < design->terms[t].count; k++)
            amplifications[design->terms[t].first + k] = s->amplifications[t];
    amplifications[design->p] = s->amplifications[design->term_count];
    const vri_source gone = {.amplifications = {amplifications, design->column_count}};
    const vri_regression problem = {.sums = &s->lm->sums,
                                    .source = &gone,
                                    .intercept = design->intercept,
                                    .families = design->families,
                                    .reread =
                                        vri_input_can_rewind(s->stream->input) ? reread : NULL,
                                    .reader = s};
    const vr_status status = vri_lm_finish(ctx, s->lm, &problem, s->sum_log_weights.hi);
    if (status == VR_ERROR_DATA && !problem.reread && s->lm->fit.unsettled)
        return vri_fail(ctx, status, "%s, from a file: a pipe cannot be read twice", ctx->error);
    return status;
}

vr_status vri_stream_lm(vri_stream *stream, vr_model **out)
{
    vr_context *ctx = stream->ctx;
    streamed_lm *s = VRI_SCRATCH(ctx, streamed_lm, 1);
    VRI_ALLOCATED(s);
    *s = (streamed_lm){.stream = stream, .pool = vri_handle_new(ctx, sizeof(vri_pool))};
    VRI_ALLOCATED(s->pool);
    VRI_TRY(vri_defer(ctx, free_tally, s));

    const vri_mark mark = vri_scratch_mark(ctx);
    VRI_TRY(vri_stream_pass(stream, &vri_lm_procedure, add_batch, s));
    VRI_TRY(start_model(s));
    vri_keep(ctx, s->lm);
    vri_scratch_release(ctx, mark); /* the last batch makes way for any second pass */
    VRI_TRY(vri_defer(ctx, vri_handle_free, s->lm));
    VRI_TRY(solve(s));
    *out = &s->lm->model;
    return VR_OK;
}
