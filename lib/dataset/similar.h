/* Levels of a text column that differ only in case, spaces or accents, and so may be one level. */
#ifndef VRI_SIMILAR_H
#define VRI_SIMILAR_H

#include "dataset/dataset.h"

typedef struct vri_similar_levels {
    size_t count;      /* of the levels that are like an earlier one */
    const char *first; /* the first such pair, lent by the column */
    const char *second;
} vri_similar_levels;

/* Finds none in a column of more than VRI_MAX_COMPARED_TEXTS texts. Leaves nothing in scratch. */
vr_status vri_find_similar_levels(vr_context *ctx, const vr_dataset *data, const vri_column *column,
                                  vri_similar_levels *out);

#endif
