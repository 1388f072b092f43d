/* Hierarchical clustering: the tree, its cuts and its report. */
#include "kernel/sort/sort.h"
#include "multivariate/cluster/linkage.h"

enum { LEFT, RIGHT, HEIGHT, SIZE, MERGE_FIELDS };
#include "multivariate/fingerprint.h"

struct vr_hclust {
    vr_model model;
    vri_space space;
    vri_matrix merges;  /* a column a merge, with clusters numbered as SciPy does */
    const char **names; /* of the rows; NULL unless the option label is set */
    vri_fingerprint fingerprint;
};

static size_t child(const vr_hclust *h, size_t merge, size_t side)
{
    return (size_t)VRI_AT(h->merges, side, merge);
}

static size_t cluster_size(const vr_hclust *h, size_t cluster)
{
    return cluster < h->space.n ? 1 : (size_t)VRI_AT(h->merges, SIZE, cluster - h->space.n);
}

/* A parent of 0 means none, as no merge makes cluster 0. */
static size_t find_root(size_t *parents, size_t cluster)
{
    for (; parents[cluster]; cluster = parents[cluster])
        if (parents[parents[cluster]])
            parents[cluster] = parents[parents[cluster]];
    return cluster;
}

static vr_status number_merges(vr_context *ctx, vr_hclust *h, const vri_join *joins, bool in_order)
{
    const size_t n = h->space.n;
    double *keys = VRI_SCRATCH(ctx, double, n);
    size_t *parents = VRI_SCRATCH(ctx, size_t, 2 * n), *order;
    VRI_ALLOCATED(keys && parents);
    for (size_t i = 0; !in_order && i + 1 < n; i++)
        keys[i] = joins[i].height;
    VRI_TRY(vri_order(ctx, keys, n - 1, &order));
    VRI_TRY(vri_matrix_new(ctx, &h->model.pool, MERGE_FIELDS, n - 1, &h->merges));
    for (size_t i = 0; i + 1 < n; i++) {
        const vri_join *join = &joins[order[i]];
        const size_t a = find_root(parents, join->a), b = find_root(parents, join->b);
        parents[a] = parents[b] = n + i;
        VRI_AT(h->merges, LEFT, i) = (double)vri_min_size(a, b);
        VRI_AT(h->merges, RIGHT, i) = (double)vri_max_size(a, b);
        VRI_AT(h->merges, HEIGHT, i) = join->height;
        VRI_AT(h->merges, SIZE, i) = (double)(cluster_size(h, a) + cluster_size(h, b));
    }
    return VR_OK;
}

/* Rows at one point are joined first, and no cut may part them. */
static vr_status check_cut(vr_context *ctx, const vr_hclust *h, size_t count)
{
    size_t distinct = h->space.n;
    for (size_t i = 0; i < h->merges.columns && VRI_AT(h->merges, HEIGHT, i) == 0; i++)
        distinct--;
    if (count < 1 || count > distinct)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "cannot make %zu clusters: the %zu rows have %zu distinct points", count,
                        h->space.n, distinct);
    return VR_OK;
}

static vr_status require_memory(vr_context *ctx, const vri_frame *frame, const vr_model *model,
                                const vri_space_options *how)
{
    const vr_hclust_options *opt = model->options;
    const int32_t linkage = opt->linkage;
    const double n = (double)frame->n, p = (double)frame->formula.variable_count;
    const bool joins_clusters = linkage != VR_LINKAGE_SINGLE && linkage != VR_LINKAGE_DIVISIVE;
    const bool stores =
        how->distances || linkage == VR_LINKAGE_COMPLETE || linkage == VR_LINKAGE_AVERAGE;
    vri_footprint footprint = vri_space_footprint(frame, how);
    footprint.fit += n * (p + 8 + 8 * VRI_WORD) + vri_sorting_footprint(n);
    footprint.fit += joins_clusters ? n * (3 + (stores ? n / 2 : p)) : 0;
    /* The report takes the place of the sort. */
    footprint.report = fmax(4 * n + vri_tables_footprint(1, n, 6) - vri_sorting_footprint(n), 0);
    if (opt->label)
        footprint.by_row = 12, footprint.report += vri_tables_footprint(1, n, 2);
    return vri_require_footprint(ctx, frame, model, footprint);
}

static vr_status fit(vr_context *ctx, const vri_frame *frame, vr_model *model)
{
    vr_hclust *h = (vr_hclust *)model;
    const vr_hclust_options *opt = model->options;
    const vri_space_options how = {opt->variable_weights, opt->metric, opt->standardize,
                                   opt->distances};
    if ((size_t)opt->clusters > frame->n)
        return vri_fail(ctx, VR_ERROR_DATA, "cannot make %d clusters of %zu rows",
                        (int)opt->clusters, frame->n);
    VRI_TRY(require_memory(ctx, frame, model, &how));
    VRI_TRY(vri_fingerprint_of(ctx, frame, SIZE_MAX, &h->fingerprint));

    VRI_TRY(vri_space_open(ctx, &model->pool, frame, &how, &h->space));
    VRI_TRY(vri_matrix_keep(ctx, &model->pool, &h->space.points));
    if (opt->label)
        VRI_TRY(vri_name_rows(ctx, &model->pool, frame, opt->distances, &h->names));
    vri_join *joins = VRI_SCRATCH(ctx, vri_join, frame->n - 1);
    VRI_ALLOCATED(joins);
    VRI_TRY(opt->linkage == VR_LINKAGE_DIVISIVE
                ? vri_divide(ctx, &h->space, joins)
                : vri_agglomerate(ctx, &h->space, opt->linkage, joins));
    VRI_TRY(number_merges(ctx, h, joins, opt->linkage == VR_LINKAGE_CENTROID));
    return opt->clusters ? check_cut(ctx, h, (size_t)opt->clusters) : VR_OK;
}

/* Undoes the last merges, whatever their heights. Clusters count from 0, in scratch. */
static vr_status cut(vr_context *ctx, const vr_hclust *h, size_t count, int32_t **clusters)
{
    const size_t n = h->space.n;
    size_t *parents = VRI_SCRATCH(ctx, size_t, 2 * n);
    int32_t *numbers = VRI_SCRATCH(ctx, int32_t, 2 * n), seen = 0;
    *clusters = VRI_SCRATCH(ctx, int32_t, n);
    VRI_ALLOCATED(parents && numbers && *clusters);
    for (size_t i = 0; i < n - count; i++)
        parents[child(h, i, LEFT)] = parents[child(h, i, RIGHT)] = n + i;
    for (size_t i = 0; i < n; i++) {
        int32_t *number = &numbers[find_root(parents, i)];
        *number = *number ? *number : ++seen;
        (*clusters)[i] = *number - 1;
    }
    return VR_OK;
}

/* Places the leaves so that each cluster is a run of them, from starts[cluster]. */
static void order_leaves(const vr_hclust *h, size_t *starts, size_t *leaves)
{
    const size_t n = h->space.n;
    for (size_t i = n - 1; i-- > 0;) {
        starts[child(h, i, LEFT)] = starts[n + i];
        starts[child(h, i, RIGHT)] = starts[n + i] + cluster_size(h, child(h, i, LEFT));
    }
    for (size_t i = 0; i < n; i++)
        leaves[starts[i]] = i;
}

/* Sokal and Rohlf (1962): the correlation of distances with the heights at which pairs meet. */
static vr_status cophenetic_correlation(vr_context *ctx, const vr_hclust *h, double *r)
{
    const size_t n = h->space.n;
    const vri_mark mark = vri_scratch_mark(ctx);
    size_t *starts = VRI_SCRATCH(ctx, size_t, 2 * n), *leaves = VRI_SCRATCH(ctx, size_t, n);
    vri_ruler ruler;
    VRI_ALLOCATED(starts && leaves);
    order_leaves(h, starts, leaves);
    VRI_TRY(vri_ruler_new(ctx, &h->space, leaves, &ruler));
    const double all_pairs = (double)n * (double)(n - 1) / 2;
    const double top = VRI_AT(h->merges, HEIGHT, n - 2),
                 origin = vri_space_distance(&h->space, 0, 1);
    double pairs = 0, sum_d = 0, sum_dd = 0, sum_h = 0, sum_hh = 0, sum_dh = 0;
    for (size_t i = 0; i + 1 < n; i++) {
        const size_t middle = starts[child(h, i, RIGHT)];
        const size_t end = middle + cluster_size(h, child(h, i, RIGHT));
        const double height = VRI_AT(h->merges, HEIGHT, i) / top - 1,
                     count = (double)(end - middle);
        for (size_t a = starts[n + i]; a < middle; a++) {
            double sum = 0, squares = 0;
            vri_ruler_measure(&ruler, leaves[a], middle, end);
            for (size_t b = middle; b < end; b++) {
                const double d = (ruler.distances[b] - origin) / top;
                sum += d, squares += d * d;
            }
            pairs += count, sum_d += sum, sum_dd += squares, sum_dh += sum * height;
            sum_h += count * height, sum_hh += count * height * height;
            VRI_TRY(vri_progress(ctx, "comparing heights with distances", pairs / all_pairs));
        }
    }
    vri_scratch_release(ctx, mark);
    *r = (sum_dh - sum_d * sum_h / pairs) /
         sqrt((sum_dd - sum_d * sum_d / pairs) * (sum_hh - sum_h * sum_h / pairs));
    return VR_OK;
}

typedef struct merge_row {
    double left, right, height, n, scipy_left, scipy_right;
} merge_row;

#define MERGE(field, heading, kind) VRI_COLUMN(merge_row, field, heading, kind)
static const vri_table merge_table = VRI_TABLE(
    "merges", "Merges: -i is the ith row used, and j is merge j", MERGE(left, "Left", VRI_COUNT),
    MERGE(right, "Right", VRI_COUNT), MERGE(height, "Height", VRI_REAL), MERGE(n, "N", VRI_COUNT),
    MERGE(scipy_left, "SciPy left", VRI_COUNT), MERGE(scipy_right, "SciPy right", VRI_COUNT));

static void add_merges(const vr_hclust *h, vr_report *report)
{
    const double n = (double)h->space.n;
    bool descends = false;
    for (size_t i = 0; i < h->merges.columns; i++) {
        const double *m = &VRI_AT(h->merges, 0, i);
        const merge_row row = {.left = m[LEFT] < n ? -1 - m[LEFT] : m[LEFT] - n + 1,
                               .right = m[RIGHT] < n ? -1 - m[RIGHT] : m[RIGHT] - n + 1,
                               .height = m[HEIGHT],
                               .n = m[SIZE],
                               .scipy_left = m[LEFT],
                               .scipy_right = m[RIGHT]};
        vri_report_add_row(report, &merge_table, vri_report_text(report, "%zu", i + 1), &row);
        descends |= i && row.height < VRI_AT(h->merges, HEIGHT, i - 1);
    }
    if (descends)
        vri_report_note(report, "inversion",
                        "Some merges are lower than the one before, as centroid linkage allows.");
}

/* `clusters` is NULL if the tree is not cut. */
static vr_status add_leaves(vr_context *ctx, const vr_hclust *h, const int32_t *clusters,
                            vr_report *report)
{
    const size_t n = h->space.n;
    vri_table layout =
        VRI_TABLE("leaves", "Rows in the order of the tree", {"leaf", "Leaf", VRI_COUNT, 0},
                  {"cluster", "Cluster", VRI_COUNT, sizeof(double)});
    layout.column_count -= !clusters;
    size_t *starts = VRI_SCRATCH(ctx, size_t, 2 * n), *leaves = VRI_SCRATCH(ctx, size_t, n);
    VRI_ALLOCATED(starts && leaves);
    order_leaves(h, starts, leaves);
    for (const size_t *i = leaves; i < leaves + n; i++)
        vri_report_add_row(report, &layout, h->names[*i],
                           (double[]){-1 - (double)*i, clusters ? clusters[*i] + 1 : 0});
    return VR_OK;
}

static vr_status describe(vr_context *ctx, const vr_model *model, vr_report *report)
{
    const vr_hclust *h = (const vr_hclust *)model;
    const size_t count = (size_t)((const vr_hclust_options *)model->options)->clusters;
    const vri_table fit_table =
        VRI_TABLE("fit", "Fit", {"cophenetic", "Cophenetic correlation", VRI_FRACTION, 0});
    double r;
    VRI_TRY(cophenetic_correlation(ctx, h, &r));
    vri_report_add_row(report, &fit_table, "", &r);
    if (isnan(r))
        vri_report_note(report, "no-cophenetic",
                        "The cophenetic correlation is undefined, as the distances or the heights "
                        "are all equal.");
    int32_t *clusters = NULL;
    if (count) {
        double *sizes = VRI_SCRATCH(ctx, double, count);
        VRI_ALLOCATED(sizes);
        VRI_TRY(cut(ctx, h, count, &clusters));
        for (size_t i = 0; i < h->space.n; i++)
            sizes[clusters[i]]++;
        VRI_TRY(vri_report_clusters(ctx, report, count, sizes, NULL, &h->space, clusters));
    }
    add_merges(h, report);
    return h->names ? add_leaves(ctx, h, clusters, report) : VR_OK;
}

static vr_status list_cases(vr_context *ctx, const vr_model *model, const vri_frame *frame,
                            vr_dataset *out)
{
    const vr_hclust *h = (const vr_hclust *)model;
    const size_t count = (size_t)((const vr_hclust_options *)model->options)->clusters;
    if (!count)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "cases needs the option clusters, to cut the tree");
    VRI_TRY(vri_require_same_data(ctx, frame, h->fingerprint));

    double *numbers = vri_dataset_add_result(ctx, out, "cluster", "Cluster");
    double *silhouettes = vri_dataset_add_result(ctx, out, "silhouette", "Silhouette");
    VRI_ALLOCATED(numbers && silhouettes);

    int32_t *clusters;
    double *widths;
    VRI_TRY(cut(ctx, h, count, &clusters));
    VRI_TRY(vri_silhouettes(ctx, &h->space, clusters, count, &widths));

    for (size_t i = 0; i < frame->n; i++) {
        numbers[i] = clusters[i] + 1;
        silhouettes[i] = widths[i];
    }
    return VR_OK;
}

static const vri_options option_rows = VRI_OPTION_ROWS(
    vr_hclust_options,
    VRI_CHOICE(vr_hclust_options, linkage, "ward|single|complete|average|centroid|divisive",
               "the distance between clusters"),
    VRI_INTEGER(vr_hclust_options, clusters, 0, VRI_AT_LEAST(1), "cut the tree into this many"),
    VRI_DISTANCE_ROWS(vr_hclust_options), VRI_FILTER(vr_hclust_options));

static const vri_model_type model_type = {
    .size = sizeof(vr_hclust), .fit = fit, .report = describe, .cases = list_cases};

static bool reads_matrix(const void *options)
{
    return ((const vr_hclust_options *)options)->distances;
}

const vri_procedure vri_hclust_procedure = {.name = "hclust",
                                            .title = "Hierarchical clustering",
                                            .summary = "agglomerative and divisive clustering",
                                            .usage = "'a + b + c'",
                                            .options = &option_rows,
                                            .shapes = VRI_LIST,
                                            .reads_matrix = reads_matrix,
                                            .model = &model_type};

VRI_DEFINE_HANDLE(hclust)
VRI_DEFINE_ROWS(hclust, cases)

vr_numbers vr_hclust_merges(const vr_hclust *model)
{
    return model ? vri_matrix_numbers(model->merges) : (vr_numbers){0};
}

static vr_status give_cut(vr_context *ctx, const vr_hclust *model, size_t count, int32_t *clusters)
{
    int32_t *from_zero;
    VRI_REQUIRE(ctx, model);
    VRI_REQUIRE(ctx, clusters);
    VRI_TRY(check_cut(ctx, model, count));
    VRI_TRY(cut(ctx, model, count, &from_zero));
    for (size_t i = 0; i < model->space.n; i++)
        clusters[i] = from_zero[i] + 1;
    return VR_OK;
}

vr_status vr_hclust_cut(vr_context *ctx, const vr_hclust *model, size_t count, int32_t *clusters)
{
    VRI_RETURN_SCOPED(ctx, give_cut(ctx, model, count, clusters));
}
