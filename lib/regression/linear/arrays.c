/* Regression on a caller's arrays, with no dataset, formula or report. */
#include "regression/linear/lm.h"

typedef struct arrays {
    vri_source source;
    const double *x, *y, *weights;
    size_t row_step, column_step; /* in x */
    const size_t *rows;           /* those in use; NULL for all */
} arrays;

static void read_block(const vri_source *self, size_t first, vri_block *block)
{
    const arrays *a = (const arrays *)self;
    const size_t last = self->columns - 1, count = block->rows;
    for (size_t j = 1; j < last; j++) {
        const double *x = a->x + (j - 1) * a->column_step;
        if (!self->strips) {
            block->columns[j] = (vri_strip){x + first, NULL};
            continue;
        }
        double *strip = vri_strip_at(block->room, j);
        for (size_t i = 0; i < count; i++)
            strip[i] = x[(a->rows ? a->rows[first + i] : first + i) * a->row_step];
        block->columns[j] = (vri_strip){strip, NULL};
    }
    double *spare = a->rows ? vri_strip_at(block->room, last) : NULL;
    block->columns[last] = (vri_strip){vri_gather(a->y, a->rows, first, count, spare), NULL};
    block->weights = a->weights ? vri_gather(a->weights, a->rows, first, count, block->room) : NULL;
}

static vr_status keep_complete_rows(vr_context *ctx, arrays *a)
{
    const size_t n = a->source.rows, k = a->source.columns - 2;
    size_t *rows = VRI_SCRATCH(ctx, size_t, n), kept = 0;
    VRI_ALLOCATED(rows);
    for (size_t i = 0; i < n; i++) {
        const double weight = a->weights ? a->weights[i] : 1;
        bool missing = isnan(a->y[i]) || isnan(weight), infinite = isinf(a->y[i]) || isinf(weight);
        for (size_t j = 0; j < k; j++) {
            const double x = a->x[i * a->row_step + j * a->column_step];
            missing = missing || isnan(x), infinite = infinite || isinf(x);
        }
        if (missing || weight == 0)
            continue;
        if (infinite || weight < 0)
            return vri_fail(ctx, VR_ERROR_DATA, "row %zu has %s", i + 1,
                            infinite ? "an infinite value" : "a negative weight");
        rows[kept++] = i;
    }
    a->rows = rows;
    a->source.rows = kept;
    a->source.strips = a->source.columns;
    return VR_OK;
}

static const vri_options option_rows = VRI_OPTION_ROWS(
    vr_lm_arrays_options, VRI_SWITCH(vr_lm_arrays_options, intercept, "fit an intercept"),
    VRI_FLAG(vr_lm_arrays_options, by_rows, "x is stored a row at a time"));

/* Most data are complete, so the rows are checked only if the sums show that they are not. */
static vr_status sum_products(vr_context *ctx, arrays *a, vri_crossprod *sums)
{
    bool suspect = false;
    for (size_t i = 0; a->weights && i < a->source.rows; i++)
        suspect = suspect || !(a->weights[i] > 0 && isfinite(a->weights[i]));
    if (!suspect) {
        VRI_TRY(vri_crossprod_of(ctx, &ctx->scratch, &a->source, VRI_DOUBLE_DOUBLE, sums));
        if (!vri_crossprod_find_extreme(sums))
            return VR_OK;
    }
    VRI_TRY(keep_complete_rows(ctx, a));
    return vri_crossprod_of(ctx, &ctx->scratch, &a->source, VRI_DOUBLE_DOUBLE, sums);
}

static vr_status regress(vr_context *ctx, const double *x, const double *y, const double *weights,
                         size_t n, size_t k, const vr_lm_arrays_options *options, double *estimates,
                         double *std_errors, vr_lm_summary *summary)
{
    vr_lm_arrays_options opt;
    if (k)
        VRI_REQUIRE(ctx, x);
    VRI_REQUIRE(ctx, y);
    VRI_REQUIRE(ctx, estimates);
    VRI_TRY(vri_options_resolve(ctx, &option_rows, options, &opt));
    if (k > VRI_MAX_DESIGN_COLUMNS)
        return vri_fail(ctx, VR_ERROR_LIMIT, "a model has at most %d columns",
                        VRI_MAX_DESIGN_COLUMNS);
    const char **names = VRI_SCRATCH(ctx, const char *, k + 2);
    VRI_ALLOCATED(names);
    for (size_t j = 0; j < k + 2; j++)
        names[j] = j <= k ? "x" : "y";

    arrays a = {{n, k + 2, opt.by_rows ? k + 2 : 0, read_block},
                x,
                y,
                weights,
                opt.by_rows ? k : 1,
                opt.by_rows ? 1 : n,
                NULL};
    vri_crossprod sums;
    vri_least_squares fit;
    VRI_TRY(sum_products(ctx, &a, &sums));
    if (!sums.rows)
        return vri_fail(ctx, VR_ERROR_DATA, "too few rows: none is complete");
    const vri_regression problem = {&sums, &a.source, opt.intercept != VR_NO, NULL};
    VRI_TRY(vri_lm_solve(ctx, &ctx->scratch, &problem, names, (double)sums.rows, &fit));
    if (summary) {
        double sum_log_weights = 0;
        for (size_t i = 0; weights && i < a.source.rows; i++)
            sum_log_weights += log(weights[a.rows ? a.rows[i] : i]);
        const vr_lm_summary full = vri_lm_summarise(&fit, (double)sums.rows, sum_log_weights);
        VRI_TRY(vri_result_store(ctx, summary, &full, sizeof full));
    }
    vri_lm_copy_estimates(&fit, problem.intercept, (double)sums.rows, estimates, std_errors);
    return VR_OK;
}

vr_status vr_lm_arrays(vr_context *ctx, const double *x, const double *y, const double *weights,
                       size_t n, size_t k, const vr_lm_arrays_options *options, double *estimates,
                       double *std_errors, vr_lm_summary *summary)
{
    VRI_RETURN_SCOPED(ctx,
                      regress(ctx, x, y, weights, n, k, options, estimates, std_errors, summary));
}
