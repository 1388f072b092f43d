/* Curve estimation: polynomials, and curves that a transformation makes straight. */
#include <string.h>

#include "regression/curves/curve.h"

typedef enum scale { PLAIN, LOG, RECIPROCAL } scale;

/* How b0 and b1 follow from the straight line's intercept a and slope c. */
typedef enum link { SAME, EXP_A, EXP_BOTH, EXP_A_MINUS_C, OVER_C } link;

typedef struct curve_type {
    const char *name, *equation;
    size_t degree;
    scale x, y;
    link link;
    bool through_origin;
} curve_type;

static const curve_type types[] = {
    {"linear", "b0 + b1*x", 1},
    {"quadratic", "b0 + b1*x + b2*x^2", 2},
    {"cubic", "b0 + b1*x + b2*x^2 + b3*x^3", 3},
    {"logarithmic", "b0 + b1*log(x)", 1, LOG},
    {"inverse", "b0 + b1/x", 1, RECIPROCAL},
    {"exponential", "b0*exp(b1*x)", 1, PLAIN, LOG, EXP_A},
    {"growth", "exp(b0 + b1*x)", 1, PLAIN, LOG},
    {"compound", "b0*b1^x", 1, PLAIN, LOG, EXP_BOTH},
    {"power", "b0*x^b1", 1, LOG, LOG, EXP_A},
    {"arrhenius", "b0*exp(-b1/x)", 1, RECIPROCAL, LOG, EXP_A_MINUS_C},
    {"reciprocal", "1/(b0 + b1*x)", 1, PLAIN, RECIPROCAL},
    {"rational", "b0*x/(1 + b1*x)", 1, RECIPROCAL, RECIPROCAL, OVER_C},
    {"homogeneous-quadratic", "b0*x + b1*x^2", 2, .through_origin = true},
};
enum { TYPES = VRI_COUNT_OF(types) };

typedef struct entry {
    vr_curve curve; /* on the scale of y */
    vr_curve line;  /* on the transformed scale */
    const curve_type *type;
    const char *refusal; /* why it is left out, or NULL */
} entry;

typedef struct comparison {
    vr_curve best;
    entry entries[TYPES];
    const entry *ranked[TYPES];
    size_t count, fitted;
} comparison;

static double forward(scale s, double value)
{
    return s == LOG ? log(value) : s == RECIPROCAL ? 1 / value : value;
}

/* An interval for 1 / y that holds 0 has no end on that side. */
static void carry_back(scale s, double centre, double *low, double *high)
{
    const double from = *low, to = *high;
    *low = s == LOG ? exp(from) : centre < 0 && to >= 0 ? -INFINITY : 1 / to;
    *high = s == LOG ? exp(to) : centre > 0 && from <= 0 ? INFINITY : 1 / from;
}

static vr_curve_point linearised_at(const vr_curve *curve, double x, double weight)
{
    const entry *e = curve->detail;
    const scale s = e->type->y;
    vr_curve_point at = vri_basis_at(&e->line, forward(e->type->x, x), weight);
    if (s == PLAIN)
        return at;
    carry_back(s, at.fitted, &at.conf_low, &at.conf_high);
    carry_back(s, at.fitted, &at.pred_low, &at.pred_high);
    at.fitted = s == LOG ? exp(at.fitted) : 1 / at.fitted;
    at.std_error *= s == LOG ? at.fitted : at.fitted * at.fitted;
    return at;
}

static vr_status transform(vr_context *ctx, scale s, const char *name, size_t n,
                           const double **values)
{
    if (s == PLAIN)
        return VR_OK;
    double *changed = VRI_SCRATCH(ctx, double, n);
    VRI_ALLOCATED(changed);
    for (size_t i = 0; i < n; i++) {
        changed[i] = forward(s, (*values)[i]);
        if (!isfinite(changed[i]) || (s == RECIPROCAL && (changed[i] < 0) != (changed[0] < 0)))
            return vri_fail(ctx, VR_ERROR_DATA, "'%.120s' must be %s, but has the value %g", name,
                            s == LOG ? "positive" : "all of one sign, and never 0", (*values)[i]);
    }
    *values = changed;
    return VR_OK;
}

/* Standard errors follow by the delta method. */
static void apply_link(link how, const vr_curve *line, vr_curve *curve)
{
    const double a = line->estimates[0], c = line->estimates[1], *by_a = line->root,
                 *by_c = by_a + 2;
    double *b = curve->estimates;
    b[0] = how == OVER_C ? 1 / c : exp(a);
    b[1] = how == OVER_C ? a / c : how == EXP_BOTH ? exp(c) : how == EXP_A ? c : -c;
    for (size_t k = 0; k < 2; k++) {
        curve->root[k] = how == OVER_C ? -b[0] * by_c[k] / c : b[0] * by_a[k];
        curve->root[2 + k] = how == OVER_C     ? (by_a[k] - b[1] * by_c[k]) / c
                             : how == EXP_BOTH ? b[1] * by_c[k]
                             : how == EXP_A    ? by_c[k]
                                               : -by_c[k];
    }
}

static vr_status fit_entry(vr_context *ctx, vri_pool *pool, const vri_points *points, bool refine,
                           entry *e)
{
    const curve_type *type = e->type;
    vr_curve *curve = &e->curve;
    vri_points straight = *points;
    VRI_TRY(transform(ctx, type->x, curve->x_name, points->n, &straight.x));
    VRI_TRY(transform(ctx, type->y, curve->y_name, points->n, &straight.y));
    vri_points_weigh(&straight, points->w);
    e->line.basis = vri_polynomial(type->degree, !type->through_origin);
    VRI_TRY(vri_fit_basis(ctx, pool, &straight, &e->line));
    *curve = e->line;
    curve->at = linearised_at;
    curve->detail = e;
    curve->equation = type->equation;
    if (type->link != SAME) {
        VRI_TRY(vri_curve_reserve(ctx, pool, points, 2, curve));
        apply_link(type->link, &e->line, curve);
        if (!isnormal(curve->estimates[0]) || !isfinite(curve->estimates[1]))
            return vri_fail(ctx, VR_ERROR_DATA, "a coefficient is beyond the range of numbers");
    }
    if (type->y == PLAIN)
        return VR_OK;
    if (refine) {
        vri_nonlinear model = {.points = *points, .p = 2, .names = curve->names};
        VRI_TRY(vri_use_equation(ctx, pool, type->equation, &model, curve));
        return vri_fit_nonlinear(ctx, &model, curve);
    }
    double rss = 0;
    const vri_dd *line = e->line.linear.coefficients;
    for (size_t i = 0; i < points->n; i++) {
        const double height = vri_dd_add(line[0], vri_dd_scale(line[1], straight.x[i])).hi;
        const double residual = points->y[i] - (type->y == LOG ? exp(height) : 1 / height);
        rss += vri_weight_at(points, i) * residual * residual;
    }
    vri_curve_summarise(curve, points, rss, points->count - 2);
    return VR_OK;
}

static vr_status choose_types(vr_context *ctx, const char *list, comparison *c)
{
    bool wanted[TYPES] = {false};
    vri_span rest = vri_span_of(list ? list : ""), item;
    const bool all = !rest.length;
    while (!all && vri_next_item(&rest, ',', &item)) {
        vri_suggestion suggestion = {.wanted = item};
        size_t t = 0;
        if (vri_span_is(item, "hyperbolic"))
            item = vri_span_of("inverse");
        for (; t < TYPES && !vri_equal_ignoring_case(item, vri_span_of(types[t].name)); t++)
            vri_suggestion_offer(&suggestion, types[t].name);
        if (t == TYPES)
            return vri_fail(ctx, VR_ERROR_ARGUMENT, "there is no curve '%.*s'%s", VRI_QUOTED(item),
                            vri_suggestion_phrase(&suggestion));
        wanted[t] = true;
    }
    for (size_t t = 0; t < TYPES; t++)
        if (all || wanted[t])
            c->entries[c->count++] = (entry){c->best, c->best, &types[t], NULL};
    return VR_OK;
}

/* Curves that are one in other parameters keep their order, whatever the rounding. */
static void rank(comparison *c, const entry *e)
{
    size_t place = c->fitted++;
    for (; place && e->curve.summary.residual_sd <
                        c->ranked[place - 1]->curve.summary.residual_sd * (1 - 1e-10);
         place--)
        c->ranked[place] = c->ranked[place - 1];
    c->ranked[place] = e;
}

static vr_status fit(vr_context *ctx, const vri_frame *frame, vr_model *model)
{
    comparison *c = (comparison *)model;
    const vr_curves_options *opt = model->options;
    vri_points points;
    VRI_TRY(vri_curve_points(ctx, frame, opt->conf_level, &c->best, &points));
    VRI_TRY(choose_types(ctx, opt->models, c));
    for (entry *e = c->entries; e < c->entries + c->count; e++) {
        const vri_mark mark = vri_scratch_mark(ctx);
        const vr_status status = fit_entry(ctx, &model->pool, &points, opt->refine, e);
        vri_scratch_release(ctx, mark);
        if (status == VR_ERROR_DATA || status == VR_ERROR_CONVERGENCE) {
            e->refusal = vri_text_copy(ctx, &model->pool, ctx->error);
            VRI_ALLOCATED(e->refusal);
            continue;
        }
        VRI_TRY(status);
        rank(c, e);
    }
    if (!c->fitted)
        return vri_fail(ctx, VR_ERROR_DATA, "no curve can be fitted; for %s, %s",
                        c->entries->type->name, c->entries->refusal);
    const vr_model own = *model;
    c->best = c->ranked[0]->curve;
    *model = own;
    return VR_OK;
}

typedef struct comparison_row {
    const char *equation;
    double correlation_index, r_squared, residual_sd, rss, linearized_r_squared;
} comparison_row;

#define ROW(field, heading, kind) VRI_COLUMN(comparison_row, field, heading, kind)
static const vri_table comparison_table =
    VRI_TABLE("curves", "Curves, best first", ROW(equation, "y", VRI_WORDS),
              ROW(correlation_index, "Index", VRI_FRACTION), ROW(r_squared, "R²", VRI_FRACTION),
              ROW(residual_sd, "Residual SD", VRI_REAL), ROW(rss, "RSS", VRI_REAL),
              ROW(linearized_r_squared, "Linearised R²", VRI_FRACTION));

static vr_status describe(vr_context *ctx, const vr_model *model, vr_report *report)
{
    const comparison *c = (const comparison *)model;
    (void)ctx;
    for (size_t k = 0; k < c->fitted; k++) {
        const entry *e = c->ranked[k];
        const vr_curve_summary *s = &e->curve.summary;
        const bool linearised = e->type->y != PLAIN && e->curve.at == linearised_at;
        vri_report_add_row(report, &comparison_table, e->type->name,
                           &(comparison_row){e->type->equation, s->correlation_index, s->r_squared,
                                             s->residual_sd, s->rss,
                                             linearised ? e->line.summary.r_squared : NAN});
        for (size_t j = 0; j < e->curve.p; j++)
            vri_curve_report_coefficient(
                &e->curve, j, vri_report_text(report, "%s %s", e->type->name, e->curve.names[j]),
                report);
    }
    vri_curve_report_fit(&c->best, report);
    vri_report_retitle(report, "fit", NULL, "Fit of the best curve, %s", c->ranked[0]->type->name);
    for (const entry *e = c->entries; e < c->entries + c->count; e++)
        if (e->refusal)
            vri_report_note(report, "left-out", "The %s curve is left out: %s.", e->type->name,
                            e->refusal);
    return VR_OK;
}

/* Only the best curve is kept. */
static vr_status list_records(vri_store *store, vr_model *model)
{
    comparison *c = (comparison *)model;
    vr_curve *best = &c->best;
    entry *e = store->loading ? c->entries : (entry *)best->detail;
    const char *name = store->loading ? NULL : e->type->name;
    bool is_refined = best->tape.nodes;
    VRI_TRY(vri_store_curve(store, best));
    VRI_TRY(vri_store_text(store, "curve", &name));
    VRI_TRY(vri_store_flag(store, "is_refined", &is_refined));
    if (store->loading) {
        for (size_t t = 0; t < TYPES; t++)
            e->type = strcmp(types[t].name, name) ? e->type : &types[t];
        VRI_TRY(vri_store_require(store, "curve", e->type));
        e->line = *best;
        e->line.basis = vri_polynomial(e->type->degree, !e->type->through_origin);
        best->at = linearised_at;
        best->detail = e;
    }
    if (is_refined)
        return vri_store_equation(store, best);
    VRI_TRY(vri_store_number(store, "line_residual_sd", &e->line.summary.residual_sd));
    return vri_store_basis_fit(store, &e->line);
}

static const vri_options option_rows = VRI_OPTION_ROWS(
    vr_curves_options, VRI_TEXT(vr_curves_options, models, "the curves to fit; default all"),
    VRI_FLAG(vr_curves_options, refine, "go on from each linearised fit to true least squares"),
    VRI_CONF_LEVEL(vr_curves_options), VRI_WEIGHTS(vr_curves_options),
    VRI_FREQUENCIES(vr_curves_options), VRI_FILTER(vr_curves_options));

static const vri_model_type model_type = VRI_CURVE_TYPE(comparison, fit, describe, list_records);

const vri_procedure vri_curves_procedure = {.name = "curves",
                                            .title = "Curve estimation",
                                            .summary = "simple curves, side by side",
                                            .usage = "'y ~ x'",
                                            .options = &option_rows,
                                            .shapes = VRI_ONE_BY_ONE,
                                            .model = &model_type};

VRI_DEFINE_FIT(curves, curve)
