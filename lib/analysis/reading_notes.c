#include "analysis/reading_notes.h"

#include "dataset/similar.h"

enum { MOST_NOTED_COLUMNS = 40 };

typedef struct note_list {
    vr_context *ctx;
    vri_pool *pool;
    vri_reading_notes *out;
} note_list;

/* `text` is in the list's pool, or NULL if memory was short. */
static vr_status add_note(const note_list *list, const char *code, const char *text)
{
    vri_reading_notes *out = list->out;
    VRI_ALLOCATED(text);
    VRI_TRY(VRI_GROW(list->ctx, list->pool, out->notes, out->count + 1));

    out->notes[out->count++] = (vri_note){.code = code, .text = text};
    return VR_OK;
}

static void mark_name(const vr_dataset *data, const char *name, bool *is_used)
{
    const size_t exact = vri_string_set_find(&data->names, vri_span_of(name));
    if (exact != VRI_NOT_FOUND) {
        is_used[exact] = true;
        return;
    }

    for (size_t j = 0; j < data->count; j++)
        if (vri_equal_ignoring_case(vri_span_of(name), vri_span_of(data->columns[j]->name)))
            is_used[j] = true;
}

/* Marks the columns that the variables read. They need not be bound, so it goes by name. */
static vr_status mark_columns(vr_context *ctx, const vr_dataset *data,
                              const vri_variable *variables, size_t count, bool *is_used)
{
    for (size_t v = 0; v < count; v++) {
        if (variables[v].column) {
            mark_name(data, variables[v].column->name, is_used);
            continue;
        }

        vri_syntax syntax;
        VRI_TRY(vri_parse(ctx, variables[v].source, &syntax));
        for (size_t i = 0; i < syntax.count; i++)
            if (syntax.nodes[i].kind == VRI_NODE_NAME)
                mark_name(data, syntax.nodes[i].word, is_used);
    }
    return VR_OK;
}

static vr_status note_column(const note_list *list, const vri_column *column,
                             vri_similar_levels similar)
{
    vr_context *ctx = list->ctx;
    if (column->note)
        VRI_TRY(add_note(list, "reading", vri_text_copy(ctx, list->pool, column->note)));
    if (!similar.count)
        return VR_OK;

    const char *text = vri_print(
        ctx, list->pool,
        "Levels of '%.120s' that differ only in case, spaces or accents are kept apart%s "
        "'%.120s' and '%.120s'.",
        column->name, similar.count > 1 ? ", such as" : ":", similar.first, similar.second);
    return add_note(list, "similar-levels", text);
}

static vr_status note_columns(const note_list *list, const vr_dataset *data, const bool *is_used)
{
    size_t noted = 0;

    for (size_t j = 0; j < data->count; j++) {
        const vri_column *column = data->columns[j];
        if (!is_used[j] || !column->is_text || column->read_problem)
            continue;

        vri_similar_levels similar;
        VRI_TRY(vri_find_similar_levels(list->ctx, data, column, &similar));
        if (!column->note && !similar.count)
            continue;

        noted++;
        if (noted <= MOST_NOTED_COLUMNS)
            VRI_TRY(note_column(list, column, similar));
    }

    if (noted <= MOST_NOTED_COLUMNS)
        return VR_OK;
    return add_note(list, "reading",
                    vri_print(list->ctx, list->pool, "More variables have such notes: %zu.",
                              noted - MOST_NOTED_COLUMNS));
}

static bool has_text_column(const vr_dataset *data)
{
    for (size_t j = 0; j < data->count; j++)
        if (data->columns[j]->is_text)
            return true;
    return false;
}

vr_status vri_reading_notes_of(vr_context *ctx, vri_pool *pool, const vri_frame *frame,
                               bool uses_every_column, vri_reading_notes *out)
{
    const vr_dataset *data = frame->data;
    const note_list list = {.ctx = ctx, .pool = pool, .out = out};
    *out = (vri_reading_notes){0};
    if (!data)
        return VR_OK;

    for (size_t i = 0; !data->whole && i < data->note_count; i++)
        VRI_TRY(add_note(&list, "reading", vri_text_copy(ctx, pool, data->notes[i])));
    if (!has_text_column(data))
        return VR_OK;

    bool *is_used = VRI_SCRATCH(ctx, bool, data->count);
    VRI_ALLOCATED(is_used);
    for (size_t j = 0; j < data->count; j++)
        is_used[j] = uses_every_column;

    const vri_formula *formula = &frame->formula;
    VRI_TRY(mark_columns(ctx, data, formula->variables, formula->variable_count, is_used));
    VRI_TRY(mark_columns(ctx, data, frame->extras, frame->extra_count, is_used));
    return note_columns(&list, data, is_used);
}

void vri_report_reading_notes(vr_report *report, const vri_reading_notes *notes)
{
    for (size_t i = 0; i < notes->count; i++)
        vri_report_note(report, notes->notes[i].code, "%s", notes->notes[i].text);
}

vr_status vri_report_reading(vr_context *ctx, const vri_frame *frame, bool uses_every_column,
                             vr_report *report)
{
    vri_reading_notes notes;
    VRI_TRY(vri_reading_notes_of(ctx, &ctx->scratch, frame, uses_every_column, &notes));
    vri_report_reading_notes(report, &notes);
    return VR_OK;
}
