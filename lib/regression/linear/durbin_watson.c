/* Durbin and Watson (1950, 1971), "Testing for serial correlation in least squares regression".
 * The statistic is e'Ae / e'e, where A = D'D and D takes differences. */
#include "kernel/linalg/matrix.h"
#include "probability/quadratic_form.h"
#include "regression/linear/lm.h"

enum { EXACT_BELOW = 100 };

/* From the eigenvalues of M A M, where M projects onto the residuals. */
static vr_status exact_p(vr_context *ctx, const vri_lm_cursor *c, double d, double *p_value)
{
    const size_t n = c->at.block.rows, df = n - c->lm->fit.rank;
    vri_matrix m, differences, product;
    VRI_TRY(vri_matrix_new(ctx, &ctx->scratch, n, n, &m));
    VRI_TRY(vri_matrix_new(ctx, &ctx->scratch, n - 1, n, &differences));
    for (size_t j = 0; j < n; j++)
        for (size_t i = 0; i < n; i++) {
            double hat = 0;
            for (size_t k = 0; k < c->lm->fit.p; k++)
                hat += c->q[k * VRI_STRIP + i] * c->q[k * VRI_STRIP + j];
            VRI_AT(m, i, j) = (i == j) - hat * sqrt(vri_lm_weight(c, i) * vri_lm_weight(c, j));
            if (i)
                VRI_AT(differences, i - 1, j) = VRI_AT(m, i, j) - VRI_AT(m, i - 1, j);
        }
    double *roots;
    VRI_TRY(vri_multiply(ctx, differences, VRI_TRANSPOSED, differences, VRI_AS_IS, &product));
    VRI_TRY(vri_eigen(ctx, product, &roots, NULL));
    for (size_t i = 0; i < df; i++)
        roots[i] -= d;
    *p_value = df > 1 ? vri_quadratic_form_negative(roots, df) : NAN;
    return VR_OK;
}

/* Sums from which the traces of M A and its square follow. */
typedef struct traces {
    size_t p;
    double *q, *step; /* the last row of Q, and its difference from the one before */
    double *qaq;      /* Q'AQ */
    double qaaq;      /* the trace of Q'AAQ */
} traces;

static void add_to_traces(traces *t, const double *q, double root_weight, bool is_first)
{
    for (size_t j = 0; j < t->p; j++) {
        const double value = root_weight * q[j * VRI_STRIP], step = is_first ? 0 : value - t->q[j];
        t->qaaq += (step - t->step[j]) * (step - t->step[j]);
        t->q[j] = value, t->step[j] = step;
        double *column = t->qaq + vri_upper(0, j);
        for (size_t i = 0; i <= j; i++)
            column[i] += t->step[i] * step;
    }
}

/* The normal approximation, with the exact mean and variance. */
static double approximate_p(const traces *t, double n, double df, double d)
{
    double first = 2 * (n - 1), second = 2 * (3 * n - 4) - 2 * t->qaaq;
    for (size_t j = 0; j < t->p; j++) {
        first -= t->qaq[vri_upper(j, j)];
        second -= 2 * t->step[j] * t->step[j];
        for (size_t i = 0; i < t->p; i++)
            second += t->qaq[vri_upper(i, j)] * t->qaq[vri_upper(i, j)];
    }
    const double mean = first / df, variance = 2 * (second - first * mean) / (df * (df + 2));
    return df > 1 ? vri_normal_tails((d - mean) / sqrt(variance)).lower : NAN;
}

vr_status vri_lm_durbin_watson(vr_context *ctx, const vr_lm *lm, const vri_frame *frame,
                               vri_test *out)
{
    const size_t p = lm->fit.p;
    traces t = {p, VRI_SCRATCH(ctx, double, p), VRI_SCRATCH(ctx, double, p),
                VRI_SCRATCH(ctx, double, vri_triangle_size(p)), 0};
    VRI_ALLOCATED(t.q && t.step && t.qaq);
    vri_lm_cursor c;
    double previous = 0, squares = 0;
    VRI_TRY(vri_lm_cursor_open(ctx, lm, frame, &c));
    while (vri_lm_cursor_next(&c))
        for (size_t i = 0; i < c.at.block.rows; i++) {
            const double root_weight = sqrt(vri_lm_weight(&c, i)), e = root_weight * c.residual[i];
            const bool is_first = c.at.first + i == 0;
            squares += is_first ? 0 : (e - previous) * (e - previous);
            previous = e;
            add_to_traces(&t, c.q + i, root_weight, is_first);
        }
    VRI_TRY(c.at.status);
    const double d = squares / lm->fit.rss;
    *out =
        (vri_test){d, NAN, NAN, approximate_p(&t, lm->summary.n, lm->summary.df_residual, d), NAN};
    if (frame->n >= EXACT_BELOW)
        return VR_OK;
    c.at.first = 0; /* the cursor still holds its only block */
    return exact_p(ctx, &c, d, &out->p_value);
}
