/* Scaling by majorisation: de Leeuw (1977), with the monotone regression of Kruskal (1964). */
#include "multivariate/scaling/smacof.h"

#include <stdlib.h>
#include <string.h>

#include "kernel/sort/sort.h"

enum { MAX_STEPS = 20000 };

typedef struct pair {
    double dissimilarity, distance, disparity;
    uint32_t a, b;
} pair;

typedef struct run {
    double sum, count;
} run;

typedef struct problem {
    pair *pairs; /* if non-metric, by dissimilarity */
    size_t count;
    run *runs; /* NULL unless non-metric */
    bool keeps_ties;
    double norm_sq; /* of the dissimilarities */
} problem;

static vr_status list_pairs(vr_context *ctx, const double *dissimilarities, size_t n,
                            bool is_ordinal, problem *p)
{
    p->count = vri_pair(0, n);
    p->pairs = VRI_SCRATCH(ctx, pair, p->count);
    p->runs = is_ordinal ? VRI_SCRATCH(ctx, run, p->count) : NULL;
    VRI_ALLOCATED(p->pairs && (p->runs || !is_ordinal));
    size_t *order = NULL;
    if (is_ordinal)
        VRI_TRY(vri_order(ctx, dissimilarities, p->count, &order));
    for (size_t i = 0; i < p->count; i++) {
        const size_t at = order ? order[i] : i, b = (size_t)((1 + sqrt(1 + 8 * (double)at)) / 2);
        double d = dissimilarities[at];
        if (order && i && d <= p->pairs[i - 1].dissimilarity * (1 + 1e-13))
            d = p->pairs[i - 1].dissimilarity; /* rounding must not break a tie */
        p->pairs[i] = (pair){d, .a = (uint32_t)(at - vri_pair(0, b)), .b = (uint32_t)b};
        p->norm_sq += d * d;
    }
    return VR_OK;
}

static int by_distance(const void *left, const void *right)
{
    const pair *a = left, *b = right;
    return (a->distance > b->distance) - (a->distance < b->distance);
}

static void push_run(run *runs, size_t *count, run next)
{
    for (; *count && runs[*count - 1].sum * next.count > next.sum * runs[*count - 1].count;
         --*count)
        next = (run){next.sum + runs[*count - 1].sum, next.count + runs[*count - 1].count};
    runs[(*count)++] = next;
}

/* Pools adjacent violators. */
static void fit_monotone(const problem *p)
{
    pair *pairs = p->pairs;
    size_t runs = 0;
    for (size_t first = 0, end; first < p->count; first = end) {
        double sum = pairs[first].distance;
        for (end = first + 1;
             end < p->count && pairs[end].dissimilarity == pairs[first].dissimilarity; end++)
            sum += pairs[end].distance;
        if (p->keeps_ties || end == first + 1) {
            push_run(p->runs, &runs, (run){sum, (double)(end - first)});
            continue;
        }
        qsort(pairs + first, end - first, sizeof *pairs, by_distance);
        for (size_t i = first; i < end; i++)
            push_run(p->runs, &runs, (run){pairs[i].distance, 1});
    }
    for (const run *r = p->runs; r < p->runs + runs; r++)
        for (size_t i = 0; i < (size_t)r->count; i++)
            (pairs++)->disparity = r->sum / r->count;
}

/* Sets the distances and their least-squares disparities. Returns the slope of the first on the
 * dissimilarities. */
static double fit_disparities(const problem *p, vri_matrix map)
{
    double products = 0;
    for (pair *q = p->pairs; q < p->pairs + p->count; q++) {
        double square = 0;
        for (size_t k = 0; k < map.columns; k++)
            square += pow(VRI_AT(map, q->a, k) - VRI_AT(map, q->b, k), 2);
        q->distance = sqrt(square);
        products += q->distance * q->dissimilarity;
    }
    const double slope = products / p->norm_sq;
    if (p->runs)
        fit_monotone(p);
    for (size_t i = 0; !p->runs && i < p->count; i++)
        p->pairs[i].disparity = slope * p->pairs[i].dissimilarity;
    return slope;
}

static double stress_of(const problem *p)
{
    double misfit = 0, total = 0;
    for (const pair *q = p->pairs; q < p->pairs + p->count; q++) {
        misfit += pow(q->distance - q->disparity, 2);
        total += q->distance * q->distance;
    }
    return sqrt(misfit / total);
}

static double s_stress_of(const problem *p)
{
    double misfit = 0, total = 0;
    for (const pair *q = p->pairs; q < p->pairs + p->count; q++) {
        const double fitted = q->disparity * q->disparity / p->norm_sq; /* fourth powers overflow */
        misfit += pow(q->distance * q->distance / p->norm_sq - fitted, 2);
        total += fitted * fitted;
    }
    return sqrt(misfit / total);
}

/* Guttman's transform, for disparities scaled to the size of the dissimilarities. */
static void majorise(const problem *p, vri_matrix map, vri_matrix next)
{
    const size_t size = map.rows * map.columns;
    double norm_sq = 0;
    memset(next.values, 0, size * sizeof(double));
    for (const pair *q = p->pairs; q < p->pairs + p->count; q++) {
        const double ratio = q->distance > 0 ? q->disparity / q->distance : 0;
        norm_sq += q->disparity * q->disparity;
        for (size_t k = 0; k < map.columns; k++) {
            const double push = ratio * (VRI_AT(map, q->a, k) - VRI_AT(map, q->b, k));
            VRI_AT(next, q->a, k) += push;
            VRI_AT(next, q->b, k) -= push;
        }
    }
    const double scale = sqrt(p->norm_sq / norm_sq) / (double)map.rows;
    for (size_t i = 0; i < size; i++)
        map.values[i] = next.values[i] * scale;
}

size_t vri_smacof_bytes(size_t n, const vr_mds_options *options)
{
    const size_t sorting = sizeof(size_t) + 2 * (sizeof(double) + sizeof(size_t));
    return vri_pair(0, n) *
           (sizeof(pair) + (options->method == VR_MDS_NONMETRIC ? sizeof(run) + sorting : 0));
}

vr_status vri_smacof(vr_context *ctx, const double *dissimilarities, const vr_mds_options *options,
                     vri_matrix map, vri_map_fit *fit)
{
    problem p = {.keeps_ties = options->ties == VR_TIES_SECONDARY};
    vri_matrix next;
    VRI_TRY(list_pairs(ctx, dissimilarities, map.rows, options->method == VR_MDS_NONMETRIC, &p));
    VRI_TRY(vri_matrix_copy(ctx, map, &next));
    double slope = fit_disparities(&p, map);
    *fit = (vri_map_fit){.stress = stress_of(&p), .converged = options->method == VR_MDS_CLASSICAL};
    for (; !fit->converged && fit->iterations < MAX_STEPS; fit->iterations++) {
        majorise(&p, map, next);
        slope = fit_disparities(&p, map);
        const double gain = fit->stress - stress_of(&p);
        fit->stress -= gain;
        fit->converged = gain <= 1e-14 * fit->stress || fit->stress < 1e-9;
        VRI_TRY(vri_progress(ctx, "improving the map",
                             fit->converged ? 1 : fmax(log10(gain / fit->stress) / -14, 0)));
    }
    fit->s_stress = s_stress_of(&p);
    for (size_t k = 0; options->method != VR_MDS_CLASSICAL && k < map.columns; k++)
        vri_scale_column(map, k, 1 / slope); /* into the units of the dissimilarities */
    return VR_OK;
}
