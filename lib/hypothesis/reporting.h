/* The parts of a report that several tests share. */
#ifndef VRI_HYPOTHESIS_REPORTING_H
#define VRI_HYPOTHESIS_REPORTING_H

#include "hypothesis/results.h"
#include "hypothesis/samples.h"

/* States the null hypothesis, the alternative and the method, above the tables. */
void vri_report_hypotheses(vr_report *report, const char *null, const char *alternative,
                           const char *method);

/* The same, where the null hypothesis is that `quantity` is `value`. */
void vri_report_value_hypotheses(vr_report *report, const char *quantity, double value,
                                 int32_t alternative, const char *method);

/* "the mean of x", or "the mean of x for a minus that for b". */
const char *vri_quantity_name(vr_report *report, const char *quantity, const vri_samples *samples);

/* The headings of a result. One that heads a statistic which the test lacks may be NULL. */
typedef struct vri_result_layout {
    const char *table;
    const char *title;
    const char *estimate;
    const char *statistic;
    const char *effect_size;
    vri_kind statistic_kind;
} vri_result_layout;

/* A table of one row, without the columns that are NaN. */
void vri_report_result(vr_report *report, const vri_result_layout *layout,
                       const vr_test_result *result, double conf_level);

/* The table `test`, for a statistic that is referred to chi-square. */
void vri_report_chisq_result(vr_report *report, const char *statistic, const char *effect, double n,
                             vri_test test, double effect_size);

/* The table `groups`: each one's size, mean, SD and standard error. */
void vri_report_groups(vr_context *ctx, vr_report *report, const vri_sample *groups, size_t count);

/* A row of the table `ranks`. */
void vri_report_mean_rank(vr_report *report, const char *label, double n, double mean_rank);

#endif
