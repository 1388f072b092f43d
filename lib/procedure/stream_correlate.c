/* Pearson's correlations from batches. Batches with no missing value share one matrix of sums; the
 * others add to sums for each pair, over the rows that are complete for it. */
#include "analysis/reading_notes.h"
#include "core/parallel.h"
#include "descriptives/correlation.h"
#include "procedure/stream.h"

typedef struct streamed_correlation {
    vri_pool pool;
    vr_context *ctx;
    vri_crossprod shared; /* the constant, the controls and the variables */
    vri_crossprod *pairs; /* the same for two variables, by vri_upper(); NULL until a gap */
    double gaps;          /* rows in use that have a missing value */
} streamed_correlation;

typedef struct workspace {
    vri_block block;
    vri_packing packing;
} workspace;

typedef struct batch {
    const streamed_correlation *sums;
    vri_correlation_problem problem;
    bool *is_complete; /* by variable */
    workspace *slots;
} batch;

static vr_status make_pairs(streamed_correlation *s, const vri_correlation_problem *p)
{
    const size_t count = vri_triangle_size(p->variables), columns = p->controls + 3;
    const size_t cells = vri_triangle_size(columns);
    double *origins = vri_alloc(s->ctx, &s->pool, count, columns * sizeof *origins);
    vri_dd *sums = vri_alloc(s->ctx, &s->pool, count, cells * sizeof *sums);
    bool *nonzero = vri_alloc(s->ctx, &s->pool, count, columns * sizeof *nonzero);
    s->pairs = VRI_NEW(s->ctx, &s->pool, vri_crossprod, count);
    VRI_ALLOCATED(origins && sums && nonzero && s->pairs);
    for (size_t at = 0; at < count; at++)
        s->pairs[at] = (vri_crossprod){.columns = columns,
                                       .origin = origins + at * columns,
                                       .sums = sums + at * cells,
                                       .nonzero = nonzero + at * columns};
    return VR_OK;
}

/* Adds to a pair's sums those of the controls and the variables i and j among larger ones. */
static vr_status add_part(vr_context *ctx, vri_crossprod *pair, const vri_crossprod *whole,
                          size_t i, size_t j)
{
    const vri_mark mark = vri_scratch_mark(ctx);
    const size_t first = pair->columns - 2;
    size_t *places = VRI_SCRATCH(ctx, size_t, pair->columns);
    VRI_ALLOCATED(places);
    for (size_t k = 0; k < first; k++)
        places[k] = k;
    places[first] = first + i, places[first + 1] = first + j;
    vri_crossprod part;
    VRI_TRY(vri_crossprod_part(ctx, &ctx->scratch, whole, places, pair->columns, &part));
    vri_crossprod_merge(pair, &part);
    vri_scratch_release(ctx, mark);
    return VR_OK;
}

/* The complete variables share one pass. */
static vr_status add_complete_pairs(const batch *b)
{
    vr_context *ctx = b->sums->ctx;
    const size_t c = b->problem.controls, k = b->problem.variables;
    vri_sample *samples = VRI_COPY(ctx, &ctx->scratch, b->problem.samples, c + k);
    size_t *places = VRI_SCRATCH(ctx, size_t, k), count = 0;
    VRI_ALLOCATED(samples && places);
    for (size_t j = 0; j < k; j++)
        if (b->is_complete[j])
            samples[c + count] = samples[c + j], places[count++] = j;
    vri_sample_source source = vri_source_of_samples(samples, c + count);
    vri_crossprod sums;
    VRI_TRY(vri_crossprod_new(ctx, &ctx->scratch, 1 + c + count, &sums));
    if (count)
        VRI_TRY(vri_crossprod_add_batch(ctx, &sums, &source.source));
    for (size_t j = 0; j < count; j++)
        for (size_t i = 0; i <= j; i++)
            VRI_TRY(add_part(ctx, &b->sums->pairs[vri_upper(places[i], places[j])], &sums, i, j));
    return VR_OK;
}

static void add_pair(const batch *b, size_t i, size_t j, const workspace *w)
{
    const size_t c = b->problem.controls;
    const vri_sample *samples = b->problem.samples, *x = &samples[c + i], *y = &samples[c + j];
    vri_block block = w->block;
    for (size_t row = 0; row < x->n;) {
        size_t rows[VRI_BLOCK], n = 0;
        for (; row < x->n && n < VRI_BLOCK; row++) {
            rows[n] = row;
            n += !isunordered(x->values[row], y->values[row]);
        }
        for (size_t k = 0; k < c + 2; k++) {
            const vri_sample *column = k < c ? &samples[k] : k == c ? x : y;
            block.columns[k + 1].hi =
                vri_gather(column->values, rows, 0, n, vri_strip_at(block.room, k + 1));
        }
        block.weights = x->frequencies ? vri_gather(x->frequencies, rows, 0, n, block.room) : NULL;
        block.rows = n;
        vri_crossprod_add(&b->sums->pairs[vri_upper(i, j)], &block, &w->packing);
    }
}

/* A task has its pairs to itself. Those of the later variables are more, so they go first. */
static void add_pairs_with_gaps(void *user, size_t task, size_t slot)
{
    const batch *b = user;
    const size_t j = b->problem.variables - 1 - task;
    for (size_t i = 0; i <= j; i++)
        if (!b->is_complete[i] || !b->is_complete[j])
            add_pair(b, i, j, &b->slots[slot]);
}

static vr_status add_incomplete_pairs(batch *b)
{
    vr_context *ctx = b->sums->ctx;
    const size_t columns = b->problem.controls + 3, tasks = b->problem.variables;
    const size_t slots = vri_slots(ctx, tasks, 3 * columns * VRI_STRIP * sizeof(double));
    b->slots = VRI_SCRATCH(ctx, workspace, slots);
    VRI_ALLOCATED(b->slots);
    for (workspace *w = b->slots; w < b->slots + slots; w++) {
        VRI_TRY(
            vri_block_new(ctx, &(vri_source){.columns = columns, .strips = columns}, &w->block));
        VRI_TRY(vri_packing_new(ctx, &ctx->scratch, columns, VRI_BLOCK, VRI_DOUBLE_DOUBLE,
                                &w->packing));
    }
    return vri_run_job(ctx, &(vri_job){"correlating", tasks, slots, b, add_pairs_with_gaps});
}

static vr_status add_batch(void *user, const vri_frame *frame)
{
    streamed_correlation *s = user;
    vr_context *ctx = s->ctx;
    batch b = {s, .is_complete = VRI_SCRATCH(ctx, bool, frame->formula.response_count)};
    VRI_ALLOCATED(b.is_complete);
    VRI_TRY(vri_correlation_gather(ctx, frame, VR_PEARSON, &b.problem));
    const size_t c = b.problem.controls, k = b.problem.variables;
    if (!s->shared.columns)
        VRI_TRY(vri_crossprod_new(ctx, &s->pool, 1 + c + k, &s->shared));
    s->gaps += frame->incomplete;
    if (frame->incomplete == 0) {
        vri_sample_source source = vri_source_of_samples(b.problem.samples, c + k);
        return vri_crossprod_add_batch(ctx, &s->shared, &source.source);
    }
    for (size_t j = 0; j < k; j++)
        b.is_complete[j] = VRI_BEST(ctx, vri_all_finite)(b.problem.samples[c + j].values, frame->n);
    if (!s->pairs)
        VRI_TRY(make_pairs(s, &b.problem));
    VRI_TRY(add_complete_pairs(&b));
    return add_incomplete_pairs(&b);
}

static vr_status finish_pair(const streamed_correlation *s, vri_correlation_problem p, size_t i,
                             size_t j, const char **names, vri_association *out)
{
    const size_t c = p.controls;
    vri_crossprod *sums = &s->pairs[vri_upper(i, j)];
    vri_association three[3] = {[1] = {.r = NAN, .covariance = NAN}};
    VRI_TRY(add_part(s->ctx, sums, &s->shared, i, j));
    names[c + 1] = p.samples[c + i].name, names[c + 2] = p.samples[c + j].name;
    p.variables = 2;
    if (sums->rows) {
        VRI_TRY(vri_crossprod_check(s->ctx, sums, names));
        VRI_TRY(vri_pairs_from_sums(s->ctx, &p, sums, three));
    }
    *out = three[1];
    return VR_OK;
}

static vr_status finish(const streamed_correlation *s, const vri_correlation_problem *p,
                        vri_association *pairs)
{
    vr_context *ctx = s->ctx;
    const char **names = VRI_SCRATCH(ctx, const char *, s->shared.columns);
    VRI_ALLOCATED(names);
    for (size_t j = 1; j < s->shared.columns; j++)
        names[j] = p->samples[j - 1].name;
    if (!s->pairs) {
        VRI_TRY(vri_crossprod_check(ctx, &s->shared, names));
        return vri_pairs_from_sums(ctx, p, &s->shared, pairs);
    }
    const vri_mark mark = vri_scratch_mark(ctx);
    for (size_t j = 0; j < p->variables; j++, vri_scratch_release(ctx, mark))
        for (size_t i = 0; i <= j; i++)
            VRI_TRY(finish_pair(s, *p, i, j, names, &pairs[vri_upper(i, j)]));
    return VR_OK;
}

vr_status vri_stream_correlate(vri_stream *stream, vr_report *report)
{
    vr_context *ctx = stream->ctx;
    const vr_correlate_options *options = stream->request->options;
    const vri_procedure rules = vri_correlation_rules(options);
    streamed_correlation *s = vri_handle_new(ctx, sizeof *s);
    VRI_ALLOCATED(s);
    s->ctx = ctx;
    VRI_TRY(vri_stream_pass(stream, &rules, add_batch, s));

    vri_correlation_problem problem;
    VRI_TRY(vri_correlation_gather(ctx, &stream->frame, VR_PEARSON, &problem));
    vri_association *pairs =
        VRI_SCRATCH(ctx, vri_association, vri_triangle_size(problem.variables));
    VRI_ALLOCATED(pairs);
    VRI_TRY(finish(s, &problem, pairs));
    vri_report_rows(report, stream->frame.text, &stream->counts, s->gaps);
    VRI_TRY(vri_report_reading(ctx, &stream->frame, false, report));
    VRI_TRY(vri_correlation_report(ctx, &problem, pairs, options, report));
    return report->status;
}
