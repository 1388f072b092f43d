/* Kruskal and Wallis (1952), "Use of ranks in one-criterion variance analysis". H is the ranks' sum
 * of squares between groups, over their variance. Pairs of groups are compared as in Dunn (1964),
 * "Multiple comparisons using rank sums". */
#include "analysis/adjust.h"
#include "hypothesis/rank_anova.h"
#include "hypothesis/reporting.h"

enum { MOST_COMPARED_GROUPS = 100 };

typedef struct group_ranks {
    double n;
    double excess; /* of its mean rank over that of all groups */
} group_ranks;

typedef struct ranked_groups {
    const char *name; /* of the variable that is ranked */
    vri_factor factor;
    group_ranks *groups;
    double n;
    double mean_rank;
    double variance; /* of all the ranks */
} ranked_groups;

static vr_status rank_groups(vr_context *ctx, const vri_frame *frame, ranked_groups *out)
{
    vri_sample x;
    vri_factor factor;
    double *ranks;
    VRI_TRY(vri_groups_of(ctx, frame, SIZE_MAX, &x, &factor));
    VRI_TRY(vri_ranks(ctx, x, &ranks, NULL));

    group_ranks *groups = VRI_SCRATCH(ctx, group_ranks, factor.levels.count);
    VRI_ALLOCATED(groups);

    const double n = vri_count_of(x);
    const double mean_rank = (n + 1) / 2;
    double sum_sq = 0;
    for (size_t i = 0; i < x.n; i++) {
        const double count = vri_frequency(x, i);
        const double excess = ranks[i] - mean_rank;
        group_ranks *group = &groups[factor.codes[i]];

        group->n += count;
        group->excess += count * excess;
        sum_sq += count * excess * excess;
    }
    if (sum_sq == 0)
        return vri_fail(ctx, VR_ERROR_DATA, "'%.120s' is constant, so ranks say nothing", x.name);

    for (size_t g = 0; g < factor.levels.count; g++)
        groups[g].excess /= groups[g].n;

    *out = (ranked_groups){
        .name = x.name,
        .factor = factor,
        .groups = groups,
        .n = n,
        .mean_rank = mean_rank,
        .variance = sum_sq / (n - 1),
    };
    return VR_OK;
}

static vri_test test_groups(const ranked_groups *ranked, double conf_level)
{
    const size_t count = ranked->factor.levels.count;
    double between = 0;
    for (size_t g = 0; g < count; g++) {
        const group_ranks *group = &ranked->groups[g];
        between += group->n * group->excess * group->excess;
    }

    return vri_chisq_test(between / ranked->variance, (double)count - 1, conf_level);
}

vr_status vri_kruskal_wallis(vr_context *ctx, const vri_frame *frame, double conf_level,
                             vri_test *out)
{
    ranked_groups ranked;
    VRI_TRY(rank_groups(ctx, frame, &ranked));

    *out = test_groups(&ranked, conf_level);
    return VR_OK;
}

typedef struct pair_row {
    const char *label;
    double estimate;
    double std_error;
    double statistic;
    double p_unadjusted;
    double p_value;
} pair_row;

static const vri_table pair_table = VRI_TABLE(
    "pairs", "Dunn's comparisons", VRI_COLUMN(pair_row, estimate, "Mean rank difference", VRI_REAL),
    VRI_COLUMN(pair_row, std_error, "SE", VRI_REAL),
    VRI_COLUMN(pair_row, statistic, "z", VRI_STATISTIC),
    VRI_COLUMN(pair_row, p_unadjusted, "Unadjusted p", VRI_PROBABILITY),
    VRI_COLUMN(pair_row, p_value, "Holm p", VRI_PROBABILITY));

/* All but the label and the adjusted p. */
static pair_row compare_groups(group_ranks first, group_ranks second, double variance)
{
    const double difference = first.excess - second.excess;
    const double std_error = sqrt(variance * (1 / first.n + 1 / second.n));
    const double z = difference / std_error;

    return (pair_row){
        .estimate = difference,
        .std_error = std_error,
        .statistic = z,
        .p_unadjusted = vri_p_value(vri_normal_tails(z), VR_TWO_SIDED),
    };
}

static vr_status report_pairs(vr_context *ctx, vr_report *report, const ranked_groups *ranked)
{
    const vri_levels *levels = &ranked->factor.levels;
    const size_t pairs = levels->count * (levels->count - 1) / 2;
    pair_row *rows = VRI_SCRATCH(ctx, pair_row, pairs);
    double *p_values = VRI_SCRATCH(ctx, double, pairs);
    VRI_ALLOCATED(rows && p_values);

    size_t next = 0;
    for (size_t a = 0; a < levels->count; a++) {
        for (size_t b = a + 1; b < levels->count; b++) {
            pair_row *row = &rows[next];
            *row = compare_groups(ranked->groups[a], ranked->groups[b], ranked->variance);
            row->label = vri_report_text(report, "%s - %s", levels->names[a], levels->names[b]);
            p_values[next] = row->p_unadjusted;
            next++;
        }
    }

    VRI_TRY(vri_holm(ctx, p_values, pairs, p_values));
    for (size_t i = 0; i < pairs; i++) {
        rows[i].p_value = p_values[i];
        vri_report_add_row(report, &pair_table, rows[i].label, &rows[i]);
    }
    return VR_OK;
}

static vr_status run(vr_context *ctx, const vri_frame *frame, const void *resolved,
                     vr_report *report)
{
    const vr_rank_anova_options *options = resolved;
    ranked_groups ranked;
    VRI_TRY(rank_groups(ctx, frame, &ranked));

    const char *null = vri_report_text(report, "%s has the same distribution in every group of %s",
                                       ranked.name, ranked.factor.name);
    vri_report_hypotheses(report, null, "some groups tend to have larger values",
                          VRI_RANK_ANOVA_METHOD);

    const vri_levels *levels = &ranked.factor.levels;
    for (size_t g = 0; g < levels->count; g++) {
        const group_ranks *group = &ranked.groups[g];
        vri_report_mean_rank(report, levels->names[g], group->n, ranked.mean_rank + group->excess);
    }

    const vri_test test = test_groups(&ranked, options->conf_level);
    const double epsilon_squared = test.statistic / (ranked.n - 1);
    vri_report_chisq_result(report, "H", "Epsilon²", ranked.n, test, epsilon_squared);

    if (levels->count <= MOST_COMPARED_GROUPS)
        return report_pairs(ctx, report, &ranked);

    vri_report_note(report, "no-pairs", "Dunn's comparisons are given for up to %d groups.",
                    MOST_COMPARED_GROUPS);
    return VR_OK;
}

static const vri_options option_rows =
    VRI_OPTION_ROWS(vr_rank_anova_options, VRI_RANK_ANOVA_OPTIONS(vr_rank_anova_options));

const vri_procedure vri_kruskal_wallis_procedure = {
    .name = "kruskal-wallis",
    .title = "Kruskal-Wallis test",
    .summary = "compare groups by their ranks",
    .usage = "'x ~ g'",
    .options = &option_rows,
    .shapes = VRI_ONE_BY_ONE,
    .run = run,
};

vr_status vr_kruskal_wallis(vr_context *ctx, const vr_dataset *data, const char *formula,
                            const vr_rank_anova_options *options, vr_report **report)
{
    return vri_analyse(ctx, &vri_kruskal_wallis_procedure, data, formula, options, report);
}
