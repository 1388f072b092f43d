#include <float.h>
#include <variate/descriptives.h>

#include "analysis/analysis.h"
#include "kernel/moments.h"

enum { MAX_BINS = 100000 };

typedef struct frequency {
    double value, count, share, valid_share, cumulative_share;
} frequency;

static const vri_table_column columns[] = {
    VRI_COLUMN(frequency, value, "Code", VRI_COUNT),
    VRI_COLUMN(frequency, count, "Count", VRI_COUNT),
    VRI_COLUMN(frequency, share, "Share", VRI_FRACTION),
    VRI_COLUMN(frequency, valid_share, "Valid share", VRI_FRACTION),
    VRI_COLUMN(frequency, cumulative_share, "Cumulative", VRI_FRACTION)};

static vr_status name_bins(vr_context *ctx, double min, double max, vri_levels *bins)
{
    /* Enough digits to tell the edges apart. */
    const double width = (max - min) / (double)bins->count;
    const int digits = width > 0 ? (int)fmin(log10(fmax(-min, max) / width) + 6, 17) : 15;
    for (size_t k = 0; k < bins->count; k++) {
        double edges[2];
        for (size_t end = 0; end < 2; end++) {
            const double edge = min + width * (double)(k + end);
            edges[end] = fabs(edge) < 1e-9 * width ? 0 : edge;
        }
        bins->names[k] = vri_print(ctx, &ctx->scratch, "%c%.*g, %.*g]", k ? '(' : '[', digits,
                                   edges[0], digits, edges[1]);
        VRI_ALLOCATED(bins->names[k]);
    }
    return VR_OK;
}

/* A bin includes its upper edge, as in R's hist(). */
static vr_status bin(vr_context *ctx, const vri_frame *frame, const vri_variable *variable,
                     size_t count, vri_factor *out)
{
    vri_sample x;
    VRI_TRY(vri_frame_sample(ctx, frame, variable, &x));
    const vri_moments m = vri_moments_of(ctx, x);
    const double range = m.max - m.min;
    if (isinf(range))
        return vri_fail(ctx, VR_ERROR_DATA, "the range of '%.120s' is too large to divide", x.name);
    count = range > 0 ? count : m.n > 0;
    *out = (vri_factor){x.name,
                        {.count = count, .names = VRI_SCRATCH(ctx, const char *, count)},
                        VRI_SCRATCH(ctx, int32_t, x.n)};
    VRI_ALLOCATED(out->levels.names && out->codes);
    /* In bins: how far rounding may have moved a decimal that was on an edge. */
    const double slack = fmin(4 * DBL_EPSILON * fmax(-m.min, m.max) / range * (double)count, 1e-3);
    for (size_t i = 0; i < x.n; i++) {
        const double place = (x.values[i] - m.min) / range * (double)count;
        out->codes[i] = isnan(x.values[i]) ? -1 : (int32_t)fmax(ceil(place - slack) - 1, 0);
    }
    return name_bins(ctx, m.min, m.max, &out->levels);
}

static vr_status tabulate(vr_context *ctx, const vri_frame *frame, const vri_factor *factor,
                          const vri_table *layout, vr_report *report)
{
    const vri_levels *levels = &factor->levels;
    double *counts = VRI_SCRATCH(ctx, double, levels->count + 1); /* the missing come first */
    VRI_ALLOCATED(counts);
    for (size_t i = 0; i < frame->n; i++)
        counts[factor->codes[i] + 1] += frame->frequencies ? frame->frequencies[i] : 1;
    const double total = frame->counts.used, missing = counts[0], valid = total - missing;
    double so_far = 0;
    for (size_t k = 0; k < levels->count; k++) {
        const double count = counts[k + 1];
        so_far += count;
        vri_report_add_row(report, layout, levels->names[k],
                           &(frequency){levels->values ? levels->values[k] : NAN, count,
                                        count / total, count / valid, so_far / valid});
    }
    if (missing > 0)
        vri_report_add_row(report, layout, "(missing)",
                           &(frequency){NAN, missing, missing / total, NAN, NAN});
    return VR_OK;
}

static vr_status run(vr_context *ctx, const vri_frame *frame, const void *options,
                     vr_report *report)
{
    const vr_frequencies_options *opt = options;
    const size_t count = frame->formula.response_count;
    for (size_t v = 0; v < count; v++) {
        const vri_variable *variable = &frame->formula.variables[v];
        const vri_mark mark = vri_scratch_mark(ctx);
        vri_factor factor;
        VRI_TRY(vri_progress(ctx, "counting", (double)v / (double)count));
        VRI_TRY(opt->bins ? bin(ctx, frame, variable, (size_t)opt->bins, &factor)
                          : vri_frame_factor(ctx, frame, variable, &factor));
        /* Codes are worth a column only where labels hide them. */
        const size_t skipped =
            !(factor.levels.values && variable->column && variable->column->label_count);
        const vri_table layout = {count == 1 ? "frequencies"
                                             : vri_report_text(report, "frequencies_%zu", v + 1),
                                  vri_report_text(report, "Frequencies of %s", variable->name),
                                  columns + skipped, VRI_COUNT_OF(columns) - skipped};
        VRI_TRY(tabulate(ctx, frame, &factor, &layout, report));
        vri_scratch_release(ctx, mark);
    }
    return VR_OK;
}

#define T vr_frequencies_options
static const vri_options option_rows = VRI_OPTION_ROWS(
    T, VRI_INTEGER(T, bins, 0, VRI_BETWEEN(1, MAX_BINS), "count in this many bins of equal width"),
    VRI_FREQUENCIES(T), VRI_FILTER(T));

const vri_procedure vri_frequencies_procedure = {.name = "frequencies",
                                                 .title = "Frequencies",
                                                 .summary = "counts and shares of each value",
                                                 .usage = "'x' or 'x + y'",
                                                 .options = &option_rows,
                                                 .shapes = VRI_LIST,
                                                 .keeps_missing = true,
                                                 .run = run};

vr_status vr_frequencies(vr_context *ctx, const vr_dataset *data, const char *formula,
                         const vr_frequencies_options *options, vr_report **report)
{
    return vri_analyse(ctx, &vri_frequencies_procedure, data, formula, options, report);
}
