/* Checking a dataset as people would see it. */
#ifndef TESTS_CELLS_H
#define TESTS_CELLS_H

#include "dataset/dataset.h"
#include "support.h"

static inline size_t place_of(const vr_dataset *data, const char *name)
{
    size_t place;
    assert_ok(vr_dataset_find(ctx, data, name, &place));
    return place;
}

static inline const double *numbers(const vr_dataset *data, const char *name)
{
    const double *values = vr_dataset_numbers(data, place_of(data, name));
    require(values);
    return values;
}

/* A variable's cells, joined by '|'. */
static inline const char *cells(const vr_dataset *data, const char *name)
{
    const char *all = "";
    for (size_t row = 0; row < vr_dataset_rows(data); row++) {
        char text[100];
        vr_dataset_display(data, place_of(data, name), row, text, sizeof text);
        all = vri_print(ctx, &ctx->scratch, "%s%s%s", all, row ? "|" : "", text);
        require(all);
    }
    return all;
}

#define assert_cells(data, name, wanted) assert_string_equal(cells(data, name), wanted)

#endif
