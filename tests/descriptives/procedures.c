#include "support.h"

static vr_dataset *cars(void)
{
    return file("examples/data/mtcars.csv");
}

/* The same rows, counted and repeated. */
static const char counted[] =
    "x,y,g,s,N,f\n1,4,a,1,40,2\n2.5,3,a,1,40,1\n7,,b,1,40,3\n4,9,b,2,30,1\n"
    ",2,a,2,30,2\n3,3,b,2,30,2\n9,8,a,2,30,1\n5,5,a,2,30,0\n";
static const char repeated[] =
    "x,y,g,s,N\n9,8,a,2,30\n1,4,a,1,40\n7,,b,1,40\n2.5,3,a,1,40\n7,,b,1,40\n3,3,b,2,30\n"
    "7,,b,1,40\n4,9,b,2,30\n,2,a,2,30\n1,4,a,1,40\n,2,a,2,30\n3,3,b,2,30\n";

/* R 4.2.2 on mtcars$mpg; psych::describe(type = 2) for the shape. */
TEST(describe_agrees_with_r)
{
    const vr_report *r =
        run("describe", cars(), "mpg", "quantiles=0.1", "quantile_type=6", "qq=t", "parameters=5");
    assert_relative(cell(r, "summary", NULL, "sd"), 6.0269480520891037, 1e-15);
    assert_relative(cell(r, "summary", NULL, "q1"), 15.274999999999999, 1e-15);
    assert_relative(cell(r, "means", NULL, "conf_low"), 17.917678508746242, 1e-14);
    assert_relative(cell(r, "means", NULL, "trimmed_mean"), 19.953333333333333, 1e-15);
    assert_relative(cell(r, "means", NULL, "geometric_mean"), 19.25006404155361, 1e-15);
    assert_relative(cell(r, "means", NULL, "harmonic_mean"), 18.440916575491478, 1e-15);
    assert_relative(cell(r, "spread", NULL, "mad"), 3.6500000000000004, 1e-15);
    assert_relative(cell(r, "shape", NULL, "skewness"), 0.67237713762908258, 1e-14);
    assert_relative(cell(r, "shape", NULL, "kurtosis"), -0.02200629142408328, 1e-12);
    assert_relative(cell(r, "quantiles", NULL, "quantile"), 13.600000000000001, 1e-15);
    assert_relative(cell(r, "qq", "#1", "theoretical"), -2.3885469271281261, 1e-14);
    require(cell(r, "modes", "#1", "mode") == 10.4);
    r = run("describe", cars(), "mpg ~ cyl");
    assert_relative(cell(r, "summary", "mpg: 6", "mean"), 19.742857142857144, 1e-15);
}

TEST(what_is_undefined_is_null_with_a_note)
{
    const vr_report *r =
        run("describe", csv("a,b,c\n0.1,-1,\n0.1,1,\n0.1,,\n0.1,,\n"), "a + b + c");
    require(cell(r, "summary", "a", "sd") == 0 && cell(r, "summary", "a", "mean") == 0.1);
    require(isnan(cell(r, "shape", "a", "skewness")) && has_note(r, "constant"));
    require(isnan(cell(r, "spread", "b", "cv")) && has_note(r, "zero-mean"));
    require(isnan(cell(r, "means", "b", "geometric_mean")) && has_note(r, "not-positive"));
    require(isnan(cell(r, "summary", "c", "median")) && cell(r, "summary", "c", "missing") == 4);
    r = run("correlate", csv("a,b,c\n1,2,5\n2,4,5\n3,6,5\n4,8,5\n"), "a + b + c");
    require(cell(r, "tests", "a, b", "estimate") == 1 && has_note(r, "perfect"));
    require(isnan(cell(r, "tests", "a, c", "estimate")) && has_note(r, "undefined"));
    r = run("estimate", cars(), "mpg");
    require(isnan(cell(r, "total", NULL, "estimate")) && has_note(r, "no-total"));
    r = run("estimate", cars(), "mpg", "cluster=cyl", "filter=cyl == 4");
    require(isnan(cell(r, "mean", NULL, "std_error")) && has_note(r, "one-unit"));
}

TEST(what_a_double_cannot_hold_is_null_with_a_note)
{
    const vr_dataset *data =
        csv("a,b,c,d\n1e-200,1e200,1.7e308,1e-300\n2e-200,2e200,-1.7e308,1e-300\n"
            "3e-200,3e200,1.6e308,1e300\n");
    for (const char *const *x = (const char *[]){"a", "b", "c", NULL}; *x; x++) {
        const vr_report *r = run("describe", data, *x);
        require(isnan(cell(r, "spread", NULL, "variance")) && has_note(r, "out-of-range"));
    }
    const vr_report *r = run("describe", data, "a + c + d");
    assert_relative(cell(r, "summary", "a", "sd"), 1e-200, 1e-15);
    assert_relative(cell(r, "spread", "c", "mad"), 1e307, 1e-14);
    assert_relative(cell(r, "means", "d", "geometric_mean"), 1e-100, 1e-12);
    require(isnan(cell(r, "spread", "c", "range")));
}

TEST(rows_with_missing_values_are_counted)
{
    const char *const names[] = {"describe", "frequencies", "correlate", "estimate"};
    for (size_t k = 0; k < VRI_COUNT_OF(names); k++)
        assert_contains(
            rendered(run(names[k], csv(counted), "x + y", "frequencies=f", "filter=N + f != 31"),
                     VR_FORMAT_TEXT),
            "Rows: 10, of which 5 with missing values; left out: 2 by the filter");
}

TEST(a_variable_with_no_answers_costs_the_others_nothing)
{
    const vr_report *r = run("estimate", csv("a,b\n1,\n2,\n6,\n"), "a + b", "population=9");
    require(cell(r, "total", "a", "estimate") == 27 && has_note(r, "no-values"));
    require(isnan(cell(r, "total", "b", "estimate")) && isnan(cell(r, "mean", "b", "estimate")));
    assert_refused(attempt("estimate", csv("a,b\n1,\n2,\n"), "b"), VR_ERROR_DATA, "too few");
}

/* Against the definition: every pair of rows. Only x has ties, and each takes both roles. */
TEST(kendall_counts_every_pair)
{
    enum { N = 1500 };
    double *x = doubles(N);
    double *y = doubles(N);
    double score = 0;
    double untied = 0;
    for (size_t i = 0; i < N; i++) {
        x[i] = (double)(i * i % 701);
        y[i] = x[i] + 300 * sin((double)i);
    }
    for (size_t i = 0; i < N; i++)
        for (size_t j = 0; j < i; j++) {
            untied += x[i] != x[j];
            score += x[i] == x[j] ? 0 : (x[i] < x[j]) == (y[i] < y[j]) ? 1 : -1;
        }
    for (int swap = 0; swap < 2; swap++) {
        vr_correlation_result tau = {.size = sizeof tau};
        assert_ok(vr_correlation(ctx, swap ? y : x, swap ? x : y, N,
                                 VR_OPTIONS(vr_correlation_options, .method = VR_KENDALL), &tau));
        assert_relative(tau.estimate, score / sqrt(untied * N * (N - 1) / 2), 1e-14);
    }
}

TEST(frequencies_count_values_and_bins)
{
    const vr_report *r = run("frequencies", csv(repeated), "x");
    require(cell(r, "frequencies", "7", "count") == 3 &&
            cell(r, "frequencies", "7", "share") == 0.25);
    require(cell(r, "frequencies", "7", "cumulative_share") == 0.9);
    require(cell(r, "frequencies", "(missing)", "count") == 2);
    r = run("frequencies", csv("x\n0.1\n0.2\n0.3\n0.4\n0.5\n0.6\n0.7\n"), "x", "bins=6");
    require(cell(r, "frequencies", "[0.1, 0.2]", "count") == 2);
    require(cell(r, "frequencies", "(0.3, 0.4]", "count") == 1);
    require(cell(run("frequencies", csv("x\n2\n2\n"), "x", "bins=3"), "frequencies", NULL,
                 "count") == 2);
}

/* R 4.2.2: cor.test(); for the partial correlation, the t test in lm(mpg ~ wt + hp + qsec). */
TEST(correlations_agree_with_r)
{
    const vr_report *r = run("correlate", cars(), "mpg + wt");
    assert_relative(cell(r, "tests", NULL, "p_value"), 1.2939587013505163e-10, 1e-13);
    assert_relative(cell(r, "tests", NULL, "conf_high"), -0.74408719646011279, 1e-14);
    assert_relative(cell(r, "covariances", "mpg", "wt"), -5.1166846774193546, 1e-15);
    r = run("correlate", cars(), "mpg + wt", "method=spearman", "alternative=less");
    assert_relative(cell(r, "tests", NULL, "p_value"), 7.4379742906371646e-12, 1e-13);
    r = run("correlate", cars(), "cyl + gear", "method=kendall");
    assert_relative(cell(r, "tests", NULL, "estimate"), -0.51254348597056176, 1e-15);
    assert_relative(cell(r, "tests", NULL, "p_value"), 0.0016043289462357633, 1e-13);
    r = run("correlate", cars(), "mpg + wt", "control=hp,qsec,hp / 3 + qsec");
    assert_relative(cell(r, "tests", NULL, "p_value"), 3.2172215296398482e-06, 1e-12);
    require(has_note(r, "aliased"));
    r = run("correlate", csv(repeated), "x + s + y + N");
    assert_relative(cell(r, "tests", "x, y", "estimate"), 0.65895161092265186, 1e-15);
    require(cell(r, "tests", "x, s", "n") == 10 && cell(r, "tests", "s, N", "estimate") == -1);
    r = run("correlate", csv(repeated), "x + s + y", "missing=listwise");
    require(cell(r, "tests", "x, s", "n") == 7 && cell(r, "rows", NULL, "missing") == 5);
}

/* R 4.2.2, survey 4.1: svymean() and svytotal() on svydesign(~carb, strata = ~am, weights = ~wt,
 * fpc = ~I(20 + 10 * am), nest = TRUE), and on its subset(cyl == 4). */
TEST(estimates_agree_with_the_survey_package)
{
    const vr_report *r = run("estimate", cars(), "mpg", "strata=am", "cluster=carb",
                             "population=20 + 10 * am", "sampling_weights=wt");
    assert_relative(cell(r, "mean", NULL, "std_error"), 1.5409657568413113, 1e-14);
    assert_relative(cell(r, "total", NULL, "std_error"), 288.77696438698962, 1e-14);
    require(cell(r, "mean", NULL, "df") == 7);
    for (int by = 0; by < 2; by++) {
        r = run("estimate", cars(), "mpg", "strata=am", "cluster=carb", "population=20 + 10 * am",
                "sampling_weights=wt", by ? "by=cyl" : "filter=cyl == 4");
        r = by ? vr_report_group(r, 0) : r;
        assert_relative(cell(r, "mean", NULL, "std_error"), 1.021087686367443, 1e-14);
        assert_relative(cell(r, "total", NULL, "estimate"), 652.0847, 1e-14);
        assert_relative(cell(r, "total", NULL, "std_error"), 281.94571080203838, 1e-14);
    }
}

TEST(counted_rows_act_as_repeated_rows_in_any_order)
{
    const char *const cases[][5] = {
        {"describe", "x + y ~ g", "quantile_type=8", "qq=normal", "summary"},
        {"describe", "x", "conf_level=0.9", "qq=none", "means"},
        {"describe", "x", "conf_level=0.9", "qq=none", "spread"},
        {"describe", "x", "conf_level=0.9", "qq=none", "shape"},
        {"describe", "x", "parameters=2", "qq=chisq", "qq"},
        {"frequencies", "x", "bins=3", "filter=s > 0", "frequencies"},
        {"correlate", "x + y + s", "method=pearson", "missing=pairwise", "tests"},
        {"correlate", "x + y", "method=spearman", "control=s", "tests"},
        {"correlate", "x + y + s", "method=kendall", "missing=pairwise", "tests"},
        {"estimate", "x + y", "strata=s", "population=N", "total"},
        {"estimate", "x", "cluster=g", "sampling_weights=N", "mean"}};
    const vr_dataset *few = csv(counted);
    const vr_dataset *many = csv(repeated);
    for (size_t k = 0; k < VRI_COUNT_OF(cases); k++) {
        const char *const *c = cases[k];
        assert_same_table(run(c[0], few, c[1], c[2], c[3], "frequencies=f"),
                          run(c[0], many, c[1], c[2], c[3]), c[4], 1e-13);
        if (k == 0 || k > 4)
            assert_survives_faults(c[0], few, c[1], c[2], c[3], "frequencies=f");
    }
    const vr_report *r =
        run("describe", csv("x,f\n1,3000000000\n2,5000000000\n"), "x", "frequencies=f");
    require(cell(r, "summary", NULL, "mean") == 1.625 && cell(r, "summary", NULL, "median") == 2);
}

TEST(bad_input_is_refused_by_its_cause)
{
    const vr_dataset *data = csv(repeated);
    assert_refused(attempt("describe", data, "g"), VR_ERROR_DATA, "is text");
    assert_refused(attempt("describe", data, "x", "filter=y == 2"), VR_ERROR_DATA, "too few");
    assert_refused(attempt("describe", data, "x", "parameters=1"), VR_ERROR_ARGUMENT, "'qq'");
    assert_refused(attempt("correlate", data, "x"), VR_ERROR_FORMULA, "two variables");
    assert_refused(attempt("correlate", data, "x + s", "filter=s == 1"), VR_ERROR_DATA, "constant");
    assert_refused(attempt("correlate", data, "x + s", "control=N / 7"), VR_ERROR_DATA, "controls");
    assert_refused(attempt("correlate", data, "x + y", "filter=x > 3"), VR_ERROR_DATA, "too few");
    assert_refused(attempt("correlate", data, "x + y", "control=s", "method=kendall"),
                   VR_ERROR_ARGUMENT, "'control'");
    assert_refused(attempt("estimate", data, "x", "population=N"), VR_ERROR_DATA, "more than one");
    assert_refused(attempt("estimate", data, "x", "population=0.1"), VR_ERROR_DATA, "more units");
    assert_refused(attempt("estimate", data, "x", "strata=s", "cluster=N"), VR_ERROR_DATA,
                   "stratum '1'");
    assert_refused(attempt("estimate", data, "x", "sampling_weights=-s"), VR_ERROR_DATA,
                   "negative");
}

TEST(an_impossible_tail_is_not_shown_as_an_underflow)
{
    const vr_report *r = run("distribution", NULL, NULL, "name=uniform", "x=-1,0.5,2");
    require(!strstr(rendered(r, VR_FORMAT_TEXT), "<1e-300"));
    r = run("distribution", NULL, NULL, "name=binomial", "parameters=5,1", "x=3,5");
    require(!strstr(rendered(r, VR_FORMAT_TEXT), "<1e-300"));
    r = run("distribution", NULL, NULL, "name=exponential", "x=0,1e4");
    assert_contains(rendered(r, VR_FORMAT_TEXT), "<1e-300");
}

/* The MAD against the median of the listed distances; the means from their definitions. */
TEST(centres_and_mad_agree_with_their_definitions)
{
    vri_random random = vri_random_seeded(5);
    for (size_t n = 1; n < 9000; n += 1 + n / 2) {
        double *x = doubles(n);
        double *distances = doubles(n);
        double mad;
        double logs = 0;
        double reciprocals = 0;
        for (size_t i = 0; i < n; i++) {
            x[i] = ceil((n % 3 ? 1e6 : 5) * exp(vri_random_normal(&random)));
            logs += log(x[i]) / (double)n;
            reciprocals += 1 / x[i];
        }
        vr_dataset *data = empty_dataset();
        assert_ok(vr_dataset_add_numbers(ctx, data, "x", x, n));
        const vr_report *r = run("describe", data, "x");
        const double median = cell(r, "summary", "x", "median");
        for (size_t i = 0; i < n; i++)
            distances[i] = fabs(x[i] - median);
        assert_ok(vr_quantiles(ctx, distances, n, (const double[]){0.5}, 1, 0, &mad));
        assert_near(cell(r, "spread", "x", "mad"), mad, 0);
        assert_relative(cell(r, "means", "x", "geometric_mean"), exp(logs), 1e-12);
        assert_relative(cell(r, "means", "x", "harmonic_mean"), (double)n / reciprocals, 1e-12);
    }
}

RUN_TESTS(CASE(an_impossible_tail_is_not_shown_as_an_underflow),
          CASE(centres_and_mad_agree_with_their_definitions), CASE(describe_agrees_with_r),
          CASE(what_is_undefined_is_null_with_a_note),
          CASE(what_a_double_cannot_hold_is_null_with_a_note),
          CASE(rows_with_missing_values_are_counted),
          CASE(a_variable_with_no_answers_costs_the_others_nothing),
          CASE(kendall_counts_every_pair), CASE(frequencies_count_values_and_bins),
          CASE(correlations_agree_with_r), CASE(estimates_agree_with_the_survey_package),
          CASE(counted_rows_act_as_repeated_rows_in_any_order),
          CASE(bad_input_is_refused_by_its_cause))
