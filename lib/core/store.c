#include "core/store.h"

#include <string.h>

/* As in PNG, a transfer that treats the file as text spoils the signature. */
static const unsigned char signature[] = {0x89, 'V', 'R', 'T', '\r', '\n', 0x1A, '\n'};

enum { VERSION_AT = 8, LENGTH_AT = 12, RECORDS_AT = 20, CHECKSUM_SIZE = 4, SMALLEST_ITEM = 4 };
enum { INTEGERS = 'i', NUMBERS = 'd', TEXTS = 't' };
#define NO_TEXT UINT32_MAX

/* The CRC-32 of zlib and PNG. */
static uint32_t checksum(const unsigned char *bytes, size_t count)
{
    uint32_t table[256], crc = UINT32_MAX;
    for (uint32_t i = 0; i < 256; i++) {
        table[i] = i;
        for (int bit = 0; bit < 8; bit++)
            table[i] = table[i] >> 1 ^ (table[i] & 1 ? 0xEDB88320U : 0);
    }
    for (size_t i = 0; i < count; i++)
        crc = table[(crc ^ bytes[i]) & 0xFF] ^ crc >> 8;
    return ~crc;
}

static uint64_t get_word(const unsigned char *bytes, size_t width)
{
    uint64_t word = 0;
    while (width--)
        word = word << 8 | bytes[width];
    return word;
}

static void put_word(unsigned char *bytes, size_t width, uint64_t word)
{
    for (size_t i = 0; i < width; i++)
        bytes[i] = (unsigned char)(word >> 8 * i);
}

vr_status vri_store_require(vri_store *store, const char *name, bool holds)
{
    if (holds)
        return VR_OK;
    if (!store->loading)
        return vri_fail(store->ctx, VR_ERROR_LIMIT, "this %s cannot be saved, because of its '%s'",
                        store->kind, name);
    return vri_fail(store->ctx, VR_ERROR_FILE, "%s is damaged: its record '%s' is not valid",
                    store->what, name);
}

static bool has_room(const vri_store *store, size_t count, size_t width)
{
    return store->at <= store->size && count <= (store->size - store->at) / width;
}

/* Saving goes on past the end of the buffer, to learn the size that it needs. */
static vr_status move_word(vri_store *store, const char *name, uint64_t *word, size_t width)
{
    const bool fits = has_room(store, 1, width);
    VRI_TRY(vri_store_require(store, name, fits || !store->loading));
    if (store->loading)
        *word = get_word(store->bytes + store->at, width);
    else if (fits)
        put_word(store->bytes + store->at, width, *word);
    store->at += width;
    return VR_OK;
}

/* A loaded span points into the file. */
static vr_status move_span(vri_store *store, const char *name, vri_span *text)
{
    uint64_t length = text->start ? text->length : NO_TEXT;
    VRI_TRY(vri_store_require(store, name, text->length < NO_TEXT && vri_is_utf8(*text)));
    VRI_TRY(move_word(store, name, &length, sizeof(uint32_t)));
    if (length == NO_TEXT) {
        *text = (vri_span){0};
        return VR_OK;
    }
    const bool fits = has_room(store, (size_t)length, 1);
    if (store->loading) {
        *text = (vri_span){(const char *)store->bytes + store->at, (size_t)length};
        VRI_TRY(vri_store_require(store, name, fits && vri_is_utf8(*text)));
    } else if (fits && text->start) {
        memcpy(store->bytes + store->at, text->start, text->length);
    }
    store->at += (size_t)length;
    return VR_OK;
}

static vr_status begin_record(vri_store *store, const char *name, uint64_t type, uint64_t count)
{
    vri_span found_name = vri_span_of(name);
    uint64_t found_type = type, found_count = count;
    VRI_TRY(move_span(store, name, &found_name));
    VRI_TRY(move_word(store, name, &found_type, 1));
    VRI_TRY(move_word(store, name, &found_count, sizeof found_count));
    return vri_store_require(store, name,
                             found_name.start && vri_span_is(found_name, name) &&
                                 found_type == type && found_count == count);
}

/* When loading, room for items of which the file must still hold `width` bytes each. */
static vr_status make_room(vri_store *store, const char *name, void *array_pointer, size_t count,
                           size_t size, size_t width)
{
    if (!store->loading)
        return VR_OK;
    VRI_TRY(vri_store_require(store, name, has_room(store, count, width)));
    void *array = vri_alloc(store->ctx, store->pool, count, size);
    VRI_ALLOCATED(array);
    memcpy(array_pointer, &array, sizeof array);
    return VR_OK;
}

static vr_status move_integer(vri_store *store, const char *name, int64_t *value, int64_t least,
                              int64_t most)
{
    VRI_TRY(move_word(store, name, (uint64_t *)value, sizeof *value));
    return vri_store_require(store, name, *value >= least && *value <= most);
}

static vr_status move_size(vri_store *store, const char *name, size_t *value, size_t least,
                           size_t most)
{
    int64_t wide = (int64_t)*value;
    VRI_TRY(
        move_integer(store, name, &wide, (int64_t)least, (int64_t)vri_min_size(most, PTRDIFF_MAX)));
    if (store->loading)
        *value = (size_t)wide;
    return VR_OK;
}

static vr_status move_flags(vri_store *store, const char *name, bool *flags, size_t count)
{
    VRI_TRY(begin_record(store, name, INTEGERS, count));
    for (size_t i = 0; i < count; i++) {
        int64_t wide = flags[i];
        VRI_TRY(move_integer(store, name, &wide, 0, 1));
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
        VRI_TRY(move_word(store, name, &bits, sizeof bits));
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
        VRI_TRY(move_span(store, name, &span));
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
    return move_flags(store, name, value, 1);
}

vr_status vri_store_integer(vri_store *store, const char *name, int32_t *value, int32_t least,
                            int32_t most)
{
    int64_t wide = *value;
    VRI_TRY(begin_record(store, name, INTEGERS, 1));
    VRI_TRY(move_integer(store, name, &wide, least, most));
    if (store->loading)
        *value = (int32_t)wide;
    return VR_OK;
}

vr_status vri_store_count(vri_store *store, const char *name, size_t *value, size_t least,
                          size_t most)
{
    VRI_TRY(begin_record(store, name, INTEGERS, 1));
    return move_size(store, name, value, least, most);
}

vr_status vri_store_tally(vri_store *store, const char *name, uint64_t *value)
{
    VRI_TRY(begin_record(store, name, INTEGERS, 1));
    return move_integer(store, name, (int64_t *)value, 0, INT64_MAX);
}

vr_status vri_store_optional_text(vri_store *store, const char *name, const char **text)
{
    return vri_store_spaced_texts(store, name, text, 1, 0);
}

vr_status vri_store_text(vri_store *store, const char *name, const char **text)
{
    VRI_TRY(vri_store_optional_text(store, name, text));
    return vri_store_require(store, name, *text);
}

vr_status vri_store_numbers(vri_store *store, const char *name, double **values, size_t count)
{
    VRI_TRY(make_room(store, name, values, count, sizeof **values, sizeof **values));
    return vri_store_in_place(store, name, *values, count);
}

vr_status vri_store_precise(vri_store *store, const char *name, vri_dd **values, size_t count)
{
    VRI_TRY(make_room(store, name, values, count, sizeof **values, sizeof **values));
    return vri_store_in_place(store, name, *values, 2 * count);
}

vr_status vri_store_flags(vri_store *store, const char *name, bool **values, size_t count)
{
    VRI_TRY(make_room(store, name, values, count, sizeof **values, sizeof(int64_t)));
    return move_flags(store, name, *values, count);
}

vr_status vri_store_texts(vri_store *store, const char *name, const char ***texts, size_t count)
{
    VRI_TRY(make_room(store, name, texts, count, sizeof **texts, SMALLEST_ITEM));
    VRI_TRY(vri_store_spaced_texts(store, name, *texts, count, sizeof **texts));
    for (size_t i = 0; i < count; i++)
        VRI_TRY(vri_store_require(store, name, (*texts)[i]));
    return VR_OK;
}

vr_status vri_store_places(vri_store *store, const char *name, size_t **places, size_t count,
                           size_t limit)
{
    VRI_TRY(vri_store_require(store, name, limit || !count));
    VRI_TRY(make_room(store, name, places, count, sizeof **places, sizeof(int64_t)));
    VRI_TRY(begin_record(store, name, INTEGERS, count));
    for (size_t i = 0; i < count; i++)
        VRI_TRY(move_size(store, name, &(*places)[i], 0, limit - 1));
    return VR_OK;
}

vr_status vri_store_list(vri_store *store, const char *name, void *array_pointer, size_t *count,
                         size_t size)
{
    VRI_TRY(vri_store_count(store, name, count, 0, SIZE_MAX));
    return make_room(store, name, array_pointer, *count, size, SMALLEST_ITEM);
}

vr_status vri_store_options(vri_store *store, const vri_options *table, void *options)
{
    vr_context *ctx = store->ctx;
    const char **texts = NULL;
    size_t count = 0;
    if (!store->loading)
        VRI_TRY(vri_options_spell(ctx, table, options, &texts, &count));
    VRI_TRY(vri_store_count(store, "options", &count, 0, table->count));
    VRI_TRY(vri_store_texts(store, "options", &texts, count));
    if (!store->loading)
        return VR_OK;

    void *given = VRI_SCRATCH(ctx, char, table->size);
    VRI_ALLOCATED(given);
    vri_sized_copy(given, table->size, NULL);
    for (size_t i = 0; i < count; i++) {
        vri_span rest = vri_span_of(texts[i]), key;
        vri_next_item(&rest, '=', &key);
        const vri_option *option = vri_option_find(table, key);
        const vr_status parsed =
            option ? vri_option_parse(ctx, option, rest.start, given) : VR_ERROR_UNKNOWN;
        VRI_ALLOCATED(parsed != VR_ERROR_MEMORY);
        VRI_TRY(vri_store_require(store, "options", parsed == VR_OK));
    }
    VRI_TRY(vri_store_require(store, "options", !vri_options_resolve(ctx, table, given, options)));
    return vri_options_own(ctx, store->pool, table, options);
}

vr_status vri_store_save(vr_context *ctx, const char *kind, vri_storer list, const void *object,
                         void *buffer, size_t capacity, size_t *size)
{
    VRI_REQUIRE(ctx, size);
    *size = 0;
    vri_store store = {.ctx = ctx,
                       .version = VRI_FORMAT_VERSION,
                       .kind = kind,
                       .bytes = buffer,
                       .size = buffer ? capacity : 0,
                       .at = RECORDS_AT};
    VRI_TRY(vri_store_text(&store, "kind", &kind));
    VRI_TRY(list(&store, (void *)object));
    *size = store.at + CHECKSUM_SIZE;
    if (!buffer)
        return VR_OK;
    if (*size > capacity)
        return vri_fail(ctx, VR_ERROR_LIMIT, "the buffer has %zu bytes, and %zu are needed",
                        capacity, *size);
    memcpy(buffer, signature, sizeof signature);
    put_word(store.bytes + VERSION_AT, sizeof store.version, store.version);
    put_word(store.bytes + LENGTH_AT, sizeof(uint64_t), *size);
    put_word(store.bytes + store.at, CHECKSUM_SIZE, checksum(buffer, store.at));
    return VR_OK;
}

bool vri_store_is_signed(vri_span bytes)
{
    return !bytes.length ||
           !memcmp(bytes.start, signature, vri_min_size(bytes.length, sizeof signature));
}

vr_status vri_store_open(vr_context *ctx, vri_span saved, const char *path, vri_store *out)
{
    const unsigned char *bytes = (const unsigned char *)saved.start;
    const char *what = path ? vri_print(ctx, &ctx->scratch, "'%.400s'", path) : "the buffer";
    VRI_ALLOCATED(what);
    if (!saved.length || !vri_store_is_signed(saved))
        return vri_fail(ctx, VR_ERROR_FILE, "%s is %s", what,
                        saved.length ? "not a saved model or accumulator" : "empty");
    const bool has_header = saved.length >= RECORDS_AT + CHECKSUM_SIZE;
    const uint64_t length = has_header ? get_word(bytes + LENGTH_AT, sizeof length) : UINT64_MAX;
    if (length > saved.length)
        return vri_fail(ctx, VR_ERROR_FILE, "%s is cut short, at %zu bytes", what, saved.length);
    if (length < saved.length)
        return vri_fail(ctx, VR_ERROR_FILE, "%s is damaged: it has %zu bytes, and should have %zu",
                        what, saved.length, (size_t)length);
    const size_t end = saved.length - CHECKSUM_SIZE;
    const uint32_t version = (uint32_t)get_word(bytes + VERSION_AT, sizeof version);
    if (get_word(bytes + end, CHECKSUM_SIZE) != checksum(bytes, end) || !version)
        return vri_fail(ctx, VR_ERROR_FILE, "%s is damaged: its checksum is wrong", what);
    if (version > VRI_FORMAT_VERSION)
        return vri_fail(ctx, VR_ERROR_FILE,
                        "%s is in format %lu, and Variate %s reads up to %d; use a newer Variate",
                        what, (unsigned long)version, vr_version(), VRI_FORMAT_VERSION);
    *out = (vri_store){.ctx = ctx,
                       .loading = true,
                       .kind = "",
                       .version = version,
                       .pool = &ctx->scratch,
                       .what = what,
                       .bytes = (unsigned char *)bytes,
                       .size = end,
                       .at = RECORDS_AT};

    const char *kind = NULL;
    VRI_TRY(vri_store_text(out, "kind", &kind));
    out->kind = kind;
    return VR_OK;
}

vr_status vri_store_refuse_kind(const vri_store *store)
{
    return vri_fail(store->ctx, VR_ERROR_FILE,
                    "%s holds a saved '%.60s', which is not the kind that was asked for",
                    store->what, store->kind);
}

vr_status vri_store_load(vri_store *store, vri_storer list, vri_pool *pool, void *object)
{
    store->pool = pool;
    VRI_TRY(list(store, object));
    return vri_store_require(store, "after the last", store->at == store->size);
}
