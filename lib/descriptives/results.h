/* The counts of the frequencies procedure, as its charts read them. They live in the report's
 * pool. */
#ifndef VRI_DESCRIPTIVES_RESULTS_H
#define VRI_DESCRIPTIVES_RESULTS_H

#include <stddef.h>

/* The levels of a variable that has more are only counted: they are too many to draw as bars. */
enum { VRI_MOST_KEPT_LEVELS = 26 };

/* The distinct values of a variable, or its bins. Missing values are no level. */
typedef struct vri_level_counts {
    const char *title;
    size_t level_count;
    const char **names; /* NULL if the levels are too many */
    double *counts;     /* likewise */
} vri_level_counts;

typedef struct vri_frequencies_results {
    vri_level_counts *variables; /* in the formula's order */
} vri_frequencies_results;

#endif
