/* The saved records of an accumulator. */
#include <string.h>

#include "accumulators/accumulator.h"
#include "io/stored.h"
#include "kernel/linalg/stored.h"

static const char *const saved_kinds[VRI_ACCUMULATOR_KINDS] = {
    "moments accumulator", "covariance accumulator", "regression accumulator",
    "contingency accumulator"};

static bool is_count(double x)
{
    return x >= 0 && x < 0x1p53 && x == floor(x);
}

static vr_status store_shape(vri_store *store, vr_accumulator *a)
{
    const size_t fixed = a->kind == VRI_MOMENTS ? 1 : a->kind == VRI_CONTINGENCY ? 2 : 0;
    const char **names = store->loading ? NULL : a->names + 1;
    VRI_TRY(vri_store_count(store, "variables", &a->count, fixed, fixed ? fixed : SIZE_MAX));
    VRI_TRY(vri_store_texts(store, "names", &names, a->count));
    for (size_t j = 0; a->kind == VRI_CONTINGENCY && j < 2; j++)
        VRI_TRY(vri_store_count(store, "levels", &a->levels[j], 0, SIZE_MAX));
    if (store->loading)
        a->names = names; /* until vri_accumulator_equip() numbers them from 1 */
    return vri_store_require(store, "variables", !vri_accumulator_check_shape(store->ctx, a));
}

static vr_status store_moments(vri_store *store, vr_accumulator *a)
{
    vri_moment_sums *m = &a->moments;
    VRI_TRY(VRI_STORE_FIELDS(store, "moments", vri_moment_sums, m, n, s4));
    return vri_store_require(store, "moments",
                             m->n == a->sums.counts.used && isfinite(m->min) && isfinite(m->max));
}

static vr_status store_products(vri_store *store, vri_sums *sums, size_t count)
{
    VRI_TRY(vri_store_crossprod(store, &sums->products, count + 1));
    VRI_TRY(vri_store_flag(store, "weighted", &sums->weighted));
    VRI_TRY(vri_store_number(store, "sum_log_weights", &sums->sum_log_weights));
    const double rows = (double)sums->products.rows;
    return vri_store_require(store, "sum_rows",
                             rows <= sums->counts.used && (rows > 0 || sums->counts.used == 0));
}

static vr_status store_accumulator(vri_store *store, void *object)
{
    vr_accumulator *a = object;
    vri_row_counts *c = &a->sums.counts;
    VRI_TRY(store_shape(store, a));
    VRI_TRY(VRI_STORE_FIELDS(store, "rows", vri_row_counts, c, used, unweighted));
    VRI_TRY(vri_store_require(store, "rows",
                              is_count(c->used) && is_count(c->missing) && c->filtered == 0 &&
                                  is_count(c->unweighted)));
    if (a->kind == VRI_MOMENTS)
        return store_moments(store, a);
    if (a->kind == VRI_CONTINGENCY)
        return vri_store_numbers(store, "counts", &a->cells, vri_accumulator_cells(a));
    return store_products(store, &a->sums, a->count);
}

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
    vri_store store;
    VRI_REQUIRE_OUT(ctx, accumulator);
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
    VRI_RETURN_SCOPED(ctx, load(ctx, (vri_saved){NULL, bytes, size}, accumulator));
}
