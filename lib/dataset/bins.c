/* Cuts a numeric variable into bins, at given points, at equal widths or at quantiles.
 * Cut k lies between the bins k and k + 1; the result numbers them from 1. */
#include <float.h>

#include "core/options.h"
#include "dataset/transform.h"
#include "kernel/quantiles.h"

enum { MAX_BINS = 100000 };

static const vri_options bin_option_rows = VRI_OPTION_ROWS(
    vr_bin_options,
    VRI_NUMBERS(vr_bin_options, cuts, MAX_BINS - 1, VRI_FINITE, "points between bins"),
    VRI_INTEGER(vr_bin_options, bins, 0, VRI_BETWEEN(2, MAX_BINS), "the number of bins"),
    VRI_FLAG(vr_bin_options, equal_counts, "cut at quantiles"),
    VRI_FLAG(vr_bin_options, closed_left, "a value on a cut goes in the upper bin"));

static vr_status check_options(vr_context *ctx, const vr_bin_options *options)
{
    const vr_numbers cuts = options->cuts;
    const bool gives_both = cuts.count && (options->bins || options->equal_counts);
    const bool gives_neither = !cuts.count && !options->bins;
    if (gives_both || gives_neither)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "give either 'cuts' or a number of 'bins'");

    for (size_t k = 1; k < cuts.count; k++)
        if (cuts.values[k] <= cuts.values[k - 1])
            return vri_fail(ctx, VR_ERROR_ARGUMENT, "the 'cuts' must ascend");
    return VR_OK;
}

static double round_to_digits(double value, int digits)
{
    vri_number_text text;
    vri_format(text.text, sizeof text.text, "%.*g", digits, value);

    double rounded;
    return vri_parse_number(vri_span_of(text.text), '.', &rounded) ? rounded : value;
}

/* A cut meant to be 0.3 must be the 0.3 of the data, and not its neighbour. It may move by its own
 * rounding error, if that is negligible beside the range of the data. */
static double without_rounding_error(double cut, double range)
{
    const double negligible_share = 1e-12;
    const double rounded = round_to_digits(cut, DBL_DIG);
    const double tolerance = fmin(2 * DBL_EPSILON * fabs(rounded), negligible_share * range);

    return fabs(rounded - cut) <= tolerance ? rounded : cut;
}

/* Cuts for options->bins bins, in scratch. There are fewer where some would tie. */
static vr_status choose_cuts(vr_context *ctx, vri_sample x, const vr_bin_options *options,
                             vr_numbers *out)
{
    const vri_moments moments = vri_moments_of(ctx, x);
    const double range = moments.max - moments.min;
    if (!(moments.min < moments.max) || isinf(range))
        return vri_fail(ctx, VR_ERROR_DATA, "'%.120s' must vary, over a finite range, to be binned",
                        x.name);

    const size_t count = (size_t)options->bins - 1;
    double *shares = VRI_SCRATCH(ctx, double, count);
    double *cuts = VRI_SCRATCH(ctx, double, count);
    VRI_ALLOCATED(shares && cuts);

    for (size_t k = 0; k < count; k++) {
        shares[k] = (double)(k + 1) / options->bins;
        cuts[k] = moments.min + range * shares[k];
    }
    if (options->equal_counts)
        VRI_TRY(vri_quantiles(ctx, x, shares, count, VRI_DEFAULT_QUANTILE, cuts));

    size_t distinct = 0;
    for (size_t k = 0; k < count; k++) {
        const double cut = without_rounding_error(cuts[k], range);
        if (!distinct || cut > cuts[distinct - 1])
            cuts[distinct++] = cut;
    }

    *out = (vr_numbers){.values = cuts, .count = distinct};
    return VR_OK;
}

static double bin_number(double x, vr_numbers cuts, bool closed_left)
{
    if (isnan(x))
        return NAN;

    const size_t below = vri_count_below(cuts.values, cuts.count, x);
    const bool is_on_a_cut = below < cuts.count && cuts.values[below] == x;
    const size_t passed = closed_left && is_on_a_cut ? below + 1 : below;
    return (double)passed + 1;
}

/* The least and the greatest value in a bin; infinite, the wrong way round, if it is empty. */
typedef struct extremes {
    double min;
    double max;
} extremes;

static void find_extremes(const vri_transform *binned, size_t bin_count, extremes *bins)
{
    for (size_t k = 0; k < bin_count; k++)
        bins[k] = (extremes){.min = INFINITY, .max = -INFINITY};

    for (size_t row = 0; row < binned->x.n; row++) {
        const double x = binned->x.values[row];
        if (isnan(x))
            continue;

        extremes *bin = &bins[(size_t)binned->result->values[row] - 1];
        bin->min = fmin(bin->min, x);
        bin->max = fmax(bin->max, x);
    }
}

static bool separates(double cut, extremes lower, extremes upper, bool closed_left)
{
    if (closed_left)
        return lower.max < cut && cut <= upper.min;
    return lower.max <= cut && cut < upper.min;
}

/* For the labels, rounds each cut as far as it can go without passing a value or another cut. */
static vr_status shorten_cuts(vr_context *ctx, const vri_transform *binned, bool closed_left,
                              vr_numbers *cuts)
{
    enum { FEWEST_DIGITS = 3, MOST_DIGITS = 16 }; /* with fewer, equal widths would not look it */
    const size_t count = cuts->count;

    double *shortened = VRI_COPY(ctx, &ctx->scratch, cuts->values, count);
    extremes *bins = VRI_SCRATCH(ctx, extremes, count + 1);
    VRI_ALLOCATED(shortened && bins);
    find_extremes(binned, count + 1, bins);

    for (size_t k = 0; k < count; k++) {
        for (int digits = FEWEST_DIGITS; digits <= MOST_DIGITS; digits++) {
            const double cut = round_to_digits(shortened[k], digits);
            const bool follows_previous = k == 0 || cut > shortened[k - 1];
            const bool precedes_next = k + 1 == count || cut < shortened[k + 1];

            if (follows_previous && precedes_next &&
                separates(cut, bins[k], bins[k + 1], closed_left)) {
                shortened[k] = cut;
                break;
            }
        }
    }

    cuts->values = shortened;
    return VR_OK;
}

static vr_status label_bins(vr_context *ctx, const vri_transform *binned, vr_numbers cuts,
                            bool closed_left)
{
    vri_number_text high = {.text = ""};

    for (size_t k = 0; k <= cuts.count; k++) {
        const vri_number_text low = high;
        if (k < cuts.count)
            high = vri_format_moment(cuts.values[k], binned->source.meaning);

        char label[sizeof low + sizeof high + sizeof "[, )"];
        if (k == 0)
            vri_format(label, sizeof label, closed_left ? "< %s" : "<= %s", high.text);
        else if (k == cuts.count)
            vri_format(label, sizeof label, closed_left ? ">= %s" : "> %s", low.text);
        else
            vri_format(label, sizeof label, closed_left ? "[%s, %s)" : "(%s, %s]", low.text,
                       high.text);

        VRI_TRY(vri_column_set_label(ctx, binned->result, (double)k + 1, label));
    }

    binned->result->level = VR_LEVEL_ORDINAL;
    return VR_OK;
}

static vr_status make_bins(vr_context *ctx, vr_dataset *data, const char *into, const char *source,
                           const vr_bin_options *given)
{
    vr_bin_options options;
    VRI_TRY(vri_options_resolve(ctx, &bin_option_rows, given, &options));
    VRI_TRY(check_options(ctx, &options));

    vri_transform transform;
    VRI_TRY(vri_transform_begin(ctx, data, into, source, &transform));
    if (options.equal_counts)
        VRI_TRY(vri_require_unweighted(ctx, data, NULL));

    vr_numbers cuts = options.cuts;
    if (options.bins)
        VRI_TRY(choose_cuts(ctx, transform.x, &options, &cuts));

    for (size_t row = 0; row < data->rows; row++)
        transform.result->owned[row] =
            bin_number(transform.x.values[row], cuts, options.closed_left);

    if (options.bins)
        VRI_TRY(shorten_cuts(ctx, &transform, options.closed_left, &cuts));
    VRI_TRY(label_bins(ctx, &transform, cuts, options.closed_left));
    return vri_transform_finish(ctx, data, &transform, "binned");
}

vr_status vr_dataset_bin(vr_context *ctx, vr_dataset *data, const char *into, const char *source,
                         const vr_bin_options *options)
{
    VRI_RETURN_SCOPED(ctx, make_bins(ctx, data, into, source, options));
}
