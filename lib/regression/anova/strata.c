/* Transforms each subject's measures into the responses of a stratum: O'Brien and Kaiser (1985),
 * "MANOVA method for analyzing repeated measures designs". The transformation is a Kronecker
 * product with a part for each repeated factor, so it is applied one factor at a time and never
 * formed. */
#include "regression/anova/strata.h"

#include "formula/terms.h"

/* The term without its repeated factors. */
static vri_term between_part_of(const vri_repeated *data, const vri_term *term)
{
    vri_term part = *term;
    for (uint32_t k = 0; k < data->within.order; k++)
        part = vri_term_without(&part, data->within.variables[k]);
    return part;
}

vr_status vri_stratum_open(vr_context *ctx, const vri_repeated *data, const char *name,
                           vri_term within, vri_stratum *out)
{
    const vri_design *design = &data->design;
    *out = (vri_stratum){
        .name = name,
        .within = within,
        .frame = data->frame,
        .terms = VRI_SCRATCH(ctx, const vri_design_term *, design->term_count),
    };
    vri_term *parts = VRI_SCRATCH(ctx, vri_term, design->term_count);
    VRI_ALLOCATED(out->terms && parts);

    size_t count = 0;
    for (size_t t = 0; t < design->term_count; t++) {
        const vri_term *term = &design->terms[t].term;
        const vri_term between = between_part_of(data, term);
        const bool has_just_these_repeated =
            vri_term_contains(term, &within) && term->order == between.order + within.order;

        if (between.order && has_just_these_repeated) {
            parts[count] = between;
            out->terms[count] = &design->terms[t];
            count++;
        }
    }

    return vri_formula_with_terms(ctx, &data->frame.formula, parts, count, &out->frame.formula);
}

/* What becomes of a subject's measures at the k levels of one factor. */
typedef enum reduction {
    TO_MEAN,
    TO_NORMALISED_MEAN, /* the mean times sqrt(k), which is orthonormal to the contrasts */
    TO_CONTRASTS        /* k - 1 of them */
} reduction;

/* These two take k values that are `stride` apart. They work with differences from the first, so
 * that a large mean costs no digits. */

static double mean_of(const double *x, size_t k, size_t stride)
{
    double sum = 0;
    for (size_t j = 1; j < k; j++)
        sum += x[j * stride] - x[0];
    return x[0] + sum / (double)k;
}

/* Helmert's contrast j is (j x[j] - the sum of the j values before it) / sqrt(j (j + 1)). */
static void take_helmert_contrasts(const double *x, size_t k, size_t stride, double *contrasts)
{
    double sum_before = 0;
    for (size_t j = 1; j < k; j++) {
        const double value = x[j * stride] - x[0];
        const double before = (double)j;

        contrasts[(j - 1) * stride] = (before * value - sum_before) / sqrt(before * (before + 1));
        sum_before += value;
    }
}

/* Replaces the measures by their reduction over one factor, whose k levels are `stride` values
 * apart. So they lie in slabs of k * stride values, and each slab is reduced by itself. */
static vr_status reduce_factor(vr_context *ctx, reduction to, size_t k, size_t stride,
                               vri_matrix *measures)
{
    const vri_matrix from = *measures;
    const size_t left = to == TO_CONTRASTS ? k - 1 : 1;
    VRI_TRY(vri_matrix_new(ctx, &ctx->scratch, from.rows, from.columns / k * left, measures));

    const size_t slabs = from.rows * from.columns / (k * stride);
    const double scale = to == TO_NORMALISED_MEAN ? sqrt((double)k) : 1;

    for (size_t slab = 0; slab < slabs; slab++) {
        const double *x = from.values + slab * k * stride;
        double *reduced = measures->values + slab * left * stride;

        for (size_t i = 0; i < stride; i++) {
            if (to == TO_CONTRASTS)
                take_helmert_contrasts(x + i, k, stride, reduced + i);
            else
                reduced[i] = scale * mean_of(x + i, k, stride);
        }
    }
    return VR_OK;
}

/* In both transformations the subjects vary fastest in memory, and then the last factor. */

vr_status vri_stratum_contrasts(vr_context *ctx, const vri_repeated *data,
                                const vri_stratum *stratum, vri_matrix *out)
{
    *out = data->measures;
    size_t stride = out->rows;

    for (uint32_t f = data->within.order; f-- > 0;) {
        const uint32_t v = data->within.variables[f];
        const size_t k = data->design.variables[v].levels.count;

        if (vri_term_has(&stratum->within, v)) {
            VRI_TRY(reduce_factor(ctx, TO_CONTRASTS, k, stride, out));
            stride *= k - 1;
        } else {
            VRI_TRY(reduce_factor(ctx, TO_NORMALISED_MEAN, k, stride, out));
        }
    }
    return VR_OK;
}

vr_status vri_stratum_averages(vr_context *ctx, const vri_repeated *data,
                               const vri_stratum *stratum, vri_matrix *out)
{
    *out = data->measures;
    size_t stride = out->rows;

    for (uint32_t f = data->within.order; f-- > 0;) {
        const uint32_t v = data->within.variables[f];
        const size_t k = data->design.variables[v].levels.count;

        if (vri_term_has(&stratum->within, v))
            stride *= k;
        else
            VRI_TRY(reduce_factor(ctx, TO_MEAN, k, stride, out));
    }
    return VR_OK;
}
