/* Least squares on a caller's arrays, with no dataset, formula or report. */
#include "regression/linear/lm.h"

/* The arrays as a source of blocks, whose columns are the constant, the predictors and y. */
typedef struct array_source {
    vri_source source;
    const double *x;
    const double *y;
    const double *weights; /* NULL for equal weights */
    size_t row_step;       /* in x */
    size_t column_step;
    const size_t *rows; /* those in use; NULL for all */
} array_source;

static size_t row_at(const array_source *arrays, size_t i)
{
    return arrays->rows ? arrays->rows[i] : i;
}

/* Column j of a block: in place if its values lie together in x, and otherwise copied. */
static const double *read_predictor(const array_source *arrays, size_t j, size_t first,
                                    const vri_block *block)
{
    const double *x = arrays->x + (j - 1) * arrays->column_step;
    if (!arrays->source.strips)
        return x + first;

    double *strip = vri_strip_at(block->room, j);
    for (size_t i = 0; i < block->rows; i++)
        strip[i] = x[row_at(arrays, first + i) * arrays->row_step];
    return strip;
}

static void read_block(const vri_source *self, size_t first, vri_block *block)
{
    const array_source *arrays = (const array_source *)self;
    const size_t response = self->columns - 1;

    for (size_t j = 1; j < response; j++)
        block->columns[j] = (vri_strip){.hi = read_predictor(arrays, j, first, block)};

    double *room = arrays->rows ? vri_strip_at(block->room, response) : NULL;
    const double *y = vri_gather(arrays->y, arrays->rows, first, block->rows, room);
    block->columns[response] = (vri_strip){.hi = y};

    /* The constant needs no strip, so the weights take its place. */
    block->weights = NULL;
    if (arrays->weights)
        block->weights = vri_gather(arrays->weights, arrays->rows, first, block->rows, block->room);
}

/* Leaves out rows with a NaN or a weight of 0, and refuses any other that cannot be used. */
static vr_status keep_complete_rows(vr_context *ctx, array_source *arrays)
{
    const size_t n = arrays->source.rows;
    const size_t predictor_count = arrays->source.columns - 2;
    size_t *rows = VRI_SCRATCH(ctx, size_t, n);
    VRI_ALLOCATED(rows);

    size_t kept = 0;
    for (size_t i = 0; i < n; i++) {
        const double weight = arrays->weights ? arrays->weights[i] : 1;
        bool has_missing = isnan(arrays->y[i]) || isnan(weight);
        bool has_infinite = isinf(arrays->y[i]) || isinf(weight);

        for (size_t j = 0; j < predictor_count; j++) {
            const double x = arrays->x[i * arrays->row_step + j * arrays->column_step];
            has_missing = has_missing || isnan(x);
            has_infinite = has_infinite || isinf(x);
        }

        if (has_missing || weight == 0)
            continue;
        if (has_infinite)
            return vri_fail(ctx, VR_ERROR_DATA, "row %zu has an infinite value", i + 1);
        if (weight < 0)
            return vri_fail(ctx, VR_ERROR_DATA, "row %zu has a negative weight", i + 1);
        rows[kept++] = i;
    }

    arrays->rows = rows;
    arrays->source.rows = kept;
    arrays->source.strips = arrays->source.columns;
    return VR_OK;
}

static bool weights_are_usable(const array_source *arrays)
{
    for (size_t i = 0; arrays->weights && i < arrays->source.rows; i++)
        if (!(arrays->weights[i] > 0 && isfinite(arrays->weights[i])))
            return false;
    return true;
}

/* Most data are complete, so the rows are checked only if the sums show that they are not. */
static vr_status sum_products(vr_context *ctx, array_source *arrays, vri_crossprod *sums)
{
    if (weights_are_usable(arrays)) {
        VRI_TRY(vri_crossprod_of(ctx, &ctx->scratch, &arrays->source, VRI_DOUBLE_DOUBLE, sums));
        if (!vri_crossprod_find_extreme(sums))
            return VR_OK;
    }

    VRI_TRY(keep_complete_rows(ctx, arrays));
    return vri_crossprod_of(ctx, &ctx->scratch, &arrays->source, VRI_DOUBLE_DOUBLE, sums);
}

static double sum_log_weights(const array_source *arrays)
{
    double sum = 0;
    for (size_t i = 0; arrays->weights && i < arrays->source.rows; i++)
        sum += log(arrays->weights[row_at(arrays, i)]);
    return sum;
}

/* What messages call the columns; NULL if memory is short. */
static const char **name_columns(vr_context *ctx, size_t columns)
{
    const char **names = VRI_SCRATCH(ctx, const char *, columns);

    for (size_t j = 0; names && j < columns; j++)
        names[j] = j + 1 < columns ? "x" : "y";
    return names;
}

static vr_status fit_arrays(vr_context *ctx, array_source *arrays, bool intercept,
                            double *estimates, double *std_errors, vr_lm_summary *summary)
{
    const char **names = name_columns(ctx, arrays->source.columns);
    VRI_ALLOCATED(names);

    vri_crossprod sums;
    VRI_TRY(sum_products(ctx, arrays, &sums));
    if (!sums.rows)
        return vri_fail(ctx, VR_ERROR_DATA, "too few rows: none is complete");

    const double n = (double)sums.rows;
    const vri_regression problem = {
        .sums = &sums,
        .source = &arrays->source,
        .intercept = intercept,
    };
    vri_least_squares fit;
    VRI_TRY(vri_lm_solve(ctx, &ctx->scratch, &problem, names, n, &fit));

    if (summary) {
        const vr_lm_summary result = vri_lm_summarise(&fit, n, sum_log_weights(arrays));
        VRI_TRY(vri_result_store(ctx, summary, &result, sizeof result));
    }
    vri_lm_copy_estimates(&fit, intercept, n, estimates, std_errors);
    return VR_OK;
}

static const vri_options option_rows = VRI_OPTION_ROWS(
    vr_lm_arrays_options, VRI_SWITCH(vr_lm_arrays_options, intercept, "fit an intercept"),
    VRI_FLAG(vr_lm_arrays_options, by_rows, "x is stored a row at a time"));

static vr_status regress(vr_context *ctx, const double *x, const double *y, const double *weights,
                         size_t n, size_t k, const vr_lm_arrays_options *options, double *estimates,
                         double *std_errors, vr_lm_summary *summary)
{
    if (k)
        VRI_REQUIRE(ctx, x);
    VRI_REQUIRE(ctx, y);
    VRI_REQUIRE(ctx, estimates);

    vr_lm_arrays_options resolved;
    VRI_TRY(vri_options_resolve(ctx, &option_rows, options, &resolved));
    if (k > VRI_MAX_DESIGN_COLUMNS)
        return vri_fail(ctx, VR_ERROR_LIMIT, "a model has at most %d columns",
                        VRI_MAX_DESIGN_COLUMNS);

    const size_t columns = k + 2;
    const bool by_rows = resolved.by_rows;
    array_source arrays = {
        .source = {.rows = n,
                   .columns = columns,
                   .strips = by_rows ? columns : 0,
                   .read = read_block},
        .x = x,
        .y = y,
        .weights = weights,
        .row_step = by_rows ? k : 1,
        .column_step = by_rows ? 1 : n,
    };
    return fit_arrays(ctx, &arrays, resolved.intercept != VR_NO, estimates, std_errors, summary);
}

vr_status vr_lm_arrays(vr_context *ctx, const double *x, const double *y, const double *weights,
                       size_t n, size_t k, const vr_lm_arrays_options *options, double *estimates,
                       double *std_errors, vr_lm_summary *summary)
{
    VRI_RETURN_SCOPED(ctx,
                      regress(ctx, x, y, weights, n, k, options, estimates, std_errors, summary));
}
