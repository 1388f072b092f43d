/* Turns Arrow's dictionaries into factors, as the Python package does pandas' categoricals. */
#include "io/arrow/categories.h"

#include "dataset/edit.h"
#include "kernel/sort/sort.h"

void vri_categories_start_dictionary(vri_categories *categories)
{
    categories->next_place = 0;
}

/* A later dictionary may leave categories out, and may add some after the last that is known.
 * Anything else contradicts the order so far, or leaves it open. */
static vr_status check_order(vr_context *ctx, vri_categories *categories, size_t place, bool is_new)
{
    const size_t next = categories->next_place;
    const bool is_in_order = is_new ? place == next : place >= next;
    if (categories->is_ordered && !is_in_order)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "the categories of '%.120s' have no single order; give every batch the "
                        "same dictionary, with each category once",
                        categories->column->name);

    categories->next_place = place + 1;
    return VR_OK;
}

vr_status vri_categories_add_text(vr_context *ctx, vri_categories *categories, vri_span text)
{
    vri_column *column = categories->column;
    if (!text.length || !vri_is_utf8(text))
        return VR_OK; /* a row that uses it is missing, or is refused */

    const size_t known = column->texts.count;
    size_t place;
    VRI_TRY(vri_string_set_add(ctx, &column->pool, &column->texts, text, &place));
    return check_order(ctx, categories, place, place == known);
}

static vri_number_text spelling_of(double number)
{
    return vri_number_exact(number == 0 ? 0 : number); /* -0 is the same category as 0 */
}

vr_status vri_categories_add_number(vr_context *ctx, vri_categories *categories, double number)
{
    if (isnan(number))
        return VR_OK;

    const vri_number_text spelling = spelling_of(number);
    const size_t known = categories->spellings.count;
    size_t place;
    VRI_TRY(vri_string_set_add(ctx, &ctx->scratch, &categories->spellings,
                               vri_span_of(spelling.text), &place));

    VRI_TRY(VRI_GROW(ctx, &ctx->scratch, categories->numbers, place + 1));
    categories->numbers[place] = number;
    return check_order(ctx, categories, place, place == known);
}

static bool numbers_ascend(const vri_categories *categories)
{
    for (size_t k = 1; k < categories->spellings.count; k++)
        if (categories->numbers[k] < categories->numbers[k - 1])
            return false;
    return true;
}

/* A label on each value makes numbers a factor, and leaves them usable as numbers. */
static vr_status label_numbers(vr_context *ctx, const vri_categories *categories)
{
    const size_t count = categories->spellings.count;
    size_t *ascending;
    VRI_TRY(vri_order(ctx, categories->numbers, count, &ascending));

    for (size_t i = 0; i < count; i++) {
        const size_t k = ascending[i];
        VRI_TRY(vri_column_set_label(ctx, categories->column, categories->numbers[k],
                                     categories->spellings.items[k]));
    }
    categories->column->level = categories->is_ordered ? VR_LEVEL_ORDINAL : VR_LEVEL_NOMINAL;
    categories->column->has_chosen_level = true;
    return VR_OK;
}

/* Only text can have an order of its own. */
static vr_status turn_into_text(vr_context *ctx, const vri_categories *categories, size_t rows)
{
    vri_column *column = categories->column;
    column->is_text = true;
    column->is_ordered = true;

    for (size_t k = 0; k < categories->spellings.count; k++) {
        double code;
        VRI_TRY(vri_text_code(ctx, column, categories->spellings.items[k], &code));
    }
    for (size_t row = 0; row < rows; row++) {
        if (isnan(column->owned[row]))
            continue;
        const vri_number_text spelling = spelling_of(column->owned[row]);
        VRI_TRY(vri_column_set_text(ctx, column, row, vri_span_of(spelling.text)));
    }
    return VR_OK;
}

vr_status vri_categories_make_factor(vr_context *ctx, const vri_categories *categories, size_t rows)
{
    if (!categories->spellings.count)
        return VR_OK;
    if (categories->is_ordered && !numbers_ascend(categories))
        return turn_into_text(ctx, categories, rows);
    return label_numbers(ctx, categories);
}
