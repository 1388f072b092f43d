/* Logistic regression with standard errors at 5e5 x 20. usage: logistic DIR */
#include "harness.h"

enum { ROWS = 500000, COLUMNS = 21 };

static vr_dataset *data;

static double variate(vr_context *ctx)
{
    vr_glm *glm;
    vr_glm_coefficient slope = {.size = sizeof slope};
    must(ctx,
         vr_glm_fit(ctx, data, "y ~ .", VR_OPTIONS(vr_glm_options, .classification = VR_NO), &glm));
    must(ctx, vr_glm_get_coefficient(ctx, glm, 1, &slope));
    vr_glm_free(glm);
    return slope.estimate;
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    double *values = doubles(ROWS * COLUMNS);
    load(argv[1], "logistic", values, ROWS * COLUMNS);
    data = dataset_of(values, ROWS, COLUMNS);
    time_variate("logistic", "glm", variate, 1);
    return 0;
}
