/* Expected values are from R 4.2.2, with nortest 1.0 and psych 2.2, unless they say otherwise. */
#include "support.h"

#define CARS file("examples/data/mtcars.csv")
#define IRIS file("examples/data/iris.csv")

static double result(const vr_report *report, const char *column)
{
    return cell(report, "test", NULL, column);
}

/* t.test(), var.test() and pnorm() */
TEST(means_and_variances_agree_with_r)
{
    const vr_report *r = run("t-test", CARS, "mpg ~ am", "mu=-4", "alternative=less");
    assert_relative(result(r, "p_value"), 0.054247451784610823, 1e-12);
    assert_relative(result(r, "conf_high"), -3.9132558169480562, 1e-13);
    assert_contains(rendered(r, VR_FORMAT_TEXT), "for am = 0 minus that for am = 1 is -4.");
    r = run("t-test", CARS, "mpg ~ am", "variance=pooled", "reference=am=1");
    assert_relative(result(r, "statistic"), 4.1061269831006904, 1e-13);
    r = run("t-test", CARS, "mpg + qsec");
    assert_relative(result(r, "p_value"), 0.028573754627188343, 1e-12);
    r = run("t-test", csv("a,b\n1,4\n2,\n4,9\n,7\n3,5\n"), "a + b", "paired=false");
    assert_relative(result(r, "p_value"), 0.034339963907222527, 1e-12);
    r = run("z-test", CARS, "mpg ~ am", "sigma=4,6");
    assert_relative(result(r, "p_value"), 0.00013761248525149777, 1e-12);
    r = run("variance-test", CARS, "mpg ~ vs");
    assert_relative(cell(r, "variances", "F", "p_value"), 0.19972088981272318, 1e-12);
    assert_relative(cell(r, "ratio", NULL, "conf_low"), 0.17149345794609538, 1e-12);
}

static void assert_interval(const vr_report *r, const char *table, const char *row, double low,
                            double high)
{
    assert_relative(cell(r, table, row, "conf_low"), low, 1e-8);
    assert_relative(cell(r, table, row, "conf_high"), high, 1e-8);
}

/* uniroot() on pt(); qnorm(); and qchisq() where the mean's own error is negligible */
TEST(cohens_d_has_an_interval)
{
    assert_interval(run("t-test", CARS, "mpg ~ am", "variance=pooled"), "effect", NULL,
                    -2.2659732804460959, -0.67056838574541167);
    assert_interval(run("z-test", CARS, "mpg", "sigma=6", "mu=18"), "effect", NULL,
                    0.0019615439125805212, 0.69491345608741928);
    assert_interval(run("t-test", csv("x\n1\n2\n3\n"), "x", "mu=1e200"), "effect", NULL,
                    -1.9206455826398412e+200, -1.5911570627782123e+199);
    /* At the level 1 - p, Welch's one-sided interval ends at no effect. */
    const vr_report *r = run("t-test", CARS, "mpg ~ am", "mu=-4", "alternative=less",
                             "conf_level=0.945752548215389177");
    assert_near(cell(r, "effect", NULL, "conf_high"), 0, 1e-10);
    require(isinf(cell(r, "effect", NULL, "conf_low")));
}

/* cohen.kappa(); and the delta method on the definitions, differentiated numerically */
TEST(measures_of_association_have_intervals)
{
    const vr_report *r = run("crosstab", CARS, "gear + carb", "paired");
    assert_interval(r, "measures", "Kappa", -0.053308061487472524, 0.1906770952476588);
    assert_interval(r, "measures", "Gamma", -0.30656195631603667, 0.5875536918532267);
    assert_interval(r, "measures", "Tau-b", -0.21726463960269077, 0.41329437529558205);
    r = run("crosstab", csv("a,b,f\n1,1,3\n2,2,7\n3,3,1\n"), "a + b", "frequencies=f", "paired");
    require(isnan(cell(r, "measures", "Gamma", "conf_low")) &&
            isnan(cell(r, "measures", "Tau-b", "conf_low")) &&
            isnan(cell(r, "measures", "Kappa", "conf_low")));
}

/* binom.test(), prop.test(), chisq.test(); and Newcombe (1998), table II, example (a) */
TEST(proportions_agree_with_r)
{
    const vr_report *r = run("proportion-test", CARS, "am", "p=0.3");
    assert_relative(result(r, "p_value"), 0.24562215057649539, 1e-12);
    assert_relative(result(r, "conf_low"), 0.23698410055174315, 1e-12);
    r = run("proportion-test", csv("x,f\n0,20\n"), "x", "frequencies=f", "p=0.1");
    assert_relative(result(r, "p_value"), 0.25452997802490451, 1e-12);
    assert_relative(result(r, "conf_high"), 1 - pow(0.025, 1.0 / 20), 1e-12);
    r = run("proportion-test", csv("x,f\n1,1000\n"), "x", "frequencies=f");
    assert_relative(result(r, "p_value"), 0x1p-999, 1e-12);
    r = run("proportion-test", csv("x,f\n1,3000100000\n0,2999900000\n"), "x", "frequencies=f");
    assert_relative(result(r, "p_value"), 0.0098236419730144634, 1e-9);
    r = run("proportion-test", csv("x,g,f\n1,a,56\n0,a,14\n1,b,48\n0,b,32\n"), "x ~ g",
            "frequencies=f");
    assert_relative(result(r, "p_value"), 0.0080450813681965643, 1e-12);
    assert_near(result(r, "conf_low"), 0.0524, 5e-5);
    assert_near(result(r, "conf_high"), 0.3339, 5e-5);
    r = run("chisq-test", CARS, "gear", "expected=0.5,0.3,0.2");
    assert_relative(result(r, "p_value"), 0.61608212779067806, 1e-12);
}

/* wilcox.test(), kruskal.test() and friedman.test() */
TEST(rank_tests_agree_with_r)
{
    const vr_report *r = run("mann-whitney", IRIS, "sepal_width ~ I(petal_length > 4)");
    assert_relative(result(r, "p_value"), 0.0002003164269614909, 1e-11);
    r = run("wilcoxon", csv("a,b\n0.3,0.2\n0.6,0.7\n1.5,1.4\n2,1\n0.9,0.7\n"), "a + b",
            "exact=false");
    assert_relative(result(r, "p_value"), 0.16956414519056334, 1e-12);
    assert_relative(cell(r, "sign_test", NULL, "p_value"), 0.375, 1e-14);
    require(has_note(r, "unbounded-interval"));
    r = run("mann-whitney", csv("x,g\n0.3,1\n0.8,1\n0.2,2\n0.7,2\n0.1,2\n"), "x ~ g", "mu=0.1");
    assert_near(result(r, "statistic"), 4, 0);
    r = run("kruskal-wallis", CARS, "mpg ~ cyl");
    assert_relative(result(r, "p_value"), 2.5662167953453397e-06, 1e-12);
    assert_relative(cell(r, "pairs", "4 - 6", "statistic"), 2.1016284738253921, 1e-12);
    r = run("friedman", CARS, "gear + carb + cyl");
    assert_relative(result(r, "p_value"), 4.5954543895772009e-09, 1e-12);
}

/* shapiro.test(), lillie.test(), ad.test(), qqnorm(); the moment tests by their definitions */
TEST(normality_agrees_with_r)
{
    const vr_report *r = run("normality", CARS, "hp", "cases");
    assert_relative(cell(r, "tests", "Shapiro-Wilk", "p_value"), 0.048808238105174061, 1e-10);
    assert_relative(cell(r, "tests", "Lilliefors", "p_value"), 0.024484157100947444, 1e-11);
    assert_relative(cell(r, "tests", "Anderson-Darling", "p_value"), 0.05839103657508013, 1e-11);
    assert_relative(cell(r, "qq", "2", "theoretical"), -1.6759397227734436, 1e-13);
    /* SciPy 1.10: skewtest() and kurtosistest() */
    assert_relative(cell(r, "tests", "Skewness", "z"), 1.9090712253703612, 1e-12);
    assert_relative(cell(r, "tests", "Excess kurtosis", "z"), 0.5725035059147411, 1e-12);
    /* The share of 200,000 normal samples, simulated in R, with a greater D */
    assert_near(cell(run("normality", CARS, "qsec"), "tests", "Lilliefors", "p_value"),
                0.93600000000000005, 0.005);

    r = run("normality", csv("x\n1\n2\n5\n9\n"), "x");
    require(isnan(cell(r, "tests", "Skewness", "p_value")) && has_note(r, "undefined"));
}

/* The skewness is m3 / m2^1.5, from the central moments. */
TEST(above_5000_values_only_shapiro_wilk_is_left_out)
{
    const vr_report *r = run("normality", csv("x,f\n0,4500\n1,1500\n"), "x", "frequencies=f");
    require(has_note(r, "no-shapiro-wilk"));
    require(has_note(r, "p-bound"));
    assert_relative(cell(r, "tests", "Skewness", "statistic"), 2 / sqrt(3), 1e-14);

    r = run("normality", csv("x,f\n0,3500\n1,1500\n"), "x", "frequencies=f");
    require(!has_note(r, "no-shapiro-wilk"));
    require(cell(r, "tests", "Shapiro-Wilk", "p_value") < 1e-10);
}

/* ks.test(); and Grubbs' p from the largest externally studentised residual */
TEST(distances_agree_with_r)
{
    const vr_report *r = run("ks-test", CARS, "qsec", "parameters=17,2");
    assert_relative(result(r, "p_value"), 0.025093125163567098, 1e-10);
    r = run("ks-test", CARS, "wt", "distribution=gamma", "parameters=9,3", "alternative=less");
    assert_relative(result(r, "p_value"), 0.031235565157287981, 1e-10);
    r = run("ks-test", CARS, "mpg ~ am");
    assert_relative(result(r, "p_value"), 0.0019090080535697496, 1e-10);
    r = run("ks-test", CARS, "mpg ~ am", "exact=false");
    assert_relative(result(r, "p_value"), 0.0039110555936573534, 1e-12);
    r = run("ks-test", csv("x\n10\n11\n12\n"), "x", "parameters=0,1");
    assert_relative(result(r, "p_value"), 8.8485025260403142e-70, 1e-12);
    r = run("grubbs", CARS, "hp");
    assert_relative(result(r, "p_value"), 0.11128162300773713, 1e-12);
    assert_near(result(r, "row"), 31, 0);
    r = run("grubbs", csv("x\n1\n2\n3\n4\n1e12\n"), "x");
    assert_relative(result(r, "p_value"), 3.3157279811059848e-35, 1e-12);
}

/* chisq.test(), fisher.test(), mcnemar.test(), cor() and cohen.kappa() */
TEST(tables_agree_with_r)
{
    const vr_report *r = run("crosstab", CARS, "am + vs", "alternative=greater", "paired");
    assert_relative(cell(r, "tests", "Yates", "p_value"), 0.55551154701314953, 1e-12);
    assert_relative(cell(r, "tests", "Fisher (odds ratio > 1)", "p_value"), 0.27763086198836046,
                    1e-12);
    assert_relative(cell(r, "measures", "Kappa", "estimate"), 0.16800000000000001, 1e-12);
    r = run("crosstab", CARS, "carb + cyl");
    assert_relative(cell(r, "tests", "Fisher", "p_value"), 0.00033451796193056748, 1e-10);
    assert_relative(cell(r, "measures", "Tau-b", "estimate"), 0.46542993657449322, 1e-13);
    assert_relative(cell(r, "residuals", "2", "6"), -2.018099916438052, 1e-13);
    r = run("crosstab", CARS, "carb + I(floor(mpg / 5))");
    assert_relative(cell(r, "tests", "Fisher", "p_value"), 0.11457720220624845, 1e-9);
    r = run("crosstab",
            csv("a,b,f\nx,x,9\nx,y,4\nx,z,1\ny,x,2\ny,y,7\ny,z,6\nz,x,3\nz,y,1\nz,z,8\n"), "a + b",
            "frequencies=f", "reference=b=z", "paired");
    assert_relative(cell(r, "tests", "McNemar-Bowker", "p_value"), 0.15517011215558282, 1e-12);

    const vr_dataset *large =
        csv("a,b,f\n1,1,5000\n1,2,6000\n1,3,7000\n2,1,8000\n2,2,9e5\n2,3,9\n");
    require(has_note(run("crosstab", large, "a + b", "frequencies=f"), "no-fisher"));
    assert_refused(attempt("crosstab", large, "a + b", "frequencies=f", "exact"), VR_ERROR_LIMIT,
                   "Fisher");
}

/* power.t.test(strict = TRUE), pf() and pnorm() */
TEST(power_agrees_with_r)
{
    vr_power_result p = {.size = sizeof p};
    assert_ok(vr_power_solve(ctx, VR_OPTIONS(vr_power_options, .effect = 0.5, .power = 0.8), &p));
    assert_relative(p.n, 63.765610190941892, 1e-9);
    assert_near(p.n_total, 128, 0);
    const vr_report *r =
        run("power", NULL, NULL, "n=12", "power=0.9", "groups=1", "alternative=less");
    assert_relative(cell(r, "power", NULL, "effect"), -0.90266659177108721, 1e-9);
    r = run("power", NULL, NULL, "test=f", "groups=4", "n=12", "effect=0.4");
    assert_relative(cell(r, "power", NULL, "type_2_error"), 0.40841785390944768, 1e-8);
    r = run("power", NULL, NULL, "test=z", "n=12", "effect=0.4");
    assert_relative(cell(r, "power", NULL, "power"), 0.16514391060487188, 1e-12);
    assert_refused(attempt("power", NULL, NULL, "effect=1e-9", "power=0.9"), VR_ERROR_LIMIT,
                   "limits");
    assert_refused(attempt("power", NULL, NULL, "effect=1"), VR_ERROR_ARGUMENT, "two of");
    assert_refused(attempt("power", NULL, NULL, "effect=1", "power=0.9", "alternative=less"),
                   VR_ERROR_ARGUMENT, "sign");
}

TEST(bad_input_is_refused_by_its_cause)
{
    static const struct {
        const char *procedure, *formula, *option;
        vr_status status;
        const char *words;
    } cases[] = {
        {"z-test", "x", NULL, VR_ERROR_ARGUMENT, "sigma"},
        {"z-test", "x", "sigma=1,2", VR_ERROR_ARGUMENT, "one sigma"},
        {"t-test", "same", NULL, VR_ERROR_DATA, "constant"},
        {"t-test", "x + shifted", NULL, VR_ERROR_DATA, "constant"},
        {"t-test", "g ~ g2", NULL, VR_ERROR_DATA, "constant"},
        {"t-test", "x ~ shifted", NULL, VR_ERROR_DATA, "4 levels"},
        {"t-test", "x ~ g", "filter=x > 0.4", VR_ERROR_DATA, "too few"},
        {"t-test", "x ~ g", "paired", VR_ERROR_ARGUMENT, "paired"},
        {"t-test", "x", "variance=pooled", VR_ERROR_ARGUMENT, "two independent"},
        {"variance-test", "same ~ g", NULL, VR_ERROR_DATA, "constant"},
        {"variance-test", "x ~ same", NULL, VR_ERROR_DATA, "1 level"},
        {"proportion-test", "x", NULL, VR_ERROR_DATA, "0 or 1"},
        {"proportion-test", "same ~ g", NULL, VR_ERROR_DATA, "constant"},
        {"proportion-test", "g", "p=0", VR_ERROR_ARGUMENT, "p"},
        {"wilcoxon", "shifted + x", "mu=0.1", VR_ERROR_DATA, "zero"},
        {"mann-whitney", "same ~ g", NULL, VR_ERROR_DATA, "tied"},
        {"kruskal-wallis", "same ~ g", NULL, VR_ERROR_DATA, "constant"},
        {"friedman", "x", NULL, VR_ERROR_DATA, "too few variables"},
        {"friedman", "g + g2", NULL, VR_ERROR_DATA, "constant"},
        {"normality", "same", NULL, VR_ERROR_DATA, "constant"},
        {"ks-test", "x", NULL, VR_ERROR_ARGUMENT, "parameters"},
        {"ks-test", "x ~ g", "parameters=0,1", VR_ERROR_ARGUMENT, "one sample"},
        {"chisq-test", "g", "expected=0.5,0.4", VR_ERROR_ARGUMENT, "sum to 1"},
        {"chisq-test", "x", "expected=0.5,0.5", VR_ERROR_ARGUMENT, "4 levels"},
        {"crosstab", "g + same", NULL, VR_ERROR_DATA, "constant"},
        {"grubbs", "x", "filter=g == 1", VR_ERROR_DATA, "too few"},
    };
    const vr_dataset *data =
        csv("x,shifted,same,g,g2\n0.2,0.3,1,0,0\n0.6,0.7,1,0,0\n1.1,1.2,1,1,1\n7.3,7.4,1,1,1\n");
    for (size_t i = 0; i < VRI_COUNT_OF(cases); i++)
        assert_refused(attempt(cases[i].procedure, data, cases[i].formula, cases[i].option),
                       cases[i].status, cases[i].words);
    assert_refused(attempt("proportion-test", IRIS, "species"), VR_ERROR_DATA, "comparison");
    vr_test_result r = {.size = sizeof r};
    assert_refused(vr_wilcoxon_one_sample(ctx, (const double[]){1, 2}, 2,
                                          VR_OPTIONS(vr_rank_test_options, .reference = "g=1"), &r),
                   VR_ERROR_ARGUMENT, "reference");
}

RUN_TESTS(CASE(means_and_variances_agree_with_r), CASE(cohens_d_has_an_interval),
          CASE(measures_of_association_have_intervals), CASE(proportions_agree_with_r),
          CASE(rank_tests_agree_with_r), CASE(normality_agrees_with_r),
          CASE(above_5000_values_only_shapiro_wilk_is_left_out), CASE(distances_agree_with_r),
          CASE(tables_agree_with_r), CASE(power_agrees_with_r),
          CASE(bad_input_is_refused_by_its_cause))
