/* Reads and checks the option `expected` of chisq-test. */
#include "hypothesis/shares.h"

#include <string.h>

#include "core/number.h"
#include "core/string_set.h"

/* How far from 1 the shares may sum, which allows for thirds typed as decimals. */
static const double total_tolerance = 1e-6;

/* Checks the shares as a whole, and sets their total. */
static vr_status add_up(vr_context *ctx, const vri_factor *factor, vri_shares *shares)
{
    if (shares->count < 2)
        return vri_fail(ctx, VR_ERROR_DATA, "'%.120s' is constant; the test needs 2 levels or more",
                        factor->name);
    if (!shares->values) {
        shares->total = (double)shares->count;
        return VR_OK;
    }

    shares->total = 0;
    for (size_t i = 0; i < shares->count; i++)
        shares->total += shares->values[i];

    if (fabs(shares->total - 1) > total_tolerance)
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "the expected shares sum to %.8g; they must sum to 1", shares->total);
    return VR_OK;
}

vr_status vri_shares_in_order(vr_context *ctx, const vri_factor *factor, vr_numbers numbers,
                              vri_shares *out)
{
    if (numbers.count && numbers.count != factor->levels.count)
        return vri_fail(ctx, VR_ERROR_ARGUMENT,
                        "expected has %zu shares, but '%.120s' has %zu levels in the rows used",
                        numbers.count, factor->name, factor->levels.count);

    *out = (vri_shares){
        .count = factor->levels.count,
        .names = factor->levels.names,
        .values = numbers.count ? numbers.values : NULL,
    };
    return add_up(ctx, factor, out);
}

/* Takes "level=share" off the front of *rest. The level ends at the first '=' that is followed by
 * a number and then a comma or the end, so that it may itself hold commas and '='. */
static vr_status take_named_share(vr_context *ctx, const char **rest, vri_span *level,
                                  double *share)
{
    const char *start = *rest;
    for (const char *equals = strchr(start, '='); equals; equals = strchr(equals + 1, '=')) {
        const vri_span number = {.start = equals + 1, .length = strcspn(equals + 1, ",=")};
        const char *end = number.start + number.length;
        if (*end == '=' || !vri_parse_number(vri_trim(number), '.', share))
            continue;

        *level = vri_trim((vri_span){.start = start, .length = (size_t)(equals - start)});
        *rest = *end == ',' ? end + 1 : end;
        if (!(*share > 0))
            return vri_fail(ctx, VR_ERROR_ARGUMENT, "the expected share of '%.*s' must be above 0",
                            VRI_QUOTED(*level));
        return VR_OK;
    }

    return vri_fail(ctx, VR_ERROR_ARGUMENT,
                    "the option 'expected' takes shares, or level=share for every level, not "
                    "'%.120s'",
                    start);
}

/* The place of the level that has this number as its code, or VRI_NOT_FOUND. */
static size_t find_code(const vri_levels *levels, vri_span text)
{
    double code;
    if (!levels->values || !vri_parse_number(text, '.', &code))
        return VRI_NOT_FOUND;

    for (size_t i = 0; i < levels->count; i++)
        if (levels->values[i] == code)
            return i;
    return VRI_NOT_FOUND;
}

/* The place of a level among `names`, which it joins if the data lack it. */
static vr_status place_level(vr_context *ctx, const vri_levels *levels, vri_string_set *names,
                             vri_span level, size_t *place)
{
    *place = vri_string_set_find(names, level);
    if (*place == VRI_NOT_FOUND)
        *place = find_code(levels, level);
    if (*place == VRI_NOT_FOUND)
        return vri_string_set_add(ctx, &ctx->scratch, names, level, place);
    return VR_OK;
}

vr_status vri_shares_by_name(vr_context *ctx, const vri_factor *factor, const char *text,
                             vri_shares *out)
{
    const vri_levels *levels = &factor->levels;
    const size_t most_named = strlen(text) / 2; /* each takes '=' and a digit */
    double *values = VRI_SCRATCH(ctx, double, levels->count + most_named);
    VRI_ALLOCATED(values);

    vri_string_set names = {0};
    for (size_t i = 0; i < levels->count; i++) {
        const vri_span name = vri_span_of(levels->names[i]);
        size_t place;
        VRI_TRY(vri_string_set_add(ctx, &ctx->scratch, &names, name, &place));
    }

    while (*text) {
        vri_span level;
        double share;
        size_t place;
        VRI_TRY(take_named_share(ctx, &text, &level, &share));
        VRI_TRY(place_level(ctx, levels, &names, level, &place));

        if (values[place] > 0)
            return vri_fail(ctx, VR_ERROR_ARGUMENT, "expected gives '%.*s' two shares",
                            VRI_QUOTED(level));
        values[place] = share;
    }

    for (size_t i = 0; i < levels->count; i++)
        if (values[i] == 0)
            return vri_fail(ctx, VR_ERROR_ARGUMENT,
                            "expected gives no share to '%.120s', which is a level of '%.120s'",
                            levels->names[i], factor->name);

    *out = (vri_shares){.count = names.count, .names = names.items, .values = values};
    return add_up(ctx, factor, out);
}
