/* Choosing variables by Wilks' lambda, with sweeps of the within and total matrices:
 * Jennrich (1977), "Stepwise discriminant analysis". */
#include "multivariate/discriminant/discriminant.h"
#include "probability/distributions.h"

#define LEAST_TOLERANCE 0.001

typedef struct selection {
    vr_context *ctx;
    const vri_grouped_scatter *scatter;
    size_t p, count;
    vri_dd *within, *total, *work;
    bool *in;
    double wilks_lambda;
} selection;

static vri_discriminant_test test_variable(const selection *s, size_t j)
{
    const vri_scatter *within = &s->scatter->within;
    const size_t at = vri_upper(j, j);
    const vri_dd w = s->within[at], t = s->total[at];
    const double gap = vri_dd_sub(t, w).hi, squares = within->products[at].hi;
    const bool in = s->in[j]; /* then the diagonals are minus the residuals' reciprocals */
    vri_discriminant_test test = {.terms = within->names[j],
                                  .status = in ? "in" : "out",
                                  .action = in ? "remove" : "enter",
                                  .wilks_lambda = s->wilks_lambda * (w.hi / t.hi),
                                  .df = (double)s->scatter->count - 1,
                                  .df2 = within->df - (double)s->count + in,
                                  .tolerance = in ? -1 / (w.hi * squares) : w.hi / squares};
    test.statistic = fmax(in ? -gap / t.hi : gap / w.hi, 0) * test.df2 / test.df;
    if (!in && (w.hi <= 100 * within->noise[j] + 1e-22 * squares || test.df2 < 1))
        test.statistic = test.wilks_lambda = NAN, test.tolerance = 0;
    test.p_value = vri_f_tails(test.statistic, test.df, test.df2).upper;
    return test;
}

static void move(selection *s, size_t j)
{
    s->wilks_lambda *= s->within[vri_upper(j, j)].hi / s->total[vri_upper(j, j)].hi;
    vri_sweep(s->ctx, s->within, s->p, j, s->work);
    vri_sweep(s->ctx, s->total, s->p, j, s->work);
    s->count = s->in[j] ? s->count - 1 : s->count + 1;
    s->in[j] = !s->in[j];
}

/* The weakest variable in the model, or the strongest outside it, past the threshold; or p. */
static size_t find_mover(const selection *s, bool in, double threshold)
{
    size_t best = s->p;
    for (size_t j = 0; j < s->p; j++) {
        if (s->in[j] != in)
            continue;
        const vri_discriminant_test test = test_variable(s, j);
        if (in ? test.statistic < threshold
               : test.statistic > threshold && test.tolerance >= LEAST_TOLERANCE)
            best = j, threshold = test.statistic;
    }
    return best;
}

static vr_status take_steps(vr_context *ctx, vr_discriminant *d, selection *s)
{
    const vr_discriminant_options *opt = vri_discriminant_options(d);
    const double f_in = opt->f_in ? opt->f_in : 3.84, f_out = opt->f_out ? opt->f_out : 2.71;
    const bool enters = opt->method != VR_DISCRIMINANT_BACKWARD;
    const bool removes = opt->method != VR_DISCRIMINANT_FORWARD;
    if (enters && removes && f_out > f_in)
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "f_out (%g) must not exceed f_in (%g), or a variable could enter and leave "
                        "for ever",
                        f_out, f_in);
    for (;;) {
        size_t j = removes ? find_mover(s, true, f_out) : s->p;
        if (j == s->p && enters)
            j = find_mover(s, false, f_in);
        if (j == s->p)
            break;
        if (d->step_count == 100 * s->p)
            return vri_fail(ctx, VR_ERROR_CONVERGENCE,
                            "the selection does not settle; lower f_out");
        VRI_TRY(VRI_GROW(ctx, &d->model.pool, d->steps, d->step_count + 1));
        d->steps[d->step_count++] = test_variable(s, j);
        move(s, j);
        VRI_TRY(vri_progress(ctx, "choosing variables", (double)s->count / (double)s->p));
    }
    if (!s->count)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "no variable separates the classes with an F of %g; lower %s",
                        enters ? f_in : f_out, enters ? "f_in" : "f_out");
    return VR_OK;
}

static vr_status keep_chosen(vr_context *ctx, vr_discriminant *d, size_t count)
{
    vri_grouped_scatter *s = &d->scatter;
    for (size_t k = 0; k < s->count + 2; k++) {
        vri_scatter *part = k < s->count ? &s->groups[k] : k == s->count ? &s->within : &s->total;
        VRI_TRY(vri_scatter_part(ctx, &d->model.pool, part, d->chosen, 0, count, part));
    }
    return VR_OK;
}

vr_status vri_discriminant_select(vr_context *ctx, vr_discriminant *d)
{
    const vr_discriminant_options *opt = vri_discriminant_options(d);
    const vri_scatter *within = &d->scatter.within;
    const size_t p = within->p, size = vri_triangle_size(p);
    if (opt->method == VR_DISCRIMINANT_ENTER && (opt->f_in || opt->f_out))
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "f_in and f_out need the method forward, backward or stepwise");
    selection s = {.ctx = ctx,
                   .scatter = &d->scatter,
                   .p = p,
                   .within = VRI_COPY(ctx, &ctx->scratch, within->products, size),
                   .total = VRI_COPY(ctx, &ctx->scratch, d->scatter.total.products, size),
                   .work = VRI_SCRATCH(ctx, vri_dd, p),
                   .in = VRI_SCRATCH(ctx, bool, p),
                   .wilks_lambda = 1};
    d->variables = VRI_NEW(ctx, &d->model.pool, vri_discriminant_test, p);
    d->chosen = VRI_NEW(ctx, &d->model.pool, size_t, p);
    VRI_ALLOCATED(s.within && s.total && s.work && s.in && d->variables && d->chosen);

    VRI_TRY(vri_scatter_require_spread(ctx, within, " within classes"));
    if (opt->method == VR_DISCRIMINANT_ENTER || opt->method == VR_DISCRIMINANT_BACKWARD) {
        vri_whitening regular; /* made only to refuse a singular matrix */
        VRI_TRY(vri_scatter_whiten(ctx, &ctx->scratch, within, " within classes", &regular));
        for (size_t j = 0; j < p; j++) {
            move(&s, j);
            VRI_TRY(vri_progress(ctx, "testing variables", (double)(j + 1) / (double)p));
        }
    }
    if (opt->method != VR_DISCRIMINANT_ENTER)
        VRI_TRY(take_steps(ctx, d, &s));
    for (size_t j = 0, count = 0; j < p; j++) {
        d->variables[j] = test_variable(&s, j);
        if (s.in[j])
            d->chosen[count++] = j;
    }
    return s.count < p ? keep_chosen(ctx, d, s.count) : VR_OK;
}
