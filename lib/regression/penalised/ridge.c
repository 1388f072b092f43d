/* Ridge regression as a procedure: its options, report, predictions and getters. */
#include "regression/penalised/ridge.h"

#include "kernel/linalg/cursor.h"
#include "model/estimates.h"
#include "model/handle.h"
#include "model/saving.h"

enum { MOST_PENALTIES = 1000 };

#define NEGLIGIBLE_DF 1e-4

#define POINT(field, heading, kind) VRI_COLUMN(vri_ridge_point, field, heading, kind)
#define POINT_COLUMNS                                                                              \
    POINT(lambda, "λ", VRI_REAL), POINT(df, "Effective df", VRI_STATISTIC),                        \
        POINT(gcv, "GCV", VRI_REAL), POINT(r_squared, "R²", VRI_FRACTION),                         \
        POINT(rss, "Residual sum of squares", VRI_REAL)

static const vri_table trace_table = VRI_TABLE("trace", "Trace", POINT_COLUMNS);
static const vri_table fit_table = VRI_TABLE("fit", "Fit", POINT(n, "N", VRI_COUNT), POINT_COLUMNS,
                                             POINT(residual_sd, "Residual SD", VRI_REAL));

typedef struct coefficient_row {
    double estimate;
    double beta;
} coefficient_row;

static const vri_table coefficient_table = VRI_TABLE(
    "coefficients", "Coefficients", VRI_COLUMN(coefficient_row, estimate, "Estimate", VRI_REAL),
    VRI_COLUMN(coefficient_row, beta, "Beta", VRI_STATISTIC));

static void add_coefficients(const vr_ridge *ridge, vr_report *report)
{
    for (size_t j = vri_ridge_first_column(ridge); j < ridge->design.p; j++) {
        const char *name = ridge->design.names[j];
        const coefficient_row row = {
            .estimate = VRI_AT(ridge->path, ridge->chosen, j),
            .beta = ridge->betas[j],
        };

        vri_report_add_row(report, &coefficient_table, name, &row);
        if (isnan(row.estimate))
            vri_report_note(report, "aliased", "%s is left out: it is constant.", name);
    }
}

static void add_trace(const vr_ridge *ridge, vr_report *report)
{
    for (size_t i = 0; i < ridge->point_count; i++) {
        const char *label = vri_report_text(report, "%zu", i + 1);
        vri_report_add_row(report, &trace_table, label, &ridge->trace[i]);
    }

    const size_t first = vri_ridge_first_column(ridge);
    vri_report_add_matrix(report, "path", "Coefficients along the trace", NULL, ridge->point_count,
                          ridge->design.names + first, ridge->design.p - first,
                          &VRI_AT(ridge->path, 0, first), VRI_REAL);
}

static vr_status report_ridge(vr_context *ctx, const vr_model *model, vr_report *report)
{
    const vr_ridge *ridge = (const vr_ridge *)model;
    const vr_ridge_options *options = model->options;
    const vri_ridge_point *chosen = &ridge->trace[ridge->chosen];
    const bool has_trace = ridge->point_count > 1;
    (void)ctx;

    vri_report_lead(report, "lambda", "Penalty: λ = %.6g%s", chosen->lambda,
                    has_trace ? ", which has the least GCV" : "");
    if (options->weights)
        vri_report_lead(report, "weights", "Weights: %s", options->weights);

    add_coefficients(ridge, report);
    vri_report_add_row(report, &fit_table, "", chosen);
    vri_report_references(report, &ridge->design);

    const bool was_searched_for = options->lambda.count == 0;
    if (was_searched_for && chosen->df < NEGLIGIBLE_DF)
        vri_report_note(report, "no-signal",
                        "GCV goes on falling as λ grows: the predictors do not help to predict, "
                        "and their coefficients are in effect 0.");

    if (has_trace)
        add_trace(ridge, report);
    return VR_OK;
}

static vr_status predict(vr_context *ctx, const vr_model *model, const vr_dataset *data,
                         vr_dataset *out)
{
    const vr_ridge *ridge = (const vr_ridge *)model;
    double *fitted = vri_dataset_add_result(ctx, out, "fitted", "Predicted");
    VRI_ALLOCATED(fitted);

    vri_frame frame;
    vri_design_rows rows;
    vri_cursor cursor;
    VRI_TRY(vri_design_frame(ctx, &ridge->design, data, &frame));
    VRI_TRY(vri_design_rows_open(ctx, &ridge->design, &frame, &rows));
    VRI_TRY(vri_cursor_open(ctx, &rows.source, ridge->coefficients, ridge->design.p, &cursor));

    while (vri_cursor_next(&cursor))
        for (size_t i = 0; i < cursor.block.rows; i++)
            fitted[vri_frame_row(&frame, cursor.first + i)] = cursor.fitted[i];
    return cursor.status;
}

/* A constant predictor is not aliased here: the penalty determines its coefficient, which is 0. */
static double estimate_at(const vr_model *model, size_t place)
{
    const vr_ridge *ridge = (const vr_ridge *)model;
    return ridge->coefficients[vri_ridge_first_column(ridge) + place].hi;
}

/* Shrunken estimates are biased, so they are given no covariance, tests or likelihood. */
static void get_estimates(const vr_model *model, vri_estimates *out)
{
    const vr_ridge *ridge = (const vr_ridge *)model;
    const size_t first = vri_ridge_first_column(ridge);

    out->count = ridge->design.p - first;
    out->names = ridge->design.names + first;
    out->estimate = estimate_at;
    out->df = NAN;
    out->conf_level = NAN;
    out->design = &ridge->design;
    out->n = model->counts.used;
}

static vr_status list_records(vri_store *store, vr_model *model)
{
    vr_ridge *ridge = (vr_ridge *)model;

    VRI_TRY(vri_store_design(store, &ridge->design));
    return vri_store_precise(store, "coefficients", &ridge->coefficients, ridge->design.p);
}

static const vri_options option_rows =
    VRI_OPTION_ROWS(vr_ridge_options,
                    VRI_NUMBERS(vr_ridge_options, lambda, MOST_PENALTIES, VRI_AT_LEAST(0),
                                "the penalties to try; by default the best is searched for"),
                    VRI_WEIGHTS(vr_ridge_options), VRI_FREQUENCIES(vr_ridge_options),
                    VRI_FILTER(vr_ridge_options), VRI_REFERENCE(vr_ridge_options));

static const vri_model_type model_type = {
    .handle = "ridge",
    .size = sizeof(vr_ridge),
    .fit = vri_ridge_fit,
    .report = report_ridge,
    .predict = predict,
    .estimates = get_estimates,
    .store = list_records,
};

const vri_procedure vri_ridge_procedure = {
    .name = "ridge",
    .title = "Ridge regression",
    .summary = "regression with shrunken coefficients",
    .usage = "'y ~ a + b'",
    .options = &option_rows,
    .shapes = VRI_MODEL,
    .needs_rows = vri_never_needs_rows,
    .model = &model_type,
};

VRI_DEFINE_HANDLE(ridge)
VRI_DEFINE_ROWS(ridge, predict)
VRI_DEFINE_LOADING(ridge, &vri_ridge_procedure)

size_t vr_ridge_coefficient_count(const vr_ridge *ridge)
{
    ridge = VRI_IF_KIND(ridge, ridge);
    return vr_model_coefficient_count(VR_MODEL(ridge));
}

const char *vr_ridge_coefficient_name(const vr_ridge *ridge, size_t place)
{
    ridge = VRI_IF_KIND(ridge, ridge);
    return vr_model_coefficient_name(VR_MODEL(ridge), place);
}

vr_status vr_ridge_get_estimates(vr_context *ctx, const vr_ridge *ridge, double *estimates)
{
    VRI_REQUIRE_KIND(ctx, ridge, ridge);
    VRI_REQUIRE(ctx, ridge);
    VRI_REQUIRE(ctx, estimates);

    const size_t count = vr_ridge_coefficient_count(ridge);
    for (size_t place = 0; place < count; place++)
        estimates[place] = estimate_at(&ridge->model, place);
    return VR_OK;
}
