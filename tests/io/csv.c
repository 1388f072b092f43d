/* The rules for CSV in docs/files.md. What each small file holds can be seen from its text. */
#include "io/csv/csv.h"

#include "files.h"
#include "io/file.h"

typedef struct example {
    const char *file;
    const char *wanted;
    vr_read_options options;
} example;

/* The contents; or the first complaint, whether it stops the reading or an analysis. */
static const char *outcome(vri_span file, vr_read_options options)
{
    vr_dataset *data;
    options.size = sizeof options;
    if (vr_dataset_read_bytes(ctx, file.start, file.length, &options, &data) != VR_OK)
        return printed("refused: %s", vr_context_error(ctx));
    assert_ok(vri_dataset_defer(ctx, data));

    for (size_t j = 0; j < data->count; j++)
        if (data->columns[j]->read_problem)
            return printed("unusable: %s", data->columns[j]->read_problem);
    return contents(data);
}

/* The file is copied to memory that ends with it, for the sanitizers. */
static bool gives_wanted(const example *e, size_t length, bool in_full)
{
    const vri_span file = {VRI_COPY(ctx, &ctx->scratch, e->file, length), length};
    const char *got = outcome(file, e->options);

    const bool agrees = in_full ? !strcmp(got, e->wanted) : strstr(got, e->wanted) != NULL;
    if (!agrees)
        print_error("%s\ngave: %s\nnot:  %s\n", e->file, got, e->wanted);
    return agrees;
}

/* Each is also tried without its last line end. */
static void assert_examples(const example *examples, size_t count, bool in_full)
{
    size_t failures = 0;

    for (size_t i = 0; i < count; i++) {
        const size_t length = strlen(examples[i].file);
        failures += !gives_wanted(&examples[i], length, in_full);
        if (examples[i].file[length - 1] == '\n')
            failures += !gives_wanted(&examples[i], length - 1, in_full);
    }
    require(!failures);
}

TEST(spaces_separate_cells_only_where_they_can_mean_nothing_else)
{
    const example examples[] = {
        {"\"x\" \"g\"\n\"a\" 1.5 \"u, v\"\n\"b\" NA \"w\"\n",
         "column1: <a> <b>; x: 1.5 ?; g: <u, v> <w>"},
        {"\"g\"\t\"h\"\n\"a\"\t\"u\"\t\"v\"\n\"b\"\t\"w\"\t\"z\"\n",
         "column1: <a> <b>; g: <u> <w>; h: <v> <z>"},
        {"1 2.5\n3 4\n", "column1: 1 3; column2: 2.5 4", {.header = VR_NO}},
        {"full name\nAl Bo\nCy Do\n", "full name: <Al Bo> <Cy Do>"},
        {"Net pay\n1 234\n567\n2 345\n", "Net pay: 1234 567 2345"},
        {"Start time\n2024-01-05 10:00\n2024-01-06 11:00\n", "Start time: "},
        {"x y\n1 234\n5 678\n", "refused: line 2 may be one number or several"},
        {"x y\n1 234\n5 678\n", "x: 1 5; y: 234 678", {.separator = VR_SEPARATOR_SPACE}},
        {"x y\na 1.5 2\nb 3 4\n", "refused: line 2 has 3 cells between spaces"},
        {"x y z\n1 2 3\n4 5 \n6 7 8\n9 1 2\n", "refused: line 3 has 2 cells"},
    };
    assert_examples(examples, VRI_COUNT_OF(examples), false);
}

TEST(files_as_people_save_them_give_the_same_data)
{
    const char *const same = "x: 1.5 ? -2000; name: <a b> <é> ?";
    const example examples[] = {
        {"x,name\n1.5,a b\n,é\n-2000,\n", same},
        {"x,name\r\n1.5,\"a b\"\r\nNA,é\r\n\r\n -2000 , N/A", same},
        {"x,name\r1.5,a b\r.,é\r-2e3,\r", same},
        {"x,name\r\r\n1.5,a b\r#DIV/0!,é\n-2e3,\r\n\x1A", same},
        {"\xEF\xBB\xBFx;name\n1,5;a b\n;\n;é\n-2.000;\n;\n\n", same},
        {"x\tname\n1.5\ta b\n\t\nNaN\té\n\"\u22122,000\"\t\n", same},
        {"x name\n1.5 \"a b\"\nNA é\n-2000 NA\n", same},
        {"Run 7, by us\n\n     x  name \r\n   1.5 \t\"a b\"\r\n \r\n  .  é\r\n -2000  .  \r\n",
         same},
        {"sep=|\nx|name\n1.5|a b\n|é\n-2 000|\n", same},
        {"x,name\n\"1,5\",a b\n,é\n-2000,\n", same},
        {"\"x\",\"name\"\n\"1.5\",\"a b\"\n\"NA\",\"é\"\n\"-2000\",\"NA\"\n", same},
        {",x,,name,\n,1.5,,a b,\n,,,é,\n,-2000,,,\n", same},
        {"x,name\n1.5,a b,\n,é,\n-2000,,\n", same},
        {"Survey\nExported 2024-01-05, by \"Stat\", v2\n\nx,name\n1.5,a b\n,é\n-2000,\n", same},
        {"Survey;\n;\nx;name\n1,5;a b\n;é\n-2000;\n;\nSource: us;\n", same},
        {"Exported,2024-01-05\n\nx,name\n1.5,a b\n,é\n-2000,\n", same},
        {"# by,us\n# on,2024-01-05\nx,name\n1.5,a b\n,é\n-2000,\n", same},
        {"x,name\n[kg],\n1.5,a b\n,é\n-2000,\n", same},
        {"x,name\nkg,\n1.5,a b\n,é\n-2000,\n", same, {.units_row = VR_YES}},
        {"x,name\n1.5,a b\n,é\n-2000,\n-1998.5,Total\n", same, {.totals_row = VR_YES}},
        {"x,name\n1.5,a b\n,é\n-2000,\n-1998.5,Total\n-999.25,Mean\nby us,\n",
         same,
         {.skip_end = 3}},
        {"\"A title\nof two lines\"\nx,name\n1.5,a b\n,é\n-2000,\n", same, {.skip = 2}},
        {"\"An open quote\nx,name\n1.5,\"a b\"\n,é\n-2000,\n", same, {.skip = 1}},
        {"x,name\nMass,Who\n1.5,a b\n,é\n-2000,\n", same, {.header_rows = 2}},
        {"x,name\n1.5,a b\n,é\n-2000,\nSource: us,\n", same},
        {"x,name\n1.5,a b\n,é\n-2000,\nSource: Smith, Jones, 2020\n", same},
        {"x,\"name\"\n\"1.5\",\"a b\"\n,é\n\"-2000\",\n", same},
        {"a,b\n1,2\nx,name\n1.5,a b\n,é\n-2000,\nend\n", same, {.skip = 2, .skip_end = 1}},
        {"x,name\n1.5,a b\n-,\xE9\n-2000,\n", same, {.encoding = "latin1", .missing_codes = "-"}},
    };
    assert_examples(examples, VRI_COUNT_OF(examples), true);
    assert_string_equal(
        outcome((vri_span){"\xFF\xFEx\0\n\0007\0", 8}, (vr_read_options){.encoding = "utf-16"}),
        "x: 7");
}

TEST(a_lower_triangle_needs_no_empty_cells)
{
    const example triangles[] = {
        {",a,b,c\na,1\nb,0.5,1\nc,0.2,0.3,1\n",
         "column1: <a> <b> <c>; a: 1 0.5 0.2; b: ? 1 0.3; c: ? ? 1"},
        {"a,b,c\r\n1\r\n0.5,1\r\n0.2,0.3,1\r\n", "a: 1 0.5 0.2; b: ? 1 0.3; c: ? ? 1"},
        {"town;a;b;c\na\nb;5\nc;7;2,5\n", "town: <a> <b> <c>; a: ? 5 7; b: ? ? 2.5; c: ? ? ?"}};
    assert_examples(triangles, VRI_COUNT_OF(triangles), true);
    const example broken[] = {{"a,b,c\n1\n0.5\n0.2,0.3,1\n", "line 2 has 1 cell"},
                              {"a,b,c\n1,2\n1,2,3\n1,2,3\n", "line 2 has 2 cells"},
                              {"a,b,c,d,e\n1\n1,2\n1,2,3\n", "line 2 has 1 cell"},
                              {"a,b\n1\n1,2\n", "line 2 has 1 cell"}};
    assert_examples(broken, VRI_COUNT_OF(broken), false);
}

TEST(columns_get_their_types)
{
    const example examples[] = {
        {"x\n1\n\n3\n\n", "x: 1 ? 3"},
        {",x,\n,1,\n\n,,\n,3,\n", "x: 1 ? ? 3"},
        {"x\n1\n\n3\n\n", "x: 1 3", {.empty_rows = VR_NO}},
        {"x,y\n1,2\n,\n\n3,4\n,\n", "x: 1 ? ? 3; y: 2 ? ? 4", {.empty_rows = VR_YES}},
        {"\"id\",x\n,1\n\"12\",2\n", "id: ? <12>; x: 1 2"},
        {"\"kg, net\",x\n\"1,5\",1\n2,2\n", "kg, net: 1.5 2; x: 1 2"},
        {"Title\n2020,2021\n1,2\n", "2020: 1; 2021: 2", {.skip = 1}},
        {"x\n1E2\n47E3\n100e1\n", "x: 100 47000 1000"},
        {"x\n-9007199254740992\n1\n", "x: -9007199254740992 1"},
        {"g,x,y\na,1,2\nb,,\nc,,\n", "g: <a> <b> <c>; x: 1 ? ?; y: 2 ? ?"},
        {"g,x\na,1\nb,2\nc,4\nd,7\n", "g: <a> <b> <c> <d>; x: 1 2 4 7"},
        {"g,x\na,1\nb,2\nTotal Wine,4\nd,7\n", "g: <a> <b> <Total Wine> <d>; x: 1 2 4 7"},
        {"g,x\na,1\nb,2\nAll day,3\nd,7\n", "g: <a> <b> <All day> <d>; x: 1 2 3 7"},
        {"x\n1,5\n2,25\n", "x: 1.5 2.25"},
        {"x,g\n\nNA,a\n1,b\n", "x: ? 1; g: <a> <b>"},
        {"x,y\n", "x: ; y: "},
        {",x\n0,5\n1,6\n", "column1: 0 1; x: 5 6"},
        {"zip,x\n12345,0\n08123,0.5\n", "zip: <12345> <08123>; x: 0 0.5"},
        {"zip\n=\"007\"\nA1\n12\n", "zip: <007> <A1> <12>"},
        {"a long first name,x\n1,2\n08,3\n123456789012345,45678\n",
         "a long first name: <1> <08> <123456789012345>; x: 2 3 45678"},
        {"x\n007\n1.5\n-Inf\n", "x: 7 1.5 -inf"},
        {"id,x\n1.0,NA\nNA,1\n", "id: <1.0> <NA>; x: ? 1", {.text = "ID"}},
        {"1,2\n3,4\n", "column1: 1 3; column2: 2 4", {.header = VR_NO}},
        {"1,2\n3,4\n", "1: 3; 2: 4", {.header = VR_YES}},
        {"Title\nland,2020,2021\nFR,1,2\n", "land: <FR>; 2020: 1; 2021: 2"},
        {"a;b\n$1,234;12%\n($5.50);0.5 %\n", "a: 1234 -5.5; b: 12 0.5"},
        {"a;b\n1.234,5 €;1'000\n2 €;1\u00A0000\n", "a: 1234.5 2; b: 1000 1000"},
        {"a;b\n1,234;5\n", "a: 1234; b: 5", {.decimal = VR_DECIMAL_POINT}},
        {"a;b\n1,234;5\n", "a: 1.234; b: 5", {.decimal = VR_DECIMAL_COMMA}},
        {"d\n2024-04-03\n3 Apr 2024\nApril 3rd, 2024\n03APR2024\n2024/4/3\nWed, 3-Apr-2024\n",
         "d: 2024-04-03 2024-04-03 2024-04-03 2024-04-03 2024-04-03 2024-04-03"},
        {"a,b,c\n03/04/2024,03/04/2024,03.04.2024\n13/04/2024,04/13/2024,NA\n",
         "a: 2024-04-03 2024-04-13; b: 2024-03-04 2024-04-13; c: 2024-04-03 ?"},
        {"d\n3/4/52\n3/4/49\n",
         "d: 1952-03-04 2049-03-04",
         {.date_order = VR_MONTH_FIRST, .first_year = 1950}},
        {"t,at\n12:05 AM,2024-04-03\n2:05:30 pm,2024-04-03T01:00+02:00\n",
         "t: 00:05:00 14:05:30; at: 2024-04-03T00:00:00 2024-04-02T23:00:00"},
        {"v\n1.2.10\nMay\n", "v: <1.2.10> <May>"},
    };
    assert_examples(examples, VRI_COUNT_OF(examples), true);
}

TEST(faults_and_ambiguities_name_their_line_and_remedy)
{
    const example examples[] = {
        {"a,b\n1,2\n3,4\n5,6,7\n8,9\n", "refused: line 4 has 3 cells"},
        {"a,b,c\r1,2,3\r4,5\r", "refused: line 3 has 2 cells"},
        {"a,b\n1,2\n3,\"x\n", "refused: line 3 has a quote"},
        {"a,b\n1,\xE9\n", "line 2 is not UTF-8 text; name the file's encoding"},
        {"a\n\xE9\n", "byte 3 is not ascii text", {.encoding = "ascii"}},
        {"a\n1\n", "'klingon' is not known", {.encoding = "klingon"}},
        {"a\n1\n", "'sheet' does not apply", {.sheet = "1"}},
        {"a\n1\n", "no variable 'b'", {.missing_codes = "b=9"}},
        {" \n", "the file is empty"},
        {"1,2\n3,4\n", "say header=no"},
        {"5.1,3,setosa\n4.9,3,setosa\n", "say header=no"},
        {"a,b\nkg,m\n1,2\n", "line 2 has words where data are expected"},
        {"a\nkg\n1\n2\n", "line 2 has 'kg'; correct that cell, or say units_row=yes"},
        {"g,x\na,1\nb,2\nTotal:,3\n", "line 4 looks like a row of totals"},
        {"g,x\na,1\nb,2\nc,4\n,7\n", "line 5 looks like a row of totals"},
        {"g,x\na,1\nb,2\nTotal,3\nby us,\n", "line 4 looks like a total of other rows"},
        {"g,x\na,1\nb,2\nc,5\nAll,8\n", "line 5 looks like a row of totals"},
        {"g,x,y\na,1,1\nb,2,1\nc,5,1\nYhteensä,8,3\n", "line 5 looks like a row of totals"},
        {"g,x\na,33.3\nb,33.3\nc,33.3\nTotal,100\n", "line 5 looks like a row of totals"},
        {"g,x\na,1\nb,2\nc,6\nMean,3\nSD,2.6\n", "line 5 looks like a total of other rows"},
        {"g,x\na,1\nb,2\nc,5\nMean,2.67\n", "line 5 looks like a row of totals"},
        {"g,x\na,1\nb,2\nTotal,3\nMean,1.5\n", "line 4 looks like", {.totals_row = VR_YES}},
        {"g,x,y\na,1,2\nb,3,4\nc,5,6\nSome,,\n,,words\n", "say skip_end= if the last rows"},
        {"id\n-7700000000000000001\n", "more digits than a number keeps"},
        {"id\n+7700000000000000001\n", "more digits than a number keeps"},
        {"id\n8944500102198304826001\n8944500102198304826002\n", "as a number is the same as"},
        {"well\n1E2\n2E2\n10E1\n", "line 4 has '10E1', which as a number is the same as '1E2'"},
        {"well\n0E1\n0E2\n", "line 3 has '0E2', which as a number is the same as '0E1'"},
        {"id,own,,age\n,Bike,Car,Response\n1,Bike,,30\n2,,Car,41\n", "say header_rows=2"},
        {"id,a,b\n,Response,Response\n1,x,y\n2,y,x\n", "say header_rows=2"},
        {"t,Q1\nTime,Age?\n{t},{q}\n2024-03-01,30\n2024-03-02,20\n", "say header_rows=3"},
        {"a\n1\n", "header_rows is 3, but there are only 2 rows", {.header_rows = 3}},
        {"a\n1\n", "header=no", {.header = VR_NO, .header_rows = 2}},
        {"g,x\na,1\nb,2\nNorth Total,3\nc,5\n", "line 4 looks like a total of other rows"},
        {"g,x\nTotal,8\na,1\nb,2\nc,5\n", "line 2 looks like a total of other rows"},
        {"g,x,y\na,1,2\nb,3,4\nc,5,6\nd,,refused\n", "line 5 has 'refused'"},
        {"a;b\n1,234;5\n", "line 2 has '1,234', whose mark could be for decimals or thousands"},
        {"a;b\n7;5\n1.234;5\n", "line 3 has '1.234', whose mark"},
        {"a;b\n1.5;5\n2.5;5\n3,5;5\n", "line 4 has '3,5', with the other decimal mark"},
        {"d\n01/01/2024\n03/04/2024\n", "line 3 has '03/04/2024', which could have the day or"},
        {"d\n13/01/2024\n14/01/2024\n01/15/2024\n", "line 4 has '01/15/2024', with day and month"},
        {"d\n2023-02-27\n2023-02-28\n2023-02-29\n", "line 4 has '2023-02-29'"},
        {"d\n13/01/52\n", "first_year="},
        {"x\n5%\n0.05\n", "line 3 has '0.05', which is not in the unit"},
        {"id\n9007199254740993\n", "more digits than a number keeps"},
        {"x,y,x\n1,2,3\n", "columns 1 and 3 are both named 'x'"},
        {"x\n0\n1\n?\n1\nyes\n0\n", "line 4 has '?'"},
        {"\xD0\xCF\x11\xE0", "save it as .xlsx"},
    };
    assert_examples(examples, VRI_COUNT_OF(examples), false);
    assert_contains(outcome((vri_span){"\xFF\xFEx\0", 4}, (vr_read_options){0}), "encoding=utf-16");
    assert_refused(attempt("lm", csv("x,y\n1,1\n2,5\nten,2\n4,4\n5,1\n"), "y ~ x"), VR_ERROR_DATA,
                   "line 4 has 'ten'");
}

TEST(missing_codes_are_declared_where_they_apply)
{
    const char *text = "age,id,g\n999,999,none\n30,-1,a\nrefused,2,b\n";
    vr_dataset *data;
    assert_ok(vr_dataset_read_bytes(ctx, text, strlen(text),
                                    READING(.missing_codes = "age=999, -1,refused,none"), &data));
    assert_ok(vri_dataset_defer(ctx, data));
    assert_string_equal(contents(data), "age: 999 30 ?; id: 999 -1 2; g: <none> <a> <b>");
    const double codes[] = {999, -1, 0};
    for (size_t j = 0; j < 3; j++)
        require(data->columns[j]->missing_count == 1 && data->columns[j]->missing->low == codes[j]);
}

TEST(a_series_asks_about_empty_rows_between_its_rows)
{
    assert_ok(vri_require_unbroken_rows(ctx, csv("x,y\n,\n1,2\n\n3,4\n,\nSource: us,\n")));
    assert_refused(vri_require_unbroken_rows(ctx, csv("x,y\n,\n1,2\n,\n3,4\n")), VR_ERROR_DATA,
                   "line 4 of the file is an empty row; say empty_rows=yes");
    const vr_dataset *data = csv("x,y\n1,2\n2,1\n,\n3,4\n5,3\n6,8\n7,7\n");
    assert_refused(attempt("trend", data, "y"), VR_ERROR_DATA, "empty_rows=yes");
    assert_refused(attempt("convert", data, NULL, "compute=d = diff(y)"), VR_ERROR_DATA,
                   "empty_rows=yes");
    require(run("trend", data, "y", "time=x") && run("lm", data, "y ~ x"));
}

TEST(limits_are_refused)
{
    const size_t size = VRI_MAX_CELL_BYTES + 8;
    char *text = memset(VRI_SCRATCH(ctx, char, size), 'x', size);
    memcpy(text, (char[]){'a', '\n', '"'}, 3);
    text[size - 1] = '"';
    assert_contains(
        outcome((vri_span){text, size}, (vr_read_options){.separator = VR_SEPARATOR_COMMA}),
        "line 2 has a cell of more than");
    memset(text, ',', VRI_MAX_VARIABLES);
    assert_contains(outcome((vri_span){text, VRI_MAX_VARIABLES + 1},
                            (vr_read_options){.separator = VR_SEPARATOR_COMMA}),
                    "the limit is 1000000");
}

/* Quoted line ends fall on chunk borders, and the last column turns to text at the very end. */
TEST(threads_agree_across_chunks)
{
    enum { ROWS = 60000 };
    char *text = VRI_SCRATCH(ctx, char, 64 * ROWS);

    char *at = text + sprintf(text, "i,note,late\n");
    for (int i = 0; i < ROWS; i++)
        at += sprintf(at, "%d,\"a\n1,\"\"b\"\",\n\n%d\",%s\n", i, i % 7, i == ROWS - 1 ? "z" : "1");

    for (ctx->threads = 1; ctx->threads < 4; ctx->threads += 2) {
        const vr_dataset *data = csv(text);
        require(vr_dataset_rows(data) == ROWS);
        for (size_t i = 0; i < ROWS; i++)
            require(vr_dataset_numbers(data, 0)[i] == (double)i);
        assert_string_equal(vr_dataset_text(data, 1, 50000), "a\n1,\"b\",\n\n6");
        assert_string_equal(vr_dataset_text(data, 2, 3), "1");
    }
}

static char *put_random_digits(vri_random *random, char *at, uint64_t count)
{
    for (uint64_t k = 0; k < count; k++)
        *at++ = (char)('0' + vri_random_below(random, 10));
    return at;
}

/* Up to 17 digits, with a point anywhere or nowhere. An integer has no leading zero and at most 15
 * digits, or it could be a code. */
static char *put_random_number(vri_random *random, char *at)
{
    const uint64_t digits = 1 + vri_random_below(random, 17);
    const uint64_t whole_digits = vri_random_below(random, digits + 1);
    const bool is_integer = whole_digits == digits && digits <= 15 && vri_random_below(random, 2);

    if (vri_random_below(random, 2))
        *at++ = '-';

    char *first_digit = at;
    at = put_random_digits(random, at, whole_digits);
    if (whole_digits > 1 && *first_digit == '0')
        *first_digit = '1';
    if (!is_integer)
        *at++ = '.';
    at = put_random_digits(random, at, digits - whole_digits);

    if (!vri_random_below(random, 10))
        at += sprintf(at, "e-7");
    return at;
}

TEST(numbers_of_every_length_equal_strtod)
{
    enum { CELLS = 30000, ROOM = 24 * CELLS };
    vri_random random = vri_random_seeded(3);
    char *text = VRI_SCRATCH(ctx, char, ROOM);
    double *wanted = doubles(CELLS);

    char *at = text + sprintf(text, "a,b,c\n");
    for (size_t i = 0; i < CELLS; i++) {
        const char *number = at;
        at = put_random_number(&random, at);
        wanted[i] = strtod(number, NULL);
        *at++ = i % 3 == 2 ? '\n' : ',';
    }

    const vr_dataset *data = csv(text);
    for (size_t i = 0; i < CELLS; i++)
        assert_memory_equal(&vr_dataset_numbers(data, i % 3)[i / 3], &wanted[i], sizeof *wanted);
}

/* Whatever is made of a jumble, it is the same with CR LF as with LF. */
TEST(line_ends_change_nothing_in_random_files)
{
    static const char *const pieces[] = {",",   ",",     ";", "\n", "\n", "\n",    "1",
                                         "2.5", "07",    "x", " ",  "NA", "Total", "3/4/2024",
                                         "$",   "\"a\"", "#", "-",  ":30"};
    vri_random random = vri_random_seeded(1);
    for (int trial = 0; trial < 3000; trial++) {
        const vri_mark mark = vri_scratch_mark(ctx);
        const char *lf = "";
        const char *crlf = "";
        for (uint64_t left = vri_random_below(&random, 24); left; left--) {
            const char *piece = pieces[vri_random_below(&random, VRI_COUNT_OF(pieces))];
            lf = printed("%s%s", lf, piece);
            crlf = printed("%s%s", crlf, *piece == '\n' ? "\r\n" : piece);
        }

        const vr_read_options options = {.header = trial % 3};
        assert_string_equal(outcome(vri_span_of(lf), options), outcome(vri_span_of(crlf), options));
        vri_scratch_release(ctx, mark);
    }
}

TEST(reading_survives_faults)
{
    const char *path = temporary("new.csv");
    FILE *out = fopen(path, "w");
    require(out &&
            fputs("Title\n,x,d,w,w\n,$1,2024-01-02,1,a\n,$2,NA,2,b\n,$3,NA,?,c\n", out) >= 0 &&
            !fclose(out));
    assert_survives_faults("lm", csv("x,y\n1,1\n2,5\n4,4\n"), "y ~ x", printed("newdata=%s", path));
}

/* Such as "name": "two\nlines". */
static const char *json_member(const char *name, const char *text)
{
    const char *member = printed("\"%s\": \"", name);

    for (const char *c = text ? text : ""; *c; c++) {
        if (*c == '\n')
            member = printed("%s\\n", member);
        else if (*c == '\r')
            member = printed("%s\\r", member);
        else
            member = printed("%s%s%c", member, *c == '"' ? "\\" : "", *c);
    }
    return printed("%s\"", member);
}

/* Each cell, spelled as JSON, must come next after its key in the .json file. */
TEST(csv_spectrum_reads_as_its_json)
{
    static const char *const cases[][2] = {{"comma_in_quotes", "zip"},
                                           {"empty", "a,b,c"},
                                           {"empty_crlf", "a,b,c"},
                                           {"escaped_quotes", "a"},
                                           {"json", "key"},
                                           {"newlines", "a,b,c"},
                                           {"newlines_crlf", "a,b,c"},
                                           {"quotes_and_newlines", "a,b"},
                                           {"simple", "a,b,c"},
                                           {"simple_crlf", "a,b,c"},
                                           {"utf8", "a,b,c"}};
    for (size_t i = 0; i < VRI_COUNT_OF(cases); i++) {
        const char *stem = reference(printed("files/csv-spectrum/%s", cases[i][0]));
        const vr_dataset *data = read_with(printed("%s.csv", stem), READING(.text = cases[i][1]));
        vri_span json;
        assert_ok(vri_file_load(ctx, printed("%s.json", stem), &json));

        const char *at = vri_span_copy(ctx, &ctx->scratch, json);
        for (size_t k = 0; k < data->rows * data->count; k++) {
            const size_t j = k % data->count;
            const char *text = vr_dataset_text(data, j, k / data->count);
            const char *pair = json_member(vr_dataset_name(data, j), text);
            assert_contains(at, pair);
            at = strstr(at, pair) + strlen(pair);
        }
        require(!strchr(at, '"'));
    }
}

/* The regression is as published by Edge and Friedberg (1984); the means are R's. */
TEST(teaching_data_read_rightly)
{
    const vr_dataset *ozone = file(reference("data/ozone.csv"));
    const vr_dataset *calc = file(reference("data/calc.csv"));
    require(ozone->rows == 330 && ozone->count == 10 && calc->rows == 80 && calc->count == 8);
    assert_near(mean_of(ozone, "upo3"), 11.775758, 5e-7);
    require(column_named(ozone, "wdsp")->values[91] == 21);
    require(!strchr(contents(calc), '?'));

    const vr_report *r = run(
        "lm", calc,
        "Calc ~ `Calc HS` + `ACT Math` + `Alg Place` + `Alg2 Grade` + `HS Rank` + `Gender Code`");
    const double published[][2] = {{27.94, 12.44}, {7.19, 2.49}, {0.35, 0.43}, {0.83, 0.27},
                                   {3.68, 2.44},   {0.11, 0.12}, {2.63, 2.47}};
    for (size_t i = 0; i < VRI_COUNT_OF(published); i++) {
        const char *term = vr_table_row_label(vr_report_table(r, "coefficients"), i);
        assert_near(cell(r, "coefficients", term, "estimate"), published[i][0], 0.005);
        assert_near(cell(r, "coefficients", term, "std_error"), published[i][1], 0.005);
    }
}

TEST(rows_that_begin_with_a_hash_under_the_header_are_data)
{
    const vr_dataset *data = csv("tag,team\n#a,x\n#b,y\nnone,y\n2,x\n");
    assert_int_equal(vr_dataset_rows(data), 4);
    assert_string_equal(vr_dataset_name(data, 0), "tag");
}

TEST(comments_are_titles_though_the_first_row_begins_with_a_hash)
{
    const vr_dataset *data = csv("# by,us\n# on Monday\nid,x\n#1,1\n#2,2\nb,3\n");
    assert_int_equal(vr_dataset_rows(data), 3);
    assert_string_equal(vr_dataset_name(data, 0), "id");
}

TEST(a_dated_title_over_a_comment_is_not_the_header)
{
    const vr_dataset *data = csv("Title, 2020\n# note, here\nid,x\na,1\nb,2\n");
    assert_int_equal(vr_dataset_rows(data), 2);
    assert_string_equal(vr_dataset_name(data, 0), "id");
}

RUN_TESTS(CASE(a_dated_title_over_a_comment_is_not_the_header),
          CASE(comments_are_titles_though_the_first_row_begins_with_a_hash),
          CASE(rows_that_begin_with_a_hash_under_the_header_are_data),
          CASE(spaces_separate_cells_only_where_they_can_mean_nothing_else),
          CASE(files_as_people_save_them_give_the_same_data),
          CASE(a_lower_triangle_needs_no_empty_cells), CASE(columns_get_their_types),
          CASE(faults_and_ambiguities_name_their_line_and_remedy),
          CASE(missing_codes_are_declared_where_they_apply), CASE(limits_are_refused),
          CASE(a_series_asks_about_empty_rows_between_its_rows),
          CASE(numbers_of_every_length_equal_strtod), CASE(threads_agree_across_chunks),
          CASE(line_ends_change_nothing_in_random_files), CASE(reading_survives_faults),
          CASE(csv_spectrum_reads_as_its_json), CASE(teaching_data_read_rightly))
