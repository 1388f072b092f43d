/* P-values, confidence intervals and Wald tests, and the tables and notes that report them.
 * Wald (1943), "Tests of statistical hypotheses concerning several parameters when the number of
 * observations is large", Transactions of the American Mathematical Society 54, 426-482. */
#include "analysis/inference.h"

#include "dataset/dataset.h"

double vri_p_value(vri_tails tails, int32_t alternative)
{
    if (alternative != VR_TWO_SIDED)
        return alternative == VR_LESS ? tails.lower : tails.upper;

    /* The tails of a discrete statistic overlap, so both may be above a half. */
    const double smaller = tails.lower < tails.upper ? tails.lower : tails.upper;
    const double twice = 2 * smaller;
    return twice > 1 ? 1 : twice;
}

double vri_tail_share(double conf_level, int32_t alternative)
{
    const double sides = alternative == VR_TWO_SIDED ? 2 : 1;
    return (1 - conf_level) / sides;
}

double vri_t_critical(double df, double conf_level, int32_t alternative)
{
    return vri_t_quantile(vri_tail_share(conf_level, alternative), df, VRI_UPPER);
}

vri_interval vri_t_interval(double estimate, double std_error, double df, double conf_level,
                            int32_t alternative)
{
    const double margin = vri_t_critical(df, conf_level, alternative) * std_error;
    return (vri_interval){
        .low = alternative == VR_LESS ? -INFINITY : estimate - margin,
        .high = alternative == VR_GREATER ? INFINITY : estimate + margin,
    };
}

vri_test vri_f_test(double f, double df, double df2, double conf_level)
{
    return (vri_test){
        .statistic = f,
        .df = df,
        .df2 = df2,
        .p_value = vri_f_tails(f, df, df2).upper,
        .critical = vri_f_quantile(conf_level, df, df2, VRI_LOWER),
    };
}

vri_test vri_chisq_test(double chisq, double df, double conf_level)
{
    return (vri_test){
        .statistic = chisq,
        .df = df,
        .df2 = NAN,
        .p_value = vri_chisq_tails(chisq, df).upper,
        .critical = vri_chisq_quantile(conf_level, df, VRI_LOWER),
    };
}

static const vri_table_column test_columns[] = {
    VRI_COLUMN(vri_test, statistic, "Statistic", VRI_STATISTIC),
    VRI_COLUMN(vri_test, df, "df", VRI_COUNT),
    VRI_COLUMN(vri_test, df2, "df2", VRI_COUNT),
    VRI_COLUMN(vri_test, p_value, "p", VRI_PROBABILITY),
    VRI_COLUMN(vri_test, critical, "Critical", VRI_STATISTIC),
};

void vri_report_test(vr_report *report, const char *table, const char *title, const char *label,
                     vri_test test)
{
    const vri_table layout = {
        .name = table,
        .title = title,
        .columns = test_columns,
        .column_count = VRI_COUNT_OF(test_columns),
    };
    vri_report_add_row(report, &layout, label, &test);
}

void vri_report_interval_level(vr_report *report, const char *table, double conf_level)
{
    vri_report_retitle(report, table, "conf_low", "Lower %.8g%%", 100 * conf_level);
    vri_report_retitle(report, table, "conf_high", "Upper %.8g%%", 100 * conf_level);
}

vr_coefficient vri_wald_test(double estimate, double std_error, double df, double critical)
{
    const double statistic = estimate / std_error;
    const double margin = critical * std_error;

    return (vr_coefficient){
        .size = sizeof(vr_coefficient),
        .estimate = estimate,
        .std_error = std_error,
        .statistic = statistic,
        .p_value = vri_p_value(vri_t_tails(statistic, df), VR_TWO_SIDED),
        .conf_low = estimate - margin,
        .conf_high = estimate + margin,
    };
}

vr_status vri_check_place(vr_context *ctx, size_t place, size_t count)
{
    if (place >= count)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "there is no coefficient %zu; the model has %zu",
                        place, count);
    return VR_OK;
}

vr_status vri_add_prediction_columns(vr_context *ctx, vr_dataset *out, double **columns)
{
    static const char *const names_and_labels[VRI_PREDICTION_COLUMNS][2] = {
        {"fitted", "Predicted"},        {"std_error", "SE"},
        {"conf_low", "Mean from"},      {"conf_high", "Mean to"},
        {"pred_low", "New value from"}, {"pred_high", "New value to"},
    };
    return vri_dataset_add_results(ctx, out, names_and_labels, VRI_PREDICTION_COLUMNS, columns);
}

void vri_report_aliased(vr_report *report, const char *name)
{
    vri_report_note(report, "aliased",
                    "%s is left out: it is zero, constant or a linear combination of the "
                    "terms before it.",
                    name);
}

void vri_report_perfect_fit(vr_report *report)
{
    vri_report_note(report, "perfect-fit",
                    "The fit is perfect, to within the rounding of the data, so tests and "
                    "intervals say nothing.");
}
