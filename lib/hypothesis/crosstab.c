/* The procedure crosstab: it chooses the tests and measures that suit a two-way table, and reports
 * them. The methods are in contingency.c, fisher.c, association.c and agreement.c. */
#include "hypothesis/agreement.h"
#include "hypothesis/exact_counts.h"
#include "hypothesis/hypothesis.h"
#include "hypothesis/reporting.h"

/* The work allowed to Fisher's test beyond 2 x 2. */
static const double fisher_count_by_default = 2000;
static const double fisher_steps_by_default = 2e7;
static const double fisher_steps_on_request = 5e8;

/* What every part of the report is made from. */
typedef struct crosstab_call {
    vri_crosstab crosstab;
    const vr_crosstab_options *options;
    vr_report *report;
} crosstab_call;

static void add_cells(const crosstab_call *call, const char *name, const char *title,
                      const double *values, vri_kind kind)
{
    const vri_levels *rows = &call->crosstab.row_levels;
    const vri_levels *columns = &call->crosstab.column_levels;
    vri_report_add_matrix(call->report, name, title, rows->names, rows->count, columns->names,
                          columns->count, values, kind);
}

static void add_counts(const crosstab_call *call)
{
    const vri_crosstab *crosstab = &call->crosstab;
    const char *title =
        vri_report_text(call->report, "Counts: %s by %s", crosstab->row_variable->name,
                        crosstab->column_variable->name);
    add_cells(call, "counts", title, crosstab->table.counts, VRI_COUNT);
}

/* Tests */

static void add_test(const crosstab_call *call, const char *label, vri_test test)
{
    vri_report_test(call->report, "tests", "Tests", label, test);
}

static void add_chisq_tests(const crosstab_call *call, const vri_independence *independence)
{
    const vri_counts *table = &call->crosstab.table;
    const double df = independence->df;
    const double conf_level = call->options->conf_level;

    add_test(call, "Pearson", vri_chisq_test(independence->pearson, df, conf_level));
    if (vri_is_fourfold(table))
        add_test(call, "Yates", vri_chisq_test(independence->yates, df, conf_level));
    add_test(call, "Likelihood ratio",
             vri_chisq_test(independence->likelihood_ratio, df, conf_level));

    if (independence->small_expected_count > 0)
        vri_report_note(call->report, "small-expected",
                        "Expected counts below 5: %zu of %zu. The chi-square tests are rough.",
                        independence->small_expected_count, table->rows * table->columns);
}

static vr_status add_fisher_test(vr_context *ctx, const crosstab_call *call)
{
    static const char *const labels[] = {
        [VR_TWO_SIDED] = "Fisher",
        [VR_LESS] = "Fisher (odds ratio < 1)",
        [VR_GREATER] = "Fisher (odds ratio > 1)",
    };
    const vri_counts *table = &call->crosstab.table;
    const int32_t alternative = call->options->alternative;
    const bool is_requested = call->options->exact == VR_YES;

    double p = NAN;
    if (vri_is_fourfold(table) && table->n <= VRI_MOST_EXACT_COUNT)
        p = vri_fisher_fourfold(table, alternative);
    else if (is_requested)
        VRI_TRY(vri_fisher_test(ctx, table, fisher_steps_on_request, &p));
    else if (table->n <= fisher_count_by_default)
        VRI_TRY(vri_fisher_test(ctx, table, fisher_steps_by_default, &p));

    if (isnan(p) && is_requested)
        return vri_fail(ctx, VR_ERROR_LIMIT,
                        "the table is past the limit of Fisher's exact test; leave out the exact "
                        "option");
    if (isnan(p)) {
        vri_report_note(call->report, "no-fisher",
                        "Fisher's test is left out, as the table is large; exact=true allows it "
                        "more time.");
        return VR_OK;
    }

    const vri_test test = {.statistic = NAN, .df = NAN, .df2 = NAN, .p_value = p, .critical = NAN};
    add_test(call, labels[alternative], test);
    return VR_OK;
}

static void add_symmetry_test(const crosstab_call *call, const vri_level_match *match)
{
    const char *name = match->categories == 2 ? "McNemar" : "McNemar-Bowker";
    const vri_test test =
        vri_test_symmetry(&call->crosstab.table, match, call->options->conf_level);
    add_test(call, name, test);

    if (isnan(test.statistic))
        vri_report_note(call->report, "undefined",
                        "%s is undefined, as the variables never disagree.", name);
    else
        vri_report_note(call->report, "symmetry",
                        "%s is for paired data: its null hypothesis is that the table is "
                        "symmetric.",
                        name);
}

/* A level with no partner may be a misspelling, so the user is told. */
static void note_unmatched(vr_report *report, const vri_variable *variable,
                           const vri_levels *levels, const size_t *partners)
{
    const char *first = NULL;
    size_t count = 0;
    for (size_t i = 0; i < levels->count; i++) {
        if (partners[i] != VRI_UNMATCHED)
            continue;
        if (!first)
            first = levels->names[i];
        count++;
    }

    if (count == 1)
        vri_report_note(report, "unmatched",
                        "Only %s has the level %s, so its rows count as disagreements.",
                        variable->name, first);
    else if (count > 1)
        vri_report_note(report, "unmatched",
                        "Only %s has the level %s and %zu more, so their rows count as "
                        "disagreements.",
                        variable->name, first, count - 1);
}

/* Measures */

typedef struct measure_row {
    double estimate;
    double std_error;
    double conf_low;
    double conf_high;
} measure_row;

static const vri_table measure_table =
    VRI_TABLE("measures", "Association", VRI_COLUMN(measure_row, estimate, "Estimate", VRI_REAL),
              VRI_COLUMN(measure_row, std_error, "SE", VRI_REAL),
              VRI_COLUMN(measure_row, conf_low, "Lower", VRI_REAL),
              VRI_COLUMN(measure_row, conf_high, "Upper", VRI_REAL));

static void add_estimate(const crosstab_call *call, const char *label, double estimate)
{
    const measure_row row = {
        .estimate = estimate,
        .std_error = NAN,
        .conf_low = NAN,
        .conf_high = NAN,
    };
    vri_report_add_row(call->report, &measure_table, label, &row);
}

static vri_interval wald_interval(const crosstab_call *call, double estimate, double std_error)
{
    return vri_t_interval(estimate, std_error, INFINITY, call->options->conf_level,
                          call->options->alternative);
}

static void add_measure(const crosstab_call *call, const char *label, vri_measure measure)
{
    const bool variance_is_only_rounding = measure.variance * call->crosstab.table.n < 1e-26;
    if (variance_is_only_rounding) {
        add_estimate(call, label, measure.estimate);
        vri_report_note(call->report, "undefined",
                        "%s has no interval, as too many cells are empty.", label);
        return;
    }

    const double std_error = sqrt(measure.variance);
    const vri_interval interval = wald_interval(call, measure.estimate, std_error);
    const measure_row row = {
        .estimate = measure.estimate,
        .std_error = std_error,
        .conf_low = fmax(interval.low, -1),
        .conf_high = fmin(interval.high, 1),
    };
    vri_report_add_row(call->report, &measure_table, label, &row);
}

static void add_odds_ratio(const crosstab_call *call)
{
    const vri_odds_ratio ratio = vri_odds_ratio_of(&call->crosstab.table);
    if (isinf(ratio.log_std_error)) {
        add_estimate(call, "Odds ratio", ratio.estimate);
        vri_report_note(call->report, "undefined",
                        "A count is 0, so the odds ratio has no interval.");
        return;
    }

    const vri_interval logs = wald_interval(call, log(ratio.estimate), ratio.log_std_error);
    const measure_row row = {
        .estimate = ratio.estimate,
        .std_error = NAN,
        .conf_low = exp(logs.low),
        .conf_high = exp(logs.high),
    };
    vri_report_add_row(call->report, &measure_table, "Odds ratio", &row);
}

static vr_status add_association(vr_context *ctx, const crosstab_call *call, double pearson)
{
    const vri_nominal_measures nominal = vri_nominal_measures_of(&call->crosstab.table, pearson);
    add_estimate(call, "Phi", nominal.phi);
    add_estimate(call, "Cramér's V", nominal.cramers_v);
    add_estimate(call, "Tschuprow's T", nominal.tschuprows_t);
    add_estimate(call, "Contingency coefficient", nominal.contingency_coefficient);

    vri_ordinal_measures ordinal;
    VRI_TRY(vri_ordinal_measures_of(ctx, &call->crosstab.table, &ordinal));
    add_measure(call, "Gamma", ordinal.gamma);
    add_measure(call, "Tau-b", ordinal.tau_b);
    return VR_OK;
}

/* The procedure */

static vr_status report_independence(vr_context *ctx, const crosstab_call *call)
{
    const vri_crosstab *crosstab = &call->crosstab;
    vri_independence independence;
    VRI_TRY(vri_test_independence(ctx, &crosstab->table, &independence));

    const char *null =
        vri_report_text(call->report, "%s and %s are independent", crosstab->row_variable->name,
                        crosstab->column_variable->name);
    vri_report_hypotheses(call->report, null, "they are associated",
                          "chi-square approximations, except for Fisher's exact test");

    add_cells(call, "expected", "Expected counts", independence.expected, VRI_STATISTIC);
    add_cells(call, "residuals", "Adjusted residuals", independence.residuals, VRI_STATISTIC);

    add_chisq_tests(call, &independence);
    if (call->options->exact != VR_NO)
        VRI_TRY(add_fisher_test(ctx, call));

    return add_association(ctx, call, independence.pearson);
}

static vr_status report_pairs(vr_context *ctx, const crosstab_call *call)
{
    const vri_crosstab *crosstab = &call->crosstab;
    vri_level_match match;
    VRI_TRY(vri_match_levels(ctx, crosstab, &match));

    add_symmetry_test(call, &match);
    add_measure(call, "Kappa", vri_kappa(&crosstab->table, &match));

    note_unmatched(call->report, crosstab->row_variable, &crosstab->row_levels,
                   match.column_of_row);
    note_unmatched(call->report, crosstab->column_variable, &crosstab->column_levels,
                   match.row_of_column);
    return VR_OK;
}

static const char *constant_variable(const vri_crosstab *crosstab)
{
    return crosstab->table.rows < 2 ? crosstab->row_variable->name
                                    : crosstab->column_variable->name;
}

static vr_status check_shape(vr_context *ctx, const crosstab_call *call)
{
    /* Pairs can still show a change if one variable is constant, as when all pass at last. */
    const vri_counts *table = &call->crosstab.table;
    const bool either_varies = table->rows >= 2 || table->columns >= 2;
    const bool is_testable = call->options->paired == VR_YES ? either_varies : vri_both_vary(table);
    if (!is_testable)
        return vri_fail(ctx, VR_ERROR_DATA, "'%.120s' is constant; a table needs 2 levels or more",
                        constant_variable(&call->crosstab));

    if (call->options->alternative != VR_TWO_SIDED && !vri_is_fourfold(table))
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "a one-sided alternative needs a 2 x 2 table");
    return VR_OK;
}

static vr_status run(vr_context *ctx, const vri_frame *frame, const void *options,
                     vr_report *report)
{
    crosstab_call call = {.options = options, .report = report};
    const vri_counts *table = &call.crosstab.table;
    VRI_TRY(vri_tabulate(ctx, frame, &call.crosstab));
    VRI_TRY(check_shape(ctx, &call));

    add_counts(&call);
    if (vri_both_vary(table)) {
        VRI_TRY(report_independence(ctx, &call));
    } else {
        vri_report_hypotheses(report, "the table is symmetric", "it is not",
                              "chi-square approximation");
        vri_report_note(report, "undefined", "%s is constant, so independence is not tested.",
                        constant_variable(&call.crosstab));
    }

    if (call.options->paired == VR_YES)
        VRI_TRY(report_pairs(ctx, &call));
    if (vri_is_fourfold(table))
        add_odds_ratio(&call);

    vri_report_interval_level(report, "measures", call.options->conf_level);
    return VR_OK;
}

static const vri_options option_rows = VRI_OPTION_ROWS(
    vr_crosstab_options,
    VRI_SWITCH(vr_crosstab_options, exact, "Fisher's test; by default, where it is quick"),
    VRI_SWITCH(vr_crosstab_options, paired,
               "a and b classify the same subjects twice: add McNemar's test and kappa"),
    VRI_GROUP_TEST_OPTIONS(vr_crosstab_options));

const vri_procedure vri_crosstab_procedure = {
    .name = "crosstab",
    .title = "Cross-tabulation",
    .summary = "a two-way table, with tests and measures",
    .usage = "'a + b'",
    .options = &option_rows,
    .shapes = VRI_PAIR,
    .run = run,
};

vr_status vr_crosstab(vr_context *ctx, const vr_dataset *data, const char *formula,
                      const vr_crosstab_options *options, vr_report **report)
{
    return vri_analyse(ctx, &vri_crosstab_procedure, data, formula, options, report);
}
