/* The part of a report that says how well any kind of curve fits. */
#include "regression/curves/curve.h"

#define FIT(field, heading, kind) VRI_COLUMN(vr_curve_summary, field, heading, kind)
static const vri_table fit_table = VRI_TABLE(
    "fit", "Fit", FIT(n, "N", VRI_COUNT), FIT(correlation_index, "Correlation index", VRI_FRACTION),
    FIT(r_squared, "R²", VRI_FRACTION), FIT(residual_sd, "Residual SD", VRI_REAL),
    FIT(rss, "Residual sum of squares", VRI_REAL), FIT(df_residual, "Residual df", VRI_COUNT));

void vri_curve_report_weights(const vr_curve *curve, vr_report *report)
{
    if (curve->weights)
        vri_report_lead(report, "weights", "Weights: %s", curve->weights);
}

void vri_curve_report_fit(const vr_curve *curve, vr_report *report)
{
    vri_curve_report_weights(curve, report);
    vri_report_add_row(report, &fit_table, "", &curve->summary);

    if (curve->summary.rss == 0)
        vri_report_perfect_fit(report);

    if (curve->flat_p > VRI_FLAT_LEVEL)
        vri_report_note(report, "weak",
                        "The curve is not clearly better than a flat line (p = %.2g), so its shape "
                        "is less certain than the intervals suggest.",
                        curve->flat_p);

    if (curve->runaway.exists)
        vri_report_note(report, "local-minimum",
                        "This is the lowest minimum, but the residual sum of squares falls to %.6g "
                        "or less as a parameter runs off. That is not significantly better, but "
                        "the estimates are less certain than the intervals suggest.",
                        curve->runaway.rss);
}
