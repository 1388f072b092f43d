/* Wilcoxon (1945), "Individual comparisons by ranking methods": signed ranks, and the sign test. */
#include "hypothesis/rank_tests.h"
#include "hypothesis/rounding.h"
#include "kernel/sort/sort.h"

enum { MOST_EXACT = 500 };

typedef struct signed_ranks {
    double positive, negative, zero; /* counts of the differences from mu */
    double v, signed_sum, sum_sq;    /* of the ranks; v sums those of the positive differences */
    size_t *doubled;                 /* twice the first MOST_EXACT ranks */
} signed_ranks;

/* How far value i's difference from mu may be from the one that was meant. */
static double rounding_at(const vri_samples *s, double mu, size_t i)
{
    return s->sampling == VRI_PAIRED || mu != 0 ? vri_single_rounding(s, i) + vri_rounding_of(mu)
                                                : 0;
}

static void add_tied(signed_ranks *r, double positive, double negative)
{
    const double before = r->positive + r->negative, tied = positive + negative;
    const double rank = before + (tied + 1) / 2;
    if (before + tied <= MOST_EXACT)
        for (size_t i = (size_t)before; i < (size_t)(before + tied); i++)
            r->doubled[i] = (size_t)(2 * rank);
    r->positive += positive;
    r->negative += negative;
    r->v += positive * rank;
    r->signed_sum += (positive - negative) * rank;
    r->sum_sq += tied * rank * rank;
}

static vr_status rank_differences(vr_context *ctx, const vri_samples *s, vri_sample x, double mu,
                                  signed_ranks *r)
{
    *r = (signed_ranks){.doubled = VRI_SCRATCH(ctx, size_t, MOST_EXACT)};
    double *sizes = VRI_SCRATCH(ctx, double, x.n);
    size_t *order, nonzero = 0;
    VRI_ALLOCATED(r->doubled && sizes);
    for (size_t i = 0; i < x.n; i++) {
        const double size = fabs(x.values[i] - mu);
        const bool is_zero = size <= rounding_at(s, mu, i);
        if (isinf(size))
            return vri_fail(ctx, VR_ERROR_DATA, "'%.120s' less mu overflows; rescale them", x.name);
        sizes[i] = is_zero ? NAN : size;
        r->zero += is_zero ? vri_frequency(x, i) : 0;
        nonzero += !is_zero;
    }
    VRI_TRY(vri_order(ctx, sizes, x.n, &order));
    for (size_t at = 0; at < nonzero;) {
        const double reach = sizes[order[at]] + rounding_at(s, mu, order[at]);
        double counts[2] = {0, 0};
        do {
            counts[x.values[order[at]] < mu] += vri_frequency(x, order[at]);
            at++;
        } while (at < nonzero && (sizes[order[at]] == sizes[order[at - 1]] ||
                                  sizes[order[at]] - rounding_at(s, mu, order[at]) <= reach));
        add_tied(r, counts[0], counts[1]);
    }
    return VR_OK;
}

static vr_status test_ranks(vr_context *ctx, const vri_samples *s, const vr_rank_test_options *opt,
                            signed_ranks *r, vr_test_result *out)
{
    vri_sample x;
    if (opt->reference)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "wilcoxon has no groups, so it takes no reference");
    VRI_TRY(vri_single_sample(ctx, s, &x));
    VRI_TRY(rank_differences(ctx, s, x, opt->mu, r));
    const double n = r->positive + r->negative;
    if (n == 0)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "'%.120s' is constant at mu, so every difference is zero and has no sign",
                        x.name);
    *out = vri_blank_result(n + r->zero);
    out->statistic = r->v;
    out->effect_size = r->signed_sum / (n * (n + 1) / 2);
    VRI_TRY(vri_choose_exact(ctx, opt->exact, n, n <= MOST_EXACT, "500 differences", &out->exact));
    if (out->exact) {
        vri_rank_law law;
        VRI_TRY(vri_signed_rank_law(ctx, r->doubled, (size_t)n, &law));
        out->p_value = vri_rank_exact_p(law, r->v, opt->alternative);
    } else {
        out->p_value = vri_rank_normal_p(r->signed_sum / 2, r->sum_sq / 4, opt->alternative);
    }
    if (opt->estimate == VR_NO)
        return VR_OK;
    VRI_TRY(vri_ascending(ctx, x, &x));
    return vri_hodges_lehmann(ctx, x, NULL, opt, out);
}

static vr_status wilcoxon(vr_context *ctx, const vri_samples *s, const void *options,
                          vr_test_result *out)
{
    signed_ranks ranks;
    return test_ranks(ctx, s, options, &ranks, out);
}

typedef struct sign_row {
    double positive, negative, zero, p_value;
} sign_row;

static const vri_table sign_table =
    VRI_TABLE("sign_test", "Sign test (exact)", VRI_COLUMN(sign_row, positive, "Above", VRI_COUNT),
              VRI_COLUMN(sign_row, negative, "Below", VRI_COUNT),
              VRI_COLUMN(sign_row, zero, "Equal", VRI_COUNT),
              VRI_COLUMN(sign_row, p_value, "p", VRI_PROBABILITY));

static vr_status run(vr_context *ctx, const vri_frame *frame, const void *options,
                     vr_report *report)
{
    const vr_rank_test_options *opt = options;
    vri_samples s;
    signed_ranks r;
    vr_test_result result;
    VRI_TRY(vri_samples_of(ctx, frame, &s));
    VRI_TRY(test_ranks(ctx, &s, opt, &r, &result));
    vri_report_rank_test(report, vri_quantity_name(report, "centre of symmetry", &s), "V", opt,
                         &result);
    const double n = r.positive + r.negative;
    const vri_tails signs = {vri_binomial_tails(r.positive, n, 0.5).lower,
                             vri_binomial_tails(r.negative, n, 0.5).lower};
    vri_report_add_row(
        report, &sign_table, "",
        &(sign_row){r.positive, r.negative, r.zero, vri_p_value(signs, opt->alternative)});
    if (r.zero > 0)
        vri_report_note(report, "zeros",
                        "Values equal to %.15g: %.0f. The tests leave them out, and the estimate "
                        "keeps them.",
                        opt->mu, r.zero);
    return VR_OK;
}

static const vri_options option_rows =
    VRI_OPTION_ROWS(vr_rank_test_options, VRI_RANK_TEST_OPTIONS(vr_rank_test_options),
                    VRI_C_ONLY(vr_rank_test_options, reference));

const vri_procedure vri_wilcoxon_procedure = {.name = "wilcoxon",
                                              .title = "Wilcoxon signed-rank test",
                                              .summary = "signed-rank and sign tests",
                                              .usage = "'x' or 'a + b'",
                                              .options = &option_rows,
                                              .shapes = VRI_ONE | VRI_PAIR,
                                              .run = run};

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
