/* The distributions that a response may have: McCullagh and Nelder (1989), "Generalized linear
 * models", chapter 2. A binomial response is a proportion, whose weight is its number of trials. */
#ifndef VRI_GLM_FAMILY_H
#define VRI_GLM_FAMILY_H

#include "regression/glm/link.h"

#define VRI_FAMILY_NAMES "binomial|poisson|gamma|gaussian|inverse-gaussian"

/* One row's log-likelihood as a function of eta, for a weight and a dispersion of 1. */
typedef struct vri_row_likelihood {
    double deviance;
    double score;    /* the first derivative */
    double observed; /* minus the second derivative, which may be negative */
    double expected; /* the mean of that, over the responses that the row might have had */
} vri_row_likelihood;

/* One row of the data. */
typedef struct vri_response {
    double y;
    double trials;
    double weight; /* the precision weight times the trials */
} vri_response;

typedef struct vri_glm_family {
    vr_link canonical_link;
    bool is_binomial;
    bool has_dispersion;
    bool has_positive_mean;
    int variance_power; /* the variance is mu to this power, unless the family is binomial */

    vri_row_likelihood (*likelihood)(const vri_link *link, double y, double eta);

    /* The terms of a row's log-likelihood that hold only the data. */
    double (*log_constant)(vri_response row);
    /* The rest of the log-likelihood of n rows whose weights sum to `weight`. As in R, a dispersion
     * is taken there to be the mean deviance. */
    double (*log_kernel)(double deviance, double n, double weight);

    bool (*allows)(double y);  /* NULL if any value will do, or the family is binomial */
    const char *what_it_needs; /* for the message if it does not */
} vri_glm_family;

const vri_glm_family *vri_glm_family_of(vr_family family);

bool vri_family_takes_link(const vri_glm_family *family, const vri_link *link);

/* Whether the log-likelihood is concave in eta for every y, and so has no second peak. */
bool vri_family_is_concave(const vri_glm_family *family, const vri_link *link);

/* The open interval of eta in which the mean is one that the family allows. */
typedef struct vri_eta_range {
    double low;
    double high;
} vri_eta_range;

vri_eta_range vri_family_range(const vri_glm_family *family, const vri_link *link);

/* y - mu, which keeps its digits as a chance nears 1. */
double vri_family_residual(const vri_glm_family *family, const vri_link *link, double y,
                           double eta);

/* The row's term of Pearson's chi-square. */
static inline double vri_pearson_term(vri_row_likelihood row)
{
    return row.score == 0 ? 0 : row.score * (row.score / row.expected);
}

/* Whether x is a whole number and not negative, to within the rounding of a file. */
bool vri_is_count(double x);

/* p log(p) + (1 - p) log(1 - p): the greatest log-likelihood that a trial of chance p can expect.
 */
double vri_negative_entropy(double p);

#endif
