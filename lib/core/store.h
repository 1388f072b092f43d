/* The one saved form, of models and accumulators: a checksummed run of named records, which
 * docs/saved-models.md describes.
 *
 * One function lists an object's records, and serves to save and to load. So it must change the
 * object only when loading. A checksum stops accidents but not forgeries, so the function also
 * checks all that later code relies on to stay in bounds and to finish.
 *
 * Files must load for ever. To change a list, raise VRI_FORMAT_VERSION, branch on store->version,
 * and add new fixtures beside the old ones. */
#ifndef VRI_STORE_H
#define VRI_STORE_H

#include "core/dd.h"
#include "core/options.h"

enum { VRI_FORMAT_VERSION = 1 };

typedef struct vri_store {
    vr_context *ctx;
    bool loading;
    uint32_t version;
    const char *kind;
    vri_pool *pool;   /* what is loaded goes here; set it before the first record that needs it */
    const char *what; /* the source, for messages: "'fit.variate'" */
    unsigned char *bytes;
    size_t size;
    size_t at; /* the next byte; in saving, it may pass the size */
} vri_store;

typedef vr_status (*vri_storer)(vri_store *store, void *object);

/* Sets *size, and fills the buffer unless it is NULL. Allocates nothing. */
vr_status vri_store_save(vr_context *ctx, const char *kind, vri_storer list, const void *object,
                         void *buffer, size_t capacity, size_t *size);

/* Whether the bytes begin as saved ones do, as far as they go. */
bool vri_store_is_signed(vri_span bytes);

/* Checks the envelope and reads the kind, into scratch. `path` may be NULL. */
vr_status vri_store_open(vr_context *ctx, vri_span saved, const char *path, vri_store *out);

/* Loads the records into an object, and refuses any that are left over. */
vr_status vri_store_load(vri_store *store, vri_storer list, vri_pool *pool, void *object);

/* For a file that is sound, but holds something else than the caller takes. */
vr_status vri_store_refuse_kind(const vri_store *store);

/* Refuses the file unless `holds`. */
vr_status vri_store_require(vri_store *store, const char *name, bool holds);

/* Single values. Only the text of vri_store_optional_text() may be NULL. */
vr_status vri_store_number(vri_store *store, const char *name, double *value);
vr_status vri_store_flag(vri_store *store, const char *name, bool *value);
vr_status vri_store_integer(vri_store *store, const char *name, int32_t *value, int32_t least,
                            int32_t most);
vr_status vri_store_count(vri_store *store, const char *name, size_t *value, size_t least,
                          size_t most);
vr_status vri_store_tally(vri_store *store, const char *name, uint64_t *value);
vr_status vri_store_text(vri_store *store, const char *name, const char **text);
vr_status vri_store_optional_text(vri_store *store, const char *name, const char **text);

/* Doubles that already have their room: an array, or the fields `first` to `last` of a struct. */
vr_status vri_store_in_place(vri_store *store, const char *name, void *doubles, size_t count);
#define VRI_STORE_FIELDS(store, name, T, object, first, last)                                      \
    vri_store_in_place(store, name, (char *)(object) + offsetof(T, first),                         \
                       (offsetof(T, last) - offsetof(T, first)) / sizeof(double) + 1)

/* Items that already have their room, `stride` bytes apart. Any of the texts may be NULL. */
vr_status vri_store_spaced_numbers(vri_store *store, const char *name, void *first, size_t count,
                                   size_t stride);
vr_status vri_store_spaced_texts(vri_store *store, const char *name, const char **first,
                                 size_t count, size_t stride);

/* Arrays of a length that is already known. Loading allocates them, and never more than the rest
 * of the file could fill. */
vr_status vri_store_numbers(vri_store *store, const char *name, double **values, size_t count);
vr_status vri_store_precise(vri_store *store, const char *name, vri_dd **values, size_t count);
vr_status vri_store_flags(vri_store *store, const char *name, bool **values, size_t count);
vr_status vri_store_texts(vri_store *store, const char *name, const char ***texts, size_t count);

/* Each of the places is less than `limit`. */
vr_status vri_store_places(vri_store *store, const char *name, size_t **places, size_t count,
                           size_t limit);

/* The length of an array of structs, and zeroed room for it; their records follow. */
vr_status vri_store_list(vri_store *store, const char *name, void *array_pointer, size_t *count,
                         size_t size);
#define VRI_STORE_LIST(store, name, array, count)                                                  \
    vri_store_list(store, name, &(array), &(count), sizeof *(array))

/* A resolved options struct, as "key=value" texts. It is checked again when loaded. */
vr_status vri_store_options(vri_store *store, const vri_options *table, void *options);

#endif
