/* Two-way tables. The formulas are in Agresti (2013), "Categorical data analysis". */
#include <string.h>

#include "hypothesis/exact_counts.h"
#include "hypothesis/hypothesis.h"

enum { MOST_CELLS = 1000000 };

/* The work allowed to Fisher's test beyond 2 x 2. */
static const double count_by_default = 2000, steps_by_default = 2e7, steps_on_request = 5e8;

typedef struct crosstab {
    vri_factor a, b; /* the rows and the columns */
    vri_counts t;
    const vr_crosstab_options *opt;
    vr_report *report;
} crosstab;

static double count_at(const vri_counts *t, size_t i, size_t j)
{
    return t->counts[i + j * t->rows];
}

static bool is_fourfold(const vri_counts *t)
{
    return t->rows == 2 && t->columns == 2;
}

/* Observed less expected, with no loss for large counts. */
static double excess_at(const vri_counts *t, size_t i, size_t j)
{
    const vri_dd expected = vri_two_product(t->row_totals[i], t->column_totals[j]);
    return vri_dd_sub(vri_two_product(count_at(t, i, j), t->n), expected).hi / t->n;
}

static vr_status tabulate(vr_context *ctx, const vri_frame *frame, crosstab *c)
{
    VRI_TRY(vri_frame_factor(ctx, frame, &frame->formula.variables[0], &c->a));
    VRI_TRY(vri_frame_factor(ctx, frame, &frame->formula.variables[1], &c->b));
    const size_t rows = c->a.levels.count, columns = c->b.levels.count;
    if (rows < 2 || columns < 2)
        return vri_fail(ctx, VR_ERROR_DATA, "'%.120s' is constant; a table needs 2 levels or more",
                        rows < 2 ? c->a.name : c->b.name);
    if (rows > MOST_CELLS / columns)
        return vri_fail(ctx, VR_ERROR_LIMIT,
                        "a table of %zu by %zu levels is past the limit of %d cells", rows, columns,
                        MOST_CELLS);
    vri_counts *t = &c->t;
    *t = (vri_counts){.rows = rows, .columns = columns, .n = frame->counts.used};
    t->counts = VRI_SCRATCH(ctx, double, (rows * columns));
    t->row_totals = VRI_SCRATCH(ctx, double, rows);
    t->column_totals = VRI_SCRATCH(ctx, double, columns);
    VRI_ALLOCATED(t->counts && t->row_totals && t->column_totals);
    for (size_t k = 0; k < frame->n; k++) {
        const size_t i = (size_t)c->a.codes[k], j = (size_t)c->b.codes[k];
        const double count = frame->frequencies ? frame->frequencies[k] : 1;
        t->counts[i + j * rows] += count;
        t->row_totals[i] += count;
        t->column_totals[j] += count;
    }
    return VR_OK;
}

static void add_cells(const crosstab *c, const char *name, const char *title, const double *values,
                      vri_kind kind)
{
    vri_report_add_matrix(c->report, name, title, c->a.levels.names, c->t.rows, c->b.levels.names,
                          c->t.columns, values, kind);
}

static void add_chisq(const crosstab *c, const char *label, double chisq, double df)
{
    vri_report_test(c->report, "tests", "Tests", label,
                    vri_chisq_test(chisq, df, c->opt->conf_level));
}

/* Adds the tables of cells and the tests that come from them, and gives Pearson's statistic. */
static vr_status compare_with_expected(vr_context *ctx, const crosstab *c, double *pearson)
{
    const vri_counts *t = &c->t;
    const size_t cells = t->rows * t->columns;
    double *expected = VRI_SCRATCH(ctx, double, cells), yates = 0, deviance = 0;
    double *residuals = VRI_SCRATCH(ctx, double, cells);
    VRI_ALLOCATED(expected && residuals);
    size_t small = 0;
    *pearson = 0;
    for (size_t k = 0; k < cells; k++) {
        const size_t i = k % t->rows, j = k / t->rows;
        const double row = t->row_totals[i], column = t->column_totals[j];
        const double e = expected[k] = row * column / t->n, excess = excess_at(t, i, j);
        residuals[k] = excess * t->n / sqrt(e * (t->n - row) * (t->n - column));
        *pearson += excess * excess / e;
        yates += pow(fmax(fabs(excess) - 0.5, 0), 2) / e;
        deviance += 2 * ((t->counts[k] > 0 ? t->counts[k] * log1p(excess / e) : 0) - excess);
        small += e < 5;
    }
    add_cells(c, "counts", vri_report_text(c->report, "Counts: %s by %s", c->a.name, c->b.name),
              t->counts, VRI_COUNT);
    add_cells(c, "expected", "Expected counts", expected, VRI_STATISTIC);
    add_cells(c, "residuals", "Adjusted residuals", residuals, VRI_STATISTIC);
    const double df = (double)((t->rows - 1) * (t->columns - 1));
    add_chisq(c, "Pearson", *pearson, df);
    if (is_fourfold(t))
        add_chisq(c, "Yates", yates, df);
    add_chisq(c, "Likelihood ratio", fmax(deviance, 0), df);
    if (small)
        vri_report_note(c->report, "small-expected",
                        "Expected counts below 5: %zu of %zu. The chi-square tests are rough.",
                        small, cells);
    return VR_OK;
}

static vr_status add_fisher(vr_context *ctx, const crosstab *c)
{
    static const char *const labels[] = {"Fisher", "Fisher (odds ratio < 1)",
                                         "Fisher (odds ratio > 1)"};
    const bool asked = c->opt->exact == VR_YES;
    double p = NAN;
    if (c->opt->exact == VR_NO)
        return VR_OK;
    if (is_fourfold(&c->t) && c->t.n <= VRI_MOST_EXACT_COUNT)
        p = vri_fisher_fourfold(&c->t, c->opt->alternative);
    else if (asked || c->t.n <= count_by_default)
        VRI_TRY(vri_fisher_test(ctx, &c->t, asked ? steps_on_request : steps_by_default, &p));
    if (isnan(p) && asked)
        return vri_fail(ctx, VR_ERROR_LIMIT,
                        "the table is past the limit of Fisher's exact test; leave out the exact "
                        "option");
    if (isnan(p))
        vri_report_note(c->report, "no-fisher",
                        "Fisher's test is left out, as the table is large; exact=true allows it "
                        "more time.");
    else
        vri_report_test(c->report, "tests", "Tests", labels[c->opt->alternative],
                        (vri_test){NAN, NAN, NAN, p, NAN});
    return VR_OK;
}

typedef struct measure {
    double estimate, std_error, conf_low, conf_high;
} measure;

static const vri_table measure_table =
    VRI_TABLE("measures", "Association", VRI_COLUMN(measure, estimate, "Estimate", VRI_REAL),
              VRI_COLUMN(measure, std_error, "SE", VRI_REAL),
              VRI_COLUMN(measure, conf_low, "Lower", VRI_REAL),
              VRI_COLUMN(measure, conf_high, "Upper", VRI_REAL));

static void add_measure(const crosstab *c, const char *label, double estimate)
{
    vri_report_add_row(c->report, &measure_table, label, &(measure){estimate, NAN, NAN, NAN});
}

/* A measure from -1 to 1, with Wald's interval. By the delta method, its variance sums each count
 * times the square of the measure's slope in that count. */
static void add_with_interval(const crosstab *c, const char *label, double estimate,
                              double variance)
{
    if (variance * c->t.n < 1e-26) { /* zero, but for rounding */
        add_measure(c, label, estimate);
        vri_report_note(c->report, "undefined", "%s has no interval, as too many cells are empty.",
                        label);
        return;
    }
    const double se = sqrt(variance);
    const vri_interval ci =
        vri_t_interval(estimate, se, INFINITY, c->opt->conf_level, c->opt->alternative);
    vri_report_add_row(c->report, &measure_table, label,
                       &(measure){estimate, se, fmax(ci.low, -1), fmin(ci.high, 1)});
}

static void add_nominal_measures(const crosstab *c, double pearson)
{
    const double phi_sq = pearson / c->t.n;
    const double rows = (double)c->t.rows - 1, columns = (double)c->t.columns - 1;
    add_measure(c, "Phi", copysign(sqrt(phi_sq), is_fourfold(&c->t) ? excess_at(&c->t, 0, 0) : 1));
    add_measure(c, "Cramér's V", sqrt(phi_sq / fmin(rows, columns)));
    add_measure(c, "Tschuprow's T", sqrt(phi_sq / sqrt(rows * columns)));
    add_measure(c, "Contingency coefficient", sqrt(phi_sq / (1 + phi_sq)));
}

static double untied_pairs(const double *totals, size_t count, double n)
{
    double pairs = 0;
    for (size_t i = 0; i < count; i++)
        pairs += totals[i] * (n - totals[i]) / 2;
    return pairs;
}

/* For each cell, the observations that are concordant with it less those that are discordant. */
static vr_status net_concordance(vr_context *ctx, const vri_counts *t, double **out)
{
    double *net = *out = VRI_SCRATCH(ctx, double, (t->rows * t->columns));
    double *earlier = VRI_SCRATCH(ctx, double, t->rows); /* each row's count in earlier columns */
    VRI_ALLOCATED(net && earlier);
    double all_earlier = 0;
    for (size_t j = 0; j < t->columns; j++) {
        /* A lead is the count in later columns less that in earlier ones. */
        double lead_below = t->n - t->column_totals[j] - 2 * all_earlier, lead_above = 0;
        for (size_t i = 0; i < t->rows; i++) {
            const double lead = t->row_totals[i] - count_at(t, i, j) - 2 * earlier[i];
            lead_below -= lead;
            net[i + j * t->rows] = lead_below - lead_above;
            lead_above += lead;
            earlier[i] += count_at(t, i, j);
        }
        all_earlier += t->column_totals[j];
    }
    return VR_OK;
}

/* The observations in neither the row nor the column of cell k. */
static double untied_with(const vri_counts *t, size_t k)
{
    return t->n - t->row_totals[k % t->rows] - t->column_totals[k / t->rows] + t->counts[k];
}

static vr_status add_ordinal_measures(vr_context *ctx, const crosstab *c)
{
    const vri_counts *t = &c->t;
    const size_t cells = t->rows * t->columns;
    double *net, untied = 0;
    VRI_TRY(net_concordance(ctx, t, &net));
    vri_dd surplus = vri_dd_of(0); /* of concordant over discordant pairs */
    for (size_t k = 0; k < cells; k++) {
        surplus = vri_dd_add(surplus, vri_two_product(t->counts[k] / 2, net[k]));
        untied += t->counts[k] / 2 * untied_with(t, k);
    }
    const double row_pairs = untied_pairs(t->row_totals, t->rows, t->n);
    const double column_pairs = untied_pairs(t->column_totals, t->columns, t->n);
    const double pairs = sqrt(row_pairs * column_pairs);
    const double gamma = surplus.hi / untied, tau = surplus.hi / pairs;
    double gamma_variance = 0, tau_variance = 0;
    for (size_t k = 0; k < cells; k++) {
        const double growth = (t->n - t->row_totals[k % t->rows]) / row_pairs +
                              (t->n - t->column_totals[k / t->rows]) / column_pairs;
        gamma_variance += t->counts[k] * pow((net[k] - gamma * untied_with(t, k)) / untied, 2);
        tau_variance += t->counts[k] * pow(net[k] / pairs - tau * growth / 2, 2);
    }
    add_with_interval(c, "Gamma", gamma, gamma_variance);
    add_with_interval(c, "Tau-b", tau, tau_variance);
    return VR_OK;
}

/* With Woolf's interval. */
static void add_odds_ratio(const crosstab *c)
{
    const double *n = c->t.counts, ratio = n[0] * n[3] / (n[1] * n[2]);
    const double se = sqrt(1 / n[0] + 1 / n[1] + 1 / n[2] + 1 / n[3]);
    const vri_interval ci =
        vri_t_interval(log(ratio), se, INFINITY, c->opt->conf_level, c->opt->alternative);
    const measure row = {ratio, NAN, isinf(se) ? NAN : exp(ci.low), isinf(se) ? NAN : exp(ci.high)};
    vri_report_add_row(c->report, &measure_table, "Odds ratio", &row);
    if (isinf(se))
        vri_report_note(c->report, "undefined", "A count is 0, so the odds ratio has no interval.");
}

static bool same_level(const crosstab *c, size_t i, size_t j)
{
    const vri_levels *a = &c->a.levels, *b = &c->b.levels;
    return a->values && b->values ? a->values[i] == b->values[j]
                                  : !strcmp(a->names[i], b->names[j]);
}

/* partner[i] is the column with row i's level, and partner_row[j] the row with column j's; SIZE_MAX
 * if there is none. The variance is that of Fleiss, Cohen and Everitt (1969). */
static void add_kappa(const crosstab *c, const size_t *partner, const size_t *partner_row)
{
    const vri_counts *t = &c->t;
    double surplus = 0, chance_disagreement = 0, variance = 0;
    for (size_t i = 0; i < t->rows; i++) {
        const double agreeing = partner[i] == SIZE_MAX ? 0 : t->column_totals[partner[i]];
        surplus += partner[i] == SIZE_MAX ? 0 : excess_at(t, i, partner[i]);
        chance_disagreement += t->row_totals[i] * (t->n - agreeing) / t->n;
    }
    const double kappa = surplus / chance_disagreement;
    for (size_t j = 0; j < t->columns; j++)
        for (size_t i = 0; i < t->rows; i++) {
            const double agreeing =
                (partner[i] == SIZE_MAX ? 0 : t->column_totals[partner[i]]) +
                (partner_row[j] == SIZE_MAX ? 0 : t->row_totals[partner_row[j]]);
            const double growth = (2 * t->n - agreeing - chance_disagreement) / t->n;
            const double slope = ((1 - kappa) * growth - (partner[i] != j)) / chance_disagreement;
            variance += count_at(t, i, j) * slope * slope;
        }
    add_with_interval(c, "Kappa", kappa, variance);
}

/* McNemar's and Bowker's tests and Cohen's kappa, if the variables share two levels or more. */
static vr_status add_agreement(vr_context *ctx, const crosstab *c)
{
    const vri_counts *t = &c->t;
    size_t *partner = VRI_SCRATCH(ctx, size_t, t->rows), shared = 0;
    size_t *partner_row = VRI_SCRATCH(ctx, size_t, t->columns);
    VRI_ALLOCATED(partner && partner_row);
    memset(partner, 0xff, t->rows * sizeof *partner);
    memset(partner_row, 0xff, t->columns * sizeof *partner_row);
    for (size_t i = 0; i < t->rows; i++)
        for (size_t j = 0; j < t->columns && partner[i] == SIZE_MAX; j++)
            if (same_level(c, i, j)) {
                partner[i] = j;
                partner_row[j] = i;
                shared++;
            }
    if (shared < 2)
        return VR_OK;
    add_kappa(c, partner, partner_row);

    double chisq = 0, df = 0;
    for (size_t i = 0; i < t->rows; i++)
        for (size_t j = 0; j < t->columns; j++) {
            const bool mirrored = partner[i] != SIZE_MAX && partner_row[j] != SIZE_MAX;
            const double here = count_at(t, i, j);
            const double there = mirrored ? count_at(t, partner_row[j], partner[i]) : 0;
            if (here + there > 0 && !(mirrored && partner_row[j] >= i)) {
                chisq += pow(fmax(fabs(here - there) - is_fourfold(t), 0), 2) / (here + there);
                df++;
            }
        }
    const char *name = is_fourfold(t) ? "McNemar" : "McNemar-Bowker";
    add_chisq(c, name, df > 0 ? chisq : NAN, df > 0 ? df : NAN);
    vri_report_note(c->report, df > 0 ? "symmetry" : "undefined", "%s %s.", name,
                    df > 0
                        ? "is for paired data: its null hypothesis is that the table is symmetric"
                        : "is undefined, as the variables never disagree");
    return VR_OK;
}

static vr_status run(vr_context *ctx, const vri_frame *frame, const void *options,
                     vr_report *report)
{
    crosstab c = {.opt = options, .report = report};
    double pearson;
    VRI_TRY(tabulate(ctx, frame, &c));
    if (c.opt->alternative != VR_TWO_SIDED && !is_fourfold(&c.t))
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "a one-sided alternative needs a 2 x 2 table");
    vri_report_hypotheses(
        report, vri_report_text(report, "%s and %s are independent", c.a.name, c.b.name),
        "they are associated", "chi-square approximations, except for Fisher's exact test");
    VRI_TRY(compare_with_expected(ctx, &c, &pearson));
    VRI_TRY(add_fisher(ctx, &c));
    add_nominal_measures(&c, pearson);
    VRI_TRY(add_ordinal_measures(ctx, &c));
    VRI_TRY(add_agreement(ctx, &c));
    if (is_fourfold(&c.t))
        add_odds_ratio(&c);
    vri_report_interval_level(report, "measures", c.opt->conf_level);
    return VR_OK;
}

static const vri_options option_rows = VRI_OPTION_ROWS(
    vr_crosstab_options,
    VRI_SWITCH(vr_crosstab_options, exact, "Fisher's test; by default, where it is quick"),
    VRI_GROUP_TEST_OPTIONS(vr_crosstab_options));

const vri_procedure vri_crosstab_procedure = {.name = "crosstab",
                                              .title = "Cross-tabulation",
                                              .summary = "a two-way table, with tests and measures",
                                              .usage = "'a + b'",
                                              .options = &option_rows,
                                              .shapes = VRI_PAIR,
                                              .run = run};

vr_status vr_crosstab(vr_context *ctx, const vr_dataset *data, const char *formula,
                      const vr_crosstab_options *options, vr_report **report)
{
    return vri_analyse(ctx, &vri_crosstab_procedure, data, formula, options, report);
}
