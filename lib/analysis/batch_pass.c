/* One pass over the batches of a CSV file. It must end as the analysis of the whole file would. The
 * difficulty is that a column's type is only known from the batches so far: a later one may show it
 * to be wrong, and the pass then gives up. */
#include "analysis/batch_pass.h"

#include <string.h>

#include "analysis/binding.h"

typedef struct csv_pass {
    vr_context *ctx;
    vri_batch_reader *reader;
    vri_batches batches;

    vri_batch_visitor visit;
    void *user;

    /* Found in the first batch. */
    bool *is_used;         /* by column of the file */
    size_t variable_count; /* of the formula */
    bool has_unknown_name; /* which later batches cannot mend */

    /* Of the batches so far. */
    vri_row_counts counts;
    double incomplete;
} csv_pass;

static bool has_given_up(const csv_pass *pass)
{
    return *pass->reader->obstacle;
}

/* Whether it is a failure that other types of the columns might have avoided. */
static bool is_about_the_data(const csv_pass *pass, vr_status status)
{
    return status != VR_OK && status != VR_ERROR_MEMORY && status != VR_ERROR_CANCELLED &&
           !has_given_up(pass);
}

/* The columns in use */

/* A name is a column, a constant such as pi, or unknown. */
static vr_status mark_name(csv_pass *pass, const vri_syntax *syntax, size_t node)
{
    const vr_dataset *data = pass->batches.data;
    size_t column;
    if (vr_dataset_find(pass->ctx, data, syntax->nodes[node].word, &column) == VR_OK) {
        pass->is_used[column] = true;
        return VR_OK;
    }

    const vri_scope scope = vri_dataset_scope(data);
    vri_program constant;
    const vr_status status = vri_bind(pass->ctx, syntax, node, &scope, &constant);
    if (status != VR_ERROR_FORMULA)
        return status;

    pass->has_unknown_name = true;
    return VR_OK;
}

/* Marks the columns that the variables read. They may have failed to bind, so it goes by name. */
static vr_status mark_columns(csv_pass *pass, const vri_variable *variables, size_t count)
{
    for (size_t v = 0; v < count; v++) {
        vri_syntax syntax;
        VRI_TRY(vri_parse(pass->ctx, variables[v].source, &syntax));

        for (size_t i = 0; i < syntax.count; i++) {
            const vri_node *node = &syntax.nodes[i];
            if (vri_looks_across_rows(node))
                return vri_give_up_batches(pass->reader, "%s() looks across them", node->word);
            if (node->kind == VRI_NODE_NAME)
                VRI_TRY(mark_name(pass, &syntax, i));
        }
    }
    return VR_OK;
}

/* Learns from the first batch what the frame reads. Any message from opening it is kept. */
static vr_status survey_frame(csv_pass *pass, const vri_frame *frame, bool is_parsed)
{
    vr_context *ctx = pass->ctx;
    char message[VRI_ERROR_SIZE];
    memcpy(message, ctx->error, sizeof message);

    pass->has_unknown_name = !is_parsed;
    pass->variable_count = frame->formula.variable_count;
    VRI_TRY(mark_columns(pass, frame->extras, frame->extra_count));
    if (is_parsed)
        VRI_TRY(mark_columns(pass, frame->formula.variables, pass->variable_count));

    memcpy(ctx->error, message, sizeof message);
    return VR_OK;
}

/* Fails with the problem of the first column in use that has one; or gives up, if the column read
 * whole might be free of it. */
static vr_status check_columns(csv_pass *pass, bool has_seen_all)
{
    vr_status status = VR_OK;

    for (size_t j = pass->batches.data->count; j-- > 0;) {
        const vri_csv_type *type = vri_batches_type(&pass->batches, j);
        if (!pass->is_used[j] || !type->problem)
            continue;

        const bool may_vanish = has_seen_all && !vri_csv_problem_stands(type);
        if (type->needs_whole_column || may_vanish)
            return vri_give_up_batches(pass->reader, "%s", type->problem);
        status = vri_fail(pass->ctx, VR_ERROR_DATA, "%s", type->problem);
    }
    return status;
}

/* Refusals */

/* A blank column was taken for numbers. Gives up if one has turned out to be something else. */
static vr_status check_blank_columns(csv_pass *pass, const bool *was_blank)
{
    const vr_dataset *data = pass->batches.data;

    for (size_t j = 0; j < data->count; j++) {
        const vri_column *column = data->columns[j];
        const bool is_text = vri_batches_type(&pass->batches, j)->kind == VRI_CSV_TEXT;

        if (was_blank[j] && (is_text || column->meaning))
            return vri_give_up_batches(pass->reader,
                                       "'%.120s' is empty for so long that its type was unknown%s",
                                       column->name, column->meaning ? "" : " (name it in text=)");
    }
    return VR_OK;
}

/* A refusal stands only if the rest of the file leaves the columns' types as they were. */
static vr_status confirm_refusal(csv_pass *pass, vr_status refusal)
{
    vr_context *ctx = pass->ctx;
    const size_t columns = pass->batches.data->count;

    const char *message = vri_text_copy(ctx, &ctx->scratch, ctx->error);
    bool *was_blank = VRI_SCRATCH(ctx, bool, columns);
    VRI_ALLOCATED(message && was_blank);
    for (size_t j = 0; j < columns; j++) {
        const vri_csv_type *type = vri_batches_type(&pass->batches, j);
        was_blank[j] = pass->is_used[j] && type->kind == VRI_CSV_EMPTY && !type->problem;
    }

    while (vri_batches_go_on(&pass->batches)) {
        VRI_TRY(vri_batches_next(&pass->batches));

        const vr_status status = check_columns(pass, false);
        if (has_given_up(pass))
            return status;
        VRI_TRY(check_blank_columns(pass, was_blank));
    }

    VRI_TRY(check_columns(pass, true));
    return vri_fail(ctx, refusal, "%s", message);
}

/* The batches */

static vr_status bind_batch(const csv_pass *pass, vri_frame *frame)
{
    const vri_batch_reader *reader = pass->reader;
    const vri_analysis_input rows = vri_input_of_rows(pass->batches.data);
    return vri_frame_bind(pass->ctx, reader->procedure, rows, reader->formula, reader->options,
                          frame);
}

/* A problem of a column comes before any failure that it may have caused in the frame. */
static vr_status open_batch(csv_pass *pass, vri_frame *frame)
{
    const vr_status status = bind_batch(pass, frame);
    if (status != VR_OK && !is_about_the_data(pass, status))
        return status;

    /* The choice of rows starts once the formula is parsed, and it starts by counting them all. */
    const bool is_parsed = status == VR_OK || frame->counts.used > 0;
    const bool is_first = !pass->batches.data->rows_before;
    if (is_first)
        VRI_TRY(survey_frame(pass, frame, is_parsed));

    if (is_parsed && frame->formula.variable_count != pass->variable_count)
        return vri_give_up_batches(pass->reader,
                                   "a column with no name, which '.' takes in, is empty at first");

    VRI_TRY(check_columns(pass, false));
    return status;
}

static double expected_rows(const vri_batches *batches)
{
    const double rows = (double)batches->data->rows;
    if (!batches->input->size || !batches->used)
        return (double)batches->data->rows_before + rows;
    return rows * (double)batches->input->size / (double)batches->used;
}

static vr_status visit_batch(csv_pass *pass)
{
    vri_frame frame;
    VRI_TRY(open_batch(pass, &frame));

    vri_row_counts_add(&pass->counts, &frame.counts);
    pass->incomplete += frame.incomplete;
    VRI_TRY(vri_check_row_count(pass->ctx, &pass->counts));
    if (!frame.n)
        return VR_OK;

    const vri_batch batch = {
        .frame = &frame,
        .is_last = !vri_batches_go_on(&pass->batches),
        .used_so_far = pass->counts.used,
        .expected_rows = expected_rows(&pass->batches),
    };
    return pass->visit(pass->user, &batch);
}

static vr_status visit_batches(csv_pass *pass)
{
    const vri_mark mark = vri_scratch_mark(pass->ctx);

    for (;;) {
        const vr_status status = visit_batch(pass);
        if (is_about_the_data(pass, status) && !pass->has_unknown_name)
            return confirm_refusal(pass, status);
        VRI_TRY(status);

        vri_scratch_release(pass->ctx, mark);
        if (!vri_batches_go_on(&pass->batches))
            return VR_OK;
        VRI_TRY(vri_batches_next(&pass->batches));
    }
}

/* Leaves the variables and the notes, and makes way for the analysis or for a second pass. */
static vr_status drop_rows(vr_context *ctx, vr_dataset *data)
{
    data->rows = 0;

    for (size_t j = 0; j < data->count; j++) {
        vri_column *column = data->columns[j];
        vri_free(&column->pool, column->owned);

        column->owned = VRI_NEW(ctx, &column->pool, double, 0);
        column->values = column->owned;
        VRI_ALLOCATED(column->owned);
    }
    return VR_OK;
}

static vr_status read_batches(const vri_csv_reader *file, csv_pass *pass, vri_frame *whole)
{
    vr_context *ctx = file->ctx;
    VRI_TRY(vri_batches_open(ctx, file->input, file->options, file->window, &pass->batches));
    pass->is_used = VRI_SCRATCH(ctx, bool, pass->batches.data->count);
    VRI_ALLOCATED(pass->is_used);

    VRI_TRY(visit_batches(pass));
    VRI_TRY(vri_require_rows_in_use(ctx, &pass->counts));
    pass->reader->can_pass_again = vri_input_can_rewind(file->input);

    VRI_TRY(drop_rows(ctx, pass->batches.data));
    VRI_TRY(bind_batch(pass, whole));
    whole->input = (vri_analysis_input){.kind = VRI_INPUT_BATCHES, .batches = pass->reader};
    whole->counts = pass->counts;
    whole->incomplete = pass->incomplete;
    return VR_OK;
}

/* Progress */

typedef struct progress_relay {
    vr_progress_fn progress; /* the caller's */
    void *user;
    const vri_input *input;
} progress_relay;

static double fraction_read(const vri_input *input)
{
    VRI_USE_DEFAULT_FLOATING_POINT(); /* a callback runs in the host's environment */
    if (!input->size)
        return 0;
    return fmin((double)input->taken / (double)input->size, 1);
}

/* Each batch has its own stages, but the caller wants to know how far the file has come. */
static int relay_progress(void *user, const char *stage, double fraction)
{
    const progress_relay *relay = user;
    (void)stage;
    (void)fraction;
    return relay->progress(relay->user, "reading the file in batches", fraction_read(relay->input));
}

vr_status vri_pass_over_csv(vri_batch_reader *self, vri_batch_visitor visit, void *user,
                            vri_frame *whole)
{
    const vri_csv_reader *file = (const vri_csv_reader *)self;
    vr_context *ctx = file->ctx;

    progress_relay relay = {.progress = ctx->progress, .user = ctx->user, .input = file->input};
    if (ctx->progress) {
        ctx->progress = relay_progress;
        ctx->user = &relay;
    }

    csv_pass pass = {.ctx = ctx, .reader = self, .visit = visit, .user = user};
    const vr_status status = read_batches(file, &pass, whole);

    ctx->progress = relay.progress;
    ctx->user = relay.user;
    return status;
}
