#include "report/render.h"

enum { DIGITS = 4, LEAST_DIGITS = 2, MOST_DIGITS = 8, MOST_DECIMALS = 7 };

static int exponent_of(double x)
{
    return (int)floor(log10(fabs(x)));
}

/* One count of decimals serves a column, so that its points line up: enough to give the smallest
 * value four digits, unless the largest would then have too many. */
vri_rounding vri_column_rounding(const vr_table *table, size_t column)
{
    vri_rounding rounding = {.kind = table->columns[column].kind, .empty = true};
    double least = INFINITY, most = 0;
    bool whole = true;
    for (size_t i = 0; i < table->row_count; i++) {
        const double x = fabs(vr_table_number(table, i, column));
        rounding.empty = rounding.empty && isnan(x) && !vr_table_text(table, i, column);
        if (x > 0 && x < 1e12) {
            least = fmin(least, x), most = fmax(most, x);
            whole = whole && x == floor(x);
        }
    }
    if (rounding.kind == VRI_PROBABILITY || rounding.kind == VRI_FRACTION) {
        rounding.decimals = 4;
    } else if (rounding.kind == VRI_STATISTIC) {
        rounding.decimals = most < 1e5 ? 3 : 1;
    } else if (!whole) {
        const int wanted = (int)fmax(DIGITS - 1 - exponent_of(least), 2);
        const int room = (int)fmin(MOST_DIGITS - 1 - exponent_of(most), MOST_DECIMALS);
        rounding.decimals = (int)fmax(fmin(wanted, room), 0);
    }
    return rounding;
}

const char *vri_cell_display(const vr_table *table, size_t row, size_t column,
                             vri_rounding rounding, vri_number_text *room)
{
    const char *text = vr_table_text(table, row, column);
    const double x = vr_table_number(table, row, column), size = fabs(x);
    if (isnan(x))
        return text ? text : "";
    if (isinf(x))
        return x > 0 ? "inf" : "-inf";
    if (rounding.kind == VRI_PROBABILITY && size < 1e-300)
        return "<1e-300";

    const bool too_small = rounding.kind == VRI_REAL && x != 0 && x != floor(x) &&
                           exponent_of(x) + 1 + rounding.decimals < LEAST_DIGITS;
    if (rounding.kind == VRI_PROBABILITY && size < 1e-4)
        vri_format(room->text, sizeof room->text, "%.1e", x);
    else if (rounding.kind == VRI_COUNT && x == floor(x) && size < 1e16)
        vri_format(room->text, sizeof room->text, "%.0f", x);
    else if (size >= 1e12 || too_small)
        vri_format(room->text, sizeof room->text, "%.*e", size >= 1e12 ? DIGITS + 1 : DIGITS - 1,
                   x);
    else
        vri_format(room->text, sizeof room->text, "%.*f", rounding.decimals,
                   size < 0.5 * pow(10, -rounding.decimals) ? 0 : x);
    return room->text;
}

static vr_status render(vr_context *ctx, const vr_report *report, vr_format format,
                        vr_write_fn write, void *user)
{
    static vr_status (*const forms[])(vr_context *, const vr_report *, vri_writer *) = {
        vri_render_text, vri_render_markdown, vri_render_json, vri_render_csv, vri_render_html};
    VRI_REQUIRE(ctx, report);
    VRI_REQUIRE(ctx, write);
    if ((size_t)format >= VRI_COUNT_OF(forms))
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "%d is not a vr_format", (int)format);
    vri_writer out = {.ctx = ctx, .write = write, .user = user};
    VRI_TRY(forms[format](ctx, report, &out));
    return vri_writer_close(ctx, &out);
}

vr_status vr_report_write(vr_context *ctx, const vr_report *report, vr_format format,
                          vr_write_fn write, void *user)
{
    VRI_RETURN_SCOPED(ctx, render(ctx, report, format, write, user));
}

static int write_to_file(void *file, const char *bytes, size_t count)
{
    return fwrite(bytes, 1, count, file) != count || fflush(file);
}

vr_status vr_report_print(vr_context *ctx, const vr_report *report, vr_format format, FILE *file)
{
    VRI_REQUIRE(ctx, file);
    return vr_report_write(ctx, report, format, write_to_file, file);
}
