/* Components, factors and canonical variates: scree plots, loadings and biplots. */
#include "multivariate/charts.h"
#include "kernel/sort/sort.h"
#include "multivariate/scatter.h"
#include "multivariate/scoring.h"

enum { MOST_EIGENVALUES = 50, MOST_VARIABLES = 24, MOST_COMPONENTS = 8, MOST_PAIRS = 3 };

/* `chance`, which may be NULL, has what parallel analysis compares the eigenvalues with. */
static void draw_scree(vr_report *report, const double *eigenvalues, const double *chance,
                       size_t count)
{
    count = vri_min_size(count, MOST_EIGENVALUES);
    const char *series = chance ? "Observed" : NULL;
    vr_chart *chart =
        vri_report_add_chart(report, "scree", "Scree plot", (vri_axis){"Component", .whole = true},
                             (vri_axis){"Eigenvalue"});
    for (vr_mark mark = VR_MARK_POINTS; mark <= VR_MARK_LINE; mark++)
        vri_chart_add(report, chart, (vri_layer){mark, count, NULL, eigenvalues, .series = series});
    if (chance)
        vri_chart_add(report, chart,
                      (vri_layer){VR_MARK_LINE, count, NULL, chance, .series = "Chance (95%)"});
}

/* The rows of a table of loadings that fit in a chart, in their own order. */
typedef struct shown {
    size_t count, rows[MOST_VARIABLES];
    const char *names[MOST_VARIABLES];
    const char *remark; /* for the title, if some are left out */
} shown;

static vr_status choose_variables(vr_context *ctx, vr_report *report, const vr_table *loadings,
                                  size_t columns, shown *out)
{
    const size_t p = loadings->row_count;
    double *lengths = VRI_SCRATCH(ctx, double, p);
    bool *kept = VRI_SCRATCH(ctx, bool, p);
    size_t *order;
    VRI_ALLOCATED(lengths && kept);
    for (size_t j = 0; j < p; j++)
        for (size_t k = 0; k < columns; k++)
            lengths[j] = hypot(lengths[j], vr_table_number(loadings, j, k));
    VRI_TRY(vri_order(ctx, lengths, p, &order));
    for (size_t j = 0; j < p && j < MOST_VARIABLES; j++)
        kept[order[p - 1 - j]] = true;
    *out = (shown){.remark = p > MOST_VARIABLES
                                 ? vri_report_text(report, ", for the %d variables that load most",
                                                   MOST_VARIABLES)
                                 : ""};
    for (size_t j = 0; j < p; j++)
        if (kept[j])
            out->names[out->count] = loadings->labels[j], out->rows[out->count++] = j;
    return VR_OK;
}

static vr_status draw_loadings(vr_context *ctx, vr_report *report, const char *table)
{
    const vr_table *loadings = vr_report_table(report, table);
    const size_t columns = vri_min_size(loadings->column_count, MOST_COMPONENTS);
    const char *names[MOST_COMPONENTS];
    double largest = loadings->columns[0].kind == VRI_FRACTION;
    shown s;
    VRI_TRY(choose_variables(ctx, report, loadings, columns, &s));
    for (size_t k = 0; k < columns; k++) {
        names[k] = loadings->columns[k].name;
        for (size_t j = 0; j < s.count; j++)
            largest = fmax(largest, fabs(vr_table_number(loadings, s.rows[j], k)));
    }
    vr_chart *chart = vri_report_add_chart(
        report, table, vri_report_text(report, "%s%s", loadings->title, s.remark),
        (vri_axis){"", names, columns}, (vri_axis){"", s.names, s.count});
    for (size_t k = 0; k < columns; k++) {
        enum { X, Y, LEFT, TOP, RIGHT, BOTTOM, SHADE, FIELDS };
        double f[FIELDS][MOST_VARIABLES];
        const char *texts[MOST_VARIABLES];
        for (size_t j = 0; j < s.count; j++) {
            const double loading = vr_table_number(loadings, s.rows[j], k);
            f[X][j] = (double)k, f[LEFT][j] = f[X][j] - 0.5, f[RIGHT][j] = f[X][j] + 0.5;
            f[Y][j] = (double)j, f[TOP][j] = f[Y][j] - 0.5, f[BOTTOM][j] = f[Y][j] + 0.5;
            f[SHADE][j] = loading / largest;
            texts[j] = largest >= 1 && largest < 1000
                           ? vri_report_text(report, "%.2f", fabs(loading) < 0.005 ? 0 : loading)
                           : vri_report_text(report, "%.3g", loading);
        }
        vri_chart_add(
            report, chart,
            (vri_layer){VR_MARK_BARS, s.count, f[LEFT], f[TOP], f[RIGHT], f[BOTTOM], f[SHADE]});
        vri_chart_add(report, chart,
                      (vri_layer){VR_MARK_LABELS, s.count, f[X], f[Y], .texts = texts});
    }
    return VR_OK;
}

/* Gabriel (1971): the scores, with the loadings stretched alike to reach about as far. A model
 * fitted to a matrix has no scores, and shows the loadings alone. */
static vr_status draw_biplot(vr_context *ctx, const vri_subject *subject, vr_report *report,
                             const char *shares)
{
    const vri_scoring_model *model = (const vri_scoring_model *)subject->model;
    const vr_table *loadings = vr_report_table(report, "loadings");
    if (loadings->column_count < 2)
        return VR_OK;
    const size_t n = model->centre ? subject->frame->n : 0;
    const double *scores[2] = {NULL}, zeros[MOST_VARIABLES] = {0};
    double tips[2][MOST_VARIABLES], reach = 0, longest = 0;
    vr_dataset *cases = NULL;
    vri_axis axes[2];
    shown s;
    VRI_TRY(choose_variables(ctx, report, loadings, 2, &s));
    if (n)
        VRI_TRY(vri_list_cases(ctx, subject->model, subject->frame, &cases));
    for (size_t k = 0; k < 2; k++) {
        const double share = vri_named_cell(vr_report_table(report, shares), k, "share");
        axes[k] = (vri_axis){
            vri_report_text(report, "%s (%.1f%% of variance)", model->score_names[k], 100 * share)};
        scores[k] = n ? vri_case_numbers(cases, model->score_names[k]) : NULL;
        for (size_t i = 0; i < n; i++)
            reach = fmax(reach, fabs(scores[k][i]));
        for (size_t j = 0; j < s.count; j++) {
            tips[k][j] = vr_table_number(loadings, s.rows[j], k);
            longest = fmax(longest, fabs(tips[k][j]));
        }
    }
    const double stretch = n ? fmax(floor(reach / longest), 1) : 1;
    for (size_t j = 0; j < s.count; j++)
        tips[0][j] *= stretch, tips[1][j] *= stretch;
    const char *title =
        n ? vri_report_text(report, "Biplot: scores, and loadings × %g%s", stretch, s.remark)
          : vri_report_text(report, "Loadings%s", s.remark);
    vr_chart *chart = vri_report_add_chart(report, "biplot", title, axes[0], axes[1]);
    if (chart)
        chart->equal_scales = true;
    if (n)
        vri_chart_add(report, chart, (vri_layer){VR_MARK_POINTS, n, scores[0], scores[1]});
    vri_chart_add(
        report, chart,
        (vri_layer){VR_MARK_SEGMENTS, s.count, zeros, zeros, tips[0], tips[1], .tone = VRI_ACCENT});
    vri_chart_add(report, chart,
                  (vri_layer){VR_MARK_LABELS, s.count, tips[0], tips[1], .texts = s.names});
    return VR_OK;
}

static vr_status paint_pca(vr_context *ctx, const vri_subject *subject, vr_report *report)
{
    const vr_numbers eigenvalues = vr_pca_eigenvalues((const vr_pca *)subject->model);
    draw_scree(report, eigenvalues.values, NULL, eigenvalues.count);
    VRI_TRY(draw_loadings(ctx, report, "loadings"));
    return draw_biplot(ctx, subject, report, "eigenvalues");
}

static vr_status draw_factor_scree(vr_context *ctx, const vri_subject *subject, vr_report *report)
{
    const vr_table *parallel = vr_report_table(report, "parallel");
    const vr_factor_analysis_options *opt = subject->options;
    const vri_design *design = &((const vri_scoring_model *)subject->model)->design;
    double *eigenvalues, *chance = NULL;
    if (parallel) {
        eigenvalues = vri_table_numbers(ctx, parallel, "eigenvalue");
        chance = vri_table_numbers(ctx, parallel, "random_95");
        VRI_ALLOCATED(eigenvalues && chance);
    } else {
        vri_scatter s;
        vri_matrix r, vectors;
        VRI_TRY(opt->n
                    ? vri_scatter_of_matrix(ctx, &ctx->scratch, design, subject->frame, opt->n, &s)
                    : vri_scatter_of(ctx, &ctx->scratch, design, subject->frame, VRI_PLAIN, &s));
        VRI_TRY(vri_scatter_matrix(ctx, &s, vri_scatter_correlation, &r));
        VRI_TRY(vri_eigen(ctx, r, &eigenvalues, &vectors));
    }
    draw_scree(report, eigenvalues, chance, parallel ? parallel->row_count : design->p - 1);
    return VR_OK;
}

static vr_status paint_factor(vr_context *ctx, const vri_subject *subject, vr_report *report)
{
    VRI_TRY(vri_chart_is_optional(draw_factor_scree(ctx, subject, report)));
    VRI_TRY(draw_loadings(ctx, report, "loadings"));
    return draw_biplot(ctx, subject, report, "variance");
}

static vr_status paint_canonical(vr_context *ctx, const vri_subject *subject, vr_report *report)
{
    const char *const *names = ((const vri_scoring_model *)subject->model)->score_names;
    const vr_numbers r = vr_canonical_correlations((const vr_canonical *)subject->model);
    vr_dataset *cases;
    VRI_TRY(vri_list_cases(ctx, subject->model, subject->frame, &cases));
    for (size_t k = 0; k < r.count && k < MOST_PAIRS; k++) {
        const double *right = vri_case_numbers(cases, names[r.count + k]);
        double x[] = {INFINITY, -INFINITY};
        for (size_t i = 0; i < cases->rows; i++)
            x[0] = fmin(x[0], right[i]), x[1] = fmax(x[1], right[i]);
        const double y[] = {r.values[k] * x[0], r.values[k] * x[1]};
        vr_chart *chart = vri_draw_scatter(
            report, vri_report_text(report, "variates %zu", k + 1),
            vri_report_text(report, "Canonical pair %zu: r = %.3f", k + 1, r.values[k]),
            (vri_axis){"Variate of the right side"}, (vri_axis){"Variate of the left side"}, right,
            vri_case_numbers(cases, names[k]), cases->rows);
        vri_chart_add(report, chart, (vri_layer){VR_MARK_LINE, 2, x, y, .tone = VRI_ACCENT});
    }
    VRI_TRY(draw_loadings(ctx, report, "left_loadings"));
    return draw_loadings(ctx, report, "right_loadings");
}

const vri_painting vri_pca_charts = {.paint = paint_pca};

const vri_painting vri_factor_charts = {.paint = paint_factor};

const vri_painting vri_canonical_charts = {.paint = paint_canonical};
