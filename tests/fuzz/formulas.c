/* An input is one text, which is tried as an expression, a formula and a list of rules. */

#include <string.h>

#include "harness.h"

static const char table[] = "x,y,z,g,b,k,d,t,a b\n"
                            "1,2.5,0,u,0,1,2020-01-31,2020-01-31 14:30,3\n"
                            "2,1.5,-1,v,1,2,2020-02-29,2021-03-01 00:00,1\n"
                            "3,4,,u,1,3,,1969-12-31 23:59,4\n"
                            "4,3.5,2,v,0,1,2021-12-31,,1\n"
                            "5,7,9,w,0,2,1900-01-01,2020-01-31 14:31,5\n"
                            "6,6.5,5,w,1,3,2024-02-29,2020-01-31 14:32,9\n"
                            "7,9,3,,1,1,2024-03-01,2020-01-31 14:33,2\n"
                            "8,8.25,1,u,0,2,2024-03-02,2020-01-31 14:34,6\n";

static void try_as_formula(vr_context *ctx, const vr_dataset *data, const char *text)
{
    static const char *const calls[][3] = {{"lm"},
                                           {"anova"},
                                           {"describe"},
                                           {"manova"},
                                           {"nls", "start=p=1,q=0.5", "max_iterations=3"}};
    for (size_t i = 0; i < VRI_COUNT_OF(calls); i++) {
        const char *const options[] = {calls[i][1], calls[i][2], NULL};
        vr_report *report;
        if (succeeded(ctx, vr_run(ctx, calls[i][0], data, text, options, &report)))
            vr_report_free(report);
    }
}

void try_input(vr_context *ctx, char *input, size_t size)
{
    (void)size;
    vr_dataset *data;
    vr_dataset *summary;
    insist(!vr_dataset_read_bytes(ctx, table, strlen(table), NULL, &data));
    insist(!vr_dataset_label_number(ctx, data, "k", 1, "low"));
    insist(!vr_dataset_add_missing_range(ctx, data, "z", 9, 9));
    try_as_formula(ctx, data, input);
    if (succeeded(ctx, vr_dataset_aggregate(ctx, data, "g", input, &summary)))
        exercise_dataset(ctx, summary);
    for (const char *name = "zgkd"; *name; name++)
        succeeded(ctx, vr_dataset_recode(ctx, data, "new", (char[]){*name, 0}, input));
    succeeded(ctx, vr_dataset_compute(ctx, data, "new", input));
    succeeded(ctx, vr_dataset_sort(ctx, data, input));
    succeeded(ctx, vr_dataset_filter(ctx, data, input));
    exercise_dataset(ctx, data);
}
