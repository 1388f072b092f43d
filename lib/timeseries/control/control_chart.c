/* Shewhart (1931), "Economic Control of Quality of Manufactured Product"; Roberts (1959), "Control
 * chart tests based on geometric moving averages"; Page (1954), "Continuous inspection schemes". */
#include "timeseries/control/control_chart.h"

#include <float.h>

#include "timeseries/control/points.h"

static const double limit_width = 3, cusum_slack = 0.5, cusum_limit = 5, default_lambda = 0.2;

/* The Western Electric Company's (1956) rules. The newest point must be one of those that count. */
static int32_t find_patterns(vri_monitor *m, double z)
{
    static const struct {
        int needed, among;
        vr_signal signal;
    } zones[] = {{8, 8, VR_SIGNAL_EIGHT_IN_A_ROW},
                 {4, 5, VR_SIGNAL_FOUR_OF_FIVE},
                 {2, 3, VR_SIGNAL_TWO_OF_THREE}};
    int32_t signals = 0;
    for (int side = 0; side < 2; side++)
        for (int k = 0; k < 3; k++) {
            const unsigned recent = (unsigned)m->beyond[side][k] << 1 | ((side ? z : -z) > k);
            m->beyond[side][k] = (int32_t)(recent & UINT8_MAX);
            if (recent & 1 &&
                __builtin_popcount(recent & ((1U << zones[k].among) - 1)) >= zones[k].needed)
                signals |= (int32_t)zones[k].signal;
        }
    return signals;
}

static vr_control_point chart_point(vri_monitor *m, const vri_subgroup *group)
{
    vr_control_point p = {sizeof p, group->n, NAN, NAN, NAN, NAN, NAN, NAN, 0, 0};
    const vri_dd mean = group->n ? vri_dd_div(group->sum, vri_dd_of(group->n)) : vri_dd_of(NAN);
    const double deviation = vri_dd_sub(mean, vri_dd_of(m->center)).hi;
    const double std_error = m->sigma / sqrt(group->n), z = deviation / std_error;
    if (m->rules == VR_RULES_WESTERN_ELECTRIC)
        p.signals = find_patterns(m, z);
    if (!group->n)
        return p;

    p.value = p.statistic = mean.hi;
    double middle = m->center, width = limit_width * std_error;
    if (m->chart == VR_CHART_EWMA) {
        m->average += m->lambda * (deviation - m->average);
        m->variance = pow(1 - m->lambda, 2) * m->variance + pow(m->lambda, 2) / group->n;
        p.statistic = m->center + m->average;
        width = limit_width * m->sigma * sqrt(m->variance);
    } else if (m->chart == VR_CHART_CUSUM) {
        p.lower_sum = m->lower_sum = fmin(0, m->lower_sum + z + cusum_slack);
        p.upper_sum = m->upper_sum = fmax(0, m->upper_sum + z - cusum_slack);
        p.statistic = -p.lower_sum > p.upper_sum ? p.lower_sum : p.upper_sum;
        middle = 0, width = cusum_limit;
    }
    p.lower = middle - width, p.upper = middle + width;
    if (fmax(p.statistic, p.upper_sum) > p.upper)
        p.signals |= VR_SIGNAL_ABOVE;
    if (fmin(p.statistic, p.lower_sum) < p.lower)
        p.signals |= VR_SIGNAL_BELOW;
    return p;
}

/* Each range over its d2 estimates sigma. No moving range spans a gap. */
static vr_status set_limits(vr_context *ctx, const vri_control_points *points, vr_control_chart *c)
{
    const vr_control_chart_options *opt = c->model.options;
    const size_t last = opt->baseline ? (size_t)opt->baseline : points->extent.n;
    if (last > points->extent.n)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "the series is too short for a baseline of %zu points: it has %zu", last,
                        points->extent.n);
    vri_dd sum = {0};
    double n = 0, sigmas = 0, ranges = 0, known_size = 0, d2 = 0, previous = NAN;
    for (const vri_subgroup *g = points->groups; g < points->groups + last; g++) {
        const bool counts = g->n && !g->past_baseline;
        const double size = g->name ? g->n : 2;
        const double range = g->name ? g->greatest - g->least : fabs(g->least - previous);
        previous = counts ? g->least : NAN;
        if (!counts)
            continue;
        sum = vri_dd_add(sum, g->sum), n += g->n, c->limits.baseline++;
        if (size < 2 || isnan(range))
            continue;
        if (size != known_size)
            d2 = vri_expected_range(known_size = size);
        sigmas += range / d2, ranges++;
    }
    if (!n || (!ranges && !opt->sigma))
        return vri_fail(ctx, VR_ERROR_DATA,
                        "too few values of '%.120s' to set limits: they need two in a row, or in a "
                        "subgroup, within the baseline",
                        points->name);
    const double mean = vri_dd_div(sum, vri_dd_of(n)).hi;
    c->now = (vri_monitor){opt->chart, opt->rules,
                           .center = opt->center.count ? opt->center.values[0] : mean,
                           .sigma = opt->sigma ? opt->sigma : sigmas / ranges,
                           .lambda = opt->lambda ? opt->lambda : default_lambda};
    if (!opt->sigma && c->now.sigma <= DBL_EPSILON * fabs(mean))
        return vri_fail(ctx, VR_ERROR_DATA,
                        "'%.120s' is constant where the limits are set; give 'sigma', or a longer "
                        "baseline",
                        points->name);
    return VR_OK;
}

static vr_status chart_all(vr_context *ctx, vri_pool *pool, const vri_control_points *points,
                           vri_monitor *m, vri_charted **out)
{
    *out = VRI_NEW(ctx, pool, vri_charted, points->extent.n);
    VRI_ALLOCATED(*out);
    for (size_t i = 0; i < points->extent.n; i++) {
        const vri_subgroup *group = &points->groups[i];
        const char *name = group->name ? vri_text_copy(ctx, pool, group->name) : NULL;
        VRI_ALLOCATED(name || !group->name);
        (*out)[i] = (vri_charted){chart_point(m, group), i, group->row, name};
    }
    return VR_OK;
}

/* Keeps what the report needs. */
static vr_status summarise(vr_context *ctx, vr_control_chart *c)
{
    const vri_charted *end = c->points + c->extent.n;
    c->limits.center = c->now.center, c->limits.sigma = c->now.sigma;
    for (const vri_charted *p = c->points; p < end; p++) {
        c->observed += p->point.n;
        c->listed_count += p->name || p->point.signals;
        if (p->point.n)
            c->limits.lower = p->point.lower, c->limits.upper = p->point.upper;
    }
    vri_charted *next = c->listed = VRI_NEW(ctx, &c->model.pool, vri_charted, c->listed_count);
    VRI_ALLOCATED(next);
    for (const vri_charted *p = c->points; p < end; p++)
        if (p->name || p->point.signals)
            *next++ = *p;
    return VR_OK;
}

static vr_status fit(vr_context *ctx, const vri_frame *frame, vr_model *model)
{
    vr_control_chart *c = (vr_control_chart *)model;
    const vr_control_chart_options *opt = model->options;
    if (opt->lambda && opt->chart != VR_CHART_EWMA)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "the option 'lambda' needs chart=ewma");
    if (opt->rules && opt->chart != VR_CHART_SHEWHART)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "the option 'rules' needs chart=shewhart");
    if ((opt->baseline != 0) + (opt->baseline_when != NULL) + (opt->sigma && opt->center.count) > 1)
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "give only one of 'baseline', 'baseline_when', and 'center' with 'sigma'");
    vri_control_points points;
    VRI_TRY(vri_control_points_of(ctx, frame, &points));
    VRI_TRY(set_limits(ctx, &points, c));
    c->extent = points.extent;
    c->has_subgroups = frame->shape != VRI_ONE;
    VRI_TRY(chart_all(ctx, &model->pool, &points, &c->now, &c->points));
    return summarise(ctx, c);
}

static const char *const rule_names[] = {"above the upper limit", "below the lower limit",
                                         "2 of 3 beyond 2 SE", "4 of 5 beyond 1 SE",
                                         "8 in a row on one side"};

#define POINT(field, heading, kind) VRI_COLUMN(vr_control_point, field, heading, kind)
static const vri_table point_table =
    VRI_TABLE("subgroups", "Subgroups", POINT(n, "N", VRI_COUNT), POINT(value, "Value", VRI_REAL),
              POINT(statistic, "Statistic", VRI_REAL), POINT(lower, "Lower", VRI_REAL),
              POINT(upper, "Upper", VRI_REAL), POINT(lower_sum, "Lower sum", VRI_REAL),
              POINT(upper_sum, "Upper sum", VRI_REAL));

/* The sums are for a CUSUM alone. */
static size_t columns_shown(const vr_control_chart *c)
{
    return point_table.column_count - (c->now.chart == VR_CHART_CUSUM ? 0 : 2);
}

typedef struct signal_row {
    const char *where, *rule;
    double value, statistic;
} signal_row;

static const vri_table signal_table =
    VRI_TABLE("signals", "Signals, by row", VRI_COLUMN(signal_row, value, "Value", VRI_REAL),
              VRI_COLUMN(signal_row, statistic, "Statistic", VRI_REAL),
              VRI_COLUMN(signal_row, rule, "Rule", VRI_WORDS),
              VRI_COLUMN(signal_row, where, "At", VRI_WORDS));

static void report_signals(const vr_control_chart *c, const vri_charted *p, vr_report *report)
{
    const vri_clock *clock = &c->extent.clock;
    vri_table layout = signal_table;
    layout.column_count -= !p->name && !clock->timed;
    const vri_number_text time =
        clock->timed ? vri_clock_label(clock, NULL, p->step) : (vri_number_text){""};
    for (size_t rule = 0; rule < VRI_COUNT_OF(rule_names); rule++) {
        const double sum = 1 << rule == VR_SIGNAL_ABOVE ? p->point.upper_sum : p->point.lower_sum;
        if (p->point.signals >> rule & 1)
            vri_report_add_row(report, &layout, vri_number_exact((double)p->row).text,
                               &(signal_row){p->name ? p->name : time.text, rule_names[rule],
                                             p->point.value,
                                             isnan(sum) ? p->point.statistic : sum});
    }
}

#define LIMIT(field, heading, kind) VRI_COLUMN(vri_control_limits, field, heading, kind)
static const vri_table limits_table =
    VRI_TABLE("limits", "Limits at the last point", LIMIT(baseline, "Baseline points", VRI_COUNT),
              LIMIT(center, "Centre", VRI_REAL), LIMIT(sigma, "Sigma", VRI_REAL),
              LIMIT(lower, "Lower", VRI_REAL), LIMIT(upper, "Upper", VRI_REAL));

static vr_status describe(vr_context *ctx, const vr_model *model, vr_report *report)
{
    (void)ctx;
    const vr_control_chart *c = (const vr_control_chart *)model;
    const char *const kinds[] = {"Shewhart", "EWMA", "CUSUM, in standard errors,"};
    const vri_charted *end = c->listed + c->listed_count;
    size_t signalling = 0;
    for (const vri_charted *p = c->listed; p < end; p++)
        signalling += p->point.signals != 0;
    vri_recount_rows(report, c->observed);
    if (!c->has_subgroups)
        vri_report_extent(report, &c->extent);
    vri_report_lead(report, "chart", "Chart: %s of %s; points that signal: %zu",
                    kinds[c->now.chart], c->has_subgroups ? "subgroup means" : "single values",
                    signalling);
    if (c->updates)
        vri_report_lead(report, "updates", "Points charted since the fit, and not shown: %.0f",
                        (double)c->updates);
    vri_report_add_row(report, &limits_table, "", &c->limits);
    for (const vri_charted *p = c->listed; p < end; p++)
        if (p->point.signals)
            report_signals(c, p, report);
    vri_table layout = point_table;
    layout.column_count = columns_shown(c);
    for (const vri_charted *p = c->listed; p < end && p->name; p++)
        vri_report_add_row(report, &layout, p->name, &p->point);
    return VR_OK;
}

/* Gives each row the point that it belongs to. `out` has the rows of the frame, or of its data. */
static vr_status list_points(vr_context *ctx, const vr_control_chart *c, const vri_frame *frame,
                             const vri_control_points *points, const vri_charted *results,
                             vr_dataset *out)
{
    double *columns[7];
    vri_column *signal;
    const size_t count = columns_shown(c);
    for (size_t j = 0; j < count; j++) {
        const vri_table_column *column = &point_table.columns[j];
        columns[j] = vri_dataset_add_result(ctx, out, column->name, column->heading);
        VRI_ALLOCATED(columns[j]);
    }
    VRI_TRY(vri_dataset_add(ctx, out, "signal", "Signal", &signal));
    signal->is_text = true;
    for (size_t row = 0; row < out->rows; row++)
        VRI_TRY(vri_column_set_text(ctx, signal, row, vri_span_of("")));
    for (size_t i = 0; i < frame->n; i++) {
        if (points->places[i] < 0 || points->places[i] >= (double)points->extent.n)
            continue;
        const size_t row = out->rows == frame->n ? i : vri_frame_row(frame, i);
        const vr_control_point *p = &results[(size_t)points->places[i]].point;
        const double values[] = {p->n,     p->value,     p->statistic, p->lower,
                                 p->upper, p->lower_sum, p->upper_sum};
        for (size_t j = 0; j < count; j++)
            columns[j][row] = values[j];
        char text[128] = "";
        for (size_t rule = 0, length = 0; rule < VRI_COUNT_OF(rule_names); rule++)
            if (p->signals >> rule & 1)
                length += vri_format(text + length, sizeof text - length, "%s%s",
                                     length ? "; " : "", rule_names[rule]);
        VRI_TRY(vri_column_set_text(ctx, signal, row, vri_span_of(text)));
    }
    return VR_OK;
}

static vr_status cases(vr_context *ctx, const vr_model *model, const vri_frame *frame,
                       vr_dataset *out)
{
    const vr_control_chart *c = (const vr_control_chart *)model;
    vri_control_points points;
    VRI_TRY(vri_control_points_of(ctx, frame, &points));
    if (points.extent.n != c->extent.n)
        return vri_fail(ctx, VR_ERROR_DATA, "these are not the data that the chart was fitted to");
    return list_points(ctx, c, frame, &points, c->points, out);
}

/* New rows carry on from the last point, under the same limits. They are in order of time, if they
 * have that variable. */
/* The chart's formula in new rows, whose lags take the steps of the chart's own clock. */
static vr_status open_new_rows(vr_context *ctx, const vr_model *model, const vr_dataset *data,
                               vri_frame *frame)
{
    const vr_control_chart *chart = (const vr_control_chart *)model;
    const char *time;
    VRI_TRY(vri_require_unweighted(ctx, data, NULL));
    VRI_TRY(vri_new_times(ctx, model, data, &time, frame));
    VRI_TRY(vri_frame_parse(ctx, frame, model->formula, NULL));

    if (frame->formula.variable_count != (chart->has_subgroups ? 2U : 1U))
        return vri_fail(ctx, VR_ERROR_FORMULA, "'%.200s' means other variables in the new data",
                        model->formula);
    frame->shape = chart->has_subgroups ? VRI_ONE_BY_ONE : VRI_ONE;
    frame->clock = chart->extent.clock.timed ? &chart->extent.clock : NULL;

    VRI_TRY(vri_frame_select(ctx, frame, true));
    if (!frame->n)
        return vri_fail(ctx, VR_ERROR_DATA, "too few rows: the new data have none%s",
                        data->rows ? " with a time" : "");

    if (frame->formula.variables[0].program.binding.summary_count)
        return vri_fail(ctx, VR_ERROR_FORMULA,
                        "mean() or sd() of the new rows would move them against the limits; write "
                        "the number in the formula");
    return VR_OK;
}

static vr_status predict(vr_context *ctx, const vr_model *model, const vr_dataset *data,
                         vr_dataset *out)
{
    const vr_control_chart *chart = (const vr_control_chart *)model;
    vri_frame frame;
    VRI_TRY(open_new_rows(ctx, model, data, &frame));

    const double steps = (double)(chart->extent.n + chart->updates);
    vri_control_points points;
    VRI_TRY(vri_control_points_after(ctx, &frame, &chart->extent.clock, steps, &points));

    vri_monitor monitor = chart->now;
    vri_charted *results;
    VRI_TRY(chart_all(ctx, &ctx->scratch, &points, &monitor, &results));
    return list_points(ctx, chart, &frame, &points, results, out);
}

static const vri_options option_rows = VRI_OPTION_ROWS(
    vr_control_chart_options,
    VRI_CHOICE(vr_control_chart_options, chart, "shewhart|ewma|cusum",
               "ewma and cusum notice small shifts sooner"),
    VRI_NUMBER(vr_control_chart_options, lambda, 0, VRI_BETWEEN(1e-6, 1),
               "the EWMA's weight on the newest point; by default 0.2"),
    VRI_CHOICE(vr_control_chart_options, rules, "limits|western-electric",
               "what signals on a Shewhart chart"),
    VRI_INTEGER(vr_control_chart_options, baseline, 0, VRI_AT_LEAST(1),
                "set the limits on this many first points"),
    VRI_VARIABLE(vr_control_chart_options, baseline_when,
                 "set the limits on the rows where this is true"),
    VRI_NUMBERS(vr_control_chart_options, center, 1, VRI_FINITE, "the centre, if it is known"),
    VRI_NUMBER(vr_control_chart_options, sigma, 0, VRI_POSITIVE,
               "the SD of one value, if it is known"),
    VRI_TIME_ROW(vr_control_chart_options), VRI_FILTER(vr_control_chart_options));

static const vri_model_type model_type = {.size = sizeof(vr_control_chart),
                                          .fit = fit,
                                          .report = describe,
                                          .predict = predict,
                                          .cases = cases,
                                          .store = vri_control_chart_store,
                                          .updates = true};

const vri_procedure vri_control_chart_procedure = {
    .name = "control-chart",
    .title = "Control chart",
    .summary = "Shewhart, EWMA and CUSUM limits and signals",
    .usage = "'x' or 'x ~ subgroup'",
    .options = &option_rows,
    .shapes = VRI_ONE | VRI_ONE_BY_ONE,
    .keeps_missing = true,
    .model = &model_type};

VRI_DEFINE_HANDLE(control_chart)
VRI_DEFINE_ROWS(control_chart, predict)
VRI_DEFINE_ROWS(control_chart, cases)

vr_status vr_control_chart_fit_array(vr_context *ctx, const double *x, size_t n,
                                     const vr_control_chart_options *options,
                                     vr_control_chart **model)
{
    return vri_series_fit(ctx, &vri_control_chart_procedure, x, n, options, model);
}

vr_status vr_control_chart_update(vr_context *ctx, vr_control_chart *model, const double *values,
                                  size_t n, vr_control_point *point)
{
    VRI_USE_DEFAULT_FLOATING_POINT();
    if (!ctx)
        return VR_ERROR_ARGUMENT;
    VRI_REQUIRE(ctx, model);
    VRI_REQUIRE(ctx, values);
    vri_subgroup group = {0};
    for (size_t i = 0; i < n; i++) {
        VRI_TRY(vri_check_observation(ctx, values[i]));
        vri_subgroup_add(&group, values[i]);
    }
    vri_monitor next = model->now;
    const vr_control_point full = chart_point(&next, &group);
    VRI_TRY(vri_result_store(ctx, point, &full, sizeof full));
    model->now = next;
    model->updates++;
    return VR_OK;
}
