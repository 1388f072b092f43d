/* An input names a saved file, and then lists changes to it, one to a line. The first line is a
 * call as in tests/procedure/calls.txt, or "@NAME" for tests/saved/v1/NAME.variate. */

#include <stdio.h>
#include <stdlib.h>

#include "forgery.h"
#include "harness.h"
#include "procedure/call.h"

static void read_fixture(const char *name, saved_bytes *s)
{
    char path[200];
    snprintf(path, sizeof path, "tests/saved/v1/%s.variate", name);
    FILE *file = strchr(name, '/') ? NULL : fopen(path, "rb");
    s->size = file ? fread(s->bytes, 1, ROOM, file) : 0;
    if (file)
        fclose(file);
}

/* Only the calls in the list: other options could name a file. */
static bool is_listed(const char *wanted)
{
    char line[LONGEST_CALL];
    bool found = false;
    FILE *list = fopen("tests/procedure/calls.txt", "r");
    insist(list);
    while (!found && fgets(line, sizeof line, list))
        found = vri_span_is(vri_trim(vri_span_of(line)), wanted);
    fclose(list);
    return found;
}

static void fit_and_save(vr_context *ctx, const char *line, saved_bytes *s)
{
    call c;
    vr_model *model;
    parse_call(line, &c);
    vr_dataset *data = data_with(ctx, ordinary);
    if (vr_fit(ctx, c.procedure, data, c.formula, c.options, &model) ||
        vr_model_save_bytes(ctx, model, s->bytes, ROOM, &s->size))
        s->size = 0;
    vr_model_free(model);
    vr_dataset_free(data);
}

/* Fitting would take most of the time, so the files are kept. An empty one is no file. */
static saved_bytes original(vr_context *ctx, const char *name, unsigned char *room)
{
    static struct {
        char name[LONGEST_CALL];
        saved_bytes file;
    } kept[300];
    size_t i = 0;
    while (kept[i].file.size && strcmp(kept[i].name, name) != 0)
        i++;
    saved_bytes s = {room, kept[i].file.size};
    if (s.size)
        memcpy(room, kept[i].file.bytes, s.size);
    else if (*name == '@')
        read_fixture(name + 1, &s);
    else if (is_listed(name))
        fit_and_save(ctx, name, &s);
    if (s.size && !kept[i].file.size && i + 1 < VRI_COUNT_OF(kept)) {
        snprintf(kept[i].name, sizeof kept[i].name, "%s", name);
        kept[i].file = (saved_bytes){malloc(s.size), s.size};
        insist(kept[i].file.bytes);
        memcpy(kept[i].file.bytes, room, s.size);
    }
    return s;
}

static void predict(vr_context *ctx, const vr_model *model, vr_dataset *data)
{
    vr_dataset *predictions;
    insist(data);
    if (succeeded(ctx, vr_model_predict(ctx, model, data, &predictions)))
        exercise_dataset(ctx, predictions);
    vr_dataset_free(data);
}

static void go_on_in_time(vr_context *ctx, vr_model *model)
{
    static const double values[64] = {3, 2, 4};
    const char *kind = vr_model_procedure(model);
    vr_forecast forecasts[2];
    vr_control_point point = {.size = sizeof point};
    if (!strcmp(kind, "trend"))
        succeeded(ctx, vr_trend_forecast(ctx, (vr_trend *)model, 2, forecasts));
    if (!strcmp(kind, "holt-winters")) {
        succeeded(ctx, vr_holt_winters_update(ctx, (vr_holt_winters *)model, 3));
        succeeded(ctx, vr_holt_winters_forecast(ctx, (vr_holt_winters *)model, 2, forecasts));
    }
    if (!strcmp(kind, "arima")) {
        succeeded(ctx, vr_arima_update(ctx, (vr_arima *)model, 3, values));
        succeeded(ctx, vr_arima_forecast(ctx, (vr_arima *)model, 2, values, forecasts));
    }
    for (size_t n = 1; n <= 3 && !strcmp(kind, "control-chart"); n++)
        succeeded(ctx, vr_control_chart_update(ctx, (vr_control_chart *)model, values, n, &point));
}

static void use_curve(vr_context *ctx, const vr_curve *curve)
{
    vr_curve_point y = {.size = sizeof y};
    vr_coefficient coefficient = {.size = sizeof coefficient};
    vr_curve_inverse found = {.size = sizeof found};
    for (size_t j = 0; vr_curve_coefficient_name(curve, j); j++)
        succeeded(ctx, vr_curve_get_coefficient(ctx, curve, j, &coefficient));
    succeeded(ctx, vr_curve_evaluate(ctx, curve, 2.5, &y));
    succeeded(ctx, vr_curve_invert(ctx, curve, 3, 1, 1, &found));
}

static void use_model(vr_context *ctx, vr_model *model, saved_bytes s)
{
    static const char for_fixtures[] =
        "mpg,disp,hp,drat,wt,qsec,gear,cyl,carb,speed,dist,amount,signal,year,flow,x,z,"
        "sepal_length,sepal_width,petal_length,petal_width\n"
        "21,160,120,3.9,2.5,17,4,6,4,10,20,2,0.5,1971,800,3,1,5,3,1.5,0.2\n";
    vr_report *report;
    vr_dataset *data;
    if (succeeded(ctx, vr_model_report(ctx, model, &report)))
        exercise_report(ctx, report);
    predict(ctx, model, data_with(ctx, (hardship){.rows = 4, .scale = 1, .first = 1e300}));
    predict(ctx, model, data_with(ctx, (hardship){.rows = 2, .scale = 1}));
    vr_dataset_read_bytes(ctx, for_fixtures, strlen(for_fixtures), NULL, &data);
    predict(ctx, model, data);
    if (strstr("curves nls piecewise smooth calibrate", vr_model_procedure(model)))
        use_curve(ctx, (vr_curve *)model);
    go_on_in_time(ctx, model);
    succeeded(ctx, vr_model_save_bytes(ctx, model, s.bytes, ROOM, &s.size));
    vr_model_free(model);
}

static void use_accumulator(vr_context *ctx, vr_accumulator *sums, vr_accumulator *twin,
                            saved_bytes s)
{
    static const double row[5000] = {1, 0, 2};
    const char *const procedures[] = {"lm", "stepwise", "correlate", "pca"};
    const char *last = "";
    vr_report *report;
    vr_moments_result moments = {.size = sizeof moments};
    for (size_t j = 0; vr_accumulator_name(sums, j); j++)
        last = vr_accumulator_name(sums, j);
    succeeded(ctx, vr_accumulator_add(ctx, sums, row));
    succeeded(ctx, vr_accumulator_merge(ctx, sums, twin));
    succeeded(ctx, vr_accumulator_get_moments(ctx, sums, &moments));
    succeeded(ctx,
              vr_accumulator_get_regression(ctx, sums, VRI_SCRATCH(ctx, double, 5000), NULL, NULL));
    for (size_t i = 0; i < VRI_COUNT_OF(procedures); i++) {
        const char *formula = i < 2 ? vri_print(ctx, &ctx->scratch, "`%s` ~ .", last) : ".";
        if (succeeded(ctx, vr_run_accumulator(ctx, procedures[i], sums, formula, NULL, &report)))
            exercise_report(ctx, report);
    }
    if (succeeded(ctx, vr_accumulator_crosstab(ctx, sums, NULL, &report)))
        exercise_report(ctx, report);
    succeeded(ctx, vr_accumulator_save_bytes(ctx, sums, s.bytes, ROOM, &s.size));
    vr_accumulator_free(sums);
    vr_accumulator_free(twin);
}

void try_input(vr_context *ctx, char *input, size_t size)
{
    static unsigned char room[ROOM];
    char *changes = input + strcspn(input, "\n");
    *changes++ = '\0';
    saved_bytes s = original(ctx, input, room);
    if (!s.size)
        return;
    forge(&s, changes, input + size);

    /* A copy of just its size, so that ASan sees a read past the end. */
    const void *bytes = vri_copy(ctx, &ctx->scratch, s.bytes, s.size, 1);
    vr_model *model;
    vr_accumulator *sums;
    vr_accumulator *twin;
    if (succeeded(ctx, vr_model_load_bytes(ctx, bytes, s.size, &model)))
        use_model(ctx, model, s);
    else if (succeeded(ctx, vr_accumulator_load_bytes(ctx, bytes, s.size, &sums)) &&
             succeeded(ctx, vr_accumulator_load_bytes(ctx, bytes, s.size, &twin)))
        use_accumulator(ctx, sums, twin, s);
}
