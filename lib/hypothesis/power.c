/* The power of a z, t or one-way F test, or the sample size or effect that gives a power. Cohen
 * (1988), "Statistical power analysis for the behavioral sciences", but with the exact noncentral
 * distributions and both regions of a two-sided test.
 *
 * A design is a vr_power_options that has both its effect and its n. */
#include "analysis/inference.h"
#include "hypothesis/hypothesis.h"
#include "kernel/optimise/search.h"

static const double most_n = 1e12;
static const double most_effect = 1e4;

static double least_n(const vr_power_options *design)
{
    return design->test == VR_POWER_Z ? 1 : 2;
}

static double error_df(const vr_power_options *design)
{
    return design->test == VR_POWER_Z ? INFINITY : design->groups * (design->n - 1);
}

/* In the upper tail, whatever the alternative. */
static double critical_value(const vr_power_options *design)
{
    const double df = error_df(design);
    if (design->test == VR_POWER_F)
        return vri_f_quantile(design->alpha, design->groups - 1, df, VRI_UPPER);

    const double sides = design->alternative == VR_TWO_SIDED ? 2 : 1;
    return vri_t_quantile(design->alpha / sides, df, VRI_UPPER);
}

/* The type II error as the lower tail, and the power as the upper. For k groups of n, the
 * noncentrality of F is k n f^2, and that of t is d sqrt(n / k). */
static vri_tails error_and_power(const vr_power_options *design)
{
    const double critical = critical_value(design);
    const double df = error_df(design);

    if (design->test == VR_POWER_F) {
        const double noncentrality = design->groups * design->n * design->effect * design->effect;
        return vri_noncentral_f_tails(critical, design->groups - 1, df, noncentrality);
    }

    const double noncentrality = design->effect * sqrt(design->n / design->groups);
    if (design->alternative == VR_LESS)
        return vri_noncentral_t_tails(critical, df, -noncentrality);
    if (design->alternative == VR_GREATER)
        return vri_noncentral_t_tails(critical, df, noncentrality);

    const vri_tails near_side = vri_noncentral_t_tails(critical, df, fabs(noncentrality));
    const double far_side = vri_noncentral_t_tails(-critical, df, fabs(noncentrality)).lower;
    return (vri_tails){
        .lower = fmax(near_side.lower - far_side, 0),
        .upper = fmin(near_side.upper + far_side, 1),
    };
}

/* A search for the size of one field of a design. */
typedef struct power_search {
    vr_power_options *design;
    double *unknown; /* that field */
    double sign;     /* -1 if the field is to be negative */
    double least;
    double guess;
    double most;
} power_search;

/* Sets the unknown to this size, and gives the power less the power that is wanted. */
static double excess_power(double size, void *user)
{
    const power_search *search = user;
    *search->unknown = search->sign * size;
    return 1 - search->design->power - error_and_power(search->design).lower;
}

/* Sets the unknown to the least size that gives the power, or to NaN if that is past the most. */
static void solve_for(power_search search)
{
    if (excess_power(search.least, &search) >= 0)
        return;

    double low = search.least;
    double high = search.guess;
    while (high < search.most && excess_power(high, &search) < 0) {
        low = high;
        high = fmin(4 * high, search.most);
    }

    *search.unknown = search.sign * vri_find_root(excess_power, &search, low, high);
}

static void solve_for_n(vr_power_options *design)
{
    solve_for((power_search){
        .design = design,
        .unknown = &design->n,
        .sign = 1,
        .least = least_n(design),
        .guess = 8,
        .most = most_n,
    });
}

static void solve_for_effect(vr_power_options *design)
{
    solve_for((power_search){
        .design = design,
        .unknown = &design->effect,
        .sign = design->alternative == VR_LESS ? -1 : 1,
        .least = 0,
        .guess = 1 / sqrt(design->n),
        .most = most_effect,
    });
}

static vr_status check_options(vr_context *ctx, const vr_power_options *options)
{
    const int given = (options->effect != 0) + (options->n > 0) + (options->power > 0);
    if (given != 2)
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "give two of effect (not 0), n and power, and the third is found");

    const bool is_f = options->test == VR_POWER_F;
    const bool groups_suit_the_test = is_f ? options->groups >= 2 : options->groups <= 2;
    if (!groups_suit_the_test)
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "groups must be 1 or 2 for a z or t test, and 2 or more for an F test");

    const bool has_direction = options->alternative != VR_TWO_SIDED || options->effect < 0;
    if (is_f && has_direction)
        return vri_fail(
            ctx, VR_ERROR_ARGUMENT,
            "an F test has no direction, so it takes no alternative or negative effect");

    if (options->n > 0 && options->n < least_n(options))
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "n must be at least %.0f", least_n(options));
    if (options->power > 0 && options->power <= options->alpha)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "power must be above alpha, which is %g",
                        options->alpha);

    const int32_t against_the_effect = options->effect > 0 ? VR_LESS : VR_GREATER;
    if (options->n == 0 && options->alternative == against_the_effect)
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "the effect's sign is against the alternative, so no n gives that power");
    return VR_OK;
}

static vr_status solve(vr_context *ctx, const vr_power_options *options, vr_power_result *out)
{
    VRI_TRY(check_options(ctx, options));

    vr_power_options design = *options;
    if (design.n == 0)
        solve_for_n(&design);
    else if (design.effect == 0)
        solve_for_effect(&design);

    if (isnan(design.n) || isnan(design.effect))
        return vri_fail(ctx, VR_ERROR_LIMIT,
                        "the design is past the limits: an n of %g, and an effect of %g", most_n,
                        most_effect);

    const vri_tails chances = error_and_power(&design);
    const double critical = critical_value(&design);
    const double n_whole = ceil(design.n * (1 - 1e-13)); /* rounding must not add a subject */

    *out = (vr_power_result){
        .size = sizeof *out,
        .effect = design.effect,
        .n = design.n,
        .power = chances.upper,
        .type_2_error = chances.lower,
        .n_whole = n_whole,
        .n_total = n_whole * design.groups,
        .alpha = design.alpha,
        .critical = design.alternative == VR_LESS ? -critical : critical,
    };
    return VR_OK;
}

static const vri_table power_table =
    VRI_TABLE("power", "Design", VRI_COLUMN(vr_power_result, effect, "Effect", VRI_REAL),
              VRI_COLUMN(vr_power_result, n, "N a group", VRI_COUNT),
              VRI_COLUMN(vr_power_result, n_whole, "Rounded up", VRI_COUNT),
              VRI_COLUMN(vr_power_result, n_total, "N in all", VRI_COUNT),
              VRI_COLUMN(vr_power_result, alpha, "Alpha", VRI_REAL),
              VRI_COLUMN(vr_power_result, power, "Power", VRI_FRACTION),
              VRI_COLUMN(vr_power_result, type_2_error, "Type II error", VRI_FRACTION),
              VRI_COLUMN(vr_power_result, critical, "Critical value", VRI_STATISTIC));

static void report_test(vr_report *report, const vr_power_options *options)
{
    if (options->test == VR_POWER_F) {
        vri_report_lead(report, "design", "Test: one-way F, %d groups. The effect is Cohen's f.",
                        (int)options->groups);
        return;
    }

    const char *sides = options->alternative == VR_TWO_SIDED ? "two-sided" : "one-sided";
    const char *statistic = options->test == VR_POWER_Z ? "z" : "t";
    const char *samples = options->groups == 1 ? "one sample or pairs" : "two groups";
    vri_report_lead(report, "design", "Test: %s %s, %s. The effect is Cohen's d.", sides, statistic,
                    samples);
}

static vr_status run(vr_context *ctx, const vri_frame *frame, const void *resolved,
                     vr_report *report)
{
    (void)frame;
    const vr_power_options *options = resolved;
    vr_power_result result;
    VRI_TRY(solve(ctx, options, &result));

    report_test(report, options);
    vri_report_add_row(report, &power_table, "", &result);

    if (options->n == 0 && result.n == least_n(options))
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

const vri_procedure vri_power_procedure = {
    .name = "power",
    .title = "Power analysis",
    .summary = "power, sample size or detectable effect",
    .options = &option_rows,
    .shapes = VRI_NO_DATA,
    .run = run,
};

vr_status vr_power(vr_context *ctx, const vr_power_options *options, vr_report **report)
{
    return vri_analyse(ctx, &vri_power_procedure, NULL, NULL, options, report);
}

static vr_status solve_and_store(vr_context *ctx, const vr_power_options *options,
                                 vr_power_result *result)
{
    vr_power_options resolved;
    VRI_TRY(vri_options_resolve(ctx, &option_rows, options, &resolved));

    vr_power_result full;
    VRI_TRY(solve(ctx, &resolved, &full));
    return vri_result_store(ctx, result, &full, sizeof full);
}

vr_status vr_power_solve(vr_context *ctx, const vr_power_options *options, vr_power_result *result)
{
    VRI_RETURN_SCOPED(ctx, solve_and_store(ctx, options, result));
}
