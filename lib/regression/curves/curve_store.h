/* The saved records that curves share. Each function serves to save and to load. */
#ifndef VRI_CURVE_STORE_H
#define VRI_CURVE_STORE_H

#include "regression/curves/curve.h"

/* What every curve has. Its kind's own records follow, and set `at`. */
vr_status vri_store_curve(vri_store *store, vr_curve *curve);

/* The fit of curve->basis, which is already set. */
vr_status vri_store_basis_fit(vri_store *store, vr_curve *curve);

/* An equation in x and the curve's names. */
vr_status vri_store_equation(vri_store *store, vr_curve *curve);

#endif
