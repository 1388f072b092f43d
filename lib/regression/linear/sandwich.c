/* Sandwich covariances: MacKinnon and White (1985), "Some heteroskedasticity-consistent covariance
 * matrix estimators with improved finite sample properties", and Newey and West (1987).
 *
 * In the orthonormal basis the bread is the identity, so the effects' covariance S is just the
 * meat: the sum of u u' over the rows' scores u = w e q, for weight w, residual e and coordinates
 * q. The coefficients' covariance is then W S W'. */
#include "regression/linear/sandwich.h"

#include "regression/linear/cursor.h"

/* Each is a ratio of squares, below which the smaller is taken for rounding. */
#define NEGLIGIBLE_DEPENDENCE 1e-20
#define NEGLIGIBLE_VARIANCE 1e-26
#define NEGLIGIBLE_PIVOT 1e-20

/* The sums of products of the scores, as they are gathered.
 *
 * Newey and West weight the products of scores k rows apart by 1 - k / window. That is what the
 * products of moving sums over `window` rows give, once they are divided by `window`. */
typedef struct meat_sums {
    vri_crossprod sums; /* column j + 1 is the score of effect j */
    vri_packing packing;
    vri_block block; /* scores that are not in the sums yet */

    size_t window; /* 1 unless autocorrelation is allowed for */
    size_t rows_seen;
    double *recent; /* the scores of the last `window` rows, as a ring */
    vri_dd *moving_sums;
} meat_sums;

static vr_status open_meat(vr_context *ctx, size_t p, size_t window, meat_sums *meat)
{
    const size_t recent_count = window * p;
    *meat = (meat_sums){
        .window = window,
        .recent = VRI_SCRATCH(ctx, double, recent_count),
        .moving_sums = VRI_SCRATCH(ctx, vri_dd, p),
    };
    VRI_ALLOCATED(meat->recent && meat->moving_sums);

    const vri_source shape = {.columns = p + 1, .strips = p};
    VRI_TRY(vri_crossprod_new(ctx, &ctx->scratch, shape.columns, &meat->sums));
    VRI_TRY(vri_packing_new(ctx, &ctx->scratch, shape.columns, VRI_BLOCK, VRI_DOUBLE_DOUBLE,
                            &meat->packing));
    VRI_TRY(vri_block_new(ctx, &shape, &meat->block));

    for (size_t j = 0; j < p; j++)
        meat->block.columns[j + 1].hi = vri_strip_at(meat->block.room, j);
    return VR_OK;
}

static void flush_block(meat_sums *meat)
{
    vri_crossprod_add(&meat->sums, &meat->block, &meat->packing);
    meat->block.rows = 0;
}

/* Adds the scores `scale` q, where q's elements are a strip apart. */
static void add_scores(meat_sums *meat, const double *q, double scale)
{
    const size_t p = meat->sums.columns - 1;
    double *oldest = meat->recent + (meat->rows_seen % meat->window) * p;

    for (size_t j = 0; j < p; j++) {
        double score = scale * q[j * VRI_STRIP];

        if (meat->window > 1) {
            const vri_dd change = vri_two_sum(score, -oldest[j]);
            meat->moving_sums[j] = vri_dd_add(meat->moving_sums[j], change);
            oldest[j] = score;
            score = meat->moving_sums[j].hi;
        }
        vri_strip_at(meat->block.room, j)[meat->block.rows] = score;
    }

    meat->rows_seen++;
    meat->block.rows++;
    if (meat->block.rows == VRI_BLOCK)
        flush_block(meat);
}

static vr_status keep_leverage_one_row(vr_lm *lm, const vri_lm_cursor *cursor, size_t i)
{
    const size_t first = lm->leverage_one_count * lm->fit.p;
    const double root_weight = sqrt(vri_lm_weight(cursor, i));

    for (size_t j = 0; j < lm->fit.p; j++) {
        VRI_TRY(VRI_GROW(cursor->at.ctx, &lm->model.pool, lm->leverage_one_rows, first + j + 1));
        lm->leverage_one_rows[first + j] = root_weight * vri_lm_q(cursor, i, j);
    }

    lm->leverage_one_count++;
    return VR_OK;
}

/* Each residual is divided by this power of 1 - leverage. */
static double leverage_power(int32_t covariance)
{
    if (covariance == VR_COVARIANCE_HC2)
        return 0.5;
    if (covariance == VR_COVARIANCE_HC3)
        return 1;
    return 0;
}

/* The rule of Newey and West (1994). */
static size_t greatest_lag(double n)
{
    return (size_t)(4 * pow(n / 100, 2.0 / 9));
}

static vr_status sum_scores(vr_context *ctx, vr_lm *lm, const vri_frame *frame, meat_sums *meat)
{
    const double power = leverage_power(lm->options.covariance);
    vri_lm_cursor cursor;
    VRI_TRY(vri_lm_cursor_open(ctx, lm, frame, &cursor));

    while (vri_lm_cursor_next(&cursor)) {
        for (size_t i = 0; i < cursor.at.block.rows; i++) {
            const double one_minus_leverage = vri_lm_one_minus_leverage(&cursor, i);
            const bool has_leverage_one = isnan(one_minus_leverage);

            if (has_leverage_one && power > 0)
                return vri_fail(ctx, VR_ERROR_DATA,
                                "row %zu has leverage 1, so hc2 and hc3 are undefined; use hc1",
                                vri_frame_row_number(frame, cursor.at.first + i));
            if (has_leverage_one)
                VRI_TRY(keep_leverage_one_row(lm, &cursor, i));

            const double shrinkage = power > 0 ? pow(one_minus_leverage, power) : 1;
            const double score = vri_lm_weight(&cursor, i) * cursor.residual[i] / shrinkage;
            add_scores(meat, cursor.q + i, score * sqrt(vri_lm_frequency(&cursor, i)));
        }
    }
    VRI_TRY(cursor.at.status);

    /* The window slides off the end of the rows. */
    for (size_t i = 1; i < meat->window; i++)
        add_scores(meat, cursor.q, 0);

    flush_block(meat);
    return VR_OK;
}

static vr_status find_sandwich(vr_context *ctx, vr_lm *lm, const vri_frame *frame)
{
    const size_t p = lm->fit.p;
    const double n = lm->summary.n;
    const bool is_hac = lm->options.covariance == VR_COVARIANCE_HAC;
    const bool is_hc1 = lm->options.covariance == VR_COVARIANCE_HC1;

    if (is_hac && frame->frequencies)
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "covariance=hac needs rows in time order, so it cannot take frequencies");

    meat_sums meat;
    VRI_TRY(open_meat(ctx, p, is_hac ? greatest_lag(n) + 1 : 1, &meat));
    VRI_TRY(sum_scores(ctx, lm, frame, &meat));

    lm->sandwich = VRI_NEW(ctx, &lm->model.pool, vri_dd, vri_triangle_size(p));
    VRI_ALLOCATED(lm->sandwich);

    const double scale = is_hc1 ? n / lm->summary.df_residual : 1 / (double)meat.window;
    for (size_t j = 0; j < p; j++) {
        for (size_t i = 0; i <= j; i++) {
            const vri_dd product = vri_crossprod_raw(&meat.sums, i + 1, j + 1);
            lm->sandwich[vri_upper(i, j)] = vri_dd_scale(product, scale);
        }
    }
    return VR_OK;
}

/* Element (j, k) of W: how much of effect k the coefficient of column j holds. */
static double basis_element(const vr_lm *lm, size_t j, size_t k)
{
    return k >= j && lm->fit.kept[k] ? lm->fit.basis[vri_upper(j, k)].hi : 0;
}

vr_status vri_lm_make_robust(vr_context *ctx, vr_lm *lm, const vri_frame *frame)
{
    VRI_TRY(find_sandwich(ctx, lm, frame));

    double *combination = VRI_SCRATCH(ctx, double, lm->fit.p);
    VRI_ALLOCATED(combination);

    for (size_t j = 0; j < lm->fit.p; j++) {
        if (!lm->fit.kept[j])
            continue;

        /* Scaled to unit length, so that the variance cannot overflow. */
        const double length = vri_least_squares_unit_error(&lm->fit, j);
        for (size_t k = 0; k < lm->fit.p; k++)
            combination[k] = basis_element(lm, j, k) / length;

        lm->std_errors[j] = length * vri_lm_robust_error(lm, combination, 1);
    }
    return VR_OK;
}

/* sum + S(i, j) multiple */
static vri_dd add_multiple(vri_dd sum, const vr_lm *lm, size_t i, size_t j, double multiple)
{
    return vri_dd_add(sum, vri_dd_scale(lm->sandwich[vri_upper(i, j)], multiple));
}

double vri_lm_robust_covariance(const vr_lm *lm, size_t a, size_t b)
{
    vri_dd sum = vri_dd_of(0);

    for (size_t j = b; j < lm->fit.p; j++) {
        const double multiple = basis_element(lm, b, j);
        if (multiple == 0)
            continue;

        vri_dd inner = vri_dd_of(0);
        for (size_t i = a; i < lm->fit.p; i++)
            inner = add_multiple(inner, lm, i, j, basis_element(lm, a, i));
        sum = vri_dd_add(sum, vri_dd_scale(inner, multiple));
    }
    return sum.hi;
}

/* c' S c, for the combination c. */
static double variance_of(const vr_lm *lm, const double *combination, size_t stride)
{
    vri_dd sum = vri_dd_of(0);

    for (size_t j = 0; j < lm->fit.p; j++) {
        const double multiple = combination[j * stride];
        if (multiple == 0)
            continue;

        vri_dd inner = vri_dd_of(0);
        for (size_t i = 0; i < lm->fit.p; i++)
            inner = add_multiple(inner, lm, i, j, combination[i * stride]);
        sum = vri_dd_add(sum, vri_dd_scale(inner, multiple));
    }
    return sum.hi;
}

/* A row with leverage 1 has a residual of 0 whatever its error, so the sandwich would take that
 * error to be 0. */
static bool rests_on_leverage_one_row(const vr_lm *lm, const double *combination, size_t stride,
                                      double squared_length)
{
    const size_t p = lm->fit.p;

    for (size_t row = 0; row < lm->leverage_one_count; row++) {
        double dependence = 0;
        for (size_t j = 0; j < p; j++)
            dependence += lm->leverage_one_rows[row * p + j] * combination[j * stride];

        if (dependence * dependence > NEGLIGIBLE_DEPENDENCE * squared_length)
            return true;
    }
    return false;
}

double vri_lm_robust_error(const vr_lm *lm, const double *combination, size_t stride)
{
    double squared_length = 0;
    double largest_variance = lm->fit.rss / lm->summary.df_residual;
    for (size_t j = 0; j < lm->fit.p; j++) {
        squared_length += combination[j * stride] * combination[j * stride];
        largest_variance = fmax(largest_variance, lm->sandwich[vri_upper(j, j)].hi);
    }

    if (rests_on_leverage_one_row(lm, combination, stride, squared_length))
        return NAN;

    /* A group whose responses happen to be equal gives a variance of mere rounding. */
    const double variance = variance_of(lm, combination, stride);
    const bool is_measured = variance >= NEGLIGIBLE_VARIANCE * largest_variance * squared_length;
    return is_measured ? sqrt(variance) : NAN;
}

/* The slopes are all zero exactly when their effects z are, so F = z' S^-1 z / df. */
vr_status vri_lm_robust_f(vr_context *ctx, const vr_lm *lm, double *f, bool *is_defined)
{
    const size_t slopes = lm->fit.p - 1;
    const double df = lm->summary.df_model;

    vri_dd *factor = VRI_SCRATCH(ctx, vri_dd, vri_triangle_size(slopes));
    vri_dd *z = VRI_SCRATCH(ctx, vri_dd, slopes);
    VRI_ALLOCATED(factor && z);

    for (size_t j = 0; j < slopes; j++) {
        z[j] = vri_dd_of(lm->fit.effects[j + 1]);
        for (size_t i = 0; i <= j; i++)
            factor[vri_upper(i, j)] = lm->sandwich[vri_upper(i + 1, j + 1)];
    }

    const size_t rank = vri_cholesky(ctx, factor, slopes, NEGLIGIBLE_PIVOT);
    *is_defined = (double)rank == df;
    if (!*is_defined)
        return VR_OK;

    vri_solve_transposed(ctx, factor, slopes, z);
    *f = VRI_BEST(ctx, vri_dd_dot)(z, z, slopes).hi / df;
    return VR_OK;
}
