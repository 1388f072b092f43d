/* Matches the levels of a factor in some rows to those that a design was made with. */
#ifndef VRI_LEVEL_MATCHING_H
#define VRI_LEVEL_MATCHING_H

#include "formula/frame.h"

/* Sets places[k] to the place of level k of `seen` among the `known` levels. Fails, naming the
 * factor, if a level is unknown or could be either of two. */
vr_status vri_match_to_known_levels(vr_context *ctx, const char *factor, const vri_levels *known,
                                    const vri_levels *seen, int32_t *places);

#endif
