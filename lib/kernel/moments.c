/* Each run of values is summed about its own mean, and the runs are then merged: Pebay (2008),
 * "Formulas for robust, one-pass parallel computation of covariances and arbitrary-order
 * statistical moments". */
#include "kernel/moments.h"

#include "core/parallel.h"
#include "kernel/scans.h"

enum { RUN = 1024, STRETCH = 512, TASK = 1 << 19, MOST_SLOTS = 64 };

typedef vri_moment_sums totals;

static vri_dd mean_of(vri_dd sum, double n)
{
    return vri_dd_div(sum, vri_dd_of(n));
}

/* Both are in one unit. */
static void combine(totals *all, const totals *part, vri_dd mean)
{
    const double s2 = part->s2.hi, s3 = part->s3;
    const double n = all->n + part->n, a = all->n / n, b = part->n / n;
    const double d = all->n > 0 ? vri_dd_sub(mean, mean_of(all->sum, all->n)).hi : 0;
    const double between = d * d * all->n * b;
    all->s4 += part->s4 +
               d * d * (between * (1 - 3 * a * b) + 6 * (a * a * s2 + b * b * all->s2.hi)) +
               4 * d * (a * s3 - b * all->s3);
    all->s3 += s3 + d * (between * (a - b) + 3 * (a * s2 - b * all->s2.hi));
    all->s2 = vri_dd_add(all->s2, vri_dd_add(part->s2, vri_dd_of(between)));
    all->sum = vri_dd_add(all->sum, part->sum);
    all->n = n, all->min = fmin(all->min, part->min), all->max = fmax(all->max, part->max);
}

static void merge(totals *all, vri_power_sums run)
{
    const vri_dd mean = mean_of(run.sum, run.n);
    const double e = run.min == run.max ? 0 : vri_dd_sub(mean, vri_dd_of(run.centre)).hi;
    const double s2 = run.s2 - run.n * e * e, s3 = run.s3 - e * (3 * s2 + run.n * e * e);
    const double s4 = run.s4 - e * (4 * s3 + e * (6 * s2 + run.n * e * e));
    combine(all, &(totals){run.n, run.min, run.max, run.sum, vri_dd_of(s2), s3, s4}, mean);
}

static vri_power_sums sum_counted_powers(const double *values, const double *counts, size_t rows)
{
    vri_power_sums run = {.min = INFINITY, .max = -INFINITY};
    for (size_t i = 0; i < rows; i++) {
        run.n += counts[i];
        run.sum = vri_dd_add(run.sum, vri_two_product(counts[i], values[i]));
        run.min = fmin(run.min, values[i]), run.max = fmax(run.max, values[i]);
    }
    run.centre = mean_of(run.sum, run.n).hi;
    vri_dd s2 = {0, 0};
    for (size_t i = 0; i < rows; i++) {
        const double d = values[i] - run.centre, square = counts[i] * d * d;
        s2 = vri_dd_add(s2, vri_dd_of(square));
        run.s3 += square * d, run.s4 += square * d * d;
    }
    run.s2 = s2.hi;
    return run;
}

/* Adds up to RUN values from `first`, times `scale`, but for those that do not count. */
static void add_gathered(const vr_context *ctx, vri_sample x, size_t first, size_t count,
                         double scale, totals *all, vri_power_sums *last)
{
    double values[RUN], counts[RUN];
    size_t kept = 0;
    for (size_t i = first; i < first + count; i++) {
        const double times = x.frequencies ? x.frequencies[i] : 1;
        if (!isnan(x.values[i]) && times > 0)
            values[kept] = x.values[i] * scale, counts[kept++] = times;
    }
    if (!kept)
        return;
    *last = x.frequencies ? sum_counted_powers(values, counts, kept)
                          : VRI_BEST(ctx, vri_sum_powers)(vri_run_of(values, kept), last);
    merge(all, *last);
}

/* The totals of the values times `scale`. */
static totals accumulate(const vr_context *ctx, vri_sample x, double scale)
{
    totals all = {.min = INFINITY, .max = -INFINITY};
    vri_power_sums last = {0};
    const size_t stride = x.frequencies || scale != 1 ? 0 : vri_run_of(x.values, x.n).stride;
    for (size_t first = 0; first < stride; first += STRETCH) {
        const size_t length = vri_min_size(STRETCH, stride - first);
        const vri_power_sums run = VRI_BEST(ctx, vri_sum_powers)(
            (vri_run_of_values){x.values + first, length, stride, 0}, &last);
        if (!isnan(run.sum.hi))
            merge(&all, last = run);
        for (size_t stream = 0; isnan(run.sum.hi) && stream < VRI_STREAMS; stream++)
            add_gathered(ctx, x, first + stream * stride, length, 1, &all, &last);
    }
    for (size_t first = VRI_STREAMS * stride; first < x.n; first += RUN)
        add_gathered(ctx, x, first, vri_min_size(RUN, x.n - first), scale, &all, &last);
    return all;
}

/* The unit is 2 to this power: 1, unless fourth powers would then overflow or vanish. */
static int unit_of(double min, double max)
{
    const double size = fmax(-min, max);
    const bool extreme = isfinite(size) && (size > 1e50 || (size > 0 && size < 1e-50));
    return extreme ? ilogb(fmax(size, 0x1p-1000)) : 0;
}

vri_moment_sums vri_moment_sums_of(const vr_context *ctx, vri_sample x)
{
    const totals plain = accumulate(ctx, x, 1);
    const int unit = unit_of(plain.min, plain.max);
    if (!unit)
        return plain;
    totals scaled = accumulate(ctx, x, ldexp(1, -unit));
    scaled.min = plain.min, scaled.max = plain.max;
    return scaled;
}

static void convert(totals *t, int unit)
{
    const int shift = unit_of(t->min, t->max) - unit;
    t->sum = (vri_dd){ldexp(t->sum.hi, shift), ldexp(t->sum.lo, shift)};
    t->s2 = (vri_dd){ldexp(t->s2.hi, 2 * shift), ldexp(t->s2.lo, 2 * shift)};
    t->s3 = ldexp(t->s3, 3 * shift), t->s4 = ldexp(t->s4, 4 * shift);
}

void vri_moment_sums_merge(vri_moment_sums *all, vri_moment_sums part)
{
    if (part.n == 0)
        return;
    if (all->n == 0) {
        *all = part;
        return;
    }
    const int unit = unit_of(fmin(all->min, part.min), fmax(all->max, part.max));
    convert(all, unit);
    convert(&part, unit);
    combine(all, &part, mean_of(part.sum, part.n));
}

vri_moments vri_moments_of(const vr_context *ctx, vri_sample x)
{
    return vri_moments_from(vri_moment_sums_of(ctx, x));
}

typedef struct shared_sums {
    const vr_context *ctx;
    vri_sample x;
    totals all, parts[MOST_SLOTS];
} shared_sums;

static void sum_part(void *user, size_t task, size_t slot)
{
    shared_sums *s = user;
    const size_t first = task * TASK;
    s->parts[slot] = vri_moment_sums_of(
        s->ctx, (vri_sample){.values = s->x.values + first,
                             .frequencies = s->x.frequencies ? s->x.frequencies + first : NULL,
                             .n = vri_min_size(TASK, s->x.n - first)});
}

static vr_status merge_part(void *user, size_t task, size_t slot)
{
    shared_sums *s = user;
    (void)task;
    vri_moment_sums_merge(&s->all, s->parts[slot]);
    return VR_OK;
}

vr_status vri_moments_on_threads(vr_context *ctx, vri_sample x, vri_moments *out)
{
    shared_sums s = {.ctx = ctx, .x = x};
    const size_t tasks = vri_divide_up(x.n, TASK);
    const size_t slots = vri_min_size(vri_slots(ctx, tasks, 0), MOST_SLOTS);
    VRI_TRY(vri_run_job(ctx, &(vri_job){"summing powers", tasks, slots, &s, sum_part, merge_part}));
    *out = vri_moments_from(s.all);
    return VR_OK;
}

vri_moments vri_moments_from(vri_moment_sums all)
{
    const double n = all.n, min = n > 0 ? all.min : NAN, max = n > 0 ? all.max : NAN;
    if (!isfinite(min) || !isfinite(max))
        return (vri_moments){n, NAN, NAN, NAN, NAN, NAN, NAN, min, max, NAN, NAN, NAN, NAN};
    const double unit = ldexp(1, unit_of(min, max));
    const bool varies = min < max;
    const vri_dd mean = varies ? mean_of(all.sum, n) : vri_dd_of(min / unit);
    const double s2 = varies ? all.s2.hi : 0, variance = n > 1 ? s2 / (n - 1) : NAN;
    const double m2 = s2 / n, m3 = varies ? all.s3 / n : 0, m4 = varies ? all.s4 / n : 0;
    return (vri_moments){.n = n,
                         .mean = mean.hi * unit,
                         .mean_lo = mean.lo * unit,
                         .variance = variance * unit * unit,
                         .sd = sqrt(variance) * unit,
                         .m2 = m2 * unit * unit,
                         .m3 = m3 * unit * unit * unit,
                         .m4 = m4 * unit * unit * unit * unit,
                         .min = min,
                         .max = max,
                         .sum = all.sum.hi * unit,
                         .g1 = varies ? m3 / (m2 * sqrt(m2)) : NAN,
                         .g2 = varies ? m4 / (m2 * m2) - 3 : NAN};
}

vr_moments_result vri_moments_result(const vri_moments *m, double missing)
{
    return (vr_moments_result){sizeof(vr_moments_result),
                               m->n,
                               missing,
                               m->sum,
                               m->mean,
                               m->min,
                               m->max,
                               m->variance,
                               m->sd,
                               vri_skewness(m),
                               vri_kurtosis(m)};
}

double vri_skewness(const vri_moments *m)
{
    return m->n > 2 ? m->g1 * sqrt(m->n * (m->n - 1)) / (m->n - 2) : NAN;
}

double vri_kurtosis(const vri_moments *m)
{
    return m->n > 3 ? ((m->n + 1) * m->g2 + 6) * (m->n - 1) / ((m->n - 2) * (m->n - 3)) : NAN;
}
