/* The third stage: what a column holds, if that is not plain numbers. Only its distinct texts are
 * looked at. If one notation fits them all, the column becomes numbers or dates. If two do and
 * they disagree, or if only most of the cells are values, it stays text and gets a problem, which
 * analyses that use it refuse with. Anything else is text.
 *
 * A batch is read as the batches before it were. If it shows that they should have been read
 * otherwise, the column gets a problem that only reading it whole can settle. */
#include <string.h>

#include "io/csv/codes.h"
#include "io/csv/text_column.h"
#include "kernel/sort/sort.h"

static bool is_in_batches(const vri_csv *csv)
{
    return csv->goes_on || csv->data->rows_before;
}

/* Text. */

static vr_status keep_as_text(const text_column *c)
{
    vri_csv_type *type = c->type;
    if (type->kind == VRI_CSV_VALUES || type->has_quoted_missing)
        return vri_csv_require_whole_column(c, "turns from numbers to text",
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
    return vri_csv_set_problem(c, merged.second, DECIMAL_POINT, advice);
}

/* For a column in which every cell is a value. */
static vr_status convert_unless_codes(const text_column *c, unsigned fitting)
{
    const bool is_numbers = is_for_numbers(first_of(fitting));
    c->type->ruled_out |= ~fitting;
    c->type->value_rows += (double)c->filled_rows;

    const bool may_merge = is_numbers && (c->csv->text.is_sheet || has_possible_codes(c));
    if (may_merge && is_in_batches(c->csv))
        return vri_csv_require_whole_column(c, "has numbers that may be codes",
                                            "name it in text= if they are");

    if (may_merge) {
        merged_texts merged;
        VRI_TRY(find_merged_texts(c, decimal_mark(first_of(fitting)), &merged));
        if (merged.second != VRI_NOT_FOUND)
            return keep_merged_texts_apart(c, merged);
    }
    return vri_csv_convert(c, fitting);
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
        return vri_csv_convert(c, vri_csv_fitting_notations(c));
    if (!c->filled_texts)
        return c->column->texts.count ? keep_as_text(c) : VR_OK;

    if (has_padded_codes(c))
        return keep_as_padded_codes(c);

    const unsigned fitting = type->kind == VRI_CSV_TEXT ? 0 : vri_csv_fitting_notations(c);
    if (fitting)
        return convert_unless_codes(c, fitting);

    if (!vri_csv_is_mostly_values(c))
        return keep_as_text(c);
    if (type->kind == VRI_CSV_TEXT)
        return vri_csv_require_whole_column(c, "turns from text to mostly numbers",
                                            "name it in text= if it is text");
    return vri_csv_name_stray_cell(c);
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
        vri_csv_drop_texts(column);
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
