/* Reads rows one at a time, and measures each against the classes of a discriminant analysis. */
#ifndef VRI_CLASSIFIER_H
#define VRI_CLASSIFIER_H

#include "multivariate/discriminant/discriminant.h"

typedef struct vri_classifier {
    const vr_discriminant *fit;
    vri_design design;
    vri_row_reader reader;

    double *x;          /* the row's chosen columns, less their centre */
    double *deviations; /* room for a row */
    double *whitened;   /* and for another */

    /* By class. */
    double *log_priors;
    double *pooled_distances; /* squared Mahalanobis distances, by the pooled covariances */
    double *distances;        /* the same, or if the fit is quadratic, by the class's own */
    double *log_posteriors;   /* less a constant */
} vri_classifier;

/* Unless the rows are new, the frame is the one that was fitted, with its incomplete rows. */
vr_status vri_classifier_open(vr_context *ctx, const vr_discriminant *fit, const vri_frame *frame,
                              bool is_new, vri_classifier *classifier);

/* Moves to the next row that can be classified, and measures it. False if there is none. */
bool vri_classifier_next(vri_classifier *classifier);

/* The class whose value is greatest; in a tie, the first. */
size_t vri_best_class(const double *values, size_t count);

/* Each row's place among the model's classes, in scratch; their count where it has none. */
vr_status vri_actual_classes(vr_context *ctx, const vr_discriminant *fit, const vri_frame *frame,
                             int32_t **classes);

#endif
