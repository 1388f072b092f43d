/* The records of a saved object. Each is a name, a letter for its type, a count, and that many
 * items. To "transfer" an item is to write it when saving, and to read it when loading. */
#include "core/store.h"

#include <string.h>

#include "core/store_bytes.h"

enum { INTEGERS = 'i', NUMBERS = 'd', TEXTS = 't' };

/* Bytes in the file. A text is its length and then its bytes, so no item is smaller than that. */
enum { TYPE_SIZE = 1, TEXT_LENGTH_SIZE = 4, WORD_SIZE = 8, SMALLEST_ITEM = TEXT_LENGTH_SIZE };

#define NO_TEXT UINT32_MAX /* the length that stands for NULL */

vr_status vri_store_require(vri_store *store, const char *name, bool holds)
{
    if (holds)
        return VR_OK;

    if (store->loading)
        return vri_fail(store->ctx, VR_ERROR_FILE, "%s is damaged: its record '%s' is not valid",
                        store->what, name);
    return vri_fail(store->ctx, VR_ERROR_LIMIT, "this %s cannot be saved, because of its '%s'",
                    store->kind, name);
}

static bool has_room(const vri_store *store, size_t count, size_t width)
{
    return store->at <= store->size && count <= (store->size - store->at) / width;
}

/* Saving goes on past the end of the buffer, to learn the size that it needs. */
static vr_status transfer_word(vri_store *store, const char *name, uint64_t *word, size_t width)
{
    const bool fits = has_room(store, 1, width);

    if (store->loading) {
        VRI_TRY(vri_store_require(store, name, fits));
        *word = vri_get_little_endian(store->bytes + store->at, width);
    } else if (fits) {
        vri_put_little_endian(store->bytes + store->at, width, *word);
    }

    store->at += width;
    return VR_OK;
}

/* A loaded span points into the file. */
static vr_status transfer_span(vri_store *store, const char *name, vri_span *text)
{
    VRI_TRY(vri_store_require(store, name, text->length < NO_TEXT && vri_is_utf8(*text)));

    uint64_t stored_length = text->start ? text->length : NO_TEXT;
    VRI_TRY(transfer_word(store, name, &stored_length, TEXT_LENGTH_SIZE));
    if (stored_length == NO_TEXT) {
        *text = (vri_span){0};
        return VR_OK;
    }

    const size_t length = (size_t)stored_length;
    const bool fits = has_room(store, length, 1);
    if (store->loading) {
        *text = (vri_span){.start = (const char *)store->bytes + store->at, .length = length};
        VRI_TRY(vri_store_require(store, name, fits && vri_is_utf8(*text)));
    } else if (fits && text->start) {
        memcpy(store->bytes + store->at, text->start, length);
    }

    store->at += length;
    return VR_OK;
}

/* In loading, the file must have just this record next. */
static vr_status begin_record(vri_store *store, const char *name, uint64_t type, uint64_t count)
{
    vri_span found_name = vri_span_of(name);
    uint64_t found_type = type;
    uint64_t found_count = count;

    VRI_TRY(transfer_span(store, name, &found_name));
    VRI_TRY(transfer_word(store, name, &found_type, TYPE_SIZE));
    VRI_TRY(transfer_word(store, name, &found_count, WORD_SIZE));

    const bool has_name = found_name.start && vri_span_is(found_name, name);
    return vri_store_require(store, name, has_name && found_type == type && found_count == count);
}

/* In loading, allocates `count` items of `size` bytes, if the rest of the file could fill them with
 * `stored_size` bytes each. So a forged count cannot take much memory. */
static vr_status make_room(vri_store *store, const char *name, void *array_pointer, size_t count,
                           size_t size, size_t stored_size)
{
    if (!store->loading)
        return VR_OK;
    VRI_TRY(vri_store_require(store, name, has_room(store, count, stored_size)));

    void *array = vri_alloc(store->ctx, store->pool, count, size);
    VRI_ALLOCATED(array);
    memcpy(array_pointer, &array, sizeof array);
    return VR_OK;
}

static vr_status transfer_integer(vri_store *store, const char *name, int64_t *value, int64_t least,
                                  int64_t most)
{
    VRI_TRY(transfer_word(store, name, (uint64_t *)value, WORD_SIZE));
    return vri_store_require(store, name, *value >= least && *value <= most);
}

static vr_status transfer_size(vri_store *store, const char *name, size_t *value, size_t least,
                               size_t most)
{
    const int64_t highest = (int64_t)vri_min_size(most, PTRDIFF_MAX);
    int64_t wide = (int64_t)*value;
    VRI_TRY(transfer_integer(store, name, &wide, (int64_t)least, highest));

    if (store->loading)
        *value = (size_t)wide;
    return VR_OK;
}

static vr_status transfer_flags(vri_store *store, const char *name, bool *flags, size_t count)
{
    VRI_TRY(begin_record(store, name, INTEGERS, count));

    for (size_t i = 0; i < count; i++) {
        int64_t wide = flags[i];
        VRI_TRY(transfer_integer(store, name, &wide, 0, 1));
        if (store->loading)
            flags[i] = wide;
    }
    return VR_OK;
}

vr_status vri_store_spaced_numbers(vri_store *store, const char *name, void *first, size_t count,
                                   size_t stride)
{
    VRI_TRY(begin_record(store, name, NUMBERS, count));

    for (size_t i = 0; i < count; i++) {
        char *number = (char *)first + i * stride;
        uint64_t bits;
        memcpy(&bits, number, sizeof bits);

        VRI_TRY(transfer_word(store, name, &bits, WORD_SIZE));
        if (store->loading)
            memcpy(number, &bits, sizeof bits);
    }
    return VR_OK;
}

vr_status vri_store_spaced_texts(vri_store *store, const char *name, const char **first,
                                 size_t count, size_t stride)
{
    VRI_TRY(begin_record(store, name, TEXTS, count));

    for (size_t i = 0; i < count; i++) {
        const char **text = (const char **)((char *)first + i * stride);
        vri_span span = *text ? vri_span_of(*text) : (vri_span){0};

        VRI_TRY(transfer_span(store, name, &span));
        if (store->loading) {
            *text = span.start ? vri_span_copy(store->ctx, store->pool, span) : NULL;
            VRI_ALLOCATED(*text || !span.start);
        }
    }
    return VR_OK;
}

vr_status vri_store_in_place(vri_store *store, const char *name, void *doubles, size_t count)
{
    return vri_store_spaced_numbers(store, name, doubles, count, sizeof(double));
}

vr_status vri_store_number(vri_store *store, const char *name, double *value)
{
    return vri_store_in_place(store, name, value, 1);
}

vr_status vri_store_flag(vri_store *store, const char *name, bool *value)
{
    return transfer_flags(store, name, value, 1);
}

vr_status vri_store_integer(vri_store *store, const char *name, int32_t *value, int32_t least,
                            int32_t most)
{
    VRI_TRY(begin_record(store, name, INTEGERS, 1));

    int64_t wide = *value;
    VRI_TRY(transfer_integer(store, name, &wide, least, most));
    if (store->loading)
        *value = (int32_t)wide;
    return VR_OK;
}

vr_status vri_store_count(vri_store *store, const char *name, size_t *value, size_t least,
                          size_t most)
{
    VRI_TRY(begin_record(store, name, INTEGERS, 1));
    return transfer_size(store, name, value, least, most);
}

vr_status vri_store_tally(vri_store *store, const char *name, uint64_t *value)
{
    VRI_TRY(begin_record(store, name, INTEGERS, 1));
    return transfer_integer(store, name, (int64_t *)value, 0, INT64_MAX);
}

vr_status vri_store_optional_text(vri_store *store, const char *name, const char **text)
{
    return vri_store_spaced_texts(store, name, text, 1, 0);
}

vr_status vri_store_text(vri_store *store, const char *name, const char **text)
{
    VRI_TRY(vri_store_optional_text(store, name, text));
    return vri_store_require(store, name, *text != NULL);
}

vr_status vri_store_numbers(vri_store *store, const char *name, double **values, size_t count)
{
    VRI_TRY(make_room(store, name, values, count, sizeof **values, WORD_SIZE));
    return vri_store_in_place(store, name, *values, count);
}

vr_status vri_store_precise(vri_store *store, const char *name, vri_dd **values, size_t count)
{
    VRI_TRY(make_room(store, name, values, count, sizeof **values, 2 * WORD_SIZE));
    return vri_store_in_place(store, name, *values, 2 * count);
}

vr_status vri_store_flags(vri_store *store, const char *name, bool **values, size_t count)
{
    VRI_TRY(make_room(store, name, values, count, sizeof **values, WORD_SIZE));
    return transfer_flags(store, name, *values, count);
}

vr_status vri_store_texts(vri_store *store, const char *name, const char ***texts, size_t count)
{
    VRI_TRY(make_room(store, name, texts, count, sizeof **texts, SMALLEST_ITEM));
    VRI_TRY(vri_store_spaced_texts(store, name, *texts, count, sizeof **texts));

    for (size_t i = 0; i < count; i++)
        VRI_TRY(vri_store_require(store, name, (*texts)[i] != NULL));
    return VR_OK;
}

vr_status vri_store_places(vri_store *store, const char *name, size_t **places, size_t count,
                           size_t limit)
{
    VRI_TRY(vri_store_require(store, name, limit > 0 || count == 0));
    VRI_TRY(make_room(store, name, places, count, sizeof **places, WORD_SIZE));
    VRI_TRY(begin_record(store, name, INTEGERS, count));

    for (size_t i = 0; i < count; i++)
        VRI_TRY(transfer_size(store, name, &(*places)[i], 0, limit - 1));
    return VR_OK;
}

vr_status vri_store_list(vri_store *store, const char *name, void *array_pointer, size_t *count,
                         size_t size)
{
    VRI_TRY(vri_store_count(store, name, count, 0, SIZE_MAX));
    return make_room(store, name, array_pointer, *count, size, SMALLEST_ITEM);
}
