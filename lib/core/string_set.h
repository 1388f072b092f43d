/* Distinct strings, numbered in the order of their arrival. */
#ifndef VRI_STRING_SET_H
#define VRI_STRING_SET_H

#include "core/text.h"

/* Zeroed is empty. */
typedef struct vri_string_set {
    const char **items;
    size_t count;
    uint32_t *slots; /* a hash table of item numbers plus one */
    size_t slot_count;
} vri_string_set;

#define VRI_NOT_FOUND SIZE_MAX

size_t vri_string_set_find(const vri_string_set *set, vri_span text);

/* The number of the text, which is copied into the pool if it is new. */
vr_status vri_string_set_add(vr_context *ctx, vri_pool *pool, vri_string_set *set, vri_span text,
                             size_t *number);

/* Spreads the bits of x over the whole word: the finaliser of SplitMix64 (Steele et al., 2014). */
static inline uint64_t vri_mix_bits(uint64_t x)
{
    x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9U;
    x = (x ^ (x >> 27)) * 0x94D049BB133111EBU;
    return x ^ (x >> 31);
}

#endif
