/* From a frame to a fitted generalised linear model, with its measures of fit and its tests: Nelder
 * and Wedderburn (1972), "Generalized linear models". */
#include <string.h>

#include "regression/glm/glm.h"
#include "regression/glm/search.h"

/* Residuals of less than this share of the fitted values are rounding error. Both are squared. */
#define PERFECT_FIT 1e-30

/* A refit that lowers the objective by this share has found a higher peak, and the fit starts
 * again. */
#define CLEAR_GAIN 1e-6
enum { MAX_RESTARTS = 5 };

typedef struct fitting {
    vr_context *ctx;
    vr_glm *glm;
    vri_glm_rows rows;
    bool firth;
    vri_glm_maximum maximum;
    double objective;

    /* The best that any refit has done, which shows it if the fit was on a lower peak. */
    vri_dd *best_refit;
    double best_refit_objective;
} fitting;

/* For a vri_refitter, whose places lack the constant if the model does not use it. */
static vr_status refit(void *user, vri_restriction restriction, vri_restricted_fit *out)
{
    fitting *f = user;
    const size_t first = f->glm->core.first;
    const size_t p = f->glm->core.design.p;
    bool *is_held = VRI_SCRATCH(f->ctx, bool, p);
    vri_dd *from = VRI_SCRATCH(f->ctx, vri_dd, p);
    VRI_ALLOCATED(is_held && from);

    memcpy(is_held + first, restriction.is_held, (p - first) * sizeof *is_held);
    if (restriction.coefficients)
        memcpy(from + first, restriction.coefficients, (p - first) * sizeof *from);

    const vri_glm_restriction by_column = {
        .full = &f->maximum,
        .is_held = is_held,
        .start = restriction.coefficients ? from : NULL,
        .is_local = restriction.is_local,
    };
    vri_glm_peak peak;
    VRI_TRY(vri_glm_maximise_within(f->ctx, &f->rows, f->firth, by_column, &peak));

    if (peak.objective < f->best_refit_objective) {
        memcpy(f->best_refit, peak.beta, p * sizeof *peak.beta);
        f->best_refit_objective = peak.objective;
    }

    if (restriction.coefficients)
        memcpy(restriction.coefficients, peak.beta + first, (p - first) * sizeof *from);
    *out = (vri_restricted_fit){.objective = peak.objective, .rank = (double)peak.rank};
    return VR_OK;
}

static bool is_constant(const double *values, size_t n)
{
    for (size_t i = 1; i < n; i++)
        if (values[i] != values[0])
            return false;
    return true;
}

static vr_status refuse_degenerate(const fitting *f, double rank)
{
    const vri_likelihood_model *m = &f->glm->core;
    const double n = m->model.counts.used;

    if (rank == 0)
        return vri_fail(f->ctx, VR_ERROR_DATA,
                        "the model has no intercept, and no term that is not zero");
    if (!f->glm->family->has_dispersion)
        return VR_OK;

    if (n <= rank)
        return vri_fail(f->ctx, VR_ERROR_DATA,
                        "too few rows: %.0f for %.0f coefficients and a dispersion", n, rank);
    if (is_constant(f->rows.y, f->rows.design.source.rows))
        return vri_fail(f->ctx, VR_ERROR_DATA, "the response '%.120s' is constant",
                        m->design.variables[0].name);
    return VR_OK;
}

static vr_status adopt_maximum(fitting *f)
{
    const vri_glm_maximum *maximum = &f->maximum;
    const vri_glm_peak *peak = &maximum->peak;
    vr_glm *glm = f->glm;
    vri_likelihood_model *m = &glm->core;
    const vri_likelihood_fit fit = {
        .beta = peak->beta,
        .information = &maximum->information,
        .deviance = peak->totals[VRI_DEVIANCE],
        .pearson = peak->totals[VRI_PEARSON],
        .steps = peak->steps,
    };
    m->first = !m->design.intercept;
    m->names = m->design.names;
    VRI_TRY(vri_likelihood_adopt(f->ctx, m, fit));

    VRI_TRY(vri_crossprod_new(f->ctx, &m->model.pool, maximum->products.columns, &glm->products));
    vri_crossprod_merge(&glm->products, &maximum->products);
    f->objective = peak->objective;

    vr_glm_summary *summary = &m->summary;
    summary->df_model = (double)peak->rank - m->design.intercept;
    summary->df_residual = summary->n - (double)peak->rank;
    if (!glm->family->has_dispersion)
        return VR_OK;

    if (summary->pearson <= PERFECT_FIT * peak->totals[VRI_MAGNITUDE]) {
        summary->pearson = 0;
        summary->deviance = 0;
        f->objective = 0;
    }
    summary->dispersion = summary->pearson / summary->df_residual;
    m->df_wald = summary->df_residual;
    return VR_OK;
}

/* What the model keeps of the frame: for new rows, for its report, and for comparing it. */
static vr_status remember_rows(const fitting *f, const vri_frame *frame)
{
    vr_glm *glm = f->glm;
    vri_pool *pool = &glm->core.model.pool;

    const vri_variable *offset = vri_frame_extra(frame, "offset");
    if (offset)
        VRI_TRY(vri_binding_copy(f->ctx, pool, &offset->program.binding, &glm->offset_binding));

    if (f->rows.event) {
        glm->event = vri_text_copy(f->ctx, pool, f->rows.event);
        VRI_ALLOCATED(glm->event);
    }

    vri_likelihood_hash(&glm->core, f->rows.y, frame->n);
    vri_likelihood_hash(&glm->core, f->rows.weights, frame->n);
    vri_likelihood_hash(&glm->core, f->rows.offset, frame->n);
    return VR_OK;
}

/* With an intercept alone, every row's mean is the mean response. */
static double deviance_about_mean(const vri_glm_rows *rows)
{
    if (rows->event) /* two outcomes need only their counts */
        return -2 * rows->total_weight * vri_negative_entropy(rows->mean_response);

    const vri_link *identity = vri_link_of(VR_LINK_IDENTITY);
    double deviance = 0;
    for (size_t i = 0; i < rows->design.source.rows; i++) {
        const vri_row_likelihood row =
            rows->family->likelihood(identity, rows->y[i], rows->mean_response);
        deviance += vri_or(rows->weights, i, 1) * row.deviance;
    }
    return deviance;
}

/* The model of no terms. Its deviance and objective are NaN if it has no maximum. */
static vr_status fit_null_model(const fitting *f, double *deviance, double *objective)
{
    const vri_design *design = &f->glm->core.design;
    const vri_eta_range range = vri_family_range(f->rows.family, f->rows.link);
    const double eta = f->rows.link->eta_of(f->rows.mean_response);
    const bool mean_is_possible = eta > range.low && eta < range.high;

    if (design->intercept && mean_is_possible && !f->rows.offset && !f->firth) {
        *deviance = deviance_about_mean(&f->rows);
        *objective = *deviance;
        return VR_OK;
    }

    bool *is_held = VRI_SCRATCH(f->ctx, bool, design->p);
    VRI_ALLOCATED(is_held);
    for (size_t j = 1; j < design->p; j++)
        is_held[j] = true;

    vri_glm_peak null;
    const vri_glm_restriction restriction = {.full = &f->maximum, .is_held = is_held};
    const vr_status status =
        vri_glm_maximise_within(f->ctx, &f->rows, f->firth, restriction, &null);
    *deviance = status == VR_OK ? null.totals[VRI_DEVIANCE] : NAN;
    *objective = status == VR_OK ? null.objective : NAN;
    return status == VR_ERROR_DATA || status == VR_ERROR_CONVERGENCE ? VR_OK : status;
}

static double log_likelihood(const vri_glm_rows *rows, const vr_glm_summary *summary)
{
    const vri_frame *frame = rows->design.frame;
    double constant = 0;

    /* A single trial has no constant. */
    for (size_t i = 0; !rows->event && i < frame->n; i++) {
        const double repeats = vri_or(frame->frequencies, i, 1);
        const vri_response row = {
            .y = rows->y[i],
            .trials = vri_or(rows->trials, i, 1),
            .weight = vri_or(rows->weights, i, 1) / repeats,
        };
        constant += repeats * rows->family->log_constant(row);
    }
    return constant + rows->family->log_kernel(summary->deviance, summary->n, rows->total_weight);
}

/* What a binomial model's single trials would have as their log-likelihood, if each had the chance
 * that its row shows. */
static double saturated_trials(const vri_glm_rows *rows)
{
    double sum = 0;
    for (size_t i = 0; !rows->event && i < rows->design.source.rows; i++)
        sum += vri_or(rows->weights, i, 1) * vri_negative_entropy(rows->y[i]);
    return sum;
}

static vr_status summarise(const fitting *f)
{
    vri_likelihood_model *m = &f->glm->core;
    double null_objective;
    VRI_TRY(fit_null_model(f, &m->summary.null_deviance, &null_objective));
    m->summary.log_likelihood = log_likelihood(&f->rows, &m->summary);

    vri_null_model null = {
        .objective_fall = null_objective - f->objective,
        .log_likelihood = NAN,
        .trials = NAN,
    };
    if (f->rows.family->is_binomial) {
        null.log_likelihood = saturated_trials(&f->rows) - m->summary.null_deviance / 2;
        null.trials = f->rows.total_weight;
    }
    vri_likelihood_summarise(m, null);
    return VR_OK;
}

static vr_status test_and_profile(fitting *f)
{
    vri_likelihood_model *m = &f->glm->core;
    const vri_refitter refitter = {
        .model = &m->model,
        .coefficients = m->beta + m->first,
        .full = {.objective = f->objective, .rank = (double)m->information.rank},
        .dispersion = m->summary.dispersion,
        .user = f,
        .refit = refit,
    };
    VRI_TRY(vri_likelihood_test_terms(f->ctx, m, &refitter, f->rows.design.source.rows,
                                      vri_glm_options(f->glm)->term_tests));
    if (!vri_glm_is_profiled(f->glm))
        return VR_OK;

    f->glm->profiles = VRI_NEW(f->ctx, &m->model.pool, vri_profile, m->design.p - m->first);
    VRI_ALLOCATED(f->glm->profiles);
    return vri_profile_coefficients(f->ctx, &refitter, f->glm->profiles);
}

static vr_status fit_from(fitting *f, const vri_dd *start)
{
    VRI_TRY(vri_glm_maximise(f->ctx, &f->rows, f->firth, start, &f->maximum));
    VRI_TRY(refuse_degenerate(f, (double)f->maximum.peak.rank));
    VRI_TRY(adopt_maximum(f));

    VRI_TRY(summarise(f));
    return test_and_profile(f);
}

static bool was_beaten_by_refit(const fitting *f)
{
    const double objective = f->maximum.peak.objective;
    return f->best_refit_objective < objective - CLEAR_GAIN * (1 + fabs(objective));
}

vr_status vri_glm_fit(vr_context *ctx, const vri_frame *frame, vr_glm *glm)
{
    const vr_glm_options *options = vri_glm_options(glm);
    vri_likelihood_model *m = &glm->core;
    fitting f = {.ctx = ctx, .glm = glm, .firth = options->firth};

    const bool has_counts =
        glm->family->is_binomial ? frame->weights != NULL : !glm->family->has_dispersion;
    const unsigned flags = VRI_WITHOUT_RESPONSES | (has_counts ? VRI_ROWS_ARE_CELLS : 0);
    VRI_TRY(vri_design_new(ctx, &m->model.pool, frame, flags, &m->design));
    VRI_TRY(vri_glm_rows_of(ctx, glm, frame, &f.rows));

    VRI_TRY(remember_rows(&f, frame));

    f.best_refit = VRI_SCRATCH(ctx, vri_dd, m->design.p);
    f.best_refit_objective = INFINITY;
    VRI_ALLOCATED(f.best_refit);
    VRI_TRY(fit_from(&f, NULL));
    for (int restart = 0; restart < MAX_RESTARTS && was_beaten_by_refit(&f); restart++)
        VRI_TRY(fit_from(&f, f.best_refit));

    VRI_TRY(vri_glm_find_outlier(ctx, glm, &f.rows, &glm->outlying_row));
    if (glm->family->is_binomial && options->classification != VR_NO)
        VRI_TRY(vri_glm_classify(ctx, glm, &f.rows));
    return VR_OK;
}
