/* A file on its way to ReadStat. We look into it first, for what ReadStat would misread, and may
 * patch bytes: ReadStat sees the patches, and the file itself is never changed. */
#ifndef VRI_STAT_SOURCE_H
#define VRI_STAT_SOURCE_H

#include <stdio.h>

#include "core/text.h"

struct readstat_parser_s;

typedef struct vri_patch {
    uint64_t offset;
    unsigned char byte;
} vri_patch;

typedef struct vri_stat_source {
    vr_context *ctx;
    const char *path;
    uint64_t size;
    bool is_big_endian; /* for integers; whoever reads the header sets it */
    int error;          /* the errno of a read that failed, or 0 */

    FILE *stream;
    uint64_t stream_offset;
    uint64_t parser_offset;
    vri_patch *patches;
    size_t patch_count;
} vri_stat_source;

/* The file is open until scratch is released. */
vr_status vri_stat_source_open(vr_context *ctx, const char *path, vri_stat_source *out);

/* Reads the file's own bytes. Returns how many, which is less than `count` at the end. */
size_t vri_stat_source_read(vri_stat_source *source, uint64_t offset, void *bytes, size_t count);

/* An unsigned integer of up to 8 bytes; 0 beyond the end of the file. */
uint64_t vri_stat_source_integer(vri_stat_source *source, uint64_t offset, size_t width);

/* No byte may be patched twice. */
vr_status vri_stat_source_patch(vri_stat_source *source, uint64_t offset, const void *bytes,
                                size_t count);
vr_status vri_stat_source_patch_integer(vri_stat_source *source, uint64_t offset, size_t width,
                                        uint64_t value);

/* Has the parser read this source, with its patches, whatever path it is given. */
void vri_stat_source_attach(vri_stat_source *source, struct readstat_parser_s *parser);

#endif
