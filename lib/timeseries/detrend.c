/* Taking a mean, a line or other columns out of a series. */
#include <float.h>

#include "timeseries/series.h"

/* A line in the steps u = t - (n - 1) / 2, which are 0 in the middle of the series. */
typedef struct line {
    vri_dd centre;
    vri_dd slope;
    double count;   /* of the values that it was fitted to */
    double largest; /* of their sizes */
} line;

/* Least squares, in double-double arithmetic. Over all n steps u sums to 0 and u^2 to
 * n (n^2 - 1) / 12, and each gap is taken out of those sums. */
static line fit_line(const double *x, size_t n, bool with_slope)
{
    double count = (double)n;
    double largest = 0;
    const double middle = (count - 1) / 2;

    vri_dd sum_x = {0};
    vri_dd sum_u = {0};
    vri_dd sum_xu = {0};
    vri_dd sum_uu =
        vri_dd_div(vri_dd_scale(vri_two_product(count - 1, count + 1), count), vri_dd_of(12));

    for (size_t t = 0; t < n; t++) {
        const double u = (double)t - middle;
        if (isnan(x[t])) {
            count--;
            sum_u = vri_dd_sub(sum_u, vri_dd_of(u));
            sum_uu = vri_dd_sub(sum_uu, vri_two_product(u, u));
            continue;
        }

        sum_x = vri_dd_add(sum_x, vri_dd_of(x[t]));
        if (with_slope)
            sum_xu = vri_dd_add(sum_xu, vri_two_product(x[t], u));
        largest = fmax(largest, fabs(x[t]));
    }

    const vri_dd mean_x = vri_dd_div(sum_x, vri_dd_of(count));
    const vri_dd mean_u = vri_dd_div(sum_u, vri_dd_of(count));
    const vri_dd centred_xu = vri_dd_sub(sum_xu, vri_dd_mul(mean_x, sum_u));
    const vri_dd centred_uu = vri_dd_sub(sum_uu, vri_dd_mul(mean_u, sum_u));
    const vri_dd slope = with_slope ? vri_dd_div(centred_xu, centred_uu) : vri_dd_of(0);

    return (line){
        .centre = vri_dd_sub(mean_x, vri_dd_mul(slope, mean_u)),
        .slope = slope,
        .count = count,
        .largest = largest,
    };
}

double vri_centre_series(const double *x, size_t n, bool about_line, double *out)
{
    const line fit = fit_line(x, n, about_line);
    const double middle = ((double)n - 1) / 2;

    vri_dd squares = {0};
    for (size_t t = 0; t < n; t++) {
        const vri_dd fitted = vri_dd_add(fit.centre, vri_dd_scale(fit.slope, (double)t - middle));
        out[t] = isnan(x[t]) ? 0 : vri_dd_sub(vri_dd_of(x[t]), fitted).hi;
        squares = vri_dd_add(squares, vri_dd_of(out[t] * out[t]));
    }

    const bool exceeds_rounding = sqrt(squares.hi / fit.count) > DBL_EPSILON * fit.largest / 2;
    return exceeds_rounding ? squares.hi : 0;
}

typedef struct column_source {
    vri_source source;
    const double *const *columns;
} column_source;

static void read_columns(const vri_source *self, size_t first, vri_block *block)
{
    const column_source *from = (const column_source *)self;

    for (size_t j = 1; j < self->columns; j++)
        block->columns[j] = (vri_strip){.hi = from->columns[j - 1] + first};

    block->weights = NULL;
}

vr_status vri_regress_columns(vr_context *ctx, const double *const *columns, size_t count,
                              size_t rows, bool intercept, vri_least_squares *out)
{
    const column_source from = {
        .source = {.rows = rows, .columns = count + 1, .read = read_columns},
        .columns = columns,
    };

    vri_crossprod sums;
    VRI_TRY(vri_crossprod_of(ctx, &ctx->scratch, &from.source, VRI_DOUBLE_DOUBLE, &sums));
    if (vri_crossprod_find_extreme(&sums))
        return vri_fail(ctx, VR_ERROR_DATA,
                        "a variable is too large or too small, beyond 1e-100 to 1e100; rescale it");

    const vri_regression problem = {.sums = &sums, .source = &from.source, .intercept = intercept};
    return vri_least_squares_solve(ctx, &ctx->scratch, &problem, out);
}
