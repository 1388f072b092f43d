/* Paired tables, and tests of fit. Expected values are from R 4.2.2, with psych 2.2. */
#include "support.h"

static void label(vr_dataset *data, const char *variable, const char *one, const char *two)
{
    assert_ok(vr_dataset_label_number(ctx, data, variable, 1, one));
    assert_ok(vr_dataset_label_number(ctx, data, variable, 2, two));
}

static vr_report *paired(const vr_dataset *data)
{
    return run("crosstab", data, "a + b", "frequencies=f", "paired");
}

/* mcnemar.test() and cohen.kappa() of matrix(c(20, 2, 9, 15), 2) */
static void assert_is_the_exam(const vr_report *report)
{
    assert_relative(cell(report, "tests", "McNemar", "p_value"), 0.070440429272088212, 1e-13);
    assert_relative(cell(report, "measures", "Kappa", "estimate"), 0.527102803738318, 1e-13);
    require(!has_note(report, "unmatched"));
}

#define EXAM "a,b,f\n1,1,20\n1,2,9\n2,1,2\n2,2,15\n"

TEST(only_pairs_get_mcnemar_and_kappa)
{
    const char *text = rendered(run("crosstab", csv(EXAM), "a + b"), VR_FORMAT_TEXT);
    require(!strstr(text, "McNemar"));
    require(!strstr(text, "Kappa"));

    assert_is_the_exam(paired(csv(EXAM)));
}

TEST(labels_outrank_codes)
{
    vr_dataset *data = csv("a,b,f\n1,2,20\n1,1,9\n2,2,2\n2,1,15\n");
    label(data, "a", "pass", "fail");
    label(data, "b", "fail", "pass");
    assert_is_the_exam(paired(data));

    label(data, "b", "Fail", "Pass");
    assert_is_the_exam(paired(data));

    label(data, "b", "male", "female");
    assert_refused(attempt("crosstab", data, "a + b", "paired"), VR_ERROR_DATA, "share no level");
}

TEST(codes_match_where_one_variable_has_no_labels)
{
    vr_dataset *data = csv(EXAM);
    label(data, "a", "pass", "fail");

    assert_is_the_exam(paired(data));
}

/* mcnemar.test() and cohen.kappa() of matrix(c(9, 2, 3, 4, 7, 1, 0, 0, 0), 3) */
TEST(a_level_that_one_variable_lacks_has_counts_of_zero)
{
    const vr_report *report = paired(csv("a,b,f\nx,x,9\ny,x,2\nw,x,3\nx,y,4\ny,y,7\nw,y,1\n"));

    assert_relative(cell(report, "tests", "McNemar-Bowker", "p_value"), 0.19789712621036748, 1e-13);
    assert_relative(cell(report, "measures", "Kappa", "estimate"), 0.32642487046632135, 1e-13);
    require(has_note(report, "unmatched"));
}

/* By hand: three categories take no correction, so the statistic is 5 + 3 + 4. */
TEST(a_fourfold_table_of_three_categories_gets_bowkers_test)
{
    const vr_report *report = paired(csv("a,b,f\n1,2,5\n1,3,3\n2,2,6\n2,3,4\n"));

    assert_relative(cell(report, "tests", "McNemar-Bowker", "statistic"), 12, 1e-15);
    assert_near(cell(report, "tests", "McNemar-Bowker", "df"), 3, 0);
}

/* mcnemar.test(matrix(c(20, 9, 0, 0), 2)) */
TEST(pairs_may_all_end_alike)
{
    const vr_report *report = paired(csv("a,b,f\npass,pass,20\nfail,pass,9\n"));

    assert_relative(cell(report, "tests", "McNemar", "p_value"), 0.0076607611351794886, 1e-13);
    assert_near(cell(report, "measures", "Kappa", "estimate"), 0, 0);
}

#define BLOOD "type,f\nO,45\nA,41\nB,10\nAB,4\n"

static double p_of_fit(const vr_dataset *data, const char *expected)
{
    const vr_report *report = run("chisq-test", data, "type", "frequencies=f", expected);
    return cell(report, "test", NULL, "p_value");
}

/* chisq.test(c(41, 4, 10, 45), p = c(0.4, 0.05, 0.15, 0.4)) */
static const double blood_p = 0.47228657210744435;

TEST(shares_come_in_order_or_by_name)
{
    assert_relative(p_of_fit(csv(BLOOD), "expected=0.4,0.05,0.15,0.4"), blood_p, 1e-13);
    assert_relative(p_of_fit(csv(BLOOD), "expected=O=0.4, B = 0.15,A=0.4,AB=0.05"), blood_p, 1e-13);

    const vr_dataset *odd = csv("type,f\n\"(0,1]\",45\n>=9,41\nx=y,10\n7,4\n");
    assert_relative(p_of_fit(odd, "expected=(0,1]=0.4,>=9=0.4,x=y=0.15,7=0.05"), blood_p, 1e-13);

    vr_dataset *coded = csv("type,f\n1,45\n2,41\n3,10\n4,4\n");
    label(coded, "type", "O", "A");
    assert_relative(p_of_fit(coded, "expected=4=0.05,O=0.4,2=0.4,3.0=0.15"), blood_p, 1e-13);
}

TEST(the_typed_call_takes_shares_in_order)
{
    const double shares[] = {0.4, 0.05, 0.15, 0.4};
    const vr_chisq_test_options *options =
        VR_OPTIONS(vr_chisq_test_options, .expected = {shares, 4}, .frequencies = "f");
    vr_report *report;

    assert_ok(vr_chisq_test(ctx, csv(BLOOD), "type", options, &report));

    assert_relative(cell(report, "test", NULL, "p_value"), blood_p, 1e-13);
    vr_report_free(report);
}

/* chisq.test(c(41, 4, 10, 45, 0), p = c(0.4, 0.05, 0.1, 0.4, 0.05)) */
TEST(a_named_level_with_no_rows_counts_as_zero)
{
    const double p = p_of_fit(csv(BLOOD), "expected=O=0.4,A=0.4,B=0.1,AB=0.05,other=0.05");

    assert_relative(p, 0.21063391575746582, 1e-13);
}

TEST(bad_shares_are_refused_by_their_cause)
{
    const char *const cases[][2] = {
        {"expected=O=0.4,A=0.4,B=0.15,Ab=0.05", "no share to 'AB'"},
        {"expected=O=0.4,A=0.4,B=0.15,O=0.05", "'O' two shares"},
        {"expected=O=0.4,A=0.4,B=0.15,AB=0.5", "sum to 1.45"},
        {"expected=O=0.4,A=0.4,B=0.2,AB=0", "'AB' must be above 0"},
        {"expected=O=0.4,A=0.4,0.15,0.05", "level=share for every level"},
    };

    for (size_t i = 0; i < VRI_COUNT_OF(cases); i++)
        assert_refused(attempt("chisq-test", csv(BLOOD), "type", cases[i][0]), VR_ERROR_ARGUMENT,
                       cases[i][1]);
}

TEST(failed_allocations_are_survived)
{
    assert_survives_faults("crosstab", csv(EXAM), "a + b", "paired");
    assert_survives_faults("chisq-test", csv("x\na\nb\n"), "x", "expected=a=0.5,b=0.3,c=0.2");
}

RUN_TESTS(CASE(only_pairs_get_mcnemar_and_kappa), CASE(labels_outrank_codes),
          CASE(codes_match_where_one_variable_has_no_labels),
          CASE(a_level_that_one_variable_lacks_has_counts_of_zero),
          CASE(a_fourfold_table_of_three_categories_gets_bowkers_test),
          CASE(pairs_may_all_end_alike), CASE(shares_come_in_order_or_by_name),
          CASE(the_typed_call_takes_shares_in_order),
          CASE(a_named_level_with_no_rows_counts_as_zero),
          CASE(bad_shares_are_refused_by_their_cause), CASE(failed_allocations_are_survived))
