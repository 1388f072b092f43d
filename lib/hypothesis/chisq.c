/* Pearson's (1900) test of goodness of fit. */
#include "hypothesis/hypothesis.h"

typedef struct level_row {
    double observed, expected, residual;
} level_row;

static const vri_table level_table =
    VRI_TABLE("counts", "Counts", VRI_COLUMN(level_row, observed, "Observed", VRI_COUNT),
              VRI_COLUMN(level_row, expected, "Expected", VRI_STATISTIC),
              VRI_COLUMN(level_row, residual, "Pearson residual", VRI_STATISTIC));

static vr_status total_share(vr_context *ctx, const vri_factor *x, vr_numbers shares, double *total)
{
    *total = shares.count ? 0 : (double)x->levels.count;
    if (shares.count && shares.count != x->levels.count)
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "expected has %zu shares, but '%.120s' has %zu levels in the rows used",
                        shares.count, x->name, x->levels.count);
    if (x->levels.count < 2)
        return vri_fail(ctx, VR_ERROR_DATA, "'%.120s' is constant; the test needs 2 levels or more",
                        x->name);
    for (size_t i = 0; i < shares.count; i++)
        *total += shares.values[i];
    if (shares.count && fabs(*total - 1) > 1e-6)
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "the expected shares sum to %.8g; they must sum to 1", *total);
    return VR_OK;
}

static vr_status run(vr_context *ctx, const vri_frame *frame, const void *options,
                     vr_report *report)
{
    const vr_chisq_test_options *opt = options;
    vri_factor x;
    double total, chisq = 0, least = INFINITY;
    VRI_TRY(vri_frame_factor(ctx, frame, &frame->formula.variables[0], &x));
    VRI_TRY(total_share(ctx, &x, opt->expected, &total));
    level_row *rows = VRI_SCRATCH(ctx, level_row, x.levels.count);
    VRI_ALLOCATED(rows);
    for (size_t i = 0; i < frame->n; i++)
        rows[x.codes[i]].observed += frame->frequencies ? frame->frequencies[i] : 1;

    const double n = frame->counts.used;
    for (size_t level = 0; level < x.levels.count; level++) {
        level_row *row = &rows[level];
        row->expected = n * (opt->expected.count ? opt->expected.values[level] : 1) / total;
        row->residual = (row->observed - row->expected) / sqrt(row->expected);
        chisq += row->residual * row->residual;
        least = fmin(least, row->expected);
        vri_report_add_row(report, &level_table, x.levels.names[level], row);
    }
    vri_report_hypotheses(report,
                          vri_report_text(report, "the levels of %s have %s shares", x.name,
                                          opt->expected.count ? "the expected" : "equal"),
                          "they do not", "chi-square approximation");
    vri_report_chisq_result(report, "Chi-square", "Cohen's w", n,
                            vri_chisq_test(chisq, (double)x.levels.count - 1, opt->conf_level),
                            sqrt(chisq / n));
    if (least < 5)
        vri_report_note(report, "small-expected", "An expected count is below 5, so p is rough.");
    return VR_OK;
}

static const vri_options option_rows =
    VRI_OPTION_ROWS(vr_chisq_test_options,
                    VRI_NUMBERS(vr_chisq_test_options, expected, 0, VRI_POSITIVE,
                                "the shares of the levels, in their order; equal by default"),
                    VRI_CONF_LEVEL(vr_chisq_test_options), VRI_FREQUENCIES(vr_chisq_test_options),
                    VRI_FILTER(vr_chisq_test_options));

const vri_procedure vri_chisq_test_procedure = {.name = "chisq-test",
                                                .title = "Chi-square test of fit",
                                                .summary = "compare counts with expected shares",
                                                .usage = "'x'",
                                                .options = &option_rows,
                                                .shapes = VRI_ONE,
                                                .run = run};

vr_status vr_chisq_test(vr_context *ctx, const vr_dataset *data, const char *formula,
                        const vr_chisq_test_options *options, vr_report **report)
{
    return vri_analyse(ctx, &vri_chisq_test_procedure, data, formula, options, report);
}
