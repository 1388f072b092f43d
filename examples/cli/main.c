/* The variate command. It uses only the public API, and has no code for any one procedure. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for sched_getaffinity() */

#include <errno.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include <variate/variate.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

enum { EXIT_DONE = 0, EXIT_REFUSED = 1, EXIT_MISUSED = 2 };

static const char usage[] =
    "Usage: variate PROCEDURE FILE 'FORMULA' [--option=value ...]\n"
    "       variate predict MODEL --newdata=FILE\n"
    "       variate PROCEDURE --help\n"
    "Example: variate lm cars.csv 'mpg ~ weight + power' --diagnostics\n"
    "A FILE of - is standard input. A fit with --save=MODEL keeps its model for predict.\n\n";

static const char output_help[] =
    "\nOutput:\n  --format=text|markdown|json|csv|html\n"
    "  --charts=FOLDER         write each chart there as an SVG file\n";

/* The command line */

typedef struct command_line {
    const char *procedure;
    const char *file;
    const char *formula;
    const char **options; /* for the library: "name=value", then NULL */
    size_t option_count;
    const char *chart_folder;
    vr_format format;
    bool wants_help;
    bool wants_version;
} command_line;

/* What follows the prefix, or NULL if the text does not start with it. */
static const char *after_prefix(const char *text, const char *prefix)
{
    const size_t length = strlen(prefix);
    return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

/* Each of these four returns what is wrong with its arguments, or NULL. */

static const char *parse_format(const char *name, vr_format *format)
{
    static const char *const names[] = {
        [VR_FORMAT_TEXT] = "text", [VR_FORMAT_MARKDOWN] = "markdown", [VR_FORMAT_JSON] = "json",
        [VR_FORMAT_CSV] = "csv",   [VR_FORMAT_HTML] = "html",
    };

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (strcmp(name, names[i]) == 0) {
            *format = (vr_format)i;
            return NULL;
        }
    }
    return "there is no such format; see variate --help";
}

static const char *parse_word(const char *word, command_line *command)
{
    if (!command->procedure)
        command->procedure = word;
    else if (!command->file)
        command->file = word;
    else if (!command->formula)
        command->formula = word;
    else
        return "too many arguments; quote the formula, and write options as --name=value";
    return NULL;
}

static const char *parse_argument(const char *argument, command_line *command)
{
    const char *format = after_prefix(argument, "--format=");
    const char *folder = after_prefix(argument, "--charts=");
    const char *option = after_prefix(argument, "--");

    if (strcmp(argument, "--help") == 0 || strcmp(argument, "-h") == 0)
        command->wants_help = true;
    else if (strcmp(argument, "--version") == 0)
        command->wants_version = true;
    else if (format)
        return parse_format(format, &command->format);
    else if (folder && *folder)
        command->chart_folder = folder;
    else if (folder || strcmp(argument, "--charts") == 0)
        return "name a folder, as in --charts=FOLDER";
    else if (option)
        command->options[command->option_count++] = option;
    else
        return parse_word(argument, command);
    return NULL;
}

static const char *parse_command_line(int argc, char **argv, command_line *command)
{
    for (int i = 1; i < argc; i++) {
        const char *problem = parse_argument(argv[i], command);
        if (problem)
            return problem;
    }

    if (command->chart_folder || command->format == VR_FORMAT_HTML)
        command->options[command->option_count++] = "charts";

    const bool asks_for_something =
        command->procedure || command->wants_help || command->wants_version;
    return asks_for_something ? NULL : "name a procedure; see variate --help";
}

/* Signals. They end the command at once, until the library starts to write a file. From then on
 * they cancel its call, which removes the temporary file, and end the command after that. */

static const int ending_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGXFSZ};
static atomic_int deferred_signal; /* any thread may take a signal */

static void defer_signal(int number)
{
    deferred_signal = number;
}

/* A signal that is ignored, as under nohup, stays so. */
static void handle_ending_signals(void (*handler)(int))
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART};
    sigemptyset(&action.sa_mask);

    for (size_t i = 0; i < COUNT_OF(ending_signals); i++) {
        struct sigaction before;
        if (sigaction(ending_signals[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(ending_signals[i], &action, NULL);
    }
}

static void stop_deferring_signals(void)
{
    handle_ending_signals(SIG_DFL);
    if (deferred_signal)
        raise(deferred_signal);
}

/* Progress */

static const double seconds_before_bar = 0.5;
static const double seconds_between_bars = 0.1;

typedef struct progress {
    bool defers_signals;
    bool wants_bar;
    bool has_drawn_bar;
    double next_bar_time;
} progress;

static double seconds_now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void draw_bar(progress *state, const char *stage, double fraction)
{
    static const char full_bar[] = "##############################";
    const int width = (int)sizeof full_bar - 1;
    const int filled = (int)(width * fraction);

    fprintf(stderr, "\r[%-*.*s] %3.0f%% %s\033[K", width, filled, full_bar, 100 * fraction, stage);
    state->has_drawn_bar = true;
    state->next_bar_time = seconds_now() + seconds_between_bars;
}

static void erase_bar(const progress *state)
{
    if (state->has_drawn_bar)
        fputs("\r\033[K", stderr);
}

/* A bar would be drawn over data that someone is typing. */
static bool has_room_for_bar(const command_line *command)
{
    const bool reads_standard_input = command->file && strcmp(command->file, "-") == 0;
    return isatty(STDERR_FILENO) && !(reads_standard_input && isatty(STDIN_FILENO));
}

static int on_progress(void *user, const char *stage, double fraction)
{
    progress *state = user;

    if (!state->defers_signals && strcmp(stage, "writing the file") == 0) {
        handle_ending_signals(defer_signal);
        state->defers_signals = true;
    }
    if (state->wants_bar && seconds_now() >= state->next_bar_time)
        draw_bar(state, stage, fraction);

    return deferred_signal != 0;
}

/* Output */

static int write_to_stream(void *stream, const char *bytes, size_t count)
{
    return fwrite(bytes, 1, count, stream) != count;
}

static bool write_chart(vr_context *ctx, const vr_chart *chart, const char *folder,
                        const char *prefix)
{
    char path[PATH_MAX];
    const char *name = vr_chart_name(chart);
    if (snprintf(path, sizeof path, "%s/%s%s.svg", folder, prefix, name) >= (int)sizeof path)
        return false;

    FILE *file = fopen(path, "w");
    if (!file)
        return false;

    const vr_status status = vr_chart_write_svg(ctx, chart, write_to_stream, file);
    const bool is_closed = fclose(file) == 0;
    return is_closed && status == VR_OK;
}

/* Adds the files written to *count. A group's files begin with its number. */
static bool write_charts(vr_context *ctx, const vr_report *report, const char *folder,
                         const char *prefix, size_t *count)
{
    for (size_t i = 0; vr_report_chart(report, i); i++) {
        if (!write_chart(ctx, vr_report_chart(report, i), folder, prefix))
            return false;
        *count += 1;
    }

    for (size_t group = 0; vr_report_group(report, group); group++) {
        char group_prefix[32];
        snprintf(group_prefix, sizeof group_prefix, "group%zu-", group + 1);
        if (!write_charts(ctx, vr_report_group(report, group), folder, group_prefix, count))
            return false;
    }
    return true;
}

/* Returns what went wrong, or NULL. */
static const char *save_charts(vr_context *ctx, const vr_report *report, const char *folder)
{
    size_t count = 0;
    const bool has_folder = mkdir(folder, 0777) == 0 || errno == EEXIST;

    if (!has_folder || !write_charts(ctx, report, folder, "", &count))
        return "the charts cannot be written in that folder";
    return count ? NULL : "this analysis draws no chart of these data";
}

/* Running. Each of these returns the command's exit status. */

static int fail(int exit_status, const char *message)
{
    fprintf(stderr, "variate: %s\n", message);
    return exit_status;
}

static int conclude(const vr_context *ctx, vr_status status)
{
    if (status == VR_OK)
        return EXIT_DONE;
    return fail(status == VR_ERROR_UNKNOWN ? EXIT_MISUSED : EXIT_REFUSED, vr_context_error(ctx));
}

static int print_help(vr_context *ctx, const char *procedure)
{
    if (!procedure)
        fputs(usage, stdout);

    const vr_status status = vr_help(ctx, procedure, write_to_stream, stdout);
    if (status == VR_OK)
        fputs(output_help, stdout);
    return conclude(ctx, status);
}

static int run_procedure(vr_context *ctx, const command_line *command, progress *state)
{
    vr_report *report;
    vr_status status = vr_run_file(ctx, command->procedure, command->file, command->formula,
                                   command->options, &report);
    erase_bar(state);
    stop_deferring_signals();

    if (status == VR_OK)
        status = vr_report_print(ctx, report, command->format, stdout);

    const char *chart_problem = NULL;
    if (status == VR_OK && command->chart_folder)
        chart_problem = save_charts(ctx, report, command->chart_folder);

    vr_report_free(report);
    return chart_problem ? fail(EXIT_REFUSED, chart_problem) : conclude(ctx, status);
}

/* The cores that this process may run on, which taskset, a container or a scheduler may limit. */
static int32_t usable_cores(void)
{
    enum { MOST_CORES = 8192 }; /* as in Linux */
    cpu_set_t allowed[MOST_CORES / CPU_SETSIZE];

    if (sched_getaffinity(0, sizeof allowed, allowed) != 0)
        return 1;
    return CPU_COUNT_S(sizeof allowed, allowed);
}

static int obey(const command_line *command)
{
    if (command->wants_version) {
        printf("variate %s\n", vr_version());
        return EXIT_DONE;
    }

    progress state = {
        .wants_bar = has_room_for_bar(command),
        .next_bar_time = seconds_now() + seconds_before_bar,
    };
    vr_context *ctx = vr_context_new(VR_OPTIONS(vr_context_options, .threads = usable_cores(),
                                                .progress = on_progress, .user = &state));
    if (!ctx)
        return fail(EXIT_MISUSED, "out of memory");

    const int exit_status = command->wants_help ? print_help(ctx, command->procedure)
                                                : run_procedure(ctx, command, &state);
    vr_context_free(ctx);
    return exit_status;
}

int main(int argc, char **argv)
{
    /* Any argument may be an option, and "charts" and NULL may follow them. */
    const char **options = calloc((size_t)argc + 1, sizeof *options);
    if (!options)
        return fail(EXIT_MISUSED, "out of memory");

    command_line command = {.options = options};
    const char *problem = parse_command_line(argc, argv, &command);
    const int exit_status = problem ? fail(EXIT_MISUSED, problem) : obey(&command);

    free(options);
    return exit_status;
}
