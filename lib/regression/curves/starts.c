/* The search for a named model's starting values; starts.h gives the method. */
#include "regression/curves/starts.h"

#include <string.h>

enum {
    MAX_FINALISTS = 8, /* in one class of shapes */
    SEARCH_ITERATIONS = 400,
    FACTOR_SIZE = (VRI_MAX_NAMED + 1) * (VRI_MAX_NAMED + 2) / 2
};

/* Descents whose RSS agree this closely have ended in the same place. */
#define SAME_RSS 1e-9

struct vri_start_search {
    const vr_context *ctx;
    const vri_curve_family *family;
    vri_nonlinear model; /* the family's equation, at the points below */

    double x[VRI_MAX_SEARCH_POINTS];
    double y[VRI_MAX_SEARCH_POINTS];
    double w[VRI_MAX_SEARCH_POINTS];
    double rss_within; /* of the rows about these points, which no curve can lower */

    double gradient[VRI_MAX_NAMED * VRI_MAX_SEARCH_POINTS];
    double columns[(VRI_MAX_NAMED + 1) * VRI_MAX_SEARCH_POINTS];

    vri_start finalists[VRI_MAX_SHAPE_CLASSES][MAX_FINALISTS]; /* by rising RSS */
    size_t finalist_counts[VRI_MAX_SHAPE_CLASSES];
};

/* Puts a start into a list that is kept by rising RSS. The worst drops off a full list. */
static void insert_by_rss(vri_start *list, size_t *count, size_t capacity, vri_start start)
{
    size_t place = *count;
    while (place > 0 && start.rss < list[place - 1].rss)
        place--;
    if (place == capacity)
        return;

    *count = vri_min_size(*count + 1, capacity);
    memmove(list + place + 1, list + place, (*count - place - 1) * sizeof *list);
    list[place] = start;
}

/* Regresses the last of terms + 1 columns on the others, and returns the RSS. */
static double regress(vri_start_search *search, size_t terms, double *coefficients)
{
    double factor[FACTOR_SIZE] = {0};
    const size_t n = search->model.points.n;

    VRI_BEST(search->ctx, vri_absorb_rows)(factor, terms + 1, search->columns, n);
    vri_back_substitute(factor, terms, factor + vri_upper(0, terms), coefficients);

    const double residual_norm = factor[vri_upper(terms, terms)];
    return residual_norm * residual_norm;
}

void vri_regress_on_powers(const vri_shape_grid *grid, const double *target,
                           const double *multiplier, size_t terms, double *coefficients)
{
    const size_t n = grid->points.n;
    double *columns = grid->search->columns;

    for (size_t i = 0; i < n; i++) {
        for (size_t j = 0; j < terms; j++)
            columns[j * n + i] = multiplier[i] * pow(grid->points.x[i], (double)j);
        columns[terms * n + i] = multiplier[i] * target[i];
    }
    regress(grid->search, terms, coefficients);
}

void vri_try_shape(const vri_shape_grid *grid, size_t shape_class, vri_named_parameters shape)
{
    vri_start_search *search = grid->search;
    const vri_nonlinear *model = &search->model;
    const size_t n = model->points.n;
    const size_t linear_count = search->family->linear_count;

    /* The derivatives by the linear parameters are the columns of their regression. */
    const double *fitted = vri_tape_evaluate(&model->tape, shape.values, model->inputs, 0, n,
                                             model->room, search->gradient);
    for (size_t i = 0; i < n; i++) {
        const double root_weight = sqrt(search->w[i]);
        for (size_t j = 0; j < linear_count; j++)
            search->columns[j * n + i] = root_weight * search->gradient[j * n + i];
        search->columns[linear_count * n + i] = root_weight * (search->y[i] - fitted[i]);
    }

    const double rss = regress(search, linear_count, shape.values);
    if (!isfinite(rss))
        return;

    const size_t descents = search->family->descents_per_class;
    insert_by_rss(search->finalists[shape_class], &search->finalist_counts[shape_class],
                  descents ? descents : MAX_FINALISTS,
                  (vri_start){.parameters = shape, .rss = rss});
}

/* The run that a distinct x is averaged into. The two ends stay alone: one may be far from the
 * rest, or be a blank at 0. */
static size_t run_of(size_t rank, size_t distinct, size_t runs)
{
    if (distinct <= VRI_MAX_SEARCH_POINTS || rank == 0)
        return rank;
    if (rank + 1 == distinct)
        return runs - 1;
    return 1 + (size_t)((uint64_t)(rank - 1) * (runs - 2) / (distinct - 2));
}

/* Takes the distinct x with their mean y; or, if they are many, the means of runs of them. Neither
 * depends on the order of the rows. */
static vr_status condense_points(vr_context *ctx, const vri_points *rows, vri_start_search *search,
                                 vri_starts *out)
{
    vri_points groups;
    size_t *order;
    VRI_TRY(vri_points_group(ctx, &ctx->scratch, rows, &groups, &order));

    const size_t runs = vri_min_size(groups.n, VRI_MAX_SEARCH_POINTS);
    for (size_t g = 0; g < groups.n; g++) {
        const size_t run = run_of(g, groups.n, runs);
        search->w[run] += groups.w[g];

        const double share = groups.w[g] / search->w[run];
        search->x[run] += share * (groups.x[g] - search->x[run]);
        search->y[run] += share * (groups.y[g] - search->y[run]);
    }

    size_t group = 0;
    for (size_t rank = 0; rank < rows->n; rank++) {
        const size_t row = order[rank];
        if (rows->x[row] != groups.x[group])
            group++;

        const double deviation = rows->y[row] - search->y[run_of(group, groups.n, runs)];
        search->rss_within += vri_weight_at(rows, row) * deviation * deviation;
    }

    search->model.points = (vri_points){
        .n = runs,
        .x = search->x,
        .y = search->y,
        .w = search->w,
        .count = (double)runs,
    };
    out->is_approximate = runs < groups.n;
    return VR_OK;
}

/* Centres or scales x, as the family asks. */
static vri_shape_grid transform_x(vri_start_search *search, vri_starts *out)
{
    const size_t n = search->model.points.n;
    const vri_x_transform transform = search->family->x_transform;
    double *x = search->x;

    out->origin = transform == VRI_X_CENTRED ? (x[0] + x[n - 1]) / 2 : 0;
    out->unit = transform == VRI_X_SCALED ? fmax(fabs(x[0]), fabs(x[n - 1])) : 1;
    for (size_t i = 0; i < n; i++)
        x[i] = (x[i] - out->origin) / out->unit;

    size_t first_positive = 0;
    while (first_positive + 1 < n && x[first_positive] <= 0)
        first_positive++;

    return (vri_shape_grid){
        .search = search,
        .points = search->model.points,
        .low = x[0],
        .high = x[n - 1],
        .least_positive = x[first_positive],
    };
}

static bool is_same_rss(double a, double b)
{
    return fabs(a - b) <= SAME_RSS * a;
}

/* Lists a minimum, unless it is listed already. */
static void keep_minimum(vri_starts *starts, vri_start minimum)
{
    for (size_t k = 0; k < starts->count; k++)
        if (is_same_rss(minimum.rss, starts->best[k].rss))
            return;

    insert_by_rss(starts->best, &starts->count, VRI_MAX_STARTS, minimum);
}

/* Descends from the finalists of one class. Minima go to `starts`, and the lowest end that is no
 * minimum to `unfinished`. */
static vr_status descend_from_class(vr_context *ctx, vri_start_search *search, size_t shape_class,
                                    vri_starts *starts, vri_start *unfinished)
{
    const bool stops_on_agreement = search->family->descents_per_class == 0;
    double least_rss = INFINITY;

    for (size_t k = 0; k < search->finalist_counts[shape_class]; k++) {
        vri_start start = search->finalists[shape_class][k];
        vri_least_squares_minimum end;
        VRI_TRY(vri_nonlinear_descend(ctx, &search->model, start.parameters.values, &end));

        start.rss = end.rss + search->rss_within;
        start.is_minimum = end.outcome == VRI_DESCENT_CONVERGED;
        if (start.is_minimum)
            keep_minimum(starts, start);
        else if (start.rss < unfinished->rss)
            *unfinished = start;

        if (stops_on_agreement && start.is_minimum && is_same_rss(end.rss, least_rss))
            break;
        least_rss = fmin(least_rss, end.rss);
    }
    return VR_OK;
}

vr_status vri_find_starts(vr_context *ctx, const vri_curve_family *family,
                          const vri_nonlinear *model, vri_starts *out)
{
    vri_start_search *search = VRI_SCRATCH(ctx, vri_start_search, 1);
    VRI_ALLOCATED(search);
    search->ctx = ctx;
    search->family = family;
    search->model = (vri_nonlinear){
        .p = model->p,
        .names = model->names,
        .max_iterations = SEARCH_ITERATIONS,
    };

    *out = (vri_starts){0};
    VRI_TRY(condense_points(ctx, &model->points, search, out));
    const vri_shape_grid grid = transform_x(search, out);

    VRI_TRY(vri_use_equation(ctx, NULL, family->equation, &search->model, NULL));
    search->model.room =
        VRI_SCRATCH(ctx, double, vri_tape_room(&search->model.tape, grid.points.n));
    VRI_ALLOCATED(search->model.room);
    family->try_shapes(&grid);

    vri_start unfinished = {.rss = INFINITY};
    for (size_t shape_class = 0; shape_class < VRI_MAX_SHAPE_CLASSES; shape_class++)
        VRI_TRY(descend_from_class(ctx, search, shape_class, out, &unfinished));

    /* A descent that got below every minimum is either slow or running off; the fit will tell. */
    const double least_minimum = out->count ? out->best[0].rss : INFINITY;
    if (unfinished.rss < least_minimum * (1 - SAME_RSS))
        insert_by_rss(out->best, &out->count, VRI_MAX_STARTS, unfinished);
    return VR_OK;
}
