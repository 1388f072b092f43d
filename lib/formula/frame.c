/* A frame's variables: those of the formula and those that options name, and their values in the
 * rows that frame_rows.c chooses. */
#include "formula/frame.h"

#include <string.h>

/* Variables that options name */

static vri_role role_of_option(const char *option)
{
    static const char *const options[VRI_ROLE_OTHER] = {
        [VRI_ROLE_FILTER] = "filter",
        [VRI_ROLE_WEIGHTS] = "weights",
        [VRI_ROLE_FREQUENCIES] = "frequencies",
        [VRI_ROLE_TRIALS] = "trials",
        [VRI_ROLE_LABEL] = "label",
        [VRI_ROLE_TIME] = "time",
        [VRI_ROLE_BY] = "by",
    };

    for (size_t role = 0; role < VRI_COUNT_OF(options); role++)
        if (options[role] && !strcmp(options[role], option))
            return (vri_role)role;
    return VRI_ROLE_OTHER;
}

vr_status vri_frame_add_extra(vr_context *ctx, vri_frame *frame, const char *option,
                              const char *text)
{
    VRI_TRY(VRI_GROW(ctx, &ctx->scratch, frame->extras, frame->extra_count + 1));
    vri_variable *extra = &frame->extras[frame->extra_count];

    const vr_status status = vri_variable_of_text(ctx, frame->data, text, extra);
    if (status != VR_OK)
        return vri_fail(ctx, status, "in the option '%s': %s", option, ctx->error);

    extra->option = option;
    extra->role = role_of_option(option);
    frame->extra_count++;
    return VR_OK;
}

vr_status vri_frame_add_extras(vr_context *ctx, vri_frame *frame, const char *option,
                               const char *list)
{
    vri_span rest = vri_span_of(list);
    vri_span item;

    while (vri_next_item(&rest, ',', &item)) {
        const char *text = vri_span_copy(ctx, &ctx->scratch, item);
        VRI_ALLOCATED(text);
        VRI_TRY(vri_frame_add_extra(ctx, frame, option, text));
    }
    return VR_OK;
}

const vri_variable *vri_frame_extra(const vri_frame *frame, const char *option)
{
    for (size_t i = 0; i < frame->extra_count; i++)
        if (!strcmp(frame->extras[i].option, option))
            return &frame->extras[i];
    return NULL;
}

size_t vri_frame_extra_count(const vri_frame *frame, const char *option)
{
    size_t count = 0;
    for (size_t i = 0; i < frame->extra_count; i++)
        if (!strcmp(frame->extras[i].option, option))
            count++;
    return count;
}

const vri_variable *vri_frame_role(const vri_frame *frame, vri_role role)
{
    for (size_t i = 0; i < frame->extra_count; i++)
        if (frame->extras[i].role == role)
            return &frame->extras[i];
    return NULL;
}

/* The formula */

/* Applies one "variable=level". */
static vr_status set_reference(vr_context *ctx, const vri_formula *formula, vri_span setting)
{
    vri_span level = setting;
    vri_span name;
    vri_next_item(&level, '=', &name);
    const bool has_level = level.start;

    bool found = false;
    for (size_t v = 0; has_level && v < formula->variable_count; v++) {
        vri_variable *variable = &formula->variables[v];
        if (!vri_equal_ignoring_case(name, vri_span_of(variable->name)))
            continue;

        variable->reference = vri_span_copy(ctx, &ctx->scratch, vri_trim(level));
        VRI_ALLOCATED(variable->reference);
        found = true;
    }

    if (!found)
        return vri_fail(
            ctx, VR_ERROR_ARGUMENT,
            "the option 'reference' takes variable=level for a variable of the formula, not '%.*s'",
            VRI_QUOTED(name));
    return VR_OK;
}

/* The comma that ends the first setting, or NULL if there is only one. It is the last comma before
 * the next '=', so a level may hold commas. */
static const char *end_of_setting(const char *text)
{
    const char *equals = strchr(text, '=');
    const char *next_equals = equals ? strchr(equals + 1, '=') : NULL;
    if (!next_equals)
        return NULL;

    for (const char *at = next_equals; at > equals; at--)
        if (*at == ',')
            return at;
    return NULL;
}

static vr_status set_references(vr_context *ctx, const vri_formula *formula, const char *text)
{
    while (text) {
        const char *end = end_of_setting(text);
        const size_t length = end ? (size_t)(end - text) : strlen(text);
        VRI_TRY(set_reference(ctx, formula, (vri_span){.start = text, .length = length}));
        text = end ? end + 1 : NULL;
    }
    return VR_OK;
}

/* Marks the columns that '.' passes over, because they have another use. */
static void mark_reserved(const vri_frame *frame, bool *reserved)
{
    const vr_dataset *data = frame->data;
    for (size_t j = 0; j < data->count; j++) {
        const vri_column *column = data->columns[j];
        const bool names_matrix_rows = frame->is_matrix && column->is_text && !column->read_problem;
        reserved[j] = column->is_weight || names_matrix_rows;
    }

    for (size_t i = 0; i < frame->extra_count; i++) {
        const vri_column *column = frame->extras[i].column;
        if (column)
            reserved[vri_string_set_find(&data->names, vri_span_of(column->name))] = true;
    }
}

vr_status vri_frame_parse(vr_context *ctx, vri_frame *frame, const char *text,
                          const char *reference)
{
    bool *reserved = VRI_SCRATCH(ctx, bool, frame->data->count);
    VRI_ALLOCATED(reserved);
    mark_reserved(frame, reserved);

    frame->text = text;
    VRI_TRY(vri_formula_parse(ctx, frame->data, text, reserved, &frame->formula));
    return set_references(ctx, &frame->formula, reference);
}

/* Values in the rows */

size_t vri_frame_row(const vri_frame *frame, size_t i)
{
    return frame->rows ? frame->rows[i] : i;
}

size_t vri_frame_row_number(const vri_frame *frame, size_t i)
{
    return vri_row_number(frame->data, vri_frame_row(frame, i));
}

static vr_status raise_to_power(vr_context *ctx, const vri_frame *frame, int power, vri_sample *x)
{
    double *powers = VRI_SCRATCH(ctx, double, x->n);
    VRI_ALLOCATED(powers);

    for (size_t i = 0; i < x->n; i++) {
        powers[i] = pow(x->values[i], power);
        if (isinf(powers[i]))
            return vri_fail(ctx, VR_ERROR_DATA, "'%.120s' is infinite in row %zu", x->name,
                            vri_frame_row_number(frame, i));
    }

    x->values = powers;
    return VR_OK;
}

vr_status vri_frame_sample(vr_context *ctx, const vri_frame *frame, const vri_variable *variable,
                           vri_sample *out)
{
    const vri_operand *column = vri_program_column(&variable->program);
    if (column && column->is_text)
        return vri_fail(ctx, VR_ERROR_DATA, "'%.120s' is text, but numbers are needed",
                        column->name);
    if (variable->lowest_power != variable->highest_power)
        return vri_fail(ctx, VR_ERROR_FORMULA, "'%.120s' can only be a term of a model",
                        variable->name);

    *out = (vri_sample){.name = variable->name, .frequencies = frame->frequencies, .n = frame->n};
    VRI_TRY(vri_evaluate_all(ctx, &variable->program, frame->rows, frame->n, &out->values));

    if (variable->highest_power == 1)
        return VR_OK;
    return raise_to_power(ctx, frame, variable->highest_power, out);
}

vr_status vri_frame_total_weights(vr_context *ctx, const vri_frame *frame, const double **weights)
{
    if (!frame->weights || !frame->frequencies) {
        *weights = frame->weights ? frame->weights : frame->frequencies;
        return VR_OK;
    }

    double *products = VRI_SCRATCH(ctx, double, frame->n);
    VRI_ALLOCATED(products);
    for (size_t i = 0; i < frame->n; i++)
        products[i] = frame->weights[i] * frame->frequencies[i];

    *weights = products;
    return VR_OK;
}

double vri_sum_log_weights_of_rows(const vri_frame *frame)
{
    double sum = 0;
    for (size_t i = 0; frame->weights && i < frame->n; i++)
        sum += log(frame->weights[i]) * (frame->frequencies ? frame->frequencies[i] : 1);
    return sum;
}
