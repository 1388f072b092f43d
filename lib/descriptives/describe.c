#include <float.h>
#include <variate/descriptives.h>

#include "analysis/analysis.h"
#include "analysis/inference.h"
#include "descriptives/centres.h"
#include "kernel/moments.h"
#include "kernel/quantiles.h"
#include "kernel/ranks.h"
#include "probability/family.h"

typedef struct description {
    double n, missing, mean, sd, min, q1, median, q3, max;
    double std_error, conf_low, conf_high, sum, trimmed_mean, geometric_mean, harmonic_mean;
    double variance, population_variance, population_sd, cv, range, iqr, mad;
    double skewness, skewness_se, kurtosis, kurtosis_se;
} description;

#define COLUMN(field, heading) VRI_COLUMN(description, field, heading, VRI_REAL)
static const vri_table tables[] = {
    VRI_TABLE("summary", "Summary", VRI_COLUMN(description, n, "N", VRI_COUNT),
              VRI_COLUMN(description, missing, "Missing", VRI_COUNT), COLUMN(mean, "Mean"),
              COLUMN(sd, "SD"), COLUMN(min, "Min"), COLUMN(q1, "Q1"), COLUMN(median, "Median"),
              COLUMN(q3, "Q3"), COLUMN(max, "Max")),
    VRI_TABLE("means", "Means", COLUMN(std_error, "SE of mean"), COLUMN(conf_low, "Lower"),
              COLUMN(conf_high, "Upper"), COLUMN(trimmed_mean, "5% trimmed"),
              COLUMN(geometric_mean, "Geometric"), COLUMN(harmonic_mean, "Harmonic"),
              COLUMN(sum, "Sum")),
    VRI_TABLE("spread", "Spread", COLUMN(variance, "Variance"),
              COLUMN(population_variance, "Pop. variance"), COLUMN(population_sd, "Pop. SD"),
              COLUMN(cv, "CV"), COLUMN(range, "Range"), COLUMN(iqr, "IQR"), COLUMN(mad, "MAD")),
    VRI_TABLE("shape", "Shape", VRI_COLUMN(description, skewness, "Skewness", VRI_STATISTIC),
              VRI_COLUMN(description, skewness_se, "SE", VRI_STATISTIC),
              VRI_COLUMN(description, kurtosis, "Excess kurtosis", VRI_STATISTIC),
              VRI_COLUMN(description, kurtosis_se, "SE", VRI_STATISTIC))};

/* Why cells are empty. Each is said once, of the first sample that it applies to. */
enum { TOO_FEW, CONSTANT, NOT_POSITIVE, ZERO_MEAN, NO_MODE, OUT_OF_RANGE, REASONS };
static const char *const blank_notes[REASONS][2] = {
    {"too-few", "too few values: the SD needs 2, skewness 3 and kurtosis 4"},
    {"constant", "no skewness or kurtosis, as the values do not vary"},
    {"not-positive", "no geometric or harmonic mean, as not every value is positive"},
    {"zero-mean", "no CV, as the mean is 0"},
    {"no-mode", "no mode, as no value repeats"},
    {"out-of-range", "some statistics are too large or too small to hold; use other units"}};

typedef struct describer {
    vr_context *ctx;
    const vr_describe_options *options;
    vr_report *report;
    vri_distribution reference; /* for Q-Q points */
    double values_seen;
    struct {
        const char *first;
        size_t count;
    } blanks[REASONS];
} describer;

static void note_blank(describer *d, int reason, bool applies, const char *label)
{
    if (applies && !d->blanks[reason].count++)
        d->blanks[reason].first = vri_report_text(d->report, "%s", label);
}

static description from_moments(const vri_moments *m, double conf_level)
{
    const double n = m->n, se = m->sd / sqrt(n);
    const vri_interval ci = vri_t_interval(m->mean, se, n - 1, conf_level, VR_TWO_SIDED);
    const double skewness_se = n > 2 ? sqrt(6 * n * (n - 1) / ((n - 2) * (n + 1) * (n + 3))) : NAN;
    return (description){
        .n = n,
        .mean = m->mean,
        .sd = m->sd,
        .min = m->min,
        .max = m->max,
        .std_error = se,
        .conf_low = ci.low,
        .conf_high = ci.high,
        .sum = m->sum,
        .variance = m->variance,
        .population_variance = m->m2,
        .population_sd = n == 1 ? 0 : m->sd * sqrt((n - 1) / n),
        .cv = m->mean != 0 ? m->sd / m->mean : NAN,
        .range = m->max - m->min,
        .skewness = vri_skewness(m),
        .skewness_se = skewness_se,
        .kurtosis = vri_kurtosis(m),
        .kurtosis_se = n > 3 ? 2 * skewness_se * sqrt((n * n - 1) / ((n - 3) * (n + 5))) : NAN};
}

static vr_status add_order_statistics(vr_context *ctx, vri_sample ascending, int type,
                                      description *out)
{
    const double half = 0.5, quarters[] = {0.25, 0.75};
    double quartiles[2];
    VRI_TRY(vri_ascending_quantiles(ctx, ascending, quarters, 2, type, quartiles));
    VRI_TRY(vri_ascending_quantiles(ctx, ascending, &half, 1, VRI_DEFAULT_QUANTILE, &out->median));
    out->q1 = quartiles[0], out->q3 = quartiles[1], out->iqr = out->q3 - out->q1;
    VRI_TRY(vri_median_distance(ctx, ascending, out->median, &out->mad));
    VRI_TRY(vri_trimmed_mean(ctx, ascending, floor(out->n / 20), &out->trimmed_mean));
    VRI_TRY(vri_geometric_mean(ctx, ascending, out->median, &out->geometric_mean));
    return vri_harmonic_mean(ctx, ascending, &out->harmonic_mean);
}

/* Empties what a double cannot hold, and says whether there was any. */
static bool drop_out_of_range(description *row)
{
    double *const may_overflow[] = {&row->sd,
                                    &row->std_error,
                                    &row->conf_low,
                                    &row->conf_high,
                                    &row->sum,
                                    &row->variance,
                                    &row->population_variance,
                                    &row->population_sd,
                                    &row->cv,
                                    &row->range,
                                    &row->iqr};
    const bool vanishes = row->min < row->max && row->population_variance < DBL_MIN;
    bool any = vanishes;
    if (vanishes)
        row->variance = row->population_variance = NAN;
    for (size_t i = 0; i < VRI_COUNT_OF(may_overflow); i++)
        if (isinf(*may_overflow[i]))
            *may_overflow[i] = NAN, any = true;
    return any;
}

static void report_modes(describer *d, vri_sample ascending)
{
    const vri_table layout = VRI_TABLE("modes", "Modes", {"mode", "Mode", VRI_REAL, 0},
                                       {"count", "Count", VRI_COUNT, sizeof(double)});
    const double most = vri_modal_count(ascending);
    const bool none = most == 1 && ascending.n > 1;
    note_blank(d, NO_MODE, none, ascending.name);
    for (size_t i = 0; i < ascending.n && !none;) {
        const double value = ascending.values[i] + 0.0;
        if (vri_take_equal(ascending, &i) == most)
            vri_report_add_row(d->report, &layout, ascending.name, (const double[]){value, most});
    }
}

static vr_status report_quantiles(describer *d, vri_sample ascending)
{
    const vri_table layout = VRI_TABLE("quantiles", "Quantiles", {"p", "p", VRI_REAL, 0},
                                       {"quantile", "Quantile", VRI_REAL, sizeof(double)});
    const vr_numbers p = d->options->quantiles;
    double *quantiles = VRI_SCRATCH(d->ctx, double, p.count);
    VRI_ALLOCATED(quantiles);
    VRI_TRY(vri_ascending_quantiles(d->ctx, ascending, p.values, p.count, d->options->quantile_type,
                                    quantiles));
    for (size_t k = 0; k < p.count; k++)
        vri_report_add_row(d->report, &layout, ascending.name,
                           (const double[]){p.values[k], quantiles[k]});
    return VR_OK;
}

/* Equal values make one point, at their mean rank. */
static vr_status report_qq_points(describer *d, vri_sample ascending, double n)
{
    const vri_table layout = VRI_TABLE("qq",
                                       vri_report_text(d->report, "Q-Q points against %s",
                                                       vri_distribution_name(&d->reference).text),
                                       {"theoretical", "Theoretical", VRI_REAL, 0},
                                       {"observed", "Observed", VRI_REAL, sizeof(double)});
    double before = 0;
    for (size_t i = 0, points = 0; i < ascending.n; points++) {
        if (points % 256 == 0)
            VRI_TRY(vri_progress(d->ctx, "finding Q-Q points", before / n));
        const double value = ascending.values[i] + 0.0, ties = vri_take_equal(ascending, &i);
        const double theoretical = vri_qq_quantile(&d->reference, before + (ties + 1) / 2, n);
        vri_report_add_row(d->report, &layout, ascending.name,
                           (const double[]){theoretical, value});
        before += ties;
    }
    return VR_OK;
}

static vr_status describe_sample(describer *d, vri_sample x)
{
    const vri_mark mark = vri_scratch_mark(d->ctx);
    const vri_moments m = vri_moments_of(d->ctx, x);
    description row = from_moments(&m, d->options->conf_level);
    vri_sample ascending;
    VRI_TRY(vri_ascending(d->ctx, x, &ascending));
    VRI_TRY(add_order_statistics(d->ctx, ascending, d->options->quantile_type, &row));
    row.missing = vri_count_of(x) - m.n;
    d->values_seen += m.n;
    note_blank(d, OUT_OF_RANGE, drop_out_of_range(&row), x.name);

    for (size_t t = 0; t < VRI_COUNT_OF(tables); t++)
        vri_report_add_row(d->report, &tables[t], x.name, &row);
    note_blank(d, TOO_FEW, m.n < 4, x.name);
    note_blank(d, CONSTANT, m.n > 2 && m.min == m.max, x.name);
    note_blank(d, NOT_POSITIVE, m.min <= 0, x.name);
    note_blank(d, ZERO_MEAN, m.mean == 0, x.name);
    report_modes(d, ascending);
    VRI_TRY(report_quantiles(d, ascending));
    if (d->options->qq)
        VRI_TRY(report_qq_points(d, ascending, m.n));
    vri_scratch_release(d->ctx, mark);
    return VR_OK;
}

static vr_status describe_groups(describer *d, vri_sample x, const vri_factor *factor)
{
    vri_sample *groups;
    VRI_TRY(vri_sample_split(d->ctx, x, factor, &groups));
    for (size_t g = 0; g < factor->levels.count; g++) {
        groups[g].name = vri_print(d->ctx, &d->ctx->scratch, "%s: %s", x.name, groups[g].name);
        VRI_ALLOCATED(groups[g].name);
        VRI_TRY(describe_sample(d, groups[g]));
    }
    return VR_OK;
}

static void report_notes(const describer *d, const vri_frame *frame, const vri_factor *factor)
{
    double ungrouped = 0;
    for (size_t i = 0; factor->codes && i < frame->n; i++)
        if (factor->codes[i] < 0)
            ungrouped += frame->frequencies ? frame->frequencies[i] : 1;
    if (ungrouped > 0)
        vri_report_note(d->report, "no-group", "Rows in no group, as '%s' is missing: %.0f.",
                        factor->name, ungrouped);
    for (size_t reason = 0; reason < REASONS; reason++) {
        const size_t count = d->blanks[reason].count;
        if (count)
            vri_report_note(d->report, blank_notes[reason][0], "For '%s'%s: %s.",
                            d->blanks[reason].first,
                            count > 1 ? vri_report_text(d->report, " and %zu more", count - 1) : "",
                            blank_notes[reason][1]);
    }
}

static vr_status run(vr_context *ctx, const vri_frame *frame, const void *options,
                     vr_report *report)
{
    const vri_formula *f = &frame->formula;
    describer d = {.ctx = ctx, .options = options, .report = report};
    if (d.options->qq)
        VRI_TRY(vri_distribution_of(ctx, d.options->qq - 1, d.options->parameters, &d.reference));
    else if (d.options->parameters.count)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "the option 'parameters' needs the option 'qq'");

    vri_factor factor = {0};
    if (f->has_tilde)
        VRI_TRY(vri_frame_factor(ctx, frame, &f->variables[f->terms[0].variables[0]], &factor));
    for (size_t v = 0; v < f->response_count; v++) {
        const vri_mark mark = vri_scratch_mark(ctx);
        vri_sample x;
        VRI_TRY(vri_progress(ctx, "describing", (double)v / (double)f->response_count));
        VRI_TRY(vri_frame_sample(ctx, frame, &f->variables[v], &x));
        VRI_TRY(f->has_tilde ? describe_groups(&d, x, &factor) : describe_sample(&d, x));
        vri_scratch_release(ctx, mark);
    }
    if (d.values_seen == 0)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "too few rows: every one has a missing value in '%.200s'", frame->text);
    vri_report_interval_level(report, "means", d.options->conf_level);
    report_notes(&d, frame, &factor);
    return VR_OK;
}

#define T vr_describe_options
static const vri_options option_rows = VRI_OPTION_ROWS(
    T, VRI_NUMBERS(T, quantiles, 0, VRI_BETWEEN(0, 1), "probabilities, for more quantiles"),
    VRI_INTEGER(T, quantile_type, VRI_DEFAULT_QUANTILE, VRI_BETWEEN(1, 9), "R's type of quantile"),
    VRI_CHOICE(T, qq, "none|" VRI_DISTRIBUTIONS, "give Q-Q points against this distribution"),
    VRI_NUMBERS(T, parameters, 0, VRI_BETWEEN(-INFINITY, INFINITY),
                "that distribution's parameters"),
    VRI_CONF_LEVEL(T), VRI_FREQUENCIES(T), VRI_FILTER(T));

const vri_procedure vri_describe_procedure = {.name = "describe",
                                              .title = "Descriptive statistics",
                                              .summary =
                                                  "location, spread and shape of numeric variables",
                                              .usage = "'x + y' or 'x + y ~ g'",
                                              .options = &option_rows,
                                              .shapes = VRI_LIST | VRI_LIST_BY_ONE,
                                              .keeps_missing = true,
                                              .run = run};

vr_status vr_describe(vr_context *ctx, const vr_dataset *data, const char *formula,
                      const vr_describe_options *options, vr_report **report)
{
    return vri_analyse(ctx, &vri_describe_procedure, data, formula, options, report);
}
