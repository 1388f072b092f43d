#include <string.h>

#include "hypothesis/hypothesis.h"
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
    static const char *const relations[] = {"not", "less than", "greater than"};
    vri_report_hypotheses(report, vri_report_text(report, "%s is %.15g", quantity, value),
                          vri_report_text(report, "it is %s %.15g", relations[alternative], value),
                          method);
}

const char *vri_quantity_name(vr_report *report, const char *quantity, const vri_samples *samples)
{
    const char *first = samples->x.name, *second = samples->y.name;
    if (samples->sampling != VRI_TWO_SAMPLES)
        return vri_report_text(report, "the %s of %s", quantity, samples->name);
    if (!samples->name)
        return vri_report_text(report, "the %s of %s minus that of %s", quantity, first, second);
    return vri_report_text(report, "the %s of %s for %s minus that for %s", quantity, samples->name,
                           first, second);
}

void vri_report_result(vr_report *report, const vri_result_layout *layout,
                       const vr_test_result *result, double conf_level)
{
#define COLUMN(field, heading, kind) VRI_COLUMN(vr_test_result, field, heading, kind)
    vri_table_column columns[] = {COLUMN(n, "N", VRI_COUNT),
                                  COLUMN(estimate, layout->estimate, VRI_REAL),
                                  COLUMN(std_error, "SE", VRI_REAL),
                                  COLUMN(conf_low, "Lower", VRI_REAL),
                                  COLUMN(conf_high, "Upper", VRI_REAL),
                                  COLUMN(statistic, layout->statistic, layout->statistic_kind),
                                  COLUMN(df, "df", VRI_COUNT),
                                  COLUMN(p_value, "p", VRI_PROBABILITY),
                                  COLUMN(critical, "Critical value", VRI_STATISTIC),
                                  COLUMN(effect_size, layout->effect_size, VRI_STATISTIC)};
    size_t count = 0;
    for (size_t i = 0; i < VRI_COUNT_OF(columns); i++) {
        double value;
        memcpy(&value, (const char *)result + columns[i].offset, sizeof value);
        if (!isnan(value))
            columns[count++] = columns[i];
    }
    vri_report_add_row(report, &(vri_table){layout->table, layout->title, columns, count}, "",
                       result);
    vri_report_interval_level(report, layout->table, conf_level);
}

void vri_report_chisq_result(vr_report *report, const char *statistic, const char *effect, double n,
                             vri_test test, double effect_size)
{
    const vri_result_layout layout = {"test", "Test", NULL, statistic, effect, VRI_STATISTIC};
    vr_test_result result = vri_result_of(n, test);
    result.effect_size = effect_size;
    vri_report_result(report, &layout, &result, NAN);
}

void vri_report_groups(vr_context *ctx, vr_report *report, const vri_sample *groups, size_t count)
{
    typedef struct row {
        double n, mean, sd, std_error;
    } row;
    const vri_table layout =
        VRI_TABLE("groups", "Samples", VRI_COLUMN(row, n, "N", VRI_COUNT),
                  VRI_COLUMN(row, mean, "Mean", VRI_REAL), VRI_COLUMN(row, sd, "SD", VRI_REAL),
                  VRI_COLUMN(row, std_error, "SE", VRI_REAL));
    for (size_t g = 0; g < count; g++) {
        const vri_moments m = vri_moments_of(ctx, groups[g]);
        vri_report_add_row(report, &layout, groups[g].name,
                           &(row){m.n, m.mean, m.sd, m.sd / sqrt(m.n)});
        if (m.n == 1)
            vri_report_note(report, "one-value", "%s has one value, and so no SD.", groups[g].name);
    }
}
