/* Horn (1965), "A rationale and test for the number of factors in factor analysis": each eigenvalue
 * is compared with those of samples of independent normal variables. */
#include "multivariate/components/parallel_analysis.h"

#include "kernel/sort/sort.h"
#include "probability/draws.h"

enum { PERCENTILE_RANK = 95 * VRI_PARALLEL_SAMPLES / 100 };

/* A sample's sums of products are drawn directly as U'U, by Bartlett's decomposition: U is upper
 * triangular, standard normal above the diagonal, and the square of U[j][j] is chi-square with
 * df - j degrees of freedom. Columns of length 1 make them correlations. */
static vr_status random_eigenvalues(vr_context *ctx, vri_random *random, size_t p, double df,
                                    double **values)
{
    vri_matrix root;
    VRI_TRY(vri_matrix_new(ctx, &ctx->scratch, p, p, &root));

    for (size_t j = 0; j < p; j++) {
        for (size_t i = 0; i < j; i++)
            VRI_AT(root, i, j) = vri_random_normal(random);

        const double chisq =
            vri_chisq_quantile(vri_random_uniform(random), df - (double)j, VRI_LOWER);
        VRI_AT(root, j, j) = sqrt(chisq);
        vri_scale_column(root, j, 1 / sqrt(vri_column_sum_sq(root, j)));
    }

    vri_matrix correlations;
    VRI_TRY(vri_multiply(ctx, root, VRI_TRANSPOSED, root, VRI_AS_IS, &correlations));
    return vri_eigen(ctx, correlations, values, NULL);
}

/* `draws` gets a row for each sample, and a column for each eigenvalue. */
static vr_status draw_samples(vr_context *ctx, size_t p, double df, uint64_t seed,
                              vri_matrix *draws)
{
    vri_random random = vri_random_seeded(seed);
    VRI_TRY(vri_matrix_new(ctx, &ctx->scratch, VRI_PARALLEL_SAMPLES, p, draws));

    for (size_t i = 0; i < VRI_PARALLEL_SAMPLES; i++) {
        const vri_mark mark = vri_scratch_mark(ctx);
        double *values;
        VRI_TRY(random_eigenvalues(ctx, &random, p, df, &values));
        for (size_t j = 0; j < p; j++)
            VRI_AT(*draws, i, j) = values[j];
        vri_scratch_release(ctx, mark);

        VRI_TRY(vri_progress(ctx, "parallel analysis", (double)(i + 1) / VRI_PARALLEL_SAMPLES));
    }
    return VR_OK;
}

vr_status vri_parallel_analysis_of(vr_context *ctx, vri_pool *pool, vri_matrix r, double n,
                                   uint64_t seed, vri_parallel_analysis *out)
{
    const size_t p = r.rows;
    const vri_mark mark = vri_scratch_mark(ctx);
    vri_matrix draws;
    double *observed;
    VRI_TRY(draw_samples(ctx, p, n - 1, seed, &draws));
    VRI_TRY(vri_eigen(ctx, r, &observed, NULL));

    *out = (vri_parallel_analysis){
        .observed = VRI_COPY(ctx, pool, observed, p),
        .random_mean = VRI_NEW(ctx, pool, double, p),
        .random_95 = VRI_NEW(ctx, pool, double, p),
    };
    VRI_ALLOCATED(out->observed && out->random_mean && out->random_95);

    for (size_t j = 0; j < p; j++) {
        for (size_t i = 0; i < VRI_PARALLEL_SAMPLES; i++)
            out->random_mean[j] += VRI_AT(draws, i, j) / VRI_PARALLEL_SAMPLES;

        double *sorted;
        VRI_TRY(vri_sorted(ctx, vri_matrix_column(draws, j), VRI_PARALLEL_SAMPLES, &sorted));
        out->random_95[j] = sorted[PERCENTILE_RANK - 1];

        const bool all_before_were_above = out->above_chance == j;
        if (all_before_were_above && observed[j] > out->random_95[j])
            out->above_chance++;
    }

    vri_scratch_release(ctx, mark);
    return VR_OK;
}
