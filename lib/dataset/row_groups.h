/* A dataset's rows, grouped and ordered by a list of variables that the user typed. */
#ifndef VRI_ROW_GROUPS_H
#define VRI_ROW_GROUPS_H

#include "dataset/edit.h"
#include "dataset/key_index.h"

typedef struct vri_row_groups {
    vri_key_index index; /* of all the rows */
    vri_values *keys;    /* in the rows' original order */
    size_t key_count;
} vri_row_groups;

/* Groups by a list of variables or expressions, in which '-' means descending. Missing values form
 * a group, which comes last. NULL gives one group, even of no rows. The result is in scratch. */
vr_status vri_group_rows(vr_context *ctx, const vr_dataset *data, const char *list,
                         vri_row_groups *out);

#endif
