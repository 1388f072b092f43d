/* The rules of SPSS and Stata for the names of variables. */
#ifndef VRI_NAMES_H
#define VRI_NAMES_H

#include <locale.h>

#include "core/string_set.h"

typedef enum vri_name_fault {
    VRI_NAME_LEGAL,
    VRI_NAME_TOO_LONG,
    VRI_NAME_MISSPELT, /* it has a character that cannot stand there */
    VRI_NAME_RESERVED
} vri_name_fault;

vri_name_fault vri_spss_name_fault(const char *name);
vri_name_fault vri_stata_name_fault(const char *name);

/* Names as SPSS tells them apart: without regard to letter case, in any alphabet. Zeroed is empty.
 * The set lives in scratch. */
typedef struct vri_name_set {
    vri_string_set folded;
    locale_t unicode; /* loaded for the first name that is not ASCII */
} vri_name_set;

/* The name must be short enough for SPSS. */
vr_status vri_name_set_add(vr_context *ctx, vri_name_set *set, const char *name, bool *is_new);

#endif
