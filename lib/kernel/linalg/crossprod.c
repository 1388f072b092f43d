#include "kernel/linalg/crossprod.h"

#include <float.h>
#include <string.h>

#include "core/parallel.h"

enum { CHUNK = VRI_CROSSPROD_CHUNK, CACHE_LINE = 64 };

vr_status vri_crossprod_new(vr_context *ctx, vri_pool *pool, size_t columns, vri_crossprod *out)
{
    if (columns > UINT16_MAX / 2)
        return vri_fail(ctx, VR_ERROR_LIMIT,
                        "%zu columns are too many to multiply; the limit is %d", columns,
                        UINT16_MAX / 2);
    *out = (vri_crossprod){.columns = columns,
                           .origin = VRI_NEW(ctx, pool, double, columns),
                           .sums = VRI_NEW(ctx, pool, vri_dd, vri_triangle_size(columns)),
                           .nonzero = VRI_NEW(ctx, pool, bool, columns)};
    VRI_ALLOCATED(out->origin && out->sums && out->nonzero);
    return VR_OK;
}

void vri_crossprod_reset(vri_crossprod *total)
{
    total->rows = 0;
    memset(total->sums, 0, vri_triangle_size(total->columns) * sizeof *total->sums);
    memset(total->nonzero, 0, total->columns * sizeof *total->nonzero);
}

vr_status vri_packing_new(vr_context *ctx, vri_pool *pool, size_t columns, size_t rows,
                          vri_precision precision, vri_packing *out)
{
    const bool exact = precision == VRI_DOUBLE_DOUBLE;
    rows = vri_min_size(rows, VRI_BLOCK);
    /* Tiles that overhang the last column read zeros. */
    const size_t stride = (rows / 8 + 1) * 8, padded = columns + 3;
    const size_t strips = (exact ? 2 : 1) * padded + 2;
    double *room =
        VRI_NEW(ctx, pool, double, strips *stride + 5 * padded + CACHE_LINE / sizeof(double));
    bool *has_lo = VRI_NEW(ctx, pool, bool, padded);
    VRI_ALLOCATED(room && has_lo);
    room += -(uintptr_t)room % CACHE_LINE / sizeof *room;
    *out =
        (vri_packing){.precision = precision,
                      .rows = rows,
                      .stride = stride,
                      .roots = room,
                      .hi = room + 2 * stride,
                      .lo = exact ? room + (2 + padded) * stride : NULL,
                      .norms = room + strips * stride,
                      .products = (vri_dd *)(room + strips * stride + padded),
                      .has_lo = has_lo,
                      .add = exact ? VRI_BEST(ctx, vri_add_exact) : VRI_BEST(ctx, vri_add_plain)};
    return VR_OK;
}

/* The exact kernel pays for a subtraction that rounds, so it shifts only a column that lies close
 * to its first value, where differences are exact (Sterbenz, 1974). */
static double exact_origin(const double *x, size_t rows)
{
    for (size_t i = 1; i < rows; i++)
        if (!(fabs(x[i] - x[0]) <= fabs(x[0]) / 16))
            return 0;
    return x[0];
}

/* Near the weighted mean; and exactly the value, for a constant. */
static double plain_origin(const double *x, const double *weights, size_t rows)
{
    double sum = 0, total = 0;
    for (size_t i = 0; i < rows; i++) {
        sum += (weights ? weights[i] : 1) * (x[i] - x[0]);
        total += weights ? weights[i] : 1;
    }
    return x[0] + (total > 0 ? sum / total : 0);
}

static void choose_origin(vri_crossprod *total, const vri_block *block, vri_precision precision)
{
    for (size_t j = 1; j < total->columns; j++) {
        const double *x = block->columns[j].hi;
        total->origin[j] = precision == VRI_PLAIN ? plain_origin(x, block->weights, block->rows)
                                                  : exact_origin(x, block->rows);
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

/* The sum of products of x[i] + a and x[j] + b, where x is measured from the origin. */
static vri_dd shifted_sum(const vri_crossprod *total, size_t i, size_t j, vri_dd a, vri_dd b)
{
    const vri_dd *sums = total->sums;
    if (a.hi == 0 && b.hi == 0)
        return sums[vri_upper(i, j)];
    const vri_dd sum_j = vri_dd_add(sums[vri_upper(0, j)], vri_dd_mul(b, sums[0]));
    return vri_dd_add(vri_dd_add(sums[vri_upper(i, j)], vri_dd_mul(b, sums[vri_upper(0, i)])),
                      vri_dd_mul(a, sum_j));
}

void vri_crossprod_merge(vri_crossprod *total, const vri_crossprod *part)
{
    if (!part->rows)
        return;
    if (!total->rows)
        memcpy(total->origin, part->origin, total->columns * sizeof *total->origin);
    for (size_t j = 0; j < total->columns; j++) {
        const vri_dd b = vri_two_sum(part->origin[j], -total->origin[j]);
        for (size_t i = 0; i <= j; i++) {
            const vri_dd a = vri_two_sum(part->origin[i], -total->origin[i]);
            vri_dd *sum = &total->sums[vri_upper(i, j)];
            *sum = vri_dd_add(*sum, shifted_sum(part, i, j, a, b));
        }
        total->nonzero[j] |= part->nonzero[j] || b.hi != 0;
    }
    total->rows += part->rows;
}

typedef struct workspace {
    vri_block block;
    vri_packing packing;
    vri_crossprod part;
} workspace;

typedef struct pass {
    const vri_source *source;
    vri_crossprod *total;
    workspace *slots;
} pass;

static size_t chunk_of(const vri_source *source)
{
    return source->task_rows ? source->task_rows : CHUNK;
}

static void add_chunk(const vri_source *source, size_t task, workspace *w, vri_crossprod *total)
{
    const size_t chunk = chunk_of(source);
    for (size_t first = task * chunk; first < (task + 1) * chunk; first += VRI_BLOCK) {
        if (!vri_block_read(source, first, &w->block))
            break;
        vri_crossprod_add(total, &w->block, &w->packing);
    }
}

static void work(void *user, size_t task, size_t slot)
{
    const pass *p = user;
    workspace w = p->slots[slot]; /* a copy, so that threads write to no shared cache line */
    vri_crossprod_reset(&w.part);
    add_chunk(p->source, task, &w, &w.part);
    p->slots[slot].part = w.part;
}

static vr_status merge(void *user, size_t task, size_t slot)
{
    const pass *p = user;
    (void)task;
    vri_crossprod_merge(p->total, &p->slots[slot].part);
    return VR_OK;
}

vr_status vri_crossprod_of(vr_context *ctx, vri_pool *pool, const vri_source *source,
                           vri_precision precision, vri_crossprod *out)
{
    const size_t columns = source->columns, tasks = vri_divide_up(source->rows, chunk_of(source));
    VRI_TRY(vri_crossprod_new(ctx, pool, columns, out));

    const vri_mark mark = vri_scratch_mark(ctx);
    const size_t bytes = vri_triangle_size(columns) * sizeof(vri_dd) +
                         (2 * columns + source->strips) * VRI_STRIP * sizeof(double);
    const size_t slots = vri_slots(ctx, tasks, bytes);
    pass p = {source, out, VRI_SCRATCH(ctx, workspace, slots)};
    VRI_ALLOCATED(p.slots);
    for (workspace *w = p.slots; w < p.slots + slots; w++) {
        VRI_TRY(vri_block_new(ctx, source, &w->block));
        VRI_TRY(vri_packing_new(ctx, &ctx->scratch, columns, source->rows, precision, &w->packing));
        if (tasks > 1)
            VRI_TRY(vri_crossprod_new(ctx, &ctx->scratch, columns, &w->part));
    }
    if (tasks > 1)
        VRI_TRY(vri_run_job(ctx, &(vri_job){"summing products", tasks, slots, &p, work, merge}));
    else
        add_chunk(source, 0, p.slots, out);
    vri_scratch_release(ctx, mark);
    return VR_OK;
}

size_t vri_crossprod_find_extreme(const vri_crossprod *total)
{
    const double weight = vri_crossprod_weight(total);
    for (size_t j = 1; j < total->columns; j++) {
        const double squares = total->sums[vri_upper(j, j)].hi, origin = fabs(total->origin[j]);
        const bool tiny = total->nonzero[j] ? fmin(squares, squares / weight) < 1e-230
                                            : origin != 0 && origin < 1e-115;
        if (tiny || !(squares < 1e230 && squares / weight < 1e230 && origin < 1e115))
            return j;
    }
    return 0;
}

vr_status vri_crossprod_check(vr_context *ctx, const vri_crossprod *total, const char *const *names)
{
    const double weight = vri_crossprod_weight(total);
    if (!(weight > 1e-100 && weight < 1e100))
        return vri_fail(ctx, VR_ERROR_DATA,
                        "the weights must sum to between 1e-100 and 1e100; "
                        "multiply them all by a constant");
    const size_t j = vri_crossprod_find_extreme(total);
    if (j)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "the values of '%s' are too large or too small to square; use units that "
                        "put them between 1e-100 and 1e100",
                        names[j]);
    return VR_OK;
}

vri_dd vri_crossprod_mean(const vri_crossprod *total, size_t j)
{
    return vri_dd_add(vri_dd_of(total->origin[j]),
                      vri_dd_div(total->sums[vri_upper(0, j)], total->sums[0]));
}

vri_dd vri_crossprod_centred(const vri_crossprod *total, size_t i, size_t j)
{
    const vri_dd *sums = total->sums, mean = vri_dd_div(sums[vri_upper(0, i)], sums[0]);
    const vri_dd sum = vri_dd_sub(sums[vri_upper(i, j)], vri_dd_mul(mean, sums[vri_upper(0, j)]));
    return i == j && sum.hi < 0 ? vri_dd_of(0) : sum;
}

vri_dd vri_crossprod_raw(const vri_crossprod *total, size_t i, size_t j)
{
    return shifted_sum(total, i, j, vri_dd_of(total->origin[i]), vri_dd_of(total->origin[j]));
}

static bool is_near_whole(vri_dd x, double slack)
{
    return fabs(x.hi - round(x.hi) + x.lo) <= slack;
}

bool vri_crossprod_is_whole(const vri_crossprod *total, size_t j)
{
    const double origin = total->origin[j];
    const vri_dd fraction = vri_dd_of(origin - round(origin));
    const vri_dd sum = shifted_sum(total, 0, j, vri_dd_of(0), fraction);
    const vri_dd squares = shifted_sum(total, j, j, fraction, fraction);
    const double slack = fmin(1e-13 * squares.hi, 1e-6); /* frequencies pass through a root */
    return fabs(origin) > 1e9 && fabs(origin) < 1 / DBL_EPSILON && is_near_whole(sum, slack) &&
           is_near_whole(squares, slack);
}
