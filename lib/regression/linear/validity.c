/* Estimates of R² beyond the sample: in the population, and when the fitted equation is used on new
 * rows. Below, n counts the rows and k the predictors. The formulas suppose an intercept. */
#include "regression/linear/diagnostics.h"

typedef struct validity_row {
    double chance_r_squared;
    double floored_adjusted_r_squared;
    double olkin_pratt;
    double browne_cattin;
    double press;
    double predicted_r_squared;
} validity_row;

#define VALIDITY(field, heading) VRI_COLUMN(validity_row, field, heading, VRI_FRACTION)
static const vri_table validity_table = VRI_TABLE(
    "validity", "R² beyond this sample", VALIDITY(chance_r_squared, "Expected by chance (Wishart)"),
    VALIDITY(floored_adjusted_r_squared, "Adjusted, floored at 0"),
    VALIDITY(olkin_pratt, "In the population (Olkin-Pratt)"),
    VALIDITY(browne_cattin, "In a new sample (Browne-Cattin)"),
    VRI_COLUMN(validity_row, press, "PRESS", VRI_REAL),
    VALIDITY(predicted_r_squared, "From PRESS"));

/* F(c) = the sum over k of k! z^k / (c (c + 1) ... (c + k - 1)). */
static double hypergeometric_by_series(double c, double z)
{
    const double negligible = 1e-17;
    double sum = 1;
    double term = 1;

    for (int k = 1; term > negligible * sum; k++) {
        term *= z * k / (c + k - 1);
        sum += term;
    }
    return sum;
}

/* F(c + 1) = c (1 - (1 - z) F(c)) / ((c - 1) z), from the closed form of F(2) or F(3/2). */
static double hypergeometric_by_recurrence(double c, double z)
{
    const bool is_whole = c == floor(c);
    const double start = is_whole ? 2 : 1.5;
    double value = is_whole ? -log1p(-z) / z : asin(sqrt(z)) / sqrt(z * (1 - z));

    for (int step = 0; start + step < c; step++) {
        const double reached = start + step;
        value = reached * (1 - (1 - z) * value) / ((reached - 1) * z);
    }
    return value;
}

/* F(c) = Gauss's 2F1(1, 1; c; z), for c a multiple of 1/2 and 0 <= z < 1. */
static double hypergeometric(double c, double z)
{
    /* For small c the series crawls near z = 1, where the recurrence is stable. */
    const bool series_is_quick = c >= 12 || z < 0.9;
    return series_is_quick ? hypergeometric_by_series(c, z) : hypergeometric_by_recurrence(c, z);
}

/* Olkin and Pratt (1958), "Unbiased estimation of certain correlation coefficients". z = 1 - R². */
static double olkin_pratt(double n, double k, double z)
{
    const bool is_defined = n > 3 && k > 0 && z < 1;
    if (!is_defined)
        return NAN;

    return 1 - (n - 3) / (n - k - 1) * z * hypergeometric((n - k + 1) / 2, z);
}

/* Browne (1975), as Cattin (1980) gives it in "Estimation of the predictive power of a regression
 * model". rho2 and rho4 estimate the population's R² and its square. */
static double browne_cattin(double n, double k, double rho2)
{
    const double rho4 = rho2 * rho2 - 2 * k * (1 - rho2) * (1 - rho2) / ((n - 1) * (n - k + 1));
    const double denominator = (n - 2 * k - 2) * rho2 + k;

    const bool is_defined = rho2 > 0 && denominator > 0;
    return is_defined ? ((n - k - 3) * rho4 + rho2) / denominator : NAN;
}

void vri_lm_report_validity(const vr_lm *lm, vr_report *report)
{
    const vr_lm_summary *summary = &lm->summary;
    const bool formulas_apply = lm->design.intercept && summary->df_model > 0;
    const double n = summary->n;
    const double k = formulas_apply ? summary->df_model : NAN;
    const double total = summary->model_sum_sq + summary->rss;

    const validity_row row = {
        .chance_r_squared = k / (n - 1),
        .floored_adjusted_r_squared = fmax(summary->adjusted_r_squared, 0),
        .olkin_pratt = olkin_pratt(n, k, summary->rss / total),
        .browne_cattin = browne_cattin(n, k, summary->adjusted_r_squared),
        .press = lm->press,
        .predicted_r_squared = 1 - lm->press / total,
    };
    vri_report_add_row(report, &validity_table, "", &row);
}
