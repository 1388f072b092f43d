/* Copying, merging, dropping and renaming variables. */
#include "dataset/edit.h"

vr_status vri_translate(vr_context *ctx, const vri_column *from, double value, vri_column *to,
                        double *out)
{
    *out = value;
    if (!from->is_text || isnan(value))
        return VR_OK;
    size_t number;
    VRI_TRY(vri_string_set_add(ctx, &to->pool, &to->texts,
                               vri_span_of(from->texts.items[(size_t)value]), &number));
    *out = (double)number;
    return VR_OK;
}

vr_status vri_dataset_add_like(vr_context *ctx, vr_dataset *data, const char *name,
                               const vri_column *like, vri_column **out)
{
    VRI_TRY(vri_dataset_add(ctx, data, name, like->label, out));
    vri_column *c = *out;
    c->is_text = like->is_text;
    c->is_ordered = like->is_ordered;
    for (size_t k = 0, number; like->is_ordered && k < like->texts.count; k++)
        VRI_TRY(vri_string_set_add(ctx, &c->pool, &c->texts, vri_span_of(like->texts.items[k]),
                                   &number));

    c->meaning = like->meaning;
    c->style = like->style;
    c->decimals = like->decimals;
    c->package_formats = like->package_formats;
    c->level = like->level;
    c->doubt = like->doubt ? vri_text_copy(ctx, &c->pool, like->doubt) : NULL;
    c->missing = VRI_NEW(ctx, &c->pool, vri_missing_range, like->missing_count);
    VRI_ALLOCATED(c->missing && (c->doubt || !like->doubt));
    for (size_t i = 0; i < like->missing_count; i++) {
        VRI_TRY(vri_translate(ctx, like, like->missing[i].low, c, &c->missing[i].low));
        VRI_TRY(vri_translate(ctx, like, like->missing[i].high, c, &c->missing[i].high));
    }
    c->missing_count = like->missing_count;
    return VR_OK;
}

/* Texts are entered afresh, so that none of a row that is left out travels with the copy. */
vr_status vri_dataset_add_copy(vr_context *ctx, vr_dataset *data, const char *name,
                               const vri_column *from, const size_t *rows)
{
    vri_column *to;
    VRI_TRY(vri_dataset_add_like(ctx, data, name, from, &to));
    for (size_t i = 0; i < from->label_count; i++) {
        double value;
        VRI_TRY(vri_translate(ctx, from, from->labels[i].value, to, &value));
        VRI_TRY(vri_column_set_label(ctx, to, value, from->labels[i].text));
    }
    for (size_t i = 0; i < data->rows; i++)
        VRI_TRY(vri_translate(ctx, from, from->values[rows ? rows[i] : i], to, &to->owned[i]));
    to->complete = from->complete;
    return VR_OK;
}

vr_status vri_dataset_take(vr_context *ctx, const vr_dataset *data, const size_t *rows,
                           size_t count, vr_dataset **out)
{
    VRI_TRY(vri_dataset_new(ctx, count, out));
    (*out)->empty_line = data->empty_line;
    (*out)->is_unweighted = data->is_unweighted;
    for (size_t j = 0; j < data->count; j++) {
        VRI_TRY(vri_dataset_add_copy(ctx, *out, data->columns[j]->name, data->columns[j], rows));
        (*out)->columns[j]->is_weight = data->columns[j]->is_weight;
    }
    return VR_OK;
}

static vr_status give_copy(vr_context *ctx, const vr_dataset *data, vr_dataset **copy)
{
    vr_dataset *result;
    VRI_REQUIRE_OUT(ctx, copy);
    VRI_REQUIRE(ctx, data);
    VRI_TRY(vri_dataset_take(ctx, data, NULL, data->rows, &result));
    result->notes = VRI_NEW(ctx, &result->pool, const char *, data->note_count);
    VRI_ALLOCATED(result->notes);
    for (size_t i = 0; i < data->note_count; i++) {
        result->notes[result->note_count++] = vri_text_copy(ctx, &result->pool, data->notes[i]);
        VRI_ALLOCATED(result->notes[i]);
    }
    *copy = vri_keep(ctx, result);
    return VR_OK;
}

vr_status vr_dataset_copy(vr_context *ctx, const vr_dataset *data, vr_dataset **copy)
{
    VRI_RETURN_SCOPED(ctx, give_copy(ctx, data, copy));
}

vr_status vri_changes_new(vr_context *ctx, const vr_dataset *data, const char *into,
                          vr_dataset **changes)
{
    VRI_REQUIRE(ctx, data);
    VRI_REQUIRE(ctx, into);
    return vri_dataset_new(ctx, data->rows, changes);
}

vr_status vri_dataset_merge(vr_context *ctx, vr_dataset *data, vr_dataset *changes)
{
    size_t *places = VRI_SCRATCH(ctx, size_t, changes->count);
    VRI_ALLOCATED(places);
    VRI_TRY(VRI_GROW(ctx, &data->pool, data->columns, data->count + changes->count));
    vr_status status = VR_OK;
    for (size_t j = 0; status == VR_OK && j < changes->count; j++)
        status = vri_string_set_add(ctx, &data->pool, &data->names,
                                    vri_span_of(changes->columns[j]->name), &places[j]);
    if (status == VR_OK && data->names.count > VRI_MAX_VARIABLES)
        status = vri_fail(ctx, VR_ERROR_LIMIT, "a dataset holds at most %d variables",
                          VRI_MAX_VARIABLES);
    if (status != VR_OK) {
        /* No older name probes past a newer one, so the newest can simply be forgotten. */
        for (size_t slot = 0; slot < data->names.slot_count; slot++)
            if (data->names.slots[slot] > data->count)
                data->names.slots[slot] = 0;
        data->names.count = data->count;
        return status;
    }
    for (size_t j = 0; j < changes->count; j++) {
        if (places[j] < data->count) {
            vri_column *old = data->columns[places[j]];
            changes->columns[j]->is_weight = old->is_weight && !changes->columns[j]->is_text;
            vri_handle_free(old);
        }
        data->columns[places[j]] = changes->columns[j];
        changes->columns[j]->name = data->names.items[places[j]];
    }
    data->count = data->names.count;
    data->rows = changes->rows;
    changes->count = 0;
    return VR_OK;
}

static void free_names(vri_pool *pool, const vri_string_set *names)
{
    for (size_t j = 0; j < names->count; j++)
        vri_free(pool, (void *)names->items[j]);
    vri_free(pool, (void *)names->items);
    vri_free(pool, names->slots);
}

/* Gives one column another name, or drops it if that is NULL. */
static vr_status replace_name(vr_context *ctx, vr_dataset *data, vri_column *column,
                              const char *name)
{
    vri_string_set names = {0};
    for (size_t j = 0, place; j < data->count; j++) {
        const char *next = data->columns[j] == column ? name : data->columns[j]->name;
        if (next)
            VRI_TRY(vri_string_set_add(ctx, &data->pool, &names, vri_span_of(next), &place));
    }
    for (size_t j = 0, kept = 0; kept < names.count; j++)
        if (name || data->columns[j] != column) {
            data->columns[j]->name = names.items[kept];
            data->columns[kept++] = data->columns[j];
        }
    if (!name)
        vri_handle_free(column);
    free_names(&data->pool, &data->names);
    data->names = names;
    data->count = names.count;
    data->rows = data->count ? data->rows : 0;
    return VR_OK;
}

vr_status vr_dataset_drop(vr_context *ctx, vr_dataset *data, const char *name)
{
    vri_column *column;
    VRI_TRY(vri_column_to_edit(ctx, data, name, &column));
    return replace_name(ctx, data, column, NULL);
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
    return replace_name(ctx, data, column, new_name);
}
