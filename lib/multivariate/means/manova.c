/* Multivariate analysis of variance: four functions of the roots of E^-1 H, where E has the sums of
 * products of the residuals and H those of a term. They have the F
 * approximations in Rencher (2002), "Methods of Multivariate Analysis", section 6.1. */
#include "formula/labelled.h"
#include "multivariate/box_m.h"
#include "multivariate/whitening.h"
#include "regression/anova/sums_of_squares.h"

/* The share of a residual sum of squares that may be rounding error, as it is only a double. */
#define RESIDUAL_NOISE 1e-13

typedef struct test_row {
    vri_test f;
    double value;
    double sum_sq;
    double mean_sq;
    double partial_eta_squared;
    const char *name; /* of the test, or of the response */
} test_row;

#define NAME_COLUMN(its_name, its_heading)                                                         \
    {                                                                                              \
        .name = (its_name), .heading = (its_heading), .kind = VRI_WORDS,                           \
        .offset = offsetof(test_row, name)                                                         \
    }

static const vri_table multivariate_table =
    VRI_TABLE("multivariate", "Multivariate tests", NAME_COLUMN("test", "Test"),
              VRI_COLUMN(test_row, value, "Value", VRI_FRACTION), VRI_F_COLUMNS);

static const vri_table univariate_table = VRI_TABLE(
    "univariate", "Univariate tests", NAME_COLUMN("response", "Response"),
    VRI_COLUMN(test_row, sum_sq, "Sum of squares", VRI_REAL), VRI_TEST_COLUMN(df, "df", VRI_COUNT),
    VRI_COLUMN(test_row, mean_sq, "Mean square", VRI_REAL),
    VRI_TEST_COLUMN(statistic, "F", VRI_STATISTIC), VRI_TEST_COLUMN(p_value, "p", VRI_PROBABILITY),
    VRI_TEST_COLUMN(critical, "Critical F", VRI_STATISTIC),
    VRI_COLUMN(test_row, partial_eta_squared, "Partial η²", VRI_FRACTION));

/* Sums over the s roots of E^-1 H that can differ from zero. */
typedef struct root_sums {
    double largest;           /* Roy's */
    double trace;             /* Hotelling and Lawley's: of the roots */
    double pillai;            /* of root / (1 + root) */
    double pillai_complement; /* s - pillai, without the cancellation */
    double minus_log_lambda;  /* Wilks': of log(1 + root) */
} root_sums;

/* With whitening weights W, the roots are the eigenvalues of W'HW over the error's df. */
static vr_status sum_roots(vr_context *ctx, const vri_hypothesis *term, const vri_scatter *error,
                           vri_matrix weights, root_sums *sums)
{
    vri_matrix half;
    vri_matrix whitened;
    double *eigenvalues;
    VRI_TRY(vri_multiply(ctx, term->sums, VRI_AS_IS, weights, VRI_AS_IS, &half));
    VRI_TRY(vri_multiply(ctx, weights, VRI_TRANSPOSED, half, VRI_AS_IS, &whitened));
    VRI_TRY(vri_eigen(ctx, whitened, &eigenvalues, NULL));

    *sums = (root_sums){.largest = fmax(eigenvalues[0], 0) / error->df};
    for (size_t k = 0; k < vri_min_size(error->p, (size_t)term->df); k++) {
        const double root = fmax(eigenvalues[k], 0) / error->df;
        sums->trace += root;
        sums->pillai += root / (1 + root);
        sums->pillai_complement += 1 / (1 + root);
        sums->minus_log_lambda += log1p(root);
    }
    return VR_OK;
}

typedef struct criterion {
    const char *name;
    double value;
    double ratio; /* F is this times df2 / df */
    double df;
    double df2;
} criterion;

static void add_multivariate_tests(const vri_hypothesis *term, const vri_scatter *error,
                                   const root_sums *sums, double conf_level, vr_report *report)
{
    const double p = (double)error->p;
    const double q = term->df;
    const double s = fmin(p, q);
    const double df = error->df;

    const vri_rao_f rao = vri_rao_f_of(sums->minus_log_lambda, p, q, df - (p - q + 1) / 2);
    const double trace_df = s * (df - p - 1) + 2;
    const criterion criteria[] = {
        {
            .name = "Pillai",
            .value = sums->pillai,
            .ratio = sums->pillai / sums->pillai_complement,
            .df = p * q,
            .df2 = s * (df - p + s),
        },
        {
            .name = "Wilks",
            .value = exp(-sums->minus_log_lambda),
            .ratio = rao.statistic * rao.df / rao.df2,
            .df = rao.df,
            .df2 = rao.df2,
        },
        {
            .name = "Hotelling-Lawley",
            .value = sums->trace,
            .ratio = sums->trace / s,
            .df = p * q,
            .df2 = trace_df > 0 ? trace_df : NAN,
        },
        {
            .name = "Roy",
            .value = sums->largest,
            .ratio = sums->largest,
            .df = fmax(p, q),
            .df2 = df - fmax(p, q) + q,
        },
    };

    for (size_t t = 0; t < VRI_COUNT_OF(criteria); t++) {
        const criterion *test = &criteria[t];
        const double f = test->ratio * test->df2 / test->df;
        const test_row row = {
            .f = vri_f_test(f, test->df, test->df2, conf_level),
            .value = test->value,
            .name = test->name,
        };
        vri_report_add_row(report, &multivariate_table, term->name, &row);
    }
}

static vr_status test_terms(vr_context *ctx, const vri_sums_of_squares *fit,
                            const vri_scatter *error, double conf_level, vr_report *report)
{
    vri_whitening whitening;
    VRI_TRY(vri_scatter_whiten(ctx, &ctx->scratch, error, " in the residuals", &whitening));

    bool tests_differ = false;
    for (size_t t = 0; t < fit->design.term_count; t++) {
        const vri_hypothesis *term = &fit->terms[t];
        if (term->df == 0)
            continue;

        const vri_mark mark = vri_scratch_mark(ctx);
        root_sums sums;
        VRI_TRY(sum_roots(ctx, term, error, whitening.weights, &sums));
        vri_scratch_release(ctx, mark);

        add_multivariate_tests(term, error, &sums, conf_level, report);
        if (term->df > 1 && error->p > 1)
            tests_differ = true;
    }

    vri_report_retitle(report, "multivariate", NULL, "Multivariate tests, type %d", (int)fit->type);
    if (tests_differ)
        vri_report_note(
            report, "roy",
            "Where the four tests differ, Roy's F is an upper bound, so its p is too small.");
    return VR_OK;
}

/* A row for each response. `term` may be the error itself, which has no test. */
static void add_univariate_tests(const vri_hypothesis *term, const vri_hypothesis *error,
                                 const char *const *responses, double conf_level, vr_report *report)
{
    if (term->df == 0)
        return;

    const bool is_error = term == error;
    for (size_t j = 0; j < term->sums.rows; j++) {
        const double sum_sq = VRI_AT(term->sums, j, j);
        const double error_sum_sq = is_error ? NAN : VRI_AT(error->sums, j, j);
        const double mean_sq = sum_sq / term->df;
        const double f = mean_sq / (error_sum_sq / error->df);

        const test_row row = {
            .f = vri_f_test(f, term->df, error->df, conf_level),
            .sum_sq = sum_sq,
            .mean_sq = mean_sq,
            .partial_eta_squared = sum_sq / (sum_sq + error_sum_sq),
            .name = responses[j],
        };
        vri_report_add_row(report, &univariate_table, is_error ? "Residual" : term->name, &row);
    }
}

/* Box's test compares the cells of all the factors. */
static vr_status add_box_m(vr_context *ctx, const vri_sums_of_squares *fit,
                           const vri_design *design, const vri_frame *responses, double conf_level,
                           vr_report *report)
{
    uint32_t *factors = VRI_SCRATCH(ctx, uint32_t, fit->design.variable_count);
    VRI_ALLOCATED(factors);

    size_t count = 0;
    for (uint32_t v = 0; v < fit->design.variable_count; v++)
        if (fit->design.variables[v].is_factor)
            factors[count++] = v;
    if (count == 0)
        return VR_OK;

    vri_factor cells = {.name = "cells"};
    VRI_TRY(vri_design_cells(ctx, &fit->rows, factors, count, &cells.codes, &cells.levels.count));
    if (cells.levels.count > VRI_MAX_GROUPS) {
        vri_report_note(report, "no-box-m", "Box's M is not given for more than %d cells.",
                        VRI_MAX_GROUPS);
        return VR_OK;
    }

    vri_design_rows rows;
    vri_grouped_scatter scatter;
    VRI_TRY(vri_design_rows_open(ctx, design, responses, &rows));
    VRI_TRY(vri_scatter_by_group(ctx, &ctx->scratch, &rows.source, design->names + 1, &cells,
                                 &scatter));
    return vri_report_box_m(ctx, &scatter, conf_level, report);
}

/* For the sums of products of all the design's columns, responses included. */
static vr_status require_memory(vr_context *ctx, const vri_frame *frame)
{
    const vri_mark mark = vri_scratch_mark(ctx);
    vri_design design;
    VRI_TRY(vri_design_new(ctx, &ctx->scratch, frame, 0, &design));
    const size_t columns = design.column_count;
    vri_scratch_release(ctx, mark);

    return vri_require_matrix_room(ctx, columns, columns);
}

/* The responses' own scatter lends its names and rounding to that of the residuals. */
static vr_status find_error_scatter(vr_context *ctx, const vri_hypothesis *residuals,
                                    const vri_design *design, const vri_frame *responses,
                                    vri_scatter *error)
{
    VRI_TRY(vri_scatter_of(ctx, &ctx->scratch, design, responses, VRI_PLAIN, error));

    error->df = residuals->df;
    for (size_t j = 0; j < error->p; j++) {
        error->noise[j] += RESIDUAL_NOISE * VRI_AT(residuals->sums, j, j);
        for (size_t i = 0; i <= j; i++)
            error->products[vri_upper(i, j)] = vri_dd_of(VRI_AT(residuals->sums, i, j));
    }
    return VR_OK;
}

static vr_status run(vr_context *ctx, const vri_frame *given, const void *given_options,
                     vr_report *report)
{
    const vr_manova_options *options = given_options;

    vri_frame frame;
    VRI_TRY(vri_frame_with_labelled_factors(ctx, given, &frame));
    if (!frame.formula.term_count)
        return vri_fail(ctx, VR_ERROR_FORMULA, "manova needs a term after '~'; or use hotelling");
    VRI_TRY(require_memory(ctx, &frame));

    vri_sums_of_squares fit;
    VRI_TRY(vri_sums_of_squares_of(ctx, &frame, options->type, &fit));

    const vri_frame responses = vri_responses_of(&frame);
    vri_design design;
    vri_scatter error;
    VRI_TRY(vri_joint_design(ctx, &ctx->scratch, &responses, &design, NULL));
    VRI_TRY(find_error_scatter(ctx, &fit.error, &design, &responses, &error));

    VRI_TRY(test_terms(ctx, &fit, &error, options->conf_level, report));
    for (size_t t = 0; t < fit.design.term_count; t++)
        add_univariate_tests(&fit.terms[t], &fit.error, error.names, options->conf_level, report);
    add_univariate_tests(&fit.error, &fit.error, error.names, options->conf_level, report);

    vri_report_sums_of_squares_notes(report, &fit);
    return add_box_m(ctx, &fit, &design, &responses, options->conf_level, report);
}

static const vri_options option_rows =
    VRI_OPTION_ROWS(vr_manova_options,
                    VRI_INTEGER(vr_manova_options, type, 0, VRI_BETWEEN(1, 3),
                                "the type of sums of squares; default 3, or 2 if a cell is empty"),
                    VRI_CONF_LEVEL(vr_manova_options), VRI_FREQUENCIES(vr_manova_options),
                    VRI_FILTER(vr_manova_options));

const vri_procedure vri_manova_procedure = {
    .name = "manova",
    .title = "Multivariate analysis of variance",
    .summary = "MANOVA and MANCOVA",
    .usage = "'y1 + y2 ~ a * b + x'",
    .options = &option_rows,
    .shapes = VRI_LIST_MODEL,
    .run = run,
};

vr_status vr_manova(vr_context *ctx, const vr_dataset *data, const char *formula,
                    const vr_manova_options *options, vr_report **report)
{
    return vri_analyse(ctx, &vri_manova_procedure, data, formula, options, report);
}
