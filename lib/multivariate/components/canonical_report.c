/* The tables of a canonical correlation, with Rao's F and Bartlett's chi-square for each pair, and
 * the redundancy of Stewart and Love (1968), "A general canonical correlation index". */
#include "multivariate/components/canonical.h"

typedef struct pair_row {
    vri_test test;
    double correlation;
    double eigenvalue;
    double wilks_lambda;
    double chi_square;
} pair_row;

#define PAIR(field, heading, kind) VRI_COLUMN(pair_row, field, heading, kind)
static const vri_table pair_table =
    VRI_TABLE("correlations", "Canonical correlations, each tested with those after it",
              PAIR(correlation, "r", VRI_FRACTION), PAIR(eigenvalue, "Eigenvalue", VRI_REAL),
              PAIR(wilks_lambda, "Wilks' Λ", VRI_FRACTION), VRI_F_COLUMNS,
              PAIR(chi_square, "Chi-square", VRI_STATISTIC));

typedef struct redundancy_row {
    double share;
    double redundancy;
} redundancy_row;

static const vri_table redundancy_table =
    VRI_TABLE("redundancy", "Share of each side's variance explained",
              VRI_COLUMN(redundancy_row, share, "By its variate", VRI_FRACTION),
              VRI_COLUMN(redundancy_row, redundancy, "By the partner", VRI_FRACTION));

/* Wilks' lambda is the product of 1 - r^2 over the pairs from `first`. */
static pair_row test_pairs_from(const vr_canonical *fit, size_t first, double conf_level)
{
    double minus_log_lambda = 0;
    for (size_t k = first; k < fit->count; k++)
        minus_log_lambda -= log1p(-fit->correlations[k] * fit->correlations[k]);

    const vri_scatter *left = &fit->sides[VRI_LEFT_SIDE].scatter;
    const double p = (double)left->p;
    const double q = (double)fit->sides[VRI_RIGHT_SIDE].scatter.p;
    const double multiplier = left->df - (p + q + 1) / 2;
    const vri_rao_f f =
        vri_rao_f_of(minus_log_lambda, p - (double)first, q - (double)first, multiplier);

    const double r = fit->correlations[first];
    return (pair_row){
        .test = vri_f_test(f.statistic, f.df, f.df2, conf_level),
        .correlation = r,
        .eigenvalue = r * r / ((1 - r) * (1 + r)),
        .wilks_lambda = exp(-minus_log_lambda),
        .chi_square = multiplier * minus_log_lambda,
    };
}

vr_status vri_canonical_loadings(vr_context *ctx, const vri_canonical_side *side,
                                 vri_matrix *loadings)
{
    vri_matrix correlations;
    VRI_TRY(vri_scatter_matrix(ctx, &side->scatter, vri_scatter_correlation, &correlations));
    return vri_multiply(ctx, correlations, VRI_AS_IS, side->standardised, VRI_AS_IS, loadings);
}

static void add_side_table(vr_report *report, const vri_canonical_side *side, const char *name,
                           const char *title, vri_matrix matrix, vri_kind kind)
{
    vri_report_matrix(report, vri_report_text(report, "%s_%s", side->name, name),
                      vri_report_text(report, "%s, %s side", title, side->name),
                      side->scatter.names, side->variate_names, matrix, kind);
}

static vr_status add_side(vr_context *ctx, const vr_canonical *fit, const vri_canonical_side *side,
                          vr_report *report)
{
    vri_matrix loadings;
    VRI_TRY(vri_canonical_loadings(ctx, side, &loadings));

    add_side_table(report, side, "coefficients", "Raw coefficients", side->raw, VRI_REAL);
    add_side_table(report, side, "standardized", "Standardised coefficients", side->standardised,
                   VRI_FRACTION);
    add_side_table(report, side, "loadings", "Loadings", loadings, VRI_FRACTION);

    for (size_t k = 0; k < fit->count; k++) {
        const double share = vri_column_sum_sq(loadings, k) / (double)loadings.rows;
        const redundancy_row row = {
            .share = share,
            .redundancy = share * pow(fit->correlations[k], 2),
        };
        vri_report_add_row(report, &redundancy_table, side->variate_names[k], &row);
    }
    return VR_OK;
}

vr_status vri_canonical_report(vr_context *ctx, const vr_model *model, vr_report *report)
{
    const vr_canonical *fit = (const vr_canonical *)model;
    const vr_canonical_options *options = model->options;

    for (size_t k = 0; k < fit->count; k++) {
        const pair_row row = test_pairs_from(fit, k, options->conf_level);
        vri_report_add_row(report, &pair_table, vri_report_text(report, "%zu", k + 1), &row);
    }
    if (fit->correlations[0] == 1)
        vri_report_note(report, "perfect-fit",
                        "A combination of the left side is exactly one of the right side.");

    VRI_TRY(add_side(ctx, fit, &fit->sides[VRI_LEFT_SIDE], report));
    return add_side(ctx, fit, &fit->sides[VRI_RIGHT_SIDE], report);
}
