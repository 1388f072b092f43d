/* What the tests of files share. */
#ifndef TESTS_IO_FILES_H
#define TESTS_IO_FILES_H

#include <stdio.h>
#include <unistd.h>

#include "expression/calendar.h"
#include "io/read.h"
#include "support.h"

#define READING(...) VR_OPTIONS(vr_read_options, __VA_ARGS__)
#define printed(...) vri_print(ctx, &ctx->scratch, __VA_ARGS__)

static inline void remove_path(void *path)
{
    remove(path);
}

/* A path in a new folder; both are removed when the test ends. */
static inline char *temporary(const char *name)
{
    char *folder = printed("%s/variate-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
    require(mkdtemp(folder));
    char *path = printed("%s/%s", folder, name);
    assert_ok(vri_defer(ctx, remove_path, folder));
    assert_ok(vri_defer(ctx, remove_path, path));
    return path;
}

static inline vr_dataset *read_with(const char *path, const vr_read_options *options)
{
    vr_dataset *data;
    assert_ok(vr_dataset_read(ctx, path, options, &data));
    assert_ok(vri_dataset_defer(ctx, data));
    return data;
}

/* A third-party file. The test is skipped if their folder is not given. */
static inline const char *reference(const char *name)
{
    const char *folder = getenv("VARIATE_REFERENCE_DATA");
    if (!folder || !*folder)
        skip();
    return printed("%s/%s", folder, name);
}

static inline const vri_column *column_named(const vr_dataset *data, const char *name)
{
    const vri_column *column;
    assert_ok(vri_dataset_column(ctx, data, name, &column));
    return column;
}

/* Text is in angle brackets, and a missing value is a question mark. */
static inline const char *shown(const vri_column *column, double value)
{
    if (isnan(value))
        return "?";
    if (column->is_text)
        return printed("<%s>", column->texts.items[(size_t)value]);
    return printed("%s", column->meaning ? vri_format_moment(value, column->meaning).text
                                         : vri_number_exact(value).text);
}

static inline const char *first_values(const vr_dataset *data, const char *name, size_t rows)
{
    const vri_column *column = column_named(data, name);
    const char *text = "";
    for (size_t row = 0; row < vri_min_size(rows, data->rows); row++)
        text = printed("%s%s%s", text, row ? " " : "", shown(column, column->values[row]));
    return text;
}

/* "x: 1 2; name: <a> ?" */
static inline const char *contents(const vr_dataset *data)
{
    const char *text = "";
    for (size_t j = 0; j < data->count; j++)
        text = printed("%s%s%s: %s", text, j ? "; " : "", data->columns[j]->name,
                       first_values(data, data->columns[j]->name, SIZE_MAX));
    return text;
}

/* Of the values that are not system-missing. */
static inline double mean_of(const vr_dataset *data, const char *name)
{
    const double *values = column_named(data, name)->values;
    double sum = 0;
    double count = 0;
    for (size_t row = 0; row < data->rows; row++)
        if (!isnan(values[row])) {
            sum += values[row];
            count++;
        }
    return sum / count;
}

static inline void assert_same_values(const vr_dataset *a, const vr_dataset *b)
{
    assert_string_equal(contents(a), contents(b));
}

static inline double random_value(vri_random *random, vri_meaning meaning)
{
    const double whole = (double)vri_random_below(random, 80000) - 40000;
    if (meaning == VRI_PLAIN_NUMBER)
        return vri_random_below(random, 4) ? vri_random_normal(random) * pow(10, fmod(whole, 40))
                                           : whole;
    return meaning == VRI_DATE ? whole : meaning == VRI_TIME ? whole + 0.25 : whole * 54321;
}

/* Numbers, dates, times and awkward text, with gaps below the first row. */
static inline vr_dataset *random_dataset(uint64_t seed)
{
    static const char *const texts[] = {
        "plain", "NA",    ".",  "a,b",   "a;b\tc", "say \"hi\"", "two\r\nlines", " padded",
        "=1+1",  "'=1+1", "-x", "@home", "'tis",   "größe",      "=\"07\"",      "日本"};
    vri_random random = vri_random_seeded(seed);
    vr_dataset *data;
    assert_ok(vri_dataset_new(ctx, 1 + (size_t)vri_random_below(&random, 12), &data));
    for (uint64_t left = 1 + vri_random_below(&random, 6); left; left--) {
        vri_column *column;
        assert_ok(vri_dataset_add(ctx, data, printed("v%zu", data->count), NULL, &column));
        const uint64_t kind = vri_random_below(&random, 6);
        column->is_text = kind > VRI_DATE_TIME;
        column->meaning = column->is_text ? VRI_PLAIN_NUMBER : (vri_meaning)kind;
        for (size_t row = 0; row < data->rows; row++) {
            const char *text = texts[row ? vri_random_below(&random, VRI_COUNT_OF(texts)) : 0];
            column->owned[row] = random_value(&random, column->meaning);
            if (row && !vri_random_below(&random, 3))
                column->owned[row] = NAN;
            else if (column->is_text)
                assert_ok(vri_column_set_text(ctx, column, row, vri_span_of(text)));
        }
    }
    return data;
}

#endif
