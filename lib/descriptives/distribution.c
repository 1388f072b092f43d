/* The distribution procedure: the density, tails, quantiles and critical values that the tables at
 * the back of a textbook give. The functions themselves are in probability/. */
#include "analysis/analysis.h"
#include "probability/family.h"

typedef struct tails_row {
    double density;
    double lower; /* P(X <= x) */
    double upper; /* P(X > x) */
    double log_density;
    double log_lower;
    double log_upper;
} tails_row;

typedef struct quantile_row {
    double quantile;
} quantile_row;

/* A test rejects below `low` or above `high`. */
typedef struct critical_row {
    double low;
    double high;
} critical_row;

/* Whether the tail is exactly 0, because the distribution has no values on that side of x. */
static bool is_empty_tail(const vri_distribution *distribution, vri_side side, double x)
{
    if (side == VRI_UPPER)
        return x >= vri_distribution_apply(distribution, VR_UPPER_QUANTILE, 0);

    /* The lower tail includes x, so a discrete one is not empty at the least value. */
    if (distribution->family->discrete)
        return isinf(vri_distribution_apply(distribution, VR_LOG_LOWER_TAIL, x));
    return x <= vri_distribution_apply(distribution, VR_LOWER_QUANTILE, 0);
}

/* A column of probabilities shows 0 as a bound, which is called for only if one has underflowed. */
static vri_kind kind_of_tails(const vri_distribution *distribution, vri_side side, vr_numbers xs)
{
    const vr_distribution_function tail = side == VRI_LOWER ? VR_LOWER_TAIL : VR_UPPER_TAIL;

    bool has_exact_zero = false;
    for (size_t i = 0; i < xs.count; i++) {
        const double x = xs.values[i];
        if (is_empty_tail(distribution, side, x)) {
            has_exact_zero = true;
            continue;
        }

        const bool has_underflowed = vri_distribution_apply(distribution, tail, x) == 0;
        if (has_underflowed)
            return VRI_PROBABILITY;
    }
    return has_exact_zero ? VRI_REAL : VRI_PROBABILITY;
}

static tails_row tails_at(const vri_distribution *distribution, double x)
{
    const vri_tails tails = vri_distribution_tails(distribution, x);

    return (tails_row){
        .density = vri_distribution_apply(distribution, VR_DENSITY, x),
        .lower = tails.lower,
        .upper = tails.upper,
        .log_density = vri_distribution_apply(distribution, VR_LOG_DENSITY, x),
        .log_lower = vri_distribution_apply(distribution, VR_LOG_LOWER_TAIL, x),
        .log_upper = vri_distribution_apply(distribution, VR_LOG_UPPER_TAIL, x),
    };
}

static void report_tails(vr_report *report, const vri_distribution *distribution, vr_numbers xs)
{
    const char *density_heading = distribution->family->discrete ? "P(X = x)" : "Density";
    const vri_kind lower_kind = kind_of_tails(distribution, VRI_LOWER, xs);
    const vri_kind upper_kind = kind_of_tails(distribution, VRI_UPPER, xs);

    const vri_table probabilities = VRI_TABLE(
        "tails", "Probabilities", VRI_COLUMN(tails_row, density, density_heading, VRI_REAL),
        VRI_COLUMN(tails_row, lower, "P(X <= x)", lower_kind),
        VRI_COLUMN(tails_row, upper, "P(X > x)", upper_kind));
    const vri_table logarithms =
        VRI_TABLE("log_tails", "Their natural logarithms",
                  VRI_COLUMN(tails_row, log_density, density_heading, VRI_REAL),
                  VRI_COLUMN(tails_row, log_lower, "P(X <= x)", VRI_REAL),
                  VRI_COLUMN(tails_row, log_upper, "P(X > x)", VRI_REAL));

    for (size_t i = 0; i < xs.count; i++) {
        const double x = xs.values[i];
        const tails_row row = tails_at(distribution, x);
        const char *label = vri_report_text(report, "x = %s", vri_number_exact(x).text);

        vri_report_add_row(report, &probabilities, label, &row);
        vri_report_add_row(report, &logarithms, label, &row);
    }

    if (xs.count && !distribution->family->density)
        vri_report_note(report, "no-density", "The density of this distribution is not computed.");
}

static void report_quantiles(vr_report *report, const vri_distribution *distribution, vr_numbers ps)
{
    const vri_table layout = VRI_TABLE("quantiles", "Quantiles",
                                       VRI_COLUMN(quantile_row, quantile, "Quantile", VRI_REAL));

    for (size_t i = 0; i < ps.count; i++) {
        const double p = ps.values[i];
        const quantile_row row = {
            .quantile = vri_distribution_apply(distribution, VR_LOWER_QUANTILE, p),
        };
        const char *label = vri_report_text(report, "p = %s", vri_number_exact(p).text);

        vri_report_add_row(report, &layout, label, &row);
    }
}

/* The values that leave this probability in each tail. */
static critical_row critical_values(const vri_distribution *distribution, double tail)
{
    return (critical_row){
        .low = vri_distribution_apply(distribution, VR_LOWER_QUANTILE, tail),
        .high = vri_distribution_apply(distribution, VR_UPPER_QUANTILE, tail),
    };
}

static void report_critical_values(vr_report *report, const vri_distribution *distribution,
                                   double alpha)
{
    const char *title = vri_report_text(report, "Critical values at the %.8g%% level", 100 * alpha);
    const vri_table layout =
        VRI_TABLE("critical", title, VRI_COLUMN(critical_row, low, "Reject below", VRI_REAL),
                  VRI_COLUMN(critical_row, high, "Reject above", VRI_REAL));

    const critical_row one_sided = critical_values(distribution, alpha);
    const critical_row two_sided = critical_values(distribution, alpha / 2);

    vri_report_add_row(report, &layout, "One-sided", &one_sided);
    vri_report_add_row(report, &layout, "Two-sided", &two_sided);
}

static vr_status run(vr_context *ctx, const vri_frame *frame, const void *given_options,
                     vr_report *report)
{
    (void)frame;
    const vr_distribution_options *options = given_options;

    vri_distribution distribution;
    VRI_TRY(vri_distribution_of(ctx, options->name, options->parameters, &distribution));

    vri_report_lead(report, "distribution", "Distribution: %s",
                    vri_distribution_name(&distribution).text);
    report_tails(report, &distribution, options->x);
    report_quantiles(report, &distribution, options->p);
    report_critical_values(report, &distribution, 1 - options->conf_level);
    return VR_OK;
}

#define T vr_distribution_options
static const vri_options option_rows = VRI_OPTION_ROWS(
    T, VRI_CHOICE(T, name, VRI_DISTRIBUTIONS, "the distribution"),
    VRI_NUMBERS(T, parameters, 0, VRI_BETWEEN(-INFINITY, INFINITY), "its parameters, in R's order"),
    VRI_NUMBERS(T, x, 0, VRI_BETWEEN(-INFINITY, INFINITY), "where to give the density and tails"),
    VRI_NUMBERS(T, p, 0, VRI_BETWEEN(0, 1), "lower tails, whose quantiles to give"),
    VRI_CONF_LEVEL(T));

const vri_procedure vri_distribution_procedure = {
    .name = "distribution",
    .title = "Probability distribution",
    .summary = "density, tails, quantiles and critical values of a distribution",
    .usage = "no file or formula",
    .options = &option_rows,
    .shapes = VRI_NO_DATA,
    .run = run,
};

vr_status vr_distribution_report(vr_context *ctx, const vr_distribution_options *options,
                                 vr_report **report)
{
    return vri_analyse(ctx, &vri_distribution_procedure, NULL, NULL, options, report);
}
