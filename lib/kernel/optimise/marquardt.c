/* The Levenberg-Marquardt method, as a trust region (Moré 1978).
 *
 * With the residuals r and the model's Jacobian J at the parameters b, each step s minimises
 *
 *     |r - J s|^2 + lambda |D s|^2.
 *
 * D is diagonal, and holds the largest norm that each column of J has had, which makes the search
 * independent of units. The damping lambda is 0 if that keeps |D s| within the trust radius, and
 * else it puts |D s| on the radius. The radius follows how well each step was predicted.
 *
 * J is never stored. Blocks of rows are absorbed into the triangular factor of [J r], whose first p
 * columns are the R of J = QR and whose last is Q'r. The "offset" |Q'r| is 0 at a minimum (Bates
 * and Watts 1981). */
#include "kernel/optimise/marquardt.h"

#include <float.h>
#include <string.h>

#include "kernel/optimise/optimum.h"

enum { MAX_POLISH_STEPS = 300, MAX_DAMPING_ROUNDS = 30 };

/* Offsets as shares of |r|: where damped steps end, where undamped ones end, and the most that a
 * minimum may have. */
#define DESCENT_OFFSET 1e-7
#define POLISHED_OFFSET 1e-13
#define ACCEPTED_OFFSET 1e-6

/* A step's gain is its actual fall in RSS over the predicted one. */
#define ACCEPTABLE_GAIN 1e-4
#define POOR_GAIN 0.25
#define GOOD_GAIN 0.75

/* A step is on the trust radius if it is within this share of it. */
#define RADIUS_TOLERANCE 0.1

/* A parameter is not identified if the others inflate its standard error by more than this. */
#define MAX_INFLATION 1e10

typedef struct point {
    double *b;
    double *factor; /* of [J r] at b */
    double rss;
} point;

typedef struct descent {
    const vr_context *ctx;
    const vri_residuals *problem;
    size_t p;

    point here;
    point trial;
    double last_rise; /* in the RSS, at the last step that was accepted */

    bool *held;            /* on a bound, and pressing against it */
    double *free_factor;   /* the factor with the held parameters' columns zeroed */
    double *damped_factor; /* that, with the rows sqrt(lambda) D absorbed */

    double *scale; /* the diagonal of D */
    double *step;
    double radius;
    double damping;

    double *work;  /* p values */
    double *block; /* rows on their way into a factor */
} descent;

/* Triangular factors */

static inline double dot(const double *a, const double *b, size_t n)
{
    double sum = 0;
    for (size_t i = 0; i < n; i++)
        sum += a[i] * b[i];
    return sum;
}

static const double *column_of(const double *factor, size_t j)
{
    return factor + vri_upper(0, j);
}

/* Of the first `length` elements of column j. */
static double column_norm(const double *factor, size_t j, size_t length)
{
    return sqrt(dot(column_of(factor, j), column_of(factor, j), length));
}

/* Element j of J'r, which points the way that the RSS falls. */
static double downhill_slope(const double *factor, size_t j, size_t p)
{
    return dot(column_of(factor, j), column_of(factor, p), j + 1);
}

void vri_back_substitute(const double *r, size_t p, const double *c, double *x)
{
    for (size_t j = p; j--;) {
        double rest = c[j];
        for (size_t k = j + 1; k < p; k++)
            rest -= r[vri_upper(j, k)] * x[k];

        const double pivot = r[vri_upper(j, j)];
        x[j] = pivot == 0 ? 0 : rest / pivot;
    }
}

static size_t factor_bytes(const descent *d)
{
    return vri_triangle_size(d->p + 1) * sizeof(double);
}

static void absorb_block(const descent *d, double *factor, size_t rows)
{
    VRI_BEST(d->ctx, vri_absorb_rows)(factor, d->p + 1, d->block, rows);
}

/* Sets a point's factor and RSS. Where the model or a derivative is not finite, the RSS is
 * infinite. */
static void evaluate(const descent *d, point *at)
{
    const vri_residuals *problem = d->problem;
    vri_dd rss = vri_dd_of(0);
    memset(at->factor, 0, factor_bytes(d));

    for (size_t first = 0; first < problem->rows; first += VRI_BLOCK) {
        const size_t count = vri_min_size(VRI_BLOCK, problem->rows - first);
        problem->evaluate(problem->user, at->b, first, count, d->block);

        const double *residuals = d->block + d->p * count;
        rss = vri_dd_add(rss, vri_dd_of(dot(residuals, residuals, count)));
        absorb_block(d, at->factor, count);
    }

    const double factor_squares = dot(at->factor, at->factor, vri_triangle_size(d->p + 1));
    at->rss = isfinite(rss.hi + factor_squares) ? rss.hi : INFINITY;
}

/* How far rounding, of the response or of the parameters, may move the residuals. */
static double residual_rounding(const descent *d)
{
    double size = d->problem->response_norm;
    for (size_t j = 0; j < d->p; j++)
        size += fabs(d->here.b[j]) * column_norm(d->here.factor, j, j + 1);
    return DBL_EPSILON * size;
}

/* Bounds */

static double lower_bound(const descent *d, size_t j)
{
    return d->problem->lower ? d->problem->lower[j] : -INFINITY;
}

static double upper_bound(const descent *d, size_t j)
{
    return d->problem->upper ? d->problem->upper[j] : INFINITY;
}

/* Holds each parameter that presses on a bound, and returns whether any does. */
static bool hold_at_bounds(descent *d, const point *at)
{
    bool any_is_held = false;

    for (size_t j = 0; j < d->p; j++) {
        const double downhill = downhill_slope(at->factor, j, d->p);
        const bool presses_down = at->b[j] <= lower_bound(d, j) && downhill <= 0;
        const bool presses_up = at->b[j] >= upper_bound(d, j) && downhill >= 0;

        d->held[j] = presses_down || presses_up;
        any_is_held |= d->held[j];
    }
    return any_is_held;
}

/* Sets free_factor by taking R's rows, less the held columns, as rows to be factored afresh. */
static void drop_held_columns(descent *d, const double *factor)
{
    const size_t p = d->p;

    for (size_t j = 0; j <= p; j++) {
        const bool is_held = j < p && d->held[j];
        for (size_t i = 0; i < p; i++)
            d->block[j * p + i] = is_held || i > j ? 0 : factor[vri_upper(i, j)];
    }

    memset(d->free_factor, 0, factor_bytes(d));
    absorb_block(d, d->free_factor, p);
}

/* Sets `held` and free_factor for a point, and returns the offset of the free parameters. */
static double free_offset(descent *d, const point *at)
{
    if (hold_at_bounds(d, at))
        drop_held_columns(d, at->factor);
    else
        memcpy(d->free_factor, at->factor, factor_bytes(d));

    return column_norm(d->free_factor, d->p, d->p);
}

/* Steps */

/* |D v| */
static double scaled_norm(const descent *d, const double *v)
{
    double squares = 0;
    for (size_t j = 0; j < d->p; j++) {
        const double scaled = d->scale[j] * v[j];
        squares += scaled * scaled;
    }
    return sqrt(squares);
}

/* Sets the step for this damping, and returns its length |D s|. */
static double damped_step(descent *d, double damping)
{
    const size_t p = d->p;
    memcpy(d->damped_factor, d->free_factor, factor_bytes(d));

    if (damping > 0) {
        memset(d->block, 0, p * (p + 1) * sizeof *d->block);
        for (size_t j = 0; j < p; j++)
            d->block[j * p + j] = sqrt(damping) * d->scale[j];
        absorb_block(d, d->damped_factor, p);
    }

    vri_back_substitute(d->damped_factor, p, column_of(d->damped_factor, p), d->step);
    return scaled_norm(d, d->step);
}

/* |D^-1 J'r| / radius: with this much damping, the step is sure to be within the radius. */
static double sufficient_damping(descent *d)
{
    for (size_t j = 0; j < d->p; j++)
        d->work[j] = downhill_slope(d->free_factor, j, d->p) / d->scale[j];

    return sqrt(dot(d->work, d->work, d->p)) / d->radius;
}

/* Newton's correction to the damping, for 1 / |D s| = 1 / radius. It is (|D s| / radius - 1) over
 * |q|^2, where q solves R'q = D^2 s / |D s| for the damped factor R. */
static double damping_correction(descent *d, double length)
{
    double *q = d->work;

    for (size_t j = 0; j < d->p; j++) {
        const double *column = column_of(d->damped_factor, j);
        const double target = d->scale[j] * (d->scale[j] * d->step[j] / length);
        q[j] = (target - dot(column, q, j)) / column[j];
    }
    return (length - d->radius) / d->radius / dot(q, q, d->p);
}

/* Sets the best step within the trust radius, by Hebden's (1973) iteration. Returns its length. */
static double trusted_step(descent *d)
{
    double length = damped_step(d, 0);
    if (length <= (1 + RADIUS_TOLERANCE) * d->radius) {
        d->damping = 0;
        return length;
    }

    double too_little = 0;
    double too_much = sufficient_damping(d);

    for (int round = 0; round < MAX_DAMPING_ROUNDS; round++) {
        const bool is_bracketed = d->damping > too_little && d->damping < too_much;
        if (!is_bracketed)
            d->damping = fmax(1e-3 * too_much, sqrt(too_little * too_much)); /* Moré's safeguard */

        length = damped_step(d, d->damping);
        if (fabs(length - d->radius) <= RADIUS_TOLERANCE * d->radius)
            break;

        if (length > d->radius)
            too_little = d->damping;
        else
            too_much = d->damping;
        d->damping += damping_correction(d, length);
    }
    return length;
}

/* Cuts the step to the bounds, and evaluates the trial point that it leads to. */
static void try_step(descent *d)
{
    for (size_t j = 0; j < d->p; j++) {
        const double moved = d->here.b[j] + d->step[j];
        d->trial.b[j] = fmin(fmax(moved, lower_bound(d, j)), upper_bound(d, j));
        d->step[j] = d->trial.b[j] - d->here.b[j];
    }
    evaluate(d, &d->trial);
}

/* The fall in RSS if the model were linear: |r|^2 - |r - J s|^2 = (R s)'(2 Q'r - R s). */
static double predicted_fall(const descent *d)
{
    const double *factor = d->here.factor;
    double fall = 0;

    for (size_t i = 0; i < d->p; i++) {
        double change = 0;
        for (size_t j = i; j < d->p; j++)
            change += factor[vri_upper(i, j)] * d->step[j];
        fall += change * (2 * factor[vri_upper(i, d->p)] - change);
    }
    return fall;
}

static void accept_trial(descent *d)
{
    const point old = d->here;

    d->last_rise = d->trial.rss - old.rss;
    d->here = d->trial;
    d->trial = old;
}

/* The search */

static void update_scale(descent *d)
{
    for (size_t j = 0; j < d->p; j++) {
        d->scale[j] = fmax(d->scale[j], column_norm(d->here.factor, j, j + 1));
        if (d->scale[j] == 0)
            d->scale[j] = 1;
    }
}

/* The size of the parameters; or, for a start at about 0, that of the residuals. */
static double first_radius(const descent *d)
{
    const double parameter_size = scaled_norm(d, d->here.b);
    const double residual_size = sqrt(d->here.rss);
    const bool starts_at_zero = parameter_size <= 1e-6 * residual_size;

    return starts_at_zero ? residual_size : parameter_size;
}

static void update_radius(descent *d, double gain, double length)
{
    if (!(gain > POOR_GAIN)) {
        const bool went_wild = !(d->trial.rss < 100 * d->here.rss);
        d->radius = (went_wild ? 0.1 : 0.5) * fmin(d->radius, length);
    } else if (gain >= GOOD_GAIN || d->damping == 0) {
        d->radius = 2 * length;
    }
}

static vr_status descend(vr_context *ctx, descent *d)
{
    const size_t max_iterations = d->problem->max_iterations;

    for (size_t round = 0; round < max_iterations; round++) {
        VRI_TRY(vri_progress(ctx, "fitting the curve", (double)round / (double)max_iterations));
        update_scale(d);
        if (round == 0)
            d->radius = first_radius(d);

        const double offset = free_offset(d, &d->here);
        const double rounding = residual_rounding(d);
        if (offset <= DESCENT_OFFSET * sqrt(d->here.rss) + rounding || d->radius <= rounding)
            break;

        const double length = trusted_step(d);
        try_step(d);

        const double predicted = predicted_fall(d);
        const double gain = predicted > 0 ? (d->here.rss - d->trial.rss) / predicted : -1;
        update_radius(d, gain, length);

        if (gain >= ACCEPTABLE_GAIN)
            accept_trial(d);
        else if (offset * offset <= rounding * sqrt(d->here.rss))
            break; /* the RSS is too coarse to tell better from worse */
    }
    return VR_OK;
}

static bool trial_is_no_worse(const descent *d)
{
    const double allowed = sqrt(d->here.rss) * (1 + 1e-12) + 4 * residual_rounding(d);
    return sqrt(d->trial.rss) <= allowed;
}

/* Near a minimum the RSS is flat to rounding, but the offset still shows progress. So this takes
 * Gauss-Newton steps for as long as the offset falls, and returns the last. */
static double polish(descent *d)
{
    const size_t max_steps = vri_min_size(MAX_POLISH_STEPS, d->problem->max_iterations);
    double offset = free_offset(d, &d->here);

    for (size_t round = 0; round < max_steps && offset > POLISHED_OFFSET * sqrt(d->here.rss);
         round++) {
        damped_step(d, 0);
        try_step(d);
        if (!trial_is_no_worse(d))
            break;

        const double next_offset = free_offset(d, &d->trial);
        if (!(next_offset < offset))
            break;

        offset = next_offset;
        accept_trial(d);
    }
    return free_offset(d, &d->here); /* a refused trial has replaced the free factor */
}

/* The result */

/* The search's own test, and then the one that every iterative fit shares. Newton's decrement is
 * the squared offset over the residual variance. */
static bool is_at_minimum(const descent *d, double offset)
{
    const double residual_error = 16 * residual_rounding(d);
    if (!(offset <= ACCEPTED_OFFSET * sqrt(d->here.rss) + residual_error))
        return false;

    /* An exact fit has no variance but that of rounding. */
    const double rss_error = residual_error * (residual_error + 2 * sqrt(d->here.rss));
    const double df = fmax(d->problem->observations - (double)d->p, 1);
    const double variance = fmax(fmax(d->here.rss, rss_error) / df, DBL_MIN);

    return vri_is_optimum((vri_search_end){
        .decrement = offset * offset / variance,
        .last_rise = d->last_rise / variance,
        .rounding = rss_error / variance,
    });
}

/* Sets `inverse`, by rows, to that of the free factor. */
static void invert_factor(const descent *d, double *inverse)
{
    const size_t p = d->p;

    for (size_t k = 0; k < p; k++) {
        memset(d->work, 0, p * sizeof *d->work);
        d->work[k] = 1;
        vri_back_substitute(d->free_factor, p, d->work, d->step);

        for (size_t j = 0; j < p; j++)
            inverse[j * p + k] = d->step[j];
    }
}

/* Finds the free parameter whose standard error the others inflate most, and returns by how much.
 * That is the root of its variance inflation factor, (J'J)^-1[j][j] (J'J)[j][j]. */
static double find_least_identified(const descent *d, vri_least_squares_minimum *out)
{
    const size_t p = d->p;
    double worst = 0;

    for (size_t j = 0; j < p; j++) {
        const double *row = out->root + j * p;
        double inflation = sqrt(dot(row, row, p)) * column_norm(d->free_factor, j, j + 1);
        if (d->free_factor[vri_upper(j, j)] == 0 || isnan(inflation))
            inflation = INFINITY;

        if (!d->held[j] && inflation > worst) {
            worst = inflation;
            out->least_identified = j;
        }
    }
    return worst;
}

/* Takes `count` values off the front of *room. */
static double *take(double **room, size_t count)
{
    double *taken = *room;
    *room += count;
    return taken;
}

/* The arrays share one allocation, since a search for starts makes many small descents. */
static vr_status allocate_arrays(vr_context *ctx, descent *d)
{
    enum { VECTORS = 5, FACTORS = 4 };
    const size_t p = d->p;
    const size_t factor_size = vri_triangle_size(p + 1);
    const size_t block_rows = vri_max_size(p, vri_min_size(d->problem->rows, VRI_BLOCK));
    const size_t block_size = (p + 1) * block_rows;

    double *room = VRI_SCRATCH(ctx, double, (VECTORS * p) + (FACTORS * factor_size) + block_size);
    d->held = VRI_SCRATCH(ctx, bool, p);
    VRI_ALLOCATED(room && d->held);

    d->here.b = take(&room, p);
    d->trial.b = take(&room, p);
    d->scale = take(&room, p);
    d->step = take(&room, p);
    d->work = take(&room, p);

    d->here.factor = take(&room, factor_size);
    d->trial.factor = take(&room, factor_size);
    d->free_factor = take(&room, factor_size);
    d->damped_factor = take(&room, factor_size);
    d->block = room;
    return VR_OK;
}

vr_status vri_marquardt(vr_context *ctx, const vri_residuals *problem, double *b,
                        vri_least_squares_minimum *out)
{
    const size_t p = problem->p;
    descent d = {.ctx = ctx, .problem = problem, .p = p};
    VRI_TRY(allocate_arrays(ctx, &d));

    *out = (vri_least_squares_minimum){
        .outcome = VRI_DESCENT_NOT_FINITE,
        .rss = INFINITY,
        .root = VRI_SCRATCH(ctx, double, (p * p)),
        .held = d.held,
    };
    VRI_ALLOCATED(out->root);

    memcpy(d.here.b, b, p * sizeof *b);
    evaluate(&d, &d.here);
    if (isinf(d.here.rss))
        return VR_OK;

    VRI_TRY(descend(ctx, &d));
    const double offset = polish(&d);

    memcpy(b, d.here.b, p * sizeof *b);
    out->rss = d.here.rss;
    invert_factor(&d, out->root);

    if (find_least_identified(&d, out) > MAX_INFLATION)
        out->outcome = VRI_DESCENT_UNIDENTIFIED;
    else if (is_at_minimum(&d, offset))
        out->outcome = VRI_DESCENT_CONVERGED;
    else
        out->outcome = VRI_DESCENT_STALLED;
    return VR_OK;
}
