/* Discriminant analysis: its options, the sums of products by class, and the prior probabilities.
 * select.c then chooses the variables, and functions.c finds what tells the classes apart. */
#include "multivariate/discriminant/discriminant.h"

#include "model/saving.h"

#define PRIOR_SUM_TOLERANCE 0.011 /* room for 0.33, 0.33, 0.33 */

static vr_status read_priors(vr_context *ctx, const char *text, size_t count, double *priors)
{
    vri_span rest = vri_span_of(text);
    vri_span item;
    size_t given = 0;
    double sum = 0;

    while (vri_next_item(&rest, ',', &item)) {
        double prior;
        if (!vri_parse_number(item, '.', &prior) || !(prior > 0 && prior < 1))
            return vri_fail(ctx, VR_ERROR_ARGUMENT,
                            "priors must be 'proportional', 'equal' or numbers between 0 and 1, "
                            "not '%.*s'",
                            VRI_QUOTED(item));

        if (given < count)
            priors[given] = prior;
        given++;
        sum += prior;
    }

    if (given != count)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "there are %zu priors for %zu classes", given,
                        count);
    if (fabs(sum - 1) > PRIOR_SUM_TOLERANCE)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "the priors must sum to 1, not %.6g", sum);

    for (size_t k = 0; k < count; k++)
        priors[k] /= sum;
    return VR_OK;
}

static vr_status find_priors(vr_context *ctx, vr_discriminant *fit)
{
    const size_t count = fit->classes.count;
    fit->priors = VRI_NEW(ctx, &fit->model.pool, double, count);
    VRI_ALLOCATED(fit->priors);

    const char *text = vri_discriminant_options(fit)->priors;
    const bool are_proportional = !text || strcmp(text, "proportional") == 0;
    const bool are_equal = text && strcmp(text, "equal") == 0;
    if (!are_proportional && !are_equal)
        return read_priors(ctx, text, count, fit->priors);

    for (size_t k = 0; k < count; k++) {
        const double share = fit->scatter.groups[k].n / fit->scatter.total.n;
        fit->priors[k] = are_equal ? 1 / (double)count : share;
    }
    return VR_OK;
}

static vr_status sum_by_class(vr_context *ctx, vr_discriminant *fit, const vri_frame *complete,
                              const vri_factor *classes)
{
    vri_design_rows rows;
    VRI_TRY(vri_design_rows_open(ctx, &fit->design, complete, &rows));
    VRI_TRY(vri_scatter_by_group(ctx, &fit->model.pool, &rows.source, fit->design.names + 1,
                                 classes, &fit->scatter));
    fit->centre = fit->scatter.total.means;

    for (size_t k = 0; k < classes->levels.count; k++)
        if (fit->scatter.groups[k].n < 2)
            return vri_fail(ctx, VR_ERROR_DATA,
                            "the class '%.120s' of '%.120s' has only one row; filter it out, or "
                            "join it to another",
                            classes->levels.names[k], classes->name);
    return VR_OK;
}

/* The frame has the rows with missing values too, so that those with no class can be given one. */
static vr_status fit_discriminant(vr_context *ctx, const vri_frame *frame, vr_model *model)
{
    vr_discriminant *fit = (vr_discriminant *)model;
    const vr_discriminant_options *options = model->options;
    if (!frame->formula.intercept || !frame->formula.term_count)
        return vri_fail(ctx, VR_ERROR_FORMULA,
                        "discriminant needs one term or more after '~', and no '0 +' or '- 1'");
    VRI_TRY(vri_fingerprint_of(ctx, frame, VRI_SAMPLED_ROWS, &fit->fingerprint));

    vri_frame complete = *frame;
    VRI_TRY(vri_frame_select(ctx, &complete, false));
    model->counts = complete.counts;

    vri_factor classes;
    VRI_TRY(vri_frame_factor(ctx, &complete, complete.formula.variables, &classes));
    if (classes.levels.count < 2)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "'%.120s' needs two classes or more, but has %zu in the complete rows",
                        classes.name, classes.levels.count);
    VRI_TRY(vri_levels_copy(ctx, &model->pool, &classes.levels, &fit->classes));

    VRI_TRY(vri_design_new(ctx, &model->pool, &complete, VRI_WITHOUT_RESPONSES, &fit->design));

    /* Each class has its own sums of products. Too many classes are refused for their number. */
    const size_t p = fit->design.p;
    if (classes.levels.count <= VRI_MAX_GROUPS)
        VRI_TRY(vri_require_matrix_room(ctx, p, classes.levels.count * p));
    VRI_TRY(sum_by_class(ctx, fit, &complete, &classes));

    VRI_TRY(find_priors(ctx, fit));
    VRI_TRY(vri_discriminant_select(ctx, fit));
    VRI_TRY(vri_discriminant_find_functions(ctx, fit));
    return options->confusion == VR_NO ? VR_OK : vri_discriminant_count_hits(ctx, fit, frame);
}

static const vri_options option_rows = VRI_OPTION_ROWS(
    vr_discriminant_options,
    VRI_CHOICE(vr_discriminant_options, method, "enter|forward|backward|stepwise",
               "how variables are chosen"),
    VRI_NUMBER(vr_discriminant_options, f_in, 0, VRI_POSITIVE,
               "the least F with which a variable enters; default 3.84"),
    VRI_NUMBER(vr_discriminant_options, f_out, 0, VRI_POSITIVE,
               "the F below which a variable leaves; default 2.71"),
    VRI_TEXT(vr_discriminant_options, priors,
             "proportional (the default), equal, or a list in the order of the classes"),
    VRI_FLAG(vr_discriminant_options, quadratic, "classify with each class's own covariances"),
    VRI_INTEGER(vr_discriminant_options, functions, 0, VRI_AT_LEAST(1),
                "how many canonical functions classify by scores; default all"),
    VRI_SWITCH(vr_discriminant_options, confusion,
               "count the rows classified rightly, in a second pass; default yes"),
    VRI_CONF_LEVEL(vr_discriminant_options), VRI_FREQUENCIES(vr_discriminant_options),
    VRI_FILTER(vr_discriminant_options), VRI_REFERENCE(vr_discriminant_options));

static const vri_model_type model_type = {
    .handle = "discriminant",
    .size = sizeof(vr_discriminant),
    .fit = fit_discriminant,
    .report = vri_discriminant_report,
    .predict = vri_discriminant_predict,
    .cases = vri_discriminant_cases,
    .store = vri_discriminant_store,
};

const vri_procedure vri_discriminant_procedure = {
    .name = "discriminant",
    .title = "Discriminant analysis",
    .summary = "tell classes apart, and classify new rows",
    .usage = "'g ~ a + b'",
    .options = &option_rows,
    .shapes = VRI_MODEL,
    .keeps_missing = true,
    .model = &model_type,
};

VRI_DEFINE_HANDLE(discriminant)
VRI_DEFINE_ROWS(discriminant, predict)
VRI_DEFINE_ROWS(discriminant, cases)
VRI_DEFINE_LOADING(discriminant, &vri_discriminant_procedure)

vr_numbers vr_discriminant_eigenvalues(const vr_discriminant *model)
{
    model = VRI_IF_KIND(model, discriminant);
    if (!model)
        return (vr_numbers){0};
    return (vr_numbers){.values = model->eigenvalues, .count = model->raw.columns};
}
