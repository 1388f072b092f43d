#include "descriptives/correlation.h"

#include "kernel/linalg/triangle.h"
#include "kernel/moments.h"
#include "kernel/ranks.h"

static void read_columns(const vri_source *self, size_t first, vri_block *block)
{
    const vri_sample *samples = ((const vri_sample_source *)self)->samples;
    for (size_t j = 1; j < self->columns; j++)
        block->columns[j] = (vri_strip){samples[j - 1].values + first, NULL};
    block->weights = samples->frequencies ? samples->frequencies + first : NULL;
}

vri_sample_source vri_source_of_samples(const vri_sample *samples, size_t count)
{
    return (vri_sample_source){{samples->n, count + 1, 0, read_columns}, samples};
}

static vr_status sum_products(vr_context *ctx, const vri_correlation_problem *p,
                              vri_crossprod *sums)
{
    const size_t count = p->controls + p->variables;
    vri_sample *samples = VRI_COPY(ctx, &ctx->scratch, p->samples, count);
    VRI_ALLOCATED(samples);
    for (size_t j = 0; j < count && p->method == VR_SPEARMAN; j++) {
        double *ranks;
        VRI_TRY(vri_ranks(ctx, samples[j], &ranks, NULL));
        samples[j].values = ranks;
    }
    const vri_sample_source source = vri_source_of_samples(samples, count);
    return vri_crossprod_of(ctx, &ctx->scratch, &source.source, p->precision, sums);
}

/* Whether what the controls leave of a column's sum of squares is more than rounding. */
static bool still_varies(const vri_crossprod *sums, size_t j, vri_dd left)
{
    const double whole = vri_crossprod_centred(sums, j + 1, j + 1).hi;
    return left.hi == whole
               ? whole > 0
               : left.hi > 1e-22 * whole + 1e-30 * vri_crossprod_raw(sums, j + 1, j + 1).hi;
}

static void correlate_sums(vri_dd xx, vri_dd xy, vri_dd yy, vri_association *out)
{
    const vri_dd one = vri_dd_of(1),
                 r = vri_dd_div(xy, vri_dd_mul(vri_dd_sqrt(xx), vri_dd_sqrt(yy)));
    const double unexplained = vri_dd_sub(one, vri_dd_mul(r, r)).hi;
    const bool perfect = unexplained < 1e-28;
    out->r = perfect ? copysign(1, r.hi) : r.hi;
    out->unexplained = perfect ? 0 : unexplained;
}

/* The controls are swept out of the sums of products, which leaves those of the residuals. */
vr_status vri_pairs_from_sums(vr_context *ctx, const vri_correlation_problem *p,
                              const vri_crossprod *sums, vri_association *pairs)
{
    const size_t order = p->controls + p->variables;
    vri_dd *a = VRI_SCRATCH(ctx, vri_dd, vri_triangle_size(order)),
           *work = VRI_SCRATCH(ctx, vri_dd, order);
    bool *varies = VRI_SCRATCH(ctx, bool, order);
    VRI_ALLOCATED(a && work && varies);
    for (size_t j = 0; j < order; j++)
        for (size_t i = 0; i <= j; i++)
            a[vri_upper(i, j)] = vri_crossprod_centred(sums, i + 1, j + 1);
    const double n = vri_crossprod_weight(sums);
    double swept = 0;
    for (size_t j = 0; j < order; j++) {
        varies[j] = still_varies(sums, j, a[vri_upper(j, j)]);
        if (j < p->controls && varies[j])
            vri_sweep(ctx, a, order, j, work), swept++;
    }
    for (size_t j = p->controls; j < order; j++)
        for (size_t i = p->controls; i <= j; i++) {
            vri_association *pair = &pairs[vri_upper(i - p->controls, j - p->controls)];
            const vri_dd xy = varies[i] && varies[j] ? a[vri_upper(i, j)] : vri_dd_of(0);
            *pair = (vri_association){.n = n,
                                      .r = NAN,
                                      .controls = swept,
                                      .covariance =
                                          p->method == VR_PEARSON ? xy.hi / (n - 1 - swept) : NAN};
            if (varies[i] && varies[j])
                correlate_sums(a[vri_upper(i, i)], xy, a[vri_upper(j, j)], pair);
        }
    return VR_OK;
}

/* Marks the pairs for the exact test of Spearman's rho. */
static vr_status add_tie_patterns(vr_context *ctx, const vri_correlation_problem *p,
                                  vri_association *pairs)
{
    for (size_t j = 0; j < p->variables; j++) {
        vri_tie_pattern ties;
        VRI_TRY(vri_tie_pattern_of(ctx, p->samples[p->controls + j], &ties));

        for (size_t i = 0; i <= j; i++)
            pairs[vri_upper(i, j)].y_ties = ties;
        for (size_t later = j; later < p->variables; later++)
            pairs[vri_upper(j, later)].x_ties = ties;
    }
    return VR_OK;
}

/* Pearson's or Spearman's, for columns with no missing value. */
static vr_status complete_pairs(vr_context *ctx, const vri_correlation_problem *p,
                                vri_association *pairs)
{
    vri_crossprod sums;
    const size_t count = p->controls + p->variables;
    const char **names = VRI_SCRATCH(ctx, const char *, count + 1);
    VRI_ALLOCATED(names);
    for (size_t j = 0; j < count; j++)
        names[j + 1] = p->samples[j].name;

    VRI_TRY(sum_products(ctx, p, &sums));
    VRI_TRY(vri_crossprod_check(ctx, &sums, names));
    VRI_TRY(vri_pairs_from_sums(ctx, p, &sums, pairs));

    /* With a control in use, the orders of a variable are not equally likely. */
    const bool is_exact =
        p->method == VR_SPEARMAN && pairs->n < VRI_SPEARMAN_EXACT_BELOW && pairs->controls == 0;
    return is_exact ? add_tie_patterns(ctx, p, pairs) : VR_OK;
}

/* The values in the rows where neither x nor y is missing. */
static const double *where_complete(vr_context *ctx, const double *values, vri_sample x,
                                    vri_sample y, size_t *count)
{
    double *kept = VRI_SCRATCH(ctx, double, x.n);
    size_t n = 0;
    for (size_t i = 0; kept && i < x.n; i++) {
        kept[n] = values[i];
        n += !isunordered(x.values[i], y.values[i]);
    }
    *count = n;
    return kept;
}

static vr_status one_pair(vr_context *ctx, const vri_correlation_problem *p, vri_sample x,
                          vri_sample y, bool complete, vri_association *out)
{
    const size_t c = p->controls;
    size_t n = x.n;
    vri_sample *chosen = VRI_SCRATCH(ctx, vri_sample, c + 2);
    const double *frequencies =
        x.frequencies && !complete ? where_complete(ctx, x.frequencies, x, y, &n) : x.frequencies;
    VRI_ALLOCATED(chosen && (frequencies || !x.frequencies));
    for (size_t j = 0; j < c + 2; j++) {
        const vri_sample whole = j < c ? p->samples[j] : j == c ? x : y;
        const double *values =
            complete ? whole.values : where_complete(ctx, whole.values, x, y, &n);
        VRI_ALLOCATED(values);
        chosen[j] = (vri_sample){whole.name, values, frequencies, n};
    }
    vri_association three[3] = {[1] = {.r = NAN, .covariance = NAN}};
    if (n > 0 && p->method == VR_KENDALL)
        VRI_TRY(vri_kendall(ctx, chosen[c], chosen[c + 1], &three[1]));
    else if (n > 0)
        VRI_TRY(complete_pairs(
            ctx, &(vri_correlation_problem){chosen, c, 2, p->method, p->precision}, three));
    *out = three[1];
    return VR_OK;
}

/* A variable's tau with itself needs no counting. */
static vri_association own_tau(const vr_context *ctx, vri_sample x)
{
    const vri_moments m = vri_moments_of(ctx, x);
    return (vri_association){.n = m.n, .r = m.min < m.max ? 1 : NAN, .covariance = NAN};
}

/* The complete variables share one pass. `complete` marks them. */
static vr_status pairs_of_complete(vr_context *ctx, const vri_correlation_problem *p,
                                   const bool *complete, vri_association *pairs)
{
    vri_correlation_problem part = *p;
    vri_sample *samples = VRI_COPY(ctx, &ctx->scratch, p->samples, p->controls + p->variables);
    size_t *places = VRI_SCRATCH(ctx, size_t, p->variables);
    VRI_ALLOCATED(samples && places);
    part.samples = samples, part.variables = 0;
    for (size_t j = 0; j < p->variables; j++)
        if (complete[j]) {
            samples[p->controls + part.variables] = p->samples[p->controls + j];
            places[part.variables++] = j;
        }
    if (part.variables == 0)
        return VR_OK;
    VRI_TRY(complete_pairs(ctx, &part, pairs));
    for (size_t j = part.variables; j-- > 0;) /* from the end, since each moves towards it */
        for (size_t i = j + 1; i-- > 0;)
            pairs[vri_upper(places[i], places[j])] = pairs[vri_upper(i, j)];
    return VR_OK;
}

static vr_status find_complete(vr_context *ctx, const vri_sample *samples, size_t count,
                               bool *complete)
{
    for (size_t j = 0; j < count; j++) {
        const vri_sample x = samples[j];
        complete[j] = VRI_BEST(ctx, vri_all_finite)(x.values, x.n);
        if (!complete[j])
            VRI_TRY(vri_refuse_infinite(ctx, x));
    }
    return VR_OK;
}

/* Looking for missing values would take a pass of its own, so first hope from a glance that there
 * are none. The sums will show if there were. */
static bool looks_complete(const vr_context *ctx, const vri_sample *samples, size_t count)
{
    for (size_t j = 0; j < count; j++)
        if (!VRI_BEST(ctx, vri_all_finite)(samples[j].values,
                                           vri_min_size(samples[j].n, VRI_BLOCK)))
            return false;
    return true;
}

vr_status vri_associations(vr_context *ctx, const vri_correlation_problem *problem,
                           vri_association **pairs)
{
    const vri_sample *x = problem->samples + problem->controls;
    const size_t k = problem->variables;
    const bool kendall = problem->method == VR_KENDALL;
    *pairs = VRI_SCRATCH(ctx, vri_association, vri_triangle_size(k));
    bool *complete = VRI_SCRATCH(ctx, bool, k);
    VRI_ALLOCATED(*pairs && complete);
    if (problem->method == VR_PEARSON && looks_complete(ctx, x, k)) {
        vri_crossprod sums;
        VRI_TRY(sum_products(ctx, problem, &sums));
        if (!vri_crossprod_find_extreme(&sums))
            return vri_pairs_from_sums(ctx, problem, &sums, *pairs);
    }
    VRI_TRY(find_complete(ctx, x, k, complete));
    if (!kendall)
        VRI_TRY(pairs_of_complete(ctx, problem, complete, *pairs));
    const vri_mark mark = vri_scratch_mark(ctx);
    for (size_t j = 0; j < k; j++)
        for (size_t i = 0; i <= j; i++) {
            const size_t at = vri_upper(i, j);
            const bool both = complete[i] && complete[j];
            VRI_TRY(vri_progress(ctx, "correlating", (double)at / (double)vri_triangle_size(k)));
            if (kendall && i == j)
                (*pairs)[at] = own_tau(ctx, x[j]);
            else if (kendall || !both)
                VRI_TRY(one_pair(ctx, problem, x[i], x[j], both, &(*pairs)[at]));
            vri_scratch_release(ctx, mark);
        }
    return VR_OK;
}
