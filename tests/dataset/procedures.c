#include <unistd.h>

#include "cells.h"

static vr_dataset *people(void)
{
    vr_dataset *data = csv("id,age,town\n1,30,Ely\n2,999,Rye\n3,50,\n4,70,Ely\n");
    assert_ok(vr_dataset_add_missing_range(ctx, data, "age", 900, INFINITY));
    assert_ok(vr_dataset_label_number(ctx, data, "age", 999, "refused"));
    return data;
}

TEST(info_shows_the_dictionary)
{
    vr_dataset *data = people();
    vr_report *report;
    assert_ok(vr_info(ctx, data, "age + town", &report));
    require(cell(report, "size", NULL, "rows") == 4 && cell(report, "variables", "age", "n") == 3);
    require(cell(report, "variables", "town", "missing") == 1 && !has_note(report, "doubt"));
    assert_contains(rendered(report, VR_FORMAT_TEXT), "900..hi");
    assert_contains(rendered(report, VR_FORMAT_TEXT), "refused");
    vr_report_free(report);
    data->columns[2]->read_problem = "line 3 is odd";
    require(has_note(run("info", data, NULL), "doubt"));
    assert_survives_faults("info", data, ". - id");
}

TEST(convert_changes_a_copy_in_order)
{
    const vr_dataset *data = people();
    const vr_report *r =
        run("convert", data, ". - town", "compute=`a b` = pmax(age, 40); c = `a b` == 40;",
            "recode=old = AGE: lo..49 = 0, else = 1; id: 4 = 40", "standardize=Age",
            "filter=old == 1", "sort=-id");
    const char *const names[] = {"id", "age", "a b", "c", "old"};
    const double first_row[] = {40, 1, 70, 0, 1};
    for (size_t j = 0; j < VRI_COUNT_OF(names); j++)
        assert_near(cell(r, "data", "1", names[j]), first_row[j], 0);
    require(cell(r, "data", "2", "id") == 3 && !vr_table_row_label(vr_report_table(r, "data"), 2));
    assert_cells(data, "age", "30|refused|50|70");
    assert_refused(attempt("convert", data, NULL, "compute=age + 1"), VR_ERROR_FORMULA, "name = ");
    assert_refused(attempt("convert", data, NULL, "recode=age"), VR_ERROR_FORMULA, "'recode'");
    assert_refused(attempt("convert", data, "age ~ id"), VR_ERROR_FORMULA, "lists variables");
    assert_refused(attempt("convert", data, NULL, "filter= "), VR_ERROR_ARGUMENT, "filter");
    assert_survives_faults("convert", data, "z + t", "compute=y = age + 1; w = id",
                           "recode=t = town: 'Ely' = 'E'", "standardize=z = y", "filter=id > 1",
                           "sort=-town");
}

/* By hand: the first row's items are 1, 4 and 5, and reversing the first makes them 5, 4 and 5. */
TEST(convert_takes_its_steps_in_the_order_typed)
{
    const vr_dataset *data = csv("q1,q2,q3\n1,4,5\n5,2,1\n2,4,5\n");
    const char *reverse = "recode=q1: 1=5, 2=4, 4=2, 5=1";
    const char *score = "compute=total = q1 + q2 + q3";

    require(cell(run("convert", data, NULL, reverse, score), "data", "1", "total") == 14);
    require(cell(run("convert", data, NULL, score, reverse), "data", "1", "total") == 10);
    assert_refused(attempt("convert", data, NULL, "filter=total > 9", score), VR_ERROR_FORMULA,
                   "step 1 of 2");
}

/* By hand: the filters leave 2, 3 and 4, whose z-scores are -1, 0 and 1. */
TEST(each_step_of_convert_may_repeat)
{
    const vr_dataset *data = csv("x\n1\n2\n3\n4\n5\n");
    const vr_report *r =
        run("convert", data, NULL, "filter=x > 1", "rename=y = x", "Filter=y < 5",
            "standardize=z = y", "compute=z = z + 1", "compute=z = z * 10", "sort=y", "sort=-y");

    require(vr_table_rows(vr_report_table(r, "data")) == 3);
    require(cell(r, "data", "1", "z") == 20);
    require(cell(r, "data", "3", "z") == 0);
    assert_contains(rendered(r, VR_FORMAT_TEXT), "left out by the filter: 2 of 5");
    assert_refused(attempt("convert", data, NULL, "value_labels", "value-labels"),
                   VR_ERROR_ARGUMENT, "twice");
}

TEST(a_typed_convert_takes_its_steps_in_the_order_of_the_fields)
{
    const vr_convert_options *options = VR_OPTIONS(vr_convert_options, .recode = "x: 1 = 5",
                                                   .compute = "y = 2 * x", .filter = "y < 3");
    vr_report *report;
    assert_ok(vr_convert(ctx, csv("x\n1\n2\n"), NULL, options, &report));

    require(cell(report, "data", NULL, "x") == 5);
    require(cell(report, "data", NULL, "y") == 2);
    vr_report_free(report);
}

TEST(convert_renames_first)
{
    vr_dataset *data = csv("Weight (kg),weight_KG,2024,by,%,Größe °C,"
                           "How satisfied are you with the größe?\n1,2,3,4,5,6,7\n");
    const vr_report *r =
        run("convert", data, NULL, "rename=w = `Weight (kg)`, c = Größe °C", "compute=z = w + c");
    require(cell(r, "data", "1", "z") == 7);
    assert_refused(attempt("convert", data, NULL, "rename=by"), VR_ERROR_FORMULA, "new = old");
    assert_survives_faults("convert", data, NULL, "rename=auto");
    assert_ok(vr_dataset_tidy_names(ctx, data));
    const char *const names[] = {"Weight_kg_1",
                                 "weight_KG",
                                 "v2024",
                                 "v_by",
                                 "v",
                                 "Größe_C",
                                 "How_satisfied_are_you_with_the_g"};
    for (size_t j = 0; j < VRI_COUNT_OF(names); j++)
        assert_string_equal(vr_dataset_name(data, j), names[j]);
    assert_string_equal(data->columns[0]->label, "Weight (kg)");
    require(!data->columns[1]->label);
}

TEST(convert_writes_only_what_was_read_without_doubt)
{
    char folder[] = "/tmp/variate-XXXXXX";
    char path[64];
    require(mkdtemp(folder));
    vri_format(path, sizeof path, "%s/out.csv", folder);
    vr_dataset *data = people();
    vr_report *report;
    const vr_convert_options *options =
        VR_OPTIONS(vr_convert_options, .output = path, .sort = "-id");
    data->columns[2]->read_problem = "line 3 is odd";
    assert_refused(vr_convert(ctx, data, NULL, options, &report), VR_ERROR_DATA, "line 3");
    require(access(path, F_OK) != 0);
    assert_ok(vr_convert(ctx, data, "id + age", options, &report));
    vr_report_free(report);
    assert_cells(file(path), "age", "70|50||30");
    require(unlink(path) == 0 && rmdir(folder) == 0);
}

RUN_TESTS(CASE(info_shows_the_dictionary), CASE(convert_renames_first),
          CASE(convert_takes_its_steps_in_the_order_typed), CASE(each_step_of_convert_may_repeat),
          CASE(a_typed_convert_takes_its_steps_in_the_order_of_the_fields),
          CASE(convert_changes_a_copy_in_order),
          CASE(convert_writes_only_what_was_read_without_doubt))
