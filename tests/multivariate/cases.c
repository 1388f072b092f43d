/* A model lists cases only for the data that it was fitted to. */
#include "samples.h"

enum { COLUMNS = 4, MODELS = 6 };

/* Columns a, b, c and the class g, one after another. */
static double *draw_values(size_t n)
{
    vri_random random = vri_random_seeded(5);
    double *values = doubles(n * COLUMNS);

    for (size_t i = 0; i < n; i++) {
        const double common = vri_random_normal(&random);
        for (size_t j = 0; j < COLUMNS - 1; j++)
            values[j * n + i] = 1e6 + common + vri_random_normal(&random);
        values[(COLUMNS - 1) * n + i] = (double)(i % 2);
    }
    return values;
}

static vr_dataset *dataset_of(const double *values, size_t n)
{
    const char *const names[COLUMNS] = {"a", "b", "c", "g"};
    vr_dataset *data = empty_dataset();
    for (size_t j = 0; j < COLUMNS; j++)
        assert_ok(vr_dataset_add_numbers(ctx, data, names[j], values + j * n, n));
    return data;
}

static void fit_all(const vr_dataset *data, vr_model *models[MODELS])
{
    vr_pca *pca;
    vr_factor_analysis *factor;
    vr_canonical *canonical;
    vr_discriminant *discriminant;
    vr_kmeans *kmeans;
    vr_hclust *hclust;

    assert_ok(vr_pca_fit(ctx, data, "a + b + c", NULL, &pca));
    assert_ok(vr_factor_analysis_fit(ctx, data, "a + b + c", NULL, &factor));
    assert_ok(vr_canonical_fit(ctx, data, "a ~ b + c", NULL, &canonical));
    assert_ok(vr_discriminant_fit(ctx, data, "g ~ a + b", NULL, &discriminant));
    assert_ok(
        vr_kmeans_fit(ctx, data, "a + b", VR_OPTIONS(vr_kmeans_options, .clusters = 2), &kmeans));
    assert_ok(
        vr_hclust_fit(ctx, data, "a + b", VR_OPTIONS(vr_hclust_options, .clusters = 2), &hclust));

    models[0] = (vr_model *)pca;
    models[1] = (vr_model *)factor;
    models[2] = (vr_model *)canonical;
    models[3] = (vr_model *)discriminant;
    models[4] = (vr_model *)kmeans;
    models[5] = (vr_model *)hclust;
}

static void assert_only_its_own_data_are_taken(size_t n)
{
    double *values = draw_values(n);
    vr_model *models[MODELS];
    fit_all(dataset_of(values, n), models);
    const vr_dataset *copy = dataset_of(values, n);

    const double first = values[0];
    const double second = values[1];
    values[1] = second + 0.01;
    const vr_dataset *edited = dataset_of(values, n);

    values[0] = second;
    values[1] = first;
    const vr_dataset *swapped = dataset_of(values, n);

    for (size_t m = 0; m < MODELS; m++) {
        vr_dataset *cases;
        assert_ok(vr_model_cases(ctx, models[m], copy, &cases));
        vr_dataset_free(cases);

        assert_refused(vr_model_cases(ctx, models[m], edited, &cases), VR_ERROR_DATA, "fitted to");
        assert_refused(vr_model_cases(ctx, models[m], swapped, &cases), VR_ERROR_DATA, "fitted to");
        vr_model_free(models[m]);
    }
}

TEST(other_data_of_the_same_length_are_refused)
{
    assert_only_its_own_data_are_taken(30);
}

TEST(one_changed_value_among_many_rows_is_seen)
{
    assert_only_its_own_data_are_taken(1100);
}

TEST(text_classes_are_known_by_their_names)
{
    vr_discriminant *model;
    vr_dataset *cases;
    const vr_dataset *data = csv("g,a\nx,1\nx,2\nx,4\ny,5\ny,7\n");
    const vr_dataset *exchanged = csv("g,a\ny,1\ny,2\ny,4\nx,5\nx,7\n");
    assert_ok(vr_discriminant_fit(ctx, data, "g ~ a", NULL, &model));

    assert_refused(vr_discriminant_cases(ctx, model, exchanged, &cases), VR_ERROR_DATA,
                   "fitted to");
    vr_discriminant_free(model);
}

RUN_TESTS(CASE(other_data_of_the_same_length_are_refused),
          CASE(one_changed_value_among_many_rows_is_seen),
          CASE(text_classes_are_known_by_their_names))
