/* Variate's typed functions, asked for the same results as the peers give.
 * usage: typed PATH COLUMNS COPIES CALL */
#include "curves.h"

enum { MOST_COLUMNS = 200 };

static double sum(vr_numbers numbers)
{
    double total = 0;
    for (size_t i = 0; i < numbers.count; i++)
        total += numbers.values[i];
    return total;
}

static double lm(vr_context *ctx, const input *in)
{
    vr_lm *model;
    vr_lm_coefficient slope = {.size = sizeof slope};
    must(ctx, vr_lm_fit(ctx, in->data, "y ~ .", NULL, &model));
    must(ctx, vr_lm_get_coefficient(ctx, model, 1, &slope));
    vr_lm_free(model);
    return slope.estimate;
}

static double lm_arrays(vr_context *ctx, const input *in)
{
    double estimates[MOST_COLUMNS];
    double std_errors[MOST_COLUMNS];
    must(ctx, vr_lm_arrays(ctx, in->values, in->last, NULL, in->rows, in->columns - 1, NULL,
                           estimates, std_errors, NULL));
    return estimates[1];
}

static double csv(vr_context *ctx, const input *in)
{
    vr_dataset *data;
    must(ctx, vr_dataset_read(ctx, in->path, NULL, &data));
    const double last_cell =
        vr_dataset_numbers(data, vr_dataset_variables(data) - 1)[vr_dataset_rows(data) - 1];
    vr_dataset_free(data);
    return last_cell;
}

static double moments(vr_context *ctx, const input *in)
{
    vr_moments_result m = {.size = sizeof m};
    must(ctx, vr_moments(ctx, in->values, in->rows, &m));
    return m.skewness * (m.n - 2) / sqrt(m.n * (m.n - 1)); /* the peers give g1 */
}

static double quartiles(vr_context *ctx, const input *in)
{
    double q[3];
    must(ctx, vr_quantiles(ctx, in->values, in->rows, (const double[]){0.25, 0.5, 0.75}, 3, 7, q));
    return q[0];
}

static double corr(vr_context *ctx, const input *in)
{
    static double r[MOST_COLUMNS * MOST_COLUMNS];
    must(ctx, vr_correlation_matrix(ctx, in->values, in->rows, in->columns, VR_PEARSON, r));
    return r[1];
}

static double pca(vr_context *ctx, const input *in)
{
    vr_pca *model;
    const vr_pca_options *options = VR_OPTIONS(vr_pca_options, .matrix = VR_PCA_COVARIANCE);
    must(ctx, vr_pca_fit(ctx, in->data, ".", options, &model));
    const double largest = vr_pca_eigenvalues(model).values[0];
    vr_pca_free(model);
    return largest;
}

static double stepwise(vr_context *ctx, const input *in)
{
    const vr_stepwise_options *options = VR_OPTIONS(
        vr_stepwise_options, .method = VR_SELECTION_FORWARD, .criterion = VR_CRITERION_AIC);
    vr_lm *model;
    vr_lm_summary summary = {.size = sizeof summary};
    must(ctx, vr_stepwise_fit(ctx, in->data, "y ~ .", options, &model));
    must(ctx, vr_lm_get_summary(ctx, model, &summary));
    vr_lm_free(model);
    return summary.rss;
}

static double logistic(vr_context *ctx, const input *in)
{
    const vr_glm_options *options =
        VR_OPTIONS(vr_glm_options, .term_tests = VR_NO, .classification = VR_NO);
    vr_glm *model;
    vr_coefficient slope = {.size = sizeof slope};
    must(ctx, vr_glm_fit(ctx, in->data, "y ~ .", options, &model));
    must(ctx, vr_glm_get_coefficient(ctx, model, 1, &slope));
    vr_glm_free(model);
    return slope.estimate;
}

static double lda(vr_context *ctx, const input *in)
{
    const vr_discriminant_options *options =
        VR_OPTIONS(vr_discriminant_options, .confusion = VR_NO);
    vr_discriminant *model;
    must(ctx, vr_discriminant_fit(ctx, in->data, "y ~ .", options, &model));
    const vr_numbers eigenvalues = vr_discriminant_eigenvalues(model);
    const double share = eigenvalues.values[0] / sum(eigenvalues);
    vr_discriminant_free(model);
    return share;
}

static double kmeans(vr_context *ctx, const input *in)
{
    const vr_kmeans_options *options =
        VR_OPTIONS(vr_kmeans_options, .clusters = 16, .init = VR_KMEANS_FIRST);
    vr_kmeans *model;
    must(ctx, vr_kmeans_fit(ctx, in->data, ".", options, &model));
    const double within = sum(vr_kmeans_sums_of_squares(model));
    vr_kmeans_free(model);
    return within;
}

static double ward(vr_context *ctx, const input *in)
{
    vr_hclust *model;
    must(ctx, vr_hclust_fit(ctx, in->data, ".", NULL, &model));
    const vr_numbers merges = vr_hclust_merges(model);
    const double top = merges.values[merges.count - 2];
    vr_hclust_free(model);
    return top;
}

static double mann_whitney(vr_context *ctx, const input *in)
{
    const vr_rank_test_options *options = VR_OPTIONS(vr_rank_test_options, .estimate = VR_NO);
    vr_test_result test = {.size = sizeof test};
    must(ctx,
         vr_mann_whitney_two_sample(ctx, in->values, in->rows, in->last, in->rows, options, &test));
    return test.p_value;
}

static double kendall(vr_context *ctx, const input *in)
{
    const vr_correlation_options *options =
        VR_OPTIONS(vr_correlation_options, .method = VR_KENDALL);
    vr_correlation_result tau = {.size = sizeof tau};
    must(ctx, vr_correlation(ctx, in->values, in->last, in->rows, options, &tau));
    return tau.estimate;
}

static double first_moving_average(vr_context *ctx, const input *in,
                                   const vr_arima_options *options)
{
    vr_arima *model;
    vr_coefficient ma1 = {.size = sizeof ma1};
    must(ctx, vr_arima_fit_array(ctx, in->values, in->rows, options, &model));
    must(ctx, vr_arima_get_coefficient(ctx, model, (size_t)options->order.values[0], &ma1));
    vr_arima_free(model);
    return ma1.estimate;
}

static double airline(vr_context *ctx, const input *in)
{
    const vr_numbers order = {(const double[]){0, 1, 1}, 3};
    return first_moving_average(
        ctx, in, VR_OPTIONS(vr_arima_options, .order = order, .seasonal = order, .period = 12));
}

static double arma(vr_context *ctx, const input *in)
{
    const vr_numbers order = {(const double[]){2, 0, 1}, 3};
    return first_moving_average(ctx, in, VR_OPTIONS(vr_arima_options, .order = order));
}

static const curve *shape;

static double third_parameter(vr_context *ctx, const input *in, const char *formula,
                              const vr_nls_options *options)
{
    vr_curve *model;
    double estimates[4];
    double covariance[16];
    must(ctx, vr_nls_fit(ctx, in->data, formula, options, &model));
    must(ctx, vr_curve_get_estimates(ctx, model, estimates));
    must(ctx, vr_curve_get_covariance(ctx, model, covariance));
    vr_curve_free(model);
    return estimates[2];
}

static double by_expression(vr_context *ctx, const input *in)
{
    return third_parameter(ctx, in, shape->formula,
                           VR_OPTIONS(vr_nls_options, .start = shape->start_text));
}

static double by_callback(vr_context *ctx, const input *in)
{
    return third_parameter(ctx, in, "y ~ x1",
                           VR_OPTIONS(vr_nls_options, .start = shape->start_text,
                                      .function = shape->function, .has_gradient = 1));
}

static double self_started(vr_context *ctx, const input *in)
{
    return third_parameter(ctx, in, "y ~ x1", VR_OPTIONS(vr_nls_options, .model = shape->name));
}

static const struct {
    const char *name;
    contender run;
    const curve *shape;
} calls[] = {
    {"lm", lm},
    {"lm-arrays", lm_arrays},
    {"csv", csv},
    {"moments", moments},
    {"quartiles", quartiles},
    {"corr", corr},
    {"pca", pca},
    {"stepwise", stepwise},
    {"logistic", logistic},
    {"lda", lda},
    {"kmeans", kmeans},
    {"ward", ward},
    {"mann-whitney", mann_whitney},
    {"kendall", kendall},
    {"arima-airline", airline},
    {"arima-arma", arma},
    {"4pl-expression", by_expression, &four_pl},
    {"4pl-callback", by_callback, &four_pl},
    {"4pl-self-started", self_started, &four_pl},
    {"decay-expression", by_expression, &decay},
    {"decay-callback", by_callback, &decay},
    {"decay-self-started", self_started, &decay},
};

int main(int argc, char **argv)
{
    require(argc == 5, "usage: typed PATH COLUMNS COPIES CALL");
    const input in = load(argv + 1);
    require(in.columns <= MOST_COLUMNS, "too many columns");
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++)
        if (strcmp(calls[i].name, argv[4]) == 0) {
            shape = calls[i].shape;
            measure(calls[i].name, calls[i].run, &in);
            return 0;
        }
    require(0, "no such call");
}
