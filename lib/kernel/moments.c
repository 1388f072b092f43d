/* Moments from the sums that moment_sums.c makes. The measures of shape are those of Joanes and
 * Gill (1998), "Comparing measures of sample skewness and kurtosis". */
#include "kernel/moments.h"

#include "core/parallel.h"

enum { VALUES_PER_TASK = 1 << 19, MAX_SLOTS = 64 };

/* For a sample that is empty, or has an infinite value. */
static vri_moments undefined_moments(double n, double min, double max)
{
    return (vri_moments){
        .n = n,
        .mean = NAN,
        .variance = NAN,
        .sd = NAN,
        .m2 = NAN,
        .m3 = NAN,
        .m4 = NAN,
        .min = min,
        .max = max,
        .sum = NAN,
        .mean_lo = NAN,
        .g1 = NAN,
        .g2 = NAN,
    };
}

vri_moments vri_moments_from(vri_moment_sums sums)
{
    const double n = sums.n;
    const double min = n > 0 ? sums.min : NAN;
    const double max = n > 0 ? sums.max : NAN;
    if (!isfinite(min) || !isfinite(max))
        return undefined_moments(n, min, max);

    /* All of these are in the unit of the sums. A constant's are exact. */
    const double unit = ldexp(1, vri_moment_unit_exponent(min, max));
    const bool varies = min < max;
    const vri_dd mean = varies ? vri_dd_div(sums.sum, vri_dd_of(n)) : vri_dd_of(min / unit);
    const double squares = varies ? sums.s2.hi : 0;
    const double variance = n > 1 ? squares / (n - 1) : NAN;
    const double m2 = squares / n;
    const double m3 = varies ? sums.s3 / n : 0;
    const double m4 = varies ? sums.s4 / n : 0;

    return (vri_moments){
        .n = n,
        .mean = mean.hi * unit,
        .mean_lo = mean.lo * unit,
        .variance = variance * unit * unit,
        .sd = sqrt(variance) * unit,
        .m2 = m2 * unit * unit,
        .m3 = m3 * unit * unit * unit,
        .m4 = m4 * unit * unit * unit * unit,
        .min = min,
        .max = max,
        .sum = sums.sum.hi * unit,
        .g1 = varies ? m3 / (m2 * sqrt(m2)) : NAN,
        .g2 = varies ? m4 / (m2 * m2) - 3 : NAN,
    };
}

vri_moments vri_moments_of(const vr_context *ctx, vri_sample x)
{
    return vri_moments_from(vri_moment_sums_of(ctx, x));
}

double vri_skewness(const vri_moments *m)
{
    const double n = m->n;
    return n > 2 ? m->g1 * sqrt(n * (n - 1)) / (n - 2) : NAN;
}

double vri_kurtosis(const vri_moments *m)
{
    const double n = m->n;
    return n > 3 ? ((n + 1) * m->g2 + 6) * (n - 1) / ((n - 2) * (n - 3)) : NAN;
}

vr_moments_result vri_moments_result(const vri_moments *m, double missing)
{
    return (vr_moments_result){
        .size = sizeof(vr_moments_result),
        .n = m->n,
        .missing = missing,
        .sum = m->sum,
        .mean = m->mean,
        .min = m->min,
        .max = m->max,
        .variance = m->variance,
        .sd = m->sd,
        .skewness = vri_skewness(m),
        .kurtosis = vri_kurtosis(m),
    };
}

/* On several threads */

typedef struct moment_pass {
    const vr_context *ctx;
    vri_sample x;
    vri_moment_sums total;
    vri_moment_sums parts[MAX_SLOTS];
} moment_pass;

static void sum_part(void *user, size_t task, size_t slot)
{
    moment_pass *pass = user;
    const vri_sample x = pass->x;
    const size_t first = task * VALUES_PER_TASK;

    const vri_sample part = {
        .values = x.values + first,
        .frequencies = x.frequencies ? x.frequencies + first : NULL,
        .n = vri_min_size(VALUES_PER_TASK, x.n - first),
    };
    pass->parts[slot] = vri_moment_sums_of(pass->ctx, part);
}

static vr_status merge_part(void *user, size_t task, size_t slot)
{
    moment_pass *pass = user;
    (void)task;

    vri_moment_sums_merge(&pass->total, pass->parts[slot]);
    return VR_OK;
}

vr_status vri_moments_on_threads(vr_context *ctx, vri_sample x, vri_moments *out)
{
    moment_pass pass = {.ctx = ctx, .x = x};
    const size_t tasks = vri_divide_up(x.n, VALUES_PER_TASK);

    const vri_job job = {
        .stage = "summing powers",
        .tasks = tasks,
        .slots = vri_min_size(vri_slots(ctx, tasks, 0), MAX_SLOTS),
        .user = &pass,
        .work = sum_part,
        .merge = merge_part,
    };
    VRI_TRY(vri_run_job(ctx, &job));

    *out = vri_moments_from(pass.total);
    return VR_OK;
}
