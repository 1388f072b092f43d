#include "kernel/optimise/marquardt.h"

#include <float.h>
#include <string.h>

#include "kernel/optimise/optimum.h"

enum { POLISH_STEPS = 300 };

/* Parameters, and the triangular factor of [J r] there. */
typedef struct point {
    double *b, *r;
    double rss;
} point;

typedef struct descent {
    const vr_context *ctx;
    const vri_residuals *problem;
    size_t p;
    point here, trial;
    double *free, *damped; /* the factor without the held parameters; and that with damping */
    double *scale, *step, *work, *block;
    bool *held;
    double radius, damping;
    double last_rise; /* in the RSS, at the last step that was accepted */
} descent;

static inline double dot(const double *a, const double *b, size_t n)
{
    double sum = 0;
    for (size_t i = 0; i < n; i++)
        sum += a[i] * b[i];
    return sum;
}

void vri_back_substitute(const double *r, size_t p, const double *c, double *x)
{
    for (size_t j = p; j--;) {
        double rest = c[j];
        for (size_t k = j + 1; k < p; k++)
            rest -= r[vri_upper(j, k)] * x[k];
        x[j] = r[vri_upper(j, j)] == 0 ? 0 : rest / r[vri_upper(j, j)];
    }
}

static double column_norm(const double *r, size_t j, size_t length)
{
    return sqrt(dot(r + vri_upper(0, j), r + vri_upper(0, j), length));
}

/* Where the model or a derivative is not finite, the RSS is infinite. */
static void factor(const descent *d, point *at)
{
    const size_t p = d->p, size = vri_triangle_size(p + 1), rows = d->problem->rows;
    vri_dd rss = vri_dd_of(0);
    memset(at->r, 0, size * sizeof *at->r);
    for (size_t first = 0; first < rows; first += VRI_BLOCK) {
        const size_t count = vri_min_size(VRI_BLOCK, rows - first);
        d->problem->evaluate(d->problem->user, at->b, first, count, d->block);
        rss = vri_dd_add(rss, vri_dd_of(dot(d->block + p * count, d->block + p * count, count)));
        VRI_BEST(d->ctx, vri_absorb_rows)(at->r, p + 1, d->block, count);
    }
    at->rss = isfinite(rss.hi + dot(at->r, at->r, size)) ? rss.hi : INFINITY;
}

static double bound(const double *bounds, size_t j, double otherwise)
{
    return bounds ? bounds[j] : otherwise;
}

/* Holds each parameter that presses on a bound. Returns |Q'r|, which is zero at a minimum. */
static double free_offset(descent *d, const point *at)
{
    const size_t p = d->p, bytes = vri_triangle_size(p + 1) * sizeof *at->r;
    bool any = false;
    for (size_t j = 0; j < p; j++) {
        const double downhill = dot(at->r + vri_upper(0, j), at->r + vri_upper(0, p), j + 1);
        d->held[j] = (at->b[j] <= bound(d->problem->lower, j, -INFINITY) && downhill <= 0) ||
                     (at->b[j] >= bound(d->problem->upper, j, INFINITY) && downhill >= 0);
        any |= d->held[j];
    }
    if (any) {
        for (size_t j = 0; j <= p; j++)
            for (size_t i = 0; i < p; i++)
                d->block[j * p + i] = i > j || (j < p && d->held[j]) ? 0 : at->r[vri_upper(i, j)];
        memset(d->free, 0, bytes);
        VRI_BEST(d->ctx, vri_absorb_rows)(d->free, p + 1, d->block, p);
    } else {
        memcpy(d->free, at->r, bytes);
    }
    return column_norm(d->free, p, p);
}

static double scaled_norm(const descent *d, const double *v)
{
    double squares = 0;
    for (size_t j = 0; j < d->p; j++)
        squares += (d->scale[j] * v[j]) * (d->scale[j] * v[j]);
    return sqrt(squares);
}

static double damped_step(descent *d, double damping)
{
    const size_t p = d->p;
    memcpy(d->damped, d->free, vri_triangle_size(p + 1) * sizeof *d->free);
    if (damping > 0) {
        memset(d->block, 0, p * (p + 1) * sizeof *d->block);
        for (size_t j = 0; j < p; j++)
            d->block[j * p + j] = sqrt(damping) * d->scale[j];
        VRI_BEST(d->ctx, vri_absorb_rows)(d->damped, p + 1, d->block, p);
    }
    vri_back_substitute(d->damped, p, d->damped + vri_upper(0, p), d->step);
    return scaled_norm(d, d->step);
}

/* The best step within the trust radius, by Hebden's iteration on the damping. */
static double trusted_step(descent *d)
{
    const size_t p = d->p;
    double length = damped_step(d, 0);
    if (length <= 1.1 * d->radius) {
        d->damping = 0;
        return length;
    }
    for (size_t j = 0; j < p; j++)
        d->work[j] = dot(d->free + vri_upper(0, j), d->free + vri_upper(0, p), j + 1) / d->scale[j];
    double low = 0, high = sqrt(dot(d->work, d->work, p)) / d->radius;
    for (int round = 0; round < 30; round++) {
        if (!(d->damping > low && d->damping < high))
            d->damping = fmax(1e-3 * high, sqrt(low * high));
        length = damped_step(d, d->damping);
        if (fabs(length - d->radius) <= 0.1 * d->radius)
            break;
        *(length > d->radius ? &low : &high) = d->damping;
        for (size_t j = 0; j < p; j++)
            d->work[j] = (d->scale[j] * (d->scale[j] * d->step[j] / length) -
                          dot(d->damped + vri_upper(0, j), d->work, j)) /
                         d->damped[vri_upper(j, j)];
        d->damping += (length - d->radius) / d->radius / dot(d->work, d->work, p);
    }
    return length;
}

/* Tries the step, cut to the bounds. Returns the fall in RSS that the linear model expects. */
static double try_step(descent *d)
{
    const size_t p = d->p;
    for (size_t j = 0; j < p; j++) {
        d->trial.b[j] =
            fmin(fmax(d->here.b[j] + d->step[j], bound(d->problem->lower, j, -INFINITY)),
                 bound(d->problem->upper, j, INFINITY));
        d->step[j] = d->trial.b[j] - d->here.b[j];
    }
    factor(d, &d->trial);
    double fall = 0;
    for (size_t i = 0; i < p; i++) {
        double change = 0;
        for (size_t j = i; j < p; j++)
            change += d->here.r[vri_upper(i, j)] * d->step[j];
        fall += change * (2 * d->here.r[vri_upper(i, p)] - change);
    }
    return fall;
}

static void accept(descent *d)
{
    const point old = d->here;
    d->last_rise = d->trial.rss - old.rss;
    d->here = d->trial;
    d->trial = old;
}

/* How far rounding may move the residuals. */
static double noise(const descent *d)
{
    double size = d->problem->size;
    for (size_t j = 0; j < d->p; j++)
        size += fabs(d->here.b[j]) * column_norm(d->here.r, j, j + 1);
    return DBL_EPSILON * size;
}

static vr_status descend(vr_context *ctx, descent *d)
{
    for (size_t round = 0; round < d->problem->max_iterations; round++) {
        VRI_TRY(vri_progress(ctx, "fitting the curve",
                             (double)round / (double)d->problem->max_iterations));
        for (size_t j = 0; j < d->p; j++) {
            d->scale[j] = fmax(d->scale[j], column_norm(d->here.r, j, j + 1));
            d->scale[j] += d->scale[j] == 0;
        }
        if (!round)
            d->radius = scaled_norm(d, d->here.b);
        if (!round && d->radius <= 1e-6 * sqrt(d->here.rss))
            d->radius = sqrt(d->here.rss);
        const double offset = free_offset(d, &d->here), rounding = noise(d);
        if (offset <= 1e-7 * sqrt(d->here.rss) + rounding || d->radius <= rounding)
            break;
        const double length = trusted_step(d), expected = try_step(d);
        const double gain = expected > 0 ? (d->here.rss - d->trial.rss) / expected : -1;
        if (!(gain > 0.25))
            d->radius = (d->trial.rss < 100 * d->here.rss ? 0.5 : 0.1) * fmin(d->radius, length);
        else if (gain >= 0.75 || d->damping == 0)
            d->radius = 2 * length;
        if (gain >= 1e-4)
            accept(d);
        else if (offset * offset <= rounding * sqrt(d->here.rss))
            break; /* the RSS can no longer tell better from worse */
    }
    return VR_OK;
}

/* Near a minimum the RSS is flat to rounding, but |Q'r| still shows progress. */
static double polish(descent *d)
{
    double offset = free_offset(d, &d->here);
    const size_t most = vri_min_size(POLISH_STEPS, d->problem->max_iterations);
    for (size_t round = 0; round < most && offset > 1e-13 * sqrt(d->here.rss); round++) {
        damped_step(d, 0);
        try_step(d);
        if (!(sqrt(d->trial.rss) <= sqrt(d->here.rss) * (1 + 1e-12) + 4 * noise(d)))
            break;
        const double next = free_offset(d, &d->trial);
        if (!(next < offset))
            break;
        offset = next;
        accept(d);
    }
    return free_offset(d, &d->here);
}

/* Inverts the factor, and returns the root of the largest variance inflation. */
static double invert(const descent *d, vri_least_squares_minimum *out)
{
    const size_t p = d->p;
    for (size_t k = 0; k < p; k++) {
        memset(d->work, 0, p * sizeof *d->work);
        d->work[k] = 1;
        vri_back_substitute(d->free, p, d->work, d->step);
        for (size_t j = 0; j < p; j++)
            out->root[j * p + k] = d->step[j];
    }
    double worst = 0;
    for (size_t j = 0; j < p; j++) {
        const double *row = out->root + j * p;
        double inflation = sqrt(dot(row, row, p)) * column_norm(d->free, j, j + 1);
        if (d->free[vri_upper(j, j)] == 0 || isnan(inflation))
            inflation = INFINITY;
        if (!d->held[j] && inflation > worst) {
            worst = inflation;
            out->culprit = j;
        }
    }
    return worst;
}

/* The test that every iterative fit shares. Newton's decrement is |Q'r|^2 over the variance. */
static bool is_optimum(const descent *d, double offset)
{
    const double residual_error = 16 * noise(d);
    const double rss_error = residual_error * (residual_error + 2 * sqrt(d->here.rss));

    /* An exact fit has no variance but that of rounding. */
    const double df = fmax(d->problem->observations - (double)d->p, 1);
    const double variance = fmax(fmax(d->here.rss, rss_error) / df, DBL_MIN);

    return vri_is_optimum((vri_search_end){
        .decrement = offset * offset / variance,
        .last_rise = d->last_rise / variance,
        .rounding = rss_error / variance,
    });
}

vr_status vri_marquardt(vr_context *ctx, const vri_residuals *problem, double *b,
                        vri_least_squares_minimum *out)
{
    const size_t p = problem->p, triangle = vri_triangle_size(p + 1);
    const size_t block = (p + 1) * vri_max_size(p, vri_min_size(problem->rows, VRI_BLOCK));
    double *vectors = VRI_SCRATCH(ctx, double, 5 * p + 4 * triangle + block);
    *out = (vri_least_squares_minimum){.outcome = VRI_DESCENT_NOT_FINITE,
                                       .rss = INFINITY,
                                       .root = VRI_SCRATCH(ctx, double, p *p),
                                       .held = VRI_SCRATCH(ctx, bool, p)};
    VRI_ALLOCATED(vectors && out->root && out->held);
    double *factors = vectors + 5 * p;
    descent d = {.ctx = ctx,
                 .problem = problem,
                 .p = p,
                 .here = {memcpy(vectors, b, p * sizeof *b), factors},
                 .trial = {vectors + p, factors + triangle},
                 .free = factors + 2 * triangle,
                 .damped = factors + 3 * triangle,
                 .scale = vectors + 2 * p,
                 .step = vectors + 3 * p,
                 .work = vectors + 4 * p,
                 .block = factors + 4 * triangle,
                 .held = out->held};
    factor(&d, &d.here);
    if (isinf(d.here.rss))
        return VR_OK;
    VRI_TRY(descend(ctx, &d));
    const double offset = polish(&d);
    const bool level = offset <= 1e-6 * sqrt(d.here.rss) + 16 * noise(&d) && is_optimum(&d, offset);
    memcpy(b, d.here.b, p * sizeof *b);
    out->rss = d.here.rss;
    out->outcome = invert(&d, out) > 1e10 ? VRI_DESCENT_UNIDENTIFIED
                   : level                ? VRI_DESCENT_CONVERGED
                                          : VRI_DESCENT_STALLED;
    return VR_OK;
}
