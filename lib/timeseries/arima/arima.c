/* Box and Jenkins (1976), "Time Series Analysis: Forecasting and Control": the fit, and its use. */
#include "timeseries/arima/arima.h"

#include <string.h>

enum { MOST_REGRESSORS = 200 };

static vr_status read_triple(vr_context *ctx, vr_numbers given, const char *name, double most,
                             size_t *pair, size_t *differences)
{
    if (!given.count)
        return VR_OK;
    const double *v = given.values;
    bool valid = given.count == 3 && v[0] <= most && v[1] <= VRI_MOST_DIFFERENCES && v[2] <= most;
    for (size_t j = 0; j < given.count; j++)
        valid = valid && v[j] == floor(v[j]);
    if (!valid)
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "the option '%s' must be three whole numbers, at most %.0f,3,%.0f", name,
                        most, most);
    pair[0] = (size_t)v[0], *differences = (size_t)v[1], pair[1] = (size_t)v[2];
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

/* Writes the regressors of the frame's row i to row places[i] of the table. */
static vr_status read_regressors(vr_context *ctx, const vri_design *design, const vri_frame *frame,
                                 const double *places, vri_series_table table)
{
    vri_design_rows rows;
    vri_block block;
    if (design->p == 1)
        return VR_OK;
    VRI_TRY(vri_design_rows_open(ctx, design, frame, &rows));
    VRI_TRY(vri_block_new(ctx, &rows.source, &block));
    for (size_t first = 0; vri_block_read(&rows.source, first, &block); first += block.rows)
        for (size_t i = 0; i < block.rows; i++)
            for (size_t j = 1; j < design->p; j++)
                table.values[(size_t)places[first + i] * table.width + j - 1] =
                    block.columns[j].hi[i];
    return VR_OK;
}

/* A step that lacks a regressor is a gap. */
static vr_status read_data(vr_context *ctx, const vri_frame *all, vr_arima *model,
                           vri_arima_data *data)
{
    vri_frame frame = *all;
    double *steps;
    VRI_TRY(vri_frame_select(ctx, &frame, false));
    VRI_TRY(vri_series_read_within(ctx, all, &frame, 0, &data->y));
    VRI_TRY(vri_design_new(ctx, &model->base.series.model.pool, &frame, VRI_WITHOUT_RESPONSES,
                           &model->design));
    const size_t width = model->design.p, n = data->y.n;
    if (width > MOST_REGRESSORS + 1)
        return vri_fail(ctx, VR_ERROR_LIMIT, "arima takes at most %d regressors", MOST_REGRESSORS);
    data->intercept = model->design.intercept;
    data->table = (vri_series_table){VRI_SCRATCH(ctx, double, n *width), n, width};
    VRI_ALLOCATED(data->table.values);
    for (size_t t = 0; t < n; t++)
        data->table.values[(t + 1) * width - 1] = data->y.values[t];
    VRI_TRY(vri_clock_steps(ctx, &data->y.extent.clock, &frame, &steps));
    return read_regressors(ctx, &model->design, &frame, steps, data->table);
}

static vr_status infer(vr_context *ctx, const vri_arima_problem *problem,
                       const vri_arima_estimate *estimate, vr_arima *model)
{
    if (!estimate->found || estimate->rising)
        return vri_fail(ctx, VR_ERROR_CONVERGENCE,
                        "the likelihood of '%.120s' did not converge to a stationary maximum; try "
                        "more differencing, or a lower order",
                        problem->data->y.name);
    return vri_arima_infer(ctx, problem, estimate, &model->inference);
}

/* Rival maxima come from roots that nearly cancel, and from the edge of invertibility. A sharp peak
 * well inside, of a model that has nothing to cancel or of a long series, has none worth seeking.
 */
static bool is_clear_peak(const vr_arima *model, const vri_arima_problem *problem,
                          const vri_arima_estimate *estimate)
{
    const size_t *of = estimate->orders.of;
    double widest = 0;
    for (size_t j = 0; j < vri_term_count(&estimate->orders); j++)
        widest = fmax(widest, model->inference.std_errors[j]);
    const bool mixed = (of[VRI_AR] && of[VRI_MA]) || (of[VRI_SAR] && of[VRI_SMA]);
    return model->inference.curved && widest < (mixed ? 0.03 : 0.12) &&
           (!mixed || problem->used > 2000) && vri_roots_beyond(estimate, 1 + 4 * widest);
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

/* What the mean and the drift add at a step, which counts from 0. */
static double baseline_at(const vr_arima *model, uint64_t step)
{
    const double *coefficients = model->inference.estimates + vri_term_count(&model->orders);
    const double mean = model->has_mean ? coefficients[0] : 0;
    const double drift = model->orders.drift ? coefficients[model->design.p] : 0;

    return isnan(drift) ? mean : mean + drift * ((double)step + 1);
}

/* What the regressors add, unless they are NULL. An aliased one adds nothing. */
static double effect_of(const vr_arima *model, const double *regressors)
{
    const double *coefficients = model->inference.estimates + vri_term_count(&model->orders);

    double effect = 0;
    for (size_t j = 1; regressors && j < model->design.p; j++)
        if (!isnan(coefficients[j]))
            effect += coefficients[j] * regressors[j - 1];
    return effect;
}

/* Ljung and Box (1978). Where there are gaps, each lag is scaled by the pairs that it has. */
static vr_status test_residuals(vr_context *ctx, const double *residuals, size_t steps,
                                vr_arima *model)
{
    const size_t used = (size_t)model->summary.n, terms = vri_term_count(&model->orders);
    const size_t usual = model->orders.period > 1 ? 2 * model->orders.period : 10;
    const size_t lags =
        vri_min_size(vri_max_size(vri_min_size(usual, used / 5), terms + 3), used - 1);
    double *centred = VRI_SCRATCH(ctx, double, 2 * (steps + lags + 1)), mean = 0, q = 0;
    VRI_ALLOCATED(centred);
    double *present = centred + steps, *products = present + steps, *pairs = products + lags + 1;
    const double n = (double)used;
    for (size_t t = 0; t < steps; t++)
        mean += isnan(residuals[t]) ? 0 : residuals[t] / n;
    for (size_t t = 0; t < steps; t++)
        if (!isnan(residuals[t]))
            centred[t] = residuals[t] - mean, present[t] = 1;
    VRI_TRY(vri_lagged_products(ctx, centred, centred, steps, lags, products));
    VRI_TRY(vri_lagged_products(ctx, present, present, steps, lags, pairs));
    for (size_t k = 1; k <= lags; k++)
        q += pairs[k] > 0.5 ? n * (n + 2) * pow(products[k] / products[0], 2) / pairs[k] : 0;
    model->ljung_box_lags = lags;
    model->ljung_box = vri_chisq_test(q, (double)(lags - terms), model->base.conf_level);
    return VR_OK;
}

/* Runs the fitted model over the series, which leaves its filter ready for the next value. */
static vr_status run_filter(vr_context *ctx, const vri_arima_problem *problem, vr_arima *model)
{
    vri_series_model *series = &model->base.series;
    const vri_series_table table = problem->data->table;

    double *fitted = vri_add_track(ctx, series, "fitted", "Fitted");
    double *residuals = vri_add_track(ctx, series, "residual", "Residual");
    double *scaled = vri_add_track(ctx, series, "standardized", "Standardised");
    VRI_ALLOCATED(fitted && residuals && scaled);

    vri_arma_prepare(&model->arma);
    vri_kalman_start(&model->filter);

    for (size_t t = 0; t < table.rows; t++) {
        const double *row = table.values + t * table.width;
        const double y = row[table.width - 1];
        const double regression = baseline_at(model, t) + effect_of(model, row);

        const bool can_fill_gap = table.width == 1 && !model->filter.unknown;
        if (isnan(y) && can_fill_gap)
            fitted[t] = regression + vri_kalman_expect(&model->filter);

        const double noise = y - regression;
        double error;
        const double variance = vri_kalman_step(&model->filter, &noise, &error);
        if (variance == 0)
            continue; /* a gap, or a value that is spent on the start */

        fitted[t] = y - error;
        residuals[t] = error;
        scaled[t] = error / sqrt(variance * model->inference.sigma2);
    }
    return test_residuals(ctx, scaled, table.rows, model);
}

static void summarise(const vri_arima_problem *problem, const vri_arima_estimate *estimate,
                      vr_arima *model)
{
    const vri_orders *o = &estimate->orders;
    const double n = (double)problem->used, k = (double)(vri_term_count(o) + problem->table.width);
    model->orders = *o;
    model->has_mean = problem->start.kept[0];
    model->at_edge = !vri_roots_beyond(estimate, 1.001);
    model->summary = (vr_arima_summary){.n = n,
                                        .sigma2 = model->inference.sigma2,
                                        .log_likelihood = estimate->log_likelihood,
                                        .aic = 2 * k - 2 * estimate->log_likelihood,
                                        .aicc = estimate->aicc,
                                        .bic = log(n) * k - 2 * estimate->log_likelihood};
}

static vr_status name_coefficients(vr_context *ctx, vr_arima *model)
{
    static const char *const prefixes[VRI_POLYNOMIALS] = {"ar", "ma", "sar", "sma"};
    vri_pool *pool = &model->base.series.model.pool;

    model->names = VRI_NEW(ctx, pool, const char *, vri_estimate_count(model));
    VRI_ALLOCATED(model->names);

    const char **name = model->names;
    for (size_t polynomial = 0; polynomial < VRI_POLYNOMIALS; polynomial++) {
        for (size_t lag = 1; lag <= model->orders.of[polynomial]; lag++) {
            *name = vri_print(ctx, pool, "%s%zu", prefixes[polynomial], lag);
            VRI_ALLOCATED(*name);
            name++;
        }
    }

    /* With a slope beside it, the constant is an intercept and not the mean. */
    const bool is_constant_alone = model->design.p == 1 && !model->orders.drift;
    *name++ = is_constant_alone ? "mean" : model->design.names[0];
    for (size_t j = 1; j < model->design.p; j++)
        *name++ = model->design.names[j];

    if (model->orders.drift)
        *name = "drift";
    return VR_OK;
}

vr_status vri_arima_assemble(vr_context *ctx, vr_arima *model)
{
    const vri_orders *o = &model->orders;
    const size_t plain[] = {o->of[VRI_AR], o->d, o->of[VRI_MA]};
    const size_t seasonal[] = {o->of[VRI_SAR], o->seasonal_d, o->of[VRI_SMA]};
    model->summary.size = sizeof model->summary;
    for (size_t j = 0; j < VRI_COUNT_OF(plain); j++) {
        model->summary.order[j] = (int32_t)plain[j];
        model->summary.seasonal[j] = (int32_t)seasonal[j];
    }
    vri_pool *pool = &model->base.series.model.pool;
    const double *sums = vri_arima_sums(ctx, pool, o);
    VRI_ALLOCATED(sums);
    VRI_TRY(vri_arma_new(ctx, pool, vri_reach(o, VRI_AR), vri_reach(o, VRI_MA), &model->arma));
    VRI_TRY(
        vri_kalman_new(ctx, pool, &model->arma, sums, vri_differenced_steps(o), 1, &model->filter));
    vri_arima_expand(o, model->inference.estimates, &model->arma);
    vri_arma_respond(&model->arma);
    return name_coefficients(ctx, model);
}

static void look_ahead(const vr_arima *model, size_t horizon, const double *regressors,
                       vri_outlook outlook, vr_forecast *out)
{
    for (size_t h = 0; h < horizon; h++) {
        const double *row = regressors ? regressors + h * (model->design.p - 1) : NULL;
        const double regression = baseline_at(model, model->base.steps + h) + effect_of(model, row);

        vri_kalman_look_further(&model->filter, &outlook);
        out[h] = vri_forecast_of(&model->base, outlook.mean + regression,
                                 sqrt(outlook.variance * model->inference.sigma2));
    }
}

vr_status vri_arima_forecast(vr_context *ctx, const vri_forecaster *self, size_t horizon,
                             vr_forecast *out)
{
    const vr_arima *model = (const vr_arima *)self;
    const vri_outlook outlook = {.weights = VRI_SCRATCH(ctx, double, model->filter.size)};
    VRI_ALLOCATED(outlook.weights);
    look_ahead(model, horizon, NULL, outlook, out);
    return VR_OK;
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

    const size_t most_estimates = VRI_MOST_TERMS + model->design.p + 1;
    model->inference.estimates = VRI_NEW(ctx, &base->pool, double, most_estimates);
    model->inference.std_errors = VRI_NEW(ctx, &base->pool, double, most_estimates);
    VRI_ALLOCATED(model->inference.estimates && model->inference.std_errors);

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
    return run_filter(ctx, &problem, model);
}

/* What the regressors add to each row of the frame's data; NaN in a row that the frame lacks. */
static vr_status find_effects(vr_context *ctx, const vr_arima *model, const vri_frame *frame,
                              double **effects)
{
    const size_t rows = frame->data->rows;
    const size_t width = model->design.p - 1;
    const vri_series_table table = {
        .values = VRI_SCRATCH(ctx, double, rows *width),
        .rows = rows,
        .width = width,
    };
    *effects = VRI_SCRATCH(ctx, double, rows);
    VRI_ALLOCATED(table.values && *effects);

    const vri_clock row_counter = {.timed = false};
    double *places;
    VRI_TRY(vri_clock_steps(ctx, &row_counter, frame, &places));
    VRI_TRY(read_regressors(ctx, &model->design, frame, places, table));

    for (size_t row = 0; row < rows; row++)
        (*effects)[row] = NAN;
    for (size_t i = 0; i < frame->n; i++) {
        const size_t row = vri_frame_row(frame, i);
        (*effects)[row] = effect_of(model, table.values + row * width);
    }
    return VR_OK;
}

static vr_status predict(vr_context *ctx, const vr_model *base, const vr_dataset *data,
                         vr_dataset *out)
{
    const vr_arima *model = (const vr_arima *)base;
    const vr_arima_options *opt = base->options;
    if (model->design.p == 1)
        return vri_series_predict(ctx, base, data, out);

    vri_new_rows rows;
    vri_frame frame;
    double *effects;
    VRI_TRY(vri_place_new_rows(ctx, &model->base, data, &rows));
    VRI_TRY(vri_design_frame_in_time(ctx, &model->design, &rows.timing, &frame));
    VRI_TRY(find_effects(ctx, model, &frame, &effects));

    size_t future = 0;
    size_t complete = 0;
    for (size_t row = 0; row < data->rows; row++) {
        if (vri_is_future(&model->base, rows.steps[row])) {
            future++;
            complete += !isnan(effects[row]);
        }
    }

    /* Rows of the past are welcome only to lend their values to lag() and diff(). */
    const bool has_lags = rows.timing.order.rows != NULL;
    if (!has_lags || !future)
        VRI_TRY(vri_require_future(ctx, &model->base, &rows));

    const size_t wanted = base->has_newdata && opt->horizon ? (size_t)opt->horizon : future;
    if (complete < future || wanted != future)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "the new data must have the future regressors for %zu steps, with none "
                        "missing, but have them for %zu%s",
                        wanted, complete,
                        has_lags ? "; add the earlier rows that lag() and diff() need" : "");

    return vri_forecast_rows(ctx, &model->base, &rows, effects, out);
}

static const vri_options option_rows = VRI_OPTION_ROWS(
    vr_arima_options,
    VRI_NUMBERS(vr_arima_options, order, 3, VRI_AT_LEAST(0), "p,d,q; by default, chosen by AICc"),
    VRI_NUMBERS(vr_arima_options, seasonal, 3, VRI_AT_LEAST(0),
                "P,D,Q; chosen if there is a period but no order"),
    VRI_SWITCH(vr_arima_options, drift, "a steady change per step; chosen if there is no order"),
    VRI_PERIOD(vr_arima_options), VRI_HORIZON(vr_arima_options), VRI_CONF_LEVEL(vr_arima_options),
    VRI_TIME_ROW(vr_arima_options), VRI_FILTER(vr_arima_options));

static const vri_model_type model_type = {.size = sizeof(vr_arima),
                                          .fit = fit,
                                          .report = vri_arima_report,
                                          .predict = predict,
                                          .cases = vri_series_cases,
                                          .store = vri_arima_store,
                                          .updates = true};

const vri_procedure vri_arima_procedure = {.name = "arima",
                                           .title = "ARIMA",
                                           .summary = "seasonal ARIMA models and their forecasts",
                                           .usage = "'x' or 'x ~ regressors'",
                                           .options = &option_rows,
                                           .shapes = VRI_ONE | VRI_MODEL,
                                           .keeps_missing = true,
                                           .model = &model_type};

VRI_DEFINE_HANDLE(arima)
VRI_DEFINE_ROWS(arima, predict)
VRI_DEFINE_ROWS(arima, cases)

vr_status vr_arima_fit_array(vr_context *ctx, const double *x, size_t n,
                             const vr_arima_options *options, vr_arima **model)
{
    return vri_series_fit(ctx, &vri_arima_procedure, x, n, options, model);
}

static vr_status check_regressors(vr_context *ctx, const vr_arima *model, const double *regressors,
                                  size_t rows)
{
    const size_t count = rows * (model->design.p - 1);
    for (size_t i = 0; i < count; i++)
        if (!regressors || !(fabs(regressors[i]) <= VRI_LARGEST_VALUE))
            return vri_fail(ctx, VR_ERROR_DATA,
                            "the regressor '%.120s' is missing, or beyond 1e100",
                            model->design.names[1 + i % (model->design.p - 1)]);
    return VR_OK;
}

vr_status vr_arima_update(vr_context *ctx, vr_arima *model, double value, const double *regressors)
{
    VRI_USE_DEFAULT_FLOATING_POINT();
    VRI_TRY(vri_check_update(ctx, model, value));
    VRI_TRY(check_regressors(ctx, model, regressors, !isnan(value)));

    double noise = value;
    if (!isnan(value))
        noise -= baseline_at(model, model->base.steps) + effect_of(model, regressors);

    double error;
    vri_kalman_step(&model->filter, &noise, &error);
    model->base.steps++;
    return VR_OK;
}

vr_status vr_arima_forecast(vr_context *ctx, vr_arima *model, size_t horizon,
                            const double *regressors, vr_forecast *forecasts)
{
    VRI_USE_DEFAULT_FLOATING_POINT();
    VRI_TRY(vri_check_forecast(ctx, model, horizon, forecasts));
    VRI_TRY(check_regressors(ctx, model, regressors, horizon));
    look_ahead(model, horizon, regressors, (vri_outlook){.weights = model->filter.work}, forecasts);
    return VR_OK;
}
