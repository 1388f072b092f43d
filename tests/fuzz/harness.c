#include "harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "io/read.h"

enum { MEMORY_LIMIT = 256 << 20, PATIENCE = 300 };

typedef struct call_counts {
    long live, progress_calls;
} call_counts;

void broken_promise(const char *promise, const char *details)
{
    fprintf(stderr, "broken promise: %s %s\n", promise, details);
    abort();
}

static void *allocate(void *user, size_t bytes)
{
    void *memory = malloc(bytes);
    ((call_counts *)user)->live += memory != NULL;
    return memory;
}

static void release(void *user, void *memory)
{
    ((call_counts *)user)->live--;
    free(memory);
}

/* Options can ask for hours of work. That is a hang only if it cannot be cancelled. */
static int progress(void *user, const char *stage, double fraction)
{
    insist(stage && fraction >= 0 && fraction <= 1);
    return ++((call_counts *)user)->progress_calls > PATIENCE;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    call_counts counts = {0};
    vr_context *ctx = vr_context_new(VR_OPTIONS(vr_context_options, .memory_limit = MEMORY_LIMIT,
                                                .allocate = allocate, .release = release,
                                                .progress = progress, .user = &counts));
    char *input = calloc(size + 1, 1);
    insist(ctx && input);
    try_input(ctx, memcpy(input, bytes, size), size);
    free(input);
    vri_scratch_release(ctx, 0);
    vr_context_free(ctx);
    insist(counts.live == 0);
    return 0;
}

bool succeeded(vr_context *ctx, vr_status status)
{
    const char *cause = vr_context_error(ctx);
    if (status == VR_ERROR_MEMORY)
        broken_promise("memory in proportion to the input:", cause);
    if (status != VR_OK && (!*cause || strchr(cause, '\n') || !vri_is_utf8(vri_span_of(cause))))
        broken_promise("a cause in one line of UTF-8:", cause);
    return status == VR_OK;
}

static int discard(void *user, const char *bytes, size_t count)
{
    (void)user;
    insist(!memchr(bytes, 0, count));
    return 0;
}

void exercise_report(vr_context *ctx, vr_report *report)
{
    for (vr_format format = VR_FORMAT_TEXT; format <= VR_FORMAT_HTML; format++)
        succeeded(ctx, vr_report_write(ctx, report, format, discard, NULL));
    vr_report_free(report);
}

void exercise_dataset(vr_context *ctx, vr_dataset *data)
{
    for (size_t j = 0; j < vri_min_size(vr_dataset_variables(data), 20); j++) {
        insist(vri_is_utf8(vri_span_of(vr_dataset_name(data, j))));
        for (size_t i = 0; i < vri_min_size(vr_dataset_rows(data), 20); i++) {
            char shown[64];
            const char *text = vr_dataset_text(data, j, i);
            insist(!text || vri_is_utf8(vri_span_of(text)));
            vr_dataset_display(data, j, i, shown, sizeof shown);
        }
    }
    vr_report *report;
    if (succeeded(ctx, vr_info(ctx, data, NULL, &report)))
        vr_report_free(report);
    vr_dataset_free(data);
}

vri_span take_read_options(vr_context *ctx, char *input, size_t size, vr_read_options *options)
{
    *options = (vr_read_options){.size = sizeof *options};
    char *end = strchr(input, '\n');
    char *place;
    if (!end || strncmp(input, "--", 2) != 0)
        return (vri_span){input, size};
    *end = '\0';
    for (char *word = strtok_r(input, " ", &place); word; word = strtok_r(NULL, " ", &place)) {
        vri_span value = vri_span_of(word + strspn(word, "-"));
        vri_span key;
        vri_next_item(&value, '=', &key);
        const vri_option *option = vri_option_find(&vri_read_option_rows, key);
        if (option)
            succeeded(ctx, vri_option_parse(ctx, option, value.start, options));
    }
    options->catalog = NULL; /* an input must not name a file */
    return (vri_span){end + 1, size - (size_t)(end + 1 - input)};
}

static char temporary_path[512];

static void remove_temporary_file(void)
{
    remove(temporary_path);
}

const char *temporary_file(const char *extension)
{
    if (!*temporary_path) {
        snprintf(temporary_path, sizeof temporary_path, "%s/variate-XXXXXX%s",
                 getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp", extension);
        insist(!close(mkstemps(temporary_path, (int)strlen(extension))));
        atexit(remove_temporary_file);
    }
    return temporary_path;
}
