/* F tests and effect sizes: Olejnik and Algina (2003), "Generalized eta and omega squared
 * statistics". With SS and df for an effect's sum of squares and degrees of freedom, SSE and MSE
 * for the error's sum and mean square, and SST for the total sum of squares,
 *
 *     F = (SS / df) / MSE                    eta^2   = SS / SST
 *     partial eta^2 = SS / (SS + SSE)        omega^2 = (SS - df MSE) / (SST + MSE) */
#include "regression/anova/effects.h"

typedef struct effect_row {
    double sum_sq;
    double df;
    double mean_sq;
    double statistic;
    double p_value;
    double critical;
} effect_row;

typedef struct size_row {
    double eta_squared;
    double partial_eta_squared;
    double omega_squared;
} size_row;

typedef struct fit_row {
    double n;
    double r_squared;
    double adjusted_r_squared;
    double residual_sd;
    double rss;
} fit_row;

/* clang-format off */
static const vri_table anova_table = VRI_TABLE(
    "anova", "Analysis of variance",
    VRI_COLUMN(effect_row, sum_sq, "Sum of squares", VRI_REAL),
    VRI_COLUMN(effect_row, df, "df", VRI_COUNT),
    VRI_COLUMN(effect_row, mean_sq, "Mean square", VRI_REAL),
    VRI_COLUMN(effect_row, statistic, "F", VRI_STATISTIC),
    VRI_COLUMN(effect_row, p_value, "p", VRI_PROBABILITY),
    VRI_COLUMN(effect_row, critical, "Critical F", VRI_STATISTIC));

static const vri_table size_table = VRI_TABLE(
    "effect_sizes", "Effect sizes",
    VRI_COLUMN(size_row, eta_squared, "η²", VRI_FRACTION),
    VRI_COLUMN(size_row, partial_eta_squared, "Partial η²", VRI_FRACTION),
    VRI_COLUMN(size_row, omega_squared, "ω²", VRI_FRACTION));

static const vri_table fit_table = VRI_TABLE(
    "fit", "Fit",
    VRI_COLUMN(fit_row, n, "N", VRI_COUNT),
    VRI_COLUMN(fit_row, r_squared, "R²", VRI_FRACTION),
    VRI_COLUMN(fit_row, adjusted_r_squared, "Adjusted R²", VRI_FRACTION),
    VRI_COLUMN(fit_row, residual_sd, "Residual SD", VRI_REAL),
    VRI_COLUMN(fit_row, rss, "Residual sum of squares", VRI_REAL));
/* clang-format on */

static void add_sizes(const vri_anova_call *call, vri_variation effect, vri_variation error)
{
    const double total = call->total_sum_sq;
    const double error_variance = error.sum_sq / error.df;
    const double omega_squared =
        (effect.sum_sq - effect.df * error_variance) / (total + error_variance);

    /* That formula holds only where there is one error term. */
    const bool is_repeated = call->options->subject != NULL;
    const size_row row = {
        .eta_squared = effect.sum_sq / total,
        .partial_eta_squared = effect.sum_sq / (effect.sum_sq + error.sum_sq),
        .omega_squared = is_repeated ? NAN : omega_squared,
    };
    vri_report_add_row(call->report, &size_table, effect.name, &row);
}

vri_test vri_anova_add_effect(const vri_anova_call *call, vri_variation effect, vri_variation error)
{
    /* A term that cannot be tested has a blank, not a sum of squares of 0. */
    if (effect.df == 0)
        effect.sum_sq = NAN;

    const double mean_sq = effect.sum_sq / effect.df;
    const double error_variance = error.sum_sq / error.df;
    const vri_test f =
        vri_f_test(mean_sq / error_variance, effect.df, error.df, call->options->conf_level);

    const effect_row row = {
        .sum_sq = effect.sum_sq,
        .df = effect.df,
        .mean_sq = mean_sq,
        .statistic = f.statistic,
        .p_value = f.p_value,
        .critical = f.critical,
    };
    vri_report_add_row(call->report, &anova_table, effect.name, &row);

    add_sizes(call, effect, error);
    return f;
}

static void add_untested(vr_report *report, vri_variation line, double mean_sq)
{
    const effect_row row = {
        .sum_sq = line.sum_sq,
        .df = line.df,
        .mean_sq = mean_sq,
        .statistic = NAN,
        .p_value = NAN,
        .critical = NAN,
    };
    vri_report_add_row(report, &anova_table, line.name, &row);
}

void vri_anova_add_error(const vri_anova_call *call, vri_variation error)
{
    add_untested(call->report, error, error.sum_sq / error.df);

    if (error.sum_sq == 0)
        vri_report_note(call->report, "perfect-fit",
                        "%s is 0, to within the rounding of the data, so the tests and intervals "
                        "that use it say nothing.",
                        error.name);
}

void vri_anova_add_total(const vri_anova_call *call, double df, int32_t type)
{
    const vri_variation total = {.name = "Total", .sum_sq = call->total_sum_sq, .df = df};
    add_untested(call->report, total, NAN);

    vri_report_retitle(call->report, "anova", NULL,
                       "Analysis of variance, with type %d sums of squares", (int)type);
}

static vri_variation variation_of(const vri_hypothesis *hypothesis)
{
    return (vri_variation){
        .name = hypothesis->name,
        .sum_sq = VRI_AT(hypothesis->sums, 0, 0),
        .df = hypothesis->df,
    };
}

static void add_fit(const vri_anova_call *call, vri_variation error, double total_df)
{
    const double unexplained = error.sum_sq / call->total_sum_sq;
    const fit_row row = {
        .n = total_df + 1,
        .r_squared = 1 - unexplained,
        .adjusted_r_squared = 1 - unexplained * total_df / error.df,
        .residual_sd = sqrt(error.sum_sq / error.df),
        .rss = error.sum_sq,
    };
    vri_report_add_row(call->report, &fit_table, "", &row);
}

void vri_anova_add_model(const vri_anova_call *call, const vri_sums_of_squares *model)
{
    const vri_variation error = variation_of(&model->error);
    for (size_t t = 0; t < model->design.term_count; t++)
        vri_anova_add_effect(call, variation_of(&model->terms[t]), error);
    vri_anova_add_error(call, error);
    vri_anova_add_total(call, model->total.df, model->type);

    add_fit(call, error, model->total.df);
    vri_report_sums_of_squares_notes(call->report, model);
}
