/* A fitted generalised linear model at rows: means, predictions, residuals and influence. */
#include "kernel/linalg/cursor.h"
#include "regression/glm/glm.h"

/* A row stands out if it has this much more of Pearson's chi-square than all the rows should have
 * together. Under the model, the chance of any such row is at most its reciprocal. */
#define OUTLYING_RATIO 1e4

/* A leverage this near to 1 leaves no residual to judge the row by. */
#define FULL_LEVERAGE (1 - 1e-8)

/* Its fitted values are the linear predictor, less the offset. */
static vr_status open_cursor(vr_context *ctx, const vr_glm *glm, const vri_source *source,
                             vri_cursor *cursor)
{
    return vri_cursor_open(ctx, source, glm->core.beta, glm->core.information.p, cursor);
}

vr_status vri_glm_means(vr_context *ctx, const vr_glm *glm, const vri_glm_rows *rows,
                        double **means)
{
    vri_cursor cursor;
    *means = VRI_SCRATCH(ctx, double, rows->design.source.rows);
    VRI_ALLOCATED(*means);
    VRI_TRY(open_cursor(ctx, glm, &rows->design.source, &cursor));

    while (vri_cursor_next(&cursor)) {
        for (size_t i = 0; i < cursor.block.rows; i++) {
            const size_t row = cursor.first + i;
            (*means)[row] = glm->link->mean(cursor.fitted[i] + vri_or(rows->offset, row, 0)).value;
        }
    }
    return cursor.status;
}

/* Only single trials are judged: elsewhere a large residual shows as dispersion. */
vr_status vri_glm_find_outlier(vr_context *ctx, const vr_glm *glm, const vri_glm_rows *rows,
                               size_t *row_number)
{
    double greatest = OUTLYING_RATIO * rows->total_weight;
    *row_number = 0;
    if (!rows->event || glm->core.summary.pearson <= greatest)
        return VR_OK;

    vri_cursor cursor;
    VRI_TRY(open_cursor(ctx, glm, &rows->design.source, &cursor));
    while (vri_cursor_next(&cursor)) {
        for (size_t i = 0; i < cursor.block.rows; i++) {
            const size_t row = cursor.first + i;
            const double eta = cursor.fitted[i] + vri_or(rows->offset, row, 0);
            const double pearson =
                vri_pearson_term(glm->family->likelihood(glm->link, rows->y[row], eta));

            if (pearson > greatest) {
                greatest = pearson;
                *row_number = vri_frame_row_number(rows->design.frame, row);
            }
        }
    }
    return cursor.status;
}

static vr_status offsets_of(vr_context *ctx, const vr_glm *glm, const vr_dataset *data,
                            const double **offsets)
{
    const char *expression = vri_glm_options(glm)->offset;
    *offsets = NULL;
    if (!expression)
        return VR_OK;

    vri_frame frame = {.data = data, .n = data->rows};
    vri_scope scope = vri_dataset_scope(data);
    scope.fitted = &glm->offset_binding;
    VRI_TRY(vri_frame_add_extra(ctx, &frame, "offset", expression));
    VRI_TRY(vri_variable_bind(ctx, &scope, frame.extras));

    vri_sample sample;
    VRI_TRY(vri_frame_sample(ctx, &frame, frame.extras, &sample));
    *offsets = sample.values;
    return VR_OK;
}

/* The mean at an end of eta's interval. Past 0, a root stays at 0 and a reciprocal is infinite. */
static double mean_at_end(const vri_link *link, double eta, double end)
{
    const bool stops_at_zero = link->power < 0 || link->needs_positive_eta;
    if (!stops_at_zero || (end > 0) == (eta > 0))
        return link->mean(end).value;
    return link->power > 0 ? 0 : copysign(INFINITY, eta);
}

static const char *const prediction_names[][2] = {
    {"fitted", "Predicted"}, {"std_error", "SE"},          {"conf_low", "From"},
    {"conf_high", "To"},     {"link", "Linear predictor"}, {"link_std_error", "Its SE"},
    {"link_low", "From"},    {"link_high", "To"},
};
enum { PREDICTION_COLUMNS = VRI_COUNT_OF(prediction_names) };

/* A row whose mean the family cannot have is left blank. */
static void predict_row(const vr_glm *glm, double eta, double std_error, double critical,
                        double *const *columns, size_t row)
{
    const vri_eta_range range = vri_family_range(glm->family, glm->link);
    const vri_derivatives mean = glm->link->mean(eta);
    if (!(eta > range.low && eta < range.high) || !isfinite(mean.value))
        return;

    const double low = eta - critical * std_error;
    const double high = eta + critical * std_error;
    const double mean_at_low = mean_at_end(glm->link, eta, low);
    const double mean_at_high = mean_at_end(glm->link, eta, high);

    const double values[PREDICTION_COLUMNS] = {
        mean.value,
        fabs(mean.slope) * std_error,
        fmin(mean_at_low, mean_at_high),
        fmax(mean_at_low, mean_at_high),
        eta,
        std_error,
        low,
        high,
    };
    for (size_t k = 0; k < PREDICTION_COLUMNS; k++)
        columns[k][row] = values[k];
}

vr_status vri_glm_predict(vr_context *ctx, const vr_model *model, const vr_dataset *data,
                          vr_dataset *out)
{
    const vr_glm *glm = (const vr_glm *)model;
    const vri_likelihood_model *m = &glm->core;
    const double critical = vri_t_critical(m->df_wald, m->conf_level, VR_TWO_SIDED);

    double *columns[PREDICTION_COLUMNS];
    double *variances = VRI_SCRATCH(ctx, double, VRI_STRIP); /* for a dispersion of 1 */
    VRI_ALLOCATED(variances);
    VRI_TRY(vri_dataset_add_results(ctx, out, prediction_names, PREDICTION_COLUMNS, columns));

    const double *offsets;
    vri_frame frame;
    vri_design_rows rows;
    vri_cursor cursor;
    VRI_TRY(offsets_of(ctx, glm, data, &offsets));
    VRI_TRY(vri_design_frame(ctx, &m->design, data, &frame));
    VRI_TRY(vri_design_rows_open(ctx, &m->design, &frame, &rows));
    VRI_TRY(open_cursor(ctx, glm, &rows.source, &cursor));

    while (vri_cursor_next(&cursor)) {
        const vri_block *block = &cursor.block;
        vri_least_squares_variances(ctx, &m->information, block, cursor.room, variances);
        vri_blank_inestimable_rows(ctx, &m->information, &glm->products, block, cursor.room,
                                   cursor.fitted);

        for (size_t i = 0; i < block->rows; i++) {
            const size_t row = vri_frame_row(&frame, cursor.first + i);
            const double eta = cursor.fitted[i] + vri_or(offsets, row, 0);
            const double std_error = sqrt(m->summary.dispersion * variances[i]);
            predict_row(glm, eta, std_error, critical, columns, row);
        }
    }
    return cursor.status;
}

static const char *const case_names[][2] = {
    {"fitted", "Fitted"},
    {"link", "Linear predictor"},
    {"residual", "Residual"},
    {"pearson_residual", "Pearson"},
    {"deviance_residual", "Deviance"},
    {"studentized", "Studentised"},
    {"leverage", "Leverage"},
    {"cooks_d", "Cook's D"},
};
enum { CASE_COLUMNS = VRI_COUNT_OF(case_names) };

/* Pregibon (1981), "Logistic regression diagnostics". `variance` is that of eta, for a dispersion
 * of
 * 1. Returns the deviance of the row and its repeats. */
static double describe_case(const vr_glm *glm, const vri_glm_rows *rows, size_t row, double eta,
                            double variance, double *const *columns)
{
    const double y = rows->y[row];
    const double repeats = vri_or(rows->design.frame->frequencies, row, 1);
    const double prior = vri_or(rows->weights, row, 1) / repeats;
    const double dispersion = glm->core.summary.dispersion;

    const vri_row_likelihood likelihood = glm->family->likelihood(glm->link, y, eta);
    const double residual = vri_family_residual(glm->family, glm->link, y, eta);
    const double deviance = prior * fmax(likelihood.deviance, 0);
    const double pearson = copysign(sqrt(prior * vri_pearson_term(likelihood)), residual);
    const double deviance_residual = copysign(sqrt(deviance), residual);

    const double leverage = fmin(prior * likelihood.expected * variance, 1);
    const double one_minus_leverage = leverage < FULL_LEVERAGE ? 1 - leverage : NAN;

    /* The Pearson term times the leverage, in a form that holds when the weight underflows. */
    const double pull = pow(prior * likelihood.score, 2) * variance;
    const double rank = (double)glm->core.information.rank;

    const double values[CASE_COLUMNS] = {
        glm->link->mean(eta).value,
        eta,
        residual,
        pearson,
        deviance_residual,
        deviance_residual / sqrt(dispersion * one_minus_leverage),
        leverage,
        pull / (one_minus_leverage * one_minus_leverage * dispersion * rank),
    };
    for (size_t k = 0; k < CASE_COLUMNS; k++)
        columns[k][row] = values[k];
    return repeats * deviance;
}

vr_status vri_glm_cases(vr_context *ctx, const vr_model *model, const vri_frame *frame,
                        vr_dataset *out)
{
    const vr_glm *glm = (const vr_glm *)model;
    double *columns[CASE_COLUMNS];
    double *variances = VRI_SCRATCH(ctx, double, VRI_STRIP);
    VRI_ALLOCATED(variances);
    VRI_TRY(vri_dataset_add_results(ctx, out, case_names, CASE_COLUMNS, columns));

    vri_glm_rows rows;
    vri_cursor cursor;
    VRI_TRY(vri_glm_rows_of(ctx, glm, frame, &rows));
    VRI_TRY(open_cursor(ctx, glm, &rows.design.source, &cursor));

    double deviance = 0;
    while (vri_cursor_next(&cursor)) {
        vri_least_squares_variances(ctx, &glm->core.information, &cursor.block, cursor.room,
                                    variances);
        for (size_t i = 0; i < cursor.block.rows; i++) {
            const size_t row = cursor.first + i;
            const double eta = cursor.fitted[i] + vri_or(rows.offset, row, 0);
            deviance += describe_case(glm, &rows, row, eta, variances[i], columns);
        }
    }
    VRI_TRY(cursor.status);

    const vr_glm_summary *summary = &glm->core.summary;
    const double allowed = 1e-6 * fmax(deviance, summary->null_deviance);
    if (!(fabs(deviance - summary->deviance) <= allowed))
        return vri_refuse_other_data(ctx);
    return VR_OK;
}
