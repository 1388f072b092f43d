/* Tests and tables that every model fitted by scoring shares. */
#include "regression/glm/likelihood.h"

#include <string.h>

/* Multiplications in a round of refits, up to which they are made unasked. */
#define REFIT_BUDGET 2e9

vr_status vri_likelihood_adopt(vri_likelihood_model *m, const vri_scoring *s)
{
    m->beta = VRI_COPY(s->ctx, &m->model.pool, s->beta, s->fit.p);
    VRI_ALLOCATED(m->beta);
    m->first = !s->intercept;
    m->sums = s->sums;
    m->information = s->fit;
    m->df_wald = INFINITY;
    m->summary = (vr_glm_summary){.size = sizeof m->summary,
                                  .n = m->model.counts.used,
                                  .deviance = s->total.deviance,
                                  .pearson = s->total.pearson,
                                  .dispersion = 1,
                                  .auc = NAN,
                                  .iterations = s->iterations};
    return VR_OK;
}

double vri_likelihood_p(const vri_likelihood_model *m, double chisq, double df)
{
    return (isinf(m->df_wald) ? vri_chisq_tails(chisq, df)
                              : vri_f_tails(chisq / df, df, m->df_wald))
        .upper;
}

void vri_likelihood_summarise(vri_likelihood_model *m, double chisq, double parameters,
                              double null_log_likelihood, double trials)
{
    vr_glm_summary *s = &m->summary;
    const double gain =
        s->null_deviance > s->deviance ? s->null_deviance - s->deviance : 0 * s->null_deviance;
    s->statistic = s->df_model > 0 ? (chisq < 0 ? 0 : chisq) / s->dispersion : NAN;
    s->p_value = vri_likelihood_p(m, s->statistic, s->df_model);
    s->aic = 2 * parameters - 2 * s->log_likelihood;
    s->bic = log(s->n) * parameters - 2 * s->log_likelihood;
    s->cox_snell = -expm1(-gain / trials);
    s->nagelkerke = s->cox_snell / -expm1(2 * null_log_likelihood / trials);
    s->mcfadden = gain / (-2 * null_log_likelihood);
}

static void drop_term(const vri_design_term *term, bool *dropped)
{
    memset(dropped + term->first, true, term->count * sizeof *dropped);
}

/* A refit that finds no maximum leaves its test undefined. */
static vr_status refit_or_nan(vr_context *ctx, vri_refit refit, void *user, const bool *dropped,
                              double *objective, size_t *rank)
{
    const vri_mark mark = vri_scratch_mark(ctx);
    const vr_status status = refit(user, dropped, objective, rank);
    vri_scratch_release(ctx, mark);
    if (status != VR_ERROR_DATA && status != VR_ERROR_CONVERGENCE)
        return status;
    *objective = NAN, *rank = 0;
    return VR_OK;
}

vr_status vri_likelihood_test_terms(vr_context *ctx, vri_likelihood_model *m,
                                    const vri_scoring *full, int32_t wanted, vri_refit refit,
                                    void *user)
{
    const vri_design *design = &m->design;
    const double p = (double)full->fit.p,
                 work = (double)full->source.rows * (p * p + 400) * (double)design->term_count;
    if (wanted == VR_NO || (wanted == VR_AUTO && work > REFIT_BUDGET))
        return VR_OK;
    m->term_tests = VRI_NEW(ctx, &m->model.pool, vri_test, design->term_count);
    bool *dropped = VRI_SCRATCH(ctx, bool, design->p);
    VRI_ALLOCATED(m->term_tests && dropped);
    for (size_t t = 0; t < design->term_count; t++) {
        double with = full->objective, without;
        size_t rank_with = full->fit.rank, rank_without;
        bool contained = false;
        memset(dropped, false, design->p * sizeof *dropped);
        for (size_t u = t + 1; u < design->term_count; u++)
            if (vri_term_contains(&design->terms[u].term, &design->terms[t].term))
                contained = true, drop_term(&design->terms[u], dropped);
        if (contained)
            VRI_TRY(refit_or_nan(ctx, refit, user, dropped, &with, &rank_with));
        drop_term(&design->terms[t], dropped);
        VRI_TRY(refit_or_nan(ctx, refit, user, dropped, &without, &rank_without));
        const double df = isnan(with + without) ? NAN : (double)rank_with - (double)rank_without;
        m->term_tests[t] = vri_chisq_test(
            df > 0 ? fmax(without - with, 0) / m->summary.dispersion : NAN, df, m->conf_level);
    }
    return VR_OK;
}

vr_coefficient vri_likelihood_coefficient(const vri_likelihood_model *m, size_t j)
{
    const double b = m->information.kept[j] ? m->beta[j].hi : NAN;
    const double se =
        isnan(b) ? NAN
                 : sqrt(m->summary.dispersion) * vri_least_squares_unit_error(&m->information, j);
    return vri_wald_test(b, se, m->df_wald,
                         vri_t_critical(m->df_wald, m->conf_level, VR_TWO_SIDED));
}

size_t vri_likelihood_count(const vri_likelihood_model *m)
{
    return m ? m->information.p - m->first : 0;
}

const char *vri_likelihood_name(const vri_likelihood_model *m, size_t place)
{
    return place < vri_likelihood_count(m) ? m->names[place + m->first] : NULL;
}

vr_status vri_likelihood_get(vr_context *ctx, const vri_likelihood_model *m, size_t place,
                             vr_coefficient *coefficient)
{
    VRI_USE_DEFAULT_FLOATING_POINT();
    VRI_TRY(vri_check_place(ctx, place, vri_likelihood_count(m)));
    const vr_coefficient full = vri_likelihood_coefficient(m, place + m->first);
    return vri_result_store(ctx, coefficient, &full, sizeof full);
}

vr_status vri_likelihood_covariance(vr_context *ctx, const vri_likelihood_model *model,
                                    double *covariance)
{
    VRI_USE_DEFAULT_FLOATING_POINT();
    VRI_REQUIRE(ctx, model);
    VRI_REQUIRE(ctx, covariance);
    const vri_least_squares *information = &model->information;
    for (size_t j = model->first; j < information->p; j++)
        for (size_t i = model->first; i < information->p; i++)
            *covariance++ =
                information->kept[i] && information->kept[j]
                    ? model->summary.dispersion * vri_least_squares_inverse(information, i, j)
                    : NAN;
    return VR_OK;
}

vr_status vri_store_likelihood(vri_store *store, vri_likelihood_model *m, size_t p)
{
    VRI_TRY(vri_store_count(store, "first", &m->first, 0, 1));
    VRI_TRY(vri_store_texts(store, "names", &m->names, p));
    VRI_TRY(vri_store_precise(store, "beta", &m->beta, p));
    VRI_TRY(vri_store_least_squares(store, &m->information, p));
    VRI_TRY(vri_store_number(store, "conf_level", &m->conf_level));
    VRI_TRY(vri_store_number(store, "df_wald", &m->df_wald));
    return VRI_STORE_FIELDS(store, "summary", vr_glm_summary, &m->summary, n, iterations);
}

#define COEFFICIENT(field, heading, kind) VRI_COLUMN(vr_coefficient, field, heading, kind)
static const vri_table ratio_table =
    VRI_TABLE("ratios", "Ratios", COEFFICIENT(estimate, "Estimate", VRI_REAL),
              COEFFICIENT(conf_low, "Lower", VRI_REAL), COEFFICIENT(conf_high, "Upper", VRI_REAL));

#define FIT(field, heading, kind) VRI_COLUMN(vr_glm_summary, field, heading, kind)
static const vri_table fit_table = VRI_TABLE(
    "fit", "Fit", FIT(n, "N", VRI_COUNT), FIT(deviance, "Deviance", VRI_REAL),
    FIT(df_residual, "Residual df", VRI_COUNT), FIT(null_deviance, "Null deviance", VRI_REAL),
    FIT(pearson, "Pearson chi-square", VRI_REAL), FIT(dispersion, "Dispersion", VRI_REAL),
    FIT(log_likelihood, "Log-likelihood", VRI_REAL), FIT(aic, "AIC", VRI_REAL),
    FIT(bic, "BIC", VRI_REAL), FIT(cox_snell, "Cox-Snell R²", VRI_FRACTION),
    FIT(nagelkerke, "Nagelkerke R²", VRI_FRACTION), FIT(mcfadden, "McFadden R²", VRI_FRACTION),
    FIT(auc, "Area under the ROC curve", VRI_FRACTION));

static void add_test(const vri_likelihood_model *m, const char *label, vri_test test,
                     vr_report *report)
{
    const bool estimated = !isinf(m->df_wald);
    if (estimated)
        vri_report_test(report, "f_tests", "F tests, which allow for the estimated dispersion",
                        label,
                        vri_f_test(test.statistic / test.df, test.df, m->df_wald, m->conf_level));
    vri_report_test(report, "likelihood_ratio",
                    estimated ? "Likelihood-ratio tests, for large samples"
                              : "Likelihood-ratio tests",
                    label, test);
}

void vri_likelihood_report(const vri_likelihood_model *m, const char *ratio, vr_report *report)
{
    for (size_t j = m->first; j < m->information.p; j++) {
        const vr_coefficient c = vri_likelihood_coefficient(m, j);
        vri_report_coefficient(report, m->names[j], c, m->df_wald, m->conf_level);
        if (ratio && !strstr(m->names[j], "(Intercept)"))
            vri_report_add_row(report, &ratio_table, m->names[j],
                               &(vr_coefficient){.estimate = exp(c.estimate),
                                                 .conf_low = exp(c.conf_low),
                                                 .conf_high = exp(c.conf_high)});
        if (!m->information.kept[j])
            vri_report_aliased(report, m->names[j]);
    }
    vri_report_retitle(report, "ratios", NULL, "%s", ratio ? ratio : "");
    vri_report_interval_level(report, "ratios", m->conf_level);
    vri_report_add_row(report, &fit_table, "", &m->summary);

    const vri_design *design = &m->design;
    if (m->summary.df_model > 0)
        add_test(m, "(Model)",
                 vri_chisq_test(m->summary.statistic, m->summary.df_model, m->conf_level), report);
    for (size_t t = 0; m->term_tests && t < design->term_count; t++)
        add_test(m, design->terms[t].name, m->term_tests[t], report);
    if (!m->term_tests)
        vri_report_note(report, "no-term-tests",
                        "The terms are not tested one by one, which takes a refit each; "
                        "term_tests=true does so.");
    vri_report_references(report, design);
}
