/* What the tests share. They run from the project's root. Each has a fresh context in `ctx`, and
 * fails if it leaks. What these helpers return is freed when the test ends. */
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>
#include <variate/variate.h>

#include "core/context.h"
#include "probability/draws.h"

extern vr_context *ctx;

int set_up(void **state);
int tear_down(void **state);

#define TEST(name) static void name(__attribute__((unused)) void **state)
#define CASE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
#define RUN_TESTS(...)                                                                             \
    int main(void)                                                                                 \
    {                                                                                              \
        const struct CMUnitTest tests[] = {__VA_ARGS__};                                           \
        return cmocka_run_group_tests(tests, NULL, NULL) != 0;                                     \
    }

/* Ends the test. Unlike cmocka's own, it tells analysers that it does not return. */
_Noreturn void fail_at(const char *file, int line, const char *format, ...) VRI_PRINTF(3);
#define require(condition) ((condition) ? (void)0 : fail_at(__FILE__, __LINE__, "%s", #condition))
#define assert_ok(call)                                                                            \
    ((call) == VR_OK ? (void)0 : fail_at(__FILE__, __LINE__, "%s", vr_context_error(ctx)))

/* cmocka's float comparison passes NaN and ignores small tolerances. These do not. */
void check_close(double got, double wanted, double allowed, const char *file, int line);
void check_relative(double got, double wanted, double tolerance, const char *file, int line);
#define assert_near(got, wanted, allowed) check_close(got, wanted, allowed, __FILE__, __LINE__)
#define assert_relative(got, wanted, tolerance)                                                    \
    check_relative(got, wanted, tolerance, __FILE__, __LINE__)

void check_refused(vr_status got, vr_status wanted, const char *words, const char *file, int line);
#define assert_refused(call, status, words) check_refused(call, status, words, __FILE__, __LINE__)
#define assert_contains(text, words)                                                               \
    (strstr(text, words) ? (void)0 : fail_at(__FILE__, __LINE__, "no '%s' in:\n%s", words, text))

vr_dataset *csv(const char *text);
vr_dataset *file(const char *path);
vr_dataset *empty_dataset(void);
double *doubles(size_t count);

/* run("lm", data, "y ~ x", "cases", "conf_level=0.9") must succeed; attempt() gives the status. */
#define run(procedure, data, ...)                                                                  \
    run_list(procedure, data, (const char *[]){__VA_ARGS__, NULL, NULL})
#define attempt(procedure, data, ...)                                                              \
    attempt_list(procedure, data, (const char *[]){__VA_ARGS__, NULL, NULL})
vr_report *run_list(const char *procedure, const vr_dataset *data, const char *const *words);
vr_status attempt_list(const char *procedure, const vr_dataset *data, const char *const *words);

/* `row` may be NULL in a table of one row. */
double cell(const vr_report *report, const char *table, const char *row, const char *column);
bool has_note(const vr_report *report, const char *code);
const char *rendered(const vr_report *report, vr_format format);

/* Every number in that table agrees, relative to its size. */
void assert_same_table(const vr_report *a, const vr_report *b, const char *table, double tolerance);

/* Fails each allocation in turn, and cancels at each progress call: a clean error, and no leak. */
#define assert_survives_faults(procedure, data, ...)                                               \
    survive_faults(procedure, data, (const char *[]){__VA_ARGS__, NULL, NULL})
void survive_faults(const char *procedure, const vr_dataset *data, const char *const *words);

/* The same for any job, which must free what it makes. `name` is for the message if it fails. */
typedef vr_status (*faulty_job)(vr_context *faulty, const void *user);
void survive_faults_in(const char *name, faulty_job job, const void *user);

/* The faults that this program has caused so far. */
extern long allocations_failed, cancellations;

/* Runs a job in a child process, where it must not use cmocka. Returns all that the child printed,
 * with a line more if it crashed, exited or ran out of time; so "" if all went well. */
const char *trouble_in_child(void (*job)(const void *user), const void *user, double seconds);

#endif
