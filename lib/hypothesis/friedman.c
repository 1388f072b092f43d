/* Friedman (1937), "The use of ranks to avoid the assumption of normality implicit in the analysis
 * of variance". Each row's k conditions are ranked among themselves, and the ranks are centred. The
 * statistic is k - 1 times the sum of the squares of the conditions' totals, over that of all the
 * ranks. */
#include "hypothesis/rank_anova.h"
#include "hypothesis/reporting.h"

typedef struct ranked_conditions {
    size_t count;
    vri_sample *conditions;
    double *totals; /* of each one's centred ranks */
    double sum_sq;  /* of all the centred ranks */
} ranked_conditions;

/* `values` is room for one row. */
static vr_status add_row(vr_context *ctx, size_t row, double *values, ranked_conditions *ranked)
{
    const vri_mark mark = vri_scratch_mark(ctx);
    for (size_t j = 0; j < ranked->count; j++)
        values[j] = ranked->conditions[j].values[row];

    double *ranks;
    VRI_TRY(vri_ranks(ctx, (vri_sample){.values = values, .n = ranked->count}, &ranks, NULL));

    const double frequency = vri_frequency(ranked->conditions[0], row);
    const double mean_rank = ((double)ranked->count + 1) / 2;
    for (size_t j = 0; j < ranked->count; j++) {
        const double excess = ranks[j] - mean_rank;
        ranked->totals[j] += frequency * excess;
        ranked->sum_sq += frequency * excess * excess;
    }

    vri_scratch_release(ctx, mark);
    return VR_OK;
}

static vr_status rank_within_rows(vr_context *ctx, const vri_frame *frame, ranked_conditions *out)
{
    const size_t count = frame->formula.response_count;
    if (count < 2 || frame->counts.used < 2)
        return vri_fail(ctx, VR_ERROR_DATA, "too few %s: Friedman's test needs 2 or more",
                        count < 2 ? "variables" : "rows");

    *out = (ranked_conditions){
        .count = count,
        .conditions = VRI_SCRATCH(ctx, vri_sample, count),
        .totals = VRI_SCRATCH(ctx, double, count),
    };
    double *values = VRI_SCRATCH(ctx, double, count);
    VRI_ALLOCATED(out->conditions && out->totals && values);

    for (size_t j = 0; j < count; j++)
        VRI_TRY(vri_frame_sample(ctx, frame, &frame->formula.variables[j], &out->conditions[j]));
    for (size_t row = 0; row < frame->n; row++)
        VRI_TRY(add_row(ctx, row, values, out));

    if (out->sum_sq == 0)
        return vri_fail(ctx, VR_ERROR_DATA, "every row is constant, so ranks say nothing");
    return VR_OK;
}

static vri_test test_conditions(const ranked_conditions *ranked, double conf_level)
{
    double between = 0;
    for (size_t j = 0; j < ranked->count; j++)
        between += ranked->totals[j] * ranked->totals[j];

    const double df = (double)ranked->count - 1;
    return vri_chisq_test(df * between / ranked->sum_sq, df, conf_level);
}

vr_status vri_friedman(vr_context *ctx, const vri_frame *frame, double conf_level, vri_test *out)
{
    ranked_conditions ranked;
    VRI_TRY(rank_within_rows(ctx, frame, &ranked));

    *out = test_conditions(&ranked, conf_level);
    return VR_OK;
}

static vr_status run(vr_context *ctx, const vri_frame *frame, const void *resolved,
                     vr_report *report)
{
    const vr_rank_anova_options *options = resolved;
    ranked_conditions ranked;
    VRI_TRY(rank_within_rows(ctx, frame, &ranked));

    vri_report_hypotheses(report, "within a row, every order of the variables is equally likely",
                          "some variables tend to rank higher", VRI_RANK_ANOVA_METHOD);

    const double n = frame->counts.used;
    const double mean_rank = ((double)ranked.count + 1) / 2;
    for (size_t j = 0; j < ranked.count; j++)
        vri_report_mean_rank(report, ranked.conditions[j].name, n,
                             mean_rank + ranked.totals[j] / n);

    const vri_test test = test_conditions(&ranked, options->conf_level);
    const double kendalls_w = test.statistic / (n * test.df);
    vri_report_chisq_result(report, "Chi-square", "Kendall's W", n, test, kendalls_w);
    return VR_OK;
}

static const vri_options option_rows =
    VRI_OPTION_ROWS(vr_rank_anova_options, VRI_RANK_ANOVA_OPTIONS(vr_rank_anova_options));

const vri_procedure vri_friedman_procedure = {
    .name = "friedman",
    .title = "Friedman test",
    .summary = "compare repeated measures by their ranks",
    .usage = "'a + b + c'",
    .options = &option_rows,
    .shapes = VRI_LIST,
    .run = run,
};

vr_status vr_friedman(vr_context *ctx, const vr_dataset *data, const char *formula,
                      const vr_rank_anova_options *options, vr_report **report)
{
    return vri_analyse(ctx, &vri_friedman_procedure, data, formula, options, report);
}
