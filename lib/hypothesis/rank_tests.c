/* Reports a Wilcoxon or Mann-Whitney test. */
#include "hypothesis/rank_tests.h"

#include "hypothesis/reporting.h"

void vri_report_rank_test(vr_report *report, const char *quantity, const char *statistic,
                          const vr_rank_test_options *options, const vr_test_result *result)
{
    const char *method = result->exact ? "exact, given any ties"
                                       : "normal approximation, corrected for ties and continuity";
    vri_report_value_hypotheses(report, quantity, options->mu, options->alternative, method);

    const vri_result_layout layout = {
        .table = "test",
        .title = "Test",
        .estimate = "Hodges-Lehmann estimate",
        .statistic = statistic,
        .effect_size = "Rank-biserial r",
        .statistic_kind = VRI_COUNT,
    };
    vri_report_result(report, &layout, result, options->conf_level);

    if (isinf(result->conf_low) && isinf(result->conf_high))
        vri_report_note(report, "unbounded-interval",
                        "With so few values, no finite interval has that confidence.");
}
