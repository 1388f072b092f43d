/* Comparisons of one factor's marginal means: Hsu (1996), "Multiple comparisons". Each has a t
 * statistic, and the methods differ in what they refer it to. For m comparisons among k levels:
 *
 *     Tukey, Games-Howell   sqrt(2) |t|, to the studentised range of k means
 *     Scheffe               t^2 / (k - 1), to F on k - 1 df
 *     Dunnett               |t|, to the largest of m correlated t statistics
 *     Bonferroni, Holm      t, to Student's distribution; the p is then adjusted for m tests */
#include "regression/anova/post_hoc.h"

#include "analysis/adjust.h"
#include "analysis/inference.h"
#include "probability/dunnett.h"
#include "regression/anova/common_factor.h"

enum { MOST_LEVELS = 100, PAIRS_BETWEEN_PROGRESS_CALLS = 32 };

/* Correlations that a common factor fits to within this are taken to be fitted exactly. */
static const double negligible_residual = 1e-6;

typedef struct comparison {
    size_t first; /* the level from which the second is subtracted */
    size_t second;
    double estimate;
    double std_error; /* NaN if the data cannot compare them */
    double statistic;
    double df;
    double p_value;
    double conf_low;
    double conf_high;
} comparison;

/* clang-format off */
static const vri_table comparison_table = VRI_TABLE(
    "post_hoc", "Comparisons",
    VRI_COLUMN(comparison, estimate, "Difference", VRI_REAL),
    VRI_COLUMN(comparison, std_error, "SE", VRI_REAL),
    VRI_COLUMN(comparison, statistic, "t", VRI_STATISTIC),
    VRI_COLUMN(comparison, df, "df", VRI_COUNT),
    VRI_COLUMN(comparison, p_value, "Adjusted p", VRI_PROBABILITY),
    VRI_COLUMN(comparison, conf_low, "Lower", VRI_REAL),
    VRI_COLUMN(comparison, conf_high, "Upper", VRI_REAL));

static const char *const method_names[] = {
    [VR_POST_HOC_TUKEY] = "Tukey",
    [VR_POST_HOC_SCHEFFE] = "Scheffé",
    [VR_POST_HOC_BONFERRONI] = "Bonferroni",
    [VR_POST_HOC_HOLM] = "Holm",
    [VR_POST_HOC_GAMES_HOWELL] = "Games-Howell",
    [VR_POST_HOC_DUNNETT] = "Dunnett",
};
/* clang-format on */

/* The comparisons whose error rate is held together. Those that the data do not determine are
 * listed, but do not count. */
typedef struct family {
    const vri_anova_call *call;
    vr_post_hoc method;
    const vri_means *means;
    const char *factor;
    vri_dd *work; /* for vri_means_difference() */

    comparison *pairs;
    size_t pair_count;
    size_t tests;  /* m: the pairs that count */
    double levels; /* k: the levels in those pairs */
    vri_dunnett dunnett;
} family;

/* The pairs */

/* Games and Howell (1976): each pair has its own variances, and Welch's df. */
static void use_own_variances(const vri_moments *groups, comparison *pair)
{
    const vri_moments *a = &groups[pair->first];
    const vri_moments *b = &groups[pair->second];
    const double variance = a->variance / a->n + b->variance / b->n;
    const double share_a = a->variance / a->n / variance;
    const double share_b = 1 - share_a;

    pair->std_error = variance > 0 ? sqrt(variance) : NAN;
    pair->df = 1 / (share_a * share_a / (a->n - 1) + share_b * share_b / (b->n - 1));
}

static vri_estimate difference_of(const family *f, size_t first, size_t second)
{
    return vri_means_difference(f->call->ctx, f->means, first, second, f->work);
}

static void add_pair(family *f, size_t first, size_t second)
{
    const vri_estimate difference = difference_of(f, first, second);
    comparison pair = {
        .first = first,
        .second = second,
        .estimate = difference.value,
        .std_error = difference.std_error,
        .df = isnan(difference.value) ? NAN : f->means->model->error.df,
    };

    if (f->method == VR_POST_HOC_GAMES_HOWELL)
        use_own_variances(f->call->groups, &pair);
    pair.statistic = pair.estimate / pair.std_error;

    f->pairs[f->pair_count++] = pair;
}

static vr_status list_pairs(family *f)
{
    vr_context *ctx = f->call->ctx;
    const size_t count = f->means->count;
    const size_t most_pairs = count * (count - 1) / 2;
    f->pairs = VRI_SCRATCH(ctx, comparison, most_pairs);
    f->work = VRI_SCRATCH(ctx, vri_dd, f->means->model->design.p);
    VRI_ALLOCATED(f->pairs && f->work);

    if (f->method == VR_POST_HOC_DUNNETT) {
        const size_t control = 0;
        for (size_t i = 1; i < count; i++)
            add_pair(f, i, control);
        return VR_OK;
    }

    for (size_t i = 0; i < count; i++)
        for (size_t j = i + 1; j < count; j++)
            add_pair(f, i, j);
    return VR_OK;
}

static bool is_testable(const comparison *pair)
{
    return !isnan(pair->std_error);
}

static void count_tests(family *f)
{
    bool is_compared[MOST_LEVELS] = {false};

    for (size_t i = 0; i < f->pair_count; i++) {
        const comparison *pair = &f->pairs[i];
        if (is_testable(pair)) {
            f->tests++;
            is_compared[pair->first] = true;
            is_compared[pair->second] = true;
        }
    }

    for (size_t level = 0; level < f->means->count; level++)
        if (is_compared[level])
            f->levels++;
}

/* Dunnett's distribution */

/* Two comparisons with one control have the standard errors a and b, and their difference has c.
 * Since c^2 = a^2 + b^2 - 2 r a b, that gives their correlation r; it is written in ratios so that
 * nothing overflows. A comparison with no error is independent of the rest. */
static double correlation_of(const family *f, const comparison *one, const comparison *other)
{
    const double a = one->std_error;
    const double b = other->std_error;
    if (!(a > 0 && b > 0))
        return 0;

    const double c = difference_of(f, one->first, other->first).std_error;
    return (a / b + b / a - c / a * (c / b)) / 2;
}

/* The correlations of the pairs that count, with a diagonal of 0. */
static vr_status correlate_pairs(const family *f, vri_matrix *out)
{
    vr_context *ctx = f->call->ctx;
    const comparison **tested = VRI_SCRATCH(ctx, const comparison *, f->tests);
    VRI_ALLOCATED(tested);
    VRI_TRY(vri_matrix_new(ctx, &ctx->scratch, f->tests, f->tests, out));

    size_t count = 0;
    for (size_t i = 0; i < f->pair_count; i++)
        if (is_testable(&f->pairs[i]))
            tested[count++] = &f->pairs[i];

    for (size_t j = 0; j < count; j++) {
        for (size_t i = 0; i < j; i++) {
            const double r = correlation_of(f, tested[i], tested[j]);
            VRI_AT(*out, i, j) = r;
            VRI_AT(*out, j, i) = r;
        }
    }
    return VR_OK;
}

static vr_status prepare_dunnett(family *f)
{
    vri_matrix correlations;
    VRI_TRY(correlate_pairs(f, &correlations));

    double *loadings = VRI_SCRATCH(f->call->ctx, double, f->tests);
    VRI_ALLOCATED(loadings);

    const double residual = vri_fit_common_factor(correlations, loadings);
    if (residual > negligible_residual)
        vri_report_note(f->call->report, "dunnett-hsu",
                        "Dunnett's test of %s uses Hsu's approximation, which changes the "
                        "correlations of the comparisons by up to %.2g.",
                        f->factor, residual);

    f->dunnett = (vri_dunnett){
        .loadings = loadings,
        .count = f->tests,
        .df = f->means->model->error.df,
    };
    return VR_OK;
}

/* Tests and intervals */

static double unadjusted_p(double t, double df)
{
    return vri_p_value(vri_t_tails(t, df), VR_TWO_SIDED);
}

static double p_value_of(const family *f, double t, double df)
{
    switch (f->method) {
    case VR_POST_HOC_SCHEFFE:
        return vri_f_tails(t * t / (f->levels - 1), f->levels - 1, df).upper;
    case VR_POST_HOC_BONFERRONI:
        return vri_bonferroni(unadjusted_p(t, df), (double)f->tests);
    case VR_POST_HOC_HOLM:
        return unadjusted_p(t, df); /* it is adjusted once every p is known */
    case VR_POST_HOC_DUNNETT:
        return vri_dunnett_upper(&f->dunnett, fabs(t));
    default:
        return vri_range_tails(M_SQRT2 * fabs(t), f->levels, df).upper;
    }
}

/* The multiple of a standard error that gives simultaneous intervals. Holm's method has none. */
static double critical_t(const family *f, double df)
{
    const double alpha = 1 - f->call->options->conf_level;

    switch (f->method) {
    case VR_POST_HOC_SCHEFFE:
        return sqrt((f->levels - 1) * vri_f_quantile(alpha, f->levels - 1, df, VRI_UPPER));
    case VR_POST_HOC_BONFERRONI:
        return vri_t_quantile(alpha / (2 * (double)f->tests), df, VRI_UPPER);
    case VR_POST_HOC_HOLM:
        return NAN;
    case VR_POST_HOC_DUNNETT:
        return vri_dunnett_critical(&f->dunnett, alpha);
    default:
        return vri_range_quantile(alpha, f->levels, df, VRI_UPPER) / M_SQRT2;
    }
}

static vr_status test_pairs(const family *f)
{
    /* A critical value is slow to find, and most methods have one df for all pairs. */
    double critical = NAN;
    double df_of_critical = NAN;

    for (size_t i = 0; i < f->pair_count; i++) {
        comparison *pair = &f->pairs[i];
        if (!isnan(pair->df) && pair->df != df_of_critical) {
            critical = critical_t(f, pair->df);
            df_of_critical = pair->df;
        }

        pair->p_value = isnan(pair->statistic) ? NAN : p_value_of(f, pair->statistic, pair->df);
        pair->conf_low = pair->estimate - critical * pair->std_error;
        pair->conf_high = pair->estimate + critical * pair->std_error;

        if ((i + 1) % PAIRS_BETWEEN_PROGRESS_CALLS == 0) {
            const double share_done = (double)i / (double)f->pair_count;
            VRI_TRY(vri_progress(f->call->ctx, "comparing means", share_done));
        }
    }
    return VR_OK;
}

static vr_status adjust_by_holm(const family *f)
{
    double *p = VRI_SCRATCH(f->call->ctx, double, f->pair_count);
    VRI_ALLOCATED(p);

    for (size_t i = 0; i < f->pair_count; i++)
        p[i] = f->pairs[i].p_value;
    VRI_TRY(vri_holm(f->call->ctx, p, f->pair_count, p));

    for (size_t i = 0; i < f->pair_count; i++)
        f->pairs[i].p_value = p[i];
    return VR_OK;
}

static void report_pairs(const family *f, const char *const *levels)
{
    vr_report *report = f->call->report;

    for (size_t i = 0; i < f->pair_count; i++) {
        const comparison *pair = &f->pairs[i];
        const char *label = vri_report_text(report, "%s: %s - %s", f->factor, levels[pair->first],
                                            levels[pair->second]);
        vri_report_add_row(report, &comparison_table, label, pair);
    }

    vri_report_retitle(report, "post_hoc", NULL, "Comparisons of marginal means (%s)",
                       method_names[f->method]);
    vri_report_interval_level(report, "post_hoc", f->call->options->conf_level);

    if (f->tests < f->pair_count)
        vri_report_note(report, "not-compared",
                        "Pairs of %s that the data cannot compare are blank, and do not count in "
                        "the adjustment.",
                        f->factor);
}

vr_status vri_anova_compare(const vri_anova_call *call, const vri_means *means, const char *factor,
                            const char *const *levels)
{
    if (means->count > MOST_LEVELS)
        return vri_fail(call->ctx, VR_ERROR_LIMIT,
                        "'%.120s' has %zu levels, and post_hoc compares at most %d", factor,
                        means->count, MOST_LEVELS);

    family f = {
        .call = call,
        .method = (vr_post_hoc)call->options->post_hoc,
        .means = means,
        .factor = factor,
    };
    VRI_TRY(list_pairs(&f));
    count_tests(&f);

    if (f.method == VR_POST_HOC_DUNNETT)
        VRI_TRY(prepare_dunnett(&f));
    VRI_TRY(test_pairs(&f));
    if (f.method == VR_POST_HOC_HOLM)
        VRI_TRY(adjust_by_holm(&f));

    report_pairs(&f, levels);
    return VR_OK;
}
