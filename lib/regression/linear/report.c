#include "regression/linear/lm.h"

enum { EQUATION_TERMS = 24 };

#define COEFFICIENT(field, heading, kind) VRI_COLUMN(vr_lm_coefficient, field, heading, kind)
static const vri_table coefficient_table = VRI_TABLE(
    "coefficients", "Coefficients", COEFFICIENT(estimate, "Estimate", VRI_REAL),
    COEFFICIENT(std_error, "SE", VRI_REAL), COEFFICIENT(statistic, "t", VRI_STATISTIC),
    COEFFICIENT(p_value, "p", VRI_PROBABILITY), COEFFICIENT(conf_low, "Lower", VRI_REAL),
    COEFFICIENT(conf_high, "Upper", VRI_REAL), COEFFICIENT(beta, "Beta", VRI_STATISTIC),
    COEFFICIENT(tolerance, "Tol.", VRI_STATISTIC), COEFFICIENT(vif, "VIF", VRI_STATISTIC));

typedef struct fit_row {
    vr_lm_summary s;
    double critical_t;
} fit_row;

#define FIT(field, heading, kind) VRI_COLUMN(vr_lm_summary, field, heading, kind)
static const vri_table fit_table = VRI_TABLE(
    "fit", "Fit", FIT(n, "N", VRI_COUNT), FIT(r, "R", VRI_FRACTION),
    FIT(r_squared, "R²", VRI_FRACTION), FIT(adjusted_r_squared, "Adjusted R²", VRI_FRACTION),
    FIT(residual_sd, "Residual SD", VRI_REAL), FIT(rss, "Residual sum of squares", VRI_REAL),
    FIT(df_residual, "Residual df", VRI_COUNT),
    VRI_COLUMN(fit_row, critical_t, "Critical t", VRI_STATISTIC),
    FIT(log_likelihood, "Log-likelihood", VRI_REAL), FIT(aic, "AIC", VRI_REAL),
    FIT(bic, "BIC", VRI_REAL));

typedef struct anova_row {
    double sum_sq, df, mean_sq, statistic, p_value, critical;
} anova_row;

#define ANOVA(field, heading, kind) VRI_COLUMN(anova_row, field, heading, kind)
static const vri_table anova_table =
    VRI_TABLE("anova", "Analysis of variance", ANOVA(sum_sq, "Sum of squares", VRI_REAL),
              ANOVA(df, "df", VRI_COUNT), ANOVA(mean_sq, "Mean square", VRI_REAL),
              ANOVA(statistic, "F", VRI_STATISTIC), ANOVA(p_value, "p", VRI_PROBABILITY),
              ANOVA(critical, "Critical F", VRI_STATISTIC));

/* Whether a name such as "x - mean(x)" needs brackets to be multiplied. */
static bool is_a_sum(const char *name)
{
    for (int depth = 0; *name; name++) {
        depth += (*name == '(' || *name == '[') - (*name == ')' || *name == ']');
        if (!depth && (*name == '+' || *name == '-'))
            return true;
    }
    return false;
}

static void add_equation(const vr_lm *lm, vr_report *report)
{
    const char *right = lm->lacks_means ? "intercept" : "";
    size_t shown = lm->lacks_means;
    for (size_t j = shown; j < lm->fit.p && shown < EQUATION_TERMS; j++) {
        const double b = lm->fit.coefficients[j].hi;
        const char *sign = shown ? (b < 0 ? " - " : " + ") : b < 0 ? "-" : "";
        const char *name = j ? lm->design.names[j] : "";
        if (is_a_sum(name))
            name = vri_report_text(report, "(%s)", name);
        if (lm->fit.kept[j])
            right =
                vri_report_text(report, "%s%s%.6g%s%s", right, sign, fabs(b), j ? "·" : "", name);
        shown += lm->fit.kept[j];
    }
    vri_report_lead(report, "equation", "Equation: %s = %s%s", lm->design.names[lm->fit.p],
                    *right ? right : "0", shown < lm->fit.rank ? " + ..." : "");
}

static void add_anova(const vr_lm *lm, vr_report *report)
{
    const vr_lm_summary *s = &lm->summary;
    const vri_test f =
        vri_f_test(s->statistic, s->df_model, s->df_residual, lm->options.conf_level);
    const anova_row rows[] = {
        {s->model_sum_sq, f.df, s->model_sum_sq / f.df, f.statistic, f.p_value, f.critical},
        {s->rss, f.df2, s->rss / f.df2, NAN, NAN, NAN},
        {s->model_sum_sq + s->rss, f.df + f.df2, NAN, NAN, NAN, NAN}};
    const char *const labels[] = {"Regression", "Residual", "Total"};
    for (size_t i = 0; i < VRI_COUNT_OF(rows); i++)
        vri_report_add_row(report, &anova_table, labels[i], &rows[i]);
}

/* The first coefficient from `j` on that has an estimate and no standard error; or p. */
static size_t find_unmeasured(const vr_lm *lm, size_t j)
{
    while (j < lm->fit.p && !(lm->fit.kept[j] && isnan(lm->std_errors[j])))
        j++;
    return j;
}

/* The slopes are all zero exactly when their effects are, and the sandwich is the effects'. */
static vr_status add_robust_test(vr_context *ctx, const vr_lm *lm, vr_report *report)
{
    const size_t k = lm->fit.p - 1;
    const vr_lm_summary *s = &lm->summary;
    vri_dd *r = VRI_SCRATCH(ctx, vri_dd, vri_triangle_size(k)), *z = VRI_SCRATCH(ctx, vri_dd, k);
    VRI_ALLOCATED(r && z);
    for (size_t j = 0; j < k; j++) {
        z[j] = vri_dd_of(lm->fit.effects[j + 1]);
        for (size_t i = 0; i <= j; i++)
            r[vri_upper(i, j)] = lm->sandwich[vri_upper(i + 1, j + 1)];
    }
    if (s->df_model > 0 && find_unmeasured(lm, 1) == lm->fit.p &&
        (double)vri_cholesky(ctx, r, k, 1e-20) == s->df_model) {
        vri_solve_transposed(ctx, r, k, z);
        const double f = VRI_BEST(ctx, vri_dd_dot)(z, z, k).hi / s->df_model;
        vri_report_test(report, "robust_test", "Robust test of all the predictors", "Wald F",
                        vri_f_test(f, s->df_model, s->df_residual, lm->options.conf_level));
    }
    const char *const names[] = {"", "HC0", "HC1", "HC2", "HC3", "Newey-West"};
    vri_report_retitle(report, "coefficients", NULL, "Coefficients, with %s standard errors",
                       names[lm->options.covariance]);
    return VR_OK;
}

static void add_notes(const vr_lm *lm, vr_report *report)
{
    const vri_design *design = &lm->design;
    const char *weights = lm->options.weights;
    if (weights || lm->has_weighted_sums)
        vri_report_lead(report, "weights", "Weights: %s",
                        weights ? weights : "given with the rows");
    if (lm->lacks_means)
        vri_report_note(report, "no-means",
                        "A matrix holds no means, so the intercept is not estimated and there are "
                        "no predictions. Results are in the matrix's units: for correlations, "
                        "standard deviations.");
    vri_report_references(report, design);
    for (size_t j = 1; j < lm->fit.p; j++)
        if (!lm->fit.kept[j])
            vri_report_aliased(report, design->names[j]);
    if (find_unmeasured(lm, lm->lacks_means) < lm->fit.p)
        vri_report_note(report, "no-robust-error",
                        "A robust standard error is undefined if the estimate rests on rows that "
                        "the model fits exactly, such as the only row of a level.");
    if (lm->fit.rss == 0)
        vri_report_perfect_fit(report);
    if (lm->summary.df_residual == 1)
        vri_report_note(report, "one-df",
                        "With one residual degree of freedom, the residuals cannot be tested, nor "
                        "the effect of leaving out a row measured.");
    if (!design->intercept)
        vri_report_note(report, "no-intercept",
                        "With no intercept, R², F, beta and VIF are about zero and not the mean; "
                        "do not compare them with those of a model that has one.");
}

vr_status vri_lm_report(vr_context *ctx, const vr_model *model, vr_report *report)
{
    const vr_lm *lm = (const vr_lm *)model;
    add_equation(lm, report);
    for (size_t j = !lm->design.intercept || lm->lacks_means; j < lm->fit.p; j++) {
        const vr_lm_coefficient row = vri_lm_coefficient(lm, j);
        vri_report_add_row(report, &coefficient_table, lm->design.names[j], &row);
    }
    vri_report_interval_level(report, "coefficients", lm->options.conf_level);
    vri_report_add_row(report, &fit_table, "", &(fit_row){lm->summary, lm->critical_t});
    add_anova(lm, report);
    if (lm->sandwich)
        VRI_TRY(add_robust_test(ctx, lm, report));
    add_notes(lm, report);
    return lm->options.diagnostics ? vri_lm_report_diagnostics(ctx, lm, report) : VR_OK;
}
