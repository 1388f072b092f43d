/* The marginal means of anova, with their intervals: by one factor, and by two. */
#include <string.h>
#include <variate/regression.h>

#include "analysis/charts.h"
#include "formula/labelled.h"

enum { MOST_LEVELS = 26, MOST_LINES = 8 };

/* The first row for a term of one or two factors, whose last varies fastest; or SIZE_MAX. */
static size_t find_means(vr_report *report, const vr_table *means, const vri_factor *a,
                         const vri_factor *b)
{
    const char *label = b ? vri_report_text(report, "%s:%s: %s, %s", a->name, b->name,
                                            a->levels.names[0], b->levels.names[0])
                          : vri_report_text(report, "%s: %s", a->name, a->levels.names[0]);
    for (size_t row = 0; row < means->row_count; row++)
        if (!strcmp(means->labels[row], label))
            return row;
    return SIZE_MAX;
}

typedef struct profile {
    size_t first, stride, count; /* of rows in the table */
    double shift;                /* keeps the intervals of several profiles apart */
    const char *series;
} profile;

static void add_profile(vr_report *report, vr_chart *chart, const vr_table *means, profile p)
{
    double x[MOST_LEVELS], y[MOST_LEVELS], low[MOST_LEVELS], high[MOST_LEVELS];
    for (size_t i = 0; i < p.count; i++) {
        const size_t row = p.first + i * p.stride;
        x[i] = (double)i + p.shift, y[i] = vri_named_cell(means, row, "estimate");
        low[i] = vri_named_cell(means, row, "conf_low");
        high[i] = vri_named_cell(means, row, "conf_high");
    }
    vri_chart_add(report, chart, (vri_layer){VR_MARK_POINTS, p.count, x, y, .series = p.series});
    vri_chart_add(report, chart,
                  (vri_layer){VR_MARK_SEGMENTS, p.count, x, low, x, high, .series = p.series});
    if (p.series)
        vri_chart_add(report, chart, (vri_layer){VR_MARK_LINE, p.count, x, y, .series = p.series});
}

static vr_status draw_term(vr_context *ctx, const vri_subject *subject, vr_report *report,
                           const vr_table *means, const vri_term *term)
{
    const vri_variable *variables = subject->frame->formula.variables;
    const bool crossed = term->order == 2;
    vri_factor factors[2] = {{NULL}};
    for (size_t k = 0; k < (crossed ? 2 : 1); k++) {
        if (!variables[term->variables[k]].is_factor)
            return VR_OK;
        VRI_TRY(vri_frame_factor(ctx, subject->frame, &variables[term->variables[k]], &factors[k]));
    }
    /* Repeated measures put the factor within subjects last. */
    size_t slow = 0, first = find_means(report, means, factors, crossed ? factors + 1 : NULL);
    if (crossed && first == SIZE_MAX)
        slow = 1, first = find_means(report, means, factors + 1, factors);
    const size_t along = crossed && factors[1].levels.count > factors[0].levels.count;
    const vri_factor *x = &factors[along], *by = &factors[!along];
    const size_t lines = crossed ? by->levels.count : 1;
    if (first == SIZE_MAX || x->levels.count > MOST_LEVELS || lines > MOST_LINES)
        return VR_OK;

    const double level = 100 * ((const vr_anova_options *)subject->options)->conf_level;
    vr_chart *chart = vri_report_add_chart(
        report,
        crossed ? vri_report_text(report, "interaction %s %s", x->name, by->name)
                : vri_report_text(report, "means %s", x->name),
        vri_report_text(report, "Marginal means%s%s, with %.8g%% intervals", crossed ? " by " : "",
                        crossed ? by->name : "", level),
        vri_category_axis(vri_variable_axis(&variables[term->variables[along]]), x->levels.names,
                          x->levels.count),
        vri_variable_axis(variables));
    for (size_t k = 0; k < lines; k++)
        add_profile(report, chart, means,
                    (profile){first + k * (along == slow ? 1 : x->levels.count),
                              along == slow ? lines : 1, x->levels.count,
                              0.06 * ((double)k - (double)(lines - 1) / 2),
                              crossed ? by->levels.names[k] : NULL});
    return VR_OK;
}

static vr_status paint_anova(vr_context *ctx, const vri_subject *given, vr_report *report)
{
    vri_frame grouped;
    VRI_TRY(vri_frame_with_labelled_factors(ctx, given->frame, &grouped));
    const vri_subject *subject = &(vri_subject){.frame = &grouped, .options = given->options};

    const vri_formula *f = &subject->frame->formula;
    const vr_table *means = vr_report_table(report, "means");
    size_t drawn[3] = {0}; /* by order */
    for (const vri_term *term = f->terms; means && term < f->terms + f->term_count; term++) {
        if (term->order > 2 || drawn[term->order] == VRI_CHARTS_OF_A_KIND)
            continue;
        const vri_mark mark = vri_scratch_mark(ctx);
        const size_t before = report->chart_count;
        VRI_TRY(draw_term(ctx, subject, report, means, term));
        drawn[term->order] += report->chart_count - before;
        vri_scratch_release(ctx, mark);
    }
    return VR_OK;
}

const vri_painting vri_anova_charts = {.paint = paint_anova};
