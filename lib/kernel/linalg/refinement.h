/* A further pass over the rows of a regression whose columns nearly cancel. */
#ifndef VRI_REFINEMENT_H
#define VRI_REFINEMENT_H

#include "kernel/linalg/factorisation.h"

/* Replaces each column that needs refining by its residual, and gives the cross-products that the
 * columns then have, in scratch. The problem must have rows to read again. */
vr_status vri_refine_sums(vri_factorisation *factor, vri_crossprod *out);

#endif
