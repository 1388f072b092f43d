#include "regression/curves/starts.h"

#include <string.h>

#include "kernel/sort/sort.h"

enum { SAMPLE = 128, FINALISTS = 8, SEARCH_ITERATIONS = 400 };

typedef struct candidate {
    double b[VRI_MAX_NAMED], rss;
} candidate;

struct vri_seeker {
    const vr_context *ctx;
    vri_nonlinear model; /* on the sample */
    unsigned linear;
    double x[SAMPLE], y[SAMPLE], w[SAMPLE];
    double low, high, least_positive;
    double gradient[VRI_MAX_NAMED * SAMPLE], columns[(VRI_MAX_NAMED + 1) * SAMPLE];
    candidate best[2][FINALISTS]; /* by the sign of b4, a power that no descent takes through 0 */
};

/* Regresses the last of k + 1 columns on the others, and returns the RSS. */
static double regress(vri_seeker *s, size_t k, double *solution)
{
    double r[(VRI_MAX_NAMED + 1) * (VRI_MAX_NAMED + 2) / 2] = {0};
    VRI_BEST(s->ctx, vri_absorb_rows)(r, k + 1, s->columns, s->model.points.n);
    vri_back_substitute(r, k, r + vri_upper(0, k), solution);
    return r[vri_upper(k, k)] * r[vri_upper(k, k)];
}

/* The linear parameters come as 0, and are solved for. */
static void offer(vri_seeker *s, candidate c)
{
    const size_t n = s->model.points.n;
    const double *fitted =
        vri_tape_evaluate(&s->model.tape, c.b, s->model.inputs, 0, n, s->model.room, s->gradient);
    double solution[VRI_MAX_NAMED] = {0};
    size_t k = 0;
    for (size_t j = 0; j <= s->model.p; j++) {
        const bool is_target = j == s->model.p;
        if (!is_target && !(s->linear >> j & 1))
            continue;
        for (size_t i = 0; i < n; i++)
            s->columns[k * n + i] =
                sqrt(s->w[i]) * (is_target ? s->y[i] - fitted[i] : s->gradient[j * n + i]);
        k++;
    }
    c.rss = regress(s, k - 1, solution);
    for (size_t j = 0, used = 0; j < s->model.p; j++)
        if (s->linear >> j & 1)
            c.b[j] = solution[used++];
    candidate *best = s->best[c.b[3] < 0];
    for (size_t place = 0; place < FINALISTS; place++)
        if (c.rss < best[place].rss) {
            const candidate displaced = best[place];
            best[place] = c;
            c = displaced;
        }
}

#define OFFER(...) offer(s, (candidate){{__VA_ARGS__}, 0})
#define FOR_EACH(item, list)                                                                       \
    for (const double *(item) = (list); (item) < (list) + VRI_COUNT_OF(list); (item)++)

/* Rates of change over the range of x; and sizes of an exponential term where it is largest. */
static const double rates[] = {-40, -20, -10, -6,  -3.5, -2, -1, -0.3,
                               0.3, 1,   2,   3.5, 6,    10, 20, 40};
static const double sizes[] = {-3, -0.99, -0.9, -0.6, -0.3, 0.3, 1,  3,
                               10, 30,    100,  1e3,  1e4,  1e6, 1e9};
static const double midpoints[] = {0, 0.25, 0.5, 0.75, 1}, steepnesses[] = {3, 8, 24};
static const double distances[] = {0.003, 0.03, 0.1, 0.3, 1, 3};

static void exponential_shapes(vri_seeker *s)
{
    FOR_EACH(rate, rates)
    OFFER(0, 0, *rate / (s->high - s->low));
}

static void gauss_shapes(vri_seeker *s)
{
    const double nearest = s->low * s->high > 0 ? fmin(fabs(s->low), fabs(s->high)) : 0;
    FOR_EACH(rate, rates)
    {
        OFFER(0, 0, *rate / (1 - nearest * nearest));
        OFFER(0, 0, *rate * 30);
    }
}

/* b1, and then b2 exp(-b3 x) within some function that may have a power b4. */
static void offer_growth(vri_seeker *s, double power)
{
    FOR_EACH(rate, rates)
    FOR_EACH(size, sizes)
    OFFER(0, *size * exp(-fabs(*rate) / 2), *rate / (s->high - s->low), power);
}

static void growth_shapes(vri_seeker *s)
{
    offer_growth(s, 0);
}

static void richards_shapes(vri_seeker *s)
{
    static const double powers[] = {-2, -1, -0.3, 0.3, 1, 3};
    FOR_EACH(power, powers)
    offer_growth(s, *power);
}

/* A pole or root lies at some distance from either end, and y changes by a factor exp(rate). */
static void shifted_power_shapes(vri_seeker *s)
{
    FOR_EACH(distance, distances)
    FOR_EACH(rate, rates)
    for (int side = -1; side <= 1; side += 2)
        OFFER(0, side / ((0.5 + *distance) * (s->high - s->low)), *rate / 4 / log1p(1 / *distance));
}

static void pole_shapes(vri_seeker *s)
{
    const double range = s->high - s->low;
    FOR_EACH(distance, distances)
    FOR_EACH(rate, rates)
    for (int side = -1; side <= 1; side += 2)
        OFFER(0, *rate * range * *distance * (1 + *distance) / 2, side * (0.5 + *distance) * range);
}

static void saturation_shapes(vri_seeker *s)
{
    FOR_EACH(distance, distances)
    {
        OFFER(0, *distance * (s->high - s->low) - s->low);
        OFFER(0, -*distance * (s->high - s->low) - s->high);
        OFFER(0, *distance * s->least_positive);
    }
}

/* Fits a polynomial to 1 / y, or with a ceiling to log |ceiling / y - 1|, with weights that undo
 * the transformation to first order. */
static void fit_transformed(vri_seeker *s, double ceiling, size_t k, double *solution)
{
    const size_t n = s->model.points.n;
    for (size_t i = 0; i < n; i++) {
        const double y = s->y[i], target = ceiling != 0 ? log(fabs(ceiling / y - 1)) : 1 / y;
        const bool usable = isfinite(target) && y * ceiling >= 0;
        const double root = usable ? sqrt(s->w[i]) * y * (ceiling - y) : 0;
        for (size_t j = 0; j < k; j++)
            s->columns[j * n + i] = root * pow(s->x[i], (double)j);
        s->columns[k * n + i] = usable ? root * target : 0;
    }
    regress(s, k, solution);
}

/* Its family is written about the value at x = 0, so that the ceiling can pass through 0 and
 * infinity. */
static void offer_pearl_reed(vri_seeker *s, double bend, const double *c)
{
    OFFER(0, bend, -c[1] / bend, -c[2] / bend, -c[3] / bend);
}

static void pearl_reed_shapes(vri_seeker *s)
{
    static const double margins[] = {0.97, 1.002, 1.04, 1.15, 1.5, 4};
    double most = 0, least = INFINITY, c[VRI_MAX_NAMED] = {0};
    for (size_t i = 0; i < s->model.points.n; i++) {
        most = fabs(s->y[i]) > fabs(most) ? s->y[i] : most;
        least = fabs(s->y[i]) < fabs(least) ? s->y[i] : least;
    }
    FOR_EACH(margin, margins) for (size_t k = 2; k <= 4; k += 2)
    {
        c[2] = c[3] = 0;
        fit_transformed(s, most * *margin, k, c);
        offer_pearl_reed(s, 1 + exp(-c[0]), c);
        fit_transformed(s, least / *margin, k, c);
        offer_pearl_reed(s, 1 - exp(-c[0]), c);
    }
}

static void yield_shapes(vri_seeker *s)
{
    for (size_t k = 1; k <= 3; k++) {
        double c[VRI_MAX_NAMED] = {0};
        fit_transformed(s, 0, k, c);
        OFFER(c[0], c[1], c[2]);
    }
}

static void logistic_shapes(vri_seeker *s)
{
    FOR_EACH(midpoint, midpoints)
    FOR_EACH(steepness, steepnesses)
    OFFER(0, 0, s->low + *midpoint * (s->high - s->low), (s->high - s->low) / *steepness);
}

/* The logistic's shapes, along log x. */
static void offer_hill(vri_seeker *s, double sign, double skew)
{
    const double span = log(s->high / s->least_positive);
    FOR_EACH(midpoint, midpoints)
    FOR_EACH(steepness, steepnesses)
    OFFER(0, 0, s->least_positive * exp(*midpoint * span), sign * *steepness / span, skew);
}

static void hill_shapes(vri_seeker *s)
{
    offer_hill(s, 1, 0);
}

/* The same shapes, written so that the midpoint can pass through infinity. */
static void power_ratio_shapes(vri_seeker *s)
{
    const double span = log(s->high / s->least_positive);
    FOR_EACH(midpoint, midpoints)
    FOR_EACH(steepness, steepnesses)
    OFFER(0, 0, exp(*steepness * (1 - *midpoint)), *steepness / span);
}

static void skewed_hill_shapes(vri_seeker *s)
{
    static const double skews[] = {0.3, 1, 3};
    FOR_EACH(skew, skews)
    {
        offer_hill(s, 1, *skew);
        offer_hill(s, -1, *skew);
    }
    offer_hill(s, 1, -0.3); /* no descent can cross b5 = 0, where the amplitude is infinite */
}

static void weibull_shapes(vri_seeker *s)
{
    static const double powers[] = {-2, -1, 0.3, 0.6, 1, 1.5, 2.2, 3.5, 6};
    FOR_EACH(power, powers)
    {
        FOR_EACH(rate, rates)
        OFFER(0, 0, *rate, *power);
        FOR_EACH(midpoint, midpoints)
        OFFER(0, 0, pow(s->least_positive, -*midpoint * *power), *power);
    }
}

static void one_shape(vri_seeker *s)
{
    OFFER(0);
}

/* clang-format off */
const vri_curve_family
    vri_exponential_family = {"b1 + b2*exp(b3*x)", 3, VRI_X_CENTRED, exponential_shapes},
    vri_gauss_family = {"b1 + b2*exp(-b3*x^2)", 3, VRI_X_SCALED, gauss_shapes},
    vri_gompertz_family = {"b1*exp(-b2*exp(-b3*x))", 1, VRI_X_CENTRED, growth_shapes},
    vri_verhulst_family = {"b1/(1 + b2*exp(-b3*x))", 1, VRI_X_CENTRED, growth_shapes},
    vri_richards_family = {"b1/(1 + b2*exp(-b3*x))^(1/b4)", 1, VRI_X_CENTRED, richards_shapes},
    vri_log_logistic_family = {"b1 - log(1 + b2*exp(-b3*x))", 1, VRI_X_CENTRED, growth_shapes},
    vri_shifted_power_family = {"b1*(1 + b2*x)^b3", 1, VRI_X_CENTRED, shifted_power_shapes},
    vri_pole_family = {"b1*exp(-b2/(x + b3))", 1, VRI_X_CENTRED, pole_shapes},
    vri_saturation_family = {"b1*x/(x + b2)", 1, VRI_X_AS_IS, saturation_shapes},
    vri_pearl_reed_family =
        {"b1/(1 + expm1(-b2*x*(b3 + x*(b4 + x*b5)))/b2)", 1, VRI_X_CENTRED, pearl_reed_shapes},
    vri_yield_family = {"1/(b1 + b2*x + b3*x^2)", 0, VRI_X_AS_IS, yield_shapes},
    vri_logistic_family = {"b1 + (b2 - b1)/(1 + exp((b3 - x)/b4))", 3, VRI_X_AS_IS, logistic_shapes},
    vri_hill_family = {"b2 + (b1 - b2)/(1 + (x/b3)^b4)", 3, VRI_X_AS_IS, hill_shapes},
    vri_skewed_hill_family =
        {"b2 + (b1 - b2)/(1 + (x/b3)^b4)^b5", 3, VRI_X_AS_IS, skewed_hill_shapes},
    vri_power_ratio_family = {"b1 + b2*x^b4/(1 + b3*x^b4)", 3, VRI_X_SCALED, power_ratio_shapes},
    vri_weibull_family = {"b1 - b2*exp(-b3*x^b4)", 3, VRI_X_SCALED, weibull_shapes},
    vri_cubic_ratio_family = {"(b1 + b2*x + b3*x^2 + b4*x^3)/x^3", 15, VRI_X_AS_IS, one_shape},
    vri_quadratic_ratio_family = {"(b1 + b2*x + b3*x^2)/x^2", 7, VRI_X_AS_IS, one_shape};
/* clang-format on */

/* The points themselves, or if they are many, the means of runs of them along x. */
static vr_status take_sample(vr_context *ctx, const vri_points *points, vri_seeker *s)
{
    const size_t n = vri_min_size(points->n, SAMPLE);
    size_t *order = NULL;
    if (points->n > SAMPLE)
        VRI_TRY(vri_order(ctx, points->x, points->n, &order));
    for (size_t rank = 0; rank < points->n; rank++) {
        const size_t i = order ? order[rank] : rank, run = (size_t)((uint64_t)rank * n / points->n);
        s->w[run] += vri_weight_at(points, i);
        s->x[run] += vri_weight_at(points, i) / s->w[run] * (points->x[i] - s->x[run]);
        s->y[run] += vri_weight_at(points, i) / s->w[run] * (points->y[i] - s->y[run]);
    }
    s->model.points =
        (vri_points){.n = n, .x = s->x, .y = s->y, .w = points->w || order ? s->w : NULL};
    return VR_OK;
}

static double rescale(vri_seeker *s, vri_x_transform axis, double low, double high)
{
    const double origin = axis == VRI_X_CENTRED ? (low + high) / 2 : 0;
    const double unit = axis == VRI_X_SCALED ? fmax(fabs(low), fabs(high)) : 1;
    s->low = (low - origin) / unit;
    s->high = s->least_positive = (high - origin) / unit;
    for (size_t i = 0; i < s->model.points.n; i++) {
        s->x[i] = (s->x[i] - origin) / unit;
        if (s->x[i] > 0 && s->x[i] < s->least_positive)
            s->least_positive = s->x[i];
    }
    return axis == VRI_X_CENTRED ? origin : unit;
}

/* A lower RSS wins even if it is no minimum: the fit is then refused, not given a worse answer. */
static vr_status descend_from_best(vr_context *ctx, vri_seeker *s, candidate *best,
                                   candidate *winner)
{
    const bool may_have_rivals = s->model.p > 4 || (s->model.p == 4 && s->linear == 1);
    double least = INFINITY;
    for (candidate *c = best; c < best + FINALISTS && isfinite(c->rss); c++) {
        vri_least_squares_minimum end;
        VRI_TRY(vri_nonlinear_descend(ctx, &s->model, c->b, &end));
        const bool converged = end.outcome == VRI_DESCENT_CONVERGED;
        const bool agrees = converged && fabs(end.rss - least) <= 1e-9 * end.rss;
        least = fmin(least, end.rss);
        c->rss = end.rss;
        if (end.rss < winner->rss * (converged ? 1 + 1e-9 : 1 - 1e-9))
            *winner = *c;
        if (agrees && !may_have_rivals)
            break;
    }
    return VR_OK;
}

vr_status vri_find_start(vr_context *ctx, const vri_curve_family *family,
                         const vri_nonlinear *model, const vr_curve *curve, double *b, double *unit)
{
    vri_seeker *s = VRI_SCRATCH(ctx, vri_seeker, 1);
    VRI_ALLOCATED(s);
    s->model =
        (vri_nonlinear){.p = model->p, .names = model->names, .max_iterations = SEARCH_ITERATIONS};
    s->ctx = ctx;
    s->linear = family->linear;
    VRI_TRY(take_sample(ctx, &model->points, s));
    *unit = rescale(s, family->axis, curve->x_low, curve->x_high);
    VRI_TRY(vri_use_equation(ctx, NULL, family->equation, &s->model, NULL));
    s->model.room = VRI_SCRATCH(ctx, double, vri_tape_room(&s->model.tape, s->model.points.n));
    VRI_ALLOCATED(s->model.room);
    for (size_t place = 0; place < FINALISTS; place++)
        s->best[0][place].rss = s->best[1][place].rss = INFINITY;
    family->offer_shapes(s);
    candidate winner = {{NAN, NAN, NAN, NAN, NAN}, INFINITY};
    for (size_t side = 0; side < 2; side++)
        VRI_TRY(descend_from_best(ctx, s, s->best[side], &winner));
    memcpy(b, winner.b, model->p * sizeof *b);
    return VR_OK;
}
