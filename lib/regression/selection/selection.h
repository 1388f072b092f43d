/* The record of a search among terms, which the chosen model keeps. */
#ifndef VRI_SELECTION_H
#define VRI_SELECTION_H

#include "regression/selection/candidates.h"

extern const vri_procedure vri_stepwise_procedure, vri_subsets_procedure;

typedef struct vri_selection_step {
    vr_lm_summary after;
    const char *action, *terms;
    double statistic, df, df2, p_value, r_squared_change;
} vri_selection_step;

typedef struct vri_excluded_term {
    const char *name;
    double beta, partial, tolerance, statistic, df, p_value;
} vri_excluded_term;

struct vri_selection {
    bool *chosen; /* by term of the whole formula */
    vri_selection_step *steps;
    vri_excluded_term *excluded;
    size_t term_count, step_count, excluded_count;
    const char *forced; /* their names */
    bool would_cycle;
};

/* `options` has its defaults filled in. The record goes in the pool. */
vr_status vri_select(vri_candidates *candidates, const vr_stepwise_options *options, vri_pool *pool,
                     vri_selection *out);

#endif
