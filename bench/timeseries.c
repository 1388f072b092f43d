/* ARIMA fits, with standard errors. The peer is R, in peers.R. */
#include "harness.h"

static double *series;
static size_t n;

static double first_moving_average(vr_context *ctx, const vr_arima_options *options)
{
    vr_arima *model;
    vr_arima_coefficient ma1 = {.size = sizeof ma1};
    must(ctx, vr_arima_fit_array(ctx, series, n, options, &model));
    must(ctx, vr_arima_get_coefficient(ctx, model, (size_t)options->order.values[0], &ma1));
    vr_arima_free(model);
    return ma1.estimate;
}

static double airline(vr_context *ctx)
{
    const vr_numbers order = {(const double[]){0, 1, 1}, 3};
    return first_moving_average(
        ctx, VR_OPTIONS(vr_arima_options, .order = order, .seasonal = order, .period = 12));
}

static double arma(vr_context *ctx)
{
    const vr_numbers order = {(const double[]){2, 0, 1}, 3};
    return first_moving_average(ctx, VR_OPTIONS(vr_arima_options, .order = order));
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    series = doubles(10000);
    load(argv[1], "airline", series, n = 144);
    time_variate("arima-airline", "arrays", airline, 50);
    load(argv[1], "arma", series, n = 10000);
    time_variate("arima-arma", "arrays", arma, 5);
    return 0;
}
