/* A search among terms, by steps or by blocks, and the record that it leaves. */
#ifndef VRI_SELECTION_H
#define VRI_SELECTION_H

#include "regression/selection/candidates.h"

extern const vri_procedure vri_stepwise_procedure;
extern const vri_procedure vri_subsets_procedure;

typedef struct vri_selection_step {
    vr_lm_summary after; /* first, so that its fields' offsets are the step's */
    const char *action;
    const char *terms;

    /* The partial F test of those terms. */
    double statistic;
    double df;
    double df2;
    double p_value;
    double r_squared_change;
} vri_selection_step;

/* A term as it would be if it entered the chosen model. All NaN if its margins are not in. */
typedef struct vri_excluded_term {
    const char *name;
    double beta;
    double partial;   /* correlation with the response */
    double tolerance; /* the least among its columns */
    double statistic;
    double df;
    double p_value;
} vri_excluded_term;

typedef struct vri_selection {
    bool *chosen; /* by term of the whole formula */
    const char *forced_names;

    vri_selection_step *steps;
    size_t step_count;
    bool would_cycle; /* the search stopped short of a model that it had been at */

    vri_excluded_term *excluded;
    size_t excluded_count;
} vri_selection;

/* Whether the terms move as the user says, and not as a criterion does. */
static inline bool vri_selection_moves_blocks(const vr_stepwise_options *options)
{
    return options->method == VR_SELECTION_ENTER || options->method == VR_SELECTION_REMOVE;
}

/* `options` has its defaults filled in. The record goes in the pool. */
vr_status vri_select(vri_candidates *candidates, const vr_stepwise_options *options, vri_pool *pool,
                     vri_selection *out);

#endif
