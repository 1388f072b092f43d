/* No row is lost in silence, and reports say how their data were read. What each small file holds
 * can be seen from its text. */
#include "files.h"
#include "report/report.h"

static vr_dataset *read_text(const char *text, const vr_read_options *options)
{
    vr_dataset *data;
    assert_ok(vr_dataset_read_bytes(ctx, text, strlen(text), options, &data));
    assert_ok(vri_dataset_defer(ctx, data));
    return data;
}

static const char *said(const vr_report *report)
{
    return rendered(report, VR_FORMAT_JSON);
}

TEST(a_row_with_cells_in_the_columns_is_data)
{
    const char *const files[] = {
        "id,status,score,age\n1,done,12,30\n2,done,15,41\n,dropped,refused,\n,dropped,refused,\n",
        "id,rating,price\n1,good,20\n2,poor,11\n3,good,24\n4,average,15\n",
        "id,kind,price\n1,part,20\n2,part,11\n3,none,24\n4,total,15\n",
        "a,b\n1,2\n2,1\n3,3\n6,6\n",
        "g,x\na,1\nb,2\nc,4\n,8\n",
        "g,x\na,1\nb,2\nc,4\nd,\n",
        "g,x,y\na,1,2\nb,2,3\nc,4,5\n\n,,late\n",
        "g,x\na,1\nb,2\nc,4\nNote: odd,9\n",
        "g,h\na,u\nb,v\nc,w\n\nd,\n",
    };

    for (size_t i = 0; i < VRI_COUNT_OF(files); i++)
        if (csv(files[i])->rows != 4)
            fail_at(__FILE__, __LINE__, "a row was lost from:\n%s", files[i]);
}

static void assert_unreadable(const char *text, const char *message)
{
    vr_dataset *data;
    assert_refused(vr_dataset_read_bytes(ctx, text, strlen(text), NULL, &data), VR_ERROR_FILE,
                   message);
}

TEST(a_header_that_names_too_few_columns_is_no_title)
{
    assert_unreadable("a,b\nx,1,2\ny,3,4\nz,5,7\n", "name every column");
    assert_unreadable("a\tb\nx\tp\tq\ny\tr\ts\nz\tt\tu\n", "skip=1 if the names are on line 2");
    assert_unreadable("from,to\nx,2001,2005\ny,2003,2009\nz,1999,2000\n", "name every column");
    assert_unreadable("Staff\na,b\nx,p,q\ny,r,s\nz,t,u\nw,v,v\n", "line 3 has 3 cells");

    const char *const titles[] = {"Staff, in March\n", "Owner:,Ann\n", "Owner,Ann\n\n"};
    for (size_t i = 0; i < VRI_COUNT_OF(titles); i++)
        assert_string_equal(contents(csv(printed("%sa,b,c\nx,p,q\ny,r,s\n", titles[i]))),
                            "a: <x> <y>; b: <p> <r>; c: <q> <s>");
}

TEST(a_repeated_header_stops_the_read)
{
    const char *const files[] = {
        "a,b\nx,y\nz,w\na,b\nq,r\n",
        "g,x\nu,1\nv,2\ng,x\nw,4\n",
        "land,2020,2021\nu,1,2\nv,5,3\nland,2020,2021\nw,4,9\n",
        ",a,a\n1,x,y\n2,z,w\n,a,a\n1,q,r\n",
        "\"a\",\"b\"\nx,y\nz,w\n\xEF\xBB\xBF\"a\",\"b\"\nq,r\n",
    };
    for (size_t i = 0; i < VRI_COUNT_OF(files); i++)
        assert_unreadable(files[i], "line 4 repeats the header");

    assert_int_equal(read_text(files[0], READING(.header_rows = 1))->rows, 4);
    assert_int_equal(csv("a,b\nx,y\na,w\nz,b\n")->rows, 3);
    assert_int_equal(csv("word\nthe\nword\n")->rows, 2);
}

TEST(a_second_table_stops_the_read)
{
    const char *text = "a,b\nx,y\nz,w\n\nname,n\nq,6\nr,8\nt,9\n";
    assert_unreadable(text, "line 5 looks like the header of another table; say skip=4");
    assert_unreadable("g,x\nu,1\nv,2\n,\nh,y\nq,6\nr,8\n", "line 5 looks like the header");

    assert_string_equal(contents(read_text(text, READING(.skip = 4))),
                        "name: <q> <r> <t>; n: 6 8 9");
    assert_string_equal(contents(read_text(text, READING(.skip_end = 4))),
                        "a: <x> <z>; b: <y> <w>");
    assert_int_equal(read_text(text, READING(.empty_rows = VR_NO))->rows, 6);
    assert_int_equal(csv("a,b\nx,y\nz,w\n\nq,r\ns,t\n")->rows, 4);
}

TEST(the_advice_on_a_loggers_header_reads_it)
{
    const char *text = "TOA5,Hill,CR1000,OS\nday,n,T,RH\nTS,RN,degC,%\n,,Avg,Smp\n"
                       "2024-01-01,0,1.5,80\n2024-01-02,1,1.6,81\n";
    assert_unreadable(text, "skip=1 with header_rows=3");

    const vr_dataset *data = read_text(text, READING(.skip = 1, .header_rows = 3));
    assert_string_equal(first_values(data, "RH", SIZE_MAX), "80 81");
}

/* The files are laid out as R 4.2's write.table() writes them. */
TEST(tables_that_r_writes_with_spaces_are_read_or_refused)
{
    const vr_dataset *numbered = csv("g h\n1 a u\n2 b v\n3 c u\n");
    assert_string_equal(contents(numbered), "column1: 1 2 3; g: <a> <b> <c>; h: <u> <v> <u>");
    assert_contains(said(run("info", numbered, NULL)), "The header is one name short");
    assert_unreadable("g,x\n1,5,3\n2,4,1\n3,7,2\n", "name every column");

    assert_string_equal(contents(csv("\"h\" \"w\"\n58 115\n59 117\n")), "h: 58 59; w: 115 117");
    assert_unreadable("\"id\" \"at\"\n\"a\" 2017-01-01 00:00:42\n\"b\" 2017-01-01 00:03:07\n",
                      "line 2 has 3 cells");

    const char *words = "a b c\nd e f\ng h i\nj k l\nm n o\np q r\ns t u\nv w x\n";
    assert_int_equal(csv(printed("one two three\n%s", words))->count, 3);
    assert_int_equal(csv(printed("answer\n%s%s", words, words))->count, 1);
    assert_unreadable(printed("one two\n%s", words), "line 2 has 3 cells");
    assert_int_equal(csv(printed("one two three\n%sy z\n", words))->count, 1);
}

TEST(a_header_of_several_names_and_years_is_found_under_titles)
{
    const char *text = "\"Data Source\",\"Indicators\",\n\n\"Updated\",\"2024-01-01\",\n\n"
                       "\"Country\",\"Code\",\"1960\",\"1961\",\n"
                       "\"Chad\",\"TCD\",\"\",\"3\",\n\"Peru\",\"PER\",\"4\",\"2.5\",\n";
    assert_string_equal(contents(csv(text)),
                        "Country: <Chad> <Peru>; Code: <TCD> <PER>; 1960: ? 4; 1961: 3 2.5");
}

TEST(notes_may_have_the_commas_of_a_sentence)
{
    const char *table = "g,x,y\na,1,2\nb,5,3\n";
    const char *const notes[] = {"\nSource: us\n1. Provisional, March 2020\n",
                                 "\nRounded, so one, two, or three may not add up\n",
                                 "Note: rounded, and may not sum, to totals\n"};
    for (size_t i = 0; i < VRI_COUNT_OF(notes); i++)
        assert_string_equal(contents(csv(printed("%s%s", table, notes[i]))),
                            "g: <a> <b>; x: 1 5; y: 2 3");

    assert_unreadable(printed("%sc, d\n", table), "line 4 has 2 cells");
    assert_unreadable("g, x, y\na, 1, 2\nb, 5, 3\n\nc, 4\n", "line 5 has 2 cells");
}

TEST(rows_of_survey_labels_are_no_data_though_every_column_is_text)
{
    assert_unreadable("Who,Like\nOpen-Ended Response,Response\nann,yes\nbob,no\n", "header_rows=2");
    assert_unreadable("Q1,Q2\nWho?,Why?\n"
                      "\"{\"\"ImportId\"\":\"\"QID1\"\"}\",\"{\"\"ImportId\"\":\"\"QID2\"\"}\"\n"
                      "ann,yes\nbob,no\n",
                      "header_rows=3");
}

TEST(a_row_for_all_of_something_is_a_total_if_it_is_the_sum)
{
    assert_unreadable("g,x,y\nAll regions,35,38\nN,10,11\nS,20,21\nE,5,6\n", "line 2 looks like");
    assert_unreadable("g,x\nyoung,10\nold,20\nAll ages,30\n", "line 4 looks like");
    assert_int_equal(csv("g,x\nSt Ann,100\nSt Mary,200\nAll Saints,301\n")->rows, 3);
}

TEST(totals_row_leaves_out_one_row)
{
    const char *text = "id,rating,price\n1,good,20\n2,average,24\n3,average,15\nTotal,,59\n";
    const vr_dataset *data = read_text(text, READING(.totals_row = VR_YES));

    assert_string_equal(first_values(data, "price", SIZE_MAX), "20 24 15");
    assert_contains(said(run("describe", data, "price")), "Line 5 was left out as a row of totals");
}

TEST(one_sign_of_totals_gets_a_note)
{
    assert_contains(said(run("describe", csv("g,x\na,1\nb,2\nTotal,9\n"), "x")),
                    "Line 4 was read as data, though it is labelled like a total");
    assert_contains(said(run("describe", csv("g,x\na,1\nb,2\nTotal,4\nSD,1\n"), "x")),
                    "Line 4 was read as data, though it is labelled like a total; say skip_end=");
    assert_contains(said(run("describe", csv("a,b\n1,2\n2,1\n3,3\n6,6\n"), "a")),
                    "Line 5 was read as data, though its numbers are the sums");
}

TEST(rows_of_a_header_give_names_and_labels)
{
    const char *text = "id,Q1,\n,Own,Car\n{\"ImportId\":1},Bike,\n1,2,3\n";
    const vr_dataset *data = read_text(text, READING(.header_rows = 3));

    assert_string_equal(contents(data), "id: 1; Q1: 2; column3: 3");
    assert_null(data->columns[0]->label);
    assert_string_equal(data->columns[1]->label, "Own / Bike");
    assert_string_equal(data->columns[2]->label, "Car");
}

static const char survey[] = "Survey of 2024\n"
                             "site,country,x,y\n"
                             "north,ZA,1,2\nNorth,NA,2,5\nsouth,BW,3,4\nsouth,ZA,4,9\n"
                             "north,BW,5,7\nNorth,ZA,6,8\nsouth,BW,7,7\nnorth,ZA,8,11\n"
                             "\n"
                             "Source: our own\n";

static void assert_names_the_lines(const vr_report *report)
{
    assert_contains(said(report), "Line 1, above the table, was left out.");
    assert_contains(said(report), "Line 12 was left out as notes under the table.");
}

TEST(every_route_to_a_report_names_the_lines)
{
    const vr_dataset *data = csv(survey);
    assert_names_the_lines(run("info", data, NULL));
    assert_names_the_lines(run("convert", data, NULL));
    assert_names_the_lines(run("describe", data, "y"));
    assert_names_the_lines(run("correlate", data, "x + y"));
    assert_names_the_lines(run("lm", data, "y ~ x"));
    assert_names_the_lines(run("describe", data, "y", "by=site"));

    vr_dataset *copy;
    assert_ok(vr_dataset_copy(ctx, data, &copy));
    assert_ok(vri_dataset_defer(ctx, copy));
    assert_names_the_lines(run("describe", copy, "y"));
    assert_contains(said(run("frequencies", copy, "country")), "'NA' was read as missing");
}

TEST(a_model_keeps_the_notes_when_its_data_are_gone_and_when_it_is_saved)
{
    vr_dataset *data;
    vr_lm *lm;
    assert_ok(vr_dataset_read_bytes(ctx, survey, strlen(survey), NULL, &data));
    assert_ok(vr_lm_fit(ctx, data, "y ~ site + country", NULL, &lm));
    vr_dataset_free(data);

    const char *path = temporary("model.variate");
    vr_model *loaded;
    assert_ok(vr_model_save(ctx, VR_MODEL(lm), path));
    assert_ok(vr_model_load(ctx, path, &loaded));

    const vr_model *models[] = {VR_MODEL(lm), loaded};
    for (size_t i = 0; i < VRI_COUNT_OF(models); i++) {
        vr_report *report;
        assert_ok(vr_model_report(ctx, models[i], &report));
        assert_names_the_lines(report);
        assert_contains(said(report), "'north' and 'North'");
        assert_contains(said(report), "In 'country', 'NA' was read as missing");
        vr_report_free(report);
    }

    vr_model_free(loaded);
    vr_lm_free(lm);
}

TEST(notes_on_a_column_come_only_where_it_is_used)
{
    const vr_dataset *data = csv(survey);
    require(has_note(run("anova", data, "y ~ site"), "similar-levels"));
    require(has_note(run("describe", data, "y", "filter=SITE != 'south'"), "similar-levels"));
    require(has_note(run("describe", data, "y", "by=site"), "similar-levels"));
    require(has_note(run("info", data, NULL), "similar-levels"));

    const vr_report *numbers_only = run("lm", data, "y ~ x");
    require(!has_note(numbers_only, "similar-levels") && !strstr(said(numbers_only), "'NA'"));

    const vr_dataset *as_typed = read_text(survey, READING(.text = "country"));
    require(!strstr(said(run("frequencies", as_typed, "country")), "read as missing"));
    assert_survives_faults("lm", data, "y ~ site + country", "filter=x > 0");
}

static bool are_similar(const char *a, const char *b)
{
    vr_dataset *data = empty_dataset();
    assert_ok(vr_dataset_add_text(ctx, data, "g", (const char *[]){a, b}, 2));
    return has_note(run("frequencies", data, "g"), "similar-levels");
}

/* The letters are related as in Unicode's case mappings and canonical decompositions. */
TEST(levels_are_similar_in_case_spaces_and_accents_only)
{
    const char *const similar[][2] = {
        {"north", "NORTH"},   {"north", "north "},       {"New York", "New\u00A0York"},
        {"Zürich", "zurich"}, {"é", "e\u0301"},          {"Łódź", "Lodz"},
        {"Žižkov", "zizkov"}, {"Hà Nội", "Ha Noi"},      {"Москва", "МОСКВА"},
        {"Αθήνα", "ΑΘΗΝΑ"},   {"Timișoara", "Timisoara"}};
    const char *const different[][2] = {{"north", "south"}, {"ab", "ba"},     {"A+", "A-"},
                                        {"1.1", "11"},      {"東京", "京都"}, {"a×b", "a÷b"}};

    for (size_t i = 0; i < VRI_COUNT_OF(similar); i++)
        require(are_similar(similar[i][0], similar[i][1]));
    for (size_t i = 0; i < VRI_COUNT_OF(different); i++)
        require(!are_similar(different[i][0], different[i][1]));
}

/* The property test. A random file is a table with awkward lines above, among and below its rows.
 */

enum { MOST_LINES = 16 };

typedef struct random_file {
    const char *text;
    size_t line_count;
    bool has_value[MOST_LINES + 1]; /* by line, from 1 */
} random_file;

static size_t draw(vri_random *random, size_t count)
{
    return (size_t)vri_random_below(random, count);
}

static const char *awkward_cell(vri_random *random)
{
    static const char *const cells[] = {"",      "",     "",        "",      "1",    "3",
                                        "6",     "2.5",  "refused", "Total", "mean", "Source: us",
                                        "Note:", "# no", "(kg)",    "NA",    "2020", "Response"};
    return cells[draw(random, VRI_COUNT_OF(cells))];
}

typedef enum line_kind { NAMES, ORDINARY, AWKWARD } line_kind;

static void add_line(random_file *file, vri_random *random, line_kind kind, size_t columns)
{
    const bool is_short = kind == AWKWARD && draw(random, 4) == 0;
    const size_t line = ++file->line_count;

    for (size_t j = 0; j < (is_short ? 1 : columns); j++) {
        const char *text = j == 0 ? "a" : printed("%zu", 1 + draw(random, 3));
        if (kind == NAMES)
            text = printed("v%zu", j);
        if (kind == AWKWARD)
            text = awkward_cell(random);

        file->has_value[line] |= *text != 0;
        file->text = printed("%s%s%s", file->text, j ? "," : "", text);
    }
    file->text = printed("%s\n", file->text);
}

static random_file make_file(vri_random *random)
{
    random_file file = {.text = ""};
    const size_t columns = 2 + draw(random, 4);

    for (size_t left = draw(random, 3); left; left--)
        add_line(&file, random, AWKWARD, columns);
    add_line(&file, random, NAMES, columns);
    for (size_t left = 2 + draw(random, 6); left; left--)
        add_line(&file, random, draw(random, 8) ? ORDINARY : AWKWARD, columns);
    for (size_t left = draw(random, 5); left; left--)
        add_line(&file, random, AWKWARD, columns);
    return file;
}

/* The lines with a value among those that a note such as "Lines 3 to 5 were left out" names. */
static size_t lines_left_out_by(const char *note, const random_file *file)
{
    if (strncmp(note, "Line", 4) != 0 || !strstr(note, "left out"))
        return 0;

    char *rest;
    const size_t first = strtoul(strchr(note, ' '), &rest, 10);
    const size_t last = strncmp(rest, " to ", 4) ? first : strtoul(rest + 4, NULL, 10);
    require(first >= 1 && first <= last && last <= file->line_count);

    size_t count = 0;
    for (size_t line = first; line <= last; line++)
        count += file->has_value[line];
    return count;
}

/* False if the file was refused. */
static bool accounts_for_every_line(const random_file *file, const vr_read_options *options)
{
    vr_dataset *data;
    if (vr_dataset_read_bytes(ctx, file->text, strlen(file->text), options, &data) != VR_OK)
        return false;
    assert_ok(vri_dataset_defer(ctx, data));

    size_t with_values = 0;
    for (size_t line = 1; line <= file->line_count; line++)
        with_values += file->has_value[line];

    size_t accounted = data->rows + (options->header_rows ? (size_t)options->header_rows : 1);
    const vr_report *report = run("info", data, NULL);
    for (size_t i = 0; i < report->note_count; i++)
        accounted += lines_left_out_by(report->notes[i].text, file);

    /* A file of one column keeps its empty lines as rows too. */
    const bool may_have_more = data->count == 1;
    if (accounted < with_values || (accounted > with_values && !may_have_more))
        fail_at(__FILE__, __LINE__, "%zu of %zu lines are accounted for in:\n%s%s", accounted,
                with_values, file->text, rendered(report, VR_FORMAT_TEXT));
    return true;
}

TEST(each_line_with_a_value_is_a_row_or_the_header_or_is_named_in_a_note)
{
    enum { FILES = 1500 };
    const vr_read_options choices[] = {{0},
                                       {0},
                                       {.totals_row = VR_YES},
                                       {.totals_row = VR_NO},
                                       {.skip = 1},
                                       {.skip_end = 2},
                                       {.units_row = VR_YES},
                                       {.header_rows = 2}};
    vri_random random = vri_random_seeded(16);
    size_t accepted = 0;

    for (size_t i = 0; i < FILES; i++) {
        const vri_mark mark = vri_scratch_mark(ctx);
        const random_file file = make_file(&random);
        vr_read_options options = choices[i % VRI_COUNT_OF(choices)];
        options.size = sizeof options;

        accepted += accounts_for_every_line(&file, &options);
        vri_scratch_release(ctx, mark);
    }
    require(accepted > FILES / 3); /* refusing everything would pass too */
}

RUN_TESTS(CASE(a_row_with_cells_in_the_columns_is_data), CASE(totals_row_leaves_out_one_row),
          CASE(a_header_that_names_too_few_columns_is_no_title),
          CASE(a_header_of_several_names_and_years_is_found_under_titles),
          CASE(a_repeated_header_stops_the_read), CASE(a_second_table_stops_the_read),
          CASE(the_advice_on_a_loggers_header_reads_it),
          CASE(tables_that_r_writes_with_spaces_are_read_or_refused),
          CASE(notes_may_have_the_commas_of_a_sentence),
          CASE(rows_of_survey_labels_are_no_data_though_every_column_is_text),
          CASE(a_row_for_all_of_something_is_a_total_if_it_is_the_sum),
          CASE(one_sign_of_totals_gets_a_note), CASE(rows_of_a_header_give_names_and_labels),
          CASE(every_route_to_a_report_names_the_lines),
          CASE(a_model_keeps_the_notes_when_its_data_are_gone_and_when_it_is_saved),
          CASE(notes_on_a_column_come_only_where_it_is_used),
          CASE(levels_are_similar_in_case_spaces_and_accents_only),
          CASE(each_line_with_a_value_is_a_row_or_the_header_or_is_named_in_a_note))
