/* Marginal means: Searle, Speed and Milliken (1980), "Population marginal means in the linear
 * model". Each is the model's prediction averaged over the cells that have some levels. Cells count
 * equally, and covariates are at their means. */
#include "regression/anova/means.h"

enum { EVERY_LEVEL = -1 };

double vri_count_combinations(const vri_design *design, const vri_term *term)
{
    double count = 1;
    for (uint32_t k = 0; k < term->order; k++)
        count *= (double)design->variables[term->variables[k]].levels.count;
    return count;
}

void vri_combination_levels(const vri_design *design, const vri_term *term, size_t combination,
                            size_t *levels)
{
    for (uint32_t k = term->order; k-- > 0;) {
        const size_t count = design->variables[term->variables[k]].levels.count;
        levels[k] = combination % count;
        combination /= count;
    }
}

/* The average of one part of a column, at a level of its variable or over EVERY_LEVEL. */
static double average_part(const vri_sums_of_squares *model, const vri_part *part, int32_t level)
{
    const vri_coding *coding = &model->design.variables[part->variable];
    if (!coding->is_factor)
        return pow(model->points[part->variable] - coding->centre, part->index);

    /* A contrast is 1 at its own level and -1 at the first; a plain indicator is only the 1. */
    if (level == EVERY_LEVEL)
        return part->is_contrast ? 0 : 1 / (double)coding->levels.count;
    if (level == part->index)
        return 1;
    return part->is_contrast && level == 0 ? -1 : 0;
}

/* Makes the function for the mean of the cells that have these levels, which are by variable. */
static void average_cells(const vri_sums_of_squares *model, const int32_t *levels, vri_dd *function)
{
    for (size_t j = 0; j < model->design.p; j++) {
        const vri_design_column *column = &model->design.columns[j];

        /* The factors are fully crossed, so the average of a product is that of its parts. */
        double average = 1;
        for (size_t k = 0; k < column->part_count; k++) {
            const vri_part *part = &column->parts[k];
            average *= average_part(model, part, levels[part->variable]);
        }

        if (average != 0)
            vri_add_coefficient(model, j, average, function);
    }
}

vr_status vri_means_of(vr_context *ctx, const vri_sums_of_squares *model, const vri_term *term,
                       vri_means *out)
{
    const vri_design *design = &model->design;
    const size_t responses = model->error.sums.rows;
    const size_t combinations = (size_t)vri_count_combinations(design, term);
    const size_t coordinates = combinations * design->p;

    *out = (vri_means){
        .model = model,
        .count = combinations * responses,
        .responses = responses,
        .functions = VRI_SCRATCH(ctx, vri_dd, coordinates),
    };
    int32_t *by_variable = VRI_SCRATCH(ctx, int32_t, design->variable_count);
    VRI_ALLOCATED(out->functions && by_variable);

    for (size_t v = 0; v < design->variable_count; v++)
        by_variable[v] = EVERY_LEVEL;

    for (size_t c = 0; c < combinations; c++) {
        size_t levels[VRI_MAX_ORDER] = {0};
        vri_combination_levels(design, term, c, levels);
        for (uint32_t k = 0; k < term->order; k++)
            by_variable[term->variables[k]] = (int32_t)levels[k];

        average_cells(model, by_variable, out->functions + c * design->p);
    }
    return VR_OK;
}

vri_estimate vri_means_estimate(const vr_context *ctx, const vri_means *means, size_t i)
{
    const vri_sums_of_squares *model = means->model;
    const size_t combination = i / means->responses;
    const size_t b = i % means->responses;

    const vri_dd *function = means->functions + combination * model->design.p;
    const vri_dd value = vri_function_value(ctx, model, function, b);
    return vri_function_estimate(model, function, value, VRI_AT(model->error.sums, b, b));
}

/* One function, the grand mean, in two responses. Their difference has an error of its own. */
static vri_estimate difference_within(const vr_context *ctx, const vri_means *means, size_t i,
                                      size_t j)
{
    const vri_sums_of_squares *model = means->model;
    const vri_dd *function = means->functions;
    const vri_dd first = vri_function_value(ctx, model, function, i);
    const vri_dd second = vri_function_value(ctx, model, function, j);

    const vri_matrix error = model->error.sums;
    const double error_sum_sq = VRI_AT(error, i, i) + VRI_AT(error, j, j) - 2 * VRI_AT(error, i, j);
    return vri_function_estimate(model, function, vri_dd_sub(first, second), error_sum_sq);
}

/* Two functions in one response. Their difference may be estimable where neither is. */
static vri_estimate difference_between(const vr_context *ctx, const vri_means *means, size_t i,
                                       size_t j, vri_dd *difference)
{
    const vri_sums_of_squares *model = means->model;
    const size_t p = model->design.p;
    const vri_dd *first = means->functions + i * p;
    const vri_dd *second = means->functions + j * p;

    for (size_t k = 0; k < p; k++)
        difference[k] = vri_dd_sub(first[k], second[k]);

    const vri_dd value = vri_function_value(ctx, model, difference, 0);
    return vri_function_estimate(model, difference, value, VRI_AT(model->error.sums, 0, 0));
}

vri_estimate vri_means_difference(const vr_context *ctx, const vri_means *means, size_t i, size_t j,
                                  vri_dd *work)
{
    if (means->responses > 1)
        return difference_within(ctx, means, i, j);
    return difference_between(ctx, means, i, j, work);
}
