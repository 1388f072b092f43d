/* The tables and tests of a factor analysis. */
#include "multivariate/components/factor.h"

#define VARIABLE(field, heading) VRI_COLUMN(vri_factor_variable, field, heading, VRI_FRACTION)
static const vri_table variable_table =
    VRI_TABLE("communalities", "Variables", VARIABLE(communality, "Communality"),
              VARIABLE(uniqueness, "Uniqueness"), VARIABLE(initial, "R² with the others"),
              VARIABLE(kmo, "KMO"));

static const vri_table adequacy_table =
    VRI_TABLE("adequacy", "Sampling adequacy", VARIABLE(kmo, "KMO"));

typedef struct variance_row {
    double sum_sq;
    double share;
    double cumulative;
} variance_row;

#define VARIANCE(field, heading) VRI_COLUMN(variance_row, field, heading, VRI_FRACTION)
static const vri_table variance_table =
    VRI_TABLE("variance", "Variance explained", VARIANCE(sum_sq, "Variance"),
              VARIANCE(share, "Share"), VARIANCE(cumulative, "Cumulative"));

typedef struct parallel_row {
    double eigenvalue;
    double random_mean;
    double random_95;
} parallel_row;

#define PARALLEL(field, heading) VRI_COLUMN(parallel_row, field, heading, VRI_FRACTION)
static const vri_table parallel_table =
    VRI_TABLE("parallel", "Parallel analysis", PARALLEL(eigenvalue, "Eigenvalue"),
              PARALLEL(random_mean, "Mean by chance"), PARALLEL(random_95, "95th percentile"));

static const vri_table test_table = VRI_TABLE("tests", "Tests", VRI_CHISQ_COLUMNS);

double vri_factor_variance(const vr_factor_analysis *fit, size_t k)
{
    double sum = 0;
    for (size_t j = 0; j < fit->loadings.rows; j++)
        sum += VRI_AT(fit->loadings, j, k) * VRI_AT(fit->structure, j, k);
    return sum;
}

static void add_loadings(const vr_factor_analysis *fit, vr_report *report)
{
    const char *const *variables = fit->scoring.design.names + 1;
    const char *const *factors = fit->scoring.score_names;

    vri_report_matrix(report, "loadings", vri_factor_loadings_title(fit), variables, factors,
                      fit->loadings, VRI_FRACTION);
    if (!vri_factors_are_oblique(fit) || fit->loadings.columns == 1)
        return;

    vri_report_matrix(report, "structure", "Correlations of variables with factors", variables,
                      factors, fit->structure, VRI_FRACTION);
    vri_report_matrix(report, "factor_correlations", "Factor correlations", factors, factors,
                      fit->correlations, VRI_FRACTION);
}

static void add_variances(const vr_factor_analysis *fit, vr_report *report)
{
    const double p = (double)fit->loadings.rows;
    double total = 0;

    for (size_t k = 0; k < fit->loadings.columns; k++) {
        const double variance = vri_factor_variance(fit, k);
        total += variance;

        const variance_row row = {
            .sum_sq = variance, .share = variance / p, .cumulative = total / p};
        vri_report_add_row(report, &variance_table, fit->scoring.score_names[k], &row);
    }
}

static void add_variables(const vr_factor_analysis *fit, vr_report *report)
{
    const char *const *names = fit->scoring.design.names + 1;
    const char *remedy = fit->loadings.columns > 1 ? "fewer factors" : "more variables";

    for (size_t j = 0; j < fit->loadings.rows; j++) {
        vri_report_add_row(report, &variable_table, names[j], &fit->variables[j]);
        if (fit->variables[j].heywood)
            vri_report_note(report, "heywood",
                            "Heywood case: the factors leave %s no variance of its own. The "
                            "solution is improper; try %s, or more rows.",
                            names[j], remedy);
    }
    vri_report_add_row(report, &adequacy_table, "", &(vri_factor_variable){.kmo = fit->kmo});
}

/* Bartlett (1950), "Tests of significance in factor analysis". With p variables and k factors,
 * the discrepancy times n - 1 - (2 p + 5) / 6 - 2 k / 3 is near chi-square. Sphericity is k = 0. */
static void add_test(const vr_factor_analysis *fit, const char *label, size_t factors,
                     double discrepancy, vr_report *report)
{
    const vr_factor_analysis_options *options = fit->scoring.model.options;
    const size_t p = fit->loadings.rows;
    const double df = vri_factor_model_df(p, factors);
    if (df <= 0)
        return;

    const double multiplier = fit->n - 1 - (2 * (double)p + 5) / 6 - 2 * (double)factors / 3;
    const vri_test test =
        vri_chisq_test(multiplier * fmax(discrepancy, 0), df, options->conf_level);
    vri_report_add_row(report, &test_table, label, &test);
}

static void add_parallel_analysis(const vr_factor_analysis *fit, vr_report *report)
{
    const vri_parallel_analysis *parallel = &fit->parallel;
    const size_t p = fit->loadings.rows;

    for (size_t j = 0; j < p; j++) {
        const parallel_row row = {
            .eigenvalue = parallel->observed[j],
            .random_mean = parallel->random_mean[j],
            .random_95 = parallel->random_95[j],
        };
        vri_report_add_row(report, &parallel_table, vri_report_text(report, "%zu", j + 1), &row);
    }

    vri_report_note(report, "parallel", "Factors that parallel analysis suggests: %zu.",
                    fit->suggested);
    if (fit->suggested < parallel->above_chance)
        vri_report_note(report, "unidentified",
                        "%zu eigenvalues are above chance, but %zu variables identify only %zu "
                        "factor%s. More factors need more variables.",
                        parallel->above_chance, p, fit->suggested, fit->suggested == 1 ? "" : "s");
}

vr_status vri_factor_report(vr_context *ctx, const vr_model *model, vr_report *report)
{
    static const char *const methods[] = {
        [VR_EXTRACTION_ML] = "maximum likelihood",
        [VR_EXTRACTION_PAF] = "principal axes",
        [VR_EXTRACTION_PC] = "principal components",
    };
    const vr_factor_analysis *fit = (const vr_factor_analysis *)model;
    const vr_factor_analysis_options *options = model->options;
    (void)ctx;

    vri_report_lead(report, "method", "Extraction: %s; rotation: %.*s", methods[options->method],
                    VRI_QUOTED(vri_choice_name(VRI_ROTATION_NAMES, options->rotation)));
    add_loadings(fit, report);
    add_variances(fit, report);
    add_variables(fit, report);

    add_test(fit, "Sphericity", 0, -fit->log_det, report);
    if (options->method == VR_EXTRACTION_ML)
        add_test(fit, "Fit", fit->loadings.columns, fit->discrepancy, report);
    if (fit->parallel.observed)
        add_parallel_analysis(fit, report);

    vri_report_matrix(report, "score_coefficients",
                      "Score coefficients, for standardised variables",
                      fit->scoring.design.names + 1, fit->scoring.score_names,
                      fit->score_coefficients, VRI_FRACTION);
    return VR_OK;
}
