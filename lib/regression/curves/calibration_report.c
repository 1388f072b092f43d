/* The report of a calibration: its curve and limits, the recovery of each standard, and the x of
 * each unknown. */
#include "regression/curves/calibration.h"

static const vri_table limit_table = VRI_TABLE(
    "limits", "Limits", VRI_COLUMN(vr_curve_summary, detection_limit, "Detection", VRI_REAL),
    VRI_COLUMN(vr_curve_summary, quantification_limit, "Quantification", VRI_REAL));

typedef struct standard_row {
    double x;
    double n;
    double response;
    double estimate;
    double recovery;
} standard_row;

#define STANDARD(field, heading, kind) VRI_COLUMN(standard_row, field, heading, kind)
static const vri_table standard_table =
    VRI_TABLE("standards", "Standards", STANDARD(x, "x", VRI_REAL), STANDARD(n, "N", VRI_COUNT),
              STANDARD(response, "Mean response", VRI_REAL), STANDARD(estimate, "Found", VRI_REAL),
              STANDARD(recovery, "Recovery", VRI_FRACTION));

typedef struct unknown_row {
    double response;
    double estimate;
    double std_error;
    double conf_low;
    double conf_high;
    const char *range;
} unknown_row;

#define UNKNOWN(field, heading, kind) VRI_COLUMN(unknown_row, field, heading, kind)
static const vri_table unknown_table =
    VRI_TABLE("unknowns", "Unknowns", UNKNOWN(response, "Response", VRI_REAL),
              UNKNOWN(estimate, "Estimate", VRI_REAL), UNKNOWN(std_error, "SE", VRI_REAL),
              UNKNOWN(conf_low, "Lower", VRI_REAL), UNKNOWN(conf_high, "Upper", VRI_REAL),
              UNKNOWN(range, "Range", VRI_WORDS));

static void add_standards(const vri_calibration *calibration, vr_report *report)
{
    const vri_points *standards = &calibration->standards;
    size_t unrecovered = 0;

    for (size_t k = 0; k < standards->n; k++) {
        double other;
        const double first = vri_calibration_solve(calibration, standards->y[k], &other);
        const double found = isnan(other) ? first : NAN;
        if (isnan(found))
            unrecovered++;

        const double x = standards->x[k];
        const standard_row row = {
            .x = x,
            .n = calibration->counts[k],
            .response = standards->y[k],
            .estimate = found,
            .recovery = x != 0 ? found / x : NAN,
        };
        vri_report_add_row(report, &standard_table, "", &row);
    }

    vri_report_retitle(report, "standards", "x", "%s", calibration->curve.x_name);
    if (unrecovered)
        vri_report_note(report, "unrecovered",
                        "Standards whose response the curve gives at no x, or at several: %zu.",
                        unrecovered);
}

/* A reading that gives no x, or several, has blank cells and a note that says why. */
static void add_unknowns(vr_context *ctx, const vri_calibration *calibration, vr_report *report)
{
    const vr_calibrate_options *options = calibration->curve.model.options;

    for (size_t k = 0; k < options->response.count; k++) {
        vr_curve_inverse x = {.estimate = NAN, .std_error = NAN, .conf_low = NAN, .conf_high = NAN};
        const char *range = NULL;

        if (vri_calibration_read(ctx, calibration, k, &x) == VR_OK)
            range = x.extrapolated ? "extrapolated" : "within";
        else
            vri_report_note(report, "off-curve", "Reading %zu has no estimate: %s.", k + 1,
                            ctx->error);

        const unknown_row row = {
            .response = options->response.values[k],
            .estimate = x.estimate,
            .std_error = x.std_error,
            .conf_low = x.conf_low,
            .conf_high = x.conf_high,
            .range = range,
        };
        vri_report_add_row(report, &unknown_table, "", &row);
    }
    vri_report_interval_level(report, "unknowns", options->conf_level);
}

vr_status vri_calibration_describe(vr_context *ctx, const vr_model *model, vr_report *report)
{
    const vri_calibration *calibration = (const vri_calibration *)model;
    const vr_curve *curve = &calibration->curve;

    vri_report_lead(report, "equation", "Model: y = %s", curve->equation);
    vri_report_estimates(report, &curve->model);
    vri_curve_report_fit(curve, report);
    vri_report_add_row(report, &limit_table, "", &curve->summary);
    add_standards(calibration, report);
    add_unknowns(ctx, calibration, report);

    if (calibration->stretches > 1)
        vri_report_note(report, "not-monotone", "The curve turns at %g, within the standards.",
                        calibration->ends[1]);

    if (isnan(curve->summary.quantification_limit))
        vri_report_note(
            report, "no-limit",
            "A limit is undefined, as the curve does not move that far from the blank.");
    return VR_OK;
}
