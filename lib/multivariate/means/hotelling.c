/* Hotelling (1931), "The generalization of Student's ratio". */
#include "multivariate/footprint.h"
#include "multivariate/scatter.h"

typedef struct test_row {
    vri_test f;
    double t_squared, distance;
} test_row;

static const vri_table test_table =
    VRI_TABLE("test", "Test", VRI_COLUMN(test_row, t_squared, "T²", VRI_STATISTIC), VRI_F_COLUMNS,
              VRI_COLUMN(test_row, distance, "Mahalanobis D²", VRI_STATISTIC));

typedef struct mean_row {
    double estimate, mu, std_error, conf_low, conf_high;
} mean_row;

#define MEAN(field, heading) VRI_COLUMN(mean_row, field, heading, VRI_REAL)
static const vri_table mean_table =
    VRI_TABLE("means", "Means, with simultaneous intervals", MEAN(estimate, "Estimate"),
              MEAN(mu, "Null value"), MEAN(std_error, "SE"), MEAN(conf_low, "Lower"),
              MEAN(conf_high, "Upper"));

/* Tests s->means, whose covariances are those of s divided by `size`. */
static vr_status test_means(vr_context *ctx, const vri_scatter *s, double size, const char *where,
                            const vr_hotelling_options *opt, vr_report *report)
{
    if (opt->mu.count && opt->mu.count != s->p)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "mu has %zu values for %zu variables",
                        opt->mu.count, s->p);
    vri_whitening whitening;
    vri_dd *gap = VRI_SCRATCH(ctx, vri_dd, s->p);
    VRI_ALLOCATED(gap);
    VRI_TRY(vri_scatter_whiten(ctx, &ctx->scratch, s, where, &whitening));
    for (size_t j = 0; j < s->p; j++)
        gap[j] = vri_dd_sub(s->means[j], vri_dd_of(opt->mu.count ? opt->mu.values[j] : 0));
    vri_solve_transposed(ctx, whitening.root, s->p, gap);

    const double p = (double)s->p, df2 = s->df - p + 1, to_f = df2 / (s->df * p);
    const double distance = s->df * VRI_BEST(ctx, vri_dd_dot)(gap, gap, s->p).hi;
    const test_row row = {vri_f_test(size * distance * to_f, p, df2, opt->conf_level),
                          size * distance, distance};
    vri_report_add_row(report, &test_table, "", &row);
    for (size_t j = 0; j < s->p; j++) {
        const double mean = s->means[j].hi, se = vri_scatter_sd(s, j) / sqrt(size);
        const double margin = se * sqrt(row.f.critical / to_f);
        vri_report_add_row(report, &mean_table, s->names[j],
                           &(mean_row){mean, opt->mu.count ? opt->mu.values[j] : 0, se,
                                       mean - margin, mean + margin});
    }
    vri_report_interval_level(report, "means", opt->conf_level);
    return VR_OK;
}

static vr_status compare_groups(vr_context *ctx, const vri_design *design, const vri_frame *listed,
                                const vri_factor *factor, const vr_hotelling_options *opt,
                                vr_report *report)
{
    if (factor->levels.count != 2)
        return vri_fail(ctx, VR_ERROR_DATA,
                        "hotelling compares two groups, but '%.120s' has %zu; for more, use manova",
                        factor->name, factor->levels.count);
    vri_design_rows rows;
    vri_grouped_scatter s;
    VRI_TRY(vri_design_rows_open(ctx, design, listed, &rows));
    VRI_TRY(vri_scatter_by_group(ctx, &ctx->scratch, &rows.source, design->names + 1, factor, &s));
    for (size_t j = 0; j < s.within.p; j++)
        s.within.means[j] = vri_dd_sub(s.groups[0].means[j], s.groups[1].means[j]);
    VRI_TRY(test_means(ctx, &s.within, s.groups[0].n * s.groups[1].n / s.total.n, " within groups",
                       opt, report));
    vri_report_retitle(report, "means", NULL, "Means of %s minus %s, with simultaneous intervals",
                       factor->levels.names[0], factor->levels.names[1]);
    return vri_report_box_m(ctx, &s, opt->conf_level, report);
}

static vr_status run(vr_context *ctx, const vri_frame *frame, const void *options,
                     vr_report *report)
{
    const vri_frame listed = vri_responses_of(frame);
    vri_design design;
    const size_t p = frame->formula.response_count,
                 groups = frame->shape == VRI_LIST_BY_ONE ? 2 : 0;
    const double square = (double)p * (double)p;
    VRI_TRY(vri_require_footprint(
        ctx, frame, NULL,
        (vri_footprint){p, groups, groups ? 0.5 : 0, (groups ? 11 : 4) * square}));
    VRI_TRY(vri_joint_design(ctx, &ctx->scratch, &listed, &design, NULL));
    if (frame->shape == VRI_LIST_BY_ONE) {
        const vri_formula *formula = &frame->formula;
        vri_factor factor;
        VRI_TRY(vri_frame_factor(ctx, frame, &formula->variables[formula->terms->variables[0]],
                                 &factor));
        return compare_groups(ctx, &design, &listed, &factor, options, report);
    }
    vri_scatter s;
    VRI_TRY(vri_scatter_of(ctx, &ctx->scratch, &design, frame, VRI_DOUBLE_DOUBLE, &s));
    return test_means(ctx, &s, s.n, "", options, report);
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
    .run = run};

vr_status vr_hotelling(vr_context *ctx, const vr_dataset *data, const char *formula,
                       const vr_hotelling_options *options, vr_report **report)
{
    return vri_analyse(ctx, &vri_hotelling_procedure, data, formula, options, report);
}
