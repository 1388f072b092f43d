/* A fitted factor analysis, as its report and charts read it. */
#ifndef VRI_FACTOR_H
#define VRI_FACTOR_H

#include "multivariate/components/parallel_analysis.h"
#include "multivariate/scoring.h"

#define VRI_ROTATION_NAMES "varimax|quartimax|promax|oblimin|none"

typedef struct vri_factor_variable {
    double initial; /* its squared multiple correlation with the others */
    double communality;
    double uniqueness;
    double kmo;
    bool heywood;
} vri_factor_variable;

struct vr_factor_analysis {
    vri_scoring_model scoring;
    double n;
    double log_det; /* of the correlations */
    double kmo;
    double discrepancy;
    vri_factor_variable *variables;

    vri_parallel_analysis parallel; /* all zero if it was not run */
    size_t suggested;               /* as many of its factors as the variables identify */

    vri_matrix loadings;           /* the pattern, if the factors are oblique */
    vri_matrix structure;          /* the correlations of variables with factors */
    vri_matrix correlations;       /* of the factors */
    vri_matrix score_coefficients; /* for standardised variables */
};

/* The correlations of p variables, less the free parameters of so many factors. */
static inline double vri_factor_model_df(size_t p, size_t factors)
{
    return (pow((double)p - (double)factors, 2) - (double)(p + factors)) / 2;
}

static inline bool vri_factors_are_oblique(const vr_factor_analysis *fit)
{
    const vr_factor_analysis_options *options = fit->scoring.model.options;
    return options->rotation == VR_ROTATION_PROMAX || options->rotation == VR_ROTATION_OBLIMIN;
}

static inline const char *vri_factor_loadings_title(const vr_factor_analysis *fit)
{
    return vri_factors_are_oblique(fit) ? "Pattern loadings" : "Loadings";
}

/* The variance that factor k explains, summed over the standardised variables. */
double vri_factor_variance(const vr_factor_analysis *fit, size_t k);

vr_status vri_factor_report(vr_context *ctx, const vr_model *model, vr_report *report);

#endif
