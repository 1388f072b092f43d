/* A radix sort on the bits of the doubles, which suits any values. The other sorts fall back on it.
 */
#include "kernel/sort/sort.h"

#include <math.h>
#include <string.h>

typedef struct entry {
    uint64_t key;
    size_t position;
} entry;

enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS, FEW = 40 };

/* An integer that sorts as the double does. */
static uint64_t key_of(double x)
{
    uint64_t bits;
    x += 0.0;
    memcpy(&bits, &x, sizeof bits);
    return isnan(x) ? UINT64_MAX : bits >> 63 ? ~bits : bits | 1ULL << 63;
}

static void insertion_sort(entry *items, size_t n)
{
    for (size_t i = 1; i < n; i++) {
        const entry item = items[i];
        size_t j = i;
        for (; j > 0 && items[j - 1].key > item.key; j--)
            items[j] = items[j - 1];
        items[j] = item;
    }
}

/* Deals the keys into buckets over their range, and sorts each. A level takes at least 4 bits off
 * the range, so the depth is at most 16. */
static void radix_sort(entry *items, entry *spare, size_t n, size_t *ends)
{
    if (n <= FEW) {
        insertion_sort(items, n);
        return;
    }
    uint64_t least = UINT64_MAX, most = 0;
    for (size_t i = 0; i < n; i++) {
        least = items[i].key < least ? items[i].key : least;
        most = items[i].key > most ? items[i].key : most;
    }
    if (least == most)
        return;
    int shift = 0;
    while ((most - least) >> shift >= vri_min_size(n, DIGITS))
        shift++;
    const size_t buckets = (size_t)((most - least) >> shift) + 1;
    memset(ends, 0, (buckets + 1) * sizeof *ends);
    for (size_t i = 0; i < n; i++)
        ends[((items[i].key - least) >> shift) + 1]++;
    for (size_t b = 1; b < buckets; b++)
        ends[b] += ends[b - 1];
    for (size_t i = 0; i < n; i++)
        spare[ends[(items[i].key - least) >> shift]++] = items[i];
    memcpy(items, spare, n * sizeof *items);
    for (size_t b = 0, start = 0; b < buckets; start = ends[b++])
        if (ends[b] - start > 1)
            radix_sort(items + start, spare, ends[b] - start, ends + buckets + 1);
}

vr_status vri_order(vr_context *ctx, const double *values, size_t n, size_t **order)
{
    *order = VRI_SCRATCH(ctx, size_t, n);
    const vri_mark mark = vri_scratch_mark(ctx);
    entry *items = VRI_SCRATCH(ctx, entry, n), *spare = VRI_SCRATCH(ctx, entry, n);
    size_t *ends = VRI_SCRATCH(ctx, size_t, 17 * (vri_min_size(n, DIGITS) + 1));
    VRI_ALLOCATED(*order && items && spare && ends);
    for (size_t i = 0; i < n; i++)
        items[i] = (entry){key_of(values[i]), i};
    radix_sort(items, spare, n, ends);
    for (size_t i = 0; i < n; i++)
        (*order)[i] = items[i].position;
    vri_scratch_release(ctx, mark);
    return VR_OK;
}
