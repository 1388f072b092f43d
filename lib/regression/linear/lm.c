/* Multiple linear regression as a procedure: its options, and the parts that make up the model. */
#include "regression/linear/lm.h"

static const char *needs_rows(const void *options)
{
    return vri_lm_needs_rows(options);
}

static vr_status fit(vr_context *ctx, const vri_frame *frame, vr_model *model)
{
    vr_lm *lm = (vr_lm *)model;
    lm->options = *(const vr_lm_options *)model->options;

    VRI_TRY(vri_design_new(ctx, &model->pool, frame, 0, &lm->design));
    VRI_TRY(
        vri_design_products(ctx, &model->pool, &lm->design, frame, VRI_DOUBLE_DOUBLE, &lm->sums));
    return vri_lm_fit_sums(ctx, lm, frame);
}

static void get_estimates(const vr_model *model, struct vri_estimates *out)
{
    const vr_lm_options *options = model->options;
    vri_lm_estimates(model, options->conf_level, out);
}

static const vri_options option_rows =
    VRI_OPTION_ROWS(vr_lm_options, VRI_LM_OPTIONS(vr_lm_options));

static const vri_model_type model_type = {
    .handle = "lm",
    .size = sizeof(vr_lm),
    .fit = fit,
    .report = vri_lm_report,
    .predict = vri_lm_predict,
    .cases = vri_lm_cases,
    .estimates = get_estimates,
    .require_comparable = vri_lm_require_comparable,
    .store = vri_lm_store,
};

const vri_procedure vri_lm_procedure = {
    .name = "lm",
    .title = "Linear regression",
    .summary = "multiple linear regression",
    .usage = "'y ~ a + b'",
    .options = &option_rows,
    .shapes = VRI_MODEL,
    .needs_rows = needs_rows,
    .model = &model_type,
};

VRI_DEFINE_HANDLE(lm)
VRI_DEFINE_ROWS(lm, predict)
VRI_DEFINE_ROWS(lm, cases)
