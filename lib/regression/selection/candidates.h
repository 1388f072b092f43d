/* The terms that a search may move in and out of a model. Stepwise and best subsets share this. */
#ifndef VRI_CANDIDATES_H
#define VRI_CANDIDATES_H

#include "regression/linear/lm.h"
#include "regression/selection/sweeps.h"

typedef struct vri_candidates {
    vr_context *ctx;
    vri_design design; /* of every term */
    bool *forced;      /* by term: it is always in the model */

    vri_crossprod sums;
    double n;
    double total; /* the response's sum of squares */
    double sum_log_weights;

    vri_sweeps model; /* column j is the design's j + 1. It starts with the forced terms. */
    vri_sweeps trial; /* room for vri_candidates_try() */
    size_t *places;   /* room for vri_sweeps_part() */
} vri_candidates;

/* Reads the rows. `force` lists terms, or is NULL; an interaction brings its margins. */
vr_status vri_candidates_of(vr_context *ctx, const vri_frame *frame, const char *force,
                            vri_candidates *out);

/* Puts every term in. Refuses if that leaves no residual df. */
vr_status vri_candidates_enter_all(vri_candidates *candidates);

/* The model that one move would give, which lasts until the next call. */
const vri_sweeps *vri_candidates_try(vri_candidates *candidates, const vri_sweeps *model,
                                     size_t term, bool wanted);

vr_lm_summary vri_candidates_summary(const vri_candidates *candidates, double rss, size_t rank);

/* The names of the terms marked, between separators; NULL if memory is short. */
const char *vri_candidates_names(const vri_candidates *candidates, vri_pool *pool,
                                 const bool *marked, const char *separator);

#endif
