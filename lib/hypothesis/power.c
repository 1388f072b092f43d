/* Cohen (1988), "Statistical power analysis for the behavioral sciences", with the exact noncentral
 * distributions and both regions of a two-sided test. */
#include "hypothesis/hypothesis.h"
#include "kernel/optimise/search.h"

static const double most_n = 1e12;

static double error_df(const vr_power_options *o)
{
    return o->test == VR_POWER_Z ? INFINITY : o->groups * (o->n - 1);
}

static double critical_value(const vr_power_options *o)
{
    if (o->test == VR_POWER_F)
        return vri_f_quantile(o->alpha, o->groups - 1, error_df(o), VRI_UPPER);
    return vri_t_quantile(o->alpha / (o->alternative == VR_TWO_SIDED ? 2 : 1), error_df(o),
                          VRI_UPPER);
}

/* The type II error as the lower tail, and the power as the upper. */
static vri_tails outcomes(const vr_power_options *o)
{
    const double critical = critical_value(o), df = error_df(o);
    if (o->test == VR_POWER_F)
        return vri_noncentral_f_tails(critical, o->groups - 1, df,
                                      o->groups * o->n * o->effect * o->effect);
    const double shift = o->effect * sqrt(o->n / o->groups);
    if (o->alternative != VR_TWO_SIDED)
        return vri_noncentral_t_tails(critical, df, o->alternative == VR_LESS ? -shift : shift);
    const vri_tails near = vri_noncentral_t_tails(critical, df, fabs(shift));
    const double far = vri_noncentral_t_tails(-critical, df, fabs(shift)).lower;
    return (vri_tails){fmax(near.lower - far, 0), fmin(near.upper + far, 1)};
}

typedef struct power_search {
    vr_power_options *design;
    double *unknown, sign;
} power_search;

static double surplus_power(double value, void *user)
{
    const power_search *s = user;
    *s->unknown = s->sign * value;
    return 1 - s->design->power - outcomes(s->design).lower;
}

/* The least size of the unknown, from `least` up, that gives the power; NaN past `most`. */
static void solve_for(power_search s, double least, double guess, double most)
{
    if (surplus_power(least, &s) >= 0)
        return;
    double low = least, high = guess;
    while (high < most && surplus_power(high, &s) < 0) {
        low = high;
        high = fmin(4 * high, most);
    }
    *s.unknown = s.sign * vri_find_root(surplus_power, &s, low, high);
}

static double least_n(const vr_power_options *o)
{
    return o->test == VR_POWER_Z ? 1 : 2;
}

static vr_status check_design(vr_context *ctx, const vr_power_options *o)
{
    const bool is_f = o->test == VR_POWER_F;
    if ((o->effect != 0) + (o->n > 0) + (o->power > 0) != 2)
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "give two of effect (not 0), n and power, and the third is found");
    if (is_f ? o->groups < 2 : o->groups > 2)
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "groups must be 1 or 2 for a z or t test, and 2 or more for an F test");
    if (is_f && (o->alternative != VR_TWO_SIDED || o->effect < 0))
        return vri_fail(
            ctx, VR_ERROR_ARGUMENT,
            "an F test has no direction, so it takes no alternative or negative effect");
    if (o->n > 0 && o->n < least_n(o))
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "n must be at least %.0f", least_n(o));
    if (o->power > 0 && o->power <= o->alpha)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "power must be above alpha, which is %g", o->alpha);
    if (o->n == 0 && o->alternative == (o->effect > 0 ? VR_LESS : VR_GREATER))
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "the effect's sign is against the alternative, so no n gives that power");
    return VR_OK;
}

static vr_status solve(vr_context *ctx, const vr_power_options *given, vr_power_result *out)
{
    VRI_TRY(check_design(ctx, given));
    vr_power_options o = *given;
    if (o.n == 0)
        solve_for((power_search){&o, &o.n, 1}, least_n(&o), 8, most_n);
    else if (o.effect == 0)
        solve_for((power_search){&o, &o.effect, o.alternative == VR_LESS ? -1 : 1}, 0,
                  1 / sqrt(o.n), 1e4);
    if (isnan(o.n) || isnan(o.effect))
        return vri_fail(ctx, VR_ERROR_LIMIT,
                        "the design is past the limits: an n of %g, and an effect of 10000",
                        most_n);
    const vri_tails chances = outcomes(&o);
    const double whole = ceil(o.n * (1 - 1e-13)); /* rounding must not add a subject */
    *out = (vr_power_result){.size = sizeof *out,
                             .effect = o.effect,
                             .n = o.n,
                             .power = chances.upper,
                             .type_2_error = chances.lower,
                             .n_whole = whole,
                             .n_total = whole * o.groups,
                             .alpha = o.alpha,
                             .critical = (o.alternative == VR_LESS ? -1 : 1) * critical_value(&o)};
    return VR_OK;
}

#define COLUMN(field, heading, kind) VRI_COLUMN(vr_power_result, field, heading, kind)
static const vri_table power_table = VRI_TABLE(
    "power", "Design", COLUMN(effect, "Effect", VRI_REAL), COLUMN(n, "N a group", VRI_COUNT),
    COLUMN(n_whole, "Rounded up", VRI_COUNT), COLUMN(n_total, "N in all", VRI_COUNT),
    COLUMN(alpha, "Alpha", VRI_REAL), COLUMN(power, "Power", VRI_FRACTION),
    COLUMN(type_2_error, "Type II error", VRI_FRACTION),
    COLUMN(critical, "Critical value", VRI_STATISTIC));

static vr_status run(vr_context *ctx, const vri_frame *frame, const void *options,
                     vr_report *report)
{
    (void)frame;
    const vr_power_options *opt = options;
    vr_power_result result;
    VRI_TRY(solve(ctx, opt, &result));
    if (opt->test == VR_POWER_F)
        vri_report_lead(report, "design", "Test: one-way F, %d groups. The effect is Cohen's f.",
                        (int)opt->groups);
    else
        vri_report_lead(report, "design", "Test: %s %s, %s. The effect is Cohen's d.",
                        opt->alternative == VR_TWO_SIDED ? "two-sided" : "one-sided",
                        opt->test == VR_POWER_Z ? "z" : "t",
                        opt->groups == 1 ? "one sample or pairs" : "two groups");
    vri_report_add_row(report, &power_table, "", &result);
    if (opt->n == 0 && result.n == least_n(opt))
        vri_report_note(report, "least-n", "The smallest possible sample already has that power.");
    return VR_OK;
}

static const vri_options option_rows = VRI_OPTION_ROWS(
    vr_power_options, VRI_CHOICE(vr_power_options, test, "t|z|f", "the test; f is one-way ANOVA"),
    VRI_NUMBER(vr_power_options, effect, 0, VRI_BETWEEN(-1e4, 1e4), "Cohen's d, or his f for F"),
    VRI_NUMBER(vr_power_options, n, 0, VRI_BETWEEN(1, 1e12), "the size of each group"),
    VRI_NUMBER(vr_power_options, power, 0, VRI_INSIDE(0, 1), "the chance of rejecting"),
    VRI_NUMBER(vr_power_options, alpha, 0.05, VRI_INSIDE(0, 1), "the significance level"),
    VRI_INTEGER(vr_power_options, groups, 2, VRI_BETWEEN(1, 1000000),
                "the number of groups; 1 for one sample or pairs"),
    VRI_ALTERNATIVE(vr_power_options));

const vri_procedure vri_power_procedure = {.name = "power",
                                           .title = "Power analysis",
                                           .summary = "power, sample size or detectable effect",
                                           .options = &option_rows,
                                           .shapes = VRI_NO_DATA,
                                           .run = run};

vr_status vr_power(vr_context *ctx, const vr_power_options *options, vr_report **report)
{
    return vri_analyse(ctx, &vri_power_procedure, NULL, NULL, options, report);
}

static vr_status solve_and_store(vr_context *ctx, const vr_power_options *options,
                                 vr_power_result *result)
{
    vr_power_options opt;
    vr_power_result full;
    VRI_TRY(vri_options_resolve(ctx, &option_rows, options, &opt));
    VRI_TRY(solve(ctx, &opt, &full));
    return vri_result_store(ctx, result, &full, sizeof full);
}

vr_status vr_power_solve(vr_context *ctx, const vr_power_options *options, vr_power_result *result)
{
    VRI_RETURN_SCOPED(ctx, solve_and_store(ctx, options, result));
}
