/* Every fit reaches its maximum, or is refused for a true reason. The files in data/ are made up,
 * and their optima are those of the exact log-likelihood, found in R 4.2.2 by nlminb(). */
#include "support.h"

#define DATA "tests/regression/glm/data/"

enum { ROWS = 60, MOST_PARAMETERS = 4 };

typedef struct sample {
    double x[ROWS];
    double y[ROWS];
} sample;

/* A model of y ~ x, with a plain statement of its -2 log L that shares nothing with the library. */
typedef struct model {
    const char *procedure;
    const char *options[2];
    size_t parameters;
    double (*draw)(vri_random *random, double x);
    double (*row_loss)(const double *b, double x, double y);
    bool has_firth_penalty;
} model;

static double softplus(double t)
{
    return fmax(t, 0) + log1p(exp(-fabs(t)));
}

static double draw_outcome(vri_random *random, double x)
{
    return vri_random_uniform(random) < 1 / (1 + exp(-1.5 * x));
}

static double draw_class(vri_random *random, double x)
{
    return draw_outcome(random, x) + draw_outcome(random, x / 2);
}

static double draw_amount(vri_random *random, double x)
{
    return -exp(1 + x / 2) * log(vri_random_uniform(random));
}

static double draw_count(vri_random *random, double x)
{
    return floor(draw_amount(random, x));
}

static double logit_loss(const double *b, double x, double y)
{
    return 2 * softplus((1 - 2 * y) * (b[0] + b[1] * x));
}

static double probit_loss(const double *b, double x, double y)
{
    return -2 * log(erfc((1 - 2 * y) * (b[0] + b[1] * x) / sqrt(2)) / 2);
}

static double cloglog_loss(const double *b, double x, double y)
{
    const double hazard = exp(b[0] + b[1] * x);
    return y == 1 ? -2 * log(-expm1(-hazard)) : 2 * hazard;
}

static double cauchit_loss(const double *b, double x, double y)
{
    return -2 * log(0.5 + (2 * y - 1) * atan(b[0] + b[1] * x) / M_PI);
}

static double poisson_loss(const double *b, double x, double y)
{
    return 2 * (exp(b[0] + b[1] * x) - y * (b[0] + b[1] * x));
}

static double gamma_log_loss(const double *b, double x, double y)
{
    return 2 * (y * exp(-b[0] - b[1] * x) + b[0] + b[1] * x);
}

static double gamma_inverse_loss(const double *b, double x, double y)
{
    return 2 * (y * (b[0] + b[1] * x) - log(b[0] + b[1] * x));
}

static double gaussian_log_loss(const double *b, double x, double y)
{
    return pow(y - exp(b[0] + b[1] * x), 2);
}

static double inverse_gaussian_log_loss(const double *b, double x, double y)
{
    return pow(y * exp(-b[0] - b[1] * x) - 1, 2) / y;
}

static double multinomial_loss(const double *b, double x, double y)
{
    const double eta[] = {0, b[0] + b[1] * x, b[2] + b[3] * x};
    return 2 * (eta[2] + softplus(softplus(eta[1]) - eta[2]) - eta[(int)y]);
}

static const model models[] = {
    {"glm", {NULL}, 2, draw_outcome, logit_loss},
    {"glm", {"firth", "intervals=wald"}, 2, draw_outcome, logit_loss, true},
    {"glm", {"link=probit"}, 2, draw_outcome, probit_loss},
    {"glm", {"link=cloglog"}, 2, draw_outcome, cloglog_loss},
    {"glm", {"link=cauchit"}, 2, draw_outcome, cauchit_loss},
    {"glm", {"family=poisson"}, 2, draw_count, poisson_loss},
    {"glm", {"family=gamma", "link=log"}, 2, draw_amount, gamma_log_loss},
    {"glm", {"family=gamma"}, 2, draw_amount, gamma_inverse_loss},
    {"glm", {"family=gaussian", "link=log"}, 2, draw_amount, gaussian_log_loss},
    {"glm", {"family=inverse-gaussian", "link=log"}, 2, draw_amount, inverse_gaussian_log_loss},
    {"multinomial", {NULL}, 4, draw_class, multinomial_loss},
};

static double loss_of(const model *m, const sample *s, const double *b)
{
    double loss = 0;
    double moments[3] = {0};

    for (size_t i = 0; i < ROWS; i++) {
        loss += m->row_loss(b, s->x[i], s->y[i]);
        if (!m->has_firth_penalty)
            continue;

        const double weight = 0.5 / (1 + cosh(b[0] + b[1] * s->x[i]));
        moments[0] += weight;
        moments[1] += weight * s->x[i];
        moments[2] += weight * s->x[i] * s->x[i];
    }

    if (m->has_firth_penalty)
        loss -= log(moments[0] * moments[2] - moments[1] * moments[1]);
    return loss;
}

/* A compass search: try each parameter up and down, and halve the step when none gains. */
static double least_loss(const model *m, const sample *s)
{
    double b[MOST_PARAMETERS] = {0.5};
    double least = loss_of(m, s, b);
    double step = 1;

    for (int round = 0; round < 300 && step > 1e-6; round++) {
        bool has_gained = false;

        for (size_t move = 0; move < 2 * m->parameters; move++) {
            const double before = b[move / 2];
            b[move / 2] += move % 2 ? step : -step;

            const double loss = loss_of(m, s, b);
            if (loss < least) {
                least = loss;
                has_gained = true;
            } else {
                b[move / 2] = before;
            }
        }
        step *= has_gained ? 1 : 0.5;
    }
    return least;
}

static const vr_report *fit_with_bad_row_at(const model *m, sample s, size_t place)
{
    const double x = s.x[0];
    const double y = s.y[0];
    s.x[0] = s.x[place];
    s.y[0] = s.y[place];
    s.x[place] = x;
    s.y[place] = y;

    vr_dataset *data = empty_dataset();
    assert_ok(vr_dataset_add_numbers(ctx, data, "x", s.x, ROWS));
    assert_ok(vr_dataset_add_numbers(ctx, data, "y", s.y, ROWS));
    return run(m->procedure, data, "y ~ x", "term_tests=no", m->options[0], m->options[1]);
}

TEST(a_miscoded_row_is_fitted_alike_first_in_the_middle_and_last)
{
    for (size_t k = 0; k < 2 * VRI_COUNT_OF(models); k++) {
        const model *m = &models[k / 2];
        vri_random random = vri_random_seeded(k);
        sample s;
        for (size_t i = 0; i < ROWS; i++) {
            s.x[i] = vri_random_normal(&random);
            s.y[i] = m->draw(&random, s.x[i]);
        }
        s.x[0] = k % 2 ? 99 : -99;

        const vr_report *first = fit_with_bad_row_at(m, s, 0);
        assert_same_table(first, fit_with_bad_row_at(m, s, ROWS / 2), "coefficients", 1e-7);
        assert_same_table(first, fit_with_bad_row_at(m, s, ROWS - 1), "coefficients", 1e-7);

        double b[MOST_PARAMETERS] = {0};
        for (size_t j = 0; j < m->parameters; j++)
            b[j] = vr_table_number(vr_report_table(first, "coefficients"), j, 0);
        require(loss_of(m, &s, b) <= least_loss(m, &s) + 1e-9);
    }
}

TEST(the_highest_of_several_peaks_is_found)
{
    const vr_report *r = run("glm", file(DATA "firth_lower_peak.csv"), "y ~ x + g", "firth");
    assert_relative(cell(r, "coefficients", "x", "estimate"), 1.74802647938516, 1e-5);

    r = run("glm", file(DATA "invgauss_local.csv"), "y ~ x + g", "family=inverse-gaussian",
            "link=log");
    /* mpmath's findroot() on the gradient, which takes nlminb's 173143.3952 a little further. */
    assert_relative(cell(r, "fit", NULL, "deviance"), 173143.394659592414, 1e-12);
}

/* SciPy 1.10's BFGS from 12 to 30 starts on the penalised deviance, and brentq() for the limit. */
TEST(firths_estimates_and_limits_are_on_the_highest_peak)
{
    const vr_report *r = run("glm", file(DATA "firth_profile_peaks.csv"), "y ~ x + z + g", "firth");
    assert_relative(cell(r, "coefficients", "z", "conf_high"), 5.742781528634996, 1e-6);

    r = run("glm", file(DATA "firth_separated_counts.csv"), "y ~ v0 + v1 + v2", "firth",
            "frequencies=m", "intervals=wald", "term_tests=no");
    assert_relative(cell(r, "coefficients", "v1", "estimate"), 32.43022239, 1e-5);
}

/* SciPy's SLSQP, with every chance at most 1, gives 0.147. */
TEST(a_term_is_tested_although_the_fit_without_it_is_on_the_edge)
{
    const vr_report *r = run("glm", file(DATA "edge_submodel.csv"), "y ~ x + z + g", "link=log");
    assert_near(cell(r, "likelihood_ratio", "g", "statistic"), 0.147, 0.0005);
}

/* With no terms eta is 0, which is an infinite mean under one link and a certain event under the
 * other.
 */
TEST(a_null_model_that_is_impossible_has_no_deviance)
{
    const vr_dataset *data = csv("g,y,b\na,1,0\na,2,1\na,4,0\nb,3,1\nb,5,0\nb,9,1\n");
    const vr_report *r = run("glm", data, "y ~ 0 + g", "family=gamma");
    require(isnan(cell(r, "fit", NULL, "null_deviance")));

    r = run("glm", data, "b ~ 0 + g", "link=log");
    require(isnan(cell(r, "fit", NULL, "null_deviance")));
}

TEST(a_term_that_an_aliased_one_can_replace_has_no_test)
{
    const vr_dataset *data = csv("x,y\n1,0\n2,1\n3,0\n4,1\n5,1\n6,1\n");
    require(cell(run("glm", data, "y ~ x + I(2 * x)"), "likelihood_ratio", "x", "df") == 0);
    require(cell(run("glm", data, "y ~ x + I(2 * x)", "firth"), "likelihood_ratio", "x", "df") ==
            0);
}

TEST(a_maximum_that_exists_is_not_refused)
{
    const vr_report *r = run("glm", file(DATA "firth_refused.csv"), "y ~ x + g", "firth");
    assert_relative(cell(r, "coefficients", "x", "estimate"), 4.69807245682792, 1e-5);

    r = run("glm", file(DATA "gammalog.csv"), "y ~ x + g", "family=gamma", "link=log");
    assert_relative(cell(r, "coefficients", "x", "estimate"), 0.165178968944604, 1e-5);

    r = run("glm", file(DATA "noint_gamma.csv"), "y ~ 0 + g + x", "family=gamma");
    assert_relative(cell(r, "fit", NULL, "deviance"), 34.7326852959376, 1e-10);
}

TEST(a_maximum_on_the_edge_or_at_infinity_is_refused_as_such)
{
    assert_refused(attempt("glm", file(DATA "edge_logbinomial.csv"), "y ~ x + g", "link=log"),
                   VR_ERROR_CONVERGENCE, "edge");

    const vr_dataset *zeros = csv("g,y\na,0\na,0\nb,3\nb,1\n");
    assert_refused(attempt("glm", zeros, "y ~ g", "family=poisson", "link=identity"),
                   VR_ERROR_CONVERGENCE, "edge");
    assert_refused(attempt("glm", zeros, "y ~ g", "family=poisson", "link=sqrt"),
                   VR_ERROR_CONVERGENCE, "edge");

    assert_refused(attempt("glm", file(DATA "cauchit_message.csv"), "y ~ x*g", "link=cauchit",
                           "frequencies=f"),
                   VR_ERROR_DATA, "separation");

    /* The first group's mean is negative, which exp() can only approach. */
    const vr_dataset *negative = csv("g,y\na,-3\na,1\nb,3\nb,5\n");
    assert_refused(attempt("glm", negative, "y ~ g", "family=gaussian", "link=log"),
                   VR_ERROR_CONVERGENCE, "infinite");
}

/* With one factor each mean is its group's own, so the estimates are known exactly. */
TEST(the_inverse_link_may_give_negative_means)
{
    const vr_dataset *data = csv("g,y\na,-3\na,-1\nb,3\nb,5\n");
    const vr_report *r = run("glm", data, "y ~ 0 + g", "family=gaussian", "link=inverse");
    assert_relative(cell(r, "coefficients", "g[a]", "estimate"), -0.5, 1e-10);
    assert_relative(cell(r, "coefficients", "g[b]", "estimate"), 0.25, 1e-10);
}

/* Raw powers of a year span the same space as those of the centred year. */
TEST(a_nearly_collinear_design_gives_the_same_fit)
{
    vri_random random = vri_random_seeded(3);
    sample s;
    for (size_t i = 0; i < ROWS; i++) {
        s.x[i] = 1990 + (double)(i % 20);
        s.y[i] = (double)vri_random_below(&random, 3);
    }
    vr_dataset *data = empty_dataset();
    assert_ok(vr_dataset_add_numbers(ctx, data, "x", s.x, ROWS));
    assert_ok(vr_dataset_add_numbers(ctx, data, "y", s.y, ROWS));

    assert_same_table(run("multinomial", data, "y ~ poly(x, 4)"),
                      run("multinomial", data, "y ~ poly(x - 2000, 4)"), "fit", 1e-8);
    assert_same_table(run("glm", data, "y ~ poly(x, 4)", "family=poisson", "link=identity"),
                      run("glm", data, "y ~ poly(x - 2000, 4)", "family=poisson", "link=identity"),
                      "fit", 1e-8);
}

RUN_TESTS(CASE(a_null_model_that_is_impossible_has_no_deviance),
          CASE(a_term_that_an_aliased_one_can_replace_has_no_test),
          CASE(firths_estimates_and_limits_are_on_the_highest_peak),
          CASE(a_term_is_tested_although_the_fit_without_it_is_on_the_edge),
          CASE(a_miscoded_row_is_fitted_alike_first_in_the_middle_and_last),
          CASE(the_highest_of_several_peaks_is_found), CASE(a_maximum_that_exists_is_not_refused),
          CASE(a_maximum_on_the_edge_or_at_infinity_is_refused_as_such),
          CASE(the_inverse_link_may_give_negative_means),
          CASE(a_nearly_collinear_design_gives_the_same_fit))
