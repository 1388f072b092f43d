/* The sampling distributions. Invalid arguments give NaN. */
#ifndef VRI_DISTRIBUTIONS_H
#define VRI_DISTRIBUTIONS_H

#include "probability/special.h"

typedef enum vri_side { VRI_LOWER, VRI_UPPER } vri_side;

vri_tails vri_normal_tails(double z);
vri_tails vri_t_tails(double t, double df);
vri_tails vri_chisq_tails(double x, double df);
vri_tails vri_f_tails(double f, double df1, double df2);

/* The x whose tail on that side is p. */
double vri_normal_quantile(double p, vri_side side);
double vri_t_quantile(double p, double df, vri_side side);
double vri_chisq_quantile(double p, double df, vri_side side);
double vri_f_quantile(double p, double df1, double df2, vri_side side);

#endif
