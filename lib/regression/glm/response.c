/* The response of a generalised linear model, checked against its family. */
#include "regression/glm/glm.h"

static vr_status extra_values(vr_context *ctx, const vri_frame *frame, const char *role,
                              const double **values)
{
    vri_sample sample = {0};
    const vri_variable *variable = vri_frame_extra(frame, role);
    if (variable)
        VRI_TRY(vri_frame_sample(ctx, frame, variable, &sample));
    *values = sample.values;
    return VR_OK;
}

static vr_status code_two_levels(vr_context *ctx, const vri_frame *frame, vri_glm_rows *out)
{
    vri_factor factor;
    VRI_TRY(vri_frame_factor(ctx, frame, frame->formula.variables, &factor));
    if (factor.levels.count != 2)
        return vri_fail(
            ctx, VR_ERROR_DATA, "a binomial response needs two values, but '%.120s' has %zu%s",
            factor.name, factor.levels.count,
            factor.levels.count == 1 ? ": it is constant"
                                     : "; give trials or another family, or use multinomial");
    double *y = VRI_SCRATCH(ctx, double, frame->n);
    VRI_ALLOCATED(y);
    for (size_t i = 0; i < frame->n; i++)
        y[i] = factor.codes[i];
    out->y = y;
    out->event = factor.levels.names[1];
    return VR_OK;
}

static bool holds_zeros_and_ones(vri_sample y)
{
    size_t zeros = 0, ones = 0;
    for (size_t i = 0; i < y.n; i++)
        zeros += y.values[i] == 0, ones += y.values[i] == 1;
    return zeros && ones && zeros + ones == y.n;
}

static bool is_whole(double x)
{
    return x >= 0 && fabs(x - nearbyint(x)) <= 1e-9 * (1 + x);
}

/* As in R, proportions may come with their trials as weights. */
static bool holds_proportions(const vri_frame *frame, const double *y)
{
    bool fractional = false;
    for (size_t i = 0; frame->weights && i < frame->n; i++) {
        if (y[i] > 1 || !is_whole(frame->weights[i]) || !is_whole(y[i] * frame->weights[i]))
            return false;
        fractional = fractional || (y[i] != 0 && y[i] != 1);
    }
    return fractional;
}

static vr_status refuse_count(vr_context *ctx, const vri_frame *frame, size_t i, double successes,
                              double trials)
{
    return vri_fail(ctx, VR_ERROR_DATA,
                    "'%.120s' must count successes among the trials, but row %zu has %g of %g",
                    frame->formula.variables->name, vri_frame_row_number(frame, i), successes,
                    trials);
}

/* The frame leaves out a row of no trials, but one that claims successes is a mistake. */
static vr_status check_rows_of_no_trials(vr_context *ctx, const vri_frame *frame)
{
    vri_frame wider = *frame;
    wider.formula.variable_count = 1;
    wider.extras = VRI_COPY(ctx, &ctx->scratch, frame->extras, frame->extra_count);
    VRI_ALLOCATED(wider.extras);
    wider.extra_count = 0;
    for (const vri_variable *extra = frame->extras; extra < frame->extras + frame->extra_count;
         extra++)
        if (extra != vri_frame_extra(frame, "trials") && extra != vri_frame_extra(frame, "offset"))
            wider.extras[wider.extra_count++] = *extra;
    vri_sample successes, trials;
    VRI_TRY(vri_frame_select(ctx, &wider, false));
    VRI_TRY(vri_frame_sample(ctx, &wider, frame->formula.variables, &successes));
    VRI_TRY(vri_frame_sample(ctx, &wider, vri_frame_extra(frame, "trials"), &trials));
    for (size_t i = 0; i < wider.n; i++)
        if (trials.values[i] == 0 && successes.values[i] != 0)
            return refuse_count(ctx, &wider, i, successes.values[i], 0);
    return VR_OK;
}

static vr_status count_successes(vr_context *ctx, const vri_frame *frame, vri_sample successes,
                                 vri_glm_rows *out)
{
    double *y = VRI_SCRATCH(ctx, double, frame->n), *weights = VRI_SCRATCH(ctx, double, frame->n);
    VRI_ALLOCATED(y && weights);
    for (size_t i = 0; i < frame->n; i++) {
        const double k = successes.values[i], m = out->trials[i];
        if (!is_whole(k) || !is_whole(m) || k > m || m < 1)
            return refuse_count(ctx, frame, i, k, m);
        y[i] = k / m;
        weights[i] = m * vri_or(out->weights, i, 1);
    }
    out->y = y, out->weights = weights;
    return frame->counts.unweighted > 0 ? check_rows_of_no_trials(ctx, frame) : VR_OK;
}

static vr_status check_range(vr_context *ctx, const vr_glm *glm, const vri_frame *frame,
                             vri_sample y)
{
    const bool counts = glm->family == VR_FAMILY_POISSON;
    for (size_t i = 0; glm->family != VR_FAMILY_GAUSSIAN && i < y.n; i++)
        if (counts ? !is_whole(y.values[i]) : y.values[i] <= 0)
            return vri_fail(ctx, VR_ERROR_DATA,
                            "this family needs %s, but '%.120s' is %g in row %zu",
                            counts ? "whole counts, not negative (for rates, use an offset)"
                                   : "positive values",
                            y.name, y.values[i], vri_frame_row_number(frame, i));
    return VR_OK;
}

vr_status vri_glm_rows_open(vr_context *ctx, const vr_glm *glm, const vri_frame *frame,
                            vri_glm_rows *out)
{
    const vri_variable *response = frame->formula.variables;
    *out = (vri_glm_rows){0};
    VRI_TRY(vri_design_rows_open(ctx, &glm->core.design, frame, &out->design));
    VRI_TRY(extra_values(ctx, frame, "trials", &out->trials));
    VRI_TRY(extra_values(ctx, frame, "offset", &out->offset));
    out->weights = out->design.weights;
    const bool binary = glm->family == VR_FAMILY_BINOMIAL && !out->trials;
    if (binary && (response->is_factor || response->reference))
        return code_two_levels(ctx, frame, out);
    if (response->reference)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "'%.120s' has no reference level here",
                        response->name);

    vri_sample y;
    VRI_TRY(vri_frame_sample(ctx, frame, response, &y));
    out->y = y.values;
    if (glm->family != VR_FAMILY_BINOMIAL)
        return check_range(ctx, glm, frame, y);
    if (!binary)
        return count_successes(ctx, frame, y, out);
    if (holds_zeros_and_ones(y) && !(response->column && response->column->label_count)) {
        out->event = "1";
        return VR_OK;
    }
    out->trials = holds_proportions(frame, y.values) ? frame->weights : NULL;
    return out->trials ? VR_OK : code_two_levels(ctx, frame, out);
}
