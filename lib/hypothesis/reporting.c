/* Puts hypotheses, results and summaries of samples into a report. */
#include "hypothesis/reporting.h"

#include <string.h>

#include "kernel/moments.h"

void vri_report_hypotheses(vr_report *report, const char *null, const char *alternative,
                           const char *method)
{
    vri_report_lead(report, "null-hypothesis", "Null hypothesis: %s.", null);
    vri_report_lead(report, "alternative", "Alternative: %s.", alternative);
    vri_report_lead(report, "method", "Method: %s.", method);
}

void vri_report_value_hypotheses(vr_report *report, const char *quantity, double value,
                                 int32_t alternative, const char *method)
{
    static const char *const relations[] = {
        [VR_TWO_SIDED] = "not",
        [VR_LESS] = "less than",
        [VR_GREATER] = "greater than",
    };

    const char *null = vri_report_text(report, "%s is %.15g", quantity, value);
    const char *otherwise =
        vri_report_text(report, "it is %s %.15g", relations[alternative], value);
    vri_report_hypotheses(report, null, otherwise, method);
}

const char *vri_quantity_name(vr_report *report, const char *quantity, const vri_samples *samples)
{
    if (samples->sampling != VRI_TWO_SAMPLES)
        return vri_report_text(report, "the %s of %s", quantity, samples->name);

    const char *first = samples->x.name;
    const char *second = samples->y.name;
    if (!samples->name)
        return vri_report_text(report, "the %s of %s minus that of %s", quantity, first, second);
    return vri_report_text(report, "the %s of %s for %s minus that for %s", quantity, samples->name,
                           first, second);
}

static bool is_defined(const vr_test_result *result, const vri_table_column *column)
{
    double value;
    memcpy(&value, (const char *)result + column->offset, sizeof value);
    return !isnan(value);
}

void vri_report_result(vr_report *report, const vri_result_layout *layout,
                       const vr_test_result *result, double conf_level)
{
    vri_table_column columns[] = {
        VRI_COLUMN(vr_test_result, n, "N", VRI_COUNT),
        VRI_COLUMN(vr_test_result, estimate, layout->estimate, VRI_REAL),
        VRI_COLUMN(vr_test_result, std_error, "SE", VRI_REAL),
        VRI_COLUMN(vr_test_result, conf_low, "Lower", VRI_REAL),
        VRI_COLUMN(vr_test_result, conf_high, "Upper", VRI_REAL),
        VRI_COLUMN(vr_test_result, statistic, layout->statistic, layout->statistic_kind),
        VRI_COLUMN(vr_test_result, df, "df", VRI_COUNT),
        VRI_COLUMN(vr_test_result, p_value, "p", VRI_PROBABILITY),
        VRI_COLUMN(vr_test_result, critical, "Critical value", VRI_STATISTIC),
        VRI_COLUMN(vr_test_result, effect_size, layout->effect_size, VRI_STATISTIC),
    };

    size_t shown = 0;
    for (size_t i = 0; i < VRI_COUNT_OF(columns); i++)
        if (is_defined(result, &columns[i]))
            columns[shown++] = columns[i];

    const vri_table table = {
        .name = layout->table,
        .title = layout->title,
        .columns = columns,
        .column_count = shown,
    };
    vri_report_add_row(report, &table, "", result);
    vri_report_interval_level(report, layout->table, conf_level);
}

void vri_report_chisq_result(vr_report *report, const char *statistic, const char *effect, double n,
                             vri_test test, double effect_size)
{
    const vri_result_layout layout = {
        .table = "test",
        .title = "Test",
        .statistic = statistic,
        .effect_size = effect,
        .statistic_kind = VRI_STATISTIC,
    };

    vr_test_result result = vri_result_of(n, test);
    result.effect_size = effect_size;
    vri_report_result(report, &layout, &result, NAN);
}

typedef struct group_row {
    double n;
    double mean;
    double sd;
    double std_error;
} group_row;

static const vri_table group_table = VRI_TABLE(
    "groups", "Samples", VRI_COLUMN(group_row, n, "N", VRI_COUNT),
    VRI_COLUMN(group_row, mean, "Mean", VRI_REAL), VRI_COLUMN(group_row, sd, "SD", VRI_REAL),
    VRI_COLUMN(group_row, std_error, "SE", VRI_REAL));

void vri_report_groups(vr_context *ctx, vr_report *report, const vri_sample *groups, size_t count)
{
    for (size_t g = 0; g < count; g++) {
        const vri_moments moments = vri_moments_of(ctx, groups[g]);
        const group_row row = {
            .n = moments.n,
            .mean = moments.mean,
            .sd = moments.sd,
            .std_error = moments.sd / sqrt(moments.n),
        };
        vri_report_add_row(report, &group_table, groups[g].name, &row);

        if (moments.n == 1)
            vri_report_note(report, "one-value", "%s has one value, and so no SD.", groups[g].name);
    }
}

typedef struct rank_row {
    double n;
    double mean_rank;
} rank_row;

static const vri_table rank_table =
    VRI_TABLE("ranks", "Ranks", VRI_COLUMN(rank_row, n, "N", VRI_COUNT),
              VRI_COLUMN(rank_row, mean_rank, "Mean rank", VRI_STATISTIC));

void vri_report_mean_rank(vr_report *report, const char *label, double n, double mean_rank)
{
    const rank_row row = {.n = n, .mean_rank = mean_rank};
    vri_report_add_row(report, &rank_table, label, &row);
}
