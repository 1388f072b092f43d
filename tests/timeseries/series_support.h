/* What the tests of time series share. */
#ifndef TESTS_SERIES_SUPPORT_H
#define TESTS_SERIES_SUPPORT_H

#include "support.h"

#define NUMBERS(...)                                                                               \
    ((vr_numbers){(const double[]){__VA_ARGS__}, VRI_COUNT_OF(((const double[]){__VA_ARGS__}))})

static inline vr_dataset *airline(void)
{
    return file("examples/data/airpassengers.csv");
}

static inline vr_dataset *nile(void)
{
    return file("examples/data/nile.csv");
}

/* A copy of either's series. */
static inline double *values_of(const vr_dataset *data)
{
    const size_t n = vr_dataset_rows(data);
    return memcpy(doubles(n), vr_dataset_numbers(data, 1), n * sizeof(double));
}

static inline vr_dataset *series_of(const double *x, size_t n)
{
    vr_dataset *data = empty_dataset();
    assert_ok(vr_dataset_add_numbers(ctx, data, "x", x, n));
    return data;
}

/* x[t] = ar x[t - 1] + e[t] + ma e[t - 1], after a run-in. */
static inline double *simulate(uint64_t seed, size_t n, double ar, double ma)
{
    vri_random random = vri_random_seeded(seed);
    double *x = doubles(n);
    double value = 0;
    double error = 0;
    for (size_t t = 0; t < n + 100; t++) {
        value = ar * value + ma * error;
        value += error = vri_random_normal(&random);
        x[t < 100 ? 0 : t - 100] = value;
    }
    return x;
}

#endif
