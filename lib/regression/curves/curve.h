/* What the analyses that fit curves share. */
#ifndef VRI_CURVE_H
#define VRI_CURVE_H

#include <stdatomic.h>

#include <variate/curves.h>

#include "analysis/handle.h"
#include "analysis/inference.h"
#include "analysis/saving.h"
#include "expression/tape.h"
#include "kernel/linalg/least_squares.h"
#include "kernel/optimise/marquardt.h"

enum { VRI_MAX_CURVE_PARAMETERS = 64 };
#define VRI_FLAT_LEVEL 0.05

typedef struct vri_points {
    size_t n;
    const double *x, *y;
    const double *w;        /* weights times frequencies; NULL if all are 1 */
    double count;           /* the rows, as often as each counts */
    double tss;             /* about the weighted mean */
    const vri_frame *frame; /* for row numbers; may be NULL */
} vri_points;

static inline double vri_weight_at(const vri_points *points, size_t i)
{
    return points->w ? points->w[i] : 1;
}

/* The terms of a model that is linear in its coefficients. */
typedef struct vri_basis vri_basis;
struct vri_basis {
    size_t count; /* with the constant, which is term 0, even if it is not used */
    bool intercept;
    void (*terms)(const vri_basis *self, double x, vri_dd *terms); /* sets terms 1 onwards */
    const double *breaks;
    size_t break_count;
};

/* A fall in the RSS below the fit's, as a parameter runs off. */
typedef struct vri_runaway {
    bool exists;
    double rss; /* the lowest that was reached */
} vri_runaway;

struct vr_curve {
    vr_model model;
    const char *x_name, *y_name, *weights;
    const char *source; /* the expression for x; or, if `at` is NULL, for the whole model */
    vri_binding binding;
    int32_t x_power;
    double x_low, x_high, conf_level;
    _Atomic uint32_t critical_low, critical_high; /* the halves of t, once it has been asked for */
    double flat_p; /* of the F test against a flat line, if the shape needs an amplitude; else 0 */
    vri_runaway runaway;
    uint64_t data_hash; /* of the rows that it was fitted to; not saved */
    vr_curve_summary summary;

    size_t p;
    const char *const *names;
    double *estimates;
    double *root; /* p x p by rows: the covariance is root root'; a row of NaN if there is none */

    vr_curve_point (*at)(const vr_curve *self, double x, double weight);
    /* Optional: replaces Wald's interval, for the coefficients that have a better one. */
    void (*refine_interval)(const vr_curve *self, size_t j, vr_coefficient *coefficient);
    vri_basis basis;
    vri_least_squares linear;
    const char *equation;
    vri_tape tape; /* of the equation, with x as one more parameter */
    const void *detail;
};

extern const vri_procedure vri_curves_procedure, vri_nls_procedure, vri_piecewise_procedure,
    vri_smooth_procedure, vri_calibrate_procedure;

/* curve.c */

/* A hash of the frame's variables and weights, which does not depend on the order of its rows. */
vr_status vri_hash_rows(vr_context *ctx, const vri_frame *frame, uint64_t *hash);

/* The frame's response and weights. */
vr_status vri_curve_response(vr_context *ctx, const vri_frame *frame, double conf_level,
                             vr_curve *curve, vri_points *points);

/* Its last variable, as x. */
vr_status vri_curve_predictor(vr_context *ctx, const vri_frame *frame, vr_curve *curve,
                              vri_points *points);

/* Both, for "y ~ x"; each must vary. */
vr_status vri_curve_points(vr_context *ctx, const vri_frame *frame, double conf_level,
                           vr_curve *curve, vri_points *points);

/* Sets the weights, and the TSS that they give. */
void vri_points_weigh(vri_points *points, const double *w);

/* The distinct x in order, each with its total weight and mean y. `order` sorts the rows. */
vr_status vri_points_group(vr_context *ctx, vri_pool *pool, const vri_points *points,
                           vri_points *groups, size_t **order);

/* Makes room for p estimates, if the rows are enough. */
vr_status vri_curve_reserve(vr_context *ctx, vri_pool *pool, const vri_points *points, size_t p,
                            vr_curve *curve);

void vri_curve_summarise(vr_curve *curve, const vri_points *points, double rss, double df);

/* The multiple of an SE that gives an interval. */
double vri_curve_critical(const vr_curve *curve);
vr_curve_point vri_curve_point(const vr_curve *curve, double fitted, double std_error,
                               double weight);

/* The SE of a function of the estimates, from its gradient. */
double vri_curve_delta_error(const vr_curve *curve, const double *gradient, size_t stride);
vr_coefficient vri_curve_coefficient(const vr_curve *curve, size_t j);

/* Adds the tables `coefficients` and `fit`. */
void vri_curve_report_fit(const vr_curve *curve, vr_report *report);
void vri_curve_report_coefficient(const vr_curve *curve, size_t j, const char *label,
                                  vr_report *report);

/* predict.c */

/* An expression of the fit, in every new row. */
vr_status vri_curve_values(vr_context *ctx, const char *source, const vri_binding *fitted,
                           const vr_dataset *data, const double **values);

vr_status vri_curve_predict(vr_context *ctx, const vr_model *model, const vr_dataset *data,
                            vr_dataset *out);

/* Adds the columns `fitted` and, if there is a response, `residual`. */
vr_status vri_curve_residuals(vr_context *ctx, const vr_model *model, const vri_frame *frame,
                              vr_dataset *out);

/* The same, after checking that the frame has the rows that the curve was fitted to. */
vr_status vri_curve_cases(vr_context *ctx, const vr_model *model, const vri_frame *frame,
                          vr_dataset *out);

/* clang-format off */
#define VRI_CURVE_TYPE(T, fitter, reporter, storer) \
    {.size = sizeof(T), .fit = (fitter), .report = (reporter), .predict = vri_curve_predict, \
     .cases = vri_curve_cases, .store = (storer)}
/* clang-format on */

/* curve_store.c */

/* What every curve has. Its kind's own records follow, and set `at`. */
vr_status vri_store_curve(vri_store *store, vr_curve *curve);

/* The fit of curve->basis, which is already set. */
vr_status vri_store_basis_fit(vri_store *store, vr_curve *curve);

/* An equation in x and the curve's names. */
vr_status vri_store_equation(vri_store *store, vr_curve *curve);

/* Distinct and ascending, with their weights. */
vr_status vri_store_points(vri_store *store, vri_points *points);

/* linear.c */

vri_basis vri_polynomial(size_t degree, bool intercept);

/* Fits curve->basis, and sets all the rest; the estimates are b0, b1, ... if there are few. */
vr_status vri_fit_basis(vr_context *ctx, vri_pool *pool, const vri_points *points, vr_curve *curve);
vr_curve_point vri_basis_at(const vr_curve *curve, double x, double weight);

/* Makes estimate j a linear combination of the basis's coefficients. */
void vri_set_combination(vr_curve *curve, size_t j, const vri_dd *multipliers);

/* nonlinear.c */

/* A model to fit: a tape over its inputs, or a caller's function of x. */
typedef struct vri_nonlinear {
    vri_points points;
    size_t p;
    const char *const *names;
    vri_tape tape;
    const double **inputs;
    const vr_nls_options *callback;
    const double *lower, *upper;
    size_t max_iterations;
    double *room;
    bool self_started;
} vri_nonlinear;

/* Binds an expression whose names are these parameters, or else the data's variables. */
vr_status vri_bind_model(vr_context *ctx, const vri_syntax *syntax, size_t node,
                         const char *const *names, size_t p, const vri_scope *data,
                         vri_program *out);

/* Prepares the model for an equation in x and its names, and any curve to evaluate it. */
vr_status vri_use_equation(vr_context *ctx, vri_pool *pool, const char *equation,
                           vri_nonlinear *model, vr_curve *curve);
vr_status vri_nonlinear_descend(vr_context *ctx, vri_nonlinear *model, double *b,
                                vri_least_squares_minimum *out);

/* Takes the end of a descent, at curve->estimates, as the fit; or says why it is none. */
vr_status vri_conclude_nonlinear(vr_context *ctx, vri_nonlinear *model,
                                 const vri_least_squares_minimum *end, vr_curve *curve);

/* Fits from curve->estimates, and refuses anything short of an identified minimum. */
vr_status vri_fit_nonlinear(vr_context *ctx, vri_nonlinear *model, vr_curve *curve);

/* The equation's value at x. The gradient has p + 1 elements, the last being the slope. */
double vri_equation_value(const vr_curve *curve, double x, double *gradient);

#endif
