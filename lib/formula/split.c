/* Splits a sample by the levels of a factor. It is a counting sort, so each group keeps the order
 * of its rows. */
#include "formula/frame.h"

vr_status vri_sample_split(vr_context *ctx, vri_sample sample, const vri_factor *factor,
                           vri_sample **groups)
{
    const size_t count = factor->levels.count;
    vri_sample *parts = VRI_SCRATCH(ctx, vri_sample, count);
    size_t *next_place = VRI_SCRATCH(ctx, size_t, count);
    double *values = VRI_SCRATCH(ctx, double, sample.n);
    double *frequencies = VRI_SCRATCH(ctx, double, sample.frequencies ? sample.n : 0);
    VRI_ALLOCATED(parts && next_place && values && frequencies);

    for (size_t i = 0; i < sample.n; i++)
        if (factor->codes[i] >= 0)
            parts[factor->codes[i]].n++;

    size_t start = 0;
    for (size_t k = 0; k < count; k++) {
        parts[k].name = factor->levels.names[k];
        parts[k].values = values + start;
        parts[k].frequencies = sample.frequencies ? frequencies + start : NULL;
        next_place[k] = start;
        start += parts[k].n;
    }

    for (size_t i = 0; i < sample.n; i++) {
        if (factor->codes[i] < 0)
            continue;

        const size_t place = next_place[factor->codes[i]]++;
        values[place] = sample.values[i];
        if (sample.frequencies)
            frequencies[place] = sample.frequencies[i];
    }

    *groups = parts;
    return VR_OK;
}
