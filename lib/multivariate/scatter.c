/* Scatter matrices: the sums of products of deviations from the means. They come from the kernel's
 * cross-products, or from a covariance matrix that is given as the data. */
#include "multivariate/scatter.h"

#include <string.h>

#include "multivariate/group_sums.h"

/* The share of a sum of squares that may be rounding error: of the raw sum for values that have 15
 * digits; and of the centred sum for an element of a given matrix. */
#define VALUE_NOISE 1e-29
#define MATRIX_NOISE 1e-14

/* All zero. `names` is borrowed. */
static vr_status scatter_new(vr_context *ctx, vri_pool *pool, size_t p, const char **names,
                             vri_scatter *out)
{
    *out = (vri_scatter){
        .p = p,
        .names = names,
        .means = VRI_NEW(ctx, pool, vri_dd, p),
        .products = VRI_NEW(ctx, pool, vri_dd, vri_triangle_size(p)),
        .noise = VRI_NEW(ctx, pool, double, p),
    };
    VRI_ALLOCATED(out->means && out->products && out->noise);
    return VR_OK;
}

/* The kernel's weights pass through a square root; counts must stay whole. */
static void set_count(vri_scatter *scatter, double n)
{
    scatter->n = round(n);
    scatter->df = scatter->n - 1;
}

/* Column 0 of the sums is the constant, which `names` and the scatter leave out. */
static vr_status centre_sums(vr_context *ctx, vri_pool *pool, const vri_crossprod *sums,
                             const char **names, vri_scatter *out)
{
    const size_t p = sums->columns - 1;
    const char **column_names = VRI_SCRATCH(ctx, const char *, sums->columns);
    VRI_ALLOCATED(column_names);
    memcpy(column_names + 1, names, p * sizeof *names);
    VRI_TRY(vri_crossprod_check(ctx, sums, column_names));

    VRI_TRY(scatter_new(ctx, pool, p, names, out));
    set_count(out, vri_crossprod_weight(sums));

    for (size_t j = 0; j < p; j++) {
        out->means[j] = vri_crossprod_mean(sums, j + 1);
        if (!vri_crossprod_is_whole(sums, j + 1)) /* whole numbers were never rounded */
            out->noise[j] = VALUE_NOISE * vri_crossprod_raw(sums, j + 1, j + 1).hi;
        for (size_t i = 0; i <= j; i++)
            out->products[vri_upper(i, j)] = vri_crossprod_centred(sums, i + 1, j + 1);
    }
    return VR_OK;
}

vr_status vri_scatter_of(vr_context *ctx, vri_pool *pool, const vri_design *design,
                         const vri_frame *frame, vri_precision precision, vri_scatter *out)
{
    if (frame->counts.used < 2)
        return vri_fail(ctx, VR_ERROR_DATA, "too few rows: a covariance needs 2 or more");

    vri_crossprod sums;
    VRI_TRY(vri_design_products(ctx, &ctx->scratch, design, frame, precision, &sums));
    VRI_TRY(centre_sums(ctx, pool, &sums, design->names + 1, out));
    set_count(out, frame->counts.used);

    if (vri_frame_lacks_means(frame)) {
        out->means = NULL;
        for (size_t j = 0; j < out->p; j++)
            out->noise[j] = MATRIX_NOISE * out->products[vri_upper(j, j)].hi;
    }
    return VR_OK;
}

vr_status vri_scatter_part(vr_context *ctx, vri_pool *pool, const vri_scatter *whole,
                           const size_t *places, size_t count, vri_scatter *out)
{
    const vri_scatter source = *whole; /* `out` may be `whole` */

    const char **names = VRI_NEW(ctx, pool, const char *, count);
    VRI_ALLOCATED(names);
    VRI_TRY(scatter_new(ctx, pool, count, names, out));
    out->n = source.n;
    out->df = source.df;

    for (size_t j = 0; j < count; j++) {
        names[j] = source.names[places[j]];
        out->means[j] = source.means[places[j]];
        out->noise[j] = source.noise[places[j]];
        for (size_t i = 0; i <= j; i++)
            out->products[vri_upper(i, j)] = source.products[vri_upper(places[i], places[j])];
    }
    return VR_OK;
}

vr_status vri_scatter_matrix(vr_context *ctx, const vri_scatter *scatter,
                             double (*element)(const vri_scatter *, size_t, size_t),
                             vri_matrix *out)
{
    VRI_TRY(vri_matrix_new(ctx, &ctx->scratch, scatter->p, scatter->p, out));
    for (size_t j = 0; j < scatter->p; j++)
        for (size_t i = 0; i <= j; i++)
            vri_set_symmetric(*out, i, j, element(scatter, i, j));
    return VR_OK;
}

vr_status vri_scatter_require_spread(vr_context *ctx, const vri_scatter *scatter, const char *where)
{
    for (size_t j = 0; j < scatter->p; j++) {
        const bool varies = scatter->products[vri_upper(j, j)].hi > scatter->noise[j];
        if (!varies)
            return vri_fail(ctx, VR_ERROR_DATA, "'%.120s' is constant%s; leave it out",
                            scatter->names[j], where);
    }
    return VR_OK;
}

static void pool_group(vri_scatter *within, const vri_scatter *group)
{
    within->n += group->n;
    within->df += group->df;
    for (size_t at = 0; at < vri_triangle_size(within->p); at++)
        within->products[at] = vri_dd_add(within->products[at], group->products[at]);
}

vr_status vri_scatter_by_group(vr_context *ctx, vri_pool *pool, const vri_source *source,
                               const char **names, const vri_factor *factor,
                               vri_grouped_scatter *out)
{
    const size_t count = factor->levels.count;
    if (count > VRI_MAX_GROUPS)
        return vri_fail(ctx, VR_ERROR_LIMIT, "'%.120s' has %zu levels, and the limit is %d",
                        factor->name, count, VRI_MAX_GROUPS);

    vri_crossprod *sums;
    VRI_TRY(vri_group_sums_new(ctx, count + 1, source->columns, &sums));
    VRI_TRY(vri_sum_groups(ctx, source, factor->codes, count, sums));
    vri_crossprod *all_rows = &sums[count];

    *out = (vri_grouped_scatter){.count = count, .groups = VRI_NEW(ctx, pool, vri_scatter, count)};
    VRI_ALLOCATED(out->groups);
    VRI_TRY(scatter_new(ctx, pool, source->columns - 1, names, &out->within));

    for (size_t k = 0; k < count; k++) {
        VRI_TRY(centre_sums(ctx, pool, &sums[k], names, &out->groups[k]));
        pool_group(&out->within, &out->groups[k]);
        vri_crossprod_merge(all_rows, &sums[k]);
    }

    VRI_TRY(centre_sums(ctx, pool, all_rows, names, &out->total));
    set_count(&out->total, out->within.n);
    out->within.noise = out->total.noise;
    return VR_OK;
}
