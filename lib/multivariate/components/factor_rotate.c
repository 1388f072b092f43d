/* Rotating factors to simple structure. */
#include "kernel/sort/sort.h"
#include "multivariate/components/factor.h"

enum { MAX_STEPS = 100000 };

static vr_status fail_to_converge(vr_context *ctx)
{
    return vri_fail(ctx, VR_ERROR_CONVERGENCE,
                    "the rotation did not converge; try another, or fewer factors");
}

/* Turns two factors to the best angle, which it returns: Kaiser (1958). */
static double turn_pair(double *x, double *y, size_t p, double gamma)
{
    double a = 0, b = 0, c = 0, d = 0;
    for (size_t j = 0; j < p; j++) {
        const double u = x[j] * x[j] - y[j] * y[j], v = 2 * x[j] * y[j];
        a += u, b += v, c += u * u - v * v, d += 2 * u * v;
    }
    const double rise = d - gamma * 2 * a * b / (double)p;
    const double run = c - gamma * (a * a - b * b) / (double)p;
    if (run > -1e-12 && fabs(rise) < 1e-14 * (double)p) /* at the top, or on a flat */
        return 0;
    const double angle = atan2(rise, run) / 4, cosine = cos(angle), sine = sin(angle);
    for (size_t j = 0; j < p; j++) {
        const double turned = cosine * x[j] + sine * y[j];
        y[j] = cosine * y[j] - sine * x[j];
        x[j] = turned;
    }
    return angle;
}

/* Varimax if gamma is 1, and quartimax if it is 0. */
static vr_status orthomax(vr_context *ctx, vri_matrix loadings, double gamma)
{
    for (int step = 0; step < MAX_STEPS; step++) {
        double largest = 0;
        for (size_t k = 1; k < loadings.columns; k++)
            for (size_t m = 0; m < k; m++)
                largest =
                    fmax(largest, fabs(turn_pair(&VRI_AT(loadings, 0, m), &VRI_AT(loadings, 0, k),
                                                 loadings.rows, gamma)));
        if (largest < 1e-12)
            return VR_OK;
        VRI_TRY(vri_progress(ctx, "rotating factors", fmax(log10(largest) / -12, 0)));
    }
    return fail_to_converge(ctx);
}

/* Hendrickson and White (1964): the least-squares fit to the loadings' fourth powers. */
static vr_status promax(vr_context *ctx, vri_factor_solution *s)
{
    const vri_matrix loadings = s->loadings;
    vri_matrix target, products, right, u;
    VRI_TRY(vri_matrix_copy(ctx, loadings, &target));
    for (size_t i = 0; i < target.rows * target.columns; i++)
        target.values[i] *= pow(fabs(target.values[i]), 3);
    VRI_TRY(vri_multiply(ctx, loadings, VRI_TRANSPOSED, loadings, VRI_AS_IS, &products));
    VRI_TRY(vri_multiply(ctx, loadings, VRI_TRANSPOSED, target, VRI_AS_IS, &right));
    VRI_TRY(vri_solve(ctx, products, right, &u));
    VRI_TRY(vri_multiply(ctx, u, VRI_TRANSPOSED, u, VRI_AS_IS, &products));
    vri_matrix covariances;
    VRI_TRY(vri_invert(ctx, products, &covariances));
    for (size_t k = 0; k < u.columns; k++) {
        vri_scale_column(u, k, sqrt(VRI_AT(covariances, k, k)));
        for (size_t m = 0; m < k; m++)
            VRI_AT(s->correlations, m, k) = VRI_AT(s->correlations, k, m) =
                VRI_AT(covariances, m, k) /
                sqrt(VRI_AT(covariances, k, k) * VRI_AT(covariances, m, m));
    }
    return vri_multiply(ctx, loadings, VRI_AS_IS, u, VRI_AS_IS, &s->loadings);
}

/* Replaces factor k by its sum with delta times factor m, rescaled, for a delta that lowers the
 * quartimin criterion, and returns that delta: Jennrich and Sampson (1966). */
static double tilt_pair(vri_factor_solution *s, size_t k, size_t m)
{
    const vri_matrix l = s->loadings, phi = s->correlations;
    const double r = VRI_AT(phi, k, m);
    /* Column k grows by g = sqrt(1 + 2 r delta + delta^2) and column m loses delta times it, so
     * the criterion is a quartic in delta, with these coefficients. */
    double c1 = 0, c2 = 0, c3 = 0, c4 = 0;
    for (size_t j = 0; j < l.rows; j++) {
        const double x = VRI_AT(l, j, k), y = VRI_AT(l, j, m), xx = x * x, xy = x * y, yy = y * y;
        double others = 0;
        for (size_t f = 0; f < l.columns; f++)
            others += f == k || f == m ? 0 : VRI_AT(l, j, f) * VRI_AT(l, j, f);
        c1 += 2 * xx * (r * yy - xy) + 2 * others * (r * xx - xy);
        c2 += xx * (yy - 4 * r * xy + xx) + 2 * others * xx;
        c3 += 2 * xx * (r * xx - xy);
        c4 += xx * xx;
    }
    double delta = fmax(-1, fmin(1, -c1 / (2 * fmax(fabs(c2), 1e-12))));
    while (delta * (c1 + delta * (c2 + delta * (c3 + delta * c4))) > 0.25 * c1 * delta)
        delta /= 2;
    const double growth = sqrt(1 + delta * (2 * r + delta));
    for (size_t j = 0; j < l.rows; j++) {
        VRI_AT(l, j, m) -= delta * VRI_AT(l, j, k);
        VRI_AT(l, j, k) *= growth;
    }
    for (size_t f = 0; f < l.columns; f++)
        if (f != k)
            VRI_AT(phi, k, f) = VRI_AT(phi, f, k) =
                (VRI_AT(phi, k, f) + delta * VRI_AT(phi, m, f)) / growth;
    return delta;
}

static vr_status oblimin(vr_context *ctx, vri_factor_solution *s)
{
    for (int step = 0; step < MAX_STEPS; step++) {
        double total = 0;
        for (size_t k = 0; k < s->loadings.columns; k++)
            for (size_t m = 0; m < s->loadings.columns; m++)
                total += k == m ? 0 : fabs(tilt_pair(s, k, m));
        if (total < 1e-11)
            return VR_OK;
        VRI_TRY(vri_progress(ctx, "rotating factors", fmax(log10(total) / -11, 0)));
    }
    return fail_to_converge(ctx);
}

static vr_status sort_and_sign(vr_context *ctx, vri_factor_solution *s)
{
    const size_t count = s->loadings.columns;
    vri_matrix loadings, correlations;
    double *keys = VRI_SCRATCH(ctx, double, count);
    size_t *order;
    VRI_ALLOCATED(keys);
    VRI_TRY(vri_matrix_copy(ctx, s->loadings, &loadings));
    VRI_TRY(vri_matrix_copy(ctx, s->correlations, &correlations));
    for (size_t k = 0; k < count; k++)
        keys[k] = -vri_column_sum_sq(loadings, k);
    VRI_TRY(vri_order(ctx, keys, count, &order));
    for (size_t k = 0; k < count; k++) {
        const double sign = vri_column_sign(loadings, order[k]);
        for (size_t j = 0; j < loadings.rows; j++)
            VRI_AT(s->loadings, j, k) = sign * VRI_AT(loadings, j, order[k]);
        for (size_t m = 0; m < count; m++)
            VRI_AT(s->correlations, m, k) = sign * vri_column_sign(loadings, order[m]) *
                                            VRI_AT(correlations, order[m], order[k]);
    }
    return VR_OK;
}

/* Kaiser's normalisation: each variable has length 1 while the factors turn. */
static vr_status rotate_normalised(vr_context *ctx, int32_t rotation, vri_factor_solution *s)
{
    const vri_matrix loadings = s->loadings;
    double *lengths = VRI_SCRATCH(ctx, double, loadings.rows);
    VRI_ALLOCATED(lengths);
    for (size_t j = 0; j < loadings.rows; j++) {
        for (size_t k = 0; k < loadings.columns; k++)
            lengths[j] = hypot(lengths[j], VRI_AT(loadings, j, k));
        lengths[j] = lengths[j] > 1e-10 ? lengths[j] : 1; /* rounding has no direction */
        for (size_t k = 0; k < loadings.columns; k++)
            VRI_AT(loadings, j, k) /= lengths[j];
    }
    VRI_TRY(orthomax(ctx, loadings, rotation == VR_ROTATION_QUARTIMAX ? 0 : 1));
    if (rotation == VR_ROTATION_OBLIMIN)
        VRI_TRY(oblimin(ctx, s));
    for (size_t k = 0; k < loadings.columns; k++)
        for (size_t j = 0; j < loadings.rows; j++)
            VRI_AT(loadings, j, k) *= lengths[j];
    return VR_OK;
}

vr_status vri_rotate_factors(vr_context *ctx, int32_t rotation, vri_factor_solution *solution)
{
    const size_t count = solution->loadings.columns;
    VRI_TRY(vri_matrix_new(ctx, &ctx->scratch, count, count, &solution->correlations));
    for (size_t k = 0; k < count; k++)
        VRI_AT(solution->correlations, k, k) = 1;
    if (rotation != VR_ROTATION_NONE)
        VRI_TRY(rotate_normalised(ctx, rotation, solution));
    if (rotation == VR_ROTATION_PROMAX)
        VRI_TRY(promax(ctx, solution));
    return sort_and_sign(ctx, solution);
}
