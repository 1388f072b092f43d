/* Quickselect, with random pivots: Hoare (1961), "Algorithm 65: Find". */
#include "kernel/sort/select.h"

#include <math.h>

#include "kernel/random.h"

enum { MAX_PASSES = 200 };

/* Every value is swapped to the boundary, and only the boundary's advance depends on it. So there
 * is no branch to mispredict. */
size_t vri_partition_below(double *values, size_t n, double limit)
{
    size_t front = 0;

    for (size_t i = 0; i < n; i++) {
        const double value = values[i];
        values[i] = values[front];
        values[front] = value;
        front += value < limit;
    }
    return front;
}

size_t vri_partition_up_to(double *values, size_t n, double limit)
{
    return vri_partition_below(values, n, nextafter(limit, INFINITY));
}

bool vri_select_rank(double *values, size_t n, size_t rank)
{
    vri_random random = vri_random_seeded(n);

    for (int pass = 0; pass < MAX_PASSES; pass++) {
        const double pivot = values[vri_random_below(&random, n)];
        size_t front = vri_partition_below(values, n, pivot);

        /* If the pivot is the least, split off its equals, which may be many. */
        if (front == 0) {
            front = vri_partition_up_to(values, n, pivot);
            if (rank < front)
                return true;
        }

        if (rank < front) {
            n = front;
        } else {
            values += front;
            n -= front;
            rank -= front;
        }
    }
    return false;
}
