/* Generalised linear models: the fit, its summary and its report. */
#include "regression/glm/glm.h"

#include <string.h>

typedef struct fitting {
    vr_context *ctx;
    vr_glm *glm;
    vri_glm_rows rows;
} fitting;

static bool has_dispersion(const vr_glm *glm)
{
    return glm->family > VR_FAMILY_POISSON;
}

static vr_status settle_options(vr_context *ctx, vr_glm *glm)
{
    const vr_glm_options *opt = vri_glm_options(glm);
    glm->family = (vr_family)opt->family;
    glm->link = opt->link ? (vr_link)opt->link : vri_canonical_link(glm->family);
    glm->core.conf_level = opt->conf_level;
    const bool binomial = glm->family == VR_FAMILY_BINOMIAL;
    if (binomial ? glm->link > VR_LINK_IDENTITY : glm->link <= VR_LINK_CAUCHIT)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "the link %.*s does not suit this family",
                        VRI_QUOTED(vri_choice_name(VRI_LINK_NAMES, opt->link)));
    if (!binomial && (opt->trials || opt->classification == VR_YES))
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "trials and classification are for the binomial family");
    if (opt->firth && glm->link != VR_LINK_LOGIT)
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "firth is for the binomial family with the logit link");
    return VR_OK;
}

static vr_status refit(void *user, const bool *dropped, double *objective, size_t *rank)
{
    const fitting *f = user;
    vri_scoring s;
    VRI_TRY(vri_glm_maximise(f->ctx, &f->ctx->scratch, f->glm, &f->rows, dropped, &s));
    *objective = s.objective, *rank = s.fit.rank;
    return VR_OK;
}

/* Sums over the rows that the likelihoods need. */
typedef struct totals {
    double weight, response; /* with the prior weights */
    double saturated;        /* the terms of the log-likelihood that hold only the data */
    double entropy;          /* binomial: the saturated log-likelihood of the single trials */
} totals;

static double x_log_x(double x)
{
    return x > 0 && x != 1 ? x * log(x) : 0;
}

static totals total_rows(const vr_glm *glm, const vri_glm_rows *rows)
{
    const vri_frame *frame = rows->design.frame;
    totals t = {0};
    for (size_t i = 0; i < frame->n; i++) {
        const double w = vri_or(rows->weights, i, 1), y = rows->y[i],
                     m = vri_or(rows->trials, i, 1);
        t.weight += w, t.response += w * y;
        if (glm->family == VR_FAMILY_BINOMIAL && y != 0 && y != 1) {
            t.entropy += w * (x_log_x(y) + x_log_x(1 - y));
            t.saturated +=
                w / m *
                (vri_log_gamma(m + 1) - vri_log_gamma(m * y + 1) - vri_log_gamma(m - m * y + 1));
        } else if (glm->family == VR_FAMILY_POISSON) {
            t.saturated += w * (x_log_x(y) - y - vri_log_gamma(y + 1));
        } else if (glm->family == VR_FAMILY_GAUSSIAN) {
            t.saturated += vri_or(frame->frequencies, i, 1) * log(vri_or(frame->weights, i, 1)) / 2;
        } else if (has_dispersion(glm)) {
            t.saturated -= w * log(y) * (glm->family == VR_FAMILY_GAMMA ? 1 : 1.5);
        }
    }
    return t;
}

/* As in R, the dispersion here is the mean deviance. */
static double log_likelihood(const vr_glm *glm, totals t)
{
    const double deviance = glm->core.summary.deviance;
    const double n = glm->family == VR_FAMILY_GAUSSIAN ? glm->core.summary.n : t.weight,
                 shape = n / deviance;
    if (!has_dispersion(glm))
        return t.saturated + t.entropy - deviance / 2;
    if (glm->family == VR_FAMILY_GAMMA &&
        shape < 1e6) /* past that, the normal form is the better */
        return t.saturated + n * (shape * log(shape) - shape - vri_log_gamma(shape)) - n / 2;
    return t.saturated - n * (log(2 * M_PI / shape) + 1) / 2;
}

static vr_status fit_null_model(const fitting *f, totals t, double *objective)
{
    const vri_design *design = &f->glm->core.design;
    const vri_glm_rows *rows = &f->rows;
    double *deviance = &f->glm->core.summary.null_deviance;
    if (design->intercept && !rows->offset && !vri_glm_options(f->glm)->firth) {
        const double mu = t.response / t.weight;
        if (rows->event) /* two outcomes need only their counts */
            *deviance = -2 * t.weight * (x_log_x(mu) + (1 - mu) * log1p(-mu));
        for (size_t i = 0; !rows->event && i < rows->design.source.rows; i++)
            *deviance += vri_or(rows->weights, i, 1) *
                         vri_family_deviance(f->glm->family, rows->y[i], (vri_mean){mu, 1 - mu, 0});
        *objective = *deviance;
        return VR_OK;
    }
    bool *dropped = VRI_SCRATCH(f->ctx, bool, design->p);
    VRI_ALLOCATED(dropped);
    memset(dropped, true, design->p * sizeof *dropped);
    vri_scoring s;
    const vr_status status = vri_glm_maximise(f->ctx, &f->ctx->scratch, f->glm, rows, dropped, &s);
    *deviance = status == VR_OK ? s.total.deviance : NAN;
    *objective = status == VR_OK ? s.objective : NAN;
    return status == VR_ERROR_DATA || status == VR_ERROR_CONVERGENCE ? VR_OK : status;
}

static vr_status refuse_degenerate(vr_context *ctx, const vr_glm *glm, const vri_glm_rows *rows,
                                   double rank)
{
    const double n = glm->core.model.counts.used;
    size_t same = 0;
    while (same < rows->design.source.rows && rows->y[same] == rows->y[0])
        same++;
    if (rank == 0)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "the model has no intercept, and no term that is not zero");
    if (has_dispersion(glm) && n <= rank)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "too few rows: %.0f for %.0f coefficients and a dispersion", n, rank);
    if (has_dispersion(glm) && same == rows->design.source.rows)
        return vri_fail(ctx, VR_ERROR_DATA, "the response '%.120s' is constant",
                        glm->core.design.variables[0].name);
    return VR_OK;
}

static vr_status fit(vr_context *ctx, const vri_frame *frame, vr_model *model)
{
    vr_glm *glm = (vr_glm *)model;
    vri_likelihood_model *m = &glm->core;
    const vr_glm_options *opt = model->options;
    fitting f = {ctx, glm};
    vri_scoring s;
    VRI_TRY(settle_options(ctx, glm));
    const bool has_counts =
        glm->family == VR_FAMILY_POISSON || (glm->family == VR_FAMILY_BINOMIAL && frame->weights);
    const unsigned flags = VRI_WITHOUT_RESPONSES | (has_counts ? VRI_ROWS_ARE_CELLS : 0);
    VRI_TRY(vri_design_new(ctx, &model->pool, frame, flags, &m->design));
    VRI_TRY(vri_glm_rows_open(ctx, glm, frame, &f.rows));
    VRI_TRY(vri_glm_maximise(ctx, &model->pool, glm, &f.rows, NULL, &s));
    const double rank = (double)s.fit.rank;
    VRI_TRY(refuse_degenerate(ctx, glm, &f.rows, rank));
    VRI_TRY(vri_likelihood_adopt(m, &s));
    m->names = m->design.names;
    if (opt->offset)
        VRI_TRY(vri_binding_copy(ctx, &model->pool,
                                 &vri_frame_extra(frame, "offset")->program.binding,
                                 &glm->offset_binding));

    glm->event = f.rows.event ? vri_text_copy(ctx, &model->pool, f.rows.event) : NULL;
    VRI_ALLOCATED(glm->event || !f.rows.event);

    vr_glm_summary *summary = &m->summary;
    summary->df_model = rank - m->design.intercept;
    summary->df_residual = summary->n - rank;
    if (has_dispersion(glm)) {
        if (summary->pearson <= 1e-30 * s.total.magnitude) /* all is rounding */
            summary->pearson = summary->deviance = s.objective = 0;
        summary->dispersion = summary->pearson / summary->df_residual;
        m->df_wald = summary->df_residual;
    }
    const totals t = total_rows(glm, &f.rows);
    const bool binomial = glm->family == VR_FAMILY_BINOMIAL;
    double null_objective;
    VRI_TRY(fit_null_model(&f, t, &null_objective));
    summary->log_likelihood = log_likelihood(glm, t);
    vri_likelihood_summarise(m, null_objective - s.objective, rank + has_dispersion(glm),
                             binomial ? t.entropy - summary->null_deviance / 2 : NAN,
                             binomial ? t.weight : NAN);
    if (binomial && opt->classification != VR_NO)
        VRI_TRY(vri_glm_classify(ctx, glm, &f.rows));
    return vri_likelihood_test_terms(ctx, m, &s, opt->term_tests, refit, &f);
}

static vr_status report_on(vr_context *ctx, const vr_model *model, vr_report *report)
{
    const vr_glm *glm = (const vr_glm *)model;
    const vr_glm_summary *s = &glm->core.summary;
    const vri_span family = vri_choice_name(VRI_FAMILY_NAMES, (int32_t)glm->family),
                   link = vri_choice_name(VRI_LINK_NAMES, (int32_t)glm->link);
    (void)ctx;
    vri_report_lead(report, "family", "Family: %.*s, with the %.*s link%s", VRI_QUOTED(family),
                    VRI_QUOTED(link), vri_glm_options(glm)->firth ? " and Firth's penalty" : "");
    if (glm->event)
        vri_report_lead(report, "event", "Event: %s = %s", glm->core.design.variables[0].name,
                        glm->event);
    vri_likelihood_report(&glm->core,
                          glm->link == VR_LINK_LOGIT ? "Odds ratios"
                          : glm->link == VR_LINK_LOG ? "Ratios of means"
                                                     : NULL,
                          report);
    if (glm->classified) {
        const char *const outcomes[] = {"No event", "Event"};
        if (glm->hosmer_lemeshow.df > 0)
            vri_report_test(report, "calibration", "Goodness of fit", "Hosmer-Lemeshow",
                            glm->hosmer_lemeshow);
        vri_report_add_matrix(report, "classification",
                              "Observed (rows) and predicted at 0.5 (columns)", outcomes, 2,
                              outcomes, 2, (const double *)glm->classification, VRI_COUNT);
    }
    if (s->dispersion == 0)
        vri_report_perfect_fit(report);
    if (s->df_residual == 0)
        vri_report_note(report, "saturated",
                        "There are as many coefficients as rows, so the residuals say nothing.");
    if (!has_dispersion(glm) && !glm->event && s->pearson > 1.5 * s->df_residual &&
        vri_chisq_tails(s->pearson, s->df_residual).upper < 0.01)
        vri_report_note(report, "overdispersed",
                        "The data vary %.3g times as much as this family allows, so the standard "
                        "errors are too small.",
                        s->pearson / s->df_residual);
    return VR_OK;
}

static vr_status list_records(vri_store *store, vr_model *model)
{
    vr_glm *glm = (vr_glm *)model;
    const char *offset = vri_glm_options(glm)->offset;
    if (store->loading)
        VRI_TRY(vri_store_require(store, "options", settle_options(store->ctx, glm) == VR_OK));
    VRI_TRY(vri_store_design(store, &glm->core.design));
    VRI_TRY(vri_store_likelihood(store, &glm->core, glm->core.design.p));
    VRI_TRY(vri_store_crossprod(store, &glm->core.sums, glm->core.design.p + 1));
    return offset ? vri_store_expression(store, &offset, &glm->offset_binding) : VR_OK;
}

static const vri_options option_rows = VRI_OPTION_ROWS(
    vr_glm_options,
    VRI_CHOICE(vr_glm_options, family, VRI_FAMILY_NAMES, "the distribution of the response"),
    VRI_CHOICE(vr_glm_options, link, VRI_LINK_NAMES, "the link function"),
    VRI_VARIABLE(vr_glm_options, offset, "a term of the linear predictor whose coefficient is 1"),
    VRI_VARIABLE(vr_glm_options, trials, "binomial: the response counts successes among these"),
    VRI_FLAG(vr_glm_options, firth,
             "Firth's penalty, which gives finite estimates under separation"),
    VRI_SWITCH(vr_glm_options, term_tests,
               "refit without each term; by default, unless that is slow"),
    VRI_SWITCH(vr_glm_options, classification,
               "binomial: AUC, Hosmer-Lemeshow and the table; by default"),
    VRI_CONF_LEVEL(vr_glm_options), VRI_WEIGHTS(vr_glm_options), VRI_FREQUENCIES(vr_glm_options),
    VRI_FILTER(vr_glm_options), VRI_REFERENCE(vr_glm_options));

static const vri_model_type model_type = {.size = sizeof(vr_glm),
                                          .fit = fit,
                                          .report = report_on,
                                          .predict = vri_glm_predict,
                                          .cases = vri_glm_cases,
                                          .store = list_records};

const vri_procedure vri_glm_procedure = {
    .name = "glm",
    .title = "Generalised linear model",
    .summary = "logistic, Poisson and other generalised linear models",
    .usage = "'y ~ a + b'",
    .options = &option_rows,
    .shapes = VRI_MODEL,
    .model = &model_type};

VRI_DEFINE_HANDLE(glm)
VRI_DEFINE_ROWS(glm, predict)
VRI_DEFINE_ROWS(glm, cases)
VRI_DEFINE_LOADING(glm, &vri_glm_procedure)

vr_status vr_glm_get_summary(vr_context *ctx, const vr_glm *glm, vr_glm_summary *summary)
{
    VRI_REQUIRE(ctx, glm);
    return vri_result_store(ctx, summary, &glm->core.summary, sizeof glm->core.summary);
}

size_t vr_glm_coefficient_count(const vr_glm *glm)
{
    return vri_likelihood_count((const vri_likelihood_model *)glm);
}

const char *vr_glm_coefficient_name(const vr_glm *glm, size_t place)
{
    return vri_likelihood_name((const vri_likelihood_model *)glm, place);
}

vr_status vr_glm_get_coefficient(vr_context *ctx, const vr_glm *glm, size_t place,
                                 vr_coefficient *coefficient)
{
    return vri_likelihood_get(ctx, (const vri_likelihood_model *)glm, place, coefficient);
}

vr_status vr_glm_get_covariance(vr_context *ctx, const vr_glm *glm, double *covariance)
{
    return vri_likelihood_covariance(ctx, (const vri_likelihood_model *)glm, covariance);
}
