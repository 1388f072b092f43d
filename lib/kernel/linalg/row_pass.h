/* One threaded pass that sums what a likelihood needs from its rows.
 *
 * For each block of the design X, the model fills in strips of scores u and of weights w, and adds
 * to a few totals such as the deviance. The pass sums X'u for each u, and X'diag(w)X for each w.
 * The score is summed as it is, and never as a weight times a working residual: a badly predicted
 * row has a weight of next to nothing and a residual of next to infinity. */
#ifndef VRI_ROW_PASS_H
#define VRI_ROW_PASS_H

#include "kernel/linalg/least_squares.h"

enum { VRI_ROW_TOTALS = 8 };

/* Where the model puts its results for one block. */
typedef struct vri_row_terms {
    double *scores;  /* score_count strips */
    double *weights; /* weight_count strips, none negative */
    double *room;    /* room_strips strips, for its own use */
    double *totals;  /* VRI_ROW_TOTALS values, which start at zero */
} vri_row_terms;

typedef struct vri_row_pass {
    const vri_source *design;
    size_t score_count;
    size_t weight_count;
    size_t room_strips;

    /* Runs on any thread. block->weights are the design's own, and may be NULL. It may replace the
     * block's columns, and the sums are then of those that it leaves. */
    void (*visit)(const void *user, size_t first, vri_block *block, const vri_row_terms *terms);
    const void *user;

    bool exact;             /* sum in double-double */
    bool replaces_constant; /* visit() leaves something other than ones in column 0 */
    bool skips_scores;      /* the strips are there to be filled, but are not summed */
    bool skips_products;
} vri_row_pass;

typedef struct vri_row_sums {
    vri_dd *scores;          /* the design's columns, for each score in turn */
    vri_crossprod *products; /* each has a last column of zeros, where a response would be */
    double totals[VRI_ROW_TOTALS];
} vri_row_sums;

/* The sums are in scratch, and do not depend on the number of threads. */
vr_status vri_sum_rows(vr_context *ctx, const vri_row_pass *pass, vri_row_sums *out);

/* Which of the design's columns a factor may keep. */
typedef struct vri_column_rules {
    bool intercept;
    const size_t *families; /* as in vri_regression, with a place for the last column */
} vri_column_rules;

/* Makes the pass, and factors its first matrix of products, in scratch. If plain sums lose too many
 * digits for that, it sets pass->exact and sums again. If even those will not do, or they overflow,
 * the factor has p = 0: a search may stray where that is so, and come back. */
vr_status vri_sum_and_factor(vr_context *ctx, vri_row_pass *pass, vri_column_rules rules,
                             vri_row_sums *sums, vri_least_squares *factor);

/* Refuses such a factor of the design's own columns, and any column that is too large to square. */
vr_status vri_require_factor(vr_context *ctx, const vri_row_sums *sums,
                             const vri_least_squares *factor, const char *const *names);

/* These serve visit(). */

/* The block's first `count` columns times the coefficients, in the first of two strips of room. */
const double *vri_linear_predictor(const vr_context *ctx, bool exact, const vri_block *block,
                                   const vri_dd *coefficients, size_t count, double *room);

/* Replaces by zeros each of the `count` columns that is flagged, other than the constant. */
void vri_blank_columns(vri_block *block, const bool *flags, size_t count);

/* Replaces the columns X by the orthonormal X W of a factor, with zeros where it keeps none. Takes
 * two strips of room for each column. */
void vri_orthonormalise(const vr_context *ctx, bool exact, const vri_least_squares *factor,
                        vri_block *block, double *room);

#endif
