/* Groups a design's rows into cells, by the key index of its factors. */
#include "regression/anova/cells.h"

#include "dataset/key_index.h"

vr_status vri_design_cells(vr_context *ctx, const vri_design_rows *rows, const uint32_t *variables,
                           size_t count, int32_t **cells, size_t *cell_count)
{
    vri_key *keys = VRI_SCRATCH(ctx, vri_key, count);
    VRI_ALLOCATED(keys);
    for (size_t k = 0; k < count; k++) {
        const uint32_t v = variables[k];
        keys[k].codes = rows->codes[v];
        keys[k].level_count = rows->design->variables[v].levels.count;
    }

    const size_t n = rows->frame->n;
    vri_key_index index;
    VRI_TRY(vri_key_index_new(ctx, &ctx->scratch, keys, count, n, &index));
    VRI_TRY(vri_group_numbers(ctx, &ctx->scratch, &index, n, cells));
    *cell_count = index.group_count;

    vri_free(&ctx->scratch, index.rows);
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
