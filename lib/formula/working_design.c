/* The levels and columns of the design in which batches are summed. */
#include "formula/working_design.h"

#include <string.h>

/* Levels */

/* Where level k of `these` is among `those`; or VRI_NOT_FOUND. Both are mostly in one order, so the
 * search starts at k. */
static size_t find_level(const vri_levels *these, size_t k, const vri_levels *those)
{
    for (size_t step = 0; step < those->count; step++) {
        const size_t i = (k + step) % those->count;
        const bool is_same = these->texts ? !strcmp(these->texts[k], those->texts[i])
                                          : these->values[k] == those->values[i];
        if (is_same)
            return i;
    }
    return VRI_NOT_FOUND;
}

static void append_level(vri_levels *to, const vri_levels *from, size_t k)
{
    if (to->texts)
        to->texts[to->count] = from->texts[k];
    else
        to->values[to->count] = from->values[k];
    to->count++;
}

vr_status vri_unite_levels(vr_context *ctx, const vri_levels *known, const vri_frame *batch,
                           const vri_variable *variable, vri_levels *out)
{
    /* These sort first. In a row, the one would be refused and the other would be missing. */
    double lowest_value = -INFINITY;
    const char *lowest_text = "";
    const vri_levels placeholder = {.count = 1, .values = &lowest_value, .texts = &lowest_text};
    if (!known)
        known = &placeholder;

    vri_factor factor;
    VRI_TRY(vri_frame_factor(ctx, batch, variable, &factor));
    vri_free(&ctx->scratch, factor.codes);
    const vri_levels *seen = &factor.levels;

    const bool is_same_type = seen->texts ? known->texts != NULL : known->values != NULL;
    if (!is_same_type)
        return vri_fail(ctx, VR_ERROR_DATA, "'%.120s' has both text and numbers", variable->name);

    const size_t most = known->count + seen->count;
    vri_levels all = {0};
    if (seen->texts)
        all.texts = VRI_SCRATCH(ctx, const char *, most);
    else
        all.values = VRI_SCRATCH(ctx, double, most);
    VRI_ALLOCATED(all.values || all.texts);

    for (size_t k = 0; k < known->count; k++)
        append_level(&all, known, k);

    /* So many levels will be refused, and looking each one up would take long. */
    const bool are_too_many = seen->count > VRI_MAX_DESIGN_COLUMNS;
    for (size_t k = 0; k < seen->count; k++)
        if (are_too_many || find_level(seen, k, known) == VRI_NOT_FOUND)
            append_level(&all, seen, k);

    *out = all;
    return VR_OK;
}

vri_levels vri_without_placeholder(const vri_levels *levels)
{
    return (vri_levels){
        .count = levels->count - 1,
        .values = levels->values ? levels->values + 1 : NULL,
        .texts = levels->texts ? levels->texts + 1 : NULL,
    };
}

vr_status vri_give_levels(vr_context *ctx, const vri_levels *levels, vri_variable *variable)
{
    const size_t count = levels->count;
    double *values = VRI_SCRATCH(ctx, double, count);
    vri_factor *factor = VRI_SCRATCH(ctx, vri_factor, 1);
    VRI_ALLOCATED(values && factor);

    /* Text is held as its place among the levels. */
    for (size_t k = 0; k < count; k++)
        values[k] = levels->texts ? (double)k : levels->values[k];

    /* A stand-in for the variable reads a column that has each level once. */
    const vri_column text_column = {
        .is_text = true,
        .texts = {.items = levels->texts, .count = count},
    };
    vri_step read_column = {
        .kind = VRI_STEP_COLUMN,
        .operand = {.name = variable->name,
                    .values = values,
                    .texts = levels->texts,
                    .is_text = levels->texts,
                    .meaning = vri_program_meaning(&variable->program)},
    };

    vri_variable stand_in = *variable;
    stand_in.program = (vri_program){.steps = &read_column, .count = 1, .depth = 1};
    if (levels->texts)
        stand_in.column = &text_column;

    const vri_frame row_for_each_level = {.n = count};
    VRI_TRY(vri_frame_factor(ctx, &row_for_each_level, &stand_in, factor));

    variable->levels = &factor->levels;
    variable->reference = NULL;
    return VR_OK;
}

vr_status vri_working_design_new(vr_context *ctx, vri_pool *pool, const vri_frame *batch,
                                 const vri_levels *levels, vri_design *out)
{
    vri_formula formula = batch->formula;
    formula.variables = VRI_COPY(ctx, &ctx->scratch, formula.variables, formula.variable_count);
    VRI_ALLOCATED(formula.variables);

    for (size_t v = 0; v < formula.variable_count; v++) {
        if (!vri_is_coded_factor(&formula, v))
            continue;

        formula.variables[v].column = NULL; /* the placeholder is no date, to be named as one */
        VRI_TRY(vri_give_levels(ctx, &levels[v], &formula.variables[v]));
    }

    const vri_frame without_rows = {.data = batch->data, .formula = formula};
    return vri_design_new(ctx, pool, &without_rows, 0, out);
}

/* Columns */

typedef struct column_search {
    const vri_design *design;
    const size_t *summed_as;
    const vri_design *working;
} column_search;

static uint32_t working_variable(const column_search *search, uint32_t v)
{
    return search->summed_as ? (uint32_t)search->summed_as[v] : v;
}

/* The working design's twin of term t; or NULL. It is term t, unless some have been dropped. */
static const vri_design_term *find_term(const column_search *search, size_t t)
{
    vri_term wanted = search->design->terms[t].term;
    for (uint32_t k = 0; k < wanted.order; k++)
        wanted.variables[k] = working_variable(search, wanted.variables[k]);

    const vri_design *working = search->working;
    for (size_t step = 0; step < working->term_count; step++) {
        const vri_design_term *term = &working->terms[(t + step) % working->term_count];
        if (vri_term_equals(&term->term, &wanted))
            return term;
    }
    return NULL;
}

/* The column of a working term that has the same levels and powers as this one. A term's columns
 * run like an odometer, its first variable fastest. */
static size_t find_column(const column_search *search, const vri_design_column *column,
                          const vri_design_term *term)
{
    const vri_part *first_parts = search->working->columns[term->first].parts;
    size_t place = term->first;
    size_t stride = 1;

    for (size_t k = 0; k < column->part_count; k++) {
        const vri_part part = column->parts[k];
        const vri_coding *coding = &search->working->variables[first_parts[k].variable];
        const size_t start = (size_t)first_parts[k].index;

        size_t index = (size_t)part.index;
        size_t end = (size_t)coding->highest_power + 1;
        if (coding->is_factor) {
            const vri_levels *levels = &search->design->variables[part.variable].levels;
            index = find_level(levels, index, &coding->levels);
            end = coding->levels.count;
        }

        place += stride * (index - start);
        stride *= end - start;
    }
    return place;
}

/* Whether the columns are the plain products of powers and of indicators. */
static bool is_plainly_coded(const vri_design *design)
{
    for (size_t v = 0; v < design->variable_count; v++)
        if (design->variables[v].centre != 0)
            return false;
    return !(design->flags & VRI_SUM_TO_ZERO);
}

vr_status vri_find_working_columns(vr_context *ctx, const vri_design *design,
                                   const size_t *summed_as, const vri_design *working,
                                   size_t **places)
{
    const column_search search = {.design = design, .summed_as = summed_as, .working = working};
    if (!is_plainly_coded(design))
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "this coding of the model needs the rows");

    *places = VRI_SCRATCH(ctx, size_t, design->column_count);
    VRI_ALLOCATED(*places);

    size_t j = 1; /* after the constant */
    for (size_t t = 0; t < design->term_count; t++) {
        const vri_design_term *term = find_term(&search, t);
        if (!term)
            return vri_fail(ctx, VR_ERROR_ARGUMENT, "the term '%.120s' needs the rows",
                            design->terms[t].name);

        const size_t end = j + design->terms[t].count;
        for (; j < end; j++)
            (*places)[j] = find_column(&search, &design->columns[j], term);
    }

    /* The rest are the responses. */
    for (; j < design->column_count; j++)
        (*places)[j] = working->p + working_variable(&search, design->columns[j].parts[0].variable);
    return VR_OK;
}
