/* Tests of a linear model's assumptions, from its residuals. */
#include <string.h>

#include "kernel/sort/sort.h"
#include "regression/linear/lm.h"
#include "regression/linear/residual_tests.h"

typedef struct checker {
    vr_context *ctx;
    vr_lm *lm;
    const vri_frame *frame;
    vri_design_rows rows;
    double conf_level;
    double *residuals; /* in units of the residual SD, and not weighted */
    double *fitted;    /* scaled to about 1, and centred if the model allows */
    double *patterns;  /* equal for rows whose predictors are equal */
} checker;

static vr_status add_check(const checker *k, const char *name, vri_test test)
{
    vr_lm *lm = k->lm;
    if (isnan(test.statistic))
        return VR_OK;
    VRI_TRY(VRI_GROW(k->ctx, &lm->model.pool, lm->checks, lm->check_count + 1));
    lm->checks[lm->check_count++] = (vri_lm_check){name, test};
    return VR_OK;
}

static double weight_of(const checker *k, size_t i)
{
    return k->frame->weights ? k->frame->weights[i] : 1;
}

static double pattern_of(const vri_block *block, size_t p, size_t i)
{
    uint64_t hash = 0, bits;
    for (size_t j = 1; j < p; j++) {
        const double x = block->columns[j].hi[i] + 0.0;
        memcpy(&bits, &x, sizeof bits);
        hash = vri_mix_bits(hash ^ bits) + j;
    }
    return (double)(hash >> 11);
}

static vr_status collect(checker *k)
{
    vr_lm *lm = k->lm;
    const vri_least_squares *fit = &lm->fit;
    const double scale = sqrt(lm->summary.model_sum_sq / vri_crossprod_weight(&lm->sums));
    vri_lm_cursor c;
    VRI_TRY(vri_lm_cursor_open(k->ctx, lm, k->frame, &c));
    k->rows = c.rows;
    lm->press = 0;
    while (vri_lm_cursor_next(&c))
        for (size_t i = 0; i < c.at.block.rows; i++) {
            const double deleted = c.residual[i] / vri_lm_freedom(&c, i);
            lm->press += vri_lm_weight(&c, i) * vri_lm_frequency(&c, i) * deleted * deleted;
            k->residuals[c.at.first + i] = c.residual[i] / lm->summary.residual_sd;
            k->patterns[c.at.first + i] = pattern_of(&c.at.block, fit->p, i);
            for (size_t j = 1; scale > 0 && j < fit->p; j++)
                k->fitted[c.at.first + i] += fit->effects[j] / scale * c.q[j * VRI_STRIP + i];
        }
    return c.at.status;
}

/* The model's predictors and then further columns, the last being the response. */
typedef struct auxiliary {
    vri_source source;
    const vri_design_rows *rows;
    const double *const *extra;
    const double *weights;
} auxiliary;

static void read_auxiliary(const vri_source *self, size_t first, vri_block *block)
{
    const auxiliary *a = (const auxiliary *)self;
    const size_t p = a->rows->design->p;
    a->rows->source.read(&a->rows->source, first, block);
    for (size_t j = p; j < self->columns; j++)
        block->columns[j] = (vri_strip){a->extra[j - p] + first, NULL};
    block->weights = a->weights ? a->weights + first : NULL;
}

static vr_status regress(const checker *k, const double *const *extra, size_t count,
                         const double *weights, bool intercept, vr_lm_summary *out, size_t *rank)
{
    vr_context *ctx = k->ctx;
    const size_t p = k->lm->fit.p;
    auxiliary a = {
        {k->frame->n, p + count, k->rows.source.strips, read_auxiliary}, &k->rows, extra, weights};
    size_t *families = VRI_SCRATCH(ctx, size_t, p + count);
    VRI_ALLOCATED(families);
    memcpy(families, k->lm->design.families, p * sizeof *families);
    vri_crossprod sums;
    vri_least_squares fit;
    VRI_TRY(vri_crossprod_of(ctx, &ctx->scratch, &a.source, VRI_DOUBLE_DOUBLE, &sums));
    VRI_TRY(vri_least_squares_solve(
        ctx, &ctx->scratch, &(vri_regression){&sums, &a.source, intercept, families}, &fit));
    *out = vri_lm_summarise(&fit, k->lm->summary.n, 0);
    *rank = fit.rank;
    return VR_OK;
}

/* Koenker (1981), "A note on studentizing a test for heteroscedasticity". */
static vr_status breusch_pagan(const checker *k, double *squares)
{
    for (size_t i = 0; i < k->frame->n; i++)
        squares[i] = weight_of(k, i) * k->residuals[i] * k->residuals[i];
    vr_lm_summary aux;
    size_t rank;
    VRI_TRY(regress(k, (const double *[]){squares}, 1, k->frame->frequencies, true, &aux, &rank));
    if (rank < 2 || aux.model_sum_sq + aux.rss < 1e-24 * aux.n) /* the squares are all equal */
        return VR_OK;
    return add_check(k, "Breusch-Pagan (equal variance)",
                     vri_chisq_test(aux.n * aux.r_squared, aux.df_model, k->conf_level));
}

/* Ramsey (1969), "Tests for specification errors in classical linear least-squares regression". */
static vr_status reset(const checker *k, double *squares, double *cubes)
{
    for (size_t i = 0; i < k->frame->n; i++) {
        squares[i] = k->fitted[i] * k->fitted[i];
        cubes[i] = squares[i] * k->fitted[i];
    }
    vr_lm_summary aux;
    size_t rank;
    VRI_TRY(regress(k, (const double *[]){squares, cubes, k->residuals}, 3, k->rows.weights,
                    k->lm->design.intercept, &aux, &rank));
    if (rank <= k->lm->fit.rank || aux.df_residual < 1)
        return VR_OK;
    const double df = (double)(rank - k->lm->fit.rank);
    const double f = aux.model_sum_sq / df / (aux.rss / aux.df_residual);
    return add_check(k, "RESET (linearity)", vri_f_test(f, df, aux.df_residual, k->conf_level));
}

/* Godfrey (1978), of order 1, with 0 before the first residual. */
static vr_status breusch_godfrey(const checker *k, double *lagged)
{
    for (size_t i = 0; i < k->frame->n; i++)
        lagged[i] = i ? k->residuals[i - 1] * sqrt(weight_of(k, i - 1) / weight_of(k, i)) : 0;
    vr_lm_summary aux;
    size_t rank;
    VRI_TRY(regress(k, (const double *[]){lagged, k->residuals}, 2, k->rows.weights,
                    k->lm->design.intercept, &aux, &rank));
    if (rank <= k->lm->fit.rank || aux.df_residual < 1)
        return VR_OK;
    return add_check(k, "Breusch-Godfrey (independence)",
                     vri_chisq_test(aux.n * aux.r_squared, 1, k->conf_level));
}

/* Splits the residuals into the scatter within rows that repeat a point, and the rest. */
static vr_status lack_of_fit(const checker *k)
{
    const size_t n = k->frame->n;
    size_t *order;
    VRI_TRY(vri_order(k->ctx, k->patterns, n, &order));
    double pure = 0, lack = 0, points = 0;
    for (size_t start = 0, end; start < n; start = end, points++) {
        const size_t leader = order[start];
        double total = 0, mean = 0;
        for (end = start; end < n && k->patterns[order[end]] == k->patterns[leader] &&
                          k->fitted[order[end]] == k->fitted[leader];
             end++) {
            const double w = k->rows.weights ? k->rows.weights[order[end]] : 1;
            const double step = k->residuals[order[end]] - mean;
            pure += w * total / (total + w) * step * step;
            total += w;
            mean += w / total * step;
        }
        lack += total * mean * mean;
    }
    const double df = points - (double)k->lm->fit.rank, df_pure = k->lm->summary.n - points;
    if (df < 1 || df_pure < 1 || pure == 0)
        return VR_OK;
    return add_check(k, "Lack of fit (against pure error)",
                     vri_f_test(lack / df / (pure / df_pure), df, df_pure, k->conf_level));
}

/* Marks the rows with the higher fitted values, cutting as near the middle as ties allow. */
static vr_status split_by_fitted(const checker *k, int32_t *halves)
{
    const size_t n = k->frame->n;
    size_t *order;
    VRI_TRY(vri_order(k->ctx, k->fitted, n, &order));
    double below = 0, least_gap = INFINITY, cut = INFINITY;
    for (size_t i = 1; i < n; i++) {
        below += k->frame->frequencies ? k->frame->frequencies[order[i - 1]] : 1;
        const double gap = fabs(2 * below - k->lm->summary.n);
        if (k->fitted[order[i]] - k->fitted[order[i - 1]] > 1e-12 && gap <= least_gap)
            least_gap = gap, cut = k->fitted[order[i]];
    }
    for (size_t i = 0; i < n; i++)
        halves[i] = k->fitted[i] >= cut;
    return VR_OK;
}

static vr_status check_distribution(const checker *k, double *weighted)
{
    vr_context *ctx = k->ctx;
    const vri_frame *frame = k->frame;
    for (size_t i = 0; i < frame->n; i++)
        weighted[i] = k->residuals[i] * sqrt(weight_of(k, i));
    const vri_sample residuals = {"residuals", weighted, frame->frequencies, frame->n};
    int32_t *halves = VRI_SCRATCH(ctx, int32_t, frame->n);
    VRI_ALLOCATED(halves);
    vri_spread_tests spread;
    vri_test normality, outlier;
    size_t suspect = 0;
    VRI_TRY(split_by_fitted(k, halves));
    VRI_TRY(vri_test_spread(ctx, residuals, halves, 2, k->conf_level, &spread));
    VRI_TRY(vri_shapiro_wilk(ctx, residuals, &normality));
    VRI_TRY(vri_grubbs(ctx, residuals, VR_TWO_SIDED, k->conf_level, &outlier, &suspect));
    k->lm->farthest_row = isnan(outlier.statistic) ? 0 : vri_frame_row_number(frame, suspect);
    VRI_TRY(add_check(k, "Levene (equal variance)", spread.levene));
    VRI_TRY(add_check(k, "Bartlett (equal variance)", spread.bartlett));
    VRI_TRY(add_check(k, "Shapiro-Wilk (normality)", normality));
    return add_check(k, "Grubbs (no outlier)", outlier);
}

vr_status vri_lm_run_checks(vr_context *ctx, vr_lm *lm, const vri_frame *frame)
{
    if (lm->fit.rss == 0)
        return VR_OK;
    const size_t n = frame->n;
    checker k = {.ctx = ctx,
                 .lm = lm,
                 .frame = frame,
                 .conf_level = lm->options.conf_level,
                 .residuals = VRI_SCRATCH(ctx, double, n),
                 .fitted = VRI_SCRATCH(ctx, double, n),
                 .patterns = VRI_SCRATCH(ctx, double, n)};
    double *a = VRI_SCRATCH(ctx, double, n), *b = VRI_SCRATCH(ctx, double, n);
    VRI_ALLOCATED(k.residuals && k.fitted && k.patterns && a && b);
    VRI_TRY(collect(&k));
    if (!frame->frequencies) {
        vri_test durbin_watson;
        VRI_TRY(vri_lm_durbin_watson(ctx, lm, frame, &durbin_watson));
        VRI_TRY(add_check(&k, "Durbin-Watson (independence)", durbin_watson));
        VRI_TRY(breusch_godfrey(&k, a));
    }
    VRI_TRY(breusch_pagan(&k, a));
    VRI_TRY(reset(&k, a, b));
    VRI_TRY(lack_of_fit(&k));
    return check_distribution(&k, a);
}
