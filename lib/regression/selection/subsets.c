/* Best subsets by branch and bound: Furnival and Wilson (1974), "Regressions by leaps and bounds",
 * on the tree of Gatu and Kontoghiorghes (2006). Each branch drops one more term. Dropping cannot
 * lower the residual sum of squares, so a poor model rules out all that lie below it. */
#include <string.h>

#include "regression/selection/selection.h"

enum { MOST_TERMS = 40, MOST_BEST = 100 };

typedef uint64_t term_set; /* bit i stands for the i-th term that is not forced */

typedef struct subset {
    term_set terms;
    double rss;
    size_t rank;
} subset;

typedef struct tree {
    vri_candidates *c;
    size_t count, best;
    size_t terms[MOST_TERMS];
    term_set containers[MOST_TERMS]; /* the interactions that need each term */
    vri_sweeps models[MOST_TERMS];   /* by size, on the way to the current branch */
    subset *found;                   /* `best` of each size, in order */
    bool *marks;                     /* by term of the design; all false between uses */
    size_t visits;
    double done;
} tree;

/* A term that may be dropped, and what that leaves. */
typedef struct branch {
    size_t bit;
    subset after;
} branch;

static term_set just(size_t bit)
{
    return (term_set)1 << bit;
}

/* The interactions among `terms` that lack one of their margins. */
static term_set orphans(const tree *t, term_set terms)
{
    term_set found = 0;
    for (size_t i = 0; i < t->count; i++)
        found |= terms & just(i) ? 0 : terms & t->containers[i];
    return found;
}

static double to_beat(const tree *t, size_t size)
{
    return t->found[(size + 1) * t->best - 1].rss;
}

static void offer(const tree *t, size_t size, subset candidate)
{
    subset *list = t->found + size * t->best;
    if (candidate.rss >= to_beat(t, size) || orphans(t, candidate.terms))
        return;
    size_t place = t->best - 1;
    for (; place && candidate.rss < list[place - 1].rss; place--)
        list[place] = list[place - 1];
    list[place] = candidate;
}

/* Offers each model of one term fewer, and sorts the branches from the costliest drop. That gives
 * the largest subtrees the worst bounds. */
static void weigh_branches(const tree *t, const vri_sweeps *model, term_set terms, size_t size,
                           branch *branches, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const size_t bit = branches[i].bit;
        const vri_sweeps *after = vri_candidates_try(t->c, model, t->terms[bit], false);
        const branch next = {bit, {terms & ~just(bit), vri_sweeps_rss(after).hi, after->rank}};
        if (size > 1)
            offer(t, size - 1, next.after);
        size_t place = i;
        for (; place && next.after.rss > branches[place - 1].after.rss; place--)
            branches[place] = branches[place - 1];
        branches[place] = next;
    }
}

/* Branch i drops its term, keeps those before it, and leaves those after it open. `share` is this
 * part of the whole tree. The depth is at most MOST_TERMS. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static vr_status explore(tree *t, const vri_sweeps *model, term_set terms, size_t size,
                         const branch *open, size_t count, double share)
{
    branch branches[MOST_TERMS];
    memcpy(branches, open, count * sizeof *open);
    weigh_branches(t, model, terms, size, branches, count);
    if (++t->visits % 4096 == 0)
        VRI_TRY(vri_progress(t->c->ctx, "searching subsets", t->done));

    term_set later = 0;
    const double start = t->done;
    for (size_t i = count - 1, left = 1; i-- > 0; left++) {
        const subset *after = &branches[i].after;
        later |= just(branches[i + 1].bit);
        bool is_promising = false;
        for (size_t smaller = size - 1 - left; smaller < size - 1; smaller++)
            is_promising |= smaller > 0 && after->rss < to_beat(t, smaller);
        if (!is_promising || orphans(t, after->terms) & ~later)
            continue;

        vri_sweeps *child = &t->models[size - 1];
        for (size_t k = i; k < count; k++)
            t->marks[t->terms[branches[k].bit]] = true;
        vri_sweeps_part(model, t->marks, 0, t->c->places, child);
        memset(t->marks, 0, t->c->design.term_count * sizeof *t->marks);
        vri_sweeps_move(t->c->ctx, child, t->terms[branches[i].bit], false);
        const double part = ldexp(share, -(int)i - 1);
        t->done = start + part;
        VRI_TRY(explore(t, child, after->terms, size - 1, branches + i + 1, left, part));
    }
    return VR_OK;
}

static vr_status plant(tree *t)
{
    vr_context *ctx = t->c->ctx;
    const vri_design *design = &t->c->design;
    const size_t order = t->c->model.order - (t->c->model.rank - design->intercept); /* not swept */
    for (size_t k = 0; k < design->term_count; k++) {
        if (t->c->forced[k])
            continue;
        if (t->count == MOST_TERMS)
            return vri_fail(ctx, VR_ERROR_LIMIT,
                            "subsets searches at most %d terms; force some in, or use stepwise",
                            MOST_TERMS);
        for (size_t i = 0; i < t->count; i++)
            if (vri_term_contains(&design->terms[k].term, &design->terms[t->terms[i]].term))
                t->containers[i] |= just(t->count);
        t->terms[t->count++] = k;
    }
    t->marks = VRI_SCRATCH(ctx, bool, design->term_count);
    t->found = VRI_SCRATCH(ctx, subset, (t->count + 1) * t->best);
    VRI_ALLOCATED(t->marks && t->found);
    for (size_t i = 0; i < (t->count + 1) * t->best; i++)
        t->found[i].rss = INFINITY;
    for (size_t size = 0; size < t->count; size++)
        VRI_TRY(vri_sweeps_new(ctx, order, &t->models[size]));
    return VR_OK;
}

typedef struct subset_row {
    vr_lm_summary fit;
    double size, cp;
    const char *terms;
} subset_row;

#define FIT(field, heading, kind) VRI_COLUMN(vr_lm_summary, field, heading, kind)
static const vri_table subset_table =
    VRI_TABLE("subsets", "Best subsets", VRI_COLUMN(subset_row, size, "Size", VRI_COUNT),
              FIT(r_squared, "R²", VRI_FRACTION), FIT(adjusted_r_squared, "Adj. R²", VRI_FRACTION),
              VRI_COLUMN(subset_row, cp, "Cp", VRI_STATISTIC), FIT(aic, "AIC", VRI_REAL),
              FIT(bic, "BIC", VRI_REAL), FIT(residual_sd, "Residual SD", VRI_REAL),
              VRI_COLUMN(subset_row, terms, "Terms", VRI_WORDS));

static vr_status add_rows(const tree *t, vr_report *report)
{
    const vri_candidates *c = t->c;
    const size_t all = c->design.term_count, forced = all - t->count;
    const subset *full = &t->found[t->count * t->best];
    const double variance = full->rss > 0 ? full->rss / (c->n - (double)full->rank) : NAN;
    const char *favourite = NULL;
    size_t shown = 0;
    double least_bic = INFINITY;
    for (size_t i = forced ? 0 : t->best; i < (t->count + 1) * t->best; i++) {
        const subset *s = &t->found[i];
        const size_t size = forced + i / t->best;
        if (isinf(s->rss))
            continue;
        memcpy(t->marks, c->forced, all * sizeof *t->marks);
        for (size_t bit = 0; bit < t->count; bit++)
            t->marks[t->terms[bit]] = s->terms & just(bit);
        const subset_row row = {vri_candidates_summary(c, s->rss, s->rank), (double)size,
                                s->rss / variance - c->n + 2 * (double)s->rank,
                                vri_candidates_names(c, &c->ctx->scratch, t->marks, " + ")};
        VRI_ALLOCATED(row.terms);
        vri_report_add_row(report, &subset_table, vri_report_text(report, "%zu", ++shown), &row);
        if (row.fit.bic < least_bic)
            least_bic = row.fit.bic, favourite = row.terms;
    }
    if (favourite)
        vri_report_note(report, "least-bic", "Of these, the least BIC is that of %s.", favourite);
    if (full->rss == 0)
        vri_report_note(report, "perfect-fit",
                        "The full model fits perfectly, so Cp is undefined.");
    for (size_t j = 0; j + 1 < c->model.order; j++)
        if (!c->model.columns[j].swept)
            vri_report_note(report, "aliased",
                            "%s is constant or a linear combination of other terms, so some "
                            "subsets are the same model.",
                            c->design.names[j + 1]);
    return VR_OK;
}

static vr_status run(vr_context *ctx, const vri_frame *frame, const void *options,
                     vr_report *report)
{
    const vr_subsets_options *opt = options;
    vri_candidates c;
    tree t = {.c = &c, .best = (size_t)opt->best};
    VRI_TRY(vri_candidates_of(ctx, frame, opt->force, &c));
    VRI_TRY(plant(&t));
    offer(&t, 0, (subset){0, vri_sweeps_rss(&c.model).hi, c.model.rank});
    VRI_TRY(vri_candidates_enter_all(&c));

    const term_set all = just(t.count) - 1;
    branch open[MOST_TERMS] = {{0}};
    for (size_t i = 0; i < t.count; i++)
        open[i].bit = i;
    offer(&t, t.count, (subset){all, vri_sweeps_rss(&c.model).hi, c.model.rank});
    if (t.count)
        VRI_TRY(explore(&t, &c.model, all, t.count, open, t.count, 1));
    if (opt->weights)
        vri_report_lead(report, "weights", "Weights: %s", opt->weights);
    return add_rows(&t, report);
}

static const vri_options option_rows =
    VRI_OPTION_ROWS(vr_subsets_options,
                    VRI_INTEGER(vr_subsets_options, best, 1, VRI_BETWEEN(1, MOST_BEST),
                                "how many subsets of each size to list"),
                    VRI_TEXT(vr_subsets_options, force, "terms that are in every subset"),
                    VRI_WEIGHTS(vr_subsets_options), VRI_FREQUENCIES(vr_subsets_options),
                    VRI_FILTER(vr_subsets_options));

const vri_procedure vri_subsets_procedure = {.name = "subsets",
                                             .title = "Best subsets",
                                             .summary = "the best regression of each size",
                                             .usage = "'y ~ a + b + c'",
                                             .options = &option_rows,
                                             .shapes = VRI_MODEL,
                                             .needs_rows = vri_never_needs_rows,
                                             .run = run};

vr_status vr_subsets(vr_context *ctx, const vr_dataset *data, const char *formula,
                     const vr_subsets_options *options, vr_report **report)
{
    return vri_analyse(ctx, &vri_subsets_procedure, data, formula, options, report);
}
