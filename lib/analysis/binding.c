/* Checks a procedure's options and formula against rows or sums, and binds them in a frame. */
#include "analysis/binding.h"

#include "analysis/matrix_input.h"

/* All the vri_shapes that a formula fits. */
static unsigned shapes_of(const vri_formula *formula)
{
    const bool has_one_response = formula->response_count == 1;
    if (!formula->has_tilde) {
        const bool is_pair = formula->response_count == 2;
        return VRI_LIST | (has_one_response ? VRI_ONE : 0) | (is_pair ? VRI_PAIR : 0);
    }

    const bool has_one_predictor =
        formula->intercept && formula->term_count == 1 && formula->terms[0].order == 1;
    unsigned shapes = VRI_LIST_MODEL;
    if (has_one_response)
        shapes |= VRI_MODEL;
    if (has_one_predictor)
        shapes |= VRI_LIST_BY_ONE;
    if (has_one_response && has_one_predictor)
        shapes |= VRI_ONE_BY_ONE;
    return shapes;
}

/* Adds the variables that the options name. */
static vr_status add_extras(vr_context *ctx, const vri_options *table, const void *options,
                            vri_frame *frame)
{
    for (size_t i = 0; i < table->count; i++) {
        const vri_option *option = &table->rows[i];
        const char *text = vri_option_text(table, options, option->name);

        if (text && option->type == VRI_OPTION_VARIABLE)
            VRI_TRY(vri_frame_add_extra(ctx, frame, option->name, text));
        if (text && option->type == VRI_OPTION_VARIABLES)
            VRI_TRY(vri_frame_add_extras(ctx, frame, option->name, text));
    }
    return VR_OK;
}

const char *vri_option_needing_rows(const vri_procedure *procedure, const void *options)
{
    return procedure->needs_rows ? procedure->needs_rows(options) : procedure->name;
}

/* Sums have been made already, so the options that choose and weigh rows come too late. */
static vr_status check_sums(vr_context *ctx, const vri_procedure *procedure, const void *options,
                            const vri_sums *sums)
{
    static const char *const row_options[] = {"filter", "weights", "frequencies"};

    const char *needs_rows = vri_option_needing_rows(procedure, options);
    if (needs_rows)
        return vri_refuse_without_rows(ctx, sums, needs_rows);

    for (size_t i = 0; i < VRI_COUNT_OF(row_options); i++)
        if (vri_option_text(procedure->options, options, row_options[i]))
            return vri_refuse_without_rows(ctx, sums, row_options[i]);

    if (sums->weighted && !vri_option_find(procedure->options, vri_span_of("weights")))
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "%s takes no weights, but these sums have them",
                        procedure->name);
    return VR_OK;
}

/* A file does not say whether its weights are counts or come from a survey, so the user must. */
static vr_status check_file_weight(vr_context *ctx, const vri_options *table, const void *options,
                                   const vr_dataset *data)
{
    static const char *const weighting[] = {"sampling_weights", "frequencies", "weights"};
    const char *advice = NULL;

    for (size_t i = 0; i < VRI_COUNT_OF(weighting); i++) {
        if (vri_option_text(table, options, weighting[i]))
            return VR_OK;

        const vri_option *option = vri_option_find(table, vri_span_of(weighting[i]));
        if (!advice && option && option->type == VRI_OPTION_VARIABLE)
            advice = weighting[i];
    }
    return vri_require_unweighted(ctx, data, advice);
}

static vr_status parse_formula(vr_context *ctx, const vri_procedure *procedure, const void *options,
                               vri_frame *frame)
{
    if (!frame->text)
        return vri_fail(ctx, VR_ERROR_FORMULA, "%s needs a formula: %s", procedure->name,
                        procedure->usage);

    const char *formula = frame->text;
    const char *reference = vri_option_text(procedure->options, options, "reference");
    frame->is_matrix = procedure->reads_matrix && procedure->reads_matrix(options);
    VRI_TRY(vri_frame_parse(ctx, frame, formula, reference));

    const unsigned fitting = shapes_of(&frame->formula) & procedure->shapes;
    if (!fitting)
        return vri_fail(ctx, VR_ERROR_FORMULA, "%s takes a formula like %s, not '%.200s'",
                        procedure->name, procedure->usage, formula);

    frame->shape = fitting & -fitting; /* the lowest bit */
    return VR_OK;
}

vr_status vri_frame_bind(vr_context *ctx, const vri_procedure *procedure, vri_analysis_input input,
                         const char *formula, const void *options, vri_frame *frame)
{
    *frame = (vri_frame){.text = formula, .shape = procedure->shapes};
    if (!procedure->is_utility)
        VRI_TRY(check_file_weight(ctx, procedure->options, options, input.data));

    const double matrix_rows = vri_matrix_rows(procedure, options);
    if (matrix_rows > 0)
        VRI_TRY(vri_sums_of_matrix(ctx, matrix_rows, &input));
    if (input.sums)
        VRI_TRY(check_sums(ctx, procedure, options, input.sums));

    frame->input = input;
    frame->data = input.data;
    VRI_TRY(add_extras(ctx, procedure->options, options, frame));
    if (procedure->shapes == VRI_OWN_FORMULA)
        return VR_OK;

    VRI_TRY(parse_formula(ctx, procedure, options, frame));
    VRI_TRY(vri_frame_select(ctx, frame, procedure->keeps_missing || frame->is_matrix));
    return input.sums ? vri_frame_take_sums(ctx, frame) : VR_OK;
}

vr_status vri_require_rows_in_use(vr_context *ctx, const vri_row_counts *counts)
{
    if (counts->used > 0)
        return VR_OK;

    return vri_fail(ctx, VR_ERROR_DATA,
                    "too few rows: none is left after %.0f with missing values, %.0f filtered "
                    "out and %.0f of zero weight",
                    counts->missing, counts->filtered, counts->unweighted);
}
