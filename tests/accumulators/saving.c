/* Saved accumulators, and the fixtures of format version 1. Values from R are R 4.2.2's. */
#include "saved/saved.h"
#include "streams.h"

static void use(vr_context *own, vr_accumulator *a)
{
    static const char *const calls[][2] = {
        {"lm", "mpg ~ ."}, {"pca", "."}, {"correlate", "."}, {"crosstab", "."}};
    double first[64];
    double second[64];

    vr_accumulator_add(own, a, (double[]){0, 1, 2});
    vr_accumulator_get_moments(own, a, &(vr_moments_result){.size = sizeof(vr_moments_result)});
    vr_accumulator_get_regression(own, a, first, second, NULL);

    for (size_t i = 0; i < VRI_COUNT_OF(calls); i++) {
        vr_report *report;
        vr_run_accumulator(own, calls[i][0], a, calls[i][1], NULL, &report);
        vr_report_free(report);
    }
}

/* Any changed byte is refused. Under a right checksum it may change the numbers, but no worse. */
static void assert_survives_damage(const image *sound)
{
    vr_accumulator *a;
    for (size_t at = 0; at < sound->size; at++) {
        image damaged = *sound;
        damaged.bytes[at] ^= (unsigned char)(1 << at % 7);
        require(vr_accumulator_load_bytes(ctx, sound->bytes, at, &a) == VR_ERROR_FILE);
        require(vr_accumulator_load_bytes(ctx, damaged.bytes, damaged.size, &a) == VR_ERROR_FILE);

        seal((saved_bytes){damaged.bytes, damaged.size});
        if (vr_accumulator_load_bytes(ctx, damaged.bytes, damaged.size, &a) == VR_OK)
            use(ctx, a);
        vr_accumulator_free(a);
    }
}

/* Checks a round trip, and gives the fixture. To make one, run the test with VARIATE_NEW_FIXTURES
 * set; one that exists is never replaced. */
static vr_accumulator *fixture_of(const char *kind, vr_accumulator *original, const char *weights)
{
    const vr_dataset *data = file(MTCARS);
    const size_t empty_size = image_of(original).size;
    const image first = image_of(filled(original, data, weights, NULL));
    require(first.size == empty_size);
    assert_survives_damage(&first);

    char path[256];
    snprintf(path, sizeof path, "tests/saved/v1/accumulator-%s.variate", kind);
    if (getenv("VARIATE_NEW_FIXTURES") && access(path, F_OK))
        assert_ok(vr_accumulator_save(ctx, original, path));

    vr_accumulator *copy;
    held(vr_accumulator_load_bytes(ctx, first.bytes, first.size, &copy), &copy);
    const image second = image_of(filled(original, data, weights, NULL));
    assert_image(filled(copy, data, weights, NULL), &second);
    return held(vr_accumulator_load(ctx, path, &copy), &copy);
}

/* R: psych::describe(mtcars$hp, type = 2) */
TEST(moments_load)
{
    const vr_moments_result m = moments_of(fixture_of("moments", new_moments("hp"), NULL));
    require(m.n == 32 && m.min == 52 && m.max == 335 && m.mean == 146.6875);
    assert_relative(m.sd, 68.562868489320593, 1e-15);
    assert_relative(m.skewness, 0.79940669259563812, 1e-14);
    assert_relative(m.kurtosis, 0.27521158753711195, 1e-14);
}

/* R: cov(mtcars[c("wt", "hp", "mpg")]) */
TEST(covariances_load)
{
    double means[3];
    double covariances[9];
    vr_accumulator *a = fixture_of("covariance", new_covariance(NAMES("wt", "hp", "mpg")), NULL);

    assert_ok(vr_accumulator_get_covariance(ctx, a, means, covariances));
    assert_string_equal(vr_accumulator_name(a, 2), "mpg");
    assert_relative(means[0], 3.2172499999999999, 1e-15);
    assert_relative(covariances[5], -320.73205645161289, 1e-15);
}

/* R: lm(mpg ~ wt + hp, mtcars, weights = qsec) */
TEST(regressions_load)
{
    double b[3];
    double se[3];
    vr_lm_summary s = {.size = sizeof s};
    vr_accumulator *a = fixture_of("regression", new_regression(NAMES("wt", "hp", "mpg")), "qsec");

    assert_ok(vr_accumulator_get_regression(ctx, a, b, se, &s));
    assert_relative(b[1], -3.8928905063047403, 1e-14);
    assert_relative(se[0], 1.6102836811478842, 1e-14);
    assert_relative(s.log_likelihood, -74.825368897210339, 1e-14);
}

/* R: table(mtcars$am, factor(mtcars$gear, 0:5)) */
TEST(tables_load)
{
    const double wanted[] = {0, 0, 0, 0, 0, 0, 15, 0, 4, 8, 0, 5};
    double counts[12];
    assert_ok(vr_accumulator_get_counts(
        ctx, fixture_of("contingency", new_table("am", 2, "gear", 6), NULL), counts));
    assert_memory_equal(counts, wanted, sizeof counts);
}

TEST(other_kinds_and_small_buffers_are_refused)
{
    vr_accumulator *a;
    vr_model *model;
    unsigned char bytes[40];
    size_t size;

    assert_refused(vr_accumulator_load(ctx, "tests/saved/v1/lm.variate", &a), VR_ERROR_FILE,
                   "'lm'");
    assert_refused(vr_model_load(ctx, "tests/saved/v1/accumulator-moments.variate", &model),
                   VR_ERROR_FILE, "moments accumulator");
    assert_refused(vr_accumulator_save_bytes(ctx, new_moments("x"), bytes, sizeof bytes, &size),
                   VR_ERROR_LIMIT, "40 bytes");
}

static void *rationed(void *user, size_t bytes)
{
    return --*(long *)user == 0 ? NULL : malloc(bytes);
}

static void release(void *user, void *memory)
{
    (void)user;
    free(memory);
}

static vr_status create_load_and_analyse(vr_context *own, const vr_accumulator *like,
                                         const image *saved_sums)
{
    vr_accumulator *made = NULL;
    vr_accumulator *loaded = NULL;
    vr_report *report = NULL;
    const bool is_table = !vr_accumulator_name(like, 2);

    vr_status status = is_table
                           ? vr_accumulator_new_contingency(own, "am", 2, "vs", 2, &made)
                           : vr_accumulator_new_regression(own, NAMES("wt", "hp", "mpg"), &made);
    if (status == VR_OK)
        status = vr_accumulator_load_bytes(own, saved_sums->bytes, saved_sums->size, &loaded);
    if (status == VR_OK)
        status = vr_accumulator_merge(own, made, loaded);
    if (status == VR_OK)
        status = is_table ? vr_accumulator_crosstab(own, made, NULL, &report)
                          : vr_accumulator_correlate(own, made, ".", NULL, &report);

    vr_report_free(report);
    vr_accumulator_free(loaded);
    vr_accumulator_free(made);
    return status;
}

TEST(each_allocation_may_fail)
{
    vr_accumulator *kinds[] = {new_table("am", 2, "vs", 2),
                               new_regression(NAMES("wt", "hp", "mpg"))};

    for (size_t k = 0; k < VRI_COUNT_OF(kinds); k++) {
        const image sums = image_of(filled(kinds[k], file(MTCARS), NULL, NULL));
        for (long failing = 1, left = 0; left <= 0; failing++) {
            left = failing;
            vr_context *own = vr_context_new(VR_OPTIONS(vr_context_options, .allocate = rationed,
                                                        .release = release, .user = &left));
            const vr_status status =
                own ? create_load_and_analyse(own, kinds[k], &sums) : VR_ERROR_MEMORY;
            vr_context_free(own);

            assert_int_equal(status, left > 0 ? VR_OK : VR_ERROR_MEMORY);
        }
    }
}

RUN_TESTS(CASE(moments_load), CASE(covariances_load), CASE(regressions_load), CASE(tables_load),
          CASE(other_kinds_and_small_buffers_are_refused), CASE(each_allocation_may_fail))
