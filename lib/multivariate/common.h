/* What the multivariate analyses share: tests, small matrix steps, and naming results. */
#ifndef VRI_MULTIVARIATE_COMMON_H
#define VRI_MULTIVARIATE_COMMON_H

#include <variate/multivariate.h>

#include "analysis/handle.h"
#include "analysis/inference.h"
#include "analysis/matrix_input.h"
#include "multivariate/rows.h"

extern const vri_procedure vri_hotelling_procedure, vri_manova_procedure,
    vri_discriminant_procedure, vri_canonical_procedure, vri_pca_procedure,
    vri_factor_analysis_procedure, vri_reliability_procedure, vri_hclust_procedure,
    vri_kmeans_procedure, vri_mds_procedure;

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
    double statistic, df, df2;
} vri_rao_f;

/* Rao's (1951) F for Wilks' lambda, with p responses, q hypothesis df and Bartlett's multiplier. */
vri_rao_f vri_rao_f_of(double minus_log_lambda, double p, double q, double multiplier);

/* "PC1", "PC2", ...; NULL if memory is short. */
const char **vri_numbered_names(vr_context *ctx, vri_pool *pool, const char *prefix, size_t count);

/* Copies a matrix from scratch into a pool. */
vr_status vri_matrix_keep(vr_context *ctx, vri_pool *pool, vri_matrix *matrix);

static inline vr_numbers vri_matrix_numbers(vri_matrix matrix)
{
    return (vr_numbers){matrix.values, matrix.rows * matrix.columns};
}

vr_status vri_invert(vr_context *ctx, vri_matrix a, vri_matrix *inverse);

void vri_scale_column(vri_matrix matrix, size_t j, double by);

/* 1 or -1: the factor that makes the column's element of largest magnitude positive. */
double vri_column_sign(vri_matrix matrix, size_t j);

double vri_column_sum_sq(vri_matrix matrix, size_t j);

void vri_report_matrix(vr_report *report, const char *name, const char *title,
                       const char *const *row_labels, const char *const *column_labels,
                       vri_matrix matrix, vri_kind kind);

#endif
