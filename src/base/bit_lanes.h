/* From bits to the lanes of a vector, for *_kernel.c files. */
#pragma once

#include "base/vector.h"

/* -1 in byte i if bit i is set, and else 0. */
static inline spoor_octets spoor_bytes_of_bits(uint64_t bits)
{
#if defined(__AVX512BW__)
    return (spoor_octets) _mm512_movm_epi8(bits);
#else
    spoor_words eights = {0};
    for (unsigned lane = 0; lane < SPOOR_LANES(uint64_t); lane++) {
        eights[lane] = (bits >> 8 * lane & 0xff) * 0x0101010101010101U;
    }
    return (spoor_octets) ((spoor_octets) (eights & 0x8040201008040201U) != 0);
#endif
}

/* The same for the `part`th vector of a row of bits. */
static inline spoor_octets spoor_bytes_of_row(const uint64_t *row, uint64_t part)
{
    const uint64_t first = part * SPOOR_VECTOR_BYTES;
    return spoor_bytes_of_bits(row[first / 64] >> first % 64);
}
