/* A total of weighted cross-products: merging two, and reading means and sums of squares from one.
 *
 * The total holds S[i][j], the sum of w u_i u_j over the rows, where w is the weight and u_j is
 * column j less its origin. Column 0 is the constant 1, so S[0][0] is the total weight and S[0][j]
 * the sum of column j. Why a shift saves digits is in Chan, Golub and LeVeque (1983), "Algorithms
 * for computing the sample variance". crossprod_pass.c adds the rows. */
#include "kernel/linalg/crossprod.h"

#include <float.h>
#include <string.h>

enum { MAX_COLUMNS = UINT16_MAX / 2 };

/* Users are told to keep values between 1e-100 and 1e100. The limits leave a margin beyond that. */
#define LEAST_VALUE 1e-115
#define GREATEST_VALUE 1e115
#define LEAST_SQUARE 1e-230
#define GREATEST_SQUARE 1e230
#define LEAST_TOTAL_WEIGHT 1e-100
#define GREATEST_TOTAL_WEIGHT 1e100

/* The least size of the large whole numbers that vri_crossprod_is_whole() looks for. */
#define LARGE_WHOLE_NUMBER 1e9

vr_status vri_crossprod_new(vr_context *ctx, vri_pool *pool, size_t columns, vri_crossprod *out)
{
    if (columns > MAX_COLUMNS)
        return vri_fail(ctx, VR_ERROR_LIMIT,
                        "%zu columns are too many to multiply; the limit is %d", columns,
                        MAX_COLUMNS);

    *out = (vri_crossprod){
        .columns = columns,
        .origin = VRI_NEW(ctx, pool, double, columns),
        .sums = VRI_NEW(ctx, pool, vri_dd, vri_triangle_size(columns)),
        .nonzero = VRI_NEW(ctx, pool, bool, columns),
    };
    VRI_ALLOCATED(out->origin && out->sums && out->nonzero);
    return VR_OK;
}

void vri_crossprod_reset(vri_crossprod *total)
{
    total->rows = 0;
    memset(total->sums, 0, vri_triangle_size(total->columns) * sizeof *total->sums);
    memset(total->nonzero, 0, total->columns * sizeof *total->nonzero);
}

/* Changing the origin */

/* The sum of w (u_i + a) (u_j + b), which is S[i][j] + b S[0][i] + a (S[0][j] + b S[0][0]). */
static vri_dd shifted_sum(const vri_crossprod *total, size_t i, size_t j, vri_dd a, vri_dd b)
{
    const vri_dd *sums = total->sums;
    const vri_dd product = sums[vri_upper(i, j)];
    if (a.hi == 0 && b.hi == 0)
        return product;

    const vri_dd sum_of_shifted_j = vri_dd_add(sums[vri_upper(0, j)], vri_dd_mul(b, sums[0]));
    const vri_dd i_by_shifted_j = vri_dd_add(product, vri_dd_mul(b, sums[vri_upper(0, i)]));
    return vri_dd_add(i_by_shifted_j, vri_dd_mul(a, sum_of_shifted_j));
}

/* How far the part's origin lies from the total's in column j, exactly. */
static inline vri_dd origin_gap(const vri_crossprod *total, const vri_crossprod *part, size_t j)
{
    return vri_two_sum(part->origin[j], -total->origin[j]);
}

void vri_crossprod_merge(vri_crossprod *total, const vri_crossprod *part)
{
    if (!part->rows)
        return;
    if (!total->rows)
        memcpy(total->origin, part->origin, total->columns * sizeof *total->origin);

    for (size_t j = 0; j < total->columns; j++) {
        const vri_dd gap_j = origin_gap(total, part, j);

        for (size_t i = 0; i <= j; i++) {
            const vri_dd gap_i = origin_gap(total, part, i);
            vri_dd *sum = &total->sums[vri_upper(i, j)];
            *sum = vri_dd_add(*sum, shifted_sum(part, i, j, gap_i, gap_j));
        }
        total->nonzero[j] |= part->nonzero[j] || gap_j.hi != 0;
    }
    total->rows += part->rows;
}

/* Reading the sums */

vri_dd vri_crossprod_mean(const vri_crossprod *total, size_t j)
{
    const vri_dd shifted_mean = vri_dd_div(total->sums[vri_upper(0, j)], total->sums[0]);
    return vri_dd_add(vri_dd_of(total->origin[j]), shifted_mean);
}

/* S[i][j] - S[0][i] S[0][j] / S[0][0], whatever the origin. */
vri_dd vri_crossprod_centred(const vri_crossprod *total, size_t i, size_t j)
{
    const vri_dd *sums = total->sums;
    const vri_dd shifted_mean = vri_dd_div(sums[vri_upper(0, i)], sums[0]);
    const vri_dd correction = vri_dd_mul(shifted_mean, sums[vri_upper(0, j)]);
    const vri_dd centred = vri_dd_sub(sums[vri_upper(i, j)], correction);

    /* Only rounding can make a sum of squares negative. */
    return i == j && centred.hi < 0 ? vri_dd_of(0) : centred;
}

vri_dd vri_crossprod_raw(const vri_crossprod *total, size_t i, size_t j)
{
    return shifted_sum(total, i, j, vri_dd_of(total->origin[i]), vri_dd_of(total->origin[j]));
}

/* What the sums show of a column's values */

static bool is_near_whole(vri_dd x, double slack)
{
    return fabs(x.hi - round(x.hi) + x.lo) <= slack;
}

/* Measured from a whole number, whole numbers have a whole sum and a whole sum of squares. */
bool vri_crossprod_is_whole(const vri_crossprod *total, size_t j)
{
    const double origin = total->origin[j];
    const bool is_large = fabs(origin) > LARGE_WHOLE_NUMBER;
    const bool could_hold_a_fraction = fabs(origin) < 1 / DBL_EPSILON;
    if (!is_large || !could_hold_a_fraction)
        return false;

    const vri_dd fraction = vri_dd_of(origin - round(origin));
    const vri_dd sum = shifted_sum(total, 0, j, vri_dd_of(0), fraction);
    const vri_dd squares = shifted_sum(total, j, j, fraction, fraction);

    /* Frequencies pass through a square root, which leaves the sums slightly inexact. */
    const double relative_slack = 1e-13;
    const double greatest_slack = 1e-6;
    const double slack = fmin(relative_slack * squares.hi, greatest_slack);
    return is_near_whole(sum, slack) && is_near_whole(squares, slack);
}

static bool is_extreme(const vri_crossprod *total, size_t j)
{
    const double squares = total->sums[vri_upper(j, j)].hi;
    const double mean_square = squares / vri_crossprod_weight(total);
    const double origin = fabs(total->origin[j]);

    /* NaN fails this test too. */
    const bool is_small_enough =
        squares < GREATEST_SQUARE && mean_square < GREATEST_SQUARE && origin < GREATEST_VALUE;
    if (!is_small_enough)
        return true;

    if (total->nonzero[j])
        return fmin(squares, mean_square) < LEAST_SQUARE;

    /* Every value equals the origin. */
    return origin != 0 && origin < LEAST_VALUE;
}

size_t vri_crossprod_find_extreme(const vri_crossprod *total)
{
    for (size_t j = 1; j < total->columns; j++)
        if (is_extreme(total, j))
            return j;
    return 0;
}

vr_status vri_crossprod_check(vr_context *ctx, const vri_crossprod *total, const char *const *names)
{
    const double weight = vri_crossprod_weight(total);
    if (!(weight > LEAST_TOTAL_WEIGHT && weight < GREATEST_TOTAL_WEIGHT))
        return vri_fail(ctx, VR_ERROR_DATA,
                        "the weights must sum to between 1e-100 and 1e100; "
                        "multiply them all by a constant");

    const size_t extreme = vri_crossprod_find_extreme(total);
    if (extreme)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "the values of '%s' are too large or too small to square; use units that "
                        "put them between 1e-100 and 1e100",
                        names[extreme]);
    return VR_OK;
}
