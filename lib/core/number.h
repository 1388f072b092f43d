/* Numbers to and from text, in any locale. */
#ifndef VRI_NUMBER_H
#define VRI_NUMBER_H

#include "core/text.h"

/* Reads [sign] digits [decimal digits] [e [sign] digits] from the front of [at, end), to the same
 * bits as strtod. Returns where the number ends, or NULL if none starts there. */
const char *vri_scan_number(const char *at, const char *end, char decimal, double *value);

/* True if the whole text is such a number, or Inf or Infinity in any case. */
bool vri_parse_number(vri_span text, char decimal, double *value);

typedef struct vri_number_text {
    char text[40];
} vri_number_text;

/* The first of 15, 16 and 17 digits that reads back as the same double. */
vri_number_text vri_number_exact(double value);

#endif
