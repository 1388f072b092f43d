/* Seeded random bits, the same on every platform: xoshiro256++, from Blackman and Vigna (2021),
 * "Scrambled linear pseudorandom number generators". */
#ifndef VRI_RANDOM_H
#define VRI_RANDOM_H

#include <stdint.h>

typedef struct vri_random {
    uint64_t state[4];
} vri_random;

vri_random vri_random_seeded(uint64_t seed);
uint64_t vri_random_bits(vri_random *random);

/* Strictly between 0 and 1. */
double vri_random_uniform(vri_random *random);

/* From 0 to bound - 1, without bias. */
uint64_t vri_random_below(vri_random *random, uint64_t bound);

#endif
