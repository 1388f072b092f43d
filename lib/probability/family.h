/* Any distribution, by its name and parameters. */
#ifndef VRI_FAMILY_H
#define VRI_FAMILY_H

#include <variate/probability.h>

#include "core/options.h"
#include "kernel/random.h"
#include "probability/distributions.h"

/* Choices for an option, in the order of vr_distribution_name: the twelve, and then all. */
#define VRI_COMMON_DISTRIBUTIONS                                                                   \
    "normal|t|chisq|f|beta|gamma|exponential|lognormal|weibull|uniform|binomial|poisson"
#define VRI_DISTRIBUTIONS VRI_COMMON_DISTRIBUTIONS "|range|noncentral-t|noncentral-f"

enum { VRI_MAX_PARAMETERS = 3 };

typedef struct vri_parameter {
    const char *name; /* NULL past the last */
    vri_range range;
    double preset; /* its default; NaN if it must be given */
    bool whole;
} vri_parameter;

/* The functions take valid parameters, a finite x, and a p from 0 to 1. */
typedef struct vri_family {
    const char *title;
    vri_parameter parameters[VRI_MAX_PARAMETERS];
    bool discrete;

    vri_tail_function tail;
    double (*quantile)(double p, vri_side side, const double *parameters);
    vri_scaled (*density)(double x, const double *parameters);    /* may be NULL */
    double (*draw)(vri_random *random, const double *parameters); /* NULL: by the quantile */
} vri_family;

/* By vr_distribution_name. */
extern const vri_family vri_families[VR_DIST_NONCENTRAL_F + 1];

/* Refuses a number that is not a vr_distribution_name. */
vr_status vri_family_named(vr_context *ctx, int32_t name, const vri_family **out);

size_t vri_parameter_count(const vri_family *family);

typedef struct vri_distribution {
    const vri_family *family;
    double parameters[VRI_MAX_PARAMETERS];
} vri_distribution;

/* Puts in the defaults, and refuses a wrong count or value by its name. */
vr_status vri_distribution_of(vr_context *ctx, int32_t name, vr_numbers parameters,
                              vri_distribution *out);

/* Any x may be given, and NaN gives NaN. */
vri_tails vri_distribution_tails(const vri_distribution *distribution, double x);
double vri_distribution_apply(const vri_distribution *distribution,
                              vr_distribution_function function, double x);

double vri_distribution_draw(const vri_distribution *distribution, vri_random *random);

/* The quantile to plot against the value of this rank, from 1, among n. */
double vri_qq_quantile(const vri_distribution *distribution, double rank, double n);

/* "normal (mean = 0, sd = 1)" */
typedef struct vri_distribution_text {
    char text[160];
} vri_distribution_text;

vri_distribution_text vri_distribution_name(const vri_distribution *distribution);

#endif
