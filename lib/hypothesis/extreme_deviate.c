/* The test of the extreme studentised deviate: Grubbs (1969), "Procedures for detecting outlying
 * observations in samples". G is the suspect value's distance from the mean, in SDs. */
#include "hypothesis/assumptions.h"
#include "hypothesis/rounding.h"
#include "kernel/moments.h"
#include "kernel/ranks.h"

/* The SD of x without one count of the value at `place`. */
static vr_status sd_without(vr_context *ctx, vri_sample x, size_t place, double *sd)
{
    double *values = VRI_COPY(ctx, &ctx->scratch, x.values, x.n);
    double *frequencies = VRI_SCRATCH(ctx, double, x.n);
    VRI_ALLOCATED(values && frequencies);

    for (size_t i = 0; i < x.n; i++)
        frequencies[i] = vri_frequency(x, i);
    frequencies[place]--;
    if (frequencies[place] == 0)
        values[place] = NAN;

    x.values = values;
    x.frequencies = frequencies;
    *sd = vri_moments_of(ctx, x).sd;
    return VR_OK;
}

/* The p-value is Bonferroni's bound for Student's t of the suspect against the other values, on
 * n - 2 df. G is (n - 1) t / sqrt(n (n - 2 + t^2)), but t is not found from that, since it would
 * lose its digits for a gross outlier. */
vr_status vri_grubbs(vr_context *ctx, vri_sample x, int32_t alternative, double conf_level,
                     vri_test *out, size_t *suspect)
{
    const vri_moments moments = vri_moments_of(ctx, x);
    const double n = moments.n;
    *out = VRI_UNDEFINED_TEST;
    *suspect = 0;
    if (n < 3 || !vri_varies(moments.min, moments.max))
        return VR_OK;

    const bool two_sided = alternative == VR_TWO_SIDED;
    const double above = moments.max - moments.mean - moments.mean_lo;
    const double below = moments.mean - moments.min + moments.mean_lo;
    const bool tests_maximum = two_sided ? above >= below : alternative == VR_GREATER;
    const double distance = tests_maximum ? above : below;
    const double extreme = tests_maximum ? moments.max : moments.min;
    while (x.values[*suspect] != extreme)
        ++*suspect;

    double sd_of_others;
    VRI_TRY(sd_without(ctx, x, *suspect, &sd_of_others));

    const double df = n - 2;
    const double t = distance / sd_of_others * sqrt(n / (n - 1));
    const double tests = two_sided ? 2 * n : n;
    const double critical_t = vri_t_quantile((1 - conf_level) / tests, df, VRI_UPPER);

    *out = (vri_test){
        .statistic = distance / moments.sd,
        .df = df,
        .df2 = NAN,
        .p_value = fmin(tests * vri_t_tails(t, df).upper, 1),
        .critical = (n - 1) / sqrt(n) * critical_t / hypot(sqrt(df), critical_t),
    };
    return VR_OK;
}
