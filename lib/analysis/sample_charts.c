/* Histograms with density curves, box plots as in Tukey (1977), "Exploratory data analysis", and
 * bars of counts. */
#include "analysis/sample_charts.h"

#include "kernel/moments.h"
#include "kernel/quantiles.h"
#include "kernel/ranks.h"

/* The shade of bars that lines are drawn over. */
static const double pale = 0.4;

/* Histograms */

enum {
    MOST_BINS_WANTED = 60,
    MOST_BINS = 2 * MOST_BINS_WANTED, /* to round their width may add half as many again */
    CURVE_POINTS = 256
};

/* 1, 2 or 5 times a power of ten. */
static double nearest_round_number(double x)
{
    const double power = pow(10, floor(log10(x)));
    const double leading = x / power;

    if (leading < 1.5)
        return power;
    if (leading < 3)
        return power * 2;
    return leading < 7 ? power * 5 : power * 10;
}

/* Whether a range has room for distinct bins, and a density over it is a finite number. */
static bool is_divisible(const vri_moments *moments)
{
    const double range = moments->max - moments->min;
    const double magnitude = fmax(moments->max, -moments->min);
    return range > 1e-305 && range < 1e305 && range > 1e-12 * magnitude;
}

/* From Sturges's count of bins, or Scott's if that is more. */
static double bin_width(const vri_moments *moments)
{
    const double range = moments->max - moments->min;
    const double sturges = log2(moments->n) + 1;
    const double scott = range / moments->sd * cbrt(moments->n) / 3.5;
    return nearest_round_number(range / fmin(fmax(sturges, scott), MOST_BINS_WANTED));
}

vr_chart *vri_draw_histogram(vr_context *ctx, vr_report *report, const char *name,
                             const char *title, vri_axis axis, vri_sample x)
{
    const vri_moments moments = vri_moments_of(ctx, x);
    if (!is_divisible(&moments))
        return NULL;

    const double slack = 1e-7; /* in bins: a value so near to an edge is on it */
    const double width = bin_width(&moments);
    const double first = floor(moments.min / width + slack);
    const size_t count = (size_t)(ceil(moments.max / width - slack) - first);

    double edges[MOST_BINS + 1];
    for (size_t k = 0; k <= count; k++)
        edges[k] = (first + (double)k) * width;

    double heights[MOST_BINS] = {0};
    for (size_t i = 0; i < x.n; i++) {
        if (isnan(x.values[i]))
            continue;
        const double bin = fmax(ceil(x.values[i] / width - slack) - first - 1, 0);
        heights[(size_t)bin] += vri_frequency(x, i);
    }

    double shades[MOST_BINS];
    for (size_t k = 0; k < count; k++) {
        heights[k] = heights[k] / moments.n / width;
        shades[k] = pale;
    }

    const double zeros[MOST_BINS] = {0};
    const vri_layer bars = {
        .mark = VR_MARK_BARS,
        .count = count,
        .x = edges,
        .y = zeros,
        .x2 = edges + 1,
        .y2 = heights,
        .shades = shades,
    };
    vr_chart *chart =
        vri_report_add_chart(report, name, title, axis, (vri_axis){.title = "Density"});
    vri_chart_add(report, chart, bars);
    return chart;
}

static double normal_density(double distance, double sd)
{
    const double root_two_pi = 2.5066282746310002;
    const double z = distance / sd;
    return exp(-z * z / 2) / root_two_pi / sd;
}

/* Silverman's (1986) rule of thumb: 0.9 min(SD, IQR / 1.34) n^(-1/5). */
static vr_status silverman_bandwidth(vr_context *ctx, vri_sample x, const vri_moments *moments,
                                     double *bandwidth)
{
    const double shares[] = {0.25, 0.75};
    double quartiles[2];
    VRI_TRY(vri_quantiles(ctx, x, shares, 2, VRI_DEFAULT_QUANTILE, quartiles));

    const double iqr = quartiles[1] - quartiles[0];
    const double spread = iqr > 0 ? fmin(moments->sd, iqr / 1.34) : moments->sd;
    *bandwidth = 0.9 * spread * pow(moments->n, -0.2);
    return VR_OK;
}

/* Shares each value's mass between the two points of the grid that it lies between. */
static void bin_linearly(vri_sample x, double n, double low, double step, double *mass)
{
    for (size_t i = 0; i < x.n; i++) {
        if (isnan(x.values[i]))
            continue;

        const double place = (x.values[i] - low) / step;
        const double left = fmin(floor(place), CURVE_POINTS - 2);
        const double share = vri_frequency(x, i) / n;
        mass[(size_t)left] += share * (left + 1 - place);
        mass[(size_t)left + 1] += share * (place - left);
    }
}

static void add_curve(vr_report *report, vr_chart *chart, const char *series, const double *x,
                      const double *y)
{
    const vri_layer curve = {
        .mark = VR_MARK_LINE,
        .count = CURVE_POINTS,
        .x = x,
        .y = y,
        .series = series,
    };
    vri_chart_add(report, chart, curve);
}

/* A kernel estimate, and the normal density with the sample's mean and SD. */
static vr_status add_densities(vr_context *ctx, vr_report *report, vr_chart *chart, vri_sample x,
                               const vri_moments *moments)
{
    double bandwidth;
    VRI_TRY(silverman_bandwidth(ctx, x, moments, &bandwidth));

    const double low = moments->min - 2 * bandwidth;
    const double step = (moments->max + 2 * bandwidth - low) / (CURVE_POINTS - 1);
    double mass[CURVE_POINTS] = {0};
    bin_linearly(x, moments->n, low, step, mass);

    const double kernel_sd = fmax(bandwidth, step); /* a narrower one would fall between points */
    double grid[CURVE_POINTS];
    double normal[CURVE_POINTS];
    double estimate[CURVE_POINTS] = {0};
    for (size_t k = 0; k < CURVE_POINTS; k++) {
        grid[k] = low + step * (double)k;
        normal[k] = normal_density(grid[k] - moments->mean, moments->sd);
        for (size_t j = 0; j < CURVE_POINTS; j++)
            estimate[k] += mass[j] * normal_density(step * ((double)k - (double)j), kernel_sd);
    }

    add_curve(report, chart, "Kernel density", grid, estimate);
    add_curve(report, chart, "Normal", grid, normal);
    return VR_OK;
}

/* Box plots */

enum { MOST_BOXES = 30 };

typedef struct box_summary {
    double lower_quartile;
    double median; /* NaN if there are no values */
    double upper_quartile;
    double lower_whisker;
    double upper_whisker;
    double *outliers;
    size_t outlier_count;
} box_summary;

/* The whiskers end at the last values within 1.5 IQRs of the box. */
static vr_status summarise_box(vr_context *ctx, vri_sample x, int quantile_type, box_summary *out)
{
    const double shares[] = {0.25, 0.5, 0.75};
    double quartiles[3];
    VRI_TRY(vri_quantiles(ctx, x, shares, 3, quantile_type, quartiles));

    box_summary box = {
        .lower_quartile = quartiles[0],
        .median = quartiles[1],
        .upper_quartile = quartiles[2],
        .lower_whisker = quartiles[0],
        .upper_whisker = quartiles[2],
        .outliers = VRI_SCRATCH(ctx, double, x.n),
    };
    VRI_ALLOCATED(box.outliers);

    const double reach = 1.5 * (box.upper_quartile - box.lower_quartile);
    for (size_t i = 0; i < x.n; i++) {
        const double value = x.values[i];
        if (value < box.lower_quartile - reach || value > box.upper_quartile + reach) {
            box.outliers[box.outlier_count++] = value;
        } else {
            box.lower_whisker = fmin(box.lower_whisker, value);
            box.upper_whisker = fmax(box.upper_whisker, value);
        }
    }

    *out = box;
    return VR_OK;
}

static void add_box(vr_report *report, vr_chart *chart, const box_summary *box, double centre,
                    double half_width)
{
    const double sides[] = {centre - half_width, centre + half_width};
    const vri_layer body = {
        .mark = VR_MARK_BARS,
        .count = 1,
        .x = &sides[0],
        .y = &box->lower_quartile,
        .x2 = &sides[1],
        .y2 = &box->upper_quartile,
        .shades = &pale,
    };
    vri_chart_add(report, chart, body);

    const double centres[] = {centre, centre};
    const double quartiles[] = {box->lower_quartile, box->upper_quartile};
    const double whisker_ends[] = {box->lower_whisker, box->upper_whisker};
    const vri_layer whiskers = {
        .mark = VR_MARK_SEGMENTS,
        .count = 2,
        .x = centres,
        .y = quartiles,
        .x2 = centres,
        .y2 = whisker_ends,
    };
    vri_chart_add(report, chart, whiskers);

    const double medians[] = {box->median, box->median};
    const vri_layer median = {
        .mark = VR_MARK_LINE,
        .count = 2,
        .x = sides,
        .y = medians,
        .tone = VRI_ACCENT,
    };
    vri_chart_add(report, chart, median);
}

static vr_status add_outliers(vr_context *ctx, vr_report *report, vr_chart *chart,
                              const box_summary *box, double centre)
{
    double *centres = VRI_SCRATCH(ctx, double, box->outlier_count);
    VRI_ALLOCATED(centres);
    for (size_t i = 0; i < box->outlier_count; i++)
        centres[i] = centre;

    const vri_layer points = {
        .mark = VR_MARK_POINTS,
        .count = box->outlier_count,
        .x = centres,
        .y = box->outliers,
    };
    vri_chart_add(report, chart, points);
    return VR_OK;
}

vr_status vri_draw_boxes(vr_context *ctx, vr_report *report, vri_axis x_axis, vri_axis y_axis,
                         const vri_sample *samples, size_t count, int quantile_type)
{
    if (count == 0 || count > MOST_BOXES)
        return VR_OK;

    const char *categories[MOST_BOXES];
    for (size_t g = 0; g < count; g++)
        categories[g] = samples[g].name;

    const char *of = y_axis.title;
    const char *name = vri_report_text(report, "box plot %s", of ? of : "");
    const char *title = of ? vri_report_text(report, "Box plot of %s", of) : "Box plots";
    vr_chart *chart = vri_report_add_chart(report, name, title,
                                           vri_category_axis(x_axis, categories, count), y_axis);

    const double half_width = count > 1 ? 0.3 : 0.15;
    for (size_t g = 0; g < count; g++) {
        box_summary box;
        VRI_TRY(summarise_box(ctx, samples[g], quantile_type, &box));
        if (isnan(box.median))
            continue;

        add_box(report, chart, &box, (double)g, half_width);
        if (box.outlier_count > 0)
            VRI_TRY(add_outliers(ctx, report, chart, &box, (double)g));
    }
    return VR_OK;
}

vr_status vri_draw_group_boxes(vr_context *ctx, vr_report *report, const vri_frame *frame,
                               const vri_variable *variable, int quantile_type)
{
    const vri_formula *formula = &frame->formula;
    const vri_variable *grouping = &formula->variables[formula->terms[0].variables[0]];

    vri_sample x;
    vri_factor factor;
    vri_sample *groups;
    VRI_TRY(vri_frame_sample(ctx, frame, variable, &x));
    VRI_TRY(vri_frame_factor(ctx, frame, grouping, &factor));
    VRI_TRY(vri_sample_split(ctx, x, &factor, &groups));

    return vri_draw_boxes(ctx, report, vri_variable_axis(grouping), vri_variable_axis(variable),
                          groups, factor.levels.count, quantile_type);
}

vr_status vri_draw_shape(vr_context *ctx, vr_report *report, const vri_frame *frame,
                         const vri_variable *variable, int quantile_type,
                         const vri_distribution *reference)
{
    vri_sample x;
    VRI_TRY(vri_frame_sample(ctx, frame, variable, &x));

    const vri_moments moments = vri_moments_of(ctx, x);
    if (!(moments.min < moments.max))
        return VR_OK;

    const vri_axis axis = vri_variable_axis(variable);
    const char *name = vri_report_text(report, "histogram %s", x.name);
    const char *title = vri_report_text(report, "Histogram of %s", axis.title);
    vr_chart *histogram = vri_draw_histogram(ctx, report, name, title, axis, x);
    if (histogram)
        VRI_TRY(add_densities(ctx, report, histogram, x, &moments));

    VRI_TRY(vri_draw_qq(ctx, report, vri_report_text(report, "qq %s", x.name), axis, x, reference));
    return vri_draw_boxes(ctx, report, (vri_axis){0}, axis, &x, 1, quantile_type);
}

/* Bars of counts */

/* At each category, the bars of all the series together take 0.8 of the room. */
static void add_series(vr_report *report, vr_chart *chart, const vri_bar_chart *bars, size_t series)
{
    const double width = 0.8 / (double)bars->series_count;
    double left[VRI_MOST_BAR_CATEGORIES];
    double right[VRI_MOST_BAR_CATEGORIES];
    for (size_t i = 0; i < bars->category_count; i++) {
        left[i] = (double)i - 0.4 + width * (double)series;
        right[i] = left[i] + width;
    }

    const double zeros[VRI_MOST_BAR_CATEGORIES] = {0};
    const vri_layer layer = {
        .mark = VR_MARK_BARS,
        .count = bars->category_count,
        .x = left,
        .y = zeros,
        .x2 = right,
        .y2 = bars->counts + series * bars->category_count,
        .series = bars->series_count > 1 ? bars->series[series] : NULL,
    };
    vri_chart_add(report, chart, layer);
}

void vri_draw_bars(vr_report *report, const vri_bar_chart *bars)
{
    if (bars->category_count > VRI_MOST_BAR_CATEGORIES || bars->series_count > VRI_MOST_BAR_SERIES)
        return;

    const char *name = vri_report_text(report, "bars %s", bars->variable->name);
    const vri_axis x_axis = vri_category_axis(vri_variable_axis(bars->variable), bars->categories,
                                              bars->category_count);
    const vri_axis y_axis = {.title = "Count", .whole = true};
    vr_chart *chart = vri_report_add_chart(report, name, bars->title, x_axis, y_axis);

    for (size_t series = 0; series < bars->series_count; series++)
        add_series(report, chart, bars, series);
}
