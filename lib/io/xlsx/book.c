/* A workbook's list of sheets, and where its parts are (ECMA-376 part 2, relationships). */
#include "io/xlsx/book.h"

#include <string.h>

#include "core/string_set.h"

/* What a relationship points to. */
typedef struct link {
    const char *part;
    bool is_chart; /* a sheet that holds a chart, and no cells */
} link;

typedef struct book_reader {
    vr_context *ctx;
    vri_workbook *book;
    const char *book_part;
    const char *styles_part;
    vri_string_set link_ids;
    link *links; /* numbered as those are */

    const char *wanted;     /* the option `sheet` */
    const link *chosen;     /* NULL until a sheet is */
    bool is_chosen_by_name; /* which counts for more than a number */
    char sheet_names[400];  /* for a message */
} book_reader;

/* The length of the folder in a part's path, with its slash. */
static int folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash + 1 - path) : 0;
}

/* A target is relative to the workbook's folder, unless it begins with a slash. */
static const char *path_of_target(const book_reader *reader, const char *target)
{
    vr_context *ctx = reader->ctx;
    if (*target == '/')
        return vri_text_copy(ctx, &ctx->scratch, target + 1);
    return vri_print(ctx, &ctx->scratch, "%.*s%s", folder_length(reader->book_part),
                     reader->book_part, target);
}

static vr_status open_package_link(void *user, const char *name, const char **attributes)
{
    book_reader *reader = user;
    const char *kind = strrchr(vri_xml_attribute(attributes, "Type"), '/');
    if (strcmp(name, "Relationship") != 0 || !kind || strcmp(kind, "/officeDocument") != 0)
        return VR_OK;

    const char *target = vri_xml_attribute(attributes, "Target");
    reader->book_part =
        vri_text_copy(reader->ctx, &reader->ctx->scratch, target + (*target == '/'));
    VRI_ALLOCATED(reader->book_part);
    return VR_OK;
}

static vr_status open_book_link(void *user, const char *name, const char **attributes)
{
    book_reader *reader = user;
    vr_context *ctx = reader->ctx;
    const char *kind = strrchr(vri_xml_attribute(attributes, "Type"), '/');
    if (strcmp(name, "Relationship") != 0 || !kind)
        return VR_OK;

    const char *part = path_of_target(reader, vri_xml_attribute(attributes, "Target"));
    VRI_ALLOCATED(part);
    if (!strcmp(kind, "/sharedStrings"))
        reader->book->strings_part = part;
    if (!strcmp(kind, "/styles"))
        reader->styles_part = part;

    size_t place;
    const vri_span id = vri_span_of(vri_xml_attribute(attributes, "Id"));
    VRI_TRY(vri_string_set_add(ctx, &ctx->scratch, &reader->link_ids, id, &place));
    VRI_TRY(VRI_GROW(ctx, &ctx->scratch, reader->links, place + 1));
    reader->links[place] = (link){.part = part, .is_chart = !strcmp(kind, "/chartsheet")};
    return VR_OK;
}

static void list_sheet_name(book_reader *reader, const char *name)
{
    enum { ROOM_FOR_NAME = 100 };
    char *list = reader->sheet_names;
    const size_t used = strlen(list);

    if (used + ROOM_FOR_NAME < sizeof reader->sheet_names)
        vri_format(list + used, ROOM_FOR_NAME, "%s'%.90s'", used ? ", " : "", name);
}

static vr_status consider_sheet(book_reader *reader, const char **attributes)
{
    static const link no_link = {.part = ""};
    vri_workbook *book = reader->book;
    const char *name = vri_xml_attribute(attributes, "name");
    const char *state = vri_xml_attribute(attributes, "state");

    const vri_span id = vri_span_of(vri_xml_attribute(attributes, "id"));
    const size_t place = vri_string_set_find(&reader->link_ids, id);
    const link *sheet = place == VRI_NOT_FOUND ? &no_link : &reader->links[place];

    book->sheet_count++;
    list_sheet_name(reader, name);
    if (reader->is_chosen_by_name)
        return VR_OK;

    bool is_chosen;
    if (reader->wanted) {
        const vri_number_text number = vri_number_exact((double)book->sheet_count);
        reader->is_chosen_by_name =
            vri_equal_ignoring_case(vri_span_of(name), vri_span_of(reader->wanted));
        is_chosen = reader->is_chosen_by_name || !strcmp(number.text, reader->wanted);
    } else {
        const bool is_visible = !*state || !strcmp(state, "visible");
        is_chosen = !reader->chosen && is_visible && !sheet->is_chart;
    }
    if (!is_chosen)
        return VR_OK;

    reader->chosen = sheet;
    book->sheet_name = vri_text_copy(reader->ctx, &reader->ctx->scratch, name);
    VRI_ALLOCATED(book->sheet_name);
    return VR_OK;
}

static bool is_true(const char **attributes, const char *name)
{
    const char *value = vri_xml_attribute(attributes, name);
    return !strcmp(value, "1") || !strcmp(value, "true");
}

static vr_status open_book_element(void *user, const char *name, const char **attributes)
{
    book_reader *reader = user;

    if (!strcmp(name, "workbookPr"))
        reader->book->counts_from_1904 |= is_true(attributes, "date1904");
    if (!strcmp(name, "calcPr"))
        reader->book->wants_calculating |= is_true(attributes, "fullCalcOnLoad");
    return strcmp(name, "sheet") ? VR_OK : consider_sheet(reader, attributes);
}

static vr_status find_parts(book_reader *reader)
{
    vr_context *ctx = reader->ctx;
    const vri_archive *archive = &reader->book->archive;
    VRI_TRY(vri_archive_parse(archive, "_rels/.rels", (vri_xml_handlers){.open = open_package_link},
                              reader));

    const char *book_part = reader->book_part;
    const int folder = folder_length(book_part);
    const char *links_part =
        vri_print(ctx, &ctx->scratch, "%.*s_rels/%s.rels", folder, book_part, book_part + folder);
    VRI_ALLOCATED(links_part);
    VRI_TRY(
        vri_archive_parse(archive, links_part, (vri_xml_handlers){.open = open_book_link}, reader));

    /* Some writers link to shared strings that they had no need to write. */
    const char *strings_part = reader->book->strings_part;
    if (strings_part && !vri_archive_has(archive, strings_part))
        reader->book->strings_part = NULL;
    return VR_OK;
}

static vr_status choose_sheet(book_reader *reader)
{
    vri_workbook *book = reader->book;
    VRI_TRY(vri_archive_parse(&book->archive, reader->book_part,
                              (vri_xml_handlers){.open = open_book_element}, reader));

    if (!reader->chosen && reader->wanted)
        return vri_fail(reader->ctx, VR_ERROR_ARGUMENT,
                        "there is no sheet '%.120s'; the workbook has %s", reader->wanted,
                        reader->sheet_names);
    if (!reader->chosen)
        return vri_fail(reader->ctx, VR_ERROR_ARGUMENT,
                        "no visible sheet has cells; the workbook has %s",
                        book->sheet_count ? reader->sheet_names : "none");
    if (reader->chosen->is_chart)
        return vri_fail(reader->ctx, VR_ERROR_ARGUMENT,
                        "the sheet '%.120s' is a chart; the workbook has %s", book->sheet_name,
                        reader->sheet_names);

    book->sheet_part = reader->chosen->part;
    return VR_OK;
}

vr_status vri_workbook_open(vr_context *ctx, const char *path, const char *sheet, vri_workbook *out)
{
    *out = (vri_workbook){0};
    book_reader reader = {.ctx = ctx, .book = out, .book_part = "", .wanted = sheet};

    VRI_TRY(vri_archive_open(ctx, path, &out->archive));
    VRI_TRY(find_parts(&reader));
    VRI_TRY(choose_sheet(&reader));

    if (!reader.styles_part)
        return VR_OK;
    return vri_read_cell_styles(&out->archive, reader.styles_part, &out->styles);
}
