/* The limits of a control chart, and each point's statistic and signals. Shewhart (1931), "Economic
 * Control of Quality of Manufactured Product"; Roberts (1959), "Control chart tests based on
 * geometric moving averages"; Page (1954), "Continuous inspection schemes". */
#include <float.h>

#include "timeseries/control/control_chart.h"

/* In standard errors. */
static const double limit_width = 3;
static const double cusum_slack = 0.5;
static const double cusum_limit = 5;

static const double default_lambda = 0.2;

/* So many of the last few points lie in a zone, on one side. */
typedef struct run_rule {
    int needed;
    int among;
    vr_signal signal;
} run_rule;

/* The Western Electric Company's (1956) rules, by zone. */
static const run_rule run_rules[VRI_CHART_ZONES] = {
    {.needed = 8, .among = 8, .signal = VR_SIGNAL_EIGHT_IN_A_ROW},
    {.needed = 4, .among = 5, .signal = VR_SIGNAL_FOUR_OF_FIVE},
    {.needed = 2, .among = 3, .signal = VR_SIGNAL_TWO_OF_THREE},
};

/* Takes a point that is z standard errors from the centre. It signals only a run that it is in. */
static int32_t find_runs(vri_monitor *monitor, double z)
{
    int32_t signals = 0;

    for (int side = 0; side < VRI_CHART_SIDES; side++) {
        const double distance = side == VRI_ABOVE_CENTER ? z : -z;

        for (int zone = 0; zone < VRI_CHART_ZONES; zone++) {
            const bool is_beyond = distance > zone;
            const unsigned recent = (unsigned)monitor->beyond[side][zone] << 1 | is_beyond;
            monitor->beyond[side][zone] = (int32_t)(recent & UINT8_MAX);

            const run_rule *rule = &run_rules[zone];
            const unsigned window = (1U << rule->among) - 1;
            if (is_beyond && __builtin_popcount(recent & window) >= rule->needed)
                signals |= (int32_t)rule->signal;
        }
    }
    return signals;
}

static void set_limits(vr_control_point *point, double middle, double width)
{
    point->lower = middle - width;
    point->upper = middle + width;
}

/* average += lambda (deviation - average). The limits follow its exact variance, so they widen from
 * the first point, and allow for subgroups of any size. */
static void step_ewma(vri_monitor *m, double deviation, vr_control_point *point)
{
    m->average += m->lambda * (deviation - m->average);
    m->variance = pow(1 - m->lambda, 2) * m->variance + pow(m->lambda, 2) / point->n;

    point->statistic = m->center + m->average;
    set_limits(point, m->center, limit_width * m->sigma * sqrt(m->variance));
}

/* Each sum gathers what z exceeds the slack by on its side, and never crosses 0. */
static void step_cusum(vri_monitor *m, double z, vr_control_point *point)
{
    m->lower_sum = fmin(0, m->lower_sum + z + cusum_slack);
    m->upper_sum = fmax(0, m->upper_sum + z - cusum_slack);

    point->lower_sum = m->lower_sum;
    point->upper_sum = m->upper_sum;
    point->statistic = -m->lower_sum > m->upper_sum ? m->lower_sum : m->upper_sum;
    set_limits(point, 0, cusum_limit);
}

vr_control_point vri_monitor_step(vri_monitor *monitor, const vri_subgroup *group)
{
    vr_control_point point = {
        .size = sizeof point,
        .n = group->n,
        .value = NAN,
        .statistic = NAN,
        .lower = NAN,
        .upper = NAN,
        .lower_sum = NAN,
        .upper_sum = NAN,
    };

    const vri_dd mean = group->n ? vri_dd_div(group->sum, vri_dd_of(group->n)) : vri_dd_of(NAN);
    const double deviation = vri_dd_sub(mean, vri_dd_of(monitor->center)).hi;
    const double std_error = monitor->sigma / sqrt(group->n);
    const double z = deviation / std_error;

    /* A gap lies in no zone, so it breaks a run. */
    if (monitor->rules == VR_RULES_WESTERN_ELECTRIC)
        point.signals = find_runs(monitor, z);
    if (!group->n)
        return point;

    point.value = mean.hi;
    if (monitor->chart == VR_CHART_EWMA) {
        step_ewma(monitor, deviation, &point);
    } else if (monitor->chart == VR_CHART_CUSUM) {
        step_cusum(monitor, z, &point);
    } else {
        point.statistic = mean.hi;
        set_limits(&point, monitor->center, limit_width * std_error);
    }

    /* Either sum of a CUSUM can signal. Other charts' sums are NaN, which fmax and fmin pass over.
     */
    if (fmax(point.statistic, point.upper_sum) > point.upper)
        point.signals |= VR_SIGNAL_ABOVE;
    if (fmin(point.statistic, point.lower_sum) < point.lower)
        point.signals |= VR_SIGNAL_BELOW;
    return point;
}

typedef struct baseline {
    double points;
    double values;
    vri_dd sum; /* of the values */
    double ranges;
    double sum_of_sigmas; /* an estimate from each range */
} baseline;

/* A range over its d2 estimates sigma. It is that of a subgroup, or the moving range of two single
 * values in a row, which never spans a gap. */
static baseline sum_baseline(const vri_subgroup *groups, size_t count)
{
    baseline totals = {0};
    double previous = NAN;
    double d2 = 0;
    double size_of_d2 = 0;

    for (size_t i = 0; i < count; i++) {
        const vri_subgroup *group = &groups[i];
        if (!group->n || group->past_baseline) {
            previous = NAN;
            continue;
        }

        totals.points++;
        totals.values += group->n;
        totals.sum = vri_dd_add(totals.sum, group->sum);

        const bool is_single = !group->name;
        const double size = is_single ? 2 : group->n;
        const double range =
            is_single ? fabs(group->least - previous) : group->greatest - group->least;
        previous = group->least;
        if (size < 2 || isnan(range))
            continue;

        if (size != size_of_d2) {
            d2 = vri_expected_range(size);
            size_of_d2 = size;
        }
        totals.sum_of_sigmas += range / d2;
        totals.ranges++;
    }
    return totals;
}

vr_status vri_control_chart_start(vr_context *ctx, const vri_control_points *points,
                                  vr_control_chart *chart)
{
    const vr_control_chart_options *opt = chart->model.options;
    const size_t count = opt->baseline ? (size_t)opt->baseline : points->extent.n;
    if (count > points->extent.n)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "the series is too short for a baseline of %zu points: it has %zu", count,
                        points->extent.n);

    const baseline totals = sum_baseline(points->groups, count);
    if (!totals.values || (!totals.ranges && !opt->sigma))
        return vri_fail(ctx, VR_ERROR_DATA,
                        "too few values of '%.120s' to set limits: they need two in a row, or in a "
                        "subgroup, within the baseline",
                        points->name);

    const double mean = vri_dd_div(totals.sum, vri_dd_of(totals.values)).hi;
    const double sigma = opt->sigma ? opt->sigma : totals.sum_of_sigmas / totals.ranges;
    if (!opt->sigma && sigma <= DBL_EPSILON * fabs(mean))
        return vri_fail(ctx, VR_ERROR_DATA,
                        "'%.120s' is constant where the limits are set; give 'sigma', or a longer "
                        "baseline",
                        points->name);

    chart->now = (vri_monitor){
        .chart = opt->chart,
        .rules = opt->rules,
        .center = opt->center.count ? opt->center.values[0] : mean,
        .sigma = sigma,
        .lambda = opt->lambda ? opt->lambda : default_lambda,
    };
    chart->limits = (vri_control_limits){
        .baseline = totals.points,
        .center = chart->now.center,
        .sigma = sigma,
    };
    return VR_OK;
}
