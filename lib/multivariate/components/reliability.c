/* Cronbach (1951), "Coefficient alpha and the internal structure of tests". */
#include "analysis/inference.h"
#include "multivariate/footprint.h"
#include "multivariate/scatter.h"

typedef struct scale_row {
    double alpha, conf_low, conf_high, standardized_alpha, mean_correlation, items, mean, sd;
} scale_row;

#define SCALE(field, heading, kind) VRI_COLUMN(scale_row, field, heading, kind)
static const vri_table scale_table =
    VRI_TABLE("alpha", "Scale", SCALE(alpha, "Alpha", VRI_FRACTION),
              SCALE(conf_low, "Lower", VRI_FRACTION), SCALE(conf_high, "Upper", VRI_FRACTION),
              SCALE(standardized_alpha, "Standardised alpha", VRI_FRACTION),
              SCALE(mean_correlation, "Mean r", VRI_FRACTION), SCALE(items, "Items", VRI_COUNT),
              SCALE(mean, "Mean of total", VRI_REAL), SCALE(sd, "SD of total", VRI_REAL));

typedef struct item_row {
    double mean, sd, item_total, alpha_if_deleted;
} item_row;

#define ITEM(field, heading, kind) VRI_COLUMN(item_row, field, heading, kind)
static const vri_table item_table =
    VRI_TABLE("items", "Items", ITEM(mean, "Mean", VRI_REAL), ITEM(sd, "SD", VRI_REAL),
              ITEM(item_total, "Corrected item-total r", VRI_FRACTION),
              ITEM(alpha_if_deleted, "Alpha if deleted", VRI_FRACTION));

/* Sums of squares of a set of items: of each by itself, and of their total. */
typedef struct item_sums {
    double count;
    vri_dd separate, total;
} item_sums;

static bool total_varies(item_sums s)
{
    return s.total.hi > 1e-20 * s.separate.hi;
}

static double alpha_of(item_sums s)
{
    if (s.count < 2 || !total_varies(s))
        return NAN;
    return s.count / (s.count - 1) * vri_dd_sub(s.total, s.separate).hi / s.total.hi;
}

static vri_dd product_with_total(const vri_scatter *s, size_t j)
{
    vri_dd sum = {0};
    for (size_t i = 0; i < s->p; i++)
        sum = vri_dd_add(sum, s->products[vri_upper(i, j)]);
    return sum;
}

static void add_items(const vri_scatter *s, item_sums all, vr_report *report)
{
    for (size_t j = 0; j < s->p; j++) {
        const vri_dd own = s->products[vri_upper(j, j)];
        const vri_dd with_rest = vri_dd_sub(product_with_total(s, j), own);
        const item_sums rest = {
            .count = all.count - 1,
            .separate = vri_dd_sub(all.separate, own),
            .total = vri_dd_sub(vri_dd_sub(all.total, own), vri_dd_scale(with_rest, 2)),
        };

        const item_row row = {
            .mean = s->means[j].hi,
            .sd = vri_scatter_sd(s, j),
            .item_total =
                total_varies(rest) ? with_rest.hi / (sqrt(own.hi) * sqrt(rest.total.hi)) : NAN,
            .alpha_if_deleted = alpha_of(rest),
        };
        vri_report_add_row(report, &item_table, s->names[j], &row);
    }
}

/* A loading, or a sum of them, that is smaller than this has no sign but that of its rounding. */
static const double least_loading = 1e-8;

static int sign_of(double loading)
{
    if (fabs(loading) < least_loading)
        return 0;
    return loading > 0 ? 1 : -1;
}

/* The sign of the loadings that point the way the scale does: that of most items; or else that of
 * their sum; or else that of the first. */
static int direction_of_scale(const double *loadings, size_t count)
{
    int majority = 0;
    int first = 0;
    double sum = 0;
    for (size_t j = 0; j < count; j++) {
        majority += sign_of(loadings[j]);
        sum += loadings[j];
        if (!first)
            first = sign_of(loadings[j]);
    }

    if (majority)
        return sign_of(majority);
    return sign_of(sum) ? sign_of(sum) : first;
}

static bool has_negative_correlation(const vri_scatter *s)
{
    for (size_t j = 0; j < s->p; j++)
        for (size_t i = 0; i < j; i++)
            if (s->products[vri_upper(i, j)].hi < 0)
                return true;
    return false;
}

/* Names the items that load against the others on the first principal component of the
 * correlations. An item's correlation with the total cannot tell: reversed items are part of that
 * total, and can turn it against a sound item. */
static vr_status note_reversed_items(vr_context *ctx, const vri_scatter *s, vr_report *report)
{
    if (!has_negative_correlation(s))
        return VR_OK; /* by the Perron-Frobenius theorem, the loadings all have one sign */

    vri_matrix correlations;
    vri_matrix components;
    double *variances;
    VRI_TRY(vri_scatter_matrix(ctx, s, vri_scatter_correlation, &correlations));
    VRI_TRY(vri_eigen(ctx, correlations, &variances, &components));

    const double *loadings = &VRI_AT(components, 0, 0);
    const int direction = direction_of_scale(loadings, s->p);
    for (size_t j = 0; j < s->p; j++)
        if (sign_of(loadings[j]) == -direction)
            vri_report_note(report, "negative-item",
                            "%s runs against the other items. If it is worded the other way "
                            "round, reverse it first.",
                            s->names[j]);
    return VR_OK;
}

static vr_status run(vr_context *ctx, const vri_frame *frame, const void *options,
                     vr_report *report)
{
    const double conf_level = ((const vr_reliability_options *)options)->conf_level;
    vri_design design;
    vri_scatter s;
    const size_t items = frame->formula.variable_count;
    const double p = (double)items;
    VRI_TRY(vri_require_footprint(ctx, frame, NULL, (vri_footprint){items, .fit = 2 * p * p}));
    VRI_TRY(vri_joint_design(ctx, &ctx->scratch, frame, &design, NULL));
    VRI_TRY(vri_scatter_of(ctx, &ctx->scratch, &design, frame, VRI_DOUBLE_DOUBLE, &s));
    if (s.p < 2)
        return vri_fail(ctx, VR_ERROR_FORMULA, "reliability needs two items or more");
    VRI_TRY(vri_scatter_require_spread(ctx, &s, ""));

    const double k = (double)s.p;
    item_sums all = {k};
    scale_row row = {.items = k};
    for (size_t j = 0; j < s.p; j++) {
        all.separate = vri_dd_add(all.separate, s.products[vri_upper(j, j)]);
        all.total = vri_dd_add(all.total, product_with_total(&s, j));
        row.mean += s.means[j].hi;
        for (size_t i = 0; i < j; i++)
            row.mean_correlation += vri_scatter_correlation(&s, i, j) / (k * (k - 1) / 2);
    }
    if (!total_varies(all))
        return vri_fail(ctx, VR_ERROR_DATA,
                        "the items have the same total in every row, so alpha is undefined");
    row.alpha = alpha_of(all);
    row.standardized_alpha = k * row.mean_correlation / (1 + (k - 1) * row.mean_correlation);
    row.sd = sqrt(all.total.hi / s.df);
    /* Feldt (1965): (1 - true alpha) / (1 - alpha) has an F distribution. */
    const double tail = (1 - conf_level) / 2;
    row.conf_low = 1 - (1 - row.alpha) * vri_f_quantile(tail, s.df, s.df * (k - 1), VRI_UPPER);
    row.conf_high = 1 - (1 - row.alpha) * vri_f_quantile(tail, s.df, s.df * (k - 1), VRI_LOWER);
    vri_report_add_row(report, &scale_table, "", &row);
    vri_report_interval_level(report, "alpha", conf_level);

    add_items(&s, all, report);
    return note_reversed_items(ctx, &s, report);
}

static const vri_options option_rows =
    VRI_OPTION_ROWS(vr_reliability_options, VRI_CONF_LEVEL(vr_reliability_options),
                    VRI_FREQUENCIES(vr_reliability_options), VRI_FILTER(vr_reliability_options));

const vri_procedure vri_reliability_procedure = {.name = "reliability",
                                                 .title = "Reliability",
                                                 .summary = "Cronbach's alpha and item statistics",
                                                 .usage = "'a + b + c'",
                                                 .options = &option_rows,
                                                 .shapes = VRI_LIST,
                                                 .run = run};

vr_status vr_reliability(vr_context *ctx, const vr_dataset *data, const char *formula,
                         const vr_reliability_options *options, vr_report **report)
{
    return vri_analyse(ctx, &vri_reliability_procedure, data, formula, options, report);
}
