/* The calls in calls.txt. */
#ifndef TESTS_PROCEDURE_CALLS_H
#define TESTS_PROCEDURE_CALLS_H

#include "call.h"
#include "io/files.h"
#include "procedure/procedure.h"

/* The lines, and then NULL. */
static inline const char **call_lines(void)
{
    FILE *list = fopen("tests/procedure/calls.txt", "r");
    const char **lines = NULL;
    char line[LONGEST_CALL];
    require(list);
    for (size_t count = 0; fgets(line, sizeof line, list);)
        if (*line != '#') {
            assert_ok(VRI_GROW(ctx, &ctx->scratch, lines, count + 2));
            lines[count++] = printed("%.*s", (int)strcspn(line, "\n"), line);
        }
    fclose(list);
    require(lines);
    return lines;
}

/* Adds one of the options that vr_run() handles for all, if the procedure honours it. */
static inline bool add_if_honoured(call *c, const char *option)
{
    const vri_procedure *procedure;
    assert_ok(vri_procedure_find(ctx, c->procedure, &procedure));
    const vri_span name = {option, strcspn(option, "=")};
    const vri_option *row = vri_option_find(&vri_run_option_rows, name);
    require(row);
    if (vri_honours(procedure, row))
        add_option(c, option);
    return vri_honours(procedure, row);
}

/* The calls with their charts and cases, and then one with no line. */
static inline call *full_calls(void)
{
    const char **lines = call_lines();
    size_t count = 0;
    while (lines[count])
        count++;
    call *calls = VRI_SCRATCH(ctx, call, count + 1);
    require(calls);
    for (size_t i = 0; i < count; i++) {
        parse_call(lines[i], &calls[i]);
        add_if_honoured(&calls[i], "charts");
        add_if_honoured(&calls[i], "cases");
    }
    return calls;
}

static inline vr_dataset *held_data(hardship h)
{
    vr_dataset *data = data_with(ctx, h);
    require(data);
    assert_ok(vri_dataset_defer(ctx, data));
    return data;
}

/* The model of each call that can be saved, and then NULL. */
static inline const vr_model **saveable_models(const vr_dataset *data)
{
    const vr_model **models = NULL;
    size_t count = 0;
    for (const char **line = call_lines(); *line; line++) {
        call c;
        call with_save;
        vr_model *model;
        parse_call(*line, &c);
        parse_call(*line, &with_save);
        if (!add_if_honoured(&with_save, "save"))
            continue;
        assert_ok(vr_fit(ctx, c.procedure, data, c.formula, c.options, &model));
        assert_ok(vri_defer(ctx, vri_handle_free, model));
        assert_ok(VRI_GROW(ctx, &ctx->scratch, models, count + 2));
        models[count++] = model;
    }
    require(models);
    return models;
}

/* A vr_write_fn that folds the bytes into a uint64_t, by FNV-1a. */
static inline int digest(void *user, const char *bytes, size_t count)
{
    uint64_t *hash = user;
    for (size_t i = 0; i < count; i++)
        *hash = (*hash ^ (unsigned char)bytes[i]) * 0x100000001b3;
    return 0;
}

/* A hash of the report in every format. */
static inline vr_status digest_report(vr_context *context, const vr_report *report, uint64_t *hash)
{
    for (vr_format format = VR_FORMAT_TEXT; format <= VR_FORMAT_HTML; format++)
        VRI_TRY(vr_report_write(context, report, format, digest, hash));
    return VR_OK;
}

/* The same for the result of a call; 0 if it fails. */
static inline uint64_t digest_call(vr_context *context, const call *c, const vr_dataset *data)
{
    vr_report *report;
    uint64_t hash = 1;
    const bool done =
        !run_call(context, c, data, &report) && !digest_report(context, report, &hash);
    vr_report_free(report);
    return done ? hash : 0;
}

#endif
