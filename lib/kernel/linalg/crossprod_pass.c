/* Adds rows to a total of cross-products: one block, or a whole source on several threads. Each
 * task sums a chunk of rows that is fixed by row number, and the chunks are merged in order, so
 * the number of threads changes no bit. The kernels that multiply are in simd/. */
#include "core/parallel.h"
#include "kernel/linalg/crossprod.h"

enum {
    CACHE_LINE = 64, /* bytes */
    LINE_DOUBLES = CACHE_LINE / sizeof(double),
    OVERHANG = 3,     /* columns of zeros, for the tiles that reach past the last one */
    ROOT_COLUMNS = 2, /* the high and low parts of the weights' roots */
};

/* A column counts as far from zero if its values are within 1 / this of the first. */
enum { CLOSENESS = 16 };

/* Room to pack a block in */

static double *align_to_cache_line(double *room)
{
    const size_t bytes_to_skip = -(uintptr_t)room % CACHE_LINE;
    return room + bytes_to_skip / sizeof *room;
}

vr_status vri_packing_new(vr_context *ctx, vri_pool *pool, size_t columns, size_t rows,
                          vri_precision precision, vri_packing *out)
{
    const bool is_exact = precision == VRI_DOUBLE_DOUBLE;
    const size_t block_rows = vri_min_size(rows, VRI_BLOCK);
    const size_t padded_columns = columns + OVERHANG;

    /* Whole cache lines, and never a power of two for a full block: see VRI_STRIP. */
    const size_t stride = (block_rows / LINE_DOUBLES + 1) * LINE_DOUBLES;

    /* Where each array starts in one allocation of doubles. The roots come first. */
    const size_t hi_at = ROOT_COLUMNS * stride;
    const size_t lo_at = hi_at + padded_columns * stride;
    const size_t norms_at = is_exact ? lo_at + padded_columns * stride : lo_at;
    const size_t products_at = norms_at + padded_columns;
    const size_t end = products_at + 2 * padded_columns * (sizeof(vri_dd) / sizeof(double));

    double *room = VRI_NEW(ctx, pool, double, end + LINE_DOUBLES);
    bool *has_lo = VRI_NEW(ctx, pool, bool, padded_columns);
    VRI_ALLOCATED(room && has_lo);
    room = align_to_cache_line(room);

    *out = (vri_packing){
        .precision = precision,
        .rows = block_rows,
        .stride = stride,
        .roots = room,
        .hi = room + hi_at,
        .lo = is_exact ? room + lo_at : NULL,
        .has_lo = has_lo,
        .norms = room + norms_at,
        .products = (vri_dd *)(room + products_at),
        .add = is_exact ? VRI_BEST(ctx, vri_add_exact) : VRI_BEST(ctx, vri_add_plain),
    };
    return VR_OK;
}

/* One block */

/* The exact kernel pays for a subtraction that rounds. So it shifts only a column that lies close
 * to its first value, where differences are exact: Sterbenz (1974), "Floating-Point Computation".
 */
static double exact_origin(const double *x, size_t rows)
{
    const double reach = fabs(x[0]) / CLOSENESS;

    for (size_t i = 1; i < rows; i++)
        if (!(fabs(x[i] - x[0]) <= reach))
            return 0;
    return x[0];
}

/* The weighted mean, measured from the first value so that a constant gets exactly its value. */
static double plain_origin(const double *x, const double *weights, size_t rows)
{
    double sum = 0;
    double total_weight = 0;

    for (size_t i = 0; i < rows; i++) {
        const double weight = weights ? weights[i] : 1;
        sum += weight * (x[i] - x[0]);
        total_weight += weight;
    }
    return x[0] + (total_weight > 0 ? sum / total_weight : 0);
}

static void choose_origin(vri_crossprod *total, const vri_block *block, vri_precision precision)
{
    for (size_t j = 1; j < total->columns; j++) {
        const double *x = block->columns[j].hi;

        if (precision == VRI_PLAIN)
            total->origin[j] = plain_origin(x, block->weights, block->rows);
        else
            total->origin[j] = exact_origin(x, block->rows);
    }
}

void vri_crossprod_add(vri_crossprod *total, const vri_block *block, const vri_packing *packing)
{
    if (!block->rows)
        return;
    if (!total->rows)
        choose_origin(total, block, packing->precision);

    packing->add(total, block, packing);
    total->rows += block->rows;
}

/* A whole source */

typedef struct workspace {
    vri_block block;
    vri_packing packing;
    vri_crossprod chunk_sums; /* unused if there is only one chunk */
} workspace;

typedef struct product_pass {
    const vri_source *source;
    vri_crossprod *total;
    workspace *workspaces; /* one for each slot */
} product_pass;

static size_t rows_per_chunk(const vri_source *source)
{
    return source->task_rows ? source->task_rows : VRI_CROSSPROD_CHUNK;
}

static void add_chunk(const vri_source *source, size_t chunk, workspace *space,
                      vri_crossprod *total)
{
    const size_t start = chunk * rows_per_chunk(source);
    const size_t end = start + rows_per_chunk(source);

    for (size_t first = start; first < end; first += VRI_BLOCK) {
        if (!vri_block_read(source, first, &space->block))
            break;
        vri_crossprod_add(total, &space->block, &space->packing);
    }
}

static void sum_chunk(void *user, size_t chunk, size_t slot)
{
    const product_pass *pass = user;

    /* A copy, so that threads write to no shared cache line. */
    workspace space = pass->workspaces[slot];
    vri_crossprod_reset(&space.chunk_sums);
    add_chunk(pass->source, chunk, &space, &space.chunk_sums);

    pass->workspaces[slot].chunk_sums = space.chunk_sums;
}

static vr_status merge_chunk(void *user, size_t chunk, size_t slot)
{
    const product_pass *pass = user;
    (void)chunk;

    vri_crossprod_merge(pass->total, &pass->workspaces[slot].chunk_sums);
    return VR_OK;
}

static size_t workspace_bytes(const vri_source *source)
{
    const size_t sum_bytes = vri_triangle_size(source->columns) * sizeof(vri_dd);
    const size_t strips = 2 * source->columns + source->strips;
    return sum_bytes + strips * VRI_STRIP * sizeof(double);
}

vr_status vri_crossprod_of(vr_context *ctx, vri_pool *pool, const vri_source *source,
                           vri_precision precision, vri_crossprod *out)
{
    const size_t columns = source->columns;
    VRI_TRY(vri_crossprod_new(ctx, pool, columns, out));

    const vri_mark mark = vri_scratch_mark(ctx);
    const size_t chunks = vri_divide_up(source->rows, rows_per_chunk(source));
    const size_t slots = vri_slots(ctx, chunks, workspace_bytes(source));

    workspace *workspaces = VRI_SCRATCH(ctx, workspace, slots);
    VRI_ALLOCATED(workspaces);
    for (size_t slot = 0; slot < slots; slot++) {
        workspace *space = &workspaces[slot];
        VRI_TRY(vri_block_new(ctx, source, &space->block));
        VRI_TRY(
            vri_packing_new(ctx, &ctx->scratch, columns, source->rows, precision, &space->packing));
        if (chunks > 1)
            VRI_TRY(vri_crossprod_new(ctx, &ctx->scratch, columns, &space->chunk_sums));
    }

    if (chunks > 1) {
        product_pass pass = {.source = source, .total = out, .workspaces = workspaces};
        const vri_job job = {
            .stage = "summing products",
            .tasks = chunks,
            .slots = slots,
            .user = &pass,
            .work = sum_chunk,
            .merge = merge_chunk,
        };
        VRI_TRY(vri_run_job(ctx, &job));
    } else {
        add_chunk(source, 0, &workspaces[0], out);
    }

    vri_scratch_release(ctx, mark);
    return VR_OK;
}
