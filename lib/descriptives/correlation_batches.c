/* Pearson's correlations from batches. Batches with no missing value share one matrix of sums; the
 * others add to sums for each pair, over the rows that are complete for it. */
#include "core/parallel.h"
#include "descriptives/correlation.h"

typedef struct running_sums {
    vri_pool pool;
    vr_context *ctx;
    vri_crossprod shared; /* the constant, the controls and the variables */
    vri_crossprod *pairs; /* the same for two variables, by vri_upper(); NULL until a gap */
} running_sums;

/* One thread's room. */
typedef struct workspace {
    vri_block block;
    vri_packing packing;
} workspace;

typedef struct batch_with_gaps {
    const running_sums *sums;
    const vri_correlation_problem *problem;
    bool *is_complete; /* by variable */
    workspace *slots;
} batch_with_gaps;

/* The constant, the controls and two variables. */
static size_t pair_columns(const vri_correlation_problem *problem)
{
    return 1 + problem->controls + 2;
}

/* There may be two million pairs, so they share their allocations. */
static vr_status make_pair_sums(running_sums *sums, const vri_correlation_problem *problem)
{
    vr_context *ctx = sums->ctx;
    const size_t count = vri_triangle_size(problem->variables);
    const size_t columns = pair_columns(problem);
    const size_t cells = vri_triangle_size(columns);

    double *origins = vri_alloc(ctx, &sums->pool, count, columns * sizeof *origins);
    vri_dd *products = vri_alloc(ctx, &sums->pool, count, cells * sizeof *products);
    bool *nonzero = vri_alloc(ctx, &sums->pool, count, columns * sizeof *nonzero);
    sums->pairs = VRI_NEW(ctx, &sums->pool, vri_crossprod, count);
    VRI_ALLOCATED(origins && products && nonzero && sums->pairs);

    for (size_t at = 0; at < count; at++)
        sums->pairs[at] = (vri_crossprod){
            .columns = columns,
            .origin = origins + at * columns,
            .sums = products + at * cells,
            .nonzero = nonzero + at * columns,
        };
    return VR_OK;
}

/* Adds to a pair's sums those of the controls and the variables i and j among larger ones. */
static vr_status add_part(vr_context *ctx, vri_crossprod *pair, const vri_crossprod *whole,
                          size_t i, size_t j)
{
    const vri_mark mark = vri_scratch_mark(ctx);
    size_t *places = VRI_SCRATCH(ctx, size_t, pair->columns);
    VRI_ALLOCATED(places);

    const size_t first_variable = pair->columns - 2;
    for (size_t k = 0; k < first_variable; k++)
        places[k] = k;
    places[first_variable] = first_variable + i;
    places[first_variable + 1] = first_variable + j;

    vri_crossprod part;
    VRI_TRY(vri_crossprod_part(ctx, &ctx->scratch, whole, places, pair->columns, &part));
    vri_crossprod_merge(pair, &part);

    vri_scratch_release(ctx, mark);
    return VR_OK;
}

/* Adding a batch */

/* The variables that are complete in this batch share one pass. */
static vr_status add_complete_pairs(const batch_with_gaps *batch)
{
    vr_context *ctx = batch->sums->ctx;
    const vri_correlation_problem *problem = batch->problem;
    const size_t first = problem->controls;

    vri_sample *samples =
        VRI_COPY(ctx, &ctx->scratch, problem->samples, first + problem->variables);
    size_t *places = VRI_SCRATCH(ctx, size_t, problem->variables);
    VRI_ALLOCATED(samples && places);

    size_t count = 0;
    for (size_t j = 0; j < problem->variables; j++) {
        if (batch->is_complete[j]) {
            samples[first + count] = samples[first + j];
            places[count++] = j;
        }
    }
    if (count == 0)
        return VR_OK;

    vri_sample_source source = vri_source_of_samples(samples, first + count);
    vri_crossprod products;
    VRI_TRY(vri_crossprod_new(ctx, &ctx->scratch, source.source.columns, &products));
    VRI_TRY(vri_crossprod_add_batch(ctx, &products, &source.source));

    for (size_t j = 0; j < count; j++) {
        for (size_t i = 0; i <= j; i++) {
            vri_crossprod *pair = &batch->sums->pairs[vri_upper(places[i], places[j])];
            VRI_TRY(add_part(ctx, pair, &products, i, j));
        }
    }
    return VR_OK;
}

/* Lists up to a block of the rows from *next on in which x and y both have values, and counts
 * them. */
static size_t list_complete_rows(const vri_sample *x, const vri_sample *y, size_t *next,
                                 size_t *rows)
{
    size_t count = 0;
    size_t row = *next;

    /* Without a branch: a row that is not wanted is overwritten by the next. */
    for (; row < x->n && count < VRI_BLOCK; row++) {
        rows[count] = row;
        count += !isunordered(x->values[row], y->values[row]);
    }

    *next = row;
    return count;
}

static void gather_column(vri_block *block, size_t column, const vri_sample *x, const size_t *rows)
{
    double *strip = vri_strip_at(block->room, column);
    block->columns[column].hi = vri_gather(x->values, rows, 0, block->rows, strip);
}

static void add_pair(const batch_with_gaps *batch, size_t i, size_t j, const workspace *room)
{
    const size_t controls = batch->problem->controls;
    const vri_sample *samples = batch->problem->samples;
    const vri_sample *x = &samples[controls + i];
    const vri_sample *y = &samples[controls + j];

    vri_block block = room->block;
    for (size_t next = 0; next < x->n;) {
        size_t rows[VRI_BLOCK];
        block.rows = list_complete_rows(x, y, &next, rows);

        for (size_t k = 0; k < controls; k++)
            gather_column(&block, 1 + k, &samples[k], rows);
        gather_column(&block, 1 + controls, x, rows);
        gather_column(&block, 2 + controls, y, rows);

        /* The constant needs no strip, so the weights have its. */
        if (x->frequencies)
            block.weights = vri_gather(x->frequencies, rows, 0, block.rows, block.room);
        vri_crossprod_add(&batch->sums->pairs[vri_upper(i, j)], &block, &room->packing);
    }
}

/* A task has its pairs to itself. Those of the later variables are more, so they go first. */
static void add_pairs_of_variable(void *user, size_t task, size_t slot)
{
    const batch_with_gaps *batch = user;
    const size_t j = batch->problem->variables - 1 - task;

    for (size_t i = 0; i <= j; i++)
        if (!batch->is_complete[i] || !batch->is_complete[j])
            add_pair(batch, i, j, &batch->slots[slot]);
}

static vr_status add_incomplete_pairs(batch_with_gaps *batch)
{
    enum { STRIPS_A_COLUMN = 3 }; /* its values, and the two parts that they are packed in */
    vr_context *ctx = batch->sums->ctx;
    const size_t columns = pair_columns(batch->problem);
    const size_t tasks = batch->problem->variables;

    const size_t slot_bytes = STRIPS_A_COLUMN * columns * VRI_STRIP * sizeof(double);
    const size_t slots = vri_slots(ctx, tasks, slot_bytes);
    batch->slots = VRI_SCRATCH(ctx, workspace, slots);
    VRI_ALLOCATED(batch->slots);

    const vri_source shape = {.columns = columns, .strips = columns};
    for (size_t slot = 0; slot < slots; slot++) {
        workspace *room = &batch->slots[slot];
        VRI_TRY(vri_block_new(ctx, &shape, &room->block));
        VRI_TRY(vri_packing_new(ctx, &ctx->scratch, columns, VRI_BLOCK, VRI_DOUBLE_DOUBLE,
                                &room->packing));
    }

    const vri_job job = {
        .stage = "correlating",
        .tasks = tasks,
        .slots = slots,
        .user = batch,
        .work = add_pairs_of_variable,
    };
    return vri_run_job(ctx, &job);
}

static vr_status add_batch_with_gaps(running_sums *sums, const vri_correlation_problem *problem)
{
    vr_context *ctx = sums->ctx;
    if (!sums->pairs)
        VRI_TRY(make_pair_sums(sums, problem));

    bool *is_complete = VRI_SCRATCH(ctx, bool, problem->variables);
    VRI_ALLOCATED(is_complete);
    for (size_t j = 0; j < problem->variables; j++) {
        const vri_sample *x = &problem->samples[problem->controls + j];
        is_complete[j] = VRI_BEST(ctx, vri_all_finite)(x->values, x->n);
    }

    batch_with_gaps batch = {.sums = sums, .problem = problem, .is_complete = is_complete};
    VRI_TRY(add_complete_pairs(&batch));
    return add_incomplete_pairs(&batch);
}

static vr_status add_batch(void *user, const vri_batch *batch)
{
    running_sums *sums = user;
    vr_context *ctx = sums->ctx;

    vri_correlation_problem problem;
    VRI_TRY(vri_correlation_gather(ctx, batch->frame, VR_PEARSON, &problem));
    const size_t count = problem.controls + problem.variables;

    const bool is_first = !sums->shared.columns;
    if (is_first)
        VRI_TRY(vri_crossprod_new(ctx, &sums->pool, 1 + count, &sums->shared));
    if (batch->frame->incomplete > 0)
        return add_batch_with_gaps(sums, &problem);

    vri_sample_source source = vri_source_of_samples(problem.samples, count);
    return vri_crossprod_add_batch(ctx, &sums->shared, &source.source);
}

/* The correlations */

/* From the pair's own sums and its part of the shared ones. */
static vr_status finish_pair(const running_sums *sums, const vri_correlation_problem *problem,
                             size_t i, size_t j, vri_association *out)
{
    vr_context *ctx = sums->ctx;
    vri_crossprod *products = &sums->pairs[vri_upper(i, j)];
    VRI_TRY(add_part(ctx, products, &sums->shared, i, j));

    *out = vri_no_association();
    if (!products->rows)
        return VR_OK;

    const size_t first = problem->controls;
    vri_sample *samples = VRI_COPY(ctx, &ctx->scratch, problem->samples, first + 2);
    VRI_ALLOCATED(samples);
    samples[first] = problem->samples[first + i];
    samples[first + 1] = problem->samples[first + j];

    vri_correlation_problem of_two = *problem;
    of_two.samples = samples;
    of_two.variables = 2;

    vri_association triangle[3] = {0};
    VRI_TRY(vri_pairs_from_sums(ctx, &of_two, products, triangle));
    *out = triangle[vri_upper(0, 1)];
    return VR_OK;
}

vr_status vri_associations_of_batches(vr_context *ctx, const vri_frame *unread,
                                      const vri_procedure *rules, const void *options,
                                      vri_frame *whole, vri_correlation_problem *problem,
                                      vri_association **pairs)
{
    running_sums *sums = vri_handle_new(ctx, sizeof *sums);
    VRI_ALLOCATED(sums);
    sums->ctx = ctx;
    VRI_TRY(vri_frame_each_batch(unread, rules, options, add_batch, sums, whole));

    VRI_TRY(vri_correlation_gather(ctx, whole, VR_PEARSON, problem));
    *pairs = VRI_SCRATCH(ctx, vri_association, vri_triangle_size(problem->variables));
    VRI_ALLOCATED(*pairs);
    if (!sums->pairs)
        return vri_pairs_from_sums(ctx, problem, &sums->shared, *pairs);

    const vri_mark mark = vri_scratch_mark(ctx);
    for (size_t j = 0; j < problem->variables; j++) {
        for (size_t i = 0; i <= j; i++)
            VRI_TRY(finish_pair(sums, problem, i, j, &(*pairs)[vri_upper(i, j)]));
        vri_scratch_release(ctx, mark);
    }
    return VR_OK;
}
