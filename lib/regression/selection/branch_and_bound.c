/* Best subsets by branch and bound: Furnival and Wilson (1974), "Regressions by leaps and bounds",
 * on the tree of Gatu and Kontoghiorghes (2006).
 *
 * The root is the full model, and each branch drops one more term. Dropping cannot lower the
 * residual sum of squares, so a poor model rules out all that lie below it. */
#include "regression/selection/branch_and_bound.h"

#include <string.h>

enum { VISITS_BETWEEN_PROGRESS = 4096 };

typedef struct search_tree {
    vri_candidates *candidates;
    vri_best_subsets *best;
    vri_term_set interactions[VRI_MOST_FREE_TERMS]; /* those that contain each term */
    vri_sweeps models[VRI_MOST_FREE_TERMS];         /* by size, on the way to the current node */
    bool *marks; /* by term of the design; all false between uses */

    size_t visits;
    double share_done;
} search_tree;

/* A term that may be dropped, and what that leaves. */
typedef struct branch {
    size_t bit;
    vri_subset after;
} branch;

typedef struct node {
    const vri_sweeps *model;
    vri_term_set terms;
    size_t size;

    const branch *open; /* the terms that may still be dropped; only their bits are read */
    size_t open_count;
    double share; /* of the whole tree, that lies below */
} node;

/* The interactions among `terms` that lack one of their margins. */
static vri_term_set lacking_margins(const search_tree *tree, vri_term_set terms)
{
    vri_term_set found = 0;

    for (size_t i = 0; i < tree->best->free_count; i++)
        if (!(terms & vri_term_bit(i)))
            found |= terms & tree->interactions[i];
    return found;
}

static double rss_to_beat(const search_tree *tree, size_t size)
{
    return vri_subsets_of_size(tree->best, size)[tree->best->per_size - 1].rss;
}

/* Puts the subset in its place among the best of its size, if it has one. */
static void offer(const search_tree *tree, size_t size, vri_subset subset)
{
    if (subset.rss >= rss_to_beat(tree, size) || lacking_margins(tree, subset.terms))
        return;

    vri_subset *list = vri_subsets_of_size(tree->best, size);
    size_t place = tree->best->per_size - 1;
    while (place > 0 && subset.rss < list[place - 1].rss) {
        list[place] = list[place - 1];
        place--;
    }
    list[place] = subset;
}

static vri_subset subset_of(vri_term_set terms, const vri_sweeps *model)
{
    return (vri_subset){.terms = terms, .rss = vri_sweeps_rss(model).hi, .rank = model->rank};
}

/* Offers each model of one term fewer, and sorts the branches from the costliest drop. That gives
 * the largest subtrees the worst bounds. */
static void sort_branches(const search_tree *tree, const node *parent, branch *branches)
{
    for (size_t i = 0; i < parent->open_count; i++) {
        const size_t bit = parent->open[i].bit;
        const size_t term = tree->best->free_terms[bit];
        const vri_sweeps *model = vri_candidates_try(tree->candidates, parent->model, term, false);

        const vri_subset after = subset_of(parent->terms & ~vri_term_bit(bit), model);
        if (parent->size > 1)
            offer(tree, parent->size - 1, after);

        size_t place = i;
        while (place > 0 && after.rss > branches[place - 1].after.rss) {
            branches[place] = branches[place - 1];
            place--;
        }
        branches[place] = (branch){.bit = bit, .after = after};
    }
}

/* Whether dropping up to `open_count` more terms from a model could give one of the best. */
static bool is_promising(const search_tree *tree, double rss, size_t size, size_t open_count)
{
    for (size_t smaller = size - open_count; smaller < size; smaller++)
        if (smaller > 0 && rss < rss_to_beat(tree, smaller))
            return true;
    return false;
}

/* Drops the first branch's term from a copy of the model, in which the others' can still move. */
static void drop_first(const search_tree *tree, const vri_sweeps *model, const branch *branches,
                       size_t count, vri_sweeps *out)
{
    const vri_candidates *candidates = tree->candidates;
    const size_t *terms = tree->best->free_terms;

    for (size_t k = 0; k < count; k++)
        tree->marks[terms[branches[k].bit]] = true;
    vri_sweeps_part(model, tree->marks, 0, candidates->places, out);
    memset(tree->marks, 0, candidates->design.term_count * sizeof *tree->marks);

    vri_sweeps_move(candidates->ctx, out, terms[branches[0].bit], false);
}

/* Branch i drops its term, keeps those before it, and leaves those after it open. The cheapest
 * drops are followed first, to tighten the bounds. The depth is at most VRI_MOST_FREE_TERMS. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static vr_status explore(search_tree *tree, const node *parent)
{
    branch branches[VRI_MOST_FREE_TERMS];
    sort_branches(tree, parent, branches);

    tree->visits++;
    if (tree->visits % VISITS_BETWEEN_PROGRESS == 0)
        VRI_TRY(vri_progress(tree->candidates->ctx, "searching subsets", tree->share_done));

    const double share_at_start = tree->share_done;
    const size_t size = parent->size - 1;
    vri_term_set open_terms = 0;

    for (size_t open_count = 1; open_count < parent->open_count; open_count++) {
        const size_t i = parent->open_count - 1 - open_count;
        const vri_subset *after = &branches[i].after;
        open_terms |= vri_term_bit(branches[i + 1].bit);

        if (!is_promising(tree, after->rss, size, open_count))
            continue;

        /* An interaction that has lost a margin must itself be dropped further down. */
        if (lacking_margins(tree, after->terms) & ~open_terms)
            continue;

        drop_first(tree, parent->model, &branches[i], open_count + 1, &tree->models[size]);
        const node child = {
            .model = &tree->models[size],
            .terms = after->terms,
            .size = size,
            .open = &branches[i + 1],
            .open_count = open_count,
            .share = ldexp(parent->share, -(int)i - 1),
        };
        tree->share_done = share_at_start + child.share;
        VRI_TRY(explore(tree, &child));
    }
    return VR_OK;
}

/* Gives each free term a bit, and finds the interactions that contain it. */
static vr_status list_free_terms(search_tree *tree)
{
    const vri_design *design = &tree->candidates->design;
    vri_best_subsets *best = tree->best;

    for (size_t t = 0; t < design->term_count; t++) {
        if (tree->candidates->forced[t])
            continue;
        if (best->free_count == VRI_MOST_FREE_TERMS)
            return vri_fail(tree->candidates->ctx, VR_ERROR_LIMIT,
                            "subsets searches at most %d terms; force some in, or use stepwise",
                            VRI_MOST_FREE_TERMS);

        for (size_t i = 0; i < best->free_count; i++) {
            const vri_term *earlier = &design->terms[best->free_terms[i]].term;
            if (vri_term_contains(&design->terms[t].term, earlier))
                tree->interactions[i] |= vri_term_bit(best->free_count);
        }
        best->free_terms[best->free_count++] = t;
    }
    return VR_OK;
}

/* The candidates' model must have just the forced terms, whose columns no node needs to hold. */
static vr_status make_room(search_tree *tree)
{
    const vri_candidates *candidates = tree->candidates;
    vr_context *ctx = candidates->ctx;
    vri_best_subsets *best = tree->best;

    const size_t place_count = (best->free_count + 1) * best->per_size;
    tree->marks = VRI_SCRATCH(ctx, bool, candidates->design.term_count);
    best->lists = VRI_SCRATCH(ctx, vri_subset, place_count);
    VRI_ALLOCATED(tree->marks && best->lists);
    for (size_t i = 0; i < place_count; i++)
        best->lists[i].rss = INFINITY;

    const size_t swept_count = candidates->model.rank - candidates->design.intercept;
    for (size_t size = 0; size < best->free_count; size++)
        VRI_TRY(vri_sweeps_new(ctx, candidates->model.order - swept_count, &tree->models[size]));
    return VR_OK;
}

vr_status vri_find_best_subsets(vri_candidates *candidates, size_t per_size, vri_best_subsets *out)
{
    *out = (vri_best_subsets){.per_size = per_size};
    search_tree tree = {.candidates = candidates, .best = out};
    VRI_TRY(list_free_terms(&tree));
    VRI_TRY(make_room(&tree));

    const size_t count = out->free_count;
    const vri_term_set all_terms = vri_term_bit(count) - 1;

    offer(&tree, 0, subset_of(0, &candidates->model));
    VRI_TRY(vri_candidates_enter_all(candidates));
    offer(&tree, count, subset_of(all_terms, &candidates->model));
    if (!count)
        return VR_OK;

    branch open[VRI_MOST_FREE_TERMS] = {{0}};
    for (size_t i = 0; i < count; i++)
        open[i].bit = i;

    const node root = {
        .model = &candidates->model,
        .terms = all_terms,
        .size = count,
        .open = open,
        .open_count = count,
        .share = 1,
    };
    return explore(&tree, &root);
}
