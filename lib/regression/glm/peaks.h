/* The highest peak of a likelihood that is not concave, and so may have several. */
#ifndef VRI_GLM_PEAKS_H
#define VRI_GLM_PEAKS_H

#include "regression/glm/climb.h"

/* What is known before the search. Either pointer may be NULL. */
typedef struct vri_glm_leads {
    const vri_dd *start;
    const vri_dd *full_fit; /* the estimates, if this search holds some of the coefficients */
    bool has_several_peaks; /* the full model was found to */
} vri_glm_leads;

/* Climbs from many starts, and leaves the highest peak in *best, whose `beta` has its room. The
 * peak has only the digits that VRI_HEIGHT_TOLERANCE gives. */
vr_status vri_glm_find_highest_peak(const vri_glm_climber *climber, const vri_glm_starts *starts,
                                    vri_glm_leads leads, vri_glm_peak *best,
                                    bool *has_several_peaks);

#endif
