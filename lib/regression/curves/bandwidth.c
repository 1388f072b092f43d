/* Chooses a bandwidth: for a regression by leave-one-out cross-validation (Härdle 1990, "Applied
 * Nonparametric Regression", section 5.1), and for a density by Silverman's rule of thumb. */
#include "regression/curves/bandwidth.h"

#include <math.h>

#include "kernel/optimise/search.h"

enum {
    MAX_GRID_STEPS = 200,
    MOST_EXACT_POINTS = 2000,

    /* A search of more points than that ends when the error has risen for some steps, and either a
     * step takes many fits, or the kernel covers few points. */
    STEPS_PAST_BEST = 3,
    COSTLY_FITS = 20000,
    FEW_POINTS = 50
};

/* The error of a bandwidth at which some row cannot be predicted from the others. */
#define UNUSABLE 1e300

/* One error is lower than another if it is by more than this share. */
#define ERROR_ROUNDING 1e-12

/* How closely to search. Steps and tolerances are in the log of the bandwidth. */
typedef struct thoroughness {
    double grid_step;
    double rival_ratio; /* a dip is refined if its error is at most this times the least */
    double tolerance;
    double resolution; /* for vri_smoother_errors_of() */
    bool may_stop_early;
} thoroughness;

static const thoroughness for_few_points = {
    .grid_step = 0.12,
    .rival_ratio = 1.01,
    .tolerance = 1e-6,
};

static const thoroughness for_many_points = {
    .grid_step = 0.3,
    .rival_ratio = 1,
    .tolerance = 3e-3,
    .resolution = 1.0 / 16,
    .may_stop_early = true,
};

typedef struct bandwidth_search {
    vr_context *ctx;
    vr_status status; /* it may be cancelled within vri_find_minimum() */
    vri_smoother *smoother;
    const vri_smoother_rows *rows;
    const thoroughness *care;
    size_t last_fits; /* that the last error took */

    double top; /* the log bandwidth where the grid starts */
    double errors[MAX_GRID_STEPS];
    size_t steps; /* that were completed; the error of one that ended the scan follows theirs */
    size_t best;
} bandwidth_search;

static double error_at(double log_bandwidth, void *user)
{
    bandwidth_search *search = user;
    if (search->status == VR_OK)
        search->status = vri_progress(search->ctx, "choosing the bandwidth", 0);
    if (search->status != VR_OK)
        return UNUSABLE;

    search->smoother->bandwidth = exp(log_bandwidth);
    const vri_smoother_errors errors =
        vri_smoother_errors_of(search->smoother, search->rows, search->care->resolution);

    search->last_fits = errors.local_fits;
    return errors.leave_one_out < UNUSABLE ? errors.leave_one_out : UNUSABLE;
}

static double grid_point(const bandwidth_search *search, size_t k)
{
    return search->top - search->care->grid_step * (double)k;
}

static double smallest_gap(const vri_points *points)
{
    double gap = INFINITY;
    for (size_t i = 1; i < points->n; i++)
        gap = fmin(gap, points->x[i] - points->x[i - 1]);
    return gap;
}

static bool is_not_worth_going_on(const bandwidth_search *search, size_t k)
{
    if (!search->care->may_stop_early || k <= search->best + STEPS_PAST_BEST)
        return false;

    const double share_covered = exp(-search->care->grid_step * (double)k);
    const double points_covered = share_covered * (double)search->smoother->points.n;
    return points_covered < FEW_POINTS || search->last_fits > COSTLY_FITS;
}

/* Goes down from twice the range of x, where the fit is nearly global, to a fifth of the smallest
 * gap, where every point stands alone. */
static void scan_grid(bandwidth_search *search)
{
    const vri_points *points = &search->smoother->points;
    const double bottom = log(smallest_gap(points) / 5);
    double *errors = search->errors;
    search->top = log(2 * (points->x[points->n - 1] - points->x[0]));

    size_t k = 0;
    for (; k < MAX_GRID_STEPS && grid_point(search, k) > bottom; k++) {
        errors[k] = error_at(grid_point(search, k), search);
        if (errors[k] < errors[search->best] * (1 - ERROR_ROUNDING))
            search->best = k;

        if (errors[k] >= UNUSABLE || is_not_worth_going_on(search, k))
            break;
    }
    search->steps = k;
}

/* Whether the grid has a dip at k that could turn out to be the lowest. */
static bool is_promising_dip(const bandwidth_search *search, size_t k)
{
    const double *errors = search->errors;
    const bool is_dip = errors[k] < errors[k - 1] && errors[k] <= errors[k + 1];

    return is_dip && errors[k] <= search->care->rival_ratio * errors[search->best];
}

vr_status vri_cross_validate_bandwidth(vr_context *ctx, vri_smoother *smoother,
                                       const vri_smoother_rows *rows, bool *is_at_limit)
{
    const bool has_many_points = smoother->points.n > MOST_EXACT_POINTS;
    const thoroughness *care = has_many_points ? &for_many_points : &for_few_points;
    bandwidth_search search = {.ctx = ctx, .smoother = smoother, .rows = rows, .care = care};

    scan_grid(&search);
    VRI_TRY(search.status);
    if (search.errors[0] >= UNUSABLE)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "too few distinct values to choose a bandwidth; give 'bandwidth'");

    double chosen = grid_point(&search, search.best);
    double least_error = search.errors[search.best];
    *is_at_limit = search.best == 0 || search.best + 1 == search.steps;

    for (size_t k = 1; k < search.steps && k + 1 < MAX_GRID_STEPS; k++) {
        if (!is_promising_dip(&search, k))
            continue;

        const double centre = grid_point(&search, k);
        const double refined = vri_find_minimum(error_at, &search, centre - care->grid_step,
                                                centre + care->grid_step, care->tolerance);
        const double error = error_at(refined, &search);
        if (error < least_error) {
            least_error = error;
            chosen = refined;
            *is_at_limit = false;
        }
    }

    smoother->bandwidth = exp(chosen);
    return search.status;
}

/* Hyndman and Fan's (1996) type 7, of values that each occur w times. */
static double quantile(const vri_points *groups, double probability)
{
    const double place = (groups->count - 1) * probability; /* among the rows, from 0 */

    size_t group = 0;
    double rows_so_far = groups->w[0];
    while (rows_so_far <= place) {
        group++;
        rows_so_far += groups->w[group];
    }

    const double *x = groups->x;
    const bool is_past_last_row = place > rows_so_far - 1;
    if (!is_past_last_row)
        return x[group];
    return x[group] + (place - rows_so_far + 1) * (x[group + 1] - x[group]);
}

/* The kernel's SD is 0.9 min(SD, IQR / 1.34) n^(-1/5): Silverman (1986), "Density Estimation for
 * Statistics and Data Analysis", equation 3.31. */
double vri_rule_of_thumb_bandwidth(const vri_points *groups, int32_t kernel)
{
    const double sd = sqrt(groups->tss / (groups->count - 1));
    const double iqr = quantile(groups, 0.75) - quantile(groups, 0.25);
    const double spread = iqr > 0 ? fmin(sd, iqr / 1.34) : sd;

    return 0.9 * spread * pow(groups->count, -0.2) / vri_kernel_sd(kernel);
}
