/* Each cell's size, mean and SD; and from those, the test of Welch (1951), "On the comparison of
 * several mean values: an alternative approach". */
#include "regression/anova/observed.h"

#include "analysis/inference.h"
#include "regression/linear/residual_tests.h"

enum { MOST_CELLS_SHOWN = 1000 };

/* clang-format off */
static const vri_table cell_table = VRI_TABLE(
    "cells", "Observed cells",
    VRI_COLUMN(vri_moments, n, "N", VRI_COUNT),
    VRI_COLUMN(vri_moments, mean, "Mean", VRI_REAL),
    VRI_COLUMN(vri_moments, sd, "SD", VRI_REAL));
/* clang-format on */

/* Each of k groups has n rows, the mean m and the weight w = n / variance. With W for the total
 * weight and M for the weighted mean of the means,
 *
 *     between   = sum of w (m - M)^2
 *     imbalance = sum of (1 - w / W)^2 / (n - 1) / (k^2 - 1)
 *     F         = between / (k - 1) / (1 + 2 (k - 2) imbalance)
 *
 * on k - 1 and 1 / (3 imbalance) df. */
static void add_welch_test(const vri_anova_call *call, const vri_moments *groups, size_t count)
{
    /* M and the sum are updated a group at a time (West, 1979). The means are taken from the
     * first, with their low parts, so that a large mean costs no digits. */
    double total_weight = 0;
    double grand_mean = 0;
    double between = 0;
    for (size_t i = 0; i < count; i++) {
        const double weight = groups[i].n / groups[i].variance;
        const double mean =
            (groups[i].mean - groups[0].mean) + (groups[i].mean_lo - groups[0].mean_lo);
        const double deviation = mean - grand_mean;

        between += weight * (total_weight / (total_weight + weight)) * deviation * deviation;
        total_weight += weight;
        grand_mean += weight / total_weight * deviation;
    }

    if (!isfinite(total_weight)) {
        vri_report_note(call->report, "no-welch",
                        "Welch's test is left out, because a group has one row or does not vary.");
        return;
    }

    const double k = (double)count;
    double imbalance = 0;
    for (size_t i = 0; i < count; i++) {
        const double share = groups[i].n / groups[i].variance / total_weight;
        imbalance += pow(1 - share, 2) / (groups[i].n - 1) / (k * k - 1);
    }

    const double f = between / (k - 1) / (1 + 2 * (k - 2) * imbalance);
    const vri_test test = vri_f_test(f, k - 1, 1 / (3 * imbalance), call->options->conf_level);
    vri_report_test(call->report, "welch", "Welch's test, which allows unequal variances", "F",
                    test);
}

/* The cell's level of each factor, with commas between. */
static const char *name_cell(vr_report *report, const vri_sums_of_squares *model,
                             const vri_cells *cells, size_t cell)
{
    const size_t row = cells->members[cell];
    const char *label = "";

    for (size_t k = 0; k < cells->factor_count; k++) {
        const uint32_t v = cells->factors[k];
        const int32_t level = model->rows.codes[v][row];
        const char *name = model->design.variables[v].levels.names[level];
        label = vri_report_text(report, "%s%s%s", label, k ? ", " : "", name);
    }
    return label;
}

vr_status vri_anova_describe_cells(vri_anova_call *call, const vri_sums_of_squares *model,
                                   const vri_cells *cells)
{
    vr_context *ctx = call->ctx;
    const vri_frame *frame = &model->frame;

    vri_sample y;
    vri_sample *samples;
    VRI_TRY(vri_frame_sample(ctx, frame, &frame->formula.variables[0], &y));
    VRI_TRY(vri_split_by_codes(ctx, y, cells->codes, cells->count, &samples));

    vri_moments *moments = VRI_SCRATCH(ctx, vri_moments, cells->count);
    VRI_ALLOCATED(moments);
    for (size_t c = 0; c < cells->count; c++)
        moments[c] = vri_moments_of(ctx, samples[c]);

    if (cells->count <= MOST_CELLS_SHOWN) {
        for (size_t c = 0; c < cells->count; c++) {
            const char *label = name_cell(call->report, model, cells, c);
            vri_report_add_row(call->report, &cell_table, label, &moments[c]);
        }
    }

    const size_t predictors = model->design.variable_count - model->design.response_count;
    if (predictors == 1) {
        call->groups = moments;
        add_welch_test(call, moments, cells->count);
    }
    return VR_OK;
}
