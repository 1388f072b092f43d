/* The byte order of the saved form, which is little-endian on every machine. */
#ifndef VRI_STORE_BYTES_H
#define VRI_STORE_BYTES_H

#include <stddef.h>
#include <stdint.h>

static inline uint64_t vri_get_little_endian(const unsigned char *bytes, size_t width)
{
    uint64_t word = 0;
    for (size_t i = 0; i < width; i++)
        word |= (uint64_t)bytes[i] << (8 * i);
    return word;
}

static inline void vri_put_little_endian(unsigned char *bytes, size_t width, uint64_t word)
{
    for (size_t i = 0; i < width; i++)
        bytes[i] = (unsigned char)(word >> (8 * i));
}

#endif
