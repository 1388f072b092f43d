/* Straight lines in segments, separate or joined. */
#include <string.h>

#include "regression/curves/breaks.h"

enum { MAX_BREAKS = 20 };

typedef struct segments {
    vr_curve curve;
    double breaks[MAX_BREAKS];
    vri_interval intervals[VRI_MAX_ESTIMATED_BREAKS]; /* of estimated joins, unless it is loaded */
    size_t count;
    bool continuous, estimated;
} segments;

/* For each segment, x and 1 within it and 0 elsewhere. */
static void separate_terms(const vri_basis *basis, double x, vri_dd *terms)
{
    for (size_t k = 0; k <= basis->break_count; k++) {
        const bool within =
            (!k || x > basis->breaks[k - 1]) && (k == basis->break_count || x <= basis->breaks[k]);
        terms[2 * k + 1] = vri_dd_of(within);
        terms[2 * k + 2] = vri_dd_of(within ? x : 0);
    }
}

/* x, and the distance past each break; then, if there is room, that distance's derivatives. */
static void joined_terms(const vri_basis *basis, double x, vri_dd *terms)
{
    terms[1] = vri_dd_of(x);
    for (size_t k = 0; k < basis->break_count; k++) {
        const bool past = x > basis->breaks[k];
        terms[2 + k] = past ? vri_two_sum(x, -basis->breaks[k]) : vri_dd_of(0);
        if (basis->count > 2 + basis->break_count)
            terms[2 + basis->break_count + k] = vri_dd_of(past ? -1 : 0);
    }
}

static vri_basis basis_of(const segments *s)
{
    return (vri_basis){s->continuous ? 2 + s->count : 3 + 2 * s->count, s->continuous,
                       s->continuous ? joined_terms : separate_terms, s->breaks, s->count};
}

static vr_status take_breaks(vr_context *ctx, const vr_numbers *given, const vri_points *points,
                             segments *s)
{
    s->count = given->count;
    memcpy(s->breaks, given->values, s->count * sizeof *s->breaks);
    for (size_t k = 0; k <= s->count; k++) {
        const double from = k ? s->breaks[k - 1] : -INFINITY;
        const double to = k < s->count ? s->breaks[k] : INFINITY;
        if (from >= to)
            return vri_fail(ctx, VR_ERROR_ARGUMENT, "'breaks' must ascend, but %g follows %g", to,
                            from);
        double low = INFINITY, high = -INFINITY;
        for (size_t i = 0; i < points->n; i++)
            if (points->x[i] > from && points->x[i] <= to)
                low = fmin(low, points->x[i]), high = fmax(high, points->x[i]);
        if (s->continuous ? low > high : low >= high)
            return vri_fail(ctx, VR_ERROR_DATA,
                            "the breaks leave too few values of '%.120s' between %g and %g",
                            s->curve.x_name, from, to);
    }
    return VR_OK;
}

/* The covariance comes from the gradient by all the parameters (Hinkley 1971). A point on a join
 * may count on either side, so it goes where it leaves each segment two values. */
static vr_status allow_for_joins(vr_context *ctx, const vri_points *points,
                                 const vri_points *groups, segments *s)
{
    vr_curve *curve = &s->curve;
    const vri_least_squares held = curve->linear;
    double sides[MAX_BREAKS];
    for (size_t k = 0, i = 0; k < s->count; k++) {
        const size_t first = i;
        while (i < groups->n && groups->x[i] < s->breaks[k])
            i++;
        sides[k] = i - first < 2 ? s->breaks[k] : nextafter(s->breaks[k], -INFINITY);
        i += i - first < 2;
    }
    curve->basis.count += s->count;
    curve->basis.breaks = sides;
    const vr_status status = vri_fit_basis(ctx, &curve->model.pool, points, curve);
    curve->basis.breaks = s->breaks;
    VRI_TRY(status);
    for (size_t j = 0; j < curve->basis.count; j++)
        curve->linear.coefficients[j] = j < held.p ? held.coefficients[j] : vri_dd_of(0);
    curve->linear.rss = held.rss;
    return VR_OK;
}

static vr_status name_estimates(vr_context *ctx, segments *s)
{
    vr_curve *curve = &s->curve;
    const char **names = VRI_NEW(ctx, &curve->model.pool, const char *, curve->p);
    VRI_ALLOCATED(names);
    for (size_t j = 0; j < curve->p; j++) {
        const bool is_break = j > 2 * s->count + 1;
        names[j] = vri_print(ctx, &curve->model.pool, "%s %zu",
                             is_break ? "break"
                             : j % 2  ? "slope"
                                      : "intercept",
                             is_break ? j - 2 * s->count - 1 : j / 2 + 1);
        VRI_ALLOCATED(names[j]);
    }
    curve->names = names;
    return VR_OK;
}

/* From the basis to each segment's intercept and slope, and the estimated breaks. */
static vr_status set_estimates(vr_context *ctx, segments *s)
{
    vr_curve *curve = &s->curve;
    const size_t count = s->count, p = 2 * (count + 1) + (s->estimated ? count : 0);
    const vri_dd *b = curve->linear.coefficients;
    VRI_TRY(vri_curve_reserve(ctx, &curve->model.pool, &(vri_points){.count = INFINITY}, p, curve));
    vri_dd intercept[VRI_MAX_CURVE_PARAMETERS] = {{1, 0}},
           slope[VRI_MAX_CURVE_PARAMETERS] = {{0}, {1, 0}};
    for (size_t k = 0; k <= count; k++) {
        if (!s->continuous) {
            memset(intercept, 0, sizeof intercept), memset(slope, 0, sizeof slope);
            intercept[2 * k + 1].hi = slope[2 * k + 2].hi = 1;
        } else if (k) {
            slope[1 + k].hi = 1;
            intercept[1 + k].hi = -s->breaks[k - 1];
            intercept[1 + count + k].hi = -1;
        }
        vri_set_combination(curve, 2 * k, intercept);
        vri_set_combination(curve, 2 * k + 1, slope);
    }
    for (size_t k = 0; s->estimated && k < count; k++) {
        const size_t j = 2 * (count + 1) + k;
        vri_dd shift[VRI_MAX_CURVE_PARAMETERS] = {{0}};
        if (s->continuous && fabs(b[2 + k].hi) <= 1e-12 * fabs(b[1].hi))
            return vri_fail(ctx, VR_ERROR_DATA,
                            "the data do not identify 'break %zu': the slope does not change",
                            k + 1);
        shift[s->continuous ? 2 + count + k : 1].hi = s->continuous ? 1 / b[2 + k].hi : NAN;
        vri_set_combination(curve, j, shift);
        curve->estimates[j] = s->breaks[k];
    }
    return name_estimates(ctx, s);
}

/* The place of the first break among the coefficients, after each intercept and slope. */
static size_t first_break(const segments *s)
{
    return 2 * (s->count + 1);
}

/* A saved model keeps its intervals in its report, and nowhere else. */
static double saved_limit(const vr_curve *curve, size_t j, const char *column)
{
    const vr_table *table = vri_report_find(curve->model.saved_report, "coefficients");

    for (size_t k = 0; table && k < table->column_count; k++)
        if (strcmp(table->columns[k].name, column) == 0)
            return vr_table_number(table, j, k);
    return NAN;
}

static void use_profile_interval(const vr_curve *curve, size_t j, vr_coefficient *coefficient)
{
    const segments *s = (const segments *)curve;
    if (j < first_break(s))
        return;

    if (curve->model.is_loaded) {
        coefficient->conf_low = saved_limit(curve, j, "conf_low");
        coefficient->conf_high = saved_limit(curve, j, "conf_high");
    } else {
        coefficient->conf_low = s->intervals[j - first_break(s)].low;
        coefficient->conf_high = s->intervals[j - first_break(s)].high;
    }
}

/* A join's interval holds the places that an F test on 1 df would not reject, which are those where
 * the RSS rises by at most (t s)^2. s is the residual SD, and t is Student's critical value. */
static vr_status profile_joins(vri_break_search *search, segments *s)
{
    const double margin = vri_curve_critical(&s->curve) * s->curve.summary.residual_sd;

    s->curve.refine_interval = use_profile_interval;
    return vri_profile_breaks(search, margin * margin, s->intervals);
}

static void note_join_intervals(const segments *s, vr_report *report)
{
    if (isnan(s->intervals[0].low)) {
        vri_report_note(report, "no-interval",
                        "The breaks have no intervals, as too many placings fit about as well.");
        return;
    }

    vri_report_note(report, "profile", "The interval of a break is its profile interval.");
    for (size_t k = 0; k < s->count; k++)
        if (s->intervals[k].low <= s->curve.x_low || s->intervals[k].high >= s->curve.x_high)
            vri_report_note(report, "unbounded",
                            "The interval of break %zu reaches an end of the data, so there may be "
                            "no such break.",
                            k + 1);
}

static vr_status fit(vr_context *ctx, const vri_frame *frame, vr_model *model)
{
    segments *s = (segments *)model;
    vr_curve *curve = &s->curve;
    const vr_piecewise_options *opt = model->options;
    vri_points points, groups;
    size_t *order;
    vri_break_search *search = NULL;
    if (opt->count && opt->breaks.count)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "give 'breaks' or 'count', but not both");
    VRI_TRY(vri_curve_points(ctx, frame, opt->conf_level, curve, &points));
    s->continuous = opt->continuous != VR_NO;
    s->estimated = !opt->breaks.count;
    if (s->estimated) {
        s->count = opt->count ? (size_t)opt->count : 1;
        VRI_TRY(vri_points_group(ctx, &ctx->scratch, &points, &groups, &order));
        VRI_TRY(vri_find_breaks(ctx, &groups, s->count, s->continuous, s->breaks, &search));
    } else {
        VRI_TRY(take_breaks(ctx, &opt->breaks, &points, s));
    }
    curve->basis = basis_of(s);
    VRI_TRY(vri_fit_basis(ctx, &model->pool, &points, curve));
    if (s->estimated) {
        const size_t p = curve->p + s->count;
        VRI_TRY(s->continuous ? allow_for_joins(ctx, &points, &groups, s)
                              : vri_curve_reserve(ctx, &model->pool, &points, p, curve));
        vri_curve_summarise(curve, &points, curve->linear.rss, points.count - (double)p);
    }
    VRI_TRY(set_estimates(ctx, s));
    return s->estimated && s->continuous ? profile_joins(search, s) : VR_OK;
}

static vr_status describe(vr_context *ctx, const vr_model *model, vr_report *report)
{
    const segments *s = (const segments *)model;
    const vr_curve *curve = &s->curve;
    (void)ctx;
    for (size_t k = 0; k <= s->count; k++) {
        const double slope = curve->estimates[2 * k + 1];
        vri_report_lead(report, "segment",
                        "Segment %zu, %s from %.8g to %.8g: %s = %.6g %c %.6g·%s", k + 1,
                        curve->x_name, k ? s->breaks[k - 1] : curve->x_low,
                        k < s->count ? s->breaks[k] : curve->x_high, curve->y_name,
                        curve->estimates[2 * k], slope < 0 ? '-' : '+', fabs(slope), curve->x_name);
    }
    vri_curve_report_fit(curve, report);
    if (s->estimated && s->continuous)
        note_join_intervals(s, report);
    if (s->estimated && !s->continuous)
        vri_report_note(report, "jump",
                        "A break between separate lines is put midway between two values, and has "
                        "no standard error.");
    return VR_OK;
}

static vr_status list_records(vri_store *store, vr_model *model)
{
    segments *s = (segments *)model;
    VRI_TRY(vri_store_curve(store, &s->curve));
    VRI_TRY(vri_store_flag(store, "continuous", &s->continuous));
    VRI_TRY(vri_store_flag(store, "estimated", &s->estimated));
    VRI_TRY(vri_store_count(store, "breaks", &s->count, 1, MAX_BREAKS));
    VRI_TRY(vri_store_in_place(store, "breaks", s->breaks, s->count));
    if (store->loading) {
        s->curve.basis = basis_of(s);
        if (s->continuous && s->estimated)
            s->curve.refine_interval = use_profile_interval;
        s->curve.basis.count += s->continuous && s->estimated ? s->count : 0;
    }
    return vri_store_basis_fit(store, &s->curve);
}

static const vri_options option_rows = VRI_OPTION_ROWS(
    vr_piecewise_options,
    VRI_NUMBERS(vr_piecewise_options, breaks, MAX_BREAKS, VRI_FINITE, "where the segments meet"),
    VRI_INTEGER(vr_piecewise_options, count, 0, VRI_BETWEEN(1, VRI_MAX_ESTIMATED_BREAKS),
                "how many breaks to estimate; 1 if none is given"),
    VRI_SWITCH(vr_piecewise_options, continuous, "join the lines, as is the default"),
    VRI_CONF_LEVEL(vr_piecewise_options), VRI_WEIGHTS(vr_piecewise_options),
    VRI_FREQUENCIES(vr_piecewise_options), VRI_FILTER(vr_piecewise_options));

static const vri_model_type model_type = VRI_CURVE_TYPE(segments, fit, describe, list_records);

const vri_procedure vri_piecewise_procedure = {
    .name = "piecewise",
    .title = "Piecewise linear regression",
    .summary = "lines in segments, with given or estimated breaks",
    .usage = "'y ~ x'",
    .options = &option_rows,
    .shapes = VRI_ONE_BY_ONE,
    .model = &model_type};

VRI_DEFINE_FIT(piecewise, curve)
