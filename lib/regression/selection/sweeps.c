/* Moves terms in and out of a model by sweeps, and tells a redundant column from a useful one. */
#include "regression/selection/sweeps.h"

#include <float.h>
#include <math.h>

/* Each is the norm of a residual over the summed norms of the columns that cancel in it. */
#define TYPED_ROUNDING 3e-15  /* files hold as few as 15 digits */
#define NOISE_OF_SWEEPS 1e-13 /* the root of their relative error, with a margin */

vr_status vri_sweeps_new(vr_context *ctx, size_t order, vri_sweeps *out)
{
    *out = (vri_sweeps){
        .order = order,
        .columns = VRI_SCRATCH(ctx, vri_sweep_column, order),
        .products = VRI_SCRATCH(ctx, vri_dd, vri_triangle_size(order)),
        .work = VRI_SCRATCH(ctx, vri_dd, order),
    };
    VRI_ALLOCATED(out->columns && out->products && out->work);
    return VR_OK;
}

void vri_sweeps_part(const vri_sweeps *whole, const bool *movable, size_t term, size_t *places,
                     vri_sweeps *part)
{
    const size_t response = whole->order - 1;
    size_t count = 0;

    for (size_t j = 0; j <= response; j++) {
        const vri_sweep_column *column = &whole->columns[j];
        const bool may_move = movable ? movable[column->term] : column->term == term;
        const bool may_come_back = column->wanted != column->swept;
        if (!may_move && !may_come_back && j != response)
            continue;

        places[count] = j;
        part->columns[count] = *column;
        for (size_t i = 0; i <= count; i++)
            part->products[vri_upper(i, count)] = whole->products[vri_upper(places[i], j)];
        count++;
    }

    part->order = count;
    part->rank = whole->rank;
}

/* The residual of column j is x(j) - sum b(k) x(k), over the swept columns k. Errors in it, from
 * the rounding of the data and from the sweeps, grow with |x(j)| + sum |b(k)| |x(k)|. */
static double noise_of(const vri_sweeps *model, size_t j)
{
    double size = model->norms[j];
    double raw_size = model->raw_norms[j];

    for (size_t k = 0; k < model->order; k++) {
        if (!model->columns[k].swept)
            continue;

        const double coefficient = fabs(model->products[vri_upper(k, j)].hi);
        size += coefficient * model->norms[k];
        raw_size += coefficient * model->raw_norms[k];
    }

    /* To call a fit perfect discards its errors, so the response is held to a stricter bound. */
    const bool is_response = j + 1 == model->order;
    const double rounding = is_response ? DBL_EPSILON / 2 : TYPED_ROUNDING;
    const double bound = rounding * raw_size + NOISE_OF_SWEEPS * size;
    return bound * bound;
}

void vri_sweeps_find_noise(vri_sweeps *model)
{
    for (size_t j = 0; j < model->order; j++)
        if (!model->columns[j].swept)
            model->columns[j].noise = noise_of(model, j);
}

/* Sweeps column j in if it is out, and out if it is in. */
static void sweep(const vr_context *ctx, vri_sweeps *model, size_t j)
{
    vri_sweep_column *column = &model->columns[j];

    vri_sweep(ctx, model->products, model->order, j, model->work);
    column->swept = !column->swept;
    model->rank = column->swept ? model->rank + 1 : model->rank - 1;

    if (model->norms)
        vri_sweeps_find_noise(model);
}

void vri_sweeps_move(const vr_context *ctx, vri_sweeps *model, size_t term, bool wanted)
{
    const size_t response = model->order - 1;

    for (size_t j = 0; j < response; j++) {
        vri_sweep_column *column = &model->columns[j];
        if (column->term == term)
            column->wanted = wanted;
        if (column->swept && !column->wanted)
            sweep(ctx, model, j);
    }

    for (size_t j = 0; j < response; j++) {
        const vri_sweep_column *column = &model->columns[j];
        if (column->wanted && !column->swept && vri_sweeps_leave_something(model, j))
            sweep(ctx, model, j);
    }
}

vri_dd vri_sweeps_rss(const vri_sweeps *model)
{
    const size_t response = model->order - 1;

    if (!vri_sweeps_leave_something(model, response))
        return vri_dd_of(0);
    return model->products[vri_upper(response, response)];
}
