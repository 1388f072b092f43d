/* Expected values are from R 4.2.2, with cluster 2.1. */
#include "samples.h"

#define CARS "mpg + disp + hp + wt"

static const char *const linkages[] = {"linkage=ward",    "linkage=single",   "linkage=complete",
                                       "linkage=average", "linkage=centroid", "linkage=divisive"};

/* hclust(), on squares for centroids, and diana() of scale(mtcars[c(1, 3, 4, 6)]) */
TEST(trees_agree_with_r)
{
    const double heights[] = {3.5097684250726586, 1.0340430780020367, 2.6925069853936696,
                              1.6965508046661757, 2.0414579963753492, 2.6925069853936696};
    const double cophenetic[] = {0.70318914349748696, 0.65158931312438662, 0.70506399904577666,
                                 0.71986756189808221, 0.72166854905687972, 0.70556820320168001};
    const double silhouettes[] = {0.48507629430970228, 0.3130400152520863,  0.41168934410493757,
                                  0.48507629430970228, 0.43487998752710233, 0.41168934410493757};
    for (size_t i = 0; i < VRI_COUNT_OF(linkages); i++) {
        const vr_report *r =
            run("hclust", file(MTCARS), CARS, linkages[i], "standardize", "clusters=4");
        assert_relative(cell(r, "merges", "28", "height"), heights[i], 1e-13);
        assert_relative(cell(r, "fit", NULL, "cophenetic"), cophenetic[i], 1e-12);
        assert_relative(cell(r, "clusters", "All", "silhouette"), silhouettes[i], 1e-13);
    }
    const double left[] = {-22, -10, -15, -1,  -3,  -7, -13, -12, -32, -18, -5,
                           -8,  -26, -6,  -19, -29, 5,  -17, -4,  1,   -28, 12,
                           15,  -30, 11,  -31, 22,  25, 18,  23,  29};
    const vr_report *r = run("hclust", file(MTCARS), CARS, "standardize");
    for (size_t i = 0; i < VRI_COUNT_OF(left); i++)
        assert_near(vr_table_number(vr_report_table(r, "merges"), i, 0), left[i], 0);
}

/* The top of hclust(d, "average") for mtcars[c(1, 3, 4, 6)] */
TEST(metrics_agree_with_r)
{
    const char *const metrics[] = {"metric=squared", "metric=manhattan",   "metric=chebyshev",
                                   "metric=cosine",  "metric=correlation", "metric=mahalanobis"};
    const double tops[] = {67457.462197874993,   339.41833333333335,  220.56992187499998,
                           0.048639985635891295, 0.11398921981433841, 4.3956368654377389};
    for (size_t i = 0; i < VRI_COUNT_OF(metrics); i++)
        assert_relative(cell(run("hclust", file(MTCARS), CARS, "linkage=average", metrics[i]),
                             "merges", "31", "height"),
                        tops[i], 1e-12);
}

TEST(points_and_their_distances_give_one_tree)
{
    enum { N = 70 };
    const vr_dataset *points = three_classes(N, 0, 1, false);
    const double *a = vr_dataset_numbers(points, 0);
    const double *b = vr_dataset_numbers(points, 1);
    vr_dataset *matrix = empty_dataset();
    for (size_t j = 0; j < N; j++) {
        double column[N];
        for (size_t i = 0; i < N; i++)
            column[i] = hypot(a[i] - a[j], b[i] - b[j]);
        const char name[] = {(char)('a' + j / 10), (char)('0' + j % 10), 0};
        assert_ok(vr_dataset_add_numbers(ctx, matrix, name, column, N));
    }
    for (size_t i = 0; i < VRI_COUNT_OF(linkages); i++) {
        const vr_report *r = run("hclust", points, "a + b", linkages[i]);
        assert_same_table(r, run("hclust", matrix, ".", "distances", linkages[i]), "merges", 1e-12);
        assert_same_table(r, run("hclust", three_classes(N, 1e9, 1, false), "a + b", linkages[i]),
                          "merges", 1e-12);
    }
}

/* The first two are 2 apart, and their centroid is 1.8 from the third. */
TEST(a_tree_with_an_inversion_is_cut_exactly)
{
    vr_hclust *model;
    int32_t clusters[3];
    assert_ok(vr_hclust_fit(ctx, csv("x,y\n0,0\n2,0\n1,1.8\n"), ".",
                            VR_OPTIONS(vr_hclust_options, .linkage = VR_LINKAGE_CENTROID), &model));
    const double merges[] = {0, 1, 2, 2, 2, 3, 1.8, 3};
    for (size_t i = 0; i < VRI_COUNT_OF(merges); i++)
        assert_near(vr_hclust_merges(model).values[i], merges[i], 1e-15);
    assert_ok(vr_hclust_cut(ctx, model, 2, clusters));
    require(clusters[0] == 1 && clusters[1] == 1 && clusters[2] == 2);
    assert_refused(vr_hclust_cut(ctx, model, 4, clusters), VR_ERROR_DATA, "3 distinct");
    vr_hclust_free(model);
}

TEST(only_complete_and_average_linkage_store_distances)
{
    const vr_dataset *data = three_classes(1500, 0, 1, false);
    vr_context *small = vr_context_new(VR_OPTIONS(vr_context_options, .memory_limit = 1000000));
    for (int32_t linkage = VR_LINKAGE_WARD; linkage <= VR_LINKAGE_CENTROID; linkage++) {
        vr_hclust *model;
        const vr_status status = vr_hclust_fit(
            small, data, "a + b", VR_OPTIONS(vr_hclust_options, .linkage = linkage), &model);
        const bool stores = linkage == VR_LINKAGE_COMPLETE || linkage == VR_LINKAGE_AVERAGE;
        require(status == (stores ? VR_ERROR_MEMORY : VR_OK));
        if (stores)
            assert_contains(vr_context_error(small), "this analysis needs");
        vr_hclust_free(model);
    }
    vr_context_free(small);
}

/* kmeans(iris[1:4], 3, nstart = 100); and from the first five rows by Lloyd's method */
TEST(kmeans_agrees_with_r)
{
    const vr_report *r = run("kmeans", file(IRIS), ". - species", "clusters=3", "cases");
    assert_relative(cell(r, "fit", NULL, "within"), 78.851441426145996, 1e-13);
    assert_relative(cell(r, "fit", NULL, "between"), 602.51915857385393, 1e-13);
    assert_relative(cell(r, "cases", "51", "silhouette"), 0.026722031912855618, 1e-11);
    r = run("kmeans", file(MTCARS), CARS, "clusters=5", "init=first", "standardize");
    assert_relative(cell(r, "fit", NULL, "within"), 18.447332731533663, 1e-13);
    assert_relative(cell(r, "centers", "1", "hp"), 96.571428571428569, 1e-13);
}

/* Prediction measures every centre, so it shows that the bounds skipped none that mattered. */
TEST(bounds_and_threads_change_no_cluster)
{
    enum { N = 35000 };
    const vr_dataset *data = three_classes(N, 1e9, 1, false);
    const vr_kmeans_options *options =
        VR_OPTIONS(vr_kmeans_options, .clusters = 18, .restarts = 1, .seed = 5);
    vr_context *threaded = vr_context_new(VR_OPTIONS(vr_context_options, .threads = 3));
    vr_kmeans *one;
    vr_kmeans *three;
    vr_dataset *cases;
    vr_dataset *predictions;
    assert_ok(vr_kmeans_fit(ctx, data, "a + b + c", options, &one));
    assert_ok(vr_kmeans_fit(threaded, data, "a + b + c", options, &three));
    assert_memory_equal(vr_kmeans_centers(one).values, vr_kmeans_centers(three).values,
                        sizeof(double) * 18 * 3);
    assert_ok(vr_kmeans_cases(ctx, three, data, &cases));
    assert_ok(vr_kmeans_predict(ctx, one, data, &predictions));
    assert_memory_equal(vr_dataset_numbers(cases, 1), vr_dataset_numbers(predictions, 0),
                        N * sizeof(double));
    vr_dataset_free(cases);
    vr_dataset_free(predictions);
    vr_kmeans_free(one);
    vr_kmeans_free(three);
    vr_context_free(threaded);
}

/* From 0, 1 and 20 the middle cluster becomes {1, 10}, and then loses both to its neighbours. It
 * takes 20, which is farthest from its centre. */
TEST(an_empty_cluster_takes_the_farthest_point)
{
    const vr_report *r =
        run("kmeans", csv("x\n0\n1\n20\n10\n11\n11\n11\n"), "x", "clusters=3", "init=first");
    assert_near(cell(r, "centers", "1", "x"), 0.5, 0);
    assert_near(cell(r, "centers", "2", "x"), 20, 0);
    assert_near(cell(r, "centers", "3", "x"), 10.75, 0);
}

TEST(bad_input_is_refused_with_its_cause)
{
    const vr_dataset *twins = csv("a,b\n1,2\n1,2\n3,5\n3,5\n");
    const vr_dataset *flat = csv("a,b\n1,2\n2,2\n4,2\n");
    assert_refused(attempt("kmeans", twins, ".", "clusters=3"), VR_ERROR_DATA, "2 distinct");
    for (size_t i = 0; i < VRI_COUNT_OF(linkages); i++)
        assert_refused(attempt("hclust", twins, ".", "clusters=3", linkages[i]), VR_ERROR_DATA,
                       "2 distinct");
    assert_refused(attempt("kmeans", twins, "."), VR_ERROR_ARGUMENT, "clusters");
    assert_refused(attempt("hclust", flat, ".", "standardize"), VR_ERROR_DATA, "'b' is constant");
    assert_refused(attempt("hclust", flat, "."), VR_ERROR_DATA, "'b' is constant");
    assert_refused(attempt("kmeans", flat, ".", "clusters=2"), VR_ERROR_DATA, "'b' is constant");
    assert_refused(attempt("mds", flat, ".", "dimensions=1"), VR_ERROR_DATA, "'b' is constant");
    assert_ok(attempt("hclust", flat, ".", "metric=cosine", "linkage=average"));
    assert_refused(attempt("hclust", twins, ".", "metric=cosine"), VR_ERROR_ARGUMENT, "euclidean");
    assert_refused(attempt("hclust", twins, ".", "distances"), VR_ERROR_DATA, "square");
    assert_refused(attempt("hclust", csv("a,b\n0,1\n2,0\n"), ".", "distances"), VR_ERROR_DATA,
                   "not symmetric");
    assert_refused(attempt("hclust", csv("a,b\n1,.5\n.5,1\n"), ".", "distances"), VR_ERROR_DATA,
                   "must be 0");
    assert_refused(attempt("kmeans", csv("a\n1e200\n-1e200\n"), ".", "clusters=1"), VR_ERROR_DATA,
                   "range of 'a'");
}

TEST(either_triangle_stands_for_the_whole_matrix)
{
    const vr_report *whole =
        run("hclust", csv("a,b,c\n0,3,4\n3,0,5\n4,5,0\n"), ".", "distances", "clusters=2", "cases");
    const char *const halves[] = {"a,b,c\n0,,\n3,0,\n4,5,0\n", "a,b,c\n0,3,4\n,0,5\n,,0\n",
                                  "a,b,c\nNA,,\n3,,\n4,5,\n"};
    for (size_t i = 0; i < VRI_COUNT_OF(halves); i++) {
        const vr_report *half =
            run("hclust", csv(halves[i]), ".", "distances", "clusters=2", "cases");
        assert_same_table(whole, half, "merges", 0);
        assert_same_table(whole, half, "cases", 0);
    }
}

TEST(faults_are_survived)
{
    for (size_t i = 0; i < VRI_COUNT_OF(linkages); i++)
        assert_survives_faults("hclust", csv(SMALL), "a + b", linkages[i], "clusters=2", "cases");
    assert_survives_faults("kmeans", csv(SMALL), "a + b", "clusters=2", "restarts=2", "cases");
}

TEST(a_variable_names_the_rows)
{
    const vr_dataset *data = csv("town,x,y\nAyr,0,0\nBath,10,0\nCork,1,0\nDeal,10,4\n");
    const vr_report *r = run("hclust", data, ".", "label=town", "clusters=2", "charts");
    require(cell(r, "leaves", "Cork", "leaf") == -3 && cell(r, "leaves", "Deal", "cluster") == 2);
    assert_string_equal(vr_chart_category(vr_report_chart(r, 0), VR_AXIS_Y, 1), "Cork");
    r = run("mds", data, ".", "label=town");
    assert_relative(
        hypot(cell(r, "coordinates", "Bath", "D1") - cell(r, "coordinates", "Deal", "D1"),
              cell(r, "coordinates", "Bath", "D2") - cell(r, "coordinates", "Deal", "D2")),
        4, 1e-13);
    assert_refused(attempt("hclust", data, "x + y", "label=x + 1"), VR_ERROR_ARGUMENT, "label");
    assert_survives_faults("hclust", data, ".", "label=town", "charts");
}

TEST(a_row_without_a_label_is_kept_under_its_number)
{
    const vr_dataset *data = csv("town,x,y\nAyr,0,0\n,10,0\nCork,1,0\nDeal,10,4\n");
    const vr_report *r = run("hclust", data, ".", "label=town");
    assert_same_table(r, run("hclust", data, "x + y"), "merges", 0);
    require(cell(r, "leaves", "2", "leaf") == -2);
}

/* These overlap so much that the starts are compared before they settle. */
TEST(the_best_start_is_run_to_the_end)
{
    const vr_dataset *data = three_classes(20000, 0, 1, false);
    vr_kmeans *model;
    vr_dataset *own;
    vr_dataset *nearest;
    assert_ok(vr_kmeans_fit(ctx, data, "a + b",
                            VR_OPTIONS(vr_kmeans_options, .clusters = 9, .restarts = 2), &model));
    assert_ok(vr_kmeans_cases(ctx, model, data, &own));
    assert_ok(vr_kmeans_predict(ctx, model, data, &nearest));
    assert_memory_equal(vr_dataset_numbers(own, 1), vr_dataset_numbers(nearest, 0),
                        20000 * sizeof(double));
    vr_dataset_free(own);
    vr_dataset_free(nearest);
    vr_kmeans_free(model);
}

RUN_TESTS(CASE(the_best_start_is_run_to_the_end), CASE(a_variable_names_the_rows),
          CASE(trees_agree_with_r), CASE(metrics_agree_with_r),
          CASE(points_and_their_distances_give_one_tree),
          CASE(a_tree_with_an_inversion_is_cut_exactly),
          CASE(only_complete_and_average_linkage_store_distances), CASE(kmeans_agrees_with_r),
          CASE(bounds_and_threads_change_no_cluster),
          CASE(an_empty_cluster_takes_the_farthest_point),
          CASE(bad_input_is_refused_with_its_cause),
          CASE(either_triangle_stands_for_the_whole_matrix), CASE(faults_are_survived),
          CASE(a_row_without_a_label_is_kept_under_its_number))
