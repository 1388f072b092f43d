/* A distribution with its critical region, and what was observed. */
#include <variate/descriptives.h>
#include <variate/hypothesis.h>

#include "descriptives/charts.h"
#include "probability/family.h"

enum { GRID = 161, MOST_MARKS = 6 };

typedef struct picture {
    vri_distribution d;
    double below, above; /* the critical region lies beyond these; NaN if not on that side */
    vr_numbers observed;
    double from, to, ceiling;
} picture;

static double quantile(const picture *p, double share)
{
    return vri_distribution_apply(&p->d, VR_LOWER_QUANTILE, share);
}

static void set_region(picture *p, double conf_level, int32_t alternative)
{
    const double tail = (1 - conf_level) / (alternative == VR_TWO_SIDED ? 2 : 1);
    p->below = alternative == VR_GREATER ? NAN : quantile(p, tail);
    p->above =
        alternative == VR_LESS ? NAN : vri_distribution_apply(&p->d, VR_UPPER_QUANTILE, tail);
}

/* Nearly all of the distribution, unless its tails are heavy; and some of the critical region. */
static void choose_view(picture *p)
{
    const double median = quantile(p, 0.5), start = quantile(p, 0);
    const double reach =
        p->d.family->discrete ? INFINITY : 6 * (quantile(p, 0.75) - quantile(p, 0.25));
    p->from = fmin(fmax(quantile(p, 0.0005), median - reach), p->below - (median - p->below) / 4);
    p->to = fmax(fmin(quantile(p, 0.9995), median + reach), p->above + (p->above - median) / 4);
    p->from = fmax(p->from, start), p->to = fmin(p->to, quantile(p, 1));
    p->ceiling = isinf(vri_distribution_apply(&p->d, VR_DENSITY, start))
                     ? 3 * vri_distribution_apply(&p->d, VR_DENSITY, median)
                     : INFINITY;
}

/* Where the family has no density, this is the slope of its distribution function. */
static double height(const picture *p, double x)
{
    const double h = (p->to - p->from) / 2000;
    return p->d.family->density ? vri_distribution_apply(&p->d, VR_DENSITY, x)
                                : (vri_distribution_tails(&p->d, x + h).lower -
                                   vri_distribution_tails(&p->d, x - h).lower) /
                                      (2 * h);
}

static void add_stretch(vr_report *report, vr_chart *chart, const picture *p, double from,
                        double to, bool critical)
{
    double x[GRID], y[GRID];
    const double zeros[GRID] = {0};
    const size_t count = critical ? GRID / 4 : GRID;
    if (!(from < to))
        return;
    for (size_t i = 0; i < count; i++) {
        x[i] = from + (to - from) * (double)i / (double)(count - 1);
        y[i] = height(p, x[i]);
        y[i] = y[i] > p->ceiling ? INFINITY : y[i];
    }
    vri_chart_add(
        report, chart,
        critical ? (vri_layer){VR_MARK_BAND, count, x, zeros, NULL, y, .series = "Critical region"}
                 : (vri_layer){VR_MARK_LINE, count, x, y, .series = "Density"});
    const double edge = from == p->above ? from : to;
    if (critical)
        vri_chart_add(report, chart,
                      (vri_layer){VR_MARK_SEGMENTS, 1, &edge, zeros, &edge,
                                  &(double){fmin(height(p, edge), p->ceiling)},
                                  .series = "Critical region"});
}

/* Of a wide distribution, evenly spaced values stand for the rest. */
static void add_masses(vr_report *report, vr_chart *chart, const picture *p, bool critical)
{
    double left[GRID], right[GRID], y[GRID];
    const double zeros[GRID] = {0}, first = floor(p->from);
    const double step = fmax(ceil((ceil(p->to) - first) / (GRID - 1)), 1);
    size_t count = 0;
    for (size_t i = 0; i < GRID && first + step * (double)i <= ceil(p->to); i++) {
        const double x = first + step * (double)i;
        if ((x < p->below || x > p->above) != critical)
            continue;
        left[count] = x - 0.4 * step, right[count] = x + 0.4 * step;
        y[count++] = height(p, x);
    }
    if (count)
        vri_chart_add(report, chart,
                      (vri_layer){VR_MARK_BARS, count, left, zeros, right, y,
                                  .series = critical ? "Critical region" : "Probability"});
}

static void draw(vr_report *report, picture p, const char *name, const char *title,
                 const char *quantity)
{
    const bool discrete = p.d.family->discrete;
    choose_view(&p);
    const double span = p.to - p.from;
    if (!(span > 0 && isfinite(span)))
        return;
    vri_distribution rounded = p.d;
    if (p.d.family == &vri_families[VR_DIST_T] && p.d.parameters[0] > 1) /* Welch's df */
        rounded.parameters[0] = round(100 * p.d.parameters[0]) / 100;
    vr_chart *chart = vri_report_add_chart(
        report, name,
        vri_report_text(report, "%s: %s", title, vri_distribution_name(&rounded).text),
        (vri_axis){quantity, .whole = discrete}, (vri_axis){discrete ? "Probability" : "Density"});
    if (discrete) {
        add_masses(report, chart, &p, false);
        add_masses(report, chart, &p, true);
    } else {
        add_stretch(report, chart, &p, p.from, p.to, false);
        add_stretch(report, chart, &p, p.from, p.below, true);
        add_stretch(report, chart, &p, p.above, p.to, true);
    }
    for (size_t i = 0; i < p.observed.count && i < MOST_MARKS; i++) {
        const double x = p.observed.values[i];
        const bool shown = x > p.from - 3 * span && x < p.to + 3 * span;
        vri_chart_add(report, chart,
                      (vri_layer){VR_MARK_VERTICAL, shown, &x,
                                  .series = vri_report_text(
                                      report, shown ? "Observed %.4g" : "%.4g, off scale", x)});
    }
}

static void draw_test(vr_report *report, picture p, const char *table, const char *quantity)
{
    const double statistic = vri_named_cell(vr_report_table(report, table), 0, "statistic");
    p.observed = (vr_numbers){&statistic, 1};
    if (!isnan(statistic))
        draw(report, p, "null distribution", "Null distribution", quantity);
}

static picture picture_of(int name, double first, double second)
{
    return (picture){{&vri_families[name], {first, second}}, NAN, NAN};
}

static double first_test(const vr_report *report, const char *table, const char *column)
{
    return vri_named_cell(vr_report_table(report, table), 0, column);
}

void vri_draw_chisq_test(vr_report *report, const char *table)
{
    picture p = picture_of(VR_DIST_CHISQ, first_test(report, table, "df"), 0);
    p.above = first_test(report, table, "critical");
    if (p.d.parameters[0] > 0)
        draw_test(report, p, table, "Chi-square");
}

static void draw_z_test(vr_report *report, double conf_level, int32_t alternative)
{
    picture p = picture_of(VR_DIST_NORMAL, 0, 1);
    set_region(&p, conf_level, alternative);
    draw_test(report, p, "test", "z");
}

static vr_status paint_distribution(vr_context *ctx, const vri_subject *subject, vr_report *report)
{
    const vr_distribution_options *opt = subject->options;
    const bool squared =
        opt->name == VR_DIST_CHISQ || opt->name == VR_DIST_F || opt->name == VR_DIST_RANGE ||
        opt->name == VR_DIST_NONCENTRAL_F; /* these are used in their upper tails */
    picture p = {.observed = opt->x};
    VRI_TRY(vri_distribution_of(ctx, opt->name, opt->parameters, &p.d));
    set_region(&p, opt->conf_level, squared ? VR_GREATER : VR_TWO_SIDED);
    draw(report, p, "density", "Distribution", "x");
    return VR_OK;
}

static vr_status paint_z_test(vr_context *ctx, const vri_subject *subject, vr_report *report)
{
    const vr_z_test_options *opt = subject->options;
    draw_z_test(report, opt->conf_level, opt->alternative);
    return vri_paint_boxes(ctx, subject, report);
}

static vr_status paint_t_test(vr_context *ctx, const vri_subject *subject, vr_report *report)
{
    const vr_t_test_options *opt = subject->options;
    picture p = picture_of(VR_DIST_T, first_test(report, "test", "df"), 0);
    if (p.d.parameters[0] > 0) {
        set_region(&p, opt->conf_level, opt->alternative);
        draw_test(report, p, "test", "t");
    }
    /* Unpaired columns keep rows that this frame has dropped. */
    return opt->paired == VR_NO && !subject->frame->formula.has_tilde
               ? VR_OK
               : vri_paint_boxes(ctx, subject, report);
}

static vr_status paint_proportion_test(vr_context *ctx, const vri_subject *subject,
                                       vr_report *report)
{
    const vr_proportion_test_options *opt = subject->options;
    (void)ctx;
    if (subject->frame->formula.has_tilde) {
        draw_z_test(report, opt->conf_level, opt->alternative);
        return VR_OK;
    }
    picture p =
        picture_of(VR_DIST_BINOMIAL, first_test(report, "test", "n"), opt->p > 0 ? opt->p : 0.5);
    if (opt->alternative != VR_TWO_SIDED) /* the exact two-sided test has no equal tails */
        set_region(&p, opt->conf_level, opt->alternative);
    draw_test(report, p, "test", "Ones");
    return VR_OK;
}

static vr_status paint_variance_test(vr_context *ctx, const vri_subject *subject, vr_report *report)
{
    const vr_variance_test_options *opt = subject->options;
    picture p = picture_of(VR_DIST_F, first_test(report, "variances", "df"),
                           first_test(report, "variances", "df2"));
    if (p.d.parameters[0] > 0 && p.d.parameters[1] > 0) {
        set_region(&p, opt->conf_level, opt->alternative);
        draw_test(report, p, "variances", "F");
    } else {
        vri_draw_chisq_test(report, "variances"); /* Bartlett's */
    }
    return vri_paint_boxes(ctx, subject, report);
}

static vr_status paint_rank_anova(vr_context *ctx, const vri_subject *subject, vr_report *report)
{
    vri_draw_chisq_test(report, "test");
    return vri_paint_boxes(ctx, subject, report);
}

const vri_painting vri_distribution_charts = {.paint = paint_distribution};

const vri_painting vri_z_test_charts = {.paint = paint_z_test};

const vri_painting vri_t_test_charts = {.paint = paint_t_test};

const vri_painting vri_proportion_test_charts = {.paint = paint_proportion_test};

const vri_painting vri_variance_test_charts = {.paint = paint_variance_test};

const vri_painting vri_rank_anova_charts = {.paint = paint_rank_anova};
