/* The variate command. It uses only the public API, and has no code for any one procedure. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include <variate/variate.h>

enum { DONE = 0, REFUSED = 1, MISUSED = 2 };

static const char usage[] = "Usage: variate PROCEDURE FILE 'FORMULA' [--option=value ...]\n"
                            "       variate PROCEDURE --help\n"
                            "Example: variate lm cars.csv 'mpg ~ weight + power' --diagnostics\n\n";
static const char output_help[] = "\nOutput:\n  --format=text|markdown|json|csv\n";
static const char *const formats[] = {"text", "markdown", "json", "csv"};

typedef struct command {
    const char *words[3]; /* the procedure, the file and the formula */
    const char **options;
    vr_format format;
    bool help, version;
} command;

typedef struct progress_bar {
    double due;
    bool shown;
} progress_bar;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static int show_progress(void *user, const char *stage, double fraction)
{
    static const char full[] = "##############################";
    progress_bar *bar = user;
    if (now() >= bar->due) {
        const int width = (int)sizeof full - 1;
        fprintf(stderr, "\r[%-*.*s] %3.0f%% %s\033[K", width, (int)(width * fraction), full,
                100 * fraction, stage);
        *bar = (progress_bar){now() + 0.1, true};
    }
    return 0;
}

static int write_out(void *user, const char *bytes, size_t count)
{
    (void)user;
    return fwrite(bytes, 1, count, stdout) != count;
}

static bool find_format(const char *name, vr_format *format)
{
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++)
        if (!strcmp(name, formats[i])) {
            *format = (vr_format)i;
            return true;
        }
    return false;
}

/* Returns what is wrong with the arguments, or NULL. */
static const char *parse(int argc, char **argv, command *c)
{
    size_t words = 0, options = 0;
    for (int i = 1; i < argc; i++) {
        const char *argument = argv[i];
        if (!strcmp(argument, "--help") || !strcmp(argument, "-h")) {
            c->help = true;
        } else if (!strcmp(argument, "--version")) {
            c->version = true;
        } else if (!strncmp(argument, "--format=", 9)) {
            if (!find_format(argument + 9, &c->format))
                return "there is no such format; see variate --help";
        } else if (!strncmp(argument, "--", 2)) {
            c->options[options++] = argument + 2;
        } else if (words < 3) {
            c->words[words++] = argument;
        } else {
            return "too many arguments; quote the formula, and write options as --name=value";
        }
    }
    return words || c->help || c->version ? NULL : "name a procedure; see variate --help";
}

static vr_status run(vr_context *ctx, const command *c, const progress_bar *bar)
{
    if (c->version) {
        printf("variate %s\n", vr_version());
        return VR_OK;
    }
    if (c->help) {
        fputs(c->words[0] ? "" : usage, stdout);
        const vr_status status = vr_help(ctx, c->words[0], write_out, NULL);
        fputs(status ? "" : output_help, stdout);
        return status;
    }
    vr_report *report;
    vr_status status = vr_run_file(ctx, c->words[0], c->words[1], c->words[2], c->options, &report);
    fputs(bar->shown ? "\r\033[K" : "", stderr);
    if (status == VR_OK)
        status = vr_report_print(ctx, report, c->format, stdout);
    vr_report_free(report);
    return status;
}

int main(int argc, char **argv)
{
    progress_bar bar = {now() + 0.5, false};
    const long cores = sysconf(_SC_NPROCESSORS_ONLN);
    vr_context *ctx = vr_context_new(
        VR_OPTIONS(vr_context_options, .threads = cores > 0 ? (int32_t)cores : 1,
                   .progress = isatty(STDERR_FILENO) ? show_progress : NULL, .user = &bar));
    command c = {.options = calloc((size_t)argc + 1, sizeof *c.options)};
    const char *problem = ctx && c.options ? parse(argc, argv, &c) : "out of memory";
    const vr_status status = problem ? VR_ERROR_UNKNOWN : run(ctx, &c, &bar);
    if (status != VR_OK)
        fprintf(stderr, "variate: %s\n", problem ? problem : vr_context_error(ctx));
    free(c.options);
    vr_context_free(ctx);
    return status == VR_OK ? DONE : status == VR_ERROR_UNKNOWN ? MISUSED : REFUSED;
}
