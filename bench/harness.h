/* Timing for the benchmarks. Each result is a line of JSON, which bench/run gathers. */
#ifndef BENCH_HARNESS_H
#define BENCH_HARNESS_H

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <variate/variate.h>

/* Does the work once, and returns one result by which to compare the contenders. */
typedef double (*contender)(vr_context *ctx);

/* The best of several runs of `repeats` calls: on one thread and on two; and on one. */
void time_variate(const char *workload, const char *how, contender run, int repeats);
void time_peer(const char *workload, const char *name, contender run, int repeats);

/* These exit on failure. */
void must(const vr_context *ctx, vr_status status);
double *doubles(size_t count); /* all 1 */
void load(const char *folder, const char *name, double *values, size_t count);

/* A copy of the columns, named x1, x2, ... and, the last, y. */
vr_dataset *dataset_of(const double *values, size_t rows, size_t columns);

#endif
