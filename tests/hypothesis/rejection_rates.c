/* Under its null hypothesis, each test rejects at its nominal rate; a discrete exact test, at no
 * more than that, as does one that is conservative by design. The band is 3.3 binomial standard
 * errors each way. */
#include "support.h"

enum { TRIALS = 1000, ROWS = 60, COLUMNS = 5 };

static const double alpha = 0.1;

/* A test with no procedure reads the report of the one before it. */
static const struct {
    const char *procedure, *formula, *option, *table, *row;
    bool is_conservative;
    const char *filter; /* makes the sample small enough for an exact test */
    const char *column; /* if it is not p_value */
} runs[] = {
    {"z-test", "x ~ g", "sigma=1", "test", NULL, false},
    {"t-test", "x + y", NULL, "test", NULL, false},
    {"t-test", "x ~ g", NULL, "test", NULL, false},
    {NULL, NULL, NULL, "variances", "F", false},
    {NULL, NULL, NULL, "variances", "Bartlett", false},
    {NULL, NULL, NULL, "variances", "Levene (mean)", false},
    {NULL, NULL, NULL, "variances", "Brown-Forsythe (median)", false},
    {"proportion-test", "g", NULL, "test", NULL, true},
    {"proportion-test", "I(x > 0) ~ g", NULL, "test", NULL, false},
    {"wilcoxon", "x", "estimate=false", "test", NULL, false},
    {NULL, NULL, NULL, "sign_test", NULL, true},
    {"mann-whitney", "h ~ g", "estimate=false", "test", NULL, true},
    {"kruskal-wallis", "x ~ h", NULL, "test", NULL, false},
    {NULL, NULL, NULL, "pairs", "0 - 1", false, NULL, "p_unadjusted"},
    {"friedman", "x + y + z", NULL, "test", NULL, false},
    {"normality", "x", NULL, "tests", "Shapiro-Wilk", false},
    {NULL, NULL, NULL, "tests", "Lilliefors", false},
    {NULL, NULL, NULL, "tests", "Anderson-Darling", false},
    {NULL, NULL, NULL, "tests", "Geary's ratio", false},
    {NULL, NULL, NULL, "tests", "Skewness", false},
    {NULL, NULL, NULL, "tests", "Excess kurtosis", false},
    {NULL, NULL, NULL, "tests", "Jarque-Bera", true},
    {"ks-test", "x", "parameters=0,1", "test", NULL, false},
    {"ks-test", "x ~ g", NULL, "test", NULL, true},
    {"chisq-test", "h", NULL, "test", NULL, false},
    {"crosstab", "g + h", NULL, "tests", "Pearson", false},
    {NULL, NULL, NULL, "tests", "Likelihood ratio", false},
    {NULL, NULL, NULL, "tests", "Fisher", true},
    {"crosstab", "g + I(x > 0)", NULL, "tests", "Yates", true},
    {NULL, NULL, NULL, "tests", "Fisher", true},
    {"crosstab", "I(x > 0) + I(x + y > 0)", "paired", "tests", "McNemar", true},
    {"crosstab", "h + I((x > -0.4307273) + (x > 0.4307273))", "paired", "tests", "McNemar-Bowker",
     false},
    {"wilcoxon", "x", "estimate=false", "test", NULL, true, "filter=h == 0"},
    {"mann-whitney", "x ~ g", "exact=false", "test", NULL, false},
    {"ks-test", "x", "parameters=0,1", "test", NULL, false, "filter=h == 0"},
    {"grubbs", "x", NULL, "test", NULL, false},
};

static vr_dataset *null_sample(vri_random *random)
{
    static const char *const names[COLUMNS] = {"x", "y", "z", "g", "h"};
    vr_dataset *data = empty_dataset();
    for (size_t j = 0; j < COLUMNS; j++) {
        double values[ROWS];
        for (size_t i = 0; i < ROWS; i++)
            values[i] = j < 3 ? vri_random_normal(random) : (double)vri_random_below(random, j - 1);
        assert_ok(vr_dataset_add_numbers(ctx, data, names[j], values, ROWS));
    }
    return data;
}

TEST(each_test_keeps_its_level)
{
    vri_random random = vri_random_seeded(1);
    double rates[VRI_COUNT_OF(runs)] = {0};
    for (int trial = 0; trial < TRIALS; trial++) {
        const vri_mark mark = vri_scratch_mark(ctx);
        const vr_dataset *data = null_sample(&random);
        const vr_report *report = NULL;
        for (size_t t = 0; t < VRI_COUNT_OF(runs); t++) {
            if (runs[t].procedure)
                report =
                    run(runs[t].procedure, data, runs[t].formula, runs[t].option, runs[t].filter);
            const char *column = runs[t].column ? runs[t].column : "p_value";
            if (cell(report, runs[t].table, runs[t].row, column) <= alpha)
                rates[t] += 1.0 / TRIALS;
        }
        vri_scratch_release(ctx, mark);
    }
    const double band = 3.3 * sqrt(alpha * (1 - alpha) / TRIALS);
    for (size_t t = 0; t < VRI_COUNT_OF(runs); t++)
        if (rates[t] > alpha + band ||
            rates[t] < (runs[t].is_conservative ? alpha / 2 : alpha - band))
            fail_at(__FILE__, __LINE__, "test %zu rejects at a rate of %g", t, rates[t]);
}

RUN_TESTS(CASE(each_test_keeps_its_level))
