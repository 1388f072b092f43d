/* The subsets of each size that leave the least residual sum of squares. */
#ifndef VRI_BRANCH_AND_BOUND_H
#define VRI_BRANCH_AND_BOUND_H

#include "regression/selection/candidates.h"

enum { VRI_MOST_FREE_TERMS = 40 };

/* Bit i stands for the i-th free term: one that is not forced. */
typedef uint64_t vri_term_set;

static inline vri_term_set vri_term_bit(size_t i)
{
    return (vri_term_set)1 << i;
}

typedef struct vri_subset {
    vri_term_set terms;
    double rss; /* infinite in a place that no subset has taken */
    size_t rank;
} vri_subset;

typedef struct vri_best_subsets {
    size_t free_count;
    size_t free_terms[VRI_MOST_FREE_TERMS]; /* each bit's term of the design */
    size_t per_size;
    vri_subset *lists; /* `per_size` places for each size from 0 to free_count */
} vri_best_subsets;

/* Those with `size` free terms, from the best. */
static inline vri_subset *vri_subsets_of_size(const vri_best_subsets *best, size_t size)
{
    return best->lists + size * best->per_size;
}

/* The result is in scratch. The candidates' model is left with every term in it. */
vr_status vri_find_best_subsets(vri_candidates *candidates, size_t per_size, vri_best_subsets *out);

#endif
