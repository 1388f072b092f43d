/* Comparisons of one factor's marginal means: Hsu (1996), "Multiple comparisons". */
#include "hypothesis/assumptions.h"
#include "probability/dunnett.h"
#include "regression/anova/anova.h"

enum { MOST_LEVELS = 100 };

typedef struct comparison {
    double estimate, std_error, statistic, df, p_value, conf_low, conf_high;
    size_t first, second;
} comparison;

#define PAIR(field, heading, kind) VRI_COLUMN(comparison, field, heading, kind)
static const vri_table comparison_table =
    VRI_TABLE("post_hoc", "Comparisons", PAIR(estimate, "Difference", VRI_REAL),
              PAIR(std_error, "SE", VRI_REAL), PAIR(statistic, "t", VRI_STATISTIC),
              PAIR(df, "df", VRI_COUNT), PAIR(p_value, "Adjusted p", VRI_PROBABILITY),
              PAIR(conf_low, "Lower", VRI_REAL), PAIR(conf_high, "Upper", VRI_REAL));

/* The comparisons whose error rate is held together. Those that the data do not determine are
 * listed, but do not count. */
typedef struct family {
    const vri_anova_call *call;
    const vri_means *means;
    comparison *pairs;
    size_t count;
    double tests, levels;
    vri_dunnett dunnett;
    vri_dd *work;
} family;

/* Games and Howell (1976): each pair has its own variances, and Welch's df. */
static void use_own_variances(const vri_moments *groups, comparison *pair)
{
    const vri_moments *a = &groups[pair->first], *b = &groups[pair->second];
    const double variance = a->variance / a->n + b->variance / b->n;
    const double share = a->variance / a->n / variance;
    pair->std_error = variance > 0 ? sqrt(variance) : NAN;
    pair->df = 1 / (share * share / (a->n - 1) + (1 - share) * (1 - share) / (b->n - 1));
}

static vr_status list_pairs(family *f)
{
    vr_context *ctx = f->call->ctx;
    const int32_t method = f->call->options->post_hoc;
    const size_t k = f->means->count;
    const bool against_first = method == VR_POST_HOC_DUNNETT;
    bool *compared = VRI_SCRATCH(ctx, bool, k);
    f->pairs = VRI_SCRATCH(ctx, comparison, k * (k - 1) / 2);
    f->work = VRI_SCRATCH(ctx, vri_dd, f->means->model->design.p);
    VRI_ALLOCATED(compared && f->pairs && f->work);
    for (size_t i = 0; i < (against_first ? 1 : k); i++)
        for (size_t j = i + 1; j < k; j++) {
            comparison *pair = &f->pairs[f->count++];
            pair->first = against_first ? j : i;
            pair->second = against_first ? i : j;
            const vri_estimate d =
                vri_means_difference(ctx, f->means, pair->first, pair->second, f->work);
            pair->estimate = d.value;
            pair->std_error = d.std_error;
            pair->df = isnan(d.value) ? NAN : f->means->model->error.df;
            if (method == VR_POST_HOC_GAMES_HOWELL)
                use_own_variances(f->call->groups, pair);
            pair->statistic = pair->estimate / pair->std_error;
            if (isnan(pair->std_error))
                continue;
            f->tests++;
            f->levels += !compared[i] + !compared[j];
            compared[i] = compared[j] = true;
        }
    return VR_OK;
}

/* The correlations of the comparisons, with a diagonal of 0. One with no error is independent. */
static vr_status correlate_pairs(const family *f, vri_matrix *r)
{
    vr_context *ctx = f->call->ctx;
    const comparison **known = VRI_SCRATCH(ctx, const comparison *, f->count);
    VRI_ALLOCATED(known);
    VRI_TRY(vri_matrix_new(ctx, &ctx->scratch, (size_t)f->tests, (size_t)f->tests, r));
    for (size_t k = 0, j = 0; k < f->count; k++) {
        if (isnan(f->pairs[k].std_error))
            continue;
        known[j] = &f->pairs[k];
        for (size_t i = 0; i < j; i++) {
            const double a = known[i]->std_error, b = known[j]->std_error;
            const double apart =
                vri_means_difference(ctx, f->means, known[i]->first, known[j]->first, f->work)
                    .std_error;
            VRI_AT(*r, i, j) = VRI_AT(*r, j, i) =
                a > 0 && b > 0 ? (a / b + b / a - apart / a * (apart / b)) / 2 : 0;
        }
        j++;
    }
    return VR_OK;
}

/* Hsu (1992), "The factor analytic approach to simultaneous inference in the general linear
 * model": one common factor, fitted by least squares. In a one-way layout it fits exactly. */
static vr_status fit_common_factor(family *f)
{
    vri_matrix r;
    VRI_TRY(correlate_pairs(f, &r));
    const size_t m = r.rows;
    double *loadings = VRI_SCRATCH(f->call->ctx, double, m), misfit = 0;
    VRI_ALLOCATED(loadings);
    for (size_t i = 0; m > 1 && i < m; i++)
        loadings[i] = sqrt(fmax(fabs(VRI_AT(r, i, (i + 1) % m)), 0.01));
    double change = m > 1;
    for (int pass = 0; change > 1e-13 && pass < 5000; pass++) {
        change = 0;
        for (size_t i = 0; i < m; i++) {
            double products = 0, squares = 0;
            for (size_t j = 0; j < m; j++) {
                products += VRI_AT(r, j, i) * loadings[j];
                squares += j == i ? 0 : loadings[j] * loadings[j];
            }
            const double next = squares > 0 ? fmax(fmin(products / squares, 0.9999), -0.9999) : 0;
            change = fmax(change, fabs(next - loadings[i]));
            loadings[i] = next;
        }
    }
    for (size_t j = 0; j < m; j++)
        for (size_t i = 0; i < j; i++)
            misfit = fmax(misfit, fabs(VRI_AT(r, i, j) - loadings[i] * loadings[j]));
    if (misfit > 1e-6)
        vri_report_note(f->call->report, "dunnett-hsu",
                        "Dunnett's test of %s uses Hsu's approximation, which changes the "
                        "correlations of the comparisons by up to %.2g.",
                        f->means->name, misfit);
    f->dunnett = (vri_dunnett){loadings, m, f->means->model->error.df};
    return VR_OK;
}

/* Holm's adjustment follows, once every p is known. */
static double adjusted_p(const family *f, double t, double df)
{
    const double single = vri_p_value(vri_t_tails(t, df), VR_TWO_SIDED);
    switch (f->call->options->post_hoc) {
    case VR_POST_HOC_SCHEFFE:
        return vri_f_tails(t * t / (f->levels - 1), f->levels - 1, df).upper;
    case VR_POST_HOC_BONFERRONI:
        return single * f->tests > 1 ? 1 : single * f->tests;
    case VR_POST_HOC_HOLM:
        return single;
    case VR_POST_HOC_DUNNETT:
        return vri_dunnett_upper(&f->dunnett, fabs(t));
    default:
        return vri_range_tails(M_SQRT2 * fabs(t), f->levels, df).upper;
    }
}

static double critical_t(const family *f, double df)
{
    const double alpha = 1 - f->call->options->conf_level;
    switch (f->call->options->post_hoc) {
    case VR_POST_HOC_SCHEFFE:
        return sqrt((f->levels - 1) * vri_f_quantile(alpha, f->levels - 1, df, VRI_UPPER));
    case VR_POST_HOC_BONFERRONI:
        return vri_t_quantile(alpha / (2 * f->tests), df, VRI_UPPER);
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
    vr_context *ctx = f->call->ctx;
    double *p = VRI_SCRATCH(ctx, double, f->count), df = NAN, critical = NAN;
    VRI_ALLOCATED(p);
    for (size_t i = 0; i < f->count; i++) {
        comparison *pair = &f->pairs[i];
        if (pair->df != df && !isnan(pair->df))
            critical = critical_t(f, df = pair->df);
        p[i] = isnan(pair->statistic) ? NAN : adjusted_p(f, pair->statistic, pair->df);
        pair->conf_low = pair->estimate - critical * pair->std_error;
        pair->conf_high = pair->estimate + critical * pair->std_error;
        if (i % 32 == 31)
            VRI_TRY(vri_progress(ctx, "comparing means", (double)i / (double)f->count));
    }
    if (f->call->options->post_hoc == VR_POST_HOC_HOLM)
        VRI_TRY(vri_holm(ctx, p, f->count, p));
    for (size_t i = 0; i < f->count; i++)
        f->pairs[i].p_value = p[i];
    return VR_OK;
}

vr_status vri_anova_compare(const vri_anova_call *call, const vri_means *means)
{
    if (means->count > MOST_LEVELS)
        return vri_fail(call->ctx, VR_ERROR_LIMIT,
                        "'%.120s' has %zu levels, and post_hoc compares at most %d", means->name,
                        means->count, MOST_LEVELS);
    family f = {.call = call, .means = means};
    VRI_TRY(list_pairs(&f));
    if (call->options->post_hoc == VR_POST_HOC_DUNNETT)
        VRI_TRY(fit_common_factor(&f));
    VRI_TRY(test_pairs(&f));

    vr_report *report = call->report;
    for (const comparison *pair = f.pairs; pair < f.pairs + f.count; pair++)
        vri_report_add_row(report, &comparison_table,
                           vri_report_text(report, "%s: %s - %s", means->name,
                                           means->labels[pair->first], means->labels[pair->second]),
                           pair);
    const char *const methods[] = {"",     "Tukey",        "Scheffé", "Bonferroni",
                                   "Holm", "Games-Howell", "Dunnett"};
    vri_report_retitle(report, "post_hoc", NULL, "Comparisons of marginal means (%s)",
                       methods[call->options->post_hoc]);
    vri_report_interval_level(report, "post_hoc", call->options->conf_level);
    if (f.tests < (double)f.count)
        vri_report_note(report, "not-compared",
                        "Pairs of %s that the data cannot compare are blank, and do not count in "
                        "the adjustment.",
                        means->name);
    return VR_OK;
}
