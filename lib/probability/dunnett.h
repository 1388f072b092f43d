/* Dunnett (1955), "A multiple comparison procedure for comparing several treatments with a
 * control": the largest absolute value of t statistics that share one error variance. */
#ifndef VRI_DUNNETT_H
#define VRI_DUNNETT_H

#include <stddef.h>

typedef struct vri_dunnett {
    const double *loadings; /* statistics i and j correlate loadings[i] loadings[j] */
    size_t count;
    double df;
} vri_dunnett;

/* P(max |T| > t), to about nine significant digits while no loading is beyond 0.9999. */
double vri_dunnett_upper(const vri_dunnett *distribution, double t);

/* The t whose upper tail is p. */
double vri_dunnett_critical(const vri_dunnett *distribution, double p);

#endif
