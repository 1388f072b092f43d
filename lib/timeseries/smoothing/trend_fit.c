/* A polynomial in time, with seasonal terms, by least squares:
 *
 *     y[t] = b[0] + b[1] t + ... + b[degree] t^degree + season[t] + error
 *
 * where t counts from 1, the first season is 0, and y is the series or its logarithm. */
#include "timeseries/smoothing/trend.h"

/* The steps that have a value. */
typedef struct trend_rows {
    vri_source source;
    const vr_trend *trend;
    const double *t;
    const double *y;
} trend_rows;

/* The column of a step's season, or 0 for the first season. */
static size_t season_column(const vr_trend *trend, uint64_t step)
{
    const size_t season = (size_t)(step % trend->period);
    return season ? trend->degree + season : 0;
}

static void read_rows(const vri_source *self, size_t first, vri_block *block)
{
    const trend_rows *rows = (const trend_rows *)self;
    const size_t degree = rows->trend->degree;
    const size_t response = self->columns - 1;

    /* The powers are in double-double, and their low parts use the room after the response's. */
    block->columns[1] = (vri_strip){.hi = rows->t + first};
    for (size_t j = 2; j <= degree; j++) {
        double *hi = vri_strip_at(block->room, j);
        double *lo = vri_strip_at(block->room, response + j);
        block->columns[j] = vri_multiply_strips_portable(block->columns[j - 1], block->columns[1],
                                                         block->rows, hi, lo);
    }

    for (size_t j = degree + 1; j < response; j++) {
        double *indicator = vri_strip_at(block->room, j);
        for (size_t i = 0; i < block->rows; i++)
            indicator[i] = season_column(rows->trend, (size_t)rows->t[first + i] - 1) == j;
        block->columns[j] = (vri_strip){.hi = indicator};
    }

    block->columns[response] = (vri_strip){.hi = rows->y + first};
    block->weights = NULL;
}

static vr_status open_rows(vr_context *ctx, const vri_series *x, const vr_trend *trend,
                           trend_rows *out)
{
    double *t = VRI_SCRATCH(ctx, double, x->n);
    double *y = VRI_SCRATCH(ctx, double, x->n);
    VRI_ALLOCATED(t && y);

    size_t n = 0;
    for (size_t step = 0; step < x->n; step++) {
        if (isnan(x->values[step]))
            continue;

        t[n] = (double)step + 1;
        y[n] = trend->exponential ? log(x->values[step]) : x->values[step];
        n++;
    }

    const size_t columns = trend->degree + trend->period + 1;
    *out = (trend_rows){
        .source = {.rows = n,
                   .columns = columns,
                   .strips = columns + trend->degree,
                   .read = read_rows},
        .trend = trend,
        .t = t,
        .y = y,
    };
    return VR_OK;
}

vr_status vri_trend_regress(vr_context *ctx, const vri_series *x, vr_trend *trend)
{
    const size_t p = trend->degree + trend->period;

    trend_rows rows;
    vri_crossprod sums;
    VRI_TRY(open_rows(ctx, x, trend, &rows));
    VRI_TRY(vri_crossprod_of(ctx, &ctx->scratch, &rows.source, VRI_DOUBLE_DOUBLE, &sums));

    /* The solver is told that the powers are exact, and all of one variable. */
    size_t *families = VRI_SCRATCH(ctx, size_t, p + 1);
    VRI_ALLOCATED(families);
    for (size_t j = 1; j <= trend->degree; j++)
        families[j] = 1;

    const vri_regression problem = {
        .sums = &sums,
        .source = &rows.source,
        .intercept = true,
        .families = families,
    };
    VRI_TRY(vri_least_squares_solve(ctx, &trend->base.series.model.pool, &problem, &trend->fit));
    if (trend->fit.rank < p)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "the gaps in '%.120s' leave a season or a power undetermined; use a lower "
                        "degree or no period",
                        x->name);

    const double total_sum_sq = vri_crossprod_centred(&sums, p, p).hi;
    trend->n = (double)rows.source.rows;
    trend->df_residual = (double)(rows.source.rows - p);
    trend->rss = trend->fit.rss;
    trend->residual_sd = sqrt(trend->rss / trend->df_residual);
    trend->r_squared = fmax(0, 1 - trend->rss / total_sum_sq);
    return VR_OK;
}

/* Forecasts */

/* A step's row of the design, times the first `count` of these coefficients, by Horner's rule. */
static vri_dd combine(const vr_trend *trend, const vri_dd *b, size_t count, uint64_t step)
{
    vri_dd sum = {0};
    for (size_t j = vri_min_size(trend->degree + 1, count); j-- > 0;)
        sum = vri_dd_add(vri_dd_scale(sum, (double)step + 1), b[j]);

    const size_t season = season_column(trend, step);
    return season && season < count ? vri_dd_add(sum, b[season]) : sum;
}

vri_dd vri_trend_at(const vr_trend *trend, uint64_t step)
{
    return combine(trend, trend->fit.coefficients, trend->fit.p, step);
}

/* s sqrt(1 + x'(X'X)^-1 x) for the step's row x. The quadratic form is the squared length of x in
 * the fit's orthonormal basis. */
static double prediction_error(const vr_trend *trend, uint64_t step)
{
    double variance = 1;
    for (size_t j = 0; j < trend->fit.p; j++) {
        const double coordinate =
            combine(trend, trend->fit.basis + vri_upper(0, j), j + 1, step).hi;
        variance += pow(coordinate, 2);
    }
    return trend->residual_sd * sqrt(variance);
}

/* The standard error is by the delta method. */
static vr_forecast exponential_of(vr_forecast of_log)
{
    const double forecast = exp(of_log.forecast);

    return (vr_forecast){
        .forecast = forecast,
        .std_error = forecast * of_log.std_error,
        .pred_low = exp(of_log.pred_low),
        .pred_high = exp(of_log.pred_high),
    };
}

vr_status vri_trend_forecast(vr_context *ctx, const vri_forecaster *self, size_t horizon,
                             vr_forecast *out)
{
    VRI_TRY(vri_check_forecast(ctx, self, horizon, out));
    const vr_trend *trend = (const vr_trend *)self;

    for (size_t h = 0; h < horizon; h++) {
        const uint64_t step = self->steps + h;

        out[h] = vri_forecast_of(self, vri_trend_at(trend, step).hi, prediction_error(trend, step));
        if (trend->exponential)
            out[h] = exponential_of(out[h]);
    }
    return VR_OK;
}

/* Coefficients */

vr_status vri_trend_name_coefficients(vr_context *ctx, vr_trend *trend)
{
    vri_pool *pool = &trend->base.series.model.pool;
    trend->names = VRI_NEW(ctx, pool, const char *, trend->fit.p);
    VRI_ALLOCATED(trend->names);

    trend->names[0] = "(Intercept)";
    trend->names[1] = "t";
    for (size_t j = 2; j < trend->fit.p; j++) {
        if (j <= trend->degree)
            trend->names[j] = vri_print(ctx, pool, "t^%zu", j);
        else
            trend->names[j] = vri_print(ctx, pool, "season %zu", j - trend->degree + 1);
        VRI_ALLOCATED(trend->names[j]);
    }
    return VR_OK;
}

static double estimate_at(const vr_model *model, size_t place)
{
    return ((const vr_trend *)model)->fit.coefficients[place].hi;
}

static double std_error_at(const vr_model *model, size_t place)
{
    const vr_trend *trend = (const vr_trend *)model;
    return trend->residual_sd * vri_least_squares_unit_error(&trend->fit, place);
}

static double covariance_at(const vr_model *model, size_t a, size_t b)
{
    const vr_trend *trend = (const vr_trend *)model;
    return trend->residual_sd * trend->residual_sd * vri_least_squares_inverse(&trend->fit, a, b);
}

/* The likelihood is that of normal errors in y, whose variance counts as a parameter. */
void vri_trend_estimates(const vr_model *model, vri_estimates *out)
{
    const vr_trend *trend = (const vr_trend *)model;
    const vri_extent *extent = &trend->base.series.extent;
    const double n = (double)(extent->n - extent->gaps);
    const double p = (double)trend->fit.p;
    const double rss = trend->fit.rss;

    out->count = trend->fit.p;
    out->names = trend->names;
    out->estimate = estimate_at;
    out->std_error = std_error_at;
    out->covariance = covariance_at;

    out->df = n - p;
    out->conf_level = trend->base.conf_level;
    out->critical = trend->base.critical;

    out->n = n;
    out->log_likelihood = -n * (log(2 * M_PI * rss / n) + 1) / 2;
    out->parameter_count = p + 1;
    out->deviance = rss;
    out->df_residual = n - p;
    out->dispersion = rss / (n - p);
}
