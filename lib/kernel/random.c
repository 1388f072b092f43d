#include "kernel/random.h"

#include "core/string_set.h"

static uint64_t rotate(uint64_t x, int bits)
{
    return x << bits | x >> (64 - bits);
}

vri_random vri_random_seeded(uint64_t seed)
{
    vri_random random;
    for (uint64_t i = 0; i < 4; i++)
        random.state[i] = vri_mix_bits(seed + (i + 1) * 0x9E3779B97F4A7C15U);
    return random;
}

uint64_t vri_random_bits(vri_random *random)
{
    uint64_t *s = random->state;
    const uint64_t bits = rotate(s[0] + s[3], 23) + s[0], shifted = s[1] << 17;
    s[2] ^= s[0], s[3] ^= s[1], s[1] ^= s[2], s[0] ^= s[3];
    s[2] ^= shifted;
    s[3] = rotate(s[3], 45);
    return bits;
}

double vri_random_uniform(vri_random *random)
{
    return ((double)(vri_random_bits(random) >> 12) + 0.5) * 0x1p-52;
}

uint64_t vri_random_below(vri_random *random, uint64_t bound)
{
    const uint64_t uneven = -bound % bound;
    uint64_t bits;
    do
        bits = vri_random_bits(random);
    while (bits < uneven);
    return bits % bound;
}
