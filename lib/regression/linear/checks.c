/* Tests of independence, equal variance, linearity and normality, from a linear model's residuals.
 * Several of them regress a function of the residuals on the predictors: an auxiliary regression.
 */
#include "regression/linear/checks.h"

#include <string.h>

#include "kernel/sort/sort.h"
#include "regression/linear/cursor.h"
#include "regression/linear/durbin_watson.h"
#include "regression/linear/residual_tests.h"

/* Fitted values and residuals are scaled to about 1, so these need no scale of their own. */
#define TIED_FITTED 1e-12
#define NEGLIGIBLE_VARIANCE 1e-24

/* What the tests work from. */
typedef struct residual_data {
    vr_context *ctx;
    vr_lm *lm;
    const vri_frame *frame;
    vri_design_rows rows;
    double conf_level;

    /* By row. */
    double *residuals; /* in units of the residual SD, and not weighted */
    double *fitted;    /* scaled to about 1, and centred if the model allows */
    double *hashes;    /* equal for rows whose predictors are equal */
    double *work[2];   /* for any test to use */
} residual_data;

static vr_status add_check(const residual_data *data, const char *name, vri_test test)
{
    vr_lm *lm = data->lm;
    if (isnan(test.statistic))
        return VR_OK;

    VRI_TRY(VRI_GROW(data->ctx, &lm->model.pool, lm->checks, lm->check_count + 1));
    lm->checks[lm->check_count++] = (vri_lm_check){.name = name, .test = test};
    return VR_OK;
}

static double weight_of(const residual_data *data, size_t i)
{
    return data->frame->weights ? data->frame->weights[i] : 1;
}

/* A hash of row i's predictors, as a double so that it can be sorted like any other column. */
static double hash_predictors(const vri_block *block, size_t p, size_t i)
{
    enum { BITS_BEYOND_A_DOUBLE = 11 };

    uint64_t hash = 0;
    for (size_t j = 1; j < p; j++) {
        const double x = block->columns[j].hi[i] + 0.0; /* -0 becomes 0 */
        uint64_t bits;
        memcpy(&bits, &x, sizeof bits);
        hash = vri_mix_bits(hash ^ bits) + j;
    }
    return (double)(hash >> BITS_BEYOND_A_DOUBLE);
}

/* Fills in the arrays by row, and the model's PRESS. */
static vr_status read_rows(residual_data *data)
{
    vr_lm *lm = data->lm;
    const vri_least_squares *fit = &lm->fit;
    const double fitted_sd = sqrt(lm->summary.model_sum_sq / vri_crossprod_weight(&lm->sums));

    vri_lm_cursor cursor;
    VRI_TRY(vri_lm_cursor_open(data->ctx, lm, data->frame, &cursor));
    data->rows = cursor.rows;

    lm->press = 0;
    while (vri_lm_cursor_next(&cursor)) {
        for (size_t i = 0; i < cursor.at.block.rows; i++) {
            const size_t row = cursor.at.first + i;
            const double weight = vri_lm_weight(&cursor, i) * vri_lm_frequency(&cursor, i);
            const double deleted = cursor.residual[i] / vri_lm_one_minus_leverage(&cursor, i);
            lm->press += weight * deleted * deleted;

            data->residuals[row] = cursor.residual[i] / lm->summary.residual_sd;
            data->hashes[row] = hash_predictors(&cursor.at.block, fit->p, i);

            /* Leaving out the intercept's effect centres them, with no cancellation. */
            for (size_t j = 1; fitted_sd > 0 && j < fit->p; j++)
                data->fitted[row] += fit->effects[j] / fitted_sd * vri_lm_q(&cursor, i, j);
        }
    }
    return cursor.at.status;
}

/* A regression on the model's predictors and some further columns. */
typedef struct auxiliary {
    const double *columns[3]; /* the further ones, and last the response */
    size_t count;
    const double *weights;
    bool intercept;
} auxiliary;

typedef struct auxiliary_source {
    vri_source source;
    const vri_design_rows *rows;
    const auxiliary *regression;
} auxiliary_source;

typedef struct auxiliary_fit {
    vr_lm_summary summary;
    size_t rank;
} auxiliary_fit;

static void read_auxiliary(const vri_source *self, size_t first, vri_block *block)
{
    const auxiliary_source *from = (const auxiliary_source *)self;
    const auxiliary *regression = from->regression;
    const size_t p = from->rows->design->p;

    from->rows->source.read(&from->rows->source, first, block);

    for (size_t k = 0; k < regression->count; k++)
        block->columns[p + k] = (vri_strip){.hi = regression->columns[k] + first};
    block->weights = regression->weights ? regression->weights + first : NULL;
}

static vr_status fit_auxiliary(const residual_data *data, const auxiliary *regression,
                               auxiliary_fit *out)
{
    vr_context *ctx = data->ctx;
    const size_t p = data->lm->fit.p;
    const size_t columns = p + regression->count;

    size_t *families = VRI_SCRATCH(ctx, size_t, columns);
    VRI_ALLOCATED(families);
    memcpy(families, data->lm->design.families, p * sizeof *families);

    const auxiliary_source from = {
        .source.rows = data->frame->n,
        .source.columns = columns,
        .source.strips = data->rows.source.strips,
        .source.read = read_auxiliary,
        .rows = &data->rows,
        .regression = regression,
    };
    vri_crossprod sums;
    VRI_TRY(vri_crossprod_of(ctx, &ctx->scratch, &from.source, VRI_DOUBLE_DOUBLE, &sums));

    const vri_regression problem = {
        .sums = &sums,
        .source = &from.source,
        .intercept = regression->intercept,
        .families = families,
    };
    vri_least_squares fit;
    VRI_TRY(vri_least_squares_solve(ctx, &ctx->scratch, &problem, &fit));

    out->summary = vri_lm_summarise(&fit, data->lm->summary.n, 0);
    out->rank = fit.rank;
    return VR_OK;
}

/* Whether the further columns are new to the model, and leave a residual df to test them by. */
static bool can_test_columns(const residual_data *data, const auxiliary_fit *fit)
{
    return fit->rank > data->lm->fit.rank && fit->summary.df_residual >= 1;
}

/* The Lagrange multiplier statistic, n R^2, against chi-square. */
static vri_test score_test(const residual_data *data, const auxiliary_fit *fit, double df)
{
    return vri_chisq_test(fit->summary.n * fit->summary.r_squared, df, data->conf_level);
}

/* Do the predictors explain the squared residuals? Koenker (1981), "A note on studentizing a test
 * for heteroscedasticity". */
static vr_status check_breusch_pagan(const residual_data *data)
{
    double *squares = data->work[0];
    for (size_t i = 0; i < data->frame->n; i++)
        squares[i] = weight_of(data, i) * data->residuals[i] * data->residuals[i];

    const auxiliary regression = {
        .columns = {squares},
        .count = 1,
        .weights = data->frame->frequencies,
        .intercept = true,
    };
    auxiliary_fit fit;
    VRI_TRY(fit_auxiliary(data, &regression, &fit));

    const double total = fit.summary.model_sum_sq + fit.summary.rss;
    const bool squares_are_equal = total < NEGLIGIBLE_VARIANCE * fit.summary.n;
    if (fit.rank < 2 || squares_are_equal)
        return VR_OK;

    return add_check(data, "Breusch-Pagan (equal variance)",
                     score_test(data, &fit, fit.summary.df_model));
}

/* Do the squares and cubes of the fitted values explain the residuals? Ramsey (1969), "Tests for
 * specification errors in classical linear least-squares regression analysis". */
static vr_status check_reset(const residual_data *data)
{
    double *squares = data->work[0];
    double *cubes = data->work[1];
    for (size_t i = 0; i < data->frame->n; i++) {
        squares[i] = data->fitted[i] * data->fitted[i];
        cubes[i] = squares[i] * data->fitted[i];
    }

    const auxiliary regression = {
        .columns = {squares, cubes, data->residuals},
        .count = 3,
        .weights = data->rows.weights,
        .intercept = data->lm->design.intercept,
    };
    auxiliary_fit fit;
    VRI_TRY(fit_auxiliary(data, &regression, &fit));
    if (!can_test_columns(data, &fit))
        return VR_OK;

    const double df = (double)(fit.rank - data->lm->fit.rank);
    const double df_residual = fit.summary.df_residual;
    const double f = fit.summary.model_sum_sq / df / (fit.summary.rss / df_residual);
    return add_check(data, "RESET (linearity)", vri_f_test(f, df, df_residual, data->conf_level));
}

/* Does each residual explain the next? Godfrey (1978), "Testing against general autoregressive and
 * moving average error models", of order 1 and with 0 before the first residual. */
static vr_status check_breusch_godfrey(const residual_data *data)
{
    double *lagged = data->work[0];
    lagged[0] = 0;
    for (size_t i = 1; i < data->frame->n; i++)
        lagged[i] = data->residuals[i - 1] * sqrt(weight_of(data, i - 1) / weight_of(data, i));

    const auxiliary regression = {
        .columns = {lagged, data->residuals},
        .count = 2,
        .weights = data->rows.weights,
        .intercept = data->lm->design.intercept,
    };
    auxiliary_fit fit;
    VRI_TRY(fit_auxiliary(data, &regression, &fit));
    if (!can_test_columns(data, &fit))
        return VR_OK;

    return add_check(data, "Breusch-Godfrey (independence)", score_test(data, &fit, 1));
}

static vr_status check_independence(const residual_data *data)
{
    vri_test durbin_watson;
    VRI_TRY(vri_lm_durbin_watson(data->ctx, data->lm, data->frame, &durbin_watson));
    VRI_TRY(add_check(data, "Durbin-Watson (independence)", durbin_watson));

    return check_breusch_godfrey(data);
}

/* The fitted values guard against a collision of hashes. */
static bool are_replicates(const residual_data *data, size_t a, size_t b)
{
    return data->hashes[a] == data->hashes[b] && data->fitted[a] == data->fitted[b];
}

/* Splits the residual sum of squares into pure error, which is the scatter among rows that have the
 * same predictors, and lack of fit, which is the rest: Draper and Smith (1998), section 2.1. */
static vr_status check_lack_of_fit(const residual_data *data)
{
    const size_t n = data->frame->n;
    size_t *order;
    VRI_TRY(vri_order(data->ctx, data->hashes, n, &order));

    double pure_error = 0;
    double lack_of_fit = 0;
    double points = 0;
    for (size_t at = 0; at < n; points++) {
        const size_t first_row = order[at];
        double total_weight = 0;
        double mean = 0;

        /* West's update of a weighted mean and sum of squares. */
        for (; at < n && are_replicates(data, order[at], first_row); at++) {
            const double weight = data->rows.weights ? data->rows.weights[order[at]] : 1;
            const double deviation = data->residuals[order[at]] - mean;

            pure_error += weight * total_weight / (total_weight + weight) * deviation * deviation;
            total_weight += weight;
            mean += weight / total_weight * deviation;
        }
        lack_of_fit += total_weight * mean * mean;
    }

    const double df = points - (double)data->lm->fit.rank;
    const double df_pure = data->lm->summary.n - points;
    if (df < 1 || df_pure < 1 || pure_error == 0)
        return VR_OK;

    const double f = lack_of_fit / df / (pure_error / df_pure);
    return add_check(data, "Lack of fit (against pure error)",
                     vri_f_test(f, df, df_pure, data->conf_level));
}

/* Marks the rows with the higher fitted values, cutting as near the middle as ties allow. */
static vr_status split_by_fitted(const residual_data *data, int32_t *is_upper)
{
    const vri_frame *frame = data->frame;
    size_t *order;
    VRI_TRY(vri_order(data->ctx, data->fitted, frame->n, &order));

    double count_below = 0;
    double least_imbalance = INFINITY;
    double cut = INFINITY;
    for (size_t at = 1; at < frame->n; at++) {
        const size_t previous = order[at - 1];
        const double fitted = data->fitted[order[at]];
        count_below += frame->frequencies ? frame->frequencies[previous] : 1;

        const bool can_cut = fitted - data->fitted[previous] > TIED_FITTED;
        const double imbalance = fabs(2 * count_below - data->lm->summary.n);
        if (can_cut && imbalance <= least_imbalance) {
            least_imbalance = imbalance;
            cut = fitted;
        }
    }

    for (size_t i = 0; i < frame->n; i++)
        is_upper[i] = data->fitted[i] >= cut;
    return VR_OK;
}

static vr_status check_spread(const residual_data *data, vri_sample residuals)
{
    int32_t *is_upper = VRI_SCRATCH(data->ctx, int32_t, residuals.n);
    VRI_ALLOCATED(is_upper);
    VRI_TRY(split_by_fitted(data, is_upper));

    vri_spread_tests tests;
    VRI_TRY(vri_test_spread(data->ctx, residuals, is_upper, 2, data->conf_level, &tests));
    VRI_TRY(add_check(data, "Levene (equal variance)", tests.levene));
    return add_check(data, "Bartlett (equal variance)", tests.bartlett);
}

static vr_status check_normality(const residual_data *data, vri_sample residuals)
{
    vri_test shapiro_wilk;
    VRI_TRY(vri_shapiro_wilk(data->ctx, residuals, &shapiro_wilk));
    VRI_TRY(add_check(data, "Shapiro-Wilk (normality)", shapiro_wilk));

    vri_test grubbs;
    size_t farthest = 0;
    VRI_TRY(vri_grubbs(data->ctx, residuals, VR_TWO_SIDED, data->conf_level, &grubbs, &farthest));
    if (!isnan(grubbs.statistic))
        data->lm->outlier_row = vri_frame_row_number(data->frame, farthest);
    return add_check(data, "Grubbs (no outlier)", grubbs);
}

static vr_status check_distribution(const residual_data *data)
{
    double *weighted = data->work[0];
    for (size_t i = 0; i < data->frame->n; i++)
        weighted[i] = data->residuals[i] * sqrt(weight_of(data, i));

    const vri_sample residuals = {
        .name = "residuals",
        .values = weighted,
        .frequencies = data->frame->frequencies,
        .n = data->frame->n,
    };
    VRI_TRY(check_spread(data, residuals));
    return check_normality(data, residuals);
}

vr_status vri_lm_run_checks(vr_context *ctx, vr_lm *lm, const vri_frame *frame)
{
    if (lm->fit.rss == 0)
        return VR_OK;

    residual_data data = {
        .ctx = ctx,
        .lm = lm,
        .frame = frame,
        .conf_level = lm->options.conf_level,
        .residuals = VRI_SCRATCH(ctx, double, frame->n),
        .fitted = VRI_SCRATCH(ctx, double, frame->n),
        .hashes = VRI_SCRATCH(ctx, double, frame->n),
        .work = {VRI_SCRATCH(ctx, double, frame->n), VRI_SCRATCH(ctx, double, frame->n)},
    };
    VRI_ALLOCATED(data.residuals && data.fitted && data.hashes && data.work[0] && data.work[1]);
    VRI_TRY(read_rows(&data));

    const bool rows_have_order = !frame->frequencies;
    if (rows_have_order)
        VRI_TRY(check_independence(&data));

    VRI_TRY(check_breusch_pagan(&data));
    VRI_TRY(check_reset(&data));
    VRI_TRY(check_lack_of_fit(&data));
    return check_distribution(&data);
}
