/* The residual and leave-one-out sums of squares of a kernel regression. A linear smoother need not
 * be fitted again without each row: that row's error is its residual over 1 - its leverage (Hastie
 * and Tibshirani 1990, "Generalized Additive Models", chapter 3). */
#include "regression/curves/smoother_errors.h"

enum { PARABOLA_FITS = 3, FEWEST_TO_INTERPOLATE = 6 };

/* Below this, 1 - leverage has lost too many digits to divide by. */
#define LEAST_ONE_MINUS_LEVERAGE 1e-5

typedef struct vri_row_batch {
    double weight; /* of one row */
    double count;
    double mean;
    double squares; /* weighted, and about that mean */
} vri_row_batch;

/* Welford's (1962) update, for a row that counts several times. */
static void add_to_batch(vri_row_batch *batch, double y, double weight, double count)
{
    const double deviation = y - batch->mean;
    const double share = count / (batch->count + count);

    batch->squares += weight * batch->count * share * deviation * deviation;
    batch->mean += share * deviation;
    batch->weight = weight;
    batch->count += count;
}

vr_status vri_batch_smoother_rows(vr_context *ctx, const vri_points *rows, const vri_points *groups,
                                  const size_t *order, vri_smoother_rows *out)
{
    const double *weights = rows->frame->weights;
    const double *frequencies = rows->frame->frequencies;

    out->batches = VRI_SCRATCH(ctx, vri_row_batch, weights ? rows->n : groups->n);
    out->first_batch = VRI_SCRATCH(ctx, size_t, groups->n + 1);
    VRI_ALLOCATED(out->batches && out->first_batch);

    size_t group = 0;
    size_t batch = 0;
    for (size_t rank = 0; rank < rows->n; rank++) {
        const size_t row = order[rank];
        const double weight = weights ? weights[row] : 1;

        const bool has_new_x = rows->x[row] != groups->x[group];
        const bool has_new_weight = rank > 0 && weight != out->batches[batch].weight;
        if (has_new_x)
            group++;
        if (has_new_x || has_new_weight)
            batch++;

        const double count = frequencies ? frequencies[row] : 1;
        add_to_batch(&out->batches[batch], rows->y[row], weight, count);
        out->first_batch[group + 1] = batch + 1;
    }
    return VR_OK;
}

/* Adds the rows of one distinct x, given the fit there. */
static void add_group(const vri_smoother *smoother, const vri_smoother_rows *rows, size_t group,
                      vri_local fit, vri_smoother_errors *errors)
{
    const vri_points *points = &smoother->points;
    const size_t first = rows->first_batch[group];
    const size_t end = rows->first_batch[group + 1];

    errors->df += points->w[group] * (fit.variance - 2 * fit.leverage);

    for (size_t k = first; k < end; k++) {
        const vri_row_batch *batch = &rows->batches[k];
        const double residual = batch->mean - fit.fitted;
        const double squares = batch->squares + batch->weight * batch->count * residual * residual;
        errors->rss += squares;

        const double one_minus_leverage = 1 - batch->weight * fit.leverage;
        if (one_minus_leverage > LEAST_ONE_MINUS_LEVERAGE || end - first > 1) {
            errors->leave_one_out += squares / (one_minus_leverage * one_minus_leverage);
            continue;
        }

        /* The row is all but alone, so the curve is fitted without it after all. */
        const double error = batch->mean - vri_local_fit(smoother, points->x[group], group).fitted;
        errors->leave_one_out += batch->weight * error * error;
    }
}

static void add_exactly(const vri_smoother *smoother, const vri_smoother_rows *rows, size_t first,
                        size_t end, vri_smoother_errors *errors)
{
    for (size_t group = first; group < end; group++) {
        const vri_local fit = vri_local_fit(smoother, smoother->points.x[group], VRI_SKIP_NONE);
        add_group(smoother, rows, group, fit, errors);
    }
    errors->local_fits += end - first;
}

/* The parabola at t that has these values at -1, 0 and 1. */
static double parabola(double t, double left, double middle, double right)
{
    return middle + t * (t - 1) / 2 * (left - middle) + t * (t + 1) / 2 * (right - middle);
}

static void add_interpolated(const vri_smoother *smoother, const vri_smoother_rows *rows,
                             size_t first, size_t end, vri_smoother_errors *errors)
{
    const double *x = smoother->points.x;
    const double half_width = (x[end - 1] - x[first]) / 2;
    const vri_local left = vri_local_fit(smoother, x[first], VRI_SKIP_NONE);
    const vri_local middle = vri_local_fit(smoother, x[first] + half_width, VRI_SKIP_NONE);
    const vri_local right = vri_local_fit(smoother, x[end - 1], VRI_SKIP_NONE);

    for (size_t group = first; group < end; group++) {
        const double t = (x[group] - x[first]) / half_width - 1;
        const vri_local fit = {
            .fitted = parabola(t, left.fitted, middle.fitted, right.fitted),
            .variance = parabola(t, left.variance, middle.variance, right.variance),
            .leverage = parabola(t, left.leverage, middle.leverage, right.leverage),
        };
        add_group(smoother, rows, group, fit, errors);
    }
    errors->local_fits += PARABOLA_FITS;
}

vri_smoother_errors vri_smoother_errors_of(const vri_smoother *smoother,
                                           const vri_smoother_rows *rows, double resolution)
{
    const vri_points *points = &smoother->points;
    const double width = resolution * smoother->bandwidth;
    vri_smoother_errors errors = {.df = points->count};

    size_t first = 0;
    while (first < points->n) {
        size_t end = first + 1;
        while (end < points->n && points->x[end] - points->x[first] <= width)
            end++;

        if (end - first >= FEWEST_TO_INTERPOLATE)
            add_interpolated(smoother, rows, first, end, &errors);
        else
            add_exactly(smoother, rows, first, end, &errors);
        first = end;
    }
    return errors;
}
