/* Sums of products by group, in one pass over the rows.
 *
 * The kernel sums whole blocks of rows, so each row is first copied to a buffer for its group. A
 * full buffer goes to the kernel as one block, while it is still in cache. */
#include "multivariate/group_sums.h"

#include "core/parallel.h"

enum {
    CHUNK_ROWS = 128 * VRI_BLOCK,   /* of one task */
    BUFFERED_ROWS = 16 * VRI_BLOCK, /* over all groups, so that the buffers stay in cache */
    LEAST_BUFFER_ROWS = 16,
    CACHE_LINE = 8, /* in doubles */
    COLUMNS_AT_ONCE = 3
};

/* What one thread works in. */
typedef struct workspace {
    vri_block block;    /* as read from the source */
    vri_block buffered; /* a view of one group's buffer */
    vri_packing packing;
    vri_crossprod *sums; /* by group */
    size_t *filled;      /* by group: the rows in its buffer */

    /* The buffers. Each has a strip of weights, and then a strip for each column. */
    double *hi;
    double *lo;
    bool *has_lo; /* by column: whether any block has had low parts */
} workspace;

typedef struct grouped_pass {
    const vri_source *source;
    const int32_t *codes;
    size_t groups;
    size_t buffer_rows;
    size_t stride; /* from one strip of a buffer to the next */
    vri_crossprod *totals;
    workspace *slots;
} grouped_pass;

/* Copies from[j][i] to to[places[i] + j * stride], for `width` columns at once, so that each place
 * is read once for them all. The next block's values most likely follow these in memory, and are
 * prefetched meanwhile. */
static inline __attribute__((always_inline)) void
distribute_columns(const double *const *from, size_t width, const size_t *places, size_t count,
                   double *to, size_t stride)
{
    size_t i = 0;
    for (; i + CACHE_LINE <= count; i += CACHE_LINE) {
#pragma GCC unroll 8
        for (size_t j = 0; j < width; j++) {
            const uintptr_t ahead = (uintptr_t)(from[j] + i) + VRI_BLOCK * sizeof *to;
            /* NOLINTNEXTLINE(performance-no-int-to-ptr): the address may lie past the array. */
            __builtin_prefetch((const void *)ahead, 0, 2);
        }

#pragma GCC unroll 8
        for (size_t k = 0; k < CACHE_LINE; k++) {
#pragma GCC unroll 8
            for (size_t j = 0; j < width; j++)
                to[places[i + k] + j * stride] = from[j][i + k];
        }
    }

    for (; i < count; i++)
        for (size_t j = 0; j < width; j++)
            to[places[i] + j * stride] = from[j][i];
}

static void distribute_column(const double *from, const size_t *places, size_t count, double *to)
{
    distribute_columns(&from, 1, places, count, to, 0);
}

/* Copies `count` rows of the block, from `first`, to their places in the buffers. */
static void buffer_rows(const grouped_pass *pass, workspace *work, size_t first,
                        const size_t *places, size_t count)
{
    static const double zeros[VRI_BLOCK] = {0};
    const vri_strip *columns = work->block.columns;
    const size_t end = pass->source->columns;
    const size_t stride = pass->stride;

    if (work->block.weights)
        distribute_column(work->block.weights + first, places, count, work->hi);

    size_t j = 1;
    for (; j + COLUMNS_AT_ONCE <= end; j += COLUMNS_AT_ONCE) {
        const double *const from[COLUMNS_AT_ONCE] = {
            columns[j].hi + first,
            columns[j + 1].hi + first,
            columns[j + 2].hi + first,
        };
        distribute_columns(from, COLUMNS_AT_ONCE, places, count, work->hi + j * stride, stride);
    }
    for (; j < end; j++)
        distribute_column(columns[j].hi + first, places, count, work->hi + j * stride);

    for (j = 1; j < end; j++) {
        if (columns[j].lo)
            work->has_lo[j] = true;
        if (work->has_lo[j]) {
            const double *low_parts = columns[j].lo ? columns[j].lo + first : zeros;
            distribute_column(low_parts, places, count, work->lo + j * stride);
        }
    }
}

static size_t buffer_start(const grouped_pass *pass, size_t group)
{
    return group * pass->source->columns * pass->stride;
}

/* Adds a group's buffered rows to its sums. */
static void flush_buffer(const grouped_pass *pass, workspace *work, size_t group)
{
    const size_t start = buffer_start(pass, group);

    work->buffered.rows = work->filled[group];
    work->buffered.weights = work->block.weights ? work->hi + start : NULL;
    for (size_t j = 1; j < pass->source->columns; j++) {
        const size_t at = start + j * pass->stride;
        work->buffered.columns[j] = (vri_strip){
            .hi = work->hi + at,
            .lo = work->has_lo[j] ? work->lo + at : NULL,
        };
    }

    vri_crossprod_add(&work->sums[group], &work->buffered, &work->packing);
    work->filled[group] = 0;
}

/* Rows are given their places one by one, but copied in runs: when a buffer fills, and at the end
 * of the block. */
static void add_block(const grouped_pass *pass, workspace *work, const int32_t *codes)
{
    size_t places[VRI_BLOCK];
    size_t copied = 0;

    for (size_t i = 0; i < work->block.rows; i++) {
        const size_t group = (size_t)codes[i];
        places[i] = buffer_start(pass, group) + work->filled[group];
        work->filled[group]++;

        const bool is_full = work->filled[group] == pass->buffer_rows;
        if (!is_full && i + 1 < work->block.rows)
            continue;

        buffer_rows(pass, work, copied, places + copied, i + 1 - copied);
        copied = i + 1;
        if (is_full)
            flush_buffer(pass, work, group);
    }
}

static void sum_chunk(void *user, size_t task, size_t slot)
{
    const grouped_pass *pass = user;
    workspace work = pass->slots[slot];

    for (size_t k = 0; k < pass->groups; k++)
        vri_crossprod_reset(&work.sums[k]);

    const size_t end = (task + 1) * CHUNK_ROWS;
    for (size_t first = task * CHUNK_ROWS; first < end; first += VRI_BLOCK) {
        if (!vri_block_read(pass->source, first, &work.block))
            break;
        add_block(pass, &work, pass->codes + first);
    }

    for (size_t k = 0; k < pass->groups; k++)
        flush_buffer(pass, &work, k);
}

static vr_status merge_chunk(void *user, size_t task, size_t slot)
{
    const grouped_pass *pass = user;
    (void)task;

    for (size_t k = 0; k < pass->groups; k++)
        vri_crossprod_merge(&pass->totals[k], &pass->slots[slot].sums[k]);
    return VR_OK;
}

vr_status vri_group_sums_new(vr_context *ctx, size_t count, size_t columns, vri_crossprod **out)
{
    *out = VRI_SCRATCH(ctx, vri_crossprod, count);
    VRI_ALLOCATED(*out);

    for (size_t k = 0; k < count; k++)
        VRI_TRY(vri_crossprod_new(ctx, &ctx->scratch, columns, &(*out)[k]));
    return VR_OK;
}

static size_t choose_buffer_rows(size_t rows, size_t groups)
{
    const size_t share = vri_min_size(BUFFERED_ROWS, 2 * rows) / groups;
    const size_t whole_lines = vri_max_size(share, LEAST_BUFFER_ROWS) / CACHE_LINE * CACHE_LINE;
    return vri_min_size(whole_lines, VRI_BLOCK);
}

/* Roughly: each group's buffer, in high and low parts, and its sums. */
static size_t workspace_bytes(const grouped_pass *pass)
{
    const double columns = (double)pass->source->columns;
    const double by_group = columns * (2 * (double)pass->stride + columns);
    return (size_t)fmin((double)pass->groups * by_group * sizeof(double), INT32_MAX);
}

static vr_status workspace_new(vr_context *ctx, const grouped_pass *pass, workspace *work)
{
    const size_t columns = pass->source->columns;
    VRI_TRY(vri_block_new(ctx, pass->source, &work->block));
    VRI_TRY(vri_block_new(ctx, &(vri_source){.columns = columns}, &work->buffered));
    VRI_TRY(vri_packing_new(ctx, &ctx->scratch, columns, pass->buffer_rows, VRI_DOUBLE_DOUBLE,
                            &work->packing));
    VRI_TRY(vri_group_sums_new(ctx, pass->groups, columns, &work->sums));

    const size_t all_buffers = buffer_start(pass, pass->groups);
    work->filled = VRI_SCRATCH(ctx, size_t, pass->groups);
    work->hi = VRI_SCRATCH(ctx, double, all_buffers);
    work->lo = VRI_SCRATCH(ctx, double, all_buffers);
    work->has_lo = VRI_SCRATCH(ctx, bool, columns);
    VRI_ALLOCATED(work->filled && work->hi && work->lo && work->has_lo);
    return VR_OK;
}

vr_status vri_sum_groups(vr_context *ctx, const vri_source *source, const int32_t *codes,
                         size_t groups, vri_crossprod *totals)
{
    const vri_mark mark = vri_scratch_mark(ctx);
    const size_t rows = choose_buffer_rows(source->rows, groups);
    grouped_pass pass = {
        .source = source,
        .codes = codes,
        .groups = groups,
        .buffer_rows = rows,
        .stride = rows + CACHE_LINE, /* so that the strips do not compete for one cache set */
        .totals = totals,
    };

    const size_t tasks = vri_divide_up(source->rows, CHUNK_ROWS);
    const size_t slots = vri_slots(ctx, tasks, workspace_bytes(&pass));
    pass.slots = VRI_SCRATCH(ctx, workspace, slots);
    VRI_ALLOCATED(pass.slots);
    for (size_t slot = 0; slot < slots; slot++)
        VRI_TRY(workspace_new(ctx, &pass, &pass.slots[slot]));

    const vri_job job = {
        .stage = "summing products",
        .tasks = tasks,
        .slots = slots,
        .user = &pass,
        .work = sum_chunk,
        .merge = merge_chunk,
    };
    VRI_TRY(vri_run_job(ctx, &job));

    vri_scratch_release(ctx, mark);
    return VR_OK;
}
