/* Tests that other analyses use to check their assumptions. Samples must be finite, with no NaN.
 * A test that the data leave undefined has NaN in every field. */
#ifndef VRI_ASSUMPTIONS_H
#define VRI_ASSUMPTIONS_H

#include "analysis/inference.h"
#include "formula/frame.h"

#define VRI_UNDEFINED_TEST                                                                         \
    ((vri_test){.statistic = NAN, .df = NAN, .df2 = NAN, .p_value = NAN, .critical = NAN})

enum { VRI_SHAPIRO_WILK_MOST = 5000 };

/* For 3 to VRI_SHAPIRO_WILK_MOST values that vary. */
vr_status vri_shapiro_wilk(vr_context *ctx, vri_sample x, vri_test *out);

/* For 3 or more values that vary. *suspect is the place in x of the value tested. */
vr_status vri_grubbs(vr_context *ctx, vri_sample x, int32_t alternative, double conf_level,
                     vri_test *out, size_t *suspect);

/* Every group must vary. */
vr_status vri_bartlett(vr_context *ctx, const vri_sample *groups, size_t count, double conf_level,
                       vri_test *out);

typedef enum vri_centre { VRI_ABOUT_MEAN, VRI_ABOUT_MEDIAN } vri_centre;

/* About the medians, it is Brown and Forsythe's test. */
vr_status vri_levene(vr_context *ctx, const vri_sample *groups, size_t count, vri_centre centre,
                     double conf_level, vri_test *out);

#endif
