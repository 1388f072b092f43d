/* How well a kernel regression fits its own rows, and how well it predicts each from the others. */
#ifndef VRI_SMOOTHER_ERRORS_H
#define VRI_SMOOTHER_ERRORS_H

#include "regression/curves/local.h"

/* The rows, in batches that share an x and a weight. */
typedef struct vri_smoother_rows {
    struct vri_row_batch *batches;
    size_t *first_batch; /* of each distinct x, and one past the last */
} vri_smoother_rows;

typedef struct vri_smoother_errors {
    double rss;
    double df;            /* residual: n - 2 tr(S) + tr(S'S), for the smoother matrix S */
    double leave_one_out; /* the weighted sum of squared errors */
    size_t local_fits;    /* that these took */
} vri_smoother_errors;

/* `groups` and `order` are from vri_points_group(). The result is in scratch. */
vr_status vri_batch_smoother_rows(vr_context *ctx, const vri_points *rows, const vri_points *groups,
                                  const size_t *order, vri_smoother_rows *out);

/* The curve is interpolated across points that lie within `resolution` bandwidths; so 0 is exact.
 */
vri_smoother_errors vri_smoother_errors_of(const vri_smoother *smoother,
                                           const vri_smoother_rows *rows, double resolution);

#endif
