/* Design-based estimates, with variances by linearisation among first-stage units: Sarndal,
 * Swensson and Wretman (1992), "Model assisted survey sampling", chapters 4, 5 and 10. */
#include <string.h>
#include <variate/descriptives.h>

#include "analysis/analysis.h"
#include "analysis/inference.h"
#include "descriptives/moments.h"
#include "kernel/sort.h"

typedef struct stratum {
    size_t first, count; /* its units */
    double sampled, population;
} stratum;

/* How the whole sample was drawn, whatever domain is being estimated. */
typedef struct survey {
    vri_frame frame;
    vri_factor groups; /* no codes without strata */
    stratum *strata;
    size_t stratum_count, unit_count;
    size_t *units;   /* of each row; those of a stratum are consecutive */
    double *copies;  /* how many identical units each stands for */
    double *weights; /* of each row */
    double df;
    bool has_totals;
} survey;

static size_t stratum_of(const survey *s, size_t row)
{
    return s->groups.codes ? (size_t)s->groups.codes[row] : 0;
}

static double frequency_of(const survey *s, size_t row)
{
    return s->frame.frequencies ? s->frame.frequencies[row] : 1;
}

static vr_status open_whole_sample(vr_context *ctx, const vri_frame *domain,
                                   const vr_estimate_options *opt, vri_frame *frame)
{
    const char *const roles[][2] = {{"strata", opt->strata},
                                    {"cluster", opt->cluster},
                                    {"population", opt->population},
                                    {"sampling_weights", opt->sampling_weights},
                                    {"frequencies", opt->frequencies}};
    *frame = (vri_frame){.data = domain->data};
    while (frame->data->whole)
        frame->data = frame->data->whole;
    for (size_t i = 0; i < VRI_COUNT_OF(roles); i++)
        if (roles[i][1])
            VRI_TRY(vri_frame_add_extra(ctx, frame, roles[i][0], roles[i][1]));
    return vri_frame_select(ctx, frame, false);
}

static vr_status find_units(vr_context *ctx, survey *s)
{
    const vri_variable *strata = vri_frame_extra(&s->frame, "strata");
    const vri_variable *cluster = vri_frame_extra(&s->frame, "cluster");
    const size_t n = s->frame.n;
    vri_factor clusters = {0};
    if (strata)
        VRI_TRY(vri_frame_factor(ctx, &s->frame, strata, &s->groups));
    if (cluster)
        VRI_TRY(vri_frame_factor(ctx, &s->frame, cluster, &clusters));
    s->stratum_count = strata ? s->groups.levels.count : 1;
    s->strata = VRI_SCRATCH(ctx, stratum, s->stratum_count);
    s->units = VRI_SCRATCH(ctx, size_t, n);
    s->copies = VRI_SCRATCH(ctx, double, n);
    double *keys = VRI_SCRATCH(ctx, double, n);
    VRI_ALLOCATED(s->strata && s->units && s->copies && keys);
    for (size_t i = 0; i < n; i++)
        keys[i] = (double)stratum_of(s, i) * VRI_MAX_LEVELS + (cluster ? clusters.codes[i] : 0);
    size_t *order;
    VRI_TRY(vri_order(ctx, keys, n, &order));
    for (size_t i = 0; i < n; i++) {
        const size_t row = order[i];
        stratum *h = &s->strata[stratum_of(s, row)];
        if (!cluster || i == 0 || keys[row] != keys[order[i - 1]]) {
            h->first = h->count++ ? h->first : s->unit_count;
            h->sampled += s->copies[s->unit_count++] = cluster ? 1 : frequency_of(s, row);
        }
        s->units[row] = s->unit_count - 1;
    }
    return VR_OK;
}

static vr_status refuse_stratum(vr_context *ctx, const survey *s, size_t h, const char *fault)
{
    if (!s->groups.codes)
        return vri_fail(ctx, VR_ERROR_DATA, "the sample has %s", fault);
    return vri_fail(ctx, VR_ERROR_DATA, "the stratum '%.120s' has %s", s->groups.levels.names[h],
                    fault);
}

static vr_status size_strata(vr_context *ctx, survey *s)
{
    const vri_variable *variable = vri_frame_extra(&s->frame, "population");
    vri_sample sizes = {0};
    if (variable)
        VRI_TRY(vri_frame_sample(ctx, &s->frame, variable, &sizes));
    for (size_t i = 0; i < sizes.n; i++) {
        stratum *h = &s->strata[stratum_of(s, i)];
        if (sizes.values[i] < h->sampled)
            return refuse_stratum(ctx, s, stratum_of(s, i),
                                  "more units than its 'population', which must be a count");
        if (h->population > 0 && h->population != sizes.values[i])
            return refuse_stratum(ctx, s, stratum_of(s, i),
                                  "more than one value of 'population'; check the option 'strata'");
        h->population = sizes.values[i];
    }
    for (size_t h = 0; h < s->stratum_count; h++) {
        stratum *one = &s->strata[h];
        one->population = variable ? one->population : INFINITY;
        if (one->sampled < 2 && (one->population > 1 || s->stratum_count == 1))
            return refuse_stratum(ctx, s, h,
                                  "too few units for a variance: it needs 2 rows or clusters");
        s->df += one->sampled - 1;
    }
    s->has_totals = variable;
    return VR_OK;
}

static vr_status weigh_rows(vr_context *ctx, survey *s)
{
    const vri_variable *variable = vri_frame_extra(&s->frame, "sampling_weights");
    vri_sample given = {0};
    if (variable)
        VRI_TRY(vri_frame_sample(ctx, &s->frame, variable, &given));
    s->weights = VRI_SCRATCH(ctx, double, s->frame.n);
    VRI_ALLOCATED(s->weights);
    for (size_t i = 0; i < s->frame.n; i++) {
        const stratum *h = &s->strata[stratum_of(s, i)];
        const double weight = given.values    ? given.values[i]
                              : s->has_totals ? h->population / h->sampled
                                              : 1;
        if (!(weight >= 0 && weight < 1e30))
            return vri_fail(
                ctx, VR_ERROR_DATA,
                "sampling weights must not be negative or reach 1e30, but row %zu has %g",
                vri_frame_row_number(&s->frame, i), weight);
        s->weights[i] = weight * frequency_of(s, i);
    }
    s->has_totals |= variable != NULL;
    return VR_OK;
}

/* Puts the domain's values among all the survey's rows, with NaN in the rest. */
static void spread_out(const survey *s, const vri_frame *domain, vri_sample x, double *values)
{
    const size_t total = s->frame.data->rows;
    for (size_t row = 0; row < total; row++)
        values[row] = NAN;
    for (size_t i = 0; i < x.n; i++)
        values[vri_frame_row_number(domain, i) - 1] = x.values[i];
    for (size_t i = 0; i < s->frame.n; i++)
        values[i] = values[vri_frame_row(&s->frame, i)];
}

/* The standard error of the weighted sum of values - centre. `sums` is room for each unit's. */
static double std_error(const vr_context *ctx, const survey *s, const double *values, vri_dd centre,
                        double *sums)
{
    memset(sums, 0, s->unit_count * sizeof *sums);
    for (size_t i = 0; i < s->frame.n; i++)
        if (!isnan(values[i]))
            sums[s->units[i]] +=
                s->weights[i] / s->copies[s->units[i]] * (values[i] - centre.hi - centre.lo);
    double error = 0;
    for (const stratum *h = s->strata; h < s->strata + s->stratum_count; h++) {
        const vri_sample units = {"", sums + h->first, s->copies + h->first, h->count};
        if (h->sampled < h->population)
            error = hypot(error, vri_moments_of(ctx, units).sd *
                                     sqrt(h->sampled * (1 - h->sampled / h->population)));
    }
    return error;
}

/* A mean from one sampled unit has no spread to judge its error by. */
static bool rests_on_one_unit(const survey *s, const double *values)
{
    size_t only = SIZE_MAX;
    for (size_t i = 0; i < s->frame.n; i++) {
        if (isnan(values[i]) || s->weights[i] == 0)
            continue;
        const stratum *h = &s->strata[stratum_of(s, i)];
        const size_t unit = s->units[i];
        if ((only != SIZE_MAX && only != unit) || s->copies[unit] > 1 ||
            h->sampled == h->population)
            return false;
        only = unit;
    }
    return true;
}

typedef struct estimate {
    double n, estimate, std_error, df, conf_low, conf_high;
} estimate;

static void report_estimate(vr_report *report, const char *table, const char *title,
                            const char *label, estimate row, double conf_level)
{
#define COLUMN(field, heading, kind) VRI_COLUMN(estimate, field, heading, kind)
    const vri_table layout =
        VRI_TABLE(table, title, COLUMN(n, "N", VRI_COUNT), COLUMN(estimate, "Estimate", VRI_REAL),
                  COLUMN(std_error, "SE", VRI_REAL), COLUMN(df, "df", VRI_COUNT),
                  COLUMN(conf_low, "Lower", VRI_REAL), COLUMN(conf_high, "Upper", VRI_REAL));
    /* Only a census can have no degrees of freedom, and it has no error. */
    const vri_interval ci =
        vri_t_interval(row.estimate, row.std_error, fmax(row.df, 1), conf_level, VR_TWO_SIDED);
    row.conf_low = ci.low, row.conf_high = ci.high;
    vri_report_add_row(report, &layout, label, &row);
    vri_report_interval_level(report, table, conf_level);
}

static vr_status estimate_variable(vr_context *ctx, const survey *s, const vri_frame *domain,
                                   vri_sample x, double conf_level, vr_report *report)
{
    double *values = VRI_SCRATCH(ctx, double, s->frame.data->rows);
    double *sums = VRI_SCRATCH(ctx, double, s->unit_count);
    VRI_ALLOCATED(values && sums);
    spread_out(s, domain, x, values);
    const vri_moments m = vri_moments_of(ctx, (vri_sample){x.name, values, s->weights, s->frame.n});
    const double n = vri_moments_of(ctx, x).n;
    if (m.n == 0)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "too few rows: '%.120s' is missing or has no weight in all", x.name);

    const bool alone = rests_on_one_unit(s, values);
    if (alone)
        vri_report_note(
            report, "one_unit",
            "The mean of '%s' rests on one row or cluster, so it has no standard error.", x.name);
    const double mean_error =
        alone ? NAN : std_error(ctx, s, values, (vri_dd){m.mean, m.mean_lo}, sums) / m.n;
    report_estimate(report, "mean", "Population mean", x.name,
                    (estimate){.n = n, .estimate = m.mean, .std_error = mean_error, .df = s->df},
                    conf_level);
    const double total_error = s->has_totals ? std_error(ctx, s, values, vri_dd_of(0), sums) : NAN;
    report_estimate(
        report, "total", "Population total", x.name,
        (estimate){
            .n = n, .estimate = s->has_totals ? m.sum : NAN, .std_error = total_error, .df = s->df},
        conf_level);
    if (n < domain->counts.used)
        vri_report_note(
            report, "missing",
            "Rows where '%s' is missing: %.0f. Its mean and total cover only the part of "
            "the population that would have a value.",
            x.name, domain->counts.used - n);
    return VR_OK;
}

static vr_status run(vr_context *ctx, const vri_frame *frame, const void *options,
                     vr_report *report)
{
    const vr_estimate_options *opt = options;
    survey s = {0};
    VRI_TRY(open_whole_sample(ctx, frame, opt, &s.frame));
    VRI_TRY(find_units(ctx, &s));
    VRI_TRY(size_strata(ctx, &s));
    VRI_TRY(weigh_rows(ctx, &s));
    vri_report_lead(
        report, "design", "Design: %.0f %s in %zu %s, %s a finite population correction",
        s.df + (double)s.stratum_count, opt->cluster ? "clusters" : "units", s.stratum_count,
        s.stratum_count == 1 ? "stratum" : "strata", opt->population ? "with" : "without");
    for (size_t v = 0; v < frame->formula.response_count; v++) {
        const vri_mark mark = vri_scratch_mark(ctx);
        vri_sample x;
        VRI_TRY(vri_frame_sample(ctx, frame, &frame->formula.variables[v], &x));
        VRI_TRY(estimate_variable(ctx, &s, frame, x, opt->conf_level, report));
        vri_scratch_release(ctx, mark);
    }
    if (!s.has_totals)
        vri_report_note(report, "no_total",
                        "Rows have equal weights. A total needs the option 'population' or "
                        "'sampling_weights'.");
    return VR_OK;
}

#define T vr_estimate_options
static const vri_options option_rows = VRI_OPTION_ROWS(
    T, VRI_VARIABLE(T, strata, "the stratum of each row"),
    VRI_VARIABLE(T, cluster, "the first-stage unit of each row, within its stratum"),
    VRI_VARIABLE(T, population, "how many units, or clusters, the row's stratum has"),
    VRI_VARIABLE(T, sampling_weights, "how many of the population each row stands for"),
    VRI_CONF_LEVEL(T), VRI_FREQUENCIES(T), VRI_FILTER(T));

const vri_procedure vri_estimate = {.name = "estimate",
                                    .title = "Survey estimates",
                                    .summary = "population mean and total from a survey sample",
                                    .usage = "'x' or 'x + y'",
                                    .options = &option_rows,
                                    .shapes = VRI_LIST,
                                    .keeps_missing = true,
                                    .run = run};

vr_status vr_estimate(vr_context *ctx, const vr_dataset *data, const char *formula,
                      const vr_estimate_options *options, vr_report **report)
{
    return vri_analyse(ctx, &vri_estimate, data, formula, options, report);
}
