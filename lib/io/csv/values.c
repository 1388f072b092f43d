/* Turns a column whose texts all fit a notation into numbers or dates, unless a value is in doubt.
 */
#include <string.h>

#include "expression/calendar.h"
#include "io/csv/codes.h"
#include "io/csv/text_column.h"

enum { MOST_DECIMALS = 16 };

/* Whether the text is an identifier that a double would round. */
static bool loses_digits(vri_span text, double value)
{
    if (fabs(value) < VRI_FIRST_INEXACT_INTEGER)
        return false;

    const vri_span digits = vri_integer_digits(text);
    if (!digits.length || digits.length > LONGEST_IDENTIFIER)
        return false;

    char kept[LONGEST_IDENTIFIER + 2];
    vri_format(kept, sizeof kept, "%0*.0f", (int)digits.length, fabs(value));
    return !vri_span_is(digits, kept);
}

/* Whether the opposite notation, which also fits the column, gives this text another value. */
static bool is_ambiguous(const text_column *c, size_t text, notation n, const vri_spelled *cell)
{
    vri_spelled other;
    return !cell->dotted && vri_csv_read_text(c, text, opposite(n), &other) &&
           other.value != cell->value;
}

static const char *advice_on_ambiguity(notation n)
{
    if (is_for_numbers(n))
        return ", whose mark could be for decimals or thousands; say decimal=point or "
               "decimal=comma";
    return ", which could have the day or the month first; say date_order=dmy or date_order=mdy";
}

static bool has_other_unit(const vri_spelled *cell, const vri_spelled *column)
{
    const bool one_is_time = (cell->meaning == VRI_TIME) != (column->meaning == VRI_TIME);
    const bool one_is_percent =
        (cell->style == VR_DISPLAY_PERCENT) != (column->style == VR_DISPLAY_PERCENT);
    const bool signs_differ = cell->unit && column->unit && cell->unit != column->unit;
    return one_is_time || one_is_percent || signs_differ;
}

/* Such as 1,234 typed among a sheet's stored numbers, which tell nothing of the typist's mark. */
static bool is_unsettled_among_stored(const text_column *c, size_t text)
{
    vri_spelled other;
    return may_have_typed_commas(c) && c->has_stored_number &&
           strchr(c->column->texts.items[text], ',') &&
           vri_csv_read_text(c, text, DECIMAL_COMMA, &other);
}

/* Such as 1.200 among stored numbers, in a sheet whose typist writes decimal commas. */
static bool may_have_typed_thousands(const text_column *c, size_t text, const vri_spelled *cell)
{
    vri_spelled other;
    return c->csv->has_typed_commas && c->has_stored_number &&
           vri_csv_read_text(c, text, DECIMAL_COMMA, &other) && other.value != cell->value;
}

/* What stands against a text's value, given how the column is spelled so far; or NULL. */
static const char *advice_on_value(const text_column *c, size_t text, const vri_spelled *cell,
                                   const vri_spelled *column)
{
    if (cell->short_year && !c->csv->options->first_year)
        return ", which has no century; give the earliest year, as in first_year=1950";
    if (has_other_unit(cell, column))
        return ", which is not in the unit of the cells above it; correct that cell";
    if (is_unsettled_among_stored(c, text))
        return ", whose comma could be for decimals; store that cell as a number, or say "
               "decimal=point if it marks thousands";
    if (may_have_typed_thousands(c, text, cell))
        return ", whose point could mark thousands; store the whole column as numbers, or say "
               "decimal=point";
    if (loses_digits(text_at(c, text), cell->value))
        return ", which has more digits than a number keeps; round it";
    return NULL;
}

static void add_to_spelling(vri_spelled *column, const vri_spelled *cell)
{
    if (cell->meaning == VRI_DATE_TIME)
        column->meaning = VRI_DATE_TIME;
    if (cell->decimals > column->decimals)
        column->decimals = cell->decimals;
    if (cell->unit) {
        column->unit = cell->unit;
        column->style = cell->style;
    }
}

static vr_status compare_with_earlier_batches(const text_column *c, notation n, bool opposite_fits,
                                              const vri_spelled *spelling)
{
    const vri_csv_type *type = c->type;
    const bool would_differ = type->would_differ & bit_of(n);

    if (type->kind == VRI_CSV_VALUES && spelling->meaning != type->spelling.meaning)
        return vri_csv_require_whole_column(c, "turns from dates to dates with times",
                                            "give every date a time");
    if (is_for_numbers(n) && (would_differ || (opposite_fits && type->has_fractions)))
        return vri_csv_require_whole_column(c, "may have the other decimal mark",
                                            "say decimal=point or decimal=comma");
    if (would_differ)
        return vri_csv_require_whole_column(c, "turns out to have the month first",
                                            "say date_order=mdy");
    return VR_OK;
}

void vri_csv_drop_texts(vri_column *column)
{
    for (size_t i = 0; i < column->texts.count; i++)
        vri_free(&column->pool, (void *)column->texts.items[i]);
    vri_free(&column->pool, (void *)column->texts.items);
    vri_free(&column->pool, column->texts.slots);

    column->texts = (vri_string_set){0};
    column->is_text = false;
}

/* Replaces each text by its value. */
static void store_values(const text_column *c, const double *values, const vri_spelled *spelling)
{
    vri_column *column = c->column;
    const double unit = spelling->meaning == VRI_DATE ? VRI_SECONDS_IN_DAY : 1;

    for (size_t row = 0; row < c->csv->data->rows; row++)
        if (!isnan(column->owned[row]))
            column->owned[row] = values[(size_t)column->owned[row]] / unit;
    vri_csv_drop_texts(column);

    const size_t decimals = vri_min_size((size_t)spelling->decimals, MOST_DECIMALS);
    column->meaning = spelling->meaning;
    column->style = spelling->style;
    column->decimals = spelling->unit ? (int)decimals : 0;

    c->type->kind = VRI_CSV_VALUES;
    c->type->spelling = *spelling;
}

vr_status vri_csv_convert(const text_column *c, unsigned fitting)
{
    vri_csv_type *type = c->type;
    const notation n = first_of(fitting);
    const bool opposite_fits = fitting & bit_of(opposite(n));

    double *values = VRI_SCRATCH(c->csv->ctx, double, c->column->texts.count);
    VRI_ALLOCATED(values);

    vri_spelled spelling = type->spelling;
    bool has_spelling = type->kind == VRI_CSV_VALUES;
    for (size_t i = 0; i < c->column->texts.count; i++) {
        vri_spelled cell;
        values[i] = NAN;
        if (!c->rows[i] || !vri_csv_read_text(c, i, n, &cell))
            continue;

        if (opposite_fits && is_ambiguous(c, i, n, &cell)) {
            type->needs_whole_column |= !type->problem; /* a later cell may settle it */
            return vri_csv_set_problem(c, i, n, advice_on_ambiguity(n));
        }

        if (!has_spelling)
            spelling = cell;
        has_spelling = true;
        const char *advice = advice_on_value(c, i, &cell, &spelling);
        if (advice)
            return vri_csv_set_problem(c, i, n, advice);

        values[i] = cell.value;
        add_to_spelling(&spelling, &cell);
        if (opposite_fits && cell.dotted)
            type->would_differ |= bit_of(MONTH_FIRST);
    }

    VRI_TRY(compare_with_earlier_batches(c, n, opposite_fits, &spelling));
    store_values(c, values, &spelling);
    return VR_OK;
}
