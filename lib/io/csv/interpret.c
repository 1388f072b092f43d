/* A column of text is tried as amounts and as dates, in each of two ways. Only its distinct texts
 * are parsed. What can be read in two ways, or nearly in one, stays text and is doubted. */
#include <string.h>

#include "expression/calendar.h"
#include "io/csv/csv.h"
#include "io/spelling.h"

typedef enum way { POINT, COMMA, DAY_FIRST, MONTH_FIRST, WAYS } way;

/* A column's words are kept from batch to batch and judged together, up to this many. */
enum { MOST_KEPT_WORDS = 8192 };

typedef struct survey {
    vri_csv *csv;
    vri_column *column;
    vri_csv_precedent *precedent; /* blank, unless an earlier batch filled it */
    size_t *rows;                 /* by text: how many rows hold it; 0 if it means missing */
    size_t texts, filled_rows;    /* of those that do not mean missing */
} survey;

typedef struct reading {
    way way;
    size_t texts, rows; /* that can be read */
    size_t misfit;      /* the first text that cannot, or VRI_NOT_FOUND */
} reading;

static vri_span text_at(const survey *s, size_t number)
{
    return vri_trim(vri_span_of(s->column->texts.items[number]));
}

static bool read_text(const survey *s, size_t number, way w, vri_spelled *out)
{
    if (w <= COMMA)
        return vri_read_amount(text_at(s, number), w == POINT ? '.' : ',', out);
    return vri_read_moment(text_at(s, number), w == MONTH_FIRST, s->csv->options->first_year, out);
}

static bool is_allowed(const survey *s, way w)
{
    const vri_csv *csv = s->csv;
    if (s->precedent->refuted & 1U << w)
        return false;
    if (w <= COMMA)
        return csv->decimal != (w == POINT ? ',' : '.');
    return csv->options->date_order != (w == DAY_FIRST ? VR_MONTH_FIRST : VR_DAY_FIRST);
}

/* A quick way past ordinary words. */
static bool may_be_value(vri_span text)
{
    for (size_t i = 0; i < text.length; i++)
        if (text.start[i] >= '0' && text.start[i] <= '9')
            return true;
    return text.length <= strlen("-infinity");
}

static reading try_way(const survey *s, way w)
{
    reading r = {.way = w, .misfit = VRI_NOT_FOUND};
    for (size_t i = 0; i < s->column->texts.count; i++) {
        vri_spelled spelled;
        if (s->rows[i] && may_be_value(text_at(s, i)) && read_text(s, i, w, &spelled))
            r.texts++, r.rows += s->rows[i];
        else if (s->rows[i] && r.misfit == VRI_NOT_FOUND)
            r.misfit = i;
    }
    return r;
}

static vr_status doubt(const survey *s, size_t text, const char *holds, const char *problem)
{
    vri_column *column = s->column;
    size_t row = 0, line;
    while (column->values[row] != (double)text)
        row++;
    VRI_TRY(vri_csv_row_line(s->csv, row, &line));
    column->doubt =
        vri_print(s->csv->ctx, &column->pool,
                  "'%.120s' holds %s, but line %zu has '%.*s'%s, or text=%.120s to keep it as text",
                  column->name, holds, line, VRI_QUOTED(text_at(s, text)), problem, column->name);
    VRI_ALLOCATED(column->doubt);
    if (!s->precedent->trouble)
        s->precedent->trouble = column->doubt;
    return VR_OK;
}

/* This batch shows that earlier ones should perhaps have been read otherwise. */
static vr_status dissent(const survey *s, const char *change, const char *remedy)
{
    vri_csv_precedent *p = s->precedent;
    if (p->trouble)
        return VR_OK;
    p->is_undecided = true;
    p->trouble =
        vri_print(s->csv->ctx, &s->column->pool, "'%.120s' %s by line %zu (%s)", s->column->name,
                  change, vri_csv_line_number(s->csv, s->csv->end - 1), remedy);
    VRI_ALLOCATED(p->trouble);
    return VR_OK;
}

static const char *kind_of(way w)
{
    return w <= COMMA ? "numbers" : "dates or times";
}

static vr_status doubt_misfit(const survey *s, reading r)
{
    vri_spelled spelled;
    const char *remedy = "; correct that cell, or say missing_codes= if it means missing";
    if (read_text(s, r.misfit, (way)(r.way ^ 1), &spelled))
        remedy = r.way <= COMMA ? ", with the other decimal mark; correct that cell, or say "
                                  "decimal=point or decimal=comma"
                                : ", with day and month the other way round; correct that cell";
    else if (!s->csv->data->rows_before && s->column->values[0] == (double)r.misfit &&
             s->rows[r.misfit] == 1)
        remedy = "; correct that cell, or say units_row=yes if it is a unit, skip= if it is the "
                 "header, missing_codes= if it means missing";
    else if (!s->csv->goes_on && s->column->values[s->csv->data->rows - 1] == (double)r.misfit &&
             s->rows[r.misfit] == 1)
        remedy = "; correct that cell, or say skip_end=1 if it is a note, missing_codes= if it "
                 "means missing";
    return doubt(s, r.misfit, kind_of(r.way), remedy);
}

static bool is_digits(vri_span text)
{
    return text.length && strspn(text.start, "0123456789") >= text.length;
}

/* Whole numbers, some with leading zeros. */
static bool holds_codes(const survey *s, way w)
{
    bool padded = false;
    for (size_t i = 0; w <= COMMA && i < s->column->texts.count; i++) {
        const vri_span text = text_at(s, i);
        vri_spelled spelled;
        if (s->rows[i] && is_digits(text))
            padded |= text.length > 1 && *text.start == '0';
        else if (s->rows[i] && read_text(s, i, w, &spelled) &&
                 spelled.value != floor(spelled.value))
            return false;
    }
    return padded;
}

/* An identifier of up to 20 digits that a double would round. */
static bool loses_digits(vri_span text, double value)
{
    char digits[24];
    if (value < 0x1p53 || text.length > 20 || !is_digits(text))
        return false;
    vri_format(digits, sizeof digits, "%.0f", value);
    return !vri_span_is(text, digits);
}

/* What stands against a text's value, given the others' so far and any rival way; or NULL. */
static const char *objection(const survey *s, size_t text, way w, bool has_rival,
                             const vri_spelled *one, const vri_spelled *all)
{
    vri_spelled other;
    if (has_rival && !one->dotted && read_text(s, text, (way)(w ^ 1), &other) &&
        other.value != one->value) {
        s->precedent->is_undecided |= !s->precedent->trouble;
        return w <= COMMA ? ", whose mark could be for decimals or thousands; say decimal=point or "
                            "decimal=comma"
                          : ", which could have the day or the month first; say date_order=dmy or "
                            "date_order=mdy";
    }
    if (one->short_year && !s->csv->options->first_year)
        return ", which has no century; give the earliest year, as in first_year=1950";
    if ((one->meaning == VRI_TIME) != (all->meaning == VRI_TIME) ||
        (one->style == VR_DISPLAY_PERCENT) != (all->style == VR_DISPLAY_PERCENT) ||
        (one->unit && all->unit && one->unit != all->unit))
        return ", which is not in the unit of the cells above it; correct that cell";
    if (loses_digits(text_at(s, text), one->value))
        return ", which has more digits than a number keeps; round it";
    return NULL;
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

static vr_status convert(const survey *s, way w, bool has_rival)
{
    enum { MOST_DECIMALS = 16 };
    vri_column *column = s->column;
    double *values = VRI_SCRATCH(s->csv->ctx, double, column->texts.count);
    VRI_ALLOCATED(values);
    vri_csv_precedent *p = s->precedent;
    const bool has_precedent = p->kind == VRI_NUMBERS_SO_FAR;
    vri_spelled all = p->spelling;
    for (size_t i = 0, seen = has_precedent; i < column->texts.count; i++) {
        vri_spelled one;
        values[i] = NAN;
        if (!s->rows[i] || !read_text(s, i, w, &one))
            continue;
        all = seen++ ? all : one;
        const char *problem = objection(s, i, w, has_rival, &one, &all);
        if (problem)
            return doubt(s, i, kind_of(w), problem);
        values[i] = one.value;
        p->passed_over |= (unsigned)(one.dotted && has_rival) << MONTH_FIRST;
        all.meaning = one.meaning == VRI_DATE_TIME ? one.meaning : all.meaning;
        all.decimals = one.decimals > all.decimals ? one.decimals : all.decimals;
        if (one.unit)
            all.unit = one.unit, all.style = one.style;
    }
    if (has_precedent && all.meaning != p->spelling.meaning)
        VRI_TRY(dissent(s, "turns from dates to dates with times", "give every date a time"));
    if (w <= COMMA && (p->passed_over & 1U << w || (has_rival && p->has_fractions)))
        VRI_TRY(dissent(s, "puts its decimal mark in doubt", "say decimal=point or decimal=comma"));
    if (w > COMMA && p->passed_over & 1U << w)
        VRI_TRY(dissent(s, "turns out to have the month first", "say date_order=mdy"));
    p->kind = VRI_NUMBERS_SO_FAR;
    p->spelling = all;
    const double unit = all.meaning == VRI_DATE ? VRI_SECONDS_IN_DAY : 1;
    for (size_t row = 0; row < s->csv->data->rows; row++)
        if (!isnan(column->owned[row]))
            column->owned[row] = values[(size_t)column->owned[row]] / unit;
    column->meaning = all.meaning;
    column->style = all.style;
    column->decimals = all.unit ? (int)vri_min_size((size_t)all.decimals, MOST_DECIMALS) : 0;
    drop_texts(column);
    return VR_OK;
}

static vr_status count_rows(const survey *s)
{
    vri_column *column = s->column;
    size_t **counts = &s->precedent->counts;
    VRI_TRY(VRI_GROW(s->csv->ctx, s->csv->precedents ? &column->pool : &s->csv->ctx->scratch,
                     *counts, column->texts.count));
    for (size_t row = 0; row < s->csv->data->rows; row++)
        if (!isnan(column->values[row]))
            (*counts)[(size_t)column->values[row]]++;
    return VR_OK;
}

static void count_filled_rows(survey *s)
{
    const vri_column *column = s->column;
    s->rows = s->precedent->counts;
    for (size_t i = 0; i < column->texts.count; i++) {
        double number; /* which stays, to become a user-missing code */
        if (vri_csv_is_missing(text_at(s, i)) ||
            (vri_is_missing_code(s->csv->options->missing_codes, column->name,
                                 column->texts.items[i]) &&
             !vri_parse_number(text_at(s, i), '.', &number)))
            s->rows[i] = 0;
        s->texts += s->rows[i] > 0;
        s->filled_rows += s->rows[i];
    }
}

static vr_status keep_as_words(const survey *s)
{
    vri_csv_precedent *p = s->precedent;
    const bool is_change = p->kind == VRI_NUMBERS_SO_FAR || p->has_quoted_gap;
    p->kind = is_change || p->trouble ? p->kind : VRI_WORDS_SO_FAR;
    return is_change ? dissent(s, "turns from numbers to text", "name it in text= if it is text")
                     : VR_OK;
}

static vr_status interpret(survey *s)
{
    vri_csv_precedent *p = s->precedent;
    VRI_TRY(count_rows(s));
    if (p->kind == VRI_WORDS_SO_FAR && s->csv->goes_on && s->column->texts.count <= MOST_KEPT_WORDS)
        return VR_OK;
    count_filled_rows(s);
    if (!s->texts && p->kind == VRI_NUMBERS_SO_FAR)
        return convert(s, POINT, is_allowed(s, COMMA));
    if (!s->texts)
        return s->column->texts.count ? keep_as_words(s) : VR_OK;

    reading best = {.misfit = VRI_NOT_FOUND}, nearest = best;
    bool has_rival = false;
    unsigned refuted = 0;
    for (way w = p->spelling.meaning ? DAY_FIRST : POINT; w < WAYS; w++) {
        const reading r = try_way(s, w);
        p->readable[w] += (double)r.rows;
        refuted |= (unsigned)(r.rows < s->filled_rows) << w;
        if (r.rows > nearest.rows)
            nearest = r;
        if (!is_allowed(s, w))
            continue;
        has_rival = r.rows > best.rows ? false : has_rival || (r.rows && r.rows == best.rows);
        if (r.rows > best.rows || (!best.rows && w <= COMMA))
            best = r;
    }
    p->filled += (double)s->filled_rows;
    p->is_undecided |= s->csv->precedents && holds_codes(s, POINT);
    if (holds_codes(s, nearest.way)) {
        p->is_undecided = true;
        VRI_TRY(keep_as_words(s));
        return s->csv->precedents
                   ? VR_OK
                   : vri_read_note(s->csv->ctx, s->csv->data,
                                   "'%.120s' has leading zeros, so it was kept as text.",
                                   s->column->name);
    }
    /* A stray word must not quietly turn a measurement into a factor of hundreds of levels. */
    if (2 * nearest.texts <= s->texts && 2 * nearest.rows <= s->filled_rows)
        return keep_as_words(s);
    if (p->kind == VRI_WORDS_SO_FAR)
        return dissent(s, "turns from text to mostly numbers", "name it in text= if it is text");
    if (best.rows == s->filled_rows) {
        p->refuted |= refuted;
        return convert(s, best.way, has_rival);
    }
    const reading other = try_way(s, (way)(nearest.way ^ 1));
    if (nearest.misfit == VRI_NOT_FOUND && other.misfit == VRI_NOT_FOUND)
        return dissent(s, "mixes numbers and dates", "correct it, or name it in text=");
    return doubt_misfit(s, nearest.misfit == VRI_NOT_FOUND ? other : nearest);
}

vr_status vri_csv_interpret(vri_csv *csv, size_t j, bool as_typed)
{
    vri_csv_precedent blank = {0};
    survey s = {csv, csv->data->columns[j], csv->precedents ? &csv->precedents[j] : &blank};
    VRI_RETURN_SCOPED(csv->ctx, as_typed ? keep_as_words(&s) : interpret(&s));
}

static void note_numbers(const vri_csv *csv, size_t j, bool may_have_points, bool may_have_zeros)
{
    const vri_column *column = csv->data->columns[j];
    vri_csv_precedent *p = &csv->precedents[j];
    size_t filled = csv->data->rows;
    for (size_t row = 0; !column->complete && row < csv->data->rows; row++)
        filled -= isnan(column->values[row]) != 0;
    if (!filled)
        return;
    p->kind = VRI_NUMBERS_SO_FAR;
    p->filled += (double)filled;
    p->readable[csv->decimal == ',' ? COMMA : POINT] += (double)filled;
    p->refuted |= 1U << DAY_FIRST | 1U << MONTH_FIRST;
    p->passed_over |= (unsigned)may_have_points << COMMA;
    p->has_fractions |= may_have_zeros;
    for (size_t row = 0; may_have_points && !p->has_fractions && row < csv->data->rows; row++)
        p->has_fractions = column->values[row] > floor(column->values[row]);
}

static bool batch_holds(const vri_csv *csv, const char *text)
{
    const size_t length = strlen(text);
    for (const char *at = csv->body; (at = memchr(at, *text, (size_t)(csv->end - at))); at++)
        if ((size_t)(csv->end - at) >= length && !memcmp(at, text, length))
            return true;
    return false;
}

void vri_csv_note_numbers(const vri_csv *csv, char decimal)
{
    const bool has_points = !csv->decimal && decimal == '.' && batch_holds(csv, ".");
    const bool has_zeros = has_points && batch_holds(csv, ".000");
    for (size_t j = 0; j < csv->columns; j++)
        if (!csv->data->columns[j]->is_text)
            note_numbers(csv, j, has_points, has_zeros);
}

bool vri_csv_doubt_stands(const vri_csv_precedent *precedent)
{
    bool is_mostly_values = false;
    for (way w = POINT; w < WAYS; w++)
        is_mostly_values |= 2 * precedent->readable[w] > precedent->filled;
    return is_mostly_values && !precedent->is_undecided;
}

void vri_csv_forget_batch(vri_column *column, vri_csv_precedent *precedent, const char *name_doubt)
{
    if (precedent->kind != VRI_WORDS_SO_FAR || column->texts.count > MOST_KEPT_WORDS) {
        drop_texts(column);
        vri_free(&column->pool, precedent->counts);
        precedent->counts = NULL;
    }
    if (column->doubt != name_doubt && column->doubt != precedent->trouble)
        vri_free(&column->pool, (void *)column->doubt);
    column->doubt = name_doubt;
    column->missing_count = 0;
}
