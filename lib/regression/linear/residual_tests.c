#include "regression/linear/residual_tests.h"

#include "kernel/moments.h"

vr_status vri_split_by_codes(vr_context *ctx, vri_sample sample, int32_t *codes, size_t count,
                             vri_sample **groups)
{
    vri_factor factor = {.levels = {count, VRI_SCRATCH(ctx, const char *, count), NULL, NULL}};
    factor.codes = codes;
    VRI_ALLOCATED(factor.levels.names);
    for (size_t k = 0; k < count; k++)
        factor.levels.names[k] = sample.name;
    return vri_sample_split(ctx, sample, &factor, groups);
}

/* Rows that the model fits exactly have residuals of mere rounding, and Bartlett's test would take
 * the log of their variance. */
static bool all_vary(const vr_context *ctx, const vri_sample *groups, size_t count)
{
    double least = INFINITY, most = 0;
    for (size_t k = 0; k < count; k++) {
        const double sd = vri_moments_of(ctx, groups[k]).sd;
        least = fmin(least, sd), most = fmax(most, sd);
    }
    return least > 1e-12 * most;
}

vr_status vri_test_spread(vr_context *ctx, vri_sample residuals, int32_t *codes, size_t count,
                          double conf_level, vri_spread_tests *out)
{
    *out = (vri_spread_tests){VRI_UNDEFINED_TEST, VRI_UNDEFINED_TEST, VRI_UNDEFINED_TEST};
    vri_sample *groups;
    VRI_TRY(vri_split_by_codes(ctx, residuals, codes, count, &groups));
    size_t usable = 0;
    double largest = 0;
    for (size_t k = 0; k < count; k++) {
        double size = 0;
        for (size_t i = 0; i < groups[k].n; i++)
            size += groups[k].frequencies ? groups[k].frequencies[i] : 1;
        largest = fmax(largest, size);
        if (size > 1)
            groups[usable++] = groups[k];
    }
    if (usable < 2)
        return VR_OK;
    if (all_vary(ctx, groups, usable))
        VRI_TRY(vri_bartlett(ctx, groups, usable, conf_level, &out->bartlett));
    if (largest < 3) /* two values lie equally far from their centre */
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
