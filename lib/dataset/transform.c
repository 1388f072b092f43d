/* New variables from old: expressions, standard scores, ranks, bins and dummies. */
#include "core/options.h"
#include "dataset/edit.h"
#include "kernel/moments.h"
#include "kernel/quantiles.h"
#include "kernel/ranks.h"

enum { MAX_BINS = 100000, MAX_DUMMIES = 1000 };

/* A transformation under way: the source's values, and the column for the result. */
typedef struct mapping {
    vri_values source;
    vri_sample x;
    vr_dataset *changes;
    vri_column *result;
} mapping;

static vr_status begin(vr_context *ctx, const vr_dataset *data, const char *into,
                       const char *source, mapping *m)
{
    VRI_TRY(vri_changes_new(ctx, data, into, &m->changes));
    VRI_TRY(vri_dataset_values(ctx, data, source, &m->source));
    VRI_TRY(vri_require_finite(ctx, data, &m->source));
    m->x = (vri_sample){.name = source, .values = m->source.x, .n = data->rows};
    return vri_dataset_add(ctx, m->changes, into, NULL, &m->result);
}

/* The result takes the source's label, with a word for what was done. */
static vr_status finish(vr_context *ctx, vr_dataset *data, const mapping *m, const char *done)
{
    if (m->source.column && m->source.column->label) {
        m->result->label =
            vri_print(ctx, &m->result->pool, "%s (%s)", m->source.column->label, done);
        VRI_ALLOCATED(m->result->label);
    }
    return vri_dataset_merge(ctx, data, m->changes);
}

static vr_status compute(vr_context *ctx, vr_dataset *data, const char *into, const char *source)
{
    vr_dataset *changes;
    vri_values values;
    VRI_TRY(vri_changes_new(ctx, data, into, &changes));
    VRI_TRY(vri_dataset_values(ctx, data, source, &values));
    if (!values.column)
        VRI_TRY(vri_require_finite(ctx, data, &values));
    VRI_TRY(vri_dataset_add_values(ctx, changes, into, &values, NULL));
    return vri_dataset_merge(ctx, data, changes);
}

vr_status vr_dataset_compute(vr_context *ctx, vr_dataset *data, const char *into,
                             const char *source)
{
    VRI_RETURN_SCOPED(ctx, compute(ctx, data, into, source));
}

static vr_status center(vr_context *ctx, vr_dataset *data, const char *into, const char *source,
                        bool scaled)
{
    mapping m;
    VRI_TRY(begin(ctx, data, into, source, &m));
    VRI_TRY(vri_require_unweighted(ctx, data, NULL));
    const vri_moments moments = vri_moments_of(ctx, m.x);
    if (scaled && !(moments.sd > 0))
        return vri_fail(ctx, VR_ERROR_DATA, "'%.120s' must vary to be standardized", source);
    if (isinf(moments.max - moments.min))
        return vri_fail(ctx, VR_ERROR_DATA, "the range of '%.120s' is too wide for a double",
                        source);
    for (size_t i = 0; i < m.x.n; i++)
        m.result->owned[i] =
            (m.x.values[i] - moments.mean - moments.mean_lo) / (scaled ? moments.sd : 1);
    return finish(ctx, data, &m, scaled ? "standardized" : "centered");
}

vr_status vr_dataset_center(vr_context *ctx, vr_dataset *data, const char *into, const char *source)
{
    VRI_RETURN_SCOPED(ctx, center(ctx, data, into, source, false));
}

vr_status vr_dataset_standardize(vr_context *ctx, vr_dataset *data, const char *into,
                                 const char *source)
{
    VRI_RETURN_SCOPED(ctx, center(ctx, data, into, source, true));
}

static size_t count_below(const double *ascending, size_t count, double value)
{
    size_t low = 0;
    for (size_t high = count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (ascending[middle] < value)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static vr_status rank(vr_context *ctx, vr_dataset *data, const char *into, const char *source,
                      vr_rank_ties ties)
{
    mapping m;
    vri_sample distinct;
    if ((unsigned)ties > VR_RANK_DENSE)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "%d is not a rule for ties", (int)ties);
    VRI_TRY(begin(ctx, data, into, source, &m));
    VRI_TRY(vri_require_unweighted(ctx, data, NULL));
    VRI_TRY(vri_tally(ctx, m.x, &distinct));
    double *ranks = VRI_SCRATCH(ctx, double, distinct.n), highest = 0;
    VRI_ALLOCATED(ranks);
    for (size_t k = 0; k < distinct.n; k++) {
        const double lowest = highest + 1;
        highest += vri_frequency(distinct, k);
        const double by_rule[] = {(lowest + highest) / 2, lowest, highest, (double)k + 1};
        ranks[k] = by_rule[ties];
    }
    for (size_t i = 0; i < m.x.n; i++) {
        const double x = m.x.values[i];
        m.result->owned[i] = isnan(x) ? NAN : ranks[count_below(distinct.values, distinct.n, x)];
    }
    return finish(ctx, data, &m, "rank");
}

vr_status vr_dataset_rank(vr_context *ctx, vr_dataset *data, const char *into, const char *source,
                          vr_rank_ties ties)
{
    VRI_RETURN_SCOPED(ctx, rank(ctx, data, into, source, ties));
}

static const vri_options bin_option_rows = VRI_OPTION_ROWS(
    vr_bin_options,
    VRI_NUMBERS(vr_bin_options, cuts, MAX_BINS - 1, VRI_FINITE, "points between bins"),
    VRI_INTEGER(vr_bin_options, bins, 0, VRI_BETWEEN(2, MAX_BINS), "the number of bins"),
    VRI_FLAG(vr_bin_options, equal_counts, "cut at quantiles"),
    VRI_FLAG(vr_bin_options, closed_left, "a value on a cut goes in the upper bin"));

static double round_to_digits(double value, int digits)
{
    vri_number_text text;
    double rounded;
    vri_format(text.text, sizeof text.text, "%.*g", digits, value);
    return vri_parse_number(vri_span_of(text.text), '.', &rounded) ? rounded : value;
}

static vr_status choose_cuts(vr_context *ctx, vri_sample x, vr_bin_options *opt)
{
    const size_t count = (size_t)opt->bins - 1;
    const vri_moments m = vri_moments_of(ctx, x);
    if (!(m.min < m.max) || isinf(m.max - m.min))
        return vri_fail(ctx, VR_ERROR_DATA, "'%.120s' must vary, over a finite range, to be binned",
                        x.name);
    double *shares = VRI_SCRATCH(ctx, double, count), *cuts = VRI_SCRATCH(ctx, double, count);
    VRI_ALLOCATED(shares && cuts);
    for (size_t k = 0; k < count; k++) {
        shares[k] = (double)(k + 1) / opt->bins;
        cuts[k] = m.min + (m.max - m.min) * shares[k];
    }
    if (opt->equal_counts)
        VRI_TRY(vri_quantiles(ctx, x, shares, count, VRI_DEFAULT_QUANTILE, cuts));
    opt->cuts = (vr_numbers){cuts, 0};
    for (size_t k = 0; k < count; k++) {
        /* A cut meant to be 0.3 must be the 0.3 of the data, and not its neighbour. */
        double cut = round_to_digits(cuts[k], 15);
        if (!(fabs(cut - cuts[k]) <= fmin(0x1p-51 * fabs(cut), 1e-12 * (m.max - m.min))))
            cut = cuts[k];
        if (!k || cut > cuts[opt->cuts.count - 1])
            cuts[opt->cuts.count++] = cut;
    }
    return VR_OK;
}

/* Rounds each cut as far as it can go without passing a value or another cut. */
static vr_status shorten_cuts(vr_context *ctx, const mapping *m, vr_bin_options *opt)
{
    enum { FEWEST_DIGITS = 3, MOST_DIGITS = 16 }; /* with fewer, equal widths would not look it */
    const size_t count = opt->cuts.count;
    double *cuts = VRI_COPY(ctx, &ctx->scratch, opt->cuts.values, count);
    double *lowest = VRI_SCRATCH(ctx, double, count + 1);
    double *highest = VRI_SCRATCH(ctx, double, count + 1);
    VRI_ALLOCATED(cuts && lowest && highest);
    for (size_t k = 0; k <= count; k++)
        lowest[k] = INFINITY, highest[k] = -INFINITY;
    for (size_t i = 0; i < m->x.n; i++) {
        if (isnan(m->x.values[i]))
            continue;
        const size_t k = (size_t)m->result->values[i] - 1;
        lowest[k] = fmin(lowest[k], m->x.values[i]);
        highest[k] = fmax(highest[k], m->x.values[i]);
    }
    for (size_t k = 0; k < count; k++)
        for (int digits = FEWEST_DIGITS; digits <= MOST_DIGITS; digits++) {
            const double cut = round_to_digits(cuts[k], digits);
            const bool is_true = opt->closed_left ? highest[k] < cut && cut <= lowest[k + 1]
                                                  : highest[k] <= cut && cut < lowest[k + 1];
            if (is_true && (!k || cut > cuts[k - 1]) && (k + 1 == count || cut < cuts[k + 1])) {
                cuts[k] = cut;
                break;
            }
        }
    opt->cuts.values = cuts;
    return VR_OK;
}

static vr_status label_bins(vr_context *ctx, const mapping *m, vr_numbers cuts, bool closed_left)
{
    vri_number_text low = {""};
    for (size_t k = 0; k <= cuts.count; k++) {
        const vri_number_text high =
            k < cuts.count ? vri_format_moment(cuts.values[k], m->source.meaning) : low;
        char label[2 * sizeof low + 8];
        if (!k)
            vri_format(label, sizeof label, closed_left ? "< %s" : "<= %s", high.text);
        else if (k == cuts.count)
            vri_format(label, sizeof label, closed_left ? ">= %s" : "> %s", low.text);
        else
            vri_format(label, sizeof label, closed_left ? "[%s, %s)" : "(%s, %s]", low.text,
                       high.text);
        VRI_TRY(vri_column_set_label(ctx, m->result, (double)k + 1, label));
        low = high;
    }
    m->result->level = VR_LEVEL_ORDINAL;
    return VR_OK;
}

static vr_status bin(vr_context *ctx, vr_dataset *data, const char *into, const char *source,
                     const vr_bin_options *options)
{
    mapping m;
    vr_bin_options opt;
    VRI_TRY(vri_options_resolve(ctx, &bin_option_rows, options, &opt));
    if (opt.cuts.count ? opt.bins || opt.equal_counts : !opt.bins)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "give either 'cuts' or a number of 'bins'");
    for (size_t k = 1; k < opt.cuts.count; k++)
        if (opt.cuts.values[k] <= opt.cuts.values[k - 1])
            return vri_fail(ctx, VR_ERROR_ARGUMENT, "the 'cuts' must ascend");
    VRI_TRY(begin(ctx, data, into, source, &m));
    if (opt.equal_counts)
        VRI_TRY(vri_require_unweighted(ctx, data, NULL));
    if (opt.bins)
        VRI_TRY(choose_cuts(ctx, m.x, &opt));
    for (size_t i = 0; i < m.x.n; i++) {
        const double x = m.x.values[i];
        size_t passed = count_below(opt.cuts.values, opt.cuts.count, x);
        passed += opt.closed_left && passed < opt.cuts.count && opt.cuts.values[passed] == x;
        m.result->owned[i] = isnan(x) ? NAN : (double)passed + 1;
    }
    if (opt.bins)
        VRI_TRY(shorten_cuts(ctx, &m, &opt));
    VRI_TRY(label_bins(ctx, &m, opt.cuts, opt.closed_left));
    return finish(ctx, data, &m, "binned");
}

vr_status vr_dataset_bin(vr_context *ctx, vr_dataset *data, const char *into, const char *source,
                         const vr_bin_options *options)
{
    VRI_RETURN_SCOPED(ctx, bin(ctx, data, into, source, options));
}

static vr_status add_dummy(vr_context *ctx, const vr_dataset *data, const vri_values *source,
                           double value, vr_dataset *changes)
{
    const vri_column *c = source->column;
    vri_number_text room;
    const char *name =
        vri_print(ctx, &ctx->scratch, "%s_%s", c->name, vri_value_text(c, value, &room));
    const char *label = vri_print(ctx, &ctx->scratch, "%s: %s", c->label ? c->label : c->name,
                                  vri_value_name(c, value, &room));
    VRI_ALLOCATED(name && label);
    vri_column *dummy;
    VRI_TRY(vri_check_new_name(ctx, data, name));
    VRI_TRY(vri_dataset_add(ctx, changes, name, label, &dummy));
    for (size_t i = 0; i < data->rows; i++)
        dummy->owned[i] = isnan(source->x[i]) ? NAN : (double)(source->x[i] == value);
    return VR_OK;
}

static vr_status add_dummies(vr_context *ctx, vr_dataset *data, const char *name)
{
    const vri_column *column;
    vri_row_groups levels;
    vr_dataset *changes;
    VRI_TRY(vri_dataset_column(ctx, data, name, &column));
    const char *quoted = vri_quote_name(ctx, column->name);
    VRI_ALLOCATED(quoted);
    VRI_TRY(vri_group_rows(ctx, data, quoted, &levels));
    const double *x = levels.keys->x;
    const size_t count = levels.count - (data->rows && isnan(x[levels.order[data->rows - 1]]));
    if (count > MAX_DUMMIES)
        return vri_fail(ctx, VR_ERROR_LIMIT,
                        "'%.120s' has %zu values, and the limit for dummies is %d", name, count,
                        MAX_DUMMIES);
    VRI_TRY(vri_dataset_new(ctx, data->rows, &changes));
    for (size_t k = 0; k < count; k++)
        VRI_TRY(add_dummy(ctx, data, levels.keys, x[levels.order[levels.starts[k]]], changes));
    return vri_dataset_merge(ctx, data, changes);
}

vr_status vr_dataset_add_dummies(vr_context *ctx, vr_dataset *data, const char *name)
{
    VRI_RETURN_SCOPED(ctx, add_dummies(ctx, data, name));
}
