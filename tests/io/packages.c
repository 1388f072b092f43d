/* The peculiarities of SPSS, Stata and SAS files: formats of dates, missing codes, names, deleted
 * rows and members. ReadStat writes the inputs, from the numbers that each package would store. */
#include <readstat.h>
#include <sys/stat.h>

#include "files.h"

typedef struct stored_variable {
    const char *format;
    const double *values;
    size_t rows;
    int transport_version;
    bool is_compressed;
} stored_variable;

static ssize_t append_bytes(const void *bytes, size_t count, void *stream)
{
    return (ssize_t)fwrite(bytes, 1, count, stream);
}

static readstat_error_t begin_file(readstat_writer_t *writer, const char *name, FILE *stream,
                                   long rows)
{
    if (strstr(name, ".dta"))
        return readstat_begin_writing_dta(writer, stream, rows);
    if (strstr(name, ".sav"))
        return readstat_begin_writing_sav(writer, stream, rows);
    if (strstr(name, ".xpt"))
        return readstat_begin_writing_xport(writer, stream, rows);
    return readstat_begin_writing_sas7bdat(writer, stream, rows);
}

/* A file of the variable x, and of blank text that gives a compressor something to do. */
static const char *store(const char *name, stored_variable stored)
{
    const char *path = temporary(name);
    FILE *stream = fopen(path, "wb");
    readstat_writer_t *writer = readstat_writer_init();
    require(stream && writer);

    readstat_set_data_writer(writer, append_bytes);
    if (stored.transport_version)
        readstat_writer_set_file_format_version(writer, (uint8_t)stored.transport_version);
    if (stored.is_compressed)
        readstat_writer_set_compression(writer, READSTAT_COMPRESS_ROWS);

    readstat_variable_t *x = readstat_add_variable(writer, "x", READSTAT_TYPE_DOUBLE, 8);
    readstat_variable_t *blank = readstat_add_variable(writer, "blank", READSTAT_TYPE_STRING, 24);
    if (stored.format)
        readstat_variable_set_format(x, stored.format);

    require(begin_file(writer, name, stream, (long)stored.rows) == READSTAT_OK);
    for (size_t row = 0; row < stored.rows; row++) {
        require(readstat_begin_row(writer) == READSTAT_OK);
        require(readstat_insert_double_value(writer, x, stored.values[row]) == READSTAT_OK);
        require(readstat_insert_string_value(writer, blank, "") == READSTAT_OK);
        require(readstat_end_row(writer) == READSTAT_OK);
    }
    require(readstat_end_writing(writer) == READSTAT_OK);

    readstat_writer_free(writer);
    fclose(stream);
    return path;
}

typedef struct file_bytes {
    unsigned char *bytes;
    size_t size;
} file_bytes;

static file_bytes load(const char *path)
{
    FILE *stream = fopen(path, "rb");
    require(stream && fseek(stream, 0, SEEK_END) == 0);
    const size_t size = (size_t)ftell(stream);
    require(fseek(stream, 0, SEEK_SET) == 0);

    unsigned char *bytes = VRI_SCRATCH(ctx, unsigned char, size);
    require(bytes && fread(bytes, 1, size, stream) == size);
    fclose(stream);
    return (file_bytes){.bytes = bytes, .size = size};
}

static void save(const char *path, const char *mode, const unsigned char *bytes, size_t size)
{
    FILE *stream = fopen(path, mode);
    require(stream && fwrite(bytes, 1, size, stream) == size);
    fclose(stream);
}

static vr_dataset *copied(const vr_dataset *data, const char *name)
{
    const char *path = temporary(name);
    run("convert", data, NULL, printed("output=%s", path));
    return file(path);
}

static void assert_unreadable(const char *path, const char *words)
{
    vr_dataset *data;
    assert_refused(vr_dataset_read(ctx, path, NULL, &data), VR_ERROR_FILE, words);
}

/* Dates and times. */

typedef struct shown_value {
    const char *format;
    double stored;
    const char *shown;
} shown_value;

/* The value reads as it should, in the file and in copies for SPSS and Stata. */
static const vr_dataset *assert_shown(const char *name, shown_value fact)
{
    const stored_variable stored = {.format = fact.format, .values = &fact.stored, .rows = 1};
    const vr_dataset *data = file(store(name, stored));
    const char *wanted = printed("%s %s", fact.format, fact.shown);

    const vr_dataset *versions[] = {data, copied(data, "copy.sav"), copied(data, "copy.dta")};
    for (size_t i = 0; i < VRI_COUNT_OF(versions); i++)
        assert_string_equal(printed("%s %s", fact.format, first_values(versions[i], "x", 1)),
                            wanted);
    return data;
}

/* Dates are from Python's datetime, by the definitions in Stata's "[D] Datetime". The count of leap
 * seconds is from the IERS: 26 before the end of 2016, and 27 since. */
TEST(stata_dates_are_read_and_a_copy_keeps_their_format)
{
    static const shown_value facts[] = {
        {"%td", 22000, "2020-03-26"},
        {"%-tdCCYY-NN-DD", -1, "1959-12-31"},
        {"%dD_m_Y", 22000, "2020-03-26"},
        {"%tw", 3171, "2020-12-23"},
        {"%tw", -1, "1959-12-24"},
        {"%tm", 721, "2020-02-01"},
        {"%tmMon_CCYY", -1, "1959-12-01"},
        {"%tq", 243, "2020-10-01"},
        {"%th", 121, "2020-07-01"},
        {"%ty", 2020, "2020"},
        {"%tg", 721, "721"},
        {"%tc", 1930212000000, "2021-03-01T10:00:00"},
        {"%tcHH:MM", 1930212000000, "2021-03-01T10:00:00"},
        {"%tcHH:MM", 36000000, "10:00:00"},
        {"%tcHh:MM_am", 36000000, "10:00:00"},
        {"%tcMonth", 36000000, "1960-01-01T10:00:00"},
        {"%tC", 1930212027000, "2021-03-01T10:00:00"},
        {"%tCHH:MM", 1930212027000, "2021-03-01T10:00:00"},
        {"%tC", 1798848025000, "2016-12-31T23:59:59"},
        {"%tC", 1798848027000, "2017-01-01T00:00:00"},
    };

    for (size_t i = 0; i < VRI_COUNT_OF(facts); i++) {
        const vr_dataset *copy = copied(assert_shown("data.dta", facts[i]), "copy.dta");
        assert_string_equal(copy->columns[0]->package_formats.stata, facts[i].format);
    }
}

TEST(every_stata_period_survives_a_copy)
{
    enum { COUNT = 400 };
    const char *const formats[] = {"%tw", "%tm", "%tq", "%th"};
    double periods[COUNT];
    for (int i = 0; i < COUNT; i++)
        periods[i] = 17 * i - 3000;

    for (size_t i = 0; i < VRI_COUNT_OF(formats); i++) {
        const stored_variable stored = {.format = formats[i], .values = periods, .rows = COUNT};
        vr_dataset *data = file(store("data.dta", stored));
        const vr_dataset *copy = copied(data, "copy.dta");
        assert_string_equal(copy->columns[0]->package_formats.stata, formats[i]);
        assert_memory_equal(copy->columns[0]->values, data->columns[0]->values, sizeof periods);

        /* A day inside a period would be lost in that format. */
        data->columns[0]->owned[0] += 1;
        copy = copied(data, "copy.dta");
        assert_string_equal(copy->columns[0]->package_formats.stata, "%td");
        assert_memory_equal(copy->columns[0]->values, data->columns[0]->values, sizeof periods);
    }
}

/* Day 22000 from 1960 is 2020-03-26, and second 1900803600 is 01:00 on it (Python's datetime). */
TEST(sas_formats_are_read_by_the_value_that_they_take)
{
    static const shown_value families[] = {
        {"DATE9 YYMMDDP10 MMDDYYN8 DDMMYYC YYQ6 YYQRP YYMON7 MMYYS YYMMN MONYY WEEKV YEAR4 JULIAN "
         "DOWNAME NLDATE20 NLDATEYQ EURDFDD FRADFWKX E8601DA10 MINGUO date9",
         22000, "2020-03-26"},
        {"DATETIME20 DTDATE9 DTMONYY E8601DZ E8601DN B8601DX E8601LX NLDATM NLDATMTM MDYAMPM "
         "EURDFDT TOD8 TIMEAMPM",
         1900803600, "2020-03-26T01:00:00"},
        {"TIME8 TOD8 HHMM HOUR MMSS TIMEAMPM NLTIME E8601TZ B8601LZ", 3600, "01:00:00"},
        {"BEST12 COMMA8 YEARFMT WEEKS DATEGRP TIMEPT", 22000, "22000"},
    };

    for (size_t i = 0; i < VRI_COUNT_OF(families); i++) {
        vri_span rest = vri_span_of(families[i].format);
        vri_span format;
        while (vri_next_item(&rest, ' ', &format)) {
            shown_value fact = families[i];
            fact.format = printed("%.*s", VRI_QUOTED(format));
            assert_shown("data.xpt", fact);
        }
    }
}

/* Second 13804560000 from 1582-10-14 begins 2020-03-26 (Python's datetime). */
TEST(spss_formats_are_kept_by_a_copy)
{
    static const shown_value facts[] = {
        {"ADATE10", 13804560000, "2020-03-26"},
        {"QYR8", 13804560000, "2020-03-26"},
        {"JDATE7", 13804560000, "2020-03-26"},
        {"DATETIME23.2", 13804563600, "2020-03-26T01:00:00"},
        {"DTIME12", 90000, "25:00:00"},
        {"MONTH9", 3, "3"},
        {"WKDAY3", 5, "5"},
        {"COMMA9.1", 1234.5, "1234.5"},
    };

    for (size_t i = 0; i < VRI_COUNT_OF(facts); i++) {
        const vr_dataset *copy = copied(assert_shown("data.sav", facts[i]), "copy.sav");
        assert_string_equal(copy->columns[0]->package_formats.spss, facts[i].format);
    }
}

TEST(a_kept_format_gives_way_to_a_change_of_type)
{
    const double month = 721;
    const stored_variable stored = {.format = "%tm", .values = &month, .rows = 1};
    vr_dataset *data = file(store("data.dta", stored));
    assert_ok(vr_dataset_set_type(ctx, data, "x", VR_TYPE_NUMBER));

    /* The days from 1970-01-01 to 2020-02-01. */
    assert_string_equal(first_values(copied(data, "copy.dta"), "x", 1), "18293");
    assert_string_equal(first_values(copied(data, "copy.sav"), "x", 1), "18293");
}

/* Missing codes and names. */

static const char *missing_codes(const vr_dataset *data, const char *name)
{
    const vri_column *column = column_named(data, name);
    const char *text = "";

    for (size_t i = 0; i < column->missing_count; i++) {
        const vri_missing_range range = column->missing[i];
        text = printed("%s[%s %s]", text, shown(column, range.low), shown(column, range.high));
    }
    return text;
}

/* The syntax that made the file is beside it. */
TEST(missing_codes_and_weights_from_pspp_are_read_and_copied)
{
    const vr_dataset *original = file("tests/io/fixtures/missing_codes.sav");
    const vr_dataset *versions[] = {original, copied(original, "copy.zsav")};

    for (size_t i = 0; i < VRI_COUNT_OF(versions); i++) {
        const vr_dataset *data = versions[i];
        assert_string_equal(missing_codes(data, "answer"), "[<DK> <DK>]");
        assert_string_equal(missing_codes(data, "reason"), "[<DK> <DK>][<NA> <NA>]");
        assert_string_equal(missing_codes(data, "essay"), "[<x> <x>][<yy> <yy>][<zzz> <zzz>]");
        assert_string_equal(missing_codes(data, "low"), "[-inf -1]");
        assert_string_equal(missing_codes(data, "high"), "[900 inf][-5 -5]");
        assert_string_equal(missing_codes(data, "both"), "[-inf inf]");
        require(vr_dataset_is_missing(data, 0, 0) && vr_dataset_is_missing(data, 1, 0));

        char label[20];
        vr_dataset_display(data, 0, 1, label, sizeof label);
        assert_string_equal(label, "Disagrees");
        vr_dataset_display(data, 1, 1, label, sizeof label);
        assert_string_equal(label, "Long");

        require(vr_dataset_weight(data));
        assert_string_equal(vr_dataset_weight(data), "w");
    }
}

/* The syntax that made the file is beside it. */
TEST(a_portable_file_from_pspp_is_read)
{
    const vr_dataset *data = file("tests/io/fixtures/portable.por");

    assert_string_equal(first_values(data, "LOW", 2), "-99 5.5");
    assert_string_equal(missing_codes(data, "LOW"), "[-inf -1][9 9]");
    assert_string_equal(missing_codes(data, "BOTH"), "[-inf inf]");
    assert_string_equal(missing_codes(data, "SPAN"), "[3 4][1 1]");
    assert_string_equal(missing_codes(data, "ANSWER"), "[<DK> <DK>]");

    require(vr_dataset_weight(data));
    assert_string_equal(vr_dataset_weight(data), "W");

    assert_unreadable("tests/io/fixtures/lost_range.por", "'HIGH' has lost its lower end");
}

/* The file spells LO as SPSS 21 and later do: like system-missing. */
TEST(a_range_from_lowest_is_kept)
{
    const vr_dataset *data = file("tests/io/fixtures/lowest_range.sav");

    assert_string_equal(missing_codes(data, "x"), "[-inf -1]");
    assert_string_equal(missing_codes(data, "y"), "[900 inf]");
}

TEST(names_and_text_stay_whole_at_every_width)
{
    /* Cut to 8 bytes, these collide with each other or with short names, or split a character. */
    const char *const names[] = {"Q7",      "Q71",          "notes1",        "notes2",
                                 "V1",      "v2",           "comment_first", "comment_final",
                                 "größeöö", "aпеременная1", "aпеременная2",  "日本語の名前"};
    const size_t widths[] = {1, 8, 9, 252, 255, 256, 504, 505, 510, 511, 2000, 2045};

    vr_dataset *data = empty_dataset();
    for (size_t j = 0; j < VRI_COUNT_OF(names); j++) {
        char *text = VRI_SCRATCH(ctx, char, widths[j] + 1);
        require(text);
        for (size_t i = 0; i < widths[j]; i++)
            text[i] = (char)('a' + i % 23);
        if (widths[j] > 255)
            memcpy(text + 254, "ö", sizeof "ö" - 1); /* across two segments */

        const char *values[] = {text, "", "z"};
        assert_ok(vr_dataset_add_text(ctx, data, names[j], values, VRI_COUNT_OF(values)));
    }

    assert_same_values(data, copied(data, "copy.sav"));
    assert_same_values(data, copied(data, "copy.zsav"));
    assert_same_values(data, copied(data, "copy.dta"));
}

/* At these widths the last segments of the text are unused, which trips ReadStat 1.1.8. */
TEST(text_that_fills_its_width_keeps_its_last_byte)
{
    const size_t widths[] = {758, 1013, 21500, 32767};

    for (size_t i = 0; i < VRI_COUNT_OF(widths); i++) {
        char *text = VRI_SCRATCH(ctx, char, widths[i] + 1);
        require(text);
        memset(text, 'a', widths[i]);

        const char *path = temporary("data.sav");
        FILE *stream = fopen(path, "wb");
        readstat_writer_t *writer = readstat_writer_init();
        require(stream && writer);
        readstat_set_data_writer(writer, append_bytes);
        readstat_variable_t *x =
            readstat_add_variable(writer, "x", READSTAT_TYPE_STRING, widths[i]);
        require(readstat_begin_writing_sav(writer, stream, 1) == READSTAT_OK);
        require(readstat_begin_row(writer) == READSTAT_OK);
        require(readstat_insert_string_value(writer, x, text) == READSTAT_OK);
        require(readstat_end_row(writer) == READSTAT_OK);
        require(readstat_end_writing(writer) == READSTAT_OK);
        readstat_writer_free(writer);
        fclose(stream);

        const vr_dataset *data = file(path);
        assert_int_equal(strlen(vr_dataset_text(data, 0, 0)), widths[i]);
        assert_string_equal(vr_dataset_text(copied(data, "copy.sav"), 0, 0), text);
    }
}

TEST(each_package_takes_its_own_names)
{
    const vr_dataset *stata = csv("_merge,переменная_из_двадцати_восьми,A,a\n1,2,3,4\n");
    const vr_dataset *spss = csv("@1,q.1,filter_$,cost€\n1,2,3,4\n");
    assert_same_values(stata, copied(stata, "copy.dta"));
    assert_same_values(spss, copied(spss, "copy.sav"));

    static const struct {
        const char *table;
        const char *file;
        const char *words;
    } refusals[] = {
        {"_merge\n1\n", "a.sav", "a name is a letter"},
        {"a–b\n1\n", "a.sav", "a name is a letter"},
        {"Öl,öl\n1,2\n", "a.sav", "letter case"},
        {"maß,MASS\n1,2\n", "a.sav", "letter case"},
        {"@1\n1\n", "a.dta", "a name is a letter"},
        {"_n\n1\n", "a.dta", "keyword"},
        {"str12\n1\n", "a.dta", "keyword"},
    };
    for (size_t i = 0; i < VRI_COUNT_OF(refusals); i++) {
        vr_dataset *data = csv(refusals[i].table);
        const char *path = temporary(refusals[i].file);
        assert_refused(vr_dataset_write(ctx, data, path, NULL), VR_ERROR_DATA, refusals[i].words);

        assert_ok(vr_dataset_tidy_names(ctx, data));
        assert_ok(vr_dataset_write(ctx, data, path, NULL));
    }
}

/* SAS. */

TEST(a_transport_file_of_several_members_is_refused_by_name)
{
    enum { LIBRARY_HEADER_BYTES = 240 };
    const double values[] = {1, 2, 3};
    const int versions[] = {5, 8};

    for (size_t i = 0; i < VRI_COUNT_OF(versions); i++) {
        const stored_variable stored = {
            .values = values, .rows = 3, .transport_version = versions[i]};
        const char *path = store("data.xpt", stored);
        assert_string_equal(first_values(file(path), "x", 9), "1 2 3");

        const file_bytes one = load(path);
        save(path, "ab", one.bytes + LIBRARY_HEADER_BYTES, one.size - LIBRARY_HEADER_BYTES);
        assert_unreadable(path, "holds 2 datasets (DATASET, DATASET)");

        save(path, "wb", one.bytes, one.size - 70);
        assert_unreadable(path, "cut short");
    }
}

TEST(a_fifo_with_no_writer_is_refused_as_a_catalog)
{
    enum { SECONDS_UNTIL_HUNG = 60 };
    const double value = 2;
    const char *path = store("data.xpt", (stored_variable){.values = &value, .rows = 1});
    const char *catalog = temporary("formats.sas7bcat");
    require(!mkfifo(catalog, 0600));

    vr_dataset *data;
    alarm(SECONDS_UNTIL_HUNG);
    const vr_status status = vr_dataset_read(ctx, path, READING(.catalog = catalog), &data);
    alarm(0);
    assert_refused(status, VR_ERROR_FILE, "is a pipe");
}

TEST(a_sas_format_has_its_labels_at_any_width)
{
    const char *catalog = reference("files/sas/formats.sas7bcat");
    const double value = 2;
    const stored_variable stored = {.format = "workshop8", .values = &value, .rows = 1};
    const vr_dataset *data = read_with(store("data.xpt", stored), READING(.catalog = catalog));

    char label[20];
    vr_dataset_display(data, 0, 0, label, sizeof label);
    assert_string_equal(label, "SAS");
}

/* Offsets in the 64-bit file that ReadStat writes, from "SAS7BDAT database binary format". */
enum {
    SAS_HEADER_SIZE = 196,
    SAS_PAGE_SIZE = 200,
    SAS_UNUSED_BYTES = 24,
    SAS_PAGE_TYPE = 32,
    SAS_BLOCK_COUNT = 34,
    SAS_POINTER_COUNT = 36,
    SAS_POINTERS = 40,
    SAS_POINTER_BYTES = 24,
    SAS_POINTER_FLAGS = 16,
    SAS_DELETED_COUNT = 56,
    SAS_ROW_BYTES = 32,
    SAS_ROWS = 300 /* enough for several pages */
};

static size_t short_at(const unsigned char *bytes)
{
    return bytes[0] + 256U * bytes[1];
}

static bool is_to_be_deleted(size_t row)
{
    return row % 7 == 0 || row == SAS_ROWS - 1;
}

/* Returns the number of rows on the page. */
static size_t mark_deleted_rows(unsigned char *page, size_t first_row)
{
    const size_t pointers = short_at(page + SAS_POINTER_COUNT);
    const bool is_data_page = short_at(page + SAS_PAGE_TYPE) == 0x100;

    if (is_data_page) {
        const size_t rows = short_at(page + SAS_BLOCK_COUNT);
        unsigned char *flags = page + SAS_POINTERS + rows * SAS_ROW_BYTES + 2;
        page[SAS_UNUSED_BYTES] = 2;
        page[SAS_PAGE_TYPE] |= 0x80;

        memset(flags, 0, vri_divide_up(rows, 8));
        for (size_t i = 0; i < rows; i++)
            if (is_to_be_deleted(first_row + i))
                flags[i / 8] |= (unsigned char)(0x80 >> i % 8);
        return rows;
    }

    size_t rows = 0;
    for (size_t i = 0; i < pointers; i++) {
        unsigned char *flags = page + SAS_POINTERS + i * SAS_POINTER_BYTES + SAS_POINTER_FLAGS;
        if (*flags != 0x04)
            continue;
        if (is_to_be_deleted(first_row + rows))
            *flags = 0x05;
        rows++;
    }
    return rows;
}

static void assert_deleted_rows_are_left_out(bool is_compressed)
{
    double values[SAS_ROWS];
    const char *wanted = "";
    unsigned char deleted = 0;
    for (size_t row = 0; row < SAS_ROWS; row++) {
        values[row] = (double)row;
        if (is_to_be_deleted(row))
            deleted++;
        else
            wanted = printed("%s%s%zu", wanted, *wanted ? " " : "", row);
    }

    const stored_variable stored = {
        .values = values, .rows = SAS_ROWS, .is_compressed = is_compressed};
    const char *path = store("data.sas7bdat", stored);
    const file_bytes sas = load(path);
    unsigned char *first_page = sas.bytes + short_at(sas.bytes + SAS_HEADER_SIZE);
    const size_t page_size = short_at(sas.bytes + SAS_PAGE_SIZE);

    size_t rows = 0;
    for (unsigned char *page = first_page; page < sas.bytes + sas.size; page += page_size)
        rows += mark_deleted_rows(page, rows);
    assert_int_equal(rows, SAS_ROWS);

    unsigned char *count = first_page + short_at(first_page + SAS_POINTERS) + SAS_DELETED_COUNT;
    *count = deleted;
    save(path, "wb", sas.bytes, sas.size);
    const vr_dataset *data = file(path);
    assert_string_equal(first_values(data, "x", SAS_ROWS), wanted);
    assert_contains(rendered(run("info", data, NULL), VR_FORMAT_TEXT), "deleted (44 in all)");

    *count = deleted + 1;
    save(path, "wb", sas.bytes, sas.size);
    assert_unreadable(path, "45 deleted rows that cannot be told from the rest");
}

TEST(deleted_sas_rows_are_left_out_or_refused)
{
    assert_deleted_rows_are_left_out(false);
    assert_deleted_rows_are_left_out(true);
}

/* A file made by SAS. The reference copy of the parso project has these rows and this mean. */
TEST(rows_that_sas_deleted_are_left_out)
{
    const vr_dataset *data = file(reference("faults/data/deleted_rows.sas7bdat"));

    assert_int_equal(data->rows, 32);
    assert_near(mean_of(data, "x1"), 1451.12, 0.006);
}

RUN_TESTS(CASE(stata_dates_are_read_and_a_copy_keeps_their_format),
          CASE(every_stata_period_survives_a_copy),
          CASE(sas_formats_are_read_by_the_value_that_they_take),
          CASE(spss_formats_are_kept_by_a_copy), CASE(a_kept_format_gives_way_to_a_change_of_type),
          CASE(missing_codes_and_weights_from_pspp_are_read_and_copied),
          CASE(a_portable_file_from_pspp_is_read), CASE(a_range_from_lowest_is_kept),
          CASE(names_and_text_stay_whole_at_every_width),
          CASE(text_that_fills_its_width_keeps_its_last_byte),
          CASE(each_package_takes_its_own_names),
          CASE(a_transport_file_of_several_members_is_refused_by_name),
          CASE(a_fifo_with_no_writer_is_refused_as_a_catalog),
          CASE(a_sas_format_has_its_labels_at_any_width),
          CASE(deleted_sas_rows_are_left_out_or_refused), CASE(rows_that_sas_deleted_are_left_out))
