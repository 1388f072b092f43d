/* Least squares from sums of products, with the checks and measures of fit that every linear model
 * shares: Draper and Smith (1998), "Applied regression analysis", chapters 5 and 6. */
#include "formula/terms.h"
#include "regression/linear/lm.h"

vr_status vri_lm_solve(vr_context *ctx, vri_pool *pool, const vri_regression *problem,
                       const char *const *names, double n, vri_least_squares *fit)
{
    VRI_TRY(vri_crossprod_check(ctx, problem->sums, names));
    VRI_TRY(vri_least_squares_solve(ctx, pool, problem, fit));
    return vri_lm_check_fit(ctx, problem, names, n, fit);
}

/* Exactly so, or so nearly that the intercept alone fits it to within rounding. */
static bool response_is_constant(const vri_crossprod *sums, const vri_least_squares *fit)
{
    const size_t response = sums->columns - 1;

    bool intercept_fits = fit->rss == 0;
    for (size_t j = 1; j < response; j++)
        intercept_fits = intercept_fits && fit->coefficients[j].hi == 0;

    return intercept_fits || vri_crossprod_centred(sums, response, response).hi == 0;
}

static vr_status refuse_unsettled(vr_context *ctx, const char *name, bool is_response)
{
    return vri_fail(ctx, VR_ERROR_DATA,
                    "the %s '%.120s' so nearly that sums alone cannot measure what "
                    "is left; %sfit the rows themselves",
                    is_response ? "predictors give" : "terms before it give", name,
                    is_response ? "" : "leave it out, or ");
}

vr_status vri_lm_check_fit(vr_context *ctx, const vri_regression *problem, const char *const *names,
                           double n, const vri_least_squares *fit)
{
    const size_t response = problem->sums->columns - 1;
    const size_t coefficient_count = problem->intercept ? response : response - 1;

    if (n <= (double)fit->rank)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "too few rows: %.0f for %zu coefficients; use more rows than coefficients",
                        n, coefficient_count);

    if (response_is_constant(problem->sums, fit))
        return vri_refuse_constant(ctx, names[response]);

    if (!fit->rank)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "the model has no intercept, and no term that is not zero");

    if (fit->unsettled)
        return refuse_unsettled(ctx, names[fit->unsettled], fit->unsettled == response);
    return VR_OK;
}

vr_lm_summary vri_lm_summarise(const vri_least_squares *fit, double n, double sum_log_weights)
{
    /* Summed from the effects, it keeps digits that the total less the residual would lose. */
    double explained = 0;
    for (size_t j = 1; j < fit->p; j++)
        explained += fit->effects[j] * fit->effects[j];

    const bool intercept = fit->kept[0];
    return vri_lm_summary_of(explained, fit->rss, fit->rank, intercept, n, sum_log_weights);
}

/* With normal errors and weights w, log L = (sum log w - n (log(2 pi RSS / n) + 1)) / 2. */
vr_lm_summary vri_lm_summary_of(double explained, double rss, size_t rank, bool intercept, double n,
                                double sum_log_weights)
{
    const double df_model = (double)rank - intercept;
    const double df_residual = n - (double)rank;
    const double total = explained + rss;
    const double f = explained / df_model / (rss / df_residual);

    const double parameters = (double)rank + 1; /* the variance is one */
    const double log_likelihood = (sum_log_weights - n * (log(2 * M_PI * rss / n) + 1)) / 2;

    return (vr_lm_summary){
        .size = sizeof(vr_lm_summary),
        .n = n,
        .df_model = df_model,
        .df_residual = df_residual,
        .model_sum_sq = explained,
        .rss = rss,
        .residual_sd = sqrt(rss / df_residual),
        .r = sqrt(explained / total),
        .r_squared = explained / total,
        .adjusted_r_squared = (explained - rss * df_model / df_residual) / total,
        .statistic = f,
        .p_value = vri_f_tails(f, df_model, df_residual).upper,
        .log_likelihood = log_likelihood,
        .aic = 2 * parameters - 2 * log_likelihood,
        .bic = log(n) * parameters - 2 * log_likelihood,
    };
}

void vri_lm_copy_estimates(const vri_least_squares *fit, bool intercept, double n,
                           double *estimates, double *std_errors)
{
    const double residual_sd = sqrt(fit->rss / (n - (double)fit->rank));
    const size_t first = intercept ? 0 : 1;

    for (size_t j = first; j < fit->p; j++) {
        const size_t place = j - first;
        const bool kept = fit->kept[j];

        estimates[place] = kept ? fit->coefficients[j].hi : NAN;
        if (std_errors)
            std_errors[place] = kept ? residual_sd * vri_least_squares_unit_error(fit, j) : NAN;
    }
}
