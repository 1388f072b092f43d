/* Hotelling (1933), "Analysis of a complex of statistical variables into principal components". */
#include "multivariate/components/pca.h"

#include "multivariate/footprint.h"

typedef struct axes {
    size_t count;
    double *variances;
    vri_matrix vectors;
    double *scales; /* what each variable is divided by */
} axes;

/* From any matrix whose columns' products are the covariances or correlations. */
static vr_status axes_of_root(vr_context *ctx, vri_matrix root, axes *out)
{
    VRI_TRY(vri_svd(ctx, root, &out->variances, NULL, &out->vectors));
    for (size_t k = 0; k < out->vectors.columns; k++)
        out->variances[k] *= out->variances[k];
    return VR_OK;
}

/* Small eigenvalues lose twice as many digits in the covariances as in their exact root. */
static vr_status refine_axes(vr_context *ctx, const vri_design *design, const vri_frame *frame,
                             axes *out)
{
    vri_scatter s;
    vri_matrix root;
    VRI_TRY(vri_scatter_of(ctx, &ctx->scratch, design, frame, VRI_DOUBLE_DOUBLE, &s));
    VRI_TRY(vri_matrix_new(ctx, &ctx->scratch, s.p, s.p, &root));
    vri_cholesky(ctx, s.products, s.p, 1e-26);
    for (size_t j = 0; j < s.p; j++)
        for (size_t i = 0; i <= j; i++)
            VRI_AT(root, i, j) = s.products[vri_upper(i, j)].hi / (sqrt(s.df) * out->scales[j]);
    return axes_of_root(ctx, root, out);
}

static vr_status tall_axes(vr_context *ctx, const vri_frame *frame, vri_scoring_model *m, axes *out)
{
    const vr_pca_options *opt = m->model.options;
    const bool standardise = opt->matrix == VR_PCA_CORRELATION;
    const vri_mark mark = vri_scratch_mark(ctx);
    vri_scatter s;
    vri_matrix matrix;
    VRI_TRY(opt->n ? vri_scatter_of_matrix(ctx, &m->model.pool, &m->design, frame, opt->n, &s)
                   : vri_scatter_of(ctx, &m->model.pool, &m->design, frame, VRI_PLAIN, &s));
    VRI_TRY(vri_scatter_require_spread(ctx, &s, ""));
    m->model.counts.used = s.n; /* a matrix's own rows are its variables */
    m->centre = s.means;
    for (size_t j = 0; j < s.p; j++)
        out->scales[j] = standardise ? vri_scatter_sd(&s, j) : 1;
    VRI_TRY(vri_scatter_matrix(
        ctx, &s, standardise ? vri_scatter_correlation : vri_scatter_covariance, &matrix));
    VRI_TRY(vri_eigen(ctx, matrix, &out->variances, &out->vectors));
    out->count = frame->data->sums
                     ? (size_t)fmin((double)s.p, (double)frame->data->sums->products.rows - 1)
                     : s.p;
    if (opt->n || out->variances[s.p - 1] >= 1e-6 * out->variances[0])
        return VR_OK;
    vri_scratch_release(ctx, mark);
    return refine_axes(ctx, &m->design, frame, out);
}

/* With no more rows than variables, the centred rows are smaller than their covariance matrix. */
static vr_status wide_axes(vr_context *ctx, const vri_frame *frame, vri_scoring_model *m, axes *out)
{
    const vr_pca_options *opt = m->model.options;
    const size_t p = m->design.p - 1;
    const double n = frame->counts.used, *counts = frame->frequencies;
    vri_matrix x, root;
    vri_dd *means = VRI_NEW(ctx, &m->model.pool, vri_dd, p);
    VRI_ALLOCATED(means);
    VRI_TRY(vri_read_rows(ctx, &m->design, frame, NULL, &x));
    VRI_TRY(vri_matrix_new(ctx, &ctx->scratch, frame->n, p, &root));
    for (size_t j = 0; j < p; j++) {
        double offset = 0;
        for (size_t i = 0; i < frame->n; i++)
            offset += (VRI_AT(x, j, i) - VRI_AT(x, j, 0)) * (counts ? counts[i] : 1) / n;
        means[j] = vri_two_sum(VRI_AT(x, j, 0), offset);
        for (size_t i = 0; i < frame->n; i++)
            VRI_AT(root, i, j) = (VRI_AT(x, j, i) - VRI_AT(x, j, 0) - offset) *
                                 sqrt((counts ? counts[i] : 1) / (n - 1));
        const double sd = sqrt(vri_column_sum_sq(root, j));
        const double noise = vri_is_whole_variable(x, j) ? 0 : 3e-15 * fabs(means[j].hi);
        if (!(sd > 1e-100 + noise && sd < 1e100))
            return vri_fail(ctx, VR_ERROR_DATA,
                            "'%.120s' is constant, or its spread is beyond 1e-100 to 1e100",
                            m->design.names[j + 1]);
        out->scales[j] = opt->matrix == VR_PCA_CORRELATION ? sd : 1;
        vri_scale_column(root, j, 1 / out->scales[j]);
    }
    m->centre = means;
    out->count = frame->n - 1;
    return axes_of_root(ctx, root, out);
}

static vr_status require_memory(vr_context *ctx, const vri_frame *frame, const vr_model *model,
                                bool is_wide)
{
    const vr_pca_options *opt = model->options;
    const size_t variables = frame->formula.variable_count;
    const double p = (double)variables, rank = is_wide ? (double)frame->n : p;
    const double kept = opt->components ? fmin(opt->components, rank) : rank;
    const vri_footprint footprint = {.summed = is_wide || opt->n ? 0 : variables,
                                     .fit = p * ((is_wide  ? 5
                                                  : opt->n ? 8
                                                           : 7) *
                                                     rank +
                                                 2 * kept),
                                     .report = p * kept + vri_tables_footprint(2, p, kept),
                                     .reads_rows = is_wide || opt->n};
    return vri_require_footprint(ctx, frame, model, footprint);
}

static vr_status fit(vr_context *ctx, const vri_frame *frame, vr_model *model)
{
    vr_pca *pca = (vr_pca *)model;
    vri_scoring_model *m = &pca->scoring;
    const vr_pca_options *opt = model->options;
    VRI_TRY(vri_joint_design(ctx, &model->pool, frame, &m->design, NULL));
    const size_t p = m->design.p - 1;
    const bool is_wide = !opt->n && frame->n > 1 && frame->n <= p;
    VRI_TRY(require_memory(ctx, frame, model, is_wide));
    VRI_TRY(vri_scoring_remember_data(ctx, frame, m));

    axes a = {.scales = VRI_SCRATCH(ctx, double, p)};
    VRI_ALLOCATED(a.scales);
    VRI_TRY((is_wide ? wide_axes : tall_axes)(ctx, frame, m, &a));
    if ((size_t)opt->components > a.count)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "components is %d, but these data have only %zu",
                        (int)opt->components, a.count);

    pca->count = a.count;
    pca->eigenvalues = VRI_COPY(ctx, &model->pool, a.variances, a.count);
    pca->vectors = a.vectors;
    pca->vectors.columns = opt->components ? (size_t)opt->components : a.count;
    m->score_names = vri_numbered_names(ctx, &model->pool, "PC", a.count);
    VRI_ALLOCATED(pca->eigenvalues && m->score_names);
    for (size_t k = 0; k < a.count; k++) {
        pca->eigenvalues[k] = fmax(pca->eigenvalues[k], 0);
        pca->total_variance += pca->eigenvalues[k];
        vri_scale_column(a.vectors, k, vri_column_sign(a.vectors, k));
    }
    m->weights = pca->vectors;
    VRI_TRY(vri_matrix_keep(ctx, &model->pool, &pca->vectors));
    for (size_t k = 0; k < m->weights.columns; k++)
        for (size_t j = 0; j < p; j++)
            VRI_AT(m->weights, j, k) /= a.scales[j];
    return vri_matrix_keep(ctx, &model->pool, &m->weights);
}

typedef struct component_row {
    double eigenvalue, sd, share, cumulative;
} component_row;

#define COMPONENT(field, heading, kind) VRI_COLUMN(component_row, field, heading, kind)
static const vri_table component_table =
    VRI_TABLE("eigenvalues", "Components", COMPONENT(eigenvalue, "Eigenvalue", VRI_REAL),
              COMPONENT(sd, "SD", VRI_REAL), COMPONENT(share, "Share", VRI_FRACTION),
              COMPONENT(cumulative, "Cumulative", VRI_FRACTION));

static vr_status describe(vr_context *ctx, const vr_model *model, vr_report *report)
{
    const vr_pca *pca = (const vr_pca *)model;
    const char *const *variables = pca->scoring.design.names + 1;
    const char *const *components = pca->scoring.score_names;
    const bool standardised =
        ((const vr_pca_options *)model->options)->matrix == VR_PCA_CORRELATION;
    vri_matrix loadings;
    VRI_TRY(vri_matrix_copy(ctx, pca->vectors, &loadings));
    double sum = 0;
    for (size_t k = 0; k < pca->count; k++) {
        const double variance = pca->eigenvalues[k];
        sum += variance;
        vri_report_add_row(report, &component_table, components[k],
                           &(component_row){variance, sqrt(variance),
                                            variance / pca->total_variance,
                                            sum / pca->total_variance});
        if (k < loadings.columns)
            vri_scale_column(loadings, k, sqrt(variance));
    }
    vri_report_lead(report, "matrix", "Matrix: %s", standardised ? "correlations" : "covariances");
    vri_report_matrix(report, "eigenvectors", "Eigenvectors", variables, components, pca->vectors,
                      VRI_FRACTION);
    vri_report_matrix(report, "loadings", "Loadings", variables, components, loadings,
                      standardised ? VRI_FRACTION : VRI_REAL);
    return VR_OK;
}

static const vri_options option_rows = VRI_OPTION_ROWS(
    vr_pca_options,
    VRI_CHOICE(vr_pca_options, matrix, "correlation|covariance", "the matrix to analyse"),
    VRI_INTEGER(vr_pca_options, components, 0, VRI_AT_LEAST(1), "how many to keep; default all"),
    VRI_MATRIX_ROWS(vr_pca_options), VRI_FREQUENCIES(vr_pca_options), VRI_FILTER(vr_pca_options));

static const vri_model_type model_type = {.size = sizeof(vr_pca),
                                          .fit = fit,
                                          .report = describe,
                                          .predict = vri_score_new_rows,
                                          .cases = vri_score_cases,
                                          .store = vri_pca_store};

static bool reads_matrix(const void *options)
{
    return ((const vr_pca_options *)options)->n;
}

static const char *needs_rows(const void *options)
{
    return reads_matrix(options) ? "n" : NULL;
}

const vri_procedure vri_pca_procedure = {.name = "pca",
                                         .title = "Principal components",
                                         .summary = "principal component analysis",
                                         .usage = "'a + b + c'",
                                         .options = &option_rows,
                                         .shapes = VRI_LIST,
                                         .reads_matrix = reads_matrix,
                                         .needs_rows = needs_rows,
                                         .model = &model_type};

VRI_DEFINE_HANDLE(pca)
VRI_DEFINE_ROWS(pca, predict)
VRI_DEFINE_ROWS(pca, cases)

vr_numbers vr_pca_eigenvalues(const vr_pca *model)
{
    return model ? (vr_numbers){model->eigenvalues, model->count} : (vr_numbers){0};
}

vr_numbers vr_pca_eigenvectors(const vr_pca *model)
{
    return model ? vri_matrix_numbers(model->vectors) : (vr_numbers){0};
}
