/* Curves that are linear in their coefficients. */
#include "regression/curves/curve.h"

static void powers(const vri_basis *basis, double x, vri_dd *terms)
{
    for (size_t j = 1; j < basis->count; j++)
        terms[j] = j == 1 ? vri_dd_of(x) : vri_dd_scale(terms[j - 1], x);
}

vri_basis vri_polynomial(size_t degree, bool intercept)
{
    return (vri_basis){.count = degree + 1, .intercept = intercept, .terms = powers};
}

typedef struct basis_rows {
    vri_source source;
    const vri_basis *basis;
    const vri_points *points;
} basis_rows;

static void read_rows(const vri_source *source, size_t first, vri_block *block)
{
    const basis_rows *rows = (const basis_rows *)source;
    const size_t count = rows->basis->count;
    vri_dd terms[VRI_MAX_CURVE_PARAMETERS];
    for (size_t i = 0; i < block->rows; i++) {
        rows->basis->terms(rows->basis, rows->points->x[first + i], terms);
        for (size_t j = 1; j < count; j++) {
            vri_strip_at(block->room, 2 * j - 2)[i] = terms[j].hi;
            vri_strip_at(block->room, 2 * j - 1)[i] = terms[j].lo;
        }
    }
    for (size_t j = 1; j < count; j++)
        block->columns[j] =
            (vri_strip){vri_strip_at(block->room, 2 * j - 2), vri_strip_at(block->room, 2 * j - 1)};
    block->columns[count] = (vri_strip){rows->points->y + first, NULL};
    block->weights = rows->points->w ? rows->points->w + first : NULL;
}

/* A combination of the coefficients, and its parts along the fit's orthonormal directions. */
static double combine(const vr_curve *curve, const vri_dd *multipliers, double *parts)
{
    vri_dd value = vri_dd_of(0);
    for (size_t k = !curve->basis.intercept; k < curve->basis.count; k++) {
        vri_dd part = vri_dd_of(0);
        for (size_t j = !curve->basis.intercept; j <= k; j++)
            part =
                vri_dd_add(part, vri_dd_mul(multipliers[j], curve->linear.basis[vri_upper(j, k)]));
        *parts++ = part.hi * sqrt(curve->linear.rss);
        value = vri_dd_add(value, vri_dd_mul(multipliers[k], curve->linear.coefficients[k]));
    }
    return value.hi;
}

void vri_set_combination(vr_curve *curve, size_t j, const vri_dd *multipliers)
{
    double *row = curve->root + j * curve->p;
    curve->estimates[j] = combine(curve, multipliers, row);
    for (size_t k = 0; k < curve->p; k++)
        row[k] /= sqrt(curve->summary.df_residual);
}

vr_curve_point vri_basis_at(const vr_curve *curve, double x, double weight)
{
    vri_dd terms[VRI_MAX_CURVE_PARAMETERS] = {{1, 0}};
    double parts[VRI_MAX_CURVE_PARAMETERS] = {0}, squares = 0;
    curve->basis.terms(&curve->basis, x, terms);
    const double fitted = combine(curve, terms, parts);
    for (size_t k = 0; k < curve->basis.count; k++)
        squares += parts[k] * parts[k];
    return vri_curve_point(curve, fitted, sqrt(squares / curve->summary.df_residual), weight);
}

vr_status vri_fit_basis(vr_context *ctx, vri_pool *pool, const vri_points *points, vr_curve *curve)
{
    static const char *const names[] = {"b0", "b1", "b2", "b3"};
    const vri_basis *basis = &curve->basis;
    const size_t p = basis->count - !basis->intercept;
    const basis_rows rows = {
        {points->n, basis->count + 1, 2 * basis->count, read_rows}, basis, points};
    vri_crossprod sums;
    VRI_TRY(vri_curve_reserve(ctx, pool, points, p, curve));
    VRI_TRY(vri_crossprod_of(ctx, &ctx->scratch, &rows.source, VRI_DOUBLE_DOUBLE, &sums));
    const size_t extreme = vri_crossprod_find_extreme(&sums);
    if (extreme)
        return vri_fail(ctx, VR_ERROR_DATA, "'%.120s' is too large or small; change its units",
                        extreme == basis->count ? curve->y_name : curve->x_name);
    size_t families[VRI_MAX_CURVE_PARAMETERS] = {0};
    for (size_t j = 1; basis->terms == powers && j < basis->count; j++)
        families[j] = 1;
    const vri_regression problem = {&sums, &rows.source, basis->intercept, families};
    VRI_TRY(vri_least_squares_solve(ctx, pool, &problem, &curve->linear));
    if (curve->linear.rank < p)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "'%.120s' has too few distinct values to identify %zu coefficients",
                        curve->x_name, p);
    vri_curve_summarise(curve, points, curve->linear.rss, points->count - (double)p);
    curve->at = vri_basis_at;
    curve->names = names;
    for (size_t j = 0; j < p; j++) {
        vri_dd unit[VRI_MAX_CURVE_PARAMETERS] = {{0}};
        unit[j + !basis->intercept].hi = 1;
        vri_set_combination(curve, j, unit);
    }
    return VR_OK;
}
