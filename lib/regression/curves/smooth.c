/* Kernel regression and density estimation. Wand and Jones (1995), "Kernel Smoothing". */
#include "kernel/optimise/search.h"
#include "regression/curves/local.h"

enum { EXACT_POINTS = 2000, SHORTEST_STRETCH = 6, GRID = 21 };

typedef struct smooth {
    vr_curve curve;
    vri_smoother smoother;
    double cv;
    bool is_density, at_limit;
} smooth;

/* Rows of one x and one weight. Their squares are weighted, and about their own mean. */
typedef struct batch {
    double weight, count, y, squares;
} batch;

typedef struct sweep {
    vr_context *ctx;
    vr_status status;
    vri_smoother *smoother;
    batch *batches;
    size_t *first_batch; /* of each distinct x, and one past the last */
    double rss, df, cv;
    size_t fits; /* that the last sweep made */
} sweep;

/* A row's leave-one-out residual is its residual over 1 - leverage, unless that cancels. */
static void add_group(sweep *s, size_t g, vri_local at)
{
    const vri_points *p = &s->smoother->points;
    const batch *first = s->batches + s->first_batch[g], *end = s->batches + s->first_batch[g + 1];
    s->df += p->w[g] * (at.variance - 2 * at.leverage);
    for (const batch *b = first; b < end; b++) {
        const double residual = b->y - at.fitted, rest = 1 - b->weight * at.leverage;
        const double squares = b->squares + b->weight * b->count * residual * residual;
        s->rss += squares;
        if (rest > 1e-5 || end - first > 1) {
            s->cv += squares / (rest * rest);
        } else {
            const double error = b->y - vri_local_fit(s->smoother, p->x[g], g).fitted;
            s->cv += b->weight * error * error;
        }
    }
}

/* Where many points lie within a sixteenth of a bandwidth, a parabola follows the curve. */
static void add_stretch(sweep *s, size_t first, size_t end)
{
    const double *x = s->smoother->points.x, half = (x[end - 1] - x[first]) / 2;
    const vri_local a = vri_local_fit(s->smoother, x[first], SIZE_MAX);
    const vri_local b = vri_local_fit(s->smoother, x[first] + half, SIZE_MAX);
    const vri_local c = vri_local_fit(s->smoother, x[end - 1], SIZE_MAX);
    for (size_t g = first; g < end; g++) {
        const double t = (x[g] - x[first]) / half - 1, by_a = t * (t - 1) / 2,
                     by_c = t * (t + 1) / 2;
#define BETWEEN(field) (b.field + by_a * (a.field - b.field) + by_c * (c.field - b.field))
        add_group(s, g, (vri_local){BETWEEN(fitted), BETWEEN(variance), BETWEEN(leverage), 0});
    }
}

static void sweep_points(sweep *s, double stretch)
{
    const vri_points *p = &s->smoother->points;
    const double width = p->n > EXACT_POINTS ? stretch * s->smoother->bandwidth : 0;
    s->rss = s->cv = 0;
    s->df = p->count;
    s->fits = 0;
    for (size_t first = 0, end = 0; first < p->n; first = end) {
        while (end < p->n && p->x[end] - p->x[first] <= width)
            end++;
        s->fits += end - first >= SHORTEST_STRETCH ? 3 : end - first;
        if (end - first >= SHORTEST_STRETCH)
            add_stretch(s, first, end);
        for (size_t g = first; end - first < SHORTEST_STRETCH && g < end; g++)
            add_group(s, g, vri_local_fit(s->smoother, p->x[g], SIZE_MAX));
    }
}

static double cv_error(double log_bandwidth, void *user)
{
    sweep *s = user;
    if (s->status == VR_OK)
        s->status = vri_progress(s->ctx, "choosing the bandwidth", 0);
    if (s->status != VR_OK)
        return 1e300;
    s->smoother->bandwidth = exp(log_bandwidth);
    sweep_points(s, 1.0 / 16);
    return s->cv < 1e300 ? s->cv : 1e300;
}

/* Goes down a grid from a nearly global fit, and refines each dip that could be the lowest. With
 * many points it stops once the error is rising and a step has become costly. */
static vr_status choose_bandwidth(sweep *s, bool *at_limit)
{
    enum { MOST_STEPS = 200, COSTLY_FITS = 20000 };
    const vri_points *p = &s->smoother->points;
    const bool is_large = p->n > EXACT_POINTS;
    const double top = log(2 * (p->x[p->n - 1] - p->x[0])), step = is_large ? 0.3 : 0.12;
    double gap = INFINITY, errors[MOST_STEPS] = {0};
    for (size_t g = 1; g < p->n; g++)
        gap = fmin(gap, p->x[g] - p->x[g - 1]);
    size_t count = 0, best = 0;
    for (; count < MOST_STEPS && top - step * (double)count > log(gap / 5); count++) {
        errors[count] = cv_error(top - step * (double)count, s);
        best = errors[count] < errors[best] * (1 - 1e-12) ? count : best;
        const bool is_local = exp(-step * (double)count) * (double)p->n < 50;
        if (errors[count] >= 1e300 ||
            (is_large && count > best + 3 && (is_local || s->fits > COSTLY_FITS)))
            break;
    }
    VRI_TRY(s->status);
    if (errors[0] >= 1e300)
        return vri_fail(s->ctx, VR_ERROR_DATA,
                        "too few distinct values to choose a bandwidth; give 'bandwidth'");
    double least = errors[best], chosen = top - step * (double)best;
    *at_limit = !best || best + 1 == count;
    for (size_t k = 1; k + 1 < vri_min_size(count + 1, MOST_STEPS); k++) {
        const bool dips = errors[k] < errors[k - 1] && errors[k] <= errors[k + 1];
        if (!dips || errors[k] > (is_large ? 1 : 1.01) * errors[best])
            continue;
        const double centre = top - step * (double)k;
        const double found =
            vri_find_minimum(cv_error, s, centre - step, centre + step, is_large ? 3e-3 : 1e-6);
        const double error = cv_error(found, s);
        if (error < least)
            least = error, chosen = found, *at_limit = false;
    }
    s->smoother->bandwidth = exp(chosen);
    return s->status;
}

static double quantile(const vri_points *p, double share)
{
    const double place = (p->count - 1) * share;
    size_t g = 0;
    double through = p->w[0];
    while (through <= place)
        through += p->w[++g];
    return place > through - 1 ? p->x[g] + (place - through + 1) * (p->x[g + 1] - p->x[g])
                               : p->x[g];
}

/* Silverman (1986), equation 3.31. */
static double rule_of_thumb(const vri_points *p, int32_t kernel)
{
    const double sd = sqrt(p->tss / (p->count - 1)), iqr = quantile(p, 0.75) - quantile(p, 0.25);
    return 0.9 * (iqr > 0 ? fmin(sd, iqr / 1.34) : sd) * pow(p->count, -0.2) /
           vri_kernel_sd(kernel);
}

static vr_curve_point smooth_at(const vr_curve *curve, double x, double weight)
{
    const smooth *s = (const smooth *)curve;
    const vri_local at = vri_local_fit(&s->smoother, x, SIZE_MAX);
    if (s->is_density)
        return vri_curve_point(curve, at.density, NAN, weight);
    return vri_curve_point(curve, at.fitted, curve->summary.residual_sd * sqrt(at.variance),
                           weight);
}

static vr_status make_batches(vr_context *ctx, const vri_points *points, const size_t *order,
                              sweep *s)
{
    const vri_points *groups = &s->smoother->points;
    const double *weights = points->frame->weights, *counts = points->frame->frequencies;
    s->batches = VRI_SCRATCH(ctx, batch, weights ? points->n : groups->n);
    s->first_batch = VRI_SCRATCH(ctx, size_t, groups->n + 1);
    VRI_ALLOCATED(s->batches && s->first_batch);
    batch *b = s->batches;
    for (size_t rank = 0, g = 0; rank < points->n; rank++) {
        const size_t i = order[rank];
        const double weight = weights ? weights[i] : 1, count = counts ? counts[i] : 1;
        b += rank && (points->x[i] != groups->x[g] || weight != b->weight);
        g += points->x[i] != groups->x[g];
        const double gap = points->y[i] - b->y, share = count / (b->count + count);
        b->squares += weight * b->count * share * gap * gap;
        b->y += share * gap;
        b->weight = weight, b->count += count;
        s->first_batch[g + 1] = (size_t)(b - s->batches) + 1;
    }
    return VR_OK;
}

static vr_status fit_regression(vr_context *ctx, const vri_points *points, const size_t *order,
                                smooth *s)
{
    const vri_points *groups = &s->smoother.points;
    sweep sums = {.ctx = ctx, .smoother = &s->smoother};
    VRI_TRY(make_batches(ctx, points, order, &sums));
    if (s->smoother.bandwidth == 0)
        VRI_TRY(choose_bandwidth(&sums, &s->at_limit));
    sweep_points(&sums, groups->n > 25 * (size_t)EXACT_POINTS ? 1.0 / 32 : 0);
    s->cv = sums.cv / s->smoother.total_weight;
    vri_curve_summarise(&s->curve, points, sums.rss, sums.df > 1e-6 ? sums.df : NAN);
    return VR_OK;
}

/* The rule of thumb counts rows, whatever their weights. */
static vr_status fit_density(vr_context *ctx, const vri_points *points, smooth *s)
{
    vri_points rows = *points, groups = s->smoother.points;
    size_t *order;
    s->cv = NAN;
    vri_curve_summarise(&s->curve, points, NAN, NAN);
    if (s->smoother.bandwidth > 0)
        return VR_OK;
    if (points->frame->weights) {
        vri_points_weigh(&rows, points->frame->frequencies);
        VRI_TRY(vri_points_group(ctx, &ctx->scratch, &rows, &groups, &order));
    }
    s->smoother.bandwidth = rule_of_thumb(&groups, s->smoother.kernel);
    return VR_OK;
}

static vr_status fit(vr_context *ctx, const vri_frame *frame, vr_model *model)
{
    smooth *s = (smooth *)model;
    const vr_smooth_options *opt = model->options;
    vri_points points;
    size_t *order;
    s->is_density = frame->shape == VRI_ONE;
    if (s->is_density && opt->degree != VR_LOCAL_LINEAR)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "'degree' needs a formula like 'y ~ x'");
    VRI_TRY(vri_curve_response(ctx, frame, opt->conf_level, &s->curve, &points));
    VRI_TRY(vri_curve_predictor(ctx, frame, &s->curve, &points));
    const double span = opt->bandwidth / (s->curve.x_high - s->curve.x_low);
    if (opt->bandwidth > 0 && !(span > 1e-30 && span < 1e30))
        return vri_fail(ctx, VR_ERROR_DATA, "the bandwidth %g is out of all scale with '%.120s'",
                        opt->bandwidth, s->curve.x_name);
    s->smoother = (vri_smoother){.bandwidth = opt->bandwidth,
                                 .kernel = opt->kernel,
                                 .linear = !s->is_density && opt->degree == VR_LOCAL_LINEAR};
    VRI_TRY(vri_points_group(ctx, &model->pool, &points, &s->smoother.points, &order));
    VRI_TRY(vri_smoother_index(ctx, &model->pool, &s->smoother));
    VRI_TRY(s->is_density ? fit_density(ctx, &points, s) : fit_regression(ctx, &points, order, s));
    s->curve.summary.bandwidth = s->smoother.bandwidth;
    s->curve.at = smooth_at;
    return VR_OK;
}

typedef struct curve_row {
    double x, fitted, std_error, conf_low, conf_high, density;
} curve_row;

typedef struct bandwidth_row {
    double bandwidth, cv_error;
} bandwidth_row;

#define ROW(field, heading) VRI_COLUMN(curve_row, field, heading, VRI_REAL)
static const vri_table curve_table =
    VRI_TABLE("curve", "Curve", ROW(x, "x"), ROW(fitted, "Fitted"), ROW(std_error, "SE"),
              ROW(conf_low, "Lower"), ROW(conf_high, "Upper"), ROW(density, "Density"));
static const vri_table density_table =
    VRI_TABLE("curve", "Density", ROW(x, "x"), ROW(density, "Density"));
static const vri_table bandwidth_table =
    VRI_TABLE("bandwidth", "Smoothing", VRI_COLUMN(bandwidth_row, bandwidth, "Bandwidth", VRI_REAL),
              VRI_COLUMN(bandwidth_row, cv_error, "Leave-one-out mean squared error", VRI_REAL));

#define KERNELS "gaussian|epanechnikov|uniform|triangular|biweight|tricube"

static vr_status describe(vr_context *ctx, const vr_model *model, vr_report *report)
{
    const smooth *s = (const smooth *)model;
    const vr_curve *curve = &s->curve;
    const vr_smooth_options *opt = model->options;
    size_t undefined = 0, outside = 0;
    (void)ctx;
    vri_report_lead(report, "method", "Method: %s, with the %.*s kernel",
                    s->is_density        ? "density"
                    : s->smoother.linear ? "local linear"
                                         : "Nadaraya-Watson",
                    VRI_QUOTED(vri_choice_name(KERNELS, opt->kernel)));
    vri_report_add_row(report, &bandwidth_table, "",
                       &(bandwidth_row){s->smoother.bandwidth, s->cv});
    if (!s->is_density)
        vri_curve_report_fit(curve, report);
    else if (curve->weights)
        vri_report_lead(report, "weights", "Weights: %s", curve->weights);
    for (size_t k = 0; k < (opt->at.count ? opt->at.count : GRID); k++) {
        const double x =
            opt->at.count
                ? opt->at.values[k]
                : fmin(curve->x_low + (curve->x_high - curve->x_low) * (double)k / (GRID - 1),
                       curve->x_high);
        const vr_curve_point at = smooth_at(curve, x, 1);
        undefined += isnan(at.fitted) != 0;
        outside += !s->is_density && (x < curve->x_low || x > curve->x_high);
        vri_report_add_row(report, s->is_density ? &density_table : &curve_table, "",
                           &(curve_row){x, at.fitted, at.std_error, at.conf_low, at.conf_high,
                                        vri_local_fit(&s->smoother, x, SIZE_MAX).density});
    }
    vri_report_retitle(report, "curve", "x", "%s", curve->x_name);
    vri_report_interval_level(report, "curve", opt->conf_level);
    if (undefined)
        vri_report_note(report, "undefined",
                        "Points with too few rows within the kernel's reach to fit: %zu.",
                        undefined);
    if (outside)
        vri_report_note(report, "extrapolated", "Points outside the range of the data: %zu.",
                        outside);
    if (!s->is_density && isnan(s->cv + curve->summary.residual_sd))
        vri_report_note(report, "isolated",
                        "Some rows have no neighbours at this bandwidth, so some measures of error "
                        "are undefined.");
    if (s->at_limit)
        vri_report_note(
            report, "bandwidth-limit",
            "The error is least at an end of the range of bandwidths that was searched.");
    return VR_OK;
}

static vr_status list_records(vri_store *store, vr_model *model)
{
    smooth *s = (smooth *)model;
    const vr_smooth_options *opt = model->options;
    VRI_TRY(vri_store_curve(store, &s->curve));
    VRI_TRY(vri_store_flag(store, "is_density", &s->is_density));
    VRI_TRY(vri_store_points(store, &s->smoother.points));
    if (!store->loading)
        return VR_OK;
    s->smoother.bandwidth = s->curve.summary.bandwidth;
    s->smoother.kernel = opt->kernel;
    s->smoother.linear = !s->is_density && opt->degree == VR_LOCAL_LINEAR;
    s->curve.at = smooth_at;
    VRI_TRY(vri_store_require(store, "x_name", s->curve.x_name));
    return vri_smoother_index(store->ctx, store->pool, &s->smoother);
}

static const vri_options option_rows = VRI_OPTION_ROWS(
    vr_smooth_options,
    VRI_CHOICE(vr_smooth_options, kernel, KERNELS, "how weight falls with distance"),
    VRI_NUMBER(vr_smooth_options, bandwidth, 0, VRI_POSITIVE,
               "the Gaussian's SD, or another kernel's half-width; chosen if not given"),
    VRI_CHOICE(vr_smooth_options, degree, "1|0", "1 for local lines, 0 for Nadaraya-Watson"),
    VRI_NUMBERS(vr_smooth_options, at, 0, VRI_FINITE, "where to show the curve"),
    VRI_CONF_LEVEL(vr_smooth_options), VRI_WEIGHTS(vr_smooth_options),
    VRI_FREQUENCIES(vr_smooth_options), VRI_FILTER(vr_smooth_options));

static const vri_model_type model_type = VRI_CURVE_TYPE(smooth, fit, describe, list_records);

const vri_procedure vri_smooth_procedure = {.name = "smooth",
                                            .title = "Kernel smoothing",
                                            .summary = "kernel regression and density estimation",
                                            .usage = "'y ~ x', or 'x' for a density",
                                            .options = &option_rows,
                                            .shapes = VRI_ONE | VRI_ONE_BY_ONE,
                                            .model = &model_type};

VRI_DEFINE_FIT(smooth, curve)
