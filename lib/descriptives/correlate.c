#include "analysis/analysis.h"
#include "analysis/inference.h"
#include "descriptives/correlation.h"

enum { MAX_VARIABLES = 2000 };

vri_procedure vri_correlation_rules(const vr_correlate_options *options)
{
    vri_procedure rules = vri_correlate_procedure;
    rules.shapes = VRI_LIST;
    rules.keeps_missing = options->missing == VR_PAIRWISE;
    return rules;
}

vr_status vri_correlation_gather(vr_context *ctx, const vri_frame *frame, int32_t method,
                                 vri_correlation_problem *problem)
{
    *problem = (vri_correlation_problem){.variables = frame->formula.response_count,
                                         .method = method,
                                         .precision = VRI_DOUBLE_DOUBLE};
    const vri_variable *controls = vri_frame_extra(frame, "control");
    for (size_t i = 0; controls && i < frame->extra_count; i++)
        problem->controls += frame->extras[i].role == controls->role;
    const size_t c = problem->controls, count = c + problem->variables;
    if (problem->variables < 2)
        return vri_fail(ctx, VR_ERROR_FORMULA,
                        "correlate needs two variables or more, like 'a + b'");
    if (count > MAX_VARIABLES)
        return vri_fail(ctx, VR_ERROR_LIMIT, "correlate takes at most %d variables, not %zu",
                        MAX_VARIABLES, count);
    if (c && problem->method == VR_KENDALL)
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "the option 'control' needs the method pearson or spearman");
    vri_sample *samples = VRI_SCRATCH(ctx, vri_sample, count);
    VRI_ALLOCATED(samples);
    for (size_t j = 0; j < count; j++)
        VRI_TRY(vri_frame_sample(
            ctx, frame, j < c ? &controls[j] : &frame->formula.variables[j - c], &samples[j]));
    problem->samples = samples;
    return VR_OK;
}

static void report_hypothesis(vr_report *report, const vr_correlate_options *opt)
{
    static const char *const methods[] = {
        "Pearson's r; t test",
        "Spearman's rho; exact test below 10 rows without controls, else approximate t",
        "Kendall's tau-b; exact test below 50 rows without ties, else normal"};
    static const char *const alternatives[] = {"is not 0", "is negative", "is positive"};
    vri_report_lead(report, "method", "Method: %s", methods[opt->method]);
    if (opt->control)
        vri_report_lead(report, "control", "Partial correlations, holding fixed: %s", opt->control);
    vri_report_lead(report, "hypothesis",
                    "Null hypothesis: the correlation is 0; alternative: it %s",
                    alternatives[opt->alternative]);
}

static vr_status report_matrices(vr_context *ctx, const vri_correlation_problem *p,
                                 const vri_association *pairs, vr_report *report)
{
    const size_t k = p->variables;
    const char **names = VRI_SCRATCH(ctx, const char *, k);
    double *r = VRI_SCRATCH(ctx, double, k *k), *covariances = VRI_SCRATCH(ctx, double, k *k);
    VRI_ALLOCATED(names && r && covariances);
    for (size_t j = 0; j < k; j++) {
        names[j] = p->samples[p->controls + j].name;
        for (size_t i = 0; i < k; i++) {
            const vri_association *pair = &pairs[vri_upper(i, j)];
            r[j * k + i] = vri_association_is_testable(pair) ? pair->r : NAN;
            covariances[j * k + i] = pair->covariance;
        }
    }
    vri_report_add_matrix(report, "correlations",
                          p->controls ? "Partial correlations" : "Correlations", names, k, names, k,
                          r, VRI_FRACTION);
    if (p->method == VR_PEARSON)
        vri_report_add_matrix(report, "covariances",
                              p->controls ? "Partial covariances" : "Covariances", names, k, names,
                              k, covariances, VRI_REAL);
    return VR_OK;
}

typedef struct findings {
    size_t tested, untested, perfect, small, aliased;
} findings;

static void report_findings(vr_report *report, findings found)
{
    if (found.untested)
        vri_report_note(
            report, "undefined",
            "Pairs with no correlation: %zu. They share too few rows, or one of the two is "
            "constant in those rows.",
            found.untested);
    if (found.perfect)
        vri_report_note(report, "perfect", "Pairs whose correlation is perfect: %zu.",
                        found.perfect);
    if (found.small)
        vri_report_note(report, "too-few",
                        "Pairs with too few rows for an interval or a critical value: %zu.",
                        found.small);
    if (found.aliased)
        vri_report_note(
            report, "aliased",
            "A control that is constant, or that earlier controls determine, is left out "
            "and costs no degree of freedom.");
}

static vr_status report_tests(vr_context *ctx, const vri_correlation_problem *p,
                              const vri_association *pairs, const vr_correlate_options *opt,
                              vr_report *report)
{
#define COLUMN(field, heading, kind) VRI_COLUMN(vr_correlation_result, field, heading, kind)
    const vri_table layout = VRI_TABLE(
        "tests", "Tests", COLUMN(n, "N", VRI_COUNT), COLUMN(estimate, "Estimate", VRI_FRACTION),
        COLUMN(conf_low, "Lower", VRI_FRACTION), COLUMN(conf_high, "Upper", VRI_FRACTION),
        COLUMN(statistic, p->method == VR_KENDALL ? "z" : "t", VRI_STATISTIC),
        COLUMN(df, "df", VRI_COUNT), COLUMN(p_value, "p", VRI_PROBABILITY),
        COLUMN(critical, "Critical", VRI_FRACTION));
    const vri_sample *x = p->samples + p->controls;
    vri_correlation_tester tester = {
        .options = {0, opt->conf_level, opt->method, opt->alternative}};
    findings found = {0};
    for (size_t i = 0; i < p->variables; i++) {
        VRI_TRY(vri_progress(ctx, "testing", (double)i / (double)p->variables));
        for (size_t j = i + 1; j < p->variables; j++) {
            const vri_association *pair = &pairs[vri_upper(i, j)];
            vr_correlation_result row;
            VRI_TRY(vri_correlation_test(ctx, &tester, pair, &row));

            const bool tested = vri_association_is_testable(pair);
            found.tested += tested;
            found.untested += !tested;
            found.perfect += fabs(row.estimate) == 1;
            found.small += tested && isnan(row.conf_low + row.conf_high + row.critical);
            found.aliased += tested && pair->controls < (double)p->controls;
            vri_report_add_row(report, &layout,
                               vri_report_text(report, "%s, %s", x[i].name, x[j].name), &row);
        }
    }
    if (!found.tested)
        return vri_refuse_association(ctx, &pairs[vri_upper(0, 1)], x[0].name, x[1].name);
    vri_report_interval_level(report, "tests", opt->conf_level);
    report_findings(report, found);
    return VR_OK;
}

vr_status vri_correlation_report(vr_context *ctx, const vri_correlation_problem *problem,
                                 const vri_association *pairs, const vr_correlate_options *options,
                                 vr_report *report)
{
    report_hypothesis(report, options);
    VRI_TRY(report_matrices(ctx, problem, pairs, report));
    return report_tests(ctx, problem, pairs, options, report);
}

static vr_status pairs_without_rows(vr_context *ctx, const vri_frame *frame,
                                    const vr_correlate_options *opt,
                                    const vri_correlation_problem *p, vri_association **pairs)
{
    const vri_sums *sums = frame->data->sums;
    if (opt->missing == VR_PAIRWISE && sums->counts.missing > 0 && frame->data->count > 2)
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "'missing=pairwise' needs the rows with missing values, which %s leaves "
                        "out; use missing=listwise",
                        sums->source);
    const size_t c = p->controls, columns = 1 + c + p->variables;
    const vri_variable *controls = vri_frame_extra(frame, "control");
    size_t *places = VRI_SCRATCH(ctx, size_t, columns);
    const char **names = VRI_SCRATCH(ctx, const char *, columns);
    *pairs = VRI_SCRATCH(ctx, vri_association, vri_triangle_size(p->variables));
    VRI_ALLOCATED(places && names && *pairs);
    for (size_t j = 0; j + 1 < columns; j++) {
        places[j + 1] =
            vri_sums_place(frame, j < c ? &controls[j] : &frame->formula.variables[j - c]);
        names[j + 1] = p->samples[j].name;
    }
    vri_crossprod part;
    VRI_TRY(vri_crossprod_part(ctx, &ctx->scratch, &sums->products, places, columns, &part));
    VRI_TRY(vri_crossprod_check(ctx, &part, names));
    return vri_pairs_from_sums(ctx, p, &part, *pairs);
}

static vr_status run(vr_context *ctx, const vri_frame *frame, const void *options,
                     vr_report *report)
{
    const vr_correlate_options *opt = options;
    vri_frame rows;
    const vri_procedure rules = vri_correlation_rules(opt);
    VRI_TRY(vri_frame_open(ctx, &rules, frame->data, frame->text, opt, &rows));
    vri_report_rows(report, rows.text, &rows.counts, rows.incomplete);
    vri_correlation_problem problem;
    vri_association *pairs;
    VRI_TRY(vri_correlation_gather(ctx, &rows, opt->method, &problem));
    VRI_TRY(rows.data->sums ? pairs_without_rows(ctx, &rows, opt, &problem, &pairs)
                            : vri_associations(ctx, &problem, &pairs));
    return vri_correlation_report(ctx, &problem, pairs, opt, report);
}

static const char *needs_rows(const void *options)
{
    const int32_t method = ((const vr_correlate_options *)options)->method;
    return method == VR_PEARSON    ? NULL
           : method == VR_SPEARMAN ? "method=spearman"
                                   : "method=kendall";
}

#define T vr_correlate_options
static const vri_options option_rows = VRI_OPTION_ROWS(
    T, VRI_CHOICE(T, method, VRI_CORRELATION_METHODS, "the kind of correlation"),
    VRI_VARIABLES(T, control, "variables to hold fixed, for partial correlations"),
    VRI_CHOICE(T, missing, "pairwise|listwise", "use the rows complete for each pair, or for all"),
    VRI_CONF_LEVEL(T), VRI_ALTERNATIVE(T), VRI_FREQUENCIES(T), VRI_FILTER(T));

const vri_procedure vri_correlate_procedure = {
    .name = "correlate",
    .title = "Correlation",
    .summary = "Pearson, Spearman, Kendall and partial correlations",
    .usage = "'a + b + c'",
    .options = &option_rows,
    .shapes = VRI_OWN_FORMULA,
    .needs_rows = needs_rows,
    .run = run};

vr_status vr_correlate(vr_context *ctx, const vr_dataset *data, const char *formula,
                       const vr_correlate_options *options, vr_report **report)
{
    return vri_analyse(ctx, &vri_correlate_procedure, data, formula, options, report);
}
