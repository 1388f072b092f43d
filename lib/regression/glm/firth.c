/* Firth (1993), "Bias reduction of maximum likelihood estimates": the objective is the deviance
 * less log det I, where I is the information. As in Heinze and Schemper (2002), "A solution to the
 * problem of separation in logistic regression", I is the whole model's even while coefficients are
 * held.
 *
 * Let w = mu (1 - mu), let m be a row's prior weight, let z be its columns made orthonormal by I,
 * and let h = m w z'z be its leverage. Then the row's score gains h (1/2 - mu), and the information
 * is
 *
 *     sum of (m w + h w - h (1/2 - 2 w)) x x'  +  (1/2) sum over a and b of t(a, b) t(a, b)',
 *
 * where t(a, b) is the sum of m w (1 - 2 mu) z[a] z[b] x. The part in m w + h w is positive, and
 * serves alone unless the steps crawl. */
#include "regression/glm/firth.h"

/* The sums t(a, b) take rows p^3 / 2 products, and p^2 / 2 strips. */
#define MOST_WORK_FOR_CURVATURE 1e8
enum { MOST_COLUMNS_FOR_CURVATURE = 64 };

/* Any search may crawl for this long before it closes in. */
enum { STEPS_WITHOUT_CURVATURE = 4 };

#define HIGH_LEVERAGE 0.2

/* Strips of room: eta takes two, and then each column takes two to be made orthonormal. */
enum { SQUARED_NORMS = 2, ORTHONORMAL = 3 };

typedef struct penalty {
    const vri_glm_problem *q;
    const vri_dd *beta;
    vri_row_sums sums;
    vri_least_squares information; /* I, factored; p is 0 if it has lost a column */
    double value;
    bool is_curvature_pass;
} penalty;

static vr_status find_penalty(vri_glm_problem *q, const vri_dd *beta, penalty *out)
{
    *out = (penalty){.q = q, .beta = beta};
    VRI_TRY(vri_glm_expected_information(q, beta, q->is_aliased, &out->sums, &out->information));

    /* The diagonal of the basis holds the reciprocal roots of I's pivots. */
    const vri_least_squares *factor = &out->information;
    out->value = factor->p ? 0 : NAN;
    for (size_t j = 0; j < factor->p; j++)
        if (factor->kept[j])
            out->value += 2 * log(factor->basis[vri_upper(j, j)].hi);
    return VR_OK;
}

vr_status vri_firth_value(void *problem, const vri_dd *beta, double *value)
{
    penalty at_beta;
    VRI_TRY(find_penalty(problem, beta, &at_beta));

    *value = at_beta.sums.totals[VRI_DEVIANCE] + at_beta.value;
    return VR_OK;
}

static double *z_strip(const vri_row_terms *terms, size_t column)
{
    return vri_strip_at(terms->room, ORTHONORMAL + 2 * column);
}

/* Fills in z for each column that I keeps, and returns z'z. The block stays as it was. */
static const double *find_z(const penalty *f, const vri_block *block, const vri_row_terms *terms)
{
    const vri_glm_problem *q = f->q;
    double *norms = vri_strip_at(terms->room, SQUARED_NORMS);
    for (size_t i = 0; i < block->rows; i++)
        norms[i] = 0;

    for (size_t k = 0; k < q->p; k++) {
        if (!f->information.kept[k])
            continue;

        const vri_dd *basis = f->information.basis + vri_upper(0, k);
        const double *z =
            vri_linear_predictor(q->ctx, q->exact, block, basis, k + 1, z_strip(terms, k));
        for (size_t i = 0; i < block->rows; i++)
            norms[i] += z[i] * z[i];
    }
    return norms;
}

/* The first score holds m w (1 - 2 mu). Each score becomes that times a z[a] z[b]. */
static void multiply_by_pairs(const penalty *f, size_t rows, const vri_row_terms *terms)
{
    const bool *kept = f->information.kept;

    for (size_t b = f->q->p; b-- > 0;) {
        for (size_t a = b + 1; a-- > 0;) {
            const double *z_a = z_strip(terms, a);
            const double *z_b = z_strip(terms, b);
            double *product = vri_strip_at(terms->scores, vri_upper(a, b));

            for (size_t i = 0; i < rows; i++)
                product[i] = kept[a] && kept[b] ? terms->scores[i] * z_a[i] * z_b[i] : 0;
        }
    }
}

static void visit_rows(const void *user, size_t first, vri_block *block, const vri_row_terms *terms)
{
    const penalty *f = user;
    const vri_glm_problem *q = f->q;
    const double *y = q->rows->y + vri_first_row(q, first);
    const double *eta = vri_glm_block_eta(q, f->beta, first, block, terms->room);
    const double *squared_norms = find_z(f, block, terms);

    for (size_t i = 0; i < block->rows; i++) {
        const vri_derivatives mean = q->link->mean(eta[i]);
        const double mu = mean.value;
        const double w = mean.slope;
        const double prior = vri_or(block->weights, i, 1);
        const double leverage = prior * w * squared_norms[i];

        if (f->is_curvature_pass) {
            terms->scores[i] = prior * w * (1 - 2 * mu);
            terms->weights[i] = leverage * fmax(0.5 - 2 * w, 0);
        } else {
            const double residual = y[i] == 1 && mu > 0.5 ? w / mu : y[i] - mu;
            terms->scores[i] = prior * residual + leverage * (0.5 - mu);
            terms->weights[i] = (prior + leverage) * w;
            terms->totals[VRI_HIGH_LEVERAGE_ROWS] += leverage > HIGH_LEVERAGE;
        }
    }

    if (f->is_curvature_pass) {
        multiply_by_pairs(f, block->rows, terms);
        vri_orthonormalise(q->ctx, q->exact, &q->factor, block, z_strip(terms, 0));
    } else {
        vri_blank_columns(block, q->is_held, q->p);
    }
}

static vri_row_pass pass_for(const penalty *f)
{
    vri_row_pass pass = vri_glm_pass(f->q, f, visit_rows);
    pass.room_strips = ORTHONORMAL + 2 * f->q->p;
    return pass;
}

/* The whole information, in the coordinates in which its positive part is the identity. */
static vr_status find_curvature(penalty *f, double **information)
{
    const size_t p = f->q->p;
    vri_row_pass pass = pass_for(f);
    pass.score_count = vri_triangle_size(p);
    pass.replaces_constant = true;
    pass.exact = false; /* orthonormal columns do not cancel */

    vri_row_sums sums;
    f->is_curvature_pass = true;
    VRI_TRY(vri_sum_rows(f->q->ctx, &pass, &sums));
    VRI_TRY(vri_identity_less(f->q->ctx, sums.products, information));

    for (size_t b = 0; b < p; b++) {
        for (size_t a = 0; a <= b; a++) {
            const vri_dd *t = sums.scores + vri_upper(a, b) * p;
            const double share = a == b ? 0.5 : 1; /* t(b, a) is the same */

            for (size_t j = 0; j < p; j++)
                for (size_t i = 0; i <= j; i++)
                    (*information)[vri_upper(i, j)] += share * t[i].hi * t[j].hi;
        }
    }
    return VR_OK;
}

vr_status vri_firth_watch(void *problem, const vri_newton_step *step)
{
    vri_glm_problem *q = problem;
    const double work = (double)q->source.rows * pow((double)q->p, 3);
    const bool is_affordable =
        q->p <= MOST_COLUMNS_FOR_CURVATURE && work <= MOST_WORK_FOR_CURVATURE;

    if (is_affordable && step->is_crawling && step->number > STEPS_WITHOUT_CURVATURE)
        q->wants_curvature = true;
    return VR_OK;
}

vr_status vri_firth_expand(void *problem, const vri_dd *beta, vri_quadratic *out)
{
    vri_glm_problem *q = problem;
    penalty at_beta;
    VRI_TRY(find_penalty(q, beta, &at_beta));
    if (isnan(at_beta.value))
        return VR_OK;

    vri_row_pass pass = pass_for(&at_beta);
    VRI_TRY(vri_glm_factor(q, &pass, q->is_held, &q->sums, &q->factor));
    for (size_t k = 0; k < VRI_ROW_TOTALS; k++)
        q->sums.totals[k] += at_beta.sums.totals[k];

    VRI_TRY(vri_glm_quadratic(q, out));
    if (isnan(out->value))
        return VR_OK;

    /* The penalty counts as rows of weight about 1, and a pivot may have lost five digits. */
    out->value += at_beta.value;
    out->dispersion = 1;
    out->value_rounding += 1e-10 * (double)q->p;

    return q->wants_curvature ? find_curvature(&at_beta, &out->information) : VR_OK;
}
