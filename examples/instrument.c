/* An instrument's firmware: instrument [CURVE] < READINGS
 *
 * It calibrates, or loads what `variate calibrate --save` wrote; sets control limits from the first
 * readings; and then turns each reading into an amount and charts it. All memory comes from one
 * static arena, and the loop takes none. */
#include <stdalign.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <variate/variate.h>

enum { ARENA_BYTES = 128 * 1024, STANDARDS = 8, BASELINE_READINGS = 20 };

typedef struct arena {
    alignas(max_align_t) unsigned char bytes[ARENA_BYTES];
    size_t used;
    size_t allocations;
} arena;

static void *arena_allocate(void *user, size_t bytes)
{
    arena *memory = user;
    memory->allocations++;

    const size_t alignment = alignof(max_align_t);
    const size_t rounded = (bytes + alignment - 1) / alignment * alignment;
    const bool overflowed = rounded < bytes;
    if (overflowed || rounded > sizeof memory->bytes - memory->used)
        return NULL;

    void *start = memory->bytes + memory->used;
    memory->used += rounded;
    return start;
}

/* Nothing is reused. To start again, free the handles and the context, and set `used` to 0. */
static void arena_release(void *user, void *memory)
{
    (void)user;
    (void)memory;
}

static vr_status calibrate(vr_context *ctx, vr_curve **curve)
{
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

/* Waits for a reading that gives an amount, and says why others do not. False at the end. */
static bool measure(vr_context *ctx, const vr_curve *curve, vr_curve_inverse *amount)
{
    char line[256];

    while (scanf(" %255[^\r\n]", line) == 1) {
        char *rest;
        const double reading = strtod(line, &rest);
        const bool has_other_text = rest[strspn(rest, " \t")] != '\0';

        if (has_other_text)
            printf("%s: not a number\n", line);
        else if (vr_curve_invert(ctx, curve, reading, 1, 0, amount) != VR_OK)
            printf("%s: %s\n", line, vr_context_error(ctx));
        else
            return true;
    }
    return false;
}

static vr_status set_limits(vr_context *ctx, const vr_curve *curve, vr_control_chart **chart)
{
    double baseline[BASELINE_READINGS];
    size_t n = 0;
    vr_curve_inverse amount = {.size = sizeof amount};

    while (n < BASELINE_READINGS && measure(ctx, curve, &amount))
        baseline[n++] = amount.estimate;
    return vr_control_chart_fit_array(ctx, baseline, n, NULL, chart);
}

static vr_status monitor(vr_context *ctx, const vr_curve *curve, vr_control_chart *chart)
{
    vr_curve_inverse amount = {.size = sizeof amount};
    vr_control_point point = {.size = sizeof point};

    while (measure(ctx, curve, &amount)) {
        const vr_status status = vr_control_chart_update(ctx, chart, &amount.estimate, 1, &point);
        if (status != VR_OK)
            return status;

        printf("%.4g (%.4g to %.4g)%s%s\n", amount.estimate, amount.conf_low, amount.conf_high,
               amount.extrapolated ? ", extrapolated" : "",
               point.signals ? ", out of control" : "");
    }
    return VR_OK;
}

int main(int argc, char **argv)
{
    static arena memory;
    vr_context *ctx = vr_context_new(VR_OPTIONS(vr_context_options, .allocate = arena_allocate,
                                                .release = arena_release, .user = &memory));
    if (!ctx) {
        fputs("the arena is too small\n", stderr);
        return EXIT_FAILURE;
    }

    vr_curve *curve = NULL;
    vr_control_chart *chart = NULL;
    vr_status status = argc > 1 ? vr_curve_load(ctx, argv[1], &curve) : calibrate(ctx, &curve);
    if (status == VR_OK)
        status = set_limits(ctx, curve, &chart);

    const size_t allocations_before_loop = memory.allocations;
    if (status == VR_OK)
        status = monitor(ctx, curve, chart);

    if (status == VR_OK)
        printf("%zu bytes in %zu allocations, %zu of them in the loop\n", memory.used,
               memory.allocations, memory.allocations - allocations_before_loop);
    else
        fprintf(stderr, "%s\n", vr_context_error(ctx));

    vr_control_chart_free(chart);
    vr_curve_free(curve);
    vr_context_free(ctx);
    return status == VR_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
