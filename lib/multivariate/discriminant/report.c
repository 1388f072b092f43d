/* The tables of a discriminant analysis. */
#include "multivariate/box_m.h"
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
    double eigenvalue;
    double share;
    double correlation;
    double wilks_lambda;
} function_row;

#define FUNCTION(field, heading, kind) VRI_COLUMN(function_row, field, heading, kind)
static const vri_table function_table =
    VRI_TABLE("functions", "Canonical functions, each tested with those after it",
              FUNCTION(eigenvalue, "Eigenvalue", VRI_REAL), FUNCTION(share, "Share", VRI_FRACTION),
              FUNCTION(correlation, "Canonical r", VRI_FRACTION),
              FUNCTION(wilks_lambda, "Wilks' Λ", VRI_FRACTION), VRI_CHISQ_COLUMNS);

typedef struct class_row {
    double n;
    double prior;
} class_row;

static const vri_table class_table =
    VRI_TABLE("classes", "Classes", VRI_COLUMN(class_row, n, "N", VRI_COUNT),
              VRI_COLUMN(class_row, prior, "Prior", VRI_FRACTION));

typedef struct accuracy_row {
    double n;
    double hits;
    double share;
} accuracy_row;

static const vri_table accuracy_table =
    VRI_TABLE("accuracy", "Rows classified rightly", VRI_COLUMN(accuracy_row, n, "N", VRI_COUNT),
              VRI_COLUMN(accuracy_row, hits, "Right", VRI_COUNT),
              VRI_COLUMN(accuracy_row, share, "Share", VRI_FRACTION));

static void add_classes(const vr_discriminant *fit, vr_report *report)
{
    for (size_t k = 0; k < fit->classes.count; k++) {
        const class_row row = {.n = fit->scatter.groups[k].n, .prior = fit->priors[k]};
        vri_report_add_row(report, &class_table, fit->classes.names[k], &row);
    }
}

static void add_variables(const vr_discriminant *fit, vr_report *report)
{
    for (size_t i = 0; i < fit->step_count; i++)
        vri_report_add_row(report, &step_table, vri_report_text(report, "%zu", i + 1),
                           &fit->steps[i]);

    for (size_t j = 0; j + 1 < fit->design.p; j++)
        vri_report_add_row(report, &variable_table, fit->variables[j].terms, &fit->variables[j]);

    if (vri_discriminant_options(fit)->method != VR_DISCRIMINANT_ENTER)
        vri_report_note(report, "selection",
                        "The variables were chosen on these rows, so the p-values and the shares "
                        "classified rightly, even by leave-one-out, flatter the model.");
}

/* Bartlett (1938), "Further aspects of the theory of multiple regression". Wilks' lambda is the
 * product of 1 / (1 + eigenvalue) over a function and those after it. With n rows, p variables and
 * g classes, -(n - 1 - (p + g) / 2) log lambda is near chi-square. */
static void add_function_tests(const vr_discriminant *fit, vr_report *report)
{
    const size_t count = fit->raw.columns;
    const double p = (double)fit->raw.rows;
    const double classes = (double)fit->classes.count;
    const double multiplier = fit->scatter.total.df - (p + classes) / 2;
    const double conf_level = vri_discriminant_options(fit)->conf_level;

    double total = 0;
    for (size_t m = 0; m < count; m++)
        total += fit->eigenvalues[m];

    for (size_t m = 0; m < count; m++) {
        double minus_log_lambda = 0;
        for (size_t later = m; later < count; later++)
            minus_log_lambda += log1p(fit->eigenvalues[later]);

        const double eigenvalue = fit->eigenvalues[m];
        const double df = (p - (double)m) * (classes - 1 - (double)m);
        const function_row row = {
            .test = vri_chisq_test(multiplier * minus_log_lambda, df, conf_level),
            .eigenvalue = eigenvalue,
            .share = eigenvalue / total,
            .correlation = sqrt(eigenvalue / (1 + eigenvalue)),
            .wilks_lambda = exp(-minus_log_lambda),
        };
        vri_report_add_row(report, &function_table, fit->function_names[m], &row);
    }
}

/* With a last row of constants, which give the scores a mean of zero. */
static vr_status raw_with_constants(vr_context *ctx, const vr_discriminant *fit, vri_matrix *out)
{
    const size_t p = fit->raw.rows;
    VRI_TRY(vri_matrix_new(ctx, &ctx->scratch, p + 1, fit->raw.columns, out));

    for (size_t m = 0; m < fit->raw.columns; m++) {
        for (size_t j = 0; j < p; j++) {
            VRI_AT(*out, j, m) = VRI_AT(fit->raw, j, m);
            VRI_AT(*out, p, m) -= VRI_AT(fit->raw, j, m) * fit->scatter.total.means[j].hi;
        }
    }
    return VR_OK;
}

static vr_status add_coefficients(vr_context *ctx, const vr_discriminant *fit, vr_report *report)
{
    const vri_scatter *within = &fit->scatter.within;
    const char **names = VRI_SCRATCH(ctx, const char *, within->p + 1);
    VRI_ALLOCATED(names);
    memcpy(names, within->names, within->p * sizeof *names);
    names[within->p] = fit->design.names[0]; /* the constant's */

    vri_matrix raw;
    vri_matrix standardised;
    VRI_TRY(raw_with_constants(ctx, fit, &raw));
    VRI_TRY(vri_discriminant_standardised(ctx, fit, &standardised));

    /* The structure is the correlations of the variables with the functions, within classes. */
    vri_matrix correlations;
    vri_matrix structure;
    VRI_TRY(vri_scatter_matrix(ctx, within, vri_scatter_correlation, &correlations));
    VRI_TRY(vri_multiply(ctx, correlations, VRI_AS_IS, standardised, VRI_AS_IS, &structure));

    const char *const *functions = fit->function_names;
    const char *const *classes = fit->classes.names;
    vri_report_matrix(report, "coefficients", "Raw coefficients", names, functions, raw, VRI_REAL);
    vri_report_matrix(report, "standardized", "Standardised coefficients", names, functions,
                      standardised, VRI_FRACTION);
    vri_report_matrix(report, "structure", "Structure coefficients", names, functions, structure,
                      VRI_FRACTION);
    vri_report_matrix(report, "centroids", "Class centroids", classes, functions, fit->centroids,
                      VRI_FRACTION);
    vri_report_matrix(report, "classification", "Linear classification functions", names, classes,
                      fit->classifiers, VRI_REAL);
    return VR_OK;
}

/* Over the rows that have a class. */
static accuracy_row accuracy_of(vri_matrix confusion)
{
    accuracy_row row = {0};
    for (size_t predicted = 0; predicted < confusion.columns; predicted++) {
        row.hits += VRI_AT(confusion, predicted, predicted);
        for (size_t actual = 0; actual < confusion.columns; actual++)
            row.n += VRI_AT(confusion, actual, predicted);
    }

    row.share = row.hits / row.n;
    return row;
}

static void add_accuracy(const vr_discriminant *fit, vr_report *report)
{
    const accuracy_row fitted = accuracy_of(fit->confusion);
    const accuracy_row validated = accuracy_of(fit->cross_validated);
    vri_report_add_row(report, &accuracy_table, "Fitted", &fitted);
    vri_report_add_row(report, &accuracy_table, "Leave-one-out", &validated);

    if (validated.n < fitted.n)
        vri_report_note(report, "not-validated",
                        "Rows left out of leave-one-out, as the covariance matrix is singular "
                        "without them: %.0f.",
                        fitted.n - validated.n);
}

static void add_confusion(const vr_discriminant *fit, vr_report *report)
{
    const size_t count = fit->classes.count;
    const char *const *names = fit->classes.names;

    vr_table *table = vri_report_add_table(report, "confusion", "Actual class by predicted class");
    double without_class = 0;
    for (size_t k = 0; k < count; k++) {
        vri_table_add_column(report, table, names[k], names[k], VRI_COUNT);
        without_class += VRI_AT(fit->confusion, count, k);
    }

    const size_t rows = without_class > 0 ? count + 1 : count;
    for (size_t actual = 0; actual < rows; actual++) {
        const char *label = actual < count ? names[actual] : "(No class)";
        vri_cell *cells = vri_table_add_row(report, table, label);
        for (size_t k = 0; cells && k < count; k++)
            cells[k].number = VRI_AT(fit->confusion, actual, k);
    }

    vri_report_matrix(report, "leave_one_out", "Actual class by predicted class, leave-one-out",
                      names, names, fit->cross_validated, VRI_COUNT);
}

static vr_status add_means_and_sds(vr_context *ctx, const vr_discriminant *fit, vr_report *report)
{
    const vri_grouped_scatter *scatter = &fit->scatter;
    const size_t p = scatter->within.p;

    vri_matrix means;
    vri_matrix sds;
    VRI_TRY(vri_matrix_new(ctx, &ctx->scratch, p, scatter->count, &means));
    VRI_TRY(vri_matrix_new(ctx, &ctx->scratch, p, scatter->count, &sds));
    for (size_t k = 0; k < scatter->count; k++) {
        for (size_t j = 0; j < p; j++) {
            VRI_AT(means, j, k) = scatter->groups[k].means[j].hi;
            VRI_AT(sds, j, k) = vri_scatter_sd(&scatter->groups[k], j);
        }
    }

    const char *const *names = scatter->within.names;
    vri_report_matrix(report, "means", "Class means", names, fit->classes.names, means, VRI_REAL);
    vri_report_matrix(report, "sds", "Class standard deviations", names, fit->classes.names, sds,
                      VRI_REAL);
    return VR_OK;
}

/* The two tables' names and titles begin with those given. */
static vr_status add_covariances(vr_context *ctx, const vri_scatter *scatter, const char *name,
                                 const char *title, vr_report *report)
{
    const vri_mark mark = vri_scratch_mark(ctx);
    vri_matrix covariances;
    vri_matrix correlations;
    VRI_TRY(vri_scatter_matrix(ctx, scatter, vri_scatter_covariance, &covariances));
    VRI_TRY(vri_scatter_matrix(ctx, scatter, vri_scatter_correlation, &correlations));

    vri_report_matrix(report, vri_report_text(report, "%s_covariance", name),
                      vri_report_text(report, "%s covariances", title), scatter->names,
                      scatter->names, covariances, VRI_REAL);
    vri_report_matrix(report, vri_report_text(report, "%s_correlation", name),
                      vri_report_text(report, "%s correlations", title), scatter->names,
                      scatter->names, correlations, VRI_FRACTION);

    vri_scratch_release(ctx, mark);
    return VR_OK;
}

vr_status vri_discriminant_report(vr_context *ctx, const vr_model *model, vr_report *report)
{
    const vr_discriminant *fit = (const vr_discriminant *)model;
    const vr_discriminant_options *options = model->options;

    add_classes(fit, report);
    add_variables(fit, report);
    add_function_tests(fit, report);
    VRI_TRY(add_coefficients(ctx, fit, report));
    vri_report_matrix(report, "distances", "Squared Mahalanobis distances between classes",
                      fit->classes.names, fit->classes.names, fit->separations, VRI_REAL);

    if (fit->confusion.values) {
        add_confusion(fit, report);
        add_accuracy(fit, report);
    }
    if (fit->separate)
        vri_report_note(report, "quadratic",
                        "Rows' distances and probabilities use each class's own covariances. The "
                        "canonical and classification functions use the pooled ones.");

    VRI_TRY(vri_report_box_m(ctx, &fit->scatter, options->conf_level, report));
    VRI_TRY(add_means_and_sds(ctx, fit, report));
    VRI_TRY(add_covariances(ctx, &fit->scatter.within, "pooled", "Pooled", report));
    return add_covariances(ctx, &fit->scatter.total, "total", "Total", report);
}
