/* The families of the named models, and the shapes that each starts from. The curves are those of
 * Ratkowsky (1990), "Handbook of Nonlinear Regression Models".
 *
 * Where a model's parameter is 0 or infinite at an ordinary curve, its family is written so that a
 * descent passes smoothly through that curve. Otherwise it would stall on the near side. */
#include "regression/curves/families.h"

/* How much an exponent changes over the range of x. */
static const double rates[] = {-40, -20, -10, -6,  -3.5, -2, -1, -0.3,
                               0.3, 1,   2,   3.5, 6,    10, 20, 40};

/* The size of an exponential term, at the end of the range where it is largest. */
static const double sizes[] = {-3, -0.99, -0.9, -0.6, -0.3, 0.3, 1,  3,
                               10, 30,    100,  1e3,  1e4,  1e6, 1e9};

/* Where a sigmoid is half way, as a share of the range; and how much its logit changes over it. */
static const double midpoints[] = {0, 0.25, 0.5, 0.75, 1};
static const double steepnesses[] = {3, 8, 24};

/* How far a pole or a root lies beyond the data, as a share of the range. */
static const double distances[] = {0.003, 0.03, 0.1, 0.3, 1, 3};

static double range_of(const vri_shape_grid *grid)
{
    return grid->high - grid->low;
}

static double log_range_of(const vri_shape_grid *grid)
{
    return log(grid->high / grid->least_positive);
}

/* Exponentials */

static void exponential_shapes(const vri_shape_grid *grid)
{
    for (size_t r = 0; r < VRI_COUNT_OF(rates); r++) {
        vri_try_shape(grid, 0, (vri_named_parameters){.b3 = rates[r] / range_of(grid)});
    }
}

const vri_curve_family vri_exponential_family = {
    .equation = "b1 + b2*exp(b3*x)",
    .linear_count = 2,
    .x_transform = VRI_X_CENTRED,
    .try_shapes = exponential_shapes,
};

static void gauss_shapes(const vri_shape_grid *grid)
{
    const double narrow = 30; /* for a bell that covers only the x nearest to 0 */
    const bool has_one_sign = grid->low * grid->high > 0;
    const double nearest = has_one_sign ? fmin(fabs(grid->low), fabs(grid->high)) : 0;
    const double range_of_squares = 1 - nearest * nearest;

    for (size_t r = 0; r < VRI_COUNT_OF(rates); r++) {
        vri_try_shape(grid, 0, (vri_named_parameters){.b3 = rates[r] / range_of_squares});
        vri_try_shape(grid, 0, (vri_named_parameters){.b3 = rates[r] * narrow});
    }
}

const vri_curve_family vri_gauss_family = {
    .equation = "b1 + b2*exp(-b3*x^2)",
    .linear_count = 2,
    .x_transform = VRI_X_SCALED,
    .try_shapes = gauss_shapes,
};

static void weibull_shapes(const vri_shape_grid *grid)
{
    static const double powers[] = {-2, -1, 0.3, 0.6, 1, 1.5, 2.2, 3.5, 6};

    for (size_t p = 0; p < VRI_COUNT_OF(powers); p++) {
        const size_t shape_class = powers[p] < 0; /* no descent takes the power through 0 */

        for (size_t r = 0; r < VRI_COUNT_OF(rates); r++) {
            vri_try_shape(grid, shape_class,
                          (vri_named_parameters){.b3 = rates[r], .b4 = powers[p]});
        }
        for (size_t m = 0; m < VRI_COUNT_OF(midpoints); m++) {
            const double rate = pow(grid->least_positive, -midpoints[m] * powers[p]);
            vri_try_shape(grid, shape_class, (vri_named_parameters){.b3 = rate, .b4 = powers[p]});
        }
    }
}

const vri_curve_family vri_weibull_family = {
    .equation = "b1 - b2*exp(-b3*x^b4)",
    .linear_count = 2,
    .x_transform = VRI_X_SCALED,
    .try_shapes = weibull_shapes,
};

/* Growth curves, which are functions of a term c exp(-b3 x) */

/* The c that gives the term this size, at the end where it is largest. */
static double term_at_centre(double size, double rate)
{
    return size * exp(-fabs(rate) / 2);
}

static void growth_shapes(const vri_shape_grid *grid)
{
    for (size_t r = 0; r < VRI_COUNT_OF(rates); r++) {
        for (size_t s = 0; s < VRI_COUNT_OF(sizes); s++) {
            const vri_named_parameters shape = {
                .b2 = term_at_centre(sizes[s], rates[r]),
                .b3 = rates[r] / range_of(grid),
            };
            vri_try_shape(grid, 0, shape);
        }
    }
}

const vri_curve_family vri_gompertz_family = {
    .equation = "b1*exp(-b2*exp(-b3*x))",
    .linear_count = 1,
    .x_transform = VRI_X_CENTRED,
    .try_shapes = growth_shapes,
};

const vri_curve_family vri_log_logistic_family = {
    .equation = "b1 - log(1 + b2*exp(-b3*x))",
    .linear_count = 1,
    .x_transform = VRI_X_CENTRED,
    .try_shapes = growth_shapes,
};

static void verhulst_shapes(const vri_shape_grid *grid)
{
    for (size_t r = 0; r < VRI_COUNT_OF(rates); r++) {
        for (size_t s = 0; s < VRI_COUNT_OF(sizes); s++) {
            const vri_named_parameters shape = {
                .b2 = 1 / term_at_centre(sizes[s], rates[r]),
                .b3 = rates[r] / range_of(grid),
            };
            vri_try_shape(grid, 0, shape);
        }
    }
}

/* At b2 = 0 it is an exponential, whose ceiling is infinite. */
const vri_curve_family vri_verhulst_family = {
    .equation = "b1/(b2 + exp(-b3*x))",
    .linear_count = 1,
    .x_transform = VRI_X_CENTRED,
    .try_shapes = verhulst_shapes,
};

static void richards_shapes(const vri_shape_grid *grid)
{
    static const double powers[] = {-2, -1, -0.3, 0.3, 1, 3, 10};

    for (size_t k = 0; k < VRI_COUNT_OF(powers); k++) {
        for (size_t r = 0; r < VRI_COUNT_OF(rates); r++) {
            for (size_t s = 0; s < VRI_COUNT_OF(sizes); s++) {
                const vri_named_parameters shape = {
                    .b2 = term_at_centre(sizes[s], rates[r]) / powers[k],
                    .b3 = rates[r] / range_of(grid),
                    .b4 = powers[k],
                };
                vri_try_shape(grid, k, shape);
            }
        }
    }
}

/* At b4 = 0 it is Gompertz's curve. */
const vri_curve_family vri_richards_family = {
    .equation = "b1*exp(-log1p(b4*b2*exp(-b3*x))/b4)",
    .linear_count = 1,
    .x_transform = VRI_X_CENTRED,
    .try_shapes = richards_shapes,
    .descents_per_class = 2,
};

/* Curves with a pole or a root beyond one end of the data */

static void shifted_power_shapes(const vri_shape_grid *grid)
{
    for (size_t d = 0; d < VRI_COUNT_OF(distances); d++) {
        const double from_centre = (0.5 + distances[d]) * range_of(grid);
        const double log_ratio = log1p(1 / distances[d]); /* of the base, between the two ends */

        for (size_t r = 0; r < VRI_COUNT_OF(rates); r++) {
            const double power = rates[r] / 4 / log_ratio;
            vri_try_shape(grid, 0, (vri_named_parameters){.b2 = -1 / from_centre, .b3 = power});
            vri_try_shape(grid, 0, (vri_named_parameters){.b2 = 1 / from_centre, .b3 = power});
        }
    }
}

const vri_curve_family vri_shifted_power_family = {
    .equation = "b1*(1 + b2*x)^b3",
    .linear_count = 1,
    .x_transform = VRI_X_CENTRED,
    .try_shapes = shifted_power_shapes,
};

static void pole_shapes(const vri_shape_grid *grid)
{
    for (size_t d = 0; d < VRI_COUNT_OF(distances); d++) {
        const double from_centre = (0.5 + distances[d]) * range_of(grid);

        for (size_t r = 0; r < VRI_COUNT_OF(rates); r++) {
            const double strength =
                rates[r] * range_of(grid) * distances[d] * (1 + distances[d]) / 2;
            vri_try_shape(grid, 0, (vri_named_parameters){.b2 = strength, .b3 = -from_centre});
            vri_try_shape(grid, 0, (vri_named_parameters){.b2 = strength, .b3 = from_centre});
        }
    }
}

const vri_curve_family vri_pole_family = {
    .equation = "b1*exp(-b2/(x + b3))",
    .linear_count = 1,
    .x_transform = VRI_X_CENTRED,
    .try_shapes = pole_shapes,
};

static void saturation_shapes(const vri_shape_grid *grid)
{
    for (size_t d = 0; d < VRI_COUNT_OF(distances); d++) {
        const double beyond = distances[d] * range_of(grid);

        vri_try_shape(grid, 0, (vri_named_parameters){.b2 = beyond - grid->low});
        vri_try_shape(grid, 0, (vri_named_parameters){.b2 = -beyond - grid->high});
        vri_try_shape(grid, 0, (vri_named_parameters){.b2 = distances[d] * grid->least_positive});
    }
}

const vri_curve_family vri_saturation_family = {
    .equation = "b1*x/(x + b2)",
    .linear_count = 1,
    .x_transform = VRI_X_AS_IS,
    .try_shapes = saturation_shapes,
};

/* Curves that a transformation of y makes polynomials */

/* Fits a polynomial to log |ceiling / y - 1|, or to 1 / y if the ceiling is 0. Each row is
 * multiplied by y (ceiling - y), which undoes the transformation to first order. */
static void fit_transformed(const vri_shape_grid *grid, double ceiling, size_t terms,
                            double *coefficients)
{
    double target[VRI_MAX_SEARCH_POINTS] = {0};
    double multiplier[VRI_MAX_SEARCH_POINTS] = {0};

    for (size_t i = 0; i < grid->points.n; i++) {
        const double y = grid->points.y[i];
        const double transformed = ceiling != 0 ? log(fabs(ceiling / y - 1)) : 1 / y;
        if (!isfinite(transformed) || y * ceiling < 0)
            continue;

        target[i] = transformed;
        multiplier[i] = sqrt(grid->points.w[i]) * y * (ceiling - y);
    }
    vri_regress_on_powers(grid, target, multiplier, terms, coefficients);
}

/* Tries y = ceiling / (1 + side exp(logit)), where the logit is a cubic in x with these
 * coefficients. `side` is 1 for a curve that stays short of its ceiling, and -1 for one beyond. */
static void try_pearl_reed(const vri_shape_grid *grid, size_t shape_class, double side,
                           const double *logit)
{
    const double bend = 1 + side * exp(-logit[0]);
    const vri_named_parameters shape = {
        .b2 = bend,
        .b3 = -logit[1] / bend,
        .b4 = -logit[2] / bend,
        .b5 = -logit[3] / bend,
    };
    vri_try_shape(grid, shape_class, shape);
}

/* The line and the cubic that fit the logit best, for this ceiling. */
static void try_fitted_logits(const vri_shape_grid *grid, size_t shape_class, double ceiling,
                              double side)
{
    enum { LINE_TERMS = 2, CUBIC_TERMS = 4 };
    double logit[CUBIC_TERMS] = {0};

    fit_transformed(grid, ceiling, LINE_TERMS, logit);
    try_pearl_reed(grid, shape_class, side, logit);

    fit_transformed(grid, ceiling, CUBIC_TERMS, logit);
    try_pearl_reed(grid, shape_class, side, logit);
}

/* A fitted logit misses the minima that follow a few stray rows, so a coarse grid of cubics is
 * tried too. Each term is given by its size at the end of the range. */
static void try_gridded_logits(const vri_shape_grid *grid, size_t shape_class, double cubic)
{
    static const double terms[] = {-3, -1, -0.3, 0.3, 1, 3};
    const double end = grid->high;

    for (size_t i = 0; i < VRI_COUNT_OF(terms); i++) {
        for (size_t j = 0; j < VRI_COUNT_OF(terms); j++) {
            for (size_t k = 0; k < VRI_COUNT_OF(terms); k++) {
                const double logit[] = {terms[i], terms[j] / end, terms[k] / (end * end),
                                        cubic / (end * end * end)};
                try_pearl_reed(grid, shape_class, 1, logit);
                try_pearl_reed(grid, shape_class, -1, logit);
            }
        }
    }
}

static void pearl_reed_shapes(const vri_shape_grid *grid)
{
    static const double cubics[] = {-3, -0.5, 0.5, 3};
    static const double margins[] = {0.97, 1.002, 1.04, 1.15, 1.5, 4}; /* ceiling over extreme y */

    double largest = 0;
    double smallest = INFINITY;
    for (size_t i = 0; i < grid->points.n; i++) {
        const double y = grid->points.y[i];
        if (fabs(y) > fabs(largest))
            largest = y;
        if (fabs(y) < fabs(smallest))
            smallest = y;
    }

    for (size_t k = 0; k < VRI_COUNT_OF(margins); k++) {
        try_fitted_logits(grid, k, largest * margins[k], 1);
        try_fitted_logits(grid, k, smallest / margins[k], -1);
    }
    for (size_t k = 0; k < VRI_COUNT_OF(cubics); k++)
        try_gridded_logits(grid, VRI_COUNT_OF(margins) + k, cubics[k]);
}

/* b1 is the value at x = 0. The ceiling is 0 at b2 = 0, and infinite at b2 = 1. */
const vri_curve_family vri_pearl_reed_family = {
    .equation = "b1/(1 + expm1(-b2*x*(b3 + x*(b4 + x*b5)))/b2)",
    .linear_count = 1,
    .x_transform = VRI_X_CENTRED,
    .try_shapes = pearl_reed_shapes,
    .descents_per_class = 2,
};

static void yield_shapes(const vri_shape_grid *grid)
{
    for (size_t terms = 1; terms <= 3; terms++) {
        vri_named_parameters shape = {0};
        fit_transformed(grid, 0, terms, shape.values);
        vri_try_shape(grid, 0, shape);
    }
}

const vri_curve_family vri_yield_family = {
    .equation = "1/(b1 + b2*x + b3*x^2)",
    .x_transform = VRI_X_AS_IS,
    .try_shapes = yield_shapes,
};

/* Sigmoids between two plateaus */

static void logistic_shapes(const vri_shape_grid *grid)
{
    for (size_t m = 0; m < VRI_COUNT_OF(midpoints); m++) {
        for (size_t s = 0; s < VRI_COUNT_OF(steepnesses); s++) {
            const vri_named_parameters shape = {
                .b3 = grid->low + midpoints[m] * range_of(grid),
                .b4 = range_of(grid) / steepnesses[s],
            };
            vri_try_shape(grid, 0, shape);
        }
    }
}

const vri_curve_family vri_logistic_family = {
    .equation = "b1 + (b2 - b1)/(1 + exp((b3 - x)/b4))",
    .linear_count = 2,
    .x_transform = VRI_X_AS_IS,
    .try_shapes = logistic_shapes,
};

/* The logistic's shapes along log x, with their steepness times `slope`. */
static void try_hill_shapes(const vri_shape_grid *grid, size_t shape_class, double slope,
                            double skew)
{
    const double log_range = log_range_of(grid);

    for (size_t m = 0; m < VRI_COUNT_OF(midpoints); m++) {
        for (size_t s = 0; s < VRI_COUNT_OF(steepnesses); s++) {
            const vri_named_parameters shape = {
                .b3 = grid->least_positive * exp(midpoints[m] * log_range),
                .b4 = slope * steepnesses[s] / log_range,
                .b5 = skew,
            };
            vri_try_shape(grid, shape_class, shape);
        }
    }
}

static void hill_shapes(const vri_shape_grid *grid)
{
    try_hill_shapes(grid, 0, 1, 0);
}

const vri_curve_family vri_hill_family = {
    .equation = "b2 + (b1 - b2)/(1 + (x/b3)^b4)",
    .linear_count = 2,
    .x_transform = VRI_X_AS_IS,
    .try_shapes = hill_shapes,
};

/* No descent takes b4 or b5 through 0, where the amplitude is infinite, so each sign is tried. */
static void skewed_hill_shapes(const vri_shape_grid *grid)
{
    static const struct {
        double slope;
        double skew;
    } classes[] = {
        {.slope = 4, .skew = 0.05}, {.slope = 1, .skew = 0.3},   {.slope = 1, .skew = 1},
        {.slope = 1, .skew = 3},    {.slope = -4, .skew = 0.05}, {.slope = -1, .skew = 0.3},
        {.slope = -1, .skew = 1},   {.slope = -1, .skew = 3},    {.slope = 1, .skew = -0.3},
    };

    for (size_t k = 0; k < VRI_COUNT_OF(classes); k++)
        try_hill_shapes(grid, k, classes[k].slope, classes[k].skew);
}

const vri_curve_family vri_skewed_hill_family = {
    .equation = "b2 + (b1 - b2)/(1 + (x/b3)^b4)^b5",
    .linear_count = 2,
    .x_transform = VRI_X_AS_IS,
    .try_shapes = skewed_hill_shapes,
    .descents_per_class = 2,
};

static void power_ratio_shapes(const vri_shape_grid *grid)
{
    for (size_t m = 0; m < VRI_COUNT_OF(midpoints); m++) {
        for (size_t s = 0; s < VRI_COUNT_OF(steepnesses); s++) {
            const vri_named_parameters shape = {
                .b3 = exp(steepnesses[s] * (1 - midpoints[m])),
                .b4 = steepnesses[s] / log_range_of(grid),
            };
            vri_try_shape(grid, 0, shape);
        }
    }
}

/* Hill's curve. At b3 = 0 it is a power of x, whose midpoint is infinite. */
const vri_curve_family vri_power_ratio_family = {
    .equation = "b1 + b2*x^b4/(1 + b3*x^b4)",
    .linear_count = 2,
    .x_transform = VRI_X_SCALED,
    .try_shapes = power_ratio_shapes,
};

/* Curves that are linear in all their parameters */

static void only_shape(const vri_shape_grid *grid)
{
    vri_try_shape(grid, 0, (vri_named_parameters){0});
}

const vri_curve_family vri_cubic_ratio_family = {
    .equation = "(b1 + b2*x + b3*x^2 + b4*x^3)/x^3",
    .linear_count = 4,
    .x_transform = VRI_X_AS_IS,
    .try_shapes = only_shape,
};

const vri_curve_family vri_quadratic_ratio_family = {
    .equation = "(b1 + b2*x + b3*x^2)/x^2",
    .linear_count = 3,
    .x_transform = VRI_X_AS_IS,
    .try_shapes = only_shape,
};
