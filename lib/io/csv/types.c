/* The third stage: what a column holds, if that is not plain numbers. Only its distinct texts are
 * looked at. If one notation fits them all, the column becomes numbers or dates. If two do and
 * they disagree, or if only most of the cells are values, it stays text and gets a problem, which
 * analyses that use it refuse with. Anything else is text.
 *
 * A batch is read as the batches before it were. If it shows that they should have been read
 * otherwise, the column gets a problem that only reading it whole can settle. */
#include <string.h>

#include "expression/calendar.h"
#include "io/csv/codes.h"
#include "io/csv/table.h"
#include "kernel/sort/sort.h"

typedef enum notation {
    DECIMAL_POINT,
    DECIMAL_COMMA,
    DAY_FIRST,
    MONTH_FIRST,
    NO_NOTATION
} notation;

/* A longer integer that a double rounds may be a large amount, written out in full. */
enum { LONGEST_IDENTIFIER = 20, MOST_DECIMALS = 16 };

/* A column whose type is being decided. */
typedef struct text_column {
    vri_csv *csv;
    vri_column *column;
    vri_csv_type *type;
    size_t *rows;        /* for each text, the rows that hold it; 0 if it means missing */
    size_t filled_texts; /* that do not mean missing */
    size_t filled_rows;
    bool has_stored_number; /* as VRI_CSV_STORED_NUMBER says */
} text_column;

static unsigned bit_of(notation n)
{
    return 1U << n;
}

static bool is_for_numbers(notation n)
{
    return n == DECIMAL_POINT || n == DECIMAL_COMMA;
}

static char decimal_mark(notation n)
{
    return n == DECIMAL_COMMA ? ',' : '.';
}

/* The other way to read the same kind of value. */
static notation opposite(notation n)
{
    static const notation opposites[] = {DECIMAL_COMMA, DECIMAL_POINT, MONTH_FIRST, DAY_FIRST};
    return opposites[n];
}

static bool is_in_batches(const vri_csv *csv)
{
    return csv->goes_on || csv->data->rows_before;
}

static vri_span text_at(const text_column *c, size_t text)
{
    return vri_trim(vri_span_of(c->column->texts.items[text]));
}

static bool read_text(const text_column *c, size_t text, notation n, vri_spelled *out)
{
    if (is_for_numbers(n))
        return vri_read_amount(text_at(c, text), decimal_mark(n), out);
    return vri_read_moment(text_at(c, text), n == MONTH_FIRST, c->csv->options->first_year, out);
}

/* The first text that a notation cannot read, or VRI_NOT_FOUND. */
static size_t first_misfit(const text_column *c, notation n)
{
    for (size_t i = 0; i < c->column->texts.count; i++) {
        vri_spelled spelled;
        if (c->rows[i] && !read_text(c, i, n, &spelled))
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

/* Whether the column may hold numbers that were typed into a sheet as text, with decimal commas. */
static bool may_have_typed_commas(const text_column *c)
{
    return c->csv->text.is_sheet && c->csv->options->decimal != VR_DECIMAL_POINT;
}

/* The allowed notations that read every text, as bits. */
static unsigned fitting_notations(const text_column *c)
{
    unsigned fitting = 0;
    for (notation n = DECIMAL_POINT; n < NO_NOTATION; n++)
        if (is_allowed(c, n) && first_misfit(c, n) == VRI_NOT_FOUND)
            fitting |= bit_of(n);

    /* A sheet stores its numbers with points, but a column of text may have decimal commas. */
    const bool fits_commas = may_have_typed_commas(c) && !c->has_stored_number &&
                             first_misfit(c, DECIMAL_COMMA) == VRI_NOT_FOUND;
    if (!fits_commas)
        return fitting;

    if (c->csv->options->decimal == VR_DECIMAL_COMMA)
        return bit_of(DECIMAL_COMMA);
    return !fitting || has_comma(c) ? fitting | bit_of(DECIMAL_COMMA) : fitting;
}

static notation first_of(unsigned notations)
{
    notation n = DECIMAL_POINT;
    while (n < NO_NOTATION && !(notations & bit_of(n)))
        n++;
    return n;
}

/* Problems. */

static size_t first_row_of(const text_column *c, size_t text)
{
    size_t row = 0;
    while (c->column->values[row] != (double)text)
        row++;
    return row;
}

/* Leaves the column as text, with a message that names this text. `advice` follows the text. */
static vr_status set_problem(const text_column *c, size_t text, notation n, const char *advice)
{
    vri_column *column = c->column;
    size_t line;
    VRI_TRY(vri_csv_row_line(c->csv, first_row_of(c, text), &line));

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

/* For a batch that shows that earlier ones should perhaps have been read otherwise. */
static vr_status require_whole_column(const text_column *c, const char *change, const char *remedy)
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

/* Text. */

static vr_status keep_as_text(const text_column *c)
{
    vri_csv_type *type = c->type;
    if (type->kind == VRI_CSV_VALUES || type->has_quoted_missing)
        return require_whole_column(c, "turns from numbers to text",
                                    "name it in text= if it is text");

    if (!type->problem)
        type->kind = VRI_CSV_TEXT;
    return VR_OK;
}

/* Whole numbers, some with leading zeros, as postcodes are. There may be words among them. */
static bool has_padded_codes(const text_column *c)
{
    bool is_padded = false;
    for (size_t i = 0; !is_padded && i < c->column->texts.count; i++) {
        const vri_span text = text_at(c, i);
        is_padded = c->rows[i] && text.length > 1 && vri_has_leading_zero(text.start) &&
                    vri_count_digits(text) == text.length;
    }

    for (size_t i = 0; is_padded && i < c->column->texts.count; i++) {
        vri_spelled spelled;
        const bool is_other_value = c->rows[i] && vri_read_any_value(text_at(c, i), &spelled) &&
                                    !spelled.meaning && spelled.value != floor(spelled.value);
        if (is_other_value)
            return false;
    }
    return is_padded;
}

static vr_status keep_as_padded_codes(const text_column *c)
{
    vri_csv_type *type = c->type;
    type->needs_whole_column = true; /* for any problem so far, since words may be among codes */

    if (!type->kept_note)
        type->kept_note =
            vri_print(c->csv->ctx, &c->column->pool,
                      "'%.120s' has leading zeros, so it was kept as text.", c->column->name);
    VRI_ALLOCATED(type->kept_note);
    return keep_as_text(c);
}

/* Two different texts that are the same number. */
typedef struct merged_texts {
    size_t first;
    size_t second; /* VRI_NOT_FOUND if no two are */
} merged_texts;

static vr_status find_merged_texts(const text_column *c, char decimal, merged_texts *merged)
{
    vr_context *ctx = c->csv->ctx;
    const size_t count = c->column->texts.count;
    *merged = (merged_texts){.second = VRI_NOT_FOUND};

    double *numbers = VRI_SCRATCH(ctx, double, count);
    size_t *texts = VRI_SCRATCH(ctx, size_t, count);
    VRI_ALLOCATED(numbers && texts);

    size_t number_count = 0;
    for (size_t i = 0; i < count; i++)
        if (c->rows[i] && vri_parse_number(text_at(c, i), decimal, &numbers[number_count]))
            texts[number_count++] = i;

    size_t *order;
    VRI_TRY(vri_order(ctx, numbers, number_count, &order));
    for (size_t k = 1; k < number_count; k++) {
        const size_t first = texts[order[k - 1]];
        const size_t second = texts[order[k]];
        const bool is_same_number = numbers[order[k - 1]] == numbers[order[k]];

        if (is_same_number && !vri_equal_ignoring_case(text_at(c, first), text_at(c, second))) {
            *merged = (merged_texts){.first = first, .second = second};
            break;
        }
    }
    return VR_OK;
}

/* Whether some text is a number only perhaps: like 10E1, or of very many digits. */
static bool has_possible_codes(const text_column *c)
{
    for (size_t i = 0; i < c->column->texts.count; i++) {
        const vri_span text = text_at(c, i);
        if (c->rows[i] &&
            (vri_has_odd_exponent(text) || vri_integer_digits(text).length > LONGEST_IDENTIFIER))
            return true;
    }
    return false;
}

/* A sheet has said that these are text, so they stay so. In a CSV file, the user must say. */
static vr_status keep_merged_texts_apart(const text_column *c, merged_texts merged)
{
    vr_context *ctx = c->csv->ctx;
    const vri_span first = text_at(c, merged.first);
    const vri_span second = text_at(c, merged.second);

    if (c->csv->text.is_sheet) {
        c->type->kept_note =
            vri_print(ctx, &c->column->pool,
                      "'%.120s' was kept as text, since '%.*s' and '%.*s' would be one number.",
                      c->column->name, VRI_QUOTED(first), VRI_QUOTED(second));
        VRI_ALLOCATED(c->type->kept_note);
        return keep_as_text(c);
    }

    const char *advice =
        vri_print(ctx, &ctx->scratch, ", which as a number is the same as '%.*s'; write them alike",
                  VRI_QUOTED(first));
    VRI_ALLOCATED(advice);
    return set_problem(c, merged.second, DECIMAL_POINT, advice);
}

/* Values. */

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
    return !cell->dotted && read_text(c, text, opposite(n), &other) && other.value != cell->value;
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
           strchr(c->column->texts.items[text], ',') && read_text(c, text, DECIMAL_COMMA, &other);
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
        return require_whole_column(c, "turns from dates to dates with times",
                                    "give every date a time");
    if (is_for_numbers(n) && (would_differ || (opposite_fits && type->has_fractions)))
        return require_whole_column(c, "may have the other decimal mark",
                                    "say decimal=point or decimal=comma");
    if (would_differ)
        return require_whole_column(c, "turns out to have the month first", "say date_order=mdy");
    return VR_OK;
}

static void drop_texts(vri_column *column)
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
    drop_texts(column);

    const size_t decimals = vri_min_size((size_t)spelling->decimals, MOST_DECIMALS);
    column->meaning = spelling->meaning;
    column->style = spelling->style;
    column->decimals = spelling->unit ? (int)decimals : 0;

    c->type->kind = VRI_CSV_VALUES;
    c->type->spelling = *spelling;
}

/* Reads the column in the first of the notations that fit it, unless a cell stands against that. */
static vr_status convert(const text_column *c, unsigned fitting)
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
        if (!c->rows[i] || !read_text(c, i, n, &cell))
            continue;

        if (opposite_fits && is_ambiguous(c, i, n, &cell)) {
            type->needs_whole_column |= !type->problem; /* a later cell may settle it */
            return set_problem(c, i, n, advice_on_ambiguity(n));
        }

        if (!has_spelling)
            spelling = cell;
        has_spelling = true;
        const char *advice = advice_on_value(c, i, &cell, &spelling);
        if (advice)
            return set_problem(c, i, n, advice);

        values[i] = cell.value;
        add_to_spelling(&spelling, &cell);
        if (opposite_fits && cell.dotted)
            type->would_differ |= bit_of(MONTH_FIRST);
    }

    VRI_TRY(compare_with_earlier_batches(c, n, opposite_fits, &spelling));
    store_values(c, values, &spelling);
    return VR_OK;
}

/* For a column in which every cell is a value. */
static vr_status convert_unless_codes(const text_column *c, unsigned fitting)
{
    const bool is_numbers = is_for_numbers(first_of(fitting));
    c->type->ruled_out |= ~fitting;
    c->type->value_rows += (double)c->filled_rows;

    const bool may_merge = is_numbers && (c->csv->text.is_sheet || has_possible_codes(c));
    if (may_merge && is_in_batches(c->csv))
        return require_whole_column(c, "has numbers that may be codes",
                                    "name it in text= if they are");

    if (may_merge) {
        merged_texts merged;
        VRI_TRY(find_merged_texts(c, decimal_mark(first_of(fitting)), &merged));
        if (merged.second != VRI_NOT_FOUND)
            return keep_merged_texts_apart(c, merged);
    }
    return convert(c, fitting);
}

/* Stray cells. */

/* Whether more than half of the texts, or of the rows, are numbers or dates. A stray word must not
 * quietly turn such a column into a factor of hundreds of levels. */
static bool is_mostly_values(const text_column *c)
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
            if (c->rows[i] && read_text(c, i, n, &spelled))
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

    if (read_text(c, text, opposite(n), &spelled)) {
        if (is_for_numbers(n) && csv->text.is_sheet)
            return ", with the other decimal mark; correct that cell";
        if (is_for_numbers(n))
            return ", with the other decimal mark; correct that cell, or say decimal=point or "
                   "decimal=comma";
        return ", with day and month the other way round; correct that cell";
    }

    const size_t row = first_row_of(c, text);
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

static vr_status name_stray_cell(const text_column *c)
{
    /* A notation may read every text, and yet be ruled out by the dialect or by earlier batches. */
    notation n = nearest_notation(c);
    size_t stray = first_misfit(c, n);
    if (stray == VRI_NOT_FOUND) {
        n = opposite(n);
        stray = first_misfit(c, n);
    }

    if (stray == VRI_NOT_FOUND)
        return require_whole_column(c, "mixes numbers and dates",
                                    "correct it, or name it in text=");
    return set_problem(c, stray, n, advice_on_stray(c, stray, n));
}

/* The decision. */

static vr_status count_rows_of_texts(text_column *c)
{
    const vri_csv *csv = c->csv;
    vri_column *column = c->column;
    VRI_TRY(VRI_GROW(csv->ctx, &column->pool, c->type->text_rows, column->texts.count));

    c->rows = c->type->text_rows;
    for (size_t row = 0; row < csv->data->rows; row++)
        if (!isnan(column->values[row]))
            c->rows[(size_t)column->values[row]]++;
    return VR_OK;
}

/* A missing code that is a number stays, to become a user-missing value. */
static void set_aside_missing_texts(text_column *c)
{
    const char *codes = c->csv->options->missing_codes;
    const vri_span name = vri_span_of(c->column->name);

    for (size_t i = 0; i < c->column->texts.count; i++) {
        const vri_span text = text_at(c, i);
        double number;
        const bool is_missing_word =
            vri_is_missing_code(codes, name, text) && !vri_parse_number(text, '.', &number);
        if (is_missing_word || vri_spells_missing(text))
            c->rows[i] = 0;

        c->filled_texts += c->rows[i] > 0;
        c->filled_rows += c->rows[i];
    }
}

static vr_status decide_text_column(text_column *c)
{
    vri_csv_type *type = c->type;
    VRI_TRY(count_rows_of_texts(c));

    /* The texts of a text column gather from batch to batch, and are judged together. */
    const bool is_gathering = type->kind == VRI_CSV_TEXT && c->csv->goes_on &&
                              c->column->texts.count <= VRI_MAX_COMPARED_TEXTS;
    if (is_gathering)
        return VR_OK;

    set_aside_missing_texts(c);
    type->filled_rows += (double)c->filled_rows;
    if (!c->filled_texts && type->kind == VRI_CSV_VALUES)
        return convert(c, fitting_notations(c));
    if (!c->filled_texts)
        return c->column->texts.count ? keep_as_text(c) : VR_OK;

    if (has_padded_codes(c))
        return keep_as_padded_codes(c);

    const unsigned fitting = type->kind == VRI_CSV_TEXT ? 0 : fitting_notations(c);
    if (fitting)
        return convert_unless_codes(c, fitting);

    if (!is_mostly_values(c))
        return keep_as_text(c);
    if (type->kind == VRI_CSV_TEXT)
        return require_whole_column(c, "turns from text to mostly numbers",
                                    "name it in text= if it is text");
    return name_stray_cell(c);
}

/* Says why a text column is not numbers, and which of its cells were taken to be missing. */
static vr_status write_column_note(const vri_csv *csv, size_t j)
{
    vri_column *column = csv->data->columns[j];
    const vri_csv_column *state = &csv->columns[j];

    char words[VRI_MISSING_WORD_COUNT * 16] = "";
    size_t length = 0;
    for (size_t i = 0; i < VRI_MISSING_WORD_COUNT; i++) {
        const char *word = vri_missing_words[i];
        const bool occurs = state->seen & (uint32_t)VRI_CSV_FIRST_MISSING_WORD << i;
        if (occurs && !vri_is_missing_code(csv->options->missing_codes, vri_span_of(column->name),
                                           vri_span_of(word)))
            length += vri_format(words + length, sizeof words - length, "%s'%s'",
                                 length ? " or " : "", word);
    }

    const char *kept = state->type.kept_note;
    if (!length) {
        column->note = kept;
        return VR_OK;
    }

    column->note = vri_print(csv->ctx, &column->pool,
                             "%s%sIn '%.120s', %s was read as missing; say text=%.120s if it is a "
                             "value.",
                             kept ? kept : "", kept ? " " : "", column->name, words, column->name);
    VRI_ALLOCATED(column->note);
    return VR_OK;
}

static vr_status decide_column(vri_csv *csv, size_t j)
{
    text_column c = {
        .csv = csv,
        .column = csv->data->columns[j],
        .type = &csv->columns[j].type,
        .has_stored_number = csv->columns[j].seen & VRI_CSV_STORED_NUMBER,
    };
    VRI_TRY(csv->columns[j].is_literal ? keep_as_text(&c) : decide_text_column(&c));
    if (csv->goes_on)
        return VR_OK;

    vri_free(&c.column->pool, c.type->text_rows);
    c.type->text_rows = NULL;
    return c.column->is_text && !c.column->read_problem ? write_column_note(csv, j) : VR_OK;
}

/* Plain numbers, which matter to later batches. */

static bool batch_contains(const vri_csv *csv, const char *wanted)
{
    const char *end = csv->text.end;
    const size_t length = strlen(wanted);

    for (const char *at = csv->body; (at = memchr(at, *wanted, (size_t)(end - at))); at++)
        if ((size_t)(end - at) >= length && !memcmp(at, wanted, length))
            return true;
    return false;
}

/* The points that were taken for decimal marks though the dialect had not settled that. */
typedef struct unsettled_points {
    bool any;
    bool before_three_zeros; /* as in 1.000, whose value shows no fraction */
} unsettled_points;

static void record_plain_numbers(const vri_csv *csv, size_t j, unsettled_points points)
{
    const vri_column *column = csv->data->columns[j];
    const size_t rows = csv->data->rows;
    vri_csv_type *type = &csv->columns[j].type;
    type->has_quoted_missing |= (csv->columns[j].seen & VRI_CSV_QUOTED_MISSING) != 0;

    size_t filled_rows = rows;
    for (size_t row = 0; !column->complete && row < rows; row++)
        filled_rows -= isnan(column->values[row]) != 0;
    if (!filled_rows)
        return;

    type->kind = VRI_CSV_VALUES;
    type->filled_rows += (double)filled_rows;
    type->value_rows += (double)filled_rows;
    type->ruled_out |= bit_of(DAY_FIRST) | bit_of(MONTH_FIRST);
    if (!points.any)
        return;

    type->would_differ |= bit_of(DECIMAL_COMMA);
    type->has_fractions |= points.before_three_zeros;
    for (size_t row = 0; !type->has_fractions && row < rows; row++)
        type->has_fractions = column->values[row] > floor(column->values[row]);
}

vr_status vri_csv_decide_types(vri_csv *csv)
{
    unsettled_points points = {0};
    if (is_in_batches(csv) && !csv->decimal && csv->text.separator != ';') {
        points.any = batch_contains(csv, ".");
        points.before_three_zeros = points.any && batch_contains(csv, ".000");
    }

    const vri_mark mark = vri_scratch_mark(csv->ctx);
    for (size_t j = 0; j < csv->column_count; j++) {
        if (csv->data->columns[j]->is_text)
            VRI_TRY(decide_column(csv, j));
        else if (is_in_batches(csv))
            record_plain_numbers(csv, j, points);
        vri_scratch_release(csv->ctx, mark);
    }
    return VR_OK;
}

void vri_csv_forget_batch(const vri_csv *csv, size_t j)
{
    vri_column *column = csv->data->columns[j];
    vri_csv_column *state = &csv->columns[j];
    vri_csv_type *type = &state->type;

    if (type->kind != VRI_CSV_TEXT || column->texts.count > VRI_MAX_COMPARED_TEXTS) {
        drop_texts(column);
        vri_free(&column->pool, type->text_rows);
        type->text_rows = NULL;
    }

    if (column->read_problem != state->name_problem && column->read_problem != type->problem)
        vri_free(&column->pool, (void *)column->read_problem);
    column->read_problem = state->name_problem;
    column->missing_count = 0;
}

bool vri_csv_problem_stands(const vri_csv_type *type)
{
    return !type->needs_whole_column && 2 * type->value_rows > type->filled_rows;
}
