#include "formula/design.h"

#include <string.h>

typedef struct builder {
    vr_context *ctx;
    vri_pool *pool;
    const vri_formula *formula;
    vri_design *design;
    vri_string_set sources; /* numbers the families */
    bool rows_are_cells;
} builder;

/* A model of counts may have a parameter for each cell of a table up to these sizes. */
enum { MOST_SATURATED_CELLS = 30, MOST_ONE_WAY_CELLS = 200 };

vr_status vri_refuse_identifier(vr_context *ctx, const char *factor, size_t levels,
                                double observations)
{
    const double most_levels = 0.9 * observations;
    if ((double)levels <= most_levels)
        return VR_OK;

    return vri_fail(ctx, VR_ERROR_DATA,
                    "'%.120s' has %zu levels in %.0f rows, so it looks like an ID and not a "
                    "factor; leave it out of the formula (after '.', subtract it with '-')",
                    factor, levels, observations);
}

/* How many observations the frame's rows stand for: a row of several trials is that many. */
static vr_status count_observations(vr_context *ctx, const vri_frame *frame, double *observations)
{
    const vri_variable *variable = vri_frame_extra(frame, "trials");
    *observations = frame->counts.used;
    if (!variable)
        return VR_OK;

    vri_sample trials;
    VRI_TRY(vri_frame_sample(ctx, frame, variable, &trials));

    double total = 0;
    for (size_t i = 0; i < trials.n; i++)
        total += trials.values[i] * (trials.frequencies ? trials.frequencies[i] : 1);
    *observations = fmax(*observations, total);
    return VR_OK;
}

static vr_status check_not_identifier(const builder *b, const vri_frame *frame,
                                      const vri_factor *factor)
{
    /* Such a frame only lists levels, and whoever made it knows the rows. */
    if (frame->counts.used == 0)
        return VR_OK;

    const bool is_only_term = frame->formula.term_count == 1;
    const size_t most_cells = is_only_term ? MOST_ONE_WAY_CELLS : MOST_SATURATED_CELLS;
    if (b->rows_are_cells && factor->levels.count <= most_cells)
        return VR_OK;

    double observations;
    VRI_TRY(count_observations(b->ctx, frame, &observations));
    return vri_refuse_identifier(b->ctx, factor->name, factor->levels.count, observations);
}

static vr_status code_variable(const builder *b, const vri_frame *frame, size_t v)
{
    vr_context *ctx = b->ctx;
    const vri_variable *variable = &b->formula->variables[v];
    const vri_program *program = &variable->program;
    const bool is_response = v < b->formula->response_count;
    vri_coding *coding = &b->design->variables[v];
    *coding = (vri_coding){.name = vri_text_copy(ctx, b->pool, variable->name),
                           .source = vri_text_copy(ctx, b->pool, variable->source),
                           .is_factor = variable->is_factor && !is_response,
                           .lowest_power = variable->lowest_power,
                           .highest_power = variable->highest_power};
    VRI_ALLOCATED(coding->name && coding->source);
    VRI_TRY(vri_binding_copy(ctx, b->pool, &program->binding, &coding->binding));
    if (is_response && b->design->flags & VRI_WITHOUT_RESPONSES)
        return VR_OK;
    const vri_operand *column = vri_program_column(program);
    const bool is_text = column && column->is_text;
    if ((is_text && !coding->is_factor) ||
        (is_response && variable->lowest_power != variable->highest_power))
        return vri_fail(ctx, VR_ERROR_DATA, "'%.120s' must be one column of numbers%s",
                        variable->name, is_text ? ", but it is text" : "");
    if (!coding->is_factor && variable->reference)
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "'%.120s' has no reference level, as it is not a factor; use factor()",
                        variable->name);
    if (!coding->is_factor)
        return VR_OK;

    const vri_mark mark = vri_scratch_mark(ctx);
    vri_factor factor;
    VRI_TRY(vri_frame_factor(ctx, frame, variable, &factor));
    if (factor.levels.count < 2)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "the factor '%.120s' has only one level in the rows used; leave it out",
                        variable->name);
    VRI_TRY(check_not_identifier(b, frame, &factor));
    if (factor.levels.count > VRI_MAX_DESIGN_COLUMNS)
        return vri_fail(ctx, VR_ERROR_LIMIT,
                        "the factor '%.120s' has %zu levels, and a model has at most %d columns",
                        variable->name, factor.levels.count, VRI_MAX_DESIGN_COLUMNS);
    VRI_TRY(vri_levels_copy(ctx, b->pool, &factor.levels, &coding->levels));
    if (b->pool != &ctx->scratch)
        vri_scratch_release(ctx, mark);
    return VR_OK;
}

/* Whether a term before the t-th holds all of its variables but the k-th. */
static bool has_margin(const vri_formula *formula, size_t t, uint32_t k)
{
    vri_term margin = formula->terms[t];
    margin.order--;
    for (uint32_t i = k; i < margin.order; i++)
        margin.variables[i] = margin.variables[i + 1];
    for (size_t earlier = 0; margin.order && earlier < t; earlier++)
        if (vri_term_contains(&formula->terms[earlier], &margin))
            return true;
    return !margin.order;
}

static const char *name_part(const builder *b, const char *before, vri_part part)
{
    const vri_coding *coding = &b->design->variables[part.variable];
    const char *base = b->formula->variables[part.variable].base_name, *colon = *before ? ":" : "";
    if (coding->is_factor)
        return vri_print(b->ctx, b->pool, "%s%s%s[%s]", before, colon, coding->name,
                         coding->levels.names[part.index]);
    if (coding->lowest_power == coding->highest_power)
        return vri_print(b->ctx, b->pool, "%s%s%s", before, colon, coding->name);
    if (part.index == 1)
        return vri_print(b->ctx, b->pool, "%s%s%s", before, colon, base);
    const bool bracket = strpbrk(base, "+-*/^");
    return vri_print(b->ctx, b->pool, "%s%s%s%s%s^%d", before, colon, bracket ? "(" : "", base,
                     bracket ? ")" : "", (int)part.index);
}

static vr_status add_column(builder *b, const vri_part *parts, size_t count)
{
    vri_design *d = b->design;
    const size_t j = d->column_count++;
    if (j > VRI_MAX_DESIGN_COLUMNS + d->response_count)
        return vri_fail(b->ctx, VR_ERROR_LIMIT, "the model has more than %d columns",
                        VRI_MAX_DESIGN_COLUMNS);
    VRI_TRY(VRI_GROW(b->ctx, b->pool, d->columns, j + 1));
    VRI_TRY(VRI_GROW(b->ctx, b->pool, d->names, j + 1));
    VRI_TRY(VRI_GROW(b->ctx, b->pool, d->families, j + 1));
    d->columns[j] = (vri_design_column){count, VRI_COPY(b->ctx, b->pool, parts, count)};
    VRI_ALLOCATED(d->columns[j].parts);
    d->names[j] = count ? "" : "(Intercept)";
    size_t numeric = 0, source = 0;
    bool has_powers = false;
    for (size_t k = 0; k < count; k++) {
        const vri_coding *coding = &d->variables[parts[k].variable];
        d->names[j] = name_part(b, d->names[j], parts[k]);
        VRI_ALLOCATED(d->names[j]);
        if (coding->is_factor)
            continue;
        numeric++;
        for (const vri_coding *v = d->variables; v < d->variables + d->variable_count; v++)
            has_powers |= v->highest_power > 1 && !strcmp(v->source, coding->source);
        VRI_TRY(vri_string_set_add(b->ctx, &b->ctx->scratch, &b->sources,
                                   vri_span_of(coding->source), &source));
    }
    d->families[j] = numeric == 1 && has_powers ? source + 1 : 0;
    return VR_OK;
}

static int32_t first_index(const vri_coding *coding, bool is_contrast)
{
    return coding->is_factor ? is_contrast : coding->lowest_power;
}

/* Steps through the columns of a term, its first variable fastest. False after the last. */
static bool next_column(const vri_design *d, vri_part *parts, size_t count)
{
    for (vri_part *part = parts; part < parts + count; part++) {
        const vri_coding *c = &d->variables[part->variable];
        if (part->index++ < (c->is_factor ? (int32_t)c->levels.count - 1 : c->highest_power))
            return true;
        part->index = first_index(c, part->is_contrast);
    }
    return false;
}

/* Without an intercept, the first factor of the model is coded in full to take its place. */
static vr_status add_term(builder *b, size_t t, bool *has_constant)
{
    vri_design *d = b->design;
    vri_design_term *term = &d->terms[t];
    *term = (vri_design_term){"", b->formula->terms[t], d->column_count, 0};
    vri_part parts[VRI_MAX_ORDER] = {{0}};
    for (uint32_t k = 0; k < term->term.order; k++) {
        const vri_coding *coding = &d->variables[term->term.variables[k]];
        const bool is_contrast = coding->is_factor && *has_constant && has_margin(b->formula, t, k);
        *has_constant = *has_constant || coding->is_factor;
        parts[k] =
            (vri_part){term->term.variables[k], first_index(coding, is_contrast), is_contrast};
        term->name = vri_print(b->ctx, b->pool, "%s%s%s", term->name, k ? ":" : "", coding->name);
        VRI_ALLOCATED(term->name);
    }
    do
        VRI_TRY(add_column(b, parts, term->term.order));
    while (next_column(d, parts, term->term.order));
    term->count = d->column_count - term->first;
    return VR_OK;
}

vr_status vri_design_new(vr_context *ctx, vri_pool *pool, const vri_frame *frame, unsigned flags,
                         vri_design *out)
{
    const vri_formula *formula = &frame->formula;
    *out = (vri_design){.flags = flags & (VRI_SUM_TO_ZERO | VRI_WITHOUT_RESPONSES),
                        .intercept = formula->intercept,
                        .variables = VRI_NEW(ctx, pool, vri_coding, formula->variable_count),
                        .variable_count = formula->variable_count,
                        .response_count = formula->response_count,
                        .terms = VRI_NEW(ctx, pool, vri_design_term, formula->term_count),
                        .term_count = formula->term_count};
    VRI_ALLOCATED(out->variables && out->terms);
    builder b = {ctx, pool, formula, out, {0}, flags & VRI_ROWS_ARE_CELLS};
    for (size_t v = 0; v < formula->variable_count; v++)
        VRI_TRY(code_variable(&b, frame, v));

    bool has_constant = formula->intercept;
    VRI_TRY(add_column(&b, NULL, 0));
    for (size_t t = 0; t < formula->term_count; t++)
        VRI_TRY(add_term(&b, t, &has_constant));
    out->p = out->column_count;
    for (uint32_t v = 0; !(flags & VRI_WITHOUT_RESPONSES) && v < formula->response_count; v++) {
        VRI_TRY(add_column(&b, &(vri_part){v, out->variables[v].lowest_power, false}, 1));
        out->families[out->column_count - 1] = 0;
    }
    return VR_OK;
}

vr_status vri_design_frame(vr_context *ctx, const vri_design *design, const vr_dataset *data,
                           vri_frame *out)
{
    return vri_design_frame_in_time(ctx, design, &(vri_timing){.data = data}, out);
}

vr_status vri_design_frame_in_time(vr_context *ctx, const vri_design *design, vri_timing *timing,
                                   vri_frame *out)
{
    const vr_dataset *data = timing->data;
    const size_t skipped = design->response_count, count = design->variable_count;
    vri_variable *variables = VRI_SCRATCH(ctx, vri_variable, count);
    VRI_ALLOCATED(variables);
    for (size_t v = skipped; v < count; v++) {
        const vri_coding *coding = &design->variables[v];
        vri_scope scope = vri_timed_scope(timing);
        scope.fitted = &coding->binding;
        variables[v] = (vri_variable){coding->name, coding->name, coding->source, .lowest_power = 1,
                                      .highest_power = 1};
        const vr_status status = vri_variable_bind(ctx, &scope, &variables[v]);
        if (status != VR_OK)
            return vri_fail(ctx, status, "in the new data: %s", ctx->error);
        const vri_operand *column = vri_program_column(&variables[v].program);
        if (column && *column->name)
            VRI_TRY(vri_dataset_column(ctx, data, column->name, &variables[v].column));
        if (column && variables[v].column && variables[v].column->meaning != column->meaning)
            variables[v].column = NULL; /* its dates are now in the units of the fit */
        if (column && column->is_text && !coding->is_factor)
            return vri_fail(ctx, VR_ERROR_DATA,
                            "'%.120s' is text in the new data, but was numeric in the fit",
                            column->name);
    }
    *out = (vri_frame){
        .data = data,
        .formula = {.variables = variables + skipped, .variable_count = count - skipped}};
    VRI_TRY(vri_frame_select(ctx, out, false));
    out->formula = (vri_formula){.variables = variables, .variable_count = count};
    return VR_OK;
}
