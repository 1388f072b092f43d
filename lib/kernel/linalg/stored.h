/* The saved records of the kernel's results. */
#ifndef VRI_KERNEL_STORED_H
#define VRI_KERNEL_STORED_H

#include "core/store.h"
#include "kernel/linalg/least_squares.h"
#include "kernel/linalg/matrix.h"

/* In each, the caller knows the order already, and has bounded it. */

vr_status vri_store_crossprod(vri_store *store, vri_crossprod *sums, size_t columns);
vr_status vri_store_least_squares(vri_store *store, vri_least_squares *fit, size_t p);
vr_status vri_store_matrix(vri_store *store, const char *name, vri_matrix *matrix, size_t rows,
                           size_t columns);

#endif
