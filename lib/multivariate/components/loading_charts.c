/* Scree plots, grids of loadings, and the biplot of Gabriel (1971), "The biplot graphic display of
 * matrices with application to principal component analysis". */
#include "multivariate/components/loading_charts.h"

#include "kernel/sort/sort.h"

enum { MOST_EIGENVALUES = 50, MOST_VARIABLES = 24, MOST_COMPONENTS = 8 };

void vri_draw_scree(vr_report *report, const double *eigenvalues, const double *chance,
                    size_t count)
{
    const vri_axis x_axis = {.title = "Component", .whole = true};
    const vri_axis y_axis = {.title = "Eigenvalue"};
    vr_chart *chart = vri_report_add_chart(report, "scree", "Scree plot", x_axis, y_axis);

    vri_layer layer = {
        .mark = VR_MARK_POINTS,
        .count = vri_min_size(count, MOST_EIGENVALUES),
        .y = eigenvalues,
        .series = chance ? "Observed" : NULL,
    };
    vri_chart_add(report, chart, layer);
    layer.mark = VR_MARK_LINE;
    vri_chart_add(report, chart, layer);

    if (chance) {
        layer.y = chance;
        layer.series = "Chance (95%)";
        vri_chart_add(report, chart, layer);
    }
}

/* The variables that fit in a chart, in their own order. */
typedef struct shown_variables {
    size_t count;
    size_t rows[MOST_VARIABLES];
    const char *names[MOST_VARIABLES];
    const char *remark; /* for the title, if some are left out */
} shown_variables;

/* Takes those that load most on the first `components`. */
static vr_status choose_variables(vr_context *ctx, vr_report *report, const vri_loadings *loadings,
                                  size_t components, shown_variables *shown)
{
    const size_t p = loadings->matrix.rows;
    double *lengths = VRI_SCRATCH(ctx, double, p);
    bool *is_shown = VRI_SCRATCH(ctx, bool, p);
    VRI_ALLOCATED(lengths && is_shown);

    for (size_t j = 0; j < p; j++)
        for (size_t k = 0; k < components; k++)
            lengths[j] = hypot(lengths[j], VRI_AT(loadings->matrix, j, k));

    size_t *order;
    VRI_TRY(vri_order(ctx, lengths, p, &order));
    for (size_t rank = 0; rank < vri_min_size(p, MOST_VARIABLES); rank++)
        is_shown[order[p - 1 - rank]] = true;

    *shown = (shown_variables){.remark = ""};
    if (p > MOST_VARIABLES)
        shown->remark =
            vri_report_text(report, ", for the %d variables that load most", MOST_VARIABLES);

    for (size_t j = 0; j < p; j++) {
        if (is_shown[j]) {
            shown->rows[shown->count] = j;
            shown->names[shown->count] = loadings->variables[j];
            shown->count++;
        }
    }
    return VR_OK;
}

static const char *loading_text(vr_report *report, double loading, double largest)
{
    const bool suits_two_decimals = largest >= 1 && largest < 1000;
    if (!suits_two_decimals)
        return vri_report_text(report, "%.3g", loading);

    const bool rounds_to_zero = fabs(loading) < 0.005; /* and so needs no sign */
    return vri_report_text(report, "%.2f", rounds_to_zero ? 0 : loading);
}

/* Column k of the grid: a shaded square and a number for each variable. */
static void add_grid_column(vr_report *report, vr_chart *chart, vri_matrix loadings,
                            const shown_variables *shown, size_t k, double largest)
{
    double x[MOST_VARIABLES];
    double y[MOST_VARIABLES];
    double left[MOST_VARIABLES];
    double right[MOST_VARIABLES];
    double top[MOST_VARIABLES];
    double bottom[MOST_VARIABLES];
    double shades[MOST_VARIABLES];
    const char *texts[MOST_VARIABLES];

    for (size_t j = 0; j < shown->count; j++) {
        x[j] = (double)k;
        y[j] = (double)j;
        left[j] = x[j] - 0.5;
        right[j] = x[j] + 0.5;
        top[j] = y[j] - 0.5;
        bottom[j] = y[j] + 0.5;

        const double loading = VRI_AT(loadings, shown->rows[j], k);
        shades[j] = loading / largest;
        texts[j] = loading_text(report, loading, largest);
    }

    const vri_layer squares = {
        .mark = VR_MARK_BARS,
        .count = shown->count,
        .x = left,
        .y = top,
        .x2 = right,
        .y2 = bottom,
        .shades = shades,
    };
    const vri_layer numbers = {
        .mark = VR_MARK_LABELS,
        .count = shown->count,
        .x = x,
        .y = y,
        .texts = texts,
    };
    vri_chart_add(report, chart, squares);
    vri_chart_add(report, chart, numbers);
}

vr_status vri_draw_loadings(vr_context *ctx, vr_report *report, const char *name, const char *title,
                            const vri_loadings *loadings)
{
    const size_t count = vri_min_size(loadings->matrix.columns, MOST_COMPONENTS);
    shown_variables shown;
    VRI_TRY(choose_variables(ctx, report, loadings, count, &shown));

    double largest = loadings->are_standardised ? 1 : 0;
    for (size_t k = 0; k < count; k++)
        for (size_t j = 0; j < shown.count; j++)
            largest = fmax(largest, fabs(VRI_AT(loadings->matrix, shown.rows[j], k)));

    const vri_axis x_axis = {
        .title = "", .categories = loadings->components, .category_count = count};
    const vri_axis y_axis = {.title = "", .categories = shown.names, .category_count = shown.count};
    const char *full_title = vri_report_text(report, "%s%s", title, shown.remark);
    vr_chart *chart = vri_report_add_chart(report, name, full_title, x_axis, y_axis);

    for (size_t k = 0; k < count; k++)
        add_grid_column(report, chart, loadings->matrix, &shown, k, largest);
    return VR_OK;
}

/* The whole number by which the loadings reach about as far as the scores. */
static double choose_stretch(vri_matrix loadings, const shown_variables *shown,
                             const vri_layer *scores)
{
    double reach = 0;
    for (size_t i = 0; i < scores->count; i++)
        reach = fmax(reach, fmax(fabs(scores->x[i]), fabs(scores->y[i])));

    double longest = 0;
    for (size_t k = 0; k < 2; k++)
        for (size_t j = 0; j < shown->count; j++)
            longest = fmax(longest, fabs(VRI_AT(loadings, shown->rows[j], k)));

    return fmax(floor(reach / longest), 1);
}

static void add_loading_vectors(vr_report *report, vr_chart *chart, vri_matrix loadings,
                                const shown_variables *shown, double stretch)
{
    const double origin[MOST_VARIABLES] = {0};
    double x[MOST_VARIABLES];
    double y[MOST_VARIABLES];
    for (size_t j = 0; j < shown->count; j++) {
        x[j] = VRI_AT(loadings, shown->rows[j], 0) * stretch;
        y[j] = VRI_AT(loadings, shown->rows[j], 1) * stretch;
    }

    const vri_layer vectors = {
        .mark = VR_MARK_SEGMENTS,
        .count = shown->count,
        .x = origin,
        .y = origin,
        .x2 = x,
        .y2 = y,
        .tone = VRI_ACCENT,
    };
    const vri_layer names = {
        .mark = VR_MARK_LABELS,
        .count = shown->count,
        .x = x,
        .y = y,
        .texts = shown->names,
    };
    vri_chart_add(report, chart, vectors);
    vri_chart_add(report, chart, names);
}

static vri_axis component_axis(vr_report *report, const char *name, double share)
{
    return (vri_axis){.title =
                          vri_report_text(report, "%s (%.1f%% of variance)", name, 100 * share)};
}

vr_status vri_draw_biplot(vr_context *ctx, const vri_subject *subject, vr_report *report,
                          const vri_loadings *loadings, const double shares[2])
{
    const vri_scoring_model *model = (const vri_scoring_model *)subject->model;
    shown_variables shown;
    VRI_TRY(choose_variables(ctx, report, loadings, 2, &shown));

    /* A model that was fitted to a matrix has no scores, and shows the loadings alone. */
    const bool has_scores = model->centre && subject->frame->n > 0;
    vri_layer scores = {.mark = VR_MARK_POINTS};
    double stretch = 1;
    const char *title = vri_report_text(report, "Loadings%s", shown.remark);
    if (has_scores) {
        vr_dataset *cases;
        VRI_TRY(vri_list_cases(ctx, subject->model, subject->frame, &cases));
        scores.count = subject->frame->n;
        scores.x = vri_case_numbers(cases, model->score_names[0]);
        scores.y = vri_case_numbers(cases, model->score_names[1]);

        stretch = choose_stretch(loadings->matrix, &shown, &scores);
        title =
            vri_report_text(report, "Biplot: scores, and loadings × %g%s", stretch, shown.remark);
    }

    const vri_axis x_axis = component_axis(report, model->score_names[0], shares[0]);
    const vri_axis y_axis = component_axis(report, model->score_names[1], shares[1]);
    vr_chart *chart = vri_report_add_chart(report, "biplot", title, x_axis, y_axis);
    if (chart)
        chart->equal_scales = true;

    if (has_scores)
        vri_chart_add(report, chart, scores);
    add_loading_vectors(report, chart, loadings->matrix, &shown, stretch);
    return VR_OK;
}
