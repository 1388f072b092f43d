/* Thins a long layer in one or two passes, so that it looks the same: outliers and peaks stay. */
#include "report/thinning.h"

#include <float.h>

enum {
    MOST_UNTHINNED = 3000,
    STRETCHES = 600, /* of a line: about one for each pixel */
};

typedef struct interval {
    double low;
    double high;
} interval;

static bool is_scattered(const vri_layer *layer)
{
    return layer->mark == VR_MARK_POINTS || layer->mark == VR_MARK_LABELS;
}

bool vri_needs_thinning(const vri_layer *layer)
{
    const bool is_joined = layer->mark == VR_MARK_LINE || layer->mark == VR_MARK_BAND;
    return layer->count > MOST_UNTHINNED && (is_scattered(layer) || is_joined);
}

static double x_at(const vri_layer *layer, size_t i)
{
    return layer->x ? layer->x[i] : (double)i + 1;
}

static bool is_finite_at(const vri_layer *layer, size_t i)
{
    return isfinite(x_at(layer, i)) && isfinite(layer->y[i]);
}

static void extend(interval *range, double value)
{
    range->low = fmin(range->low, value);
    range->high = fmax(range->high, value);
}

static size_t cell_of(double value, interval range, size_t cells)
{
    if (!(range.high > range.low))
        return 0;

    /* Halves, so that a span from -1e308 to 1e308 does not overflow; but the least span would then
     * underflow to 0. */
    const double half_span = range.high / 2 - range.low / 2 + DBL_TRUE_MIN;
    const double share = (value / 2 - range.low / 2) / half_span;
    return (size_t)(share * (double)(cells - 1));
}

/* Keeps the first point in each cell. */
static size_t thin_points(const vri_layer *layer, size_t *kept)
{
    interval x_range = {.low = INFINITY, .high = -INFINITY};
    interval y_range = x_range;
    for (size_t i = 0; i < layer->count; i++) {
        if (is_finite_at(layer, i)) {
            extend(&x_range, x_at(layer, i));
            extend(&y_range, layer->y[i]);
        }
    }

    bool is_taken[VRI_THINNING_COLUMNS][VRI_THINNING_ROWS] = {{false}};
    size_t count = 0;
    for (size_t i = 0; i < layer->count; i++) {
        if (!is_finite_at(layer, i))
            continue;

        const size_t column = cell_of(x_at(layer, i), x_range, VRI_THINNING_COLUMNS);
        const size_t row = cell_of(layer->y[i], y_range, VRI_THINNING_ROWS);
        if (!is_taken[column][row]) {
            is_taken[column][row] = true;
            kept[count++] = i;
        }
    }
    return count;
}

/* Keeps both ends, and the lowest and highest points of each stretch. */
static size_t thin_line(const vri_layer *layer, size_t *kept)
{
    const double *lower = layer->y;
    const double *upper = layer->y2 ? layer->y2 : layer->y;
    const size_t length = vri_divide_up(layer->count, STRETCHES);

    size_t count = 0;
    kept[count++] = 0;

    for (size_t start = 0; start < layer->count; start += length) {
        const size_t end = vri_min_size(start + length, layer->count);
        size_t lowest = start;
        size_t highest = start;

        for (size_t i = start; i < end; i++) {
            if (lower[i] < lower[lowest] || isnan(lower[lowest]))
                lowest = i;
            if (upper[i] > upper[highest] || isnan(upper[highest]))
                highest = i;
        }

        kept[count++] = vri_min_size(lowest, highest);
        kept[count++] = vri_max_size(lowest, highest);
    }

    kept[count++] = layer->count - 1;
    return count;
}

size_t vri_thin(const vri_layer *layer, size_t kept[VRI_MOST_KEPT])
{
    return is_scattered(layer) ? thin_points(layer, kept) : thin_line(layer, kept);
}
