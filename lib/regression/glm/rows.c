/* A fitted generalised linear model at rows: means, predictions, residuals and influence. */
#include "kernel/linalg/cursor.h"
#include "regression/glm/glm.h"

/* Its fitted values are the linear predictor, less the offset. */
static vr_status open_cursor(vr_context *ctx, const vr_glm *glm, const vri_source *source,
                             vri_cursor *c)
{
    return vri_cursor_open(ctx, source, glm->core.beta, glm->core.information.p, c);
}

vr_status vri_glm_means(vr_context *ctx, const vr_glm *glm, const vri_glm_rows *rows,
                        double **means)
{
    vri_cursor c;
    *means = VRI_SCRATCH(ctx, double, rows->design.source.rows);
    VRI_ALLOCATED(*means);
    VRI_TRY(open_cursor(ctx, glm, &rows->design.source, &c));
    while (vri_cursor_next(&c))
        for (size_t i = 0; i < c.block.rows; i++)
            (*means)[c.first + i] =
                vri_link_mean(glm->link, c.fitted[i] + vri_or(rows->offset, c.first + i, 0)).mu;
    return c.status;
}

static vr_status offsets_of(vr_context *ctx, const vr_glm *glm, const vr_dataset *data,
                            const double **offsets)
{
    const char *expression = vri_glm_options(glm)->offset;
    vri_frame frame = {.data = data, .n = data->rows};
    vri_sample sample = {0};
    if (expression) {
        vri_scope scope = vri_dataset_scope(data);
        scope.fitted = &glm->offset_binding;
        VRI_TRY(vri_frame_add_extra(ctx, &frame, "offset", expression));
        VRI_TRY(vri_variable_bind(ctx, &scope, frame.extras));
        VRI_TRY(vri_frame_sample(ctx, &frame, frame.extras, &sample));
    }
    *offsets = sample.values;
    return VR_OK;
}

/* The mean at an end of the linear predictor's interval, which may pass a pole or a bound at 0. */
static double mean_at_end(vr_link link, double eta, double end)
{
    if (link < VR_LINK_SQRT || (end > 0) == (eta > 0))
        return vri_link_mean(link, end).mu;
    return link == VR_LINK_SQRT ? 0 : copysign(INFINITY, eta);
}

vr_status vri_glm_predict(vr_context *ctx, const vr_model *model, const vr_dataset *data,
                          vr_dataset *out)
{
    static const char *const names[][2] = {
        {"fitted", "Predicted"}, {"std_error", "SE"},          {"conf_low", "From"},
        {"conf_high", "To"},     {"link", "Linear predictor"}, {"link_std_error", "Its SE"},
        {"link_low", "From"},    {"link_high", "To"}};
    const vr_glm *glm = (const vr_glm *)model;
    const vri_likelihood_model *m = &glm->core;
    const double critical = vri_t_critical(m->df_wald, m->conf_level, VR_TWO_SIDED), *offsets;
    double *columns[VRI_COUNT_OF(names)];
    vri_frame frame;
    vri_design_rows rows;
    vri_cursor c;
    double *variances = VRI_SCRATCH(ctx, double, VRI_STRIP); /* for a dispersion of 1 */
    VRI_ALLOCATED(variances);
    VRI_TRY(vri_dataset_add_results(ctx, out, names, VRI_COUNT_OF(names), columns));
    VRI_TRY(offsets_of(ctx, glm, data, &offsets));
    VRI_TRY(vri_design_frame(ctx, &m->design, data, &frame));
    VRI_TRY(vri_design_rows_open(ctx, &m->design, &frame, &rows));
    VRI_TRY(open_cursor(ctx, glm, &rows.source, &c));
    while (vri_cursor_next(&c)) {
        vri_least_squares_variances(ctx, &glm->core.information, &c.block, c.room, variances);
        vri_least_squares_strike(ctx, &m->information, &m->sums, &c.block, c.room, c.fitted);
        for (size_t i = 0; i < c.block.rows; i++) {
            const size_t row = vri_frame_row(&frame, c.first + i);
            const double eta = c.fitted[i] + vri_or(offsets, row, 0),
                         se = sqrt(m->summary.dispersion * variances[i]);
            const vri_mean mean = vri_link_mean(glm->link, eta);
            if (!isfinite(eta) || isnan(vri_family_variance(glm->family, mean)))
                continue;
            const double low = eta - critical * se, high = eta + critical * se;
            const double a = mean_at_end(glm->link, eta, low),
                         b = mean_at_end(glm->link, eta, high);
            const double values[] = {
                mean.mu, fabs(mean.slope) * se, fmin(a, b), fmax(a, b), eta, se, low, high};
            for (size_t k = 0; k < VRI_COUNT_OF(names); k++)
                columns[k][row] = values[k];
        }
    }
    return c.status;
}

/* Pregibon (1981), "Logistic regression diagnostics". */
vr_status vri_glm_cases(vr_context *ctx, const vr_model *model, const vri_frame *frame,
                        vr_dataset *out)
{
    static const char *const names[][2] = {{"fitted", "Fitted"},
                                           {"link", "Linear predictor"},
                                           {"residual", "Residual"},
                                           {"pearson_residual", "Pearson"},
                                           {"deviance_residual", "Deviance"},
                                           {"studentized", "Studentised"},
                                           {"leverage", "Leverage"},
                                           {"cooks_d", "Cook's D"}};
    const vr_glm *glm = (const vr_glm *)model;
    const vr_glm_summary *summary = &glm->core.summary;
    double *columns[VRI_COUNT_OF(names)], total = 0;
    vri_glm_rows rows;
    vri_cursor c;
    double *variances = VRI_SCRATCH(ctx, double, VRI_STRIP); /* for a dispersion of 1 */
    VRI_ALLOCATED(variances);
    VRI_TRY(vri_dataset_add_results(ctx, out, names, VRI_COUNT_OF(names), columns));
    VRI_TRY(vri_glm_rows_open(ctx, glm, frame, &rows));
    VRI_TRY(open_cursor(ctx, glm, &rows.design.source, &c));
    while (vri_cursor_next(&c)) {
        vri_least_squares_variances(ctx, &glm->core.information, &c.block, c.room, variances);
        for (size_t i = 0, row = c.first; i < c.block.rows; i++, row++) {
            const double repeats = vri_or(frame->frequencies, row, 1),
                         prior = vri_or(rows.weights, row, 1) / repeats;
            const double eta = c.fitted[i] + vri_or(rows.offset, row, 0);
            const vri_mean mean = vri_link_mean(glm->link, eta);
            const double precision = prior / vri_family_variance(glm->family, mean),
                         residual = vri_family_residual(rows.y[row], mean);
            const double deviance =
                prior * fmax(vri_family_deviance(glm->family, rows.y[row], mean), 0);
            const double pearson = residual * sqrt(precision),
                         signed_root = copysign(sqrt(deviance), residual);
            const double h = fmin(precision * mean.slope * mean.slope * variances[i], 1),
                         freedom = h < 1 - 1e-8 ? 1 - h : NAN;
            const double values[] = {
                mean.mu,
                eta,
                residual,
                pearson,
                signed_root,
                signed_root / sqrt(summary->dispersion * freedom),
                h,
                pow(pearson / freedom, 2) * h /
                    (summary->dispersion * (double)glm->core.information.rank)};
            for (size_t k = 0; k < VRI_COUNT_OF(names); k++)
                columns[k][row] = values[k];
            total += repeats * deviance;
        }
    }
    VRI_TRY(c.status);
    if (!(fabs(total - summary->deviance) <= 1e-6 * fmax(total, summary->null_deviance)))
        return vri_refuse_other_data(ctx);
    return VR_OK;
}
