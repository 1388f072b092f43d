/* Models that are written as expressions, which a tape evaluates with their exact derivatives. */
#ifndef VRI_EQUATION_H
#define VRI_EQUATION_H

#include "regression/curves/curve.h"

/* Binds an expression whose names are these parameters, or else the data's variables. */
vr_status vri_bind_model(vr_context *ctx, const vri_syntax *syntax, size_t node,
                         const char *const *names, size_t p, const vri_scope *data,
                         vri_program *out);

/* Binds an equation whose names are these parameters, or else the points' x. */
vr_status vri_bind_equation(vr_context *ctx, const char *equation, const char *const *names,
                            size_t p, const vri_points *points, vri_program *out);

/* Makes the curve evaluate an equation in x and its own parameters. The text must last as long as
 * the curve. */
vr_status vri_curve_set_equation(vr_context *ctx, vri_pool *pool, const char *equation,
                                 vr_curve *curve);

/* The same, from the equation as it is already bound. That program is spoilt. */
vr_status vri_curve_take_equation(vr_context *ctx, vri_pool *pool, const char *equation,
                                  vri_program *program, vr_curve *curve);

/* The equation's value at x. The gradient may be NULL; else it has p + 1 elements, the last being
 * the slope. Allocates nothing. */
double vri_equation_value(const vr_curve *curve, double x, double *gradient);

#endif
