/* Reading rows as points. They are transformed once, so that the weighted, standardised,
 * Mahalanobis, cosine and correlation distances all follow from the plain Euclidean one. */
#include "multivariate/space.h"

#include "multivariate/whitening.h"

/* Between these, squares and their sums neither overflow nor underflow. */
#define LEAST_DISTANCE 1e-100
#define GREATEST_DISTANCE 1e100

#define ROUNDING_RANGE 4e-15 /* of a value: a range that its rounding alone could give */
#define LEAST_LENGTH 1e-300  /* of a point that has a direction */

static bool is_measurable(double distance)
{
    return distance > LEAST_DISTANCE && distance < GREATEST_DISTANCE;
}

static bool measures_angles(int32_t metric)
{
    return metric == VR_METRIC_COSINE || metric == VR_METRIC_CORRELATION;
}

static vr_status check_distances(vr_context *ctx, const char *const *names, vri_matrix distances)
{
    for (size_t b = 0; b < distances.columns; b++) {
        for (size_t a = 0; a <= b; a++) {
            const double distance = VRI_AT(distances, a, b);
            const bool is_allowed = distance == 0 || (a != b && is_measurable(distance));
            if (!is_allowed)
                return vri_fail(ctx, VR_ERROR_DATA,
                                "the distance from '%.120s' to '%.120s' is %g, but must be 0%s",
                                names[a], names[b], distance,
                                a == b ? "" : " or positive, between 1e-100 and 1e100");
        }
    }
    return VR_OK;
}

static vr_status read_distances(vr_context *ctx, const vri_frame *frame,
                                const vri_space_options *options, vri_space *space)
{
    const bool asks_for_points = options->metric != VR_METRIC_EUCLIDEAN || options->standardize ||
                                 options->variable_weights.count;
    if (asks_for_points)
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "metric, standardize and variable_weights do not apply to given distances");

    const size_t p = space->design.p - 1;
    if (frame->n != p)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "a distance matrix must be square, but this has %zu variables and %zu "
                        "rows%s; list every column, and no other",
                        p, frame->n, vri_blank_row_hint(p, frame->n));

    const char *const *names = space->design.names + 1;
    VRI_TRY(vri_read_rows(ctx, &space->design, frame, NULL, &space->points));
    VRI_TRY(vri_complete_symmetric(ctx, names, "distance", 0, space->points));
    return check_distances(ctx, names, space->points);
}

/* Of one variable's differences from its first value. */
typedef struct spread {
    double low;
    double high;
    double sum;
    double sum_sq; /* about their mean */
} spread;

static void find_ranges(vri_matrix points, spread *spreads)
{
    for (size_t i = 0; i < points.columns; i++) {
        for (size_t j = 0; j < points.rows; j++) {
            spread *own = &spreads[j];
            const double difference = VRI_AT(points, j, i) - VRI_AT(points, j, 0);
            own->low = difference < own->low ? difference : own->low;
            own->high = difference > own->high ? difference : own->high;
            own->sum += difference;
        }
    }
}

static void find_sums_of_squares(vri_matrix points, spread *spreads)
{
    const double n = (double)points.columns;
    for (size_t i = 0; i < points.columns; i++) {
        for (size_t j = 0; j < points.rows; j++) {
            const double difference = VRI_AT(points, j, i) - VRI_AT(points, j, 0);
            spreads[j].sum_sq += pow(difference - spreads[j].sum / n, 2);
        }
    }
}

/* Sets the centre and scale of variable j, or refuses it. */
static vr_status choose_scale(vr_context *ctx, const vri_space_options *options, size_t j,
                              const spread *own, vri_space *space)
{
    const char *name = space->design.names[j + 1];
    const double first = VRI_AT(space->points, j, 0);
    const double range = own->high - own->low;
    const bool is_angle = measures_angles(options->metric);

    /* Standardising would magnify mere rounding. A constant still turns the angle between rows. */
    const bool is_noise = range <= ROUNDING_RANGE * fabs(first) &&
                          (range == 0 || !vri_is_whole_variable(space->points, j));
    const bool is_constant = options->standardize ? is_noise : range == 0 && !is_angle;
    if (is_constant)
        return vri_fail(ctx, VR_ERROR_DATA, "'%.120s' is constant; leave it out", name);

    const vr_numbers weights = options->variable_weights;
    double scale = weights.count ? sqrt(weights.values[j]) : 1;
    if (range != 0 && !(is_measurable(range) && is_measurable(range * scale)))
        return vri_fail(ctx, VR_ERROR_DATA,
                        "the range of '%.120s', with any weight, must be between 1e-100 and "
                        "1e100; change its units",
                        name);

    const double n = (double)space->n;
    const bool is_far_from_zero = range <= fabs(first) / 2;
    if (options->standardize) {
        space->centre[j] = vri_two_sum(first, own->sum / n);
        scale /= sqrt(own->sum_sq / (n - 1));
    } else if (is_far_from_zero && !is_angle) {
        space->centre[j] = vri_dd_of(first); /* exact, so it keeps ties as well as digits */
    }
    space->scales[j] = scale;
    return VR_OK;
}

static vr_status read_scaled(vr_context *ctx, vri_pool *pool, const vri_frame *frame,
                             const vri_space_options *options, vri_space *space)
{
    const size_t p = space->design.p - 1;
    space->centre = VRI_NEW(ctx, pool, vri_dd, p);
    space->scales = VRI_NEW(ctx, pool, double, p);
    spread *spreads = VRI_SCRATCH(ctx, spread, p);
    VRI_ALLOCATED(space->centre && space->scales && spreads);
    VRI_TRY(vri_read_rows(ctx, &space->design, frame, NULL, &space->points));

    find_ranges(space->points, spreads);
    if (options->standardize)
        find_sums_of_squares(space->points, spreads);
    for (size_t j = 0; j < p; j++)
        VRI_TRY(choose_scale(ctx, options, j, &spreads[j], space));

    for (size_t i = 0; i < space->n; i++) {
        double *x = vri_matrix_column(space->points, i);
        for (size_t j = 0; j < p; j++)
            x[j] = (x[j] - space->centre[j].hi - space->centre[j].lo) * space->scales[j];
    }
    return VR_OK;
}

/* Subtracts a point's own mean coordinate, by way of its first so as to keep the digits. */
static void centre_point(double *x, size_t p)
{
    const double first = x[0];
    double offset = 0;
    for (size_t j = 0; j < p; j++)
        offset += (x[j] - first) / (double)p;

    for (size_t j = 0; j < p; j++)
        x[j] = x[j] - first - offset;
}

/* Between points of length 1, half the squared distance is 1 - cos, with no cancellation. */
static vr_status put_on_sphere(vr_context *ctx, const vri_frame *frame, const vri_space *space)
{
    const size_t p = space->points.rows;
    const bool is_correlation = space->metric == VR_METRIC_CORRELATION;

    for (size_t i = 0; i < space->n; i++) {
        double *x = vri_matrix_column(space->points, i);
        if (is_correlation)
            centre_point(x, p);

        double length = 0;
        for (size_t j = 0; j < p; j++)
            length = hypot(length, x[j]);
        if (!(length > LEAST_LENGTH))
            return vri_fail(ctx, VR_ERROR_DATA, "row %zu is %s, so it has no %s with other rows",
                            vri_frame_row_number(frame, i),
                            is_correlation ? "constant" : "all zero",
                            is_correlation ? "correlation" : "cosine");

        vri_scale_column(space->points, i, 1 / length);
    }
    return VR_OK;
}

/* Mahalanobis's distance is the Euclidean one between whitened rows. */
static vr_status read_whitened(vr_context *ctx, const vri_frame *frame, vri_space *space)
{
    vri_scatter scatter;
    vri_whitening whitening;
    VRI_TRY(vri_scatter_of(ctx, &ctx->scratch, &space->design, frame, VRI_DOUBLE_DOUBLE, &scatter));
    VRI_TRY(vri_scatter_whiten(ctx, &ctx->scratch, &scatter, "", &whitening));
    VRI_TRY(vri_read_rows(ctx, &space->design, frame, scatter.means, &space->points));

    double *deviations = VRI_SCRATCH(ctx, double, scatter.p);
    VRI_ALLOCATED(deviations);
    for (size_t i = 0; i < space->n; i++) {
        double *point = vri_matrix_column(space->points, i);
        memcpy(deviations, point, scatter.p * sizeof *point);
        vri_whiten_row(&whitening, deviations, point);

        if ((i + 1) % VRI_BLOCK == 0)
            VRI_TRY(vri_progress(ctx, "whitening rows", (double)(i + 1) / (double)space->n));
    }
    return VR_OK;
}

vr_status vri_space_open(vr_context *ctx, vri_pool *pool, const vri_frame *frame,
                         const vri_space_options *options, vri_space *out)
{
    *out = (vri_space){.n = frame->n, .metric = options->metric, .is_matrix = options->distances};
    VRI_TRY(vri_joint_design(ctx, pool, frame, &out->design, NULL));
    if (frame->n < 2)
        return vri_fail(ctx, VR_ERROR_DATA, "too few rows: a distance needs 2");
    if (options->distances)
        return read_distances(ctx, frame, options, out);

    const size_t p = out->design.p - 1;
    const size_t weights = options->variable_weights.count;
    if (weights && weights != p)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "variable_weights has %zu values for %zu variables",
                        weights, p);

    if (options->metric == VR_METRIC_MAHALANOBIS) {
        if (weights)
            return vri_fail(ctx, VR_ERROR_ARGUMENT,
                            "variable_weights cannot change a Mahalanobis distance");
        return read_whitened(ctx, frame, out);
    }

    VRI_TRY(read_scaled(ctx, pool, frame, options, out));
    return measures_angles(options->metric) ? put_on_sphere(ctx, frame, out) : VR_OK;
}

vr_status vri_space_require_room(vr_context *ctx, const vri_frame *frame, bool stores_distances)
{
    const double n = (double)frame->n;
    const double coordinates = n * (double)frame->formula.response_count;
    const double distances = stores_distances ? n * (n - 1) / 2 : 0;

    return vri_require_memory(ctx, fmax(coordinates, distances) * sizeof(double));
}

/* `label` may be NULL. */
static const char *name_of_row(const vri_frame *frame, const vri_variable *label, bool is_matrix,
                               size_t i, vri_number_text *room)
{
    const double value = label ? label->column->values[vri_frame_row(frame, i)] : NAN;
    if (label && !isnan(value))
        return vri_value_name(label->column, value, room);
    if (is_matrix)
        return frame->formula.variables[i].name;
    return vri_value_name(NULL, (double)vri_frame_row_number(frame, i), room);
}

vr_status vri_name_rows(vr_context *ctx, vri_pool *pool, const vri_frame *frame, bool is_matrix,
                        const char ***names)
{
    const vri_variable *label = vri_frame_extra(frame, "label");
    if (label && !label->column)
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "label must be the name of a variable, not '%.120s'", label->name);

    *names = VRI_NEW(ctx, pool, const char *, frame->n);
    VRI_ALLOCATED(*names);

    for (size_t i = 0; i < frame->n; i++) {
        vri_number_text room;
        (*names)[i] = vri_text_copy(ctx, pool, name_of_row(frame, label, is_matrix, i, &room));
        VRI_ALLOCATED((*names)[i]);
    }
    return VR_OK;
}
