/* Rao's F, the check of memory, and the naming and reporting of results. */
#include "multivariate/common.h"

/* Rao (1951), "An asymptotic expansion of the distribution of Wilks' criterion":
 *
 *     F = (lambda^(-1/t) - 1) df2 / df,  df = p q,  df2 = m t - (p q - 2) / 2,
 *
 * where t^2 = (p^2 q^2 - 4) / (p^2 + q^2 - 5), and m is Bartlett's multiplier. */
vri_rao_f vri_rao_f_of(double minus_log_lambda, double p, double q, double multiplier)
{
    const double squares = p * p + q * q;
    const double t = squares > 5 ? sqrt((p * p * q * q - 4) / (squares - 5)) : 1;
    const double df = p * q;
    const double df2 = multiplier * t - (df - 2) / 2;

    return (vri_rao_f){.statistic = expm1(minus_log_lambda / t) * df2 / df, .df = df, .df2 = df2};
}

vr_status vri_require_matrix_room(vr_context *ctx, size_t rows, size_t columns)
{
    return vri_require_memory(ctx, (double)rows * (double)columns * sizeof(double));
}

const char **vri_numbered_names(vr_context *ctx, vri_pool *pool, const char *prefix, size_t count)
{
    const char **names = VRI_NEW(ctx, pool, const char *, count);
    if (!names)
        return NULL;

    for (size_t k = 0; k < count; k++) {
        names[k] = vri_print(ctx, pool, "%s%zu", prefix, k + 1);
        if (!names[k])
            return NULL;
    }
    return names;
}

void vri_report_matrix(vr_report *report, const char *name, const char *title,
                       const char *const *row_labels, const char *const *column_labels,
                       vri_matrix matrix, vri_kind kind)
{
    vri_report_add_matrix(report, name, title, row_labels, matrix.rows, column_labels,
                          matrix.columns, matrix.values, kind);
}
