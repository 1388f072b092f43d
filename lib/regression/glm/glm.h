#ifndef VRI_GLM_H
#define VRI_GLM_H

#include "regression/glm/family.h"
#include "regression/glm/likelihood.h"

extern const vri_procedure vri_glm_procedure, vri_multinomial_procedure;

struct vr_glm {
    vri_likelihood_model core;
    vr_family family;
    vr_link link;
    const char *event; /* the level that counts as 1, if the response has two */
    vri_binding offset_binding;
    bool classified;
    double classification[2][2]; /* predicted, then observed */
    vri_test hosmer_lemeshow;
};

static inline const vr_glm_options *vri_glm_options(const vr_glm *glm)
{
    return glm->core.model.options;
}

/* A frame's rows as a family sees them. */
typedef struct vri_glm_rows {
    vri_design_rows design;
    const double *y;               /* a proportion, for a binomial model */
    const double *trials, *offset; /* NULL for ones and zeros */
    const double *weights; /* precision weights times trials times frequencies; NULL for ones */
    const char *event;
} vri_glm_rows;

/* Refuses a response outside the family's range. */
vr_status vri_glm_rows_open(vr_context *ctx, const vr_glm *glm, const vri_frame *frame,
                            vri_glm_rows *out);

static inline double vri_or(const double *values, size_t i, double otherwise)
{
    return values ? values[i] : otherwise;
}

/* Fits with the columns that are `masked` held at zero. The results are in `pool` and *s. */
vr_status vri_glm_maximise(vr_context *ctx, vri_pool *pool, const vr_glm *glm,
                           const vri_glm_rows *rows, const bool *masked, vri_scoring *s);

/* The fitted means of the rows, in scratch. */
vr_status vri_glm_means(vr_context *ctx, const vr_glm *glm, const vri_glm_rows *rows,
                        double **means);

vr_status vri_glm_classify(vr_context *ctx, vr_glm *glm, const vri_glm_rows *rows);
vr_status vri_glm_predict(vr_context *ctx, const vr_model *model, const vr_dataset *data,
                          vr_dataset *out);
vr_status vri_glm_cases(vr_context *ctx, const vr_model *model, const vri_frame *frame,
                        vr_dataset *out);

#endif
