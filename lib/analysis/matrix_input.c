#include "analysis/matrix_input.h"

#define COVARIANCES "correlation or covariance"

static vr_status fill_blanks(vr_context *ctx, const char *const *names, const char *kind,
                             double diagonal, vri_matrix a)
{
    for (size_t j = 0; j < a.rows; j++)
        for (size_t i = 0; i < a.rows; i++) {
            if (isnan(VRI_AT(a, i, j)))
                VRI_AT(a, i, j) = i == j ? diagonal : VRI_AT(a, j, i);
            if (isnan(VRI_AT(a, i, j)))
                return vri_fail(ctx, VR_ERROR_DATA,
                                "the %s matrix has no value for '%.120s' and '%.120s'%s", kind,
                                names[j], names[i], i == j ? "; fill in its diagonal" : "");
        }
    return VR_OK;
}

vr_status vri_complete_symmetric(vr_context *ctx, const char *const *names, const char *kind,
                                 double blank_diagonal, vri_matrix a)
{
    VRI_TRY(fill_blanks(ctx, names, kind, blank_diagonal, a));
    for (size_t j = 0; j < a.rows; j++)
        for (size_t i = 0; i < j; i++) {
            const double above = VRI_AT(a, i, j), below = VRI_AT(a, j, i);
            const double diagonal = sqrt(fabs(VRI_AT(a, i, i))) * sqrt(fabs(VRI_AT(a, j, j)));
            if (fabs(above - below) > 1e-12 * (fabs(above) + diagonal))
                return vri_fail(ctx, VR_ERROR_DATA,
                                "the %s matrix is not symmetric: '%.120s' and '%.120s' have both "
                                "%.15g and %.15g; the variables must be in the order of the rows",
                                kind, names[i], names[j], above, below);
            VRI_AT(a, j, i) = above;
        }
    return VR_OK;
}

static vr_status check_covariances(vr_context *ctx, const char *const *names, vri_matrix a)
{
    vri_matrix correlations;
    double *roots;
    VRI_TRY(vri_matrix_new(ctx, &ctx->scratch, a.rows, a.rows, &correlations));
    for (size_t j = 0; j < a.rows; j++) {
        if (!(VRI_AT(a, j, j) > 1e-200 && VRI_AT(a, j, j) < 1e200))
            return vri_fail(ctx, VR_ERROR_DATA,
                            "the variance of '%.120s' is %g; it must be between 1e-200 and 1e200",
                            names[j], VRI_AT(a, j, j));
        for (size_t i = 0; i <= j; i++)
            VRI_AT(correlations, i, j) = VRI_AT(correlations, j, i) =
                VRI_AT(a, i, j) / (sqrt(VRI_AT(a, i, i)) * sqrt(VRI_AT(a, j, j)));
    }
    VRI_TRY(vri_eigen(ctx, correlations, &roots, NULL));
    if (roots[a.rows - 1] < -1e-12 * roots[0])
        return vri_fail(ctx, VR_ERROR_DATA,
                        "no data have this matrix: it is not positive semi-definite, and its "
                        "correlations have the eigenvalue %.3g",
                        roots[a.rows - 1]);
    return VR_OK;
}

/* A formula may take the variables in any order, so the rows' order is that of the dataset's
 * columns. Text, such as the rows' names, is passed over. */
static vr_status open_numeric_columns(vr_context *ctx, const vr_dataset *data, vri_frame *frame)
{
    *frame = (vri_frame){.data = data};
    vri_formula *listed = &frame->formula;
    listed->variables = VRI_SCRATCH(ctx, vri_variable, data->count);
    VRI_ALLOCATED(listed->variables);
    for (size_t v = 0; v < data->count; v++) {
        const vri_column *column = data->columns[v];
        if ((!column->is_text || column->read_problem) && !column->is_passed_over)
            VRI_TRY(
                vri_variable_of_column(ctx, column, &listed->variables[listed->variable_count++]));
    }
    VRI_TRY(vri_frame_select(ctx, frame, true));
    if (!frame->n || frame->n != listed->variable_count)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "a %s matrix must be square, but the data have %zu numeric variables and "
                        "%zu rows%s",
                        COVARIANCES, listed->variable_count, frame->n,
                        vri_blank_row_hint(listed->variable_count, frame->n));
    if (frame->n > VRI_MAX_DESIGN_COLUMNS)
        return vri_fail(ctx, VR_ERROR_LIMIT, "a matrix has at most %d variables",
                        VRI_MAX_DESIGN_COLUMNS);
    return VR_OK;
}

vr_status vri_read_covariances(vr_context *ctx, const vr_dataset *data, const char ***names,
                               vri_matrix *out)
{
    vri_frame frame;
    VRI_TRY(open_numeric_columns(ctx, data, &frame));
    VRI_TRY(vri_matrix_new(ctx, &ctx->scratch, frame.n, frame.n, out));
    *names = VRI_SCRATCH(ctx, const char *, frame.n);
    VRI_ALLOCATED(*names);
    for (size_t j = 0; j < frame.n; j++) {
        vri_sample column;
        VRI_TRY(vri_frame_sample(ctx, &frame, &frame.formula.variables[j], &column));
        (*names)[j] = column.name;
        for (size_t i = 0; i < frame.n; i++)
            VRI_AT(*out, i, j) = column.values[i];
    }
    VRI_TRY(vri_complete_symmetric(ctx, *names, COVARIANCES, NAN, *out));
    return check_covariances(ctx, *names, *out);
}

vr_status vri_sums_of_matrix(vr_context *ctx, double n, const vr_dataset **data)
{
    if (n == 0)
        return VR_OK;
    if ((*data)->sums)
        return vri_refuse_without_rows(ctx, (*data)->sums, "n");
    const char **names;
    vri_matrix covariances;
    VRI_TRY(vri_read_covariances(ctx, *data, &names, &covariances));
    vri_sums *sums = VRI_SCRATCH(ctx, vri_sums, 1);
    VRI_ALLOCATED(sums);

    *sums = (vri_sums){.counts.used = n, .lacks_means = true, .source = "a matrix"};
    vri_crossprod *products = &sums->products;
    VRI_TRY(vri_crossprod_new(ctx, &ctx->scratch, covariances.rows + 1, products));
    products->rows = (uint64_t)n;
    products->sums[0] = vri_dd_of(n);
    for (size_t j = 0; j < covariances.rows; j++) {
        products->nonzero[j + 1] = true;
        for (size_t i = 0; i <= j; i++)
            products->sums[vri_upper(i + 1, j + 1)] =
                vri_two_product(VRI_AT(covariances, i, j), n - 1);
    }
    return vri_sums_dataset(ctx, sums, names, data);
}
