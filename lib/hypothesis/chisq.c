/* Pearson's (1900) chi-square test that the levels of a variable have given shares. */
#include "hypothesis/chisq.h"

#include <string.h>

#include "hypothesis/contingency.h"
#include "hypothesis/hypothesis.h"
#include "hypothesis/reporting.h"

/* Given by name, `expected` may name its levels, which the public struct's list of numbers cannot.
 * So the procedure has options of its own, in which it is text. */
typedef struct named_options {
    uint64_t size;
    double conf_level;
    const char *expected;
    const char *frequencies;
    const char *filter;
    const void *reserved;
} named_options;

/* The public struct's list, which also checks a list that is given as text. */
#define SHARES_IN_ORDER                                                                            \
    VRI_NUMBERS(vr_chisq_test_options, expected, 0, VRI_POSITIVE,                                  \
                "the shares of the levels, in their order; equal by default")

/* `text` may be NULL, for equal shares. */
static vr_status read_shares(vr_context *ctx, const vri_factor *factor, const char *text,
                             vri_shares *out)
{
    static const vri_option list_option = SHARES_IN_ORDER;

    if (text && strchr(text, '='))
        return vri_shares_by_name(ctx, factor, text, out);

    vr_chisq_test_options parsed = {0};
    if (text)
        VRI_TRY(vri_option_parse(ctx, &list_option, text, &parsed));
    return vri_shares_in_order(ctx, factor, parsed.expected, out);
}

/* The statistic sums the squares of the residuals (O - E) / sqrt(E), where a level's count is O
 * and n times its share is E. */
static vr_status compare_counts(vr_context *ctx, const vri_frame *frame, const vri_factor *factor,
                                vri_shares shares, double conf_level, vri_goodness_of_fit *out)
{
    double *observed = VRI_SCRATCH(ctx, double, shares.count);
    double *expected = VRI_SCRATCH(ctx, double, shares.count);
    double *residuals = VRI_SCRATCH(ctx, double, shares.count);
    VRI_ALLOCATED(observed && expected && residuals);

    for (size_t i = 0; i < frame->n; i++)
        observed[factor->codes[i]] += frame->frequencies ? frame->frequencies[i] : 1;

    double chisq = 0;
    for (size_t level = 0; level < shares.count; level++) {
        const double share = shares.values ? shares.values[level] : 1;
        expected[level] = frame->counts.used * share / shares.total;
        residuals[level] = (observed[level] - expected[level]) / sqrt(expected[level]);
        chisq += residuals[level] * residuals[level];
    }

    *out = (vri_goodness_of_fit){
        .shares = shares,
        .levels_seen = factor->levels.count,
        .observed = observed,
        .expected = expected,
        .residuals = residuals,
        .test = vri_chisq_test(chisq, (double)shares.count - 1, conf_level),
    };
    return VR_OK;
}

vr_status vri_test_goodness_of_fit(vr_context *ctx, const vri_frame *frame, const void *options,
                                   vri_goodness_of_fit *out)
{
    const named_options *named = options;
    vri_factor factor;
    vri_shares shares;

    VRI_TRY(vri_frame_factor(ctx, frame, &frame->formula.variables[0], &factor));
    VRI_TRY(read_shares(ctx, &factor, named->expected, &shares));
    return compare_counts(ctx, frame, &factor, shares, named->conf_level, out);
}

typedef struct level_row {
    double observed;
    double expected;
    double residual;
} level_row;

static const vri_table level_table =
    VRI_TABLE("counts", "Counts", VRI_COLUMN(level_row, observed, "Observed", VRI_COUNT),
              VRI_COLUMN(level_row, expected, "Expected", VRI_STATISTIC),
              VRI_COLUMN(level_row, residual, "Pearson residual", VRI_STATISTIC));

static void report_fit(vr_report *report, const vri_frame *frame, const vri_goodness_of_fit *fit)
{
    const vri_shares *shares = &fit->shares;
    const char *null =
        vri_report_text(report, "the levels of %s have %s shares", frame->formula.variables[0].name,
                        shares->values ? "the expected" : "equal");
    vri_report_hypotheses(report, null, "they do not", "chi-square approximation");

    double least_expected = INFINITY;
    for (size_t level = 0; level < shares->count; level++) {
        const level_row row = {
            .observed = fit->observed[level],
            .expected = fit->expected[level],
            .residual = fit->residuals[level],
        };
        vri_report_add_row(report, &level_table, shares->names[level], &row);
        least_expected = fmin(least_expected, row.expected);
    }

    const double n = frame->counts.used;
    const double cohens_w = sqrt(fit->test.statistic / n);
    vri_report_chisq_result(report, "Chi-square", "Cohen's w", n, fit->test, cohens_w);

    if (least_expected < VRI_SMALL_EXPECTED)
        vri_report_note(report, "small-expected", "An expected count is below 5, so p is rough.");
    if (fit->levels_seen < shares->count)
        vri_report_note(report, "unseen-levels",
                        "Levels that have a share but no rows: %zu. Each has a count of 0.",
                        shares->count - fit->levels_seen);
}

static vr_status run_by_name(vr_context *ctx, const vri_frame *frame, const void *options,
                             vr_report *report)
{
    vri_goodness_of_fit fit;
    VRI_TRY(vri_test_goodness_of_fit(ctx, frame, options, &fit));

    report_fit(report, frame, &fit);
    return VR_OK;
}

static vr_status run_typed(vr_context *ctx, const vri_frame *frame, const void *options,
                           vr_report *report)
{
    const vr_chisq_test_options *typed = options;
    vri_factor factor;
    vri_shares shares;
    vri_goodness_of_fit fit;

    VRI_TRY(vri_frame_factor(ctx, frame, &frame->formula.variables[0], &factor));
    VRI_TRY(vri_shares_in_order(ctx, &factor, typed->expected, &shares));
    VRI_TRY(compare_counts(ctx, frame, &factor, shares, typed->conf_level, &fit));

    report_fit(report, frame, &fit);
    return VR_OK;
}

static const vri_options named_option_rows = VRI_OPTION_ROWS(
    named_options,
    VRI_TEXT(named_options, expected, "shares in level order, or as level=share; equal by default"),
    VRI_CONF_LEVEL(named_options), VRI_FREQUENCIES(named_options), VRI_FILTER(named_options));

static const vri_options typed_option_rows =
    VRI_OPTION_ROWS(vr_chisq_test_options, SHARES_IN_ORDER, VRI_CONF_LEVEL(vr_chisq_test_options),
                    VRI_FREQUENCIES(vr_chisq_test_options), VRI_FILTER(vr_chisq_test_options));

const vri_procedure vri_chisq_test_procedure = {
    .name = "chisq-test",
    .title = "Chi-square test of fit",
    .summary = "compare counts with expected shares",
    .usage = "'x'",
    .options = &named_option_rows,
    .shapes = VRI_ONE,
    .run = run_by_name,
};

vr_status vr_chisq_test(vr_context *ctx, const vr_dataset *data, const char *formula,
                        const vr_chisq_test_options *options, vr_report **report)
{
    vri_procedure typed = vri_chisq_test_procedure;
    typed.options = &typed_option_rows;
    typed.run = run_typed;
    return vri_analyse(ctx, &typed, data, formula, options, report);
}
