/* The linear functions that tell classes apart: Fisher (1936), "The use of multiple measurements in
 * taxonomic problems", and Rao (1948) for several classes. S is the pooled covariance matrix. */
#include "multivariate/discriminant/discriminant.h"
#include "multivariate/distances.h"

static vr_status whiten_each_class(vr_context *ctx, vr_discriminant *fit)
{
    vri_pool *pool = &fit->model.pool;
    fit->separate = VRI_NEW(ctx, pool, vri_whitening, fit->classes.count);
    VRI_ALLOCATED(fit->separate);

    for (size_t k = 0; k < fit->classes.count; k++) {
        char where[160];
        vri_format(where, sizeof where, " in the class '%.120s'", fit->classes.names[k]);
        VRI_TRY(vri_scatter_whiten(ctx, pool, &fit->scatter.groups[k], where, &fit->separate[k]));
    }
    return VR_OK;
}

/* Where each class's mean lies from the centre, and how far from the other means. */
static vr_status place_classes(vr_context *ctx, vr_discriminant *fit)
{
    vri_pool *pool = &fit->model.pool;
    const vri_grouped_scatter *scatter = &fit->scatter;
    const size_t p = scatter->within.p;
    const size_t count = fit->classes.count;
    VRI_TRY(vri_matrix_new(ctx, pool, p, count, &fit->class_offsets));
    VRI_TRY(vri_matrix_new(ctx, pool, p, count, &fit->whitened_means));
    VRI_TRY(vri_matrix_new(ctx, pool, count, count, &fit->separations));

    for (size_t k = 0; k < count; k++) {
        double *offset = vri_matrix_column(fit->class_offsets, k);
        for (size_t j = 0; j < p; j++)
            offset[j] = vri_dd_sub(scatter->groups[k].means[j], scatter->total.means[j]).hi;

        double *mean = vri_matrix_column(fit->whitened_means, k);
        vri_whiten_row(&fit->pooled, offset, mean);

        for (size_t other = 0; other < k; other++) {
            const double *other_mean = vri_matrix_column(fit->whitened_means, other);
            vri_set_symmetric(fit->separations, k, other,
                              vri_squared_distance(mean, other_mean, p));
        }
    }
    return VR_OK;
}

/* A class's function is mean' S^-1 x - mean' S^-1 mean / 2 + log(prior). The pooled root R has
 * R'R = df S. */
static vr_status find_classification_functions(vr_context *ctx, vr_discriminant *fit)
{
    const size_t p = fit->scatter.within.p;
    const double df = fit->scatter.within.df;
    vri_dd *solution = VRI_SCRATCH(ctx, vri_dd, p);
    VRI_ALLOCATED(solution);
    VRI_TRY(vri_matrix_new(ctx, &fit->model.pool, p + 1, fit->classes.count, &fit->classifiers));

    for (size_t k = 0; k < fit->classes.count; k++) {
        double *coefficients = vri_matrix_column(fit->classifiers, k);

        memcpy(solution, fit->scatter.groups[k].means, p * sizeof *solution);
        vri_solve_transposed(ctx, fit->pooled.root, p, solution);
        const double mean_distance = df * VRI_BEST(ctx, vri_dd_dot)(solution, solution, p).hi;
        coefficients[p] = log(fit->priors[k]) - mean_distance / 2;

        vri_solve_upper(ctx, fit->pooled.root, p, solution);
        for (size_t j = 0; j < p; j++)
            coefficients[j] = df * solution[j].hi;
    }
    return VR_OK;
}

vr_status vri_discriminant_standardised(vr_context *ctx, const vr_discriminant *fit,
                                        vri_matrix *out)
{
    VRI_TRY(vri_matrix_copy(ctx, fit->raw, out));
    for (size_t m = 0; m < out->columns; m++)
        for (size_t j = 0; j < out->rows; j++)
            VRI_AT(*out, j, m) *= vri_scatter_sd(&fit->scatter.within, j);
    return VR_OK;
}

/* They are the first `count` principal axes of the whitened means, weighted by the classes' sizes.
 */
static vr_status find_canonical_functions(vr_context *ctx, vr_discriminant *fit, size_t count)
{
    vri_pool *pool = &fit->model.pool;

    vri_matrix between;
    VRI_TRY(vri_matrix_copy(ctx, fit->whitened_means, &between));
    for (size_t k = 0; k < fit->classes.count; k++)
        vri_scale_column(between, k, sqrt(fit->scatter.groups[k].n / fit->scatter.within.df));

    vri_matrix axes;
    double *singular_values;
    VRI_TRY(vri_svd(ctx, between, &singular_values, &axes, NULL));
    axes.columns = count;
    VRI_TRY(vri_multiply(ctx, fit->pooled.weights, VRI_AS_IS, axes, VRI_AS_IS, &fit->raw));
    VRI_TRY(vri_matrix_keep(ctx, pool, &fit->raw));

    fit->eigenvalues = VRI_NEW(ctx, pool, double, count);
    fit->function_names = vri_numbered_names(ctx, pool, "LD", count);
    VRI_ALLOCATED(fit->eigenvalues && fit->function_names);
    for (size_t m = 0; m < count; m++)
        fit->eigenvalues[m] = singular_values[m] * singular_values[m];

    /* The standardised coefficients give a sign that does not depend on the units. */
    vri_matrix standardised;
    VRI_TRY(vri_discriminant_standardised(ctx, fit, &standardised));
    for (size_t m = 0; m < count; m++)
        vri_scale_column(fit->raw, m, vri_column_sign(standardised, m));

    VRI_TRY(vri_multiply(ctx, fit->class_offsets, VRI_TRANSPOSED, fit->raw, VRI_AS_IS,
                         &fit->centroids));
    return vri_matrix_keep(ctx, pool, &fit->centroids);
}

vr_status vri_discriminant_find_functions(vr_context *ctx, vr_discriminant *fit)
{
    const vr_discriminant_options *options = vri_discriminant_options(fit);
    const vri_scatter *within = &fit->scatter.within;

    VRI_TRY(vri_scatter_whiten(ctx, &fit->model.pool, within, " within classes", &fit->pooled));
    if (options->quadratic)
        VRI_TRY(whiten_each_class(ctx, fit));

    const size_t count = vri_min_size(within->p, fit->classes.count - 1);
    if ((size_t)options->functions > count)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "functions is %d, but there are only %zu",
                        (int)options->functions, count);

    VRI_TRY(place_classes(ctx, fit));
    VRI_TRY(find_classification_functions(ctx, fit));
    return find_canonical_functions(ctx, fit, count);
}
