/* Multinomial logistic regression: the log odds of each class against the first are linear in the
 * design's columns. */
#ifndef VRI_MULTINOMIAL_H
#define VRI_MULTINOMIAL_H

#include "kernel/linalg/row_pass.h"
#include "regression/glm/likelihood.h"

enum { VRI_MAX_CLASSES = 100 };

struct vr_multinomial {
    vri_likelihood_model core;
    vri_levels classes;
    double *classification; /* observed classes down, predicted across */

    /* If a column is aliased, these two tell which new rows the data determine. */
    vri_crossprod design_products;
    vri_least_squares design_factor;
};

/* Parameter 0 is not used; then each class but the first has the design's columns. */
static inline size_t vri_class_parameter(const vri_design *design, size_t class, size_t column)
{
    const size_t unused = !design->intercept;
    return 1 + (class - 1) * (design->p - unused) + column - unused;
}

static inline size_t vri_multinomial_parameters(const vr_multinomial *model)
{
    const vri_design *design = &model->core.design;
    return vri_class_parameter(design, model->classes.count, !design->intercept);
}

/* Fills a strip for each class with its linear predictor. One more strip follows, as room. */
void vri_class_predictors(const vr_context *ctx, const vr_multinomial *model, bool exact,
                          const vri_block *block, const vri_dd *parameters, double *strips);

/* One row's chances, from those strips. */
typedef struct vri_class_chances {
    size_t likeliest;
    double log_total; /* a class's linear predictor less this is the log of its chance */
    double chances[VRI_MAX_CLASSES];
} vri_class_chances;

void vri_class_chances_of(const double *strips, size_t classes, size_t i, vri_class_chances *out);

/* All of it is in scratch. */
typedef struct vri_multinomial_maximum {
    vri_dd *beta;
    vri_least_squares information;
    double deviance;
    double pearson;
    int steps;

    vri_crossprod design_products;
    vri_least_squares design_factor;
} vri_multinomial_maximum;

/* Fits with the design's columns that `is_held` flags at zero, in every class; it may be NULL.
 * Fails as vri_glm_maximise() does. O(rows classes^2 columns^2) time a step. */
vr_status vri_multinomial_maximise(vr_context *ctx, const vr_multinomial *model,
                                   const vri_design_rows *rows, const int32_t *classes,
                                   const bool *is_held, vri_multinomial_maximum *out);

#endif
