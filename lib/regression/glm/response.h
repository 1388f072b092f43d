/* A frame's rows as a generalised linear model sees them. */
#ifndef VRI_GLM_RESPONSE_H
#define VRI_GLM_RESPONSE_H

#include "formula/design.h"
#include "regression/glm/family.h"

typedef struct vri_glm_rows {
    const vri_glm_family *family;
    const vri_link *link;
    vri_design_rows design; /* its weights are those below */

    const double *y;       /* a proportion, for a binomial model */
    const double *trials;  /* NULL for ones */
    const double *offset;  /* NULL for zeros */
    const double *weights; /* precision weights times trials times frequencies; NULL for ones */
    const char *event;     /* the level that counts as 1, if the response has two; else NULL */

    double total_weight;
    double mean_response;
} vri_glm_rows;

/* Refuses a response outside the family's range. */
vr_status vri_glm_rows_open(vr_context *ctx, const vri_design *design, const vri_frame *frame,
                            const vri_glm_family *family, const vri_link *link, vri_glm_rows *out);

static inline double vri_or(const double *values, size_t i, double otherwise)
{
    return values ? values[i] : otherwise;
}

#endif
