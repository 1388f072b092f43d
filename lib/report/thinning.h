/* Chooses the items of a long layer that are worth drawing. */
#ifndef VRI_THINNING_H
#define VRI_THINNING_H

#include "report/chart.h"

/* Points are thinned to one in each cell of a grid. */
enum {
    VRI_THINNING_COLUMNS = 160,
    VRI_THINNING_ROWS = 100,
    VRI_MOST_KEPT = VRI_THINNING_COLUMNS * VRI_THINNING_ROWS,
};

bool vri_needs_thinning(const vri_layer *layer);

/* Lists the places of the items to keep, in order, and returns how many there are. */
size_t vri_thin(const vri_layer *layer, size_t kept[VRI_MOST_KEPT]);

#endif
