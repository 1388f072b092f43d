/* Columns of numbers or dates with stray cells: how to know one, and what to say of it. */
#include "io/csv/text_column.h"

bool vri_csv_is_mostly_values(const text_column *c)
{
    size_t word_texts = 0;
    size_t word_rows = 0;

    for (size_t i = 0; i < c->column->texts.count; i++) {
        vri_spelled spelled;
        if (!c->rows[i] || vri_read_any_value(text_at(c, i), &spelled))
            continue;

        word_texts++;
        word_rows += c->rows[i];
        if (2 * word_texts >= c->filled_texts && 2 * word_rows >= c->filled_rows)
            return false;
    }

    c->type->value_rows += (double)(c->filled_rows - word_rows);
    return true;
}

/* The notation that reads the most rows. */
static notation nearest_notation(const text_column *c)
{
    notation nearest = DECIMAL_POINT;
    size_t most_rows = 0;

    for (notation n = DECIMAL_POINT; n < NO_NOTATION; n++) {
        size_t rows = 0;
        for (size_t i = 0; i < c->column->texts.count; i++) {
            vri_spelled spelled;
            if (c->rows[i] && vri_csv_read_text(c, i, n, &spelled))
                rows += c->rows[i];
        }

        if (rows > most_rows) {
            most_rows = rows;
            nearest = n;
        }
    }
    return nearest;
}

/* The likely remedy depends on where the cell is. */
static const char *advice_on_stray(const text_column *c, size_t text, notation n)
{
    const vri_csv *csv = c->csv;
    vri_spelled spelled;

    if (vri_csv_read_text(c, text, opposite(n), &spelled)) {
        if (is_for_numbers(n) && csv->text.is_sheet)
            return ", with the other decimal mark; correct that cell";
        if (is_for_numbers(n))
            return ", with the other decimal mark; correct that cell, or say decimal=point or "
                   "decimal=comma";
        return ", with day and month the other way round; correct that cell";
    }

    const size_t row = vri_csv_first_row_of(c, text);
    const bool is_alone = c->rows[text] == 1;
    const bool may_be_in_header = !csv->data->rows_before && row == 0 && !csv->options->header_rows;
    if (is_alone && may_be_in_header)
        return "; correct that cell, or say units_row=yes if it is a unit, header_rows=2 if it is "
               "a label, skip= if it is the header, missing_codes= if it means missing";

    enum { USUAL_NOTE_ROWS = 5 };
    if (is_alone && !csv->goes_on && row + USUAL_NOTE_ROWS >= csv->data->rows)
        return "; correct that cell, or say skip_end= if the last rows are notes or totals, "
               "missing_codes= if it means missing";
    return "; correct that cell, or say missing_codes= if it means missing";
}

vr_status vri_csv_name_stray_cell(const text_column *c)
{
    /* A notation may read every text, and yet be ruled out by the dialect or by earlier batches. */
    notation n = nearest_notation(c);
    size_t stray = vri_csv_first_misfit(c, n);
    if (stray == VRI_NOT_FOUND) {
        n = opposite(n);
        stray = vri_csv_first_misfit(c, n);
    }

    if (stray == VRI_NOT_FOUND)
        return vri_csv_require_whole_column(c, "mixes numbers and dates",
                                            "correct it, or name it in text=");
    return vri_csv_set_problem(c, stray, n, advice_on_stray(c, stray, n));
}
