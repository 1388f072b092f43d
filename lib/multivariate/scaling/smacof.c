/* Scaling by majorisation (SMACOF): de Leeuw (1977), "Applications of convex analysis to
 * multidimensional scaling", with the monotone regression of Kruskal (1964).
 *
 * Each pair of objects has a given dissimilarity, a distance d on the map, and a disparity: the
 * least-squares fit to d that is proportional to the dissimilarities, or for non-metric scaling
 * monotone in them. Steps lower the stress, sqrt(sum (d - disparity)^2 / sum d^2). */
#include "multivariate/scaling/smacof.h"

#include <stdlib.h>

#include "kernel/sort/sort.h"

/* A map of few objects may creep towards a perfect fit, and its steps are cheap. So it is allowed
 * more of them, up to a total count of pairs. */
enum { STEPS_ALLOWED = 20000, PAIRS_ALLOWED = 20000000 };

#define TOLERANCE 1e-14 /* for the share of the stress that a step takes off */
#define PERFECT_STRESS 1e-9
#define TIE_TOLERANCE 1e-13 /* so that rounding does not break a tie of dissimilarities */

typedef struct pair {
    double dissimilarity;
    double distance;
    double disparity;
    uint32_t a;
    uint32_t b;
} pair;

/* Adjacent pairs that share one disparity: the mean of their distances. */
typedef struct pooled_run {
    double sum;
    double count;
} pooled_run;

typedef struct scaling {
    pair *pairs; /* if non-metric, by dissimilarity */
    size_t count;
    pooled_run *runs; /* NULL unless non-metric */
    bool keeps_ties;
    double sum_sq; /* of the dissimilarities */
    double slope;  /* of the distances on the dissimilarities */
} scaling;

/* The inverse of vri_pair(). */
static pair pair_at(size_t place, double dissimilarity)
{
    const size_t b = (size_t)((1 + sqrt(1 + 8 * (double)place)) / 2);
    const size_t a = place - vri_pair_count(b);
    return (pair){.dissimilarity = dissimilarity, .a = (uint32_t)a, .b = (uint32_t)b};
}

static vr_status list_pairs(vr_context *ctx, const double *dissimilarities, bool is_ordinal,
                            scaling *problem)
{
    problem->pairs = VRI_SCRATCH(ctx, pair, problem->count);
    VRI_ALLOCATED(problem->pairs);

    size_t *order = NULL;
    if (is_ordinal) {
        problem->runs = VRI_SCRATCH(ctx, pooled_run, problem->count);
        VRI_ALLOCATED(problem->runs);
        VRI_TRY(vri_order(ctx, dissimilarities, problem->count, &order));
    }

    double previous = 0;
    for (size_t i = 0; i < problem->count; i++) {
        const size_t place = is_ordinal ? order[i] : i;
        const bool is_tied = is_ordinal && dissimilarities[place] <= previous * (1 + TIE_TOLERANCE);
        const double dissimilarity = is_tied ? previous : dissimilarities[place];

        problem->pairs[i] = pair_at(place, dissimilarity);
        problem->sum_sq += dissimilarity * dissimilarity;
        previous = dissimilarity;
    }
    return VR_OK;
}

static int by_distance(const void *left, const void *right)
{
    const pair *a = left;
    const pair *b = right;
    return (a->distance > b->distance) - (a->distance < b->distance);
}

/* Appends a run, pooling it with those before it that have a greater mean. Returns the count. */
static size_t push_run(pooled_run *runs, size_t count, pooled_run next)
{
    while (count > 0) {
        const pooled_run last = runs[count - 1];
        const bool is_violation = last.sum * next.count > next.sum * last.count;
        if (!is_violation)
            break;

        next.sum += last.sum;
        next.count += last.count;
        count--;
    }

    runs[count] = next;
    return count + 1;
}

/* Pools adjacent violators. Tied pairs are either one run, or free to take their best order. */
static void fit_monotone(const scaling *problem)
{
    pair *pairs = problem->pairs;
    size_t runs = 0;

    for (size_t first = 0; first < problem->count;) {
        pooled_run tie = {.sum = pairs[first].distance};
        size_t end = first + 1;
        for (; end < problem->count && pairs[end].dissimilarity == pairs[first].dissimilarity;
             end++)
            tie.sum += pairs[end].distance;
        tie.count = (double)(end - first);

        if (problem->keeps_ties || end == first + 1) {
            runs = push_run(problem->runs, runs, tie);
        } else {
            qsort(pairs + first, end - first, sizeof *pairs, by_distance);
            for (size_t i = first; i < end; i++)
                runs = push_run(problem->runs, runs,
                                (pooled_run){.sum = pairs[i].distance, .count = 1});
        }
        first = end;
    }

    size_t next = 0;
    for (size_t k = 0; k < runs; k++) {
        const pooled_run run = problem->runs[k];
        const size_t end = next + (size_t)run.count;
        for (; next < end; next++)
            pairs[next].disparity = run.sum / run.count;
    }
}

/* Sets the distances, the slope and the disparities for a map. */
static void fit_disparities(scaling *problem, vri_matrix map)
{
    double products = 0;
    for (size_t i = 0; i < problem->count; i++) {
        pair *own = &problem->pairs[i];
        own->distance = vri_map_distance(map, own->a, own->b);
        products += own->distance * own->dissimilarity;
    }
    const double slope = products / problem->sum_sq;
    problem->slope = slope;

    if (problem->runs) {
        fit_monotone(problem);
        return;
    }
    for (size_t i = 0; i < problem->count; i++)
        problem->pairs[i].disparity = slope * problem->pairs[i].dissimilarity;
}

static double stress_of(const scaling *problem)
{
    double residual = 0;
    double total = 0;
    for (size_t i = 0; i < problem->count; i++) {
        const pair *own = &problem->pairs[i];
        residual += pow(own->distance - own->disparity, 2);
        total += own->distance * own->distance;
    }
    return sqrt(residual / total);
}

/* Takane, Young and de Leeuw (1977): sqrt(sum (d^2 - disparity^2)^2 / sum disparity^4). The squares
 * are scaled first, since fourth powers may overflow. */
static double s_stress_of(const scaling *problem)
{
    double residual = 0;
    double total = 0;
    for (size_t i = 0; i < problem->count; i++) {
        const pair *own = &problem->pairs[i];
        const double observed = own->distance * own->distance / problem->sum_sq;
        const double fitted = own->disparity * own->disparity / problem->sum_sq;
        residual += pow(observed - fitted, 2);
        total += fitted * fitted;
    }
    return sqrt(residual / total);
}

/* Guttman's transform: each of the n points x_a moves to sum (x_a - x_b) disparity / d / n, over
 * the others x_b, for disparities scaled to the size of the dissimilarities. `sums` is room. */
static void majorise(const scaling *problem, vri_matrix map, vri_matrix sums)
{
    const size_t size = map.rows * map.columns;
    memset(sums.values, 0, size * sizeof(double));

    double disparity_sum_sq = 0;
    for (size_t i = 0; i < problem->count; i++) {
        const pair *own = &problem->pairs[i];
        const double ratio = own->distance > 0 ? own->disparity / own->distance : 0;
        disparity_sum_sq += own->disparity * own->disparity;

        for (size_t k = 0; k < map.columns; k++) {
            const double term = ratio * (VRI_AT(map, own->a, k) - VRI_AT(map, own->b, k));
            VRI_AT(sums, own->a, k) += term;
            VRI_AT(sums, own->b, k) -= term;
        }
    }

    const double scale = sqrt(problem->sum_sq / disparity_sum_sq) / (double)map.rows;
    for (size_t i = 0; i < size; i++)
        map.values[i] = sums.values[i] * scale;
}

static vr_status minimise_stress(vr_context *ctx, scaling *problem, vri_matrix map, double *stress)
{
    vri_matrix sums;
    VRI_TRY(vri_matrix_new(ctx, &ctx->scratch, map.rows, map.columns, &sums));

    const size_t most_steps = vri_max_size(STEPS_ALLOWED, PAIRS_ALLOWED / problem->count);
    for (size_t step = 0; step < most_steps; step++) {
        majorise(problem, map, sums);
        fit_disparities(problem, map);

        const double gain = *stress - stress_of(problem);
        *stress -= gain;
        if (gain <= TOLERANCE * *stress || *stress < PERFECT_STRESS)
            return vri_progress(ctx, "improving the map", 1);
        VRI_TRY(
            vri_progress(ctx, "improving the map", vri_share_of_digits(gain / *stress, TOLERANCE)));
    }

    return vri_fail(ctx, VR_ERROR_CONVERGENCE,
                    "the stress was still falling after %zu steps; try fewer dimensions, or the "
                    "method classical",
                    most_steps);
}

vr_status vri_smacof(vr_context *ctx, const double *dissimilarities, const vr_mds_options *options,
                     vri_matrix map, vri_map_fit *fit)
{
    scaling problem = {
        .count = vri_pair_count(map.rows),
        .keeps_ties = options->ties == VR_TIES_SECONDARY,
    };
    VRI_TRY(list_pairs(ctx, dissimilarities, options->method == VR_MDS_NONMETRIC, &problem));

    fit_disparities(&problem, map);
    fit->stress = stress_of(&problem);

    if (options->method != VR_MDS_CLASSICAL) {
        VRI_TRY(minimise_stress(ctx, &problem, map, &fit->stress));
        for (size_t k = 0; k < map.columns; k++)
            vri_scale_column(map, k, 1 / problem.slope); /* into the dissimilarities' units */
    }

    fit->s_stress = s_stress_of(&problem);
    return VR_OK;
}
