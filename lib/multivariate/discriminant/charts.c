/* The canonical scores of a discriminant analysis, by class. */
#include "multivariate/discriminant/classifier.h"
#include "multivariate/group_chart.h"

enum { QUANTILE_TYPE = 7 };

static const vri_axis first_axis = {.title = "Canonical function 1"};
static const vri_axis second_axis = {.title = "Canonical function 2"};

/* A row with no class or no score gets the code -1. */
static vr_status find_classes(vr_context *ctx, const vr_discriminant *fit, const vri_frame *frame,
                              const double *scores, vri_factor *classes)
{
    *classes = (vri_factor){.name = frame->formula.variables[0].name, .levels = fit->classes};
    VRI_TRY(vri_actual_classes(ctx, fit, frame, &classes->codes));

    for (size_t i = 0; i < frame->n; i++)
        if ((size_t)classes->codes[i] == fit->classes.count || isnan(scores[i]))
            classes->codes[i] = -1;
    return VR_OK;
}

/* A box for each class's scores on the first function, with its centroid. */
static vr_status draw_boxes(vr_context *ctx, vr_report *report, const vr_discriminant *fit,
                            const vri_frame *frame, const double *scores, const vri_factor *classes)
{
    const size_t count = fit->classes.count;
    const vri_sample all = {
        .name = first_axis.title,
        .values = scores,
        .frequencies = frame->frequencies,
        .n = frame->n,
    };
    vri_sample *samples;
    VRI_TRY(vri_sample_split(ctx, all, classes, &samples));

    const size_t charts_before = report->chart_count;
    const vri_axis class_axis = vri_variable_axis(frame->formula.variables);
    VRI_TRY(vri_chart_is_optional(
        vri_draw_boxes(ctx, report, class_axis, first_axis, samples, count, QUANTILE_TYPE)));
    if (report->chart_count == charts_before)
        return VR_OK;

    double *places = VRI_SCRATCH(ctx, double, count);
    VRI_ALLOCATED(places);
    for (size_t k = 0; k < count; k++)
        places[k] = (double)k;

    vr_chart *chart = report->charts[charts_before];
    chart->title = "Scores by class, with their means";
    const vri_layer means = {
        .mark = VR_MARK_POINTS,
        .count = count,
        .x = places,
        .y = vri_matrix_column(fit->centroids, 0),
        .tone = VRI_ACCENT,
    };
    vri_chart_add(report, chart, means);
    return VR_OK;
}

static vr_status paint(vr_context *ctx, const vri_subject *subject, vr_report *report)
{
    const vr_discriminant *fit = (const vr_discriminant *)subject->model;
    const vri_frame *frame = subject->frame;

    vr_dataset *cases;
    vri_factor classes;
    VRI_TRY(vri_list_cases(ctx, subject->model, frame, &cases));
    const double *first_scores = vri_case_numbers(cases, fit->function_names[0]);
    VRI_TRY(find_classes(ctx, fit, frame, first_scores, &classes));

    if (fit->raw.columns > 1) {
        const vri_grouped_points points = {
            .n = frame->n,
            .x = first_scores,
            .y = vri_case_numbers(cases, fit->function_names[1]),
            .codes = classes.codes,
            .names = fit->classes.names,
            .centres = fit->centroids,
        };
        vr_chart *chart = vri_report_add_chart(report, "scores", "Scores by class, with centroids",
                                               first_axis, second_axis);
        VRI_TRY(vri_chart_add_groups(ctx, report, chart, &points));
    }

    return draw_boxes(ctx, report, fit, frame, first_scores, &classes);
}

const vri_painting vri_discriminant_charts = {.paint = paint};
