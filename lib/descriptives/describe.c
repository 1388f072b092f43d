/* The describe procedure: tables of each variable's statistics, whole or by group, with its modes,
 * quantiles and Q-Q points. The statistics come from description.c. */
#include <variate/descriptives.h>

#include "analysis/analysis.h"
#include "analysis/inference.h"
#include "descriptives/centres.h"
#include "descriptives/description.h"
#include "kernel/quantiles.h"
#include "kernel/ranks.h"
#include "probability/family.h"

enum { QQ_POINTS_PER_PROGRESS = 256 };

typedef struct mode_row {
    double mode;
    double count;
} mode_row;

typedef struct quantile_row {
    double p;
    double quantile;
} quantile_row;

typedef struct qq_row {
    double theoretical;
    double observed;
} qq_row;

/* clang-format off */
static const vri_table description_tables[] = {
    VRI_TABLE("summary", "Summary",
              VRI_COLUMN(vri_description, n, "N", VRI_COUNT),
              VRI_COLUMN(vri_description, missing, "Missing", VRI_COUNT),
              VRI_COLUMN(vri_description, mean, "Mean", VRI_REAL),
              VRI_COLUMN(vri_description, sd, "SD", VRI_REAL),
              VRI_COLUMN(vri_description, min, "Min", VRI_REAL),
              VRI_COLUMN(vri_description, q1, "Q1", VRI_REAL),
              VRI_COLUMN(vri_description, median, "Median", VRI_REAL),
              VRI_COLUMN(vri_description, q3, "Q3", VRI_REAL),
              VRI_COLUMN(vri_description, max, "Max", VRI_REAL)),

    VRI_TABLE("means", "Means",
              VRI_COLUMN(vri_description, std_error, "SE of mean", VRI_REAL),
              VRI_COLUMN(vri_description, conf_low, "Lower", VRI_REAL),
              VRI_COLUMN(vri_description, conf_high, "Upper", VRI_REAL),
              VRI_COLUMN(vri_description, trimmed_mean, "5% trimmed", VRI_REAL),
              VRI_COLUMN(vri_description, geometric_mean, "Geometric", VRI_REAL),
              VRI_COLUMN(vri_description, harmonic_mean, "Harmonic", VRI_REAL),
              VRI_COLUMN(vri_description, sum, "Sum", VRI_REAL)),

    VRI_TABLE("spread", "Spread",
              VRI_COLUMN(vri_description, variance, "Variance", VRI_REAL),
              VRI_COLUMN(vri_description, population_variance, "Pop. variance", VRI_REAL),
              VRI_COLUMN(vri_description, population_sd, "Pop. SD", VRI_REAL),
              VRI_COLUMN(vri_description, cv, "CV", VRI_REAL),
              VRI_COLUMN(vri_description, range, "Range", VRI_REAL),
              VRI_COLUMN(vri_description, iqr, "IQR", VRI_REAL),
              VRI_COLUMN(vri_description, mad, "MAD", VRI_REAL)),

    VRI_TABLE("shape", "Shape",
              VRI_COLUMN(vri_description, skewness, "Skewness", VRI_STATISTIC),
              VRI_COLUMN(vri_description, skewness_se, "SE", VRI_STATISTIC),
              VRI_COLUMN(vri_description, kurtosis, "Excess kurtosis", VRI_STATISTIC),
              VRI_COLUMN(vri_description, kurtosis_se, "SE", VRI_STATISTIC)),
};

static const vri_table mode_table =
    VRI_TABLE("modes", "Modes",
              VRI_COLUMN(mode_row, mode, "Mode", VRI_REAL),
              VRI_COLUMN(mode_row, count, "Count", VRI_COUNT));

static const vri_table quantile_table =
    VRI_TABLE("quantiles", "Quantiles",
              VRI_COLUMN(quantile_row, p, "p", VRI_REAL),
              VRI_COLUMN(quantile_row, quantile, "Quantile", VRI_REAL));
/* clang-format on */

/* Why cells are empty. Each is said once, of the first sample that it applies to. */
typedef enum blank_reason {
    TOO_FEW,
    CONSTANT,
    NOT_POSITIVE,
    ZERO_MEAN,
    NO_MODE,
    OUT_OF_RANGE,
    REASON_COUNT,
} blank_reason;

typedef struct blank_note {
    const char *code;
    const char *text;
} blank_note;

static const blank_note blank_notes[REASON_COUNT] = {
    [TOO_FEW] = {.code = "too-few",
                 .text = "too few values: the SD needs 2, skewness 3 and kurtosis 4"},
    [CONSTANT] = {.code = "constant", .text = "no skewness or kurtosis, as the values do not vary"},
    [NOT_POSITIVE] = {.code = "not-positive",
                      .text = "no geometric or harmonic mean, as not every value is positive"},
    [ZERO_MEAN] = {.code = "zero-mean", .text = "no CV, as the mean is 0"},
    [NO_MODE] = {.code = "no-mode", .text = "no mode, as no value repeats"},
    [OUT_OF_RANGE] = {.code = "out-of-range",
                      .text =
                          "some statistics are too large or too small to hold; use other units"},
};

/* The samples that one reason applies to. */
typedef struct blank_samples {
    const char *first_name;
    size_t count;
} blank_samples;

typedef struct describe_call {
    vr_context *ctx;
    const vr_describe_options *options;
    vr_report *report;
    vri_distribution qq_reference;
    double values_seen; /* in all samples so far */
    blank_samples blanks[REASON_COUNT];
} describe_call;

static void record_blank(describe_call *call, blank_reason reason, const char *name)
{
    blank_samples *samples = &call->blanks[reason];
    if (samples->count == 0)
        samples->first_name = vri_report_text(call->report, "%s", name);
    samples->count++;
}

static void record_blanks(describe_call *call, const vri_description *sample, const char *name)
{
    if (sample->n < 4)
        record_blank(call, TOO_FEW, name);
    if (sample->n > 2 && sample->min == sample->max)
        record_blank(call, CONSTANT, name);
    if (sample->min <= 0)
        record_blank(call, NOT_POSITIVE, name);
    if (sample->mean == 0)
        record_blank(call, ZERO_MEAN, name);
    if (sample->is_out_of_range)
        record_blank(call, OUT_OF_RANGE, name);
}

/* -0 and 0 are one value, which is shown as 0. */
static double without_negative_zero(double value)
{
    return value + 0.0;
}

static void report_modes(describe_call *call, vri_sample ascending)
{
    const double modal_count = vri_modal_count(ascending);
    const bool no_value_repeats = modal_count == 1 && ascending.n > 1;
    if (no_value_repeats) {
        record_blank(call, NO_MODE, ascending.name);
        return;
    }

    size_t place = 0;
    while (place < ascending.n) {
        const double value = without_negative_zero(ascending.values[place]);
        const double count = vri_take_equal(ascending, &place);

        if (count == modal_count) {
            const mode_row row = {.mode = value, .count = count};
            vri_report_add_row(call->report, &mode_table, ascending.name, &row);
        }
    }
}

static vr_status report_quantiles(describe_call *call, vri_sample ascending)
{
    const vr_numbers p = call->options->quantiles;

    double *quantiles = VRI_SCRATCH(call->ctx, double, p.count);
    VRI_ALLOCATED(quantiles);
    VRI_TRY(vri_ascending_quantiles(call->ctx, ascending, p.values, p.count,
                                    call->options->quantile_type, quantiles));

    for (size_t k = 0; k < p.count; k++) {
        const quantile_row row = {.p = p.values[k], .quantile = quantiles[k]};
        vri_report_add_row(call->report, &quantile_table, ascending.name, &row);
    }
    return VR_OK;
}

/* Equal values make one point, at their mean rank. */
static vr_status report_qq_points(describe_call *call, vri_sample ascending, double n)
{
    const vri_distribution *reference = &call->qq_reference;
    const char *title = vri_report_text(call->report, "Q-Q points against %s",
                                        vri_distribution_name(reference).text);
    const vri_table layout =
        VRI_TABLE("qq", title, VRI_COLUMN(qq_row, theoretical, "Theoretical", VRI_REAL),
                  VRI_COLUMN(qq_row, observed, "Observed", VRI_REAL));

    size_t place = 0;
    double count_below = 0;
    for (size_t point = 0; place < ascending.n; point++) {
        if (point % QQ_POINTS_PER_PROGRESS == 0)
            VRI_TRY(vri_progress(call->ctx, "finding Q-Q points", count_below / n));

        const double value = without_negative_zero(ascending.values[place]);
        const double ties = vri_take_equal(ascending, &place);
        const double midrank = count_below + (ties + 1) / 2;

        const qq_row row = {
            .theoretical = vri_qq_quantile(reference, midrank, n),
            .observed = value,
        };
        vri_report_add_row(call->report, &layout, ascending.name, &row);
        count_below += ties;
    }
    return VR_OK;
}

static vr_status report_sample(describe_call *call, vri_sample x)
{
    vr_context *ctx = call->ctx;
    const vri_mark mark = vri_scratch_mark(ctx);

    vri_sample ascending;
    vri_description description;
    VRI_TRY(vri_ascending(ctx, x, &ascending));
    VRI_TRY(vri_describe_sample(ctx, x, ascending, call->options, &description));

    call->values_seen += description.n;
    record_blanks(call, &description, x.name);

    for (size_t t = 0; t < VRI_COUNT_OF(description_tables); t++)
        vri_report_add_row(call->report, &description_tables[t], x.name, &description);
    report_modes(call, ascending);
    VRI_TRY(report_quantiles(call, ascending));
    if (call->options->qq)
        VRI_TRY(report_qq_points(call, ascending, description.n));

    vri_scratch_release(ctx, mark);
    return VR_OK;
}

static vr_status report_groups(describe_call *call, vri_sample x, const vri_factor *factor)
{
    vr_context *ctx = call->ctx;
    vri_sample *groups;
    VRI_TRY(vri_sample_split(ctx, x, factor, &groups));

    for (size_t g = 0; g < factor->levels.count; g++) {
        vri_sample group = groups[g];
        group.name = vri_print(ctx, &ctx->scratch, "%s: %s", x.name, group.name);
        VRI_ALLOCATED(group.name);
        VRI_TRY(report_sample(call, group));
    }
    return VR_OK;
}

/* `factor` is NULL if there are no groups. */
static vr_status report_variables(describe_call *call, const vri_frame *frame,
                                  const vri_factor *factor)
{
    vr_context *ctx = call->ctx;
    const size_t count = frame->formula.response_count;

    for (size_t v = 0; v < count; v++) {
        VRI_TRY(vri_progress(ctx, "describing", (double)v / (double)count));
        const vri_mark mark = vri_scratch_mark(ctx);

        vri_sample x;
        VRI_TRY(vri_frame_sample(ctx, frame, &frame->formula.variables[v], &x));
        VRI_TRY(factor ? report_groups(call, x, factor) : report_sample(call, x));

        vri_scratch_release(ctx, mark);
    }
    return VR_OK;
}

static void note_ungrouped_rows(vr_report *report, const vri_frame *frame, const vri_factor *factor)
{
    double ungrouped = 0;
    for (size_t i = 0; i < frame->n; i++)
        if (factor->codes[i] < 0)
            ungrouped += frame->frequencies ? frame->frequencies[i] : 1;

    if (ungrouped > 0)
        vri_report_note(report, "no-group", "Rows in no group, as '%s' is missing: %.0f.",
                        factor->name, ungrouped);
}

static void note_blanks(const describe_call *call)
{
    for (size_t reason = 0; reason < REASON_COUNT; reason++) {
        const blank_samples *samples = &call->blanks[reason];
        if (samples->count == 0)
            continue;

        const size_t others = samples->count - 1;
        const char *more = others ? vri_report_text(call->report, " and %zu more", others) : "";
        vri_report_note(call->report, blank_notes[reason].code, "For '%s'%s: %s.",
                        samples->first_name, more, blank_notes[reason].text);
    }
}

static vr_status find_qq_reference(vr_context *ctx, const vr_describe_options *options,
                                   vri_distribution *out)
{
    if (options->qq) /* its choices are "none" and then the distributions */
        return vri_distribution_of(ctx, options->qq - 1, options->parameters, out);

    if (options->parameters.count)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "the option 'parameters' needs the option 'qq'");
    return VR_OK;
}

static vr_status run(vr_context *ctx, const vri_frame *frame, const void *options,
                     vr_report *report)
{
    describe_call call = {.ctx = ctx, .options = options, .report = report};
    VRI_TRY(find_qq_reference(ctx, call.options, &call.qq_reference));

    const vri_formula *formula = &frame->formula;
    vri_factor groups;
    const vri_factor *factor = NULL;
    if (formula->has_tilde) {
        const vri_variable *grouping = &formula->variables[formula->terms[0].variables[0]];
        VRI_TRY(vri_frame_factor(ctx, frame, grouping, &groups));
        factor = &groups;
    }

    VRI_TRY(report_variables(&call, frame, factor));
    if (call.values_seen == 0)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "too few rows: every one has a missing value in '%.200s'", frame->text);

    vri_report_interval_level(report, "means", call.options->conf_level);
    if (factor)
        note_ungrouped_rows(report, frame, factor);
    note_blanks(&call);
    return VR_OK;
}

/* clang-format off */
#define T vr_describe_options
static const vri_options option_rows = VRI_OPTION_ROWS(
    T,
    VRI_NUMBERS(T, quantiles, 0, VRI_BETWEEN(0, 1), "probabilities, for more quantiles"),
    VRI_INTEGER(T, quantile_type, VRI_DEFAULT_QUANTILE, VRI_BETWEEN(1, 9), "R's type of quantile"),
    VRI_CHOICE(T, qq, "none|" VRI_DISTRIBUTIONS, "give Q-Q points against this distribution"),
    VRI_NUMBERS(T, parameters, 0, VRI_BETWEEN(-INFINITY, INFINITY),
                "that distribution's parameters"),
    VRI_CONF_LEVEL(T),
    VRI_FREQUENCIES(T),
    VRI_FILTER(T));
/* clang-format on */

const vri_procedure vri_describe_procedure = {
    .name = "describe",
    .title = "Descriptive statistics",
    .summary = "location, spread and shape of numeric variables",
    .usage = "'x + y' or 'x + y ~ g'",
    .options = &option_rows,
    .shapes = VRI_LIST | VRI_LIST_BY_ONE,
    .keeps_missing = true,
    .run = run,
};

vr_status vr_describe(vr_context *ctx, const vr_dataset *data, const char *formula,
                      const vr_describe_options *options, vr_report **report)
{
    return vri_analyse(ctx, &vri_describe_procedure, data, formula, options, report);
}
