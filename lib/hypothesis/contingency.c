/* Counts two variables into a table, and compares it with independence. The formulas are in
 * Agresti (2013), "Categorical data analysis". */
#include "hypothesis/contingency.h"

enum { MOST_CELLS = 1000000 };

vr_status vri_tabulate(vr_context *ctx, const vri_frame *frame, vri_crosstab *out)
{
    const vri_variable *variables = frame->formula.variables;
    vri_factor row_factor;
    vri_factor column_factor;
    VRI_TRY(vri_frame_factor(ctx, frame, &variables[0], &row_factor));
    VRI_TRY(vri_frame_factor(ctx, frame, &variables[1], &column_factor));

    const size_t rows = row_factor.levels.count;
    const size_t columns = column_factor.levels.count;
    if (rows > MOST_CELLS / columns)
        return vri_fail(ctx, VR_ERROR_LIMIT,
                        "a table of %zu by %zu levels is past the limit of %d cells", rows, columns,
                        MOST_CELLS);

    const size_t cells = rows * columns;
    const vri_counts table = {
        .rows = rows,
        .columns = columns,
        .counts = VRI_SCRATCH(ctx, double, cells),
        .row_totals = VRI_SCRATCH(ctx, double, rows),
        .column_totals = VRI_SCRATCH(ctx, double, columns),
        .n = frame->counts.used,
    };
    VRI_ALLOCATED(table.counts && table.row_totals && table.column_totals);

    for (size_t k = 0; k < frame->n; k++) {
        const size_t i = (size_t)row_factor.codes[k];
        const size_t j = (size_t)column_factor.codes[k];
        const double count = frame->frequencies ? frame->frequencies[k] : 1;

        table.counts[i + j * rows] += count;
        table.row_totals[i] += count;
        table.column_totals[j] += count;
    }

    *out = (vri_crosstab){
        .row_variable = &variables[0],
        .column_variable = &variables[1],
        .row_levels = row_factor.levels,
        .column_levels = column_factor.levels,
        .table = table,
    };
    return VR_OK;
}

/* A cell with count O, in a row of total R and a column of total C, expects E = R C / n. It adds
 *
 *     (O - E)^2 / E                    to Pearson's statistic,
 *     (|O - E| - 1/2)^2 / E            to Yates',
 *     2 (O log(O / E) - (O - E))       to the likelihood ratio.
 *
 * The terms O - E sum to zero. With them no cell's part is negative, so nothing cancels. */
static void add_cell(const vri_counts *table, size_t i, size_t j, vri_independence *sums)
{
    const double n = table->n;
    const double row_total = table->row_totals[i];
    const double column_total = table->column_totals[j];
    const double observed = vri_count_at(table, i, j);
    const double expected = row_total * column_total / n;
    const double excess = vri_excess_at(table, i, j);

    const size_t cell = i + j * table->rows;
    sums->expected[cell] = expected;
    sums->residuals[cell] = excess * n / sqrt(expected * (n - row_total) * (n - column_total));
    if (expected < VRI_SMALL_EXPECTED)
        sums->small_expected_count++;

    const double corrected_excess = fmax(fabs(excess) - 0.5, 0);
    const double log_term = observed > 0 ? observed * log1p(excess / expected) : 0;
    sums->pearson += excess * excess / expected;
    sums->yates += pow(corrected_excess, 2) / expected;
    sums->likelihood_ratio += 2 * (log_term - excess);
}

vr_status vri_test_independence(vr_context *ctx, const vri_counts *table, vri_independence *out)
{
    const size_t cells = table->rows * table->columns;
    *out = (vri_independence){
        .expected = VRI_SCRATCH(ctx, double, cells),
        .residuals = VRI_SCRATCH(ctx, double, cells),
        .df = (double)((table->rows - 1) * (table->columns - 1)),
    };
    VRI_ALLOCATED(out->expected && out->residuals);

    for (size_t j = 0; j < table->columns; j++)
        for (size_t i = 0; i < table->rows; i++)
            add_cell(table, i, j, out);

    out->likelihood_ratio = fmax(out->likelihood_ratio, 0); /* rounding may leave it below */
    return VR_OK;
}
