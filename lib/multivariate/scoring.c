/* Each row's scores, (x - centre)' weights, for new rows and for a model's own. */
#include "multivariate/scoring.h"

vr_status vri_scoring_remember_data(vr_context *ctx, const vri_frame *frame,
                                    vri_scoring_model *model)
{
    return vri_fingerprint_of(ctx, frame, VRI_SAMPLED_ROWS, &model->fingerprint);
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

    const size_t score_count = model->weights.columns;
    double **scores = VRI_SCRATCH(ctx, double *, score_count);
    VRI_ALLOCATED(scores);
    for (size_t k = 0; k < score_count; k++)
        VRI_TRY(vri_dataset_add_blank(ctx, out, model->score_names[k], NULL, &scores[k]));

    vri_row_reader reader;
    VRI_TRY(vri_row_reader_open(ctx, &model->design, frame, model->centre, &reader));
    while (vri_row_reader_next(&reader)) {
        VRI_TRY(vri_row_reader_progress(ctx, &reader, "scoring rows"));

        const size_t row = is_new ? vri_frame_row(frame, reader.row) : reader.row;
        for (size_t k = 0; k < score_count; k++)
            scores[k][row] = score_of(model, reader.x, k);
    }
    return VR_OK;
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
    if (scoring->centre)
        VRI_TRY(vri_require_same_means(ctx, frame, &scoring->design, scoring->centre));

    return add_scores(ctx, scoring, frame, false, out);
}
