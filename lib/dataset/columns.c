/* Copying, merging, dropping and renaming variables. */
#include "dataset/edit.h"

/* Copying */

vr_status vri_translate(vr_context *ctx, const vri_column *from, double value, vri_column *to,
                        double *out)
{
    *out = value;
    if (!from->is_text || isnan(value))
        return VR_OK;

    const vri_span text = vri_span_of(from->texts.items[(size_t)value]);
    size_t code;
    VRI_TRY(vri_string_set_add(ctx, &to->pool, &to->texts, text, &code));

    *out = (double)code;
    return VR_OK;
}

/* Ordered texts sort as they are numbered, so they must all be entered before any row is. */
static vr_status copy_order_of_texts(vr_context *ctx, const vri_column *from, vri_column *to)
{
    for (size_t k = 0; k < from->texts.count; k++) {
        double code;
        VRI_TRY(vri_translate(ctx, from, (double)k, to, &code));
    }
    return VR_OK;
}

static vr_status copy_missing_codes(vr_context *ctx, const vri_column *from, vri_column *to)
{
    to->missing = VRI_NEW(ctx, &to->pool, vri_missing_range, from->missing_count);
    VRI_ALLOCATED(to->missing);

    for (size_t i = 0; i < from->missing_count; i++) {
        VRI_TRY(vri_translate(ctx, from, from->missing[i].low, to, &to->missing[i].low));
        VRI_TRY(vri_translate(ctx, from, from->missing[i].high, to, &to->missing[i].high));
    }
    to->missing_count = from->missing_count;
    return VR_OK;
}

static vr_status copy_value_labels(vr_context *ctx, const vri_column *from, vri_column *to)
{
    for (size_t i = 0; i < from->label_count; i++) {
        double value;
        VRI_TRY(vri_translate(ctx, from, from->labels[i].value, to, &value));
        VRI_TRY(vri_column_set_label(ctx, to, value, from->labels[i].text));
    }
    return VR_OK;
}

vr_status vri_dataset_add_like(vr_context *ctx, vr_dataset *data, const char *name,
                               const vri_column *like, vri_column **out)
{
    VRI_TRY(vri_dataset_add(ctx, data, name, like->label, out));

    vri_column *column = *out;
    column->is_text = like->is_text;
    column->is_ordered = like->is_ordered;
    column->meaning = like->meaning;
    column->style = like->style;
    column->decimals = like->decimals;
    column->package_formats = like->package_formats;
    column->level = like->level;
    column->has_chosen_level = like->has_chosen_level;

    if (like->read_problem) {
        column->read_problem = vri_text_copy(ctx, &column->pool, like->read_problem);
        VRI_ALLOCATED(column->read_problem);
    }
    if (like->note) {
        column->note = vri_text_copy(ctx, &column->pool, like->note);
        VRI_ALLOCATED(column->note);
    }
    if (like->is_ordered)
        VRI_TRY(copy_order_of_texts(ctx, like, column));
    return copy_missing_codes(ctx, like, column);
}

/* Texts are entered afresh, so that none of a row that is left out travels with the copy. */
vr_status vri_dataset_add_copy(vr_context *ctx, vr_dataset *data, const char *name,
                               const vri_column *from, const size_t *rows)
{
    vri_column *to;
    VRI_TRY(vri_dataset_add_like(ctx, data, name, from, &to));
    VRI_TRY(copy_value_labels(ctx, from, to));

    for (size_t i = 0; i < data->rows; i++) {
        const size_t row = rows ? rows[i] : i;
        VRI_TRY(vri_translate(ctx, from, from->values[row], to, &to->owned[i]));
    }
    to->complete = from->complete;
    return VR_OK;
}

static vr_status copy_notes(vr_context *ctx, const vr_dataset *from, vr_dataset *to)
{
    to->notes = VRI_NEW(ctx, &to->pool, const char *, from->note_count);
    VRI_ALLOCATED(to->notes);

    for (size_t i = 0; i < from->note_count; i++) {
        to->notes[i] = vri_text_copy(ctx, &to->pool, from->notes[i]);
        VRI_ALLOCATED(to->notes[i]);
    }
    to->note_count = from->note_count;
    return VR_OK;
}

vr_status vri_dataset_take(vr_context *ctx, const vr_dataset *data, const size_t *rows,
                           size_t count, vr_dataset **out)
{
    VRI_TRY(vri_dataset_new(ctx, count, out));

    vr_dataset *taken = *out;
    taken->empty_line = data->empty_line;
    taken->is_unweighted = data->is_unweighted;
    VRI_TRY(copy_notes(ctx, data, taken));

    for (size_t j = 0; j < data->count; j++) {
        const vri_column *column = data->columns[j];
        VRI_TRY(vri_dataset_add_copy(ctx, taken, column->name, column, rows));
        taken->columns[j]->is_weight = column->is_weight;
    }
    return VR_OK;
}

static vr_status give_copy(vr_context *ctx, const vr_dataset *data, vr_dataset **copy)
{
    VRI_REQUIRE_OUT(ctx, copy);
    VRI_REQUIRE(ctx, data);

    vr_dataset *result;
    VRI_TRY(vri_dataset_take(ctx, data, NULL, data->rows, &result));

    *copy = vri_keep(ctx, result);
    return VR_OK;
}

vr_status vr_dataset_copy(vr_context *ctx, const vr_dataset *data, vr_dataset **copy)
{
    VRI_RETURN_SCOPED(ctx, give_copy(ctx, data, copy));
}

/* Merging */

vr_status vri_changes_new(vr_context *ctx, const vr_dataset *data, const char *into,
                          vr_dataset **changes)
{
    VRI_REQUIRE(ctx, data);
    VRI_REQUIRE(ctx, into);
    return vri_dataset_new(ctx, data->rows, changes);
}

/* Enters any new names, and gives the place that each column of `changes` will take. */
static vr_status add_names(vr_context *ctx, vr_dataset *data, const vr_dataset *changes,
                           size_t *places)
{
    for (size_t j = 0; j < changes->count; j++) {
        const vri_span name = vri_span_of(changes->columns[j]->name);
        VRI_TRY(vri_string_set_add(ctx, &data->pool, &data->names, name, &places[j]));
    }

    if (data->names.count > VRI_MAX_VARIABLES)
        return vri_fail(ctx, VR_ERROR_LIMIT, "a dataset holds at most %d variables",
                        VRI_MAX_VARIABLES);
    return VR_OK;
}

/* Undoes add_names(). In the hash table no older name probes past a newer one, so the slots of the
 * newest can simply be emptied. */
static void forget_new_names(vr_dataset *data)
{
    for (size_t slot = 0; slot < data->names.slot_count; slot++)
        if (data->names.slots[slot] > data->count)
            data->names.slots[slot] = 0;

    data->names.count = data->count;
}

static void put_column(vr_dataset *data, size_t place, vri_column *column)
{
    if (place < data->count) {
        vri_column *replaced = data->columns[place];
        column->is_weight = replaced->is_weight && !column->is_text;
        vri_handle_free(replaced);
    }

    column->name = data->names.items[place];
    data->columns[place] = column;
}

vr_status vri_dataset_merge(vr_context *ctx, vr_dataset *data, vr_dataset *changes)
{
    size_t *places = VRI_SCRATCH(ctx, size_t, changes->count);
    VRI_ALLOCATED(places);
    VRI_TRY(VRI_GROW(ctx, &data->pool, data->columns, data->count + changes->count));

    const vr_status status = add_names(ctx, data, changes, places);
    if (status != VR_OK) {
        forget_new_names(data);
        return status;
    }

    /* Nothing can fail from here on. */
    for (size_t j = 0; j < changes->count; j++)
        put_column(data, places[j], changes->columns[j]);
    changes->count = 0;

    data->count = data->names.count;
    data->rows = changes->rows;
    return VR_OK;
}

/* Dropping and renaming */

/* The dataset's names, with that of one column changed; or left out, if `new_name` is NULL. */
static vr_status names_after_change(vr_context *ctx, vr_dataset *data, const vri_column *changed,
                                    const char *new_name, vri_string_set *names)
{
    *names = (vri_string_set){0};

    for (size_t j = 0; j < data->count; j++) {
        const char *name = data->columns[j] == changed ? new_name : data->columns[j]->name;
        size_t place;
        if (name)
            VRI_TRY(vri_string_set_add(ctx, &data->pool, names, vri_span_of(name), &place));
    }
    return VR_OK;
}

static void free_names(vri_pool *pool, const vri_string_set *names)
{
    for (size_t j = 0; j < names->count; j++)
        vri_free(pool, (void *)names->items[j]);

    vri_free(pool, (void *)names->items);
    vri_free(pool, names->slots);
}

/* `names` has one for each column. */
static void replace_names(vr_dataset *data, vri_string_set names)
{
    free_names(&data->pool, &data->names);
    data->names = names;

    for (size_t j = 0; j < names.count; j++)
        data->columns[j]->name = names.items[j];
}

static void remove_column(vr_dataset *data, vri_column *column)
{
    size_t kept = 0;
    for (size_t j = 0; j < data->count; j++)
        if (data->columns[j] != column)
            data->columns[kept++] = data->columns[j];
    vri_handle_free(column);

    data->count = kept;
    if (!kept)
        data->rows = 0;
}

vr_status vr_dataset_drop(vr_context *ctx, vr_dataset *data, const char *name)
{
    vri_column *column;
    VRI_TRY(vri_column_to_edit(ctx, data, name, &column));

    vri_string_set names;
    VRI_TRY(names_after_change(ctx, data, column, NULL, &names));
    remove_column(data, column);
    replace_names(data, names);
    return VR_OK;
}

vr_status vr_dataset_rename(vr_context *ctx, vr_dataset *data, const char *name,
                            const char *new_name)
{
    vri_column *column;
    VRI_TRY(vri_column_to_edit(ctx, data, name, &column));
    VRI_REQUIRE(ctx, new_name);

    if (vri_span_is(vri_span_of(new_name), column->name))
        return VR_OK;
    VRI_TRY(vri_check_new_name(ctx, data, new_name));

    vri_string_set names;
    VRI_TRY(names_after_change(ctx, data, column, new_name, &names));
    replace_names(data, names);
    return VR_OK;
}
