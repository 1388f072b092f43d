/* Tests that several groups have one variance: Bartlett (1937), "Properties of sufficiency and
 * statistical tests"; Levene (1960) and Brown and Forsythe (1974), "Robust tests for (the) equality
 * of variances". Sums of squares are kept as their roots, which do not overflow. */
#include "hypothesis/assumptions.h"
#include "hypothesis/rounding.h"
#include "kernel/moments.h"
#include "kernel/quantiles.h"

/* With r a group's variance over the pooled one, and f its df, the statistic is the sum of
 * -f log r, divided by Bartlett's correction. The terms f (r - 1) sum to zero; with them no group's
 * part is negative, so nothing cancels. */
vr_status vri_bartlett(vr_context *ctx, const vri_sample *groups, size_t count, double conf_level,
                       vri_test *out)
{
    vri_moments *moments = VRI_SCRATCH(ctx, vri_moments, count);
    VRI_ALLOCATED(moments);
    *out = VRI_UNDEFINED_TEST;

    double pooled_df = 0;
    double sum_of_reciprocal_df = 0;
    double root_sum_sq = 0;
    for (size_t g = 0; g < count; g++) {
        moments[g] = vri_moments_of(ctx, groups[g]);
        if (count < 2 || !vri_varies(moments[g].min, moments[g].max))
            return VR_OK;

        const double group_df = moments[g].n - 1;
        pooled_df += group_df;
        sum_of_reciprocal_df += 1 / group_df;
        root_sum_sq = hypot(root_sum_sq, moments[g].sd * sqrt(group_df));
    }

    double uncorrected = 0;
    for (size_t g = 0; g < count; g++) {
        const double log_ratio = 2 * log(moments[g].sd / root_sum_sq * sqrt(pooled_df));
        uncorrected += (moments[g].n - 1) * (expm1(log_ratio) - log_ratio);
    }

    const double df = (double)count - 1;
    const double correction = 1 + (sum_of_reciprocal_df - 1 / pooled_df) / (3 * df);
    *out = vri_chisq_test(uncorrected / correction, df, conf_level);
    return VR_OK;
}

static vr_status centre_of(vr_context *ctx, vri_sample x, vri_centre about, vri_dd *centre)
{
    if (about == VRI_ABOUT_MEDIAN) {
        const double half = 0.5;
        centre->lo = 0;
        return vri_quantiles(ctx, x, &half, 1, VRI_DEFAULT_QUANTILE, &centre->hi);
    }

    const vri_moments moments = vri_moments_of(ctx, x);
    *centre = (vri_dd){.hi = moments.mean, .lo = moments.mean_lo};
    return VR_OK;
}

/* The moments of the values' distances from their centre. */
static vr_status moments_of_distances(vr_context *ctx, vri_sample x, vri_centre about,
                                      vri_moments *out)
{
    const vri_mark mark = vri_scratch_mark(ctx);
    double *distances = VRI_SCRATCH(ctx, double, x.n);
    VRI_ALLOCATED(distances);

    vri_dd centre;
    VRI_TRY(centre_of(ctx, x, about, &centre));
    for (size_t i = 0; i < x.n; i++)
        distances[i] = fabs(x.values[i] - centre.hi - centre.lo);

    x.values = distances;
    *out = vri_moments_of(ctx, x);

    const double rounding = 2 * DBL_EPSILON * (fabs(centre.hi) + out->max);
    if (out->max - out->min <= rounding)
        out->sd = 0;

    vri_scratch_release(ctx, mark);
    return VR_OK;
}

/* A one-way analysis of variance of the distances. */
vr_status vri_levene(vr_context *ctx, const vri_sample *groups, size_t count, vri_centre centre,
                     double conf_level, vri_test *out)
{
    vri_moments *distances = VRI_SCRATCH(ctx, vri_moments, count);
    VRI_ALLOCATED(distances);

    double n = 0;
    double grand_mean = 0;
    double root_within = 0;
    for (size_t g = 0; g < count; g++) {
        vri_moments *group = &distances[g];
        VRI_TRY(moments_of_distances(ctx, groups[g], centre, group));

        n += group->n;
        grand_mean += (group->mean - grand_mean) * (group->n / n);
        root_within = hypot(root_within, group->sd * sqrt(group->n - 1));
    }

    double root_between = 0;
    for (size_t g = 0; g < count; g++)
        root_between = hypot(root_between, (distances[g].mean - grand_mean) * sqrt(distances[g].n));

    const bool is_defined = count > 1 && root_within > 0;
    if (!is_defined) {
        *out = VRI_UNDEFINED_TEST;
        return VR_OK;
    }

    const double df_between = (double)count - 1;
    const double df_within = n - (double)count;
    const double ratio = root_between / root_within;
    *out = vri_f_test(ratio * ratio * df_within / df_between, df_between, df_within, conf_level);
    return VR_OK;
}
