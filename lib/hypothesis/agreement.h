/* A table of pairs: the same subjects, classified twice into the same categories. */
#ifndef VRI_AGREEMENT_H
#define VRI_AGREEMENT_H

#include "hypothesis/association.h"

/* The partner of a level that the other variable lacks. */
#define VRI_UNMATCHED SIZE_MAX

/* Which row and column stand for the same category. */
typedef struct vri_level_match {
    size_t *column_of_row;
    size_t *row_of_column;
    size_t shared;     /* the categories that both variables have */
    size_t categories; /* those that either has */
} vri_level_match;

/* In scratch. Levels match by label, and by code only where one of the two has no label. Fails
 * with VR_ERROR_DATA if none does. */
vr_status vri_match_levels(vr_context *ctx, const vri_crosstab *crosstab, vri_level_match *out);

/* McNemar's test for two categories, and Bowker's for more. Every field is NaN if the variables
 * never disagree. */
vri_test vri_test_symmetry(const vri_counts *table, const vri_level_match *match,
                           double conf_level);

vri_measure vri_kappa(const vri_counts *table, const vri_level_match *match);

#endif
