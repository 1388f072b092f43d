/* Rows grouped by the levels of one variable or several. */
#ifndef VRI_KEY_INDEX_H
#define VRI_KEY_INDEX_H

#include "core/context.h"

/* One variable to group by. */
typedef struct vri_key {
    const int32_t *codes; /* each row's level, from 0 to level_count - 1; or -1 if it is missing */
    size_t level_count;
} vri_key;

/* The groups are the combinations of levels that occur, in the order of their codes with the first
 * key changing slowest. A row that lacks any key is in no group. */
typedef struct vri_key_index {
    size_t group_count;
    size_t *rows;   /* group after group, and ascending within each */
    size_t *starts; /* group g is rows[starts[g]] to before rows[starts[g + 1]] */
} vri_key_index;

/* Groups rows 0 to n - 1. With no keys they form one group, unless n is 0. The index belongs to
 * `pool`, which may be scratch. O(n key_count + levels) time, however many combinations of levels
 * there could be. */
vr_status vri_key_index_new(vr_context *ctx, vri_pool *pool, const vri_key *keys, size_t key_count,
                            size_t n, vri_key_index *out);

static inline size_t vri_group_size(const vri_key_index *index, size_t group)
{
    return index->starts[group + 1] - index->starts[group];
}

/* The vri_group_size() rows of a group. */
static inline const size_t *vri_group_members(const vri_key_index *index, size_t group)
{
    return index->rows + index->starts[group];
}

/* A row at which to look up the group's levels. */
static inline size_t vri_group_first_row(const vri_key_index *index, size_t group)
{
    return index->rows[index->starts[group]];
}

/* Each of the n rows' group, or -1 if it has none, in `pool`. They are codes, so they can serve as
 * a key or a factor. Fails with VR_ERROR_LIMIT if the groups are too many for that. */
vr_status vri_group_numbers(vr_context *ctx, vri_pool *pool, const vri_key_index *index, size_t n,
                            int32_t **out);

#endif
