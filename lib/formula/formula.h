/* Model formulas: Wilkinson and Rogers (1973), "Symbolic description of factorial models for
 * analysis of variance", with R's spelling. */
#ifndef VRI_FORMULA_H
#define VRI_FORMULA_H

#include "formula/term_algebra.h"
#include "formula/variable.h"

typedef struct vri_formula {
    vri_variable *variables; /* the responses first, then those of the terms */
    size_t variable_count;
    size_t response_count; /* without '~', every variable listed */
    vri_term *terms;       /* main effects, then interactions by order */
    size_t term_count;
    bool has_tilde;
    bool intercept;
} vri_formula;

/* Expands a formula, in scratch, and leaves its variables unbound. '.' is every column that is
 * neither named on the other side nor marked in `reserved`, which has a flag for each column and
 * may be NULL. */
vr_status vri_formula_parse(vr_context *ctx, const vr_dataset *data, const char *text,
                            const bool *reserved, vri_formula *out);

#endif
