#include "harness.h"

#include <sys/mman.h>
#include <time.h>

void must(const vr_context *ctx, vr_status status)
{
    require(status == VR_OK, vr_context_error(ctx));
}

/* On huge pages, as NumPy's arrays and Variate's own columns are. */
double *doubles(size_t count)
{
    enum { PAGE = 64 << 10 };
    const size_t bytes = (count * sizeof(double) / PAGE + 1) * PAGE;
    double *values = aligned_alloc(PAGE, bytes);
    require(values != NULL, "out of memory");
    madvise(values, bytes, MADV_HUGEPAGE);
    return values;
}

static vr_dataset *dataset_of(const input *in)
{
    vr_context *ctx = vr_context_new(NULL);
    vr_dataset *data;
    must(ctx, vr_dataset_new(ctx, &data));
    for (size_t j = 0; j < in->columns; j++) {
        char name[32];
        snprintf(name, sizeof name, "x%zu", j + 1);
        must(ctx, vr_dataset_add_numbers_borrow(ctx, data, j + 1 < in->columns ? name : "y",
                                                in->values + j * in->rows, in->rows));
    }
    vr_context_free(ctx);
    return data;
}

input load(char **arguments)
{
    input in = {.path = arguments[0], .columns = strtoul(arguments[1], NULL, 10)};
    const size_t copies = strtoul(arguments[2], NULL, 10);
    if (in.columns == 0)
        return in;

    FILE *file = fopen(in.path, "rb");
    require(file && fseek(file, 0, SEEK_END) == 0, "cannot open the input");
    const size_t stored = (size_t)ftell(file) / sizeof(double) / in.columns;
    in.rows = stored * copies;
    double *values = doubles(in.rows * in.columns);
    rewind(file);
    for (size_t j = 0; j < in.columns; j++) {
        double *column = values + j * in.rows;
        require(fread(column, sizeof *column, stored, file) == stored, "cannot read the input");
        for (size_t copy = 1; copy < copies; copy++)
            memcpy(column + copy * stored, column, stored * sizeof *column);
    }
    fclose(file);
    in.values = values;
    in.last = values + (in.columns - 1) * in.rows;
    in.data = dataset_of(&in);
    return in;
}

static double setting(const char *variable, double otherwise)
{
    const char *text = getenv(variable);
    return text ? strtod(text, NULL) : otherwise;
}

int thread_count(void)
{
    return (int)setting("OMP_NUM_THREADS", 1);
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static double peak_resident_bytes(void)
{
    char line[256];
    double kilobytes = 0;
    FILE *status = fopen("/proc/self/status", "r");
    require(status != NULL, "cannot read the peak memory");
    while (fgets(line, sizeof line, status))
        if (strncmp(line, "VmHWM:", 6) == 0)
            kilobytes = strtod(line + 6, NULL);
    fclose(status);
    return 1024 * kilobytes;
}

static void reset_peak(void)
{
    FILE *file = fopen("/proc/self/clear_refs", "w");
    require(file && fputs("5", file) >= 0 && fclose(file) == 0, "cannot reset the peak memory");
}

void measure(const char *name, contender run, const input *in)
{
    vr_context *ctx = vr_context_new(VR_OPTIONS(vr_context_options, .threads = thread_count()));
    reset_peak();
    const double budget = setting("BENCH_SECONDS", 0.5);
    const double resident = peak_resident_bytes();
    double best = INFINITY;
    double spent = 0;
    double answer = 0;
    int runs = 0;
    int calls = 1;
    while (runs == 0 || spent < (runs < 3 ? 5 * budget : budget)) {
        const double start = now();
        for (int i = 0; i < calls; i++)
            answer = run(ctx, in);
        const double seconds = now() - start;
        if (seconds < 0.002)
            calls *= 2;
        else {
            best = fmin(best, seconds / calls);
            spent += seconds;
            runs++;
        }
    }
    printf("{\"name\": \"%s\", \"seconds\": %.6g, \"runs\": %d, \"answer\": %.17g, "
           "\"peak_bytes\": %.0f, \"allocated_bytes\": %.0f}\n",
           name, best, runs, answer, peak_resident_bytes() - resident,
           (double)vr_context_peak_memory(ctx));
    vr_context_free(ctx);
}
