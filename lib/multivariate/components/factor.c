/* Exploratory factor analysis. */
#include "multivariate/components/factor.h"

#include "kernel/sort/sort.h"
#include "multivariate/footprint.h"
#include "probability/draws.h"

enum { SIMULATIONS = 100, PERCENTILE = 95 };
enum { OBSERVED, RANDOM_MEAN, RANDOM_PERCENTILE, PARALLEL_COLUMNS };

typedef struct vri_factor_variable {
    double initial, communality, uniqueness, kmo;
    bool heywood;
} variable_row;

/* The eigenvalues for n independent normal rows, drawn by Bartlett's decomposition of their sums of
 * products, so that the time does not depend on n. */
static vr_status random_eigenvalues(vr_context *ctx, vri_random *random, size_t p, double df,
                                    double **values)
{
    vri_matrix root, r;
    VRI_TRY(vri_matrix_new(ctx, &ctx->scratch, p, p, &root));
    for (size_t j = 0; j < p; j++) {
        for (size_t i = 0; i < j; i++)
            VRI_AT(root, i, j) = vri_random_normal(random);
        VRI_AT(root, j, j) =
            sqrt(vri_chisq_quantile(vri_random_uniform(random), df - (double)j, VRI_LOWER));
        vri_scale_column(root, j, 1 / sqrt(vri_column_sum_sq(root, j)));
    }
    VRI_TRY(vri_multiply(ctx, root, VRI_TRANSPOSED, root, VRI_AS_IS, &r));
    return vri_eigen(ctx, r, values, NULL);
}

/* Horn (1965), "A rationale and test for the number of factors in factor analysis". */
static vr_status parallel_analysis(vr_context *ctx, vr_factor_analysis *f, vri_matrix r)
{
    const vr_factor_analysis_options *opt = f->scoring.model.options;
    const size_t p = r.rows;
    vri_random random = vri_random_seeded(opt->seed);
    vri_matrix draws;
    double *values, *sorted;
    VRI_TRY(vri_matrix_new(ctx, &ctx->scratch, SIMULATIONS, p, &draws));
    VRI_TRY(vri_matrix_new(ctx, &f->scoring.model.pool, p, PARALLEL_COLUMNS, &f->parallel));
    for (size_t i = 0; i < SIMULATIONS; i++) {
        const vri_mark mark = vri_scratch_mark(ctx);
        VRI_TRY(random_eigenvalues(ctx, &random, p, f->n - 1, &values));
        for (size_t j = 0; j < p; j++) {
            VRI_AT(draws, i, j) = values[j];
            VRI_AT(f->parallel, j, RANDOM_MEAN) += values[j] / SIMULATIONS;
        }
        vri_scratch_release(ctx, mark);
        VRI_TRY(vri_progress(ctx, "parallel analysis", (double)(i + 1) / SIMULATIONS));
    }
    VRI_TRY(vri_eigen(ctx, r, &values, NULL));
    for (size_t j = 0; j < p; j++) {
        VRI_TRY(vri_sorted(ctx, &VRI_AT(draws, 0, j), SIMULATIONS, &sorted));
        VRI_AT(f->parallel, j, OBSERVED) = values[j];
        VRI_AT(f->parallel, j, RANDOM_PERCENTILE) = sorted[PERCENTILE - 1];

        const bool all_before_were_above = f->above_chance == j;
        if (all_before_were_above && values[j] > sorted[PERCENTILE - 1])
            f->above_chance++;
    }
    return VR_OK;
}

static double model_df(size_t p, size_t factors)
{
    return (pow((double)p - (double)factors, 2) - (double)(p + factors)) / 2;
}

/* A common-factor model must not have more parameters than there are correlations. Principal
 * components have no such limit. */
static size_t most_identified(const vr_factor_analysis *f, size_t p)
{
    const vr_factor_analysis_options *options = f->scoring.model.options;
    size_t most = p;
    while (options->method != VR_EXTRACTION_PC && model_df(p, most) < 0)
        most--;
    return most;
}

static size_t suggested_factors(const vr_factor_analysis *f, size_t p)
{
    return vri_min_size(f->above_chance, most_identified(f, p));
}

static vr_status count_factors(vr_context *ctx, const vr_factor_analysis *f, size_t p,
                               size_t *count)
{
    const vr_factor_analysis_options *options = f->scoring.model.options;
    const size_t by_default = vri_max_size(suggested_factors(f, p), 1);
    *count = options->factors ? (size_t)options->factors : by_default;

    const size_t most = most_identified(f, p);
    if (*count > most)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "too many factors: %zu variables have the degrees of freedom to identify "
                        "at most %zu, not %zu",
                        p, most, *count);
    return VR_OK;
}

/* Kaiser and Rice (1974): correlations against partial correlations. */
static void measure_adequacy(vr_factor_analysis *f, vri_matrix r, vri_matrix inverse)
{
    double all_plain = 0, all_partial = 0;
    for (size_t j = 0; j < r.rows; j++) {
        double plain = 0, partial = 0;
        for (size_t i = 0; i < r.rows; i++) {
            if (i == j)
                continue;
            plain += pow(VRI_AT(r, i, j), 2);
            partial +=
                pow(VRI_AT(inverse, i, j), 2) / VRI_AT(inverse, i, i) / VRI_AT(inverse, j, j);
        }
        f->variables[j].kmo = plain / (plain + partial);
        f->variables[j].initial = 1 - 1 / VRI_AT(inverse, j, j);
        all_plain += plain, all_partial += partial;
    }
    f->kmo = all_plain / (all_plain + all_partial);
}

/* Thurstone's scores regress each factor on the variables. */
static vr_status keep_solution(vr_context *ctx, vr_factor_analysis *f, const vri_scatter *s,
                               vri_matrix inverse, const vri_factor_solution *solution)
{
    vri_scoring_model *m = &f->scoring;
    f->loadings = solution->loadings;
    f->correlations = solution->correlations;
    f->discrepancy = solution->discrepancy;
    VRI_TRY(vri_multiply(ctx, f->loadings, VRI_AS_IS, f->correlations, VRI_AS_IS, &f->structure));
    VRI_TRY(vri_multiply(ctx, inverse, VRI_AS_IS, f->structure, VRI_AS_IS, &f->score_coefficients));
    m->weights = f->score_coefficients;
    vri_matrix *kept[] = {&f->loadings, &f->correlations, &f->structure, &f->score_coefficients,
                          &m->weights};
    for (size_t i = 0; i < VRI_COUNT_OF(kept); i++)
        VRI_TRY(vri_matrix_keep(ctx, &m->model.pool, kept[i]));
    for (size_t j = 0; j < s->p; j++) {
        f->variables[j].communality = solution->communalities[j];
        f->variables[j].uniqueness = 1 - solution->communalities[j];
        f->variables[j].heywood = solution->heywood[j];
        for (size_t k = 0; k < m->weights.columns; k++)
            VRI_AT(m->weights, j, k) /= vri_scatter_sd(s, j);
    }
    m->centre = s->means;
    m->score_names = vri_numbered_names(ctx, &m->model.pool, "F", m->weights.columns);
    VRI_ALLOCATED(m->score_names);
    return VR_OK;
}

/* Parallel analysis can hardly suggest more than half as many factors as there are variables. */
static vr_status require_memory(vr_context *ctx, const vri_frame *frame, const vr_model *model)
{
    const vr_factor_analysis_options *opt = model->options;
    const size_t variables = frame->formula.variable_count;
    const double p = (double)variables, factors = opt->factors ? fmin(opt->factors, p) : p / 2;
    const double squares[][2] = {{11, 2}, {4, 1}, {3, 0}}; /* while extracting, and afterwards */
    const double *extraction = squares[opt->method];
    const double solution = extraction[1] * p + 12 * factors;
    const double peak = fmax(extraction[0] * p + factors, solution);
    const vri_footprint footprint = {
        .summed = opt->n ? 0 : variables,
        .fit = p * ((opt->n ? 9 : 7) * p + peak + 2 * SIMULATIONS),
        .report = fmax(vri_tables_footprint(4, p, factors) - p * (peak - solution), 0),
        .reads_rows = opt->n};
    return vri_require_footprint(ctx, frame, model, footprint);
}

static vr_status fit(vr_context *ctx, const vri_frame *frame, vr_model *model)
{
    vr_factor_analysis *f = (vr_factor_analysis *)model;
    const vr_factor_analysis_options *opt = model->options;
    vri_design *design = &f->scoring.design;
    vri_scatter s;
    vri_whitening whitening;
    vri_matrix r, inverse;
    if (frame->formula.response_count < 2)
        return vri_fail(ctx, VR_ERROR_FORMULA, "factor needs two variables or more");
    VRI_TRY(require_memory(ctx, frame, model));
    VRI_TRY(vri_scoring_remember_data(ctx, frame, &f->scoring));

    VRI_TRY(vri_joint_design(ctx, &model->pool, frame, design, NULL));
    VRI_TRY(opt->n ? vri_scatter_of_matrix(ctx, &model->pool, design, frame, opt->n, &s)
                   : vri_scatter_of(ctx, &model->pool, design, frame, VRI_DOUBLE_DOUBLE, &s));
    VRI_TRY(vri_scatter_whiten(ctx, &ctx->scratch, &s, "", &whitening));
    VRI_TRY(vri_scatter_matrix(ctx, &s, vri_scatter_correlation, &r));
    const vri_matrix weights = whitening.weights; /* these become the correlations' own */
    for (size_t j = 0; j < s.p; j++) {
        for (size_t k = j; k < s.p; k++)
            VRI_AT(weights, j, k) *= vri_scatter_sd(&s, j);
        f->log_det -= 2 * log(VRI_AT(weights, j, j));
    }
    VRI_TRY(vri_multiply(ctx, weights, VRI_AS_IS, weights, VRI_TRANSPOSED, &inverse));
    f->n = model->counts.used = s.n; /* a matrix's own rows are its variables */
    f->variables = VRI_NEW(ctx, &model->pool, variable_row, s.p);
    VRI_ALLOCATED(f->variables);
    measure_adequacy(f, r, inverse);

    size_t count;
    vri_factor_solution solution;
    if (opt->parallel == VR_NO && !opt->factors)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "without parallel analysis, factors must be given");
    if (opt->parallel != VR_NO)
        VRI_TRY(parallel_analysis(ctx, f, r));
    VRI_TRY(count_factors(ctx, f, s.p, &count));
    VRI_TRY(vri_extract_factors(ctx, r, inverse, count, opt->method, &solution));
    VRI_TRY(vri_rotate_factors(ctx, opt->rotation, &solution));
    return keep_solution(ctx, f, &s, inverse, &solution);
}

#define VARIABLE(field, heading) VRI_COLUMN(variable_row, field, heading, VRI_FRACTION)
static const vri_table variable_table =
    VRI_TABLE("communalities", "Variables", VARIABLE(communality, "Communality"),
              VARIABLE(uniqueness, "Uniqueness"), VARIABLE(initial, "R² with the others"),
              VARIABLE(kmo, "KMO"));

typedef struct variance_row {
    double sum_sq, share, cumulative;
} variance_row;

#define VARIANCE(field, heading) VRI_COLUMN(variance_row, field, heading, VRI_FRACTION)
static const vri_table variance_table =
    VRI_TABLE("variance", "Variance explained", VARIANCE(sum_sq, "Variance"),
              VARIANCE(share, "Share"), VARIANCE(cumulative, "Cumulative"));

static const vri_table test_table = VRI_TABLE("tests", "Tests", VRI_CHISQ_COLUMNS);

/* Bartlett (1950), "Tests of significance in factor analysis". Sphericity has no factors. */
static void add_test(const vr_factor_analysis *f, const char *label, size_t factors,
                     double discrepancy, vr_report *report)
{
    const size_t p = f->loadings.rows;
    const double multiplier = f->n - 1 - (2 * (double)p + 5) / 6 - 2 * (double)factors / 3;
    const double statistic = multiplier * fmax(discrepancy, 0), df = model_df(p, factors);
    if (df <= 0)
        return;
    const vr_factor_analysis_options *opt = f->scoring.model.options;
    const vri_test test = vri_chisq_test(statistic, df, opt->conf_level);
    vri_report_add_row(report, &test_table, label, &test);
}

static void add_factors(const vr_factor_analysis *f, bool oblique, vr_report *report)
{
    const char *const *variables = f->scoring.design.names + 1;
    const char *const *factors = f->scoring.score_names;
    const double p = (double)f->loadings.rows;
    vri_report_matrix(report, "loadings", oblique ? "Pattern loadings" : "Loadings", variables,
                      factors, f->loadings, VRI_FRACTION);
    if (oblique && f->loadings.columns > 1) {
        vri_report_matrix(report, "structure", "Correlations of variables with factors", variables,
                          factors, f->structure, VRI_FRACTION);
        vri_report_matrix(report, "factor_correlations", "Factor correlations", factors, factors,
                          f->correlations, VRI_FRACTION);
    }
    double total = 0;
    for (size_t k = 0; k < f->loadings.columns; k++) {
        double sum = 0;
        for (size_t j = 0; j < f->loadings.rows; j++)
            sum += VRI_AT(f->loadings, j, k) * VRI_AT(f->structure, j, k);
        total += sum;
        vri_report_add_row(report, &variance_table, factors[k],
                           &(variance_row){sum, sum / p, total / p});
    }
}

static void add_parallel_analysis(const vr_factor_analysis *f, vr_report *report)
{
    const char *const names[] = {"eigenvalue", "random_mean", "random_95"};
    const char *const headings[] = {"Eigenvalue", "Mean by chance", "95th percentile"};
    vri_report_matrix(report, "parallel", "Parallel analysis", NULL, names, f->parallel,
                      VRI_FRACTION);
    for (size_t j = 0; j < PARALLEL_COLUMNS; j++)
        vri_report_retitle(report, "parallel", names[j], "%s", headings[j]);

    const size_t p = f->loadings.rows;
    const size_t suggested = suggested_factors(f, p);
    vri_report_note(report, "parallel", "Factors that parallel analysis suggests: %zu.", suggested);
    if (suggested < f->above_chance)
        vri_report_note(report, "unidentified",
                        "%zu eigenvalues are above chance, but %zu variables identify only %zu "
                        "factor%s. More factors need more variables.",
                        f->above_chance, p, suggested, suggested == 1 ? "" : "s");
}

static const char rotations[] = "varimax|quartimax|promax|oblimin|none";

static vr_status describe(vr_context *ctx, const vr_model *model, vr_report *report)
{
    const vr_factor_analysis *f = (const vr_factor_analysis *)model;
    const vr_factor_analysis_options *opt = model->options;
    const char *const *variables = f->scoring.design.names + 1;
    const char *const methods[] = {"maximum likelihood", "principal axes", "principal components"};
    (void)ctx;
    vri_report_lead(report, "method", "Extraction: %s; rotation: %.*s", methods[opt->method],
                    VRI_QUOTED(vri_choice_name(rotations, opt->rotation)));
    add_factors(f, opt->rotation == VR_ROTATION_PROMAX || opt->rotation == VR_ROTATION_OBLIMIN,
                report);
    for (size_t j = 0; j < f->loadings.rows; j++) {
        vri_report_add_row(report, &variable_table, variables[j], &f->variables[j]);
        if (f->variables[j].heywood)
            vri_report_note(report, "heywood",
                            "Heywood case: the factors leave %s no variance of its own. The "
                            "solution is improper; try %s, or more rows.",
                            variables[j],
                            f->loadings.columns > 1 ? "fewer factors" : "more variables");
    }
    const vri_table kmo_table = VRI_TABLE("adequacy", "Sampling adequacy", VARIABLE(kmo, "KMO"));
    vri_report_add_row(report, &kmo_table, "", &(variable_row){.kmo = f->kmo});
    add_test(f, "Sphericity", 0, -f->log_det, report);
    if (opt->method == VR_EXTRACTION_ML)
        add_test(f, "Fit", f->loadings.columns, f->discrepancy, report);
    if (f->parallel.values)
        add_parallel_analysis(f, report);
    vri_report_matrix(report, "score_coefficients",
                      "Score coefficients, for standardised variables", variables,
                      f->scoring.score_names, f->score_coefficients, VRI_FRACTION);
    return VR_OK;
}

static const vri_options option_rows = VRI_OPTION_ROWS(
    vr_factor_analysis_options,
    VRI_INTEGER(vr_factor_analysis_options, factors, 0, VRI_AT_LEAST(1),
                "how many; default as parallel analysis suggests"),
    VRI_CHOICE(vr_factor_analysis_options, method, "ml|paf|pc",
               "maximum likelihood, principal axes or principal components"),
    VRI_CHOICE(vr_factor_analysis_options, rotation, rotations, "promax and oblimin are oblique"),
    VRI_SWITCH(vr_factor_analysis_options, parallel, "run parallel analysis; default yes"),
    VRI_MATRIX_ROWS(vr_factor_analysis_options), VRI_SEED(vr_factor_analysis_options),
    VRI_CONF_LEVEL(vr_factor_analysis_options), VRI_FREQUENCIES(vr_factor_analysis_options),
    VRI_FILTER(vr_factor_analysis_options));

static const vri_model_type model_type = {.size = sizeof(vr_factor_analysis),
                                          .fit = fit,
                                          .report = describe,
                                          .predict = vri_score_new_rows,
                                          .cases = vri_score_cases,
                                          .store = vri_factor_store};

static bool reads_matrix(const void *options)
{
    return ((const vr_factor_analysis_options *)options)->n;
}

static const char *needs_rows(const void *options)
{
    return reads_matrix(options) ? "n" : NULL;
}

const vri_procedure vri_factor_analysis_procedure = {.name = "factor",
                                                     .title = "Factor analysis",
                                                     .summary = "exploratory factor analysis",
                                                     .usage = "'a + b + c'",
                                                     .options = &option_rows,
                                                     .shapes = VRI_LIST,
                                                     .reads_matrix = reads_matrix,
                                                     .needs_rows = needs_rows,
                                                     .model = &model_type};

VRI_DEFINE_HANDLE(factor_analysis)
VRI_DEFINE_ROWS(factor_analysis, predict)
VRI_DEFINE_ROWS(factor_analysis, cases)

vr_numbers vr_factor_analysis_loadings(const vr_factor_analysis *model)
{
    return model ? vri_matrix_numbers(model->loadings) : (vr_numbers){0};
}
