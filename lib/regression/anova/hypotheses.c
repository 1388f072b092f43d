/* Each hypothesis says that some linear functions of the coefficients are zero. In the fit's
 * orthonormal basis those functions are vectors, and the sum of squares is that of the response's
 * projection on them: Searle (1971), "Linear Models", chapter 5. So one fit serves every term. */
#include <string.h>

#include "regression/anova/sums_of_squares.h"

void vri_add_coefficient(const vri_sums_of_squares *model, size_t j, double multiple,
                         vri_dd *function)
{
    for (size_t k = j; k < model->design.p; k++)
        function[k] =
            vri_dd_add(function[k], vri_dd_scale(model->fit.basis[vri_upper(j, k)], multiple));
}

typedef struct tester {
    vr_context *ctx;
    vri_sums_of_squares *model;
    const double *noise;
    size_t p;
    vri_dd *vectors; /* p apart */
    size_t *pivots;  /* by vector: the aliased column that it clears from later ones; or 0 */
    size_t count;
    double *scores; /* by response */
} tester;

static void add_scores(const tester *s, vri_hypothesis *h)
{
    const size_t responses = h->sums.rows;
    h->df++;
    for (size_t b = 0; b < responses; b++) {
        if (fabs(s->scores[b]) <= s->noise[b])
            s->scores[b] = 0;
        for (size_t a = 0; a <= b; a++)
            VRI_AT(h->sums, a, b) = VRI_AT(h->sums, b, a) += s->scores[a] * s->scores[b];
    }
}

/* Gaussian elimination on the aliased coordinates. Returns the largest that is left, or 0 if the
 * data determine the function. */
static size_t eliminate_aliased(const tester *s, vri_dd *u)
{
    const vri_sums_of_squares *m = s->model;
    for (size_t i = 0; i < s->count; i++) {
        const vri_dd *v = s->vectors + i * s->p;
        const size_t k = s->pivots[i];
        if (k)
            VRI_BEST(s->ctx, vri_dd_axpy)(u, vri_dd_negate(vri_dd_div(u[k], v[k])), v, s->p);
    }
    size_t pivot = 0;
    double largest = VRI_UNDETERMINED;
    for (size_t k = 1; k < s->p; k++) {
        const double size = fabs(u[k].hi) / (m->norms[k] > 0 ? m->norms[k] : 1);
        if (!m->fit.kept[k] && size > largest)
            largest = size, pivot = k;
    }
    return pivot;
}

/* Adds coefficient j to the functions so far. If it brings a new one that the data determine, that
 * is made orthonormal to the others and, unless h is NULL, counted in h. */
static vr_status add_column(tester *s, size_t j, vri_hypothesis *h)
{
    const vri_sums_of_squares *m = s->model;
    vr_context *ctx = s->ctx;
    const size_t p = s->p;
    VRI_TRY(VRI_GROW(ctx, &ctx->scratch, s->vectors, (s->count + 1) * p));
    vri_dd *u = memset(s->vectors + s->count * p, 0, p * sizeof *u);
    vri_add_coefficient(m, j, m->norms[j] > 0 ? m->norms[j] : 1, u);
    const size_t pivot = eliminate_aliased(s, u);
    s->pivots[s->count++] = pivot;
    if (pivot)
        return VR_OK;

    for (size_t k = 0; k < p; k++)
        u[k] = m->fit.kept[k] ? u[k] : vri_dd_of(0);
    for (size_t i = 0; i + 1 < s->count; i++) {
        const vri_dd *v = s->vectors + i * p;
        if (s->pivots[i])
            continue;
        const vri_dd overlap = VRI_BEST(ctx, vri_dd_dot)(u, v, p);
        VRI_BEST(ctx, vri_dd_axpy)(u, vri_dd_negate(overlap), v, p);
    }
    const vri_dd length = vri_dd_sqrt(VRI_BEST(ctx, vri_dd_dot)(u, u, p));
    for (size_t k = 0; k < p; k++)
        u[k] = vri_dd_div(u[k], length);
    for (size_t b = 0; h && b < h->sums.rows; b++)
        s->scores[b] = VRI_BEST(ctx, vri_dd_dot)(u, m->effects + b * p, p).hi;
    if (h)
        add_scores(s, h);
    return s->count % 256 ? VR_OK : vri_progress(ctx, "testing", (double)s->count / (double)p);
}

static vr_status add_term(tester *s, const vri_design_term *term, vri_hypothesis *h)
{
    for (size_t j = term->first; j < term->first + term->count; j++)
        VRI_TRY(add_column(s, j, h));
    return VR_OK;
}

static vr_status test_term(tester *s, const vri_design_term *term, vri_hypothesis *h)
{
    const vri_sums_of_squares *m = s->model;
    const size_t responses = m->error.sums.rows;
    h->name = term->name;
    VRI_TRY(vri_matrix_new(s->ctx, &s->ctx->scratch, responses, responses, &h->sums));

    /* A term that is tested after just those before it has its own effects as its scores. */
    const bool is_last = term->first + term->count == s->p;
    if (m->type == 1 || is_last || (m->type == 2 && !term->first)) {
        for (size_t j = term->first; j < term->first + term->count; j++) {
            for (size_t b = 0; b < responses; b++)
                s->scores[b] = m->effects[b * s->p + j].hi;
            if (m->fit.kept[j])
                add_scores(s, h);
        }
        return VR_OK;
    }
    s->count = 0;
    for (size_t t = 0; m->type == 2 && t < m->design.term_count; t++) {
        const vri_design_term *other = &m->design.terms[t];
        if (other != term && vri_term_contains(&other->term, &term->term))
            VRI_TRY(add_term(s, other, NULL));
    }
    return add_term(s, term, h);
}

vr_status vri_test_terms(vr_context *ctx, vri_sums_of_squares *model, const double *noise)
{
    const vri_design *design = &model->design;
    tester s = {.ctx = ctx,
                .model = model,
                .noise = noise,
                .p = design->p,
                .pivots = VRI_SCRATCH(ctx, size_t, design->p),
                .scores = VRI_SCRATCH(ctx, double, model->error.sums.rows)};
    model->terms = VRI_SCRATCH(ctx, vri_hypothesis, design->term_count);
    VRI_ALLOCATED(s.pivots && s.scores && model->terms);
    for (size_t t = 0; t < design->term_count; t++)
        VRI_TRY(test_term(&s, &design->terms[t], &model->terms[t]));
    return test_term(&s, &(vri_design_term){.name = design->names[0], .count = 1},
                     &model->constant);
}
