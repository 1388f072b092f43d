/* Profile-likelihood intervals: Venzon and Moolgavkar (1988), "A method for computing
 * profile-likelihood-based confidence intervals".
 *
 * With one coefficient held at some distance from its estimate and the others refitted, let r be
 * the root of the rise in the objective, over the dispersion. A limit is where r reaches the
 * critical value of t. Since r is nearly proportional to the distance, a few secant steps find
 * that. */
#include "model/restriction.h"

enum { MAX_REFITS = 60, MAX_PEAKS = 10 };

#define ROOT_TOLERANCE 1e-9 /* in r */
#define SAME_PEAK 1e-6      /* in r */
#define MOST_GROWTH 3.0     /* of the distance in one step, until the limit has been passed */
#define FARTHEST 1e8        /* standard errors; a limit beyond that is taken to be infinite */

/* A distance from the estimate, in standard errors, and r there. */
typedef struct point {
    double distance;
    double root;
} point;

/* The search for one limit. */
typedef struct limit_search {
    vr_context *ctx;
    const vri_refitter *refitter;
    const vri_estimates *estimates;
    double critical;

    size_t place;
    bool *is_held;
    double *path; /* how each coefficient moves for a unit of distance */
    vri_dd *trial;

    point inside;  /* the farthest point known to lie within the interval */
    point outside; /* the nearest beyond it: r is NaN if the refit failed there */
} limit_search;

/* Near the estimates, the others follow the held coefficient by their regression on it. */
static void start_path(limit_search *s, double sign)
{
    const vr_model *model = s->refitter->model;
    const double std_error = vri_std_error(model, s->estimates, s->place);

    for (size_t j = 0; j < s->estimates->count; j++) {
        const double covariance = s->estimates->covariance(model, j, s->place);
        s->path[j] = isnan(covariance) ? 0 : sign * covariance / std_error;
    }

    s->inside = (point){0};
}

static vr_status refit_at(limit_search *s, double distance, bool is_local, point *out)
{
    const vri_refitter *refitter = s->refitter;
    for (size_t j = 0; j < s->estimates->count; j++)
        s->trial[j] = vri_dd_add(refitter->coefficients[j], vri_two_product(distance, s->path[j]));

    vri_restricted_fit fit;
    const vri_restriction restriction = {
        .is_held = s->is_held,
        .coefficients = s->trial,
        .is_local = is_local,
    };
    VRI_TRY(vri_refit_restricted(s->ctx, refitter, restriction, &fit));

    const double rise = (fit.objective - refitter->full.objective) / refitter->dispersion;
    *out = (point){.distance = distance, .root = rise < 0 ? 0 : sqrt(rise)};

    /* The next refit starts on the line through this one. */
    for (size_t j = 0; !isnan(rise) && distance > 0 && j < s->estimates->count; j++)
        if (j != s->place)
            s->path[j] = vri_dd_sub(s->trial[j], refitter->coefficients[j]).hi / distance;
    return VR_OK;
}

/* The secant through the last two points, if it stays between what is known. */
static double next_distance(const limit_search *s, point before, point last)
{
    const double slope = (last.root - before.root) / (last.distance - before.distance);
    const double secant = last.distance + (s->critical - last.root) / slope;
    const bool has_passed_limit = isfinite(s->outside.distance);
    const double farthest =
        has_passed_limit ? s->outside.distance : MOST_GROWTH * s->inside.distance;

    if (secant > s->inside.distance && secant < farthest)
        return secant;
    return has_passed_limit ? (s->inside.distance + farthest) / 2 : farthest;
}

/* The limit's distance is NaN if the refits fail before it is reached. */
static vr_status find_distance(limit_search *s, double *distance)
{
    point before = s->inside;
    s->outside = (point){.distance = INFINITY};
    *distance = s->inside.distance + s->critical - s->inside.root;

    for (int refits = 0; refits < MAX_REFITS; refits++) {
        point last;
        VRI_TRY(refit_at(s, *distance, true, &last));
        if (fabs(last.root - s->critical) <= ROOT_TOLERANCE)
            return VR_OK;

        if (last.root < s->critical)
            s->inside = last;
        else
            s->outside = last;
        if (s->inside.distance > FARTHEST) {
            *distance = INFINITY;
            return VR_OK;
        }

        /* Rounding in the objective can keep r from its tolerance when the distance has settled. */
        const double next = next_distance(s, before, last);
        if (fabs(next - *distance) <= ROOT_TOLERANCE * next) {
            *distance = isnan(s->outside.root) ? NAN : next;
            return VR_OK;
        }
        *distance = next;
        before = last;
    }

    *distance = NAN;
    return VR_OK;
}

/* From the point that is known to be inside, outwards. */
static vr_status find_limit(limit_search *s, double *limit)
{
    double distance = NAN;

    for (int peaks = 0; peaks < MAX_PEAKS; peaks++) {
        VRI_TRY(find_distance(s, &distance));
        if (!isfinite(distance))
            break;

        point highest;
        VRI_TRY(refit_at(s, distance, false, &highest));
        if (!(highest.root < s->critical - SAME_PEAK))
            break;
        s->inside = highest;
    }

    *limit = s->refitter->coefficients[s->place].hi + distance * s->path[s->place];
    return VR_OK;
}

static vr_status profile_coefficient(limit_search *s, vri_profile *out)
{
    const double estimate = s->refitter->coefficients[s->place].hi;
    const double to_zero = estimate > 0 ? -1 : +1;

    point zero;
    start_path(s, to_zero);
    VRI_TRY(refit_at(s, -estimate / s->path[s->place], false, &zero));

    /* If the test keeps zero, the interval holds it, even across a valley between peaks. */
    if (zero.root < s->critical)
        s->inside = zero;
    else
        start_path(s, to_zero);
    double *limit = estimate > 0 ? &out->low : &out->high;
    VRI_TRY(find_limit(s, limit));

    /* The way out may have met a peak that the test missed. */
    if (zero.root >= s->critical && *limit * estimate < 0) {
        point again;
        VRI_TRY(refit_at(s, zero.distance, false, &again));
        zero.root = fmin(zero.root, again.root);
    }
    out->p_value = vri_p_value(vri_t_tails(zero.root, s->estimates->df), VR_TWO_SIDED);

    start_path(s, -to_zero);
    return find_limit(s, estimate > 0 ? &out->high : &out->low);
}

vr_status vri_profile_coefficients(vr_context *ctx, const vri_refitter *refitter,
                                   vri_profile *profiles)
{
    const vri_estimates estimates = vri_estimates_of(refitter->model);
    limit_search s = {
        .ctx = ctx,
        .refitter = refitter,
        .estimates = &estimates,
        .critical = vri_t_critical(estimates.df, estimates.conf_level, VR_TWO_SIDED),
        .is_held = VRI_SCRATCH(ctx, bool, estimates.count),
        .path = VRI_SCRATCH(ctx, double, estimates.count),
        .trial = VRI_SCRATCH(ctx, vri_dd, estimates.count),
    };
    VRI_ALLOCATED(s.is_held && s.path && s.trial);

    /* An aliased coefficient stays out, or it would stand in for the one that is held. */
    for (size_t j = 0; j < estimates.count; j++)
        s.is_held[j] = isnan(estimates.estimate(refitter->model, j));

    for (s.place = 0; s.place < estimates.count; s.place++) {
        vri_profile *profile = &profiles[s.place];
        *profile = (vri_profile){.low = NAN, .high = NAN, .p_value = NAN};
        if (!(vri_std_error(refitter->model, &estimates, s.place) > 0))
            continue;

        s.is_held[s.place] = true;
        VRI_TRY(profile_coefficient(&s, profile));
        s.is_held[s.place] = false;
    }
    return VR_OK;
}
