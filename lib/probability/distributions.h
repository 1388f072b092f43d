/* The sampling distributions. Invalid arguments give NaN. */
#ifndef VRI_DISTRIBUTIONS_H
#define VRI_DISTRIBUTIONS_H

#include "probability/inversion.h"
#include "probability/special.h"

/* With more degrees of freedom than this, an estimated SD is exact, and t is normal. */
#define VRI_EFFECTIVELY_INFINITE_DF 1e22

/* Beyond this t, whose square nears overflow, its tail and density are pure powers of it. */
#define VRI_T_POWER_LAW_FROM 1e100

vri_tails vri_normal_tails(double z);
vri_tails vri_t_tails(double t, double df);
vri_tails vri_chisq_tails(double x, double df);
vri_tails vri_f_tails(double f, double df1, double df2);
vri_tails vri_binomial_tails(double k, double n, double p);

/* The x whose tail on that side is p. */
double vri_normal_quantile(double p, vri_side side);
double vri_t_quantile(double p, double df, vri_side side);
double vri_chisq_quantile(double p, double df, vri_side side);
double vri_f_quantile(double p, double df1, double df2, vri_side side);
double vri_beta_quantile(double p, double a, double b, vri_side side);

/* The studentised range, and the noncentral t and F, to about 12 digits. Each tail is an integral
 * or a long sum. The df of the first two may be infinite. */
vri_tails vri_range_tails(double q, double groups, double df);
double vri_range_quantile(double p, double groups, double df, vri_side side);
vri_tails vri_noncentral_t_tails(double t, double df, double ncp);
vri_tails vri_noncentral_f_tails(double f, double df1, double df2, double ncp);

/* The same tails in the form that also gives logs, with their parameters in an array. */
vri_tail vri_normal_tail(vri_dd z);
vri_tail vri_t_tail(double t, const double *df);
vri_tail vri_chisq_tail(double x, const double *df);
vri_tail vri_f_tail(double f, const double *df);
vri_tail vri_unit_beta_tail(double x, const double *shapes);
vri_tail vri_binomial_tail(double k, const double *size_and_p);
vri_tail vri_range_tail(double q, const double *groups_and_df);
vri_tail vri_noncentral_t_tail(double t, const double *df_and_ncp);
vri_tail vri_noncentral_f_tail(double f, const double *dfs_and_ncp);

vri_scaled vri_normal_density(vri_dd z);

/* t times the density of Student's t, for a positive t up to VRI_T_POWER_LAW_FROM. */
vri_scaled vri_t_times_density(double t, double df);

/* A positive finite F as the beta variable u / (u + v), where u : v is df1 F : df2. */
typedef struct vri_odds {
    vri_dd u;
    vri_dd v;
} vri_odds;

vri_odds vri_f_odds(double f, const double *df);

#endif
