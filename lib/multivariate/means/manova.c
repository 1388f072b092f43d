/* Multivariate analysis of variance: four functions of the roots of E^-1 H, with the F
 * approximations in Rencher (2002), "Methods of Multivariate Analysis", section 6.1. */
#include "formula/labelled.h"
#include "multivariate/footprint.h"
#include "multivariate/group_sums.h"
#include "multivariate/scatter.h"
#include "regression/anova/sums_of_squares.h"

typedef struct test_row {
    vri_test f;
    double value, sum_sq, mean_sq, partial_eta_squared;
    const char *name;
} test_row;

static const vri_table multivariate_table = VRI_TABLE(
    "multivariate", "Multivariate tests", {"test", "Test", VRI_WORDS, offsetof(test_row, name)},
    VRI_COLUMN(test_row, value, "Value", VRI_FRACTION), VRI_F_COLUMNS);

static const vri_table univariate_table = VRI_TABLE(
    "univariate", "Univariate tests", {"response", "Response", VRI_WORDS, offsetof(test_row, name)},
    VRI_COLUMN(test_row, sum_sq, "Sum of squares", VRI_REAL), VRI_TEST_COLUMN(df, "df", VRI_COUNT),
    VRI_COLUMN(test_row, mean_sq, "Mean square", VRI_REAL),
    VRI_TEST_COLUMN(statistic, "F", VRI_STATISTIC), VRI_TEST_COLUMN(p_value, "p", VRI_PROBABILITY),
    VRI_TEST_COLUMN(critical, "Critical F", VRI_STATISTIC),
    VRI_COLUMN(test_row, partial_eta_squared, "Partial η²", VRI_FRACTION));

static vr_status test_term(vr_context *ctx, const vri_hypothesis *term, const vri_scatter *error,
                           const vri_whitening *whitening, double conf_level, vr_report *report)
{
    vri_matrix half, whitened;
    double *roots;
    VRI_TRY(vri_multiply(ctx, term->sums, VRI_AS_IS, whitening->weights, VRI_AS_IS, &half));
    VRI_TRY(vri_multiply(ctx, whitening->weights, VRI_TRANSPOSED, half, VRI_AS_IS, &whitened));
    VRI_TRY(vri_eigen(ctx, whitened, &roots, NULL));

    const double p = (double)error->p, q = term->df, df = error->df, s = fmin(p, q);
    double pillai = 0, pillai_gap = 0, minus_log_lambda = 0, trace = 0;
    for (size_t k = 0; k < (size_t)s; k++) {
        const double root = roots[k] = fmax(roots[k], 0) / df;
        pillai += root / (1 + root);
        pillai_gap += 1 / (1 + root);
        minus_log_lambda += log1p(root);
        trace += root;
    }
    const vri_rao_f rao = vri_rao_f_of(minus_log_lambda, p, q, df - (p - q + 1) / 2);
    const double wider = fmax(p, q), pillai_df = s * (df - p + s), trace_df = s * (df - p - 1) + 2;
    const struct {
        const char *name;
        double value, ratio, df, df2; /* F is the ratio times df2 / df */
    } tests[] = {
        {"Pillai", pillai, pillai / pillai_gap, p * q, pillai_df},
        {"Wilks", exp(-minus_log_lambda), rao.statistic * rao.df / rao.df2, rao.df, rao.df2},
        {"Hotelling-Lawley", trace, trace / s, p * q, trace_df > 0 ? trace_df : NAN},
        {"Roy", roots[0], roots[0], wider, df - wider + q}};
    for (size_t t = 0; t < VRI_COUNT_OF(tests); t++) {
        const double f = tests[t].ratio * tests[t].df2 / tests[t].df;
        vri_report_add_row(report, &multivariate_table, term->name,
                           &(test_row){vri_f_test(f, tests[t].df, tests[t].df2, conf_level),
                                       .value = tests[t].value, .name = tests[t].name});
    }
    return VR_OK;
}

static void add_univariate(const vri_sums_of_squares *m, const char *const *names,
                           double conf_level, vr_report *report)
{
    for (size_t t = 0; t <= m->design.term_count; t++) {
        const vri_hypothesis *term = t < m->design.term_count ? &m->terms[t] : &m->error;
        for (size_t j = 0; term->df > 0 && j < term->sums.rows; j++) {
            const double sum_sq = VRI_AT(term->sums, j, j);
            const double rss = term == &m->error ? NAN : VRI_AT(m->error.sums, j, j);
            const double f = sum_sq / term->df / (rss / m->error.df);
            vri_report_add_row(
                report, &univariate_table, term == &m->error ? "Residual" : term->name,
                &(test_row){vri_f_test(f, term->df, m->error.df, conf_level), .sum_sq = sum_sq,
                            .mean_sq = sum_sq / term->df,
                            .partial_eta_squared = sum_sq / (sum_sq + rss), .name = names[j]});
        }
    }
}

static vr_status add_box_m(vr_context *ctx, const vri_sums_of_squares *m, const vri_design *design,
                           const vri_frame *listed, double conf_level, vr_report *report)
{
    uint32_t *factors = VRI_SCRATCH(ctx, uint32_t, m->design.variable_count);
    VRI_ALLOCATED(factors);
    size_t count = 0;
    for (uint32_t v = 0; v < m->design.variable_count; v++)
        if (m->design.variables[v].is_factor)
            factors[count++] = v;
    if (!count)
        return VR_OK;
    vri_factor cells = {.name = "cells"};
    vri_design_rows rows;
    vri_grouped_scatter s;
    VRI_TRY(vri_design_cells(ctx, &m->rows, factors, count, &cells.codes, &cells.levels.count));
    if (cells.levels.count > VRI_MAX_GROUPS) {
        vri_report_note(report, "no-box-m", "Box's M is not given for more than %d cells.",
                        VRI_MAX_GROUPS);
        return VR_OK;
    }
    VRI_TRY(vri_design_rows_open(ctx, design, listed, &rows));
    VRI_TRY(vri_scatter_by_group(ctx, &ctx->scratch, &rows.source, design->names + 1, &cells, &s));
    return vri_report_box_m(ctx, &s, conf_level, report);
}

static vr_status require_memory(vr_context *ctx, const vri_frame *frame)
{
    const vri_mark mark = vri_scratch_mark(ctx);
    vri_design design;
    VRI_TRY(vri_design_new(ctx, &ctx->scratch, frame, 0, &design));
    const double p = (double)design.response_count, q = (double)design.p;
    const double terms = (double)design.term_count;
    double cells = 1;
    for (size_t v = 0; v < design.variable_count; v++)
        cells *= design.variables[v].is_factor ? (double)design.variables[v].levels.count : 1;
    cells = fmin(cells, (double)frame->n);
    const size_t groups = cells > 1 && cells <= VRI_MAX_GROUPS ? (size_t)cells : 0;
    const double box =
        groups ? (cells + 1) * p * p +
                     fmax((cells + 4) * p * p,
                          vri_sum_groups_footprint(ctx, frame->n, design.response_count + 1, groups,
                                                   p * VRI_STRIP))
               : 0;
    const vri_footprint footprint = {
        .summed = design.column_count - 1,
        .by_row = cells > 1 ? 2 * vri_codes_footprint(frame) + 7 : 0,
        .fit = (p + q) * (p + q) + 5 * q * q + 4 * p * q + (terms + 6) * p * p +
               fmax(box, 3 * p * p) + (cells > 1 ? vri_sorting_footprint((double)frame->n) : 0),
        .report = vri_tables_footprint(1, (terms + 1) * p, 7)};
    vri_scratch_release(ctx, mark);
    return vri_require_footprint(ctx, frame, NULL, footprint);
}

static vr_status run(vr_context *ctx, const vri_frame *given, const void *options,
                     vr_report *report)
{
    vri_frame grouped;
    VRI_TRY(vri_frame_with_labelled_factors(ctx, given, &grouped));
    const vri_frame *frame = &grouped;

    const vr_manova_options *opt = options;
    const vri_frame listed = vri_responses_of(frame);
    vri_sums_of_squares m;
    vri_design responses;
    vri_scatter error;
    vri_whitening whitening;
    if (!frame->formula.term_count)
        return vri_fail(ctx, VR_ERROR_FORMULA, "manova needs a term after '~'; or use hotelling");
    VRI_TRY(require_memory(ctx, frame));
    VRI_TRY(vri_sums_of_squares_of(ctx, frame, opt->type, &m));
    VRI_TRY(vri_joint_design(ctx, &ctx->scratch, &listed, &responses, NULL));
    VRI_TRY(vri_scatter_of(ctx, &ctx->scratch, &responses, &listed, VRI_PLAIN, &error));
    error.df = m.error.df;
    for (size_t j = 0; j < error.p; j++) {
        error.noise[j] += 1e-13 * VRI_AT(m.error.sums, j, j); /* these sums are only doubles */
        for (size_t i = 0; i <= j; i++)
            error.products[vri_upper(i, j)] = vri_dd_of(VRI_AT(m.error.sums, i, j));
    }
    VRI_TRY(vri_scatter_whiten(ctx, &ctx->scratch, &error, " in the residuals", &whitening));

    bool tests_differ = false;
    for (size_t t = 0; t < m.design.term_count; t++) {
        tests_differ |= m.terms[t].df > 1 && error.p > 1;
        const vri_mark mark = vri_scratch_mark(ctx);
        if (m.terms[t].df > 0)
            VRI_TRY(test_term(ctx, &m.terms[t], &error, &whitening, opt->conf_level, report));
        vri_scratch_release(ctx, mark);
    }
    vri_report_retitle(report, "multivariate", NULL, "Multivariate tests, type %d", (int)m.type);
    add_univariate(&m, error.names, opt->conf_level, report);
    if (tests_differ)
        vri_report_note(
            report, "roy",
            "Where the four tests differ, Roy's F is an upper bound, so its p is too small.");
    vri_report_sums_of_squares_notes(report, &m);
    return add_box_m(ctx, &m, &responses, &listed, opt->conf_level, report);
}

static const vri_options option_rows =
    VRI_OPTION_ROWS(vr_manova_options,
                    VRI_INTEGER(vr_manova_options, type, 0, VRI_BETWEEN(1, 3),
                                "the type of sums of squares; default 3, or 2 if a cell is empty"),
                    VRI_CONF_LEVEL(vr_manova_options), VRI_FREQUENCIES(vr_manova_options),
                    VRI_FILTER(vr_manova_options));

const vri_procedure vri_manova_procedure = {.name = "manova",
                                            .title = "Multivariate analysis of variance",
                                            .summary = "MANOVA and MANCOVA",
                                            .usage = "'y1 + y2 ~ a * b + x'",
                                            .options = &option_rows,
                                            .shapes = VRI_LIST_MODEL,
                                            .run = run};

vr_status vr_manova(vr_context *ctx, const vr_dataset *data, const char *formula,
                    const vr_manova_options *options, vr_report **report)
{
    return vri_analyse(ctx, &vri_manova_procedure, data, formula, options, report);
}
