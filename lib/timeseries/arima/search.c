/* Hyndman and Khandakar (2008), "Automatic time series forecasting: the forecast package for R". */
#include <string.h>

#include "timeseries/arima/arima.h"

enum { MOST_TRIALS = 100 };

static const double least_root = 1.01, strong_season = 0.64, kpss_critical = 0.463;

/* The residuals from the regressors. Lines bridge the gaps, only for choosing the differences. */
static vr_status unbroken_residuals(vr_context *ctx, const vri_arima_data *data, double **out)
{
    vri_arima_problem plain;
    VRI_TRY(vri_arima_problem_of(ctx, data, &(vri_orders){.period = 1}, &plain));
    double *x = *out = VRI_SCRATCH(ctx, double, data->y.n);
    VRI_ALLOCATED(x);
    for (size_t t = 0, last = 0; t < data->y.n; t++) {
        x[t] = plain.table.values[(t + 1) * plain.table.width - 1];
        if (isnan(x[t]))
            continue;
        for (size_t gap = last + 1; gap < t; gap++)
            x[gap] = x[last] + (x[t] - x[last]) * (double)(gap - last) / (double)(t - last);
        last = t;
    }
    return VR_OK;
}

static vr_status season_is_strong(vr_context *ctx, const double *x, size_t n, size_t period,
                                  bool *strong)
{
    double *remainder = VRI_SCRATCH(ctx, double, n), *seasonal = VRI_SCRATCH(ctx, double, n);
    VRI_ALLOCATED(remainder && seasonal);
    VRI_TRY(vri_stl(ctx, x, n, period, 11, (vri_components){remainder, seasonal}));
    for (size_t t = 0; t < n; t++)
        remainder[t] = x[t] - remainder[t] - seasonal[t];
    *strong = vri_strength(seasonal, remainder, n) > strong_season;
    return VR_OK;
}

static size_t difference(double *x, size_t n, size_t lag)
{
    for (size_t t = 0; t + lag < n; t++)
        x[t] = x[t + lag] - x[t];
    return n > lag ? n - lag : 0;
}

static vr_status choose_differences(vr_context *ctx, const vri_arima_data *data, bool seasonal_too,
                                    vri_orders *orders)
{
    double *x, statistic;
    size_t n = data->y.n;
    VRI_TRY(unbroken_residuals(ctx, data, &x));
    if (seasonal_too) {
        bool strong;
        VRI_TRY(vri_series_varies(ctx, &data->y, 2 * orders->period + 1, "this period"));
        VRI_TRY(season_is_strong(ctx, x, n, orders->period, &strong));
        orders->seasonal_d = strong;
    }
    for (size_t k = 0; k < orders->seasonal_d; k++)
        n = difference(x, n, orders->period);
    for (; orders->d < 2 && n > 4; orders->d++, n = difference(x, n, 1)) {
        VRI_TRY(vri_kpss(ctx, x, n, (size_t)(3 * sqrt((double)n) / 13), false, &statistic));
        if (!(statistic > kpss_critical))
            break;
    }
    return VR_OK;
}

typedef struct search {
    const vri_arima_problem *problem;
    vr_arima *model;
    bool seasonal_too;
    vri_arima_estimate best;
} search;

/* Fits the model that is these steps from `orders`, if it is allowed and has not been tried. */
static vr_status try_step(vr_context *ctx, search *s, vri_orders orders, const int8_t *steps)
{
    vr_arima *model = s->model;
    for (size_t k = 0; k < (s->seasonal_too ? VRI_POLYNOMIALS : VRI_SAR); k++) {
        const int order = (int)orders.of[k] + steps[k];
        const size_t most = k >= VRI_SAR        ? 2
                            : orders.period > 1 ? vri_min_size(5, orders.period - 1)
                                                : 5;
        if (order < 0 || (size_t)order > most)
            return VR_OK;
        orders.of[k] = (size_t)order;
    }
    for (size_t i = 0; i < model->trial_count; i++)
        if (!memcmp(model->trials[i].orders.of, orders.of, sizeof orders.of))
            return VR_OK;
    if (model->trial_count == MOST_TRIALS || vri_state_size(&orders) > VRI_MOST_STATE ||
        s->problem->used < vri_values_needed(&orders, s->problem->table.width - 1))
        return VR_OK;

    vri_arima_estimate trial = {.orders = orders, .aicc = NAN};
    VRI_TRY(vri_arima_climb(ctx, s->problem, VRI_FROM_ZERO | VRI_FROM_LEAST_SQUARES | VRI_ROUGHLY,
                            &trial));
    const char *verdict = !trial.found                           ? "did not converge"
                          : vri_roots_beyond(&trial, least_root) ? NULL
                                                                 : "a root near the unit circle";
    model->trials[model->trial_count++] = (vri_arima_trial){orders, trial.aicc, verdict};
    if (!verdict && (!s->best.found || trial.aicc < s->best.aicc))
        s->best = trial;
    return VR_OK;
}

vr_status vri_arima_search(vr_context *ctx, const vri_arima_data *data, vr_arima *model,
                           vri_arima_problem *problem, vri_arima_estimate *best)
{
    static const int8_t starts[][VRI_POLYNOMIALS] = {{0}, {1, 0, 1, 0}, {0, 1, 0, 1}, {2, 2, 1, 1}};
    static const int8_t moves[][2] = {{-1, 0},  {0, -1}, {1, 0},  {0, 1},
                                      {-1, -1}, {-1, 1}, {1, -1}, {1, 1}};
    const vr_arima_options *opt = model->base.series.model.options;
    search s = {problem, model, .seasonal_too = opt->period && !opt->seasonal.count};
    vri_orders orders = best->orders;
    VRI_TRY(choose_differences(ctx, data, s.seasonal_too, &orders));
    VRI_TRY(vri_arima_problem_of(ctx, data, &orders, problem));
    model->trials = VRI_NEW(ctx, &model->base.series.model.pool, vri_arima_trial, MOST_TRIALS);
    VRI_ALLOCATED(model->trials);
    for (size_t k = 0; k < VRI_COUNT_OF(starts); k++)
        VRI_TRY(try_step(ctx, &s, orders, starts[k]));

    for (double before = INFINITY; s.best.found && s.best.aicc < before;) {
        before = s.best.aicc, orders = s.best.orders;
        for (size_t k = 0; k < VRI_COUNT_OF(moves); k++) {
            VRI_TRY(try_step(ctx, &s, orders, (int8_t[]){moves[k][0], moves[k][1], 0, 0}));
            VRI_TRY(try_step(ctx, &s, orders, (int8_t[]){0, 0, moves[k][0], moves[k][1]}));
        }
    }
    if (!s.best.found)
        return vri_fail(ctx, VR_ERROR_CONVERGENCE,
                        "no model of '%.120s' converged clear of a unit root; give the order",
                        data->y.name);
    VRI_TRY(vri_arima_climb(ctx, problem, VRI_FROM_ESTIMATE, &s.best));
    *best = s.best;
    VRI_TRY(vri_arima_climb(ctx, problem, VRI_FROM_EDGES, &s.best));
    if (s.best.found && vri_roots_beyond(&s.best, least_root))
        *best = s.best;
    for (size_t i = 0; i < model->trial_count; i++)
        if (!memcmp(model->trials[i].orders.of, best->orders.of, sizeof orders.of))
            model->trials[i] = (vri_arima_trial){best->orders, best->aicc, "chosen"};
    return VR_OK;
}
