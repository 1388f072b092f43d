/* Starting values for a named model. A grid of shapes that span the data is tried, with the linear
 * parameters solved for at each, as in Golub and Pereyra's (1973) variable projection. Marquardt's
 * method then descends from the best few. */
#ifndef VRI_STARTS_H
#define VRI_STARTS_H

#include "regression/curves/nonlinear.h"

enum {
    VRI_MAX_NAMED = 5,         /* parameters of a named model */
    VRI_MAX_STARTS = 5,        /* distinct ends of descents that a search gives */
    VRI_MAX_SHAPE_CLASSES = 10 /* kinds of shape, each with finalists of its own */
};

typedef union vri_named_parameters {
    struct {
        double b1;
        double b2;
        double b3;
        double b4;
        double b5;
    };
    double values[VRI_MAX_NAMED];
} vri_named_parameters;

typedef struct vri_start_search vri_start_search;

/* What a family sees of the data when it lays out its shapes. x is already centred or scaled. */
typedef struct vri_shape_grid {
    vri_start_search *search;
    vri_points points; /* few, and always with weights */
    double low;
    double high;
    double least_positive; /* of x; `high` if none is positive */
} vri_shape_grid;

typedef enum vri_x_transform { VRI_X_AS_IS, VRI_X_CENTRED, VRI_X_SCALED } vri_x_transform;

/* A form of a model that is easy to search in, whatever the units. */
typedef struct vri_curve_family {
    const char *equation;
    size_t linear_count; /* it is linear in this many of its first parameters */
    vri_x_transform x_transform;
    void (*try_shapes)(const vri_shape_grid *grid);

    /* For a family that often has several minima: the descents to make from each class of shape.
     * If it is 0, descents go on until two agree. */
    size_t descents_per_class;
} vri_curve_family;

/* Scores a shape, whose linear parameters come as 0. Shapes compete only within their class, so
 * that the finalists do not all lie in one basin. */
void vri_try_shape(const vri_shape_grid *grid, size_t shape_class, vri_named_parameters shape);

/* Least squares of `target` on 1, x, ..., x^(terms - 1), each row times its `multiplier`. */
void vri_regress_on_powers(const vri_shape_grid *grid, const double *target,
                           const double *multiplier, size_t terms, double *coefficients);

enum { VRI_MAX_SEARCH_POINTS = 128 };

/* Where a descent ended, in the family's parameters. */
typedef struct vri_start {
    vri_named_parameters parameters;
    double rss;
    bool is_minimum;
} vri_start;

typedef struct vri_starts {
    vri_start best[VRI_MAX_STARTS]; /* by rising RSS; only the first may be no minimum */
    size_t count;                   /* 0 if no shape is finite at the data */
    double origin;                  /* the family's x is (x - origin) / unit */
    double unit;
    bool is_approximate; /* neighbouring x were averaged, so the RSS is not quite the data's */
} vri_starts;

vr_status vri_find_starts(vr_context *ctx, const vri_curve_family *family,
                          const vri_nonlinear *model, vri_starts *out);

#endif
