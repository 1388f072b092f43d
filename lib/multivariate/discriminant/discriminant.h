/* A fitted discriminant analysis, and the steps that make and read it. */
#ifndef VRI_DISCRIMINANT_H
#define VRI_DISCRIMINANT_H

#include "multivariate/fingerprint.h"
#include "multivariate/whitening.h"

/* How a variable stands: its F-to-remove if it is in the model, and otherwise its F-to-enter. */
typedef struct vri_discriminant_test {
    const char *terms;   /* the variable's name */
    const char *status;  /* "in" or "out" */
    const char *action;  /* what moving it does: "remove" or "enter" */
    double wilks_lambda; /* of the model once the variable has moved */
    double statistic;
    double df;
    double df2;
    double p_value;
    double tolerance; /* the share of its variance within classes that the others leave */
} vri_discriminant_test;

struct vr_discriminant {
    vr_model model;
    vri_design design;
    vri_levels classes;
    double *priors;
    vri_dd *centre; /* the mean of every column of the design */

    vri_discriminant_test *variables; /* one for each column of the design */
    vri_discriminant_test *steps;
    size_t step_count;
    size_t *chosen; /* the columns in the model, which are all that the fields below know of */

    vri_grouped_scatter scatter;
    vri_whitening pooled;
    vri_whitening *separate;   /* by class; NULL unless quadratic */
    vri_matrix class_offsets;  /* each class's mean less the centre */
    vri_matrix whitened_means; /* the same, whitened */
    vri_matrix separations;    /* squared Mahalanobis distances between classes */
    vri_matrix classifiers;    /* a column a class; the last row has the constants */

    double *eigenvalues;
    vri_matrix raw;       /* coefficients: a column a canonical function */
    vri_matrix centroids; /* a row a class */
    const char **function_names;

    /* Actual by predicted class. The last row of the first is for rows that have no class. */
    vri_matrix confusion;
    vri_matrix cross_validated;

    vri_fingerprint fingerprint;
};

static inline const vr_discriminant_options *vri_discriminant_options(const vr_discriminant *fit)
{
    return fit->model.options;
}

/* Fills variables, steps and chosen, and leaves only the chosen columns in the scatter. */
vr_status vri_discriminant_select(vr_context *ctx, vr_discriminant *fit);

/* Fills the fields from `pooled` to `function_names`. */
vr_status vri_discriminant_find_functions(vr_context *ctx, vr_discriminant *fit);

/* The raw coefficients times their variables' SDs within classes, in scratch. */
vr_status vri_discriminant_standardised(vr_context *ctx, const vr_discriminant *fit,
                                        vri_matrix *out);

/* Fills confusion and cross_validated, in a second pass over the rows. */
vr_status vri_discriminant_count_hits(vr_context *ctx, vr_discriminant *fit,
                                      const vri_frame *frame);

/* For the vri_model_type. */
vr_status vri_discriminant_predict(vr_context *ctx, const vr_model *model, const vr_dataset *data,
                                   vr_dataset *out);
vr_status vri_discriminant_cases(vr_context *ctx, const vr_model *model, const vri_frame *frame,
                                 vr_dataset *out);
vr_status vri_discriminant_report(vr_context *ctx, const vr_model *model, vr_report *report);
vr_status vri_discriminant_store(vri_store *store, vr_model *model);

#endif
