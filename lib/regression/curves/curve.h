/* The handle that the five curve-fitting analyses share: curves, nls, piecewise, smooth and
 * calibrate. An analysis that needs more makes vr_curve the first member of its own struct. */
#ifndef VRI_CURVE_H
#define VRI_CURVE_H

#include <stdatomic.h>

#include <variate/curves.h>

#include "analysis/inference.h"
#include "expression/tape.h"
#include "kernel/linalg/least_squares.h"
#include "model/estimates.h"
#include "model/handle.h"
#include "model/saving.h"
#include "regression/curves/basis.h"

enum { VRI_MAX_CURVE_PARAMETERS = 64 };

/* The level of the test of a curve against a flat line. */
#define VRI_FLAT_LEVEL 0.05

/* A fall in the RSS below the fit's, as a parameter runs off. */
typedef struct vri_runaway {
    bool exists;
    double rss; /* the lowest that was reached */
} vri_runaway;

struct vr_curve {
    vr_model model;

    /* The variables, and how to find them in new rows. */
    const char *x_name;
    const char *y_name;
    const char *weights; /* an expression, or NULL */
    const char *source;  /* the expression for x; or, if `at` is NULL, for the whole model */
    vri_binding binding; /* what `source` took from the data, such as a mean */
    int32_t x_power;     /* x is `source` to this power */
    double x_low;
    double x_high;
    uint64_t data_hash; /* of the rows that it was fitted to; not saved */

    /* The estimates. */
    size_t p;
    const char *const *names;
    double *estimates;
    double *root; /* p x p by rows: the covariance is root root'; a row of NaN if there is none */
    double conf_level;
    _Atomic uint32_t critical_low; /* the halves of Student's t; see vri_curve_critical() */
    _Atomic uint32_t critical_high;

    /* Optional: replaces Wald's interval, for the coefficients that have a better one. */
    void (*refine_interval)(const vr_model *self, size_t j, vr_coefficient *coefficient);

    /* How well it fits. */
    vr_curve_summary summary;
    double sum_log_weights; /* of the precision weights; not saved */
    double flat_p; /* of the F test against a flat line, if the shape needs an amplitude; else 0 */
    vri_runaway runaway;

    /* The curve at x, for a new observation of this weight. NULL for an expression of variables. */
    vr_curve_point (*at)(const vr_curve *self, double x, double weight);

    /* What `at` works from: a basis and its fit, an equation, or a linearised fit. */
    vri_basis basis;
    vri_least_squares linear;
    const char *equation;
    vri_tape tape; /* of the equation, with x as one more parameter */
    const struct vri_simple_fit *simple_fit;
};

extern const vri_procedure vri_curves_procedure;
extern const vri_procedure vri_nls_procedure;
extern const vri_procedure vri_piecewise_procedure;
extern const vri_procedure vri_smooth_procedure;
extern const vri_procedure vri_calibrate_procedure;

/* curve.c */

/* Takes the frame's response and weights. */
vr_status vri_curve_response(vr_context *ctx, const vri_frame *frame, double conf_level,
                             vr_curve *curve, vri_points *points);

/* Takes its last variable as x, which must vary. */
vr_status vri_curve_predictor(vr_context *ctx, const vri_frame *frame, vr_curve *curve,
                              vri_points *points);

/* Takes both, for "y ~ x"; each must vary. */
vr_status vri_curve_points(vr_context *ctx, const vri_frame *frame, double conf_level,
                           vr_curve *curve, vri_points *points);

/* Makes room for p estimates and their covariance. */
vr_status vri_curve_allocate(vr_context *ctx, vri_pool *pool, size_t p, vr_curve *curve);

/* The same, but only if there are more rows than that. */
vr_status vri_curve_reserve(vr_context *ctx, vri_pool *pool, const vri_points *points, size_t p,
                            vr_curve *curve);

void vri_curve_summarise(vr_curve *curve, const vri_points *points, double rss, double df);

/* The multiple of a standard error that gives an interval. */
double vri_curve_critical(const vr_curve *curve);

/* A fitted value with its intervals, for a new observation of this weight. */
vr_curve_point vri_curve_point(const vr_curve *curve, double fitted, double std_error,
                               double weight);

/* The standard error of a function of the estimates, from its gradient[j * stride]. */
double vri_curve_delta_error(const vr_curve *curve, const double *gradient, size_t stride);

/* coefficients.c */

/* The `estimates` of a vri_model_type. The second is for a curve that minimises the squares of its
 * own residuals, and so has a likelihood. */
void vri_curve_estimates(const vr_model *model, vri_estimates *out);
void vri_least_squares_curve_estimates(const vr_model *model, vri_estimates *out);

/* curve_report.c */

/* Names the weights, if there are any. */
void vri_curve_report_weights(const vr_curve *curve, vr_report *report);

/* The same; and adds the table `fit`, with any notes that cast doubt on it. */
void vri_curve_report_fit(const vr_curve *curve, vr_report *report);

#endif
