/* Prepares a search among terms: finds those that are forced, checks that the others can move one
 * at a time, and sums their products. */
#include "regression/selection/candidates.h"

#include <string.h>

#include "formula/terms.h"

enum { TERMS_BETWEEN_PROGRESS = 64 };

static bool is_among(const vri_variable *variable, const vri_variable *list, size_t count)
{
    for (size_t k = 0; k < count; k++) {
        const bool has_same_powers = variable->lowest_power == list[k].lowest_power &&
                                     variable->highest_power == list[k].highest_power;
        if (has_same_powers && !strcmp(variable->source, list[k].source))
            return true;
    }
    return false;
}

/* Whether the term is the product of just these variables, in any order. */
static bool is_product_of(const vri_formula *formula, const vri_term *term,
                          const vri_variable *variables, size_t count)
{
    if (term->order != count)
        return false;

    for (size_t k = 0; k < count; k++)
        if (!is_among(&formula->variables[term->variables[k]], variables, count))
            return false;
    return true;
}

/* The formula's term that a text such as "a:b" names. */
static vr_status find_forced_term(vr_context *ctx, const vri_frame *frame, vri_span name,
                                  const vri_term **out)
{
    const vri_formula *formula = &frame->formula;
    vri_variable variables[VRI_MAX_ORDER];
    size_t count = 0;

    vri_span rest = name;
    vri_span piece;
    while (count < VRI_MAX_ORDER && vri_next_clause(&rest, ":", &piece)) {
        const char *text = vri_span_copy(ctx, &ctx->scratch, piece);
        VRI_ALLOCATED(text);
        VRI_TRY(vri_variable_of_text(ctx, frame->data, text, &variables[count]));
        count++;
    }

    const bool is_all_read = rest.length == 0;
    for (size_t t = 0; is_all_read && t < formula->term_count; t++) {
        *out = &formula->terms[t];
        if (is_product_of(formula, *out, variables, count))
            return VR_OK;
    }

    return vri_fail(ctx, VR_ERROR_ARGUMENT,
                    "force names '%.*s', which is not a term of the formula", VRI_QUOTED(name));
}

/* Marks each term that `force` lists, and the terms that it contains. */
static vr_status mark_forced(vri_candidates *candidates, const vri_frame *frame, const char *force)
{
    const vri_design *design = &candidates->design;
    vri_span rest = vri_span_of(force);
    vri_span name;

    while (vri_next_clause(&rest, ",", &name)) {
        if (!name.length)
            continue;

        const vri_term *term = NULL;
        VRI_TRY(find_forced_term(candidates->ctx, frame, name, &term));

        for (size_t t = 0; t < design->term_count; t++)
            if (vri_term_contains(term, &design->terms[t].term))
                candidates->forced[t] = true;
    }
    return VR_OK;
}

static bool lacks_a_margin(const vri_design *design, const vri_formula *formula,
                           const vri_design_term *term)
{
    const vri_design_column *column = &design->columns[term->first];

    for (size_t k = 0; k < column->part_count; k++) {
        const vri_part *part = &column->parts[k];
        if (part->is_contrast && !vri_formula_has_margin(formula, &term->term, part->variable))
            return true;
    }
    return false;
}

static bool has_a_factor(const vri_design *design, const vri_design_term *term)
{
    const vri_design_column *column = &design->columns[term->first];

    for (size_t k = 0; k < column->part_count; k++)
        if (design->variables[column->parts[k].variable].is_factor)
            return true;
    return false;
}

/* A factor's first level has no column because another term stands for it. That term must be there
 * whenever this one is, or the columns of a smaller model would not be a part of these. */
static vr_status check_coding(const vri_candidates *candidates, const vri_formula *formula)
{
    const vri_design *design = &candidates->design;
    const vri_design_term *baseline = NULL; /* with no intercept, the first term with a factor */

    for (size_t t = 0; t < design->term_count; t++) {
        const vri_design_term *term = &design->terms[t];
        if (lacks_a_margin(design, formula, term))
            return vri_fail(candidates->ctx, VR_ERROR_FORMULA,
                            "to be selected, '%.120s' needs the terms that it contains; write "
                            "it with '*'",
                            term->name);

        if (design->intercept || !has_a_factor(design, term))
            continue;
        if (!baseline)
            baseline = term;

        const bool baseline_is_forced = candidates->forced[baseline - design->terms];
        if (!baseline_is_forced && !vri_term_contains(&term->term, &baseline->term))
            return vri_fail(candidates->ctx, VR_ERROR_FORMULA,
                            "with no intercept, '%.120s' takes its place; name it in force",
                            baseline->name);
    }
    return VR_OK;
}

/* Sets up the model that has no terms. An intercept is swept by centring the products. */
static vr_status open_model(vri_candidates *candidates)
{
    vr_context *ctx = candidates->ctx;
    const vri_design *design = &candidates->design;
    const vri_crossprod *sums = &candidates->sums;
    vri_sweeps *model = &candidates->model;
    const size_t order = design->p;

    double *norms = VRI_SCRATCH(ctx, double, order);
    double *raw_norms = VRI_SCRATCH(ctx, double, order);
    candidates->places = VRI_SCRATCH(ctx, size_t, order);
    VRI_ALLOCATED(norms && raw_norms && candidates->places);
    VRI_TRY(vri_sweeps_new(ctx, order, model));
    VRI_TRY(vri_sweeps_new(ctx, order, &candidates->trial));

    for (size_t j = 0; j < order; j++) {
        for (size_t i = 0; i <= j; i++)
            model->products[vri_upper(i, j)] =
                vri_lm_product(sums, design->intercept, i + 1, j + 1);

        norms[j] = sqrt(model->products[vri_upper(j, j)].hi);
        raw_norms[j] = sqrt(vri_crossprod_raw(sums, j + 1, j + 1).hi);
    }

    for (size_t t = 0; t < design->term_count; t++)
        for (size_t k = 0; k < design->terms[t].count; k++)
            model->columns[design->terms[t].first - 1 + k].term = t;

    model->rank = design->intercept ? 1 : 0;
    model->norms = norms;
    model->raw_norms = raw_norms;
    vri_sweeps_find_noise(model);

    const size_t response = design->p;
    candidates->total = vri_sweeps_rss(model).hi;
    if (candidates->total == 0 || vri_crossprod_centred(sums, response, response).hi == 0)
        return vri_refuse_constant(ctx, design->names[response]);
    return VR_OK;
}

static vr_status enter_terms(vri_candidates *candidates, bool only_forced)
{
    vr_context *ctx = candidates->ctx;
    const size_t count = candidates->design.term_count;

    for (size_t t = 0; t < count; t++) {
        if (!only_forced || candidates->forced[t])
            vri_sweeps_move(ctx, &candidates->model, t, true);
        if ((t + 1) % TERMS_BETWEEN_PROGRESS == 0)
            VRI_TRY(vri_progress(ctx, "entering terms", (double)t / (double)count));
    }

    if (candidates->n <= (double)candidates->model.rank)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "too few rows: %.0f for the model with %s; use fewer terms%s",
                        candidates->n, only_forced ? "the forced terms" : "every term",
                        only_forced ? "" : ", or select forward");
    return VR_OK;
}

vr_status vri_candidates_of(vr_context *ctx, const vri_frame *frame, const char *force,
                            vri_candidates *out)
{
    if (!frame->formula.term_count)
        return vri_fail(ctx, VR_ERROR_FORMULA, "the formula has no term to choose from");

    *out = (vri_candidates){
        .ctx = ctx,
        .forced = VRI_SCRATCH(ctx, bool, frame->formula.term_count),
        .n = frame->counts.used,
        .sum_log_weights = vri_frame_sum_log_weights(frame),
    };
    VRI_ALLOCATED(out->forced);

    VRI_TRY(vri_design_new(ctx, &ctx->scratch, frame, 0, &out->design));
    if (force)
        VRI_TRY(mark_forced(out, frame, force));
    VRI_TRY(check_coding(out, &frame->formula));

    VRI_TRY(vri_design_products(ctx, &ctx->scratch, &out->design, frame, VRI_DOUBLE_DOUBLE,
                                &out->sums));
    VRI_TRY(vri_crossprod_check(ctx, &out->sums, out->design.names));

    VRI_TRY(open_model(out));
    return enter_terms(out, true);
}

vr_status vri_candidates_enter_all(vri_candidates *candidates)
{
    return enter_terms(candidates, false);
}

const vri_sweeps *vri_candidates_try(vri_candidates *candidates, const vri_sweeps *model,
                                     size_t term, bool wanted)
{
    vri_sweeps_part(model, NULL, term, candidates->places, &candidates->trial);
    vri_sweeps_move(candidates->ctx, &candidates->trial, term, wanted);
    return &candidates->trial;
}

vr_lm_summary vri_candidates_summary(const vri_candidates *candidates, double rss, size_t rank)
{
    const double explained = fmax(candidates->total - rss, 0);

    return vri_lm_summary_of(explained, rss, rank, candidates->design.intercept, candidates->n,
                             candidates->sum_log_weights);
}

const char *vri_candidates_names(const vri_candidates *candidates, vri_pool *pool,
                                 const bool *marked, const char *separator)
{
    const vri_design *design = &candidates->design;

    size_t size = 1;
    for (size_t t = 0; t < design->term_count; t++)
        if (marked[t])
            size += strlen(design->terms[t].name) + strlen(separator);

    char *names = VRI_NEW(candidates->ctx, pool, char, size);
    if (!names)
        return NULL;

    size_t length = 0;
    for (size_t t = 0; t < design->term_count; t++)
        if (marked[t])
            length += vri_format(names + length, size - length, "%s%s", length ? separator : "",
                                 design->terms[t].name);
    return names;
}
