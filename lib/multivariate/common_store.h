/* The saved records that multivariate models share. */
#ifndef VRI_MULTIVARIATE_STORE_H
#define VRI_MULTIVARIATE_STORE_H

#include "model/saving.h"
#include "multivariate/scoring.h"

/* A design with no response columns, and the point that its rows are measured from. */
vr_status vri_store_centred_design(vri_store *store, vri_design *design, vri_dd **centre);

vr_status vri_store_scoring(vri_store *store, vri_scoring_model *model);

#endif
