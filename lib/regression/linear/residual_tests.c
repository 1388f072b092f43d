/* Bartlett's, Levene's and Brown and Forsythe's tests on groups of residuals, each only where the
 * groups are large and varied enough for it. */
#include "regression/linear/residual_tests.h"

#include "kernel/moments.h"

#define NEGLIGIBLE_SD 1e-12 /* beside that of another group */

vr_status vri_split_by_codes(vr_context *ctx, vri_sample sample, int32_t *codes, size_t count,
                             vri_sample **groups)
{
    const char **names = VRI_SCRATCH(ctx, const char *, count);
    VRI_ALLOCATED(names);
    for (size_t k = 0; k < count; k++)
        names[k] = sample.name;

    vri_factor factor = {.levels = {.count = count, .names = names}};
    factor.codes = codes;
    return vri_sample_split(ctx, sample, &factor, groups);
}

/* Rows that the model fits exactly have residuals of mere rounding, and Bartlett's test would take
 * the log of their variance. */
static bool all_vary(const vr_context *ctx, const vri_sample *groups, size_t count)
{
    double least_sd = INFINITY;
    double greatest_sd = 0;

    for (size_t k = 0; k < count; k++) {
        const double sd = vri_moments_of(ctx, groups[k]).sd;
        least_sd = fmin(least_sd, sd);
        greatest_sd = fmax(greatest_sd, sd);
    }
    return least_sd > NEGLIGIBLE_SD * greatest_sd;
}

static double size_of(vri_sample group)
{
    double size = 0;
    for (size_t i = 0; i < group.n; i++)
        size += group.frequencies ? group.frequencies[i] : 1;
    return size;
}

vr_status vri_test_spread(vr_context *ctx, vri_sample residuals, int32_t *codes, size_t count,
                          double conf_level, vri_spread_tests *out)
{
    *out = (vri_spread_tests){
        .bartlett = VRI_UNDEFINED_TEST,
        .levene = VRI_UNDEFINED_TEST,
        .brown_forsythe = VRI_UNDEFINED_TEST,
    };

    vri_sample *groups;
    VRI_TRY(vri_split_by_codes(ctx, residuals, codes, count, &groups));

    size_t usable = 0;
    double largest_size = 0;
    for (size_t k = 0; k < count; k++) {
        const double size = size_of(groups[k]);
        largest_size = fmax(largest_size, size);
        if (size > 1)
            groups[usable++] = groups[k];
    }
    if (usable < 2)
        return VR_OK;

    if (all_vary(ctx, groups, usable))
        VRI_TRY(vri_bartlett(ctx, groups, usable, conf_level, &out->bartlett));

    /* Two values lie equally far from their centre, which leaves Levene's test no error term. */
    if (largest_size < 3)
        return VR_OK;

    VRI_TRY(vri_levene(ctx, groups, usable, VRI_ABOUT_MEAN, conf_level, &out->levene));
    return vri_levene(ctx, groups, usable, VRI_ABOUT_MEDIAN, conf_level, &out->brown_forsythe);
}

void vri_note_shapiro_wilk_limit(vr_report *report, double n)
{
    if (n > VRI_SHAPIRO_WILK_MOST)
        vri_report_note(report, "no-shapiro-wilk",
                        "The Shapiro-Wilk test is left out: it takes at most %d rows.",
                        VRI_SHAPIRO_WILK_MOST);
}
