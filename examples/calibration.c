/* Calibration as firmware does it: all memory comes from one static arena, the curve is fitted
 * once, and each reading is then turned into a concentration with no allocation. */
#include <stdalign.h>
#include <stddef.h>
#include <variate/variate.h>

typedef struct arena {
    alignas(max_align_t) unsigned char bytes[96 * 1024];
    size_t used;
} arena;

static void *take(void *user, size_t bytes)
{
    arena *a = user;
    const size_t unit = alignof(max_align_t), rounded = (bytes + unit - 1) / unit * unit;
    if (rounded < bytes || rounded > sizeof a->bytes - a->used)
        return NULL;
    a->used += rounded;
    return a->bytes + a->used - rounded;
}

/* To calibrate again, free the curve and the context, and set `used` to 0. */
static void leave(void *user, void *memory)
{
    (void)user, (void)memory;
}

static vr_status calibrate(vr_context *ctx, vr_curve **curve)
{
    enum { STANDARDS = 8 };
    static const double amount[STANDARDS] = {0, 0.3, 1, 3, 10, 30, 100, 300};
    static const double signal[STANDARDS] = {0.052, 0.071, 0.149, 0.378,
                                             0.991, 1.702, 2.174, 2.331};
    vr_dataset *standards = NULL;
    vr_status status = vr_dataset_new(ctx, &standards);
    if (status == VR_OK)
        status = vr_dataset_add_numbers_borrow(ctx, standards, "amount", amount, STANDARDS);
    if (status == VR_OK)
        status = vr_dataset_add_numbers_borrow(ctx, standards, "signal", signal, STANDARDS);
    if (status == VR_OK)
        status = vr_calibrate_fit(ctx, standards, "signal ~ amount",
                                  VR_OPTIONS(vr_calibrate_options, .model = "4pl"), curve);
    vr_dataset_free(standards);
    return status;
}

static void measure(vr_context *ctx, const vr_curve *curve, double reading)
{
    vr_curve_inverse amount = {.size = sizeof amount};
    if (vr_curve_invert(ctx, curve, reading, 1, 0, &amount) != VR_OK)
        printf("%.3f: %s\n", reading, vr_context_error(ctx));
    else
        printf("%.3f: %.4g (%.4g to %.4g)%s\n", reading, amount.estimate, amount.conf_low,
               amount.conf_high, amount.extrapolated ? ", extrapolated" : "");
}

int main(void)
{
    static arena memory;
    static const double readings[] = {0.25, 1.2, 2.35, 2.9};
    vr_context *ctx = vr_context_new(
        VR_OPTIONS(vr_context_options, .allocate = take, .release = leave, .user = &memory));
    vr_curve *curve = NULL;
    const int failed = !ctx || calibrate(ctx, &curve) != VR_OK;
    if (failed)
        fprintf(stderr, "%s\n", ctx ? vr_context_error(ctx) : "the arena is too small");
    for (size_t i = 0; !failed && i < sizeof readings / sizeof *readings; i++)
        measure(ctx, curve, readings[i]);
    vr_curve_free(curve);
    vr_context_free(ctx);
    return failed;
}
