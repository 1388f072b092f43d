/* Saves an options struct as "key=value" texts, which do not depend on its layout. */
#include "core/store.h"

static vr_status store_texts(vri_store *store, const vri_options *table, const char ***texts,
                             size_t *count)
{
    VRI_TRY(vri_store_count(store, "options", count, 0, table->count));
    return vri_store_texts(store, "options", texts, *count);
}

static vr_status save_options(vri_store *store, const vri_options *table, const void *options)
{
    const char **texts;
    size_t count;
    VRI_TRY(vri_options_spell(store->ctx, table, options, &texts, &count));
    return store_texts(store, table, &texts, &count);
}

static vr_status load_option(vri_store *store, const vri_options *table, const char *text,
                             void *options)
{
    vri_span rest = vri_span_of(text);
    vri_span key;
    vri_next_item(&rest, '=', &key);

    const vri_option *option = vri_option_find(table, key);
    if (!option)
        return vri_store_require(store, "options", false);

    /* Any failure but a lack of memory is the file's fault. */
    const vr_status parsed = vri_option_parse(store->ctx, option, rest.start, options);
    VRI_ALLOCATED(parsed != VR_ERROR_MEMORY);
    return vri_store_require(store, "options", parsed == VR_OK);
}

static vr_status load_options(vri_store *store, const vri_options *table, void *options)
{
    vr_context *ctx = store->ctx;
    const char **texts = NULL;
    size_t count = 0;
    VRI_TRY(store_texts(store, table, &texts, &count));

    void *given = VRI_SCRATCH(ctx, char, table->size);
    VRI_ALLOCATED(given);
    vri_sized_copy(given, table->size, NULL);
    for (size_t i = 0; i < count; i++)
        VRI_TRY(load_option(store, table, texts[i], given));

    const bool are_valid = vri_options_resolve(ctx, table, given, options) == VR_OK;
    VRI_TRY(vri_store_require(store, "options", are_valid));
    return vri_options_own(ctx, store->pool, table, options);
}

vr_status vri_store_options(vri_store *store, const vri_options *table, void *options)
{
    if (store->loading)
        return load_options(store, table, options);
    return save_options(store, table, options);
}
