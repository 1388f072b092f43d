/* The records of a saved design. Each function both saves and loads, as core/store.h describes, and
 * the ranges given keep a damaged file from pointing outside an array. */
#include "formula/stored.h"

vr_status vri_store_expression(vri_store *store, const char **source, vri_binding *binding)
{
    VRI_TRY(vri_store_text(store, "source", source));
    VRI_TRY(vri_store_text(store, "meanings", (const char **)&binding->meanings));
    VRI_TRY(vri_store_count(store, "summaries", &binding->summary_count, 0, SIZE_MAX));
    return vri_store_numbers(store, "summaries", &binding->summaries, binding->summary_count);
}

vr_status vri_store_levels(vri_store *store, vri_levels *levels)
{
    VRI_TRY(vri_store_count(store, "levels", &levels->count, 1, VRI_MAX_LEVELS));
    VRI_TRY(vri_store_texts(store, "level_names", &levels->names, levels->count));

    bool is_text = levels->texts != NULL;
    VRI_TRY(vri_store_flag(store, "is_text", &is_text));

    if (is_text)
        return vri_store_texts(store, "level_texts", &levels->texts, levels->count);
    return vri_store_numbers(store, "level_values", &levels->values, levels->count);
}

static vr_status store_coding(vri_store *store, vri_coding *coding, bool is_response)
{
    VRI_TRY(vri_store_text(store, "name", &coding->name));
    VRI_TRY(vri_store_expression(store, &coding->source, &coding->binding));

    VRI_TRY(vri_store_flag(store, "is_factor", &coding->is_factor));
    VRI_TRY(vri_store_require(store, "is_factor", !(is_response && coding->is_factor)));
    if (coding->is_factor)
        return vri_store_levels(store, &coding->levels);

    VRI_TRY(vri_store_integer(store, "lowest_power", &coding->lowest_power, 1, VRI_MAX_POWER));
    VRI_TRY(vri_store_integer(store, "highest_power", &coding->highest_power, 1, VRI_MAX_POWER));
    return vri_store_number(store, "centre", &coding->centre);
}

/* The part may be of any variable from `first_variable` on. */
static vr_status store_part(vri_store *store, const vri_design *design, size_t first_variable,
                            vri_part *part)
{
    const size_t last_variable = design->variable_count - 1;
    size_t variable = part->variable;
    VRI_TRY(vri_store_count(store, "variable", &variable, first_variable, last_variable));
    if (store->loading)
        part->variable = (uint32_t)variable;

    const vri_coding *coding = &design->variables[variable];
    if (!coding->is_factor)
        return vri_store_integer(store, "power", &part->index, 1, VRI_MAX_POWER);

    const int32_t last_level = (int32_t)coding->levels.count - 1;
    VRI_TRY(vri_store_integer(store, "level", &part->index, 0, last_level));
    return vri_store_flag(store, "is_contrast", &part->is_contrast);
}

static vr_status store_column(vri_store *store, vri_design *design, size_t j)
{
    vri_design_column *column = &design->columns[j];
    VRI_TRY(VRI_STORE_LIST(store, "parts", column->parts, column->part_count));

    const bool has_valid_order = column->part_count >= 1 && column->part_count <= VRI_MAX_ORDER;
    VRI_TRY(vri_store_require(store, "parts", design->variable_count && has_valid_order));

    /* New rows have no responses, so a predictor must not be made from one. */
    const bool is_predictor = j < design->p;
    const size_t first_variable = is_predictor ? design->response_count : 0;
    for (size_t k = 0; k < column->part_count; k++)
        VRI_TRY(store_part(store, design, first_variable, &column->parts[k]));
    return VR_OK;
}

static vr_status store_columns(vri_store *store, vri_design *design)
{
    VRI_TRY(VRI_STORE_LIST(store, "columns", design->columns, design->column_count));

    const size_t most_predictors = vri_min_size(design->column_count, VRI_MAX_DESIGN_COLUMNS + 1);
    VRI_TRY(vri_store_count(store, "response_column", &design->p, 1, most_predictors));
    VRI_TRY(vri_store_texts(store, "column_names", &design->names, design->column_count));

    /* Column 0, the constant, has no parts. */
    for (size_t j = 1; j < design->column_count; j++)
        VRI_TRY(store_column(store, design, j));
    return VR_OK;
}

vr_status vri_store_design(vri_store *store, vri_design *design)
{
    int32_t flags = (int32_t)design->flags;
    VRI_TRY(vri_store_integer(store, "coding", &flags, 0, VRI_SUM_TO_ZERO | VRI_WITHOUT_RESPONSES));
    if (store->loading)
        design->flags = (unsigned)flags;
    VRI_TRY(vri_store_flag(store, "intercept", &design->intercept));

    VRI_TRY(VRI_STORE_LIST(store, "variables", design->variables, design->variable_count));
    VRI_TRY(
        vri_store_count(store, "responses", &design->response_count, 0, design->variable_count));
    for (size_t v = 0; v < design->variable_count; v++)
        VRI_TRY(store_coding(store, &design->variables[v], v < design->response_count));

    return store_columns(store, design);
}
