/* From an estimate and its standard error to tests and intervals. An infinite df means normal. */
#ifndef VRI_INFERENCE_H
#define VRI_INFERENCE_H

#include <variate/analysis.h>

#include "probability/distributions.h"
#include "report/report.h"

typedef struct vri_interval {
    double low;
    double high;
} vri_interval;

/* Two-sided, it is twice the smaller tail. */
double vri_p_value(vri_tails tails, int32_t alternative);

/* The chance beyond each closed end of an interval. */
double vri_tail_share(double conf_level, int32_t alternative);

/* Positive: the t beyond which the test rejects. */
double vri_t_critical(double df, double conf_level, int32_t alternative);

/* estimate +- t std_error, with t from vri_t_critical(). One-sided, the other end is infinite. */
vri_interval vri_t_interval(double estimate, double std_error, double df, double conf_level,
                            int32_t alternative);

/* A row of any table of tests. */
typedef struct vri_test {
    double statistic;
    double df;
    double df2; /* NaN unless the statistic is an F */
    double p_value;
    double critical; /* the statistic beyond which the test rejects */
} vri_test;

/* Both reject in the upper tail. */
vri_test vri_f_test(double f, double df, double df2, double conf_level);
vri_test vri_chisq_test(double chisq, double df, double conf_level);

/* Adds a test to the table of that name. */
void vri_report_test(vr_report *report, const char *table, const char *title, const char *label,
                     vri_test test);

/* Heads a table's conf_low and conf_high with their level. */
void vri_report_interval_level(vr_report *report, const char *table, double conf_level);

/* The two-sided test that a coefficient is 0, by t = estimate / std_error, and the interval
 * estimate +- critical std_error. */
vr_coefficient vri_wald_test(double estimate, double std_error, double df, double critical);

/* Refuses a place that is past the last of a model's `count` coefficients. */
vr_status vri_check_place(vr_context *ctx, size_t place, size_t count);

/* Adds the columns fitted, std_error, conf_low, conf_high, pred_low and pred_high. */
enum { VRI_PREDICTION_COLUMNS = 6 };
vr_status vri_add_prediction_columns(vr_context *ctx, vr_dataset *out, double **columns);

/* Notes that a column has no coefficient. */
void vri_report_aliased(vr_report *report, const char *name);

/* Notes that there are no residuals to judge the estimates by. */
void vri_report_perfect_fit(vr_report *report);

#endif
