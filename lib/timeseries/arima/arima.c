/* The procedure `arima`: regression with seasonal ARIMA errors, from its options to a fitted model.
 * Box and Jenkins (1976), "Time Series Analysis: Forecasting and Control". */
#include "timeseries/arima/arima.h"

#include "model/saving.h"

enum { MOST_REGRESSORS = 200 };

static bool is_whole_up_to(double value, double most)
{
    return value <= most && value == floor(value);
}

/* Reads p,d,q. The orders p and q go to `pair`. */
static vr_status read_triple(vr_context *ctx, vr_numbers given, const char *name, double most,
                             size_t *pair, size_t *differences)
{
    if (!given.count)
        return VR_OK;

    const double *triple = given.values;
    const bool is_valid = given.count == 3 && is_whole_up_to(triple[0], most) &&
                          is_whole_up_to(triple[1], VRI_MOST_DIFFERENCES) &&
                          is_whole_up_to(triple[2], most);
    if (!is_valid)
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "the option '%s' must be three whole numbers, at most %.0f,3,%.0f", name,
                        most, most);

    pair[VRI_AR] = (size_t)triple[0];
    *differences = (size_t)triple[1];
    pair[VRI_MA] = (size_t)triple[2];
    return VR_OK;
}

static vr_status read_orders(vr_context *ctx, const vr_arima_options *opt, vri_orders *orders)
{
    *orders = (vri_orders){
        .period = opt->period ? (size_t)opt->period : 1,
        .drift = opt->drift == VR_YES,
    };
    VRI_TRY(read_triple(ctx, opt->order, "order", VRI_MOST_ORDER, orders->of, &orders->d));
    VRI_TRY(read_triple(ctx, opt->seasonal, "seasonal", VRI_MOST_SEASONAL_ORDER,
                        orders->of + VRI_SAR, &orders->seasonal_d));

    const bool is_seasonal = orders->of[VRI_SAR] || orders->seasonal_d || orders->of[VRI_SMA];
    if (is_seasonal && !opt->period)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "a seasonal model needs the option 'period'");

    if (vri_state_size(orders) > VRI_MOST_STATE || orders->period > VRI_MOST_STATE - 3)
        return vri_fail(ctx, VR_ERROR_LIMIT,
                        "this order and period reach back too far: the limit is %d steps; use "
                        "sines and cosines as regressors",
                        VRI_MOST_STATE);
    return VR_OK;
}

/* A step that lacks a regressor is a gap. */
static vr_status read_data(vr_context *ctx, const vri_frame *all, vr_arima *model,
                           vri_arima_data *data)
{
    vri_frame frame = *all;
    VRI_TRY(vri_frame_select(ctx, &frame, false));
    VRI_TRY(vri_series_read_within(ctx, all, &frame, 0, &data->y));
    VRI_TRY(vri_design_new(ctx, &model->base.series.model.pool, &frame, VRI_WITHOUT_RESPONSES,
                           &model->design));

    const size_t width = model->design.p;
    if (width > MOST_REGRESSORS + 1)
        return vri_fail(ctx, VR_ERROR_LIMIT, "arima takes at most %d regressors", MOST_REGRESSORS);

    const size_t n = data->y.n;
    data->intercept = model->design.intercept;
    data->table = (vri_series_table){
        .values = VRI_SCRATCH(ctx, double, n *width),
        .rows = n,
        .width = width,
    };
    VRI_ALLOCATED(data->table.values);

    for (size_t t = 0; t < n; t++)
        data->table.values[t * width + width - 1] = data->y.values[t];

    double *steps;
    VRI_TRY(vri_clock_steps(ctx, &data->y.extent.clock, &frame, &steps));
    return vri_arima_read_regressors(ctx, &model->design, &frame, steps, data->table);
}

static vr_status infer(vr_context *ctx, const vri_arima_problem *problem,
                       const vri_arima_estimate *estimate, vr_arima *model)
{
    if (!estimate->found || estimate->rising)
        return vri_fail(ctx, VR_ERROR_CONVERGENCE,
                        "the likelihood of '%.120s' did not converge to a stationary maximum; try "
                        "more differencing, or a lower order",
                        problem->data->y.name);

    return vri_arima_infer(ctx, &model->base.series.model.pool, problem, estimate,
                           &model->inference);
}

/* Rival maxima come from roots that nearly cancel, and from the edge of invertibility. A sharp peak
 * well inside, of a model that has nothing to cancel or of a long series, has none worth seeking.
 */
static bool is_clear_peak(const vr_arima *model, const vri_arima_problem *problem,
                          const vri_arima_estimate *estimate)
{
    enum { LONG_SERIES = 2000, STD_ERRORS_INSIDE = 4 };
    const size_t *of = estimate->orders.of;

    const bool is_mixed = (of[VRI_AR] && of[VRI_MA]) || (of[VRI_SAR] && of[VRI_SMA]);
    if (!model->inference.curved || (is_mixed && problem->used <= LONG_SERIES))
        return false;

    double largest_error = 0;
    for (size_t j = 0; j < vri_term_count(&estimate->orders); j++)
        largest_error = fmax(largest_error, model->inference.std_errors[j]);

    const bool is_sharp = largest_error < (is_mixed ? 0.03 : 0.12);
    return is_sharp && vri_roots_beyond(estimate, 1 + STD_ERRORS_INSIDE * largest_error);
}

static vr_status estimate_given_order(vr_context *ctx, const vri_arima_data *data, vr_arima *model,
                                      vri_arima_problem *problem, vri_arima_estimate *estimate)
{
    VRI_TRY(vri_arima_problem_of(ctx, data, &estimate->orders, problem));
    VRI_TRY(vri_arima_climb(ctx, problem, VRI_FROM_ZERO, estimate));
    if (estimate->found && !estimate->rising) {
        VRI_TRY(infer(ctx, problem, estimate, model));
        if (is_clear_peak(model, problem, estimate))
            return VR_OK;
    }

    VRI_TRY(vri_arima_climb(ctx, problem, VRI_FROM_LEAST_SQUARES | VRI_FROM_EDGES, estimate));
    return infer(ctx, problem, estimate, model);
}

static void summarise(const vri_arima_problem *problem, const vri_arima_estimate *estimate,
                      vr_arima *model)
{
    const double edge_radius = 1.001;
    model->orders = estimate->orders;
    model->has_mean = problem->start.kept[0];
    model->at_edge = !vri_roots_beyond(estimate, edge_radius);

    /* The table's column for the series stands for the error variance. */
    const double parameters = (double)(vri_term_count(&estimate->orders) + problem->table.width);
    const double n = (double)problem->used;
    model->summary = (vr_arima_summary){
        .n = n,
        .sigma2 = model->inference.sigma2,
        .log_likelihood = estimate->log_likelihood,
        .aic = 2 * parameters - 2 * estimate->log_likelihood,
        .aicc = estimate->aicc,
        .bic = log(n) * parameters - 2 * estimate->log_likelihood,
    };
}

/* Once a search has weighed a drift, the model's own options say how that ended. A saved model has
 * the records of a drift only if its options mention one. */
static void record_choice_of_drift(vr_arima *model)
{
    vr_arima_options *opt = (vr_arima_options *)model->base.series.model.options;

    for (size_t i = 0; i < model->trial_count; i++)
        if (model->trials[i].orders.drift)
            opt->drift = model->orders.drift ? VR_YES : VR_NO;
}

static vr_status fit(vr_context *ctx, const vri_frame *frame, vr_model *base)
{
    vr_arima *model = (vr_arima *)base;
    const vr_arima_options *opt = base->options;

    vri_arima_estimate estimate = {0};
    vri_arima_data data;
    VRI_TRY(read_orders(ctx, opt, &estimate.orders));
    VRI_TRY(read_data(ctx, frame, model, &data));
    VRI_TRY(vri_clock_check_period(ctx, &data.y.extent.clock, (size_t)opt->period));
    if (opt->horizon && model->design.p > 1 && !base->has_newdata)
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "forecasts need future values of the regressors; give them in 'newdata', "
                        "a row for each step, in place of 'horizon'");

    vri_arima_problem problem;
    if (opt->order.count) {
        VRI_TRY(estimate_given_order(ctx, &data, model, &problem, &estimate));
    } else {
        VRI_TRY(vri_arima_search(ctx, &data, model, &problem, &estimate));
        VRI_TRY(infer(ctx, &problem, &estimate, model));
    }
    summarise(&problem, &estimate, model);
    record_choice_of_drift(model);

    VRI_TRY(vri_forecaster_start(ctx, &model->base, &data.y, opt->conf_level, INFINITY));
    model->base.forecast = vri_arima_forecast;
    VRI_TRY(vri_arima_assemble(ctx, model));
    return vri_arima_run_filter(ctx, &problem, model);
}

static const vri_options option_rows = VRI_OPTION_ROWS(
    vr_arima_options,
    VRI_NUMBERS(vr_arima_options, order, 3, VRI_AT_LEAST(0), "p,d,q; by default, chosen by AICc"),
    VRI_NUMBERS(vr_arima_options, seasonal, 3, VRI_AT_LEAST(0),
                "P,D,Q; chosen if there is a period but no order"),
    VRI_SWITCH(vr_arima_options, drift, "a steady change per step; chosen if there is no order"),
    VRI_PERIOD(vr_arima_options), VRI_HORIZON(vr_arima_options), VRI_CONF_LEVEL(vr_arima_options),
    VRI_TIME_ROW(vr_arima_options), VRI_FILTER(vr_arima_options));

static const vri_model_type model_type = {
    .handle = "arima",
    .size = sizeof(vr_arima),
    .fit = fit,
    .report = vri_arima_report,
    .predict = vri_arima_predict,
    .estimates = vri_arima_estimates,
    .cases = vri_series_cases,
    .store = vri_arima_store,
    .updates = true,
};

const vri_procedure vri_arima_procedure = {
    .name = "arima",
    .title = "ARIMA",
    .summary = "seasonal ARIMA models and their forecasts",
    .usage = "'x' or 'x ~ regressors'",
    .options = &option_rows,
    .shapes = VRI_ONE | VRI_MODEL,
    .keeps_missing = true,
    .model = &model_type,
};

VRI_DEFINE_HANDLE(arima)
VRI_DEFINE_LOADING(arima, &vri_arima_procedure)
VRI_DEFINE_ROWS(arima, predict)
VRI_DEFINE_ROWS(arima, cases)

vr_status vr_arima_fit_array(vr_context *ctx, const double *x, size_t n,
                             const vr_arima_options *options, vr_arima **model)
{
    return vri_series_fit(ctx, &vri_arima_procedure, x, n, options, model);
}
