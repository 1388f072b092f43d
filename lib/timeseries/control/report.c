/* The report of a control chart, and its results for each row. */
#include "timeseries/control/control_chart.h"

/* In the order of the bits of vr_signal. */
static const char *const rule_names[] = {"above the upper limit", "below the lower limit",
                                         "2 of 3 beyond 2 SE", "4 of 5 beyond 1 SE",
                                         "8 in a row on one side"};

static bool breaks_rule(const vr_control_point *point, size_t rule)
{
    return (point->signals >> rule & 1) != 0;
}

#define POINT(field, heading, kind) VRI_COLUMN(vr_control_point, field, heading, kind)
static const vri_table point_table =
    VRI_TABLE("subgroups", "Subgroups", POINT(n, "N", VRI_COUNT), POINT(value, "Value", VRI_REAL),
              POINT(statistic, "Statistic", VRI_REAL), POINT(lower, "Lower", VRI_REAL),
              POINT(upper, "Upper", VRI_REAL), POINT(lower_sum, "Lower sum", VRI_REAL),
              POINT(upper_sum, "Upper sum", VRI_REAL));

enum { POINT_COLUMNS = 7, SUM_COLUMNS = 2 };

/* The sums are for a CUSUM alone. */
static size_t columns_shown(const vr_control_chart *chart)
{
    return chart->now.chart == VR_CHART_CUSUM ? POINT_COLUMNS : POINT_COLUMNS - SUM_COLUMNS;
}

typedef struct signal_row {
    const char *where;
    const char *rule;
    double value;
    double statistic;
} signal_row;

static const vri_table signal_table =
    VRI_TABLE("signals", "Signals, by row", VRI_COLUMN(signal_row, value, "Value", VRI_REAL),
              VRI_COLUMN(signal_row, statistic, "Statistic", VRI_REAL),
              VRI_COLUMN(signal_row, rule, "Rule", VRI_WORDS),
              VRI_COLUMN(signal_row, where, "At", VRI_WORDS));

/* A row for each rule that the point breaks. */
static void report_signals(const vr_control_chart *chart, const vri_charted *charted,
                           vr_report *report)
{
    const vri_clock *clock = &chart->extent.clock;
    const vr_control_point *point = &charted->point;

    vri_number_text time = {.text = ""};
    if (clock->timed)
        time = vri_clock_label(clock, NULL, charted->step);

    /* With no subgroup and no time, the last column would be empty. */
    vri_table layout = signal_table;
    if (!charted->name && !clock->timed)
        layout.column_count--;

    for (size_t rule = 0; rule < VRI_COUNT_OF(rule_names); rule++) {
        if (!breaks_rule(point, rule))
            continue;

        /* A CUSUM shows the sum that signals, even if the other is further from 0. */
        const bool is_above = 1 << rule == VR_SIGNAL_ABOVE;
        const double sum = is_above ? point->upper_sum : point->lower_sum;

        const signal_row row = {
            .where = charted->name ? charted->name : time.text,
            .rule = rule_names[rule],
            .value = point->value,
            .statistic = isnan(sum) ? point->statistic : sum,
        };
        vri_report_add_row(report, &layout, vri_number_exact((double)charted->row).text, &row);
    }
}

#define LIMIT(field, heading, kind) VRI_COLUMN(vri_control_limits, field, heading, kind)
static const vri_table limits_table =
    VRI_TABLE("limits", "Limits at the last point", LIMIT(baseline, "Baseline points", VRI_COUNT),
              LIMIT(center, "Centre", VRI_REAL), LIMIT(sigma, "Sigma", VRI_REAL),
              LIMIT(lower, "Lower", VRI_REAL), LIMIT(upper, "Upper", VRI_REAL));

static void report_leads(const vr_control_chart *chart, vr_report *report)
{
    static const char *const kinds[] = {"Shewhart", "EWMA", "CUSUM, in standard errors,"};

    vri_recount_rows(report, chart->observed);
    if (!chart->has_subgroups)
        vri_report_extent(report, &chart->extent);

    size_t signalling = 0;
    for (size_t i = 0; i < chart->listed_count; i++)
        if (chart->listed[i].point.signals)
            signalling++;

    vri_report_lead(report, "chart", "Chart: %s of %s; points that signal: %zu",
                    kinds[chart->now.chart],
                    chart->has_subgroups ? "subgroup means" : "single values", signalling);
    if (chart->updates)
        vri_report_lead(report, "updates", "Points charted since the fit, and not shown: %.0f",
                        (double)chart->updates);
}

vr_status vri_control_chart_report(vr_context *ctx, const vr_model *model, vr_report *report)
{
    (void)ctx;
    const vr_control_chart *chart = (const vr_control_chart *)model;

    report_leads(chart, report);
    vri_report_add_row(report, &limits_table, "", &chart->limits);

    for (size_t i = 0; i < chart->listed_count; i++)
        if (chart->listed[i].point.signals)
            report_signals(chart, &chart->listed[i], report);

    if (chart->has_subgroups) {
        vri_table layout = point_table;
        layout.column_count = columns_shown(chart);

        for (size_t i = 0; i < chart->listed_count; i++)
            vri_report_add_row(report, &layout, chart->listed[i].name, &chart->listed[i].point);
    }
    return VR_OK;
}

/* Writes the names of the rules that a point breaks to a row of the column. */
static vr_status name_signals(vr_context *ctx, const vr_control_point *point, vri_column *column,
                              size_t row)
{
    char text[128] = "";
    size_t length = 0;

    for (size_t rule = 0; rule < VRI_COUNT_OF(rule_names); rule++)
        if (breaks_rule(point, rule))
            length += vri_format(text + length, sizeof text - length, "%s%s", length ? "; " : "",
                                 rule_names[rule]);

    return vri_column_set_text(ctx, column, row, vri_span_of(text));
}

vr_status vri_control_chart_list(vr_context *ctx, const vr_control_chart *chart,
                                 const vri_frame *frame, const vri_control_points *points,
                                 const vri_charted *results, vr_dataset *out)
{
    const size_t count = columns_shown(chart);
    double *columns[POINT_COLUMNS];
    for (size_t j = 0; j < count; j++) {
        const vri_table_column *column = &point_table.columns[j];
        columns[j] = vri_dataset_add_result(ctx, out, column->name, column->heading);
        VRI_ALLOCATED(columns[j]);
    }

    vri_column *signal;
    VRI_TRY(vri_dataset_add(ctx, out, "signal", "Signal", &signal));
    signal->is_text = true;
    for (size_t row = 0; row < out->rows; row++)
        VRI_TRY(vri_column_set_text(ctx, signal, row, vri_span_of("")));

    for (size_t i = 0; i < frame->n; i++) {
        const double place = points->places[i];
        if (place < 0 || place >= (double)points->extent.n)
            continue;

        const vr_control_point *p = &results[(size_t)place].point;
        const double values[POINT_COLUMNS] = {p->n,     p->value,     p->statistic, p->lower,
                                              p->upper, p->lower_sum, p->upper_sum};

        const size_t row = out->rows == frame->n ? i : vri_frame_row(frame, i);
        for (size_t j = 0; j < count; j++)
            columns[j][row] = values[j];
        VRI_TRY(name_signals(ctx, p, signal, row));
    }
    return VR_OK;
}
