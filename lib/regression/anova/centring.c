/* In y ~ g * x, type 3 compares the groups where x is 0, which may be far outside the data. With x
 * centred it compares them at the mean of x: Aiken and West (1991), "Multiple Regression: Testing
 * and Interpreting Interactions", chapter 3. */
#include "regression/anova/centring.h"

#include "formula/terms.h"
#include "kernel/moments.h"

/* Whether the model is the same wherever covariate v has its origin. It is not in y ~ x + g:x,
 * whose lines meet at x = 0. */
static bool has_free_origin(const vri_formula *formula, size_t v)
{
    for (size_t t = 0; t < formula->term_count; t++) {
        const vri_term *term = &formula->terms[t];
        if (vri_term_has(term, v) && !vri_formula_has_margin(formula, term, v))
            return false;
    }
    return true;
}

static bool interacts_with_factor(const vri_formula *formula, size_t v)
{
    for (size_t t = 0; t < formula->term_count; t++) {
        const vri_term *term = &formula->terms[t];
        if (!vri_term_has(term, v))
            continue;

        for (uint32_t k = 0; k < term->order; k++)
            if (formula->variables[term->variables[k]].is_factor)
                return true;
    }
    return false;
}

/* The mean of a covariate, before any power is taken. */
static vr_status find_mean(vr_context *ctx, const vri_frame *frame, const vri_variable *variable,
                           double *mean)
{
    const vri_mark mark = vri_scratch_mark(ctx);
    const vri_variable base = vri_without_powers(*variable);

    vri_sample x;
    VRI_TRY(vri_frame_sample(ctx, frame, &base, &x));
    *mean = vri_moments_of(ctx, x).mean;

    vri_scratch_release(ctx, mark);
    return VR_OK;
}

/* A design centres before it takes powers, which would turn I(x^2) into another variable. So the
 * power moves into the variable's own expression. */
static vr_status move_power_into_source(vr_context *ctx, const vr_dataset *data,
                                        vri_variable *variable)
{
    const vri_binding binding = variable->program.binding;
    const char *source =
        vri_print(ctx, &ctx->scratch, "(%s)^%d", variable->source, variable->lowest_power);
    VRI_ALLOCATED(source);

    *variable = vri_without_powers(*variable);
    variable->source = source;
    variable->program = (vri_program){0};

    vri_scope scope = vri_dataset_scope(data);
    scope.fitted = &binding;
    return vri_variable_bind(ctx, &scope, variable);
}

/* Sets the point at which covariate v is held in marginal means, and gives what to subtract. */
static vr_status place_covariate(vr_context *ctx, vri_sums_of_squares *model, size_t v,
                                 bool centres_all, double *centre)
{
    const vri_formula *formula = &model->frame.formula;
    vri_variable *variable = &formula->variables[v];
    VRI_TRY(find_mean(ctx, &model->frame, variable, &model->points[v]));

    const bool needs_centring = centres_all || interacts_with_factor(formula, v);
    if (!needs_centring || !has_free_origin(formula, v)) {
        *centre = 0;
        return VR_OK;
    }

    if (variable->lowest_power > 1) {
        model->points[v] = pow(model->points[v], variable->lowest_power);
        VRI_TRY(move_power_into_source(ctx, model->frame.data, variable));
    }
    *centre = model->points[v];
    return VR_OK;
}

vr_status vri_open_centred_design(vr_context *ctx, vri_sums_of_squares *model, unsigned flags)
{
    vri_frame *frame = &model->frame;
    vri_formula *formula = &frame->formula;
    const size_t count = formula->variable_count;

    /* The variables may change, and until now they are the caller's. */
    formula->variables = VRI_COPY(ctx, &ctx->scratch, formula->variables, count);
    model->points = VRI_SCRATCH(ctx, double, count);
    double *centres = VRI_SCRATCH(ctx, double, count);
    VRI_ALLOCATED(formula->variables && model->points && centres);

    const bool centres_all = flags & VRI_WITHOUT_RESPONSES;
    for (size_t v = formula->response_count; v < count; v++)
        if (!formula->variables[v].is_factor)
            VRI_TRY(place_covariate(ctx, model, v, centres_all, &centres[v]));

    VRI_TRY(vri_design_new(ctx, &ctx->scratch, frame, flags | VRI_SUM_TO_ZERO, &model->design));
    for (size_t v = 0; v < count; v++)
        model->design.variables[v].centre = centres[v];

    return vri_design_rows_open(ctx, &model->design, frame, &model->rows);
}
