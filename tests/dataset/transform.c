#include "cells.h"

static vr_dataset *survey(void)
{
    vr_dataset *data = csv("q,s\n1,no\n2,yes\n3,no\n9,n.k.\n,maybe\n");
    const vri_label labels[] = {{1, "low"}, {2, "mid"}, {3, "high"}, {9, "refused"}};
    for (size_t i = 0; i < VRI_COUNT_OF(labels); i++)
        assert_ok(vr_dataset_label_number(ctx, data, "q", labels[i].value, labels[i].text));
    assert_ok(vr_dataset_add_missing_range(ctx, data, "q", 9, 9));
    assert_ok(vr_dataset_add_missing_text(ctx, data, "s", "n.k."));
    return data;
}

TEST(computing_leaves_missing_codes_out)
{
    vr_dataset *data = survey();
    assert_ok(vr_dataset_compute(ctx, data, "y", "2 * q + (s == 'no')"));
    assert_cells(data, "y", "3|4|7||");
    assert_ok(vr_dataset_compute(ctx, data, "copy", "`q`"));
    assert_cells(data, "copy", "low|mid|high|refused|");
    assert_refused(vr_dataset_compute(ctx, data, "q", "log(q - 1)"), VR_ERROR_DATA,
                   "infinite in row 1");
    assert_refused(vr_dataset_compute(ctx, data, "q", "sqrt(2 - q)"), VR_ERROR_DATA,
                   "undefined in row 3");
    assert_ok(vr_dataset_compute(ctx, data, "q", "ifelse(q > 1, log2(q - 1), NA)"));
    assert_cells(data, "q", "|0|1||");
    assert_ok(vr_dataset_rename(ctx, data, "y", "Na")); /* sodium does not hide the constant */
    assert_ok(vr_dataset_compute(ctx, data, "q", "NA"));
    assert_cells(data, "q", "||||");
}

TEST(recoding_keeps_labels_true)
{
    const char *const cases[][3] = {{"q", "1 = 3, 3 = 1", "low|mid|high|refused|"},
                                    {"q", "2 = 1", "1|1|high|refused|"},
                                    {"q", "2..hi = 1", "1|1|1|refused|"},
                                    {"q", "lo..1.5 = copy, else = -1", "low|-1|-1|refused|"},
                                    {"q", "'mid' = NA, missing = 0", "low||high|0|0"},
                                    {"q", "1 = 'a, b', 2..3 = 'c = d'", "a, b|c = d|c = d||"},
                                    {"s", "'no' = 0, 'yes' = 1, else = NA", "0|1|0||"},
                                    {"s", "'maybe' = 'yes', 'a..b' = 'x'", "no|yes|no|n.k.|yes"}};
    vr_dataset *data = survey();
    for (size_t i = 0; i < VRI_COUNT_OF(cases); i++) {
        assert_ok(vr_dataset_recode(ctx, data, "y", cases[i][0], cases[i][1]));
        assert_cells(data, "y", cases[i][2]);
    }
    assert_ok(vr_dataset_recode(ctx, data, "q", "q", "1 = 3, 3 = 1"));
    require(numbers(data, "q")[0] == 3 && vr_dataset_is_missing(data, 0, 3));
    assert_refused(vr_dataset_recode(ctx, data, "y", "q", "1 = 9"), VR_ERROR_DATA, "missing code");
    assert_refused(vr_dataset_recode(ctx, data, "y", "s", "'no' = 0"), VR_ERROR_DATA,
                   "covers 'yes'");
    const char *const bad[] = {"",          "1",     "1 = 'a', 2 = 2", "3..1 = 0",
                               "'top' = 1", "1 = x", "1-3 = 1",        "1 = 'a"};
    for (size_t i = 0; i < VRI_COUNT_OF(bad); i++)
        require(vr_dataset_recode(ctx, data, "y", "q", bad[i]) == VR_ERROR_FORMULA);
}

/* R: scale(mtcars$mpg), and rank(), cut() and quantile() of c(3, 1, 4, 1, NA, 5, 9, 2, 6, 5). */
TEST(scores_ranks_and_bins_agree_with_r)
{
    vr_dataset *cars = file("examples/data/mtcars.csv");
    vr_dataset *data = empty_dataset();
    assert_ok(vr_dataset_standardize(ctx, cars, "z", "mpg"));
    assert_relative(numbers(cars, "z")[19], 2.2912716155257544, 1e-15);
    assert_ok(vr_dataset_center(ctx, cars, "z", "mpg"));
    assert_relative(numbers(cars, "z")[19], 13.809374999999999, 1e-15);
    assert_refused(vr_dataset_standardize(ctx, cars, "z", "0 * mpg + 0.1"), VR_ERROR_DATA,
                   "must vary");

    assert_ok(
        vr_dataset_add_numbers(ctx, data, "x", (double[]){3, 1, 4, 1, NAN, 5, 9, 2, 6, 5}, 10));
    const char *const ranks[] = {"4|1.5|5|1.5||6.5|9|3|8|6.5", "4|1|5|1||6|9|3|8|6",
                                 "4|2|5|2||7|9|3|8|7", "3|1|4|1||5|7|2|6|5"};
    for (int ties = VR_RANK_AVERAGE; ties <= VR_RANK_DENSE; ties++) {
        assert_ok(vr_dataset_rank(ctx, data, "r", "x", (vr_rank_ties)ties));
        assert_cells(data, "r", ranks[ties]);
    }
    assert_ok(vr_dataset_bin(ctx, data, "b", "x", VR_OPTIONS(vr_bin_options, .bins = 2)));
    assert_cells(data, "b", "<= 5|<= 5|<= 5|<= 5||<= 5|> 5|<= 5|> 5|<= 5");
    assert_ok(vr_dataset_bin(
        ctx, data, "b", "x",
        VR_OPTIONS(vr_bin_options, .cuts = {(double[]){2, 5}, 2}, .closed_left = 1)));
    assert_cells(data, "b", "[2, 5)|< 2|[2, 5)|< 2||>= 5|>= 5|[2, 5)|>= 5|>= 5");
    assert_ok(vr_dataset_bin(ctx, data, "b", "x",
                             VR_OPTIONS(vr_bin_options, .bins = 4, .equal_counts = 1)));
    assert_ok(vr_dataset_compute(ctx, data, "b", "I(b)"));
    assert_cells(data, "b", "2|1|2|1||3|4|1|4|3");
    assert_refused(vr_dataset_bin(ctx, data, "b", "x", NULL), VR_ERROR_ARGUMENT, "either");
}

TEST(a_value_on_a_decimal_cut_is_on_it)
{
    vr_dataset *data = csv("x\n0\n0.1\n0.2\n0.3\n");
    assert_ok(vr_dataset_bin(ctx, data, "b", "x", VR_OPTIONS(vr_bin_options, .bins = 3)));
    assert_cells(data, "b", "<= 0.1|<= 0.1|(0.1, 0.2]|> 0.2");
}

TEST(labels_of_bins_are_short_and_true)
{
    const vr_bin_options *thirds = VR_OPTIONS(vr_bin_options, .bins = 3);
    vr_dataset *data = csv("x\n52\n146\n146.3\n240.7\n335\n"); /* cuts: 146 1/3, 240 2/3 */
    assert_ok(vr_dataset_bin(ctx, data, "b", "x", thirds));
    assert_cells(data, "b", "<= 146.3|<= 146.3|<= 146.3|> 240.67|> 240.67");
    data = csv("x\n1000\n1000.5\n1001\n");
    assert_ok(vr_dataset_bin(ctx, data, "b", "x", thirds));
    assert_cells(data, "b", "<= 1000|(1000, 1000.7]|> 1000.7");
}

TEST(dummies_are_missing_where_their_source_is)
{
    vr_dataset *data = survey();
    assert_ok(vr_dataset_add_dummies(ctx, data, "s"));
    require(vr_dataset_variables(data) == 5);
    assert_string_equal(vr_dataset_name(data, 2), "s_maybe");
    assert_cells(data, "s_no", "1|0|1||0");
    assert_refused(vr_dataset_add_dummies(ctx, data, "s"), VR_ERROR_ARGUMENT, "already");
}

TEST(scores_and_ranks_ignore_shift_scale_and_row_order)
{
    enum { N = 700 };
    vri_random random = vri_random_seeded(3);
    double *x = doubles(N);
    for (size_t i = 0; i < N; i++)
        x[i] = (double)vri_random_below(&random, 200);
    vr_dataset *data = empty_dataset();
    assert_ok(vr_dataset_add_numbers(ctx, data, "x", x, N));
    assert_ok(vr_dataset_standardize(ctx, data, "z", "x"));
    assert_ok(vr_dataset_rank(ctx, data, "r", "x", VR_RANK_AVERAGE));
    assert_ok(vr_dataset_sort(ctx, data, "-x"));
    const char *const forms[] = {"x + 1e15", "x * 2^900", "x / 2^900"};
    for (size_t k = 0; k < VRI_COUNT_OF(forms); k++) {
        assert_ok(vr_dataset_standardize(ctx, data, "z2", forms[k]));
        assert_ok(vr_dataset_rank(ctx, data, "r2", forms[k], VR_RANK_AVERAGE));
        for (size_t i = 0; i < N; i++) {
            assert_near(numbers(data, "z2")[i], numbers(data, "z")[i], 1e-14);
            assert_near(numbers(data, "r2")[i], numbers(data, "r")[i], 0);
            require(!i || numbers(data, "x")[i] <= numbers(data, "x")[i - 1]);
        }
    }
}

RUN_TESTS(CASE(computing_leaves_missing_codes_out), CASE(recoding_keeps_labels_true),
          CASE(scores_ranks_and_bins_agree_with_r), CASE(a_value_on_a_decimal_cut_is_on_it),
          CASE(labels_of_bins_are_short_and_true), CASE(dummies_are_missing_where_their_source_is),
          CASE(scores_and_ranks_ignore_shift_scale_and_row_order))
