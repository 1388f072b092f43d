/* The correlation of each pair of variables, in the rows that are complete for it. Pearson's and
 * Spearman's come from sums of products. For partial correlations the controls are swept out of
 * those, as in Goodnight (1979), "A tutorial on the SWEEP operator". */
#include "descriptives/correlation.h"

#include "kernel/linalg/triangle.h"
#include "kernel/moments.h"
#include "kernel/ranks.h"

enum { MAX_VARIABLES = 2000 };

/* The problem */

const vri_variable *vri_correlated_variable(const vri_frame *frame,
                                            const vri_correlation_problem *problem, size_t j)
{
    if (j < problem->controls)
        return vri_frame_extra(frame, "control") + j;
    return &frame->formula.variables[j - problem->controls];
}

vr_status vri_correlation_gather(vr_context *ctx, const vri_frame *frame, int32_t method,
                                 vri_correlation_problem *problem)
{
    *problem = (vri_correlation_problem){
        .controls = vri_frame_extra_count(frame, "control"),
        .variables = frame->formula.response_count,
        .method = method,
        .precision = VRI_DOUBLE_DOUBLE,
    };
    const size_t count = problem->controls + problem->variables;

    if (problem->variables < 2)
        return vri_fail(ctx, VR_ERROR_FORMULA,
                        "correlate needs two variables or more, like 'a + b'");
    if (count > MAX_VARIABLES)
        return vri_fail(ctx, VR_ERROR_LIMIT, "correlate takes at most %d variables, not %zu",
                        MAX_VARIABLES, count);
    if (problem->controls && method == VR_KENDALL)
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "the option 'control' needs the method pearson or spearman");

    vri_sample *samples = VRI_SCRATCH(ctx, vri_sample, count);
    VRI_ALLOCATED(samples);
    for (size_t j = 0; j < count; j++)
        VRI_TRY(
            vri_frame_sample(ctx, frame, vri_correlated_variable(frame, problem, j), &samples[j]));

    problem->samples = samples;
    return VR_OK;
}

/* Sums of products */

static void read_columns(const vri_source *self, size_t first, vri_block *block)
{
    const vri_sample *samples = ((const vri_sample_source *)self)->samples;
    for (size_t j = 1; j < self->columns; j++)
        block->columns[j] = (vri_strip){.hi = samples[j - 1].values + first};
    block->weights = samples->frequencies ? samples->frequencies + first : NULL;
}

vri_sample_source vri_source_of_samples(const vri_sample *samples, size_t count)
{
    return (vri_sample_source){
        .source = {.rows = samples->n, .columns = count + 1, .read = read_columns},
        .samples = samples,
    };
}

/* For Spearman's rho, they are the products of the ranks. */
static vr_status sum_products(vr_context *ctx, const vri_correlation_problem *problem,
                              vri_crossprod *sums)
{
    const size_t count = problem->controls + problem->variables;
    vri_sample *samples = VRI_COPY(ctx, &ctx->scratch, problem->samples, count);
    VRI_ALLOCATED(samples);

    for (size_t j = 0; problem->method == VR_SPEARMAN && j < count; j++) {
        double *ranks;
        VRI_TRY(vri_ranks(ctx, samples[j], &ranks, NULL));
        samples[j].values = ranks;
    }

    const vri_sample_source source = vri_source_of_samples(samples, count);
    return vri_crossprod_of(ctx, &ctx->scratch, &source.source, problem->precision, sums);
}

/* Refuses, by its name, a variable whose products overflow or vanish. */
static vr_status check_sums(vr_context *ctx, const vri_correlation_problem *problem,
                            const vri_crossprod *sums)
{
    const char **names = VRI_SCRATCH(ctx, const char *, sums->columns);
    VRI_ALLOCATED(names);

    for (size_t j = 1; j < sums->columns; j++)
        names[j] = problem->samples[j - 1].name;
    return vri_crossprod_check(ctx, sums, names);
}

/* Whether what the controls leave of a column's sum of squares is more than rounding. */
static bool still_varies(const vri_crossprod *sums, size_t j, vri_dd left)
{
    const double centred = vri_crossprod_centred(sums, j + 1, j + 1).hi;
    if (left.hi == centred)
        return centred > 0;

    const double sweep_rounding = 1e-22 * centred;
    const double value_rounding = 1e-30 * vri_crossprod_raw(sums, j + 1, j + 1).hi;
    return left.hi > sweep_rounding + value_rounding;
}

/* r = xy / sqrt(xx yy), from sums of products about the means. */
static void correlate_sums(vri_dd xx, vri_dd xy, vri_dd yy, vri_association *out)
{
    const vri_dd r = vri_dd_div(xy, vri_dd_mul(vri_dd_sqrt(xx), vri_dd_sqrt(yy)));
    const double unexplained = vri_dd_sub(vri_dd_of(1), vri_dd_mul(r, r)).hi;

    const double rounding = 1e-28;
    const bool is_perfect = unexplained < rounding;
    out->r = is_perfect ? copysign(1, r.hi) : r.hi;
    out->unexplained = is_perfect ? 0 : unexplained;
}

/* The sums of products of the residuals from the controls. */
typedef struct residual_sums {
    vri_dd *products;
    bool *varies; /* by sample */
    double swept; /* the controls that are not aliased */
} residual_sums;

static vr_status sweep_controls(vr_context *ctx, const vri_correlation_problem *problem,
                                const vri_crossprod *sums, residual_sums *out)
{
    const size_t order = problem->controls + problem->variables;
    *out = (residual_sums){
        .products = VRI_SCRATCH(ctx, vri_dd, vri_triangle_size(order)),
        .varies = VRI_SCRATCH(ctx, bool, order),
    };
    vri_dd *work = VRI_SCRATCH(ctx, vri_dd, order);
    VRI_ALLOCATED(out->products && out->varies && work);

    for (size_t j = 0; j < order; j++)
        for (size_t i = 0; i <= j; i++)
            out->products[vri_upper(i, j)] = vri_crossprod_centred(sums, i + 1, j + 1);

    for (size_t j = 0; j < order; j++) {
        out->varies[j] = still_varies(sums, j, out->products[vri_upper(j, j)]);
        if (j < problem->controls && out->varies[j]) {
            vri_sweep(ctx, out->products, order, j, work);
            out->swept++;
        }
    }
    return VR_OK;
}

/* Of samples i and j. */
static vri_association association_of(const residual_sums *residuals, size_t i, size_t j, double n,
                                      int32_t method)
{
    const vri_dd *products = residuals->products;
    const bool both_vary = residuals->varies[i] && residuals->varies[j];
    const vri_dd xy = both_vary ? products[vri_upper(i, j)] : vri_dd_of(0);

    vri_association pair = {
        .n = n,
        .r = NAN,
        .controls = residuals->swept,
        .covariance = method == VR_PEARSON ? xy.hi / (n - 1 - residuals->swept) : NAN,
    };
    if (both_vary)
        correlate_sums(products[vri_upper(i, i)], xy, products[vri_upper(j, j)], &pair);
    return pair;
}

vr_status vri_pairs_from_sums(vr_context *ctx, const vri_correlation_problem *problem,
                              const vri_crossprod *sums, vri_association *pairs)
{
    residual_sums residuals;
    VRI_TRY(check_sums(ctx, problem, sums));
    VRI_TRY(sweep_controls(ctx, problem, sums, &residuals));

    const double n = vri_crossprod_weight(sums);
    const size_t first = problem->controls;
    for (size_t j = 0; j < problem->variables; j++)
        for (size_t i = 0; i <= j; i++)
            pairs[vri_upper(i, j)] =
                association_of(&residuals, first + i, first + j, n, problem->method);
    return VR_OK;
}

/* Variables with no missing value */

/* Marks the pairs for the exact test of Spearman's rho. */
static vr_status add_tie_patterns(vr_context *ctx, const vri_correlation_problem *problem,
                                  vri_association *pairs)
{
    for (size_t j = 0; j < problem->variables; j++) {
        vri_tie_pattern ties;
        VRI_TRY(vri_tie_pattern_of(ctx, problem->samples[problem->controls + j], &ties));

        for (size_t i = 0; i <= j; i++)
            pairs[vri_upper(i, j)].y_ties = ties;
        for (size_t later = j; later < problem->variables; later++)
            pairs[vri_upper(j, later)].x_ties = ties;
    }
    return VR_OK;
}

/* Pearson's or Spearman's. */
static vr_status complete_pairs(vr_context *ctx, const vri_correlation_problem *problem,
                                vri_association *pairs)
{
    vri_crossprod sums;
    VRI_TRY(sum_products(ctx, problem, &sums));
    VRI_TRY(vri_pairs_from_sums(ctx, problem, &sums, pairs));

    /* With a control in use, the orders of a variable are not equally likely. */
    const bool is_exact = problem->method == VR_SPEARMAN && pairs->n < VRI_SPEARMAN_EXACT_BELOW &&
                          pairs->controls == 0;
    return is_exact ? add_tie_patterns(ctx, problem, pairs) : VR_OK;
}

/* The variables that `is_complete` marks share one pass. */
static vr_status pairs_of_complete(vr_context *ctx, const vri_correlation_problem *problem,
                                   const bool *is_complete, vri_association *pairs)
{
    const size_t first = problem->controls;
    vri_sample *samples =
        VRI_COPY(ctx, &ctx->scratch, problem->samples, first + problem->variables);
    size_t *places = VRI_SCRATCH(ctx, size_t, problem->variables);
    VRI_ALLOCATED(samples && places);

    size_t count = 0;
    for (size_t j = 0; j < problem->variables; j++) {
        if (is_complete[j]) {
            samples[first + count] = problem->samples[first + j];
            places[count++] = j;
        }
    }
    if (count == 0)
        return VR_OK;

    vri_correlation_problem part = *problem;
    part.samples = samples;
    part.variables = count;
    VRI_TRY(complete_pairs(ctx, &part, pairs));

    /* Spread them out from the end, since each moves towards it. */
    for (size_t j = count; j-- > 0;)
        for (size_t i = j + 1; i-- > 0;)
            pairs[vri_upper(places[i], places[j])] = pairs[vri_upper(i, j)];
    return VR_OK;
}

/* One pair at a time */

/* The values in the rows where neither x nor y is missing; NULL if memory is short. */
static const double *where_complete(vr_context *ctx, const double *values, vri_sample x,
                                    vri_sample y, size_t *count)
{
    double *kept = VRI_SCRATCH(ctx, double, x.n);
    if (!kept)
        return NULL;

    /* Without a branch: a value that is not wanted is overwritten by the next. */
    size_t n = 0;
    for (size_t i = 0; i < x.n; i++) {
        kept[n] = values[i];
        n += !isunordered(x.values[i], y.values[i]);
    }

    *count = n;
    return kept;
}

/* Narrows samples to the rows where the last two both have values. */
static vr_status drop_incomplete_rows(vr_context *ctx, vri_sample *samples, size_t count)
{
    const vri_sample x = samples[count - 2];
    const vri_sample y = samples[count - 1];

    const double *frequencies = NULL;
    if (x.frequencies) {
        size_t n;
        frequencies = where_complete(ctx, x.frequencies, x, y, &n);
        VRI_ALLOCATED(frequencies);
    }

    for (size_t j = 0; j < count; j++) {
        samples[j].values = where_complete(ctx, samples[j].values, x, y, &samples[j].n);
        samples[j].frequencies = frequencies;
        VRI_ALLOCATED(samples[j].values);
    }
    return VR_OK;
}

static vr_status one_pair(vr_context *ctx, const vri_correlation_problem *problem, vri_sample x,
                          vri_sample y, bool is_complete, vri_association *out)
{
    const size_t first = problem->controls;
    vri_sample *samples = VRI_COPY(ctx, &ctx->scratch, problem->samples, first + 2);
    VRI_ALLOCATED(samples);
    samples[first] = x;
    samples[first + 1] = y;
    if (!is_complete)
        VRI_TRY(drop_incomplete_rows(ctx, samples, first + 2));

    *out = vri_no_association();
    if (samples[first].n == 0)
        return VR_OK;
    if (problem->method == VR_KENDALL)
        return vri_kendall(ctx, samples[first], samples[first + 1], out);

    vri_correlation_problem of_two = *problem;
    of_two.samples = samples;
    of_two.variables = 2;

    vri_association triangle[3] = {0};
    VRI_TRY(complete_pairs(ctx, &of_two, triangle));
    *out = triangle[vri_upper(0, 1)];
    return VR_OK;
}

/* A variable's tau with itself needs no counting. */
static vri_association own_tau(const vr_context *ctx, vri_sample x)
{
    const vri_moments moments = vri_moments_of(ctx, x);
    const bool varies = moments.min < moments.max;
    return (vri_association){.n = moments.n, .r = varies ? 1 : NAN, .covariance = NAN};
}

/* All of Kendall's pairs; or else those that have a missing value. */
static vr_status separate_pairs(vr_context *ctx, const vri_correlation_problem *problem,
                                const bool *is_complete, vri_association *pairs)
{
    const vri_sample *x = problem->samples + problem->controls;
    const bool is_kendall = problem->method == VR_KENDALL;
    const double pair_count = (double)vri_triangle_size(problem->variables);
    const vri_mark mark = vri_scratch_mark(ctx);

    for (size_t j = 0; j < problem->variables; j++) {
        for (size_t i = 0; i <= j; i++) {
            const size_t at = vri_upper(i, j);
            const bool both_complete = is_complete[i] && is_complete[j];
            VRI_TRY(vri_progress(ctx, "correlating", (double)at / pair_count));

            if (is_kendall && i == j)
                pairs[at] = own_tau(ctx, x[j]);
            else if (is_kendall || !both_complete)
                VRI_TRY(one_pair(ctx, problem, x[i], x[j], both_complete, &pairs[at]));
            vri_scratch_release(ctx, mark);
        }
    }
    return VR_OK;
}

/* All the pairs */

static vr_status find_complete(vr_context *ctx, const vri_sample *samples, size_t count,
                               bool *is_complete)
{
    for (size_t j = 0; j < count; j++) {
        is_complete[j] = VRI_BEST(ctx, vri_all_finite)(samples[j].values, samples[j].n);
        if (!is_complete[j])
            VRI_TRY(vri_refuse_infinite(ctx, samples[j]));
    }
    return VR_OK;
}

static bool first_block_is_complete(const vr_context *ctx, const vri_sample *samples, size_t count)
{
    const size_t rows = vri_min_size(samples->n, VRI_BLOCK);
    for (size_t j = 0; j < count; j++)
        if (!VRI_BEST(ctx, vri_all_finite)(samples[j].values, rows))
            return false;
    return true;
}

vr_status vri_associations(vr_context *ctx, const vri_correlation_problem *problem,
                           vri_association **pairs)
{
    const vri_sample *x = problem->samples + problem->controls;
    const size_t count = problem->variables;
    *pairs = VRI_SCRATCH(ctx, vri_association, vri_triangle_size(count));
    bool *is_complete = VRI_SCRATCH(ctx, bool, count);
    VRI_ALLOCATED(*pairs && is_complete);

    /* Looking for missing values would take a pass of its own, so first hope that there are none.
     * The sums will show if there were. */
    if (problem->method == VR_PEARSON && first_block_is_complete(ctx, x, count)) {
        vri_crossprod sums;
        VRI_TRY(sum_products(ctx, problem, &sums));
        if (!vri_crossprod_find_extreme(&sums))
            return vri_pairs_from_sums(ctx, problem, &sums, *pairs);
    }

    VRI_TRY(find_complete(ctx, x, count, is_complete));
    if (problem->method != VR_KENDALL)
        VRI_TRY(pairs_of_complete(ctx, problem, is_complete, *pairs));
    return separate_pairs(ctx, problem, is_complete, *pairs);
}
