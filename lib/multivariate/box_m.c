/* Box (1949), "A general distribution theory for a class of likelihood criteria".
 *
 *     M = df log|S| - sum df_k log|S_k|,
 *     c = (sum 1 / df_k - 1 / df) (2 p^2 + 3 p - 1) / (6 (p + 1) (g - 1)),
 *
 * where S_k is the covariance matrix of p variables in group k of g, and S is the pooled one.
 * M (1 - c) is near chi-square, with (g - 1) p (p + 1) / 2 degrees of freedom. */
#include "multivariate/box_m.h"

#include "multivariate/whitening.h"

typedef struct box_row {
    vri_test test;
    double m;
} box_row;

static const vri_table box_table =
    VRI_TABLE("box_m", "Box's test of equal covariance matrices",
              VRI_COLUMN(box_row, m, "M", VRI_STATISTIC), VRI_CHISQ_COLUMNS);

/* VR_ERROR_DATA if the matrix is singular. */
static vr_status log_determinant(vr_context *ctx, const vri_scatter *scatter, double *log_det)
{
    const vri_mark mark = vri_scratch_mark(ctx);
    vri_whitening whitening;
    VRI_TRY(vri_scatter_whiten(ctx, &ctx->scratch, scatter, "", &whitening));
    vri_scratch_release(ctx, mark);

    *log_det = whitening.log_det;
    return VR_OK;
}

static vr_status find_m(vr_context *ctx, const vri_grouped_scatter *scatter, double *m)
{
    double log_det;
    double sum = 0;
    for (size_t k = 0; k < scatter->count; k++) {
        VRI_TRY(log_determinant(ctx, &scatter->groups[k], &log_det));
        sum -= scatter->groups[k].df * log_det;
    }

    VRI_TRY(log_determinant(ctx, &scatter->within, &log_det));
    *m = fmax(sum + scatter->within.df * log_det, 0);
    return VR_OK;
}

vr_status vri_report_box_m(vr_context *ctx, const vri_grouped_scatter *scatter, double conf_level,
                           vr_report *report)
{
    double m;
    const vr_status status = find_m(ctx, scatter, &m);
    if (status == VR_ERROR_DATA) {
        vri_report_note(report, "no-box-m",
                        "Box's M is not given: a group's covariance matrix is singular.");
        return VR_OK;
    }
    VRI_TRY(status);

    double reciprocals = 0;
    for (size_t k = 0; k < scatter->count; k++)
        reciprocals += 1 / scatter->groups[k].df;
    reciprocals -= 1 / scatter->within.df;

    const double p = (double)scatter->within.p;
    const double between_df = (double)scatter->count - 1;
    const double correction = reciprocals * (2 * p * p + 3 * p - 1) / (6 * (p + 1) * between_df);
    const double df = between_df * p * (p + 1) / 2;

    const box_row row = {.test = vri_chisq_test(m * (1 - correction), df, conf_level), .m = m};
    vri_report_add_row(report, &box_table, "", &row);
    return VR_OK;
}
