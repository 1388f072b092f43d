/* This program is not linked to the library. Its argument is the path to load it from. */

#include <dlfcn.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>
#include <variate/variate.h>

static void *symbol(void *library, const char *name)
{
    void *address = dlsym(library, name);
    assert_non_null(address);
    return address;
}

#define LOADED(function) ((__typeof__(&(function)))symbol(library, #function))

/* By hand: Sxy = 13/3 and Sxx = 14/3. */
static void fit_a_line(void *library)
{
    const char table[] = "x,y\n1,1.0\n2,3.0\n4,4.0\n";
    vr_context *ctx = LOADED(vr_context_new)(VR_OPTIONS(vr_context_options, .threads = 4));
    vr_dataset *data;
    vr_report *report;
    double slope;
    assert_false(LOADED(vr_dataset_read_bytes)(ctx, table, strlen(table), NULL, &data));
    assert_false(LOADED(vr_run)(ctx, "lm", data, "y ~ x", NULL, &report));
    assert_false(LOADED(vr_report_number)(ctx, report, "coefficients", "x", "estimate", &slope));
    assert_true(fabs(slope - 13.0 / 14) < 1e-15);
    LOADED(vr_report_free)(report);
    LOADED(vr_dataset_free)(data);
    LOADED(vr_context_free)(ctx);
}

static void the_library_can_be_unloaded_and_loaded_again(void **path)
{
    for (int round = 0; round < 3; round++) {
        assert_null(dlopen(*path, RTLD_NOW | RTLD_NOLOAD));
        void *library = dlopen(*path, RTLD_NOW);
        assert_string_equal(library ? "" : dlerror(), "");
        fit_a_line(library);
        assert_false(dlclose(library));
    }
}

/* Principal components call LAPACK, which makes the library register handlers for fork(). */
static void find_components(void *library)
{
    const char table[] = "x,y\n1,1.0\n2,3.0\n4,4.0\n";
    vr_context *ctx = LOADED(vr_context_new)(NULL);
    vr_dataset *data;
    vr_report *report;

    assert_false(LOADED(vr_dataset_read_bytes)(ctx, table, strlen(table), NULL, &data));
    assert_false(LOADED(vr_run)(ctx, "pca", data, "x + y", NULL, &report));

    LOADED(vr_report_free)(report);
    LOADED(vr_dataset_free)(data);
    LOADED(vr_context_free)(ctx);
}

static void a_host_can_fork_after_unloading_the_library(void **path)
{
    void *library = dlopen(*path, RTLD_NOW);
    assert_non_null(library);
    find_components(library);
    assert_false(dlclose(library));

    const pid_t child = fork();
    if (child == 0)
        _exit(0);

    int end = -1;
    assert_int_equal(waitpid(child, &end, 0), child);
    assert_int_equal(end, 0);
}

int main(int count, char **arguments)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(the_library_can_be_unloaded_and_loaded_again, arguments[1]),
        cmocka_unit_test_prestate(a_host_can_fork_after_unloading_the_library, arguments[1])};
    return count != 2 || cmocka_run_group_tests(tests, NULL, NULL);
}
