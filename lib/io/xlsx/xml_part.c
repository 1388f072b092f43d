#include "io/xlsx/xml_part.h"

#include <expat.h>
#include <string.h>
#include <unzip.h>

#include "io/csv/csv.h"

enum { PIECE = 1 << 16, DEEPEST = 100, MOST_PACKING = 200 };
static const uint64_t most_bytes = 1ULL << 32, few_bytes = 1U << 26;

typedef struct stream {
    const vri_archive *archive;
    XML_Parser parser;
    vri_xml_handlers handlers;
    void *user;
    vr_status status;
    char *text;
    size_t length, depth;
} stream;

static const char *local_name(const char *name)
{
    const char *colon = strchr(name, ':');
    return colon ? colon + 1 : name;
}

const char *vri_xml_attribute(const char **attributes, const char *name)
{
    for (; *attributes; attributes += 2)
        if (!strcmp(local_name(*attributes), name))
            return attributes[1];
    return "";
}

static vr_status refuse_damaged(const vri_archive *archive)
{
    return vri_fail(archive->ctx, VR_ERROR_FILE, "'%.400s' is damaged, or is not an .xlsx workbook",
                    archive->path);
}

static void settle(stream *s, vr_status status)
{
    s->status = status;
    if (status != VR_OK)
        XML_StopParser(s->parser, XML_FALSE);
}

static void on_open(void *user, const char *name, const char **attributes)
{
    stream *s = user;
    s->length = 0;
    if (s->status == VR_OK)
        settle(s, ++s->depth > DEEPEST ? refuse_damaged(s->archive)
                                       : s->handlers.open(s->user, local_name(name), attributes));
}

static void on_close(void *user, const char *name)
{
    stream *s = user;
    s->text[s->length] = 0;
    if (s->status == VR_OK && s->handlers.close)
        settle(s, s->handlers.close(s->user, local_name(name), (vri_span){s->text, s->length}));
    s->length = 0;
    s->depth--;
}

static vr_status append(stream *s, const char *text, size_t length)
{
    vr_context *ctx = s->archive->ctx;
    if (s->length + length > VRI_MAX_CELL_BYTES)
        return vri_fail(ctx, VR_ERROR_LIMIT, "the workbook has a cell of more than %d bytes",
                        VRI_MAX_CELL_BYTES);
    VRI_TRY(VRI_GROW(ctx, &ctx->scratch, s->text, s->length + length + 1));
    memcpy(s->text + s->length, text, length);
    s->length += length;
    return VR_OK;
}

static void on_text(void *user, const char *text, int length)
{
    stream *s = user;
    if (s->status == VR_OK)
        settle(s, append(s, text, (size_t)length));
}

/* Workbooks have none, and its entities could expand without end. */
static void on_doctype(void *user, const char *name, const char *system, const char *public,
                       int has_subset)
{
    stream *s = user;
    (void)name, (void)system, (void)public, (void)has_subset;
    settle(s, refuse_damaged(s->archive));
}

static vr_status feed(stream *s, double size)
{
    const vri_archive *archive = s->archive;
    XML_SetUserData(s->parser, s);
    XML_SetElementHandler(s->parser, on_open, on_close);
    XML_SetCharacterDataHandler(s->parser, on_text);
    XML_SetStartDoctypeDeclHandler(s->parser, on_doctype);
    double done = 0;
    for (int got = 1; got > 0; done += got) {
        VRI_TRY(vri_progress(archive->ctx, "unpacking the workbook", done / (size + 1)));
        void *buffer = XML_GetBuffer(s->parser, PIECE);
        got = buffer ? unzReadCurrentFile(archive->zip, buffer, PIECE) : -1;
        if (got < 0 || XML_ParseBuffer(s->parser, got, !got) != XML_STATUS_OK)
            return s->status == VR_OK ? refuse_damaged(archive) : s->status;
        if (done - (double)XML_GetCurrentByteIndex(s->parser) > 16 * PIECE)
            return refuse_damaged(archive); /* one endless tag, which expat would scan many times */
    }
    return unzCloseCurrentFile(archive->zip) == UNZ_OK ? VR_OK : refuse_damaged(archive);
}

vr_status vri_archive_parse(const vri_archive *archive, const char *part, vri_xml_handlers handlers,
                            void *user)
{
    enum { IGNORING_CASE = 2 };
    vr_context *ctx = archive->ctx;
    unz_file_info64 info;
    if (unzLocateFile(archive->zip, part, IGNORING_CASE) != UNZ_OK ||
        unzGetCurrentFileInfo64(archive->zip, &info, NULL, 0, NULL, 0, NULL, 0) != UNZ_OK ||
        unzOpenCurrentFile(archive->zip) != UNZ_OK)
        return refuse_damaged(archive);
    const uint64_t size = info.uncompressed_size; /* minizip gives no more than this */
    if (size > most_bytes || (size > few_bytes && size / MOST_PACKING > info.compressed_size))
        return vri_fail(
            ctx, VR_ERROR_LIMIT,
            "'%.400s' unpacks to more than 4 GiB, or %d times its size; save the sheet as CSV",
            archive->path, MOST_PACKING);
    stream s = {archive, .handlers = handlers, .user = user, .text = VRI_SCRATCH(ctx, char, 1)};
    VRI_ALLOCATED(s.text);
    s.parser = XML_ParserCreate(NULL);
    if (!s.parser)
        return vri_fail(ctx, VR_ERROR_MEMORY, "there is not enough memory to read the workbook");
    const vr_status status = feed(&s, (double)size);
    XML_ParserFree(s.parser);
    return status;
}

static void close_zip(void *zip)
{
    unzClose(zip);
}

vr_status vri_archive_open(vr_context *ctx, const char *path, vri_archive *out)
{
    *out = (vri_archive){ctx, path, unzOpen64(path)};
    return out->zip ? vri_defer(ctx, close_zip, out->zip) : refuse_damaged(out);
}
