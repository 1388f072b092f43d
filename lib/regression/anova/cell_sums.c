/* Where every predictor is a factor, all the rows of a cell have the same predictors. So the
 * design's products are those of one row a cell, with the cell's total weight and mean responses;
 * and the responses' own products then gain the sums of squares and products within cells. */
#include "regression/anova/cell_sums.h"

#include "regression/anova/cells.h"
#include "regression/anova/given_responses.h"

/* With fewer columns than this, summing every row is as quick as sorting them into cells. */
enum { COLUMNS_WORTH_CELLS = 24 };

/* The responses, each split into the means of the cells and the rows' deviations from them. */
typedef struct split_responses {
    vri_matrix means_hi; /* cells x responses */
    vri_matrix means_lo;
    vri_matrix deviations; /* rows x responses */
} split_responses;

static double weight_of(const vri_design_rows *rows, size_t i)
{
    return rows->weights ? rows->weights[i] : 1;
}

/* The predictors with a row for each cell, weighted by the cell's total weight. */
static vr_status collapse_rows(vr_context *ctx, const vri_design_rows *rows, const vri_cells *cells,
                               vri_design_rows *out)
{
    int32_t **codes = VRI_SCRATCH(ctx, int32_t *, rows->design->variable_count);
    double *weights = VRI_SCRATCH(ctx, double, cells->count);
    VRI_ALLOCATED(codes && weights);

    for (size_t k = 0; k < cells->factor_count; k++) {
        const uint32_t v = cells->factors[k];
        codes[v] = VRI_SCRATCH(ctx, int32_t, cells->count);
        VRI_ALLOCATED(codes[v]);

        for (size_t c = 0; c < cells->count; c++)
            codes[v][c] = rows->codes[v][cells->members[c]];
    }

    for (size_t i = 0; i < rows->source.rows; i++)
        weights[cells->codes[i]] += weight_of(rows, i);

    *out = *rows;
    out->codes = codes;
    out->weights = weights;
    out->source.rows = cells->count;
    out->source.columns = rows->design->p;
    return VR_OK;
}

/* The weighted mean of y in each cell. It is summed about one of the cell's own values, so that a
 * cell which does not vary has deviations of exactly 0. */
static vr_status find_cell_means(vr_context *ctx, const vri_design_rows *rows,
                                 const vri_cells *cells, vri_sample y, vri_dd *means)
{
    vri_dd *sums = VRI_SCRATCH(ctx, vri_dd, cells->count);
    vri_dd *weights = VRI_SCRATCH(ctx, vri_dd, cells->count);
    VRI_ALLOCATED(sums && weights);

    for (size_t i = 0; i < y.n; i++) {
        const int32_t c = cells->codes[i];
        const double origin = y.values[cells->members[c]];
        const vri_dd shifted = vri_two_sum(y.values[i], -origin);
        const double weight = weight_of(rows, i);

        sums[c] = vri_dd_add(sums[c], vri_dd_scale(shifted, weight));
        weights[c] = vri_dd_add(weights[c], vri_dd_of(weight));
    }

    for (size_t c = 0; c < cells->count; c++) {
        const double origin = y.values[cells->members[c]];
        means[c] = vri_dd_add(vri_dd_of(origin), vri_dd_div(sums[c], weights[c]));
    }
    return VR_OK;
}

static vr_status split_by_cells(vr_context *ctx, const vri_design_rows *rows,
                                const vri_cells *cells, split_responses *out)
{
    const size_t responses = rows->design->response_count;
    VRI_TRY(vri_matrix_new(ctx, &ctx->scratch, cells->count, responses, &out->means_hi));
    VRI_TRY(vri_matrix_new(ctx, &ctx->scratch, cells->count, responses, &out->means_lo));
    VRI_TRY(vri_matrix_new(ctx, &ctx->scratch, rows->source.rows, responses, &out->deviations));

    vri_dd *means = VRI_SCRATCH(ctx, vri_dd, cells->count);
    VRI_ALLOCATED(means);

    for (size_t b = 0; b < responses; b++) {
        vri_sample y;
        VRI_TRY(vri_frame_sample(ctx, rows->frame, &rows->frame->formula.variables[b], &y));
        VRI_TRY(find_cell_means(ctx, rows, cells, y, means));

        for (size_t c = 0; c < cells->count; c++) {
            VRI_AT(out->means_hi, c, b) = means[c].hi;
            VRI_AT(out->means_lo, c, b) = means[c].lo;
        }

        for (size_t i = 0; i < y.n; i++) {
            const vri_dd deviation = vri_dd_sub(vri_dd_of(y.values[i]), means[cells->codes[i]]);
            VRI_AT(out->deviations, i, b) = deviation.hi;
        }
    }
    return VR_OK;
}

/* Adds the deviations' products to those of the responses, which start at column p. */
static void add_within_cells(const vri_design_rows *rows, vri_matrix deviations,
                             vri_crossprod *sums)
{
    const size_t p = rows->design->p;
    sums->rows = deviations.rows;

    for (size_t b = 0; b < deviations.columns; b++) {
        for (size_t i = 0; i < deviations.rows; i++) {
            const double deviation = VRI_AT(deviations, i, b);
            const double weighted = deviation * weight_of(rows, i);
            if (deviation != 0)
                sums->nonzero[p + b] = true;

            for (size_t a = 0; a <= b; a++) {
                vri_dd *sum = &sums->sums[vri_upper(p + a, p + b)];
                *sum = vri_dd_add(*sum, vri_two_product(weighted, VRI_AT(deviations, i, a)));
            }
        }
    }
}

static bool has_only_factors(const vri_design *design)
{
    for (size_t v = design->response_count; v < design->variable_count; v++)
        if (!design->variables[v].is_factor)
            return false;
    return true;
}

vr_status vri_sum_by_cells(vr_context *ctx, const vri_design_rows *rows, vri_crossprod *out)
{
    if (rows->design->p < COLUMNS_WORTH_CELLS || !has_only_factors(rows->design))
        return vri_crossprod_of(ctx, &ctx->scratch, &rows->source, VRI_DOUBLE_DOUBLE, out);

    vri_cells cells;
    vri_design_rows predictors;
    split_responses responses;
    VRI_TRY(vri_cells_of(ctx, rows, &cells));
    VRI_TRY(collapse_rows(ctx, rows, &cells, &predictors));
    VRI_TRY(split_by_cells(ctx, rows, &cells, &responses));

    const vri_given_responses by_cell =
        vri_with_responses(&predictors.source, responses.means_hi, responses.means_lo);
    VRI_TRY(vri_crossprod_of(ctx, &ctx->scratch, &by_cell.source, VRI_DOUBLE_DOUBLE, out));

    add_within_cells(rows, responses.deviations, out);
    return VR_OK;
}
