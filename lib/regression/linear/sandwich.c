/* Sandwich covariances: MacKinnon and White (1985), "Some heteroskedasticity-consistent covariance
 * matrix estimators with improved finite sample properties", and Newey and West (1987). In the
 * orthonormal basis the bread is the identity, and only the meat is left. */
#include "regression/linear/lm.h"

typedef struct meat {
    vri_crossprod sums; /* column j + 1 is the score of effect j */
    vri_packing packing;
    vri_block block;
    /* Bartlett's weights are what the products of moving sums over `span` rows give. */
    size_t span, rows;
    double *recent;
    vri_dd *moving;
} meat;

static vr_status open_meat(vr_context *ctx, size_t p, size_t span, meat *m)
{
    const vri_source shape = {.columns = p + 1, .strips = p};
    *m = (meat){.span = span,
                .recent = VRI_SCRATCH(ctx, double, span *p),
                .moving = VRI_SCRATCH(ctx, vri_dd, p)};
    VRI_ALLOCATED(m->recent && m->moving);
    VRI_TRY(vri_crossprod_new(ctx, &ctx->scratch, p + 1, &m->sums));
    VRI_TRY(vri_packing_new(ctx, &ctx->scratch, p + 1, VRI_BLOCK, VRI_DOUBLE_DOUBLE, &m->packing));
    VRI_TRY(vri_block_new(ctx, &shape, &m->block));
    for (size_t j = 0; j < p; j++)
        m->block.columns[j + 1].hi = vri_strip_at(m->block.room, j);
    return VR_OK;
}

static void flush(meat *m)
{
    vri_crossprod_add(&m->sums, &m->block, &m->packing);
    m->block.rows = 0;
}

/* Adds the scores `scale` q, where q's elements are a strip apart. */
static void add_scores(meat *m, const double *q, double scale)
{
    const size_t p = m->sums.columns - 1;
    double *oldest = m->recent + m->rows++ % m->span * p;
    for (size_t j = 0; j < p; j++) {
        double score = scale * q[j * VRI_STRIP];
        if (m->span > 1) {
            m->moving[j] = vri_dd_add(m->moving[j], vri_two_sum(score, -oldest[j]));
            oldest[j] = score;
            score = m->moving[j].hi;
        }
        vri_strip_at(m->block.room, j)[m->block.rows] = score;
    }
    if (++m->block.rows == VRI_BLOCK)
        flush(m);
}

static vr_status keep_lone_row(vr_lm *lm, const vri_lm_cursor *c, size_t i)
{
    const size_t p = lm->fit.p, first = lm->lone_row_count * p;
    for (size_t j = 0; j < p; j++) {
        VRI_TRY(VRI_GROW(c->at.ctx, &lm->model.pool, lm->lone_rows, first + j + 1));
        lm->lone_rows[first + j] = sqrt(vri_lm_weight(c, i)) * c->q[j * VRI_STRIP + i];
    }
    lm->lone_row_count++;
    return VR_OK;
}

vr_status vri_lm_find_sandwich(vr_context *ctx, vr_lm *lm, const vri_frame *frame)
{
    const int32_t kind = lm->options.covariance;
    const size_t p = lm->fit.p;
    const double n = lm->summary.n;
    if (kind == VR_COVARIANCE_HAC && frame->frequencies)
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "covariance=hac needs rows in time order, so it cannot take frequencies");
    const size_t lag = kind == VR_COVARIANCE_HAC ? (size_t)(4 * pow(n / 100, 2.0 / 9)) : 0;
    const double power = kind == VR_COVARIANCE_HC2 ? 0.5 : kind == VR_COVARIANCE_HC3 ? 1 : 0;

    vri_lm_cursor c;
    meat m;
    VRI_TRY(vri_lm_cursor_open(ctx, lm, frame, &c));
    VRI_TRY(open_meat(ctx, p, lag + 1, &m));
    while (vri_lm_cursor_next(&c))
        for (size_t i = 0; i < c.at.block.rows; i++) {
            const double shrinkage = pow(vri_lm_freedom(&c, i), power);
            if (isnan(shrinkage))
                return vri_fail(ctx, VR_ERROR_DATA,
                                "row %zu has leverage 1, so hc2 and hc3 are undefined; use hc1",
                                vri_frame_row_number(frame, c.at.first + i));
            if (isnan(vri_lm_freedom(&c, i)))
                VRI_TRY(keep_lone_row(lm, &c, i));
            const double score = vri_lm_weight(&c, i) * c.residual[i] / shrinkage;
            add_scores(&m, c.q + i, score * sqrt(vri_lm_frequency(&c, i)));
        }
    VRI_TRY(c.at.status);
    for (size_t i = 0; i < lag; i++)
        add_scores(&m, c.q, 0);
    flush(&m);

    lm->sandwich = VRI_NEW(ctx, &lm->model.pool, vri_dd, vri_triangle_size(p));
    VRI_ALLOCATED(lm->sandwich);
    const double scale =
        kind == VR_COVARIANCE_HC1 ? n / lm->summary.df_residual : 1 / (double)m.span;
    for (size_t j = 0; j < p; j++)
        for (size_t i = 0; i <= j; i++)
            lm->sandwich[vri_upper(i, j)] =
                vri_dd_scale(vri_crossprod_raw(&m.sums, i + 1, j + 1), scale);
    return VR_OK;
}

double vri_lm_sandwich_form(const vr_lm *lm, const double *a, const double *b, size_t stride)
{
    vri_dd sum = vri_dd_of(0);
    for (size_t j = 0; j < lm->fit.p; j++) {
        vri_dd column = vri_dd_of(0);
        for (size_t i = 0; b[j * stride] != 0 && i < lm->fit.p; i++)
            column = vri_dd_add(column, vri_dd_scale(lm->sandwich[vri_upper(i, j)], a[i * stride]));
        sum = vri_dd_add(sum, vri_dd_scale(column, b[j * stride]));
    }
    return sum.hi;
}

/* A row with leverage 1 has a residual of 0 whatever its error, so the sandwich would take that
 * error to be 0. So it would for a group whose responses happen to be equal. */
double vri_lm_robust_error(const vr_lm *lm, const double *a, size_t stride)
{
    const size_t p = lm->fit.p;
    double squares = 0, scale = lm->fit.rss / lm->summary.df_residual;
    for (size_t j = 0; j < p; j++) {
        squares += a[j * stride] * a[j * stride];
        scale = fmax(scale, lm->sandwich[vri_upper(j, j)].hi);
    }
    for (size_t row = 0; row < lm->lone_row_count; row++) {
        double pull = 0;
        for (size_t j = 0; j < p; j++)
            pull += lm->lone_rows[row * p + j] * a[j * stride];
        if (pull * pull > 1e-20 * squares)
            return NAN;
    }
    const double variance = vri_lm_sandwich_form(lm, a, a, stride);
    return variance >= 1e-26 * scale * squares ? sqrt(variance) : NAN;
}
