/* Weighted least squares on the terms of a basis, by the double-double kernel that lm uses. The
 * terms are in double-double too, so a polynomial far from 0 keeps its digits. */
#include "regression/curves/basis.h"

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

static size_t first_term(const vri_basis *basis)
{
    return basis->intercept ? 0 : 1;
}

/* The points as rows for the kernel: the constant, the other terms, and last the response. */
typedef struct basis_rows {
    vri_source source;
    const vri_basis *basis;
    const vri_points *points;
} basis_rows;

static double *high_parts(const vri_block *block, size_t term)
{
    return vri_strip_at(block->room, 2 * term - 2);
}

static double *low_parts(const vri_block *block, size_t term)
{
    return vri_strip_at(block->room, 2 * term - 1);
}

static void read_rows(const vri_source *source, size_t first, vri_block *block)
{
    const basis_rows *rows = (const basis_rows *)source;
    const vri_basis *basis = rows->basis;
    const vri_points *points = rows->points;
    const size_t count = basis->count;

    vri_dd terms[VRI_MAX_CURVE_PARAMETERS];
    for (size_t i = 0; i < block->rows; i++) {
        basis->terms(basis, points->x[first + i], terms);
        for (size_t j = 1; j < count; j++) {
            high_parts(block, j)[i] = terms[j].hi;
            low_parts(block, j)[i] = terms[j].lo;
        }
    }

    for (size_t j = 1; j < count; j++)
        block->columns[j] = (vri_strip){.hi = high_parts(block, j), .lo = low_parts(block, j)};
    block->columns[count] = (vri_strip){.hi = points->y + first};
    block->weights = points->w ? points->w + first : NULL;
}

/* Returns m'b, for the multipliers m and the coefficients b. The fit has an upper triangle U with
 * (X'WX)^-1 = U U'. `parts` gets sqrt(RSS) U'm, whose squares sum to df times the variance of m'b.
 */
static double combine(const vr_curve *curve, const vri_dd *multipliers, double *parts)
{
    const vri_least_squares *fit = &curve->linear;
    const size_t first = first_term(&curve->basis);
    vri_dd value = vri_dd_of(0);

    for (size_t k = first; k < curve->basis.count; k++) {
        vri_dd part = vri_dd_of(0);
        for (size_t j = first; j <= k; j++)
            part = vri_dd_add(part, vri_dd_mul(multipliers[j], fit->basis[vri_upper(j, k)]));

        parts[k - first] = part.hi * sqrt(fit->rss);
        value = vri_dd_add(value, vri_dd_mul(multipliers[k], fit->coefficients[k]));
    }
    return value.hi;
}

void vri_set_combination(vr_curve *curve, size_t j, const vri_dd *multipliers)
{
    double *root_row = curve->root + j * curve->p;

    curve->estimates[j] = combine(curve, multipliers, root_row);
    for (size_t k = 0; k < curve->p; k++)
        root_row[k] /= sqrt(curve->summary.df_residual);
}

vr_curve_point vri_basis_at(const vr_curve *curve, double x, double weight)
{
    vri_dd terms[VRI_MAX_CURVE_PARAMETERS] = {[0].hi = 1};
    curve->basis.terms(&curve->basis, x, terms);

    double parts[VRI_MAX_CURVE_PARAMETERS] = {0};
    const double fitted = combine(curve, terms, parts);

    double squares = 0;
    for (size_t k = 0; k < curve->basis.count; k++)
        squares += parts[k] * parts[k];

    return vri_curve_point(curve, fitted, sqrt(squares / curve->summary.df_residual), weight);
}

/* Sets curve->linear. */
static vr_status solve(vr_context *ctx, vri_pool *pool, const vri_points *points, vr_curve *curve)
{
    const vri_basis *basis = &curve->basis;
    const size_t response = basis->count;
    const basis_rows rows = {
        .source.rows = points->n,
        .source.columns = basis->count + 1,
        .source.strips = 2 * basis->count,
        .source.read = read_rows,
        .basis = basis,
        .points = points,
    };

    vri_crossprod sums;
    VRI_TRY(vri_crossprod_of(ctx, &ctx->scratch, &rows.source, VRI_DOUBLE_DOUBLE, &sums));

    const size_t extreme = vri_crossprod_find_extreme(&sums);
    if (extreme)
        return vri_refuse_units(ctx, extreme == response ? curve->y_name : curve->x_name);

    /* The kernel is told which columns are exact powers of one variable. */
    size_t families[VRI_MAX_CURVE_PARAMETERS] = {0};
    if (basis->terms == powers)
        for (size_t j = 1; j < basis->count; j++)
            families[j] = 1;

    const vri_regression problem = {
        .sums = &sums,
        .source = &rows.source,
        .intercept = basis->intercept,
        .families = families,
    };
    return vri_least_squares_solve(ctx, pool, &problem, &curve->linear);
}

vr_status vri_fit_basis(vr_context *ctx, vri_pool *pool, const vri_points *points, vr_curve *curve)
{
    static const char *const names[] = {"b0", "b1", "b2", "b3"};
    const size_t first = first_term(&curve->basis);
    const size_t p = curve->basis.count - first;

    VRI_TRY(vri_curve_reserve(ctx, pool, points, p, curve));
    VRI_TRY(solve(ctx, pool, points, curve));
    if (curve->linear.rank < p)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "'%.120s' has too few distinct values to identify %zu coefficients",
                        curve->x_name, p);

    vri_curve_summarise(curve, points, curve->linear.rss, points->count - (double)p);
    curve->at = vri_basis_at;
    curve->names = names;

    for (size_t j = 0; j < p; j++) {
        vri_dd only_this_term[VRI_MAX_CURVE_PARAMETERS] = {0};
        only_this_term[first + j].hi = 1;
        vri_set_combination(curve, j, only_this_term);
    }
    return VR_OK;
}
