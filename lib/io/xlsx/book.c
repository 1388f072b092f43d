/* A workbook's list of sheets, where its parts are, and which styles show dates. */
#include <stdlib.h>
#include <string.h>

#include "io/xlsx/xlsx.h"

typedef struct opener {
    vr_context *ctx;
    vri_workbook *book;
    const char *wanted; /* the sheet option */
    const char *book_part, *styles_part, *sheet_id;
    bool named;      /* the sheet was found by its name, which comes before a number */
    char names[400]; /* of the sheets, for a message */
    vri_string_set format_ids;
    vri_meaning *formats;
    bool in_cell_styles;
} opener;

static vr_status keep(const opener *o, const char *text, const char **out)
{
    *out = vri_text_copy(o->ctx, &o->ctx->scratch, text);
    VRI_ALLOCATED(*out);
    return VR_OK;
}

static vr_status on_relationship(void *user, const char *name, const char **attributes)
{
    opener *o = user;
    const char *kind = strrchr(vri_xml_attribute(attributes, "Type"), '/'),
               *target = vri_xml_attribute(attributes, "Target");
    if (strcmp(name, "Relationship") != 0 || !kind)
        return VR_OK;
    const bool is_sheet = o->sheet_id && !strcmp(vri_xml_attribute(attributes, "Id"), o->sheet_id);
    const char **part = is_sheet                           ? &o->book->sheet_part
                        : !strcmp(kind, "/officeDocument") ? &o->book_part
                        : !strcmp(kind, "/sharedStrings")  ? &o->book->strings_part
                        : !strcmp(kind, "/styles")         ? &o->styles_part
                                                           : NULL;
    if (!part)
        return VR_OK;
    const char *slash = *target == '/' ? NULL : strrchr(o->book_part, '/');
    *part =
        vri_print(o->ctx, &o->ctx->scratch, "%.*s%s", slash ? (int)(slash + 1 - o->book_part) : 0,
                  o->book_part, target + (*target == '/'));
    VRI_ALLOCATED(*part);
    return VR_OK;
}

static vr_status on_workbook(void *user, const char *name, const char **attributes)
{
    opener *o = user;
    const char *flag = vri_xml_attribute(attributes, "date1904"),
               *title = vri_xml_attribute(attributes, "name");
    if (!strcmp(name, "workbookPr"))
        o->book->counts_from_1904 |= *flag == '1' || *flag == 't';
    if (strcmp(name, "sheet") != 0)
        return VR_OK;
    const size_t used = strlen(o->names);
    if (used + 100 < sizeof o->names)
        vri_format(o->names + used, sizeof o->names - used, "%s'%.90s'", used ? ", " : "", title);
    const vri_number_text number = vri_number_exact((double)++o->book->sheet_count);
    const char *state = vri_xml_attribute(attributes, "state");
    const bool named =
        o->wanted && vri_equal_ignoring_case(vri_span_of(title), vri_span_of(o->wanted));
    const bool by_place = o->wanted ? !strcmp(number.text, o->wanted)
                                    : !o->sheet_id && (!*state || !strcmp(state, "visible"));
    if (o->named || !(named || by_place))
        return VR_OK;
    o->named = named;
    VRI_TRY(keep(o, title, &o->book->sheet_name));
    return keep(o, vri_xml_attribute(attributes, "id"), &o->sheet_id);
}

/* From a code such as yyyy-mm-dd or [h]:mm, passing over its literal text and its colours. */
static vri_meaning meaning_of_code(const char *code)
{
    bool date = false, time = false, month_or_minute = false;
    for (const char *c = code; *c; c++) {
        if (*c == '"')
            c = strchr(c + 1, '"');
        else if (*c == '[' && c[1] && strchr("hHmMsS", c[1]) && c[2] && strchr("hHmMsS]", c[2]))
            time = true;
        else if (*c == '[')
            c = strchr(c, ']');
        else if (strchr("\\_*", *c) && c[1])
            c++;
        else
            date |= !!strchr("yYdD", *c), time |= !!strchr("hHsS", *c),
                month_or_minute |= !!strchr("mM", *c);
        if (!c)
            break;
    }
    if (time)
        return date ? VRI_DATE_TIME : VRI_TIME;
    return date || month_or_minute ? VRI_DATE : VRI_PLAIN_NUMBER;
}

/* ECMA-376 part 1, 18.8.30. */
static vri_meaning meaning_of_built_in(unsigned long id)
{
    if ((id >= 18 && id <= 21) || (id >= 45 && id <= 47) || id == 32 || id == 33)
        return VRI_TIME;
    if ((id >= 14 && id <= 17) || (id >= 27 && id <= 36) || (id >= 50 && id <= 58))
        return VRI_DATE;
    return id == 22 ? VRI_DATE_TIME : VRI_PLAIN_NUMBER;
}

static vr_status on_style(void *user, const char *name, const char **attributes)
{
    opener *o = user;
    vri_pool *scratch = &o->ctx->scratch;
    const char *id = vri_xml_attribute(attributes, "numFmtId");
    size_t number = vri_string_set_find(&o->format_ids, vri_span_of(id));
    if (!strcmp(name, "cellXfs") || !strcmp(name, "cellStyleXfs")) {
        o->in_cell_styles = !strcmp(name, "cellXfs");
    } else if (!strcmp(name, "numFmt")) {
        VRI_TRY(vri_string_set_add(o->ctx, scratch, &o->format_ids, vri_span_of(id), &number));
        VRI_TRY(VRI_GROW(o->ctx, scratch, o->formats, number + 1));
        o->formats[number] = meaning_of_code(vri_xml_attribute(attributes, "formatCode"));
    } else if (!strcmp(name, "xf") && o->in_cell_styles) {
        VRI_TRY(VRI_GROW(o->ctx, scratch, o->book->styles, o->book->style_count + 1));
        o->book->styles[o->book->style_count++] = number == VRI_NOT_FOUND
                                                      ? meaning_of_built_in(strtoul(id, NULL, 10))
                                                      : o->formats[number];
    }
    return VR_OK;
}

vr_status vri_workbook_open(vr_context *ctx, const char *path, const char *sheet, vri_workbook *out)
{
    *out = (vri_workbook){.sheet_part = ""};
    opener o = {ctx, out, sheet, .book_part = ""};
    const vri_archive *archive = &out->archive;
    VRI_TRY(vri_archive_open(ctx, path, &out->archive));
    VRI_TRY(vri_archive_parse(archive, "_rels/.rels", (vri_xml_handlers){on_relationship}, &o));
    VRI_TRY(vri_archive_parse(archive, o.book_part, (vri_xml_handlers){on_workbook}, &o));
    if (!o.sheet_id)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "there is no sheet '%.120s'; the workbook has %s",
                        sheet ? sheet : "1", o.names);
    const char *slash = strrchr(o.book_part, '/'), *file = slash ? slash + 1 : o.book_part;
    const char *links = vri_print(ctx, &ctx->scratch, "%.*s_rels/%s.rels",
                                  (int)(file - o.book_part), o.book_part, file);
    VRI_ALLOCATED(links);
    VRI_TRY(vri_archive_parse(archive, links, (vri_xml_handlers){on_relationship}, &o));
    return o.styles_part
               ? vri_archive_parse(archive, o.styles_part, (vri_xml_handlers){on_style}, &o)
               : VR_OK;
}
