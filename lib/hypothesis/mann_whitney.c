/* Mann and Whitney (1947), "On a test of whether one of two random variables is stochastically
 * larger than the other". */
#include "hypothesis/rank_tests.h"
#include "hypothesis/rounding.h"

enum { MOST_EXACT_PAIRS = 20000 };

typedef struct rank_sums {
    double u, excess; /* twice U, and twice its excess over its mean */
    double spread;    /* (N^3 less the cubes of the tie sizes) / 3, summed without cancelling */
} rank_sums;

/* Merges the ascending samples. `doubled`, unless it is NULL, takes twice each midrank. */
static rank_sums merge(vri_sample x, vri_sample y, double mu, size_t *doubled)
{
    const double y_count = vri_count_of(y);
    rank_sums sums = {0, 0, 0};
    double before = 0, y_before = 0;
    for (size_t i = 0, j = 0; i < x.n || j < y.n;) {
        double gap = i == x.n ? 1 : -1;
        if (i < x.n && j < y.n) {
            gap = x.values[i] - mu - y.values[j];
            if (mu != 0 && fabs(gap) <= vri_rounding_of(x.values[i]) + vri_rounding_of(mu) +
                                            vri_rounding_of(y.values[j]))
                gap = 0;
        }
        const double from_x = gap <= 0 ? vri_take_equal(x, &i) : 0;
        const double from_y = gap >= 0 ? vri_take_equal(y, &j) : 0, tied = from_x + from_y;
        sums.u += from_x * (2 * y_before + from_y);
        sums.excess += from_x * (2 * y_before + from_y - y_count);
        sums.spread += tied * before * (before + tied);
        if (doubled)
            for (size_t k = (size_t)before; k < (size_t)(before + tied); k++)
                doubled[k] = (size_t)(2 * before + tied + 1);
        before += tied;
        y_before += from_y;
    }
    return sums;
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

const vri_procedure vri_mann_whitney_procedure = {.name = "mann-whitney",
                                                  .title = "Mann-Whitney test",
                                                  .summary = "compare two groups by their ranks",
                                                  .usage = "'x ~ g'",
                                                  .options = &vri_rank_test_options,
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
