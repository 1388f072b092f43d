/* Plain arrays, in the form that the analyses of datasets take. */
#include <string.h>

#include "timeseries/series.h"

vr_status vri_series_dataset(vr_context *ctx, const double *x, const double *y, size_t n,
                             vr_dataset **out)
{
    VRI_REQUIRE(ctx, x);

    VRI_TRY(vri_dataset_new(ctx, n, out));
    VRI_TRY(vr_dataset_add_numbers_borrow(ctx, *out, "x", x, n));
    return y ? vr_dataset_add_numbers_borrow(ctx, *out, "y", y, n) : VR_OK;
}

vr_status vri_series_frame(vr_context *ctx, const vri_procedure *procedure, const double *x,
                           const double *y, size_t n, const void **options, vri_frame *out)
{
    void *resolved = VRI_SCRATCH(ctx, char, procedure->options->size);
    VRI_ALLOCATED(resolved);
    VRI_TRY(vri_options_resolve(ctx, procedure->options, *options, resolved));
    *options = resolved;

    vr_dataset *data;
    VRI_TRY(vri_series_dataset(ctx, x, y, n, &data));
    return vri_frame_open(ctx, procedure, vri_input_of_rows(data), y ? "x + y" : "x", resolved,
                          out);
}

static vr_status fit_array(vr_context *ctx, const vri_procedure *procedure, const double *x,
                           size_t n, const void *options, void *model_pointer)
{
    VRI_REQUIRE(ctx, model_pointer);
    memset(model_pointer, 0, sizeof(vr_model *));

    vr_dataset *data;
    VRI_TRY(vri_series_dataset(ctx, x, NULL, n, &data));
    return vri_fit(ctx, procedure, vri_input_of_rows(data), "x", options, model_pointer);
}

vr_status vri_series_fit(vr_context *ctx, const vri_procedure *procedure, const double *x, size_t n,
                         const void *options, void *model_pointer)
{
    VRI_RETURN_SCOPED(ctx, fit_array(ctx, procedure, x, n, options, model_pointer));
}
