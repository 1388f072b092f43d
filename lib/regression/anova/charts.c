/* The charts of anova: the marginal means of each factor, and the profiles of each two-way
 * interaction, with their intervals. */
#include "analysis/charts.h"

#include <variate/regression.h>

#include "regression/anova/results.h"

enum { MOST_LEVELS = 26, MOST_PROFILES = 8 };

/* Profiles are moved this far apart, in levels, so that their intervals do not overlap. */
static const double profile_gap = 0.06;

/* The means at each level of one factor. */
typedef struct profile {
    const vri_marginal_mean *first;
    const vri_means_factor *along;
    double shift;
    const char *series; /* NULL unless there are several */
} profile;

static void add_profile(vr_report *report, vr_chart *chart, profile p)
{
    const size_t count = p.along->level_count;
    double x[MOST_LEVELS];
    double y[MOST_LEVELS];
    double low[MOST_LEVELS];
    double high[MOST_LEVELS];

    for (size_t i = 0; i < count; i++) {
        const vri_marginal_mean *mean = p.first + i * p.along->stride;
        x[i] = (double)i + p.shift;
        y[i] = mean->estimate;
        low[i] = mean->conf_low;
        high[i] = mean->conf_high;
    }

    const vri_layer points = {
        .mark = VR_MARK_POINTS,
        .count = count,
        .x = x,
        .y = y,
        .series = p.series,
    };
    vri_chart_add(report, chart, points);

    const vri_layer intervals = {
        .mark = VR_MARK_SEGMENTS,
        .count = count,
        .x = x,
        .y = low,
        .x2 = x,
        .y2 = high,
        .series = p.series,
    };
    vri_chart_add(report, chart, intervals);

    if (p.series) {
        vri_layer line = points;
        line.mark = VR_MARK_LINE;
        vri_chart_add(report, chart, line);
    }
}

/* The variable of the term's k-th factor. */
static const vri_variable *variable_of(const vri_subject *subject, const vri_term_means *means,
                                       size_t k)
{
    return &subject->frame->formula.variables[means->term.variables[k]];
}

/* A chart of the response against the levels of the term's k-th factor. */
static vr_chart *add_chart(const vri_subject *subject, vr_report *report, const char *name,
                           const char *heading, const vri_term_means *means, size_t k)
{
    const vr_anova_options *options = subject->options;
    const char *title =
        vri_report_text(report, "%s, with %.8g%% intervals", heading, 100 * options->conf_level);

    const vri_means_factor *factor = &means->factors[k];
    const vri_axis x_axis = vri_category_axis(vri_variable_axis(variable_of(subject, means, k)),
                                              factor->levels, factor->level_count);
    const vri_axis y_axis = vri_variable_axis(&subject->frame->formula.variables[0]);

    return vri_report_add_chart(report, name, title, x_axis, y_axis);
}

/* Each of these two tells whether the term had few enough levels to be drawn. */

static bool draw_main_effect(const vri_subject *subject, vr_report *report,
                             const vri_term_means *means)
{
    const vri_means_factor *factor = &means->factors[0];
    if (factor->level_count > MOST_LEVELS)
        return false;

    const char *name = vri_report_text(report, "means %s", variable_of(subject, means, 0)->name);
    vr_chart *chart = add_chart(subject, report, name, "Marginal means", means, 0);

    add_profile(report, chart, (profile){.first = means->means, .along = factor});
    return true;
}

/* The factor with more levels runs along the axis, and each level of the other has a profile. */
static bool draw_interaction(const vri_subject *subject, vr_report *report,
                             const vri_term_means *means)
{
    const size_t on_axis = means->factors[1].level_count > means->factors[0].level_count ? 1 : 0;
    const size_t in_legend = 1 - on_axis;
    const vri_means_factor *along = &means->factors[on_axis];
    const vri_means_factor *by = &means->factors[in_legend];
    if (along->level_count > MOST_LEVELS || by->level_count > MOST_PROFILES)
        return false;

    const char *along_name = variable_of(subject, means, on_axis)->name;
    const char *by_name = variable_of(subject, means, in_legend)->name;
    const char *name = vri_report_text(report, "interaction %s %s", along_name, by_name);
    const char *heading = vri_report_text(report, "Marginal means by %s", by_name);
    vr_chart *chart = add_chart(subject, report, name, heading, means, on_axis);

    const double middle = (double)(by->level_count - 1) / 2;
    for (size_t k = 0; k < by->level_count; k++) {
        const profile at_level = {
            .first = means->means + k * by->stride,
            .along = along,
            .shift = profile_gap * ((double)k - middle),
            .series = by->levels[k],
        };
        add_profile(report, chart, at_level);
    }
    return true;
}

/* NULL if the term has no means. */
static const vri_term_means *find_means(const vri_anova_results *results, const vri_term *term)
{
    for (size_t i = 0; i < results->term_count; i++)
        if (vri_term_equals(&results->terms[i].term, term))
            return &results->terms[i];
    return NULL;
}

static vr_status paint_anova(vr_context *ctx, const vri_subject *subject, vr_report *report)
{
    const vri_formula *formula = &subject->frame->formula;
    size_t main_effects = 0;
    size_t interactions = 0;
    (void)ctx;

    for (size_t t = 0; t < formula->term_count; t++) {
        const vri_term *term = &formula->terms[t];
        const vri_term_means *means = find_means(report->results, term);
        if (!means)
            continue;

        if (term->order == 1 && main_effects < VRI_CHARTS_OF_A_KIND) {
            if (draw_main_effect(subject, report, means))
                main_effects++;
        } else if (term->order == 2 && interactions < VRI_CHARTS_OF_A_KIND) {
            if (draw_interaction(subject, report, means))
                interactions++;
        }
    }
    return VR_OK;
}

const vri_painting vri_anova_charts = {.paint = paint_anova};
