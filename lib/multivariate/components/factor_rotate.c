/* Rotating factors to simple structure: varimax and quartimax (Kaiser 1958), promax (Hendrickson
 * and White 1964) and direct oblimin (Jennrich and Sampson 1966). */
#include "kernel/sort/sort.h"
#include "multivariate/components/factor_solution.h"

enum { MAX_SWEEPS = 100000, PROMAX_POWER = 4 };

/* Of a sweep over all pairs of factors: the largest angle, and the sum of the tilts. */
#define ANGLE_TOLERANCE 1e-12
#define TILT_TOLERANCE 1e-11

/* Slopes (for each variable) and curvatures of a criterion that are only rounding error. */
#define FLAT_SLOPE 1e-14
#define FLAT_CURVATURE 1e-12

#define ARMIJO_SHARE 0.25  /* of the fall that the slope promises, which a tilt must deliver */
#define LEAST_LENGTH 1e-10 /* of a variable's loadings, if they are to have a direction */

static vr_status fail_to_converge(vr_context *ctx)
{
    return vri_fail(ctx, VR_ERROR_CONVERGENCE,
                    "the rotation did not converge; try another, or fewer factors");
}

/* Turns the factors with loadings x and y to the best angle, which it returns. With u = x^2 - y^2
 * and v = 2 x y, summed over the p variables,
 *
 *     tan(4 angle) = (sum 2uv - 2 gamma sum u sum v / p)
 *                  / (sum (u^2 - v^2) - gamma ((sum u)^2 - (sum v)^2) / p). */
static double turn_pair(double *x, double *y, size_t p, double gamma)
{
    double sum_u = 0;
    double sum_v = 0;
    double sum_differences = 0;
    double sum_products = 0;
    for (size_t j = 0; j < p; j++) {
        const double u = x[j] * x[j] - y[j] * y[j];
        const double v = 2 * x[j] * y[j];
        sum_u += u;
        sum_v += v;
        sum_differences += u * u - v * v;
        sum_products += 2 * u * v;
    }

    const double numerator = sum_products - gamma * 2 * sum_u * sum_v / (double)p;
    const double denominator =
        sum_differences - gamma * (sum_u * sum_u - sum_v * sum_v) / (double)p;
    const bool is_level = fabs(numerator) < FLAT_SLOPE * (double)p;
    const bool is_minimum = denominator <= -FLAT_CURVATURE;
    if (is_level && !is_minimum)
        return 0;

    const double angle = atan2(numerator, denominator) / 4;
    const double cosine = cos(angle);
    const double sine = sin(angle);
    for (size_t j = 0; j < p; j++) {
        const double turned = cosine * x[j] + sine * y[j];
        y[j] = cosine * y[j] - sine * x[j];
        x[j] = turned;
    }
    return angle;
}

/* Maximises, over the factors, the sum of: sum l^4 - gamma (sum l^2)^2 / p, for their loadings l.
 * That is varimax if gamma is 1, and quartimax if it is 0. */
static vr_status orthomax(vr_context *ctx, vri_matrix loadings, double gamma)
{
    for (int sweep = 0; sweep < MAX_SWEEPS; sweep++) {
        double largest = 0;
        for (size_t k = 1; k < loadings.columns; k++) {
            for (size_t m = 0; m < k; m++) {
                const double angle =
                    turn_pair(vri_matrix_column(loadings, m), vri_matrix_column(loadings, k),
                              loadings.rows, gamma);
                largest = fmax(largest, fabs(angle));
            }
        }

        if (largest < ANGLE_TOLERANCE)
            return VR_OK;
        VRI_TRY(
            vri_progress(ctx, "rotating factors", vri_share_of_digits(largest, ANGLE_TOLERANCE)));
    }
    return fail_to_converge(ctx);
}

/* The U for which L U is nearest, by least squares, to the signed powers of the loadings L. */
static vr_status fit_promax_target(vr_context *ctx, vri_matrix loadings, vri_matrix *transform)
{
    vri_matrix target;
    VRI_TRY(vri_matrix_copy(ctx, loadings, &target));
    for (size_t i = 0; i < target.rows * target.columns; i++)
        target.values[i] *= pow(fabs(target.values[i]), PROMAX_POWER - 1);

    vri_matrix products;
    vri_matrix with_target;
    VRI_TRY(vri_multiply(ctx, loadings, VRI_TRANSPOSED, loadings, VRI_AS_IS, &products));
    VRI_TRY(vri_multiply(ctx, loadings, VRI_TRANSPOSED, target, VRI_AS_IS, &with_target));
    return vri_solve(ctx, products, with_target, transform);
}

/* The new factors have the covariances (U'U)^-1, and are rescaled to a variance of 1. */
static vr_status promax(vr_context *ctx, vri_factor_solution *solution)
{
    vri_matrix transform;
    vri_matrix products;
    vri_matrix covariances;
    VRI_TRY(fit_promax_target(ctx, solution->loadings, &transform));
    VRI_TRY(vri_multiply(ctx, transform, VRI_TRANSPOSED, transform, VRI_AS_IS, &products));
    VRI_TRY(vri_invert(ctx, products, &covariances));

    for (size_t k = 0; k < transform.columns; k++) {
        const double variance = VRI_AT(covariances, k, k);
        vri_scale_column(transform, k, sqrt(variance));

        for (size_t m = 0; m < k; m++) {
            const double sd_product = sqrt(variance * VRI_AT(covariances, m, m));
            vri_set_symmetric(solution->correlations, m, k, VRI_AT(covariances, m, k) / sd_product);
        }
    }
    return vri_multiply(ctx, solution->loadings, VRI_AS_IS, transform, VRI_AS_IS,
                        &solution->loadings);
}

/* A polynomial with no constant term. */
typedef struct quartic {
    double linear;
    double square;
    double cube;
    double fourth;
} quartic;

static double quartic_at(quartic q, double x)
{
    return x * (q.linear + x * (q.square + x * (q.cube + x * q.fourth)));
}

/* The quartimin criterion sums l_k^2 l_m^2 over the variables and the pairs of factors. A tilt adds
 * delta times factor m to factor k, whose correlation with it is r. Then k's loadings x grow by
 * sqrt(1 + 2 r delta + delta^2), and m's loadings y lose delta x. This gives the change in the
 * criterion, as a function of delta. */
static quartic quartimin_change(vri_matrix loadings, size_t k, size_t m, double r)
{
    quartic change = {0};
    for (size_t j = 0; j < loadings.rows; j++) {
        const double x = VRI_AT(loadings, j, k);
        const double y = VRI_AT(loadings, j, m);
        const double xx = x * x;
        const double xy = x * y;
        const double yy = y * y;

        double others = 0;
        for (size_t factor = 0; factor < loadings.columns; factor++)
            if (factor != k && factor != m)
                others += VRI_AT(loadings, j, factor) * VRI_AT(loadings, j, factor);

        change.linear += 2 * xx * (r * yy - xy) + 2 * others * (r * xx - xy);
        change.square += xx * (yy - 4 * r * xy + xx) + 2 * others * xx;
        change.cube += 2 * xx * (r * xx - xy);
        change.fourth += xx * xx;
    }
    return change;
}

/* Newton's step from 0, of at most 1, halved until it lowers the quartic enough. */
static double downhill_step(quartic change)
{
    const double newton = -change.linear / (2 * fmax(fabs(change.square), FLAT_CURVATURE));
    double delta = fmax(-1, fmin(1, newton));
    while (quartic_at(change, delta) > ARMIJO_SHARE * change.linear * delta)
        delta /= 2;
    return delta;
}

/* Tilts factor k towards factor m so as to lower the criterion, and returns the delta. */
static double tilt_pair(vri_factor_solution *solution, size_t k, size_t m)
{
    const vri_matrix loadings = solution->loadings;
    const vri_matrix correlations = solution->correlations;
    const double r = VRI_AT(correlations, k, m);
    const double delta = downhill_step(quartimin_change(loadings, k, m, r));
    const double growth = sqrt(1 + delta * (2 * r + delta));

    for (size_t j = 0; j < loadings.rows; j++) {
        VRI_AT(loadings, j, m) -= delta * VRI_AT(loadings, j, k);
        VRI_AT(loadings, j, k) *= growth;
    }

    for (size_t other = 0; other < loadings.columns; other++) {
        const double covariance =
            VRI_AT(correlations, k, other) + delta * VRI_AT(correlations, m, other);
        if (other != k)
            vri_set_symmetric(correlations, k, other, covariance / growth);
    }
    return delta;
}

static vr_status oblimin(vr_context *ctx, vri_factor_solution *solution)
{
    const size_t count = solution->loadings.columns;

    for (int sweep = 0; sweep < MAX_SWEEPS; sweep++) {
        double total = 0;
        for (size_t k = 0; k < count; k++)
            for (size_t m = 0; m < count; m++)
                if (m != k)
                    total += fabs(tilt_pair(solution, k, m));

        if (total < TILT_TOLERANCE)
            return VR_OK;
        VRI_TRY(vri_progress(ctx, "rotating factors", vri_share_of_digits(total, TILT_TOLERANCE)));
    }
    return fail_to_converge(ctx);
}

/* The factor with the largest sum of squared loadings comes first. */
static vr_status sort_and_sign(vr_context *ctx, vri_factor_solution *solution)
{
    const size_t count = solution->loadings.columns;
    double *keys = VRI_SCRATCH(ctx, double, count);
    double *signs = VRI_SCRATCH(ctx, double, count);
    VRI_ALLOCATED(keys && signs);
    for (size_t k = 0; k < count; k++) {
        keys[k] = -vri_column_sum_sq(solution->loadings, k);
        signs[k] = vri_column_sign(solution->loadings, k);
    }

    size_t *order;
    vri_matrix loadings;
    vri_matrix correlations;
    VRI_TRY(vri_order(ctx, keys, count, &order));
    VRI_TRY(vri_matrix_copy(ctx, solution->loadings, &loadings));
    VRI_TRY(vri_matrix_copy(ctx, solution->correlations, &correlations));

    for (size_t k = 0; k < count; k++) {
        const size_t from = order[k];
        vri_copy_column(solution->loadings, k, loadings, from);
        vri_scale_column(solution->loadings, k, signs[from]);

        for (size_t m = 0; m < count; m++) {
            const double sign = signs[from] * signs[order[m]];
            VRI_AT(solution->correlations, m, k) = sign * VRI_AT(correlations, order[m], from);
        }
    }
    return VR_OK;
}

/* Kaiser's normalisation: each variable has length 1 while the factors turn. The oblique methods
 * start from varimax. */
static vr_status rotate_normalised(vr_context *ctx, int32_t rotation, vri_factor_solution *solution)
{
    const vri_matrix loadings = solution->loadings;
    double *lengths = VRI_SCRATCH(ctx, double, loadings.rows);
    VRI_ALLOCATED(lengths);

    for (size_t j = 0; j < loadings.rows; j++) {
        double length = 0;
        for (size_t k = 0; k < loadings.columns; k++)
            length = hypot(length, VRI_AT(loadings, j, k));

        lengths[j] = length > LEAST_LENGTH ? length : 1;
        for (size_t k = 0; k < loadings.columns; k++)
            VRI_AT(loadings, j, k) /= lengths[j];
    }

    const double gamma = rotation == VR_ROTATION_QUARTIMAX ? 0 : 1;
    VRI_TRY(orthomax(ctx, loadings, gamma));
    if (rotation == VR_ROTATION_OBLIMIN)
        VRI_TRY(oblimin(ctx, solution));

    for (size_t k = 0; k < loadings.columns; k++)
        for (size_t j = 0; j < loadings.rows; j++)
            VRI_AT(loadings, j, k) *= lengths[j];
    return VR_OK;
}

vr_status vri_rotate_factors(vr_context *ctx, int32_t rotation, vri_factor_solution *solution)
{
    VRI_TRY(vri_identity_matrix(ctx, solution->loadings.columns, &solution->correlations));

    if (rotation != VR_ROTATION_NONE)
        VRI_TRY(rotate_normalised(ctx, rotation, solution));
    if (rotation == VR_ROTATION_PROMAX)
        VRI_TRY(promax(ctx, solution));

    return sort_and_sign(ctx, solution);
}
