/* Decides whether a file is read in batches or whole, and goes from the one to the other. */
#include "analysis/file_input.h"

#include <string.h>

#include "analysis/batch_pass.h"
#include "analysis/binding.h"
#include "analysis/matrix_input.h"
#include "io/file.h"

static bool is_csv(const char *path)
{
    return vri_file_format_of(path) < VRI_FILE_XLS;
}

static vr_status open_csv(vr_context *ctx, const char *path, const vr_read_options *options,
                          vri_input **input)
{
    const bool is_standard_input = !strcmp(path, "-");
    return vri_open_csv(ctx, is_standard_input ? NULL : path, options, input);
}

vr_status vri_read_named(vr_context *ctx, const char *path, const vr_read_options *options,
                         const vr_dataset **data)
{
    if (is_csv(path)) {
        vri_input *input;
        VRI_TRY(open_csv(ctx, path, options, &input));
        return vri_read_csv(ctx, input, options, data);
    }

    vr_dataset *whole;
    VRI_TRY(vr_dataset_read(ctx, path, options, &whole));
    *data = whole;
    return vri_dataset_defer(ctx, whole);
}

static const char *option_needing_rows(const vri_file_analysis *job)
{
    if (job->needs_rows)
        return job->needs_rows;
    if (vri_matrix_rows(job->procedure, job->options) > 0)
        return "n";
    return vri_option_needing_rows(job->procedure, job->options);
}

/* Gives the reader any obstacle that is known before the file is opened. */
static void find_obstacle(const vri_file_analysis *job, vri_batch_reader *reader)
{
    const char *option = option_needing_rows(job);

    if (!job->procedure->needs_rows)
        vri_set_obstacle(reader, "%s does not run from sums", job->procedure->name);
    else if (!is_csv(job->path))
        vri_set_obstacle(reader, "only CSV files are read in batches");
    else if (option)
        vri_set_obstacle(reader, "the option '%s' needs them", option);
}

/* A pipe has no size, so it is read until it has filled a batch. */
static vr_status exceeds_one_batch(const vri_csv_reader *file, bool *exceeds)
{
    if (file->input->size) {
        *exceeds = file->input->size > file->window;
        return VR_OK;
    }

    VRI_TRY(vri_input_fill(file->ctx, file->input, file->window));
    *exceeds = !file->input->has_ended;
    return VR_OK;
}

static vr_status analyse_csv(const vri_file_analysis *job, vri_csv_reader *file)
{
    vr_context *ctx = file->ctx;
    vri_batch_reader *reader = &file->reader;

    bool is_large;
    VRI_TRY(open_csv(ctx, job->path, job->reading, &file->input));
    VRI_TRY(exceeds_one_batch(file, &is_large));

    if (is_large) {
        const vri_mark mark = vri_scratch_mark(ctx);
        const vri_analysis_input batches = {.kind = VRI_INPUT_BATCHES, .batches = reader};
        const vr_status status = job->analyse(job->user, batches);
        if (!*reader->obstacle)
            return status;

        if (!vri_input_can_rewind(file->input))
            return vri_fail(ctx, VR_ERROR_DATA,
                            "a pipe cannot be read twice, so give a file; all the rows are needed "
                            "at once because %s",
                            reader->obstacle);
        vri_scratch_release(ctx, mark);
    }

    const vr_dataset *data;
    VRI_TRY(vri_read_csv(ctx, file->input, job->reading, &data));
    return job->analyse(job->user, vri_input_of_rows(data));
}

static vr_status analyse_whole(vr_context *ctx, const vri_file_analysis *job)
{
    const vr_dataset *data;
    VRI_TRY(vri_read_named(ctx, job->path, job->reading, &data));
    return job->analyse(job->user, vri_input_of_rows(data));
}

vr_status vri_analyse_file(vr_context *ctx, const vri_file_analysis *job)
{
    vri_csv_reader file = {
        .reader.pass = vri_pass_over_csv,
        .ctx = ctx,
        .options = job->reading,
        .window = job->window ? job->window : vri_batch_bytes(ctx),
    };
    const char *obstacle = file.reader.obstacle;

    find_obstacle(job, &file.reader);
    const vr_status status = *obstacle ? analyse_whole(ctx, job) : analyse_csv(job, &file);

    if (status == VR_ERROR_MEMORY && *obstacle)
        return vri_fail(ctx, status, "%s; all the rows are held at once because %s", ctx->error,
                        obstacle);
    return status;
}
