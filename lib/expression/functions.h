/* The operators and functions that work on one row at a time. NaN is the missing value. */
#ifndef VRI_FUNCTIONS_H
#define VRI_FUNCTIONS_H

#include "core/text.h"

enum { VRI_MAX_ARITY = 3 };

/* Of its three functions, it has only the one for its arity. */
typedef struct vri_operation {
    const char *name;
    size_t arity;
    double (*one)(double);
    double (*two)(double, double);
    double (*three)(double, double, double);
} vri_operation;

/* Finds one by name, in any letter case. The error suggests the nearest. */
vr_status vri_operation_find(vr_context *ctx, const char *name, size_t arity,
                             const vri_operation **out);

#endif
