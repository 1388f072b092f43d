/* Charts that several analyses draw. */
#include <string.h>

#include "analysis/charts.h"
#include "kernel/quantiles.h"
#include "kernel/ranks.h"
#include "probability/family.h"

enum { EVERY_RANK = 3000, MOST_RANKS = 7000 };

vri_axis vri_variable_axis(const vri_variable *variable)
{
    const vri_column *column = variable->column;
    return (vri_axis){.title = column && column->label ? column->label : variable->name,
                      .meaning = column ? column->meaning : VRI_PLAIN_NUMBER};
}

vr_chart *vri_draw_scatter(vr_report *report, const char *name, const char *title, vri_axis x_axis,
                           vri_axis y_axis, const double *x, const double *y, size_t n)
{
    vr_chart *chart = vri_report_add_chart(report, name, title, x_axis, y_axis);
    vri_chart_add(report, chart, (vri_layer){VR_MARK_POINTS, n, x, y});
    return chart;
}

vri_axis vri_category_axis(vri_axis axis, const char *const *categories, size_t count)
{
    return (vri_axis){.title = axis.title, .categories = categories, .category_count = count};
}

double vri_named_cell(const vr_table *table, size_t row, const char *column)
{
    for (size_t j = 0; table && j < table->column_count; j++)
        if (!strcmp(table->columns[j].name, column))
            return vr_table_number(table, row, j);
    return NAN;
}

vr_status vri_chart_is_optional(vr_status status)
{
    return status == VR_ERROR_MEMORY || status == VR_ERROR_CANCELLED ? status : VR_OK;
}

vr_status vri_draw_qq(vr_context *ctx, vr_report *report, const char *name, vri_axis y_axis,
                      vri_sample x, const vri_distribution *reference)
{
    const vri_distribution normal = {&vri_families[VR_DIST_NORMAL], {0, 1}};
    const vri_distribution *d = reference ? reference : &normal;
    double *scores = VRI_SCRATCH(ctx, double, MOST_RANKS), n = 0, quartiles[2];
    double *values = VRI_SCRATCH(ctx, double, MOST_RANKS);
    vri_sample tally;
    VRI_ALLOCATED(scores && values);
    VRI_TRY(vri_tally(ctx, x, &tally));
    for (size_t i = 0; i < tally.n; i++)
        n += vri_frequency(tally, i);
    if (tally.n < 2 || n > 1e15 || isinf(tally.values[0]) || isinf(tally.values[tally.n - 1]))
        return VR_OK;
    VRI_TRY(vri_ascending_quantiles(ctx, tally, (const double[]){0.25, 0.75}, 2,
                                    VRI_DEFAULT_QUANTILE, quartiles));
    size_t count = 0, next = 0;
    double rank = 1, passed = 0;
    for (; rank <= n && count < MOST_RANKS; count++) {
        while (passed < rank && next < tally.n)
            passed += vri_frequency(tally, next++);
        scores[count] = vri_qq_quantile(d, rank, n), values[count] = tally.values[next - 1];
        rank += n <= EVERY_RANK ? 1 : fmax(floor(fmin(rank, n - rank) / 100), 1);
    }
    vr_chart *chart = vri_draw_scatter(
        report, name,
        vri_report_text(report, "%s: %s", reference ? "Q-Q" : "Normal Q-Q", y_axis.title),
        (vri_axis){reference
                       ? vri_report_text(report, "Quantile of %s", vri_distribution_name(d).text)
                       : "Normal quantile"},
        y_axis, scores, values, count);
    const double low = vri_distribution_apply(d, VR_LOWER_QUANTILE, 0.25),
                 high = vri_distribution_apply(d, VR_LOWER_QUANTILE, 0.75),
                 slope = (quartiles[1] - quartiles[0]) / (high - low);
    const double ends[] = {scores[0], scores[count - 1]},
                 line[] = {quartiles[0] + slope * (ends[0] - low),
                           quartiles[0] + slope * (ends[1] - low)};
    vri_chart_add(report, chart, (vri_layer){VR_MARK_LINE, 2, ends, line, .tone = VRI_GUIDE});
    return VR_OK;
}
