/* Sums the cross-products again, with each nearly dependent column replaced by its residual from
 * the columns before it: Yamamoto et al. (2015), "Roundoff error analysis of the CholeskyQR2
 * algorithm". For the response this is iterative refinement.
 *
 * The replacement spans the same space, so the fit is the same. But the cancellation then happens
 * in each row, before anything is squared, where it costs half as many digits. The residual's
 * coefficients need not be accurate: the next factorisation corrects them. */
#include "kernel/linalg/refinement.h"

#include <string.h>

enum { STRIPS_PER_REPLACEMENT = 2 }; /* its high and low parts */

/* The rows of another source, with the replacements made. */
typedef struct refined_source {
    vri_source source; /* first, so that read() can find the rest */
    const vri_source *raw;
    const vri_factorisation *factor;
} refined_source;

static void read_refined(const vri_source *self, size_t first, vri_block *block)
{
    const refined_source *refined = (const refined_source *)self;
    const vri_factorisation *factor = refined->factor;

    refined->raw->read(refined->raw, first, block);

    /* A replacement combines raw columns up to its own, so the last is made first. */
    size_t free_strip = refined->raw->strips;
    for (size_t j = factor->columns - 1; j > 0; j--) {
        if (!factor->is_replaced[j])
            continue;

        double *hi = vri_strip_at(block->room, free_strip);
        double *lo = vri_strip_at(block->room, free_strip + 1);
        free_strip += STRIPS_PER_REPLACEMENT;

        const vri_dd *replacement = factor->replacements + vri_upper(0, j);
        VRI_BEST(factor->ctx, vri_combine)(block, replacement, j + 1, hi, lo);
        block->columns[j] = (vri_strip){.hi = hi, .lo = lo};
    }
}

static vr_status sum_source(const vri_factorisation *factor, const vri_source *raw,
                            vri_crossprod *out)
{
    refined_source refined = {.source = *raw, .raw = raw, .factor = factor};
    refined.source.read = read_refined;
    for (size_t j = 1; j < factor->columns; j++)
        if (factor->is_replaced[j])
            refined.source.strips += STRIPS_PER_REPLACEMENT;

    vr_context *ctx = factor->ctx;
    return vri_crossprod_of(ctx, &ctx->scratch, &refined.source, VRI_DOUBLE_DOUBLE, out);
}

/* Rows that come in batches */

typedef struct batch_sums {
    const vri_factorisation *factor;
    vri_crossprod *total;
} batch_sums;

static vr_status add_batch(void *taker, const vri_source *batch)
{
    const batch_sums *sums = taker;

    vri_crossprod part;
    VRI_TRY(sum_source(sums->factor, batch, &part));
    vri_crossprod_merge(sums->total, &part);
    return VR_OK;
}

static vr_status sum_batches(const vri_factorisation *factor, vri_crossprod *out)
{
    vr_context *ctx = factor->ctx;
    VRI_TRY(vri_crossprod_new(ctx, &ctx->scratch, factor->columns, out));

    batch_sums sums = {.factor = factor, .total = out};
    return factor->problem->reread(factor->problem->reader, add_batch, &sums);
}

/* The pass */

/* A column that was replaced before stays so, and takes its latest residual. */
static vr_status choose_replacements(vri_factorisation *factor)
{
    if (!factor->replacements)
        factor->replacements = VRI_SCRATCH(factor->ctx, vri_dd, vri_triangle_size(factor->columns));
    VRI_ALLOCATED(factor->replacements);

    for (size_t j = 1; j < factor->columns; j++) {
        if (factor->needs_refining[j])
            factor->is_replaced[j] = true;

        const size_t top = vri_upper(0, j);
        if (factor->is_replaced[j])
            memcpy(factor->replacements + top, factor->residuals + top, (j + 1) * sizeof(vri_dd));
    }
    return VR_OK;
}

vr_status vri_refine_sums(vri_factorisation *factor, vri_crossprod *out)
{
    VRI_TRY(choose_replacements(factor));

    if (factor->problem->reread)
        return sum_batches(factor, out);
    return sum_source(factor, factor->problem->source, out);
}
