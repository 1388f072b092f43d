/* The handle that every kind of curve shares. */
#include "regression/curves/curve.h"

#include <string.h>

#include "core/string_set.h"
#include "kernel/sort/sort.h"

void vri_points_weigh(vri_points *points, const double *w)
{
    double total = 0, sum = 0;
    points->w = w;
    points->tss = 0;
    for (size_t i = 0; i < points->n; i++) {
        total += vri_weight_at(points, i);
        sum += vri_weight_at(points, i) * (points->y[i] - points->y[0]);
    }
    for (size_t i = 0; i < points->n; i++) {
        const double deviation = (points->y[i] - points->y[0]) - sum / total;
        points->tss += vri_weight_at(points, i) * deviation * deviation;
    }
}

static void mix_into_hashes(uint64_t *hashes, const double *values, size_t n)
{
    for (size_t i = 0; values && i < n; i++) {
        const double value = values[i] + 0.0; /* -0 becomes 0 */
        uint64_t bits;
        memcpy(&bits, &value, sizeof bits);
        hashes[i] = vri_mix_bits(hashes[i] + bits + 1);
    }
}

vr_status vri_hash_rows(vr_context *ctx, const vri_frame *frame, uint64_t *hash)
{
    const vri_mark mark = vri_scratch_mark(ctx);
    uint64_t *row_hashes = VRI_SCRATCH(ctx, uint64_t, frame->n);
    VRI_ALLOCATED(row_hashes);

    for (size_t v = 0; v < frame->formula.variable_count; v++) {
        const vri_program *program = &frame->formula.variables[v].program;
        const double *values;
        VRI_TRY(vri_evaluate_all(ctx, program, frame->rows, frame->n, &values));
        mix_into_hashes(row_hashes, values, frame->n);
    }
    mix_into_hashes(row_hashes, frame->weights, frame->n);
    mix_into_hashes(row_hashes, frame->frequencies, frame->n);

    *hash = 0;
    for (size_t i = 0; i < frame->n; i++)
        *hash += row_hashes[i];

    vri_scratch_release(ctx, mark);
    return VR_OK;
}

vr_status vri_curve_response(vr_context *ctx, const vri_frame *frame, double conf_level,
                             vr_curve *curve, vri_points *points)
{
    vri_sample y;
    VRI_TRY(vri_frame_sample(ctx, frame, frame->formula.variables, &y));
    const double *w;
    VRI_TRY(vri_frame_total_weights(ctx, frame, &w));
    *points = (vri_points){.n = y.n, .y = y.values, .count = frame->counts.used, .frame = frame};
    vri_points_weigh(points, w);
    if (!(points->tss < 1e280) || (points->tss > 0 && points->tss < 1e-280))
        return vri_fail(ctx, VR_ERROR_DATA, "'%.120s' is too large or small; change its units",
                        y.name);
    curve->conf_level = conf_level;
    curve->weights =
        vri_option_text(curve->model.procedure->options, curve->model.options, "weights");
    curve->y_name = vri_text_copy(ctx, &curve->model.pool, y.name);
    VRI_ALLOCATED(curve->y_name);
    return vri_hash_rows(ctx, frame, &curve->data_hash);
}

vr_status vri_curve_predictor(vr_context *ctx, const vri_frame *frame, vr_curve *curve,
                              vri_points *points)
{
    const vri_variable *variable = &frame->formula.variables[frame->formula.variable_count - 1];
    vri_pool *pool = &curve->model.pool;
    vri_sample x;
    VRI_TRY(vri_frame_sample(ctx, frame, variable, &x));
    points->x = x.values;
    double low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < x.n; i++) {
        low = x.values[i] < low ? x.values[i] : low;
        high = x.values[i] > high ? x.values[i] : high;
    }
    if (!(low < high))
        return vri_fail(ctx, VR_ERROR_DATA,
                        "'%.120s' is constant in the %.0f rows used: too few values for a curve",
                        x.name, points->count);
    if (!(high - low < 1e100 && high - low > 1e-100))
        return vri_fail(ctx, VR_ERROR_DATA, "'%.120s' is too large or small; change its units",
                        x.name);
    curve->x_low = low, curve->x_high = high;
    curve->x_power = variable->highest_power;
    curve->x_name = vri_text_copy(ctx, pool, x.name);
    curve->source = vri_text_copy(ctx, pool, variable->source);
    VRI_ALLOCATED(curve->x_name && curve->source);
    VRI_TRY(vri_binding_copy(ctx, pool, &variable->program.binding, &curve->binding));
    return VR_OK;
}

vr_status vri_curve_points(vr_context *ctx, const vri_frame *frame, double conf_level,
                           vr_curve *curve, vri_points *points)
{
    VRI_TRY(vri_curve_response(ctx, frame, conf_level, curve, points));
    VRI_TRY(vri_curve_predictor(ctx, frame, curve, points));
    if (points->tss == 0)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "the response '%.120s' is constant, so it cannot identify a curve",
                        curve->y_name);
    return VR_OK;
}

vr_status vri_points_group(vr_context *ctx, vri_pool *pool, const vri_points *points,
                           vri_points *groups, size_t **order)
{
    VRI_TRY(vri_order(ctx, points->x, points->n, order));
    size_t n = 0;
    for (size_t rank = 0; rank < points->n; rank++)
        n += !rank || points->x[(*order)[rank]] != points->x[(*order)[rank - 1]];
    double *x = VRI_NEW(ctx, pool, double, 3 * n);
    VRI_ALLOCATED(x);
    double *y = x + n, *w = y + n;
    for (size_t rank = 0, g = 0; rank < points->n; rank++) {
        const size_t i = (*order)[rank];
        g += rank && points->x[i] != x[g];
        x[g] = points->x[i];
        w[g] += vri_weight_at(points, i);
        y[g] += vri_weight_at(points, i) / w[g] * (points->y[i] - y[g]);
    }
    *groups = (vri_points){n, x, y, w, points->count, points->tss, NULL};
    return VR_OK;
}

vr_status vri_curve_reserve(vr_context *ctx, vri_pool *pool, const vri_points *points, size_t p,
                            vr_curve *curve)
{
    if (points->count <= (double)p)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "too few rows: %.0f for %zu parameters; use more rows than parameters",
                        points->count, p);
    curve->p = p;
    curve->estimates = VRI_NEW(ctx, pool, double, p + p * p);
    VRI_ALLOCATED(curve->estimates);
    curve->root = curve->estimates + p;
    return VR_OK;
}

void vri_curve_summarise(vr_curve *curve, const vri_points *points, double rss, double df)
{
    const double r_squared = points->tss > 0 ? 1 - rss / points->tss : NAN;
    curve->summary = (vr_curve_summary){.size = sizeof(vr_curve_summary),
                                        .n = points->count,
                                        .df_residual = df,
                                        .rss = rss,
                                        .residual_sd = sqrt(rss / df),
                                        .r_squared = r_squared,
                                        .correlation_index = sqrt(r_squared),
                                        .bandwidth = NAN,
                                        .detection_limit = NAN,
                                        .quantification_limit = NAN};
    curve->critical_high = 0;
}

/* It costs a quarter of a small fit, so it waits for the first interval. Threads that race store
 * the same bits, in halves because a small processor has no wider atomic store. */
double vri_curve_critical(const vr_curve *curve)
{
    vr_curve *cache = (vr_curve *)curve;
    uint64_t bits = (uint64_t)cache->critical_high << 32;
    double t;
    if (bits) {
        bits |= cache->critical_low;
        memcpy(&t, &bits, sizeof t);
        return t;
    }
    t = vri_t_critical(curve->summary.df_residual, curve->conf_level, VR_TWO_SIDED);
    memcpy(&bits, &t, sizeof t);
    cache->critical_low = (uint32_t)bits;
    cache->critical_high = (uint32_t)(bits >> 32);
    return t;
}

vr_curve_point vri_curve_point(const vr_curve *curve, double fitted, double std_error,
                               double weight)
{
    const double t = vri_curve_critical(curve), mean = t * std_error;
    const double next = t * hypot(std_error, curve->summary.residual_sd / sqrt(weight));
    return (vr_curve_point){sizeof(vr_curve_point), fitted,        std_error,    fitted - mean,
                            fitted + mean,          fitted - next, fitted + next};
}

double vri_curve_delta_error(const vr_curve *curve, const double *gradient, size_t stride)
{
    double squares = 0;
    for (size_t k = 0; k < curve->p; k++) {
        double part = 0;
        for (size_t j = 0; j < curve->p; j++)
            if (!isnan(curve->root[j * curve->p]))
                part += gradient[j * stride] * curve->root[j * curve->p + k];
        squares += part * part;
    }
    return sqrt(squares);
}

vr_coefficient vri_curve_coefficient(const vr_curve *curve, size_t j)
{
    double se = 0;
    for (size_t k = 0; k < curve->p; k++)
        se = hypot(se, curve->root[j * curve->p + k]);

    vr_coefficient coefficient = vri_wald_test(curve->estimates[j], se, curve->summary.df_residual,
                                               vri_curve_critical(curve));
    if (curve->refine_interval)
        curve->refine_interval(curve, j, &coefficient);
    return coefficient;
}

#define FIT(field, heading, kind) VRI_COLUMN(vr_curve_summary, field, heading, kind)
static const vri_table fit_table = VRI_TABLE(
    "fit", "Fit", FIT(n, "N", VRI_COUNT), FIT(correlation_index, "Correlation index", VRI_FRACTION),
    FIT(r_squared, "R²", VRI_FRACTION), FIT(residual_sd, "Residual SD", VRI_REAL),
    FIT(rss, "Residual sum of squares", VRI_REAL), FIT(df_residual, "Residual df", VRI_COUNT));

void vri_curve_report_coefficient(const vr_curve *curve, size_t j, const char *label,
                                  vr_report *report)
{
    vri_report_coefficient(report, label, vri_curve_coefficient(curve, j),
                           curve->summary.df_residual, curve->conf_level);
}

void vri_curve_report_fit(const vr_curve *curve, vr_report *report)
{
    if (curve->weights)
        vri_report_lead(report, "weights", "Weights: %s", curve->weights);
    if (!vri_report_find(report, "coefficients"))
        for (size_t j = 0; j < curve->p; j++)
            vri_curve_report_coefficient(curve, j, curve->names[j], report);
    vri_report_add_row(report, &fit_table, "", &curve->summary);
    if (curve->summary.rss == 0)
        vri_report_perfect_fit(report);
    if (curve->flat_p > VRI_FLAT_LEVEL)
        vri_report_note(report, "weak",
                        "The curve is not clearly better than a flat line (p = %.2g), so its shape "
                        "is less certain than the intervals suggest.",
                        curve->flat_p);
    if (curve->runaway.exists)
        vri_report_note(
            report, "local-minimum",
            "This is the lowest minimum, but the residual sum of squares falls to %.6g "
            "or less as a parameter runs off. That is not significantly better, but the "
            "estimates are less certain than the intervals suggest.",
            curve->runaway.rss);
}

VRI_DEFINE_FREE_AND_REPORT(curve)
VRI_DEFINE_ROWS(curve, predict)
VRI_DEFINE_ROWS(curve, cases)

vr_status vr_curve_get_summary(vr_context *ctx, const vr_curve *curve, vr_curve_summary *summary)
{
    VRI_REQUIRE(ctx, curve);
    return vri_result_store(ctx, summary, &curve->summary, sizeof curve->summary);
}

size_t vr_curve_coefficient_count(const vr_curve *curve)
{
    return curve ? curve->p : 0;
}

const char *vr_curve_coefficient_name(const vr_curve *curve, size_t place)
{
    return place < vr_curve_coefficient_count(curve) ? curve->names[place] : NULL;
}

vr_status vr_curve_get_coefficient(vr_context *ctx, const vr_curve *curve, size_t place,
                                   vr_coefficient *coefficient)
{
    VRI_USE_DEFAULT_FLOATING_POINT();
    VRI_REQUIRE(ctx, curve);
    VRI_TRY(vri_check_place(ctx, place, curve->p));
    const vr_coefficient full = vri_curve_coefficient(curve, place);
    return vri_result_store(ctx, coefficient, &full, sizeof full);
}

vr_status vr_curve_get_estimates(vr_context *ctx, const vr_curve *curve, double *estimates)
{
    VRI_REQUIRE(ctx, curve);
    VRI_REQUIRE(ctx, estimates);
    for (size_t j = 0; j < curve->p; j++)
        estimates[j] = curve->estimates[j];
    return VR_OK;
}

vr_status vr_curve_get_covariance(vr_context *ctx, const vr_curve *curve, double *covariance)
{
    VRI_USE_DEFAULT_FLOATING_POINT();
    VRI_REQUIRE(ctx, curve);
    VRI_REQUIRE(ctx, covariance);
    const size_t p = curve->p;
    for (size_t i = 0; i < p; i++)
        for (size_t j = 0; j < p; j++) {
            covariance[i * p + j] = 0;
            for (size_t k = 0; k < p; k++)
                covariance[i * p + j] += curve->root[i * p + k] * curve->root[j * p + k];
        }
    return VR_OK;
}
