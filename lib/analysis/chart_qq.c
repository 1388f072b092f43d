/* The Q-Q chart: a sample's order statistics against the quantiles of a distribution. Wilk and
 * Gnanadesikan (1968), "Probability plotting methods for the analysis of data", Biometrika 55. */
#include "analysis/charts.h"
#include "kernel/quantiles.h"
#include "kernel/ranks.h"
#include "probability/family.h"

enum {
    MOST_UNTHINNED = 3000, /* a sample up to this size shows every rank */
    THINNING = 100,        /* in a larger one, a gap is the distance to the nearer end over this */
    MOST_POINTS = 7000,    /* enough for the largest sample */
};

/* Ranks are doubles, which count exactly only so far. */
static const double largest_sample = 1e15;

static const double quartile_probabilities[] = {0.25, 0.75};

typedef struct qq_points {
    double *theoretical;
    double *observed;
    size_t count;
} qq_points;

/* The tails, which are what the chart is read for, keep every point. */
static double gap_to_next_rank(double rank, double n)
{
    if (n <= MOST_UNTHINNED)
        return 1;

    const double to_nearer_end = fmin(rank, n - rank);
    return fmax(floor(to_nearer_end / THINNING), 1);
}

/* `distinct` has the values in ascending order, and its frequencies add up to n. */
static vr_status find_points(vr_context *ctx, vri_sample distinct, double n,
                             const vri_distribution *reference, qq_points *out)
{
    qq_points points = {
        .theoretical = VRI_SCRATCH(ctx, double, MOST_POINTS),
        .observed = VRI_SCRATCH(ctx, double, MOST_POINTS),
    };
    VRI_ALLOCATED(points.theoretical && points.observed);

    size_t values_passed = 0;
    double ranks_passed = 0;
    double rank = 1;
    while (rank <= n && points.count < MOST_POINTS) {
        while (ranks_passed < rank && values_passed < distinct.n) {
            ranks_passed += vri_frequency(distinct, values_passed);
            values_passed++;
        }

        points.theoretical[points.count] = vri_qq_quantile(reference, rank, n);
        points.observed[points.count] = distinct.values[values_passed - 1];
        points.count++;
        rank += gap_to_next_rank(rank, n);
    }

    *out = points;
    return VR_OK;
}

/* The line through the two points that pair the sample's quartiles with the distribution's. */
static void add_quartile_line(vr_report *report, vr_chart *chart, const qq_points *points,
                              const vri_distribution *reference, const double quartiles[2])
{
    const double q1 =
        vri_distribution_apply(reference, VR_LOWER_QUANTILE, quartile_probabilities[0]);
    const double q3 =
        vri_distribution_apply(reference, VR_LOWER_QUANTILE, quartile_probabilities[1]);
    const double slope = (quartiles[1] - quartiles[0]) / (q3 - q1);

    const double x[] = {points->theoretical[0], points->theoretical[points->count - 1]};
    const double y[] = {quartiles[0] + slope * (x[0] - q1), quartiles[0] + slope * (x[1] - q1)};

    const vri_layer line = {.mark = VR_MARK_LINE, .count = 2, .x = x, .y = y, .tone = VRI_GUIDE};
    vri_chart_add(report, chart, line);
}

vr_status vri_draw_qq(vr_context *ctx, vr_report *report, const char *name, vri_axis y_axis,
                      vri_sample x, const vri_distribution *reference)
{
    const vri_distribution normal = {.family = &vri_families[VR_DIST_NORMAL], .parameters = {0, 1}};
    const vri_distribution *distribution = reference ? reference : &normal;

    vri_sample distinct;
    VRI_TRY(vri_tally(ctx, x, &distinct));

    double n = 0;
    for (size_t i = 0; i < distinct.n; i++)
        n += vri_frequency(distinct, i);

    if (distinct.n < 2 || n > largest_sample)
        return VR_OK;
    if (isinf(distinct.values[0]) || isinf(distinct.values[distinct.n - 1]))
        return VR_OK;

    double quartiles[2];
    qq_points points;
    VRI_TRY(vri_ascending_quantiles(ctx, distinct, quartile_probabilities, 2, VRI_DEFAULT_QUANTILE,
                                    quartiles));
    VRI_TRY(find_points(ctx, distinct, n, distribution, &points));

    const char *kind = "Normal Q-Q";
    vri_axis x_axis = {.title = "Normal quantile"};
    if (reference) {
        kind = "Q-Q";
        x_axis.title =
            vri_report_text(report, "Quantile of %s", vri_distribution_name(reference).text);
    }

    const char *title = vri_report_text(report, "%s: %s", kind, y_axis.title);
    vr_chart *chart = vri_draw_scatter(report, name, title, x_axis, y_axis, points.theoretical,
                                       points.observed, points.count);
    add_quartile_line(report, chart, &points, distribution, quartiles);
    return VR_OK;
}
