/* Multidimensional scaling. The classical map is that of Torgerson (1952), "Multidimensional
 * scaling: I. Theory and method"; the other methods improve on it in smacof.c. */
#include "multivariate/scaling/mds.h"

enum { MAX_OBJECTS = 5000, EIGENVALUES_SHOWN = 10 };

/* Eigenvalues below this share of the largest are rounding error. Those that come from points are
 * squares of singular values, and so have twice the range. */
#define NOISE_FROM_DISTANCES 1e-13
#define NOISE_FROM_POINTS 1e-26

/* The eigenvectors of the inner products: the matrix of -d^2 / 2, with its rows and columns
 * centred. */
static vr_status axes_of_distances(vr_context *ctx, const double *distances, size_t n,
                                   double **values, vri_matrix *vectors)
{
    vri_matrix products;
    VRI_TRY(vri_matrix_new(ctx, &ctx->scratch, n, n, &products));
    for (size_t j = 1; j < n; j++)
        for (size_t i = 0; i < j; i++)
            vri_set_symmetric(products, i, j, -pow(distances[vri_pair(i, j)], 2) / 2);

    vri_centre_columns(products);
    vri_transpose_square(products);
    vri_centre_columns(products);
    return vri_eigen(ctx, products, values, vectors);
}

/* Gower (1966): for Euclidean distances they are the points' principal components. */
static vr_status axes_of_points(vr_context *ctx, vri_matrix points, double **values,
                                vri_matrix *vectors)
{
    vri_matrix centred; /* a row a point */
    VRI_TRY(vri_matrix_new(ctx, &ctx->scratch, points.columns, points.rows, &centred));
    for (size_t i = 0; i < centred.rows; i++)
        for (size_t j = 0; j < centred.columns; j++)
            VRI_AT(centred, i, j) = VRI_AT(points, j, i);
    vri_centre_columns(centred);

    VRI_TRY(vri_svd(ctx, centred, values, vectors, NULL));
    for (size_t k = 0; k < vectors->columns; k++)
        (*values)[k] *= (*values)[k];
    return VR_OK;
}

static bool has_euclidean_points(const vr_mds_options *options)
{
    return !options->distances &&
           (options->metric == VR_METRIC_EUCLIDEAN || options->metric == VR_METRIC_MAHALANOBIS);
}

/* The map is the leading eigenvectors, each times the root of its eigenvalue. */
static vr_status scale_classically(vr_context *ctx, vr_mds *mds, const vri_space *space,
                                   const double *distances, size_t dimensions)
{
    vri_pool *pool = &mds->model.pool;
    const bool has_points = has_euclidean_points(mds->model.options);
    const vri_mark mark = vri_scratch_mark(ctx);

    vri_matrix vectors;
    double *values;
    if (has_points)
        VRI_TRY(axes_of_points(ctx, space->points, &values, &vectors));
    else
        VRI_TRY(axes_of_distances(ctx, distances, space->n, &values, &vectors));

    const double noise = (has_points ? NOISE_FROM_POINTS : NOISE_FROM_DISTANCES) * values[0];
    size_t rank = 0;
    for (size_t k = 0; k < vectors.columns; k++) {
        if (values[k] > noise)
            rank++;
        mds->absolute_sum += fabs(values[k]);
    }
    if (dimensions > rank)
        return vri_fail(ctx, VR_ERROR_DATA, "dimensions is %zu, but the distances span only %zu",
                        dimensions, rank);

    mds->eigenvalue_count = vri_max_size(dimensions, vri_min_size(rank, EIGENVALUES_SHOWN));
    mds->eigenvalues = VRI_COPY(ctx, pool, values, mds->eigenvalue_count);
    mds->dimension_names = vri_numbered_names(ctx, pool, "D", mds->eigenvalue_count);
    VRI_ALLOCATED(mds->eigenvalues && mds->dimension_names);

    VRI_TRY(vri_matrix_new(ctx, pool, space->n, dimensions, &mds->map));
    for (size_t k = 0; k < dimensions; k++) {
        vri_copy_column(mds->map, k, vectors, k);
        vri_scale_column(mds->map, k, sqrt(values[k]));
    }

    vri_scratch_release(ctx, mark);
    return VR_OK;
}

static vr_status turn_to_principal_axes(vr_context *ctx, vri_matrix map)
{
    vri_matrix axes;
    vri_matrix turned;
    double *singular_values;
    VRI_TRY(vri_svd(ctx, map, &singular_values, NULL, &axes));
    VRI_TRY(vri_multiply(ctx, map, VRI_AS_IS, axes, VRI_AS_IS, &turned));

    memcpy(map.values, turned.values, map.rows * map.columns * sizeof(double));
    return VR_OK;
}

static vr_status fit(vr_context *ctx, const vri_frame *frame, vr_model *model)
{
    vr_mds *mds = (vr_mds *)model;
    const vr_mds_options *options = model->options;
    if (options->ties != VR_TIES_PRIMARY && options->method != VR_MDS_NONMETRIC)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "ties needs the method nonmetric");
    if (frame->n > MAX_OBJECTS)
        return vri_fail(ctx, VR_ERROR_LIMIT, "mds takes at most %d rows, not %zu; pca takes more",
                        MAX_OBJECTS, frame->n);
    VRI_TRY(vri_space_require_room(ctx, frame, true));

    const vri_space_options space_options = vri_mds_space_options(options);
    vri_space space;
    double *distances;
    VRI_TRY(vri_space_open(ctx, &model->pool, frame, &space_options, &space));
    VRI_TRY(vri_name_rows(ctx, &model->pool, frame, options->distances, &mds->labels));
    VRI_TRY(vri_space_distances(ctx, &space, &distances));

    VRI_TRY(scale_classically(ctx, mds, &space, distances, (size_t)options->dimensions));
    VRI_TRY(vri_smacof(ctx, distances, options, mds->map, &mds->fit));

    if (options->method != VR_MDS_CLASSICAL)
        VRI_TRY(turn_to_principal_axes(ctx, mds->map));
    for (size_t k = 0; k < mds->map.columns; k++)
        vri_scale_column(mds->map, k, vri_column_sign(mds->map, k));
    return VR_OK;
}

typedef struct fit_row {
    double stress;
    double s_stress;
    const char *grade;
} fit_row;

static const vri_table fit_table =
    VRI_TABLE("fit", "Fit", VRI_COLUMN(fit_row, stress, "Stress", VRI_FRACTION),
              VRI_COLUMN(fit_row, s_stress, "S-stress", VRI_FRACTION),
              VRI_COLUMN(fit_row, grade, "Grade", VRI_WORDS));

typedef struct eigenvalue_row {
    double eigenvalue;
    double share;
} eigenvalue_row;

static const vri_table eigenvalue_table =
    VRI_TABLE("eigenvalues", "Largest eigenvalues of classical scaling",
              VRI_COLUMN(eigenvalue_row, eigenvalue, "Eigenvalue", VRI_REAL),
              VRI_COLUMN(eigenvalue_row, share, "Share", VRI_FRACTION));

static const char *grade_of(double s_stress)
{
    if (s_stress >= 0.2)
        return "needs another dimension";
    if (s_stress >= 0.1)
        return "acceptable";
    return s_stress >= 0.05 ? "good" : "excellent";
}

static vr_status describe(vr_context *ctx, const vr_model *model, vr_report *report)
{
    const vr_mds *mds = (const vr_mds *)model;
    (void)ctx;

    const fit_row summary = {
        .stress = mds->fit.stress,
        .s_stress = mds->fit.s_stress,
        .grade = grade_of(mds->fit.s_stress),
    };
    vri_report_add_row(report, &fit_table, "", &summary);

    for (size_t k = 0; k < mds->eigenvalue_count; k++) {
        const double eigenvalue = mds->eigenvalues[k];
        const eigenvalue_row row = {
            .eigenvalue = eigenvalue,
            .share = eigenvalue / mds->absolute_sum,
        };
        vri_report_add_row(report, &eigenvalue_table, mds->dimension_names[k], &row);
    }

    vri_report_matrix(report, "coordinates", "Coordinates", mds->labels, mds->dimension_names,
                      mds->map, VRI_REAL);
    return VR_OK;
}

static const vri_options option_rows = VRI_OPTION_ROWS(
    vr_mds_options,
    VRI_CHOICE(vr_mds_options, method, "classical|metric|nonmetric", "what the map preserves"),
    VRI_INTEGER(vr_mds_options, dimensions, 2, VRI_AT_LEAST(1), "of the map"),
    VRI_CHOICE(vr_mds_options, ties, "primary|secondary",
               "nonmetric scaling may untie equal dissimilarities, or may not"),
    VRI_DISTANCE_ROWS(vr_mds_options), VRI_FILTER(vr_mds_options));

static const vri_model_type model_type = {
    .handle = "mds", .size = sizeof(vr_mds), .fit = fit, .report = describe};

static bool reads_matrix(const void *options)
{
    return ((const vr_mds_options *)options)->distances;
}

const vri_procedure vri_mds_procedure = {
    .name = "mds",
    .title = "Multidimensional scaling",
    .summary = "map rows from the distances between them",
    .usage = "'a + b + c'",
    .options = &option_rows,
    .shapes = VRI_LIST,
    .reads_matrix = reads_matrix,
    .model = &model_type,
};

VRI_DEFINE_HANDLE(mds)

vr_numbers vr_mds_coordinates(const vr_mds *model)
{
    model = VRI_IF_KIND(model, mds);
    return model ? vri_matrix_numbers(model->map) : (vr_numbers){0};
}

double vr_mds_stress(const vr_mds *model)
{
    model = VRI_IF_KIND(model, mds);
    return model ? model->fit.stress : NAN;
}
