/* Expected values are from R 4.2.2, iterated to epsilon = 1e-15, with car 3.1 for type 2 tests. */
#include "support.h"

#define MTCARS "examples/data/mtcars.csv"

/* m <- glm(am ~ wt + hp, binomial, mtcars): summary(), predict(), the influence measures, anova()
 */
TEST(logistic_regression_agrees_with_r)
{
    const vr_dataset *data = file(MTCARS);
    const vr_report *r =
        run("glm", data, "am ~ wt + hp", "cases", "newdata=examples/data/mtcars.csv");
    assert_relative(cell(r, "coefficients", "wt", "estimate"), -8.0834751824446442, 1e-9);
    assert_relative(cell(r, "coefficients", "hp", "p_value"), 0.040914654210383858, 1e-8);
    assert_relative(cell(r, "fit", NULL, "auc"), 0.98380566801619429, 1e-14);
    assert_relative(cell(r, "cases", "21", "cooks_d"), 0.79179077772399842, 1e-7);
    assert_relative(cell(r, "cases", "21", "studentized"), -2.4412696712156112, 1e-8);
    assert_relative(cell(r, "predictions", "2", "std_error"), 0.24037187424933384, 1e-8);

    vr_glm *small;
    vr_glm *large;
    vr_glm_comparison test = {.size = sizeof test};
    assert_ok(vr_glm_fit(ctx, data, "am ~ wt", NULL, &small));
    assert_ok(vr_glm_fit(ctx, data, "am ~ wt + hp", NULL, &large));
    assert_ok(vr_glm_compare(ctx, small, large, &test));
    assert_relative(test.p_value, 0.0025324848119910037, 1e-8);
    assert_refused(vr_glm_compare(ctx, large, small, &test), VR_ERROR_DATA, "not nested");
    double covariance[3][3];
    assert_ok(vr_glm_get_covariance(ctx, large, (double *)covariance));
    /* The inverse of X'WX at the final means; vcov() has the weights of the step before. */
    assert_relative(covariance[1][2], -0.041832392344660185, 1e-7);
    vr_glm_free(small);
    vr_glm_free(large);
}

TEST(the_other_families_agree_with_r)
{
    const vr_dataset *data = file(MTCARS);
    const vr_report *r =
        run("glm", data, "carb ~ wt * factor(am)", "family=poisson", "offset=log(hp)");
    assert_relative(cell(r, "fit", NULL, "null_deviance"), 12.895574087801233, 1e-10);
    assert_relative(cell(r, "likelihood_ratio", "wt", "statistic"), 0.12549260277568308, 1e-7);
    r = run("glm", data, "mpg ~ wt", "family=gamma", "link=identity", "weights=gear");
    assert_relative(cell(r, "coefficients", "wt", "std_error"), 0.47137659418251376, 1e-7);
    assert_relative(cell(r, "fit", NULL, "aic"), 599.75846290972697, 1e-10);
    r = run("glm", data, "mpg ~ wt", "family=inverse-gaussian");
    assert_relative(cell(r, "fit", NULL, "aic"), 161.97961750511465, 1e-10);
    r = run("glm", data, "gear ~ wt", "trials=cyl + 1", "link=cloglog");
    assert_relative(cell(r, "fit", NULL, "aic"), 90.762518219383139, 1e-10);
    r = run("glm", data, "mpg ~ wt + hp", "family=gaussian");
    assert_relative(cell(r, "coefficients", "hp", "p_value"), 0.0014512285315694238, 1e-10);
}

/* In a 2 x 2 table Firth's estimate adds a half to each cell (Firth, 1993). */
TEST(separation_is_refused_and_firth_resolves_it)
{
    const vr_dataset *data = csv("x,z,y,n\n0,1,0,5\n0,3,1,2\n1,2,1,4\n");
    assert_refused(attempt("glm", data, "y ~ x", "frequencies=n"), VR_ERROR_DATA, "'x' predicts");
    assert_refused(attempt("glm", data, "y ~ z", "link=probit"), VR_ERROR_DATA, "firth");
    assert_refused(attempt("glm", csv("g,y\na,0\na,0\nb,3\nb,1\n"), "y ~ g", "family=poisson"),
                   VR_ERROR_DATA, "separation");
    const vr_report *r = run("glm", data, "y ~ x", "frequencies=n", "firth");
    assert_relative(cell(r, "ratios", "x", "estimate"), 4.5 * 5.5 / (0.5 * 2.5), 1e-8);
    assert_refused(attempt("glm", data, "z ~ x"), VR_ERROR_DATA, "two values");
    assert_refused(attempt("glm", data, "y ~ x", "family=gamma"), VR_ERROR_DATA, "positive");
    assert_refused(attempt("glm", data, "z ~ x", "trials=y"), VR_ERROR_DATA, "row 2 has 3 of 1");
}

TEST(a_row_of_no_trials_is_left_out)
{
    const vr_report *r =
        run("glm", csv("k,m,x\n1,5,1\n0,0,2\n3,6,3\n4,5,4\n"), "k ~ x", "trials=m", "cases");
    assert_same_table(r, run("glm", csv("k,m,x\n1,5,1\n3,6,3\n4,5,4\n"), "k ~ x", "trials=m"),
                      "coefficients", 0);
    require(cell(r, "rows", NULL, "used") == 3 && cell(r, "rows", NULL, "unweighted") == 1);
    const vr_dataset *mistaken = csv("k,m,x\n1,5,1\n2,0,2\n3,6,3\n4,5,4\n");
    assert_refused(attempt("glm", mistaken, "k ~ x", "trials=m"), VR_ERROR_DATA,
                   "row 2 has 2 of 0");
    assert_ok(attempt("glm", mistaken, "k ~ x", "trials=m", "filter=x != 2"));
}

/* R without the far row, which has no weight at the maximum; and summary(lm(y ~ x)). */
TEST(outliers_rounding_and_small_samples_do_not_mislead)
{
    const vr_report *r = run("glm", csv("x,y\n1,0\n2,0\n3,1\n4,0\n5,1\n6,1\n1e11,1\n"), "y ~ x");
    assert_relative(cell(r, "coefficients", "x", "estimate"), 1.2140275858514198, 1e-8);
    r = run("glm", csv("x,y\n1,2\n2,5\n3,4\n4,7\n"), "y ~ x", "family=gaussian");
    assert_relative(cell(r, "f_tests", "x", "p_value"), 0.13175685787554076, 1e-10);
    require(
        has_note(run("glm", csv("x,y\n1,0.3\n2,0.6\n3,0.9\n4,1.2\n"), "y ~ x", "family=gaussian"),
                 "perfect-fit"));

    const vr_dataset *data = csv("a,b,c,y\n70.1,70.3,0.2,1\n80.4,80.5,0.1,3\n65.2,65.9,0.7,2\n90.7,"
                                 "91.1,0.4,6\n77,77.3,0.3,5\n");
    require(has_note(run("lm", data, "y ~ c + I(b - a)"), "aliased"));
    require(has_note(run("glm", data, "y ~ I(b - a) + c", "family=poisson"), "aliased"));
    require(has_note(run("lm", data, "y ~ I(b - a - c + 1)"), "aliased"));
    assert_refused(attempt("lm", data, "I(b - a - c + 1) ~ y"), VR_ERROR_DATA, "constant");
    assert_refused(attempt("multinomial", csv("x,y\n1,a\n2,b\n3,a\n4,b\n5,c\n6,c\n"), "y ~ x"),
                   VR_ERROR_DATA, "'c: x'");
}

TEST(shifts_and_threads_change_nothing)
{
    enum { N = 20000 };
    vri_random random = vri_random_seeded(6);
    double *x = doubles(N);
    double *y = doubles(N);
    for (int i = 0; i < N; i++) {
        x[i] = (double)vri_random_below(&random, 100);
        y[i] = vri_random_uniform(&random) < 1 / (1 + exp(2 - x[i] / 30));
    }
    vr_dataset *data = empty_dataset();
    assert_ok(vr_dataset_add_numbers(ctx, data, "x", x, N));
    assert_ok(vr_dataset_add_numbers(ctx, data, "y", y, N));
    const vr_report *one = run("glm", data, "y ~ x");
    assert_same_table(one, run("glm", data, "y ~ x", "threads=3"), "coefficients", 0);
    assert_same_table(one, run("glm", data, "y ~ I(x + 1.7e12)"), "fit", 1e-8);
}

/* With one factor the model is saturated, so a log odds ratio and its SE come from four counts. */
TEST(multinomial_regression_agrees_with_the_table_of_counts)
{
    const vr_dataset *data = csv("g,c,n\na,p,10\na,q,20\na,r,5\nb,p,8\nb,q,4\nb,r,30\n");
    const vr_report *r = run("multinomial", data, "c ~ g", "frequencies=n");
    assert_relative(cell(r, "ratios", "r: g[b]", "estimate"), (30.0 / 8) / (5.0 / 10), 1e-10);
    assert_relative(cell(r, "coefficients", "r: g[b]", "std_error"),
                    sqrt(1.0 / 30 + 1.0 / 8 + 1.0 / 5 + 1.0 / 10), 1e-8);
    assert_relative(cell(r, "likelihood_ratio", "g", "statistic"), 31.041725662130535, 1e-10);
    require(cell(r, "classification", "p", "r") == 8);
    r = run("multinomial", file(MTCARS), "am ~ 0 + wt + hp", "newdata=examples/data/mtcars.csv");
    assert_relative(cell(r, "predictions", "3", "probability 1"), 0.32081524307232806, 1e-9);
    assert_refused(attempt("multinomial", file("examples/data/iris.csv"), "species ~ petal_length"),
                   VR_ERROR_DATA, "petal_length");
}

/* With counts n, log(n[j] / n[0]) has variance 1 / n[j] + 1 / n[0], and two such share 1 / n[0]. */
TEST(the_covariance_of_multinomial_logits_follows_from_the_counts)
{
    vr_multinomial *model;
    double covariance[2][2];
    assert_ok(vr_multinomial_fit(ctx, csv("class,n\na,4\nb,5\nc,10\n"), "class ~ 1",
                                 VR_OPTIONS(vr_multinomial_options, .frequencies = "n"), &model));
    assert_ok(vr_multinomial_get_covariance(ctx, model, (double *)covariance));
    assert_relative(covariance[0][1], 0.25, 1e-8);
    assert_relative(covariance[1][1], 0.35, 1e-8);
    vr_multinomial_free(model);
}

TEST(faults_leave_nothing_behind)
{
    const vr_dataset *data = csv("x,y\n1,0\n2,1\n3,0\n4,1\n5,1\n");
    assert_survives_faults("glm", data, "y ~ x", "cases");
    assert_survives_faults("glm", data, "y ~ x", "firth", "term_tests=false");
    assert_survives_faults("multinomial", data, "y ~ x + I(2 * x)");
}

/* Many rows start from a sample and take cheap steps; their table of counts does neither. */
TEST(many_rows_give_what_their_counts_do)
{
    enum { N = 60000, LEVELS = 10 };
    double *x = doubles(N);
    double *y = doubles(N);
    double cell_x[2 * LEVELS];
    double cell_y[2 * LEVELS];
    double counts[2 * LEVELS] = {0};
    vri_random random = vri_random_seeded(8);
    for (int i = 0; i < N; i++) {
        const int level = (int)vri_random_below(&random, LEVELS);
        const int event = vri_random_uniform(&random) < 1 / (1 + exp(2 - 0.3 * level));
        x[i] = cell_x[2 * level + event] = level;
        y[i] = cell_y[2 * level + event] = event;
        counts[2 * level + event]++;
    }
    vr_dataset *rows = empty_dataset();
    vr_dataset *table = empty_dataset();
    assert_ok(vr_dataset_add_numbers(ctx, rows, "x", x, N));
    assert_ok(vr_dataset_add_numbers(ctx, rows, "y", y, N));
    assert_ok(vr_dataset_add_numbers(ctx, table, "x", cell_x, VRI_COUNT_OF(counts)));
    assert_ok(vr_dataset_add_numbers(ctx, table, "y", cell_y, VRI_COUNT_OF(counts)));
    assert_ok(vr_dataset_add_numbers(ctx, table, "n", counts, VRI_COUNT_OF(counts)));
    const char *const families[] = {"family=binomial", "family=poisson"};
    for (size_t f = 0; f < 2; f++) {
        const vr_report *a = run("glm", rows, "y ~ x", families[f]);
        const vr_report *b = run("glm", table, "y ~ x", families[f], "frequencies=n");
        assert_same_table(a, b, "coefficients", 1e-8);
        assert_same_table(a, b, "fit", 1e-8);
    }
}

/* At the maximum the residuals are orthogonal to every column. On the way there, the rows in the
 * long tail of x are mispredicted by tens on the logit scale. */
TEST(a_long_tailed_predictor_does_not_end_the_search_early)
{
    enum { N = 20000 };
    double *x = doubles(N);
    double *y = doubles(N);
    for (uint64_t seed = 1; seed <= 6; seed++) {
        vri_random random = vri_random_seeded(seed);
        for (int i = 0; i < N; i++) {
            const double z = (double)(1 + seed % 2) * 1.5 * vri_random_normal(&random);
            x[i] = exp(z);
            y[i] = vri_random_uniform(&random) < 1 / (1 + exp(-0.2 * z));
        }
        x[N - 1] = 3000;
        y[N - 1] = seed % 3 > 0;
        vr_dataset *data = empty_dataset();
        assert_ok(vr_dataset_add_numbers(ctx, data, "x", x, N));
        assert_ok(vr_dataset_add_numbers(ctx, data, "y", y, N));
        const vr_report *report = run("glm", data, "y ~ x", "term_tests=no");
        const double a = cell(report, "coefficients", "(Intercept)", "estimate");
        const double b = cell(report, "coefficients", "x", "estimate");
        double sum = 0;
        double product = 0;
        for (int i = 0; i < N; i++) {
            const double residual = y[i] - 1 / (1 + exp(-a - b * x[i]));
            sum += residual;
            product += residual * x[i];
        }
        assert_near(sum, 0, 1e-8);
        assert_near(product, 0, 1e-6);
    }
}

/* Newton's method in R, on plogis(log.p = TRUE). The last row's logit is 1861 at the maximum. */
TEST(a_row_whose_chance_underflows_still_pulls_its_weight)
{
    const vr_dataset *data = csv("x,y,n\n0,0,50000\n0,1,50000\n1,0,12000\n1,1,88000\n1000,0,1\n");
    const vr_report *r = run("glm", data, "y ~ x", "frequencies=n");
    assert_relative(cell(r, "coefficients", "x", "estimate"), 1.86099344257, 1e-10);
    assert_relative(cell(r, "fit", NULL, "deviance"), 215866.854673, 1e-10);
    assert_contains(rendered(r, VR_FORMAT_TEXT), "row 5");

    r = run("multinomial", data, "y ~ x", "frequencies=n");
    assert_relative(cell(r, "coefficients", "1: x", "estimate"), 1.86099344257, 1e-10);
}

/* uniroot() on the profile of the penalised deviance, with optimize() over the intercept. */
TEST(firths_interval_agrees_with_its_test_and_is_saved)
{
    const vr_dataset *data = csv("g,y,n\n0,0,14\n0,1,6\n1,0,20\n");
    const vr_report *r = run("glm", data, "y ~ g", "frequencies=n", "firth");
    assert_relative(cell(r, "coefficients", "g", "conf_low"), -7.81123264695544, 1e-8);
    assert_relative(cell(r, "ratios", "g", "conf_high"), exp(-0.65089441325289), 1e-8);
    assert_relative(cell(r, "coefficients", "g", "profile_p_value"), 0.00755823010316, 1e-8);

    r = run("glm", data, "y ~ g", "frequencies=n", "firth", "intervals=wald");
    require(cell(r, "ratios", "g", "conf_high") > 1);

    vr_glm *glm;
    vr_glm *loaded;
    char bytes[8192];
    size_t size;
    vr_coefficient b = {.size = sizeof b};
    const vr_glm_options *options = VR_OPTIONS(vr_glm_options, .frequencies = "n", .firth = 1);
    assert_ok(vr_glm_fit(ctx, data, "y ~ g", options, &glm));
    assert_ok(vr_model_save_bytes(ctx, VR_MODEL(glm), bytes, sizeof bytes, &size));
    assert_ok(vr_glm_load_bytes(ctx, bytes, size, &loaded));
    assert_ok(vr_glm_get_coefficient(ctx, loaded, 1, &b));
    assert_relative(b.conf_low, -7.81123264695544, 1e-8);
    vr_glm_free(glm);
    vr_glm_free(loaded);
}

/* uniroot() on deviance(glm(am ~ offset(s * wt), binomial, mtcars)). */
TEST(a_plain_fit_gives_profile_intervals_on_request)
{
    const vr_report *r = run("glm", file(MTCARS), "am ~ wt", "intervals=profile");
    assert_relative(cell(r, "coefficients", "wt", "conf_low"), -7.69866130762, 1e-8);
    assert_relative(cell(r, "coefficients", "wt", "conf_high"), -1.83328218363, 1e-8);
}

static vr_model *fitted(const char *procedure, const vr_dataset *data, const char *formula)
{
    vr_model *model;
    assert_ok(vr_fit(ctx, procedure, data, formula, NULL, &model));
    assert_ok(vri_defer(ctx, vri_handle_free, model));
    return model;
}

/* logLik() and BIC() of glm(am ~ wt, binomial, mtcars); the deviances of nnet::multinom(). */
TEST(models_of_any_kind_give_their_likelihood_and_are_compared)
{
    const vr_dataset *data = file(MTCARS);
    const vr_model *logistic = fitted("glm", data, "am ~ wt");
    vr_likelihood likelihood = {.size = sizeof likelihood};
    assert_ok(vr_model_get_likelihood(ctx, logistic, &likelihood));
    assert_relative(likelihood.log_likelihood, -9.58804240372, 1e-10);
    assert_relative(likelihood.bic, 26.10755661304, 1e-10);

    const vr_model *empty = fitted("multinomial", data, "gear ~ 1");
    vr_model_comparison test = {.size = sizeof test};
    assert_ok(vr_model_compare(ctx, empty, fitted("multinomial", data, "gear ~ mpg"), &test));
    assert_relative(test.statistic, 18.5749855869, 1e-9);
    require(test.df == 2 && isinf(test.df_residual));
    assert_refused(vr_model_compare(ctx, empty, logistic, &test), VR_ERROR_ARGUMENT, "kinds");
}

/* The two responses have as many events, and so the same null deviance. */
TEST(models_of_different_responses_are_not_compared)
{
    const vr_dataset *data =
        csv("x,z,a,b\n1,3,0,1\n2,1,1,0\n3,4,0,0\n4,1,1,1\n5,5,1,0\n6,9,0,1\n7,2,0,0\n8,6,1,1\n");
    const vr_glm *small = (const vr_glm *)fitted("glm", data, "a ~ x");
    const vr_glm *large = (const vr_glm *)fitted("glm", data, "b ~ x + z");
    vr_glm_comparison test = {.size = sizeof test};
    assert_refused(vr_glm_compare(ctx, small, large, &test), VR_ERROR_DATA, "response");
}

/* The responses are the same, but only the first x follows them. */
TEST(a_larger_model_that_fits_worse_is_not_compared)
{
    const vr_dataset *first = csv("y,x\n0,1\n0,2\n1,3\n0,4\n1,5\n1,6\n");
    const vr_dataset *second = csv("y,x,z\n0,1,1\n0,2,2\n1,1,1\n0,3,1\n1,2,2\n1,3,1\n");
    vr_model_comparison test = {.size = sizeof test};

    assert_refused(vr_model_compare(ctx, fitted("glm", first, "y ~ x"),
                                    fitted("glm", second, "y ~ x + z"), &test),
                   VR_ERROR_DATA, "fits worse");
}

RUN_TESTS(CASE(a_larger_model_that_fits_worse_is_not_compared),
          CASE(a_row_whose_chance_underflows_still_pulls_its_weight),
          CASE(firths_interval_agrees_with_its_test_and_is_saved),
          CASE(a_plain_fit_gives_profile_intervals_on_request),
          CASE(models_of_any_kind_give_their_likelihood_and_are_compared),
          CASE(models_of_different_responses_are_not_compared),
          CASE(a_long_tailed_predictor_does_not_end_the_search_early),
          CASE(a_row_of_no_trials_is_left_out), CASE(many_rows_give_what_their_counts_do),
          CASE(logistic_regression_agrees_with_r), CASE(the_other_families_agree_with_r),
          CASE(separation_is_refused_and_firth_resolves_it),
          CASE(outliers_rounding_and_small_samples_do_not_mislead),
          CASE(shifts_and_threads_change_nothing),
          CASE(multinomial_regression_agrees_with_the_table_of_counts),
          CASE(the_covariance_of_multinomial_logits_follows_from_the_counts),
          CASE(faults_leave_nothing_behind))
