/* Each row's scores, (x - centre)' weights, for new rows and for a model's own. */
#include "multivariate/scoring.h"

/* How far from zero rounding may put a sum of deviations: as shares of their absolute sum, and of
 * the sum of the values. */
#define SUM_ROUNDING 1e-9
#define CENTRE_ROUNDING 1e-13

/* Sums over the rows of one variable's deviations from the model's centre. */
typedef struct deviation_sums {
    double signed_sum;
    double absolute_sum;
} deviation_sums;

vr_status vri_scoring_remember_data(vr_context *ctx, const vri_frame *frame,
                                    vri_scoring_model *model)
{
    /* The means vouch for the rows outside the sample. */
    return vri_fingerprint_of(ctx, frame, VRI_SAMPLED_ROWS, &model->fingerprint);
}

static void add_deviations(const vri_row_reader *reader, size_t variables, deviation_sums *sums)
{
    for (size_t j = 0; j < variables; j++) {
        const double deviation = reader->weight * reader->x[j];
        sums[j].signed_sum += deviation;
        sums[j].absolute_sum += fabs(deviation);
    }
}

/* The deviations of the fitted rows sum to zero, but for the rounding of that sum and of the
 * centre. */
static vr_status require_same_means(vr_context *ctx, const vri_scoring_model *model,
                                    const deviation_sums *sums)
{
    const double n = model->model.counts.used;
    for (size_t j = 0; j < model->weights.rows; j++) {
        const double rounding =
            SUM_ROUNDING * sums[j].absolute_sum + CENTRE_ROUNDING * n * fabs(model->centre[j].hi);
        if (fabs(sums[j].signed_sum) > rounding)
            return vri_refuse_other_data(ctx);
    }
    return VR_OK;
}

static double score_of(const vri_scoring_model *model, const double *deviations, size_t k)
{
    double score = 0;
    for (size_t j = 0; j < model->weights.rows; j++)
        score += deviations[j] * VRI_AT(model->weights, j, k);
    return score;
}

/* `out` has a row for each row of new data, but only for the frame's rows of the model's own. */
static vr_status add_scores(vr_context *ctx, const vri_scoring_model *model, const vri_frame *frame,
                            bool is_new, vr_dataset *out)
{
    if (!model->centre)
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "a model fitted to a matrix has no means, so it cannot score rows");

    const size_t variables = model->weights.rows;
    const size_t score_count = model->weights.columns;
    double **scores = VRI_SCRATCH(ctx, double *, score_count);
    deviation_sums *sums = VRI_SCRATCH(ctx, deviation_sums, variables);
    VRI_ALLOCATED(scores && sums);
    for (size_t k = 0; k < score_count; k++)
        VRI_TRY(vri_dataset_add_blank(ctx, out, model->score_names[k], NULL, &scores[k]));

    vri_row_reader reader;
    VRI_TRY(vri_row_reader_open(ctx, &model->design, frame, model->centre, &reader));
    while (vri_row_reader_next(&reader)) {
        VRI_TRY(vri_row_reader_progress(ctx, &reader, "scoring rows"));

        const size_t row = is_new ? vri_frame_row(frame, reader.row) : reader.row;
        for (size_t k = 0; k < score_count; k++)
            scores[k][row] = score_of(model, reader.x, k);
        if (!is_new)
            add_deviations(&reader, variables, sums);
    }

    return is_new ? VR_OK : require_same_means(ctx, model, sums);
}

vr_status vri_score_new_rows(vr_context *ctx, const vr_model *model, const vr_dataset *data,
                             vr_dataset *out)
{
    const vri_scoring_model *scoring = (const vri_scoring_model *)model;
    vri_frame frame;
    VRI_TRY(vri_design_frame(ctx, &scoring->design, data, &frame));
    return add_scores(ctx, scoring, &frame, true, out);
}

vr_status vri_score_cases(vr_context *ctx, const vr_model *model, const vri_frame *frame,
                          vr_dataset *out)
{
    const vri_scoring_model *scoring = (const vri_scoring_model *)model;
    VRI_TRY(vri_require_same_data(ctx, frame, scoring->fingerprint));
    return add_scores(ctx, scoring, frame, false, out);
}
