/* The envelope, and saving by name. */
#include "saved.h"

static const saved_case line = {NULL, "lm", "examples/data/cars.csv", "dist ~ speed"};

static vr_status load(saved_bytes s, size_t size)
{
    vr_lm *lm;
    const vr_status status = vr_lm_load_bytes(ctx, s.bytes, size, &lm);
    require(!lm == (status != VR_OK));
    vr_lm_free(lm);
    return status;
}

TEST(every_cut_and_every_flipped_byte_is_refused)
{
    const saved_bytes s = saved(fitted(&line));
    assert_refused(load(s, 0), VR_ERROR_FILE, "empty");
    for (size_t size = 1; size < s.size; size++)
        assert_refused(load(s, size), VR_ERROR_FILE, "cut short");
    for (size_t at = 0; at < s.size; at++) {
        s.bytes[at] ^= (unsigned char)(1 << at % 8);
        assert_refused(load(s, s.size), VR_ERROR_FILE, "the buffer is");
        s.bytes[at] ^= (unsigned char)(1 << at % 8);
    }
    assert_ok(load(s, s.size));
}

TEST(a_newer_format_and_another_kind_are_named)
{
    const saved_bytes s = saved(fitted(&line));
    s.bytes[8] = 200;
    seal(s);
    assert_refused(load(s, s.size), VR_ERROR_FILE, "format 200");
    s.bytes[8] = 1;
    unsigned char *kind = s.bytes + 20 + (4 + 4) + 1 + 8 + 4;
    require(!memcmp(kind, "lm", 2));
    kind[0] = 'x';
    seal(s);
    assert_refused(load(s, s.size), VR_ERROR_FILE, "a saved 'xm'");

    vr_model *model;
    assert_refused(vr_model_load(ctx, line.file, &model), VR_ERROR_FILE, "not a saved model");
    assert_refused(vr_model_load(ctx, NULL, &model), VR_ERROR_ARGUMENT, "NULL");
}

TEST(a_short_buffer_is_not_overrun)
{
    const vr_model *model = fitted(&line);
    const size_t needed = saved(model).size;
    for (size_t capacity = 1, size; capacity < needed; capacity += 97) {
        unsigned char *buffer = VRI_SCRATCH(ctx, unsigned char, capacity + 1);
        buffer[capacity] = 0xA5;
        assert_refused(vr_model_save_bytes(ctx, model, buffer, capacity, &size), VR_ERROR_LIMIT,
                       "are needed");
        require(size == needed && buffer[capacity] == 0xA5);
    }
}

/* R 4.2.2: predict(lm(dist ~ speed, cars), cars)[1] */
TEST(a_model_saved_by_name_predicts_by_name)
{
    char folder[] = "/tmp/variate-XXXXXX";
    char save[64];
    require(mkdtemp(folder));
    snprintf(save, sizeof save, "save=%s/m.variate", folder);
    const char *path = save + strlen("save=");
    const vr_dataset *cars = file(line.file);
    const vr_report *first = run("lm", cars, line.formula, save);

    /* None of these may touch the file, or leave another. */
    assert_refused(attempt("lm", cars, "dist ~ nothing", save), VR_ERROR_FORMULA, "nothing");
    assert_refused(attempt("lm", cars, "dist ~ 1", save, "by=speed"), VR_ERROR_ARGUMENT, "'by'");
    assert_refused(attempt("hclust", cars, "dist + speed", save), VR_ERROR_UNKNOWN, "save");
    assert_refused(attempt("lm", cars, line.formula, "save=nowhere/cars.csv"), VR_ERROR_ARGUMENT,
                   "data file");

    vr_report *report;
    assert_ok(vr_run_file(ctx, "predict", path, NULL, NULL, &report));
    assert_string_equal(rendered(report, VR_FORMAT_TEXT), rendered(first, VR_FORMAT_TEXT));
    vr_report_free(report);
    const char *newdata[] = {"newdata=examples/data/cars.csv", NULL};
    assert_ok(vr_run_file(ctx, "predict", path, NULL, newdata, &report));
    assert_relative(cell(report, "predictions", "1", "fitted"), -1.8494598540145866, 1e-12);
    vr_report_free(report);
    require(!unlink(path) && !rmdir(folder));
}

TEST(a_save_replaces_a_model_and_never_data)
{
    char path[] = "/tmp/variate-XXXXXX";
    const char rows[] = "x,y\n1,2\n";
    const vr_model *model = fitted(&line);
    require(!close(mkstemp(path)));
    assert_ok(vr_model_save(ctx, model, path));
    assert_ok(vr_model_save(ctx, model, path));

    FILE *stream = fopen(path, "w");
    require(stream && fputs(rows, stream) >= 0 && !fclose(stream));
    assert_refused(vr_model_save(ctx, model, path), VR_ERROR_FILE, "other than a saved model");
    vr_dataset *data;
    assert_ok(vr_dataset_read(ctx, path, NULL, &data));
    require(vr_dataset_rows(data) == 1 && !unlink(path));
    vr_dataset_free(data);
}

TEST(what_cannot_be_done_is_named)
{
    vr_model *model;
    vr_dataset *rows;
    size_t size;
    const vr_dataset *cars = file(line.file);
    assert_refused(vr_fit(ctx, "t-test", cars, "dist", NULL, &model), VR_ERROR_ARGUMENT,
                   "no model");
    assert_refused(vr_fit(ctx, "lm", cars, line.formula, (const char *[]){"cases", NULL}, &model),
                   VR_ERROR_UNKNOWN, "for a report");
    assert_refused(attempt("predict", cars, NULL), VR_ERROR_ARGUMENT, "saved model");
    held_model(vr_fit(ctx, "hclust", cars, "dist + speed", NULL, &model), &model);
    assert_string_equal(vr_model_procedure(model), "hclust");
    assert_refused(vr_model_predict(ctx, model, cars, &rows), VR_ERROR_ARGUMENT, "new rows");
    assert_refused(vr_model_save_bytes(ctx, model, NULL, 0, &size), VR_ERROR_ARGUMENT, "not saved");
    assert_refused(vr_read_file(ctx, line.file, (const char *[]){"cases", NULL}, &rows),
                   VR_ERROR_UNKNOWN, "cases");
}

RUN_TESTS(CASE(every_cut_and_every_flipped_byte_is_refused),
          CASE(a_newer_format_and_another_kind_are_named), CASE(a_short_buffer_is_not_overrun),
          CASE(a_model_saved_by_name_predicts_by_name),
          CASE(a_save_replaces_a_model_and_never_data), CASE(what_cannot_be_done_is_named))
