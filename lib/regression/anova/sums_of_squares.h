/* The hypothesis and error sums of squares and products of a linear model with one response or
 * several: the common part of analysis of variance, repeated measures and MANOVA. */
#ifndef VRI_SUMS_OF_SQUARES_H
#define VRI_SUMS_OF_SQUARES_H

#include "kernel/linalg/least_squares.h"
#include "kernel/linalg/matrix.h"
#include "regression/anova/cells.h"
#include "report/report.h"

typedef struct vri_hypothesis {
    const char *name;
    double df;       /* 0 if the other terms leave nothing of this one to test */
    vri_matrix sums; /* responses x responses */
} vri_hypothesis;

/* All of it lives in scratch. It points into itself, so it must not be copied. */
typedef struct vri_sums_of_squares {
    int32_t type;            /* the one that was used */
    const char *empty_term;  /* the first interaction with an empty cell; or NULL */
    vri_hypothesis *terms;   /* design.term_count of them */
    vri_hypothesis constant; /* that the grand mean is 0 */
    vri_hypothesis error;    /* exactly 0 in the row and column of a response fitted perfectly */
    vri_hypothesis total;    /* about the means */

    vri_frame frame;
    vri_design design; /* sum-to-zero contrasts; a covariate's `centre` may be set */
    vri_design_rows rows;
    double *points;        /* by variable: a covariate's value in marginal means */
    vri_least_squares fit; /* only its first design.p columns are the model's */
    vri_dd *effects;       /* design.p for each response: its coordinates in the fit's basis */
    double *norms;         /* of the design's columns */
} vri_sums_of_squares;

/* `type` is 1, 2 or 3; or 0 for type 3, unless an empty cell leaves only type 2 defined. A
 * covariate that interacts with a factor is centred, where that leaves the model the same. A term
 * that those it is tested after determine has no df. Refuses a model with no intercept or no error
 * df, a constant response, and type 3 with an empty cell. The frame's weights and frequencies
 * count. */
vr_status vri_sums_of_squares_of(vr_context *ctx, const vri_frame *frame, int32_t type,
                                 vri_sums_of_squares *out);

/* The same for responses that are not the frame's, a row for each of its rows, and may be
 * constant. They are taken to be measures on one subject, so every covariate is centred. */
vr_status vri_sums_of_squares_for(vr_context *ctx, const vri_frame *frame, vri_matrix responses,
                                  int32_t type, vri_sums_of_squares *out);

/* Adds notes on an empty cell, centred covariates and terms that cannot be tested. */
void vri_report_sums_of_squares_notes(vr_report *report, const vri_sums_of_squares *model);

#endif
