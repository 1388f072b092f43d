/* The diagnostic tables, none of which needs the rows again. */

#include "kernel/linalg/matrix.h"
#include "regression/linear/lm.h"
#include "regression/linear/residual_tests.h"

typedef struct share_row {
    double zero_order, partial, semi_partial, share, elasticity, percent_effect;
    const char *suppressor;
} share_row;

#define SHARE(field, heading, kind) VRI_COLUMN(share_row, field, heading, kind)
static const vri_table share_table = VRI_TABLE(
    "shares", "What each predictor contributes", SHARE(zero_order, "r", VRI_FRACTION),
    SHARE(partial, "Partial r", VRI_FRACTION), SHARE(semi_partial, "Semi-partial r", VRI_FRACTION),
    SHARE(share, "Share of R²", VRI_FRACTION), SHARE(elasticity, "Elasticity", VRI_REAL),
    SHARE(percent_effect, "Effect, %", VRI_REAL), SHARE(suppressor, "Suppressor", VRI_WORDS));

typedef struct validity_row {
    double chance_r_squared, floored_adjusted_r_squared, olkin_pratt, browne_cattin, press,
        predicted_r_squared;
} validity_row;

#define VALIDITY(field, heading) VRI_COLUMN(validity_row, field, heading, VRI_FRACTION)
static const vri_table validity_table = VRI_TABLE(
    "validity", "R² beyond this sample", VALIDITY(chance_r_squared, "Expected by chance (Wishart)"),
    VALIDITY(floored_adjusted_r_squared, "Adjusted, floored at 0"),
    VALIDITY(olkin_pratt, "In the population (Olkin-Pratt)"),
    VALIDITY(browne_cattin, "In a new sample (Browne-Cattin)"),
    VRI_COLUMN(validity_row, press, "PRESS", VRI_REAL),
    VALIDITY(predicted_r_squared, "From PRESS"));

/* The natural log of the base, if the whole variable is a logarithm; else 0. */
static vr_status log_base_of(vr_context *ctx, const vri_coding *variable, double *out)
{
    vri_syntax syntax;
    VRI_TRY(vri_parse(ctx, variable->source, &syntax));
    const vri_node *top = &syntax.nodes[syntax.root];
    const bool natural = vri_node_is(top, "log", 1) || vri_node_is(top, "ln", 1);
    *out = variable->highest_power != 1   ? 0
           : natural                      ? 1
           : vri_node_is(top, "log10", 1) ? M_LN10
           : vri_node_is(top, "log2", 1)  ? M_LN2
                                          : 0;
    return VR_OK;
}

/* A column of zeros and ones is the only kind, bar a coincidence, whose sum equals its squares'. */
static bool is_dummy(const vr_lm *lm, size_t j)
{
    const double sum = vri_crossprod_raw(&lm->sums, 0, j).hi;
    return fabs(vri_crossprod_raw(&lm->sums, j, j).hi - sum) <= 1e-15 * sum;
}

/* Whether the intercept, or a factor with a column for each level, gives each row a baseline. */
static bool has_baseline(const vri_design *design)
{
    bool found = design->intercept;
    for (size_t j = 1; !found && j < design->p; j++) {
        const vri_design_column *column = &design->columns[j];
        found = true;
        for (const vri_part *part = column->parts; part < column->parts + column->part_count;
             part++)
            found &= design->variables[part->variable].is_factor && !part->is_contrast;
    }
    return found;
}

/* Whether a dummy's coefficient is a difference from other rows, and not a level of its own. */
static bool has_reference(const vri_design *design, const vri_design_column *column)
{
    for (const vri_part *part = column->parts; part < column->parts + column->part_count; part++)
        if (design->variables[part->variable].is_factor ? part->is_contrast : has_baseline(design))
            return true;
    return false;
}

static vr_status add_shares(vr_context *ctx, const vr_lm *lm, vr_report *report)
{
    const size_t y = lm->fit.p;
    const double total = vri_lm_products(lm, y, y);
    double y_base;
    VRI_TRY(log_base_of(ctx, &lm->design.variables[0], &y_base));
    /* How much log y, and log x, move for a unit of the variable as the model has it. */
    const double y_rate = y_base != 0 ? y_base : 1 / vri_crossprod_mean(&lm->sums, y).hi;
    for (size_t j = 1; j < y; j++) {
        if (!lm->fit.kept[j])
            continue;
        const vri_design_column *column = &lm->design.columns[j];
        double x_base = 0;
        if (column->part_count == 1)
            VRI_TRY(log_base_of(ctx, &lm->design.variables[column->parts->variable], &x_base));
        const double x_size = x_base != 0 ? 1 / x_base : vri_crossprod_mean(&lm->sums, j).hi;
        const vr_lm_coefficient c = vri_lm_coefficient(lm, j);
        const double r = vri_lm_products(lm, j, y) / sqrt(vri_lm_products(lm, j, j)) / sqrt(total);
        const double unique = c.estimate / vri_least_squares_unit_error(&lm->fit, j);
        const double semi_partial = unique / sqrt(total), elasticity = c.estimate * y_rate * x_size;
        const bool suppresses = c.beta * r < -1e-12 || fabs(semi_partial) > fabs(r) + 1e-9;
        const bool has_percent =
            y_base != 0 && is_dummy(lm, j) && has_reference(&lm->design, column);
        const share_row row = {.zero_order = r,
                               .partial = unique / hypot(unique, sqrt(lm->fit.rss)),
                               .semi_partial = semi_partial,
                               .share = c.beta * r,
                               .elasticity = isfinite(elasticity) ? elasticity : NAN,
                               .percent_effect =
                                   has_percent ? 100 * expm1(y_base * c.estimate) : NAN,
                               .suppressor = suppresses ? "yes" : NULL};
        vri_report_add_row(report, &share_table, lm->design.names[j], &row);
    }
    return VR_OK;
}

/* Gauss's 2F1(1, 1; c; z), for c a multiple of 1/2 and 0 <= z < 1. */
static double hypergeometric(double c, double z)
{
    double sum = 1, term = 1;
    if (c >= 12 || z < 0.9) {
        for (int k = 1; term > 1e-17 * sum; k++)
            sum += term *= z * k / (c + k - 1);
        return sum;
    }
    /* Near z = 1 the series crawls, but a recurrence in c from a closed form is stable. */
    const bool whole = c == floor(c);
    const double first = whole ? 2 : 1.5;
    sum = whole ? -log1p(-z) / z : asin(sqrt(z)) / sqrt(z * (1 - z));
    for (int step = 0; first + step < c; step++)
        sum = (first + step) * (1 - (1 - z) * sum) / ((first + step - 1) * z);
    return sum;
}

/* Olkin and Pratt (1958); Browne (1975) as Cattin (1980) gives it. All suppose an intercept. */
static void add_validity(const vr_lm *lm, vr_report *report)
{
    const vr_lm_summary *s = &lm->summary;
    const double n = s->n, k = lm->design.intercept && s->df_model > 0 ? s->df_model : NAN;
    const double total = s->model_sum_sq + s->rss, z = s->rss / total, a = s->adjusted_r_squared;
    const double q = a * a - 2 * k * (1 - a) * (1 - a) / ((n - 1) * (n - k + 1));
    const double denominator = (n - 2 * k - 2) * a + k;
    const validity_row row = {
        .chance_r_squared = k / (n - 1),
        .floored_adjusted_r_squared = fmax(a, 0),
        .olkin_pratt = n > 3 && k > 0 && z < 1
                           ? 1 - (n - 3) / (n - k - 1) * z * hypergeometric((n - k + 1) / 2, z)
                           : NAN,
        .browne_cattin = a > 0 && denominator > 0 ? ((n - k - 3) * q + a) / denominator : NAN,
        .press = lm->press,
        .predicted_r_squared = 1 - lm->press / total};
    vri_report_add_row(report, &validity_table, "", &row);
}

/* Belsley, Kuh and Welsch (1980), chapter 3. With the columns scaled to unit length by D, the
 * singular values of D W are the reciprocals of X's, so the smallest are the most accurate. */
static vr_status add_collinearity(vr_context *ctx, const vr_lm *lm, bool centred, vr_report *report)
{
    size_t *columns = VRI_SCRATCH(ctx, size_t, lm->fit.p), k = 0;
    VRI_ALLOCATED(columns);
    for (size_t j = centred; j < lm->fit.p; j++)
        if (lm->fit.kept[j])
            columns[k++] = j;
    if (k < 2)
        return VR_OK;
    vri_matrix scaled, u;
    double *roots;
    VRI_TRY(vri_matrix_new(ctx, &ctx->scratch, k, k, &scaled));
    for (size_t i = 0; i < k; i++) {
        const size_t x = columns[i];
        const double length =
            sqrt((centred ? vri_crossprod_centred : vri_crossprod_raw)(&lm->sums, x, x).hi);
        for (size_t j = i; j < k; j++)
            VRI_AT(scaled, i, j) = length * lm->fit.basis[vri_upper(x, columns[j])].hi;
    }
    VRI_TRY(vri_svd(ctx, scaled, &roots, &u, NULL));

    vr_table *table = vri_report_add_table(
        report, centred ? "collinearity_centered" : "collinearity",
        centred ? "Collinearity and variance proportions: the correlation matrix"
                : "Collinearity and variance proportions: uncentred columns");
    vri_table_add_column(report, table, "eigenvalue", "Eigenvalue", VRI_REAL);
    vri_table_add_column(report, table, "condition_index", "Index", VRI_STATISTIC);
    double *variances = VRI_SCRATCH(ctx, double, k);
    VRI_ALLOCATED(variances);
    for (size_t i = 0; i < k; i++) {
        const char *name = lm->design.names[columns[i]];
        vri_table_add_column(report, table, name, name, VRI_FRACTION);
        for (size_t m = 0; m < k; m++)
            variances[i] += pow(VRI_AT(u, i, m) * roots[m], 2);
    }
    for (size_t m = k; m-- > 0;) {
        vri_cell *cells = vri_table_add_row(report, table, vri_report_text(report, "%zu", k - m));
        VRI_ALLOCATED(cells);
        cells[0].number = pow(roots[m], -2);
        cells[1].number = roots[m] / roots[k - 1];
        for (size_t i = 0; i < k; i++)
            cells[2 + i].number = pow(VRI_AT(u, i, m) * roots[m], 2) / variances[i];
    }
    return VR_OK;
}

vr_status vri_lm_report_diagnostics(vr_context *ctx, const vr_lm *lm, vr_report *report)
{
    VRI_TRY(add_shares(ctx, lm, report));
    add_validity(lm, report);
    VRI_TRY(add_collinearity(ctx, lm, false, report));
    if (lm->design.intercept)
        VRI_TRY(add_collinearity(ctx, lm, true, report));
    for (size_t i = 0; i < lm->check_count; i++)
        vri_report_test(report, "checks",
                        "Checks on the residuals (a small p doubts the assumption)",
                        lm->checks[i].name, lm->checks[i].test);
    if (lm->options.frequencies)
        vri_report_note(
            report, "no-order",
            "Rows with frequencies have no order, so there is no test of independence.");
    else if (lm->check_count)
        vri_report_note(report, "durbin-watson",
                        "The Durbin-Watson p is %s, against positive autocorrelation in row order.",
                        lm->summary.n < 100 ? "exact" : "a normal approximation");
    if (lm->farthest_row)
        vri_report_note(report, "residual-tests",
                        "Grubbs' test is of row %zu. Levene's and Bartlett's compare the rows with "
                        "low and high fitted values.",
                        lm->farthest_row);
    if (lm->check_count)
        vri_note_shapiro_wilk_limit(report, lm->summary.n);
    if (isnan(lm->press))
        vri_report_note(report, "leverage-one", "A row has leverage 1, so PRESS is undefined.");
    return VR_OK;
}
