/* Orders rows by their values and ranks them, moving only 8 bytes a row.
 *
 * A radix sort on the values as floats, least significant digit first, settles nearly every row:
 * Knuth (1998), "The Art of Computer Programming", volume 3, section 5.2.5. The few that floats
 * cannot tell apart are then sorted on their doubles. Until then, a row's `rank` holds its key. */
#include <float.h>
#include <string.h>

#include "kernel/sort/sort.h"

enum { PASSES = 3, DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS };
enum { MOST_FOR_INSERTION = 32 };

#define SIGN_BIT (UINT32_C(1) << 31)

/* Sorting on floats */

/* An integer that never falls as x rises. */
static uint32_t rough_key(double x)
{
    const double bounded = x > FLT_MAX ? FLT_MAX : x < -FLT_MAX ? -FLT_MAX : x;
    const float rough = (float)bounded + 0.0F; /* -0 becomes 0 */
    uint32_t bits;
    memcpy(&bits, &rough, sizeof bits);

    /* Flip every bit of a negative number, and only the sign of a positive one. */
    const uint32_t ones_if_negative = -(bits >> 31);
    return bits ^ (ones_if_negative | SIGN_BIT);
}

static size_t digit_of(uint32_t key, int pass)
{
    return (key >> (pass * DIGIT_BITS)) % DIGITS;
}

/* A stable counting sort on one digit. It uses up `counts`, which say how often each occurs. */
static void sort_on_digit(const vri_ranked_row *from, size_t n, int pass, uint32_t *counts,
                          vri_ranked_row *to)
{
    uint32_t *next_places = counts;
    uint32_t start = 0;
    for (uint32_t digit = 0; digit < DIGITS; digit++) {
        const uint32_t count = counts[digit];
        next_places[digit] = start;
        start += count;
    }

    for (size_t i = 0; i < n; i++) {
        const uint32_t place = next_places[digit_of(from[i].rank, pass)]++;
        to[place] = from[i];
    }
}

static vr_status sort_roughly(vr_context *ctx, const double *values, size_t n, vri_ranked_row *rows,
                              vri_ranked_row *spare)
{
    uint32_t(*counts)[DIGITS] = vri_alloc(ctx, &ctx->scratch, PASSES, sizeof *counts);
    VRI_ALLOCATED(counts);

    for (size_t i = 0; i < n; i++) {
        /* A large mean would use up the float's bits. */
        const uint32_t key = rough_key(values[i] - values[0]);
        spare[i] = (vri_ranked_row){.rank = key, .row = (uint32_t)i};

        counts[0][digit_of(key, 0)]++;
        counts[1][digit_of(key, 1)]++;
        counts[2][digit_of(key, 2)]++;
    }

    sort_on_digit(spare, n, 0, counts[0], rows);
    sort_on_digit(rows, n, 1, counts[1], spare);
    sort_on_digit(spare, n, 2, counts[2], rows);

    vri_free(&ctx->scratch, counts);
    return VR_OK;
}

/* Sorting on doubles */

static void insertion_sort(const double *values, vri_ranked_row *rows, size_t n)
{
    for (size_t i = 1; i < n; i++) {
        const vri_ranked_row item = rows[i];

        size_t j = i;
        for (; j > 0 && values[rows[j - 1].row] > values[item.row]; j--)
            rows[j] = rows[j - 1];
        rows[j] = item;
    }
}

static vr_status sort_exactly(vr_context *ctx, const double *values, vri_ranked_row *rows, size_t n,
                              vri_ranked_row *spare)
{
    if (n <= MOST_FOR_INSERTION) {
        insertion_sort(values, rows, n);
        return VR_OK;
    }

    const vri_mark mark = vri_scratch_mark(ctx);
    double *gathered = VRI_SCRATCH(ctx, double, n);
    VRI_ALLOCATED(gathered);
    for (size_t i = 0; i < n; i++) {
        gathered[i] = values[rows[i].row];
        spare[i] = rows[i];
    }

    size_t *order;
    VRI_TRY(vri_order(ctx, gathered, n, &order));
    for (size_t i = 0; i < n; i++)
        rows[i] = spare[order[i]];

    vri_scratch_release(ctx, mark);
    return VR_OK;
}

vr_status vri_rank_rows(vr_context *ctx, const double *values, size_t n, vri_ranked_row *rows,
                        vri_ranked_row *spare)
{
    VRI_TRY(sort_roughly(ctx, values, n, rows, spare));

    uint32_t rank = 0;
    size_t start = 0;
    while (start < n) {
        /* The rows from `start` to before `end` share one key. */
        size_t end = start + 1;
        while (end < n && rows[end].rank == rows[start].rank)
            end++;

        /* Most keys belong to one row. */
        if (end - start == 1) {
            rows[start].rank = rank;
            rank++;
            start = end;
            continue;
        }

        VRI_TRY(sort_exactly(ctx, values, rows + start, end - start, spare));
        rows[start].rank = rank;
        for (size_t i = start + 1; i < end; i++) {
            const bool is_new_value = values[rows[i].row] != values[rows[i - 1].row];
            rank += is_new_value;
            rows[i].rank = rank;
        }

        rank++;
        start = end;
    }
    return VR_OK;
}
