/* The data of an ARIMA model, differenced and scaled once for all the orders that are then tried.
 */
#include <string.h>

#include "timeseries/arima/arima.h"

vr_status vri_arima_read_regressors(vr_context *ctx, const vri_design *design,
                                    const vri_frame *frame, const double *places,
                                    vri_series_table table)
{
    if (design->p == 1)
        return VR_OK;

    vri_design_rows rows;
    vri_block block;
    VRI_TRY(vri_design_rows_open(ctx, design, frame, &rows));
    VRI_TRY(vri_block_new(ctx, &rows.source, &block));

    for (size_t first = 0; vri_block_read(&rows.source, first, &block); first += block.rows) {
        for (size_t i = 0; i < block.rows; i++) {
            double *row = table.values + (size_t)places[first + i] * table.width;

            for (size_t j = 1; j < design->p; j++)
                row[j - 1] = block.columns[j].hi[i];
        }
    }
    return VR_OK;
}

double vri_whiten_with_gaps(vri_kalman *filter, vri_series_table table, double *errors)
{
    double log_determinant = 0;
    vri_kalman_start(filter);

    for (size_t t = 0; t < table.rows; t++) {
        const double variance = vri_kalman_step(filter, table.values + t * table.width, errors);
        if (variance == 0)
            continue; /* a gap, or a row that is spent on the start */
        if (vri_is_spoilt_variance(variance))
            return NAN;

        log_determinant += log(variance);
        for (size_t c = 0; c < table.width; c++)
            errors[c] /= sqrt(variance);
        errors += table.width;
    }
    return log_determinant;
}

/* Multiplies by (1 - B)^d (1 - B^period)^D, in place. */
static void difference(const vri_orders *orders, vri_series_table table)
{
    for (size_t k = 0; k < orders->d + orders->seasonal_d; k++) {
        const size_t back = (k < orders->d ? 1 : orders->period) * table.width;
        for (size_t i = table.rows * table.width; i-- > back;)
            table.values[i] -= table.values[i - back];
    }
}

const double *vri_arima_sums(vr_context *ctx, vri_pool *pool, const vri_orders *orders)
{
    const size_t lags = vri_differenced_steps(orders);
    double *sums = VRI_NEW(ctx, pool, double, lags + 1);
    if (!sums)
        return NULL;

    /* Differencing an impulse gives the polynomial's coefficients; here, with their signs turned.
     */
    sums[0] = -1;
    difference(orders, (vri_series_table){.values = sums, .rows = lags + 1, .width = 1});

    return sums + 1;
}

/* The differences of a table with gaps are its one-step errors as a random walk. */
static vr_status difference_with_gaps(vr_context *ctx, const vri_arima_problem *p, double **out)
{
    const vri_series_table table = p->table;

    /* Differences ignore the level, and taking out the first row keeps their digits. */
    if (p->lags)
        for (size_t i = table.rows * table.width; i-- > 0;)
            table.values[i] -= table.values[i % table.width];

    *out = VRI_SCRATCH(ctx, double, table.rows *table.width);
    VRI_ALLOCATED(*out);

    vri_arma noise;
    vri_kalman filter;
    VRI_TRY(vri_arma_new(ctx, &ctx->scratch, 0, 0, &noise));
    VRI_TRY(vri_kalman_new(ctx, &ctx->scratch, &noise, p->sums, p->lags, table.width, &filter));
    vri_arma_prepare(&noise);

    const double log_determinant = vri_whiten_with_gaps(&filter, table, *out);
    if (isnan(log_determinant) || filter.unknown)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "the gaps in '%.120s' leave its differences undetermined, as when a season "
                        "is missing in every cycle",
                        p->data->y.name);
    return VR_OK;
}

/* What differencing leaves of this column may be only the rounding of its values. */
static double rounding_of(const vri_arima_problem *p, size_t column)
{
    if (!p->lags)
        return 0;

    double largest = 0;
    for (size_t t = 0; t < p->raw.rows; t++)
        largest = fmax(largest, fabs(p->raw.values[t * p->raw.width + column]));
    return 1e-14 * largest;
}

/* Copies out column c of the differences, as zeros if it is only rounding. Says if it varies. */
static bool extract_column(const vri_arima_problem *p, const double *differences, size_t c,
                           double *column)
{
    const double rounding = rounding_of(p, c);
    bool vanishes = true;
    bool varies = false;

    for (size_t t = 0; t < p->used; t++) {
        column[t] = differences[t * p->table.width + c];
        vanishes = vanishes && fabs(column[t]) <= rounding;
        varies = varies || fabs(column[t] - column[0]) > rounding;
    }

    if (vanishes)
        memset(column, 0, p->used * sizeof *column);
    return varies;
}

/* Ordinary least squares on the differences, which sets the problem's start and scale. */
static vr_status regress(vr_context *ctx, const double *differences, vri_arima_problem *p)
{
    const size_t width = p->table.width;
    const size_t series = width - 1;
    const size_t n = p->used;

    const double **columns = VRI_SCRATCH(ctx, const double *, width);
    double *values = VRI_SCRATCH(ctx, double, width *n);
    VRI_ALLOCATED(columns && values);

    for (size_t c = 0; c < width; c++) {
        const bool varies = extract_column(p, differences, c, values + c * n);
        if (c == series && !varies)
            return vri_fail(ctx, VR_ERROR_DATA,
                            "'%.120s' is constant after differencing, so it has no noise to model",
                            p->data->y.name);
        columns[c] = values + c * n;
    }

    const bool has_mean = p->data->intercept && !p->lags;
    VRI_TRY(vri_regress_columns(ctx, columns, width, n, has_mean, &p->start));

    p->scale = sqrt(p->start.rss / (double)n);
    if (p->scale <= rounding_of(p, series) / 10)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "the regressors give '%.120s' exactly, so it has no noise to model",
                        p->data->y.name);
    return VR_OK;
}

/* weights[0] + weights[1] regressors[0] + ... */
static vri_dd combine(const vri_dd *weights, size_t count, const double *regressors)
{
    vri_dd sum = weights[0];
    for (size_t j = 1; j < count; j++)
        sum = vri_dd_add(sum, vri_dd_scale(weights[j], regressors[j - 1]));
    return sum;
}

/* Replaces the table by orthogonal regressors and the series' residuals, all of mean square 1. */
static vr_status standardise(vr_context *ctx, vri_arima_problem *p)
{
    const vri_series_table from = p->table;
    const vri_least_squares *fit = &p->start;
    const double root_n = sqrt((double)p->used);

    p->table.width = fit->rank + 1;
    p->table.values = VRI_SCRATCH(ctx, double, from.rows * p->table.width);
    VRI_ALLOCATED(p->table.values);

    double *out = p->table.values;
    for (size_t t = 0; t < from.rows; t++) {
        const double *row = from.values + t * from.width;

        for (size_t j = 0; j < fit->p; j++)
            if (fit->kept[j])
                *out++ = combine(fit->basis + vri_upper(0, j), j + 1, row).hi * root_n;

        const vri_dd observed = vri_dd_of(row[from.width - 1]);
        const vri_dd fitted = combine(fit->coefficients, fit->p, row);
        *out++ = vri_dd_sub(observed, fitted).hi / p->scale;
    }
    return VR_OK;
}

/* Replaces a table by one that has t = 1..n as its last regressor. */
static vr_status add_drift(vr_context *ctx, vri_series_table *table)
{
    const size_t regressors = table->width - 1;
    const size_t width = table->width + 1;
    double *values = VRI_SCRATCH(ctx, double, table->rows *width);
    VRI_ALLOCATED(values);

    for (size_t t = 0; t < table->rows; t++) {
        const double *from = table->values + t * table->width;
        double *row = values + t * width;

        memcpy(row, from, regressors * sizeof *row);
        row[regressors] = (double)t + 1;
        row[regressors + 1] = from[regressors];
    }

    table->values = values;
    table->width = width;
    return VR_OK;
}

vr_status vri_arima_problem_of(vr_context *ctx, const vri_arima_data *data,
                               const vri_orders *orders, vri_arima_problem *out)
{
    const size_t differences = orders->d + orders->seasonal_d;
    if (orders->drift && differences > 1)
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "the option 'drift' needs d + D of at most 1, but the model has %zu "
                        "differences, which would remove it",
                        differences);

    vri_series_table raw = data->table;
    if (orders->drift)
        VRI_TRY(add_drift(ctx, &raw));

    const size_t lags = vri_differenced_steps(orders);
    const size_t regressors = raw.width - 1 + (data->intercept && !lags);
    VRI_TRY(vri_series_varies(ctx, &data->y, lags + vri_values_needed(orders, regressors),
                              orders->period > 1 ? "this order and period" : "this order"));

    *out = (vri_arima_problem){
        .data = data,
        .raw = raw,
        .table = raw,
        .sums = vri_arima_sums(ctx, &ctx->scratch, orders),
        .lags = lags,
        .used = data->y.n - data->y.extent.gaps - lags,
    };
    out->table.values = VRI_COPY(ctx, &ctx->scratch, raw.values, raw.rows * raw.width);
    VRI_ALLOCATED(out->sums && out->table.values);

    double *differenced;
    if (data->y.extent.gaps) {
        VRI_TRY(difference_with_gaps(ctx, out, &differenced));
    } else {
        difference(orders, out->table);
        out->table.values += lags * raw.width;
        out->table.rows -= lags;
        differenced = out->table.values;
    }

    VRI_TRY(regress(ctx, differenced, out));
    return standardise(ctx, out);
}
