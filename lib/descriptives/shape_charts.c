/* The shape of a sample: histograms, box plots and Q-Q charts. */
#include <variate/descriptives.h>

#include "descriptives/charts.h"
#include "kernel/moments.h"
#include "kernel/quantiles.h"
#include "kernel/ranks.h"
#include "probability/family.h"

enum { MOST_BINS = 60, GRID = 256, MOST_BOXES = 30 };
#define PALE 0.4 /* the shade of bars that lines are drawn over */

static double nearest_round_number(double x)
{
    const double power = pow(10, floor(log10(x))), lead = x / power;
    return power * (lead < 1.5 ? 1 : lead < 3 ? 2 : lead < 7 ? 5 : 10);
}

/* Whether a range has room for distinct bins, and a density over it is a finite number. */
static bool is_divisible(const vri_moments *m)
{
    const double range = m->max - m->min;
    return range > 1e-305 && range < 1e305 && range > 1e-12 * fmax(m->max, -m->min);
}

vr_chart *vri_draw_histogram(vr_context *ctx, vr_report *report, const char *name,
                             const char *title, vri_axis axis, vri_sample x)
{
    const vri_moments m = vri_moments_of(ctx, x);
    if (!is_divisible(&m))
        return NULL;
    /* Sturges's count of bins, or Scott's if that is more. Rounding may add half as many again. */
    const double range = m.max - m.min, slack = 1e-7;
    const double wanted = fmax(log2(m.n) + 1, range / m.sd * cbrt(m.n) / 3.5);
    const double width = nearest_round_number(range / fmin(wanted, MOST_BINS));
    const double first = floor(m.min / width + slack);
    double edges[2 * MOST_BINS + 1], heights[2 * MOST_BINS] = {0}, shades[2 * MOST_BINS];
    const double zeros[2 * MOST_BINS] = {0};
    const size_t count = (size_t)(ceil(m.max / width - slack) - first);
    for (size_t k = 0; k <= count; k++)
        edges[k] = (first + (double)k) * width;
    for (size_t i = 0; i < x.n; i++)
        if (!isnan(x.values[i]))
            heights[(size_t)fmax(ceil(x.values[i] / width - slack) - first - 1, 0)] +=
                vri_frequency(x, i);
    for (size_t k = 0; k < count; k++)
        heights[k] = heights[k] / m.n / width, shades[k] = PALE;
    vr_chart *chart = vri_report_add_chart(report, name, title, axis, (vri_axis){"Density"});
    vri_chart_add(report, chart,
                  (vri_layer){VR_MARK_BARS, count, edges, zeros, edges + 1, heights, shades});
    return chart;
}

static double bell(double distance, double sd)
{
    const double z = distance / sd, root_two_pi = 2.5066282746310002;
    return exp(-z * z / 2) / root_two_pi / sd;
}

/* The kernel estimate is of linearly binned values, with Silverman's bandwidth. */
static vr_status draw_densities(vr_context *ctx, vr_report *report, vri_axis axis, vri_sample x)
{
    vr_chart *chart =
        vri_draw_histogram(ctx, report, vri_report_text(report, "histogram %s", x.name),
                           vri_report_text(report, "Histogram of %s", axis.title), axis, x);
    if (!chart)
        return VR_OK;
    double q[2], at[GRID], mass[GRID] = {0}, kernel[GRID] = {0}, normal[GRID];
    VRI_TRY(vri_quantiles(ctx, x, (const double[]){0.25, 0.75}, 2, VRI_DEFAULT_QUANTILE, q));
    const vri_moments m = vri_moments_of(ctx, x);
    const double spread = q[1] > q[0] ? fmin(m.sd, (q[1] - q[0]) / 1.34) : m.sd;
    const double rule = 0.9 * spread * pow(m.n, -0.2), low = m.min - 2 * rule;
    const double step = (m.max + 2 * rule - low) / (GRID - 1), bandwidth = fmax(rule, step);
    for (size_t i = 0; i < x.n; i++) {
        if (isnan(x.values[i]))
            continue;
        const double place = (x.values[i] - low) / step, left = fmin(floor(place), GRID - 2);
        mass[(size_t)left] += vri_frequency(x, i) / m.n * (left + 1 - place);
        mass[(size_t)left + 1] += vri_frequency(x, i) / m.n * (place - left);
    }
    for (size_t k = 0; k < GRID; k++) {
        at[k] = low + step * (double)k;
        normal[k] = bell(at[k] - m.mean, m.sd);
        for (size_t j = 0; j < GRID; j++)
            kernel[k] += mass[j] * bell(step * ((double)k - (double)j), bandwidth);
    }
    vri_chart_add(report, chart,
                  (vri_layer){VR_MARK_LINE, GRID, at, kernel, .series = "Kernel density"});
    vri_chart_add(report, chart, (vri_layer){VR_MARK_LINE, GRID, at, normal, .series = "Normal"});
    return VR_OK;
}

static vr_status draw_box(vr_context *ctx, vr_report *report, vr_chart *chart, double at,
                          double half_width, vri_sample x, int quantile_type)
{
    double q[3], *places = VRI_SCRATCH(ctx, double, x.n), *far = VRI_SCRATCH(ctx, double, x.n);
    VRI_ALLOCATED(places && far);
    VRI_TRY(vri_quantiles(ctx, x, (const double[]){0.25, 0.5, 0.75}, 3, quantile_type, q));
    if (isnan(q[1]))
        return VR_OK;
    const double reach = 1.5 * (q[2] - q[0]), left = at - half_width, right = at + half_width;
    double low = q[0], high = q[2];
    size_t outliers = 0;
    for (const double *value = x.values; value < x.values + x.n; value++)
        if (*value < q[0] - reach || *value > q[2] + reach)
            places[outliers] = at, far[outliers++] = *value;
        else
            low = fmin(low, *value), high = fmax(high, *value);
    vri_chart_add(report, chart,
                  (vri_layer){VR_MARK_BARS, 1, &left, q, &right, q + 2, &(double){PALE}});
    vri_chart_add(report, chart,
                  (vri_layer){VR_MARK_SEGMENTS, 2, (double[]){at, at}, (double[]){q[0], q[2]},
                              (double[]){at, at}, (double[]){low, high}});
    vri_chart_add(report, chart,
                  (vri_layer){VR_MARK_LINE, 2, (double[]){left, right}, (double[]){q[1], q[1]},
                              .tone = VRI_ACCENT});
    if (outliers)
        vri_chart_add(report, chart, (vri_layer){VR_MARK_POINTS, outliers, places, far});
    return VR_OK;
}

vr_status vri_draw_boxes(vr_context *ctx, vr_report *report, vri_axis x_axis, vri_axis y_axis,
                         const vri_sample *samples, size_t count, int quantile_type)
{
    const char *names[MOST_BOXES];
    if (!count || count > MOST_BOXES)
        return VR_OK;
    for (size_t g = 0; g < count; g++)
        names[g] = samples[g].name;
    vr_chart *chart = vri_report_add_chart(
        report, vri_report_text(report, "box plot %s", y_axis.title ? y_axis.title : ""),
        y_axis.title ? vri_report_text(report, "Box plot of %s", y_axis.title) : "Box plots",
        vri_category_axis(x_axis, names, count), y_axis);
    for (size_t g = 0; g < count; g++)
        VRI_TRY(draw_box(ctx, report, chart, (double)g, count > 1 ? 0.3 : 0.15, samples[g],
                         quantile_type));
    return VR_OK;
}

static vr_status draw_groups(vr_context *ctx, vr_report *report, const vri_frame *frame,
                             const vri_variable *variable, int quantile_type)
{
    const vri_variable *grouping = &frame->formula.variables[frame->formula.terms[0].variables[0]];
    vri_sample x, *groups;
    vri_factor factor;
    VRI_TRY(vri_frame_sample(ctx, frame, variable, &x));
    VRI_TRY(vri_frame_factor(ctx, frame, grouping, &factor));
    VRI_TRY(vri_sample_split(ctx, x, &factor, &groups));
    return vri_draw_boxes(ctx, report, vri_variable_axis(grouping), vri_variable_axis(variable),
                          groups, factor.levels.count, quantile_type);
}

static vr_status draw_shape(vr_context *ctx, vr_report *report, const vri_frame *frame,
                            const vri_variable *variable, int quantile_type,
                            const vri_distribution *reference)
{
    const vri_axis axis = vri_variable_axis(variable);
    vri_sample x;
    VRI_TRY(vri_frame_sample(ctx, frame, variable, &x));
    const vri_moments m = vri_moments_of(ctx, x);
    if (!(m.min < m.max))
        return VR_OK;
    VRI_TRY(draw_densities(ctx, report, axis, x));
    VRI_TRY(vri_draw_qq(ctx, report, vri_report_text(report, "qq %s", x.name), axis, x, reference));
    return vri_draw_boxes(ctx, report, (vri_axis){NULL}, axis, &x, 1, quantile_type);
}

static vr_status paint_describe(vr_context *ctx, const vri_subject *subject, vr_report *report)
{
    const vr_describe_options *opt = subject->options;
    const vri_frame *frame = subject->frame;
    vri_distribution reference;
    if (opt->qq)
        VRI_TRY(vri_distribution_of(ctx, opt->qq - 1, opt->parameters, &reference));
    for (size_t v = 0; v < frame->formula.response_count && v < VRI_CHARTS_OF_A_KIND; v++) {
        const vri_variable *variable = &frame->formula.variables[v];
        const vri_mark mark = vri_scratch_mark(ctx);
        VRI_TRY(vri_chart_is_optional(
            frame->formula.has_tilde ? draw_groups(ctx, report, frame, variable, opt->quantile_type)
                                     : draw_shape(ctx, report, frame, variable, opt->quantile_type,
                                                  opt->qq ? &reference : NULL)));
        vri_scratch_release(ctx, mark);
    }
    return VR_OK;
}

static vr_status paint_shape(vr_context *ctx, const vri_subject *subject, vr_report *report)
{
    return vri_chart_is_optional(draw_shape(ctx, report, subject->frame,
                                            subject->frame->formula.variables, VRI_DEFAULT_QUANTILE,
                                            NULL));
}

static vr_status draw_side_by_side(vr_context *ctx, vr_report *report, const vri_frame *frame)
{
    const vri_formula *f = &frame->formula;
    vri_sample *samples = VRI_SCRATCH(ctx, vri_sample, f->response_count);
    VRI_ALLOCATED(samples);
    for (size_t v = 0; v < f->response_count; v++)
        VRI_TRY(vri_frame_sample(ctx, frame, &f->variables[v], &samples[v]));
    vri_axis axis = vri_variable_axis(f->variables);
    axis.title = f->response_count > 1 ? NULL : axis.title;
    return vri_draw_boxes(ctx, report, (vri_axis){NULL}, axis, samples, f->response_count,
                          VRI_DEFAULT_QUANTILE);
}

vr_status vri_paint_boxes(vr_context *ctx, const vri_subject *subject, vr_report *report)
{
    const vri_frame *frame = subject->frame;
    return vri_chart_is_optional(
        frame->formula.has_tilde
            ? draw_groups(ctx, report, frame, frame->formula.variables, VRI_DEFAULT_QUANTILE)
            : draw_side_by_side(ctx, report, frame));
}

const vri_painting vri_describe_charts = {.paint = paint_describe};

const vri_painting vri_shape_charts = {.paint = paint_shape};

const vri_painting vri_boxes_charts = {.paint = vri_paint_boxes};
