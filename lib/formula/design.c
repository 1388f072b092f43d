/* Lists and names the columns of a model's terms. Factors are coded by the rule of Chambers and
 * Hastie (1992), "Statistical Models in S", section 2.4: by contrasts where the term's margin is
 * in the model, and otherwise with a column for every level. */
#include "formula/design.h"

#include <string.h>

#include "formula/identifier.h"

typedef struct builder {
    vr_context *ctx;
    vri_pool *pool;
    const vri_frame *frame;
    bool rows_are_cells;
    vri_design *design;
    bool has_constant;      /* the columns so far can add up to a constant */
    vri_string_set sources; /* of the numeric variables; it numbers the families of powers */
} builder;

/* Variables */

static vr_status check_numeric(vr_context *ctx, const vri_variable *variable, bool is_response)
{
    const vri_operand *column = vri_program_column(&variable->program);
    const bool is_text = column && column->is_text;
    const bool is_polynomial = variable->lowest_power != variable->highest_power;

    if (is_text || (is_response && is_polynomial))
        return vri_fail(ctx, VR_ERROR_DATA, "'%.120s' must be one column of numbers%s",
                        variable->name, is_text ? ", but it is text" : "");
    if (variable->reference)
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "'%.120s' has no reference level, as it is not a factor; use factor()",
                        variable->name);
    return VR_OK;
}

static vr_status find_levels(const builder *b, const vri_variable *variable, vri_levels *levels)
{
    vr_context *ctx = b->ctx;
    const vri_mark mark = vri_scratch_mark(ctx);

    vri_factor factor = {.name = variable->name};
    if (variable->levels)
        factor.levels = *variable->levels;
    else
        VRI_TRY(vri_frame_factor(ctx, b->frame, variable, &factor));

    if (factor.levels.count < 2)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "the factor '%.120s' has only one level in the rows used; leave it out",
                        variable->name);
    VRI_TRY(vri_check_not_identifier(ctx, b->frame, &factor, b->rows_are_cells));
    if (factor.levels.count > VRI_MAX_DESIGN_COLUMNS)
        return vri_fail(ctx, VR_ERROR_LIMIT,
                        "the factor '%.120s' has %zu levels, and a model has at most %d columns",
                        variable->name, factor.levels.count, VRI_MAX_DESIGN_COLUMNS);

    VRI_TRY(vri_levels_copy(ctx, b->pool, &factor.levels, levels));

    const bool copy_is_in_scratch = b->pool == &ctx->scratch;
    if (!copy_is_in_scratch)
        vri_scratch_release(ctx, mark);
    return VR_OK;
}

static vr_status code_variable(const builder *b, size_t v)
{
    vr_context *ctx = b->ctx;
    const vri_variable *variable = &b->frame->formula.variables[v];
    const bool is_response = v < b->design->response_count;

    vri_coding *coding = &b->design->variables[v];
    *coding = (vri_coding){
        .name = vri_text_copy(ctx, b->pool, variable->name),
        .source = vri_text_copy(ctx, b->pool, variable->source),
        .is_factor = variable->is_factor && !is_response,
        .lowest_power = variable->lowest_power,
        .highest_power = variable->highest_power,
    };
    VRI_ALLOCATED(coding->name && coding->source);
    VRI_TRY(vri_binding_copy(ctx, b->pool, &variable->program.binding, &coding->binding));

    if (is_response && (b->design->flags & VRI_WITHOUT_RESPONSES))
        return VR_OK;
    if (coding->is_factor)
        return find_levels(b, variable, &coding->levels);
    return check_numeric(ctx, variable, is_response);
}

/* Columns */

/* Adds a part to the name of a column, as in "g[b]:x^2". NULL if memory is short. */
static const char *extend_name(const builder *b, const char *before, vri_part part)
{
    const vri_coding *coding = &b->design->variables[part.variable];
    const char *colon = *before ? ":" : "";

    if (coding->is_factor)
        return vri_print(b->ctx, b->pool, "%s%s%s[%s]", before, colon, coding->name,
                         coding->levels.names[part.index]);

    const bool is_polynomial = coding->lowest_power != coding->highest_power;
    if (!is_polynomial)
        return vri_print(b->ctx, b->pool, "%s%s%s", before, colon, coding->name);

    const char *base = b->frame->formula.variables[part.variable].base_name;
    if (part.index == 1)
        return vri_print(b->ctx, b->pool, "%s%s%s", before, colon, base);

    const bool needs_brackets = strpbrk(base, "+-*/^");
    if (needs_brackets)
        return vri_print(b->ctx, b->pool, "%s%s(%s)^%d", before, colon, base, (int)part.index);
    return vri_print(b->ctx, b->pool, "%s%s%s^%d", before, colon, base, (int)part.index);
}

static vr_status name_column(const builder *b, const vri_design_column *column, const char **name)
{
    *name = column->part_count ? "" : "(Intercept)";
    for (size_t k = 0; k < column->part_count; k++) {
        *name = extend_name(b, *name, column->parts[k]);
        VRI_ALLOCATED(*name);
    }
    return VR_OK;
}

static bool has_higher_powers(const vri_design *design, const char *source)
{
    for (size_t v = 0; v < design->variable_count; v++)
        if (design->variables[v].highest_power > 1 && !strcmp(design->variables[v].source, source))
            return true;
    return false;
}

/* Powers of one variable can be nearly collinear without being aliased, so the solver is told which
 * they are. A column is of a family if it has one numeric part, of which the model has powers. */
static vr_status find_family(builder *b, const vri_design_column *column, size_t *family)
{
    const char *source = NULL;
    size_t numeric_parts = 0;
    size_t number = 0;

    for (size_t k = 0; k < column->part_count; k++) {
        const vri_coding *coding = &b->design->variables[column->parts[k].variable];
        if (coding->is_factor)
            continue;

        numeric_parts++;
        source = coding->source;
        VRI_TRY(vri_string_set_add(b->ctx, &b->ctx->scratch, &b->sources, vri_span_of(source),
                                   &number));
    }

    const bool is_power = numeric_parts == 1 && has_higher_powers(b->design, source);
    *family = is_power ? number + 1 : 0;
    return VR_OK;
}

static vr_status add_column(builder *b, const vri_part *parts, size_t part_count)
{
    vr_context *ctx = b->ctx;
    vri_design *design = b->design;
    const size_t j = design->column_count++;
    if (j > VRI_MAX_DESIGN_COLUMNS + design->response_count)
        return vri_fail(ctx, VR_ERROR_LIMIT, "the model has more than %d columns",
                        VRI_MAX_DESIGN_COLUMNS);

    VRI_TRY(VRI_GROW(ctx, b->pool, design->columns, j + 1));
    VRI_TRY(VRI_GROW(ctx, b->pool, design->names, j + 1));
    VRI_TRY(VRI_GROW(ctx, b->pool, design->families, j + 1));

    vri_design_column *column = &design->columns[j];
    column->part_count = part_count;
    column->parts = VRI_COPY(ctx, b->pool, parts, part_count);
    VRI_ALLOCATED(column->parts);

    VRI_TRY(name_column(b, column, &design->names[j]));
    return find_family(b, column, &design->families[j]);
}

/* Terms */

/* Whether a term before the t-th holds all of its variables but this one. */
static bool follows_its_margin(const vri_formula *formula, size_t t, uint32_t variable)
{
    const vri_term margin = vri_term_without(&formula->terms[t], variable);
    if (!margin.order)
        return true;

    for (size_t earlier = 0; earlier < t; earlier++)
        if (vri_term_contains(&formula->terms[earlier], &margin))
            return true;
    return false;
}

static int32_t first_index(const vri_coding *coding, bool is_contrast)
{
    if (!coding->is_factor)
        return coding->lowest_power;
    return is_contrast ? 1 : 0;
}

static int32_t last_index(const vri_coding *coding)
{
    return coding->is_factor ? (int32_t)coding->levels.count - 1 : coding->highest_power;
}

/* Sets the parts of the first column of term t. Without an intercept, the first factor of the
 * model is coded in full to take its place. */
static void start_parts(builder *b, size_t t, vri_part *parts)
{
    const vri_formula *formula = &b->frame->formula;
    const vri_term *term = &formula->terms[t];

    for (uint32_t k = 0; k < term->order; k++) {
        const uint32_t v = term->variables[k];
        const vri_coding *coding = &b->design->variables[v];
        const bool is_contrast =
            coding->is_factor && b->has_constant && follows_its_margin(formula, t, v);

        parts[k] = (vri_part){
            .variable = v,
            .index = first_index(coding, is_contrast),
            .is_contrast = is_contrast,
        };
        if (coding->is_factor)
            b->has_constant = true;
    }
}

/* Steps through the columns of a term like an odometer, its first variable fastest. False after
 * the last. */
static bool advance_parts(const vri_design *design, vri_part *parts, size_t count)
{
    for (size_t k = 0; k < count; k++) {
        const vri_coding *coding = &design->variables[parts[k].variable];
        if (parts[k].index < last_index(coding)) {
            parts[k].index++;
            return true;
        }
        parts[k].index = first_index(coding, parts[k].is_contrast);
    }
    return false;
}

static vr_status name_term(const builder *b, const vri_term *term, const char **name)
{
    *name = "";
    for (uint32_t k = 0; k < term->order; k++) {
        const vri_coding *coding = &b->design->variables[term->variables[k]];
        *name = vri_print(b->ctx, b->pool, "%s%s%s", *name, k ? ":" : "", coding->name);
        VRI_ALLOCATED(*name);
    }
    return VR_OK;
}

static vr_status add_term(builder *b, size_t t)
{
    vri_design *design = b->design;
    const vri_term *term = &b->frame->formula.terms[t];

    vri_design_term *entry = &design->terms[t];
    *entry = (vri_design_term){.term = *term, .first = design->column_count};
    VRI_TRY(name_term(b, term, &entry->name));

    vri_part parts[VRI_MAX_ORDER] = {{0}};
    start_parts(b, t, parts);
    do {
        VRI_TRY(add_column(b, parts, term->order));
    } while (advance_parts(design, parts, term->order));

    entry->count = design->column_count - entry->first;
    return VR_OK;
}

static vr_status add_responses(builder *b)
{
    vri_design *design = b->design;
    for (uint32_t v = 0; v < design->response_count; v++) {
        const vri_part response = {.variable = v, .index = design->variables[v].lowest_power};
        VRI_TRY(add_column(b, &response, 1));
        design->families[design->column_count - 1] = 0; /* which are only for predictors */
    }
    return VR_OK;
}

vr_status vri_design_new(vr_context *ctx, vri_pool *pool, const vri_frame *frame, unsigned flags,
                         vri_design *out)
{
    const vri_formula *formula = &frame->formula;
    *out = (vri_design){
        .flags = flags & (VRI_SUM_TO_ZERO | VRI_WITHOUT_RESPONSES),
        .intercept = formula->intercept,
        .variables = VRI_NEW(ctx, pool, vri_coding, formula->variable_count),
        .variable_count = formula->variable_count,
        .response_count = formula->response_count,
        .terms = VRI_NEW(ctx, pool, vri_design_term, formula->term_count),
        .term_count = formula->term_count,
    };
    VRI_ALLOCATED(out->variables && out->terms);

    builder b = {
        .ctx = ctx,
        .pool = pool,
        .frame = frame,
        .rows_are_cells = flags & VRI_ROWS_ARE_CELLS,
        .design = out,
        .has_constant = formula->intercept,
    };
    for (size_t v = 0; v < formula->variable_count; v++)
        VRI_TRY(code_variable(&b, v));

    VRI_TRY(add_column(&b, NULL, 0)); /* the constant */
    for (size_t t = 0; t < formula->term_count; t++)
        VRI_TRY(add_term(&b, t));
    out->p = out->column_count;

    return flags & VRI_WITHOUT_RESPONSES ? VR_OK : add_responses(&b);
}
