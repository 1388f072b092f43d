/* Turns each variable of a list into level codes that rise in the order asked for, so that the key
 * index can sort and group the rows. Numbers go by value, and text by code point. */
#include "dataset/row_groups.h"

#include <stdlib.h>
#include <string.h>

#include "kernel/sort/sort.h"

/* Level codes. Here a missing value has a level too, which is the last. */

static vr_status check_level_count(vr_context *ctx, const vri_values *values, size_t level_count)
{
    if (level_count > INT32_MAX)
        return vri_fail(ctx, VR_ERROR_LIMIT, "'%.120s' has more than %d different values",
                        values->name, INT32_MAX);
    return VR_OK;
}

typedef struct numbered_text {
    const char *text;
    size_t number; /* as the column holds it */
} numbered_text;

static int compare_texts(const void *a, const void *b)
{
    const numbered_text *first = a;
    const numbered_text *second = b;
    return strcmp(first->text, second->text);
}

static vr_status code_texts(vr_context *ctx, const vri_values *values, bool is_descending, size_t n,
                            int32_t *codes, size_t *level_count)
{
    const vri_string_set *set = &values->column->texts;
    const size_t missing_level = set->count;
    *level_count = set->count + 1;
    VRI_TRY(check_level_count(ctx, values, *level_count));

    numbered_text *texts = VRI_SCRATCH(ctx, numbered_text, set->count);
    int32_t *level_of_text = VRI_SCRATCH(ctx, int32_t, set->count);
    VRI_ALLOCATED(texts && level_of_text);

    for (size_t number = 0; number < set->count; number++)
        texts[number] = (numbered_text){.text = set->items[number], .number = number};
    qsort(texts, set->count, sizeof *texts, compare_texts);

    for (size_t place = 0; place < set->count; place++) {
        const size_t level = is_descending ? set->count - 1 - place : place;
        level_of_text[texts[place].number] = (int32_t)level;
    }

    for (size_t row = 0; row < n; row++) {
        const double number = values->x[row];
        codes[row] = isnan(number) ? (int32_t)missing_level : level_of_text[(size_t)number];
    }
    return VR_OK;
}

static bool are_one_level(double a, double b)
{
    return a == b || (isnan(a) && isnan(b));
}

static vr_status code_numbers(vr_context *ctx, const vri_values *values, bool is_descending,
                              size_t n, int32_t *codes, size_t *level_count)
{
    const double *x = values->x;
    if (is_descending) {
        double *negated = VRI_SCRATCH(ctx, double, n);
        VRI_ALLOCATED(negated);
        for (size_t row = 0; row < n; row++)
            negated[row] = -x[row];
        x = negated;
    }

    size_t *order;
    VRI_TRY(vri_order(ctx, x, n, &order));

    size_t level = 0;
    for (size_t i = 0; i < n; i++) {
        if (i > 0 && !are_one_level(x[order[i - 1]], x[order[i]]))
            level++;
        codes[order[i]] = (int32_t)level;
    }

    *level_count = level + 1;
    return check_level_count(ctx, values, *level_count);
}

static vr_status make_key(vr_context *ctx, const vri_values *values, bool is_descending, size_t n,
                          vri_key *out)
{
    int32_t *codes = VRI_SCRATCH(ctx, int32_t, n);
    VRI_ALLOCATED(codes);
    out->codes = codes;

    /* The texts of an ordered column sort as they are numbered. */
    const vri_column *column = values->column;
    const bool goes_by_spelling = column && column->is_text && !column->is_ordered;

    const vri_mark mark = vri_scratch_mark(ctx);
    if (goes_by_spelling)
        VRI_TRY(code_texts(ctx, values, is_descending, n, codes, &out->level_count));
    else
        VRI_TRY(code_numbers(ctx, values, is_descending, n, codes, &out->level_count));

    vri_scratch_release(ctx, mark);
    return VR_OK;
}

/* The list */

/* A '-' before a bare name works for text too; before anything more, it is arithmetic. */
static vr_status evaluate_item(vr_context *ctx, const vr_dataset *data, vri_span item,
                               vri_values *values, bool *is_descending)
{
    const char *text = vri_span_copy(ctx, &ctx->scratch, item);
    VRI_ALLOCATED(text);

    *is_descending = false;
    if (*text == '-') {
        const vr_status status = vri_dataset_values(ctx, data, text + 1, values);
        *is_descending = status == VR_OK && values->column;
        if (*is_descending || status == VR_ERROR_MEMORY)
            return status;
    }
    return vri_dataset_values(ctx, data, text, values);
}

/* A summary of the whole dataset has its row even if there is nothing to summarise. */
static vr_status make_one_empty_group(vr_context *ctx, vri_key_index *index)
{
    index->group_count = 1;
    index->starts = VRI_SCRATCH(ctx, size_t, 2);
    VRI_ALLOCATED(index->starts);
    return VR_OK;
}

vr_status vri_group_rows(vr_context *ctx, const vr_dataset *data, const char *list,
                         vri_row_groups *out)
{
    VRI_REQUIRE(ctx, data);
    *out = (vri_row_groups){0};

    vri_key *coded_keys = NULL;
    vri_span rest = list ? vri_span_of(list) : (vri_span){0};
    vri_span item;
    while (vri_next_clause(&rest, ",", &item)) {
        const size_t k = out->key_count++;
        VRI_TRY(VRI_GROW(ctx, &ctx->scratch, out->keys, out->key_count));
        VRI_TRY(VRI_GROW(ctx, &ctx->scratch, coded_keys, out->key_count));

        bool is_descending;
        VRI_TRY(evaluate_item(ctx, data, item, &out->keys[k], &is_descending));
        VRI_TRY(make_key(ctx, &out->keys[k], is_descending, data->rows, &coded_keys[k]));
    }

    VRI_TRY(
        vri_key_index_new(ctx, &ctx->scratch, coded_keys, out->key_count, data->rows, &out->index));
    if (!list && data->rows == 0)
        return make_one_empty_group(ctx, &out->index);
    return VR_OK;
}
