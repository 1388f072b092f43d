/* The cells of an analysis of variance, and the checks of its assumptions. */
#include <string.h>

#include "regression/anova/anova.h"
#include "regression/linear/residual_tests.h"

enum { MOST_CELLS_SHOWN = 1000, MOST_SLOPES = 200 };

#define CELL(field, heading, kind) VRI_COLUMN(vri_moments, field, heading, kind)
static const vri_table cell_table =
    VRI_TABLE("cells", "Observed cells", CELL(n, "N", VRI_COUNT), CELL(mean, "Mean", VRI_REAL),
              CELL(sd, "SD", VRI_REAL));

static void add_check(const vri_anova_call *call, const char *name, vri_test test)
{
    if (!isnan(test.statistic))
        vri_report_test(call->report, "checks", "Checks (a small p doubts the assumption)", name,
                        test);
}

/* Welch (1951), "On the comparison of several mean values: an alternative approach". */
static void add_welch(const vri_anova_call *call, size_t count)
{
    const vri_moments *g = call->groups;
    const double k = (double)count;
    double total = 0, centre = 0, between = 0, imbalance = 0;
    for (size_t i = 0; i < count; i++) {
        const double weight = g[i].n / g[i].variance;
        const double step = (g[i].mean - g[0].mean) + (g[i].mean_lo - g[0].mean_lo) - centre;
        between += weight * (total / (total + weight)) * step * step;
        total += weight;
        centre += weight / total * step;
    }
    for (size_t i = 0; i < count; i++)
        imbalance += pow(1 - g[i].n / g[i].variance / total, 2) / (g[i].n - 1) / (k * k - 1);
    if (isfinite(total))
        vri_report_test(call->report, "welch", "Welch's test, which allows unequal variances", "F",
                        vri_f_test(between / (k - 1) / (1 + 2 * (k - 2) * imbalance), k - 1,
                                   1 / (3 * imbalance), call->options->conf_level));
    else
        vri_report_note(call->report, "no-welch",
                        "Welch's test is left out, because a group has one row or does not vary.");
}

static vr_status describe_cells(vri_anova_call *call, const vri_sums_of_squares *model,
                                const vri_cells *cells)
{
    vr_context *ctx = call->ctx;
    const vri_frame *frame = &model->frame;
    vri_sample y, *groups;
    VRI_TRY(vri_frame_sample(ctx, frame, &frame->formula.variables[0], &y));
    VRI_TRY(vri_split_by_codes(ctx, y, cells->codes, cells->count, &groups));
    vri_moments *moments = VRI_SCRATCH(ctx, vri_moments, cells->count);
    VRI_ALLOCATED(moments);
    for (size_t c = 0; c < cells->count; c++) {
        moments[c] = vri_moments_of(ctx, groups[c]);
        if (cells->count > MOST_CELLS_SHOWN)
            continue;
        const char *label = "";
        for (const uint32_t *v = cells->factors; v < cells->factors + cells->factor_count; v++)
            label = vri_report_text(
                call->report, "%s%s%s", label, v > cells->factors ? ", " : "",
                model->design.variables[*v].levels.names[model->rows.codes[*v][cells->members[c]]]);
        vri_report_add_row(call->report, &cell_table, label, &moments[c]);
    }
    if (model->design.variable_count == 2) {
        call->groups = moments;
        add_welch(call, cells->count);
    }
    return VR_OK;
}

/* Times the roots of their weights, so that all should have one variance. */
static vr_status find_residuals(vr_context *ctx, const vri_sums_of_squares *model, vri_sample *out)
{
    const vri_frame *frame = &model->frame;
    const size_t p = model->design.p;
    double *residuals = VRI_SCRATCH(ctx, double, frame->n);
    double *room = VRI_SCRATCH(ctx, double, (size_t)2 * VRI_STRIP);
    vri_dd *combination = VRI_SCRATCH(ctx, vri_dd, p + 1);
    VRI_ALLOCATED(residuals && room && combination);
    for (size_t j = 0; j <= p; j++)
        combination[j] = j < p ? vri_dd_negate(model->fit.coefficients[j]) : vri_dd_of(1);
    vri_block block;
    VRI_TRY(vri_block_new(ctx, &model->rows.source, &block));
    for (size_t first = 0; vri_block_read(&model->rows.source, first, &block); first += VRI_BLOCK) {
        VRI_BEST(ctx, vri_combine)(&block, combination, p + 1, room, vri_strip_at(room, 1));
        for (size_t i = 0; i < block.rows; i++)
            residuals[first + i] = room[i] * (frame->weights ? sqrt(frame->weights[first + i]) : 1);
    }
    *out = (vri_sample){"residuals", residuals, frame->frequencies, frame->n};
    return VR_OK;
}

/* Gives each factor its own slopes on each covariate, if the model has none, and tests them all. */
static vr_status check_slopes(const vri_anova_call *call, const vri_sums_of_squares *model)
{
    vr_context *ctx = call->ctx;
    const vri_design *design = &model->design;
    vri_frame frame = model->frame;
    vri_formula *wider = &frame.formula;
    wider->terms = VRI_SCRATCH(ctx, vri_term, design->term_count + MOST_SLOPES);
    VRI_ALLOCATED(wider->terms);
    memcpy(wider->terms, model->frame.formula.terms, design->term_count * sizeof(vri_term));
    size_t slopes = 0;
    for (size_t b = 0; b < design->term_count; b++) {
        const vri_design_term *second = &design->terms[b];
        const uint32_t *v = second->term.variables;
        for (uint32_t k = 1; k < second->term.order; k++)
            if (design->variables[v[k]].is_factor != design->variables[v[0]].is_factor)
                return VR_OK;
        for (size_t a = 0; a < b && second->term.order == 1; a++) {
            const uint32_t u = design->terms[a].term.variables[0];
            if (design->variables[u].is_factor == design->variables[*v].is_factor)
                continue;
            slopes += design->terms[a].count * second->count;
            if (slopes > MOST_SLOPES || (double)slopes >= model->error.df ||
                design->p + slopes > VRI_MAX_DESIGN_COLUMNS)
                return VR_OK;
            wider->terms[wider->term_count++] = (vri_term){2, {u < *v ? u : *v, u < *v ? *v : u}};
        }
    }
    if (!slopes)
        return VR_OK;
    vri_sums_of_squares separate;
    VRI_TRY(vri_sums_of_squares_of(ctx, &frame, 1, &separate));
    double gain = 0;
    for (size_t t = design->term_count; t < wider->term_count; t++)
        gain += separate.terms[t].sums.values[0];
    const double df = model->error.df - separate.error.df;
    const double f = gain / df / (separate.error.sums.values[0] / separate.error.df);
    add_check(call, "Equal slopes",
              vri_f_test(f, df, separate.error.df, call->options->conf_level));
    return VR_OK;
}

vr_status vri_anova_check(vri_anova_call *call, const vri_sums_of_squares *model)
{
    vr_context *ctx = call->ctx;
    vri_cells cells;
    VRI_TRY(vri_cells_of(ctx, &model->rows, &cells));
    if (cells.factor_count && !model->frame.weights)
        VRI_TRY(describe_cells(call, model, &cells));
    if (model->error.sums.values[0] == 0)
        return VR_OK;

    vri_sample residuals;
    vri_spread_tests spread;
    vri_test normality;
    VRI_TRY(find_residuals(ctx, model, &residuals));
    VRI_TRY(vri_test_spread(ctx, residuals, cells.codes, cells.count, call->options->conf_level,
                            &spread));
    VRI_TRY(vri_shapiro_wilk(ctx, residuals, &normality));
    add_check(call, "Levene (equal variance)", spread.levene);
    add_check(call, "Brown-Forsythe (equal variance)", spread.brown_forsythe);
    add_check(call, "Bartlett (equal variance)", spread.bartlett);
    add_check(call, "Shapiro-Wilk (normality)", normality);
    vri_note_shapiro_wilk_limit(call->report, model->frame.counts.used);
    return check_slopes(call, model);
}
