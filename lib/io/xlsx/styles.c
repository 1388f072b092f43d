/* Which cell styles show a number as a date or a time (ECMA-376 part 1, 18.8.30 and 18.8.31). */
#include <stdlib.h>
#include <string.h>

#include "core/string_set.h"
#include "io/xlsx/book.h"

typedef struct styles_reader {
    vr_context *ctx;
    vri_cell_styles *styles;
    vri_string_set format_ids;    /* of the workbook's own number formats */
    vri_meaning *format_meanings; /* numbered as those are */
    bool in_cell_styles;          /* and not in the named styles, which have the same elements */
} styles_reader;

static bool is_one_of(char c, const char *these)
{
    return c && strchr(these, c);
}

/* Such as [h] or [mm], and not a colour such as [Magenta]. */
static bool is_elapsed_time(const char *code)
{
    return code[0] == '[' && is_one_of(code[1], "hHmMsS") && is_one_of(code[2], "hHmMsS]");
}

/* Where the literal text, colour or condition at the front of a code ends; `code` if none is. */
static const char *after_literal(const char *code)
{
    if (*code == '"' || *code == '[') {
        const char *closing = strchr(code + 1, *code == '"' ? '"' : ']');
        return closing ? closing + 1 : code + strlen(code);
    }

    const bool takes_next_character = is_one_of(*code, "\\_*") && code[1];
    return takes_next_character ? code + 2 : code;
}

/* From a code such as yyyy-mm-dd or [h]:mm. */
static vri_meaning meaning_of_code(const char *code)
{
    bool has_date = false;
    bool has_time = false;
    bool has_month_or_minute = false;

    while (*code) {
        has_time |= is_elapsed_time(code);
        if (after_literal(code) != code) {
            code = after_literal(code);
            continue;
        }

        has_date |= is_one_of(*code, "yYdD");
        has_time |= is_one_of(*code, "hHsS");
        has_month_or_minute |= is_one_of(*code, "mM");
        code++;
    }

    if (has_time)
        return has_date ? VRI_DATE_TIME : VRI_TIME;
    return has_date || has_month_or_minute ? VRI_DATE : VRI_PLAIN_NUMBER;
}

/* Formats 34, 35, 52, 53, 55 and 56 are dates in some languages and times in others. They are
 * listed as dates, since cells.c takes a date of less than one day for a time. */
static vri_meaning meaning_of_built_in(unsigned long id)
{
    static const struct {
        unsigned first;
        unsigned last;
        vri_meaning meaning;
    } ranges[] = {
        {14, 17, VRI_DATE},
        {18, 21, VRI_TIME},
        {22, 22, VRI_DATE_TIME},
        {45, 47, VRI_TIME},
        /* Chinese, Japanese and Korean */
        {27, 31, VRI_DATE},
        {32, 33, VRI_TIME},
        {34, 36, VRI_DATE},
        {50, 58, VRI_DATE},
        /* Thai */
        {71, 74, VRI_DATE},
        {75, 76, VRI_TIME},
        {77, 77, VRI_DATE_TIME},
        {78, 80, VRI_TIME},
        {81, 81, VRI_DATE},
    };

    for (size_t i = 0; i < VRI_COUNT_OF(ranges); i++)
        if (id >= ranges[i].first && id <= ranges[i].last)
            return ranges[i].meaning;
    return VRI_PLAIN_NUMBER;
}

static vr_status add_format(styles_reader *reader, const char *id, const char *code)
{
    vr_context *ctx = reader->ctx;
    size_t place;
    VRI_TRY(vri_string_set_add(ctx, &ctx->scratch, &reader->format_ids, vri_span_of(id), &place));
    VRI_TRY(VRI_GROW(ctx, &ctx->scratch, reader->format_meanings, place + 1));

    reader->format_meanings[place] = meaning_of_code(code);
    return VR_OK;
}

static vr_status add_style(const styles_reader *reader, const char *format_id)
{
    vr_context *ctx = reader->ctx;
    vri_cell_styles *styles = reader->styles;
    VRI_TRY(VRI_GROW(ctx, &ctx->scratch, styles->meanings, styles->count + 1));

    const size_t place = vri_string_set_find(&reader->format_ids, vri_span_of(format_id));
    styles->meanings[styles->count++] = place == VRI_NOT_FOUND
                                            ? meaning_of_built_in(strtoul(format_id, NULL, 10))
                                            : reader->format_meanings[place];
    return VR_OK;
}

static vr_status open_element(void *user, const char *name, const char **attributes)
{
    styles_reader *reader = user;
    const char *format_id = vri_xml_attribute(attributes, "numFmtId");

    if (!strcmp(name, "numFmt"))
        return add_format(reader, format_id, vri_xml_attribute(attributes, "formatCode"));
    if (!strcmp(name, "xf") && reader->in_cell_styles)
        return add_style(reader, format_id);

    if (!strcmp(name, "cellXfs"))
        reader->in_cell_styles = true;
    else if (!strcmp(name, "cellStyleXfs"))
        reader->in_cell_styles = false;
    return VR_OK;
}

vr_status vri_read_cell_styles(const vri_archive *archive, const char *part, vri_cell_styles *out)
{
    styles_reader reader = {.ctx = archive->ctx, .styles = out};
    return vri_archive_parse(archive, part, (vri_xml_handlers){.open = open_element}, &reader);
}
