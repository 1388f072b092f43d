/* Draws a density as a curve, and a discrete distribution as bars. */
#include "analysis/density_charts.h"

#include "analysis/inference.h"

enum { CURVE_POINTS = 161, REGION_POINTS = 40, MOST_BARS = 161, MOST_MARKS = 6 };

static const char region_series[] = "Critical region";

/* The part of a distribution that is shown. */
typedef struct density_view {
    const vri_distribution *distribution;
    vri_critical_region region;
    double from;
    double to;
    double ceiling; /* where a density that has no bound is cut off */
} density_view;

static double quantile(const vri_distribution *distribution, double share)
{
    return vri_distribution_apply(distribution, VR_LOWER_QUANTILE, share);
}

static double density_at(const vri_distribution *distribution, double x)
{
    return vri_distribution_apply(distribution, VR_DENSITY, x);
}

vri_critical_region vri_critical_region_of(const vri_distribution *distribution, double conf_level,
                                           int32_t alternative)
{
    const double tail = vri_tail_share(conf_level, alternative);
    vri_critical_region region = {.below = NAN, .above = NAN};

    if (alternative != VR_GREATER)
        region.below = quantile(distribution, tail);
    if (alternative != VR_LESS)
        region.above = vri_distribution_apply(distribution, VR_UPPER_QUANTILE, tail);
    return region;
}

/* Nearly all of the distribution, unless its tails are heavy; and some of the critical region. */
static density_view choose_view(const vri_distribution *distribution, vri_critical_region region)
{
    const double median = quantile(distribution, 0.5);
    double reach = INFINITY;
    if (!distribution->family->discrete)
        reach = 6 * (quantile(distribution, 0.75) - quantile(distribution, 0.25));

    double from = fmax(quantile(distribution, 0.0005), median - reach);
    double to = fmin(quantile(distribution, 0.9995), median + reach);

    /* fmin and fmax pass over the NaN of a side that has no region. */
    from = fmin(from, region.below - (median - region.below) / 4);
    to = fmax(to, region.above + (region.above - median) / 4);

    const double least = quantile(distribution, 0);
    const bool is_unbounded = isinf(density_at(distribution, least));
    return (density_view){
        .distribution = distribution,
        .region = region,
        .from = fmax(from, least),
        .to = fmin(to, quantile(distribution, 1)),
        .ceiling = is_unbounded ? 3 * density_at(distribution, median) : INFINITY,
    };
}

/* Where the family has no density, this is the slope of its distribution function. */
static double height_at(const density_view *view, double x)
{
    if (view->distribution->family->density)
        return density_at(view->distribution, x);

    const double step = (view->to - view->from) / 2000;
    const double after = vri_distribution_tails(view->distribution, x + step).lower;
    const double before = vri_distribution_tails(view->distribution, x - step).lower;
    return (after - before) / (2 * step);
}

/* A height above the ceiling is made infinite, which leaves its point out. */
static void trace_curve(const density_view *view, double from, double to, size_t count, double *x,
                        double *y)
{
    for (size_t i = 0; i < count; i++) {
        x[i] = from + (to - from) * (double)i / (double)(count - 1);
        const double height = height_at(view, x[i]);
        y[i] = height > view->ceiling ? INFINITY : height;
    }
}

static void add_curve(vr_report *report, vr_chart *chart, const density_view *view)
{
    double x[CURVE_POINTS];
    double y[CURVE_POINTS];
    trace_curve(view, view->from, view->to, CURVE_POINTS, x, y);

    const vri_layer curve = {
        .mark = VR_MARK_LINE,
        .count = CURVE_POINTS,
        .x = x,
        .y = y,
        .series = "Density",
    };
    vri_chart_add(report, chart, curve);
}

/* Shades one side of the critical region, if it has that side, and rules its inner edge. */
static void add_region(vr_report *report, vr_chart *chart, const density_view *view, double from,
                       double to)
{
    if (!(from < to))
        return;

    const double zeros[REGION_POINTS] = {0};
    double x[REGION_POINTS];
    double y[REGION_POINTS];
    trace_curve(view, from, to, REGION_POINTS, x, y);

    const vri_layer shading = {
        .mark = VR_MARK_BAND,
        .count = REGION_POINTS,
        .x = x,
        .y = zeros,
        .y2 = y,
        .series = region_series,
    };
    vri_chart_add(report, chart, shading);

    const double edge = from == view->region.above ? from : to;
    const double edge_height = fmin(height_at(view, edge), view->ceiling);
    const vri_layer rule = {
        .mark = VR_MARK_SEGMENTS,
        .count = 1,
        .x = &edge,
        .y = zeros,
        .x2 = &edge,
        .y2 = &edge_height,
        .series = region_series,
    };
    vri_chart_add(report, chart, rule);
}

/* The bars that are in the critical region, or those that are not. Of a wide distribution, evenly
 * spaced values stand for the rest. */
static void add_bars(vr_report *report, vr_chart *chart, const density_view *view, bool in_region)
{
    const double first = floor(view->from);
    const double last = ceil(view->to);
    const double step = fmax(ceil((last - first) / (MOST_BARS - 1)), 1);
    const double half_width = 0.4 * step;

    const double zeros[MOST_BARS] = {0};
    double left[MOST_BARS];
    double right[MOST_BARS];
    double heights[MOST_BARS];
    size_t count = 0;
    for (size_t i = 0; i < MOST_BARS && first + step * (double)i <= last; i++) {
        const double x = first + step * (double)i;
        const bool is_critical = x < view->region.below || x > view->region.above;
        if (is_critical != in_region)
            continue;

        left[count] = x - half_width;
        right[count] = x + half_width;
        heights[count] = height_at(view, x);
        count++;
    }
    if (count == 0)
        return;

    const vri_layer bars = {
        .mark = VR_MARK_BARS,
        .count = count,
        .x = left,
        .y = zeros,
        .x2 = right,
        .y2 = heights,
        .series = in_region ? region_series : "Probability",
    };
    vri_chart_add(report, chart, bars);
}

/* A value so far out that it would squeeze the distribution to a spike is only in the legend. */
static void add_observed(vr_report *report, vr_chart *chart, const density_view *view, double x)
{
    const double margin = 3 * (view->to - view->from);
    const bool is_shown = x > view->from - margin && x < view->to + margin;

    const vri_layer rule = {
        .mark = VR_MARK_VERTICAL,
        .count = is_shown ? 1 : 0,
        .x = &x,
        .series = vri_report_text(report, is_shown ? "Observed %.4g" : "%.4g, off scale", x),
    };
    vri_chart_add(report, chart, rule);
}

static const char *title_of(vr_report *report, const vri_density_chart *density)
{
    vri_distribution shown = density->distribution;
    if (shown.family == &vri_families[VR_DIST_T] && shown.parameters[0] > 1)
        shown.parameters[0] = round(100 * shown.parameters[0]) / 100; /* Welch's df is not whole */

    return vri_report_text(report, "%s: %s", density->title, vri_distribution_name(&shown).text);
}

void vri_draw_density(vr_report *report, const vri_density_chart *density)
{
    const density_view view = choose_view(&density->distribution, density->region);
    const double span = view.to - view.from;
    if (!(span > 0 && isfinite(span)))
        return;

    const bool is_discrete = density->distribution.family->discrete;
    const vri_axis x_axis = {.title = density->quantity, .whole = is_discrete};
    const vri_axis y_axis = {.title = is_discrete ? "Probability" : "Density"};
    vr_chart *chart =
        vri_report_add_chart(report, density->name, title_of(report, density), x_axis, y_axis);

    if (is_discrete) {
        add_bars(report, chart, &view, false);
        add_bars(report, chart, &view, true);
    } else {
        add_curve(report, chart, &view);
        add_region(report, chart, &view, view.from, view.region.below);
        add_region(report, chart, &view, view.region.above, view.to);
    }

    for (size_t i = 0; i < density->observed.count && i < MOST_MARKS; i++)
        add_observed(report, chart, &view, density->observed.values[i]);
}
