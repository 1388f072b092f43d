/* A host may set a locale, fork, or call from many threads. No byte of any report changes. */

#include <locale.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

#include "calls.h"
#include "kernel/linalg/matrix.h"

enum { THREADS = 8, PATIENCE = 200 };

/* For each call, a hash of its report in every format. */
static uint64_t *digests(const call *calls, const vr_dataset *data)
{
    uint64_t *hashes = NULL;
    for (size_t i = 0; calls[i].line; i++) {
        assert_ok(VRI_GROW(ctx, &ctx->scratch, hashes, i + 1));
        hashes[i] = digest_call(ctx, &calls[i], data);
        if (!hashes[i])
            fail_at(__FILE__, __LINE__, "%s: %s", calls[i].line, vr_context_error(ctx));
    }
    return hashes;
}

typedef struct job {
    const call *calls;
    const vr_dataset *data;
    const uint64_t *expected;
    size_t first, step;
    const char *differing; /* the first call that does */
} job;

static job all_calls(void)
{
    job j = {full_calls(), held_data(ordinary), .step = 1};
    j.expected = digests(j.calls, j.data);
    return j;
}

static void *repeat_calls(void *user)
{
    job *j = user;
    vr_context *own = vr_context_new(VR_OPTIONS(vr_context_options, .threads = 2));
    j->differing = "";
    for (size_t i = 0; j->calls[i].line && !*j->differing; i++)
        if (i % j->step == j->first && digest_call(own, &j->calls[i], j->data) != j->expected[i])
            j->differing = j->calls[i].line;
    vr_context_free(own);
    return NULL;
}

static void use_decimal_commas(void)
{
    const char *folder = getenv("VARIATE_LOCALES");
    const bool found = folder && !setenv("LOCPATH", folder, 1) && setlocale(LC_ALL, "de_DE.UTF-8");
    unsetenv("LOCPATH"); /* glibc's newlocale() would leak a copy of it at each call */
    if (!found)
        skip();
    require(*localeconv()->decimal_point == ',');
}

static void restore_locale(void *unused)
{
    (void)unused;
    setlocale(LC_ALL, "C");
}

TEST(a_decimal_comma_changes_no_report)
{
    job j = all_calls();
    assert_ok(vri_defer(ctx, restore_locale, NULL));
    use_decimal_commas();
    repeat_calls(&j);
    assert_string_equal(j.differing, "");
    assert_refused(attempt("lm", j.data, "y ~ x", "conf_level=1.5"), VR_ERROR_ARGUMENT, "1.5");
    require(*localeconv()->decimal_point == ',');
}

TEST(a_decimal_comma_changes_no_file)
{
    const char *const names[] = {"a.csv", "a.tsv", "a.sav", "a.zsav", "a.dta"};
    const vr_dataset *data = held_data(ordinary);
    assert_ok(vri_defer(ctx, restore_locale, NULL));
    for (size_t i = 0; i < (VRI_HAS_READSTAT ? VRI_COUNT_OF(names) : 2); i++) {
        const char *path = temporary(names[i]);
        use_decimal_commas();
        assert_ok(vr_dataset_write(ctx, data, path, NULL));
        const vr_dataset *read_there = file(path);
        restore_locale(NULL);
        assert_same_values(read_there, data);
        assert_same_values(file(path), data);
    }
}

/* Enough rows for the library to start threads of its own. */
static vr_dataset *long_data(void)
{
    enum { ROWS = 40000 };
    vr_dataset *data = empty_dataset();
    vri_random random = vri_random_seeded(3);
    for (const char *name = "xyz"; *name; name++) {
        double *values = doubles(ROWS);
        for (size_t i = 0; i < ROWS; i++)
            values[i] = vri_random_uniform(&random);
        assert_ok(vr_dataset_add_numbers(ctx, data, printed("%c", *name), values, ROWS));
    }
    return data;
}

static job long_calls(void)
{
    const char *const lines[] = {"lm y ~ x + z", "correlate x + y + z", "pca x + y + z",
                                 "t-test x"};
    call *calls = VRI_SCRATCH(ctx, call, VRI_COUNT_OF(lines) + 1);
    require(calls);
    for (size_t i = 0; i < VRI_COUNT_OF(lines); i++)
        parse_call(lines[i], &calls[i]);
    const vr_dataset *data = long_data();
    return (job){calls, data, digests(calls, data), .step = 1};
}

static void repeat_in_child(const void *user)
{
    job j = *(const job *)user;
    repeat_calls(&j);
    fputs(j.differing, stdout);
}

TEST(a_child_process_can_go_on)
{
    ctx->threads = 3;
    const job jobs[] = {all_calls(), long_calls()};
    for (size_t i = 0; i < VRI_COUNT_OF(jobs); i++)
        assert_string_equal(trouble_in_child(repeat_in_child, &jobs[i], PATIENCE), "");
}

/* Nearly all of the time goes in LAPACK. */
static vr_status find_eigenvalues(size_t order)
{
    vr_context *own = vr_context_new(NULL);
    vri_matrix a;
    vr_status status = vri_matrix_new(own, &own->scratch, order, order, &a);

    for (size_t i = 0; status == VR_OK && i < order * order; i++)
        a.values[i] = (double)(i * i % 101);

    double *values;
    if (status == VR_OK)
        status = vri_eigen(own, a, &values, NULL);

    vri_scratch_release(own, 0);
    vr_context_free(own);
    return status;
}

static void *keep_lapack_busy(void *user)
{
    const atomic_bool *done = user;
    while (!*done)
        find_eigenvalues(100);
    return NULL;
}

/* The child leaves by _exit(), since the other thread's memory would look like a leak. */
static bool child_can_use_lapack(void)
{
    const pid_t child = fork();
    if (child == 0) {
        alarm(20);
        _exit(find_eigenvalues(3) != VR_OK);
    }

    int end;
    return child > 0 && waitpid(child, &end, 0) == child && end == 0;
}

TEST(a_fork_during_a_call_to_lapack_leaves_the_child_able_to_make_one)
{
    atomic_bool done = false;
    pthread_t thread;
    require(!pthread_create(&thread, NULL, keep_lapack_busy, &done));

    bool all_could = true;
    for (int i = 0; all_could && i < 10; i++) {
        usleep(2000);
        all_could = child_can_use_lapack();
    }

    done = true;
    require(!pthread_join(thread, NULL));
    require(all_could);
}

/* `jobs` is an array of THREADS structs. */
static void run_together(void *(*work)(void *), void *jobs, size_t size)
{
    pthread_t threads[THREADS];
    for (size_t t = 0; t < THREADS; t++)
        require(!pthread_create(&threads[t], NULL, work, (char *)jobs + t * size));
    for (size_t t = 0; t < THREADS; t++)
        require(!pthread_join(threads[t], NULL));
}

/* Two threads make each call. */
static void share_calls(job shared)
{
    job jobs[THREADS];
    shared.step = THREADS / 2;
    for (size_t t = 0; t < THREADS; t++) {
        jobs[t] = shared;
        jobs[t].first = t / 2;
    }
    run_together(repeat_calls, jobs, sizeof *jobs);
    for (size_t t = 0; t < THREADS; t++)
        assert_string_equal(jobs[t].differing, "");
}

TEST(threads_share_a_dataset)
{
    share_calls(all_calls());
    share_calls(long_calls());
}

typedef struct model_job {
    const vr_model **models;
    const vr_dataset *data;
    const vr_report *report;
    uint64_t hash; /* 0 if a call failed */
} model_job;

static vr_status digest_predictions(vr_context *own, const vr_model *model, model_job *j)
{
    vr_dataset *rows;
    VRI_TRY(vr_model_predict(own, model, j->data, &rows));
    for (size_t v = 0; v < rows->count; v++)
        digest(&j->hash, (const char *)rows->columns[v]->values, rows->rows * sizeof(double));
    vr_dataset_free(rows);
    return VR_OK;
}

/* Predicts from the model; saves it, with its report; and predicts from what was saved. */
static vr_status digest_model(vr_context *own, const vr_model *model, model_job *j)
{
    size_t size;
    vr_model *copy;
    VRI_TRY(digest_predictions(own, model, j));
    VRI_TRY(vr_model_save_bytes(own, model, NULL, 0, &size));
    char *bytes = VRI_SCRATCH(own, char, size);
    VRI_ALLOCATED(bytes);
    VRI_TRY(vr_model_save_bytes(own, model, bytes, size, &size));
    digest(&j->hash, bytes, size);
    VRI_TRY(vr_model_load_bytes(own, bytes, size, &copy));
    VRI_TRY(vri_defer(own, vri_handle_free, copy));
    return digest_predictions(own, copy, j);
}

static void *use_models(void *user)
{
    model_job *j = user;
    vr_context *own = vr_context_new(NULL);
    vr_status status = digest_report(own, j->report, &j->hash);
    for (const vr_model **model = j->models; *model && status == VR_OK; model++) {
        status = digest_model(own, *model, j);
        if (status != VR_OK)
            fprintf(stderr, "%s: %s\n", vr_model_procedure(*model), vr_context_error(own));
    }
    j->hash = status == VR_OK ? j->hash : 0;
    vri_scratch_release(own, 0);
    vr_context_free(own);
    return NULL;
}

static model_job all_models(void)
{
    const vr_dataset *data = held_data(ordinary);
    return (model_job){saveable_models(data), data, run("lm", data, "y ~ x", "charts"), 1};
}

TEST(threads_share_models_and_a_report)
{
    model_job alone = all_models();
    model_job jobs[THREADS];
    for (size_t t = 0; t < THREADS; t++)
        jobs[t] = alone;
    run_together(use_models, jobs, sizeof *jobs);
    use_models(&alone);
    for (size_t t = 0; t < THREADS; t++)
        require(alone.hash && jobs[t].hash == alone.hash);
}

TEST(a_decimal_comma_changes_no_saved_model)
{
    model_job usual = all_models();
    use_models(&usual);
    assert_ok(vri_defer(ctx, restore_locale, NULL));
    use_decimal_commas();
    model_job abroad = all_models();
    use_models(&abroad);
    require(usual.hash && abroad.hash == usual.hash);
}

RUN_TESTS(CASE(a_decimal_comma_changes_no_report), CASE(a_decimal_comma_changes_no_file),
          CASE(a_child_process_can_go_on),
          CASE(a_fork_during_a_call_to_lapack_leaves_the_child_able_to_make_one),
          CASE(threads_share_a_dataset), CASE(threads_share_models_and_a_report),
          CASE(a_decimal_comma_changes_no_saved_model))
