#include "dataset/dataset.h"
#include "support.h"

TEST(only_a_name_that_is_near_is_suggested)
{
    const vr_dataset *data = file("examples/data/mtcars.csv");
    assert_refused(attempt("lm", data, "mpg ~ weight"), VR_ERROR_FORMULA, "did you mean 'wt'");
    assert_refused(attempt("regression", data, "mpg ~ wt"), VR_ERROR_UNKNOWN, "no procedure");
    assert_null(strstr(vr_context_error(ctx), "did you mean"));
}

TEST(options_are_checked_and_never_ignored)
{
    const vr_dataset *data = file("examples/data/mtcars.csv");
    assert_refused(attempt("lmm", data, "mpg ~ wt"), VR_ERROR_UNKNOWN, "did you mean 'lm'");
    assert_refused(attempt("lm", data, "mpg ~ wt", "wieghts=hp"), VR_ERROR_UNKNOWN, "'weights'");
    assert_refused(attempt("lm", data, "mpg ~ wt", "seed=1"), VR_ERROR_UNKNOWN, "no option 'seed'");
    assert_refused(attempt("lm", data, "mpg ~ wt", "conf_level=0"), VR_ERROR_ARGUMENT, "above 0");
    assert_refused(attempt("lm", data, "mpg ~ wt", "covariance=hc9"), VR_ERROR_ARGUMENT, "hc3");
    assert_refused(attempt("lm", data, "mpg ~ wt", "cases", "cases"), VR_ERROR_ARGUMENT, "twice");
    assert_refused(attempt("lm", data, "mpg ~ wt", "reference=wt=1"), VR_ERROR_ARGUMENT, "factor");
}

TEST(two_spellings_of_one_option_are_a_repeat)
{
    const vr_dataset *data = file("examples/data/mtcars.csv");
    const char *const pairs[][2] = {
        {"conf_level=0.9", "conf-level=0.5"},
        {"conf_level=0.9", "CONF_LEVEL=0.5"},
        {"conf_level=0.9", " conf_level =0.5"},
        {"by=am", "By=cyl"},
        {"cases", "Cases=false"},
        {"skip-end=1", "skip_end=2"},
    };

    for (size_t i = 0; i < VRI_COUNT_OF(pairs); i++)
        assert_refused(attempt("lm", data, "mpg ~ wt", pairs[i][0], pairs[i][1]), VR_ERROR_ARGUMENT,
                       "twice");
}

TEST(a_field_for_c_has_no_name)
{
    const vr_dataset *data = file("examples/data/mtcars.csv");
    assert_refused(attempt("nls", data, "mpg ~ wt", "function=f"), VR_ERROR_UNKNOWN, "no option");
}

TEST(a_group_is_what_a_filter_gives)
{
    const vr_dataset *data = file("examples/data/mtcars.csv");
    const vr_report *groups = run("lm", data, "mpg ~ wt", "by=am,cyl", "cases");
    const vr_report *alone = run("lm", data, "mpg ~ wt", "filter=am == 0 & cyl == 8", "cases");
    assert_string_equal(vr_report_group_value(vr_report_group(groups, 2), 1), "8");
    assert_same_table(vr_report_group(groups, 2), alone, "coefficients", 0);
    require(cell(vr_report_group(groups, 2), "cases", "5", "fitted") ==
            cell(alone, "cases", "5", "fitted"));
    require(has_note(vr_report_group(groups, 5), "refused")); /* two cars */
    assert_survives_faults("lm", csv("x,y,g\n1,1,a\n2,3,a\n4,4,a\n1,1,b\n"), "y ~ .", "by=g");
}

TEST(reports_give_the_labels_of_their_variables)
{
    vr_dataset *data = csv("x,y\n1,1\n2,3\n4,4\n");
    data->columns[0]->label = "Dose, mg";
    assert_contains(rendered(run("lm", data, "y ~ x"), VR_FORMAT_TEXT), "Labels: x = Dose, mg\n");
    assert_contains(rendered(run("t-test", data, "x"), VR_FORMAT_TEXT), "Labels: x = Dose, mg\n");
}

RUN_TESTS(CASE(reports_give_the_labels_of_their_variables),
          CASE(only_a_name_that_is_near_is_suggested), CASE(options_are_checked_and_never_ignored),
          CASE(a_group_is_what_a_filter_gives), CASE(two_spellings_of_one_option_are_a_repeat),
          CASE(a_field_for_c_has_no_name))
