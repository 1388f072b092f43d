/* The response of a generalised linear model, checked against its family. */
#include "regression/glm/response.h"

/* The values of the variable that an option names; NULL if it names none. */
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
    size_t zeros = 0;
    size_t ones = 0;
    for (size_t i = 0; i < y.n; i++) {
        zeros += y.values[i] == 0;
        ones += y.values[i] == 1;
    }
    return zeros && ones && zeros + ones == y.n;
}

/* As in R, proportions may come with their trials as weights. */
static bool holds_proportions(const vri_frame *frame, const double *y)
{
    bool has_fraction = false;

    for (size_t i = 0; frame->weights && i < frame->n; i++) {
        const double trials = frame->weights[i];
        if (y[i] > 1 || !vri_is_count(trials) || !vri_is_count(y[i] * trials))
            return false;
        has_fraction = has_fraction || (y[i] != 0 && y[i] != 1);
    }
    return has_fraction;
}

/* Whether the values are proportions, of more than the two that classes might have. */
static bool holds_fractions(vri_sample y)
{
    double second = y.values[0];
    bool has_third = false;

    for (size_t i = 0; i < y.n; i++) {
        const double value = y.values[i];
        if (value < 0 || value > 1)
            return false;

        if (second == y.values[0])
            second = value;
        has_third = has_third || (value != y.values[0] && value != second);
    }
    return has_third;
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
    const vri_variable *trials_variable = vri_frame_extra(frame, "trials");
    const vri_variable *offset_variable = vri_frame_extra(frame, "offset");

    /* The rows that have a response, whatever their trials. */
    vri_frame wider = *frame;
    wider.formula.variable_count = 1;
    wider.extras = VRI_SCRATCH(ctx, vri_variable, frame->extra_count);
    wider.extra_count = 0;
    VRI_ALLOCATED(wider.extras);
    for (size_t k = 0; k < frame->extra_count; k++) {
        const vri_variable *extra = &frame->extras[k];
        if (extra != trials_variable && extra != offset_variable)
            wider.extras[wider.extra_count++] = *extra;
    }
    VRI_TRY(vri_frame_select(ctx, &wider, false));

    vri_sample successes;
    vri_sample trials;
    VRI_TRY(vri_frame_sample(ctx, &wider, frame->formula.variables, &successes));
    VRI_TRY(vri_frame_sample(ctx, &wider, trials_variable, &trials));

    for (size_t i = 0; i < wider.n; i++)
        if (trials.values[i] == 0 && successes.values[i] != 0)
            return refuse_count(ctx, &wider, i, successes.values[i], 0);
    return VR_OK;
}

static vr_status count_successes(vr_context *ctx, const vri_frame *frame, vri_sample counts,
                                 vri_glm_rows *out)
{
    double *y = VRI_SCRATCH(ctx, double, frame->n);
    double *weights = VRI_SCRATCH(ctx, double, frame->n);
    VRI_ALLOCATED(y && weights);

    for (size_t i = 0; i < frame->n; i++) {
        const double successes = counts.values[i];
        const double trials = out->trials[i];
        if (!vri_is_count(successes) || !vri_is_count(trials) || successes > trials || trials < 1)
            return refuse_count(ctx, frame, i, successes, trials);

        y[i] = successes / trials;
        weights[i] = trials * vri_or(out->weights, i, 1);
    }

    out->y = y;
    out->weights = weights;
    return frame->counts.unweighted > 0 ? check_rows_of_no_trials(ctx, frame) : VR_OK;
}

static vr_status check_range(vr_context *ctx, const vri_glm_family *family, const vri_frame *frame,
                             vri_sample y)
{
    for (size_t i = 0; family->allows && i < y.n; i++)
        if (!family->allows(y.values[i]))
            return vri_fail(
                ctx, VR_ERROR_DATA, "this family needs %s, but '%.120s' is %g in row %zu",
                family->what_it_needs, y.name, y.values[i], vri_frame_row_number(frame, i));
    return VR_OK;
}

static vr_status read_response(vr_context *ctx, const vri_frame *frame, vri_glm_rows *out)
{
    const vri_variable *response = frame->formula.variables;
    const bool is_one_trial = out->family->is_binomial && !out->trials;

    if (is_one_trial && (response->is_factor || response->reference))
        return code_two_levels(ctx, frame, out);
    if (response->reference)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "'%.120s' has no reference level here",
                        response->name);

    vri_sample y;
    VRI_TRY(vri_frame_sample(ctx, frame, response, &y));
    out->y = y.values;
    if (!out->family->is_binomial)
        return check_range(ctx, out->family, frame, y);
    if (!is_one_trial)
        return count_successes(ctx, frame, y, out);

    const bool has_labels = response->column && response->column->label_count;
    if (holds_zeros_and_ones(y) && !has_labels) {
        out->event = "1";
        return VR_OK;
    }
    if (holds_proportions(frame, y.values)) {
        out->trials = frame->weights;
        return VR_OK;
    }
    if (frame->weights && holds_fractions(y))
        return vri_fail(ctx, VR_ERROR_DATA,
                        "'%.120s' holds proportions, but times the weights they are not whole "
                        "successes; give the counts, with the option trials",
                        y.name);
    return code_two_levels(ctx, frame, out);
}

vr_status vri_glm_rows_open(vr_context *ctx, const vri_design *design, const vri_frame *frame,
                            const vri_glm_family *family, const vri_link *link, vri_glm_rows *out)
{
    *out = (vri_glm_rows){.family = family, .link = link};
    VRI_TRY(vri_design_rows_open(ctx, design, frame, &out->design));
    VRI_TRY(extra_values(ctx, frame, "trials", &out->trials));
    VRI_TRY(extra_values(ctx, frame, "offset", &out->offset));

    out->weights = out->design.weights;
    VRI_TRY(read_response(ctx, frame, out));
    out->design.weights = out->weights;

    double total_weight = 0;
    double total_response = 0;
    for (size_t i = 0; i < frame->n; i++) {
        total_weight += vri_or(out->weights, i, 1);
        total_response += vri_or(out->weights, i, 1) * out->y[i];
    }
    out->total_weight = total_weight;
    out->mean_response = total_response / total_weight;
    return VR_OK;
}
