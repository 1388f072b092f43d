/* Expected values are from R 4.2.2, with psych 2.2 and GPArotation 2022.10. */
#include "samples.h"

#define CARS "mpg + disp + hp + drat + wt + qsec"

/* factanal(factors = 2, rotation = "none", scores = "regression"), run to convergence; psych::KMO()
 */
TEST(maximum_likelihood_agrees_with_r)
{
    const vr_report *r = run("factor", file(MTCARS), CARS, "factors=2", "rotation=none", "cases");
    assert_relative(cell(r, "communalities", "drat", "uniqueness"), 0.44237456568236461, 1e-6);
    assert_relative(cell(r, "tests", "Fit", "statistic"), 5.5602413245318436, 1e-9);
    assert_relative(fabs(cell(r, "cases", "4", "F2")), 0.86293238456061661, 1e-6);
    assert_relative(cell(r, "adequacy", NULL, "kmo"), 0.76310364610486092, 1e-12);
    assert_relative(cell(r, "tests", "Sphericity", "statistic"), 181.24727133761866, 1e-12);
    require(!has_note(r, "heywood"));
}

/* Two principal components, then GPArotation with normalize = TRUE; and promax() of its varimax. */
TEST(rotations_agree_with_r)
{
    const char *const rotations[] = {"rotation=varimax", "rotation=quartimax", "rotation=oblimin",
                                     "rotation=promax"};
    const double loadings[] = {0.55445048507005412, 0.71585243059550374, 0.4953824027908717,
                               0.42436050592674118};
    for (size_t i = 0; i < VRI_COUNT_OF(rotations); i++) {
        const vr_report *r =
            run("factor", file(MTCARS), CARS, "factors=2", "method=pc", rotations[i]);
        assert_near(fabs(cell(r, "loadings", "hp", "F1")), loadings[i], 1e-7);
        if (i == 2)
            assert_near(fabs(cell(r, "factor_correlations", "F1", "F2")), 0.3265562538400959, 1e-7);
    }
}

/* The correlations are products of the loadings 0.9, 0.8, 0.7 and 0.6. */
TEST(an_exact_matrix_gives_back_its_loadings)
{
    const vr_dataset *matrix =
        csv("a,b,c,d\n1,.72,.63,.54\n.72,1,.56,.48\n.63,.56,1,.42\n.54,.48,.42,1\n");
    for (int32_t method = VR_EXTRACTION_ML; method <= VR_EXTRACTION_PAF; method++) {
        vr_factor_analysis *model;
        assert_ok(vr_factor_analysis_fit(
            ctx, matrix, ".", VR_OPTIONS(vr_factor_analysis_options, .n = 200, .method = method),
            &model));
        const vr_numbers loadings = vr_factor_analysis_loadings(model);
        require(loadings.count == 4); /* parallel analysis chose one factor */
        for (size_t j = 0; j < 4; j++)
            assert_near(loadings.values[j], 0.9 - 0.1 * (double)j, 1e-9);
        vr_factor_analysis_free(model);
    }
}

enum { EXACT_VARIABLES = 8 };

/* L L' off the diagonal, where L is the first `factors` of these loadings. */
static const vr_dataset *exact_correlations(size_t factors)
{
    const char *const names[EXACT_VARIABLES] = {"a", "b", "c", "d", "e", "f", "g", "h"};
    const double loadings[2][EXACT_VARIABLES] = {
        {0.8, 0.7, 0.6, 0.75, 0.5, 0.4, 0.55, 0.3},
        {0.1, -0.3, 0.2, -0.2, 0.6, 0.7, 0.45, 0.5},
    };
    vr_dataset *matrix = empty_dataset();

    for (size_t j = 0; j < EXACT_VARIABLES; j++) {
        double column[EXACT_VARIABLES] = {0};
        for (size_t i = 0; i < EXACT_VARIABLES; i++)
            for (size_t k = 0; k < factors; k++)
                column[i] += loadings[k][i] * loadings[k][j];

        column[j] = 1;
        assert_ok(vr_dataset_add_numbers(ctx, matrix, names[j], column, EXACT_VARIABLES));
    }
    return matrix;
}

TEST(more_factors_than_fit_exactly_are_refused)
{
    const char *const methods[] = {"method=ml", "method=paf"};
    const char *const counts[] = {"factors=1", "factors=2", "factors=3", "factors=4"};
    const char *const causes[] = {"0 factors fit exactly", "1 factor fits them exactly",
                                  "2 factors fit them exactly"};

    for (size_t exact = 0; exact < VRI_COUNT_OF(causes); exact++) {
        const vr_dataset *matrix = exact_correlations(exact);

        for (size_t m = 0; m < VRI_COUNT_OF(methods); m++) {
            for (size_t asked = 1; asked <= VRI_COUNT_OF(counts); asked++) {
                const vr_status status = attempt("factor", matrix, ".", "n=200", "parallel=no",
                                                 methods[m], counts[asked - 1]);
                if (asked > exact)
                    assert_refused(status, VR_ERROR_DATA, causes[exact]);
                else
                    assert_ok(status);
            }
        }
    }
}

TEST(components_may_outnumber_the_factors_that_fit_exactly)
{
    assert_ok(attempt("factor", exact_correlations(1), ".", "n=200", "method=pc", "factors=3"));
}

/* Correlations of noise. factanal() stops at a chi-square of 3.688 from its own start, and at this
 * one from the start c(0.9, 1, 1, 0.05, 0.5, 1, 1, 0.05). */
TEST(the_highest_peak_is_found)
{
    const vr_dataset *matrix = csv("a,b,c,d,e,f,g,h\n"
                                   "1,0,.02,-.05,.15,-.11,.09,.04\n"
                                   "0,1,-.05,-.06,.14,-.02,-.09,.07\n"
                                   ".02,-.05,1,.11,.03,-.04,-.03,-.14\n"
                                   "-.05,-.06,.11,1,.02,-.1,-.13,.02\n"
                                   ".15,.14,.03,.02,1,-.09,.06,.1\n"
                                   "-.11,-.02,-.04,-.1,-.09,1,.01,-.15\n"
                                   ".09,-.09,-.03,-.13,.06,.01,1,.1\n"
                                   ".04,.07,-.14,.02,.1,-.15,.1,1\n");
    assert_relative(
        cell(run("factor", matrix, ".", "n=100", "factors=3"), "tests", "Fit", "statistic"),
        3.1925350498665761, 1e-8);
}

/* One factor needs a communality of 0.8 * 0.8 / 0.5 for a. */
TEST(a_heywood_case_is_named)
{
    const vr_dataset *matrix = csv("a,b,c\n1,.8,.8\n.8,1,.5\n.8,.5,1\n");
    assert_contains(rendered(run("factor", matrix, ".", "n=50"), VR_FORMAT_TEXT), "leave a no");
    require(has_note(run("factor", matrix, ".", "n=50", "method=paf"), "heywood"));
}

/* For two variables the larger eigenvalue is 1 + |r|, and r has SD 1 / sqrt(n - 1). */
TEST(parallel_analysis_has_the_right_mean)
{
    const vr_report *r = run("factor", csv("a,b\n1,.5\n.5,1\n"), ".", "n=401", "method=pc");
    assert_near(cell(r, "parallel", "1", "random_mean"), 1 + sqrt(2 / M_PI) / 20, 0.01);
}

/* Two pairs of variables. Two factors would have 7 free parameters for 6 correlations. */
TEST(no_more_factors_are_suggested_than_are_identified)
{
    const vr_dataset *matrix = csv("a,b,c,d\n1,.7,.1,.1\n.7,1,.1,.1\n.1,.1,1,.7\n.1,.1,.7,1\n");

    const char *text = rendered(run("factor", matrix, ".", "n=500"), VR_FORMAT_TEXT);
    assert_contains(text, "suggests: 1.");
    assert_contains(text, "4 variables identify only 1");

    text = rendered(run("factor", matrix, ".", "n=500", "method=pc"), VR_FORMAT_TEXT);
    assert_contains(text, "suggests: 2.");
}

TEST(units_and_counts_change_nothing)
{
    assert_invariant("factor", "a + b + c + d", "cases", "loadings", "cases");
    assert_frequencies_repeat("factor", "a + b + c + d", "loadings");
}

TEST(bad_input_and_faults)
{
    const vr_dataset *data = csv(SMALL);
    assert_refused(attempt("factor", data, "a + b + c", "factors=2"), VR_ERROR_DATA, "at most 1");
    assert_refused(attempt("factor", data, "a + b + I(a - b)"), VR_ERROR_DATA, "'I(a - b)'");
    assert_survives_faults("factor", data, "a + b + c", "method=pc", "factors=1", "parallel=no",
                           "cases");
    assert_survives_faults("factor", csv("a,b,c\n1,.5,.4\n.5,1,.3\n.4,.3,1\n"), ".", "n=50",
                           "factors=1", "parallel=no");
    assert_survives_faults("factor", data, "a + b + c", "factors=2", "parallel=no", "method=pc",
                           "rotation=promax");
}

RUN_TESTS(CASE(maximum_likelihood_agrees_with_r), CASE(rotations_agree_with_r),
          CASE(an_exact_matrix_gives_back_its_loadings),
          CASE(more_factors_than_fit_exactly_are_refused),
          CASE(components_may_outnumber_the_factors_that_fit_exactly),
          CASE(the_highest_peak_is_found), CASE(a_heywood_case_is_named),
          CASE(parallel_analysis_has_the_right_mean),
          CASE(no_more_factors_are_suggested_than_are_identified),
          CASE(units_and_counts_change_nothing), CASE(bad_input_and_faults))
