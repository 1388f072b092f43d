/* Cronbach (1951), "Coefficient alpha and the internal structure of tests".
 *
 *     alpha = k / (k - 1) (1 - sum of the k items' variances / variance of their total) */
#include "analysis/inference.h"
#include "multivariate/scatter.h"

typedef struct scale_row {
    double alpha;
    double conf_low;
    double conf_high;
    double standardized_alpha;
    double mean_correlation;
    double items;
    double mean;
    double sd;
} scale_row;

#define SCALE(field, heading, kind) VRI_COLUMN(scale_row, field, heading, kind)
static const vri_table scale_table =
    VRI_TABLE("alpha", "Scale", SCALE(alpha, "Alpha", VRI_FRACTION),
              SCALE(conf_low, "Lower", VRI_FRACTION), SCALE(conf_high, "Upper", VRI_FRACTION),
              SCALE(standardized_alpha, "Standardised alpha", VRI_FRACTION),
              SCALE(mean_correlation, "Mean r", VRI_FRACTION), SCALE(items, "Items", VRI_COUNT),
              SCALE(mean, "Mean of total", VRI_REAL), SCALE(sd, "SD of total", VRI_REAL));

typedef struct item_row {
    double mean;
    double sd;
    double item_total;
    double alpha_if_deleted;
} item_row;

#define ITEM(field, heading, kind) VRI_COLUMN(item_row, field, heading, kind)
static const vri_table item_table =
    VRI_TABLE("items", "Items", ITEM(mean, "Mean", VRI_REAL), ITEM(sd, "SD", VRI_REAL),
              ITEM(item_total, "Corrected item-total r", VRI_FRACTION),
              ITEM(alpha_if_deleted, "Alpha if deleted", VRI_FRACTION));

/* Sums of squares of a set of items: of each by itself, and of their total. */
typedef struct item_sums {
    double count;
    vri_dd separate;
    vri_dd total;
} item_sums;

/* A total whose sum of squares is less than this share of the items' own is rounding error. */
#define LEAST_TOTAL_SHARE 1e-20

static bool total_varies(item_sums sums)
{
    return sums.total.hi > LEAST_TOTAL_SHARE * sums.separate.hi;
}

static double alpha_of(item_sums sums)
{
    if (sums.count < 2 || !total_varies(sums))
        return NAN;
    return sums.count / (sums.count - 1) * vri_dd_sub(sums.total, sums.separate).hi / sums.total.hi;
}

static vri_dd product_with_total(const vri_scatter *scatter, size_t j)
{
    vri_dd sum = {0};
    for (size_t i = 0; i < scatter->p; i++)
        sum = vri_dd_add(sum, scatter->products[vri_upper(i, j)]);
    return sum;
}

static void add_items(const vri_scatter *scatter, item_sums all, vr_report *report)
{
    for (size_t j = 0; j < scatter->p; j++) {
        const vri_dd own = scatter->products[vri_upper(j, j)];
        const vri_dd with_rest = vri_dd_sub(product_with_total(scatter, j), own);
        const item_sums rest = {
            .count = all.count - 1,
            .separate = vri_dd_sub(all.separate, own),
            .total = vri_dd_sub(vri_dd_sub(all.total, own), vri_dd_scale(with_rest, 2)),
        };

        const item_row row = {
            .mean = scatter->means[j].hi,
            .sd = vri_scatter_sd(scatter, j),
            .item_total =
                total_varies(rest) ? with_rest.hi / (sqrt(own.hi) * sqrt(rest.total.hi)) : NAN,
            .alpha_if_deleted = alpha_of(rest),
        };
        vri_report_add_row(report, &item_table, scatter->names[j], &row);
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

static bool has_negative_correlation(const vri_scatter *scatter)
{
    for (size_t j = 0; j < scatter->p; j++)
        for (size_t i = 0; i < j; i++)
            if (scatter->products[vri_upper(i, j)].hi < 0)
                return true;
    return false;
}

/* Names the items that load against the others on the first principal component of the
 * correlations. An item's correlation with the total cannot tell: reversed items are part of that
 * total, and can turn it against a sound item. */
static vr_status note_reversed_items(vr_context *ctx, const vri_scatter *scatter, vr_report *report)
{
    if (!has_negative_correlation(scatter))
        return VR_OK; /* by the Perron-Frobenius theorem, the loadings all have one sign */

    vri_matrix correlations;
    vri_matrix components;
    double *variances;
    VRI_TRY(vri_scatter_matrix(ctx, scatter, vri_scatter_correlation, &correlations));
    VRI_TRY(vri_eigen(ctx, correlations, &variances, &components));

    const double *loadings = &VRI_AT(components, 0, 0);
    const int direction = direction_of_scale(loadings, scatter->p);
    for (size_t j = 0; j < scatter->p; j++)
        if (sign_of(loadings[j]) == -direction)
            vri_report_note(report, "negative-item",
                            "%s runs against the other items. If it is worded the other way "
                            "round, reverse it first.",
                            scatter->names[j]);
    return VR_OK;
}

static item_sums sum_items(const vri_scatter *scatter)
{
    item_sums all = {.count = (double)scatter->p};
    for (size_t j = 0; j < scatter->p; j++) {
        all.separate = vri_dd_add(all.separate, scatter->products[vri_upper(j, j)]);
        all.total = vri_dd_add(all.total, product_with_total(scatter, j));
    }
    return all;
}

static void add_scale(const vri_scatter *scatter, item_sums all, double conf_level,
                      vr_report *report)
{
    const double k = all.count;
    double mean = 0;
    double mean_r = 0;
    for (size_t j = 0; j < scatter->p; j++) {
        mean += scatter->means[j].hi;
        for (size_t i = 0; i < j; i++)
            mean_r += vri_scatter_correlation(scatter, i, j) / (k * (k - 1) / 2);
    }

    /* Feldt (1965): (1 - true alpha) / (1 - alpha) has an F distribution. */
    const double alpha = alpha_of(all);
    const double tail = (1 - conf_level) / 2;
    const double df = scatter->df;
    const double upper_f = vri_f_quantile(tail, df, df * (k - 1), VRI_UPPER);
    const double lower_f = vri_f_quantile(tail, df, df * (k - 1), VRI_LOWER);

    const scale_row row = {
        .alpha = alpha,
        .conf_low = 1 - (1 - alpha) * upper_f,
        .conf_high = 1 - (1 - alpha) * lower_f,
        .standardized_alpha = k * mean_r / (1 + (k - 1) * mean_r),
        .mean_correlation = mean_r,
        .items = k,
        .mean = mean,
        .sd = sqrt(all.total.hi / df),
    };
    vri_report_add_row(report, &scale_table, "", &row);
    vri_report_interval_level(report, "alpha", conf_level);
}

static vr_status run(vr_context *ctx, const vri_frame *frame, const void *given_options,
                     vr_report *report)
{
    const vr_reliability_options *options = given_options;
    const size_t items = frame->formula.response_count;
    VRI_TRY(vri_require_matrix_room(ctx, items, items)); /* the sums of products */

    vri_design design;
    vri_scatter scatter;
    VRI_TRY(vri_joint_design(ctx, &ctx->scratch, frame, &design, NULL));
    VRI_TRY(vri_scatter_of(ctx, &ctx->scratch, &design, frame, VRI_DOUBLE_DOUBLE, &scatter));
    if (scatter.p < 2)
        return vri_fail(ctx, VR_ERROR_FORMULA, "reliability needs two items or more");
    VRI_TRY(vri_scatter_require_spread(ctx, &scatter, ""));

    const item_sums all = sum_items(&scatter);
    if (!total_varies(all))
        return vri_fail(ctx, VR_ERROR_DATA,
                        "the items have the same total in every row, so alpha is undefined");

    add_scale(&scatter, all, options->conf_level, report);
    add_items(&scatter, all, report);
    return note_reversed_items(ctx, &scatter, report);
}

static const vri_options option_rows =
    VRI_OPTION_ROWS(vr_reliability_options, VRI_CONF_LEVEL(vr_reliability_options),
                    VRI_FREQUENCIES(vr_reliability_options), VRI_FILTER(vr_reliability_options));

const vri_procedure vri_reliability_procedure = {
    .name = "reliability",
    .title = "Reliability",
    .summary = "Cronbach's alpha and item statistics",
    .usage = "'a + b + c'",
    .options = &option_rows,
    .shapes = VRI_LIST,
    .needs_rows = vri_never_needs_rows,
    .run = run,
};

vr_status vr_reliability(vr_context *ctx, const vr_dataset *data, const char *formula,
                         const vr_reliability_options *options, vr_report **report)
{
    return vri_analyse(ctx, &vri_reliability_procedure, data, formula, options, report);
}
