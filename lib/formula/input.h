/* What an analysis is given: rows in memory, their sums of products, or batches of rows that pass
 * one after another. */
#ifndef VRI_ANALYSIS_INPUT_H
#define VRI_ANALYSIS_INPUT_H

#include "dataset/dataset.h"

/* With frequencies, a row counts as often as they say. */
typedef struct vri_row_counts {
    double used;
    double missing;
    double filtered;
    double unweighted; /* they have a weight of 0 */
} vri_row_counts;

static inline void vri_row_counts_add(vri_row_counts *total, const vri_row_counts *part)
{
    total->used += part->used;
    total->missing += part->missing;
    total->filtered += part->filtered;
    total->unweighted += part->unweighted;
}

typedef enum vri_input_kind { VRI_INPUT_ROWS, VRI_INPUT_SUMS, VRI_INPUT_BATCHES } vri_input_kind;

typedef struct vri_analysis_input {
    vri_input_kind kind;
    const vr_dataset *data;           /* the rows; for sums, only the variables; else NULL */
    const struct vri_sums *sums;      /* see formula/sums.h; NULL for the other kinds */
    struct vri_batch_reader *batches; /* see formula/batch_reader.h; likewise */
} vri_analysis_input;

/* `data` may be NULL, for a procedure that takes none. */
static inline vri_analysis_input vri_input_of_rows(const vr_dataset *data)
{
    return (vri_analysis_input){.kind = VRI_INPUT_ROWS, .data = data};
}

#endif
