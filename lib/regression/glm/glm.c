/* The procedure glm: its options, its report, its saved form and its public functions. */
#include "regression/glm/glm.h"

/* A count model is called overdispersed past this ratio of Pearson's chi-square to its df, if the
 * excess is also significant at this level. */
#define OVERDISPERSED_RATIO 1.5
#define OVERDISPERSED_LEVEL 0.01

static vr_link link_number(const vr_glm_options *options)
{
    return options->link ? (vr_link)options->link
                         : vri_glm_family_of((vr_family)options->family)->canonical_link;
}

static vr_status settle_options(vr_context *ctx, vr_glm *glm)
{
    const vr_glm_options *options = vri_glm_options(glm);
    glm->family = vri_glm_family_of((vr_family)options->family);
    glm->link = vri_link_of(link_number(options));
    glm->core.conf_level = options->conf_level;

    if (!vri_family_takes_link(glm->family, glm->link))
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "the link %.*s does not suit this family",
                        VRI_QUOTED(vri_choice_name(VRI_LINK_NAMES, options->link)));
    if (!glm->family->is_binomial && (options->trials || options->classification == VR_YES))
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "trials and classification are for the binomial family");
    if (options->firth && link_number(options) != VR_LINK_LOGIT)
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "firth is for the binomial family with the logit link");
    return VR_OK;
}

static vr_status fit(vr_context *ctx, const vri_frame *frame, vr_model *model)
{
    vr_glm *glm = (vr_glm *)model;
    VRI_TRY(settle_options(ctx, glm));
    return vri_glm_fit(ctx, frame, glm);
}

static void use_profile_interval(const vr_model *model, size_t place, vr_coefficient *row)
{
    const vri_profile *profile = &((const vr_glm *)model)->profiles[place];
    row->conf_low = profile->low;
    row->conf_high = profile->high;
}

static double profile_p_value(const vr_model *model, size_t place)
{
    return ((const vr_glm *)model)->profiles[place].p_value;
}

static void get_estimates(const vr_model *model, vri_estimates *out)
{
    vri_likelihood_estimates(model, out);

    if (vri_glm_is_profiled((const vr_glm *)model)) {
        out->refine_interval = use_profile_interval;
        out->profile_p_value = profile_p_value;
    }
}

static vr_status require_comparable(vr_context *ctx, const vr_model *a, const vr_model *b)
{
    const vr_glm *first = (const vr_glm *)a;
    const vr_glm *second = (const vr_glm *)b;

    if (vri_glm_options(first)->firth || vri_glm_options(second)->firth)
        return vri_fail(
            ctx, VR_ERROR_ARGUMENT,
            "Firth fits have different penalties; see the larger one's tests of its terms");
    if (first->family != second->family || first->link != second->link)
        return vri_fail(ctx, VR_ERROR_DATA, "the models differ in their family or link");
    return vri_likelihood_require_same_data(ctx, a, b);
}

static void report_leads(const vr_glm *glm, vr_report *report)
{
    const vr_glm_options *options = vri_glm_options(glm);
    const vri_span family = vri_choice_name(VRI_FAMILY_NAMES, options->family);
    const vri_span link = vri_choice_name(VRI_LINK_NAMES, (int32_t)link_number(options));

    vri_report_lead(report, "family", "Family: %.*s, with the %.*s link%s", VRI_QUOTED(family),
                    VRI_QUOTED(link), options->firth ? " and Firth's penalty" : "");
    if (glm->event)
        vri_report_lead(report, "event", "Event: %s = %s", glm->core.design.variables[0].name,
                        glm->event);
}

static void report_classification(const vr_glm *glm, vr_report *report)
{
    const char *const outcomes[] = {"No event", "Event"};

    if (glm->hosmer_lemeshow.df > 0)
        vri_report_test(report, "calibration", "Goodness of fit", "Hosmer-Lemeshow",
                        glm->hosmer_lemeshow);
    vri_report_add_matrix(report, "classification",
                          "Observed (rows) and predicted at 0.5 (columns)", outcomes, 2, outcomes,
                          2, (const double *)glm->classification, VRI_COUNT);
}

/* Single trials cannot show it, and a family with a dispersion allows for it. */
static bool is_overdispersed(const vr_glm *glm)
{
    const vr_glm_summary *s = &glm->core.summary;
    if (glm->family->has_dispersion || glm->event)
        return false;

    return s->pearson > OVERDISPERSED_RATIO * s->df_residual &&
           vri_chisq_tails(s->pearson, s->df_residual).upper < OVERDISPERSED_LEVEL;
}

static void report_warnings(const vr_glm *glm, vr_report *report)
{
    const vr_glm_summary *s = &glm->core.summary;

    if (s->dispersion == 0)
        vri_report_perfect_fit(report);
    if (s->df_residual == 0)
        vri_report_note(report, "saturated",
                        "There are as many coefficients as rows, so the residuals say nothing.");
    if (is_overdispersed(glm))
        vri_report_note(report, "overdispersed",
                        "The data vary %.3g times as much as this family allows, so the standard "
                        "errors are too small.",
                        s->pearson / s->df_residual);
    if (glm->outlying_row)
        vri_report_note(report, "outlier",
                        "The fit gives the outcome in row %zu next to no chance, and that one row "
                        "may have moved the estimates a long way. Check it for a miscoded value.",
                        glm->outlying_row);
}

static vr_status report_on(vr_context *ctx, const vr_model *model, vr_report *report)
{
    const vr_glm *glm = (const vr_glm *)model;
    (void)ctx;

    report_leads(glm, report);
    vri_likelihood_report(&glm->core, glm->link->ratios, report);
    if (glm->is_classified)
        report_classification(glm, report);
    report_warnings(glm, report);
    return VR_OK;
}

static vr_status list_records(vri_store *store, vr_model *model)
{
    vr_glm *glm = (vr_glm *)model;
    const char *offset = vri_glm_options(glm)->offset;
    if (store->loading)
        VRI_TRY(vri_store_require(store, "options", settle_options(store->ctx, glm) == VR_OK));

    VRI_TRY(vri_store_design(store, &glm->core.design));
    VRI_TRY(vri_store_likelihood(store, &glm->core, glm->core.design.p));
    VRI_TRY(vri_store_crossprod(store, &glm->products, glm->core.design.p + 1));
    return offset ? vri_store_expression(store, &offset, &glm->offset_binding) : VR_OK;
}

static const vri_options option_rows = VRI_OPTION_ROWS(
    vr_glm_options,
    VRI_CHOICE(vr_glm_options, family, VRI_FAMILY_NAMES, "the distribution of the response"),
    VRI_CHOICE(vr_glm_options, link, VRI_LINK_NAMES, "the link function"),
    VRI_VARIABLE(vr_glm_options, offset, "a term of the linear predictor whose coefficient is 1"),
    VRI_VARIABLE(vr_glm_options, trials, "binomial: the response counts successes among these"),
    VRI_FLAG(vr_glm_options, firth,
             "Firth's penalty, which gives finite estimates under separation"),
    VRI_CHOICE(vr_glm_options, intervals, "auto|wald|profile",
               "of the coefficients; auto is profile with firth, and otherwise wald"),
    VRI_SWITCH(vr_glm_options, term_tests,
               "refit without each term; by default, unless that is slow"),
    VRI_SWITCH(vr_glm_options, classification,
               "binomial: AUC, Hosmer-Lemeshow and the table; by default"),
    VRI_CONF_LEVEL(vr_glm_options), VRI_WEIGHTS(vr_glm_options), VRI_FREQUENCIES(vr_glm_options),
    VRI_FILTER(vr_glm_options), VRI_REFERENCE(vr_glm_options));

static const vri_model_type model_type = {
    .handle = "glm",
    .size = sizeof(vr_glm),
    .fit = fit,
    .report = report_on,
    .predict = vri_glm_predict,
    .cases = vri_glm_cases,
    .estimates = get_estimates,
    .require_comparable = require_comparable,
    .store = list_records,
};

const vri_procedure vri_glm_procedure = {
    .name = "glm",
    .title = "Generalised linear model",
    .summary = "logistic, Poisson and other generalised linear models",
    .usage = "'y ~ a + b'",
    .options = &option_rows,
    .shapes = VRI_MODEL,
    .model = &model_type};

VRI_DEFINE_HANDLE(glm)
VRI_DEFINE_ROWS(glm, predict)
VRI_DEFINE_ROWS(glm, cases)
VRI_DEFINE_LOADING(glm, &vri_glm_procedure)

VRI_DEFINE_COEFFICIENTS(glm)

vr_status vr_glm_get_summary(vr_context *ctx, const vr_glm *glm, vr_glm_summary *summary)
{
    VRI_REQUIRE_KIND(ctx, glm, glm);
    VRI_REQUIRE(ctx, glm);
    return vri_result_store(ctx, summary, &glm->core.summary, sizeof glm->core.summary);
}

vr_status vr_glm_compare(vr_context *ctx, const vr_glm *smaller, const vr_glm *larger,
                         vr_glm_comparison *comparison)
{
    VRI_REQUIRE_KIND(ctx, smaller, glm);
    VRI_REQUIRE_KIND(ctx, larger, glm);
    vr_model_comparison test = {.size = sizeof test};
    VRI_TRY(vr_model_compare(ctx, VR_MODEL(smaller), VR_MODEL(larger), &test));

    const vr_glm_comparison result = {
        .size = sizeof result,
        .statistic = test.statistic,
        .df = test.df,
        .p_value = test.p_value,
    };
    return vri_result_store(ctx, comparison, &result, sizeof result);
}
