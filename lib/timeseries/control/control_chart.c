/* The procedure `control-chart`: it charts the points of a series, of new rows and of updates. */
#include "timeseries/control/control_chart.h"

#include "model/saving.h"

static vr_status check_options(vr_context *ctx, const vr_control_chart_options *opt)
{
    if (opt->lambda && opt->chart != VR_CHART_EWMA)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "the option 'lambda' needs chart=ewma");
    if (opt->rules && opt->chart != VR_CHART_SHEWHART)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "the option 'rules' needs chart=shewhart");

    const bool limits_are_known = opt->sigma && opt->center.count;
    const int sources_of_limits =
        (opt->baseline != 0) + (opt->baseline_when != NULL) + limits_are_known;
    if (sources_of_limits > 1)
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "give only one of 'baseline', 'baseline_when', and 'center' with 'sigma'");
    return VR_OK;
}

static vr_status chart_all(vr_context *ctx, vri_pool *pool, const vri_control_points *points,
                           vri_monitor *monitor, vri_charted **out)
{
    *out = VRI_NEW(ctx, pool, vri_charted, points->extent.n);
    VRI_ALLOCATED(*out);

    for (size_t i = 0; i < points->extent.n; i++) {
        const vri_subgroup *group = &points->groups[i];
        const char *name = group->name ? vri_text_copy(ctx, pool, group->name) : NULL;
        VRI_ALLOCATED(name || !group->name);

        (*out)[i] = (vri_charted){
            .point = vri_monitor_step(monitor, group),
            .step = i,
            .row = group->row,
            .name = name,
        };
    }
    return VR_OK;
}

static bool is_listed(const vri_charted *charted)
{
    return charted->name || charted->point.signals;
}

/* Keeps what the report needs. Its limits are those at the last point that is not a gap. */
static vr_status summarise(vr_context *ctx, vr_control_chart *chart)
{
    size_t count = 0;
    for (size_t i = 0; i < chart->extent.n; i++) {
        const vr_control_point *point = &chart->points[i].point;
        if (is_listed(&chart->points[i]))
            count++;

        if (point->n) {
            chart->observed += point->n;
            chart->limits.lower = point->lower;
            chart->limits.upper = point->upper;
        }
    }

    chart->listed = VRI_NEW(ctx, &chart->model.pool, vri_charted, count);
    VRI_ALLOCATED(chart->listed);

    for (size_t i = 0; i < chart->extent.n; i++)
        if (is_listed(&chart->points[i]))
            chart->listed[chart->listed_count++] = chart->points[i];
    return VR_OK;
}

static vr_status fit(vr_context *ctx, const vri_frame *frame, vr_model *model)
{
    vr_control_chart *chart = (vr_control_chart *)model;
    VRI_TRY(check_options(ctx, model->options));

    vri_control_points points;
    VRI_TRY(vri_control_points_of(ctx, frame, &points));
    chart->extent = points.extent;
    chart->has_subgroups = frame->shape != VRI_ONE;

    VRI_TRY(vri_control_chart_start(ctx, &points, chart));
    VRI_TRY(chart_all(ctx, &model->pool, &points, &chart->now, &chart->points));
    return summarise(ctx, chart);
}

static bool are_own_points(const vr_control_chart *chart, const vri_control_points *points)
{
    if (points->extent.n != chart->extent.n)
        return false;

    for (size_t i = 0; i < chart->extent.n; i++) {
        const vri_subgroup *group = &points->groups[i];
        const vr_control_point *charted = &chart->points[i].point;
        if (group->n != charted->n)
            return false;

        const bool is_gap = group->n == 0;
        if (!is_gap && vri_dd_div(group->sum, vri_dd_of(group->n)).hi != charted->value)
            return false;
    }
    return true;
}

static vr_status cases(vr_context *ctx, const vr_model *model, const vri_frame *frame,
                       vr_dataset *out)
{
    const vr_control_chart *chart = (const vr_control_chart *)model;

    vri_control_points points;
    VRI_TRY(vri_control_points_of(ctx, frame, &points));
    if (!are_own_points(chart, &points))
        return vri_fail(ctx, VR_ERROR_DATA, "these are not the data that the chart was fitted to");

    return vri_control_chart_list(ctx, chart, frame, &points, chart->points, out);
}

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

/* New rows carry on from the last point, under the same limits. They are in order of time, if they
 * have that variable. */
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
    return vri_control_chart_list(ctx, chart, &frame, &points, results, out);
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

static const vri_model_type model_type = {
    .handle = "control_chart",
    .size = sizeof(vr_control_chart),
    .fit = fit,
    .report = vri_control_chart_report,
    .predict = predict,
    .cases = cases,
    .store = vri_control_chart_store,
    .updates = true,
};

const vri_procedure vri_control_chart_procedure = {
    .name = "control-chart",
    .title = "Control chart",
    .summary = "Shewhart, EWMA and CUSUM limits and signals",
    .usage = "'x' or 'x ~ subgroup'",
    .options = &option_rows,
    .shapes = VRI_ONE | VRI_ONE_BY_ONE,
    .keeps_missing = true,
    .model = &model_type,
};

VRI_DEFINE_HANDLE(control_chart)
VRI_DEFINE_LOADING(control_chart, &vri_control_chart_procedure)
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
    VRI_REQUIRE_KIND(ctx, model, control_chart);
    if (!ctx)
        return VR_ERROR_ARGUMENT;
    VRI_REQUIRE(ctx, model);
    VRI_REQUIRE(ctx, values);

    vri_subgroup group = {0};
    for (size_t i = 0; i < n; i++) {
        VRI_TRY(vri_check_observation(ctx, values[i]));
        vri_subgroup_add(&group, values[i]);
    }

    /* The chart moves on only once the caller has the point. */
    vri_monitor next = model->now;
    const vr_control_point full = vri_monitor_step(&next, &group);
    VRI_TRY(vri_result_store(ctx, point, &full, sizeof full));

    model->now = next;
    model->updates++;
    return VR_OK;
}
