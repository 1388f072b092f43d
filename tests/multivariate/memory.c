/* The size that a refusal states is enough, and is within a small multiple of the true peak. */
#include <stdio.h>

#include "support.h"

typedef struct problem {
    const char *procedure;
    size_t rows;
    size_t variables;
    size_t classes;
    const char *formula;
    const char *options[5];
} problem;

/* x1, x2, ... share one factor, and every fifth is reversed. With classes, there is also g. A
 * square is a matrix of distances or correlations. */
static vr_dataset *data_of(const problem *p)
{
    vr_dataset *data = empty_dataset();
    vri_random random = vri_random_seeded(3);
    double *values = doubles(p->rows);
    for (size_t j = 0; j < p->variables; j++) {
        char name[32];
        const double loading = j % 5 == 0 ? -0.25 : 0.25;
        for (size_t i = 0; i < p->rows; i++)
            values[i] = vri_random_uniform(&random) + loading * (double)(i % 6);
        for (size_t i = 0; p->rows == p->variables && i < p->rows; i++) {
            const double gap = fabs((double)i - (double)j);
            values[i] = strcmp(p->options[0], "distances") ? 1 / (1 + gap) : gap;
        }
        snprintf(name, sizeof name, "x%zu", j + 1);
        assert_ok(vr_dataset_add_numbers(ctx, data, name, values, p->rows));
    }
    for (size_t i = 0; p->classes && i < p->rows; i++)
        values[i] = (double)(i % p->classes);
    if (p->classes)
        assert_ok(vr_dataset_add_numbers(ctx, data, "g", values, p->rows));
    return data;
}

typedef struct outcome {
    vr_status status;
    double peak;
    double stated;
    int stages; /* calls for progress */
} outcome;

static int count_stage(void *user, const char *stage, double fraction)
{
    (void)stage;
    (void)fraction;
    ((outcome *)user)->stages++;
    return 0;
}

static outcome attempt_within(const problem *p, const vr_dataset *data, bool reports, double limit)
{
    outcome out = {0};
    vr_context *own =
        vr_context_new(VR_OPTIONS(vr_context_options, .memory_limit = (uint64_t)limit, .threads = 2,
                                  .progress = count_stage, .user = &out));
    vr_report *report = NULL;
    vr_model *model = NULL;
    out.status = reports ? vr_run(own, p->procedure, data, p->formula, p->options, &report)
                         : vr_fit(own, p->procedure, data, p->formula, p->options, &model);
    const char *size = strstr(vr_context_error(own), "needs ");
    out.stated = out.status == VR_ERROR_MEMORY && size ? 1e6 * strtod(size + 6, NULL) : NAN;
    out.peak = (double)vr_context_peak_memory(own);
    vr_report_free(report);
    vr_model_free(model);
    vr_context_free(own);
    return out;
}

/* It is refused before any work, and the limit that it is told would have done. */
static outcome check_refusal(const problem *p, const vr_dataset *data, bool reports)
{
    const outcome done = attempt_within(p, data, reports, 0);
    require(done.status == VR_OK);

    const outcome refused = attempt_within(p, data, reports, done.peak * 0.6);
    require(refused.status == VR_ERROR_MEMORY);
    require(refused.stages == 0);
    if (!(refused.stated >= done.peak))
        fail_at(__FILE__, __LINE__, "%s of %zu x %zu said %.0f, and took %.0f", p->procedure,
                p->rows, p->variables, refused.stated, done.peak);

    return (outcome){.peak = done.peak, .stated = refused.stated};
}

/* The bound allows for a report, so only a run that makes one must come near it. */
static void check_sizes(const problem *problems, size_t count, bool fits_too)
{
    const double most_excess = 3.5;

    for (const problem *p = problems; p < problems + count; p++) {
        const vr_dataset *data = data_of(p);
        if (fits_too)
            check_refusal(p, data, false);

        const outcome sizes = check_refusal(p, data, true);
        if (sizes.stated > most_excess * sizes.peak)
            fail_at(__FILE__, __LINE__, "%s of %zu x %zu said %.0f, but took only %.0f",
                    p->procedure, p->rows, p->variables, sizes.stated, sizes.peak);
    }
}

/* x1 + x2 + ... up to `count`, and then the rest. */
static const char *listing(size_t count, const char *rest)
{
    enum { ROOM = 2000 };
    char *text = VRI_SCRATCH(ctx, char, ROOM);
    int at = 0;
    for (size_t j = 0; j < count; j++)
        at += snprintf(text + at, (size_t)(ROOM - at), "%sx%zu", j ? " + " : "", j + 1);
    snprintf(text + at, (size_t)(ROOM - at), " %s", rest);
    return text;
}

TEST(models_of_many_variables)
{
    const problem problems[] = {
        {"pca", 300, 130, 0, "."},
        {"pca", 300, 130, 0, listing(129, "+ I(x1 + x2)"), {"components=3"}},
        {"pca", 120, 120, 0, ".", {"n=500"}},
        {"factor", 120, 120, 0, ".", {"n=500", "method=pc", "factors=2", "parallel=no"}},
        {"pca", 60, 600, 0, "."},
        {"pca", 20000, 40, 0, "."},
        {"factor", 300, 70, 0, ".", {"factors=1", "parallel=no"}},
        {"factor", 300, 130, 0, ".", {"factors=1", "parallel=no", "method=paf"}},
        {"factor", 300, 100, 0, ".", {"factors=40", "parallel=no", "method=pc"}},
        {"factor", 300, 60, 0, ".", {"method=pc"}},
        {"canonical", 300, 150, 0, listing(70, "~ .")},
        {"canonical", 300, 10, 100, "x1 + x2 ~ factor(g)"},
        {"discriminant", 500, 130, 3, "g ~ ."},
        {"discriminant", 1000, 60, 12, "g ~ .", {"quadratic", "method=forward"}},
        {"discriminant", 1000, 3, 200, "g ~ ."},
        {"discriminant", 100000, 3, 3, "g ~ ."}};
    check_sizes(problems, VRI_COUNT_OF(problems), true);
}

TEST(tests_of_many_variables)
{
    const problem problems[] = {
        {"reliability", 100, 500, 0, "."},
        {"reliability", 20000, 40, 0, "."},
        {"hotelling", 300, 200, 0, "."},
        {"hotelling", 400, 150, 2, listing(150, "~ g")},
        {"manova", 600, 100, 4, listing(99, "~ factor(g) + x100")},
        {"manova", 1000, 3, 200, "x1 + x2 ~ factor(g)"},
        {"manova", 100000, 3, 4, "x1 + x2 ~ factor(g) * x3"},
        {"manova", 100000, 3, 60, "x1 + x2 ~ factor(g > 9) + factor(x3 > 1) + factor(g > 30)"},
        {"manova", 100000, 3, 0, "x1 + x2 ~ x3"},
        {"manova", 600, 150, 0, listing(140, "~ .")}};
    check_sizes(problems, VRI_COUNT_OF(problems), false);
}

TEST(models_of_many_rows)
{
    const problem problems[] = {
        {"kmeans", 3000, 5, 0, ".", {"clusters=3", "restarts=1"}},
        {"kmeans", 500, 100, 0, ".", {"clusters=100", "restarts=1"}},
        {"hclust", 1500, 10, 0, ".", {"clusters=3"}},
        {"hclust", 2000, 2, 0, ".", {"linkage=single"}},
        {"hclust", 1500, 2, 0, ".", {"linkage=centroid"}},
        {"hclust", 1000, 3, 0, ".", {"linkage=divisive", "label=x3"}},
        {"hclust", 1030, 2, 0, ".", {"clusters=1025", "label=x1"}},
        {"hclust", 500, 60, 0, ".", {"linkage=average", "metric=mahalanobis"}},
        {"hclust", 300, 300, 0, ".", {"distances"}},
        {"mds", 150, 150, 0, ".", {"distances", "dimensions=1"}},
        {"mds", 400, 3, 0, "."},
        {"mds", 200, 3, 0, ".", {"metric=manhattan"}},
        {"mds", 150, 2, 0, ".", {"method=nonmetric"}}};
    check_sizes(problems, VRI_COUNT_OF(problems), true);
}

TEST(the_stated_limit_is_accepted)
{
    const problem p = {"discriminant", 300, 40, 3, "g ~ ."};
    const vr_dataset *data = data_of(&p);
    const outcome refused = attempt_within(&p, data, true, 2e5);
    require(refused.peak < 1e5);
    require(attempt_within(&p, data, true, refused.stated).status == VR_OK);
    require(attempt_within(&p, data, true, 0.98 * refused.stated).status == VR_ERROR_MEMORY);
}

RUN_TESTS(CASE(the_stated_limit_is_accepted), CASE(models_of_many_variables),
          CASE(tests_of_many_variables), CASE(models_of_many_rows))
