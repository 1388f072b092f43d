/* The forecasts of exponential smoothing, and their standard errors. */
#include "timeseries/smoothing/holt_winters.h"

/* The SD of the one-step error at a step with this prediction. */
static double error_sd(const vr_holt_winters *model, double prediction)
{
    return model->relative_sd ? model->relative_sd * fabs(prediction) : model->residual_sd;
}

/* Yar and Chatfield (1990), and Chatfield and Yar (1991). Each error to come moves the level, the
 * slope and its own season, so one that is j steps before a forecast moves that by
 *
 *     alpha (1 + j beta) + gamma (1 - alpha)
 *
 * times itself, where the last term counts only if j is a whole number of periods. Multiplicative
 * seasons scale the two terms. The errors of the latest gaps are unknown too. */
static vr_forecast forecast_at(const vr_holt_winters *model, size_t ahead)
{
    const vri_smoothing *s = &model->now;
    const double alpha = s->weights[VRI_ALPHA];
    const double beta = s->weights[VRI_BETA];
    const double gamma = s->weights[VRI_GAMMA];

    const size_t season = (s->next_season + ahead - 1) % s->period;
    const double level = s->level + (double)ahead * s->slope;
    const double expected = vri_smoothing_predict(s, ahead, s->seasons[season]);

    double variance = error_sd(model, expected) * error_sd(model, expected);
    size_t earlier_season = season;
    for (size_t j = 1; j < ahead + s->gaps; j++) {
        earlier_season = (earlier_season ? earlier_season : s->period) - 1;
        const double earlier_level = level - (double)j * s->slope;

        double by_level = alpha * (1 + (double)j * beta);
        double by_season = earlier_season == season ? gamma * (1 - alpha) : 0;
        if (s->multiplicative) {
            by_level *= s->seasons[season] / s->seasons[earlier_season];
            if (by_season != 0)
                by_season *= level / earlier_level;
        }

        const double sd = error_sd(model, earlier_level * s->seasons[earlier_season]);
        const double effect = (by_level + by_season) * sd;
        variance += effect * effect;
    }
    return vri_forecast_of(&model->base, expected, sqrt(variance));
}

vr_status vri_holt_winters_forecast(vr_context *ctx, const vri_forecaster *self, size_t horizon,
                                    vr_forecast *out)
{
    VRI_TRY(vri_check_forecast(ctx, self, horizon, out));

    const vr_holt_winters *model = (const vr_holt_winters *)self;
    if (horizon && model->now.gaps > VRI_MAX_HORIZON)
        return vri_fail(ctx, VR_ERROR_LIMIT,
                        "there has been no value for over %d steps; forecasts resume with the next",
                        VRI_MAX_HORIZON);

    for (size_t h = 0; h < horizon; h++)
        out[h] = forecast_at(model, h + 1);
    return VR_OK;
}
