/* Bars, from tables of counts. */
#include "descriptives/charts.h"

enum { MOST_CATEGORIES = 26, MOST_SERIES = 8 };

static vr_chart *add_chart(vr_report *report, const vr_table *table, size_t rows,
                           const vri_variable *variable, const char *title)
{
    return vri_report_add_chart(report, vri_report_text(report, "bars %s", variable->name), title,
                                vri_category_axis(vri_variable_axis(variable), table->labels, rows),
                                (vri_axis){"Count", .whole = true});
}

/* The table's column, as one of `count` bars at each category. */
static void add_bars(vr_report *report, vr_chart *chart, const vr_table *table, size_t column,
                     size_t place, size_t count)
{
    double left[MOST_CATEGORIES], right[MOST_CATEGORIES], heights[MOST_CATEGORIES];
    const double zeros[MOST_CATEGORIES] = {0}, width = 0.8 / (double)count;
    const size_t rows = chart ? chart->x.category_count : 0;
    for (size_t i = 0; i < rows; i++) {
        left[i] = (double)i - 0.4 + width * (double)place, right[i] = left[i] + width;
        heights[i] = vr_table_number(table, i, column);
    }
    vri_chart_add(report, chart,
                  (vri_layer){VR_MARK_BARS, rows, left, zeros, right, heights,
                              .series = count > 1 ? table->columns[column].heading : NULL});
}

static void draw_grouped(vr_report *report, const vri_variable *variable, size_t series)
{
    const vr_table *table = vr_report_table(report, "counts");
    if (table->row_count > MOST_CATEGORIES || series > MOST_SERIES)
        return;
    vr_chart *chart = add_chart(report, table, table->row_count, variable, table->title);
    for (size_t j = 0; j < series; j++)
        add_bars(report, chart, table, j, j, series);
}

static vr_status draw_counts(vr_context *ctx, vr_report *report, const vri_frame *frame,
                             const vri_variable *variable, const vr_table *table)
{
    if (!table)
        return VR_OK;
    /* A last row with no valid share counts the missing. */
    const size_t rows =
        table->row_count - (isnan(vri_named_cell(table, table->row_count - 1, "valid_share")) != 0);
    if (rows > MOST_CATEGORIES) {
        vri_sample x;
        VRI_TRY(vri_frame_sample(ctx, frame, variable, &x));
        vri_draw_histogram(ctx, report, vri_report_text(report, "histogram %s", x.name),
                           table->title, vri_variable_axis(variable), x);
    } else if (rows) {
        const size_t after_codes = !isnan(vri_named_cell(table, 0, "value"));
        add_bars(report, add_chart(report, table, rows, variable, table->title), table, after_codes,
                 0, 1);
    }
    return VR_OK;
}

static vr_status paint_frequencies(vr_context *ctx, const vri_subject *subject, vr_report *report)
{
    const vri_formula *f = &subject->frame->formula;
    for (size_t v = 0; v < f->response_count && v < VRI_CHARTS_OF_A_KIND; v++) {
        const char *name = f->response_count == 1
                               ? "frequencies"
                               : vri_report_text(report, "frequencies_%zu", v + 1);
        VRI_TRY(vri_chart_is_optional(draw_counts(ctx, report, subject->frame, &f->variables[v],
                                                  vr_report_table(report, name))));
    }
    return VR_OK;
}

static vr_status paint_crosstab(vr_context *ctx, const vri_subject *subject, vr_report *report)
{
    (void)ctx;
    draw_grouped(report, subject->frame->formula.variables,
                 vr_report_table(report, "counts")->column_count);
    vri_draw_chisq_test(report, "tests");
    return VR_OK;
}

static vr_status paint_chisq_test(vr_context *ctx, const vri_subject *subject, vr_report *report)
{
    (void)ctx;
    draw_grouped(report, subject->frame->formula.variables, 2); /* observed and expected */
    vri_draw_chisq_test(report, "test");
    return VR_OK;
}

const vri_painting vri_frequencies_charts = {.paint = paint_frequencies};

const vri_painting vri_crosstab_charts = {.paint = paint_crosstab};

const vri_painting vri_chisq_test_charts = {.paint = paint_chisq_test};
