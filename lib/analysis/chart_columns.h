/* Results as arrays, for painters. */
#ifndef VRI_CHART_COLUMNS_H
#define VRI_CHART_COLUMNS_H

#include "analysis/charts.h"

/* A table's column, in scratch: all NaN if it has none of that name. NULL if memory is short. */
double *vri_table_numbers(vr_context *ctx, const vr_table *table, const char *column);

/* A column of a table of cases, or NULL if it has none of that name. */
const double *vri_case_numbers(const vr_dataset *cases, const char *name);

#endif
