/* What each display format of SPSS, Stata and SAS says of a variable's numbers.
 *
 * The names are from "Input and output formats" in the SPSS Command Syntax Reference, "Formats by
 * category" in the SAS Formats and Informats Reference and its National Language Support Guide,
 * and "[D] Datetime display formats" in the Stata manuals. */
#include "io/readstat/format.h"

#include <stdlib.h>
#include <string.h>

/* SPSS's default, which says nothing of the values. */
#define SPSS_GENERAL "F8.2"

enum {
    MOST_DECIMALS = 16,
    MOST_WIDTH = 255,
    WHOLE_PART_WIDTH = 12, /* of a number whose format we make up */
    /* A format that shows only the clock may hide a date. A value this far from 0 has one. */
    LONGEST_DURATION = 366 * VRI_SECONDS_IN_DAY
};

/* Formats that mean the same. In `names`, '?' stands for any letter and '*' for any ending. */
typedef struct format_family {
    const char *names;
    const char *in_spss; /* the nearest format there, unless that is the usual one */
    const char *in_stata;
    vri_meaning meaning;
    vr_display style;
    int periods_in_year;      /* as in vri_time_scale */
    bool counts_leap_seconds; /* likewise */
    bool may_hide_date;       /* it shows the time of day of either a time or a date-time */
} format_family;

#define STATA_MONTH_FIRST "%tdNN/DD/CCYY"
#define STATA_DAY_FIRST "%tdDD.NN.CCYY"
#define STATA_YEAR_FIRST "%tdCCYY-NN-DD"
#define STATA_MONTH_OF_DAY "%tdMon_CCYY"
#define STATA_QUARTER_OF_DAY "%tdCCYY!qq"

/* WKDAY and MONTH are not here: in SPSS they name the numbers 1 to 7 and 1 to 12. */
static const format_family spss_families[] = {
    {.names = "DATE JDATE", .meaning = VRI_DATE},
    {.names = "ADATE", .meaning = VRI_DATE, .in_stata = STATA_MONTH_FIRST},
    {.names = "EDATE", .meaning = VRI_DATE, .in_stata = STATA_DAY_FIRST},
    {.names = "SDATE", .meaning = VRI_DATE, .in_stata = STATA_YEAR_FIRST},
    {.names = "WKYR", .meaning = VRI_DATE, .in_stata = "%tdCCYY!www"},
    {.names = "MOYR", .meaning = VRI_DATE, .in_stata = STATA_MONTH_OF_DAY},
    {.names = "QYR", .meaning = VRI_DATE, .in_stata = STATA_QUARTER_OF_DAY},
    {.names = "DATETIME YMDHMS", .meaning = VRI_DATE_TIME},
    {.names = "TIME DTIME MTIME", .meaning = VRI_TIME},
    {.names = "F COMMA DOT", .style = VR_DISPLAY_FIXED},
    {.names = "DOLLAR", .style = VR_DISPLAY_CURRENCY},
    {.names = "PCT", .style = VR_DISPLAY_PERCENT},
    {.names = NULL},
};

/* A SAS format is filed by the value that it takes, not by what it shows: DTDATE and E8601DN show
 * the date of a date-time. Users name formats too, so separators are spelt out: YYQS is SAS's, but
 * YYQX may be anyone's. "???DF" begins the European formats, with EUR or a language. */
static const format_family sas_families[] = {
    {.names = "MMDDYY MMDDYYB MMDDYYC MMDDYYD MMDDYYN MMDDYYP MMDDYYS",
     .meaning = VRI_DATE,
     .in_spss = "ADATE10",
     .in_stata = STATA_MONTH_FIRST},
    {.names = "DDMMYY DDMMYYB DDMMYYC DDMMYYD DDMMYYN DDMMYYP DDMMYYS ???DFDD",
     .meaning = VRI_DATE,
     .in_spss = "EDATE10",
     .in_stata = STATA_DAY_FIRST},
    {.names = "YYMMDD YYMMDDB YYMMDDC YYMMDDD YYMMDDN YYMMDDP YYMMDDS E8601DA B8601DA IS8601DA "
              "ND8601DA",
     .meaning = VRI_DATE,
     .in_stata = STATA_YEAR_FIRST},
    {.names = "MONYY YYMON MMYY MMYYC MMYYD MMYYN MMYYP MMYYS YYMM YYMMC YYMMD YYMMN YYMMP YYMMS "
              "???DFMY NLDATEYM*",
     .meaning = VRI_DATE,
     .in_spss = "MOYR8",
     .in_stata = STATA_MONTH_OF_DAY},
    {.names = "YYQ YYQC YYQD YYQN YYQP YYQS YYQZ YYQR YYQRC YYQRD YYQRN YYQRP YYQRS NLDATEYQ*",
     .meaning = VRI_DATE,
     .in_spss = "QYR8",
     .in_stata = STATA_QUARTER_OF_DAY},
    {.names = "DATE ???DFDE", .meaning = VRI_DATE, .in_spss = "DATE11"},
    {.names = "DAY DOWNAME JULDAY JULIAN PDJULG PDJULI MONNAME MONTH QTR QTRR YEAR WEEKDAY "
              "WEEKDATE WEEKDATX WORDDATE WORDDATX WEEKU WEEKV WEEKW YYWEEKU YYWEEKV YYWEEKW "
              "MINGUO NENGO JNENGO HDATE HEBDATE JDATEYMD JDATEYMW JDATEMD JDATEMDW JDATEMON "
              "JDATEQRW JDATEQTR JDATESEM JDATESMW JDATEWK NLDATE* ???DFDN ???DFDWN ???DFMN "
              "???DFWDX ???DFWKX",
     .meaning = VRI_DATE},
    {.names = "DATETIME DATEAMPM MDYAMPM DTDATE DTMONYY DTWKDATX DTYEAR DTYYQC DTWEEKV NLDATM* "
              "???DFDT ?8601DN ?8601DT ?8601DX ?8601DZ ?8601LX ??8601DN ??8601DT ??8601DZ",
     .meaning = VRI_DATE_TIME},
    {.names = "TIME HHMM HOUR MMSS", .meaning = VRI_TIME},
    {.names = "TOD TIMEAMPM NLTIME NLTIMAP ?8601TM ?8601TX ?8601TZ ?8601LZ ??8601TM ??8601TZ "
              "??8601LZ",
     .meaning = VRI_TIME,
     .may_hide_date = true},
    {.names = "DOLLAR", .style = VR_DISPLAY_CURRENCY},
    {.names = NULL},
};

/* These match the two letters after "%" or "%-". A year (%ty) is its own number, and the days of a
 * business calendar (%tb) are defined in another file; so both stay numbers. */
static const format_family stata_families[] = {
    {.names = "td d*", .meaning = VRI_DATE},
    {.names = "tw", .meaning = VRI_DATE, .periods_in_year = 52, .in_spss = "WKYR10"},
    {.names = "tm", .meaning = VRI_DATE, .periods_in_year = 12, .in_spss = "MOYR8"},
    {.names = "tq", .meaning = VRI_DATE, .periods_in_year = 4, .in_spss = "QYR8"},
    {.names = "th", .meaning = VRI_DATE, .periods_in_year = 2, .in_spss = "MOYR8"},
    {.names = "tc", .meaning = VRI_DATE_TIME},
    {.names = "tC", .meaning = VRI_DATE_TIME, .counts_leap_seconds = true},
    {.names = NULL},
};

static const char *const spss_formats_by_code[] = {
    [3] = "COMMA",  [4] = "DOLLAR",  [5] = "F",         [16] = "N",     [17] = "E",
    [20] = "DATE",  [21] = "TIME",   [22] = "DATETIME", [23] = "ADATE", [24] = "JDATE",
    [25] = "DTIME", [26] = "WKDAY",  [27] = "MONTH",    [28] = "MOYR",  [29] = "QYR",
    [30] = "WKYR",  [31] = "PCT",    [32] = "DOT",      [38] = "EDATE", [39] = "SDATE",
    [40] = "MTIME", [41] = "YMDHMS",
};

typedef struct parsed_format {
    format_family family;
    int decimals;
} parsed_format;

static int leading_number(const char *text, int most)
{
    return (int)vri_min_size(strtoul(text, NULL, 10), (size_t)most);
}

vri_named_format vri_split_format(const char *text)
{
    /* A name may hold digits, but never ends in one. */
    size_t length = strlen(text);
    while (length > 0 && strchr("0123456789.", text[length - 1]))
        length--;

    const char *point = strchr(text + length, '.');
    return (vri_named_format){
        .name = {.start = text, .length = length},
        .width = leading_number(text + length, MOST_WIDTH),
        .decimals = point ? leading_number(point + 1, MOST_DECIMALS) : 0,
    };
}

int vri_spss_format_code(vri_span name)
{
    for (size_t code = 0; code < VRI_COUNT_OF(spss_formats_by_code); code++)
        if (spss_formats_by_code[code] && vri_span_is(name, spss_formats_by_code[code]))
            return (int)code;

    return 0;
}

static bool matches(vri_span pattern, vri_span name, bool in_any_case)
{
    for (size_t i = 0; i < pattern.length; i++) {
        if (pattern.start[i] == '*')
            return true;
        if (i == name.length)
            return false;

        int letter = (unsigned char)name.start[i];
        if (in_any_case && letter >= 'a' && letter <= 'z')
            letter += 'A' - 'a';
        if (pattern.start[i] != '?' && pattern.start[i] != letter)
            return false;
    }
    return name.length == pattern.length;
}

/* A format in no family shows plain numbers. */
static format_family family_of(const format_family *families, vri_span name, bool in_any_case)
{
    for (const format_family *family = families; family->names; family++) {
        vri_span rest = vri_span_of(family->names);
        vri_span pattern;
        while (vri_next_item(&rest, ' ', &pattern))
            if (matches(pattern, name, in_any_case))
                return *family;
    }
    return (format_family){.meaning = VRI_PLAIN_NUMBER};
}

/* Whether the codes after %tc show any part of the date. With no codes, all is shown. */
static bool stata_codes_show_date(const char *codes)
{
    if (!*codes)
        return true;

    for (const char *c = codes; *c; c++) {
        const bool is_literal_next = c[0] == '!' && c[1];
        const bool is_month_name = (c[0] == 'M' || c[0] == 'm') && c[1] == 'o';
        if (is_literal_next)
            c++;
        else if (is_month_name || strchr("CcYyJjNnDdWwq", *c))
            return true;
    }
    return false;
}

static parsed_format parse_stata_format(const char *text)
{
    const char *code = text + strspn(text, "%-");
    const vri_span kind = {.start = code, .length = vri_min_size(strlen(code), 2)};
    parsed_format format = {.family = family_of(stata_families, kind, false)};

    if (format.family.meaning == VRI_DATE_TIME && !stata_codes_show_date(code + kind.length)) {
        format.family.meaning = VRI_TIME;
        format.family.may_hide_date = true;
    }

    /* %9.2f, or %9,2f with a decimal comma. */
    const char *point = code + strspn(code, "0123456789");
    if ((*point == '.' || *point == ',') && strchr(point, 'f')) {
        format.family.style = VR_DISPLAY_FIXED;
        format.decimals = leading_number(point + 1, MOST_DECIMALS);
    }
    return format;
}

static parsed_format parse_format(vri_file_format file, const char *text)
{
    if (file == VRI_FILE_DTA)
        return parse_stata_format(text);
    if (vri_is_spss(file) && strcmp(text, SPSS_GENERAL) == 0)
        return (parsed_format){.family = {.meaning = VRI_PLAIN_NUMBER}};

    const vri_named_format parts = vri_split_format(text);
    const format_family *families = vri_is_spss(file) ? spss_families : sas_families;
    const format_family family = family_of(families, parts.name, true);

    return (parsed_format){
        .family = family,
        .decimals = family.style == VR_DISPLAY_GENERAL ? 0 : parts.decimals,
    };
}

static vri_time_scale scale_of(const format_family *family, vri_file_format file,
                               vri_meaning meaning)
{
    vri_time_scale scale = vri_time_scale_of(file, meaning);
    scale.periods_in_year = family->periods_in_year;
    scale.counts_leap_seconds = family->counts_leap_seconds && meaning == VRI_DATE_TIME;
    return scale;
}

/* What a reader makes of a column under this format; `to_file` gives the numbers that it sees. */
static vri_meaning meaning_read(const format_family *family, vri_file_format file,
                                const vri_column *column, size_t rows,
                                const vri_time_scale *to_file)
{
    if (!family->may_hide_date)
        return family->meaning;

    const double longest = LONGEST_DURATION * vri_time_scale_of(file, VRI_TIME).scale;
    for (size_t row = 0; row < rows; row++)
        if (fabs(vri_time_to_file(to_file, column->values[row])) > longest)
            return VRI_DATE_TIME;

    return VRI_TIME;
}

/* A format too long to keep whole is not kept. */
static void keep_format(char *room, size_t size, const char *text)
{
    if (text && strlen(text) < size)
        vri_format(room, size, "%s", text);
}

vri_time_scale vri_take_format(vri_column *column, size_t rows, vri_file_format file,
                               const char *text)
{
    const parsed_format format = parse_format(file, text);
    const vri_time_scale unchanged = vri_time_scale_of(file, VRI_PLAIN_NUMBER);

    column->meaning = meaning_read(&format.family, file, column, rows, &unchanged);
    column->style = format.family.style;
    column->decimals = format.decimals;

    vri_package_formats *kept = &column->package_formats;
    keep_format(kept->spss, sizeof kept->spss, vri_is_spss(file) ? text : format.family.in_spss);
    keep_format(kept->stata, sizeof kept->stata,
                file == VRI_FILE_DTA ? text : format.family.in_stata);

    return scale_of(&format.family, file, column->meaning);
}

static bool is_writable(vri_file_format file, const char *text)
{
    if (file == VRI_FILE_DTA)
        return text[0] == '%';

    const vri_named_format parts = vri_split_format(text);
    return vri_spss_format_code(parts.name) != 0 && parts.width > parts.decimals;
}

static bool has_only_whole_periods(const vri_column *column, size_t rows,
                                   const vri_time_scale *scale)
{
    for (size_t row = 0; row < rows; row++) {
        const double periods = vri_time_to_file(scale, column->values[row]);
        if (!isnan(periods) && periods != floor(periods))
            return false;
    }
    return true;
}

/* Whether the column would read back as it is. It may have been edited since it was read. */
static bool suits(const parsed_format *format, const vri_time_scale *scale, vri_file_format file,
                  const vri_column *column, size_t rows)
{
    if (meaning_read(&format->family, file, column, rows, scale) != column->meaning)
        return false;
    if (format->family.style != column->style || format->decimals != column->decimals)
        return false;

    return !scale->periods_in_year || has_only_whole_periods(column, rows, scale);
}

static vri_written_format usual_format(const vri_column *column, vri_file_format file)
{
    static const struct {
        const char *spss;
        const char *stata;
    } by_meaning[] = {
        [VRI_PLAIN_NUMBER] = {.spss = SPSS_GENERAL, .stata = "%10.0g"},
        [VRI_DATE] = {.spss = "SDATE10", .stata = "%td"},
        [VRI_TIME] = {.spss = "TIME8", .stata = "%tcHH:MM:SS"},
        [VRI_DATE_TIME] = {.spss = "DATETIME20", .stata = "%tc"},
    };
    static const char *const spss_by_style[] = {
        [VR_DISPLAY_FIXED] = "F",
        [VR_DISPLAY_CURRENCY] = "DOLLAR",
        [VR_DISPLAY_PERCENT] = "PCT",
    };

    const vri_meaning meaning = column->meaning;
    const bool has_style = meaning == VRI_PLAIN_NUMBER && column->style != VR_DISPLAY_GENERAL;
    const int width = WHOLE_PART_WIDTH + column->decimals;
    vri_written_format usual = {.scale = vri_time_scale_of(file, meaning)};

    if (!has_style)
        vri_format(usual.text, sizeof usual.text, "%s",
                   vri_is_spss(file) ? by_meaning[meaning].spss : by_meaning[meaning].stata);
    else if (vri_is_spss(file))
        vri_format(usual.text, sizeof usual.text, "%s%d.%d", spss_by_style[column->style], width,
                   column->decimals);
    else
        vri_format(usual.text, sizeof usual.text, "%%%d.%df", width, column->decimals);

    return usual;
}

vri_written_format vri_choose_format(const vri_column *column, size_t rows, vri_file_format file)
{
    const vri_package_formats *kept = &column->package_formats;
    const char *text = vri_is_spss(file) ? kept->spss : kept->stata;
    if (!is_writable(file, text))
        return usual_format(column, file);

    const parsed_format format = parse_format(file, text);
    vri_written_format chosen = {.scale = scale_of(&format.family, file, column->meaning)};
    if (!suits(&format, &chosen.scale, file, column, rows))
        return usual_format(column, file);

    vri_format(chosen.text, sizeof chosen.text, "%s", text);
    return chosen;
}
