/* Residuals and influence: Belsley, Kuh and Welsch (1980), "Regression diagnostics", chapter 2. */
#include <float.h>

#include "regression/linear/lm.h"

enum {
    FITTED,
    RESIDUAL,
    STANDARDIZED,
    STUDENTIZED,
    DELETED,
    EXTERNAL,
    LEVERAGE,
    FLAG,
    COOK,
    DFFITS,
    DFBETAS
};

static const char *const columns[DFBETAS][2] = {{"fitted", "Fitted"},
                                                {"residual", "Residual"},
                                                {"standardized", "Standardised"},
                                                {"studentized", "Studentised"},
                                                {"deleted", "Deleted"},
                                                {"externally_studentized", "Ext. studentised"},
                                                {"leverage", "Leverage"},
                                                {"high_leverage", "High"},
                                                {"cooks_d", "Cook's D"},
                                                {"dffits", "DFFITS"}};

static vr_status add_columns(vr_context *ctx, const vr_lm *lm, vr_dataset *out, double **values)
{
    VRI_TRY(vri_dataset_add_results(ctx, out, columns, DFBETAS, values));
    for (size_t j = 0; j < lm->fit.p; j++) {
        if (!lm->fit.kept[j])
            continue;
        const char *name = vri_print(ctx, &ctx->scratch, "dfbetas %s", lm->design.names[j]);
        const char *label = vri_print(ctx, &ctx->scratch, "DFBETAS %s", lm->design.names[j]);
        VRI_ALLOCATED(name && label);
        VRI_TRY(vri_dataset_add_blank(ctx, out, name, label, &values[DFBETAS + j]));
    }
    return VR_OK;
}

/* How large a residual, as a norm over the rows, the rounding of the data could leave. */
static double rounding_of(const vr_lm *lm)
{
    double size = 0;
    for (size_t j = 0; j <= lm->fit.p; j++)
        size += (j < lm->fit.p ? fabs(lm->fit.coefficients[j].hi) : 1) *
                sqrt(vri_crossprod_raw(&lm->sums, j, j).hi);
    return DBL_EPSILON / 2 * size;
}

/* The residual sum of squares without row i. If that row holds nearly all of it, the usual
 * subtraction leaves only rounding, so the other rows' new residuals are summed. */
static vr_status find_rss_without(const vri_lm_cursor *c, size_t i, double *rss)
{
    const vr_lm *lm = c->lm;
    const double weight = vri_lm_weight(c, i), freedom = vri_lm_freedom(c, i);
    const double deleted = c->residual[i] / freedom;
    *rss = lm->summary.df_residual > 1 ? lm->fit.rss - weight * c->residual[i] * deleted : NAN;
    if (!(*rss < 1e-5 * lm->fit.rss))
        return VR_OK;
    const vri_mark mark = vri_scratch_mark(c->at.ctx);
    vri_lm_cursor other;
    VRI_TRY(vri_lm_cursor_open(c->at.ctx, lm, c->rows.frame, &other));
    *rss = 0;
    while (vri_lm_cursor_next(&other))
        for (size_t k = 0; k < other.at.block.rows; k++) {
            double hat = 0;
            for (size_t j = 0; j < lm->fit.p; j++)
                hat += weight * c->q[j * VRI_STRIP + i] * other.q[j * VRI_STRIP + k];
            const double residual = other.residual[k] + hat * deleted;
            const double count =
                vri_lm_frequency(&other, k) - (other.at.first + k == c->at.first + i);
            *rss += count * vri_lm_weight(&other, k) * residual * residual;
        }
    vri_scratch_release(c->at.ctx, mark);
    if (sqrt(*rss) <= rounding_of(lm) + 8 * DBL_EPSILON * fabs(deleted) * sqrt(weight / freedom))
        *rss = 0;
    return other.at.status;
}

static void measure_row(const vri_lm_cursor *c, size_t i, double rss_without,
                        const double *unit_errors, double **values)
{
    const vr_lm *lm = c->lm;
    const size_t row = c->at.first + i;
    const double s = lm->summary.residual_sd, df = lm->summary.df_residual,
                 k = (double)lm->fit.rank;
    const double root_weight = sqrt(vri_lm_weight(c, i)), e = root_weight * c->residual[i];
    const double freedom = vri_lm_freedom(c, i);
    const double h = isnan(freedom) ? 1 : vri_lm_weight(c, i) * c->variance[i];
    const double s_without = sqrt(rss_without / (df - 1));
    const double studentized = e / (s * sqrt(freedom)), external = e / (s_without * sqrt(freedom));

    values[FITTED][row] = c->at.fitted[i];
    values[RESIDUAL][row] = c->residual[i];
    values[STANDARDIZED][row] = e / s;
    values[STUDENTIZED][row] = studentized;
    values[DELETED][row] = c->residual[i] / freedom;
    values[EXTERNAL][row] = external;
    values[LEVERAGE][row] = h;
    values[FLAG][row] = h > 2 * k / lm->summary.n;
    values[COOK][row] = studentized * studentized * h / (k * freedom);
    values[DFFITS][row] = external * sqrt(h / freedom);
    for (size_t j = 0; j < lm->fit.p; j++) {
        double pull = 0; /* element j of the inverse of X'X times the row */
        for (size_t m = j; m < lm->fit.p; m++)
            pull += lm->fit.basis[vri_upper(j, m)].hi * c->q[m * VRI_STRIP + i];
        pull *= root_weight / unit_errors[j];
        if (isinf(external) && fabs(pull) < 1e-12) /* no change, over an error of 0 */
            pull = NAN;
        if (lm->fit.kept[j])
            values[DFBETAS + j][row] = pull * external / sqrt(freedom);
    }
}

vr_status vri_lm_cases(vr_context *ctx, const vr_model *model, const vri_frame *frame,
                       vr_dataset *out)
{
    const vr_lm *lm = (const vr_lm *)model;
    double **values = VRI_SCRATCH(ctx, double *, DFBETAS + lm->fit.p);
    double *unit_errors = VRI_SCRATCH(ctx, double, lm->fit.p), rss = 0;
    VRI_ALLOCATED(values && unit_errors);
    VRI_TRY(add_columns(ctx, lm, out, values));
    for (size_t j = 0; j < lm->fit.p; j++)
        unit_errors[j] = vri_least_squares_unit_error(&lm->fit, j);

    vri_lm_cursor c;
    VRI_TRY(vri_lm_cursor_open(ctx, lm, frame, &c));
    while (vri_lm_cursor_next(&c))
        for (size_t i = 0; i < c.at.block.rows; i++) {
            double rss_without;
            VRI_TRY(find_rss_without(&c, i, &rss_without));
            measure_row(&c, i, rss_without, unit_errors, values);
            rss += vri_lm_weight(&c, i) * vri_lm_frequency(&c, i) * c.residual[i] * c.residual[i];
        }
    VRI_TRY(c.at.status);
    if (fabs(rss - lm->fit.rss) > 1e-6 * rss)
        return vri_refuse_other_data(ctx);
    return VR_OK;
}
