/* Symmetry and agreement in a table of pairs. A category that one variable lacks counts as a row
 * or column of zeros. McNemar (1947), "Note on the sampling error of the difference between
 * correlated proportions or percentages"; Bowker (1948), "A test for symmetry in contingency
 * tables"; Cohen (1960), "A coefficient of agreement for nominal scales". */
#include "hypothesis/agreement.h"

#include <string.h>

/* Whether row i and column j are the same category. */
typedef bool (*matching_rule)(const vri_crosstab *crosstab, size_t i, size_t j);

static bool have_same_name(const vri_crosstab *crosstab, size_t i, size_t j)
{
    return strcmp(crosstab->row_levels.names[i], crosstab->column_levels.names[j]) == 0;
}

static bool have_same_name_but_for_case(const vri_crosstab *crosstab, size_t i, size_t j)
{
    return vri_equal_ignoring_case(vri_span_of(crosstab->row_levels.names[i]),
                                   vri_span_of(crosstab->column_levels.names[j]));
}

static bool is_labelled(const vri_variable *variable, double code)
{
    return variable->column && vri_value_label(variable->column, code);
}

/* Files often label only the first of several like variables. */
static bool have_same_code_and_no_rival_labels(const vri_crosstab *crosstab, size_t i, size_t j)
{
    const double *row_codes = crosstab->row_levels.values;
    const double *column_codes = crosstab->column_levels.values;
    if (!row_codes || !column_codes || row_codes[i] != column_codes[j])
        return false;

    return !is_labelled(crosstab->row_variable, row_codes[i]) ||
           !is_labelled(crosstab->column_variable, column_codes[j]);
}

static void match_remaining(const vri_crosstab *crosstab, matching_rule is_same,
                            vri_level_match *match)
{
    for (size_t i = 0; i < crosstab->table.rows; i++) {
        for (size_t j = 0; j < crosstab->table.columns; j++) {
            const bool both_are_free = match->column_of_row[i] == VRI_UNMATCHED &&
                                       match->row_of_column[j] == VRI_UNMATCHED;
            if (both_are_free && is_same(crosstab, i, j)) {
                match->column_of_row[i] = j;
                match->row_of_column[j] = i;
                match->shared++;
            }
        }
    }
}

vr_status vri_match_levels(vr_context *ctx, const vri_crosstab *crosstab, vri_level_match *out)
{
    const vri_counts *table = &crosstab->table;
    *out = (vri_level_match){
        .column_of_row = VRI_SCRATCH(ctx, size_t, table->rows),
        .row_of_column = VRI_SCRATCH(ctx, size_t, table->columns),
    };
    VRI_ALLOCATED(out->column_of_row && out->row_of_column);

    for (size_t i = 0; i < table->rows; i++)
        out->column_of_row[i] = VRI_UNMATCHED;
    for (size_t j = 0; j < table->columns; j++)
        out->row_of_column[j] = VRI_UNMATCHED;

    /* The surest rule goes first. */
    match_remaining(crosstab, have_same_name, out);
    match_remaining(crosstab, have_same_name_but_for_case, out);
    match_remaining(crosstab, have_same_code_and_no_rival_labels, out);

    if (out->shared == 0)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "paired needs the same categories twice, but '%.120s' and '%.120s' share "
                        "no level; give their levels the same labels",
                        crosstab->row_variable->name, crosstab->column_variable->name);

    out->categories = table->rows + table->columns - out->shared;
    return VR_OK;
}

/* Each count b off the diagonal and its mirror image c add (b - c)^2 / (b + c) and one degree of
 * freedom, unless both are zero. With two categories, |b - c| is reduced by 1 for continuity. */
vri_test vri_test_symmetry(const vri_counts *table, const vri_level_match *match, double conf_level)
{
    const double correction = match->categories == 2 ? 1 : 0;
    double chisq = 0;
    double df = 0;

    for (size_t i = 0; i < table->rows; i++) {
        for (size_t j = 0; j < table->columns; j++) {
            const size_t mirror_row = match->row_of_column[j];
            const size_t mirror_column = match->column_of_row[i];
            const bool has_mirror = mirror_row != VRI_UNMATCHED && mirror_column != VRI_UNMATCHED;
            if (has_mirror && mirror_row >= i)
                continue; /* it is on the diagonal, or is counted with its mirror image */

            const double count = vri_count_at(table, i, j);
            const double mirrored = has_mirror ? vri_count_at(table, mirror_row, mirror_column) : 0;
            if (count + mirrored == 0)
                continue;

            const double difference = fmax(fabs(count - mirrored) - correction, 0);
            chisq += pow(difference, 2) / (count + mirrored);
            df++;
        }
    }

    if (df == 0)
        return vri_chisq_test(NAN, NAN, conf_level);
    return vri_chisq_test(chisq, df, conf_level);
}

static double total_or_zero(const double *totals, size_t place)
{
    return place == VRI_UNMATCHED ? 0 : totals[place];
}

/* Kappa is the agreements beyond chance, over the disagreements that chance would give. Its
 * variance is by the delta method, as in Fleiss, Cohen and Everitt (1969), "Large sample standard
 * errors of kappa and weighted kappa": the sum of each count times the square of kappa's slope in
 * that count. */
vri_measure vri_kappa(const vri_counts *table, const vri_level_match *match)
{
    const double n = table->n;
    double excess_agreement = 0;
    double chance_disagreement = 0;

    for (size_t i = 0; i < table->rows; i++) {
        const size_t j = match->column_of_row[i];
        if (j != VRI_UNMATCHED)
            excess_agreement += vri_excess_at(table, i, j);

        const double in_other_columns = n - total_or_zero(table->column_totals, j);
        chance_disagreement += table->row_totals[i] * in_other_columns / n;
    }
    const double kappa = excess_agreement / chance_disagreement;

    double variance = 0;
    for (size_t j = 0; j < table->columns; j++) {
        for (size_t i = 0; i < table->rows; i++) {
            const double matching_totals =
                total_or_zero(table->column_totals, match->column_of_row[i]) +
                total_or_zero(table->row_totals, match->row_of_column[j]);

            /* What one more observation in this cell adds to each kind of disagreement. */
            const double by_chance = (2 * n - matching_totals - chance_disagreement) / n;
            const double observed = match->column_of_row[i] == j ? 0 : 1;

            const double slope = ((1 - kappa) * by_chance - observed) / chance_disagreement;
            variance += vri_count_at(table, i, j) * slope * slope;
        }
    }

    return (vri_measure){.estimate = kappa, .variance = variance};
}
