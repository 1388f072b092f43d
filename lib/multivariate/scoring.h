/* Models that give each row some linear scores: pca, factor and canonical. */
#ifndef VRI_MULTIVARIATE_SCORING_H
#define VRI_MULTIVARIATE_SCORING_H

#include "multivariate/common.h"
#include "multivariate/fingerprint.h"

/* A model whose scores are (x - centre)' weights. */
typedef struct vri_scoring_model {
    vr_model model;
    vri_design design;
    vri_dd *centre; /* NULL if it was fitted to a matrix, and so cannot score */
    vri_matrix weights;
    const char **score_names;
    vri_fingerprint fingerprint;
} vri_scoring_model;

/* A fit calls this, so that vri_score_cases() can refuse other data. */
vr_status vri_scoring_remember_data(vr_context *ctx, const vri_frame *frame,
                                    vri_scoring_model *model);

vr_status vri_score_new_rows(vr_context *ctx, const vr_model *model, const vr_dataset *data,
                             vr_dataset *out);
vr_status vri_score_cases(vr_context *ctx, const vr_model *model, const vri_frame *frame,
                          vr_dataset *out);

#endif
