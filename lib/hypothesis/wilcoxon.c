/* The signed-rank test and the sign test. Wilcoxon (1945), "Individual comparisons by ranking
 * methods". The differences from mu that are not zero are ranked by size, and V sums the ranks of
 * the positive ones. */
#include "hypothesis/arrays.h"
#include "hypothesis/hodges_lehmann.h"
#include "hypothesis/rank_distributions.h"
#include "hypothesis/rank_tests.h"
#include "hypothesis/reporting.h"
#include "hypothesis/rounding.h"
#include "kernel/sort/sort.h"

enum { MOST_EXACT = 500 };

typedef struct signed_ranks {
    /* Counts of the differences from mu. */
    double positive;
    double negative;
    double zero;

    /* Sums of their ranks. */
    double v;
    double signed_sum; /* twice the excess of V over its mean */
    double sum_sq;     /* four times the variance of V */

    size_t *doubled_ranks; /* the first MOST_EXACT */
} signed_ranks;

/* How far value i's difference from mu may be from the one that was meant. Values from which
 * nothing is subtracted are taken as they are. */
static double rounding_at(const vri_samples *samples, double mu, size_t i)
{
    if (samples->sampling != VRI_PAIRED && mu == 0)
        return 0;
    return vri_single_rounding(samples, i) + vri_rounding_of(mu);
}

/* Gives the next midrank to a run of differences of one size. */
static void add_ties(signed_ranks *ranks, double positive, double negative)
{
    const double before = ranks->positive + ranks->negative;
    const double tied = positive + negative;
    const double midrank = before + (tied + 1) / 2;

    if (before + tied <= MOST_EXACT)
        for (size_t i = (size_t)before; i < (size_t)(before + tied); i++)
            ranks->doubled_ranks[i] = (size_t)(2 * midrank);

    ranks->positive += positive;
    ranks->negative += negative;
    ranks->v += positive * midrank;
    ranks->signed_sum += (positive - negative) * midrank;
    ranks->sum_sq += tied * midrank * midrank;
}

/* The sizes of the differences from mu. */
typedef struct difference_sizes {
    double *sizes; /* NaN for a difference of zero */
    size_t *order; /* ascending, with those last */
    size_t nonzero;
    double zero_count; /* with frequencies */
} difference_sizes;

static vr_status sort_sizes(vr_context *ctx, const vri_samples *samples, vri_sample single,
                            double mu, difference_sizes *out)
{
    double *sizes = VRI_SCRATCH(ctx, double, single.n);
    VRI_ALLOCATED(sizes);

    size_t nonzero = 0;
    double zero_count = 0;
    for (size_t i = 0; i < single.n; i++) {
        const double size = fabs(single.values[i] - mu);
        if (isinf(size))
            return vri_fail(ctx, VR_ERROR_DATA, "'%.120s' less mu overflows; rescale them",
                            single.name);

        if (size <= rounding_at(samples, mu, i)) {
            sizes[i] = NAN;
            zero_count += vri_frequency(single, i);
        } else {
            sizes[i] = size;
            nonzero++;
        }
    }

    *out = (difference_sizes){.sizes = sizes, .nonzero = nonzero, .zero_count = zero_count};
    return vri_order(ctx, sizes, single.n, &out->order);
}

/* The place in the order after the run of ties that begins at `start`. A size ties with the first
 * of the run if rounding could account for their gap. */
static size_t end_of_ties(const vri_samples *samples, double mu, const difference_sizes *sorted,
                          size_t start)
{
    const double *sizes = sorted->sizes;
    const size_t *order = sorted->order;
    const double reach = sizes[order[start]] + rounding_at(samples, mu, order[start]);

    size_t end = start + 1;
    for (; end < sorted->nonzero; end++) {
        const size_t i = order[end];
        const bool equals_the_last = sizes[i] == sizes[order[end - 1]];
        if (!equals_the_last && sizes[i] - rounding_at(samples, mu, i) > reach)
            break;
    }
    return end;
}

static vr_status rank_differences(vr_context *ctx, const vri_samples *samples, vri_sample single,
                                  double mu, signed_ranks *out)
{
    difference_sizes sorted;
    VRI_TRY(sort_sizes(ctx, samples, single, mu, &sorted));

    *out = (signed_ranks){
        .zero = sorted.zero_count,
        .doubled_ranks = VRI_SCRATCH(ctx, size_t, MOST_EXACT),
    };
    VRI_ALLOCATED(out->doubled_ranks);

    for (size_t place = 0; place < sorted.nonzero;) {
        /* Signs cannot be predicted, so they index the counts and are not branched on. */
        enum { POSITIVE, NEGATIVE, SIGNS };
        double counts[SIGNS] = {0};

        const size_t end = end_of_ties(samples, mu, &sorted, place);
        for (; place < end; place++) {
            const size_t i = sorted.order[place];
            counts[single.values[i] < mu ? NEGATIVE : POSITIVE] += vri_frequency(single, i);
        }
        add_ties(out, counts[POSITIVE], counts[NEGATIVE]);
    }
    return VR_OK;
}

static vr_status rank_and_test(vr_context *ctx, const vri_samples *samples,
                               const vr_rank_test_options *options, signed_ranks *ranks,
                               vr_test_result *out)
{
    if (options->reference)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "wilcoxon has no groups, so it takes no reference");

    vri_sample single;
    VRI_TRY(vri_single_sample(ctx, samples, &single));
    VRI_TRY(rank_differences(ctx, samples, single, options->mu, ranks));

    const double n = ranks->positive + ranks->negative;
    if (n == 0)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "'%.120s' is constant at mu, so every difference is zero and has no sign",
                        single.name);

    *out = vri_blank_result(n + ranks->zero);
    out->statistic = ranks->v;
    out->effect_size = ranks->signed_sum / (n * (n + 1) / 2);
    VRI_TRY(
        vri_choose_exact(ctx, options->exact, n, n <= MOST_EXACT, "500 differences", &out->exact));

    if (out->exact) {
        vri_rank_distribution null;
        VRI_TRY(vri_signed_rank_distribution(ctx, ranks->doubled_ranks, (size_t)n, &null));
        out->p_value = vri_rank_exact_p(null, ranks->v, options->alternative);
    } else {
        out->p_value =
            vri_rank_normal_p(ranks->signed_sum / 2, ranks->sum_sq / 4, options->alternative);
    }

    if (options->estimate == VR_NO)
        return VR_OK;

    vri_sample ascending;
    VRI_TRY(vri_ascending(ctx, single, &ascending));
    return vri_hodges_lehmann(ctx, ascending, NULL, options, out);
}

static vr_status wilcoxon(vr_context *ctx, const vri_samples *samples, const void *options,
                          vr_test_result *out)
{
    signed_ranks ranks;
    return rank_and_test(ctx, samples, options, &ranks, out);
}

typedef struct sign_row {
    double positive;
    double negative;
    double zero;
    double p_value;
} sign_row;

static const vri_table sign_table =
    VRI_TABLE("sign_test", "Sign test (exact)", VRI_COLUMN(sign_row, positive, "Above", VRI_COUNT),
              VRI_COLUMN(sign_row, negative, "Below", VRI_COUNT),
              VRI_COLUMN(sign_row, zero, "Equal", VRI_COUNT),
              VRI_COLUMN(sign_row, p_value, "p", VRI_PROBABILITY));

/* Each sign is the toss of a fair coin. The upper tail of the positive ones is the lower tail of
 * the negative ones. */
static void report_sign_test(vr_report *report, const signed_ranks *ranks, int32_t alternative)
{
    const double n = ranks->positive + ranks->negative;
    const vri_tails tails = {
        .lower = vri_binomial_tails(ranks->positive, n, 0.5).lower,
        .upper = vri_binomial_tails(ranks->negative, n, 0.5).lower,
    };

    const sign_row row = {
        .positive = ranks->positive,
        .negative = ranks->negative,
        .zero = ranks->zero,
        .p_value = vri_p_value(tails, alternative),
    };
    vri_report_add_row(report, &sign_table, "", &row);
}

static vr_status run(vr_context *ctx, const vri_frame *frame, const void *resolved,
                     vr_report *report)
{
    const vr_rank_test_options *options = resolved;
    vri_samples samples;
    signed_ranks ranks;
    vr_test_result result;
    VRI_TRY(vri_samples_of(ctx, frame, &samples));
    VRI_TRY(rank_and_test(ctx, &samples, options, &ranks, &result));

    const char *quantity = vri_quantity_name(report, "centre of symmetry", &samples);
    vri_report_rank_test(report, quantity, "V", options, &result);
    report_sign_test(report, &ranks, options->alternative);

    if (ranks.zero > 0)
        vri_report_note(report, "zeros",
                        "Values equal to %.15g: %.0f. The tests leave them out, and the estimate "
                        "keeps them.",
                        options->mu, ranks.zero);
    return VR_OK;
}

static const vri_options option_rows =
    VRI_OPTION_ROWS(vr_rank_test_options, VRI_RANK_TEST_OPTIONS(vr_rank_test_options),
                    VRI_C_ONLY(vr_rank_test_options, reference));

const vri_procedure vri_wilcoxon_procedure = {
    .name = "wilcoxon",
    .title = "Wilcoxon signed-rank test",
    .summary = "signed-rank and sign tests",
    .usage = "'x' or 'a + b'",
    .options = &option_rows,
    .shapes = VRI_ONE | VRI_PAIR,
    .run = run,
};

vr_status vr_wilcoxon(vr_context *ctx, const vr_dataset *data, const char *formula,
                      const vr_rank_test_options *options, vr_report **report)
{
    return vri_analyse(ctx, &vri_wilcoxon_procedure, data, formula, options, report);
}

vr_status vr_wilcoxon_one_sample(vr_context *ctx, const double *x, size_t n,
                                 const vr_rank_test_options *options, vr_test_result *result)
{
    return vri_test_arrays(ctx, &vri_wilcoxon_procedure, wilcoxon, vri_one_array(x, n), options,
                           result);
}

vr_status vr_wilcoxon_paired(vr_context *ctx, const double *x, const double *y, size_t n,
                             const vr_rank_test_options *options, vr_test_result *result)
{
    return vri_test_arrays(ctx, &vri_wilcoxon_procedure, wilcoxon, vri_paired_arrays(x, y, n),
                           options, result);
}
