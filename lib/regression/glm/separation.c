#include "regression/glm/separation.h"

/* Any search may crawl for this long before it closes in. */
enum { STEPS_BEFORE_SUSPICION = 6 };

/* How far a row may move the wrong way: in a step that is worth examining, and in a proof. */
#define SUSPECT_TOLERANCE 1e-2
#define PROOF_TOLERANCE 1e-9

static vr_status only_gains(const vri_separable *model, const vri_dd *direction, double tolerance,
                            bool *answer)
{
    vri_moves moves;
    VRI_TRY(model->count_moves(model->user, direction, tolerance, &moves));

    *answer = moves.towards > 0 && moves.away == 0;
    return VR_OK;
}

/* The part of a step that the unmoved rows cannot see. Each column that they leave aliased holds a
 * combination which vanishes on them, and the result is the sum of those that matches the step in
 * the aliased columns. */
static void project_on_null_space(const vri_least_squares *unmoved, const vri_dd *step, vri_dd *out)
{
    for (size_t k = unmoved->p; k-- > 0;) {
        if (unmoved->kept[k])
            continue;

        const vri_dd amount = vri_dd_sub(step[k], out[k]);
        for (size_t j = 0; j <= k; j++)
            out[j] = vri_dd_add(out[j], vri_dd_mul(amount, unmoved->basis[vri_upper(j, k)]));
    }
}

static const char *separating_column(const vri_separable *model, const vri_dd *direction)
{
    size_t column = 0;
    double greatest = -1;

    for (size_t j = 0; j < model->count; j++) {
        const double effect = fabs(direction[j].hi) * model->spreads[j];
        if (direction[j].hi != 0 && effect > greatest) {
            greatest = effect;
            column = j;
        }
    }
    return model->names[column];
}

vr_status vri_refuse_separation(vr_context *ctx, const vri_separable *model,
                                const vri_newton_step *step)
{
    if (step->number < STEPS_BEFORE_SUSPICION || !step->is_crawling)
        return VR_OK;

    bool is_suspect;
    VRI_TRY(only_gains(model, step->direction, SUSPECT_TOLERANCE, &is_suspect));
    if (!is_suspect)
        return VR_OK;

    vri_least_squares unmoved;
    vri_dd *direction = VRI_SCRATCH(ctx, vri_dd, model->count);
    VRI_ALLOCATED(direction);
    VRI_TRY(model->factor_unmoved(model->user, step->direction, &unmoved));
    project_on_null_space(&unmoved, step->direction, direction);

    bool is_proof;
    VRI_TRY(only_gains(model, direction, PROOF_TOLERANCE, &is_proof));
    if (!is_proof)
        return VR_OK;

    return vri_fail(ctx, VR_ERROR_DATA,
                    "separation: '%.120s' predicts some outcomes perfectly, so its estimate is "
                    "infinite; %s",
                    separating_column(model, direction), model->remedy);
}
