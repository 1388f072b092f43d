/* The procedure correlate: matrices of correlations and covariances, and a test of each pair. */
#include "analysis/analysis.h"
#include "analysis/inference.h"
#include "descriptives/correlation.h"

/* The report */

static void report_hypothesis(vr_report *report, const vr_correlate_options *options)
{
    static const char *const methods[] = {
        "Pearson's r; t test",
        "Spearman's rho; exact test below 10 rows without controls, else approximate t",
        "Kendall's tau-b; exact test below 50 rows without ties, else normal"};
    static const char *const alternatives[] = {"is not 0", "is negative", "is positive"};

    vri_report_lead(report, "method", "Method: %s", methods[options->method]);
    if (options->control)
        vri_report_lead(report, "control", "Partial correlations, holding fixed: %s",
                        options->control);
    vri_report_lead(report, "hypothesis",
                    "Null hypothesis: the correlation is 0; alternative: it %s",
                    alternatives[options->alternative]);
}

static vr_status report_matrices(vr_context *ctx, const vri_correlation_problem *problem,
                                 const vri_association *pairs, vr_report *report)
{
    const size_t count = problem->variables;
    const size_t cells = count * count;
    const char **names = VRI_SCRATCH(ctx, const char *, count);
    double *correlations = VRI_SCRATCH(ctx, double, cells);
    double *covariances = VRI_SCRATCH(ctx, double, cells);
    VRI_ALLOCATED(names && correlations && covariances);

    for (size_t j = 0; j < count; j++) {
        names[j] = problem->samples[problem->controls + j].name;
        for (size_t i = 0; i < count; i++) {
            const vri_association *pair = &pairs[vri_upper(i, j)];
            correlations[j * count + i] = vri_association_is_testable(pair) ? pair->r : NAN;
            covariances[j * count + i] = pair->covariance;
        }
    }

    const bool are_partial = problem->controls > 0;
    vri_report_add_matrix(report, "correlations",
                          are_partial ? "Partial correlations" : "Correlations", names, count,
                          names, count, correlations, VRI_FRACTION);
    if (problem->method == VR_PEARSON)
        vri_report_add_matrix(report, "covariances",
                              are_partial ? "Partial covariances" : "Covariances", names, count,
                              names, count, covariances, VRI_REAL);
    return VR_OK;
}

typedef struct pair_counts {
    size_t tested;
    size_t untested;
    size_t perfect;
    size_t small;   /* tested, but with no interval or no critical value */
    size_t aliased; /* tested without some control */
} pair_counts;

static void count_pair(const vri_association *pair, const vr_correlation_result *test,
                       size_t controls, pair_counts *counts)
{
    if (!vri_association_is_testable(pair)) {
        counts->untested++;
        return;
    }

    counts->tested++;
    if (fabs(test->estimate) == 1)
        counts->perfect++;
    if (isnan(test->conf_low) || isnan(test->conf_high) || isnan(test->critical))
        counts->small++;
    if (pair->controls < (double)controls)
        counts->aliased++;
}

static void report_pair_counts(vr_report *report, pair_counts found)
{
    if (found.untested)
        vri_report_note(
            report, "undefined",
            "Pairs with no correlation: %zu. They share too few rows, or one of the two is "
            "constant in those rows.",
            found.untested);

    if (found.perfect)
        vri_report_note(report, "perfect", "Pairs whose correlation is perfect: %zu.",
                        found.perfect);

    if (found.small)
        vri_report_note(report, "too-few",
                        "Pairs with too few rows for an interval or a critical value: %zu.",
                        found.small);

    if (found.aliased)
        vri_report_note(
            report, "aliased",
            "A control that is constant, or that earlier controls determine, is left out "
            "and costs no degree of freedom.");
}

static vr_status report_tests(vr_context *ctx, const vri_correlation_problem *problem,
                              const vri_association *pairs, const vr_correlate_options *options,
                              vr_report *report)
{
#define COLUMN(field, heading, kind) VRI_COLUMN(vr_correlation_result, field, heading, kind)
    const vri_table layout = VRI_TABLE(
        "tests", "Tests", COLUMN(n, "N", VRI_COUNT), COLUMN(estimate, "Estimate", VRI_FRACTION),
        COLUMN(conf_low, "Lower", VRI_FRACTION), COLUMN(conf_high, "Upper", VRI_FRACTION),
        COLUMN(statistic, problem->method == VR_KENDALL ? "z" : "t", VRI_STATISTIC),
        COLUMN(df, "df", VRI_COUNT), COLUMN(p_value, "p", VRI_PROBABILITY),
        COLUMN(critical, "Critical", VRI_FRACTION));
#undef COLUMN

    const vri_sample *x = problem->samples + problem->controls;
    vri_correlation_tester tester = {
        .options = {.conf_level = options->conf_level,
                    .method = options->method,
                    .alternative = options->alternative},
    };
    pair_counts counts = {0};

    for (size_t i = 0; i < problem->variables; i++) {
        VRI_TRY(vri_progress(ctx, "testing", (double)i / (double)problem->variables));

        for (size_t j = i + 1; j < problem->variables; j++) {
            const vri_association *pair = &pairs[vri_upper(i, j)];
            vr_correlation_result test;
            VRI_TRY(vri_correlation_test(ctx, &tester, pair, &test));
            count_pair(pair, &test, problem->controls, &counts);

            const char *label = vri_report_text(report, "%s, %s", x[i].name, x[j].name);
            vri_report_add_row(report, &layout, label, &test);
        }
    }

    if (!counts.tested)
        return vri_refuse_association(ctx, &pairs[vri_upper(0, 1)], x[0].name, x[1].name);

    vri_report_interval_level(report, "tests", options->conf_level);
    report_pair_counts(report, counts);
    return VR_OK;
}

/* The pairs, from each kind of input */

static vr_status associations_of_sums(vr_context *ctx, const vri_frame *frame,
                                      const vr_correlate_options *options,
                                      const vri_correlation_problem *problem,
                                      vri_association **pairs)
{
    /* With two variables in all, pairwise and listwise are the same. */
    const vri_sums *sums = frame->input.sums;
    if (options->missing == VR_PAIRWISE && sums->counts.missing > 0 && frame->data->count > 2)
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "'missing=pairwise' needs the rows with missing values, which %s leaves "
                        "out; use missing=listwise",
                        sums->source);

    const size_t columns = 1 + problem->controls + problem->variables;
    size_t *places = VRI_SCRATCH(ctx, size_t, columns);
    *pairs = VRI_SCRATCH(ctx, vri_association, vri_triangle_size(problem->variables));
    VRI_ALLOCATED(places && *pairs);
    for (size_t j = 1; j < columns; j++)
        places[j] = vri_sums_place(frame, vri_correlated_variable(frame, problem, j - 1));

    vri_crossprod part;
    VRI_TRY(vri_crossprod_part(ctx, &ctx->scratch, &sums->products, places, columns, &part));
    return vri_pairs_from_sums(ctx, problem, &part, *pairs);
}

vri_procedure vri_correlation_rules(const vr_correlate_options *options)
{
    vri_procedure rules = vri_correlate_procedure;
    rules.shapes = VRI_LIST;
    rules.keeps_missing = options->missing == VR_PAIRWISE;
    return rules;
}

/* Chooses the rows, which depends on the option `missing`, and reports on them. */
static vr_status find_associations(vr_context *ctx, const vri_frame *given,
                                   const vr_correlate_options *options, vr_report *report,
                                   vri_correlation_problem *problem, vri_association **pairs)
{
    const vri_procedure rules = vri_correlation_rules(options);
    vri_frame frame;

    if (given->input.kind == VRI_INPUT_BATCHES) {
        VRI_TRY(vri_associations_of_batches(ctx, given, &rules, options, &frame, problem, pairs));
        VRI_TRY(vri_report_reading(ctx, &frame, false, report)); /* only known at the end */
        vri_report_rows(report, frame.text, &frame.counts, frame.incomplete);
        return VR_OK;
    }

    VRI_TRY(vri_frame_open(ctx, &rules, given->input, given->text, options, &frame));
    vri_report_rows(report, frame.text, &frame.counts, frame.incomplete);

    VRI_TRY(vri_correlation_gather(ctx, &frame, options->method, problem));
    if (frame.input.kind == VRI_INPUT_SUMS)
        return associations_of_sums(ctx, &frame, options, problem, pairs);
    return vri_associations(ctx, problem, pairs);
}

/* The procedure */

static vr_status run(vr_context *ctx, const vri_frame *frame, const void *options,
                     vr_report *report)
{
    vri_correlation_problem problem;
    vri_association *pairs;
    VRI_TRY(find_associations(ctx, frame, options, report, &problem, &pairs));

    report_hypothesis(report, options);
    VRI_TRY(report_matrices(ctx, &problem, pairs, report));
    return report_tests(ctx, &problem, pairs, options, report);
}

static const char *needs_rows(const void *given)
{
    const vr_correlate_options *options = given;
    if (options->method == VR_PEARSON)
        return NULL;
    return options->method == VR_SPEARMAN ? "method=spearman" : "method=kendall";
}

#define T vr_correlate_options
static const vri_options option_rows = VRI_OPTION_ROWS(
    T, VRI_CHOICE(T, method, VRI_CORRELATION_METHODS, "the kind of correlation"),
    VRI_VARIABLES(T, control, "variables to hold fixed, for partial correlations"),
    VRI_CHOICE(T, missing, "pairwise|listwise", "use the rows complete for each pair, or for all"),
    VRI_CONF_LEVEL(T), VRI_ALTERNATIVE(T), VRI_FREQUENCIES(T), VRI_FILTER(T));
#undef T

const vri_procedure vri_correlate_procedure = {
    .name = "correlate",
    .title = "Correlation",
    .summary = "Pearson, Spearman, Kendall and partial correlations",
    .usage = "'a + b + c'",
    .options = &option_rows,
    .shapes = VRI_OWN_FORMULA,
    .needs_rows = needs_rows,
    .run = run,
};

vr_status vr_correlate(vr_context *ctx, const vr_dataset *data, const char *formula,
                       const vr_correlate_options *options, vr_report **report)
{
    return vri_analyse(ctx, &vri_correlate_procedure, data, formula, options, report);
}
