#include "regression/glm/likelihood.h"

#include <string.h>

#include "core/string_set.h"

/* Term tests are made unasked while rows (columns^2 + ROW_WORK) terms is at most this. */
#define MOST_WORK_FOR_TERM_TESTS 2e9
#define ROW_WORK 400

vr_status vri_basis_copy(vr_context *ctx, vri_pool *pool, const vri_least_squares *factor,
                         vri_least_squares *out)
{
    const size_t p = factor->p;
    VRI_TRY(vri_least_squares_new(ctx, pool, p + 1, out));

    out->rank = factor->rank;
    memcpy(out->kept, factor->kept, p * sizeof *out->kept);
    memcpy(out->basis, factor->basis, vri_triangle_size(p) * sizeof *out->basis);
    return VR_OK;
}

vr_status vri_likelihood_adopt(vr_context *ctx, vri_likelihood_model *m, vri_likelihood_fit fit)
{
    const size_t p = fit.information->p;
    m->beta = VRI_COPY(ctx, &m->model.pool, fit.beta, p);
    VRI_ALLOCATED(m->beta);
    VRI_TRY(vri_basis_copy(ctx, &m->model.pool, fit.information, &m->information));

    m->df_wald = INFINITY;
    m->summary = (vr_glm_summary){
        .size = sizeof m->summary,
        .n = m->model.counts.used,
        .deviance = fit.deviance,
        .pearson = fit.pearson,
        .dispersion = 1,
        .auc = NAN,
        .iterations = fit.steps,
    };
    return VR_OK;
}

void vri_likelihood_hash(vri_likelihood_model *m, const double *values, size_t n)
{
    uint64_t sum = 0;
    for (size_t i = 0; values && i < n; i++) {
        uint64_t bits;
        memcpy(&bits, &values[i], sizeof bits);
        sum += vri_mix_bits(bits + i);
    }
    m->response_hash = vri_mix_bits(m->response_hash + sum) | 1;
}

static double count_parameters(const vri_likelihood_model *m)
{
    const bool has_dispersion = !isinf(m->df_wald);
    return (double)m->information.rank + has_dispersion;
}

/* Rounding can make a fall slightly negative. A fall that is not known stays so. */
static double at_least_zero(double fall)
{
    return fall < 0 ? 0 : fall;
}

/* The pseudo R-squareds are those of Cox and Snell (1989), Nagelkerke (1991) and McFadden (1974).
 */
void vri_likelihood_summarise(vri_likelihood_model *m, vri_null_model null)
{
    vr_glm_summary *s = &m->summary;

    s->statistic = s->df_model > 0 ? at_least_zero(null.objective_fall) / s->dispersion : NAN;
    s->p_value = vri_deviance_p_value(s->statistic, s->df_model, m->df_wald);

    s->aic = 2 * count_parameters(m) - 2 * s->log_likelihood;
    s->bic = log(s->n) * count_parameters(m) - 2 * s->log_likelihood;

    const double explained = at_least_zero(s->null_deviance - s->deviance);
    s->cox_snell = -expm1(-explained / null.trials);
    s->nagelkerke = s->cox_snell / -expm1(2 * null.log_likelihood / null.trials);
    s->mcfadden = explained / (-2 * null.log_likelihood);
}

vr_status vri_likelihood_test_terms(vr_context *ctx, vri_likelihood_model *m,
                                    const vri_refitter *refitter, size_t rows, int32_t wanted)
{
    const double p = (double)m->information.p;
    const double work = (double)rows * (p * p + ROW_WORK) * (double)m->design.term_count;
    if (wanted == VR_NO || (wanted == VR_AUTO && work > MOST_WORK_FOR_TERM_TESTS))
        return VR_OK;

    m->term_tests = VRI_NEW(ctx, &m->model.pool, vri_test, m->design.term_count);
    VRI_ALLOCATED(m->term_tests);
    return vri_likelihood_ratio_tests(ctx, refitter, m->term_tests);
}

static double estimate_at(const vr_model *model, size_t place)
{
    const vri_likelihood_model *m = (const vri_likelihood_model *)model;
    const size_t j = m->first + place;

    return m->information.kept[j] ? m->beta[j].hi : NAN;
}

static double covariance_at(const vr_model *model, size_t a, size_t b)
{
    const vri_likelihood_model *m = (const vri_likelihood_model *)model;
    const size_t i = m->first + a;
    const size_t j = m->first + b;

    if (!m->information.kept[i] || !m->information.kept[j])
        return NAN;
    return m->summary.dispersion * vri_least_squares_inverse(&m->information, i, j);
}

void vri_likelihood_estimates(const vr_model *model, vri_estimates *out)
{
    const vri_likelihood_model *m = (const vri_likelihood_model *)model;

    *out = (vri_estimates){
        .count = m->information.p - m->first,
        .names = m->names + m->first,
        .estimate = estimate_at,
        .covariance = covariance_at,
        .df = m->df_wald,
        .conf_level = m->conf_level,
        .design = &m->design,
        .n = m->summary.n,
        .log_likelihood = m->summary.log_likelihood,
        .parameter_count = count_parameters(m),
        .deviance = m->summary.deviance,
        .df_residual = m->summary.df_residual,
        .dispersion = m->summary.dispersion,
    };
}

/* A loaded model has no hash, so its response is known only by its name and its null deviance. */
static bool have_same_responses(const vri_likelihood_model *a, const vri_likelihood_model *b)
{
    if (a->summary.n != b->summary.n)
        return false;
    if (a->response_hash && b->response_hash)
        return a->response_hash == b->response_hash;

    const double null_gap = fabs(a->summary.null_deviance - b->summary.null_deviance);
    const bool nulls_agree =
        a->design.intercept != b->design.intercept || null_gap <= 1e-8 * b->summary.null_deviance;
    return nulls_agree && !strcmp(a->design.variables[0].name, b->design.variables[0].name);
}

vr_status vri_likelihood_require_same_data(vr_context *ctx, const vr_model *a, const vr_model *b)
{
    if (have_same_responses((const vri_likelihood_model *)a, (const vri_likelihood_model *)b))
        return VR_OK;

    return vri_fail(ctx, VR_ERROR_DATA,
                    "the models differ in their rows, response, weights or offset; fit both to the "
                    "same rows, in the same order");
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

#define FIT(field, heading, kind) VRI_COLUMN(vr_glm_summary, field, heading, kind)
static const vri_table fit_table = VRI_TABLE(
    "fit", "Fit", FIT(n, "N", VRI_COUNT), FIT(deviance, "Deviance", VRI_REAL),
    FIT(df_residual, "Residual df", VRI_COUNT), FIT(null_deviance, "Null deviance", VRI_REAL),
    FIT(pearson, "Pearson chi-square", VRI_REAL), FIT(dispersion, "Dispersion", VRI_REAL),
    FIT(log_likelihood, "Log-likelihood", VRI_REAL), FIT(aic, "AIC", VRI_REAL),
    FIT(bic, "BIC", VRI_REAL), FIT(cox_snell, "Cox-Snell R²", VRI_FRACTION),
    FIT(nagelkerke, "Nagelkerke R²", VRI_FRACTION), FIT(mcfadden, "McFadden R²", VRI_FRACTION),
    FIT(auc, "Area under the ROC curve", VRI_FRACTION));

static void report_test(const vri_likelihood_model *m, const char *label, vri_test test,
                        vr_report *report)
{
    if (isinf(m->df_wald)) {
        vri_report_test(report, "likelihood_ratio", "Likelihood-ratio tests", label, test);
        return;
    }

    const vri_test f = vri_f_test(test.statistic / test.df, test.df, m->df_wald, m->conf_level);
    vri_report_test(report, "f_tests", "F tests, which allow for the estimated dispersion", label,
                    f);
    vri_report_test(report, "likelihood_ratio", "Likelihood-ratio tests, for large samples", label,
                    test);
}

static void report_tests(const vri_likelihood_model *m, vr_report *report)
{
    const vr_glm_summary *s = &m->summary;
    if (s->df_model > 0)
        report_test(m, "(Model)", vri_chisq_test(s->statistic, s->df_model, m->conf_level), report);

    if (!m->term_tests) {
        vri_report_note(report, "no-term-tests",
                        "The terms are not tested one by one, which takes a refit each; "
                        "term_tests=true does so.");
        return;
    }
    for (size_t term = 0; term < m->design.term_count; term++)
        report_test(m, m->design.terms[term].name, m->term_tests[term], report);
}

void vri_likelihood_report(const vri_likelihood_model *m, const char *ratios, vr_report *report)
{
    vri_report_estimates(report, &m->model);
    if (ratios)
        vri_report_ratios(report, &m->model, ratios);

    vri_report_add_row(report, &fit_table, "", &m->summary);
    report_tests(m, report);
    vri_report_references(report, &m->design);
}
