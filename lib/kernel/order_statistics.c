/* Quantiles, and the median distance from a centre, of a sample that is already in ascending order.
 * With frequencies, an order statistic is found by bisection of their running sums. */
#include "kernel/quantile_position.h"
#include "kernel/quantiles.h"

/* An ascending sample, to be read by rank. */
typedef struct order_statistics {
    vri_sample x;
    double n;           /* the sum of the frequencies */
    double *cumulative; /* their running sums, in scratch; NULL if there are none */
} order_statistics;

static vr_status index_ranks(vr_context *ctx, vri_sample ascending, order_statistics *out)
{
    *out = (order_statistics){.x = ascending, .n = (double)ascending.n};
    if (!ascending.frequencies)
        return VR_OK;

    out->cumulative = VRI_SCRATCH(ctx, double, ascending.n);
    VRI_ALLOCATED(out->cumulative);

    double total = 0;
    for (size_t i = 0; i < ascending.n; i++) {
        total += ascending.frequencies[i];
        out->cumulative[i] = total;
    }
    out->n = total;
    return VR_OK;
}

/* The first place whose running sum exceeds the rank. */
static size_t place_of_rank(const order_statistics *sample, double rank)
{
    size_t low = 0;
    size_t high = sample->x.n - 1;

    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (sample->cumulative[middle] > rank)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static double value_at_rank(const order_statistics *sample, double rank)
{
    const size_t place = sample->cumulative ? place_of_rank(sample, rank) : (size_t)rank;
    return sample->x.values[place] + 0.0; /* -0 becomes 0 */
}

static double quantile_of(const order_statistics *sample, double p, int type)
{
    const vri_quantile_position at = vri_quantile_position_of(p, sample->n, type);
    const double lower = value_at_rank(sample, at.rank);
    const double upper = value_at_rank(sample, at.next_rank);

    return vri_between_values(lower, upper, at.share);
}

vr_status vri_ascending_quantiles(vr_context *ctx, vri_sample ascending, const double *p,
                                  size_t count, int type, double *out)
{
    order_statistics sample;
    VRI_TRY(index_ranks(ctx, ascending, &sample));

    for (size_t k = 0; k < count; k++)
        out[k] = sample.n > 0 ? quantile_of(&sample, p[k], type) : NAN;

    vri_free(&ctx->scratch, sample.cumulative);
    return VR_OK;
}

/* The order statistic of |x - centre| that has this rank. The rank + 1 values nearest the centre
 * are consecutive, so bisection finds where they start, and the farthest is at one end of them. */
static double distance_at_rank(const order_statistics *sample, double centre, double rank)
{
    double low = 0;
    double high = sample->n - 1 - rank;

    while (low < high) {
        const double start = low + floor((high - low) / 2);
        const double to_first = centre - value_at_rank(sample, start);
        const double to_one_beyond = value_at_rank(sample, start + rank + 1) - centre;

        if (to_first > to_one_beyond)
            low = start + 1;
        else
            high = start;
    }
    return fmax(centre - value_at_rank(sample, low), value_at_rank(sample, low + rank) - centre);
}

static double median_distance_of(const order_statistics *sample, double centre)
{
    const vri_quantile_position at = vri_quantile_position_of(0.5, sample->n, VRI_DEFAULT_QUANTILE);
    const double lower = distance_at_rank(sample, centre, at.rank);
    const double upper = distance_at_rank(sample, centre, at.next_rank);

    return vri_between_values(lower, upper, at.share);
}

vr_status vri_median_distance(vr_context *ctx, vri_sample ascending, double centre, double *out)
{
    order_statistics sample;
    VRI_TRY(index_ranks(ctx, ascending, &sample));

    *out = sample.n > 0 ? median_distance_of(&sample, centre) : NAN;

    vri_free(&ctx->scratch, sample.cumulative);
    return VR_OK;
}
