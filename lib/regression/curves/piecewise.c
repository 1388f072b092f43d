/* The procedure piecewise: its options, report and saved form. segments.c has the method. */
#include "regression/curves/curve_store.h"
#include "regression/curves/predict.h"
#include "regression/curves/segments.h"

static vr_status fit(vr_context *ctx, const vri_frame *frame, vr_model *model)
{
    vri_segments *segments = (vri_segments *)model;
    const vr_piecewise_options *options = model->options;

    if (options->count && options->breaks.count)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "give 'breaks' or 'count', but not both");

    vri_points points;
    VRI_TRY(vri_curve_points(ctx, frame, options->conf_level, &segments->curve, &points));

    segments->continuous = options->continuous != VR_NO;
    if (options->breaks.count)
        return vri_segments_fit_given(ctx, &points, options->breaks, segments);

    const size_t count = options->count ? (size_t)options->count : 1;
    return vri_segments_fit_estimated(ctx, &points, count, segments);
}

static void describe_segment(const vri_segments *segments, size_t k, vr_report *report)
{
    const vr_curve *curve = &segments->curve;
    const double from = k > 0 ? segments->breaks[k - 1] : curve->x_low;
    const double to = k < segments->count ? segments->breaks[k] : curve->x_high;
    const double intercept = curve->estimates[2 * k];
    const double slope = curve->estimates[2 * k + 1];

    vri_report_lead(report, "segment", "Segment %zu, %s from %.8g to %.8g: %s = %.6g %c %.6g·%s",
                    k + 1, curve->x_name, from, to, curve->y_name, intercept, slope < 0 ? '-' : '+',
                    fabs(slope), curve->x_name);
}

static void note_join_intervals(const vri_segments *segments, vr_report *report)
{
    const vr_curve *curve = &segments->curve;

    if (isnan(segments->intervals[0].low)) {
        vri_report_note(report, "no-interval",
                        "The breaks have no intervals, as too many placings fit about as well.");
        return;
    }

    vri_report_note(report, "profile", "The interval of a break is its profile interval.");
    for (size_t k = 0; k < segments->count; k++) {
        const vri_interval interval = segments->intervals[k];
        if (interval.low <= curve->x_low || interval.high >= curve->x_high)
            vri_report_note(report, "unbounded",
                            "The interval of break %zu reaches an end of the data, so there may be "
                            "no such break.",
                            k + 1);
    }
}

static vr_status describe(vr_context *ctx, const vr_model *model, vr_report *report)
{
    const vri_segments *segments = (const vri_segments *)model;
    (void)ctx;

    for (size_t k = 0; k <= segments->count; k++)
        describe_segment(segments, k, report);
    vri_report_estimates(report, &segments->curve.model);
    vri_curve_report_fit(&segments->curve, report);

    if (vri_has_estimated_joins(segments))
        note_join_intervals(segments, report);
    else if (segments->estimated)
        vri_report_note(report, "jump",
                        "A break between separate lines is put midway between two values, and has "
                        "no standard error.");
    return VR_OK;
}

static vr_status list_records(vri_store *store, vr_model *model)
{
    vri_segments *segments = (vri_segments *)model;

    VRI_TRY(vri_store_curve(store, &segments->curve));
    VRI_TRY(vri_store_flag(store, "continuous", &segments->continuous));
    VRI_TRY(vri_store_flag(store, "estimated", &segments->estimated));
    VRI_TRY(vri_store_count(store, "breaks", &segments->count, 1, VRI_MAX_BREAKS));
    VRI_TRY(vri_store_in_place(store, "breaks", segments->breaks, segments->count));

    if (store->loading)
        vri_segments_restore(segments);
    return vri_store_basis_fit(store, &segments->curve);
}

static const vri_options option_rows = VRI_OPTION_ROWS(
    vr_piecewise_options,
    VRI_NUMBERS(vr_piecewise_options, breaks, VRI_MAX_BREAKS, VRI_FINITE,
                "where the segments meet"),
    VRI_INTEGER(vr_piecewise_options, count, 0, VRI_BETWEEN(1, VRI_MAX_ESTIMATED_BREAKS),
                "how many breaks to estimate; 1 if none is given"),
    VRI_SWITCH(vr_piecewise_options, continuous, "join the lines, as is the default"),
    VRI_CONF_LEVEL(vr_piecewise_options), VRI_WEIGHTS(vr_piecewise_options),
    VRI_FREQUENCIES(vr_piecewise_options), VRI_FILTER(vr_piecewise_options));

static const vri_model_type model_type = {
    .handle = "curve",
    .size = sizeof(vri_segments),
    .fit = fit,
    .report = describe,
    .predict = vri_curve_predict,
    .cases = vri_curve_cases,
    .estimates = vri_least_squares_curve_estimates,
    .store = list_records,
};

const vri_procedure vri_piecewise_procedure = {
    .name = "piecewise",
    .title = "Piecewise linear regression",
    .summary = "lines in segments, with given or estimated breaks",
    .usage = "'y ~ x'",
    .options = &option_rows,
    .shapes = VRI_ONE_BY_ONE,
    .model = &model_type,
};

VRI_DEFINE_FIT(piecewise, curve)
