/* Data for the multivariate tests. */
#ifndef TESTS_MULTIVARIATE_SAMPLES_H
#define TESTS_MULTIVARIATE_SAMPLES_H

#include "support.h"

#define IRIS "examples/data/iris.csv"
#define MTCARS "examples/data/mtcars.csv"
#define SMALL "g,a,b,c\nx,1,2,4\nx,2,1,2\nx,4,4,5\nx,3,6,1\ny,5,3,7\ny,7,8,6\ny,6,4,9\ny,9,7,8\n"

/* Correlated a, b, c and d in three classes g, with counts f. The values are multiples of 1/1024,
 * so that the shift is exact. Each variable is then multiplied by another power of `scale`. */
static inline vr_dataset *three_classes(size_t n, double shift, double scale, bool repeated)
{
    enum { VARIABLES = 4, COLUMNS = 6, MOST_REPEATS = 3 };
    const char *const names[COLUMNS] = {"a", "b", "c", "d", "g", "f"};
    const size_t room = n * MOST_REPEATS;
    double *values = doubles(room * COLUMNS);
    vri_random random = vri_random_seeded(7);
    size_t rows = 0;
    for (size_t i = 0; i < n; i++) {
        const size_t g = i % 3;
        const size_t f = 1 + vri_random_below(&random, MOST_REPEATS);
        const double common = vri_random_normal(&random);
        double row[COLUMNS] = {0, 0, 0, 0, (double)g, (double)f};
        for (size_t j = 0; j < VARIABLES; j++) {
            const double x = common + vri_random_normal(&random) + (double)((g * (j + 1)) % 4);
            row[j] = (round(1024 * x) / 1024 + shift) * pow(scale, (double)j - 1);
        }
        for (size_t copy = 0; copy < (repeated ? f : 1); copy++, rows++)
            for (size_t j = 0; j < COLUMNS; j++)
                values[j * room + rows] = row[j];
    }
    vr_dataset *data = empty_dataset();
    for (size_t j = 0; j < COLUMNS; j++)
        assert_ok(vr_dataset_add_numbers(ctx, data, names[j], values + j * room, rows));
    return data;
}

/* The tables are the same when the variables are shifted by 1e9, and when they are rescaled. */
static inline void assert_invariant(const char *procedure, const char *formula, const char *option,
                                    const char *table, const char *other_table)
{
    const vr_report *plain = run(procedure, three_classes(90, 0, 1, false), formula, option);
    const vr_report *changed[] = {
        run(procedure, three_classes(90, 1e9, 1, false), formula, option),
        run(procedure, three_classes(90, 0, 3e7, false), formula, option)};
    for (size_t i = 0; i < VRI_COUNT_OF(changed); i++) {
        assert_same_table(plain, changed[i], table, 1e-9);
        assert_same_table(plain, changed[i], other_table, 1e-9);
    }
}

static inline void assert_frequencies_repeat(const char *procedure, const char *formula,
                                             const char *table)
{
    assert_same_table(run(procedure, three_classes(60, 0, 1, true), formula),
                      run(procedure, three_classes(60, 0, 1, false), formula, "frequencies=f"),
                      table, 1e-9);
}

#endif
