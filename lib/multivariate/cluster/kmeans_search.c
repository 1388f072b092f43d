/* The starts of k-means, and the choice of the best. Random ones are by Arthur and Vassilvitskii
 * (2007), "k-means++: the advantages of careful seeding". */
#include "multivariate/cluster/kmeans.h"
#include "multivariate/cluster/lloyd.h"

enum { DEFAULT_STARTS = 10 };

/* Among many overlapping rows, the borders creep for hundreds of steps and gain almost nothing. So
 * the starts are compared once a step gains less than this share, and only the best goes on. */
#define TRIAL_GAIN 1e-6

/* A later start must be better by more than rounding. */
#define LEAST_IMPROVEMENT 1e-13

static double square_to_centre(vri_matrix points, size_t i, vri_matrix centres, size_t k)
{
    return vri_squared_distance(vri_matrix_column(points, i), vri_matrix_column(centres, k),
                                points.rows);
}

static bool is_among_centres(vri_matrix points, size_t i, vri_matrix centres, size_t count)
{
    for (size_t k = 0; k < count; k++)
        if (square_to_centre(points, i, centres, k) == 0)
            return true;
    return false;
}

/* The first points that differ. Refuses the data if there are too few. */
static vr_status start_from_first(vr_context *ctx, vri_matrix points, vri_matrix centres)
{
    size_t found = 0;
    for (size_t i = 0; i < points.columns && found < centres.columns; i++) {
        if (!is_among_centres(points, i, centres, found)) {
            vri_copy_column(centres, found, points, i);
            found++;
        }
    }

    if (found < centres.columns)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "cannot make %zu clusters: the %zu rows have %zu distinct points",
                        centres.columns, points.columns, found);
    return VR_OK;
}

/* A place, with a chance in proportion to its weight. Rounding never picks a weight of zero. */
static size_t draw_by_weight(const double *weights, size_t count, double total, vri_random *random)
{
    double rest = total * vri_random_uniform(random);
    size_t chosen = 0;

    for (size_t i = 0; i < count && rest >= 0; i++) {
        if (weights[i] > 0)
            chosen = i;
        rest -= weights[i];
    }
    return chosen;
}

/* Each centre is a point, drawn by its squared distance to the nearest centre so far. */
static vr_status start_at_random(vr_context *ctx, vri_matrix points, vri_matrix centres,
                                 vri_random *random)
{
    const size_t n = points.columns;
    double *squares = VRI_SCRATCH(ctx, double, n);
    VRI_ALLOCATED(squares);

    vri_copy_column(centres, 0, points, (size_t)vri_random_below(random, n));
    for (size_t k = 1; k < centres.columns; k++) {
        double total = 0;
        for (size_t i = 0; i < n; i++) {
            const double to_newest = square_to_centre(points, i, centres, k - 1);
            const double so_far = k == 1 ? INFINITY : squares[i];
            squares[i] = to_newest < so_far ? to_newest : so_far;
            total += squares[i];
        }

        vri_copy_column(centres, k, points, draw_by_weight(squares, n, total, random));
        VRI_TRY(vri_progress(ctx, "choosing centres", (double)k / (double)centres.columns));
    }

    vri_free(&ctx->scratch, squares);
    return VR_OK;
}

typedef struct partition {
    vri_matrix centres;
    int32_t *clusters;
    double *sums_of_squares;
    double total; /* of those */
} partition;

/* Runs Lloyd's iteration from the partition's centres, and measures where it ends. */
static vr_status improve(vr_context *ctx, vri_matrix points, double least_gain, partition *trial)
{
    VRI_TRY(vri_lloyd(ctx, points, trial->centres, least_gain, trial->clusters));

    memset(trial->sums_of_squares, 0, trial->centres.columns * sizeof(double));
    for (size_t i = 0; i < points.columns; i++) {
        const size_t own = (size_t)trial->clusters[i];
        trial->sums_of_squares[own] += square_to_centre(points, i, trial->centres, own);
    }

    trial->total = 0;
    for (size_t k = 0; k < trial->centres.columns; k++)
        trial->total += trial->sums_of_squares[k];
    return VR_OK;
}

/* Makes a partition the model's, numbering its clusters as they first appear. */
static vr_status keep_partition(vr_context *ctx, vr_kmeans *fit, const partition *best)
{
    int32_t *numbers = VRI_SCRATCH(ctx, int32_t, best->centres.columns); /* from 1; 0 if unseen */
    VRI_ALLOCATED(numbers);

    int32_t seen = 0;
    for (size_t i = 0; i < fit->space.n; i++) {
        const size_t own = (size_t)best->clusters[i];
        if (numbers[own] == 0) {
            vri_copy_column(fit->centres, (size_t)seen, best->centres, own);
            fit->sums_of_squares[seen] = best->sums_of_squares[own];
            seen++;
            numbers[own] = seen;
        }
        fit->clusters[i] = numbers[own] - 1;
    }

    vri_free(&ctx->scratch, numbers);
    return VR_OK;
}

static int32_t count_starts(const vr_kmeans_options *options)
{
    if (options->init == VR_KMEANS_FIRST)
        return 1;
    return options->restarts ? options->restarts : DEFAULT_STARTS;
}

vr_status vri_kmeans_search(vr_context *ctx, vr_kmeans *fit, vri_random *random)
{
    const vr_kmeans_options *options = fit->model.options;
    const vri_matrix points = fit->space.points;
    const int32_t starts = count_starts(options);

    partition trial = {
        .clusters = VRI_SCRATCH(ctx, int32_t, points.columns),
        .sums_of_squares = VRI_SCRATCH(ctx, double, fit->centres.columns),
    };
    VRI_ALLOCATED(trial.clusters && trial.sums_of_squares);
    VRI_TRY(vri_matrix_copy(ctx, fit->centres, &trial.centres));

    /* Whatever the starts, this shows that there are enough distinct points. */
    VRI_TRY(start_from_first(ctx, points, trial.centres));

    double least = INFINITY;
    for (int32_t start = 0; start < starts; start++) {
        if (options->init == VR_KMEANS_PLUS_PLUS)
            VRI_TRY(start_at_random(ctx, points, trial.centres, random));
        VRI_TRY(improve(ctx, points, starts > 1 ? TRIAL_GAIN : 0, &trial));

        if (trial.total < least * (1 - LEAST_IMPROVEMENT)) {
            least = trial.total;
            VRI_TRY(keep_partition(ctx, fit, &trial));
        }
    }
    if (starts == 1)
        return VR_OK;

    /* The best goes on until no point moves. */
    VRI_TRY(vri_matrix_copy(ctx, fit->centres, &trial.centres));
    VRI_TRY(improve(ctx, points, 0, &trial));
    return keep_partition(ctx, fit, &trial);
}
