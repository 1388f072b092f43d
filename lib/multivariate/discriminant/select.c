/* Choosing variables by Wilks' lambda: Jennrich (1977), "Stepwise discriminant analysis".
 *
 * The within and total sums of products are swept on the variables in the model. Then for a
 * variable outside it, their diagonal elements w and t are its residual sums of squares. To enter
 * it multiplies lambda by w / t, and its F is (t - w) / w * df2 / df. For a variable in the model,
 * the elements are minus the reciprocals of those sums. */
#include "multivariate/discriminant/discriminant.h"
#include "probability/distributions.h"

#define DEFAULT_F_IN 3.84
#define DEFAULT_F_OUT 2.71
#define LEAST_TOLERANCE 0.001

/* A residual sum of squares is rounding error below this multiple of the variable's own noise, and
 * this share of its sum of squares. */
#define NOISE_MULTIPLE 100
#define SWEEPING_NOISE 1e-22

enum { MOST_STEPS_A_VARIABLE = 100 };

typedef struct selection {
    vr_context *ctx;
    const vri_grouped_scatter *scatter;
    size_t p;

    vri_dd *within; /* swept */
    vri_dd *total;  /* swept */
    vri_dd *work;

    bool *is_in;
    size_t count; /* of variables in the model */
    double wilks_lambda;
} selection;

static vri_discriminant_test test_variable(const selection *state, size_t j)
{
    const vri_scatter *within = &state->scatter->within;
    const vri_dd w = state->within[vri_upper(j, j)];
    const vri_dd t = state->total[vri_upper(j, j)];
    const double between = vri_dd_sub(t, w).hi;
    const double sum_sq = within->products[vri_upper(j, j)].hi;

    const bool is_in = state->is_in[j];
    const size_t others = is_in ? state->count - 1 : state->count;
    vri_discriminant_test test = {
        .terms = within->names[j],
        .status = is_in ? "in" : "out",
        .action = is_in ? "remove" : "enter",
        .wilks_lambda = state->wilks_lambda * (w.hi / t.hi),
        .df = (double)state->scatter->count - 1,
        .df2 = within->df - (double)others,
        .tolerance = is_in ? -1 / (w.hi * sum_sq) : w.hi / sum_sq,
    };

    const double ratio = is_in ? -between / t.hi : between / w.hi;
    test.statistic = fmax(ratio, 0) * test.df2 / test.df;

    const bool is_redundant = w.hi <= NOISE_MULTIPLE * within->noise[j] + SWEEPING_NOISE * sum_sq;
    if (!is_in && (is_redundant || test.df2 < 1)) {
        test.statistic = NAN;
        test.wilks_lambda = NAN;
        test.tolerance = 0;
    }

    test.p_value = vri_f_tails(test.statistic, test.df, test.df2).upper;
    return test;
}

/* Enters the variable if it is out, and removes it if it is in. */
static void move_variable(selection *state, size_t j)
{
    state->wilks_lambda *= state->within[vri_upper(j, j)].hi / state->total[vri_upper(j, j)].hi;
    vri_sweep(state->ctx, state->within, state->p, j, state->work);
    vri_sweep(state->ctx, state->total, state->p, j, state->work);

    state->count = state->is_in[j] ? state->count - 1 : state->count + 1;
    state->is_in[j] = !state->is_in[j];
}

/* The variable in the model with the least F, if that is below f_out; or else p. */
static size_t weakest_inside(const selection *state, double f_out)
{
    size_t weakest = state->p;
    double least = f_out;

    for (size_t j = 0; j < state->p; j++) {
        if (!state->is_in[j])
            continue;

        const double f = test_variable(state, j).statistic;
        if (f < least) {
            weakest = j;
            least = f;
        }
    }
    return weakest;
}

/* The variable outside the model with the greatest F, if that is above f_in; or else p. */
static size_t strongest_outside(const selection *state, double f_in)
{
    size_t strongest = state->p;
    double greatest = f_in;

    for (size_t j = 0; j < state->p; j++) {
        if (state->is_in[j])
            continue;

        const vri_discriminant_test test = test_variable(state, j);
        if (test.statistic > greatest && test.tolerance >= LEAST_TOLERANCE) {
            strongest = j;
            greatest = test.statistic;
        }
    }
    return strongest;
}

static vr_status take_step(vr_context *ctx, vr_discriminant *fit, selection *state, size_t j)
{
    if (fit->step_count == MOST_STEPS_A_VARIABLE * state->p)
        return vri_fail(ctx, VR_ERROR_CONVERGENCE, "the selection does not settle; lower f_out");

    VRI_TRY(VRI_GROW(ctx, &fit->model.pool, fit->steps, fit->step_count + 1));
    fit->steps[fit->step_count] = test_variable(state, j);
    fit->step_count++;

    move_variable(state, j);
    return vri_progress(ctx, "choosing variables", (double)state->count / (double)state->p);
}

static vr_status take_steps(vr_context *ctx, vr_discriminant *fit, selection *state)
{
    const vr_discriminant_options *options = vri_discriminant_options(fit);
    const double f_in = options->f_in ? options->f_in : DEFAULT_F_IN;
    const double f_out = options->f_out ? options->f_out : DEFAULT_F_OUT;
    const bool may_enter = options->method != VR_DISCRIMINANT_BACKWARD;
    const bool may_remove = options->method != VR_DISCRIMINANT_FORWARD;
    if (may_enter && may_remove && f_out > f_in)
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "f_out (%g) must not exceed f_in (%g), or a variable could enter and leave "
                        "for ever",
                        f_out, f_in);

    const size_t none = state->p;
    for (;;) {
        size_t next = may_remove ? weakest_inside(state, f_out) : none;
        if (next == none && may_enter)
            next = strongest_outside(state, f_in);
        if (next == none)
            break;
        VRI_TRY(take_step(ctx, fit, state, next));
    }

    if (state->count == 0)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "no variable separates the classes with an F of %g; lower %s",
                        may_enter ? f_in : f_out, may_enter ? "f_in" : "f_out");
    return VR_OK;
}

static vr_status enter_all(vr_context *ctx, selection *state)
{
    vri_whitening unused; /* made only to refuse a singular matrix */
    VRI_TRY(vri_scatter_whiten(ctx, &ctx->scratch, &state->scatter->within, " within classes",
                               &unused));

    for (size_t j = 0; j < state->p; j++) {
        move_variable(state, j);
        VRI_TRY(vri_progress(ctx, "testing variables", (double)(j + 1) / (double)state->p));
    }
    return VR_OK;
}

/* Leaves only the first `count` of the chosen variables in the scatter. */
static vr_status narrow_scatter(vr_context *ctx, vr_discriminant *fit, size_t count)
{
    vri_pool *pool = &fit->model.pool;
    vri_grouped_scatter *scatter = &fit->scatter;

    for (size_t k = 0; k < scatter->count; k++)
        VRI_TRY(vri_scatter_part(ctx, pool, &scatter->groups[k], fit->chosen, count,
                                 &scatter->groups[k]));
    VRI_TRY(vri_scatter_part(ctx, pool, &scatter->within, fit->chosen, count, &scatter->within));
    return vri_scatter_part(ctx, pool, &scatter->total, fit->chosen, count, &scatter->total);
}

static vr_status keep_selection(vr_context *ctx, vr_discriminant *fit, const selection *state)
{
    fit->variables = VRI_NEW(ctx, &fit->model.pool, vri_discriminant_test, state->p);
    fit->chosen = VRI_NEW(ctx, &fit->model.pool, size_t, state->p);
    VRI_ALLOCATED(fit->variables && fit->chosen);

    size_t count = 0;
    for (size_t j = 0; j < state->p; j++) {
        fit->variables[j] = test_variable(state, j);
        if (state->is_in[j])
            fit->chosen[count++] = j;
    }
    return count < state->p ? narrow_scatter(ctx, fit, count) : VR_OK;
}

vr_status vri_discriminant_select(vr_context *ctx, vr_discriminant *fit)
{
    const vr_discriminant_options *options = vri_discriminant_options(fit);
    const bool takes_steps = options->method != VR_DISCRIMINANT_ENTER;
    if (!takes_steps && (options->f_in || options->f_out))
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "f_in and f_out need the method forward, backward or stepwise");

    const vri_scatter *within = &fit->scatter.within;
    VRI_TRY(vri_scatter_require_spread(ctx, within, " within classes"));

    const size_t size = vri_triangle_size(within->p);
    selection state = {
        .ctx = ctx,
        .scatter = &fit->scatter,
        .p = within->p,
        .within = VRI_COPY(ctx, &ctx->scratch, within->products, size),
        .total = VRI_COPY(ctx, &ctx->scratch, fit->scatter.total.products, size),
        .work = VRI_SCRATCH(ctx, vri_dd, within->p),
        .is_in = VRI_SCRATCH(ctx, bool, within->p),
        .wilks_lambda = 1,
    };
    VRI_ALLOCATED(state.within && state.total && state.work && state.is_in);

    if (!takes_steps || options->method == VR_DISCRIMINANT_BACKWARD)
        VRI_TRY(enter_all(ctx, &state));
    if (takes_steps)
        VRI_TRY(take_steps(ctx, fit, &state));

    return keep_selection(ctx, fit, &state);
}
