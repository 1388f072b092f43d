/* What we find out about a file before ReadStat parses it. None of these judges whether the file
 * is of its format at all: ReadStat does that. */
#ifndef VRI_STAT_INSPECT_H
#define VRI_STAT_INSPECT_H

#include "io/readstat/source.h"

/* Finds the weight variable of a .sav file, as its place among the numeric variables, or
 * VRI_NOT_FOUND. Also patches the records of long text into a form that ReadStat reads whole. */
vr_status vri_inspect_sav(vri_stat_source *source, size_t *weight);

/* Patches the table of characters of a .por file into the form that ReadStat reads. */
vr_status vri_inspect_por(vri_stat_source *source);

typedef struct vri_deleted_rows {
    uint64_t count;   /* in the whole file */
    uint64_t *passed; /* those that ReadStat will pass on like any other, in ascending order */
    size_t passed_count;
} vri_deleted_rows;

/* Finds the deleted rows of a .sas7bdat file. Fails unless it finds as many as the file states. */
vr_status vri_find_deleted_rows(vri_stat_source *source, vri_deleted_rows *out);

/* Refuses a SAS transport file that has several datasets, or has been cut short. */
vr_status vri_check_transport_file(vri_stat_source *source);

#endif
