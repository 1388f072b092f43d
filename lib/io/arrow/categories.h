/* The categories of a dictionary-encoded column, gathered from the dictionary of each batch. */
#ifndef VRI_ARROW_CATEGORIES_H
#define VRI_ARROW_CATEGORIES_H

#include "io/arrow/layout.h"

typedef struct vri_categories {
    vri_column *column; /* of text, which holds its own categories; or of plain numbers */
    bool is_ordered;

    vri_string_set spellings; /* of the numbers, in the order of their arrival; in scratch */
    double *numbers;          /* in the same order */

    size_t next_place; /* the earliest that keeps this dictionary's next category in order */
} vri_categories;

/* Call this before adding the entries of a dictionary, in their order. */
void vri_categories_start_dictionary(vri_categories *categories);

/* These fail if the categories are ordered, and the dictionaries do not agree on how. */
vr_status vri_categories_add_text(vr_context *ctx, vri_categories *categories, vri_span text);
vr_status vri_categories_add_number(vr_context *ctx, vri_categories *categories, double number);

/* Makes a column of numbers a factor, once it has all its rows. */
vr_status vri_categories_make_factor(vr_context *ctx, const vri_categories *categories,
                                     size_t rows);

#endif
