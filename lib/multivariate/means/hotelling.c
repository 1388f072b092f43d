/* Hotelling (1931), "The generalization of Student's ratio".
 *
 *     T^2 = n D^2,  D^2 = (mean - mu)' S^-1 (mean - mu),  F = T^2 (df - p + 1) / (df p),
 *
 * where S is the covariance matrix of p variables, with df degrees of freedom. For two groups the
 * mean is their difference, S is pooled, and n is n1 n2 / (n1 + n2). */
#include "multivariate/box_m.h"
#include "multivariate/whitening.h"

typedef struct test_row {
    vri_test f;
    double t_squared;
    double distance;
} test_row;

static const vri_table test_table =
    VRI_TABLE("test", "Test", VRI_COLUMN(test_row, t_squared, "T²", VRI_STATISTIC), VRI_F_COLUMNS,
              VRI_COLUMN(test_row, distance, "Mahalanobis D²", VRI_STATISTIC));

typedef struct mean_row {
    double estimate;
    double mu;
    double std_error;
    double conf_low;
    double conf_high;
} mean_row;

#define MEAN(field, heading) VRI_COLUMN(mean_row, field, heading, VRI_REAL)
static const vri_table mean_table =
    VRI_TABLE("means", "Means, with simultaneous intervals", MEAN(estimate, "Estimate"),
              MEAN(mu, "Null value"), MEAN(std_error, "SE"), MEAN(conf_low, "Lower"),
              MEAN(conf_high, "Upper"));

static double null_mean(const vr_hotelling_options *options, size_t j)
{
    return options->mu.count ? options->mu.values[j] : 0;
}

/* D^2. `where` continues the message for a singular matrix. */
static vr_status distance_from_null(vr_context *ctx, const vri_scatter *scatter, const char *where,
                                    const vr_hotelling_options *options, double *distance)
{
    const size_t p = scatter->p;
    vri_whitening whitening;
    VRI_TRY(vri_scatter_whiten(ctx, &ctx->scratch, scatter, where, &whitening));

    vri_dd *difference = VRI_SCRATCH(ctx, vri_dd, p);
    VRI_ALLOCATED(difference);
    for (size_t j = 0; j < p; j++)
        difference[j] = vri_dd_sub(scatter->means[j], vri_dd_of(null_mean(options, j)));

    vri_solve_transposed(ctx, whitening.root, p, difference);
    *distance = scatter->df * VRI_BEST(ctx, vri_dd_dot)(difference, difference, p).hi;
    return VR_OK;
}

/* The intervals reach `critical_t` standard errors, and so hold for all combinations at once. */
static void add_means(const vri_scatter *scatter, double n, double critical_t,
                      const vr_hotelling_options *options, vr_report *report)
{
    for (size_t j = 0; j < scatter->p; j++) {
        const double mean = scatter->means[j].hi;
        const double std_error = vri_scatter_sd(scatter, j) / sqrt(n);
        const double margin = std_error * critical_t;

        const mean_row row = {
            .estimate = mean,
            .mu = null_mean(options, j),
            .std_error = std_error,
            .conf_low = mean - margin,
            .conf_high = mean + margin,
        };
        vri_report_add_row(report, &mean_table, scatter->names[j], &row);
    }
    vri_report_interval_level(report, "means", options->conf_level);
}

/* Tests the scatter's means, whose covariances are its own divided by n. */
static vr_status test_means(vr_context *ctx, const vri_scatter *scatter, double n,
                            const char *where, const vr_hotelling_options *options,
                            vr_report *report)
{
    if (options->mu.count && options->mu.count != scatter->p)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "mu has %zu values for %zu variables",
                        options->mu.count, scatter->p);

    double distance;
    VRI_TRY(distance_from_null(ctx, scatter, where, options, &distance));

    const double p = (double)scatter->p;
    const double df2 = scatter->df - p + 1;
    const double f_per_t_squared = df2 / (scatter->df * p);
    const double t_squared = n * distance;

    const test_row row = {
        .f = vri_f_test(t_squared * f_per_t_squared, p, df2, options->conf_level),
        .t_squared = t_squared,
        .distance = distance,
    };
    vri_report_add_row(report, &test_table, "", &row);

    add_means(scatter, n, sqrt(row.f.critical / f_per_t_squared), options, report);
    return VR_OK;
}

static vr_status compare_groups(vr_context *ctx, const vri_design *design,
                                const vri_frame *responses, const vri_factor *factor,
                                const vr_hotelling_options *options, vr_report *report)
{
    if (factor->levels.count != 2)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "hotelling compares two groups, but '%.120s' has %zu; for more, use manova",
                        factor->name, factor->levels.count);

    vri_design_rows rows;
    vri_grouped_scatter scatter;
    VRI_TRY(vri_design_rows_open(ctx, design, responses, &rows));
    VRI_TRY(vri_scatter_by_group(ctx, &ctx->scratch, &rows.source, design->names + 1, factor,
                                 &scatter));

    const vri_scatter *first = &scatter.groups[0];
    const vri_scatter *second = &scatter.groups[1];
    for (size_t j = 0; j < scatter.within.p; j++)
        scatter.within.means[j] = vri_dd_sub(first->means[j], second->means[j]);

    const double n = first->n * second->n / scatter.total.n;
    VRI_TRY(test_means(ctx, &scatter.within, n, " within groups", options, report));
    vri_report_retitle(report, "means", NULL, "Means of %s minus %s, with simultaneous intervals",
                       factor->levels.names[0], factor->levels.names[1]);

    return vri_report_box_m(ctx, &scatter, options->conf_level, report);
}

static vr_status run(vr_context *ctx, const vri_frame *frame, const void *options,
                     vr_report *report)
{
    const vri_formula *formula = &frame->formula;
    const size_t p = formula->response_count;
    const size_t groups = frame->shape == VRI_LIST_BY_ONE ? 2 : 1;

    VRI_TRY(vri_require_matrix_room(ctx, p, groups * p)); /* each group's sums of products */

    const vri_frame responses = vri_responses_of(frame);
    vri_design design;
    VRI_TRY(vri_joint_design(ctx, &ctx->scratch, &responses, &design, NULL));

    if (groups == 2) {
        const vri_variable *grouping = &formula->variables[formula->terms->variables[0]];
        vri_factor factor;
        VRI_TRY(vri_frame_factor(ctx, frame, grouping, &factor));
        return compare_groups(ctx, &design, &responses, &factor, options, report);
    }

    vri_scatter scatter;
    VRI_TRY(vri_scatter_of(ctx, &ctx->scratch, &design, frame, VRI_DOUBLE_DOUBLE, &scatter));
    return test_means(ctx, &scatter, scatter.n, "", options, report);
}

static const vri_options option_rows = VRI_OPTION_ROWS(
    vr_hotelling_options,
    VRI_NUMBERS(vr_hotelling_options, mu, 0, VRI_FINITE,
                "the means, or differences, under the null hypothesis; default all 0"),
    VRI_CONF_LEVEL(vr_hotelling_options), VRI_FREQUENCIES(vr_hotelling_options),
    VRI_FILTER(vr_hotelling_options), VRI_REFERENCE(vr_hotelling_options));

const vri_procedure vri_hotelling_procedure = {
    .name = "hotelling",
    .title = "Hotelling's T²",
    .summary = "test several means at once, in one group or two",
    .usage = "'a + b' or 'a + b ~ g'",
    .options = &option_rows,
    .shapes = VRI_LIST | VRI_LIST_BY_ONE,
    .run = run,
};

vr_status vr_hotelling(vr_context *ctx, const vr_dataset *data, const char *formula,
                       const vr_hotelling_options *options, vr_report **report)
{
    return vri_analyse(ctx, &vri_hotelling_procedure, data, formula, options, report);
}
