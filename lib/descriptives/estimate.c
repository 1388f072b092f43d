/* The estimate procedure: the population mean and total from a survey sample. Variances come from
 * linearisation among first-stage units: Sarndal, Swensson and Wretman (1992), "Model assisted
 * survey sampling", chapters 4, 5 and 10.
 *
 * With w a row's weight and y its value, the total is sum(w y) and the mean is sum(w y) / sum(w).
 * For a constant c, the variance of sum(w (y - c)) is the sum over the strata of
 *
 *     n (1 - n / N) s^2
 *
 * where n of the stratum's N units were sampled, and s is the SD among them of each unit's own
 * sum(w (y - c)). The total has c = 0. The mean has c = the mean, and its standard error is then
 * divided by sum(w).
 *
 * A domain is the part of the sample that a filter or a group keeps. Units outside it still count
 * in n, with a sum of 0. */
#include <variate/descriptives.h>

#include "analysis/analysis.h"
#include "analysis/inference.h"
#include "descriptives/survey.h"
#include "kernel/moments.h"
#include "kernel/sort/sort.h"

/* The rows of a domain that have a value and a weight, in the order of their units. */
typedef struct responses {
    const vri_survey *survey;
    size_t n;
    size_t *rows; /* of the survey */
    double *values;
    double *weights;

    /* Room to work in, for the units of any stratum and one more. */
    double *unit_sums;
    double *unit_copies;
} responses;

static vr_status gather_responses(vr_context *ctx, const vri_survey *survey,
                                  const vri_frame *domain, vri_sample x, responses *out)
{
    size_t *rows = VRI_SCRATCH(ctx, size_t, x.n);
    double *units = VRI_SCRATCH(ctx, double, x.n + 1);
    double *values = VRI_SCRATCH(ctx, double, x.n + 1);
    VRI_ALLOCATED(rows && units && values);

    size_t n = 0;
    for (size_t i = 0; i < x.n; i++) {
        const size_t data_row = vri_frame_row_number(domain, i) - 1;
        const size_t row = survey->row_of_data_row[data_row];
        if (row == VRI_NOT_FOUND || isnan(x.values[i]) || survey->weights[row] == 0)
            continue;

        rows[n] = row;
        units[n] = (double)survey->units[row];
        values[n] = x.values[i];
        n++;
    }

    size_t *order;
    VRI_TRY(vri_order(ctx, units, n, &order));

    /* Three arrays are reused, each once it has been read. */
    *out = (responses){
        .survey = survey,
        .n = n,
        .rows = order,
        .values = VRI_SCRATCH(ctx, double, n),
        .weights = VRI_SCRATCH(ctx, double, n),
        .unit_sums = values,
        .unit_copies = units,
    };
    VRI_ALLOCATED(out->values && out->weights);

    for (size_t i = 0; i < n; i++) {
        const size_t source = order[i];
        out->rows[i] = rows[source];
        out->values[i] = values[source];
        out->weights[i] = survey->weights[rows[source]];
    }
    return VR_OK;
}

static const vri_survey_stratum *stratum_at(const responses *y, size_t i)
{
    return &y->survey->strata[vri_survey_stratum_of(y->survey, y->rows[i])];
}

static size_t unit_at(const responses *y, size_t i)
{
    return y->survey->units[y->rows[i]];
}

/* Each unit's sum(w (y - centre)), in the stratum whose responses start at *place. Steps over them.
 */
static vri_sample take_unit_sums(const responses *y, vri_dd centre, size_t *place)
{
    const size_t first = *place;
    const vri_survey_stratum *stratum = stratum_at(y, first);
    double *sums = y->unit_sums;
    double *copies = y->unit_copies;

    /* The first sum stands for all the units that have no response. */
    sums[0] = 0;
    copies[0] = stratum->sampled;

    size_t unit = 0;
    size_t i = first;
    for (; i < y->n && stratum_at(y, i) == stratum; i++) {
        const bool starts_unit = i == first || unit_at(y, i) != unit_at(y, i - 1);
        if (starts_unit) {
            unit++;
            sums[unit] = 0;
            copies[unit] = vri_survey_unit_copies(y->survey, y->rows[i]);
            copies[0] -= copies[unit];
        }

        const double weight_of_one_copy = y->weights[i] / copies[unit];
        const double deviation = y->values[i] - centre.hi - centre.lo;
        sums[unit] += weight_of_one_copy * deviation;
    }

    *place = i;
    return (vri_sample){.name = "", .values = sums, .frequencies = copies, .n = unit + 1};
}

/* The standard error of sum(w (y - centre)). */
static double std_error_of_sum(const vr_context *ctx, const responses *y, vri_dd centre)
{
    double std_error = 0;
    size_t place = 0;
    while (place < y->n) {
        const vri_survey_stratum *stratum = stratum_at(y, place);
        const vri_sample unit_sums = take_unit_sums(y, centre, &place);

        const bool is_census = stratum->sampled >= stratum->population;
        if (is_census)
            continue;

        /* hypot() adds the variances without forming squares, which could overflow. */
        const double sd = vri_moments_of(ctx, unit_sums).sd;
        const double finite_population_correction = 1 - stratum->sampled / stratum->population;
        std_error = hypot(std_error, sd * sqrt(stratum->sampled * finite_population_correction));
    }
    return std_error;
}

/* A mean from one sampled unit has no spread to judge its error by. */
static bool rests_on_one_unit(const responses *y)
{
    const vri_survey_stratum *stratum = stratum_at(y, 0);
    const bool has_one_unit =
        unit_at(y, 0) == unit_at(y, y->n - 1) && vri_survey_unit_copies(y->survey, y->rows[0]) == 1;
    return has_one_unit && stratum->sampled < stratum->population;
}

typedef struct estimate_row {
    double n;
    double estimate;
    double std_error;
    double df;
    double conf_low;
    double conf_high;
} estimate_row;

static const vri_table_column columns[] = {
    VRI_COLUMN(estimate_row, n, "N", VRI_COUNT),
    VRI_COLUMN(estimate_row, estimate, "Estimate", VRI_REAL),
    VRI_COLUMN(estimate_row, std_error, "SE", VRI_REAL),
    VRI_COLUMN(estimate_row, df, "df", VRI_COUNT),
    VRI_COLUMN(estimate_row, conf_low, "Lower", VRI_REAL),
    VRI_COLUMN(estimate_row, conf_high, "Upper", VRI_REAL),
};

typedef struct estimate_call {
    vr_context *ctx;
    const vr_estimate_options *options;
    vr_report *report;
    const vri_survey *survey;
    const vri_frame *domain;
    bool has_estimate; /* of any variable so far */
} estimate_call;

/* Adds the row, with its interval, to the table of that name. */
static void report_estimate(const estimate_call *call, const char *table, const char *title,
                            const char *label, estimate_row row)
{
    const double conf_level = call->options->conf_level;

    /* Only a census can have no degrees of freedom, and it has no error. */
    const vri_interval interval =
        vri_t_interval(row.estimate, row.std_error, fmax(row.df, 1), conf_level, VR_TWO_SIDED);
    row.conf_low = interval.low;
    row.conf_high = interval.high;

    const vri_table layout = {
        .name = table,
        .title = title,
        .columns = columns,
        .column_count = VRI_COUNT_OF(columns),
    };
    vri_report_add_row(call->report, &layout, label, &row);
    vri_report_interval_level(call->report, table, conf_level);
}

/* Sets the estimates and standard errors that the responses determine. There must be some. */
static vr_status estimate_mean_and_total(const estimate_call *call, const char *name,
                                         const responses *y, estimate_row *mean,
                                         estimate_row *total)
{
    const vri_sample weighted = {
        .name = name, .values = y->values, .frequencies = y->weights, .n = y->n};
    const vri_moments moments = vri_moments_of(call->ctx, weighted);
    const double sum_of_weights = moments.n;

    mean->estimate = moments.mean;
    if (rests_on_one_unit(y)) {
        vri_report_note(
            call->report, "one-unit",
            "The mean of '%s' rests on one row or cluster, so it has no standard error.", name);
    } else {
        const vri_dd centre = {.hi = moments.mean, .lo = moments.mean_lo};
        mean->std_error = std_error_of_sum(call->ctx, y, centre) / sum_of_weights;
    }

    if (!call->survey->has_totals)
        return VR_OK;

    total->estimate = moments.sum;
    total->std_error = std_error_of_sum(call->ctx, y, vri_dd_of(0));
    if (isinf(total->estimate) || !isfinite(total->std_error))
        return vri_fail(call->ctx, VR_ERROR_DATA,
                        "the total of '%.120s' is too large; use larger units", name);
    return VR_OK;
}

static vr_status report_variable(estimate_call *call, vri_sample x)
{
    responses y;
    VRI_TRY(gather_responses(call->ctx, call->survey, call->domain, x, &y));

    const double n = vri_moments_of(call->ctx, x).n;
    const estimate_row unknown = {
        .n = n, .estimate = NAN, .std_error = NAN, .df = call->survey->df};
    estimate_row mean = unknown;
    estimate_row total = unknown;

    if (y.n > 0) {
        VRI_TRY(estimate_mean_and_total(call, x.name, &y, &mean, &total));
        call->has_estimate = true;
    } else {
        vri_report_note(
            call->report, "no-values",
            "There is no estimate for '%s': it is missing or has no weight in every row.", x.name);
    }

    report_estimate(call, "mean", "Population mean", x.name, mean);
    report_estimate(call, "total", "Population total", x.name, total);

    const double missing = call->domain->counts.used - n;
    if (y.n > 0 && missing > 0)
        vri_report_note(
            call->report, "missing",
            "Rows where '%s' is missing: %.0f. Its mean and total cover only the part of "
            "the population that would have a value.",
            x.name, missing);
    return VR_OK;
}

static void report_design(const estimate_call *call)
{
    const size_t strata = call->survey->stratum_count;
    const double units = call->survey->df + (double)strata;

    vri_report_lead(
        call->report, "design", "Design: %.0f %s in %zu %s, %s a finite population correction",
        units, call->options->cluster ? "clusters" : "units", strata,
        strata == 1 ? "stratum" : "strata", call->options->population ? "with" : "without");
}

/* The groups of `by` share one survey. */
static vr_status open_survey(vr_context *ctx, const vr_dataset *data, const void *options,
                             const void **out)
{
    vri_survey *survey = VRI_SCRATCH(ctx, vri_survey, 1);
    VRI_ALLOCATED(survey);

    *out = survey;
    return vri_survey_open(ctx, data, options, survey);
}

static vr_status run(vr_context *ctx, const vri_frame *frame, const void *options,
                     vr_report *report)
{
    const void *survey = frame->shared;
    if (!survey)
        VRI_TRY(open_survey(ctx, frame->data, options, &survey));

    estimate_call call = {
        .ctx = ctx,
        .options = options,
        .report = report,
        .survey = survey,
        .domain = frame,
    };
    report_design(&call);

    for (size_t v = 0; v < frame->formula.response_count; v++) {
        const vri_mark mark = vri_scratch_mark(ctx);

        vri_sample x;
        VRI_TRY(vri_frame_sample(ctx, frame, &frame->formula.variables[v], &x));
        VRI_TRY(report_variable(&call, x));

        vri_scratch_release(ctx, mark);
    }

    if (!call.has_estimate)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "too few rows: '%.200s' is missing or has no weight in all", frame->text);
    if (!call.survey->has_totals)
        vri_report_note(report, "no-total",
                        "Rows have equal weights. A total needs the option 'population' or "
                        "'sampling_weights'.");
    return VR_OK;
}

/* clang-format off */
#define T vr_estimate_options
static const vri_options option_rows = VRI_OPTION_ROWS(
    T,
    VRI_VARIABLE(T, strata, "the stratum of each row"),
    VRI_VARIABLE(T, cluster, "the first-stage unit of each row, within its stratum"),
    VRI_VARIABLE(T, population, "how many units, or clusters, the row's stratum has"),
    VRI_VARIABLE(T, sampling_weights, "how many of the population each row stands for"),
    VRI_CONF_LEVEL(T),
    VRI_FREQUENCIES(T),
    VRI_FILTER(T));
/* clang-format on */

const vri_procedure vri_estimate_procedure = {
    .name = "estimate",
    .title = "Survey estimates",
    .summary = "population mean and total from a survey sample",
    .usage = "'x' or 'x + y'",
    .options = &option_rows,
    .shapes = VRI_LIST,
    .keeps_missing = true,
    .run = run,
    .prepare = open_survey,
};

vr_status vr_estimate(vr_context *ctx, const vr_dataset *data, const char *formula,
                      const vr_estimate_options *options, vr_report **report)
{
    return vri_analyse(ctx, &vri_estimate_procedure, data, formula, options, report);
}
