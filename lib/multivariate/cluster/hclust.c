/* Hierarchical clustering: its options, and the rows' clusters. agglomerate.c and divide.c join the
 * rows, and tree.c numbers and cuts the tree. */
#include "multivariate/cluster/hclust.h"

#include "multivariate/cluster/silhouettes.h"

/* Whether all n (n - 1) / 2 distances are held at once. Ward's and centroid linkage work from the
 * clusters' centroids instead, unless the data are themselves distances. */
static bool stores_distances(const vr_hclust_options *options)
{
    if (options->linkage == VR_LINKAGE_SINGLE || options->linkage == VR_LINKAGE_DIVISIVE)
        return false;

    const bool needs_every_pair =
        options->linkage == VR_LINKAGE_COMPLETE || options->linkage == VR_LINKAGE_AVERAGE;
    return needs_every_pair || options->distances;
}

static vr_status grow_tree(vr_context *ctx, vr_hclust *fit, int32_t linkage)
{
    const size_t n = fit->space.n;
    vri_join *joins = VRI_SCRATCH(ctx, vri_join, n - 1);
    VRI_ALLOCATED(joins);

    if (linkage == VR_LINKAGE_DIVISIVE)
        VRI_TRY(vri_divide(ctx, &fit->space, joins));
    else
        VRI_TRY(vri_agglomerate(ctx, &fit->space, linkage, joins));

    /* Under centroid linkage a later join may be lower, so sorting by height would spoil them. */
    const bool are_in_order = linkage == VR_LINKAGE_CENTROID;
    return vri_tree_of_joins(ctx, &fit->model.pool, joins, n, are_in_order, &fit->tree);
}

static vr_status fit_hclust(vr_context *ctx, const vri_frame *frame, vr_model *model)
{
    vr_hclust *fit = (vr_hclust *)model;
    const vr_hclust_options *options = model->options;

    fit->clusters = (size_t)options->clusters;
    if (fit->clusters > frame->n)
        return vri_fail(ctx, VR_ERROR_DATA, "cannot make %zu clusters of %zu rows", fit->clusters,
                        frame->n);

    const vri_space_options space_options = {
        .variable_weights = options->variable_weights,
        .metric = options->metric,
        .standardize = options->standardize,
        .distances = options->distances,
    };
    VRI_TRY(vri_space_require_room(ctx, frame, stores_distances(options)));

    /* The fingerprint lets list_cases() refuse other data. */
    const size_t every_row = SIZE_MAX;
    VRI_TRY(vri_fingerprint_of(ctx, frame, every_row, &fit->fingerprint));

    VRI_TRY(vri_space_open(ctx, &model->pool, frame, &space_options, &fit->space));
    VRI_TRY(vri_matrix_keep(ctx, &model->pool, &fit->space.points));
    if (options->label)
        VRI_TRY(vri_name_rows(ctx, &model->pool, frame, options->distances, &fit->names));

    VRI_TRY(grow_tree(ctx, fit, options->linkage));
    if (fit->clusters > 0)
        VRI_TRY(vri_tree_check_cut(ctx, &fit->tree, fit->clusters));
    return VR_OK;
}

/* Each row's cluster, numbered from 1, and its silhouette width. */
static vr_status list_cases(vr_context *ctx, const vr_model *model, const vri_frame *frame,
                            vr_dataset *out)
{
    const vr_hclust *fit = (const vr_hclust *)model;
    if (!fit->clusters)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "cases needs the option clusters, to cut the tree");
    VRI_TRY(vri_require_same_data(ctx, frame, fit->fingerprint));

    double *cluster_column = vri_dataset_add_result(ctx, out, "cluster", "Cluster");
    double *silhouette_column = vri_dataset_add_result(ctx, out, "silhouette", "Silhouette");
    VRI_ALLOCATED(cluster_column && silhouette_column);

    int32_t *clusters;
    double *widths;
    VRI_TRY(vri_tree_cut(ctx, &fit->tree, fit->clusters, &clusters));
    VRI_TRY(vri_silhouettes(ctx, &fit->space, clusters, fit->clusters, &widths));

    for (size_t i = 0; i < frame->n; i++) {
        cluster_column[i] = clusters[i] + 1;
        silhouette_column[i] = widths[i];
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
    .handle = "hclust",
    .size = sizeof(vr_hclust),
    .fit = fit_hclust,
    .report = vri_hclust_report,
    .cases = list_cases,
};

static bool reads_matrix(const void *options)
{
    return ((const vr_hclust_options *)options)->distances;
}

const vri_procedure vri_hclust_procedure = {
    .name = "hclust",
    .title = "Hierarchical clustering",
    .summary = "agglomerative and divisive clustering",
    .usage = "'a + b + c'",
    .options = &option_rows,
    .shapes = VRI_LIST,
    .reads_matrix = reads_matrix,
    .model = &model_type,
};

VRI_DEFINE_HANDLE(hclust)
VRI_DEFINE_ROWS(hclust, cases)

vr_numbers vr_hclust_merges(const vr_hclust *model)
{
    model = VRI_IF_KIND(model, hclust);
    return model ? vri_matrix_numbers(model->tree.merges) : (vr_numbers){0};
}

/* Cuts the tree into `count` clusters, which the caller numbers from 1. */
static vr_status give_cut(vr_context *ctx, const vr_hclust *model, size_t count, int32_t *clusters)
{
    VRI_REQUIRE(ctx, model);
    VRI_REQUIRE(ctx, clusters);
    VRI_TRY(vri_tree_check_cut(ctx, &model->tree, count));

    int32_t *from_zero;
    VRI_TRY(vri_tree_cut(ctx, &model->tree, count, &from_zero));
    for (size_t i = 0; i < model->space.n; i++)
        clusters[i] = from_zero[i] + 1;
    return VR_OK;
}

vr_status vr_hclust_cut(vr_context *ctx, const vr_hclust *model, size_t count, int32_t *clusters)
{
    VRI_REQUIRE_KIND(ctx, model, hclust);
    VRI_RETURN_SCOPED(ctx, give_cut(ctx, model, count, clusters));
}
