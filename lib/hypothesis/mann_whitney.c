/* Mann and Whitney (1947), "On a test of whether one of two random variables is stochastically
 * larger than the other". */
#include "hypothesis/rank_tests.h"
#include "hypothesis/rounding.h"

enum { MOST_EXACT_PAIRS = 20000 };

/* A merge of two ascending samples. */
typedef struct rank_sums {
    size_t i, j;             /* the places reached in x and y */
    double before, y_before; /* the counts passed, of both and of y */
    double u, excess;        /* twice U, and twice its excess over its mean */
    double spread; /* (N^3 less the cubes of the tie sizes) / 3, summed without cancelling */
} rank_sums;

/* Passes values that each count once, up to the next tie. Which sample comes next cannot be
 * predicted, so no branch depends on it. */
static void merge_untied(vri_sample x, vri_sample y, rank_sums *sums)
{
    size_t i = sums->i, j = sums->j;
    uint64_t u = 0;
    double before = sums->before, spread = 0;
    while (i + 1 < x.n && j + 1 < y.n) {
        const double a = x.values[i], b = y.values[j];
        if (a == b || a == x.values[i + 1] || b == y.values[j + 1])
            break;
        const size_t from_x = a < b;
        u += from_x * j;
        i += from_x;
        j += 1 - from_x;
        spread += before * (before + 1);
        before++;
    }
    const double excess = 2 * (double)u - (double)(i - sums->i) * (double)y.n;
    *sums = (rank_sums){i,
                        j,
                        before,
                        (double)j,
                        sums->u + 2 * (double)u,
                        sums->excess + excess,
                        sums->spread + spread};
}

/* Negative if x comes next, positive if y does, and 0 for a tie. */
static double next_gap(vri_sample x, vri_sample y, double mu, const rank_sums *at)
{
    if (at->i == x.n || at->j == y.n)
        return at->i == x.n ? 1 : -1;
    const double a = x.values[at->i], b = y.values[at->j], gap = a - mu - b;
    const bool is_rounding =
        mu != 0 && fabs(gap) <= vri_rounding_of(a) + vri_rounding_of(mu) + vri_rounding_of(b);
    return is_rounding ? 0 : gap;
}

/* `doubled`, unless it is NULL, takes twice each midrank. */
static rank_sums merge(vri_sample x, vri_sample y, double mu, size_t *doubled)
{
    const double y_count = vri_count_of(y);
    rank_sums s = {0};
    while (s.i < x.n || s.j < y.n) {
        if (!x.frequencies && !doubled && mu == 0)
            merge_untied(x, y, &s);
        const double gap = next_gap(x, y, mu, &s);
        const double from_x = gap <= 0 ? vri_take_equal(x, &s.i) : 0;
        const double from_y = gap >= 0 ? vri_take_equal(y, &s.j) : 0, tied = from_x + from_y;
        s.u += from_x * (2 * s.y_before + from_y);
        s.excess += from_x * (2 * s.y_before + from_y - y_count);
        s.spread += tied * s.before * (s.before + tied);
        if (doubled)
            for (size_t k = (size_t)s.before; k < (size_t)(s.before + tied); k++)
                doubled[k] = (size_t)(2 * s.before + tied + 1);
        s.before += tied;
        s.y_before += from_y;
    }
    return s;
}

static vr_status mann_whitney(vr_context *ctx, const vri_samples *s, const void *options,
                              vr_test_result *out)
{
    const vr_rank_test_options *opt = options;
    const double m = vri_count_of(s->x), n = vri_count_of(s->y);
    *out = vri_blank_result(m + n);
    VRI_TRY(vri_choose_exact(ctx, opt->exact, fmax(m, n), m * n <= MOST_EXACT_PAIRS,
                             "groups whose sizes multiply to 20000", &out->exact));
    vri_sample x, y;
    VRI_TRY(vri_ascending(ctx, s->x, &x));
    VRI_TRY(vri_ascending(ctx, s->y, &y));
    size_t *doubled = VRI_SCRATCH(ctx, size_t, out->exact ? (size_t)(m + n) : 0);
    VRI_ALLOCATED(doubled);
    const rank_sums sums = merge(x, y, opt->mu, out->exact ? doubled : NULL);
    if (sums.spread == 0)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "the data are constant: all values are tied, so ranks say nothing");

    out->statistic = sums.u / 2;
    out->effect_size = sums.excess / (m * n);
    if (out->exact) {
        vri_rank_law law;
        VRI_TRY(vri_rank_sum_law(ctx, doubled, (size_t)m, (size_t)n, &law));
        out->p_value = vri_rank_exact_p(law, out->statistic, opt->alternative);
    } else {
        const double variance = m * n / 4 * sums.spread / ((m + n) * (m + n - 1));
        out->p_value = vri_rank_normal_p(sums.excess / 2, variance, opt->alternative);
    }
    return opt->estimate == VR_NO ? VR_OK : vri_hodges_lehmann(ctx, x, &y, opt, out);
}

static vr_status run(vr_context *ctx, const vri_frame *frame, const void *options,
                     vr_report *report)
{
    vri_samples s;
    vr_test_result result;
    VRI_TRY(vri_samples_of(ctx, frame, &s));
    VRI_TRY(mann_whitney(ctx, &s, options, &result));
    const double m = vri_count_of(s.x), n = vri_count_of(s.y), u = result.statistic;
    vri_report_mean_rank(report, s.x.name, m, u / m + (m + 1) / 2);
    vri_report_mean_rank(report, s.y.name, n, m - u / n + (n + 1) / 2);
    vri_report_rank_test(report, vri_quantity_name(report, "location", &s), "U", options, &result);
    return VR_OK;
}

static const vri_options option_rows =
    VRI_OPTION_ROWS(vr_rank_test_options, VRI_RANK_TEST_OPTIONS(vr_rank_test_options),
                    VRI_REFERENCE(vr_rank_test_options));

const vri_procedure vri_mann_whitney_procedure = {.name = "mann-whitney",
                                                  .title = "Mann-Whitney test",
                                                  .summary = "compare two groups by their ranks",
                                                  .usage = "'x ~ g'",
                                                  .options = &option_rows,
                                                  .shapes = VRI_ONE_BY_ONE,
                                                  .run = run};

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
