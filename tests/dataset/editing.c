#include "cells.h"

TEST(the_dictionary_reads_back_and_analyses_honour_it)
{
    vr_dataset *data = csv("y,g\n1,1\n3,1\n6,2\n8,2\n999,2\n5,9\n");
    assert_ok(vr_dataset_set_label(ctx, data, "y", "Pay"));
    assert_ok(vr_dataset_set_display(ctx, data, "y", VR_DISPLAY_CURRENCY, 2));
    assert_ok(vr_dataset_add_missing_range(ctx, data, "y", 900, INFINITY));
    assert_ok(vr_dataset_add_missing_range(ctx, data, "g", 9, 9));
    assert_ok(vr_dataset_set_level(ctx, data, "g", VR_LEVEL_NOMINAL));
    const vri_label labels[] = {{2, "old"}, {9, "?"}, {1, "control"}, {2, "treated"}, {9, NULL}};
    for (size_t i = 0; i < VRI_COUNT_OF(labels); i++)
        assert_ok(vr_dataset_label_number(ctx, data, "g", labels[i].value, labels[i].text));
    assert_cells(data, "g", "control|control|treated|treated|treated|9");
    assert_cells(data, "y", "$1.00|$3.00|$6.00|$8.00|$999.00|$5.00");

    vr_variable g = {.size = sizeof g};
    vr_code code = {.size = sizeof code};
    assert_ok(vr_dataset_get_variable(ctx, data, 1, &g));
    require(g.value_labels == 2 && g.missing_codes == 1 && g.level == VR_LEVEL_NOMINAL && !g.label);
    assert_ok(vr_dataset_get_value_label(ctx, data, 1, 1, &code));
    require(code.low == 2 && !strcmp(code.label, "treated"));
    assert_ok(vr_dataset_get_missing_code(ctx, data, 0, 0, &code));
    require(code.low == 900 && code.high == INFINITY);

    const vr_report *fit = run("lm", data, "y ~ g"); /* the means are 2 and 7 */
    assert_near(cell(fit, "fit", NULL, "n"), 4, 0);
    assert_near(vr_table_number(vr_report_table(fit, "coefficients"), 0, 0), 2, 1e-14);
    assert_contains(rendered(fit, VR_FORMAT_TEXT), "treated");
    assert_ok(vr_dataset_clear_missing(ctx, data, "y"));
    require(!vr_dataset_is_missing(data, 0, 4) && vr_dataset_is_missing(data, 1, 5));
}

TEST(a_dataset_is_built_from_nothing)
{
    const double lent[] = {1, 2};
    vr_dataset *data = empty_dataset();
    assert_ok(vr_dataset_add_numbers_borrow(ctx, data, "x", lent, 2));
    assert_ok(vr_dataset_add_numbers(ctx, data, "y", lent, 2));
    assert_ok(vr_dataset_add_text(ctx, data, "s", (const char *[]){"a", "b"}, 2));
    assert_ok(vr_dataset_set_number(ctx, data, "x", 0, 5));
    assert_ok(vr_dataset_set_number(ctx, data, "y", 0, NAN));
    require(lent[0] == 1 && !data->columns[1]->complete);
    assert_ok(vr_dataset_add_rows(ctx, data, 1));
    assert_ok(vr_dataset_set_text(ctx, data, "s", 2, "c"));
    assert_ok(vr_dataset_drop(ctx, data, "y"));
    assert_ok(vr_dataset_rename(ctx, data, vr_dataset_name(data, 0), "new x"));
    assert_ok(vr_dataset_append(ctx, data, csv("S\nc\nd\n")));
    assert_ok(vr_dataset_append(ctx, data, data));
    require(vr_dataset_variables(data) == 2);
    assert_cells(data, "new x", "5|2||||5|2|||");
    assert_cells(data, "s", "a|b|c|c|d|a|b|c|c|d");
}

TEST(bad_edits_are_refused)
{
    vr_dataset *data = csv("x,s\n1,a\n");
    vr_dataset *more = csv("x\n1\n");
    assert_refused(vr_dataset_rename(ctx, data, "x", "s"), VR_ERROR_ARGUMENT, "already");
    assert_refused(vr_dataset_set_number(ctx, data, "x", 1, 0), VR_ERROR_ARGUMENT, "no row");
    assert_refused(vr_dataset_set_number(ctx, data, "s", 0, 0), VR_ERROR_ARGUMENT, "holds text");
    assert_refused(vr_dataset_set_text(ctx, data, "s", 0, "\xff"), VR_ERROR_ARGUMENT, "UTF-8");
    assert_refused(vr_dataset_add_missing_range(ctx, data, "x", 2, 1), VR_ERROR_ARGUMENT,
                   "low to high");
    assert_refused(vr_dataset_add_rows(ctx, data, SIZE_MAX), VR_ERROR_LIMIT, "rows");
    assert_refused(vr_dataset_sort(ctx, NULL, "x"), VR_ERROR_ARGUMENT, "NULL");
    assert_refused(vr_dataset_append(ctx, data, csv("s\n1\n")), VR_ERROR_DATA, "another type");
    assert_refused(vr_dataset_append(ctx, data, csv("z\n1\n")), VR_ERROR_FORMULA, "'z'");
    assert_ok(vr_dataset_label_number(ctx, data, "x", 1, "yes"));
    assert_ok(vr_dataset_label_number(ctx, more, "x", 1, "no"));
    assert_refused(vr_dataset_append(ctx, data, more), VR_ERROR_DATA, "dictionaries differ");
    assert_cells(data, "x", "yes");
}

TEST(sorting_is_stable_and_filtering_forgets)
{
    vr_dataset *data = csv("id,s,x\n1,b,1\n2,a,\n3,,5\n4,a,2\n5,b,1\n6,a,3\n");
    assert_ok(vr_dataset_label_text(ctx, data, "s", "a", "first"));
    assert_ok(vr_dataset_sort(ctx, data, "s, -x"));
    assert_cells(data, "id", "6|4|2|1|5|3");
    assert_ok(vr_dataset_sort(ctx, data, "-s"));
    assert_cells(data, "id", "1|5|6|4|2|3");
    assert_ok(vr_dataset_sort(ctx, data, "-id + 2 * x"));
    assert_cells(data, "id", "5|6|4|1|3|2");
    assert_ok(vr_dataset_filter(ctx, data, "x > 1"));
    assert_cells(data, "s", "first|first|");
    require(data->columns[1]->texts.count == 1);
    assert_ok(vr_dataset_filter(ctx, data, "x > 100"));
    assert_ok(vr_dataset_sort(ctx, data, "s"));
    require(vr_dataset_rows(data) == 0);
}

static vr_dataset *aggregated(const vr_dataset *data, const char *by, const char *summaries)
{
    vr_dataset *result;
    assert_ok(vr_dataset_aggregate(ctx, data, by, summaries, &result));
    assert_ok(vri_dataset_defer(ctx, result));
    return result;
}

/* R: with(mtcars, tapply(mpg, list(am, cyl), f)) */
TEST(aggregates_agree_with_r)
{
    const vr_dataset *cars = aggregated(file("examples/data/mtcars.csv"), "cyl, am",
                                        "n = n(), m = mean(mpg), s = sd(mpg), median(mpg)");
    assert_cells(cars, "n", "3|8|4|3|12|2");
    assert_relative(numbers(cars, "m")[1], 28.074999999999999, 1e-15);
    assert_relative(numbers(cars, "s")[4], 2.7743959211462097, 1e-14);
    assert_relative(numbers(cars, "median(mpg)")[2], 18.649999999999999, 1e-15);

    vr_dataset *data = csv("g,x,s\nb,,p\n,1,q\nb,4,r\nb,2,\na,,t\n");
    const vr_dataset *r =
        aggregated(data, "g", "a = first(x), b = last(s), c = sum(x), d = missing(x), e = min(x)");
    assert_cells(r, "g", "a|b|");
    assert_cells(r, "a", "|4|1");
    assert_cells(r, "b", "t|r|q");
    assert_cells(r, "c", "|6|1");
    assert_cells(r, "d", "1|1|0");
    assert_cells(r, "e", "|2|1");
    assert_ok(vr_dataset_filter(ctx, data, "FALSE"));
    assert_cells(aggregated(data, NULL, "n = n(), last(s)"), "n", "0");
    assert_cells(aggregated(data, "g", "n = n()"), "g", "");
}

static void *allocate_until_spent(void *user, size_t bytes)
{
    long *left = user;
    return (*left)-- == 0 ? NULL : malloc(bytes);
}

static void release(__attribute__((unused)) void *user, void *memory)
{
    free(memory);
}

enum { EDITS = 10 };

static vr_status edit(vr_context *c, vr_dataset *data, int which)
{
    switch (which) {
    case 0:
        return vr_dataset_sort(c, data, "-s, x");
    case 1:
        return vr_dataset_filter(c, data, "x > 1");
    case 2:
        return vr_dataset_rename(c, data, "s", "t");
    case 3:
        return vr_dataset_drop(c, data, "x");
    case 4:
        return vr_dataset_append(c, data, data);
    case 5:
        return vr_dataset_recode(c, data, "s", "s", "'a' = 'z'");
    case 6:
        return vr_dataset_add_dummies(c, data, "s");
    case 7:
        return vr_dataset_rank(c, data, "x", "-x", VR_RANK_AVERAGE);
    case 8:
        return vr_dataset_bin(c, data, "b", "x", VR_OPTIONS(vr_bin_options, .bins = 2));
    default:
        return vr_dataset_label_text(c, data, "s", "b", "bee");
    }
}

TEST(an_edit_that_runs_out_of_memory_changes_nothing)
{
    const vr_dataset *original = csv("x,s\n1,a\n2,b\n3,c\n");
    long left = -1;
    vr_context *faulty = vr_context_new(VR_OPTIONS(
        vr_context_options, .allocate = allocate_until_spent, .release = release, .user = &left));
    require(faulty);
    for (int which = 0; which < EDITS; which++) {
        vr_dataset *data;
        long allowed = 0;
        assert_ok(vr_dataset_copy(faulty, original, &data));
        for (left = 0; edit(faulty, data, which) != VR_OK; left = ++allowed) {
            require(left < 0 && data->count == 2 && data->names.count == 2);
            assert_cells(data, "x", "1|2|3");
            assert_cells(data, "s", "a|b|c");
        }
        require(allowed > 0);
        left = -1;
        for (size_t j = 0; j < data->count; j++)
            require(place_of(data, vr_dataset_name(data, j)) == j);
        vr_dataset_free(data);
    }
    vr_context_free(faulty);
}

RUN_TESTS(CASE(the_dictionary_reads_back_and_analyses_honour_it),
          CASE(a_dataset_is_built_from_nothing), CASE(bad_edits_are_refused),
          CASE(sorting_is_stable_and_filtering_forgets), CASE(aggregates_agree_with_r),
          CASE(an_edit_that_runs_out_of_memory_changes_nothing))
