/* Hotelling (1933), "Analysis of a complex of statistical variables into principal components".
 * The components are the eigenvectors of the correlations or covariances, and their variances are
 * the eigenvalues. */
#include "multivariate/components/pca.h"

#include "multivariate/common_store.h"
#include "multivariate/scatter.h"

/* Below this share of the largest eigenvalue, the smallest has lost too many digits. */
#define LEAST_PLAIN_EIGENVALUE 1e-6

#define LEAST_PIVOT 1e-26    /* of its diagonal element, in double-double */
#define VALUE_ROUNDING 3e-15 /* of a mean: an SD that the values' rounding alone could give */
#define LEAST_SD 1e-100
#define GREATEST_SD 1e100

typedef struct principal_axes {
    size_t count;
    double *variances;
    vri_matrix vectors;
    double *scales; /* what each variable is divided by */
} principal_axes;

/* From any matrix whose columns' products are the covariances or correlations. */
static vr_status axes_of_root(vr_context *ctx, vri_matrix root, principal_axes *axes)
{
    VRI_TRY(vri_svd(ctx, root, &axes->variances, NULL, &axes->vectors));
    for (size_t k = 0; k < axes->vectors.columns; k++)
        axes->variances[k] *= axes->variances[k];
    return VR_OK;
}

/* Small eigenvalues lose twice as many digits in the covariances as in their exact root. */
static vr_status refine_axes(vr_context *ctx, const vri_design *design, const vri_frame *frame,
                             principal_axes *axes)
{
    vri_scatter scatter;
    VRI_TRY(vri_scatter_of(ctx, &ctx->scratch, design, frame, VRI_DOUBLE_DOUBLE, &scatter));
    vri_cholesky(ctx, scatter.products, scatter.p, LEAST_PIVOT);

    vri_matrix root;
    VRI_TRY(vri_matrix_new(ctx, &ctx->scratch, scatter.p, scatter.p, &root));
    for (size_t j = 0; j < scatter.p; j++) {
        const double divisor = sqrt(scatter.df) * axes->scales[j];
        for (size_t i = 0; i <= j; i++)
            VRI_AT(root, i, j) = scatter.products[vri_upper(i, j)].hi / divisor;
    }
    return axes_of_root(ctx, root, axes);
}

static vr_status axes_of_scatter(vr_context *ctx, const vri_scatter *scatter, bool standardise,
                                 principal_axes *axes)
{
    for (size_t j = 0; j < scatter->p; j++)
        axes->scales[j] = standardise ? vri_scatter_sd(scatter, j) : 1;

    vri_matrix matrix;
    VRI_TRY(vri_scatter_matrix(
        ctx, scatter, standardise ? vri_scatter_correlation : vri_scatter_covariance, &matrix));
    axes->count = scatter->p;
    return vri_eigen(ctx, matrix, &axes->variances, &axes->vectors);
}

/* With more rows than variables, or with no rows at all, from the covariance matrix. */
static vr_status tall_axes(vr_context *ctx, const vri_frame *frame, vr_pca *pca,
                           principal_axes *axes)
{
    vri_scoring_model *scoring = &pca->scoring;
    vri_pool *pool = &scoring->model.pool;
    const vri_mark mark = vri_scratch_mark(ctx);

    vri_scatter scatter;
    VRI_TRY(vri_scatter_of(ctx, pool, &scoring->design, frame, VRI_PLAIN, &scatter));
    VRI_TRY(vri_scatter_require_spread(ctx, &scatter, ""));
    scoring->centre = scatter.means;

    VRI_TRY(axes_of_scatter(ctx, &scatter, vri_pca_is_standardised(pca), axes));
    if (vri_frame_lacks_means(frame))
        return VR_OK; /* a given matrix has no more digits to offer */

    /* Sums may be of fewer rows than variables. */
    axes->count = (size_t)fmin((double)scatter.p, vri_frame_summed_rows(frame) - 1);

    const double smallest = axes->variances[scatter.p - 1];
    if (smallest >= LEAST_PLAIN_EIGENVALUE * axes->variances[0])
        return VR_OK;

    vri_scratch_release(ctx, mark);
    return refine_axes(ctx, &scoring->design, frame, axes);
}

static double frequency_of(const vri_frame *frame, size_t i)
{
    return frame->frequencies ? frame->frequencies[i] : 1;
}

/* Gives the mean of variable j, and its deviations, weighted so that their squares sum to its
 * variance. They are measured from the first row, which keeps the digits. */
static vri_dd centre_variable(const vri_frame *frame, vri_matrix rows, size_t j, double *deviations)
{
    const double n = frame->counts.used;
    const double first = VRI_AT(rows, j, 0);

    double offset = 0;
    for (size_t i = 0; i < frame->n; i++)
        offset += (VRI_AT(rows, j, i) - first) * frequency_of(frame, i) / n;

    for (size_t i = 0; i < frame->n; i++) {
        const double weight = sqrt(frequency_of(frame, i) / (n - 1));
        deviations[i] = (VRI_AT(rows, j, i) - first - offset) * weight;
    }
    return vri_two_sum(first, offset);
}

/* With no more rows than variables, the centred rows are smaller than their covariance matrix. */
static vr_status wide_axes(vr_context *ctx, const vri_frame *frame, vr_pca *pca,
                           principal_axes *axes)
{
    vri_scoring_model *scoring = &pca->scoring;
    const size_t p = scoring->design.p - 1;
    scoring->centre = VRI_NEW(ctx, &scoring->model.pool, vri_dd, p);
    VRI_ALLOCATED(scoring->centre);

    vri_matrix rows;
    vri_matrix root;
    VRI_TRY(vri_read_rows(ctx, &scoring->design, frame, NULL, &rows));
    VRI_TRY(vri_matrix_new(ctx, &ctx->scratch, frame->n, p, &root));

    for (size_t j = 0; j < p; j++) {
        const vri_dd mean = centre_variable(frame, rows, j, vri_matrix_column(root, j));
        const double sd = sqrt(vri_column_sum_sq(root, j));
        const double noise = vri_is_whole_variable(rows, j) ? 0 : VALUE_ROUNDING * fabs(mean.hi);
        if (!(sd > LEAST_SD + noise && sd < GREATEST_SD))
            return vri_fail(ctx, VR_ERROR_DATA,
                            "'%.120s' is constant, or its spread is beyond 1e-100 to 1e100",
                            scoring->design.names[j + 1]);

        scoring->centre[j] = mean;
        axes->scales[j] = vri_pca_is_standardised(pca) ? sd : 1;
        vri_scale_column(root, j, 1 / axes->scales[j]);
    }

    axes->count = frame->n - 1;
    return axes_of_root(ctx, root, axes);
}

static vr_status keep_axes(vr_context *ctx, vr_pca *pca, const principal_axes *axes, size_t kept)
{
    vri_scoring_model *scoring = &pca->scoring;
    vri_pool *pool = &scoring->model.pool;

    pca->count = axes->count;
    pca->eigenvalues = VRI_NEW(ctx, pool, double, axes->count);
    scoring->score_names = vri_numbered_names(ctx, pool, "PC", axes->count);
    VRI_ALLOCATED(pca->eigenvalues && scoring->score_names);
    for (size_t k = 0; k < axes->count; k++) {
        pca->eigenvalues[k] = fmax(axes->variances[k], 0);
        pca->total_variance += pca->eigenvalues[k];
    }

    pca->vectors = axes->vectors;
    pca->vectors.columns = kept;
    VRI_TRY(vri_matrix_keep(ctx, pool, &pca->vectors));
    for (size_t k = 0; k < kept; k++)
        vri_scale_column(pca->vectors, k, vri_column_sign(pca->vectors, k));

    VRI_TRY(vri_matrix_new(ctx, pool, pca->vectors.rows, kept, &scoring->weights));
    for (size_t k = 0; k < kept; k++)
        for (size_t j = 0; j < pca->vectors.rows; j++)
            VRI_AT(scoring->weights, j, k) = VRI_AT(pca->vectors, j, k) / axes->scales[j];
    return VR_OK;
}

static vr_status fit(vr_context *ctx, const vri_frame *frame, vr_model *model)
{
    vr_pca *pca = (vr_pca *)model;
    const vr_pca_options *options = model->options;

    VRI_TRY(vri_joint_design(ctx, &model->pool, frame, &pca->scoring.design, NULL));
    const size_t p = pca->scoring.design.p - 1;
    const bool is_wide = frame->n > 1 && frame->n <= p;

    /* For the copy of the rows, or else the covariance matrix. */
    VRI_TRY(vri_require_matrix_room(ctx, is_wide ? frame->n : p, p));
    VRI_TRY(vri_scoring_remember_data(ctx, frame, &pca->scoring));

    principal_axes axes = {.scales = VRI_SCRATCH(ctx, double, p)};
    VRI_ALLOCATED(axes.scales);
    if (is_wide)
        VRI_TRY(wide_axes(ctx, frame, pca, &axes));
    else
        VRI_TRY(tall_axes(ctx, frame, pca, &axes));

    const size_t kept = options->components ? (size_t)options->components : axes.count;
    if (kept > axes.count)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "components is %zu, but these data have only %zu",
                        kept, axes.count);
    return keep_axes(ctx, pca, &axes, kept);
}

vr_status vri_pca_loadings(vr_context *ctx, const vr_pca *pca, vri_matrix *loadings)
{
    VRI_TRY(vri_matrix_copy(ctx, pca->vectors, loadings));
    for (size_t k = 0; k < loadings->columns; k++)
        vri_scale_column(*loadings, k, sqrt(pca->eigenvalues[k]));
    return VR_OK;
}

typedef struct component_row {
    double eigenvalue;
    double sd;
    double share;
    double cumulative;
} component_row;

#define COMPONENT(field, heading, kind) VRI_COLUMN(component_row, field, heading, kind)
static const vri_table component_table =
    VRI_TABLE("eigenvalues", "Components", COMPONENT(eigenvalue, "Eigenvalue", VRI_REAL),
              COMPONENT(sd, "SD", VRI_REAL), COMPONENT(share, "Share", VRI_FRACTION),
              COMPONENT(cumulative, "Cumulative", VRI_FRACTION));

static void add_components(const vr_pca *pca, vr_report *report)
{
    double sum = 0;
    for (size_t k = 0; k < pca->count; k++) {
        const double variance = pca->eigenvalues[k];
        sum += variance;

        const component_row row = {
            .eigenvalue = variance,
            .sd = sqrt(variance),
            .share = variance / pca->total_variance,
            .cumulative = sum / pca->total_variance,
        };
        vri_report_add_row(report, &component_table, pca->scoring.score_names[k], &row);
    }
}

static vr_status describe(vr_context *ctx, const vr_model *model, vr_report *report)
{
    const vr_pca *pca = (const vr_pca *)model;
    const char *const *variables = pca->scoring.design.names + 1;
    const char *const *components = pca->scoring.score_names;
    const bool is_standardised = vri_pca_is_standardised(pca);

    vri_matrix loadings;
    VRI_TRY(vri_pca_loadings(ctx, pca, &loadings));

    vri_report_lead(report, "matrix", "Matrix: %s",
                    is_standardised ? "correlations" : "covariances");
    add_components(pca, report);
    vri_report_matrix(report, "eigenvectors", "Eigenvectors", variables, components, pca->vectors,
                      VRI_FRACTION);
    vri_report_matrix(report, "loadings", "Loadings", variables, components, loadings,
                      is_standardised ? VRI_FRACTION : VRI_REAL);
    return VR_OK;
}

static vr_status store_pca(vri_store *store, vr_model *model)
{
    vr_pca *pca = (vr_pca *)model;
    VRI_TRY(vri_store_scoring(store, &pca->scoring));

    const size_t p = pca->scoring.weights.rows;
    const size_t kept = pca->scoring.weights.columns;
    VRI_TRY(vri_store_count(store, "components", &pca->count, kept, p));
    VRI_TRY(vri_store_numbers(store, "eigenvalues", &pca->eigenvalues, pca->count));
    return vri_store_matrix(store, "eigenvectors", &pca->vectors, p, kept);
}

static const vri_options option_rows = VRI_OPTION_ROWS(
    vr_pca_options,
    VRI_CHOICE(vr_pca_options, matrix, "correlation|covariance", "the matrix to analyse"),
    VRI_INTEGER(vr_pca_options, components, 0, VRI_AT_LEAST(1), "how many to keep; default all"),
    VRI_MATRIX_ROWS(vr_pca_options), VRI_FREQUENCIES(vr_pca_options), VRI_FILTER(vr_pca_options));

static const vri_model_type model_type = {
    .handle = "pca",
    .size = sizeof(vr_pca),
    .fit = fit,
    .report = describe,
    .predict = vri_score_new_rows,
    .cases = vri_score_cases,
    .store = store_pca,
};

const vri_procedure vri_pca_procedure = {
    .name = "pca",
    .title = "Principal components",
    .summary = "principal component analysis",
    .usage = "'a + b + c'",
    .options = &option_rows,
    .shapes = VRI_LIST,
    .needs_rows = vri_never_needs_rows,
    .model = &model_type,
};

VRI_DEFINE_HANDLE(pca)
VRI_DEFINE_ROWS(pca, predict)
VRI_DEFINE_ROWS(pca, cases)
VRI_DEFINE_LOADING(pca, &vri_pca_procedure)

vr_numbers vr_pca_eigenvalues(const vr_pca *model)
{
    model = VRI_IF_KIND(model, pca);
    if (!model)
        return (vr_numbers){0};
    return (vr_numbers){.values = model->eigenvalues, .count = model->count};
}

vr_numbers vr_pca_eigenvectors(const vr_pca *model)
{
    model = VRI_IF_KIND(model, pca);
    return model ? vri_matrix_numbers(model->vectors) : (vr_numbers){0};
}
