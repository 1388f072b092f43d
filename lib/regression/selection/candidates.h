/* The terms that a search may move in and out of a model, as sweeps on one matrix of products:
 * Goodnight (1979), "A tutorial on the SWEEP operator". */
#ifndef VRI_CANDIDATES_H
#define VRI_CANDIDATES_H

#include "regression/linear/lm.h"

typedef struct vri_sweep_column {
    size_t term;
    bool wanted;  /* its term is in the model */
    bool swept;   /* and the columns swept before it did not determine it */
    double floor; /* what is left of its sum of squares is rounding, if no more than this */
} vri_sweep_column;

/* A model, as some columns and, last, the response. */
typedef struct vri_sweeps {
    size_t order, rank; /* the rank counts the intercept, and swept columns that are not held */
    vri_dd *products, *work;
    vri_sweep_column *columns;
    const double *norms, *raw_norms; /* NULL in a part, whose floors stay as they were */
} vri_sweeps;

vr_status vri_sweeps_new(vr_context *ctx, size_t order, vri_sweeps *out);

/* Copies what is needed to move the terms marked in `movable`, or just `term` if that is NULL. */
void vri_sweeps_part(const vri_sweeps *whole, const bool *movable, size_t term, size_t *places,
                     vri_sweeps *part);

/* Puts a term in, or takes it out. A column that it had made redundant then comes back. */
void vri_sweeps_move(const vr_context *ctx, vri_sweeps *model, size_t term, bool wanted);

/* Exactly 0 for a perfect fit. */
vri_dd vri_sweeps_rss(const vri_sweeps *model);

typedef struct vri_candidates {
    vr_context *ctx;
    vri_design design;
    vri_crossprod sums;
    vri_sweeps model; /* column j is the design's j + 1. It starts with the forced terms. */
    bool *forced;     /* by term */
    double n, total, sum_log_weights;
    vri_sweeps trial;
    size_t *places;
} vri_candidates;

/* Reads the rows. `force` lists terms, or is NULL; an interaction brings its margins. */
vr_status vri_candidates_of(vr_context *ctx, const vri_frame *frame, const char *force,
                            vri_candidates *out);

/* Puts every term in. Refuses if that leaves no residual df. */
vr_status vri_candidates_enter_all(vri_candidates *c);

/* The model that one move would give, which lasts until the next call. */
const vri_sweeps *vri_candidates_try(vri_candidates *c, const vri_sweeps *model, size_t term,
                                     bool wanted);

vr_lm_summary vri_candidates_summary(const vri_candidates *c, double rss, size_t rank);

/* The names of the terms marked, between separators; NULL if memory is short. */
const char *vri_candidates_names(const vri_candidates *c, vri_pool *pool, const bool *marked,
                                 const char *separator);

#endif
