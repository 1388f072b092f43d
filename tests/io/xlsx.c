/* What the third-party files hold is as R's readxl reads them. */
#include <zip.h>

#include "files.h"

static void add_part(zipFile zip, const char *name, const char *text)
{
    require(!zipOpenNewFileInZip(zip, name, NULL, NULL, 0, NULL, 0, NULL, Z_DEFLATED, 1));
    require(!zipWriteInFileInZip(zip, text, (unsigned)strlen(text)) && !zipCloseFileInZip(zip));
}

/* Styles 1 to 4 are a date, a time, a number with a unit, and a date with a time. */
static const char *workbook(const char *sheet, bool from_1904)
{
    const char *path = temporary("book.xlsx");
    zipFile zip = zipOpen(path, APPEND_STATUS_CREATE);
    add_part(zip, "_rels/.rels",
             "<r><Relationship Type='x/officeDocument' Target='xl/b.xml'/></r>");
    add_part(zip, "xl/b.xml",
             printed("<w><workbookPr date1904='%d'/><sheet name='old' state='hidden' "
                     "r:id='9'/><sheet name='new' r:id='1'/></w>",
                     from_1904));
    add_part(zip, "xl/_rels/b.xml.rels",
             "<r><Relationship Id='1' Type='x/worksheet' Target='/xl/1.xml'/>"
             "<Relationship Type='x/sharedStrings' Target='t.xml'/>"
             "<Relationship Type='x/styles' Target='s.xml'/></r>");
    add_part(zip, "xl/t.xml",
             "<sst><si><t>x</t></si><si><r><t>a,</t></r><r><t>_x000A_b</t></r><rPh><t>no</t></"
             "rPh></si></sst>");
    add_part(zip, "xl/s.xml",
             "<s><numFmt numFmtId='164' formatCode='[h]:mm'/>"
             "<numFmt numFmtId='165' formatCode='[Red]0.0 \"days\"'/>"
             "<cellStyleXfs><xf numFmtId='14'/></cellStyleXfs><cellXfs><xf numFmtId='0'/><xf "
             "numFmtId='14'/>"
             "<xf numFmtId='164'/><xf numFmtId='165'/><xf numFmtId='22'/></cellXfs></s>");
    add_part(zip, "xl/1.xml", sheet);
    require(!zipClose(zip, NULL));
    return path;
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

TEST(bad_workbooks_are_refused)
{
    const char *const sheets[][2] = {
        {"<s><row><c><f>1+1</f><v/></c></row></s>", "never calculated"},
        {"<s><row><c t='s'><v>2</v></c></row></s>", "text that the workbook lacks"},
        {"<s><row r='2000000'><c><v>2</v></c></row></s>", "out of place"},
        {"<!DOCTYPE s [<!ENTITY a 'b'>]><s/>", "damaged"},
        {"<s><row>", "damaged"},
        {"<s/>", "the sheet is empty"}};
    vr_dataset *data;
    for (size_t i = 0; i < VRI_COUNT_OF(sheets); i++)
        assert_refused(vr_dataset_read(ctx, workbook(sheets[i][0], false), NULL, &data),
                       VR_ERROR_FILE, sheets[i][1]);
    assert_refused(vr_dataset_read(ctx, workbook(table, false), READING(.sheet = "3"), &data),
                   VR_ERROR_ARGUMENT, "has 'old', 'new'");

    enum { SIDE = 4000 };
    char *diagonal = VRI_SCRATCH(ctx, char, 50 * SIDE), *at = diagonal + sprintf(diagonal, "<s>");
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
    assert_size(file(path), 10, 6);
    assert_size(read_with(path, READING(.sheet = "other")), 10, 6);
    assert_string_equal(first_row(file(path)),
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
          CASE(third_party_workbooks_read_rightly))
