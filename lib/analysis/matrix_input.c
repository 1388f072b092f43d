/* Reads a dataset as a symmetric matrix, and turns a matrix of covariances or correlations into the
 * sums of products of rows that would have it. */
#include "analysis/matrix_input.h"

#include "kernel/linalg/definite.h"

#define COVARIANCES "correlation or covariance"

/* The share of an element, or of the sum of the eigenvalues, that may be rounding error. */
static const double rounding = 1e-12;

/* Between these, products neither vanish nor overflow. */
static const double least_variance = 1e-200;
static const double greatest_variance = 1e200;

/* Any symmetric matrix */

static vr_status fill_blanks(vr_context *ctx, const char *const *names, const char *kind,
                             double diagonal, vri_matrix a)
{
    for (size_t j = 0; j < a.rows; j++) {
        for (size_t i = 0; i < a.rows; i++) {
            if (isnan(VRI_AT(a, i, j)))
                VRI_AT(a, i, j) = i == j ? diagonal : VRI_AT(a, j, i);

            if (isnan(VRI_AT(a, i, j)))
                return vri_fail(ctx, VR_ERROR_DATA,
                                "the %s matrix has no value for '%.120s' and '%.120s'%s", kind,
                                names[j], names[i], i == j ? "; fill in its diagonal" : "");
        }
    }
    return VR_OK;
}

/* The root of the product of two elements of the diagonal. */
static double diagonal_scale(vri_matrix a, size_t i, size_t j)
{
    return sqrt(fabs(VRI_AT(a, i, i))) * sqrt(fabs(VRI_AT(a, j, j)));
}

vr_status vri_complete_symmetric(vr_context *ctx, const char *const *names, const char *kind,
                                 double blank_diagonal, vri_matrix a)
{
    VRI_TRY(fill_blanks(ctx, names, kind, blank_diagonal, a));

    for (size_t j = 0; j < a.rows; j++) {
        for (size_t i = 0; i < j; i++) {
            const double above = VRI_AT(a, i, j);
            const double below = VRI_AT(a, j, i);
            if (fabs(above - below) > rounding * (fabs(above) + diagonal_scale(a, i, j)))
                return vri_fail(ctx, VR_ERROR_DATA,
                                "the %s matrix is not symmetric: '%.120s' and '%.120s' have both "
                                "%.15g and %.15g; the variables must be in the order of the rows",
                                kind, names[i], names[j], above, below);

            VRI_AT(a, j, i) = above;
        }
    }
    return VR_OK;
}

/* Covariances */

/* Refuses a matrix that no data could have. */
static vr_status check_covariances(vr_context *ctx, const char *const *names, vri_matrix a)
{
    vri_matrix correlations;
    VRI_TRY(vri_matrix_new(ctx, &ctx->scratch, a.rows, a.rows, &correlations));

    for (size_t j = 0; j < a.rows; j++) {
        const double variance = VRI_AT(a, j, j);
        if (!(variance > least_variance && variance < greatest_variance))
            return vri_fail(ctx, VR_ERROR_DATA,
                            "the variance of '%.120s' is %g; it must be between 1e-200 and 1e200",
                            names[j], variance);

        for (size_t i = 0; i <= j; i++) {
            const double correlation = VRI_AT(a, i, j) / diagonal_scale(a, i, j);
            VRI_AT(correlations, i, j) = correlation;
            VRI_AT(correlations, j, i) = correlation;
        }
    }

    /* Cholesky's method needs no LAPACK, which every analysis would otherwise link for this. The
     * order is the sum of the eigenvalues, and so scales their rounding. */
    for (size_t j = 0; j < a.rows; j++)
        VRI_AT(correlations, j, j) += rounding * (double)a.rows;

    const size_t possible = vri_definite_factor(correlations.values, a.rows);
    if (possible < a.rows)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "no data have this matrix: it is not positive semi-definite, since the "
                        "correlations of '%.120s' contradict those of the variables before it",
                        names[possible]);
    return VR_OK;
}

/* A formula may take the variables in any order, so the rows' order is that of the dataset's
 * columns. Text, such as the rows' names, is passed over. */
static vr_status open_numeric_columns(vr_context *ctx, const vr_dataset *data, vri_frame *frame)
{
    vri_variable *variables = VRI_SCRATCH(ctx, vri_variable, data->count);
    VRI_ALLOCATED(variables);

    size_t count = 0;
    for (size_t j = 0; j < data->count; j++) {
        const vri_column *column = data->columns[j];
        const bool may_be_numeric = !column->is_text || column->read_problem;
        if (may_be_numeric && !column->is_passed_over)
            VRI_TRY(vri_variable_of_column(ctx, column, &variables[count++]));
    }

    *frame =
        (vri_frame){.data = data, .formula = {.variables = variables, .variable_count = count}};
    VRI_TRY(vri_frame_select(ctx, frame, true));

    if (!frame->n || frame->n != count)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "a %s matrix must be square, but the data have %zu numeric variables and "
                        "%zu rows%s",
                        COVARIANCES, count, frame->n, vri_blank_row_hint(count, frame->n));
    if (count > VRI_MAX_DESIGN_COLUMNS)
        return vri_fail(ctx, VR_ERROR_LIMIT, "a matrix has at most %d variables",
                        VRI_MAX_DESIGN_COLUMNS);
    return VR_OK;
}

/* Fills in the names, and reads the matrix into scratch. */
static vr_status read_covariances(vr_context *ctx, const vri_frame *frame, const char **names,
                                  vri_matrix *out)
{
    VRI_TRY(vri_require_memory(ctx, (double)frame->n * (double)frame->n * sizeof(double)));
    VRI_TRY(vri_matrix_new(ctx, &ctx->scratch, frame->n, frame->n, out));

    for (size_t j = 0; j < frame->n; j++) {
        vri_sample column;
        VRI_TRY(vri_frame_sample(ctx, frame, &frame->formula.variables[j], &column));

        names[j] = column.name;
        for (size_t i = 0; i < frame->n; i++)
            VRI_AT(*out, i, j) = column.values[i];
    }

    VRI_TRY(vri_complete_symmetric(ctx, names, COVARIANCES, NAN, *out));
    return check_covariances(ctx, names, *out);
}

/* The sums of n rows whose means are 0. */
static vr_status sums_of_covariances(vr_context *ctx, vri_matrix covariances, double n,
                                     vri_sums *out)
{
    *out = (vri_sums){.counts.used = n, .lacks_means = true, .source = "a matrix"};
    vri_crossprod *products = &out->products;
    VRI_TRY(vri_crossprod_new(ctx, &ctx->scratch, covariances.rows + 1, products));

    products->rows = (uint64_t)n;
    products->sums[0] = vri_dd_of(n);
    for (size_t j = 0; j < covariances.rows; j++) {
        products->nonzero[j + 1] = true;
        for (size_t i = 0; i <= j; i++)
            products->sums[vri_upper(i + 1, j + 1)] =
                vri_two_product(VRI_AT(covariances, i, j), n - 1);
    }
    return VR_OK;
}

/* The variables keep their labels, and the notes on the file. A group of `by` has no such notes. */
static vr_status keep_descriptions(vr_context *ctx, const vri_frame *matrix,
                                   vri_analysis_input *input)
{
    vr_dataset *variables = VRI_COPY(ctx, &ctx->scratch, input->data, 1);
    VRI_ALLOCATED(variables);

    for (size_t j = 0; j < variables->count; j++)
        variables->columns[j]->label = matrix->formula.variables[j].column->label;

    if (!matrix->data->whole) {
        variables->notes = matrix->data->notes;
        variables->note_count = matrix->data->note_count;
    }

    input->data = variables;
    return VR_OK;
}

double vri_matrix_rows(const vri_procedure *procedure, const void *options)
{
    const vri_option *option = vri_option_find(procedure->options, vri_span_of("n"));
    if (!procedure->needs_rows || !option)
        return 0;

    const int32_t *n = vri_option_field(option, options);
    return *n;
}

vr_status vri_sums_of_matrix(vr_context *ctx, double n, vri_analysis_input *input)
{
    if (input->sums)
        return vri_refuse_without_rows(ctx, input->sums, "n");

    vri_frame matrix;
    VRI_TRY(open_numeric_columns(ctx, input->data, &matrix));

    const char **names = VRI_SCRATCH(ctx, const char *, matrix.n);
    vri_sums *sums = VRI_SCRATCH(ctx, vri_sums, 1);
    VRI_ALLOCATED(names && sums);

    vri_matrix covariances;
    VRI_TRY(read_covariances(ctx, &matrix, names, &covariances));
    VRI_TRY(sums_of_covariances(ctx, covariances, n, sums));

    VRI_TRY(vri_input_of_sums(ctx, sums, names, input));
    return keep_descriptions(ctx, &matrix, input);
}
