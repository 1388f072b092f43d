#include <string.h>

#include "multivariate/discriminant/discriminant.h"

#define TEST(field, heading, kind) VRI_COLUMN(vri_discriminant_test, field, heading, kind)
static const vri_table variable_table =
    VRI_TABLE("variables", "Variables: F-to-remove if in the model, F-to-enter if out",
              TEST(status, "Model", VRI_WORDS), TEST(statistic, "F", VRI_STATISTIC),
              TEST(df, "df1", VRI_COUNT), TEST(df2, "df2", VRI_COUNT),
              TEST(p_value, "p", VRI_PROBABILITY), TEST(tolerance, "Tolerance", VRI_FRACTION),
              TEST(wilks_lambda, "Wilks' Λ if moved", VRI_FRACTION));

static const vri_table step_table = VRI_TABLE(
    "steps", "Steps", TEST(action, "Action", VRI_WORDS), TEST(terms, "Terms", VRI_WORDS),
    TEST(statistic, "F", VRI_STATISTIC), TEST(df, "df1", VRI_COUNT), TEST(df2, "df2", VRI_COUNT),
    TEST(p_value, "p", VRI_PROBABILITY), TEST(wilks_lambda, "Wilks' Λ", VRI_FRACTION));

typedef struct function_row {
    vri_test test;
    double eigenvalue, share, correlation, wilks_lambda;
} function_row;

#define FUNCTION(field, heading, kind) VRI_COLUMN(function_row, field, heading, kind)
static const vri_table function_table =
    VRI_TABLE("functions", "Canonical functions, each tested with those after it",
              FUNCTION(eigenvalue, "Eigenvalue", VRI_REAL), FUNCTION(share, "Share", VRI_FRACTION),
              FUNCTION(correlation, "Canonical r", VRI_FRACTION),
              FUNCTION(wilks_lambda, "Wilks' Λ", VRI_FRACTION), VRI_CHISQ_COLUMNS);

typedef struct count_row {
    double n, hits, share;
} count_row;

static const vri_table class_table =
    VRI_TABLE("classes", "Classes", VRI_COLUMN(count_row, n, "N", VRI_COUNT),
              {"prior", "Prior", VRI_FRACTION, offsetof(count_row, share)});

static const vri_table accuracy_table =
    VRI_TABLE("accuracy", "Rows classified rightly", VRI_COLUMN(count_row, n, "N", VRI_COUNT),
              VRI_COLUMN(count_row, hits, "Right", VRI_COUNT),
              VRI_COLUMN(count_row, share, "Share", VRI_FRACTION));

static void add_variables(const vr_discriminant *d, vr_report *report)
{
    for (size_t i = 0; i < d->step_count; i++)
        vri_report_add_row(report, &step_table, vri_report_text(report, "%zu", i + 1),
                           &d->steps[i]);
    for (size_t j = 0; j + 1 < d->design.p; j++)
        vri_report_add_row(report, &variable_table, d->variables[j].terms, &d->variables[j]);
    if (vri_discriminant_options(d)->method != VR_DISCRIMINANT_ENTER)
        vri_report_note(report, "selection",
                        "The variables were chosen on these rows, so the p-values and the shares "
                        "classified rightly, even by leave-one-out, flatter the model.");
}

/* Bartlett (1938), "Further aspects of the theory of multiple regression". */
static void add_function_tests(const vr_discriminant *d, vr_report *report)
{
    const double p = (double)d->raw.rows, classes = (double)d->classes.count;
    double total = 0;
    for (size_t m = 0; m < d->raw.columns; m++)
        total += d->eigenvalues[m];
    for (size_t m = 0; m < d->raw.columns; m++) {
        double minus_log_lambda = 0;
        for (size_t later = m; later < d->raw.columns; later++)
            minus_log_lambda += log1p(d->eigenvalues[later]);
        const double root = d->eigenvalues[m];
        const double chisq = (d->scatter.total.df - (p + classes) / 2) * minus_log_lambda;
        const double df = (p - (double)m) * (classes - 1 - (double)m);
        const function_row row = {
            .test = vri_chisq_test(chisq, df, vri_discriminant_options(d)->conf_level),
            .eigenvalue = root,
            .share = root / total,
            .correlation = sqrt(root / (1 + root)),
            .wilks_lambda = exp(-minus_log_lambda)};
        vri_report_add_row(report, &function_table, d->function_names[m], &row);
    }
}

/* `names` has one more, for the constant. */
static vr_status add_coefficients(vr_context *ctx, const vr_discriminant *d,
                                  const char *const *names, vr_report *report)
{
    const vri_scatter *within = &d->scatter.within;
    const size_t p = within->p;
    vri_matrix raw, standardised, correlations, structure;
    VRI_TRY(vri_matrix_new(ctx, &ctx->scratch, p + 1, d->raw.columns, &raw));
    VRI_TRY(vri_matrix_copy(ctx, d->raw, &standardised));
    for (size_t m = 0; m < raw.columns; m++)
        for (size_t j = 0; j < p; j++) {
            VRI_AT(raw, j, m) = VRI_AT(d->raw, j, m);
            VRI_AT(raw, p, m) -= VRI_AT(d->raw, j, m) * d->scatter.total.means[j].hi;
            VRI_AT(standardised, j, m) *= vri_scatter_sd(within, j);
        }
    VRI_TRY(vri_scatter_matrix(ctx, within, vri_scatter_correlation, &correlations));
    VRI_TRY(vri_multiply(ctx, correlations, VRI_AS_IS, standardised, VRI_AS_IS, &structure));
    vri_report_matrix(report, "coefficients", "Raw coefficients", names, d->function_names, raw,
                      VRI_REAL);
    vri_report_matrix(report, "standardized", "Standardised coefficients", names, d->function_names,
                      standardised, VRI_FRACTION);
    vri_report_matrix(report, "structure", "Structure coefficients", names, d->function_names,
                      structure, VRI_FRACTION);
    vri_report_matrix(report, "centroids", "Class centroids", d->classes.names, d->function_names,
                      d->centroids, VRI_FRACTION);
    vri_report_matrix(report, "classification", "Linear classification functions", names,
                      d->classes.names, d->classifiers, VRI_REAL);
    return VR_OK;
}

static double add_accuracy(const char *label, vri_matrix confusion, vr_report *report)
{
    count_row row = {0};
    for (size_t k = 0; k < confusion.columns; k++) {
        row.hits += VRI_AT(confusion, k, k);
        for (size_t actual = 0; actual < confusion.columns; actual++)
            row.n += VRI_AT(confusion, actual, k);
    }
    row.share = row.hits / row.n;
    vri_report_add_row(report, &accuracy_table, label, &row);
    return row.n;
}

static void add_confusion(const vr_discriminant *d, vr_report *report)
{
    const size_t count = d->classes.count;
    const char *const *names = d->classes.names;
    double unclassed = 0;
    vr_table *table = vri_report_add_table(report, "confusion", "Actual class by predicted class");
    for (size_t k = 0; k < count; k++) {
        vri_table_add_column(report, table, names[k], names[k], VRI_COUNT);
        unclassed += VRI_AT(d->confusion, count, k);
    }
    for (size_t actual = 0; actual < count + (unclassed > 0); actual++) {
        vri_cell *cells =
            vri_table_add_row(report, table, actual < count ? names[actual] : "(No class)");
        for (size_t k = 0; cells && k < count; k++)
            cells[k].number = VRI_AT(d->confusion, actual, k);
    }
    vri_report_matrix(report, "leave_one_out", "Actual class by predicted class, leave-one-out",
                      names, names, d->cross_validated, VRI_COUNT);
    const double all = add_accuracy("Fitted", d->confusion, report);
    const double validated = add_accuracy("Leave-one-out", d->cross_validated, report);
    if (validated < all)
        vri_report_note(report, "not-validated",
                        "Rows left out of leave-one-out, as the covariance matrix is singular "
                        "without them: %.0f.",
                        all - validated);
}

static vr_status add_descriptives(vr_context *ctx, const vr_discriminant *d, vr_report *report)
{
    const vri_grouped_scatter *s = &d->scatter;
    const char *const *names = s->within.names;
    vri_matrix means, sds;
    VRI_TRY(vri_matrix_new(ctx, &ctx->scratch, s->within.p, s->count, &means));
    VRI_TRY(vri_matrix_copy(ctx, means, &sds));
    for (size_t k = 0; k < s->count; k++)
        for (size_t j = 0; j < means.rows; j++) {
            VRI_AT(means, j, k) = s->groups[k].means[j].hi;
            VRI_AT(sds, j, k) = vri_scatter_sd(&s->groups[k], j);
        }
    vri_report_matrix(report, "means", "Class means", names, d->classes.names, means, VRI_REAL);
    vri_report_matrix(report, "sds", "Class standard deviations", names, d->classes.names, sds,
                      VRI_REAL);

    const char *const tables[][2] = {{"pooled_covariance", "Pooled covariances"},
                                     {"pooled_correlation", "Pooled correlations"},
                                     {"total_covariance", "Total covariances"},
                                     {"total_correlation", "Total correlations"}};
    for (size_t t = 0; t < VRI_COUNT_OF(tables); t++) {
        vri_matrix matrix;
        VRI_TRY(vri_scatter_matrix(ctx, t < 2 ? &s->within : &s->total,
                                   t % 2 ? vri_scatter_correlation : vri_scatter_covariance,
                                   &matrix));
        vri_report_matrix(report, tables[t][0], tables[t][1], names, names, matrix,
                          t % 2 ? VRI_FRACTION : VRI_REAL);
    }
    return VR_OK;
}

vr_status vri_discriminant_report(vr_context *ctx, const vr_model *model, vr_report *report)
{
    const vr_discriminant *d = (const vr_discriminant *)model;
    const size_t p = d->raw.rows;
    const char **names = VRI_SCRATCH(ctx, const char *, p + 1);
    VRI_ALLOCATED(names);
    memcpy(names, d->scatter.within.names, p * sizeof *names);
    names[p] = d->design.names[0];

    for (size_t k = 0; k < d->classes.count; k++)
        vri_report_add_row(report, &class_table, d->classes.names[k],
                           &(count_row){.n = d->scatter.groups[k].n, .share = d->priors[k]});
    add_variables(d, report);
    add_function_tests(d, report);
    VRI_TRY(add_coefficients(ctx, d, names, report));
    vri_report_matrix(report, "distances", "Squared Mahalanobis distances between classes",
                      d->classes.names, d->classes.names, d->separations, VRI_REAL);
    if (d->confusion.values)
        add_confusion(d, report);
    if (d->separate)
        vri_report_note(report, "quadratic",
                        "Rows' distances and probabilities use each class's own covariances. The "
                        "canonical and classification functions use the pooled ones.");
    VRI_TRY(vri_report_box_m(ctx, &d->scatter, vri_discriminant_options(d)->conf_level, report));
    return add_descriptives(ctx, d, report);
}
