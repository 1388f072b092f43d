/* Unpacks a part with minizip and parses it with expat, a piece at a time. */
#include "io/xlsx/xml_part.h"

#include <expat.h>
#include <string.h>
#include <unzip.h>

#include "io/csv/csv.h"

enum {
    PIECE_BYTES = 1 << 16,
    LONGEST_TAG = 16 * PIECE_BYTES,
    DEEPEST_NESTING = 100,
    MOST_PACKING = 200, /* for a part of more than few_bytes */
    IGNORING_CASE = 2   /* for unzLocateFile() */
};

static const uint64_t most_bytes = UINT64_C(1) << 32;
static const uint64_t few_bytes = UINT64_C(1) << 26;

typedef struct part_reader {
    const vri_archive *archive;
    XML_Parser parser;
    vri_xml_handlers handlers;
    void *user;
    vr_status status; /* the first failure of a handler */
    size_t depth;
    char *text; /* since the last tag */
    size_t text_length;
} part_reader;

static const char *local_name(const char *name)
{
    const char *colon = strchr(name, ':');
    return colon ? colon + 1 : name;
}

const char *vri_xml_attribute(const char **attributes, const char *name)
{
    for (; *attributes; attributes += 2)
        if (!strcmp(local_name(attributes[0]), name))
            return attributes[1];
    return "";
}

static vr_status refuse_damaged(const vri_archive *archive)
{
    return vri_fail(archive->ctx, VR_ERROR_FILE, "'%.400s' is damaged, or is not an .xlsx workbook",
                    archive->path);
}

/* Expat may call a handler or two after it is told to stop. */
static void stop_on_failure(part_reader *reader, vr_status status)
{
    reader->status = status;
    if (status != VR_OK)
        XML_StopParser(reader->parser, XML_FALSE);
}

static void on_open(void *user, const char *name, const char **attributes)
{
    part_reader *reader = user;
    if (reader->status != VR_OK)
        return;

    reader->text_length = 0;
    reader->depth++;
    if (reader->depth > DEEPEST_NESTING)
        stop_on_failure(reader, refuse_damaged(reader->archive));
    else
        stop_on_failure(reader, reader->handlers.open(reader->user, local_name(name), attributes));
}

static void on_close(void *user, const char *name)
{
    part_reader *reader = user;
    if (reader->status != VR_OK)
        return;

    const vri_span text = {reader->text, reader->text_length};
    reader->text[text.length] = 0;
    if (reader->handlers.close)
        stop_on_failure(reader, reader->handlers.close(reader->user, local_name(name), text));

    reader->text_length = 0;
    reader->depth--;
}

static vr_status append_text(part_reader *reader, const char *text, size_t length)
{
    vr_context *ctx = reader->archive->ctx;
    const size_t total = reader->text_length + length;
    if (total > VRI_MAX_CELL_BYTES)
        return vri_fail(ctx, VR_ERROR_LIMIT, "the workbook has a cell of more than %d bytes",
                        VRI_MAX_CELL_BYTES);

    VRI_TRY(VRI_GROW(ctx, &ctx->scratch, reader->text, total + 1));
    memcpy(reader->text + reader->text_length, text, length);
    reader->text_length = total;
    return VR_OK;
}

static void on_text(void *user, const char *text, int length)
{
    part_reader *reader = user;
    if (reader->status == VR_OK)
        stop_on_failure(reader, append_text(reader, text, (size_t)length));
}

/* Workbooks have none, and its entities could expand without end. */
static void on_doctype(void *user, const char *name, const char *system_id, const char *public_id,
                       int has_subset)
{
    part_reader *reader = user;
    (void)name;
    (void)system_id;
    (void)public_id;
    (void)has_subset;
    stop_on_failure(reader, refuse_damaged(reader->archive));
}

static vr_status parse_pieces(part_reader *reader, double part_bytes)
{
    const vri_archive *archive = reader->archive;
    XML_Parser parser = reader->parser;
    XML_SetUserData(parser, reader);
    XML_SetElementHandler(parser, on_open, on_close);
    XML_SetCharacterDataHandler(parser, on_text);
    XML_SetStartDoctypeDeclHandler(parser, on_doctype);

    double done = 0;
    for (int length = 1; length > 0; done += length) {
        VRI_TRY(vri_progress(archive->ctx, "unpacking the workbook", done / (part_bytes + 1)));

        void *buffer = XML_GetBuffer(parser, PIECE_BYTES);
        length = buffer ? unzReadCurrentFile(archive->zip, buffer, PIECE_BYTES) : -1;
        if (length < 0 || XML_ParseBuffer(parser, length, length == 0) != XML_STATUS_OK)
            return reader->status == VR_OK ? refuse_damaged(archive) : reader->status;

        /* Expat would scan an endless tag again for each piece. */
        const double unparsed = done - (double)XML_GetCurrentByteIndex(parser);
        if (unparsed > LONGEST_TAG)
            return refuse_damaged(archive);
    }

    return unzCloseCurrentFile(archive->zip) == UNZ_OK ? VR_OK : refuse_damaged(archive);
}

bool vri_archive_has(const vri_archive *archive, const char *part)
{
    return unzLocateFile(archive->zip, part, IGNORING_CASE) == UNZ_OK;
}

/* minizip gives no more bytes than the size that the archive states, so that is what is checked. */
static vr_status open_part(const vri_archive *archive, const char *part, uint64_t *bytes)
{
    unz_file_info64 info;
    if (!vri_archive_has(archive, part) ||
        unzGetCurrentFileInfo64(archive->zip, &info, NULL, 0, NULL, 0, NULL, 0) != UNZ_OK ||
        unzOpenCurrentFile(archive->zip) != UNZ_OK)
        return refuse_damaged(archive);

    *bytes = info.uncompressed_size;
    const bool is_overpacked = *bytes > few_bytes && *bytes / MOST_PACKING > info.compressed_size;
    if (*bytes > most_bytes || is_overpacked)
        return vri_fail(
            archive->ctx, VR_ERROR_LIMIT,
            "'%.400s' unpacks to more than 4 GiB, or %d times its size; save the sheet as CSV",
            archive->path, MOST_PACKING);
    return VR_OK;
}

vr_status vri_archive_parse(const vri_archive *archive, const char *part, vri_xml_handlers handlers,
                            void *user)
{
    vr_context *ctx = archive->ctx;
    uint64_t bytes;
    VRI_TRY(open_part(archive, part, &bytes));

    part_reader reader = {
        .archive = archive,
        .handlers = handlers,
        .user = user,
        .text = VRI_SCRATCH(ctx, char, 1),
    };
    VRI_ALLOCATED(reader.text);

    reader.parser = XML_ParserCreate(NULL);
    if (!reader.parser)
        return vri_fail(ctx, VR_ERROR_MEMORY, "there is not enough memory to read the workbook");

    const vr_status status = parse_pieces(&reader, (double)bytes);
    XML_ParserFree(reader.parser);
    return status;
}

static void close_zip(void *zip)
{
    unzClose(zip);
}

vr_status vri_archive_open(vr_context *ctx, const char *path, vri_archive *out)
{
    *out = (vri_archive){.ctx = ctx, .path = path, .zip = unzOpen64(path)};
    if (!out->zip)
        return refuse_damaged(out);
    return vri_defer(ctx, close_zip, out->zip);
}
