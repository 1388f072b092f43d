/* The first pairs of canonical variates, and the loadings of each side. */
#include "multivariate/components/canonical.h"
#include "multivariate/components/loading_charts.h"

enum { MOST_PAIRS = 3 };

/* Variates are standardised, so the regression of one on its partner has the slope r. */
static void draw_pair(vr_report *report, const vr_canonical *fit, const vr_dataset *cases, size_t k)
{
    const double *left = vri_case_numbers(cases, fit->sides[VRI_LEFT_SIDE].variate_names[k]);
    const double *right = vri_case_numbers(cases, fit->sides[VRI_RIGHT_SIDE].variate_names[k]);
    const double r = fit->correlations[k];

    const char *name = vri_report_text(report, "variates %zu", k + 1);
    const char *title = vri_report_text(report, "Canonical pair %zu: r = %.3f", k + 1, r);
    const vri_axis x_axis = {.title = "Variate of the right side"};
    const vri_axis y_axis = {.title = "Variate of the left side"};
    vr_chart *chart =
        vri_draw_scatter(report, name, title, x_axis, y_axis, right, left, cases->rows);

    double x[] = {INFINITY, -INFINITY};
    for (size_t i = 0; i < cases->rows; i++) {
        x[0] = fmin(x[0], right[i]);
        x[1] = fmax(x[1], right[i]);
    }

    const double y[] = {r * x[0], r * x[1]};
    const vri_layer line = {.mark = VR_MARK_LINE, .count = 2, .x = x, .y = y, .tone = VRI_ACCENT};
    vri_chart_add(report, chart, line);
}

static vr_status draw_side(vr_context *ctx, vr_report *report, const vri_canonical_side *side)
{
    vri_loadings loadings = {
        .variables = side->scatter.names,
        .components = side->variate_names,
        .are_standardised = true,
    };
    VRI_TRY(vri_canonical_loadings(ctx, side, &loadings.matrix));

    const char *name = vri_report_text(report, "%s_loadings", side->name);
    const char *title = vri_report_text(report, "Loadings, %s side", side->name);
    return vri_draw_loadings(ctx, report, name, title, &loadings);
}

static vr_status paint(vr_context *ctx, const vri_subject *subject, vr_report *report)
{
    const vr_canonical *fit = (const vr_canonical *)subject->model;

    vr_dataset *cases;
    VRI_TRY(vri_list_cases(ctx, subject->model, subject->frame, &cases));
    for (size_t k = 0; k < vri_min_size(fit->count, MOST_PAIRS); k++)
        draw_pair(report, fit, cases, k);

    VRI_TRY(draw_side(ctx, report, &fit->sides[VRI_LEFT_SIDE]));
    return draw_side(ctx, report, &fit->sides[VRI_RIGHT_SIDE]);
}

const vri_painting vri_canonical_charts = {.paint = paint};
