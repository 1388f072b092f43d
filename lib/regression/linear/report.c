/* The report of a linear model: its equation, coefficients, fit, analysis of variance and notes. */
#include "regression/linear/diagnostics.h"
#include "regression/linear/durbin_watson.h"
#include "regression/linear/residual_tests.h"
#include "regression/linear/sandwich.h"

enum { MOST_EQUATION_TERMS = 24 };

#define COEFFICIENT(field, heading, kind) VRI_COLUMN(vr_lm_coefficient, field, heading, kind)
static const vri_table coefficient_table = VRI_TABLE(
    "coefficients", "Coefficients", COEFFICIENT(estimate, "Estimate", VRI_REAL),
    COEFFICIENT(std_error, "SE", VRI_REAL), COEFFICIENT(statistic, "t", VRI_STATISTIC),
    COEFFICIENT(p_value, "p", VRI_PROBABILITY), COEFFICIENT(conf_low, "Lower", VRI_REAL),
    COEFFICIENT(conf_high, "Upper", VRI_REAL), COEFFICIENT(beta, "Beta", VRI_STATISTIC),
    COEFFICIENT(tolerance, "Tol.", VRI_STATISTIC), COEFFICIENT(vif, "VIF", VRI_STATISTIC));

typedef struct fit_row {
    vr_lm_summary summary; /* first, so that its fields' offsets are the row's */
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
    double sum_sq;
    double df;
    double mean_sq;
    double statistic;
    double p_value;
    double critical;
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
    int depth = 0;

    for (const char *c = name; *c; c++) {
        if (*c == '(' || *c == '[')
            depth++;
        else if (*c == ')' || *c == ']')
            depth--;
        else if (depth == 0 && (*c == '+' || *c == '-'))
            return true;
    }
    return false;
}

/* The terms so far, followed by that of column j. */
static const char *append_term(const vr_lm *lm, vr_report *report, const char *terms, size_t j)
{
    const double coefficient = lm->fit.coefficients[j].hi;
    const bool is_first = !*terms;
    const char *plus = is_first ? "" : " + ";
    const char *minus = is_first ? "-" : " - ";
    const char *sign = coefficient < 0 ? minus : plus;

    if (j == 0)
        return vri_report_text(report, "%s%s%.6g", terms, sign, fabs(coefficient));

    const char *name = lm->design.names[j];
    if (is_a_sum(name))
        name = vri_report_text(report, "(%s)", name);
    return vri_report_text(report, "%s%s%.6g·%s", terms, sign, fabs(coefficient), name);
}

static void add_equation(const vr_lm *lm, vr_report *report)
{
    const char *terms = lm->lacks_means ? "intercept" : "";
    size_t shown = lm->lacks_means ? 1 : 0;

    for (size_t j = shown; j < lm->fit.p && shown < MOST_EQUATION_TERMS; j++) {
        if (lm->fit.kept[j]) {
            terms = append_term(lm, report, terms, j);
            shown++;
        }
    }

    const char *response = lm->design.names[lm->fit.p];
    const char *ellipsis = shown < lm->fit.rank ? " + ..." : "";
    vri_report_lead(report, "equation", "Equation: %s = %s%s", response, *terms ? terms : "0",
                    ellipsis);
}

static void add_coefficients(const vr_lm *lm, vr_report *report)
{
    const bool shows_intercept = lm->design.intercept && !lm->lacks_means;

    for (size_t j = shows_intercept ? 0 : 1; j < lm->fit.p; j++) {
        const vr_lm_coefficient row = vri_lm_coefficient(lm, j);
        vri_report_add_row(report, &coefficient_table, lm->design.names[j], &row);
    }
    vri_report_interval_level(report, "coefficients", lm->options.conf_level);
}

static anova_row untested_row(double sum_sq, double df)
{
    return (anova_row){
        .sum_sq = sum_sq,
        .df = df,
        .mean_sq = sum_sq / df,
        .statistic = NAN,
        .p_value = NAN,
        .critical = NAN,
    };
}

static void add_anova(const vr_lm *lm, vr_report *report)
{
    const vr_lm_summary *fit = &lm->summary;
    const vri_test f =
        vri_f_test(fit->statistic, fit->df_model, fit->df_residual, lm->options.conf_level);

    anova_row regression = untested_row(fit->model_sum_sq, fit->df_model);
    regression.statistic = f.statistic;
    regression.p_value = f.p_value;
    regression.critical = f.critical;
    vri_report_add_row(report, &anova_table, "Regression", &regression);

    const anova_row residual = untested_row(fit->rss, fit->df_residual);
    vri_report_add_row(report, &anova_table, "Residual", &residual);

    anova_row total = untested_row(fit->model_sum_sq + fit->rss, fit->df_model + fit->df_residual);
    total.mean_sq = NAN;
    vri_report_add_row(report, &anova_table, "Total", &total);
}

/* Whether a column from `first` on has an estimate and no standard error. */
static bool lacks_a_std_error(const vr_lm *lm, size_t first)
{
    for (size_t j = first; j < lm->fit.p; j++)
        if (lm->fit.kept[j] && isnan(lm->std_errors[j]))
            return true;
    return false;
}

static vr_status add_robust_test(vr_context *ctx, const vr_lm *lm, vr_report *report)
{
    const vr_lm_summary *fit = &lm->summary;
    if (fit->df_model <= 0 || lacks_a_std_error(lm, 1))
        return VR_OK;

    double f;
    bool is_defined;
    VRI_TRY(vri_lm_robust_f(ctx, lm, &f, &is_defined));

    if (is_defined)
        vri_report_test(report, "robust_test", "Robust test of all the predictors", "Wald F",
                        vri_f_test(f, fit->df_model, fit->df_residual, lm->options.conf_level));
    return VR_OK;
}

static void name_robust_errors(const vr_lm *lm, vr_report *report)
{
    const char *const names[] = {
        [VR_COVARIANCE_HC0] = "HC0",        [VR_COVARIANCE_HC1] = "HC1",
        [VR_COVARIANCE_HC2] = "HC2",        [VR_COVARIANCE_HC3] = "HC3",
        [VR_COVARIANCE_HAC] = "Newey-West",
    };
    vri_report_retitle(report, "coefficients", NULL, "Coefficients, with %s standard errors",
                       names[lm->options.covariance]);
}

static void add_notes(const vr_lm *lm, vr_report *report)
{
    if (lm->options.weights)
        vri_report_lead(report, "weights", "Weights: %s", lm->options.weights);
    else if (lm->has_weighted_sums)
        vri_report_lead(report, "weights", "Weights: given with the rows");

    if (lm->lacks_means)
        vri_report_note(report, "no-means",
                        "A matrix holds no means, so the intercept is not estimated and there are "
                        "no predictions. Results are in the matrix's units: for correlations, "
                        "standard deviations.");

    vri_report_references(report, &lm->design);
    for (size_t j = 1; j < lm->fit.p; j++)
        if (!lm->fit.kept[j])
            vri_report_aliased(report, lm->design.names[j]);

    if (lacks_a_std_error(lm, lm->lacks_means ? 1 : 0))
        vri_report_note(report, "no-robust-error",
                        "A robust standard error is undefined if the estimate rests on rows that "
                        "the model fits exactly, such as the only row of a level.");

    if (lm->fit.rss == 0)
        vri_report_perfect_fit(report);

    if (lm->summary.df_residual == 1)
        vri_report_note(report, "one-df",
                        "With one residual degree of freedom, the residuals cannot be tested, nor "
                        "the effect of leaving out a row measured.");

    if (!lm->design.intercept)
        vri_report_note(report, "no-intercept",
                        "With no intercept, R², F, beta and VIF are about zero and not the mean; "
                        "do not compare them with those of a model that has one.");
}

static void add_checks(const vr_lm *lm, vr_report *report)
{
    for (size_t i = 0; i < lm->check_count; i++)
        vri_report_test(report, "checks", "Assumption checks", lm->checks[i].name,
                        lm->checks[i].test);

    const bool is_exact = lm->summary.n < VRI_DURBIN_WATSON_EXACT_BELOW;
    if (lm->options.frequencies)
        vri_report_note(
            report, "no-order",
            "Rows with frequencies have no order, so there is no test of independence.");
    else if (lm->check_count)
        vri_report_note(report, "durbin-watson",
                        "The Durbin-Watson p is %s, against positive autocorrelation in row order.",
                        is_exact ? "exact" : "a normal approximation");

    if (lm->outlier_row)
        vri_report_note(report, "residual-tests",
                        "Grubbs' test is of row %zu. Levene's and Bartlett's compare the rows with "
                        "low and high fitted values.",
                        lm->outlier_row);

    if (lm->check_count)
        vri_note_shapiro_wilk_limit(report, lm->summary.n);

    if (isnan(lm->press))
        vri_report_note(report, "leverage-one", "A row has leverage 1, so PRESS is undefined.");
}

static vr_status add_diagnostics(vr_context *ctx, const vr_lm *lm, vr_report *report)
{
    VRI_TRY(vri_lm_report_shares(ctx, lm, report));
    vri_lm_report_validity(lm, report);

    VRI_TRY(vri_lm_report_collinearity(ctx, lm, false, report));
    if (lm->design.intercept)
        VRI_TRY(vri_lm_report_collinearity(ctx, lm, true, report));

    add_checks(lm, report);
    return VR_OK;
}

vr_status vri_lm_report(vr_context *ctx, const vr_model *model, vr_report *report)
{
    const vr_lm *lm = (const vr_lm *)model;
    const fit_row fit = {.summary = lm->summary, .critical_t = lm->critical_t};

    add_equation(lm, report);
    add_coefficients(lm, report);
    vri_report_add_row(report, &fit_table, "", &fit);
    add_anova(lm, report);

    if (lm->sandwich) {
        VRI_TRY(add_robust_test(ctx, lm, report));
        name_robust_errors(lm, report);
    }

    add_notes(lm, report);
    return lm->options.diagnostics ? add_diagnostics(ctx, lm, report) : VR_OK;
}
