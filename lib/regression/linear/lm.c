/* Multiple linear regression: the fit, and what can be read from it. */
#include "regression/linear/lm.h"

#include "formula/terms.h"
#include "regression/selection/selection.h"

vr_status vri_lm_solve(vr_context *ctx, vri_pool *pool, const vri_regression *problem,
                       const char *const *names, double n, vri_least_squares *fit)
{
    VRI_TRY(vri_crossprod_check(ctx, problem->sums, names));
    VRI_TRY(vri_least_squares_solve(ctx, pool, problem, fit));
    return vri_lm_check_fit(ctx, problem, names, n, fit);
}

vr_status vri_lm_check_fit(vr_context *ctx, const vri_regression *problem, const char *const *names,
                           double n, const vri_least_squares *fit)
{
    const vri_crossprod *sums = problem->sums;
    const size_t y = sums->columns - 1;
    if (n <= (double)fit->rank)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "too few rows: %.0f for %zu coefficients; use more rows than coefficients",
                        n, y - !problem->intercept);

    bool only_constant = fit->rss == 0;
    for (size_t j = 1; j < y; j++)
        only_constant = only_constant && fit->coefficients[j].hi == 0;
    if (only_constant || vri_crossprod_centred(sums, y, y).hi == 0)
        return vri_refuse_constant(ctx, names[y]);
    if (!fit->rank)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "the model has no intercept, and no term that is not zero");
    if (fit->unsettled)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "the %s '%.120s' so nearly that sums alone cannot measure what "
                        "is left; %sfit the rows themselves",
                        fit->unsettled == y ? "predictors give" : "terms before it give",
                        names[fit->unsettled], fit->unsettled == y ? "" : "leave it out, or ");
    return VR_OK;
}

vr_lm_summary vri_lm_summarise(const vri_least_squares *fit, double n, double sum_log_weights)
{
    double explained = 0;
    for (size_t j = 1; j < fit->p; j++)
        explained += fit->effects[j] * fit->effects[j];
    return vri_lm_summary_of(explained, fit->rss, fit->rank, fit->kept[0], n, sum_log_weights);
}

vr_lm_summary vri_lm_summary_of(double explained, double rss, size_t rank, bool intercept, double n,
                                double sum_log_weights)
{
    const double k = (double)rank, df_model = k - intercept, df = n - k;
    const double total = explained + rss, f = explained / df_model / (rss / df);
    const double log_likelihood = (sum_log_weights - n * (log(2 * M_PI * rss / n) + 1)) / 2;
    return (vr_lm_summary){.size = sizeof(vr_lm_summary),
                           .n = n,
                           .df_model = df_model,
                           .df_residual = df,
                           .model_sum_sq = explained,
                           .rss = rss,
                           .residual_sd = sqrt(rss / df),
                           .r = sqrt(explained / total),
                           .r_squared = explained / total,
                           .adjusted_r_squared = (explained - rss * df_model / df) / total,
                           .statistic = f,
                           .p_value = vri_f_tails(f, df_model, df).upper,
                           .log_likelihood = log_likelihood,
                           .aic = 2 * (k + 1) - 2 * log_likelihood,
                           .bic = log(n) * (k + 1) - 2 * log_likelihood};
}

double vri_sum_log_weights(const vri_frame *frame)
{
    double sum = frame->data->sums ? frame->data->sums->sum_log_weights : 0;
    for (size_t i = 0; frame->weights && i < frame->n; i++)
        sum += log(frame->weights[i]) * (frame->frequencies ? frame->frequencies[i] : 1);
    return sum;
}

void vri_lm_copy_estimates(const vri_least_squares *fit, bool intercept, double n,
                           double *estimates, double *std_errors)
{
    const double residual_sd = sqrt(fit->rss / (n - (double)fit->rank));
    for (size_t first = !intercept, j = first; j < fit->p; j++) {
        estimates[j - first] = fit->kept[j] ? fit->coefficients[j].hi : NAN;
        if (std_errors)
            std_errors[j - first] =
                fit->kept[j] ? residual_sd * vri_least_squares_unit_error(fit, j) : NAN;
    }
}

static vr_status find_robust_errors(vr_context *ctx, vr_lm *lm, const vri_frame *frame)
{
    VRI_TRY(vri_lm_find_sandwich(ctx, lm, frame));
    double *row = VRI_SCRATCH(ctx, double, lm->fit.p);
    VRI_ALLOCATED(row);
    for (size_t j = 0; j < lm->fit.p; j++) {
        if (!lm->fit.kept[j])
            continue;
        const double unit = vri_least_squares_unit_error(&lm->fit, j);
        vri_lm_basis_row(lm, j, row);
        for (size_t k = 0; k < lm->fit.p; k++)
            row[k] /= unit; /* so that the variance cannot overflow */
        lm->std_errors[j] = unit * vri_lm_robust_error(lm, row, 1);
    }
    return VR_OK;
}

vr_status vri_lm_finish(vr_context *ctx, vr_lm *lm, const vri_regression *problem,
                        double sum_log_weights)
{
    const double n = lm->model.counts.used;
    VRI_TRY(vri_lm_solve(ctx, &lm->model.pool, problem, lm->design.names, n, &lm->fit));
    lm->summary = vri_lm_summarise(&lm->fit, n, sum_log_weights);
    lm->critical_t = vri_t_critical(lm->summary.df_residual, lm->options.conf_level, VR_TWO_SIDED);
    lm->std_errors = VRI_NEW(ctx, &lm->model.pool, double, lm->fit.p);
    VRI_ALLOCATED(lm->std_errors);
    for (size_t j = 0; j < lm->fit.p; j++)
        lm->std_errors[j] = lm->summary.residual_sd * vri_least_squares_unit_error(&lm->fit, j);
    return VR_OK;
}

vr_status vri_lm_fit_sums(vr_context *ctx, vr_lm *lm, const vri_design_rows *rows)
{
    const vri_frame *frame = rows->frame;
    const vri_sums *given = frame->data->sums;
    lm->lacks_means = given && given->lacks_means;
    lm->has_weighted_sums = given && given->weighted;
    if (lm->lacks_means && !lm->design.intercept)
        return vri_fail(ctx, VR_ERROR_FORMULA,
                        "a model with no intercept needs the means, which a matrix does not hold");
    const vri_regression problem = {.sums = &lm->sums,
                                    .source = given ? NULL : &rows->source,
                                    .intercept = lm->design.intercept,
                                    .families = lm->design.families,
                                    .has_rounded_sums = lm->lacks_means};
    VRI_TRY(vri_lm_finish(ctx, lm, &problem, vri_sum_log_weights(frame)));
    if (lm->lacks_means)
        lm->std_errors[0] = NAN;
    if (lm->options.covariance != VR_COVARIANCE_CLASSICAL && lm->fit.rss > 0)
        VRI_TRY(find_robust_errors(ctx, lm, frame));
    return lm->options.diagnostics ? vri_lm_run_checks(ctx, lm, frame) : VR_OK;
}

vr_status vri_lm_narrow_frame(vr_context *ctx, const vr_lm *lm, vri_frame *frame)
{
    const vri_selection *selection = lm->selection;
    if (!selection)
        return VR_OK;
    const vri_formula *formula = &frame->formula;
    if (formula->term_count != selection->term_count)
        return vri_refuse_other_data(ctx);
    vri_term *terms = VRI_SCRATCH(ctx, vri_term, formula->term_count);
    VRI_ALLOCATED(terms);
    size_t count = 0;
    for (size_t t = 0; t < formula->term_count; t++)
        if (selection->chosen[t])
            terms[count++] = formula->terms[t];
    return vri_formula_with_terms(ctx, formula, terms, count, &frame->formula);
}

vr_status vri_lm_require_means(vr_context *ctx, const vr_lm *lm)
{
    if (lm->lacks_means)
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "a model fitted to a matrix has no means and no intercept, so it cannot "
                        "predict or be saved");
    return VR_OK;
}

static vr_status summarise(vr_context *ctx, const void *options, const vr_dataset **data)
{
    return vri_sums_of_matrix(ctx, ((const vr_lm_options *)options)->n, data);
}

const char *vri_lm_needs_rows(const vr_lm_options *options)
{
    return options->diagnostics ? "diagnostics" : options->covariance ? "covariance" : NULL;
}

static const char *needs_rows(const void *options)
{
    return vri_lm_needs_rows(options);
}

static vr_status fit(vr_context *ctx, const vri_frame *frame, vr_model *model)
{
    vr_lm *lm = (vr_lm *)model;
    vri_design_rows rows;
    lm->options = *(const vr_lm_options *)model->options;
    VRI_TRY(vri_design_new(ctx, &model->pool, frame, 0, &lm->design));
    VRI_TRY(vri_design_rows_open(ctx, &lm->design, frame, &rows));
    VRI_TRY(
        vri_design_products(ctx, &model->pool, &lm->design, frame, VRI_DOUBLE_DOUBLE, &lm->sums));
    return vri_lm_fit_sums(ctx, lm, &rows);
}

double vri_lm_products(const vr_lm *lm, size_t i, size_t j)
{
    return (lm->design.intercept ? vri_crossprod_centred : vri_crossprod_raw)(&lm->sums, i, j).hi;
}

vr_lm_coefficient vri_lm_coefficient(const vr_lm *lm, size_t j)
{
    const size_t y = lm->fit.p;
    const bool kept = lm->fit.kept[j] && (j || !lm->lacks_means);
    const double b = kept ? lm->fit.coefficients[j].hi : NAN, se = kept ? lm->std_errors[j] : NAN;
    const double squares = j && kept ? vri_lm_products(lm, j, j) : NAN;
    const double vif = vri_least_squares_inverse(&lm->fit, j, j) * squares;
    const vr_coefficient wald = vri_wald_test(b, se, lm->summary.df_residual, lm->critical_t);
    return (vr_lm_coefficient){.size = sizeof(vr_lm_coefficient),
                               .estimate = b,
                               .std_error = se,
                               .statistic = wald.statistic,
                               .p_value = wald.p_value,
                               .conf_low = wald.conf_low,
                               .conf_high = wald.conf_high,
                               .beta = b * sqrt(squares) / sqrt(vri_lm_products(lm, y, y)),
                               .tolerance = 1 / vif,
                               .vif = vif};
}

static const vri_options option_rows =
    VRI_OPTION_ROWS(vr_lm_options, VRI_LM_OPTIONS(vr_lm_options));

static const vri_model_type model_type = {.size = sizeof(vr_lm),
                                          .fit = fit,
                                          .report = vri_lm_report,
                                          .predict = vri_lm_predict,
                                          .cases = vri_lm_cases,
                                          .store = vri_lm_store};

const vri_procedure vri_lm_procedure = {.name = "lm",
                                        .title = "Linear regression",
                                        .summary = "multiple linear regression",
                                        .usage = "'y ~ a + b'",
                                        .options = &option_rows,
                                        .shapes = VRI_MODEL,
                                        .needs_rows = needs_rows,
                                        .summarise = summarise,
                                        .model = &model_type};

VRI_DEFINE_HANDLE(lm)
VRI_DEFINE_ROWS(lm, predict)
VRI_DEFINE_ROWS(lm, cases)

vr_status vr_lm_get_summary(vr_context *ctx, const vr_lm *lm, vr_lm_summary *summary)
{
    VRI_REQUIRE(ctx, lm);
    return vri_result_store(ctx, summary, &lm->summary, sizeof lm->summary);
}

size_t vr_lm_coefficient_count(const vr_lm *lm)
{
    return lm ? lm->fit.p - !lm->design.intercept : 0;
}

const char *vr_lm_coefficient_name(const vr_lm *lm, size_t place)
{
    return place < vr_lm_coefficient_count(lm) ? lm->design.names[place + !lm->design.intercept]
                                               : NULL;
}

vr_status vr_lm_get_coefficient(vr_context *ctx, const vr_lm *lm, size_t place,
                                vr_lm_coefficient *coefficient)
{
    VRI_USE_DEFAULT_FLOATING_POINT();
    VRI_REQUIRE(ctx, lm);
    VRI_TRY(vri_check_place(ctx, place, vr_lm_coefficient_count(lm)));
    const vr_lm_coefficient full = vri_lm_coefficient(lm, place + !lm->design.intercept);
    return vri_result_store(ctx, coefficient, &full, sizeof full);
}

static vr_status get_covariance(vr_context *ctx, const vr_lm *lm, double *covariance)
{
    VRI_REQUIRE(ctx, lm);
    VRI_REQUIRE(ctx, covariance);
    const size_t p = lm->fit.p, first = !lm->design.intercept;
    double *a = VRI_SCRATCH(ctx, double, p), *b = VRI_SCRATCH(ctx, double, p);
    VRI_ALLOCATED(a && b);
    const double variance = lm->fit.rss / lm->summary.df_residual;
    for (size_t j = first; j < p; j++)
        for (size_t i = first; i <= j; i++) {
            double value = variance * vri_least_squares_inverse(&lm->fit, i, j);
            if (lm->sandwich) {
                vri_lm_basis_row(lm, i, a);
                vri_lm_basis_row(lm, j, b);
                value = vri_lm_sandwich_form(lm, a, b, 1);
            }
            const bool known =
                lm->fit.kept[i] && lm->fit.kept[j] && !isnan(lm->std_errors[i] + lm->std_errors[j]);
            covariance[(j - first) * (p - first) + i - first] =
                covariance[(i - first) * (p - first) + j - first] = known ? value : NAN;
        }
    return VR_OK;
}

vr_status vr_lm_get_covariance(vr_context *ctx, const vr_lm *lm, double *covariance)
{
    VRI_RETURN_SCOPED(ctx, get_covariance(ctx, lm, covariance));
}
