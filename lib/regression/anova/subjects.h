/* Long data turned wide: a row for each subject, and a column for each condition, which is a
 * combination of the levels of the factors that vary within subjects. */
#ifndef VRI_SUBJECTS_H
#define VRI_SUBJECTS_H

#include "formula/design.h"
#include "kernel/linalg/matrix.h"

typedef struct vri_repeated {
    vri_design design;   /* of the long data */
    vri_term within;     /* the factors that vary within subjects; the last varies fastest */
    vri_frame frame;     /* one row of each complete subject */
    vri_matrix measures; /* complete subjects x conditions */
    size_t incomplete;   /* subjects left out */
} vri_repeated;

/* The frame names its subjects in the role "subject". The result is in scratch. Refuses a subject
 * who is measured twice in one condition, and a covariate that varies within one. */
vr_status vri_repeated_of(vr_context *ctx, const vri_frame *frame, vri_repeated *out);

#endif
