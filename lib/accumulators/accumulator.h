/* An accumulator: the sums of the rows that it has been given, and a block of rows that wait. */
#ifndef VRI_ACCUMULATOR_H
#define VRI_ACCUMULATOR_H

#include <variate/accumulators.h>

#include "formula/products.h"
#include "kernel/moments.h"

typedef enum vri_accumulator_kind {
    VRI_MOMENTS,
    VRI_COVARIANCE,
    VRI_REGRESSION,
    VRI_CONTINGENCY,
    VRI_ACCUMULATOR_KINDS
} vri_accumulator_kind;

enum { VRI_MAX_ACCUMULATED = VRI_MAX_DESIGN_COLUMNS, VRI_MAX_ACCUMULATED_CELLS = 1000000 };

/* From here on, a double cannot hold every whole number. */
#define VRI_COUNT_LIMIT 0x1p53

struct vr_accumulator {
    vri_pool pool;
    vri_accumulator_kind kind;
    size_t count;       /* of variables */
    const char **names; /* numbered as the products' columns are, so from 1 */
    size_t levels[2];   /* of a table; else 0 */

    /* Every kind has sums.counts, and one of these holds the rest. */
    vri_sums sums;
    vri_moment_sums moments;
    double *cells;

    /* Rows wait here for a full block, whose sums are faster and lose less than theirs would. They
     * are counted already. Strip 0 holds each one's weight times its frequency. */
    double *strips;
    size_t waiting;
    bool waiting_are_weighted;
    vri_block block;
    vri_packing packing;

    /* Made beforehand, so that a regression allocates nothing. */
    vri_least_squares fit;
    vri_solver_room room;
};

/* "moments", "covariance", ... */
const char *vri_accumulator_kind_name(vri_accumulator_kind kind);

static inline bool vri_accumulates_products(const vr_accumulator *a)
{
    return a->kind == VRI_COVARIANCE || a->kind == VRI_REGRESSION;
}

static inline size_t vri_accumulator_cells(const vr_accumulator *a)
{
    return a->levels[0] * a->levels[1];
}

/* All the rows that it has been given, whether or not they were used. */
static inline double vri_accumulator_seen(const vr_accumulator *a)
{
    return a->sums.counts.used + a->sums.counts.missing + a->sums.counts.unweighted;
}

/* Refuses so many more rows that a double could not count them. */
static inline vr_status vri_accumulator_check_room(vr_context *ctx, const vr_accumulator *a,
                                                   double more)
{
    if (vri_accumulator_seen(a) + more >= VRI_COUNT_LIMIT)
        return vri_fail(ctx, VR_ERROR_LIMIT, "an accumulator counts fewer than 2^53 rows");
    return VR_OK;
}

/* Refuses a number of variables or of levels that the kind cannot have. */
vr_status vri_accumulator_check_shape(vr_context *ctx, const vr_accumulator *a);

/* Checks and copies the names, and makes the working room. */
vr_status vri_accumulator_equip(vr_context *ctx, vr_accumulator *a, const char *const *names);

/* Adds the waiting rows to the sums. */
void vri_accumulator_flush(const vr_context *ctx, vr_accumulator *a);

/* The start of whatever reads the sums: flushes, or refuses another kind. A regression accumulator
 * serves as one of covariance. */
vr_status vri_accumulator_open(vr_context *ctx, vr_accumulator *accumulator,
                               vri_accumulator_kind kind);

/* The input, in scratch, that is the sums of a covariance or regression accumulator. */
vr_status vri_input_of_products(vr_context *ctx, vr_accumulator *a, vri_analysis_input *out);

/* A contingency accumulator as rows, in scratch: one for each cell, and one for the missing.
 * `frequencies` gets the name of the column that counts them. */
vr_status vri_rows_of_table(vr_context *ctx, vr_accumulator *a, vr_dataset **out,
                            const char **frequencies);

#endif
