/* What the time series analyses share. */
#ifndef VRI_SERIES_H
#define VRI_SERIES_H

#include <variate/timeseries.h>

#include "analysis/inference.h"
#include "kernel/linalg/least_squares.h"
#include "model/handle.h"
#include "model/model.h"
#include "timeseries/steps.h"

enum { VRI_MAX_HORIZON = 10000, VRI_MAX_PERIOD = 1000000 };
#define VRI_LARGEST_VALUE 1e100

#define VRI_TIME_ROW(T) VRI_VARIABLE(T, time, "a date or number that places each row in time")
#define VRI_PERIOD(T)                                                                              \
    VRI_INTEGER(T, period, 0, VRI_BETWEEN(2, VRI_MAX_PERIOD), "the steps in a seasonal cycle")
#define VRI_HORIZON(T)                                                                             \
    VRI_INTEGER(T, horizon, 0, VRI_BETWEEN(0, VRI_MAX_HORIZON), "how many steps to forecast")

extern const vri_procedure vri_acf_procedure;
extern const vri_procedure vri_arima_procedure;
extern const vri_procedure vri_control_chart_procedure;
extern const vri_procedure vri_decompose_procedure;
extern const vri_procedure vri_holt_winters_procedure;
extern const vri_procedure vri_spectrum_procedure;
extern const vri_procedure vri_stationarity_procedure;
extern const vri_procedure vri_trend_procedure;

typedef struct vri_extent {
    vri_clock clock;
    size_t n;    /* steps from the first value to the last */
    size_t gaps; /* those with no value */
} vri_extent;

/* It lives in scratch. */
typedef struct vri_series {
    const char *name;
    const vr_dataset *data;
    vri_extent extent;
    size_t n;
    double *values; /* NaN in gaps */
    double least;
    double greatest;
} vri_series;

/* Puts one of the formula's variables on its steps. */
vr_status vri_series_read(vr_context *ctx, const vri_frame *frame, size_t variable,
                          vri_series *out);

/* The same from only some of a frame's rows, though all of them set the clock. */
vr_status vri_series_read_within(vr_context *ctx, const vri_frame *all, const vri_frame *frame,
                                 size_t variable, vri_series *out);

/* Each refuses a series that is not so. `purpose` completes "too short for". */
vr_status vri_series_unbroken(vr_context *ctx, const vri_series *x, const char *procedure);
vr_status vri_series_varies(vr_context *ctx, const vri_series *x, size_t least,
                            const char *purpose);
vr_status vri_series_positive(vr_context *ctx, const vri_series *x, const char *model);

/* Refuses a new observation that is neither NaN nor of a usable size. */
vr_status vri_check_observation(vr_context *ctx, double value);

/* The frame keeps rows with no value, and counts them as used. This also puts that right. */
void vri_report_extent(vr_report *report, const vri_extent *extent);

/* series_array.c */

/* A dataset, freed with scratch, whose variables x and, unless it is NULL, y borrow the arrays. */
vr_status vri_series_dataset(vr_context *ctx, const double *x, const double *y, size_t n,
                             vr_dataset **out);

/* The frame of such a dataset; *options, which may be NULL, is replaced by its resolved form. */
vr_status vri_series_frame(vr_context *ctx, const vri_procedure *procedure, const double *x,
                           const double *y, size_t n, const void **options, vri_frame *out);

/* The whole body of a public function that fits a model to an array. */
vr_status vri_series_fit(vr_context *ctx, const vri_procedure *procedure, const double *x, size_t n,
                         const void *options, void *model_pointer);

/* detrend.c */

/* Fills `out` with the differences from the mean, or from the least-squares line, and returns
 * their sum of squares: 0 if they are only the rounding of the data. A gap becomes 0. */
double vri_centre_series(const double *x, size_t n, bool about_line, double *out);

/* Regresses the last of `count` columns on the others. Its coefficients count from 1. */
vr_status vri_regress_columns(vr_context *ctx, const double *const *columns, size_t count,
                              size_t rows, bool intercept, vri_least_squares *out);

/* series_model.c */

/* A result for each step, such as the fitted value. */
typedef struct vri_track {
    const char *name;
    const char *label;
    double *values;
} vri_track;

enum { VRI_MOST_TRACKS = 8 };

/* The first member of a model of a series. */
typedef struct vri_series_model {
    vr_model model;
    vri_extent extent;
    vri_track tracks[VRI_MOST_TRACKS];

    size_t track_count;
} vri_series_model;

/* Takes the series' extent, and its values as the first track. */
vr_status vri_series_model_start(vr_context *ctx, vri_series_model *model, const vri_series *x);

/* A result for each step, NaN to begin with, that the model keeps for its cases; or NULL. */
double *vri_add_track(vr_context *ctx, vri_series_model *model, const char *name,
                      const char *label);

/* A vri_model_type's `cases`: the tracks, in the frame's rows. */
vr_status vri_series_cases(vr_context *ctx, const vr_model *model, const vri_frame *frame,
                           vr_dataset *out);

/* The rows of new data that have a time. *time is NULL if the model or the data have no such
 * variable, and otherwise names it. */
vr_status vri_new_times(vr_context *ctx, const vr_model *model, const vr_dataset *data,
                        const char **time, vri_frame *out);

/* Adds a text column with the time of each step that is not negative, if the clock has times. */
vr_status vri_add_times(vr_context *ctx, const vri_clock *clock, const double *steps,
                        vr_dataset *out);

/* series_store.c. The clock has times if the model's options name them. */
vr_status vri_store_extent(vri_store *store, const vr_model *model, vri_extent *extent);

/* products.c */

/* The sum of x[i step] y[i step] for i < n, whose error grows only with log n. */
double vri_strided_dot(const double *x, const double *y, size_t n, size_t step);

/* out[k] is the sum of x[t + k] y[t], for k from 0 to lags < n. */
vr_status vri_lagged_products(vr_context *ctx, const double *x, const double *y, size_t n,
                              size_t lags, double *out);

/* moving.c */
vr_status vri_moving_moments(vr_context *ctx, const double *x, size_t n, size_t window,
                             double *mean, double *sd);

/* components.c and stl.c. The series has no gaps and at least two periods; for STL, more. */

enum { VRI_USUAL_STL_WINDOW = 11 };

typedef struct vri_components {
    double *trend;
    double *seasonal;
} vri_components;

static inline double vri_without_component(double value, double component, bool multiplicative)
{
    return multiplicative ? value / component : value - component;
}

vr_status vri_classical_components(vr_context *ctx, const double *x, size_t n, size_t period,
                                   bool multiplicative, vri_components out);
vr_status vri_stl(vr_context *ctx, const double *x, size_t n, size_t period, size_t window,
                  vri_components out);

/* How much of the variance of part + remainder is the part's, from 0 to 1. */
double vri_strength(const double *part, const double *remainder, size_t n);

/* unit_root.c */

/* The augmented Dickey-Fuller statistic. `deterministic` is a vr_deterministic. */
vr_status vri_dickey_fuller(vr_context *ctx, const vri_series *x, size_t lags,
                            int32_t deterministic, double *tau);
double vri_dickey_fuller_p(double tau, int32_t deterministic);

/* NaN for a series that is constant, or a line if `about_line`. */
vr_status vri_kpss(vr_context *ctx, const double *x, size_t n, size_t lags, bool about_line,
                   double *statistic);

double vri_kpss_p(double statistic, int32_t deterministic);

/* monotonic.c */

typedef struct vri_monotonic {
    /* Mann and Kendall's test */
    double s; /* the pairs that rise, less those that fall */
    double tau;
    double statistic;
    double p_value;
    double critical;

    /* Sen's slope; NaN unless asked for */
    double slope;
    double conf_low;
    double conf_high;

} vri_monotonic;

vr_status vri_monotonic_trend(vr_context *ctx, const vri_series *x, bool with_slope,
                              double conf_level, vri_monotonic *out);

#endif
