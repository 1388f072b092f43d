/* Groups rows by a radix sort whose digits are their keys: one stable counting sort for each key,
 * the last key first. Knuth (1998), "The Art of Computer Programming", volume 3, section 5.2.5. */
#include "dataset/key_index.h"

static bool has_every_key(const vri_key *keys, size_t key_count, size_t row)
{
    for (size_t k = 0; k < key_count; k++)
        if (keys[k].codes[row] < 0)
            return false;
    return true;
}

/* Lists the rows that have every key, and counts them. */
static size_t list_complete_rows(const vri_key *keys, size_t key_count, size_t n, size_t *rows)
{
    size_t count = 0;

    for (size_t row = 0; row < n; row++)
        if (has_every_key(keys, key_count, row))
            rows[count++] = row;
    return count;
}

/* A stable counting sort of `count` rows by one key. */
static vr_status sort_by_key(vr_context *ctx, vri_key key, size_t *rows, size_t count)
{
    const vri_mark mark = vri_scratch_mark(ctx);
    const size_t *unsorted = VRI_COPY(ctx, &ctx->scratch, rows, count);
    size_t *next_places = VRI_SCRATCH(ctx, size_t, key.level_count + 1);
    VRI_ALLOCATED(unsorted && next_places);

    /* A level starts where the counts of those before it end. */
    for (size_t i = 0; i < count; i++) {
        const size_t level = (size_t)key.codes[unsorted[i]];
        next_places[level + 1]++;
    }
    for (size_t level = 1; level < key.level_count; level++)
        next_places[level] += next_places[level - 1];

    for (size_t i = 0; i < count; i++) {
        const size_t level = (size_t)key.codes[unsorted[i]];
        rows[next_places[level]++] = unsorted[i];
    }

    vri_scratch_release(ctx, mark);
    return VR_OK;
}

/* There are no more groups than rows, and no more than combinations of levels. */
static size_t most_groups(const vri_key *keys, size_t key_count, size_t row_count)
{
    size_t combinations = 1;

    for (size_t k = 0; k < key_count; k++) {
        const size_t levels = vri_max_size(keys[k].level_count, 1);
        if (combinations > row_count / levels)
            return row_count;
        combinations *= levels;
    }
    return combinations;
}

static bool have_equal_keys(const vri_key *keys, size_t key_count, size_t row, size_t other)
{
    for (size_t k = 0; k < key_count; k++)
        if (keys[k].codes[row] != keys[k].codes[other])
            return false;
    return true;
}

/* Fills `starts` from the sorted rows, and counts the groups. */
static size_t find_groups(const vri_key *keys, size_t key_count, const size_t *rows, size_t count,
                          size_t *starts)
{
    size_t group_count = 0;

    for (size_t i = 0; i < count; i++)
        if (i == 0 || !have_equal_keys(keys, key_count, rows[i - 1], rows[i]))
            starts[group_count++] = i;

    starts[group_count] = count;
    return group_count;
}

vr_status vri_key_index_new(vr_context *ctx, vri_pool *pool, const vri_key *keys, size_t key_count,
                            size_t n, vri_key_index *out)
{
    size_t *rows = VRI_NEW(ctx, pool, size_t, n);
    VRI_ALLOCATED(rows);
    const size_t count = list_complete_rows(keys, key_count, n, rows);

    for (size_t k = key_count; k-- > 0;)
        VRI_TRY(sort_by_key(ctx, keys[k], rows, count));

    size_t *starts = VRI_NEW(ctx, pool, size_t, most_groups(keys, key_count, count) + 1);
    VRI_ALLOCATED(starts);

    *out = (vri_key_index){
        .group_count = find_groups(keys, key_count, rows, count, starts),
        .rows = rows,
        .starts = starts,
    };
    return VR_OK;
}

vr_status vri_group_numbers(vr_context *ctx, vri_pool *pool, const vri_key_index *index, size_t n,
                            int32_t **out)
{
    if (index->group_count > INT32_MAX)
        return vri_fail(ctx, VR_ERROR_LIMIT, "the rows form %zu groups, and the limit is %d",
                        index->group_count, INT32_MAX);

    int32_t *numbers = VRI_NEW(ctx, pool, int32_t, n);
    VRI_ALLOCATED(numbers);
    for (size_t row = 0; row < n; row++)
        numbers[row] = -1;

    for (size_t group = 0; group < index->group_count; group++)
        for (size_t i = index->starts[group]; i < index->starts[group + 1]; i++)
            numbers[index->rows[i]] = (int32_t)group;

    *out = numbers;
    return VR_OK;
}
