/* A radix sort on the values as floats settles nearly every row. The few that floats cannot tell
 * apart are then sorted on their doubles. Until then, a row's `rank` holds its key. */
#include <float.h>
#include <string.h>

#include "kernel/sort/sort.h"

enum { PASSES = 3, DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS, FEW = 32 };

/* An integer that never falls as x rises. */
static uint32_t rough_key(double x)
{
    const float rough = (float)(x > FLT_MAX ? FLT_MAX : x < -FLT_MAX ? -FLT_MAX : x) + 0.0F;
    uint32_t bits;
    memcpy(&bits, &rough, sizeof bits);
    return bits ^ (-(bits >> 31) | 1U << 31);
}

static size_t digit_of(uint32_t key, int pass)
{
    return (key >> (pass * DIGIT_BITS)) % DIGITS;
}

static void deal(const vri_ranked_row *from, size_t n, int pass, uint32_t *counts,
                 vri_ranked_row *to)
{
    for (uint32_t digit = 0, start = 0; digit < DIGITS; digit++) {
        const uint32_t count = counts[digit];
        counts[digit] = start;
        start += count;
    }
    for (size_t i = 0; i < n; i++)
        to[counts[digit_of(from[i].rank, pass)]++] = from[i];
}

static vr_status sort_exactly(vr_context *ctx, const double *values, vri_ranked_row *rows, size_t n,
                              vri_ranked_row *spare)
{
    if (n <= FEW) {
        for (size_t i = 1; i < n; i++) {
            const vri_ranked_row item = rows[i];
            size_t j = i;
            for (; j > 0 && values[rows[j - 1].row] > values[item.row]; j--)
                rows[j] = rows[j - 1];
            rows[j] = item;
        }
        return VR_OK;
    }
    const vri_mark mark = vri_scratch_mark(ctx);
    double *own = VRI_SCRATCH(ctx, double, n);
    size_t *order;
    VRI_ALLOCATED(own);
    for (size_t i = 0; i < n; i++)
        own[i] = values[rows[i].row], spare[i] = rows[i];
    VRI_TRY(vri_order(ctx, own, n, &order));
    for (size_t i = 0; i < n; i++)
        rows[i] = spare[order[i]];
    vri_scratch_release(ctx, mark);
    return VR_OK;
}

vr_status vri_rank_rows(vr_context *ctx, const double *values, size_t n, vri_ranked_row *rows,
                        vri_ranked_row *spare)
{
    uint32_t(*counts)[DIGITS] = vri_alloc(ctx, &ctx->scratch, PASSES, sizeof *counts);
    VRI_ALLOCATED(counts);
    for (size_t i = 0; i < n; i++) {
        /* A large mean would use up the bits. */
        const uint32_t key = rough_key(values[i] - values[0]);
        spare[i] = (vri_ranked_row){key, (uint32_t)i};
        counts[0][digit_of(key, 0)]++, counts[1][digit_of(key, 1)]++, counts[2][digit_of(key, 2)]++;
    }
    deal(spare, n, 0, counts[0], rows);
    deal(rows, n, 1, counts[1], spare);
    deal(spare, n, 2, counts[2], rows);
    vri_free(&ctx->scratch, counts);

    uint32_t rank = 0;
    for (size_t start = 0, end = 0; start < n; start = end, rank++) {
        while (++end < n && rows[end].rank == rows[start].rank) {
        }
        if (end - start > 1)
            VRI_TRY(sort_exactly(ctx, values, rows + start, end - start, spare));
        rows[start].rank = rank;
        for (size_t i = start + 1; i < end; i++)
            rows[i].rank = rank += values[rows[i].row] != values[rows[i - 1].row];
    }
    return VR_OK;
}
