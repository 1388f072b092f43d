/* Efroymson (1960), "Multiple regression analysis", and its one-way and blockwise forms. */
#include "regression/selection/selection.h"

#include <string.h>

typedef struct search {
    vri_candidates *c;
    const vr_stepwise_options *options;
    vri_pool *pool;
    vri_selection *record;
    bool *moved;       /* by term: in the step under way */
    uint64_t *visited; /* a hash of each model so far */
    size_t visit_count;
} search;

/* A change of model, as the test of the smaller against the larger. */
typedef struct move {
    size_t term;
    bool enters;
    double sum_sq, df, rss, df_residual; /* the last two are the larger model's */
} move;

typedef struct position {
    vri_dd rss;
    size_t rank;
} position;

static position position_of(const vri_sweeps *model)
{
    return (position){vri_sweeps_rss(model), model->rank};
}

static move move_between(const search *s, position from, position to, bool enters)
{
    const position smaller = enters ? from : to, larger = enters ? to : from;
    const double df = (double)larger.rank - (double)smaller.rank;
    return (move){.enters = enters,
                  .sum_sq = df > 0 ? fmax(vri_dd_sub(smaller.rss, larger.rss).hi, 0) : 0,
                  .df = fmax(df, 0),
                  .rss = larger.rss.hi,
                  .df_residual = s->c->n - (double)larger.rank};
}

static move try_move(const search *s, size_t term)
{
    const bool enters = !s->record->chosen[term];
    const vri_sweeps *model = &s->c->model, *after = vri_candidates_try(s->c, model, term, enters);
    move m = move_between(s, position_of(model), position_of(after), enters);
    m.term = term;
    return m;
}

static double f_of(const move *m)
{
    return m->sum_sq / m->df / (m->rss / m->df_residual);
}

/* A term that explains nothing, because it is redundant or the fit is already perfect, has 1. */
static double p_of(const move *m)
{
    return m->sum_sq > 0 ? vri_f_tails(f_of(m), m->df, m->df_residual).upper : 1;
}

/* By how much the move changes AIC or BIC. */
static double criterion_change(const search *s, const move *m)
{
    const double n = s->c->n, penalty = s->options->criterion == VR_CRITERION_AIC ? 2 : log(n);
    const double on_entry = penalty * m->df - (m->sum_sq > 0 ? n * log1p(m->sum_sq / m->rss) : 0);
    return m->enters ? on_entry : -on_entry;
}

/* Whether a, the later term, is the better move. Of two that tie, the earlier enters and the later
 * leaves. Among terms with the same df, the sums of squares rank as the p-values do, and go on
 * doing so where those are too small to hold. */
static bool is_better(const search *s, const move *a, const move *b)
{
    if (a->df == 0 || b->df == 0)
        return a->df == 0;
    const bool alike = a->df == b->df && a->enters == b->enters;
    if (!alike && s->options->criterion != VR_CRITERION_P)
        return criterion_change(s, a) < criterion_change(s, b);
    const double p_a = alike ? 0 : p_of(a), p_b = alike ? 0 : p_of(b);
    const bool is_stronger = p_a != p_b            ? p_a < p_b
                             : a->rss < b->rss / 2 ? true
                                                   : a->sum_sq > b->sum_sq * (1 + 1e-13);
    return a->enters == is_stronger;
}

/* An interaction is in the model only with the terms that it contains. */
static bool is_free(const search *s, size_t t)
{
    const vri_design *design = &s->c->design;
    const vri_term *term = &design->terms[t].term;
    const bool *chosen = s->record->chosen;
    if (chosen[t]) {
        for (size_t k = design->term_count; design->terms[--k].term.order > term->order;)
            if (chosen[k] && vri_term_contains(&design->terms[k].term, term))
                return false;
        return !s->c->forced[t];
    }
    for (size_t k = 0; design->terms[k].term.order < term->order; k++)
        if (!chosen[k] && vri_term_contains(term, &design->terms[k].term))
            return false;
    return true;
}

static bool is_worthwhile(const search *s, const move *m)
{
    if (s->options->criterion != VR_CRITERION_P)
        return m->df == 0 || criterion_change(s, m) < 0;
    return m->enters ? p_of(m) < s->options->p_in : p_of(m) > s->options->p_out;
}

static bool find_best(const search *s, bool entries, bool removals, move *best)
{
    bool found = false;
    for (size_t t = 0; t < s->c->design.term_count; t++) {
        if (!(s->record->chosen[t] ? removals : entries) || !is_free(s, t))
            continue;
        const move m = try_move(s, t);
        if (m.enters && (m.df == 0 || m.df_residual < 1))
            continue;
        if (!found || is_better(s, &m, best))
            *best = m;
        found = true;
    }
    return found && is_worthwhile(s, best);
}

/* Moves the terms marked in s->moved, and clears the marks. */
static vr_status take_step(const search *s, bool enters)
{
    vri_candidates *c = s->c;
    vri_selection *record = s->record;
    const char *names = vri_candidates_names(c, s->pool, s->moved, ", ");
    VRI_ALLOCATED(names);
    const position before = position_of(&c->model);
    for (size_t t = 0; t < c->design.term_count; t++)
        if (s->moved[t]) {
            vri_sweeps_move(c->ctx, &c->model, t, enters);
            record->chosen[t] = enters;
            s->moved[t] = false;
        }
    const position after = position_of(&c->model);
    const move m = move_between(s, before, after, enters);
    VRI_TRY(VRI_GROW(c->ctx, s->pool, record->steps, record->step_count + 1));
    record->steps[record->step_count++] = (vri_selection_step){
        .after = vri_candidates_summary(c, after.rss.hi, after.rank),
        .action = enters ? "enter" : "remove",
        .terms = names,
        .statistic = f_of(&m),
        .df = m.df,
        .df2 = m.df_residual,
        .p_value = m.df > 0 ? vri_f_tails(f_of(&m), m.df, m.df_residual).upper : NAN,
        .r_squared_change = (enters ? m.sum_sq : 0 - m.sum_sq) / c->total};
    return vri_progress(c->ctx, "selecting terms",
                        fmin((double)record->step_count / (double)c->design.term_count, 1));
}

/* With terms of unequal df, p_in < p_out does not rule out a cycle; so no model is visited twice.
 */
static vr_status search_by_steps(search *s)
{
    vr_context *ctx = s->c->ctx;
    const bool entries = s->options->method != VR_SELECTION_BACKWARD;
    const bool removals = s->options->method != VR_SELECTION_FORWARD;
    for (uint64_t model = 0;;) {
        move best;
        const bool found =
            s->options->criterion == VR_CRITERION_P
                ? find_best(s, false, removals, &best) || find_best(s, entries, false, &best)
                : find_best(s, entries, removals, &best);
        if (!found)
            return VR_OK;
        VRI_TRY(VRI_GROW(ctx, &ctx->scratch, s->visited, s->visit_count + 1));
        s->visited[s->visit_count++] = model;
        model ^= vri_mix_bits(best.term + 1);
        for (size_t i = 0; i < s->visit_count; i++)
            s->record->would_cycle |= s->visited[i] == model;
        if (s->record->would_cycle)
            return VR_OK;
        s->moved[best.term] = true;
        VRI_TRY(take_step(s, best.enters));
    }
}

static vr_status move_blocks(const search *s)
{
    const vri_candidates *c = s->c;
    double movable = 0, wanted = 0;
    for (size_t t = 0; t < c->design.term_count; t++)
        movable += !c->forced[t];
    const vr_numbers blocks =
        s->options->blocks.count ? s->options->blocks : (vr_numbers){&movable, movable > 0};
    for (size_t b = 0; b < blocks.count; b++) {
        if (blocks.values[b] != floor(blocks.values[b]))
            return vri_fail(c->ctx, VR_ERROR_ARGUMENT, "blocks must be whole numbers of terms");
        wanted += blocks.values[b];
    }
    if (wanted > movable)
        return vri_fail(c->ctx, VR_ERROR_ARGUMENT,
                        "blocks add up to %.15g terms, but there are only %.0f to enter", wanted,
                        movable);
    for (size_t b = 0, t = 0; b < blocks.count; b++) {
        for (size_t left = (size_t)blocks.values[b]; left; t++)
            left -= s->moved[t] = !c->forced[t];
        VRI_TRY(take_step(s, s->options->method == VR_SELECTION_ENTER));
    }
    return VR_OK;
}

static vri_excluded_term describe_excluded(const search *s, size_t t)
{
    const vri_sweeps *model = &s->c->model;
    const vri_design_term *term = &s->c->design.terms[t];
    vri_excluded_term row = {NULL, NAN, NAN, NAN, NAN, NAN, NAN};
    if (!is_free(s, t))
        return row;
    const move m = try_move(s, t);
    const size_t first = term->first - 1, y = model->order - 1;
    for (size_t j = first; j < first + term->count; j++) {
        const double left = model->products[vri_upper(j, j)].hi, norm = model->norms[j];
        row.tolerance =
            fmin(row.tolerance, left > model->columns[j].floor ? left / norm / norm : 0);
    }
    row.df = m.df;
    if (m.df == 0 || m.df_residual < 1)
        return row;
    row.statistic = f_of(&m);
    row.p_value = vri_f_tails(row.statistic, m.df, m.df_residual).upper;
    row.partial = sqrt(m.sum_sq / (m.sum_sq + m.rss));
    if (term->count == 1 && !isnan(row.partial)) {
        const double slope =
            model->products[vri_upper(first, y)].hi / model->products[vri_upper(first, first)].hi;
        row.beta = slope * model->norms[first] / model->norms[y];
        row.partial = copysign(row.partial, slope);
    }
    return row;
}

vr_status vri_select(vri_candidates *c, const vr_stepwise_options *options, vri_pool *pool,
                     vri_selection *out)
{
    vr_context *ctx = c->ctx;
    const size_t count = c->design.term_count;
    const int32_t method = options->method;
    *out = (vri_selection){.term_count = count,
                           .chosen = VRI_COPY(ctx, pool, c->forced, count),
                           .excluded = VRI_NEW(ctx, pool, vri_excluded_term, count),
                           .forced = vri_candidates_names(c, pool, c->forced, ", ")};
    search s = {c, options, pool, out, VRI_SCRATCH(ctx, bool, count), NULL, 0};
    VRI_ALLOCATED(out->chosen && out->excluded && out->forced && s.moved);
    if (method == VR_SELECTION_BACKWARD || method == VR_SELECTION_REMOVE) {
        VRI_TRY(vri_candidates_enter_all(c));
        memset(out->chosen, true, count * sizeof *out->chosen);
    }
    VRI_TRY(method == VR_SELECTION_ENTER || method == VR_SELECTION_REMOVE ? move_blocks(&s)
                                                                          : search_by_steps(&s));
    for (size_t t = 0; t < count; t++) {
        if (out->chosen[t])
            continue;
        vri_excluded_term *row = &out->excluded[out->excluded_count++];
        *row = describe_excluded(&s, t);
        row->name = vri_text_copy(ctx, pool, c->design.terms[t].name);
        VRI_ALLOCATED(row->name);
    }
    return VR_OK;
}
