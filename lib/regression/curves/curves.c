/* The procedure curves: it fits several simple curves, and ranks them by their residual SD on the
 * scale of y. simple_curves.c has the method. */
#include <string.h>

#include "regression/curves/curve_store.h"
#include "regression/curves/predict.h"
#include "regression/curves/simple_curves.h"

/* Residual SDs that agree this closely are of one curve, in other parameters. */
#define SAME_SD 1e-10

typedef struct comparison {
    vr_curve best;
    vri_simple_fit fits[VRI_SIMPLE_CURVE_COUNT]; /* those asked for, in the order of the list */
    size_t count;
    const vri_simple_fit *ranked[VRI_SIMPLE_CURVE_COUNT]; /* those that the data allow */
    size_t ranked_count;
} comparison;

static vr_status find_type(vr_context *ctx, vri_span name, size_t *place)
{
    vri_suggestion suggestion = {.wanted = name};
    if (vri_span_is(name, "hyperbolic"))
        name = vri_span_of("inverse");

    for (size_t t = 0; t < VRI_SIMPLE_CURVE_COUNT; t++) {
        if (vri_equal_ignoring_case(name, vri_span_of(vri_simple_curves[t].name))) {
            *place = t;
            return VR_OK;
        }
        vri_suggestion_offer(&suggestion, vri_simple_curves[t].name);
    }
    return vri_fail(ctx, VR_ERROR_ARGUMENT, "there is no curve '%.*s'%s", VRI_QUOTED(name),
                    vri_suggestion_phrase(&suggestion));
}

/* Prepares a fit for each curve in the list; or for all, if it is empty. */
static vr_status choose_types(vr_context *ctx, const char *list, comparison *curves)
{
    vri_span rest = vri_span_of(list ? list : "");
    const bool wants_all = rest.length == 0;
    bool is_wanted[VRI_SIMPLE_CURVE_COUNT] = {false};

    vri_span name;
    while (!wants_all && vri_next_item(&rest, ',', &name)) {
        size_t place;
        VRI_TRY(find_type(ctx, name, &place));
        is_wanted[place] = true;
    }

    for (size_t t = 0; t < VRI_SIMPLE_CURVE_COUNT; t++) {
        if (wants_all || is_wanted[t])
            curves->fits[curves->count++] = (vri_simple_fit){
                .type = &vri_simple_curves[t],
                .curve = curves->best,
                .line = curves->best,
            };
    }
    return VR_OK;
}

static bool fits_better(const vri_simple_fit *a, const vri_simple_fit *b)
{
    return a->curve.summary.residual_sd < b->curve.summary.residual_sd * (1 - SAME_SD);
}

/* Ties keep the order of the list, whatever the rounding. */
static void add_to_ranking(comparison *curves, const vri_simple_fit *fit)
{
    size_t place = curves->ranked_count++;

    while (place > 0 && fits_better(fit, curves->ranked[place - 1])) {
        curves->ranked[place] = curves->ranked[place - 1];
        place--;
    }
    curves->ranked[place] = fit;
}

/* Fits and ranks one curve. If the data rule it out, that is no error, and it keeps the reason. */
static vr_status try_curve(vr_context *ctx, const vri_points *points, comparison *curves,
                           vri_simple_fit *fit)
{
    const vr_curves_options *options = curves->best.model.options;
    vri_pool *pool = &curves->best.model.pool;

    const vri_mark mark = vri_scratch_mark(ctx);
    const vr_status status = vri_fit_simple_curve(ctx, pool, points, options->refine, fit);
    vri_scratch_release(ctx, mark);

    if (status == VR_ERROR_DATA || status == VR_ERROR_CONVERGENCE) {
        fit->refusal = vri_text_copy(ctx, pool, ctx->error);
        VRI_ALLOCATED(fit->refusal);
        return VR_OK;
    }

    VRI_TRY(status);
    add_to_ranking(curves, fit);
    return VR_OK;
}

static vr_status fit(vr_context *ctx, const vri_frame *frame, vr_model *model)
{
    comparison *curves = (comparison *)model;
    const vr_curves_options *options = model->options;

    vri_points points;
    VRI_TRY(vri_curve_points(ctx, frame, options->conf_level, &curves->best, &points));
    VRI_TRY(choose_types(ctx, options->models, curves));

    for (size_t k = 0; k < curves->count; k++)
        VRI_TRY(try_curve(ctx, &points, curves, &curves->fits[k]));

    if (curves->ranked_count == 0)
        return vri_fail(ctx, VR_ERROR_DATA, "no curve can be fitted; for %s, %s",
                        curves->fits[0].type->name, curves->fits[0].refusal);

    /* The handle acts as the best curve, but keeps its own pool, which has grown since the copy. */
    const vr_model own = *model;
    curves->best = curves->ranked[0]->curve;
    *model = own;
    return VR_OK;
}

typedef struct comparison_row {
    const char *equation;
    double correlation_index;
    double r_squared;
    double residual_sd;
    double rss;
    double linearized_r_squared;
} comparison_row;

#define ROW(field, heading, kind) VRI_COLUMN(comparison_row, field, heading, kind)
static const vri_table comparison_table =
    VRI_TABLE("curves", "Curves, best first", ROW(equation, "y", VRI_WORDS),
              ROW(correlation_index, "Index", VRI_FRACTION), ROW(r_squared, "R²", VRI_FRACTION),
              ROW(residual_sd, "Residual SD", VRI_REAL), ROW(rss, "RSS", VRI_REAL),
              ROW(linearized_r_squared, "Linearised R²", VRI_FRACTION));

static bool is_refined(const vr_curve *curve)
{
    return curve->tape.nodes != NULL;
}

static void add_comparison_row(const vri_simple_fit *fit, vr_report *report)
{
    const vr_curve_summary *summary = &fit->curve.summary;
    const bool is_linearised = fit->type->y_scale != VRI_PLAIN_SCALE && !is_refined(&fit->curve);

    const comparison_row row = {
        .equation = fit->type->equation,
        .correlation_index = summary->correlation_index,
        .r_squared = summary->r_squared,
        .residual_sd = summary->residual_sd,
        .rss = summary->rss,
        .linearized_r_squared = is_linearised ? fit->line.summary.r_squared : NAN,
    };
    vri_report_add_row(report, &comparison_table, fit->type->name, &row);
}

static vr_status describe(vr_context *ctx, const vr_model *model, vr_report *report)
{
    const comparison *curves = (const comparison *)model;
    (void)ctx;

    for (size_t k = 0; k < curves->ranked_count; k++) {
        const vri_simple_fit *ranked = curves->ranked[k];
        add_comparison_row(ranked, report);

        vri_estimates estimates = {0};
        vri_curve_estimates(&ranked->curve.model, &estimates);
        vri_report_part_estimates(report, &ranked->curve.model, &estimates, ranked->type->name);
    }

    vri_curve_report_fit(&curves->best, report);
    vri_report_retitle(report, "fit", NULL, "Fit of the best curve, %s",
                       curves->ranked[0]->type->name);

    for (size_t k = 0; k < curves->count; k++)
        if (curves->fits[k].refusal)
            vri_report_note(report, "left-out", "The %s curve is left out: %s.",
                            curves->fits[k].type->name, curves->fits[k].refusal);
    return VR_OK;
}

/* Makes a loaded curve the fit of the simple curve with that name. */
static vr_status restore_fit(vri_store *store, const char *name, vri_simple_fit *kept,
                             vr_curve *best)
{
    for (size_t t = 0; t < VRI_SIMPLE_CURVE_COUNT; t++)
        if (strcmp(vri_simple_curves[t].name, name) == 0)
            kept->type = &vri_simple_curves[t];
    VRI_TRY(vri_store_require(store, "curve", kept->type));

    kept->line = *best;
    kept->line.basis = vri_simple_basis(kept->type);
    vri_use_simple_fit(kept, best);
    return VR_OK;
}

/* Only the best curve is kept. */
static vr_status list_records(vri_store *store, vr_model *model)
{
    comparison *curves = (comparison *)model;
    vr_curve *best = &curves->best;
    vri_simple_fit *kept = store->loading ? curves->fits : (vri_simple_fit *)best->simple_fit;
    const char *name = store->loading ? NULL : kept->type->name;
    bool refined = is_refined(best);

    VRI_TRY(vri_store_curve(store, best));
    VRI_TRY(vri_store_text(store, "curve", &name));
    VRI_TRY(vri_store_flag(store, "is_refined", &refined));
    if (store->loading)
        VRI_TRY(restore_fit(store, name, kept, best));

    if (refined)
        return vri_store_equation(store, best);

    VRI_TRY(vri_store_number(store, "line_residual_sd", &kept->line.summary.residual_sd));
    return vri_store_basis_fit(store, &kept->line);
}

static const vri_options option_rows = VRI_OPTION_ROWS(
    vr_curves_options, VRI_TEXT(vr_curves_options, models, "the curves to fit; default all"),
    VRI_FLAG(vr_curves_options, refine, "go on from each linearised fit to true least squares"),
    VRI_CONF_LEVEL(vr_curves_options), VRI_WEIGHTS(vr_curves_options),
    VRI_FREQUENCIES(vr_curves_options), VRI_FILTER(vr_curves_options));

static const vri_model_type model_type = {
    .handle = "curve",
    .size = sizeof(comparison),
    .fit = fit,
    .report = describe,
    .predict = vri_curve_predict,
    .cases = vri_curve_cases,
    .estimates = vri_curve_estimates,
    .store = list_records,
};

const vri_procedure vri_curves_procedure = {
    .name = "curves",
    .title = "Curve estimation",
    .summary = "simple curves, side by side",
    .usage = "'y ~ x'",
    .options = &option_rows,
    .shapes = VRI_ONE_BY_ONE,
    .model = &model_type,
};

VRI_DEFINE_FIT(curves, curve)
