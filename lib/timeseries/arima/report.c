/* The report of a fitted ARIMA model. */
#include "timeseries/arima/arima.h"

static const char *name_of(vr_report *report, const vri_orders *o)
{
    const char *seasonal = "";
    if (o->period > 1)
        seasonal = vri_report_text(report, "(%zu,%zu,%zu)[%zu]", o->of[VRI_SAR], o->seasonal_d,
                                   o->of[VRI_SMA], o->period);

    return vri_report_text(report, "(%zu,%zu,%zu)%s%s", o->of[VRI_AR], o->d, o->of[VRI_MA],
                           seasonal, o->drift ? " with drift" : "");
}

#define FIT(field, heading, kind) VRI_COLUMN(vr_arima_summary, field, heading, kind)
static const vri_table fit_table =
    VRI_TABLE("fit", "Fit", FIT(n, "N", VRI_COUNT), FIT(sigma2, "Error variance", VRI_REAL),
              FIT(log_likelihood, "Log-likelihood", VRI_STATISTIC), FIT(aic, "AIC", VRI_STATISTIC),
              FIT(aicc, "AICc", VRI_STATISTIC), FIT(bic, "BIC", VRI_STATISTIC));
static const vri_table trial_table =
    VRI_TABLE("search", "Models tried", VRI_COLUMN(vri_arima_trial, aicc, "AICc", VRI_STATISTIC),
              VRI_COLUMN(vri_arima_trial, verdict, "Verdict", VRI_WORDS));

static void report_orders(const vr_arima *model, vr_report *report)
{
    const char *const names[] = {"p", "d", "q", "seasonal_p", "seasonal_d", "seasonal_q"};
    double values[VRI_COUNT_OF(names)];
    for (size_t j = 0; j < 3; j++) {
        values[j] = model->summary.order[j];
        values[j + 3] = model->summary.seasonal[j];
    }

    vri_report_add_matrix(report, "order", "Order", (const char *[]){""}, 1, names,
                          VRI_COUNT_OF(names), values, VRI_COUNT);
    if (report->status == VR_OK)
        vri_report_find(report, "order")->for_programs = true;

    const char *constant = model->orders.drift ? " and an intercept" : " with a mean";
    vri_report_lead(report, "model", "Model: %sARIMA%s%s, by exact maximum likelihood",
                    model->design.p > 1 ? "regression with errors from " : "",
                    name_of(report, &model->orders), model->has_mean ? constant : "");
}

static void report_cautions(const vr_arima *model, vr_report *report)
{
    if (model->at_edge)
        vri_report_note(report, "unit_root",
                        "A root is at the unit circle, so the standard errors are unreliable. The "
                        "model may be differenced too much or too little, or have too many terms.");
    if (!model->inference.curved)
        vri_report_note(report, "flat",
                        "The likelihood is flat at its maximum, so there are no standard errors; "
                        "try a lower order.");
    if (model->ljung_box.statistic > model->ljung_box.critical)
        vri_report_note(report, "autocorrelated",
                        "The residuals are autocorrelated, so the model misses some structure.");
}

vr_status vri_arima_report(vr_context *ctx, const vr_model *base, vr_report *report)
{
    const vr_arima *model = (const vr_arima *)base;
    const vr_arima_options *opt = base->options;

    vri_report_extent(report, &model->base.series.extent);
    report_orders(model, report);
    vri_report_estimates(report, base);
    vri_report_add_row(report, &fit_table, "", &model->summary);

    const char *title = vri_report_text(report, "Autocorrelation of the residuals, to lag %zu",
                                        model->ljung_box_lags);
    vri_report_test(report, "residuals", title, "Ljung-Box", model->ljung_box);

    for (size_t i = 0; i < model->trial_count; i++) {
        const vri_arima_trial *trial = &model->trials[i];
        vri_report_add_row(report, &trial_table, name_of(report, &trial->orders), trial);
    }

    report_cautions(model, report);

    /* Regressors have future values only in new data. */
    const bool has_regressors = model->design.p > 1;
    const size_t horizon = has_regressors ? 0 : (size_t)opt->horizon;
    return vri_report_forecasts(ctx, &model->base, horizon, report);
}
