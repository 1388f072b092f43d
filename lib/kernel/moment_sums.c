/* Sums of powers about the mean, in one pass over memory. Each short run of values is summed about
 * a centre of its own, and the runs are then merged: Pebay (2008), "Formulas for robust, one-pass
 * parallel computation of covariances and arbitrary-order statistical moments". */
#include "kernel/moment_sums.h"

#include "kernel/scans.h"

enum {
    STRETCH_LENGTH = 512,  /* values from each stream, in a run that is read where it lies */
    GATHERED_LENGTH = 1024 /* values in a run that is copied first */
};

/* Values between these sizes need no unit. */
#define LEAST_PLAIN_SIZE 1e-50
#define GREATEST_PLAIN_SIZE 1e50

#define LEAST_UNIT 0x1p-1000 /* its reciprocal must be finite */

static vri_dd mean_of(vri_dd sum, double n)
{
    return vri_dd_div(sum, vri_dd_of(n));
}

/* Merging */

/* Pebay's formulas, for two parts A (`all`) and B (`part`) in one unit. Let a and b be their shares
 * of the total count, d the mean of B less the mean of A, and D = d^2 n_A b the sum of squares
 * between them. With A2 for the sum of squares of A, and so on,
 *
 *     s2 = A2 + B2 + D
 *     s3 = A3 + B3 + d (D (a - b) + 3 (a B2 - b A2))
 *     s4 = A4 + B4 + d^2 (D (1 - 3 a b) + 6 (a^2 B2 + b^2 A2)) + 4 d (a B3 - b A3) */
static void merge_in_one_unit(vri_moment_sums *all, const vri_moment_sums *part, vri_dd part_mean)
{
    const double n = all->n + part->n;
    const double a = all->n / n;
    const double b = part->n / n;
    const double d = all->n > 0 ? vri_dd_sub(part_mean, mean_of(all->sum, all->n)).hi : 0;
    const double between = d * d * all->n * b;

    const double a2 = all->s2.hi;
    const double a3 = all->s3;
    const double b2 = part->s2.hi;
    const double b3 = part->s3;

    const double s4_from_squares = between * (1 - 3 * a * b) + 6 * (a * a * b2 + b * b * a2);
    all->s4 += part->s4 + d * d * s4_from_squares + 4 * d * (a * b3 - b * a3);
    all->s3 += b3 + d * (between * (a - b) + 3 * (a * b2 - b * a2));
    all->s2 = vri_dd_add(all->s2, vri_dd_add(part->s2, vri_dd_of(between)));

    all->sum = vri_dd_add(all->sum, part->sum);
    all->n = n;
    all->min = fmin(all->min, part->min);
    all->max = fmax(all->max, part->max);
}

/* A run's powers are about its centre. The binomial theorem moves them to its mean, which lies e
 * beyond the centre. */
static void merge_run(vri_moment_sums *all, vri_power_sums run)
{
    const vri_dd mean = mean_of(run.sum, run.n);
    const bool is_constant = run.min == run.max;
    const double e = is_constant ? 0 : vri_dd_sub(mean, vri_dd_of(run.centre)).hi;

    const double offset_squares = run.n * e * e;
    const double s2 = run.s2 - offset_squares;
    const double s3 = run.s3 - e * (3 * s2 + offset_squares);
    const double s4 = run.s4 - e * (4 * s3 + e * (6 * s2 + offset_squares));

    const vri_moment_sums part = {
        .n = run.n,
        .min = run.min,
        .max = run.max,
        .sum = run.sum,
        .s2 = vri_dd_of(s2),
        .s3 = s3,
        .s4 = s4,
    };
    merge_in_one_unit(all, &part, mean);
}

int vri_moment_unit_exponent(double min, double max)
{
    const double size = fmax(-min, max);
    const bool is_huge = isfinite(size) && size > GREATEST_PLAIN_SIZE;
    const bool is_tiny = size > 0 && size < LEAST_PLAIN_SIZE;

    return is_huge || is_tiny ? ilogb(fmax(size, LEAST_UNIT)) : 0;
}

static vri_dd times_power_of_two(vri_dd x, int exponent)
{
    return (vri_dd){.hi = ldexp(x.hi, exponent), .lo = ldexp(x.lo, exponent)};
}

static void change_unit(vri_moment_sums *sums, int new_exponent)
{
    const int shift = vri_moment_unit_exponent(sums->min, sums->max) - new_exponent;

    sums->sum = times_power_of_two(sums->sum, shift);
    sums->s2 = times_power_of_two(sums->s2, 2 * shift);
    sums->s3 = ldexp(sums->s3, 3 * shift);
    sums->s4 = ldexp(sums->s4, 4 * shift);
}

void vri_moment_sums_merge(vri_moment_sums *all, vri_moment_sums part)
{
    if (part.n == 0)
        return;
    if (all->n == 0) {
        *all = part;
        return;
    }

    const double min = fmin(all->min, part.min);
    const double max = fmax(all->max, part.max);
    const int exponent = vri_moment_unit_exponent(min, max);
    change_unit(all, exponent);
    change_unit(&part, exponent);

    merge_in_one_unit(all, &part, mean_of(part.sum, part.n));
}

/* Summing a sample */

/* The twin of vri_sum_powers() for values with frequencies. It finds the mean first. */
static vri_power_sums sum_counted_powers(const double *values, const double *counts, size_t rows)
{
    vri_power_sums run = {.min = INFINITY, .max = -INFINITY};
    for (size_t i = 0; i < rows; i++) {
        run.n += counts[i];
        run.sum = vri_dd_add(run.sum, vri_two_product(counts[i], values[i]));
        run.min = fmin(run.min, values[i]);
        run.max = fmax(run.max, values[i]);
    }
    run.centre = mean_of(run.sum, run.n).hi;

    vri_dd s2 = vri_dd_of(0);
    for (size_t i = 0; i < rows; i++) {
        const double d = values[i] - run.centre;
        const double square = counts[i] * d * d;

        s2 = vri_dd_add(s2, vri_dd_of(square));
        run.s3 += square * d;
        run.s4 += square * d * d;
    }
    run.s2 = s2.hi;
    return run;
}

typedef struct summation {
    const vr_context *ctx;
    vri_sample x;
    double scale; /* multiplies each value */

    vri_moment_sums total;
    vri_power_sums last_run; /* from which the kernel guesses the next one's centre and size */
} summation;

/* Adds up to GATHERED_LENGTH values from `first`, by way of a copy of those that count. */
static void add_gathered(summation *s, size_t first, size_t count)
{
    const vri_sample x = s->x;
    double values[GATHERED_LENGTH];
    double counts[GATHERED_LENGTH];

    size_t kept = 0;
    for (size_t i = first; i < first + count; i++) {
        const double frequency = x.frequencies ? x.frequencies[i] : 1;

        if (!isnan(x.values[i]) && frequency > 0) {
            values[kept] = x.values[i] * s->scale;
            counts[kept] = frequency;
            kept++;
        }
    }
    if (!kept)
        return;

    if (x.frequencies)
        s->last_run = sum_counted_powers(values, counts, kept);
    else
        s->last_run = VRI_BEST(s->ctx, vri_sum_powers)(vri_run_of(values, kept), &s->last_run);
    merge_run(&s->total, s->last_run);
}

/* Adds a stretch from each stream, where it lies. Only if one has a NaN are they copied. */
static void add_in_place(summation *s, size_t first, size_t stream_length)
{
    const vri_run_of_values stretches = {
        .values = s->x.values + first,
        .length = vri_min_size(STRETCH_LENGTH, stream_length - first),
        .stride = stream_length,
    };
    const vri_power_sums run = VRI_BEST(s->ctx, vri_sum_powers)(stretches, &s->last_run);

    if (isnan(run.sum.hi)) {
        for (size_t stream = 0; stream < VRI_STREAMS; stream++)
            add_gathered(s, first + stream * stream_length, stretches.length);
        return;
    }

    s->last_run = run;
    merge_run(&s->total, run);
}

/* The sums of the values times `scale`. */
static vri_moment_sums sum_scaled(const vr_context *ctx, vri_sample x, double scale)
{
    summation s = {
        .ctx = ctx,
        .x = x,
        .scale = scale,
        .total = {.min = INFINITY, .max = -INFINITY},
    };

    const bool needs_copying = x.frequencies || scale != 1;
    const size_t stream_length = needs_copying ? 0 : vri_run_of(x.values, x.n).stride;
    for (size_t first = 0; first < stream_length; first += STRETCH_LENGTH)
        add_in_place(&s, first, stream_length);

    for (size_t first = VRI_STREAMS * stream_length; first < x.n; first += GATHERED_LENGTH)
        add_gathered(&s, first, vri_min_size(GATHERED_LENGTH, x.n - first));
    return s.total;
}

vri_moment_sums vri_moment_sums_of(const vr_context *ctx, vri_sample x)
{
    const vri_moment_sums plain = sum_scaled(ctx, x, 1);
    const int exponent = vri_moment_unit_exponent(plain.min, plain.max);
    if (exponent == 0)
        return plain;

    /* The powers overflowed or vanished, but the range shows which unit to use. */
    vri_moment_sums scaled = sum_scaled(ctx, x, ldexp(1, -exponent));
    scaled.min = plain.min;
    scaled.max = plain.max;
    return scaled;
}
