/* Components, canonical correlation, reliability, T-squared and MANOVA. Expected values are from
 * R 4.2.2, with car 3.1 and psych 2.2. */
#include "samples.h"

/* prcomp() and predict() */
TEST(components_agree_with_r)
{
    vr_pca *model;
    vr_dataset *rows;
    assert_ok(vr_pca_fit(ctx, file(MTCARS), "mpg + hp + log(wt)", NULL, &model));
    assert_relative(vr_pca_eigenvalues(model).values[2], 0.081750713764831062, 1e-12);
    assert_relative(vr_pca_eigenvectors(model).values[0], 0.60468231646550641, 1e-12);
    assert_ok(vr_pca_predict(ctx, model, csv("wt,hp,mpg\n,1,1\n2,100,30\n"), &rows));
    require(isnan(vr_dataset_numbers(rows, 0)[0]));
    assert_relative(vr_dataset_numbers(rows, 0)[1], 2.1486920416994284, 1e-12);
    vr_dataset_free(rows);
    vr_pca_free(model);
}

/* prcomp(mtcars[mtcars$gear == 5, 1:7]); and of mpg, wt and mpg + wt + qsec / 1e6 */
TEST(wide_and_nearly_singular_components_agree_with_r)
{
    const vr_report *r = run("pca", file(MTCARS), "mpg + cyl + disp + hp + drat + wt + qsec",
                             "filter=gear == 5", "cases");
    assert_relative(cell(r, "eigenvalues", "PC4", "eigenvalue"), 0.051415918491044328, 1e-11);
    assert_relative(fabs(cell(r, "cases", "27", "PC2")), 1.0690774253346249, 1e-11);
    r = run("pca", file(MTCARS), "mpg + wt + I(mpg + wt + qsec / 1e6)", "matrix=covariance");
    assert_relative(cell(r, "eigenvalues", "PC3", "eigenvalue"), 7.2469391725627222e-13, 1e-7);
}

/* The correlation is 0.5, so the eigenvalues are 1.5 and 0.5. */
TEST(components_of_a_given_matrix)
{
    const vr_dataset *matrix = csv("a,b\n4,3\n3,9\n");
    assert_near(cell(run("pca", matrix, ".", "n=20"), "eigenvalues", "PC1", "eigenvalue"), 1.5,
                1e-15);
    assert_refused(attempt("pca", matrix, ".", "n=20", "cases"), VR_ERROR_ARGUMENT,
                   "needs the rows");
    assert_refused(attempt("pca", csv("a,b\n1,2\n2,1\n"), ".", "n=20"), VR_ERROR_DATA,
                   "not positive semi-definite");
    assert_near(
        cell(run("pca", csv("a,b\n4,\n3,9\n"), ".", "n=20"), "eigenvalues", "PC1", "eigenvalue"),
        1.5, 1e-15);
    assert_refused(attempt("pca", csv("a,b\n4,\n,9\n"), ".", "n=20"), VR_ERROR_DATA,
                   "no value for 'a' and 'b'");
    assert_refused(attempt("pca", csv("a,b\n4,3\n2,9\n"), ".", "n=20"), VR_ERROR_DATA,
                   "not symmetric");
}

TEST(a_formula_takes_any_of_the_variables_of_a_matrix)
{
    const vr_dataset *matrix = csv("name,a,b,c\na,4,,\nb,1,1,\nc,3,0,9\n");
    const vr_report *r = run("pca", matrix, "c + a", "n=20", "matrix=covariance");
    assert_relative(cell(r, "eigenvalues", "PC1", "eigenvalue"), (13 + sqrt(61)) / 2, 1e-15);
    assert_same_table(run("pca", matrix, ".", "n=20"), run("pca", matrix, "a + b + c", "n=20"),
                      "loadings", 0);
    assert_near(cell(run("hclust", csv("town,a,b\na,,\nb,3,\n"), ".", "distances"), "merges", "1",
                     "height"),
                3, 0);
    require(cell(r, "rows", NULL, "used") == 20);
    require(cell(r, "eigenvectors", "c", "PC1") > cell(r, "eigenvectors", "a", "PC1"));
    assert_refused(attempt("pca", matrix, "a + I(2 * b)", "n=20"), VR_ERROR_ARGUMENT,
                   "needs the rows");
    assert_refused(attempt("pca", matrix, "a + b", "n=20", "filter=a > 1"), VR_ERROR_ARGUMENT,
                   "'filter' needs the rows");
    assert_refused(attempt("mds", csv("a,b,c\n3,,\n4,5,\n"), ".", "distances"), VR_ERROR_DATA,
                   "fill in the diagonal");
}

/* cancor(), and Wilks' test of anova(lm(y ~ x)) */
TEST(canonical_correlations_agree_with_r)
{
    const vr_report *r = run("canonical", file(MTCARS), "mpg + qsec ~ hp + wt + drat", "cases");
    assert_relative(cell(r, "correlations", "2", "correlation"), 0.77328403041015426, 1e-12);
    assert_relative(cell(r, "correlations", "1", "p_value"), 2.2598662119926798e-14, 1e-11);
    assert_relative(cell(r, "left_coefficients", "mpg", "left1"), 0.1606860354704831, 1e-12);
    assert_relative(cell(r, "right_coefficients", "wt", "right1"), -0.52747457556026123, 1e-12);
    assert_relative(cell(r, "cases", "5", "right1"), -0.43604289118901313, 1e-12);
    assert_relative(cell(r, "redundancy", "left1", "redundancy"), 0.51211128518070381, 1e-12);
}

/* psych::alpha(iris[1:4]) */
TEST(alpha_agrees_with_psych)
{
    const vr_report *r = run("reliability", file(IRIS), ". - species");
    assert_relative(cell(r, "alpha", NULL, "alpha"), 0.70847724832832992, 1e-12);
    assert_relative(cell(r, "alpha", NULL, "standardized_alpha"), 0.62040177764719351, 1e-12);
    assert_relative(cell(r, "alpha", NULL, "conf_low"), 0.62408479366195968, 1e-10);
    assert_relative(cell(r, "items", "sepal_width", "item_total"), -0.34865774726907139, 1e-12);
    assert_relative(cell(r, "items", "sepal_width", "alpha_if_deleted"), 0.87714478364413839,
                    1e-12);
    require(has_note(r, "negative-item"));
}

/* anova(lm(), test = "Hotelling-Lawley") */
TEST(t_squared_agrees_with_r)
{
    const vr_report *r = run("hotelling", file(MTCARS), "mpg + qsec", "mu=19,18");
    assert_relative(cell(r, "test", NULL, "p_value"), 0.38334912899470297, 1e-12);
    r = run("hotelling", file(MTCARS), "mpg + qsec ~ am");
    assert_relative(cell(r, "test", NULL, "t_squared"), 53.411784966326763, 1e-12);
    assert_relative(cell(r, "means", "mpg", "estimate"), -7.2449392712550589, 1e-13);
}

/* summary(manova(cbind(mpg, qsec, hp) ~ wt + factor(cyl), mtcars), test =) */
TEST(manova_agrees_with_r)
{
    const double values[] = {0.76721565450566209, 0.33563943547017333, 1.6729424948752467,
                             1.4635589283662671};
    const double p_values[] = {0.00014193847811972443, 5.0799146966125284e-05,
                               2.0066022009057117e-05, 1.7383027467413668e-05};
    const vr_report *r = run("manova", file(MTCARS), "mpg + qsec + hp ~ wt + factor(cyl)");
    const vr_table *table = vr_report_table(r, "multivariate");
    for (size_t t = 0; t < 4; t++) {
        assert_relative(vr_table_number(table, 4 + t, 1), values[t], 1e-11);
        assert_relative(vr_table_number(table, 4 + t, 5), p_values[t], 1e-10);
    }
}

TEST(units_and_counts_change_nothing)
{
    assert_invariant("pca", "a + b + c + d", "cases", "loadings", "cases");
    assert_invariant("canonical", "a + b ~ c + d", "cases", "correlations", "cases");
    assert_invariant("manova", "a + b + c ~ factor(g) + d", NULL, "multivariate", "box_m");
    assert_invariant("hotelling", "a + b + c ~ g", "filter=g < 2", "test", "box_m");
    assert_frequencies_repeat("pca", "a + b + c", "loadings");
    assert_frequencies_repeat("canonical", "a + b ~ c + d", "correlations");
    assert_frequencies_repeat("reliability", "a + b + c", "alpha");
    assert_frequencies_repeat("hotelling", "a + b", "test");
    assert_frequencies_repeat("manova", "a + b ~ factor(g)", "multivariate");
}

TEST(bad_input_is_refused_with_its_cause)
{
    const vr_dataset *data = csv(SMALL);
    assert_refused(attempt("pca", data, "a + I(0 * b)"), VR_ERROR_DATA, "'I(0 * b)' is constant");
    assert_refused(attempt("pca", csv("a,b,c\n1,2,3\n4,2,5\n"), "."), VR_ERROR_DATA,
                   "'b' is constant");
    assert_refused(attempt("pca", data, "a + b", "components=3"), VR_ERROR_ARGUMENT, "only 2");
    assert_refused(attempt("canonical", data, "a ~ b + I(b / 3)"), VR_ERROR_DATA, "singular");
    assert_refused(attempt("reliability", data, "a + I(10 - a)"), VR_ERROR_DATA, "same total");
    assert_refused(attempt("hotelling", data, "a + b", "mu=1"), VR_ERROR_ARGUMENT, "2 variables");
    assert_refused(attempt("hotelling", file(MTCARS), "mpg + hp ~ cyl"), VR_ERROR_DATA,
                   "two groups");
    assert_refused(attempt("manova", data, "a + b + I(a / 3 + b) ~ g"), VR_ERROR_DATA, "singular");
}

TEST(faults_are_survived)
{
    assert_survives_faults("pca", csv(SMALL), "a + b + I(a + b)", "cases");
    assert_survives_faults("pca", csv("a,b,c\n1,2,3\n4,1,5\n"), ".");
    assert_survives_faults("canonical", csv(SMALL), "a ~ b + c", "cases");
    assert_survives_faults("reliability", csv(SMALL), "a + b + c");
    assert_survives_faults("hotelling", csv(SMALL), "a + b ~ g");
    assert_survives_faults("manova", csv(SMALL), "a + b ~ g");
}

/* 1e15 + (0..8) are all doubles, so the shift changes nothing. Eighths there are rounding. */
TEST(large_whole_numbers_are_exact)
{
    const vr_dataset *data =
        csv("x,y,g,f\n0,3,a,2\n1,1,a,1\n2,4,b,3\n3,1,a,1\n4,5,a,2\n5,9,b,5\n6,2,b,1\n8,6,b,2\n");
    const char *const calls[][5] = {
        {"pca", "x + y", "I(x + 1e15) + y", "eigenvalues"},
        {"pca", "x + y", "I(x + 1e15) + y", "eigenvalues", "frequencies=f"},
        {"pca", "x + y + f", "I(x + 1e15) + y + f", "eigenvalues", "filter=x < 3"},
        {"discriminant", "g ~ x + y", "g ~ I(x + 1e15) + y", "functions"},
        {"discriminant", "g ~ x + y", "g ~ I(x + 1e15) + y", "functions", "frequencies=f"},
        {"hclust", "x + y", "I(x + 1e15) + y", "fit", "standardize"}};
    for (size_t i = 0; i < VRI_COUNT_OF(calls); i++)
        assert_same_table(run(calls[i][0], data, calls[i][1], calls[i][4]),
                          run(calls[i][0], data, calls[i][2], calls[i][4]), calls[i][3], 1e-12);
    assert_refused(attempt("pca", data, "I(x / 8 + 1e15) + y"), VR_ERROR_DATA, "constant");
    assert_refused(attempt("discriminant", data, "g ~ y + I(1e15 + (g == 'a'))"), VR_ERROR_DATA,
                   "constant within classes");
    assert_refused(attempt("discriminant", data, "g ~ x + y + I(x + y + 1e15)"), VR_ERROR_DATA,
                   "linear combination");
}

/* eigen(cor(mtcars[c("mpg", "disp", "hp", "drat", "wt")]))$vectors[, 1] has the signs + - - + -. */
TEST(reversed_items_are_found_by_the_first_component)
{
    const vr_report *report = run("reliability", file(MTCARS), "mpg + disp + hp + drat + wt");
    const char *text = rendered(report, VR_FORMAT_TEXT);
    assert_contains(text, "mpg runs against");
    assert_contains(text, "drat runs against");

    /* The item of largest variance turns the total against the others. */
    text = rendered(run("reliability", file(MTCARS), "mpg + drat + disp"), VR_FORMAT_TEXT);
    assert_contains(text, "disp runs against");
    require(!strstr(text, "mpg runs against"));
    require(!strstr(text, "drat runs against"));
}

RUN_TESTS(CASE(reversed_items_are_found_by_the_first_component),
          CASE(large_whole_numbers_are_exact), CASE(components_agree_with_r),
          CASE(wide_and_nearly_singular_components_agree_with_r),
          CASE(components_of_a_given_matrix), CASE(canonical_correlations_agree_with_r),
          CASE(alpha_agrees_with_psych), CASE(t_squared_agrees_with_r), CASE(manova_agrees_with_r),
          CASE(units_and_counts_change_nothing), CASE(bad_input_is_refused_with_its_cause),
          CASE(faults_are_survived), CASE(a_formula_takes_any_of_the_variables_of_a_matrix))
