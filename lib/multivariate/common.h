/* What the multivariate analyses share: tests, the check of memory, and naming results. */
#ifndef VRI_MULTIVARIATE_COMMON_H
#define VRI_MULTIVARIATE_COMMON_H

#include <variate/multivariate.h>

#include "analysis/inference.h"
#include "analysis/matrix_input.h"
#include "kernel/linalg/matrix_steps.h"
#include "model/handle.h"
#include "multivariate/rows.h"

extern const vri_procedure vri_hotelling_procedure;
extern const vri_procedure vri_manova_procedure;
extern const vri_procedure vri_discriminant_procedure;
extern const vri_procedure vri_canonical_procedure;
extern const vri_procedure vri_pca_procedure;
extern const vri_procedure vri_factor_analysis_procedure;
extern const vri_procedure vri_reliability_procedure;
extern const vri_procedure vri_hclust_procedure;
extern const vri_procedure vri_kmeans_procedure;
extern const vri_procedure vri_mds_procedure;

/* The columns of a table whose rows begin with a vri_test. */
#define VRI_TEST_COLUMN(field, heading, kind) VRI_COLUMN(vri_test, field, heading, kind)
#define VRI_F_COLUMNS                                                                              \
    VRI_TEST_COLUMN(statistic, "F", VRI_STATISTIC), VRI_TEST_COLUMN(df, "df1", VRI_COUNT),         \
        VRI_TEST_COLUMN(df2, "df2", VRI_COUNT), VRI_TEST_COLUMN(p_value, "p", VRI_PROBABILITY),    \
        VRI_TEST_COLUMN(critical, "Critical F", VRI_STATISTIC)
#define VRI_CHISQ_COLUMNS                                                                          \
    VRI_TEST_COLUMN(statistic, "Chi-square", VRI_STATISTIC), VRI_TEST_COLUMN(df, "df", VRI_COUNT), \
        VRI_TEST_COLUMN(p_value, "p", VRI_PROBABILITY),                                            \
        VRI_TEST_COLUMN(critical, "Critical", VRI_STATISTIC)

typedef struct vri_rao_f {
    double statistic;
    double df;
    double df2;
} vri_rao_f;

/* Rao's (1951) F for Wilks' lambda, with p responses, q hypothesis df and Bartlett's multiplier. */
vri_rao_f vri_rao_f_of(double minus_log_lambda, double p, double q, double multiplier);

/* The progress of an iteration that shrinks `change` from about 1 to `tolerance`. */
static inline double vri_share_of_digits(double change, double tolerance)
{
    return fmin(fmax(log(change) / log(tolerance), 0), 1);
}

/* "PC1", "PC2", ...; NULL if memory is short. */
const char **vri_numbered_names(vr_context *ctx, vri_pool *pool, const char *prefix, size_t count);

/* Refuses an analysis before it starts, if a matrix of this many doubles would pass the memory
 * limit. Ask only for the dominant array, which is certainly needed, so that no job that fits is
 * refused. Any other allocation that passes the limit fails by itself. */
vr_status vri_require_matrix_room(vr_context *ctx, size_t rows, size_t columns);

static inline vr_numbers vri_matrix_numbers(vri_matrix matrix)
{
    return (vr_numbers){.values = matrix.values, .count = matrix.rows * matrix.columns};
}

/* Adds a table of numbers. NULL row labels count from 1. */
void vri_report_matrix(vr_report *report, const char *name, const char *title,
                       const char *const *row_labels, const char *const *column_labels,
                       vri_matrix matrix, vri_kind kind);

#endif
