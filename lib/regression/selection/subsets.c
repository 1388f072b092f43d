/* Best subsets as a procedure: its options, and the table that compares them by R², AIC, BIC and
 * the statistic of Mallows (1973), "Some comments on Cp". */
#include <string.h>

#include "regression/selection/branch_and_bound.h"
#include "regression/selection/selection.h"

enum { MOST_PER_SIZE = 100 };

typedef struct subset_row {
    vr_lm_summary fit; /* first, so that its fields' offsets are the row's */
    double size;
    double cp;
    const char *terms;
} subset_row;

#define FIT(field, heading, kind) VRI_COLUMN(vr_lm_summary, field, heading, kind)
static const vri_table subset_table =
    VRI_TABLE("subsets", "Best subsets", VRI_COLUMN(subset_row, size, "Size", VRI_COUNT),
              FIT(r_squared, "R²", VRI_FRACTION), FIT(adjusted_r_squared, "Adj. R²", VRI_FRACTION),
              VRI_COLUMN(subset_row, cp, "Cp", VRI_STATISTIC), FIT(aic, "AIC", VRI_REAL),
              FIT(bic, "BIC", VRI_REAL), FIT(residual_sd, "Residual SD", VRI_REAL),
              VRI_COLUMN(subset_row, terms, "Terms", VRI_WORDS));

static const vri_subset *full_model(const vri_best_subsets *best)
{
    return vri_subsets_of_size(best, best->free_count);
}

/* Cp = RSS / s^2 - n + 2 rank, where s^2 is the full model's residual variance. */
static double mallows_cp(const vri_subset *subset, const vri_subset *full, double n)
{
    const double variance = full->rss > 0 ? full->rss / (n - (double)full->rank) : NAN;
    return subset->rss / variance - n + 2 * (double)subset->rank;
}

/* With the forced terms; NULL if memory is short. `marks` is room for a flag a term. */
static const char *name_terms(const vri_candidates *candidates, const vri_best_subsets *best,
                              const vri_subset *subset, bool *marks)
{
    memcpy(marks, candidates->forced, candidates->design.term_count * sizeof *marks);
    for (size_t bit = 0; bit < best->free_count; bit++)
        marks[best->free_terms[bit]] = (subset->terms & vri_term_bit(bit)) != 0;

    return vri_candidates_names(candidates, &candidates->ctx->scratch, marks, " + ");
}

static vr_status add_subsets(const vri_candidates *candidates, const vri_best_subsets *best,
                             vr_report *report)
{
    const size_t forced_count = candidates->design.term_count - best->free_count;
    bool *marks = VRI_SCRATCH(candidates->ctx, bool, candidates->design.term_count);
    VRI_ALLOCATED(marks);

    size_t row_count = 0;
    subset_row least_bic = {.fit.bic = INFINITY};

    /* A model with no terms at all is not listed. */
    for (size_t size = forced_count ? 0 : 1; size <= best->free_count; size++) {
        const vri_subset *list = vri_subsets_of_size(best, size);

        for (size_t i = 0; i < best->per_size && !isinf(list[i].rss); i++) {
            const subset_row row = {
                .fit = vri_candidates_summary(candidates, list[i].rss, list[i].rank),
                .size = (double)(forced_count + size),
                .cp = mallows_cp(&list[i], full_model(best), candidates->n),
                .terms = name_terms(candidates, best, &list[i], marks),
            };
            VRI_ALLOCATED(row.terms);

            row_count++;
            const char *label = vri_report_text(report, "%zu", row_count);
            vri_report_add_row(report, &subset_table, label, &row);

            if (row.fit.bic < least_bic.fit.bic)
                least_bic = row;
        }
    }

    if (least_bic.terms)
        vri_report_note(report, "least-bic", "Of these, the least BIC is that of %s.",
                        least_bic.terms);
    return VR_OK;
}

static void add_notes(const vri_candidates *candidates, const vri_best_subsets *best,
                      vr_report *report)
{
    if (full_model(best)->rss == 0)
        vri_report_note(report, "perfect-fit",
                        "The full model fits perfectly, so Cp is undefined.");

    for (size_t j = 1; j < candidates->design.p; j++)
        if (!candidates->model.columns[j - 1].swept)
            vri_report_note(report, "aliased",
                            "%s is constant or a linear combination of other terms, so some "
                            "subsets are the same model.",
                            candidates->design.names[j]);
}

static vr_status run(vr_context *ctx, const vri_frame *frame, const void *resolved,
                     vr_report *report)
{
    const vr_subsets_options *options = resolved;

    vri_candidates candidates;
    vri_best_subsets best;
    VRI_TRY(vri_candidates_of(ctx, frame, options->force, &candidates));
    VRI_TRY(vri_find_best_subsets(&candidates, (size_t)options->best, &best));

    if (options->weights)
        vri_report_lead(report, "weights", "Weights: %s", options->weights);
    VRI_TRY(add_subsets(&candidates, &best, report));
    add_notes(&candidates, &best, report);
    return VR_OK;
}

static const vri_options option_rows =
    VRI_OPTION_ROWS(vr_subsets_options,
                    VRI_INTEGER(vr_subsets_options, best, 1, VRI_BETWEEN(1, MOST_PER_SIZE),
                                "how many subsets of each size to list"),
                    VRI_TEXT(vr_subsets_options, force, "terms that are in every subset"),
                    VRI_WEIGHTS(vr_subsets_options), VRI_FREQUENCIES(vr_subsets_options),
                    VRI_FILTER(vr_subsets_options));

const vri_procedure vri_subsets_procedure = {
    .name = "subsets",
    .title = "Best subsets",
    .summary = "the best regression of each size",
    .usage = "'y ~ a + b + c'",
    .options = &option_rows,
    .shapes = VRI_MODEL,
    .needs_rows = vri_never_needs_rows,
    .run = run,
};

vr_status vr_subsets(vr_context *ctx, const vr_dataset *data, const char *formula,
                     const vr_subsets_options *options, vr_report **report)
{
    return vri_analyse(ctx, &vri_subsets_procedure, data, formula, options, report);
}
