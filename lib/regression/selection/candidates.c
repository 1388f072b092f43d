#include "regression/selection/candidates.h"

#include <float.h>
#include <string.h>

#include "formula/terms.h"

/* Each is the norm of a residual over the summed norms of the columns that cancel in it. */
#define TYPED_ROUNDING 3e-15  /* files hold as few as 15 digits */
#define NOISE_OF_SWEEPS 1e-13 /* the root of their relative error, with a margin */

vr_status vri_sweeps_new(vr_context *ctx, size_t order, vri_sweeps *out)
{
    *out = (vri_sweeps){.order = order,
                        .products = VRI_SCRATCH(ctx, vri_dd, vri_triangle_size(order)),
                        .work = VRI_SCRATCH(ctx, vri_dd, order),
                        .columns = VRI_SCRATCH(ctx, vri_sweep_column, order)};
    VRI_ALLOCATED(out->products && out->work && out->columns);
    return VR_OK;
}

void vri_sweeps_part(const vri_sweeps *whole, const bool *movable, size_t term, size_t *places,
                     vri_sweeps *part)
{
    part->order = 0;
    part->rank = whole->rank;
    for (size_t j = 0; j < whole->order; j++) {
        const vri_sweep_column *column = &whole->columns[j];
        if (j + 1 < whole->order && column->wanted == column->swept &&
            !(movable ? movable[column->term] : column->term == term))
            continue;
        const size_t to = part->order++;
        places[to] = j;
        part->columns[to] = *column;
        for (size_t i = 0; i <= to; i++)
            part->products[vri_upper(i, to)] = whole->products[vri_upper(places[i], j)];
    }
}

static void set_floors(vri_sweeps *m)
{
    for (size_t j = 0; m->norms && j < m->order; j++) {
        if (m->columns[j].swept)
            continue;
        double cancelled = m->norms[j], rounded = m->raw_norms[j];
        for (size_t k = 0; k < m->order; k++)
            if (m->columns[k].swept) {
                const double coefficient = fabs(m->products[vri_upper(k, j)].hi);
                cancelled += coefficient * m->norms[k];
                rounded += coefficient * m->raw_norms[k];
            }
        /* To call a fit perfect discards its errors, so the response is held to a stricter bound.
         */
        const double unit = j + 1 == m->order ? DBL_EPSILON / 2 : TYPED_ROUNDING;
        const double bound = unit * rounded + NOISE_OF_SWEEPS * cancelled;
        m->columns[j].floor = bound * bound;
    }
}

static void sweep(const vr_context *ctx, vri_sweeps *m, size_t j)
{
    vri_sweep(ctx, m->products, m->order, j, m->work);
    m->columns[j].swept = !m->columns[j].swept;
    m->rank = m->columns[j].swept ? m->rank + 1 : m->rank - 1;
    set_floors(m);
}

void vri_sweeps_move(const vr_context *ctx, vri_sweeps *model, size_t term, bool wanted)
{
    for (size_t j = 0; j + 1 < model->order; j++) {
        vri_sweep_column *column = &model->columns[j];
        if (column->term == term)
            column->wanted = wanted;
        if (column->swept && !column->wanted)
            sweep(ctx, model, j);
    }
    for (size_t j = 0; j + 1 < model->order; j++) {
        const vri_sweep_column *column = &model->columns[j];
        if (column->wanted && !column->swept && model->products[vri_upper(j, j)].hi > column->floor)
            sweep(ctx, model, j);
    }
}

vri_dd vri_sweeps_rss(const vri_sweeps *model)
{
    const size_t y = model->order - 1;
    const vri_dd rss = model->products[vri_upper(y, y)];
    return rss.hi > model->columns[y].floor ? rss : vri_dd_of(0);
}

static vr_status find_forced(vr_context *ctx, const vri_frame *frame, vri_span item,
                             const vri_term **out)
{
    const vri_formula *formula = &frame->formula;
    vri_variable named[VRI_MAX_ORDER];
    uint32_t count = 0;
    vri_span rest = item;
    for (vri_span piece; count < VRI_MAX_ORDER && vri_next_clause(&rest, ":", &piece); count++) {
        const char *text = vri_span_copy(ctx, &ctx->scratch, piece);
        VRI_ALLOCATED(text);
        VRI_TRY(vri_variable_of_text(ctx, frame->data, text, &named[count]));
    }
    for (*out = formula->terms; *out < formula->terms + formula->term_count; ++*out) {
        uint32_t found = 0;
        for (uint32_t k = 0; (*out)->order == count && k < count; k++) {
            const vri_variable *v = &formula->variables[(*out)->variables[k]];
            bool is_named = false;
            for (const vri_variable *name = named; name < named + count; name++)
                is_named |= !strcmp(v->source, name->source) &&
                            v->lowest_power == name->lowest_power &&
                            v->highest_power == name->highest_power;
            found += is_named;
        }
        if (found == (*out)->order && !rest.length)
            return VR_OK;
    }
    return vri_fail(ctx, VR_ERROR_ARGUMENT,
                    "force names '%.*s', which is not a term of the formula", VRI_QUOTED(item));
}

static vr_status mark_forced(vri_candidates *c, const vri_frame *frame, const char *force)
{
    for (vri_span rest = vri_span_of(force), item; vri_next_clause(&rest, ",", &item);) {
        const vri_term *term;
        if (!item.length)
            continue;
        VRI_TRY(find_forced(c->ctx, frame, item, &term));
        for (size_t t = 0; t < c->design.term_count; t++)
            c->forced[t] |= vri_term_contains(term, &c->design.terms[t].term);
    }
    return VR_OK;
}

/* A factor's first level has no column because another term stands for it. That term must be there
 * whenever this one is, or the columns of a smaller model would not be a part of these. */
static vr_status check_coding(const vri_candidates *c, const vri_formula *formula)
{
    const vri_design *design = &c->design;
    const vri_design_term *constant = NULL;
    for (const vri_design_term *t = design->terms; t < design->terms + design->term_count; t++) {
        const vri_design_column *column = &design->columns[t->first];
        for (const vri_part *part = column->parts; part < column->parts + column->part_count;
             part++) {
            if (part->is_contrast && !vri_formula_has_margin(formula, &t->term, part->variable))
                return vri_fail(c->ctx, VR_ERROR_FORMULA,
                                "to be selected, '%.120s' needs the terms that it contains; write "
                                "it with '*'",
                                t->name);
            if (design->intercept || !design->variables[part->variable].is_factor)
                continue;
            constant = constant ? constant : t;
            if (!c->forced[constant - design->terms] &&
                !vri_term_contains(&t->term, &constant->term))
                return vri_fail(c->ctx, VR_ERROR_FORMULA,
                                "with no intercept, '%.120s' takes its place; name it in force",
                                constant->name);
        }
    }
    return VR_OK;
}

static vr_status open_model(vri_candidates *c)
{
    vr_context *ctx = c->ctx;
    const vri_design *design = &c->design;
    const size_t order = design->p;
    vri_sweeps *m = &c->model;
    double *norms = VRI_SCRATCH(ctx, double, 2 * order);
    c->places = VRI_SCRATCH(ctx, size_t, order);
    VRI_ALLOCATED(norms && c->places);
    VRI_TRY(vri_sweeps_new(ctx, order, m));
    VRI_TRY(vri_sweeps_new(ctx, order, &c->trial));
    for (size_t j = 0; j < order; j++) {
        for (size_t i = 0; i <= j; i++)
            m->products[vri_upper(i, j)] =
                (design->intercept ? vri_crossprod_centred : vri_crossprod_raw)(&c->sums, i + 1,
                                                                                j + 1);
        norms[j] = sqrt(m->products[vri_upper(j, j)].hi);
        norms[order + j] = sqrt(vri_crossprod_raw(&c->sums, j + 1, j + 1).hi);
    }
    for (size_t t = 0; t < design->term_count; t++)
        for (size_t k = 0; k < design->terms[t].count; k++)
            m->columns[design->terms[t].first - 1 + k].term = t;
    m->rank = design->intercept;
    m->norms = norms;
    m->raw_norms = norms + order;
    set_floors(m);
    c->total = vri_sweeps_rss(m).hi;
    if (c->total == 0 || vri_crossprod_centred(&c->sums, order, order).hi == 0)
        return vri_refuse_constant(ctx, design->names[order]);
    return VR_OK;
}

static vr_status enter_terms(vri_candidates *c, const bool *marked)
{
    const size_t count = c->design.term_count;
    for (size_t t = 0; t < count; t++) {
        if (!marked || marked[t])
            vri_sweeps_move(c->ctx, &c->model, t, true);
        if (t % 64 == 63)
            VRI_TRY(vri_progress(c->ctx, "entering terms", (double)t / (double)count));
    }
    if (c->n <= (double)c->model.rank)
        return vri_fail(
            c->ctx, VR_ERROR_DATA, "too few rows: %.0f for the model with %s; use fewer terms%s",
            c->n, marked ? "the forced terms" : "every term", marked ? "" : ", or select forward");
    return VR_OK;
}

vr_status vri_candidates_of(vr_context *ctx, const vri_frame *frame, const char *force,
                            vri_candidates *out)
{
    if (!frame->formula.term_count)
        return vri_fail(ctx, VR_ERROR_FORMULA, "the formula has no term to choose from");
    *out = (vri_candidates){.ctx = ctx,
                            .forced = VRI_SCRATCH(ctx, bool, frame->formula.term_count),
                            .n = frame->counts.used,
                            .sum_log_weights = vri_sum_log_weights(frame)};
    VRI_ALLOCATED(out->forced);
    VRI_TRY(vri_design_new(ctx, &ctx->scratch, frame, 0, &out->design));
    if (force)
        VRI_TRY(mark_forced(out, frame, force));
    VRI_TRY(check_coding(out, &frame->formula));

    VRI_TRY(vri_design_products(ctx, &ctx->scratch, &out->design, frame, VRI_DOUBLE_DOUBLE,
                                &out->sums));
    VRI_TRY(vri_crossprod_check(ctx, &out->sums, out->design.names));
    VRI_TRY(open_model(out));
    return enter_terms(out, out->forced);
}

vr_status vri_candidates_enter_all(vri_candidates *c)
{
    return enter_terms(c, NULL);
}

const vri_sweeps *vri_candidates_try(vri_candidates *c, const vri_sweeps *model, size_t term,
                                     bool wanted)
{
    vri_sweeps_part(model, NULL, term, c->places, &c->trial);
    vri_sweeps_move(c->ctx, &c->trial, term, wanted);
    return &c->trial;
}

vr_lm_summary vri_candidates_summary(const vri_candidates *c, double rss, size_t rank)
{
    return vri_lm_summary_of(fmax(c->total - rss, 0), rss, rank, c->design.intercept, c->n,
                             c->sum_log_weights);
}

const char *vri_candidates_names(const vri_candidates *c, vri_pool *pool, const bool *marked,
                                 const char *separator)
{
    size_t size = 1, length = 0;
    for (size_t t = 0; t < c->design.term_count; t++)
        size += marked[t] ? strlen(c->design.terms[t].name) + strlen(separator) : 0;
    char *names = VRI_NEW(c->ctx, pool, char, size);
    for (size_t t = 0; names && t < c->design.term_count; t++)
        if (marked[t])
            length += vri_format(names + length, size - length, "%s%s", length ? separator : "",
                                 c->design.terms[t].name);
    return names;
}
