/* A dataset as analyses see it: by name, through its dictionary, and in subsets. */
#include "dataset/dataset.h"

/* Variables by name */

/* Writes the first few names, to end a message with. */
static void list_variables(const vr_dataset *data, char *list, size_t size)
{
    enum { ROOM_FOR_A_NAME = 120 };
    size_t used = 0;
    size_t listed = 0;

    while (listed < data->count && used < size - ROOM_FOR_A_NAME) {
        const char *before = listed ? ", " : "; the data have ";
        used +=
            vri_format(list + used, size - used, "%s'%.80s'", before, data->columns[listed]->name);
        listed++;
    }

    if (listed < data->count)
        vri_format(list + used, size - used, " and more");
}

static void explain_unknown_name(vr_context *ctx, const vr_dataset *data, const char *name)
{
    vri_suggestion suggestion = {.wanted = vri_span_of(name)};
    for (size_t j = 0; j < data->count; j++)
        vri_suggestion_offer(&suggestion, data->columns[j]->name);

    char list[400] = "";
    if (!suggestion.nearest)
        list_variables(data, list, sizeof list);

    vri_set_error(ctx, "there is no variable '%.120s'%s%s", name,
                  vri_suggestion_phrase(&suggestion), list);
}

/* Sets *found to the one variable that matches, or to VRI_NOT_FOUND. Fails if several do. */
static vr_status find_ignoring_case(vr_context *ctx, const vr_dataset *data, const char *name,
                                    size_t *found)
{
    const vri_span wanted = vri_span_of(name);
    *found = VRI_NOT_FOUND;

    for (size_t j = 0; j < data->count; j++) {
        if (!vri_equal_ignoring_case(wanted, vri_span_of(data->columns[j]->name)))
            continue;
        if (*found != VRI_NOT_FOUND)
            return vri_fail(ctx, VR_ERROR_FORMULA, "'%.120s' could mean '%.120s' or '%.120s'", name,
                            data->columns[*found]->name, data->columns[j]->name);
        *found = j;
    }
    return VR_OK;
}

vr_status vr_dataset_find(vr_context *ctx, const vr_dataset *data, const char *name,
                          size_t *variable)
{
    VRI_REQUIRE(ctx, data);
    VRI_REQUIRE(ctx, name);
    VRI_REQUIRE(ctx, variable);

    size_t found = vri_string_set_find(&data->names, vri_span_of(name));
    if (found == VRI_NOT_FOUND)
        VRI_TRY(find_ignoring_case(ctx, data, name, &found));
    if (found == VRI_NOT_FOUND) {
        explain_unknown_name(ctx, data, name);
        return VR_ERROR_FORMULA;
    }

    *variable = found;
    return VR_OK;
}

vr_status vri_dataset_column(vr_context *ctx, const vr_dataset *data, const char *name,
                             const vri_column **out)
{
    size_t place;
    VRI_TRY(vr_dataset_find(ctx, data, name, &place));
    *out = data->columns[place];
    return VR_OK;
}

bool vri_is_user_missing(const vri_column *column, double value)
{
    for (size_t i = 0; i < column->missing_count; i++)
        if (value >= column->missing[i].low && value <= column->missing[i].high)
            return true;
    return false;
}

/* Variables in expressions */

/* A copy of the values, in scratch, with NaN for each user-missing code. */
static vr_status blank_missing_codes(vr_context *ctx, const vri_column *column, size_t rows,
                                     const double **out)
{
    double *valid = VRI_SCRATCH(ctx, double, rows);
    VRI_ALLOCATED(valid);

    for (size_t row = 0; row < rows; row++) {
        const double value = column->values[row];
        valid[row] = vri_is_user_missing(column, value) ? NAN : value;
    }
    *out = valid;
    return VR_OK;
}

static vr_status find_operand(vr_context *ctx, const vri_scope *scope, const char *name,
                              vri_operand *out)
{
    const vri_column *column;
    VRI_TRY(vri_dataset_column(ctx, scope->user, name, &column));
    if (column->read_problem)
        return vri_fail(ctx, VR_ERROR_DATA, "%s", column->read_problem);

    *out = (vri_operand){
        .name = column->name,
        .values = column->values,
        .texts = column->texts.items,
        .order = column->is_ordered ? &column->texts : NULL,
        .labels = column->labels,
        .label_count = column->label_count,
        .is_text = column->is_text,
        .complete = column->complete && !column->missing_count,
        .meaning = column->meaning,
    };

    if (column->missing_count)
        VRI_TRY(blank_missing_codes(ctx, column, scope->rows, &out->values));
    return VR_OK;
}

static vr_status check_steps(vr_context *ctx, const void *data)
{
    return vri_require_unbroken_rows(ctx, data);
}

vri_scope vri_dataset_scope(const vr_dataset *data)
{
    return (vri_scope){
        .rows = data->rows,
        .find = find_operand,
        .user = data,
        .check_steps = check_steps,
        .source = data,
    };
}

/* Values as people see them */

const char *vri_value_label(const vri_column *column, double value)
{
    size_t low = 0;
    size_t high = column->label_count;

    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (column->labels[middle].value < value)
            low = middle + 1;
        else
            high = middle;
    }

    const bool found = low < column->label_count && column->labels[low].value == value;
    return found ? column->labels[low].text : NULL;
}

const char *vri_value_name(const vri_column *column, double value, vri_number_text *room)
{
    const char *label = column ? vri_value_label(column, value) : NULL;
    return label ? label : vri_value_text(column, value, room);
}

const char *vri_value_text(const vri_column *column, double value, vri_number_text *room)
{
    if (column && column->is_text)
        return column->texts.items[(size_t)value];

    *room = vri_format_moment(value, column ? column->meaning : VRI_PLAIN_NUMBER);
    return room->text;
}

/* Factors */

/* Whether a label only spells the number that it stands for, as "12" does for 12 years. */
static bool spells_number(const char *label, double value)
{
    double number;
    return vri_parse_number(vri_trim(vri_span_of(label)), '.', &number) && number == value;
}

/* Whether valid values have labels, and all of those only spell their numbers. */
static bool has_only_spelt_labels(const vri_column *column)
{
    bool has_any = false;
    for (size_t i = 0; i < column->label_count; i++) {
        const vri_label *label = &column->labels[i];
        if (vri_is_user_missing(column, label->value))
            continue;
        if (!spells_number(label->text, label->value))
            return false;
        has_any = true;
    }
    return has_any;
}

bool vri_column_is_fully_labelled(const vri_column *column, size_t rows)
{
    if (!column->label_count)
        return false;

    for (size_t row = 0; row < rows; row++) {
        const double value = column->values[row];
        if (isnan(value) || vri_is_user_missing(column, value))
            continue;

        const char *label = vri_value_label(column, value);
        if (!label || spells_number(label, value))
            return false;
    }
    return true;
}

bool vri_column_is_factor(const vri_column *column, size_t rows)
{
    if (column->is_text)
        return true;
    if (!column->label_count || column->level == VR_LEVEL_SCALE)
        return false;
    if (column->level == VR_LEVEL_NONE)
        return vri_column_is_fully_labelled(column, rows);
    return column->has_chosen_level || !has_only_spelt_labels(column);
}

/* Subsets */

static vr_status view_column(vr_context *ctx, const vri_column *whole, const size_t *rows,
                             size_t count, vri_column **out)
{
    vri_column *column = VRI_COPY(ctx, &ctx->scratch, whole, 1);
    double *values = VRI_SCRATCH(ctx, double, count);
    VRI_ALLOCATED(column && values);

    column->values = vri_gather(whole->values, rows, 0, count, values);
    column->owned = NULL;
    *out = column;
    return VR_OK;
}

vr_status vri_dataset_view(vr_context *ctx, const vr_dataset *data, const size_t *rows,
                           size_t count, const vr_dataset **out)
{
    vr_dataset *view = VRI_COPY(ctx, &ctx->scratch, data, 1);
    vri_column **columns = VRI_SCRATCH(ctx, vri_column *, data->count);
    VRI_ALLOCATED(view && columns);

    for (size_t j = 0; j < data->count; j++)
        VRI_TRY(view_column(ctx, data->columns[j], rows, count, &columns[j]));

    view->rows = count;
    view->columns = columns;
    view->whole = data;
    view->whole_rows = rows;
    *out = view;
    return VR_OK;
}

size_t vri_row_number(const vr_dataset *data, size_t row)
{
    for (; data->whole; data = data->whole)
        row = data->whole_rows[row];

    return (size_t)data->rows_before + row + 1;
}
