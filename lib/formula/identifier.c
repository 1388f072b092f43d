/* Tells an ID from a factor, by its number of levels. */
#include "formula/identifier.h"

/* A model of counts may have a parameter for each cell of a table up to these sizes. */
enum { MOST_SATURATED_CELLS = 30, MOST_ONE_WAY_CELLS = 200 };

vr_status vri_refuse_identifier(vr_context *ctx, const char *factor, size_t levels,
                                double observations)
{
    /* Pairs have half as many levels as rows, or more where some have lost a partner. An ID has
     * as many, or a few less where some were entered twice. */
    const double most_levels = 0.9 * observations;
    if ((double)levels <= most_levels)
        return VR_OK;

    return vri_fail(ctx, VR_ERROR_DATA,
                    "'%.120s' has %zu levels in %.0f rows, so it looks like an ID and not a "
                    "factor; leave it out of the formula (after '.', subtract it with '-')",
                    factor, levels, observations);
}

/* How many observations the frame's rows stand for: a row of several trials is that many. */
static vr_status count_observations(vr_context *ctx, const vri_frame *frame, double *observations)
{
    const vri_variable *variable = vri_frame_role(frame, VRI_ROLE_TRIALS);
    *observations = frame->counts.used;
    if (!variable)
        return VR_OK;

    vri_sample trials;
    VRI_TRY(vri_frame_sample(ctx, frame, variable, &trials));

    double total = 0;
    for (size_t i = 0; i < trials.n; i++)
        total += trials.values[i] * (trials.frequencies ? trials.frequencies[i] : 1);
    *observations = fmax(*observations, total);
    return VR_OK;
}

vr_status vri_check_not_identifier(vr_context *ctx, const vri_frame *frame,
                                   const vri_factor *factor, bool rows_are_cells)
{
    /* A frame that counts no rows only lists levels, as for a file that is read in batches. */
    if (frame->counts.used == 0)
        return VR_OK;

    const bool is_only_term = frame->formula.term_count == 1;
    const size_t most_cells = is_only_term ? MOST_ONE_WAY_CELLS : MOST_SATURATED_CELLS;
    if (rows_are_cells && factor->levels.count <= most_cells)
        return VR_OK;

    double observations;
    VRI_TRY(count_observations(ctx, frame, &observations));
    return vri_refuse_identifier(ctx, factor->name, factor->levels.count, observations);
}
