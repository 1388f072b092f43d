/* Measures and writes the text of a chart. */
#include "report/canvas.h"

#define COLUMN_WIDTH 7.4

double vri_svg_text_width(const char *text, size_t most_columns)
{
    const size_t columns = vri_display_width(vri_span_of(text));
    return COLUMN_WIDTH * (double)vri_min_size(columns, most_columns);
}

size_t vri_svg_columns_in(double width)
{
    return (size_t)(width / COLUMN_WIDTH);
}

/* Takes as many characters as fit in the columns off the front of the text. */
static vri_span take_columns(vri_span *text, size_t columns)
{
    vri_span taken = {.start = text->start};

    while (text->length) {
        vri_span rest = *text;
        vri_next_code_point(&rest);

        const vri_span character = {.start = text->start, .length = text->length - rest.length};
        const size_t width = vri_display_width(character);
        if (width > columns)
            break;

        columns -= width;
        taken.length += character.length;
        *text = rest;
    }
    return taken;
}

/* It is the middle that goes, for long names often differ only at the end. */
static void put_shortened(vri_writer *out, vri_span text, size_t columns)
{
    const size_t tail_columns = columns / 3;
    vri_write_markup_text(out, take_columns(&text, columns - tail_columns - 1));
    vri_write(out, "…");

    take_columns(&text, vri_display_width(text) - tail_columns + 1);
    vri_write_markup_text(out, text);
}

void vri_svg_finish_text(vri_writer *out, const char *text, size_t most_columns)
{
    const vri_span whole = vri_span_of(text);
    vri_write(out, ">");

    if (vri_display_width(whole) <= most_columns) {
        vri_write_markup_text(out, whole);
    } else {
        put_shortened(out, whole, most_columns);

        /* A title is shown as a tooltip. */
        vri_write(out, "<title>");
        vri_write_markup_text(out, whole);
        vri_write(out, "</title>");
    }
    vri_write(out, "</text>\n");
}

void vri_svg_put_text(vri_writer *out, double x, double y, const char *attributes, const char *text,
                      size_t most_columns)
{
    vri_write_format(out, "<text x=\"%.1f\" y=\"%.1f\" %s", x, y, attributes);
    vri_svg_finish_text(out, text, most_columns);
}
