/* What the third-party files hold is as R's haven reads them. */
#include "files.h"

static const char *dictionary(const vri_column *column)
{
    const char *text = "";
    for (size_t i = 0; i < column->label_count; i++)
        text = printed("%s%s=%s ", text, shown(column, column->labels[i].value),
                       column->labels[i].text);
    for (size_t i = 0; i < column->missing_count; i++)
        text = printed("%s[%s %s] ", text, shown(column, column->missing[i].low),
                       shown(column, column->missing[i].high));
    return text;
}

static void assert_round_trip(const vr_dataset *data, const char *path)
{
    assert_ok(vr_dataset_write(ctx, data, path, NULL));
    const vr_dataset *back = file(path);
    require(back->rows == data->rows && back->count == data->count);
    for (size_t j = 0; j < data->count; j++) {
        const vri_column *a = data->columns[j];
        const vri_column *b = back->columns[j];
        assert_string_equal(first_values(data, a->name, 20), first_values(back, a->name, 20));
        assert_string_equal(dictionary(a), dictionary(b));
        assert_string_equal(a->label ? a->label : "", b->label ? b->label : "");
        require(a->level == b->level && a->style == b->style && a->decimals == b->decimals);
    }
}

static void add_random_dictionary(vri_column *column, vri_random *random)
{
    column->label = vri_random_below(random, 2) ? "Größe, in cm" : NULL;
    column->level = (vr_level)vri_random_below(random, 4);
    if (!column->is_text && !column->meaning)
        column->style = (vr_display)vri_random_below(random, 4);
    column->decimals = column->style ? (int)vri_random_below(random, 5) : 0;
    column->labels = VRI_COPY(ctx, &column->pool, (&(vri_label){column->values[0], "первый"}), 1);
    column->label_count = (size_t)vri_random_below(random, 2);
    if (!column->is_text && vri_random_below(random, 2))
        assert_ok(vri_add_missing_range(ctx, column, 100, INFINITY));
    if (vri_random_below(random, 2))
        assert_ok(vri_add_missing_range(ctx, column, column->values[0], column->values[0]));
}

TEST(random_datasets_survive_spss_and_stata)
{
    const char *spss[] = {temporary("data.sav"), temporary("data.zsav")};
    const char *stata = temporary("data.dta");
    vri_random random = vri_random_seeded(7);
    for (uint64_t seed = 0; seed < 60; seed++) {
        const vr_dataset *data = random_dataset(seed);
        assert_round_trip(data, stata);
        for (size_t j = 0; j < data->count; j++)
            add_random_dictionary(data->columns[j], &random);
        assert_round_trip(data, spss[seed % 2]);
    }
}

TEST(a_weighted_file_is_never_analysed_unweighted_unasked)
{
    const char *first = temporary("first.sav");
    const char *path = temporary("second.sav");
    vr_dataset *data = csv("s,y,w,x\nmore than eight bytes,1,1,2\nb,2,3,1\nc,6,4,7\n");
    vr_dataset *plain;
    data->columns[2]->is_weight = true;
    assert_ok(vr_dataset_write(ctx, data, first, NULL));
    run("convert", file(first), NULL, "rename=n = w", "sort=y", printed("output=%s", path));
    data = file(path);
    assert_contains(rendered(run("info", data, NULL), VR_FORMAT_TEXT), "Weighted by: n");
    assert_refused(attempt("lm", data, "y ~ x"), VR_ERROR_DATA, "say frequencies=n");
    assert_refused(attempt("estimate", data, "y"), VR_ERROR_DATA, "say sampling_weights=n");
    assert_refused(vr_dataset_center(ctx, data, "z", "y"), VR_ERROR_DATA, "unweighted");
    assert_refused(vr_dataset_compute(ctx, data, "z", "y - mean(y)"), VR_ERROR_DATA, "unweighted");
    const vr_report *report = run("lm", data, "y ~ 1", "frequencies=n");
    assert_relative(cell(report, "coefficients", NULL, "estimate"), (1 + 2 * 3 + 6 * 4) / 8.,
                    1e-15);

    assert_ok(vr_read_file(ctx, path, (const char *[]){"unweighted=yes", NULL}, &plain));
    assert_ok(vri_dataset_defer(ctx, plain));
    report = run("lm", plain, "y ~ . - s - x");
    assert_relative(cell(report, "coefficients", NULL, "estimate"), 3, 1e-15);
}

TEST(what_a_format_cannot_hold_is_refused)
{
    const char *path = temporary("data.sav");
    const char *const files[][2] = {{"a b\n1\n", "rename=auto"},
                                    {"with\n1\n", "keyword"},
                                    {"x,X\n1,2\n", "letter case"},
                                    {"x\n\"a \"\n", "ends in a space"},
                                    {"x\n1\n2\nten\n", "line 4 has 'ten'"}};
    for (size_t i = 0; i < VRI_COUNT_OF(files); i++)
        assert_refused(vr_dataset_write(ctx, csv(files[i][0]), path, NULL), VR_ERROR_DATA,
                       files[i][1]);
    const vr_dataset *data = csv("x\n1\n2\n");
    vri_column *x = data->columns[0];
    x->labels = (vri_label[]){{1, printed("%121d", 1)}};
    x->label_count = 1;
    assert_refused(vr_dataset_write(ctx, data, path, NULL), VR_ERROR_DATA, "the limit is 120");
    x->label_count = 0;
    for (int code = 2; code < 6; code++)
        assert_ok(vri_add_missing_range(ctx, x, code, code));
    assert_refused(vr_dataset_write(ctx, data, path, NULL), VR_ERROR_DATA, "three missing codes");
    require(access(path, F_OK));

    path = temporary("data.dta");
    assert_refused(vr_dataset_write(ctx, csv("lat,long\n1,2\n"), path, NULL), VR_ERROR_DATA,
                   "rename=auto");
    assert_ok(vr_dataset_write(ctx, data, path, NULL));
    assert_string_equal(contents(file(path)), "x: 1 ?");
}

TEST(a_cut_file_is_refused_and_reading_survives_faults)
{
    const char *path = temporary("data.sav");
    const vr_dataset *data = csv("x,y,g\n1,1,a\n2,5,b\n4,4,a\n");
    data->columns[2]->labels = (vri_label[]){{0, "first"}};
    data->columns[2]->label_count = 1;
    assert_ok(vr_dataset_write(ctx, data, path, NULL));
    assert_survives_faults("lm", data, "y ~ x", printed("newdata=%s", path));
    FILE *whole = fopen(path, "rb");
    require(whole && !fseek(whole, 0, SEEK_END));
    for (long size = ftell(whole) - 8; size > 0; size -= 8) {
        vr_dataset *cut;
        require(!truncate(path, size));
        assert_refused(vr_dataset_read(ctx, path, NULL, &cut), VR_ERROR_FILE, "damaged");
    }
    fclose(whole);
}

TEST(the_sample_table_is_the_same_in_every_format)
{
    const char *const names[] = {"spss/sample.sav",     "spss/sample.zsav",
                                 "spss/sample.por",     "stata/sample.dta",
                                 "sas/sample.sas7bdat", "sas/sample_bincompressed.sas7bdat",
                                 "sas/sample.xpt"};
    for (size_t i = 0; i < VRI_COUNT_OF(names); i++) {
        const vr_dataset *data = file(reference(printed("files/%s", names[i])));
        require(data->rows == 5 && data->count == 7);
        assert_string_equal(first_values(data, "mychar", 5), "<a> <b> <c> <d> <e>");
        const double numbers[] = {1.1, 1.2, -1000.3, -1.4, 1000.3};
        for (size_t row = 0; row < 5; row++)
            assert_relative(column_named(data, "mynum")->values[row], numbers[row], 1e-14);
        assert_string_equal(first_values(data, "mylabl", 5), "1 2 1 2 1");
        assert_string_equal(first_values(data, "myord", 5), "1 2 3 1 1");
        assert_string_equal(dictionary(column_named(data, "mylabl")),
                            i < 4 ? "1=Male 2=Female " : "");
        assert_string_equal(first_values(data, "mydate", 5),
                            "2018-05-06 1880-05-06 1960-01-01 1583-01-01 ?");
        assert_string_equal(first_values(data, "dtime", 1), "2018-05-06T10:10:10");
        assert_string_equal(first_values(data, "mytime", 1), "10:10:10");
        assert_string_equal(dictionary(column_named(data, "myord")),
                            i < 4 ? "1=low 2=medium 3=high " : "");
    }
}

TEST(third_party_files_read_rightly)
{
    static const struct {
        const char *file;
        size_t rows, columns;
        const char *name, *values, *dictionary;
    } facts[] = {
        {"files/spss/sample_missing.sav", 7, 7, "mynum", "1000.3 -1 2500", "[2000 3000] [-1 -1]"},
        {"files/spss/sample_missing.sav", 7, 7, "mylabl", "-1 ?",
         "-1=undetermined 1=Male 2=Female [-1 -1]"},
        {"files/spss/sample_missing.sav", 7, 7, "myord", "", "[-1 -1] [-2 -2] [-3 -3]"},
        {"files/spss/electric.sav", 240, 13, "DAYOFWK", "", "1=SUNDAY"},
        {"files/spss/testdata.sav", 5, 16, "factor_numeric", "", "[-1 0]"},
        {"files/spss/testdata.sav", 5, 16, "factor_n_duplicated", "", "1=A 2=A"},
        {"files/spss/titanic-cp1251.sav", 891, 13, "Name", "<Braund, Mr. Owen Harri", ""},
        {"files/spss/titanic-cp1251.sav", 891, 13, "Age", "<22", ""},
        {"files/spss/titanic-cp1251.sav", 891, 13, "Fare", "<7", ""},
        {"files/spss/employee-ru.sav", 474, 10, "gender", "", "<Ж>=Женский"},
        {"files/spss/employee-ru.sav", 474, 10, "gender", "", "<М>=Мужской"},
        {"files/spss/nes1948.por", 662, 67, "V480002", "1001 ", ""},
        {"files/spss/nes1948.por", 662, 67, "V480003", "", "1=METROPOLITAN AREA"},
        {"files/spss/nes1948.por", 662, 67, "V480005", "", "[9 inf] [0 0]"},
        {"files/stata/types.dta", 2, 8, "vdouble", "3.14 7", ""},
        {"files/stata/types.dta", 2, 8, "vstr", " <Hello, World!>", ""},
        {"files/sas/hadley.sas7bdat", 8, 7, "q3", "?", ""},
        {"data/employee.sav", 474, 10, "gender", "", "<f>=Female"},
        {"data/employee.sav", 474, 10, "jobcat", "", "1=Clerical 2=Custodial 3=Manager [0 0]"},
        {"data/employee.sav", 474, 10, "minority", "", "[9 9]"},
        {"data/employee.sav", 474, 10, "educ", "", "[0 0]"},
        {"data/employee.sav", 474, 10, "salary", "", "[0 0]"},
        {"data/employee.sav", 474, 10, "salbegin", "", "[0 0]"},
        {"data/employee.sav", 474, 10, "jobtime", "", "[0 0]"},
        {"data/employee.sav", 474, 10, "prevexp", "", "0=missing"},
        {"data/cars.sav", 406, 9, "year", "", "[0 0]"},
        {"files/spss/electric.sav", 240, 13, "FAMHXCVR", "<Y>", "<Y>=YES <N>=NO"},
        {"files/spss/testdata.sav", 5, 16, "string_miss", "", "[<a> <a>] [<b> <b>]"},
        {"files/spss/german-cp1252.sav", 1, 6, "spaß", "6", ""},
        {"files/spss/titanic-cp1251.sav", 891, 13, "Survived", "0 1 1", "0=нет 1=да"},
        {"files/spss/employee-ru.sav", 474, 10, "jobcat", "3 1 1", "3=Менеджер"},
        {"files/spss/nes1948.por", 662, 67, "V480010", "", "[8 inf]"},
        {"files/stata/types.dta", 2, 8, "vdate", "1960-01-01 2015-12-01", ""},
        {"files/stata/notes.dta", 5, 4, "outcome", "2 2 4 2 1", ""},
        {"files/stata/tagged-na-double.dta", 8, 1, "x", "1 2 3 4 5 ? ? ?", ""},
        {"files/sas/tagged-na.sas7bdat", 8, 1, "x", "1 2 3 4 5 ? ? ?", ""},
        {"data/employee.sav", 474, 10, "minority", "0", "0=No 1=Yes"},
        {"data/cars.sav", 406, 9, "origin", "1", "1=American 2=European 3=Japanese"},
    };
    for (size_t i = 0; i < VRI_COUNT_OF(facts); i++) {
        const vr_dataset *data = file(reference(facts[i].file));
        require(data->rows == facts[i].rows && data->count == facts[i].columns);
        assert_contains(first_values(data, facts[i].name, 8), facts[i].values);
        assert_contains(dictionary(column_named(data, facts[i].name)), facts[i].dictionary);
        if (strstr(facts[i].file, ".sav"))
            assert_round_trip(data, temporary("copy.sav"));
    }
    const vr_dataset *sas = read_with(reference("files/sas/hadley.sas7bdat"),
                                      READING(.catalog = reference("files/sas/formats.sas7bcat")));
    assert_string_equal(dictionary(column_named(sas, "workshop")), "1=R 2=SAS ");
    assert_string_equal(dictionary(column_named(sas, "gender")), "<f>=Female <m>=Male ");
    assert_string_equal(column_named(sas, "q1")->label, "The instructor was well prepared");
}

TEST(third_party_files_have_their_counts_and_means)
{
    static const struct {
        const char *file, *name;
        size_t missing;      /* of either kind */
        double mean, within; /* unchecked if 0 */
    } facts[] = {
        {"files/spss/electric.sav", "DAYOFWK", 130},
        {"files/spss/electric.sav", "EDUYR", 28},
        {"files/spss/electric.sav", "AGE", 0, 47.8, 0.05},
        {"files/spss/titanic-cp1251.sav", "Survived", 0, 342.0 / 891, 1e-15},
        {"files/spss/nes1948.por", "V480005", 5},
        {"files/spss/nes1948.por", "V480010", 96},
        {"files/sas/hadley.sas7bdat", "q1", 0, 3.25, 0},
        {"files/sas/hadley.sas7bdat", "q3", 1},
        {"data/employee.sav", "bdate", 1},
        {"data/employee.sav", "prevexp", 0},
        {"data/employee.sav", "jobcat", 0, (363 + 2 * 27 + 3 * 84) / 474.0, 1e-15},
        {"data/employee.sav", "salary", 0, 34419.57, 5e-3},
        {"data/employee.sav", "salbegin", 0, 17016.09, 5e-3},
        {"data/employee.sav", "jobtime", 0, 81.1097, 5e-5},
        {"data/cars.sav", "mpg", 8, 23.51457, 5e-6},
        {"data/cars.sav", "engine", 0, 194.0406, 5e-5},
        {"data/cars.sav", "horse", 6, 104.8325, 5e-5},
        {"data/cars.sav", "weight", 0, 2969.562, 5e-4},
        {"data/cars.sav", "accel", 0, 15.49507, 5e-6},
        {"data/cars.sav", "year", 1},
        {"data/cars.sav", "origin", 1},
        {"data/cars.sav", "cylinder", 1},
        {"data/cars.sav", "filter_$", 8},
    };
    for (size_t i = 0; i < VRI_COUNT_OF(facts); i++) {
        const vr_dataset *data = file(reference(facts[i].file));
        size_t j;
        size_t missing = 0;
        assert_ok(vr_dataset_find(ctx, data, facts[i].name, &j));
        for (size_t row = 0; row < data->rows; row++)
            missing += (size_t)vr_dataset_is_missing(data, j, row);
        assert_int_equal(missing, facts[i].missing);
        if (facts[i].mean != 0)
            assert_near(mean_of(data, facts[i].name), facts[i].mean, facts[i].within);
    }
}

TEST(long_text_and_other_alphabets_read_rightly)
{
    const vr_dataset *data = file(reference("files/spss/testdata.sav"));
    const size_t bytes[] = {493, 0, 397, 0, 499};
    size_t j;
    assert_ok(vr_dataset_find(ctx, data, "string_500", &j));
    for (size_t row = 0; row < VRI_COUNT_OF(bytes); row++) {
        const char *text = vr_dataset_text(data, j, row);
        assert_int_equal(text ? strlen(text) : 0, bytes[row]);
    }
    assert_string_equal(contents(file(reference("files/spss/german-cp1252.sav"))),
                        "python: 1; programmieren: 2; macht: 3; überhaupt: 4; völlig: 5; spaß: 6");
    const vr_dataset *russian = file(reference("files/spss/employee-ru.sav"));
    const vr_dataset *english = file(reference("data/employee.sav"));
    for (j = 0; j < english->count; j++)
        if (!english->columns[j]->is_text)
            assert_string_equal(first_values(russian, russian->columns[j]->name, 474),
                                first_values(english, english->columns[j]->name, 474));
    require(isnan(column_named(english, "bdate")->values[433]));
}

TEST(spss_files_equal_their_csv_copies)
{
    assert_same_values(file(reference("data/employee.sav")), file(reference("data/employee.csv")));
    assert_same_values(file(reference("data/cars.sav")), file(reference("data/cars.csv")));
}

RUN_TESTS(CASE(random_datasets_survive_spss_and_stata),
          CASE(a_weighted_file_is_never_analysed_unweighted_unasked),
          CASE(what_a_format_cannot_hold_is_refused),
          CASE(a_cut_file_is_refused_and_reading_survives_faults),
          CASE(the_sample_table_is_the_same_in_every_format), CASE(third_party_files_read_rightly),
          CASE(third_party_files_have_their_counts_and_means),
          CASE(long_text_and_other_alphabets_read_rightly), CASE(spss_files_equal_their_csv_copies))
