/* Making an accumulator, bringing its sums up to date, resetting it and merging two. */
#include "accumulators/accumulator.h"

#include <string.h>

const char *vri_accumulator_kind_name(vri_accumulator_kind kind)
{
    static const char *const names[] = {
        [VRI_MOMENTS] = "moments",
        [VRI_COVARIANCE] = "covariance",
        [VRI_REGRESSION] = "regression",
        [VRI_CONTINGENCY] = "contingency",
    };
    return names[kind];
}

/* Making */

vr_status vri_accumulator_check_shape(vr_context *ctx, const vr_accumulator *a)
{
    if (!a->count)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "an accumulator needs a variable");
    if (a->count > VRI_MAX_ACCUMULATED)
        return vri_fail(ctx, VR_ERROR_LIMIT, "an accumulator takes at most %d variables, not %zu",
                        VRI_MAX_ACCUMULATED, a->count);
    if (a->kind != VRI_CONTINGENCY)
        return VR_OK;

    if (!a->levels[0] || !a->levels[1])
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "each variable of a table needs a level");
    if (a->levels[0] > VRI_MAX_ACCUMULATED_CELLS / a->levels[1])
        return vri_fail(ctx, VR_ERROR_LIMIT,
                        "a table of %zu by %zu levels is past the limit of %d cells", a->levels[0],
                        a->levels[1], VRI_MAX_ACCUMULATED_CELLS);
    return VR_OK;
}

/* They must be fit to name the variables of a dataset. */
static vr_status take_names(vr_context *ctx, vr_accumulator *a, const char *const *names)
{
    const size_t count = a->count;
    a->names = VRI_NEW(ctx, &a->pool, const char *, count + 1);
    VRI_ALLOCATED(a->names);

    vr_dataset so_far = {0};
    for (size_t j = 0; j < count; j++) {
        VRI_TRY(vri_check_new_name(ctx, &so_far, names[j]));

        size_t place;
        VRI_TRY(vri_string_set_add(ctx, &a->pool, &so_far.names, vri_span_of(names[j]), &place));
        a->names[j + 1] = so_far.names.items[place];
    }
    return VR_OK;
}

/* A block whose columns are the strips of the waiting rows, and room to add it in. */
static vr_status make_block(vr_context *ctx, vr_accumulator *a, size_t columns)
{
    /* A new block is in scratch, and has its column of ones. */
    const vri_source shape = {.columns = columns};
    vri_block in_scratch;
    VRI_TRY(vri_block_new(ctx, &shape, &in_scratch));

    a->block = (vri_block){.columns = VRI_COPY(ctx, &a->pool, in_scratch.columns, columns)};
    VRI_ALLOCATED(a->block.columns);
    for (size_t j = 1; j < columns; j++)
        a->block.columns[j].hi = vri_strip_at(a->strips, j);

    return vri_packing_new(ctx, &a->pool, columns, VRI_BLOCK, VRI_DOUBLE_DOUBLE, &a->packing);
}

vr_status vri_accumulator_equip(vr_context *ctx, vr_accumulator *a, const char *const *names)
{
    a->sums.source = "an accumulator";
    VRI_TRY(take_names(ctx, a, names));
    if (a->kind == VRI_CONTINGENCY)
        return VR_OK;

    const size_t columns = a->count + 1;
    const size_t room = columns * VRI_STRIP;
    a->strips = VRI_NEW(ctx, &a->pool, double, room);
    VRI_ALLOCATED(a->strips);

    if (vri_accumulates_products(a))
        VRI_TRY(make_block(ctx, a, columns));

    if (a->kind == VRI_REGRESSION) {
        VRI_TRY(vri_least_squares_new(ctx, &a->pool, columns, &a->fit));
        VRI_TRY(vri_solver_room_new(ctx, &a->pool, columns, &a->room));
    }
    return VR_OK;
}

/* `shape` has only its kind, count and levels. */
static vr_status create(vr_context *ctx, const vr_accumulator *shape, const char *const *names,
                        vr_accumulator **accumulator)
{
    VRI_REQUIRE_OUT(ctx, accumulator);
    VRI_REQUIRE(ctx, names);
    VRI_TRY(vri_accumulator_check_shape(ctx, shape));

    vr_accumulator *a = vri_handle_new(ctx, sizeof *a);
    VRI_ALLOCATED(a);
    a->kind = shape->kind;
    a->count = shape->count;
    memcpy(a->levels, shape->levels, sizeof a->levels);
    VRI_TRY(vri_accumulator_equip(ctx, a, names));

    if (vri_accumulates_products(a))
        VRI_TRY(vri_crossprod_new(ctx, &a->pool, a->count + 1, &a->sums.products));
    if (a->kind == VRI_CONTINGENCY) {
        a->cells = VRI_NEW(ctx, &a->pool, double, vri_accumulator_cells(a));
        VRI_ALLOCATED(a->cells);
    }

    *accumulator = vri_keep(ctx, a);
    return VR_OK;
}

vr_status vr_accumulator_new_moments(vr_context *ctx, const char *name,
                                     vr_accumulator **accumulator)
{
    const vr_accumulator shape = {.kind = VRI_MOMENTS, .count = 1};
    VRI_RETURN_SCOPED(ctx, create(ctx, &shape, &name, accumulator));
}

vr_status vr_accumulator_new_covariance(vr_context *ctx, const char *const *names, size_t count,
                                        vr_accumulator **accumulator)
{
    const vr_accumulator shape = {.kind = VRI_COVARIANCE, .count = count};
    VRI_RETURN_SCOPED(ctx, create(ctx, &shape, names, accumulator));
}

vr_status vr_accumulator_new_regression(vr_context *ctx, const char *const *names, size_t count,
                                        vr_accumulator **accumulator)
{
    const vr_accumulator shape = {.kind = VRI_REGRESSION, .count = count};
    VRI_RETURN_SCOPED(ctx, create(ctx, &shape, names, accumulator));
}

vr_status vr_accumulator_new_contingency(vr_context *ctx, const char *first, size_t first_levels,
                                         const char *second, size_t second_levels,
                                         vr_accumulator **accumulator)
{
    const char *const names[] = {first, second};
    const vr_accumulator shape = {
        .kind = VRI_CONTINGENCY,
        .count = 2,
        .levels = {first_levels, second_levels},
    };
    VRI_RETURN_SCOPED(ctx, create(ctx, &shape, names, accumulator));
}

void vr_accumulator_free(vr_accumulator *accumulator)
{
    vri_handle_free(accumulator);
}

const char *vr_accumulator_name(const vr_accumulator *accumulator, size_t variable)
{
    if (!accumulator || variable >= accumulator->count)
        return NULL;
    return accumulator->names[variable + 1];
}

/* The sums */

static void clear_waiting_rows(vr_accumulator *a)
{
    a->waiting = 0;
    a->waiting_are_weighted = false;
}

void vr_accumulator_reset(vr_accumulator *accumulator)
{
    vr_accumulator *a = accumulator;
    if (!a)
        return;

    clear_waiting_rows(a);
    a->sums = (vri_sums){.products = a->sums.products, .source = a->sums.source};
    a->moments = (vri_moment_sums){0};
    if (a->cells)
        memset(a->cells, 0, vri_accumulator_cells(a) * sizeof *a->cells);

    if (vri_accumulates_products(a)) {
        vri_crossprod_reset(&a->sums.products);
        /* An origin is a value from the rows, and would be saved. */
        memset(a->sums.products.origin, 0, (a->count + 1) * sizeof(double));
    }
}

void vri_accumulator_flush(const vr_context *ctx, vr_accumulator *a)
{
    if (!a->waiting)
        return;

    VRI_USE_DEFAULT_FLOATING_POINT();
    const double *weights = a->waiting_are_weighted ? a->strips : NULL;

    if (a->kind == VRI_MOMENTS) {
        const vri_sample rows = {
            .values = vri_strip_at(a->strips, 1),
            .frequencies = weights,
            .n = a->waiting,
        };
        vri_moment_sums_merge(&a->moments, vri_moment_sums_of(ctx, rows));
    } else {
        a->block.rows = a->waiting;
        a->block.weights = weights;
        vri_crossprod_add(&a->sums.products, &a->block, &a->packing);
    }
    clear_waiting_rows(a);
}

vr_status vri_accumulator_open(vr_context *ctx, vr_accumulator *accumulator,
                               vri_accumulator_kind kind)
{
    VRI_REQUIRE(ctx, accumulator);

    const bool serves =
        kind == VRI_COVARIANCE ? vri_accumulates_products(accumulator) : accumulator->kind == kind;
    if (!serves)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "this needs a %s accumulator, not one of %s",
                        vri_accumulator_kind_name(kind),
                        vri_accumulator_kind_name(accumulator->kind));

    vri_accumulator_flush(ctx, accumulator);
    return VR_OK;
}

/* Merging */

static vr_status check_alike(vr_context *ctx, const vr_accumulator *a, const vr_accumulator *b)
{
    if (a == b)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "an accumulator cannot be merged with itself");
    if (a->kind != b->kind)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "accumulators of %s and of %s cannot be merged",
                        vri_accumulator_kind_name(a->kind), vri_accumulator_kind_name(b->kind));
    if (a->count != b->count || memcmp(a->levels, b->levels, sizeof a->levels) != 0)
        return vri_fail(ctx, VR_ERROR_ARGUMENT, "the accumulators differ in their numbers of %s",
                        a->count != b->count ? "variables" : "levels");

    for (size_t j = 1; j <= a->count; j++)
        if (strcmp(a->names[j], b->names[j]) != 0)
            return vri_fail(ctx, VR_ERROR_ARGUMENT,
                            "one accumulator has '%.120s' where the other has '%.120s'",
                            a->names[j], b->names[j]);
    return VR_OK;
}

static vr_status merge(vr_context *ctx, vr_accumulator *total, vr_accumulator *part)
{
    VRI_REQUIRE(ctx, total);
    VRI_REQUIRE(ctx, part);
    VRI_TRY(check_alike(ctx, total, part));
    VRI_TRY(vri_accumulator_check_room(ctx, total, vri_accumulator_seen(part)));

    vri_accumulator_flush(ctx, total);
    vri_accumulator_flush(ctx, part);

    vri_sums *sums = &total->sums;
    const vri_sums *more = &part->sums;
    vri_row_counts_add(&sums->counts, &more->counts);
    sums->sum_log_weights += more->sum_log_weights;
    sums->weighted = sums->weighted || more->weighted;

    vri_moment_sums_merge(&total->moments, part->moments);
    if (vri_accumulates_products(total))
        vri_crossprod_merge(&sums->products, &more->products);
    for (size_t k = 0; k < vri_accumulator_cells(total); k++)
        total->cells[k] += part->cells[k];
    return VR_OK;
}

vr_status vr_accumulator_merge(vr_context *ctx, vr_accumulator *total, vr_accumulator *part)
{
    VRI_RETURN_SCOPED(ctx, merge(ctx, total, part));
}
