/* Marginal means: Searle, Speed and Milliken (1980), "Population marginal means in the linear
 * model". Cells count equally, and covariates are at their means. */
#include "regression/anova/anova.h"

enum { MOST_FACTORS = 3, MOST_INTERACTION_MEANS = 1000 };

typedef struct mean_row {
    double estimate, std_error, df, conf_low, conf_high;
} mean_row;

#define MEAN(field, heading, kind) VRI_COLUMN(mean_row, field, heading, kind)
static const vri_table mean_table =
    VRI_TABLE("means", "Marginal means", MEAN(estimate, "Mean", VRI_REAL),
              MEAN(std_error, "SE", VRI_REAL), MEAN(df, "df", VRI_COUNT),
              MEAN(conf_low, "Lower", VRI_REAL), MEAN(conf_high, "Upper", VRI_REAL));

static double count_combinations(const vri_design *design, const vri_term *term)
{
    double count = 1;
    for (uint32_t k = 0; k < term->order; k++)
        count *= (double)design->variables[term->variables[k]].levels.count;
    return count;
}

bool vri_anova_has_means(const vri_design *design, const vri_term *term)
{
    const double count = count_combinations(design, term); /* 0 with a covariate */
    return count > 0 && term->order <= MOST_FACTORS &&
           (term->order == 1 || count <= MOST_INTERACTION_MEANS);
}

/* The average of column j over the cells that have these levels; -1 stands for every level. */
static double average_column(const vri_sums_of_squares *model, size_t j, const int32_t *levels)
{
    const vri_design_column *column = &model->design.columns[j];
    double value = 1;
    for (const vri_part *part = column->parts; part < column->parts + column->part_count; part++) {
        const vri_coding *coding = &model->design.variables[part->variable];
        const int32_t level = levels[part->variable];
        if (!coding->is_factor)
            value *= pow(model->points[part->variable] - coding->centre, part->index);
        else if (level < 0)
            value *= part->is_contrast ? 0 : 1 / (double)coding->levels.count;
        else
            value *= (level == part->index) - (part->is_contrast && level == 0);
    }
    return value;
}

/* The variance of a function of the coefficients for a unit error variance; NaN if it leans on an
 * aliased column. A term that is wholly aliased has been dropped from the model, but a function
 * that would have needed it is still unknown. */
static double unit_variance(const vri_sums_of_squares *model, const vri_dd *function)
{
    double variance = 0;
    for (size_t k = 0; k < model->design.p; k++) {
        const double typical = model->norms[k] > 0 ? model->norms[k] / model->norms[0] : 1;
        if (model->fit.kept[k])
            variance += function[k].hi * function[k].hi;
        else if (fabs(function[k].hi) > VRI_UNDETERMINED * typical)
            return NAN;
    }
    return variance;
}

static vri_dd value_of(const vr_context *ctx, const vri_sums_of_squares *model,
                       const vri_dd *function, size_t response)
{
    const size_t p = model->design.p;
    return VRI_BEST(ctx, vri_dd_dot)(function, model->effects + response * p, p);
}

static vri_estimate estimate_of(const vri_sums_of_squares *model, const vri_dd *function,
                                vri_dd value, double error_sum_sq)
{
    const double variance = unit_variance(model, function);
    return (vri_estimate){isnan(variance) ? NAN : value.hi,
                          sqrt(variance) * sqrt(fmax(error_sum_sq, 0) / model->error.df)};
}

vri_estimate vri_means_difference(const vr_context *ctx, const vri_means *means, size_t i, size_t j,
                                  vri_dd *work)
{
    const vri_sums_of_squares *model = means->model;
    const vri_matrix e = model->error.sums;
    const vri_dd *functions = means->functions;
    const size_t p = model->design.p;
    if (means->responses > 1)
        return estimate_of(
            model, functions,
            vri_dd_sub(value_of(ctx, model, functions, i), value_of(ctx, model, functions, j)),
            VRI_AT(e, i, i) + VRI_AT(e, j, j) - 2 * VRI_AT(e, i, j));
    for (size_t k = 0; k < p; k++)
        work[k] = vri_dd_sub(functions[i * p + k], functions[j * p + k]);
    return estimate_of(model, work, value_of(ctx, model, work, 0), VRI_AT(e, 0, 0));
}

const char *vri_name_combination(vr_report *report, const vri_design *design, const vri_term *term,
                                 size_t combination, int32_t *levels)
{
    const char *label = "";
    for (size_t k = term->order; k-- > 0;) {
        const vri_levels *known = &design->variables[term->variables[k]].levels;
        const size_t level = combination % known->count;
        combination /= known->count;
        label = vri_report_text(report, "%s%s%s", known->names[level],
                                k + 1 < term->order ? ", " : "", label);
        if (levels)
            levels[term->variables[k]] = (int32_t)level;
    }
    return label;
}

static vr_status find_functions(const vri_anova_call *call, const vri_term *term,
                                const char *const *response_names, vri_means *means)
{
    const vri_design *design = &means->model->design;
    int32_t *levels = VRI_SCRATCH(call->ctx, int32_t, design->variable_count);
    VRI_ALLOCATED(levels);
    for (size_t v = 0; v < design->variable_count; v++)
        levels[v] = -1;
    for (size_t c = 0; c < means->count / means->responses; c++) {
        const char *label = vri_name_combination(call->report, design, term, c, levels);
        for (size_t b = 0; b < means->responses; b++)
            means->labels[c * means->responses + b] =
                response_names ? vri_report_text(call->report, "%s%s%s", label,
                                                 term->order ? ", " : "", response_names[b])
                               : label;
        for (size_t j = 0; j < design->p; j++) {
            const double average = average_column(means->model, j, levels);
            if (average != 0)
                vri_add_coefficient(means->model, j, average, means->functions + c * design->p);
        }
    }
    return VR_OK;
}

vr_status vri_anova_add_means(vri_anova_call *call, const vri_sums_of_squares *model,
                              const vri_margin *asked)
{
    vr_context *ctx = call->ctx;
    const vri_mark mark = vri_scratch_mark(ctx);
    const size_t p = model->design.p, responses = model->error.sums.rows;
    const size_t combinations = (size_t)count_combinations(&model->design, &asked->term);
    vri_means means = {.name = asked->name,
                       .model = model,
                       .count = combinations * responses,
                       .responses = responses,
                       .labels = VRI_SCRATCH(ctx, const char *, combinations *responses),
                       .functions = VRI_SCRATCH(ctx, vri_dd, combinations * p)};
    VRI_ALLOCATED(means.labels && means.functions);
    VRI_TRY(find_functions(call, &asked->term, asked->responses, &means));

    const double df = model->error.df;
    const double t = vri_t_critical(df, call->options->conf_level, VR_TWO_SIDED);
    for (size_t i = 0; i < means.count; i++) {
        const vri_dd *function = means.functions + i / responses * p;
        const size_t b = i % responses;
        const vri_estimate m = estimate_of(model, function, value_of(ctx, model, function, b),
                                           VRI_AT(model->error.sums, b, b));
        const mean_row row = {m.value, m.std_error, isnan(m.value) ? NAN : df,
                              m.value - t * m.std_error, m.value + t * m.std_error};
        call->has_unknown_means |= isnan(m.value) != 0;
        vri_report_add_row(call->report, &mean_table,
                           vri_report_text(call->report, "%s: %s", means.name, means.labels[i]),
                           &row);
    }
    vri_report_interval_level(call->report, "means", call->options->conf_level);
    means.model = asked->changes ? asked->changes : model;
    if (call->options->post_hoc && asked->factors == 1)
        VRI_TRY(vri_anova_compare(call, &means));
    vri_scratch_release(ctx, mark);
    return VR_OK;
}
