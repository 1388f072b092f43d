/* K-means: its starts, the best of them, and the report. */
#include "multivariate/cluster/kmeans.h"

#include <string.h>

#include "kernel/random.h"
#include "multivariate/cluster/lloyd.h"

enum { SILHOUETTE_ROWS = 10000 }; /* silhouettes take quadratic time, so more rows are sampled */

/* Among many overlapping rows, the borders creep for hundreds of steps and gain almost nothing. So
 * the starts are compared once a step gains less than this share, and only the best goes on. */
#define TRIAL_GAIN 1e-6

static void copy_column(vri_matrix to, size_t k, vri_matrix from, size_t i)
{
    memcpy(&VRI_AT(to, 0, k), &VRI_AT(from, 0, i), to.rows * sizeof(double));
}

static double gap_sq(vri_matrix points, size_t i, vri_matrix centres, size_t k)
{
    return vri_squared_distance(&VRI_AT(points, 0, i), &VRI_AT(centres, 0, k), points.rows);
}

static vr_status start_from_first(vr_context *ctx, vri_matrix points, vri_matrix centres)
{
    size_t found = 0;
    for (size_t i = 0; i < points.columns && found < centres.columns; i++) {
        size_t k = 0;
        while (k < found && gap_sq(points, i, centres, k) > 0)
            k++;
        if (k == found)
            copy_column(centres, found++, points, i);
    }
    if (found < centres.columns)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "cannot make %zu clusters: the %zu rows have %zu distinct points",
                        centres.columns, points.columns, found);
    return VR_OK;
}

/* Arthur and Vassilvitskii (2007), "k-means++: the advantages of careful seeding". */
static vr_status start_at_random(vr_context *ctx, vri_matrix points, vri_matrix centres,
                                 vri_random *random)
{
    const size_t n = points.columns;
    double *squares = VRI_SCRATCH(ctx, double, n);
    VRI_ALLOCATED(squares);
    copy_column(centres, 0, points, (size_t)vri_random_below(random, n));
    for (size_t k = 1; k < centres.columns; k++) {
        double total = 0;
        for (size_t i = 0; i < n; i++) {
            const double square = gap_sq(points, i, centres, k - 1);
            total += squares[i] = k == 1 || square < squares[i] ? square : squares[i];
        }
        double rest = total * vri_random_uniform(random);
        size_t chosen = 0;
        for (size_t i = 0; i < n && rest >= 0; rest -= squares[i++])
            chosen = squares[i] > 0 ? i : chosen;
        copy_column(centres, k, points, chosen);
        VRI_TRY(vri_progress(ctx, "choosing centres", (double)k / (double)centres.columns));
    }
    vri_free(&ctx->scratch, squares);
    return VR_OK;
}

/* Takes a partition as the model's if it is better, numbering clusters as they first appear. */
static vr_status keep_if_better(vr_context *ctx, vr_kmeans *m, vri_matrix centres,
                                const int32_t *clusters, double *best)
{
    const vri_matrix points = m->space.points;
    double *sums = VRI_SCRATCH(ctx, double, centres.columns), total = 0;
    int32_t *numbers = VRI_SCRATCH(ctx, int32_t, centres.columns), seen = 0;
    VRI_ALLOCATED(sums && numbers);
    for (size_t i = 0; i < points.columns; i++)
        sums[clusters[i]] += gap_sq(points, i, centres, (size_t)clusters[i]);
    for (size_t k = 0; k < centres.columns; k++)
        total += sums[k];
    if (!(total < *best * (1 - 1e-13)))
        return VR_OK;
    *best = total;
    for (size_t i = 0; i < points.columns; i++) {
        const size_t k = (size_t)clusters[i];
        if (!numbers[k]) {
            copy_column(m->centres, (size_t)seen, centres, k);
            m->sums_of_squares[seen] = sums[k];
            numbers[k] = ++seen;
        }
        m->clusters[i] = numbers[k] - 1;
    }
    return VR_OK;
}

static vr_status search(vr_context *ctx, vr_kmeans *m, vri_random *random)
{
    const vr_kmeans_options *opt = m->model.options;
    const int32_t starts = opt->init == VR_KMEANS_FIRST ? 1 : opt->restarts ? opt->restarts : 10;
    int32_t *clusters = VRI_SCRATCH(ctx, int32_t, m->space.n);
    VRI_ALLOCATED(clusters);
    vri_matrix centres;
    double best = INFINITY;
    VRI_TRY(vri_matrix_copy(ctx, m->centres, &centres));
    VRI_TRY(start_from_first(ctx, m->space.points, centres));
    for (int32_t start = 0; start < starts; start++) {
        const vri_mark mark = vri_scratch_mark(ctx);
        if (opt->init == VR_KMEANS_PLUS_PLUS)
            VRI_TRY(start_at_random(ctx, m->space.points, centres, random));
        VRI_TRY(vri_lloyd(ctx, m->space.points, centres, starts > 1 ? TRIAL_GAIN : 0, clusters));
        VRI_TRY(keep_if_better(ctx, m, centres, clusters, &best));
        vri_scratch_release(ctx, mark);
    }
    if (starts == 1)
        return VR_OK;
    VRI_TRY(vri_matrix_copy(ctx, m->centres, &centres));
    VRI_TRY(vri_lloyd(ctx, m->space.points, centres, 0, clusters));
    return keep_if_better(ctx, m, centres, clusters, &(double){INFINITY});
}

static void summarise(vr_kmeans *m)
{
    const vri_space *space = &m->space;
    for (size_t i = 0; i < space->n; i++)
        m->sizes[m->clusters[i]]++;
    for (size_t j = 0; j < m->centres.rows; j++) {
        double mean = 0;
        for (size_t k = 0; k < m->centres.columns; k++)
            mean += VRI_AT(m->centres, j, k) * (m->sizes[k] / (double)space->n);
        for (size_t k = 0; k < m->centres.columns; k++) {
            const double x = VRI_AT(m->centres, j, k);
            m->between += m->sizes[k] * (x - mean) * (x - mean);
            VRI_AT(m->means, k, j) =
                vri_dd_add(space->centre[j], vri_dd_of(x / space->scales[j])).hi;
        }
    }
}

/* Knuth's selection sampling: each row is taken with the chance that fills the sample. */
static vr_status keep_sample(vr_context *ctx, vr_kmeans *m, vri_random *random)
{
    const vri_matrix points = m->space.points;
    const size_t n = m->space.n, wanted = vri_min_size(n, SILHOUETTE_ROWS);
    m->sample_clusters = VRI_NEW(ctx, &m->model.pool, int32_t, wanted);
    VRI_ALLOCATED(m->sample_clusters);
    VRI_TRY(vri_matrix_new(ctx, &m->model.pool, points.rows, wanted, &m->space.points));
    m->space.n = wanted;
    for (size_t i = 0, taken = 0; taken < wanted; i++)
        if (vri_random_below(random, n - i) < wanted - taken) {
            copy_column(m->space.points, taken, points, i);
            m->sample_clusters[taken++] = m->clusters[i];
        }
    return VR_OK;
}

static vr_status require_memory(vr_context *ctx, const vri_frame *frame, const vr_model *model,
                                const vri_space_options *how)
{
    const double count = ((const vr_kmeans_options *)model->options)->clusters;
    const double p = (double)frame->formula.variable_count;
    const double sample = (p + 2) * fmin((double)frame->n, SILHOUETTE_ROWS);
    vri_footprint footprint = vri_space_footprint(frame, how);
    footprint.by_row = 1;
    footprint.fit += 6 * p * count + fmax(vri_lloyd_footprint(ctx, frame->n), sample);
    footprint.report =
        vri_tables_footprint(1, count, p) + vri_tables_footprint(1, count + 1, 10) + sample;
    return vri_require_footprint(ctx, frame, model, footprint);
}

static vr_status fit(vr_context *ctx, const vri_frame *frame, vr_model *model)
{
    vr_kmeans *m = (vr_kmeans *)model;
    const vr_kmeans_options *opt = model->options;
    const size_t count = (size_t)opt->clusters;
    if (!count)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "kmeans needs the option clusters");
    if (opt->init == VR_KMEANS_FIRST && opt->restarts > 1)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "init=first starts once; restarts needs kmeans++");
    if (count > frame->n)
        return vri_fail(ctx, VR_ERROR_DATA, "cannot make %zu clusters of %zu rows", count,
                        frame->n);
    const vri_space_options how = {opt->variable_weights, .standardize = opt->standardize};
    VRI_TRY(require_memory(ctx, frame, model, &how));
    VRI_TRY(vri_fingerprint_of(ctx, frame, SIZE_MAX, &m->fingerprint));

    VRI_TRY(vri_space_open(ctx, &model->pool, frame, &how, &m->space));
    VRI_TRY(vri_matrix_new(ctx, &model->pool, m->space.points.rows, count, &m->centres));
    VRI_TRY(vri_matrix_new(ctx, &model->pool, count, m->space.points.rows, &m->means));
    m->sizes = VRI_NEW(ctx, &model->pool, double, count);
    m->sums_of_squares = VRI_NEW(ctx, &model->pool, double, count);
    m->clusters = VRI_NEW(ctx, &model->pool, int32_t, frame->n);
    VRI_ALLOCATED(m->sizes && m->sums_of_squares && m->clusters);
    vri_random random = vri_random_seeded(opt->seed);
    VRI_TRY(search(ctx, m, &random));
    summarise(m);
    return keep_sample(ctx, m, &random);
}

static bool is_sampled(const vr_kmeans *m)
{
    return (double)m->space.n < m->model.counts.used;
}

static vr_status describe(vr_context *ctx, const vr_model *model, vr_report *report)
{
    typedef struct fit_row {
        double within, between, total, share;
    } fit_row;
    const vri_table fit_table =
        VRI_TABLE("fit", "Sums of squares", VRI_COLUMN(fit_row, within, "Within", VRI_REAL),
                  VRI_COLUMN(fit_row, between, "Between", VRI_REAL),
                  VRI_COLUMN(fit_row, total, "Total", VRI_REAL),
                  VRI_COLUMN(fit_row, share, "Share between", VRI_FRACTION));
    const vr_kmeans *m = (const vr_kmeans *)model;
    double within = 0;
    for (size_t k = 0; k < m->means.rows; k++)
        within += m->sums_of_squares[k];
    const double total = within + m->between;
    vri_report_matrix(report, "centers", "Centres", NULL, m->space.design.names + 1, m->means,
                      VRI_REAL);
    VRI_TRY(vri_report_clusters(ctx, report, m->means.rows, m->sizes, m->sums_of_squares, &m->space,
                                m->sample_clusters));
    vri_report_add_row(report, &fit_table, "",
                       &(fit_row){within, m->between, total, m->between / total});
    if (is_sampled(m))
        vri_report_retitle(report, "clusters", NULL,
                           "Clusters, with the silhouettes of a random sample of %d rows",
                           SILHOUETTE_ROWS);
    return VR_OK;
}

/* `known` has the rows' clusters if they are those of the fit, and is NULL if they are new. */
static vr_status assign(vr_context *ctx, const vr_kmeans *m, const vri_frame *frame,
                        const int32_t *known, vr_dataset *out)
{
    double *numbers = vri_dataset_add_result(ctx, out, "cluster", "Cluster");
    double *distances = vri_dataset_add_result(ctx, out, "distance", "Distance");
    VRI_ALLOCATED(numbers && distances);
    vri_row_reader reader;
    VRI_TRY(vri_row_reader_open(ctx, &m->space.design, frame, m->space.centre, &reader));
    const vri_matrix point = {reader.x, m->centres.rows, 1};
    while (vri_row_reader_next(&reader)) {
        const size_t row = known ? reader.row : vri_frame_row(frame, reader.row);
        VRI_TRY(vri_row_reader_progress(ctx, &reader, "assigning rows"));
        double least = INFINITY;
        for (size_t j = 0; j < point.rows; j++)
            reader.x[j] *= m->space.scales[j];
        for (size_t k = 0; k < m->centres.columns; k++) {
            const double square =
                known && (size_t)known[row] != k ? INFINITY : gap_sq(point, 0, m->centres, k);
            if (square < least)
                least = square, numbers[row] = (double)k + 1, distances[row] = sqrt(square);
        }
    }
    return VR_OK;
}

static vr_status predict(vr_context *ctx, const vr_model *model, const vr_dataset *data,
                         vr_dataset *out)
{
    const vr_kmeans *m = (const vr_kmeans *)model;
    vri_frame frame;
    VRI_TRY(vri_design_frame(ctx, &m->space.design, data, &frame));
    return assign(ctx, m, &frame, NULL, out);
}

static vr_status list_cases(vr_context *ctx, const vr_model *model, const vri_frame *frame,
                            vr_dataset *out)
{
    const vr_kmeans *m = (const vr_kmeans *)model;
    VRI_TRY(vri_require_same_data(ctx, frame, m->fingerprint));

    VRI_TRY(assign(ctx, m, frame, m->clusters, out));
    if (is_sampled(m))
        return VR_OK;

    double *silhouettes = vri_dataset_add_result(ctx, out, "silhouette", "Silhouette");
    VRI_ALLOCATED(silhouettes);

    double *widths;
    VRI_TRY(vri_silhouettes(ctx, &m->space, m->clusters, m->centres.columns, &widths));
    memcpy(silhouettes, widths, frame->n * sizeof *widths);
    return VR_OK;
}

static const vri_options option_rows = VRI_OPTION_ROWS(
    vr_kmeans_options, VRI_INTEGER(vr_kmeans_options, clusters, 0, VRI_AT_LEAST(1), "how many"),
    VRI_CHOICE(vr_kmeans_options, init, "kmeans++|first", "how the first centres are chosen"),
    VRI_INTEGER(vr_kmeans_options, restarts, 0, VRI_AT_LEAST(1),
                "how many times kmeans++ starts; default 10"),
    VRI_SCALING_ROWS(vr_kmeans_options), VRI_SEED(vr_kmeans_options),
    VRI_FILTER(vr_kmeans_options));

static const vri_model_type model_type = {.size = sizeof(vr_kmeans),
                                          .fit = fit,
                                          .report = describe,
                                          .predict = predict,
                                          .cases = list_cases,
                                          .store = vri_kmeans_store};

const vri_procedure vri_kmeans_procedure = {.name = "kmeans",
                                            .title = "K-means clustering",
                                            .summary =
                                                "divide rows among a given number of clusters",
                                            .usage = "'a + b + c'",
                                            .options = &option_rows,
                                            .shapes = VRI_LIST,
                                            .model = &model_type};

VRI_DEFINE_HANDLE(kmeans)
VRI_DEFINE_ROWS(kmeans, predict)
VRI_DEFINE_ROWS(kmeans, cases)

vr_numbers vr_kmeans_centers(const vr_kmeans *model)
{
    return model ? vri_matrix_numbers(model->means) : (vr_numbers){0};
}

vr_numbers vr_kmeans_sums_of_squares(const vr_kmeans *model)
{
    return model ? (vr_numbers){model->sums_of_squares, model->means.rows} : (vr_numbers){0};
}
