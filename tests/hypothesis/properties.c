/* What must hold for every test, whatever the data. */
#include "core/text.h"
#include "support.h"

static const struct {
    const char *procedure, *formula, *table, *row, *option;
    bool is_scale_free; /* p does not depend on the origin and unit of x and y */
} runs[] = {
    {"z-test", "x ~ g", "test", NULL, "sigma=3", false},
    {"t-test", "x", "test", NULL, "mu=2", false},
    {"t-test", "x + y", "test", NULL, NULL, true},
    {"t-test", "x ~ g", "test", NULL, NULL, true},
    {"variance-test", "x ~ g", "variances", "F", NULL, true},
    {"variance-test", "x ~ h", "variances", "Bartlett", NULL, true},
    {"variance-test", "x ~ h", "variances", "Levene (mean)", NULL, true},
    {"variance-test", "x ~ h", "variances", "Brown-Forsythe (median)", NULL, true},
    {"proportion-test", "g", "test", NULL, NULL, false},
    {"proportion-test", "I(x > 4) ~ g", "test", NULL, NULL, false},
    {"wilcoxon", "x + y", "test", NULL, NULL, true},
    {"mann-whitney", "x ~ g", "test", NULL, NULL, true},
    {"mann-whitney", "x ~ g", "test", NULL, "exact=false", true},
    {"kruskal-wallis", "x ~ h", "pairs", "0 - 2", NULL, true},
    {"friedman", "x + y", "test", NULL, NULL, true},
    {"normality", "x", "tests", "Shapiro-Wilk", "cases", true},
    {"normality", "x", "tests", "Anderson-Darling", NULL, true},
    {"ks-test", "x", "test", NULL, "parameters=4,3", false},
    {"ks-test", "x ~ g", "test", NULL, NULL, true},
    {"chisq-test", "h", "test", NULL, NULL, false},
    {"crosstab", "g + h", "tests", "Fisher", NULL, false},
    {"grubbs", "x", "test", NULL, NULL, true},
};

enum { ROWS = 14 };

/* With `repeat`, the rows come in reverse, each as often as its f says. */
static vr_dataset *sample(bool repeat, double origin, double unit)
{
    char text[4096] = "x,y,g,h,f\n";
    size_t length = strlen(text);
    for (unsigned k = 0; k < ROWS; k++) {
        const unsigned i = repeat ? ROWS - 1 - k : k;
        const unsigned f = 1 + i % 4 % 3;
        vri_random random = vri_random_seeded(i);
        const double x = i ? (double)vri_random_below(&random, 10) : 17;
        const double y = (double)vri_random_below(&random, 8);
        for (unsigned copy = 0; copy < (repeat ? f : 1); copy++)
            length += vri_format(text + length, sizeof text - length, "%.17g,%.17g,%u,%u,%u\n",
                                 origin + unit * x, origin + unit * y, i % 2, i % 3, f);
    }
    return csv(text);
}

static double p_value(size_t t, const vr_dataset *data, const char *option)
{
    const vr_report *report = run(runs[t].procedure, data, runs[t].formula, option, runs[t].option);
    return cell(report, runs[t].table, runs[t].row, "p_value");
}

TEST(frequencies_are_repeated_rows_in_any_order)
{
    for (size_t t = 0; t < VRI_COUNT_OF(runs); t++) {
        const vr_report *counted = run(runs[t].procedure, sample(false, 0, 1), runs[t].formula,
                                       "frequencies=f", "filter=y != 1", runs[t].option);
        const vr_report *repeated = run(runs[t].procedure, sample(true, 0, 1), runs[t].formula,
                                        "filter=y != 1", runs[t].option);
        require(has_note(counted, "null-hypothesis"));
        if (strcmp(runs[t].procedure, "grubbs") != 0) /* which gives a row number */
            assert_same_table(counted, repeated, runs[t].table, 1e-11);
        assert_relative(cell(counted, runs[t].table, runs[t].row, "p_value"),
                        cell(repeated, runs[t].table, runs[t].row, "p_value"), 1e-11);
    }
}

TEST(origin_and_unit_change_nothing)
{
    const vr_dataset *plain = sample(false, 0, 1);
    const vr_dataset *moved[] = {sample(false, 1e14, 1), sample(false, 0, 0x1p600),
                                 sample(false, 0, 0x1p-600)};
    for (size_t t = 0; t < VRI_COUNT_OF(runs); t++)
        for (size_t i = 0; runs[t].is_scale_free && i < VRI_COUNT_OF(moved); i++)
            assert_relative(p_value(t, moved[i], "frequencies=f"),
                            p_value(t, plain, "frequencies=f"), 1e-11);
}

TEST(counts_in_the_billions_give_probabilities)
{
    const vr_dataset *data = sample(false, 0, 1);
    for (size_t t = 0; t < VRI_COUNT_OF(runs); t++) {
        if (!strcmp(runs[t].procedure, "normality") || !strcmp(runs[t].procedure, "crosstab"))
            continue; /* Shapiro-Wilk and Fisher have lower limits */
        const double p = p_value(t, data, "frequencies=f * 1e9");
        require(p >= 0 && p <= 1);
    }
}

TEST(faults_are_survived)
{
    const vr_dataset *data = sample(false, 0, 1);
    for (size_t t = 0; t < VRI_COUNT_OF(runs); t++)
        assert_survives_faults(runs[t].procedure, data, runs[t].formula, runs[t].option);
    assert_survives_faults("power", NULL, NULL, "test=z", "effect=1", "n=9");
}

RUN_TESTS(CASE(frequencies_are_repeated_rows_in_any_order), CASE(origin_and_unit_change_nothing),
          CASE(counts_in_the_billions_give_probabilities), CASE(faults_are_survived))
