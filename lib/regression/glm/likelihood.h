/* What glm and multinomial both hold and report. */
#ifndef VRI_LIKELIHOOD_H
#define VRI_LIKELIHOOD_H

#include <variate/glm.h>

#include "model/handle.h"
#include "model/restriction.h"
#include "model/saving.h"

/* Parameter 0 is the constant column, and is no coefficient unless the model has it as its one
 * intercept. So a coefficient's place is its parameter's number less `first`. */
typedef struct vri_likelihood_model {
    vr_model model;
    vri_design design;

    size_t first;
    const char **names;
    vri_dd *beta;
    vri_least_squares information; /* the expected one, factored */

    double conf_level;
    double df_wald; /* infinite unless the dispersion is estimated */
    vr_glm_summary summary;

    uint64_t response_hash; /* of the responses, weights and offsets in order; 0 if loaded */
    vri_test *term_tests;   /* NULL if they were not made */
} vri_likelihood_model;

/* Copies the rank, the kept columns and the basis, which are all that a factor with no response
 * has. */
vr_status vri_basis_copy(vr_context *ctx, vri_pool *pool, const vri_least_squares *factor,
                         vri_least_squares *out);

/* Where a search ended. The model takes copies. */
typedef struct vri_likelihood_fit {
    const vri_dd *beta;
    const vri_least_squares *information;
    double deviance;
    double pearson;
    int steps;
} vri_likelihood_fit;

/* The model has its `first` already. The dispersion is set to 1. */
vr_status vri_likelihood_adopt(vr_context *ctx, vri_likelihood_model *m, vri_likelihood_fit fit);

/* Adds to the hash an array of the rows' values, or NULL. */
void vri_likelihood_hash(vri_likelihood_model *m, const double *values, size_t n);

typedef struct vri_null_model {
    double objective_fall; /* from the null model to the fit */
    /* For the pseudo R-squareds; NaN unless the outcomes are classes. */
    double log_likelihood; /* of the single trials */
    double trials;
} vri_null_model;

/* Sets the test of the model, the information criteria and the pseudo R-squareds. */
void vri_likelihood_summarise(vri_likelihood_model *m, vri_null_model null);

/* Tests each term, if `wanted` says so or leaves it open and that is not slow. */
vr_status vri_likelihood_test_terms(vr_context *ctx, vri_likelihood_model *m,
                                    const vri_refitter *refitter, size_t rows, int32_t wanted);

/* For a vri_model_type. */
void vri_likelihood_estimates(const vr_model *model, vri_estimates *out);
vr_status vri_likelihood_require_same_data(vr_context *ctx, const vr_model *a, const vr_model *b);

/* The saved records of p parameters; the design has been stored. */
vr_status vri_store_likelihood(vri_store *store, vri_likelihood_model *m, size_t p);

/* `ratios` heads the exponentials of the coefficients, or is NULL where those mean nothing. */
void vri_likelihood_report(const vri_likelihood_model *m, const char *ratios, vr_report *report);

#endif
