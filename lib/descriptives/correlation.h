/* Correlations of three kinds, with missing values and controls, and their tests. */
#ifndef VRI_CORRELATION_H
#define VRI_CORRELATION_H

#include <variate/descriptives.h>

#include "analysis/analysis.h"
#include "descriptives/spearman.h"
#include "kernel/linalg/crossprod.h"

#define VRI_CORRELATION_METHODS "pearson|spearman|kendall"

extern const vri_procedure vri_correlate_procedure;

/* That procedure, as vri_frame_open() needs it to choose the rows for these options. */
vri_procedure vri_correlation_rules(const vr_correlate_options *options);

/* Samples of the same rows, as the columns after the constant. */
typedef struct vri_sample_source {
    vri_source source;
    const vri_sample *samples;
} vri_sample_source;

vri_sample_source vri_source_of_samples(const vri_sample *samples, size_t count);

typedef struct vri_association {
    double n;
    double r; /* NaN unless both variables vary */

    /* Pearson's and Spearman's: */
    double unexplained; /* 1 - r^2, with its own digits */
    double covariance;
    double controls; /* those that are not aliased */

    /* Spearman's, if its test is exact; else 0: */
    vri_tie_pattern x_ties;
    vri_tie_pattern y_ties;

    /* Kendall's: */
    bool tied;
    double null_sd; /* of r, under independence */
} vri_association;

typedef struct vri_correlation_problem {
    const vri_sample *samples; /* the controls, which have no NaN, and then the variables */
    size_t controls;
    size_t variables;
    int32_t method;
    vri_precision precision;
} vri_correlation_problem;

/* Pair (i, j) of the variables is (*pairs)[vri_upper(i, j)], from the rows that are complete for
 * it; in scratch. Refuses infinite values. */
vr_status vri_associations(vr_context *ctx, const vri_correlation_problem *problem,
                           vri_association **pairs);

/* The same into room that is given, from the sums of the controls and the variables. It reads only
 * the names of the samples. */
vr_status vri_pairs_from_sums(vr_context *ctx, const vri_correlation_problem *problem,
                              const vri_crossprod *sums, vri_association *pairs);

/* The same for Pearson's r from unread batches, whose frames are opened by `rules`. `whole` gets
 * their counts, and `problem` their variables, with no values. */
vr_status vri_associations_of_batches(vr_context *ctx, const vri_frame *unread,
                                      const vri_procedure *rules, const void *options,
                                      vri_frame *whole, vri_correlation_problem *problem,
                                      vri_association **pairs);

/* The problem of a frame's controls and variables, in scratch. */
vr_status vri_correlation_gather(vr_context *ctx, const vri_frame *frame, int32_t method,
                                 vri_correlation_problem *problem);

/* The variable of the frame that is sample j of that problem. */
const vri_variable *vri_correlated_variable(const vri_frame *frame,
                                            const vri_correlation_problem *problem, size_t j);

/* Of a pair that shares no row. */
static inline vri_association vri_no_association(void)
{
    return (vri_association){.r = NAN, .covariance = NAN};
}

/* Tau-b of finite values. */
vr_status vri_kendall(vr_context *ctx, vri_sample x, vri_sample y, vri_association *out);

/* Whether the rows allow a test. */
bool vri_association_is_testable(const vri_association *pair);
vr_status vri_refuse_association(vr_context *ctx, const vri_association *pair, const char *x,
                                 const char *y);

bool vri_kendall_is_exact(const vri_association *pair);

/* Critical values are costly and mostly the same, so the last is kept. Start with the options
 * and zeros. */
typedef struct vri_correlation_tester {
    vr_correlation_options options;
    double df;
    double critical_t;
    vri_spearman_cache spearman;
} vri_correlation_tester;

/* All but n and the covariance are NaN if the pair is not testable. */
vr_status vri_correlation_test(vr_context *ctx, vri_correlation_tester *tester,
                               const vri_association *pair, vr_correlation_result *out);

#endif
