/* Condition indices and variance proportions: Belsley, Kuh and Welsch (1980), "Regression
 * diagnostics", chapter 3.
 *
 * They come from the singular values of X, once its columns are scaled to unit length. With those
 * lengths in the diagonal matrix D, the singular values of D W are the reciprocals. Decomposing D W
 * makes the smallest of X's, which matter most, the most accurate. */
#include "kernel/linalg/matrix.h"
#include "regression/linear/diagnostics.h"

typedef struct decomposition {
    size_t count;
    size_t *columns; /* of the design */
    double *values;  /* the singular values of D W, from the largest */
    vri_matrix u;    /* its left singular vectors */
} decomposition;

static vr_status decompose(vr_context *ctx, const vr_lm *lm, bool centred, decomposition *svd)
{
    vri_matrix scaled;
    VRI_TRY(vri_matrix_new(ctx, &ctx->scratch, svd->count, svd->count, &scaled));

    for (size_t i = 0; i < svd->count; i++) {
        const size_t column = svd->columns[i];
        const double length = sqrt(vri_lm_product(&lm->sums, centred, column, column).hi);

        for (size_t j = i; j < svd->count; j++)
            VRI_AT(scaled, i, j) = length * lm->fit.basis[vri_upper(column, svd->columns[j])].hi;
    }
    return vri_svd(ctx, scaled, &svd->values, &svd->u, NULL);
}

/* What one dimension adds to the variance of coefficient i. */
static double variance_part(const decomposition *svd, size_t i, size_t dimension)
{
    return pow(VRI_AT(svd->u, i, dimension) * svd->values[dimension], 2);
}

static vr_table *add_table(const vr_lm *lm, const decomposition *svd, bool centred,
                           vr_report *report)
{
    const char *name = centred ? "collinearity_centered" : "collinearity";
    const char *title = centred ? "Collinearity and variance proportions: the correlation matrix"
                                : "Collinearity and variance proportions: uncentred columns";
    vr_table *table = vri_report_add_table(report, name, title);

    vri_table_add_column(report, table, "eigenvalue", "Eigenvalue", VRI_REAL);
    vri_table_add_column(report, table, "condition_index", "Index", VRI_STATISTIC);
    for (size_t i = 0; i < svd->count; i++) {
        const char *column = lm->design.names[svd->columns[i]];
        vri_table_add_column(report, table, column, column, VRI_FRACTION);
    }
    return table;
}

static vr_status add_rows(vr_context *ctx, const decomposition *svd, vr_report *report,
                          vr_table *table)
{
    enum { EIGENVALUE, CONDITION_INDEX, PROPORTIONS };
    const size_t count = svd->count;

    double *variances = VRI_SCRATCH(ctx, double, count);
    VRI_ALLOCATED(variances);
    for (size_t i = 0; i < count; i++)
        for (size_t dimension = 0; dimension < count; dimension++)
            variances[i] += variance_part(svd, i, dimension);

    /* X's largest eigenvalue comes first. */
    for (size_t number = 1; number <= count; number++) {
        const size_t dimension = count - number;
        vri_cell *cells = vri_table_add_row(report, table, vri_report_text(report, "%zu", number));
        VRI_ALLOCATED(cells);

        cells[EIGENVALUE].number = pow(svd->values[dimension], -2);
        cells[CONDITION_INDEX].number = svd->values[dimension] / svd->values[count - 1];
        for (size_t i = 0; i < count; i++)
            cells[PROPORTIONS + i].number = variance_part(svd, i, dimension) / variances[i];
    }
    return VR_OK;
}

vr_status vri_lm_report_collinearity(vr_context *ctx, const vr_lm *lm, bool centred,
                                     vr_report *report)
{
    decomposition svd = {.columns = VRI_SCRATCH(ctx, size_t, lm->fit.p)};
    VRI_ALLOCATED(svd.columns);

    for (size_t j = centred ? 1 : 0; j < lm->fit.p; j++)
        if (lm->fit.kept[j])
            svd.columns[svd.count++] = j;
    if (svd.count < 2)
        return VR_OK;

    VRI_TRY(decompose(ctx, lm, centred, &svd));
    return add_rows(ctx, &svd, report, add_table(lm, &svd, centred, report));
}
