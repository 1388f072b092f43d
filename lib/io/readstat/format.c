/* Display formats, which are all that tells a date from a number in these files. */
#include <stdlib.h>
#include <string.h>

#include "io/readstat/stat.h"

/* SPSS's default, which says nothing of the values. */
#define SPSS_GENERAL "F8.2"

static bool is_spss(vri_file_format format)
{
    return format <= VRI_FILE_POR;
}

vri_time_scale vri_stat_time_scale(vri_file_format format, vri_meaning meaning)
{
    const double day = 86400, days_from_1582 = 141428, days_from_1960 = 3653;
    const double second = format == VRI_FILE_DTA ? 1000 : 1;
    const double origin = is_spss(format) ? days_from_1582 : days_from_1960;
    switch (meaning) {
    case VRI_DATE:
        return is_spss(format) ? (vri_time_scale){day, origin * day} : (vri_time_scale){1, origin};
    case VRI_DATE_TIME:
        return (vri_time_scale){second, origin * day * second};
    case VRI_TIME:
        return (vri_time_scale){second, 0};
    default:
        return (vri_time_scale){1, 0};
    }
}

static bool is_among(vri_span name, const char *names)
{
    vri_span item;
    for (vri_span list = vri_span_of(names); vri_next_item(&list, ' ', &item);)
        if (vri_equal_ignoring_case(name, item))
            return true;
    return false;
}

static void take_stata_display(vri_column *column, const char *display)
{
    const char *code = display + strspn(display, "%-"), *point = strchr(code, '.');
    if (!strncmp(code, "td", 2) || *code == 'd')
        column->meaning = VRI_DATE;
    else if (!strncmp(code, "tc", 2) || !strncmp(code, "tC", 2))
        column->meaning = code[2] && !strpbrk(code + 2, "CYDdNnJj") ? VRI_TIME : VRI_DATE_TIME;
    else if (point && strchr(point, 'f'))
        column->style = VR_DISPLAY_FIXED;
}

static void take_named_display(vri_column *column, vri_file_format format, const char *display)
{
    vri_span name = vri_span_of(display);
    while (name.length && strchr("0123456789.", name.start[name.length - 1]))
        name.length--;
    if (is_among(name,
                 "DATE ADATE EDATE JDATE SDATE QYR MOYR WKYR YYMMDD MMDDYY DDMMYY YYMMDDD YYMMDDN "
                 "YYMMDDS MMDDYYS MMDDYYD DDMMYYS DDMMYYP DDMMYYD MONYY WEEKDATE WEEKDATX WORDDATE "
                 "WORDDATX E8601DA B8601DA IS8601DA"))
        column->meaning = VRI_DATE;
    else if (is_among(name, "DATETIME YMDHMS DATEAMPM E8601DT B8601DT IS8601DT"))
        column->meaning = VRI_DATE_TIME;
    else if (is_among(name, "TIME DTIME MTIME HHMM MMSS TIMEAMPM E8601TM B8601TM IS8601TM"))
        column->meaning = VRI_TIME;
    else if (is_among(name, "DOLLAR"))
        column->style = VR_DISPLAY_CURRENCY;
    else if (is_among(name, "PCT"))
        column->style = VR_DISPLAY_PERCENT;
    else if (is_spss(format) && is_among(name, "F COMMA DOT") && strcmp(display, SPSS_GENERAL) != 0)
        column->style = VR_DISPLAY_FIXED;
}

void vri_stat_take_display(vri_column *column, vri_file_format format, const char *display)
{
    enum { MOST_DECIMALS = 16 };
    if (format == VRI_FILE_DTA)
        take_stata_display(column, display);
    else
        take_named_display(column, format, display);
    const char *point = strchr(display, '.');
    if (point && column->style != VR_DISPLAY_GENERAL)
        column->decimals = (int)vri_min_size(strtoul(point + 1, NULL, 10), MOST_DECIMALS);
}

vri_number_text vri_stat_display(const vri_column *column, vri_file_format format)
{
    static const char *const moments[][2] = {[VRI_PLAIN_NUMBER] = {SPSS_GENERAL, "%10.0g"},
                                             [VRI_DATE] = {"SDATE10", "%td"},
                                             [VRI_TIME] = {"TIME8", "%tcHH:MM:SS"},
                                             [VRI_DATE_TIME] = {"DATETIME20", "%tc"}};
    static const char *const styles[] = {
        [VR_DISPLAY_FIXED] = "F", [VR_DISPLAY_CURRENCY] = "DOLLAR", [VR_DISPLAY_PERCENT] = "PCT"};
    const int decimals = column->decimals, width = decimals + 12;
    vri_number_text out;
    if (column->meaning != VRI_PLAIN_NUMBER || column->style == VR_DISPLAY_GENERAL)
        vri_format(out.text, sizeof out.text, "%s", moments[column->meaning][!is_spss(format)]);
    else if (is_spss(format))
        vri_format(out.text, sizeof out.text, "%s%d.%d", styles[column->style], width, decimals);
    else
        vri_format(out.text, sizeof out.text, "%%%d.%df", width, decimals);
    return out;
}
