/* Rounds a table's numbers for people. One count of decimals serves a column, so that its points
 * line up; a value that would be unreadable with that count gets an exponent. */
#include "report/render.h"

enum {
    /* Significant digits. */
    WANTED_DIGITS = 4, /* of a column's smallest value */
    MOST_DIGITS = 8,   /* of its largest */
    LEAST_DIGITS = 2,  /* of a value that is shown with no exponent */
    HUGE_DIGITS = 6,

    FEWEST_WANTED_DECIMALS = 2,
    MOST_DECIMALS = 7,
    FRACTION_DECIMALS = 4,
    STATISTIC_DECIMALS = 3,
};

#define HUGE_VALUE 1e12     /* from here on, a value has an exponent */
#define HUGE_COUNT 1e16     /* the same for a count, whose digits are exact until about here */
#define LARGE_STATISTIC 1e5 /* from here on, one decimal is enough */
#define SMALL_P 1e-4

/* A column's magnitudes, apart from zeros and huge values. */
typedef struct column_summary {
    double least;
    double most;
    bool all_whole;
    bool is_empty; /* of any value or text at all */
} column_summary;

static column_summary summarise(const vr_table *table, size_t column)
{
    column_summary summary = {.least = INFINITY, .most = 0, .all_whole = true, .is_empty = true};

    for (size_t i = 0; i < table->row_count; i++) {
        const double size = fabs(vr_table_number(table, i, column));
        if (!isnan(size) || vr_table_text(table, i, column))
            summary.is_empty = false;

        if (size > 0 && size < HUGE_VALUE) {
            summary.least = fmin(summary.least, size);
            summary.most = fmax(summary.most, size);
            summary.all_whole = summary.all_whole && size == floor(size);
        }
    }
    return summary;
}

/* 1 for 1 to 9.99..., 0 for 0.1 to 0.99..., and so on. */
static int digits_before_point(double x)
{
    return (int)floor(log10(fabs(x))) + 1;
}

static int decimals_for(vri_kind kind, column_summary summary)
{
    if (kind == VRI_PROBABILITY || kind == VRI_FRACTION)
        return FRACTION_DECIMALS;
    if (kind == VRI_STATISTIC)
        return summary.most < LARGE_STATISTIC ? STATISTIC_DECIMALS : 1;
    if (summary.all_whole)
        return 0;

    const double wanted =
        fmax(WANTED_DIGITS - digits_before_point(summary.least), FEWEST_WANTED_DECIMALS);
    const double allowed = fmin(MOST_DIGITS - digits_before_point(summary.most), MOST_DECIMALS);
    return (int)fmax(fmin(wanted, allowed), 0);
}

vri_rounding vri_column_rounding(const vr_table *table, size_t column)
{
    const vri_kind kind = table->columns[column].kind;
    const column_summary summary = summarise(table, column);

    return (vri_rounding){
        .kind = kind,
        .decimals = decimals_for(kind, summary),
        .empty = summary.is_empty,
    };
}

static void format_finite(double x, vri_rounding rounding, vri_number_text *out)
{
    const double size = fabs(x);
    const bool is_whole = x == floor(x);
    const bool would_lose_digits = rounding.kind == VRI_REAL && !is_whole &&
                                   digits_before_point(x) + rounding.decimals < LEAST_DIGITS;

    if (rounding.kind == VRI_PROBABILITY && size < SMALL_P) {
        vri_format(out->text, sizeof out->text, "%.1e", x);
    } else if (rounding.kind == VRI_COUNT && is_whole && size < HUGE_COUNT) {
        vri_format(out->text, sizeof out->text, "%.0f", x);
    } else if (size >= HUGE_VALUE) {
        vri_format(out->text, sizeof out->text, "%.*e", HUGE_DIGITS - 1, x);
    } else if (would_lose_digits) {
        vri_format(out->text, sizeof out->text, "%.*e", WANTED_DIGITS - 1, x);
    } else {
        /* A zero has no minus sign. */
        const bool rounds_to_zero = size < 0.5 * pow(10, -rounding.decimals);
        vri_format(out->text, sizeof out->text, "%.*f", rounding.decimals, rounds_to_zero ? 0 : x);
    }
}

const char *vri_cell_display(const vr_table *table, size_t row, size_t column,
                             vri_rounding rounding, vri_number_text *room)
{
    const char *text = vr_table_text(table, row, column);
    if (text)
        return text;

    const double x = vr_table_number(table, row, column);
    if (isnan(x))
        return "";
    if (isinf(x))
        return x > 0 ? "inf" : "-inf";
    if (rounding.kind == VRI_PROBABILITY && fabs(x) < 1e-300)
        return "<1e-300";

    format_finite(x, rounding, room);
    return room->text;
}
