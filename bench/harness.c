#include "harness.h"

#include <time.h>

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void measure(const char *workload, const char *owner, const char *name, contender run,
                    int repeats, int threads)
{
    vr_context *ctx = vr_context_new(VR_OPTIONS(vr_context_options, .threads = threads));
    double best = INFINITY, spent = 0, check = 0;
    for (int runs = 0; runs < 25 && (spent < 2 || runs < 3); runs++) {
        const double start = now();
        for (int i = 0; i < repeats; i++)
            check = run(ctx);
        const double seconds = now() - start;
        best = fmin(best, seconds), spent += seconds;
    }
    printf("{\"workload\": \"%s\", \"peer\": \"%s%s\", \"threads\": %d, \"seconds\": %.6g, "
           "\"check\": %.17g",
           workload, owner, name, threads, best / repeats, check);
    if (*owner)
        printf(", \"extra_mb\": %.1f", (double)vr_context_peak_memory(ctx) / 1e6);
    puts("}");
    vr_context_free(ctx);
}

void time_variate(const char *workload, const char *how, contender run, int repeats)
{
    for (int threads = 1; threads <= 2; threads++)
        measure(workload, "Variate ", how, run, repeats, threads);
}

void time_peer(const char *workload, const char *name, contender run, int repeats)
{
    measure(workload, "", name, run, repeats, 1);
}

static void give_up_unless(int condition, const char *reason)
{
    if (!condition) {
        fprintf(stderr, "%s\n", reason);
        exit(1);
    }
}

void must(const vr_context *ctx, vr_status status)
{
    give_up_unless(status == VR_OK, vr_context_error(ctx));
}

double *doubles(size_t count)
{
    double *values = malloc(count * sizeof *values);
    give_up_unless(values != NULL, "out of memory");
    for (size_t i = 0; i < count; i++)
        values[i] = 1;
    return values;
}

void load(const char *folder, const char *name, double *values, size_t count)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%s.f64", folder, name);
    FILE *file = fopen(path, "rb");
    give_up_unless(file && fread(values, sizeof *values, count, file) == count, path);
    fclose(file);
}

vr_dataset *dataset_of(const double *values, size_t rows, size_t columns)
{
    vr_context *ctx = vr_context_new(NULL);
    vr_dataset *data;
    must(ctx, vr_dataset_new(ctx, &data));
    for (size_t j = 0; j < columns; j++) {
        char name[32];
        snprintf(name, sizeof name, "x%zu", j + 1);
        must(ctx, vr_dataset_add_numbers(ctx, data, j + 1 < columns ? name : "y", values + j * rows,
                                         rows));
    }
    vr_context_free(ctx);
    return data;
}
