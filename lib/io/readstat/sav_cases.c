/* Writes the cases of an SPSS system file (see sav.h).
 *
 * They are compressed as SPSS does it. Each element becomes a one-byte code, and each group of 8
 * codes is followed by those of its elements that no code stands for. In a .zsav file that stream
 * is cut into blocks for zlib, with a header before them and an index after. */
#include <string.h>
#include <zlib.h>

#include "io/readstat/sav.h"
#include "io/readstat/write.h"

enum {
    CODES_IN_GROUP = 8,
    LOWEST_NUMBER_CODE = 1,
    HIGHEST_NUMBER_CODE = 251,
    CODE_FOLLOWS = 253,
    CODE_SPACES = 254,
    CODE_SYSTEM_MISSING = 255,
    BLOCK_BYTES = 0x3FF000
};

/* These three are written as they lie in memory. */

typedef struct zlib_header {
    uint64_t offset; /* its own */
    uint64_t index_offset;
    uint64_t index_bytes;
} zlib_header;

typedef struct index_header {
    int64_t negative_bias;
    int64_t zero;
    uint32_t block_bytes;
    uint32_t block_count;
} index_header;

typedef struct index_entry {
    uint64_t plain_offset; /* that the block would have in a .sav file */
    uint64_t offset;
    uint32_t plain_bytes;
    uint32_t bytes;
} index_entry;

/* The header says where the blocks end, so they wait in memory until the last is made. */
typedef struct deflated_blocks {
    unsigned char *plain; /* the block being filled */
    size_t plain_bytes;
    unsigned char *deflated; /* the finished ones */
    size_t deflated_bytes;
    index_entry *index;
    size_t count;
} deflated_blocks;

typedef struct case_writer {
    vr_context *ctx;
    vri_writer *out;
    uint64_t offset;         /* of the end of the dictionary */
    deflated_blocks *blocks; /* NULL for a .sav file */

    unsigned char group[CODES_IN_GROUP * (1 + VRI_SAV_ELEMENT_BYTES)]; /* codes, then elements */
    size_t code_count;
    size_t element_count;
} case_writer;

static void put(const case_writer *w, const void *bytes, size_t count)
{
    if (count > 0)
        vri_write_span(w->out, (vri_span){.start = bytes, .length = count});
}

static vr_status deflate_block(const case_writer *w)
{
    deflated_blocks *blocks = w->blocks;
    vri_pool *scratch = &w->ctx->scratch;

    uLongf bytes = compressBound(blocks->plain_bytes);
    VRI_TRY(VRI_GROW(w->ctx, scratch, blocks->deflated, blocks->deflated_bytes + bytes));
    VRI_TRY(VRI_GROW(w->ctx, scratch, blocks->index, blocks->count + 1));

    unsigned char *room = blocks->deflated + blocks->deflated_bytes;
    if (compress(room, &bytes, blocks->plain, blocks->plain_bytes) != Z_OK)
        return vri_fail(w->ctx, VR_ERROR_MEMORY, "there is not enough memory to compress the file");

    blocks->index[blocks->count] = (index_entry){
        .plain_offset = w->offset + (uint64_t)blocks->count * BLOCK_BYTES,
        .offset = w->offset + sizeof(zlib_header) + blocks->deflated_bytes,
        .plain_bytes = (uint32_t)blocks->plain_bytes,
        .bytes = (uint32_t)bytes,
    };
    blocks->count++;
    blocks->deflated_bytes += bytes;
    blocks->plain_bytes = 0;
    return VR_OK;
}

static vr_status add_to_blocks(const case_writer *w, const unsigned char *bytes, size_t count)
{
    deflated_blocks *blocks = w->blocks;

    while (count > 0) {
        const size_t part = vri_min_size(count, BLOCK_BYTES - blocks->plain_bytes);
        VRI_TRY(VRI_GROW(w->ctx, &w->ctx->scratch, blocks->plain, blocks->plain_bytes + part));
        memcpy(blocks->plain + blocks->plain_bytes, bytes, part);
        blocks->plain_bytes += part;
        bytes += part;
        count -= part;

        if (blocks->plain_bytes == BLOCK_BYTES)
            VRI_TRY(deflate_block(w));
    }
    return VR_OK;
}

static vr_status write_blocks(const case_writer *w)
{
    const deflated_blocks *blocks = w->blocks;
    if (blocks->plain_bytes > 0)
        VRI_TRY(deflate_block(w));

    const size_t entry_bytes = blocks->count * sizeof(index_entry);
    const zlib_header header = {
        .offset = w->offset,
        .index_offset = w->offset + sizeof header + blocks->deflated_bytes,
        .index_bytes = sizeof(index_header) + entry_bytes,
    };
    const index_header index = {
        .negative_bias = -VRI_SAV_BIAS,
        .block_bytes = BLOCK_BYTES,
        .block_count = (uint32_t)blocks->count,
    };

    put(w, &header, sizeof header);
    put(w, blocks->deflated, blocks->deflated_bytes);
    put(w, &index, sizeof index);
    put(w, blocks->index, entry_bytes);
    return VR_OK;
}

/* Codes that are not used stay 0, which readers pass over. */
static vr_status end_group(case_writer *w)
{
    const size_t bytes = CODES_IN_GROUP + w->element_count * VRI_SAV_ELEMENT_BYTES;
    if (w->blocks)
        VRI_TRY(add_to_blocks(w, w->group, bytes));
    else
        put(w, w->group, bytes);

    memset(w->group, 0, CODES_IN_GROUP);
    w->code_count = 0;
    w->element_count = 0;
    return VR_OK;
}

static vr_status add_code(case_writer *w, int code)
{
    w->group[w->code_count++] = (unsigned char)code;
    return w->code_count == CODES_IN_GROUP ? end_group(w) : VR_OK;
}

/* Fewer than 8 bytes are padded with spaces. */
static vr_status add_element(case_writer *w, const void *bytes, size_t count)
{
    unsigned char *element = w->group + CODES_IN_GROUP + w->element_count * VRI_SAV_ELEMENT_BYTES;
    memset(element, ' ', VRI_SAV_ELEMENT_BYTES);
    memcpy(element, bytes, count);
    w->element_count++;

    return add_code(w, CODE_FOLLOWS);
}

static vr_status add_number(case_writer *w, double value)
{
    if (isnan(value))
        return add_code(w, CODE_SYSTEM_MISSING);

    const double code = value + VRI_SAV_BIAS;
    const bool is_negative_zero = value == 0 && signbit(value);
    const bool has_code = code >= LOWEST_NUMBER_CODE && code <= HIGHEST_NUMBER_CODE &&
                          value == floor(value) && !is_negative_zero;

    return has_code ? add_code(w, (int)code) : add_element(w, &value, sizeof value);
}

static vr_status add_text(case_writer *w, const char *text, size_t width)
{
    size_t left = strlen(text);

    for (size_t segment = 0; segment < vri_sav_segment_count(width); segment++) {
        const size_t segment_width = vri_sav_segment_width(width, segment);

        for (size_t at = 0; at < segment_width; at += VRI_SAV_ELEMENT_BYTES) {
            const size_t room = vri_min_size(segment_width - at, VRI_SAV_ELEMENT_BYTES);
            const size_t part = vri_min_size(left, room);
            VRI_TRY(part > 0 ? add_element(w, text, part) : add_code(w, CODE_SPACES));
            text += part;
            left -= part;
        }
    }
    return VR_OK;
}

static vr_status add_cell(case_writer *w, const vri_sav_variable *variable, size_t row)
{
    const vri_column *column = variable->column;
    const double value = column->values[row];

    if (column->is_text)
        return add_text(w, isnan(value) ? "" : vri_text_of(column, value), variable->width);
    return add_number(w, vri_time_to_file(&variable->format.scale, value));
}

vr_status vri_sav_write_cases(vr_context *ctx, const vr_dataset *data,
                              const vri_sav_variable *variables, bool uses_zlib, uint64_t offset,
                              vri_writer *out)
{
    deflated_blocks blocks = {0};
    case_writer w = {
        .ctx = ctx, .out = out, .offset = offset, .blocks = uses_zlib ? &blocks : NULL};

    for (size_t row = 0; row < data->rows; row++) {
        if (row % VRI_ROWS_BETWEEN_PROGRESS == 0)
            VRI_TRY(vri_progress(ctx, "writing the file", (double)row / (double)data->rows));

        for (size_t j = 0; j < data->count; j++)
            VRI_TRY(add_cell(&w, &variables[j], row));
    }

    if (w.code_count > 0)
        VRI_TRY(end_group(&w));
    return uses_zlib ? write_blocks(&w) : VR_OK;
}
