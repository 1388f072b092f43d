/* Each level is reduced to a key without case, spaces or accents, and equal keys are found by
 * hashing. The alphabets are Latin, Greek and Cyrillic. */
#include "dataset/similar.h"

#include <math.h>

/* The plain letters under U+00C0 to U+017F, by Unicode's canonical decompositions and the letters
 * with a stroke; '?' where there is none. */
enum { FIRST_LATIN = 0xC0 };
static const char latin_letters[] =
    "aaaaaa?ceeeeiiii?nooooo?ouuuuy??aaaaaa?ceeeeiiii?nooooo?ouuuuy?y"
    "aaaaaaccccccccddddeeeeeeeeeegggggggghhhhiiiiiiiiii??jjkk?lllllll"
    "lllnnnnnn???oooooo??rrrrrrssssssssttttttuuuuuuuuuuuuwwyyyzzzzzz?";

/* The same for Vietnamese, from U+1EA0. */
enum { FIRST_VIETNAMESE = 0x1EA0 };
static const char vietnamese_letters[] =
    "aaaaaaaaaaaaaaaaaaaaaaaaeeeeeeeeeeeeeeeeiiiioooooooooooooooooooooooouuuuuuuuuuuuuuyyyyyyyy";

/* Runs of characters that stand for those from `plain` on: capitals, and other accented letters. */
static const struct {
    uint16_t first;
    uint16_t last;
    uint16_t plain;
} letter_runs[] = {
    {'A', 'Z', 'a'},
    /* Æ, Ð, Þ, Œ; and Romanian's s and t with a comma */
    {0xC6, 0xC6, 0xE6},
    {0xD0, 0xD0, 0xF0},
    {0xDE, 0xDE, 0xFE},
    {0x152, 0x152, 0x153},
    {0x218, 0x218, 's'},
    {0x219, 0x21A, 's'},
    {0x21B, 0x21B, 't'},
    /* Greek capitals, final sigma, and vowels with an accent */
    {0x391, 0x3A9, 0x3B1},
    {0x3C2, 0x3C2, 0x3C3},
    {0x3AC, 0x3AC, 0x3B1},
    {0x3AD, 0x3AD, 0x3B5},
    {0x3AE, 0x3AE, 0x3B7},
    {0x3AF, 0x3AF, 0x3B9},
    {0x3CC, 0x3CC, 0x3BF},
    {0x3CD, 0x3CD, 0x3C5},
    {0x3CE, 0x3CE, 0x3C9},
    /* Cyrillic Ё and ё, and capitals */
    {0x401, 0x401, 0x435},
    {0x451, 0x451, 0x435},
    {0x400, 0x40F, 0x450},
    {0x410, 0x42F, 0x430},
};

static bool is_space_or_accent(uint32_t c)
{
    const bool is_combining_accent = c >= 0x300 && c <= 0x36F;
    const bool is_typographic_space = c >= 0x2000 && c <= 0x200B;
    const bool is_other_space = c == 0xA0 || c == 0x202F || c == 0x3000 || c == 0xFEFF;
    return c <= ' ' || is_combining_accent || is_typographic_space || is_other_space;
}

static uint32_t plain_letter(uint32_t c)
{
    if (c < 'A' || (c > 'Z' && c < FIRST_LATIN))
        return c;

    if (c - FIRST_LATIN < sizeof latin_letters - 1 && latin_letters[c - FIRST_LATIN] != '?')
        return (uint32_t)latin_letters[c - FIRST_LATIN];
    if (c - FIRST_VIETNAMESE < sizeof vietnamese_letters - 1)
        return (uint32_t)vietnamese_letters[c - FIRST_VIETNAMESE];

    for (size_t i = 0; i < VRI_COUNT_OF(letter_runs); i++)
        if (c >= letter_runs[i].first && c <= letter_runs[i].last)
            return letter_runs[i].plain + (c - letter_runs[i].first);
    return c;
}

/* A 64-bit hash of the key. Two of 8,192 keys share one by chance less than once in 10^11. */
static uint64_t hash_of_key(const char *level)
{
    uint64_t hash = 1;
    for (vri_span rest = vri_span_of(level); rest.length;) {
        const uint32_t c = vri_next_code_point(&rest);
        if (!is_space_or_accent(c))
            hash = vri_mix_bits(hash + plain_letter(c));
    }
    return hash;
}

typedef struct slot {
    uint64_t hash;
    const char *level; /* NULL if the slot is free */
} slot;

/* A view shares the texts of all the rows, so its levels are only those that it holds. */
static void mark_levels(const vr_dataset *data, const vri_column *column, bool *is_level)
{
    for (size_t i = 0; i < column->texts.count; i++)
        is_level[i] = !data->whole;

    for (size_t row = 0; data->whole && row < data->rows; row++)
        if (!isnan(column->values[row]))
            is_level[(size_t)column->values[row]] = true;
}

static vr_status compare_levels(vr_context *ctx, const vr_dataset *data, const vri_column *column,
                                vri_similar_levels *out)
{
    const size_t count = column->texts.count;
    const size_t slot_count = 2 * (data->whole ? vri_min_size(count, data->rows) : count) + 1;
    slot *slots = VRI_SCRATCH(ctx, slot, slot_count);
    bool *is_level = VRI_SCRATCH(ctx, bool, count);
    VRI_ALLOCATED(slots && is_level);
    mark_levels(data, column, is_level);

    for (size_t i = 0; i < count; i++) {
        if (!is_level[i] || vri_is_user_missing(column, (double)i))
            continue;

        const char *level = column->texts.items[i];
        const uint64_t hash = hash_of_key(level);
        size_t place = (size_t)(hash % slot_count);
        while (slots[place].level && slots[place].hash != hash)
            place = (place + 1) % slot_count;

        if (!slots[place].level) {
            slots[place] = (slot){.hash = hash, .level = level};
            continue;
        }

        if (!out->count) {
            out->first = slots[place].level;
            out->second = level;
        }
        out->count++;
    }
    return VR_OK;
}

vr_status vri_find_similar_levels(vr_context *ctx, const vr_dataset *data, const vri_column *column,
                                  vri_similar_levels *out)
{
    *out = (vri_similar_levels){0};
    if (column->texts.count < 2 || column->texts.count > VRI_MAX_COMPARED_TEXTS)
        return VR_OK;
    VRI_RETURN_SCOPED(ctx, compare_levels(ctx, data, column, out));
}
