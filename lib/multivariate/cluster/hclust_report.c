/* The tables of a hierarchical clustering, with the cophenetic correlation of Sokal and Rohlf
 * (1962), "The comparison of dendrograms by objective methods". */
#include "multivariate/cluster/hclust.h"
#include "multivariate/cluster/silhouettes.h"

typedef struct fit_row {
    double cophenetic;
} fit_row;

static const vri_table fit_table = VRI_TABLE(
    "fit", "Fit", VRI_COLUMN(fit_row, cophenetic, "Cophenetic correlation", VRI_FRACTION));

typedef struct merge_row {
    double left;
    double right;
    double height;
    double n;
    double scipy_left;
    double scipy_right;
} merge_row;

#define MERGE(field, heading, kind) VRI_COLUMN(merge_row, field, heading, kind)
static const vri_table merge_table = VRI_TABLE(
    "merges", "Merges: -i is the ith row used, and j is merge j", MERGE(left, "Left", VRI_COUNT),
    MERGE(right, "Right", VRI_COUNT), MERGE(height, "Height", VRI_REAL), MERGE(n, "N", VRI_COUNT),
    MERGE(scipy_left, "SciPy left", VRI_COUNT), MERGE(scipy_right, "SciPy right", VRI_COUNT));

typedef struct leaf_row {
    double leaf;
    double cluster;
} leaf_row;

static const vri_table leaf_table = VRI_TABLE("leaves", "Rows in the order of the tree",
                                              VRI_COLUMN(leaf_row, leaf, "Leaf", VRI_COUNT),
                                              VRI_COLUMN(leaf_row, cluster, "Cluster", VRI_COUNT));

/* Over pairs of rows: sums of their distance, and of the height at which they meet. */
typedef struct pair_sums {
    double count;
    double distance;
    double distance_sq;
    double height;
    double height_sq;
    double product;
} pair_sums;

/* Adds pairs that meet at one height. Their distances are taken as (distance - origin) / unit. */
static void add_pairs(pair_sums *sums, const double *distances, size_t count, double origin,
                      double unit, double height)
{
    double sum = 0;
    double sum_sq = 0;
    for (size_t i = 0; i < count; i++) {
        const double distance = (distances[i] - origin) / unit;
        sum += distance;
        sum_sq += distance * distance;
    }

    sums->count += (double)count;
    sums->distance += sum;
    sums->distance_sq += sum_sq;
    sums->height += (double)count * height;
    sums->height_sq += (double)count * height * height;
    sums->product += sum * height;
}

static double correlation_of(const pair_sums *sums)
{
    const double products = sums->product - sums->distance * sums->height / sums->count;
    const double distance_sq = sums->distance_sq - sums->distance * sums->distance / sums->count;
    const double height_sq = sums->height_sq - sums->height * sums->height / sums->count;
    return products / sqrt(distance_sq * height_sq);
}

/* The correlation of the distances with the heights at which the pairs meet. A merge is where each
 * leaf on its left meets each on its right, so no distances need be stored. */
static vr_status cophenetic_correlation(vr_context *ctx, const vr_hclust *fit, double *r)
{
    const vri_tree *tree = &fit->tree;
    const size_t n = tree->n;
    const vri_mark mark = vri_scratch_mark(ctx);

    vri_leaf_order order;
    vri_distance_row row;
    VRI_TRY(vri_tree_order_leaves(ctx, tree, &order));
    VRI_TRY(vri_distance_row_new(ctx, &fit->space, order.leaves, &row));

    /* Both are shifted by one of their own values, and scaled, to keep the sums' digits. */
    const double top = vri_tree_height(tree, n - 2);
    const double origin = vri_space_distance(&fit->space, 0, 1);
    const double all_pairs = (double)n * (double)(n - 1) / 2;

    pair_sums sums = {0};
    for (size_t i = 0; i + 1 < n; i++) {
        const size_t middle = order.starts[vri_tree_right(tree, i)];
        const size_t on_right = vri_tree_size(tree, vri_tree_right(tree, i));
        const double height = vri_tree_height(tree, i) / top - 1;

        for (size_t place = order.starts[n + i]; place < middle; place++) {
            vri_distance_row_fill(&row, order.leaves[place], middle, middle + on_right);
            add_pairs(&sums, row.distances + middle, on_right, origin, top, height);
            VRI_TRY(vri_progress(ctx, "comparing heights with distances", sums.count / all_pairs));
        }
    }

    vri_scratch_release(ctx, mark);
    *r = correlation_of(&sums);
    return VR_OK;
}

static vr_status add_fit(vr_context *ctx, const vr_hclust *fit, vr_report *report)
{
    fit_row row;
    VRI_TRY(cophenetic_correlation(ctx, fit, &row.cophenetic));

    vri_report_add_row(report, &fit_table, "", &row);
    if (isnan(row.cophenetic))
        vri_report_note(report, "no-cophenetic",
                        "The cophenetic correlation is undefined, as the distances or the heights "
                        "are all equal.");
    return VR_OK;
}

/* As R's hclust() does: leaves from -1 down, and merges from 1 up. */
static double signed_number(const vri_tree *tree, size_t cluster)
{
    return cluster < tree->n ? -(double)(cluster + 1) : (double)(cluster - tree->n + 1);
}

static void add_merges(const vri_tree *tree, vr_report *report)
{
    bool has_inversion = false;
    for (size_t i = 0; i + 1 < tree->n; i++) {
        const size_t left = vri_tree_left(tree, i);
        const size_t right = vri_tree_right(tree, i);
        const merge_row row = {
            .left = signed_number(tree, left),
            .right = signed_number(tree, right),
            .height = vri_tree_height(tree, i),
            .n = (double)vri_tree_size(tree, tree->n + i),
            .scipy_left = (double)left,
            .scipy_right = (double)right,
        };
        vri_report_add_row(report, &merge_table, vri_report_text(report, "%zu", i + 1), &row);

        if (i > 0 && row.height < vri_tree_height(tree, i - 1))
            has_inversion = true;
    }

    if (has_inversion)
        vri_report_note(report, "inversion",
                        "Some merges are lower than the one before, as centroid linkage allows.");
}

/* `clusters` is NULL if the tree is not cut. */
static vr_status add_leaves(vr_context *ctx, const vr_hclust *fit, const int32_t *clusters,
                            vr_report *report)
{
    vri_leaf_order order;
    VRI_TRY(vri_tree_order_leaves(ctx, &fit->tree, &order));

    vri_table layout = leaf_table;
    if (!clusters)
        layout.column_count--;

    for (size_t place = 0; place < fit->tree.n; place++) {
        const size_t leaf = order.leaves[place];
        const leaf_row row = {
            .leaf = signed_number(&fit->tree, leaf),
            .cluster = clusters ? clusters[leaf] + 1 : 0,
        };
        vri_report_add_row(report, &layout, fit->names[leaf], &row);
    }
    return VR_OK;
}

static vr_status add_clusters(vr_context *ctx, const vr_hclust *fit, const int32_t *clusters,
                              vr_report *report)
{
    double *sizes = VRI_SCRATCH(ctx, double, fit->clusters);
    VRI_ALLOCATED(sizes);
    for (size_t i = 0; i < fit->tree.n; i++)
        sizes[clusters[i]]++;

    return vri_report_clusters(ctx, report, fit->clusters, sizes, NULL, &fit->space, clusters);
}

vr_status vri_hclust_report(vr_context *ctx, const vr_model *model, vr_report *report)
{
    const vr_hclust *fit = (const vr_hclust *)model;
    VRI_TRY(add_fit(ctx, fit, report));

    int32_t *clusters = NULL;
    if (fit->clusters) {
        VRI_TRY(vri_tree_cut(ctx, &fit->tree, fit->clusters, &clusters));
        VRI_TRY(add_clusters(ctx, fit, clusters, report));
    }

    add_merges(&fit->tree, report);
    return fit->names ? add_leaves(ctx, fit, clusters, report) : VR_OK;
}
