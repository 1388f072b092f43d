/* Nocedal and Wright (2006), "Numerical Optimization", chapters 3 and 6, with the bounds of
 * Bertsekas (1982), "Projected Newton methods for optimization problems with simple constraints".
 */
#include "kernel/optimise/bfgs.h"

#include <math.h>
#include <string.h>

typedef struct search {
    const vri_objective *f;
    size_t n;
    double value;
    double *x, *slope, *next, *next_slope, *direction, *product;
    double *hessian, *factor;
    size_t *moving; /* the variables that no bound holds back */
    bool central;   /* differences are taken on both sides, at twice the cost */
    bool unscaled;  /* the Hessian is still the identity */
} search;

static double within_bounds(const vri_objective *f, size_t j, double x)
{
    x = f->lower ? fmax(x, f->lower[j]) : x;
    return f->upper ? fmin(x, f->upper[j]) : x;
}

/* The value with variable j at *place; if that is not allowed, *place goes back to x[j]. */
static double value_beside(const search *s, double *x, double value, size_t j, double *place)
{
    const double home = x[j];
    x[j] = *place = within_bounds(s->f, j, *place);
    const double beside = *place == home ? value : s->f->value(x, s->f->user);
    x[j] = home;
    if (!isfinite(beside))
        *place = home;
    return isfinite(beside) ? beside : value;
}

static void find_slope(const search *s, double *x, double value, double *slope)
{
    if (s->f->gradient) {
        s->f->gradient(x, slope, s->f->user);
        return;
    }
    for (size_t j = 0; j < s->n; j++) {
        const double step = (s->central ? 5e-6 : 1e-7) * fmax(fabs(x[j]), 1);
        double right = x[j] + step, left = x[j];
        const double above = value_beside(s, x, value, j, &right);
        if (s->central || right == x[j])
            left -= step;
        const double below = value_beside(s, x, value, j, &left);
        slope[j] = right > left ? (above - below) / (right - left) : 0;
    }
}

static void forget_curvature(search *s)
{
    for (size_t k = 0; k < s->n * s->n; k++)
        s->hessian[k] = k % (s->n + 1) == 0;
    s->unscaled = true;
}

/* The Newton step in the variables that may move. Returns the fall that it promises, which is NaN
 * if rounding has left the Hessian indefinite. */
static double find_direction(search *s)
{
    size_t m = 0;
    for (size_t j = 0; j < s->n; j++) {
        s->direction[j] = 0;
        if (within_bounds(s->f, j, s->slope[j] > 0 ? -INFINITY : INFINITY) != s->x[j])
            s->moving[m++] = j;
    }
    double *l = s->factor, *z = s->product, fall = 0;
    for (size_t i = 0; i < m; i++) {
        z[i] = -s->slope[s->moving[i]];
        for (size_t j = 0; j <= i; j++) {
            double sum = s->hessian[s->moving[i] * s->n + s->moving[j]];
            for (size_t k = 0; k < j; k++)
                sum -= l[i * m + k] * l[j * m + k];
            l[i * m + j] = j < i ? sum / l[j * m + j] : sqrt(sum);
            z[i] = j < i ? z[i] - l[i * m + j] * z[j] : z[i] / l[i * m + i];
        }
        fall += z[i] * z[i] / 2;
    }
    for (size_t i = m; i-- > 0;) {
        for (size_t k = i + 1; k < m; k++)
            z[i] -= l[k * m + i] * z[k];
        s->direction[s->moving[i]] = z[i] /= l[i * m + i];
    }
    return fall;
}

/* Backtracks until Armijo's condition holds. Returns the value at s->next, or NaN. */
static double descend(search *s)
{
    double reach = 0;
    for (size_t j = 0; j < s->n; j++)
        reach = fmax(reach, fabs(s->direction[j]) / fmax(fabs(s->x[j]), 1));
    double length = fmin(1, (s->unscaled ? 0.5 : 2) / reach);
    while (length * reach > 1e-13) {
        double expected = 0;
        for (size_t j = 0; j < s->n; j++) {
            s->next[j] = within_bounds(s->f, j, s->x[j] + length * s->direction[j]);
            expected += s->slope[j] * (s->next[j] - s->x[j]);
        }
        const double value = s->f->value(s->next, s->f->user), change = value - s->value;
        if (isfinite(value) && change < 0 && change <= 1e-4 * expected)
            return value;
        length *= fmin(0.5, fmax(0.1, expected / (2 * (expected - change))));
    }
    return NAN;
}

/* The BFGS update, with Powell's (1978) damping to keep the Hessian positive definite. */
static void learn_curvature(search *s)
{
    const size_t n = s->n;
    double *step = s->direction, *change = s->slope, found = 0, squares = 0, expected = 0;
    for (size_t j = 0; j < n; j++) {
        step[j] = s->next[j] - s->x[j];
        change[j] = s->next_slope[j] - s->slope[j];
        found += step[j] * change[j];
        squares += step[j] * step[j];
    }
    for (size_t j = 0; j < n && s->unscaled && found > 0; j++)
        s->hessian[j * n + j] = found / squares;
    s->unscaled = false;

    for (size_t i = 0; i < n; i++) {
        s->product[i] = 0;
        for (size_t j = 0; j < n; j++)
            s->product[i] += s->hessian[i * n + j] * step[j];
        expected += step[i] * s->product[i];
    }
    const double share = found < 0.2 * expected ? 0.8 * expected / (expected - found) : 1;
    for (size_t j = 0; j < n; j++)
        change[j] = share * change[j] + (1 - share) * s->product[j];
    found = share * found + (1 - share) * expected;
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < n; j++)
            s->hessian[i * n + j] +=
                change[i] * change[j] / found - s->product[i] * s->product[j] / expected;
}

/* The last step gains too little for the value to show, but the slope knows the way. */
static double polish(search *s)
{
    for (size_t j = 0; j < s->n; j++)
        s->next[j] = within_bounds(s->f, j, s->x[j] + s->direction[j]);
    const double value = s->f->value(s->next, s->f->user);
    if (!isfinite(value) || value > s->value + 4e-16 * (1 + fabs(s->value)))
        return s->value;
    memcpy(s->x, s->next, s->n * sizeof *s->x);
    return value;
}

static vr_status minimise(vr_context *ctx, const vri_objective *f, double *x, vri_minimum *out)
{
    const size_t n = f->count, max_steps = f->max_steps ? f->max_steps : 200 + 20 * n;
    const double tolerance = f->tolerance > 0 ? f->tolerance : 1e-14;
    double *room = VRI_SCRATCH(ctx, double, (2 * n + 5) * n);
    search s = {.f = f, .n = n, .x = x, .moving = VRI_SCRATCH(ctx, size_t, n)};
    VRI_ALLOCATED(room && s.moving);
    s.slope = room, s.next = room + n, s.next_slope = room + 2 * n, s.direction = room + 3 * n;
    s.product = room + 4 * n, s.hessian = room + 5 * n, s.factor = s.hessian + n * n;
    s.central = f->gradient != NULL;
    if (f->curvature)
        memcpy(s.hessian, f->curvature, n * n * sizeof *s.hessian);
    else
        forget_curvature(&s);

    for (size_t j = 0; j < n; j++)
        x[j] = within_bounds(f, j, x[j]);
    *out = (vri_minimum){.value = s.value = f->value(x, f->user)};
    if (!isfinite(s.value))
        return VR_OK;
    find_slope(&s, x, s.value, s.slope);

    for (; out->steps < max_steps; out->steps++) {
        VRI_TRY(vri_progress(ctx, "minimising", (double)out->steps / (double)max_steps));
        const double fall = find_direction(&s) / (1 + fabs(s.value));
        /* One-sided differences are biased, so they cannot settle a tight tolerance. */
        out->converged = fall <= tolerance && (s.central || tolerance >= 1e-9);
        if (out->converged)
            break;
        const double value = isfinite(fall) && (s.central || fall > 1e-9) ? descend(&s) : NAN;
        if (isfinite(value)) {
            find_slope(&s, s.next, value, s.next_slope);
            learn_curvature(&s);
            memcpy(x, s.next, n * sizeof *x);
            memcpy(s.slope, s.next_slope, n * sizeof *x);
            out->value = s.value = value;
        } else if (!s.central) {
            s.central = true;
            find_slope(&s, x, s.value, s.slope);
        } else if (fall < 1e-11 || s.unscaled) { /* what is left is lost in rounding */
            out->converged = fall < 1e-8;
            break;
        } else {
            forget_curvature(&s);
        }
    }
    if (out->converged)
        out->value = polish(&s);
    return VR_OK;
}

vr_status vri_minimise(vr_context *ctx, const vri_objective *objective, double *x, vri_minimum *out)
{
    VRI_RETURN_SCOPED(ctx, minimise(ctx, objective, x, out));
}
