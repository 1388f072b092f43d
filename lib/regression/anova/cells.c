/* Groups rows into cells, by sorting them on one factor at a time. */
#include "regression/anova/cells.h"

#include "kernel/sort/sort.h"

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
