/* Forward selection by AIC among 60 predictors on 1e4 rows. The peers are in peers.R.
 * usage: stepwise DIR */
#include "harness.h"

enum { ROWS = 10000, COLUMNS = 61 };

static vr_dataset *data;

static double forward_by_aic(vr_context *ctx)
{
    const vr_stepwise_options *options = VR_OPTIONS(
        vr_stepwise_options, .method = VR_SELECTION_FORWARD, .criterion = VR_CRITERION_AIC);
    vr_lm *lm;
    vr_lm_summary summary = {.size = sizeof summary};
    must(ctx, vr_stepwise(ctx, data, "y ~ .", options, &lm));
    must(ctx, vr_lm_get_summary(ctx, lm, &summary));
    vr_lm_free(lm);
    return summary.rss;
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    double *values = doubles((size_t)ROWS * COLUMNS);
    load(argv[1], "stepwise", values, (size_t)ROWS * COLUMNS);
    data = dataset_of(values, ROWS, COLUMNS);
    time_variate("stepwise", "formula", forward_by_aic, 20);
    return 0;
}
