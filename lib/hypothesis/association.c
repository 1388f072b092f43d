/* Measures of association in a two-way table: Agresti (2013), "Categorical data analysis". */
#include "hypothesis/association.h"

/* Each is a rescaling of phi^2, which is Pearson's chi-square over n. */
vri_nominal_measures vri_nominal_measures_of(const vri_counts *table, double pearson)
{
    const double phi_squared = pearson / table->n;
    const double row_df = (double)table->rows - 1;
    const double column_df = (double)table->columns - 1;
    const double direction = vri_is_fourfold(table) ? vri_excess_at(table, 0, 0) : 1;

    return (vri_nominal_measures){
        .phi = copysign(sqrt(phi_squared), direction),
        .cramers_v = sqrt(phi_squared / fmin(row_df, column_df)),
        .tschuprows_t = sqrt(phi_squared / sqrt(row_df * column_df)),
        .contingency_coefficient = sqrt(phi_squared / (1 + phi_squared)),
    };
}

/* The pairs of observations that differ in the variable with these totals. */
static double untied_pairs(const double *totals, size_t count, double n)
{
    double pairs = 0;
    for (size_t i = 0; i < count; i++)
        pairs += totals[i] * (n - totals[i]) / 2;
    return pairs;
}

/* The observations in neither row i nor column j. */
static double untied_with(const vri_counts *table, size_t i, size_t j)
{
    return table->n - table->row_totals[i] - table->column_totals[j] + vri_count_at(table, i, j);
}

/* For each cell, the observations that are concordant with it (below and to the right, or above
 * and to the left) less those that are discordant. In scratch, and in time proportional to the
 * cells: a row's balance is its count to the right of the column less its count to the left, and
 * the answer is the balance of the rows below less that of the rows above. */
static vr_status net_concordance(vr_context *ctx, const vri_counts *table, double **out)
{
    const size_t cells = table->rows * table->columns;
    double *net = VRI_SCRATCH(ctx, double, cells);
    double *left_in_row = VRI_SCRATCH(ctx, double, table->rows);
    VRI_ALLOCATED(net && left_in_row);

    double left_in_all_rows = 0;
    for (size_t j = 0; j < table->columns; j++) {
        double balance_below = table->n - table->column_totals[j] - 2 * left_in_all_rows;
        double balance_above = 0;

        for (size_t i = 0; i < table->rows; i++) {
            const double count = vri_count_at(table, i, j);
            const double balance = table->row_totals[i] - count - 2 * left_in_row[i];

            balance_below -= balance;
            net[i + j * table->rows] = balance_below - balance_above;
            balance_above += balance;
            left_in_row[i] += count;
        }
        left_in_all_rows += table->column_totals[j];
    }

    *out = net;
    return VR_OK;
}

/* With C concordant and D discordant pairs of observations,
 *
 *     gamma = (C - D) / (C + D)        tau-b = (C - D) / sqrt(P Q)
 *
 * where P pairs differ in their row and Q in their column. By the delta method, a variance is the
 * sum of each count times the square of the measure's slope in that count. */
vr_status vri_ordinal_measures_of(vr_context *ctx, const vri_counts *table,
                                  vri_ordinal_measures *out)
{
    double *net;
    VRI_TRY(net_concordance(ctx, table, &net));

    /* Each pair is met from both of its cells, and so counts a half at each. */
    vri_dd c_minus_d = vri_dd_of(0);
    double c_plus_d = 0;
    for (size_t j = 0; j < table->columns; j++) {
        for (size_t i = 0; i < table->rows; i++) {
            const double half = vri_count_at(table, i, j) / 2;
            c_minus_d = vri_dd_add(c_minus_d, vri_two_product(half, net[i + j * table->rows]));
            c_plus_d += half * untied_with(table, i, j);
        }
    }

    const double p = untied_pairs(table->row_totals, table->rows, table->n);
    const double q = untied_pairs(table->column_totals, table->columns, table->n);
    const double root_pq = sqrt(p * q);
    vri_measure gamma = {.estimate = c_minus_d.hi / c_plus_d};
    vri_measure tau = {.estimate = c_minus_d.hi / root_pq};

    for (size_t j = 0; j < table->columns; j++) {
        for (size_t i = 0; i < table->rows; i++) {
            const double cell_net = net[i + j * table->rows];
            const double log_pq_slope =
                (table->n - table->row_totals[i]) / p + (table->n - table->column_totals[j]) / q;
            const double gamma_slope =
                (cell_net - gamma.estimate * untied_with(table, i, j)) / c_plus_d;
            const double tau_slope = cell_net / root_pq - tau.estimate * log_pq_slope / 2;

            gamma.variance += vri_count_at(table, i, j) * pow(gamma_slope, 2);
            tau.variance += vri_count_at(table, i, j) * pow(tau_slope, 2);
        }
    }

    *out = (vri_ordinal_measures){.gamma = gamma, .tau_b = tau};
    return VR_OK;
}

/* The standard error is from Woolf (1955), "On estimating the relation between blood group and
 * disease". */
vri_odds_ratio vri_odds_ratio_of(const vri_counts *table)
{
    const double a = vri_count_at(table, 0, 0);
    const double b = vri_count_at(table, 1, 0);
    const double c = vri_count_at(table, 0, 1);
    const double d = vri_count_at(table, 1, 1);

    return (vri_odds_ratio){
        .estimate = a * d / (b * c),
        .log_std_error = sqrt(1 / a + 1 / b + 1 / c + 1 / d),
    };
}
