/* The automatic order: differences by the strength of the season and by KPSS tests, and then a
 * stepwise search of the ARMA orders and the drift for the least AICc. Hyndman and Khandakar
 * (2008), "Automatic time series forecasting: the forecast package for R". */
#include <string.h>

#include "timeseries/arima/arima.h"

enum { MOST_TRIALS = 100 };

static const double least_root = 1.01;     /* the modulus that a chosen model's roots must pass */
static const double strong_season = 0.64;  /* the strength that calls for a seasonal difference */
static const double kpss_critical = 0.463; /* at the 5% level */

/* The residuals from the regressors. Lines bridge the gaps, only for choosing the differences. */
static vr_status unbroken_residuals(vr_context *ctx, const vri_arima_data *data, double **out)
{
    vri_arima_problem plain;
    VRI_TRY(vri_arima_problem_of(ctx, data, &(vri_orders){.period = 1}, &plain));

    double *x = VRI_SCRATCH(ctx, double, data->y.n);
    VRI_ALLOCATED(x);

    size_t last = 0; /* step that had a value */
    for (size_t t = 0; t < data->y.n; t++) {
        x[t] = plain.table.values[(t + 1) * plain.table.width - 1];
        if (isnan(x[t]))
            continue;

        for (size_t gap = last + 1; gap < t; gap++)
            x[gap] = x[last] + (x[t] - x[last]) * (double)(gap - last) / (double)(t - last);
        last = t;
    }

    *out = x;
    return VR_OK;
}

static vr_status season_is_strong(vr_context *ctx, const double *x, size_t n, size_t period,
                                  bool *strong)
{
    const vri_components parts = {
        .trend = VRI_SCRATCH(ctx, double, n),
        .seasonal = VRI_SCRATCH(ctx, double, n),
    };
    VRI_ALLOCATED(parts.trend && parts.seasonal);
    VRI_TRY(vri_stl(ctx, x, n, period, VRI_USUAL_STL_WINDOW, parts));

    double *remainder = parts.trend; /* which is not needed again */
    for (size_t t = 0; t < n; t++)
        remainder[t] = x[t] - parts.trend[t] - parts.seasonal[t];

    *strong = vri_strength(parts.seasonal, remainder, n) > strong_season;
    return VR_OK;
}

/* In place. Returns the new length. */
static size_t difference(double *x, size_t n, size_t lag)
{
    for (size_t t = 0; t + lag < n; t++)
        x[t] = x[t + lag] - x[t];
    return n > lag ? n - lag : 0;
}

static vr_status choose_differences(vr_context *ctx, const vri_arima_data *data, bool seasonal_too,
                                    vri_orders *orders)
{
    enum { MOST_CHOSEN_DIFFERENCES = 2, LEAST_TO_TEST = 5 };

    double *x;
    size_t n = data->y.n;
    VRI_TRY(unbroken_residuals(ctx, data, &x));

    if (seasonal_too) {
        bool is_strong;
        VRI_TRY(vri_series_varies(ctx, &data->y, 2 * orders->period + 1, "this period"));
        VRI_TRY(season_is_strong(ctx, x, n, orders->period, &is_strong));
        orders->seasonal_d = is_strong ? 1 : 0;
    }
    for (size_t k = 0; k < orders->seasonal_d; k++)
        n = difference(x, n, orders->period);

    while (orders->d < MOST_CHOSEN_DIFFERENCES && n >= LEAST_TO_TEST) {
        const size_t lags = (size_t)(3 * sqrt((double)n) / 13);
        double statistic;
        VRI_TRY(vri_kpss(ctx, x, n, lags, false, &statistic));

        const bool rejects_stationarity = statistic > kpss_critical;
        if (!rejects_stationarity)
            break;

        orders->d++;
        n = difference(x, n, 1);
    }
    return VR_OK;
}

enum { MOST_SEARCHED_ORDER = 5, MOST_SEARCHED_SEASONAL_ORDER = 2 };

typedef struct search {
    vr_arima *model;
    vri_arima_problem plain;    /* unless there must be a drift */
    vri_arima_problem drifting; /* if there may be one */
    bool chooses_seasons;
    bool chooses_drift;
    vri_arima_estimate best;
} search;

static const vri_arima_problem *problem_for(const search *s, const vri_orders *orders)
{
    return orders->drift ? &s->drifting : &s->plain;
}

/* NULL if the model has not been tried. */
static vri_arima_trial *find_trial(const vr_arima *model, const vri_orders *orders)
{
    for (size_t i = 0; i < model->trial_count; i++) {
        const vri_orders *tried = &model->trials[i].orders;
        if (tried->drift == orders->drift && !memcmp(tried->of, orders->of, sizeof orders->of))
            return &model->trials[i];
    }
    return NULL;
}

/* Why a fit cannot be chosen; NULL if it can. */
static const char *objection_to(const vri_arima_estimate *fit)
{
    if (!fit->found)
        return "did not converge";
    return vri_roots_beyond(fit, least_root) ? NULL : "a root near the unit circle";
}

/* Fits a model, if the series can bear it and it has not been tried. */
static vr_status try_model(vr_context *ctx, search *s, vri_orders orders)
{
    vr_arima *model = s->model;
    const vri_arima_problem *problem = problem_for(s, &orders);

    const bool is_too_large = vri_state_size(&orders) > VRI_MOST_STATE ||
                              problem->used < vri_values_needed(&orders, problem->table.width - 1);
    if (is_too_large || model->trial_count == MOST_TRIALS || find_trial(model, &orders))
        return VR_OK;

    vri_arima_estimate fit = {.orders = orders};
    VRI_TRY(vri_arima_climb(ctx, problem, VRI_FROM_ZERO | VRI_FROM_LEAST_SQUARES, &fit));

    const char *objection = objection_to(&fit);
    model->trials[model->trial_count++] = (vri_arima_trial){
        .orders = orders,
        .aicc = fit.found ? fit.aicc : NAN,
        .verdict = objection,
    };

    if (!objection && (!s->best.found || fit.aicc < s->best.aicc))
        s->best = fit;
    return VR_OK;
}

static size_t most_order(const vri_orders *orders, size_t polynomial)
{
    if (polynomial >= VRI_SAR)
        return MOST_SEARCHED_SEASONAL_ORDER;

    /* A plain lag must not reach the first seasonal one. */
    return orders->period > 1 ? vri_min_size(MOST_SEARCHED_ORDER, orders->period - 1)
                              : MOST_SEARCHED_ORDER;
}

/* Tries the model that is these steps from `orders`, if it is within the limits. */
static vr_status try_step(vr_context *ctx, search *s, vri_orders orders, const int8_t *steps)
{
    const size_t searched = s->chooses_seasons ? VRI_POLYNOMIALS : VRI_SAR;

    for (size_t k = 0; k < searched; k++) {
        const int order = (int)orders.of[k] + steps[k];
        if (order < 0 || (size_t)order > most_order(&orders, k))
            return VR_OK;
        orders.of[k] = (size_t)order;
    }
    return try_model(ctx, s, orders);
}

static vr_status try_other_drift(vr_context *ctx, search *s, vri_orders orders)
{
    orders.drift = !orders.drift;
    return s->chooses_drift ? try_model(ctx, s, orders) : VR_OK;
}

static vr_status try_neighbours(vr_context *ctx, search *s)
{
    static const int8_t moves[][2] = {{-1, 0},  {0, -1}, {1, 0},  {0, 1},
                                      {-1, -1}, {-1, 1}, {1, -1}, {1, 1}};
    const vri_orders centre = s->best.orders;

    for (size_t k = 0; k < VRI_COUNT_OF(moves); k++) {
        const int8_t plain[VRI_POLYNOMIALS] = {[VRI_AR] = moves[k][0], [VRI_MA] = moves[k][1]};
        const int8_t seasonal[VRI_POLYNOMIALS] = {[VRI_SAR] = moves[k][0], [VRI_SMA] = moves[k][1]};
        VRI_TRY(try_step(ctx, s, centre, plain));
        VRI_TRY(try_step(ctx, s, centre, seasonal));
    }
    return try_other_drift(ctx, s, centre);
}

/* From the best of a few starts, moves to the best neighbour until none is better. */
static vr_status search_stepwise(vr_context *ctx, search *s, vri_orders orders)
{
    static const int8_t starts[][VRI_POLYNOMIALS] = {{0}, {1, 0, 1, 0}, {0, 1, 0, 1}, {2, 2, 1, 1}};

    for (size_t k = 0; k < VRI_COUNT_OF(starts); k++)
        VRI_TRY(try_step(ctx, s, orders, starts[k]));
    VRI_TRY(try_other_drift(ctx, s, orders));

    /* Settling the drift of the best start first often saves a round of neighbours. */
    if (s->best.found)
        VRI_TRY(try_other_drift(ctx, s, s->best.orders));

    double before = INFINITY;
    while (s->best.found && s->best.aicc < before) {
        before = s->best.aicc;
        VRI_TRY(try_neighbours(ctx, s));
    }
    return VR_OK;
}

/* Prepares the data with and without a drift, as needed, and says if the search starts with one. */
static vr_status prepare_problems(vr_context *ctx, const vri_arima_data *data, int32_t drift,
                                  search *s, vri_orders *orders)
{
    if (orders->drift)
        return vri_arima_problem_of(ctx, data, orders, &s->drifting);

    VRI_TRY(vri_arima_problem_of(ctx, data, orders, &s->plain));
    if (drift != VR_AUTO || orders->d + orders->seasonal_d != 1)
        return VR_OK;

    /* The series may be too short for a drift, or its regressors may hold one already. */
    vri_orders with_drift = *orders;
    with_drift.drift = true;
    const vr_status status = vri_arima_problem_of(ctx, data, &with_drift, &s->drifting);
    if (status == VR_ERROR_DATA && s->plain.used < vri_values_needed(orders, data->table.width))
        return VR_OK;
    VRI_TRY(status);

    s->chooses_drift = s->drifting.table.width > s->plain.table.width;
    orders->drift = s->chooses_drift;
    return VR_OK;
}

vr_status vri_arima_search(vr_context *ctx, const vri_arima_data *data, vr_arima *model,
                           vri_arima_problem *problem, vri_arima_estimate *best)
{
    vr_model *base = &model->base.series.model;
    const vr_arima_options *opt = base->options;

    model->trials = VRI_NEW(ctx, &base->pool, vri_arima_trial, MOST_TRIALS);
    VRI_ALLOCATED(model->trials);

    search s = {.model = model, .chooses_seasons = opt->period && !opt->seasonal.count};
    vri_orders orders = best->orders;
    VRI_TRY(choose_differences(ctx, data, s.chooses_seasons, &orders));
    VRI_TRY(prepare_problems(ctx, data, opt->drift, &s, &orders));
    VRI_TRY(search_stepwise(ctx, &s, orders));
    if (!s.best.found)
        return vri_fail(ctx, VR_ERROR_CONVERGENCE,
                        "no model of '%.120s' converged clear of a unit root; give the order",
                        data->y.name);

    /* The chosen model may have a higher peak, which counts if it too is clear of a unit root. */
    *best = s.best;
    *problem = *problem_for(&s, &best->orders);
    VRI_TRY(vri_arima_climb(ctx, problem, VRI_FROM_EDGES, &s.best));
    if (!objection_to(&s.best))
        *best = s.best;

    vri_arima_trial *chosen = find_trial(model, &best->orders);
    chosen->aicc = best->aicc;
    chosen->verdict = "chosen";
    return VR_OK;
}
