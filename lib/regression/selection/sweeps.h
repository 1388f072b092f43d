/* A regression as sweeps on a matrix of products, so that a term enters or leaves in O(columns^2)
 * time: Goodnight (1979), "A tutorial on the SWEEP operator".
 *
 * Once the model's columns are swept, each other column has on its diagonal the sum of squares that
 * they leave of it, and in their rows its coefficients on them. */
#ifndef VRI_SWEEPS_H
#define VRI_SWEEPS_H

#include "kernel/linalg/triangle.h"

typedef struct vri_sweep_column {
    size_t term;
    bool wanted;  /* its term is in the model */
    bool swept;   /* and the columns swept before it did not determine it */
    double noise; /* what is left of its sum of squares is rounding, if no more than this */
} vri_sweep_column;

/* A model, as some columns and, last, the response. */
typedef struct vri_sweeps {
    size_t order; /* of the matrix */
    size_t rank;  /* counts the intercept, and swept columns that a part has left out */
    vri_sweep_column *columns;
    vri_dd *products; /* the upper triangle */
    vri_dd *work;

    /* The columns' lengths before any sweep: as the products have them, and about zero. NULL in a
     * part, whose levels of noise stay as they were. */
    const double *norms;
    const double *raw_norms;
} vri_sweeps;

/* Makes room, in scratch. */
vr_status vri_sweeps_new(vr_context *ctx, size_t order, vri_sweeps *out);

/* Finds the noise of each column that is not swept. Call it once the products and norms are set. */
void vri_sweeps_find_noise(vri_sweeps *model);

/* Copies what is needed to move the terms marked in `movable`, or just `term` if that is NULL.
 * `places` is room for an index a column. */
void vri_sweeps_part(const vri_sweeps *whole, const bool *movable, size_t term, size_t *places,
                     vri_sweeps *part);

/* Puts a term in, or takes it out. A column that it had made redundant then comes back. */
void vri_sweeps_move(const vr_context *ctx, vri_sweeps *model, size_t term, bool wanted);

/* Whether the swept columns leave more of column j than rounding. */
static inline bool vri_sweeps_leave_something(const vri_sweeps *model, size_t j)
{
    return model->products[vri_upper(j, j)].hi > model->columns[j].noise;
}

/* Exactly 0 for a perfect fit. */
vri_dd vri_sweeps_rss(const vri_sweeps *model);

#endif
