/* The deleted rows of a .sas7bdat file. SAS deletes a row in place by marking it.
 *
 * After its header, the file is a series of pages of one size. A page has
 *
 *     a header | pointers to subheaders | rows | unused bytes | deleted flags | subheaders
 *
 * In an uncompressed file each row has one bit among the flags, and ReadStat passes on every row.
 * In a compressed file each row is a subheader, with the mark in its pointer, at which ReadStat
 * gives up. The first subheader counts the rows of the file, and the deleted ones among them.
 *
 * The layout is from Shotwell and others, "SAS7BDAT database binary format". SAS publishes none,
 * so the marks are trusted only if they agree with that count. */
#include <inttypes.h>
#include <limits.h>

#include "io/readstat/inspect.h"

/* In the header of the file. */
enum {
    WORD_SIZE_OFFSET = 32,
    PADDING_OFFSET = 35,
    IS_WIDE = 0x33, /* at either: words have 8 bytes, not 4; or later fields move up by 4 */
    BYTE_ORDER_OFFSET = 37,
    HEADER_SIZE_OFFSET = 196,
    PAGE_SIZE_OFFSET = 200,
    PAGE_COUNT_OFFSET = 204,
    SMALLEST_PAGE = 512
};

/* Offsets in words: in a page, in a pointer, and in the subheader that counts the rows. */
enum { UNUSED_BYTES_WORD = 3, PAGE_TYPE_WORD = 4 };
enum { POINTER_FLAGS_WORD = 2, POINTER_WORDS = 3 };
enum { ROW_LENGTH_WORD = 5, ROW_COUNT_WORD = 6, DELETED_COUNT_WORD = 7 };

/* Offsets in bytes, from a page's type. */
enum { BLOCK_COUNT_OFFSET = 2, POINTER_COUNT_OFFSET = 4, POINTERS_OFFSET = 8 };

/* Bits of a page's type, and of a pointer's flags. */
enum { PAGE_HAS_DELETED = 0x80, PAGE_HAS_ROWS = 0x300, PAGE_IS_INDEX = 0x8000 };
enum { POINTER_IS_VOID = 0x01, POINTER_IS_ROW = 0x04 };

enum { ROW_ALIGNMENT = 8 };
#define ROW_SIZE_SIGNATURE UINT32_C(0xF7F7F7F7)

typedef struct sas_file {
    vri_stat_source *source;
    size_t word; /* bytes */
    uint64_t first_page;
    uint64_t page_size;
    uint64_t page_count;

    uint64_t row_size_subheader; /* its offset */
    uint64_t row_length;
    uint64_t row_count; /* with the deleted ones */

    uint64_t uncompressed_rows; /* on the pages so far */
    uint64_t deleted_pointers;  /* likewise */
} sas_file;

typedef struct sas_page {
    uint64_t start;
    uint64_t type;
    uint64_t pointers; /* the offset of the first */
    uint64_t pointer_count;
    uint64_t row_count; /* of uncompressed rows */
} sas_page;

static uint64_t word_at(const sas_file *file, uint64_t start, size_t index)
{
    return vri_stat_source_integer(file->source, start + index * file->word, file->word);
}

static vr_status patch_word(const sas_file *file, uint64_t start, size_t index, uint64_t value)
{
    return vri_stat_source_patch_integer(file->source, start + index * file->word, file->word,
                                         value);
}

static uint64_t pointer_at(const sas_file *file, const sas_page *page, uint64_t i)
{
    return page->pointers + i * POINTER_WORDS * file->word;
}

/* False if the header makes no sense. */
static bool read_header(sas_file *file)
{
    vri_stat_source *source = file->source;
    source->is_big_endian = vri_stat_source_integer(source, BYTE_ORDER_OFFSET, 1) == 0;
    file->word = vri_stat_source_integer(source, WORD_SIZE_OFFSET, 1) == IS_WIDE ? 8 : 4;

    const uint64_t padding = vri_stat_source_integer(source, PADDING_OFFSET, 1) == IS_WIDE ? 4 : 0;
    file->first_page = vri_stat_source_integer(source, HEADER_SIZE_OFFSET + padding, 4);
    file->page_size = vri_stat_source_integer(source, PAGE_SIZE_OFFSET + padding, 4);
    file->page_count = word_at(file, PAGE_COUNT_OFFSET + padding, 0);

    return file->page_size >= SMALLEST_PAGE;
}

static sas_page read_page(const sas_file *file, uint64_t number)
{
    const uint64_t start = file->first_page + number * file->page_size;
    const uint64_t type_offset = start + PAGE_TYPE_WORD * file->word;
    sas_page page = {
        .start = start,
        .type = vri_stat_source_integer(file->source, type_offset, 2),
        .pointers = type_offset + POINTERS_OFFSET,
    };
    if (page.type & PAGE_IS_INDEX)
        return page;

    /* A block is a subheader or a row. */
    const uint64_t blocks =
        vri_stat_source_integer(file->source, type_offset + BLOCK_COUNT_OFFSET, 2);
    page.pointer_count =
        vri_stat_source_integer(file->source, type_offset + POINTER_COUNT_OFFSET, 2);
    if (pointer_at(file, &page, page.pointer_count) > start + file->page_size)
        page.pointer_count = 0;
    if ((page.type & PAGE_HAS_ROWS) && blocks > page.pointer_count)
        page.row_count = blocks - page.pointer_count;

    return page;
}

/* False if the first page has no subheader that counts the rows. */
static bool read_row_size(sas_file *file)
{
    const sas_page page = read_page(file, 0);

    for (uint64_t i = 0; i < page.pointer_count; i++) {
        const uint64_t subheader = page.start + word_at(file, pointer_at(file, &page, i), 0);
        const uint64_t signature = word_at(file, subheader, 0);

        /* In a word of 8 bytes the signature may fill either half. */
        if ((uint32_t)signature == ROW_SIZE_SIGNATURE || signature >> 32 == ROW_SIZE_SIGNATURE) {
            file->row_size_subheader = subheader;
            file->row_length = word_at(file, subheader, ROW_LENGTH_WORD);
            file->row_count = word_at(file, subheader, ROW_COUNT_WORD);
            return true;
        }
    }
    return false;
}

/* Makes the pointer to each deleted row a void one, which ReadStat passes over. */
static vr_status void_deleted_pointers(sas_file *file, const sas_page *page)
{
    for (uint64_t i = 0; i < page->pointer_count; i++) {
        const uint64_t flags = pointer_at(file, page, i) + POINTER_FLAGS_WORD * file->word;
        if (vri_stat_source_integer(file->source, flags, 1) != (POINTER_IS_ROW | POINTER_IS_VOID))
            continue;

        VRI_TRY(vri_stat_source_patch_integer(file->source, flags, 1, POINTER_IS_VOID));
        file->deleted_pointers++;
    }
    return VR_OK;
}

/* The flag of a page's first row is the highest bit of the first byte. */
static vr_status list_flagged_rows(const sas_file *file, const sas_page *page,
                                   vri_deleted_rows *deleted)
{
    vr_context *ctx = file->source->ctx;

    const uint64_t before_rows = pointer_at(file, page, page->pointer_count) - page->start;
    const uint64_t rows = (before_rows + ROW_ALIGNMENT - 1) / ROW_ALIGNMENT * ROW_ALIGNMENT;
    const uint64_t unused = word_at(file, page->start, UNUSED_BYTES_WORD);
    const uint64_t flags = rows + page->row_count * file->row_length + unused;
    if (flags >= file->page_size || page->row_count > (file->page_size - flags) * CHAR_BIT)
        return VR_OK; /* then too few are found, and the file is refused */

    uint64_t byte = 0;
    for (uint64_t row = 0; row < page->row_count; row++) {
        if (row % CHAR_BIT == 0)
            byte = vri_stat_source_integer(file->source, page->start + flags + row / CHAR_BIT, 1);

        const bool is_deleted = (byte >> (CHAR_BIT - 1 - row % CHAR_BIT)) & 1;
        if (is_deleted) {
            VRI_TRY(VRI_GROW(ctx, &ctx->scratch, deleted->passed, deleted->passed_count + 1));
            deleted->passed[deleted->passed_count++] = file->uncompressed_rows + row;
        }
    }
    return VR_OK;
}

static vr_status scan_page(sas_file *file, const sas_page *page, vri_deleted_rows *deleted)
{
    VRI_TRY(void_deleted_pointers(file, page));

    if (page->type & PAGE_HAS_DELETED) {
        VRI_TRY(list_flagged_rows(file, page, deleted));

        /* Later releases of ReadStat heed this bit, and would leave out the rows a second time. */
        VRI_TRY(vri_stat_source_patch_integer(file->source,
                                              page->start + PAGE_TYPE_WORD * file->word, 2,
                                              page->type - PAGE_HAS_DELETED));
    }

    file->uncompressed_rows += page->row_count;
    return VR_OK;
}

static bool marks_agree_with_count(const sas_file *file, const vri_deleted_rows *deleted)
{
    if (deleted->count > file->row_count)
        return false;

    const bool is_compressed = file->uncompressed_rows == 0;
    if (is_compressed)
        return file->deleted_pointers == deleted->count;

    return file->uncompressed_rows == file->row_count && file->deleted_pointers == 0 &&
           deleted->passed_count == deleted->count;
}

vr_status vri_find_deleted_rows(vri_stat_source *source, vri_deleted_rows *out)
{
    sas_file file = {.source = source};
    *out = (vri_deleted_rows){0};
    if (!read_header(&file) || !read_row_size(&file))
        return VR_OK;

    out->count = word_at(&file, file.row_size_subheader, DELETED_COUNT_WORD);
    if (out->count == 0)
        return VR_OK;

    const uint64_t most_pages = source->size / file.page_size;
    for (uint64_t number = 0; number < file.page_count && number < most_pages; number++) {
        VRI_TRY(vri_progress(source->ctx, "reading the file", 0));
        const sas_page page = read_page(&file, number);
        VRI_TRY(scan_page(&file, &page, out));
    }

    if (!marks_agree_with_count(&file, out))
        return vri_fail(source->ctx, VR_ERROR_FILE,
                        "'%.400s' has %" PRIu64 " deleted rows that cannot be told from the rest; "
                        "copy the dataset with a DATA step in SAS, which drops them",
                        source->path, out->count);

    /* ReadStat expects as many rows as it can see, and none deleted. */
    VRI_TRY(patch_word(&file, file.row_size_subheader, ROW_COUNT_WORD,
                       file.row_count - file.deleted_pointers));
    return patch_word(&file, file.row_size_subheader, DELETED_COUNT_WORD, 0);
}
