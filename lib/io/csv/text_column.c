/* Which notations fit a column's texts, and the problems that a column may be given. */
#include "io/csv/text_column.h"

#include <string.h>

bool vri_csv_read_text(const text_column *c, size_t text, notation n, vri_spelled *out)
{
    if (is_for_numbers(n))
        return vri_read_amount(text_at(c, text), decimal_mark(n), out);
    return vri_read_moment(text_at(c, text), n == MONTH_FIRST, c->csv->options->first_year, out);
}

size_t vri_csv_first_misfit(const text_column *c, notation n)
{
    for (size_t i = 0; i < c->column->texts.count; i++) {
        vri_spelled spelled;
        if (c->rows[i] && !vri_csv_read_text(c, i, n, &spelled))
            return i;
    }
    return VRI_NOT_FOUND;
}

/* Whether the options, the dialect and earlier batches leave a notation open. */
static bool is_allowed(const text_column *c, notation n)
{
    if (c->type->ruled_out & bit_of(n))
        return false;
    if (is_for_numbers(n))
        return c->csv->decimal != decimal_mark(opposite(n));
    return c->csv->options->date_order != (n == DAY_FIRST ? VR_MONTH_FIRST : VR_DAY_FIRST);
}

static bool has_comma(const text_column *c)
{
    for (size_t i = 0; i < c->column->texts.count; i++)
        if (c->rows[i] && strchr(c->column->texts.items[i], ','))
            return true;
    return false;
}

unsigned vri_csv_fitting_notations(const text_column *c)
{
    unsigned fitting = 0;
    for (notation n = DECIMAL_POINT; n < NO_NOTATION; n++)
        if (is_allowed(c, n) && vri_csv_first_misfit(c, n) == VRI_NOT_FOUND)
            fitting |= bit_of(n);

    /* A sheet stores its numbers with points, but a column of text may have decimal commas. */
    const bool fits_commas = may_have_typed_commas(c) && !c->has_stored_number &&
                             vri_csv_first_misfit(c, DECIMAL_COMMA) == VRI_NOT_FOUND;
    if (!fits_commas)
        return fitting;

    if (c->csv->options->decimal == VR_DECIMAL_COMMA)
        return bit_of(DECIMAL_COMMA);

    const bool commas_are_likely = !fitting || has_comma(c) || c->csv->has_typed_commas;
    return commas_are_likely ? fitting | bit_of(DECIMAL_COMMA) : fitting;
}

/* Problems. */

size_t vri_csv_first_row_of(const text_column *c, size_t text)
{
    size_t row = 0;
    while (c->column->values[row] != (double)text)
        row++;
    return row;
}

vr_status vri_csv_set_problem(const text_column *c, size_t text, notation n, const char *advice)
{
    vri_column *column = c->column;
    size_t line;
    VRI_TRY(vri_csv_row_line(c->csv, vri_csv_first_row_of(c, text), &line));

    column->read_problem =
        vri_print(c->csv->ctx, &column->pool,
                  "'%.120s' holds %s, but line %zu has '%.*s'%s, or text=%.120s to keep it as text",
                  column->name, is_for_numbers(n) ? "numbers" : "dates or times", line,
                  VRI_QUOTED(text_at(c, text)), advice, column->name);
    VRI_ALLOCATED(column->read_problem);

    if (!c->type->problem)
        c->type->problem = column->read_problem;
    return VR_OK;
}

vr_status vri_csv_require_whole_column(const text_column *c, const char *change, const char *remedy)
{
    const vri_csv *csv = c->csv;
    vri_csv_type *type = c->type;
    if (type->problem)
        return VR_OK;

    const size_t last_line = vri_csv_line_number(&csv->text, csv->text.end - 1);
    type->needs_whole_column = true;
    type->problem = vri_print(csv->ctx, &c->column->pool, "'%.120s' %s by line %zu (%s)",
                              c->column->name, change, last_line, remedy);
    VRI_ALLOCATED(type->problem);
    return VR_OK;
}
