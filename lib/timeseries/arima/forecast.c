/* A fitted ARIMA model at work: its residuals, its updates and its forecasts. The Kalman filter
 * follows the noise, which is the series less its mean, drift and regressors. */
#include "timeseries/arima/arima.h"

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
    if (model->has_mean)
        *name++ = is_constant_alone ? "mean" : model->design.names[0];
    for (size_t j = 1; j < model->design.p; j++)
        *name++ = model->design.names[j];

    if (model->orders.drift)
        *name = "drift";
    return VR_OK;
}

static void summarise_orders(const vri_orders *orders, vr_arima_summary *summary)
{
    summary->order[0] = (int32_t)orders->of[VRI_AR];
    summary->order[1] = (int32_t)orders->d;
    summary->order[2] = (int32_t)orders->of[VRI_MA];

    summary->seasonal[0] = (int32_t)orders->of[VRI_SAR];
    summary->seasonal[1] = (int32_t)orders->seasonal_d;
    summary->seasonal[2] = (int32_t)orders->of[VRI_SMA];
}

vr_status vri_arima_assemble(vr_context *ctx, vr_arima *model)
{
    const vri_orders *orders = &model->orders;
    vri_pool *pool = &model->base.series.model.pool;

    model->summary.size = sizeof model->summary;
    summarise_orders(orders, &model->summary);

    const double *sums = vri_arima_sums(ctx, pool, orders);
    VRI_ALLOCATED(sums);
    VRI_TRY(vri_arma_new(ctx, pool, vri_reach(orders, VRI_AR), vri_reach(orders, VRI_MA),
                         &model->arma));
    VRI_TRY(vri_kalman_new(ctx, pool, &model->arma, sums, vri_differenced_steps(orders), 1,
                           &model->filter));

    vri_arima_expand(orders, model->inference.estimates, &model->arma);
    vri_arma_respond(&model->arma);
    return name_coefficients(ctx, model);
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

/* Two seasonal cycles, or 10 lags, but no more than a fifth of the values; and enough to leave the
 * test 3 degrees of freedom. */
static size_t ljung_box_lags(const vri_orders *orders, size_t values)
{
    const size_t usual = orders->period > 1 ? 2 * orders->period : 10;
    const size_t affordable = vri_min_size(usual, values / 5);
    const size_t wanted = vri_max_size(affordable, vri_term_count(orders) + 3);

    return vri_min_size(wanted, values - 1);
}

/* Ljung and Box (1978): Q = n (n + 2) sum r[k]^2 / m[k], where r[k] is the autocorrelation of the n
 * residuals at lag k. m[k] counts its pairs, and is n - k unless there are gaps. */
static vr_status test_residuals(vr_context *ctx, const double *residuals, size_t steps,
                                vr_arima *model)
{
    const double n = model->summary.n;
    const size_t lags = ljung_box_lags(&model->orders, (size_t)n);

    double *centred = VRI_SCRATCH(ctx, double, steps);
    double *present = VRI_SCRATCH(ctx, double, steps);
    double *products = VRI_SCRATCH(ctx, double, lags + 1);
    double *pairs = VRI_SCRATCH(ctx, double, lags + 1);
    VRI_ALLOCATED(centred && present && products && pairs);

    double mean = 0;
    for (size_t t = 0; t < steps; t++)
        if (!isnan(residuals[t]))
            mean += residuals[t] / n;

    for (size_t t = 0; t < steps; t++) {
        if (!isnan(residuals[t])) {
            centred[t] = residuals[t] - mean;
            present[t] = 1;
        }
    }

    VRI_TRY(vri_lagged_products(ctx, centred, centred, steps, lags, products));
    VRI_TRY(vri_lagged_products(ctx, present, present, steps, lags, pairs));

    double q = 0;
    for (size_t k = 1; k <= lags; k++) {
        const bool has_pairs = pairs[k] > 0.5; /* a Fourier transform leaves counts inexact */
        if (has_pairs)
            q += n * (n + 2) * pow(products[k] / products[0], 2) / pairs[k];
    }

    const size_t df = lags - vri_term_count(&model->orders);
    model->ljung_box_lags = lags;
    model->ljung_box = vri_chisq_test(q, (double)df, model->base.conf_level);
    return VR_OK;
}

vr_status vri_arima_run_filter(vr_context *ctx, const vri_arima_problem *problem, vr_arima *model)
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
    VRI_TRY(vri_arima_read_regressors(ctx, &model->design, frame, places, table));

    for (size_t row = 0; row < rows; row++)
        (*effects)[row] = NAN;
    for (size_t i = 0; i < frame->n; i++) {
        const size_t row = vri_frame_row(frame, i);
        (*effects)[row] = effect_of(model, table.values + row * width);
    }
    return VR_OK;
}

vr_status vri_arima_predict(vr_context *ctx, const vr_model *base, const vr_dataset *data,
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
    VRI_REQUIRE_KIND(ctx, model, arima);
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
    VRI_REQUIRE_KIND(ctx, model, arima);
    VRI_TRY(vri_check_forecast(ctx, model, horizon, forecasts));
    VRI_TRY(check_regressors(ctx, model, regressors, horizon));
    look_ahead(model, horizon, regressors, (vri_outlook){.weights = model->filter.work}, forecasts);
    return VR_OK;
}
