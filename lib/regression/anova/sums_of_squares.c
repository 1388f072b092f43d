/* Fits the model whose terms hypotheses.c then tests. */
#include "regression/anova/sums_of_squares.h"

#include <float.h>
#include <string.h>

#include "formula/terms.h"
#include "kernel/moments.h"

/* In y ~ x + g:x the lines meet at x = 0, so to centre x would be to fit another model. */
static bool should_centre(const vri_formula *formula, size_t v, bool always)
{
    bool meets_factor = always;
    for (size_t t = 0; t < formula->term_count; t++) {
        const vri_term *term = &formula->terms[t];
        if (!vri_term_has(term, v))
            continue;
        if (!vri_formula_has_margin(formula, term, v))
            return false;
        for (uint32_t k = 0; k < term->order; k++)
            meets_factor |= formula->variables[term->variables[k]].is_factor;
    }
    return meets_factor;
}

static vr_status find_mean(vr_context *ctx, const vri_frame *frame, const vri_variable *variable,
                           double *mean)
{
    const vri_mark mark = vri_scratch_mark(ctx);
    const vri_variable base = vri_without_powers(*variable);
    vri_sample x;
    VRI_TRY(vri_frame_sample(ctx, frame, &base, &x));
    *mean = vri_moments_of(ctx, x).mean;
    vri_scratch_release(ctx, mark);
    return VR_OK;
}

/* A design centres before it takes powers, which would turn I(x^2) into another variable. */
static vr_status expand_power(vr_context *ctx, const vr_dataset *data, vri_variable *variable)
{
    vri_scope scope = vri_dataset_scope(data);
    const vri_binding binding = variable->program.binding;
    scope.fitted = &binding;
    variable->source =
        vri_print(ctx, &ctx->scratch, "(%s)^%d", variable->source, variable->lowest_power);
    VRI_ALLOCATED(variable->source);
    *variable = vri_without_powers(*variable);
    variable->program = (vri_program){0};
    return vri_variable_bind(ctx, &scope, variable);
}

static vr_status open_design(vr_context *ctx, vri_sums_of_squares *m, unsigned flags)
{
    vri_formula *formula = &m->frame.formula;
    const size_t count = formula->variable_count;
    formula->variables = VRI_COPY(ctx, &ctx->scratch, formula->variables, count);
    m->points = VRI_SCRATCH(ctx, double, count);
    bool *centred = VRI_SCRATCH(ctx, bool, count);
    VRI_ALLOCATED(formula->variables && m->points && centred);
    for (size_t v = formula->response_count; v < count; v++) {
        vri_variable *variable = &formula->variables[v];
        if (variable->is_factor)
            continue;
        VRI_TRY(find_mean(ctx, &m->frame, variable, &m->points[v]));
        centred[v] = should_centre(formula, v, flags & VRI_WITHOUT_RESPONSES);
        if (centred[v] && variable->lowest_power > 1) {
            m->points[v] = pow(m->points[v], variable->lowest_power);
            VRI_TRY(expand_power(ctx, m->frame.data, variable));
        }
    }
    VRI_TRY(vri_design_new(ctx, &ctx->scratch, &m->frame, flags | VRI_SUM_TO_ZERO, &m->design));
    for (size_t v = 0; v < count; v++)
        m->design.variables[v].centre = centred[v] ? m->points[v] : 0;
    return vri_design_rows_open(ctx, &m->design, &m->frame, &m->rows);
}

static vr_status find_empty_cell(vr_context *ctx, vri_sums_of_squares *m)
{
    const vri_design *design = &m->design;
    for (size_t t = 0; t < design->term_count && !m->empty_term; t++) {
        const vri_term *term = &design->terms[t].term;
        vri_term factors = {0};
        double possible = 1;
        for (uint32_t k = 0; k < term->order; k++) {
            const vri_coding *coding = &design->variables[term->variables[k]];
            if (coding->is_factor) {
                factors.variables[factors.order++] = term->variables[k];
                possible *= (double)coding->levels.count;
            }
        }
        if (factors.order < 2)
            continue;
        const vri_mark mark = vri_scratch_mark(ctx);
        int32_t *cells;
        size_t count;
        VRI_TRY(vri_design_cells(ctx, &m->rows, factors.variables, factors.order, &cells, &count));
        vri_scratch_release(ctx, mark);
        if ((double)count < possible)
            m->empty_term = design->terms[t].name;
    }
    return VR_OK;
}

static vr_status choose_type(vr_context *ctx, vri_sums_of_squares *m, int32_t type)
{
    VRI_TRY(find_empty_cell(ctx, m));
    if (type == 3 && m->empty_term)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "type 3 sums of squares are undefined, because '%.120s' has an empty cell; "
                        "use type 2, or leave that interaction out",
                        m->empty_term);
    m->type = type ? type : m->empty_term ? 2 : 3;
    return VR_OK;
}

/* The errors are what the effects leave of the totals. `noise` is how much of a response's
 * coordinate the rounding of its data could explain. */
static void split_sums(vri_sums_of_squares *m, const vri_crossprod *sums, double *noise)
{
    const size_t p = m->design.p, responses = sums->columns - p;
    for (size_t b = 0; b < responses; b++) {
        vri_dd *effects = m->effects + b * p;
        effects[0] = vri_dd_mul(m->fit.basis[0], vri_crossprod_raw(sums, 0, p + b));
        for (size_t i = 1; i < p; i++) {
            const vri_dd product = vri_crossprod_centred(sums, i, p + b);
            for (size_t j = i; j < p; j++)
                if (m->fit.kept[j])
                    effects[j] =
                        vri_dd_add(effects[j], vri_dd_mul(m->fit.basis[vri_upper(i, j)], product));
        }
        for (size_t a = 0; a <= b; a++) {
            vri_dd left = vri_crossprod_centred(sums, p + a, p + b);
            VRI_AT(m->total.sums, a, b) = VRI_AT(m->total.sums, b, a) = left.hi;
            for (size_t j = 1; j < p; j++)
                left = vri_dd_sub(left, vri_dd_mul(m->effects[a * p + j], effects[j]));
            VRI_AT(m->error.sums, a, b) = VRI_AT(m->error.sums, b, a) = left.hi;
        }
    }
    for (size_t b = 0; b < responses; b++) {
        const double rounding = DBL_EPSILON * sqrt(vri_crossprod_raw(sums, p + b, p + b).hi);
        const double bound = rounding * rounding + 1e-27 * VRI_AT(m->total.sums, b, b);
        const bool perfect = VRI_AT(m->error.sums, b, b) <= bound;
        noise[b] = perfect ? sqrt(bound) : rounding / sqrt((double)sums->rows);
        for (size_t a = 0; perfect && a < responses; a++)
            VRI_AT(m->error.sums, a, b) = VRI_AT(m->error.sums, b, a) = 0;
    }
}

static vr_status fit_source(vr_context *ctx, vri_sums_of_squares *m, const vri_source *source,
                            const vri_crossprod *sums, const char *const *names)
{
    const size_t p = m->design.p, responses = source->columns - p;
    size_t *families = VRI_SCRATCH(ctx, size_t, source->columns);
    double *noise = VRI_SCRATCH(ctx, double, responses);
    m->norms = VRI_SCRATCH(ctx, double, p);
    m->effects = VRI_SCRATCH(ctx, vri_dd, responses * p);
    VRI_ALLOCATED(families && noise && m->norms && m->effects);
    memcpy(families, m->design.families, p * sizeof *families);

    VRI_TRY(vri_crossprod_check(ctx, sums, names));
    VRI_TRY(vri_least_squares_solve(ctx, &ctx->scratch,
                                    &(vri_regression){sums, source, true, families}, &m->fit));
    const double n = m->frame.counts.used;
    m->total = (vri_hypothesis){.name = "Total", .df = n - 1};
    m->error = (vri_hypothesis){.name = "Residual", .df = n};
    for (size_t j = 0; j < p; j++) {
        m->error.df -= m->fit.kept[j];
        m->norms[j] = sqrt(vri_crossprod_raw(sums, j, j).hi);
    }
    if (m->error.df < 1)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "too few rows: the model fits all %.0f exactly, and leaves none to measure "
                        "the error; leave out a term, such as the highest interaction",
                        n);
    VRI_TRY(vri_matrix_new(ctx, &ctx->scratch, responses, responses, &m->total.sums));
    VRI_TRY(vri_matrix_new(ctx, &ctx->scratch, responses, responses, &m->error.sums));
    split_sums(m, sums, noise);
    return vri_test_terms(ctx, m, noise);
}

static vr_status prepare(vr_context *ctx, const vri_frame *frame, unsigned flags, int32_t type,
                         vri_sums_of_squares *out)
{
    *out = (vri_sums_of_squares){.frame = *frame};
    if (!frame->formula.intercept)
        return vri_fail(ctx, VR_ERROR_FORMULA,
                        "an analysis of variance needs the intercept; leave out '0 +' or '- 1'");
    VRI_TRY(open_design(ctx, out, flags));
    return choose_type(ctx, out, type);
}

vr_status vri_sums_of_squares_of(vr_context *ctx, const vri_frame *frame, int32_t type,
                                 vri_sums_of_squares *out)
{
    VRI_TRY(prepare(ctx, frame, 0, type, out));
    vri_crossprod sums;
    VRI_TRY(vri_sum_by_cells(ctx, &out->rows, &sums));
    VRI_TRY(fit_source(ctx, out, &out->rows.source, &sums, out->design.names));
    for (size_t b = 0; b < out->design.response_count; b++) {
        double explained = 0;
        for (size_t t = 0; t < out->design.term_count; t++)
            explained += VRI_AT(out->terms[t].sums, b, b);
        const double total = VRI_AT(out->total.sums, b, b);
        const double level = DBL_EPSILON * out->effects[b * out->design.p].hi;
        if (explained == 0 && total <= level * level)
            return vri_refuse_constant(ctx, out->design.variables[b].name);
    }
    return VR_OK;
}

vr_status vri_sums_of_squares_for(vr_context *ctx, const vri_frame *frame, vri_matrix responses,
                                  int32_t type, vri_sums_of_squares *out)
{
    VRI_TRY(prepare(ctx, frame, VRI_WITHOUT_RESPONSES, type, out));
    const vri_given_responses given =
        vri_with_responses(&out->rows.source, responses, (vri_matrix){0});
    const char **names = VRI_SCRATCH(ctx, const char *, given.source.columns);
    VRI_ALLOCATED(names);
    for (size_t j = 0; j < given.source.columns; j++)
        names[j] = j < out->design.p ? out->design.names[j] : out->design.variables[0].name;
    vri_crossprod sums;
    VRI_TRY(vri_crossprod_of(ctx, &ctx->scratch, &given.source, VRI_DOUBLE_DOUBLE, &sums));
    return fit_source(ctx, out, &given.source, &sums, names);
}

void vri_report_sums_of_squares_notes(vr_report *report, const vri_sums_of_squares *model)
{
    const vri_design *design = &model->design;
    if (model->empty_term)
        vri_report_note(report, "empty-cell",
                        "%s has an empty cell, so type 3 sums of squares are undefined.",
                        model->empty_term);
    for (size_t v = 0; model->type == 3 && v < design->variable_count; v++)
        if (design->variables[v].centre != 0)
            vri_report_note(report, "centred",
                            "Terms that interact with %s are tested at its mean, %.6g.",
                            design->variables[v].name, design->variables[v].centre);
    for (size_t t = 0; t < design->term_count; t++)
        if (model->terms[t].df == 0)
            vri_report_note(report, "aliased",
                            "%s cannot be tested: it is constant, or other terms determine it.",
                            model->terms[t].name);
}
