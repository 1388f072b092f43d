/* Buffered reading of a file, and ReadStat's input handlers over it. */

/* The seek handler takes an off_t, which must be as wide as it was when ReadStat was compiled: the
 * platform's default. On 32 bits that is 64 only where time_t has 64 bits too. */
#ifndef _TIME_BITS
#undef _FILE_OFFSET_BITS
#endif

#include "io/readstat/source.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <readstat.h>
#include <stdlib.h>
#include <unistd.h>

#include "io/file.h"

static void close_stream(void *stream)
{
    fclose(stream);
}

/* As fopen(), which would wait for a FIFO to get a writer. */
static FILE *open_without_waiting(const char *path)
{
    const int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return NULL;

    FILE *stream = fdopen(descriptor, "rb");
    if (!stream) {
        const int error = errno;
        close(descriptor);
        errno = error;
    }
    return stream;
}

vr_status vri_stat_source_open(vr_context *ctx, const char *path, vri_stat_source *out)
{
    FILE *stream = open_without_waiting(path);
    if (!stream)
        return vri_refuse_file(ctx, "read", path, errno);
    VRI_TRY(vri_defer(ctx, close_stream, stream));

    const off_t size = fseeko(stream, 0, SEEK_END) == 0 ? ftello(stream) : -1;
    if (size < 0 && errno == ESPIPE)
        return vri_fail(ctx, VR_ERROR_FILE,
                        "'%.400s' is a pipe, from which only CSV can be read; give a file", path);
    if (size < 0)
        return vri_refuse_file(ctx, "read", path, errno);

    *out = (vri_stat_source){
        .ctx = ctx,
        .path = path,
        .size = (uint64_t)size,
        .stream = stream,
        .stream_offset = (uint64_t)size,
    };
    return VR_OK;
}

size_t vri_stat_source_read(vri_stat_source *source, uint64_t offset, void *bytes, size_t count)
{
    if (offset >= source->size || source->error)
        return 0;
    if (count > source->size - offset)
        count = (size_t)(source->size - offset);

    const bool must_seek = offset != source->stream_offset;
    if (must_seek && fseeko(source->stream, (off_t)offset, SEEK_SET) != 0) {
        source->error = errno;
        return 0;
    }

    const size_t got = fread(bytes, 1, count, source->stream);
    source->stream_offset = offset + got;

    /* A file that has shrunk must not pass for one that ends there. */
    if (got < count)
        source->error = ferror(source->stream) ? errno : EIO;
    return got;
}

/* How far up in an integer its i-th byte in the file belongs. */
static size_t shift_of_byte(const vri_stat_source *source, size_t i, size_t width)
{
    return CHAR_BIT * (source->is_big_endian ? width - 1 - i : i);
}

uint64_t vri_stat_source_integer(vri_stat_source *source, uint64_t offset, size_t width)
{
    unsigned char bytes[sizeof(uint64_t)];
    if (vri_stat_source_read(source, offset, bytes, width) < width)
        return 0;

    uint64_t value = 0;
    for (size_t i = 0; i < width; i++)
        value |= (uint64_t)bytes[i] << shift_of_byte(source, i, width);
    return value;
}

vr_status vri_stat_source_patch(vri_stat_source *source, uint64_t offset, const void *bytes,
                                size_t count)
{
    vr_context *ctx = source->ctx;
    VRI_TRY(VRI_GROW(ctx, &ctx->scratch, source->patches, source->patch_count + count));

    const unsigned char *replacement = bytes;
    for (size_t i = 0; i < count; i++)
        source->patches[source->patch_count++] = (vri_patch){
            .offset = offset + i,
            .byte = replacement[i],
        };
    return VR_OK;
}

vr_status vri_stat_source_patch_integer(vri_stat_source *source, uint64_t offset, size_t width,
                                        uint64_t value)
{
    unsigned char bytes[sizeof value] = {0};
    for (size_t i = 0; i < width; i++)
        bytes[i] = (unsigned char)(value >> shift_of_byte(source, i, width));

    return vri_stat_source_patch(source, offset, bytes, width);
}

static size_t first_patch_from(const vri_stat_source *source, uint64_t offset)
{
    size_t low = 0;
    size_t high = source->patch_count;

    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (source->patches[middle].offset < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static ssize_t on_read(void *buffer, size_t count, void *user)
{
    vri_stat_source *source = user;
    unsigned char *bytes = buffer;

    const uint64_t start = source->parser_offset;
    const size_t got = vri_stat_source_read(source, start, bytes, count);
    source->parser_offset += got;

    for (size_t i = first_patch_from(source, start); i < source->patch_count; i++) {
        const vri_patch patch = source->patches[i];
        if (patch.offset >= start + got)
            break;
        bytes[patch.offset - start] = patch.byte;
    }
    return (ssize_t)got;
}

static readstat_off_t on_seek(readstat_off_t distance, readstat_io_flags_t whence, void *user)
{
    vri_stat_source *source = user;

    uint64_t from = 0;
    if (whence == READSTAT_SEEK_CUR)
        from = source->parser_offset;
    else if (whence == READSTAT_SEEK_END)
        from = source->size;

    const readstat_off_t offset = (readstat_off_t)(from + (uint64_t)distance);
    if (offset < 0)
        return -1;

    source->parser_offset = (uint64_t)offset;
    return offset;
}

static int on_open(const char *path, void *user)
{
    vri_stat_source *source = user;
    (void)path;

    source->parser_offset = 0;
    return 0;
}

static int on_close(void *user)
{
    (void)user;
    return 0;
}

static readstat_error_t on_update(long size, readstat_progress_handler progress,
                                  void *progress_user, void *user)
{
    const vri_stat_source *source = user;
    (void)size;

    const double fraction = fmin((double)source->parser_offset / (double)source->size, 1);
    if (progress && progress(fraction, progress_user) != READSTAT_HANDLER_OK)
        return READSTAT_ERROR_USER_ABORT;
    return READSTAT_OK;
}

static int compare_offsets(const void *first, const void *second)
{
    const vri_patch *a = first;
    const vri_patch *b = second;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

void vri_stat_source_attach(vri_stat_source *source, readstat_parser_t *parser)
{
    if (source->patch_count > 0)
        qsort(source->patches, source->patch_count, sizeof *source->patches, compare_offsets);

    readstat_set_open_handler(parser, on_open);
    readstat_set_close_handler(parser, on_close);
    readstat_set_seek_handler(parser, on_seek);
    readstat_set_read_handler(parser, on_read);
    readstat_set_update_handler(parser, on_update);
    readstat_set_io_ctx(parser, source);
}
