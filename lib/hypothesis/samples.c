/* Takes a test's samples from a frame, and clears arrays of their missing values. */
#include "hypothesis/samples.h"

#include "hypothesis/rounding.h"

static bool both_are_present(double value, double partner)
{
    return !isnan(value) && !isnan(partner);
}

/* Keeps the rows of x where neither it nor its partner, which may be itself, is NaN. */
static vr_status drop_missing(vr_context *ctx, vri_sample *x, const double *partner)
{
    size_t kept = 0;
    for (size_t i = 0; i < x->n; i++) {
        if (isinf(x->values[i]))
            return vri_fail(ctx, VR_ERROR_DATA, "'%s' is infinite at index %zu", x->name, i);
        kept += both_are_present(x->values[i], partner[i]);
    }

    if (kept == 0)
        return vri_fail(ctx, VR_ERROR_DATA, "too few values: '%.120s' has none to use", x->name);
    if (kept == x->n)
        return VR_OK;

    double *values = VRI_SCRATCH(ctx, double, kept);
    double *frequencies = VRI_SCRATCH(ctx, double, kept);
    VRI_ALLOCATED(values && frequencies);

    size_t next = 0;
    for (size_t i = 0; i < x->n; i++) {
        if (both_are_present(x->values[i], partner[i])) {
            values[next] = x->values[i];
            frequencies[next] = vri_frequency(*x, i);
            next++;
        }
    }

    x->values = values;
    x->frequencies = x->frequencies ? frequencies : NULL;
    x->n = kept;
    return VR_OK;
}

vr_status vri_samples_complete(vr_context *ctx, vri_samples *samples)
{
    const double *x = samples->x.values;
    const double *y = samples->y.values;
    if (samples->x.n)
        VRI_REQUIRE(ctx, x);
    if (samples->y.n)
        VRI_REQUIRE(ctx, y);

    const bool paired = samples->sampling == VRI_PAIRED;
    VRI_TRY(drop_missing(ctx, &samples->x, paired ? y : x));
    if (samples->sampling != VRI_ONE_SAMPLE)
        VRI_TRY(drop_missing(ctx, &samples->y, paired ? x : y));
    return VR_OK;
}

vr_status vri_groups_of(vr_context *ctx, const vri_frame *frame, size_t most, vri_sample *x,
                        vri_factor *groups)
{
    const vri_formula *formula = &frame->formula;
    const vri_variable *grouping = &formula->variables[formula->terms[0].variables[0]];
    VRI_TRY(vri_frame_sample(ctx, frame, &formula->variables[0], x));
    VRI_TRY(vri_frame_factor(ctx, frame, grouping, groups));

    const size_t count = groups->levels.count;
    if (count >= 2 && count <= most)
        return VR_OK;

    const char *needed = most == 2 ? "2" : "2 or more";
    const char *plural = count == 1 ? "" : "s";
    const char *remedy = count > most ? "; choose two with the filter option" : "";
    return vri_fail(ctx, VR_ERROR_DATA,
                    "the test needs %s groups, but '%.120s' has %zu level%s in the rows used%s",
                    needed, groups->name, count, plural, remedy);
}

static vr_status two_groups_of(vr_context *ctx, const vri_frame *frame, vri_samples *out)
{
    vri_sample all;
    vri_factor factor;
    vri_sample *groups;
    VRI_TRY(vri_groups_of(ctx, frame, 2, &all, &factor));
    VRI_TRY(vri_sample_split(ctx, all, &factor, &groups));

    for (size_t g = 0; g < 2; g++) {
        groups[g].name = vri_print(ctx, &ctx->scratch, "%s = %s", factor.name, groups[g].name);
        VRI_ALLOCATED(groups[g].name);
    }

    *out = (vri_samples){
        .sampling = VRI_TWO_SAMPLES,
        .x = groups[0],
        .y = groups[1],
        .name = all.name,
    };
    return VR_OK;
}

static vr_status pairs_of(vr_context *ctx, const vri_frame *frame, vri_samples *out)
{
    *out = (vri_samples){.sampling = VRI_PAIRED};
    VRI_TRY(vri_frame_sample(ctx, frame, &frame->formula.variables[0], &out->x));
    VRI_TRY(vri_frame_sample(ctx, frame, &frame->formula.variables[1], &out->y));

    out->name = vri_print(ctx, &ctx->scratch, "%s - %s", out->x.name, out->y.name);
    VRI_ALLOCATED(out->name);
    return VR_OK;
}

vr_status vri_samples_of(vr_context *ctx, const vri_frame *frame, vri_samples *out)
{
    if (frame->shape == VRI_ONE_BY_ONE)
        return two_groups_of(ctx, frame, out);
    if (frame->shape == VRI_PAIR)
        return pairs_of(ctx, frame, out);

    const vri_variable *variable = &frame->formula.variables[0];
    *out = (vri_samples){.sampling = VRI_ONE_SAMPLE, .name = variable->name};
    return vri_frame_sample(ctx, frame, variable, &out->x);
}

vr_status vri_single_sample(vr_context *ctx, const vri_samples *samples, vri_sample *out)
{
    *out = samples->x;
    if (samples->sampling != VRI_PAIRED)
        return VR_OK;

    double *differences = VRI_SCRATCH(ctx, double, out->n);
    VRI_ALLOCATED(differences);

    for (size_t i = 0; i < out->n; i++) {
        differences[i] = samples->x.values[i] - samples->y.values[i];
        if (isinf(differences[i]))
            return vri_fail(ctx, VR_ERROR_DATA, "'%.120s' overflows; rescale the data",
                            samples->name);
    }

    out->name = samples->name;
    out->values = differences;
    return VR_OK;
}

double vri_single_rounding(const vri_samples *samples, size_t i)
{
    const double of_x = vri_rounding_of(samples->x.values[i]);
    if (samples->sampling != VRI_PAIRED)
        return of_x;
    return of_x + vri_rounding_of(samples->y.values[i]);
}
