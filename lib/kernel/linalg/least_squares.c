/* Cholesky's method loses twice the digits that cancel between columns. Up to 14 lost,
 * double-double has them to spare. Past that, the column is replaced by its residual from the
 * earlier ones, worked out row by row, and the products are summed again: Yamamoto et al. (2015),
 * "Roundoff error analysis of the CholeskyQR2 algorithm". For the response this is iterative
 * refinement. */
#include "kernel/linalg/least_squares.h"

#include <float.h>
#include <string.h>

/* Each of these is the norm of a residual over the summed norms of the terms that cancel in it. */
#define TYPED_ROUNDING 3e-15     /* files hold as few as 15 digits */
#define WORTH_REFINING 1e-7      /* beyond this the pivot keeps 15 digits */
#define NOISE_OF_PRODUCTS 2e-14  /* the root of the kernel's relative error */
#define NOISE_OF_RESIDUALS 1e-27 /* vri_combine()'s error, with a margin of some digits */
#define KNOWN_FROM_SUMS 1e-10    /* beyond this the pivot keeps 7 digits at worst, and mostly 10 */

/* How much larger than a column the terms that give it may be, if sums alone are to call it exact.
 */
#define MOST_CANCELLING 1e4

enum { MAX_PASSES = 6 };

typedef struct solver {
    vri_source reduced;     /* the source, with each column that `is_reduced` replaced */
    const vri_source *rows; /* that source, or a batch of it */
    vri_crossprod *total;   /* of the batches */
    vr_context *ctx;
    const vri_regression *problem;
    size_t columns;
    vri_dd *r;
    vri_dd *reduction; /* column j: the combination of raw columns that stands for column j */
    vri_dd *residual;  /* column j: the combination that leaves what earlier columns cannot give */
    bool *is_reduced, *doubtful;
    double *norms, *raw_norms, *rounding;
    vri_dd *work;
    size_t unsettled; /* the first column that the sums do not determine, or 0 */
} solver;

static void read_reduced(const vri_source *self, size_t first, vri_block *block)
{
    const solver *s = (const solver *)self;
    const vri_source *source = s->rows;
    source->read(source, first, block);
    for (size_t j = s->columns, strip = source->strips; j-- > 1;) {
        if (!s->is_reduced[j])
            continue;
        double *hi = vri_strip_at(block->room, strip++), *lo = vri_strip_at(block->room, strip++);
        VRI_BEST(s->ctx, vri_combine)(block, s->reduction + vri_upper(0, j), j + 1, hi, lo);
        block->columns[j] = (vri_strip){hi, lo};
    }
}

/* Rounding moves a variable and its powers together, so once a family has two columns in the model,
 * their separate roundings say nothing of how far a combination of them can move. */
static void discount_family(solver *s, size_t j)
{
    const size_t *families = s->problem->families;
    const bool exact = j == 0 || vri_crossprod_is_whole(s->problem->sums, j);
    s->rounding[j] = exact ? 0 : s->raw_norms[j];
    if (s->problem->source && j < s->problem->source->amplifications.count)
        s->rounding[j] *= s->problem->source->amplifications.values[j];
    for (size_t k = 1; families && families[j] && k < j; k++)
        if (families[k] == families[j] && s->r[vri_upper(k, k)].hi != 0)
            s->rounding[k] = s->rounding[j] = 0;
}

/* How large the rounding of the data could make a combination that should vanish. What it blames on
 * other columns is capped, so that huge coefficients which cancel cannot excuse a real residual. */
static double rounding_of(const solver *s, const vri_dd *combination, size_t j)
{
    double others = 0;
    for (size_t k = 1; k < j; k++)
        others += fabs(combination[k].hi) * s->rounding[k];
    return s->rounding[j] + fmin(others, (j + 1 == s->columns ? 1e4 : 1e10) * s->raw_norms[j]);
}

static double size_of(const vri_dd *combination, const double *norms, size_t j)
{
    double size = 0;
    for (size_t k = 0; k <= j; k++)
        size += fabs(combination[k].hi) * norms[k];
    return size;
}

/* Rewrites a combination of the summed columns (shifted, perhaps reduced) in the raw columns. */
static void to_raw(const solver *s, const vri_crossprod *sums, size_t j, vri_dd *raw)
{
    memset(raw, 0, (j + 1) * sizeof *raw);
    for (size_t k = 0; k <= j; k++) {
        if (s->is_reduced[k])
            VRI_BEST(s->ctx, vri_dd_axpy)(raw, s->work[k], s->reduction + vri_upper(0, k), k + 1);
        else
            raw[k] = s->work[k];
        if (s->problem->intercept && sums->origin[k] != 0)
            raw[0] = vri_dd_sub(raw[0], vri_dd_scale(s->work[k], sums->origin[k]));
    }
}

/* Factors column j, and decides whether it is kept and whether that needs another pass. */
static void enter_column(solver *s, const vri_crossprod *sums, size_t j)
{
    vri_dd *column = s->r + vri_upper(0, j), *residual = s->residual + vri_upper(0, j);
    for (size_t i = 0; i <= j; i++)
        column[i] =
            s->problem->intercept ? sums->sums[vri_upper(i, j)] : vri_crossprod_raw(sums, i, j);
    s->norms[j] = sqrt(column[j].hi);
    discount_family(s, j);
    const vri_dd pivot = vri_cholesky_step(s->ctx, s->r, j);

    for (size_t i = 0; i < j; i++)
        s->work[i] = vri_dd_negate(column[i]);
    vri_solve_upper(s->ctx, s->r, j, s->work);
    s->work[j] = vri_dd_of(1);
    to_raw(s, sums, j, residual);

    /* To call a fit perfect discards its errors, so the response is held to a stricter bound. */
    const double unit = j + 1 == s->columns ? DBL_EPSILON / 2 : TYPED_ROUNDING;
    const double negligible = unit * rounding_of(s, residual, j) +
                              NOISE_OF_RESIDUALS * size_of(residual, s->raw_norms, j);
    const double left = sqrt(fmax(pivot.hi, 0)), cancelled = size_of(s->work, s->norms, j);
    const double noise = NOISE_OF_PRODUCTS * cancelled;
    const bool kept = left > negligible && left > noise && (j > 0 || s->problem->intercept);
    column[j] = kept ? vri_dd_sqrt(pivot) : vri_dd_of(0);
    s->doubtful[j] = left < WORTH_REFINING * cancelled && left + noise > negligible;

    /* With no rows to read again, the sums must either measure the residual or show that it is in
     * the last two digits of the terms. */
    const bool is_known =
        kept ? left >= KNOWN_FROM_SUMS * cancelled : cancelled <= MOST_CANCELLING * s->norms[j];
    if (s->doubtful[j] && !s->unsettled && (!is_known || s->problem->has_rounded_sums))
        s->unsettled = j;
}

static vr_status factor(solver *s, const vri_crossprod *sums, bool *settled)
{
    *settled = true;
    s->unsettled = 0;
    for (size_t j = 0; j < s->columns; j++) {
        enter_column(s, sums, j);
        *settled = *settled && !s->doubtful[j];
        if (j % 256 == 255)
            VRI_TRY(vri_progress(s->ctx, "solving", pow((double)j / (double)s->columns, 3)));
    }
    return VR_OK;
}

static vr_status sum_reduced(solver *s, const vri_source *rows, vri_crossprod *sums)
{
    s->rows = rows;
    s->reduced = *rows;
    s->reduced.read = read_reduced;
    for (size_t j = 1; j < s->columns; j++)
        s->reduced.strips += s->is_reduced[j] ? 2 : 0;
    return vri_crossprod_of(s->ctx, &s->ctx->scratch, &s->reduced, VRI_DOUBLE_DOUBLE, sums);
}

static vr_status add_reduced(void *taker, const vri_source *batch)
{
    solver *s = taker;
    vri_crossprod part;
    VRI_TRY(sum_reduced(s, batch, &part));
    vri_crossprod_merge(s->total, &part);
    return VR_OK;
}

static vr_status sum_residual_columns(solver *s, vri_crossprod *sums)
{
    if (!s->reduction)
        s->reduction = VRI_SCRATCH(s->ctx, vri_dd, vri_triangle_size(s->columns));
    VRI_ALLOCATED(s->reduction);
    for (size_t j = 1; j < s->columns; j++) {
        const size_t at = vri_upper(0, j);
        s->is_reduced[j] |= s->doubtful[j];
        if (s->is_reduced[j])
            memcpy(s->reduction + at, s->residual + at, (j + 1) * sizeof(vri_dd));
    }
    if (!s->problem->reread)
        return sum_reduced(s, s->problem->source, sums);
    s->total = sums;
    VRI_TRY(vri_crossprod_new(s->ctx, &s->ctx->scratch, s->columns, sums));
    return s->problem->reread(s->problem->reader, add_reduced, s);
}

/* W'X'y from the first pass, for where the factor has it only for a shifted or reduced y. */
static double effect_of(const solver *s, const vri_dd *basis_column, size_t j)
{
    const vri_crossprod *sums = s->problem->sums;
    const bool centred = j > 0 && s->problem->intercept;
    vri_dd effect = vri_dd_of(0);
    for (size_t k = centred; k <= j; k++) {
        const vri_dd product =
            (centred ? vri_crossprod_centred : vri_crossprod_raw)(sums, k, s->columns - 1);
        effect = vri_dd_add(effect, vri_dd_mul(basis_column[k], product));
    }
    return effect.hi;
}

static void collect(const solver *s, vri_least_squares *out)
{
    const size_t p = out->p;
    const vri_dd *r_y = s->r + vri_upper(0, p), *residual_y = s->residual + vri_upper(0, p);
    for (size_t j = 0; j < p; j++) {
        const vri_dd diagonal = s->r[vri_upper(j, j)];
        out->kept[j] = diagonal.hi != 0;
        out->rank += out->kept[j];
        out->coefficients[j] = vri_dd_sub(vri_dd_of(0), residual_y[j]);
        const vri_dd scale = out->kept[j] ? vri_dd_div(vri_dd_of(1), diagonal) : vri_dd_of(1);
        for (size_t i = 0; i <= j; i++)
            out->basis[vri_upper(i, j)] = vri_dd_mul(s->residual[vri_upper(i, j)], scale);
        out->effects[j] = out->kept[j] && (j == 0 || s->is_reduced[p])
                              ? effect_of(s, out->basis + vri_upper(0, j), j)
                              : r_y[j].hi;
    }
    out->rss = vri_dd_mul(r_y[p], r_y[p]).hi;

    /* In a perfect fit, a coefficient that rounding alone could produce is zero. */
    const double noise = DBL_EPSILON * rounding_of(s, residual_y, p) +
                         NOISE_OF_RESIDUALS * size_of(residual_y, s->raw_norms, p);
    for (size_t j = 0; out->rss == 0 && j < p; j++) {
        const double b = fabs(out->coefficients[j].hi);
        if (b <= noise * vri_least_squares_unit_error(out, j) && b * s->raw_norms[j] <= 1e3 * noise)
            out->coefficients[j] = vri_dd_of(0);
    }
}

vr_status vri_least_squares_new(vr_context *ctx, vri_pool *pool, size_t columns,
                                vri_least_squares *out)
{
    const size_t p = columns - 1;
    *out = (vri_least_squares){.p = p,
                               .kept = VRI_NEW(ctx, pool, bool, p),
                               .coefficients = VRI_NEW(ctx, pool, vri_dd, p),
                               .basis = VRI_NEW(ctx, pool, vri_dd, vri_triangle_size(p)),
                               .effects = VRI_NEW(ctx, pool, double, p)};
    VRI_ALLOCATED(out->kept && out->coefficients && out->basis && out->effects);
    return VR_OK;
}

vr_status vri_solver_room_new(vr_context *ctx, vri_pool *pool, size_t columns, vri_solver_room *out)
{
    *out = (vri_solver_room){VRI_NEW(ctx, pool, vri_dd, 2 * vri_triangle_size(columns) + columns),
                             VRI_NEW(ctx, pool, double, 3 * columns),
                             VRI_NEW(ctx, pool, bool, 2 * columns)};
    VRI_ALLOCATED(out->matrices && out->norms && out->flags);
    return VR_OK;
}

vr_status vri_least_squares_solve_in(vr_context *ctx, const vri_regression *problem,
                                     const vri_solver_room *room, vri_least_squares *out)
{
    const size_t columns = problem->sums->columns, cells = vri_triangle_size(columns);
    vri_dd *matrices = room->matrices;
    double *norms = room->norms;
    bool *flags = memset(room->flags, 0, 2 * columns * sizeof *flags);
    out->rank = 0;
    solver s = {.ctx = ctx, .problem = problem, .columns = columns};
    s.r = matrices, s.residual = matrices + cells, s.work = matrices + 2 * cells;
    s.norms = norms, s.raw_norms = norms + columns, s.rounding = norms + 2 * columns;
    s.is_reduced = flags, s.doubtful = flags + columns;
    for (size_t j = 0; j < columns; j++)
        s.raw_norms[j] = sqrt(vri_crossprod_raw(problem->sums, j, j).hi);

    bool settled;
    VRI_TRY(factor(&s, problem->sums, &settled));
    const bool has_rows = problem->reread || (problem->source && problem->source->read);
    for (int pass = 1; !settled && has_rows; pass++) {
        if (pass == MAX_PASSES)
            return vri_fail(ctx, VR_ERROR_DATA,
                            "the predictors are too nearly collinear to solve for; centre them, or "
                            "use fewer powers");
        vri_crossprod sums;
        VRI_TRY(sum_residual_columns(&s, &sums));
        VRI_TRY(factor(&s, &sums, &settled));
    }
    collect(&s, out);
    out->unsettled = s.unsettled;
    return VR_OK;
}

vr_status vri_least_squares_solve(vr_context *ctx, vri_pool *pool, const vri_regression *problem,
                                  vri_least_squares *out)
{
    vri_solver_room room;
    VRI_TRY(vri_least_squares_new(ctx, pool, problem->sums->columns, out));
    const vri_mark mark = vri_scratch_mark(ctx);
    VRI_TRY(vri_solver_room_new(ctx, &ctx->scratch, problem->sums->columns, &room));
    VRI_TRY(vri_least_squares_solve_in(ctx, problem, &room, out));
    vri_scratch_release(ctx, mark);
    return VR_OK;
}

double vri_least_squares_inverse(const vri_least_squares *fit, size_t i, size_t j)
{
    vri_dd sum = vri_dd_of(0);
    for (size_t k = vri_max_size(i, j); k < fit->p; k++)
        if (fit->kept[k])
            sum = vri_dd_add(sum,
                             vri_dd_mul(fit->basis[vri_upper(i, k)], fit->basis[vri_upper(j, k)]));
    return sum.hi;
}

double vri_least_squares_unit_error(const vri_least_squares *fit, size_t j)
{
    return sqrt(vri_least_squares_inverse(fit, j, j));
}

void vri_least_squares_variances(const vr_context *ctx, const vri_least_squares *fit,
                                 const vri_block *block, double *room, double *variances)
{
    memset(variances, 0, block->rows * sizeof *variances);
    for (size_t j = 0; j < fit->p; j++) {
        if (!fit->kept[j])
            continue;
        VRI_BEST(ctx, vri_combine)
        (block, fit->basis + vri_upper(0, j), j + 1, room, room + VRI_STRIP);
        for (size_t i = 0; i < block->rows; i++)
            variances[i] += room[i] * room[i];
    }
}

void vri_least_squares_strike(const vr_context *ctx, const vri_least_squares *fit,
                              const vri_crossprod *sums, const vri_block *block, double *room,
                              double *values)
{
    for (size_t j = 1; j < fit->p; j++) {
        if (fit->kept[j])
            continue;
        const vri_dd *combination = fit->basis + vri_upper(0, j);
        const double typical = sqrt(vri_crossprod_raw(sums, j, j).hi / vri_crossprod_weight(sums));
        VRI_BEST(ctx, vri_combine)(block, combination, j + 1, room, room + VRI_STRIP);
        for (size_t i = 0; i < block->rows; i++) {
            double size = typical;
            for (size_t k = 0; k <= j; k++)
                size += fabs(combination[k].hi * block->columns[k].hi[i]);
            if (fabs(room[i]) > 1e-12 * size)
                values[i] = NAN;
        }
    }
}
