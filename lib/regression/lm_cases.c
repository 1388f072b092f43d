/* Residuals and influence: Belsley, Kuh and Welsch (1980), "Regression diagnostics", chapter 2. */
#include "regression/lm.h"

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
    for (size_t k = 0; k < DFBETAS; k++) {
        values[k] = vri_dataset_add_result(ctx, out, columns[k][0], columns[k][1]);
        VRI_ALLOCATED(values[k]);
    }
    for (size_t j = 0; j < lm->fit.p; j++) {
        if (!lm->fit.kept[j])
            continue;
        const char *name = vri_print(ctx, &ctx->scratch, "dfbetas %s", lm->design.names[j]);
        const char *label = vri_print(ctx, &ctx->scratch, "DFBETAS %s", lm->design.names[j]);
        VRI_ALLOCATED(name && label);
        values[DFBETAS + j] = vri_dataset_add_result(ctx, out, name, label);
        VRI_ALLOCATED(values[DFBETAS + j]);
    }
    return VR_OK;
}

static void measure_row(const vri_lm_cursor *c, size_t i, const double *unit_errors,
                        double **values)
{
    const vr_lm *lm = c->lm;
    const size_t row = c->first + i;
    const double s = lm->summary.residual_sd, df = lm->summary.df_residual,
                 k = (double)lm->fit.rank;
    const double root_weight = sqrt(vri_lm_weight(c, i)), e = root_weight * c->residual[i];
    const double freedom = vri_lm_freedom(c, i);
    const double h = isnan(freedom) ? 1 : vri_lm_weight(c, i) * c->variance[i];
    const double s_without = df > 1 ? sqrt(fmax(lm->fit.rss - e * e / freedom, 0) / (df - 1)) : NAN;
    const double studentized = e / (s * sqrt(freedom)), external = e / (s_without * sqrt(freedom));

    values[FITTED][row] = c->fitted[i];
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
        if (lm->fit.kept[j])
            values[DFBETAS + j][row] =
                root_weight * pull / unit_errors[j] * external / sqrt(freedom);
    }
}

vr_status vri_lm_cases(vr_context *ctx, const vri_model *model, const vri_frame *frame,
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
        for (size_t i = 0; i < c.block.rows; i++) {
            measure_row(&c, i, unit_errors, values);
            rss += vri_lm_weight(&c, i) * vri_lm_frequency(&c, i) * c.residual[i] * c.residual[i];
        }
    VRI_TRY(c.status);
    if (fabs(rss - lm->fit.rss) > 1e-6 * rss)
        return vri_fail(ctx, VR_ERROR_DATA, "these are not the data that the model was fitted to");
    return VR_OK;
}
