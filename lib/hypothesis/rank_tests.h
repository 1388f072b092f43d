/* The options and the report that the Wilcoxon and Mann-Whitney tests share. */
#ifndef VRI_RANK_TESTS_H
#define VRI_RANK_TESTS_H

#include "hypothesis/hypothesis.h"

/* The hypotheses about `quantity`, and the table `test`, where `statistic` is a heading. */
void vri_report_rank_test(vr_report *report, const char *quantity, const char *statistic,
                          const vr_rank_test_options *options, const vr_test_result *result);

#define VRI_RANK_TEST_OPTIONS(T)                                                                   \
    VRI_NUMBER(T, mu, 0, VRI_FINITE, "the centre or shift under the null hypothesis"),             \
        VRI_SWITCH(T, exact, "an exact p; by default up to 50 values a group"),                    \
        VRI_SWITCH(T, estimate, "the Hodges-Lehmann estimate; on by default"), VRI_ALTERNATIVE(T), \
        VRI_CONF_LEVEL(T), VRI_FREQUENCIES(T), VRI_FILTER(T)

#endif
