#include "analysis/analysis.h"

extern const vri_procedure vri_describe, vri_frequencies, vri_correlate, vri_estimate,
    vri_distribution_procedure;

const vri_procedure *const vri_descriptives_procedures[] = {
    &vri_describe, &vri_frequencies, &vri_correlate, &vri_estimate, &vri_distribution_procedure,
    NULL};
