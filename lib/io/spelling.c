/* Small recursive-descent readers. Each take_...() function removes what it has read from the
 * front of the text. */
#include "io/spelling.h"

#include <math.h>
#include <string.h>

#include "expression/calendar.h"

enum { LONGEST_AMOUNT = 80, DIGITS_IN_GROUP = 3, SHORTEST_ABBREVIATION = 3 };
enum { SECONDS_IN_MINUTE = 60, SECONDS_IN_HOUR = 3600, FARTHEST_ZONE_HOURS = 14 };

#define SPACES " \u00A0\u202F\u2009"
#define MINUSES "-\u2212\u2013"
#define CURRENCIES "$€£¥₹₽₩"

static const char *const months[] = {"january",  "february", "march",  "april",     "may",
                                     "june",     "july",     "august", "september", "october",
                                     "november", "december", NULL};
static const char *const weekdays[] = {"monday", "tuesday",  "wednesday", "thursday",
                                       "friday", "saturday", "sunday",    NULL};
static const char *const ordinal_endings[] = {"st", "nd", "rd", "th", NULL};
static const char *const halves_of_day[] = {"am", "pm", NULL};
static const char *const names_of_utc[] = {"z", "utc", "gmt", NULL};

const char *const vri_missing_words[VRI_MISSING_WORD_COUNT] = {
    "NA",      "N/A",     "n/a",   "NaN",    "nan",   "NULL",   "null",    ".",     "#N/A",
    "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!"};

size_t vri_find_missing_word(vri_span text)
{
    if (!text.length)
        return VRI_NOT_FOUND;

    const char first = *text.start;
    if (first != 'N' && first != 'n' && first != '.' && first != '#')
        return VRI_NOT_FOUND;

    for (size_t i = 0; i < VRI_MISSING_WORD_COUNT; i++)
        if (*vri_missing_words[i] == first && vri_span_is(text, vri_missing_words[i]))
            return i;
    return VRI_NOT_FOUND;
}

bool vri_spells_missing(vri_span text)
{
    return !text.length || vri_find_missing_word(text) != VRI_NOT_FOUND;
}

static void advance(vri_span *text, size_t count)
{
    text->start += count;
    text->length -= count;
}

static char lower_case(char letter)
{
    return (char)(letter | ('a' - 'A'));
}

static bool is_letter(char c)
{
    return lower_case(c) >= 'a' && lower_case(c) <= 'z';
}

static bool is_ascii(char c)
{
    return (unsigned char)c < 0x80;
}

/* Takes the next character if it is one of these, and returns it; else 0. */
static uint32_t take(vri_span *text, const char *these)
{
    if (!text->length || !*text->start || !strchr(these, *text->start))
        return 0;

    vri_span rest = *text;
    const uint32_t next = vri_next_code_point(&rest);

    /* Characters beyond ASCII may share their first byte. */
    bool is_listed = is_ascii(*text->start);
    for (vri_span set = vri_span_of(these); !is_listed && set.length;)
        is_listed = vri_next_code_point(&set) == next;
    if (!is_listed)
        return 0;

    *text = rest;
    return next;
}

static void take_spaces(vri_span *text)
{
    while (take(text, SPACES))
        continue;
}

static uint32_t take_after_spaces(vri_span *text, const char *these)
{
    take_spaces(text);
    return take(text, these);
}

/* Moves the digits of 1,234,567 to `digits`, and returns how many there are. */
static size_t take_grouped_digits(vri_span *text, char decimal, char *digits)
{
    size_t count = vri_count_digits(*text);
    const bool may_group = count >= 1 && count <= DIGITS_IN_GROUP && *text->start != '0';
    memcpy(digits, text->start, count);
    advance(text, count);

    const char *group_marks = decimal == '.' ? ",'\u2019" SPACES : ".'\u2019" SPACES;
    vri_span rest = *text;
    while (may_group && take(&rest, group_marks) && vri_count_digits(rest) == DIGITS_IN_GROUP) {
        memcpy(digits + count, rest.start, DIGITS_IN_GROUP);
        count += DIGITS_IN_GROUP;
        advance(&rest, DIGITS_IN_GROUP);
        *text = rest;
    }
    return count;
}

/* A number with no sign, from a text shorter than LONGEST_AMOUNT. Sets its value and decimals. */
static bool take_magnitude(vri_span *text, char decimal, vri_spelled *out, bool *is_grouped)
{
    char plain[LONGEST_AMOUNT] = "";
    const size_t length = text->length;
    const size_t whole_digits = take_grouped_digits(text, decimal, plain);
    *is_grouped = length - text->length != whole_digits;

    if (text->length && *text->start == decimal)
        out->decimals = (int)vri_count_digits((vri_span){text->start + 1, text->length - 1});

    memcpy(plain + whole_digits, text->start, text->length);
    const char *plain_end = plain + whole_digits + text->length;
    const char *end = vri_scan_number(plain, plain_end, decimal, &out->value);
    if (!end || *plain == '-' || *plain == '+')
        return false;

    advance(text, (size_t)(end - plain) - whole_digits);
    return true;
}

static vr_display style_of_unit(uint32_t unit)
{
    if (!unit)
        return VR_DISPLAY_GENERAL;
    return unit == '%' ? VR_DISPLAY_PERCENT : VR_DISPLAY_CURRENCY;
}

bool vri_read_amount(vri_span text, char decimal, vri_spelled *out)
{
    *out = (vri_spelled){0};
    if (vri_parse_number(text, decimal, &out->value))
        return true;
    if (text.length >= LONGEST_AMOUNT)
        return false;

    /* A currency may stand on either side of the sign. Accountants write a loss in brackets. */
    out->unit = take_after_spaces(&text, CURRENCIES);
    const bool is_bracketed = take_after_spaces(&text, "(");
    const bool is_negative = is_bracketed || take(&text, MINUSES);
    if (!is_negative)
        take(&text, "+");
    if (!out->unit)
        out->unit = take(&text, CURRENCIES);
    take_spaces(&text);

    bool is_grouped;
    if (!take_magnitude(&text, decimal, out, &is_grouped))
        return false;
    if (!out->unit)
        out->unit = take_after_spaces(&text, CURRENCIES "%");

    const bool may_be_footnote = !is_grouped && !out->unit && !out->decimals; /* such as (1) */
    if (is_bracketed && (may_be_footnote || !take(&text, ")")))
        return false;
    take_spaces(&text);

    if (is_negative)
        out->value = -out->value;
    out->style = style_of_unit(out->unit);

    const bool is_thousands_of_dollars =
        out->unit == '$' && decimal == ',' && out->decimals == DIGITS_IN_GROUP;
    return !text.length && !is_thousands_of_dollars;
}

/* A number of 1 to `most_digits` digits; -1 if there is none. */
static int take_integer(vri_span *text, size_t most_digits)
{
    const size_t count = vri_count_digits(*text);
    if (!count || count > most_digits)
        return -1;

    int value = 0;
    for (size_t i = 0; i < count; i++)
        value = value * 10 + (text->start[i] - '0');
    advance(text, count);
    return value;
}

/* Takes a word that is one of the names, or its first three letters or more, in any case. Returns
 * its place from 1; else 0. */
static int take_name(vri_span *text, const char *const *names)
{
    size_t letters = 0;
    while (letters < text->length && is_letter(text->start[letters]))
        letters++;

    for (int i = 0; letters && names[i]; i++) {
        size_t shared = 0;
        while (shared < letters && lower_case(text->start[shared]) == names[i][shared])
            shared++;

        if (shared == letters && (letters >= SHORTEST_ABBREVIATION || !names[i][letters])) {
            advance(text, letters);
            return i + 1;
        }
    }
    return 0;
}

/* The day, the month or the year. */
typedef struct date_field {
    int value;
    size_t digits; /* 0 for the name of a month */
    uint32_t mark; /* what follows it */
} date_field;

static bool take_date_field(vri_span *text, date_field *field)
{
    field->digits = vri_count_digits(*text);
    if (field->digits) {
        field->value = take_integer(text, 4);
        return field->value >= 0;
    }

    field->value = take_name(text, months);
    return field->value > 0;
}

static bool take_date_fields(vri_span *text, date_field fields[3])
{
    if (take_name(text, weekdays)) {
        take(text, ",");
        take_spaces(text);
    }

    for (int i = 0; i < 2; i++) {
        if (!take_date_field(text, &fields[i]))
            return false;
        take_name(text, ordinal_endings);
        fields[i].mark = take(text, "-/., ");
        take_spaces(text);
    }
    return take_date_field(text, &fields[2]);
}

static bool take_date(vri_span *text, bool month_first, int first_year, vri_spelled *out)
{
    date_field fields[3] = {{0}};
    if (!take_date_fields(text, fields))
        return false;

    const uint32_t mark = fields[0].mark;
    const bool in_figures = fields[0].digits && fields[1].digits;
    if (in_figures && (mark != fields[1].mark || mark == ' ' || mark == ','))
        return false;

    date_field day = fields[0];
    date_field month = fields[1];
    date_field year = fields[2];
    if (fields[0].digits == 4) {
        year = fields[0];
        day = fields[2];
    } else if (!fields[0].digits || (in_figures && month_first)) {
        month = fields[0];
        day = fields[1];
    }

    out->dotted = in_figures && mark == '.';
    out->short_year = year.digits == 2;
    const bool lengths_fit = day.digits >= 1 && day.digits <= 2 && month.digits <= 2 &&
                             (year.digits == 4 || out->short_year);
    const bool is_version = /* such as 1.2.10 */
        out->dotted && out->short_year && day.digits + month.digits < 4;
    if (!lengths_fit || is_version)
        return false;

    if (out->short_year)
        year.value = first_year + (year.value + 100 - first_year % 100) % 100;
    if (!vri_is_valid_date(year.value, month.value, day.value))
        return false;

    const int64_t days = vri_days_from_civil(year.value, month.value, day.value);
    out->value = (double)days * VRI_SECONDS_IN_DAY;
    return true;
}

/* Two digits, and any fraction after either decimal mark. */
static bool take_seconds(vri_span *text, double *seconds)
{
    if (vri_count_digits(*text) != 2)
        return false;

    const char decimal = text->length > 2 && text->start[2] == ',' ? ',' : '.';
    const char *end = vri_scan_number(text->start, text->start + text->length, decimal, seconds);
    advance(text, (size_t)(end - text->start));
    return *seconds < SECONDS_IN_MINUTE;
}

/* 14:05, 2:05:30 PM, or a duration such as 36:00; in seconds. */
static bool take_time(vri_span *text, double *seconds)
{
    int hours = take_integer(text, 9);
    if (hours < 0 || !take(text, ":") || vri_count_digits(*text) != 2)
        return false;

    const int minutes = take_integer(text, 2);
    *seconds = 0;
    if (minutes > 59 || (take(text, ":") && !take_seconds(text, seconds)))
        return false;

    take_spaces(text);
    const int half = take_name(text, halves_of_day);
    if (half && hours > 12)
        return false;
    if (half)
        hours = hours % 12 + 12 * (half - 1);

    *seconds += (double)SECONDS_IN_HOUR * hours + SECONDS_IN_MINUTE * minutes;
    return true;
}

/* The seconds by which a zone such as +02:00 or -0530 is ahead of UTC; NaN if it is malformed. */
static double take_zone(vri_span *text)
{
    take_name(text, names_of_utc);
    const uint32_t sign = take(text, "+-");
    if (!sign)
        return 0;

    const bool is_hhmm = vri_count_digits(*text) == 4;
    int hours = take_integer(text, 4);
    int minutes = 0;
    if (is_hhmm) {
        minutes = hours % 100;
        hours /= 100;
    } else if (take(text, ":")) {
        minutes = take_integer(text, 2);
    }
    if (hours < 0 || hours > FARTHEST_ZONE_HOURS || minutes < 0 || minutes > 59)
        return NAN;

    const double offset = SECONDS_IN_HOUR * hours + SECONDS_IN_MINUTE * minutes;
    return sign == '-' ? -offset : offset;
}

bool vri_read_moment(vri_span text, bool month_first, int first_year, vri_spelled *out)
{
    double seconds;
    vri_span rest = text;
    const bool is_negative = take(&rest, "-");
    if (take_time(&rest, &seconds)) {
        *out = (vri_spelled){.value = is_negative ? -seconds : seconds, .meaning = VRI_TIME};
        return !rest.length;
    }

    *out = (vri_spelled){.meaning = VRI_DATE};
    if (!take_date(&text, month_first, first_year, out))
        return false;
    if (!text.length)
        return true;

    take(&text, "T,:");
    take_spaces(&text);
    if (!take_time(&text, &seconds) || seconds > VRI_SECONDS_IN_DAY)
        return false;

    out->meaning = VRI_DATE_TIME;
    out->value += seconds - take_zone(&text);
    return !text.length && !isnan(out->value);
}

/* A number holds no letter but the E of an exponent, unless it is Inf or Infinity. */
static bool may_be_amount(vri_span text)
{
    for (size_t i = 0; i < text.length; i++) {
        const char letter = lower_case(text.start[i]);
        if (is_letter(text.start[i]) && letter != 'e')
            return letter == 'i' && i <= 1 && !vri_is_digit(text.start[text.length - 1]);
    }
    return true;
}

bool vri_read_any_value(vri_span text, vri_spelled *out)
{
    if (may_be_amount(text) && (vri_read_amount(text, '.', out) || vri_read_amount(text, ',', out)))
        return true;
    if (vri_read_moment(text, false, 0, out))
        return true;

    /* The order of day and month matters only to a date that begins with one or two digits. */
    const size_t digits = vri_count_digits(text);
    const bool may_start_with_weekday = text.length && is_letter(*text.start);
    const bool has_order = digits ? digits <= 2 : may_start_with_weekday;
    return has_order && vri_read_moment(text, true, 0, out);
}
