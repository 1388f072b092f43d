#include "regression/anova/cells.h"

#include "kernel/sort/sort.h"

/* With fewer columns than this, summing every row is as quick as sorting them into cells. */
enum { COLUMNS_WORTH_CELLS = 24 };

vr_status vri_design_cells(vr_context *ctx, const vri_design_rows *rows, const uint32_t *variables,
                           size_t count, int32_t **cells, size_t *cell_count)
{
    const size_t n = rows->frame->n;
    int32_t *cell = *cells = VRI_SCRATCH(ctx, int32_t, n);
    VRI_ALLOCATED(cell);
    *cell_count = 1;
    for (const uint32_t *v = variables; v < variables + count; v++) {
        const vri_mark mark = vri_scratch_mark(ctx);
        double *keys = VRI_SCRATCH(ctx, double, n);
        VRI_ALLOCATED(keys);
        for (size_t i = 0; i < n; i++)
            keys[i] = (double)cell[i] * VRI_MAX_DESIGN_COLUMNS + rows->codes[*v][i];
        size_t *order;
        VRI_TRY(vri_order(ctx, keys, n, &order));
        *cell_count = 0;
        for (size_t i = 0; i < n; i++) {
            *cell_count += !i || keys[order[i]] != keys[order[i - 1]];
            cell[order[i]] = (int32_t)(*cell_count - 1);
        }
        vri_scratch_release(ctx, mark);
    }
    return VR_OK;
}

vr_status vri_cells_of(vr_context *ctx, const vri_design_rows *rows, vri_cells *out)
{
    *out = (vri_cells){.factors = VRI_SCRATCH(ctx, uint32_t, rows->design->variable_count)};
    VRI_ALLOCATED(out->factors);
    for (uint32_t v = 0; v < rows->design->variable_count; v++)
        if (rows->codes[v])
            out->factors[out->factor_count++] = v;
    VRI_TRY(vri_design_cells(ctx, rows, out->factors, out->factor_count, &out->codes, &out->count));
    out->members = VRI_SCRATCH(ctx, size_t, out->count);
    VRI_ALLOCATED(out->members);
    for (size_t i = 0; i < rows->frame->n; i++)
        out->members[out->codes[i]] = i;
    return VR_OK;
}

static void read_given(const vri_source *self, size_t first, vri_block *block)
{
    const vri_given_responses *g = (const vri_given_responses *)self;
    g->predictors->read(g->predictors, first, block);
    for (size_t b = 0; b < g->hi.columns; b++)
        block->columns[g->predictors->columns + b] =
            (vri_strip){&VRI_AT(g->hi, first, b), g->lo.values ? &VRI_AT(g->lo, first, b) : NULL};
}

vri_given_responses vri_with_responses(const vri_source *predictors, vri_matrix hi, vri_matrix lo)
{
    const vri_source source = {predictors->rows, predictors->columns + hi.columns,
                               predictors->strips, read_given};
    return (vri_given_responses){source, predictors, hi, lo};
}

/* The design with a row for each cell, weighted by the cell's total weight. */
static vr_status collapse(vr_context *ctx, const vri_cells *cells, vri_design_rows *rows)
{
    int32_t **codes = VRI_SCRATCH(ctx, int32_t *, rows->design->variable_count);
    double *weights = VRI_SCRATCH(ctx, double, cells->count);
    VRI_ALLOCATED(codes && weights);
    for (const uint32_t *v = cells->factors; v < cells->factors + cells->factor_count; v++) {
        codes[*v] = VRI_SCRATCH(ctx, int32_t, cells->count);
        VRI_ALLOCATED(codes[*v]);
        for (size_t c = 0; c < cells->count; c++)
            codes[*v][c] = rows->codes[*v][cells->members[c]];
    }
    for (size_t i = 0; i < rows->source.rows; i++)
        weights[cells->codes[i]] += rows->weights ? rows->weights[i] : 1;
    rows->codes = codes;
    rows->weights = weights;
    rows->source.rows = cells->count;
    rows->source.columns = rows->design->p;
    return VR_OK;
}

/* A response as its cell means, in two parts, and each row's deviation from them. */
static vr_status split_response(vr_context *ctx, const vri_design_rows *rows,
                                const vri_cells *cells, size_t b, const vri_given_responses *means,
                                double *deviations)
{
    vri_sample y;
    VRI_TRY(vri_frame_sample(ctx, rows->frame, &rows->frame->formula.variables[b], &y));
    vri_dd *sums = VRI_SCRATCH(ctx, vri_dd, cells->count);
    vri_dd *totals = VRI_SCRATCH(ctx, vri_dd, cells->count);
    VRI_ALLOCATED(sums && totals);
    for (size_t i = 0; i < y.n; i++) {
        const int32_t c = cells->codes[i];
        const double weight = rows->weights ? rows->weights[i] : 1;
        const vri_dd step = vri_two_sum(y.values[i], -y.values[cells->members[c]]);
        sums[c] = vri_dd_add(sums[c], vri_dd_scale(step, weight));
        totals[c] = vri_dd_add(totals[c], vri_dd_of(weight));
    }
    for (size_t c = 0; c < cells->count; c++) {
        sums[c] =
            vri_dd_add(vri_dd_of(y.values[cells->members[c]]), vri_dd_div(sums[c], totals[c]));
        VRI_AT(means->hi, c, b) = sums[c].hi;
        VRI_AT(means->lo, c, b) = sums[c].lo;
    }
    for (size_t i = 0; i < y.n; i++)
        deviations[i] = vri_dd_sub(vri_dd_of(y.values[i]), sums[cells->codes[i]]).hi;
    return VR_OK;
}

static void add_within(const vri_design_rows *rows, vri_matrix deviations, vri_crossprod *sums)
{
    const size_t p = rows->design->p;
    sums->rows = deviations.rows;
    for (size_t b = 0; b < deviations.columns; b++)
        for (size_t i = 0; i < deviations.rows; i++) {
            const double weighted =
                VRI_AT(deviations, i, b) * (rows->weights ? rows->weights[i] : 1);
            sums->nonzero[p + b] |= VRI_AT(deviations, i, b) != 0;
            for (size_t a = 0; a <= b; a++) {
                vri_dd *sum = &sums->sums[vri_upper(p + a, p + b)];
                *sum = vri_dd_add(*sum, vri_two_product(weighted, VRI_AT(deviations, i, a)));
            }
        }
}

vr_status vri_sum_by_cells(vr_context *ctx, const vri_design_rows *rows, vri_crossprod *out)
{
    const vri_design *design = rows->design;
    const size_t responses = design->response_count;
    bool by_cells = design->p >= COLUMNS_WORTH_CELLS;
    for (size_t v = responses; v < design->variable_count; v++)
        by_cells = by_cells && design->variables[v].is_factor;
    if (!by_cells)
        return vri_crossprod_of(ctx, &ctx->scratch, &rows->source, VRI_DOUBLE_DOUBLE, out);

    vri_cells cells;
    vri_design_rows collapsed = *rows;
    vri_matrix hi, lo, deviations;
    VRI_TRY(vri_cells_of(ctx, rows, &cells));
    VRI_TRY(collapse(ctx, &cells, &collapsed));
    VRI_TRY(vri_matrix_new(ctx, &ctx->scratch, cells.count, responses, &hi));
    VRI_TRY(vri_matrix_new(ctx, &ctx->scratch, cells.count, responses, &lo));
    VRI_TRY(vri_matrix_new(ctx, &ctx->scratch, rows->source.rows, responses, &deviations));
    const vri_given_responses means = vri_with_responses(&collapsed.source, hi, lo);
    for (size_t b = 0; b < responses; b++)
        VRI_TRY(split_response(ctx, rows, &cells, b, &means, &VRI_AT(deviations, 0, b)));
    VRI_TRY(vri_crossprod_of(ctx, &ctx->scratch, &means.source, VRI_DOUBLE_DOUBLE, out));
    add_within(rows, deviations, out);
    return VR_OK;
}
