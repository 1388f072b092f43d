/* A 4PL on 24 points and an exponential on 1e5, with covariances, beside GSL with an exact
 * Jacobian from the same start. It links GSL, so none of it belongs in the library. */
#include <gsl/gsl_multifit_nlinear.h>

#include "harness.h"

static size_t n, p;
static double *x, *y;
static vr_dataset *data;
static vr_curve_fn model;
static const double *start;
static const char *start_text, *model_name, *formula;

static double four_pl(void *user, double at, const double *b, double *gradient)
{
    const double power = pow(at / b[2], b[3]), share = 1 / (1 + power);
    (void)user;
    if (gradient) {
        const double bend = (b[0] - b[1]) * share * share * power;
        gradient[0] = share, gradient[1] = 1 - share;
        gradient[2] = bend * b[3] / b[2], gradient[3] = -bend * log(at / b[2]);
    }
    return b[1] + (b[0] - b[1]) * share;
}

static double decay(void *user, double at, const double *b, double *gradient)
{
    const double left = exp(b[2] * at);
    (void)user;
    if (gradient)
        gradient[0] = 1, gradient[1] = left, gradient[2] = b[1] * at * left;
    return b[0] + b[1] * left;
}

static double fit(vr_context *ctx, const char *text, const vr_nls_options *options)
{
    vr_curve *curve;
    double estimates[4], covariance[16];
    must(ctx, vr_nls_fit(ctx, data, text, options, &curve));
    must(ctx, vr_curve_get_estimates(ctx, curve, estimates));
    must(ctx, vr_curve_get_covariance(ctx, curve, covariance));
    vr_curve_free(curve);
    return estimates[2];
}

static double by_expression(vr_context *ctx)
{
    return fit(ctx, formula, VR_OPTIONS(vr_nls_options, .start = start_text));
}

static double by_callback(vr_context *ctx)
{
    return fit(
        ctx, "y ~ x1",
        VR_OPTIONS(vr_nls_options, .start = start_text, .function = model, .has_gradient = 1));
}

static double self_started(vr_context *ctx)
{
    return fit(ctx, "y ~ x1", VR_OPTIONS(vr_nls_options, .model = model_name));
}

static int residuals(const gsl_vector *b, void *user, gsl_vector *out)
{
    for (size_t i = 0; i < n; i++)
        out->data[i * out->stride] = model(user, x[i], b->data, NULL) - y[i];
    return GSL_SUCCESS;
}

static int jacobian(const gsl_vector *b, void *user, gsl_matrix *out)
{
    for (size_t i = 0; i < n; i++)
        model(user, x[i], b->data, out->data + i * out->tda);
    return GSL_SUCCESS;
}

/* The tolerances are those of the examples in GSL's manual. */
static double gsl(vr_context *ctx)
{
    const gsl_multifit_nlinear_parameters settings = gsl_multifit_nlinear_default_parameters();
    gsl_multifit_nlinear_workspace *w =
        gsl_multifit_nlinear_alloc(gsl_multifit_nlinear_trust, &settings, n, p);
    gsl_multifit_nlinear_fdf problem = {.f = residuals, .df = jacobian, .n = n, .p = p};
    const gsl_vector_const_view from = gsl_vector_const_view_array(start, p);
    double covariance[16];
    gsl_matrix_view view = gsl_matrix_view_array(covariance, p, p);
    int reason;
    (void)ctx;
    gsl_multifit_nlinear_init(&from.vector, &problem, w);
    gsl_multifit_nlinear_driver(200, 1e-8, 1e-8, 0, NULL, NULL, &reason, w);
    gsl_multifit_nlinear_covar(gsl_multifit_nlinear_jac(w), 0, &view.matrix);
    const double third = gsl_vector_get(gsl_multifit_nlinear_position(w), 2);
    gsl_multifit_nlinear_free(w);
    return third;
}

static void compare(const char *workload, const double *truth, int repeats)
{
    uint64_t state = 1;
    y = x + n;
    for (size_t i = 0; i < n; i++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        y[i] = model(NULL, x[i], truth, NULL) + 0.1 * (ldexp((double)(state >> 11), -53) - 0.5);
    }
    data = dataset_of(x, n, 2);
    time_variate(workload, "expression", by_expression, repeats);
    time_variate(workload, "callback", by_callback, repeats);
    time_variate(workload, "self-started", self_started, repeats);
    time_peer(workload, "GSL multifit_nlinear", gsl, repeats);
    vr_dataset_free(data);
    free(x);
}

int main(void)
{
    n = 24, p = 4, model = four_pl, x = doubles(2 * n), model_name = "4pl";
    formula = "y ~ b2 + (b1 - b2)/(1 + (x1/b3)^b4)";
    start = (const double[]){0, 2, 5, 1}, start_text = "b1=0, b2=2, b3=5, b4=1";
    for (size_t i = 0; i < n; i++)
        x[i] = 0.1 * pow(3, (double)(i % 8));
    compare("4pl", (const double[]){0.05, 2.4, 12, 1.3}, 500);

    n = 100000, p = 3, model = decay, x = doubles(2 * n), model_name = "asymptotic";
    formula = "y ~ b1 + b2*exp(b3*x1)";
    start = (const double[]){0.5, 3, -0.2}, start_text = "b1=0.5, b2=3, b3=-0.2";
    for (size_t i = 0; i < n; i++)
        x[i] = 10 * (double)i / (double)n;
    compare("nls-large", (const double[]){1, 5, -0.5}, 1);
    return 0;
}
