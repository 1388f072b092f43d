/* What every kind of saved model must do. */
#ifndef TESTS_SAVED_H
#define TESTS_SAVED_H

#include <stdio.h>
#include <unistd.h>

#include "dataset/dataset.h"
#include "envelope.h"
#include "support.h"

typedef struct saved_case {
    const char *fixture; /* tests/saved/v1/FIXTURE.variate, with its predictions in FIXTURE.csv */
    const char *procedure, *file, *formula;
    const char *newdata; /* as CSV */
    const char *options[6];
} saved_case;

/* As in the other tests, what these give is freed when the test ends. */
static inline vr_model *held_model(vr_status status, vr_model *const *model)
{
    assert_ok(status);
    assert_ok(vri_defer(ctx, vri_handle_free, *model));
    return *model;
}

static inline vr_model *fitted(const saved_case *c)
{
    vr_model *model;
    return held_model(vr_fit_file(ctx, c->procedure, c->file, c->formula, c->options, &model),
                      &model);
}

static inline saved_bytes saved(const vr_model *model)
{
    saved_bytes s;
    assert_ok(vr_model_save_bytes(ctx, model, NULL, 0, &s.size));
    s.bytes = VRI_SCRATCH(ctx, unsigned char, s.size);
    assert_ok(vr_model_save_bytes(ctx, model, s.bytes, s.size, &s.size));
    return s;
}

static inline vr_dataset *predicted(const vr_model *model, const char *newdata)
{
    vr_dataset *rows;
    assert_ok(vr_model_predict(ctx, model, csv(newdata), &rows));
    assert_ok(vri_dataset_defer(ctx, rows));
    return rows;
}

static inline vr_report *reported(const vr_model *model)
{
    vr_report *report;
    assert_ok(vr_model_report(ctx, model, &report));
    assert_ok(vri_defer(ctx, vri_handle_free, report));
    return report;
}

static inline double value_of(const vr_dataset *rows, const char *name, size_t row)
{
    size_t variable;
    assert_ok(vr_dataset_find(ctx, rows, name, &variable));
    return vr_dataset_numbers(rows, variable)[row];
}

/* Every column that is wanted; later versions may add others. */
static inline void assert_same_rows(const vr_dataset *got, const vr_dataset *wanted,
                                    double tolerance)
{
    require(wanted->count && wanted->rows && got->rows == wanted->rows);
    for (size_t j = 0; j < wanted->count; j++) {
        size_t k;
        assert_ok(vr_dataset_find(ctx, got, wanted->columns[j]->name, &k));
        const vri_column *a = got->columns[k];
        const vri_column *b = wanted->columns[j];
        for (size_t i = 0; i < wanted->rows; i++) {
            vri_number_text x;
            vri_number_text y;
            require(isnan(a->values[i]) == isnan(b->values[i]));
            if (!isnan(b->values[i]) && (a->is_text || b->is_text))
                assert_string_equal(vri_value_text(a, a->values[i], &x),
                                    vri_value_text(b, b->values[i], &y));
            else if (!isnan(b->values[i]))
                assert_relative(a->values[i], b->values[i], tolerance);
        }
    }
}

/* A changed byte under a right checksum may be refused or may change the numbers, but no worse. */
static inline void assert_survives_forgery(saved_bytes s, const char *newdata)
{
    const vr_dataset *data = csv(newdata);
    size_t refused = 0;
    for (size_t at = 20, step = s.size / 400 | 1; at < s.size - 4; at += step) {
        const unsigned char change = (unsigned char)(1 << at % 8);
        vr_model *model;
        vr_dataset *rows = NULL;
        vr_report *report = NULL;
        s.bytes[at] ^= change;
        seal(s);
        if (vr_model_load_bytes(ctx, s.bytes, s.size, &model) == VR_OK) {
            vr_model_predict(ctx, model, data, &rows);
            vr_model_report(ctx, model, &report);
        }
        refused += !model;
        vr_dataset_free(rows);
        vr_report_free(report);
        vr_model_free(model);
        s.bytes[at] ^= change;
    }
    require(refused > 0);
}

/* The fixture, which must predict what it did when it was made on x86-64. To make one, run the
 * test with VARIATE_NEW_FIXTURES set; one that exists is never replaced. */
static inline vr_model *loaded_fixture(const saved_case *c, const vr_model *original)
{
    char path[256];
    char predictions[256];
    vr_model *model;
    snprintf(path, sizeof path, "tests/saved/v1/%s.variate", c->fixture);
    snprintf(predictions, sizeof predictions, "tests/saved/v1/%s.csv", c->fixture);
    if (getenv("VARIATE_NEW_FIXTURES") && access(path, F_OK)) {
        assert_ok(vr_model_save(ctx, original, path));
        assert_ok(vr_dataset_write(ctx, predicted(original, c->newdata), predictions, NULL));
    }
    held_model(vr_model_load(ctx, path, &model), &model);
    assert_same_rows(predicted(model, c->newdata), file(predictions), 1e-12);
    require(vr_report_table_at(reported(model), 0));
    return model;
}

/* Checks a round trip, bit for bit, and gives the fixture, to compare with another source. */
static inline vr_model *assert_saves(const saved_case *c)
{
    const vr_model *original = fitted(c);
    const saved_bytes first = saved(original);
    vr_model *copy;
    held_model(vr_model_load_bytes(ctx, first.bytes, first.size, &copy), &copy);
    assert_same_rows(predicted(copy, c->newdata), predicted(original, c->newdata), 0);
    assert_string_equal(rendered(reported(copy), VR_FORMAT_JSON),
                        rendered(reported(original), VR_FORMAT_JSON));
    assert_string_equal(rendered(reported(copy), VR_FORMAT_TEXT),
                        rendered(reported(original), VR_FORMAT_TEXT));
    const saved_bytes second = saved(copy);
    require(second.size == first.size && !memcmp(second.bytes, first.bytes, first.size));
    assert_survives_forgery(second, c->newdata);
    return loaded_fixture(c, original);
}

#endif
