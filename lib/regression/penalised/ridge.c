/* Hoerl and Kennard (1970), "Ridge regression", with the penalty chosen as in Golub, Heath and
 * Wahba (1979), "Generalized cross-validation as a method for choosing a good ridge parameter". */
#include "analysis/saving.h"
#include "formula/terms.h"
#include "kernel/linalg/matrix.h"
#include "kernel/optimise/search.h"
#include "regression/linear/lm.h"

enum { MOST_PENALTIES = 1000, DECADES_SHOWN = 7 };

typedef struct ridge_point {
    double lambda, df, gcv, rss, r_squared, residual_sd, n;
} ridge_point;

struct vr_ridge {
    vr_model model;
    vri_design design;
    ridge_point *trace;
    size_t count, chosen;
    vri_matrix path;      /* trace x columns, in the original units; NaN for a constant column */
    double *betas;        /* of the chosen point */
    vri_dd *coefficients; /* of the chosen point, with 0 for NaN */
};

/* The problem in its principal axes, with each column scaled to a sum of squares of n. */
typedef struct axes {
    vri_crossprod sums;
    double n, total, unexplained; /* the last is what least squares leaves */
    size_t rank, varying;
    double *scales;
    double *values, *scores; /* the singular values, and the response along each axis */
    vri_matrix v;
} axes;

/* The Cholesky factor has the singular values of the columns, so their condition is not squared. */
static vr_status find_axes(vr_context *ctx, const vri_design *design, axes *a)
{
    const size_t k = design->p - 1;
    vri_dd *r = VRI_SCRATCH(ctx, vri_dd, vri_triangle_size(k + 1));
    a->scales = VRI_SCRATCH(ctx, double, k);
    a->scores = VRI_SCRATCH(ctx, double, k);
    VRI_ALLOCATED(r && a->scales && a->scores);
    for (size_t j = 0; j <= k; j++) {
        for (size_t i = 0; i <= j; i++)
            r[vri_upper(i, j)] = (design->intercept ? vri_crossprod_centred
                                                    : vri_crossprod_raw)(&a->sums, i + 1, j + 1);
        const double squares = r[vri_upper(j, j)].hi;
        const bool varies = squares > 1e-31 * vri_crossprod_raw(&a->sums, j + 1, j + 1).hi;
        for (size_t i = 0; !varies && i <= j; i++)
            r[vri_upper(i, j)] = vri_dd_of(0);
        if (j < k)
            a->scales[j] = varies ? sqrt(squares / a->n) : 0;
        a->varying += j < k && varies;
    }
    a->total = r[vri_upper(k, k)].hi;
    if (a->total == 0)
        return vri_refuse_constant(ctx, design->names[k + 1]);
    if (!a->varying)
        return vri_fail(ctx, VR_ERROR_DATA, "ridge needs a predictor that is not constant");
    a->rank = vri_cholesky(ctx, r, k, 1e-24);
    a->unexplained = fmax(vri_cholesky_step(ctx, r, k).hi, 0);

    vri_matrix scaled, u;
    VRI_TRY(vri_matrix_new(ctx, &ctx->scratch, a->rank, k, &scaled));
    double *effects = VRI_SCRATCH(ctx, double, a->rank);
    VRI_ALLOCATED(effects);
    for (size_t i = 0, row = 0; i < k; i++) {
        if (r[vri_upper(i, i)].hi == 0)
            continue;
        for (size_t j = i; j < k; j++)
            VRI_AT(scaled, row, j) = a->scales[j] > 0 ? r[vri_upper(i, j)].hi / a->scales[j] : 0;
        effects[row++] = r[vri_upper(i, k)].hi;
    }
    VRI_TRY(vri_svd(ctx, scaled, &a->values, &u, &a->v));
    for (size_t m = 0; m < a->rank; m++)
        for (size_t i = 0; i < a->rank; i++)
            a->scores[m] += VRI_AT(u, i, m) * effects[i];
    return VR_OK;
}

/* As in MASS, the df in GCV do not count the intercept. */
static ridge_point point_at(const axes *a, double lambda)
{
    ridge_point point = {.lambda = lambda, .rss = a->unexplained, .n = a->n};
    for (size_t m = 0; m < a->rank; m++) {
        const double square = a->values[m] * a->values[m];
        point.df += square / (square + lambda);
        point.rss += pow(lambda / (square + lambda) * a->scores[m], 2);
    }
    point.gcv = point.rss / pow(a->n - point.df, 2);
    point.r_squared = 1 - point.rss / a->total;
    return point;
}

static double gcv_at(double log_lambda, void *user)
{
    return point_at(user, exp(log_lambda)).gcv;
}

/* GCV may have several minima, so a grid over all the axes' scales comes first. */
static double search_lambda(axes *a)
{
    const double step = 0.1, low = 2 * log(a->values[a->rank - 1]) - 25;
    double best = low, least = INFINITY;
    for (int i = 0; low + i * step < 2 * log(a->values[0]) + 14; i++) {
        const double gcv = gcv_at(low + i * step, a);
        if (gcv < least)
            least = gcv, best = low + i * step;
    }
    if (a->rank == a->varying && point_at(a, 0).gcv <= least)
        return 0;
    return exp(vri_find_minimum(gcv_at, a, best - step, best + step, 1e-9));
}

/* Without a list, the trace has the best penalty among the powers of ten around it. */
static vr_status choose_penalties(vr_context *ctx, const vr_ridge *ridge, axes *a, vr_numbers *out)
{
    *out = ((const vr_ridge_options *)ridge->model.options)->lambda;
    for (size_t i = 0; i < out->count; i++)
        if (out->values[i] == 0 && a->rank < a->varying)
            return vri_fail(ctx, VR_ERROR_DATA,
                            "the predictors are linearly dependent, so lambda must be above 0");
    if (out->count)
        return VR_OK;
    if ((double)(a->rank + ridge->design.intercept) >= a->n)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "the predictors can fit all %.0f rows exactly, so GCV cannot choose a "
                        "penalty; give lambda",
                        a->n);
    double *list = VRI_SCRATCH(ctx, double, DECADES_SHOWN + 1);
    VRI_ALLOCATED(list);
    const double best = search_lambda(a), centre = best > 0 ? floor(log10(best)) : 0;
    const size_t place = best > 0 ? DECADES_SHOWN / 2 + 1 : 0;
    for (size_t i = 0; i < DECADES_SHOWN; i++)
        list[i + (i >= place)] = pow(10, centre + (double)i - (DECADES_SHOWN - 1) / 2.0);
    list[place] = best;
    *out = (vr_numbers){list, DECADES_SHOWN + 1};
    return VR_OK;
}

static void find_coefficients(const axes *a, const vr_ridge *ridge, size_t i)
{
    const size_t p = ridge->design.p;
    vri_dd intercept = vri_crossprod_mean(&a->sums, p);
    for (size_t j = 1; j < p; j++) {
        const double scale = a->scales[j - 1];
        double b = 0;
        for (size_t m = 0; scale > 0 && m < a->rank; m++)
            b += VRI_AT(a->v, j - 1, m) * a->scores[m] * a->values[m] /
                 (a->values[m] * a->values[m] + ridge->trace[i].lambda) / scale;
        intercept = vri_dd_sub(intercept, vri_dd_scale(vri_crossprod_mean(&a->sums, j), b));
        VRI_AT(ridge->path, i, j) = scale > 0 ? b : NAN;
        if (i == ridge->chosen) {
            ridge->coefficients[j] = vri_dd_of(b);
            ridge->betas[j] = VRI_AT(ridge->path, i, j) * scale * sqrt(a->n / a->total);
        }
    }
    VRI_AT(ridge->path, i, 0) = intercept.hi;
    if (i == ridge->chosen && ridge->design.intercept)
        ridge->coefficients[0] = intercept;
}

static vr_status fit(vr_context *ctx, const vri_frame *frame, vr_model *model)
{
    vr_ridge *ridge = (vr_ridge *)model;
    vri_design_rows rows;
    vr_numbers penalties;
    axes a = {.n = frame->counts.used};
    VRI_TRY(vri_design_new(ctx, &model->pool, frame, 0, &ridge->design));
    VRI_TRY(vri_design_rows_open(ctx, &ridge->design, frame, &rows));
    VRI_TRY(vri_crossprod_of(ctx, &ctx->scratch, &rows.source, VRI_DOUBLE_DOUBLE, &a.sums));
    VRI_TRY(vri_crossprod_check(ctx, &a.sums, ridge->design.names));
    VRI_TRY(find_axes(ctx, &ridge->design, &a));
    VRI_TRY(choose_penalties(ctx, ridge, &a, &penalties));

    const size_t p = ridge->design.p;
    ridge->count = penalties.count;
    ridge->trace = VRI_NEW(ctx, &model->pool, ridge_point, ridge->count);
    ridge->betas = VRI_NEW(ctx, &model->pool, double, p);
    ridge->coefficients = VRI_NEW(ctx, &model->pool, vri_dd, p);
    VRI_ALLOCATED(ridge->trace && ridge->betas && ridge->coefficients);
    VRI_TRY(vri_matrix_new(ctx, &model->pool, ridge->count, p, &ridge->path));
    for (size_t i = 0; i < ridge->count; i++) {
        ridge_point *point = &ridge->trace[i];
        *point = point_at(&a, penalties.values[i]);
        const double df_residual = a.n - point->df - ridge->design.intercept;
        point->residual_sd = df_residual > 0 ? sqrt(point->rss / df_residual) : NAN;
        if (point->gcv < ridge->trace[ridge->chosen].gcv)
            ridge->chosen = i;
    }
    for (size_t i = 0; i < ridge->count; i++)
        find_coefficients(&a, ridge, i);
    return VR_OK;
}

#define POINT(field, heading, kind) VRI_COLUMN(ridge_point, field, heading, kind)
#define POINT_COLUMNS                                                                              \
    POINT(lambda, "λ", VRI_REAL), POINT(df, "Effective df", VRI_STATISTIC),                        \
        POINT(gcv, "GCV", VRI_REAL), POINT(r_squared, "R²", VRI_FRACTION),                         \
        POINT(rss, "Residual sum of squares", VRI_REAL)
static const vri_table trace_table = VRI_TABLE("trace", "Trace", POINT_COLUMNS);
static const vri_table fit_table = VRI_TABLE("fit", "Fit", POINT(n, "N", VRI_COUNT), POINT_COLUMNS,
                                             POINT(residual_sd, "Residual SD", VRI_REAL));

typedef struct coefficient_row {
    double estimate, beta;
} coefficient_row;

static const vri_table coefficient_table = VRI_TABLE(
    "coefficients", "Coefficients", VRI_COLUMN(coefficient_row, estimate, "Estimate", VRI_REAL),
    VRI_COLUMN(coefficient_row, beta, "Beta", VRI_STATISTIC));

static vr_status report_ridge(vr_context *ctx, const vr_model *model, vr_report *report)
{
    const vr_ridge *ridge = (const vr_ridge *)model;
    const vr_ridge_options *opt = model->options;
    const vri_design *design = &ridge->design;
    const size_t first = !design->intercept;
    (void)ctx;
    vri_report_lead(report, "lambda", "Penalty: λ = %.6g%s", ridge->trace[ridge->chosen].lambda,
                    ridge->count > 1 ? ", which has the least GCV" : "");
    if (opt->weights)
        vri_report_lead(report, "weights", "Weights: %s", opt->weights);
    for (size_t j = first; j < design->p; j++) {
        const coefficient_row row = {VRI_AT(ridge->path, ridge->chosen, j),
                                     j ? ridge->betas[j] : NAN};
        vri_report_add_row(report, &coefficient_table, design->names[j], &row);
        if (isnan(row.estimate))
            vri_report_note(report, "aliased", "%s is left out: it is constant.", design->names[j]);
    }
    vri_report_add_row(report, &fit_table, "", &ridge->trace[ridge->chosen]);
    vri_report_references(report, design);
    if (ridge->count == 1)
        return VR_OK;
    if (!opt->lambda.count && ridge->trace[ridge->chosen].df < 1e-4)
        vri_report_note(report, "no-signal",
                        "GCV goes on falling as λ grows: the predictors do not help to predict, "
                        "and their coefficients are in effect 0.");
    for (size_t i = 0; i < ridge->count; i++)
        vri_report_add_row(report, &trace_table, vri_report_text(report, "%zu", i + 1),
                           &ridge->trace[i]);
    vri_report_add_matrix(report, "path", "Coefficients along the trace", NULL, ridge->count,
                          design->names + first, design->p - first, &VRI_AT(ridge->path, 0, first),
                          VRI_REAL);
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
    vri_cursor c;
    VRI_TRY(vri_design_frame(ctx, &ridge->design, data, &frame));
    VRI_TRY(vri_design_rows_open(ctx, &ridge->design, &frame, &rows));
    VRI_TRY(vri_cursor_open(ctx, &rows.source, ridge->coefficients, ridge->design.p, &c));
    while (vri_cursor_next(&c))
        for (size_t i = 0; i < c.block.rows; i++)
            fitted[vri_frame_row(&frame, c.first + i)] = c.fitted[i];
    return c.status;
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

static const vri_model_type model_type = {.size = sizeof(vr_ridge),
                                          .fit = fit,
                                          .report = report_ridge,
                                          .predict = predict,
                                          .store = list_records};

const vri_procedure vri_ridge_procedure = {.name = "ridge",
                                           .title = "Ridge regression",
                                           .summary = "regression with shrunken coefficients",
                                           .usage = "'y ~ a + b'",
                                           .options = &option_rows,
                                           .shapes = VRI_MODEL,
                                           .model = &model_type};

VRI_DEFINE_HANDLE(ridge)
VRI_DEFINE_ROWS(ridge, predict)
VRI_DEFINE_LOADING(ridge, &vri_ridge_procedure)

size_t vr_ridge_coefficient_count(const vr_ridge *ridge)
{
    return ridge ? ridge->design.p - !ridge->design.intercept : 0;
}

const char *vr_ridge_coefficient_name(const vr_ridge *ridge, size_t place)
{
    return place < vr_ridge_coefficient_count(ridge)
               ? ridge->design.names[place + !ridge->design.intercept]
               : NULL;
}

vr_status vr_ridge_get_estimates(vr_context *ctx, const vr_ridge *ridge, double *estimates)
{
    VRI_REQUIRE(ctx, ridge);
    VRI_REQUIRE(ctx, estimates);
    for (size_t j = !ridge->design.intercept; j < ridge->design.p; j++)
        *estimates++ = ridge->coefficients[j].hi;
    return VR_OK;
}
