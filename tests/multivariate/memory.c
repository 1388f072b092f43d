/* The check of memory refuses no job that fits, and refuses a hopeless one before the work starts.
 */
#include <stdio.h>

#include "support.h"

typedef struct problem {
    const char *procedure;
    size_t dominant; /* the doubles in its distances, copy of the rows, or sums of products */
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

/* On one thread, so that the peak is the same in every run. A limit of 0 is none. */
static outcome attempt_within(const problem *p, const vr_dataset *data, bool reports, double limit)
{
    outcome out = {0};
    vr_context *own =
        vr_context_new(VR_OPTIONS(vr_context_options, .memory_limit = (uint64_t)limit, .threads = 1,
                                  .progress = count_stage, .user = &out));
    vr_report *report = NULL;
    vr_model *model = NULL;
    out.status = reports ? vr_run(own, p->procedure, data, p->formula, p->options, &report)
                         : vr_fit(own, p->procedure, data, p->formula, p->options, &model);

    const char *lead = "needs at least ";
    const char *size = strstr(vr_context_error(own), lead);
    out.stated =
        out.status == VR_ERROR_MEMORY && size ? 1e6 * strtod(size + strlen(lead), NULL) : NAN;
    out.peak = (double)vr_context_peak_memory(own);
    vr_report_free(report);
    vr_model_free(model);
    vr_context_free(own);
    return out;
}

static void check_limits(const problem *p, const vr_dataset *data, bool reports)
{
    const outcome unlimited = attempt_within(p, data, reports, 0);
    require(unlimited.status == VR_OK);

    if (attempt_within(p, data, reports, unlimited.peak).status != VR_OK)
        fail_at(__FILE__, __LINE__, "%s of %zu x %zu failed within its own peak of %.0f",
                p->procedure, p->rows, p->variables, unlimited.peak);

    const double dominant_bytes = (double)p->dominant * sizeof(double);
    const double low_limit = 0.75 * dominant_bytes;
    const outcome refused = attempt_within(p, data, reports, low_limit);
    require(refused.status == VR_ERROR_MEMORY);
    require(refused.stages == 0);

    const bool is_lower_bound = refused.stated > low_limit && refused.stated <= unlimited.peak;
    if (!is_lower_bound)
        fail_at(__FILE__, __LINE__, "%s of %zu x %zu said %.0f, and took %.0f", p->procedure,
                p->rows, p->variables, refused.stated, unlimited.peak);
}

/* A model is fitted both with and without its report. */
static void check_problems(const problem *problems, size_t count, bool are_models)
{
    for (const problem *p = problems; p < problems + count; p++) {
        const vr_dataset *data = data_of(p);
        check_limits(p, data, true);
        if (are_models)
            check_limits(p, data, false);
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
        {.procedure = "pca", .rows = 330, .variables = 320, .formula = ".", .dominant = 320 * 320},
        {.procedure = "pca",
         .rows = 320,
         .variables = 320,
         .formula = ".",
         .options = {"n=500"},
         .dominant = 320 * 320},
        {.procedure = "pca", .rows = 290, .variables = 300, .formula = ".", .dominant = 290 * 300},
        {.procedure = "factor",
         .rows = 300,
         .variables = 300,
         .formula = ".",
         .options = {"n=500", "method=pc", "factors=2", "parallel=no"},
         .dominant = 300 * 300},
        {.procedure = "canonical",
         .rows = 600,
         .variables = 3,
         .classes = 200,
         .formula = "x1 + x2 ~ factor(g)",
         .dominant = 200 * 200},
        {.procedure = "discriminant",
         .rows = 500,
         .variables = 100,
         .classes = 3,
         .formula = "g ~ .",
         .dominant = 3 * 100 * 100},
        {.procedure = "discriminant",
         .rows = 1000,
         .variables = 60,
         .classes = 12,
         .formula = "g ~ .",
         .options = {"quadratic", "method=forward"},
         .dominant = 12 * 60 * 60},
    };
    check_problems(problems, VRI_COUNT_OF(problems), true);
}

TEST(tests_of_many_variables)
{
    const problem problems[] = {
        {.procedure = "reliability",
         .rows = 100,
         .variables = 300,
         .formula = ".",
         .dominant = 300 * 300},
        {.procedure = "hotelling",
         .rows = 300,
         .variables = 200,
         .formula = ".",
         .dominant = 200 * 200},
        {.procedure = "hotelling",
         .rows = 400,
         .variables = 150,
         .classes = 2,
         .formula = listing(150, "~ g"),
         .dominant = 2 * 150 * 150},
        {.procedure = "manova",
         .rows = 600,
         .variables = 400,
         .formula = listing(3, "~ ."),
         .dominant = 400 * 400},
        {.procedure = "manova",
         .rows = 700,
         .variables = 3,
         .classes = 200,
         .formula = "x1 + x2 ~ factor(g)",
         .dominant = 200 * 200},
    };
    check_problems(problems, VRI_COUNT_OF(problems), false);
}

TEST(models_of_many_rows)
{
    const problem problems[] = {
        {.procedure = "kmeans",
         .rows = 1000,
         .variables = 20,
         .formula = ".",
         .options = {"clusters=3", "restarts=1"},
         .dominant = 1000 * 20},
        {.procedure = "hclust",
         .rows = 1000,
         .variables = 20,
         .formula = ".",
         .options = {"clusters=3"},
         .dominant = 1000 * 20},
        {.procedure = "hclust",
         .rows = 600,
         .variables = 20,
         .formula = ".",
         .options = {"linkage=single"},
         .dominant = 600 * 20},
        {.procedure = "hclust",
         .rows = 600,
         .variables = 20,
         .formula = ".",
         .options = {"linkage=centroid"},
         .dominant = 600 * 20},
        {.procedure = "hclust",
         .rows = 400,
         .variables = 30,
         .formula = ".",
         .options = {"linkage=divisive", "label=x3"},
         .dominant = 400 * 30},
        {.procedure = "hclust",
         .rows = 500,
         .variables = 20,
         .formula = ".",
         .options = {"linkage=average", "metric=mahalanobis"},
         .dominant = 500 * 499 / 2},
        {.procedure = "hclust",
         .rows = 500,
         .variables = 2,
         .formula = ".",
         .options = {"linkage=complete"},
         .dominant = 500 * 499 / 2},
        {.procedure = "hclust",
         .rows = 300,
         .variables = 300,
         .formula = ".",
         .options = {"distances"},
         .dominant = 300 * 300},
        {.procedure = "mds",
         .rows = 220,
         .variables = 220,
         .formula = ".",
         .options = {"distances", "dimensions=1"},
         .dominant = 220 * 220},
        {.procedure = "mds",
         .rows = 400,
         .variables = 3,
         .formula = ".",
         .dominant = 400 * 399 / 2},
        {.procedure = "mds",
         .rows = 200,
         .variables = 3,
         .formula = ".",
         .options = {"metric=manhattan"},
         .dominant = 200 * 199 / 2},
        {.procedure = "mds",
         .rows = 150,
         .variables = 2,
         .formula = ".",
         .options = {"method=nonmetric"},
         .dominant = 150 * 149 / 2},
    };
    check_problems(problems, VRI_COUNT_OF(problems), true);
}

/* The copy of the rows fits this limit, so the job starts, and a later allocation is refused. */
TEST(a_limit_just_below_the_peak_fails_cleanly)
{
    const problem p = {.procedure = "hclust", .rows = 300, .variables = 5, .formula = "."};
    const vr_dataset *data = data_of(&p);
    const outcome unlimited = attempt_within(&p, data, true, 0);

    const outcome failed = attempt_within(&p, data, true, unlimited.peak - 1);

    require(failed.status == VR_ERROR_MEMORY);
    require(isnan(failed.stated));
}

RUN_TESTS(CASE(models_of_many_variables), CASE(tests_of_many_variables), CASE(models_of_many_rows),
          CASE(a_limit_just_below_the_peak_fails_cleanly))
