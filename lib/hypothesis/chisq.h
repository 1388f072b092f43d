/* The chi-square test of fit, as numbers. */
#ifndef VRI_CHISQ_H
#define VRI_CHISQ_H

#include "analysis/inference.h"
#include "hypothesis/shares.h"

typedef struct vri_goodness_of_fit {
    vri_shares shares;
    size_t levels_seen; /* the first of the shares; the others have no rows */
    double *observed;
    double *expected;
    double *residuals;
    vri_test test;
} vri_goodness_of_fit;

/* In scratch. `options` are those of vri_chisq_test_procedure, resolved. */
vr_status vri_test_goodness_of_fit(vr_context *ctx, const vri_frame *frame, const void *options,
                                   vri_goodness_of_fit *out);

#endif
