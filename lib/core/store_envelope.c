/* What goes round the records of a saved object: a signature, the format's version and the whole
 * length before them, and a checksum after. */
#include <string.h>

#include "core/store.h"
#include "core/store_bytes.h"

/* As in PNG, a transfer that treats the file as text spoils the signature. */
static const unsigned char signature[] = {0x89, 'V', 'R', 'T', '\r', '\n', 0x1A, '\n'};

enum {
    VERSION_AT = sizeof signature,
    VERSION_SIZE = 4,
    LENGTH_AT = VERSION_AT + VERSION_SIZE,
    LENGTH_SIZE = 8,
    RECORDS_AT = LENGTH_AT + LENGTH_SIZE,
    CHECKSUM_SIZE = 4,
};

#define CRC_POLYNOMIAL 0xEDB88320U /* with its bits reversed */

/* The CRC-32 of zlib and PNG. */
static uint32_t checksum(const unsigned char *bytes, size_t count)
{
    uint32_t remainders[256];
    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t rest = byte;
        for (int bit = 0; bit < 8; bit++)
            rest = (rest >> 1) ^ (rest & 1 ? CRC_POLYNOMIAL : 0);
        remainders[byte] = rest;
    }

    uint32_t crc = UINT32_MAX;
    for (size_t i = 0; i < count; i++)
        crc = remainders[(crc ^ bytes[i]) & 0xFF] ^ (crc >> 8);
    return ~crc;
}

static void write_envelope(unsigned char *bytes, size_t size)
{
    memcpy(bytes, signature, sizeof signature);
    vri_put_little_endian(bytes + VERSION_AT, VERSION_SIZE, VRI_FORMAT_VERSION);
    vri_put_little_endian(bytes + LENGTH_AT, LENGTH_SIZE, size);

    const size_t end = size - CHECKSUM_SIZE;
    vri_put_little_endian(bytes + end, CHECKSUM_SIZE, checksum(bytes, end));
}

vr_status vri_store_save(vr_context *ctx, const char *kind, vri_storer list, const void *object,
                         void *buffer, size_t capacity, size_t *size)
{
    VRI_REQUIRE(ctx, size);
    *size = 0;

    vri_store store = {
        .ctx = ctx,
        .version = VRI_FORMAT_VERSION,
        .kind = kind,
        .bytes = buffer,
        .size = buffer ? capacity : 0,
        .at = RECORDS_AT,
    };
    VRI_TRY(vri_store_text(&store, "kind", &kind));
    VRI_TRY(list(&store, (void *)object));

    *size = store.at + CHECKSUM_SIZE;
    if (!buffer)
        return VR_OK;
    if (*size > capacity)
        return vri_fail(ctx, VR_ERROR_LIMIT, "the buffer has %zu bytes, and %zu are needed",
                        capacity, *size);

    write_envelope(buffer, *size);
    return VR_OK;
}

bool vri_store_is_signed(vri_span bytes)
{
    const size_t compared = vri_min_size(bytes.length, sizeof signature);
    return !compared || !memcmp(bytes.start, signature, compared);
}

static vr_status check_length(vr_context *ctx, const char *what, const unsigned char *bytes,
                              size_t size)
{
    const bool has_envelope = size >= RECORDS_AT + CHECKSUM_SIZE;
    const uint64_t stated =
        has_envelope ? vri_get_little_endian(bytes + LENGTH_AT, LENGTH_SIZE) : UINT64_MAX;

    if (stated > size)
        return vri_fail(ctx, VR_ERROR_FILE, "%s is cut short, at %zu bytes", what, size);
    if (stated < size)
        return vri_fail(ctx, VR_ERROR_FILE, "%s is damaged: it has %zu bytes, and should have %zu",
                        what, size, (size_t)stated);
    return VR_OK;
}

static vr_status check_envelope(vr_context *ctx, const char *what, vri_span saved,
                                uint32_t *version)
{
    const unsigned char *bytes = (const unsigned char *)saved.start;
    if (!saved.length)
        return vri_fail(ctx, VR_ERROR_FILE, "%s is empty", what);
    if (!vri_store_is_signed(saved))
        return vri_fail(ctx, VR_ERROR_FILE, "%s is not a saved model or accumulator", what);
    VRI_TRY(check_length(ctx, what, bytes, saved.length));

    const size_t end = saved.length - CHECKSUM_SIZE;
    const bool is_intact =
        vri_get_little_endian(bytes + end, CHECKSUM_SIZE) == checksum(bytes, end);
    *version = (uint32_t)vri_get_little_endian(bytes + VERSION_AT, VERSION_SIZE);

    if (!is_intact || *version == 0)
        return vri_fail(ctx, VR_ERROR_FILE, "%s is damaged: its checksum is wrong", what);
    if (*version > VRI_FORMAT_VERSION)
        return vri_fail(ctx, VR_ERROR_FILE,
                        "%s is in format %lu, and Variate %s reads up to %d; use a newer Variate",
                        what, (unsigned long)*version, vr_version(), VRI_FORMAT_VERSION);
    return VR_OK;
}

vr_status vri_store_open(vr_context *ctx, vri_span saved, const char *path, vri_store *out)
{
    const char *what = path ? vri_print(ctx, &ctx->scratch, "'%.400s'", path) : "the buffer";
    VRI_ALLOCATED(what);

    uint32_t version;
    VRI_TRY(check_envelope(ctx, what, saved, &version));

    *out = (vri_store){
        .ctx = ctx,
        .loading = true,
        .kind = "",
        .version = version,
        .pool = &ctx->scratch,
        .what = what,
        .bytes = (unsigned char *)saved.start,
        .size = saved.length - CHECKSUM_SIZE,
        .at = RECORDS_AT,
    };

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
