/* Fits a named model from the starts that a search gives, and judges the result.
 *
 * The estimate is the lowest minimum of the RSS. The RSS may fall lower still as a parameter runs
 * off, towards a curve that the model only approaches. The minimum then stands if that curve is not
 * significantly better, and else the fit is refused. */
#include <string.h>

#include "regression/curves/models.h"

/* The 95% point of chi-square on 1 df, for the likelihood ratio n log(RSS / lower RSS). */
#define SIGNIFICANTLY_BETTER 3.841458820694124

/* One RSS is lower than another if it is by more than this share. */
#define RSS_ROUNDING 1e-9

/* A search on averaged points may overstate a start's RSS by this share. */
#define AVERAGING_ERROR 0.05

/* A descent on all the rows, in the model's own parameters. */
typedef struct attempt {
    vri_named_parameters parameters;
    vri_least_squares_minimum end;
    bool is_from_minimum; /* of the search, with no bounds to cut it off */
} attempt;

static vri_named_parameters in_model_terms(const vri_named_model *named, const vri_starts *starts,
                                           const vri_start *start)
{
    if (!named->from_family)
        return start->parameters;

    const bool is_centred = named->family->x_transform == VRI_X_CENTRED;
    return named->from_family(start->parameters, is_centred ? starts->origin : starts->unit);
}

static vr_status refuse_not_finite(vr_context *ctx, const vri_named_model *named,
                                   const char *parameter, const vr_curve *curve)
{
    return vri_fail(ctx, VR_ERROR_DATA,
                    "%s has no finite '%s' for '%.120s' from %g to %g; check the signs "
                    "and units of the data against y = %s",
                    named->name, parameter, curve->x_name, curve->x_low, curve->x_high,
                    curve->equation);
}

/* Refuses a start that the family can express and the model cannot. */
static vr_status check_start(vr_context *ctx, const vri_named_model *named,
                             const vri_nonlinear *model, const vr_curve *curve, const double *found,
                             const double *converted)
{
    const bool may_be_far_from_zero =
        named->family->x_transform == VRI_X_CENTRED && curve->x_low * curve->x_high > 0;

    for (size_t j = 0; j < named->p; j++) {
        const bool underflowed = converted[j] == 0 && found[j] != 0;
        if (may_be_far_from_zero && (isinf(converted[j]) || underflowed))
            return vri_fail(
                ctx, VR_ERROR_DATA,
                "%s has a '%s' beyond the range of numbers, as '%.120s' is so far from 0; "
                "use I(%.120s %c %g) in its place",
                named->name, model->names[j], curve->x_name, curve->x_name,
                curve->x_low > 0 ? '-' : '+', fabs(curve->x_low));

        if (!isfinite(converted[j]))
            return refuse_not_finite(ctx, named, model->names[j], curve);
    }
    return VR_OK;
}

static bool has_bounds(const vri_nonlinear *model)
{
    for (size_t j = 0; model->lower && j < model->p; j++)
        if (isfinite(model->lower[j]) || isfinite(model->upper[j]))
            return true;
    return false;
}

static vr_status descend_from(vr_context *ctx, const vri_named_model *named,
                              const vri_starts *starts, const vri_start *start,
                              vri_nonlinear *model, attempt *out)
{
    out->parameters = in_model_terms(named, starts, start);
    out->is_from_minimum = start->is_minimum && !has_bounds(model);

    double *b = out->parameters.values;
    for (size_t j = 0; model->lower && j < model->p; j++)
        if (!isnan(b[j]))
            b[j] = fmin(fmax(b[j], model->lower[j]), model->upper[j]);
    VRI_TRY(vri_nonlinear_descend(ctx, model, b, &out->end));

    /* The curve that the search reached is a rival, even if the model's parameters overflow. */
    if (out->end.outcome == VRI_DESCENT_NOT_FINITE && !has_bounds(model))
        out->end.rss = start->rss;
    return VR_OK;
}

/* Whether a descent that found no minimum leaves the best minimum in too much doubt to give. */
static bool overrules(const attempt *failure, const attempt *minimum, double n)
{
    const bool is_lower = failure->end.rss < minimum->end.rss * (1 - RSS_ROUNDING);
    const double likelihood_ratio = n * log(minimum->end.rss / failure->end.rss);

    return is_lower && (failure->is_from_minimum || likelihood_ratio > SIGNIFICANTLY_BETTER);
}

static vr_status fit_from_own_starts(vr_context *ctx, const vri_named_model *named,
                                     vri_nonlinear *model, vr_curve *curve)
{
    vri_starts starts;
    VRI_TRY(vri_find_starts(ctx, named->family, model, &starts));
    if (starts.count == 0)
        return refuse_not_finite(ctx, named, model->names[0], curve);

    /* The starts come by rising RSS, so they are tried until the next could not do better. */
    const double margin = starts.is_approximate ? 1 + AVERAGING_ERROR : 1;
    attempt minimum = {.end.rss = INFINITY};
    attempt failure = {.end.rss = INFINITY};
    const vri_start *failed_start = NULL;

    for (size_t k = 0; k < starts.count && starts.best[k].rss < margin * minimum.end.rss; k++) {
        attempt next;
        VRI_TRY(descend_from(ctx, named, &starts, &starts.best[k], model, &next));

        if (next.end.outcome == VRI_DESCENT_CONVERGED) {
            if (next.end.rss < minimum.end.rss)
                minimum = next;
        } else if (!failed_start || next.end.rss < failure.end.rss) {
            failure = next;
            failed_start = &starts.best[k];
        }
    }

    const bool is_refused = failed_start && (isinf(minimum.end.rss) ||
                                             overrules(&failure, &minimum, model->points.count));
    if (is_refused) {
        const vri_named_parameters converted = in_model_terms(named, &starts, failed_start);
        VRI_TRY(check_start(ctx, named, model, curve, failed_start->parameters.values,
                            converted.values));

        if (failure.end.outcome == VRI_DESCENT_NOT_FINITE && !failed_start->is_minimum)
            return vri_fail(ctx, VR_ERROR_CONVERGENCE,
                            "the fit did not converge, as the parameters of %s run off beyond the "
                            "range of numbers; try a simpler model, or bounds in nls",
                            named->name);
    }

    const attempt *chosen = is_refused ? &failure : &minimum;
    memcpy(curve->estimates, chosen->parameters.values, named->p * sizeof *curve->estimates);
    VRI_TRY(vri_conclude_nonlinear(ctx, model, &chosen->end, curve));

    if (failure.end.rss < minimum.end.rss * (1 - RSS_ROUNDING))
        curve->runaway = (vri_runaway){.exists = true, .rss = failure.end.rss};
    return VR_OK;
}

/* With no amplitude the shape means nothing, though a search will often find one in the noise. So
 * the curve is tested against a flat line, by F = ((TSS - RSS) / (p - 1)) / (RSS / residual df). */
static vr_status test_amplitude(vr_context *ctx, const vri_named_model *named,
                                const vri_nonlinear *model, vr_curve *curve)
{
    const vr_curve_summary *summary = &curve->summary;
    const double df = (double)named->p - 1;
    const double f = (model->points.tss - summary->rss) / df / summary->rss * summary->df_residual;
    curve->flat_p = vri_f_tails(fmax(f, 0), df, summary->df_residual).upper;

    const bool has_power = summary->df_residual > 2;
    const bool is_held_from_flat = f < 0; /* by bounds */
    if (!model->self_started || !has_power || is_held_from_flat || curve->flat_p <= VRI_FLAT_LEVEL)
        return VR_OK;

    return vri_fail(ctx, VR_ERROR_DATA,
                    "the data do not identify '%s': %s fits '%.120s' no better than a flat line "
                    "(p = %.2g); nls with a 'start' does not insist on that",
                    named->shape_parameter, named->name, curve->y_name, curve->flat_p);
}

vr_status vri_named_model_fit(vr_context *ctx, const vri_named_model *named, bool has_start,
                              vri_nonlinear *model, vr_curve *curve)
{
    if (model->points.tss == 0)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "'%.120s' is constant, so the data do not identify '%s'", curve->y_name,
                        model->names[named->p - 1]);

    model->self_started = !has_start;
    if (has_start)
        VRI_TRY(vri_fit_nonlinear(ctx, model, curve));
    else
        VRI_TRY(fit_from_own_starts(ctx, named, model, curve));

    return named->shape_parameter ? test_amplitude(ctx, named, model, curve) : VR_OK;
}
