/* A chart of a distribution, with its critical region and what was observed. */
#ifndef VRI_DENSITY_CHARTS_H
#define VRI_DENSITY_CHARTS_H

#include "analysis/charts.h"
#include "probability/family.h"

/* It lies beyond these values. Each is NaN if there is none on that side. */
typedef struct vri_critical_region {
    double below;
    double above;
} vri_critical_region;

/* With equal tails, if it is two-sided. */
vri_critical_region vri_critical_region_of(const vri_distribution *distribution, double conf_level,
                                           int32_t alternative);

typedef struct vri_density_chart {
    const char *name;
    const char *title;    /* the distribution's name is added to it */
    const char *quantity; /* on the x axis */
    vri_distribution distribution;
    vri_critical_region region;
    vr_numbers observed; /* the first few are marked */
} vri_density_chart;

/* Draws nothing if the distribution has no finite spread. */
void vri_draw_density(vr_report *report, const vri_density_chart *density);

#endif
