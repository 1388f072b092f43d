/* K-means, the partition with the least sum of squares within clusters: Lloyd (1982), "Least
 * squares quantization in PCM". This file has its options, report and predictions. */
#include "multivariate/cluster/kmeans.h"

#include "multivariate/cluster/silhouettes.h"
#include "multivariate/common_store.h"
#include "multivariate/distances.h"

enum { SILHOUETTE_ROWS = 10000 }; /* silhouettes take quadratic time, so more rows are sampled */

/* Fills in the sizes, the means and the sum of squares between clusters. */
static void summarise(vr_kmeans *fit)
{
    const vri_space *space = &fit->space;
    for (size_t i = 0; i < space->n; i++)
        fit->sizes[fit->clusters[i]]++;

    for (size_t j = 0; j < fit->centres.rows; j++) {
        double grand_mean = 0;
        for (size_t k = 0; k < fit->centres.columns; k++)
            grand_mean += VRI_AT(fit->centres, j, k) * (fit->sizes[k] / (double)space->n);

        for (size_t k = 0; k < fit->centres.columns; k++) {
            const double centre = VRI_AT(fit->centres, j, k);
            const double deviation = centre - grand_mean;
            fit->between += fit->sizes[k] * deviation * deviation;

            const vri_dd unscaled = vri_dd_of(centre / space->scales[j]);
            VRI_AT(fit->means, k, j) = vri_dd_add(space->centre[j], unscaled).hi;
        }
    }
}

/* Replaces the space's points, which are in scratch, by a sample that the model keeps. By Knuth's
 * selection sampling, each row is taken with the chance that fills the sample. */
static vr_status keep_sample(vr_context *ctx, vr_kmeans *fit, vri_random *random)
{
    const vri_matrix points = fit->space.points;
    const size_t wanted = vri_min_size(points.columns, SILHOUETTE_ROWS);

    fit->sample_clusters = VRI_NEW(ctx, &fit->model.pool, int32_t, wanted);
    VRI_ALLOCATED(fit->sample_clusters);
    VRI_TRY(vri_matrix_new(ctx, &fit->model.pool, points.rows, wanted, &fit->space.points));
    fit->space.n = wanted;

    size_t taken = 0;
    for (size_t i = 0; taken < wanted; i++) {
        if (vri_random_below(random, points.columns - i) < wanted - taken) {
            vri_copy_column(fit->space.points, taken, points, i);
            fit->sample_clusters[taken] = fit->clusters[i];
            taken++;
        }
    }
    return VR_OK;
}

static vr_status allocate_results(vr_context *ctx, vr_kmeans *fit, size_t count)
{
    vri_pool *pool = &fit->model.pool;
    const size_t p = fit->space.points.rows;
    VRI_TRY(vri_matrix_new(ctx, pool, p, count, &fit->centres));
    VRI_TRY(vri_matrix_new(ctx, pool, count, p, &fit->means));

    fit->sizes = VRI_NEW(ctx, pool, double, count);
    fit->sums_of_squares = VRI_NEW(ctx, pool, double, count);
    fit->clusters = VRI_NEW(ctx, pool, int32_t, fit->space.n);
    VRI_ALLOCATED(fit->sizes && fit->sums_of_squares && fit->clusters);
    return VR_OK;
}

static vr_status fit_kmeans(vr_context *ctx, const vri_frame *frame, vr_model *model)
{
    vr_kmeans *fit = (vr_kmeans *)model;
    const vr_kmeans_options *options = model->options;
    const size_t count = (size_t)options->clusters;

    if (!count)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "kmeans needs the option clusters");
    if (options->init == VR_KMEANS_FIRST && options->restarts > 1)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "init=first starts once; restarts needs kmeans++");
    if (count > frame->n)
        return vri_fail(ctx, VR_ERROR_DATA, "cannot make %zu clusters of %zu rows", count,
                        frame->n);
    VRI_TRY(vri_space_require_room(ctx, frame, false));

    const vri_space_options space_options = vri_kmeans_space_options(options);
    VRI_TRY(vri_fingerprint_of(ctx, frame, SIZE_MAX, &fit->fingerprint));
    VRI_TRY(vri_space_open(ctx, &model->pool, frame, &space_options, &fit->space));
    VRI_TRY(allocate_results(ctx, fit, count));

    vri_random random = vri_random_seeded(options->seed);
    VRI_TRY(vri_kmeans_search(ctx, fit, &random));
    summarise(fit);
    return keep_sample(ctx, fit, &random);
}

static bool is_sampled(const vr_kmeans *fit)
{
    return (double)fit->space.n < fit->model.counts.used;
}

typedef struct fit_row {
    double within;
    double between;
    double total;
    double share;
} fit_row;

static const vri_table fit_table =
    VRI_TABLE("fit", "Sums of squares", VRI_COLUMN(fit_row, within, "Within", VRI_REAL),
              VRI_COLUMN(fit_row, between, "Between", VRI_REAL),
              VRI_COLUMN(fit_row, total, "Total", VRI_REAL),
              VRI_COLUMN(fit_row, share, "Share between", VRI_FRACTION));

static vr_status describe(vr_context *ctx, const vr_model *model, vr_report *report)
{
    const vr_kmeans *fit = (const vr_kmeans *)model;
    const size_t count = fit->means.rows;

    vri_report_matrix(report, "centers", "Centres", NULL, fit->space.design.names + 1, fit->means,
                      VRI_REAL);
    VRI_TRY(vri_report_clusters(ctx, report, count, fit->sizes, fit->sums_of_squares, &fit->space,
                                fit->sample_clusters));
    if (is_sampled(fit))
        vri_report_retitle(report, "clusters", NULL,
                           "Clusters, with the silhouettes of a random sample of %d rows",
                           SILHOUETTE_ROWS);

    double within = 0;
    for (size_t k = 0; k < count; k++)
        within += fit->sums_of_squares[k];

    const double total = within + fit->between;
    const fit_row row = {
        .within = within,
        .between = fit->between,
        .total = total,
        .share = fit->between / total,
    };
    vri_report_add_row(report, &fit_table, "", &row);
    return VR_OK;
}

/* Among the centres from `first` to `end`. The cost is the squared distance, or infinite if the
 * point is incomplete. */
static vri_neighbour nearest_centre(vri_matrix centres, const double *point, size_t first,
                                    size_t end)
{
    vri_neighbour nearest = {.cost = INFINITY};
    for (size_t k = first; k < end; k++) {
        const double square =
            vri_squared_distance(point, vri_matrix_column(centres, k), centres.rows);
        if (square < nearest.cost)
            nearest = (vri_neighbour){.index = k, .cost = square};
    }
    return nearest;
}

/* New rows go to their nearest centres. The model's own keep their clusters, even in a tie. */
static vr_status assign_rows(vr_context *ctx, const vr_kmeans *fit, const vri_frame *frame,
                             bool is_new, vr_dataset *out)
{
    double *numbers = vri_dataset_add_result(ctx, out, "cluster", "Cluster");
    double *distances = vri_dataset_add_result(ctx, out, "distance", "Distance");
    VRI_ALLOCATED(numbers && distances);

    vri_row_reader reader;
    VRI_TRY(vri_row_reader_open(ctx, &fit->space.design, frame, fit->space.centre, &reader));
    while (vri_row_reader_next(&reader)) {
        VRI_TRY(vri_row_reader_progress(ctx, &reader, "assigning rows"));
        for (size_t j = 0; j < fit->centres.rows; j++)
            reader.x[j] *= fit->space.scales[j];

        const size_t row = is_new ? vri_frame_row(frame, reader.row) : reader.row;
        const size_t first = is_new ? 0 : (size_t)fit->clusters[row];
        const size_t end = is_new ? fit->centres.columns : first + 1;
        const vri_neighbour nearest = nearest_centre(fit->centres, reader.x, first, end);
        if (isfinite(nearest.cost)) {
            numbers[row] = (double)nearest.index + 1;
            distances[row] = sqrt(nearest.cost);
        }
    }
    return VR_OK;
}

static vr_status predict(vr_context *ctx, const vr_model *model, const vr_dataset *data,
                         vr_dataset *out)
{
    const vr_kmeans *fit = (const vr_kmeans *)model;
    vri_frame frame;
    VRI_TRY(vri_design_frame(ctx, &fit->space.design, data, &frame));
    return assign_rows(ctx, fit, &frame, true, out);
}

static vr_status list_cases(vr_context *ctx, const vr_model *model, const vri_frame *frame,
                            vr_dataset *out)
{
    const vr_kmeans *fit = (const vr_kmeans *)model;
    VRI_TRY(vri_require_same_data(ctx, frame, fit->fingerprint));

    VRI_TRY(assign_rows(ctx, fit, frame, false, out));
    if (is_sampled(fit))
        return VR_OK;

    double *silhouettes = vri_dataset_add_result(ctx, out, "silhouette", "Silhouette");
    VRI_ALLOCATED(silhouettes);

    double *widths;
    VRI_TRY(vri_silhouettes(ctx, &fit->space, fit->clusters, fit->centres.columns, &widths));
    memcpy(silhouettes, widths, frame->n * sizeof *widths);
    return VR_OK;
}

static vr_status store_kmeans(vri_store *store, vr_model *model)
{
    vr_kmeans *fit = (vr_kmeans *)model;
    VRI_TRY(vri_store_centred_design(store, &fit->space.design, &fit->space.centre));

    const size_t p = fit->space.design.p - 1;
    VRI_TRY(vri_store_numbers(store, "scales", &fit->space.scales, p));

    size_t count = fit->centres.columns;
    VRI_TRY(vri_store_count(store, "clusters", &count, 1, INT32_MAX));
    VRI_TRY(vri_store_matrix(store, "centres", &fit->centres, p, count));
    VRI_TRY(vri_store_matrix(store, "means", &fit->means, count, p));
    return vri_store_numbers(store, "sums_of_squares", &fit->sums_of_squares, count);
}

static const vri_options option_rows = VRI_OPTION_ROWS(
    vr_kmeans_options, VRI_INTEGER(vr_kmeans_options, clusters, 0, VRI_AT_LEAST(1), "how many"),
    VRI_CHOICE(vr_kmeans_options, init, "kmeans++|first", "how the first centres are chosen"),
    VRI_INTEGER(vr_kmeans_options, restarts, 0, VRI_AT_LEAST(1),
                "how many times kmeans++ starts; default 10"),
    VRI_SCALING_ROWS(vr_kmeans_options), VRI_SEED(vr_kmeans_options),
    VRI_FILTER(vr_kmeans_options));

static const vri_model_type model_type = {
    .handle = "kmeans",
    .size = sizeof(vr_kmeans),
    .fit = fit_kmeans,
    .report = describe,
    .predict = predict,
    .cases = list_cases,
    .store = store_kmeans,
};

const vri_procedure vri_kmeans_procedure = {
    .name = "kmeans",
    .title = "K-means clustering",
    .summary = "divide rows among a given number of clusters",
    .usage = "'a + b + c'",
    .options = &option_rows,
    .shapes = VRI_LIST,
    .model = &model_type,
};

VRI_DEFINE_HANDLE(kmeans)
VRI_DEFINE_ROWS(kmeans, predict)
VRI_DEFINE_ROWS(kmeans, cases)
VRI_DEFINE_LOADING(kmeans, &vri_kmeans_procedure)

vr_numbers vr_kmeans_centers(const vr_kmeans *model)
{
    model = VRI_IF_KIND(model, kmeans);
    return model ? vri_matrix_numbers(model->means) : (vr_numbers){0};
}

vr_numbers vr_kmeans_sums_of_squares(const vr_kmeans *model)
{
    model = VRI_IF_KIND(model, kmeans);
    if (!model)
        return (vr_numbers){0};
    return (vr_numbers){.values = model->sums_of_squares, .count = model->means.rows};
}
