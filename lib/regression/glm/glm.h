/* A fitted generalised linear model. */
#ifndef VRI_GLM_H
#define VRI_GLM_H

#include "regression/glm/likelihood.h"
#include "regression/glm/response.h"

struct vr_glm {
    vri_likelihood_model core;
    const vri_glm_family *family;
    const vri_link *link;
    vri_crossprod products; /* these give each column its scale, for judging new rows */
    vri_binding offset_binding;

    /* For the report. */
    const char *event;     /* the level that counts as 1, if the response has two */
    vri_profile *profiles; /* NULL unless the intervals are profiled */
    size_t outlying_row;   /* the number of a row whose outcome has next to no chance; or 0 */
    bool is_classified;
    double classification[2][2]; /* predicted, then observed */
    vri_test hosmer_lemeshow;
};

static inline const vr_glm_options *vri_glm_options(const vr_glm *glm)
{
    return glm->core.model.options;
}

static inline bool vri_glm_is_profiled(const vr_glm *glm)
{
    const vr_glm_options *options = vri_glm_options(glm);
    return options->intervals ? options->intervals == VR_INTERVALS_PROFILE : options->firth;
}

static inline vr_status vri_glm_rows_of(vr_context *ctx, const vr_glm *glm, const vri_frame *frame,
                                        vri_glm_rows *out)
{
    return vri_glm_rows_open(ctx, &glm->core.design, frame, glm->family, glm->link, out);
}

/* fit.c: the model has its family, link and confidence level. */
vr_status vri_glm_fit(vr_context *ctx, const vri_frame *frame, vr_glm *glm);

/* classify.c */
vr_status vri_glm_classify(vr_context *ctx, vr_glm *glm, const vri_glm_rows *rows);

/* predict.c */
vr_status vri_glm_means(vr_context *ctx, const vr_glm *glm, const vri_glm_rows *rows,
                        double **means);
vr_status vri_glm_find_outlier(vr_context *ctx, const vr_glm *glm, const vri_glm_rows *rows,
                               size_t *row_number);
vr_status vri_glm_predict(vr_context *ctx, const vr_model *model, const vr_dataset *data,
                          vr_dataset *out);
vr_status vri_glm_cases(vr_context *ctx, const vr_model *model, const vri_frame *frame,
                        vr_dataset *out);

#endif
