/* One pass over the batches, which must end as the analysis of the whole file would. */
#include <string.h>

#include "procedure/stream.h"

vr_status vri_stream_give_up(vri_stream *stream, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vri_vformat(stream->obstacle, sizeof stream->obstacle, format, arguments);
    va_end(arguments);
    return VR_ERROR_DATA;
}

vr_status vri_crossprod_add_batch(vr_context *ctx, vri_crossprod *total, vri_source *batch)
{
    enum { TASKS = 8, FEWEST_BLOCKS = 4 }; /* a batch of a wide file has few rows to share out */
    const size_t blocks = vri_divide_up(batch->rows, (size_t)TASKS * VRI_BLOCK);
    batch->task_rows = vri_max_size(blocks, FEWEST_BLOCKS) * VRI_BLOCK;
    vri_crossprod part;
    VRI_TRY(vri_crossprod_of(ctx, &ctx->scratch, batch, VRI_DOUBLE_DOUBLE, &part));
    vri_crossprod_merge(total, &part);
    return VR_OK;
}

static vr_status mark_name(vri_stream *s, const vri_syntax *syntax, size_t node)
{
    size_t j;
    if (vr_dataset_find(s->ctx, s->batches.data, syntax->nodes[node].word, &j) == VR_OK) {
        s->is_used[j] = true;
        return VR_OK;
    }
    const vri_scope scope = vri_dataset_scope(s->batches.data);
    vri_program constant;
    const vr_status status = vri_bind(s->ctx, syntax, node, &scope, &constant);
    s->has_unknown_name |= status == VR_ERROR_FORMULA;
    return status == VR_ERROR_FORMULA ? VR_OK : status;
}

/* Marks the columns that the variables read. They may have failed to bind, so it goes by name. */
static vr_status survey(vri_stream *s, const vri_variable *variables, size_t count)
{
    for (const vri_variable *variable = variables; count--; variable++) {
        vri_syntax syntax;
        VRI_TRY(vri_parse(s->ctx, variable->source, &syntax));
        for (const vri_node *node = syntax.nodes; node < syntax.nodes + syntax.count; node++) {
            if (vri_looks_across_rows(node))
                return vri_stream_give_up(s, "%s() looks across them", node->word);
            if (node->kind == VRI_NODE_NAME)
                VRI_TRY(mark_name(s, &syntax, (size_t)(node - syntax.nodes)));
        }
    }
    return VR_OK;
}

/* Fails with the problem of a column in use, or gives up if the whole column might be free of it.
 */
static vr_status check_columns(vri_stream *s, bool has_seen_all)
{
    vr_status status = VR_OK;
    for (size_t j = s->batches.data->count; j-- > 0;) {
        const vri_csv_type *p = vri_batches_type(&s->batches, j);
        if (!s->is_used[j] || !p->problem)
            continue;
        if (p->needs_whole_column || (has_seen_all && !vri_csv_problem_stands(p)))
            return vri_stream_give_up(s, "%s", p->problem);
        status = vri_fail(s->ctx, VR_ERROR_DATA, "%s", p->problem);
    }
    return status;
}

static bool is_about_the_data(const vri_stream *s, vr_status status)
{
    return status != VR_OK && status != VR_ERROR_MEMORY && status != VR_ERROR_CANCELLED &&
           !*s->obstacle;
}

/* A refusal stands only if the rest of the file leaves the columns' types as they were. */
static vr_status confirm_refusal(vri_stream *s, vr_status refusal)
{
    const vr_dataset *data = s->batches.data;
    const char *message = vri_text_copy(s->ctx, &s->ctx->scratch, s->ctx->error);
    bool *was_blank = VRI_SCRATCH(s->ctx, bool, data->count);
    VRI_ALLOCATED(message && was_blank);
    for (size_t j = 0; j < data->count; j++)
        was_blank[j] = s->is_used[j] && vri_batches_type(&s->batches, j)->kind == VRI_CSV_EMPTY &&
                       !vri_batches_type(&s->batches, j)->problem;
    while (vri_batches_go_on(&s->batches)) {
        VRI_TRY(vri_batches_next(&s->batches));
        const vr_status status = check_columns(s, false);
        if (*s->obstacle)
            return status;
        for (size_t j = 0; j < data->count; j++)
            if (was_blank[j] && (vri_batches_type(&s->batches, j)->kind == VRI_CSV_TEXT ||
                                 data->columns[j]->meaning))
                return vri_stream_give_up(
                    s, "'%.120s' is empty for so long that its type was unknown%s",
                    data->columns[j]->name, data->columns[j]->meaning ? "" : " (name it in text=)");
    }
    VRI_TRY(check_columns(s, true));
    return vri_fail(s->ctx, refusal, "%s", message);
}

/* Unlike a whole file, a batch may have no row in use. */
static vr_status open_frame(vri_stream *s, const vri_procedure *rules)
{
    vri_frame *frame = &s->frame;
    const vr_dataset *data = s->batches.data;
    vr_status status =
        vri_frame_open(s->ctx, rules, data, s->request->formula, s->request->options, frame);
    status = frame->rows && !frame->n && status == VR_ERROR_DATA ? VR_OK : status;
    const bool is_parsed = frame->rows || frame->counts.used > 0;
    if (status != VR_OK && !is_about_the_data(s, status))
        return status;
    if (!data->rows_before) {
        char error[VRI_ERROR_SIZE];
        memcpy(error, s->ctx->error, sizeof error);
        s->has_unknown_name = !is_parsed;
        s->variable_count = frame->formula.variable_count;
        VRI_TRY(survey(s, frame->extras, frame->extra_count));
        VRI_TRY(survey(s, frame->formula.variables, is_parsed ? s->variable_count : 0));
        memcpy(s->ctx->error, error, sizeof error);
    }
    if (is_parsed && frame->formula.variable_count != s->variable_count)
        return vri_stream_give_up(s,
                                  "a column with no name, which '.' takes in, is empty at first");
    VRI_TRY(check_columns(s, false));
    return status;
}

static vr_status count_rows(vri_stream *s)
{
    vri_row_counts *total = &s->counts;
    const vri_row_counts *part = &s->frame.counts;
    total->used += part->used, total->missing += part->missing;
    total->filtered += part->filtered, total->unweighted += part->unweighted;
    if (total->used > 0x1p53)
        return vri_fail(s->ctx, VR_ERROR_LIMIT, "the frequencies sum to more than 2^53");
    return VR_OK;
}

static vr_status take_batches(vri_stream *s, const vri_procedure *rules,
                              vr_status (*take)(void *, const vri_frame *), void *user)
{
    vr_context *ctx = s->ctx;
    VRI_TRY(vri_batches_open(ctx, s->input, s->reading, s->window, &s->batches));
    s->counts = (vri_row_counts){0};
    s->is_used = VRI_SCRATCH(ctx, bool, s->batches.data->count);
    VRI_ALLOCATED(s->is_used);
    for (const vri_mark mark = vri_scratch_mark(ctx);;) {
        vr_status status = open_frame(s, rules);
        status = status == VR_OK ? count_rows(s) : status;
        status = status == VR_OK && s->frame.n ? take(user, &s->frame) : status;
        if (is_about_the_data(s, status) && !s->has_unknown_name)
            return confirm_refusal(s, status);
        VRI_TRY(status);
        if (!vri_batches_go_on(&s->batches))
            break;
        vri_scratch_release(ctx, mark);
        VRI_TRY(vri_batches_next(&s->batches));
    }
    s->frame.counts = s->counts;
    if (s->counts.used == 0)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "too few rows: none is left after %.0f with missing values, %.0f filtered "
                        "out and %.0f of zero weight",
                        s->counts.missing, s->counts.filtered, s->counts.unweighted);
    return VR_OK;
}

typedef struct relay {
    vr_progress_fn progress;
    void *user;
    const vri_input *input;
} relay;

static double fraction_read(const relay *r)
{
    VRI_USE_DEFAULT_FLOATING_POINT(); /* a callback runs in the host's environment */
    const double size = (double)r->input->size;
    return size ? fmin((double)r->input->taken / size, 1) : 0;
}

/* Each batch has its own stages, but the caller wants to know how far the file has come. */
static int relay_progress(void *user, const char *stage, double fraction)
{
    const relay *r = user;
    (void)stage, (void)fraction;
    return r->progress(r->user, "reading the file in batches", fraction_read(r));
}

vr_status vri_stream_pass(vri_stream *stream, const vri_procedure *rules,
                          vr_status (*take)(void *user, const vri_frame *frame), void *user)
{
    vr_context *ctx = stream->ctx;
    relay caller = {ctx->progress, ctx->user, stream->input};
    if (ctx->progress)
        ctx->progress = relay_progress, ctx->user = &caller;
    const vr_status status = take_batches(stream, rules, take, user);
    ctx->progress = caller.progress, ctx->user = caller.user;
    return status;
}
