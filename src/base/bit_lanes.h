/* Between bits and the lanes of a vector, for *_kernel.c files. */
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

/* Add `amount` in each lane whose bit is set. */
static inline spoor_words spoor_add_where(uint64_t bits, spoor_words sums, uint64_t amount)
{
#if defined(__AVX512BW__)
    return (spoor_words) _mm512_mask_add_epi64((__m512i) sums, (__mmask8) bits, (__m512i) sums,
                                               _mm512_set1_epi64((int64_t) amount));
#else
    spoor_words lanes = {0};
    for (unsigned lane = 0; lane < SPOOR_LANES(uint64_t); lane++) {
        lanes[lane] = (uint64_t) 1 << lane;
    }
    return sums + (amount & ~(spoor_words) ((lanes & bits) == 0));
#endif
}

/* A bit for each lane that is 0. */
static inline uint32_t spoor_zero_words(spoor_words lanes)
{
#if defined(__AVX512BW__)
    return _mm512_testn_epi64_mask((__m512i) lanes, (__m512i) lanes);
#elif defined(__AVX2__)
    return (uint32_t) _mm256_movemask_pd((__m256d) (lanes == 0));
#else
    return (uint32_t) ((lanes[0] == 0) | (lanes[1] == 0) << 1);
#endif
}

/* Add 1 in each lane where a value is at most its bound. */
static inline spoor_octets spoor_count_where_at_most(spoor_octets counts, spoor_octets values,
                                                     spoor_octets bounds)
{
#if defined(__AVX512BW__)
    const __mmask64 holds = _mm512_cmple_epu8_mask((__m512i) values, (__m512i) bounds);
    return (spoor_octets) _mm512_mask_add_epi8((__m512i) counts, holds, (__m512i) counts,
                                               _mm512_set1_epi8(1));
#else
    return counts - (spoor_octets) (values <= bounds);
#endif
}
