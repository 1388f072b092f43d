/* Stepwise selection: Efroymson (1960), "Multiple regression analysis"; and its one-way and
 * blockwise forms. Each step makes the best move of one term, by its partial F test, AIC or BIC. */
#include "regression/selection/selection.h"

#define TIED_SUM_SQ 1e-13 /* relative */

typedef struct search_state {
    vri_candidates *candidates;
    const vr_stepwise_options *options;
    vri_pool *pool;
    vri_selection *record;
    bool *is_moving; /* by term: in the step under way */

    uint64_t *visited; /* a hash of each model so far */
    size_t visit_count;
} search_state;

/* A change of model, as the test of the smaller against the larger. */
typedef struct term_move {
    size_t term;
    bool enters;
    double sum_sq; /* the difference in RSS */
    double df;     /* and in rank; 0 if the term is redundant */

    /* Of the larger model. */
    double rss;
    double df_residual;
} term_move;

typedef struct model_fit {
    vri_dd rss;
    size_t rank;
} model_fit;

static model_fit fit_of(const vri_sweeps *model)
{
    return (model_fit){.rss = vri_sweeps_rss(model), .rank = model->rank};
}

static term_move move_between(const search_state *search, model_fit from, model_fit to, bool enters)
{
    const model_fit smaller = enters ? from : to;
    const model_fit larger = enters ? to : from;
    const double df = (double)larger.rank - (double)smaller.rank;

    return (term_move){
        .enters = enters,
        .sum_sq = df > 0 ? fmax(vri_dd_sub(smaller.rss, larger.rss).hi, 0) : 0,
        .df = fmax(df, 0),
        .rss = larger.rss.hi,
        .df_residual = search->candidates->n - (double)larger.rank,
    };
}

/* What would follow if the term entered or, if it is in the model, left. */
static term_move try_move(const search_state *search, size_t term)
{
    const bool enters = !search->record->chosen[term];
    const vri_sweeps *before = &search->candidates->model;
    const vri_sweeps *after = vri_candidates_try(search->candidates, before, term, enters);

    term_move move = move_between(search, fit_of(before), fit_of(after), enters);
    move.term = term;
    return move;
}

static bool is_testable(const term_move *move)
{
    return move->df > 0 && move->df_residual >= 1;
}

static double partial_f(const term_move *move)
{
    return move->sum_sq / move->df / (move->rss / move->df_residual);
}

static double partial_f_p_value(const term_move *move)
{
    return vri_f_tails(partial_f(move), move->df, move->df_residual).upper;
}

/* A term that explains nothing, because it is redundant or the fit is already perfect, has 1. */
static double deciding_p_value(const term_move *move)
{
    return move->sum_sq > 0 ? partial_f_p_value(move) : 1;
}

/* By how much the move changes n log RSS + penalty rank, which is AIC or BIC but for a constant. */
static double criterion_change(const search_state *search, const term_move *move)
{
    const double n = search->candidates->n;
    const double penalty = search->options->criterion == VR_CRITERION_AIC ? 2 : log(n);
    const double gain = move->sum_sq > 0 ? n * log1p(move->sum_sq / move->rss) : 0;

    const double change_on_entry = penalty * move->df - gain;
    return move->enters ? change_on_entry : -change_on_entry;
}

static bool explains_more(const term_move *a, const term_move *b)
{
    /* Near a perfect fit the sums of squares tie, and only what they leave tells them apart. */
    if (a->rss < b->rss / 2)
        return true;
    return a->sum_sq > b->sum_sq * (1 + TIED_SUM_SQ);
}

/* Whether a, the later term, is the better move: the stronger term to enter, or the weaker to
 * leave. Of two that tie, the earlier enters and the later leaves. */
static bool is_better(const search_state *search, const term_move *a, const term_move *b)
{
    /* A redundant term leaves before any other. */
    if (a->df == 0 || b->df == 0)
        return a->df == 0;

    /* Among moves that are alike, the sums of squares rank as every criterion does, and go on doing
     * so where the p-values are too small to hold. */
    bool is_stronger = explains_more(a, b);

    const bool are_alike = a->df == b->df && a->enters == b->enters;
    if (!are_alike) {
        if (search->options->criterion != VR_CRITERION_P)
            return criterion_change(search, a) < criterion_change(search, b);

        const double p_a = deciding_p_value(a);
        const double p_b = deciding_p_value(b);
        if (p_a != p_b)
            is_stronger = p_a < p_b;
    }
    return a->enters ? is_stronger : !is_stronger;
}

/* An interaction is in the model only with the terms that it contains. The design lists its terms
 * by their order, so those lie before it, and any that contain it lie after. */

static bool can_enter(const search_state *search, size_t t)
{
    const vri_design_term *terms = search->candidates->design.terms;
    const vri_term *term = &terms[t].term;

    for (size_t k = 0; terms[k].term.order < term->order; k++)
        if (!search->record->chosen[k] && vri_term_contains(term, &terms[k].term))
            return false;
    return true;
}

static bool can_leave(const search_state *search, size_t t)
{
    const vri_design *design = &search->candidates->design;
    const vri_term *term = &design->terms[t].term;

    for (size_t k = design->term_count - 1; design->terms[k].term.order > term->order; k--)
        if (search->record->chosen[k] && vri_term_contains(&design->terms[k].term, term))
            return false;
    return !search->candidates->forced[t];
}

static bool is_worthwhile(const search_state *search, const term_move *move)
{
    const vr_stepwise_options *options = search->options;
    if (options->criterion != VR_CRITERION_P)
        return move->df == 0 || criterion_change(search, move) < 0;

    const double p_value = deciding_p_value(move);
    return move->enters ? p_value < options->p_in : p_value > options->p_out;
}

/* Finds the best move of the kinds allowed. False if there is none, or it is not worth making. */
static bool find_best_move(const search_state *search, bool entries, bool removals, term_move *best)
{
    bool found = false;

    for (size_t t = 0; t < search->candidates->design.term_count; t++) {
        const bool is_allowed = search->record->chosen[t] ? removals && can_leave(search, t)
                                                          : entries && can_enter(search, t);
        if (!is_allowed)
            continue;

        const term_move move = try_move(search, t);
        if (move.enters && !is_testable(&move))
            continue;

        if (!found || is_better(search, &move, best))
            *best = move;
        found = true;
    }
    return found && is_worthwhile(search, best);
}

static bool find_next_move(const search_state *search, term_move *move)
{
    const bool entries = search->options->method != VR_SELECTION_BACKWARD;
    const bool removals = search->options->method != VR_SELECTION_FORWARD;

    if (search->options->criterion != VR_CRITERION_P)
        return find_best_move(search, entries, removals, move);

    /* The p-values of entries and removals are not on one scale, and removals come first. */
    return find_best_move(search, false, removals, move) ||
           find_best_move(search, entries, false, move);
}

static vr_status record_step(const search_state *search, const char *names, const term_move *move,
                             model_fit after)
{
    const vri_candidates *candidates = search->candidates;
    vri_selection *record = search->record;
    const double explained_change = move->enters ? move->sum_sq : 0 - move->sum_sq; /* never -0 */

    VRI_TRY(VRI_GROW(candidates->ctx, search->pool, record->steps, record->step_count + 1));
    record->steps[record->step_count++] = (vri_selection_step){
        .after = vri_candidates_summary(candidates, after.rss.hi, after.rank),
        .action = move->enters ? "enter" : "remove",
        .terms = names,
        .statistic = partial_f(move),
        .df = move->df,
        .df2 = move->df_residual,
        .p_value = move->df > 0 ? partial_f_p_value(move) : NAN,
        .r_squared_change = explained_change / candidates->total,
    };
    return VR_OK;
}

/* Moves the terms that are marked as moving, and clears the marks. */
static vr_status take_step(const search_state *search, bool enters)
{
    vri_candidates *candidates = search->candidates;
    const size_t term_count = candidates->design.term_count;

    const char *names = vri_candidates_names(candidates, search->pool, search->is_moving, ", ");
    VRI_ALLOCATED(names);

    const model_fit before = fit_of(&candidates->model);
    for (size_t t = 0; t < term_count; t++) {
        if (!search->is_moving[t])
            continue;

        vri_sweeps_move(candidates->ctx, &candidates->model, t, enters);
        search->record->chosen[t] = enters;
        search->is_moving[t] = false;
    }

    const model_fit after = fit_of(&candidates->model);
    const term_move move = move_between(search, before, after, enters);
    VRI_TRY(record_step(search, names, &move, after));

    const double share_done = fmin((double)search->record->step_count / (double)term_count, 1);
    return vri_progress(candidates->ctx, "selecting terms", share_done);
}

static bool was_visited(const search_state *search, uint64_t hash)
{
    for (size_t i = 0; i < search->visit_count; i++)
        if (search->visited[i] == hash)
            return true;
    return false;
}

/* With terms of unequal df, p_in < p_out does not rule out a cycle. So no model is visited twice.
 */
static vr_status search_by_steps(search_state *search)
{
    vr_context *ctx = search->candidates->ctx;
    uint64_t hash = 0; /* of the terms that have moved an odd number of times */
    term_move move;

    while (find_next_move(search, &move)) {
        VRI_TRY(VRI_GROW(ctx, &ctx->scratch, search->visited, search->visit_count + 1));
        search->visited[search->visit_count++] = hash;

        hash ^= vri_mix_bits(move.term + 1);
        if (was_visited(search, hash)) {
            search->record->would_cycle = true;
            break;
        }

        search->is_moving[move.term] = true;
        VRI_TRY(take_step(search, move.enters));
    }
    return VR_OK;
}

static vr_status check_blocks(vr_context *ctx, vr_numbers blocks, double movable_count)
{
    double total = 0;
    for (size_t b = 0; b < blocks.count; b++) {
        if (blocks.values[b] != floor(blocks.values[b]))
            return vri_fail(ctx, VR_ERROR_ARGUMENT, "blocks must be whole numbers of terms");
        total += blocks.values[b];
    }

    if (total > movable_count)
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "blocks add up to %.15g terms, but there are only %.0f to enter", total,
                        movable_count);
    return VR_OK;
}

/* Moves the terms that are not forced, in their order: by default, all as one block. */
static vr_status move_blocks(const search_state *search)
{
    const vri_candidates *candidates = search->candidates;

    double movable_count = 0;
    for (size_t t = 0; t < candidates->design.term_count; t++)
        movable_count += !candidates->forced[t];

    vr_numbers blocks = search->options->blocks;
    if (!blocks.count && movable_count > 0)
        blocks = (vr_numbers){.values = &movable_count, .count = 1};
    VRI_TRY(check_blocks(candidates->ctx, blocks, movable_count));

    size_t term = 0;
    for (size_t b = 0; b < blocks.count; b++) {
        for (size_t marked = 0; marked < (size_t)blocks.values[b]; term++) {
            if (!candidates->forced[term]) {
                search->is_moving[term] = true;
                marked++;
            }
        }
        VRI_TRY(take_step(search, search->options->method == VR_SELECTION_ENTER));
    }
    return VR_OK;
}

/* A column's tolerance is the share of its sum of squares that the model's columns leave. */
static double least_tolerance(const vri_sweeps *model, const vri_design_term *term)
{
    const size_t first = term->first - 1;
    double least = NAN;

    for (size_t j = first; j < first + term->count; j++) {
        const double left = model->products[vri_upper(j, j)].hi;
        const double norm = model->norms[j];
        least = fmin(least, vri_sweeps_leave_something(model, j) ? left / norm / norm : 0);
    }
    return least;
}

/* All but the name. */
static vri_excluded_term describe_excluded(const search_state *search, size_t t)
{
    const vri_sweeps *model = &search->candidates->model;
    const vri_design_term *term = &search->candidates->design.terms[t];
    vri_excluded_term row = {
        .beta = NAN,
        .partial = NAN,
        .tolerance = NAN,
        .statistic = NAN,
        .df = NAN,
        .p_value = NAN,
    };
    if (!can_enter(search, t))
        return row;

    const term_move move = try_move(search, t);
    row.tolerance = least_tolerance(model, term);
    row.df = move.df;
    if (!is_testable(&move))
        return row;

    row.statistic = partial_f(&move);
    row.p_value = partial_f_p_value(&move);
    row.partial = sqrt(move.sum_sq / (move.sum_sq + move.rss));

    /* Only a term of one column has a slope, and so a sign. */
    if (term->count == 1 && !isnan(row.partial)) {
        const size_t x = term->first - 1;
        const size_t y = model->order - 1;
        const double slope =
            model->products[vri_upper(x, y)].hi / model->products[vri_upper(x, x)].hi;

        row.beta = slope * model->norms[x] / model->norms[y];
        row.partial = copysign(row.partial, slope);
    }
    return row;
}

static vr_status record_excluded(const search_state *search)
{
    const vri_design *design = &search->candidates->design;
    vri_selection *record = search->record;

    for (size_t t = 0; t < design->term_count; t++) {
        if (record->chosen[t])
            continue;

        vri_excluded_term row = describe_excluded(search, t);
        row.name = vri_text_copy(search->candidates->ctx, search->pool, design->terms[t].name);
        VRI_ALLOCATED(row.name);
        record->excluded[record->excluded_count++] = row;
    }
    return VR_OK;
}

vr_status vri_select(vri_candidates *candidates, const vr_stepwise_options *options, vri_pool *pool,
                     vri_selection *out)
{
    vr_context *ctx = candidates->ctx;
    const size_t term_count = candidates->design.term_count;

    *out = (vri_selection){
        .chosen = VRI_COPY(ctx, pool, candidates->forced, term_count),
        .forced_names = vri_candidates_names(candidates, pool, candidates->forced, ", "),
        .excluded = VRI_NEW(ctx, pool, vri_excluded_term, term_count),
    };
    search_state search = {
        .candidates = candidates,
        .options = options,
        .pool = pool,
        .record = out,
        .is_moving = VRI_SCRATCH(ctx, bool, term_count),
    };
    VRI_ALLOCATED(out->chosen && out->forced_names && out->excluded && search.is_moving);

    const bool starts_full =
        options->method == VR_SELECTION_BACKWARD || options->method == VR_SELECTION_REMOVE;
    if (starts_full) {
        VRI_TRY(vri_candidates_enter_all(candidates));
        for (size_t t = 0; t < term_count; t++)
            out->chosen[t] = true;
    }

    if (vri_selection_moves_blocks(options))
        VRI_TRY(move_blocks(&search));
    else
        VRI_TRY(search_by_steps(&search));

    return record_excluded(&search);
}
