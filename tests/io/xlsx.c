/* What the third-party files hold is as R's readxl reads them. */
#include <zip.h>

#include "files.h"
#include "io/csv/csv.h"

static void add_part(zipFile zip, const char *name, const char *text)
{
    require(!zipOpenNewFileInZip(zip, name, NULL, NULL, 0, NULL, 0, NULL, Z_DEFLATED, 1));
    require(!zipWriteInFileInZip(zip, text, (unsigned)strlen(text)) && !zipCloseFileInZip(zip));
}

typedef struct book_options {
    const char *name;     /* of the file; default book.xlsx */
    const char *elements; /* more for the workbook part, before its sheets */
    bool lacks_strings;
} book_options;

/* Styles 1 to 4 are a date, a time, a number with a unit, and a date with a time. Styles 5 to 7 are
 * a Thai date, a Thai time, and a format that is a date or a time by the language. */
static const char *workbook_with(const char *sheet, book_options options)
{
    const char *path = temporary(options.name ? options.name : "book.xlsx");
    zipFile zip = zipOpen(path, APPEND_STATUS_CREATE);
    add_part(zip, "_rels/.rels",
             "<r><Relationship Type='x/officeDocument' Target='xl/b.xml'/></r>");
    add_part(zip, "xl/b.xml",
             printed("<w>%s<sheet name='old' state='hidden' "
                     "r:id='9'/><sheet name='new' r:id='1'/></w>",
                     options.elements ? options.elements : ""));
    add_part(zip, "xl/_rels/b.xml.rels",
             "<r><Relationship Id='1' Type='x/worksheet' Target='/xl/1.xml'/>"
             "<Relationship Id='2' Type='x/chartsheet' Target='chart.xml'/>"
             "<Relationship Type='x/sharedStrings' Target='t.xml'/>"
             "<Relationship Type='x/styles' Target='s.xml'/></r>");
    add_part(zip, options.lacks_strings ? "xl/other.xml" : "xl/t.xml",
             "<sst><si><t>x</t></si><si><r><t>a,</t></r><r><t>_x000A_b</t></r><rPh><t>no</t></"
             "rPh></si></sst>");
    add_part(zip, "xl/s.xml",
             "<s><numFmt numFmtId='164' formatCode='[h]:mm'/>"
             "<numFmt numFmtId='165' formatCode='[Red]0.0 \"days\"'/>"
             "<cellStyleXfs><xf numFmtId='14'/></cellStyleXfs><cellXfs><xf numFmtId='0'/><xf "
             "numFmtId='14'/>"
             "<xf numFmtId='164'/><xf numFmtId='165'/><xf numFmtId='22'/>"
             "<xf numFmtId='71'/><xf numFmtId='75'/><xf numFmtId='55'/></cellXfs></s>");
    add_part(zip, "xl/1.xml", sheet);
    require(!zipClose(zip, NULL));
    return path;
}

static const char *workbook(const char *sheet, bool from_1904)
{
    const char *properties = printed("<workbookPr date1904='%d'/>", from_1904);
    return workbook_with(sheet, (book_options){.elements = properties});
}

#define NAME(text) "<c t='inlineStr'><is><t>" text "</t></is></c>"
static const char table[] = "<s><row r='2'><c r='C2' t='s'><v>0</v></c>" NAME("d") NAME("t")
    NAME("w") "</row>"
              "<row><c r='C3' s='3'><f>1+0.234</f><v>1.234</v></c><c s='1'><v>45385</v></c>"
              "<c s='2'><v>1.5</v></c><c t='s'><v>1</v></c></row>"
              "<row r='6'><c r='C6' t='e'><v>#REF!</v></c><c s='1'><v>59</v></c>"
              "<c r='F6' t='b'><v>1</v></c></row></s>";

TEST(cells_keep_their_types_in_both_date_systems)
{
    assert_string_equal(contents(file(workbook(table, false))),
                        "x: 1.234 ?; d: 2024-04-03 1900-02-28; t: 36:00:00 ?; w: <a,\nb> <TRUE>");
    assert_string_equal(first_values(file(workbook(table, true)), "d", 2), "2028-04-04 1904-02-29");
    assert_survives_faults("lm", csv("x,y\n1,1\n2,5\n4,4\n"), "y ~ x",
                           printed("newdata=%s", workbook(table, false)));
}

#define ROW(cells) "<row>" cells "</row>"
#define TEXT(text) ROW(NAME(text))
#define NUMBER(value) ROW("<c><v>" value "</v></c>")
#define STYLED(style, value) ROW("<c s='" style "'><v>" value "</v></c>")
#define FORMULA(value) ROW("<c><f>A1</f><v>" value "</v></c>")

/* A sheet whose one column is named v. */
static const char *sheet_of(const char *rows)
{
    return printed("<s>" TEXT("v") "%s</s>", rows);
}

static const char *column_of(const char *rows)
{
    return contents(file(workbook(sheet_of(rows), false)));
}

TEST(a_text_cell_is_a_number_only_among_numbers_that_it_does_not_merge_with)
{
    assert_string_equal(column_of(TEXT("1.1") TEXT("1.10")), "v: <1.1> <1.10>");
    assert_string_equal(column_of(NUMBER("1.1000000000000001") TEXT("1.10")), "v: <1.1> <1.10>");
    assert_string_equal(column_of(TEXT("ZA") TEXT("NA")), "v: <ZA> <NA>");
    assert_string_equal(column_of(TEXT("007") NUMBER("7")), "v: <007> <7>");

    assert_string_equal(column_of(NUMBER("1.1000000000000001") TEXT("1.1")), "v: 1.1 1.1");
    assert_string_equal(column_of(NUMBER("2") TEXT("NA") TEXT("3.50")), "v: 2 ? 3.5");
    assert_string_equal(column_of(TEXT("2") TEXT("1.250,5")), "v: 2 1250.5");
    assert_string_equal(column_of(NUMBER("1.234") TEXT("2,5")), "v: <1.234> <2,5>");

    const vr_dataset *merging = file(workbook(sheet_of(TEXT("1.1") TEXT("1.10")), false));
    assert_contains(rendered(run("frequencies", merging, "v"), VR_FORMAT_JSON),
                    "'1.1' and '1.10' would be one number");
}

/* The escapes are those of ECMA-376 part 1, 22.9.2.19. */
static const vr_dataset *read_with_mark(const char *rows, int32_t decimal)
{
    return read_with(workbook(sheet_of(rows), false), READING(.decimal = decimal));
}

TEST(a_comma_in_a_number_typed_as_text_is_not_guessed_at)
{
    const char *typed = TEXT("1,234") TEXT("5");
    assert_contains(read_with_mark(typed, 0)->columns[0]->read_problem, "decimal=comma");
    assert_string_equal(contents(read_with_mark(typed, VR_DECIMAL_POINT)), "v: 1234 5");
    assert_string_equal(contents(read_with_mark(typed, VR_DECIMAL_COMMA)), "v: 1.234 5");
    assert_string_equal(column_of(TEXT("1,234") TEXT("2.5")), "v: 1234 2.5");

    const char *mixed = TEXT("1,234") NUMBER("2.125");
    assert_contains(read_with_mark(mixed, 0)->columns[0]->read_problem, "decimal=point");
    assert_non_null(read_with_mark(mixed, VR_DECIMAL_COMMA)->columns[0]->read_problem);
    assert_string_equal(contents(read_with_mark(mixed, VR_DECIMAL_POINT)), "v: 1234 2.125");

    assert_string_equal(contents(read_with_mark(NUMBER("2.125"), VR_DECIMAL_COMMA)), "v: 2.125");
}

TEST(a_typed_point_is_not_guessed_at_where_commas_mark_decimals)
{
    const char *mixed = TEXT("1.200") NUMBER("15");
    assert_string_equal(column_of(mixed), "v: 1.2 15");
    assert_contains(read_with_mark(mixed, VR_DECIMAL_COMMA)->columns[0]->read_problem,
                    "whose point could mark thousands");

    /* A sheet reaches the CSV reader with its text cells in quotes. */
    const char *const sheets[] = {"\"x\",\"n\"\n\"1,5\",\"1.200\"\n\"2,25\",15\n",
                                  "\"x\",\"n\"\n\"1,5\",\"1.200\"\n\"2,25\",\"15\"\n"};
    for (size_t i = 0; i < VRI_COUNT_OF(sheets); i++) {
        vr_dataset *data;
        assert_ok(vri_csv_read(ctx, vri_span_of(sheets[i]),
                               READING(.separator = VR_SEPARATOR_COMMA), true, &data));

        assert_string_equal(first_values(data, "x", SIZE_MAX), "1.5 2.25");
        assert_contains(data->columns[1]->read_problem, "'1.200'");
    }
}

TEST(text_is_trimmed_and_unescaped)
{
    assert_string_equal(column_of(TEXT("north ") TEXT(" north")), "v: <north> <north>");
    assert_string_equal(column_of(TEXT("caf_x00E9_") TEXT("_x20ac__xD83D__xDE00_")),
                        "v: <café> <€😀>");
    assert_string_equal(column_of(TEXT("_x005F_x00E9_") TEXT("_xD83D_") TEXT("_x00")),
                        "v: <_x00E9_> <_xD83D_> <_x00>");
    assert_string_equal(column_of(TEXT("=\"a\"") TEXT("'=1")), "v: <=\"a\"> <'=1>");
}

/* ECMA-376 part 1, 18.8.30. Day 45385 is 3 April 2024. */
TEST(built_in_formats_of_other_languages_are_dates_and_times)
{
    assert_string_equal(column_of(STYLED("5", "45385") STYLED("7", "45385")),
                        "v: 2024-04-03 2024-04-03");
    assert_string_equal(column_of(STYLED("6", "0.5") STYLED("7", "0.25")), "v: 12:00:00 06:00:00");
}

TEST(zeros_that_stand_for_uncalculated_formulas_are_refused)
{
    const book_options uncalculated = {.elements = "<calcPr fullCalcOnLoad='1'/>"};
    const char *zeros = sheet_of(FORMULA("0") FORMULA("0"));
    const char *results = sheet_of(FORMULA("0") FORMULA("4"));
    vr_dataset *data;

    assert_refused(vr_dataset_read(ctx, workbook_with(zeros, uncalculated), NULL, &data),
                   VR_ERROR_FILE, "row 2 of the sheet has a formula that was never calculated");
    assert_string_equal(contents(file(workbook_with(results, uncalculated))), "v: 0 4");
    assert_string_equal(contents(file(workbook(zeros, false))), "v: 0 0");
}

TEST(macros_charts_and_absent_strings_are_no_obstacle)
{
    const char *sheet = sheet_of(NUMBER("4.5"));
    const book_options chart_first = {.elements = "<sheet name='plot' r:id='2'/>"};
    const book_options books[] = {{.name = "book.XLSM"}, {.lacks_strings = true}, chart_first};

    for (size_t i = 0; i < VRI_COUNT_OF(books); i++)
        assert_string_equal(contents(file(workbook_with(sheet, books[i]))), "v: 4.5");

    vr_dataset *data;
    const char *path = workbook_with(sheet, chart_first);
    assert_refused(vr_dataset_read(ctx, path, READING(.sheet = "1"), &data), VR_ERROR_ARGUMENT,
                   "'plot' is a chart");
}

TEST(bad_workbooks_are_refused)
{
    const char *const sheets[][2] = {
        {"<s><row><c><f>1+1</f><v/></c></row></s>", "never calculated"},
        {"<s><row><c t='s'><v>2</v></c></row></s>", "text that the workbook lacks"},
        {"<s><row r='2000000'><c><v>2</v></c></row></s>", "out of place"},
        {"<!DOCTYPE s [<!ENTITY a 'b'>]><s/>", "damaged"},
        {"<s><row>", "damaged"},
        {"<s/>", "the sheet is empty; choose another with sheet="}};
    vr_dataset *data;
    for (size_t i = 0; i < VRI_COUNT_OF(sheets); i++)
        assert_refused(vr_dataset_read(ctx, workbook(sheets[i][0], false), NULL, &data),
                       VR_ERROR_FILE, sheets[i][1]);
    assert_refused(vr_dataset_read(ctx, workbook(table, false), READING(.sheet = "3"), &data),
                   VR_ERROR_ARGUMENT, "has 'old', 'new'");

    enum { SIDE = 4000 };
    char *diagonal = VRI_SCRATCH(ctx, char, 50 * SIDE);
    char *at = diagonal + sprintf(diagonal, "<s>");
    for (int i = 0; i < SIDE; i++)
        at += sprintf(at, "<row><c r='%c%c%c'><v>1</v></c></row>%s", 'A' + i / 676,
                      'A' + i / 26 % 26, 'A' + i % 26, i + 1 < SIDE ? "" : "</s>");
    assert_refused(vr_dataset_read(ctx, workbook(diagonal, false), NULL, &data), VR_ERROR_LIMIT,
                   "nearly empty");
}

static void assert_size(const vr_dataset *data, size_t rows, size_t columns)
{
    assert_int_equal(data->rows, rows);
    assert_int_equal(data->count, columns);
}

static const char *first_row(const vr_dataset *data)
{
    const char *text = "";
    for (size_t j = 0; j < data->count; j++)
        text = printed("%s%s ", text, first_values(data, data->columns[j]->name, 1));
    return text;
}

TEST(third_party_workbooks_read_rightly)
{
    const char *path = reference("files/excel/datasets.xlsx");
    const vr_dataset *data = file(path);
    require(data->rows == 150 && data->count == 5);
    assert_string_equal(first_values(data, "Sepal.Length", 2), "5.1 4.9");
    assert_string_equal(first_row(data), "5.1 3.5 1.4 0.2 <setosa> ");
    assert_near(mean_of(data, "Sepal.Length"), 5.843333, 5e-7);
    assert_size(read_with(path, READING(.sheet = "2")), 32, 11);
    assert_size(read_with(path, READING(.sheet = "chickwts")), 71, 2);
    assert_size(read_with(path, READING(.sheet = "Quakes")), 1000, 5);

    path = reference("files/excel/deaths.xlsx");
    assert_refused(attempt("describe", file(path), "Age"), VR_ERROR_DATA, "skip_end=");
    assert_size(read_with(path, READING(.skip_end = 4)), 10, 6);
    assert_size(read_with(path, READING(.sheet = "other", .skip_end = 4)), 10, 6);
    assert_string_equal(first_row(read_with(path, READING(.skip_end = 4))),
                        "<David Bowie> <musician> 69 <TRUE> 1947-01-08 2016-01-10 ");

    data = read_with(reference("files/excel/type-me.xlsx"), READING(.sheet = "date_coercion"));
    assert_string_equal(first_values(data, data->columns[0]->name, 7),
                        "? <2016-05-23> <2016-04-28T11:30:00> <TRUE> <cabbage> <4.3> <39448>");
    assert_same_values(file(reference("data/calc.xlsx")), file(reference("data/calc.csv")));
    vr_dataset *old;
    assert_refused(vr_dataset_read(ctx, reference("files/excel/deaths.xls"), NULL, &old),
                   VR_ERROR_FILE, "save it as .xlsx");
}

RUN_TESTS(CASE(cells_keep_their_types_in_both_date_systems), CASE(bad_workbooks_are_refused),
          CASE(a_text_cell_is_a_number_only_among_numbers_that_it_does_not_merge_with),
          CASE(a_comma_in_a_number_typed_as_text_is_not_guessed_at),
          CASE(a_typed_point_is_not_guessed_at_where_commas_mark_decimals),
          CASE(text_is_trimmed_and_unescaped),
          CASE(built_in_formats_of_other_languages_are_dates_and_times),
          CASE(zeros_that_stand_for_uncalculated_formulas_are_refused),
          CASE(macros_charts_and_absent_strings_are_no_obstacle),
          CASE(third_party_workbooks_read_rightly))
