/* What a model has estimated, in the one form that all models share. The table of coefficients, the
 * public getters and the comparison of models are written once, over this. */
#ifndef VRI_ESTIMATES_H
#define VRI_ESTIMATES_H

#include "analysis/inference.h"
#include "model/model.h"

/* A view of a model, which lends all that it points to. Making one allocates nothing. */
typedef struct vri_estimates {
    size_t count;
    const char *const *names;

    /* Each gives NaN for a coefficient that is aliased. */
    double (*estimate)(const vr_model *model, size_t place);
    double (*covariance)(const vr_model *model, size_t a, size_t b); /* NULL if it has none */
    double (*std_error)(const vr_model *model,
                        size_t place); /* optional, if the model keeps them */

    double df; /* of t; infinite for z */
    double conf_level;
    double critical; /* optional, if the model keeps it: the t or z for that level */

    /* Optional: puts a profile interval in place of Wald's. It is not called for a loaded model,
     * whose limits are read from the report that was saved with it. */
    void (*refine_interval)(const vr_model *model, size_t place, vr_coefficient *row);
    /* Optional: the likelihood-ratio test of zero that goes with such an interval. */
    double (*profile_p_value)(const vr_model *model, size_t place);

    /* Optional: why a coefficient may be aliased, where more than earlier terms can cause it. */
    const char *why_aliased;

    const vri_design *design; /* NULL unless the coefficients are those of a formula's terms */

    /* Each is NaN where the model has none. */
    double n;
    double log_likelihood;
    double parameter_count; /* those that are free, with any variance */
    double deviance;        /* or the residual sum of squares */
    double df_residual;
    double dispersion; /* the deviance over this is on the scale of -2 log L */
} vri_estimates;

/* The count is 0 for NULL, and for a kind of model that has no coefficients. */
vri_estimates vri_estimates_of(const vr_model *model);

double vri_std_error(const vr_model *model, const vri_estimates *estimates, size_t place);

/* One row of the table of coefficients; all NaN past its end. */
vr_coefficient vri_coefficient_at(const vr_model *model, size_t place);

/* For a fall in deviance over the dispersion: from chi-square, or from F if that is estimated. */
double vri_deviance_p_value(double scaled_fall, double df, double df_dispersion);

/* Adds the table `coefficients`, and a note for each that is aliased. */
void vri_report_estimates(vr_report *report, const vr_model *model);

/* The same rows of one part of a model, such as one of several curves, with a prefix to each name.
 */
void vri_report_part_estimates(vr_report *report, const vr_model *part,
                               const vri_estimates *estimates, const char *prefix);

/* Adds the table `ratios`: the exponentials of all but the intercepts, with their intervals. */
void vri_report_ratios(vr_report *report, const vr_model *model, const char *title);

#endif
