/* Analyses from an accumulator, and from a matrix. Values from R are R 4.2.2's. */
#include "streams.h"

#define CARS NAMES("hp", "mpg", "wt", "qsec", "disp")

#define run_on(procedure, a, formula, ...)                                                         \
    report_on(procedure, a, formula, (const char *[]){__VA_ARGS__, NULL})
#define attempt_on(procedure, a, formula, ...)                                                     \
    vr_run_accumulator(ctx, procedure, a, formula, (const char *[]){__VA_ARGS__, NULL},            \
                       &(vr_report *){NULL})

static vr_report *report_on(const char *procedure, vr_accumulator *a, const char *formula,
                            const char *const *options)
{
    vr_report *report;
    return held(vr_run_accumulator(ctx, procedure, a, formula, options, &report), &report);
}

static vr_accumulator *cars(void)
{
    return filled(new_covariance(CARS), file(MTCARS), NULL, NULL);
}

TEST(reports_are_those_of_the_rows)
{
    static const char *const calls[][3] = {
        {"lm", "mpg ~ disp + hp", "conf_level=0.9"},
        {"lm", "qsec ~ 0 + wt", NULL},
        {"stepwise", "mpg ~ wt + hp + qsec + disp", "force=qsec"},
        {"subsets", "mpg ~ wt + hp + qsec + disp", NULL},
        {"ridge", "mpg ~ wt + hp + qsec", NULL},
        {"reliability", "wt + hp + disp", NULL},
        {"canonical", "mpg + qsec ~ wt + hp", NULL},
        {"pca", "wt + hp + mpg", "matrix=covariance"},
        {"factor", "wt + hp + mpg + qsec + disp", NULL},
        {"correlate", "wt + hp + mpg", "control=disp,qsec"}};

    vr_accumulator *a = cars();
    for (size_t i = 0; i < VRI_COUNT_OF(calls); i++) {
        const char *const *c = calls[i];
        assert_string_equal(rendered(run_on(c[0], a, c[1], c[2]), VR_FORMAT_TEXT),
                            rendered(run(c[0], file(MTCARS), c[1], c[2]), VR_FORMAT_TEXT));
    }
}

/* R: predict(lm(mpg ~ wt + hp, mtcars, weights = drat), data.frame(wt = 3, hp = 150),
 *            interval = "prediction", weights = 1) */
TEST(a_weighted_model_predicts_and_saves)
{
    vr_accumulator *a = filled(new_regression(CARS), file(MTCARS), "drat", NULL);
    vr_lm *lm;
    vr_lm *loaded;
    vr_dataset *rows;
    vr_report *report;
    size_t size = 20000;
    void *bytes = doubles(size / sizeof(double));

    held(vr_accumulator_lm(ctx, a, "mpg ~ wt + hp", NULL, &lm), &lm);
    vr_accumulator_reset(a);
    assert_refused(vr_lm_cases(ctx, lm, file(MTCARS), &rows), VR_ERROR_ARGUMENT, "from sums");

    held(vr_lm_report(ctx, lm, &report), &report);
    require(has_note(report, "weights"));
    assert_relative(cell(report, "fit", NULL, "aic"), 157.40911637964069, 1e-13);

    assert_ok(vr_model_save_bytes(ctx, VR_MODEL(lm), bytes, size, &size));
    held(vr_lm_load_bytes(ctx, bytes, size, &loaded), &loaded);
    assert_ok(vr_lm_predict(ctx, loaded, csv("wt,hp\n3,150\n"), &rows));
    assert_relative(*column_of(rows, "fitted"), 20.893535964902295, 1e-13);
    assert_relative(*column_of(rows, "pred_high"), 31.065619746229295, 1e-13);
    vr_dataset_free(rows);
}

/* R: prcomp(mtcars[c("wt", "hp", "mpg")], scale. = TRUE), cor.test(), step(direction = "backward")
 */
TEST(typed_functions_agree_with_r)
{
    vr_accumulator *a = cars();
    vr_pca *pca;
    vr_lm *lm;
    vr_report *report;
    vr_dataset *rows;

    held(vr_accumulator_pca(ctx, a, "wt + hp + mpg", NULL, &pca), &pca);
    assert_relative(vr_pca_eigenvalues(pca).values[2], 0.10971316856754097, 1e-13);
    assert_ok(vr_pca_predict(ctx, pca, file(MTCARS), &rows));
    assert_relative(fabs(column_of(rows, "PC1")[4]), 0.4980385444780378, 1e-13);
    vr_dataset_free(rows);

    held(vr_accumulator_correlate(ctx, a, ".", NULL, &report), &report);
    assert_relative(cell(report, "tests", "wt, qsec", "p_value"), 0.33886828413491643, 1e-13);

    held(vr_accumulator_stepwise(ctx, a, "mpg ~ .",
                                 VR_OPTIONS(vr_stepwise_options, .method = VR_SELECTION_BACKWARD,
                                            .criterion = VR_CRITERION_AIC),
                                 &lm),
         &lm);
    vr_lm_summary s = {.size = sizeof s};
    assert_ok(vr_lm_get_summary(ctx, lm, &s));
    assert_relative(s.aic, 156.65233882564138, 1e-13);
}

TEST(few_rows_give_few_components)
{
    const vr_dataset *data = csv("a,b,c,d\n1,5,2,8\n2,3,9,1\n7,4,4,3\n");
    vr_accumulator *a = filled(new_covariance(NAMES("a", "b", "c", "d")), data, NULL, NULL);
    assert_same_table(run_on("pca", a, ".", NULL), run("pca", data, "."), "eigenvalues", 1e-13);
}

TEST(what_needs_rows_is_refused_by_name)
{
    static const char *const calls[][4] = {
        {"lm", "mpg ~ wt", "diagnostics", "'diagnostics' needs the rows"},
        {"lm", "mpg ~ wt", "covariance=hc3", "'covariance'"},
        {"lm", "mpg ~ wt", "cases", "'cases'"},
        {"lm", "mpg ~ wt", "charts", "'charts'"},
        {"lm", "mpg ~ wt", "by=hp", "'by'"},
        {"lm", "mpg ~ wt", "filter=hp > 100", "'filter'"},
        {"lm", "mpg ~ wt", "weights=hp", "'weights'"},
        {"lm", "mpg ~ wt", "n=20", "'n'"},
        {"lm", "log(mpg) ~ wt", NULL, "'log(mpg)'"},
        {"lm", "mpg ~ poly(wt, 2)", NULL, "'poly(wt, 2)'"},
        {"lm", "mpg ~ factor(hp)", NULL, "'factor()'"},
        {"lm", "mpg ~ wt * hp", NULL, "interaction"},
        {"stepwise", "mpg ~ .", "diagnostics", "'diagnostics'"},
        {"pca", ".", "frequencies=hp", "'frequencies'"},
        {"pca", ".", "n=20", "'n'"},
        {"correlate", ".", "method=spearman", "spearman"},
        {"correlate", "mpg + wt", "control=log(hp)", "'log(hp)'"},
        {"glm", "mpg ~ wt", NULL, "'glm' needs the rows"},
        {"crosstab", "mpg + wt", NULL, "'crosstab' needs the rows"}};

    vr_accumulator *a = cars();
    for (size_t i = 0; i < VRI_COUNT_OF(calls); i++)
        assert_refused(attempt_on(calls[i][0], a, calls[i][1], calls[i][2]), VR_ERROR_ARGUMENT,
                       calls[i][3]);

    assert_refused(attempt_on("lm", new_covariance(CARS), "mpg ~ wt", NULL), VR_ERROR_DATA,
                   "too few rows");
    assert_refused(attempt_on("lm", new_moments("x"), "x ~ 1", NULL), VR_ERROR_ARGUMENT, "moments");
    assert_refused(
        attempt_on("pca", filled(new_regression(CARS), file(MTCARS), "drat", NULL), ".", NULL),
        VR_ERROR_ARGUMENT, "no weights");

    const vr_dataset *gaps = csv("a,b,c\n1,5,2\n2,3,\n7,4,4\n3,9,1\n4,4,8\n");
    a = filled(new_covariance(NAMES("a", "b", "c")), gaps, NULL, NULL);
    assert_refused(attempt_on("correlate", a, ".", NULL), VR_ERROR_ARGUMENT, "missing=listwise");
    assert_same_table(run_on("correlate", a, ".", "missing=listwise"),
                      run("correlate", gaps, ".", "missing=listwise"), "tests", 1e-15);
}

/* The columns differ by less and less. Each fit must be that of the rows, or be refused, until the
 * difference is in the last two digits and counts as none. */
TEST(a_fit_is_accurate_or_refused)
{
    enum { N = 300, STEPS = 18, FIRST_REFUSED = 10, FIRST_EXACT = 14 };
    for (int digits = 0; digits < STEPS; digits++) {
        double *x = doubles(N);
        double *near = doubles(N);
        double *y = doubles(N);
        for (size_t i = 0; i < N; i++) {
            x[i] = sin((double)i);
            near[i] = x[i] + pow(10, -digits) * cos(3.0 * (double)i);
            y[i] = x[i] + sin(7.0 * (double)i);
        }

        vr_dataset *data = empty_dataset();
        assert_ok(vr_dataset_add_numbers(ctx, data, "x", x, N));
        assert_ok(vr_dataset_add_numbers(ctx, data, "near", near, N));
        assert_ok(vr_dataset_add_numbers(ctx, data, "y", y, N));
        vr_accumulator *a = filled(new_regression(NAMES("x", "near", "y")), data, NULL, NULL);

        static const char *const formulas[] = {"y ~ x + near", "near ~ x + y"};
        for (size_t f = 0; f < VRI_COUNT_OF(formulas); f++) {
            vr_report *report;
            const vr_status status = vr_run_accumulator(ctx, "lm", a, formulas[f], NULL, &report);
            if (digits < FIRST_REFUSED)
                assert_same_table(held(status, &report), run("lm", data, formulas[f]),
                                  "coefficients", fmax(1e-14, pow(10, 2 * digits - 28)));
            else if (digits < FIRST_EXACT)
                assert_refused(status, VR_ERROR_DATA, "'near' so nearly");
            else
                require(has_note(held(status, &report), f ? "perfect-fit" : "aliased"));
        }
    }
}

/* Slopes of 1e9 that cancel drown a residual of 1e-6, which must not be taken for a perfect fit. */
TEST(a_residual_lost_in_cancellation_is_not_called_zero)
{
    vr_accumulator *a = new_regression(NAMES("x", "near", "y"));
    for (int i = 0; i < 300; i++) {
        const double x = sin(i);
        const double near = x + 1e-9 * cos(3 * i);
        assert_ok(
            vr_accumulator_add(ctx, a, (double[]){x, near, (near - x) * 1e9 + 1e-6 * sin(7 * i)}));
    }

    double b[3];
    double se[3];
    assert_refused(vr_accumulator_get_regression(ctx, a, b, se, NULL), VR_ERROR_DATA, "give 'y'");
}

/* R: chisq.test() and fisher.test() of table(mtcars$am, mtcars$gear) */
TEST(a_table_is_tested_without_its_empty_levels)
{
    vr_accumulator *a = filled(new_table("am", 2, "gear", 6), file(MTCARS), NULL, NULL);
    vr_report *report;
    assert_ok(vr_accumulator_add_weighted(ctx, a, (double[]){1, NAN}, 1, 3));

    held(vr_accumulator_crosstab(ctx, a, NULL, &report), &report);
    assert_relative(cell(report, "tests", "Pearson", "statistic"), 20.944669365721996, 1e-14);
    assert_relative(cell(report, "tests", "Fisher", "p_value"), 2.1302712698950161e-06, 1e-12);
    require(cell(report, "rows", NULL, "used") == 32 && cell(report, "rows", NULL, "missing") == 3);

    assert_same_table(run_on("crosstab", a, "am + gear", NULL), report, "measures", 0);
    assert_refused(vr_accumulator_crosstab(
                       ctx, a, VR_OPTIONS(vr_crosstab_options, .frequencies = "am"), &report),
                   VR_ERROR_ARGUMENT, "'frequencies'");
}

TEST(a_table_serves_as_rows_with_frequencies)
{
    vr_accumulator *a = filled(new_table("am", 2, "gear", 6), file(MTCARS), NULL, NULL);

    assert_same_table(run_on("correlate", a, "am + gear", "method=kendall"),
                      run("correlate", file(MTCARS), "am + gear", "method=kendall"), "tests",
                      1e-14);
}

/* psych::cohen.kappa() of table(mtcars$am, mtcars$vs) */
TEST(a_table_of_pairs_gives_kappa)
{
    vr_accumulator *a = filled(new_table("am", 2, "vs", 2), file(MTCARS), NULL, NULL);
    const vr_crosstab_options *options = VR_OPTIONS(vr_crosstab_options, .paired = VR_YES);
    vr_report *report;

    held(vr_accumulator_crosstab(ctx, a, options, &report), &report);

    assert_relative(cell(report, "measures", "Kappa", "estimate"), 0.168, 1e-13);
    assert_same_table(run_on("crosstab", a, "am + vs", "paired"), report, "tests", 0);
}

/* R: cov(mtcars[c("wt", "mpg", "hp", "qsec")]), below the diagonal. */
#define COVARIANCES                                                                                \
    "name,wt,mpg,hp,qsec\n"                                                                        \
    "wt,0.95737896774193554,,,\n"                                                                  \
    "mpg,-5.1166846774193546,36.324102822580642,,\n"                                               \
    "hp,44.192661290322576,-320.73205645161289,4700.8669354838712,\n"                              \
    "qsec,-0.3054816129032254,4.5091491935483843,-86.770080645161272,3.1931661290322575\n"

/* R: summary(lm(mpg ~ hp + wt, mtcars)) */
TEST(a_matrix_gives_slopes_and_no_intercept)
{
    const vr_dataset *matrix = csv(COVARIANCES);
    const vr_report *report = run("lm", matrix, "mpg ~ hp + wt", "n=32");
    assert_relative(cell(report, "coefficients", "hp", "estimate"), -0.031772946982161002, 1e-13);
    assert_relative(cell(report, "coefficients", "wt", "std_error"), 0.63273349437739523, 1e-13);
    assert_relative(cell(report, "fit", NULL, "adjusted_r_squared"), 0.8148396209781561, 1e-14);
    require(has_note(report, "no-means") && !has_note(report, "no-robust-error"));
    require(!strstr(rendered(report, VR_FORMAT_JSON), "(Intercept)"));
    assert_same_table(run("stepwise", matrix, "mpg ~ .", "n=32"),
                      run("stepwise", file(MTCARS), "mpg ~ wt + hp + qsec"), "steps", 1e-12);

    vr_lm *lm;
    vr_dataset *rows;
    vr_lm_coefficient intercept = {.size = sizeof intercept};
    double covariance[9];
    size_t size;

    held(vr_lm_fit(ctx, matrix, "mpg ~ hp + wt", VR_OPTIONS(vr_lm_options, .n = 32), &lm), &lm);
    assert_ok(vr_lm_get_coefficient(ctx, lm, 0, &intercept));
    assert_ok(vr_lm_get_covariance(ctx, lm, covariance));
    require(isnan(intercept.estimate) && isnan(covariance[0]) && isnan(covariance[1]));
    assert_relative(covariance[5], -0.0037636900190961362, 1e-13);

    assert_refused(vr_lm_predict(ctx, lm, file(MTCARS), &rows), VR_ERROR_ARGUMENT, "no means");
    assert_refused(vr_model_save_bytes(ctx, VR_MODEL(lm), NULL, 0, &size), VR_ERROR_ARGUMENT,
                   "no means");
    assert_refused(vr_lm_cases(ctx, lm, matrix, &rows), VR_ERROR_ARGUMENT, "matrix");
    assert_survives_faults("lm", matrix, "mpg ~ .", "n=32");
}

/* R: lm(y ~ a + b) on MASS::mvrnorm(50, c(0, 0, 0), these correlations, empirical = TRUE) */
TEST(correlations_give_betas_and_bad_matrices_are_refused)
{
    const vr_dataset *r = csv("a,b,y\n1,0.3,0.5\n0.3,1,-0.2\n0.5,-0.2,1\n");
    const vr_report *report = run("lm", r, "y ~ a + b", "n=50");
    assert_relative(cell(report, "coefficients", "b", "estimate"), -0.3846153846153838, 1e-13);
    assert_relative(cell(report, "coefficients", "b", "p_value"), 0.002418752805708334, 1e-12);

    assert_refused(attempt("lm", r, "y ~ 0 + a", "n=50"), VR_ERROR_FORMULA, "needs the means");
    assert_refused(attempt("lm", r, "y ~ a + b", "n=3"), VR_ERROR_DATA, "too few rows");
    assert_refused(attempt("lm", r, "y ~ a", "n=50", "cases"), VR_ERROR_ARGUMENT,
                   "a matrix does not");

    assert_refused(attempt("lm", file(MTCARS), "mpg ~ wt", "n=50"), VR_ERROR_DATA, "square");
    assert_refused(attempt("lm", csv("a,y\n1,0.3\n0.4,1\n"), "y ~ a", "n=9"), VR_ERROR_DATA,
                   "not symmetric");
    assert_refused(attempt("lm", csv("a,y\n1,1.1\n1.1,1\n"), "y ~ a", "n=9"), VR_ERROR_DATA,
                   "no data have");
    assert_refused(attempt("lm", csv("a,y\n1,1\n1,1\n"), "y ~ a", "n=9"), VR_ERROR_DATA,
                   "so nearly");
}

RUN_TESTS(CASE(reports_are_those_of_the_rows), CASE(a_weighted_model_predicts_and_saves),
          CASE(typed_functions_agree_with_r), CASE(few_rows_give_few_components),
          CASE(what_needs_rows_is_refused_by_name), CASE(a_fit_is_accurate_or_refused),
          CASE(a_residual_lost_in_cancellation_is_not_called_zero),
          CASE(a_table_is_tested_without_its_empty_levels), CASE(a_table_of_pairs_gives_kappa),
          CASE(a_table_serves_as_rows_with_frequencies),
          CASE(a_matrix_gives_slopes_and_no_intercept),
          CASE(correlations_give_betas_and_bad_matrices_are_refused))
