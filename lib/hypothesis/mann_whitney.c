/* Mann and Whitney (1947), "On a test of whether one of two random variables is stochastically
 * larger than the other". U counts the pairs in which x - mu is above y, and a tie as a half. It is
 * found by merging the sorted samples, with no array of ranks. */
#include "hypothesis/arrays.h"
#include "hypothesis/hodges_lehmann.h"
#include "hypothesis/rank_distributions.h"
#include "hypothesis/rank_tests.h"
#include "hypothesis/reporting.h"
#include "hypothesis/rounding.h"

enum { MOST_EXACT_PAIRS = 20000 };

/* A merge of two ascending samples, as far as it has gone. */
typedef struct rank_merge {
    size_t x_place;
    size_t y_place;
    double passed; /* the count of both samples' values */
    double y_passed;

    double twice_u;
    double twice_excess; /* of U over its mean */

    /* (N^3 - sum of t^3) / 3, for N values in runs of t ties. A run adds t B (B + t), where B
     * values came before it, so nothing cancels. */
    double rank_spread;
} rank_merge;

/* Passes values that each count once, up to the next tie. Which sample comes next cannot be
 * predicted, so no branch depends on it. */
static void merge_untied(vri_sample x, vri_sample y, rank_merge *merge)
{
    size_t i = merge->x_place;
    size_t j = merge->y_place;
    double passed = merge->passed;
    uint64_t u = 0;
    double rank_spread = 0;

    while (i + 1 < x.n && j + 1 < y.n) {
        const double next_x = x.values[i];
        const double next_y = y.values[j];
        if (next_x == next_y || next_x == x.values[i + 1] || next_y == y.values[j + 1])
            break;

        const size_t from_x = next_x < next_y;
        u += from_x * j;
        i += from_x;
        j += 1 - from_x;

        rank_spread += passed * (passed + 1);
        passed++;
    }

    const double pairs = (double)(i - merge->x_place) * (double)y.n;
    merge->twice_u += 2 * (double)u;
    merge->twice_excess += 2 * (double)u - pairs;
    merge->rank_spread += rank_spread;

    merge->x_place = i;
    merge->y_place = j;
    merge->passed = passed;
    merge->y_passed = (double)j;
}

/* Negative if x - mu comes next, positive if y does, and 0 for a tie. */
static double compare_next(vri_sample x, vri_sample y, double mu, const rank_merge *merge)
{
    if (merge->x_place == x.n)
        return 1;
    if (merge->y_place == y.n)
        return -1;

    const double next_x = x.values[merge->x_place];
    const double next_y = y.values[merge->y_place];
    const double gap = next_x - mu - next_y;
    if (mu == 0)
        return gap;

    /* To subtract mu can part values that were meant to be equal. */
    const double rounding = vri_rounding_of(next_x) + vri_rounding_of(mu) + vri_rounding_of(next_y);
    return fabs(gap) <= rounding ? 0 : gap;
}

/* `doubled_ranks`, unless it is NULL, gets twice each midrank. */
static rank_merge merge_samples(vri_sample x, vri_sample y, double mu, size_t *doubled_ranks)
{
    const double y_count = vri_count_of(y);
    const bool can_hurry = !x.frequencies && !doubled_ranks && mu == 0;
    rank_merge merge = {0};

    while (merge.x_place < x.n || merge.y_place < y.n) {
        if (can_hurry)
            merge_untied(x, y, &merge);

        const double order = compare_next(x, y, mu, &merge);
        const double from_x = order <= 0 ? vri_take_equal(x, &merge.x_place) : 0;
        const double from_y = order >= 0 ? vri_take_equal(y, &merge.y_place) : 0;
        const double tied = from_x + from_y;

        const double twice_y_below = 2 * merge.y_passed + from_y;
        merge.twice_u += from_x * twice_y_below;
        merge.twice_excess += from_x * (twice_y_below - y_count);
        merge.rank_spread += tied * merge.passed * (merge.passed + tied);

        if (doubled_ranks)
            for (size_t k = (size_t)merge.passed; k < (size_t)(merge.passed + tied); k++)
                doubled_ranks[k] = (size_t)(2 * merge.passed + tied + 1);

        merge.passed += tied;
        merge.y_passed += from_y;
    }
    return merge;
}

static vr_status mann_whitney(vr_context *ctx, const vri_samples *samples, const void *resolved,
                              vr_test_result *out)
{
    const vr_rank_test_options *options = resolved;
    const double m = vri_count_of(samples->x);
    const double n = vri_count_of(samples->y);
    *out = vri_blank_result(m + n);
    VRI_TRY(vri_choose_exact(ctx, options->exact, fmax(m, n), m * n <= MOST_EXACT_PAIRS,
                             "groups whose sizes multiply to 20000", &out->exact));

    vri_sample x;
    vri_sample y;
    VRI_TRY(vri_ascending(ctx, samples->x, &x));
    VRI_TRY(vri_ascending(ctx, samples->y, &y));

    size_t *doubled_ranks = NULL;
    if (out->exact) {
        doubled_ranks = VRI_SCRATCH(ctx, size_t, (size_t)(m + n));
        VRI_ALLOCATED(doubled_ranks);
    }

    const rank_merge merge = merge_samples(x, y, options->mu, doubled_ranks);
    if (merge.rank_spread == 0)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "the data are constant: all values are tied, so ranks say nothing");
    out->statistic = merge.twice_u / 2;
    out->effect_size = merge.twice_excess / (m * n);

    if (out->exact) {
        vri_rank_distribution null;
        VRI_TRY(vri_rank_sum_distribution(ctx, doubled_ranks, (size_t)m, (size_t)n, &null));
        out->p_value = vri_rank_exact_p(null, out->statistic, options->alternative);
    } else {
        const double variance = m * n / 4 * merge.rank_spread / ((m + n) * (m + n - 1));
        out->p_value = vri_rank_normal_p(merge.twice_excess / 2, variance, options->alternative);
    }

    if (options->estimate == VR_NO)
        return VR_OK;
    return vri_hodges_lehmann(ctx, x, &y, options, out);
}

static vr_status run(vr_context *ctx, const vri_frame *frame, const void *options,
                     vr_report *report)
{
    vri_samples samples;
    vr_test_result result;
    VRI_TRY(vri_samples_of(ctx, frame, &samples));
    VRI_TRY(mann_whitney(ctx, &samples, options, &result));

    /* The ranks of a group of m sum to its U plus m (m + 1) / 2, and the other's U is m n - U. */
    const double m = vri_count_of(samples.x);
    const double n = vri_count_of(samples.y);
    const double u = result.statistic;
    vri_report_mean_rank(report, samples.x.name, m, u / m + (m + 1) / 2);
    vri_report_mean_rank(report, samples.y.name, n, m - u / n + (n + 1) / 2);

    const char *quantity = vri_quantity_name(report, "location", &samples);
    vri_report_rank_test(report, quantity, "U", options, &result);
    return VR_OK;
}

static const vri_options option_rows =
    VRI_OPTION_ROWS(vr_rank_test_options, VRI_RANK_TEST_OPTIONS(vr_rank_test_options),
                    VRI_REFERENCE(vr_rank_test_options));

const vri_procedure vri_mann_whitney_procedure = {
    .name = "mann-whitney",
    .title = "Mann-Whitney test",
    .summary = "compare two groups by their ranks",
    .usage = "'x ~ g'",
    .options = &option_rows,
    .shapes = VRI_ONE_BY_ONE,
    .run = run,
};

vr_status vr_mann_whitney(vr_context *ctx, const vr_dataset *data, const char *formula,
                          const vr_rank_test_options *options, vr_report **report)
{
    return vri_analyse(ctx, &vri_mann_whitney_procedure, data, formula, options, report);
}

vr_status vr_mann_whitney_two_sample(vr_context *ctx, const double *x, size_t nx, const double *y,
                                     size_t ny, const vr_rank_test_options *options,
                                     vr_test_result *result)
{
    return vri_test_arrays(ctx, &vri_mann_whitney_procedure, mann_whitney,
                           vri_two_arrays(x, nx, y, ny), options, result);
}
