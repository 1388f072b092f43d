/* What each predictor contributes: its zero-order, partial and semi-partial correlations with the
 * response, its elasticity, and its share of R² as in Pratt (1987), "Dividing the indivisible". */
#include "regression/linear/diagnostics.h"

#define SHARE_ROUNDING 1e-12
#define CORRELATION_ROUNDING 1e-9
#define SUM_ROUNDING 1e-15 /* relative */

typedef struct share_row {
    double zero_order;
    double partial;
    double semi_partial;
    double share;
    double elasticity;
    double percent_effect;
    const char *suppressor;
} share_row;

#define SHARE(field, heading, kind) VRI_COLUMN(share_row, field, heading, kind)
static const vri_table share_table = VRI_TABLE(
    "shares", "What each predictor contributes", SHARE(zero_order, "r", VRI_FRACTION),
    SHARE(partial, "Partial r", VRI_FRACTION), SHARE(semi_partial, "Semi-partial r", VRI_FRACTION),
    SHARE(share, "Share of R²", VRI_FRACTION), SHARE(elasticity, "Elasticity", VRI_REAL),
    SHARE(percent_effect, "Effect, %", VRI_REAL), SHARE(suppressor, "Suppressor", VRI_WORDS));

/* The natural log of the base, if the whole variable is a logarithm; else 0. */
static vr_status find_log_of_base(vr_context *ctx, const vri_coding *variable, double *out)
{
    vri_syntax syntax;
    VRI_TRY(vri_parse(ctx, variable->source, &syntax));
    const vri_node *root = &syntax.nodes[syntax.root];

    *out = 0;
    if (variable->highest_power != 1)
        return VR_OK;

    if (vri_node_is(root, "log", 1) || vri_node_is(root, "ln", 1))
        *out = 1;
    else if (vri_node_is(root, "log10", 1))
        *out = M_LN10;
    else if (vri_node_is(root, "log2", 1))
        *out = M_LN2;
    return VR_OK;
}

/* A column of zeros and ones is the only kind, bar a coincidence, whose sum equals its squares'. */
static bool is_dummy(const vr_lm *lm, size_t j)
{
    const double sum = vri_crossprod_raw(&lm->sums, 0, j).hi;
    const double sum_of_squares = vri_crossprod_raw(&lm->sums, j, j).hi;

    return fabs(sum_of_squares - sum) <= SUM_ROUNDING * sum;
}

/* Whether the column is one of a set that has a column for every level or cell. */
static bool is_cell_indicator(const vri_design *design, const vri_design_column *column)
{
    for (size_t k = 0; k < column->part_count; k++) {
        const vri_part *part = &column->parts[k];
        if (!design->variables[part->variable].is_factor || part->is_contrast)
            return false;
    }
    return true;
}

/* Whether the intercept, or a factor with a column for each level, gives each row a baseline. */
static bool has_baseline(const vri_design *design)
{
    if (design->intercept)
        return true;

    for (size_t j = 1; j < design->p; j++)
        if (is_cell_indicator(design, &design->columns[j]))
            return true;
    return false;
}

/* Whether a dummy's coefficient is a difference from other rows, and not a level of its own. */
static bool has_reference(const vri_design *design, const vri_design_column *column)
{
    for (size_t k = 0; k < column->part_count; k++) {
        const vri_part *part = &column->parts[k];
        const bool is_factor = design->variables[part->variable].is_factor;

        if (is_factor ? part->is_contrast : has_baseline(design))
            return true;
    }
    return false;
}

/* The elasticity d log y / d log x, at the means of whichever are not logarithms already. */
static vr_status find_elasticity(vr_context *ctx, const vr_lm *lm, size_t j, double y_log_base,
                                 double *out)
{
    const vri_design_column *column = &lm->design.columns[j];
    double x_log_base = 0;
    if (column->part_count == 1)
        VRI_TRY(find_log_of_base(ctx, &lm->design.variables[column->parts->variable], &x_log_base));

    const double y_mean = vri_crossprod_mean(&lm->sums, lm->fit.p).hi;
    const double x_mean = vri_crossprod_mean(&lm->sums, j).hi;
    const double log_y_per_unit = y_log_base != 0 ? y_log_base : 1 / y_mean;
    const double units_per_log_x = x_log_base != 0 ? 1 / x_log_base : x_mean;

    const double elasticity = lm->fit.coefficients[j].hi * log_y_per_unit * units_per_log_x;
    *out = isfinite(elasticity) ? elasticity : NAN;
    return VR_OK;
}

/* By what percentage a dummy changes a response that is modelled on a log scale; else NaN. */
static double percent_effect(const vr_lm *lm, size_t j, double y_log_base)
{
    if (y_log_base == 0 || !is_dummy(lm, j) || !has_reference(&lm->design, &lm->design.columns[j]))
        return NAN;
    return 100 * expm1(y_log_base * lm->fit.coefficients[j].hi);
}

static double product(const vr_lm *lm, size_t i, size_t j)
{
    return vri_lm_product(&lm->sums, lm->design.intercept, i, j).hi;
}

static share_row correlate_with_response(const vr_lm *lm, size_t j)
{
    const size_t response = lm->fit.p;
    const double total = product(lm, response, response);
    const vr_lm_coefficient coefficient = vri_lm_coefficient(lm, j);

    const double r = product(lm, j, response) / sqrt(product(lm, j, j)) / sqrt(total);
    const double share = coefficient.beta * r;

    /* The signed root of the sum of squares that this column alone explains. */
    const double unique = coefficient.estimate / vri_least_squares_unit_error(&lm->fit, j);
    const double semi_partial = unique / sqrt(total);

    /* A suppressor changes its sign, or explains more, once the others are in the model. */
    const bool changes_sign = share < -SHARE_ROUNDING;
    const bool explains_more = fabs(semi_partial) > fabs(r) + CORRELATION_ROUNDING;

    return (share_row){
        .zero_order = r,
        .partial = unique / hypot(unique, sqrt(lm->fit.rss)),
        .semi_partial = semi_partial,
        .share = share,
        .suppressor = changes_sign || explains_more ? "yes" : NULL,
    };
}

vr_status vri_lm_report_shares(vr_context *ctx, const vr_lm *lm, vr_report *report)
{
    double y_log_base;
    VRI_TRY(find_log_of_base(ctx, &lm->design.variables[0], &y_log_base));

    for (size_t j = 1; j < lm->fit.p; j++) {
        if (!lm->fit.kept[j])
            continue;

        share_row row = correlate_with_response(lm, j);
        row.percent_effect = percent_effect(lm, j, y_log_base);
        VRI_TRY(find_elasticity(ctx, lm, j, y_log_base, &row.elasticity));

        vri_report_add_row(report, &share_table, lm->design.names[j], &row);
    }
    return VR_OK;
}
