/* Design-based estimates, with variances by linearisation among first-stage units: Sarndal,
 * Swensson and Wretman (1992), "Model assisted survey sampling", chapters 4, 5 and 10. */
#include <variate/descriptives.h>

#include "analysis/analysis.h"
#include "analysis/inference.h"
#include "kernel/moments.h"
#include "kernel/sort/sort.h"

typedef struct stratum {
    double sampled, population;
} stratum;

/* How the whole sample was drawn, whatever domain is being estimated. */
typedef struct survey {
    vri_frame frame;
    vri_factor groups; /* no codes without strata */
    stratum *strata;
    size_t stratum_count;
    size_t *places; /* in the frame, of each row of the data, counted from 1; 0 if left out */
    size_t *units;  /* of each row; those of a stratum are consecutive */
    bool clustered;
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

/* How many identical units the row's unit stands for. */
static double copies_of(const survey *s, size_t row)
{
    return s->clustered ? 1 : frequency_of(s, row);
}

static vr_status open_whole_sample(vr_context *ctx, const vr_dataset *data,
                                   const vr_estimate_options *opt, vri_frame *frame)
{
    const char *const roles[][2] = {{"strata", opt->strata},
                                    {"cluster", opt->cluster},
                                    {"population", opt->population},
                                    {"sampling_weights", opt->sampling_weights},
                                    {"frequencies", opt->frequencies}};
    *frame = (vri_frame){.data = data};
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
    s->places = VRI_SCRATCH(ctx, size_t, s->frame.data->rows);
    s->clustered = cluster;
    double *keys = VRI_SCRATCH(ctx, double, n);
    VRI_ALLOCATED(s->strata && s->units && s->places && keys);
    for (size_t i = 0; i < n; i++)
        keys[i] = (double)stratum_of(s, i) * VRI_MAX_LEVELS + (cluster ? clusters.codes[i] : 0);
    size_t *order;
    VRI_TRY(vri_order(ctx, keys, n, &order));
    for (size_t i = 0, unit = 0; i < n; i++) {
        const size_t row = order[i];
        if (!cluster || i == 0 || keys[row] != keys[order[i - 1]])
            s->strata[stratum_of(s, row)].sampled += copies_of(s, row), unit++;
        s->units[row] = unit;
        s->places[vri_frame_row(&s->frame, row)] = row + 1;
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

static vr_status open_survey(vr_context *ctx, const vr_dataset *data, const void *options,
                             const void **out)
{
    survey *s = VRI_SCRATCH(ctx, survey, 1);
    VRI_ALLOCATED(s);
    *out = s;
    VRI_TRY(open_whole_sample(ctx, data, options, &s->frame));
    VRI_TRY(find_units(ctx, s));
    VRI_TRY(size_strata(ctx, s));
    return weigh_rows(ctx, s);
}

/* The rows of a domain that have a value and a weight, in the order of their units. */
typedef struct answers {
    size_t n, *rows; /* of the survey */
    double *values, *weights;
    double *sums, *copies; /* room for the units of a stratum, and one more */
} answers;

static vr_status gather_answers(vr_context *ctx, const survey *s, const vri_frame *domain,
                                vri_sample x, answers *a)
{
    size_t *rows = VRI_SCRATCH(ctx, size_t, x.n), *order;
    double *units = VRI_SCRATCH(ctx, double, x.n + 1), *values = VRI_SCRATCH(ctx, double, x.n + 1);
    *a = (answers){.values = VRI_SCRATCH(ctx, double, x.n),
                   .weights = VRI_SCRATCH(ctx, double, x.n),
                   .sums = values,
                   .copies = units};
    VRI_ALLOCATED(rows && units && values && a->values && a->weights);
    for (size_t i = 0; i < x.n; i++) {
        const size_t place = s->places[vri_frame_row_number(domain, i) - 1];
        if (!place || isnan(x.values[i]) || s->weights[place - 1] == 0)
            continue;
        rows[a->n] = place - 1;
        units[a->n] = (double)s->units[place - 1];
        values[a->n++] = x.values[i];
    }
    VRI_TRY(vri_order(ctx, units, a->n, &order));
    a->rows = order;
    for (size_t i = 0; i < a->n; i++) {
        a->values[i] = values[order[i]];
        a->rows[i] = rows[order[i]];
        a->weights[i] = s->weights[a->rows[i]];
    }
    return VR_OK;
}

/* The standard error of the weighted sum of values - centre. */
static double std_error(const vr_context *ctx, const survey *s, const answers *a, vri_dd centre)
{
    double error = 0;
    for (size_t i = 0; i < a->n;) {
        const stratum *h = &s->strata[stratum_of(s, a->rows[i])];
        size_t last = 0; /* the first sum is the 0 of all units outside the domain */
        a->sums[0] = 0, a->copies[0] = h->sampled;
        for (; i < a->n && h == &s->strata[stratum_of(s, a->rows[i])]; i++) {
            if (last == 0 || s->units[a->rows[i]] != s->units[a->rows[i - 1]]) {
                a->sums[++last] = 0;
                a->copies[0] -= a->copies[last] = copies_of(s, a->rows[i]);
            }
            a->sums[last] +=
                a->weights[i] / a->copies[last] * (a->values[i] - centre.hi - centre.lo);
        }
        if (h->sampled < h->population)
            error = hypot(error,
                          vri_moments_of(ctx, (vri_sample){"", a->sums, a->copies, last + 1}).sd *
                              sqrt(h->sampled * (1 - h->sampled / h->population)));
    }
    return error;
}

/* A mean from one sampled unit has no spread to judge its error by. */
static bool rests_on_one_unit(const survey *s, const answers *a)
{
    const size_t first = a->rows[0];
    const stratum *h = &s->strata[stratum_of(s, first)];
    return s->units[first] == s->units[a->rows[a->n - 1]] && copies_of(s, first) == 1 &&
           h->sampled < h->population;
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
                                   vri_sample x, double conf_level, bool *answered,
                                   vr_report *report)
{
    answers a;
    VRI_TRY(gather_answers(ctx, s, domain, x, &a));
    const vri_moments m = vri_moments_of(ctx, (vri_sample){x.name, a.values, a.weights, a.n});
    const double n = vri_moments_of(ctx, x).n;
    estimate mean = {.n = n, .estimate = NAN, .std_error = NAN, .df = s->df}, total = mean;
    if (a.n == 0) {
        vri_report_note(
            report, "no-values",
            "There is no estimate for '%s': it is missing or has no weight in every row.", x.name);
    } else if (rests_on_one_unit(s, &a)) {
        vri_report_note(
            report, "one-unit",
            "The mean of '%s' rests on one row or cluster, so it has no standard error.", x.name);
    } else {
        mean.std_error = std_error(ctx, s, &a, (vri_dd){m.mean, m.mean_lo}) / m.n;
    }
    mean.estimate = m.mean;
    if (a.n && s->has_totals)
        total.estimate = m.sum, total.std_error = std_error(ctx, s, &a, vri_dd_of(0));
    if (isinf(total.estimate) || (a.n && s->has_totals && !isfinite(total.std_error)))
        return vri_fail(ctx, VR_ERROR_DATA, "the total of '%.120s' is too large; use larger units",
                        x.name);
    *answered |= a.n > 0;
    report_estimate(report, "mean", "Population mean", x.name, mean, conf_level);
    report_estimate(report, "total", "Population total", x.name, total, conf_level);
    if (a.n && n < domain->counts.used)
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
    const void *design = frame->shared;
    bool answered = false;
    if (!design)
        VRI_TRY(open_survey(ctx, frame->data, opt, &design));
    const survey s = *(const survey *)design;
    vri_report_lead(
        report, "design", "Design: %.0f %s in %zu %s, %s a finite population correction",
        s.df + (double)s.stratum_count, opt->cluster ? "clusters" : "units", s.stratum_count,
        s.stratum_count == 1 ? "stratum" : "strata", opt->population ? "with" : "without");
    for (size_t v = 0; v < frame->formula.response_count; v++) {
        const vri_mark mark = vri_scratch_mark(ctx);
        vri_sample x;
        VRI_TRY(vri_frame_sample(ctx, frame, &frame->formula.variables[v], &x));
        VRI_TRY(estimate_variable(ctx, &s, frame, x, opt->conf_level, &answered, report));
        vri_scratch_release(ctx, mark);
    }
    if (!answered)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "too few rows: '%.200s' is missing or has no weight in all", frame->text);
    if (!s.has_totals)
        vri_report_note(report, "no-total",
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

const vri_procedure vri_estimate_procedure = {.name = "estimate",
                                              .title = "Survey estimates",
                                              .summary =
                                                  "population mean and total from a survey sample",
                                              .usage = "'x' or 'x + y'",
                                              .options = &option_rows,
                                              .shapes = VRI_LIST,
                                              .keeps_missing = true,
                                              .run = run,
                                              .prepare = open_survey};

vr_status vr_estimate(vr_context *ctx, const vr_dataset *data, const char *formula,
                      const vr_estimate_options *options, vr_report **report)
{
    return vri_analyse(ctx, &vri_estimate_procedure, data, formula, options, report);
}
