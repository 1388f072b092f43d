/* Multidimensional scaling. */
#include <string.h>

#include "multivariate/scaling/smacof.h"

enum { MAX_OBJECTS = 5000, EIGENVALUES_SHOWN = 10 };

struct vr_mds {
    vr_model model;
    vri_matrix map;
    const char **labels, **dimension_names;
    vri_matrix eigenvalues; /* the largest; and their shares of the sum of all in absolute value */
    vri_map_fit fit;
};

static void centre_columns(vri_matrix a)
{
    for (size_t k = 0; k < a.columns; k++) {
        double mean = 0;
        for (size_t i = 0; i < a.rows; i++)
            mean += VRI_AT(a, i, k) / (double)a.rows;
        for (size_t i = 0; i < a.rows; i++)
            VRI_AT(a, i, k) -= mean;
    }
}

/* Torgerson (1952): the eigenvectors of the doubly centred squared distances. */
static vr_status axes_of_distances(vr_context *ctx, const double *distances, size_t n,
                                   double **values, vri_matrix *vectors)
{
    vri_matrix b;
    VRI_TRY(vri_matrix_new(ctx, &ctx->scratch, n, n, &b));
    for (size_t j = 1; j < n; j++)
        for (size_t i = 0; i < j; i++)
            VRI_AT(b, i, j) = VRI_AT(b, j, i) = -pow(distances[vri_pair(i, j)], 2) / 2;
    centre_columns(b);
    for (size_t j = 1; j < n; j++)
        for (size_t i = 0; i < j; i++) {
            const double mirror = VRI_AT(b, j, i);
            VRI_AT(b, j, i) = VRI_AT(b, i, j);
            VRI_AT(b, i, j) = mirror;
        }
    centre_columns(b);
    return vri_eigen(ctx, b, values, vectors);
}

/* Gower (1966): for Euclidean distances they are the points' principal components. */
static vr_status axes_of_points(vr_context *ctx, vri_matrix points, double **values,
                                vri_matrix *vectors)
{
    vri_matrix x;
    VRI_TRY(vri_matrix_new(ctx, &ctx->scratch, points.columns, points.rows, &x));
    for (size_t i = 0; i < x.rows; i++)
        for (size_t j = 0; j < x.columns; j++)
            VRI_AT(x, i, j) = VRI_AT(points, j, i);
    centre_columns(x);
    VRI_TRY(vri_svd(ctx, x, values, vectors, NULL));
    for (size_t k = 0; k < vectors->columns; k++)
        (*values)[k] *= (*values)[k];
    return VR_OK;
}

static bool has_euclidean_points(const vr_mds_options *opt)
{
    return !opt->distances &&
           (opt->metric == VR_METRIC_EUCLIDEAN || opt->metric == VR_METRIC_MAHALANOBIS);
}

static vr_status require_memory(vr_context *ctx, const vri_frame *frame, const vr_model *model,
                                const vri_space_options *how)
{
    const vr_mds_options *opt = model->options;
    const double n = (double)frame->n, p = (double)frame->formula.variable_count;
    const double dimensions = fmin(opt->dimensions, n);
    const double axes = n * (has_euclidean_points(opt) ? 2 * p + fmin(n, p) : 4 * n + 66);
    const double smacof = (double)vri_smacof_bytes(frame->n, opt) / sizeof(double) +
                          (opt->method == VR_MDS_NONMETRIC ? vri_sorting_footprint(n * n / 2) : 0);
    vri_footprint footprint = vri_space_footprint(frame, how);
    footprint.fit += n * (n / 2 + 4 * dimensions + 14) + fmax(axes, smacof);
    footprint.report = vri_tables_footprint(1, n, dimensions);
    return vri_require_footprint(ctx, frame, model, footprint);
}

static vr_status scale_classically(vr_context *ctx, vr_mds *m, const vri_space *space,
                                   const double *distances, size_t dimensions)
{
    const bool is_euclidean = has_euclidean_points(m->model.options);
    const vri_mark mark = vri_scratch_mark(ctx);
    vri_matrix vectors;
    double *values, total = 0;
    VRI_TRY(is_euclidean ? axes_of_points(ctx, space->points, &values, &vectors)
                         : axes_of_distances(ctx, distances, space->n, &values, &vectors));
    size_t rank = 0;
    for (size_t k = 0; k < vectors.columns; k++) {
        rank += values[k] > (is_euclidean ? 1e-26 : 1e-13) * values[0];
        total += fabs(values[k]);
    }
    if (dimensions > rank)
        return vri_fail(ctx, VR_ERROR_DATA, "dimensions is %zu, but the distances span only %zu",
                        dimensions, rank);
    const size_t shown = vri_max_size(dimensions, vri_min_size(rank, EIGENVALUES_SHOWN));
    VRI_TRY(vri_matrix_new(ctx, &m->model.pool, shown, 2, &m->eigenvalues));
    for (size_t k = 0; k < shown; k++) {
        VRI_AT(m->eigenvalues, k, 0) = values[k];
        VRI_AT(m->eigenvalues, k, 1) = values[k] / total;
        vri_scale_column(vectors, k, sqrt(values[k]));
    }
    m->map = (vri_matrix){vectors.values, space->n, dimensions};
    VRI_TRY(vri_matrix_keep(ctx, &m->model.pool, &m->map));
    vri_scratch_release(ctx, mark);
    return VR_OK;
}

static vr_status turn_to_principal_axes(vr_context *ctx, vri_matrix map)
{
    vri_matrix axes, turned;
    double *roots;
    VRI_TRY(vri_svd(ctx, map, &roots, NULL, &axes));
    VRI_TRY(vri_multiply(ctx, map, VRI_AS_IS, axes, VRI_AS_IS, &turned));
    memcpy(map.values, turned.values, map.rows * map.columns * sizeof(double));
    return VR_OK;
}

static vr_status fit(vr_context *ctx, const vri_frame *frame, vr_model *model)
{
    vr_mds *m = (vr_mds *)model;
    const vr_mds_options *opt = model->options;
    const vri_space_options how = {opt->variable_weights, opt->metric, opt->standardize,
                                   opt->distances};
    if (opt->ties != VR_TIES_PRIMARY && opt->method != VR_MDS_NONMETRIC)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "ties needs the method nonmetric");
    if (frame->n > MAX_OBJECTS)
        return vri_fail(ctx, VR_ERROR_LIMIT, "mds takes at most %d rows, not %zu; pca takes more",
                        MAX_OBJECTS, frame->n);
    vri_space space;
    double *distances;
    VRI_TRY(require_memory(ctx, frame, model, &how));
    VRI_TRY(vri_space_open(ctx, &model->pool, frame, &how, &space));
    VRI_TRY(vri_name_rows(ctx, &model->pool, frame, opt->distances, &m->labels));
    VRI_TRY(vri_space_distances(ctx, &space, &distances));
    VRI_TRY(scale_classically(ctx, m, &space, distances, (size_t)opt->dimensions));
    VRI_TRY(vri_smacof(ctx, distances, opt, m->map, &m->fit));
    if (opt->method != VR_MDS_CLASSICAL)
        VRI_TRY(turn_to_principal_axes(ctx, m->map));
    for (size_t k = 0; k < m->map.columns; k++)
        vri_scale_column(m->map, k, vri_column_sign(m->map, k));

    m->dimension_names = vri_numbered_names(ctx, &model->pool, "D", m->eigenvalues.rows);
    VRI_ALLOCATED(m->dimension_names);
    return VR_OK;
}

typedef struct fit_row {
    vri_map_fit fit;
    const char *grade;
} fit_row;

static const vri_table fit_table =
    VRI_TABLE("fit", "Fit", VRI_COLUMN(vri_map_fit, stress, "Stress", VRI_FRACTION),
              VRI_COLUMN(vri_map_fit, s_stress, "S-stress", VRI_FRACTION),
              VRI_COLUMN(fit_row, grade, "Grade", VRI_WORDS));

static const vri_table eigenvalue_table = VRI_TABLE(
    "eigenvalues", "Largest eigenvalues of classical scaling",
    {"eigenvalue", "Eigenvalue", VRI_REAL, 0}, {"share", "Share", VRI_FRACTION, sizeof(double)});

static vr_status describe(vr_context *ctx, const vr_model *model, vr_report *report)
{
    const vr_mds *m = (const vr_mds *)model;
    const double s = m->fit.s_stress;
    const char *const grades[] = {"excellent", "good", "acceptable", "needs another dimension"};
    (void)ctx;
    vri_report_add_row(report, &fit_table, "",
                       &(fit_row){m->fit, grades[(s >= 0.05) + (s >= 0.1) + (s >= 0.2)]});
    for (size_t k = 0; k < m->eigenvalues.rows; k++)
        vri_report_add_row(report, &eigenvalue_table, m->dimension_names[k],
                           (double[]){VRI_AT(m->eigenvalues, k, 0), VRI_AT(m->eigenvalues, k, 1)});
    vri_report_matrix(report, "coordinates", "Coordinates", m->labels, m->dimension_names, m->map,
                      VRI_REAL);
    if (!m->fit.converged)
        vri_report_note(report, "not-converged",
                        "The stress was still falling after %.0f steps; it is that of this map.",
                        m->fit.iterations);
    return VR_OK;
}

static const vri_options option_rows = VRI_OPTION_ROWS(
    vr_mds_options,
    VRI_CHOICE(vr_mds_options, method, "classical|metric|nonmetric", "what the map preserves"),
    VRI_INTEGER(vr_mds_options, dimensions, 2, VRI_AT_LEAST(1), "of the map"),
    VRI_CHOICE(vr_mds_options, ties, "primary|secondary",
               "nonmetric scaling may untie equal dissimilarities, or may not"),
    VRI_DISTANCE_ROWS(vr_mds_options), VRI_FILTER(vr_mds_options));

static const vri_model_type model_type = {.size = sizeof(vr_mds), .fit = fit, .report = describe};

static bool reads_matrix(const void *options)
{
    return ((const vr_mds_options *)options)->distances;
}

const vri_procedure vri_mds_procedure = {.name = "mds",
                                         .title = "Multidimensional scaling",
                                         .summary = "map rows from the distances between them",
                                         .usage = "'a + b + c'",
                                         .options = &option_rows,
                                         .shapes = VRI_LIST,
                                         .reads_matrix = reads_matrix,
                                         .model = &model_type};

VRI_DEFINE_HANDLE(mds)

vr_numbers vr_mds_coordinates(const vr_mds *model)
{
    return model ? vri_matrix_numbers(model->map) : (vr_numbers){0};
}

double vr_mds_stress(const vr_mds *model)
{
    return model ? model->fit.stress : NAN;
}
