/* Searches along one dimension. Each ends after a bounded number of steps. */
#ifndef VRI_SEARCH_H
#define VRI_SEARCH_H

typedef double (*vri_function)(double x, void *user);

/* A root of f between a and b, to the last bit or two; NaN unless f changes sign between them.
 * f may be infinite. */
double vri_find_root(vri_function f, void *user, double a, double b);

/* A local minimum of f between a and b, to within `tolerance` in x. */
double vri_find_minimum(vri_function f, void *user, double a, double b, double tolerance);

#endif
