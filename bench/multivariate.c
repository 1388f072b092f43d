/* Principal components at 1e5 x 100, discriminant analysis at 5e5 x 30, k-means at 5e5 x 16 and
 * Ward's linkage at 1e4 x 10. Like the peers, these fit and do not classify or report.
 * usage: multivariate DIR */
#include "harness.h"

static vr_dataset *data;

static double pca(vr_context *ctx)
{
    vr_pca *model;
    const vr_pca_options *options = VR_OPTIONS(vr_pca_options, .matrix = VR_PCA_COVARIANCE);
    must(ctx, vr_pca_fit(ctx, data, ".", options, &model));
    const double largest = vr_pca_eigenvalues(model).values[0];
    vr_pca_free(model);
    return largest;
}

static double sum(vr_numbers numbers)
{
    double total = 0;
    for (size_t i = 0; i < numbers.count; i++)
        total += numbers.values[i];
    return total;
}

static double lda(vr_context *ctx)
{
    vr_discriminant *model;
    must(ctx, vr_discriminant_fit(ctx, data, "y ~ .",
                                  VR_OPTIONS(vr_discriminant_options, .confusion = VR_NO), &model));
    const vr_numbers eigenvalues = vr_discriminant_eigenvalues(model);
    const double share = eigenvalues.values[0] / sum(eigenvalues);
    vr_discriminant_free(model);
    return share;
}

static double kmeans(vr_context *ctx)
{
    vr_kmeans *model;
    const vr_kmeans_options *options =
        VR_OPTIONS(vr_kmeans_options, .clusters = 16, .init = VR_KMEANS_FIRST);
    must(ctx, vr_kmeans_fit(ctx, data, ".", options, &model));
    const double within = sum(vr_kmeans_sums_of_squares(model));
    vr_kmeans_free(model);
    return within;
}

static double ward(vr_context *ctx)
{
    vr_hclust *model;
    must(ctx, vr_hclust_fit(ctx, data, ".", NULL, &model));
    const vr_numbers merges = vr_hclust_merges(model);
    const double top = merges.values[merges.count - 2];
    vr_hclust_free(model);
    return top;
}

static void time_workload(const char *folder, const char *name, size_t rows, size_t columns,
                          contender run)
{
    double *values = doubles(rows * columns);
    load(folder, name, values, rows * columns);
    data = dataset_of(values, rows, columns);
    free(values);
    time_variate(name, "formula", run, 1);
    vr_dataset_free(data);
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    time_workload(argv[1], "pca", 100000, 100, pca);
    time_workload(argv[1], "lda", 500000, 31, lda);
    time_workload(argv[1], "kmeans", 500000, 16, kmeans);
    time_workload(argv[1], "ward", 10000, 10, ward);
    return 0;
}
