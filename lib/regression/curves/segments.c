/* Piecewise linear regression. Joined lines with breaks c_k are the linear model
 *
 *     y = b0 + b1 x + the sum over k of d_k max(x - c_k, 0),
 *
 * where d_k is the change of slope. If the breaks are estimated, the covariance comes from the
 * gradient by all the parameters: Hinkley (1971), "Inference in two-phase regression", JASA 66. */
#include "regression/curves/segments.h"

#include <string.h>

#include "regression/curves/breaks.h"

/* A change of slope below this share of the first slope is rounding error. */
#define NO_BEND 1e-12

/* Separate lines have, after the unused constant, two terms for each segment. */

static size_t intercept_term(size_t segment)
{
    return 2 * segment + 1;
}

static size_t slope_term(size_t segment)
{
    return 2 * segment + 2;
}

static void separate_terms(const vri_basis *basis, double x, vri_dd *terms)
{
    for (size_t k = 0; k <= basis->break_count; k++) {
        const bool is_past_start = k == 0 || x > basis->breaks[k - 1];
        const bool is_before_end = k == basis->break_count || x <= basis->breaks[k];
        const bool is_within = is_past_start && is_before_end;

        terms[intercept_term(k)] = vri_dd_of(is_within ? 1 : 0);
        terms[slope_term(k)] = vri_dd_of(is_within ? x : 0);
    }
}

/* Joined lines have the constant, x, and a bend max(x - c_k, 0) for each break. Estimated joins add
 * each bend's derivative by c_k, whose coefficient is d_k times a shift of that break. */

enum { X_TERM = 1 };

static size_t bend_term(size_t k)
{
    return 2 + k;
}

static size_t shift_term(size_t break_count, size_t k)
{
    return 2 + break_count + k;
}

static void joined_terms(const vri_basis *basis, double x, vri_dd *terms)
{
    const size_t count = basis->break_count;
    const bool has_shifts = basis->count > shift_term(count, 0);

    terms[X_TERM] = vri_dd_of(x);
    for (size_t k = 0; k < count; k++) {
        const bool is_past = x > basis->breaks[k];

        terms[bend_term(k)] = is_past ? vri_two_sum(x, -basis->breaks[k]) : vri_dd_of(0);
        if (has_shifts)
            terms[shift_term(count, k)] = vri_dd_of(is_past ? -1 : 0);
    }
}

/* The basis that takes the breaks as fixed. */
static vri_basis basis_of(const vri_segments *segments)
{
    const size_t count = segments->count;
    const bool is_joined = segments->continuous;

    return (vri_basis){
        .count = is_joined ? 2 + count : 1 + 2 * (count + 1),
        .intercept = is_joined,
        .terms = is_joined ? joined_terms : separate_terms,
        .breaks = segments->breaks,
        .break_count = count,
    };
}

static vr_status fit_lines(vr_context *ctx, const vri_points *points, vri_segments *segments)
{
    vr_curve *curve = &segments->curve;

    curve->basis = basis_of(segments);
    return vri_fit_basis(ctx, &curve->model.pool, points, curve);
}

/* From the basis to the coefficients that are reported */

/* The place of the first break among them, after each intercept and slope. */
static size_t first_break(const vri_segments *segments)
{
    return 2 * (segments->count + 1);
}

static void set_separate_line(vri_segments *segments, size_t segment)
{
    vri_dd intercept[VRI_MAX_CURVE_PARAMETERS] = {0};
    vri_dd slope[VRI_MAX_CURVE_PARAMETERS] = {0};
    intercept[intercept_term(segment)].hi = 1;
    slope[slope_term(segment)].hi = 1;

    vri_set_combination(&segments->curve, 2 * segment, intercept);
    vri_set_combination(&segments->curve, 2 * segment + 1, slope);
}

/* Each break before the segment adds d_k to its slope, and takes d_k c_k from its intercept. */
static void set_joined_line(vri_segments *segments, size_t segment)
{
    vri_dd intercept[VRI_MAX_CURVE_PARAMETERS] = {[0].hi = 1};
    vri_dd slope[VRI_MAX_CURVE_PARAMETERS] = {[X_TERM].hi = 1};

    for (size_t k = 0; k < segment; k++) {
        slope[bend_term(k)].hi = 1;
        intercept[bend_term(k)].hi = -segments->breaks[k];
        intercept[shift_term(segments->count, k)].hi = -1;
    }

    vri_set_combination(&segments->curve, 2 * segment, intercept);
    vri_set_combination(&segments->curve, 2 * segment + 1, slope);
}

static vr_status set_break(vr_context *ctx, vri_segments *segments, size_t k)
{
    vr_curve *curve = &segments->curve;
    vri_dd shift[VRI_MAX_CURVE_PARAMETERS] = {0};

    if (segments->continuous) {
        const double first_slope = curve->linear.coefficients[X_TERM].hi;
        const double bend = curve->linear.coefficients[bend_term(k)].hi;
        if (fabs(bend) <= NO_BEND * fabs(first_slope))
            return vri_fail(ctx, VR_ERROR_DATA,
                            "the data do not identify 'break %zu': the slope does not change",
                            k + 1);

        shift[shift_term(segments->count, k)].hi = 1 / bend;
    } else {
        shift[intercept_term(0)].hi = NAN; /* a jump has no standard error */
    }

    const size_t j = first_break(segments) + k;
    vri_set_combination(curve, j, shift);
    curve->estimates[j] = segments->breaks[k];
    return VR_OK;
}

static vr_status name_estimates(vr_context *ctx, vri_segments *segments)
{
    vr_curve *curve = &segments->curve;
    vri_pool *pool = &curve->model.pool;
    const char **names = VRI_NEW(ctx, pool, const char *, curve->p);
    VRI_ALLOCATED(names);

    for (size_t j = 0; j < curve->p; j++) {
        if (j < first_break(segments))
            names[j] = vri_print(ctx, pool, "%s %zu", j % 2 ? "slope" : "intercept", j / 2 + 1);
        else
            names[j] = vri_print(ctx, pool, "break %zu", j - first_break(segments) + 1);
        VRI_ALLOCATED(names[j]);
    }

    curve->names = names;
    return VR_OK;
}

static vr_status set_estimates(vr_context *ctx, vri_segments *segments)
{
    vr_curve *curve = &segments->curve;
    const size_t estimated_breaks = segments->estimated ? segments->count : 0;
    const size_t p = first_break(segments) + estimated_breaks;
    VRI_TRY(vri_curve_allocate(ctx, &curve->model.pool, p, curve));

    for (size_t segment = 0; segment <= segments->count; segment++) {
        if (segments->continuous)
            set_joined_line(segments, segment);
        else
            set_separate_line(segments, segment);
    }

    for (size_t k = 0; k < estimated_breaks; k++)
        VRI_TRY(set_break(ctx, segments, k));
    return name_estimates(ctx, segments);
}

/* Given breaks */

/* A joined line needs one x in its segment, and a separate line two. */
static bool has_enough_values(const vri_points *points, double from, double to, bool is_joined)
{
    double low = INFINITY;
    double high = -INFINITY;

    for (size_t i = 0; i < points->n; i++) {
        if (points->x[i] > from && points->x[i] <= to) {
            low = fmin(low, points->x[i]);
            high = fmax(high, points->x[i]);
        }
    }
    return is_joined ? low <= high : low < high;
}

vr_status vri_segments_fit_given(vr_context *ctx, const vri_points *points, vr_numbers breaks,
                                 vri_segments *segments)
{
    for (size_t k = 0; k <= breaks.count; k++) {
        const double from = k > 0 ? breaks.values[k - 1] : -INFINITY;
        const double to = k < breaks.count ? breaks.values[k] : INFINITY;

        if (from >= to)
            return vri_fail(ctx, VR_ERROR_ARGUMENT, "'breaks' must ascend, but %g follows %g", to,
                            from);
        if (!has_enough_values(points, from, to, segments->continuous))
            return vri_fail(ctx, VR_ERROR_DATA,
                            "the breaks leave too few values of '%.120s' between %g and %g",
                            segments->curve.x_name, from, to);
    }

    segments->count = breaks.count;
    memcpy(segments->breaks, breaks.values, breaks.count * sizeof *breaks.values);

    VRI_TRY(fit_lines(ctx, points, segments));
    return set_estimates(ctx, segments);
}

/* Estimated breaks */

/* A point on a join may count on either side. It goes to the right, by moving the break down one
 * bit, unless the left segment needs it to have two values. */
static void choose_sides(const vri_points *groups, const vri_segments *segments, double *breaks)
{
    size_t next = 0;

    for (size_t k = 0; k < segments->count; k++) {
        const size_t first = next;
        while (next < groups->n && groups->x[next] < segments->breaks[k])
            next++;

        if (next - first < 2) {
            breaks[k] = segments->breaks[k];
            next++;
        } else {
            breaks[k] = nextafter(segments->breaks[k], -INFINITY);
        }
    }
}

/* Fits again with the shifts among the terms, for its covariance alone. */
static vr_status allow_for_joins(vr_context *ctx, const vri_points *points,
                                 const vri_points *groups, vri_segments *segments)
{
    vr_curve *curve = &segments->curve;
    const vri_least_squares fixed = curve->linear;

    double sided_breaks[VRI_MAX_BREAKS];
    choose_sides(groups, segments, sided_breaks);

    curve->basis.count += segments->count;
    curve->basis.breaks = sided_breaks;
    const vr_status status = vri_fit_basis(ctx, &curve->model.pool, points, curve);
    curve->basis.breaks = segments->breaks;
    VRI_TRY(status);

    for (size_t j = 0; j < curve->basis.count; j++)
        curve->linear.coefficients[j] = j < fixed.p ? fixed.coefficients[j] : vri_dd_of(0);
    curve->linear.rss = fixed.rss;
    return VR_OK;
}

static void use_profile_interval(const vr_model *model, size_t j, vr_coefficient *coefficient)
{
    const vri_segments *segments = (const vri_segments *)model;
    if (j < first_break(segments))
        return;

    const vri_interval interval = segments->intervals[j - first_break(segments)];
    coefficient->conf_low = interval.low;
    coefficient->conf_high = interval.high;
}

/* A join's interval holds the places that an F test on 1 df would not reject, which are those where
 * the RSS rises by at most (t s)^2. s is the residual SD, and t is Student's critical value. */
static vr_status profile_joins(vri_break_search *search, vri_segments *segments)
{
    vr_curve *curve = &segments->curve;
    const double margin = vri_curve_critical(curve) * curve->summary.residual_sd;

    curve->refine_interval = use_profile_interval;
    return vri_profile_breaks(search, margin * margin, segments->intervals);
}

vr_status vri_segments_fit_estimated(vr_context *ctx, const vri_points *points, size_t count,
                                     vri_segments *segments)
{
    vr_curve *curve = &segments->curve;
    segments->estimated = true;
    segments->count = count;

    vri_points groups;
    size_t *order;
    VRI_TRY(vri_points_group(ctx, &ctx->scratch, points, &groups, &order));

    vri_break_search *search;
    VRI_TRY(vri_find_breaks(ctx, &groups, count, segments->continuous, segments->breaks, &search));
    VRI_TRY(fit_lines(ctx, points, segments));

    /* Each break costs a degree of freedom, and there must be rows to spare for it. */
    const size_t p = curve->p + count;
    if (segments->continuous)
        VRI_TRY(allow_for_joins(ctx, points, &groups, segments));
    else
        VRI_TRY(vri_curve_reserve(ctx, &curve->model.pool, points, p, curve));
    vri_curve_summarise(curve, points, curve->linear.rss, points->count - (double)p);

    VRI_TRY(set_estimates(ctx, segments));
    return segments->continuous ? profile_joins(search, segments) : VR_OK;
}

void vri_segments_restore(vri_segments *segments)
{
    vr_curve *curve = &segments->curve;

    curve->basis = basis_of(segments);
    if (vri_has_estimated_joins(segments)) {
        curve->basis.count += segments->count; /* the shifts */
        curve->refine_interval = use_profile_interval;
    }
}
