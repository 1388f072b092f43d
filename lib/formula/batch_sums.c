/* Sums batches in a working design, and gives a model's design its share of the sums. */
#include "formula/batch_sums.h"

#include "formula/identifier.h"
#include "formula/sums.h"
#include "formula/working_design.h"

/* A batch may lack a factor's reference level, and has no need of it. */
static vr_status drop_references(vr_context *ctx, vri_formula *formula)
{
    formula->variables = VRI_COPY(ctx, &ctx->scratch, formula->variables, formula->variable_count);
    VRI_ALLOCATED(formula->variables);

    for (size_t v = 0; v < formula->variable_count; v++)
        if (vri_is_coded_factor(formula, v))
            formula->variables[v].reference = NULL;
    return VR_OK;
}

/* The first pass */

typedef struct summing {
    vr_context *ctx;
    vri_batch_reader *reader;
    vri_batch_sums *sums;
} summing;

/* Copies the old sums into a wider design. The columns of new levels were zero in all the rows so
 * far, and they round as the rest of their term does. */
static vr_status carry_over(vr_context *ctx, const vri_working_sums *old, vri_working_sums *wider)
{
    size_t *places;
    VRI_TRY(vri_find_working_columns(ctx, &old->design, NULL, &wider->design, &places));

    const vri_crossprod *from = &old->products;
    vri_crossprod *to = &wider->products;
    to->rows = from->rows;
    for (size_t j = 0; j < from->columns; j++) {
        to->origin[places[j]] = from->origin[j];
        to->nonzero[places[j]] = from->nonzero[j];
        for (size_t i = 0; i <= j; i++)
            to->sums[vri_upper(places[i], places[j])] = from->sums[vri_upper(i, j)];
    }

    wider->amplifications = VRI_NEW(ctx, &wider->pool, double, to->columns);
    VRI_ALLOCATED(wider->amplifications);
    for (size_t j = 0; j < from->columns; j++)
        wider->amplifications[places[j]] = old->amplifications[j];

    for (size_t t = 0; t < wider->design.term_count; t++) {
        const vri_design_term *term = &wider->design.terms[t];
        for (size_t k = 0; k < term->count; k++)
            wider->amplifications[term->first + k] =
                old->amplifications[old->design.terms[t].first];
    }
    return VR_OK;
}

/* The working design has too many columns. Unless the model itself has, the rows can still give
 * it. */
static vr_status refuse_width(summing *pass, const vri_frame *frame, vri_levels *levels)
{
    vr_context *ctx = pass->ctx;
    for (size_t v = 0; v < frame->formula.variable_count; v++)
        if (vri_is_coded_factor(&frame->formula, v))
            levels[v] = vri_without_placeholder(&levels[v]);

    vri_design design;
    const vr_status status = vri_working_design_new(ctx, &ctx->scratch, frame, levels, &design);
    if (status != VR_OK && status != VR_ERROR_DATA)
        return status;
    return vri_give_up_batches(pass->reader, "the factors have so many levels");
}

/* Replaces the working sums by ones for these levels, by variable. */
static vr_status widen(summing *pass, const vri_frame *frame, vri_levels *levels)
{
    vr_context *ctx = pass->ctx;
    vri_working_sums *old = pass->sums->working;
    vri_working_sums *wider = vri_handle_new(ctx, sizeof *wider);
    VRI_ALLOCATED(wider);

    const vr_status status =
        vri_working_design_new(ctx, &wider->pool, frame, levels, &wider->design);
    if (status == VR_ERROR_LIMIT)
        return refuse_width(pass, frame, levels);
    VRI_TRY(status);

    VRI_TRY(vri_crossprod_new(ctx, &wider->pool, wider->design.column_count, &wider->products));
    if (old)
        VRI_TRY(carry_over(ctx, old, wider));

    vri_handle_free(old);
    pass->sums->working = vri_keep(ctx, wider);
    return VR_OK;
}

/* Sees that the working design has a column for each level in the batch. */
static vr_status admit_levels(summing *pass, const vri_batch *batch, const vri_frame *frame)
{
    vr_context *ctx = pass->ctx;
    const vri_formula *formula = &frame->formula;
    const vri_working_sums *working = pass->sums->working;

    vri_levels *levels = VRI_SCRATCH(ctx, vri_levels, formula->variable_count);
    VRI_ALLOCATED(levels);

    bool must_widen = !working;
    for (size_t v = 0; v < formula->variable_count; v++) {
        if (!vri_is_coded_factor(formula, v))
            continue;

        const vri_variable *variable = &formula->variables[v];
        const vri_levels *known = working ? &working->design.variables[v].levels : NULL;
        VRI_TRY(vri_unite_levels(ctx, known, frame, variable, &levels[v]));
        if (known && levels[v].count > known->count)
            must_widen = true;

        /* Only the last batch can show an ID: until then, the levels so far may yet come again. */
        const size_t real_levels = levels[v].count - 1;
        if (batch->is_last && real_levels > 1)
            VRI_TRY(vri_refuse_identifier(ctx, variable->name, real_levels, batch->used_so_far));
    }
    return must_widen ? widen(pass, frame, levels) : VR_OK;
}

/* A model's sums are needed in any case, but a list of variables with so few rows is better
 * analysed from the rows. */
static bool has_fewer_rows_than_variables(const vri_batch *batch)
{
    const vri_formula *formula = &batch->frame->formula;
    return !formula->has_tilde && batch->expected_rows <= (double)formula->variable_count;
}

static vr_status add_batch(void *user, const vri_batch *batch)
{
    summing *pass = user;
    vr_context *ctx = pass->ctx;

    const bool is_first = !pass->sums->working;
    if (is_first && has_fewer_rows_than_variables(batch))
        return vri_give_up_batches(pass->reader, "their sums would take more room than they do");

    vri_frame frame = *batch->frame;
    VRI_TRY(drop_references(ctx, &frame.formula));

    const vri_mark mark = vri_scratch_mark(ctx);
    VRI_TRY(admit_levels(pass, batch, &frame));
    vri_scratch_release(ctx, mark);

    vri_batch_sums *sums = pass->sums;
    vri_working_sums *working = sums->working;
    vri_design_rows rows;
    VRI_TRY(vri_design_rows_open(ctx, &working->design, &frame, &rows));

    if (is_first) {
        const vr_numbers first = rows.source.amplifications;
        working->amplifications = VRI_COPY(ctx, &working->pool, first.values, first.count);
        VRI_ALLOCATED(working->amplifications);
    }

    const vri_dd log_weights = vri_dd_of(vri_sum_log_weights_of_rows(&frame));
    sums->sum_log_weights = vri_dd_add(sums->sum_log_weights, log_weights);
    return vri_crossprod_add_batch(ctx, &working->products, &rows.source);
}

static void free_working_sums(void *object)
{
    const vri_batch_sums *sums = object;
    vri_handle_free(sums->working);
}

vr_status vri_sum_batches(vr_context *ctx, vri_batch_reader *reader, vri_frame *out)
{
    vri_batch_sums *sums = VRI_SCRATCH(ctx, vri_batch_sums, 1);
    VRI_ALLOCATED(sums);
    VRI_TRY(vri_defer(ctx, free_working_sums, sums));

    summing pass = {.ctx = ctx, .reader = reader, .sums = sums};
    VRI_TRY(reader->pass(reader, add_batch, &pass, out));
    out->batch_sums = sums;

    for (size_t v = 0; v < out->formula.variable_count; v++) {
        vri_variable *variable = &out->formula.variables[v];
        variable->summed_as = v;
        if (!vri_is_coded_factor(&out->formula, v))
            continue;

        const vri_levels *found = &sums->working->design.variables[v].levels;
        const vri_levels levels = vri_without_placeholder(found);
        VRI_TRY(vri_give_levels(ctx, &levels, variable));
    }
    return VR_OK;
}

/* A model's share */

/* Where each column of a design of the frame is in the working design. */
static vr_status find_columns(vr_context *ctx, const vri_design *design, const vri_frame *frame,
                              size_t **places)
{
    size_t *summed_as = VRI_SCRATCH(ctx, size_t, design->variable_count);
    VRI_ALLOCATED(summed_as);
    for (size_t v = 0; v < design->variable_count; v++)
        summed_as[v] = frame->formula.variables[v].summed_as;

    const vri_design *working = &frame->batch_sums->working->design;
    return vri_find_working_columns(ctx, design, summed_as, working, places);
}

vr_status vri_products_of_batches(vr_context *ctx, vri_pool *pool, const vri_design *design,
                                  const vri_frame *frame, vri_crossprod *out)
{
    size_t *places;
    VRI_TRY(find_columns(ctx, design, frame, &places));

    const vri_crossprod *all = &frame->batch_sums->working->products;
    return vri_crossprod_part(ctx, pool, all, places, design->column_count, out);
}

/* Further passes */

typedef struct rereading {
    vr_context *ctx;
    const vri_design *design;
    const vri_frame *frame;
    vri_source source; /* it has no rows, but says how the columns were rounded */

    vri_batch_taker take;
    void *taker;
} rereading;

static vr_status reread_batch(void *user, const vri_batch *batch)
{
    const rereading *pass = user;
    vr_context *ctx = pass->ctx;

    /* The batch has every variable that was summed, and the design may have only some. */
    vri_frame frame = *batch->frame;
    frame.formula = pass->frame->formula;
    vri_variable *variables = VRI_SCRATCH(ctx, vri_variable, frame.formula.variable_count);
    VRI_ALLOCATED(variables);
    for (size_t v = 0; v < frame.formula.variable_count; v++) {
        const size_t place = frame.formula.variables[v].summed_as;
        if (place >= batch->frame->formula.variable_count)
            return vri_fail(ctx, VR_ERROR_FILE, "the file changed while it was being read");

        variables[v] = batch->frame->formula.variables[place];
        variables[v].reference = NULL;
    }
    frame.formula.variables = variables;

    vri_design_rows rows;
    VRI_TRY(vri_design_rows_open(ctx, pass->design, &frame, &rows));
    return pass->take(pass->taker, &rows.source);
}

static vr_status reread(void *user, vri_batch_taker take, void *taker)
{
    rereading *pass = user;
    vr_context *ctx = pass->ctx;
    vri_batch_reader *reader = pass->frame->input.batches;
    pass->take = take;
    pass->taker = taker;

    const vri_mark mark = vri_scratch_mark(ctx);
    vri_frame whole;
    VRI_TRY(reader->pass(reader, reread_batch, pass, &whole));
    vri_scratch_release(ctx, mark);

    if (whole.counts.used != pass->frame->counts.used)
        return vri_fail(ctx, VR_ERROR_FILE, "the file changed while it was being read");
    return VR_OK;
}

vr_status vri_offer_batches_again(vr_context *ctx, const vri_design *design, const vri_frame *frame,
                                  vri_regression *problem)
{
    const size_t columns = design->column_count;
    double *amplifications = VRI_SCRATCH(ctx, double, columns);
    rereading *pass = VRI_SCRATCH(ctx, rereading, 1);
    VRI_ALLOCATED(amplifications && pass);

    size_t *places;
    VRI_TRY(find_columns(ctx, design, frame, &places));
    for (size_t j = 0; j < columns; j++)
        amplifications[j] = frame->batch_sums->working->amplifications[places[j]];

    *pass = (rereading){
        .ctx = ctx,
        .design = design,
        .frame = frame,
        .source.amplifications = {.values = amplifications, .count = columns},
    };
    problem->source = &pass->source;
    problem->reread = frame->input.batches->can_pass_again ? reread : NULL;
    problem->reader = pass;
    return VR_OK;
}
