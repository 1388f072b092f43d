#include "support.h"

#include <signal.h>
#include <stdio.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "dataset/dataset.h"

vr_context *ctx;
long allocations_failed, cancellations;

/* What a context has asked of its callbacks. */
typedef struct call_counts {
    long live; /* allocations that are not yet freed */
    long calls;
    long failing_call; /* the allocation to refuse, counted from 1; 0 for none */
    long progress_calls;
    long cancelling_call; /* likewise, the progress call that cancels */
} call_counts;

static call_counts test_counts;

/* Reference LAPACK would exit with status 0 on a bad argument, which looks like a pass. */
void xerbla_(const char *name, const int *argument, size_t length);
void xerbla_(const char *name, const int *argument, size_t length)
{
    fprintf(stderr, "bad argument %d to LAPACK's %.*s\n", *argument, (int)length, name);
    abort();
}

static void *allocate(void *user, size_t bytes)
{
    call_counts *counts = user;
    void *memory = ++counts->calls == counts->failing_call ? NULL : malloc(bytes);
    counts->live += memory != NULL;
    return memory;
}

static void release(void *user, void *memory)
{
    ((call_counts *)user)->live--;
    free(memory);
}

static int progress(void *user, const char *stage, double fraction)
{
    call_counts *counts = user;
    require(stage && fraction >= 0 && fraction <= 1);
    return ++counts->progress_calls == counts->cancelling_call;
}

static vr_context *context_on(call_counts *counts)
{
    return vr_context_new(VR_OPTIONS(vr_context_options, .allocate = allocate, .release = release,
                                     .progress = progress, .user = counts));
}

int set_up(void **state)
{
    (void)state;
    test_counts = (call_counts){0};
    ctx = context_on(&test_counts);
    return !ctx;
}

int tear_down(void **state)
{
    (void)state;
    vri_scratch_release(ctx, 0);
    vr_context_free(ctx);
    if (test_counts.live)
        print_error("%ld allocations leaked\n", test_counts.live);
    return test_counts.live != 0;
}

void fail_at(const char *file, int line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vprint_error(format, arguments);
    va_end(arguments);
    print_error("\n");
    _fail(file, line);
    abort();
}

void check_close(double got, double wanted, double allowed, const char *file, int line)
{
    if (!(got == wanted || (isfinite(wanted) && fabs(got - wanted) <= allowed)))
        fail_at(file, line, "%.17g is not within %.2g of %.17g", got, allowed, wanted);
}

void check_relative(double got, double wanted, double tolerance, const char *file, int line)
{
    check_close(got, wanted, tolerance * fabs(wanted), file, line);
}

void check_refused(vr_status got, vr_status wanted, const char *words, const char *file, int line)
{
    if (got != wanted || !strstr(vr_context_error(ctx), words))
        fail_at(file, line, "wanted status %d and '%s', got %d: %s", wanted, words, got,
                got ? vr_context_error(ctx) : "");
}

static vr_dataset *held(vr_status status, vr_dataset *const *data)
{
    assert_ok(status);
    assert_ok(vri_dataset_defer(ctx, *data));
    return *data;
}

vr_dataset *csv(const char *text)
{
    vr_dataset *data;
    return held(vr_dataset_read_bytes(ctx, text, strlen(text), NULL, &data), &data);
}

vr_dataset *file(const char *path)
{
    vr_dataset *data;
    return held(vr_dataset_read(ctx, path, NULL, &data), &data);
}

vr_dataset *empty_dataset(void)
{
    vr_dataset *data;
    return held(vr_dataset_new(ctx, &data), &data);
}

double *doubles(size_t count)
{
    double *values = VRI_SCRATCH(ctx, double, count);
    require(values);
    return values;
}

static void free_report(void *report)
{
    vr_report_free(report);
}

vr_report *run_list(const char *procedure, const vr_dataset *data, const char *const *words)
{
    vr_report *report;
    assert_ok(vr_run(ctx, procedure, data, words[0], words + 1, &report));
    assert_ok(vri_defer(ctx, free_report, report));
    return report;
}

vr_status attempt_list(const char *procedure, const vr_dataset *data, const char *const *words)
{
    vr_report *report;
    const vr_status status = vr_run(ctx, procedure, data, words[0], words + 1, &report);
    require(!report == (status != VR_OK));
    vr_report_free(report);
    return status;
}

double cell(const vr_report *report, const char *table, const char *row, const char *column)
{
    double value;
    assert_ok(vr_report_number(ctx, report, table, row, column, &value));
    return value;
}

bool has_note(const vr_report *report, const char *code)
{
    for (size_t i = 0; vr_report_note_code(report, i); i++)
        if (!strcmp(vr_report_note_code(report, i), code))
            return true;
    return false;
}

static void free_text(void *text)
{
    free(text);
}

const char *rendered(const vr_report *report, vr_format format)
{
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    require(stream);
    assert_ok(vr_report_print(ctx, report, format, stream));
    fclose(stream);
    assert_ok(vri_defer(ctx, free_text, text));
    return text;
}

void assert_same_table(const vr_report *a, const vr_report *b, const char *table, double tolerance)
{
    const vr_table *x = vr_report_table(a, table);
    const vr_table *y = vr_report_table(b, table);
    require(vr_table_row_label(x, 0) && y);
    for (size_t i = 0; vr_table_row_label(x, i) || vr_table_row_label(y, i); i++)
        for (size_t j = 0; vr_table_column_name(x, j) || vr_table_column_name(y, j); j++) {
            const double u = vr_table_number(x, i, j);
            const double v = vr_table_number(y, i, j);
            if (!(u == v || (isnan(u) && isnan(v)) ||
                  fabs(u - v) <= tolerance * fmin(fabs(u), fabs(v))))
                fail_at(__FILE__, __LINE__, "%s[%zu, %s] is %.17g and %.17g", table, i,
                        vr_table_column_name(x, j), u, v);
        }
}

/* One run in which one call is set to fail. False if it ended before reaching the fault. */
static bool meets_fault(const char *name, faulty_job job, const void *user, call_counts counts)
{
    vr_context *faulty = context_on(&counts);
    const vr_status status = faulty ? job(faulty, user) : VR_ERROR_MEMORY;
    const bool met = counts.failing_call ? counts.calls >= counts.failing_call
                                         : counts.progress_calls >= counts.cancelling_call;
    const vr_status wanted = !met                  ? VR_OK
                             : counts.failing_call ? VR_ERROR_MEMORY
                                                   : VR_ERROR_CANCELLED;
    const char *fault = counts.failing_call ? "allocation" : "progress call";
    const long place = counts.failing_call + counts.cancelling_call;
    if (status != wanted || (met && !*vr_context_error(faulty)))
        fail_at(__FILE__, __LINE__, "%s: a fault at %s %ld gave status %d: %s", name, fault, place,
                status, vr_context_error(faulty));
    vr_context_free(faulty);
    if (counts.live)
        fail_at(__FILE__, __LINE__, "%s: a fault at %s %ld leaked", name, fault, place);
    return met;
}

/* A fit from many starts repeats the same few allocations thousands of times, and to fail each
 * would take time in proportion to the square of that. So late in a long job, the gaps grow. */
static long next_fault(long call, long stride)
{
    enum { ALWAYS_TRIED = 2000 };
    return call + stride * (call < ALWAYS_TRIED ? 1 : 1 + call / 100);
}

void survive_faults_in(const char *name, faulty_job job, const void *user)
{
    const char *sparse = getenv("VARIATE_FAULT_STRIDE"); /* for slow builds: every nth fault */
    const long stride = sparse ? strtol(sparse, NULL, 10) : 1;
    long call = 1;
    for (; meets_fault(name, job, user, (call_counts){.failing_call = call});
         call = next_fault(call, stride))
        allocations_failed++;
    require(call > 2); /* the context itself takes two */
    for (call = 1; meets_fault(name, job, user, (call_counts){.cancelling_call = call});
         call += stride)
        cancellations++;
}

typedef struct analysis {
    const char *procedure;
    const vr_dataset *data;
    const char *const *words;
} analysis;

static vr_status analyse(vr_context *faulty, const void *user)
{
    const analysis *a = user;
    vr_report *report;
    const vr_status status =
        vr_run(faulty, a->procedure, a->data, a->words[0], a->words + 1, &report);
    require(!report == (status != VR_OK));
    vr_report_free(report);
    return status;
}

void survive_faults(const char *procedure, const vr_dataset *data, const char *const *words)
{
    survive_faults_in(procedure, analyse, &(analysis){procedure, data, words});
}

const char *trouble_in_child(void (*job)(const void *user), const void *user, double seconds)
{
    enum { RETURNED = 42, MOST_TEXT = 1 << 16 };
    char *text = VRI_SCRATCH(ctx, char, MOST_TEXT);
    FILE *output = tmpfile();
    require(text && output && !fflush(NULL));
    const pid_t child = fork();
    if (!child) {
        const struct itimerval limit = {
            .it_value = {(time_t)seconds, (suseconds_t)(fmod(seconds, 1) * 1e6)}};
        const int caught_by_cmocka[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGSYS};
        for (size_t i = 0; i < VRI_COUNT_OF(caught_by_cmocka); i++)
            signal(caught_by_cmocka[i], SIG_DFL);
        setitimer(ITIMER_REAL, &limit, NULL);
        dup2(fileno(output), STDOUT_FILENO);
        dup2(fileno(output), STDERR_FILENO);
        job(user);
        exit(RETURNED);
    }
    int end;
    require(child > 0 && waitpid(child, &end, 0) == child);
    rewind(output);
    text[fread(text, 1, MOST_TEXT - 1, output)] = '\0';
    fclose(output);
    if (WIFSIGNALED(end))
        return vri_print(ctx, &ctx->scratch, "%sthe child %s\n", text,
                         WTERMSIG(end) == SIGALRM ? "hung" : "crashed");
    return WEXITSTATUS(end) == RETURNED
               ? text
               : vri_print(ctx, &ctx->scratch, "%sthe child exited\n", text);
}
