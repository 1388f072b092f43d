/* A set of strings, as a hash table with linear probing that is kept at most half full. */
#include "core/string_set.h"

enum { EMPTY = 0, FIRST_SLOT_COUNT = 16 }; /* the count is always a power of two */

#define FNV_PRIME 0x100000001B3U

/* After FNV-1a, with a final mixing so that the low bits depend on every byte. */
static size_t hash_of(vri_span text)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < text.length; i++)
        hash = (hash ^ (unsigned char)text.start[i]) * FNV_PRIME + 1;
    return (size_t)vri_mix_bits(hash);
}

/* The slot that holds the text, or the empty one where it belongs. */
static uint32_t *slot_of(const vri_string_set *set, vri_span text)
{
    for (size_t probe = hash_of(text);; probe++) {
        uint32_t *slot = &set->slots[probe & (set->slot_count - 1)];
        if (*slot == EMPTY || vri_span_is(text, set->items[*slot - 1]))
            return slot;
    }
}

size_t vri_string_set_find(const vri_string_set *set, vri_span text)
{
    if (!set->count)
        return VRI_NOT_FOUND;

    const uint32_t entry = *slot_of(set, text);
    return entry == EMPTY ? VRI_NOT_FOUND : entry - 1;
}

static vr_status double_slots(vr_context *ctx, vri_pool *pool, vri_string_set *set)
{
    if (set->count >= INT32_MAX)
        return vri_fail(ctx, VR_ERROR_LIMIT, "there are more than %d different texts", INT32_MAX);

    const size_t slot_count = vri_max_size(FIRST_SLOT_COUNT, 2 * set->slot_count);
    uint32_t *slots = VRI_NEW(ctx, pool, uint32_t, slot_count);
    VRI_ALLOCATED(slots);

    vri_free(pool, set->slots);
    set->slots = slots;
    set->slot_count = slot_count;

    for (size_t i = 0; i < set->count; i++)
        *slot_of(set, vri_span_of(set->items[i])) = (uint32_t)i + 1;
    return VR_OK;
}

vr_status vri_string_set_add(vr_context *ctx, vri_pool *pool, vri_string_set *set, vri_span text,
                             size_t *number)
{
    if (2 * set->count >= set->slot_count)
        VRI_TRY(double_slots(ctx, pool, set));

    uint32_t *slot = slot_of(set, text);
    if (*slot == EMPTY) {
        VRI_TRY(VRI_GROW(ctx, pool, set->items, set->count + 1));
        set->items[set->count] = vri_span_copy(ctx, pool, text);
        VRI_ALLOCATED(set->items[set->count]);

        set->count++;
        *slot = (uint32_t)set->count;
    }

    *number = *slot - 1;
    return VR_OK;
}
