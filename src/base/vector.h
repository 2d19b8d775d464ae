/* Vectors as wide as the instruction set of the including *_kernel.c file. They may sit at any
 * address, so `*(const spoor_floats *) pointer` is a load. Pad arrays that cross into such a file
 * to SPOOR_WIDEST_VECTOR bytes, and keep these types out of shared structs. */
#pragma once

#include <stdint.h>

#include "base/kernel.h"

#if defined(__AVX2__)
#include <immintrin.h>
#elif defined(__SSE2__)
#include <emmintrin.h>
#endif

#define SPOOR_WIDEST_VECTOR 64
#if defined(__AVX512BW__)
#define SPOOR_VECTOR_BYTES 64
#elif defined(__AVX2__)
#define SPOOR_VECTOR_BYTES 32
#else
#define SPOOR_VECTOR_BYTES 16
#endif

#define SPOOR_VECTOR __attribute__((vector_size(SPOOR_VECTOR_BYTES), aligned(1), may_alias))
#define SPOOR_LANES(type) (SPOOR_VECTOR_BYTES / sizeof(type))

typedef int8_t spoor_bytes SPOOR_VECTOR;
typedef uint8_t spoor_octets SPOOR_VECTOR;
typedef int32_t spoor_ints SPOOR_VECTOR;
typedef int64_t spoor_longs SPOOR_VECTOR;
typedef uint64_t spoor_words SPOOR_VECTOR;
typedef float spoor_floats SPOOR_VECTOR;
typedef double spoor_doubles SPOOR_VECTOR;

/* One bit for each true lane of a comparison, the first lane lowest. */
static inline uint64_t spoor_byte_mask(spoor_bytes comparison)
{
#if defined(__AVX512BW__)
    return _mm512_movepi8_mask((__m512i) comparison);
#elif defined(__AVX2__)
    return (uint32_t) _mm256_movemask_epi8((__m256i) comparison);
#elif defined(__SSE2__)
    return (uint32_t) _mm_movemask_epi8((__m128i) comparison);
#else
    uint64_t mask = 0;
    for (int lane = 0; lane < SPOOR_VECTOR_BYTES; lane++) {
        mask |= (uint64_t) (comparison[lane] < 0) << lane;
    }
    return mask;
#endif
}

/* Sixteen bytes, whatever the width of the others, and the same mask for them. */
typedef int8_t spoor_short_bytes __attribute__((vector_size(16), aligned(1), may_alias));

static inline uint32_t spoor_short_mask(spoor_short_bytes comparison)
{
#if defined(__SSE2__)
    return (uint32_t) _mm_movemask_epi8((__m128i) comparison);
#else
    return (uint32_t) spoor_byte_mask(comparison);
#endif
}

/* Sums that stop at 255. */
static inline spoor_octets spoor_add_saturating(spoor_octets one, spoor_octets other)
{
#if defined(__AVX512BW__)
    return (spoor_octets) _mm512_adds_epu8((__m512i) one, (__m512i) other);
#elif defined(__AVX2__)
    return (spoor_octets) _mm256_adds_epu8((__m256i) one, (__m256i) other);
#else
    const spoor_octets sum = one + other;
    return sum | (spoor_octets) (sum < one);
#endif
}

/* The bits of `word` where `mask` is set, packed together. */
static inline uint64_t spoor_extract_bits(uint64_t word, uint64_t mask)
{
#if defined(__BMI2__)
    return _pext_u64(word, mask);
#else
    uint64_t packed = 0;
    for (int out = 0; mask != 0; mask &= mask - 1, out++) {
        packed |= (word >> __builtin_ctzll(mask) & 1) << out;
    }
    return packed;
#endif
}

/* The lowest bits of `word`, moved to where `mask` is set. */
static inline uint64_t spoor_deposit_bits(uint64_t word, uint64_t mask)
{
#if defined(__BMI2__)
    return _pdep_u64(word, mask);
#else
    uint64_t spread = 0;
    for (; mask != 0; mask &= mask - 1, word >>= 1) {
        spread |= mask & -mask & -(word & 1);
    }
    return spread;
#endif
}

/* `yes` in the lanes where a comparison holds, and `no` in the others. */
static inline spoor_floats spoor_select_floats(spoor_ints holds, spoor_floats yes, spoor_floats no)
{
    return (spoor_floats) ((holds & (spoor_ints) yes) | (~holds & (spoor_ints) no));
}

static inline spoor_doubles spoor_select_doubles(spoor_longs holds, spoor_doubles yes,
                                                 spoor_doubles no)
{
    return (spoor_doubles) ((holds & (spoor_longs) yes) | (~holds & (spoor_longs) no));
}

static inline float spoor_sum_floats(spoor_floats lanes)
{
    float sum = 0;
    for (unsigned lane = 0; lane < SPOOR_LANES(float); lane++) {
        sum += lanes[lane];
    }
    return sum;
}

static inline double spoor_sum_doubles(spoor_doubles lanes)
{
    double sum = 0;
    for (unsigned lane = 0; lane < SPOOR_LANES(double); lane++) {
        sum += lanes[lane];
    }
    return sum;
}

/* The same by halves, which is quicker and rounds otherwise. */
static inline double spoor_sum_halves(spoor_doubles lanes)
{
#if SPOOR_VECTOR_BYTES == 64
    return _mm512_reduce_add_pd((__m512d) lanes);
#elif SPOOR_VECTOR_BYTES == 32
    return (lanes[0] + lanes[2]) + (lanes[1] + lanes[3]);
#else
    return lanes[0] + lanes[1];
#endif
}
