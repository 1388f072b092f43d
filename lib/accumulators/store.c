/* The saved records of an accumulator. */
#include <string.h>

#include "accumulators/accumulator.h"
#include "io/stored.h"
#include "kernel/linalg/stored.h"

static const char *const saved_kinds[VRI_ACCUMULATOR_KINDS] = {
    [VRI_MOMENTS] = "moments accumulator",
    [VRI_COVARIANCE] = "covariance accumulator",
    [VRI_REGRESSION] = "regression accumulator",
    [VRI_CONTINGENCY] = "contingency accumulator",
};

/* The records. These functions both save and load; see core/store.h. */

static vr_status store_variable_count(vri_store *store, vr_accumulator *a)
{
    if (vri_accumulates_products(a))
        return vri_store_count(store, "variables", &a->count, 0, SIZE_MAX);

    const size_t fixed = a->kind == VRI_CONTINGENCY ? 2 : 1;
    return vri_store_count(store, "variables", &a->count, fixed, fixed);
}

static vr_status store_shape(vri_store *store, vr_accumulator *a)
{
    VRI_TRY(store_variable_count(store, a));

    const char **names = store->loading ? NULL : a->names + 1;
    VRI_TRY(vri_store_texts(store, "names", &names, a->count));
    if (store->loading)
        a->names = names; /* until vri_accumulator_equip() numbers them from 1 */

    for (size_t j = 0; a->kind == VRI_CONTINGENCY && j < VRI_COUNT_OF(a->levels); j++)
        VRI_TRY(vri_store_count(store, "levels", &a->levels[j], 0, SIZE_MAX));

    const bool is_possible = vri_accumulator_check_shape(store->ctx, a) == VR_OK;
    return vri_store_require(store, "variables", is_possible);
}

static bool is_count(double x)
{
    return x >= 0 && x < VRI_COUNT_LIMIT && x == floor(x);
}

static vr_status store_row_counts(vri_store *store, vri_row_counts *counts)
{
    VRI_TRY(VRI_STORE_FIELDS(store, "rows", vri_row_counts, counts, used, unweighted));

    const bool are_counts =
        is_count(counts->used) && is_count(counts->missing) && is_count(counts->unweighted);
    return vri_store_require(store, "rows", are_counts && counts->filtered == 0);
}

static vr_status store_moments(vri_store *store, vr_accumulator *a)
{
    vri_moment_sums *moments = &a->moments;
    VRI_TRY(VRI_STORE_FIELDS(store, "moments", vri_moment_sums, moments, n, s4));

    const bool has_range = isfinite(moments->min) && isfinite(moments->max);
    return vri_store_require(store, "moments", has_range && moments->n == a->sums.counts.used);
}

static vr_status store_products(vri_store *store, vri_sums *sums, size_t count)
{
    VRI_TRY(vri_store_crossprod(store, &sums->products, count + 1));
    VRI_TRY(vri_store_flag(store, "weighted", &sums->weighted));
    VRI_TRY(vri_store_number(store, "sum_log_weights", &sums->sum_log_weights));

    /* Each row that was summed counts once or more. */
    const double summed = (double)sums->products.rows;
    const double used = sums->counts.used;
    return vri_store_require(store, "sum_rows", summed <= used && (summed > 0 || used == 0));
}

static vr_status store_accumulator(vri_store *store, void *object)
{
    vr_accumulator *a = object;
    VRI_TRY(store_shape(store, a));
    VRI_TRY(store_row_counts(store, &a->sums.counts));

    if (a->kind == VRI_MOMENTS)
        return store_moments(store, a);
    if (a->kind == VRI_CONTINGENCY)
        return vri_store_numbers(store, "counts", &a->cells, vri_accumulator_cells(a));
    return store_products(store, &a->sums, a->count);
}

/* Saving and loading */

static vr_status save(vr_context *ctx, vr_accumulator *accumulator, const char *path)
{
    VRI_REQUIRE(ctx, accumulator);
    vri_accumulator_flush(ctx, accumulator);
    return vri_store_save_file(ctx, saved_kinds[accumulator->kind], store_accumulator, accumulator,
                               path);
}

static vr_status save_bytes(vr_context *ctx, vr_accumulator *accumulator, void *buffer,
                            size_t capacity, size_t *size)
{
    VRI_REQUIRE(ctx, accumulator);
    vri_accumulator_flush(ctx, accumulator);
    return vri_store_save(ctx, saved_kinds[accumulator->kind], store_accumulator, accumulator,
                          buffer, capacity, size);
}

static vr_status load(vr_context *ctx, vri_saved from, vr_accumulator **accumulator)
{
    VRI_REQUIRE_OUT(ctx, accumulator);
    vri_store store;
    VRI_TRY(vri_saved_open(ctx, from, &store));

    size_t kind = 0;
    while (kind < VRI_ACCUMULATOR_KINDS && strcmp(saved_kinds[kind], store.kind) != 0)
        kind++;
    if (kind == VRI_ACCUMULATOR_KINDS)
        return vri_store_refuse_kind(&store);

    vr_accumulator *a = vri_handle_new(ctx, sizeof *a);
    VRI_ALLOCATED(a);
    a->kind = (vri_accumulator_kind)kind;
    VRI_TRY(vri_store_load(&store, store_accumulator, &a->pool, a));

    /* Names that a caller could not have given are a fault of the file. */
    const vr_status equipped = vri_accumulator_equip(ctx, a, a->names);
    VRI_TRY(vri_store_require(&store, "names", equipped != VR_ERROR_ARGUMENT));
    VRI_TRY(equipped);

    *accumulator = vri_keep(ctx, a);
    return VR_OK;
}

vr_status vr_accumulator_save(vr_context *ctx, vr_accumulator *accumulator, const char *path)
{
    VRI_RETURN_SCOPED(ctx, save(ctx, accumulator, path));
}

vr_status vr_accumulator_save_bytes(vr_context *ctx, vr_accumulator *accumulator, void *buffer,
                                    size_t capacity, size_t *size)
{
    VRI_RETURN_SCOPED(ctx, save_bytes(ctx, accumulator, buffer, capacity, size));
}

vr_status vr_accumulator_load(vr_context *ctx, const char *path, vr_accumulator **accumulator)
{
    VRI_RETURN_SCOPED(ctx, load(ctx, (vri_saved){.path = path}, accumulator));
}

vr_status vr_accumulator_load_bytes(vr_context *ctx, const void *bytes, size_t size,
                                    vr_accumulator **accumulator)
{
    const vri_saved saved = {.bytes = bytes, .size = size};
    VRI_RETURN_SCOPED(ctx, load(ctx, saved, accumulator));
}
