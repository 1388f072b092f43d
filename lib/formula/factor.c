/* A variable's distinct values as the levels of a factor. One pass over the rows finds them, with
 * a hash table; then only the levels are sorted, and the rows' codes are renumbered. */
#include <stdlib.h>
#include <string.h>

#include "formula/frame.h"

enum { FEWEST_SLOTS = 64 };

typedef struct level {
    double value;     /* for text, its place among the column's texts */
    const char *text; /* NULL for a number */
    size_t arrival;   /* how many other levels came before it in the rows */
} level;

/* A hash table with linear probing. It has a power of 2 of slots, and is never over half full. */
typedef struct level_set {
    level *items;
    size_t count;
    uint32_t *slots; /* each is an item's number plus one, or 0 if it is free */
    size_t slot_count;
} level_set;

/* The slot that has this value, or else the free one where it belongs. */
static inline uint32_t *slot_of(const level_set *set, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);

    for (size_t at = (size_t)vri_mix_bits(bits);; at++) {
        uint32_t *slot = &set->slots[at & (set->slot_count - 1)];
        if (!*slot || set->items[*slot - 1].value == value)
            return slot;
    }
}

/* Makes the first table, or doubles one that is half full. */
static vr_status grow_set(vr_context *ctx, level_set *set)
{
    vri_free(&ctx->scratch, set->slots);
    set->slot_count = vri_max_size(FEWEST_SLOTS, 4 * set->count);
    set->slots = VRI_SCRATCH(ctx, uint32_t, set->slot_count);
    VRI_ALLOCATED(set->slots);
    VRI_TRY(VRI_GROW(ctx, &ctx->scratch, set->items, set->slot_count / 2));

    for (size_t i = 0; i < set->count; i++)
        *slot_of(set, set->items[i].value) = (uint32_t)i + 1;
    return VR_OK;
}

/* Codes a value by the order in which it first came, or as -1 if it is missing. `texts` is NULL
 * unless the values stand for text. */
static inline vr_status code_value(vr_context *ctx, level_set *set, double value,
                                   const char *const *texts, int32_t *code)
{
    uint32_t *slot = slot_of(set, value);
    if (*slot || isnan(value)) {
        *code = (int32_t)*slot - 1;
        return VR_OK;
    }

    const size_t arrival = set->count++;
    set->items[arrival] = (level){
        .value = value,
        .text = texts ? texts[(size_t)value] : NULL,
        .arrival = arrival,
    };
    *slot = (uint32_t)arrival + 1;
    *code = (int32_t)arrival;

    const bool is_half_full = 2 * set->count == set->slot_count;
    return is_half_full ? grow_set(ctx, set) : VR_OK;
}

static vr_status collect_levels(vr_context *ctx, const vri_frame *frame,
                                const vri_variable *variable, level_set *set, int32_t *codes)
{
    const vri_program *program = &variable->program;
    const vri_operand *column = vri_program_column(program);
    const char *const *texts = column && column->is_text ? column->texts : NULL;
    const int power = variable->highest_power;

    const size_t room_size = program->depth * VRI_STRIP;
    double *room = VRI_SCRATCH(ctx, double, room_size);
    VRI_ALLOCATED(room);
    VRI_TRY(grow_set(ctx, set));

    for (size_t first = 0; first < frame->n; first += VRI_BLOCK) {
        const size_t count = vri_min_size(VRI_BLOCK, frame->n - first);
        const double *x = vri_evaluate(program, NULL, frame->rows, first, count, room);

        for (size_t i = 0; i < count; i++) {
            /* Adding 0 turns -0 into 0, whose bits are not the same. */
            const double value = (power == 1 ? x[i] : pow(x[i], power)) + 0.0;
            VRI_TRY(code_value(ctx, set, value, texts, &codes[first + i]));
        }

        if (set->count > VRI_MAX_LEVELS)
            return vri_fail(ctx, VR_ERROR_LIMIT, "'%.120s' has more than %d levels", variable->name,
                            VRI_MAX_LEVELS);
    }
    return VR_OK;
}

static int compare_values(const void *left, const void *right)
{
    const level *a = left;
    const level *b = right;
    return (a->value > b->value) - (a->value < b->value);
}

static int compare_texts(const void *left, const void *right)
{
    const level *a = left;
    const level *b = right;
    return strcmp(a->text, b->text);
}

/* Text sorts by code point, unless its column has an order of its own. */
static void sort_levels(const vri_variable *variable, level_set *set)
{
    if (!set->count)
        return;

    const bool by_text = set->items[0].text && !vri_program_column(&variable->program)->order;
    qsort(set->items, set->count, sizeof *set->items, by_text ? compare_texts : compare_values);
}

/* The user may name the reference level by its label, its text or its number. */
static vr_status put_reference_first(vr_context *ctx, const vri_variable *variable, level_set *set)
{
    const vri_span wanted = vri_span_of(variable->reference);
    vri_suggestion suggestion = {.wanted = wanted};

    double number;
    const bool is_number = vri_parse_number(wanted, '.', &number);

    for (size_t i = 0; i < set->count; i++) {
        const level item = set->items[i];
        vri_number_text room;
        const char *name = vri_value_name(variable->column, item.value, &room);

        const bool has_wanted_value =
            item.text ? vri_span_is(wanted, item.text) : is_number && number == item.value;
        if (has_wanted_value || vri_span_is(wanted, name)) {
            memmove(set->items + 1, set->items, i * sizeof item);
            set->items[0] = item;
            return VR_OK;
        }

        const bool outlives_this_loop = name != room.text;
        if (outlives_this_loop)
            vri_suggestion_offer(&suggestion, name);
    }

    return vri_fail(ctx, VR_ERROR_DATA, "'%.120s' has no level '%.120s' in the rows used%s",
                    variable->name, variable->reference, vri_suggestion_phrase(&suggestion));
}

/* Two values may share a label; the later one then shows its value too. */
static vr_status add_level_name(vr_context *ctx, const vri_column *column, const level *item,
                                vri_string_set *names)
{
    vri_number_text name_room;
    const char *name = vri_value_name(column, item->value, &name_room);

    while (vri_string_set_find(names, vri_span_of(name)) != VRI_NOT_FOUND) {
        vri_number_text code_room;
        const char *code = item->text ? item->text : vri_value_name(NULL, item->value, &code_room);
        name = vri_print(ctx, &ctx->scratch, "%s (%s)", name, code);
        VRI_ALLOCATED(name);
    }

    size_t number;
    return vri_string_set_add(ctx, &ctx->scratch, names, vri_span_of(name), &number);
}

static vr_status list_levels(vr_context *ctx, const vri_column *column, const level_set *set,
                             vri_levels *out)
{
    vri_string_set names = {0};
    double *values = VRI_SCRATCH(ctx, double, set->count);
    const char **texts = VRI_SCRATCH(ctx, const char *, set->count);
    VRI_ALLOCATED(values && texts);

    for (size_t k = 0; k < set->count; k++) {
        values[k] = set->items[k].value;
        texts[k] = set->items[k].text;
        VRI_TRY(add_level_name(ctx, column, &set->items[k], &names));
    }

    const bool is_text = set->count && texts[0];
    *out = (vri_levels){
        .count = set->count,
        .names = names.items,
        .values = is_text ? NULL : values,
        .texts = is_text ? texts : NULL,
    };
    return VR_OK;
}

/* Turns codes by order of arrival into codes by the levels' final order. */
static vr_status renumber_codes(vr_context *ctx, const level_set *set, int32_t *codes, size_t n)
{
    int32_t *places = VRI_SCRATCH(ctx, int32_t, set->count);
    VRI_ALLOCATED(places);
    for (size_t k = 0; k < set->count; k++)
        places[set->items[k].arrival] = (int32_t)k;

    for (size_t i = 0; i < n; i++)
        if (codes[i] >= 0)
            codes[i] = places[codes[i]];
    return VR_OK;
}

vr_status vri_frame_factor(vr_context *ctx, const vri_frame *frame, const vri_variable *variable,
                           vri_factor *out)
{
    *out = (vri_factor){.name = variable->name, .codes = VRI_SCRATCH(ctx, int32_t, frame->n)};
    VRI_ALLOCATED(out->codes);

    level_set set = {0};
    VRI_TRY(collect_levels(ctx, frame, variable, &set, out->codes));

    sort_levels(variable, &set);
    if (variable->reference)
        VRI_TRY(put_reference_first(ctx, variable, &set));

    VRI_TRY(renumber_codes(ctx, &set, out->codes, frame->n));
    return list_levels(ctx, variable->column, &set, &out->levels);
}

/* NULL if memory is short. */
static const char **copy_texts(vr_context *ctx, vri_pool *pool, const char **texts, size_t count)
{
    const char **copies = VRI_NEW(ctx, pool, const char *, count);
    if (!copies)
        return NULL;

    for (size_t i = 0; i < count; i++) {
        copies[i] = vri_text_copy(ctx, pool, texts[i]);
        if (!copies[i])
            return NULL;
    }
    return copies;
}

vr_status vri_levels_copy(vr_context *ctx, vri_pool *pool, const vri_levels *levels,
                          vri_levels *out)
{
    const size_t count = levels->count;
    *out = (vri_levels){
        .count = count,
        .names = copy_texts(ctx, pool, levels->names, count),
        .values = levels->values ? VRI_COPY(ctx, pool, levels->values, count) : NULL,
        .texts = levels->texts ? copy_texts(ctx, pool, levels->texts, count) : NULL,
    };
    VRI_ALLOCATED(out->names && (out->values || out->texts));
    return VR_OK;
}
