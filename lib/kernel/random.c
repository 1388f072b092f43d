/* The generator xoshiro256++, with the shifts and rotations of Blackman and Vigna (2021),
 * "Scrambled linear pseudorandom number generators". Users' seeded results depend on every bit. */
#include "kernel/random.h"

#include "core/string_set.h"

/* 2^64 over the golden ratio. */
#define GOLDEN_GAMMA UINT64_C(0x9E3779B97F4A7C15)

static uint64_t rotate_left(uint64_t x, int bits)
{
    return (x << bits) | (x >> (64 - bits));
}

/* SplitMix64 fills the state, so that seeds which are close give streams which are not: Steele, Lea
 * and Flood (2014), "Fast splittable pseudorandom number generators". */
vri_random vri_random_seeded(uint64_t seed)
{
    vri_random random;
    for (uint64_t i = 0; i < 4; i++)
        random.state[i] = vri_mix_bits(seed + (i + 1) * GOLDEN_GAMMA);
    return random;
}

uint64_t vri_random_bits(vri_random *random)
{
    uint64_t *s = random->state;
    const uint64_t scrambled = rotate_left(s[0] + s[3], 23) + s[0];

    /* One step of the linear engine, whose period is 2^256 - 1. */
    const uint64_t shifted = s[1] << 17;
    s[2] ^= s[0];
    s[3] ^= s[1];
    s[1] ^= s[2];
    s[0] ^= s[3];
    s[2] ^= shifted;
    s[3] = rotate_left(s[3], 45);

    return scrambled;
}

/* The middle of one of 2^52 equal intervals. */
double vri_random_uniform(vri_random *random)
{
    const uint64_t interval = vri_random_bits(random) >> (64 - 52);
    return ((double)interval + 0.5) * 0x1p-52;
}

uint64_t vri_random_below(vri_random *random, uint64_t bound)
{
    /* 2^64 mod bound. Without that many of the draws, every remainder is equally likely. */
    const uint64_t surplus = -bound % bound;

    uint64_t bits = vri_random_bits(random);
    while (bits < surplus)
        bits = vri_random_bits(random);
    return bits % bound;
}
