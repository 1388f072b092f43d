#include "model/estimates.h"

#include <string.h>

vri_estimates vri_estimates_of(const vr_model *model)
{
    vri_estimates estimates = {
        .n = NAN,
        .log_likelihood = NAN,
        .parameter_count = NAN,
        .deviance = NAN,
        .df_residual = NAN,
        .dispersion = NAN,
    };
    if (model && model->procedure->model->estimates)
        model->procedure->model->estimates(model, &estimates);
    return estimates;
}

double vri_std_error(const vr_model *model, const vri_estimates *estimates, size_t place)
{
    if (estimates->std_error)
        return estimates->std_error(model, place);
    return estimates->covariance ? sqrt(estimates->covariance(model, place, place)) : NAN;
}

/* A cell of the table of coefficients that a loaded model was saved with; NaN if it has none. */
static double saved_cell(const vr_model *model, size_t place, const char *column)
{
    const vr_table *table = vr_report_table(model->saved_report, "coefficients");

    for (size_t j = 0; table && j < table->column_count; j++)
        if (!strcmp(table->columns[j].name, column))
            return vr_table_number(table, place, j);
    return NAN;
}

static vr_coefficient coefficient_of(const vr_model *model, const vri_estimates *estimates,
                                     double critical, size_t place)
{
    const double estimate = estimates->estimate(model, place);
    const double std_error = vri_std_error(model, estimates, place);
    vr_coefficient row = vri_wald_test(estimate, std_error, estimates->df, critical);

    if (estimates->refine_interval && model->is_loaded) {
        row.conf_low = saved_cell(model, place, "conf_low");
        row.conf_high = saved_cell(model, place, "conf_high");
    } else if (estimates->refine_interval) {
        estimates->refine_interval(model, place, &row);
    }
    return row;
}

static double critical_value(const vri_estimates *estimates)
{
    if (estimates->critical > 0)
        return estimates->critical;
    return vri_t_critical(estimates->df, estimates->conf_level, VR_TWO_SIDED);
}

vr_coefficient vri_coefficient_at(const vr_model *model, size_t place)
{
    const vri_estimates estimates = vri_estimates_of(model);
    if (place >= estimates.count)
        return vri_wald_test(NAN, NAN, NAN, NAN);

    return coefficient_of(model, &estimates, critical_value(&estimates), place);
}

typedef struct coefficient_row {
    vr_coefficient wald;
    double profile_p_value;
} coefficient_row;

#define COLUMN(field, heading, kind) VRI_COLUMN(vr_coefficient, field, heading, kind)
static const vri_table_column coefficient_columns[] = {
    COLUMN(estimate, "Estimate", VRI_REAL),
    COLUMN(std_error, "SE", VRI_REAL),
    COLUMN(statistic, "t", VRI_STATISTIC),
    COLUMN(p_value, "p", VRI_PROBABILITY),
    COLUMN(conf_low, "Lower", VRI_REAL),
    COLUMN(conf_high, "Upper", VRI_REAL),
    VRI_COLUMN(coefficient_row, profile_p_value, "Profile p", VRI_PROBABILITY),
};

static const vri_table ratio_table =
    VRI_TABLE("ratios", "Ratios", COLUMN(estimate, "Estimate", VRI_REAL),
              COLUMN(conf_low, "Lower", VRI_REAL), COLUMN(conf_high, "Upper", VRI_REAL));

void vri_report_part_estimates(vr_report *report, const vr_model *part,
                               const vri_estimates *estimates, const char *prefix)
{
    const double critical = critical_value(estimates);
    const bool has_profile_tests = estimates->profile_p_value != NULL;
    const vri_table layout = {
        .name = "coefficients",
        .title =
            has_profile_tests ? "Coefficients, with profile-likelihood intervals" : "Coefficients",
        .columns = coefficient_columns,
        .column_count = VRI_COUNT_OF(coefficient_columns) - (has_profile_tests ? 0 : 1),
    };

    for (size_t place = 0; place < estimates->count; place++) {
        const char *name = estimates->names[place];
        const char *label = prefix ? vri_report_text(report, "%s %s", prefix, name) : name;
        const coefficient_row row = {
            .wald = coefficient_of(part, estimates, critical, place),
            .profile_p_value = has_profile_tests ? estimates->profile_p_value(part, place) : NAN,
        };

        vri_report_add_row(report, &layout, label, &row);
        if (!isnan(row.wald.estimate))
            continue;

        if (estimates->why_aliased)
            vri_report_note(report, "aliased", "%s is left out: %s.", label,
                            estimates->why_aliased);
        else
            vri_report_aliased(report, label);
    }

    vri_report_interval_level(report, "coefficients", estimates->conf_level);
    if (isinf(estimates->df))
        vri_report_retitle(report, "coefficients", "statistic", "z");
    if (has_profile_tests)
        vri_report_retitle(report, "coefficients", "p_value", "Wald p");
}

void vri_report_estimates(vr_report *report, const vr_model *model)
{
    const vri_estimates estimates = vri_estimates_of(model);
    vri_report_part_estimates(report, model, &estimates, NULL);
}

/* Each equation's coefficients begin with its intercept. */
static bool is_intercept(const vri_design *design, size_t place)
{
    return design && design->intercept && place % design->p == 0;
}

void vri_report_ratios(vr_report *report, const vr_model *model, const char *title)
{
    const vri_estimates estimates = vri_estimates_of(model);
    const double critical = critical_value(&estimates);

    for (size_t place = 0; place < estimates.count; place++) {
        if (is_intercept(estimates.design, place))
            continue;

        const vr_coefficient row = coefficient_of(model, &estimates, critical, place);
        const vr_coefficient ratio = {
            .estimate = exp(row.estimate),
            .conf_low = exp(row.conf_low),
            .conf_high = exp(row.conf_high),
        };
        vri_report_add_row(report, &ratio_table, estimates.names[place], &ratio);
    }

    vri_report_retitle(report, "ratios", NULL, "%s", title);
    vri_report_interval_level(report, "ratios", estimates.conf_level);
}

size_t vr_model_coefficient_count(const vr_model *model)
{
    return vri_estimates_of(model).count;
}

const char *vr_model_coefficient_name(const vr_model *model, size_t place)
{
    const vri_estimates estimates = vri_estimates_of(model);
    return place < estimates.count ? estimates.names[place] : NULL;
}

static vr_status get_coefficient(vr_context *ctx, const vr_model *model, size_t place,
                                 vr_coefficient *coefficient)
{
    VRI_REQUIRE(ctx, model);
    VRI_TRY(vri_check_place(ctx, place, vr_model_coefficient_count(model)));

    const vr_coefficient row = vri_coefficient_at(model, place);
    return vri_result_store(ctx, coefficient, &row, sizeof row);
}

vr_status vr_model_get_coefficient(vr_context *ctx, const vr_model *model, size_t place,
                                   vr_coefficient *coefficient)
{
    VRI_RETURN_SCOPED(ctx, get_coefficient(ctx, model, place, coefficient));
}

static vr_status get_covariance(vr_context *ctx, const vr_model *model, double *covariance)
{
    VRI_REQUIRE(ctx, model);
    VRI_REQUIRE(ctx, covariance);

    const vri_estimates estimates = vri_estimates_of(model);
    if (!estimates.covariance)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "this %s model has no covariance of estimates",
                        model->procedure->name);

    for (size_t b = 0; b < estimates.count; b++) {
        for (size_t a = 0; a <= b; a++) {
            const double value = estimates.covariance(model, a, b);
            covariance[a * estimates.count + b] = value;
            covariance[b * estimates.count + a] = value;
        }
    }
    return VR_OK;
}

vr_status vr_model_get_covariance(vr_context *ctx, const vr_model *model, double *covariance)
{
    VRI_RETURN_SCOPED(ctx, get_covariance(ctx, model, covariance));
}

static vr_status get_likelihood(vr_context *ctx, const vr_model *model, vr_likelihood *likelihood)
{
    VRI_REQUIRE(ctx, model);

    const vri_estimates estimates = vri_estimates_of(model);
    if (isnan(estimates.parameter_count))
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "this %s model has no likelihood",
                        model->procedure->name);

    const vr_likelihood result = {
        .size = sizeof result,
        .n = estimates.n,
        .parameters = estimates.parameter_count,
        .log_likelihood = estimates.log_likelihood,
        .aic = 2 * estimates.parameter_count - 2 * estimates.log_likelihood,
        .bic = log(estimates.n) * estimates.parameter_count - 2 * estimates.log_likelihood,
    };
    return vri_result_store(ctx, likelihood, &result, sizeof result);
}

vr_status vr_model_get_likelihood(vr_context *ctx, const vr_model *model, vr_likelihood *likelihood)
{
    VRI_RETURN_SCOPED(ctx, get_likelihood(ctx, model, likelihood));
}
