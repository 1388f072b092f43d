/* Every row of every table has an address, and no address gives the wrong row. */
#include "procedure/calls.h"

static void assert_finds(const vr_table *table, const char *address, size_t wanted)
{
    size_t row;
    assert_ok(vr_table_find_row(ctx, table, address, &row));
    assert_int_equal(row, wanted);
}

static void reach_row(const vr_report *report, const vr_table *table, size_t row)
{
    char address[300];
    const size_t length = vr_table_row_address(table, row, address, sizeof address);
    require(length > 0 && length == strlen(address));
    assert_finds(table, address, row);

    for (size_t j = 0; vr_table_column_name(table, j); j++) {
        const double wanted = vr_table_number(table, row, j);
        const char *column = vr_table_column_name(table, j);
        if (!isnan(wanted))
            require(cell(report, vr_table_name(table), address, column) == wanted);
    }
}

/* Returns the number of rows. */
static size_t reach_every_row(const vr_report *report)
{
    size_t rows = 0;
    for (size_t g = 0; vr_report_group(report, g); g++)
        rows += reach_every_row(vr_report_group(report, g));

    for (size_t t = 0; vr_report_table_at(report, t); t++) {
        const vr_table *table = vr_report_table_at(report, t);
        require(vr_report_table(report, vr_table_name(table)) == table);

        for (size_t i = 0; i < vr_table_rows(table); i++)
            reach_row(report, table, i);
        rows += vr_table_rows(table);
    }
    return rows;
}

TEST(every_row_of_every_call_is_reached)
{
    const vr_dataset *data = held_data(ordinary);

    for (call *c = full_calls(); c->line; c++) {
        vr_report *report;
        assert_ok(run_call(ctx, c, data, &report));
        require(reach_every_row(report) > 0);
        vr_report_free(report);
    }
}

TEST(so_is_every_row_of_a_group_and_of_post_hoc_tests)
{
    const vr_dataset *data = held_data(ordinary);
    const vr_report *groups = run("manova", data, "x + y ~ g", "by=half");
    require(reach_every_row(groups) > 0);
    require(reach_every_row(run("anova", data, "y ~ factor(b) * factor(half)", "post_hoc=holm")));

    double value;
    assert_refused(vr_report_number(ctx, groups, "multivariate", "g/Wilks", "value", &value),
                   VR_ERROR_ARGUMENT, "vr_report_group()");
}

TEST(so_is_every_row_of_a_report_that_the_first_release_saved)
{
    const char *const names[] = {"lm", "calibrate"};

    for (size_t i = 0; i < VRI_COUNT_OF(names); i++) {
        const char *path = printed("tests/saved/v1/%s.variate", names[i]);
        vr_report *report;
        assert_ok(vr_run_file(ctx, "predict", path, NULL, NULL, &report));
        require(reach_every_row(report) > 0);
        vr_report_free(report);
    }
}

/* With two groups there is one root, so Wilks's lambda is 1 less Pillai's trace. */
TEST(a_multivariate_test_is_found_by_its_name)
{
    const vr_report *report = run("manova", held_data(ordinary), "x + y ~ half");
    const double pillai = cell(report, "multivariate", "half/Pillai", "value");
    assert_relative(cell(report, "multivariate", "half/Wilks", "value"), 1 - pillai, 1e-12);

    double value;
    assert_refused(vr_report_number(ctx, report, "multivariate", "half", "value", &value),
                   VR_ERROR_ARGUMENT, "'half/Roy'");
}

/* By hand: the quartiles of 1 to 5 are 2 and 4. */
TEST(a_key_may_be_a_number)
{
    const vr_report *report = run("describe", csv("x\n1\n2\n3\n4\n5\n"), "x", "quantiles=.25,.75");
    require(cell(report, "quantiles", "x/0.25", "quantile") == 2);
    require(cell(report, "quantiles", "x/.750", "#2") == 4);
}

/* One column of 1, 2, ... for each label, and as many rows. */
static const vr_report *square_table(const char *const *labels, size_t count)
{
    double *values = doubles(count * count);
    for (size_t i = 0; i < count * count; i++)
        values[i] = (double)(i % count + 1);

    vr_report *report;
    assert_ok(vri_report_new(ctx, "test", "Test", &report));
    vri_report_add_matrix(report, "t", "T", labels, count, labels, count, values, VRI_REAL);
    assert_ok(report->status);
    return report;
}

TEST(a_label_that_looks_like_an_address_is_still_a_label)
{
    const char *const labels[] = {"#2", "a", "a", "a/2", "#1", ""};
    const vr_table *table = vr_report_table(square_table(labels, VRI_COUNT_OF(labels)), "t");

    assert_finds(table, "#1", 4);
    assert_finds(table, "##1", 0);
    assert_finds(table, "a/2", 3);
    assert_finds(table, "a/3", 2);

    char address[8];
    require(vr_table_row_address(table, 1, address, sizeof address) == 3);
    assert_string_equal(address, "##2");
    require(vr_table_row_address(table, 5, NULL, 0) == 3);
    require(vr_table_row_address(table, 6, address, sizeof address) == 0);

    const char *const unknown[] = {"#3", "##0", "##7", "##", "##1.0", "##99999999999999999999999"};
    for (size_t i = 0; i < VRI_COUNT_OF(unknown); i++) {
        size_t row;
        assert_refused(vr_table_find_row(ctx, table, unknown[i], &row), VR_ERROR_ARGUMENT,
                       "no row");
    }
}

TEST(a_column_name_that_repeats_is_refused)
{
    const char *const labels[] = {"a", "b", "a"};
    const vr_report *report = square_table(labels, VRI_COUNT_OF(labels));

    double value;
    assert_refused(vr_report_number(ctx, report, "t", "b", "a", &value), VR_ERROR_ARGUMENT, "'#3'");
    require(cell(report, "t", "b", "#3") == 2);
}

RUN_TESTS(CASE(every_row_of_every_call_is_reached),
          CASE(so_is_every_row_of_a_group_and_of_post_hoc_tests),
          CASE(so_is_every_row_of_a_report_that_the_first_release_saved),
          CASE(a_multivariate_test_is_found_by_its_name), CASE(a_key_may_be_a_number),
          CASE(a_label_that_looks_like_an_address_is_still_a_label),
          CASE(a_column_name_that_repeats_is_refused))
