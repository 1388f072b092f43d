/* The range and the sum of a run of values, with the sums of their powers about a centre.
 *
 * The sum is compensated. It starts from a bias of 4 n m, for n values of size at most m, and so is
 * always larger than the next value x. Then x - ((sum + x) - sum) is exactly what the addition
 * lost: Dekker (1971), "A floating-point technique for extending the available precision". */
#include "kernel/scans.h"
#include "kernel/simd/vector.h"

enum { BIAS_FACTOR = 4 };

/* Separate sums, so that one addition need not wait for the last. */
enum { CHAINS = 2 };

/* Adds the values that follow the run's stretches, one at a time. */
static inline void add_rest(vri_run_of_values run, vri_power_sums *sums)
{
    const double *rest = run.values + VRI_STREAMS * run.stride;

    for (size_t i = 0; i < run.rest; i++) {
        const double x = rest[i];
        sums->min = fmin(sums->min, x);
        sums->max = fmax(sums->max, x);
        sums->sum = vri_dd_add(sums->sum, vri_dd_of(x));

        const double d = x - sums->centre;
        sums->s2 += d * d;
        sums->s3 += d * d * d;
        sums->s4 += d * d * d * d;
    }
}

/* The sum has all its digits only if no value is larger than `size`. */
static vri_power_sums sum_about(vri_run_of_values run, double centre, double size)
{
    const size_t count = VRI_STREAMS * run.length + run.rest;
    const vec bias = splat(BIAS_FACTOR * (double)count * size);
    const vec centres = splat(centre);

    vec least = splat(run.values[0]);
    vec greatest = least;
    vec sums[CHAINS] = {bias, bias};
    vec sum_lost = {0};
    vec s2 = {0};
    vec s2_lost = {0};
    vec s3 = {0};
    vec s4 = {0};

    for (size_t i = 0; i < run.length; i += LANES) {
        /* Of one vector from each stream. The first sets these, which saves three additions. */
        vec squares = {0};
        vec cubes = {0};
        vec fourths = {0};

        UNROLLED
        for (size_t stream = 0; stream < VRI_STREAMS; stream++) {
            const vec x = load(run.values + stream * run.stride + i);
            const vec d = x - centres;
            const vec square = d * d;
            const vec next_sum = sums[stream % CHAINS] + x;

            least = lesser(least, x);
            greatest = greater(greatest, x);
            sum_lost += x - (next_sum - sums[stream % CHAINS]);
            sums[stream % CHAINS] = next_sum;

            const bool is_first = stream == 0;
            squares = is_first ? square : multiply_add(d, d, squares);
            cubes = is_first ? square * d : multiply_add(square, d, cubes);
            fourths = is_first ? square * square : multiply_add(square, square, fourths);
        }

        const dd_vec next_s2 = fast_two_sum(s2, squares);
        s2_lost += next_s2.lo;
        s2 = next_s2.hi;
        s3 += cubes;
        s4 += fourths;
    }

    const vec unbiased_sum = (sums[0] - bias) + (sums[1] - bias);
    vri_power_sums out = {
        .n = (double)count,
        .min = least[0],
        .max = greatest[0],
        .sum = vri_two_sum(lane_sum(unbiased_sum), lane_sum(sum_lost)),
        .centre = centre,
        .s2 = lane_sum(s2 + s2_lost),
        .s3 = lane_sum(s3),
        .s4 = lane_sum(s4),
    };
    for (size_t lane = 1; lane < LANES; lane++) {
        out.min = least[lane] < out.min ? least[lane] : out.min;
        out.max = greatest[lane] > out.max ? greatest[lane] : out.max;
    }

    add_rest(run, &out);
    return out;
}

static inline double largest_size(const vri_power_sums *sums)
{
    return fmax(-sums->min, sums->max);
}

/* The centre and size must be known beforehand. Most runs are like the one before, so its own are
 * tried, and the values are summed a second time only if those turn out not to suit. */
vri_power_sums VRI_BUILD(vri_sum_powers)(vri_run_of_values run, const vri_power_sums *before)
{
    enum { ROOM_TO_GROW = 4, MOST_OVERESTIMATE = 64 };
    const double guessed_size = ROOM_TO_GROW * largest_size(before);
    const double guessed_centre = before->n > 0 ? before->sum.hi / before->n : 0;

    const vri_power_sums trial =
        sum_about(run, guessed_centre, isfinite(guessed_size) ? guessed_size : 0);
    if (isnan(trial.sum.hi))
        return trial;

    const double size = largest_size(&trial);
    const bool size_suits = size <= guessed_size && size >= guessed_size / MOST_OVERESTIMATE;

    /* The centre suits if its offset from the mean accounts for little of the sum of squares. */
    enum { MARGIN = 16 };
    const double mean = trial.sum.hi / trial.n;
    const double offset = mean - guessed_centre;
    const bool centre_suits = MARGIN * trial.n * offset * offset < trial.s2;

    if (size_suits && centre_suits && trial.min < trial.max)
        return trial;

    /* Held within the range, the mean of a constant is exactly its value. */
    const double centre = fmin(fmax(mean, trial.min), trial.max);
    return sum_about(run, centre, size);
}
