/* The frequencies procedure: how often each value of a variable occurs, or each bin of values. */
#include <variate/descriptives.h>

#include "analysis/analysis.h"
#include "descriptives/bins.h"
#include "descriptives/results.h"

enum { MAX_BINS = 100000 };

typedef struct frequency_row {
    double value;
    double count;
    double share;            /* of all rows */
    double valid_share;      /* of those that have a value */
    double cumulative_share; /* likewise, up to and including this level */
} frequency_row;

static const vri_table_column columns[] = {
    VRI_COLUMN(frequency_row, value, "Code", VRI_COUNT),
    VRI_COLUMN(frequency_row, count, "Count", VRI_COUNT),
    VRI_COLUMN(frequency_row, share, "Share", VRI_FRACTION),
    VRI_COLUMN(frequency_row, valid_share, "Valid share", VRI_FRACTION),
    VRI_COLUMN(frequency_row, cumulative_share, "Cumulative", VRI_FRACTION),
};

typedef struct tabulation {
    vri_levels levels;
    const double *counts; /* of each level */
    double missing;
    double total;
} tabulation;

/* The levels are the variable's distinct values, if `bins` is 0. */
static vr_status find_levels(vr_context *ctx, const vri_frame *frame, const vri_variable *variable,
                             size_t bins, vri_factor *out)
{
    if (bins == 0)
        return vri_frame_factor(ctx, frame, variable, out);

    vri_sample x;
    VRI_TRY(vri_frame_sample(ctx, frame, variable, &x));
    return vri_equal_width_factor(ctx, x, bins, out);
}

static vr_status tabulate(vr_context *ctx, const vri_frame *frame, const vri_factor *factor,
                          tabulation *out)
{
    /* A missing value has the code -1, so it is counted in the first place. */
    double *counts = VRI_SCRATCH(ctx, double, factor->levels.count + 1);
    VRI_ALLOCATED(counts);
    for (size_t i = 0; i < frame->n; i++)
        counts[factor->codes[i] + 1] += frame->frequencies ? frame->frequencies[i] : 1;

    *out = (tabulation){
        .levels = factor->levels,
        .counts = counts + 1,
        .missing = counts[0],
        .total = frame->counts.used,
    };
    return VR_OK;
}

static vri_table layout_for(vr_report *report, const vri_formula *formula, size_t v,
                            const vri_levels *levels)
{
    const vri_variable *variable = &formula->variables[v];
    const bool is_alone = formula->response_count == 1;

    /* Codes are worth a column only where labels hide them. */
    const bool shows_codes = levels->values && variable->column && variable->column->label_count;
    const size_t first_column = shows_codes ? 0 : 1;

    return (vri_table){
        .name = is_alone ? "frequencies" : vri_report_text(report, "frequencies_%zu", v + 1),
        .title = vri_report_text(report, "Frequencies of %s", variable->name),
        .columns = columns + first_column,
        .column_count = VRI_COUNT_OF(columns) - first_column,
    };
}

static void report_counts(vr_report *report, const vri_table *layout, const tabulation *table)
{
    const vri_levels *levels = &table->levels;
    const double valid = table->total - table->missing;

    double cumulative = 0;
    for (size_t k = 0; k < levels->count; k++) {
        const double count = table->counts[k];
        cumulative += count;

        const frequency_row row = {
            .value = levels->values ? levels->values[k] : NAN,
            .count = count,
            .share = count / table->total,
            .valid_share = count / valid,
            .cumulative_share = cumulative / valid,
        };
        vri_report_add_row(report, layout, levels->names[k], &row);
    }

    if (table->missing > 0) {
        const frequency_row row = {
            .value = NAN,
            .count = table->missing,
            .share = table->missing / table->total,
            .valid_share = NAN,
            .cumulative_share = NAN,
        };
        vri_report_add_row(report, layout, "(missing)", &row);
    }
}

static vr_status keep_counts(vr_context *ctx, vr_report *report, const char *title,
                             const tabulation *table, vri_level_counts *out)
{
    const size_t level_count = table->levels.count;
    *out = (vri_level_counts){.title = title, .level_count = level_count};
    if (level_count > VRI_MOST_KEPT_LEVELS)
        return VR_OK;

    out->names = VRI_NEW(ctx, &report->pool, const char *, level_count);
    out->counts = VRI_COPY(ctx, &report->pool, table->counts, level_count);
    VRI_ALLOCATED(out->names && out->counts);

    for (size_t k = 0; k < level_count; k++)
        out->names[k] = vri_report_text(report, "%s", table->levels.names[k]);
    return VR_OK;
}

static vr_status run(vr_context *ctx, const vri_frame *frame, const void *given_options,
                     vr_report *report)
{
    const vr_frequencies_options *options = given_options;
    const vri_formula *formula = &frame->formula;
    const size_t count = formula->response_count;

    vri_frequencies_results *results = VRI_NEW(ctx, &report->pool, vri_frequencies_results, 1);
    VRI_ALLOCATED(results);
    results->variables = VRI_NEW(ctx, &report->pool, vri_level_counts, count);
    VRI_ALLOCATED(results->variables);
    report->results = results;

    for (size_t v = 0; v < count; v++) {
        VRI_TRY(vri_progress(ctx, "counting", (double)v / (double)count));
        const vri_mark mark = vri_scratch_mark(ctx);

        vri_factor factor;
        tabulation table;
        VRI_TRY(find_levels(ctx, frame, &formula->variables[v], (size_t)options->bins, &factor));
        VRI_TRY(tabulate(ctx, frame, &factor, &table));

        const vri_table layout = layout_for(report, formula, v, &table.levels);
        report_counts(report, &layout, &table);
        VRI_TRY(keep_counts(ctx, report, layout.title, &table, &results->variables[v]));

        vri_scratch_release(ctx, mark);
    }
    return VR_OK;
}

/* clang-format off */
#define T vr_frequencies_options
static const vri_options option_rows = VRI_OPTION_ROWS(
    T,
    VRI_INTEGER(T, bins, 0, VRI_BETWEEN(1, MAX_BINS), "count in this many bins of equal width"),
    VRI_FREQUENCIES(T),
    VRI_FILTER(T));
/* clang-format on */

const vri_procedure vri_frequencies_procedure = {
    .name = "frequencies",
    .title = "Frequencies",
    .summary = "counts and shares of each value",
    .usage = "'x' or 'x + y'",
    .options = &option_rows,
    .shapes = VRI_LIST,
    .keeps_missing = true,
    .run = run,
};

vr_status vr_frequencies(vr_context *ctx, const vr_dataset *data, const char *formula,
                         const vr_frequencies_options *options, vr_report **report)
{
    return vri_analyse(ctx, &vri_frequencies_procedure, data, formula, options, report);
}
