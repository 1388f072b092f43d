/* A two-way table of counts, and the chi-square tests that its rows and columns are independent. */
#ifndef VRI_CONTINGENCY_H
#define VRI_CONTINGENCY_H

#include "analysis/inference.h"
#include "core/dd.h"
#include "formula/frame.h"

/* Counts by columns: cell (i, j) is counts[i + j * rows]. No total is zero. */
typedef struct vri_counts {
    size_t rows;
    size_t columns;
    double *counts;
    double *row_totals;
    double *column_totals;
    double n;
} vri_counts;

static inline double vri_count_at(const vri_counts *table, size_t i, size_t j)
{
    return table->counts[i + j * table->rows];
}

static inline bool vri_is_fourfold(const vri_counts *table)
{
    return table->rows == 2 && table->columns == 2;
}

/* Whether both variables have two levels or more, so that they can be associated. */
static inline bool vri_both_vary(const vri_counts *table)
{
    return table->rows >= 2 && table->columns >= 2;
}

/* The count less the one expected under independence. The products are exact, so large counts
 * lose nothing. */
static inline double vri_excess_at(const vri_counts *table, size_t i, size_t j)
{
    const vri_dd n_observed = vri_two_product(vri_count_at(table, i, j), table->n);
    const vri_dd n_expected = vri_two_product(table->row_totals[i], table->column_totals[j]);
    return vri_dd_sub(n_observed, n_expected).hi / table->n;
}

/* The counts of "a + b", with the variables that they came from. */
typedef struct vri_crosstab {
    const vri_variable *row_variable;
    const vri_variable *column_variable;
    vri_levels row_levels;
    vri_levels column_levels;
    vri_counts table;
} vri_crosstab;

/* In scratch. Fails with VR_ERROR_LIMIT for more than a million cells. */
vr_status vri_tabulate(vr_context *ctx, const vri_frame *frame, vri_crosstab *out);

typedef struct vri_independence {
    double *expected;  /* laid out as the counts are */
    double *residuals; /* adjusted, so that each has variance 1 */
    size_t small_expected_count;
    double pearson;
    double yates; /* meant for a 2 x 2 table */
    double likelihood_ratio;
    double df;
} vri_independence;

/* Below this expected count, the chi-square distribution is a rough guide. */
enum { VRI_SMALL_EXPECTED = 5 };

/* In scratch. Both variables must vary. */
vr_status vri_test_independence(vr_context *ctx, const vri_counts *table, vri_independence *out);

#endif
