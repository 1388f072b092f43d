/* A stable radix sort on the bits of the doubles, most significant digit first: Knuth (1998), "The
 * Art of Computer Programming", volume 3, section 5.2.5. It suits any values, so the other sorts
 * fall back on it. */
#include "kernel/sort/sort.h"

#include <math.h>
#include <string.h>

enum {
    MAX_BUCKETS = 1 << 11,
    MOST_FOR_INSERTION = 40,

    /* More items than that get so many buckets that a level takes at least 4 of the 64 bits off
     * their range. */
    MAX_LEVELS = 64 / 4 + 1,
};

#define SIGN_BIT (UINT64_C(1) << 63)

typedef struct entry {
    uint64_t key;
    size_t position;
} entry;

/* An integer that sorts as the double does. The bits of a positive double rise with it, and those
 * of a negative one fall. */
static uint64_t key_of(double x)
{
    const double value = x + 0.0; /* -0 becomes 0 */
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);

    const uint64_t key = (bits & SIGN_BIT) ? ~bits : bits | SIGN_BIT;
    return isnan(value) ? UINT64_MAX : key;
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

/* Buckets of equal width, a power of two, from the least key to the greatest. */
typedef struct bucket_grid {
    uint64_t least;
    int shift;
    size_t count; /* 1 only if all the keys are equal */
} bucket_grid;

static inline size_t bucket_of(bucket_grid grid, uint64_t key)
{
    return (size_t)((key - grid.least) >> grid.shift);
}

static bucket_grid choose_buckets(const entry *items, size_t n)
{
    uint64_t least = UINT64_MAX;
    uint64_t greatest = 0;
    for (size_t i = 0; i < n; i++) {
        least = items[i].key < least ? items[i].key : least;
        greatest = items[i].key > greatest ? items[i].key : greatest;
    }

    const uint64_t range = greatest - least;
    int shift = 0;
    while ((range >> shift) >= vri_min_size(n, MAX_BUCKETS))
        shift++;

    return (bucket_grid){.least = least, .shift = shift, .count = (size_t)(range >> shift) + 1};
}

/* A counting sort by bucket. Each of `ends` is first a count, then the next free place in its
 * bucket, and at last the bucket's end. */
static void distribute(entry *items, entry *spare, size_t n, bucket_grid grid, size_t *ends)
{
    memset(ends, 0, (grid.count + 1) * sizeof *ends);
    for (size_t i = 0; i < n; i++)
        ends[bucket_of(grid, items[i].key) + 1]++;
    for (size_t bucket = 1; bucket < grid.count; bucket++)
        ends[bucket] += ends[bucket - 1];

    for (size_t i = 0; i < n; i++) {
        const size_t place = ends[bucket_of(grid, items[i].key)]++;
        spare[place] = items[i];
    }
    memcpy(items, spare, n * sizeof *items);
}

/* `ends` has room for the buckets of this level and of all below it. */
static void radix_sort(entry *items, entry *spare, size_t n, size_t *ends)
{
    if (n <= MOST_FOR_INSERTION) {
        insertion_sort(items, n);
        return;
    }

    const bucket_grid grid = choose_buckets(items, n);
    if (grid.count == 1)
        return;
    distribute(items, spare, n, grid, ends);

    size_t *next_level_ends = ends + grid.count + 1;
    size_t start = 0;
    for (size_t bucket = 0; bucket < grid.count; bucket++) {
        const size_t end = ends[bucket];
        if (end - start > 1)
            radix_sort(items + start, spare, end - start, next_level_ends);
        start = end;
    }
}

vr_status vri_order(vr_context *ctx, const double *values, size_t n, size_t **order)
{
    *order = VRI_SCRATCH(ctx, size_t, n);

    const vri_mark mark = vri_scratch_mark(ctx);
    const size_t ends_per_level = vri_min_size(n, MAX_BUCKETS) + 1;
    entry *items = VRI_SCRATCH(ctx, entry, n);
    entry *spare = VRI_SCRATCH(ctx, entry, n);
    size_t *ends = VRI_SCRATCH(ctx, size_t, ends_per_level * (size_t)MAX_LEVELS);
    VRI_ALLOCATED(*order && items && spare && ends);

    for (size_t i = 0; i < n; i++)
        items[i] = (entry){.key = key_of(values[i]), .position = i};
    radix_sort(items, spare, n, ends);
    for (size_t i = 0; i < n; i++)
        (*order)[i] = items[i].position;

    vri_scratch_release(ctx, mark);
    return VR_OK;
}
