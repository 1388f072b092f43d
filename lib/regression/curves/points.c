/* Sums, groups and a hash of the points that a curve is fitted to. */
#include "regression/curves/points.h"

#include <math.h>
#include <string.h>

#include "core/string_set.h"
#include "kernel/sort/sort.h"

/* Two passes, about the first y, so that a constant response has a TSS of exactly 0. */
void vri_points_weigh(vri_points *points, const double *w)
{
    const double *y = points->y;
    points->w = w;

    double total_weight = 0;
    double sum = 0;
    for (size_t i = 0; i < points->n; i++) {
        total_weight += vri_weight_at(points, i);
        sum += vri_weight_at(points, i) * (y[i] - y[0]);
    }

    points->tss = 0;
    for (size_t i = 0; i < points->n; i++) {
        const double deviation = (y[i] - y[0]) - sum / total_weight;
        points->tss += vri_weight_at(points, i) * deviation * deviation;
    }
}

static size_t count_distinct(const double *x, const size_t *order, size_t n)
{
    size_t distinct = 0;
    for (size_t rank = 0; rank < n; rank++)
        if (rank == 0 || x[order[rank]] != x[order[rank - 1]])
            distinct++;
    return distinct;
}

vr_status vri_points_group(vr_context *ctx, vri_pool *pool, const vri_points *points,
                           vri_points *groups, size_t **order)
{
    VRI_TRY(vri_order(ctx, points->x, points->n, order));
    const size_t n = count_distinct(points->x, *order, points->n);

    double *x = VRI_NEW(ctx, pool, double, 3 * n);
    VRI_ALLOCATED(x);
    double *y = x + n;
    double *w = y + n;

    size_t group = 0;
    for (size_t rank = 0; rank < points->n; rank++) {
        const size_t row = (*order)[rank];
        if (rank > 0 && points->x[row] != x[group])
            group++;

        const double weight = vri_weight_at(points, row);
        x[group] = points->x[row];
        w[group] += weight;
        y[group] += weight / w[group] * (points->y[row] - y[group]);
    }

    *groups = (vri_points){
        .n = n,
        .x = x,
        .y = y,
        .w = w,
        .count = points->count,
        .tss = points->tss,
    };
    return VR_OK;
}

static void mix_into_hashes(uint64_t *hashes, const double *values, size_t n)
{
    for (size_t i = 0; values && i < n; i++) {
        const double value = values[i] + 0.0; /* -0 becomes 0 */
        uint64_t bits;
        memcpy(&bits, &value, sizeof bits);
        hashes[i] = vri_mix_bits(hashes[i] + bits + 1);
    }
}

vr_status vri_hash_rows(vr_context *ctx, const vri_frame *frame, uint64_t *hash)
{
    const vri_mark mark = vri_scratch_mark(ctx);
    uint64_t *row_hashes = VRI_SCRATCH(ctx, uint64_t, frame->n);
    VRI_ALLOCATED(row_hashes);

    for (size_t v = 0; v < frame->formula.variable_count; v++) {
        const vri_program *program = &frame->formula.variables[v].program;
        const double *values;
        VRI_TRY(vri_evaluate_all(ctx, program, frame->rows, frame->n, &values));
        mix_into_hashes(row_hashes, values, frame->n);
    }
    mix_into_hashes(row_hashes, frame->weights, frame->n);
    mix_into_hashes(row_hashes, frame->frequencies, frame->n);

    *hash = 0;
    for (size_t i = 0; i < frame->n; i++)
        *hash += row_hashes[i];

    vri_scratch_release(ctx, mark);
    return VR_OK;
}
